"""Sorting and ranking."""

import itertools
from dataclasses import replace

import numpy as np
import scipy

from statclf.base.flags import as_flag
from statclf.base.indexing.extracting import index1, row_numbers
from statclf.base.indexing.sizes import found_size, is_found_size
from statclf.base.values import Cells, RValue, cells_of, entries_of, is_frame, matrix_cells
from statclf.errors import StatclfError, UnsupportedError, one_of
from statclf.inputs.factors import as_factor
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import check_lengths
from statclf.rlang.kinds import NUMERIC, ROWS, UNKNOWN, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given, some_values
from statclf.rownumbers import RowNumbers


def sort_keys(cells: Cells) -> np.ndarray:
    """Numbers that order as the values do, with NaN for a missing one."""
    if cells.kind in ("character", "factor", "time"):
        codes = as_factor(cells.values, "x").codes
        return np.where(codes < 0, np.nan, codes)
    return cells.numbers()


def _kind_of_order(given: Given) -> Kind:
    return replace(ROWS, size=given.first.size if given.first.is_vector and "na_last" not in given else None)


@r_function("base::order", returns=_kind_of_order, traits=Trait.IGNORES_NAMES)
def order(*vectors: object, decreasing: object = False, na_last: bool | None = True) -> RowNumbers:
    """The positions that would sort the first vector, ties broken by the next. `na_last=None` drops missing ones."""
    if not vectors:
        raise StatclfError("order needs a vector.")
    check_same_order({f"vector {at}": each for at, each in enumerate(vectors, 1)})
    signs = itertools.cycle([-1 if as_flag(each, "decreasing") else 1 for each in entries_of(decreasing)] or [1])
    keys = [sort_keys(_sortable(each)) * next(signs) for each in vectors]
    check_lengths({f"vector {at}": len(key) for at, key in enumerate(keys, 1)})
    places = np.lexsort([part for key in reversed(keys) for part in (key, np.isnan(key) == (na_last is not False))])
    is_dropped = na_last is None or na_last != na_last
    return RowNumbers((places[~np.isnan(keys)[:, places].any(axis=0)] if is_dropped else places) + 1)


def _sortable(x: object) -> Cells:
    cells = cells_of(x)
    # R orders a frame of one column or one row by its values.
    return matrix_cells(x) if is_frame(x) and 1 in as_pandas(x).shape else cells


def _kind_reordered(given: Given, *, drops_missing: bool = False) -> Kind:
    x = given.first
    if x.shape == "frame":
        return replace(x, entries=dict(reversed(list(x.entries.items()))))
    kind = some_values(given)
    keeps_size = x.is_vector and (x.is_complete or not drops_missing or is_found_size(x.size))
    if keeps_size and drops_missing and not x.is_complete:
        return replace(kind, size=found_size())
    return replace(kind, size=x.size) if keeps_size else kind


@r_function(
    "base::sort",
    returns=lambda given: UNKNOWN if "index_return" in given else _kind_reordered(given, drops_missing=True),
    traits=Trait.WHOLE_COLUMN | Trait.KEEPS_UNIT,
)
def sort(x: object, decreasing: bool = False, na_last: bool | None = None, *, index_return: bool = False) -> RValue:
    """The values in order, with their names. Missing ones are dropped, unless `na_last` says where they go.

    With `index_return` it is a list of those values, `x`, and of the positions that they had, `ix`.
    """
    places = order(x, decreasing=decreasing, na_last=na_last)
    values = values_at(x, places.to_numpy() - 1)
    if not as_flag(index_return, "index_return"):
        return values
    if len(places) < len(cells_of(x)):
        raise UnsupportedError("With missing values, R's positions would not be those in x. Use order(x) in statclf.")
    return {"x": values, "ix": places}


def values_at(x: object, places: np.ndarray) -> RValue:
    """A vector stays one, even of a single value."""
    if x is None:
        return None
    cells = cells_of(x)
    if isinstance(x, RowNumbers):
        part = cells.take(places)
        return row_numbers(np.asarray(part.values), part.names)
    return index1(x, places + 1) if cells.is_table else cells.take(places).to_python()


@r_function("base::rev", returns=_kind_reordered, traits=Trait.WHOLE_COLUMN | Trait.KEEPS_UNIT)
def rev(x: object) -> RValue:
    """The values in reverse order."""
    return as_pandas(x).iloc[:, ::-1] if is_frame(as_pandas(x)) else values_at(x, np.arange(len(cells_of(x)))[::-1])


@r_function("base::rank", returns=NUMERIC, traits=Trait.WHOLE_COLUMN)
def rank(x: object, *, ties_method: str = "average") -> RValue:
    """Each value's place in the sorted order. Missing values come last."""
    method = one_of(ties_method, "ties_method", ("average", "first", "min", "max"))
    keys = sort_keys(cells := cells_of(x))
    ranks = scipy.stats.rankdata(keys, method.replace("first", "ordinal"), nan_policy="omit").astype(float)
    ranks[np.isnan(keys)] = np.arange(np.count_nonzero(~np.isnan(keys)), len(keys)) + 1
    return Cells(ranks, cells.names).to_python()
