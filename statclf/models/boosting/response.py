"""Reading the `distribution` of `gbm`, and the response as that loss needs it. losses.py defines the shape of `y`."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from statclf.errors import StatclfError, UnsupportedError, listing, one_of, quoted
from statclf.formulas.frame import ModelFrame
from statclf.inputs.vectors import as_number, single_value
from statclf.models.boosting.losses import AdaBoost, Bernoulli, Gaussian, Laplace, Loss, Multinomial, Quantile
from statclf.models.core.classes import Classes
from statclf.progress import print_trace
from statclf.rlang.state import within_fold
from statclf.rlang.values import Matrix, numbers

Distribution: TypeAlias = str | Mapping[str, str | float]

_LOSSES: dict[str, type[Loss]] = {
    loss.name: loss for loss in (Gaussian, Bernoulli, Multinomial, AdaBoost, Laplace, Quantile)
}
# R's gbm has these distributions too.
_LACKING = ("poisson", "tdist", "huberized", "coxph", "pairwise")


def read_loss(distribution: Distribution | None, frame: ModelFrame) -> Loss:
    """The loss that the user has named, or else the one that R assumes for the response."""
    if distribution is None:
        distribution = _assumed_distribution(frame)
        if not within_fold.get():
            print_trace(f"Distribution not specified, assuming {distribution} ...")
    given = dict(distribution) if isinstance(distribution, Mapping) else {"name": distribution}
    name = single_value(given.pop("name", None))
    if isinstance(name, str) and name in _LACKING:
        raise UnsupportedError(f"statclf's gbm lacks the distribution '{name}'. It has {quoted(_LOSSES)}.")
    name = one_of(name, "distribution", _LOSSES)
    loss = _quantile_loss(given.pop("alpha", None)) if name == "quantile" else _LOSSES[name]()
    if given:
        raise StatclfError(f"The distribution '{name}' has no use for {listing(given)}. Leave that out.")
    return loss


def _assumed_distribution(frame: ModelFrame) -> str:
    if _is_numeric(frame):
        return "bernoulli" if len(np.unique(numbers(frame.response))) == 2 else "gaussian"
    return "multinomial" if len(Classes.of_response(frame).groups) > 2 else "bernoulli"


def _quantile_loss(alpha: object) -> Quantile:
    if alpha is None:
        raise StatclfError('Say which quantile to predict, as in distribution={"name": "quantile", "alpha": 0.95}.')
    share = as_number(alpha, "alpha", 0, 1)
    if share in (0, 1):
        raise StatclfError(f"alpha must lie between 0 and 1, and cannot be {share:g} itself.")
    return Quantile(alpha=share)


def _is_numeric(frame: ModelFrame) -> bool:
    response = frame.response
    return isinstance(response, Matrix) or (isinstance(response, np.ndarray) and response.dtype.kind != "b")


def numeric_response(frame: ModelFrame, loss: Loss) -> np.ndarray:
    """The `y` of a loss for numbers. R would take the codes of a factor's levels for its values."""
    contents = frame.response_contents
    if contents is not None and contents.kind in ("factor", "character"):
        raise StatclfError(
            f"The distribution '{loss.name}' needs numbers, but the response {frame.response_label} has classes. "
            "Give distribution='bernoulli' for two classes, or 'multinomial' for more."
        )
    return numbers(frame.response)[None]


def class_response(frame: ModelFrame, loss: Loss) -> tuple[np.ndarray, Classes]:
    """The `y` of a loss for classes, and the classes. Of two, the second level is the one that is coded 1."""
    label = frame.response_label
    takes_many = isinstance(loss, Multinomial)
    if not takes_many and _is_numeric(frame) and not np.isin(numbers(frame.response), (0, 1)).all():
        raise StatclfError(
            f"The distribution '{loss.name}' needs 0s and 1s or a factor, but the response {label} has other numbers. "
            f"If they stand for classes, write factor({label}). If they are amounts, give distribution='gaussian'."
        )
    classes = Classes.of_response(frame)
    classes.check_groups()
    count = len(classes.groups)
    if count > 2 and not takes_many:
        raise StatclfError(
            f"The distribution '{loss.name}' needs two classes, but the response {label} has {count}: "
            f"{quoted(classes.groups)}. Give distribution='multinomial'."
        )
    shares = np.ascontiguousarray(classes.shares_in(frame)[0].T)
    return (shares if takes_many else shares[1:]), classes
