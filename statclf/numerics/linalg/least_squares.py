"""Weighted least squares over row blocks: Cholesky where that is safe, and merged QR factors where it isn't."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from statclf.errors import StatclfError
from statclf.numerics.blocks.row_blocks import Block, Blocks
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.linalg.aliasing import Basis, find_basis
from statclf.numerics.linalg.triangles import Factor, safe_cholesky, solve_triangle, sturdy_columns, triangle_of

_QUICK_QR = 1e9  # rows times the square of the width


class Working(NamedTuple):
    """A block's least-squares problem, and its share of the objective."""

    weights: np.ndarray
    target: np.ndarray
    deviance: float = 0.0


class Step(NamedTuple):
    """A solved pass: X'WX = R'R for the `triangle` R, and the solution is R⁻¹ times the `effects`."""

    triangle: np.ndarray
    effects: np.ndarray
    deviance: float
    is_frail: bool = False  # whether the cross-products were too poorly conditioned to give it
    is_rough: bool = False  # whether they were summed in single precision

    @property
    def is_valid(self) -> bool:
        return bool(np.isfinite(self.deviance))

    @property
    def change(self) -> np.ndarray:
        return solve_triangle(self.triangle, self.effects)

    @property
    def decrement(self) -> float:
        """The fall in deviance that the step promises."""
        return float(self.effects @ self.effects)

    def within(self, columns: np.ndarray) -> "Step":
        """The same problem on some of its columns, with no pass over the rows."""
        factor = Factor.of(np.column_stack([self.triangle[:, columns], self.effects])).triangle
        return Step(factor[:-1, :-1], factor[:-1, -1], self.deviance)


def weighted_step(rows: Blocks, working: Callable[[Block], Working]) -> Step:
    """One pass over the rows, or more if they are poorly conditioned."""
    return weighted_step_later(rows, working)()


def weighted_step_later(
    rows: Blocks, working: Callable[[Block], Working], *, is_frail: bool = False, is_rough: bool = False
) -> Callable[[], Step]:
    """`is_frail` says that QR is likely to be needed, which on partitions then shares the pass.

    With `is_rough`, X'WX is summed in single precision.
    """

    def cross_products(block: Block) -> tuple[np.ndarray, np.ndarray, float, int]:
        weights, target, deviance = working(block)
        return (
            block.x.gram(weights, is_rough=is_rough),
            block.x.transposed_times(weights * target),
            deviance,
            len(weights),
        )

    def factor(block: Block) -> Factor:
        weights, target, _ = working(block)
        return Factor.of(np.column_stack([block.x.toarray(), target]) * np.sqrt(weights)[:, None])

    def factor_later() -> Callable[[], Factor]:
        return rows.narrowed().total_later(factor)

    sums = rows.total_later(cross_products)
    announced = factor_later() if is_frail and not rows.columns.dummies else None

    def step() -> Step:
        gram, moment, deviance, count = sums()
        if not np.isfinite(deviance) or np.isnan(moment).any():
            return Step(gram, moment, np.nan)
        triangle = safe_cholesky(gram)
        if triangle is not None:
            return Step(triangle, solve_triangle(triangle, moment, transposed=True), float(deviance), False, is_rough)
        is_costly = rows.columns.dummies and count * len(gram) ** 2 > _QUICK_QR and np.isfinite(gram).all()
        merged = _factor_by_parts(rows, working, gram, moment) if is_costly else None
        if merged is None:
            merged = (announced or factor_later())().triangle
        return Step(merged[:-1, :-1], merged[:-1, -1], float(deviance) if np.isfinite(merged).all() else np.nan, True)

    return step


def _factor_by_parts(
    rows: Blocks, working: Callable[[Block], Working], gram: np.ndarray, moment: np.ndarray
) -> np.ndarray | None:
    """The factor of the columns and the target, with no dense dummies. None where QR of all columns must serve.

    Cholesky does for the sturdy columns. Only what they leave of the target and the few frail ones needs QR.
    """
    sturdy = sturdy_columns(gram)
    width = len(gram)
    frail = np.delete(np.arange(width), sturdy)
    triangle = safe_cholesky(gram[np.ix_(sturdy, sturdy)])
    if triangle is None or len(frail) > len(sturdy):
        return None
    rows = rows.narrowed(len(rows.columns.products) + 3 * len(frail))

    def regressed(products: np.ndarray) -> np.ndarray:
        return solve_triangle(triangle, solve_triangle(triangle, products[sturdy], transposed=True))

    def remainders(block: Block, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights, target, _ = working(block)
        mixing = np.zeros((width, len(frail) + 1))
        mixing[sturdy] = -shares
        mixing[frail, range(len(frail))] = 1
        left = block.x @ mixing
        left[:, -1] += target
        return left, weights[:, None]

    rough = regressed(np.column_stack([gram[:, frail], moment]))
    shares = rough + regressed(rows.total(lambda b: b.x.transposed_times(np.multiply(*remainders(b, rough)))))

    def factor(block: Block) -> Factor:
        left, weights = remainders(block, shares)
        return Factor.of(left * np.sqrt(weights))

    whole = np.zeros((width + 1, width + 1))
    others = np.append(frail, width)
    whole[: len(sturdy), sturdy] = triangle
    whole[: len(sturdy), others] = triangle @ shares
    whole[len(sturdy) :, others] = rows.total(factor).triangle
    return triangle_of(whole)


def full_rank(step: Step, rows: Blocks, tolerance: float | None = None) -> tuple[Basis, Step]:
    """The columns that are not aliased, and the step on those alone."""
    if not step.is_valid:
        raise StatclfError("The model's numbers are too large to compute with. Rescale the variables.")
    basis = find_basis(step.triangle, rows.columns.centre, tolerance)
    return basis, step if basis.is_full else step.within(basis.kept)


def prior_basis(rows: Blocks) -> Basis:
    """The columns that are not aliased under the rows' own weights, before any iteration reweights them."""
    return full_rank(weighted_step(rows, lambda block: Working(block.weights, np.zeros(len(block.y)))), rows)[0]


@dataclass(frozen=True)
class Solution:
    """Coefficients of the centred columns, in which predictions keep their digits. An aliased column has 0."""

    basis: Basis
    centred: np.ndarray
    triangle: np.ndarray

    @cached_property
    @one_blas_thread()
    def root(self) -> np.ndarray:
        """A with AA' = (X'WX)⁻¹, for the centred columns."""
        return self.basis.spread(solve_triangle(self.triangle, np.eye(len(self.triangle))))

    @property
    def coefficients(self) -> np.ndarray:
        """For the columns as given, with NaN where aliased."""
        return np.where(self.basis.is_kept, self.basis.uncentred(self.centred), np.nan)

    @property
    @one_blas_thread()
    def unscaled_covariance(self) -> np.ndarray:
        root = self.basis.uncentred(self.root)
        with np.errstate(over="ignore"):
            return np.where(np.outer(self.basis.is_kept, self.basis.is_kept), root @ root.T, np.nan)

    @property
    def unscaled_errors(self) -> np.ndarray:
        """The roots of that covariance's diagonal, which stay in range where their squares would not."""
        errors = np.hypot.reduce(self.basis.uncentred(self.root), axis=1, initial=0.0)
        return np.where(self.basis.is_kept, errors, np.nan)

    def unscaled_variances(self, block: Block) -> np.ndarray:
        """x'(X'WX)⁻¹x for each row."""
        return block.x.squared_lengths(self.root)


def linear_step(rows: Blocks, coefficients: np.ndarray) -> Step:
    """The regression of the residuals at these coefficients."""

    def working(block: Block) -> Working:
        residuals = block.y - block.offset - block.x @ coefficients
        return Working(block.weights, residuals, np.dot(block.weights, residuals**2))

    return weighted_step(rows, working)


def polished(rows: Blocks, coefficients: np.ndarray, triangle: np.ndarray) -> np.ndarray:
    """A poorly conditioned linear fit, corrected by its normal equations summed in the platform's longest floats.

    QR alone leaves an error that grows with the square of the condition number, and depends on the order of rows.
    """
    with np.errstate(all="ignore"):
        if rows.columns.dummies or safe_cholesky(triangle.T @ triangle) is not None:
            return coefficients
    centre = 0.0 if rows.columns.centre is None else rows.columns.centre

    def score(block: Block) -> np.ndarray:
        x = block.x.dense.astype(np.longdouble) - centre
        return (block.weights * (block.y - (block.offset + x @ coefficients))) @ x

    total = rows.centred_at(None).total(score).astype(float)
    return coefficients + solve_triangle(triangle, solve_triangle(triangle, total, transposed=True))


@one_blas_thread()
def least_squares(rows: Blocks, tolerance: float | None = None) -> tuple[Solution, float]:
    """The solution and its residual sum of squares."""
    basis, first = full_rank(linear_step(rows, np.zeros(rows.columns.width)), rows, tolerance)
    # Solving again for the residuals wins back the digits that the first solve lost.
    kept = rows.select(basis.kept)
    second = linear_step(kept, first.change)
    refined = first.change + second.change
    coefficients = polished(kept, refined, first.triangle)
    solution = Solution(basis, basis.spread(coefficients), first.triangle)
    # That step lowers the sum of squares by its decrement. Where the fit is all but perfect, the two would cancel.
    if coefficients is refined and not second.is_frail and second.decrement < 1e-6 * second.deviance:
        return solution, second.deviance - second.decrement
    return solution, rows.total(
        lambda block: block.weights @ (block.y - block.offset - block.x @ solution.centred) ** 2
    )
