"""Making matrices, and their algebra."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from statclf.base.calling import checked_function
from statclf.base.conversions import as_numeric
from statclf.base.factors import as_factor
from statclf.base.flags import as_flag
from statclf.base.frames import frame_of
from statclf.base.indexing.extracting import dropped, with_distinct_labels
from statclf.base.indexing.replacing import replace1
from statclf.base.tibbles import marked
from statclf.base.values import (
    Cells,
    RValue,
    as_doubles,
    cells_of,
    check_size,
    frame_columns,
    is_frame,
    make_matrix,
    matrix_cells,
    matrix_of,
    numbers_of,
    object_array,
    repeated_to,
    shaped_like,
    undated,
)
from statclf.base.vectors import recycled_to
from statclf.errors import StatclfError, listing
from statclf.inputs.foreign import as_pandas
from statclf.inputs.vectors import as_count
from statclf.numerics.scaling import counts_and_sums, mean_of
from statclf.printing.cells import format_cells, justified
from statclf.printing.numbers import UNDEFINED
from statclf.printing.printout import Printout
from statclf.rlang.kinds import MATRIX, NUMBER, NUMERIC, NUMERIC_MATRIX, UNKNOWN, Kind, Shape
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given

_MOST_LISTED_COLUMNS = 100  # The porter lists the columns of a matrix in each kind, so it must not have very many.


def _kind_of_matrix(given: Given) -> Kind:
    data = given["data"] if "data" in given else Kind("scalar", "missing", storage="float")
    shape: Shape = (
        "plain matrix" if "dimnames" not in given else "named matrix" if given["dimnames"].shape == "list" else "matrix"
    )
    is_float = data.storage == "float" or data.shape == "scalar" and data.stands_for_double
    is_complete = data.is_complete and data.size != 0
    mode = data.mode if data.is_vector and data.mode != "factor" else "any"
    kind = Kind(shape, mode, is_complete, "float" if is_float else "any", size=given["nrow"].count)
    width = given["ncol"].count
    if width is None and isinstance(data.size, int) and isinstance(kind.size, int) and "ncol" not in given:
        width = math.ceil(data.size / max(kind.size, 1))
    if not isinstance(width, int) or width > _MOST_LISTED_COLUMNS:
        return kind
    # A matrix's columns are known by their positions.
    return replace(kind, entries={f"[,{at + 1}]": UNKNOWN for at in range(width)}, has_no_other_entry=True)


def _fills_in_part(given: Given) -> dict[str, bool]:
    size = given["data"].size
    extents = [count for name in ("nrow", "ncol") if isinstance(count := given[name].count, int) and count]
    if not isinstance(size, int) or not size or not extents:
        return {}
    return (
        {"like_r": True} if (math.prod(extents) % size if len(extents) == 2 else size % extents[0] and size > 1) else {}
    )


@r_function("base::matrix", returns=_kind_of_matrix, r_defaults=_fills_in_part)
def matrix(
    data: object = math.nan,
    nrow: float | None = None,
    ncol: float | None = None,
    byrow: bool = False,
    dimnames: object = None,
    *,
    like_r: bool = False,
) -> RValue:
    """A matrix that is filled column by column, or with `byrow` row by row. With `dimnames` it is a frame.

    With `like_r`, data that does not fill it a whole number of times is only a warning.

    >>> rprint(matrix(seq(1, 4), 2))
         [,1] [,2]
    [1,]    1    3
    [2,]    2    4
    """
    cells = undated(as_doubles(data))
    columns = None if ncol is None else as_count(ncol, "ncol", 0)
    rows = math.ceil(len(cells) / (columns or 1)) if nrow is None else as_count(nrow, "nrow", 0)
    columns = math.ceil(len(cells) / (rows or 1)) if columns is None else columns
    check_size(rows, columns)
    cells = Cells(cells.values, is_list=cells.is_list) if len(cells) else cells_of(math.nan)
    cells = (recycled_to if like_r else repeated_to)(cells, rows * columns or len(cells), "data")
    is_by_row = as_flag(byrow, "byrow")
    cells = Cells(
        cells.values[: rows * columns], dim=(columns, rows) if is_by_row else (rows, columns), is_list=cells.is_list
    )
    return _named(cells.transposed() if is_by_row else cells, dimnames).to_python()


def array_of(cells: Cells) -> RValue:
    """`to_python`, for cells that may have names on three dimensions or more, which only a table can hold."""
    names = list(map(cells.names_along, range(cells.ndim)))
    if cells.ndim < 3 or all(each is None for each in names):
        return cells.to_python()
    if names[0] is None or names[1] is None:
        raise StatclfError("An array of three dimensions or more needs names for both its rows and columns, or none.")
    return replace(cells, is_table=True).to_python()


@r_function("base::array")
def array(data: object = math.nan, dim: object = None, dimnames: object = None) -> RValue:
    """An array of these extents, filled with its first subscript running fastest. With `dimnames` it may be a table."""
    cells = as_doubles(data)
    extents = (len(cells),) if dim is None else tuple(as_count(each, "dim", 0) for each in cells_of(dim).numbers("dim"))
    check_size(*extents)
    return array_of(_named(Cells(repeated_to(cells, math.prod(extents), "data").values, dim=extents), dimnames))


def _named(cells: Cells, dimnames: object) -> Cells:
    if dimnames is None:
        return cells
    given = cells_of(dimnames, "dimnames")
    if not given.is_list or len(given) > cells.ndim:
        raise StatclfError(f"dimnames must be a list with an entry for each of the {cells.ndim} dimensions.")
    lacking = cells.ndim - len(given)
    names = [pd.Index(cells_of(each).texts()) if len(cells_of(each)) else None for each in given.values]
    for own, extent in zip(names, cells.shape, strict=False):
        if own is not None and len(own) != extent:
            raise StatclfError(f"There are {len(own)} names, {listing(own, most=4)}, for a dimension of {extent}.")
    headings = None if given.names is None else (*given.texts_along(0), *[""] * lacking)
    own_names = names[0] if cells.ndim == 1 and names else None
    return replace(cells, names=own_names, dimnames=(*names, *[None] * lacking), headings=headings)


def _kind_of_outer(given: Given) -> Kind:
    return MATRIX if given["X"].is_vector and given["Y"].is_vector else UNKNOWN


@r_function("base::outer", "base::%o%", returns=_kind_of_outer, calls={"FUN": None})
def outer(X: object, Y: object, FUN: Callable[..., object] = np.multiply, **arguments: object) -> RValue:
    """`FUN(x, y)` for each x and y, with the dimensions of both. `FUN` is called once, with two long vectors."""
    rows = as_doubles(X)
    columns = as_doubles(Y)
    check_size(len(rows), len(columns))
    FUN = checked_function(FUN)
    across, down = np.divmod(np.arange(len(rows) * len(columns)), max(len(rows), 1))
    left, right = (each.numbers() if FUN is np.multiply else each.values for each in (rows, columns))
    cells = cells_of(FUN(left[down], right[across], **arguments), "The result of FUN")
    if len(cells) != len(down):
        raise StatclfError(f"FUN must give a value for each of the {len(down)} pairs, but gave {len(cells)}.")
    sides = rows, columns
    dimnames = tuple(each.names_along(axis) if each.dim else each.names for each in sides for axis in range(each.ndim))
    headings = tuple(heading for each in sides for heading in each.headings or [""] * each.ndim)
    shaped = Cells(cells.values, None, rows.shape + columns.shape, dimnames)
    return array_of(replace(shaped, headings=headings if rows.headings or columns.headings else None))


def frame_as_matrix(x: object, rownames_force: object = False) -> Cells:
    """`matrix_cells`, as R's `as.matrix` makes them: beside text, the numbers of a column are padded to one width."""
    x = as_pandas(x)
    if not is_frame(x):
        return matrix_cells(x)
    cells = matrix_cells(with_distinct_labels(x))
    if cells.kind in ("character", "time"):
        columns = [_as_text(column) for column in frame_columns(x)]
        cells = replace(cells, values=np.concatenate(columns))
    if as_flag(rownames_force, "rownames_force") and cells.names_along(0) is None:
        cells = replace(cells, dimnames=(pd.RangeIndex(1, len(x) + 1), cells.names_along(1)))
    return cells


def _as_text(column: Cells) -> np.ndarray:
    if column.kind not in ("numeric", "integer"):
        return column.texts()
    texts = object_array(justified(format_cells(column.values), right=True))
    texts[column.missing()] = None
    return texts


@r_function("base::as.matrix", returns=MATRIX)
def as_matrix(x: object, rownames_force: bool = False) -> RValue:
    """A frame or vector as a matrix. If some column is text, all become text.

    A new frame's rows 1, 2, 3… give the matrix no row names, unless `rownames_force`. Rows that were chosen do.
    """
    if isinstance(x, Printout) and hasattr(x, "as_matrix"):
        return x.as_matrix()
    cells = frame_as_matrix(x, rownames_force)
    if cells.ndim == 1:
        cells = Cells(undated(cells).values, None, (len(cells), 1), (cells.names, None), is_list=cells.is_list)
    return cells.to_python()


@r_function("base::data.matrix", returns=NUMERIC_MATRIX)
def data_matrix(frame: object, rownames_force: bool = False) -> RValue:
    """A frame as a matrix of numbers, in which factors and text are their levels' positions."""
    frame = as_pandas(frame)
    if not isinstance(frame, pd.DataFrame):
        return as_matrix(frame)
    columns = (as_factor(each.values) if each.kind == "character" else each.values for each in frame_columns(frame))
    return as_matrix(frame_of(map(as_numeric, columns), frame.index, frame.columns), rownames_force)


@r_function("base::dim<-")
def set_dim(x: object, value: object) -> RValue:
    """The cells of `x` with other dimensions, filled column by column.

    R: `dim(x) <- value`.

    >>> rprint(set_dim(seq(1, 4), c(2, 2)))
         [,1] [,2]
    [1,]    1    3
    [2,]    2    4
    """
    cells = cells_of(x)
    dim = tuple(as_count(extent, "A dimension", 0) for extent in cells_of(value, "value").numbers("value"))
    if cells.is_list or (dim and math.prod(dim) != len(cells)):
        raise StatclfError(f"x must be a vector or matrix of {math.prod(dim)} cells, to have those dimensions.")
    return Cells(cells.values, dim=dim or None).to_python()


@r_function(
    "base::t",
    returns=lambda given: UNKNOWN if given.first.shape in ("any", "table") else MATRIX,
)
def t(x: object) -> RValue:
    """The transpose. A vector becomes one row."""
    cells = frame_as_matrix(x)
    if cells.ndim == 1:
        headings = cells.headings and ("", *cells.headings)
        return replace(
            cells, names=None, dim=(1, len(cells)), dimnames=(None, cells.names), headings=headings, is_table=False
        ).to_python()
    if cells.ndim > 2:
        raise StatclfError(f"x must have one or two dimensions, not {cells.ndim}.")
    return cells.transposed().to_python()


@r_function("base::diag")
def diag(x: object = 1, nrow: float | None = None, ncol: float | None = None) -> RValue:
    """Of a matrix, its diagonal. Of a vector, the matrix with that diagonal. Of a number, the identity of that size."""
    cells = matrix_cells(x)
    if cells.ndim == 2:
        size = min(cells.shape)
        rows, columns = (None if names is None else names[:size] for names in map(cells.names_along, (0, 1)))
        is_named = rows is not None and columns is not None and rows.equals(columns)
        return Cells(cells.values[np.arange(size) * (cells.shape[0] + 1)], rows if is_named else None).to_result()
    values = cells.numbers()
    is_size = len(values) == 1 and nrow is None
    if is_size:
        nrow = values[0]
        values = np.ones(1)
    height = len(values) if nrow is None else as_count(nrow, "The size", 0)
    width = height if ncol is None else as_count(ncol, "ncol", 0)
    check_size(height, width)
    is_typed = cells.kind in ("logical", "integer") and not is_size and type(x) is not int and not cells.missing().any()
    result = np.zeros((height, width), np.asarray(cells.values).dtype if is_typed else float)
    np.fill_diagonal(result, values)
    return result


@r_function("base::diag<-", returns=lambda given: MATRIX if given.first.is_matrix else UNKNOWN)
def set_diag(x: object, value: object) -> RValue:
    """A copy of a matrix with this diagonal, or with this one value all along it.

    R: `diag(x) <- value`.

    >>> rprint(set_diag(matrix(1, 2, 2), 0))
         [,1] [,2]
    [1,]    0    1
    [2,]    1    0
    """
    cells = matrix_cells(x)
    if cells.ndim != 2:
        raise StatclfError("Only a matrix has a diagonal to replace.")
    places = np.arange(1, min(cells.shape) + 1)
    if len(cells_of(value)) not in (1, len(places)):
        raise StatclfError(f"The diagonal takes one value, or {len(places)}.")
    return replace1(x, np.column_stack([places, places]), value=value)


def square_matrix(x: object, name: str) -> tuple[np.ndarray, pd.Index | None, pd.Index | None]:
    values, rows, columns = matrix_of(x, name)
    if values.shape[0] != values.shape[1]:
        raise StatclfError(f"{name} must be square, but is {values.shape[0]} by {values.shape[1]}.")
    return values, rows, columns


@r_function("base::solve")
def solve(a: object, b: object = None) -> RValue:
    """The inverse of `a`, or the x for which a x = b."""
    values, rows, columns = square_matrix(a, "a")
    right, _, names = (np.eye(len(values)), None, rows) if b is None else matrix_of(b, "b")
    if len(right) != len(values):
        raise StatclfError(f"a has {len(values)} rows, but b has {len(right)}.")
    if not np.isfinite(values).all():
        result = np.full(right.shape, np.nan)
    elif len(values) and not np.linalg.cond(values, 1) < 1 / np.finfo(float).eps:
        raise StatclfError("a is singular, or too near it for any digit of its inverse. Some columns repeat others.")
    else:
        result = np.linalg.solve(values, right)
    is_vector = b is not None and matrix_cells(b).ndim == 1
    return Cells(result[:, 0], columns).to_result() if is_vector else make_matrix(result, columns, names)


@r_function("base::det", returns=NUMBER)
def det(x: object) -> float:
    """The determinant."""
    return float(np.linalg.det(square_matrix(x, "x")[0]))


@r_function("base::%*%", returns=NUMERIC_MATRIX)
def matrix_product(x: object, y: object) -> RValue:
    """The product of matrices, by position. A vector is a row or a column, whichever fits.

    R: the operator `%*%`.
    """
    left, rows, _ = matrix_of(x, "x")
    right, _, columns = matrix_of(y, "y")
    is_left_vector, is_right_vector = (matrix_cells(each).ndim == 1 for each in (x, y))
    if is_left_vector:
        left = left.T if len(left) == len(right) else left
        rows = None
    if is_right_vector and left.shape[1] != len(right):
        right = right.T
    if left.shape[1] != len(right):
        raise StatclfError(f"x has {left.shape[1]} columns, but y has {len(right)} rows. They must be as many.")
    check_size(len(left), right.shape[1])
    return make_matrix(left @ right, rows, columns)


@r_function("base::crossprod", returns=NUMERIC_MATRIX)
def crossprod(x: object, y: object = None) -> RValue:
    """The transpose of `x` times `y`, by default `x` again."""
    return matrix_product(t(x), x if y is None else y)


@r_function("base::tcrossprod", returns=NUMERIC_MATRIX)
def tcrossprod(x: object, y: object = None) -> RValue:
    """`x` times the transpose of `y`, by default `x` again."""
    right = x if y is None else y
    cells = matrix_cells(right)
    # Unlike `t`, the product makes no labels of a vector's names.
    return matrix_product(x, t(cells.values if cells.ndim == 1 else right))


@r_function("stats::cov2cor", returns=NUMERIC_MATRIX)
def cov2cor(V: object) -> RValue:
    """The correlations that a covariance matrix has."""
    values, rows, columns = square_matrix(V, "V")
    if not (values.diagonal() > 0).all():
        raise StatclfError("The diagonal of V must be positive, and not missing.")
    spreads = np.sqrt(values.diagonal())
    correlations = values / np.outer(spreads, spreads)
    np.fill_diagonal(correlations, 1)
    return make_matrix(correlations, rows, columns)


@r_function("base::drop")
def drop(x: object) -> RValue:
    """Without the dimensions that have one position."""
    return dropped(cells_of(x)).to_result()


@r_function("base::lower.tri")
def lower_tri(x: object, diag: bool = False) -> np.ndarray:
    """Which cells lie below the diagonal, or with `diag` on it too."""
    return np.tril(np.ones_like(matrix_of(x)[0], bool), 0 if diag else -1)


@r_function("base::upper.tri")
def upper_tri(x: object, diag: bool = False) -> np.ndarray:
    """Which cells lie above the diagonal, or with `diag` on it too."""
    return ~lower_tri(x, not diag)


@r_function("base::sweep", calls={"FUN": None})
def sweep(x: object, MARGIN: float, STATS: object, FUN: Callable[..., object] = np.subtract) -> RValue:
    """Each row (`MARGIN=1`) or column (2) less its value of `STATS`, or with another function of the two."""
    values = matrix_of(x)[0]
    axis = as_count(MARGIN, "MARGIN", 1, 2) - 1
    given = numbers_of(STATS, "STATS")
    if len(given) not in (1, values.shape[axis]):
        raise StatclfError(f"STATS has {len(given)} values, but that margin of x has {values.shape[axis]}.")
    spread = np.broadcast_to(given[:, None] if axis == 0 else given, values.shape)
    result = cells_of(checked_function(FUN)(values, spread), "The result of FUN").values
    if is_frame(x := as_pandas(x)):
        return marked(cast(pd.DataFrame, shaped_like(x, result)), is_tibble=False)  # R's is always a plain frame.
    return matrix_cells(x).holding(result).to_python()


def _margin(x: object, axis: int, na_rm: bool, *, is_mean: bool) -> RValue:
    if matrix_cells(x).ndim != 2:
        raise StatclfError("x must be a matrix or a frame. For a vector, use sum_ or mean.")
    values, rows, columns = matrix_of(with_distinct_labels(x) if axis and isinstance(x, pd.DataFrame) else x)
    counts, sums = counts_and_sums(values if axis == 0 else values.T)
    found = np.asarray(mean_of(counts, sums) if is_mean else sums, dtype=float)
    found = np.where((counts == 0) & is_mean, UNDEFINED, found)
    found = found if as_flag(na_rm, "na_rm") else np.where(counts < values.shape[axis], np.nan, found)
    return Cells(found, columns if axis == 0 else rows).to_python()


@r_function("base::colSums", returns=NUMERIC, traits=Trait.NEEDS_ROWS)
def colSums(x: object, na_rm: bool = False) -> RValue:
    """The sum of each column."""
    return _margin(x, 0, na_rm, is_mean=False)


@r_function("base::colMeans", returns=NUMERIC, traits=Trait.NEEDS_ROWS)
def colMeans(x: object, na_rm: bool = False) -> RValue:
    """The mean of each column."""
    return _margin(x, 0, na_rm, is_mean=True)


@r_function("base::rowSums", returns=NUMERIC, traits=Trait.NEEDS_ROWS)
def rowSums(x: object, na_rm: bool = False) -> RValue:
    """The sum of each row."""
    return _margin(x, 1, na_rm, is_mean=False)


@r_function("base::rowMeans", returns=NUMERIC, traits=Trait.NEEDS_ROWS)
def rowMeans(x: object, na_rm: bool = False) -> RValue:
    """The mean of each row."""
    return _margin(x, 1, na_rm, is_mean=True)
