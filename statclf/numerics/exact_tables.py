"""Fisher's exact test of a table of any size.

With its margins fixed, a table's probability is a constant over the product of its cells' factorials. When it is filled
a column at a time, all that matters of the columns so far is which row totals are left, in any order (Mehta and Patel
1983). The tables are built from both ends, and joined in the middle.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import scipy

from statclf.errors import UnsupportedError

_MOST_WORK = 30_000_000  # partial tables, which take a few seconds
_WORK_OF_A_STEP = 100  # what a turn of Python's loop costs, in the same units
_SAME = 1e-7  # As in R, probabilities this near the table's own count as equal to it.


class _Ways(NamedTuple):
    """The ways to fill some columns: each distinct log of the weight in rising order, and how many ways have it."""

    logs: np.ndarray
    counts: np.ndarray

    @classmethod
    def merged(cls, parts: list["_Ways"]) -> "_Ways":
        logs, counts = (np.concatenate(each) for each in zip(*parts, strict=True))
        _, first, places = np.unique(logs.round(9), return_index=True, return_inverse=True)
        return cls(logs[first], np.bincount(places, counts))


class _Network:
    def __init__(self) -> None:
        self.work = 0
        self.finished: dict[tuple[int, ...], _Ways] = {}

    def spend(self, work: int) -> None:
        self.work += work + _WORK_OF_A_STEP
        if self.work > _MOST_WORK:
            raise UnsupportedError(
                "The table has too many arrangements for an exact test. Use chisq_test, or merge levels."
            )

    def fillings(self, left: tuple[int, ...], total: int) -> tuple[np.ndarray, np.ndarray]:
        """For every column of this total, the row totals that it leaves and the log of its weight."""
        cells = np.zeros((1, 0), dtype=int)
        rest = np.array([total])
        for row, most in enumerate(left):
            low = np.maximum(rest - sum(left[row + 1 :]), 0)
            choices = np.minimum(rest, most) - low + 1
            self.spend(int(choices.sum()))
            owner = np.repeat(np.arange(len(rest)), choices)
            chosen = low[owner] + np.arange(len(owner)) - (np.cumsum(choices) - choices)[owner]
            cells = np.column_stack([cells[owner], chosen])
            rest = rest[owner] - chosen
        return np.sort(np.array(left) - cells, axis=1), -scipy.special.gammaln(cells + 1).sum(axis=1)

    def advanced(self, nodes: dict[tuple[int, ...], _Ways], total: int) -> dict[tuple[int, ...], _Ways]:
        reached = defaultdict(list)
        for left, ways in nodes.items():
            remainders, logs = self.fillings(left, total)
            for remainder, log in zip(remainders.tolist(), logs, strict=True):
                self.spend(len(ways.logs) // 4)
                reached[tuple(remainder)].append(_Ways(ways.logs + log, ways.counts))
        return {left: _Ways.merged(parts) for left, parts in reached.items()}

    def completions(self, left: tuple[int, ...], totals: list[int]) -> _Ways:
        if left not in self.finished:
            remainders, logs = self.fillings(left, totals[0])
            if len(totals) == 2:
                parts = [_Ways(logs - scipy.special.gammaln(remainders + 1).sum(axis=1), np.ones(len(logs)))]
            else:
                parts = []
                for remainder, log in zip(remainders.tolist(), logs, strict=True):
                    ways = self.completions(tuple(remainder), totals[1:])
                    self.spend(len(ways.logs) // 4)
                    parts.append(_Ways(ways.logs + log, ways.counts))
            self.finished[left] = _Ways.merged(parts)
        return self.finished[left]


def exact_p_value(counts: np.ndarray) -> float:
    """The probability of the tables with these margins that are no more probable than this one."""
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return 1.0
    counts = counts if len(counts) <= counts.shape[1] else counts.T
    rows = counts.sum(axis=1)
    columns = np.sort(counts.sum(axis=0)).tolist()
    log_factorials = [scipy.special.gammaln(np.add(each, 1)).sum() for each in (counts, rows, columns, rows.sum())]
    own = -log_factorials[0]
    constant = log_factorials[1] + log_factorials[2] - log_factorials[3]
    network = _Network()
    half = min(len(columns) // 2, len(columns) - 2)
    nodes = {tuple(np.sort(rows).tolist()): _Ways(np.zeros(1), np.ones(1))}
    for total in columns[:half]:
        nodes = network.advanced(nodes, total)
    p = 0.0
    for left, start in nodes.items():
        end = network.completions(left, columns[half:])
        up_to = np.append(-np.inf, np.logaddexp.accumulate(end.logs + np.log(end.counts)))
        p += start.counts @ np.exp(constant + start.logs + up_to[np.searchsorted(end.logs, own + _SAME - start.logs)])
    return min(float(p), 1.0)
