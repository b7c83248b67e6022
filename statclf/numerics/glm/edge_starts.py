"""Starting coefficients for a likelihood that may have several peaks along the edge of its valid region.

Under the square root and identity links, every row's linear predictor η must be positive. A negative binomial's zero
counts pull their means towards zero ever harder as those come closer, so an iteration that starts with some row's η
near zero tends to end there. `negative_binomial.py` therefore tries a start near each likely part of the edge.

The *edge* is the set of coefficients at which some row's η is zero. The rows that reach it first are the outermost ones
of the design matrix X. Those *corners* are taken to be the rows of greatest leverage x'(X'WX)⁻¹x.
"""

import numpy as np

from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.problem import Problem
from statclf.numerics.linalg.least_squares import prior_weights_alone, weighted_step
from statclf.numerics.linalg.triangles import solve_triangle

_MOST_CORNERS = 12  # That is all of them in most small models, and bounds the work in large ones.
_TOWARDS_EDGE = 0.98  # A start goes this share of the way. The iteration is slow to leave one that is closer.
# An edge this many standard errors away has a likelihood too low for any peak there to compete.
_CLEAR_ERRORS = 5


def is_near_edge(problem: Problem, coefficients: np.ndarray) -> bool:
    """Whether some row's η is within a few standard errors of zero."""
    # With R'R = X'WX, the variance of a row's η is the squared length of x'R⁻¹.
    covariance_root = solve_triangle(problem.exact_triangle(coefficients), np.eye(len(coefficients)))

    def is_near(block: Block) -> np.ndarray:
        variances = block.x.squared_lengths(covariance_root)
        return problem.eta(block, coefficients) ** 2 < _CLEAR_ERRORS**2 * variances

    return problem.rows.count(is_near) > 0


def edge_starts(problem: Problem, inside: np.ndarray) -> list[np.ndarray]:
    """Return starts near the edge, each a move away from the valid coefficients `inside`.

    Each corner of the design gives two moves. One lowers that row's η. The other raises it, which tilts the fit and
    so lowers the far side. A move goes on until the first row's η is nearly zero.
    """
    triangle = weighted_step(problem.rows, prior_weights_alone).triangle  # R'R = X'WX, for the prior weights W
    root = solve_triangle(triangle, np.eye(len(inside)))
    # (X'WX)⁻¹x is the move that raises the η of row x most, for a given change in the fit as a whole.
    raising = root @ (_corners(problem, root) @ root).T
    moves = np.hstack([-raising, raising])

    def shares_lost(block: Block) -> np.ndarray:
        return -(block.x @ moves) / problem.eta(block, inside)[:, None]

    # A move's speed is the largest share of its η that any row loses, so move / speed just reaches the edge.
    speeds = problem.rows.greatest(shares_lost)
    fastest = np.abs(speeds).max(initial=0.0)
    return [
        inside + _TOWARDS_EDGE * move / speed
        for move, speed in zip(moves.T, speeds, strict=True)
        if speed > 1e-8 * fastest
    ]


def _corners(problem: Problem, root: np.ndarray) -> np.ndarray:
    """Return the distinct rows of X that have the greatest leverage, given `root` A with AA' = (X'WX)⁻¹."""
    sample = problem.rows.sample_rows
    leverages = sample.per_row(lambda block: block.x.squared_lengths(root))
    farthest = np.argsort(-leverages, kind="stable")[: 10 * _MOST_CORNERS]
    rows = sample.columns.block(sample.places[farthest]).toarray()
    _, first_of_each = np.unique(rows, axis=0, return_index=True)
    return rows[np.sort(first_of_each)[:_MOST_CORNERS]]
