"""Linear programmes that have a constraint for each row of the data, solved by constraint generation.

There may be millions of constraints, but only a few bind at the solution. So we solve with a small set of them, pass
over the rows to find those that the solution violates, add the worst of these, and repeat. The search for separation
and the search for a valid start both need this.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from statclf.errors import StatclfError
from statclf.internal import internal_dataclass
from statclf.numerics.blocks.row_blocks import Block, Blocks

# A pass adds at most this many constraints, or four for each unknown if that is more. With fewer it would take more
# passes, and with more each solve would be slower.
_ADDED_PER_PASS = 500

Bounds: TypeAlias = list[tuple[float | None, float | None]]


def maximise(
    objective: np.ndarray,
    rows: Blocks,
    constraints: Callable[[Block], np.ndarray],
    bounds: Bounds,
    guess: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    """Return the z within `bounds` that maximises `objective @ z`, subject to `constraints(block) @ z` ≥ 0.

    The `guess` at z only chooses the first constraints. The programme must be feasible and bounded, so that a failure
    is always the solver's and never an answer.
    """

    def tightest_at(point: np.ndarray, below: float) -> dict[bytes, np.ndarray]:
        """Find the constraints whose margins are least, and under `below`. Their bytes are keys, so none repeats."""

        def of_block(block: Block) -> _Tightest:
            matrix = constraints(block)
            margins = matrix @ point
            is_tight = margins < below
            return _Tightest.of(matrix[is_tight], margins[is_tight])

        return {constraint.tobytes(): constraint for constraint in rows.total(of_block).constraints}

    active = tightest_at(guess, np.inf)
    while True:
        matrix = np.reshape(list(active.values()), (len(active), len(objective)))
        solution = _solve(objective, matrix, bounds, tolerance)
        violated = tightest_at(solution, -tolerance)
        if violated.keys() <= active.keys():
            return solution
        active |= violated


def _solve(objective: np.ndarray, constraints: np.ndarray, bounds: Bounds, tolerance: float) -> np.ndarray:
    """Solve the programme with only these constraints."""
    from scipy.optimize import linprog

    options = {"primal_feasibility_tolerance": tolerance / 10, "dual_feasibility_tolerance": tolerance / 10}
    zeros = np.zeros(len(constraints))
    # The simplex method may give up on a degenerate programme that the interior-point method solves.
    for method in ("highs", "highs-ipm"):
        result = linprog(-objective, -constraints, zeros, bounds=bounds, method=method, options=options)
        if result.success:
            return result.x
    raise StatclfError(
        f"Whether this model has finite estimates could not be decided: {result.message} "
        "Put its predictors on like scales with scale(), or leave out those that nearly repeat others."
    )


@internal_dataclass()
class _Tightest:
    """The distinct constraints with the least margins among some rows. `+` combines those of two sets of rows."""

    constraints: np.ndarray
    margins: np.ndarray

    @classmethod
    def of(cls, constraints: np.ndarray, margins: np.ndarray) -> "_Tightest":
        width = constraints.shape[1]
        # A sum with irrational multipliers tells rows apart far more quickly than comparing them whole.
        fingerprints = constraints @ np.log(np.arange(width) + np.pi)
        _, distinct = np.unique(fingerprints, return_index=True)
        by_margin = distinct[np.argsort(margins[distinct])]
        kept = by_margin[: max(_ADDED_PER_PASS, 4 * width)]
        return cls(constraints[kept], margins[kept])

    def __add__(self, other: "_Tightest") -> "_Tightest":
        return self.of(np.vstack([self.constraints, other.constraints]), np.append(self.margins, other.margins))
