"""The data and the options of `glmnet` and `cv_glmnet`, read and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, listing, one_of, quoted, warn
from statclf.formulas.frame import ModelFrame, check_weights, model_frame
from statclf.inputs.accepted import PerLabel
from statclf.inputs.class_labels import as_classes
from statclf.inputs.features import Features, as_features, finite_column
from statclf.inputs.labels import by_label
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.vectors import as_count, as_number, as_numbers, check_lengths
from statclf.models.core.classes import Classes
from statclf.models.core.predictors import neither_form
from statclf.numerics.lasso.path import Cases, Plan
from statclf.rlang.values import Matrix, plain

_LINKS = {"gaussian": "identity", "binomial": "logit", "poisson": "log", "multinomial": "logit"}
_FORMULA_ONLY = ("data", "subset", "na_action", "contrasts", "functions")


@dataclass(frozen=True)
class Task:
    """A path to fit, with the labels for its results."""

    cases: Cases
    plan: Plan
    features: Features
    classes: Classes | None
    frame: ModelFrame | None
    has_offset: bool


def read_task(given: Mapping[str, Any]) -> Task:
    """`given` holds the arguments by name."""
    family = _family(given["family"])
    frame = None if given["formula"] is None else _frame(given)
    features, y, weights, offset = _from_matrix(given) if frame is None else _from_frame(frame)
    rows, (count, width) = features.rows, features.matrix.shape
    if not count or not width:
        raise StatclfError(
            f"x has no {'columns' if count else 'rows'}. glmnet needs at least one predictor and two rows."
        )
    if offset is not None and family == "multinomial":
        raise StatclfError("The multinomial family takes no offset.")
    weights = np.ones(count) if weights is None else finite_column(weights, "weights", rows)
    check_weights(weights, rows)
    if family in ("gaussian", "poisson"):
        y, classes = _numbers(y, rows, family, frame.response_label if frame else "y")[None], None
    else:
        y, totals, classes = _classes(y, rows, family, frame.response_label if frame else "y")
        y, weights = y[1:] if family == "binomial" else y, weights * totals
    offsets = np.zeros(count) if offset is None else finite_column(offset, "offset", rows)
    cases = Cases(features.matrix, y, weights, offsets[None])
    plan = _plan(given, family, features)
    plan = plan if frame is None or frame.design.terms.intercept else replace(plan, intercept=False)
    task = Task(cases, plan, features, classes, frame, offset is not None)
    check_response(task, np.ones(count, dtype=bool), "The data")
    _warn_of_small_classes(task)
    return task


def features_of(frame: ModelFrame) -> Features:
    """A formula's columns without the intercept; sparse if a factor has many levels."""
    block, skipped = frame.columns().block(), int(frame.design.terms.intercept)
    matrix = block.toarray() if block.dummies is None else block.tocsr()
    return Features(matrix[:, skipped:], pd.Index(frame.design.column_names[skipped:]), frame.labels)


def read_lambdas(values: Any, name: str) -> np.ndarray:
    lambdas = as_numbers(values, name)
    if not len(lambdas) or not (np.isfinite(lambdas) & (lambdas >= 0)).all():
        raise StatclfError(f"{name} must be one or more finite numbers that are not negative.")
    return lambdas


def class_shares(y: np.ndarray) -> np.ndarray:
    """A row for every class, where a binomial has a row for its second class only."""
    return np.concatenate([1 - y, y]) if len(y) == 1 else y


def check_response(task: Task, chosen: np.ndarray, where: str) -> None:
    """Refuse a response that leaves nothing to explain in the chosen rows."""
    used = chosen & (task.cases.weights > 0)
    y, weighted = task.cases.y[:, used], "" if task.cases.weights.all() else " with a positive weight"
    if task.classes is not None:
        for level in np.array(task.classes.groups)[~class_shares(y).any(axis=1)]:
            raise StatclfError(
                f"{where} has no row of the class '{level}'{weighted}. Every class needs rows to be fitted: "
                "merge or drop a rare one, or spread its rows over the folds with foldid."
            )
    offset = task.cases.offset[:, used]
    varies = (y != y[:, :1]).any() or (y.any() and (offset != offset[:, :1]).any())
    if task.plan.family == "gaussian":
        varies = (y - offset != (y - offset)[:, :1]).any()
    if not varies:
        raise StatclfError(f"{where} has a constant response in its rows{weighted}, so there is nothing to fit.")


def _family(given: Any) -> str:
    name = one_of(getattr(given, "family", getattr(given, "__name__", given)), "family", _LINKS)
    link = getattr(given, "link", _LINKS[name])
    if link != _LINKS[name]:
        raise StatclfError(f"glmnet fits the {name} family with the {_LINKS[name]} link only, not {link}.")
    return name


def _frame(given: Mapping[str, Any]) -> ModelFrame:
    if given["x"] is not None or given["y"] is not None:
        raise neither_form("glmnet", "y")
    return model_frame(given["formula"], **{name: given[name] for name in (*_FORMULA_ONLY, "weights", "offset")})


def _from_frame(frame: ModelFrame) -> tuple[Features, Any, Any, Any]:
    y = frame.response
    y = pd.DataFrame(y.values, columns=list(y.names)) if isinstance(y, Matrix) else plain(y)
    return features_of(frame), y, frame.weights, frame.offset


def _from_matrix(given: Mapping[str, Any]) -> tuple[Features, Any, Any, Any]:
    if given["x"] is None or given["y"] is None:
        raise neither_form("glmnet", "y")
    for name in _FORMULA_ONLY:
        if given[name] is not None:
            raise StatclfError(f"{name} goes with a formula, not with x and y. To choose rows of x, use rows(x, i).")
    return as_features(given["x"], "x"), given["y"], given["weights"], given["offset"]


def _numbers(y: Any, rows: pd.Index, family: str, name: str) -> np.ndarray:
    numbers = finite_column(y, f"The response {name} of a {family} fit", rows)
    if family == "poisson" and numbers.min() < 0:
        raise StatclfError(f"A poisson response must not be negative, but row {rows[numbers.argmin()]} is.")
    return numbers


def _classes(y: Any, rows: pd.Index, family: str, name: str) -> tuple[np.ndarray, np.ndarray, Classes]:
    """Each class's share of each row, the rows' totals and the classes, from labels or from a matrix of counts."""
    if np.shape(np.array(y, dtype=object) if isinstance(y, list | tuple) else y)[1:] > (1,):
        table = numeric_frame(y, "y")
        check_lengths({"x": len(rows), "y": len(table)})
        counts = table.to_numpy().T
        if counts.min() < 0 or table.columns.has_duplicates:
            raise StatclfError("A matrix y must hold counts or proportions, in columns with different names.")
        classes = Classes("y", table.columns, np.arange(len(counts)), counts.argmax(axis=0))
    else:
        factor = as_classes(y, name)
        finite_column(np.where(factor.codes < 0, np.nan, 0), "y", rows)
        classes = Classes.of(factor, "y")
        count = len(classes.groups)
        if count > max(len(rows) / 2, 10):
            raise StatclfError(f"y has {count} classes in {len(rows)} rows. For numbers, use family='gaussian'.")
        if count == 1:
            raise StatclfError(f"The response is constant: it has only one class, '{classes.groups[0]}'.")
        classes.check_groups()
        counts = (classes.codes == np.arange(count)[:, None]).astype(float)
    if family == "binomial" and len(counts) > 2:
        raise StatclfError(
            f"A binomial response has two classes, but y has {len(counts)}: {quoted(classes.groups)}. "
            "Use family='multinomial'."
        )
    totals = counts.sum(axis=0)
    return np.ascontiguousarray(counts / np.where(totals > 0, totals, 1)), totals, classes


def _warn_of_small_classes(task: Task) -> None:
    if task.classes is None or not np.isin(task.cases.y, (0, 1)).all():
        return
    sizes = class_shares(task.cases.y) @ (task.cases.weights > 0)
    if sizes.min() < 8:
        level = task.classes.groups[sizes.argmin()]
        warn(f"The class '{level}' has fewer than 8 observations ({sizes.min():g}), so its fit is unreliable.")


def _plan(given: Mapping[str, Any], family: str, features: Features) -> Plan:
    ratio, lambdas = given["lambda_min_ratio"], given["lambda_"]
    if ratio is not None and as_number(ratio, "lambda_min_ratio", 0) >= 1:
        raise StatclfError(f"lambda_min_ratio must be less than 1, not {ratio}.")
    return Plan(
        family,
        alpha=as_number(given["alpha"], "alpha", 0, 1),
        nlambda=as_count(given["nlambda"], "nlambda", 1, 100_000),
        lambda_min_ratio=None if ratio is None else as_number(ratio, "lambda_min_ratio"),
        lambdas=None if lambdas is None else np.sort(read_lambdas(lambdas, "lambda_"))[::-1],
        standardize=as_flag(given["standardize"], "standardize"),
        intercept=as_flag(given["intercept"], "intercept"),
        thresh=as_number(given["thresh"], "thresh", 0, 1),
        penalty_factor=_penalty_factors(given["penalty_factor"], features),
        maxit=as_count(given["maxit"], "maxit"),
    )


def _penalty_factors(given: PerLabel | None, features: Features) -> np.ndarray:
    names = features.names
    # The columns of an array are shown as V1, V2…, so a vector may be labelled with those too.
    is_by_shown_name = isinstance(given, pd.Series | Mapping) and set(given.keys()) == set(names)
    given = by_label(given, names if is_by_shown_name else features.columns, "penalty_factor", "column")
    factors = np.ones(len(names)) if given is None else as_numbers(given, "penalty_factor")
    if len(factors) != len(names):
        raise StatclfError(f"penalty_factor has {len(factors)} values for {len(names)} columns: {listing(names)}.")
    if not (factors >= 0).all() or not factors.any():
        raise StatclfError("penalty_factor must have no missing or negative value, and at least one above zero.")
    return factors
