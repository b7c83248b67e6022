"""The rows of a node, in the order of each numeric variable.

The rows are sorted once, at the root. Picking a child's rows out of its parent's keeps them sorted.
"""

from collections.abc import Iterator

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.trees.nodes import Flags, Floats, Integers
from statclf.numerics.trees.rules import Predictors

# Variables are searched together, to save calls, but only up to so many cells, so that the work stays in the cache.
_BLOCK_CELLS = 16_384


@internal_dataclass(eq=False)
class SortedRows:
    """Some numeric variables within a node. `rows` and `values` have a row for each, with its gaps last."""

    variables: Integers
    rows: Integers
    values: Floats

    @property
    def known(self) -> Flags | None:
        """Which values are not missing, or None if none is."""
        return ~np.isnan(self.values) if np.isnan(self.values[:, -1]).any() else None

    @property
    def can_cut(self) -> Flags:
        """Whether there is room for a cut after each value but the last."""
        return self.values[:, :-1] < self.values[:, 1:]

    def cuts_after(self, indexes: Integers, places: Integers) -> Floats:
        """For the variable at each of the `indexes`, the cut between its value at that place and the next."""
        return halfway(self.values[indexes, places], self.values[indexes, places + 1])


def halfway(low: Floats, high: Floats) -> Floats:
    """Cuts that have `low` below them, and not `high`."""
    middle = low / 2 + high / 2
    # Nothing lies between neighbouring floats, and there is no halfway point beside an infinity.
    return np.where(low < middle, middle, high)


@internal_dataclass(eq=False)
class NodeRows:
    rows: Integers
    numeric: SortedRows
    has_weightless: bool
    """Whether any row of the data has no weight."""
    has_fractions: bool
    """Whether any has a weight that is not whole, so that sums of weights depend on their order."""

    @classmethod
    def of_root(cls, predictors: Predictors, weights: Floats) -> "NodeRows":
        """All the rows. One of no weight is sorted as a gap, so that it has no say in where a cut falls."""
        variables = np.flatnonzero(predictors.levels == 0)
        values = predictors.values[variables]
        values[:, weights == 0] = np.nan
        rows = np.empty(values.shape, np.intp)
        for order, column in zip(rows, values, strict=True):
            order[:], column[:] = _sorted(column)
        numeric = SortedRows(variables, rows, values)
        return cls(np.arange(len(weights)), numeric, not weights.all(), bool((weights != weights.round()).any()))

    def by_variable(self, variable: int) -> Integers:
        """The rows in the order of a variable, with its gaps last; or as they stand if it is a factor."""
        found = (self.numeric.variables == variable).nonzero()[0]
        return self.numeric.rows[found[0]] if len(found) else self.rows

    @property
    def by_first_variable(self) -> Integers:
        """The rows in the order of the first variable, with a gap counted as 0; or as they stand if it is a factor."""
        if 0 not in self.numeric.variables[:1]:
            return self.rows
        rows = self.numeric.rows[0]
        values = self.numeric.values[0]
        return rows[np.lexsort((rows, np.where(np.isnan(values), 0, values)))] if np.isnan(values[-1]) else rows

    def where(self, chosen: Flags) -> "NodeRows":
        """Those of the rows that are chosen, by a mask over all the rows of the data."""
        rows = self.rows.compress(chosen.take(self.rows))
        numeric = self.numeric
        shape = (len(numeric.variables), len(rows))
        places = chosen.take(numeric.rows).ravel().nonzero()[0].reshape(shape)
        part = SortedRows(
            numeric.variables, numeric.rows.take(places, mode="clip"), numeric.values.take(places, mode="clip")
        )
        return NodeRows(rows, part, self.has_weightless, self.has_fractions)

    def blocks(self) -> Iterator[SortedRows]:
        numeric = self.numeric
        step = max(1, _BLOCK_CELLS // len(self.rows))
        for start in range(0, len(numeric.variables), step):
            block = slice(start, start + step)
            yield SortedRows(numeric.variables[block], numeric.rows[block], numeric.values[block])


def _sorted(values: Floats) -> tuple[Integers, Floats]:
    """The order that keeps ties as they stand, and the values in it. NumPy's quicker sort serves if there are none."""
    order = values.argsort()
    in_order = values.take(order)
    if not (in_order[:-1] < in_order[1:]).all():
        # Each row's key is the number of its run of ties and then its own number, so no two keys tie.
        runs = np.append(0, ((in_order[:-1] != in_order[1:]) & ~np.isnan(in_order[:-1])).cumsum())
        order = np.sort(runs * len(values) + order) % len(values)
    return order, in_order
