"""The losses of a first course, a value a row and stable at any size. A Series or frame keeps its labels."""

from collections.abc import Callable
from typing import Any, overload

import numpy as np
import pandas as pd
import scipy

from statclf.arguments import public_function
from statclf.errors import StatclfError, quoted
from statclf.inputs.accepted import Labelled, MatrixLike, Scalar, VectorLike
from statclf.inputs.factors import as_factor, labels_of, recoded
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import are_names, numeric_frame
from statclf.inputs.vectors import as_numbers, as_vector, check_lengths, kind_of
from statclf.numerics.glm.gradient_descent import logistic_losses


def _dimensions(values: Any, name: str) -> int:
    try:
        return np.ndim(values)
    except ValueError:
        raise StatclfError(f"The rows of {name} differ in length.") from None


def _mapped(function: Callable[[np.ndarray], np.ndarray], values: Any, name: str) -> Any:
    """The function's values, in the input's shape and with its labels."""
    if _dimensions(values, name) == 2:
        frame = numeric_frame(values, name, finite=False)
        result = function(frame.to_numpy())
        return pd.DataFrame(result, frame.index, frame.columns) if isinstance(values, pd.DataFrame) else result
    result = function(as_numbers(values, name))
    if isinstance(values, pd.Series):
        return pd.Series(result, values.index)
    return result if np.ndim(values) else float(result[0])


@overload
def sigmoid(v: float) -> float: ...
@overload
def sigmoid(v: Labelled) -> Labelled: ...
@overload
def sigmoid(v: MatrixLike) -> np.ndarray: ...
@public_function
def sigmoid(v: MatrixLike | float) -> pd.DataFrame | pd.Series | np.ndarray | float:
    """1 / (1 + exp(−v)).

    R: `stats::plogis`.

    >>> rprint(sigmoid([-2, 0, 2]))
    [1] 0.1192029 0.5000000 0.8807971
    """
    return _mapped(scipy.special.expit, v, "v")


@overload
def logistic_loss(margin: float) -> float: ...
@overload
def logistic_loss(margin: Labelled) -> Labelled: ...
@overload
def logistic_loss(margin: MatrixLike) -> np.ndarray: ...
@public_function
def logistic_loss(margin: MatrixLike | float) -> pd.DataFrame | pd.Series | np.ndarray | float:
    """log(1 + exp(−margin)), where the margin is the class, ±1, times the score.

    R: none; it equals `-plogis(margin, log.p = TRUE)`.

    >>> rprint(logistic_loss([-2, 0, 2]))
    [1] 2.1269280 0.6931472 0.1269280
    """
    return _mapped(logistic_losses, margin, "margin")


@overload
def zero_one_loss(margin: float) -> float: ...
@overload
def zero_one_loss(margin: Labelled) -> Labelled: ...
@overload
def zero_one_loss(margin: MatrixLike) -> np.ndarray: ...
@public_function
def zero_one_loss(margin: MatrixLike | float) -> pd.DataFrame | pd.Series | np.ndarray | float:
    """1 where the margin is not positive, and else 0. A margin of zero decides nothing, so it is a mistake.

    R: none; it equals `as.numeric(margin <= 0)`.

    >>> rprint(zero_one_loss([-2, 0, 2]))
    [1] 1 1 0
    """
    return _mapped(lambda margins: np.heaviside(-margins, 1.0), margin, "margin")


def _log_softmax(scores: np.ndarray) -> np.ndarray:
    largest = scores.max(axis=-1, keepdims=True, initial=-np.inf)
    with np.errstate(over="ignore", invalid="ignore"):
        below = np.where(scores == largest, 0.0, scores - largest)
    # Leaving out the largest term, which is 1, keeps the digits of a tiny loss.
    rest = np.exp(np.sort(below, axis=-1)[..., :-1]).sum(axis=-1, keepdims=True)
    return below - np.log1p(rest)


@overload
def softmax(scores: Labelled) -> Labelled: ...
@overload
def softmax(scores: MatrixLike) -> np.ndarray: ...
@public_function
def softmax(scores: MatrixLike) -> pd.DataFrame | pd.Series | np.ndarray:
    """exp(score) over its row's total: a column a class. A vector is one row.

    R: none in base R; for a vector it equals `exp(scores) / sum(exp(scores))`.

    >>> rprint(softmax([1, 2, 3]))
    [1] 0.09003057 0.24472847 0.66524096
    """
    return _mapped(lambda values: np.exp(_log_softmax(values)), scores, "scores")


@overload
def cross_entropy(scores: pd.DataFrame, *, truth: VectorLike | Scalar) -> pd.Series: ...
@overload
def cross_entropy(scores: MatrixLike, *, truth: VectorLike | Scalar) -> pd.Series | np.ndarray | float: ...
@public_function
def cross_entropy(scores: MatrixLike, *, truth: VectorLike | Scalar) -> pd.Series | np.ndarray | float:
    """−log of the softmax probability of each row's true class.

    `truth` names a column of a frame. For an array, it is a factor with a level a column, or a position from 0.

    R: none; nearest is `ModelMetrics::mlogLoss`, which takes probabilities and gives the mean.

    >>> rprint(cross_entropy([[2, 0], [2, 0]], truth=[0, 1]))
    [1] 0.126928 2.126928
    """
    is_one_row = _dimensions(scores, "scores") == 1
    frame = numeric_frame(scores, "scores", finite=False)
    frame = frame.T if is_one_row else frame
    classes = as_factor(truth, "truth")
    check_same_order({"scores": frame, "truth": truth})
    check_lengths({"scores": len(frame), "truth": len(classes)})
    kind = kind_of(as_vector(truth, "truth"))
    columns = labels_of(frame.columns)
    labels = ["FALSE", "TRUE"] if kind == "logical" else labels_of(classes.categories)
    by_level = not are_names(frame.columns) and kind != "numeric"
    codes, unknown = recoded(classes, labels if by_level and len(labels) == len(columns) else columns)
    if unknown:
        raise StatclfError(f"truth has the class {quoted(unknown)}, but the columns of scores are {quoted(columns)}.")
    losses = np.where(codes < 0, np.nan, 0.0 - _log_softmax(frame.to_numpy())[np.arange(len(codes)), codes])
    if is_one_row:
        return float(losses[0])
    labelled = next((each for each in (scores, truth) if isinstance(each, pd.Series | pd.DataFrame)), None)
    return losses if labelled is None else pd.Series(losses, labelled.index)
