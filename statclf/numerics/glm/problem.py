"""A generalised linear model as arrays (`Problem`), and the result of fitting one (`Optimum`).

A problem knows its linear predictor η, its deviance, its log-likelihood and its dispersion at any coefficients. The
iterations that look for the best coefficients are in `irls.py` and `safe_iteration.py`.

A pass over Dask partitions reads all the data again. So sums that may be wanted later are scheduled: on partitions
they then join the next pass that is made anyway, and in memory they are computed only if they are asked for.
"""

from collections.abc import Callable
from dataclasses import field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.blocks.row_blocks import Block, Blocks
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.response_totals import ResponseTotals
from statclf.numerics.linalg.least_squares import Solution, Step, Working, weighted_step

DEFAULT_MAXIT = 25
# A row's weight is kept above this, so that X'WX stays invertible even where every row is predicted perfectly.
LEAST_WEIGHT = 1e-60
# R measures a change in deviance against |deviance| plus this, which keeps a perfect fit from iterating for ever.
DEVIANCE_FLOOR = 0.1
# Residuals below about sixteen units in the last place of the response are rounding errors. This is that ratio squared.
_ROUNDING_SQUARED = 1e-29


class _ScheduledSums(dict[object, Callable[[], Any]]):
    """Functions that give the scheduled sums, by key. They cannot be pickled, so a pickle of this is empty."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _ScheduledSums, ()


@internal_dataclass()
class Problem:
    """The rows of a model, its family, and R's two controls of the iteration."""

    rows: Blocks  # centred, and without rows of weight zero
    family: Family
    epsilon: float = 1e-8
    maxit: int = DEFAULT_MAXIT
    _scheduled: _ScheduledSums = field(default_factory=_ScheduledSums, init=False, compare=False, repr=False)

    def select(self, columns: np.ndarray) -> "Problem":
        """Return the model of only these columns. A centred model must keep its intercept."""
        return replace(self, rows=self.rows.select(columns))

    # The model at given coefficients

    def eta(self, block: Block, coefficients: np.ndarray | None) -> np.ndarray:
        """Return the linear predictor Xβ + offset, or R's starting guess at it if there are no coefficients yet."""
        if coefficients is None:
            return self.family.starting_eta(block.y, block.trials)
        return block.x @ coefficients + block.offset

    def working(self, block: Block, coefficients: np.ndarray | None) -> Working:
        """Return a block's working weights, working residuals and deviance."""
        return self.family.working(block.y, block.weights, self.eta(block, coefficients))

    def step(self, coefficients: np.ndarray) -> Step:
        """Return the step that IRLS would take from these coefficients."""
        return weighted_step(self.rows, partial(self.working, coefficients=coefficients))

    def exact_weights(self, block: Block, coefficients: np.ndarray) -> np.ndarray:
        """Return the working weights without the floor that R puts under those of very well predicted rows."""
        return _exact_weights(self.family, block, self.eta(block, coefficients))

    def exact_triangle(self, coefficients: np.ndarray) -> np.ndarray:
        """Return the triangular R with R'R = X'WX, for the exact weights."""

        def weights_alone(block: Block) -> Working:
            return Working(self.exact_weights(block, coefficients), np.zeros(len(block.y)))

        return weighted_step(self.rows, weights_alone).triangle

    def deviance(self, coefficients: np.ndarray) -> float:
        """Return the deviance, which is exact even where the link clamps a probability."""

        def of_block(block: Block) -> float:
            return block.weights @ self.family.unit_deviances(block.y, self.eta(block, coefficients))

        total = float(self.rows.total(of_block))
        # A probability or a rate on the edge of its range makes some outcome impossible.
        return np.inf if np.isnan(total) and self.family.distribution.is_discrete else total

    def deviance_scale(self, deviance: float) -> float:
        """Return the scale against which a change in this deviance counts as large or small.

        That is R's |deviance| + 0.1, except that the 0.1 shrinks for a response in tiny units, where it would make
        every change look small.
        """
        if deviance >= 1:
            return deviance + DEVIANCE_FLOOR
        share = 0.1 if self.family.distribution.is_discrete else 1e-6
        floor = share * abs(self.constant_deviance)
        # A response with one value has no spread to measure by, so the rounding error of its mean must serve.
        variance = self.family.variance(self.mean)[0]
        if variance > 0 and self.mean:
            floor += 1e-16 * len(self.rows) * self.mean**2 / variance
        return abs(deviance) + (min(DEVIANCE_FLOOR, floor) if floor else DEVIANCE_FLOOR)

    # Facts of the response alone

    def schedule_totals(self) -> None:
        """Schedule the sums behind `mean`, `constant_deviance` and `is_binary`."""
        if "totals" not in self._scheduled:
            without_columns = self.rows.select(np.arange(0))
            self._scheduled["totals"] = without_columns.total_later(partial(ResponseTotals.of, self.family))

    @cached_property
    def _totals(self) -> ResponseTotals:
        self.schedule_totals()
        return self._scheduled["totals"]()

    @property
    def mean(self) -> float:
        """The weighted mean of the response."""
        return self._totals.mean

    @property
    def constant_deviance(self) -> float:
        """The deviance of the model that gives every row the same mean."""
        return self._totals.deviance

    @property
    def is_binary(self) -> bool:
        """Whether the model is binomial and every response is 0 or 1."""
        return self.family.distribution.has_trials and not self._totals.fractions

    # Figures of a finished fit

    def schedule_summary(self, estimate: "Optimum") -> None:
        """Schedule the sums that the dispersion and the log-likelihood of this estimate will need."""
        family = self.family
        if family.has_free_dispersion and not family.is_linear:
            self._pearson_statistic_later(estimate)
        if not (family.is_quasi or self.is_binary or self.is_perfect(estimate.deviance, estimate.solution.basis.rank)):
            self._log_likelihood_later(estimate.solution.centred, estimate.deviance)

    def is_perfect(self, deviance: float, rank: int) -> bool:
        """Whether a fit passes through every row, so that only rounding is left to estimate a dispersion from."""
        if not self.family.has_free_dispersion:
            return False
        if rank == len(self.rows):
            return True
        squared_sizes = float(self._totals.squared_sizes)
        return deviance <= (_ROUNDING_SQUARED * squared_sizes if np.isfinite(squared_sizes) else 0.0)

    def dispersion(self, estimate: "Optimum") -> float:
        """Return Pearson's statistic over the residual degrees of freedom, or 1 if the family fixes the dispersion."""
        if not self.family.has_free_dispersion:
            return 1.0
        rank = estimate.solution.basis.rank
        if rank == len(self.rows):
            return np.nan
        if self.is_perfect(estimate.deviance, rank):
            return 0.0
        statistic = estimate.deviance if self.family.is_linear else self._pearson_statistic_later(estimate)()
        return float(statistic / (len(self.rows) - rank))

    def log_likelihood(self, coefficients: np.ndarray, deviance: float, rank: int) -> float:
        """Return the log-likelihood of a fit. As in R, a dispersion is taken to be the deviance per case."""
        if self.family.is_quasi:
            return np.nan
        if self.family.dispersion_is_parameter and self.is_perfect(deviance, rank):
            return np.inf
        # Where every outcome is 0 or 1, the saturated model has a likelihood of 1.
        if self.is_binary:
            return -deviance / 2
        return float(self._log_likelihood_later(coefficients, deviance)())

    def _pearson_statistic_later(self, estimate: "Optimum") -> Callable[[], float]:
        """As in R, the residuals are those of the final coefficients, and the weights are those of the last solve."""
        coefficients = estimate.solution.centred

        def of_block(block: Block) -> float:
            residuals = self.working(block, coefficients).target
            return estimate.weights(self.family, block) @ residuals**2

        return self._scheduled_once(("pearson", coefficients.tobytes(), estimate.is_exact), of_block)

    def _log_likelihood_later(self, coefficients: np.ndarray, deviance: float) -> Callable[[], float]:
        family = self.family
        distribution = family.distribution
        cases = len(self.rows) if distribution.has_constant_variance else self._totals.weight
        dispersion = np.divide(deviance, cases)
        # Beside cbind(successes, failures), weights count repeats of a row. Alone, they count trials.
        has_repeats = self.rows.template.trials is not None

        def of_block(block: Block) -> float:
            sizes = block.trials if has_repeats else block.weights
            repeats = block.weights / sizes
            mu = family.link_function.mean(self.eta(block, coefficients))
            return repeats @ distribution.log_likelihood(block.y, mu, sizes, dispersion)

        return self._scheduled_once(("likelihood", coefficients.tobytes(), deviance), of_block)

    def _scheduled_once(self, key: tuple[object, ...], of_block: Callable[[Block], float]) -> Callable[[], float]:
        """Schedule a sum over the blocks, unless that has been done under this key. Return what gives the sum."""
        if key not in self._scheduled:
            self._scheduled[key] = self.rows.total_later(of_block)
        return self._scheduled[key]


@internal_dataclass()
class Optimum:
    """The coefficients at which a fit ended, and how it got there."""

    solution: Solution
    # R's standard errors use the weights of the last solve. These are the coefficients that gave those weights, or
    # None if they came from the starting means.
    weighted_at: np.ndarray | None
    history: tuple[float, ...]  # the deviance after each iteration
    deviance: float
    converged: bool
    boundary: bool = False  # whether some mean lies on an edge of the range that the link allows
    # Under separation, a column for each direction in which the coefficients (of the uncentred columns) run off.
    separating_directions: np.ndarray | None = None
    is_exact: bool = False  # whether the standard errors use the exact weights at the estimate, in place of R's

    def weights(self, family: Family, block: Block) -> np.ndarray:
        """Return the working weights behind the standard errors."""
        if self.is_exact:
            return _exact_weights(family, block, block.x @ self.solution.centred + block.offset)
        if self.weighted_at is None:
            eta = family.starting_eta(block.y, block.trials)
        else:
            eta = block.x @ self.weighted_at + block.offset
        return family.working(block.y, block.weights, eta).weights

    @property
    def infinite(self) -> tuple[int, ...]:
        """The columns that separation leaves without a finite estimate."""
        if self.separating_directions is None:
            return ()
        return tuple(np.flatnonzero(self.separating_directions.any(axis=1)).tolist())

    @property
    def has_wald_error(self) -> np.ndarray:
        """For each column, whether the curvature of the likelihood measures the uncertainty of its coefficient.

        It does only at a peak: not on the way to infinity, and not where an edge stops the climb.
        """
        has_error = self.solution.basis.is_kept & (not self.boundary)
        has_error[list(self.infinite)] = False
        return has_error


def _exact_weights(family: Family, block: Block, eta: np.ndarray) -> np.ndarray:
    """Return working weights whose floor is so low that even a far outlier gains no influence from it."""
    floor = LEAST_WEIGHT if family.has_probability_link else 0.0
    return block.weights * np.maximum(family.information(eta), floor)
