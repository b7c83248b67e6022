"""A mixture of normal distributions by the EM algorithm, for rows whose own covariance is the identity."""

from typing import NamedTuple

import numpy as np

from statclf.numerics.blocks.threads import one_blas_thread
from statclf.random import sample_positions, uniform

_START_ROWS = 5_000  # starts are compared on a sample of this size
_START_STEPS, _START_TOLERANCE = 200, 1e-6
_TOLERANCE = 1e-12  # the gain in log-likelihood per row at which EM stops


class Mixture(NamedTuple):
    prior: np.ndarray
    means: np.ndarray
    covariances: np.ndarray  # one for each component, also where they are equal

    def log_joint(self, x: np.ndarray) -> np.ndarray:
        """log(prior × density), a row a component."""
        roots = np.linalg.cholesky(self.covariances)
        pairs = zip(self.means, np.linalg.inv(roots), strict=True)
        distances = np.array([((sphering @ (x - mean).T) ** 2).sum(axis=0) for mean, sphering in pairs])
        scales = np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1) + x.shape[1] * np.log(2 * np.pi) / 2
        return (np.log(self.prior) - scales)[:, None] - distances / 2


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
        trials = [self._run(sample, first, min(maxit, _START_STEPS), _START_TOLERANCE) for first in firsts]
        for trial in sorted(filter(None, trials), key=lambda trial: -trial.log_likelihood):
            run = self._run(x, trial.mixture, maxit - trial.steps, _TOLERANCE)
            if run and not self._is_spurious(run.mixture, len(x)):
                return run._replace(steps=trial.steps + run.steps)
        return None

    def _run(self, x: np.ndarray, mixture: Mixture | None, maxit: int, tolerance: float) -> Run | None:
        previous, shares, last_move, steps = -np.inf, np.zeros((self.k, 1)), np.inf, 0
        while mixture is not None:
            memberships, log_likelihood = _expect(x, mixture)
            # The likelihood is flat at its top, so the memberships must settle too, or be down to rounding.
            move = np.abs(memberships - shares).max()
            converged = abs(log_likelihood - previous) <= tolerance * len(x) and not 1e3 * tolerance < move < last_move
            shares, last_move = memberships, move
            if converged or steps == maxit:
                return Run(mixture, log_likelihood, steps, converged)
            mixture, previous, steps = self._maximise(x, memberships, self.common), log_likelihood, steps + 1
        return None

    def _maximise(self, x: np.ndarray, memberships: np.ndarray, pooled: bool) -> Mixture | None:
        """The weighted moments, or None where a component has emptied or gone flat."""
        counts, width = memberships.sum(axis=1), x.shape[1]
        if counts.min() < 1e-6:
            return None
        means = memberships @ x / counts[:, None]
        scatter = np.array(
            [(shares * (x - mean).T) @ (x - mean) for shares, mean in zip(memberships, means, strict=True)]
        )
        sizes = np.full(self.k, len(x)) if pooled else counts
        if pooled:
            scatter[:] = scatter.sum(axis=0)
        # The prior's covariance would let k components fill the volume of the data.
        scatter += self.pseudo_rows * np.eye(width) / self.k ** (2 / width)
        covariances = scatter / (sizes + self.pseudo_rows)[:, None, None]
        variances = np.linalg.eigvalsh(covariances)
        flat = variances[:, 0] < np.maximum(1e-13 * variances[:, -1], 1e-22)
        return None if flat.any() else Mixture(counts / len(x), means, covariances)

    def _is_spurious(self, mixture: Mixture, rows: int) -> bool:
        """Whether a component owes its likelihood to a handful of rows that happen to lie close to a point or plane."""
        pooled = np.tensordot(mixture.prior, mixture.covariances, 1)
        thinness = np.linalg.eigvals(np.linalg.solve(pooled, mixture.covariances)).real.min(axis=1)
        few = mixture.prior * rows < 5 * (mixture.means.shape[1] + 1)
        return not self.pseudo_rows and bool((few & (thinness < 1e-3)).any())


def _expect(x: np.ndarray, mixture: Mixture) -> tuple[np.ndarray, float]:
    """Each component's share in each row, and the log-likelihood."""
    logs = mixture.log_joint(x)
    largest = logs.max(axis=0)
    odds = np.exp(logs - largest)
    totals = odds.sum(axis=0)
    return odds / totals, float((largest + np.log(totals)).sum())


def _partition(x: np.ndarray, k: int) -> np.ndarray:
    """Rows by their nearest seed. As in k-means++, seeds are drawn by squared distance from the earlier ones."""
    distances: list[np.ndarray] = []
    for _ in range(k):
        chances = np.cumsum(np.min(distances, axis=0) if distances else np.ones(len(x)))
        distances.append(((x - x[np.searchsorted(chances, uniform() * chances[-1])]) ** 2).sum(axis=1))
    return np.eye(k)[:, np.argmin(distances, axis=0)]
