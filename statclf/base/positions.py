"""Sizes and positions that other verbs nearly give: of any value as a matrix, of runs, and among breaks."""

import contextlib
import io
from dataclasses import dataclass, replace

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.indexing.replacing import replace1
from statclf.base.integer_gaps import as_integers
from statclf.base.sets import duplicated, is_in
from statclf.base.shapes import dim, length
from statclf.base.structure import str_
from statclf.base.values import Cells, RValue, cells_of, entries_of, matrix_of, numbers_of
from statclf.errors import StatclfError, UnsupportedError, one_of
from statclf.inputs.results import ListInR, in_r
from statclf.printing.printout import Printout
from statclf.rlang.kinds import COUNT, FLAG, NUMERIC, Kind, Labels
from statclf.rlang.records import Trait, r_function

_PLACES = replace(NUMERIC, labels=Labels.NONE)
_OF_CELLS = Kind("plain matrix", "number", True, "int", True, low=1)


@r_function("base::NROW", returns=COUNT, traits=Trait.IGNORES_NAMES)
def NROW(x: object) -> int:
    """The number of rows, where a vector is one column."""
    return length(x) if (shape := dim(x)) is None else int(shape[0])


@r_function("base::NCOL", returns=COUNT, traits=Trait.IGNORES_NAMES)
def NCOL(x: object) -> int:
    """The number of columns, where a vector is one column."""
    return int(x is not None) if (shape := dim(x)) is None or len(shape) < 2 else int(shape[1])


@r_function("base::lengths", returns=lambda given: Kind(mode="number") if given.first.is_matrix else NUMERIC)
def lengths(x: object, use_names: bool = True) -> RValue:
    """The length of each entry of a list."""
    cells = cells_of(x).holding(np.array(list(map(length, entries_of(x))), np.int64))
    return (cells if as_flag(use_names, "use_names") else replace(cells, names=None, dimnames=None)).to_python()


def _indices(x: object, axis: int) -> np.ndarray:
    if (shape := dim(x)) is None or len(shape) != 2:
        raise StatclfError("x must have rows and columns.")
    return np.indices(tuple(shape))[axis] + 1


@r_function("base::row", returns=_OF_CELLS, traits=Trait.NEEDS_ROWS)
def row(x: object) -> np.ndarray:
    """A matrix of the shape of `x` that holds each cell's row number. `row(x) != col(x)` is off the diagonal."""
    return _indices(x, 0)


@r_function("base::col", returns=_OF_CELLS, traits=Trait.NEEDS_ROWS)
def col(x: object) -> np.ndarray:
    """A matrix of the shape of `x` that holds each cell's column number."""
    return _indices(x, 1)


@r_function(
    "base::max.col",
    returns=_PLACES,
    note=lambda given: "R breaks near ties at random." * (given["ties_method"].text not in ("first", "last")),
    dropped="ties.method=random",
)
def max_col(m: object, ties_method: str = "first") -> np.ndarray:
    """The column of each row's largest value, counting from 1. Of several it is the "first" or the "last"."""
    values = matrix_of(m, "m")[0]
    if one_of(ties_method, "ties_method", ("first", "last")) == "first":
        places = values.argmax(axis=1) + 1
    else:
        places = values.shape[1] - values[:, ::-1].argmax(axis=1)
    return as_integers(places, np.isnan(values).any(axis=1))


@r_function("base::findInterval", returns=_PLACES, traits=Trait.IGNORES_NAMES)
def findInterval(
    x: object, vec: object, rightmost_closed: bool = False, all_inside: bool = False, left_open: bool = False
) -> np.ndarray:
    """How many of the rising breaks in `vec` each value has reached, or with `left_open` passed.

    `rightmost_closed` closes the outermost interval's open end, and `all_inside` moves values beyond the breaks in.
    """
    values = numbers_of(x)
    breaks = numbers_of(vec, "vec")
    if np.isnan(breaks).any() or (breaks[1:] < breaks[:-1]).any():
        raise StatclfError("vec must be sorted, with no missing value.")
    is_open = as_flag(left_open, "left_open")
    places = np.searchsorted(breaks, values, side="left" if is_open else "right")
    if as_flag(rightmost_closed, "rightmost_closed") and len(breaks):
        places[values == breaks[0 if is_open else -1]] = 1 if is_open else len(breaks) - 1
    places = places.clip(1, len(breaks) - 1) if as_flag(all_inside, "all_inside") else places
    return as_integers(places, np.isnan(values))


@dataclass(frozen=True, repr=False, eq=False)
class Runs(Printout):
    """The length and the value of each run."""

    lengths: RValue
    values: RValue

    def __repr__(self) -> str:
        return f"Run Length Encoding\n  lengths:{_described(self.lengths)}\n  values :{_described(self.values)}"


def _described(values: object) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        str_(values)
    return printed.getvalue().rstrip()


@in_r.register
def _runs_in_r(runs: Runs) -> ListInR:
    return ListInR(runs, "rle", "lengths values", is_data=True)


@r_function("base::rle")
def rle(x: object) -> Runs:
    """The `lengths` and `values` of the runs of equal values. Each missing value is a run of its own."""
    cells = cells_of(x)
    if cells.dim is not None or cells.names is not None or cells.kind in ("list", "factor", "time"):
        raise UnsupportedError("statclf's rle takes plain numbers, text or booleans. Use as_vector first.")
    values = cells.values if cells.kind == "character" else cells.numbers()
    ends = np.flatnonzero(np.append((values[1:] != values[:-1]) | cells.missing()[1:], True)[: len(cells)])
    return Runs(np.diff(ends, prepend=-1), Cells(cells.values).take(ends).to_vector())


@r_function("base::anyDuplicated", returns=COUNT, traits=Trait.IGNORES_NAMES)
def anyDuplicated(x: object) -> int:
    """The position of the first value or row that has come before, counting from 1; or 0 if there is none."""
    is_repeat = duplicated(x)
    return int(is_repeat.argmax()) + 1 if is_repeat.any() else 0


@r_function("base::setequal", returns=FLAG, traits=Trait.IGNORES_NAMES)
def setequal(x: object, y: object) -> bool:
    """Whether the two have the same values, in any order and however often."""
    return bool(np.all(is_in(x, y)) and np.all(is_in(y, x)))


@r_function("base::replace", formals="x list=i values")
def replace_values(x: object, i: object, values: object) -> RValue:
    """A copy of `x` with new values at a subscript, which counts from 1."""
    return replace1(x, i, value=values, like_r=True)
