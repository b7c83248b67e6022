"""Read and copy the numeric columns of a pandas frame, quickly enough for a frame of thousands of columns.

pandas keeps a frame's columns in "blocks", which are arrays with one row for each column. A frame that was made from a
matrix has one block, and one from `read_csv` has a block for each column. Its public way to a column builds a Series,
which takes a hundred times as long as a view of the block, and for wide data longer than the fit. So this file, and no
other, looks at the blocks. If a version of pandas keeps them elsewhere, the public way gives the same results.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

# With fewer blocks, pandas' own copy is quicker than ours, whose fixed cost is that of copying about this many.
_MANY_BLOCKS = 100


class _Block(Protocol):
    values: np.ndarray  # or one of pandas' own arrays, such as a Categorical


class _Storage(NamedTuple):
    """Where pandas keeps the columns of a frame."""

    blocks: Sequence[_Block]
    block_of_column: np.ndarray
    row_in_block: np.ndarray


def _storage(frame: pd.DataFrame) -> _Storage | None:
    try:
        manager = frame._mgr
        return _Storage(manager.blocks, manager.blknos, manager.blklocs)
    except AttributeError:
        return None


def is_numeric_dtype(dtype: object) -> bool:
    """Whether this is one of NumPy's own types of float or integer, in the machine's byte order."""
    return isinstance(dtype, np.dtype) and dtype.kind in "fiu" and dtype.isnative


def numeric_arrays(frame: pd.DataFrame, places: Sequence[int]) -> list[np.ndarray | None]:
    """A read-only view of the column at each place, or None if it does not hold NumPy's floats or integers."""
    storage = _storage(frame)
    if storage is None:
        columns = (frame.iloc[:, place] for place in places)
        return [column.to_numpy() if is_numeric_dtype(column.dtype) else None for column in columns]
    wanted = np.array(places, dtype=np.intp)
    block_numbers = storage.block_of_column[wanted].tolist()
    rows = storage.row_in_block[wanted].tolist()
    numeric_blocks = {}
    for number in set(block_numbers):
        values = storage.blocks[number].values
        if is_numeric_dtype(values.dtype):
            numeric_blocks[number] = values.view()
            numeric_blocks[number].setflags(write=False)
    return [
        numeric_blocks[number][row] if number in numeric_blocks else None
        for number, row in zip(block_numbers, rows, strict=True)
    ]


def deep_copy(frame: pd.DataFrame) -> pd.DataFrame:
    """The same as `frame.copy()`, but ten times as fast for a frame that has a block for each of many columns."""
    storage = _storage(frame)
    if storage is None or len(storage.blocks) < _MANY_BLOCKS or type(frame) is not pd.DataFrame:
        return frame.copy()
    blocks = [block.values for block in storage.blocks]
    numbers_by_dtype = defaultdict(list)
    for number, block in enumerate(blocks):
        numbers_by_dtype[block.dtype if type(block) is np.ndarray else None].append(number)

    # The numeric blocks of each type are joined into one piece of the copy, and all other columns make a last piece.
    pieces = []
    joined_numbers = []
    for dtype, numbers in numbers_by_dtype.items():
        if is_numeric_dtype(dtype):
            joined = np.concatenate([blocks[number] for number in numbers])
            pieces.append(pd.DataFrame(np.ascontiguousarray(joined).T, copy=False))
            joined_numbers += numbers
    heights = np.bincount(storage.block_of_column, minlength=len(blocks))[joined_numbers]
    start_of_block = np.full(len(blocks), -1)
    start_of_block[joined_numbers] = np.cumsum(heights) - heights
    starts = start_of_block[storage.block_of_column]
    place_in_pieces = starts + storage.row_in_block
    others = np.flatnonzero(starts < 0)
    if len(others):
        pieces.append(frame.take(others, axis=1).copy().reset_index(drop=True))
        place_in_pieces[others] = heights.sum() + np.arange(len(others))

    copy = pd.concat(pieces, axis=1, ignore_index=True).take(place_in_pieces, axis=1)
    copy.index = frame.index.view()
    copy.columns = frame.columns.view()
    return copy.__finalize__(frame, method="copy")
