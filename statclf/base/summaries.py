"""Summaries of vectors. A missing value gives NaN, unless `na_rm`."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, TypeGuard

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.recycling import LIKE_R
from statclf.base.tibbles import marked_like
from statclf.base.values import (
    Cells,
    RValue,
    cells_of,
    frame_columns,
    is_frame,
    joined,
    make_matrix,
    matrix_cells,
    matrix_of,
    numbers_of,
)
from statclf.errors import StatclfError, warn
from statclf.inputs.accepted import DataLike
from statclf.inputs.additive_counts import Extent
from statclf.inputs.doubtful_levels import why_not_numbers
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.vectors import as_count, as_number, check_lengths
from statclf.numerics.quantiles import quantiles
from statclf.numerics.scaling import mean_of, squares_about
from statclf.printing.numbers import UNDEFINED, format_numbers, is_undefined
from statclf.rlang.kinds import COUNT, LARGEST_COUNT, NUMBER, NUMERIC, UNKNOWN, VECTOR, Kind
from statclf.rlang.records import Defaults, Trait, named, r_function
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


def _gap_among(values: np.ndarray) -> float:
    """What a summary of numbers with a NaN among them is. As in R, a missing value outweighs an undefined one."""
    return UNDEFINED if is_undefined(values[np.isnan(values)]).all() else np.nan


def _marked(result: float, values: np.ndarray) -> float:
    """A summary of these values, which if it is NaN says whether it is missing or undefined."""
    return _gap_among(values) if math.isnan(result) else result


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


def _kind_of_mean(given: Given) -> Kind:
    x = given.first
    has_numbers = x.mode in ("number", "logical") and (x.is_vector or x.is_matrix)
    return replace(NUMBER, is_complete=has_numbers and x.is_complete and x.least_size > 0)


def _lack_of_numbers(x: object) -> str:
    """What `x` is, if R takes no mean of that."""
    if is_frame(x):
        return "a data frame"
    if x is None:
        return "NULL"
    kinds = {"character": "text", "factor": "a factor", "list": "a list"}
    return kinds.get(cells_of(x).kind, "")


def _defaults_of_mean(given: Given) -> Defaults:
    """Comparisons never give a frame, but arithmetic on one does."""
    x = given.first
    may_be_frame = x.shape == "any" and x.mode in ("any", "number")
    return LIKE_R if may_be_frame or x.shape in ("frame", "list", "null") or x.mode in ("text", "factor") else {}


@r_function(
    "base::mean",
    returns=_kind_of_mean,
    traits=_SUMMARY | Trait.GENERIC | Trait.SWALLOWS,
    r_defaults=_defaults_of_mean,
    in_formula=_mean_in_formula,
)
def mean(x: DataLike, trim: float = 0, na_rm: bool = False, *, like_r: bool = False) -> float:
    """The mean of all values in `x`, less the fraction `trim` at each end. NaN if one is missing, unless `na_rm`.

    Text and factors are refused. With `like_r`, they and a data frame give a missing value and a warning.

    >>> rprint(mean(data("Smarket").Direction == "Up"))
    [1] 0.5184
    """
    if isinstance(trim, bool):
        raise StatclfError("The second argument of mean is trim. To leave out missing values, write na_rm=True.")
    if type(trim) is int and trim == 0 and na_rm is False and _is_plain(x):
        return _mean(x)
    if like_r and (lack := _lack_of_numbers(as_pandas(x))):
        reason = why_not_numbers(cells_of(x).values) if lack in ("text", "a factor") else ""
        warn(f"x is {lack} and not numeric, so its mean is missing.{reason}")
        return np.nan
    values = all_numbers((x,), na_rm)
    trim = as_number(trim, "trim", 0)
    if np.isnan(values).any():
        return np.nan if trim else _gap_among(values)
    if trim and len(values):
        cut = min(int(len(values) * min(trim, 0.5)), (len(values) - 1) // 2)
        values = np.sort(values)[cut : len(values) - cut]
    with np.errstate(all="ignore"):
        return _marked(_mean(values), values)


@r_function(
    "stats::sd",
    returns=NUMBER,
    traits=_SUMMARY,
    in_formula=lambda x, na_rm=False, *, state: np.sqrt(variance_in_formula(x, na_rm=na_rm, state=state)),
)
def sd(x: DataLike, na_rm: bool = False) -> float:
    """The standard deviation of all values in `x`, with divisor n - 1. NaN if one is missing, unless `na_rm`.

    >>> rprint(sd(data("Hitters").Salary, na_rm=True))
    [1] 451.1187
    """
    if na_rm is False and _is_plain(x) and len(x) > 1 and x.item(x.argmin()) > -math.inf:
        return _sd(x)
    values = all_numbers((x,), na_rm)
    with np.errstate(all="ignore"):
        return np.nan if len(values) < 2 or np.isnan(values).any() else _marked(_sd(values), values)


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
    terms = all_numbers(values, na_rm)
    with np.errstate(all="ignore"):
        total = _marked(float(terms.sum(dtype=np.longdouble)), terms)
    are_whole = all(matrix_cells(each).kind in ("logical", "integer") for each in values)
    return int(total) if are_whole and abs(total) < 2**53 else total


@r_function("base::prod", returns=NUMBER, traits=Trait.IGNORES_NAMES)
def prod(*values: object, na_rm: bool = False) -> float:
    """The product of all the values."""
    factors = all_numbers(values, na_rm)
    with np.errstate(all="ignore"):
        return _marked(float(factors.prod(dtype=np.longdouble)), factors)


def _extreme(values: tuple[object, ...], na_rm: bool, sign: float) -> RValue:
    from statclf.base.ordering import sort_keys

    if len(values) == 1 and _is_plain(x := values[0]):
        return x.item(x.argmin() if sign > 0 else x.argmax())
    cells = joined([matrix_cells(each) for each in values])
    if cells.kind == "factor" and not cells.is_ordered:
        raise StatclfError("A factor that is not ordered has no least or greatest value.")
    keys = sign * sort_keys(cells)
    known = np.flatnonzero(~np.isnan(keys))
    if len(known) < len(keys) and not as_flag(na_rm, "na_rm"):
        return _gap_among(cells.numbers()) if cells.kind == "numeric" else np.nan
    if not len(known) and cells.kind == "character":
        warn("There is no text to take the least or greatest of, so the result is missing.")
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
def range_(*values: object, na_rm: bool = False, finite: bool = False) -> RValue:
    """The least and the greatest of all the values, or with `finite` of those that are neither missing nor infinite."""
    if as_flag(finite, "finite"):
        known = all_numbers(values, True)
        values = (known[np.isfinite(known)],)
    return joined([cells_of(_extreme(values, na_rm, sign)) for sign in (1, -1)]).to_python()


@r_function("stats::median", returns=_kind_of_mean, traits=_SUMMARY | Trait.KEEPS_UNIT | Trait.SWALLOWS)
def median(x: object, na_rm: bool = False) -> float:
    """The middle value, or the mean of the middle two."""
    values = all_numbers((x,), na_rm)
    if not len(values) or np.isnan(values).any():
        return np.nan
    with np.errstate(invalid="ignore"):  # The middle of −∞ and ∞ is NaN, as in R.
        return _marked(float(np.median(values)), values)


@r_function("stats::mad", returns=NUMBER, traits=_SUMMARY)
def mad(x: object, center: float | None = None, constant: float = 1.4826, na_rm: bool = False) -> float:
    """The median distance from `center`, by default the median, scaled to estimate a normal standard deviation."""
    values = all_numbers((x,), na_rm)
    with np.errstate(invalid="ignore"):
        distances = np.abs(values - (median(values) if center is None else as_number(center, "center")))
    return as_number(constant, "constant") * median(distances)


@r_function("stats::quantile", returns=NUMERIC, traits=_SUMMARY | Trait.KEEPS_UNIT)
def quantile(
    x: object, probs: object = (0, 0.25, 0.5, 0.75, 1), na_rm: bool = False, names: bool = True, type: float = 7
) -> RValue:
    """The values below which these shares of `x` lie. `type` is one of R's nine definitions."""
    values = all_numbers((x,), na_rm)
    shares = numbers_of(probs, "probs")
    if np.isnan(values).any():
        raise StatclfError("x has missing values. To leave them out, pass na_rm=True.")
    if not ((shares >= -1e-14) & (shares <= 1 + 1e-14)).all():
        raise StatclfError("probs must lie from 0 to 1.")
    found = quantiles(values, shares.clip(0, 1), as_count(type, "type", 1, 9))
    found[np.isnan(found) & bool(len(values))] = UNDEFINED
    return Cells(found, _percentages(shares) if as_flag(names, "names") and len(shares) else None).to_result()


@r_function("stats::fivenum", returns=NUMERIC)
def fivenum(x: object, na_rm: bool = True) -> RValue:
    """Tukey's five numbers: the least value, the lower hinge, the median, the upper hinge and the greatest."""
    cells = cells_of(x)
    values = cells.numbers()
    count = np.count_nonzero(~np.isnan(values))
    if not count or count < len(values) and not as_flag(na_rm, "na_rm"):
        return np.full(5, np.nan)
    hinge = (count + 3) // 2 / 2
    places = np.array([1, hinge, (count + 1) / 2, count + 1 - hinge, count]) - 1
    order = np.argsort(values, kind="stable")
    below = cells.take(order[places.astype(int)])
    return below.holding((below.numbers() + values[order[np.ceil(places).astype(int)]]) / 2).to_vector()


def _percentages(shares: np.ndarray) -> pd.Index:
    """From a hundred labels up, R gives all the same number of decimals."""
    texts = format_numbers(100 * shares, 7) if len(shares) >= 100 else map(_in_fixed_notation, 100 * shares)
    return pd.Index([f"{text.strip()}%" for text in texts])


def _in_fixed_notation(number: float) -> str:
    return np.format_float_positional(number, 7, unique=False, fractional=False, trim="-")


@r_function("stats::IQR", returns=NUMBER, traits=_SUMMARY)
def IQR(x: object, na_rm: bool = False, type: float = 7) -> float:
    """The distance between the quartiles."""
    lower, upper = np.asarray(quantile(x, [0.25, 0.75], na_rm, False, type)).tolist()
    return UNDEFINED if math.isinf(lower) and lower == upper else upper - lower


@r_function("stats::weighted.mean", formals="x w ...", returns=NUMBER, traits=_SUMMARY | Trait.KEEPS_UNIT)
def weighted_mean(x: object, w: object = None, na_rm: bool = False) -> float:
    """The mean with the weights `w`."""
    if w is None:
        return mean(all_numbers((x,), na_rm))
    check_same_order({"x": x, "w": w})
    values = numbers_of(x)
    weights = numbers_of(w, "w")
    check_lengths({"x": len(values), "w": len(weights)})
    kept = (weights != 0) & ~(np.isnan(values) & as_flag(na_rm, "na_rm"))
    with np.errstate(all="ignore"):
        total = (values[kept] * weights[kept]).sum(dtype=np.longdouble)
        found = float(total) / float(weights[kept].sum(dtype=np.longdouble)) if weights[kept].sum() else total * np.inf
    return _marked(float(found), np.append(values[kept], weights[kept]))


def _kind_of_running(given: Given) -> Kind:
    x = given.first
    if x.shape == "frame":
        return Kind("frame", size=x.size, rows=x.rows, labels=x.labels)
    return UNKNOWN if x.shape == "any" else NUMERIC


def _running(name: str, meaning: str, step: np.ufunc) -> Callable[[object], RValue]:
    def accumulated(cells: Cells, like_r: bool) -> np.ndarray:
        values = cells.numbers()
        with np.errstate(all="ignore"):
            found = step.accumulate(values.astype(np.longdouble)).astype(float)
        if np.isnan(found[-1:]).any():
            is_missing = np.logical_or.accumulate(np.isnan(values) & ~is_undefined(values))
            return np.where(is_missing, np.nan, np.where(np.isnan(found), UNDEFINED, found))
        return _as_integers_if(cells, found) if like_r and step is not np.multiply else found

    def function(x: object, *, like_r: bool = False) -> RValue:
        x = as_pandas(x)
        if isinstance(x, pd.DataFrame) and is_frame(x):
            columns = {at: accumulated(column, like_r) for at, column in enumerate(frame_columns(x))}
            return marked_like(pd.DataFrame(columns, x.index).set_axis(x.columns, axis=1), x)
        cells = matrix_cells(x)
        return Cells(accumulated(cells, like_r), cells.names).to_python()

    record = r_function(f"base::{name}", returns=_kind_of_running, traits=Trait.WHOLE_COLUMN | Trait.GIVES_INTEGERS)
    return record(
        named(function, name, f"{meaning} A data frame gives one for each column. `like_r` keeps R's integers.")
    )


def _as_integers_if(source: Cells, values: np.ndarray) -> np.ndarray:
    """Sums and differences of integers are integers, as far as R's reach."""
    are_integers = source.kind in ("integer", "logical") and len(source) > 0 and (np.abs(values) < LARGEST_COUNT).all()
    return values.astype(np.int64) if are_integers else values


cumsum = _running("cumsum", "The running sum.", np.add)
cumprod = _running("cumprod", "The running product.", np.multiply)
cummax = _running("cummax", "The greatest value so far.", np.maximum)
cummin = _running("cummin", "The least value so far.", np.minimum)


@r_function("base::diff", traits=Trait.GIVES_INTEGERS)
def diff(x: object, lag: float = 1, differences: float = 1, *, like_r: bool = False) -> RValue:
    """Each value, or row, less the one `lag` before it. With `like_r`, integers stay integers."""
    values, rows, columns = matrix_of(x)
    step = as_count(lag, "lag")
    for _ in range(min(as_count(differences, "differences"), len(values))):
        with np.errstate(invalid="ignore"):
            values = values[step:] - values[:-step]
        rows = None if rows is None else rows[step:]
    cells = matrix_cells(x)
    values = _as_integers_if(cells, values) if like_r or not values.size else values
    return make_matrix(values, rows, columns) if cells.ndim == 2 else Cells(values[:, 0], rows).to_python()
