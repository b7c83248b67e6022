"""Dicts of `RowNumbers` that know which of their rows are for training, so that `cross_validate` can take them.

They are what caret's `createFolds` and its kin give. A plain dict of row numbers could hold each fold's training rows
or its test rows, and nothing in the numbers tells which.
"""

from collections.abc import Iterator, Mapping
from typing import TypeVar

import numpy as np

from statclf.inputs.rows import row_positions
from statclf.rownumbers import RowNumbers

Entry = TypeVar("Entry")


class KnowsItsPairs(dict[str, Entry]):
    """A dict that can be read as (train, test) pairs. `size` is the number of the rows that were split."""

    def __init__(self, entries: Mapping[str, Entry], size: int) -> None:
        super().__init__(entries)
        self._size = size

    def _pairs(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The positions, from 0, of each fold's training rows and of its test rows."""
        raise NotImplementedError

    def _positions(self, rows: RowNumbers) -> np.ndarray:
        return row_positions(rows, self._size, "folds")


class TrainingRows(KnowsItsPairs[RowNumbers]):
    """Each entry has the training rows of a fold, which is tested on all the others."""

    def _pairs(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for training in map(self._positions, self.values()):
            yield training, np.delete(np.arange(self._size), training)


class HeldOutRows(KnowsItsPairs[RowNumbers]):
    """Each entry has the test rows of a fold, which is trained on all the others."""

    def _pairs(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for held_out in map(self._positions, self.values()):
            yield np.delete(np.arange(self._size), held_out), held_out


class TimeSlices(KnowsItsPairs[dict[str, RowNumbers]]):
    """The entries "train" and "test" each have a sample for every fold."""

    def _pairs(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for training, held_out in zip(self["train"].values(), self["test"].values(), strict=True):
            yield self._positions(training), self._positions(held_out)
