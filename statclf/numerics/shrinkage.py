"""Shrinking covariances towards a multiple of the identity, on columns standardised by their spread within groups."""

from dataclasses import replace

import numpy as np

from statclf.numerics.blocks.moments import Moments
from statclf.numerics.blocks.row_blocks import Block, Blocks


def _variances(moments: Moments) -> np.ndarray:
    return moments.squares.sum(axis=0) / moments.counts.sum()


def shrunk(moments: Moments, intensities: np.ndarray) -> Moments:
    """Each scatter matrix moved by its share of the way to one with its average variance and no correlations."""
    variances = _variances(moments)
    averages = (moments.squares / variances).mean(axis=1)
    targets = (intensities * averages)[:, None, None] * np.diag(variances)
    return replace(moments, scatter=(1 - intensities)[:, None, None] * moments.scatter + targets)


def ledoit_wolf(blocks: Blocks, moments: Moments) -> np.ndarray:
    """The intensity of Ledoit and Wolf (2004, Journal of Multivariate Analysis 88) for each scatter matrix."""
    variances = _variances(moments)
    groups = len(moments.counts)

    def fourth_powers(block: Block) -> np.ndarray:
        return np.bincount(block.y, (moments.residuals(block) ** 2 / variances).sum(axis=1) ** 2, groups)

    fourths = blocks.narrowed().total(fourth_powers)
    counts = moments.counts
    if len(moments.scatter) == 1:
        fourths = fourths.sum(keepdims=True)
        counts = counts.sum(keepdims=True)
    covariances = moments.scatter / np.sqrt(np.outer(variances, variances)) / counts[:, None, None]
    squares = (covariances**2).sum(axis=(1, 2))
    noise = (fourths / counts - squares) / counts
    distance = squares - np.trace(covariances, axis1=1, axis2=2) ** 2 / len(variances)
    return np.clip(np.divide(noise, distance, out=np.ones(len(noise)), where=distance > 0), 0, 1)


def shrunk_root(scatter: np.ndarray) -> np.ndarray:
    """A triangular R with R'R equal to a shrunk scatter, which may still be singular if the intensity is tiny."""
    lengths = np.sqrt(np.diag(scatter))
    sizes, directions = np.linalg.eigh(scatter / lengths / lengths[:, None])
    return np.linalg.qr(np.sqrt(np.maximum(sizes, 0))[:, None] * directions.T, mode="r") * lengths
