"""dplyr's order of values: text by code point, factors by level, and missing values last in either direction."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from statclf.base.values import Cells, RValue, cells_of, is_callable, shaped_like
from statclf.errors import StatclfError
from statclf.packages.dplyr.frames import column
from statclf.printing.numbers import is_undefined
from statclf.rlang.kinds import FUNCTION, Kind
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given, in_shape_of


def dense_ranks(cells: Cells) -> np.ndarray:
    """Each value's place from 1 among the distinct values, or a factor's levels, with NaN for a missing one."""
    if cells.is_list:
        raise StatclfError("A list has no order. Use unlist first.")
    codes = cells.values.codes if isinstance(cells.values, pd.Categorical) else pd.factorize(cells.values, sort=True)[0]
    return np.where(codes < 0, np.nan, codes + 1.0)


def sorted_positions(keys: Sequence[Cells]) -> np.ndarray:
    """The positions from 0 that sort by the first key, then by the next. Ties keep their order."""
    return np.lexsort([dense_ranks(key) for key in reversed(keys)])


def distinct_codes(cells: Cells) -> np.ndarray:
    """Whole numbers in the values' order, equal where those are. NaN is a value after all others, and then NA."""
    ranks = dense_ranks(cells)
    last = np.nanmax(ranks, initial=0)
    is_nan = is_undefined(cells.numbers()) if cells.kind == "numeric" else False
    return np.where(np.isnan(ranks), np.where(is_nan, last + 1, last + 2), ranks).astype(np.int64)


def combination_codes(keys: Sequence[Cells], count: int) -> np.ndarray:
    """For each of so many rows, the place from 0 of its values among the sorted combinations that occur."""
    combined = np.zeros(count, dtype=np.int64)
    for key in keys:
        codes = distinct_codes(key)
        combined = pd.factorize(combined * (codes.max(initial=0) + 1) + codes, sort=True)[0]
    return combined


def _kind_descending(given: Given) -> Kind:
    return FUNCTION if given.first.text else in_shape_of(given.first, "number")


@tidyverse_function("dplyr::desc", returns=_kind_descending, traits=Trait.IGNORES_NAMES)
def desc(x: object) -> RValue:
    """Numbers that sort in the opposite order to a vector. For `arrange`, `x` may be a column's name or a function."""
    if isinstance(x, str):
        return lambda frame: desc(column(frame, x).values)
    if is_callable(x):
        return lambda frame: desc(cells_of(x(frame)).values)
    cells = cells_of(x)
    if cells.kind in ("numeric", "integer"):
        return shaped_like(x, -cells.values)
    return shaped_like(x, -(cells.numbers() if cells.kind == "logical" else dense_ranks(cells)))
