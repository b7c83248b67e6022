"""Assignments, above all into a part of a value, which Python makes in place. `copies.py` sees that this is safe."""

from dataclasses import replace
from typing import TypeAlias

from statclf.base.indexing.replacing import replace1, replace_element1
from statclf.base.vectors import may_be_factor
from statclf.packages.vectors import LOST_NAMES
from statclf.porting.infer.calls import translates
from statclf.porting.infer.data_tables import as_stored_in, checked_for_rows, may_be_data_table, refuse_query
from statclf.porting.infer.indices import ALL, Index, by_position, indices_of, is_recycled, verb
from statclf.porting.infer.matrix_columns import after_scaling, as_stored
from statclf.porting.infer.operators import as_double, as_int
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.statements import Statements, assignment, infer_statement
from statclf.porting.infer.subscripts import may_be_tibble
from statclf.porting.needs import EXACT, Need
from statclf.porting.syntax import Call, Unportable
from statclf.porting.typed import (
    Apply,
    Assign,
    Attribute,
    Imported,
    Item,
    Literal,
    Statement,
    Value,
    Variable,
    every_node,
    invoke,
    literal,
    method,
)
from statclf.rlang.kinds import COUNT, FRAME, LIST, MASK, UNKNOWN, Kind, Labels
from statclf.rlang.tree import Assignment, Name

# Python's own statement, and the kind of the variable after it.
Change: TypeAlias = tuple[Assign, Kind]
_NUMBERINGS = ("base::seq_len", "base::seq_along", "base::match")


@infer_statement.register
def _assignment(node: Assignment, scope: Scope) -> Statements:
    match node:
        case Assignment(Name(name), Call("base::[<-" | "base::[[<-") as replacement, False) if scope.is_plain:
            whole, indices, value, copy = _parts(replacement, scope)
        case _:
            return [Assign(*assignment(node, scope.infer(node.value), scope))]
    if not (isinstance(whole, Variable) and whole.key == scope.own(name).key):
        return [Assign(scope.assign(name, copy.kind), copy)]
    plain = _in_place(whole, indices, value, is_double=replacement.meaning == "base::[[<-")
    if plain and may_be_data_table(whole.kind, scope):
        # A data.table has rules of its own for `[<-`, so a change within a column must not become one either.
        is_column = replacement.meaning == "base::[[<-" and not _calls(plain[0].value, "replace1", whole)
        plain = plain if is_column else None
    if whole.kind.is_matrix and id(node) in scope.script.outline.attempted:
        plain = None  # No handler takes NumPy's error for a cell that is not there.
    statement, kind = plain or (Assign(whole, copy), copy.kind)
    column = (indices[-1].kind.text or "") if indices else ""
    if column in kind.entries and value.kind.shape == "named vector" and may_be_tibble(kind, scope):
        # Unlike a data frame, a tibble keeps the names of a column's values.
        kind = replace(kind, entries={**kind.entries, column: replace(kind.entries[column], values_differ=LOST_NAMES)})
    scope.assign(name, kind)
    # Any function may have given a variable of `<<-` a value that something else holds.
    is_repeated = scope.script.open_loops and name not in scope.script.outline.assigned_outside
    match statement:
        case Assign(Variable(), Apply(Imported(), _, named) as change) if is_repeated:
            return [
                Assign(whole, replace(change, named=(*named, ("in_place", literal(True))), kind=kind), changes=True)
            ]
    return [statement]


def _calls(value: Value, function: str, first: Variable) -> bool:
    match value:
        case Apply(Imported(name), (Variable() as variable, *_)):
            return name == function and variable.key == first.key
    return False


@translates(replace1)
@translates(replace_element1)
def _replacement(node: Call, scope: Scope) -> Value:
    return _parts(node, scope)[-1]


def _parts(node: Call, scope: Scope) -> tuple[Value, list[Index], Value, Apply]:
    """What is changed, where, and to what; and the call of the verb that gives a copy with the change."""
    if len(node.arguments) < 2:
        raise Unportable("this cannot be assigned to")
    (_, first), *written, (_, given) = node.arguments
    is_double = node.meaning == "base::[[<-"
    variable = scope.variable(first.name) if isinstance(first, Name) else None
    # A column has no names, whatever the value has.
    is_column = variable is not None and variable.kind.is_frame
    need = EXACT if is_double and not is_column else Need.GAPS
    # A column of row numbers keeps its type for whatever later shows the frame.
    is_numbering = is_column and isinstance(given, Call) and given.meaning in _NUMBERINGS
    value = scope.infer_for(given, need | Need.TYPE if is_numbering else need)
    scope.stored[id(given)] = value.kind
    if (
        scope.script.outline.has_data_tables
        and not is_double
        and written
        and may_be_data_table(scope.early(first), scope)
    ):
        refuse_query(tuple(written))
        whole = checked_for_rows(scope.kept(first, "table"), written[0][1], scope)
        indices = indices_of(tuple(written), scope)
    else:
        indices = indices_of(tuple(written), scope)
        whole = scope.infer(first)
    if node.function.endswith("$<-") and not (isinstance(given, Call) and given.meaning == "base::[<-"):
        value = as_stored_in(whole, indices[0].kind.text or "", value, scope)
    is_atomic = whole.kind.is_vector or whole.kind.is_matrix or whole.kind.mode in ("number", "text", "logical")
    if is_atomic and node.function.endswith("$<-"):
        whole = invoke("as_list", whole, kind=LIST)  # Only a list has `$`, so R makes it one.
    chosen = [Index(ALL)] if whole.kind.is_frame and not indices else indices
    kind = _kind_after(whole.kind, chosen, value.kind, is_double) if scope.is_plain else UNKNOWN
    if whole.kind.is_frame and not is_double:
        kind = after_scaling(kind, whole.kind, chosen[-1], given, scope)
    name = "replace_element1" if is_double else "replace1"
    old = _kind_of_column(whole.kind, indices[-1]) if len(indices) == 2 else whole.kind
    is_in_column = whole.kind.shape == "column" or whole.kind.is_frame and len(indices) == 2 and not indices[0].is_all
    takes_columns = whole.kind.is_frame and len(indices) == 2 and indices[0].is_all
    takes_entry = takes_columns or is_double and not whole.kind.is_vector
    options = (
        {}
        if takes_entry or whole.kind.shape == "list"
        else _class_options(old, value.kind, scope, is_column=is_in_column)
    )
    subscripts = (each.value for each in indices)
    return whole, indices, value, verb(name, whole, *subscripts, value=value, kind=kind, **options)


def with_column(frame: Value, name: str, value: Value, scope: Scope) -> Value:
    """A copy of a frame, with this column changed or added."""
    value = as_stored_in(frame, name, value, scope)
    # `transform` makes a plain column of a matrix, unless it replaces one.
    stored = value.kind.values("vector") if value.kind.is_matrix and name not in frame.kind.entries else value.kind
    kind = _frame_after(frame.kind, [Index(literal(name))], stored) if frame.kind.is_frame else UNKNOWN
    column = as_column(value, frame.kind) if scope.is_plain and frame.kind.is_frame and name != "self" else None
    if column is None or frame.kind.may_repeat_names:
        return verb("replace_element1", frame, literal(name), value=value, kind=kind)
    return Apply(Attribute(frame, "assign"), (), ((name, column),), kind=kind)


def _mixed(old: Kind, new: Kind) -> Kind:
    """What is known of the values after some are replaced."""
    if old.mode == "factor":
        return Kind(mode="factor")
    both = old.values().joined(new.values())
    return replace(both, storage="float" if old.storage == "float" and both.is_numeric else "any")


def _laid_out_as(whole: Kind, values: Kind) -> Kind:
    columns = dict.fromkeys(whole.entries, UNKNOWN)
    return replace(
        values, shape=whole.shape, size=whole.size, entries=columns, has_no_other_entry=whole.has_no_other_entry
    )


def _kind_of_column(frame: Kind, column: Index) -> Kind:
    if frame.has_no_other_entry and len(column.positions) == 1 and 1 <= column.positions[0] <= len(frame.entries):
        return list(frame.entries.values())[column.positions[0] - 1]
    return frame.entries.get(column.kind.text or "", UNKNOWN)


def _class_options(old: Kind, new: Kind, scope: Scope, *, is_column: bool) -> dict[str, Value]:
    """R makes a value missing if it is none of the factor's levels, and a date a number unless it joins dates."""
    outline = scope.script.outline
    # Where a column's kind is not known, a constant may be meant as a level.
    makes_factors = any(name in outline.called or name in outline.names for name in ("factor", "as.factor"))
    is_among_levels = (
        old.mode == "factor" or old.mode == "any" and makes_factors and is_column and new.value is not None
    )
    may_be_new_level = is_among_levels and new.mode in ("text", "number", "logical")
    may_hold_factor = may_be_factor(new) or is_column and new.shape in ("list", "frame")
    may_lose_labels = may_hold_factor and old.mode in ("text", "any") and old.shape != "null"
    may_lose_date = outline.has_dates and new.mode in ("time", "any") and old.mode != "time" and not old.is_frame
    return {"like_r": literal(True)} if may_be_new_level or may_lose_date or may_lose_labels else {}


def _kind_after(whole: Kind, indices: list[Index], value: Kind, is_double: bool) -> Kind:
    if whole.is_frame and indices:
        return _frame_after(whole, indices, value)
    if whole.shape == "list" or (whole.shape == "null" and is_double):
        name = indices[-1].kind.text if indices and is_double else None
        entries = {key: kind for key, kind in whole.entries.items() if name and key != name}
        entries |= {name: value} if name and value.shape not in ("any", "null") else {}
        return replace(LIST, entries=entries, r_class=whole.r_class)
    if value.is_vector and whole.is_matrix and len(indices) == 2:
        return _laid_out_as(whole, _mixed(whole, value))
    if not (value.is_vector and (whole.is_vector or whole.shape == "null")):
        return UNKNOWN
    values = replace(value.values(), storage="any") if whole.shape == "null" else _mixed(whole, value)
    gets_names = any(each.kind.mode not in ("number", "logical") for each in indices)
    is_array = whole.shape in ("array", "null", "scalar") and values.is_numeric and not gets_names
    return replace(values, shape="array" if is_array else "vector", is_complete=False)  # It may grow, and get gaps.


def _frame_after(frame: Kind, indices: list[Index], value: Kind) -> Kind:
    if _has_no_column(frame):
        return FRAME
    name = indices[-1].kind.text
    rows = indices[0] if len(indices) == 2 and not indices[0].is_all else None
    if rows and not (rows.is_mask_for(frame.size) or (rows.kind.is_position and rows.is_within(frame.size))):
        # It may get more rows, which are numbered unless the subscript names them.
        labels = max(frame.labels, Labels.NUMBERS) if rows.kind.mode in ("number", "logical") else Labels.ANY
        frame = replace(frame.with_other_rows(may_have_gaps=True), labels=labels)
    may_delete = value.shape in ("any", "null") and not rows
    if name is None:
        return replace(
            frame, entries={} if may_delete else dict.fromkeys(frame.entries, UNKNOWN), has_no_other_entry=False
        )
    if may_delete:
        others = {key: kind for key, kind in frame.entries.items() if key != name}
        return replace(frame, entries=others, has_no_other_entry=frame.has_no_other_entry and value.shape == "null")
    column = value.values() if value.is_vector else UNKNOWN
    column = _mixed(frame.entries.get(name, UNKNOWN) if rows else column, column)
    column = as_stored(value) if value.is_matrix and not rows else column
    if value.is_vector and not rows:
        column = replace(column, printout_differs=value.in_frame().printout_differs)
    return replace(frame, entries={**frame.entries, name: column})


def _has_no_column(frame: Kind) -> bool:
    """Such a frame takes its number of rows from its first column."""
    return frame.has_no_other_entry and not frame.entries


def _fits(old: Kind, new: Kind) -> bool:
    """Whether NumPy or pandas can hold the new values among the old, where R might widen them all."""
    if old.is_numeric and old.storage == "float":
        # Numbers that may all be missing may be R's logical NA.
        return new.is_numeric or (old.is_complete and new.has_all("logical"))
    return (old.mode == "text" and new.has_all("text")) or (old.has_all("logical") and new.has_all("logical"))


def _in_place(whole: Variable, indices: list[Index], value: Value, *, is_double: bool) -> Change | None:
    old = whole.kind
    new = value.kind
    match indices:
        case [*rows, column] if old.is_frame and len(rows) < 2 and column.kind.is_one("text"):
            if old.may_repeat_names or _has_no_column(old):
                return None
            has_all_rows = not rows or rows[0].is_all
            return _in_column(whole, column, value) if has_all_rows else _in_cells(whole, column, rows[0], value)
        case [index] if old.shape == "list" and is_double and new.shape not in ("any", "null", "absent"):
            if old.entries and index.kind.text:
                return Assign(Item(whole, (index.value,)), value), _kind_after(old, indices, new, is_double)
            is_there = index.kind.is_position and index.is_within(old.size)
            return (Assign(by_position(whole, index.key()), value), old) if is_there else None
    if not (keys := _keys(old, indices, new)) or not _fits(old, new):
        return None
    values = _mixed(old, new if new.mode != "logical" or old.mode == "logical" else replace(COUNT, high=1))
    return Assign(by_position(whole, *keys), value), replace(_laid_out_as(old, values), rows=old.rows)


def _keys(whole: Kind, indices: list[Index], value: Kind) -> list[Value]:
    """Python's subscripts for some cells of a vector or a matrix, if they can take this value."""
    match indices:
        case [index] if whole.shape == "array" and value.shape == "scalar":
            if index.is_mask_for(whole.size):
                return [index.value]
            # R's vector would grow past its end, so the position must be known to lie within it.
            key = index.key() if index.kind.is_position else index.as_slice()
            return [key] if key and index.is_within(whole.size) else []
        case [rows, columns] if whole.shape in ("plain matrix", "named matrix"):
            # pandas might pair a Series with the cells by label.
            lines = ("array",) if whole.shape == "named matrix" else ("array", "column", "named vector")
            fits = value.shape == "scalar" or (rows.is_all != columns.is_all and value.shape in lines)
            fits &= value.shape == "scalar" or not (rows.is_all and is_recycled(value, whole.size))
            if whole.has_no_other_entry and columns.is_all and isinstance(value.size, int):
                fits &= value.size == len(whole.entries)
            if fits and all(each.is_all or each.kind.is_position for each in indices):
                return [rows.key(), columns.key()]
    return []


def _in_column(frame: Variable, column: Index, value: Value) -> Change | None:
    kind = frame.kind
    match value:
        # `d$x[i] <- v`
        case Apply(Imported("replace1"), (part, subscript), ((_, new), *flags)) if _is_column(part, frame, column):
            if cells := _in_cells(frame, column, Index(subscript), new):
                return cells
            in_frame = verb("replace1", frame, subscript, column.value, value=new)
            in_frame = replace(in_frame, named=(*in_frame.named, *flags))
            is_new = column.kind.text not in kind.entries
            if subscript.kind.mode == "logical" and subscript.kind.is_vector and _is_alike_in_frame(new.kind, is_new):
                return Assign(frame, in_frame), _frame_after(kind, [Index(Value(kind=MASK)), column], new.kind)
            if isinstance(part, Item) and subscript.kind.is_position and Index(subscript).is_within(kind.size):
                return Assign(frame, in_frame), _frame_after(kind, [Index(subscript), column], new.kind)
            if isinstance(part, Item):
                return Assign(part, value), _frame_after(kind, [column], value.kind.values("vector"))
    if value.kind.shape == "null":
        options = () if column.kind.text in kind.entries else (("errors", literal("ignore")),)
        after = _frame_after(kind, [column], value.kind)
        dropped = Apply(Attribute(frame, "drop"), (), (("columns", column.value), *options), kind=after)
        return Assign(frame, dropped), after
    if (values := as_column(value, kind)) is None:
        return None
    return Assign(Item(frame, (column.value,)), values), _frame_after(kind, [column], values.kind)


def _is_alike_in_frame(value: Kind, is_new: bool) -> bool:
    """A new column of a frame takes a factor as it is, where `d$x[i] <- f` takes its codes."""
    return not (is_new and value.mode == "factor")


def _is_column(value: Statement, frame: Variable, column: Index) -> bool:
    match value:
        case Item(whole, (Literal(name),)) | Apply(Imported("dollar"), (whole, Literal(name))):
            return isinstance(whole, Variable) and whole.key == frame.key and name == column.kind.text
    return False


def _in_cells(frame: Variable, column: Index, rows: Index, value: Value) -> Change | None:
    """One value in some rows of a column."""
    kind = frame.kind
    new = value.kind
    if column.kind.text is None or new.shape != "scalar":
        return None
    old = kind.entries.get(column.kind.text, UNKNOWN)
    after = replace(kind, entries={**kind.entries, column.kind.text: _mixed(old, new)})
    match rows.value:
        case Apply(Imported("is_na"), (Item() as part,)) if _is_column(part, frame, column):
            # pandas would mix text and numbers. A column from which a number is computed holds no text.
            is_from_column = new.mode == "number" and any(_is_column(each, frame, column) for each in every_node(value))
            if old.mode == new.mode in ("number", "text") or (old.mode == "any" and is_from_column):
                return Assign(part, method(part, "fillna", value)), after
    # pandas refuses a truth among numbers.
    if not _fits(old, new) or (new.mode == "logical" and old.is_numeric):
        return None
    if rows.kind.is_position and rows.is_within(kind.size) and kind.labels == Labels.POSITIONS:
        return Assign(Item(Attribute(frame, "at"), (as_int(rows.value), column.value)), value), after
    if rows.is_mask_for(kind.size) and _pairs_by_position(rows.kind, kind):
        return Assign(Item(Attribute(frame, "loc"), (rows.value, column.value)), value), after
    return None


def _pairs_by_position(vector: Kind, frame: Kind) -> bool:
    """Whether pandas finds no row labels in a vector, or those of the frame."""
    has_none = vector.shape == "array" or (vector.shape == "vector" and vector.labels == Labels.NONE)
    return has_none or (vector.rows is not None and vector.rows == frame.rows)


def as_column(value: Value, frame: Kind) -> Value | None:
    """The value in a form that pandas pairs with the rows by position."""
    kind = value.kind
    if kind.shape == "scalar":
        return as_double(value)
    if not kind.is_vector or is_recycled(kind, frame.size):
        return None
    return value if _pairs_by_position(kind, frame) else invoke("unname", value, kind=kind.values("vector"))
