"""Assignments, above all into a part of a value, which Python makes in place. `copies.py` sees that this is safe."""

from dataclasses import replace

from statclf.base.indexing.replacing import replace1, replace_element1
from statclf.porting.infer import loops  # noqa: F401  It registers its rules.
from statclf.porting.infer.calls import translates
from statclf.porting.infer.operators import as_double, as_int, shifted
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.statements import Statements, assignment, infer_statement
from statclf.porting.infer.subscripts import ALL, Index, by_position, indices_of, verb
from statclf.porting.needs import EXACT, Need
from statclf.porting.syntax import Call, Unportable
from statclf.porting.typed import (
    Apply,
    Assign,
    Attribute,
    Imported,
    Item,
    Literal,
    Slice,
    Value,
    Variable,
    invoke,
    literal,
    method,
)
from statclf.rlang.kinds import LIST, UNKNOWN, Kind, Labels
from statclf.rlang.tree import Assignment, Name


@infer_statement.register
def _assignment(node: Assignment, scope: Scope) -> Statements:
    match node:
        case Assignment(Name(name), Call("base::[<-" | "base::[[<-") as replacement, False) if scope.is_plain:
            whole, indices, value, copy = _parts(replacement, scope)
        case _:
            return [Assign(*assignment(node, scope.infer(node.value), scope))]
    if not (isinstance(whole, Variable) and whole.key == scope.own(name).key):
        return [Assign(scope.assign(name, copy.kind), copy)]
    if plain := _in_place(whole, indices, value, is_double=replacement.meaning == "base::[[<-"):
        scope.assign(name, plain[1])
        return [plain[0]]
    variable = scope.assign(name, copy.kind)
    # Any function may have given a variable of `<<-` a value that something else holds.
    if not scope.script.open_loops or name in scope.script.outline.assigned_outside:
        return [Assign(variable, copy)]
    return [Assign(variable, replace(copy, named=(*copy.named, ("in_place", literal(True)))), changes=True)]


@translates(replace1)
@translates(replace_element1)
def _replacement(node: Call, scope: Scope) -> Value:
    return _parts(node, scope)[-1]


def _parts(node: Call, scope: Scope) -> tuple[Value, list[Index], Value, Apply]:
    """What is changed, where, and to what; and the call of the verb that gives a copy with the change."""
    if len(node.arguments) < 2:
        raise Unportable("this cannot be assigned to")
    (_, first), *subscripts, (_, given) = node.arguments
    is_double = node.meaning == "base::[[<-"
    variable = scope.variable(first.name) if isinstance(first, Name) else None
    # A column has no names, whatever the value has.
    is_column = variable is not None and variable.kind.is_frame
    value = scope.infer_for(given, EXACT if is_double and not is_column else Need.GAPS)
    scope.stored[id(given)] = value.kind
    indices = indices_of(tuple(subscripts), scope)
    whole = scope.infer(first)
    kind = _kind_after(whole.kind, indices, value.kind, is_double) if scope.is_plain else UNKNOWN
    name = "replace_element1" if is_double else "replace1"
    return whole, indices, value, verb(name, whole, *(each.value for each in indices), value=value, kind=kind)


def with_column(frame: Value, name: str, value: Value, scope: Scope) -> Value:
    """A copy of a frame, with this column changed or added."""
    kind = _frame_after(frame.kind, [Index(literal(name))], value.kind) if frame.kind.is_frame else UNKNOWN
    column = _as_column(value, frame.kind) if scope.is_plain and frame.kind.is_frame and name != "self" else None
    if column is None or frame.kind.may_repeat_names:
        return verb("replace_element1", frame, literal(name), value=value, kind=kind)
    return Apply(Attribute(frame, "assign"), (), ((name, column),), kind=kind)


def _column_name(indices: list[Index]) -> str | None:
    name = indices[-1].kind.value if indices else None
    return name if isinstance(name, str) else None


def _mixed(old: Kind, new: Kind) -> Kind:
    """What is known of the values after some are replaced."""
    if old.mode == "factor":
        return Kind(mode="factor")
    both = old.values().joined(new.values())
    return replace(both, storage="float" if old.storage == "float" and both.is_numeric else "any")


def _kind_after(whole: Kind, indices: list[Index], value: Kind, is_double: bool) -> Kind:
    name = _column_name(indices)
    if whole.is_frame:
        return _frame_after(whole, indices, value)
    if whole.shape == "list" or whole.shape == "null" and is_double:
        if name is None or not is_double:
            return Kind("list", r_class=whole.r_class)
        entries = {key: kind for key, kind in whole.entries.items() if key != name}
        entries |= {} if value.shape in ("any", "null") else {name: value}
        return replace(LIST, entries=entries, r_class=whole.r_class)
    if not value.is_vector:
        return UNKNOWN
    if whole.is_matrix and len(indices) == 2:
        return replace(_mixed(whole, value), shape=whole.shape, size=whole.size)
    if not (whole.is_vector or whole.shape == "null"):
        return UNKNOWN
    # A vector that grows may get gaps.
    values = replace(
        value.values() if whole.shape == "null" and value.mode != "factor" else _mixed(whole, value), is_complete=False
    )
    is_unnamed = whole.shape in ("array", "null", "scalar") and all(
        each.kind.mode in ("number", "logical") for each in indices
    )
    return replace(
        values,
        shape="array" if is_unnamed and values.is_numeric else "vector",
        storage=values.storage if whole.shape != "null" else "any",
    )


def _frame_after(frame: Kind, indices: list[Index], value: Kind) -> Kind:
    name = _column_name(indices)
    rows = indices[0] if len(indices) == 2 and indices[0].value is not ALL else None
    if frame.has_no_other_entry and not frame.entries:
        return Kind("frame")
    if rows is not None and not (rows.is_mask_for(frame.size) or rows.kind.is_position and rows.is_within(frame.size)):
        # It may get more rows, which are numbered unless the subscript names them.
        labels = max(frame.labels, Labels.NUMBERS) if rows.kind.mode in ("number", "logical") else Labels.ANY
        frame = replace(frame.with_other_rows(may_have_gaps=True), labels=labels)
    if name is None or value.shape == "any" and rows is None:
        kept = [each for each in frame.entries if each != name] if name or value.shape not in ("any", "null") else []
        return replace(
            frame, entries={each: frame.entries[each] if name else UNKNOWN for each in kept}, has_no_other_entry=False
        )
    column = value.values() if value.is_vector else UNKNOWN
    if rows is not None:
        column = _mixed(frame.entries.get(name, UNKNOWN), value)
    entries = {**frame.entries, name: replace(column, storage="float" if column.storage == "float" else "any")}
    return replace(frame, entries={key: kind for key, kind in entries.items() if key != name or value.shape != "null"})


def _fits(old: Kind, new: Kind) -> bool:
    """Whether NumPy or pandas can hold the new values among the old, where R might widen them all."""
    if old.is_numeric and old.storage == "float":
        return new.is_numeric or old.is_complete and new.mode == "logical" and new.is_complete
    return (
        old.mode == new.mode and new.is_complete and (old.mode == "text" or old.mode == "logical" and old.is_complete)
    )


def _in_place(whole: Variable, indices: list[Index], value: Value, *, is_double: bool) -> tuple[Assign, Kind] | None:
    """Python's own statement if there is one, and the kind of the variable after it."""
    old, new = whole.kind, value.kind
    if old.is_frame and not old.may_repeat_names:
        return _in_frame(whole, indices, value)
    if old.shape == "list":
        if not is_double or len(indices) != 1 or new.shape in ("any", "null", "absent"):
            return None
        if old.entries and _column_name(indices):
            return Assign(Item(whole, (indices[0].value,)), value), _kind_after(old, indices, new, is_double)
        is_there = indices[0].kind.is_position and indices[0].is_within(old.size)
        return (Assign(by_position(whole, shifted(indices[0].value, -1)), value), old) if is_there else None
    keys = None
    if old.shape == "array" and len(indices) == 1 and new.shape == "scalar":
        keys = _vector_keys(old, indices[0])
    elif old.shape in ("plain matrix", "named matrix") and len(indices) == 2:
        lines = sum(each.value is ALL for each in indices)
        shapes = ("scalar", "array") if old.shape == "named matrix" else ("scalar", "array", "column", "named vector")
        if new.shape in (shapes if lines == 1 else ("scalar",)) and all(
            each.value is ALL or each.kind.is_position for each in indices
        ):
            keys = [Slice() if each.value is ALL else shifted(each.value, -1) for each in indices]
    if keys is None or not _fits(old, new):
        return None
    values = old.values() if new.mode == "logical" else _mixed(old, new)
    kind = replace(
        values, shape=old.shape, size=old.size, rows=old.rows, low=min(old.low, new.low), high=max(old.high, new.high)
    )
    return Assign(by_position(whole, *keys), value), kind


def _vector_keys(vector: Kind, index: Index) -> list[Value] | None:
    """R's vector would grow past its end, so the position must be known to lie within it."""
    if index.is_mask_for(vector.size):
        return [index.value]
    key = shifted(index.value, -1) if index.kind.is_position else index.as_slice()
    return [key] if key and index.is_within(vector.size) else None


def _in_frame(frame: Variable, indices: list[Index], value: Value) -> tuple[Assign, Kind] | None:
    if len(indices) not in (1, 2) or frame.kind.has_no_other_entry and not frame.kind.entries:
        return None
    *rows, column = indices
    if not (column.kind.shape == "scalar" and column.kind.mode == "text" and column.kind.is_complete):
        return None
    if rows and rows[0].value is not ALL:
        return _in_cells(frame, column, rows[0], value)
    match value:
        case Apply(Imported("replace1"), (part, subscript), ((_, new),)) if _is_column(part, frame, column):
            index = Index(subscript)
            if cells := _in_cells(frame, column, index, new):
                return cells
            if index.kind.mode == "logical" and index.kind.is_vector:
                kind = _frame_after(
                    frame.kind,
                    [Index(subscript.of_kind(replace(index.kind, is_complete=True, size=None))), column],
                    new.kind,
                )
                return Assign(frame, verb("replace1", frame, subscript, column.value, value=new)), kind
            if isinstance(part, Item):
                return Assign(part, value), _frame_after(
                    frame.kind, indices, value.kind if value.kind.is_vector else Kind("vector")
                )
    if value.kind.shape == "null":
        options = () if _column_name(indices) in frame.kind.entries else (("errors", literal("ignore")),)
        dropped = Apply(Attribute(frame, "drop"), (), (("columns", column.value), *options))
        return Assign(frame, dropped), _frame_after(frame.kind, indices, value.kind)
    if (values := _as_column(value, frame.kind)) is None:
        return None
    return Assign(Item(frame, (column.value,)), values), _frame_after(frame.kind, indices, values.kind)


def _is_column(value: Value, frame: Variable, column: Index) -> bool:
    match value:
        case Item(Variable() as whole, (Literal(name),)) | Apply(
            Imported("dollar"), (Variable() as whole, Literal(name))
        ):
            return whole.key == frame.key and name == column.kind.value
    return False


def _in_cells(frame: Variable, column: Index, rows: Index, value: Value) -> tuple[Assign, Kind] | None:
    """One value in some rows of a column."""
    name = _column_name([column])
    if name is None or value.kind.shape != "scalar":
        return None
    old = frame.kind.entries.get(name, UNKNOWN)
    kind = replace(frame.kind, entries={**frame.kind.entries, name: _mixed(old, value.kind)})
    match rows.value:
        case Apply(Imported("is_na"), (Item() as part,)) if _is_column(part, frame, column) and value.kind.mode in (
            "number",
            "text",
        ):
            if old.mode in ("any", "factor", value.kind.mode):
                return Assign(part, method(part, "fillna", value)), kind
    if not _fits(old, value.kind) or value.kind.mode == "logical" != old.mode:
        return None
    if rows.kind.is_position and rows.is_within(frame.kind.size) and frame.kind.labels == Labels.POSITIONS:
        return Assign(Item(Attribute(frame, "at"), (as_int(rows.value), column.value)), value), kind
    if rows.is_mask_for(frame.kind.size) and (
        rows.kind.shape == "array" or rows.kind.rows == frame.kind.rows is not None
    ):
        return Assign(Item(Attribute(frame, "loc"), (rows.value, column.value)), value), kind
    return None


def _as_column(value: Value, frame: Kind) -> Value | None:
    """The value in a form that pandas pairs with the rows by position."""
    kind = value.kind
    if kind.shape == "scalar":
        return as_double(value)
    is_recycled = (
        isinstance(kind.size, int) and kind.size != frame.size and (isinstance(frame.size, int) or kind.size < 10)
    )
    if not kind.is_vector or is_recycled:
        return None
    if (
        kind.shape == "array"
        or kind.labels == Labels.NONE
        and kind.shape == "vector"
        or kind.rows is not None
        and kind.rows == frame.rows
    ):
        return value
    return invoke("unname", value, kind=kind.values("vector"))
