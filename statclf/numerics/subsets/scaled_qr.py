"""The data of a subset search, reduced to the triangular factor R of a QR factorisation of [X y].

The rows of R have the same cross-products as the weighted rows of the data. So least squares on any subset of the
columns of R gives the same coefficients and residual sum of squares (RSS) as on the data, at a cost that does not
depend on the number of rows. The response is scaled to length 1, so every RSS found from R is a *relative* one.
"""

from collections.abc import Sequence

import numpy as np

from statclf.errors import StatclfError
from statclf.internal import internal_dataclass
from statclf.numerics.blocks.row_blocks import Block, RowBlocks
from statclf.numerics.glm.links import EPSILON
from statclf.numerics.linalg.aliasing import shifted
from statclf.numerics.linalg.triangles import solve_triangle, triangle_of
from statclf.numerics.scaling import rounded_to_spread
from statclf.numerics.subsets.candidates import Candidates

# The share of its length that a column must add to the others, or else count as dependent on them. The first is the
# usual one, and the second is the most that is asked of a coarsely rounded column.
_LEAST_TOLERANCE = 1e-9
_MOST_TOLERANCE = 1e-3


@internal_dataclass()
class ScaledQR:
    """R with R'R = [X y]'W[X y], after each of those columns is shifted by `centre` and divided by `scale`."""

    triangle: np.ndarray  # R, which has no more rows than the data has
    centre: np.ndarray
    scale: np.ndarray
    tolerances: np.ndarray  # A column of X that adds no more than this length to others is dependent on them.
    intercept: bool  # whether the first column of X is the intercept's

    @classmethod
    def of(cls, rows: RowBlocks) -> "ScaledQR":
        """Factor the rows by orthogonal steps alone, since cross-products could not tell two very close fits apart."""
        has_intercept = rows.columns.has_intercept
        rows = rows.centred()
        y_centre = _centre_of_response(rows) if has_intercept else 0.0

        def factor_of_block(block: Block) -> np.ndarray:
            columns = np.column_stack([block.x.toarray(), block.y - block.offset - y_centre])
            return triangle_of(columns * np.sqrt(block.weights)[:, None])

        # The factor of the blocks' factors, stacked, is the factor of the whole.
        triangle = triangle_of(rows.per_row(factor_of_block))
        if not np.isfinite(triangle).all():
            raise StatclfError("The model's numbers are too large to compute with. Rescale the variables.")

        x_centre = np.zeros(rows.columns.width) if rows.columns.centre is None else rows.columns.centre
        centre = np.append(x_centre, y_centre)
        lengths = np.hypot.reduce(triangle, axis=0, initial=0.0)  # hypot does not overflow where squares would
        scale = np.where(lengths > 0, lengths, 1.0)
        # A column far from zero was rounded more coarsely than its spread suggests.
        rounding = 10 * EPSILON * np.abs(centre * triangle[0, 0]) / scale
        tolerances = np.clip(rounding, _LEAST_TOLERANCE, _MOST_TOLERANCE)[:-1]
        return cls(triangle / scale, centre, scale, tolerances, has_intercept)

    def candidates(self, forced: Sequence[int], free: Sequence[int]) -> Candidates:
        """The `free` columns and the response, after regression on the `forced` columns, which must be independent."""
        reordered = triangle_of(self.triangle[:, [*forced, *free, -1]])
        residuals = reordered[len(forced) :, len(forced) :]
        return Candidates(np.ascontiguousarray(residuals[:, :-1].T), residuals[:, -1], self.tolerances[list(free)])

    def solve(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The least-squares coefficients of these centred columns, and a square root A of their covariance.

        The covariance is AA' times the model's relative RSS, divided by its residual degrees of freedom.
        """
        count = len(columns)
        triangle = triangle_of(self.triangle[:, [*columns, -1]])[:count]
        x_factor = triangle[:, :-1]
        units = self.scale[-1] / self.scale[list(columns)]
        coefficients = solve_triangle(x_factor, triangle[:, -1]) * units
        coefficients[0] += self.centre[-1]  # This is zero unless the first column is the intercept's.
        covariance_root = solve_triangle(x_factor, np.eye(count)) * units[:, None]
        return coefficients, covariance_root

    def uncentred(self, values: np.ndarray, columns: Sequence[int]) -> np.ndarray:
        """Either result of `solve`, for the columns as the user gave them. Only the intercept's entries change."""
        return shifted(values, -self.centre[list(columns)])


def _centre_of_response(rows: RowBlocks) -> float:
    """A round number near the median. Subtracting it keeps the digits of a response that is far from zero."""
    y = rows.per_row(lambda block: block.y - block.offset)
    median = np.median(y)
    return float(rounded_to_spread(median, np.median(np.abs(y - median))))
