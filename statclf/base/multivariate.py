"""Draws from a multivariate normal distribution."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.arguments import checks_arguments
from statclf.base.flags import as_flag
from statclf.errors import ArgumentError, StatclfError
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.labels import Positions, by_label
from statclf.inputs.matrices import MOST_DENSE_CELLS, are_names, numeric_frame
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.random import normals

# As in MASS, an eigenvalue that is negative by less than this share of the largest is rounding.
_ROUNDING = 1e-6


def as_covariance(given: Any, labels: pd.Index, name: str, *, is_definite: bool = False) -> np.ndarray:
    """A covariance matrix of the variables with these labels. A number is the variance of each."""
    if np.ndim(given) == 0 and not isinstance(given, Mapping):
        given = as_number(given, name) * np.eye(len(labels))
    frame = numeric_frame(given, name)
    if frame.shape != (len(labels), len(labels)):
        raise StatclfError(
            f"{name} must be {len(labels)} by {len(labels)}, but is {frame.shape[0]} by {frame.shape[1]}."
        )
    if are_names(frame.columns) and not are_names(frame.index):
        frame = frame.set_axis(frame.columns)
    matrix = by_label(by_label(frame, labels, name, "variable").T, labels, name, "variable").to_numpy()
    spreads = np.sqrt(np.abs(np.diag(matrix)))
    units = np.where(spreads > 0, spreads, 1.0)
    correlations = matrix / units / units[:, None]
    if not np.allclose(correlations, correlations.T):
        raise StatclfError(f"{name} must be symmetric.")
    sizes = np.linalg.eigvalsh(correlations)
    if sizes[0] < (1e-12 if is_definite else -_ROUNDING * abs(sizes[-1])):
        raise StatclfError(f"{name} is not positive definite, so it is no covariance of variables that vary freely.")
    return (matrix + matrix.T) / 2


def _colouring(covariance: np.ndarray) -> np.ndarray:
    """LAPACK's routine is the one that R uses, so that the axes have the same signs."""
    sizes, axes = scipy.linalg.eigh(covariance, driver="evr")
    return (axes * np.sqrt(np.maximum(sizes, 0)))[:, ::-1].T


def correlated_normals(n: int, covariance: np.ndarray) -> np.ndarray:
    return normals(n * len(covariance)).reshape(-1, n).T @ _colouring(covariance)


@checks_arguments
def mvrnorm(
    n: float = 1, mu: VectorLike | None = None, Sigma: MatrixLike | None = None, *, empirical: bool = False
) -> pd.DataFrame | pd.Series | np.ndarray:
    """Draw `n` rows from the normal distribution with mean `mu` and covariance `Sigma`.

    With `empirical`, the rows have exactly that mean and covariance. The result is a frame if `mu` or `Sigma` has
    names, and else an array. As in R, one row is a vector.

    R: `MASS::mvrnorm`.

    >>> set_seed(1)
    >>> rprint(mvrnorm(2, [0, 10], [[1, 0.5], [0.5, 2]]), digits=3)
           [,1]  [,2]
    [1,]  0.331  8.86
    [2,] -1.208 10.80
    """
    if mu is None or Sigma is None:
        raise ArgumentError("mvrnorm needs mu and Sigma. It takes n, mu, Sigma, empirical.")
    centre = as_numbers(mu, "mu")
    if not np.isfinite(centre).all():
        raise StatclfError("mu must have no missing or infinite value.")
    n = as_count(n, "n", 1, MOST_DENSE_CELLS // max(len(centre), 1))
    labels = mu.index if isinstance(mu, pd.Series) else Sigma.columns if isinstance(Sigma, pd.DataFrame) else None
    covariance = as_covariance(Sigma, Positions(len(centre)) if labels is None else labels, "Sigma")
    if as_flag(empirical, "empirical"):
        if n <= len(centre):
            raise StatclfError(f"empirical=True needs more rows than the {len(centre)} variables.")
        noise = normals(n * len(centre)).reshape(-1, n).T
        whitened = np.linalg.svd(noise - noise.mean(axis=0), full_matrices=False)[0] * np.sqrt(n - 1)
        drawn = centre + whitened @ _colouring(covariance)
    else:
        drawn = centre + correlated_normals(n, covariance)
    if labels is None or not are_names(labels):
        return drawn[0] if n == 1 else drawn
    return pd.Series(drawn[0], labels) if n == 1 else pd.DataFrame(drawn, Positions(n), labels)
