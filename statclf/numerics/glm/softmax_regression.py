"""Softmax regression by Newton's method. The first class's coefficients are zero."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
import scipy

from statclf.errors import StatclfError
from statclf.numerics.blocks.block_matrix import BlockMatrix
from statclf.numerics.blocks.columns import Columns, Source
from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.blocks.totals import add
from statclf.numerics.glm.separation import Signs, cone_of
from statclf.numerics.halving import halved
from statclf.numerics.linalg.aliasing import Basis, shifted
from statclf.numerics.linalg.least_squares import Working, full_rank, weighted_step
from statclf.numerics.linalg.triangles import solve_triangle, triangle_of

_TOLERANCE = 1e-12
_SETTLED = 0.1  # A further step that moves no score by more than this rules out separation.
_PART_ROWS = 2_048  # whose products stay in the cache
_WORTH_ROUGHNESS = 2e8  # products in a pass
# Least pivots of the Hessian, relative to its size: for its step to be trusted, and for single precision to serve.
TRUSTED = 1e-11
_FIRM = 1e-3


def log_probabilities(block: Block, coefficients: np.ndarray) -> np.ndarray:
    return scipy.special.log_softmax(np.column_stack([np.zeros(len(block.y)), block.x @ coefficients]), axis=1)


class _Quadratic(NamedTuple):
    """The objective, with the score and the information of the likelihood for the whitened coefficients."""

    level: float
    score: np.ndarray
    information: np.ndarray


def _of_rows(
    x: BlockMatrix, y: np.ndarray, weights: np.ndarray, centred: np.ndarray, root: np.ndarray, precision: type | None
) -> _Quadratic:
    """Here a row of the data is a column, so that each operation runs along memory."""
    whitened = np.dot(root.T, x.dense.T) if x.dummies is None else (x @ root).T
    eta = np.zeros(y.shape)
    eta[1:] = (x @ centred).T
    eta -= eta.max(axis=0)
    p = np.exp(eta)
    totals = p.sum(axis=0)
    p /= totals
    misfit = np.dot(weights, np.log(totals) - np.einsum("ki,ki->i", y, eta))
    # The other classes' sum keeps the digits that 1 − p would lose.
    errors = y * np.dot(1 - np.eye(len(p)), p) - (1 - y) * p
    score = np.dot(whitened, (weights * errors[1:]).T)
    width = len(whitened)
    others = len(p) - 1
    if precision is None:
        return _Quadratic(misfit, score, np.empty(0))
    spread = (np.sqrt(weights) * p).astype(precision)[:, None, :] * whitened.astype(precision, copy=False)
    first = spread[0]
    rest = spread[1:].reshape(others * width, len(weights))
    blocks = -np.dot(rest, rest.T).astype(float).reshape(others, width, others, width)
    # Likewise a class's own block is minus the sum of its blocks with all the other classes.
    own = np.arange(others)
    blocks[own, :, own] = 0
    blocks[own, :, own] = np.dot(rest, first.T).reshape(others, width, width) - blocks.sum(axis=2)
    return _Quadratic(misfit, score, blocks.reshape(len(rest), len(rest)))


class SoftmaxOptimum(NamedTuple):
    basis: Basis
    centred: np.ndarray  # a column for each class but the first
    root: np.ndarray  # from whitened coefficients to centred ones
    information: np.ndarray  # of the whitened coefficients, class by class, without the penalty
    deviance: float  # with the penalty, as nnet reports it
    iterations: int
    converged: bool
    is_settled: bool  # whether a further step would move no score, which rules out separation


@dataclass(frozen=True)
class SoftmaxProblem:
    """Minimise −Σ weight × share × log(probability) + decay × Σ coefficient². `rows.y` has each class's share."""

    rows: Blocks
    decay: float

    @cached_property
    def _uncentring(self) -> np.ndarray:
        centre = self.rows.columns.centre
        return shifted(np.eye(self.rows.columns.width), None if centre is None else -centre)

    def _whitening(self) -> tuple[Basis, np.ndarray, np.ndarray]:
        """Newton's method on uncorrelated columns of equal size loses no digits to units or origins.

        The results are the basis, the root that whitens, and the triangle of the columns themselves.
        """
        step = weighted_step(self.rows, lambda block: Working(block.weights, np.zeros(len(block.y))))
        basis, kept = full_rank(step, self.rows)
        if not basis.rank:
            raise StatclfError("Every column of the model is zero.")
        if not self.decay:
            return basis, basis.spread(solve_triangle(kept.triangle, np.eye(basis.rank))), step.triangle
        # The penalty gives even an aliased column a coefficient.
        triangle = triangle_of(np.vstack([step.triangle, np.sqrt(self.decay) * self._uncentring]))
        return basis, solve_triangle(triangle, np.eye(len(triangle))), step.triangle

    def _quadratic(self, centred: np.ndarray, root: np.ndarray, precision: type | None = float) -> _Quadratic:
        """One pass. The information is summed in that precision, or with None not at all."""

        def of_block(block: Block) -> _Quadratic:
            parts = (slice(start, start + _PART_ROWS) for start in range(0, max(len(block.y), 1), _PART_ROWS))
            return reduce(
                add, (_of_rows(block.x[at], block.y[at].T, block.weights[at], centred, root, precision) for at in parts)
            )

        found = self.rows.total(of_block)
        return found._replace(
            level=float(found.level + np.sum((np.sqrt(self.decay) * self._uncentring @ centred) ** 2))
        )

    @one_blas_thread()
    def solve(self, maxit: int) -> SoftmaxOptimum:
        assert self.rows.outline.y is not None
        lightest = (
            self.rows.greatest_later(lambda block: -block.weights)
            if self.rows.outline.weights is not None
            else lambda: -1.0
        )
        basis, root, triangle = self._whitening()
        others = self.rows.outline.y.shape[1] - 1
        given = self._uncentring @ root
        penalty = np.kron(np.eye(others), 2 * self.decay * given.T @ given)
        centred = np.zeros((len(root), others))
        is_large = len(self.rows) * len(penalty) ** 2 > _WORTH_ROUGHNESS
        # At the start every row has the same probabilities, so the information follows from the columns' own.
        chance = 1 / (others + 1)
        white = triangle @ root
        information = np.kron(chance * np.eye(others) - chance**2, white.T @ white)
        here = self._quadratic(centred, root, None)._replace(information=information)
        floor = min(0.1, here.level / len(self.rows))
        iterations = 0
        converged = False
        while True:
            score = (here.score - 2 * self.decay * given.T @ self._uncentring @ centred).T.ravel()
            step, firmness = newton_step(here.information + penalty, score)
            change = root @ step.reshape(others, -1).T
            if converged or iterations == maxit:
                break
            iterations = iterations + 1
            converged = score @ step < _TOLERANCE * (here.level + floor)
            # Only the last information is reported. The others need only point the way, if they are well conditioned.
            is_rough = is_large and firmness > _FIRM and not converged and iterations < maxit
            found = halved(
                change,
                lambda change: self._quadratic(centred + change, root, np.float32 if is_rough else float),  # noqa: B023
                lambda there: there.level <= here.level * (1 + 1e-14),  # noqa: B023
            )
            centred, here = (
                (centred, self._quadratic(centred, root)) if found is None else (centred + found[0], found[1])
            )
        # No whitened row is longer than one over the root of its weight, which mostly spares this pass.
        is_short = step @ step < _SETTLED**2 * -lightest()
        is_settled = firmness > TRUSTED and (
            is_short or not self.rows.count(lambda block: np.abs(block.x @ change) > _SETTLED)
        )
        return SoftmaxOptimum(
            basis, centred, root, here.information, 2 * here.level, iterations, bool(converged), is_settled
        )

    def infinite(self, optimum: SoftmaxOptimum) -> np.ndarray:
        """Which coefficients separation leaves without a finite estimate, in the shape of the coefficients."""
        kept = optimum.basis.kept
        others = optimum.centred.shape[1]
        if self.decay or optimum.is_settled:
            return np.zeros(optimum.centred.shape, dtype=bool)
        guess = optimum.basis.uncentred(optimum.centred)[kept].T.ravel()
        cone = cone_of(self.rows.map(lambda rows: _contests(rows, optimum)), guess)
        found = np.zeros(len(guess), dtype=bool) if cone is None else cone.moved
        return optimum.basis.spread(found.reshape(others, -1).T) > 0


def _contests(rows: RowBlocks, optimum: SoftmaxOptimum) -> RowBlocks:
    """One inequality for each row, class that it has, and rival class."""
    x = rows.columns.centred(None).select(optimum.basis.kept).block(rows.places).toarray()
    shares = rows.per_row(lambda block: block.weights[:, None] * block.y)
    p = np.exp(rows.per_row(lambda block: log_probabilities(block, optimum.centred)))
    row, own, rival = np.nonzero((shares > 0)[:, :, None] & ~np.eye(p.shape[1], dtype=bool))
    values = [Source(row, column) for column in x.T]
    signs = [Source((own == k).astype(float) - (rival == k)) for k in range(1, p.shape[1])]
    products: dict[int, tuple[Source, ...]] = dict(enumerate((sign, value) for sign in signs for value in values))
    ones = np.ones(len(row))
    error = p[row, rival]
    y = np.column_stack(Signs(ones, shares[row, own] * np.maximum(error, 1e-16), ones, error))
    return RowBlocks(Columns(len(row), len(products), products), y)


def newton_step(hessian: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, float]:
    """The step, and how far the Hessian is from singular: its least pivot, relative to its size."""
    size = np.diag(hessian).max()
    ridge = 0.0
    while True:
        factor, failed = scipy.linalg.lapack.dpotrf(hessian + ridge * np.eye(len(hessian)))
        if not failed:
            return scipy.linalg.lapack.dpotrs(factor, score)[0], 0.0 if ridge else np.diag(factor).min() ** 2 / size
        ridge = max(100 * ridge, 1e-15 * size, 1e-300)


def covariance_root(optimum: SoftmaxOptimum, is_penalised: bool) -> np.ndarray:
    """A with AA' the inverse information of the coefficients as given. Like nnet's, it leaves out the penalty."""
    given = np.kron(np.eye(optimum.centred.shape[1]), optimum.basis.uncentred(optimum.root))
    has_aliases = is_penalised and not optimum.basis.is_full
    # The penalty, not the data, sets the whitened size of a column in tiny units.
    units = np.ones(given.shape[1]) if has_aliases else np.sqrt(np.maximum(np.diag(optimum.information), 1e-280))
    sizes, directions = np.linalg.eigh(optimum.information / units / units[:, None])
    # Directions with no information have a huge variance, unless only the penalty made them part of the model.
    least = 1e-14 * max(sizes.max(), 1e-280)
    variances = np.where(has_aliases & (sizes < least), 0.0, 1 / np.maximum(sizes, least))
    is_zero = has_aliases & (np.diag(optimum.information) < 1e-10 * least)
    return given * ~is_zero / units @ directions * np.sqrt(variances)
