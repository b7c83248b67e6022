"""The names of a file's rows, and the column that an argument means."""

import re

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, suggestion
from statclf.inputs.factors import as_text
from statclf.inputs.vectors import as_count, as_vector, check_lengths


def place_of(column: object, names: list[str], argument: str) -> int:
    if not isinstance(column, str | bool):
        return as_count(column, f"{argument} (which counts from 1)", most=len(names)) - 1
    if column not in names:
        raise StatclfError(f"{argument} names '{column}', which is no column.{suggestion(str(column), names)}")
    return names.index(str(column))


def row_labels(row_names: object, lines: pd.Index) -> pd.Index:
    """Plain whole numbers stay numbers, as in `data()`, and all else is text."""
    labels = pd.Index(as_text(as_vector(row_names, "row_names")).tolist())
    check_lengths({"row_names": len(labels), "the file": len(lines)})
    if (is_faulty := labels.isna() | labels.duplicated()).any():
        label = labels[is_faulty.argmax()]
        raise StatclfError(
            f"Row names must all be present and differ, but line {lines[is_faulty.argmax()]} has "
            f"{'none' if pd.isna(label) else f'{label!r} again'}. Pass row_names=None to number the rows."
        )
    return labels.astype(np.int64) if all(re.fullmatch("0|[1-9][0-9]{0,17}", label) for label in labels) else labels
