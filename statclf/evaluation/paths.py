"""The arguments for whose values one fit can answer, so that tuning them needs only one fit in each fold.

Such an argument runs along a *path* of models: the lambdas of `glmnet`, the components of `pcr`, the sizes of
`regsubsets`, the numbers of neighbours of `knn_model`, the numbers of trees of `gbm`, and the `cp` of `rpart`. Every
other argument needs a fit for each value.
"""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import singledispatch
from typing import Any, TypeAlias

import numpy as np

from statclf.errors import StatclfError
from statclf.evaluation.leave_one_out.choice import own_left_out_means
from statclf.evaluation.refits import Refits
from statclf.formulas.frame import ModelFrame
from statclf.internal import internal_dataclass
from statclf.models.boosting.estimate import GbmEstimate
from statclf.models.boosting.gbm_fit import Gbm, first_iterations
from statclf.models.components.regression_fit import ComponentRegression
from statclf.models.core.fit import Fit
from statclf.models.core.interface import level_of, one_model
from statclf.models.core.levels import GivesMeans
from statclf.models.neighbours.knn_model import KnnEstimate, KnnModel
from statclf.models.penalised.cv_glmnet_fit import CvGlmnetFit
from statclf.models.penalised.glmnet_estimate import GlmnetEstimate
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.subsets.subsets_estimate import SubsetsEstimate
from statclf.models.subsets.subsets_fit import SubsetsFit
from statclf.models.trees.rpart_control import changes_for_cp
from statclf.models.trees.rpart_estimate import RpartEstimate
from statclf.models.trees.rpart_fit import Rpart, overriding_control

Values: TypeAlias = Sequence[float]


@internal_dataclass()
class Path:
    """How one fit serves several values of an argument. This class is for a size, whose largest value serves all."""

    argument: str  # of the model's fitting function

    def serves(self, value: Any) -> bool:
        """Whether the value is on the path. Any other is left to the fitting function, which may refuse it."""
        return isinstance(value, numbers.Real) and 1 <= float(value) < np.inf and float(value).is_integer()

    def furthest(self, values: Values) -> float:
        """The value that asks most of the data, which a message names if the fit fails."""
        return max(values)

    def changes(self, values: Values) -> dict[str, object]:
        """The changes to the model's call that make a fit which serves all these values."""
        return {self.argument: max(values)}

    def chosen(self, fit: Fit, value: float) -> Fit:
        """The fit, made to predict by the model at one value."""
        return one_model(fit, value)

    def means(self, fit: Fit, rows: ModelFrame, values: Values) -> np.ndarray:
        """The means or class probabilities of new rows, with an entry for each value in the first axis."""
        return np.array([level_of(self.chosen(fit, value), GivesMeans, "tune").means(rows) for value in values])

    def left_out_means(self, refits: Refits, values: Values) -> np.ndarray | None:
        """For each value, each row's means by the fit to all the other rows; or None if that takes refits."""
        return None


class _Neighbours(Path):
    def chosen(self, fit: Fit, value: float) -> Fit:
        return fit if level_of(fit, KnnEstimate, "tune").k == value else fit.update(k=value)

    def means(self, fit: Fit, rows: ModelFrame, values: Values) -> np.ndarray:
        return level_of(fit, KnnEstimate, "tune").means_by_k(rows, list(map(int, values)))

    def left_out_means(self, refits: Refits, values: Values) -> np.ndarray | None:
        estimate = level_of(refits.fit, KnnEstimate, "tune")
        ks = list(map(int, values))
        return own_left_out_means(estimate, refits, lambda _, arguments: estimate.left_out_means_by_k(arguments, ks))


class _Iterations(Path):
    """The first trees of a boosted model are the model of that many trees."""

    def chosen(self, fit: Fit, value: float) -> Fit:
        return first_iterations(fit, int(value))

    def means(self, fit: Fit, rows: ModelFrame, values: Values) -> np.ndarray:
        estimate = level_of(fit, GbmEstimate, "tune")
        return estimate.means_by_count(rows, [estimate.first(int(value)).best_count for value in values])


class Lambdas(Path):
    def serves(self, value: Any) -> bool:
        return isinstance(value, numbers.Real)

    def furthest(self, values: Values) -> float:
        return min(values, key=lambda value: value if np.isfinite(value) else -np.inf)

    def changes(self, values: Values) -> dict[str, object]:
        return {self.argument: values[0] if len(values) == 1 else np.unique(values)[::-1]}

    def covering(self, fit: Fit, lambdas: np.ndarray) -> GlmnetEstimate:
        """An estimate whose path reaches all these lambdas. A fit's own ends early where it does not converge."""
        estimate = level_of(fit, GlmnetEstimate, "tune")
        return replace(estimate, path=estimate.path_covering(fit, lambdas))

    def means(self, fit: Fit, rows: ModelFrame, values: Values) -> np.ndarray:
        lambdas = np.array(values, dtype=float)
        estimate = self.covering(fit, lambdas)
        with np.errstate(over="ignore"):  # A Poisson mean may overflow at a row that lies far from the others.
            eta = estimate.linear_predictors(rows, lambdas)
            return np.array([estimate.family.predicted_means(eta[:, place]) for place in range(len(values))])


class _SubsetSizes(Path):
    """A value of `nvmax` stands for the best of the largest models that it allows."""

    def chosen(self, fit: Fit, value: float) -> Fit:
        estimate = level_of(fit, SubsetsEstimate, "tune")
        most_columns = value + estimate.factor.intercept
        models = enumerate(estimate.models, 1)
        ids = [id for id, model in models if model.rank == 1 and len(model.columns) <= most_columns]
        if not ids:
            raise StatclfError(f"No model has as few variables as nvmax = {value}, which counts those of force_in.")
        return one_model(fit, ids[-1])


class _SubsetIds(Path):
    """The `id` of `predict` only chooses among the models that a fit of `regsubsets` has."""

    def serves(self, value: Any) -> bool:
        return True

    def furthest(self, values: Values) -> float:
        return max(values, key=lambda value: value if Path.serves(self, value) else np.inf)

    def changes(self, values: Values) -> dict[str, object]:
        return {}


@internal_dataclass()
class _Complexities(Path):
    """The tree of the least `cp` is pruned for the others."""

    overriding_control: Mapping[str, object] | None

    def serves(self, value: Any) -> bool:
        return isinstance(value, numbers.Real) and bool(np.isfinite(float(value)))

    def furthest(self, values: Values) -> float:
        return min(values)

    def changes(self, values: Values) -> dict[str, object]:
        return changes_for_cp(min(values), self.overriding_control)

    def chosen(self, fit: Fit, value: float) -> Fit:
        return fit

    def means(self, fit: Fit, rows: ModelFrame, values: Values) -> np.ndarray:
        estimate = level_of(fit, RpartEstimate, "tune")
        return np.array([estimate.pruned(cp).means(rows) for cp in values])


@singledispatch
def paths_of(fit: Fit) -> dict[str, Path]:
    """The model's paths, by the names that a grid may give them. Some are those of arguments of `predict`."""
    return {}


paths_of.register(Rpart, lambda fit: {"cp": _Complexities("cp", overriding_control(fit))})
paths_of.register(KnnModel, lambda fit: {"k": _Neighbours("k")})
paths_of.register(Gbm, lambda fit: {"n_trees": _Iterations("n_trees")})
paths_of.register(GlmnetFit, lambda fit: {"lambda_": Lambdas("lambda_"), "s": Lambdas("lambda_")})
paths_of.register(CvGlmnetFit, lambda fit: {})  # It chooses its own lambda.
paths_of.register(ComponentRegression, lambda fit: {"ncomp": Path("ncomp")})
paths_of.register(SubsetsFit, lambda fit: {"id": _SubsetIds("id"), "nvmax": _SubsetSizes("nvmax")})
