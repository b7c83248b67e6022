"""A negative binomial regression whose theta is estimated too.

The coefficients and theta carry no information about each other, so steps for each in turn converge quickly.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy

from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.problem import Optimum, Problem

# Beyond this multiple of the largest mean, theta changes no variance by more than rounding lets its score show.
_AS_POISSON = 1e6
_LONGEST_STEP = 2.0  # in log theta. The likelihood is flat far from its peak, where Newton's step would be huge.
_SETTLED = 1e-7  # a change in log theta after which the next would be lost to rounding
_MOST_ROUNDS = 100
_QUICK_ROUNDS = 10


def negative_binomial_family(theta: float, link: str, *, is_estimated: bool = False) -> Family:
    """R names the family with its theta."""
    if np.isinf(theta):
        return Family("poisson", link)
    parameters = (("theta", theta), ("is_estimated", float(is_estimated)))
    return Family(f"Negative Binomial({round(theta, 4):.7g})", link, parameters)


@dataclass(frozen=True)
class _Counts:
    """The distinct responses and the weight of each, so that the costly gamma functions are needed only for those."""

    values: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray) -> "_Counts":
        distinct, places = np.unique(values, return_inverse=True)
        return cls(distinct, np.bincount(places, weights, len(distinct)))

    def __add__(self, other: "_Counts") -> "_Counts":
        return self.of(np.append(self.values, other.values), np.append(self.weights, other.weights))


class NegativeBinomialOptimum(NamedTuple):
    problem: Problem  # with the family at the estimate
    optimum: Optimum
    theta: float  # infinite where the counts are not overdispersed
    theta_error: float


def fit_negative_binomial(poisson: Problem, *, finds_separation: bool = False) -> NegativeBinomialOptimum:
    plain = fit_glm(poisson, finds_separation=finds_separation)
    as_poisson = NegativeBinomialOptimum(poisson, plain, np.inf, np.nan)
    coefficients = plain.solution.centred

    def moments(block: Block) -> tuple[float, float, _Counts]:
        mu = poisson.family.curve.mean(poisson.eta(block, coefficients))
        excess = (block.y - mu) ** 2 - block.y
        return block.weights @ excess, block.weights @ mu**2, _Counts.of(block.y, block.weights)

    # The excess is twice the slope of the likelihood in 1 / theta at zero, and gives a first estimate by moments.
    excess, squares, counts = poisson.rows.total(moments)
    if not excess > 0:
        return as_poisson
    theta = float(squares / excess)
    if poisson.family.link == "log" and plain.escapes is None:
        coefficients, theta = _approached(poisson, plain, counts, theta)
    for _ in range(_MOST_ROUNDS):
        before = theta
        theta = _best_theta(poisson, coefficients, counts, theta)
        if theta > _AS_POISSON * max(counts.values.max(), 1):
            return as_poisson
        family = negative_binomial_family(theta, poisson.family.link, is_estimated=True)
        problem = replace(poisson, family=family, epsilon=min(poisson.epsilon, 1e-11))
        is_settled = abs(np.log(theta / before)) < _SETTLED
        optimum = fit_glm(problem, coefficients)
        coefficients = optimum.solution.centred
        if is_settled:
            break
    # Groups of zeros separate whatever theta is.
    optimum = replace(optimum, escapes=plain.escapes, converged=optimum.converged and is_settled)
    information = _derivatives(poisson, coefficients, counts, theta)[1]
    return NegativeBinomialOptimum(problem, optimum, theta, float(information**-0.5) if information > 0 else np.nan)


def _approached(poisson: Problem, plain: Optimum, counts: _Counts, theta: float) -> tuple[np.ndarray, float]:
    """One step of each in turn, which is quicker than whole fits. If that doesn't settle, it gives the start back."""
    basis, start = plain.solution.basis, theta
    kept, coefficients = poisson.select(basis.kept), plain.solution.centred[basis.kept]
    for _ in range(_QUICK_ROUNDS):
        step = replace(kept, family=negative_binomial_family(theta, "log")).step(coefficients)
        if not step.is_valid:
            break
        coefficients, before = coefficients + step.change, theta
        theta = _best_theta(kept, coefficients, counts, theta)
        if abs(np.log(theta / before)) < _SETTLED and step.decrement < _SETTLED * step.deviance:
            return basis.spread(coefficients), theta
    return plain.solution.centred, start


def _best_theta(problem: Problem, coefficients: np.ndarray, counts: _Counts, theta: float) -> float:
    """Newton's method in log theta, with the means held. It stays between points that lie on either side."""
    low, high, at = -np.inf, np.inf, np.log(theta)
    for _ in range(_MOST_ROUNDS):
        theta = float(np.exp(at))
        score, information = _derivatives(problem, coefficients, counts, theta)
        low, high = (at, high) if score > 0 else (low, at)
        curvature = theta * information - score
        step = np.clip(score / curvature if curvature > 0 else np.sign(score) * np.inf, -_LONGEST_STEP, _LONGEST_STEP)
        # Newton's error after a step is about its square.
        if step**2 < _SETTLED / 10 or theta > _AS_POISSON * max(counts.values.max(), 1):
            return float(np.exp(at + step))
        at = at + step if low < at + step < high else (low + high) / 2
    return theta


def _derivatives(problem: Problem, coefficients: np.ndarray, counts: _Counts, theta: float) -> tuple[float, float]:
    """The score and the observed information for theta."""

    def of_means(block: Block) -> tuple[float, float]:
        mu = problem.family.curve.mean(problem.eta(block, coefficients))
        total = mu + theta
        excess = (mu - block.y) / total
        return block.weights @ (excess - np.log1p(mu / theta)), block.weights @ ((excess - mu / theta) / total)

    score, information = problem.rows.total(of_means)
    digamma, trigamma = scipy.special.digamma, lambda x: scipy.special.zeta(2, x)
    score += counts.weights @ (digamma(theta + counts.values) - digamma(theta))
    information += counts.weights @ (trigamma(theta) - trigamma(theta + counts.values))
    return float(score), float(information)
