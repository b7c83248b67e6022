"""Random numbers from further distributions, equal to R's after `set_seed`."""

from collections.abc import Callable

import numpy as np
import scipy

from statclf.base.draws.gammas import beta, gamma
from statclf.base.draws.poissons import exponential, poisson
from statclf.base.draws.univariate import AS_MANY_COUNTS, recycled_parameters, rnorm
from statclf.errors import StatclfError
from statclf.inputs.accepted import VectorLike
from statclf.random import normals, uniforms
from statclf.rlang.kinds import COMPLETE_NUMBERS
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import as_many_as

Numbers = float | VectorLike
_AS_MANY = as_many_as("n", COMPLETE_NUMBERS)
_DRAWS = Trait.DRAWS | Trait.IGNORES_NAMES


def _positive(n: Numbers, **given: Numbers) -> list[np.ndarray]:
    parameters = recycled_parameters(n, **given)
    for name, values in zip(given, parameters, strict=True):
        if (values <= 0).any():
            raise StatclfError(f"{name} must be positive.")
    return parameters


def _each(draw: Callable[..., float], *parameters: np.ndarray) -> np.ndarray:
    return np.fromiter(map(draw, *(each.tolist() for each in parameters)), float)


def _chi_squared(df: float) -> float:
    return 2 * gamma(df / 2)


@r_function("stats::rlnorm", returns=_AS_MANY, traits=_DRAWS)
def rlnorm(n: Numbers, meanlog: Numbers = 0, sdlog: Numbers = 1) -> np.ndarray:
    """`n` numbers whose logarithms are normal."""
    return np.exp(rnorm(n, meanlog, sdlog))


@r_function("stats::rlogis", returns=_AS_MANY, traits=_DRAWS)
def rlogis(n: Numbers, location: Numbers = 0, scale: Numbers = 1) -> np.ndarray:
    """`n` logistic numbers."""
    (scales,) = _positive(n, scale=scale)
    return recycled_parameters(n, location=location)[0] + scales * scipy.special.logit(uniforms(len(scales)))


@r_function("stats::rcauchy", returns=_AS_MANY, traits=_DRAWS)
def rcauchy(n: Numbers, location: Numbers = 0, scale: Numbers = 1) -> np.ndarray:
    """`n` numbers from Cauchy's distribution."""
    (scales,) = _positive(n, scale=scale)
    return recycled_parameters(n, location=location)[0] + scales * np.tan(np.pi * uniforms(len(scales)))


@r_function("stats::rweibull", returns=_AS_MANY, traits=_DRAWS)
def rweibull(n: Numbers, shape: Numbers, scale: Numbers = 1) -> np.ndarray:
    """`n` numbers from Weibull's distribution."""
    shapes, scales = _positive(n, shape=shape, scale=scale)
    return scales * (-np.log(uniforms(len(shapes)))) ** (1 / shapes)


@r_function("stats::rgamma", returns=_AS_MANY, traits=_DRAWS)
def rgamma(n: Numbers, shape: Numbers, rate: Numbers | None = None, scale: Numbers | None = None) -> np.ndarray:
    """`n` gamma numbers. Give `rate` or its reciprocal `scale`, which are 1 by default."""
    if rate is not None and scale is not None:
        raise StatclfError("Give rate or scale, not both.")
    shapes, rates, scales = _positive(
        n, shape=shape, rate=1 if rate is None else rate, scale=1 if scale is None else scale
    )
    return _each(gamma, shapes) * (scales / rates)


@r_function("stats::rbeta", returns=_AS_MANY, traits=_DRAWS)
def rbeta(n: Numbers, shape1: Numbers, shape2: Numbers) -> np.ndarray:
    """`n` beta numbers."""
    return _each(beta, *_positive(n, shape1=shape1, shape2=shape2))


@r_function("stats::rchisq", returns=_AS_MANY, traits=_DRAWS)
def rchisq(n: Numbers, df: Numbers) -> np.ndarray:
    """`n` chi-squared numbers."""
    return _each(_chi_squared, *_positive(n, df=df))


@r_function("stats::rt", returns=_AS_MANY, traits=_DRAWS)
def rt(n: Numbers, df: Numbers) -> np.ndarray:
    """`n` numbers from Student's t distribution."""
    return _each(lambda df: normals(1).item() / np.sqrt(_chi_squared(df) / df), *_positive(n, df=df))


@r_function("stats::rf", returns=_AS_MANY, traits=_DRAWS)
def rf(n: Numbers, df1: Numbers, df2: Numbers) -> np.ndarray:
    """`n` numbers from the F distribution."""
    return _each(lambda a, b: np.divide(_chi_squared(a) / a, _chi_squared(b) / b), *_positive(n, df1=df1, df2=df2))


def _odds_against(prob: np.ndarray) -> np.ndarray:
    if (prob > 1).any():
        raise StatclfError("prob must not exceed 1.")
    return (1 - prob) / prob


@r_function("stats::rgeom", returns=AS_MANY_COUNTS, traits=_DRAWS)
def rgeom(n: Numbers, prob: Numbers) -> np.ndarray:
    """`n` counts of the failures before the first success."""
    return _each(lambda odds: poisson(exponential() * odds), _odds_against(*_positive(n, prob=prob))).astype(np.int64)


@r_function("stats::rnbinom", returns=AS_MANY_COUNTS, traits=_DRAWS)
def rnbinom(n: Numbers, size: Numbers, prob: Numbers | None = None, mu: Numbers | None = None) -> np.ndarray:
    """`n` counts of the failures before `size` successes, given the chance `prob` of each or else the mean `mu`."""
    (sizes,) = _positive(n, size=size)
    if prob is not None and mu is None:
        scales = _odds_against(*_positive(n, prob=prob))
    elif mu is not None and prob is None:
        scales = _positive(n, mu=mu)[0] / sizes
    else:
        raise StatclfError("Give either prob or mu.")
    return _each(lambda size, scale: scale and poisson(gamma(size) * scale), sizes, scales).astype(np.int64)
