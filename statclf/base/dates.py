"""Dates, and the time between them."""

from statclf.base.conversions import flat_cells, fresh_state
from statclf.base.values import RValue, shaped_like
from statclf.rlang.kinds import Kind
from statclf.rlang.records import r_function
from statclf.rlang.times import as_date, as_pandas_times, as_times


@r_function("base::as.Date", returns=Kind("vector", "time"))
def as_Date(x: object, format: str | None = None, *, origin: object = None) -> RValue:
    """Dates from text, from times, or from days since `origin`."""
    dates = as_date(as_times(flat_cells(x).values), format, origin=origin, state=fresh_state("as_Date"))
    return shaped_like(x, as_pandas_times(dates))
