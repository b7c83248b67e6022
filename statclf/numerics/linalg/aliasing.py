"""Aliased columns: those of a design matrix that are combinations of the columns on their left, and so add nothing.

R drops such columns from left to right, and so do we; LAPACK's pivoting would pick others. The test works on the
triangular factor of the design, whose columns have the same lengths and angles as the design's own.

A column's residual is what is left of it after regression on the kept columns before it. Its dependence is the vector
d, with 1 in that column's place, for which Xd is that residual. The column is aliased if the residual is negligible by
R's rule, or no larger than the rounding errors that d combines.

Where there is an intercept the columns are centred, by subtracting `centre` from them. "As given" means before that.
"""

import numpy as np
import scipy

from statclf.internal import internal_dataclass
from statclf.numerics.blocks.block_matrix import BlockMatrix
from statclf.numerics.glm.links import EPSILON

_TOLERANCE = 1e-11  # As in R's glm, a residual below this share of the column's length is negligible.
_NEGLIGIBLE = 1e-7  # A sum below this share of the sizes of its terms counts as zero.
# A kept column whose residual is below this share of its length has spent most of its digits on repeating others.
_NEARLY_ALIASED = 1e-5
# Centring a column that is this many times its spread from zero cannot restore the digits that it lacked as given.
_FAR_FROM_ZERO = 1e5


@internal_dataclass()
class Basis:
    """Which columns of a design matrix are kept, and how the aliased ones depend on them."""

    is_kept: np.ndarray
    centre: np.ndarray | None
    null: np.ndarray  # for each aliased column, a direction of the centred coefficients that changes no fitted value
    slack: np.ndarray  # for each of those directions, how far rounding may take a row's product with it from zero
    lost: np.ndarray  # the columns that are aliased only because rounding took their own information

    @property
    def kept(self) -> np.ndarray:
        """The numbers of the kept columns."""
        return np.flatnonzero(self.is_kept)

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.is_kept))

    @property
    def is_full(self) -> bool:
        """Whether no column is aliased."""
        return self.rank == len(self.is_kept)

    def with_aliased_zeros(self, values: np.ndarray) -> np.ndarray:
        """Expand values for the kept columns to all the columns, with zeros for the aliased ones."""
        expanded = np.zeros((len(self.is_kept), *values.shape[1:]))
        expanded[self.is_kept] = values
        return expanded

    def uncentred(self, coefficients: np.ndarray) -> np.ndarray:
        """Turn coefficients of the centred columns into those of the columns as given."""
        return shifted(coefficients, None if self.centre is None else -self.centre)

    def departures(self, x: BlockMatrix, tolerance: float = _NEGLIGIBLE) -> np.ndarray:
        """Return how far each row is from obeying each dependence, with exactly 0 where that is only rounding.

        A new row that departs from one has no prediction, since that would need an aliased coefficient.
        """
        departures = x @ self.null
        rounding = tolerance * (abs(x) @ np.abs(self.null)) + self.slack
        departures[np.abs(departures) <= rounding] = 0
        return departures


def shifted(coefficients: np.ndarray, centre: np.ndarray | None) -> np.ndarray:
    """Return the same model's coefficients once `centre` is subtracted from its columns. Only the intercept changes."""
    moved = np.array(coefficients, dtype=float)
    if centre is not None:
        moved[0] += centre @ coefficients
    return moved


def find_basis(triangle: np.ndarray, centre: np.ndarray | None, tolerance: float | None = None) -> Basis:
    """Find the aliased columns from the triangular factor of the centred ones. Their units make no difference.

    A `tolerance` is relative to each column as given, as in R, and takes the place of our own rule.
    """
    columns = _UnitColumns(triangle, centre, tolerance)
    width = len(triangle)
    if width == 0 or columns.are_all_independent():
        return Basis(np.ones(width, dtype=bool), centre, np.empty((width, 0)), np.empty(0), np.empty(0, dtype=int))

    kept = _KeptColumns(width)
    null = []
    slack = []
    lost = []
    for j in range(width):
        residual, dependence = kept.regress(columns.unit[:, j], j)
        size = float(np.linalg.norm(residual))
        if size > max(columns.least_residual[j], np.abs(dependence) @ columns.rounding):
            kept.add(j, residual, dependence, size)
            continue
        if _is_lost_to_rounding(columns, kept, j, dependence, size):
            lost.append(j)
        # The intercept's length is the root of the total weight, so dividing by it gives the size for one row.
        slack.append(0.0 if centre is None else 10 * size * columns.lengths[j] / columns.scale[0])
        dependence = _without_rounding_errors(columns, kept, j, dependence, size)
        null.append(dependence * columns.scale[j] / columns.scale)
    return Basis(kept.is_kept, centre, np.reshape(null, (-1, width)).T, np.array(slack), np.array(lost, dtype=int))


class _UnitColumns:
    """The columns scaled to length 1, with the limits against which their residuals are judged."""

    def __init__(self, triangle: np.ndarray, centre: np.ndarray | None, tolerance: float | None) -> None:
        self.lengths = np.hypot.reduce(triangle, axis=0, initial=0.0)
        self.scale = np.where(self.lengths > 0, self.lengths, 1.0)
        self.unit = triangle / self.scale
        # A column's rounding error follows its length as given, which is here relative to its length when centred.
        if centre is None:
            self.given_lengths = np.ones(len(triangle))
        else:
            self.given_lengths = np.hypot.reduce(triangle + triangle[:, :1] * centre) / self.scale
        self.rounding = EPSILON * (4 * self.given_lengths + 100)
        if tolerance is None:
            # This is R's rule, except that a timestamp is not aliased with the intercept merely for being far from 0.
            self.least_residual = np.minimum(_TOLERANCE * self.given_lengths, 1e-3)
        else:
            self.least_residual = tolerance * self.given_lengths

    def are_all_independent(self) -> bool:
        """Apply the test of `find_basis` to all the columns at once, which is enough for most designs.

        The triangle's diagonal holds the sizes of the residuals. Its inverse holds each dependence over that size.
        """
        if not (np.abs(self.unit.diagonal()) > self.least_residual).all():
            return False
        inverse, failed = scipy.linalg.lapack.dtrtri(self.unit)
        return not failed and bool((self.rounding @ np.abs(inverse) < 1).all())


class _KeptColumns:
    """The columns that have been kept so far, made orthonormal by the Gram–Schmidt process."""

    def __init__(self, width: int) -> None:
        self.rank = 0
        self.is_kept = np.zeros(width, dtype=bool)
        self.is_nearly_aliased = np.zeros(width, dtype=bool)
        self._orthonormal = np.zeros((width, width), order="F")
        self._inverse = np.zeros((width, width), order="F")

    @property
    def inverse(self) -> np.ndarray:
        """The matrix that combines the original columns into the orthonormal ones."""
        return self._inverse[:, : self.rank]

    def regress(self, column: np.ndarray, j: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the residual and the dependence of column j."""
        orthonormal = self._orthonormal[:, : self.rank]
        residual = column.copy()
        coordinates = np.zeros(self.rank)
        for _ in range(2):  # Gram–Schmidt is accurate only if it is done twice.
            projection = residual @ orthonormal
            residual = residual - orthonormal @ projection
            coordinates = coordinates + projection
        dependence = -self.inverse @ coordinates
        dependence[j] = 1
        return residual, dependence

    def add(self, j: int, residual: np.ndarray, dependence: np.ndarray, size: float) -> None:
        """Keep column j, whose residual has this size."""
        self.is_kept[j] = True
        self.is_nearly_aliased[j] = size < _NEARLY_ALIASED
        self._orthonormal[:, self.rank] = residual / size
        self._inverse[:, self.rank] = dependence / size
        self.rank += 1


def _is_lost_to_rounding(
    columns: _UnitColumns, kept: _KeptColumns, j: int, dependence: np.ndarray, size: float
) -> bool:
    """Whether the aliased column j might have been independent, had its values been stored with more digits."""
    if not columns.lengths[j]:
        return False
    is_inexact = size > 1_000 * EPSILON * np.abs(dependence).sum()
    # Far from zero, rounding can leave an exact dependence that the true values don't have.
    is_far_from_zero = columns.given_lengths[j] > _FAR_FROM_ZERO
    needs_nearly_aliased = np.abs(dependence) @ kept.is_nearly_aliased > 1e-3
    return bool(is_inexact or is_far_from_zero or needs_nearly_aliased)


def _without_rounding_errors(
    columns: _UnitColumns, kept: _KeptColumns, j: int, dependence: np.ndarray, size: float
) -> np.ndarray:
    """Return the dependence of column j, with exact zeros for the columns that it involves only by rounding."""
    if not kept.is_nearly_aliased.any():
        is_rounding = (np.abs(dependence) < 1e-9 * np.abs(dependence).max()) & kept.is_kept
        return np.where(is_rounding, 0.0, dependence)
    # Nearly collinear columns, such as powers of a year, get entries of mere rounding that are large and cancel.
    # Setting only some of those to zero would break the dependence, so the other entries are found again.
    uncertainty = np.linalg.norm(kept.inverse, axis=1) * (np.abs(dependence) @ columns.rounding)
    needed = np.flatnonzero(np.abs(dependence[:j]) > uncertainty[:j])
    clean = np.zeros(len(dependence))
    clean[j] = 1
    clean[needed] = -np.linalg.lstsq(columns.unit[:, needed], columns.unit[:, j], rcond=EPSILON)[0]
    still_holds = np.linalg.norm(columns.unit @ clean) <= 10 * size + columns.rounding[j]
    return clean if still_holds else dependence
