"""The matrices that R attaches to a vector as attributes, such as the decision values of a machine's predictions.

The vector stays a plain Series, with a note in its `attrs`. pandas copies that note to whatever is made from the
Series, so the note remembers the vector that it is about, and holds for no other.
"""

from collections.abc import Mapping

import pandas as pd

from statclf.printing.matrices import marked_as_matrix, matrix_text

_KEY = "attributes"


class _Note(str):
    """It is text with fields, since pandas copies `attrs` in each operation, compares them, and writes them as JSON."""

    vector: pd.Series
    matrices: Mapping[str, pd.DataFrame]

    def __deepcopy__(self, memo: object) -> "_Note":
        return self


def with_attached(vector: pd.Series, matrices: Mapping[str, pd.DataFrame]) -> pd.Series:
    """Attach the matrices to the vector by their names, and return it."""
    if matrices:
        note = _Note(", ".join(matrices))
        note.vector = vector.copy()
        note.matrices = matrices
        vector.attrs[_KEY] = note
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
