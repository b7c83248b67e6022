"""Dates, and the time between them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.conversions import flat_cells, fresh_state
from statclf.base.values import Cells, RValue, cells_of, shaped_like
from statclf.errors import StatclfError, one_of, quoted
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_count
from statclf.rlang import times
from statclf.rlang.date_formats import read_dates, written_dates
from statclf.rlang.kinds import NUMERIC, TEXT, UNKNOWN_UNIT, Kind
from statclf.rlang.records import Defaults, Trait, r_function
from statclf.rlang.results import Given, in_shape_of
from statclf.rlang.sequences import seq
from statclf.rlang.values import Times

_DAYS = Times(np.empty(0), "days")
_STANDARD_FORMATS = ("%Y-%m-%d", "%Y/%m/%d")
_STEP = re.compile(r"(?:(-?\d+) )?(day|week|month|quarter|year)s?")
_DAYS_IN = {"day": 1, "week": 7}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


def _kind_of_dates(given: Given) -> Kind:
    return in_shape_of(given.first, "time") if given.first.shape == "column" else Kind("vector", "time")


def _as_r_reads(given: Given) -> Defaults:
    is_plain_date = re.fullmatch(r"\d{4}-\d\d-(0[1-9]|1\d|2[0-8])", given.first.text or "") and "format" not in given
    return {} if is_plain_date or given.first.mode in ("number", "time") else {"like_r": True}


@r_function(
    "base::as.Date",
    returns=_kind_of_dates,
    traits=Trait.ELEMENTWISE | Trait.JUMPS,
    in_formula=times.as_date,
    r_defaults=_as_r_reads,
)
def as_Date(x: object, format: str | None = None, *, origin: object = None, like_r: bool = False) -> RValue:
    """Dates from text, from times, or from days since `origin`. The format has R's directives, as in "%d %b %Y".

    Text that doesn't fit is an error. With `like_r` it is a missing date, and whatever follows a date is ignored.
    """
    cells = flat_cells(x)
    if like_r and cells.kind in ("character", "factor"):
        texts = pd.Series(cells.texts(), dtype=object)
        dates = _DAYS.like(read_dates(texts, _format_of(texts, format), like_r=True))
    else:
        dates = times.as_date(times.as_times(cells.values), format, origin=origin, state=fresh_state("as_Date"))
    return shaped_like(x, times.as_pandas_times(dates.like(np.floor(dates.values))))


def _format_of(texts: pd.Series, format: object) -> str:
    """With no format, R takes the standard one that fits the first text."""
    if format is not None:
        if len(formats := cells_of(format).texts()) != 1:
            raise StatclfError("as_Date takes one format for all the dates.")
        return str(formats[0])
    first = texts[texts.notna() & (texts != "")][:1]
    for standard in _STANDARD_FORMATS:
        # R would read 01/02/2020 as a day in the year 1.
        if first.str.match(r" *\d{3}").all() and not np.isnan(read_dates(first, standard, like_r=True)).any():
            return standard
    raise StatclfError(f'{quoted(first)} is not a date such as 2021-03-14. Give its format, as in format="%d/%m/%Y".')


def formatted_dates(x: object, format: str | None = None) -> RValue:
    """Text in the shape of `x`, which must hold dates."""
    cells = cells_of(x)
    if cells.values.dtype.kind != "M":
        raise StatclfError(f"x must hold dates, but is {cells.kind}. Convert it with as_Date.")
    texts = written_dates(pd.DatetimeIndex(cells.values), format) if format else cells.texts()
    return cells.holding(texts).to_result()


@r_function("base::weekdays", returns=TEXT)
def weekdays(x: object, abbreviate: bool = False) -> RValue:
    """The English name of each date's day of the week."""
    return formatted_dates(x, "%a" if abbreviate else "%A")


@r_function("base::months", returns=TEXT)
def months(x: object, abbreviate: bool = False) -> RValue:
    """The English name of each date's month."""
    return formatted_dates(x, "%b" if abbreviate else "%B")


@r_function("base::seq.Date", returns=Kind("vector", "time"))
def seq_Date(
    from_: object, to: object = None, by: str | float | None = None, length_out: float | None = None
) -> RValue:
    """Dates at even steps: a number of days, or text such as "week", "month" or "2 years".

    As in R, a month after 31 January is early in March.
    """
    start = _day_of(from_, "from_")
    end = None if to is None else _day_of(to, "to")
    if isinstance(by, str):
        if not (step := _STEP.fullmatch(by)):
            raise StatclfError(f'by must be a number of days, or text such as "week" or "3 months", not {by!r}.')
        count = int(step[1] or 1)
        if step[2] in _MONTHS_IN:
            return _as_dates(_by_months(start, end, count * _MONTHS_IN[step[2]], length_out))
        by = count * _DAYS_IN[step[2]]
    return _as_dates(np.floor(seq(start, end, by, length_out)))


def _by_months(start: float, end: float | None, months: int, length_out: float | None) -> np.ndarray:
    first = np.datetime64(int(start), "D").astype("datetime64[M]")
    if end is None:
        offsets = seq(0, by=months, length_out=as_count(length_out, "length_out", 0))
    else:
        last = np.datetime64(int(end), "D").astype("datetime64[M]")
        offsets = seq(0, (last - first).astype(int), months, length_out)
    firsts = (first + offsets.astype(int)).astype("datetime64[D]").astype(float)
    days = firsts + (start - first.astype("datetime64[D]").astype(float))
    return days if end is None else days[(days - end) * months <= 0]


def _day_of(x: object, name: str) -> float:
    days = times.on_scale(cells_of(x).values, _DAYS, name).values
    if len(days) != 1 or np.isnan(days[0]):
        raise StatclfError(f"{name} must be one date.")
    return float(days[0])


def _as_dates(days: np.ndarray) -> RValue:
    return Cells(times.as_pandas_times(_DAYS.like(days))).to_vector()


def _unit_of_difference(given: Given) -> str:
    if "units" not in given:
        return "auto" if given["time1"].mode == given["time2"].mode == "time" else UNKNOWN_UNIT
    start = given["units"].text
    return next((unit for unit in times.SECONDS_IN if start and unit.startswith(start)), UNKNOWN_UNIT)


@r_function(
    "base::difftime",
    returns=lambda given: replace(NUMERIC, unit=_unit_of_difference(given)),
    traits=Trait.ELEMENTWISE,
    in_formula=times.difftime,
)
def difftime(time1: object, time2: object, *, units: str = "auto") -> RValue:
    """`time1` less `time2`, as numbers of "secs", "mins", "hours", "days" or "weeks".

    As in R, "auto" is the largest unit up to days in which no difference is less than 1.
    """
    check_same_order({"time1": time1, "time2": time2})
    ends = _as_times(time1, "time1"), _as_times(time2, "time2")
    if units == "auto":
        shortest = np.fmin.reduce(np.abs(times.difftime(*ends, units="secs").values), initial=np.inf)
        units = next((unit for unit in ("days", "hours", "mins") if shortest >= times.SECONDS_IN[unit]), "secs")
    values = times.difftime(*ends, units=one_of(units, "units", times.SECONDS_IN)).values
    return shaped_like(time1 if len(ends[0]) == len(values) else time2, values)


def _as_times(x: object, name: str) -> Times:
    values = times.as_times(flat_cells(x).values)
    return values if isinstance(values, Times) else times.on_scale(values, Times(np.empty(0), "secs"), name)
