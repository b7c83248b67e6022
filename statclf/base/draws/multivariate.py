"""Draws from a multivariate normal distribution."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.errors import ArgumentError, StatclfError
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.labels import Positions, by_label
from statclf.inputs.matrices import are_names, numeric_frame
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.random import normals
from statclf.rlang.records import Trait, r_function
from statclf.rlang.sequences import checked_length

# As in MASS, an eigenvalue that is negative by less than this share of the largest is rounding.
_ROUNDING = 1e-6
# Between eigenvalues that differ by less than this share, rounding decides where the axes point.
_EQUAL_VARIANCES = 1e-9


def as_covariance(given: Any, labels: pd.Index, name: str, *, is_definite: bool = False) -> np.ndarray:
    """A covariance matrix of the variables with these labels. A number is the variance of each."""
    if np.ndim(given) == 0 and not isinstance(given, Mapping):
        given = as_number(given, name) * np.eye(len(labels))
    frame = numeric_frame(given, name)
    if frame.shape != (len(labels), len(labels)):
        raise StatclfError(f"{name} must be {len(labels)} by {len(labels)}, but is {len(frame)} by {frame.shape[1]}.")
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
    """LAPACK's routine is the one that R uses, so that on one computer the axes have the same signs as R's."""
    sizes, axes = scipy.linalg.eigh(covariance, driver="evr")
    return (axes * np.sqrt(np.maximum(sizes, 0)))[:, ::-1].T


def _repeatable_colouring(covariance: np.ndarray) -> np.ndarray:
    """The same for a positive definite matrix, with axes that are the same on every computer.

    LAPACK may give an axis either sign, and turn axes of equal variance among themselves. The projection onto their
    span is free of those choices, so each axis is taken as its last column that is not zero, and then projected out.
    """
    sizes, axes = scipy.linalg.eigh(covariance)
    starts = np.flatnonzero(np.diff(sizes) > _EQUAL_VARIANCES * sizes[1:]) + 1
    chosen = []
    for span in reversed(np.split(axes, starts, axis=1)):
        projection = span @ span.T
        for _ in range(span.shape[1]):
            last = np.flatnonzero(np.diag(projection) > _ROUNDING)[-1]
            chosen.append(projection[last] / np.sqrt(projection[last, last]))
            projection -= np.outer(chosen[-1], chosen[-1])
    return np.array(chosen) * np.sqrt(np.maximum(sizes[::-1], 0))[:, None]


def correlated_normals(n: int, covariance: np.ndarray) -> np.ndarray:
    """Rows with mean zero that depend on the seed alone, for what has no counterpart in R."""
    return _standard_normals(n, len(covariance)) @ _repeatable_colouring(covariance)


def _standard_normals(rows: int, columns: int) -> np.ndarray:
    return normals(rows * columns).reshape(columns, rows).T


@r_function("MASS::mvrnorm", traits=Trait.DRAWS)
def mvrnorm(
    n: float = 1, mu: VectorLike | None = None, Sigma: MatrixLike | None = None, *, empirical: bool = False
) -> pd.DataFrame | pd.Series | np.ndarray:
    """Draw `n` rows from the normal distribution with mean `mu` and covariance `Sigma`.

    With `empirical`, the rows have exactly that mean and covariance. The result is a frame if `mu` or `Sigma` has
    names, and else an array. As in R, one row is a vector, and the same seed may give other rows on another computer.

    >>> rprint(cor(mvrnorm(50, [0, 10], [[1, 0.5], [0.5, 1]], empirical=True)))
         [,1] [,2]
    [1,]  1.0  0.5
    [2,]  0.5  1.0
    """
    if mu is None or Sigma is None:
        raise ArgumentError("mvrnorm needs mu and Sigma. It takes n, mu, Sigma, empirical.")
    centre = as_numbers(mu, "mu")
    if not np.isfinite(centre).all():
        raise StatclfError("mu must have no missing or infinite value.")
    n = as_count(n, "n")
    checked_length(n * max(len(centre), 1))
    labels = mu.index if isinstance(mu, pd.Series) else Sigma.columns if isinstance(Sigma, pd.DataFrame) else None
    covariance = as_covariance(Sigma, Positions(len(centre)) if labels is None else labels, "Sigma")
    if as_flag(empirical, "empirical") and n <= len(centre):
        raise StatclfError(f"empirical=True needs more rows than the {len(centre)} variables.")
    noise = _standard_normals(n, len(centre))
    if empirical:
        noise = np.linalg.svd(noise - noise.mean(axis=0), full_matrices=False)[0] * np.sqrt(n - 1)
    drawn = centre + noise @ _colouring(covariance)
    if labels is None or not are_names(labels):
        return drawn[0] if n == 1 else drawn
    return pd.Series(drawn[0], labels) if n == 1 else pd.DataFrame(drawn, Positions(n), labels)
