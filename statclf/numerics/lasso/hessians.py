"""The Hessian X'WX of half the deviance, in the active coefficients of a penalised fit.

A small Hessian is stored as a matrix. A large one is left implicit in the columns, and costs a pass over them at each
use. Both are built from `columns`, a list with the active columns of each linear predictor. Vectors of coefficients
are flat here: those of the first linear predictor, then those of the second, and so on.
"""

import itertools
from functools import cached_property, reduce
from typing import TypeAlias

import numpy as np
import scipy

from statclf.numerics.blocks.threads import in_threads
from statclf.numerics.lasso.losses import WorkingWeights
from statclf.numerics.lasso.standardised import DenseOrSparse

MOST_STORED = 2_000  # coefficients; their Hessian takes 32 MB, and the cost of a solve grows with the cube
ALWAYS_STORED = 150  # coefficients; so small a Hessian is quicker than the columns, however sparse those are
# Collinear columns and a multinomial's symmetry make a Hessian singular, so a solve adds this share of its diagonal.
_DAMPING = 1e-13
_MOST_EIGENVECTORS = 1_200  # more would keep Ctrl-C waiting
_BLOCK_ROWS = 4_096  # of a cross-product; blocks spare a weighted copy of the whole matrix


class StoredHessian:
    """The Hessian as a dense matrix."""

    inexactness = 1e-3  # the share of the violation of the optimality conditions that one Newton step may leave

    def __init__(self, columns: list[DenseOrSparse], working_weights: WorkingWeights) -> None:
        weights, probabilities = working_weights
        spans = _spans(columns)
        size = spans[-1].stop
        self.matrix = np.empty((size, size))
        for k, own in enumerate(spans):
            self.matrix[own, own] = cross_product(columns[k], weights[k] * (1 - probabilities[k]), columns[k])
            for m, other in enumerate(spans[:k]):
                self.matrix[own, other] = -cross_product(columns[k], weights[k] * probabilities[m], columns[m])
                self.matrix[other, own] = self.matrix[own, other].T
        # Coordinate descent makes about as many sweeps as a linear solve costs, before one is tried.
        self.sweeps_per_round = 20 + size // 20

    def times(self, change: np.ndarray) -> np.ndarray:
        return self.matrix @ change

    def solve(self, free: np.ndarray, score: np.ndarray, l2: np.ndarray, tolerance: float) -> np.ndarray:
        """The step (H + diag(l2))⁻¹ score in the coefficients of the mask `free`, by a Cholesky factor.

        The step is zero if rounding has left the matrix without such a factor.
        """
        matrix = self.matrix[free][:, free]
        np.fill_diagonal(matrix, matrix.diagonal() * (1 + _DAMPING) + l2[free])
        _, solution, failed = scipy.linalg.lapack.dposv(matrix.T, score[free], lower=True, overwrite_a=True)
        step = np.zeros(len(free))
        if not failed:
            step[free] = solution
        return step


class ImplicitHessian:
    """The Hessian as the columns and working weights that define it. Its attributes mean what `StoredHessian`'s do."""

    inexactness = 0.03
    sweeps_per_round = 4

    def __init__(self, columns: list[DenseOrSparse], working_weights: WorkingWeights) -> None:
        self.columns = columns
        self.transposed = [matrix.T for matrix in columns]
        self.spans = _spans(columns)
        self.working_weights = working_weights

    @cached_property
    def compressed_columns(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The columns of each linear predictor, in the form that compiled code reads."""
        return [_compressed(matrix) for matrix in self.columns]

    @cached_property
    def diagonal(self) -> np.ndarray:
        weights, probabilities = self.working_weights
        variances = weights * (1 - probabilities)
        return np.concatenate([(matrix**2).T @ variances[k] for k, matrix in enumerate(self.columns)])

    def times(self, change: np.ndarray) -> np.ndarray:
        return self.fall_in_score(linear_predictors(self.columns, change))

    def fall_in_score(self, eta_change: np.ndarray) -> np.ndarray:
        """How far the quadratic's score falls when the linear predictors change by so much."""
        weights, probabilities = self.working_weights
        mean_eta_change = (probabilities * eta_change).sum(axis=0)
        fall_in_residuals = weights * (eta_change - mean_eta_change)
        return np.concatenate([matrix @ fall_in_residuals[k] for k, matrix in enumerate(self.transposed)])

    def solve(self, free: np.ndarray, score: np.ndarray, l2: np.ndarray, tolerance: float) -> np.ndarray:
        """The step (H + diag(l2))⁻¹ score in the coefficients of the mask `free`, by conjugate gradients."""
        from scipy.sparse.linalg import LinearOperator, cg

        free_columns = [
            matrix if free[span].all() else matrix[:, free[span]]
            for matrix, span in zip(self.columns, self.spans, strict=True)
        ]
        free_hessian = ImplicitHessian(free_columns, self.working_weights)
        ridge = l2[free] + _DAMPING * self.diagonal[free]
        diagonal = np.maximum(self.diagonal[free] + ridge, 1e-100)
        shape = (free.sum(), free.sum())
        system = LinearOperator(shape, lambda change: free_hessian.times(change) + ridge * change, dtype=float)
        preconditioner = LinearOperator(shape, lambda values: values / diagonal, dtype=float)
        # The tolerance is for each entry of the score, but this goal is for their Euclidean length. A goal that the
        # start already met would give no step at all, so it also asks for a quarter of the present length.
        goal = min(4 * tolerance, np.linalg.norm(score[free]) / 4)
        step = np.zeros(len(free))
        step[free] = cg(system, score[free], M=preconditioner, atol=goal, maxiter=100)[0]
        return step


Hessian: TypeAlias = StoredHessian | ImplicitHessian


def hessian_of(columns: list[DenseOrSparse], working_weights: WorkingWeights) -> Hessian:
    """The Hessian, stored unless it would be large or have many more entries than the columns have."""
    size = sum(matrix.shape[1] for matrix in columns)
    column_entries = sum(matrix.size for matrix in columns)  # A sparse matrix counts only those that it stores.
    if size <= ALWAYS_STORED or (size <= MOST_STORED and size**2 <= 4 * column_entries):
        return StoredHessian(columns, working_weights)
    return ImplicitHessian(columns, working_weights)


def linear_predictors(columns: list[DenseOrSparse], beta: np.ndarray) -> np.ndarray:
    """The columns of each linear predictor times its part of the flat vector `beta`."""
    return np.array([matrix @ beta[span] for matrix, span in zip(columns, _spans(columns), strict=True)])


def cross_product(left: DenseOrSparse, weights: np.ndarray, right: DenseOrSparse) -> np.ndarray:
    """left' diag(weights) right as a dense matrix, for weights that are not negative."""
    if not isinstance(right, np.ndarray):
        return (left.T @ right.multiply(weights[:, None])).toarray()
    if left is not right:
        return left.T @ (right * weights[:, None])

    def of_block(rows: slice) -> np.ndarray:
        # NumPy does only half the work when it multiplies a matrix by its own transpose.
        scaled = left[rows] * np.sqrt(weights[rows, None])
        return np.dot(scaled.T, scaled)

    if len(left) <= _BLOCK_ROWS:
        return of_block(slice(None))
    blocks = [slice(start, start + _BLOCK_ROWS) for start in range(0, len(left), _BLOCK_ROWS)]
    return in_threads(of_block, blocks, lambda products: reduce(np.add, products))


def square_root(gram: np.ndarray) -> np.ndarray:
    """A square matrix A with A'A = gram, for a matrix of cross-products that may be singular."""
    if len(gram) <= _MOST_EIGENVECTORS:
        values, vectors = scipy.linalg.eigh(gram, driver="evd")
        return np.asfortranarray((vectors * np.sqrt(np.maximum(values, 0))).T)
    # A pivoted Cholesky factor is quicker. Its rows beyond the rank hold leftovers of the computation.
    triangle, pivots, rank, _ = scipy.linalg.lapack.dpstrf(gram)
    triangle[rank:] = 0
    return np.asfortranarray(np.triu(triangle)[:, np.argsort(pivots)])


def _spans(columns: list[DenseOrSparse]) -> list[slice]:
    """Where the coefficients of each linear predictor stand in the flat vector."""
    edges = itertools.accumulate((matrix.shape[1] for matrix in columns), initial=0)
    return [slice(start, stop) for start, stop in itertools.pairwise(edges)]


def _compressed(matrix: DenseOrSparse) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each column starts, the row of each entry (none if dense), and the entries.

    The arrays always have the same types, so that Numba compiles its loop only once.
    """
    if not isinstance(matrix, np.ndarray):
        return matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data
    starts = np.arange(matrix.shape[1] + 1, dtype=np.int64) * len(matrix)
    return starts, np.empty(0, np.uint32), matrix.ravel(order="F")
