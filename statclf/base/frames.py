"""Making data frames, choosing from one, and joining two."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.base.flags import as_flag
from statclf.base.indexing.extracting import frame_rows, index1
from statclf.base.indexing.subscripts import ALL, select_inside
from statclf.base.ordering import order
from statclf.base.values import (
    Cells,
    RValue,
    as_doubles,
    cells_of,
    check_size,
    column_cells,
    frame_columns,
    is_frame,
    joined,
    object_array,
    repeated_to,
)
from statclf.base.vectors import in_order, not_null, prefixed_names
from statclf.errors import StatclfError
from statclf.inputs.accepted import Array
from statclf.inputs.caller import caller_name
from statclf.inputs.factors import as_factor
from statclf.inputs.foreign import as_pandas
from statclf.inputs.frames import as_data
from statclf.inputs.labels import check_same_order
from statclf.inputs.names import valid_names
from statclf.inputs.vectors import check_lengths
from statclf.printing.cells import counts_from_zero
from statclf.printing.numbers import as_character
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.kinds import FRAME, NUMBERED_FRAME, Kind
from statclf.rlang.parser import parse
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given
from statclf.rlang.state import Memory


def frame_of(columns: Iterable[Array], labels: pd.Index, names: pd.Index | list | None) -> pd.DataFrame:
    """A frame of copies of the columns. Their names may repeat."""
    frame = pd.DataFrame(dict(enumerate(columns)), labels)
    frame.columns = pd.RangeIndex(frame.shape[1]) if names is None else names
    return frame


def is_numbering(labels: pd.Index) -> bool:
    """Whether row labels only count the rows, from 0 as pandas does or from 1 as R does."""
    return counts_from_zero(labels) or labels.equals(pd.RangeIndex(1, len(labels) + 1))


def variable_name(value: object) -> str:
    """Python shares small numbers and strings, so any variable with an equal value would seem to name those."""
    return "" if np.isscalar(value) else caller_name(value) or ""


def table_as_frame(x: Table) -> pd.DataFrame:
    """A row for each cell."""
    ways = zip(x.headings or [""] * x.ndim, x.labels, strict=True)
    return _grid([(heading, Cells(object_array(way))) for heading, way in ways], True).assign(Freq=cells_of(x).values)


def _columns(name: str, value: object, place: int) -> Iterator[tuple[str, Cells, pd.Index | None]]:
    """One argument of `data_frame` as its columns: each one's name, values and row labels."""
    value = table_as_frame(value) if isinstance(value, Table) else as_pandas(value)
    if isinstance(value, pd.DataFrame) and is_frame(value):
        for own, column in zip(map(as_character, value.columns), frame_columns(value), strict=True):
            yield f"{name}.{own}" if name and value.shape[1] > 1 else own, column, value.index
    elif (cells := as_doubles(value)).is_list:
        for at, (own, entry) in enumerate(zip(prefixed_names(name, cells), cells.values, strict=True), place):
            yield from _columns(own, entry, at)
    elif cells.ndim > 1:
        rows, columns = cells.shape[:2]
        for at, own in enumerate(cells.texts_along(1)):
            if columns == 1:
                label = own or name or variable_name(value) or "X1"
            else:
                label = f"{name}.{own or at + 1}" if name else own or f"X{at + 1}"
            yield label, Cells(cells.values[at * rows : (at + 1) * rows]), cells.names_along(0)
    else:
        label = name or variable_name(value) or getattr(value, "name", None) or f"V{place}"
        yield str(label), Cells(cells.values), cells.names


@r_function("base::data.frame")
def data_frame(
    *columns: object, row_names: object = ..., check_names: bool = True, stringsAsFactors: bool = False, **named: object
) -> pd.DataFrame:
    """Vectors, matrices and frames side by side, paired by position. A shorter one is repeated a whole number of times.

    A column is named by its keyword, else by the variable passed. The rows are labelled by the first argument that has
    labels, else from 1.

    >>> rprint(data_frame(x=c(1.5, 2), g="a"))
        x g
    1 1.5 a
    2 2.0 a
    """
    given = not_null(columns, named)
    check_same_order({name or f"argument {at}": value for at, (name, value) in enumerate(given, 1)})
    found = [column for at, (name, value) in enumerate(given, 1) for column in _columns(name, value, at)]
    length = max((len(cells) for _, cells, _ in found), default=0)
    arrays = [repeated_to(cells, length, f"The column {name}") for name, cells, _ in found]
    if as_flag(stringsAsFactors, "stringsAsFactors"):
        arrays = [Cells(as_factor(each.values, "A column")) if each.kind == "character" else each for each in arrays]
    labels = pd.RangeIndex(1, length + 1)
    if row_names is ...:
        own = (each for _, _, each in found if each is not None and len(each) == length)
        labels = next((each for each in own if each.is_unique and not is_numbering(each)), labels)
    elif row_names is not None:
        labels = pd.Index(repeated_to(cells_of(row_names), length, "row_names").texts())
    names = [name for name, _, _ in found]
    names = valid_names(names) if as_flag(check_names, "check_names") else names
    return frame_of((each.values for each in arrays), labels, names)


@r_function("base::expand.grid", returns=NUMBERED_FRAME)
def expand_grid(*vectors: object, stringsAsFactors: bool = True, **named: object) -> pd.DataFrame:
    """A frame of every combination, with the first vector running fastest. Text becomes a factor in the order given."""
    given = in_order(vectors, named)
    if len(given) == 1 and isinstance(given[0][1], dict):
        given = list(given[0][1].items())
    return _grid([(name, as_doubles(each)) for name, each in given], stringsAsFactors)


def _grid(ways: list[tuple[str, Cells]], as_factors: bool) -> pd.DataFrame:
    extents = [len(cells) for _, cells in ways]
    check_size(*extents, len(ways))
    columns = {}
    for at, ((name, cells), places) in enumerate(zip(ways, np.indices(extents), strict=True), 1):
        is_factor = as_factors and cells.kind == "character"
        values = pd.Categorical.from_codes(*pd.factorize(cells.values)) if is_factor else cells.values
        columns[name or f"Var{at}"] = values[places.ravel(order="F")]
    return pd.DataFrame(columns, pd.RangeIndex(1, math.prod(extents) + 1))


def _kind_as_frame(given: Given) -> Kind:
    x = given.first
    if x.shape == "frame" and len(given) == 1:
        return Kind("frame", labels=x.labels, entries=x.entries, may_repeat_names=x.may_repeat_names)
    return NUMBERED_FRAME if x.shape in ("plain matrix", "table") else FRAME


@r_function("base::as.data.frame", returns=_kind_as_frame)
def as_data_frame(x: object, *, stringsAsFactors: bool = False) -> pd.DataFrame:
    """A matrix, list or vector as a frame. A table gets a row for each cell."""
    x = as_pandas(x)
    if isinstance(x, Table):
        return table_as_frame(x)
    cells = cells_of(x)
    if not cells.is_list and cells.ndim == 1:
        return data_frame({caller_name(x) or "x": x}, check_names=False, stringsAsFactors=stringsAsFactors)
    frame = data_frame(x, check_names=False, stringsAsFactors=stringsAsFactors)
    if not cells.is_list:
        frame.columns = [own or f"V{at}" for at, own in enumerate(cells.texts_along(1), 1)]
    return frame


@r_function("base::subset", among_columns="subset", traits=Trait.KEEPS_COLUMNS)
def subset(x: object, subset: object = True, select: object = ALL, drop: bool = False) -> RValue:
    """The rows where `subset` is true, and the columns in `select`. `subset` is a mask, or R in a string."""
    x = as_pandas(x)
    check_same_order({"x": x, "subset": subset})
    if isinstance(subset, str):
        subset = Evaluator(as_data(x, "x"), Memory()).per_row(parse(subset))
    mask = cells_of(subset, "subset")
    if mask.kind != "logical":
        raise StatclfError(f"subset must hold booleans, such as x > 0, but is {mask.kind}.")
    is_vector = getattr(x, "ndim", 1) == 1
    count = len(cells_of(x)) if is_vector else len(x)
    if len(mask) != 1:
        check_lengths({"x": count, "subset": len(mask)})
    kept = np.resize(mask.numbers() == 1, count)
    return index1(x, kept) if is_vector else index1(x, kept, select, drop=drop)


@r_function("base::merge", returns=NUMBERED_FRAME, traits=Trait.NEEDS_ROWS)
def merge(
    x: object,
    y: object,
    by: object = ...,
    by_x: object = None,
    by_y: object = None,
    all: bool = False,
    all_x: bool | None = None,
    all_y: bool | None = None,
    sort: bool = True,
    suffixes: object = (".x", ".y"),
) -> pd.DataFrame:
    """Join two frames by the columns `by`, by default those that they share. `all` keeps rows that have no partner."""
    left, right = as_data(x, "x"), as_data(y, "y")
    by = [name for name in left.columns if name in right.columns] if by is ... else by
    keys_x = select_inside(by if by_x is None else by_x, left.shape[1], left.columns, "column")
    keys_y = select_inside(by if by_y is None else by_y, right.shape[1], right.columns, "column")
    check_lengths({"by_x": len(keys_x), "by_y": len(keys_y)})
    both = [joined([column_cells(left, a), column_cells(right, b)]) for a, b in zip(keys_x, keys_y, strict=True)]
    codes = np.zeros(len(left) + len(right), dtype=np.int64)
    for key in both:
        codes = pd.factorize(codes * len(codes) + pd.factorize(key.values, use_na_sentinel=False)[0])[0]
    ours, theirs = codes[: len(left)], codes[len(left) :]
    check_size(float(np.bincount(theirs, minlength=len(codes))[ours].sum()), left.shape[1] + right.shape[1])
    rows = [pd.DataFrame({"key": each, side: np.arange(len(each))}) for side, each in (("x", ours), ("y", theirs))]
    pairs = rows[1].merge(rows[0], on="key")
    lone_x = np.flatnonzero(~np.isin(ours, theirs) & (all if all_x is None else all_x))
    lone_y = np.flatnonzero(~np.isin(theirs, ours) & (all if all_y is None else all_y))
    in_x = np.concatenate([pairs.x, lone_x, np.full(len(lone_y), -1)]).astype(np.int64)
    in_y = np.concatenate([pairs.y, np.full(len(lone_x), -1), lone_y]).astype(np.int64)
    shared = [key.take(np.where(in_x < 0, len(left) + in_y, in_x)).values for key in both]
    places = order(*shared).to_numpy() - 1 if sort and shared else np.arange(len(in_x))
    rest = [each.iloc[:, np.delete(np.arange(each.shape[1]), own)] for each, own in ((left, keys_x), (right, keys_y))]
    parts = [frame_of((key[places] for key in shared), pd.RangeIndex(len(places)), left.columns[keys_x])]
    for frame, other, chosen, suffix in zip(rest, rest[::-1], (in_x, in_y), cells_of(suffixes).texts(), strict=True):
        names = [f"{name}{suffix}" if name in other.columns else name for name in frame.columns]
        parts.append(frame_rows(frame, chosen[places]).set_axis(names, axis=1).reset_index(drop=True))
    return pd.concat(parts, axis=1).set_axis(pd.RangeIndex(1, len(places) + 1))
