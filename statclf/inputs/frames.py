"""Read what users pass as `data` as a pandas frame.

It may be a frame of pandas, Polars or Arrow, a dict of columns, or a result that is a data frame in R. In each
function, `name` is what a message calls the argument.
"""

from collections.abc import Collection, Iterator, Mapping, Set
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.foreign import foreign_frame, foreign_names, is_dask, is_foreign_frame, refuse_dask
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
    if not isinstance(data, Mapping):
        _refuse(data, name)
    return list(map(str, data))


def as_data(data: Any, name: str, wanted: Collection[str] | None = None) -> pd.DataFrame:
    """The data as a pandas frame. If `wanted` names some columns, the others may be left out."""
    data = as_plain(data)
    if isinstance(data, pd.DataFrame):
        return data
    wanted = None if wanted is None else set(wanted)
    if is_foreign_frame(data):
        return foreign_frame(data, wanted)
    if not isinstance(data, Mapping):
        _refuse(data, name)
    return _of_columns(data, name, wanted)


def _refuse(data: Any, name: str) -> NoReturn:
    refuse_dask(data, name)
    given = ', as in data={"y": y, "x": x}' if data is None else f", not a {type(data).__name__}"
    hint = " For one row of a frame, write frame.iloc[[i]]." if isinstance(data, pd.Series) else ""
    raise StatclfError(
        f"{name} must be a pandas DataFrame, a Polars or Arrow frame, or a dict of columns{given}.{hint}"
    )


def _of_columns(data: Mapping[Any, Any], name: str, wanted: Collection[str] | None) -> pd.DataFrame:
    """The frame of a dict's columns, which pair by position. A single value fills its column.

    The rows do not depend on what is `wanted`, so the lengths of the other columns are checked too.
    """
    given = {key: pd.Series(value) if isinstance(value, Mapping) else value for key, value in data.items()}
    columns = {}
    for key, value in given.items():
        if wanted is None or str(key) in wanted:
            columns[key] = value if pd.api.types.is_scalar(value) else _column(value, f"'{key}' in {name}")
    lengths = {str(key): len(value) for key, value in (given | columns).items() if _has_length(value)}
    check_lengths(lengths)

    labelled = [key for key, value in given.items() if isinstance(value, pd.Series | pd.DataFrame)]
    if not labelled:
        return pd.DataFrame(columns, Positions(max(lengths.values(), default=1)))
    # The first Series gives the frame its row labels, so it must agree with the others even if it is not wanted.
    first = labelled[0]
    paired = [first, *(key for key in labelled[1:] if key in columns)]
    check_same_order({f"'{key}'": given[key] for key in paired})
    return pd.DataFrame(columns, given[first].index)


def _has_length(value: object) -> bool:
    return hasattr(value, "__len__") and getattr(value, "ndim", 1) != 0 and not pd.api.types.is_scalar(value)


def _column(values: Any, name: str) -> Any:
    """One entry of a dict as an array with no labels. As in R, a whole matrix may be one column."""
    if isinstance(values, Set | Iterator):
        raise StatclfError(f"{name} must be a list, an array or a Series, not a {type(values).__name__}.")
    if isinstance(values, list | tuple | np.ndarray) and np.ndim(values[:1]) > 1:
        values = as_array(values, name)
        if values.ndim > 1:  # A list whose rows differ in length is still a vector, of lists.
            values = pd.DataFrame(values.reshape(len(values), -1))
    if isinstance(values, pd.DataFrame) and values.shape[1] != 1:
        return as_matrix_rows(values)
    array = one_dimensional(values, name)
    return pd.Series(array).infer_objects().array if array.dtype == object else array
