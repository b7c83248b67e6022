"""Regression on the first few components of centred predictors."""

from typing import NamedTuple

import numpy as np
import scipy


class Components(NamedTuple):
    """Each is a column. One beyond the rank of x is all zeros, so it leaves the fit as it was."""

    projection: np.ndarray  # which turns x into the scores
    loadings: np.ndarray  # which turn the scores back into x
    slopes: np.ndarray  # of y on each score
    squares: np.ndarray  # the sum of squares of x that each holds

    def coefficients(self) -> np.ndarray:
        """A column for each number of components, from 1."""
        return np.cumsum(self.projection * self.slopes, axis=1)


def _least_size(x: np.ndarray) -> float:
    """A score that is shorter than this is rounding error."""
    return float(max(x.shape) * np.finfo(float).eps * np.linalg.norm(x))


def principal(x: np.ndarray, y: np.ndarray, count: int) -> Components:
    """The directions in which x varies most."""
    left, sizes, right = scipy.linalg.svd(x, full_matrices=False, check_finite=False)
    is_real = sizes[:count] > _least_size(x)
    axes = right[:count].T * is_real
    return Components(axes, axes, y @ left[:, :count] / np.where(is_real, sizes[:count], np.inf), sizes[:count] ** 2)


def partial_least_squares(x: np.ndarray, y: np.ndarray, count: int) -> Components:
    """The directions that covary most with what is left of y, by the algorithm of Dayal and MacGregor (1997)."""
    found = Components(np.zeros((x.shape[1], count)), np.zeros((x.shape[1], count)), np.zeros(count), np.zeros(count))
    least = _least_size(x)
    rest = y
    for number in range(count):
        weights = rest @ x
        direction = weights / (np.linalg.norm(weights) or 1)
        # The second sweep restores the orthogonality that rounding takes from late scores.
        for _ in range(2):
            direction = direction - found.projection @ (direction @ found.loadings)
        score = x @ direction
        if (size := score @ score) <= least**2:
            break
        loading = score @ x / size
        found.projection[:, number] = direction
        found.loadings[:, number] = loading
        found.slopes[number] = rest @ score / size
        found.squares[number] = size * (loading @ loading)
        rest = rest - found.slopes[number] * score
    return found
