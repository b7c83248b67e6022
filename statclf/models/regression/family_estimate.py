"""The estimate of `lm`, `glm` and `glm_nb`, and the same together with its rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from statclf.formulas.design import Design
from statclf.formulas.frame import Frame, ModelFrame
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import level_of
from statclf.models.core.levels import HasDeviance, Parameters, Refit
from statclf.models.core.training import Training
from statclf.models.regression.columns import estimable_rows, holding, refuse_too_many_columns
from statclf.models.regression.responses import Response
from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.firth import firth_without
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.problem import Optimum, Problem
from statclf.numerics.linalg.least_squares import Solution
from statclf.rlang.deparser import plain_name
from statclf.rlang.tree import Invocation

OF_A_SHARE = ["failure", "success"]  # the outcomes of a response that is a proportion
# A sum that is smaller than this share of its terms has cancelled, and what is left of it is rounding.
_CANCELLED = 1e-10
POSITIVE_LINKS = ("inverse", "1/mu^2", "sqrt")  # whose inverses turn or break at zero


def centred_rows(frame: Frame, response: Response) -> Blocks:
    refuse_too_many_columns(frame)
    return frame.blocks(response.rows).weighted_only().centred()


@dataclass(frozen=True, eq=False, kw_only=True)
class HasFamily(HasDeviance):
    """The level of a model with one linear predictor, a link and a variance function."""

    family: Family
    response: Response
    optimum: Optimum
    dispersion: float
    method: str  # "qr" for `lm`, and else "glm.fit" or "firth"
    epsilon: float
    maxit: int
    omitted: int

    ability = "comes from lm, glm or glm_nb"
    # Whether fitting also estimates a parameter of the family, so that other columns or rows have another family.
    estimates_family: ClassVar[bool] = False

    @classmethod
    def of(cls, frame: Frame, response: Response, problem: Problem, optimum: Optimum, method: str, **more: Any) -> Self:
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

    @property
    def is_lm(self) -> bool:
        return self.method == "qr"

    def blocks(self, rows: ModelFrame) -> RowBlocks:
        """Every row of the fit's frame, of a partition of it or of a new one, centred as in the fit."""
        centre = self.solution.basis.centre
        if rows.response is None:
            return RowBlocks(rows.columns().centred(centre), offset=rows.offset)
        return self.response.rows(rows).centred_at(centre)

    def per_row(self, rows: ModelFrame | RowBlocks, value: Callable[[Block, np.ndarray], np.ndarray]) -> np.ndarray:
        """A function of each block and its linear predictor."""
        blocks = rows if isinstance(rows, RowBlocks) else self.blocks(rows)
        return blocks.per_row(lambda block: value(block, block.x @ self.solution.centred + block.offset))

    def problem_of(self, rows: Blocks) -> Problem:
        return Problem(rows, self.family, self.epsilon, self.maxit)

    def working_weights(self, block: Block) -> np.ndarray:
        """The weights behind the standard errors."""
        return np.where(block.weights > 0, self.optimum.weights(self.family, block), 0.0)

    def residuals(self, rows: ModelFrame | RowBlocks, type: str) -> np.ndarray:
        family = self.family

        def residuals(block: Block, eta: np.ndarray) -> np.ndarray:
            mu = family.curve.mean(eta)
            error = block.y - mu
            if type in ("response", "working"):
                return error if type == "response" else error / family.curve.slope(eta)
            if type == "pearson":
                squares = error**2 / family.distribution.variance(mu)
            else:
                squares = np.maximum(family.unit_deviances(block.y, eta, mu), 0) * (self.df_residual > 0)
            return np.where(block.weights > 0, np.sign(error) * np.sqrt(block.weights * squares), 0.0)

        return self.per_row(rows, residuals)

    def link_errors(self, rows: ModelFrame, dispersion: float) -> np.ndarray:
        errors = np.sqrt(dispersion * self.blocks(rows).per_row(self.solution.unscaled_variances))
        return np.where(self.lacks_error(rows), np.nan, errors)

    # What follows are the primitives of the levels below this one.

    @property
    def link(self) -> str:
        return self.family.link

    def estimable(self, rows: ModelFrame) -> ModelFrame:
        return estimable_rows(self.solution.basis, rows)

    def observed(self, rows: ModelFrame) -> np.ndarray:
        y = np.asarray(self.response.rows(rows).y)
        return y if self.classes is None else y.astype(int)

    def weights(self, rows: ModelFrame) -> np.ndarray:
        weights = self.response.rows(rows).weights
        return np.ones(len(rows)) if weights is None else weights

    @property
    def weights_count_cases(self) -> bool:
        """A dispersion that is estimated takes up the scale of the weights, which are then precisions."""
        return not self.family.has_free_dispersion

    def outcomes(self, design: Design) -> list[str] | None:
        if self.classes is not None or not self.family.distribution.has_trials:
            return super().outcomes(design)
        written = design.terms.response
        if isinstance(written, Invocation) and written.function == "cbind" and len(written.arguments) == 2:
            return [name or plain_name(counts) for name, counts in reversed(written.arguments)]
        return OF_A_SHARE

    def planes(self, design: Design) -> np.ndarray | None:
        if not self.family.distribution.has_trials or design.has_offset:
            return None
        plane = np.nan_to_num(self.solution.coefficients)
        plane = plane if design.terms.intercept else np.append(0.0, plane)
        plane[0] -= self.family.linkfun(0.5)[0]
        return np.column_stack([np.zeros(len(plane)), plane])

    def unit_deviances(self, y: np.ndarray, means: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.family.distribution.deviance(y, means)

    def shifted(self, y: np.ndarray, change: np.ndarray) -> np.ndarray:
        family = self.family
        with np.errstate(all="ignore"):
            return y * np.exp(change) if family.link == "log" else family.linkinv(family.linkfun(y) + change)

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
            slopes = self.family.curve.slope(eta[:, 0])[:, None, None]
        return slopes if self.classes is None else np.concatenate([-slopes, slopes], axis=1)

    def link_bends(self, eta: np.ndarray, moves: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.link_slopes(eta) * (self.family.curve.bend(eta) * moves)[:, None]

    def limits_of_mean(self, eta: np.ndarray, half_width: np.ndarray) -> np.ndarray:
        """The lower and the upper limit of the mean, from those of the linear predictor."""
        ends = eta[:, 0] + np.outer([-1, 1], half_width)
        if self.family.link in POSITIVE_LINKS:
            ends = np.where(ends * eta[:, 0] < 0, np.copysign(1e-100, eta[:, 0]), ends)
        return np.sort([self.family.linkinv(end) for end in ends], axis=0)

    def lacks_error(self, rows: ModelFrame) -> np.ndarray:
        escapes = self.optimum.escapes
        if self.optimum.boundary or escapes is None:
            return np.full(len(rows), self.optimum.boundary)

        def is_moved(block: Block) -> np.ndarray:
            return (np.abs(block.x @ escapes) > _CANCELLED * (abs(block.x) @ np.abs(escapes))).any(axis=1)

        return RowBlocks(rows.columns()).narrowed().per_row(is_moved)

    def score_slopes(self, rows: ModelFrame) -> np.ndarray:
        def slopes(block: Block, eta: np.ndarray) -> np.ndarray:
            mu, slope = self.family.curve.mean_and_slope(eta)
            return self.working_weights(block) * (block.y - mu) / slope / (self.dispersion or np.nan)

        return self.per_row(rows, slopes)[:, None]

    def information(self, rows: ModelFrame) -> np.ndarray:
        return self.blocks(rows).per_row(self.working_weights)[:, None, None] / (self.dispersion or np.nan)

    def as_refit(self) -> Refit:
        return Refit(self.optimum.history[-1] if self.method == "firth" else self.optimum.deviance, self.rank)

    def refit(self, frame: Frame, columns: np.ndarray | None = None, held: tuple[int, float] | None = None) -> Refit:
        if self.method == "firth":
            assert columns is not None and held is None
            rows = frame.blocks(self.response.rows).weighted_only().centred_at(self.solution.basis.centre)
            return Refit(*firth_without(self.problem_of(rows), self.solution, columns))
        optimum = fit_glm(self.problem_of(self.rows_for_refit(frame, columns, held)))
        return Refit(optimum.deviance, optimum.solution.basis.rank)

    def rows_for_refit(self, frame: Frame, columns: np.ndarray | None, held: tuple[int, float] | None) -> Blocks:
        rows = frame.blocks(lambda part: holding(self.response.rows(part), held)).weighted_only()
        return (rows if columns is None else rows.select(columns)).centred()


@dataclass(frozen=True, eq=False, kw_only=True)
class RegressionTraining(Training):
    """It keeps the problem that was solved, which remembers its blocks and totals and so spares later passes."""

    problem: Problem


@dataclass(frozen=True, eq=False)
class Regression:
    """A fit of the level `HasFamily` with its training rows, for what works on those."""

    fit: Fit
    estimate: HasFamily
    training: RegressionTraining

    @classmethod
    def of(cls, fit: object, verb: str = "") -> "Regression":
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
        """The rows of weight above zero, which must be in memory."""
        self.training.rows  # noqa: B018  It refuses a Dask frame.
        return self.problem.rows.outline

    @property
    def every_row(self) -> RowBlocks:
        """The same with those of weight zero."""
        return self.blocks if self.blocks.visited is None else replace(self.blocks, visited=None)

    def per_row(self, value: Callable[[Block, np.ndarray], np.ndarray]) -> np.ndarray:
        return self.estimate.per_row(self.every_row, value)

    def residuals(self, type: str) -> np.ndarray:
        return self.estimate.residuals(self.every_row, type)


def has_fixed_family(fit: object) -> bool:
    """Whether it is an `lm` or a plain `glm`, whose refits differ from it only in their coefficients."""
    estimate = fit._estimate if isinstance(fit, Fit) else None
    return isinstance(estimate, HasFamily) and not estimate.estimates_family and estimate.method != "firth"
