"""The weighted regression that each iteration of IRLS solves, and the record of where the iterations ended.

`irls.py` has the algorithm. Its rescues and shortcuts live in other files, and share these two types with it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from statclf.numerics.blocks.block_matrix import BlockMatrix
from statclf.numerics.blocks.row_blocks import Block, Blocks
from statclf.numerics.linalg.aliasing import Basis
from statclf.numerics.linalg.least_squares import CrossProducts, Step, Working, full_rank, weighted_step_later


class WorkingRegression(NamedTuple):
    """The regression of the working response on the design matrix, which can be solved at any coefficients."""

    rows: Blocks
    # Gives a block's working weights, working response and deviance, from the block, the coefficients, and whether
    # this is the first regression. Only the first may have None for its coefficients.
    linearise: Callable[[Block, np.ndarray | None, bool], Working]
    cross_products: CrossProducts = BlockMatrix.cross_products

    def solve(self, beta: np.ndarray | None, *, is_first: bool = False) -> Step:
        """Solve by weighted least squares. The first solution is the new β, and each later one is the change in β."""
        return self.solve_later(beta, is_first=is_first)()

    def solve_later(
        self, beta: np.ndarray | None, *, is_first: bool = False, expects_qr: bool = False
    ) -> Callable[[], Step]:
        """Return a function that gives the result of `solve`. On Dask partitions its sums join the next pass."""

        def working(block: Block) -> Working:
            return self.linearise(block, beta, is_first)

        return weighted_step_later(self.rows, working, expects_qr=expects_qr, cross_products=self.cross_products)

    def without_aliased_columns(self, step: Step) -> tuple[Basis, "WorkingRegression", Step]:
        """Find which columns to keep from a solved step, and restrict both the regression and the step to those."""
        basis, step = full_rank(step, self.rows)
        regression = self if basis.is_full else self._replace(rows=self.rows.select(basis.kept))
        return basis, regression, step


class Iterations(NamedTuple):
    """Where IRLS ended. Coefficients and steps cover only the columns that `basis` keeps."""

    basis: Basis
    beta: np.ndarray
    previous_beta: np.ndarray | None  # the coefficients at which `last_step` was solved, if they are known
    last_step: Step  # the step that led to β. R takes its standard errors from this step's X'WX.
    next_step: Step  # the step that would have followed, which has the deviance at β
    deviances: tuple[float, ...]  # after each iteration
    converged: bool
