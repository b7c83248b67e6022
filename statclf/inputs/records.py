"""Read new data, which may be any kind of frame, one record, or a list of records.

A record is one row: a dict of single values, or a row of a frame as a Series.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence

import numpy as np
import pandas as pd

from statclf.inputs.accepted import Array
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.labels import Positions
from statclf.inputs.vectors import one_dimensional
from statclf.internal import internal_dataclass

_TEXT = pd.StringDtype("python")
_ONE_ROW = Positions(1)


@internal_dataclass()
class NamedColumns:
    """Columns and row labels, in place of a pandas frame, which would take most of the time to predict one record."""

    arrays: Mapping[Hashable, Array]
    index: pd.Index

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, label: Hashable) -> Array:
        return self.arrays[label]

    def take(self, rows: np.ndarray) -> "NamedColumns":
        return NamedColumns({label: values[rows] for label, values in self.arrays.items()}, self.index[rows])


def as_new_data(newdata: object, wanted: Collection[str]) -> tuple[pd.DataFrame, list[str]]:
    """A frame that has at least the `wanted` columns, and the names of all that were given."""
    data, names = as_new_columns(newdata, wanted)
    if isinstance(data, NamedColumns):
        return pd.DataFrame(data.arrays, data.index), names
    return data, names


def as_new_columns(newdata: object, wanted: Collection[str]) -> tuple[pd.DataFrame | NamedColumns, list[str]]:
    """What `as_new_data` gives, except that one record is left as `NamedColumns`."""
    if isinstance(newdata, pd.Series | Mapping):
        # In a record, what the model doesn't use may be anything, even a list.
        used = {key: value for key, value in newdata.items() if str(key) in wanted}
        is_row = isinstance(newdata, pd.Series)
        if is_row or (used and all(map(pd.api.types.is_scalar, used.values()))):
            label = newdata.name if isinstance(newdata, pd.Series) else None
            labels = _ONE_ROW.view() if label is None else pd.Index([label])
            record = NamedColumns({key: _one_value(value) for key, value in used.items()}, labels)
            return record, list(map(str, newdata.keys()))
    if isinstance(newdata, list | tuple) and all(isinstance(record, Mapping) for record in newdata):
        return _of_records(newdata, wanted)
    return as_data(newdata, "newdata", wanted), column_names(newdata, "newdata")


def _of_records(records: Sequence[Mapping[str, object]], wanted: Collection[str]) -> tuple[pd.DataFrame, list[str]]:
    """A key that a record lacks is a missing value. An empty list has every `wanted` column, and no rows."""
    keys = list(dict.fromkeys(key for record in records for key in record)) if records else list(wanted)
    columns = {key: [record.get(key) for record in records] for key in keys if str(key) in wanted}
    frame = as_data(columns, "newdata") if columns else pd.DataFrame(index=Positions(len(records)))
    return frame, list(map(str, keys))


def _one_value(value: object) -> Array:
    """A column of one value. Text and numbers are spared the making of a Series."""
    if isinstance(value, str):
        return pd.array([value], dtype=_TEXT)
    if isinstance(value, int | float | np.number):
        return np.array([value])
    return one_dimensional(pd.Series([value]), "newdata")
