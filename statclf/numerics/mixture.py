"""A mixture of normal distributions by the EM algorithm, for rows whose own covariance is the identity."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from statclf.numerics.blocks.threads import one_blas_thread
from statclf.random import sample_positions, uniform

_START_ROWS = 5_000  # starts are compared on a sample of this size
_HEATS = (8, 1.0), (25, 0.3), (80, 0.1)  # the steps up to which a share of the starts is run
_START_TOLERANCE = 1e-6
_PLAIN_STEPS = 4  # Until then a run is still choosing its peak, and an extrapolation could choose a worse one.
_REMEMBERED = 8  # steps
_SLACK = 0.1  # of the tolerance: a fall in likelihood that is no more than rounding
_TOLERANCE = 1e-13  # the gain in log-likelihood per row at which EM stops


class Mixture(NamedTuple):
    prior: np.ndarray
    means: np.ndarray
    covariances: np.ndarray  # one for each component, also where they are equal

    def log_joint(self, x: np.ndarray) -> np.ndarray:
        """log(prior × density), a row a component. It is quickest if x is stored by column."""
        roots = np.linalg.cholesky(self.covariances)
        scales = np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1) + x.shape[1] * np.log(2 * np.pi) / 2
        logs = np.empty((len(roots), len(x)))
        spherings = np.linalg.inv(roots) / np.sqrt(2)
        for row, mean, sphering in zip(logs, self.means, spherings, strict=True):
            sphered = np.dot(sphering, x.T - mean[:, None])
            np.einsum("ji,ji->i", sphered, sphered, out=row)
        return np.subtract((np.log(self.prior) - scales)[:, None], logs, out=logs)

    def flat(self) -> np.ndarray:
        return np.concatenate([each.ravel() for each in self])

    def like(self, flat: np.ndarray) -> "Mixture":
        parts = np.split(flat, np.cumsum([each.size for each in self])[:-1])
        return Mixture(*(part.reshape(each.shape) for part, each in zip(parts, self, strict=True)))

    @property
    def is_sound(self) -> bool:
        """Whether no component has emptied or gone flat."""
        if not (self.prior.min() > 0 and np.isfinite(self.covariances).all()):
            return False
        variances = np.linalg.eigvalsh(self.covariances)
        return bool((variances[:, 0] >= np.maximum(1e-13 * variances[:, -1], 1e-22)).all())


class Run(NamedTuple):
    mixture: Mixture
    log_likelihood: float
    steps: int
    converged: bool


class MixtureModel(NamedTuple):
    """`pseudo_rows` of a wide distribution join each covariance, as a conjugate prior that keeps it from collapsing."""

    k: int
    common: bool
    pseudo_rows: float = 0

    @one_blas_thread()
    def best_run(self, x: np.ndarray, colouring: np.ndarray, starts: int, maxit: int) -> Run | None:
        """The best start that doesn't collapse, run to convergence. Seeds are spread out in `x @ colouring`."""
        sample = x if len(x) <= _START_ROWS else x[sample_positions(len(x), _START_ROWS)]
        # Either metric can hide clusters that the other shows.
        views = (sample @ colouring, sample)
        firsts = [self._maximise(sample, _partition(views[i % 2], self.k), pooled=True) for i in range(starts)]
        runs = [Run(first, -np.inf, 0, False) for first in firsts if first is not None]
        # Short runs come first, and only the better of them go on. The others wait in case all of those collapse.
        sample = np.asfortranarray(sample)
        reserve: list[Run] = []
        for steps, share in _HEATS:
            count = math.ceil(share * starts)
            reserve = runs[count:] + reserve
            runs = runs[:count]
            further = (self._continued(sample, run, min(steps, maxit), _START_TOLERANCE) for run in runs)
            runs = sorted(filter(None, further), key=lambda run: -run.log_likelihood)
        for trial in runs + reserve:
            run = self._continued(np.asfortranarray(x), trial, maxit, _TOLERANCE)
            if run and not self._is_spurious(run.mixture, len(x)):
                return run
        return None

    def _continued(self, x: np.ndarray, run: Run, maxit: int, tolerance: float) -> Run | None:
        """EM, by Anderson's acceleration: each step goes to the mixture of the last few that best cancels their moves.

        A step that lowers the likelihood gives way to a plain one. `maxit` counts the steps that the run has made.
        """
        mixture = run.mixture
        steps = run.steps
        memberships, level = _expect(x, mixture)
        ends: deque[np.ndarray] = deque(maxlen=_REMEMBERED)
        moves: deque[np.ndarray] = deque(maxlen=_REMEMBERED)
        last_move = np.inf
        while steps < maxit:
            if (plain := self._maximise(x, memberships, self.common)) is None:
                return None
            ends.append(plain.flat())
            moves.append(ends[-1] - mixture.flat())
            bold = plain.like(_extrapolated(np.array(ends), np.array(moves))) if steps >= _PLAIN_STEPS else None
            found = _expect(x, bold) if bold is not None and bold.is_sound else None
            if bold is None or found is None or not found[1] >= level - _SLACK * tolerance * len(x):
                bold = plain
                found = _expect(x, plain)
            # The likelihood is flat at its top, so the memberships must settle too, or be down to rounding.
            move = np.abs(found[0] - memberships).max()
            gain = abs(found[1] - level)
            mixture = bold
            (memberships, level) = found
            steps = steps + 1
            if gain <= tolerance * len(x) and not 1e3 * tolerance < move < last_move:
                return Run(mixture, level, steps, True)
            last_move = move
        return Run(mixture, level, steps, False)

    def _maximise(self, x: np.ndarray, memberships: np.ndarray, pooled: bool) -> Mixture | None:
        """The weighted moments, or None where a component has emptied or gone flat."""
        counts = memberships.sum(axis=1)
        width = x.shape[1]
        if counts.min() < 1e-6:
            return None
        means = np.dot(memberships, x) / counts[:, None]
        deviations = (x.T - mean[:, None] for mean in means)
        scatter = np.array(
            [np.dot(shares * each, each.T) for shares, each in zip(memberships, deviations, strict=True)]
        )
        sizes = np.full(self.k, len(x)) if pooled else counts
        if pooled:
            scatter[:] = scatter.sum(axis=0)
        # The prior's covariance would let k components fill the volume of the data.
        scatter += self.pseudo_rows * np.eye(width) / self.k ** (2 / width)
        mixture = Mixture(counts / len(x), means, scatter / (sizes + self.pseudo_rows)[:, None, None])
        return mixture if mixture.is_sound else None

    def _is_spurious(self, mixture: Mixture, rows: int) -> bool:
        """Whether a component owes its likelihood to a handful of rows that happen to lie close to a point or plane."""
        pooled = np.tensordot(mixture.prior, mixture.covariances, 1)
        thinness = np.linalg.eigvals(np.linalg.solve(pooled, mixture.covariances)).real.min(axis=1)
        few = mixture.prior * rows < 5 * (mixture.means.shape[1] + 1)
        return not self.pseudo_rows and bool((few & (thinness < 1e-3)).any())


def _extrapolated(ends: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """Where the moves would cancel. If that lies behind, it is a saddle, and the run goes as far the other way."""
    shares = np.linalg.lstsq((moves[-1] - moves[:-1]).T, moves[-1], rcond=1e-10)[0]
    leap = shares @ (ends[:-1] - ends[-1])
    return ends[-1] + (leap if leap @ moves[-1] >= 0 else -leap)


def _expect(x: np.ndarray, mixture: Mixture) -> tuple[np.ndarray, float]:
    """Each component's share in each row, and the log-likelihood."""
    logs = mixture.log_joint(x)
    largest = logs.max(axis=0)
    odds = np.exp(np.subtract(logs, largest, out=logs), out=logs)
    totals = odds.sum(axis=0)
    return np.divide(odds, totals, out=odds), float((largest + np.log(totals)).sum())


def _partition(x: np.ndarray, k: int) -> np.ndarray:
    """Rows by their nearest seed. As in k-means++, seeds are drawn by squared distance from the earlier ones."""
    distances: list[np.ndarray] = []
    for _ in range(k):
        chances = np.cumsum(np.min(distances, axis=0) if distances else np.ones(len(x)))
        distances.append(((x - x[np.searchsorted(chances, uniform() * chances[-1])]) ** 2).sum(axis=1))
    return np.eye(k)[:, np.argmin(distances, axis=0)]
