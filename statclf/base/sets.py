"""Repeated values, matching, and vectors as sets."""

from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.indexing.extracting import index1
from statclf.base.indexing.sizes import found_size
from statclf.base.indexing.subscripts import ALL
from statclf.base.ordering import values_at
from statclf.base.values import Cells, RValue, as_doubles, cells_of, is_frame, joined, object_array
from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.rlang.kinds import FLAG, MASK, NUMERIC, UNKNOWN, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given, some_values
from statclf.rownumbers import RowNumbers

_LOOKING_UP = Trait.LOOKS_UP | Trait.LABELS | Trait.JUMPS | Trait.IGNORES_NAMES


@r_function("base::duplicated", returns=MASK, traits=Trait.IGNORES_NAMES | Trait.WHOLE_COLUMN)
def duplicated(x: object, *, fromLast: bool = False) -> np.ndarray:
    """Which values, or rows of a frame or matrix, have come before; or with `fromLast`, come again later."""
    x = as_pandas(x)
    if isinstance(x, pd.DataFrame | np.ndarray) and x.ndim == 2:
        rows = pd.DataFrame(x).set_axis(range(x.shape[1]), axis=1)
    else:
        cells = cells_of(x)
        rows = pd.Series(object_array(map(_contents, cells.values)) if cells.is_list else cells.values)
    return rows.duplicated(keep="last" if as_flag(fromLast, "fromLast") else "first").to_numpy(bool, copy=True)


def _contents(entry: object) -> str:
    """A text that is the same for entries of a list that are equal."""
    cells = as_doubles(entry)
    values = list(map(_contents, cells.values)) if cells.is_list else cells.texts().tolist()
    return repr((cells.kind, cells.dim, Cells(cells.values, cells.names).texts_along(0), values))


def _kind_of_distinct(given: Given) -> Kind:
    kind = some_values(given)
    return replace(kind, size=found_size()) if kind.is_vector else kind


@r_function("base::unique", returns=_kind_of_distinct, traits=Trait.KEEPS_COLUMNS | Trait.IGNORES_NAMES)
def unique(x: object, *, fromLast: bool = False) -> RValue:
    """The values, or the rows of a frame or matrix, in order of first appearance, or with `fromLast` of last."""
    x = as_pandas(x)
    if x is None:
        return None
    is_kept = ~duplicated(x, fromLast=fromLast)
    if isinstance(x, pd.DataFrame | np.ndarray) and x.ndim == 2:
        return index1(x, is_kept, ALL, drop=False)
    if isinstance(x, RowNumbers):
        return RowNumbers(x)[is_kept]
    return replace(cells_of(x).take(np.flatnonzero(is_kept)), names=None).to_python()


def _comparable(x: object) -> Cells:
    """Factors are matched by their labels, and the entries of a list by their text."""
    cells = cells_of(x)
    if cells.is_list:
        entries = map(as_doubles, cells.values)
        return Cells(object_array(each.texts()[0] if len(each) == 1 else repr(each.values) for each in entries))
    return Cells(cells.texts()) if cells.kind == "factor" else cells


def _places_in(x: object, table: object) -> np.ndarray:
    parts = [_comparable(each) for each in (x, table)]
    if len({part.kind == "time" for part in parts}) > 1:
        parts = [Cells(part.texts()) for part in parts]
    both = joined(parts)
    codes = pd.factorize(both.values, use_na_sentinel=False)[0]
    own = codes[: len(parts[0])]
    others = codes[len(parts[0]) :]
    first = np.full(len(codes), -1)
    first[others[::-1]] = np.arange(len(others))[::-1]
    return first[own]


@r_function("base::match", returns=NUMERIC, traits=_LOOKING_UP | Trait.GIVES_INTEGERS)
def match(x: object, table: object, nomatch: float = np.nan, *, like_r: bool = False) -> np.ndarray:
    """The first position of each value in `table`, counting from 1. They are floats, or with `like_r` integers."""
    places = _places_in(x, table)
    found = np.where(places < 0, nomatch, places + 1.0)
    return found.astype(np.int64) if (like_r or not len(found)) and not np.isnan(found).any() else found


def _kind_of_membership(given: Given) -> Kind:
    x = given.first
    if x.shape in ("any", "absent", "vector"):
        return replace(MASK, shape="vector")
    return FLAG if x.shape == "scalar" else replace(MASK, size=x.size if x.is_vector else None)


@r_function("base::%in%", "base::is.element", returns=_kind_of_membership, traits=_LOOKING_UP)
def is_in(x: object, table: object) -> RValue:
    """Which values occur in `table`.

    R: the operator `%in%`.
    """
    found = _places_in(x, table) >= 0
    return bool(found[0]) if np.isscalar(x) else found


def _as_sets(x: object, y: object) -> tuple[Cells, Cells]:
    """The values of both, without names. Factors stay factors only if both are."""
    if is_frame(x) or is_frame(y):
        raise StatclfError("A set is a vector, not a data frame. To compare the rows of frames, use merge.")
    both = [replace(as_doubles(each), names=None, dim=None, is_table=False) for each in (x, y)]
    are_factors = all(each.kind == "factor" for each in both)
    ours, theirs = (Cells(each.texts()) if each.kind == "factor" and not are_factors else each for each in both)
    return ours, theirs


def _kind_of_part(given: Given) -> Kind:
    """There may well be no value left."""
    if given.first.mode != "number" or not given.first.is_vector or given["y"].mode == "text":
        return UNKNOWN
    return replace(_kind_of_distinct(given), is_tally=True)


@r_function("base::setdiff", returns=_kind_of_part, traits=Trait.IGNORES_NAMES)
def setdiff(x: object, y: object) -> RValue:
    """The distinct values of `x` that are not in `y`."""
    if x is None:
        return None
    places = np.flatnonzero(_places_in(x, y) < 0)
    ours, _ = _as_sets(x, y)
    return unique(values_at(x, places) if isinstance(x, RowNumbers) else ours.take(places).to_python())


@r_function("base::intersect", returns=_kind_of_part, traits=Trait.IGNORES_NAMES)
def intersect(x: object, y: object) -> RValue:
    """The distinct values of `x` that are in `y` too."""
    if x is None or y is None:
        return None
    places = np.flatnonzero(_places_in(x, y) >= 0)
    ours, theirs = _as_sets(x, y)
    if isinstance(x, RowNumbers):
        return unique(values_at(x, places))
    return unique(joined([ours, theirs]).take(places).to_python())


@r_function("base::union", traits=Trait.IGNORES_NAMES)
def union(x: object, y: object) -> RValue:
    """The distinct values that are in either."""
    return None if x is None and y is None else unique(joined(_as_sets(x, y)).to_python())
