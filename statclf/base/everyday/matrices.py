"""The algebra of matrices."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.base.indexing.extracting import dropped
from statclf.base.values import Cells, RValue, cells_of, check_size, make_matrix, matrix_cells, matrix_of, numbers_of
from statclf.errors import StatclfError
from statclf.inputs.vectors import as_count
from statclf.rlang import bases
from statclf.rlang.state import Memory, State


@checks_arguments
def t(x: object) -> RValue:
    """The transpose. A vector becomes one row.

    R: `base::t`.
    """
    cells = matrix_cells(x)
    if cells.dim is None or len(cells.dim) == 1:
        return Cells(cells.values, None, (1, len(cells)), (None, cells.names)).to_matrix()
    if len(cells.dim) != 2:
        raise StatclfError(f"x must have one or two dimensions, not {len(cells.dim)}.")
    values = cells.values[np.arange(len(cells)).reshape(cells.dim, order="F").ravel()]
    names, headings = (cells.names_along(1), cells.names_along(0)), cells.headings and cells.headings[::-1]
    return replace(cells, values=values, dim=cells.dim[::-1], dimnames=names, headings=headings).to_python()


@checks_arguments
def diag(x: object = 1, nrow: float | None = None, ncol: float | None = None) -> RValue:
    """Of a matrix, its diagonal. Of a vector, the matrix with that diagonal. Of one number, the identity of that size.

    R: `base::diag`.
    """
    cells = matrix_cells(x)
    if cells.dim is not None and len(cells.dim) == 2:
        size = min(cells.dim)
        rows, columns = (None if names is None else names[:size] for names in map(cells.names_along, (0, 1)))
        is_named = rows is not None and columns is not None and rows.equals(columns)
        return Cells(cells.values[np.arange(size) * (cells.dim[0] + 1)], rows if is_named else None).to_result()
    values = cells.numbers()
    if len(values) == 1 and nrow is None:
        nrow, values = values[0], np.ones(1)
    height = len(values) if nrow is None else as_count(nrow, "The size", 0)
    width = height if ncol is None else as_count(ncol, "ncol", 0)
    check_size(height, width)
    result = np.zeros((height, width))
    np.fill_diagonal(result, values)
    names = cells.names if height == width == len(cells) else None
    return make_matrix(result, names, names)


def _square(x: object, name: str) -> tuple[np.ndarray, pd.Index | None, pd.Index | None]:
    values, rows, columns = matrix_of(x, name)
    if values.shape[0] != values.shape[1]:
        raise StatclfError(f"{name} must be square, but is {values.shape[0]} by {values.shape[1]}.")
    return values, rows, columns


@checks_arguments
def solve(a: object, b: object = None) -> RValue:
    """The inverse of `a`, or the x for which a x = b.

    R: `base::solve`.
    """
    values, rows, columns = _square(a, "a")
    right, _, names = (np.eye(len(values)), None, rows) if b is None else matrix_of(b, "b")
    if len(right) != len(values):
        raise StatclfError(f"a has {len(values)} rows, but b has {len(right)}.")
    if not np.isfinite(values).all():
        result = np.full(right.shape, np.nan)
    elif len(values) and not np.linalg.cond(values, 1) < 1 / np.finfo(float).eps:
        raise StatclfError(
            "a is singular, or so near it that no digit of its inverse is known. Some columns repeat others."
        )
    else:
        result = np.linalg.solve(values, right)
    is_vector = b is not None and len(matrix_cells(b).dim or ()) < 2
    return Cells(result[:, 0], columns).to_result() if is_vector else make_matrix(result, columns, names)


@checks_arguments
def det(x: object) -> float:
    """The determinant.

    R: `base::det`.
    """
    return float(np.linalg.det(_square(x, "x")[0]))


@checks_arguments
def matrix_product(x: object, y: object) -> RValue:
    """The product of matrices, by position. A vector is a row or a column, whichever fits.

    R: the operator `%*%`.
    """
    (left, rows, _), (right, _, columns) = matrix_of(x, "x"), matrix_of(y, "y")
    is_left_vector, is_right_vector = (len(matrix_cells(each).dim or ()) < 2 for each in (x, y))
    if is_left_vector:
        left, rows = left.T if len(left) == len(right) else left, None
    if is_right_vector and left.shape[1] != len(right):
        right = right.T
    if left.shape[1] != len(right):
        raise StatclfError(f"x has {left.shape[1]} columns, but y has {len(right)} rows. They must be as many.")
    check_size(len(left), right.shape[1])
    return make_matrix(left @ right, rows, columns)


@checks_arguments
def crossprod(x: object, y: object = None) -> RValue:
    """The transpose of `x` times `y`, by default `x` again.

    R: `base::crossprod`.
    """
    return matrix_product(t(x), x if y is None else y)


@checks_arguments
def drop(x: object) -> RValue:
    """Without the dimensions that have one position.

    R: `base::drop`.
    """
    return dropped(cells_of(x)).to_result()


def _triangle(x: object, is_in: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
    return is_in(*np.indices(matrix_of(x)[0].shape))


@checks_arguments
def lower_tri(x: object, diag: bool = False) -> np.ndarray:
    """Which cells lie below the diagonal, or with `diag` on it too.

    R: `base::lower.tri`.
    """
    return _triangle(x, np.greater_equal if diag else np.greater)


@checks_arguments
def upper_tri(x: object, diag: bool = False) -> np.ndarray:
    """Which cells lie above the diagonal, or with `diag` on it too.

    R: `base::upper.tri`.
    """
    return _triangle(x, np.less_equal if diag else np.less)


@checks_arguments
def sweep(x: object, MARGIN: float, STATS: object, FUN: Callable[..., object] = np.subtract) -> RValue:
    """Each row (`MARGIN=1`) or column (2) less its value of `STATS`, or with another function of the two.

    R: `base::sweep`.
    """
    values, rows, columns = matrix_of(x)
    axis, given = as_count(MARGIN, "MARGIN", 1, 2) - 1, numbers_of(STATS, "STATS")
    if len(given) not in (1, values.shape[axis]):
        raise StatclfError(f"STATS has {len(given)} values, but that margin of x has {values.shape[axis]}.")
    spread = np.broadcast_to(given[:, None] if axis == 0 else given, values.shape)
    return make_matrix(np.asarray(FUN(values, spread)), rows, columns)


@checks_arguments
def poly(x: object, degree: float = 1, *, raw: bool = False) -> RValue:
    """Orthonormal polynomials of `x`, or with `raw` its powers. Within a formula they also serve new rows.

    R: `stats::poly`.
    """
    values = numbers_of(x)
    check_size(len(values), min(as_count(degree, "degree"), math.inf))
    basis = bases.poly(values, degree=degree, raw=raw, state=State(Memory(), "poly", None))
    return make_matrix(basis.values, None, pd.Index(basis.names))
