"""The counts, means and scatter of groups of rows, from which `lda`, `qda` and `naiveBayes` are fitted.

The scatter matrix of a group is the sum of (x − μ)(x − μ)' over its rows x, where μ is the group's mean. Dividing it by
its degrees of freedom gives a covariance matrix, and the pooled scatter is the sum of all the groups' matrices.

The moments of two sets of rows add up to those of their union. So they take one pass over the data, a block of rows at
a time, whether the rows are in memory or in Dask partitions. A row's group is given by a code that counts from 0.
"""

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.blocks.row_blocks import Block, Blocks
from statclf.numerics.blocks.threads import in_threads
from statclf.numerics.glm.links import EPSILON
from statclf.numerics.linalg.triangles import QrFactor

# Cross-products lose as many digits as the smallest eigenvalue of their correlation matrix has leading zeros. Below
# this eigenvalue too few digits are left, and above it a QR factorisation would cost a pass for nothing.
LEAST_SAFE_EIGENVALUE = 1e-5
_ROWS_WORTH_THREADS = 20_000  # With fewer rows, starting the threads takes longer than the work.
_FEW_GROUPS = 4  # Up to this many groups, a search for the rows of each is quicker than one sort.


@internal_dataclass()
class Moments:
    """The number of rows, the mean and the scatter of each group.

    A mean is kept in two parts: an anchor, which is one of the group's rows, and the shift from there to the mean.
    Values such as timestamps are large and close together, and a single rounded mean would lose their last digits.

    `scatter` has one matrix for each group, or else the pooled matrix alone. Where only variances are needed, each
    matrix is reduced to its diagonal.
    """

    counts: np.ndarray  # by group
    anchors: np.ndarray  # groups × columns
    shifts: np.ndarray  # groups × columns
    scatter: np.ndarray  # matrices × columns × columns, or matrices × columns for diagonals

    @property
    def is_diagonal(self) -> bool:
        return self.scatter.ndim == 2

    @property
    def is_pooled(self) -> bool:
        return len(self.scatter) == 1

    @property
    def sums_of_squares(self) -> np.ndarray:
        """The diagonal of each scatter matrix: each column's sum of squared deviations from its group mean."""
        return self.scatter if self.is_diagonal else self.scatter.diagonal(axis1=1, axis2=2)

    @property
    def means(self) -> np.ndarray:
        return self.anchors + self.shifts

    @property
    def origin(self) -> np.ndarray:
        """A point among the data. Measuring from there, and not from zero, keeps the digits of large values."""
        return self.anchors[0]

    def means_about(self, origin: np.ndarray) -> np.ndarray:
        """The group means minus `origin`, without the rounding of `means`."""
        return self.anchors - origin + self.shifts

    @property
    def overall_sds(self) -> np.ndarray:
        """Each column's standard deviation over all rows, whatever their group, with divisor n."""
        n = self.counts.sum()
        means = self.means_about(self.origin)
        grand_mean = self.counts @ means / n
        between_groups = self.counts @ (means - grand_mean) ** 2
        within_groups = self.sums_of_squares.sum(axis=0)
        return np.sqrt((within_groups + between_groups) / n)

    def residuals(self, block: Block) -> np.ndarray:
        """Each row of the block minus the mean of its group."""
        return block.x.toarray() - self.anchors[block.y] - self.shifts[block.y]

    def select(self, columns: np.ndarray) -> "Moments":
        """The moments of these columns alone."""
        scatter = self.scatter[:, columns] if self.is_diagonal else self.scatter[:, columns][:, :, columns]
        return Moments(self.counts, self.anchors[:, columns], self.shifts[:, columns], scatter)

    def means_only(self) -> "Moments":
        """The same counts and means with no scatter, for a fit to keep.

        A saved fit must not reveal any row of the data, so the rounded means become the anchors.
        """
        return Moments(self.counts, self.means, self.means_about(self.means), self.scatter[:0])

    def __add__(self, other: "Moments") -> "Moments":
        """The moments of both sets of rows together, by the pairwise update of Chan, Golub and LeVeque.

        If a group has m rows here and n in `other`, and its two means differ by d, then its mean moves by
        d n / (m + n), and its scatter is the sum of the two plus dd' mn / (m + n).
        """
        counts = self.counts + other.counts
        share_of_other = other.counts / np.maximum(counts, 1)
        anchors = np.where(self.counts[:, None] > 0, self.anchors, other.anchors)
        differences = other.means_about(anchors) - self.shifts
        shifts = self.shifts + share_of_other[:, None] * differences
        weighted = differences * np.sqrt(self.counts * share_of_other)[:, None]
        if self.is_diagonal:
            between = (weighted**2).sum(axis=0) if self.is_pooled else weighted**2
        elif self.is_pooled:
            between = weighted.T @ weighted
        else:
            between = weighted[:, :, None] * weighted[:, None, :]
        return Moments(counts, anchors, shifts, self.scatter + other.scatter + between)


def group_moments(blocks: Blocks, n_groups: int, *, pooled: bool) -> Moments:
    """The moments of all the rows, in one pass. The response `y` of the blocks must be the codes of the groups."""

    def of_block(block: Block) -> Moments:
        columns = block.x.toarray().T
        width = len(columns)
        counts = np.zeros(n_groups)
        anchors = np.zeros((n_groups, width))
        shifts = np.zeros((n_groups, width))
        scatter = np.zeros((1 if pooled else n_groups, width, width))
        for group, rows in _rows_by_group(block.y).items():
            counts[group] = len(rows)
            anchors[group] = columns[:, rows[0]]
            deviations = columns.take(rows, axis=1)
            deviations -= anchors[group, :, None]
            shifts[group] = deviations.mean(axis=1)
            deviations -= shifts[group, :, None]
            scatter[0 if pooled else group] += np.dot(deviations, deviations.T)
        return Moments(counts, anchors, shifts, scatter)

    return blocks.in_short_blocks().total(of_block)


def column_moments(columns: list[np.ndarray], codes: np.ndarray, n_groups: int) -> list[Moments]:
    """The moments of each column by itself, leaving out that column's missing values."""
    rows_by_group = _rows_by_group(codes)

    def of_column(column: np.ndarray) -> Moments:
        counts = np.zeros(n_groups)
        anchors = np.zeros((n_groups, 1))
        shifts = np.zeros((n_groups, 1))
        sums_of_squares = np.zeros((n_groups, 1))
        for group, rows in rows_by_group.items():
            values = column.take(rows, mode="clip")  # This mode checks no bounds, and so is quicker.
            if np.isnan(values.min()):
                values = values[~np.isnan(values)]
            if not len(values):
                continue
            counts[group] = len(values)
            anchors[group] = values[0]
            values -= anchors[group]
            shifts[group] = values.mean()
            values -= shifts[group]
            sums_of_squares[group] = np.dot(values, values)
        return Moments(counts, anchors, shifts, sums_of_squares)

    if len(codes) > _ROWS_WORTH_THREADS:
        return in_threads(of_column, columns, list)
    with np.errstate(all="ignore"):  # The caller checks the sums for overflow.
        return [of_column(column) for column in columns]


def _rows_by_group(codes: np.ndarray) -> dict[int, np.ndarray]:
    """The positions of the rows of each group that has any, in ascending order."""
    counts = np.bincount(codes)
    groups = np.flatnonzero(counts).tolist()
    if len(counts) <= _FEW_GROUPS:
        return {group: np.flatnonzero(codes == group) for group in groups}
    order = np.argsort(codes, kind="stable")
    ends = np.cumsum(counts)
    starts = ends - counts
    return {group: order[starts[group] : ends[group]] for group in groups}


def scatter_root(blocks: Blocks, moments: Moments, group: int | None = None) -> np.ndarray:
    """An upper triangular R with R'R equal to the scatter of `group`, or by default to the pooled scatter.

    R is the Cholesky factor, unless the columns are so nearly collinear that it would be inaccurate. Then a second pass
    takes it from the QR factorisation of the residuals. No column may be constant.
    """
    scatter = moments.scatter[0 if group is None else group]
    lengths = np.sqrt(np.diag(scatter))
    correlations = scatter / lengths / lengths[:, None]
    if np.linalg.eigvalsh(correlations)[0] > LEAST_SAFE_EIGENVALUE:
        return np.linalg.cholesky(correlations).T * lengths

    def qr_factor(block: Block) -> QrFactor:
        residuals = moments.residuals(block)
        return QrFactor.of(residuals if group is None else residuals[block.y == group])

    return blocks.in_short_blocks().total(qr_factor).triangle


def is_constant(spread: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Whether a standard deviation `spread` is no more than the rounding error of values as large as `size`."""
    return spread <= 4 * EPSILON * np.abs(size)
