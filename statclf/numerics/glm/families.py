"""Family: an immutable pair of a distribution and a link."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from statclf.numerics.glm.distributions import BINOMIAL, GAMMA, GAUSSIAN, INVERSE_GAUSSIAN, POISSON, Distribution
from statclf.numerics.glm.links import LINKS, Link
from statclf.numerics.linalg.least_squares import Working

_DISTRIBUTIONS = {
    "binomial": BINOMIAL,
    "quasibinomial": BINOMIAL,
    "poisson": POISSON,
    "quasipoisson": POISSON,
    "gaussian": GAUSSIAN,
    "Gamma": GAMMA,
    "inverse.gaussian": INVERSE_GAUSSIAN,
}


@dataclass(frozen=True, repr=False)
class Family:
    """Users read `family` and `link`, and may call `linkfun`, `linkinv` and `variance`."""

    family: str
    link: str
    _spelling: str = field(default="", compare=False)  # how a call shows it

    def __repr__(self) -> str:
        return f"\nFamily: {self.family} \nLink function: {self.link} \n"

    def linkfun(self, mu: Any) -> np.ndarray:
        return self.curve.forward(np.array(mu, dtype=float, ndmin=1))

    def linkinv(self, eta: Any) -> np.ndarray:
        eta = np.array(eta, dtype=float, ndmin=1)
        with np.errstate(all="ignore"):
            return eta**2 if self.link == "sqrt" else self.curve.mean(eta)  # a new row's η may be negative

    def variance(self, mu: Any) -> np.ndarray:
        return self.distribution.variance(np.array(mu, dtype=float, ndmin=1))

    @property
    def distribution(self) -> Distribution:
        return _DISTRIBUTIONS[self.family]

    @property
    def curve(self) -> Link:
        return LINKS[self.link]

    @property
    def is_quasi(self) -> bool:
        return self.family.startswith("quasi")

    @property
    def is_discrete(self) -> bool:
        return self.distribution in (BINOMIAL, POISSON)

    @property
    def has_free_dispersion(self) -> bool:
        return self.is_quasi or not self.is_discrete

    @property
    def has_plateau(self) -> bool:
        """Whether a row's deviance levels off as its η grows, so that a long step can land where nothing slopes."""
        return self.distribution is INVERSE_GAUSSIAN and self.link == "log"

    @property
    def is_steady(self) -> bool:
        """Whether no row's weight changes by a greater factor than exp(|Δη|)."""
        return self.link == "logit" or (self.link == "log" and self.distribution is POISSON)

    def starting_means(self, y: np.ndarray, trials: np.ndarray) -> np.ndarray:
        if self.distribution is BINOMIAL:
            return (trials * y + 0.5) / (trials + 1)
        return y + 0.1 if self.distribution is POISSON else y

    def working(self, y: np.ndarray, weights: np.ndarray, eta: np.ndarray) -> Working:
        """Fisher's weights, the working residuals and the deviance, which is NaN if any mean is out of range."""
        (mu, slope), (low, high) = self.curve.mean_and_slope(eta), self.distribution.means
        valid = low < mu.min(initial=0.5) and mu.max(initial=0.5) < high
        deviance = np.dot(weights, self.distribution.deviance(y, mu)) if valid else np.nan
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
        if self.curve.logs and (far := self.is_held(y, mu, 1e-6)).any():
            log_mu, log_rest, _ = self.curve.logs(eta[far])
            at_half = self.distribution.deviance(y[far], np.full(far.sum(), 0.5))
            deviances[far] = at_half - 2 * (np.log(2) + y[far] * log_mu + (1 - y[far]) * log_rest)
        return deviances

    @staticmethod
    def is_held(y: np.ndarray, probability: np.ndarray, least: float = 1e-12) -> np.ndarray:
        """Rows so badly predicted that their probability has lost its digits."""
        return ((probability < least) & (y > 0)) | ((probability > 1 - least) & (y < 1))

    def escapes(self, y: np.ndarray) -> np.ndarray:
        """+1 or −1 where a row is fitted best by an infinite η of that sign, and else 0."""
        if self.curve.logs:
            return (y == 1).astype(float) - (y == 0)
        if self.link == "inverse" and self.distribution is POISSON:
            return 1.0 * (y == 0)
        return -1.0 * (y <= 0) * (self.link == "log" and self.distribution not in (GAMMA, INVERSE_GAUSSIAN))

    @property
    def has_escapes(self) -> bool:
        return bool(self.escapes(np.zeros(1)).any())

    @property
    def edges(self) -> list[tuple[float, float, float | None]]:
        """The finite ends of η's valid range that an optimum can touch.

        Each is (η there, the direction inwards, the response of the rows that can touch it, or None for any).
        """
        if self.distribution is BINOMIAL and self.link == "log":
            return [(0.0, -1.0, 1.0)]
        if self.distribution is BINOMIAL and self.link == "identity":
            return [(0.0, 1.0, 0.0), (1.0, -1.0, 1.0)]
        if self.distribution is POISSON and self.link in ("identity", "sqrt"):
            return [(0.0, 1.0, 0.0)]
        reaches_zero = self.distribution is GAUSSIAN and self.link == "sqrt"
        reaches_infinity = self.distribution is INVERSE_GAUSSIAN and self.link == "inverse"
        return [(0.0, 1.0, None)] if reaches_zero or reaches_infinity else []
