"""The data and the options of `glmnet` and `cv_glmnet`, read and checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, listing, one_of, quoted, warn
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import MatrixLike, PerLabel, VectorLike
from statclf.inputs.labels import by_label
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.models.core.any_frame import as_classes_or_counts, frame_of_call
from statclf.models.core.classes import Classes, weights_of
from statclf.numerics.lasso.path import Cases, Plan
from statclf.rlang.values import plain

_LINKS = {"gaussian": "identity", "binomial": "logit", "poisson": "log", "multinomial": "logit"}


@dataclass(frozen=True)
class Task:
    """A path to fit, with the labels for its results."""

    cases: Cases
    plan: Plan
    classes: Classes | None
    frame: ModelFrame


def glmnet_frame(
    family: object, formula: object, data: object, x: MatrixLike | None, y: object, **options: Any
) -> ModelFrame:
    """`options` are the other arguments that choose and code the rows."""
    for name in ("subset", "na_action"):
        if formula is None and options[name] is not None:
            raise StatclfError(f"{name} goes with a formula, not with x and y. To choose rows of x, use rows(x, i).")
    read_y = _numbers if read_family(family) in ("gaussian", "poisson") else as_classes_or_counts
    return frame_of_call("glmnet", formula, data, x, y, read_y=read_y, keeps_sparse=True, **options)


def read_task(frame: ModelFrame, plan: Plan) -> Task:
    family = plan.family
    name = frame.response_label
    if not frame.design.predictor_names:
        raise StatclfError("x has no columns. glmnet needs at least one predictor and two rows.")
    if frame.offset is not None and family == "multinomial":
        raise StatclfError("The multinomial family takes no offset.")
    classes = None
    weights = weights_of(frame)
    if family in ("gaussian", "poisson"):
        y = as_numbers(plain(frame.response), f"The response {name} of a {family} fit")[None]
        if family == "poisson" and y.min() < 0:
            raise StatclfError(f"A poisson response must not be negative, but row {frame.labels[y.argmin()]} is.")
    else:
        classes = _read_classes(frame, family)
        shares, weights = classes.shares_in(frame)
        y = np.ascontiguousarray(shares.T[1:] if family == "binomial" else shares.T)
    offsets = np.zeros(len(frame)) if frame.offset is None else frame.offset
    task = Task(Cases(frame.features(), y, weights, offsets[None]), plan, classes, frame)
    check_response(task, np.ones(len(frame), dtype=bool), "The data")
    _warn_of_small_classes(task)
    return task


def read_lambdas(values: object, name: str) -> np.ndarray:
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
    y = task.cases.y[:, used]
    weighted = "" if task.cases.weights.all() else " with a positive weight"
    if task.classes and len(absent := np.array(task.classes.groups)[~class_shares(y).any(axis=1)]):
        raise StatclfError(
            f"{where} has no row of the class '{absent[0]}'{weighted}. Every class needs rows to be fitted: "
            "merge or drop a rare one, or spread its rows over the folds with foldid."
        )
    offset = task.cases.offset[:, used]
    varies = (y != y[:, :1]).any() or (y.any() and (offset != offset[:, :1]).any())
    if task.plan.family == "gaussian":
        varies = (y - offset != (y - offset)[:, :1]).any()
    if not varies:
        raise StatclfError(f"{where} has a constant response in its rows{weighted}, so there is nothing to fit.")


def read_family(given: object) -> str:
    name = one_of(getattr(given, "family", getattr(given, "__name__", given)), "family", _LINKS)
    link = getattr(given, "link", _LINKS[name])
    if link != _LINKS[name]:
        raise StatclfError(f"glmnet fits the {name} family with the {_LINKS[name]} link only, not {link}.")
    return name


def _numbers(y: object, name: str) -> np.ndarray:
    return as_numbers(y, f"The response {name} of a gaussian or poisson fit")


def _read_classes(frame: ModelFrame, family: str) -> Classes:
    classes = Classes.of_response(frame, takes_counts=True)
    count = len(classes.groups)
    if count > max(len(frame) / 2, 10):
        raise StatclfError(f"y has {count} classes in {len(frame)} rows. For numbers, use family='gaussian'.")
    if count == 1:
        weighted = "" if frame.weights is None else " with a positive weight"
        raise StatclfError(f"The response is constant: it has only one class{weighted}, '{classes.groups[0]}'.")
    classes.check_groups()
    if family == "binomial" and count > 2:
        raise StatclfError(
            f"A binomial response has two classes, but y has {count}: {quoted(classes.groups)}. "
            "Use family='multinomial'."
        )
    return classes


def _warn_of_small_classes(task: Task) -> None:
    if task.classes is None or not np.isin(task.cases.y, (0, 1)).all():
        return
    sizes = class_shares(task.cases.y) @ (task.cases.weights > 0)
    if sizes.min() < 8:
        level = task.classes.groups[sizes.argmin()]
        warn(f"The class '{level}' has fewer than 8 observations ({sizes.min():g}), so its fit is unreliable.")


def read_plan(
    design: Design,
    family: object,
    alpha: float,
    nlambda: int,
    lambda_min_ratio: float | None,
    lambda_: VectorLike | float | None,
    standardize: bool,
    intercept: bool,
    thresh: float,
    penalty_factor: PerLabel | None,
    maxit: int,
) -> Plan:
    if lambda_min_ratio is not None and as_number(lambda_min_ratio, "lambda_min_ratio", 0) >= 1:
        raise StatclfError(f"lambda_min_ratio must be less than 1, not {lambda_min_ratio}.")
    return Plan(
        read_family(family),
        alpha=as_number(alpha, "alpha", 0, 1),
        nlambda=as_count(nlambda, "nlambda", 1, 100_000),
        lambda_min_ratio=None if lambda_min_ratio is None else as_number(lambda_min_ratio, "lambda_min_ratio"),
        lambdas=None if lambda_ is None else np.sort(read_lambdas(lambda_, "lambda_"))[::-1],
        standardize=as_flag(standardize, "standardize"),
        intercept=as_flag(intercept, "intercept") and design.terms.intercept,
        thresh=as_number(thresh, "thresh", 0, 1),
        penalty_factor=penalty_factors(penalty_factor, design),
        maxit=as_count(maxit, "maxit"),
    )


def penalty_factors(given: PerLabel | None, design: Design) -> np.ndarray:
    names = design.predictor_names
    # The columns of an array are shown as V1, V2…, so a vector may be labelled with those too.
    is_by_shown_name = isinstance(given, pd.Series | Mapping) and set(given.keys()) == set(names)
    given = by_label(given, names if is_by_shown_name else design.predictor_labels, "penalty_factor", "column")
    factors = np.ones(len(names)) if given is None else as_numbers(given, "penalty_factor")
    if len(factors) != len(names):
        raise StatclfError(f"penalty_factor has {len(factors)} values for {len(names)} columns: {listing(names)}.")
    if not (factors >= 0).all() or (len(factors) and not factors.any()):
        raise StatclfError("penalty_factor must have no missing or negative value, and at least one above zero.")
    return factors
