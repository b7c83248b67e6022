"""An expression among the columns of a frame, as a lambda that takes the frame."""

from dataclasses import replace

from statclf.packages.vectors import LOST_NAMES
from statclf.porting.infer.functions import function_value
from statclf.porting.infer.matching import by_parameter
from statclf.porting.infer.operators import as_double
from statclf.porting.infer.scope import Scope, with_r_type
from statclf.porting.needs import Need
from statclf.porting.simplify import as_function
from statclf.porting.syntax import COLUMN, OUTSIDE, WITH_DOT, Call, Unportable, bare, may_draw
from statclf.porting.typed import (
    Apply,
    Function,
    Imported,
    Item,
    Literal,
    Return,
    RowsAtDepth,
    Value,
    Variable,
    every_node,
    invoke,
)
from statclf.rlang.kinds import COUNT, FUNCTION, Kind, Labels
from statclf.rlang.tree import Braces, Definition, Expression, Name

_OF_FIT = ("fitted", "residuals")  # They have the labels of the rows that it was fitted to.


def column_function(node: Expression, frame: Kind, scope: Scope, need: Need = Need.GAPS) -> Function:
    """`lambda d: …`. `frame` is the kind of the rows that it will be given, and `need` what is needed of its value."""
    rows = Variable("d", RowsAtDepth(len(_open_frames(scope))), kind=frame.tied())
    outside = scope.effects.before
    scope.effects.before = []
    try:
        with scope.masked_by(rows):
            value = _value(node, scope, need)
        body = (*scope.effects.before, Return(value))
    finally:
        scope.effects.before = outside
    return Function(((rows, None),), body, "column", kind=replace(FUNCTION, entries={"value": value.kind}))


def _value(node: Expression, scope: Scope, need: Need) -> Value:
    if node == Name("NA_character_"):
        need |= Need.TYPE  # A column of only this is text.
    if not isinstance(node, Braces) or len(node.statements) == 1:
        return scope.infer_for(node, need)
    function = function_value(as_function(node), scope, [], "compute")
    return Apply(function, kind=function.kind.entries["value"])


def among_columns(
    node: Expression, frame: Kind, scope: Scope, need: Need = Need.GAPS, *, may_stand_alone: bool = True
) -> Value:
    """`column_function` in its shortest form: `len` for `n()`, and a value that needs no column by itself."""
    function = column_function(node, frame, scope, need)
    ((rows, _),) = function.parameters
    match function.body:
        case (Return(Apply(Imported("len" | "row_number") as counter, (argument,), ())),) if argument is rows:
            return counter.of_kind(function.kind)
        # `across` and its kin are functions of the rows themselves.
        case (Return(Apply(Apply() as inner, (argument,))),) if argument is rows and not _reads(inner, rows):
            return inner
        case (Return(Value() as value),) if may_stand_alone and not (_reads(value, rows) or may_draw(node)):
            return with_r_type(value) if Need.TYPE in need else value
        case (Return(Value() as value),) if value.kind.stands_for_double:
            return replace(function, body=(Return(as_double(value)),))
    return function


def by_position(value: Value, frame: Kind) -> Value:
    """A vector from outside the frame loses its labels, since R pairs it with the rows in whatever order they are."""
    match value:
        case Function(((rows, _),), (*before, Return(Value() as result))):
            result = by_position(result, rows.kind)
            return replace(
                value, body=(*before, Return(result)), kind=replace(FUNCTION, entries={"value": result.kind})
            )
    kind = value.kind
    may_inherit = kind.shape in ("vector", "any") and kind.labels != Labels.NONE and not kind.r_class
    sources = [value, *(every_node(value) if may_inherit else ())]
    foreign = [each for each in sources if isinstance(each, Value) and _has_other_labels(each, frame)]
    if not foreign:
        return value
    has_names = any(each.kind.shape != "column" for each in foreign)
    bare_kind = replace(kind.values("vector", kind.size), labels=Labels.NONE)
    return invoke(
        "unname", value, kind=replace(bare_kind, values_differ=LOST_NAMES if has_names else kind.values_differ)
    )


def _has_other_labels(value: Value, frame: Kind) -> bool:
    kind = value.kind
    if kind.shape == "any":
        return isinstance(value, Apply) and getattr(value.function, "name", "") in _OF_FIT
    return kind.shape in ("column", "named vector") and (kind.rows is None or kind.rows != frame.rows)


def _reads(value: Value, rows: Value) -> bool:
    return any(each is rows for each in (value, *every_node(value)))


def result_of(value: Value) -> Kind:
    """The kind of what `among_columns` computes."""
    return value.kind.entries.get("value", value.kind) if value.kind.shape == "function" else value.kind


def column_name(value: Value) -> Value | None:
    """The column's name, if a function only takes one column from its frame."""
    match value:
        case Function(((rows, _),), (Return(Item(target, (name,))),)) if target is rows:
            return name if name.kind.is_one("text") or isinstance(name, Literal) else None
    return None


def _open_frames(scope: Scope | None) -> list[Variable]:
    """The parameters of the lambdas that are being written, the innermost first."""
    if scope is None:
        return []
    frames = (each.frame for each in scope.masks if isinstance(each.frame, Variable))
    own = [each for each in frames if isinstance(each.purpose, RowsAtDepth)]
    return own + _open_frames(scope.parent)


def current_rows(scope: Scope, function: str) -> Variable:
    """The frame of the verb that a function such as `n` stands in."""
    if not (frames := _open_frames(scope)):
        raise Unportable(f"{function} is ported only where it stands within a verb such as mutate")
    return frames[0]


def row_count(scope: Scope, function: str) -> Value:
    rows = current_rows(scope, function)
    return invoke("len", rows, kind=replace(COUNT, value=rows.kind.size))


def _column(node: Call, scope: Scope) -> Value:
    rows = current_rows(scope, ".data")
    name = scope.infer(node.arguments[0][1])
    if name.kind.text is not None and isinstance(name, Literal):
        return scope.column(rows, name.kind.text)
    if name.kind.shape != "scalar":
        return invoke("element1", rows, name, kind=rows.kind.column(""))
    return Item(rows, (name,), kind=rows.kind.column(name.kind.text or ""))


def _outside(node: Call, scope: Scope) -> Value:
    with scope.unmasked():
        return scope.infer_for(node.arguments[0][1], scope.need(node))


def _with_dot(node: Call, scope: Scope) -> Value:
    """A step of a pipeline that uses its input more than once."""
    given = by_parameter("a pipe", node.arguments, "value function", 2)
    value = scope.infer(given["value"])
    function = function_value(given["function"], scope, [value.kind], "step")
    definition = bare(given["function"])
    assert isinstance(definition, Definition)
    shown = scope.script.function(definition).shown
    kind = function.kind.entries["value"]
    return Apply(function, (value,), shares_memory=True, is_step=value.kind.is_frame, kind=kind, shown=shown)


COLUMN.translation = _column
OUTSIDE.translation = _outside
WITH_DOT.translation = _with_dot
