"""Contingency tables of many variables against one response, with their χ² and mutual information.

These rank the variables in `filter_features`. A variable's *levels* are its values if it has few, and else bins of
about equal counts. The response has *classes*. All the columns of a sparse chunk are tabulated at once, with no loop
over them: their levels are numbered across the whole chunk, and `np.bincount` sums the cells by column.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy

from statclf.numerics.filters.association import column_of_entries

# A column with no more distinct values than this is tabulated as it is, unless it has very few rows.
_FEW_LEVELS = 12
# A table that is expected to show less mutual information than this by chance is not corrected for it.
_NEGLIGIBLE_NATS = 0.01


class Tables:
    """A table for each column of a chunk, of its levels by the response's classes. Empty cells are not stored.

    With `are_codes`, the columns hold the codes of factors, and are never cut into bins.
    """

    def __init__(self, chunk: scipy.sparse.csc_array, classes: np.ndarray, *, are_codes: bool) -> None:
        self._n = len(classes)
        self._class_totals = np.bincount(classes).astype(float)
        self._levels = _levels_of(chunk, are_codes=are_codes)
        cells = _count_cells(chunk, self._levels, classes, self._class_totals)
        self._level_totals = np.bincount(cells.row, cells.data, len(self._levels.column))
        # These three have an entry for each cell that is not empty.
        self._counts = cells.data
        self._column_of_cell = self._levels.column[cells.row]
        self._margin_products = self._level_totals[cells.row] * self._class_totals[cells.col]  # n × the expected count

    def chi_squared(self) -> np.ndarray:
        """Compute Pearson's Σ (observed − expected)² / expected for each column."""
        n_times_terms = (self._n * self._counts - self._margin_products) ** 2 / self._margin_products
        of_filled_cells = np.bincount(self._column_of_cell, n_times_terms)
        # An empty cell adds its expected count, and the expected counts of a whole table add up to n.
        of_empty_cells = np.maximum(float(self._n) ** 2 - np.bincount(self._column_of_cell, self._margin_products), 0)
        return (of_filled_cells + of_empty_cells) / self._n

    def mutual_information(self, *, classes_are_bins: bool) -> np.ndarray:
        """Compute Σ observed / n × log(observed / expected) for each column, in nats.

        A table of bins, or of many thinly filled levels, would look informative by chance alone. Such a table loses
        the information that it has on average when the response is shuffled.
        """
        terms = self._counts * np.log(self._n * self._counts / self._margin_products)
        nats = np.bincount(self._column_of_cell, terms) / self._n
        column_of_level = self._levels.column
        is_corrected = (self._levels.is_binned | classes_are_bins | self._is_thinly_filled())[column_of_level]
        distinct_totals, places = np.unique(self._level_totals[is_corrected], return_inverse=True)
        by_chance = information_by_chance(distinct_totals, self._class_totals)[places]
        excess = nats - np.bincount(column_of_level[is_corrected], by_chance, len(nats))
        return np.where(excess > 1e-8 * nats, excess, 0.0)

    def _is_thinly_filled(self) -> np.ndarray:
        levels = np.bincount(self._levels.column, self._level_totals > 0)
        classes = len(self._class_totals)
        has_many = np.maximum(levels, classes) > max(2, min(_FEW_LEVELS, self._n / 2))
        # By chance, 2 n times the information is about χ², whose mean is its degrees of freedom.
        expected_nats = (levels - 1) * (classes - 1) / (2 * self._n)
        return has_many & (expected_nats > _NEGLIGIBLE_NATS)


def information_by_chance(level_totals: np.ndarray, class_totals: np.ndarray) -> np.ndarray:
    """Find what a level of each size adds to the mutual information, on average over all shufflings of the response."""
    n = class_totals.sum()
    in_level = level_totals[:, None]
    expected = np.zeros(len(level_totals))
    for in_class, repeats in zip(*np.unique(class_totals, return_counts=True), strict=True):
        # A cell's count is hypergeometric, and has next to no probability beyond eight standard deviations.
        half_width = int(8 * np.sqrt(level_totals.max(initial=0) * in_class / n)) + 10
        counts = np.round(in_level * in_class / n) + np.arange(-half_width, half_width + 1)
        two_by_two = (counts, in_level - counts, in_class - counts, n - in_level - in_class + counts)
        # A negative cell has an infinite log factorial, and so no probability.
        log_weights = -sum(scipy.special.gammaln(np.maximum(cell + 1, 0)) for cell in two_by_two)
        probabilities = scipy.special.softmax(log_weights, axis=1)
        counts = np.maximum(counts, 0)
        information = scipy.special.xlogy(counts, counts * n / np.maximum(in_level * in_class, 1)) / n
        expected += repeats * (probabilities * information).sum(axis=1)
    return expected


def binned(values: np.ndarray) -> tuple[np.ndarray, bool]:
    """Return one vector's levels as codes, none of them empty, and whether they are bins."""
    chunk = scipy.sparse.csc_array(values[:, None])
    levels = _levels_of(chunk, are_codes=False)
    level_of_row = np.full(len(values), levels.of_zeros[0])
    level_of_row[chunk.indices] = levels.of_entries
    _, codes = np.unique(level_of_row, return_inverse=True)
    return codes, bool(levels.is_binned[0])


class _Levels(NamedTuple):
    """The level of every value in a chunk. A level may be empty."""

    of_entries: np.ndarray  # for each stored entry
    of_zeros: np.ndarray  # for each column
    column: np.ndarray  # for each level
    is_binned: np.ndarray  # for each column


def _levels_of(chunk: scipy.sparse.csc_array, *, are_codes: bool) -> _Levels:
    """Sort the entries by column and value, find the runs of equal values, and give each run a level."""
    n, width = chunk.shape
    # All the zeros of a column are one more entry, which stands for many rows.
    values = np.append(chunk.data, np.zeros(width))
    columns = np.append(column_of_entries(chunk), np.arange(width, dtype=np.int16))
    rows_of_entry = np.append(np.ones(chunk.nnz), n - np.diff(chunk.indptr))
    order = np.argsort(values)
    order = order[np.argsort(columns[order], kind="stable")]
    columns = columns[order]
    starts_run = _starts_group(values[order], columns)
    run_of_entry = np.cumsum(starts_run) - 1
    column_of_run = columns[starts_run].astype(np.int64)
    rows_of_run = np.bincount(run_of_entry, rows_of_entry[order])

    most_values = max(2, min(n / 2, max(_FEW_LEVELS, n**0.5 / 2)))
    distinct_values = np.bincount(column_of_run, rows_of_run > 0)
    is_binned = (distinct_values > most_values) & (not are_codes)
    # Three bins are the fewest that show a bend. Equal values share the bin of their middle rank.
    bins = max(3, round(n ** (1 / 3)))
    middle_ranks = np.cumsum(rows_of_run) - rows_of_run / 2 - n * column_of_run
    bin_or_run = np.where(is_binned[column_of_run], middle_ranks * bins // n, np.arange(len(rows_of_run)))
    starts_level = _starts_group(bin_or_run, column_of_run)
    level_of_entry = np.empty(len(order), dtype=np.int64)
    level_of_entry[order] = (np.cumsum(starts_level) - 1)[run_of_entry]
    return _Levels(level_of_entry[: chunk.nnz], level_of_entry[chunk.nnz :], column_of_run[starts_level], is_binned)


def _starts_group(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Mark each place whose value or column differs from the one before."""
    return np.append(True, (values[1:] != values[:-1]) | (columns[1:] != columns[:-1]))


def _count_cells(
    chunk: scipy.sparse.csc_array, levels: _Levels, classes: np.ndarray, class_totals: np.ndarray
) -> scipy.sparse.coo_array:
    """Count the rows in each level and class. The tables of all the columns lie one below another."""
    width = chunk.shape[1]
    class_count = len(class_totals)
    class_of_entry = classes[chunk.indices]
    # In each column, a class's zeros are those of its rows that have no stored entry.
    column_and_class = column_of_entries(chunk).astype(np.int64) * class_count + class_of_entry
    zeros = np.tile(class_totals, width) - np.bincount(column_and_class, minlength=width * class_count)
    counts = np.append(np.ones(chunk.nnz), zeros)
    cell_levels = np.append(levels.of_entries, np.repeat(levels.of_zeros, class_count))
    cell_classes = np.append(class_of_entry, np.tile(np.arange(class_count), width))
    table = scipy.sparse.coo_array((counts, (cell_levels, cell_classes))).tocsr()  # This adds up the repeated cells.
    table.eliminate_zeros()
    return table.tocoo()
