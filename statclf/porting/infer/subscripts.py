"""Reading parts of a value with `[`, `[[` and `$`.

Python's form is chosen where it gives what R's does, or raises: a missing column may be a KeyError, and a position past
the end an IndexError. A subscript that may be zero, negative or missing keeps its verb.
"""

import math
from dataclasses import replace
from typing import TypeAlias

from statclf.base.fields import OF_SOME_FITS
from statclf.base.indexing.sizes import found_size
from statclf.models.svm.port_rules import kind_of_residuals
from statclf.porting.infer.arithmetic import is_word
from statclf.porting.infer.calls import paired_by_position
from statclf.porting.infer.data_tables import may_be_data_table, prepared, refuse_query
from statclf.porting.infer.indices import Index, by_position, indices_of, verb
from statclf.porting.infer.matrix_columns import DIFFERENCE, as_read
from statclf.porting.infer.operators import as_int
from statclf.porting.infer.scope import Scope, infer_node
from statclf.porting.needs import NOTHING, Need
from statclf.porting.syntax import Call, call
from statclf.porting.typed import (
    Apply,
    Attribute,
    Imported,
    Item,
    Listed,
    Literal,
    Slice,
    Value,
    Variable,
    invoke,
    literal,
    method,
)
from statclf.rlang.kinds import ABSENT, FRAME, LARGEST_COUNT, UNKNOWN, Kind, Labels, Shuffled
from statclf.rlang.records import parameter_for
from statclf.rlang.tree import Constant, Expression, Member, Subscript

# Python's form if there is one, and the kind of what the verb would give.
Part: TypeAlias = tuple[Value | None, Kind]


@infer_node.register
def _member(node: Member, scope: Scope) -> Value:
    match node:
        case Member(Member(fit, "call"), "formula"):
            return invoke("formula", scope.infer(fit))
        case Member(Member(fit, "frame"), "splits" | "yprob" as name) if scope.early(fit).r_class == "tree":
            # A column of pandas cannot be a matrix, so these are fields of the fit.
            return invoke("set_rownames", Attribute(scope.infer(fit), name), literal(None))
        case Member(Call("base::attributes", ((None, whole),)), name):
            return scope.infer(call("base::attr", whole, Constant(name)))
    target = scope.infer(node.target)
    kind = target.kind
    name = node.name
    starts = [each for each in kind.entries if each.startswith(name)]
    if kind.has_no_other_entry and len(starts) == 1 and not may_be_tibble(kind, scope):
        name = starts[0]
    if scope.is_plain and (plain := _entry(target, name, scope.need(node), scope)) is not None:
        if not (_may_escape_handler(node, scope) and name not in kind.entries):
            return plain
        return verb("dollar", target, literal(name))
    if kind.shape == "result":
        fields = [each for each in kind.entries if each.startswith(parameter_for(name))]
        name = fields[0] if len(fields) == 1 else parameter_for(name)
    known = kind.entries.get(name, UNKNOWN)
    if kind.shape == "result" and name != parameter_for(node.name):
        # The result may have further entries that start so, so only what is to be said of the value is kept.
        known = Kind(printout_differs=known.printout_differs, values_differ=known.values_differ)
    if kind.r_class == "svm" and "residuals".startswith(name):
        known = kind_of_residuals(kind)
    options = {"like_r": literal(True)} if _may_be_null(kind, node.name, scope.need(node)) else {}
    return verb("dollar", target, literal(node.name), kind=UNKNOWN if kind.is_frame else known, **options)


def may_be_tibble(kind: Kind, scope: Scope) -> bool:
    return scope.script.outline.has_tibbles and kind.may_be_tibble and kind.shape in ("frame", "any")


def _may_be_null(target: Kind, name: str, need: Need) -> bool:
    """Whether it may be a fit whose list in R can lack the entry, and the script would then see its NULL."""
    spelt = parameter_for(name)
    is_usual = spelt in target.entries or spelt == "coefficients" and target.shape == "any"
    may_lack = Need.NULL in need or spelt in OF_SOME_FITS and not is_usual
    return may_lack and target.shape in ("result", "any")


def _entry(target: Value, name: str, need: Need, scope: Scope) -> Value | None:
    kind = target.kind
    if kind.shape == "list" and name in kind.entries:
        return Item(target, (literal(name),), kind=kind.entries[name])
    # The entries of such a list are numbered, so a name that ends in a digit is not meant as an abbreviation.
    if kind.each_entry is not None and name[-1:].isdigit() and Need.NULL not in need:
        return Item(target, (literal(name),), kind=kind.each_entry)
    field = kind.entries.get(parameter_for(name)) if kind.shape == "result" else None
    # `dollar` marks a field that is a frame as R's matrix.
    if field is not None and field.shape != "named matrix":
        return Attribute(target, parameter_for(name), kind=field)
    may_be_null = name not in kind.entries and (kind.has_no_other_entry or Need.NULL in need)
    # It may be short for a column that the script has named in full.
    may_be_short = name not in kind.entries and any(each.startswith(name) for each in kind.entries)
    if not kind.is_frame or kind.may_repeat_names or may_be_null or may_be_short:
        return None
    if name not in kind.entries and any(each.lower() == name.lower() for each in kind.entries):
        return None  # It is probably a slip, for which R gives NULL.
    if isinstance(target, Variable) and scope.kinds.get(target.name) is kind and name not in kind.entries:
        # The script goes on only if the column is there.
        scope.kinds[target.name] = replace(kind, entries={**kind.entries, name: UNKNOWN})
    return as_read(scope.column(target, name))


@infer_node.register
def _subscript(node: Subscript, scope: Scope) -> Value:
    match node:
        case Subscript(Member(fit, "call"), ((None, Constant(2.0 | "formula")),), True):
            return invoke("formula", scope.infer(fit))
        case Subscript(Call("base::dim", ((None, whole),)), ((None, Constant(1.0 | 2.0 as axis)),), False):
            return scope.infer(call("base::nrow" if axis == 1 else "base::ncol", whole))
    may_be_table = False
    if scope.script.outline.has_data_tables and not node.is_double:
        refuse_query(node.arguments)
        may_be_table = may_be_data_table(scope.early(node.target), scope)
    target, arguments = prepared(node, scope) if may_be_table else (scope.infer(node.target), node.arguments)
    indices = indices_of(arguments, scope)
    name = "element1" if node.is_double else "index1"
    if may_be_table and len(indices) == 1 and "drop" not in dict(node.arguments):
        # It chooses the rows of a data.table, and the columns of any other frame.
        is_frame = target.kind.shape == "frame" and indices[0].kind.is_vector
        return verb(name, target, indices[0].value, kind=FRAME if is_frame else UNKNOWN)
    if (drop := dict(node.arguments).get("drop")) is not None:
        flag = scope.infer(drop)
        is_frame = flag.kind.value is False and target.kind.shape == "frame"
        kind = replace(FRAME, may_be_tibble=target.kind.may_be_tibble) if is_frame else UNKNOWN
        options = {} if flag.kind.value is False or node.is_double else {"like_r": literal(True)}
        return verb(name, target, *(each.value for each in indices), kind=kind, drop=flag, **options)
    is_by_name = node.is_double and len(indices) == 1 and indices[0].kind.mode == "text"
    if is_by_name and _may_be_null(target.kind, indices[0].kind.text or "", scope.need(node)):
        return verb(name, target, indices[0].value, like_r=literal(True))
    match target:
        case Apply(Imported("as_sparse"), (coefficients,)) if len(indices) == 2:
            target = coefficients  # A part of them prints no dots.
    plain, kind = _part(target, indices, node.is_double, scope.need(node), scope) if scope.is_plain else (None, UNKNOWN)
    if plain and plain.kind.printout_differs == DIFFERENCE and len(indices) == 2 and scope.effects.unused is node:
        scope.effects.differences.append(DIFFERENCE)
    if plain and _may_escape_handler(node, scope) and not _is_safe(plain):
        return verb(name, target, *(each.value for each in indices), kind=Kind(mode=plain.kind.mode))
    return plain or verb(name, target, *(each.value for each in indices), kind=kind)


def _may_escape_handler(node: Expression, scope: Scope) -> bool:
    """Python's KeyError and IndexError come also where R gives NULL or NA, so a handler takes only a verb's error."""
    return id(node) in scope.script.outline.attempted


def _is_safe(part: Value) -> bool:
    """Whether it is an entry that is surely there, or some rows that one of statclf's functions chooses."""
    match part:
        case Apply(Imported("rows"), (whole, _)):
            return isinstance(whole, Variable) or _is_safe(whole)
        case Item(whole, (Literal(str() as name),)):
            return name in whole.kind.entries
    return False


def _part(target: Value, indices: list[Index], is_double: bool, need: Need, scope: Scope) -> Part:
    kind = target.kind
    match indices:
        case [Index(Literal(str() as name))] if is_double and not kind.is_vector:
            return _entry(target, name, need, scope), UNKNOWN
        case [_] | [_, _] if kind.is_frame:
            return _of_frame(target, indices, is_double, need, is_plain=not may_be_tibble(kind, scope))
        case [_, _] if kind.shape == "column":
            # It can only be a part of an absent value, which was taken for a column.
            return _of_frame(target.of_kind(ABSENT), indices, is_double, need)
        case [index] if kind.shape == "list":
            # Only a list with no names has a known length.
            is_there = is_double and index.kind.is_position and kind.size is not None
            entry = kind.each_entry if is_double and index.kind.shape == "scalar" and Need.NULL not in need else None
            return by_position(target, index.key(), kind=entry or UNKNOWN) if is_there else None, entry or UNKNOWN
        case [rows, columns] if kind.shape == "rows" and rows.is_all and columns.kind.is_position:
            # Row numbers that take two subscripts are a matrix, with a column for each sample.
            return Item(target, (Slice(), columns.key()), kind=kind.values("rows")), UNKNOWN
        case [index] if kind.is_vector:
            return _of_vector(target, index, NOTHING if is_double else need)
        case [_] if kind.mode == "number" and kind.shape != "any":
            return None, Kind(mode="number", is_tally=kind.shape == "table")
        case [rows, columns] if kind.shape == "table":
            return _of_table(target, rows, columns, need)
        case [rows, columns] if kind.is_matrix:
            return _of_matrix(target, rows, columns, need)
        case [rows, columns] if columns.is_all and Need.TABLE in need and not kind.r_class:
            # Whatever has rows and columns, `rows` takes it.
            is_taken = rows.kind.shape in ("rows", "absent") or rows.is_mask_for(None)
            return _by_rows(target, rows) if is_taken else None, Kind(mode=kind.mode)
    return None, Kind(mode=kind.mode if len(indices) == 2 else "any")


def _rows(target: Value, index: Index, *, keeps_labels: bool = True) -> Value | None:
    """Some rows of a frame or matrix, or some values of a vector. pandas would keep the labels that a tibble loses."""
    whole = target.kind
    chosen = index.kind
    size = chosen.size if chosen.mode == "number" and chosen.low >= 1 else None
    if chosen.mode == "logical" or chosen.is_tally and chosen.shape == "rows" and chosen.low >= 1:
        size = found_size()
    kind = replace(whole.with_other_rows(), size=size, value=None)
    if size is not None and size == whole.size and not index.positions:
        kind = replace(kind, rows=Shuffled())
    if chosen.shape in ("rows", "absent") or index.is_mask_for(whole.size):
        return _by_rows(target, index, kind)
    if chosen.shape not in ("scalar", "array") or not chosen.has_all("number") or index.is_beyond(whole.size):
        return None
    if whole.shape != "matrix" and (key := _key_of_rows(index, whole)) is not None:
        if not keeps_labels:
            if isinstance(key, Slice) and index.positions[0] == 1:
                return invoke("head", target, literal(len(index.positions)), kind=kind)
            return invoke("rows", target, invoke("RowNumbers", index.value), kind=kind)
        may_be_numbered = whole.is_frame and whole.labels <= Labels.AS_READ
        if may_be_numbered and len(index.positions) > 1 and index.positions[0] == 1 and isinstance(key, Slice):
            # After a slice the labels would still pass for the frame's own numbering, which a matrix leaves out.
            return invoke("head", target, literal(len(index.positions)), kind=kind)
        return by_position(target, key, kind=kind)
    # RowNumbers refuses a fraction, a zero, and a mix of signs.
    has_one_sign = chosen.low >= 1 or chosen.high <= -1
    seems_to_have_one = chosen.shape == "array" and (chosen.low == -math.inf or index.counts_from_one)
    if chosen.is_whole and (has_one_sign or seems_to_have_one):
        return invoke("rows", target, invoke("RowNumbers", index.value), kind=kind)
    return None


def _by_rows(target: Value, index: Index, kind: Kind = UNKNOWN) -> Value:
    """Where `which` finds nothing to leave out, R keeps nothing."""
    may_exclude_none = index.kind.shape == "rows" and index.kind.is_tally and index.kind.low < 1
    options = {"like_r": literal(True)} if may_exclude_none else {}
    return invoke("rows", target, paired_by_position(index.value, [target]), kind=kind, **options)


def _key_of_rows(index: Index, whole: Kind) -> Value | None:
    if index.positions == [-1]:
        return Slice(1)
    if index.kind.is_position:
        return Listed((index.key(),))
    if (run := index.as_slice()) is None:
        return index.as_list() if index.positions and index.positions[0] > 0 else None
    # A slice would stop short in silence, where `rows` says how many there are.
    return run if index.is_within(whole.size) else None


def _may_be_short(vector: Value) -> bool:
    """Whether it may well be NULL or have no values, so that R's subscript gives NULL or NA."""
    match vector:
        case Apply(Imported("names" | "colnames" | "rownames"), (whole,)):
            return not whole.kind.is_frame and whole.kind.shape != "named vector"
        case Apply(Imported("levels"), (whole,)):
            return whole.kind.mode not in ("factor", "any")
    return vector.kind.size == 0


def _of_vector(target: Value, index: Index, need: Need) -> Part:
    whole = target.kind
    otherwise = Kind("vector", whole.mode)
    if (_may_be_short(target) or Need.NULL in need and not index.is_within(whole.size)) and index.kind.mode == "number":
        return None, otherwise
    shows_names = whole.shape == "named vector" and Need.NAMES in need
    if whole.shape not in ("array", "column", "named vector"):
        # `rows` takes any vector, but would make names of the labels of a Series that has none.
        has_no_names = Need.NAMES not in need or whole.has_no_names or whole.mode == "factor"
        is_taken = whole.shape == "vector" and (index.kind.shape == "rows" or index.is_mask_for(whole.size))
        return _rows(target, index) if has_no_names and is_taken else None, otherwise
    if whole.shape == "named vector" and is_word(index.kind):
        if shows_names:
            return Item(target, (Listed((index.value,)),), kind=whole.values(whole.shape)), otherwise
        return Item(target, (index.value,), kind=whole.values("scalar")), otherwise
    if not index.kind.is_position or shows_names:
        return _rows(target, index), otherwise
    # NumPy and pandas have their own marks for missing text and truths, and a factor's value keeps its levels.
    if not (whole.is_numeric or whole.has_all("text") or whole.has_all("logical")):
        return None, otherwise
    otherwise = replace(otherwise, shape="scalar") if whole.shape == "array" else otherwise
    return None if index.is_beyond(whole.size) else _cell(target, index), otherwise


def _cell(vector: Value, index: Index) -> Value:
    kind = vector.kind.values("scalar")
    match vector:
        case Item(frame, (Literal(str()) as name,)) if frame.kind.is_frame and frame.kind.labels == Labels.POSITIONS:
            return Item(Attribute(frame, "at"), (as_int(index.value), name), kind=kind)
    return by_position(vector, index.key(), kind=kind)


def _of_frame(frame: Value, indices: list[Index], is_double: bool, need: Need, *, is_plain: bool = True) -> Part:
    """`is_plain` says that it is no tibble, whose `[` never makes a vector of a column."""
    *rows, columns = indices
    whole = frame.kind
    # pandas gives all the columns of a name, and R the first.
    if whole.may_repeat_names and columns.kind.mode == "text" or is_double and Need.NULL in need:
        return None, UNKNOWN
    if whole.shape == "absent" and not (rows or columns.kind.mode == "text"):
        return None, whole  # It may as well be a vector or a list.
    has_all_rows = not rows or rows[0].is_all
    if (columns.kind.is_position or columns.kind.is_one("text")) and (rows and is_plain or is_double):
        column = _column(frame, columns)
        return (as_read(column), UNKNOWN) if has_all_rows else _of_vector(column, rows[0], NOTHING)
    part, least = _columns(frame, columns)
    # With two subscripts R makes a vector of a single column. With one that is a matrix, it chooses cells.
    is_frame = least > 1 or Need.TABLE in need or whole.shape == "absent" if rows else columns.kind.is_vector
    if is_double or not is_frame:
        return None, UNKNOWN
    kind = part.kind if part else replace(whole, entries={}, has_no_other_entry=False)
    if has_all_rows:
        return part, kind
    has_no_gap = rows[0].kind.high <= 0 or rows[0].kind.shape == "rows" or rows[0].is_mask_for(kind.size)
    return part and _rows(part, rows[0], keeps_labels=is_plain), kind.with_other_rows(may_have_gaps=not has_no_gap)


def _column(frame: Value, index: Index) -> Value:
    kind = frame.kind
    if index.kind.mode == "text":
        return Item(frame, (index.value,), kind=kind.column(index.kind.text or ""))
    names = list(kind.entries) if kind.has_no_other_entry else []
    name = names[int(index.kind.low) - 1] if index.kind.low == index.kind.high <= len(names) else ""
    return by_position(frame, Slice(), index.key(), kind=kind.column(name))


def _having(table: Kind, names: list[str] | None) -> Kind:
    """With only these columns, or with None some that are not known."""
    entries = {name: table.entries.get(name, UNKNOWN) for name in names or ()}
    return replace(
        table, entries=entries, has_no_other_entry=names is not None, groups=None if table.groups else table.groups
    )


def _columns(table: Value, index: Index) -> tuple[Value | None, int]:
    """Some columns of a frame or a matrix as another, and how many there are at the least."""
    kind = table.kind
    if index.is_all:
        return table, len(kind.entries)
    if kind.may_repeat_names and kind.is_frame:
        # R makes the names distinct.
        return None, len(index.positions) if index.kind.low >= 1 else 0
    if index.positions:
        return _columns_at(table, index)
    if index.kind.has_all("text") and kind.is_frame:
        names = list(map(str, index.constants or ()))
        if names and len(set(names)) == len(names):
            return Item(table, (Listed(tuple(map(literal, names))),), kind=_having(kind, names)), len(names)
        if names:
            return None, len(names)  # R makes those that repeat distinct.
        if index.kind.shape == "array":
            return Item(table, (index.value,), kind=_having(kind, None)), index.kind.least_size
    count = len(kind.entries) if kind.has_no_other_entry else None
    if index.is_mask_for(count) and index.kind.shape in ("array", "vector"):
        by_label = table if kind.shape == "plain matrix" else Attribute(table, "loc")
        # pandas would pair a mask's names with the columns.
        mask = index.value if index.kind.has_no_names else invoke("unname", index.value)
        return Item(by_label, (Slice(), mask), kind=_having(kind, None)), 0
    return None, index.kind.least_size if index.kind.low >= 1 else 0


def _columns_at(table: Value, index: Index) -> tuple[Value | None, int]:
    """`_columns`, for constant positions to keep or to leave out."""
    kind = table.kind
    known = list(kind.entries)
    places = [abs(each) for each in index.positions]
    names = [known[place - 1] for place in places] if kind.has_no_other_entry and max(places) <= len(known) else None
    if index.positions[0] > 0:
        return by_position(table, Slice(), index.as_slice() or index.as_list(), kind=_having(kind, names)), len(places)
    left = _having(kind, names and [name for name in known if name not in names])
    least = len(known) - len(places)
    if max(places) == len(places):
        return by_position(table, Slice(), Slice(len(places)), kind=left), least
    if not kind.is_frame or kind.may_repeat_names or (kind.has_no_other_entry and names is None):
        return None, least
    dropped = Listed(tuple(map(literal, names))) if names else Item(Attribute(table, "columns"), (index.as_list(),))
    # It raises an error unless the frame has the last of those columns.
    return method(table, "drop", columns=dropped, kind=left), max(least, max(places) - len(places))


def _of_matrix(matrix: Value, rows: Index, columns: Index, need: Need) -> Part:
    kind = matrix.kind
    is_known = kind.shape != "matrix"  # to be NumPy's or to be pandas'
    singles = [each.kind.is_position or is_word(each.kind) for each in (rows, columns)]
    if any(singles):
        is_line = all(is_single or each.is_all for is_single, each in zip(singles, (rows, columns), strict=True))
        line = _line(matrix, rows, columns, need) if is_line and is_known and kind.is_numeric else None
        return line, Kind("vector", kind.mode)
    if Need.TABLE not in need:
        return None, Kind(mode=kind.mode)  # R makes a vector of a single row or column.
    part = _columns(matrix, columns)[0] if is_known or columns.is_all else None
    return part and (part if rows.is_all else _rows(part, rows)), kind.values("matrix")


def _line(matrix: Value, rows: Index, columns: Index, need: Need) -> Value | None:
    """One row, one column or one cell of a matrix of numbers."""
    kind = matrix.kind
    keys = rows.key(), columns.key()
    by_name = {is_word(each.kind) for each in (rows, columns) if not each.is_all}
    is_cell = not (rows.is_all or columns.is_all)
    part = kind.values("scalar" if is_cell else "array", kind.size if rows.is_all else None)
    if kind.shape == "plain matrix":
        return None if any(by_name) else by_position(matrix, *keys, kind=part)
    # Which names a line keeps depends on which the matrix has, and on whether the line has only one value.
    is_sure = Need.NAMES not in need
    match matrix:
        case Apply(Imported("dollar"), (result, Literal(str() as name))) if result.kind.shape == "result":
            # A line needs no mark as a matrix. A field has both kinds of names, so one cell has none.
            matrix = Attribute(result, parameter_for(name))
            is_sure |= is_cell or (rows.is_all and kind.least_size > 1)
    if len(by_name) > 1 or not is_sure:
        return None
    line = Item(Attribute(matrix, "loc" if any(by_name) else "iloc"), keys)
    if is_cell or Need.NAMES not in need:
        return line.of_kind(part if is_cell else replace(part, shape="named vector"))
    # A Series with a name of its own would not show numbers as its names.
    return method(line, "rename", literal(None), kind=replace(part, shape="vector"))


def _of_table(table: Value, rows: Index, columns: Index, need: Need) -> Part:
    counts = Kind(mode="number", low=-LARGEST_COUNT, high=LARGEST_COUNT, is_tally=True)
    if is_word(rows.kind) and is_word(columns.kind):
        return Item(table, (rows.value, columns.value), kind=replace(counts, shape="scalar")), counts
    positions = rows.kind.is_position + columns.kind.is_position
    is_line = positions == 1 and (rows.is_all or columns.is_all) and Need.NAMES not in need
    if positions < 2 and not is_line:
        return None, counts
    kind = replace(counts, shape="array" if is_line else "scalar")
    return Item(method(table, "to_numpy"), (rows.key(), columns.key()), kind=kind), counts
