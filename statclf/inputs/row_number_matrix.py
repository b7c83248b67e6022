"""Row numbers that R holds as a matrix, with a column for each sample."""

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.printing.matrices import marked_as_matrix, matrix_text
from statclf.rownumbers import RowNumbers


class RowNumberMatrix(RowNumbers):
    """What `createDataPartition(y, list=False)` gives. It prints as a matrix, and `i[:, 0]` is its first column.

    As in R, it otherwise stands for all its numbers, column by column. So one with a single column chooses rows just
    as that column does.
    """

    def __init__(self, numbers: np.ndarray, column_names: list[str]) -> None:
        super().__init__(numbers.ravel(order="F"))
        self.shape = numbers.shape
        self._column_names = column_names

    def __getitem__(self, key: object) -> RowNumbers:
        if not isinstance(key, tuple):
            return super().__getitem__(key)
        try:
            part = self._as_array()[key]
            if part.ndim < 2:
                return RowNumbers(part)
            return RowNumberMatrix(part, np.array(self._column_names)[key[1]].tolist())
        except (IndexError, ValueError) as error:
            raise StatclfError(f"Cannot index this matrix of RowNumbers, counting from 0: {error}.") from None

    def __repr__(self) -> str:
        return matrix_text(marked_as_matrix(pd.DataFrame(self._as_array(), columns=self._column_names)))

    def _as_array(self) -> np.ndarray:
        return self._numbers.reshape(self.shape, order="F")

    def _take_rows(self, positions: np.ndarray) -> "RowNumberMatrix":
        return RowNumberMatrix(self._as_array()[positions], self._column_names)
