"""Softmax (multinomial logistic) regression by Newton's method, which is the arithmetic of `multinom`.

The probability of class k is p_k = exp(x'β_k) / Σ_j exp(x'β_j), with β = 0 for the first class. If y_k is a row's share
of class k and w is its weight, the fit minimises

    −Σ w y_k log p_k  +  decay × Σ β².

The score for β_k is Σ w (y_k − p_k) x, and the information between β_j and β_k is Σ w p_j (δ_jk − p_k) x x'
(Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, section 4.4).

Coefficients come in three coordinates. The user sees those of the columns *as given*. The rows hold *centred* columns.
Steps are solved for *whitened* columns, which are orthonormal combinations of the centred ones, so that no digits are
lost to the variables' units, origins or correlations.
"""

from collections.abc import Callable
from functools import cached_property, reduce
from itertools import product
from typing import NamedTuple

import numpy as np
import scipy

from statclf.errors import StatclfError
from statclf.internal import internal_dataclass
from statclf.numerics.blocks.block_matrix import BlockMatrix
from statclf.numerics.blocks.columns import Columns, Source
from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.blocks.totals import add
from statclf.numerics.glm.newton_step import NewtonStep, newton_step
from statclf.numerics.glm.separation import Signs, cone_of
from statclf.numerics.halving import halved
from statclf.numerics.linalg.aliasing import Basis, shifted
from statclf.numerics.linalg.least_squares import Working, full_rank, weighted_step
from statclf.numerics.linalg.triangles import solve_triangle, triangle_of

# The iteration has converged once a step promises to lower the objective by less than this share of it.
_TOLERANCE = 1e-12
# Under separation every step moves some linear predictor by about 1. A step that moves none by this much rules it out.
_SMALL_MOVE = 0.1
# The information is summed over this many rows at a time, so that their products stay in the cache.
_CHUNK_ROWS = 2_048
# Early steps sum the information in single precision, which saves a fifth of a large fit. They do so if a pass takes
# this many products, below which it saves little, and if the last information had this relative pivot, below which
# single precision would misdirect the step.
_SINGLE_PRECISION_PRODUCTS = 2e8
_SINGLE_PRECISION_PIVOT = 1e-3
# Information is held above this, so that its reciprocal does not overflow.
_LEAST_INFORMATION = 1e-280


class SoftmaxOptimum(NamedTuple):
    basis: Basis  # says which columns are aliased
    centred: np.ndarray  # the coefficients, with a column for each class but the first
    whitening: np.ndarray  # takes whitened coefficients to centred ones
    information: np.ndarray  # of the whitened coefficients, class by class, without the penalty
    deviance: float  # with the penalty, as nnet reports it
    iterations: int
    converged: bool
    may_be_separated: bool


class _Evaluation(NamedTuple):
    """The objective at some coefficients, and the derivatives of the likelihood in the whitened coefficients."""

    objective: float
    score: np.ndarray  # with a column for each class but the first
    information: np.ndarray


@internal_dataclass()
class SoftmaxProblem:
    """The rows to fit, whose `y` has a column for each class's share, and the strength of the ridge penalty."""

    rows: Blocks
    decay: float

    @one_blas_thread()
    def solve(self, maxit: int) -> SoftmaxOptimum:
        """Take Newton's steps from zero, halving any that would raise the objective."""
        minus_least_weight = self._minus_least_weight_later()
        basis, whitening, triangle = self._whiten()
        coefficients, here = self._start(whitening, triangle)
        # Under separation the objective tends to zero, and a tolerance relative to it alone would never be met.
        objective_floor = min(0.1, here.objective / len(self.rows))
        iterations = 0
        converged = False
        while True:
            step, decrement = self._newton_step(coefficients, here, whitening)
            change = whitening @ step.change.reshape(coefficients.shape[1], -1).T
            if converged or iterations == maxit:
                break
            iterations += 1
            converged = bool(decrement < _TOLERANCE * (here.objective + objective_floor))
            is_last = converged or iterations == maxit
            # The last information gives the standard errors. The others need only point the way.
            precision = float if is_last else self._precision_after(step)
            coefficients, here = self._descend(coefficients, change, here, whitening, precision)
        may_be_separated = self._may_be_separated(step, change, -minus_least_weight())
        deviance = 2 * here.objective
        return SoftmaxOptimum(
            basis, coefficients, whitening, here.information, deviance, iterations, converged, may_be_separated
        )

    def _whiten(self) -> tuple[Basis, np.ndarray, np.ndarray]:
        """Find the columns that are not aliased, the whitening matrix, and the triangular factor of X'WX."""
        step = weighted_step(self.rows, lambda block: Working(block.weights, np.zeros(len(block.y))))
        basis, kept = full_rank(step, self.rows)
        if not basis.rank:
            raise StatclfError("Every column of the model is zero.")
        if not self.decay:
            return basis, basis.with_aliased_zeros(solve_triangle(kept.triangle, np.eye(basis.rank))), step.triangle
        # The penalty gives even an aliased column a coefficient.
        penalised = triangle_of(np.vstack([step.triangle, np.sqrt(self.decay) * self._uncentring]))
        return basis, solve_triangle(penalised, np.eye(len(penalised))), step.triangle

    @cached_property
    def _uncentring(self) -> np.ndarray:
        """The matrix that takes centred coefficients to those of the columns as given, which the penalty measures."""
        centre = self.rows.columns.centre
        return shifted(np.eye(self.rows.columns.width), None if centre is None else -centre)

    def _start(self, whitening: np.ndarray, triangle: np.ndarray) -> tuple[np.ndarray, _Evaluation]:
        """Start from zero, where all probabilities are equal, so that the information follows from X'WX."""
        shares = self.rows.template.y
        assert shares is not None
        classes = shares.shape[1]
        coefficients = np.zeros((len(whitening), classes - 1))
        probability = 1 / classes
        whitened = triangle @ whitening
        information = np.kron(probability * np.eye(classes - 1) - probability**2, whitened.T @ whitened)
        return coefficients, self._evaluate(coefficients, whitening, None)._replace(information=information)

    def _evaluate(self, coefficients: np.ndarray, whitening: np.ndarray, precision: type | None) -> _Evaluation:
        """Make one pass over the rows. The information is summed in that precision, or with None not at all."""

        def of_block(block: Block) -> _Evaluation:
            chunks = (slice(start, start + _CHUNK_ROWS) for start in range(0, max(len(block.y), 1), _CHUNK_ROWS))
            evaluations = (
                _evaluate_rows(block.x[at], block.y[at].T, block.weights[at], coefficients, whitening, precision)
                for at in chunks
            )
            return reduce(add, evaluations)

        total = self.rows.total(of_block)
        penalty = np.sum((np.sqrt(self.decay) * self._uncentring @ coefficients) ** 2)
        return total._replace(objective=float(total.objective + penalty))

    def _newton_step(
        self, coefficients: np.ndarray, here: _Evaluation, whitening: np.ndarray
    ) -> tuple[NewtonStep, float]:
        """The whitened step for the penalised likelihood, and twice the fall in the objective that it promises."""
        as_given = self._uncentring @ whitening
        penalty_slope = 2 * self.decay * as_given.T @ self._uncentring @ coefficients
        penalty_curvature = np.kron(np.eye(coefficients.shape[1]), 2 * self.decay * as_given.T @ as_given)
        score = (here.score - penalty_slope).T.ravel()
        step = newton_step(here.information + penalty_curvature, score)
        return step, score @ step.change

    def _descend(
        self, coefficients: np.ndarray, change: np.ndarray, here: _Evaluation, whitening: np.ndarray, precision: type
    ) -> tuple[np.ndarray, _Evaluation]:
        """Move by the change, halved until the objective is no higher but for rounding. Stay if no halving serves."""
        found = halved(
            change,
            lambda change: self._evaluate(coefficients + change, whitening, precision),
            lambda there: there.objective <= here.objective * (1 + 1e-14),
        )
        if found is None:
            return coefficients, self._evaluate(coefficients, whitening, float)
        change, there = found
        return coefficients + change, there

    def _precision_after(self, step: NewtonStep) -> type:
        """Choose single precision for the next information where it is both quicker and accurate enough."""
        is_large = len(self.rows) * len(step.change) ** 2 > _SINGLE_PRECISION_PRODUCTS
        return np.float32 if is_large and step.least_pivot > _SINGLE_PRECISION_PIVOT else float

    # Separation: some direction raises the likelihood for ever, and the coefficients along it have no estimate.

    def _minus_least_weight_later(self) -> Callable[[], float]:
        """Ask for minus the least weight before the first pass, so that on partitions it needs no pass of its own."""
        if self.rows.template.weights is None:
            return lambda: -1.0
        return self.rows.greatest_later(lambda block: -block.weights)

    def _may_be_separated(self, step: NewtonStep, change: np.ndarray, least_weight: float) -> bool:
        """Whether one more step would still move some linear predictor. If not, the costly search is not needed."""
        if not step.is_reliable:
            return True
        # No whitened row is longer than one over the root of its weight, which usually spares the pass below.
        if step.change @ step.change < _SMALL_MOVE**2 * least_weight:
            return False
        return self.rows.count(lambda block: np.abs(block.x @ change) > _SMALL_MOVE) > 0

    def infinite(self, optimum: SoftmaxOptimum) -> np.ndarray:
        """Mark the coefficients that separation leaves without a finite estimate, in an array of their shape."""
        is_infinite = np.zeros(optimum.centred.shape, dtype=bool)
        if self.decay or not optimum.may_be_separated:
            return is_infinite
        kept = optimum.basis.kept
        guess = optimum.basis.uncentred(optimum.centred)[kept].T.ravel()
        cone = cone_of(self.rows.map(lambda rows: _separation_inequalities(rows, optimum)), guess)
        if cone is not None:
            is_infinite[kept] = cone.moved.reshape(-1, len(kept)).T
        return is_infinite


def _evaluate_rows(
    x: BlockMatrix,
    y: np.ndarray,
    weights: np.ndarray,
    coefficients: np.ndarray,
    whitening: np.ndarray,
    precision: type | None,
) -> _Evaluation:
    """Compute minus the log-likelihood of some rows, their score and their information.

    `y` and the arrays here have a column for each row of the data, so that every operation runs along memory.
    """
    whitened = np.dot(whitening.T, x.dense.T) if x.dummies is None else (x @ whitening).T
    eta = np.zeros(y.shape)
    eta[1:] = (x @ coefficients).T
    eta -= eta.max(axis=0)  # This changes no probability, and keeps the exponentials from overflowing.
    p = np.exp(eta)
    totals = p.sum(axis=0)
    p /= totals
    objective = np.dot(weights, np.log(totals) - np.einsum("ki,ki->i", y, eta))
    # These are y − p. The sum of the other classes' probabilities keeps the digits that 1 − p would lose.
    residuals = y * np.dot(1 - np.eye(len(p)), p) - (1 - y) * p
    score = np.dot(whitened, (weights * residuals[1:]).T)
    information = np.empty(0) if precision is None else _information(whitened, p, weights, precision)
    return _Evaluation(objective, score, information)


def _information(whitened: np.ndarray, p: np.ndarray, weights: np.ndarray, precision: type) -> np.ndarray:
    """Sum w p_j (δ_jk − p_k) x x' over the rows, as a matrix with a block for each two classes beyond the first."""
    width = len(whitened)
    others = len(p) - 1
    scaled = (np.sqrt(weights) * p).astype(precision)[:, None, :] * whitened.astype(precision, copy=False)
    of_first = scaled[0]
    of_others = scaled[1:].reshape(others * width, len(weights))
    blocks = -np.dot(of_others, of_others.T).astype(float).reshape(others, width, others, width)
    # A diagonal block has p_j (1 − p_j), which is summed as p_j times each other probability to keep its digits.
    diagonal = np.arange(others)
    blocks[diagonal, :, diagonal] = 0
    with_first = np.dot(of_others, of_first.T).reshape(others, width, width)
    blocks[diagonal, :, diagonal] = with_first - blocks.sum(axis=2)
    return blocks.reshape(others * width, others * width)


def _separation_inequalities(rows: RowBlocks, optimum: SoftmaxOptimum) -> RowBlocks:
    """Write what a separating direction b must satisfy, as rows for `cone_of`.

    There is one inequality, x'(b_own − b_rival) ≥ 0, for each row, each class that it has, and each rival class.
    """

    def log_probabilities(block: Block) -> np.ndarray:
        eta = np.column_stack([np.zeros(len(block.y)), block.x @ optimum.centred])
        return scipy.special.log_softmax(eta, axis=1)

    x = rows.columns.centred(None).select(optimum.basis.kept).block(rows.places).toarray()
    counts = rows.per_row(lambda block: block.weights[:, None] * block.y)
    p = np.exp(rows.per_row(log_probabilities))
    classes = p.shape[1]
    row, own, rival = np.nonzero((counts > 0)[:, :, None] & ~np.eye(classes, dtype=bool))
    values = [Source(row, column) for column in x.T]
    class_signs = [Source((own == k).astype(float) - (rival == k)) for k in range(1, classes)]
    products: dict[int, tuple[Source, ...]] = dict(enumerate(product(class_signs, values)))
    ones = np.ones(len(row))
    error = p[row, rival]
    signs = Signs(ones, counts[row, own] * np.maximum(error, 1e-16), ones, error)
    return RowBlocks(Columns(len(row), len(products), products), np.column_stack(signs))


def covariance_root(optimum: SoftmaxOptimum, is_penalised: bool) -> np.ndarray:
    """Return a matrix A such that AA' is the covariance of the coefficients as given, class by class.

    As in nnet, that is the inverse of the information without the penalty. A direction with no information gets a
    huge variance, but none if it is that of an aliased column, which only the penalty made part of the model.
    """
    information = optimum.information
    as_given = np.kron(np.eye(optimum.centred.shape[1]), optimum.basis.uncentred(optimum.whitening))
    has_aliases = is_penalised and not optimum.basis.is_full
    # The penalty whitens a column in tiny units too little, so scale the diagonal to 1, unless some of it may be zero.
    scales = np.ones(len(information)) if has_aliases else np.sqrt(np.maximum(np.diag(information), _LEAST_INFORMATION))
    eigenvalues, eigenvectors = np.linalg.eigh(information / scales / scales[:, None])
    rounding = 1e-14 * max(eigenvalues.max(), _LEAST_INFORMATION)
    variances = 1 / np.maximum(eigenvalues, rounding)
    if has_aliases:
        variances[eigenvalues < rounding] = 0
        as_given[:, np.diag(information) < 1e-10 * rounding] = 0
    return as_given / scales @ eigenvectors * np.sqrt(variances)
