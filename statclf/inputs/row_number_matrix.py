"""Row numbers that R holds as a matrix, with a column for each sample."""

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.printing.cells import justified
from statclf.printing.matrices import matrix_text
from statclf.rownumbers import RowNumbers


class RowNumberMatrix(RowNumbers):
    """What `createDataPartition(y, list=False)` gives. It prints as a matrix, and `i[:, 0]` is its first column.

    As in R, it otherwise stands for all its numbers, column by column. So one with a single column chooses rows just
    as that column does.
    """

    def __init__(self, numbers: np.ndarray, column_names: list[str], *, first_row: int = 1) -> None:
        super().__init__(numbers.ravel(order="F"))
        self.shape = numbers.shape
        self._column_names = column_names
        self._first_row = first_row  # The printout of `tail` goes on with the numbers that the rows had.

    def __neg__(self) -> "RowNumberMatrix":
        opposite = RowNumberMatrix(-self._as_array(), self._column_names)
        opposite._excludes = not self._excludes
        opposite._opposite = self
        return opposite

    def __getitem__(self, key: object) -> RowNumbers:
        if not isinstance(key, tuple):
            return super().__getitem__(key)
        try:
            part = self._as_array()[key]
            names = np.array(self._column_names)[key[-1]].tolist()
        except (IndexError, ValueError) as error:
            raise StatclfError(f"Cannot index this matrix of RowNumbers, counting from 0: {error}.") from None
        numbers = RowNumberMatrix(part, names) if part.ndim == 2 else RowNumbers(part)
        numbers._excludes = self._excludes
        return numbers

    def __repr__(self) -> str:
        labels = [f"[{self._first_row + row},]" for row in range(self.shape[0])]
        return matrix_text(pd.DataFrame(self._as_array(), justified(labels, right=True), self._column_names))

    def _counted_from(self, first_row: int) -> "RowNumberMatrix":
        return RowNumberMatrix(self._as_array(), self._column_names, first_row=first_row)

    def _as_array(self) -> np.ndarray:
        return self._numbers.reshape(self.shape, order="F")

    def _take_rows(self, positions: np.ndarray) -> "RowNumberMatrix":
        return RowNumberMatrix(self._as_array()[positions], self._column_names)
