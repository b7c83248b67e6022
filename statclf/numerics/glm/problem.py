"""A generalised linear model as arrays, and what fitting it yields."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from statclf.numerics.blocks.row_blocks import Block, Blocks
from statclf.numerics.glm.families import Family
from statclf.numerics.linalg.least_squares import Solution, Step, Working, weighted_step, weighted_step_later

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


@dataclass(frozen=True)
class _ResponseTotals:
    family: Family
    weight: float
    total: float  # of the weighted responses
    fractions: int  # responses other than 0 and 1
    spread: float  # the deviance of one mean for all these rows
    squared_sizes: float  # of the responses, in units of their variances; only where the dispersion is free

    @classmethod
    def of(cls, family: Family, block: Block) -> "_ResponseTotals":
        y = block.y
        weights = block.weights
        distribution = family.distribution
        fractions = int(np.count_nonzero((y != 0) & (y != 1)))
        sizes = np.nansum(weights * y * (y / distribution.variance(y))) if family.has_free_dispersion else 0.0
        totals = cls(family, weights.sum(), np.dot(weights, y), fractions, 0.0, sizes)
        if not fractions and distribution.has_trials:
            y, weights = np.arange(2.0), np.array([np.dot(weights, 1 - y), totals.total])
        return replace(totals, spread=totals._deviance(y, weights))

    @property
    def mean(self) -> float:
        # The two sums round differently, which can put the mean of nothing but successes above 1.
        return min(float(self.total / self.weight), self.family.distribution.mean_range[1]) if self.weight else np.nan

    def _deviance(self, y: np.ndarray, weights: np.ndarray) -> float:
        low, high = self.family.distribution.mean_range
        return (
            float(weights @ self.family.distribution.deviance(y, np.full(len(y), self.mean)))
            if low < self.mean < high
            else 0.0
        )

    def __add__(self, other: "_ResponseTotals") -> "_ResponseTotals":
        """Like a sum of squares, a deviance is that within the parts plus that of their means."""
        if not (self.weight and other.weight):
            return self if self.weight else other
        weight = self.weight + other.weight
        total = self.total + other.total
        fractions = self.fractions + other.fractions
        both = _ResponseTotals(self.family, weight, total, fractions, 0.0, self.squared_sizes + other.squared_sizes)
        between = both._deviance(np.array([self.mean, other.mean]), np.array([self.weight, other.weight]))
        return replace(both, spread=self.spread + other.spread + between)


class _Announced(dict[object, Callable[[], Any]]):
    """Sums that may be asked for, so that on partitions they share a pass. A pickle forgets them."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Announced, ()


@dataclass(frozen=True)
class Problem:
    rows: Blocks  # centred, and without rows of weight zero
    family: Family
    epsilon: float = 1e-8
    maxit: int = DEFAULT_MAXIT
    _announced: _Announced = field(default_factory=_Announced, init=False, compare=False, repr=False)

    def announce_totals(self) -> None:
        """Let the sums of the response ride on the next pass."""
        if "totals" not in self._announced:
            self._announced["totals"] = self.rows.select(np.arange(0)).total_later(
                partial(_ResponseTotals.of, self.family)
            )

    def announce_summary(self, estimate: "Optimum") -> None:
        """Let what a summary of this estimate needs ride on the next pass."""
        family = self.family
        coefficients = estimate.solution.centred
        rank = estimate.solution.basis.rank
        if family.has_free_dispersion and not family.is_linear:
            self._squares_later(estimate)
        if not (family.is_quasi or self._is_binary or self.is_perfect(estimate.deviance, rank)):
            self._log_likelihood_later(coefficients, estimate.deviance)

    def _later(self, key: tuple[object, ...], function: Callable[[Block], float]) -> Callable[[], float]:
        if key not in self._announced:
            self._announced[key] = self.rows.total_later(function)
        return self._announced[key]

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
        return self.step_later(coefficients)()

    def step_later(
        self, coefficients: np.ndarray, *, is_frail: bool = False, is_rough: bool = False
    ) -> Callable[[], Step]:
        working = partial(self.working, coefficients=coefficients)
        return weighted_step_later(self.rows, working, is_frail=is_frail, is_rough=is_rough)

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
        rank = estimate.solution.basis.rank
        if rank == len(self.rows):
            return np.nan
        if self.is_perfect(estimate.deviance, rank):
            return 0.0
        total = estimate.deviance if self.family.is_linear else self._squares_later(estimate)()
        return float(total / (len(self.rows) - rank))

    def _squares_later(self, estimate: "Optimum") -> Callable[[], float]:
        def squares(block: Block) -> float:
            residuals = self.working(block, estimate.solution.centred).target
            return estimate.weights(self.family, block) @ residuals**2

        return self._later(("squares", estimate.solution.centred.tobytes(), estimate.is_exact), squares)

    def is_perfect(self, deviance: float, rank: int) -> bool:
        """Whether a fit passes through every row, so that all it has to estimate a dispersion from is rounding."""
        return self.family.has_free_dispersion and (rank == len(self.rows) or deviance <= self._rounding_deviance)

    @property
    def _rounding_deviance(self) -> float:
        sizes = self._totals.squared_sizes
        return _ROUNDING_SQUARED * float(sizes) if np.isfinite(sizes) else 0.0

    def log_likelihood(self, coefficients: np.ndarray, deviance: float, rank: int) -> float:
        """The log-likelihood of a fit, with any dispersion at R's estimate of it, the deviance per case."""
        family = self.family
        if family.is_quasi:
            return np.nan
        if family.dispersion_is_parameter and self.is_perfect(deviance, rank):
            return np.inf
        # Where every outcome is 0 or 1, the saturated model has a likelihood of 1.
        if self._is_binary:
            return -deviance / 2
        return float(self._log_likelihood_later(coefficients, deviance)())

    def _log_likelihood_later(self, coefficients: np.ndarray, deviance: float) -> Callable[[], float]:
        family = self.family
        distribution = self.family.distribution
        cases = len(self.rows) if distribution.has_constant_variance else self._totals.weight
        dispersion = np.divide(deviance, cases)
        # Beside cbind(successes, failures), weights count repeats of a row. Alone, they count trials.
        has_repeats = self.rows.outline.trials is not None

        def share(block: Block) -> float:
            size = block.trials if has_repeats else block.weights
            mu = family.curve.mean(self.eta(block, coefficients))
            return (block.weights / size) @ distribution.log_likelihood(block.y, mu, size, dispersion)

        return self._later(("likelihood", coefficients.tobytes(), deviance), share)

    @cached_property
    def _totals(self) -> _ResponseTotals:
        self.announce_totals()
        return self._announced["totals"]()

    @property
    def _is_binary(self) -> bool:
        return self.family.distribution.has_trials and not self._totals.fractions

    @property
    def mean(self) -> float:
        return self._totals.mean

    @property
    def constant_deviance(self) -> float:
        """The deviance of one mean for all rows."""
        return self._totals.spread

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
