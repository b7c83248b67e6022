"""The family of a generalised linear model: a distribution (`distributions.py`) paired with a link (`links.py`).

A family knows what follows from the two together, such as the working weights of IRLS and whether the data can be
separated. Throughout, y is the response, μ its mean, V(μ) its variance function and η the linear predictor. A
probability is "clamped" where the link keeps it from rounding to exactly 0 or 1.

`link_function` is a `Link`. Its `logs` gives log μ, log(1 − μ) and log dμ/dη without any clamping.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from statclf.arguments import public_methods
from statclf.numerics.glm.distributions import DISTRIBUTIONS, Distribution
from statclf.numerics.glm.links import LINKS, Link
from statclf.numerics.linalg.least_squares import Working

# An outcome that was given less than this probability has a deviance that keeps fewer than ten of its digits.
_INEXACT_PROBABILITY = 1e-6
# Below this, the link may be clamping the probability, so that the deviance does not follow η at all.
_CLAMPED_PROBABILITY = 1e-12


class Edge(NamedTuple):
    """A finite end of the valid range of η, on which an optimum can lie. For poisson("identity") it is 0."""

    eta: float
    inwards: float  # the sign of a move into the range
    response: float | None  # the response of the rows that can touch the edge, or None if any row can


@public_methods
@dataclass(frozen=True, repr=False)
class Family:
    """A distribution and a link, as `binomial()` or `poisson("sqrt")` returns them.

    `family` and `link` are their names. As in R, `linkfun`, `linkinv` and `variance` are the family's functions.
    """

    family: str
    link: str
    parameters: tuple[tuple[str, float], ...] = ()  # of the distribution, as pairs such as ("theta", 2.5)
    _spelling: str = field(default="", compare=False)  # how a call shows the family

    def __repr__(self) -> str:
        return f"\nFamily: {self.family} \nLink function: {self.link} \n"

    def linkfun(self, mu: ArrayLike) -> np.ndarray:
        """The linear predictors that give these means."""
        return self.link_function.forward(np.array(mu, dtype=float, ndmin=1))

    def linkinv(self, eta: ArrayLike) -> np.ndarray:
        """The means that these linear predictors give."""
        values = np.array(eta, dtype=float, ndmin=1)
        with np.errstate(all="ignore"):
            # A fit keeps the square root positive, but that of a new row may be negative.
            return values**2 if self.link == "sqrt" else self.link_function.mean(values)

    def variance(self, mu: ArrayLike) -> np.ndarray:
        """The variances of responses with these means, at a dispersion of 1."""
        return self.distribution.variance(np.array(mu, dtype=float, ndmin=1))

    @cached_property
    def distribution(self) -> Distribution:
        # "quasipoisson" borrows the Poisson, and a name may show a parameter, as "Negative Binomial(2.5)" does.
        name, _, _ = self.family.removeprefix("quasi").partition("(")
        return DISTRIBUTIONS[name](**dict(self.parameters))

    @property
    def link_function(self) -> Link:
        """The link's functions and derivatives."""
        return LINKS[self.link]

    # What kind of family it is

    @property
    def is_quasi(self) -> bool:
        """Whether it only borrows a distribution's variance, and so estimates the dispersion and has no likelihood."""
        return self.family.startswith("quasi")

    @property
    def has_free_dispersion(self) -> bool:
        """Whether the dispersion is estimated from the residuals, and not fixed at 1."""
        return self.is_quasi or self.distribution.has_free_dispersion

    @property
    def dispersion_is_parameter(self) -> bool:
        """Whether the likelihood has a dispersion, which then counts in the AIC."""
        return not self.distribution.is_discrete

    @property
    def is_canonical(self) -> bool:
        """Whether the slope of the mean equals the variance."""
        return self.link == self.distribution.canonical_link

    @property
    def has_probability_link(self) -> bool:
        """Whether the link maps every η into (0, 1), as logit and probit do. Only such links have exact `logs`."""
        return self.link_function.logs is not None

    @property
    def is_linear(self) -> bool:
        """Whether one solve by least squares is the whole fit."""
        return self.is_canonical and self.distribution.has_constant_variance

    @property
    def is_logistic_or_log_linear(self) -> bool:
        """Whether it is logistic or log-linear, so that a move δ in η changes a working weight by at most exp(|δ|)."""
        return self.is_canonical and self.distribution.is_discrete

    # The values of each row that fitting needs

    def starting_eta(self, y: np.ndarray, trials: np.ndarray) -> np.ndarray:
        """Return the linear predictors at which R starts its iteration."""
        return self.link_function.forward(self.distribution.starting_means(y, trials))

    def working(self, y: np.ndarray, weights: np.ndarray, eta: np.ndarray) -> Working:
        """Return the working weights and working residuals of IRLS (see `irls.py`), and the total deviance."""
        mu, slope = self.link_function.mean_and_slope(eta)
        working_weights = weights * slope**2 / self.distribution.variance(mu)
        return Working(working_weights, (y - mu) / slope, self.total_deviance(y, mu, weights))

    def total_deviance(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray) -> float:
        """Return the weighted sum of the rows' deviances, or NaN if any mean is out of range."""
        low, high = self.distribution.mean_range
        is_valid = low < mu.min(initial=np.inf) and mu.max(initial=-np.inf) < high
        return self.distribution.total_deviance(y, mu, weights) if is_valid else np.nan

    def information(self, eta: np.ndarray) -> np.ndarray:
        """Return each row's working weight at a prior weight of 1, exact even where its probability is clamped."""
        if not self.link_function.logs:
            return self.link_function.slope(eta) ** 2 / self.distribution.variance(self.link_function.mean(eta))
        log_mu, log_rest, log_slope = self.link_function.logs(eta)
        return np.exp((log_slope - log_mu) + (log_slope - log_rest))

    def unit_deviances(self, y: np.ndarray, eta: np.ndarray, mu: np.ndarray | None = None) -> np.ndarray:
        """Return each row's deviance at a weight of 1, exact even where its probability is clamped.

        A caller that has the means already may pass them, to save computing them again.
        """
        if mu is None:
            mu = self.link_function.mean(eta)
        deviances = self.distribution.deviance(y, mu)
        if not self.link_function.logs:
            return deviances
        is_far = self.is_clamped(y, mu, _INEXACT_PROBABILITY)
        if is_far.any():
            # The deviance at μ is that at 1/2, less twice the gain in log-likelihood, which the exact logarithms give.
            far_y = y[is_far]
            log_mu, log_rest, _ = self.link_function.logs(eta[is_far])
            at_half = self.distribution.deviance(far_y, np.full(len(far_y), 0.5))
            deviances[is_far] = at_half - 2 * (np.log(2) + far_y * log_mu + (1 - far_y) * log_rest)
        return deviances

    def is_clamped(self, y: np.ndarray, probability: np.ndarray, least: float = _CLAMPED_PROBABILITY) -> np.ndarray:
        """Mark the rows whose outcome was given a probability below `least`: by default, those that may be clamped."""
        return ((probability < least) & (y > 0)) | ((probability > 1 - least) & (y < 1))

    # The ways in which the likelihood can lack an ordinary peak

    def separable_sides(self, y: np.ndarray) -> np.ndarray:
        """Return +1 or −1 for each row that is fitted best by an infinite η of that sign, and 0 for the others.

        Only such rows can be separated. They are the 0s and 1s of a logistic regression, or the zeros among counts.
        """
        if self.has_probability_link:
            return (y == 1).astype(float) - (y == 0)
        if self.link == "log" and self.distribution.allows_zero:
            return -1.0 * (y <= 0)
        if self.link == "inverse" and self.distribution.is_discrete:
            return 1.0 * (y == 0)
        return np.zeros(len(y))

    @property
    def can_be_separated(self) -> bool:
        """Whether data of this family can be separated, so that some coefficients have no finite estimate."""
        return bool(self.separable_sides(np.zeros(1)).any())

    @property
    def has_plateau(self) -> bool:
        """Whether a row's deviance levels off as its η grows, so that a long step can land where nothing slopes."""
        return self.distribution.levels_off and self.link == "log"

    @property
    def edges(self) -> list[Edge]:
        """The finite ends of the range of η on which an optimum can lie. The usual links have none."""
        distribution = self.distribution
        if self.has_probability_link:
            return []
        if distribution.is_discrete:
            # A count may lie on an end of the range of means, and some links reach that end at a finite η.
            low, high = distribution.mean_range
            with np.errstate(divide="ignore"):
                eta_at_low, eta_at_high = self.link_function.forward(np.array([low, high])).tolist()
            ends = [Edge(eta_at_low, 1.0, low), Edge(eta_at_high, -1.0, high)]
            return [end for end in ends if np.isfinite(end.eta) and end.response != np.inf]
        # At η = 0 these links give a mean of zero or infinity, where the deviance of any row is still finite.
        reaches_zero = self.link == "sqrt" and distribution.allows_zero
        reaches_infinity = self.link == "inverse" and distribution.levels_off
        return [Edge(0.0, 1.0, None)] if reaches_zero or reaches_infinity else []
