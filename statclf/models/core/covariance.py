"""The covariance of a model's parameters, be it the model's own, a robust one or the user's, and Wald's tests from it.

A covariance is held as a product A M A'. The *root* A usually comes from the model, whose own covariance is AA'. The
*middle* M is then the identity, or near it for a robust covariance. The variance of a combination g'β is that of the
*rooted* gradient g'A under M. Multiplied in that order, it keeps digits that the matrix A M A' would have lost.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from statclf.errors import listing, warn
from statclf.models.core.levels import Parameters
from statclf.numerics.linalg.triangles import solve_triangle


@dataclass(frozen=True, eq=False)
class Covariance:
    """The matrix A M A' for the `root` A and the `middle` M."""

    parameters: Parameters
    root: np.ndarray
    middle: np.ndarray | None = None  # None stands for the identity
    label: str = ""  # says in a printout which errors these are, unless they are the model's own
    # A matrix B such that rounding alone can put errors as large as BB' into the middle. A number b stands for bI.
    rounding: np.ndarray | float = 0.0

    @classmethod
    def of_model(cls, parameters: Parameters) -> "Covariance":
        return cls(parameters, parameters.root)

    def between(self, gradients: np.ndarray) -> np.ndarray:
        """Return the covariance of several combinations of the parameters, each given as a row of `gradients`."""
        with np.errstate(over="ignore", invalid="ignore"):
            rooted = gradients @ self.root
            return rooted @ rooted.T if self.middle is None else rooted @ self.middle @ rooted.T

    def errors_along(self, rooted: np.ndarray, subject: str = "some estimates") -> np.ndarray:
        """Return the standard errors of combinations whose gradients have been multiplied by the root already.

        Where the variance is negative, or zero but for rounding, they are NaN, and a warning says so of the `subject`.
        """
        if self.middle is None:
            return np.hypot.reduce(rooted, axis=-1, initial=0.0)
        errors, is_zero, is_negative = self._robust_errors(rooted)
        if is_zero.any():
            _warn_of_zero(subject)
        if is_negative.any():
            _warn_of_negative(subject)
        return errors

    @property
    def errors(self) -> np.ndarray:
        """The standard errors of the parameters. A warning names any whose variance is zero or negative."""
        has_error = self.parameters.has_error
        if self.middle is None:
            return np.where(has_error, self.errors_along(self.root), np.nan)
        errors, is_zero, is_negative = self._robust_errors(self.root)
        names = np.array(self.parameters.names)
        if (is_zero & has_error).any():
            _warn_of_zero(listing(names[is_zero & has_error]))
        if (is_negative & has_error).any():
            _warn_of_negative(listing(names[is_negative & has_error]))
        return np.where(has_error, errors, np.nan)

    @property
    def has_zero_variance(self) -> np.ndarray:
        """For each parameter, whether its variance is zero but for rounding."""
        if self.middle is None:
            return np.zeros(len(self.root), dtype=bool)
        return self._robust_errors(self.root)[1]

    @property
    def is_indefinite(self) -> bool:
        """Whether some combination has a variance that is negative by more than rounding."""
        if self.middle is None or not np.isfinite(self.middle).all():
            return False
        rooted = self._times_rounding(np.eye(len(self.middle)))
        return not _is_positive_definite(self.middle + rooted @ rooted.T)

    def _robust_errors(self, rooted: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the standard errors, a mask of variances that are zero but for rounding, and one of negative ones."""
        # A direction of length 1 has a variance that neither overflows nor underflows, whatever the units.
        lengths = np.hypot.reduce(rooted, axis=-1, initial=0.0)
        with np.errstate(invalid="ignore"):
            directions = rooted / np.where(lengths > 0, lengths, 1.0)[..., None]
            variances = np.sum(directions @ self.middle * directions, axis=-1)
            rounding = np.sum(self._times_rounding(directions) ** 2, axis=-1)
            errors = lengths * np.sqrt(np.where(variances >= rounding, variances, np.nan))
        return errors, np.abs(variances) < rounding, variances < -rounding

    def _times_rounding(self, rooted: np.ndarray) -> np.ndarray:
        return rooted @ self.rounding if isinstance(self.rounding, np.ndarray) else rooted * self.rounding

    def wald_statistic(self, matrix: np.ndarray, sides: np.ndarray | float = 0.0) -> float:
        """Return chi-squared for the equations `matrix @ values = sides`, or NaN if their covariance is singular."""
        departures = matrix @ np.nan_to_num(self.parameters.values) - sides
        rooted = matrix @ self.root
        if not np.isfinite(rooted).all() or len(matrix) > rooted.shape[1] or not rooted.any():
            return np.nan
        # Nearly collinear columns make the combinations nearly dependent, so they are first made orthonormal.
        axes, triangle = np.linalg.qr(rooted.T)
        departures = solve_triangle(triangle, departures, transposed=True)
        if self.middle is None:
            return float(departures @ departures)
        covariance = axes.T @ self.middle @ axes
        if not np.isfinite(covariance).all():
            return np.nan
        rounding_root = self._times_rounding(axes.T)
        rounding = rounding_root @ rounding_root.T
        if _is_positive_definite(covariance - rounding):
            standardised = scipy.linalg.solve_triangular(np.linalg.cholesky(covariance), departures, lower=True)
            return float(np.sum(standardised**2))
        explain = _warn_of_zero if _is_positive_definite(covariance + rounding) else _warn_of_negative
        explain("a combination of the tested coefficients")
        return np.nan

    def to_pandas(self) -> pd.DataFrame:
        """Return the matrix with its names, and with NaN for each parameter that has no standard error."""
        names = self.parameters.names
        has_error = self.parameters.has_error
        matrix = np.where(np.outer(has_error, has_error), self.between(np.eye(len(names))), np.nan)
        return pd.DataFrame(matrix, names, names)


def quantile(probability: np.ndarray | float, df: float) -> np.ndarray:
    """Return quantiles of Student's t distribution, or of the normal if `df` is infinite."""
    return scipy.special.ndtri(probability) if np.isinf(df) else scipy.special.stdtrit(df, probability)


def wald_tests(estimates: np.ndarray, errors: np.ndarray, df: float) -> np.ndarray:
    """Return four columns: the estimates, their standard errors, the statistics and the two-sided p-values."""
    # A perfect fit has errors of zero, and a coefficient that is only rounding would look highly significant.
    statistics = estimates / np.where(errors > 0, errors, np.nan)
    tail = scipy.special.ndtr(-np.abs(statistics)) if np.isinf(df) else scipy.special.stdtr(df, -np.abs(statistics))
    return np.column_stack([estimates, errors, statistics, 2 * tail])


def wald_headings(df: float) -> list[str]:
    """Return R's headings for the columns of `wald_tests`."""
    letter = "z" if np.isinf(df) else "t"
    return ["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"]


def _is_positive_definite(matrix: np.ndarray) -> bool:
    """Try to factor the matrix. Unlike eigenvalues, Cholesky's method is accurate whatever the rows' units."""
    try:
        np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        return False
    return True


def _warn_of_zero(subject: str) -> None:
    warn(
        f"The robust variance of {subject} is zero but for rounding, which allows no test or interval. That happens "
        "where a coefficient is fitted to one cluster or to equal responses, and where a test has as many "
        "coefficients as there are clusters. Use the model's own errors there, or other clusters."
    )


def _warn_of_negative(subject: str) -> None:
    warn(
        f"The robust variance of {subject} is negative, which allows no test or interval. Clustering two ways can do "
        "that. Cluster one way, or pass vcovCL(fit, cluster, fix=True), which sets negative eigenvalues to zero."
    )
