"""Tests of what a linear model assumes of its errors: that they have one variance, and no autocorrelation.

The tests of variance ask how much of the squared residuals some columns explain. Durbin and Watson's statistic is the
sum of the squared differences of successive residuals over their sum of squares, which is near 2 if they are
independent. Its distribution depends on the model's columns, through an orthonormal *basis* of them.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.inference.classical.samples import names_of
from statclf.inference.test_result import (
    TEST_WITHOUT_INTERVAL,
    TestResult,
    as_alternative,
    chi_squared_test,
    p_value_of_tails,
)
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit
from statclf.models.core.interface import level_of
from statclf.models.core.record import Record
from statclf.models.regression.estimates import LmEstimate
from statclf.models.regression.family_estimate import Regression
from statclf.printing.numbers import format_number, format_pvalues
from statclf.rlang.kinds import NUMBER, result
from statclf.rlang.records import r_function
from statclf.settings import settings

# With more rows than this, lmtest takes Durbin and Watson's statistic to be normal.
_MOST_FOR_EXACT = 99


@r_function("lmtest::bptest", returns=TEST_WITHOUT_INTERVAL, formals="formula=x varformula studentize")
def bptest(x: Fit, *, studentize: bool = True, data_name: str | None = None) -> TestResult:
    """Breusch and Pagan's test that the variance of a linear model's errors does not depend on its predictors.

    With `studentize` it is Koenker's form, which does not need normal errors.
    """
    residuals, basis = _residuals_and_basis(x, "bptest")
    excess = _excess_squares(residuals)
    explained = np.sum((basis.T @ excess) ** 2)
    if as_flag(studentize, "studentize"):
        method = "studentized Breusch-Pagan test"
        statistic = explained / np.mean(excess**2)
    else:
        method = "Breusch-Pagan test"
        statistic = explained / 2  # That is the variance of the excess if the errors are normal.
    test = chi_squared_test(method, data_name or names_of(x), "BP", statistic, basis.shape[1] - 1)
    return replace(test, _entries="statistic parameter method p.value data.name")


@frozen_dataclass
class ScoreTest(Record):
    """The statistic `ChiSquare`, its `Df` and its `p`."""

    ChiSquare: float
    Df: float
    p: float

    def __repr__(self) -> str:
        p = format_pvalues([self.p], max(1, settings.digits - 2))[0]
        figures = f"Chisquare = {format_number(self.ChiSquare)}, Df = 1, p = {p}"
        return f"Non-constant Variance Score Test \nVariance formula: ~ fitted.values \n{figures}"


@in_r.register
def _score_in_r(test: ScoreTest) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    return ListInR(test, "chisqTest", "formula formula.name ChiSquare Df p test")


@r_function("car::ncvTest", returns=result("ncvTest", ChiSquare=NUMBER, p=NUMBER))
def ncvTest(model: Fit) -> ScoreTest:
    """Cook and Weisberg's test that the variance of a linear model's errors does not depend on its fitted values."""
    residuals, _ = _residuals_and_basis(model, "ncvTest")
    fitted = model["fitted.values"].to_numpy()
    centred = fitted - fitted.mean()
    explained = (centred @ _excess_squares(residuals)) ** 2 / (centred @ centred)
    statistic = float(explained / 2)
    return ScoreTest(ChiSquare=statistic, Df=1.0, p=float(scipy.special.chdtrc(1, statistic)))


def _excess_squares(residuals: np.ndarray) -> np.ndarray:
    """By what share each squared residual exceeds their mean."""
    return residuals**2 / np.mean(residuals**2) - 1


@r_function("lmtest::dwtest", returns=TEST_WITHOUT_INTERVAL, formals="formula=x order.by alternative")
def dwtest(x: Fit, *, alternative: str = "greater", data_name: str | None = None) -> TestResult:
    """Durbin and Watson's test that a linear model's errors, in the order of its rows, have no autocorrelation.

    The p-value is exact for under 100 rows, and else normal.
    """
    alternative = as_alternative(alternative)
    residuals, basis = _residuals_and_basis(x, "dwtest")
    statistic = np.sum(np.diff(residuals) ** 2) / np.sum(residuals**2)
    tails = _exact_tails if len(basis) <= _MOST_FOR_EXACT else _normal_tails
    below, above = tails(statistic, basis)
    relation = {"greater": "greater than", "less": "less than", "two.sided": "not"}[alternative]
    return TestResult(
        method="Durbin-Watson test",
        data_name=data_name or names_of(x),
        statistic=pd.Series({"DW": statistic}),
        # The tails change places, because a positive correlation makes the statistic small.
        p_value=p_value_of_tails(above, below, alternative),
        alternative=f"true autocorrelation is {relation} 0",
        _entries="statistic method alternative p.value data.name",
    )


def _exact_tails(statistic: float, basis: np.ndarray) -> tuple[float, float]:
    """Find the probabilities of a smaller and of a larger statistic, if the errors are normal.

    The statistic is distributed as Σ λ z² / Σ z², where the z are standard normal, and the λ are the eigenvalues of
    its numerator within the space of the residuals. So it exceeds d when Σ (λ − d) z² is positive.
    """
    residual_space = scipy.linalg.null_space(basis.T)
    eigenvalues = scipy.linalg.svdvals(np.diff(residual_space, axis=0)) ** 2
    weights = eigenvalues - statistic
    return _probability_of_positive(-weights), _probability_of_positive(weights)


def _probability_of_positive(weights: np.ndarray) -> float:
    """Find the probability that Σ weight × z² is positive, by inverting its moment generating function.

    The integral runs up a vertical line in the complex plane. The line through the saddlepoint has no cancellation,
    so that even a far tail keeps its digits.
    """
    if weights.max() <= 0 or weights.min() >= 0:
        return float(weights.max() > 0)

    def log_integrand(s: complex) -> complex:
        return -np.log(1 - 2 * s * weights).sum() / 2 - np.log(s)

    saddlepoint = scipy.optimize.fminbound(log_integrand, 0, 1 / (2 * weights.max()))
    log_peak = log_integrand(saddlepoint)

    def share_of_peak(height: float) -> float:
        return np.exp(log_integrand(saddlepoint * (1 + 1j * height)) - log_peak).real

    area, _ = scipy.integrate.quad(share_of_peak, 0, np.inf)
    return float(area * saddlepoint * np.exp(log_peak) / np.pi)


def _normal_tails(statistic: float, basis: np.ndarray) -> tuple[float, float]:
    """Approximate the same tails by a normal distribution with the exact moments of Durbin and Watson (1971)."""
    n, rank = basis.shape
    df = n - rank
    differences = np.diff(basis, axis=0)
    second_differences = np.diff(differences, axis=0, prepend=0, append=0)
    # The sums of the eigenvalues and of their squares are traces, and so need no decomposition.
    total = 2 * (n - 1) - np.sum(differences**2)
    squares = 2 * (3 * n - 4) - 2 * np.sum(second_differences**2) + np.sum((differences.T @ differences) ** 2)
    mean = total / df
    variance = 2 * (squares - total * mean) / (df * (df + 2))
    z = (statistic - mean) / np.sqrt(variance)
    return scipy.special.ndtr(z), scipy.special.ndtr(-z)


def _residuals_and_basis(model: Fit, verb: str) -> tuple[np.ndarray, np.ndarray]:
    level_of(model, LmEstimate, verb)
    fit = Regression.of(model, verb)
    if fit.design.weights or fit.design.has_offset or not fit.estimate.dispersion > 0:
        raise StatclfError(f"{verb}() needs a fit of lm with some residual variance, and no weights or offset.")
    return fit.residuals("response"), model["qr"]["q"]
