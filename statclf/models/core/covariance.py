"""A covariance of a model's parameters: its own, a robust one, or the user's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from statclf.models.core.levels import Parameters


@dataclass(frozen=True, eq=False)
class Covariance:
    """The matrix A M A' for the `root` A and the `middle` M. Variances from these keep digits that it would lose."""

    parameters: Parameters
    root: np.ndarray
    middle: np.ndarray | None = None  # None is the identity
    label: str = ""  # says in a printout which errors these are, unless they are the model's own

    @classmethod
    def of_model(cls, parameters: Parameters) -> "Covariance":
        return cls(parameters, parameters.root)

    def between(self, gradients: np.ndarray) -> np.ndarray:
        """The covariance of combinations of the parameters, of which each is a row."""
        with np.errstate(over="ignore", invalid="ignore"):
            moved = gradients @ self.root
            return moved @ moved.T if self.middle is None else moved @ self.middle @ moved.T

    def errors_along(self, moved: np.ndarray) -> np.ndarray:
        """Standard errors of combinations that have been multiplied by the root already."""
        if self.middle is None:
            return np.hypot.reduce(moved, axis=-1, initial=0.0)
        with np.errstate(invalid="ignore"):  # Two-way clustering can give a negative variance.
            return np.sqrt(np.sum(moved @ self.middle * moved, axis=-1))

    @property
    def errors(self) -> np.ndarray:
        return np.where(self.parameters.has_error, self.errors_along(self.root), np.nan)

    def to_pandas(self) -> pd.DataFrame:
        names, has_error = self.parameters.names, self.parameters.has_error
        matrix = np.where(np.outer(has_error, has_error), self.between(np.eye(len(names))), np.nan)
        return pd.DataFrame(matrix, names, names)


def quantile(probability: np.ndarray | float, df: float) -> np.ndarray:
    """Of Student's distribution, or with infinite degrees of freedom the normal."""
    return scipy.special.ndtri(probability) if np.isinf(df) else scipy.special.stdtrit(df, probability)


def wald_tests(estimates: np.ndarray, errors: np.ndarray, df: float) -> np.ndarray:
    """The columns of estimates, standard errors, statistics and p-values."""
    # A perfect fit has errors of zero, and a coefficient that is only rounding would look highly significant.
    statistics = estimates / np.where(errors > 0, errors, np.nan)
    tail = scipy.special.ndtr(-np.abs(statistics)) if np.isinf(df) else scipy.special.stdtr(df, -np.abs(statistics))
    return np.column_stack([estimates, errors, statistics, 2 * tail])


def wald_headings(df: float) -> list[str]:
    letter = "z" if np.isinf(df) else "t"
    return ["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"]


def wald_statistic(values: np.ndarray, covariance: np.ndarray) -> float:
    """The chi-squared statistic of the hypothesis that all the values are zero. NaN if the covariance is singular."""
    variances = np.diag(covariance)
    if not (np.isfinite(covariance).all() and (variances > 0).all()):
        return np.nan
    errors = np.sqrt(variances)
    sizes, directions = np.linalg.eigh(covariance / errors / errors[:, None])
    if sizes[0] < 1e-14 * len(sizes):
        return np.nan
    return float(np.sum((directions.T @ (values / errors)) ** 2 / sizes))
