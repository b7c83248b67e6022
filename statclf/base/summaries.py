"""Summaries of vectors. A missing value gives NaN, unless `na_rm`."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, TypeGuard

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.ordering import sort_keys
from statclf.base.values import (
    Cells,
    RValue,
    cells_of,
    is_frame,
    joined,
    make_matrix,
    matrix_cells,
    matrix_of,
    numbers_of,
)
from statclf.errors import StatclfError, warn
from statclf.inputs.additive_counts import Extent
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.vectors import as_count, as_number, check_lengths
from statclf.numerics.quantiles import quantiles
from statclf.numerics.scaling import mean_of, squares_about
from statclf.printing.numbers import format_number
from statclf.rlang.kinds import COUNT, NUMBER, NUMERIC, VECTOR, Kind
from statclf.rlang.records import Trait, named, r_function
from statclf.rlang.results import Given
from statclf.rlang.state import WRITE_THE_NUMBER, State
from statclf.rlang.values import Times, Value, numbers, plain, scalar

_SUMMARY = Trait.SUMMARY | Trait.IGNORES_NAMES
_DOUBLE = np.dtype(float)


def _is_plain(x: Any) -> TypeGuard[np.ndarray]:
    """Whether it is an array of floats below infinity. Loops summarise many short ones, which need no other check."""
    # `argmax` finds a NaN before any number.
    return type(x) is np.ndarray and x.dtype is _DOUBLE and x.ndim == 1 and len(x) > 0 and x.item(x.argmax()) < math.inf


def all_numbers(values: tuple[object, ...], na_rm: bool) -> np.ndarray:
    """The numbers of all the arguments, end to end."""
    parts = [numbers_of(numeric_frame(each, "x", finite=False) if is_frame(each) else each) for each in values]
    joint = parts[0] if len(parts) == 1 else np.concatenate([np.empty(0), *parts])
    return joint[~np.isnan(joint)] if as_flag(na_rm, "na_rm") else joint


def _extent(values: np.ndarray, na_rm: Value, state: State) -> Extent:
    """Of the fitting rows, added over partitions. A formula remembers it, so that new rows do not affect each other."""
    extent = state.total("extent", lambda: Extent.of(values))
    if extent.missing and not scalar(na_rm):
        raise StatclfError("its argument has missing values. Add na.rm = TRUE.")
    if not extent.count:
        raise StatclfError("its argument has no values.")
    return extent


def _of_extent(field: str, x: Value, *more: Value, na_rm: Value = False, state: State) -> Value:
    values = np.concatenate([numbers(each) for each in (x, *more)]) if more else numbers(x)
    if field in ("sum", "mean"):
        state.check_is_by_row(values)
    summary = np.array([state.learnt(field, lambda: getattr(_extent(values, na_rm, state), field))])
    return x.like(summary) if isinstance(x, Times) else summary


def _mean_in_formula(x: Value, trim: Value = None, na_rm: Value = False, *, state: State) -> Value:
    if trim is None:
        return _of_extent("mean", x, na_rm=na_rm, state=state)

    def learn() -> np.ndarray:
        _extent(numbers(x), na_rm, state)
        return plain(mean(numbers(x), scalar(trim), na_rm=True))

    trimmed = state.whole("trimmed", learn, WRITE_THE_NUMBER)
    return x.like(trimmed) if isinstance(x, Times) else trimmed


def variance_in_formula(x: Value, *, na_rm: Value = False, state: State) -> np.ndarray:
    state.check_is_by_row(x)

    def learn() -> np.ndarray:
        extent = _extent(numbers(x), na_rm, state)
        return mean_of(extent.count - 1, state.total("squares", lambda: squares_about(numbers(x), extent.mean)))[None]

    return state.learnt("variance", learn)


def _kind_of_centre(given: Given) -> Kind:
    return replace(NUMBER, is_complete=given.first.is_complete and given.first.least_size > 0)


@r_function(
    "base::mean", returns=_kind_of_centre, traits=_SUMMARY | Trait.GENERIC | Trait.SWALLOWS, in_formula=_mean_in_formula
)
def mean(x: Any, trim: float = 0, na_rm: bool = False) -> float:
    """The mean of all values in `x`, less the fraction `trim` at each end. NaN if one is missing, unless `na_rm`.

    >>> rprint(mean(data("Smarket").Direction == "Up"))
    [1] 0.5184
    """
    if isinstance(trim, bool):
        raise StatclfError("The second argument of mean is trim. To leave out missing values, write na_rm=True.")
    if type(trim) is int and trim == 0 and na_rm is False and _is_plain(x):
        return _mean(x)
    values = all_numbers((x,), na_rm)
    trim = as_number(trim, "trim", 0)
    if trim and len(values) and not np.isnan(values).any():
        cut = min(int(len(values) * min(trim, 0.5)), (len(values) - 1) // 2)
        values = np.sort(values)[cut : len(values) - cut]
    with np.errstate(all="ignore"):
        return np.nan if np.isnan(values).any() else _mean(values)


@r_function(
    "stats::sd",
    returns=NUMBER,
    traits=_SUMMARY,
    in_formula=lambda x, na_rm=False, *, state: np.sqrt(variance_in_formula(x, na_rm=na_rm, state=state)),
)
def sd(x: Any, na_rm: bool = False) -> float:
    """The standard deviation of all values in `x`, with divisor n - 1. NaN if one is missing, unless `na_rm`.

    >>> rprint(sd(data("Hitters").Salary, na_rm=True))
    [1] 451.1187
    """
    if na_rm is False and _is_plain(x) and len(x) > 1 and x.item(x.argmin()) > -math.inf:
        return _sd(x)
    values = all_numbers((x,), na_rm)
    with np.errstate(all="ignore"):
        return np.nan if len(values) < 2 or np.isnan(values).any() else _sd(values)


def _mean(values: np.ndarray) -> float:
    """R adds in extended precision."""
    return float(np.add.reduce(values, 0, np.longdouble) / len(values))


def _sd(values: np.ndarray) -> float:
    deviations = values.astype(np.longdouble) - _mean(values)
    return math.sqrt(np.add.reduce(deviations * deviations) / (len(values) - 1))


def _kind_of_sum(given: Given) -> Kind:
    x = given.first
    if len(given) == 1 and x.mode == "logical" and x.is_complete:
        return replace(COUNT, is_tally=True)
    storage: Literal["float", "any"] = "float" if x.storage == "float" else "any"
    return Kind("scalar", "number", storage=storage, is_tally=x.mode == "logical" or x.is_tally)


@r_function("base::sum", returns=_kind_of_sum, traits=_SUMMARY, in_formula=functools.partial(_of_extent, "sum"))
def sum_(*values: object, na_rm: bool = False) -> float:
    """The sum of all the values. Booleans count as 0 and 1."""
    if len(values) == 1 and na_rm is False and _is_plain(x := values[0]):
        return float(np.add.reduce(x, 0, np.longdouble))
    total = float(all_numbers(values, na_rm).sum(dtype=np.longdouble))
    are_whole = all(matrix_cells(each).kind in ("logical", "integer") for each in values)
    return int(total) if are_whole and abs(total) < 2**53 else total


@r_function("base::prod", returns=NUMBER, traits=Trait.IGNORES_NAMES)
def prod(*values: object, na_rm: bool = False) -> float:
    """The product of all the values."""
    with np.errstate(all="ignore"):
        return float(all_numbers(values, na_rm).prod(dtype=np.longdouble))


def _extreme(values: tuple[object, ...], na_rm: bool, sign: float) -> RValue:
    if len(values) == 1 and _is_plain(x := values[0]):
        return x.item(x.argmin() if sign > 0 else x.argmax())
    cells = joined([matrix_cells(each) for each in values])
    if cells.kind == "factor" and not cells.is_ordered:
        raise StatclfError("A factor that is not ordered has no least or greatest value.")
    keys = sign * sort_keys(cells)
    known = np.flatnonzero(~np.isnan(keys))
    if len(known) < len(keys) and not as_flag(na_rm, "na_rm"):
        return np.nan
    if not len(known):
        warn("There is no value to take the least or greatest of, so the result is infinite.")
        return sign * np.inf
    found = cells.take(known[[keys[known].argmin()]])
    return int(found.numbers()[0]) if cells.kind == "logical" else found.to_result()


def _kind_of_extreme(given: Given) -> Kind:
    values = [kind for parameter, kind in given.items() if parameter != "na_rm"]
    if not values or not all(kind.mode == "number" for kind in values):
        return VECTOR
    either = functools.reduce(Kind.joined, (kind.values("scalar") for kind in values))
    # Of no values at all, the extreme is infinite.
    return either if all(kind.least_size for kind in values) else Kind("scalar", "number", either.is_complete)


@r_function("base::min", returns=_kind_of_extreme, traits=_SUMMARY, in_formula=functools.partial(_of_extent, "low"))
def min_(*values: object, na_rm: bool = False) -> RValue:
    """The least of all the values."""
    return _extreme(values, na_rm, 1)


@r_function("base::max", returns=_kind_of_extreme, traits=_SUMMARY, in_formula=functools.partial(_of_extent, "high"))
def max_(*values: object, na_rm: bool = False) -> RValue:
    """The greatest of all the values."""
    return _extreme(values, na_rm, -1)


@r_function(
    "base::range", returns=lambda given: NUMERIC if given.first.mode == "number" else VECTOR, traits=Trait.IGNORES_NAMES
)
def range_(*values: object, na_rm: bool = False) -> RValue:
    """The least and the greatest of all the values."""
    return joined([cells_of(_extreme(values, na_rm, sign)) for sign in (1, -1)]).to_python()


@r_function("stats::median", returns=_kind_of_centre, traits=_SUMMARY | Trait.KEEPS_UNIT | Trait.SWALLOWS)
def median(x: object, na_rm: bool = False) -> float:
    """The middle value, or the mean of the middle two."""
    values = all_numbers((x,), na_rm)
    with np.errstate(invalid="ignore"):  # The middle of −∞ and ∞ is NaN, as in R.
        return float(np.median(values)) if len(values) else np.nan


@r_function("stats::mad", returns=NUMBER, traits=_SUMMARY)
def mad(x: object, *, constant: float = 1.4826, na_rm: bool = False) -> float:
    """The median distance from the median, scaled to estimate a normal standard deviation."""
    values = all_numbers((x,), na_rm)
    with np.errstate(invalid="ignore"):
        return constant * median(np.abs(values - median(values)))


@r_function("stats::quantile", returns=NUMERIC, traits=_SUMMARY | Trait.KEEPS_UNIT)
def quantile(
    x: object, probs: object = (0, 0.25, 0.5, 0.75, 1), na_rm: bool = False, names: bool = True, type: float = 7
) -> RValue:
    """The values below which these shares of `x` lie. `type` is one of R's nine definitions."""
    values, shares = all_numbers((x,), na_rm), numbers_of(probs, "probs")
    if np.isnan(values).any():
        raise StatclfError("x has missing values. To leave them out, pass na_rm=True.")
    if not ((shares >= -1e-14) & (shares <= 1 + 1e-14)).all():
        raise StatclfError("probs must lie from 0 to 1.")
    found = quantiles(values, shares.clip(0, 1), as_count(type, "type", 1, 9))
    labels = pd.Index([f"{format_number(100 * share, 7)}%" for share in shares]) if as_flag(names, "names") else None
    return Cells(found, labels).to_result()


@r_function("stats::IQR", returns=NUMBER, traits=_SUMMARY)
def IQR(x: object, na_rm: bool = False) -> float:
    """The distance between the quartiles."""
    lower, upper = np.asarray(quantile(x, [0.25, 0.75], na_rm, names=False)).tolist()
    return upper - lower


@r_function("stats::weighted.mean", formals="x w ...", returns=NUMBER, traits=_SUMMARY | Trait.KEEPS_UNIT)
def weighted_mean(x: object, w: object, na_rm: bool = False) -> float:
    """The mean with the weights `w`."""
    check_same_order({"x": x, "w": w})
    values, weights = numbers_of(x), numbers_of(w, "w")
    check_lengths({"x": len(values), "w": len(weights)})
    kept = (weights != 0) & ~(np.isnan(values) & as_flag(na_rm, "na_rm"))
    with np.errstate(all="ignore"):
        return float(values[kept] @ weights[kept] / weights[kept].sum())


def _running(name: str, meaning: str, step: np.ufunc) -> Callable[[object], RValue]:
    def function(x: object) -> RValue:
        cells = matrix_cells(x)
        with np.errstate(all="ignore"):
            return Cells(step.accumulate(cells.numbers().astype(np.longdouble)).astype(float), cells.names).to_python()

    return r_function(f"base::{name}", returns=NUMERIC, traits=Trait.WHOLE_COLUMN)(named(function, name, meaning))


cumsum = _running("cumsum", "The running sum.", np.add)
cumprod = _running("cumprod", "The running product.", np.multiply)
cummax = _running("cummax", "The greatest value so far.", np.maximum)
cummin = _running("cummin", "The least value so far.", np.minimum)


@r_function("base::diff")
def diff(x: object, lag: float = 1, differences: float = 1) -> RValue:
    """Each value, or row, less the one `lag` before it."""
    values, rows, columns = matrix_of(x)
    step = as_count(lag, "lag")
    for _ in range(min(as_count(differences, "differences"), len(values))):
        values, rows = values[step:] - values[:-step], None if rows is None else rows[step:]
    is_matrix = len(matrix_cells(x).dim or ()) == 2
    return make_matrix(values, rows, columns) if is_matrix else Cells(values[:, 0], rows).to_python()
