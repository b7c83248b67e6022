"""Choosing where the EM algorithm starts, for a mixture of normal distributions.

The likelihood of a mixture has many peaks, and EM climbs the nearest. So it is run from many random starts. To run
them all to convergence would be slow, so they compete in rounds of a few steps on a sample of the rows, and only the
best go on. The rows `x` are sphered: their own covariance is the identity.

A `Run` is the mixture that EM has reached from one start, with its log-likelihood and its number of steps. A component
*collapses* when its covariance matrix becomes singular, and its run is then abandoned.
"""

import math

import numpy as np

from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.mixture import Mixture, MixtureModel, Run, m_step, run_em
from statclf.random import sample_positions, uniform

_SAMPLE_SIZE = 5_000  # The starts are compared on at most this many rows.
# For each round, the share of the starts that take part, and the number of EM steps that they have made by its end.
_ROUNDS = ((1.0, 8), (0.3, 25), (0.1, 80))
# The gain in log-likelihood per row at which EM stops, in a round and in the final run.
_ROUND_TOLERANCE = 1e-6
_FINAL_TOLERANCE = 1e-13
# A component is spurious if it has few rows and is also thin.
_FEW_ROWS = 5  # Few is less than this multiple of the p + 1 rows that a covariance of p columns needs.
_THIN = 1e-3  # Thin is having, in some direction, less than this share of the components' average variance.


@one_blas_thread()
def best_run(model: MixtureModel, x: np.ndarray, to_standardised: np.ndarray, starts: int, maxit: int) -> Run | None:
    """Run the most promising start to convergence. The result is None if a component collapses from every start.

    `x @ to_standardised` must be the original columns, each scaled to unit variance.
    """
    sample = x if len(x) <= _SAMPLE_SIZE else x[sample_positions(len(x), _SAMPLE_SIZE)]
    runs = _random_starts(model, sample, to_standardised, starts)
    ranked = _rank_in_rounds(model, np.asfortranarray(sample), runs, starts, maxit)
    x = np.asfortranarray(x)  # EM is quickest on an array that is stored by column.
    for candidate in ranked:
        run = run_em(model, x, candidate, maxit, _FINAL_TOLERANCE)
        if run is None:
            continue
        # Pseudo-rows are a prior that widens each covariance as if it had a few more rows. The caller asks for them
        # only as a last resort, so that result is always accepted.
        if model.pseudo_rows or not _has_spurious_component(run.mixture, len(x)):
            return run
    return None


def _random_starts(model: MixtureModel, x: np.ndarray, to_standardised: np.ndarray, starts: int) -> list[Run]:
    """Runs that have made no step yet, each from a random partition of the rows."""
    # Distances between standardised rows can hide clusters that those between sphered rows show, and the other way
    # round. So the starts use the two by turns.
    coordinates = (x @ to_standardised, x)
    # A part may have too few rows for a covariance of its own, so every start has a common one.
    with_common_covariance = model._replace(is_common=True)
    runs = []
    for start in range(starts):
        mixture = m_step(with_common_covariance, x, _random_partition(coordinates[start % 2], model.k))
        if mixture is not None:
            runs.append(Run(mixture, log_likelihood=-np.inf, steps=0, converged=False))
    return runs


def _random_partition(x: np.ndarray, k: int) -> np.ndarray:
    """Draw k rows as seeds, and give each row to its nearest seed. The result is 0 or 1, as components × rows.

    As in k-means++, a row's chance of being the next seed is proportional to its squared distance from the nearest
    seed so far.
    """
    distances_to_seeds = []
    chances = np.ones(len(x))
    for _ in range(k):
        cumulative = np.cumsum(chances)
        seed = x[np.searchsorted(cumulative, uniform() * cumulative[-1])]
        distances_to_seeds.append(((x - seed) ** 2).sum(axis=1))
        chances = np.min(distances_to_seeds, axis=0)
    return np.eye(k)[:, np.argmin(distances_to_seeds, axis=0)]


def _rank_in_rounds(model: MixtureModel, x: np.ndarray, runs: list[Run], starts: int, maxit: int) -> list[Run]:
    """Advance the better runs a round at a time, and return all that have not collapsed, best first.

    The runs that dropped out come last. They are needed if all the better ones collapse later.
    """
    dropped_out: list[Run] = []
    for share, last_step in _ROUNDS:
        n_kept = math.ceil(share * starts)
        dropped_out = runs[n_kept:] + dropped_out
        advanced = [run_em(model, x, run, min(last_step, maxit), _ROUND_TOLERANCE) for run in runs[:n_kept]]
        runs = [run for run in advanced if run is not None]
        runs.sort(key=lambda run: run.log_likelihood, reverse=True)
    return runs + dropped_out


def _has_spurious_component(mixture: Mixture, n: int) -> bool:
    """Whether a component owes its likelihood to a handful of the n rows that happen to lie near a point or a plane."""
    width = mixture.means.shape[1]
    has_few_rows = mixture.prior * n < _FEW_ROWS * (width + 1)
    pooled = np.tensordot(mixture.prior, mixture.covariances, axes=1)
    relative_variances = np.linalg.eigvals(np.linalg.solve(pooled, mixture.covariances)).real
    is_thin = relative_variances.min(axis=1) < _THIN
    return bool((has_few_rows & is_thin).any())
