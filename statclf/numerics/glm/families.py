"""A family pairs a distribution with a link, and knows what follows from the two together."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from statclf.arguments import checks_methods
from statclf.numerics.glm.distributions import DISTRIBUTIONS, Distribution
from statclf.numerics.glm.links import LINKS, Link
from statclf.numerics.linalg.least_squares import Working

# An outcome that was given less than this probability has a deviance that keeps fewer than ten of its digits.
_INEXACT_PROBABILITY = 1e-6
# Below this, the link may be holding the probability off 0 or 1, so the deviance no longer follows η at all.
_HELD_PROBABILITY = 1e-12


class Edge(NamedTuple):
    """A finite end of the valid range of η, on which an optimum can lie."""

    eta: float
    inwards: float  # the sign of a move into the range
    response: float | None  # of the rows that can touch the edge; None if any can


@checks_methods
@dataclass(frozen=True, repr=False)
class Family:
    """Users read `family` and `link`, and may call `linkfun`, `linkinv` and `variance`.

    The fields are plain data: two names, and the distribution's parameters as pairs such as ("theta", 2.5).
    """

    family: str
    link: str
    parameters: tuple[tuple[str, float], ...] = ()
    _spelling: str = field(default="", compare=False)  # how a call shows it

    def __repr__(self) -> str:
        return f"\nFamily: {self.family} \nLink function: {self.link} \n"

    def linkfun(self, mu: ArrayLike) -> np.ndarray:
        return self.curve.forward(np.array(mu, dtype=float, ndmin=1))

    def linkinv(self, eta: ArrayLike) -> np.ndarray:
        values = np.array(eta, dtype=float, ndmin=1)
        with np.errstate(all="ignore"):
            # A fit keeps the square root positive, but that of a new row may be negative.
            return values**2 if self.link == "sqrt" else self.curve.mean(values)

    def variance(self, mu: ArrayLike) -> np.ndarray:
        return self.distribution.variance(np.array(mu, dtype=float, ndmin=1))

    @cached_property
    def distribution(self) -> Distribution:
        return DISTRIBUTIONS[self.family.removeprefix("quasi").partition("(")[0]](**dict(self.parameters))

    @property
    def curve(self) -> Link:
        return LINKS[self.link]

    @property
    def is_quasi(self) -> bool:
        """A quasi family borrows a distribution's variance, estimates the dispersion, and has no likelihood."""
        return self.family.startswith("quasi")

    @property
    def has_free_dispersion(self) -> bool:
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
    def is_linear(self) -> bool:
        """Whether one solve by least squares is the whole fit."""
        return self.is_canonical and self.distribution.has_constant_variance

    @property
    def has_plateau(self) -> bool:
        """Whether a row's deviance levels off as its η grows, so that a long step can land where nothing slopes."""
        return self.distribution.levels_off and self.link == "log"

    @property
    def is_steady(self) -> bool:
        """Whether no row's weight changes by a greater factor than exp(|Δη|)."""
        return self.is_canonical and self.distribution.is_discrete

    def starting_eta(self, y: np.ndarray, trials: np.ndarray) -> np.ndarray:
        return self.curve.forward(self.distribution.starting_means(y, trials))

    def working(self, y: np.ndarray, weights: np.ndarray, eta: np.ndarray) -> Working:
        """Fisher's weights, the working residuals and the deviance, which is NaN if any mean is out of range."""
        mu, slope = self.curve.mean_and_slope(eta)
        low, high = self.distribution.mean_range
        is_valid = low < mu.min(initial=np.inf) and mu.max(initial=-np.inf) < high
        deviance = self.distribution.total_deviance(y, mu, weights) if is_valid else np.nan
        return Working(weights * slope**2 / self.distribution.variance(mu), (y - mu) / slope, deviance)

    def information(self, eta: np.ndarray) -> np.ndarray:
        """Fisher's weight of a row of weight 1, exact even where the link holds its probability off 0 or 1."""
        if not self.curve.logs:
            return self.curve.slope(eta) ** 2 / self.distribution.variance(self.curve.mean(eta))
        log_mu, log_rest, log_slope = self.curve.logs(eta)
        return np.exp((log_slope - log_mu) + (log_slope - log_rest))

    def unit_deviances(self, y: np.ndarray, eta: np.ndarray, mu: np.ndarray | None = None) -> np.ndarray:
        """Each row's deviance at weight 1, exact even where the link holds its probability off 0 or 1."""
        mu = self.curve.mean(eta) if mu is None else mu
        deviances = self.distribution.deviance(y, mu)
        if self.curve.logs and (far := self.is_held(y, mu, _INEXACT_PROBABILITY)).any():
            log_mu, log_rest, _ = self.curve.logs(eta[far])
            at_half = self.distribution.deviance(y[far], np.full(far.sum(), 0.5))
            deviances[far] = at_half - 2 * (np.log(2) + y[far] * log_mu + (1 - y[far]) * log_rest)
        return deviances

    def is_held(self, y: np.ndarray, probability: np.ndarray, least: float = _HELD_PROBABILITY) -> np.ndarray:
        """Which rows are so badly predicted that their probability has lost its digits."""
        return ((probability < least) & (y > 0)) | ((probability > 1 - least) & (y < 1))

    def escapes(self, y: np.ndarray) -> np.ndarray:
        """+1 or −1 where a row is fitted best by an infinite η of that sign, and else 0."""
        if self.curve.logs:
            return (y == 1).astype(float) - (y == 0)
        if self.link == "log" and self.distribution.allows_zero:
            return -1.0 * (y <= 0)
        if self.link == "inverse" and self.distribution.is_discrete:
            return 1.0 * (y == 0)
        return np.zeros(len(y))

    @property
    def has_escapes(self) -> bool:
        return bool(self.escapes(np.zeros(1)).any())

    @property
    def edges(self) -> list[Edge]:
        distribution = self.distribution
        if self.curve.logs:
            return []
        if distribution.is_discrete:
            # A count may lie on an end of the range of means, and some links reach that end at a finite η.
            ends = np.array(distribution.mean_range)
            with np.errstate(divide="ignore"):
                etas = self.curve.forward(ends)
            found = zip(etas.tolist(), (1.0, -1.0), ends.tolist(), strict=True)
            return [Edge(eta, inwards, end) for eta, inwards, end in found if np.isfinite([eta, end]).all()]
        # At η = 0 these links give a mean of zero or infinity, where the deviance of any row is still finite.
        reaches_zero = self.link == "sqrt" and distribution.allows_zero
        reaches_infinity = self.link == "inverse" and distribution.levels_off
        return [Edge(0.0, 1.0, None)] if reaches_zero or reaches_infinity else []
