"""Whether one linear model is nested in another, which a test that compares two fits must know.

The span of a design matrix X is the set of all vectors Xb. Nesting is judged by the spans and not by the columns'
names, so `y ~ x` is nested in `y ~ poly(x, 2)`.
"""

from dataclasses import replace

import numpy as np

from statclf.numerics.blocks.row_blocks import Block, RowBlocks
from statclf.numerics.glm.links import EPSILON
from statclf.numerics.linalg.least_squares import least_squares
from statclf.numerics.linalg.triangles import solve_triangle

# A vector counts as within a span if no more than this share of its length lies outside. Data that was saved with
# ten digits still passes, and no test could tell a smaller departure from none.
_OUTSIDE = 1e-7
# A sum over the columns, and the solve that follows it, may have this relative rounding error.
_ROUNDING = 100 * EPSILON


def is_nested(small: RowBlocks, large: RowBlocks) -> bool:
    """Whether `large` can make every linear predictor, offset included, that `small` can, on the same rows.

    If a span misses any direction of another, it misses almost every vector of it. So one random vector decides,
    and neither matrix is ever held whole.
    """
    small = replace(small, weights=None)
    solution, _ = least_squares(small)
    # Through the triangle, every direction of the span gets the same weight, whatever the units of the columns.
    draws = np.random.default_rng(0).standard_normal(solution.basis.rank)
    coefficients = solution.basis.with_aliased_zeros(solve_triangle(solution.triangle, draws))
    random_vector = small.per_row(lambda block: block.x @ coefficients)
    if not _is_within(random_vector, large, _rounding(small, coefficients)):
        return False
    # The larger model's columns must also make up any difference between the offsets.
    small_offsets = _offsets(small)
    difference = small_offsets - _offsets(large)
    return _is_within(difference, large, _ROUNDING * float(np.linalg.norm(small_offsets)))


def _offsets(rows: RowBlocks) -> np.ndarray:
    return np.zeros(len(rows)) if rows.offset is None else rows.offset[rows.places]


def _is_within(values: np.ndarray, rows: RowBlocks, rounding: float) -> bool:
    """Whether the values lie in the span of these rows' columns, given the length of their own rounding error."""
    if not values.any():
        return True
    y = np.zeros(rows.columns.length)
    y[rows.places] = values
    solution, residual_squares = least_squares(RowBlocks(rows.columns, y, visited=rows.visited))
    allowed = _OUTSIDE * np.linalg.norm(values) + rounding + _rounding(rows, solution.centred)
    return bool(np.sqrt(residual_squares) <= allowed)


def _rounding(rows: RowBlocks, coefficients: np.ndarray) -> float:
    """Return the length of the error that rounding may leave in Xb. It is large for raw powers, whose terms cancel."""

    def squares(block: Block) -> float:
        return np.sum((abs(block.x) @ np.abs(coefficients)) ** 2)

    return _ROUNDING * float(np.sqrt(rows.total(squares)))
