"""One value of a vector, or the number of its distinct values."""

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.values import RValue, cells_of, entries_of, is_frame
from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.inputs.vectors import as_count
from statclf.packages.dplyr.combining import taken
from statclf.packages.dplyr.frames import rows_of
from statclf.packages.dplyr.order import combination_codes, sorted_positions
from statclf.packages.vectors import Paired, in_type_of
from statclf.rlang.kinds import COUNT, UNKNOWN, Kind, Labels
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given


@tidyverse_function("dplyr::n_distinct", returns=COUNT, traits=Trait.IGNORES_NAMES)
def n_distinct(*vectors: object, na_rm: bool = False) -> int:
    """The number of distinct values, or of distinct rows of several vectors or a frame.

    A missing value counts as one, unless `na_rm`.
    """
    columns = [column for each in vectors for column in (entries_of(each) if is_frame(as_pandas(each)) else [each])]
    if not columns:
        raise StatclfError("n_distinct needs a vector.")
    rows = Paired({f"vector {at}": each for at, each in enumerate(columns, 1)})
    keys = [rows[name] for name in rows.cells]
    codes = combination_codes(keys, rows.size)
    if as_flag(na_rm, "na_rm"):
        codes = codes[~np.any([key.missing() for key in keys], axis=0)]
    return len(np.unique(codes))


def _kind_of_one(given: Given) -> Kind:
    x = given["x"]
    if not x.is_vector:
        return UNKNOWN
    if x.mode in ("number", "logical"):
        return Kind("scalar", x.mode)
    return Kind("vector", x.mode, size=1, labels=Labels.NONE)


@tidyverse_function("dplyr::nth", returns=_kind_of_one, traits=Trait.IGNORES_NAMES | Trait.SHARES_MEMORY)
def nth(x: object, n: float, order_by: object = None, default: object = None, na_rm: bool = False) -> RValue:
    """The value, entry or row at position `n`, which counts from 1, or from -1 at the end.

    Where there is none, a vector gives `default` or a missing value, and a list `default`.

    >>> nth(c(4.5, 6, 9), -1)
    9.0
    """
    x = as_pandas(x)
    n = as_count(n, "n", -np.inf)
    cells = cells_of(x)
    count = len(x) if is_frame(x) else len(cells)
    rows = Paired({"x": np.zeros(count) if cells.is_list else x} | ({} if order_by is None else {"order_by": order_by}))
    order = np.arange(count) if order_by is None else sorted_positions([rows["order_by"]])
    if as_flag(na_rm, "na_rm"):
        if cells.is_list:
            raise StatclfError("na_rm is only for a vector.")
        order = order[~rows["x"].missing()[order]]
    is_there = 0 < abs(n) <= len(order)
    place = order[[n - 1 if n > 0 else n]] if is_there else np.array([-1])
    if is_frame(x):
        if not is_there:
            raise StatclfError(f"The frame has {count} rows, so it has no row {n}.")
        return rows_of(x.reset_index(drop=True), place)
    if cells.is_list:
        return cells.values[place[0]] if is_there else default
    value = taken(rows["x"], place) if is_there or default is None else in_type_of(rows["x"], default, "default")
    # One missing value is a float, which would no longer be text.
    return value.to_vector() if value.kind == "character" and value.missing().all() else value.to_result()


@tidyverse_function("dplyr::first", returns=_kind_of_one, traits=Trait.IGNORES_NAMES | Trait.SHARES_MEMORY)
def first(x: object, order_by: object = None, default: object = None, na_rm: bool = False) -> RValue:
    """The first value, entry or row, as `nth` finds it."""
    return nth(x, 1, order_by, default, na_rm)


@tidyverse_function("dplyr::last", returns=_kind_of_one, traits=Trait.IGNORES_NAMES | Trait.SHARES_MEMORY)
def last(x: object, order_by: object = None, default: object = None, na_rm: bool = False) -> RValue:
    """The last value, entry or row, as `nth` finds it."""
    return nth(x, -1, order_by, default, na_rm)
