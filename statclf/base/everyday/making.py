"""Making vectors, lists, frames and matrices."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.base.contingency_table import Table
from statclf.base.everyday.naming import set_dimnames
from statclf.base.flags import as_flag
from statclf.base.indexing.extracting import index1, row_numbers
from statclf.base.values import (
    Cells,
    RValue,
    as_doubles,
    cells_of,
    check_size,
    column_cells,
    is_data,
    is_frame,
    joined,
    make_list,
    matrix_cells,
    name_texts,
    object_array,
    repeated_to,
)
from statclf.errors import StatclfError, listing, one_of
from statclf.inputs.caller import caller_name
from statclf.inputs.factors import as_factor
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.names import valid_names
from statclf.inputs.vectors import as_count
from statclf.printing.cells import counts_from_zero
from statclf.printing.lists import RList
from statclf.printing.numbers import as_character
from statclf.rownumbers import RowNumbers

Named = list[tuple[str, object]]


def in_order(values: tuple[object, ...], named: dict[str, object]) -> Named:
    return [*(("", value) for value in values), *named.items()]


def _prefixed(prefix: str, cells: Cells) -> list[str]:
    """R's names for the values of one argument: a, or a1 and a2, or a.x and a.y."""
    own = [""] * len(cells) if cells.names is None else [name or "" for name in name_texts(cells.names)]
    if not prefix:
        return own
    return [
        f"{prefix}.{name}" if name else prefix if len(own) == 1 else f"{prefix}{at}" for at, name in enumerate(own, 1)
    ]


def combined(parts: list[tuple[str, Cells]]) -> Cells:
    whole = joined([cells for _, cells in parts])
    if not any(prefix or cells.names is not None for prefix, cells in parts):
        return whole
    names = [name for prefix, cells in parts for name in _prefixed(prefix, cells)]
    return replace(whole, names=pd.Index(names, dtype=object)) if any(names) else whole


@checks_arguments
def c(*values: object, **named: object) -> RValue:
    """Join values into one vector, of the widest of their kinds. Keywords become names.

    R: `base::c`.

    >>> rprint(c(1, c(2, NA), last=4))
                   last
       1    2   NA    4
    """
    given = [(name, value) for name, value in in_order(values, named) if value is not None]
    parts = [(name, as_doubles(each) if is_data(each) else cells_of(RList([each]))) for name, each in given]
    if not parts:
        return None
    whole = combined(parts)
    if all(isinstance(each, RowNumbers) for _, each in given) and len(set(np.sign(whole.values))) < 2:
        return row_numbers(np.asarray(whole.values), whole.names)
    return whole.to_python()


@checks_arguments
def append(x: object, values: object, after: float | None = None) -> RValue:
    """`x` with `values` put in after that many of its own, by default at the end.

    R: `base::append`.
    """
    size = len(cells_of(x))
    at = size if after is None else min(as_count(after, "after", 0), size)
    return (
        c(x, values) if at == size else c(index1(x, np.arange(1, at + 1)), values, index1(x, np.arange(at, size) + 1))
    )


@checks_arguments
def list_(*values: object, **named: object) -> RValue:
    """R's list: a dict if any entry has a name, and else a Python list.

    R: `base::list`.
    """
    given = in_order(values, named)
    return make_list([value for _, value in given], [name for name, _ in given])


@checks_arguments
def unlist(x: object, *, use_names: bool = True) -> RValue:
    """All the values in a list, and in the lists within it, as one vector.

    R: `base::unlist`.
    """

    def flat(value: object) -> Cells:
        cells = as_doubles(value)
        if not cells.is_list:
            return cells
        names = [""] * len(cells) if cells.names is None else name_texts(cells.names).tolist()
        return combined([(name or "", flat(entry)) for name, entry in zip(names, cells.values, strict=True)])

    if not cells_of(x).is_list:
        return x
    cells = flat(x)
    return None if not len(cells) else (cells if as_flag(use_names, "use_names") else Cells(cells.values)).to_python()


@checks_arguments
def vector(mode: str = "logical", length: float = 0) -> RValue:
    """`length` zeros, FALSE values or empty texts; or for "list", a list of NULL.

    R: `base::vector`.
    """
    check_size(count := as_count(length, "length", 0))
    fillers = {"logical": False, "numeric": 0.0, "double": 0.0, "integer": 0, "character": "", "list": None}
    filler = fillers[one_of(mode, "mode", fillers)]
    return RList([None] * count) if mode == "list" else np.full(count, filler, object if mode == "character" else None)


@checks_arguments
def numeric(length: float = 0) -> np.ndarray:
    """A vector of zeros.

    R: `base::numeric`.
    """
    return vector("numeric", length)


@checks_arguments
def seq_len(length_out: float) -> np.ndarray:
    """1, 2… up to `length_out`, and nothing for 0.

    R: `base::seq_len`.
    """
    check_size(count := as_count(length_out, "length_out", 0))
    return np.arange(1.0, count + 1)


@checks_arguments
def seq_along(along_with: object) -> np.ndarray:
    """1, 2… up to the length of the argument.

    R: `base::seq_along`.
    """
    return seq_len(len(cells_of(along_with)))


@checks_arguments
def matrix(
    data: object = math.nan,
    nrow: float | None = None,
    ncol: float | None = None,
    byrow: bool = False,
    dimnames: object = None,
) -> RValue:
    """A matrix that is filled column by column, or with `byrow` row by row. With `dimnames` it is a frame.

    R: `base::matrix`.

    >>> rprint(matrix(seq(1, 4), 2))
         [,1] [,2]
    [1,]    1    3
    [2,]    2    4
    """
    cells = matrix_cells(data) if isinstance(data, pd.DataFrame) else as_doubles(data)
    if cells.is_list:
        raise StatclfError("data must be a vector, not a list. Use unlist first.")
    rows, columns = (
        None if each is None else as_count(each, name, 0) for name, each in (("nrow", nrow), ("ncol", ncol))
    )
    if rows is None:
        rows = math.ceil(len(cells) / (columns or 1))
    if columns is None:
        columns = math.ceil(len(cells) / (rows or 1))
    check_size(rows, columns)
    cells = repeated_to(Cells(cells.values) if len(cells) else cells_of(math.nan), rows * columns or len(cells), "data")
    places = np.arange(rows * columns)
    places = places.reshape(rows, columns).ravel(order="F") if as_flag(byrow, "byrow") else places
    result = replace(cells.take(places), dim=(rows, columns)).to_matrix()
    return result if dimnames is None else set_dimnames(result, dimnames)


@checks_arguments
def array(data: object = math.nan, dim: object = None) -> RValue:
    """An array of these extents, filled with its first subscript running fastest.

    R: `base::array`.
    """
    cells = as_doubles(data)
    extents = (len(cells),) if dim is None else tuple(as_count(each, "dim", 0) for each in cells_of(dim).numbers("dim"))
    check_size(*extents)
    return Cells(repeated_to(cells, math.prod(extents), "data").values, dim=extents).to_python()


def table_as_frame(x: Table) -> pd.DataFrame:
    """A row for each cell."""
    ways = {
        heading or f"Var{at}": way
        for at, (heading, way) in enumerate(zip(x.headings or [""] * x.ndim, x.labels, strict=True), 1)
    }
    return _grid([(name, Cells(object_array(way))) for name, way in ways.items()], True).assign(Freq=cells_of(x).values)


def _columns(name: str, value: object, place: int) -> Iterator[tuple[str, Cells, pd.Index | None]]:
    """One argument of `data_frame` as its columns: each one's name, values and row labels."""
    value = table_as_frame(value) if isinstance(value, Table) else as_pandas(value)
    cells = None if isinstance(value, pd.DataFrame) and is_frame(value) else as_doubles(value)
    if cells is None:
        assert isinstance(value, pd.DataFrame)
        for at, own in enumerate(map(as_character, value.columns)):
            yield f"{name}.{own}" if name and value.shape[1] > 1 else own, column_cells(value, at), value.index
    elif cells.is_list:
        for at, (own, entry) in enumerate(zip(_prefixed(name, cells), cells.values, strict=True), place):
            yield from _columns(own, entry, at)
    elif cells.dim is not None and len(cells.dim) > 1:
        (rows, columns), names = cells.dim[:2], cells.names_along(1)
        for at in range(columns):
            own = "" if names is None else as_character(names[at])
            if columns == 1:
                label = own or name or caller_name(value) or "X1"
            else:
                label = f"{name}.{own or at + 1}" if name else own or f"X{at + 1}"
            yield label, Cells(cells.values[at * rows : (at + 1) * rows]), cells.names_along(0)
    else:
        known_as = None if np.isscalar(value) else caller_name(value) or getattr(value, "name", None)
        yield name or str(known_as or f"V{place}"), Cells(cells.values), cells.names


@checks_arguments
def data_frame(
    *columns: object, row_names: object = ..., check_names: bool = True, stringsAsFactors: bool = False, **named: object
) -> pd.DataFrame:
    """Vectors, matrices and frames side by side, paired by position. A shorter one is repeated a whole number of times.

    A column is named by its keyword, else by the variable passed. The rows are labelled by the first argument that has
    labels, else from 1.

    R: `base::data.frame`.

    >>> rprint(data_frame(x=c(1.5, 2), g="a"))
        x g
    1 1.5 a
    2 2.0 a
    """
    given = [(name, value) for name, value in in_order(columns, named) if value is not None]
    check_same_order({name or f"argument {at}": value for at, (name, value) in enumerate(given, 1)})
    found = [column for at, (name, value) in enumerate(given, 1) for column in _columns(name, value, at)]
    length = max((len(cells) for _, cells, _ in found), default=0)
    arrays = [repeated_to(cells, length, f"The column {name}") for name, cells, _ in found]
    as_factors = as_flag(stringsAsFactors, "stringsAsFactors")
    values = [
        as_factor(each.values, "A column") if as_factors and each.kind == "character" else each.values
        for each in arrays
    ]
    numbers = pd.RangeIndex(1, length + 1)
    if row_names is ...:
        own = (labels for _, _, labels in found if labels is not None and len(labels) == length)
        labels = next(
            (each for each in own if each.is_unique and not (counts_from_zero(each) or each.equals(numbers))), numbers
        )
    else:
        labels = (
            numbers if row_names is None else pd.Index(repeated_to(cells_of(row_names), length, "row_names").texts())
        )
    names = [name for name, _, _ in found]
    frame = pd.DataFrame(dict(enumerate(values)), numbers).set_axis(labels)
    return frame.set_axis(valid_names(names) if as_flag(check_names, "check_names") else names, axis=1)


@checks_arguments
def expand_grid(*vectors: object, stringsAsFactors: bool = True, **named: object) -> pd.DataFrame:
    """A frame of every combination, with the first vector running fastest. Text becomes a factor in the order given.

    R: `base::expand.grid`.
    """
    given = in_order(vectors, named)
    if len(given) == 1 and isinstance(given[0][1], dict):
        given = list(given[0][1].items())
    return _grid([(name or f"Var{at}", as_doubles(each)) for at, (name, each) in enumerate(given, 1)], stringsAsFactors)


def _grid(ways: list[tuple[str, Cells]], as_factors: bool) -> pd.DataFrame:
    extents = [len(cells) for _, cells in ways]
    check_size(*extents, len(ways))
    columns = {}
    for (name, cells), places in zip(ways, np.indices(extents), strict=True):
        is_factor = as_factors and cells.kind == "character"
        values = pd.Categorical.from_codes(*pd.factorize(cells.values)) if is_factor else cells.values
        columns[name] = values[places.ravel(order="F")]
    return pd.DataFrame(columns, pd.RangeIndex(1, math.prod(extents) + 1))


@checks_arguments
def rbind(*rows: object, **named: object) -> RValue:
    """Vectors, matrices or frames one below the other. The columns of frames pair by name.

    A vector's row is named by its keyword, else by the variable passed.

    R: `base::rbind`.
    """
    given = [(name, as_pandas(value)) for name, value in in_order(rows, named) if value is not None]
    given = [(name, value) for name, value in given if not (is_frame(value) and value.shape == (0, 0))]
    if any(is_frame(value) for _, value in given):
        return _stacked_frames(given)
    parts = [(name, value, as_doubles(value)) for name, value in given]
    widths = {cells.dim[1] for _, _, cells in parts if cells.dim is not None and len(cells.dim) == 2}
    if len(widths) > 1:
        raise StatclfError(f"The matrices have different numbers of columns: {listing(sorted(widths))}.")
    width = widths.pop() if widths else max((len(cells) for _, _, cells in parts), default=0)
    blocks, column_names = [], None
    row_names: list[str] = []
    for at, (name, value, cells) in enumerate(parts, 1):
        if cells.dim is not None and len(cells.dim) == 2:
            blocks.append(cells.take(np.arange(len(cells)).reshape(cells.dim, order="F").ravel()))
            own_rows, own_columns = cells.names_along(0), cells.names_along(1)
            row_names += [""] * cells.dim[0] if own_rows is None else name_texts(own_rows).tolist()
        elif len(cells):
            own_columns = cells.names if len(cells) == width else None
            cells = Cells(cells.values.codes + 1.0) if isinstance(cells.values, pd.Categorical) else cells
            blocks.append(repeated_to(cells, width, f"Argument {at} of rbind"))
            row_names.append(name or ("" if np.isscalar(value) else caller_name(value) or ""))
        else:
            continue
        column_names = own_columns if column_names is None else column_names
    if not blocks:
        return None
    if any(block.is_list for block in blocks):
        raise StatclfError("rbind takes vectors, matrices and frames. Make each list a frame with as_data_frame first.")
    cells = joined(blocks).take(np.arange(len(row_names) * width).reshape(-1, width).ravel(order="F"))
    names = (pd.Index(row_names) if any(row_names) else None, column_names)
    return Cells(cells.values, None, (len(row_names), width), names).to_matrix()


def _stacked_frames(given: Named) -> pd.DataFrame:
    names = next(value.columns for _, value in given if isinstance(value, pd.DataFrame) and is_frame(value))
    blocks = []
    labels: list[object] = []
    for name, value in given:
        block = _as_rows_of(value, names)
        blocks.append(block)
        is_numbered = counts_from_zero(block.index) or block.index.equals(pd.RangeIndex(1, len(block) + 1))
        if name:
            labels += [name] if len(block) == 1 else [f"{name}.{label}" for label in block.index]
        else:
            labels += (
                list(range(len(labels) + 1, len(labels) + len(block) + 1)) if is_numbered else block.index.tolist()
            )
    columns = {}
    for at in range(len(names)):
        parts = [column_cells(block, at) for block in blocks]
        parts = [part for part in parts if len(part)] or parts
        if parts[0].kind == "factor":
            parts = [Cells(as_factor(part.values, "A column")) for part in parts]
        columns[at] = joined(parts).values
    return pd.DataFrame(columns).set_axis(_distinct(labels)).set_axis(names, axis=1)


def _as_rows_of(value: object, names: pd.Index) -> pd.DataFrame:
    if isinstance(value, dict):
        value = data_frame(value, check_names=False)
    if isinstance(value, pd.DataFrame) and not counts_from_zero(value.columns):
        if set(value.columns) != set(names):
            raise StatclfError(
                f"The frames must have the same columns, but differ in {listing(set(value.columns) ^ set(names))}."
            )
        # By position, since pandas would take the labels False and True for a mask of rows.
        return value.take(value.columns.get_indexer_for(names), axis=1)
    cells = as_doubles(value)
    if cells.dim is not None and len(cells.dim) == 2:
        block = data_frame(value)
    else:
        row = repeated_to(Cells(cells.values, is_list=cells.is_list), len(names), "A row")
        block = data_frame(*(row.values if row.is_list else (row.values[at : at + 1] for at in range(len(row)))))
    if block.shape[1] != len(names):
        raise StatclfError(f"A matrix has {block.shape[1]} columns, but the frame has {len(names)}.")
    return block


def _distinct(labels: list[object]) -> pd.Index:
    """As in R, a label that comes again gets a number after it."""
    index = pd.Index(labels)
    if index.is_unique:
        return index if index.dtype.kind == "i" else pd.Index(name_texts(labels))
    texts = name_texts(labels).tolist()
    taken, repeats = set(texts), dict.fromkeys(texts, 0)
    for place in np.flatnonzero(index.duplicated()):
        stem = texts[place]
        while texts[place] in taken:
            repeats[stem] += 1
            texts[place] = f"{stem}{repeats[stem]}"
        taken.add(texts[place])
    return pd.Index(texts)


@checks_arguments
def outer(X: object, Y: object, FUN: Callable[..., object] = np.multiply, **arguments: object) -> RValue:
    """The matrix of `FUN(x, y)` for each x and y. `FUN` is called once, with two long vectors.

    R: `base::outer`.
    """
    rows, columns = as_doubles(X), as_doubles(Y)
    check_size(len(rows), len(columns))
    if not callable(FUN):
        raise StatclfError("FUN must be a function of two vectors, such as lambda a, b: a + b.")
    across, down = np.divmod(np.arange(len(rows) * len(columns)), max(len(rows), 1))
    cells = cells_of(FUN(rows.values[down], columns.values[across], **arguments), "The result of FUN")
    if len(cells) != len(down):
        raise StatclfError(f"FUN must give a value for each of the {len(down)} pairs, but gave {len(cells)}.")
    return Cells(cells.values, None, (len(rows), len(columns)), (rows.names, columns.names)).to_matrix()
