"""Dates, and the time between them."""

import numpy as np

from statclf.base.conversions import flat_cells, fresh_state
from statclf.base.values import RValue, shaped_like
from statclf.inputs.labels import check_same_order
from statclf.rlang import times
from statclf.rlang.kinds import NUMERIC, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.values import Times


@r_function(
    "base::as.Date", returns=Kind("vector", "time"), traits=Trait.ELEMENTWISE | Trait.JUMPS, in_formula=times.as_date
)
def as_Date(x: object, format: str | None = None, *, origin: object = None) -> RValue:
    """Dates from text, from times, or from days since `origin`."""
    dates = times.as_date(times.as_times(flat_cells(x).values), format, origin=origin, state=fresh_state("as_Date"))
    return shaped_like(x, times.as_pandas_times(dates))


@r_function(
    "base::difftime",
    returns=NUMERIC,
    traits=Trait.ELEMENTWISE,
    note="difftime gives plain numbers, which print without their unit.",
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
    values = times.difftime(*ends, units=units).values
    return shaped_like(time1 if len(ends[0]) == len(values) else time2, values)


def _as_times(x: object, name: str) -> Times:
    values = times.as_times(flat_cells(x).values)
    return values if isinstance(values, Times) else times.on_scale(values, Times(np.empty(0), "secs"), name)
