"""Upper triangular factors R with R'R = X'X, and the solving of equations with them.

R comes either from the rows of X, by QR, or from the cross-products X'X, by Cholesky. Cholesky is much quicker, but
loses twice as many digits, so `safe_cholesky` declines where too few would be left.
"""

import numpy as np
import scipy

from statclf.internal import internal_dataclass

# Cross-products lose as many digits as their condition number has. LAPACK's estimate of it grows with the width.
_WORST_CONDITION_PER_COLUMN = 1e6
# Beyond these lengths of a column, its squares may have underflowed or overflowed.
_SHORTEST_COLUMN = 1e-140
_LONGEST_COLUMN = 1e140
# A column is nearly a combination of others if they leave less than this share of its sum of squares.
_LEAST_PIVOT = 1e-4


@internal_dataclass()
class QrFactor:
    """The square triangular QR factor of some rows. Adding two gives the factor of all their rows together."""

    triangle: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray) -> "QrFactor":
        triangle = triangle_of(rows)
        missing_rows = rows.shape[1] - len(triangle)
        return cls(np.pad(triangle, ((0, missing_rows), (0, 0))))

    def __add__(self, other: "QrFactor") -> "QrFactor":
        return QrFactor.of(np.vstack([self.triangle, other.triangle]))


def triangle_of(rows: np.ndarray) -> np.ndarray:
    """Return R of the QR factorisation. It is not square if there are fewer rows than columns."""
    return np.asarray(np.linalg.qr(rows, mode="r"))


def solve_triangle(triangle: np.ndarray, right: np.ndarray, *, transposed: bool = False) -> np.ndarray:
    """Return R⁻¹b, or R⁻ᵀb if `transposed`, for a vector or a matrix b. The result is not finite if R is singular."""
    if not right.size:
        return right
    # LAPACK's own routine starts threads even for a tiny system, which costs far more than solving it.
    solution = scipy.linalg.blas.dtrsm(1.0, triangle, right.reshape(len(right), -1), trans_a=transposed)
    return solution.reshape(right.shape)


def solve_normal_equations(triangle: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return (R'R)⁻¹b."""
    return solve_triangle(triangle, solve_triangle(triangle, right, transposed=True))


def safe_cholesky(gram: np.ndarray) -> np.ndarray | None:
    """Return the Cholesky factor of the cross-products `gram`, or None if it would have too few correct digits."""
    if not len(gram):
        return gram
    lengths = np.sqrt(gram.diagonal())
    if not all(_SHORTEST_COLUMN < length < _LONGEST_COLUMN for length in lengths.tolist()):
        return None
    # With columns of length 1, the condition number doesn't depend on their units.
    scaled = gram / lengths / lengths[:, None]
    lapack = scipy.linalg.lapack
    triangle, failed = lapack.dpotrf(scaled)
    if failed:
        return None
    reciprocal_condition, _ = lapack.dpocon(triangle, lapack.dlange("1", scaled))
    if not reciprocal_condition * _WORST_CONDITION_PER_COLUMN * len(gram) > 1:
        return None
    return triangle * lengths


def well_conditioned_columns(gram: np.ndarray) -> np.ndarray:
    """Choose columns of which none is close to a combination of the others, by Cholesky with pivoting."""
    lengths = np.sqrt(gram.diagonal())
    lengths[lengths == 0] = 1
    _, order, rank, _ = scipy.linalg.lapack.dpstrf(gram / lengths / lengths[:, None], tol=_LEAST_PIVOT)
    return np.sort(order[:rank] - 1)  # LAPACK counts from 1.
