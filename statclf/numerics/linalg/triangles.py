"""Triangular factors: of rows by QR, and of cross-products by Cholesky where that keeps enough digits."""

from dataclasses import dataclass

import numpy as np
import scipy

# Cross-products lose as many digits as their condition number has. LAPACK's estimate of it grows with the width.
_WORST_CONDITION_PER_COLUMN = 1e6
_LEAST_PIVOT = 1e-4


@dataclass(frozen=True)
class Factor:
    """The triangular factor of some rows. Adding two gives the factor of all their rows."""

    triangle: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray) -> "Factor":
        triangle = triangle_of(rows)
        return cls(np.pad(triangle, ((0, rows.shape[1] - len(triangle)), (0, 0))))

    def __add__(self, other: "Factor") -> "Factor":
        return Factor.of(np.vstack([self.triangle, other.triangle]))


def triangle_of(rows: np.ndarray) -> np.ndarray:
    """R of the QR factorisation, with no more rows than `rows` has."""
    return np.asarray(np.linalg.qr(rows, mode="r"))


def solve_triangle(triangle: np.ndarray, right: np.ndarray, *, transposed: bool = False) -> np.ndarray:
    """R⁻¹b or R⁻ᵀb; not finite if R is singular."""
    if not right.size:
        return right
    # LAPACK's own routine starts threads even for a tiny system, which costs far more than solving it.
    solution = scipy.linalg.blas.dtrsm(1.0, triangle, right.reshape(len(right), -1), trans_a=transposed)
    return solution.reshape(right.shape)


def safe_cholesky(gram: np.ndarray) -> np.ndarray | None:
    """The triangular factor, or None if it would have too few correct digits."""
    scale = np.sqrt(np.diag(gram))
    if not len(gram):
        return gram
    if not 1e-140 < scale.min() <= scale.max() < 1e140:
        return None
    unit = gram / scale / scale[:, None]
    triangle, failed = scipy.linalg.lapack.dpotrf(unit)
    reciprocal_condition = 0.0 if failed else _reciprocal_condition(unit, triangle)
    return triangle * scale if reciprocal_condition * _WORST_CONDITION_PER_COLUMN * len(gram) > 1 else None


def _reciprocal_condition(gram: np.ndarray, triangle: np.ndarray) -> float:
    return scipy.linalg.lapack.dpocon(triangle, np.abs(gram).sum(axis=0).max())[0]


def is_well_conditioned(triangle: np.ndarray) -> bool:
    """Whether its cross-products would give a step to about six digits even in single precision."""
    unit = triangle / np.hypot.reduce(triangle, axis=0)
    sizes = np.abs(np.diag(triangle))
    is_in_range = sizes.min() > 1e-10 and np.abs(triangle).max() < 1e10
    return is_in_range and _reciprocal_condition(unit.T @ unit, unit) > 1e-3


def sturdy_columns(gram: np.ndarray) -> np.ndarray:
    """Columns of which none is close to a combination of the others."""
    scale = np.sqrt(np.diag(gram))
    scale[scale == 0] = 1
    _, order, rank, _ = scipy.linalg.lapack.dpstrf(gram / scale / scale[:, None], tol=_LEAST_PIVOT)
    return np.sort(order[:rank] - 1)
