"""Densities, probabilities and quantiles, from SciPy under R's names and arguments."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import scipy

from statclf.base.flags import as_flag
from statclf.base.mathematics import each_value
from statclf.base.values import RValue
from statclf.errors import StatclfError
from statclf.rlang.records import r_function
from statclf.rlang.values import recycled

Make: TypeAlias = Callable[..., Any]  # from the parameters, one of SciPy's frozen distributions


def _computed(name: str, make: Make, x: object, parameters: list[object], method: Callable[..., np.ndarray]) -> RValue:
    def compute(*arrays: np.ndarray) -> np.ndarray:
        values, *given = recycled(*arrays)
        distribution = make(*given)
        if (np.isnan(distribution.support()[0]) & ~np.isnan(given).any(axis=0)).any():
            raise StatclfError("a parameter is out of its range, such as a spread that is not positive.")
        return np.asarray(method(distribution, values), dtype=float)

    return each_value(name, compute, x, *parameters)


def _density(name: str, make: Make, x: object, parameters: list[object], log: bool) -> RValue:
    prefix = "log" if as_flag(log, "log") else ""
    return _computed(
        name, make, x, parameters, lambda d, x: getattr(d, prefix + ("pmf" if hasattr(d.dist, "pmf") else "pdf"))(x)
    )


def _probability(name: str, make: Make, q: object, parameters: list[object], lower_tail: bool, log_p: bool) -> RValue:
    method = ("log" if as_flag(log_p, "log_p") else "") + ("cdf" if as_flag(lower_tail, "lower_tail") else "sf")
    return _computed(name, make, q, parameters, lambda distribution, q: getattr(distribution, method)(q))


def _quantile(name: str, make: Make, p: object, parameters: list[object], lower_tail: bool, log_p: bool) -> RValue:
    is_lower, is_log = as_flag(lower_tail, "lower_tail"), as_flag(log_p, "log_p")

    def quantiles(distribution: Any, p: np.ndarray) -> np.ndarray:
        if is_log and distribution.dist.name == "norm":
            return distribution.mean() + (1 if is_lower else -1) * distribution.std() * scipy.special.ndtri_exp(p)
        found = (distribution.ppf if is_lower else distribution.isf)(np.exp(p) if is_log else p)
        return np.maximum(found, distribution.support()[0])  # SciPy puts the lowest quantile of counts at −1.

    return _computed(name, make, p, parameters, quantiles)


def _norm(mean: np.ndarray, sd: np.ndarray) -> Any:
    return scipy.stats.norm(mean, sd)


@r_function("stats::dnorm")
def dnorm(x: object, mean: object = 0, sd: object = 1, log: bool = False) -> RValue:
    """The density in the normal distribution."""
    return _density("dnorm", _norm, x, [mean, sd], log)


@r_function("stats::pnorm")
def pnorm(q: object, mean: object = 0, sd: object = 1, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The probability of at most `q`, or of more, in the normal distribution."""
    return _probability("pnorm", _norm, q, [mean, sd], lower_tail, log_p)


@r_function("stats::qnorm")
def qnorm(p: object, mean: object = 0, sd: object = 1, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The quantile of the normal distribution."""
    return _quantile("qnorm", _norm, p, [mean, sd], lower_tail, log_p)


def _t(df: np.ndarray) -> Any:
    return scipy.stats.t(df)


@r_function("stats::dt")
def dt(x: object, df: object, *, log: bool = False) -> RValue:
    """The density in Student's t distribution."""
    return _density("dt", _t, x, [df], log)


@r_function("stats::pt")
def pt(q: object, df: object, *, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The probability of at most `q`, or of more, in Student's t distribution."""
    return _probability("pt", _t, q, [df], lower_tail, log_p)


@r_function("stats::qt")
def qt(p: object, df: object, *, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The quantile of Student's t distribution."""
    return _quantile("qt", _t, p, [df], lower_tail, log_p)


def _chisq(df: np.ndarray) -> Any:
    return scipy.stats.chi2(df)


@r_function("stats::dchisq")
def dchisq(x: object, df: object, *, log: bool = False) -> RValue:
    """The density in the chi-squared distribution."""
    return _density("dchisq", _chisq, x, [df], log)


@r_function("stats::pchisq")
def pchisq(q: object, df: object, *, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The probability of at most `q`, or of more, in the chi-squared distribution."""
    return _probability("pchisq", _chisq, q, [df], lower_tail, log_p)


@r_function("stats::qchisq")
def qchisq(p: object, df: object, *, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The quantile of the chi-squared distribution."""
    return _quantile("qchisq", _chisq, p, [df], lower_tail, log_p)


def _f(df1: np.ndarray, df2: np.ndarray) -> Any:
    return scipy.stats.f(df1, df2)


@r_function("stats::df")
def df(x: object, df1: object, df2: object, *, log: bool = False) -> RValue:
    """The density in the F distribution."""
    return _density("df", _f, x, [df1, df2], log)


@r_function("stats::pf")
def pf(q: object, df1: object, df2: object, *, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The probability of at most `q`, or of more, in the F distribution."""
    return _probability("pf", _f, q, [df1, df2], lower_tail, log_p)


@r_function("stats::qf")
def qf(p: object, df1: object, df2: object, *, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The quantile of the F distribution."""
    return _quantile("qf", _f, p, [df1, df2], lower_tail, log_p)


def _binom(size: np.ndarray, prob: np.ndarray) -> Any:
    return scipy.stats.binom(size, prob)


@r_function("stats::dbinom")
def dbinom(x: object, size: object, prob: object, log: bool = False) -> RValue:
    """The probability of each value in the binomial distribution."""
    return _density("dbinom", _binom, x, [size, prob], log)


@r_function("stats::pbinom")
def pbinom(q: object, size: object, prob: object, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The probability of at most `q`, or of more, in the binomial distribution."""
    return _probability("pbinom", _binom, q, [size, prob], lower_tail, log_p)


@r_function("stats::qbinom")
def qbinom(p: object, size: object, prob: object, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The quantile of the binomial distribution."""
    return _quantile("qbinom", _binom, p, [size, prob], lower_tail, log_p)


def _pois(lambda_: np.ndarray) -> Any:
    return scipy.stats.poisson(lambda_)


@r_function("stats::dpois")
def dpois(x: object, lambda_: object, log: bool = False) -> RValue:
    """The probability of each value in Poisson's distribution."""
    return _density("dpois", _pois, x, [lambda_], log)


@r_function("stats::ppois")
def ppois(q: object, lambda_: object, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The probability of at most `q`, or of more, in Poisson's distribution."""
    return _probability("ppois", _pois, q, [lambda_], lower_tail, log_p)


@r_function("stats::qpois")
def qpois(p: object, lambda_: object, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The quantile of Poisson's distribution."""
    return _quantile("qpois", _pois, p, [lambda_], lower_tail, log_p)


def _logis(location: np.ndarray, scale: np.ndarray) -> Any:
    return scipy.stats.logistic(location, scale)


@r_function("stats::dlogis")
def dlogis(x: object, location: object = 0, scale: object = 1, log: bool = False) -> RValue:
    """The density in the logistic distribution."""
    return _density("dlogis", _logis, x, [location, scale], log)


@r_function("stats::plogis")
def plogis(q: object, location: object = 0, scale: object = 1, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The probability of at most `q`, or of more, in the logistic distribution."""
    return _probability("plogis", _logis, q, [location, scale], lower_tail, log_p)


@r_function("stats::qlogis")
def qlogis(p: object, location: object = 0, scale: object = 1, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The quantile of the logistic distribution."""
    return _quantile("qlogis", _logis, p, [location, scale], lower_tail, log_p)


def _unif(min: np.ndarray, max: np.ndarray) -> Any:
    return scipy.stats.uniform(min, max - min)


@r_function("stats::dunif")
def dunif(x: object, min: object = 0, max: object = 1, log: bool = False) -> RValue:
    """The density in the uniform distribution."""
    return _density("dunif", _unif, x, [min, max], log)


@r_function("stats::punif")
def punif(q: object, min: object = 0, max: object = 1, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The probability of at most `q`, or of more, in the uniform distribution."""
    return _probability("punif", _unif, q, [min, max], lower_tail, log_p)


@r_function("stats::qunif")
def qunif(p: object, min: object = 0, max: object = 1, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The quantile of the uniform distribution."""
    return _quantile("qunif", _unif, p, [min, max], lower_tail, log_p)


def _exp(rate: np.ndarray) -> Any:
    return scipy.stats.expon(0, 1 / rate)


@r_function("stats::dexp")
def dexp(x: object, rate: object = 1, log: bool = False) -> RValue:
    """The density in the exponential distribution."""
    return _density("dexp", _exp, x, [rate], log)


@r_function("stats::pexp")
def pexp(q: object, rate: object = 1, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The probability of at most `q`, or of more, in the exponential distribution."""
    return _probability("pexp", _exp, q, [rate], lower_tail, log_p)


@r_function("stats::qexp")
def qexp(p: object, rate: object = 1, lower_tail: bool = True, log_p: bool = False) -> RValue:
    """The quantile of the exponential distribution."""
    return _quantile("qexp", _exp, p, [rate], lower_tail, log_p)
