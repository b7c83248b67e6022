"""The functions that a formula may call. One with a `state` argument learns from the fitting rows."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError
from statclf.inputs.additive_counts import Extent
from statclf.inputs.vectors import as_count, kind_of
from statclf.printing.numbers import r_round, signif
from statclf.rlang import bases, groupings
from statclf.rlang.choices import choose
from statclf.rlang.operators import elementwise
from statclf.rlang.sequences import seq
from statclf.rlang.state import State
from statclf.rlang.values import (
    Matrix,
    Value,
    is_wordy,
    logicals,
    missing,
    numbers,
    plain,
    recycled,
    scalar,
    texts,
)

Function = Callable[..., Value]


def _mathematical(function: Callable[..., np.ndarray]) -> Function:
    return lambda x: elementwise(function, x)


def _rounding(function: Callable[[np.ndarray, int], np.ndarray], default: int) -> Function:
    def rounded(x: Value, digits: Value = default) -> Value:
        return elementwise(lambda values: function(values, as_count(scalar(digits), "digits", -308, 308)), x)

    return rounded


def _parallel(strict: np.ufunc, skipping: np.ufunc) -> Function:
    def extreme(x: Value, *more: Value, na_rm: Value = False) -> Value:
        return elementwise(lambda *arrays: reduce(skipping if scalar(na_rm) else strict, arrays), x, *more)

    return extreme


def _extent(x: np.ndarray, na_rm: Value, state: State) -> Extent:
    """Of the fitting rows. New rows reuse their summaries, so a prediction never depends on its neighbours."""
    extent = state.total("extent", lambda: Extent.of(x))
    if extent.missing and not scalar(na_rm):
        raise StatclfError("its argument has missing values. Add na.rm = TRUE.")
    if not extent.count:
        raise StatclfError("its argument has no values.")
    return extent


def _summary_of_all(field: str) -> Function:
    def summary(x: Value, *more: Value, na_rm: Value = False, state: State) -> np.ndarray:
        values = numbers(_combine(x, *more))
        if field == "sum":
            state.check_is_by_row(values)
        return np.array([getattr(_extent(values, na_rm, state), field)])

    return summary


def _mean(x: Value, *, na_rm: Value = False, state: State) -> np.ndarray:
    state.check_is_by_row(x)
    return np.array([_extent(numbers(x), na_rm, state).mean])


def _variance(x: Value, *, na_rm: Value = False, state: State) -> np.ndarray:
    state.check_is_by_row(x)
    extent = _extent(x := numbers(x), na_rm, state)
    return np.array([state.total("squares", lambda: np.nansum((x - extent.mean) ** 2))]) / (extent.count - 1)


def _order_statistic(name: str, statistic: Callable[[np.ndarray], Any], x: Value, na_rm: Value, state: State) -> Value:
    def learn() -> np.ndarray:
        _extent(values := numbers(x), na_rm, state)
        return np.atleast_1d(statistic(values[~np.isnan(values)]))

    return state.whole(name, learn, "Write the number in its place.")


def _quantile(x: Value, probs: Value = (0, 0.25, 0.5, 0.75, 1), na_rm: Value = False, *, state: State) -> Value:
    levels = numbers(probs)
    if not ((levels >= 0) & (levels <= 1)).all():
        raise StatclfError("probs must lie from 0 to 1.")
    return _order_statistic("a quantile", lambda present: np.quantile(present, levels), x, na_rm, state)


def _log(x: Value, base: Value = None) -> Value:
    if base is None:
        return elementwise(np.log, x)
    exact = {2: np.log2, 10: np.log10}.get(numbers(base)[0]) if len(base) == 1 else None
    return elementwise(exact, x) if exact else elementwise(lambda a, b: np.log(a) / np.log(b), x, base)


def _combine(first: Value, *more: Value) -> Value:
    vectors = [plain(value) for value in (first, *more)]
    if any(map(is_wordy, vectors)):
        return pd.array([text for vector in vectors for text in texts(vector)], dtype="string")
    combined = np.concatenate([numbers(vector) for vector in vectors])
    return logicals(combined) if all(kind_of(vector) == "logical" for vector in vectors) else combined


def _sequence(from_: Value = None, to: Value = None, by: Value = None, length_out: Value = None) -> np.ndarray:
    return seq(*(None if value is None else scalar(value) for value in (from_, to, by, length_out)))


def _ifelse(test: Value, yes: Value, no: Value, *, state: State) -> Value:
    """Where the branches differ in kind, a partition or a few new rows get the kind that all the fitting rows give."""
    test, yes, no = recycled(logicals(test), plain(yes), plain(no))
    if len({"text" if is_wordy(branch) else kind_of(branch) for branch in (yes, no)}) == 1:
        return choose(test, yes, no)
    return choose(test, yes, no, state.total("branches", lambda: (int(test.sum()), int((~test).sum()))))


def _as_numeric(x: Value, *, state: State) -> np.ndarray:
    vector = plain(x)
    if kind_of(vector) == "factor":
        codes = groupings.remembered_factor(vector, state=state).codes
        return np.where(codes < 0, np.nan, codes + 1.0)
    if kind_of(vector) != "character":
        return numbers(vector)
    parsed = pd.to_numeric(pd.Series(vector), errors="coerce").to_numpy(float, na_value=np.nan)
    unread = vector[np.isnan(parsed) & ~missing(vector)]
    if len(unread):
        raise StatclfError(f"'{unread[0]}' is not a number. For a level's position, use as.numeric(factor(x)).")
    return parsed


def bound_columns(columns: list[tuple[str, Value]]) -> Matrix:
    """`cbind`, which alone needs its arguments' names."""
    if not columns:
        raise StatclfError("it needs at least one column.")
    matrices = [x if isinstance(x, Matrix) else Matrix(numbers(x)[:, None], (name,)) for name, x in columns]
    values = np.column_stack(recycled(*(matrix.values for matrix in matrices)))
    names = tuple(name for matrix in matrices for name in matrix.names)
    return Matrix(values, names) if any(names) else Matrix.numbered(values)


_SAME_NAME = "log2 log10 log1p exp expm1 sqrt abs sign floor trunc sin cos tan sinh cosh tanh"
_MATHEMATICS = {name: getattr(np, name) for name in _SAME_NAME.split()}
_MATHEMATICS |= {f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
_MATHEMATICS |= {
    "ceiling": np.ceil,
    "plogis": lambda x: scipy.special.expit(x),
    "qlogis": lambda x: scipy.special.logit(x),
}

FUNCTIONS: dict[str, Function] = {
    **{name: _mathematical(function) for name, function in _MATHEMATICS.items()},
    "I": lambda x: x,
    "offset": lambda object: numbers(object),
    "c": _combine,
    "seq": _sequence,
    "log": _log,
    "logb": _log,
    "atan2": lambda y, x: elementwise(np.arctan2, y, x),
    "round": _rounding(r_round, 0),
    "signif": _rounding(signif, 6),
    "pmin": _parallel(np.minimum, np.fmin),
    "pmax": _parallel(np.maximum, np.fmax),
    "mean": _mean,
    "median": lambda x, *, na_rm=False, state: _order_statistic("a median", np.median, x, na_rm, state),
    "var": _variance,
    "sd": lambda x, *, na_rm=False, state: np.sqrt(_variance(x, na_rm=na_rm, state=state)),
    "min": _summary_of_all("low"),
    "max": _summary_of_all("high"),
    "sum": _summary_of_all("sum"),
    "quantile": _quantile,
    "ifelse": _ifelse,
    "is.na": lambda x: logicals(missing(x)),
    "as.numeric": _as_numeric,
    "as.integer": lambda x, *, state: np.trunc(_as_numeric(x, state=state)),
    "as.logical": lambda x: logicals(x),
    "as.character": lambda x: texts(x),
    "as.factor": groupings.remembered_factor,
    "as.ordered": lambda x, *, state: groupings.remembered_factor(x, state=state).as_ordered(),
    "factor": groupings.factor,
    "ordered": groupings.ordered,
    "relevel": groupings.relevel,
    "cut": groupings.cut,
    "interaction": groupings.interaction,
    "C": groupings.with_contrasts,
    "scale": bases.scale,
    "poly": bases.poly,
    "bs": bases.bs,
    "ns": bases.ns,
}
