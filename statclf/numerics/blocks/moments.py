"""Counts, means and scatter of groups of rows: statistics that add over row blocks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from statclf.numerics.blocks.row_blocks import Block, Blocks
from statclf.numerics.blocks.threads import in_threads
from statclf.numerics.glm.links import EPSILON
from statclf.numerics.linalg.triangles import Factor

# Cross-products lose as many digits as the smallest eigenvalue of their correlations has leading zeros.
_WELL_CONDITIONED = 1e-5
_WORTH_THREADS = 20_000  # rows
_FEW_GROUPS = 4  # for which a search for each is quicker than a sort


@dataclass(frozen=True)
class Moments:
    """A mean is kept as one of the group's rows plus a shift, so that large, close values lose no digits."""

    counts: np.ndarray  # groups
    anchors: np.ndarray  # groups × columns
    shifts: np.ndarray
    # About the groups' means: one matrix for each group, or their sum as the only one. It may be just the diagonals.
    scatter: np.ndarray

    @property
    def is_diagonal(self) -> bool:
        return self.scatter.ndim == 2

    @property
    def squares(self) -> np.ndarray:
        """The diagonal of each scatter matrix."""
        return self.scatter if self.is_diagonal else self.scatter.diagonal(axis1=1, axis2=2)

    @property
    def means(self) -> np.ndarray:
        return self.anchors + self.shifts

    def means_about(self, origin: np.ndarray) -> np.ndarray:
        return self.anchors - origin + self.shifts

    def select(self, columns: np.ndarray) -> "Moments":
        scatter = self.scatter[:, columns] if self.is_diagonal else self.scatter[:, columns][:, :, columns]
        return Moments(self.counts, self.anchors[:, columns], self.shifts[:, columns], scatter)

    def without_rows(self) -> "Moments":
        """The same means with no scatter, each anchored at its nearest float and not at a row of the data."""
        return Moments(self.counts, self.means, self.means_about(self.means), self.scatter[:0])

    @property
    def overall_spreads(self) -> np.ndarray:
        """Each column's standard deviation over all rows."""
        centres = self.means_about(self.anchors[0])
        between = self.counts @ (centres - self.counts @ centres / self.counts.sum()) ** 2
        return np.sqrt((self.squares.sum(axis=0) + between) / self.counts.sum())

    def residuals(self, block: Block) -> np.ndarray:
        return block.x.toarray() - self.anchors[block.y] - self.shifts[block.y]

    def __add__(self, other: "Moments") -> "Moments":
        """The pairwise update of Chan, Golub and LeVeque."""
        counts = self.counts + other.counts
        share = other.counts / np.maximum(counts, 1)
        anchors = np.where(self.counts[:, None] > 0, self.anchors, other.anchors)
        gaps = other.means_about(anchors) - self.shifts
        weighted = gaps * np.sqrt(self.counts * share)[:, None]
        pooled = len(self.scatter) == 1
        if self.is_diagonal:
            between = (weighted**2).sum(axis=0) if pooled else weighted**2
        else:
            between = weighted.T @ weighted if pooled else weighted[:, :, None] * weighted[:, None, :]
        return Moments(counts, anchors, self.shifts + share[:, None] * gaps, self.scatter + other.scatter + between)


def group_moments(blocks: Blocks, groups: int, *, pooled: bool, is_diagonal: bool = False) -> Moments:
    """One pass over rows whose `y` is their group's code."""

    def of_block(block: Block) -> Moments:
        by_column = block.x.toarray().T
        width = block.x.width
        counts = np.zeros(groups)
        anchors = np.zeros((groups, width))
        shifts = np.zeros((groups, width))
        scatter = np.zeros((1 if pooled else groups, width) + (() if is_diagonal else (width,)))
        for group, rows in _members(block.y):
            counts[group] = len(rows)
            anchors[group] = by_column[:, rows[0]]
            values = by_column.take(rows, axis=1)
            values -= anchors[group, :, None]
            shifts[group] = values.mean(axis=1)
            values -= shifts[group, :, None]
            scatter[0 if pooled else group] += (
                np.einsum("ji,ji->j", values, values) if is_diagonal else np.dot(values, values.T)
            )
        return Moments(counts, anchors, shifts, scatter)

    return blocks.narrowed().total(of_block)


def column_moments(columns: list[np.ndarray], codes: np.ndarray, groups: int) -> list[Moments]:
    """Of each column by itself, without its missing values. The rows are sorted into their groups once for all."""
    members = list(_members(codes))

    def of_column(column: np.ndarray) -> Moments:
        counts = np.zeros(groups)
        (anchors, shifts, squares) = np.zeros((3, groups, 1))
        for group, rows in members:
            values = column.take(rows, mode="clip")  # which checks no bounds, and so is quicker
            values = values[~np.isnan(values)] if np.isnan(values.min()) else values
            if not len(values):
                continue
            counts[group] = len(values)
            anchors[group] = values[0]
            values -= anchors[group]
            shifts[group] = values.mean()
            values -= shifts[group]
            squares[group] = np.dot(values, values)
        return Moments(counts, anchors, shifts, squares)

    return (
        in_threads(of_column, columns, list)
        if len(codes) > _WORTH_THREADS
        else list(map(np.errstate(all="ignore")(of_column), columns))
    )


def _members(codes: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    counts = np.bincount(codes)
    if len(counts) <= _FEW_GROUPS:
        return ((int(group), np.flatnonzero(codes == group)) for group in np.flatnonzero(counts))
    order = np.argsort(codes, kind="stable")
    ends = np.cumsum(counts)
    return ((int(group), order[ends[group] - counts[group] : ends[group]]) for group in np.flatnonzero(counts))


def is_constant(spread: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Whether a standard deviation is no more than the rounding of values of that size."""
    return spread <= 4 * EPSILON * np.abs(size)


def scatter_root(blocks: Blocks, moments: Moments, group: int | None = None) -> np.ndarray:
    """A triangular R with R'R equal to a group's scatter, or the pooled one. No column may be constant.

    Where the columns are nearly collinear, a second pass merges the blocks' QR factors. Diagonal moments are those of a
    few wide rows in memory, whose residuals are a smaller root than any triangle.
    """
    if moments.is_diagonal:
        return blocks.specimen.per_row(moments.residuals)
    scatter = moments.scatter[group or 0]
    lengths = np.sqrt(np.diag(scatter))
    correlations = scatter / lengths / lengths[:, None]
    if np.linalg.eigvalsh(correlations)[0] > _WELL_CONDITIONED:
        return np.linalg.cholesky(correlations).T * lengths

    def factor(block: Block) -> Factor:
        residuals = moments.residuals(block)
        return Factor.of(residuals if group is None else residuals[block.y == group])

    return blocks.narrowed().total(factor).triangle


def posterior(scores: np.ndarray) -> np.ndarray:
    """Each row of log scores as probabilities that add to 1, or NaN where the scores overflowed."""
    with np.errstate(all="ignore"):
        return scipy.special.softmax(scores, axis=1)


def log_of(probabilities: np.ndarray) -> np.ndarray:
    """The logarithm, which is −∞ at zero."""
    with np.errstate(divide="ignore"):
        return np.log(probabilities)
