"""Columns of a frame that R would hold together, as one column that is a matrix. `aggregate` makes those."""

import pandas as pd

from statclf.printing.matrices import MATRIX_COLUMNS, marked_as_matrix


def with_matrix_columns(frame: pd.DataFrame, parts: dict[str, list[str]]) -> pd.DataFrame:
    """Note on a new frame the names of the columns that make up each matrix."""
    if parts:
        frame.attrs[MATRIX_COLUMNS] = parts
    return frame


def matrix_column(frame: pd.DataFrame, name: str, parts: list[str]) -> pd.DataFrame:
    """R's `frame$name`."""
    own = [part.removeprefix(f"{name}.") for part in parts]
    are_numbers = own == [str(at) for at in range(1, len(own) + 1)]
    # In a frame, R shows a column of the matrix that has no name as V1, V2…
    own = ["" if each == f"V{at}" else each for at, each in enumerate(own, 1)]
    return marked_as_matrix(pd.DataFrame(frame[parts].to_numpy(), columns=None if are_numbers else own))
