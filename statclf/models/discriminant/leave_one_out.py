"""Leave-one-out predictions of `lda` and `qda` without any refit, for `CV=True` and for `cross_validate`.

Suppose that a row lies at r from the mean of its group, which has m rows, and let g = m / (m − 1). Leaving the row out
moves that mean away, so that the row lies at gr from it, and takes g rr' off the scatter matrix. This is a change of
rank one, so the Sherman–Morrison formula gives the new inverse from the old one. In the code, g is called `growth`.

A covariance matrix is a scatter matrix over its divisor, and `sphering` is a matrix W with WW' the inverse covariance.
The log densities are as rows × groups, up to a term that all groups share. A row gets NaN if the covariance would be
singular without it.
"""

from collections.abc import Callable

import numpy as np

from statclf.errors import RankWarning, StatclfError, holding_warnings, listing, warn
from statclf.formulas.frame import ModelFrame
from statclf.formulas.refills import Refills
from statclf.inputs.accepted import FrameLike
from statclf.models.core.levels import Estimate
from statclf.models.discriminant.discriminant import LeaveOneOut
from statclf.models.discriminant.grouped_rows import GroupedRows
from statclf.models.discriminant.predictions import Posterior, labelled_posterior
from statclf.numerics.blocks.moments import Moments
from statclf.numerics.blocks.row_blocks import Block, RowBlocks
from statclf.numerics.glm.links import EPSILON
from statclf.numerics.probabilities import log_of, posterior

# If leaving out a row keeps less than this share of the scatter's determinant, what is left may be only rounding.
_SINGULAR = np.sqrt(EPSILON)


def lda_left_out(
    blocks: RowBlocks, moments: Moments, sphering: np.ndarray, divisor: int, is_unbiased: bool
) -> np.ndarray:
    """The log densities of each row under the `lda` fit to the other rows.

    In sphered coordinates the pooled scatter is `divisor` times the identity. Without the row, a difference d from a
    group mean has a squared length proportional to |d|² + g (d·r)² / (divisor − g |r|²).
    """
    centroids = moments.means_about(moments.origin) @ sphering

    def of_block(block: Block) -> np.ndarray:
        codes = block.y
        residuals = moments.residuals(block) @ sphering
        points = residuals + centroids[codes]
        group_sizes = moments.counts[codes]
        is_alone = group_sizes == 1
        growth = np.where(is_alone, 0, group_sizes / (group_sizes - 1))
        denominators = divisor - growth * (residuals**2).sum(axis=1)
        from_own_mean = growth[:, None] * residuals
        distances = np.empty((len(codes), len(centroids)))
        for group, centroid in enumerate(centroids):
            differences = np.where((codes == group)[:, None], from_own_mean, points - centroid)
            along_residual = (differences * residuals).sum(axis=1)
            distances[:, group] = (differences**2).sum(axis=1) + growth * along_residual**2 / denominators
        # The only row of a group takes its group with it, so an unbiased divisor, rows − groups, stays the same.
        new_divisors = divisor - 1 + (is_alone & is_unbiased)
        distances *= (new_divisors / divisor)[:, None]
        distances[is_alone, codes[is_alone]] = np.inf
        distances[denominators <= _SINGULAR * divisor] = np.nan
        return -distances / 2

    return blocks.per_row(of_block)


def qda_left_out(
    blocks: RowBlocks,
    distances_of: Callable[[np.ndarray], np.ndarray],
    log_determinants: np.ndarray,
    counts: np.ndarray,
    is_unbiased: bool,
) -> np.ndarray:
    """The log densities of each row under the `qda` fit to the other rows. Only that of its own group changes.

    `distances_of` gives the squared Mahalanobis distance of some rows to each group, in the fit to all the rows.
    """
    width = blocks.columns.width

    def of_block(block: Block) -> np.ndarray:
        distances = distances_of(block.x.toarray())
        own_group = (np.arange(len(block.y)), block.y)
        own_distances = distances[own_group]
        group_sizes = counts[block.y]
        growth = group_sizes / (group_sizes - 1)
        divisors = group_sizes - 1 if is_unbiased else group_sizes
        divisor_ratios = (divisors - 1) / divisors
        determinant_ratios = 1 - growth * own_distances / divisors  # of the scatter without the row and with it
        determinant_ratios[determinant_ratios <= _SINGULAR] = np.nan
        new_distances = growth**2 * divisor_ratios * own_distances / determinant_ratios
        log_determinant_changes = np.log(determinant_ratios) - width * np.log(divisor_ratios)
        distances[own_group] = new_distances + log_determinant_changes
        return -(distances + log_determinants) / 2

    return blocks.per_row(of_block)


def leave_one_out_result(
    rows: GroupedRows,
    prior: np.ndarray,
    left_out: Callable[[RowBlocks], np.ndarray],
    left_out_of_frame: Callable[[ModelFrame], np.ndarray],
    data: FrameLike | None,
    like_r: bool,
) -> LeaveOneOut:
    """The result of `CV=True`. `left_out` gives the left-out log densities of some of the rows.

    Where `impute` has filled gaps in `data`, leaving out a row changes the other rows too. Then `left_out_of_frame` is
    used, which fits the model to another frame and gives the left-out log densities of all its rows.
    """
    refills = Refills.of(rows.frame, data)

    def predictions_of(partition: ModelFrame) -> Posterior:
        if refills is None:
            log_densities = left_out(rows.blocks_of(partition))
        else:
            log_densities = _with_own_fills(refills, left_out_of_frame, len(prior))
        is_undefined = np.isnan(log_densities).any(axis=1)
        if is_undefined.any():
            warn(
                f"Without row {listing(partition.labels[is_undefined])} the covariance is singular, "
                "so the leave-one-out prediction there is missing.",
                RankWarning,
            )
        probabilities = posterior(log_of(prior) + log_densities)
        return labelled_posterior(probabilities, rows.classes, partition, like_r=like_r)

    predictions = rows.frame.per_row(predictions_of)
    estimate = Estimate(count=len(rows.frame))
    return LeaveOneOut._of(rows.frame, estimate, class_=predictions.class_, posterior=predictions.posterior)


def _with_own_fills(
    refills: Refills, left_out_of_frame: Callable[[ModelFrame], np.ndarray], group_count: int
) -> np.ndarray:
    """Each row's left-out log densities, in the frame whose gaps were filled without that row."""
    frame = refills.frame
    log_densities = np.empty((len(frame), group_count))
    for alike in refills.alike_when_left_out():
        try:
            with holding_warnings():  # The fit to all the rows has given them.
                log_densities[alike] = left_out_of_frame(refills.without(alike[:1]))[alike]
        except StatclfError as error:
            raise StatclfError(f"Without row {frame.labels[alike[0]]}: {error}") from None
    return log_densities
