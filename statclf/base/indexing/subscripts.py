"""What goes inside R's square brackets, as positions that count from 0."""

import enum
from dataclasses import dataclass

import numpy as np
import pandas as pd

from statclf.base.values import Cells, cells_of, check_size, name_texts
from statclf.errors import StatclfError, listing, suggestion, warn


class _Everything(enum.Enum):
    ALL = "ALL"

    def __repr__(self) -> str:
        return "ALL"


# The subscript that R leaves empty, as in x[, 2].
ALL = _Everything.ALL

# Beyond any real length, and still exact as a float and as an integer.
_FAR = 2.0**53


@dataclass(frozen=True)
class Selection:
    """Positions along one axis. -1 stands for NA, and others may lie past the end."""

    positions: np.ndarray
    new_names: tuple[str, ...] = ()  # those not found, which are given the positions just past the end
    mask_length: int = 0  # A vector grows to it, whichever values the mask has.

    def within(self, length: int) -> np.ndarray:
        """The positions to read, where anything past the end is missing."""
        return np.where(self.positions < length, self.positions, -1)

    def reach(self, length: int) -> int:
        """How long the axis must be for every position to be on it."""
        reach = max(length, self.mask_length, int(self.positions.max(initial=-1)) + 1)
        check_size(reach)
        return reach


def select(subscript: object, length: int, names: pd.Index | None) -> Selection:
    """Read a subscript of numbers, names or booleans for an axis of this length."""
    if subscript is ALL:
        return Selection(np.arange(length))
    if isinstance(subscript, slice):
        raise StatclfError("A Python slice counts from 0. Write seq(a, b) for R's a:b, and ALL for an empty subscript.")
    cells = cells_of(subscript, "A subscript")
    if cells.kind == "character":
        return _by_name(cells.texts(), length, names)
    if cells.kind == "logical":
        return Selection(_by_mask(cells.numbers(), length), mask_length=len(cells))
    if isinstance(cells.values, pd.Categorical):
        return Selection(cells.values.codes.astype(np.int64))
    return Selection(_by_number(cells.numbers("A subscript"), length))


def _by_name(wanted: np.ndarray, length: int, names: pd.Index | None) -> Selection:
    known = [] if names is None else name_texts(names).tolist()
    # Of two equal names the first is found, and an empty or missing one never is.
    places = {name: place for place, name in reversed(list(enumerate(known))) if name}
    new_names = tuple(dict.fromkeys(name for name in wanted if name and name not in places))
    places |= {name: length + offset for offset, name in enumerate(new_names)}
    return Selection(np.array([places.get(name, -1) for name in wanted], dtype=np.int64), new_names)


def _by_mask(truth: np.ndarray, length: int) -> np.ndarray:
    if 0 < len(truth) < length:
        if length % len(truth):
            warn(f"A mask of {len(truth)} values is repeated, as in R, to choose among {length}. Is it the right one?")
        truth = np.resize(truth, length)
    chosen = np.flatnonzero(truth)
    return np.where(np.isnan(truth[chosen]), -1, chosen)


def _by_number(numbers: np.ndarray, length: int) -> np.ndarray:
    whole = np.trunc(np.where(np.isinf(numbers), np.nan, numbers.clip(-_FAR, _FAR)))
    whole = whole[whole != 0]
    if not (whole < 0).any():
        return np.nan_to_num(whole).astype(np.int64) - 1
    if not (whole < 0).all():
        raise StatclfError("Negative subscripts, which exclude, cannot be mixed with positive or missing ones.")
    return np.delete(np.arange(length), (-whole[whole >= -length]).astype(np.int64) - 1)


def select_inside(subscript: object, length: int, names: pd.Index | None, unit: str) -> np.ndarray:
    """The positions on an axis that can neither grow nor be read past its end, such as the rows of a matrix."""
    selection = select(subscript, length, names)
    if selection.new_names:
        absent = selection.new_names[0]
        hint = f"The {unit}s have no names." if names is None else f"The names are {listing(names)}."
        near = "" if names is None else suggestion(absent, names)
        raise StatclfError(f"There is no {unit} '{absent}'.{near or ' ' + hint}")
    if (selection.positions >= length).any():
        raise StatclfError(f"There is no {unit} {selection.positions.max() + 1}: the last is {unit} {length}.")
    return selection.positions


def select_along_axes(cells: Cells, subscripts: tuple[object, ...]) -> list[np.ndarray]:
    """The positions on each axis of a matrix, a table or an array."""
    dim = cells.dim or (len(cells),)
    if len(subscripts) != len(dim):
        wanted = "1 subscript" if len(dim) == 1 else f"1 or {len(dim)} subscripts"
        raise StatclfError(f"x has the wrong number of dimensions: it takes {wanted}, not {len(subscripts)}.")
    units = ["row", "column", *["layer"] * len(dim)]
    return [
        select_inside(each, dim[axis], cells.names_along(axis), units[axis]) for axis, each in enumerate(subscripts)
    ]


def crossed(along_axes: list[np.ndarray], dim: tuple[int, ...]) -> np.ndarray:
    """The flat position of every combination, with the first axis running fastest."""
    check_size(*map(len, along_axes))
    grids = np.meshgrid(*along_axes, indexing="ij", sparse=True)
    return _flat_positions(grids, dim).ravel(order="F")


def _flat_positions(along_axes: list[np.ndarray] | tuple[np.ndarray, ...], dim: tuple[int, ...]) -> np.ndarray:
    flat = np.ravel_multi_index(tuple(np.maximum(positions, 0) for positions in along_axes), dim, order="F")
    for positions in along_axes:
        flat = np.where(positions < 0, -1, flat)
    return flat


def select_cells(cells: Cells, subscript: object) -> Selection:
    """A lone subscript. Given to a matrix, a matrix with one column for each axis names a cell in each of its rows."""
    if cells.dim is not None and len(cells.dim) > 1 and np.ndim(getattr(subscript, "T", 0)) == 2:
        pairs = cells_of(subscript, "A subscript")
        if pairs.dim is not None and pairs.dim[1] == len(cells.dim) and pairs.kind != "logical":
            return Selection(_listed_cells(cells, np.reshape(pairs.values, pairs.dim, order="F")))
    return select(subscript, len(cells), cells.names)


def _listed_cells(cells: Cells, pairs: np.ndarray) -> np.ndarray:
    if pairs.dtype != object and (pairs < 1).any():
        raise StatclfError("A matrix of subscripts must hold positions that count from 1.")
    return _flat_positions(select_along_axes(cells, tuple(pairs.T)), cells.dim or ())
