"""Contingency tables of many variables against one response, with their χ² and mutual information."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy

from statclf.numerics.filters.association import column_of_entries

_FEW_LEVELS = 12
_NEGLIGIBLE_NATS = 0.01


class RowLevels(NamedTuple):
    """The level of each row in each of some columns. Levels are numbered across the columns, and may be empty."""

    of_entry: np.ndarray  # for each stored entry
    of_zero: np.ndarray  # for each column
    column: np.ndarray  # for each level
    is_binned: np.ndarray  # for each column


def levels_of(chunk: scipy.sparse.csc_array, *, are_codes: bool) -> RowLevels:
    """A column keeps its values if it has few that repeat, and is else cut into bins of about equal counts."""
    n, width = chunk.shape
    zeros = n - np.diff(chunk.indptr)
    # All the zeros of a column are one more entry, which counts for many rows.
    values = np.append(chunk.data, np.zeros(width))
    columns = np.append(column_of_entries(chunk), np.arange(width, dtype=np.int16))
    order = np.argsort(values)
    order = order[np.argsort(columns[order], kind="stable")]
    values = values[order]
    columns = columns[order]
    starts = np.append(True, (values[1:] != values[:-1]) | (columns[1:] != columns[:-1]))
    run = np.cumsum(starts) - 1
    run_column = columns[starts].astype(np.int64)
    counts = np.bincount(run, np.append(np.ones(chunk.nnz), zeros)[order])

    most_kept = max(2, min(n / 2, max(_FEW_LEVELS, n**0.5 / 2)))
    is_binned = (np.bincount(run_column, counts > 0) > most_kept) & (not are_codes)
    # Three bins are the fewest that show a bend. Equal values share the bin of their middle rank.
    bins = max(3, round(n ** (1 / 3)))
    middle_ranks = np.cumsum(counts) - counts / 2 - n * run_column
    key = np.where(is_binned[run_column], middle_ranks * bins // n, np.arange(len(counts)))
    is_new = np.append(True, (key[1:] != key[:-1]) | (run_column[1:] != run_column[:-1]))
    level = np.empty(len(order), dtype=np.int64)
    level[order] = (np.cumsum(is_new) - 1)[run]
    return RowLevels(level[: chunk.nnz], level[chunk.nnz :], run_column[is_new], is_binned)


def binned(values: np.ndarray) -> tuple[np.ndarray, bool]:
    """One vector's levels as codes, none of them empty, and whether they are bins."""
    chunk = scipy.sparse.csc_array(values[:, None])
    levels = levels_of(chunk, are_codes=False)
    codes = np.full(len(values), levels.of_zero[0])
    codes[chunk.indices] = levels.of_entry
    return np.unique(codes, return_inverse=True)[1], bool(levels.is_binned[0])


class Tables:
    """A table for each column, of its levels by the response's classes. Only the cells with rows are held."""

    def __init__(self, chunk: scipy.sparse.csc_array, classes: np.ndarray, *, are_codes: bool) -> None:
        levels = levels_of(chunk, are_codes=are_codes)
        self.n = len(classes)
        self.class_totals = np.bincount(classes).astype(float)
        width = chunk.shape[1]
        height = len(self.class_totals)
        stored = classes[chunk.indices]
        elsewhere = np.bincount(column_of_entries(chunk).astype(np.int64) * height + stored, minlength=width * height)
        counts = np.append(np.ones(chunk.nnz), np.tile(self.class_totals, width) - elsewhere)
        rows = np.append(levels.of_entry, np.repeat(levels.of_zero, height))
        table = scipy.sparse.coo_array((counts, (rows, np.append(stored, np.tile(np.arange(height), width))))).tocsr()
        table.eliminate_zeros()
        cells = table.tocoo()
        self.is_binned = levels.is_binned
        self.column_of_level = levels.column
        self.level_totals = np.bincount(cells.row, cells.data, len(levels.column))
        self.level_counts = np.bincount(levels.column, self.level_totals > 0)
        self.counts = cells.data
        self.column_of_cell = levels.column[cells.row]
        self.margins = self.level_totals[cells.row] * self.class_totals[cells.col]  # n times the expected counts

    def chi_squared(self) -> np.ndarray:
        """Pearson's Σ (observed − expected)² / expected. An empty cell adds its expected count."""
        filled = np.bincount(self.column_of_cell, (self.n * self.counts - self.margins) ** 2 / self.margins)
        empty = np.maximum(float(self.n) ** 2 - np.bincount(self.column_of_cell, self.margins), 0)
        return (filled + empty) / self.n

    def mutual_information(self, *, classes_are_bins: bool) -> np.ndarray:
        """In nats. A table of bins, or of many thinly filled levels, loses what it would show by chance."""
        nats = np.bincount(self.column_of_cell, self.counts * np.log(self.n * self.counts / self.margins)) / self.n
        classes = len(self.class_totals)
        has_many = np.maximum(self.level_counts, classes) > max(2, min(_FEW_LEVELS, self.n / 2))
        is_thin = (self.level_counts - 1) * (classes - 1) / (2 * self.n) > _NEGLIGIBLE_NATS
        corrected = (self.is_binned | classes_are_bins | (has_many & is_thin))[self.column_of_level]
        totals, which = np.unique(self.level_totals[corrected], return_inverse=True)
        chance = information_by_chance(totals, self.class_totals)[which]
        excess = nats - np.bincount(self.column_of_level[corrected], chance, len(nats))
        return np.where(excess > 1e-8 * nats, excess, 0.0)


def information_by_chance(level_totals: np.ndarray, class_totals: np.ndarray) -> np.ndarray:
    """What a level of each size adds to the mutual information, on average over all shufflings of the response."""
    n = class_totals.sum()
    a = level_totals[:, None]
    expected = np.zeros(len(level_totals))
    for b, repeats in zip(*np.unique(class_totals, return_counts=True), strict=True):
        # A cell's count is hypergeometric, and has no weight beyond eight standard deviations.
        reach = int(8 * np.sqrt(level_totals.max(initial=0) * b / n)) + 10
        counts = np.round(a * b / n) + np.arange(-reach, reach + 1)
        table = (counts, a - counts, b - counts, n - a - b + counts)
        log_weights = -sum(scipy.special.gammaln(np.maximum(cell + 1, 0)) for cell in table)
        terms = scipy.special.xlogy(np.maximum(counts, 0), np.maximum(counts, 0) * n / np.maximum(a * b, 1)) / n
        expected += repeats * (scipy.special.softmax(log_weights, axis=1) * terms).sum(axis=1)
    return expected
