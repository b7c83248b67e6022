"""The rows' scores, of which a robust covariance is made (sandwich.py).

A row's *score* is the gradient of its log-likelihood with respect to the parameters. Here each is multiplied by the
root A of the model's own covariance AA', which gives it no units. The scores are made one block of rows at a time,
since together they are as large as the model matrix.
"""

from functools import cached_property, reduce

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError, listing
from statclf.formulas.frame import ModelFrame
from statclf.models.core.classes import weights_of
from statclf.models.core.levels import HasDeviance, Parameters
from statclf.numerics.blocks.row_blocks import Block, RowBlocks

# A leverage above this is 1 but for rounding.
_MOST_LEVERAGE = 1 - 1e-10
# Each block gives a sum for every cluster and parameter if these are no more than this, which is less than a block
# itself holds. With more, most of them would be zero.
_MOST_SUMS = 250_000


class RowScores:
    """The scores of the rows of one frame.

    A `leverage_power` p enlarges each by (1 − h)^−p for its leverage h. With `by_case`, a row of weight w stands for w
    independent cases, and its score is scaled so that its square is the sum of theirs.
    """

    def __init__(
        self,
        estimate: HasDeviance,
        parameters: Parameters,
        rows: ModelFrame,
        leverage_power: float = 0.0,
        by_case: bool = False,
    ) -> None:
        self.rows = rows
        self.leverage_power = leverage_power
        self.parameters = parameters
        self.unscaled_slopes = estimate.predictor_scores(rows)
        self.slopes = self.unscaled_slopes
        self.information = estimate.information(rows) if leverage_power else None
        if by_case:
            # Each of a row's w cases has a w-th of its score and of its information.
            cases = np.where(weights_of(rows) > 0, weights_of(rows), 1.0)
            self.slopes = self.slopes / np.sqrt(cases)[:, None]
            if self.information is not None:
                self.information = self.information / cases[:, None, None]
        self.roots = parameters.by_column(parameters.root)
        values_per_row = parameters.root.shape[1] * parameters.places.shape[1]
        self.blocks = RowBlocks(rows.columns()).in_short_blocks(max(values_per_row, 1))

    @cached_property
    def total(self) -> np.ndarray:
        """The sum of the scores as they are before any scaling."""
        return total_score(self.parameters, self.rows, self.unscaled_slopes)

    def cross_products(self) -> np.ndarray:
        """Return the sum over the rows of each score times its transpose."""

        def of_block(block: Block) -> np.ndarray:
            scores = self._of_block(block)
            return np.dot(scores.T, scores)

        return self.blocks.total(of_block)

    def by_cluster(self, clusters: np.ndarray) -> np.ndarray:
        """Return the sum of each cluster's scores. A block adds up its own first, so that few are held at once."""
        count = int(clusters.max()) + 1
        if count * self.roots.shape[-1] <= _MOST_SUMS:
            return self.blocks.total(lambda block: _sums_by_code(clusters[block.rows], self._of_block(block), count))

        def of_block(block: Block) -> np.ndarray:
            codes, present = pd.factorize(clusters[block.rows])
            return np.column_stack([present, _sums_by_code(codes, self._of_block(block), len(present))])

        parts = self.blocks.per_row(of_block)
        return _sums_by_code(parts[:, 0].astype(np.intp), parts[:, 1:], count)

    def _of_block(self, block: Block) -> np.ndarray:
        """By the chain rule, a score is the sum over linear predictors of their slopes times their gradients."""
        slopes = self.slopes[block.rows]
        gradients = [block.x @ self.roots[:-1, j] for j in range(slopes.shape[1])]
        for gradient, of_cut_point in zip(gradients, self.roots[-1], strict=True):
            if of_cut_point.any():
                gradient += of_cut_point
        if self.information is None:
            for gradient, slope in zip(gradients, slopes.T, strict=True):
                gradient *= slope[:, None]
            return reduce(np.add, gradients)
        stacked = np.stack(gradients, axis=1)
        leverages = self.information[block.rows] @ stacked @ stacked.swapaxes(1, 2)
        enlarged = _enlarged(slopes, leverages, self.leverage_power, self.rows.labels[block.rows])
        return np.einsum("nj,njr->nr", enlarged, stacked)


def total_score(parameters: Parameters, rows: ModelFrame, slopes: np.ndarray) -> np.ndarray:
    """Return the sum of the rows' scores, which would be zero at the exact optimum, from their `predictor_scores`."""
    by_column = RowBlocks(rows.columns()).total(lambda block: block.x.transposed_times(slopes[block.rows]))
    return parameters.by_parameter(np.vstack([by_column, slopes.sum(axis=0)])) @ np.nan_to_num(parameters.root)


def _sums_by_code(codes: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """Add up the rows that share a code, by multiplying with a sparse matrix that has a 1 in each column."""
    membership = scipy.sparse.csc_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)), (count, len(codes)))
    return membership @ values


def _enlarged(slopes: np.ndarray, leverages: np.ndarray, power: float, labels: pd.Index) -> np.ndarray:
    """Multiply each row's slopes by (I − H)^−power, where its leverage H has a row for each linear predictor."""
    if not np.isfinite(leverages).all():  # A perfect fit has no scores.
        return slopes
    if leverages.shape[1] == 1:
        _check_leverages(leverages[:, 0], labels)
        return slopes / (1 - leverages[:, 0]) ** power
    # The power of a matrix is taken through its eigenvalues.
    eigenvalues, eigenvectors = np.linalg.eig(leverages)
    _check_leverages(eigenvalues.real, labels)
    coordinates = np.linalg.solve(eigenvectors, slopes[..., None])
    return (eigenvectors @ (coordinates / (1 - eigenvalues[..., None]) ** power))[..., 0].real


def _check_leverages(leverages: np.ndarray, labels: pd.Index) -> None:
    is_one = (leverages > _MOST_LEVERAGE).any(axis=1)
    if is_one.any():
        raise StatclfError(
            f'Row {listing(labels[is_one])} has a leverage of 1, so HC2 and HC3 are undefined. Use "HC1", or merge '
            "the level that the row has to itself."
        )
