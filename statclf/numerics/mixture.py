"""The EM algorithm for a mixture of normal distributions (Dempster, Laird and Rubin, 1977).

A mixture has k components, each with a prior probability, a mean and a covariance matrix. EM repeats two steps, and
never lowers the likelihood:

- The E step finds each component's responsibility for each row: the posterior probability that the row came from it.
- The M step estimates each component from all the rows, weighted by its responsibilities.

`run_em` is that loop. `_Acceleration`, at the end of the file, is a shortcut that lets it take fewer steps. The rows
`x` must be sphered, so that their own covariance is the identity, because the limits here are in those units. Arrays of
responsibilities are components × rows.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

_LEAST_WEIGHT = 1e-6  # A component is empty if its responsibilities add to less than this many rows.
# A component has collapsed if its least variance is below this share of its greatest, or below this absolute value.
# The likelihood then grows without limit, and is mostly rounding error.
_LEAST_VARIANCE_RATIO = 1e-13
_LEAST_VARIANCE = 1e-22


class Mixture(NamedTuple):
    """The parameters of normal components."""

    prior: np.ndarray  # by component
    means: np.ndarray  # components × columns
    covariances: np.ndarray  # one matrix for each component, even if they are all equal

    def log_joint(self, x: np.ndarray) -> np.ndarray:
        """log(prior × density), as components × rows. It is quickest if `x` is stored by column."""
        n, width = x.shape
        roots = np.linalg.cholesky(self.covariances)
        log_normalisers = np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1) + width * np.log(2 * np.pi) / 2
        # The exponent of a density is minus half the squared Mahalanobis distance. The half goes into these matrices,
        # and the arithmetic is done in place, since this is where EM spends its time.
        spherings = np.linalg.inv(roots) / np.sqrt(2)
        exponents = np.empty((len(roots), n))
        for component, sphering in enumerate(spherings):
            sphered = np.dot(sphering, x.T - self.means[component, :, None])
            np.einsum("ji,ji->i", sphered, sphered, out=exponents[component])
        return np.subtract((np.log(self.prior) - log_normalisers)[:, None], exponents, out=exponents)


class MixtureModel(NamedTuple):
    """The kind of mixture to fit."""

    k: int
    is_common: bool  # whether the components share one covariance matrix
    pseudo_rows: float = 0  # the weight, in rows, of a conjugate prior that keeps the covariances from collapsing

    def count_parameters(self, width: int) -> int:
        """The number of free parameters in the priors, means and covariances, for data of this many columns."""
        n_matrices = 1 if self.is_common else self.k
        return self.k - 1 + self.k * width + n_matrices * width * (width + 1) // 2


class Run(NamedTuple):
    """How far EM has come from one start."""

    mixture: Mixture
    log_likelihood: float
    steps: int
    converged: bool


class _Expectation(NamedTuple):
    """A mixture with the results of its E step."""

    mixture: Mixture
    responsibilities: np.ndarray
    log_likelihood: float


def run_em(model: MixtureModel, x: np.ndarray, run: Run, maxit: int, tolerance: float) -> Run | None:
    """Continue a run until it converges or has made `maxit` steps in all. The result is None if a component collapses.

    `tolerance` is the gain in log-likelihood per row at which the run may stop.
    """
    acceleration = _Acceleration(x, tolerance)
    current = _e_step(x, run.mixture)
    steps = run.steps
    previous_change = np.inf
    converged = False
    while steps < maxit and not converged:
        updated = m_step(model, x, current.responsibilities)
        if updated is None:
            return None
        following = acceleration.leap(current, updated, steps)
        if following is None:
            following = _e_step(x, updated)

        # The likelihood is flat at its top, so the responsibilities must settle too. Once their changes no longer
        # shrink, what is left is rounding.
        gain = abs(following.log_likelihood - current.log_likelihood)
        change = np.abs(following.responsibilities - current.responsibilities).max()
        is_still_settling = 1e3 * tolerance < change < previous_change
        converged = gain <= tolerance * len(x) and not is_still_settling
        current = following
        previous_change = change
        steps += 1
    return Run(current.mixture, current.log_likelihood, steps, converged)


def _e_step(x: np.ndarray, mixture: Mixture) -> _Expectation:
    """Find the responsibilities by Bayes' rule, and the log-likelihood from its denominators."""
    log_joint = mixture.log_joint(x)
    largest = log_joint.max(axis=0)
    log_joint -= largest  # The largest term of each row is then 1, so that its sum cannot underflow.
    responsibilities = np.exp(log_joint, out=log_joint)
    totals = responsibilities.sum(axis=0)
    responsibilities /= totals
    return _Expectation(mixture, responsibilities, float((largest + np.log(totals)).sum()))


def m_step(model: MixtureModel, x: np.ndarray, responsibilities: np.ndarray) -> Mixture | None:
    """The weighted proportions, means and covariances, or None if a component has emptied or collapsed."""
    n, width = x.shape
    counts = responsibilities.sum(axis=1)
    if counts.min() < _LEAST_WEIGHT:
        return None
    means = np.dot(responsibilities, x) / counts[:, None]
    scatter = np.empty((model.k, width, width))
    for component, weights in enumerate(responsibilities):
        deviations = x.T - means[component, :, None]
        scatter[component] = np.dot(weights * deviations, deviations.T)
    divisors = counts
    if model.is_common:
        scatter[:] = scatter.sum(axis=0)
        divisors = np.full(model.k, n)
    if model.pseudo_rows:
        # With the covariance of these imagined rows, k components would just fill the volume of the data.
        scatter += model.pseudo_rows * np.eye(width) / model.k ** (2 / width)
        divisors = divisors + model.pseudo_rows
    mixture = Mixture(counts / n, means, scatter / divisors[:, None, None])
    return None if _is_degenerate(mixture) else mixture


def _is_degenerate(mixture: Mixture) -> bool:
    """Whether some component has no probability, or has collapsed onto a point or a plane."""
    if not (mixture.prior.min() > 0 and np.isfinite(mixture.covariances).all()):
        return True
    variances = np.linalg.eigvalsh(mixture.covariances)  # along each component's principal axes, ascending
    least_allowed = np.maximum(_LEAST_VARIANCE_RATIO * variances[:, -1], _LEAST_VARIANCE)
    return bool((variances[:, 0] < least_allowed).any())


class _Acceleration:
    """Anderson's acceleration, which saves most of the steps that EM would take when components overlap.

    Each EM step moves the parameters to an end point, and at a peak of the likelihood the move is zero. So this finds
    the combination of the last few steps whose moves come closest to cancelling, and leaps to the same combination of
    their end points.
    """

    PLAIN_STEPS = 4  # Until then a run is still choosing its peak, and a leap could choose a worse one.
    REMEMBERED_STEPS = 8

    def __init__(self, x: np.ndarray, tolerance: float) -> None:
        self.x = x
        self.allowed_fall = 0.1 * tolerance * len(x)  # A smaller fall in the log-likelihood is put down to rounding.
        self.ends: deque[np.ndarray] = deque(maxlen=self.REMEMBERED_STEPS)
        self.moves: deque[np.ndarray] = deque(maxlen=self.REMEMBERED_STEPS)

    def leap(self, current: _Expectation, updated: Mixture, steps: int) -> _Expectation | None:
        """Record the EM step from `current` to `updated`, and return a point further on, or None if there is none.

        A leap that would lower the likelihood is not taken.
        """
        end = _as_vector(updated)
        self.ends.append(end)
        self.moves.append(end - _as_vector(current.mixture))
        if steps < self.PLAIN_STEPS:
            return None
        proposal = _as_mixture(self._extrapolate(), like=updated)
        if _is_degenerate(proposal):
            return None
        following = _e_step(self.x, proposal)
        return following if following.log_likelihood >= current.log_likelihood - self.allowed_fall else None

    def _extrapolate(self) -> np.ndarray:
        ends = np.array(self.ends)
        moves = np.array(self.moves)
        weights = np.linalg.lstsq((moves[-1] - moves[:-1]).T, moves[-1], rcond=1e-10)[0]
        leap = weights @ (ends[:-1] - ends[-1])
        # If the moves would cancel behind the run, that point is a saddle, so go equally far the other way.
        is_ahead = leap @ moves[-1] >= 0
        return ends[-1] + leap if is_ahead else ends[-1] - leap


def _as_vector(mixture: Mixture) -> np.ndarray:
    return np.concatenate([parameters.ravel() for parameters in mixture])


def _as_mixture(vector: np.ndarray, like: Mixture) -> Mixture:
    """The reverse of `_as_vector`, for a mixture of the same shape as `like`."""
    prior, means, covariances = np.split(vector, [like.prior.size, like.prior.size + like.means.size])
    return Mixture(prior, means.reshape(like.means.shape), covariances.reshape(like.covariances.shape))
