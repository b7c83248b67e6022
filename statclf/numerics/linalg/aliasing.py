"""Which columns add nothing to those on their left. R drops the same ones; LAPACK's pivoting would pick others."""

from dataclasses import dataclass

import numpy as np
import scipy

from statclf.numerics.blocks.block_matrix import BlockMatrix
from statclf.numerics.glm.links import EPSILON

_TOLERANCE = 1e-11  # as in R's glm
_NEGLIGIBLE = 1e-7


@dataclass(frozen=True)
class Basis:
    is_kept: np.ndarray
    centre: np.ndarray | None
    null: np.ndarray  # for each aliased column, a direction of the centred coefficients that changes no fitted value
    slack: np.ndarray  # for each of those, how far rounding may take a row from zero
    lost: np.ndarray  # columns that are aliased only because rounding took their own information

    @property
    def kept(self) -> np.ndarray:
        return np.flatnonzero(self.is_kept)

    @property
    def rank(self) -> int:
        return int(self.is_kept.sum())

    @property
    def is_full(self) -> bool:
        return bool(self.is_kept.all())

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Values for the kept columns, with zeros for the others."""
        spread = np.zeros((len(self.is_kept), *values.shape[1:]))
        spread[self.is_kept] = values
        return spread

    def uncentred(self, coefficients: np.ndarray) -> np.ndarray:
        return shifted(coefficients, None if self.centre is None else -self.centre)

    def departures(self, x: BlockMatrix, tolerance: float = _NEGLIGIBLE) -> np.ndarray:
        """How far each row is from each dependence among the columns; exactly 0 where that is only rounding."""
        departures = x @ self.null
        departures[np.abs(departures) <= tolerance * (abs(x) @ np.abs(self.null)) + self.slack] = 0
        return departures


def shifted(coefficients: np.ndarray, centre: np.ndarray | None) -> np.ndarray:
    """The same model's coefficients once `centre` is subtracted from the columns: only the intercept changes."""
    moved = np.array(coefficients, dtype=float)
    if centre is not None:
        moved[0] += centre @ coefficients
    return moved


def find_basis(triangle: np.ndarray, centre: np.ndarray | None, tolerance: float | None = None) -> Basis:
    """From the triangular factor of the centred columns. The result does not depend on their units.

    A `tolerance` is relative to each column as given, as in R, and takes the place of our own rule.
    """
    width = len(triangle)
    norms = np.hypot.reduce(triangle, axis=0, initial=0.0)
    scale = np.where(norms > 0, norms, 1.0)
    unit = triangle / scale
    # Each column's size as given, and so its rounding error, relative to its size when centred.
    given = np.ones(width) if centre is None else np.hypot.reduce(triangle + np.outer(triangle[:, 0], centre)) / scale
    noise = EPSILON * (4 * given + 100)
    # R's rule, but a timestamp is not aliased with the intercept merely for being far from zero.
    least = np.minimum(_TOLERANCE * given, 1e-3) if tolerance is None else tolerance * given

    if width == 0 or _all_independent(unit, least, noise):
        return Basis(np.ones(width, dtype=bool), centre, np.empty((width, 0)), np.empty(0), np.empty(0, dtype=int))
    is_kept = np.zeros(width, dtype=bool)
    null = []
    slack = []
    lost = []
    is_frail = np.zeros(width, dtype=bool)  # kept, but with most of its digits spent on what earlier columns say
    q = np.zeros((width, width), order="F")
    inverse = np.zeros((width, width), order="F")
    rank = 0
    for j, column in enumerate(unit.T):
        rest = column.copy()
        along = np.zeros(rank)
        for _ in range(2):  # Gram–Schmidt, which is accurate if done twice
            part = rest @ q[:, :rank]
            rest = rest - q[:, :rank] @ part
            along = along + part
        dependence = -inverse[:, :rank] @ along
        dependence[j] = 1
        residual = np.linalg.norm(rest)
        if residual > max(least[j], np.abs(dependence) @ noise):
            is_kept[j] = True
            q[:, rank] = rest / residual
            inverse[:, rank] = dependence / residual
            rank = rank + 1
            is_frail[j] = residual < 1e-5
            continue
        # Far from zero, rounding can leave an exact dependence that the true values don't have.
        is_far = given[j] > 1e5 or np.abs(dependence) @ is_frail > 1e-3
        if norms[j] and (residual > 1_000 * EPSILON * np.abs(dependence).sum() or is_far):
            lost.append(j)
        slack.append(10 * residual * norms[j] / scale[0] if centre is not None else 0.0)
        if is_frail.any():
            doubt = np.linalg.norm(inverse[:, :rank], axis=1) * (np.abs(dependence) @ noise)
            dependence = _without_noise(unit, j, dependence, doubt, 10 * residual + noise[j])
        else:
            dependence[(np.abs(dependence) < 1e-9 * np.abs(dependence).max()) & is_kept] = 0
        null.append(dependence * scale[j] / scale)
    return Basis(is_kept, centre, np.reshape(null, (-1, width)).T, np.array(slack), np.array(lost, dtype=int))


def _without_noise(unit: np.ndarray, column: int, dependence: np.ndarray, doubt: np.ndarray, most: float) -> np.ndarray:
    """The dependence on only the columns whose shares exceed their `doubt`, if it leaves a residual of at `most`.

    Nearly collinear columns, such as powers of a year, get shares of mere rounding that are large and cancel. Setting
    only some of those to zero would break the dependence, so the shares of the others are found again.
    """
    needed = np.flatnonzero(np.abs(dependence[:column]) > doubt[:column])
    clean = np.zeros(len(dependence))
    clean[column] = 1
    clean[needed] = -np.linalg.lstsq(unit[:, needed], unit[:, column], rcond=EPSILON)[0]
    return clean if np.linalg.norm(unit @ clean) <= most else dependence


def _all_independent(unit: np.ndarray, least: np.ndarray, noise: np.ndarray) -> bool:
    """The loop's test, for all columns at once. Column j of R⁻¹ is its dependence over its residual."""
    if not (np.abs(np.diag(unit)) > least).all():
        return False
    inverse, failed = scipy.linalg.lapack.dtrtri(unit)
    return not failed and bool((noise @ np.abs(inverse) < 1).all())
