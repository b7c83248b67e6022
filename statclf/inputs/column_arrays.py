"""The numeric columns of a pandas frame as NumPy arrays, quickly enough for a frame of thousands of columns.

pandas keeps a frame's columns in "blocks", which are arrays with one row for each column. A frame that was made from a
matrix has one block, and one from `read_csv` has a block for each column. Its public way to a column builds a Series,
which takes a hundred times as long as a view of the block, and for wide data longer than the fit. So this file, and no
other, looks at the blocks. If a version of pandas keeps them elsewhere, the public way gives the same results.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

# With fewer blocks, pandas' own copy is quicker than ours, whose fixed cost is that of copying about this many.
_MANY_BLOCKS = 100


def numeric_arrays(frame: pd.DataFrame, places: Sequence[int]) -> list[np.ndarray | None]:
    """A read-only view of the column at each place, or None if it does not hold NumPy's floats or integers."""
    try:
        return _views_of_blocks(frame, places)
    except AttributeError:
        columns = (frame.iloc[:, place] for place in places)
        return [column.to_numpy() if is_numeric_dtype(column.dtype) else None for column in columns]


def is_numeric_dtype(dtype: object) -> bool:
    """Whether this is one of NumPy's own types of float or integer, in the machine's byte order."""
    return isinstance(dtype, np.dtype) and dtype.kind in "fiu" and dtype.isnative


def _views_of_blocks(frame: pd.DataFrame, places: Sequence[int]) -> list[np.ndarray | None]:
    manager = frame._mgr
    blocks = manager.blocks
    block_of_column = manager.blknos.tolist()
    row_in_block = manager.blklocs.tolist()
    views: list[np.ndarray | None] = []
    numeric_dtype = None  # Neighbours mostly have one type, which then needs only one test.
    for place in places:
        block = blocks[block_of_column[place]].values
        if type(block) is np.ndarray and (block.dtype is numeric_dtype or is_numeric_dtype(block.dtype)):
            numeric_dtype = block.dtype
            view = block[row_in_block[place]]
            view.setflags(False)
            views.append(view)
        else:
            views.append(None)
    return views


def deep_copy(frame: pd.DataFrame) -> pd.DataFrame:
    """The same as `frame.copy()`, but several times as fast for a frame that has a block for each of many columns."""
    block_count = getattr(getattr(frame, "_mgr", None), "nblocks", 0)
    if block_count < _MANY_BLOCKS or type(frame) is not pd.DataFrame:
        return frame.copy()
    arrays = numeric_arrays(frame, range(frame.shape[1]))
    places_by_dtype = defaultdict(list)
    other_places = []
    for place, array in enumerate(arrays):
        if array is None:
            other_places.append(place)
        else:
            places_by_dtype[array.dtype].append(place)

    pieces = []
    for places in places_by_dtype.values():
        block = np.array([arrays[place] for place in places])
        pieces.append(pd.DataFrame(block.T, copy=False))
    if other_places:
        pieces.append(frame.iloc[:, other_places].copy().reset_index(drop=True))
    former_places = np.concatenate([*places_by_dtype.values(), other_places])
    copy = pd.concat(pieces, axis=1, ignore_index=True).take(np.argsort(former_places), axis=1)
    copy.index = frame.index.view()
    copy.columns = frame.columns.view()
    return copy.__finalize__(frame, method="copy")
