"""Points on a ROC curve and the figures at each, as pROC's `coords` gives them.

The rows of one class are the *cases*, and the others the *controls*. A *point* is a threshold with its numbers of true
negatives (controls that it classes rightly) and true positives (cases that it classes rightly). Every other figure
follows from those two. Along a curve the true negatives rise and the true positives fall.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.row_labels import automatic_labels
from statclf.base.values import Cells, cells_of, has_names, make_matrix, name_texts
from statclf.errors import StatclfError, one_of
from statclf.evaluation import class_counts
from statclf.evaluation.roc import Roc
from statclf.inputs.accepted import VectorLike
from statclf.inputs.vectors import as_numbers
from statclf.models.core.interface import kind_of_result
from statclf.printing.numbers import UNDEFINED
from statclf.rlang.kinds import FRAME, UNKNOWN, Kind
from statclf.rlang.records import Defaults, r_function
from statclf.rlang.results import Given

Coordinates: TypeAlias = pd.DataFrame | pd.Series | np.ndarray | float | dict[str, float]

_USUAL = ("threshold", "specificity", "sensitivity")
_COLUMNS = (
    *(*_USUAL, "accuracy", "tn", "tp", "fn", "fp", "npv", "ppv", "fdr", "fpr", "tpr", "tnr", "fnr"),
    *("1-specificity", "1-sensitivity", "1-accuracy", "1-npv", "1-ppv"),
    *("precision", "recall", "lr_pos", "lr_neg", "youden", "closest.topleft"),
)
_SYNONYMS = {"t": "threshold", "npe": "1-npv", "ppe": "1-ppv", "topleft": "closest.topleft"}
# The figures that only rise or only fall along a curve, so that a value of one of them fixes a place on it.
_OF_CONTROLS = ("specificity", "tnr", "tn", "1-specificity", "fpr", "fp")
_OF_CASES = ("sensitivity", "tpr", "recall", "tp", "1-sensitivity", "fnr", "fn")
_OF_MISTAKES = ("1-specificity", "fpr", "fp", "1-sensitivity", "fnr", "fn")


class _Points(NamedTuple):
    thresholds: np.ndarray
    tn: np.ndarray
    tp: np.ndarray

    def at(self, chosen: np.ndarray) -> "_Points":
        return _Points(self.thresholds[chosen], self.tn[chosen], self.tp[chosen])


def _kind_of_coordinates(given: Given) -> Kind:
    is_frame = all(given[name].value is False for name in ("transpose", "as_matrix", "drop") if name in given)
    return FRAME if is_frame else UNKNOWN


def _like_r_if_rounding_decides(given: Given) -> Defaults:
    is_threshold = given["x"].is_numeric and ("input" not in given or given["input"].text == "threshold")
    return {} if is_threshold or "x" not in given or given["x"].text == "all" else {"like_r": True}


@overload
def coords(
    roc: Roc,
    x: str | VectorLike | float | None = "all",
    input: str = "threshold",
    ret: str | Sequence[str] = _USUAL,
    *,
    best_method: str = "youden",
    best_weights: VectorLike = (1, 0.5),
    transpose: Literal[False] = False,
    as_matrix: Literal[False] = False,
    drop: Literal[False] | None = None,
    like_r: bool = False,
) -> pd.DataFrame: ...
@overload
def coords(
    roc: Roc,
    x: str | VectorLike | float | None = "all",
    input: str = "threshold",
    ret: str | Sequence[str] = _USUAL,
    *,
    best_method: str = "youden",
    best_weights: VectorLike = (1, 0.5),
    transpose: bool = False,
    as_matrix: bool = False,
    drop: bool | None = None,
    like_r: bool = False,
) -> Coordinates: ...
@r_function(
    "pROC::coords",
    returns=_kind_of_coordinates,
    dropped="as.list=False ignore.partial.auc",
    r_defaults=_like_r_if_rounding_decides,
)
def coords(
    roc: Roc,
    x: str | VectorLike | float | None = "all",
    input: str = "threshold",
    ret: str | Sequence[str] = _USUAL,
    *,
    best_method: str = "youden",
    best_weights: VectorLike = (1, 0.5),
    transpose: bool = False,
    as_matrix: bool = False,
    drop: bool | None = None,
    like_r: bool = False,
) -> Coordinates:
    """The `threshold`, `specificity` and `sensitivity` of a curve's "best" points, of "all", or at given values.

    Numbers in `x` are thresholds, or values of the figure that `input` names, such as "specificity". Between two points
    the curve is a straight line, and has no threshold. `x="local maximas"` gives the curve's upper corners.

    The best maximises sensitivity + r × specificity, or with `best_method="closest.topleft"` minimises
    (1 − sensitivity)² + r × (1 − specificity)². `best_weights` has the cost of a false negative, relative to a false
    positive, and the prevalence of cases: r = (1 − prevalence) / (cost × prevalence).

    `ret` chooses the columns, such as "accuracy", "ppv", "npv", "tp", "fpr" and "youden", or "all". `as_matrix` gives
    a matrix, `transpose` one with a column for each point, and `drop` a vector where there is one row or column.
    With `like_r`, rounding decides between equal points, and an `input` such as "fpr" takes the worst of them.

    >>> mtcars = data("mtcars")
    >>> rprint(coords(roc(mtcars.am, mtcars.wt), "best"), digits=3)
      threshold specificity sensitivity
    1      3.18       0.895       0.923
    """
    if not isinstance(roc, Roc):
        raise StatclfError(f"coords() takes the result of roc(), not {kind_of_result(roc)}.")
    given = _column(input, "input")
    wanted = _wanted_columns(ret)
    weight = _weight_of_specificity(best_weights)
    method = _criterion(best_method)
    labels = None
    plain_columns = set(_USUAL)
    if x is None or isinstance(x, str):
        choice = one_of("all" if x is None else x, "x", ("all", "local maximas", "best"))
        points = _every_point(roc)
        if choice == "local maximas":
            points = points.at(_is_corner(points, like_r))
        elif choice == "best":
            points = points.at(_is_best(_figures(roc, points, weight)[method], method, like_r))
            plain_columns.add(method)
    elif given == "threshold":
        points = _at_thresholds(roc, _as_places(x))
        labels = name_texts(x.index).tolist() if isinstance(x, pd.Series) and has_names(x) else None
    else:
        points = _interpolated(roc, _as_places(x), given, like_r)
    figures = _figures(roc, points, weight)
    table = pd.DataFrame(np.column_stack([figures[name] for name in wanted]), columns=_distinct(wanted))
    table.index = _row_labels(len(table), labels, has_further_figures=not plain_columns.issuperset(wanted))
    return _shaped(table, as_flag(transpose, "transpose"), as_flag(as_matrix, "as_matrix"), drop)


def _column(name: object, argument: str) -> str:
    return one_of(_SYNONYMS.get(name, name) if isinstance(name, str) else name, argument, _COLUMNS)


def _wanted_columns(ret: object) -> list[str]:
    names = cells_of(ret, "ret").values.tolist()
    if not names or ("all" in names and len(names) > 1):
        raise StatclfError('ret must be "all" by itself, or the names of one or more columns.')
    return list(_COLUMNS) if names == ["all"] else [_column(name, "ret") for name in names]


def _criterion(best_method: str) -> str:
    method = one_of(best_method, "best_method", ("youden", "closest.topleft", "topleft"))
    return _SYNONYMS.get(method, method)


def _weight_of_specificity(best_weights: VectorLike) -> float:
    weights = as_numbers(best_weights, "best_weights")
    if len(weights) != 2 or not (0 < weights[0] < np.inf and 0 < weights[1] < 1):
        raise StatclfError("best_weights must be a positive cost, and a prevalence between 0 and 1.")
    cost, prevalence = weights
    return (1 - prevalence) / (cost * prevalence)


def _as_places(x: object) -> np.ndarray:
    values = as_numbers(x, "x")
    if not len(values) or np.isnan(values).any():
        raise StatclfError('x must be one or more numbers with none missing, or "all", "best" or "local maximas".')
    return values


def _every_point(curve: Roc) -> _Points:
    thresholds, tn, tp = _points_from_rates(curve)
    return _Points(thresholds, np.round(tn), np.round(tp))


def _points_from_rates(curve: Roc) -> _Points:
    """The counts may miss whole numbers by a rounding error, as pROC's do."""
    whole = 100 if curve.percent else 1
    tn = curve.specificities * len(curve.controls) / whole
    tp = curve.sensitivities * len(curve.cases) / whole
    return _Points(curve.thresholds, tn, tp)


def _is_corner(points: _Points, like_r: bool) -> np.ndarray:
    """Mark the points that no neighbour improves on in one class at no cost in the other."""
    beats_previous = np.append(True, np.diff(points.tn) > 0)
    beats_next = np.append(np.diff(points.tp) < 0, True)
    if like_r:
        beats_next |= points.tp == 0  # pROC also keeps those along the foot of the picture.
    return beats_previous & beats_next


def _is_best(criterion: np.ndarray, method: str, like_r: bool) -> np.ndarray:
    best = criterion.max() if method == "youden" else criterion.min()
    return criterion == best if like_r else np.isclose(criterion, best, rtol=1e-14, atol=0)


def _at_thresholds(curve: Roc, thresholds: np.ndarray) -> _Points:
    sign = 1 if curve.direction == "<" else -1
    return _Points(thresholds, *counts_at(sign * curve.controls, sign * curve.cases, sign * thresholds))


def counts_at(controls: np.ndarray, cases: np.ndarray, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The true negatives and the true positives, where a score that reaches the threshold means a case."""
    return np.searchsorted(np.sort(controls), thresholds), len(cases) - np.searchsorted(np.sort(cases), thresholds)


def _interpolated(curve: Roc, values: np.ndarray, figure: str, like_r: bool) -> _Points:
    """The points at which a figure has these values. Where a step of the curve has several, its best is taken."""
    if figure not in (*_OF_CONTROLS, *_OF_CASES):
        raise StatclfError(
            f"input cannot be '{figure}', which may have one value at several places on the curve. Use "
            '"threshold", "specificity", "sensitivity", or a rate or count of one class, such as "fpr" or "tp".'
        )
    points = _every_point(curve)
    is_count = figure in ("tn", "tp", "fn", "fp")
    known = _figures(curve, _points_from_rates(curve) if like_r and is_count else points, 1)[figure]
    if len(outside := values[(values < 0) | (values > known.max())]):
        raise StatclfError(f"The {figure} of this curve runs from 0 to {known.max():g}, but x has {outside[0]:g}.")
    # Order the points so that the figure rises, which puts the best of equal ones first, unless it counts mistakes.
    order = np.arange(len(known))[:: -1 if known[0] > known[-1] else 1]
    points = points.at(order)
    known = known[order]
    slack = 0 if like_r else 1e-12 * known.max()
    first = np.searchsorted(known, values - slack, "left")
    last = np.searchsorted(known, values + slack, "right") - 1
    is_on_curve = first <= last
    found = points.at(last if figure in _OF_MISTAKES and not like_r else first)
    # Where a value lies between two points, `last` is the one below it and `first` the one above.
    share = (values - known[last]) / np.where(is_on_curve, 1, known[first] - known[last])
    tn = points.tn[last] + share * (points.tn[first] - points.tn[last])
    tp = points.tp[last] + share * (points.tp[first] - points.tp[last])
    has_threshold = is_on_curve & (figure in _USUAL or not like_r)
    return _Points(
        np.where(has_threshold, found.thresholds, np.nan),
        np.where(is_on_curve, found.tn, tn),
        np.where(is_on_curve, found.tp, tp),
    )


def _figures(curve: Roc, points: _Points, weight: float) -> dict[str, np.ndarray]:
    """Every column that `coords` can give, by name. `weight` is that of the specificity in the two criteria."""
    whole = 100 if curve.percent else 1
    threshold, tn, tp = points
    fn = len(curve.cases) - tp
    fp = len(curve.controls) - tn
    specificity = whole * (tn / len(curve.controls))
    sensitivity = whole * (tp / len(curve.cases))
    shares = {
        "specificity": specificity,
        "sensitivity": sensitivity,
        "accuracy": whole * (tn + tp) / (len(curve.controls) + len(curve.cases)),
        "npv": ratio(whole * tn, tn + fn),
        "ppv": ratio(whole * tp, tp + fp),
    }
    figures = {"threshold": threshold, "tn": tn, "tp": tp, "fn": fn, "fp": fp} | shares
    figures |= {f"1-{name}": whole - share for name, share in shares.items()}
    fpr = figures["1-specificity"]
    fnr = figures["1-sensitivity"]
    return figures | {
        "tnr": specificity,
        "tpr": sensitivity,
        "recall": sensitivity,
        "fpr": fpr,
        "fnr": whole * fn / len(curve.cases),
        "precision": figures["ppv"],
        "fdr": figures["1-ppv"],
        "lr_pos": ratio(sensitivity, fpr),
        "lr_neg": ratio(fnr, specificity),
        "youden": sensitivity + weight * specificity,
        "closest.topleft": (fnr**2 + weight * fpr**2) / whole,
    }


def ratio(above: np.ndarray | float, below: np.ndarray | float) -> np.ndarray:
    """A division in which 0 / 0 is R's NaN, and so does not print as a missing value."""
    quotient = class_counts.ratio(above, below)
    return np.where(np.isnan(quotient), UNDEFINED, quotient)


def _distinct(names: list[str]) -> list[str]:
    """As in R's frames, the second of equal names gains ".1", and the third ".2"."""
    repeats = pd.Series(names).groupby(names).cumcount()
    return [f"{name}.{count}" if count else name for name, count in zip(names, repeats, strict=True)]


def _row_labels(count: int, names: list[str] | None, *, has_further_figures: bool) -> pd.Index:
    """pROC labels a single row differently if it has had to compute any figure beyond the usual ones."""
    numbers = automatic_labels(count)
    if count == 1 and has_further_figures:
        return numbers if names else pd.Index(["threshold"])
    return pd.Index(_distinct(names)) if names else numbers


def _shaped(table: pd.DataFrame, transpose: bool, as_matrix: bool, drop: bool | None) -> Coordinates:
    """The forms that pROC gave before its result was a frame, which older scripts ask for."""
    drops = transpose if drop is None else as_flag(drop, "drop")
    values = table.to_numpy()
    rows = None if isinstance(table.index, pd.RangeIndex) else table.index
    is_matrix = transpose or as_matrix
    if drops and len(table) == 1 and is_matrix:
        return Cells(values[0], table.columns).to_result()
    if drops and len(table.columns) == 1:
        return Cells(values[:, 0]).to_result()
    if drops and len(table) == 1:
        return dict(zip(table.columns, values[0].tolist(), strict=True))
    if transpose:
        return make_matrix(values.T, table.columns, rows if len(table) > 1 else None)
    return make_matrix(values, rows, table.columns) if as_matrix else table
