"""Fisher's exact test of a table of any size, by the network algorithm of Mehta and Patel (1983).

With its margins fixed, a table's probability is a constant times its *weight*, which is one over the product of its
cells' factorials. The p-value is the total probability of the tables that weigh no more than the observed one.

There are too many tables to list. But if a table is filled a column at a time, all that the later columns depend on is
the row totals that remain, in any order. Those totals are a *node*, and the partial tables that reach one node share
all their completions. The first half of the columns is filled forwards, and is then joined to those completions.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from statclf.errors import UnsupportedError

# The test is refused after this many partial tables, which take a few seconds.
_MOST_WORK = 30_000_000
# One turn of a loop in Python costs as much as this many partial tables.
_WORK_OF_A_STEP = 100
# As in R, a probability within this share of the observed table's counts as equal to it.
_TIE_TOLERANCE = 1e-7

_Node = tuple[int, ...]  # the row totals that remain, in rising order


class _Weights(NamedTuple):
    """The ways to fill some columns: each distinct log weight in rising order, and how many ways have it."""

    logs: np.ndarray
    counts: np.ndarray

    def times(self, log_weight: float) -> "_Weights":
        return _Weights(self.logs + log_weight, self.counts)


def exact_p_value(counts: np.ndarray) -> float:
    """The probability of the tables with these margins that are no more probable than this one."""
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return 1.0
    if counts.shape[0] > counts.shape[1]:
        counts = counts.T  # Fewer rows make fewer nodes.
    row_totals = counts.sum(axis=1)
    column_totals = np.sort(counts.sum(axis=0)).tolist()
    log_constant = _log_factorials(row_totals) + _log_factorials(column_totals) - _log_factorials(row_totals.sum())
    heaviest = -_log_factorials(counts) + _TIE_TOLERANCE

    network = _Network()
    half = min(len(column_totals) // 2, len(column_totals) - 2)
    nodes = {tuple(np.sort(row_totals).tolist()): _Weights(np.zeros(1), np.ones(1))}
    for total in column_totals[:half]:
        nodes = network.fill_next_column(nodes, total)
    p_value = 0.0
    for node, starts in nodes.items():
        ends = network.completions(node, column_totals[half:])
        log_running_totals = np.append(-np.inf, np.logaddexp.accumulate(ends.logs + np.log(ends.counts)))
        # Each start may be joined to the ends that leave the whole table light enough.
        log_light_ends = log_running_totals[np.searchsorted(ends.logs, heaviest - starts.logs)]
        p_value += starts.counts @ np.exp(log_constant + starts.logs + log_light_ends)
    return min(float(p_value), 1.0)


def _log_factorials(counts: ArrayLike) -> float:
    return scipy.special.gammaln(np.add(counts, 1)).sum()


def _merge(parts: list[_Weights]) -> _Weights:
    """Pool several sets of ways. Weights that differ only by rounding become one, which keeps the lists short."""
    logs = np.concatenate([part.logs for part in parts])
    counts = np.concatenate([part.counts for part in parts])
    _, first, places = np.unique(logs.round(9), return_index=True, return_inverse=True)
    return _Weights(logs[first], np.bincount(places, counts))


class _Network:
    """Fills columns, remembers the completions of each node, and gives up when the work is too much."""

    def __init__(self) -> None:
        self._work = 0
        self._completions: dict[_Node, _Weights] = {}

    def fill_next_column(self, nodes: dict[_Node, _Weights], total: int) -> dict[_Node, _Weights]:
        """Extend the ways to reach each node by every column that has this total."""
        reached = defaultdict(list)
        for node, ways in nodes.items():
            next_nodes, log_weights = self._possible_columns(node, total)
            for next_node, log_weight in zip(next_nodes.tolist(), log_weights, strict=True):
                self._spend(len(ways.logs) // 4)
                reached[tuple(next_node)].append(ways.times(log_weight))
        return {node: _merge(parts) for node, parts in reached.items()}

    def completions(self, node: _Node, totals: list[int]) -> _Weights:
        """The ways to fill the last columns from a node. They have these totals, and there are at least two."""
        if node in self._completions:
            return self._completions[node]
        next_nodes, log_weights = self._possible_columns(node, totals[0])
        parts = []
        if len(totals) == 2:
            # The last column must be what remains.
            of_last_column = -scipy.special.gammaln(next_nodes + 1).sum(axis=1)
            parts.append(_Weights(log_weights + of_last_column, np.ones(len(log_weights))))
        else:
            for next_node, log_weight in zip(next_nodes.tolist(), log_weights, strict=True):
                ways = self.completions(tuple(next_node), totals[1:])
                self._spend(len(ways.logs) // 4)
                parts.append(ways.times(log_weight))
        self._completions[node] = _merge(parts)
        return self._completions[node]

    def _possible_columns(self, node: _Node, total: int) -> tuple[np.ndarray, np.ndarray]:
        """For every column of this total that fits the node, return the node that it leaves and its log weight."""
        columns = np.zeros((1, 0), dtype=int)  # a row for each partial column
        unplaced = np.array([total])
        for row, row_total in enumerate(node):
            # This cell must take at least what the later rows have no room for.
            least = np.maximum(unplaced - sum(node[row + 1 :]), 0)
            choices = np.minimum(unplaced, row_total) - least + 1
            self._spend(int(choices.sum()))
            # Each partial column is repeated once for each of its choices.
            parent = np.repeat(np.arange(len(unplaced)), choices)
            first_of_parent = np.cumsum(choices) - choices
            cell = least[parent] + np.arange(len(parent)) - first_of_parent[parent]
            columns = np.column_stack([columns[parent], cell])
            unplaced = unplaced[parent] - cell
        return np.sort(np.array(node) - columns, axis=1), -scipy.special.gammaln(columns + 1).sum(axis=1)

    def _spend(self, work: int) -> None:
        self._work += work + _WORK_OF_A_STEP
        if self._work > _MOST_WORK:
            raise UnsupportedError(
                "The table has too many arrangements for an exact test. Use chisq_test, or merge levels."
            )
