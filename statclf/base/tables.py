"""Cross-tabulation."""

import math
from dataclasses import replace
from typing import Any, cast, overload

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table, spellings
from statclf.base.grouping import as_groups
from statclf.base.tibbles import marked
from statclf.base.values import RValue, cells_of, is_frame, matrix_cells, numbers_of, shaped_like
from statclf.errors import StatclfError, UnsupportedError, one_of, suggestion
from statclf.inputs.accepted import DataLike, Labelled, MatrixLike, Scalar, VectorLike
from statclf.inputs.caller import caller_name
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import are_lazy, as_pandas, is_foreign_frame
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.vectors import as_array, as_count, as_numbers, check_lengths, one_dimensional
from statclf.limits import MAX_CELLS
from statclf.printing.lists import RList
from statclf.printing.numbers import UNDEFINED, is_undefined
from statclf.rlang.kinds import ANY_NUMBERS, TABLE
from statclf.rlang.records import Trait, r_function

MAX_WAYS = 32

_MISSING = (math.nan,)


@r_function("base::table", returns=TABLE, traits=Trait.IGNORES_NAMES)
def table(
    *vectors: DataLike,
    exclude: object = _MISSING,
    useNA: str | None = None,
    dnn: VectorLike | None = None,
    deparse_level: float = 1,
    **named: DataLike,
) -> Table:
    """Count each combination of the levels of some vectors, or of the columns of one data frame.

    A way's heading is its entry in `dnn`, else its keyword, its column's name, or the caller's name for the vector
    unless `deparse_level` is 0. An empty `dnn` gives no headings at all.
    `exclude` lists levels to leave out. `useNA` is "no", "ifany" or "always"; it defaults to "no" unless `exclude` is
    given without NaN.

    >>> table(data("Default")[["student", "default"]])
           default
    student   No  Yes
        No  6850  206
        Yes 2817  127
    """
    ways = _ways(vectors, named, asks_caller=bool(as_count(deparse_level, "deparse_level", 0, 2)))
    headings = [heading for heading, _ in ways] if dnn is None else labels_of(_listed(dnn))
    if headings and len(headings) != len(ways):
        raise StatclfError(f"dnn has {len(headings)} names, but the table has {len(ways)} ways.")
    excluded = _listed(exclude)
    if not all(map(pd.api.types.is_scalar, excluded)):
        raise StatclfError("exclude must be a level, or a list of levels.")
    if useNA is None:
        useNA = "no" if any(map(pd.isna, excluded)) else "ifany"
    useNA = one_of(useNA, "useNA", ("no", "ifany", "always"))
    excludes_nan = exclude is _MISSING or any(isinstance(level, float) and is_undefined(level) for level in excluded)
    counts_nan = useNA != "no" or not excludes_nan

    names = [f"argument {i + 1}" + (f" ({heading})" if heading else "") for i, (heading, _) in enumerate(ways)]
    columns, cases = in_memory({name: values for name, (_, values) in zip(names, ways, strict=True)})
    check_same_order(columns)
    factors = [_way(_flat(values), f"table's {name}", counts_nan=counts_nan) for name, values in columns.items()]
    check_lengths({name: len(factor) for name, factor in zip(names, factors, strict=True)})
    dropped = set(labels_of(each for level in excluded if not pd.isna(level) for each in spellings(level)))
    codes, labels = zip(*(_coded(factor, dropped, useNA) for factor in factors), strict=True)
    return Table(_count(codes, tuple(map(len, labels)), cases), labels, headings or None)


def in_memory(columns: dict[str, Any]) -> tuple[dict[str, Any], np.ndarray | None]:
    """Vectors as they are. Dask columns become their distinct rows, with the number of cases that each stands for."""
    if not are_lazy(*columns.values()):
        return columns, None
    from statclf.dask.columns import distinct_rows

    vectors, cases = distinct_rows(columns)
    return dict(zip(columns, vectors, strict=True)), cases


def _ways(vectors: tuple[Any, ...], named: dict[str, Any], *, asks_caller: bool) -> list[tuple[str, Any]]:
    for name, value in named.items():
        if vectors and np.isscalar(value) and (hint := suggestion(name, ("exclude", "useNA", "dnn"))):
            raise StatclfError(f"table has no argument '{name}'.{hint}")
    if (
        len(vectors) == 1
        and not named
        and (isinstance(vectors[0], dict) or is_frame(vectors[0]) or is_foreign_frame(vectors[0]))
    ):
        ways = [(str(name), column) for name, column in as_pandas(vectors[0]).items()]
    elif len(vectors) == 1 and not named and isinstance(vectors[0], RList):
        ways = [(f".{at}", entry) for at, entry in enumerate(vectors[0], 1)]
    elif len(vectors) == 1 and not named and are_lazy(vectors[0]) and vectors[0].ndim == 2:
        ways = [(str(name), vectors[0][name]) for name in vectors[0].columns]
    else:
        ways = [(asks_caller and caller_name(vector) or "", vector) for vector in vectors] + list(named.items())
    if not 1 <= len(ways) <= MAX_WAYS:
        raise StatclfError(f"table needs from 1 to {MAX_WAYS} vectors or columns, not {len(ways)}.")
    return ways


def _listed(values: Any) -> list[Any]:
    return [] if values is None else list(as_pandas(values)) if pd.api.types.is_list_like(values) else [values]


def _flat(values: Any) -> Any:
    if values is None or isinstance(values, Table) or isinstance(values, pd.DataFrame) and not is_frame(values):
        return cells_of(values).values
    return values.ravel(order="F") if isinstance(values, np.ndarray) else values


def _way(values: Any, name: str, *, counts_nan: bool) -> pd.Categorical:
    """Where undefined values are counted, they have a level of their own."""
    array = one_dimensional(values, name)
    groups = as_groups(array, name)
    if not (counts_nan and array.dtype == float and (are_undefined := is_undefined(array)).any()):
        return groups
    codes = np.where(are_undefined, len(groups.categories), groups.codes.astype(np.int64))
    return pd.Categorical.from_codes(codes, [*labels_of(groups.categories), "NaN"])


def _coded(factor: pd.Categorical, dropped: set[str], useNA: str) -> tuple[np.ndarray, list[str | None]]:
    """Each value's place along its way, or -1 if it is not counted, and the way's labels."""
    levels = labels_of(factor.categories)
    labels: list[str | None] = [level for level in dict.fromkeys(levels) if level not in dropped]
    if useNA == "always" or (useNA == "ifany" and factor.isna().any()):
        labels.append(None)
    place = {label: i for i, label in enumerate(labels)}
    # A missing value has code -1, which picks the last entry.
    return np.array([place.get(level, -1) for level in [*levels, None]])[factor.codes], labels


def check_table_size(shape: tuple[int, ...]) -> None:
    if math.prod(shape) > MAX_CELLS:
        raise UnsupportedError(
            f"A table of {' x '.join(map(str, shape))} levels has more than the limit of {MAX_CELLS:,} cells. "
            "Tabulate fewer variables, or group continuous ones first."
        )


def _count(codes: tuple[np.ndarray, ...], shape: tuple[int, ...], cases: np.ndarray | None) -> np.ndarray:
    check_table_size(shape)
    size = math.prod(shape)
    counted = np.logical_and.reduce([way >= 0 for way in codes])
    cells = np.zeros(counted.sum(), dtype=np.int64)
    for way, extent in zip(codes, shape, strict=True):
        cells = cells * extent + way[counted]
    return (
        np.bincount(cells, None if cases is None else cases[counted], size).astype(np.int64, copy=False).reshape(shape)
    )


@overload
def prop_table(x: Table, margin: VectorLike | Scalar = None) -> Table: ...
@overload
def prop_table(x: Labelled, margin: VectorLike | Scalar = None) -> Labelled: ...
@overload
def prop_table(x: MatrixLike, margin: VectorLike | Scalar = None) -> np.ndarray: ...
@r_function(
    "base::prop.table",
    "base::proportions",
    returns=lambda given: TABLE if given.first.shape == "table" else ANY_NUMBERS,
)
def prop_table(x: MatrixLike, margin: VectorLike | Scalar = None) -> Table | pd.DataFrame | pd.Series | np.ndarray:
    """A table, array, Series or frame as fractions of its total, or of the totals of a margin.

    `margin` counts from 1, as in R: with 1 each row sums to one, and with 2 each column. It may also be a heading,
    or a list of margins.

    >>> Default = data("Default")
    >>> prop_table(table(Default[["student", "default"]]), 1)
           default
    student         No        Yes
        No  0.97080499 0.02919501
        Yes 0.95686141 0.04313859
    """
    x = as_pandas(x)
    values = _numbers(x)
    kept = set(margin_axes(margin, x, values.ndim))
    with np.errstate(divide="ignore", invalid="ignore"):
        totals = values.sum(axis=tuple(set(range(values.ndim)) - kept), keepdims=True)
        shares = np.where((totals == 0) & (values == 0), UNDEFINED, values / totals)
    if isinstance(x, Table):
        return Table(shares, x.labels, x.headings)
    if isinstance(x, pd.DataFrame):
        return marked(cast(pd.DataFrame, shaped_like(x, shares.ravel(order="F"))), is_tibble=False)
    return pd.Series(shares, x.index, name=x.name) if isinstance(x, pd.Series) else shares


def _numbers(x: Any) -> np.ndarray:
    if isinstance(x, pd.DataFrame):
        return numeric_frame(x, "x", finite=False).to_numpy()
    if isinstance(x, Table | np.ndarray | list | tuple):
        array = as_array(x, "x")
        return as_numbers(array.ravel(), "x").reshape(array.shape)
    return as_numbers(x, "x")


def margin_axes(margin: object, x: object, ndim: int) -> list[int]:
    """NumPy's axes for R's margins, which are numbers from 1 or a table's headings."""
    return list(dict.fromkeys(_axis(way, x, ndim) for way in _listed(margin)))


def _axis(way: Any, x: Any, ndim: int) -> int:
    if isinstance(way, str) and isinstance(x, Table) and any(x.headings or ()):
        headings = list(x.headings or ())
        return headings.index(one_of(way, "margin", headings))
    return as_count(way, "margin (1 for rows, 2 for columns)", most=ndim) - 1


@r_function("stats::addmargins", returns=TABLE)
def addmargins(A: object, margin: object = None) -> RValue:
    """A table with a level "Sum" along each way, or along those in `margin`, which count from 1."""
    cells = matrix_cells(A)
    if cells.dim is None:
        raise StatclfError("addmargins takes a table or a matrix.")
    table = replace(cells, is_table=True).to_python()
    counts = table.to_numpy(float)
    labels = list(table.labels)
    for way in range(1, table.ndim + 1) if margin is None else numbers_of(margin, "margin"):
        axis = as_count(way, "margin", 1, table.ndim) - 1
        counts = np.concatenate([counts, counts.sum(axis=axis, keepdims=True)], axis=axis)
        labels[axis] = (*labels[axis], "Sum")
    return Table(counts.astype(np.int64) if table.counts.dtype.kind == "i" else counts, labels, table.headings)
