"""Decompositions of a matrix. They call the routines of LAPACK that R calls."""

from dataclasses import replace

import numpy as np
import scipy

from statclf.base.flags import as_flag
from statclf.base.matrices import square_matrix
from statclf.base.values import RValue, check_size, make_matrix, matrix_of
from statclf.errors import StatclfError, UnsupportedError
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count
from statclf.printing.printout import Printout
from statclf.printing.rprint import r_text
from statclf.rlang.kinds import COMPLETE_NUMBERS, LIST, NUMERIC_MATRIX, Kind, result
from statclf.rlang.records import r_function

_ASYMMETRY = 100 * np.finfo(float).eps  # Rounding leaves a product such as X'X this far from symmetric.
_SIGNS = "the sign of an eigenvector is arbitrary, and R may choose the other."
_VECTORS = Kind("plain matrix", "number", True, "float", values_differ=_SIGNS)
_DECOMPOSITION = replace(result("eigen", values=COMPLETE_NUMBERS, vectors=_VECTORS), printout_differs=_SIGNS)


class Eigen(Printout):
    """The `values`, from the largest down, and the `vectors`, a column for each."""

    def __init__(self, values: np.ndarray, vectors: np.ndarray) -> None:
        self.values = values
        self.vectors = vectors

    def __repr__(self) -> str:
        return self._printout(None)

    def _printout(self, digits: int | None) -> str:
        return f"eigen() decomposition\n{r_text(vars(self), digits)}"


@in_r.register
def _eigen_in_r(found: Eigen) -> ListInR:
    return ListInR(found, "eigen", "values vectors", is_data=True)


def _finite(values: np.ndarray) -> np.ndarray:
    if not values.size or not np.isfinite(values).all():
        raise StatclfError("x must have at least one cell, and none that is missing or infinite.")
    return values


@r_function(
    "base::eigen",
    returns=lambda given: LIST if "only_values" in given else _DECOMPOSITION,
)
def eigen(x: object, symmetric: bool | None = None, only_values: bool = False) -> RValue:
    """The eigenvalues of a square matrix, from the largest down, and its eigenvectors, whose signs are arbitrary.

    With `symmetric` only the lower triangle is read. Complex eigenvalues are refused.

    >>> rprint(eigen(matrix(c(2, 1, 1, 2), 2)).values)
    [1] 3 1
    """
    matrix = _finite(square_matrix(x, "x")[0])
    if symmetric is None:
        symmetric = bool(np.abs(matrix - matrix.T).sum() <= _ASYMMETRY * np.abs(matrix).sum())
    if as_flag(symmetric, "symmetric"):
        values, vectors = scipy.linalg.eigh(matrix, driver="evr")
        order = np.arange(len(values))[::-1]
    else:
        values, vectors = np.linalg.eig(matrix)
        if (np.abs(values.imag) > 10 * np.finfo(float).eps * np.abs(values.real)).any():
            raise UnsupportedError("x has complex eigenvalues, which statclf lacks. numpy.linalg.eig gives them.")
        order = np.argsort(-np.abs(values), kind="stable")
    if as_flag(only_values, "only_values"):
        return {"values": values.real[order], "vectors": None}
    return Eigen(values.real[order], vectors.real[:, order])


@r_function("base::svd", returns=replace(LIST, entries={"d": COMPLETE_NUMBERS}))
def svd(x: object, nu: float | None = None, nv: float | None = None) -> dict[str, np.ndarray]:
    """The singular values `d` of a matrix, its first `nu` left vectors `u` and its first `nv` right vectors `v`.

    The vectors' signs are arbitrary.
    """
    matrix = _finite(matrix_of(x)[0])
    rank = min(matrix.shape)
    left = rank if nu is None else as_count(nu, "nu", 0, matrix.shape[0])
    right = rank if nv is None else as_count(nv, "nv", 0, matrix.shape[1])
    check_size(left, len(matrix))
    u, d, vt = scipy.linalg.svd(matrix, full_matrices=max(left, right) > rank)
    parts = {"d": d, "u": u[:, :left], "v": vt[:right].T}
    return {name: part for name, part in parts.items() if part.size}


@r_function("base::chol", returns=NUMERIC_MATRIX, formals="x ... pivot tol", dropped="pivot=False")
def chol(x: object) -> RValue:
    """The upper triangle R for which R'R is `x`. Only the upper triangle of `x` is read."""
    matrix, rows, columns = square_matrix(x, "x")
    try:
        return make_matrix(scipy.linalg.cholesky(_finite(matrix)), rows, columns)
    except np.linalg.LinAlgError:
        raise StatclfError("x is not positive definite, so it has no Cholesky factor. See its eigen(x).") from None


@r_function("base::chol2inv", returns=replace(NUMERIC_MATRIX, shape="plain matrix"), formals="x size LINPACK")
def chol2inv(x: object) -> RValue:
    """The inverse of R'R, where R is the upper triangle of `x`, as `chol` gives it."""
    factor = _finite(np.triu(square_matrix(x, "x")[0]))
    if not factor.diagonal().all():
        raise StatclfError("x has a zero on its diagonal, so there is no inverse.")
    return make_matrix(scipy.linalg.cho_solve((factor, False), np.eye(len(factor))), None, None)
