"""The sphering step of `lda`: a change of coordinates that makes the pooled covariance Σ the identity matrix.

If Σ has the principal axes V and the standard deviations D along them, then W = VD⁻¹ spheres the data: the rows of xW
have uncorrelated columns of unit variance within groups, and WW' = Σ⁻¹.

An axis is called flat if its standard deviation is below a tolerance, which happens when the columns are collinear.
Dividing by that standard deviation would blow up rounding errors, so a flat axis is left out, unless the groups really
differ along it. Everything after `sphering_matrix` deals with flat axes.
"""

from typing import NamedTuple

import numpy as np
import scipy

from statclf.errors import RankWarning, warn
from statclf.models.discriminant.columns import names_where
from statclf.models.discriminant.grouped_rows import GroupedRows
from statclf.models.discriminant.wide_rows import wide_principal_axes
from statclf.numerics.blocks.moments import Moments
from statclf.numerics.glm.links import EPSILON

DEFAULT_TOL = 1e-4  # as in MASS

# The groups differ along a flat axis if the p-value of an F test is below this. A higher level would keep pure noise.
_SIGNIFICANCE = 1e-4
# An axis with no spread at all is scaled to put the groups this many standard deviations apart. If they were further
# apart, the rounding of squared distances would swamp the other axes.
_PERFECT_SEPARATION = 1e5
_LEAST_LOADING = 1e-3  # A warning does not name a column that has less weight than this in the axes concerned.


class _Axes(NamedTuple):
    """Principal axes of the pooled covariance of the standardised columns."""

    sds: np.ndarray  # the standard deviation within groups along each axis
    directions: np.ndarray  # axes × columns, with rows of unit length


def sphering_matrix(scatter_root: np.ndarray, divisor: int, rows: GroupedRows, tol: float) -> np.ndarray:
    """The matrix W, with a column for each axis that is kept. `scatter_root` is any R with Σ = R'R / `divisor`."""
    # Standardising first makes `tol` independent of the columns' units. MASS uses the divisor n − 1 for this.
    column_sds = np.sqrt(rows.moments.sums_of_squares[0]) / np.sqrt(len(rows.frame) - 1)
    standardised_root = scatter_root / (np.sqrt(divisor) * column_sds)
    axes = _principal_axes(standardised_root, len(rows.classes.groups))
    axes = _without_flat_axes(axes, rows, column_sds, tol)
    sphering = axes.directions.T  # It is scaled in place, since for wide data it is as large as the data itself.
    sphering /= axes.sds
    sphering /= column_sds[:, None]
    return sphering


def _principal_axes(root: np.ndarray, n_groups: int) -> _Axes:
    """The principal axes of R'R, which are the right singular vectors of its root R."""
    if len(root) < root.shape[1]:
        found = wide_principal_axes(root, n_groups)
        if found is not None:
            return _Axes(*found)
    # The root may be wide, and LAPACK is quicker on a tall matrix, so this decomposes the transpose.
    vectors, singular_values, _ = np.linalg.svd(root.T, full_matrices=False)
    return _Axes(singular_values, vectors.T)


def _without_flat_axes(axes: _Axes, rows: GroupedRows, column_sds: np.ndarray, tol: float) -> _Axes:
    """Leave out the flat axes that do not tell the groups apart, and warn if fewer axes than columns remain."""
    is_kept = axes.sds > tol
    if not is_kept.all():
        # A user who raises `tol` is asking for the flat axes to be left out, whatever they hold.
        if tol <= DEFAULT_TOL:
            axes, separates = _test_flat_axes(axes, ~is_kept, rows, column_sds)
            is_kept |= separates
        axes = _Axes(axes.sds[is_kept], axes.directions[is_kept])
    rank, width = axes.directions.shape
    if rank < width:
        share_kept = np.einsum("ij,ij->j", axes.directions, axes.directions)
        is_collinear = 1 - share_kept > _LEAST_LOADING**2
        warn(
            f"The variables {names_where(rows.names, is_collinear)} are collinear within groups. "
            f"The fit uses the {rank} of {width} dimensions in which they vary.",
            RankWarning,
        )
    return axes


def _test_flat_axes(
    axes: _Axes, is_flat: np.ndarray, rows: GroupedRows, column_sds: np.ndarray
) -> tuple[_Axes, np.ndarray]:
    """Find the flat axes along which the groups differ. Returns the axes, made ready for sphering, and that mask.

    For example, the difference of two timestamps varies little beside either of them, and may be all that matters.
    """
    moments = rows.moments
    n_groups = len(moments.counts)
    within_df = moments.counts.sum() - n_groups
    centroids = _standardised_centroids(moments, column_sds)
    size_of_data = np.linalg.norm(np.abs(moments.means).max(axis=0) / column_sds)
    rounding = 100 * EPSILON * (size_of_data + len(column_sds))
    has_no_spread = is_flat & (axes.sds <= rounding)
    directions = _aligned_with_groups(axes.directions, has_no_spread, centroids)

    # This is the F test of a one-way analysis of variance along each axis.
    projections = centroids @ directions.T
    between_variances = moments.counts @ projections**2 / (n_groups - 1)
    f_statistics = between_variances / np.maximum(axes.sds, rounding) ** 2
    p_values = scipy.special.fdtrc(n_groups - 1, within_df, f_statistics)
    ranges = np.ptp(projections, axis=0)
    separates = is_flat & (ranges > 100 * rounding) & (p_values < _SIGNIFICANCE)
    if len(column_sds) > within_df:
        # With so few rows, some axes have no spread and divide the groups whatever the data.
        separates &= ~has_no_spread

    is_perfect = separates & has_no_spread
    if is_perfect.any():
        _warn_of_perfect_separation(rows, directions[is_perfect])
    sds = np.where(is_perfect, ranges / _PERFECT_SEPARATION, axes.sds)
    return _Axes(sds, directions), separates


def _standardised_centroids(moments: Moments, column_sds: np.ndarray) -> np.ndarray:
    """The group means of the standardised columns, measured from the mean of all the rows."""
    centroids = moments.means_about(moments.origin) / column_sds
    return centroids - moments.counts @ centroids / moments.counts.sum()


def _aligned_with_groups(directions: np.ndarray, has_no_spread: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """Rotate the axes that have no spread, so that the differences between groups lie along as few as possible.

    Where nothing varies within groups, any rotation of the axes is as good as the one that LAPACK happened to give.
    """
    if not has_no_spread.any():
        return directions
    _, _, rotation = np.linalg.svd(centroids @ directions[has_no_spread].T)
    rotated = directions.copy()
    rotated[has_no_spread] = rotation @ directions[has_no_spread]
    return rotated


def _warn_of_perfect_separation(rows: GroupedRows, directions: np.ndarray) -> None:
    is_involved = np.linalg.norm(directions, axis=0) > _LEAST_LOADING
    warn(
        f"A combination of {names_where(rows.names, is_involved)} is constant within groups and differs "
        "between them. The fit classifies by it, and the size of its discriminant is arbitrary.",
        RankWarning,
    )
