"""The two kinds of `finalModel` that differ from the plain fits: caret's nearest neighbours, and a tuned `glmnet`."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from statclf.evaluation.paths import Path, Values, paths_of
from statclf.formulas.frame import ModelFrame
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit
from statclf.models.core.interface import level_of
from statclf.models.neighbours.knn import elect
from statclf.models.neighbours.knn_model import KnnClassifier, KnnRegression
from statclf.models.penalised.glmnet_estimate import GlmnetEstimate
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.printing.vectors import named_vector_text
from statclf.random import sample_positions


def _fields_of(fit: Fit) -> dict[str, Any]:
    return {each.name: getattr(fit, each.name) for each in fields(fit)}


@frozen_dataclass
class Knn3(KnnClassifier):
    """A `knn_model` of classes that prints as caret's `knn3`."""

    def __repr__(self) -> str:
        assert self._estimate.classes is not None
        counts = named_vector_text(self._estimate.classes.groups, self._estimate.classes.counts)
        return f"{self.k}-nearest neighbor model\nTraining set outcome distribution:\n\n{counts}\n"


@frozen_dataclass
class Knnreg(KnnRegression):
    """A `knn_model` of numbers that prints as caret's `knnreg`."""

    def __repr__(self) -> str:
        return f"{self.k}-nearest neighbor regression model"


@in_r.register
def _neighbours_in_r(fit: Knn3 | Knnreg) -> ListInR:
    forms = {"learn": lambda: {"y": fit._estimate.y, "X": fit._estimate.x}, "theDots": dict}
    return ListInR(fit, type(fit).__name__.lower(), "learn k theDots", forms)


def as_caret_knn(fit: Fit) -> Fit:
    kind = Knn3 if isinstance(fit, KnnClassifier) else Knnreg
    return kind(**_fields_of(fit))


def knn3_classes(shares: np.ndarray) -> np.ndarray:
    """The class that has the largest share of each row's votes, with the same random draws as caret makes.

    caret first holds the vote of `knn`, and discards its result. It then draws one of the leading classes of each row
    that has several.
    """
    elect(shares, k=0)
    is_leading = shares == shares.max(axis=1, keepdims=True)
    winners = np.where(is_leading.any(axis=1), shares.argmax(axis=1), -1)
    for row in np.flatnonzero(is_leading.sum(axis=1) > 1):
        leading = np.flatnonzero(is_leading[row])
        winners[row] = leading[sample_positions(len(leading), 1)[0]]
    return winners


@frozen_dataclass
class TunedGlmnet(GlmnetFit):
    """A `glmnet` fit along its usual path, with the chosen lambda as `lambdaOpt`."""

    lambdaOpt: float


def as_tuned_glmnet(fit: Fit, chosen: float) -> TunedGlmnet:
    estimate = replace(level_of(fit, GlmnetEstimate, "train"), chosen=chosen)
    return TunedGlmnet(**_fields_of(replace(fit, _estimate=estimate)), lambdaOpt=chosen)


@in_r.register
def _tuned_in_r(fit: TunedGlmnet) -> ListInR:
    plain = in_r.dispatch(GlmnetFit)(fit)
    assert isinstance(plain, ListInR)
    return replace(plain, entries=f"{plain.entries} lambdaOpt")


class _UsualLambdas(Path):
    """caret fits the path that `glmnet` chooses for itself, and interpolates it at the lambdas of the grid.

    A lambda beyond the path gets the model at its end, so this is only for `like_r`.
    """

    def serves(self, value: Any) -> bool:
        return True

    def furthest(self, values: Values) -> float:
        return min(values)

    def changes(self, values: Values) -> dict[str, object]:
        return {}

    def chosen(self, fit: Fit, value: float) -> Fit:
        return fit

    def means(self, fit: Fit, rows: ModelFrame, values: Values) -> np.ndarray:
        estimate = level_of(fit, GlmnetEstimate, "train")
        lambdas = np.array(values, dtype=float)
        with np.errstate(over="ignore"):
            eta = estimate.linear_predictors(rows, lambdas)
            return np.array([estimate.family.predicted_means(eta[:, place]) for place in range(len(values))])


@paths_of.register
def _paths_of_tuned(fit: TunedGlmnet) -> dict[str, Path]:
    return {"lambda": _UsualLambdas("lambda_") if fit._is_like_r else paths_of.dispatch(GlmnetFit)(fit)["lambda_"]}
