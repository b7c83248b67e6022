"""A matrix as one column of a frame, as R has it. Whatever takes rows of the frame then takes those of the matrix."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from statclf.inputs.accepted import Array


@dataclass(frozen=True, eq=False, slots=True)
class MatrixRow:
    matrix: pd.DataFrame
    place: int

    def __repr__(self) -> str:
        return str(self.matrix.iloc[self.place].tolist())


def as_matrix_rows(matrix: pd.DataFrame) -> np.ndarray:
    own = matrix.copy()
    return np.fromiter((MatrixRow(own, place) for place in range(len(own))), object, len(own))


def holds_matrix_rows(column: Array) -> bool:
    return column.dtype == object and len(column) > 0 and isinstance(column[0], MatrixRow)


def stacked(column: Array) -> pd.DataFrame:
    """The matrix of a column's rows."""
    return column[0].matrix.take([row.place for row in column])
