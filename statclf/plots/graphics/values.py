"""How pictures read their arguments: as one value or several, and a factor as the numbers of its levels."""

from typing import TypeAlias

import numpy as np

from statclf.inputs.accepted import Scalar, VectorLike
from statclf.inputs.factors import as_factor, as_text
from statclf.inputs.vectors import Vector, as_numbers, as_vector, kind_of
from statclf.rownumbers import RowNumbers

Values: TypeAlias = VectorLike | RowNumbers | Scalar


def is_grouping(vector: Vector) -> bool:
    return kind_of(vector) in ("factor", "character")


def is_matrix(value: object) -> bool:
    """Whether it has several columns."""
    shape = getattr(value, "shape", ())
    return len(shape) == 2 and min(shape[1:]) > 1


def as_places(vector: Vector, name: str) -> np.ndarray:
    """Numbers as they are, and the levels of a factor or of text as 1, 2, 3…"""
    if not is_grouping(vector):
        return as_numbers(vector, name)
    codes = as_factor(vector, name).codes
    return np.where(codes < 0, np.nan, codes + 1.0)


def as_labels(values: Values, name: str) -> list[str]:
    return ["NA" if each is None else each for each in as_text(as_vector(values, name))]


def cycled(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The values at these positions, where the first comes again after the last."""
    return values[positions % len(values)]
