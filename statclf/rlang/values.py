"""The values that an expression in a formula can have, and R's coercions between them.

Most values are plain vectors (see `inputs/vectors.py`). The others are a `Matrix`, a `Contrasted` factor and `Times`.
An error raised here starts with "it" or in lower case, since the evaluator puts the expression at fault before it.
"""

import datetime
import math
from collections.abc import Iterable, Mapping, Sized
from dataclasses import replace
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.factors import as_text
from statclf.inputs.vectors import Vector, as_numbers, as_vector, kind_of
from statclf.internal import internal_dataclass
from statclf.numerics.blocks.threads import in_threads

MAX_COLUMNS = 20_000
# A shorter array is summed in less time than it takes to hand it to a thread.
_LONG_ENOUGH_FOR_A_THREAD = 200_000
# Up to this length, copying vectors into one matrix to sum them costs less than a call of NumPy for each.
_SHORT_ENOUGH_TO_STACK = 1_000


@internal_dataclass()
class Matrix:
    """Several numeric columns that enter a model as one variable."""

    values: np.ndarray
    names: tuple[str, ...]

    @classmethod
    def numbered(cls, values: np.ndarray) -> "Matrix":
        """A matrix whose columns are named 1, 2, 3…"""
        return cls(values, tuple(str(number + 1) for number in range(values.shape[1])))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: np.ndarray | slice) -> "Matrix":
        return Matrix(self.values[rows], self.names)


@internal_dataclass()
class Contrasted:
    """A factor with the contrasts that `C()` gave it."""

    factor: pd.Categorical
    contrast: str
    base: int = 1

    def __len__(self) -> int:
        return len(self.factor)

    def __getitem__(self, rows: np.ndarray | slice) -> "Contrasted":
        return replace(self, factor=self.factor[rows])


@internal_dataclass()
class Times:
    """Dates, times or durations within an expression. What does not know them takes their numbers."""

    values: np.ndarray
    unit: str  # "days" or "secs", and for a duration also "mins", "hours" or "weeks"
    is_duration: bool = False
    zone: datetime.tzinfo | str | None = None  # in a saved model, the name of one

    def __len__(self) -> int:
        return len(self.values)

    @property
    def noun(self) -> str:
        """What a message calls these values."""
        if self.is_duration:
            return "durations"
        return "dates" if self.unit == "days" else "times"

    def like(self, values: np.ndarray) -> "Times":
        """Other values in the same unit and zone."""
        return replace(self, values=values)


# A Vector, a Matrix, a Contrasted or Times.
Value: TypeAlias = Any


def plain(value: Value) -> Vector:
    """The value as one vector."""
    if type(value) is np.ndarray and value.ndim == 1 and value.dtype == np.float64:
        return value
    if isinstance(value, Contrasted):
        return value.factor
    return as_vector(value.values if isinstance(value, Matrix | Times) else value, "its argument")


def numbers(value: Value) -> np.ndarray:
    """The value as a vector of floats, with TRUE as 1. Text and factors are refused."""
    return as_numbers(plain(value), "its argument")


def scalar(value: Value) -> Any:
    """An option such as `degree` or `raw`, as a Python value."""
    vector = plain(value)
    if len(vector) != 1 or pd.isna(vector[0]):
        raise StatclfError("an option must be one value that is not missing.")
    return vector.tolist()[0]


def logicals(value: Value) -> pd.arrays.BooleanArray:
    """R's `as.logical` of numbers: any but 0 is TRUE, and a missing one stays missing."""
    truth = numbers(value)
    return pd.arrays.BooleanArray(truth != 0, np.isnan(truth))


def texts(value: Value) -> Vector:
    """R's `as.character`."""
    vector = plain(value)
    return vector if kind_of(vector) == "character" else pd.array(as_text(vector), dtype="string")


def is_text_or_factor(vector: Vector) -> bool:
    """Whether the vector is text or a factor."""
    return kind_of(vector) in ("character", "factor")


def missing(value: Value) -> np.ndarray:
    """Which rows have a missing value."""
    return np.isnan(value.values).any(axis=1) if isinstance(value, Matrix) else np.asarray(pd.isna(plain(value)))


def surely_finite(values: Mapping[str, Value]) -> set[str]:
    """The labels of the values that are numbers of which none is missing or infinite. All have the same length.

    A sum is finite only if all its terms are, so one reading spares most variables two searches. A variable whose sum
    overflows is left out, and is merely searched.
    """
    vectors = {label: value for label, value in values.items() if type(value) is np.ndarray and value.dtype.kind == "f"}
    matrices = {}
    if len(vectors) < len(values):
        matrices = {label: value.values for label, value in values.items() if isinstance(value, Matrix)}
    with np.errstate(all="ignore"):
        sums = [*_sums(list(vectors.values())), *(matrix.sum() for matrix in matrices.values())]
    return set(compress([*vectors, *matrices], map(math.isfinite, sums)))


def _sums(vectors: list[np.ndarray]) -> list[float]:
    """The sum of each of some vectors of one length, in the way that is quickest for that length."""
    if not vectors:
        return []
    length = len(vectors[0])
    if length <= _SHORT_ENOUGH_TO_STACK:
        return np.array(vectors).sum(axis=1).tolist()
    if length >= _LONG_ENOUGH_FOR_A_THREAD:
        return in_threads(np.sum, vectors, list)
    return [vector.sum() for vector in vectors]


def common_length(values: Iterable[Sized]) -> int:
    """The length that vectors share. A single value suits any. R also recycles longer ones, which hides mistakes."""
    lengths = set(map(len, values)) - {1}
    if len(lengths) > 1:
        raise StatclfError(f"it pairs vectors of unequal length, {' and '.join(map(str, sorted(lengths)))}.")
    return lengths.pop() if lengths else 1


def recycled(*vectors: Vector) -> list[Vector]:
    """Stretch single values to the others' length."""
    length = common_length(vectors)
    return [vector if len(vector) == length else vector[np.zeros(length, dtype=int)] for vector in vectors]


def bound_columns(columns: list[tuple[str, Value]]) -> Matrix:
    """R's `cbind` of named vectors and matrices. It is the only function that needs the names of its arguments."""
    if not columns:
        raise StatclfError("it needs at least one column.")
    matrices = [x if isinstance(x, Matrix) else Matrix(numbers(x)[:, None], (name,)) for name, x in columns]
    values = np.column_stack(recycled(*(matrix.values for matrix in matrices)))
    names = tuple(name for matrix in matrices for name in matrix.names)
    return Matrix(values, names) if any(names) else Matrix.numbered(values)
