"""What an expression can evaluate to, beyond a plain vector, and R's coercions between kinds."""

import datetime
import math
from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.factors import as_text
from statclf.inputs.vectors import Vector, as_numbers, as_vector, kind_of
from statclf.numerics.blocks.threads import in_threads

MAX_COLUMNS = 20_000
_LONG = 200_000  # values that are worth a thread


@dataclass(frozen=True)
class Matrix:
    """Several numeric columns that enter a model as one variable."""

    values: np.ndarray
    names: tuple[str, ...]

    @classmethod
    def numbered(cls, values: np.ndarray) -> "Matrix":
        return cls(values, tuple(str(number + 1) for number in range(values.shape[1])))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> "Matrix":
        return Matrix(self.values[rows], self.names)


@dataclass(frozen=True)
class Contrasted:
    """A factor with the contrasts that `C()` gave it."""

    factor: pd.Categorical
    contrast: str
    base: int = 1

    def __len__(self) -> int:
        return len(self.factor)


@dataclass(frozen=True)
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
        return "durations" if self.is_duration else "dates" if self.unit == "days" else "times"

    def like(self, values: np.ndarray) -> "Times":
        return replace(self, values=values)


Value: TypeAlias = Any


def plain(value: Value) -> Vector:
    """The value as one vector."""
    if type(value) is np.ndarray and value.ndim == 1 and value.dtype == np.float64:
        return value
    if isinstance(value, Contrasted):
        return value.factor
    return as_vector(value.values if isinstance(value, Matrix | Times) else value, "its argument")


def numbers(value: Value) -> np.ndarray:
    return as_numbers(plain(value), "its argument")


def scalar(value: Value) -> Any:
    """An option such as `degree` or `raw`, as a Python value."""
    vector = plain(value)
    if len(vector) != 1 or pd.isna(vector[0]):
        raise StatclfError("an option must be one value that is not missing.")
    return vector.tolist()[0]


def logicals(value: Value) -> pd.arrays.BooleanArray:
    truth = numbers(value)
    return pd.arrays.BooleanArray(truth != 0, np.isnan(truth))


def texts(value: Value) -> Vector:
    """R's `as.character`."""
    vector = plain(value)
    return vector if kind_of(vector) == "character" else pd.array(as_text(vector), dtype="string")


def is_wordy(vector: Vector) -> bool:
    return kind_of(vector) in ("character", "factor")


def missing(value: Value) -> np.ndarray:
    """Which rows have a missing value."""
    return np.isnan(value.values).any(axis=1) if isinstance(value, Matrix) else np.asarray(pd.isna(plain(value)))


def surely_finite(values: Mapping[str, Value]) -> set[str]:
    """Which are numbers with none missing or infinite. One sum tells, and spares most variables two searches."""
    arrays = {label: value.values if isinstance(value, Matrix) else value for label, value in values.items()}
    arrays = {label: array for label, array in arrays.items() if isinstance(array, np.ndarray) and array.dtype == float}
    if all(array.size == 1 for array in arrays.values()):
        return {label for label, array in arrays.items() if math.isfinite(array.item())}
    with np.errstate(all="ignore"):
        are_long = any(array.size > _LONG for array in arrays.values())
        sums = in_threads(np.sum, list(arrays.values()), list) if are_long else [each.sum() for each in arrays.values()]
    return {label for label, total in zip(arrays, sums, strict=True) if math.isfinite(total)}


def common_length(values: Iterable[Sized]) -> int:
    """A single value suits any length. R would also recycle longer ones, which hides mistakes."""
    lengths = set(map(len, values)) - {1}
    if len(lengths) > 1:
        raise StatclfError(f"it pairs vectors of unequal length, {' and '.join(map(str, sorted(lengths)))}.")
    return lengths.pop() if lengths else 1


def recycled(*vectors: Vector) -> list[Vector]:
    """Stretch single values to the others' length."""
    length = common_length(vectors)
    return [vector if len(vector) == length else vector[np.zeros(length, dtype=int)] for vector in vectors]


def bound_columns(columns: list[tuple[str, Value]]) -> Matrix:
    """`cbind`, which alone needs its arguments' names."""
    if not columns:
        raise StatclfError("it needs at least one column.")
    matrices = [x if isinstance(x, Matrix) else Matrix(numbers(x)[:, None], (name,)) for name, x in columns]
    values = np.column_stack(recycled(*(matrix.values for matrix in matrices)))
    names = tuple(name for matrix in matrices for name in matrix.names)
    return Matrix(values, names) if any(names) else Matrix.numbered(values)
