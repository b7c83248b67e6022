"""A covariance of a model's parameters: its own, a robust one, or the user's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from statclf.errors import listing, warn
from statclf.models.core.levels import Parameters
from statclf.numerics.linalg.triangles import solve_triangle


@dataclass(frozen=True, eq=False)
class Covariance:
    """The matrix A M A' for the `root` A and the `middle` M. Variances from these keep digits that it would lose."""

    parameters: Parameters
    root: np.ndarray
    middle: np.ndarray | None = None  # None is the identity
    label: str = ""  # says in a printout which errors these are, unless they are the model's own
    # With a middle, B such that rounding alone can give it errors as large as BB'. One number stands for that times I.
    rounding: np.ndarray | float = 0.0

    @classmethod
    def of_model(cls, parameters: Parameters) -> "Covariance":
        return cls(parameters, parameters.root)

    def between(self, gradients: np.ndarray) -> np.ndarray:
        """The covariance of combinations of the parameters, of which each is a row."""
        with np.errstate(over="ignore", invalid="ignore"):
            moved = gradients @ self.root
            return moved @ moved.T if self.middle is None else moved @ self.middle @ moved.T

    def errors_along(self, moved: np.ndarray, subject: str = "some estimates") -> np.ndarray:
        """Standard errors of combinations that have been multiplied by the root already.

        Where the variance is negative, or zero but for rounding, they are NaN, and a warning says so of the `subject`.
        """
        if self.middle is None:
            return np.hypot.reduce(moved, axis=-1, initial=0.0)
        errors, is_zero, is_negative = self._robust_errors(moved)
        if is_zero.any():
            _warn_of_zero(subject)
        if is_negative.any():
            _warn_of_negative(subject)
        return errors

    @property
    def errors(self) -> np.ndarray:
        """Those of the parameters. A warning names any that lose theirs under this covariance."""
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
        moved = self._times_rounding(np.eye(len(self.middle)))
        return not _is_positive_definite(self.middle + moved @ moved.T)

    def _robust_errors(self, moved: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """With which variances are zero but for rounding, and which are negative beyond that."""
        # A direction of length 1 has a variance that neither overflows nor underflows, whatever the units.
        lengths = np.hypot.reduce(moved, axis=-1, initial=0.0)
        with np.errstate(invalid="ignore"):
            directions = moved / np.where(lengths > 0, lengths, 1.0)[..., None]
            variances = np.sum(directions @ self.middle * directions, axis=-1)
            rounding = np.sum(self._times_rounding(directions) ** 2, axis=-1)
            errors = lengths * np.sqrt(np.where(variances >= rounding, variances, np.nan))
        return errors, np.abs(variances) < rounding, variances < -rounding

    def _times_rounding(self, moved: np.ndarray) -> np.ndarray:
        return moved @ self.rounding if isinstance(self.rounding, np.ndarray) else moved * self.rounding

    def wald_statistic(self, matrix: np.ndarray, sides: np.ndarray | float = 0.0) -> float:
        """Chi-squared for the equations `matrix @ values = sides`, or NaN if their covariance cannot be inverted."""
        values = matrix @ np.nan_to_num(self.parameters.values) - sides
        moved = matrix @ self.root
        if not np.isfinite(moved).all() or len(matrix) > moved.shape[1] or not moved.any():
            return np.nan
        # Nearly collinear columns make the combinations nearly dependent, so they are first made orthonormal.
        axes, triangle = np.linalg.qr(moved.T)
        values = solve_triangle(triangle, values, transposed=True)
        if self.middle is None:
            return float(values @ values)
        covariance = axes.T @ self.middle @ axes
        if not np.isfinite(covariance).all():
            return np.nan
        rounding = self._times_rounding(axes.T)
        rounding = rounding @ rounding.T
        if _is_positive_definite(covariance - rounding):
            return float(np.sum(scipy.linalg.solve_triangular(np.linalg.cholesky(covariance), values, lower=True) ** 2))
        explain = _warn_of_zero if _is_positive_definite(covariance + rounding) else _warn_of_negative
        explain("a combination of the tested coefficients")
        return np.nan

    def to_pandas(self) -> pd.DataFrame:
        names = self.parameters.names
        has_error = self.parameters.has_error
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


def _is_positive_definite(matrix: np.ndarray) -> bool:
    """Unlike eigenvalues, Cholesky's method keeps its accuracy where the rows are in very different units."""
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
