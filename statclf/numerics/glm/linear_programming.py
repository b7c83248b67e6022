"""Linear programmes with a constraint for each row, of which only the few that bind are ever held."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from statclf.errors import StatclfError
from statclf.numerics.blocks.row_blocks import Block, Blocks


@dataclass(frozen=True)
class _Tightest:
    """The distinct constraints with the least margins."""

    constraints: np.ndarray
    margins: np.ndarray

    @classmethod
    def of(cls, constraints: np.ndarray, margins: np.ndarray) -> "_Tightest":
        width = constraints.shape[1]
        _, distinct = np.unique(constraints @ np.log(np.arange(width) + np.pi), return_index=True)
        kept = distinct[np.argsort(margins[distinct])[: max(500, 4 * width)]]
        return cls(constraints[kept], margins[kept])

    def __add__(self, other: "_Tightest") -> "_Tightest":
        return self.of(np.vstack([self.constraints, other.constraints]), np.append(self.margins, other.margins))


def maximise(
    objective: np.ndarray,
    rows: Blocks,
    constraints: Callable[[Block], np.ndarray],
    bounds: list[tuple[float | None, float | None]],
    guess: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    """The best z with `constraints @ z` ≥ 0. A constraint joins only once a solution violates it.

    The programme must be feasible and bounded, so that a failure is always the solver's and never an answer.
    """
    from scipy.optimize import linprog

    def tightest(at: np.ndarray, below: float) -> dict[bytes, np.ndarray]:
        def of_block(block: Block) -> _Tightest:
            each = constraints(block)
            margins = each @ at
            return _Tightest.of(each[margins < below], margins[margins < below])

        return {constraint.tobytes(): constraint for constraint in rows.total(of_block).constraints}

    options = {"primal_feasibility_tolerance": tolerance / 10, "dual_feasibility_tolerance": tolerance / 10}
    active = tightest(guess, np.inf)
    while True:
        held = np.reshape(list(active.values()), (len(active), len(objective)))
        # The simplex method may give up on a degenerate programme that the interior-point method solves.
        for method in ("highs", "highs-ipm"):
            result = linprog(-objective, -held, np.zeros(len(held)), bounds=bounds, method=method, options=options)
            if result.success:
                break
        else:
            raise StatclfError(
                f"Whether this model has finite estimates could not be decided: {result.message} "
                "Put its predictors on like scales with scale(), or leave out those that nearly repeat others."
            )
        violated = tightest(result.x, -tolerance)
        if violated.keys() <= active.keys():
            return result.x
        active |= violated
