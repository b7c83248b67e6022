"""Dates, times and durations as R's numbers: days or seconds since 1970, and seconds."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from statclf.errors import StatclfError
from statclf.inputs.accepted import Array
from statclf.inputs.date_spellings import Orders, dates_in_order, read_dates, refuse_unread
from statclf.inputs.vectors import as_numbers, as_vector
from statclf.rlang.state import Memory, State
from statclf.rlang.values import Times, Value, is_wordy, missing, numbers, plain, scalar, texts

_DAY = 86_400
_SECONDS_IN = {"secs": 1, "mins": 60, "hours": 3_600, "days": _DAY, "weeks": 7 * _DAY}
_SCALE = "time scale"  # the name under which a column's unit and zone are remembered


def scale_of(memory: Memory, name: str) -> Times | None:
    """What a column of dates, times or durations was at the fit, with no values."""
    known = memory.learnt.get((name, _SCALE))
    return None if known is None else Times(np.empty(0), *known)


def as_stamps(array: Array) -> pd.DatetimeIndex | pd.TimedeltaIndex | None:
    """None for other values, which include periods and times of day."""
    kind = infer_dtype(array, skipna=True)
    if kind in ("timedelta64", "timedelta"):
        return pd.to_timedelta(pd.Index(array).to_numpy())
    if kind not in ("datetime64", "datetime", "date"):
        return None
    try:
        return pd.DatetimeIndex(array if isinstance(array.dtype, np.dtype | pd.DatetimeTZDtype) else array.tolist())
    except (ValueError, TypeError):
        return pd.to_datetime(array.tolist(), utc=True)  # Its values have different zones.


def learn_scale(stamps: pd.DatetimeIndex | pd.TimedeltaIndex, state: State) -> None:
    """pandas has one type for dates and times, so a column with no zone that is all at midnight is dates."""

    def learn() -> tuple[str, bool, str | None]:
        if isinstance(stamps, pd.TimedeltaIndex):
            return "secs", True, None
        if stamps.tz is not None:
            return "secs", False, str(stamps.tz)
        timed = state.total("times of day", lambda: int((stamps.dropna() != stamps.dropna().normalize()).sum()))
        return "secs" if timed else "days", False, None

    state.learnt(_SCALE, learn)


def on_scale(array: Array, scale: Times, name: str) -> Times:
    """Values in the unit of `scale`. Text is read as dates or times, and a time with no zone is in the scale's."""
    stamps = as_stamps(array)
    if stamps is None:
        vector = as_vector(array, name)
        if missing(vector).all():
            return scale.like(np.full(len(vector), np.nan))
        if scale.is_duration or not is_wordy(vector):
            raise StatclfError(f"{name} must hold {scale.noun}, as it did in the fit.")
        stamps = _read(texts(vector), scale, name)
    if isinstance(stamps, pd.TimedeltaIndex) != scale.is_duration:
        raise StatclfError(f"{name} must hold {scale.noun}, as it did in the fit.")
    if not scale.is_duration:
        if stamps.tz is None and scale.zone:
            stamps = _localised(stamps, scale.zone, name)
        # A date is the day on the local calendar.
        stamps = stamps.tz_localize(None) if stamps.tz is None or scale.unit == "days" else stamps.tz_convert(None)
    spans = stamps.to_numpy() if scale.is_duration else stamps.to_numpy() - np.datetime64(0, "s")
    return scale.like(spans / np.timedelta64(_SECONDS_IN[scale.unit], "s"))


def _localised(stamps: pd.DatetimeIndex, zone: str, name: str) -> pd.DatetimeIndex:
    local = stamps.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    if (is_lost := local.isna() & stamps.notna()).any():
        raise StatclfError(f"{name} has {stamps[is_lost][0]}, at which the clocks of {zone} change. Give it a zone.")
    return local


def _read(vector: Value, scale: Times, name: str) -> pd.DatetimeIndex:
    column = pd.Series(vector)
    if not column.str.contains(":").any():
        return pd.DatetimeIndex(read_dates(column, name))
    try:
        return pd.DatetimeIndex(pd.to_datetime(column, format="ISO8601"))
    except ValueError:
        raise StatclfError(f"{name} must spell its times as in 2021-03-14 09:30, all in one zone.") from None


def as_pandas_times(times: Times) -> Array:
    spans = pd.to_timedelta(np.round(times.values * (_SECONDS_IN[times.unit] * 1e6)).astype("timedelta64[us]"))
    if times.is_duration:
        return spans.array
    stamps = pd.DatetimeIndex(np.datetime64(0, "us") + spans.to_numpy())
    return (stamps.tz_localize("UTC").tz_convert(times.zone) if times.zone else stamps).array


def column_numbers(memory: Memory, column: pd.Series, name: str) -> np.ndarray:
    """A column as the numbers that a formula makes of it. `column_like` is the reverse."""
    scale = scale_of(memory, name)
    return as_numbers(column, name) if scale is None else on_scale(column.array, scale, name).values


def column_like(memory: Memory, values: np.ndarray, name: str) -> Array:
    scale = scale_of(memory, name)
    return values if scale is None else as_pandas_times(scale.like(values))


def with_times(left: Value, symbol: str, right: Value, operate: Callable[[Value, str, Value], Value]) -> Value:
    """An operator of which at least one side holds times. Both sides are first put in one unit."""
    given = [side for side in (left, right) if isinstance(side, Times)]
    points = [side for side in given if not side.is_duration]
    lead = min(points or given, key=lambda side: _SECONDS_IN[side.unit])

    def in_unit(side: Value) -> Value:
        if isinstance(side, Times):
            return side.values * _SECONDS_IN[side.unit] / _SECONDS_IN[lead.unit]
        return on_scale(plain(side), lead, "the text").values if is_wordy(plain(side)) else side

    result = operate(in_unit(left), symbol, in_unit(right))
    if symbol not in ("+", "-"):
        return result
    is_difference = symbol == "-" and len(points) + sum(is_wordy(plain(side)) for side in (left, right)) == 2
    return Times(result, lead.unit, True) if is_difference else lead.like(result)


def as_date(x: Value, format: Value = None, *, origin: Value = None, state: State) -> Times:
    """Numbers are days since `origin`, by default 1970. New rows keep the fit's order of day and month."""
    days = Times(np.empty(0), "days")
    if isinstance(x, Times) and not x.is_duration:
        return days.like(np.floor(on_scale(as_pandas_times(x), days, "its argument").values))
    if format is not None:
        column = pd.Series(texts(x)).str.strip().replace("", None)
        try:
            stamps = pd.to_datetime(column, format=str(scalar(format)), errors="coerce")
        except ValueError as error:
            raise StatclfError(f"its format cannot be used: {error}.") from None
        if len(unread := column[stamps.isna() & column.notna()]):
            raise StatclfError(f"{unread.iloc[0]!r} is no date in the format {scalar(format)!r}.")
        return days.like(np.floor(on_scale(stamps.array, days, "its argument").values))
    if is_wordy(plain(x)):
        column = pd.Series(texts(x))
        order = state.learnt("order", lambda: state.total("orders", lambda: Orders.of(column)).chosen("its argument"))
        dates = dates_in_order(column, order) if order else read_dates(column, "its argument")
        refuse_unread(column, dates, "its argument")
        return on_scale(dates.array, days, "its argument")
    return days.like(numbers(x) + (0 if origin is None else on_scale(plain(origin), days, "origin").values))


def difftime(time1: Value, time2: Value, *, units: Value = None) -> Times:
    """R would choose the units by the size of the values, which new rows could change."""
    days = Times(np.empty(0), "days")
    first, second = (
        each if isinstance(each, Times) else on_scale(plain(each), days, "its argument") for each in (time1, time2)
    )
    unit = ("days" if first.unit == second.unit == "days" else "secs") if units is None else scalar(units)
    if unit not in _SECONDS_IN:
        raise StatclfError(f"units must be one of {', '.join(_SECONDS_IN)}.")
    seconds = first.values * _SECONDS_IN[first.unit] - second.values * _SECONDS_IN[second.unit]
    return Times(seconds / _SECONDS_IN[unit], unit, True)


def as_times(values: Array) -> Value:
    """Dates, times or durations as `Times`, by the same rules as a column's. Other values stay as they are."""
    if values.dtype.kind not in "MmO" or (stamps := as_stamps(values)) is None:
        return values
    learn_scale(stamps, state := State(Memory(), "x", None))
    scale = scale_of(state.memory, "x")
    assert scale is not None
    return on_scale(values, scale, "x")
