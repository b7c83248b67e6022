"""The formula functions that make factors."""

import math

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, quoted, warn
from statclf.inputs.additive_counts import Extent, Levels
from statclf.inputs.factors import as_factor, has_polynomial_contrasts, labels_of, make_factor, recoded
from statclf.inputs.vectors import Vector, as_count, kind_of
from statclf.rlang.state import State, UnseenLevel
from statclf.rlang.values import MAX_COLUMNS, Contrasted, Value, missing, numbers, plain, recycled, scalar, texts

CONTRASTS = ("contr.treatment", "contr.poly", "contr.sum", "contr.helmert", "contr.SAS", "contr.diff")
_PYTHON_CONTRASTS = ("Treatment", "Poly", "Sum", "Helmert", "Diff")
_MAX_LEVELS = 1_000_000


def contrast_name(given: object) -> str:
    given = str(given).lower() if given in _PYTHON_CONTRASTS else given
    name = "contr." + str(given).removeprefix("contr.").removeprefix("contr_")
    if name not in CONTRASTS:
        raise StatclfError(f"The contrasts must be a matrix or one of {', '.join(CONTRASTS)}, not {given!r}.")
    return name


def remembered_factor(x: Value, *, state: State) -> pd.Categorical:
    """`as.factor`, with the levels of the fitting rows even where new rows hold only some."""
    return _remembered(x, state, "levels", drops_unused=False)


def _remembered(x: Value, state: State, key: str, *, drops_unused: bool) -> pd.Categorical:
    factor, is_given = as_factor(plain(x), "its argument"), kind_of(plain(x)) == "factor"

    def learn() -> pd.CategoricalDtype:
        levels = state.total(key, lambda: Levels.of(factor, state.call, is_given))
        return (levels.in_use() if drops_unused else levels).dtype

    dtype = state.learnt(key, learn)
    if dtype is factor.dtype:
        return factor
    codes = seen_codes(factor, labels_of(dtype.categories), state.call)
    return pd.Categorical.from_codes(codes, dtype=dtype)


def seen_codes(factor: Vector, labels: list[str], variable: str) -> np.ndarray:
    """Each row's position among the fit's levels, or -1 if it is missing."""
    codes, unseen = recoded(factor, labels)
    if unseen:
        raise UnseenLevel(
            f"{variable} has the new level {quoted(unseen)}, which the fit has not seen. "
            f"Its levels are {quoted(labels)}.",
            (codes < 0) & ~missing(factor),
        )
    return codes


def factor(x: Value, levels: Value = None, labels: Value = None, *, ordered: Value = None, state: State) -> Value:
    x = plain(x)
    if levels is None:
        x = _remembered(x, state, "levels", drops_unused=True)
        levels = x.categories
    return make_factor(x, "its argument", levels, labels, None if ordered is None else bool(scalar(ordered)))


def ordered(x: Value, levels: Value = None, labels: Value = None, *, state: State) -> Value:
    return factor(x, levels, labels, ordered=True, state=state)


def relevel(x: Value, ref: Value, *, state: State) -> Value:
    grouping = remembered_factor(x, state=state)
    labels = labels_of(grouping.categories)
    if grouping.ordered:
        raise StatclfError("only a factor that is not ordered can be relevelled.")
    if kind_of(plain(ref)) == "numeric":
        first = as_count(scalar(ref), "ref, a level's position,", most=len(labels)) - 1
    elif scalar(texts(ref)) in labels:
        first = labels.index(scalar(texts(ref)))
    else:
        raise StatclfError(f"{quoted([scalar(ref)])} is not one of the levels, {quoted(labels)}.")
    return grouping.reorder_categories(grouping.categories[[first, *np.delete(np.arange(len(labels)), first)]])


def interaction(*factors: Value, drop: Value = False, sep: Value = ".", state: State) -> Value:
    if not factors:
        raise StatclfError("it needs at least one factor.")
    groupings = [_remembered(x, state, f"factor {i}", drops_unused=False) for i, x in enumerate(factors)]
    if math.prod(len(grouping.categories) for grouping in groupings) > _MAX_LEVELS:
        raise StatclfError(f"it would have more than {_MAX_LEVELS:,} levels, the limit.")
    first, *others = recycled(*groupings)
    codes, labels = first.codes.astype(int), labels_of(first.categories)
    for other in others:
        codes = np.where((codes < 0) | (other.codes < 0), -1, codes + len(labels) * other.codes.astype(int))
        labels = [f"{left}{scalar(sep)}{right}" for right in labels_of(other.categories) for left in labels]
    if len(set(labels)) < len(labels):
        raise StatclfError("two combinations get the same label. Give another sep.")
    crossed = pd.Categorical.from_codes(codes, labels)
    return factor(crossed, state=state) if scalar(drop) else crossed


def with_contrasts(
    object: Value, contr: Value = None, *, base: Value = 1, reference: Value = None, state: State
) -> Contrasted:
    """`base` is the baseline's position, as in R, and `reference` is its label."""
    grouping = remembered_factor(object, state=state)
    default = "contr.poly" if has_polynomial_contrasts(grouping.dtype) else "contr.treatment"
    contrast, base = default if contr is None else contrast_name(scalar(contr)), as_count(scalar(base), "base")
    if reference is not None:
        labels, wanted = labels_of(grouping.categories), texts(reference)[0]
        if wanted not in labels:
            raise StatclfError(f"'{wanted}' is not one of its levels, {listing(labels)}.")
        base = labels.index(wanted) + 1
    if base != 1 and contrast != "contr.treatment":
        raise StatclfError("base belongs to contr.treatment alone.")
    return Contrasted(grouping, contrast, base)


def cut(
    x: Value,
    breaks: Value,
    labels: Value = None,
    include_lowest: Value = False,
    right: Value = True,
    dig_lab: Value = 3,
    ordered_result: Value = False,
    *,
    state: State,
) -> Value:
    x, breaks = numbers(x), state.option("breaks", numbers(breaks))
    right, closed = bool(scalar(right)), bool(scalar(include_lowest))
    if len(breaks) == 1:
        edges = state.learnt("edges", lambda: _even_edges(state.total("extent", lambda: Extent.of(x)), breaks[0]))
    else:
        edges = np.sort(breaks[~np.isnan(breaks)])
    if len(edges) < 2 or not (edges[1:] > edges[:-1]).all():
        raise StatclfError("its breaks must all differ.")
    last = len(edges) - 2
    codes = np.asarray(np.searchsorted(edges, x, side="left" if right else "right")) - 1
    if closed:
        codes[x == edges[0 if right else -1]] = 0 if right else last
    outside = (codes < 0) | (codes > last)
    if len(breaks) == 1 and (outside & ~np.isnan(x)).any():
        warn("Some values lie beyond the range that cut() divided. They join the nearest interval.")
        codes, outside = np.clip(codes, 0, last), np.isnan(x)
    elif len(beyond := x[outside & ~np.isnan(x)]):
        lowest = " or include.lowest = TRUE" if (beyond == edges[0 if right else -1]).any() else ""
        warn(
            f"{state.call} is missing for values beyond its breaks, such as {beyond[0]:g}. "
            f"To keep them, make the outer breaks -Inf and Inf{lowest}."
        )
    codes[outside] = -1
    if labels is None:
        labels = _interval_labels(edges, right, closed, as_count(scalar(dig_lab), "dig.lab", most=17))
    elif kind_of(plain(labels)) == "logical" and not scalar(labels):
        return np.where(outside, np.nan, codes + 1.0)
    return make_factor(codes, "its argument", np.arange(last + 1), labels, bool(scalar(ordered_result)))


def _even_edges(extent: Extent, intervals: float) -> np.ndarray:
    """Equal intervals, with the outer edges moved out by a thousandth of the range."""
    count = as_count(intervals, "the number of intervals", 2, MAX_COLUMNS)
    low, high = extent.low, extent.high
    if not 0 < high - low < np.inf:
        raise StatclfError("its argument must be finite, and not constant.")
    edges = np.linspace(low, high, count + 1)
    edges[[0, -1]] = low - (high - low) / 1000, high + (high - low) / 1000
    return edges


def _interval_labels(edges: np.ndarray, right: bool, closed: bool, least_digits: int) -> list[str]:
    infinity = " Inf" if edges[0] == -np.inf else "Inf"
    for digits in range(least_digits, 18):
        ends = [f"{edge + 0.0:.{digits}g}".replace("-inf", "-Inf").replace("inf", infinity) for edge in edges]
        if len(set(ends)) == len(ends):
            break
    labels = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in zip(ends, ends[1:], strict=False)]
    if closed and right:
        labels[0] = "[" + labels[0][1:]
    elif closed:
        labels[-1] = labels[-1][:-1] + "]"
    return labels
