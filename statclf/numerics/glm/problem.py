"""A generalised linear model as arrays, and what fitting it yields."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from statclf.numerics.blocks.row_blocks import Block, Blocks
from statclf.numerics.glm.families import Family
from statclf.numerics.linalg.least_squares import Solution, Step, Working, weighted_step

DEFAULT_MAXIT = 25
# A row's weight is held above this, so that X'WX stays invertible even where every row is predicted perfectly.
LEAST_WEIGHT = 1e-60
# R measures a change in deviance against |deviance| plus this, which keeps a perfect fit from iterating for ever.
DEVIANCE_FLOOR = 0.1
# Residuals below about sixteen units in the last place of the response are rounding errors. This is that ratio squared.
_ROUNDING_SQUARED = 1e-29


def _exact_weights(family: Family, block: Block, eta: np.ndarray) -> np.ndarray:
    """Fisher's weights, held off 0 only so far that no outlier can notice."""
    return block.weights * np.maximum(family.information(eta), LEAST_WEIGHT if family.curve.logs else 0.0)


class _ResponseTotals(NamedTuple):
    weight: float
    total: float  # of the weighted responses
    fractions: int  # responses other than 0 and 1


@dataclass(frozen=True)
class Problem:
    rows: Blocks  # centred, and without rows of weight zero
    family: Family
    epsilon: float = 1e-8
    maxit: int = DEFAULT_MAXIT

    def select(self, columns: np.ndarray) -> "Problem":
        """The model of only these columns. A centred model must keep its intercept."""
        return replace(self, rows=self.rows.select(columns))

    def eta(self, block: Block, coefficients: np.ndarray | None) -> np.ndarray:
        """The linear predictor; with no coefficients yet, R's starting guess."""
        if coefficients is not None:
            return block.x @ coefficients + block.offset
        return self.family.starting_eta(block.y, block.trials)

    def working(self, block: Block, coefficients: np.ndarray | None) -> Working:
        return self.family.working(block.y, block.weights, self.eta(block, coefficients))

    def step(self, coefficients: np.ndarray) -> Step:
        """Fisher scoring's step from here."""
        return weighted_step(self.rows, lambda block: self.working(block, coefficients))

    def exact_weights(self, block: Block, coefficients: np.ndarray) -> np.ndarray:
        return _exact_weights(self.family, block, self.eta(block, coefficients))

    def exact_triangle(self, coefficients: np.ndarray) -> np.ndarray:
        return weighted_step(self.rows, lambda b: Working(self.exact_weights(b, coefficients), 0 * b.y)).triangle

    def deviance(self, coefficients: np.ndarray) -> float:
        def share(block: Block) -> float:
            return block.weights @ self.family.unit_deviances(block.y, self.eta(block, coefficients))

        total = float(self.rows.total(share))
        # A probability or a rate on the edge of its range makes some outcome impossible.
        return np.inf if np.isnan(total) and self.family.distribution.is_discrete else total

    def dispersion(self, estimate: "Optimum") -> float:
        """As R estimates it: the final working residuals, under the weights of the last solve."""
        if not self.family.has_free_dispersion:
            return 1.0

        def squares(block: Block) -> float:
            residuals = self.working(block, estimate.solution.centred).target
            return estimate.weights(self.family, block) @ residuals**2

        rank = estimate.solution.basis.rank
        if rank == len(self.rows):
            return np.nan
        if self.is_perfect(estimate.deviance, rank):
            return 0.0
        total = estimate.deviance if self.family.is_linear else self.rows.total(squares)
        return float(total / (len(self.rows) - rank))

    def is_perfect(self, deviance: float, rank: int) -> bool:
        """Whether a fit passes through every row, so that all it has to estimate a dispersion from is rounding."""
        return self.family.has_free_dispersion and (rank == len(self.rows) or deviance <= self._rounding_deviance)

    @cached_property
    def _rounding_deviance(self) -> float:
        def squared_sizes(block: Block) -> float:
            return np.nansum(block.weights * block.y * (block.y / self.family.distribution.variance(block.y)))

        total = self.rows.select(np.arange(0)).total(squared_sizes)
        return _ROUNDING_SQUARED * float(total) if np.isfinite(total) else 0.0

    def log_likelihood(self, coefficients: np.ndarray, deviance: float, rank: int) -> float:
        """The log-likelihood of a fit, with any dispersion at R's estimate of it, the deviance per case."""
        family = self.family
        distribution = family.distribution
        if family.is_quasi:
            return np.nan
        if family.dispersion_is_parameter and self.is_perfect(deviance, rank):
            return np.inf
        # Where every outcome is 0 or 1, the saturated model has a likelihood of 1.
        if self._is_binary:
            return -deviance / 2
        cases = len(self.rows) if distribution.has_constant_variance else self._totals.weight
        dispersion = np.divide(deviance, cases)
        # Beside cbind(successes, failures), weights count repeats of a row. Alone, they count trials.
        has_repeats = self.rows.outline.trials is not None

        def share(block: Block) -> float:
            size = block.trials if has_repeats else block.weights
            mu = family.curve.mean(self.eta(block, coefficients))
            return (block.weights / size) @ distribution.log_likelihood(block.y, mu, size, dispersion)

        return float(self.rows.total(share))

    @cached_property
    def _totals(self) -> _ResponseTotals:
        def of_block(block: Block) -> _ResponseTotals:
            fractions = int(np.count_nonzero((block.y != 0) & (block.y != 1)))
            return _ResponseTotals(block.weights.sum(), np.dot(block.weights, block.y), fractions)

        return self.rows.select(np.arange(0)).total(of_block)

    @property
    def _is_binary(self) -> bool:
        return self.family.distribution.has_trials and not self._totals.fractions

    @property
    def mean(self) -> float:
        return float(self._totals.total / self._totals.weight)

    @cached_property
    def constant_deviance(self) -> float:
        """The deviance of one mean for all rows."""
        deviance = self.family.distribution.deviance
        low, high = self.family.distribution.mean_range
        mean = self.mean
        if not low < mean < high:
            return 0.0
        if self._is_binary:
            return float(self._totals.weight * (deviance(np.arange(2.0), np.full(2, mean)) @ [1 - mean, mean]))
        rows = self.rows.select(np.arange(0))
        return float(rows.total(lambda block: block.weights @ deviance(block.y, np.full(len(block.y), mean))))

    def yardstick(self, deviance: float) -> float:
        """What a change in deviance is measured against: R's |deviance| + 0.1, less in tiny units."""
        if deviance >= 1:
            return deviance + DEVIANCE_FLOOR
        # With one value for a response there is no spread to measure by, and the mean's rounding error must serve.
        variance = self.family.variance(self.mean)[0]
        rounding = 1e-16 * len(self.rows) * self.mean**2 / variance if variance > 0 and self.mean else 0.0
        spread = (0.1 if self.family.distribution.is_discrete else 1e-6) * abs(self.constant_deviance)
        return abs(deviance) + min(DEVIANCE_FLOOR, spread + rounding or DEVIANCE_FLOOR)


@dataclass(frozen=True)
class Optimum:
    solution: Solution
    weighted_at: np.ndarray | None  # the coefficients behind the last solve's weights, which R's standard errors use
    history: tuple[float, ...]  # the deviance after each iteration
    deviance: float
    converged: bool
    boundary: bool = False
    # Under separation, a column for each direction in which the coefficients (of the columns as given) run off.
    escapes: np.ndarray | None = None
    is_exact: bool = False  # whether the weights are those at the estimate itself, and not R's

    def weights(self, family: Family, block: Block) -> np.ndarray:
        """The weights behind the standard errors."""
        if self.is_exact:
            return _exact_weights(family, block, block.x @ self.solution.centred + block.offset)
        if self.weighted_at is None:
            return family.working(block.y, block.weights, family.starting_eta(block.y, block.trials)).weights
        return family.working(block.y, block.weights, block.x @ self.weighted_at + block.offset).weights

    @property
    def infinite(self) -> tuple[int, ...]:
        """The columns that separation leaves without a finite estimate."""
        return () if self.escapes is None else tuple(np.flatnonzero(self.escapes.any(axis=1)).tolist())

    @property
    def has_wald_error(self) -> np.ndarray:
        """For each column, whether the curvature of the likelihood measures the uncertainty of its coefficient.

        It does only at a peak: not on the way to infinity, and not where an edge stops the climb.
        """
        has_error = self.solution.basis.is_kept & (not self.boundary)
        has_error[list(self.infinite)] = False
        return has_error
