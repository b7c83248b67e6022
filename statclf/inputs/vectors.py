"""Read any one-dimensional input as one of R's four kinds of vector, and read single numbers.

The kinds are numeric, logical, character and factor. `Vector` says how each is held. In each function, `name` is what a
message calls the input.
"""

import numbers
import sys
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from statclf.errors import StatclfError, brief
from statclf.inputs.doubtful_levels import why_not_numbers
from statclf.inputs.foreign import as_pandas, refuse_dask
from statclf.inputs.labels import Positions
from statclf.rownumbers import RowNumbers

# A float64 array (NaN is missing), a pandas "boolean" array, a pandas "string" array, or a Categorical.
Vector: TypeAlias = Any

# What pandas' `infer_dtype` may call a column of numbers, and one of dates or times.
_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_TIMES = {"datetime64", "datetime", "date", "time", "timedelta64", "timedelta", "period"}
# Up to this many values, a loop in Python finds their types sooner than pandas does.
_FEW_VALUES = 20


def as_vector(values: Any, name: str) -> Vector:
    """Read a scalar, list, array, Series or one-column matrix. The result may share the input's memory."""
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "fiu":
        return values.astype(float, copy=False)
    array = one_dimensional(values, name)
    if isinstance(array, pd.Categorical) or (isinstance(array.dtype, pd.StringDtype) and array.dtype.na_value is pd.NA):
        return array
    if isinstance(array.dtype, np.dtype) and array.dtype.kind in "fiu":
        return np.asarray(array, dtype=float)
    if isinstance(array, np.ndarray) and array.dtype.kind == "b":
        return pd.arrays.BooleanArray(array, np.zeros(len(array), dtype=bool), copy=True)
    if isinstance(array, pd.arrays.BooleanArray):
        return array.copy()
    if _holds_only_plain_numbers(array):
        return array.astype(float)
    if str(array.dtype).startswith("dictionary"):  # Arrow's kind of factor
        return as_pandas(array.__arrow_array__()).array
    return _by_inferred_type(array, name)


def _holds_only_plain_numbers(array: Any) -> bool:
    """Whether it is an array of Python's finite numbers, as the constants and options in a formula are.

    Every fit reads several of those, and `_by_inferred_type` would spend most of its time on making a Series of each.
    """
    if not isinstance(array, np.ndarray) or array.dtype != object or len(array) > _FEW_VALUES:
        return False
    return all(type(value) in (int, float) and is_finite(value) for value in array)


def _by_inferred_type(array: Any, name: str) -> Vector:
    """The vector of an array whose dtype may not tell its kind, such as one of Python objects."""
    series = pd.Series(array, dtype=object if array.dtype == object else None, copy=False)
    inferred = infer_dtype(series, skipna=True)
    if inferred.startswith(("mixed", "unknown")):
        inferred = infer_dtype(series.dropna().astype(object))
    if inferred in _NUMERIC:
        try:
            return series.to_numpy(dtype=float, na_value=np.nan)
        except OverflowError:
            raise StatclfError(f"{name} holds a number too large for floating point.") from None
    if inferred in ("boolean", "string"):
        return series.astype(inferred).array
    if inferred == "interval":
        return pd.Categorical(series)
    if inferred in _TIMES:
        raise StatclfError(f"{name} holds dates or times. Convert it to numbers first, or make it a factor.")
    types = sorted({type(value).__name__ for value in series.dropna()})
    raise StatclfError(f"{name} holds {' and '.join(types)} values. It must hold only numbers, text or booleans.")


def one_dimensional(values: Any, name: str) -> Any:
    """A NumPy or pandas array of one dimension, in the type that the values have."""
    is_plain = type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "fiub"
    if is_plain or isinstance(values, pd.api.extensions.ExtensionArray):
        return _computable(values)
    values = as_pandas(values)
    if isinstance(values, pd.Series | pd.Index):
        return _computable(values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array)
    if isinstance(values, RowNumbers):
        return values.to_numpy()
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        return one_dimensional(values.iloc[:, 0], name)
    array = as_array(values, name)
    if array.shape[1:] not in ((), (1,)):
        raise StatclfError(f"{name} must be one vector, but has shape {array.shape}.")
    return _computable(array.ravel())


def _computable(array: Any) -> Any:
    """The array in a type that pandas computes with. Big-endian numbers and Arrow's string views are not."""
    if isinstance(array.dtype, np.dtype):
        return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))
    is_view = isinstance(array.dtype, pd.ArrowDtype) and str(array.dtype.pyarrow_dtype) == "string_view"
    return pd.array(array.__arrow_array__().to_pylist(), dtype="string") if is_view else array


def as_array(values: Any, name: str) -> np.ndarray:
    """An array of one dimension or more, in which a masked value is missing."""
    refuse_dask(values, name)
    if np.ma.is_masked(values):
        values = np.where(values.mask, None, values.data)
    try:
        # NumPy would turn [1, "a"] into text, and [nan, "a"] into "nan".
        array = np.atleast_1d(np.asarray(values, dtype=object if isinstance(values, list | tuple) else None))
    except ValueError:
        raise StatclfError(f"{name} must be a vector or a matrix, but its parts differ in shape.") from None
    if array.dtype.names:
        raise StatclfError(f"{name} is an array of records. Pass one field, or make it a frame with pd.DataFrame.")
    return array


def holds_times(array: Any) -> bool:
    return array.dtype.kind in "MmO" and infer_dtype(array, skipna=True) in _TIMES


def kind_of(vector: Vector) -> str:
    """R's name for the vector's class: numeric, logical, character or factor."""
    if isinstance(vector, pd.Categorical):
        return "factor"
    if isinstance(vector.dtype, pd.StringDtype):
        return "character"
    return "logical" if isinstance(vector.dtype, pd.BooleanDtype) else "numeric"


def as_numbers(values: Any, name: str) -> np.ndarray:
    """A float64 vector, with booleans as 0 and 1."""
    vector = as_vector(values, name)
    kind = kind_of(vector)
    if kind in ("factor", "character"):
        found = "a factor" if kind == "factor" else "text"
        raise StatclfError(f"{name} must be numeric, but is {found}.{why_not_numbers(vector)}")
    return vector if kind == "numeric" else vector.to_numpy(dtype=float, na_value=np.nan)


def is_finite(number: Any) -> bool:
    """Whether the number is finite as a float, which a huge Python integer is not."""
    return abs(number if isinstance(number, int) else float(number)) <= sys.float_info.max


def single_value(value: object) -> object:
    """The one entry of an array, Series, frame or table that has no more, since R's single value is such a vector.

    Anything else is returned as it is.
    """
    array = value.to_numpy() if hasattr(value, "to_numpy") else value
    return array.item() if isinstance(array, np.ndarray) and array.size == 1 else value


def as_number(value: Any, name: str, least: float = -np.inf, most: float = np.inf) -> float:
    """One finite number in the closed range."""
    value = single_value(value)
    if not isinstance(value, numbers.Real) or not is_finite(value):
        raise StatclfError(f"{name} must be one finite number, not {brief(value)}.")
    number = float(value)
    if not least <= number <= most:
        bound = f"at least {least:.15g}" if number < least else f"at most {most:.15g}"
        raise StatclfError(f"{name} must be {bound}, not {number:.15g}.")
    return number


def as_count(value: Any, name: str, least: float = 1, most: float = np.inf) -> int:
    """One whole number, which may be a float because `seq` returns floats."""
    number = as_number(value, name, least, most)
    if not number.is_integer():
        raise StatclfError(f"{name} must be a whole number, not {number:.15g}.")
    return int(number)


def check_lengths(lengths: dict[str, int]) -> None:
    """Vectors pair by position, so they must be equally long."""
    if len(set(lengths.values())) > 1:
        told = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise StatclfError(f"The lengths differ: {told}. They must be equal, since rows pair by position.")


def row_labels(values: Any) -> pd.Index:
    """The index of a Series or frame. Other input counts from 0, as pandas would label it."""
    values = as_pandas(values)
    if isinstance(values, pd.Series | pd.DataFrame):
        return values.index
    return Positions(values.shape[0] if hasattr(values, "shape") else len(values))


def as_level(level: object, name: str = "level") -> float:
    """The confidence level of an interval."""
    number = as_number(level, name)
    if not 0 < number < 1:
        raise StatclfError(f"{name} must lie between 0 and 1, such as 0.95, not {level}.")
    return number
