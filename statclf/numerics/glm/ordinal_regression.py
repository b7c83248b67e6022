"""Ordinal regression by Newton's method, which is the arithmetic of `polr`.

This is the cumulative link model of McCullagh (1980, "Regression models for ordinal data"). A latent variable is
η = x'β + offset plus an error with the distribution function F, and rising *cuts* ζ divide its scale into the classes:

    P(class ≤ j) = F(ζ_j − η).

So a row's likelihood is F(upper) − F(lower), where its *ends*, upper and lower, are the cuts around its class less η.
The slopes β have no intercept, since the cuts take its place.

The rows hold centred columns. Steps are solved for *whitened* columns, which are uncorrelated combinations of those
with a variance of 1, so that no digits are lost to the variables' units, origins or correlations.
"""

from typing import NamedTuple

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.blocks.columns import Columns, Source
from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.latent_errors import LatentError
from statclf.numerics.glm.newton_step import NewtonStep, newton_step
from statclf.numerics.glm.separation import Signs, cone_of
from statclf.numerics.halving import lowered
from statclf.numerics.linalg.aliasing import Basis
from statclf.numerics.linalg.least_squares import Working, full_rank, weighted_step
from statclf.numerics.linalg.triangles import solve_triangle

# The iteration has converged once a step promises to raise the log-likelihood by less than this share of its size.
_TOLERANCE = 1e-13
# The derivatives divide by a row's probability, which must not underflow to zero.
_LEAST_PROBABILITY = 1e-300
# Under separation the steps keep moving some η or cut. A step that moves none by this much rules it out.
_SMALL_MOVE = 0.01


class OrdinalOptimum(NamedTuple):
    basis: Basis  # says which columns are aliased
    slopes: np.ndarray  # of the centred columns, with zero for the intercept and any aliased one
    cuts: np.ndarray  # for the centred columns
    root: np.ndarray  # A, where AA' is the covariance of the slopes and then the cuts, for the columns as given
    deviance: float
    iterations: int
    converged: bool
    may_be_separated: bool


class _Coordinates(NamedTuple):
    """How to read the iteration's vector of parameters: the whitened moves of the slopes, and then the cuts."""

    first_slopes: np.ndarray
    whitening: np.ndarray  # takes whitened slopes to centred ones

    def split(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Turn a change of the parameters into the changes of the centred slopes and of the cuts."""
        width = self.whitening.shape[1]
        return self.whitening @ parameters[:width], parameters[width:]

    def slopes_and_cuts(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        moves, cuts = self.split(parameters)
        return self.first_slopes + moves, cuts


@internal_dataclass()
class OrdinalProblem:
    """The rows to fit. Their `y` is the number of the class, from 0, and their first column is an intercept."""

    rows: Blocks
    latent: LatentError
    totals: np.ndarray  # the weight of each class, none of them zero

    @one_blas_thread()
    def solve(self, maxit: int) -> OrdinalOptimum:
        """Take Newton's steps, halving any that would lower the likelihood."""
        basis, coordinates, parameters = self._start()

        def objective(parameters: np.ndarray) -> float:
            return self._minus_log_likelihood(*coordinates.slopes_and_cuts(parameters))

        value = objective(parameters)
        # Under separation the objective tends to zero, and a tolerance relative to it alone would never be met.
        objective_floor = min(0.1, self.totals.min())
        iterations = 0
        while True:
            score, information = self._score_and_information(coordinates, parameters)
            step = newton_step(information, score)
            converged = bool(score @ step.change < _TOLERANCE * (value + objective_floor))
            if converged or iterations == maxit:
                break
            parameters, value = lowered(objective, parameters, step.change, value)
            iterations += 1
        may_be_separated = self._may_be_separated(coordinates, step)
        if converged and not may_be_separated:
            parameters = parameters + step.change  # So short a step needs no pass to check it.
        slopes, cuts = coordinates.slopes_and_cuts(parameters)
        # The start may have an intercept, which belongs in the cuts.
        cuts = cuts - slopes[0]
        slopes[0] = 0
        root = as_given(basis, *coordinates.split(_inverse_root(information)))
        return OrdinalOptimum(basis, slopes, cuts, root, 2 * value, iterations, converged, may_be_separated)

    def _start(self) -> tuple[Basis, _Coordinates, np.ndarray]:
        """Start with slopes that undo as much of the offset as they can, and cuts that give each class its share."""

        def minus_offset(block: Block) -> Working:
            return Working(block.weights, np.zeros(len(block.y)) - block.offset)

        basis, regression = full_rank(weighted_step(self.rows, minus_offset), self.rows)
        inverse_factor = basis.with_aliased_zeros(solve_triangle(regression.triangle, np.eye(basis.rank)))
        whitening = inverse_factor[:, 1:] * self.totals.sum() ** 0.5
        cuts = self.latent.quantile(np.cumsum(self.totals)[:-1] / self.totals.sum())
        parameters = np.append(np.zeros(basis.rank - 1), cuts)
        return basis, _Coordinates(basis.with_aliased_zeros(regression.change), whitening), parameters

    def _minus_log_likelihood(self, slopes: np.ndarray, cuts: np.ndarray) -> float:
        """This is infinite where the cuts do not rise, so that step halving keeps them in order."""
        if (np.diff(cuts) <= 0).any():
            return np.inf

        def log_likelihood(block: Block) -> float:
            return block.weights @ np.log(self.latent.between(*_ends(block, slopes, cuts)))

        return -float(self.rows.total(log_likelihood))

    def _score_and_information(
        self, coordinates: _Coordinates, parameters: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of the log-likelihood in the parameters, and minus its Hessian."""
        slopes, cuts = coordinates.slopes_and_cuts(parameters)

        def of_block(block: Block) -> tuple[np.ndarray, np.ndarray]:
            by_ends = _derivatives_by_ends(self.latent, *_ends(block, slopes, cuts), block.weights)
            return _by_chain_rule(by_ends, block.x @ coordinates.whitening, block.y, len(cuts) + 1)

        return self.rows.in_short_blocks().total(of_block)

    # Separation: some direction raises the likelihood for ever, and the parameters along it have no estimate.

    def _may_be_separated(self, coordinates: _Coordinates, step: NewtonStep) -> bool:
        """Whether one more step would still move some η or cut. If not, the costly search is not needed."""
        of_slopes, of_cuts = coordinates.split(step.change)
        if not step.is_reliable or np.abs(of_cuts).max() > _SMALL_MOVE:
            return True
        return self.rows.count(lambda block: np.abs(block.x @ of_slopes) > _SMALL_MOVE) > 0

    def infinite(self, optimum: OrdinalOptimum) -> np.ndarray:
        """Mark the parameters that separation leaves without a finite estimate, in the order of `as_given`."""
        is_estimated = np.append(optimum.basis.is_kept[1:], np.ones(len(optimum.cuts), dtype=bool))
        is_infinite = np.zeros(len(is_estimated), dtype=bool)
        if not optimum.may_be_separated:
            return is_infinite
        guess = as_given(optimum.basis, optimum.slopes, optimum.cuts)[is_estimated]
        cone = cone_of(self.rows.map(lambda rows: self._separation_inequalities(rows, optimum)), guess)
        if cone is not None:
            is_infinite[is_estimated] = cone.moved
        return is_infinite

    def _separation_inequalities(self, rows: RowBlocks, optimum: OrdinalOptimum) -> RowBlocks:
        """Write what a separating direction must satisfy, as rows for `cone_of`.

        There is one inequality for each finite end of each row: no upper end may fall, and no lower end may rise.
        """
        x = rows.columns.centred(None).select(optimum.basis.kept[1:]).block(rows.places).toarray()
        y = rows.per_row(lambda block: block.y)
        weights = rows.per_row(lambda block: block.weights)
        lower, upper = rows.per_row(lambda block: np.column_stack(_ends(block, optimum.slopes, optimum.cuts))).T
        with_upper = np.flatnonzero(y < len(optimum.cuts))
        with_lower = np.flatnonzero(y > 0)
        row = np.append(with_upper, with_lower)
        cut = np.append(y[with_upper], y[with_lower] - 1)
        sides = np.append(np.ones(len(with_upper)), -np.ones(len(with_lower)))
        beyond_end = np.append(self.latent.above(upper[with_upper]), self.latent.below(lower[with_lower]))
        sources = [Source(row, -column) for column in x.T]
        sources += [Source((cut == each).astype(float)) for each in range(len(optimum.cuts))]
        products: dict[int, tuple[Source, ...]] = {place: (source,) for place, source in enumerate(sources)}
        signs = Signs(sides, weights[row] * np.maximum(beyond_end, 1e-16), sides, beyond_end)
        return RowBlocks(Columns(len(row), len(products), products), np.column_stack(signs))


def _ends(block: Block, slopes: np.ndarray, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest latent error that would put each row in its own class."""
    eta = block.x @ slopes + block.offset
    bounds = np.concatenate([[-np.inf], cuts, [np.inf]])
    return bounds[block.y] - eta, bounds[block.y + 1] - eta


class _EndDerivatives(NamedTuple):
    """For each row, the derivatives of its weighted log-likelihood with respect to its two ends."""

    lower_score: np.ndarray
    upper_score: np.ndarray
    eta_score: np.ndarray  # for η, which lowers both ends
    # These are minus the second derivatives.
    lower_information: np.ndarray
    upper_information: np.ndarray
    mixed_information: np.ndarray


def _derivatives_by_ends(
    latent: LatentError, lower: np.ndarray, upper: np.ndarray, weights: np.ndarray
) -> _EndDerivatives:
    """Differentiate weight × log(F(upper) − F(lower)) twice."""
    probability = np.maximum(latent.between(lower, upper), _LEAST_PROBABILITY)
    lower_density, lower_slope = latent.density_and_slope(lower)
    upper_density, upper_slope = latent.density_and_slope(upper)
    lower_ratio = lower_density / probability
    upper_ratio = upper_density / probability
    return _EndDerivatives(
        lower_score=-weights * lower_ratio,
        upper_score=weights * upper_ratio,
        eta_score=weights * (lower_ratio - upper_ratio),
        lower_information=weights * (lower_ratio**2 + lower_slope / probability),
        upper_information=weights * (upper_ratio**2 - upper_slope / probability),
        mixed_information=-weights * upper_ratio * lower_ratio,
    )


def _by_chain_rule(
    by_ends: _EndDerivatives, x: np.ndarray, y: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Sum the score and the information for the slopes and then the cuts.

    The slopes move both ends of a row by −x. Cut j is the upper end of class j and the lower end of class j + 1.
    """
    lower_score, upper_score, eta_score, of_lower, of_upper, mixed = by_ends

    def by_class(values: np.ndarray) -> np.ndarray:
        return np.bincount(y, values, classes)

    slope_score = np.dot(x.T, eta_score)
    cut_score = by_class(upper_score)[:-1] + by_class(lower_score)[1:]

    among_slopes = np.dot(x.T, x * (of_upper + of_lower + 2 * mixed)[:, None])
    off_diagonal = np.diag(by_class(mixed)[1:-1], 1)
    among_cuts = np.diag(by_class(of_upper)[:-1] + by_class(of_lower)[1:]) + off_diagonal + off_diagonal.T
    # This has a column for each cut, between two for the infinite ends.
    by_cut = np.zeros((len(x), classes + 1))
    by_cut[np.arange(len(x)), y + 1] = of_upper + mixed
    by_cut[np.arange(len(x)), y] = of_lower + mixed
    between = -np.dot(x.T, by_cut[:, 1:-1])
    return np.append(slope_score, cut_score), np.block([[among_slopes, between], [between.T, among_cuts]])


def as_given(basis: Basis, slopes: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Undo the centring of the columns. The result has the slopes without the intercept's, and then the cuts."""
    uncentred = basis.uncentred(slopes)
    return np.concatenate([uncentred[1:], cuts - uncentred[0]])


def _inverse_root(information: np.ndarray) -> np.ndarray:
    """Return A with AA' the inverse of the information. A direction with no information gets a huge variance."""
    eigenvalues, eigenvectors = np.linalg.eigh(information)
    rounding = 1e-14 * max(eigenvalues.max(), 1e-280)
    return eigenvectors / np.sqrt(np.maximum(eigenvalues, rounding))
