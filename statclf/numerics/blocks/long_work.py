"""Long work in threads, in a form that bounds its memory and lets Ctrl-C through between batches."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from statclf.numerics.blocks.threads import in_threads
from statclf.settings import settings

Item = TypeVar("Item")
Result = TypeVar("Result")

_WAVE = 12  # items for each thread


def batches_of(items: np.ndarray, most: int) -> list[np.ndarray]:
    """Batches of about equal size: one, or a number that two or four threads can share evenly."""
    count = -(-len(items) // most)
    return np.array_split(items, min(count if count == 1 else count + -count % 4, len(items)))


def in_waves(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Each item's result, in order. Only a few are held at once, and no thread runs while the caller uses them."""
    size = _WAVE * settings.threads
    for start in range(0, len(items), size):
        yield from in_threads(function, items[start : start + size], list)
