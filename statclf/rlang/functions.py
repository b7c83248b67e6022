"""The functions that a formula may call. One with a `state` argument learns from the fitting rows."""

from collections.abc import Callable
from enum import Flag, auto
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError
from statclf.inputs.additive_counts import Extent
from statclf.inputs.factors import ranked
from statclf.inputs.vectors import as_count, kind_of
from statclf.numerics.quantiles import quantiles
from statclf.numerics.scaling import mean_of, squares_about
from statclf.printing.numbers import r_round, signif
from statclf.rlang import bases, groupings
from statclf.rlang.choices import choose
from statclf.rlang.operators import elementwise
from statclf.rlang.sequences import seq
from statclf.rlang.state import State
from statclf.rlang.stored_precision import COMPARING
from statclf.rlang.times import as_date, difftime
from statclf.rlang.tree import Chain, Expression, Invocation, names_in, parts
from statclf.rlang.values import (
    Matrix,
    Times,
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

Compute = Callable[..., Value]


def _mathematical(function: Callable[..., np.ndarray]) -> Compute:
    return lambda x: elementwise(function, x)


def _rounding(function: Callable[[np.ndarray, int], np.ndarray], default: int) -> Compute:
    def rounded(x: Value, digits: Value = default) -> Value:
        return elementwise(lambda values: function(values, as_count(scalar(digits), "digits", -308, 308)), x)

    return rounded


def _parallel(strict: np.ufunc, skipping: np.ufunc) -> Compute:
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


def _like(x: Value, summary: np.ndarray) -> Value:
    """A summary of dates is a date."""
    return x.like(summary) if isinstance(x, Times) else summary


def _summary_of_all(field: str) -> Compute:
    def summary(x: Value, *more: Value, na_rm: Value = False, state: State) -> np.ndarray:
        values = numbers(_combine(x, *more))
        if field == "sum":
            state.check_is_by_row(values)
        return _like(x, np.array([state.learnt(field, lambda: getattr(_extent(values, na_rm, state), field))]))

    return summary


def _mean(x: Value, *, na_rm: Value = False, state: State) -> np.ndarray:
    state.check_is_by_row(x)
    return _like(x, np.array([state.learnt("mean", lambda: _extent(numbers(x), na_rm, state).mean)]))


def _variance(x: Value, *, na_rm: Value = False, state: State) -> np.ndarray:
    state.check_is_by_row(x)

    def learn() -> np.ndarray:
        extent = _extent(numbers(x), na_rm, state)
        return mean_of(extent.count - 1, state.total("squares", lambda: squares_about(numbers(x), extent.mean)))[None]

    return state.learnt("variance", learn)


def _order_statistic(name: str, statistic: Callable[[np.ndarray], Any], x: Value, na_rm: Value, state: State) -> Value:
    def learn() -> np.ndarray:
        _extent(values := numbers(x), na_rm, state)
        return np.atleast_1d(statistic(values[~np.isnan(values)]))

    return _like(x, state.whole(name, learn, "Write the number in its place."))


def _median(x: Value, *, na_rm: Value = False, state: State) -> Value:
    return _order_statistic("a median", np.median, x, na_rm, state)


def _quantile(x: Value, probs: Value = (0, 0.25, 0.5, 0.75, 1), na_rm: Value = False, *, state: State) -> Value:
    levels = numbers(probs)
    if not ((levels >= 0) & (levels <= 1)).all():
        raise StatclfError("probs must lie from 0 to 1.")
    return _order_statistic("a quantile", lambda present: quantiles(present, levels), x, na_rm, state)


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
    return choose(test, yes, no, state.summed("branches", lambda: (int(test.sum()), int((~test).sum()))))


def _as_numeric(x: Value, *, units: Value = None, state: State) -> np.ndarray:
    if units is not None:
        if not (isinstance(x, Times) and x.is_duration):
            raise StatclfError("units is for a duration, or a difference of dates or times.")
        return difftime(x, x.like(np.zeros(1)), units=units).values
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


class Trait(Flag):
    """What other parts of the package need to know of a function."""

    ELEMENTWISE = auto()  # A row's value follows from that row alone.
    GROUPS = auto()  # It keeps each row's label, although the levels' positions depend on which of them occur.
    SUMMARY = auto()  # It gives one number for all rows.
    LINEAR = auto()  # Other rows would change its columns only by a linear map and a constant.
    LABELS = auto()  # It makes levels or text of its argument's values, so their digits matter.
    JUMPS = auto()  # It has no slope at some values.


class Function(NamedTuple):
    compute: Compute
    traits: Trait = Trait(0)


_ROWWISE = Trait.ELEMENTWISE
_STEPWISE = Trait.ELEMENTWISE | Trait.JUMPS
_GROUPING = Trait.GROUPS | Trait.LABELS

FUNCTIONS: dict[str, Function] = {
    **{name: Function(_mathematical(function), _ROWWISE) for name, function in _MATHEMATICS.items()},
    **{name: Function(_mathematical(_MATHEMATICS[name]), _STEPWISE) for name in ("sign", "floor", "ceiling", "trunc")},
    "I": Function(lambda x: x, _ROWWISE | Trait.LINEAR),
    "offset": Function(lambda object: numbers(object), _ROWWISE),
    "c": Function(_combine),
    "cbind": Function(bound_columns, _ROWWISE),
    "seq": Function(_sequence),
    "log": Function(_log, _ROWWISE),
    "logb": Function(_log, _ROWWISE),
    "atan2": Function(lambda y, x: elementwise(np.arctan2, y, x), _ROWWISE),
    "round": Function(_rounding(r_round, 0), _STEPWISE),
    "signif": Function(_rounding(signif, 6), _STEPWISE),
    "pmin": Function(_parallel(np.minimum, np.fmin), _ROWWISE),
    "pmax": Function(_parallel(np.maximum, np.fmax), _ROWWISE),
    "mean": Function(_mean, Trait.SUMMARY),
    "median": Function(_median, Trait.SUMMARY),
    "var": Function(_variance, Trait.SUMMARY),
    "sd": Function(lambda x, *, na_rm=False, state: np.sqrt(_variance(x, na_rm=na_rm, state=state)), Trait.SUMMARY),
    "min": Function(_summary_of_all("low"), Trait.SUMMARY),
    "max": Function(_summary_of_all("high"), Trait.SUMMARY),
    "sum": Function(_summary_of_all("sum"), Trait.SUMMARY),
    "quantile": Function(_quantile),
    "ifelse": Function(_ifelse, _ROWWISE),
    "is.na": Function(lambda x: logicals(missing(x)), _ROWWISE),
    "as.numeric": Function(_as_numeric, _ROWWISE),
    "as.integer": Function(lambda x, *, state: np.trunc(_as_numeric(x, state=state)), _STEPWISE),
    "as.logical": Function(lambda x: logicals(x), _STEPWISE),
    "as.character": Function(lambda x: texts(x), _ROWWISE | Trait.LABELS),
    "as.Date": Function(as_date, _STEPWISE),
    "difftime": Function(difftime, _ROWWISE),
    "as.factor": Function(groupings.remembered_factor, _GROUPING),
    "as.ordered": Function(lambda x, *, state: ranked(groupings.remembered_factor(x, state=state)), _GROUPING),
    "factor": Function(groupings.factor, _GROUPING),
    "ordered": Function(groupings.ordered, _GROUPING),
    "relevel": Function(groupings.relevel, _GROUPING),
    "cut": Function(groupings.cut, Trait.JUMPS),
    "interaction": Function(groupings.interaction, _GROUPING),
    "C": Function(groupings.with_contrasts, _GROUPING),
    "scale": Function(bases.scale, Trait.LINEAR),
    "poly": Function(bases.poly, Trait.LINEAR),
    "bs": Function(bases.bs),
    "ns": Function(bases.ns),
    # The spellings of formulaic and patsy.
    "center": Function(lambda x, *, state: bases.scale(x, True, False, state=state), Trait.LINEAR),
    "standardize": Function(bases.standardize, Trait.LINEAR),
    "cr": Function(bases.cubic_spline(is_cyclic=False)),
    "cc": Function(bases.cubic_spline(is_cyclic=True)),
    "np.log": Function(_mathematical(np.log), _ROWWISE),
    "np.square": Function(_mathematical(np.square), _ROWWISE),
    "np.cbrt": Function(_mathematical(np.cbrt), _ROWWISE),
    "np.power": Function(lambda x1, x2: elementwise(np.power, x1, x2), _ROWWISE),
}
_IN_NUMPY = {name: name for name in (*_SAME_NAME.split(), "mean", "median")}
_IN_NUMPY |= {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
_IN_NUMPY |= {"arctan2": "atan2", "ceil": "ceiling", "absolute": "abs", "where": "ifelse"}
_IN_NUMPY |= {"minimum": "pmin", "maximum": "pmax"}
FUNCTIONS |= {f"np.{theirs}": FUNCTIONS[ours] for theirs, ours in _IN_NUMPY.items()}


def has_trait(function: str, trait: Trait) -> bool:
    known = FUNCTIONS.get(function.rpartition("::")[2])
    return known is not None and trait in known.traits


def grouped_names(expression: Expression) -> set[str]:
    """The columns that the expression makes levels of, whatever their type."""
    calls = (
        part for part in parts(expression) if isinstance(part, Invocation) and has_trait(part.function, Trait.LABELS)
    )
    return {
        name
        for call in calls
        for _, argument in call.arguments
        if not has_jumps(argument)
        for name in names_in(argument)
    }


def has_jumps(expression: Expression) -> bool:
    """Whether the expression changes in jumps as its columns change."""
    for part in parts(expression):
        is_comparison = isinstance(part, Chain) and part.rest[0][0] in (*COMPARING, "%%", "%/%")
        is_step = isinstance(part, Invocation) and has_trait(part.function, Trait.JUMPS)
        if is_comparison or is_step:
            return True
    return False
