"""The weighted regression that each iteration of IRLS solves, and the record of where the iterations ended.

`irls.py` has the algorithm. Its rescues and shortcuts live in other files, and share these types with it.

A method whose name ends in `_later` schedules its sums and returns a function that gives them. On the partitions of a
Dask frame, all the sums that are scheduled by then share one pass over the data.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.blocks.row_blocks import Block, Blocks
from statclf.numerics.blocks.totals import Greatest
from statclf.numerics.linalg.aliasing import Basis
from statclf.numerics.linalg.least_squares import (
    NormalEquations,
    Step,
    Working,
    full_rank,
    normal_equations_later,
    weighted_step_later,
)


class ScoreSums(NamedTuple):
    """The sums from which `final_check.py` confirms convergence. They cost far less than X'WX."""

    score: np.ndarray  # X'W times the working residuals
    deviance: float
    # Three maxima over the rows: of the size of the last move in the linear predictor, of minus the working weight,
    # and of minus the working weight over the prior weight.
    extremes: Greatest


@internal_dataclass()
class WorkingRegression:
    """The regression of the working response z on the design matrix X, under working weights W that depend on β."""

    rows: Blocks
    # Gives a block's working weights, working response and deviance, from the block, the coefficients, and whether
    # this is the first regression. Only the first may have None for its coefficients.
    linearise: Callable[[Block, np.ndarray | None, bool], Working]

    def solve(self, beta: np.ndarray | None, *, is_first: bool = False) -> Step:
        """Solve by weighted least squares. The first solution is the new β, and each later one is the change in β."""
        return self.solve_later(beta, is_first=is_first)()

    def solve_later(
        self, beta: np.ndarray | None, *, is_first: bool = False, expects_qr: bool = False
    ) -> Callable[[], Step]:
        """Return a function that gives the result of `solve`. On Dask partitions its sums join the next pass."""
        return weighted_step_later(
            self.rows,
            lambda block: self.linearise(block, beta, is_first),
            expects_qr=expects_qr,
            equations=self.normal_equations_later(beta, is_first),
        )

    def without_aliased_columns(self, step: Step) -> tuple[Basis, Self, Step]:
        """Find which columns to keep from a solved step, and restrict both the regression and the step to those."""
        basis, step = full_rank(step, self.rows)
        regression = self if basis.is_full else replace(self, rows=self.rows.select(basis.kept))
        return basis, regression, step

    # The two kinds of pass over the rows, which `compiled_pass.py` replaces for a large logistic regression

    def normal_equations_later(self, beta: np.ndarray | None, is_first: bool) -> Callable[[], NormalEquations]:
        """Schedule X'WX, X'Wz and the deviance at β, and return a function that gives them."""
        return normal_equations_later(self.rows, lambda block: self.linearise(block, beta, is_first))

    def score_sums(self, beta: np.ndarray, change: np.ndarray) -> ScoreSums:
        """Return the sums at β, which was reached by this change in the coefficients."""

        def of_block(block: Block) -> ScoreSums:
            weights, residuals, deviance = self.linearise(block, beta, False)
            largest_move = np.abs(block.x @ change).max(initial=0.0)
            least_weight = weights.min(initial=np.inf)
            least_share = (weights / block.weights).min(initial=np.inf)
            extremes = Greatest(np.array([largest_move, -least_weight, -least_share]))
            return ScoreSums(block.x.transposed_times(weights * residuals), deviance, extremes)

        return self.rows.total(of_block)


class Iterations(NamedTuple):
    """Where IRLS ended. Coefficients and steps cover only the columns that `basis` keeps."""

    basis: Basis
    beta: np.ndarray
    previous_beta: np.ndarray | None  # the coefficients at which `last_step` was solved, if they are known
    last_step: Step  # the step that led to β. R takes its standard errors from this step's X'WX.
    next_step: Step  # the step that would have followed, which has the deviance at β
    deviances: tuple[float, ...]  # after each iteration
    converged: bool
