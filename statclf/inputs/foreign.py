"""Polars and Arrow frames and columns, as pandas. Neither library is imported, and Polars needs no pyarrow."""

import re
import sys
from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.collation import collation_key
from statclf.inputs.labels import Positions
from statclf.inputs.results import as_plain

# An object of a library that may not be installed, so that its class cannot be named here.
Native: TypeAlias = Any

# Arrow and Parquet keep the row labels of a pandas frame in a column, which has such a name if the index had none.
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def _is(value: object, module: str, *classes: str) -> bool:
    library = sys.modules.get(module)
    return library is not None and any(isinstance(value, getattr(library, name, ())) for name in classes)


def _is_arrow_frame(value: object) -> bool:
    return _is(value, "pyarrow", "Table", "RecordBatch")


def is_foreign_frame(value: object) -> bool:
    return _is(value, "polars", "DataFrame", "LazyFrame") or _is_arrow_frame(value)


def is_foreign_column(value: object) -> bool:
    return _is(value, "polars", "Series") or _is(value, "pyarrow", "Array", "ChunkedArray")


def is_dask(value: object) -> bool:
    """Whether it is a Dask frame, told without importing Dask."""
    return _is(value, "dask.dataframe", "DataFrame")


def are_lazy(*values: object) -> bool:
    """Whether any is a Dask frame or column."""
    return any(_is(value, "dask.dataframe", "DataFrame", "Series") for value in values)


def refuse_dask(value: object, name: str = "This") -> None:
    """Refuse a Dask frame or column. Computed one by one, its columns need not have their rows in the same order."""
    if are_lazy(value):
        raise StatclfError(
            f"{name} is a Dask frame or column, which only the models and scores that the manual lists for it take. "
            "Bring it into memory with .compute() first. Columns that pair by row must be computed as one frame."
        )


def as_pandas(value: Native) -> Native:
    """A Polars or Arrow frame or column as a DataFrame or Series, and a result that is data in R as that data.

    It is a copy: their memory is read-only, and a result that shared it could not be changed.
    """
    if isinstance(value, pd.Series | pd.DataFrame | np.ndarray):
        return value
    refuse_dask(value)
    if is_foreign_column(value):
        return pd.Series(_values(value), Positions(len(value)), name=getattr(value, "name", None) or None, copy=True)
    return foreign_frame(value).copy() if is_foreign_frame(value) else as_plain(value)


def collected(value: Native) -> Native:
    """The result of a lazy Polars query, which could give other rows if it ran again. All else comes back as it is."""
    return value.collect() if _is(value, "polars", "LazyFrame") else value


def foreign_copy(value: Native, used: Collection[str] | None = None) -> Native:
    """A frame or column in which the `used` columns, by default all, lie in no NumPy array of the user's."""
    if is_foreign_column(value):
        return _copied(value)
    names = _stored_names(value)
    columns = value.columns if _is_arrow_frame(value) else value.get_columns()
    copies = [
        _copied(each) if used is None or name in used else each for name, each in zip(names, columns, strict=True)
    ]
    if _is_arrow_frame(value):
        return type(value).from_arrays(copies, schema=value.schema) if copies else value
    return value.clone().with_columns(copies)


def _copied(column: Native) -> Native:
    """Only numbers, times and the codes of a dictionary can be taken from NumPy without a copy."""
    if _is(column, "polars", "Series"):
        may_share = column.dtype.is_numeric() or column.dtype.is_temporal()
        return column.gather(np.arange(len(column))) if may_share else column.clone()
    types = sys.modules["pyarrow"].types
    may_share = types.is_primitive(column.type) or types.is_dictionary(column.type)
    return column.take(np.arange(len(column))) if may_share else column


def foreign_names(frame: Native) -> list[str]:
    """The names of the variables, which are the columns that hold no row labels."""
    index = _index_names(frame)
    return [name for name in _stored_names(frame) if name not in index]


def foreign_length(frame: Native) -> int:
    import narwhals as nw

    return nw.from_native(frame).select(nw.len()).collect().item() if _is(frame, "polars", "LazyFrame") else len(frame)


def foreign_frame(frame: Native, wanted: Collection[str] | None = None) -> pd.DataFrame:
    """The `wanted` columns, by default all. They may share the input's memory.

    A stored pandas index becomes the row labels. It is a column as well only where it is `wanted` by name.
    """
    index = _index_names(frame)
    kept = [name for name in _stored_names(frame) if wanted is None or name in wanted or name in index]
    if not kept:
        return pd.DataFrame(index=Positions(foreign_length(frame)))
    arrays = [_values(column) for column in _columns(frame, kept)]
    places = [place for place, name in enumerate(kept) if name not in index or name in (wanted or ())]
    result = pd.DataFrame({place: arrays[place] for place in places}, Positions(len(arrays[0])), copy=False)
    result.columns = pd.Index([kept[place] for place in places])
    if index:
        levels = [arrays[kept.index(name)] for name in index]
        names = [None if _UNNAMED_INDEX.fullmatch(name) else name for name in index]
        labels = (
            pd.MultiIndex.from_arrays(levels, names=names) if len(index) > 1 else pd.Index(levels[0], name=names[0])
        )
        result.index = labels.copy(deep=True)
    return result


def _index_names(frame: Native) -> list[str]:
    """The columns that hold a pandas index. Only Arrow keeps the metadata that tells a named one from a variable."""
    stored = _stored_names(frame)
    metadata = (frame.schema.pandas_metadata if _is_arrow_frame(frame) else None) or {}
    # A RangeIndex is described by a dict there, and has no column.
    named = [name for name in metadata.get("index_columns", ()) if isinstance(name, str) and name in stored]
    return list(dict.fromkeys([*named, *filter(_UNNAMED_INDEX.fullmatch, stored)]))


def _stored_names(frame: Native) -> list[str]:
    import narwhals as nw

    # Arrow allows two columns of one name, which narwhals does not.
    if _is_arrow_frame(frame):
        return frame.schema.names
    return nw.from_native(frame).collect_schema().names()


def _columns(frame: Native, names: list[str]) -> list[Native]:
    import narwhals as nw

    if _is_arrow_frame(frame):
        chosen = set(names)
        return [frame.column(at) for at, name in enumerate(frame.schema.names) if name in chosen]
    table = nw.from_native(frame)
    if isinstance(table, nw.LazyFrame):
        # By place, since Polars reads a name such as ^a$ as a pattern.
        place = {name: at for at, name in enumerate(_stored_names(frame))}
        table = table.select(nw.nth([place[name] for name in names])).collect()
    return [table.get_column(name).to_native() for name in names]


def _values(native: Native) -> np.ndarray | pd.api.extensions.ExtensionArray:
    """A NumPy or pandas array, in which a null is missing."""
    import narwhals as nw

    if _is(native, "pyarrow", "Array"):
        native = sys.modules["pyarrow"].chunked_array([native])
    column = nw.from_native(native, series_only=True)
    kind = column.dtype
    if isinstance(kind, nw.Enum):
        # An Enum is how Polars fixes the order of levels. It does not ask for an ordered factor's contrasts.
        return pd.Categorical.from_codes(_codes(native), list(kind.categories))
    if kind == nw.Categorical:
        return _polars_categorical(native) if _is(native, "polars", "Series") else _arrow_dictionary(native)
    if kind in (nw.Decimal, nw.Int128, nw.UInt128):
        return column.cast(nw.Float64).to_numpy()
    if (kind.is_integer() or kind == nw.Boolean) and column.null_count():
        masked = pd.arrays.IntegerArray if kind.is_integer() else pd.arrays.BooleanArray
        return masked(column.fill_null(0 if kind.is_integer() else False).to_numpy(), column.is_null().to_numpy())
    is_plain_time = kind in (nw.Date, nw.Datetime, nw.Duration) and not getattr(kind, "time_zone", None)
    if kind.is_numeric() or kind in (nw.Boolean, nw.String) or is_plain_time:
        return column.to_numpy()
    return pd.Series(np.fromiter(column.to_list(), object, len(column))).infer_objects().array


def _codes(column: Native) -> np.ndarray:
    return column.to_physical().cast(int).fill_null(-1).to_numpy()


def _polars_categorical(column: Native) -> pd.Categorical:
    """Polars shares categories among columns, in the order that it met them. So take those in use, sorted as text."""
    polars = sys.modules["polars"]
    levels = sorted(column.drop_nulls().unique().to_list(), key=collation_key)
    return pd.Categorical.from_codes(_codes(column.cast(polars.String).cast(polars.Enum(levels))), levels)


def _arrow_dictionary(column: Native) -> pd.Categorical:
    """Each chunk may have its own dictionary, and a dictionary may repeat a value or hold a null."""
    entries = [chunk.dictionary.to_pylist() for chunk in column.chunks]
    levels = pd.Index([entry for chunk in entries for entry in chunk if entry is not None]).dropna().unique()
    codes = [
        np.append(levels.get_indexer(own), -1)[chunk.indices.cast("int64").fill_null(-1).to_numpy()]
        for own, chunk in zip(entries, column.chunks, strict=True)
    ]
    return pd.Categorical.from_codes(np.concatenate(codes) if codes else [], levels, column.type.ordered)
