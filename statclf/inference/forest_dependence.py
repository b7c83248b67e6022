"""The partial dependence of a random forest on one variable, at the points and on the scale of R's `partialPlot`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, brief, listing, one_of, suggestion
from statclf.formulas.frame import ModelFrame
from statclf.inference.partial_dependence import partial_dependence
from statclf.inputs.accepted import FrameLike, MatrixLike, Scalar, VectorLike
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.frames import as_data
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import as_matrix, matching_columns
from statclf.inputs.vectors import as_count, as_numbers, as_vector, check_lengths, kind_of
from statclf.models.core.interface import design_of, level_of
from statclf.models.forests.estimate import ForestEstimate
from statclf.models.forests.forest_fit import RandomForest
from statclf.printing.numbers import as_character
from statclf.rlang.deparser import deparse

_USUAL_POINTS = 51
_MOST_POINTS = 10_000
# As in R, a class with no votes has this share, so that its log is finite.
_NO_VOTES = np.finfo(float).eps


class Dependence(NamedTuple):
    points: np.ndarray  # numbers, or the levels of a factor as text
    means: np.ndarray
    deciles: np.ndarray | None  # of a number


def forest_dependence(
    forest: RandomForest,
    pred_data: FrameLike | MatrixLike,
    x_var: str,
    which_class: Scalar,
    w: VectorLike | None,
    n_pt: float | None,
) -> Dependence:
    """The curve for these arguments of `partialPlot`."""
    data, column = _data_and_column(forest, pred_data, x_var)
    weights = None if w is None else _as_weights(w, data)
    values_of = _scale_of(level_of(forest, ForestEstimate, "partialPlot"), which_class)
    values = data[column].dropna()
    if not len(values):
        raise StatclfError(f"{x_var} is missing in every row of pred_data.")
    # A variable such as factor(cyl) can take only the values that the fit has seen.
    factors = (forest.terms.variables[label] for label in forest.xlevels) if design_of(forest).has_formula else ()
    is_factor = any(deparse(each) in (f"factor({x_var})", f"as.factor({x_var})") for each in factors)
    if is_factor or kind_of(as_vector(values, x_var)) != "numeric":
        levels = as_factor(values, x_var)
        codes, firsts = np.unique(levels.codes, return_index=True)
        means = partial_dependence(forest, data, column, values.array[firsts], values_of, weights)
        return Dependence(np.array(labels_of(levels.categories[codes]), dtype=object), means, None)
    numbers = as_numbers(values, x_var)
    count = min(len(np.unique(numbers)), _USUAL_POINTS) if n_pt is None else as_count(n_pt, "n_pt", 1, _MOST_POINTS)
    points = np.linspace(numbers.min(), numbers.max(), count)
    means = partial_dependence(forest, data, column, points, values_of, weights)
    return Dependence(points, means, np.quantile(numbers, np.arange(1, 10) / 10))


def _data_and_column(forest: RandomForest, pred_data: object, x_var: str) -> tuple[pd.DataFrame, str]:
    """The columns that the forest uses, and the label of the one that is to be varied."""
    design = design_of(forest)
    if design.layout is None:
        data = as_data(pred_data, "pred_data", design.names)
        columns = {str(label): label for label in data.columns if str(label) in design.names}
        data = data[list(columns.values())]
    else:
        labels = design.layout.labels
        data = matching_columns(as_matrix(pred_data, "pred_data"), labels, "pred_data").set_axis(labels, axis=1)
        columns = dict(zip(level_of(forest, ForestEstimate, "partialPlot").columns.names, labels, strict=True))
    if not isinstance(x_var, str) or x_var not in columns:
        raise StatclfError(
            f"x_var must name a variable of the forest that pred_data has ({listing(columns)}), not {brief(x_var)}."
            f"{suggestion(str(x_var), columns)}"
        )
    return data, columns[x_var]


def _as_weights(w: VectorLike, data: pd.DataFrame) -> np.ndarray:
    check_same_order({"pred_data": data, "w": w})
    weights = as_numbers(w, "w")
    check_lengths({"pred_data": len(data), "w": len(weights)})
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise StatclfError("w must be weights that are neither missing nor negative.")
    return weights


def _scale_of(estimate: ForestEstimate, which_class: Scalar) -> Callable[[ModelFrame], np.ndarray]:
    """What is averaged over the rows: the prediction, or the centred log of one class's share of the votes."""
    if estimate.classes is None:
        if which_class is not None:
            raise StatclfError("which_class is for classes, but the response is a number. Leave it out.")
        return estimate.means
    groups = estimate.classes.groups
    code = 0 if which_class is None else groups.index(one_of(as_character(which_class), "which_class", groups))

    def centred_log(rows: ModelFrame) -> np.ndarray:
        logs = np.log(np.maximum(estimate.means(rows), _NO_VOTES))
        return logs[:, code] - logs.mean(axis=1)

    return centred_log
