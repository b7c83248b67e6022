"""caret's `varImp`: how much each predictor matters to a model.

A regression, a tree and an ensemble of trees each have a measure of their own. For a method that has none, such as
`knn`, each predictor is judged by how well it predicts the response alone, which says nothing of the model.
"""

import itertools
from dataclasses import replace
from functools import singledispatch
from typing import cast, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, from_extra
from statclf.evaluation.roc import area
from statclf.formulas.design import INTERCEPT
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.names import valid_names
from statclf.inputs.results import GivesDataFrames, ListInR, in_r
from statclf.inputs.vectors import as_vector, kind_of
from statclf.internal import frozen_dataclass
from statclf.models.boosting.gbm import relative_influence
from statclf.models.boosting.gbm_fit import Gbm
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import (
    design_of,
    has_level,
    implementation,
    kind_of_result,
    level_of,
    was_fitted_like_r,
)
from statclf.models.core.levels import IsPath
from statclf.models.core.record import Record
from statclf.models.forests.forest_fit import RandomForest
from statclf.models.forests.inspecting import importance
from statclf.models.penalised.glmnet_fit import GlmnetFit, predictor_classes
from statclf.models.prepared.prepared_fit import PreparedEstimate
from statclf.models.regression.multinom_fit import MultinomFit
from statclf.models.regression.regression import RegressionFit
from statclf.models.trees.rpart_estimate import RpartEstimate, is_surrogate
from statclf.models.trees.rpart_fit import Rpart
from statclf.models.trees.variables import variables_of
from statclf.packages.caret.method import OUTCOME
from statclf.packages.caret.train_fit import Train, TrainEstimate
from statclf.packages.caret.train_kinds import difference_of
from statclf.printing.matrices import frame_text
from statclf.printing.numbers import UNDEFINED, report_digits
from statclf.random import uniforms
from statclf.rlang.deparser import quoted_name
from statclf.rlang.kinds import FRAME, UNKNOWN, Kind, result
from statclf.rlang.records import r_function
from statclf.rlang.results import Given
from statclf.rlang.tree import Name

_MOST_SHOWN = 20
_LEAST_DISTINCT_SHARE = 0.2  # caret fits a straight line to a predictor that has fewer distinct values than this.


@frozen_dataclass
class Importance(GivesDataFrames, Record):
    """`importance` has a row for each predictor, and the column Overall or one for each class. `model` made it."""

    importance: pd.DataFrame
    model: str
    _draws_ties: bool = False  # R puts equally important predictors in a random order, each time that it shows them.

    def ranked(self) -> pd.DataFrame:
        """The table with the most important predictor first. Two classes have equal columns, so one is left."""
        table = self.importance
        if table.shape[1] == 2:
            table = table.iloc[:, :1].set_axis(["Importance"], axis=1)
        largest = table.max(axis=1).to_numpy()
        order = np.argsort(-largest, kind="stable")
        if self._draws_ties:
            is_tied = pd.Index(largest[order]).duplicated(keep=False)
            draws = np.zeros(len(order))
            draws[is_tied] = uniforms(int(is_tied.sum()))
            order = order[np.lexsort((draws, -largest[order]))]
        return table.iloc[order]

    def __repr__(self) -> str:
        return self._printout()

    def _printout(self, digits: int | None = None) -> str:
        table = self.ranked()
        notes = []
        if table.shape[1] > 1:
            notes.append("  variables are sorted by maximum importance across the classes")
        if len(table) > _MOST_SHOWN:
            notes.append(f"  only {_MOST_SHOWN} most important variables shown (out of {len(table)})\n")
        text = frame_text(table.iloc[:_MOST_SHOWN], report_digits(digits))
        return "\n".join([f"{self.model} variable importance", "", *notes, text])


@in_r.register
def _importance_in_r(found: Importance) -> ListInR:
    return ListInR(found, "varImp.train", "importance model calledFrom", {"calledFrom": lambda: "varImp"})


def _kind_of_importance(given: Given) -> Kind:
    if given.first.r_class == "train":
        return replace(result("varImp", importance=FRAME), values_differ=difference_of(given.first))
    return replace(FRAME, values_differ=given.first.values_differ) if given.first.r_class else UNKNOWN


@overload
def varImp(object: Train, *, scale: bool | None = None, like_r: bool = False) -> Importance: ...  # type: ignore[overload-overlap]
@overload
def varImp(
    object: Fit, *, scale: bool | None = None, lambda_: float | None = None, like_r: bool = False
) -> pd.DataFrame: ...
@r_function(
    "caret::varImp",
    returns=_kind_of_importance,
    dropped="useModel=True nonpara=True",
    r_defaults=lambda given: {"like_r": True} if "scale" in given and given.first.r_class != "train" else {},
)
def varImp(
    object: Fit, *, scale: bool | None = None, lambda_: float | None = None, like_r: bool = False
) -> Importance | pd.DataFrame:
    """The importance of each predictor to a result of `train`, or as a frame to a model that has its own measure.

    For `lm` and `glm` it is the size of the t or z value. For `multinom`, and for `glmnet` at `lambda_`, it is that of
    the coefficients, which depends on the predictors' units. For `rpart` it is the sum of the improvements by its
    splits and their competitors. For `randomForest` and `gbm` it comes from `importance` and `relative_influence`. For
    the other methods of `train` each predictor is judged alone, by its area under the ROC curve or the R² of a loess.

    `scale` maps the values onto 0 to 100, which by default is done only for `train`. With `like_r` it never is for
    another fit.

    >>> rprint(varImp(lm("mpg ~ wt + hp", data=data("mtcars"))))
        Overall
    wt 6.128695
    hp 3.518712
    """
    is_trained = has_level(object, PreparedEstimate)
    is_scaled = is_trained if scale is None else as_flag(scale, "scale")
    if lambda_ is not None and not has_level(object, IsPath):
        raise StatclfError(f"lambda_ is for a fit of glmnet, and not for {kind_of_result(object)}.")
    if is_trained:
        return _importance_to_trained(cast("Train", object), is_scaled)
    if implementation(_own_importance, object) is None:
        raise StatclfError(
            "varImp takes a result of train, lm, glm, multinom, glmnet, rpart, randomForest or gbm, not "
            f"{kind_of_result(object)}. For any model, use permutation_importance."
        )
    table = _own_importance(object, lambda_)
    return _scaled(table) if is_scaled and not as_flag(like_r, "like_r") else table


def _scaled(table: pd.DataFrame) -> pd.DataFrame:
    above_least = table - table.min(axis=None)
    span = above_least.max(axis=None)
    return above_least / span * 100 if span > 0 else above_least.map(lambda _: UNDEFINED)


def _importance_to_trained(fit: Train, is_scaled: bool) -> Importance:
    estimate = level_of(fit, TrainEstimate, "varImp")
    if implementation(_own_importance, estimate.final) is None:
        table, source = _of_each_alone(fit, estimate)
    else:
        table = _own_importance(estimate.final, None)
        source = fit.method
    return Importance(importance=_scaled(table) if is_scaled else table, model=source, _draws_ties=estimate.is_like_r)


def _of_each_alone(fit: Train, estimate: TrainEstimate) -> tuple[pd.DataFrame, str]:
    """How well each variable predicts the response by itself, and the name of that measure."""
    data = fit.trainingData
    y = as_vector(data.pop(OUTCOME), OUTCOME)
    if estimate.is_like_r:  # R goes back to the data, and so takes the y of factor(y) for a number.
        data = _as_r_reads(data, is_regression=kind_of(y) == "numeric")
    else:
        y = estimate.observed(training_of(fit).rows)
        y = y if estimate.classes is None else pd.Categorical.from_codes(y, pd.Index(estimate.classes.groups))
    if kind_of(y) == "numeric":
        shares = [
            _explained_share(column, np.asarray(y, dtype=float), estimate.is_like_r) for _, column in data.items()
        ]
        return pd.DataFrame({"Overall": shares}, data.columns), "loess r-squared"
    classes = as_factor(y, OUTCOME).remove_unused_categories()
    numbers = pd.get_dummies(data, prefix_sep="", drop_first=True, dtype=float)
    areas = [_areas_by_class(column.to_numpy(float), classes, estimate.is_like_r) for _, column in numbers.items()]
    names = labels_of(classes.categories)
    return pd.DataFrame(areas, numbers.columns, valid_names(names) if estimate.is_like_r else names), "ROC curve"


@singledispatch
def _own_importance(fit: Fit, lambda_: float | None) -> pd.DataFrame:
    """A model that has a measure of its own registers it here."""
    raise NotImplementedError


@_own_importance.register
def _test_statistics(fit: RegressionFit, lambda_: float | None) -> pd.DataFrame:
    statistics = fit.summary().coefficients.iloc[:, 2]  # type: ignore[attr-defined]
    return statistics.drop(INTERCEPT, errors="ignore").abs().to_frame("Overall")


@_own_importance.register
def _summed_coefficients(fit: MultinomFit, lambda_: float | None) -> pd.DataFrame:
    sizes = fit.coefficients.abs()
    totals = sizes if isinstance(sizes, pd.Series) else sizes.sum()
    return totals.drop(INTERCEPT, errors="ignore").to_frame("Overall")


@_own_importance.register
def _coefficients_at_lambda(fit: GlmnetFit, lambda_: float | None) -> pd.DataFrame:
    chosen = getattr(fit, "lambdaOpt", None) if lambda_ is None else lambda_
    if chosen is None:
        raise StatclfError("This glmnet fit is a path of models. Choose one with lambda_=.")
    sizes = fit.coef(s=chosen).drop(INTERCEPT).abs()
    return pd.DataFrame(sizes.to_numpy(), sizes.index, predictor_classes(fit) or ["Overall"])


@_own_importance.register
def _improvements_by_splits(fit: Rpart, lambda_: float | None) -> pd.DataFrame:
    """A surrogate does not count. As in R, the variables that do are in the order of their names, and come first."""
    design = design_of(fit)
    names = [variable.name for variable in variables_of(design)]
    if was_fitted_like_r(fit):
        # R lists a column whose name needs backticks once more, in them, as if no split used it.
        columns = {each.name for each in design.terms.variables.values() if isinstance(each, Name)}
        names = [quoted_name(name) if name in columns else name for name in names]
    totals = pd.Series(dtype=float)
    if fit.splits is not None:
        competes = ~is_surrogate(level_of(fit, RpartEstimate, "varImp").nodes)
        totals = fit.splits["improve"][competes].groupby(level=0).sum()
    order = [
        *as_factor(totals.index.to_numpy(object), "names").categories,
        *(name for name in names if name not in totals.index),
    ]
    return totals.reindex(order, fill_value=0.0).to_frame("Overall")


@_own_importance.register
def _importance_to_forest(fit: RandomForest, lambda_: float | None) -> pd.DataFrame:
    """The loss by shuffling if the forest has it, by class if there are classes, and else the fall in impurity."""
    table = importance(fit)
    if fit.classes is None or table.shape[1] == 1:
        return pd.DataFrame({"Overall": table.iloc[:, 0]})
    by_class = table.iloc[:, :-2].to_numpy()
    if by_class.shape[1] == 2:  # caret gives both classes their mean.
        by_class = np.repeat(by_class.mean(axis=1, keepdims=True), 2, axis=1)
    return pd.DataFrame(by_class, table.index, table.columns[:-2])


@_own_importance.register
def _influence_on_boosting(fit: Gbm, lambda_: float | None) -> pd.DataFrame:
    return relative_influence(fit, fit.n_trees).to_frame("Overall")


def _areas_by_class(x: np.ndarray, classes: pd.Categorical, like_r: bool) -> list[float]:
    """For each class, the largest area with which `x` tells it from another class, in either direction."""
    count = len(classes.categories)
    values = [x[(classes.codes == code) & ~np.isnan(x)] for code in range(count)]
    pairs = np.array(list(itertools.combinations(range(count), 2)))
    rising = np.array([area(values[first], values[second]) for first, second in pairs])
    areas = np.maximum(rising, 1 - rising)
    if like_r and count > 3:
        # R takes the two classes of the i-th pair for the numbers of the pairs that class i is in.
        return [areas[pairs[code]].max() for code in range(count)]
    return [areas[(pairs == code).any(axis=1)].max() for code in range(count)]


def _as_r_reads(data: pd.DataFrame, *, is_regression: bool) -> pd.DataFrame:
    """R takes the positions of the levels for numbers, but only if there are several factors and no text.

    Otherwise it makes text of every column, so that a regression takes even numbers for groups if they have few values.
    """
    factors = data.select_dtypes("category").columns
    others = data.select_dtypes(exclude=["category", "number", "bool"]).columns
    if len(factors) != 1 and not len(others):
        return data.assign(**{name: data[name].cat.codes.where(data[name].notna()) for name in factors})
    few_valued = [name for name, column in data.items() if is_regression and _has_few_values(column.dropna())]
    return data.astype(dict.fromkeys(few_valued, "category"))


def _has_few_values(x: pd.Series) -> bool:
    return x.nunique() < _LEAST_DISTINCT_SHARE * len(x)


def _explained_share(column: pd.Series, response: np.ndarray, like_r: bool) -> float:
    """The R² of one predictor: of its groups' means, of a straight line if it has few values, or else of a loess."""
    is_complete = column.notna().to_numpy() & ~np.isnan(response)
    x = column[is_complete]
    y = response[is_complete]
    if x.dtype.kind not in "fiu" or x.nunique() == 1:
        fitted = pd.Series(y).groupby(x.to_numpy()).transform("mean").to_numpy()
    elif _has_few_values(x):
        return float(np.corrcoef(x.to_numpy(float), y)[0, 1] ** 2)
    else:
        fitted = _loess(np.array(x, dtype=float), y)
    varied = response if like_r else y  # R's total includes the rows that the loess leaves out.
    return max(0.0, float(1 - np.sum((y - fitted) ** 2) / np.nansum((varied - np.nanmean(varied)) ** 2)))


def _loess(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Its fitted values, or NaN if too many values of `x` are equal."""
    loess = from_extra("skmisc.loess", "ggplot", "The importance of a predictor by loess").loess
    try:
        return loess(x, y, trace_hat="approximate").predict(x).values
    except ValueError:
        return np.full(len(x), np.nan)
