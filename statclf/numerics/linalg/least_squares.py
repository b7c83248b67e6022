"""Weighted least squares over blocks of rows.

The solution b minimises Σ w (z − Xb)² for a design matrix X, weights w and a target z. Every route here finds an upper
triangular R with R'R = X'WX, and the effects R⁻ᵀX'Wz, from which b = R⁻¹ × effects.

The quick route sums X'WX and X'Wz over the blocks, and takes the Cholesky factor. That squares the condition number,
so where the columns are ill-conditioned a second pass merges the QR factors of the blocks instead.

`weighted_step` is one such solve, as iterative fits use it. `least_squares` is the whole fit of a linear model.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from statclf.errors import StatclfError
from statclf.internal import internal_dataclass
from statclf.numerics.blocks.row_blocks import Block, Blocks
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.linalg.aliasing import Basis, find_basis
from statclf.numerics.linalg.triangles import (
    QrFactor,
    safe_cholesky,
    solve_normal_equations,
    solve_triangle,
    triangle_of,
    well_conditioned_columns,
)

# Up to this many rows times the square of the width, QR of every column is quick even with dummies written out.
_QUICK_QR = 1e9


class Working(NamedTuple):
    """The weights and the target of a block's rows, and the block's share of the objective that is being minimised."""

    weights: np.ndarray
    target: np.ndarray
    deviance: float = 0.0


class NormalEquations(NamedTuple):
    """The two sides of X'WX b = X'Wz, summed over some rows, with the objective and the number of those rows."""

    xwx: np.ndarray
    xwz: np.ndarray
    deviance: float
    length: int


@internal_dataclass()
class Step:
    """A solved least-squares problem. In an iterative fit, its solution is the change in the coefficients."""

    triangle: np.ndarray  # R
    effects: np.ndarray  # R⁻ᵀX'Wz
    deviance: float  # the objective before the step; NaN if the step could not be computed
    used_qr: bool = False  # whether X'WX was too ill-conditioned for Cholesky

    @property
    def is_valid(self) -> bool:
        return math.isfinite(self.deviance)

    @property
    def change(self) -> np.ndarray:
        """The solution b."""
        return solve_triangle(self.triangle, self.effects)

    @property
    def decrement(self) -> float:
        """The fall in deviance that the step promises, b'X'WXb."""
        return float(np.dot(self.effects, self.effects))

    def within(self, columns: np.ndarray) -> "Step":
        """Solve the same problem with only these columns, which needs no pass over the rows."""
        factor = QrFactor.of(np.column_stack([self.triangle[:, columns], self.effects])).triangle
        return Step(factor[:-1, :-1], factor[:-1, -1], self.deviance)


def weighted_step(rows: Blocks, working: Callable[[Block], Working]) -> Step:
    """Regress the target that `working` gives on the columns. Ill-conditioned ones take more than one pass."""
    return weighted_step_later(rows, working)()


def weighted_step_later(
    rows: Blocks,
    working: Callable[[Block], Working],
    *,
    expects_qr: bool = False,
    equations: Callable[[], NormalEquations] | None = None,
) -> Callable[[], Step]:
    """Return a function that gives the result of `weighted_step`. On Dask partitions the sums join the next pass.

    With `expects_qr`, the QR factors join that pass too, so that ill-conditioned columns need no second one. A caller
    that schedules the normal `equations` in its own way may pass the function that gives them.
    """
    totals = normal_equations_later(rows, working) if equations is None else equations
    scheduled_qr = _qr_factor_later(rows, working) if expects_qr and not rows.columns.dummies else None

    def solve() -> Step:
        xwx, xwz, deviance, count = totals()
        if not math.isfinite(deviance) or np.isnan(xwz).any():
            return Step(xwx, xwz, np.nan)
        triangle = safe_cholesky(xwx)
        if triangle is not None:
            return Step(triangle, solve_triangle(triangle, xwz, transposed=True), float(deviance))
        factor = None
        if rows.columns.dummies and count * len(xwx) ** 2 > _QUICK_QR and np.isfinite(xwx).all():
            factor = _qr_factor_by_parts(rows, working, xwx, xwz)
        if factor is None:
            qr_factor = _qr_factor_later(rows, working) if scheduled_qr is None else scheduled_qr
            factor = qr_factor().triangle
        deviance = float(deviance) if np.isfinite(factor).all() else np.nan
        return Step(factor[:-1, :-1], factor[:-1, -1], deviance, used_qr=True)

    return solve


def normal_equations_later(rows: Blocks, working: Callable[[Block], Working]) -> Callable[[], NormalEquations]:
    """Schedule the sums of the normal equations, and return a function that gives them."""

    def of_block(block: Block) -> NormalEquations:
        weights, target, deviance = working(block)
        xwx = block.x.gram(weights)
        xwz = block.x.transposed_times(weights * target)
        return NormalEquations(xwx, xwz, deviance, len(weights))

    return rows.total_later(of_block)


def full_rank(step: Step, rows: Blocks, tolerance: float | None = None) -> tuple[Basis, Step]:
    """Return the columns that are not aliased, and the step with those columns alone."""
    if not step.is_valid:
        raise StatclfError("The model's numbers are too large to compute with. Rescale the variables.")
    basis = find_basis(step.triangle, rows.columns.centre, tolerance)
    return basis, step if basis.is_full else step.within(basis.kept)


def prior_basis(rows: Blocks) -> Basis:
    """Return the columns that are not aliased under the rows' own weights, before any iteration reweights them."""
    basis, _ = full_rank(weighted_step(rows, prior_weights_alone), rows)
    return basis


def prior_weights_alone(block: Block) -> Working:
    """The regression of nothing under the rows' own weights, for callers that want only its triangular factor."""
    return Working(block.weights, np.zeros(len(block.y)))


# Linear models


@internal_dataclass()
class Solution:
    """Fitted coefficients, with the triangular factor from which their covariance follows."""

    basis: Basis
    # The coefficients of the centred columns, in which predictions keep their digits. An aliased column has 0.
    centred: np.ndarray
    triangle: np.ndarray  # R, for the centred columns that are not aliased

    @cached_property
    @one_blas_thread()
    def root(self) -> np.ndarray:
        """The matrix A with AA' = (X'WX)⁻¹, for the centred columns. An aliased column has a row of zeros."""
        return self.basis.with_aliased_zeros(solve_triangle(self.triangle, np.eye(len(self.triangle))))

    @property
    def coefficients(self) -> np.ndarray:
        """The coefficients of the columns as the user gave them, with NaN where a column is aliased."""
        return np.where(self.basis.is_kept, self.basis.uncentred(self.centred), np.nan)

    @property
    @one_blas_thread()
    def unscaled_covariance(self) -> np.ndarray:
        """(X'WX)⁻¹ for the columns as the user gave them, with NaN where a column is aliased."""
        root = self.basis.uncentred(self.root)
        with np.errstate(over="ignore"):
            return np.where(np.outer(self.basis.is_kept, self.basis.is_kept), root @ root.T, np.nan)

    @property
    def unscaled_errors(self) -> np.ndarray:
        """The square roots of the diagonal of (X'WX)⁻¹, which stay in range where their squares would overflow."""
        errors = np.hypot.reduce(self.basis.uncentred(self.root), axis=1, initial=0.0)
        return np.where(self.basis.is_kept, errors, np.nan)

    def unscaled_variances(self, block: Block) -> np.ndarray:
        """Return x'(X'WX)⁻¹x for each row x of the block."""
        return block.x.squared_lengths(self.root)


@one_blas_thread()
def least_squares(rows: Blocks, tolerance: float | None = None) -> tuple[Solution, float]:
    """Fit a linear model, and return its solution and its residual sum of squares. `tolerance` is for aliasing."""
    basis, first = full_rank(linear_step(rows, np.zeros(rows.columns.width)), rows, tolerance)
    kept = rows.select(basis.kept)
    # Solving again for the residuals wins back the digits that the first solve lost.
    second = linear_step(kept, first.change)
    corrected = first.change + second.change
    coefficients = refined_in_long_floats(kept, corrected, first.triangle)
    solution = Solution(basis, basis.with_aliased_zeros(coefficients), first.triangle)

    # The second step lowers the sum of squares by its decrement, which spares a pass unless the two nearly cancel.
    is_well_conditioned = coefficients is corrected and not second.used_qr
    if is_well_conditioned and second.decrement < 1e-6 * second.deviance:
        return solution, second.deviance - second.decrement

    def squares(block: Block) -> float:
        return block.weights @ (block.y - block.offset - block.x @ solution.centred) ** 2

    return solution, rows.total(squares)


def linear_step(rows: Blocks, coefficients: np.ndarray) -> Step:
    """Regress a linear model's residuals at these coefficients. The step's deviance is their sum of squares."""

    def working(block: Block) -> Working:
        residuals = block.y - block.offset - block.x @ coefficients
        return Working(block.weights, residuals, np.dot(block.weights, residuals**2))

    return weighted_step(rows, working)


# Ill-conditioned columns


def refined_in_long_floats(rows: Blocks, coefficients: np.ndarray, triangle: np.ndarray) -> np.ndarray:
    """Correct an ill-conditioned linear fit by its normal equations, summed in the platform's longest floats.

    QR alone leaves an error that grows with the square of the condition number, and depends on the order of rows.
    Where the columns are well-conditioned, or some are held as codes, the very array that was given is returned.
    """
    with np.errstate(all="ignore"):
        if rows.columns.dummies or safe_cholesky(triangle.T @ triangle) is not None:
            return coefficients
    centre = 0.0 if rows.columns.centre is None else rows.columns.centre

    def score(block: Block) -> np.ndarray:
        x = block.x.dense.astype(np.longdouble) - centre
        residuals = block.y - (block.offset + x @ coefficients)
        return (block.weights * residuals) @ x

    total = rows.centred_at(None).total(score).astype(float)
    return coefficients + solve_normal_equations(triangle, total)


def _qr_factor_later(rows: Blocks, working: Callable[[Block], Working]) -> Callable[[], QrFactor]:
    """Schedule the QR factor of √W [X z]. Its last column holds the effects, and the rest is R."""

    def of_block(block: Block) -> QrFactor:
        weights, target, _ = working(block)
        return QrFactor.of(np.column_stack([block.x.toarray(), target]) * np.sqrt(weights)[:, None])

    return rows.in_short_blocks().total_later(of_block)


def _qr_factor_by_parts(
    rows: Blocks, working: Callable[[Block], Working], xwx: np.ndarray, xwz: np.ndarray
) -> np.ndarray | None:
    """Return the QR factor of √W [X z] without writing out many dummy columns, or None if this way doesn't suit.

    Usually only a few columns cause the ill-conditioning. Cholesky serves for the others, the "good" columns. The few
    bad ones and the target are regressed on those, and only their residuals need QR.
    """
    width = len(xwx)
    good = well_conditioned_columns(xwx)
    bad = np.delete(np.arange(width), good)
    triangle = safe_cholesky(xwx[np.ix_(good, good)])
    if triangle is None or len(bad) > len(good):
        return None
    rows = rows.in_short_blocks(len(rows.columns.products) + 3 * len(bad))

    def weights_and_residuals(block: Block, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights, target, _ = working(block)
        combinations = np.zeros((width, len(bad) + 1))
        combinations[good] = -slopes
        combinations[bad, range(len(bad))] = 1
        residuals = block.x @ combinations
        residuals[:, -1] += target
        return weights[:, None], residuals

    def products_with_residuals(block: Block) -> np.ndarray:
        weights, residuals = weights_and_residuals(block, first_slopes)
        return block.x.transposed_times(residuals * weights)

    def factor_of_residuals(block: Block) -> QrFactor:
        weights, residuals = weights_and_residuals(block, slopes)
        return QrFactor.of(residuals * np.sqrt(weights))

    first_slopes = solve_normal_equations(triangle, np.column_stack([xwx[:, bad], xwz])[good])
    # A second solve, for the residuals, wins back the digits that the first lost.
    slopes = first_slopes + solve_normal_equations(triangle, rows.total(products_with_residuals)[good])

    whole = np.zeros((width + 1, width + 1))
    bad_and_target = np.append(bad, width)
    whole[: len(good), good] = triangle
    whole[: len(good), bad_and_target] = triangle @ slopes
    whole[len(good) :, bad_and_target] = rows.total(factor_of_residuals).triangle
    return triangle_of(whole)
