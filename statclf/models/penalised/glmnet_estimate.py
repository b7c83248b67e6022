"""A path of penalised fits, and the model at one lambda of it."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

import statclf
from statclf.errors import SeparationWarning, StatclfError, give_warnings, holding_warnings, one_of
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.inputs.vectors import as_number
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.levels import IsPath
from statclf.models.core.replay import Replay
from statclf.models.penalised.glmnet_inputs import class_shares
from statclf.numerics.glm.distributions import DISTRIBUTIONS
from statclf.numerics.lasso.losses import LOSSES
from statclf.numerics.lasso.path import Path

_ROUNDING = 1e-9  # a lambda that is relatively this near one of the path's, as after exp(log(s)), is that one
# Neighbours on a default path, or on the book's grid, differ by a factor of at most 1.4. Across a much wider gap a
# straight line is no guide to the coefficients.
_WIDEST_GAP = 2
_LEAST_ALPHA = 1e-3  # below this, as in R, the first model of a path only stands in for the empty one


@dataclass(frozen=True, eq=False, kw_only=True)
class GlmnetEstimate(IsPath):
    family: str
    alpha: float
    path: Path
    chosen: float | None = None  # the lambda that the primitives use
    named: dict[str, float] = field(default_factory=dict)  # the lambdas that cross-validation has chosen

    def lambda_of(self, s: object) -> object:
        """The number that a name such as "lambda.min" stands for. Anything else is returned as it is."""
        if not isinstance(s, str):
            return s
        if not self.named:
            raise StatclfError(f"s must be numeric, not '{s}'. Only the result of cv_glmnet has named lambdas.")
        return self.named[one_of(s.replace("_", "."), "s", self.named)]

    def at(self, fit: Fit, choice: float | str | None) -> Self:
        s = self._chosen() if choice is None else as_number(self.lambda_of(choice), "s", least=0)
        return replace(self, path=self.reaching(fit, np.array([s])), chosen=s)

    def _chosen(self) -> float:
        if self.chosen is None:
            raise StatclfError(
                f"This glmnet fit is a path of {len(self.path.lambdas)} models. Choose a lambda with s=, fit it with "
                "a single lambda_, or let cv_glmnet choose one."
            )
        return self.chosen

    def reaching(self, fit: Fit, s: np.ndarray) -> Path:
        """The path, with a fit added for each lambda in `s` that lies beyond its ends or within a wide gap."""
        rising = np.concatenate([[-np.inf], self.path.lambdas[::-1], [np.inf]])
        place = np.searchsorted(rising, s)
        below = rising[place - 1]
        above = rising[place]
        is_on_path = (s <= below * (1 + _ROUNDING)) | (s >= above * (1 - _ROUNDING))
        needs_fit = ~is_on_path & (above > _WIDEST_GAP * below)
        if self.alpha >= _LEAST_ALPHA and not any(matrix[1:, [0]].count_nonzero() for matrix in self.path.coefficients):
            needs_fit &= np.isfinite(above)  # A lasso that has no variable left has none at any larger lambda.
        if not needs_fit.any():
            return self.path
        with holding_warnings() as held:
            further = path_replay(fit).changed(lambda_=np.unique(s[needs_fit])).run()._estimate.path
        if further.failed_at is not None:
            raise StatclfError(
                f"s = {further.failed_at:.6g} is off the path, and the fit there did not converge. "
                "Use a larger s, or fit again with a larger maxit."
            )
        # The fit has already given the warnings about its data.
        give_warnings(each for each in held if isinstance(each, SeparationWarning))
        return self.path.joined(further)

    def linear_predictors(self, rows: ModelFrame, s: np.ndarray) -> np.ndarray:
        """Indexed by linear predictor, lambda and row."""
        return self.path.linear_predictors(rows.features(), 0 if rows.offset is None else rows.offset, s)

    def means(self, rows: ModelFrame) -> np.ndarray:
        with np.errstate(over="ignore"):
            means = LOSSES[self.family].mean(self.linear_predictors(rows, np.array([self._chosen()])))[:, 0]
        return means[0] if self.classes is None else class_shares(means).T

    def planes(self, design: Design) -> np.ndarray | None:
        if self.classes is None or design.has_offset:
            return None
        planes = np.hstack([matrix.toarray() for matrix in self.path.at(np.array([self._chosen()]))])
        return planes * [0, 1] if self.family == "binomial" else planes

    def unit_deviances(self, y: np.ndarray, means: np.ndarray) -> np.ndarray:
        return DISTRIBUTIONS[self.family]().deviance(y, means)

    def shifted(self, y: np.ndarray, change: np.ndarray) -> np.ndarray:
        return y * np.exp(change) if self.family == "poisson" else y + change


def path_replay(fit: Fit) -> Replay:
    """The call of `glmnet` that gives the path of this fit, which may be one of `cv_glmnet`."""
    replay = training_of(fit).replay
    plain = Replay(statclf.glmnet)
    others = dict.fromkeys(replay.arguments.keys() - plain.parameters)
    return (
        replace(replay.changed(**others), function=plain.function, style=plain.style)
        if replay.function is not plain.function
        else replay
    )
