"""The level `HasFamily`, which the estimates of `lm`, `glm` and `glm_nb` share, and `Regression`, which adds the rows.

Such a model has one linear predictor η = Xβ + offset. Its *family* gives the mean μ as a function of η, and the
variance of the response as the dispersion times V(μ). The columns of X are centred for the fit, which keeps X'WX well
conditioned: `solution.centred` has the coefficients of the centred columns, and `solution.coefficients` those that
users see. Work on the rows goes one block of rows at a time, so that X is never held whole.
"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, Self

import numpy as np

from statclf.formulas.design import Design
from statclf.formulas.frame import Frame, ModelFrame
from statclf.internal import frozen_dataclass, internal_dataclass
from statclf.models.core.classes import Classes, has_counts
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import level_of
from statclf.models.core.levels import HasDeviance, Parameters
from statclf.models.core.training import Training
from statclf.models.regression.columns import estimable_rows, refuse_too_many_columns, with_fixed_coefficient
from statclf.models.regression.responses import Response
from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.problem import Optimum, Problem
from statclf.numerics.linalg.least_squares import Solution
from statclf.rlang.deparser import plain_name
from statclf.rlang.tree import Invocation

OF_A_SHARE = ["failure", "success"]  # the outcomes of a response that is a proportion
# A sum that is smaller than this share of its terms has cancelled, and what is left of it is rounding.
_CANCELLED = 1e-10
# The inverses of these links turn or break where the linear predictor is zero.
_POSITIVE_LINKS = ("inverse", "1/mu^2", "sqrt")


def centred_rows(frame: Frame, response: Response) -> Blocks:
    """Return the rows as the solvers take them: those of weight above zero, with the columns centred."""
    refuse_too_many_columns(frame)
    return frame.blocks(response.rows).weighted_only().centred()


@frozen_dataclass
class HasFamily(HasDeviance):
    """The level of a model with one linear predictor, a link and a variance function.

    Each way of fitting has a subclass, which says how the model is refitted.
    """

    family: Family
    response: Response
    optimum: Optimum
    dispersion: float
    method: str  # R's name for the way of fitting: "qr", "glm.fit" or "firth"
    epsilon: float  # Refits converge by this and by `maxit`, as the fit did.
    maxit: int
    omitted: int  # the number of rows that were left out for their missing values

    ability = "comes from lm, glm or glm_nb"
    default_weights_meaning = "sampling"

    @classmethod
    def of(cls, frame: Frame, response: Response, problem: Problem, optimum: Optimum, method: str, **more: Any) -> Self:
        """Make the estimate from a solved problem. `more` has any further fields of a subclass."""
        return cls(
            count=len(problem.rows),
            classes=response.classes,
            family=problem.family,
            response=response,
            optimum=optimum,
            dispersion=problem.dispersion(optimum),
            method=method,
            epsilon=problem.epsilon,
            maxit=problem.maxit,
            omitted=frame.omitted,
            **more,
        )

    @property
    def solution(self) -> Solution:
        return self.optimum.solution

    @property
    def rank(self) -> int:
        return self.solution.basis.rank

    @property
    def df_residual(self) -> int:
        return self.count - self.rank

    def blocks(self, rows: ModelFrame) -> RowBlocks:
        """Return all the rows of a frame, old or new, with the columns centred as they were in the fit."""
        centre = self.solution.basis.centre
        if rows.response is None:
            return RowBlocks(rows.columns().centred(centre), offset=rows.offset)
        return self.response.rows(rows).centred_at(centre)

    def per_row(self, rows: ModelFrame | RowBlocks, value: Callable[[Block, np.ndarray], np.ndarray]) -> np.ndarray:
        """Call `value` with each block of rows and its linear predictor, and join the results."""
        blocks = rows if isinstance(rows, RowBlocks) else self.blocks(rows)
        return blocks.per_row(lambda block: value(block, block.x @ self.solution.centred + block.offset))

    def problem_of(self, rows: Blocks) -> Problem:
        """Return the problem of fitting the same family to other rows or columns."""
        return Problem(rows, self.family, self.epsilon, self.maxit)

    def rows_for_refit(self, frame: Frame, columns: np.ndarray | None, fixed: tuple[int, float] | None) -> Blocks:
        """Return the centred rows that the arguments of `refit` describe."""
        rows = frame.blocks(lambda part: with_fixed_coefficient(self.response.rows(part), fixed)).weighted_only()
        if columns is not None:
            rows = rows.select(columns)
        return rows.centred()

    def working_weights(self, block: Block) -> np.ndarray:
        """Return the working weights W from which the standard errors come."""
        return np.where(block.weights > 0, self.optimum.weights(self.family, block), 0.0)

    def residuals(self, rows: ModelFrame | RowBlocks, type: str) -> np.ndarray:
        """Return the "response", "working", "pearson" or "deviance" residuals."""
        family = self.family

        def of_block(block: Block, eta: np.ndarray) -> np.ndarray:
            mu = family.link_function.mean(eta)
            error = block.y - mu
            if type == "response":
                return error
            if type == "working":
                return error / family.link_function.slope(eta)
            if type == "pearson":
                squares = error**2 / family.distribution.variance(mu)
            elif self.df_residual == 0:
                # A saturated model passes through every row, so what is left of its deviance is rounding.
                return np.zeros(len(error))
            else:
                squares = np.maximum(family.unit_deviances(block.y, eta, mu), 0)
            residuals = np.copysign(np.sqrt(block.weights * squares), error)
            # A row of weight zero may have a response that is out of range, and so a square that is NaN.
            return residuals if block.weights.all() else np.where(block.weights > 0, residuals, 0.0)

        return self.per_row(rows, of_block)

    def link_errors(self, rows: ModelFrame, dispersion: float) -> np.ndarray:
        """Return the standard error of each row's linear predictor."""
        errors = np.sqrt(dispersion * self.blocks(rows).per_row(self.solution.unscaled_variances))
        return np.where(self.lacks_error(rows), np.nan, errors)

    def limits_of_mean(self, eta: np.ndarray, half_width: np.ndarray) -> np.ndarray:
        """Return the lower and the upper limit of each mean, from the interval η ± `half_width`."""
        ends = eta[:, 0] + np.outer([-1, 1], half_width)
        if self.family.link in _POSITIVE_LINKS:
            crosses_zero = ends * eta[:, 0] < 0
            ends = np.where(crosses_zero, np.copysign(1e-100, eta[:, 0]), ends)
        return np.sort([self.family.linkinv(end) for end in ends], axis=0)

    # The remaining methods are primitives of the lower levels, which models/core/levels.py describes.

    @property
    def link(self) -> str:
        return self.family.link

    @property
    def has_local_maxima(self) -> bool:
        return self.family.link_function.has_heavy_tails

    def estimable(self, rows: ModelFrame) -> ModelFrame:
        return estimable_rows(self.solution.basis, rows)

    def scores(self, rows: ModelFrame) -> np.ndarray:
        means = self.means(rows)
        if means.ndim == 1:  # The two outcomes of a share of trials compete as classes do.
            means = np.column_stack([1 - means, means])
        return np.log(np.maximum(means, 1e-300))

    def observed(self, rows: ModelFrame) -> np.ndarray:
        y = np.asarray(self.response.rows(rows).y)
        return y if self.classes is None else y.astype(int)

    def observed_outcomes(self, rows: ModelFrame) -> np.ndarray:
        y = self.observed(rows)
        return np.column_stack([1 - y, y]) if self.family.distribution.has_trials else y

    def weights(self, rows: ModelFrame) -> np.ndarray:
        weights = self.response.rows(rows).weights
        return np.ones(len(rows)) if weights is None else weights

    @property
    def weights_count_cases(self) -> bool:
        """A dispersion that is estimated takes up the scale of the weights, which are then precisions."""
        return not self.family.has_free_dispersion

    def pools_trials(self, rows: ModelFrame) -> bool:
        if has_counts(rows):
            return super().pools_trials(rows)
        # The weights of a binomial proportion are its trials.
        return self.family.distribution.has_trials and self.weights_count_cases and self.classes is None

    def outcomes(self, design: Design) -> list[str] | None:
        if self.classes is not None or not self.family.distribution.has_trials:
            return super().outcomes(design)
        written = design.terms.response
        if isinstance(written, Invocation) and written.function == "cbind" and len(written.arguments) == 2:
            return [name or plain_name(counts) for name, counts in reversed(written.arguments)]
        return OF_A_SHARE

    @property
    def reported_means(self) -> list[Hashable]:
        """Of two classes, R reports only the probability of the second."""
        return [None]

    def with_classes(self, classes: Classes) -> Self:
        return replace(self, classes=classes, response=replace(self.response, classes=classes))

    def planes(self, design: Design) -> np.ndarray | None:
        if not self.family.distribution.has_trials or design.has_offset:
            return None
        plane = np.nan_to_num(self.solution.coefficients)
        if not design.terms.intercept:
            plane = np.append(0.0, plane)
        # The classes meet where the probability is a half, which is not at η = 0 for every link.
        plane[0] -= self.family.linkfun(0.5)[0]
        return np.column_stack([np.zeros(len(plane)), plane])

    def plane_height(self, probability: float) -> float:
        with np.errstate(all="ignore"):
            forward = self.family.link_function.forward
            return float(forward(np.array(probability)) - forward(np.array(0.5)))

    def unit_deviances(self, y: np.ndarray, means: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.family.distribution.deviance(y, means)

    def shifted(self, y: np.ndarray, change: np.ndarray) -> np.ndarray:
        family = self.family
        with np.errstate(all="ignore"):
            if family.link == "log":
                return y * np.exp(change)  # This also serves a response of zero, which has no logarithm.
            return family.linkinv(family.linkfun(y) + change)

    def parameters(self, design: Design) -> Parameters:
        solution = self.solution
        width = len(design.column_names)
        return Parameters(
            names=design.column_names,
            values=solution.coefficients,
            root=solution.basis.uncentred(solution.root) * self.dispersion**0.5,
            has_error=self.optimum.has_wald_error,
            df=self.df_residual if self.family.has_free_dispersion else np.inf,
            places=np.append(np.arange(width), -1)[:, None],
            signs=np.ones(width + 1),
            labels=design.column_names,
        )

    def linear_predictors(self, rows: ModelFrame) -> np.ndarray:
        return self.per_row(rows, lambda block, eta: eta)[:, None]

    def inverse_link(self, eta: np.ndarray) -> np.ndarray:
        means = self.family.linkinv(eta[:, 0])
        return means if self.classes is None else np.array([1 - means, means]).T

    def link_slopes(self, eta: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            slopes = self.family.link_function.slope(eta[:, 0])[:, None, None]
        return slopes if self.classes is None else np.concatenate([-slopes, slopes], axis=1)

    def link_second_derivatives(self, eta: np.ndarray, moves: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.link_slopes(eta) * (self.family.link_function.relative_curvature(eta) * moves)[:, None]

    def exact_probabilities(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The inverse link stops short of 0 and 1, as in R, so these come from its logarithms where it has them."""
        logs = self.family.link_function.logs
        if logs is None:
            probabilities = self.family.linkinv(eta)
            return probabilities, 1 - probabilities, self.link_slopes(eta)[:, -1:]
        with np.errstate(all="ignore"):
            probabilities, complements, slopes = np.exp(logs(eta))
        return probabilities, complements, slopes[:, :, None]

    def lacks_error(self, rows: ModelFrame) -> np.ndarray:
        """On a boundary no row has an error. Under separation, a row lacks one if its linear predictor diverges."""
        directions = self.optimum.separating_directions  # in which the coefficients go to infinity
        if self.optimum.boundary or directions is None:
            return np.full(len(rows), self.optimum.boundary)

        def diverges(block: Block) -> np.ndarray:
            rounding = _CANCELLED * (abs(block.x) @ np.abs(directions))
            return (np.abs(block.x @ directions) > rounding).any(axis=1)

        return RowBlocks(rows.columns()).in_short_blocks().per_row(diverges)

    def predictor_scores(self, rows: ModelFrame) -> np.ndarray:
        def slopes(block: Block, eta: np.ndarray) -> np.ndarray:
            mu, slope = self.family.link_function.mean_and_slope(eta)
            return self.working_weights(block) * (block.y - mu) / slope / self.dispersion_to_divide_by

        return self.per_row(rows, slopes)[:, None]

    def information(self, rows: ModelFrame) -> np.ndarray:
        return self.blocks(rows).per_row(self.working_weights)[:, None, None] / self.dispersion_to_divide_by

    @property
    def dispersion_to_divide_by(self) -> float:
        """The dispersion, or NaN for a perfect fit, whose rounding errors would look huge beside a dispersion of 0."""
        return np.nan if self.dispersion == 0 else self.dispersion


@frozen_dataclass
class RegressionTraining(Training):
    """Training data with the problem that was solved, whose blocks and totals spare later passes over the rows."""

    problem: Problem


@internal_dataclass(eq=False)
class Regression:
    """A fit of the level `HasFamily` together with its training rows, for functions that work on those rows."""

    fit: Fit
    estimate: HasFamily
    training: RegressionTraining

    @classmethod
    def of(cls, fit: object, verb: str = "") -> "Regression":
        """Refuse, in the name of the function `verb`, a fit of another kind or one that has no data."""
        estimate = level_of(fit, HasFamily, verb)
        assert isinstance(fit, Fit)
        training = training_of(fit)
        assert isinstance(training, RegressionTraining)
        return cls(fit, estimate, training)

    @property
    def problem(self) -> Problem:
        return self.training.problem

    @property
    def family(self) -> Family:
        return self.estimate.family

    @property
    def solution(self) -> Solution:
        return self.estimate.solution

    @property
    def design(self) -> Design:
        return self.training.frame.design

    @property
    def rows(self) -> ModelFrame:
        return self.training.rows

    @property
    def blocks(self) -> RowBlocks:
        """The centred rows whose weight is above zero. They must be in memory."""
        self.training.rows  # noqa: B018  Reading this property refuses a Dask frame.
        return self.problem.rows.template

    @property
    def every_row(self) -> RowBlocks:
        """The centred rows, including those of weight zero."""
        blocks = self.blocks
        return blocks if blocks.visited is None else replace(blocks, visited=None)

    def per_row(self, value: Callable[[Block, np.ndarray], np.ndarray]) -> np.ndarray:
        return self.estimate.per_row(self.every_row, value)

    def residuals(self, type: str) -> np.ndarray:
        return self.estimate.residuals(self.every_row, type)
