"""Starts for a likelihood that may have a peak on each face of the region in which every η is positive.

Under the square root and identity links, a negative binomial's zero counts pull their means towards zero ever harder
as those come closer. So whichever rows an iteration starts near, it tends to end there.
"""

import numpy as np

from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.problem import Problem
from statclf.numerics.linalg.least_squares import Working, weighted_step
from statclf.numerics.linalg.triangles import solve_triangle

_MOST_CORNERS = 12  # That is all of them in most small models, and bounds the work in large ones.
_TOWARDS_EDGE = 0.98  # of the way. The iteration is slow to leave a start that is closer.
# An edge this many standard errors away has a likelihood too low for any peak there to compete.
_CLEAR_ERRORS = 5


def is_near_edge(problem: Problem, coefficients: np.ndarray) -> bool:
    """Whether the data leaves it plausible that some row's η is zero."""
    root = solve_triangle(problem.exact_triangle(coefficients), np.eye(len(coefficients)))

    def is_near(block: Block) -> np.ndarray:
        return problem.eta(block, coefficients) ** 2 < _CLEAR_ERRORS**2 * block.x.squared_lengths(root)

    return problem.rows.count(is_near) > 0


def edge_starts(problem: Problem, inside: np.ndarray) -> list[np.ndarray]:
    """From valid coefficients, a move for each corner of the design that lowers it, and a tilt that raises it."""
    triangle = weighted_step(problem.rows, lambda block: Working(block.weights, 0 * block.y)).triangle
    root = solve_triangle(triangle, np.eye(len(inside)))
    # The corners are the distinct rows of greatest leverage.
    specimen = problem.rows.specimen
    leverages = specimen.per_row(lambda block: block.x.squared_lengths(root))
    farthest = specimen.places[np.argsort(-leverages, kind="stable")[: 10 * _MOST_CORNERS]]
    rows = specimen.columns.block(farthest).toarray()
    corners = rows[np.sort(np.unique(rows, axis=0, return_index=True)[1])[:_MOST_CORNERS]]
    moves = root @ (corners @ root).T
    moves = np.hstack([-moves, moves])
    speeds = problem.rows.greatest(lambda block: -(block.x @ moves) / problem.eta(block, inside)[:, None])
    fastest = np.abs(speeds).max(initial=0.0)
    return [
        inside + _TOWARDS_EDGE * move / speed
        for move, speed in zip(moves.T, speeds, strict=True)
        if speed > 1e-8 * fastest
    ]
