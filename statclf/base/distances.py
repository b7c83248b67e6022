"""Distances between the rows of a matrix."""

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.base.matrices import solve
from statclf.base.values import Cells, RValue, check_size, make_matrix, matrix_cells, matrix_of, numbers_of
from statclf.errors import StatclfError, one_of
from statclf.inputs.results import DataInR, in_r
from statclf.inputs.vectors import as_number
from statclf.printing.matrices import cells_text
from statclf.printing.numbers import format_numbers
from statclf.printing.printout import Printout
from statclf.rlang.kinds import NUMERIC, Kind
from statclf.rlang.records import r_function

_ARITHMETIC = "what is computed from distances is a plain vector here, which R prints as a triangle."
_METRICS = {"euclidean": "euclidean", "maximum": "chebyshev", "manhattan": "cityblock", "minkowski": "minkowski"}


class Distances(Printout):
    """The distance of each pair of rows. `as_matrix` gives them as a square, and NumPy as SciPy's condensed vector."""

    def __init__(self, values: np.ndarray, labels: pd.Index, diag: bool, upper: bool) -> None:
        self._values = values
        self._labels = labels
        self._has_diagonal = diag
        self._has_upper = upper

    def __array__(self, dtype: type | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self._values, dtype)

    def as_matrix(self) -> RValue:
        return make_matrix(scipy.spatial.distance.squareform(self._values), self._labels, self._labels)

    def __repr__(self) -> str:
        return self._printout(None)

    def _printout(self, digits: int | None) -> str:
        square = scipy.spatial.distance.squareform(self._values)
        cells = np.reshape(format_numbers(square.ravel(), digits), square.shape).astype(object)
        if not self._has_upper:
            cells[np.triu_indices(len(cells), 1)] = ""
        if not self._has_diagonal:
            np.fill_diagonal(cells, "")
        cut = not (self._has_upper or self._has_diagonal)
        shown = len(cells) - cut
        return cells_text(cells[cut:, :shown].T.tolist(), self._labels[cut:], self._labels[:shown])


@in_r.register
def _distances_in_r(found: Distances) -> DataInR:
    return DataInR("dist", np.array(found))


@r_function("stats::dist", returns=Kind("result", r_class="dist", printout_differs=_ARITHMETIC))
def dist(x: object, method: str = "euclidean", diag: bool = False, upper: bool = False, p: float = 2) -> Distances:
    """The distances between rows: "euclidean", "manhattan", "maximum", or "minkowski" with the power `p`.

    `diag` and `upper` say what else the printout shows than the lower triangle. A missing value is refused.

    >>> rprint(as_matrix(dist(c(1, 4))))
      1 2
    1 0 3
    2 3 0
    """
    values, rows, _ = matrix_of(x)
    if len(values) < 2 or not np.isfinite(values).all():
        raise StatclfError("x must have at least two rows, and no missing or infinite value.")
    check_size(len(values), len(values))
    metric = _METRICS[one_of(method, "method", _METRICS)]
    power = {"p": as_number(p, "p", np.finfo(float).tiny)} if metric == "minkowski" else {}
    labels = pd.Index(np.arange(1, len(values) + 1).astype(str)) if rows is None else rows
    distances = scipy.spatial.distance.pdist(values, metric, **power)
    return Distances(distances, labels, as_flag(diag, "diag"), as_flag(upper, "upper"))


@r_function("stats::mahalanobis", returns=NUMERIC)
def mahalanobis(x: object, center: object, cov: object, inverted: bool = False) -> RValue:
    """The squared distance of each row from `center`, in units of the covariance matrix `cov`. A vector is one row."""
    values, rows, _ = matrix_of(x)
    if matrix_cells(x).ndim == 1:
        values = values.T
        rows = None
    centre = np.zeros(values.shape[1]) if center is False else numbers_of(center, "center")
    precision = matrix_of(cov if as_flag(inverted, "inverted") else solve(cov), "cov")[0]
    if {len(centre), *precision.shape} != {values.shape[1]}:
        raise StatclfError(f"center and cov must be those of the {values.shape[1]} columns of x.")
    gaps = values - centre
    return Cells(np.sum(gaps @ precision * gaps, axis=1), rows).to_result()
