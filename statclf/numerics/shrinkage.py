"""Shrinking covariance matrices, so that `lda` and `qda` can invert them even with few rows or collinear columns.

Each column is first standardised by its pooled standard deviation within groups. In those units a covariance matrix S
becomes (1 − λ) S + λ m I, where m is the mean of its diagonal. The intensity λ runs from 0, which changes nothing, to
1, which leaves no correlations.

The functions work on scatter matrices, which are covariance matrices times their degrees of freedom. `Moments` holds
either the pooled scatter or one matrix for each group, and there is one intensity for each matrix.
"""

from dataclasses import replace

import numpy as np

from statclf.numerics.blocks.moments import Moments
from statclf.numerics.blocks.row_blocks import Block, Blocks


def shrunk(moments: Moments, intensities: np.ndarray) -> Moments:
    """The same moments, with each scatter matrix shrunk by its intensity."""
    variances = _pooled_variances(moments)
    mean_diagonals = (moments.sums_of_squares / variances).mean(axis=1)
    # The identity matrix of the standardised columns is diag(variances) in the columns' own units.
    from_target = (intensities * mean_diagonals)[:, None, None] * np.diag(variances)
    from_data = (1 - intensities)[:, None, None] * moments.scatter
    return replace(moments, scatter=from_data + from_target)


def ledoit_wolf(blocks: Blocks, moments: Moments) -> np.ndarray:
    """The intensity of Ledoit and Wolf (2004, Journal of Multivariate Analysis 88) for each scatter matrix.

    It is the sampling variance of S over the squared distance from S to the target mI, and at most 1. With n
    standardised residuals r, that variance is (mean |r|⁴ − ‖S‖²) / n, which takes another pass over the rows.
    """
    variances = _pooled_variances(moments)
    n_groups = len(moments.counts)

    def sum_fourth_powers(block: Block) -> np.ndarray:
        residuals = moments.residuals(block)
        squared_lengths = (residuals**2 / variances).sum(axis=1)
        return np.bincount(block.y, weights=squared_lengths**2, minlength=n_groups)

    fourth_powers = blocks.in_short_blocks().total(sum_fourth_powers)
    counts = moments.counts
    if moments.is_pooled:
        fourth_powers = fourth_powers.sum(keepdims=True)
        counts = counts.sum(keepdims=True)
    covariances = moments.scatter / np.sqrt(np.outer(variances, variances)) / counts[:, None, None]
    squared_norms = (covariances**2).sum(axis=(1, 2))
    sampling_variances = (fourth_powers / counts - squared_norms) / counts
    squared_distances = squared_norms - np.trace(covariances, axis1=1, axis2=2) ** 2 / len(variances)
    # A matrix that equals its target already gets intensity 1.
    ratios = np.divide(sampling_variances, squared_distances, out=np.ones(len(counts)), where=squared_distances > 0)
    return np.clip(ratios, 0, 1)


def shrunk_root(scatter: np.ndarray) -> np.ndarray:
    """An upper triangular R with R'R equal to a shrunk scatter matrix.

    After a tiny intensity the matrix may still be singular. Cholesky's method would fail there, so this uses the
    eigenvalues.
    """
    lengths = np.sqrt(np.diag(scatter))
    eigenvalues, eigenvectors = np.linalg.eigh(scatter / lengths / lengths[:, None])
    square_root = np.sqrt(np.maximum(eigenvalues, 0))[:, None] * eigenvectors.T
    return np.linalg.qr(square_root, mode="r") * lengths


def _pooled_variances(moments: Moments) -> np.ndarray:
    """Each column's variance within groups, with divisor n."""
    return moments.sums_of_squares.sum(axis=0) / moments.counts.sum()
