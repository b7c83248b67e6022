"""What a document's code may do that matters to knitr: set its options, or leave something behind for later code."""

from statclf.porting.chunk_options import UNPORTED_OPTIONS, Options
from statclf.porting.consequences import Consequence, Consequences
from statclf.porting.packages import SearchPath, split_name
from statclf.porting.syntax import (
    Call,
    assigned_names,
    own_parts,
    target_name,
)
from statclf.rlang.tree import (
    EMPTY,
    Application,
    Assignment,
    Braces,
    Definition,
    Expression,
    Invocation,
    Member,
    Name,
    Statement,
    names_in,
    parts,
)

_DECISIVE_OPTIONS = ("eval", "include", "results", "error", "engine", "ref.label", "root.dir", *UNPORTED_OPTIONS)
_UNPORTED_FUNCTIONS = ("knit_child", "spin_child", "read_chunk")
_LASTING = (
    Consequence.CHANGES_SESSION
    | Consequence.CHANGES_FILES
    | Consequence.WRITES_FILE
    | Consequence.DRAWS
    | Consequence.SEEDS
)


class Reach:
    """What a statement may call, also through the document's functions. It is shown the statements in order."""

    def __init__(self) -> None:
        self._mentions: dict[str, set[Name | Invocation]] = {}  # by each of the document's functions
        self._consequences = Consequences(Braces(()), {})
        self._is_seeded = False

    def learn_from(self, statement: Statement) -> None:
        for part in own_parts(statement.expression):
            if isinstance(part, Assignment) and isinstance(part.value, Definition):
                self._mentions.setdefault(target_name(part.target) or "", set()).update(_mentioned(part.value))
        self._is_seeded = self._is_seeded or self.may_call(statement, "set.seed")

    def may_call(self, statement: Statement, function: str) -> bool:
        return Invocation(function, ()) in self._reached(statement)

    def lasts(self, statement: Statement) -> bool:
        """Whether later code could tell that it was not run."""
        reached = self._reached(statement)
        called = [each.function for each in reached if isinstance(each, Invocation)]
        passed = [each.name for each in reached if isinstance(each, Name)]
        # Any function that statclf lacks may draw, but that can show only once a seed has been set.
        lasting = _LASTING | Consequence.MAY_DRAW if self._is_seeded else _LASTING
        return (
            bool(assigned_names(statement.expression))
            or not {"<<-", "library", "require", "rm", *_UNPORTED_FUNCTIONS}.isdisjoint(called)
            or any(obstacle(part) for part in parts(statement.expression))
            or any(self._of_calling(name) & lasting for name in called if name not in self._mentions)
            or any(self._of_calling(name) & Consequence.DRAWS for name in passed)
        )

    def _of_calling(self, function: str) -> Consequence:
        return self._consequences.of(Call(function, (), SearchPath().function(function)))

    def _reached(self, statement: Statement) -> set[Name | Invocation]:
        node = statement.expression
        found = set() if isinstance(node, Assignment) and isinstance(node.value, Definition) else _mentioned(node)
        waiting = list(found)
        while waiting:
            each = waiting.pop()
            new = self._mentions.get(each.name if isinstance(each, Name) else each.function, set()) - found
            found |= new
            waiting += new
        return found


def _mentioned(node: Expression) -> set[Name | Invocation]:
    """Its names, and its calls without their arguments."""
    called = {without_package(part.function) for part in parts(node) if isinstance(part, Invocation)}
    called.update("<<-" for part in parts(node) if isinstance(part, Assignment) and part.is_outer)
    return {*map(Name, names_in(node)), *(Invocation(name, ()) for name in called)}


def without_package(function: str) -> str:
    return split_name(function)[1]


def options_set_by(node: Expression) -> Options | None:
    """The options that `opts_chunk$set` or `opts_knit$set` is given, if it is such a call and they are all named."""
    match node:
        case Application(Member(Name(name), "set"), arguments) if without_package(name) in ("opts_chunk", "opts_knit"):
            match arguments:
                case ((None, Invocation("list" | "c", inner)),):
                    arguments = inner
            is_of_document = without_package(name) == "opts_knit"
            if all(key or value == EMPTY for key, value in arguments):
                return {key: value for key, value in arguments if key and (key == "root.dir") == is_of_document}
    return None


def obstacle(node: Expression) -> str:
    """Why this call, wherever it stands, may decide what knitr runs or shows."""
    match node:
        case Invocation(function) if without_package(function) in _UNPORTED_FUNCTIONS:
            return f"{function} brings in code from elsewhere"
        case Application(Member(Name(name), member)) if member != "get":
            options = options_set_by(node)
            is_decisive = options is None or not options.keys().isdisjoint(_DECISIVE_OPTIONS)
            if without_package(name) == "opts_hooks" or (
                without_package(name) in ("opts_chunk", "opts_knit") and is_decisive
            ):
                return "knitr's options are ported only where a statement of its own sets them by name"
    return ""
