"""The columns that a subset search chooses among, and the arithmetic of adding one of them to a model.

A search works with residuals, as in Gram-Schmidt orthogonalisation. Once a column has entered the model, its direction
is projected out of the response and of every other column. The squared length of what remains of the response is the
residual sum of squares (RSS). Each column is stored as a *row* of its array, and the functions that take such arrays
also take stacks of them.
"""

from collections.abc import Sequence

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.linalg.triangles import triangle_of


@internal_dataclass()
class Candidates:
    """The free columns and the response, as residuals from the columns that are in every model."""

    x: np.ndarray  # a row for each free column
    y: np.ndarray
    tolerances: np.ndarray  # A column that adds no more than this length to others is dependent on them.

    def nested_rss(self, order: Sequence[int]) -> np.ndarray:
        """The RSS with the first of these columns, with the first two, and so on, until one of them is dependent."""
        triangle = triangle_of(np.column_stack([self.x[list(order)].T, self.y]))
        count = _count_leading_independent(triangle[:, :-1], self.tolerances[list(order)])
        return rss_by_size(triangle[:, -1])[1 : count + 1]

    def independent(self) -> list[int]:
        """The columns that are not linear combinations of those on their left."""
        kept: list[int] = []
        undecided = np.arange(len(self.x))
        residuals = self.x.T  # of the undecided columns, from those that are kept
        while True:
            adds_something = np.linalg.norm(residuals, axis=0) > self.tolerances[undecided]
            if not adds_something.any():
                return kept
            undecided = undecided[adds_something]
            # A QR factor settles all the columns up to the first dependent one. Beyond that it cannot be trusted.
            triangle = triangle_of(residuals[:, adds_something])
            count = max(_count_leading_independent(triangle, self.tolerances[undecided]), 1)
            kept += undecided[:count].tolist()
            undecided = undecided[count:]
            residuals = triangle[count:, count:]


def _count_leading_independent(triangle: np.ndarray, tolerances: np.ndarray) -> int:
    """How many columns precede the first dependent one. The diagonal of a QR factor is the length that each adds."""
    added_lengths = np.abs(np.diag(triangle))
    is_independent = added_lengths > tolerances[: len(added_lengths)]
    return int(np.logical_and.accumulate(is_independent).sum())


def rss_by_size(effects: np.ndarray) -> np.ndarray:
    """Entry k is the RSS of the first k columns of a QR factorisation, whose `effects` are Q'y.

    That is the sum of the squared effects from position k on, so the last entry is 0.
    """
    rss = np.zeros((*effects.shape[:-1], effects.shape[-1] + 1))
    rss[..., :-1] = np.cumsum(effects[..., ::-1] ** 2, axis=-1)[..., ::-1]
    return rss


def unit_rows(x: np.ndarray, tolerances: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    """Each row scaled to length 1, and a mask of the usable rows. A row no longer than its tolerance becomes zero."""
    lengths = np.sqrt(np.einsum("...j,...j->...", x, x))
    usable = lengths > tolerances
    return x / np.where(usable, lengths, np.inf)[..., None], usable


def project_out(x: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """The rows of x without their parts along a unit vector."""
    return x - (x @ unit[..., :, None]) * unit[..., None, :]


def rss_after_adding(units: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The RSS of y on each one of these unit rows.

    The residuals themselves are formed, since |y|² − (u·y)² would lose the digits of a close fit.
    """
    residuals = y[..., None, :] - (units @ y[..., :, None]) * units
    return np.einsum("...j,...j->...", residuals, residuals)
