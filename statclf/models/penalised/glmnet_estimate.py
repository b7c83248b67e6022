"""The estimate of `glmnet` and `cv_glmnet`: a path of penalised fits, of which the one at some lambda may be chosen.

It supplies the primitives of the model interface (`models/core/levels.py`), through which cross-validation, reports and
plots use the chosen model.
"""

from dataclasses import field, replace
from functools import singledispatch
from typing import Self

import numpy as np

from statclf.errors import SeparationWarning, StatclfError, give_warnings, holding_warnings, one_of
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.inputs.vectors import as_number
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.levels import IsPath
from statclf.models.core.replay import Replay
from statclf.models.penalised.families import GlmnetFamily
from statclf.models.penalised.layouts import Layout
from statclf.numerics.lasso.path import Path

_ROUNDING = 1e-9  # A lambda that is relatively this near one of the path's, as after exp(log(s)), counts as that one.
# Neighbours on a default path, or on the grid of An Introduction to Statistical Learning, differ by a factor of at
# most 1.4. Across a much wider gap a straight line is no guide to the coefficients.
_WIDEST_GAP = 2
_LEAST_ALPHA = 1e-3  # Below this, as in R, the first model of a path only stands in for the empty one.


@frozen_dataclass
class GlmnetEstimate(IsPath):
    """The coefficients at each lambda of a path, and the predictions of the model at the `chosen` lambda."""

    family: GlmnetFamily
    alpha: float
    path: Path
    chosen: float | None = None  # the lambda that the primitives use
    named_lambdas: dict[str, float] = field(default_factory=dict)  # "lambda.min" and "lambda.1se" of `cv_glmnet`

    @property
    def layout(self) -> Layout:
        return self.family.layout(self.classes)

    def lambda_of(self, s: object) -> object:
        """The number that a name such as "lambda.min" stands for. Anything else is returned as it is."""
        return self.named_lambda(s) if isinstance(s, str) else s

    def named_lambda(self, name: str) -> float:
        if not self.named_lambdas:
            raise StatclfError(f"s must be numeric, not '{name}'. Only the result of cv_glmnet has named lambdas.")
        full_name = one_of(name.replace("_", "."), "s", self.named_lambdas)
        return self.named_lambdas[full_name]

    def at(self, fit: Fit, choice: float | str | None) -> Self:
        s = self._chosen_lambda() if choice is None else as_number(self.lambda_of(choice), "s", least=0)
        return replace(self, path=self.path_covering(fit, np.array([s])), chosen=s)

    def path_covering(self, fit: Fit, s: np.ndarray) -> Path:
        """The path, with a new fit for each lambda in `s` at which interpolation would mislead."""
        needs_fit = self._cannot_interpolate(s)
        if not needs_fit.any():
            return self.path
        with holding_warnings() as new_warnings:
            refit = glmnet_replay(fit).changed(lambda_=np.unique(s[needs_fit])).run()
        further = refit._estimate.path
        if further.failed_at is not None:
            raise StatclfError(
                f"s = {further.failed_at:.6g} is off the path, and the fit there did not converge. "
                "Use a larger s, or fit again with a larger maxit."
            )
        # The first fit has already given the warnings about the data.
        give_warnings(each for each in new_warnings if isinstance(each, SeparationWarning))
        return self.path.joined(further)

    def _cannot_interpolate(self, s: np.ndarray) -> np.ndarray:
        """A mask of the lambdas in `s` that lie beyond the ends of the path, or within a wide gap in it."""
        rising = np.concatenate([[-np.inf], self.path.lambdas[::-1], [np.inf]])
        position = np.searchsorted(rising, s)
        below = rising[position - 1]
        above = rising[position]
        is_on_path = (s <= below * (1 + _ROUNDING)) | (s >= above * (1 - _ROUNDING))
        needs_fit = ~is_on_path & (above > _WIDEST_GAP * below)
        starts_empty = not any(matrix[1:, [0]].count_nonzero() for matrix in self.path.coefficients)
        if starts_empty and self.alpha >= _LEAST_ALPHA:
            # A lasso that has no variable left has none at any larger lambda.
            needs_fit &= np.isfinite(above)
        return needs_fit

    def _chosen_lambda(self) -> float:
        if self.chosen is None:
            raise StatclfError(
                f"This glmnet fit is a path of {len(self.path.lambdas)} models. Choose a lambda with s= if the "
                "function takes that, fit it with a single lambda_, or let cv_glmnet choose one."
            )
        return self.chosen

    def linear_predictors(self, rows: ModelFrame, s: np.ndarray) -> np.ndarray:
        """The linear predictors at the lambdas `s`, indexed by linear predictor, lambda and row."""
        offset = 0 if rows.offset is None else rows.offset
        return self.path.linear_predictors(rows.features(), offset, s)

    def means(self, rows: ModelFrame) -> np.ndarray:
        # A Poisson mean may overflow at a row that lies far from the others.
        with np.errstate(over="ignore"):
            eta = self.linear_predictors(rows, np.array([self._chosen_lambda()]))
            return self.family.predicted_means(eta[:, 0])

    def planes(self, design: Design) -> np.ndarray | None:
        if self.classes is None or design.has_offset:
            return None
        matrices = self.path.at(np.array([self._chosen_lambda()]))
        by_predictor = np.array([matrix.toarray()[:, 0] for matrix in matrices])
        return self.family.class_scores(by_predictor).T

    def unit_deviances(self, y: np.ndarray, means: np.ndarray) -> np.ndarray:
        return self.family.unit_deviances(y, means)

    def shifted(self, y: np.ndarray, change: np.ndarray) -> np.ndarray:
        return self.family.shifted(y, change)


@singledispatch
def glmnet_replay(fit: Fit) -> Replay:
    """The call of `glmnet` that gives the path of this fit. The result of `cv_glmnet` registers its own version."""
    return training_of(fit).replay
