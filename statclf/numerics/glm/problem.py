"""A generalised linear model as arrays, and what fitting it yields."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from statclf.numerics.blocks.row_blocks import Block, Blocks
from statclf.numerics.glm.distributions import BINOMIAL, GAUSSIAN
from statclf.numerics.glm.families import Family
from statclf.numerics.linalg.least_squares import Solution, Step, Working, weighted_step

DEFAULT_MAXIT = 25
LEAST_WEIGHT = 1e-60


class _Tally(NamedTuple):
    weight: float
    total: float  # of the weighted responses
    fractions: int  # responses other than 0 and 1

    @property
    def is_binary(self) -> bool:
        return not self.fractions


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
        return self.family.curve.forward(self.family.starting_means(block.y, block.trials))

    def working(self, block: Block, coefficients: np.ndarray | None) -> Working:
        return self.family.working(block.y, block.weights, self.eta(block, coefficients))

    def step(self, coefficients: np.ndarray) -> Step:
        """Fisher scoring's step from here."""
        return weighted_step(self.rows, lambda block: self.working(block, coefficients))

    def exact_weights(self, block: Block, coefficients: np.ndarray) -> np.ndarray:
        """Fisher's weights, held off 0 only so far that no outlier can notice."""
        least = LEAST_WEIGHT if self.family.curve.logs else 0.0
        return block.weights * np.maximum(self.family.information(self.eta(block, coefficients)), least)

    def exact_triangle(self, coefficients: np.ndarray) -> np.ndarray:
        return weighted_step(self.rows, lambda b: Working(self.exact_weights(b, coefficients), 0 * b.y)).triangle

    def last_weights(self, block: Block, estimate: "Estimate") -> np.ndarray:
        """The weights behind an estimate's standard errors."""
        if estimate.is_exact:
            return self.exact_weights(block, estimate.solution.centred)
        return self.working(block, estimate.weighted_at).weights

    def deviance(self, coefficients: np.ndarray) -> float:
        def share(block: Block) -> float:
            return block.weights @ self.family.unit_deviances(block.y, self.eta(block, coefficients))

        total = float(self.rows.total(share))
        # A probability or a rate on the edge of its range makes some outcome impossible.
        return np.inf if np.isnan(total) and self.family.is_discrete else total

    def dispersion(self, estimate: "Estimate") -> float:
        """As R estimates it: the final working residuals, under the weights of the last solve."""
        if not self.family.has_free_dispersion:
            return 1.0

        def squares(block: Block) -> float:
            residuals = self.working(block, estimate.solution.centred).target
            return self.last_weights(block, estimate) @ residuals**2

        df = len(self.rows) - estimate.solution.basis.rank
        return float(self.rows.total(squares) / df) if df else np.nan

    def log_likelihood(self, coefficients: np.ndarray, deviance: float) -> float:
        """With any dispersion at R's estimate of it, the deviance per row."""
        family, rows = self.family, self.rows
        if family.is_quasi:
            return np.nan
        # Where each row is one trial, the saturated model has likelihood 1.
        if family.distribution is BINOMIAL and rows.outline.weights is None and self._tally.is_binary:
            return -deviance / 2
        weight = len(rows) if family.distribution is GAUSSIAN else self._tally.weight
        # Beside cbind(successes, failures), weights count repeats of a row. Alone, they count trials.
        repeats = (
            rows.outline.trials is not None and rows.select(np.arange(0)).count(lambda block: block.trials > 1) > 0
        )

        def share(block: Block) -> float:
            eta = self.eta(block, coefficients)
            size = block.trials if repeats else block.weights
            if family.distribution is BINOMIAL and (size == 1).all() and not (block.y * (1 - block.y)).any():
                return block.weights @ family.unit_deviances(block.y, eta) / -2
            each = family.distribution.log_likelihood(
                block.y, family.curve.mean(eta), size, np.divide(deviance, weight)
            )
            return (block.weights / size) @ each

        return float(rows.total(share))

    @cached_property
    def _tally(self) -> _Tally:
        def of_block(block: Block) -> _Tally:
            y = block.y
            return _Tally(block.weights.sum(), np.dot(block.weights, y), int(np.count_nonzero((y != 0) & (y != 1))))

        return self.rows.select(np.arange(0)).total(of_block)

    @property
    def mean(self) -> float:
        return float(self._tally.total / self._tally.weight)

    @cached_property
    def constant_deviance(self) -> float:
        """The deviance of one mean for all rows."""
        if not self.family.distribution.means[0] < self.mean < self.family.distribution.means[1]:
            return 0.0
        deviance, mean = self.family.distribution.deviance, self.mean
        if self.family.distribution is BINOMIAL and self._tally.is_binary:
            return float(self._tally.weight * (deviance(np.arange(2.0), np.full(2, mean)) @ [1 - mean, mean]))
        rows = self.rows.select(np.arange(0))
        return float(rows.total(lambda block: block.weights @ deviance(block.y, np.full(len(block.y), mean))))

    def yardstick(self, deviance: float) -> float:
        """What a change in deviance is measured against: R's |deviance| + 0.1, less in tiny units."""
        if deviance >= 1:
            return deviance + 0.1
        # With one value for a response there is no spread to measure by, and the mean's rounding error must serve.
        variance = self.family.variance(self.mean)[0]
        rounding = 1e-16 * len(self.rows) * self.mean**2 / variance if variance > 0 and self.mean else 0.0
        spread = (0.1 if self.family.is_discrete else 1e-6) * abs(self.constant_deviance)
        return abs(deviance) + min(0.1, spread + rounding or 0.1)


@dataclass(frozen=True)
class Estimate:
    solution: Solution
    weighted_at: np.ndarray | None  # the coefficients behind the last solve's weights, which R's standard errors use
    history: tuple[float, ...]  # the deviance after each iteration
    deviance: float
    converged: bool
    boundary: bool = False
    infinite: tuple[int, ...] = ()  # the columns that separation leaves without a finite estimate
    is_exact: bool = False  # whether the weights are those at the estimate itself, and not R's
