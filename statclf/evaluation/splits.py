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

from statclf.errors import StatclfError, UnsupportedError
from statclf.internal import internal_dataclass
from statclf.limits import MAX_CELLS

MOST_REPEATS = 10_000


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
    groups: np.ndarray | None = None  # the number of each row's group, if the folds keep groups whole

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


class _Pair(NamedTuple):
    number: int  # among the pairs that were given, from 1
    training: np.ndarray | None  # None for all the other rows
    held_out: np.ndarray


def splits_of_pairs(pairs: Iterable[tuple[np.ndarray, np.ndarray]], n: int) -> list[Split]:
    """Gather folds into splits. Each pair has the positions, among n rows, of a fold's training and held-out rows.

    If no row is held out twice, the pairs are one split. If they come in runs that each hold out the same rows once, as
    in repeated K-fold cross-validation, each run is a split. Otherwise each pair is. A pair that holds out no row is
    passed over. A fold's label is the number of its pair, except that each of several runs counts from 1.
    """
    runs = _disjoint_runs(_compact(pairs, n), n)
    if not runs:
        raise StatclfError("folds holds out no row that the fit uses. If it is a generator, it may have been used up.")
    first_rows = _held_out_by(runs[0])
    if all(np.array_equal(_held_out_by(run), first_rows) for run in runs[1:]):
        if len(runs) > 1 and len(runs[0]) > 1:
            runs = [[pair._replace(number=number) for number, pair in enumerate(run, 1)] for run in runs]
    else:
        runs = [[pair] for run in runs for pair in run]
    if len(runs) > MOST_REPEATS or len(runs) * n > MAX_CELLS:
        raise _too_many()
    return [_split_of(run, n) for run in runs]


def _compact(pairs: Iterable[tuple[np.ndarray, np.ndarray]], n: int) -> Iterator[_Pair]:
    """The pairs that hold out some row, without the training rows of any that trains on all the others."""
    kept = 0
    for number, (training, held_out) in enumerate(pairs, 1):
        if not len(held_out):
            continue
        is_rest = len(training) + len(held_out) == n and np.array_equal(training, np.delete(np.arange(n), held_out))
        kept += len(held_out) if is_rest else len(held_out) + len(training)
        if kept > MAX_CELLS:
            raise _too_many()
        yield _Pair(number, None if is_rest else training, held_out)


def _disjoint_runs(pairs: Iterable[_Pair], n: int) -> list[list[_Pair]]:
    """Cut the pairs into runs, wherever one would hold out a row for the second time since the last cut."""
    runs: list[list[_Pair]] = []
    is_taken = np.ones(n, dtype=bool)
    for pair in pairs:
        if is_taken[pair.held_out].any():
            runs.append([])
            is_taken[:] = False
            if len(runs) > MOST_REPEATS:
                raise _too_many()
        runs[-1].append(pair)
        is_taken[pair.held_out] = True
    return runs


def _too_many() -> UnsupportedError:
    return UnsupportedError(
        f"The folds pass the limit of {MOST_REPEATS:,} repeats, or of {MAX_CELLS:,} rows in all. Use fewer folds."
    )


def _held_out_by(run: list[_Pair]) -> np.ndarray:
    return np.sort(np.concatenate([pair.held_out for pair in run]))


def _split_of(run: list[_Pair], n: int) -> Split:
    codes = np.full(n, -1, dtype=np.int32)
    for code, pair in enumerate(run):
        codes[pair.held_out] = code
    own_training = {code: pair.training for code, pair in enumerate(run) if pair.training is not None}
    return Split(codes, pd.Index([pair.number for pair in run]), own_training)


def times_held_out(splits: Sequence[Split]) -> float:
    """How often a row that is held out at all is held out, on average. For K folds that is the number of repeats."""
    times = sum((split.is_held_out for split in splits), np.zeros(len(splits[0].codes), dtype=int))
    return float(times.sum() / np.count_nonzero(times))
