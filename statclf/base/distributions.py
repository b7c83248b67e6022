"""Densities, probabilities and quantiles, from SciPy under R's names and arguments."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import Any, TypeAlias

import numpy as np
import scipy

from statclf.base.flags import as_flag
from statclf.base.mathematics import each_value
from statclf.base.values import RValue
from statclf.errors import StatclfError
from statclf.rlang.records import Trait, named, r_function
from statclf.rlang.results import each_number

# One of SciPy's distributions, and then its parameters. To freeze them would take ten times as long as one value does.
Distribution: TypeAlias = tuple[Any, ...]


def _density(distribution: Distribution, x: np.ndarray, log: bool) -> np.ndarray:
    family, *parameters = distribution
    method = "pmf" if hasattr(family, "pmf") else "pdf"
    return getattr(family, f"log{method}" if log else method)(x, *parameters)


def _probability(distribution: Distribution, q: np.ndarray, lower_tail: bool, log_p: bool) -> np.ndarray:
    family, *parameters = distribution
    method = "cdf" if lower_tail else "sf"
    return getattr(family, f"log{method}" if log_p else method)(q, *parameters)


def _quantile(distribution: Distribution, p: np.ndarray, lower_tail: bool, log_p: bool) -> np.ndarray:
    family, *parameters = distribution
    if log_p and family.name == "norm":
        mean, sd = parameters
        return mean + (1 if lower_tail else -1) * sd * scipy.special.ndtri_exp(p)
    found = (family.ppf if lower_tail else family.isf)(np.exp(p) if log_p else p, *parameters)
    return np.maximum(found, family.support(*parameters)[0])  # SciPy puts the lowest quantile of counts at −1.


_TAILS = {"lower_tail": True, "log_p": False}
# For the first letter of a function's name: its arithmetic, its first argument, its flags, and the start of its help.
_FORMS: dict[str, tuple[Callable[..., np.ndarray], str, dict[str, bool], str]] = {
    "d": (_density, "x", {"log": False}, "The density, or for counts the probability, of each value in"),
    "p": (_probability, "q", _TAILS, "The probability of at most `q`, or of more, in"),
    "q": (_quantile, "p", _TAILS, "The quantile of"),
}


def _function(
    name: str, title: str, make: Callable[..., Distribution], has_ncp: bool, jumps: bool
) -> Callable[..., RValue]:
    method, first, defaults, meaning = _FORMS[name[0]]
    vectors = [Parameter(first, Parameter.POSITIONAL_OR_KEYWORD), *signature(make).parameters.values()]
    # Where R has `ncp` before the flags, a flag that was given by position would mean something else.
    kind = Parameter.KEYWORD_ONLY if has_ncp else Parameter.POSITIONAL_OR_KEYWORD
    flags = [Parameter(flag, kind, default=default, annotation=bool) for flag, default in defaults.items()]
    own = Signature([*(each.replace(annotation=object) for each in vectors), *flags], return_annotation=RValue)

    def function(*values: object, **options: object) -> RValue:
        call = own.bind(*values, **options)
        call.apply_defaults()
        chosen = [as_flag(call.arguments.pop(flag), flag) for flag in defaults]

        def compute(x: np.ndarray, *parameters: np.ndarray) -> np.ndarray:
            distribution = make(*parameters)
            lowest = distribution[0].support(*distribution[1:])[0]
            if (np.isnan(lowest) & ~np.isnan(parameters).any(axis=0)).any():
                raise StatclfError("a parameter is out of its range, such as a spread that is not positive.")
            return np.asarray(method(distribution, x, *chosen), dtype=float)

        return each_value(name, compute, *call.arguments.values())

    vars(function)["__signature__"] = own
    traits = Trait.ELEMENTWISE | Trait.JUMPS if jumps else Trait.ELEMENTWISE
    return r_function(f"stats::{name}", returns=each_number, traits=traits)(
        named(function, name, f"{meaning} {title}.")
    )


def _family(
    name: str, title: str, make: Callable[..., Distribution], *, has_ncp: bool = False, jumping: str = ""
) -> list[Callable[..., RValue]]:
    """The three functions of a distribution, with the parameters of `make`. `jumping` has the letters of any steps."""
    return [_function(letter + name, title, make, has_ncp, letter in jumping) for letter in _FORMS]


dnorm, pnorm, qnorm = _family("norm", "the normal distribution", lambda mean=0, sd=1: (scipy.stats.norm, mean, sd))
dt, pt, qt = _family("t", "Student's t distribution", lambda df: (scipy.stats.t, df), has_ncp=True)
dchisq, pchisq, qchisq = _family(
    "chisq", "the chi-squared distribution", lambda df: (scipy.stats.chi2, df), has_ncp=True
)
df, pf, qf = _family("f", "the F distribution", lambda df1, df2: (scipy.stats.f, df1, df2), has_ncp=True)
dbinom, pbinom, qbinom = _family(
    "binom", "the binomial distribution", lambda size, prob: (scipy.stats.binom, size, prob), jumping="dpq"
)
dpois, ppois, qpois = _family(
    "pois", "Poisson's distribution", lambda lambda_: (scipy.stats.poisson, lambda_), jumping="dpq"
)
dlogis, plogis, qlogis = _family(
    "logis", "the logistic distribution", lambda location=0, scale=1: (scipy.stats.logistic, location, scale)
)
dunif, punif, qunif = _family(
    "unif", "the uniform distribution", lambda min=0, max=1: (scipy.stats.uniform, min, max - min), jumping="d"
)
dexp, pexp, qexp = _family("exp", "the exponential distribution", lambda rate=1: (scipy.stats.expon, 0, 1 / rate))
