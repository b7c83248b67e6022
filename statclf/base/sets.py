"""Repeated values, matching, and vectors as sets."""

from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.ordering import values_at
from statclf.base.values import Cells, RValue, cells_of, is_frame, joined, matrix_cells
from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.rlang.kinds import FLAG, MASK, NUMERIC, UNKNOWN, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given, some_values
from statclf.rownumbers import RowNumbers

_LOOKING_UP = Trait.LOOKS_UP | Trait.LABELS | Trait.JUMPS | Trait.IGNORES_NAMES


@r_function("base::duplicated", returns=MASK, traits=Trait.IGNORES_NAMES | Trait.WHOLE_COLUMN)
def duplicated(x: object) -> np.ndarray:
    """Which values, or rows of a frame or matrix, have come before."""
    x = as_pandas(x)
    rows = pd.DataFrame(x) if getattr(x, "ndim", 1) == 2 else pd.Series(cells_of(x).values)
    return rows.duplicated().to_numpy(bool, copy=True)


@r_function("base::unique", returns=some_values, traits=Trait.KEEPS_COLUMNS | Trait.IGNORES_NAMES)
def unique(x: object) -> RValue:
    """The values, or the rows of a frame or matrix, in order of first appearance."""
    x = as_pandas(x)
    if getattr(x, "ndim", 1) == 2:
        return x[~duplicated(x)]
    return values_at(x if isinstance(x, RowNumbers) else cells_of(x).values, np.flatnonzero(~duplicated(x)))


def _places_in(x: object, table: object) -> np.ndarray:
    parts = [matrix_cells(each) for each in (x, table)]
    both = joined([Cells(part.texts()) if part.kind == "factor" else part for part in parts])
    codes = pd.factorize(both.values, use_na_sentinel=False)[0]
    own, others = codes[: len(parts[0])], codes[len(parts[0]) :]
    first = np.full(len(codes), -1)
    first[others[::-1]] = np.arange(len(others))[::-1]
    return first[own]


@r_function("base::match", returns=NUMERIC, traits=_LOOKING_UP)
def match(x: object, table: object, nomatch: float = np.nan) -> np.ndarray:
    """The first position of each value in `table`, counting from 1."""
    places = _places_in(x, table)
    return np.where(places < 0, nomatch, places + 1.0)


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


def _plain(x: object) -> object:
    if is_frame(x):
        raise StatclfError("A set is a vector, not a data frame. To compare the rows of frames, use merge.")
    cells = cells_of(x)
    return x if isinstance(x, RowNumbers) else cells.texts() if cells.kind == "factor" else cells.values


def _kind_of_part(given: Given) -> Kind:
    return some_values(given) if given.first.mode == "number" and given.first.is_vector else UNKNOWN


@r_function("base::setdiff", returns=_kind_of_part, traits=Trait.IGNORES_NAMES)
def setdiff(x: object, y: object) -> RValue:
    """The distinct values of `x` that are not in `y`."""
    return unique(values_at(_plain(x), np.flatnonzero(_places_in(x, y) < 0)))


@r_function("base::intersect", returns=_kind_of_part, traits=Trait.IGNORES_NAMES)
def intersect(x: object, y: object) -> RValue:
    """The distinct values of `x` that are in `y` too."""
    return unique(values_at(_plain(x), np.flatnonzero(_places_in(x, y) >= 0)))


@r_function("base::union", traits=Trait.IGNORES_NAMES)
def union(x: object, y: object) -> RValue:
    """The distinct values that are in either."""
    return unique(joined([cells_of(_plain(x)), cells_of(_plain(y))]).values)
