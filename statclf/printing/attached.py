"""The matrices that R attaches to a vector as attributes, such as the decision values of a machine's predictions.

The vector stays a plain Series, with a note in its `attrs`. pandas copies that note to whatever is made from the
Series, so the note remembers the vector that it is about, and holds for no other.
"""

from collections.abc import Mapping

import pandas as pd

from statclf.printing.matrices import marked_as_matrix, matrix_text

_KEY = "attributes"


class _Note:
    """It is no dict, since pandas would copy all of one in each operation, and fail to compare two in `concat`."""

    def __init__(self, vector: pd.Series, matrices: Mapping[str, pd.DataFrame]) -> None:
        self.vector = vector.copy()
        self.matrices = matrices

    def __deepcopy__(self, memo: object) -> "_Note":
        return self


def with_attached(vector: pd.Series, matrices: Mapping[str, pd.DataFrame]) -> pd.Series:
    """Attach the matrices to the vector by their names, and return it."""
    if matrices:
        vector.attrs[_KEY] = _Note(vector, matrices)
    return vector


def attached_to(vector: pd.Series) -> dict[str, pd.DataFrame]:
    """Copies of the matrices that are attached to this vector, by name."""
    note = vector.attrs.get(_KEY)
    if not isinstance(note, _Note) or not note.vector.equals(vector):
        return {}
    return {name: marked_as_matrix(matrix.copy()) for name, matrix in note.matrices.items()}


def with_attached_text(vector: pd.Series, text: str, digits: int | None) -> str:
    """Add the attached matrices to the `text` of a vector: at its end, or for a factor before the line of levels."""
    added = [f'attr(,"{name}")\n{matrix_text(matrix, digits)}' for name, matrix in attached_to(vector).items()]
    if not added or not isinstance(vector.dtype, pd.CategoricalDtype):
        return "\n".join([text, *added])
    values, _, levels = text.rpartition("\n")
    return "\n".join([values, *added, levels])
