"""What users pass as `data`, as a pandas frame."""

import sys
from collections.abc import Collection, Iterator, Mapping, Set
from typing import Any

import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.vectors import check_lengths, one_dimensional


def is_dask(data: Any) -> bool:
    """Whether it is a Dask frame, told without importing Dask."""
    module = sys.modules.get("dask.dataframe")
    return isinstance(data, getattr(module, "DataFrame", ()))


def column_names(data: Any, name: str) -> list[str]:
    """The names of all the columns, as text."""
    return [str(column) for column in as_data(data, name).columns]


def as_data(data: Any, name: str, wanted: Collection[str] | None = None) -> pd.DataFrame:
    """A data frame, or a dict of columns, which pair by position. Columns not `wanted` may be left out."""
    if isinstance(data, pd.DataFrame):
        return data
    if is_dask(data):
        raise StatclfError(
            f"{name} is a Dask frame, which only glm, lm, lda, qda, naiveBayes and multinom take. "
            "Bring it into memory with .compute() first."
        )
    if not isinstance(data, Mapping):
        given = ', as in data={"y": y, "x": x}' if data is None else f", not a {type(data).__name__}"
        hint = " For one row of a frame, write frame.iloc[[i]]." if isinstance(data, pd.Series) else ""
        raise StatclfError(f"{name} must be a pandas DataFrame or a dict of columns{given}.{hint}")
    given_columns = {key: pd.Series(value) if isinstance(value, Mapping) else value for key, value in data.items()}
    vectors = {
        key: _column(value, f"'{key}' in {name}")
        for key, value in given_columns.items()
        if not pd.api.types.is_scalar(value)
    }
    check_lengths({str(key): len(value) for key, value in vectors.items()})
    indexes = (value.index for value in given_columns.values() if isinstance(value, pd.Series))
    return pd.DataFrame(given_columns | vectors, next(indexes, None if vectors else [0]))


def _column(values: Any, name: str) -> Any:
    if isinstance(values, Set | Iterator):
        raise StatclfError(f"{name} must be a list, an array or a Series, not a {type(values).__name__}.")
    array = one_dimensional(values, name)
    return pd.Series(array).infer_objects().array if array.dtype == object else array
