"""Reading and checking the data and the options that `glmnet` and `cv_glmnet` share."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, listing, warn
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import MatrixLike, PerLabel
from statclf.inputs.labels import by_label
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.internal import internal_dataclass
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.classes import Classes
from statclf.models.penalised.families import GlmnetFamily, read_family
from statclf.numerics.lasso.path import Cases, PathOptions

_SMALL_CLASS = 8  # R warns of a class with fewer rows than this.


@internal_dataclass()
class PathInputs:
    """All that is needed to fit a path and to label its results."""

    frame: ModelFrame
    family: GlmnetFamily
    classes: Classes | None  # None if the response is a number
    cases: Cases
    options: PathOptions

    @property
    def has_one_class_per_row(self) -> bool:
        """Whether the response is a class, and neither a number nor a row of counts that mixes classes."""
        return self.classes is not None and bool(np.isin(self.cases.y, (0, 1)).all())


def read_inputs(
    x: MatrixLike | None, y: object, penalty_factor: PerLabel | None, arguments: Mapping[str, object]
) -> PathInputs:
    """Read a call of `glmnet` or `cv_glmnet`. `arguments` is the call's `locals()`, so that neither can omit one."""
    family = read_family(arguments["family"])
    frame = _read_frame(x, y, family, arguments)
    options = _read_options(frame.design, family, penalty_factor, arguments)
    if not frame.design.predictor_names:
        raise StatclfError("x has no columns. glmnet needs at least one predictor and two rows.")
    response = family.read_response(frame)
    offset = np.zeros(len(frame)) if frame.offset is None else frame.offset
    cases = Cases(frame.features(), response.y, response.weights, offset[None])
    inputs = PathInputs(frame, family, response.classes, cases, options)
    check_response(inputs, np.ones(len(frame), dtype=bool), "The data")
    _warn_of_small_classes(inputs)
    return inputs


def check_response(inputs: PathInputs, rows: np.ndarray, subject: str) -> None:
    """Refuse a response that lacks a class, or leaves nothing to explain, in the rows of this mask.

    `subject` names those rows, and begins the message.
    """
    cases = inputs.cases
    used = rows & (cases.weights > 0)
    y = cases.y[:, used]
    weighted = "" if cases.weights.all() else " with a positive weight"
    if inputs.classes is not None:
        occurs = inputs.family.for_every_outcome(y).any(axis=1)
        if not occurs.all():
            absent = inputs.classes.groups[occurs.argmin()]
            raise StatclfError(
                f"{subject} has no row of the class '{absent}'{weighted}. Every class needs rows to be fitted: "
                "merge or drop a rare one, or spread its rows over the folds with foldid."
            )
    if not inputs.family.has_something_to_explain(y, cases.offset[:, used]):
        raise StatclfError(f"{subject} has a constant response in its rows{weighted}, so there is nothing to fit.")


def read_lambdas(values: object, name: str) -> np.ndarray:
    """One or more penalties, in the order given. `name` is the argument's, for the message."""
    lambdas = as_numbers(values, name)
    if not len(lambdas) or not (np.isfinite(lambdas) & (lambdas >= 0)).all():
        raise StatclfError(f"{name} must be one or more finite numbers that are not negative.")
    return lambdas


def _read_frame(x: MatrixLike | None, y: object, family: GlmnetFamily, arguments: Mapping[str, object]) -> ModelFrame:
    formula = arguments["formula"]
    for name in ("subset", "na_action"):
        if formula is None and arguments[name] is not None:
            raise StatclfError(f"{name} goes with a formula, not with x and y. To choose rows of x, use rows(x, i).")
    return frame_of_call(
        "glmnet", formula, arguments["data"], x, y, read_y=family.read_y, keeps_sparse=True, **frame_options(arguments)
    )


def _read_options(
    design: Design, family: GlmnetFamily, penalty_factor: PerLabel | None, arguments: Mapping[str, object]
) -> PathOptions:
    given_ratio = arguments["lambda_min_ratio"]
    ratio = None if given_ratio is None else as_number(given_ratio, "lambda_min_ratio", 0)
    if ratio is not None and ratio >= 1:
        raise StatclfError(f"lambda_min_ratio must be less than 1, not {given_ratio}.")
    given_lambdas = arguments["lambda_"]
    return PathOptions(
        loss=family.loss,
        alpha=as_number(arguments["alpha"], "alpha", 0, 1),
        nlambda=as_count(arguments["nlambda"], "nlambda", 1, 100_000),
        lambda_min_ratio=ratio,
        lambdas=None if given_lambdas is None else np.sort(read_lambdas(given_lambdas, "lambda_"))[::-1],
        standardize=as_flag(arguments["standardize"], "standardize"),
        intercept=as_flag(arguments["intercept"], "intercept") and design.terms.intercept,
        thresh=as_number(arguments["thresh"], "thresh", 0, 1),
        penalty_factor=_read_penalty_factors(penalty_factor, design),
        maxit=as_count(arguments["maxit"], "maxit"),
    )


def _read_penalty_factors(given: PerLabel | None, design: Design) -> np.ndarray:
    """A factor for each column, by default 1. A Series or a dict is matched with the columns by its labels."""
    names = design.predictor_names
    # The columns of an array are shown as V1, V2…, so a vector may be labelled with those too.
    is_by_shown_name = isinstance(given, pd.Series | Mapping) and set(given.keys()) == set(names)
    labels = names if is_by_shown_name else design.predictor_labels
    in_order = by_label(given, labels, "penalty_factor", "column")
    factors = np.ones(len(names)) if in_order is None else as_numbers(in_order, "penalty_factor")
    if len(factors) != len(names):
        raise StatclfError(f"penalty_factor has {len(factors)} values for {len(names)} columns: {listing(names)}.")
    if not (factors >= 0).all() or (len(factors) and not factors.any()):
        raise StatclfError("penalty_factor must have no missing or negative value, and at least one above zero.")
    return factors


def _warn_of_small_classes(inputs: PathInputs) -> None:
    if inputs.classes is None or not inputs.has_one_class_per_row:
        return
    sizes = inputs.family.for_every_outcome(inputs.cases.y) @ (inputs.cases.weights > 0)
    if sizes.min() < _SMALL_CLASS:
        smallest = inputs.classes.groups[sizes.argmin()]
        warn(
            f"The class '{smallest}' has fewer than {_SMALL_CLASS} observations ({sizes.min():g}), "
            "so its fit is unreliable."
        )
