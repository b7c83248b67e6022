"""Polars and Arrow frames and columns, as pandas. Neither library is imported, and Polars needs no pyarrow."""

import re
import sys
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.collation import collation_key

# The column in which Arrow and Parquet keep the row labels of a pandas frame. It is no variable.
_ROW_LABELS = re.compile(r"__index_level_\d+__")


def _is(value: Any, module: str, *classes: str) -> bool:
    library = sys.modules.get(module)
    return library is not None and any(isinstance(value, getattr(library, name, ())) for name in classes)


def is_foreign_frame(value: Any) -> bool:
    return _is(value, "polars", "DataFrame", "LazyFrame") or _is(value, "pyarrow", "Table", "RecordBatch")


def is_foreign_column(value: Any) -> bool:
    return _is(value, "polars", "Series") or _is(value, "pyarrow", "Array", "ChunkedArray")


def refuse_dask(value: Any, name: str = "This") -> None:
    """Computed one by one, Dask columns need not have their rows in the same order."""
    if _is(value, "dask.dataframe", "DataFrame", "Series"):
        raise StatclfError(
            f"{name} is a Dask frame or column, which only glm, lm, lda, qda, naiveBayes, multinom and their predict "
            "take. Bring it into memory with .compute() first. Columns that pair by row must be computed as one frame."
        )


def as_pandas(value: Any) -> Any:
    """A Polars or Arrow frame or column as a DataFrame or Series, and anything else as it is.

    It is a copy: their memory is read-only, and a result that shared it could not be changed.
    """
    if isinstance(value, pd.Series | pd.DataFrame | np.ndarray):
        return value
    refuse_dask(value)
    if is_foreign_column(value):
        return pd.Series(_values(value), name=getattr(value, "name", None) or None, copy=True)
    return foreign_frame(value).copy() if is_foreign_frame(value) else value


def snapshot(value: Any) -> Any:
    """A Polars frame or Series that later changes cannot reach, and anything else as it is. Arrow's are immutable.

    A lazy frame is collected: run again, its query could give other rows, or the same in another order.
    """
    if _is(value, "polars", "LazyFrame"):
        return value.collect()
    return value.clone() if _is(value, "polars", "DataFrame", "Series") else value


def foreign_names(frame: Any) -> list[str]:
    return [name for name in _stored_names(frame) if not _ROW_LABELS.fullmatch(name)]


def foreign_length(frame: Any) -> int:
    import narwhals as nw

    return nw.from_native(frame).select(nw.len()).collect().item() if _is(frame, "polars", "LazyFrame") else len(frame)


def foreign_frame(frame: Any, wanted: Collection[str] | None = None) -> pd.DataFrame:
    """The `wanted` columns, by default all. They may share the input's memory."""
    stored = _stored_names(frame)
    kept = [name for name in stored if wanted is None or name in wanted or _ROW_LABELS.fullmatch(name)]
    if not kept:
        return pd.DataFrame(index=pd.RangeIndex(foreign_length(frame)))
    columns = list(zip(kept, map(_values, _columns(frame, kept)), strict=True))
    labels = [values for name, values in columns if _ROW_LABELS.fullmatch(name)]
    variables = {at: values for at, (name, values) in enumerate(columns) if not _ROW_LABELS.fullmatch(name)}
    result = pd.DataFrame(variables, pd.RangeIndex(len(columns[0][1])), copy=False)
    result.columns = pd.Index([kept[at] for at in variables])
    if labels:
        result.index = pd.Index(labels[0]) if len(labels) == 1 else pd.MultiIndex.from_arrays(labels)
    return result


def _stored_names(frame: Any) -> list[str]:
    import narwhals as nw

    # Arrow allows two columns of one name, which narwhals does not.
    if _is(frame, "pyarrow", "Table", "RecordBatch"):
        return frame.schema.names
    return nw.from_native(frame).collect_schema().names()


def _columns(frame: Any, names: list[str]) -> list[Any]:
    import narwhals as nw

    if _is(frame, "pyarrow", "Table", "RecordBatch"):
        chosen = set(names)
        return [frame.column(at) for at, name in enumerate(frame.schema.names) if name in chosen]
    table = nw.from_native(frame)
    if isinstance(table, nw.LazyFrame):
        # By place, since Polars reads a name such as ^a$ as a pattern.
        place = {name: at for at, name in enumerate(_stored_names(frame))}
        table = table.select(nw.nth([place[name] for name in names])).collect()
    return [table.get_column(name).to_native() for name in names]


def _values(native: Any) -> Any:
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


def _codes(column: Any) -> np.ndarray:
    return column.to_physical().cast(int).fill_null(-1).to_numpy()


def _polars_categorical(column: Any) -> pd.Categorical:
    """Polars shares categories among columns, in the order that it met them. So take those in use, sorted as text."""
    polars = sys.modules["polars"]
    levels = sorted(column.drop_nulls().unique().to_list(), key=collation_key)
    return pd.Categorical.from_codes(_codes(column.cast(polars.String).cast(polars.Enum(levels))), levels)


def _arrow_dictionary(column: Any) -> pd.Categorical:
    """Each chunk may have its own dictionary, and a dictionary may repeat a value or hold a null."""
    entries = [chunk.dictionary.to_pylist() for chunk in column.chunks]
    levels = pd.Index([entry for chunk in entries for entry in chunk if entry is not None]).dropna().unique()
    codes = [
        np.append(levels.get_indexer(own), -1)[chunk.indices.cast("int64").fill_null(-1).to_numpy()]
        for own, chunk in zip(entries, column.chunks, strict=True)
    ]
    return pd.Categorical.from_codes(np.concatenate(codes) if codes else [], levels, column.type.ordered)
