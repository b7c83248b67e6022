"""Densities, probabilities and quantiles, under R's names and arguments."""

import math
from collections.abc import Callable
from inspect import Parameter, Signature, signature

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.mathematics import each_value
from statclf.base.recycling import LIKE_R, like_r_if_unequal
from statclf.base.values import RValue
from statclf.errors import StatclfError
from statclf.numerics import distributions
from statclf.numerics.distributions import Distribution, OfScipy
from statclf.rlang.records import Defaults, Trait, named, r_function
from statclf.rlang.results import Given, each_number


def _density(distribution: Distribution, x: np.ndarray, log: bool) -> np.ndarray:
    return distribution.log_density(x) if log else distribution.density(x)


def _probability(distribution: Distribution, q: np.ndarray, lower_tail: bool, log_p: bool) -> np.ndarray:
    return distribution.log_tail(q, lower_tail) if log_p else distribution.tail(q, lower_tail)


def _quantile(distribution: Distribution, p: np.ndarray, lower_tail: bool, log_p: bool) -> np.ndarray:
    return distribution.quantile(p, lower_tail, log_p)


_TAILS = {"lower_tail": True, "log_p": False}
# For the first letter of a function's name: its arithmetic, its first argument, its flags, and the start of its help.
_FORMS: dict[str, tuple[Callable[..., np.ndarray], str, dict[str, bool], str]] = {
    "d": (_density, "x", {"log": False}, "The density, or for counts the probability, of each value in"),
    "p": (_probability, "q", _TAILS, "The probability of at most `q`, or of more, in"),
    "q": (_quantile, "p", _TAILS, "The quantile of"),
}
_LIKE_R_HELP = "With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN."


def _shows_invalid(make: Callable[..., Distribution], given: Given) -> bool:
    """Whether the script itself puts a parameter out of its range. One that only the data puts there is an error."""
    ends = []
    for name, parameter in signature(make).parameters.items():
        # 1 is in the range of every parameter that has no default.
        usual = 1 if parameter.default is parameter.empty else parameter.default
        if name in given and not math.isfinite(given[name].low + given[name].high) and name in ("min", "max"):
            return False
        ends.append([end if math.isfinite(end) else usual for end in (given[name].low, given[name].high)])
    return not make(*np.array(ends, dtype=float)).is_valid().all()


def _function(
    name: str, title: str, make: Callable[..., Distribution], has_ncp: bool, jumps: bool
) -> Callable[..., RValue]:
    method, first, defaults, meaning = _FORMS[name[0]]
    vectors = [Parameter(first, Parameter.POSITIONAL_OR_KEYWORD), *signature(make).parameters.values()]
    # Where R has `ncp` before the flags, a flag that was given by position would mean something else.
    kind = Parameter.KEYWORD_ONLY if has_ncp else Parameter.POSITIONAL_OR_KEYWORD
    flags = [Parameter(flag, kind, default=default, annotation=bool) for flag, default in defaults.items()]
    flags.append(Parameter("like_r", Parameter.KEYWORD_ONLY, default=False, annotation=bool))
    own = Signature([*(each.replace(annotation=object) for each in vectors), *flags], return_annotation=RValue)

    def function(*values: object, **options: object) -> RValue:
        call = own.bind(*values, **options)
        call.apply_defaults()
        chosen = [as_flag(call.arguments.pop(flag), flag) for flag in defaults]
        like_r = as_flag(call.arguments.pop("like_r"), "like_r")

        def compute(*arrays: np.ndarray) -> np.ndarray:
            x, *parameters = arrays
            distribution = make(*parameters)
            is_known = ~np.isnan(arrays).any(axis=0)
            is_sound = is_known & (distribution.has_quantiles() if method is _quantile else distribution.is_valid())
            if is_sound.all():
                return method(distribution, x, *chosen)
            if not like_r and (is_known & ~is_sound).any():
                raise StatclfError("a parameter is out of its range, such as a negative spread.")
            # The sum carries along whether a missing argument is R's NA or its NaN.
            found = np.where(is_known, np.nan, np.sum(arrays, axis=0))
            found[is_sound] = method(distribution.where(is_sound), x[is_sound], *chosen)
            return found

        return each_value(name, compute, *call.arguments.values(), recycles=like_r)

    def r_defaults(given: Given) -> Defaults:
        return LIKE_R if _shows_invalid(make, given) else like_r_if_unequal(given)

    vars(function)["__signature__"] = own
    traits = Trait.ELEMENTWISE | Trait.JUMPS if jumps else Trait.ELEMENTWISE
    record = r_function(f"stats::{name}", returns=each_number, traits=traits, r_defaults=r_defaults)
    return record(named(function, name, f"{meaning} {title}.\n\n{_LIKE_R_HELP}"))


def _family(
    name: str, title: str, make: Callable[..., Distribution], *, has_ncp: bool = False, jumping: str = ""
) -> list[Callable[..., RValue]]:
    """The three functions of a distribution, with the parameters of `make`. `jumping` has the letters of any steps."""
    return [_function(letter + name, title, make, has_ncp, letter in jumping) for letter in _FORMS]


dnorm, pnorm, qnorm = _family("norm", "the normal distribution", lambda mean=0, sd=1: distributions.Normal(mean, sd))
dt, pt, qt = _family("t", "Student's t distribution", lambda df: distributions.Student(df), has_ncp=True)
dchisq, pchisq, qchisq = _family(
    "chisq", "the chi-squared distribution", lambda df: distributions.ChiSquared(df), has_ncp=True
)
df, pf, qf = _family("f", "the F distribution", lambda df1, df2: distributions.Fisher(df1, df2), has_ncp=True)
dbinom, pbinom, qbinom = _family(
    "binom", "the binomial distribution", lambda size, prob: distributions.Binomial(size, prob), jumping="dpq"
)
dpois, ppois, qpois = _family(
    "pois", "Poisson's distribution", lambda lambda_: distributions.Poisson(lambda_), jumping="dpq"
)
dlogis, plogis, qlogis = _family(
    "logis", "the logistic distribution", lambda location=0, scale=1: distributions.Logistic(location, scale)
)
dunif, punif, qunif = _family(
    "unif", "the uniform distribution", lambda min=0, max=1: distributions.Uniform(min, max), jumping="d"
)
dexp, pexp, qexp = _family("exp", "the exponential distribution", lambda rate=1: distributions.Exponential(rate))
dgamma, pgamma, qgamma = _family(
    "gamma", "the gamma distribution", lambda shape, rate=1, scale=1: OfScipy("gamma", (shape, 0, scale / rate))
)
dbeta, pbeta, qbeta = _family(
    "beta", "the beta distribution", lambda shape1, shape2: OfScipy("beta", (shape1, shape2)), has_ncp=True
)
dlnorm, plnorm, qlnorm = _family(
    "lnorm", "the log-normal distribution", lambda meanlog=0, sdlog=1: OfScipy("lognorm", (sdlog, 0, np.exp(meanlog)))
)
dweibull, pweibull, qweibull = _family(
    "weibull", "Weibull's distribution", lambda shape, scale=1: OfScipy("weibull_min", (shape, 0, scale))
)
dcauchy, pcauchy, qcauchy = _family(
    "cauchy", "Cauchy's distribution", lambda location=0, scale=1: OfScipy("cauchy", (location, scale))
)
dgeom, pgeom, qgeom = _family(
    "geom", "the geometric distribution", lambda prob: OfScipy("geom", (prob, -1)), jumping="dpq"
)
dhyper, phyper, qhyper = _family(
    "hyper", "the hypergeometric distribution", lambda m, n, k: OfScipy("hypergeom", (m + n, m, k)), jumping="dpq"
)
dnbinom, pnbinom, qnbinom = _family(
    "nbinom",
    "the negative binomial distribution",
    lambda size, prob=1, mu=0: OfScipy("nbinom", (size, prob * size / (size + mu))),
    jumping="dpq",
)
