"""Keeping what a fit was given safe from later changes to the user's arrays.

A fit reads its rows again long after it was made: for residuals, for `update` and in cross-validation. It must never
silently use rows that the user has overwritten since. A "snapshot" is a copy that no such change can reach.

A shallow copy is not enough. pandas 3 copies a column before writing to it, but not when the write goes through
`.array` or through a NumPy array that the frame was built on, and Polars and Arrow wrap NumPy's memory too. So data is
copied. The exception is a large pandas frame, where a copy would take about as long as the fit and five times its
memory. Its numbers stay shared with the user, and a `Checksum` of them finds any change.
"""

import math
from collections.abc import Collection, Iterable
from typing import TypeVar

import numpy as np
import pandas as pd
import xxhash

from statclf.arguments import checked_in_this_call
from statclf.errors import StatclfError
from statclf.inputs.column_arrays import deep_copy, numeric_arrays
from statclf.inputs.foreign import collected, foreign_copy, is_dask, is_foreign_column, is_foreign_frame
from statclf.internal import internal_dataclass
from statclf.numerics.blocks.threads import in_threads

Given = TypeVar("Given")

# A frame of up to this many cells is copied whole, which takes a few milliseconds and 8 MB.
MOST_CELLS_COPIED = 1_000_000
# Before pandas 3, an ordinary assignment to the user's frame writes into every shallow copy of it.
COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3
# A shorter array is hashed in less time than it takes to hand it to a thread.
_LONG_ENOUGH_FOR_A_THREAD = 200_000


def snapshot(value: Given) -> Given:
    """A copy that no later change to the user's object can reach. Text, numbers and functions need none."""
    if isinstance(value, pd.DataFrame):
        return _snapshot_of_frame(value)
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


def _snapshot_of_frame(frame: pd.DataFrame) -> pd.DataFrame:
    copy = deep_copy(frame)
    dtypes = copy.dtypes.tolist()
    if pd.ArrowDtype in map(type, dtypes):
        _copy_columns(copy, [place for place, dtype in enumerate(dtypes) if _is_arrow_number(dtype)])
    return copy


def _is_arrow_number(dtype: object) -> bool:
    """pandas takes Arrow's memory to be immutable, and never copies it. But its numbers may lie in a NumPy array."""
    return isinstance(dtype, pd.ArrowDtype) and dtype.kind in "fiumM"


def _copied(array: pd.api.extensions.ExtensionArray) -> pd.api.extensions.ExtensionArray:
    return array.take(np.arange(len(array))) if _is_arrow_number(array.dtype) else array.copy()


def _copy_columns(frame: pd.DataFrame, places: Iterable[int]) -> None:
    """Replace the columns at these places by copies. The frame must be ours, and not the user's."""
    for place in places:
        column = frame.iloc[:, place]
        frame.isetitem(place, pd.Series(_copied(column.array), frame.index, column.dtype, copy=False))


# Large frames, which are not copied.


@internal_dataclass(eq=False)
class Checksum:
    """The hashes of arrays that a fit shares with the user's data.

    One verb may reach for a fit's rows hundreds of times, and the user's code cannot run between two of them. So a
    checksum that has passed is not computed again until the user's next call.
    """

    arrays: tuple[np.ndarray, ...]
    hashes: tuple[int, ...]

    @classmethod
    def of(cls, arrays: Collection[np.ndarray]) -> "Checksum":
        arrays = tuple(arrays)
        checksum = cls(arrays, _hashes(arrays))
        checked_in_this_call().add(checksum)
        return checksum

    def check(self) -> None:
        """Refuse to go on if an array has changed."""
        checked = checked_in_this_call()
        if self in checked:
            return
        if _hashes(self.arrays) != self.hashes:
            raise StatclfError(
                "The data has been changed in place since the fit, which shares the memory of so large a frame. "
                "Fit again. To keep a fit while you overwrite its arrays, give it data.copy()."
            )
        checked.add(self)


def _hashes(arrays: tuple[np.ndarray, ...]) -> tuple[int, ...]:
    if arrays and arrays[0].size >= _LONG_ENOUGH_FOR_A_THREAD:
        return in_threads(_hash, arrays, tuple)
    return tuple(map(_hash, arrays))


def _hash(array: np.ndarray) -> int:
    return xxhash.xxh3_64_intdigest(array.ravel(order="K").view(np.uint8).data)


def is_large(data: object) -> bool:
    """Whether `data` is a frame in memory with too many cells to be copied whole."""
    is_frame = isinstance(data, pd.DataFrame) or is_foreign_frame(data)
    return is_frame and math.prod(getattr(data, "shape", [0])) > MOST_CELLS_COPIED


def snapshot_of_columns(data: Given, used: Collection[str]) -> tuple[Given, Checksum | None]:
    """The snapshot of a large frame, in which each `used` column is either copied or covered by the checksum.

    NumPy's numbers and booleans stay shared. Other columns are copied, since their bytes may not show a change.
    """
    if not isinstance(data, pd.DataFrame):
        return foreign_copy(data, used), None
    if not COPIES_ON_WRITE:
        return snapshot(data), None
    kept = data.copy(deep=False)
    places = [place for place, name in enumerate(kept.columns.tolist()) if str(name) in used]
    shared = {}  # by identity, since many columns may give one matrix
    for place, array in zip(places, numeric_arrays(kept, places), strict=True):
        if array is None:
            column = kept.iloc[:, place]
            if not (isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiub"):
                _copy_columns(kept, [place])
                continue
            array = column.to_numpy()
        hashed = _array_to_hash(array)
        shared[id(hashed)] = hashed
    return kept, Checksum.of(shared.values())


def _array_to_hash(column: np.ndarray) -> np.ndarray:
    """The columns of a row-major matrix are slow to read one by one, so the whole matrix stands for each of them."""
    if column.flags.contiguous or not isinstance(column.base, np.ndarray):
        return column
    return column.base
