"""Reading the arguments of `rpart`: its rows, its method with that method's `parms`, and the costs of its variables."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnsupportedError, brief, listing, one_of, quoted
from statclf.formulas.frame import ModelFrame
from statclf.formulas.options import FrameOptions
from statclf.formulas.request import na_action_name
from statclf.inputs.accepted import FrameLike
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.models.core.classes import Classes, response_levels, weights_of
from statclf.models.trees.rpart_methods import Classification, Method, Poisson, Response, shares_of
from statclf.models.trees.variables import tree_frame, values_of
from statclf.rlang.values import numbers, plain
from statclf.rownumbers import RowNumbers


def rpart_frame(formula: object, data: FrameLike | None, options: FrameOptions) -> ModelFrame:
    """The model frame. By default it keeps every row that has the response and some predictor."""
    name = na_action_name(options.get("na_action") or "na.rpart")
    action = one_of(name, "na_action", ("rpart", "pass", "omit", "exclude", "fail"))
    keeps_gaps = action in ("rpart", "pass")
    options = {**options, "na_action": "omit" if keeps_gaps else action}
    frame = tree_frame("rpart", formula, data, keeps_gaps=keeps_gaps, **options)
    if not frame.design.codings:
        raise StatclfError(f"The formula {frame.design.terms.formula} has no predictors. Write one after the ~.")
    # R counts the weights among the predictors here, and so keeps all the rows that have one.
    if action != "rpart" or frame.weights is not None or _has_complete_variable(frame):
        return frame
    has_some = ~np.isnan(values_of(frame)).all(axis=0)
    if has_some.all():
        return frame
    if not has_some.any():
        raise StatclfError("Every row lacks all of the predictors, so there is nothing to grow a tree from.")
    options["subset"] = RowNumbers(frame.places[has_some] + 1)
    fewer = tree_frame("rpart", formula, data, keeps_gaps=True, **options)
    complete = np.ones(len(frame.chosen), bool) if frame.complete is None else frame.complete.copy()
    complete[complete] = has_some
    return replace(fewer, chosen=frame.chosen, complete=complete, missing_counts=frame.missing_counts)


def _has_complete_variable(frame: ModelFrame) -> bool:
    return any(
        (frame.variables[label] >= 0).all() if coding.is_factor else not np.isnan(frame.variables[label]).any()
        for label, coding in frame.design.codings.items()
    )


def method_of(frame: ModelFrame, method: str | None, parms: object, like_r: bool) -> tuple[Method, Classes | None]:
    """The method that is named, or else the one for the type of the response; and the classes, if it has any."""
    assert frame.response_contents is not None
    has_levels = frame.response_contents.kind in ("factor", "character")
    if method is None:
        method = "class" if has_levels else "anova"
    if method == "exp" or isinstance(method, Mapping):
        raise UnsupportedError(
            'rpart has the methods "anova", "class" and "poisson", and none for survival or your own.'
        )
    method = one_of(method, "method", ("anova", "class", "poisson"))
    if method == "class":
        classes = Classes.of_levels(response_levels(frame)) if like_r else Classes.of_response(frame)
        if len(classes.groups) < 2:
            classes.check_groups()
        return _classification(response_of(frame, classes), classes, parms), classes
    if has_levels and not like_r:
        raise StatclfError(f'method="{method}" needs numbers, but {frame.response_label} has classes.')
    if method == "poisson":
        return _poisson(frame, parms), None
    if parms is not None and not like_r:
        raise StatclfError(f'method="anova" has no parms. If {frame.response_label} has classes, give method="class".')
    return Method(), None


def response_of(frame: ModelFrame, classes: Classes | None) -> Response:
    if classes is not None:
        # A row of no weight may be of a level that is no group. It counts for nothing in any group.
        values = np.maximum(classes.codes_in(frame), 0).astype(np.intp)
    elif isinstance(frame.response, pd.Categorical):
        values = as_factor(plain(frame.response), frame.response_label).codes + 1.0
    else:
        values = numbers(frame.response).astype(float, copy=False)
    return Response(values, weights_of(frame).astype(float, copy=False))


def costs_of(cost: object, names: list[str]) -> np.ndarray | None:
    if cost is None:
        return None
    costs = _in_order(cost, names, "cost")
    if len(costs) != len(names) or not (np.isfinite(costs) & (costs > 0)).all():
        raise StatclfError(f"cost must have a positive number for each variable: {listing(names)}.")
    return costs


def _entries(parms: object, names: tuple[str, ...]) -> dict[str, Any]:
    if parms is None:
        return {}
    if not isinstance(parms, Mapping):
        raise StatclfError(f"parms must be a dict with any of {quoted(names)}, not {brief(parms)}.")
    return {one_of(name, "A name in parms", names): value for name, value in parms.items()}


def _poisson(frame: ModelFrame, parms: object) -> Poisson:
    if (response_of(frame, None).values < 0).any():
        raise StatclfError(f'method="poisson" needs counts, but {frame.response_label} has a negative value.')
    return Poisson(shrink=as_number(_entries(parms, ("shrink",)).get("shrink", 1), "shrink", 0))


def _classification(response: Response, classes: Classes, parms: object) -> Classification:
    entries = _entries(parms, ("prior", "loss", "split"))
    groups = len(classes.groups)
    if entries.get("prior") is None:
        counts = np.array([math.fsum(response.weights[response.values == code].tolist()) for code in range(groups)])
        prior = counts / math.fsum(counts)
    else:
        prior = _prior(entries["prior"], classes)
    split = entries.get("split", "gini")
    if not isinstance(split, str):  # The `parms` of a fit has R's number for it.
        split = "gini" if as_count(split, "split", 1, 2) == 1 else "information"
    return Classification(
        prior=prior,
        loss=1 - np.eye(groups) if entries.get("loss") is None else _loss(entries["loss"], classes),
        uses_entropy=one_of(split, "split", ("gini", "information")) == "information",
        shares=shares_of(response, groups),
        names=tuple(classes.groups),
        places=classes.present,
    )


def _prior(given: object, classes: Classes) -> np.ndarray:
    prior = _in_order(given, classes.lev, "prior")
    if not (prior >= 0).all() or not math.isclose(prior.sum(), 1, abs_tol=1e-8):
        raise StatclfError("prior must have probabilities that add up to 1.")
    prior = prior[_places_of_groups(len(prior), classes, "prior must have a probability")]
    if not prior.all():
        raise StatclfError(f"prior must be positive for each class that has rows: {quoted(classes.groups)}.")
    return prior if math.isclose(prior.sum(), 1, abs_tol=1e-8) else prior / prior.sum()


def _loss(given: Any, classes: Classes) -> np.ndarray:
    if isinstance(given, pd.DataFrame) and not isinstance(given.columns, pd.RangeIndex):
        given = given.iloc[:, _positions(given.columns, classes.lev, "loss")]
    if isinstance(given, pd.DataFrame) and not isinstance(given.index, pd.RangeIndex):
        given = given.iloc[_positions(given.index, classes.lev, "loss")]
    try:
        loss = np.array(given, float)
    except (TypeError, ValueError):
        raise StatclfError(f"loss must be a matrix of numbers, not {brief(given)}.") from None
    size = math.isqrt(loss.size)
    if loss.shape not in ((size, size), (size * size,)):
        raise StatclfError("loss must be a square matrix, with the true classes as rows and the predicted as columns.")
    loss = loss.reshape(size, size, order="F")  # As in R, a vector fills the columns.
    places = _places_of_groups(size, classes, "loss must have a row and a column")
    if loss.diagonal().any() or not (np.isfinite(loss) & (loss >= 0)).all() or not loss.any(axis=1).all():
        raise StatclfError("loss must have zeros on its diagonal, nothing negative, and a positive number in each row.")
    return loss[np.ix_(places, places)]


def _places_of_groups(size: int, classes: Classes, demand: str) -> np.ndarray:
    """Where the groups are among so many entries, which may be for all the levels or only for those that have rows."""
    if size == len(classes.groups):
        return np.arange(size)
    if size not in (len(classes.lev), classes.present[-1] + 1):
        raise StatclfError(f"{demand} for each class ({quoted(classes.lev)}), but it has {size}.")
    return classes.present


def _in_order(given: object, names: list[str], argument: str) -> np.ndarray:
    """The numbers of an argument. If they have labels, they are put in the order of these names."""
    if isinstance(given, Mapping):
        given = pd.Series(given)
    values = as_numbers(given, argument).astype(float)
    if isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex):
        return values[_positions(given.index, names, argument)]
    return values


def _positions(labels: pd.Index, names: list[str], argument: str) -> list[int]:
    texts = labels_of(labels)
    if len(set(texts)) < len(texts) or set(texts) != set(names):
        raise StatclfError(f"{argument} has the labels {quoted(texts)}, but needs {quoted(names)}.")
    return [texts.index(name) for name in names]
