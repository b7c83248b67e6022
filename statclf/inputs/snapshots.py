"""Keeping what a fit was given safe from later changes to the user's arrays.

A shallow copy is not enough. pandas 3 copies a column before writing to it, but not when the write goes through
`.array` or through a NumPy array that the frame was built on, and Polars and Arrow wrap NumPy's memory too. So data is
copied. The exception is a large pandas frame, where a copy would take about as long as the fit and five times its
memory. Its numbers stay shared, and a `Checksum` of them finds any change.
"""

import math
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd
import xxhash

from statclf.errors import StatclfError, user_frame
from statclf.inputs.foreign import collected, foreign_copy, is_dask, is_foreign_column, is_foreign_frame

Given = TypeVar("Given")

# A frame of up to this many cells is copied whole, which takes a few milliseconds and 8 MB.
MOST_CELLS_COPIED = 1_000_000
# Before pandas 3, an ordinary assignment to the user's frame writes into every shallow copy of it.
COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


@dataclass(frozen=True, eq=False)
class Checksum:
    """The hashes of arrays that a fit shares with the user's data."""

    arrays: tuple[np.ndarray, ...]
    hashes: tuple[int, ...]

    @classmethod
    def of(cls, arrays: Collection[np.ndarray]) -> "Checksum":
        checksum = cls(tuple(arrays), tuple(map(_hash, arrays)))
        _checked_in_this_call().add(checksum)
        return checksum

    def check(self) -> None:
        """Refuse to go on if an array has changed. It reads them once in each call that the user makes."""
        checked = _checked_in_this_call()
        if self in checked:
            return
        if tuple(map(_hash, self.arrays)) != self.hashes:
            raise StatclfError(
                "The data has been changed in place since the fit, which shares the memory of so large a frame. "
                "Fit again. To keep a fit while you overwrite its arrays, give it data.copy()."
            )
        checked.add(self)


def _hash(array: np.ndarray) -> int:
    return xxhash.xxh3_64_intdigest(array.ravel(order="K").view(np.uint8).data)


def _checked_in_this_call() -> set[Checksum]:
    """One verb may reach for a fit's rows hundreds of times, and the user's code cannot run between two of them.

    So the checksums that have passed are noted in the stack frame by which the user entered the package. That note
    goes when the call returns, and no other thread sees it.
    """
    _, distance = user_frame()
    return sys._getframe(distance - 1).f_locals.setdefault("(checksums)", set())


def snapshot(value: Given) -> Given:
    """A copy that no later change to the user's object can reach."""
    if isinstance(value, pd.DataFrame):
        return _with_own_columns(value.copy(), lambda name, dtype: _is_arrow_number(dtype))
    if isinstance(value, pd.Series):
        return pd.Series(_copied(value.array), value.index, value.dtype, value.name, copy=False)
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return _copied(value)
    if is_foreign_frame(value) or is_foreign_column(value):
        return foreign_copy(collected(value))
    if isinstance(value, pd.Index):
        return value.copy(deep=True)
    if isinstance(value, np.ndarray | list) or is_dask(value) or hasattr(value, "tocsr"):
        return value.copy()  # type: ignore[attr-defined, return-value]
    if isinstance(value, dict):
        return {key: snapshot(entry) for key, entry in value.items()}  # type: ignore[return-value]
    return value


def is_large(data: object) -> bool:
    """Whether it is a frame in memory with too many cells to be copied whole."""
    is_frame = isinstance(data, pd.DataFrame) or is_foreign_frame(data)
    return is_frame and math.prod(getattr(data, "shape", [0])) > MOST_CELLS_COPIED


def snapshot_of_columns(data: Given, used: Collection[str]) -> tuple[Given, Checksum | None]:
    """A large frame whose `used` columns are each either copied or covered by the checksum."""
    if not isinstance(data, pd.DataFrame):
        return foreign_copy(data, used), None
    if not COPIES_ON_WRITE:
        return snapshot(data), None
    kept = _with_own_columns(data.copy(deep=False), lambda name, dtype: name in used and not _is_plain(dtype))
    columns = [column for name, column in kept.items() if str(name) in used and _is_plain(column.dtype)]
    arrays = [_unbroken(column.to_numpy()) for column in columns]
    return kept, Checksum.of({id(array): array for array in arrays}.values())


def _is_plain(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "fiub"


def _is_arrow_number(dtype: object) -> bool:
    """pandas takes Arrow's memory to be immutable, and never copies it. But its numbers may lie in a NumPy array."""
    return isinstance(dtype, pd.ArrowDtype) and dtype.kind in "fiumM"


def _copied(array: pd.api.extensions.ExtensionArray) -> pd.api.extensions.ExtensionArray:
    return array.take(np.arange(len(array))) if _is_arrow_number(array.dtype) else array.copy()


def _with_own_columns(frame: pd.DataFrame, needs_copy: Callable[[str, object], bool]) -> pd.DataFrame:
    for place, (name, dtype) in enumerate(frame.dtypes.items()):
        if needs_copy(str(name), dtype):
            frame.isetitem(place, pd.Series(_copied(frame.iloc[:, place].array), frame.index, dtype, copy=False))
    return frame


def _unbroken(column: np.ndarray) -> np.ndarray:
    """The columns of a row-major matrix are slow to read one by one, so the whole matrix stands for them."""
    return column if column.flags.contiguous or not isinstance(column.base, np.ndarray) else column.base
