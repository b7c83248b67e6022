"""The components of principal components regression and of partial least squares.

Both methods replace the predictors x by a few uncorrelated linear combinations of them, the *scores*, and regress y on
those. They differ in how they choose the combinations. Both x and y must be centred.
"""

from typing import NamedTuple

import numpy as np
import scipy


class Components(NamedTuple):
    """Each array has a column or an entry for each component. One beyond the rank of x leaves the fit as it was."""

    projection: np.ndarray  # scores = x @ projection
    loadings: np.ndarray  # x is approximately scores @ loadings.T
    slopes: np.ndarray  # of y on each score
    x_squares: np.ndarray  # the sum of squares of x that each component explains

    def coefficients(self) -> np.ndarray:
        """The coefficients of x, with a column for each number of components from 1."""
        return np.cumsum(self.projection * self.slopes, axis=1)


def principal_components(x: np.ndarray, y: np.ndarray, count: int) -> Components:
    """The directions in which x varies most, from its singular value decomposition x = U D V'."""
    u, singular_values, v_transposed = scipy.linalg.svd(x, full_matrices=False, check_finite=False)
    lengths = singular_values[:count]  # of the scores, which are the columns of U D
    is_within_rank = lengths > _shortest_score(x)
    directions = v_transposed[:count].T * is_within_rank
    slopes = y @ u[:, :count] / np.where(is_within_rank, lengths, np.inf)
    return Components(projection=directions, loadings=directions, slopes=slopes, x_squares=lengths**2)


def partial_least_squares(x: np.ndarray, y: np.ndarray, count: int) -> Components:
    """The directions that covary most with the residuals of y, by the algorithm of Dayal and MacGregor (1997)."""
    projection = np.zeros((x.shape[1], count))
    loadings = np.zeros((x.shape[1], count))
    slopes = np.zeros(count)
    x_squares = np.zeros(count)
    shortest_score = _shortest_score(x)
    residuals = y
    for k in range(count):
        direction = residuals @ x
        length = np.linalg.norm(direction)
        if length > 0:
            direction = direction / length
        # Make the new score orthogonal to the earlier ones. A second round restores what rounding took from the first.
        for _ in range(2):
            direction = direction - projection @ (direction @ loadings)
        score = x @ direction
        score_squares = score @ score
        if score_squares <= shortest_score**2:
            break
        loading = score @ x / score_squares
        projection[:, k] = direction
        loadings[:, k] = loading
        slopes[k] = residuals @ score / score_squares
        x_squares[k] = score_squares * (loading @ loading)
        residuals = residuals - slopes[k] * score
    return Components(projection, loadings, slopes, x_squares)


def _shortest_score(x: np.ndarray) -> float:
    """The length up to which a score is only rounding error."""
    return float(max(x.shape) * np.finfo(float).eps * np.linalg.norm(x))
