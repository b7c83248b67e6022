"""The folds of cross-validation, as the positions of their rows among those that can be scored.

A *fold* has rows that it holds out and rows that it trains on. A *split* is the folds of one repeat, and holds out no
row twice. In K-fold cross-validation it holds out every row once, and each fold trains on all the others. But a split
of a time series never holds out the first rows, and a bootstrap's fold trains on some rows more than once.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.internal import internal_dataclass


class Fold(NamedTuple):
    label: Any
    held_out: np.ndarray  # in rising order
    training: np.ndarray


@internal_dataclass(eq=False)
class Split:
    """The folds of one repeat. Its length is their number."""

    codes: np.ndarray  # for each row, the position in `labels` of the fold that holds it out, or -1 if none does
    labels: pd.Index
    # The training rows of each fold, by its code. A fold that trains on all the other rows has no entry, so that
    # leave-one-out does not keep n² positions.
    own_training: dict[int, np.ndarray]

    @classmethod
    def of_labels(cls, fold_of_row: np.ndarray | pd.Categorical) -> "Split":
        """The split in which each row is held out by the fold that it names, and is trained on by the others."""
        factor = pd.Categorical(fold_of_row).remove_unused_categories()
        return cls(factor.codes, factor.categories, {})

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def is_held_out(self) -> np.ndarray:
        """For each row, whether some fold holds it out."""
        return self.codes >= 0

    @property
    def is_k_fold(self) -> bool:
        """Whether every row is held out, and each fold trains on all the others."""
        return not self.own_training and bool(self.is_held_out.all())

    @property
    def is_leave_one_out(self) -> bool:
        return len(self) == len(self.codes) and not self.own_training

    @property
    def has_single_rows(self) -> bool:
        """Whether each fold holds out just one row, whatever it trains on."""
        return len(self) == np.count_nonzero(self.is_held_out)

    def of_rows(self, rows: np.ndarray) -> "Split":
        """The folds of only these held-out rows, for scoring them. It does not say what the folds trained on."""
        codes = self.codes[rows]
        has_rows = np.bincount(codes, minlength=len(self)) > 0
        new_codes = (np.cumsum(has_rows) - 1).astype(codes.dtype)
        return Split(new_codes[codes], self.labels[has_rows], {})

    def held_out_rows(self, among: np.ndarray | None = None) -> Iterator[tuple[Any, np.ndarray]]:
        """Yield each fold's label and held-out rows. With the mask `among`, only those rows and their folds count."""
        codes, rows = self._rows_by_code(among)
        return zip(self.labels[codes], rows, strict=False)

    def folds(self, among: np.ndarray | None = None) -> Iterator[Fold]:
        """Yield each fold. With the mask `among`, only those of its held-out rows are given, if it has any."""
        codes, rows = self._rows_by_code(among)
        for code, label, held_out in zip(codes.tolist(), self.labels[codes], rows, strict=False):
            training = self.own_training.get(code)
            yield Fold(label, held_out, np.flatnonzero(self.codes != code) if training is None else training)

    def _rows_by_code(self, among: np.ndarray | None) -> tuple[np.ndarray, list[np.ndarray]]:
        rows = np.flatnonzero(self.is_held_out if among is None else self.is_held_out & among)
        rows = rows[np.argsort(self.codes[rows], kind="stable")]
        codes, starts = np.unique(self.codes[rows], return_index=True)
        return codes, np.split(rows, starts[1:])


def splits_of_pairs(pairs: Iterable[tuple[np.ndarray, np.ndarray]], n: int) -> list[Split]:
    """Gather folds into splits. Each pair has the positions, among n rows, of a fold's training and held-out rows.

    Neither may be empty. If no row is held out twice, the pairs are one split. If they come in runs that each hold out
    the same rows once, as in repeated K-fold cross-validation, each run is a split. Otherwise each pair is.
    """
    folds = [(None if _are_the_others(training, held_out, n) else training, held_out) for training, held_out in pairs]
    runs = _disjoint_runs(folds, n)
    if len({sum(len(held_out) for _, held_out in run) for run in runs}) == 1:
        splits = [_split_of(run, n) for run in runs]
        if all(np.array_equal(split.is_held_out, splits[0].is_held_out) for split in splits):
            return splits
    return [_split_of([fold], n) for fold in folds]


# A fold's training rows, or None for all the others, and its held-out rows.
_Rows = tuple[np.ndarray | None, np.ndarray]


def _are_the_others(training: np.ndarray, held_out: np.ndarray, n: int) -> bool:
    return len(training) + len(held_out) == n and np.array_equal(training, np.delete(np.arange(n), held_out))


def _disjoint_runs(folds: list[_Rows], n: int) -> list[list[_Rows]]:
    """Cut the list of folds wherever one would hold out a row for the second time since the last cut."""
    runs: list[list[_Rows]] = [[]]
    is_taken = np.zeros(n, dtype=bool)
    for training, held_out in folds:
        if is_taken[held_out].any():
            runs.append([])
            is_taken[:] = False
        runs[-1].append((training, held_out))
        is_taken[held_out] = True
    return runs


def _split_of(folds: list[_Rows], n: int) -> Split:
    codes = np.full(n, -1, dtype=np.int32)
    for code, (_, held_out) in enumerate(folds):
        codes[held_out] = code
    own_training = {code: training for code, (training, _) in enumerate(folds) if training is not None}
    return Split(codes, pd.Index(np.arange(len(folds)) + 1), own_training)


def times_held_out(splits: Sequence[Split]) -> float:
    """How often a row that is held out at all is held out, on average. For K folds that is the number of repeats."""
    times = sum((split.is_held_out for split in splits), np.zeros(len(splits[0].codes), dtype=int))
    return float(times.sum() / np.count_nonzero(times))
