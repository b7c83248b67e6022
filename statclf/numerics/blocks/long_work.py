"""Long work in threads, such as predicting many rows or refitting many folds.

The work is cut into batches, and the threads take a limited number of batches at a time, which is called a wave. That
bounds the memory that results take up, and lets Ctrl-C and the progress bar through between waves.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from statclf.numerics.blocks.threads import in_threads
from statclf.settings import settings

Item = TypeVar("Item")
Result = TypeVar("Result")

# With fewer, threads would often stand idle at the end of a wave. With more, a wave's results would take more memory.
_ITEMS_PER_THREAD = 12


def batches_of(items: np.ndarray, most: int) -> list[np.ndarray]:
    """Split the items into batches of about equal size, each of at most `most` items.

    If one batch is not enough, their number is a multiple of four, which two or four threads can share evenly.
    """
    count = math.ceil(len(items) / most)
    if count > 1:
        count = 4 * math.ceil(count / 4)
    return np.array_split(items, min(count, len(items)))


def in_waves(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield the function's result for each item, in order. No thread runs while the caller uses a result."""
    size = _ITEMS_PER_THREAD * settings.threads
    for start in range(0, len(items), size):
        yield from in_threads(function, items[start : start + size], list)
