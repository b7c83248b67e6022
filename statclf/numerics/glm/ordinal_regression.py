"""Cumulative link models by Newton's method: P(class ≤ j) = F(ζ_j − x'β − offset)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from statclf.numerics.blocks.columns import Columns, Source
from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.separation import Signs, cone_of
from statclf.numerics.glm.softmax_regression import TRUSTED, newton_step
from statclf.numerics.halving import lowered
from statclf.numerics.linalg.aliasing import Basis
from statclf.numerics.linalg.least_squares import Working, full_rank, weighted_step
from statclf.numerics.linalg.triangles import solve_triangle

_TOLERANCE = 1e-13  # of the log-likelihood: a promised gain below this ends the iteration
_LEAST_PROBABILITY = 1e-300
_FAR = 700  # where exponentials are about to overflow
Curve = Callable[[np.ndarray], np.ndarray]


class Latent(NamedTuple):
    """The distribution of the latent error. Both tails are given, since either may be too small to get from 1 − F."""

    below: Curve
    above: Curve
    density: Curve
    log_slope: Curve  # of the density
    quantile: Curve

    def between(self, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        is_high = lower > 0
        result = np.empty(lower.shape)
        result[is_high] = self.above(lower[is_high]) - self.above(upper[is_high])
        result[~is_high] = self.below(upper[~is_high]) - self.below(lower[~is_high])
        return result

    def densities(self, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The density and its derivative, which are zero at an infinite end."""
        is_finite = np.isfinite(ends)
        ends = np.where(is_finite, ends, 0.0)
        density = self.density(ends) * is_finite
        return density, density * self.log_slope(ends)


def _exp(x: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(x, _FAR))


def _logistic_density(x: np.ndarray) -> np.ndarray:
    tail = np.exp(-np.abs(x))
    return tail / (1 + tail) ** 2


def _mirrored(latent: Latent) -> Latent:
    return Latent(
        lambda x: latent.above(-x),
        lambda x: latent.below(-x),
        lambda x: latent.density(-x),
        lambda x: -latent.log_slope(-x),
        lambda p: -latent.quantile(1 - p),
    )


_GUMBEL_MINIMUM = Latent(
    lambda x: -np.expm1(-_exp(x)),
    lambda x: np.exp(-_exp(x)),
    lambda x: np.exp(x - _exp(x)),
    lambda x: 1 - _exp(x),
    lambda p: np.log(-np.log1p(-p)),
)
LATENTS = {
    "logistic": Latent(
        lambda x: scipy.special.expit(x),
        lambda x: scipy.special.expit(-x),
        _logistic_density,
        lambda x: -np.tanh(x / 2),
        lambda p: scipy.special.logit(p),
    ),
    "probit": Latent(
        lambda x: scipy.special.ndtr(x),
        lambda x: scipy.special.ndtr(-x),
        lambda x: np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi),
        np.negative,
        lambda p: scipy.special.ndtri(p),
    ),
    "loglog": _mirrored(_GUMBEL_MINIMUM),
    "cloglog": _GUMBEL_MINIMUM,
    "cauchit": Latent(
        lambda x: np.arctan2(1, -x) / np.pi,
        lambda x: np.arctan2(1, x) / np.pi,
        lambda x: 1 / (np.pi * (1 + x**2)),
        lambda x: -2 * x / (1 + x**2),
        lambda p: np.tan(np.pi * (p - 0.5)),
    ),
}


class OrdinalOptimum(NamedTuple):
    basis: Basis
    slopes: np.ndarray  # of the centred columns, with zero for the intercept and any aliased one
    cuts: np.ndarray  # for the centred columns
    root: np.ndarray  # of the covariance of the slopes and then the cuts, for the columns as given
    deviance: float
    iterations: int
    converged: bool
    is_settled: bool  # whether a further step would move no row, which rules out separation


@dataclass(frozen=True)
class OrdinalProblem:
    """`rows.y` has each row's class, from 0. The first column is an intercept, whose place the cut points take."""

    rows: Blocks
    latent: Latent
    totals: np.ndarray  # the weight of each class, none of them zero

    def _ends(self, block: Block, slopes: np.ndarray, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each row's class begins and ends on the latent scale."""
        eta = block.x @ slopes + block.offset
        bounds = np.concatenate([[-np.inf], cuts, [np.inf]])
        return bounds[block.y] - eta, bounds[block.y + 1] - eta

    def _misfit(self, slopes: np.ndarray, cuts: np.ndarray) -> float:
        """Minus the log-likelihood."""
        if (np.diff(cuts) <= 0).any():
            return np.inf
        return -float(self.rows.total(lambda b: b.weights @ np.log(self.latent.between(*self._ends(b, slopes, cuts)))))

    def _derivatives(
        self, slopes: np.ndarray, cuts: np.ndarray, whitening: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The score and the observed information, for the whitened slopes and then the cuts."""
        count = len(cuts)

        def share(block: Block) -> tuple[np.ndarray, np.ndarray]:
            lower, upper = self._ends(block, slopes, cuts)
            chance = np.maximum(self.latent.between(lower, upper), _LEAST_PROBABILITY)
            (at_lower, lower_slope), (at_upper, upper_slope) = map(self.latent.densities, (lower, upper))
            rise = at_upper / chance
            fall = at_lower / chance
            weights = block.weights
            # The information about the two ends of the class.
            of_upper = weights * (rise**2 - upper_slope / chance)
            of_lower = weights * (fall**2 + lower_slope / chance)
            of_both = -weights * rise * fall

            def by_class(values: np.ndarray) -> np.ndarray:
                return np.bincount(block.y, values, count + 1)

            x = block.x @ whitening
            by_cut = np.zeros((len(x), count + 2))
            by_cut[np.arange(len(x)), block.y + 1] = of_upper + of_both
            by_cut[np.arange(len(x)), block.y] = of_lower + of_both
            mixed = -np.dot(x.T, by_cut[:, 1:-1])
            beside = np.diag(by_class(of_both)[1:-1], 1)
            of_cuts = np.diag(by_class(of_upper)[:-1] + by_class(of_lower)[1:]) + beside + beside.T
            of_slopes = np.dot(x.T, x * (of_upper + of_lower + 2 * of_both)[:, None])
            cut_scores = by_class(weights * rise)[:-1] - by_class(weights * fall)[1:]
            score = np.append(np.dot(x.T, weights * (fall - rise)), cut_scores)
            return score, np.block([[of_slopes, mixed], [mixed.T, of_cuts]])

        return self.rows.narrowed().total(share)

    @one_blas_thread()
    def solve(self, maxit: int) -> OrdinalOptimum:
        # Uncorrelated columns of equal size lose no digits to units or origins.
        # The slopes start by undoing as much of the offset as they can.
        first = weighted_step(self.rows, lambda block: Working(block.weights, np.zeros(len(block.y)) - block.offset))
        basis, first = full_rank(first, self.rows)
        whitening = basis.spread(solve_triangle(first.triangle, np.eye(basis.rank)))[:, 1:] * self.totals.sum() ** 0.5
        width = basis.rank - 1
        start = basis.spread(first.change)

        def split(at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return start + whitening @ at[:width], at[width:]

        at = np.append(np.zeros(width), self.latent.quantile(np.cumsum(self.totals)[:-1] / self.totals.sum()))
        level = self._misfit(*split(at))
        iterations = 0
        while True:
            score, information = self._derivatives(*split(at), whitening)
            step, firmness = newton_step(information, score)
            converged = bool(score @ step < _TOLERANCE * (level + min(0.1, self.totals.min())))
            if converged or iterations == maxit:
                break
            at, level = lowered(lambda at: self._misfit(*split(at)), at, step, level)
            iterations += 1
        moves = np.abs(step[width:]).max() > 0.01 or self.rows.count(
            lambda b: np.abs(b.x @ (whitening @ step[:width])) > 0.01
        )
        is_settled = firmness > TRUSTED and not moves
        slopes, cuts = split(at + step if converged and is_settled else at)
        cuts = cuts - slopes[0]
        slopes[0] = 0
        root = _root_as_given(basis, whitening, information)
        return OrdinalOptimum(basis, slopes, cuts, root, 2 * level, iterations, converged, is_settled)

    def infinite(self, optimum: OrdinalOptimum) -> np.ndarray:
        """Which slopes, but the intercept's, and which cuts separation leaves without a finite estimate."""
        is_estimated = np.append(optimum.basis.is_kept[1:], np.ones(len(optimum.cuts), dtype=bool))
        found = np.zeros(len(is_estimated), dtype=bool)
        if not optimum.is_settled:
            guess = as_given(optimum.basis, optimum.slopes, optimum.cuts)[is_estimated]
            cone = cone_of(self.rows.map(lambda rows: self._inequalities(rows, optimum)), guess)
            found[is_estimated] = False if cone is None else cone.moved
        return found

    def _inequalities(self, rows: RowBlocks, optimum: OrdinalOptimum) -> RowBlocks:
        """One for each finite end of each row's class, which a separating direction must not move inwards."""
        x = rows.columns.centred(None).select(optimum.basis.kept[1:]).block(rows.places).toarray()
        y = rows.per_row(lambda block: block.y)
        weights = rows.per_row(lambda block: block.weights)
        lower, upper = rows.per_row(lambda block: np.column_stack(self._ends(block, optimum.slopes, optimum.cuts))).T
        has_upper = np.flatnonzero(y < len(optimum.cuts))
        has_lower = np.flatnonzero(y > 0)
        row = np.append(has_upper, has_lower)
        cut = np.append(y[has_upper], y[has_lower] - 1)
        sides = np.append(np.ones(len(has_upper)), -np.ones(len(has_lower)))
        error = np.append(self.latent.above(upper[has_upper]), self.latent.below(lower[has_lower]))
        sources = [Source(row, -column) for column in x.T]
        sources += [Source((cut == each).astype(float)) for each in range(len(optimum.cuts))]
        products: dict[int, tuple[Source, ...]] = {place: (source,) for place, source in enumerate(sources)}
        signs = Signs(sides, weights[row] * np.maximum(error, 1e-16), sides, error)
        return RowBlocks(Columns(len(row), len(products), products), np.column_stack(signs))


def as_given(basis: Basis, slopes: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The slopes without the intercept's, and then the cuts, for the columns as given."""
    uncentred = basis.uncentred(slopes)
    return np.concatenate([uncentred[1:], cuts - uncentred[0]])


def _root_as_given(basis: Basis, whitening: np.ndarray, information: np.ndarray) -> np.ndarray:
    sizes, directions = np.linalg.eigh(information)
    root = directions / np.sqrt(np.maximum(sizes, 1e-14 * max(sizes.max(), 1e-280)))
    width = whitening.shape[1]
    return as_given(basis, whitening @ root[:width], root[width:])
