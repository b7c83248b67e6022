"""What knitr does with a document, as a script that does the same.

Each statement's `source` is R that has the statement's effect outside knitr. So a chunk that is run only on some
condition becomes `if` statements, and a change of folder is undone where knitr would undo it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from statclf.errors import StatclfError
from statclf.porting.chunk_options import NOT_UNDERSTOOD, Options, front_matter_of, options_of, texts_of, truth_of
from statclf.porting.chunks import Chunk, SourceLine, Text, split_document
from statclf.porting.consequences import Consequence, Consequences
from statclf.porting.packages import SearchPath
from statclf.porting.syntax import (
    Call,
    Unportable,
    assigned_names,
    bare,
    can_deparse,
    constant_values,
    own_parts,
    refused,
    target_name,
)
from statclf.porting.unreadable import read_chunk, unread_chunk
from statclf.rlang.deparser import deparse, quoted_name
from statclf.rlang.script import RSyntaxError, parse_script
from statclf.rlang.tree import (
    EMPTY,
    NULL,
    Application,
    Assignment,
    Braces,
    Chain,
    Constant,
    Definition,
    Expression,
    For,
    If,
    Invocation,
    Member,
    Name,
    Statement,
    Unary,
    While,
    names_in,
    parts,
)

# Chunks may hold each other many times over. This is as much code as the longest script may have.
_MOST_CHARACTERS = 1_000_000
_MOST_NESTED_CHUNKS = 60
_INLINE = re.compile(r"(?<!^``)`(?:r[ #]|\{r\} )([^`]+)`", re.MULTILINE)
_REFERENCE = re.compile(r"\s*+<<(.+)>>\s*")
# They bring in code or options that the porter cannot see.
_UNPORTED_OPTIONS = ("child", "file", "code", "opts.label", "R.options")
_DECISIVE_OPTIONS = ("eval", "include", "results", "error", "engine", "ref.label", "root.dir", *_UNPORTED_OPTIONS)
_UNPORTED_FUNCTIONS = ("knit_child", "spin_child", "read_chunk")
# Chunks of any other engine are only text.
_PROGRAM_ENGINES = (
    "awk bash c cat cc coffee eviews exec fortran fortran95 gawk go groovy haskell julia lein mysql node octave perl "
    "php psql python Rcpp Rscript ruby sas scala sed sh sql stan stata targets zsh"
)
# A condition that calls only these gives the same answer each time that it is asked.
_STEADY_FUNCTIONS = ("isTRUE", "isFALSE", "identical", "interactive", "is_html_output", "is_latex_output")
_LASTING = (
    Consequence.CHANGES_SESSION
    | Consequence.CHANGES_FILES
    | Consequence.WRITES_FILE
    | Consequence.DRAWS
    | Consequence.SEEDS
)


@dataclass(frozen=True)
class Prose:
    markdown: str


@dataclass(frozen=True, kw_only=True)
class Guarded(Statement):
    """A statement whose output knitr hides, or after whose error it goes on. `source` has the R that does so."""

    written: str
    is_hidden: bool
    may_fail: bool


def knitted(document: str) -> list[Prose | Braces]:
    """The document's prose and code in order. A chunk that is not run is prose."""
    return _Knitter(document).parts()


class _Knitter:
    def __init__(self, document: str) -> None:
        self.front = front_matter_of(document)
        body = document[len(self.front.text) :]
        self.pieces = list(split_document(body.split("\n"), self.front.text.count("\n") + 1))
        self.defaults = dict(self.front.options)
        self.labelled: dict[str, list[SourceLine]] = {}
        for chunk in self.pieces:
            if isinstance(chunk, Chunk) and _has_code(chunk.code):
                for label in _labels(chunk):
                    self.labelled.setdefault(label, chunk.code)
        self.mentions: dict[str, set[str]] = {}  # what each of the document's functions calls or names
        self.consequences = Consequences(Braces(()), {})
        self.characters = 0
        self.has_moved = False
        self.has_exited = False

    def parts(self) -> list[Prose | Braces]:
        found: list[Prose | Braces] = []
        prose = [f"# {self.front.title}"] if self.front.title else []

        def add(statements: Iterable[Statement], below: tuple[str, ...] = ()) -> None:
            if (code := Braces(tuple(statements), below)).statements or below:
                end_prose()
                found.append(code)

        def end_prose() -> None:
            if markdown := "\n".join(prose).strip("\n").rstrip():
                found.append(Prose(markdown))
            prose.clear()

        add([*self._parameters(), *self._move_to_root(1), *self._inline(Text(1, self.front.text))])
        for piece in self.pieces:
            code = None if self.has_exited or isinstance(piece, Text) else self._chunk(piece)
            if code is None:
                prose.append(piece.markdown)
            else:
                add(code.statements, code.below)
            if isinstance(piece, Text) and not self.has_exited:
                add(self._inline(piece))
        end_prose()
        return found

    def _parameters(self) -> list[Statement]:
        values = Invocation("list", tuple(self.front.parameters.items()))
        return [_stored("params", values, 1)] if values.arguments else []

    # A chunk

    def _chunk(self, chunk: Chunk) -> Braces | None:
        """None if knitr does not run it."""
        try:
            own = options_of(chunk)
        except Unportable as error:
            return unread_chunk("\n".join(text for _, text in chunk.code), chunk.line, str(error))
        options = {name: value for name, value in (self.defaults | own).items() if value != NULL}
        run = options.get("eval", Constant(True))
        if truth_of(run) is False:
            return None
        try:
            if not _is_r(chunk, options):
                return _of_other_engine(chunk, options)
            lines = self._code(chunk, options)
            code = read_chunk("\n".join(text for _, text in lines), [number for number, _ in lines] or [chunk.line])
            is_certain = isinstance(run, Constant) or truth_of(run) or _positions(run) is not None
            if not (is_certain or _can_write(run)):
                raise Unportable("the option eval is not understood")
        except Unportable as error:
            return Braces((_refusal(str(error), chunk.line, stops=True),))
        statements = _chosen(code.statements, lines, _positions(run))
        statements = [each for statement in statements for each in self._followed(statement, bool(is_certain))]
        is_hidden, may_fail, listed = self._guards(options, chunk.line)
        start: list[Statement] = []
        if not is_certain:
            start, statements = _on_condition(run, statements, chunk.line, each_alone=may_fail)
        # Where the whole document allows errors, few statements have one, and a guard on each would bury the code.
        guarded = [
            _guarded(each, is_hidden, may_fail and ("error" in own or self._may_call(each, "stop", "stopifnot")))
            for each in statements
        ]
        body = self._in_folder(guarded, chunk.line)
        return Braces((*listed, *start, *body, *self._move_to_root(chunk.line)), code.below)

    def _code(self, chunk: Chunk, options: Options) -> list[SourceLine]:
        """Its own, or that of the chunks which it names."""
        if unported := [name for name in _UNPORTED_OPTIONS if name in options]:
            raise Unportable(f"the chunk option {unported[0]} is not ported")
        labels = texts_of(options["ref.label"]) if "ref.label" in options else _labels(chunk)
        if labels is None:
            raise Unportable("the chunk option ref.label is ported only with labels that are spelt out")
        if "ref.label" in options or not _has_code(chunk.code):
            return list(self._expanded((line for label in labels for line in self.labelled.get(label, ())), ()))
        return list(self._expanded(chunk.code, ()))

    def _expanded(self, lines: Iterable[SourceLine], within: tuple[str, ...]) -> Iterator[SourceLine]:
        """With each `<<label>>` replaced by that chunk's code."""
        for line in lines:
            self.characters += len(line.text) + 1
            if self.characters > _MOST_CHARACTERS or len(within) > _MOST_NESTED_CHUNKS:
                raise StatclfError(
                    f"The chunks hold each other too often: the limits are {_MOST_CHARACTERS:,} characters of code "
                    f"and {_MOST_NESTED_CHUNKS} levels."
                )
            label = reference[1].strip() if (reference := _REFERENCE.fullmatch(line.text)) else None
            if label in within:
                raise Unportable(f"the chunk {label} holds itself")
            if label is not None and label in self.labelled:
                yield from self._expanded(self.labelled[label], (*within, label))
            else:
                yield line

    def _guards(self, options: Options, line: int) -> tuple[bool, bool, list[Statement]]:
        """Whether the output is hidden, whether errors are allowed, and a refusal of each such option in doubt."""
        settings: dict[str, object] = {}
        listed = []
        for name in ("include", "results", "error", *(["output"] if self.front.is_quarto else [])):
            value = options.get(name, Constant(None))
            settings[name] = value.value if isinstance(value, Constant) else truth_of(value)
            if settings[name] is None and not isinstance(value, Constant):
                listed.append(_refusal(f"the chunk option {name} is computed, so the chunk runs without it", line))
        is_left_out = settings["include"] in (False, "FALSE")
        is_hidden = is_left_out or settings["results"] in (False, "hide") or settings.get("output") is False
        # knitr also takes the number 0 for "go on", and stops at an error that the document would not show.
        may_fail = settings["error"] is True or (settings["error"] == 0 and settings["error"] is not False)
        return is_hidden, may_fail and not is_left_out, listed

    def _in_folder(self, statements: list[Statement], line: int) -> list[Statement]:
        """knitr undoes a `setwd` at the end of its chunk."""
        if not any(self._may_call(each, "setwd") for each in statements):
            return statements
        return [_made("knitr.folder <- getwd()", line), *statements, _made("setwd(knitr.folder)", line)]

    def _move_to_root(self, line: int) -> list[Statement]:
        """The option root.dir holds from the next chunk on."""
        root = self.defaults.pop("root.dir", NULL)
        if root == NULL:
            return []
        if self.has_moved or not _can_write(root):
            return [_refusal("the option root.dir is ported only once, and where it is understood", line, stops=True)]
        self.has_moved = True
        return [_made(f"setwd({deparse(root)})", line)]

    # Code that speaks to knitr

    def _followed(self, statement: Statement, is_certain: bool) -> list[Statement]:
        """Take note of the functions that it defines and the options that it sets."""
        node = statement.expression
        for part in own_parts(node):
            if isinstance(part, Assignment) and isinstance(part.value, Definition):
                self.mentions.setdefault(target_name(part.target) or "", set()).update(_mentioned(part.value))
        if is_certain and isinstance(node, Invocation) and _bare(node.function) == "knit_exit":
            self.has_exited = True
            return [replace(_made("invisible()", statement.line), above=(*statement.above, f"# {statement.source}"))]
        if is_certain and (options := _options_set_by(node)) is not None:
            return [*self._set(options, statement.line), statement]
        for part in parts(node):
            if reason := _obstacle(part):
                return [replace(statement, expression=refused(reason, stops=True))]
        return [statement]

    def _set(self, options: Options, line: int) -> Iterator[Statement]:
        """An option that is computed keeps the value that it has now."""
        for name, value in options.items():
            is_spelt_out = truth_of(value) is not None or isinstance(value, Constant) or value == NULL
            if name in ("eval", "root.dir") and not is_spelt_out:
                yield _stored(f"knitr.{name}", value, line)
                value = Name(f"knitr.{name}")
            self.defaults[name] = value

    def _inline(self, text: Text) -> list[Statement]:
        """Inline code stays in the prose. It is also run if later code could tell that it was not."""
        statements: list[Statement] = []
        line, counted = text.line, 0
        for found in _INLINE.finditer(text.markdown):
            line += text.markdown.count("\n", counted, found.start())
            counted = found.start()
            try:
                code = parse_script(found[1], line)
            except RSyntaxError:
                continue
            for each in filter(self._lasts, code.statements):
                statements += [_guarded(one, True, False) for one in self._followed(each, True)]
        return [*self._in_folder(statements, line), *self._move_to_root(line)]

    def _reached(self, statement: Statement) -> set[str]:
        """The names in it, and in the document's functions that it may call."""
        node = statement.expression
        found = set() if isinstance(node, Assignment) and isinstance(node.value, Definition) else _mentioned(node)
        waiting = list(found)
        while waiting:
            new = self.mentions.get(waiting.pop(), set()) - found
            found |= new
            waiting += new
        return found

    def _may_call(self, statement: Statement, *functions: str) -> bool:
        return not self._reached(statement).isdisjoint(f"{name}(" for name in functions)

    def _lasts(self, statement: Statement) -> bool:
        reached = self._reached(statement)
        called = [name.removesuffix("(") for name in reached if name.endswith("(")]
        return (
            bool(assigned_names(statement.expression))
            or not {"<<-", "library", "require", "rm", *_UNPORTED_FUNCTIONS}.isdisjoint(called)
            or any(_obstacle(part) for part in parts(statement.expression))
            or any(self.consequences.of(Call(name, (), SearchPath().function(name))) & _LASTING for name in called)
        )


def _has_code(lines: list[SourceLine]) -> bool:
    return any(text.strip() for _, text in lines)


def _labels(chunk: Chunk) -> list[str]:
    try:
        return texts_of(options_of(chunk).get("label", NULL)) or []
    except Unportable:
        return []


def _bare(function: str) -> str:
    return function.rpartition(":")[2]


def _mentioned(node: Expression) -> set[str]:
    """Its names. That of a function which it calls comes a second time, with a parenthesis."""
    called = {_bare(part.function) for part in parts(node) if isinstance(part, Invocation)}
    called.update("<<-" for part in parts(node) if isinstance(part, Assignment) and part.is_outer)
    return {*names_in(node), *called, *(f"{name}(" for name in called)}


def _is_r(chunk: Chunk, options: Options) -> bool:
    return _engine(chunk, options).lower() == "r"


def _engine(chunk: Chunk, options: Options) -> str:
    if chunk.engine.lower() != "r" or "engine" not in options:
        return chunk.engine
    if not (names := texts_of(options["engine"])):
        raise Unportable("the chunk option engine is computed")
    return names[0]


def _of_other_engine(chunk: Chunk, options: Options) -> Braces | None:
    """Another program may change files, as `system` does, and a query may assign its result."""
    engine = _engine(chunk, options)
    if engine not in _PROGRAM_ENGINES.split():
        return None
    results = [Assignment(Name(name), NULL) for name in texts_of(options.get("output.var", NULL)) or ()]
    refusal = refused(f"the chunk is for the engine {engine}, not for R", Invocation("system", ()), *results)
    return Braces((Statement(refusal, chunk.line, "", tuple(f"# {text}" for _, text in chunk.code)),))


def _options_set_by(node: Expression) -> Options | None:
    """The options that `opts_chunk$set` or `opts_knit$set` is given, if it is such a call and they are all named."""
    match node:
        case Application(Member(Name(name), "set"), arguments) if _bare(name) in ("opts_chunk", "opts_knit"):
            match arguments:
                case ((None, Invocation("list" | "c", inner)),):
                    arguments = inner
            is_of_document = _bare(name) == "opts_knit"
            if all(key or value == EMPTY for key, value in arguments):
                return {key: value for key, value in arguments if key and (key == "root.dir") == is_of_document}
    return None


def _obstacle(node: Expression) -> str:
    """Why this call, wherever it stands, may decide what knitr runs or shows."""
    match node:
        case Invocation(function) if _bare(function) in _UNPORTED_FUNCTIONS:
            return f"{function} brings in code from elsewhere"
        case Application(Member(Name(name), member)) if member != "get":
            options = _options_set_by(node)
            is_decisive = options is None or not options.keys().isdisjoint(_DECISIVE_OPTIONS)
            if _bare(name) == "opts_hooks" or (_bare(name) in ("opts_chunk", "opts_knit") and is_decisive):
                return "knitr's options are ported only where a statement of its own sets them by name"
    return ""


# Statements that the document does not spell out


def _can_write(value: Expression) -> bool:
    return can_deparse(value) and NOT_UNDERSTOOD not in parts(value)


def _made(source: str, line: int) -> Statement:
    return parse_script(source, line).statements[0]


def _refusal(reason: str, line: int, *, stops: bool = False) -> Statement:
    return Statement(refused(reason, stops=stops), line, "")


def _stored(name: str, value: Expression, line: int) -> Statement:
    if _can_write(value):
        return _made(f"{quoted_name(name)} <- {deparse(value)}", line)
    return Statement(refused(f"the value of {name} is not understood", Assignment(Name(name), NULL)), line, "")


def _positions(value: Expression) -> list[float] | None:
    """The numbers of an `eval` such as `-(2:3)`, if they are spelt out."""
    match bare(value):
        case Constant(float() as number):
            return [number]
        case Unary("-", operand) if (numbers := _positions(operand)) is not None:
            return [-number for number in numbers]
        case Invocation("c", arguments) if None not in (found := [_positions(each) for _, each in arguments]):
            return [number for numbers in found for number in numbers or ()]
        case Chain():
            if values := constant_values(value):
                return [float(each) for each in values]
    return None


def _chosen(statements: Iterable[Statement], lines: list[SourceLine], positions: list[float] | None) -> list[Statement]:
    """knitr counts a comment or a blank line as an expression, and statements that share a line as one."""
    if positions is None:
        return list(statements)
    named = {abs(int(position)) for position in positions}
    is_negative = min(positions, default=0) < 0
    kept = []
    continued = 0  # lines so far that only continue a statement
    for each in statements:
        if (each.line - lines[0].number + 1 - continued in named) != is_negative:
            kept.append(each)
        continued += each.source.count("\n")
    return kept


def _on_condition(
    condition: Expression, statements: list[Statement], line: int, *, each_alone: bool
) -> tuple[list[Statement], list[Statement]]:
    """What works out the condition, and the statements under it.

    R prints only the last value in braces, so an `if` ends with each statement that may have one to print.
    """
    groups: list[list[Statement]] = [[]]
    for each in statements:
        groups[-1].append(each)
        if each_alone or not isinstance(each.expression, Assignment | For | While):
            groups.append([])
    groups = [group for group in groups if group]
    changed = {
        target_name(part.target)
        for each in statements
        for part in parts(each.expression)
        if isinstance(part, Assignment)
    }
    called = {_bare(part.function) for part in parts(condition) if isinstance(part, Invocation)}
    start = []
    if len(groups) != 1 and not (called <= set(_STEADY_FUNCTIONS) and changed.isdisjoint(names_in(condition))):
        start.append(_stored("knitr.runs", condition, line))
        condition = Name("knitr.runs")
    branches = []
    for group in groups:
        source = "\n".join([f"if ({deparse(condition)}) {{", *(each.source for each in group), "}"])
        test = _made(deparse(condition), line).expression  # Later stages tell nodes apart by their identity.
        branches.append(Statement(If(test, Braces(tuple(group)), None), group[0].line, source))
    return start, branches


def _guarded(statement: Statement, is_hidden: bool, may_fail: bool) -> Statement:
    if not (is_hidden or may_fail) or not statement.source:
        return statement
    source = f"try({{{statement.source}}})" if may_fail else statement.source
    source = f"invisible(utils::capture.output({{{source}}}))" if is_hidden else source
    fields = statement.expression, statement.line, source, statement.above, statement.beside
    return Guarded(*fields, written=statement.source, is_hidden=is_hidden, may_fail=may_fail)
