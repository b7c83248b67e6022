"""Reading parts of a value with `[`, `[[` and `$`.

Python's form is chosen where it gives what R's does, or raises: a missing column may be a KeyError, and a position past
the end an IndexError. A subscript that may be zero, negative or missing keeps its verb.
"""

from dataclasses import replace
from typing import NamedTuple

from statclf.porting.infer.operators import as_int, is_word, shifted
from statclf.porting.infer.scope import Scope, infer_node
from statclf.porting.needs import Need
from statclf.porting.syntax import Call, call, constant_values
from statclf.porting.typed import (
    Apply,
    Attribute,
    Imported,
    Item,
    Listed,
    Literal,
    Operation,
    Slice,
    Value,
    Variable,
    invoke,
    literal,
    method,
)
from statclf.rlang.kinds import LARGEST_COUNT, NAMED_NUMBERS, UNKNOWN, Kind, Labels, Symbol
from statclf.rlang.records import parameter_for
from statclf.rlang.tree import EMPTY, Arguments, Constant, Member, Subscript

ALL = Imported("ALL")


class Index(NamedTuple):
    """A subscript, with its values if they are constants."""

    value: Value
    constants: list[float | str] | None = None

    @property
    def kind(self) -> Kind:
        return self.value.kind

    @property
    def positions(self) -> list[int]:
        """Those of constants that are all whole and not zero."""
        numbers = [int(each) for each in self.constants or () if not isinstance(each, str) and each % 1 == 0 and each]
        return numbers if len(set(numbers)) == len(self.constants or ()) else []

    def as_slice(self) -> Slice | None:
        """Of a run of positions."""
        run = self.positions
        is_run = run and run[0] > 0 and run == list(range(run[0], run[-1] + 1))
        return Slice(run[0] - 1, run[-1]) if is_run else None

    def is_mask_for(self, size: int | Symbol | None) -> bool:
        """A mask of another length raises an error. Scripts let R recycle only a short one, such as c(TRUE, FALSE)."""
        kind = self.kind
        is_mask = kind.mode == "logical" and kind.is_complete and kind.is_vector and kind.shape != "scalar"
        return is_mask and (
            kind.size == size or not isinstance(kind.size, int) or not isinstance(size, int) and kind.size > 9
        )

    def is_beyond(self, size: int | Symbol | None) -> bool:
        """Whether it may be known to reach past the end, which the script then does on purpose."""
        if isinstance(size, int):
            return size < self.kind.high < 2**31 or size < 2
        limit = self.kind.at_most or self.kind.value
        return (
            isinstance(limit, Symbol)
            and size is not None
            and limit.unknown == size.unknown
            and limit.offset > size.offset
        )

    def is_within(self, size: int | Symbol | None) -> bool:
        if isinstance(size, int):
            return self.kind.high <= size
        limits = (each for each in (self.kind.at_most, self.kind.value) if isinstance(each, Symbol))
        return size is not None and any(each.unknown == size.unknown and each.offset <= size.offset for each in limits)


def indices_of(arguments: Arguments, scope: Scope) -> list[Index]:
    nodes = (each for name, each in arguments if name != "drop")
    return [Index(ALL) if each == EMPTY else Index(scope.infer(each), constant_values(each)) for each in nodes]


def by_position(target: Value, *keys: Value, kind: Kind = UNKNOWN) -> Item:
    match target, keys:
        case Item(Attribute(_, "iloc") as positions, (Slice(None, None), columns)), (rows,):
            return Item(positions, (rows, columns), kind=kind)
    is_numpy = target.kind.shape in ("array", "plain matrix", "list")
    return Item(target if is_numpy else Attribute(target, "iloc"), keys, kind=kind)


def verb(name: str, *positional: Value, kind: Kind = UNKNOWN, **named: Value) -> Apply:
    """The entries of a list are shared by whatever is made from it."""
    is_own = name == "index1" or name.startswith("replace") and kind.shape not in ("any", "list")
    return replace(invoke(name, *positional, kind=kind, **named), shares_memory=not is_own)


@infer_node.register
def _member(node: Member, scope: Scope) -> Value:
    match node:
        case Member(Member(fit, "call"), "formula"):
            return invoke("formula", scope.infer(fit))
        case Member(Call("base::attributes", ((None, whole),)), name):
            return scope.infer(call("base::attr", whole, Constant(name)))
    target = scope.infer(node.target)
    kind = target.kind
    name = node.name
    starts = [each for each in kind.entries if each.startswith(name)]
    if kind.has_no_other_entry and len(starts) == 1:
        name = starts[0]
    if (plain := _entry(target, name, scope.need(node), scope)) is not None:
        return plain
    known = kind.entries.get(parameter_for(name) if kind.shape == "result" else name, UNKNOWN)
    return verb("dollar", target, literal(node.name), kind=UNKNOWN if kind.is_frame else known)


def _entry(target: Value, name: str, need: Need, scope: Scope) -> Value | None:
    kind = target.kind
    if not scope.is_plain:
        return None
    if kind.shape == "list" and name in kind.entries:
        return Item(target, (literal(name),), kind=kind.entries[name])
    field = kind.entries.get(parameter_for(name)) if kind.shape == "result" else None
    # `dollar` marks a field that is a frame as R's matrix.
    if field is not None and field.shape != "named matrix":
        return Attribute(target, parameter_for(name), kind=field)
    may_be_null = name not in kind.entries and (kind.has_no_other_entry or Need.NULL in need)
    if not kind.is_frame or kind.may_repeat_names or may_be_null:
        return None
    if isinstance(target, Variable) and scope.kinds.get(target.name) is kind and name not in kind.entries:
        # The script goes on only if the column is there.
        scope.kinds[target.name] = replace(kind, entries={**kind.entries, name: UNKNOWN})
    return scope.column(target, name)


@infer_node.register
def _subscript(node: Subscript, scope: Scope) -> Value:
    match node:
        case Subscript(Member(fit, "call"), ((None, Constant(2.0 | "formula")),), True):
            return invoke("formula", scope.infer(fit))
        case Subscript(Call("base::dim", ((None, whole),)), ((None, Constant(1.0 | 2.0 as axis)),), False):
            return scope.infer(call("base::nrow" if axis == 1 else "base::ncol", whole))
    target = scope.infer(node.target)
    indices = indices_of(node.arguments, scope)
    options = {name: scope.infer(each) for name, each in node.arguments if name == "drop"}
    need = scope.need(node)
    match target:
        case Apply(Imported("as_sparse"), (coefficients,)) if len(indices) == 2 and not options:
            target = coefficients  # A part of them prints no dots.
    plain, kind = None, UNKNOWN
    if options:
        is_kept = options["drop"].kind.value is False and target.kind.shape == "frame" and len(indices) == 2
        kind = Kind("frame") if is_kept else UNKNOWN
    elif (
        node.is_double
        and len(indices) == 1
        and isinstance(name := indices[0].kind.value, str)
        and target.kind.shape != "named vector"
    ):
        plain = _entry(target, name, need, scope) if isinstance(indices[0].value, Literal) else None
        plain = plain or (
            _of_frame(target, indices, True, need)[0] if target.kind.is_frame and Need.NULL not in need else None
        )
    elif target.kind.is_frame:
        plain, kind = _of_frame(target, indices, node.is_double, need)
    elif target.kind.shape == "list":
        # Only a list with no names has a known length.
        is_there = (
            node.is_double
            and len(indices) == 1
            and indices[0].kind.is_position
            and isinstance(target.kind.size, int | Symbol)
        )
        plain = by_position(target, shifted(indices[0].value, -1)) if is_there else None
    elif len(indices) == 1:
        plain, kind = _of_vector(target, indices[0], Need(0) if node.is_double else need)
    elif len(indices) == 2:
        plain, kind = _of_matrix(target, indices[0], indices[1], need)
    if plain is not None and scope.is_plain:
        return plain
    values = (each.value for each in indices)
    return verb(
        "element1" if node.is_double else "index1", target, *values, kind=kind if scope.is_plain else UNKNOWN, **options
    )


def _rows(target: Value, index: Index) -> Value | None:
    """Some rows of a frame or matrix, or some values of a vector."""
    whole, chosen = target.kind, index.kind
    size = chosen.size if chosen.mode == "number" and chosen.low >= 1 else None
    kind = replace(whole.with_other_rows(), size=size, value=None)
    if chosen.shape in ("rows", "absent") or index.is_mask_for(whole.size):
        return invoke("rows", target, index.value, kind=kind)
    if (
        chosen.shape not in ("scalar", "array")
        or chosen.mode != "number"
        or not chosen.is_complete
        or index.is_beyond(whole.size)
    ):
        return None
    if whole.shape != "matrix":
        if index.positions == [-1]:
            return by_position(target, Slice(1), kind=kind)
        if (run := index.as_slice()) and chosen.shape == "array":
            # A slice would stop short in silence.
            rows = (
                run
                if index.is_within(whole.size)
                else invoke("range", *map(literal, [run.start] * bool(run.start) + [run.stop]))
            )
            return by_position(target, rows, kind=kind)
        if chosen.is_position:
            return by_position(target, Listed((shifted(index.value, -1),)), kind=kind)
        if index.positions and min(index.positions) > 0:
            return by_position(target, Listed(tuple(literal(each - 1) for each in index.positions)), kind=kind)
    # RowNumbers refuses a zero, and a mix of signs.
    if (
        chosen.is_whole
        and (chosen.shape == "array" or chosen.low >= 1 or chosen.high <= -1)
        and 0 not in (index.constants or ())
        and chosen.low != 0
    ):
        return invoke("rows", target, invoke("RowNumbers", index.value), kind=kind)
    return None


def _of_vector(target: Value, index: Index, need: Need) -> tuple[Value | None, Kind]:
    """Python's form if there is one, and the kind of the verb's result."""
    whole = target.kind
    if not whole.is_vector:
        is_of_numbers = whole.shape == "table" or whole.is_matrix and whole.mode == "number"
        return None, Kind(mode="number", is_tally=whole.shape == "table") if is_of_numbers else UNKNOWN
    # NumPy and pandas have their own marks for missing text and truths, and a factor's value keeps its levels.
    is_simple = whole.is_numeric or whole.is_complete and whole.mode in ("text", "logical")
    has_no_name = whole.shape in ("array", "column") or whole.shape == "named vector" and Need.NAMES not in need
    if whole.shape == "named vector" and is_word(index.kind):
        key, shape = (index.value, "scalar") if has_no_name else (Listed((index.value,)), whole.shape)
        return Item(target, (key,), kind=whole.values(shape)), UNKNOWN  # type: ignore[arg-type]
    if index.kind.is_position and (has_no_name or whole.shape != "named vector"):
        if not (is_simple and has_no_name):
            return None, Kind("vector", whole.mode)
        cell = None if index.is_beyond(whole.size) else _cell(target, index)
        return cell, Kind("scalar" if whole.shape == "array" else "vector", whole.mode)
    return _rows(target, index) if whole.shape in ("array", "column", "named vector") else None, Kind(
        "vector", whole.mode
    )


def _cell(vector: Value, index: Index) -> Value:
    kind = vector.kind.values("scalar")
    match vector:
        case Item(frame, (Literal(str()) as name,)) if frame.kind.is_frame and frame.kind.labels == Labels.POSITIONS:
            return Item(Attribute(frame, "at"), (as_int(index.value), name), kind=kind)
    return by_position(vector, shifted(index.value, -1), kind=kind)


def _of_frame(frame: Value, indices: list[Index], is_double: bool, need: Need) -> tuple[Value | None, Kind]:
    # pandas gives all the columns of a name, and R the first.
    if len(indices) not in (1, 2) or frame.kind.may_repeat_names and indices[-1].kind.mode == "text":
        return None, UNKNOWN
    *rows, columns = indices
    if frame.kind.shape == "absent" and not (rows or columns.kind.mode == "text"):
        return None, frame.kind  # It may as well be a vector or a list.
    is_one = (
        columns.kind.is_position
        or columns.kind.shape == "scalar"
        and columns.kind.mode == "text"
        and columns.kind.is_complete
    )
    if is_one and (rows or is_double):
        column = _column(frame, columns)
        if not rows or rows[0].value is ALL:
            return column, UNKNOWN
        return _of_vector(column, rows[0], Need(0))
    part, least = _columns(frame, columns)
    # R makes a vector of a single column.
    is_wide = least > 1 or Need.TABLE in need or frame.kind.shape == "absent"
    if (
        is_double
        or (rows and not is_wide)
        or not rows
        and columns.kind.shape in ("any", "matrix", "plain matrix", "named matrix")
    ):
        return None, UNKNOWN
    kind = part.kind if part else replace(frame.kind, entries={}, has_no_other_entry=False)
    if not rows or rows[0].value is ALL:
        return part, kind
    excludes = rows[0].kind.high <= 0 or rows[0].is_mask_for(kind.size)
    return part and _rows(part, rows[0]), kind.with_other_rows(
        may_have_gaps=not excludes and rows[0].kind.shape != "rows"
    )


def _column(frame: Value, index: Index) -> Value:
    kind = frame.kind
    if index.kind.mode == "text":
        return Item(
            frame, (index.value,), kind=kind.column(index.kind.value if isinstance(index.kind.value, str) else "")
        )
    names = list(kind.entries) if kind.has_no_other_entry else []
    name = names[int(index.kind.low) - 1] if index.kind.low == index.kind.high <= len(names) else ""
    return by_position(frame, Slice(), shifted(index.value, -1), kind=kind.column(name))


def _columns(table: Value, index: Index) -> tuple[Value | None, int]:
    """Some columns of a frame or a matrix as another, and how many there are at the least."""
    kind = table.kind
    known = list(kind.entries)
    positions = index.positions

    def having(names: list[str] | None) -> Kind:
        entries = {name: kind.entries.get(name, UNKNOWN) for name in names or ()}
        return replace(kind, entries=entries, has_no_other_entry=names is not None)

    if index.value is ALL:
        return table, len(known)
    match index.value:
        case Operation("-", (Apply(Imported("which"), (mask,), ()),)) if (
            mask.kind.shape == "array" and mask.kind.is_complete
        ):
            index = Index(Operation("~", (mask,), kind=mask.kind))
    if index.kind.mode == "text" and index.kind.is_complete and kind.is_frame:
        if index.constants and len(set(index.constants)) == len(index.constants):
            names = list(map(str, index.constants))
            return Item(table, (Listed(tuple(map(literal, names))),), kind=having(names)), len(names)
        if index.kind.shape == "array":
            return Item(table, (index.value,), kind=having(None)), index.kind.least_size
    if index.is_mask_for(len(known) if kind.has_no_other_entry else None) and index.kind.shape in ("array", "vector"):
        return Item(
            table if kind.shape == "plain matrix" else Attribute(table, "loc"),
            (Slice(), index.value),
            kind=having(None),
        ), 0
    if not positions or min(positions) < 0 < max(positions):
        return None, index.kind.least_size if index.kind.low >= 1 else 0
    are_all_known = kind.has_no_other_entry and max(map(abs, positions)) <= len(known)
    if positions[0] > 0:
        key = index.as_slice() or Listed(tuple(literal(each - 1) for each in positions))
        names_left = [known[each - 1] for each in positions] if are_all_known else None
        return by_position(table, Slice(), key, kind=having(names_left)), len(positions)
    left = having([name for place, name in enumerate(known, 1) if -place not in positions] if are_all_known else None)
    least = len(known) - len(positions)
    if sorted(positions) == list(range(-len(positions), 0)):
        return by_position(table, Slice(), Slice(len(positions)), kind=left), least
    if not kind.is_frame or kind.may_repeat_names or kind.has_no_other_entry and not are_all_known:
        return None, least
    dropped: Value = Item(Attribute(table, "columns"), (Listed(tuple(literal(-each - 1) for each in positions)),))
    if are_all_known:
        dropped = Listed(tuple(literal(known[-each - 1]) for each in positions))
    # It raises an error unless the frame has the last of those columns.
    return method(table, "drop", columns=dropped, kind=left), max(least, -min(positions) - len(positions))


def _of_matrix(matrix: Value, rows: Index, columns: Index, need: Need) -> tuple[Value | None, Kind]:
    kind = matrix.kind
    if kind.shape == "table":
        return _of_table(matrix, rows, columns, need)
    if not kind.is_matrix:
        is_of_rows = (
            columns.value is ALL
            and Need.TABLE in need
            and (rows.kind.shape in ("rows", "absent") or rows.is_mask_for(None))
        )
        return invoke("rows", matrix, rows.value) if is_of_rows and not kind.r_class else None, Kind(mode=kind.mode)
    is_line = rows.kind.is_position or columns.kind.is_position or is_word(columns.kind)
    if not is_line:
        if Need.TABLE not in need:
            return None, Kind(mode=kind.mode)
        part = matrix if columns.value is ALL else None if kind.shape == "matrix" else _columns(matrix, columns)[0]
        return part and (part if rows.value is ALL else _rows(part, rows)), kind.values("matrix")
    if (
        kind.shape == "matrix"
        or not kind.is_numeric
        or not all(each.value is ALL or each.kind.is_position or is_word(each.kind) for each in (rows, columns))
    ):
        return None, Kind("vector", kind.mode)
    return _line(matrix, rows, columns, need), Kind("vector", kind.mode)


def _line(matrix: Value, rows: Index, columns: Index, need: Need) -> Value | None:
    """One row, one column or one cell of a matrix of numbers."""
    kind = matrix.kind
    keys = [
        Slice() if each.value is ALL else each.value if is_word(each.kind) else shifted(each.value, -1)
        for each in (rows, columns)
    ]
    is_by_name = [is_word(each.kind) for each in (rows, columns) if each.value is not ALL]
    is_cell = len(is_by_name) == 2
    if kind.shape == "plain matrix":
        part = kind.values("scalar" if is_cell else "array", kind.size if rows.value is ALL else None)
        return None if any(is_by_name) else by_position(matrix, *keys, kind=part)
    # Whether one value keeps its name depends on which names the matrix has.
    is_sure = Need.NAMES not in need
    match matrix:
        case Apply(Imported("dollar"), (result, Literal(str() as name))) if result.kind.shape == "result":
            # A line needs no mark as a matrix. A field has both kinds of names, so one cell has none.
            matrix = Attribute(result, parameter_for(name))
            is_sure |= is_cell or rows.value is ALL and kind.least_size > 1
    if len(set(is_by_name)) > 1 or not is_sure:
        return None
    line = Item(Attribute(matrix, "loc" if is_by_name[0] else "iloc"), tuple(keys))
    if is_cell:
        return line.of_kind(kind.values("scalar"))
    # A Series with a name of its own would not show numbers as its names.
    part = replace(NAMED_NUMBERS, storage=kind.storage, size=kind.size if rows.value is ALL else None)
    return (
        method(line, "rename", literal(None), kind=replace(part, shape="vector"))
        if Need.NAMES in need
        else line.of_kind(part)
    )


def _of_table(table: Value, rows: Index, columns: Index, need: Need) -> tuple[Value | None, Kind]:
    counts = Kind(mode="number", low=-LARGEST_COUNT, high=LARGEST_COUNT, is_tally=True)
    if is_word(rows.kind) and is_word(columns.kind):
        return Item(table, (rows.value, columns.value), kind=replace(counts, shape="scalar")), counts
    positions = sum(each.kind.is_position for each in (rows, columns))
    is_line = positions == 1 and ALL in (rows.value, columns.value) and Need.NAMES not in need
    if positions < 2 and not is_line:
        return None, counts
    keys = tuple(Slice() if each.value is ALL else shifted(each.value, -1) for each in (rows, columns))
    return Item(method(table, "to_numpy"), keys, kind=replace(counts, shape="array" if is_line else "scalar")), counts
