"""The families that `glm` takes. Each may be given bare, called with a link, or by name in a string.

These functions only check the link and make a `Family`, whose arithmetic is in numerics/glm/families.py.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from statclf.errors import StatclfError, suggestion
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_number
from statclf.numerics.glm.families import Family
from statclf.printing.numbers import format_number
from statclf.rlang.records import r_function

FamilyLike: TypeAlias = Family | Callable[[], Family] | str

_PROBABILITY_LINKS = ("logit", "probit", "cloglog", "cauchit", "log", "identity")
_COUNT_LINKS = ("log", "identity", "sqrt", "inverse")
_POSITIVE_LINKS = ("inverse", "log", "identity", "sqrt", "1/mu^2")


def _check_link(name: str, link: str, links: tuple[str, ...]) -> None:
    if link not in links:
        raise StatclfError(f"The {name} family has no link {link!r}. Its links are {', '.join(links)}.")


def _family(name: str, link: str, links: tuple[str, ...]) -> Family:
    _check_link(name, link, links)
    spelling = f"{name}()" if isinstance(link, _Default) else f'{name}(link = "{link}")'
    return Family(name, str(link), _spelling=spelling)


class _Default(str):
    """The name of a link that a signature has as its default. A fit's call shows a link only if the user wrote it."""


_LOGIT = _Default("logit")
_LOG = _Default("log")
_IDENTITY = _Default("identity")
_INVERSE = _Default("inverse")
_INVERSE_SQUARE = _Default("1/mu^2")


@r_function("stats::binomial")
def binomial(link: str = _LOGIT) -> Family:
    """Successes among trials, with variance μ(1 − μ). Links: logit, probit, cloglog, cauchit, log, identity.

    >>> rprint(coef(glm("am ~ wt", data=data("mtcars"), family=binomial("probit"))))
    (Intercept)          wt
       6.726408   -2.257763
    """
    return _family("binomial", link, _PROBABILITY_LINKS)


@r_function("stats::quasibinomial")
def quasibinomial(link: str = _LOGIT) -> Family:
    """As `binomial`, with the dispersion estimated.

    >>> rprint(summary(glm("am ~ wt", data=data("mtcars"), family=quasibinomial)).dispersion)
    [1] 0.8355128
    """
    return _family("quasibinomial", link, _PROBABILITY_LINKS)


@r_function("stats::poisson")
def poisson(link: str = _LOG) -> Family:
    """Counts, with variance μ. Links: log, identity, sqrt, inverse.

    >>> rprint(coef(glm("bikers ~ temp", data=data("Bikeshare"), family=poisson)))
    (Intercept)        temp
       3.802646    2.194164
    """
    return _family("poisson", link, _COUNT_LINKS)


@r_function("stats::quasipoisson")
def quasipoisson(link: str = _LOG) -> Family:
    """As `poisson`, with the dispersion estimated.

    >>> rprint(summary(glm("bikers ~ temp", data=data("Bikeshare"), family=quasipoisson)).dispersion)
    [1] 96.20298
    """
    return _family("quasipoisson", link, _COUNT_LINKS)


@r_function("stats::gaussian")
def gaussian(link: str = _IDENTITY) -> Family:
    """Constant variance. Links: identity, log, inverse, sqrt.

    >>> rprint(coef(glm("mpg ~ wt", data=data("mtcars"), family=gaussian("log"))))
    (Intercept)          wt
      3.9051943  -0.2935783
    """
    return _family("gaussian", link, ("identity", "log", "inverse", "sqrt"))


@r_function("stats::Gamma")
def Gamma(link: str = _INVERSE) -> Family:
    """Positive numbers, with variance proportional to μ². Links: inverse, log, identity, sqrt, 1/mu^2.

    >>> rprint(coef(glm("mpg ~ wt", data=data("mtcars"), family=Gamma("log"))))
    (Intercept)          wt
      3.8318560  -0.2690146
    """
    return _family("Gamma", link, _POSITIVE_LINKS)


@r_function("stats::inverse.gaussian")
def inverse_gaussian(link: str = _INVERSE_SQUARE) -> Family:
    """Positive numbers, with variance proportional to μ³. Links: 1/mu^2, inverse, log, identity, sqrt.

    >>> rprint(coef(glm("mpg ~ wt", data=data("mtcars"), family=inverse_gaussian("log"))))
    (Intercept)          wt
      3.7895121  -0.2563364
    """
    return _family("inverse.gaussian", link, _POSITIVE_LINKS)


@r_function("MASS::negative.binomial")
def negative_binomial(theta: float, link: str = _LOG) -> Family:
    """Counts, with variance μ + μ² / `theta` for a known theta. Links: log, identity, sqrt. `glm_nb` estimates theta.

    >>> rprint(coef(glm("bikers ~ temp", data=data("Bikeshare"), family=negative_binomial(1))), digits=4)
    (Intercept)        temp
          3.715       2.359
    """
    from statclf.numerics.glm.theta_profile import negative_binomial_family

    theta = as_number(theta, "theta")
    if theta <= 0:
        raise StatclfError(f"theta must be positive, not {theta:g}.")
    _check_link("negative binomial", link, ("log", "identity", "sqrt"))
    shown = format_number(theta) if isinstance(link, _Default) else f'{format_number(theta)}, link = "{link}"'
    return replace(negative_binomial_family(theta, str(link)), _spelling=f"negative.binomial({shown})")


_BY_NAME: dict[str, Callable[[], Family]] = {
    maker.__name__: maker
    for maker in (binomial, quasibinomial, poisson, quasipoisson, gaussian, Gamma, inverse_gaussian)
}


def as_family(family: object) -> Family:
    """Read a `family` argument in any of its forms."""
    if isinstance(family, Family):
        return family
    if isinstance(family, str):
        name = family.replace(".", "_")
        if name not in _BY_NAME:
            hint = suggestion(family, _BY_NAME) or f" The families are {', '.join(_BY_NAME)}."
            raise StatclfError(f"There is no family '{family}'.{hint}")
        return _BY_NAME[name]()
    for maker in _BY_NAME.values():
        if family is maker:
            return maker()
    if family is negative_binomial:
        raise StatclfError("negative_binomial needs its theta, as in negative_binomial(2). To estimate it, use glm_nb.")
    raise StatclfError(
        f"family must be one of {', '.join(_BY_NAME)}, not this {type(family).__name__}. "
        'Write glm("y ~ x", d, binomial), where d is a data frame.'
    )


@in_r.register
def _family_in_r(family: Family) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    entries = (
        "family link linkfun linkinv variance dev.resids aic mu.eta initialize validmu valideta simulate dispersion"
    )
    forms: dict[str, Callable[[], object]] = {
        "linkfun": lambda: family.linkfun,
        "linkinv": lambda: family.linkinv,
        "variance": lambda: family.variance,
        "dispersion": lambda: math.nan if family.has_free_dispersion else 1.0,
    }
    # R draws normal responses without the family's help, and a quasi family has no distribution to draw from.
    has_simulate = not (family.is_quasi or family.distribution.has_constant_variance)
    has = {"simulate": has_simulate, "dispersion": not family.parameters}
    return ListInR(family, "family", entries, forms, has)
