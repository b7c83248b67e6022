"""Softmax regression by Newton's method. The first class's coefficients are zero."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from statclf.errors import StatclfError
from statclf.numerics.blocks.columns import Columns, Source
from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.separation import Signs, cone_of
from statclf.numerics.halving import lowered
from statclf.numerics.linalg.aliasing import Basis, shifted
from statclf.numerics.linalg.least_squares import Working, full_rank, weighted_step
from statclf.numerics.linalg.triangles import solve_triangle, triangle_of

_TOLERANCE = 1e-12


def log_probabilities(block: Block, coefficients: np.ndarray) -> np.ndarray:
    return scipy.special.log_softmax(np.column_stack([np.zeros(len(block.y)), block.x @ coefficients]), axis=1)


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

    def _whitening(self) -> tuple[Basis, np.ndarray]:
        """Newton's method on uncorrelated columns of equal size loses no digits to units or origins."""
        step = weighted_step(self.rows, lambda block: Working(block.weights, np.zeros(len(block.y))))
        basis, kept = full_rank(step, self.rows)
        if not basis.rank:
            raise StatclfError("Every column of the model is zero.")
        if not self.decay:
            return basis, basis.spread(solve_triangle(kept.triangle, np.eye(basis.rank)))
        # The penalty gives even an aliased column a coefficient.
        triangle = triangle_of(np.vstack([step.triangle, np.sqrt(self.decay) * self._uncentring]))
        return basis, solve_triangle(triangle, np.eye(len(triangle)))

    def _objective(self, centred: np.ndarray) -> float:
        misfit = self.rows.total(lambda b: -b.weights @ np.sum(b.y * log_probabilities(b, centred), axis=1))
        return float(misfit + np.sum((np.sqrt(self.decay) * self._uncentring @ centred) ** 2))

    def _derivatives(self, centred: np.ndarray, root: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The score and the information of the likelihood, for the whitened coefficients."""

        def share(block: Block) -> tuple[np.ndarray, np.ndarray]:
            x, p = block.x @ root, np.exp(log_probabilities(block, centred))
            spread = (np.sqrt(block.weights)[:, None] * p[:, 1:])[:, :, None] * x[:, None, :]
            spread = spread.reshape(len(x), x.shape[1] * (p.shape[1] - 1))
            information, width = -(spread.T @ spread), x.shape[1]
            # The other classes' sum keeps the digits that 1 − p would lose.
            rest = p @ (1 - np.eye(p.shape[1]))
            for k in range(1, p.shape[1]):
                own = slice((k - 1) * width, k * width)
                information[own, own] = x.T @ (x * (block.weights * p[:, k] * rest[:, k])[:, None])
            errors = block.y * rest - (1 - block.y) * p
            return x.T @ (block.weights[:, None] * errors[:, 1:]), information

        return self.rows.total(share)

    @one_blas_thread()
    def solve(self, maxit: int) -> SoftmaxOptimum:
        assert self.rows.outline.y is not None
        basis, root = self._whitening()
        others, given = self.rows.outline.y.shape[1] - 1, self._uncentring @ root
        penalty = np.kron(np.eye(others), 2 * self.decay * given.T @ given)
        centred = np.zeros((len(root), others))
        level = self._objective(centred)
        floor, iterations, converged = min(0.1, level / len(self.rows)), 0, False
        while True:
            score, information = self._derivatives(centred, root)
            score = (score - 2 * self.decay * given.T @ self._uncentring @ centred).T.ravel()
            step, is_exact = newton_step(information + penalty, score)
            change = root @ step.reshape(others, -1).T
            if converged or iterations == maxit:
                break
            centred, level = lowered(self._objective, centred, change, level)
            iterations, converged = iterations + 1, score @ step < _TOLERANCE * (level + floor)
        is_settled = is_exact and not self.rows.count(lambda block: np.abs(block.x @ change) > 0.1)
        return SoftmaxOptimum(basis, centred, root, information, 2 * level, iterations, bool(converged), is_settled)

    def infinite(self, optimum: SoftmaxOptimum) -> np.ndarray:
        """Which coefficients separation leaves without a finite estimate, in the shape of the coefficients."""
        kept, others = optimum.basis.kept, optimum.centred.shape[1]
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
    ones, error = np.ones(len(row)), p[row, rival]
    y = np.column_stack(Signs(ones, shares[row, own] * np.maximum(error, 1e-16), ones, error))
    return RowBlocks(Columns(len(row), len(products), products), y)


def newton_step(hessian: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, bool]:
    """The step, and whether the Hessian was far enough from singular to trust it."""
    size, ridge = np.diag(hessian).max(), 0.0
    while True:
        factor, failed = scipy.linalg.lapack.dpotrf(hessian + ridge * np.eye(len(hessian)))
        if not failed:
            return scipy.linalg.lapack.dpotrs(factor, score)[0], not ridge and np.diag(factor).min() ** 2 > 1e-11 * size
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
