"""Tests of what a linear model assumes of its errors: one variance, no autocorrelation, and no outlier."""

from dataclasses import dataclass, replace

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
    from_tails,
)
from statclf.inputs.results import ListInR, in_r
from statclf.models.core.fit import Fit
from statclf.models.core.interface import level_of
from statclf.models.core.record import Record
from statclf.models.regression.estimates import LmEstimate
from statclf.models.regression.family_estimate import Regression
from statclf.printing.numbers import format_number, format_pvalues
from statclf.rlang.kinds import NUMBER, result
from statclf.rlang.records import r_function
from statclf.settings import settings

_MOST_FOR_EXACT = 99  # rows, beyond which lmtest takes Durbin and Watson's statistic to be normal


def _residuals_and_basis(model: Fit, verb: str) -> tuple[np.ndarray, np.ndarray]:
    """The residuals, and orthonormal columns that span the model's."""
    level_of(model, LmEstimate, verb)
    fit = Regression.of(model, verb)
    if fit.design.weights or fit.design.has_offset or not fit.estimate.dispersion > 0:
        raise StatclfError(f"{verb}() needs a fit of lm with some residual variance, and no weights or offset.")
    return fit.residuals("response"), model["qr"]["q"]


@r_function("lmtest::bptest", returns=TEST_WITHOUT_INTERVAL, formals="formula=x varformula studentize")
def bptest(x: Fit, *, studentize: bool = True, data_name: str | None = None) -> TestResult:
    """Breusch and Pagan's test that the variance of a linear model's errors does not depend on its predictors.

    With `studentize` it is Koenker's form, which does not need normal errors.
    """
    residuals, basis = _residuals_and_basis(x, "bptest")
    excess = residuals**2 / np.mean(residuals**2) - 1
    is_studentized = as_flag(studentize, "studentize")
    statistic = np.sum((basis.T @ excess) ** 2) / (np.mean(excess**2) if is_studentized else 2)
    method = "studentized " * is_studentized + "Breusch-Pagan test"
    test = chi_squared_test(method, data_name or names_of(x), "BP", statistic, basis.shape[1] - 1)
    return replace(test, _entries="statistic parameter method p.value data.name")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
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
    return ListInR(test, "chisqTest", "formula formula.name ChiSquare Df p test")


@r_function("car::ncvTest", returns=result("ncvTest", ChiSquare=NUMBER, p=NUMBER))
def ncvTest(model: Fit) -> ScoreTest:
    """Cook and Weisberg's test that the variance of a linear model's errors does not depend on its fitted values."""
    residuals, _ = _residuals_and_basis(model, "ncvTest")
    excess = residuals**2 / np.mean(residuals**2) - 1
    fitted = model["fitted.values"].to_numpy()
    centred = fitted - fitted.mean()
    statistic = float((centred @ excess) ** 2 / (centred @ centred) / 2)
    return ScoreTest(ChiSquare=statistic, Df=1.0, p=float(scipy.special.chdtrc(1, statistic)))


@r_function("lmtest::dwtest", returns=TEST_WITHOUT_INTERVAL, formals="formula=x order.by alternative")
def dwtest(x: Fit, *, alternative: str = "greater", data_name: str | None = None) -> TestResult:
    """Durbin and Watson's test that a linear model's errors, in the order of its rows, have no autocorrelation.

    The p-value is exact for under 100 rows, and else normal.
    """
    alternative = as_alternative(alternative)
    residuals, basis = _residuals_and_basis(x, "dwtest")
    statistic = np.sum(np.diff(residuals) ** 2) / np.sum(residuals**2)
    below, above = (_exact_tails if len(basis) <= _MOST_FOR_EXACT else _normal_tails)(statistic, basis)
    relation = {"greater": "greater than", "less": "less than", "two.sided": "not"}[alternative]
    return TestResult(
        method="Durbin-Watson test",
        data_name=data_name or names_of(x),
        statistic=pd.Series({"DW": statistic}),
        p_value=from_tails(above, below, alternative),  # A positive correlation makes the statistic small.
        alternative=f"true autocorrelation is {relation} 0",
        _entries="statistic method alternative p.value data.name",
    )


def _exact_tails(statistic: float, basis: np.ndarray) -> tuple[float, float]:
    """The statistic is smaller where a weighted sum of chi-squared variables is negative."""
    weights = scipy.linalg.svdvals(np.diff(scipy.linalg.null_space(basis.T), axis=0)) ** 2 - statistic
    return _chance_of_positive(-weights), _chance_of_positive(weights)


def _chance_of_positive(weights: np.ndarray) -> float:
    """By inverting the sum's moment generating function through its saddlepoint, which keeps a far tail's digits."""
    if weights.max() <= 0 or weights.min() >= 0:
        return float(weights.max() > 0)

    def log_integrand(s: complex) -> complex:
        return -np.log(1 - 2 * s * weights).sum() / 2 - np.log(s)

    saddle = scipy.optimize.fminbound(log_integrand, 0, 1 / (2 * weights.max()))
    peak = log_integrand(saddle)
    area, _ = scipy.integrate.quad(lambda t: np.exp(log_integrand(saddle * (1 + 1j * t)) - peak).real, 0, np.inf)
    return float(area * saddle * np.exp(peak) / np.pi)


def _normal_tails(statistic: float, basis: np.ndarray) -> tuple[float, float]:
    """With the exact mean and variance of Durbin and Watson (1971)."""
    n, rank = basis.shape
    steps = np.diff(basis, axis=0)
    bends = np.diff(steps, axis=0, prepend=0, append=0)
    total = 2 * (n - 1) - np.sum(steps**2)
    squares = 2 * (3 * n - 4) - 2 * np.sum(bends**2) + np.sum((steps.T @ steps) ** 2)
    mean = total / (n - rank)
    z = (statistic - mean) / np.sqrt(2 * (squares - total * mean) / ((n - rank) * (n - rank + 2)))
    return scipy.special.ndtr(z), scipy.special.ndtr(-z)
