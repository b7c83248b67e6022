"""What users pass as `data`, as a pandas frame."""

from collections.abc import Collection, Iterator, Mapping, Set
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.foreign import foreign_frame, foreign_names, is_foreign_frame, refuse_dask
from statclf.inputs.foreign import is_dask as is_dask
from statclf.inputs.labels import Positions, check_same_order
from statclf.inputs.matrix_rows import as_matrix_rows
from statclf.inputs.results import as_plain
from statclf.inputs.vectors import as_array, check_lengths, one_dimensional


def column_names(data: Any, name: str) -> list[str]:
    """The names of all the columns, as text. Nothing is converted or computed."""
    data = as_plain(data)
    if is_foreign_frame(data):
        return foreign_names(data)
    if isinstance(data, pd.DataFrame) or is_dask(data):
        return list(map(str, data.columns.tolist()))
    return list(map(str, data)) if isinstance(data, Mapping) else _refuse(data, name)


def as_data(data: Any, name: str, wanted: Collection[str] | None = None) -> pd.DataFrame:
    """A pandas, Polars or Arrow frame, or a dict of columns. Columns not `wanted` may be left out."""
    data = as_plain(data)
    if isinstance(data, pd.DataFrame):
        return data
    wanted = None if wanted is None else set(wanted)
    if is_foreign_frame(data):
        return foreign_frame(data, wanted)
    return _of_columns(data, name, wanted) if isinstance(data, Mapping) else _refuse(data, name)


def _refuse(data: Any, name: str) -> NoReturn:
    refuse_dask(data, name)
    given = ', as in data={"y": y, "x": x}' if data is None else f", not a {type(data).__name__}"
    hint = " For one row of a frame, write frame.iloc[[i]]." if isinstance(data, pd.Series) else ""
    raise StatclfError(
        f"{name} must be a pandas DataFrame, a Polars or Arrow frame, or a dict of columns{given}.{hint}"
    )


def _of_columns(data: Mapping[Any, Any], name: str, wanted: Collection[str] | None) -> pd.DataFrame:
    """Columns pair by position, and a single value fills its column. The rows do not depend on what is `wanted`."""
    given = {key: pd.Series(value) if isinstance(value, Mapping) else value for key, value in data.items()}
    columns = {key: value for key, value in given.items() if wanted is None or str(key) in wanted}
    columns |= {
        key: _column(value, f"'{key}' in {name}") for key, value in columns.items() if not pd.api.types.is_scalar(value)
    }
    lengths = {
        str(key): len(value)
        for key, value in (given | columns).items()
        if hasattr(value, "__len__") and getattr(value, "ndim", 1) != 0 and not pd.api.types.is_scalar(value)
    }
    check_lengths(lengths)
    series = {key: value for key, value in given.items() if isinstance(value, pd.Series | pd.DataFrame)}
    # The first Series gives the frame its row labels, so it must agree with the others even if it is not wanted.
    paired = [key for place, key in enumerate(series) if place == 0 or key in columns]
    check_same_order({f"'{key}'": series[key] for key in paired})
    labels = series[paired[0]].index if paired else Positions(max(lengths.values(), default=1))
    return pd.DataFrame(columns, labels)


def _column(values: Any, name: str) -> Any:
    if isinstance(values, Set | Iterator):
        raise StatclfError(f"{name} must be a list, an array or a Series, not a {type(values).__name__}.")
    if isinstance(values, list | tuple | np.ndarray):
        values = as_array(values, name) if np.ndim(values[:1]) > 1 else values
        if np.ndim(values[:1]) > 1:
            values = pd.DataFrame(np.reshape(values, (len(values), -1)))
    if isinstance(values, pd.DataFrame) and values.shape[1] != 1:
        return as_matrix_rows(values)
    array = one_dimensional(values, name)
    return pd.Series(array).infer_objects().array if array.dtype == object else array
