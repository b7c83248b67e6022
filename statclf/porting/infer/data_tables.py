"""Subscripts and calls in a script that makes data.tables, where a frame of unknown origin may be one.

Whether it is one is known only as the port runs, and the verbs then follow data.table's rules. What they cannot see is
how a subscript was written: a data.table evaluates it among its columns, and takes most expressions in the second place
for queries. So the port checks first that the table would not.
"""

from dataclasses import replace

from statclf.base.datasets import names_of_columns
from statclf.porting.infer.operators import as_double
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.script import is_data_set
from statclf.porting.syntax import Call, Unportable, bare, call, constant_values
from statclf.porting.typed import Value, invoke, literal
from statclf.rlang.kinds import VECTOR, Kind
from statclf.rlang.tree import (
    EMPTY,
    NULL,
    Arguments,
    Chain,
    Constant,
    Definition,
    Expression,
    Invocation,
    Member,
    Name,
    Subscript,
    Unary,
    children,
    parts,
)

_QUERY_ARGUMENTS = "by keyby on nomatch mult roll rollends which .SDcols allow.cartesian env"
_QUERY_NAMES = ". := J .N .SD .I .BY .GRP"
_OF_FRAMES = ("base::nrow", "base::ncol", "base::dim", "base::names", "base::colnames", "base::rownames")
_CONSTANTS = "T F pi letters LETTERS month.name month.abb NULL ..."


def may_be_data_table(kind: Kind, scope: Scope) -> bool:
    return scope.script.outline.has_data_tables and kind.may_be_tibble and kind.shape in ("frame", "any")


def refuse_query(arguments: Arguments) -> None:
    used = [name for name, _ in arguments if name in _QUERY_ARGUMENTS.split()]
    for part in (part for _, each in arguments for part in parts(each)):
        name = part.function if isinstance(part, Invocation) else part.name if isinstance(part, Name) else ""
        # In a pipeline, a lone dot is the value that is passed on.
        used += [name] if name in _QUERY_NAMES.split() and part != Name(".") else []
    if used:
        raise Unportable(f"{used[0]} belongs to data.table's query language, which statclf lacks")


def prepared(node: Subscript, scope: Scope) -> tuple[Value, Arguments]:
    """The target with its checks, and the subscripts as a data frame would take them."""
    takes_values = dict(node.arguments).get("with") in (Constant(False), Name("F"))
    given = [each for name, each in node.arguments if name not in ("with", "drop")]
    # Only these need the table a second time.
    is_read_again = any(map(_reads_table, given)) or any(_columns_in(each, scope) for each in given[:1])
    table = scope.kept(node.target, "table") if is_read_again else scope.infer(node.target)
    if not given:
        return table, ()
    if given[0] == NULL or isinstance(given[0], Constant) and scope.early(given[0]).mode == "missing":
        # Written out, these give a table without columns and a single row of missing values.
        return _not_data_table(table), tuple((None, each) for each in given)
    target = checked_for_rows(table, given[0], scope, sorts_by_bytes=True)
    if len(given) == 2:
        target, given[1] = _with_columns(target, table, given[1], takes_values, scope)
    return target, tuple((None, each) for each in given)


def _reads_table(node: Expression) -> bool:
    is_excluded = isinstance(node, Unary) and (constant_values(node) is None)
    return is_excluded or bool(_sorted_by(node))


def _sorted_by(node: Expression) -> list[Expression]:
    """The keys of `order`, for which a data.table puts its own function unless the script writes `base::order`."""
    calls = (part for part in parts(node) if isinstance(part, Call) and part.function == "order")
    return [each for part in calls for name, each in part.arguments if name is None]


def _free_names(node: Expression) -> list[str]:
    """Those that a column could hide. What stands before a `$` cannot be a column."""
    match node:
        case Name(name):
            return [name] if node != EMPTY and name not in _CONSTANTS.split() and "::" not in name else []
        case Member(Name()):
            return []
        case Definition(parameters, body):
            return [name for name in _free_names(body) if name not in dict(parameters)]
    return list(dict.fromkeys(name for child in children(node) for name in _free_names(child)))


def _columns_in(node: Expression, scope: Scope) -> list[str]:
    """The names that can mean nothing but columns."""
    if isinstance(node, Name) or scope.attached() or scope.script.loads_at is not None:
        return []
    if any(isinstance(part, Call) and part.record.calls for part in parts(node)):
        return []  # A name may then be a function's.
    return [
        name
        for name in _free_names(node)
        if not (scope.every_mask(name) or scope.variable(name))
        and (not is_data_set(name) or name in names_of_columns())
    ]


def checked_for_rows(table: Value, rows: Expression, scope: Scope, *, sorts_by_bytes: bool = False) -> Value:
    """The table, checked for its first subscript. That is inferred here if the table has a part in its value.

    `order` sorts by bytes where rows are taken from a data.table, but as usual where they are replaced.
    """
    has_columns = bool(_columns_in(rows, scope))
    with scope.masked_by(table if has_columns else None):
        for key in _sorted_by(rows) if sorts_by_bytes else []:
            if scope.early(key).mode in ("text", "any"):
                sorted_key = invoke("sort_key_in", table, scope.infer(key), kind=VECTOR)
                scope.effects.early[id(bare(key))] = sorted_key
        match rows:
            # Before row numbers, a data.table takes ! for a minus.
            case Unary("!", operand) if scope.early(operand).mode != "logical" and not has_columns:
                return _not_data_table(table)
        if has_columns:
            scope.early(rows)
            return table
    is_lone = isinstance(rows.operand if isinstance(rows, Unary) and rows.operator == "!" else rows, Name)
    return table if is_lone else _without_columns(table, rows, scope)


def _with_columns(
    target: Value, table: Value, columns: Expression, takes_values: bool, scope: Scope
) -> tuple[Value, Expression]:
    """The target, checked for its second subscript, and that subscript."""
    sign = columns.operator if isinstance(columns, Unary) and columns.operator in ("-", "!") else ""
    chosen = columns.operand if sign and isinstance(columns, Unary) else columns
    if isinstance(chosen, Name) and chosen.name.startswith("..") and chosen.name[2:3].isalpha():
        chosen = Name(chosen.name[2:])
        takes_values = True
    if names := _columns_in(Unary("-", chosen), scope):
        raise Unportable(f"the column {names[0]} is chosen by data.table's query language, which statclf lacks")
    inner = bare(chosen) if sign else chosen
    is_range = isinstance(inner, Chain) and inner.rest[0][0] == ":"
    is_constant = inner is bare(inner) and (
        constant_values(inner) is not None or not _free_names(inner) and _is_c(inner)
    )
    if not (takes_values or is_range or is_constant or columns == EMPTY):
        return _not_data_table(target), columns
    target = _without_columns(target, inner, scope) if is_range and not takes_values else target
    if sign and scope.early(chosen).mode == "text":
        return target, call("base::setdiff", call("base::colnames", scope.node_for(table)), chosen)
    if sign == "!" and scope.early(chosen).mode != "logical":
        return _not_data_table(target), Unary(sign, chosen)
    return target, Unary(sign, chosen) if sign else chosen


def _is_c(node: Expression) -> bool:
    return isinstance(node, Call) and node.meaning == "base::c"


def _not_data_table(table: Value) -> Value:
    return replace(invoke("not_data_table", table, kind=table.kind), shares_memory=True)


def _without_columns(table: Value, subscript: Expression, scope: Scope) -> Value:
    kind = table.kind
    names = [name for name in _free_names(subscript) if name in kind.entries or not kind.has_no_other_entry]
    names = [name for name in names if _could_be_column(name, subscript, scope)]
    checked = invoke("without_columns", table, *map(literal, names), kind=kind)
    return replace(checked, shares_memory=True) if names else table


def _could_be_column(name: str, subscript: Expression, scope: Scope) -> bool:
    """R would fail if a column took the place of a function, or of a frame that is only measured or subscripted."""
    variable = scope.variable(name)
    if not variable or variable.kind.shape != "frame":
        return not variable or variable.kind.shape != "function"
    as_frame = 0
    for part in parts(subscript):
        match part:
            case Member(Name(used)) | Subscript(Name(used), (_, _), False) if used == name:
                as_frame += 1
            case Call(function, ((_, Name(used)),)) if used == name and function in _OF_FRAMES:
                as_frame += 1
    return as_frame < sum(part == Name(name) for part in parts(subscript))


def as_stored_in(frame: Value, name: str, value: Value, scope: Scope) -> Value:
    """A new column's value, checked where it may be a single one that replaces a column of a data.table."""
    kind = value.kind
    may_be_single = kind.shape == "scalar" or kind.shape in ("any", "vector") and kind.size is None
    may_replace = name in frame.kind.entries or not frame.kind.has_no_other_entry
    if not (may_be_data_table(frame.kind, scope) and may_be_single and may_replace):
        return value
    stored = kind if kind.shape == "any" else VECTOR
    return replace(invoke("stored_in", frame, literal(name), as_double(value), kind=stored), shares_memory=True)
