"""Read the arguments of `randomForest`: its rows, its test set, and those that have a value for each class."""

from dataclasses import replace
from typing import Unpack, cast

import numpy as np
import pandas as pd

from statclf.base.bag_of_words import BagOfWords
from statclf.errors import StatclfError, UnsupportedError, listing, quoted, warn
from statclf.formulas.frame import ModelFrame, in_memory
from statclf.formulas.matrix_frame import matrix_frame
from statclf.formulas.new_rows import new_frame
from statclf.formulas.options import FormulaOptions, FrameOptions
from statclf.formulas.request import na_action_name
from statclf.inputs.accepted import FrameLike, MatrixLike, NewData, PerLabel, VectorLike
from statclf.inputs.class_labels import as_classes
from statclf.inputs.factors import as_factor, recoded
from statclf.inputs.foreign import refuse_dask
from statclf.inputs.frames import as_data
from statclf.inputs.labels import by_label, check_same_order
from statclf.inputs.rows import count_rows
from statclf.inputs.vectors import Vector, as_number, as_numbers, as_vector, check_lengths, kind_of
from statclf.models.core.any_frame import frame_of_classes, is_formula_form
from statclf.models.core.classes import Classes, has_counts, refuse_no_predictors, refuse_offset
from statclf.models.core.fit import as_cutoff
from statclf.models.core.predictors import frame_of_columns, with_lone_levels_coded
from statclf.models.forests.estimate import ForestEstimate
from statclf.models.forests.sampling import value_count
from statclf.models.forests.tallies import ScoredRows
from statclf.rlang.state import within_fold
from statclf.rlang.values import plain

# R doubts a regression whose response has no more values than this.
_FEW_VALUES = 5


def is_roughfix(na_action: object) -> bool:
    return na_action_name(na_action) == "roughfix"


def forest_frame(
    formula: str | None, data: FrameLike | None, x: MatrixLike | None, y: object, **given: Unpack[FrameOptions]
) -> ModelFrame:
    """The model frame of either form of a call. As in R, a missing value is refused unless `na_action` allows it."""
    if x is not None and y is None:
        raise UnsupportedError("randomForest needs y, or a formula. statclf has no unsupervised forests.")
    # A level that the rows lack is kept, so that a new row which has it can be predicted.
    options: FormulaOptions = {**given, "na_action": given.get("na_action") or "fail", "keeps_unused_levels": True}
    fills_gaps = is_roughfix(options["na_action"])
    if fills_gaps:
        options["na_action"] = "omit"  # for a missing response
        options["keeps_missing_predictors"] = True
    formula_only = {"data": data, "functions": given.get("functions"), "env": given.get("env")}
    if is_formula_form("randomForest", "y", x, y, formula, **formula_only):
        refuse_dask(data, "data")
        frame = in_memory(frame_of_classes(formula, data, **options))
    elif isinstance(x, BagOfWords) or hasattr(x, "tocsr") or (isinstance(x, np.ndarray) and x.ndim > 2):
        assert x is not None
        frame = matrix_frame(x, _numbers_or_classes(y), subset=given.get("subset"), weights=given.get("weights"))
    else:
        frame = frame_of_columns(x, _numbers_or_classes(y), **options)
    frame = with_lone_levels_coded(frame)
    refuse_offset(frame, "randomForest")
    refuse_no_predictors(frame)
    if has_counts(frame):
        raise StatclfError(f"The response {frame.response_label} has several columns. randomForest predicts one.")
    return frame


def _numbers_or_classes(y: object) -> Vector:
    vector = as_vector(y, "y")
    return vector if kind_of(vector) in ("numeric", "logical") else as_classes(y, "y")


def classes_of(frame: ModelFrame, *, like_r: bool) -> Classes | None:
    """The classes of the response, or None for a regression. R takes TRUE and FALSE for numbers."""
    response = plain(frame.response)
    kind = kind_of(response)
    if kind == "numeric" or (kind == "logical" and like_r):
        if len(np.unique(response)) <= _FEW_VALUES and not within_fold.get():
            label = frame.response_label
            warn(
                f"The response {label} has five or fewer unique values, and the forest is a regression. "
                f"If they are classes, use factor({label})."
            )
        return None
    classes = Classes.of_response(frame)
    classes.check_groups()
    return classes


def as_mtry(mtry: float | None, variable_count: int, classes: Classes | None) -> int:
    """The number of variables to try at each split. As in R, it is rounded and brought within range."""
    if mtry is None:
        return max(variable_count // 3, 1) if classes is None else int(np.sqrt(variable_count))
    number = as_number(mtry, "mtry", 0)
    if number < 1:
        warn(f"mtry is {number:g}, but it counts variables, so 1 is tried.", about="mtry")
        return 1
    count = round(number)
    if count > variable_count:
        warn(f"mtry is {count}, but there are only {variable_count} variables, so all are tried.", about="mtry")
    return min(count, variable_count)


def strata_of(
    frame: ModelFrame, strata: VectorLike | None, sampsize: object, classes: Classes | None, table: object
) -> pd.Categorical | None:
    """The stratum of each row of the fit. `table` is the `x` or `data` of the call."""
    if strata is None:
        by_class = classes is not None and value_count(sampsize) > 1
        return as_factor(plain(frame.response), frame.response_label) if by_class else None
    if isinstance(strata, str):
        raise StatclfError(f"strata must be a vector with a label for each row, such as data[{strata!r}].")
    factor = as_factor(strata, "strata")
    check_same_order({"The data": table, "strata": strata})
    row_count = len(as_data(table, "data", ())) if isinstance(table, dict) else count_rows(table)
    check_lengths({"the data": row_count, "strata": len(factor)})
    factor = factor[frame.places]
    if factor.isna().any():
        raise StatclfError(f"strata has a missing value in row {frame.labels[factor.isna().argmax()]}.")
    return factor


def class_weights(classwt: PerLabel | None, classes: Classes | None) -> np.ndarray | None:
    """What a row of each group counts for, so that the groups' shares are the priors `classwt`."""
    if classes is None:
        _refuse_for_regression("classwt", classwt)
        return None
    if classwt is None:
        return np.ones(len(classes.groups))
    priors = _for_each_group(classwt, "classwt", classes)
    return (priors / priors.sum()) / (classes.counts / classes.counts.sum())


def with_cutoffs(estimate: ForestEstimate, cutoff: float | PerLabel | None) -> ForestEstimate:
    """The forest with R's `cutoff`, which has a share for each class, or with one number as other classifiers take."""
    classes = estimate.classes
    if classes is None or cutoff is None:
        _refuse_for_regression("cutoff", cutoff)
        return estimate
    if value_count(cutoff) == 1:
        return estimate.with_classes(replace(classes, cutoff=as_cutoff(cast(float, cutoff), classes.groups)))
    return replace(estimate, classes=replace(classes, cutoff=None), cutoffs=_for_each_group(cutoff, "cutoff", classes))


def _refuse_for_regression(name: str, value: object) -> None:
    if value is not None:
        raise StatclfError(f"{name} is for classes, but the response is a number. Leave it out, or give a factor.")


def _for_each_group(given: object, name: str, classes: Classes) -> np.ndarray:
    """A positive number for each group, from one for each level or each group, in order or by label."""
    labels = classes.lev if value_count(given) >= len(classes.lev) else classes.groups
    values = as_numbers(by_label(given, labels, name, "class"), name)
    if len(values) != len(labels):
        raise StatclfError(f"{name} needs a value for each class ({quoted(classes.lev)}), but has {len(values)}.")
    if not (np.isfinite(values) & (values > 0)).all():
        raise StatclfError(f"{name} must be positive numbers, not {listing(f'{value:g}' for value in values)}.")
    return values[classes.present] if len(labels) > len(classes.groups) else values.copy()


def rows_to_test(
    frame: ModelFrame, estimate: ForestEstimate, xtest: NewData | None, ytest: VectorLike | None
) -> ScoredRows | None:
    """The test set, if there is one. A row that lacks a predictor or the response has no part in its errors."""
    if xtest is None:
        if ytest is not None:
            raise StatclfError("ytest needs xtest, with the predictors of the same rows.")
        return None
    rows = new_frame(frame.design, xtest, keeps_missing_predictors=estimate.keeps_missing_predictors)
    x = estimate.columns.matrix(rows)
    if ytest is None:
        return ScoredRows(rows, x, np.zeros(len(x), dtype=int), np.zeros(len(x), dtype=bool), None)
    check_same_order({"xtest": xtest, "ytest": ytest})
    if estimate.classes is None:
        y = as_numbers(ytest, "ytest")
        is_known = ~np.isnan(y)
    else:
        y, unknown = recoded(as_vector(ytest, "ytest"), estimate.classes.groups)
        if unknown:
            raise StatclfError(
                f"ytest has the class {quoted(unknown)}, but the fit has only {quoted(estimate.classes.groups)}."
            )
        is_known = y >= 0
    check_lengths({"xtest": len(rows.chosen), "ytest": len(y)})
    return ScoredRows(rows, x, y[rows.places], is_known[rows.places], None)
