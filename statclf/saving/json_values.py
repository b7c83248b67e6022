"""Plain data as strict JSON and back, to the same bits. docs/saved-models.md specifies the spellings."""

import datetime
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError, brief
from statclf.formulas.formula import Formula
from statclf.inputs.labels import Positions
from statclf.inputs.zones import named_zone, zone_name
from statclf.saving.stored.records import RECORDS

Json: TypeAlias = "None | bool | int | float | str | list[Json] | dict[str, Json]"

STORED_NAMES = {kind: name for name, record in RECORDS.items() for kind in record.kinds}
_NOT_FINITE = {"NaN": math.nan, "Inf": math.inf, "-Inf": -math.inf}
_ARRAY_TYPES = {"bool", "float64", "float32", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))}


def encoded(value: object) -> Json:
    """A list stands for a tuple. Every other compound value is an object that says what it `is`."""
    if isinstance(value, np.generic):
        value = value.item()
    if name := STORED_NAMES.get(type(value)):
        return {"is": name} | {field: encoded(each) for field, each in RECORDS[name].stored_values(value).items()}
    match value:
        case Formula():
            return {"is": "formula", "text": str(value)}
        case None | bool() | int() | str():
            return value
        case float():
            return float(value) if math.isfinite(value) else {"is": "number", "value": _number(value)}
        case tuple():
            return [encoded(each) for each in value]
        case list():
            return {"is": "list", "items": [encoded(each) for each in value]}
        case dict():
            return {"is": "dict", "items": [[encoded(key), encoded(each)] for key, each in value.items()]}
        case np.ndarray() if value.dtype.name in _ARRAY_TYPES:
            return _array(value)
        case pd.Index() if not isinstance(value, pd.MultiIndex):
            return _labels(value)
        case pd.CategoricalDtype():
            return {"is": "levels", "labels": encoded(value.categories), "ordered": bool(value.ordered)}
        case pd.Series():
            return {"is": "series", "values": encoded(value.to_numpy()), "index": encoded(value.index)}
        case pd.DataFrame():
            labels = {"index": encoded(value.index), "columns": encoded(value.columns)}
            return {"is": "frame", "values": encoded(value.to_numpy()), **labels}
        case pd.Interval():
            return {
                "is": "interval",
                "left": encoded(value.left),
                "right": encoded(value.right),
                "closed": value.closed,
            }
        case pd.Period():
            return {"is": "period", "ordinal": value.ordinal, "frequency": value.freqstr}
        case datetime.tzinfo():
            return zone_name(value)
        case datetime.timedelta():
            return {"is": "duration", "text": pd.Timedelta(value).isoformat()}
        case datetime.datetime():
            zone = None if value.tzinfo is None else zone_name(value.tzinfo)
            return {"is": "time", "text": value.isoformat(), "zone": zone}
        case datetime.date():
            return {"is": "date", "text": value.isoformat()}
    if scipy.sparse.issparse(value):
        matrix = scipy.sparse.csc_array(value)
        arrays = {"values": _array(matrix.data), "rows": _array(matrix.indices), "starts": _array(matrix.indptr)}
        return {"is": "sparse", "shape": [int(size) for size in matrix.shape], **arrays}
    raise StatclfError(
        f"This model holds a {type(value).__name__}, which a saved file has no place for. "
        "A model of your own cannot be saved. If it is a level or a column's label, make it text and fit again."
    )


def _number(value: float) -> float | str:
    return value if math.isfinite(value) else "NaN" if math.isnan(value) else "Inf" if value > 0 else "-Inf"


def _array(array: np.ndarray) -> Json:
    """The order in memory is kept, since BLAS rounds a product differently for each."""
    order: Any = "F" if array.ndim > 1 and abs(array.strides[0]) < abs(array.strides[-1]) else "C"
    values = array.ravel(order).tolist()
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        values = [_number(value) for value in values]
    return {"is": "array", "type": array.dtype.name, "shape": list(array.shape), "order": order, "values": values}


def _labels(labels: pd.Index) -> Json:
    if isinstance(labels, pd.RangeIndex):
        kind = "positions" if isinstance(labels, Positions) else "range"
        return {"is": kind, "start": labels.start, "stop": labels.stop, "step": labels.step}
    is_objects = labels.dtype == object and labels.inferred_type != "string"
    return {"is": "labels", "mixed": bool(is_objects), "values": [encoded(label) for label in labels.tolist()]}


def decoded(node: Any) -> Any:
    """A fault in the file comes out as one of Python's own errors, which `load_model` words."""
    if isinstance(node, list):
        return tuple(map(decoded, node))
    if not isinstance(node, dict):
        return node
    if record := RECORDS.get(node["is"]):
        return record.restored({name: decoded(node[name]) for name in record.fields})
    if node["is"] not in _DECODERS:
        raise ValueError(f"it holds a {brief(node['is'])}, which a newer statclf may know")
    return _DECODERS[node["is"]](node)


def _decoded_array(node: dict[str, Any]) -> np.ndarray:
    if node["type"] not in _ARRAY_TYPES or min(node["shape"], default=0) < 0:
        raise ValueError("an array has an unknown type or shape")
    values = [_NOT_FINITE[value] if isinstance(value, str) else value for value in node["values"]]
    return np.array(values, node["type"]).reshape(node["shape"], order=node["order"])


def _decoded_sparse(node: dict[str, Any]) -> Any:
    matrix = scipy.sparse.csc_array(
        tuple(decoded(node[part]) for part in ("values", "rows", "starts")), tuple(node["shape"])
    )
    matrix.check_format(full_check=True)  # SciPy's products would read beyond the arrays of a faulty one.
    return matrix


def _decoded_labels(node: dict[str, Any]) -> pd.Index:
    return pd.Index([decoded(each) for each in node["values"]], object if node["mixed"] else None, tupleize_cols=False)


def _decoded_time(node: dict[str, Any]) -> pd.Timestamp:
    """The text has the offset from UTC, which stands in for a zone that is not found or does not agree with it."""
    time = pd.Timestamp(node["text"])
    zone = None if node["zone"] is None else named_zone(node["zone"])
    return time.tz_convert(zone) if zone and time.tz_convert(zone).utcoffset() == time.utcoffset() else time


_DECODERS: dict[str, Callable[[dict[str, Any]], Any]] = {
    "number": lambda node: _NOT_FINITE[node["value"]],
    "formula": lambda node: Formula(node["text"]),
    "list": lambda node: [decoded(each) for each in node["items"]],
    "dict": lambda node: {decoded(key): decoded(value) for key, value in node["items"]},
    "array": _decoded_array,
    "sparse": _decoded_sparse,
    "labels": _decoded_labels,
    "positions": lambda node: Positions(node["start"], node["stop"], node["step"]),
    "range": lambda node: pd.RangeIndex(node["start"], node["stop"], node["step"]),
    "levels": lambda node: pd.CategoricalDtype(decoded(node["labels"]), node["ordered"]),
    "series": lambda node: pd.Series(decoded(node["values"]), decoded(node["index"])),
    "frame": lambda node: pd.DataFrame(*(decoded(node[part]) for part in ("values", "index", "columns")), copy=False),
    "interval": lambda node: pd.Interval(decoded(node["left"]), decoded(node["right"]), node["closed"]),
    "period": lambda node: pd.Period(ordinal=node["ordinal"], freq=node["frequency"]),
    "duration": lambda node: pd.Timedelta(node["text"]),
    "time": _decoded_time,
    "date": lambda node: datetime.date.fromisoformat(node["text"]),
}
