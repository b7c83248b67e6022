"""The Hessian of a penalised fit in its working coefficients: stored if it is small, and else left in the columns.

`slope` is minus the gradient of the quadratic, and `l1` and `l2` are each coefficient's penalties.
"""

import importlib
import itertools
from functools import cache, cached_property, reduce
from typing import Any

import numpy as np
import scipy

from statclf.compiling import interruptibly
from statclf.numerics.blocks.threads import in_threads
from statclf.numerics.lasso.losses import Curvature

# Collinear columns and a multinomial's symmetry make a Hessian singular. This much of its diagonal is added.
_DAMPING = 1e-13
_MOST_EIGENVECTORS = 1_200  # more would keep Ctrl-C waiting


def cross_product(left: Any, weights: np.ndarray, right: Any) -> np.ndarray:
    """left' diag(weights) right, for weights that are not negative."""
    if scipy.sparse.issparse(left):
        return (left.T @ right.multiply(weights[:, None])).toarray()
    if left is not right:
        return left.T @ (right * weights[:, None])

    # NumPy does half the work for a matrix times itself. Blocks of rows spare a copy of the whole.
    def of_part(rows: slice) -> np.ndarray:
        scaled = left[rows] * np.sqrt(weights[rows, None])
        return np.dot(scaled.T, scaled)

    parts = [slice(start, start + 4096) for start in range(0, max(len(left), 1), 4096)]
    return of_part(parts[0]) if len(parts) == 1 else in_threads(of_part, parts, lambda each: reduce(np.add, each))


def square_root(gram: np.ndarray) -> np.ndarray:
    """A with A'A = gram, which may be singular."""
    if len(gram) <= _MOST_EIGENVECTORS:
        values, vectors = scipy.linalg.eigh(gram, driver="evd")
        return np.asfortranarray((vectors * np.sqrt(np.maximum(values, 0))).T)
    triangle, pivots, rank, _ = scipy.linalg.lapack.dpstrf(gram)
    triangle[rank:] = 0
    return np.asfortranarray(np.triu(triangle)[:, np.argsort(pivots)])


def spans_of(blocks: list[Any]) -> list[slice]:
    """Where the coefficients of each class's columns stand among all."""
    edges = itertools.accumulate((block.shape[1] for block in blocks), initial=0)
    return [slice(start, stop) for start, stop in itertools.pairwise(edges)]


def products(blocks: list[Any], beta: np.ndarray) -> np.ndarray:
    """Each class's columns times its coefficients."""
    return np.array([block @ beta[span] for block, span in zip(blocks, spans_of(blocks), strict=True)])


@cache
def start_numba() -> None:
    """Ctrl-C in the middle of Numba's start would leave it broken for good, so it starts in another thread."""
    interruptibly(lambda: importlib.import_module("statclf.numerics.lasso.sweeps"))


class StoredHessian:
    roughness = 1e-3  # the share of its error that a Newton step may leave

    def __init__(self, blocks: list[Any], curvature: Curvature) -> None:
        spans = spans_of(blocks)
        (spread, share) = curvature
        self.matrix = np.empty((spans[-1].stop, spans[-1].stop))
        for k, own in enumerate(spans):
            self.matrix[own, own] = cross_product(blocks[k], spread[k] * (1 - share[k]), blocks[k])
            for m, other in enumerate(spans[:k]):
                self.matrix[own, other] = -cross_product(blocks[k], spread[k] * share[m], blocks[m])
                self.matrix[other, own] = self.matrix[own, other].T
        # The sweeps to try before a linear solve: about as many as it costs.
        self.patience = 20 + len(self.matrix) // 20

    def times(self, change: np.ndarray) -> np.ndarray:
        return self.matrix @ change

    def learn(self, change: np.ndarray, response: np.ndarray) -> None:
        from statclf.numerics.lasso.sweeps import learn_secant

        learn_secant(self.matrix, change, response)

    def descend(
        self, beta: np.ndarray, slope: np.ndarray, l1: np.ndarray, l2: np.ndarray, tolerance: float, most: int
    ) -> int:
        start_numba()
        from statclf.numerics.lasso.sweeps import sweep_hessian

        return sweep_hessian(self.matrix, beta, slope, l1, l2, tolerance, most)

    def solve(self, free: np.ndarray, slope: np.ndarray, l2: np.ndarray, tolerance: float) -> np.ndarray:
        """The Newton step of the free coefficients, or no step if rounding has left no positive definite matrix."""
        step = np.zeros(len(free))
        matrix = self.matrix[free][:, free]
        np.fill_diagonal(matrix, matrix.diagonal() * (1 + _DAMPING) + l2[free])
        _, solution, failed = scipy.linalg.lapack.dposv(matrix.T, slope[free], lower=True, overwrite_a=True)
        step[free] = 0 if failed else solution
        return step


class ImplicitHessian:
    roughness = 0.03
    patience = 4

    def __init__(self, blocks: list[Any], curvature: Curvature) -> None:
        self.blocks = blocks
        self.spans = spans_of(blocks)
        self.curvature = curvature
        self.transposed = [block.T for block in blocks]

    @cached_property
    def compressed(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        return [_compressed(block) for block in self.blocks]

    @cached_property
    def diagonal(self) -> np.ndarray:
        variances = self.curvature.spread * (1 - self.curvature.share)
        return np.concatenate([(block**2).T @ v for block, v in zip(self.blocks, variances, strict=True)])

    def times(self, change: np.ndarray) -> np.ndarray:
        return self._response(products(self.blocks, change))

    def _response(self, moved: np.ndarray) -> np.ndarray:
        """How far the slopes fall when the linear predictors move."""
        spread, share = self.curvature
        by_case = spread * (moved - (share * moved).sum(axis=0))
        return np.concatenate([block @ values for block, values in zip(self.transposed, by_case, strict=True)])

    def descend(
        self, beta: np.ndarray, slope: np.ndarray, l1: np.ndarray, l2: np.ndarray, tolerance: float, most: int
    ) -> int:
        start_numba()
        from statclf.numerics.lasso.sweeps import sweep_columns

        spread, share = self.curvature
        moved = np.zeros(spread.shape)
        common = np.zeros(spread.shape[1])
        sweeps = 0
        largest = np.inf
        while sweeps < most and largest > tolerance:
            sweeps = sweeps + 1
            largest = 0.0
            for k, at in enumerate(self.spans):
                by_column = beta[at], slope[at], self.diagonal[at], l1[at], l2[at]
                met = sweep_columns(*self.compressed[k], *by_column, spread[k], share[k], moved[k], common)
                largest = max(largest, met)
        slope -= self._response(moved)
        return sweeps

    def solve(self, free: np.ndarray, slope: np.ndarray, l2: np.ndarray, tolerance: float) -> np.ndarray:
        """A rough Newton step of the free coefficients, by conjugate gradients."""
        from scipy.sparse.linalg import LinearOperator, cg

        blocks = [
            block if free[at].all() else block[:, free[at]] for block, at in zip(self.blocks, self.spans, strict=True)
        ]
        part = ImplicitHessian(blocks, self.curvature)
        shape = (free.sum(), free.sum())
        added = l2[free] + _DAMPING * self.diagonal[free]
        diagonal = np.maximum(self.diagonal[free] + added, 1e-100)
        hessian = LinearOperator(shape, lambda change: part.times(change) + added * change, dtype=float)
        scaling = LinearOperator(shape, lambda values: values / diagonal, dtype=float)
        step = np.zeros(len(free))
        # The tolerance is for each slope and this goal for their length, so it must ask for some progress too.
        goal = min(4 * tolerance, np.linalg.norm(slope[free]) / 4)
        step[free] = cg(hessian, slope[free], M=scaling, atol=goal, maxiter=100)[0]
        return step


def _compressed(block: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Column starts, row numbers and entries, always of the same types so that Numba compiles once."""
    if scipy.sparse.issparse(block):
        return block.indptr.astype(np.int64), block.indices.astype(np.uint32), block.data
    return np.arange(block.shape[1] + 1, dtype=np.int64) * len(block), np.empty(0, np.uint32), block.ravel(order="F")
