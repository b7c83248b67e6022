"""What a script needs of each value, given how it goes on to use it.

`d["x"] > 5` is false where R has NA, and a column has row labels where R has no names. Python's form is still right
wherever nothing that follows can tell.
"""

from collections import defaultdict
from collections.abc import Mapping
from enum import Flag, auto

from statclf.porting.syntax import COMMENT, Call, Known, assigned_names, bare, is_formula
from statclf.rlang.operators import COMPARISONS
from statclf.rlang.records import Trait
from statclf.rlang.tree import (
    Assignment,
    Braces,
    Chain,
    Constant,
    Definition,
    Expression,
    For,
    If,
    Invocation,
    Jump,
    Member,
    Name,
    Parenthesised,
    Subscript,
    Unary,
    While,
    children,
    names_in,
    parts,
)

# Needs pass backwards through a loop's variables, one step in each round. Past this, they all need everything.
_MOST_ROUNDS = 8


class Need(Flag):
    NAMES = auto()  # The names of a vector may be seen.
    GAPS = auto()  # A missing value in a mask may be told from FALSE.
    NULL = auto()  # An entry that is not there is expected, and must be NULL.
    TABLE = auto()  # R would stop unless it has rows and columns, so a subscript cannot have dropped them.
    POSITION = auto()  # It is used as a subscript.
    TYPE = auto()  # Integers may be told from doubles, and a logical NA from a number.
    TYPED_ARGUMENT = auto()  # The function that takes it must be able to tell them.


NOTHING = Need(0)
EXACT = Need.NAMES | Need.GAPS

_TYPES = Need.TYPE | Need.TYPED_ARGUMENT
_TELL_TYPE = (
    "base::class",
    "base::inherits",
    "base::identical",
    "utils::str",
    "dplyr::glimpse",
    "base::typeof",
    "base::mode",
    "base::is.integer",
    "base::is.double",
    "base::saveRDS",
    "base::save",
    "readr::write_rds",
    "data.table::fwrite",
)
# The type of the result follows from that of every argument of these, or from that of the first.
_KEEP_EVERY_TYPE = (
    "c list data.frame cbind rbind sum max min pmax pmin range append return invisible ifelse "
    "tibble as_tibble bind_rows bind_cols if_else preProcess predict"
)
_KEEP_FIRST_TYPE = "rep matrix abs rev sort unique unlist cumsum diff head tail"


class Needs:
    def __init__(self, script: Braces, definitions: Mapping[str, list[Definition]]) -> None:
        self._of_node: dict[int, Need] = {}
        # By the id of the function, or of None for the top level, and by name.
        self._of_variable: dict[int, dict[str, Need]] = defaultdict(lambda: defaultdict(lambda: NOTHING))
        self._in_functions: dict[str, Need] = defaultdict(lambda: NOTHING)  # They may run at any time.
        self._function: Definition | None = None
        self._has_changed = False
        self._definitions = definitions
        # The variables whose present value will surely be used as a table, whichever way the script goes from here.
        self._tables: set[str] = set()
        self._table_parameters: dict[int, set[str]] = defaultdict(set)
        # The first time through learns what the functions read.
        for _ in range(2):
            self._of_variable[id(None)].clear()
            self._tables = set()
            for statement in reversed(script.statements):
                self._settle(statement.expression)

    def __getitem__(self, node: Expression) -> Need:
        """Of a loop, it is what is needed of its variable."""
        return self._of_node.get(id(node), EXACT)

    def _settle(self, statement: Expression) -> None:
        match statement:
            case Assignment(Name(name), value) if not isinstance(value, Definition):
                # What follows sees this value of the variable, and none from before.
                need = self._assigned(name)
                del self._of_variable[id(None)][name]
                statement = value
            case _:
                need = NOTHING
        tables = self._tables
        for _ in range(_MOST_ROUNDS):
            self._has_changed = False
            self._tables = set(tables)
            self._mark(statement, need)
            if not self._has_changed:
                return
        for name in names_in(statement):
            self._in_functions[name] |= EXACT | Need.NULL
        self.mark(statement, need)

    def _assigned(self, name: str) -> Need:
        """What is needed of the value that a variable gets here."""
        table = Need.TABLE if name in self._tables else NOTHING
        self._tables.discard(name)
        return self._variable(name) | table

    def _variable(self, name: str) -> Need:
        return self._of_variable[id(self._function)][name] | self._in_functions[name] | Need.GAPS

    def _read(self, name: str, need: Need) -> None:
        self._tables.update([name] if Need.TABLE in need else [])
        need &= ~(Need.TABLE | Need.TYPED_ARGUMENT)
        self._has_changed |= need not in self._variable(name)
        self._of_variable[id(self._function)][name] |= need
        if self._function is not None:
            self._in_functions[name] |= need & (EXACT | Need.NULL | Need.TYPE)

    def mark(self, node: Expression, need: Need) -> None:
        """Note what is needed of a node, and so of its parts. Inference calls it, where a kind tells more."""
        self._tables = set()
        self._mark(node, need)

    def _mark(self, node: Expression, need: Need) -> None:
        self._of_node[id(node)] = need
        outside = self._function
        after = self._tables
        match node:
            case Name(name):
                self._read(name, need)
            case Jump() | Call("base::return"):
                self._tables = set()
            case Definition():
                self._function = node
        branches = _branches(node)
        in_branches = []
        typed = _with_seen_type(node, need)
        of_typed = _TYPES if isinstance(node, Call) else Need.TYPE
        for child, its in reversed(self._of_children(node, need & ~_TYPES)):
            its |= of_typed if any(child is each for each in typed) else NOTHING
            if any(child is each for each in branches):
                self._tables = set(after) if isinstance(node, If) else set()
                self._mark(child, its)
                in_branches.append(self._tables)
                self._tables = _sure_tables(node, in_branches, after)
            else:
                self._mark(child, its)
        self._function = outside
        if isinstance(node, Definition):
            self._table_parameters[id(node)] = in_branches[0]
        if isinstance(node, For):
            self._of_node[id(node)] = self._variable(node.variable)

    def _of_children(self, node: Expression, need: Need) -> list[tuple[Expression, Need]]:
        names = need & Need.NAMES
        passed = EXACT
        match node:
            case Assignment(Name(name), value):
                return [(value, self._assigned(name) | need)]
            case Definition(parameters, body):
                return [*((default, EXACT) for _, default in parameters), (body, NOTHING)]
            case Parenthesised() | Braces():
                passed = need
            case If(condition):
                return [(each, Need.GAPS if each is condition else need) for each in children(node)]
            case For(_, values, body):
                return [(values, Need.GAPS), (body, NOTHING)]
            case _ if is_formula(node):
                pass
            case Chain(_, rest) if all(symbol in ("&", "|") for symbol, _ in rest):
                passed = need & EXACT
            case Chain(_, rest) if all(symbol in (":", "%in%", "&&", "||") for symbol, _ in rest):
                passed = Need.GAPS
            case Chain(_, rest) if any(symbol[0] == "%" and symbol not in ("%%", "%/%") for symbol, _ in rest):
                pass
            case Chain(_, ((symbol, _),)) if symbol in COMPARISONS:
                passed = names | Need.GAPS
            case Chain() | Unary():
                passed = need & Need.POSITION | names | Need.GAPS
            case Member():
                passed = EXACT | Need.TABLE
            case Subscript(target, arguments):
                subscripts = [each for _, each in arguments]
                of_each = Need.GAPS | Need.POSITION
                return [(target, _of_whole(subscripts, names)), *((each, of_each) for each in subscripts)]
            case Call("base::[<-" | "base::[[<-" as function, ((_, whole), *others, (_, value))):
                subscripts = [each for _, each in others]
                of_whole = _of_whole(subscripts, names) | Need.NULL | need & Need.TABLE
                of_value = Need.GAPS if function == "base::[<-" else EXACT
                return [(whole, of_whole), *((each, Need.POSITION) for each in subscripts), (value, of_value)]
            case Call():
                passed = _of_arguments(node, need)
            case Invocation(function, arguments) if len(self._definitions.get(function, ())) == 1:
                definition = self._definitions[function][0]
                free = iter([name for name, _ in definition.parameters if name not in dict(arguments)])
                receivers = [key or next(free, "") for key, _ in arguments]
                needed = (
                    Need.TABLE if name in self._table_parameters[id(definition)] else NOTHING for name in receivers
                )
                own = self._of_variable[id(definition)]
                typed = (_TYPES if Need.TYPE in own[name] else NOTHING for name in receivers)
                pairs = zip(arguments, needed, typed, strict=True)
                return [(each, EXACT | table | of_type) for (_, each), table, of_type in pairs]
        return [(child, passed) for child in children(node)]


def _with_seen_type(node: Expression, need: Need) -> list[Expression]:
    """The parts whose type may show."""
    if isinstance(node, Call):
        arguments = [each for _, each in node.arguments]
        passed = (each.record.name for each in arguments if isinstance(each, Known) and each.record)
        if node.record.has(Trait.TAKES_FRAME):
            # The test may stand deeper, as in `across(where(is.integer), …)`.
            inner = (part for each in arguments[1:] for part in parts(each))
            passed = (each.record.name for each in inner if isinstance(each, Known | Call) and each.record)
        if node.meaning == "base::format" and "nsmall" in dict(node.arguments):
            return arguments[:1]
        if not {node.meaning, *passed}.isdisjoint(_TELL_TYPE) or any(map(_is_large_integer, arguments)):
            return arguments
    match node:
        # A function's result may go anywhere, so a sequence that it returns is integers, as `a:b` is.
        case Call("base::return", ((_, Call("base::seq_len" | "base::seq_along") as sequence),)):
            return [sequence]
    if Need.TYPE not in need:
        return []
    match node:
        case Call("base::[<-" | "base::[[<-" | "base::$<-", ((_, whole), *_, (_, value))):
            return [whole, value]
        case Call() if node.function in _KEEP_EVERY_TYPE.split() or node.record.has(Trait.TAKES_FRAME):
            return children(node)
        case Call() if node.function in _KEEP_FIRST_TYPE.split():
            return children(node)[:1]
        case Subscript(target) | Member(target):
            return [target]
        case Chain(_, rest) if any(symbol not in ("+", "-", "*", "%%", "%/%") for symbol, _ in rest):
            return []
    return children(node) if isinstance(node, Assignment | Parenthesised | Braces | If | Unary | Chain) else []


def _is_large_integer(node: Expression) -> bool:
    """One that would be written as 1e+05 if it were a double."""
    return isinstance(node, Constant) and node.spelling.endswith("L") and float(node.value or 0) >= 1e5


def _branches(node: Expression) -> list[Expression]:
    """The parts that need not be computed just once."""
    match node:
        case If(_, then, otherwise):
            return [then, otherwise] if otherwise else [then]
        case For(_, _, body) | While(_, body) | Definition(_, body):
            return [body]
        case Chain(_, (("&&" | "||", last),)):
            return [last]
        case Call("base::ifelse", (_, *others)):
            return [each for _, each in others]
    return []


def _sure_tables(node: Expression, in_branches: list[set[str]], after: set[str]) -> set[str]:
    """Scripts often ask whether R has dropped a dimension, so a use in only one branch shows nothing."""
    match node:
        case If():
            return in_branches[0] & (in_branches[1] if len(in_branches) > 1 else after)
        case For(variable, values) if isinstance(bare(values), Chain):
            # `a:b` has at least one value.
            return (after - set(assigned_names(node)) | in_branches[0]) - {variable}
    return after - set(assigned_names(node))


def _of_whole(subscripts: list[Expression], names: Need) -> Need:
    if len(subscripts) != 1:
        return EXACT | Need.TABLE
    match bare(subscripts[0]):
        case Constant(float()) | Unary() | Chain() | Call("base::is.na" | "base::which"):
            return names | Need.GAPS
    return EXACT  # The subscript may hold names.


def _of_arguments(node: Call, need: Need) -> Need:
    record = node.record
    if record is COMMENT:
        return EXACT | Need.TABLE
    if node.meaning == "base::return":
        return EXACT
    if record.names and record.gap:
        return Need.GAPS  # The statement is not ported.
    passed = NOTHING if record.has(Trait.IGNORES_GAPS) else Need.GAPS
    if not record.has(Trait.IGNORES_NAMES):
        passed |= need & Need.NAMES if record.has(Trait.ELEMENTWISE | Trait.IGNORES_GAPS) else Need.NAMES
    if record.has(Trait.KEEPS_COLUMNS):
        passed |= need & Need.TABLE
    if record.has(Trait.NEEDS_ROWS):
        passed |= Need.TABLE
    is_past_end_expected = node.meaning == "base::is.na" and all(_is_one_by_number(each) for _, each in node.arguments)
    return passed | Need.NULL if record.has(Trait.EXPECTS_NULL) or is_past_end_expected else passed


def _is_one_by_number(node: Expression) -> bool:
    """As in `while (!is.na(x[i]))`."""
    return isinstance(node, Subscript) and len(node.arguments) == 1 and isinstance(node.target, Name)
