"""Dates, times and durations as R's numbers: days or seconds since 1970, and seconds."""

import datetime
from collections.abc import Callable

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from statclf.errors import StatclfError
from statclf.inputs.accepted import Array
from statclf.inputs.date_spellings import Orders, dates_in_order, read_each_date, refuse_unread
from statclf.inputs.vectors import as_numbers, as_vector
from statclf.inputs.zones import named_zone
from statclf.rlang.date_formats import read_dates
from statclf.rlang.state import Memory, State
from statclf.rlang.values import Times, Value, is_text_or_factor, missing, numbers, plain, scalar, texts

_DAY = 86_400
SECONDS_IN = {"secs": 1, "mins": 60, "hours": 3_600, "days": _DAY, "weeks": 7 * _DAY}
_SCALE = "time scale"  # the name under which a column's unit and zone are remembered
_ENDS_IN_ZONE = r":\d\d(?:[.,]\d+)? ?(?:Z|[-+]\d\d(?::?\d\d)?)\s*$"


def scale_of(memory: Memory, name: str) -> Times | None:
    """What a column of dates, times or durations was at the fit, with no values."""
    known = memory.learnt.get((name, _SCALE))
    return None if known is None else Times(np.empty(0), *known)


def as_stamps(array: Array) -> pd.DatetimeIndex | pd.TimedeltaIndex | pd.Index | None:
    """Times whose zones differ stay objects. None for other values, which include periods and times of day."""
    kind = infer_dtype(array, skipna=True)
    if kind in ("timedelta64", "timedelta"):
        return pd.to_timedelta(pd.Index(array).to_numpy())
    if kind not in ("datetime64", "datetime", "date"):
        return None
    if array.dtype.kind == "O" and len({id(getattr(value, "tzinfo", None)) for value in array}) > 1:
        return pd.Index(array, dtype=object)
    return pd.DatetimeIndex(array if isinstance(array.dtype, np.dtype | pd.DatetimeTZDtype) else array.tolist())


def _clocks_and_offsets(stamps: pd.Index) -> tuple[pd.DatetimeIndex, pd.TimedeltaIndex | None]:
    """Each time on its own clock, and its lead over UTC: NaT for a time with no zone, or None if all are so."""
    if not isinstance(stamps, pd.DatetimeIndex):
        times = [pd.Timestamp(value) if not pd.isna(value) else None for value in stamps]
        clocks = pd.DatetimeIndex([time and time.tz_localize(None) for time in times])
        return clocks, pd.TimedeltaIndex([time and time.utcoffset() for time in times])
    if stamps.tz is None:
        return stamps, None
    clocks = stamps.tz_localize(None)
    return clocks, clocks - stamps.tz_convert(None)


def learn_scale(stamps: pd.Index, state: State) -> None:
    """pandas has one type for dates and times, so a column with no zone that is all at midnight is dates."""

    def learn() -> tuple[str, bool, datetime.tzinfo | None]:
        if isinstance(stamps, pd.TimedeltaIndex):
            return "secs", True, None
        if not isinstance(stamps, pd.DatetimeIndex):
            return "secs", False, _common_zone(stamps, state.call)
        if stamps.tz is not None:
            return "secs", False, stamps.tz
        timed = state.total("times of day", lambda: int((stamps.dropna() != stamps.dropna().normalize()).sum()))
        return "secs" if timed else "days", False, None

    state.learnt(_SCALE, learn)


def _common_zone(stamps: pd.Index, name: str) -> datetime.tzinfo:
    """Of times whose zones are not all the same object. pandas knows that pytz's summer and winter are one zone."""
    clocks, offsets = _clocks_and_offsets(stamps)
    assert offsets is not None
    bare = clocks[offsets.isna() & clocks.notna()]
    if len(bare):
        raise StatclfError(f"{name} has times with a zone and times with none, such as {bare[0]}. Give each its zone.")
    try:
        return pd.DatetimeIndex(stamps).tz
    except (ValueError, TypeError):
        return datetime.UTC


def on_scale(array: Array, scale: Times, name: str) -> Times:
    """Values in the unit of `scale`. Text is read as dates or times, and a time with no zone is in the scale's.

    Each value is read by itself, so that a record's prediction does not depend on the other records.
    """
    stamps = as_stamps(array)
    if stamps is None:
        vector = as_vector(array, name)
        if missing(vector).all():
            return scale.like(np.full(len(vector), np.nan))
        if scale.is_duration or not is_text_or_factor(vector):
            raise StatclfError(f"{name} must hold {scale.noun}, as it did in the fit.")
        stamps = _read(texts(vector), name)
    if isinstance(stamps, pd.TimedeltaIndex) != scale.is_duration:
        raise StatclfError(f"{name} must hold {scale.noun}, as it did in the fit.")
    spans = stamps.to_numpy() if scale.is_duration else _moments(stamps, scale, name) - np.datetime64(0, "s")
    return scale.like(spans / np.timedelta64(SECONDS_IN[scale.unit], "s"))


def _moments(stamps: pd.Index, scale: Times, name: str) -> np.ndarray:
    """In UTC if the scale has a zone. On a scale of dates, a time's day is that of its own calendar."""
    clocks, offsets = _clocks_and_offsets(stamps)
    if scale.unit == "days" or (offsets is None and scale.zone is None):
        return clocks.to_numpy()
    if offsets is None:
        return _in_utc(clocks, scale, name)
    if scale.zone is None and offsets.notna().any():
        raise StatclfError(
            f"{name} has a time with a zone, {stamps[offsets.notna()][0]}, but the times that it belongs with have "
            "none, so their zone is not known. Give it on their clock, and without a zone."
        )
    is_bare = offsets.isna() & clocks.notna()
    moments = (clocks - offsets).to_numpy(copy=True)
    if is_bare.any():
        moments[is_bare] = clocks[is_bare] if scale.zone is None else _in_utc(clocks[is_bare], scale, name)
    return moments


def _in_utc(clocks: pd.DatetimeIndex, scale: Times, name: str) -> np.ndarray:
    local = clocks.tz_localize(_zone_of(scale), ambiguous="NaT", nonexistent="NaT")
    is_lost = local.isna() & clocks.notna()
    if is_lost.any():
        raise StatclfError(f"{name} has {clocks[is_lost][0]}, at which the clocks change. Give its offset from UTC.")
    return local.tz_convert(None).to_numpy()


def _zone_of(times: Times) -> datetime.tzinfo | None:
    """A saved model holds only its zone's name."""
    if not isinstance(times.zone, str):
        return times.zone
    zone = named_zone(times.zone)
    if zone is None:
        raise StatclfError(
            f"The model's times were in the zone {times.zone}, which cannot be looked up, so it can only use times "
            'that have a zone of their own. Or refit to times in a named zone, as from .dt.tz_convert("Europe/Paris").'
        )
    return zone


def _read(vector: Value, name: str) -> pd.Index:
    column = pd.Series(vector)
    has_time = column.str.contains(":", na=False).to_numpy(bool)
    has_zone = column.str.contains(_ENDS_IN_ZONE, na=False).to_numpy(bool)
    try:
        times = pd.to_datetime(column[has_time & ~has_zone], format="ISO8601")
        zoned = [datetime.datetime.fromisoformat(text.strip()) for text in column[has_zone]]
    except ValueError:
        raise StatclfError(f"{name} must spell its times as in 2021-03-14 09:30 or 2021-03-14T09:30+01:00.") from None
    read = [read_each_date(column[~has_time], name), times, pd.Series(zoned, column.index[has_zone], object)]
    stamps = pd.concat([part for part in read if len(part)]).sort_index()
    return pd.Index(stamps, stamps.dtype)


def as_pandas_times(times: Times) -> Array:
    spans = pd.to_timedelta(np.round(times.values * (SECONDS_IN[times.unit] * 1e6)).astype("timedelta64[us]"))
    if times.is_duration:
        return spans.array
    stamps = pd.DatetimeIndex(np.datetime64(0, "us") + spans.to_numpy())
    return (stamps.tz_localize("UTC").tz_convert(_zone_of(times)) if times.zone else stamps).array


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
    _refuse_zone_beside_none(given)
    points = [side for side in given if not side.is_duration]
    lead = min(points or given, key=lambda side: SECONDS_IN[side.unit])

    def in_unit(side: Value) -> Value:
        if isinstance(side, Times):
            return side.values * SECONDS_IN[side.unit] / SECONDS_IN[lead.unit]
        return on_scale(plain(side), lead, "the text").values if is_text_or_factor(plain(side)) else side

    result = operate(in_unit(left), symbol, in_unit(right))
    if symbol not in ("+", "-"):
        return result
    is_difference = symbol == "-" and len(points) + sum(is_text_or_factor(plain(side)) for side in (left, right)) == 2
    return Times(result, lead.unit, True) if is_difference else lead.like(result)


def _refuse_zone_beside_none(given: list[Times]) -> None:
    has_zone = {each.zone is not None for each in given if each.noun == "times"}
    if len(has_zone) > 1:
        raise StatclfError(
            "it pairs times that have a zone with times that have none. Give those theirs with .dt.tz_localize()."
        )


def as_date(x: Value, format: Value = None, *, origin: Value = None, state: State) -> Times:
    """Numbers are days since `origin`, by default 1970. New rows keep the fit's order of day and month."""
    days = Times(np.empty(0), "days")
    if isinstance(x, Times) and not x.is_duration:
        return days.like(np.floor(on_scale(as_pandas_times(x), days, "its argument").values))
    if format is not None:
        column = pd.Series(texts(x)).str.strip().replace("", None)
        read = read_dates(column, str(scalar(format)), like_r=False)
        unread = column[np.isnan(read) & column.notna()]
        if len(unread):
            raise StatclfError(f"{unread.iloc[0]!r} is no date in the format {scalar(format)!r}.")
        return days.like(read)
    if is_text_or_factor(plain(x)):
        column = pd.Series(texts(x))
        order = state.learnt("order", lambda: state.total("orders", lambda: Orders.of(column)).chosen("its argument"))
        dates = dates_in_order(column, order) if order else read_each_date(column, "its argument")
        refuse_unread(column, dates, "its argument")
        return on_scale(dates.array, days, "its argument")
    return days.like(numbers(x) + (0 if origin is None else on_scale(plain(origin), days, "origin").values))


def difftime(time1: Value, time2: Value, *, units: Value = None) -> Times:
    """R would choose the units by the size of the values, which new rows could change."""
    days = Times(np.empty(0), "days")
    first, second = (
        each if isinstance(each, Times) else on_scale(plain(each), days, "its argument") for each in (time1, time2)
    )
    _refuse_zone_beside_none([first, second])
    unit = ("days" if first.unit == second.unit == "days" else "secs") if units is None else scalar(units)
    if unit not in SECONDS_IN:
        raise StatclfError(f"units must be one of {', '.join(SECONDS_IN)}.")
    seconds = first.values * SECONDS_IN[first.unit] - second.values * SECONDS_IN[second.unit]
    return Times(seconds / SECONDS_IN[unit], unit, True)


def as_times(values: Array) -> Value:
    """Dates, times or durations as `Times`, by the same rules as a column's. Other values stay as they are."""
    stamps = as_stamps(values) if values.dtype.kind in "MmO" else None
    if stamps is None:
        return values
    state = State(Memory(), "x", None)
    learn_scale(stamps, state)
    scale = scale_of(state.memory, "x")
    assert scale is not None
    return on_scale(values, scale, "x")
