"""Making data frames, and choosing from one."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.base.flags import as_flag
from statclf.base.indexing.extracting import index1
from statclf.base.indexing.subscripts import ALL, select_inside
from statclf.base.row_labels import are_automatic, are_names, as_row_names, automatic_labels, with_text_labels
from statclf.base.tibbles import plain_frame
from statclf.base.values import (
    Cells,
    RValue,
    as_doubles,
    cells_of,
    check_size,
    frame_columns,
    gathered,
    is_frame,
    name_texts,
    object_array,
    repeated_to,
)
from statclf.base.vectors import Named, in_order, not_null
from statclf.errors import StatclfError
from statclf.inputs.accepted import Array
from statclf.inputs.caller import caller_name
from statclf.inputs.factors import as_factor, labels_of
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

_LINE_OF_CODE = 60  # R breaks a line of code at the first comma after so many characters.


def frame_of(columns: Iterable[Array], labels: pd.Index | None, names: pd.Index | list | None) -> pd.DataFrame:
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


def table_as_frame(x: Table, count_name: str = "Freq", as_factors: bool = True) -> pd.DataFrame:
    """A row for each cell."""
    ways = zip(x.headings or [""] * x.ndim, x.labels, strict=True)
    frame = _grid([(heading, Cells(object_array(way))) for heading, way in ways], as_factors)
    frame.insert(frame.shape[1], count_name, cells_of(x).values, allow_duplicates=True)
    return frame.set_axis(valid_names(list(frame.columns)), axis=1)


def _as_written(cells: Cells) -> str:
    """The first line of R's code for a vector, which names a column that is made of an entry with no name."""
    if cells.kind == "factor":
        levels = _as_written(Cells(object_array(labels_of(pd.Categorical(cells.values).categories))))
        codes = _as_written(Cells(pd.Categorical(cells.values).codes.astype(np.int64) + 1))
        return _first_line(f'structure({codes}, levels = {levels}, class = "factor")')
    if cells.kind == "integer" and cells.names is None and len(cells) > 1 and (np.diff(cells.values) == 1).all():
        return f"{cells.values[0]}:{cells.values[-1]}"
    form = {"character": '"{}"', "integer": "{}L"}.get(cells.kind, "{}")
    start = cells.take(np.arange(min(len(cells), _LINE_OF_CODE)))
    texts = ["NA" if text is None else form.format(text) for text in start.texts()]
    texts = [f"{name} = {text}" if name else text for name, text in zip(start.texts_along(0), texts, strict=True)]
    return texts[0] if len(texts) == 1 and cells.names is None else _first_line(f"c({', '.join(texts)})")


def _first_line(code: str) -> str:
    end = code.find(", ", _LINE_OF_CODE - 1)
    return code if end < 0 else code[: end + 2]


def _column_of_entries(entries: Array) -> Cells:
    """A column of a matrix of lists. R prints each of its numbers with decimals of its own, and a vector cannot."""
    column = gathered(list(entries))
    if column is None or column.kind == "numeric" and (column.numbers() % 1 > 0).any():
        raise StatclfError("A column of a data frame cannot be a list. Make the rows with c or data_frame, not list_.")
    return column


def _columns(name: str, value: object, default: str) -> Iterator[tuple[str, Cells, pd.Index | None]]:
    """One argument of `data_frame` as its columns: each one's name, values and row labels.

    `default` names a lone column that has no other name.
    """
    value = table_as_frame(value) if isinstance(value, Table) else as_pandas(value)
    if isinstance(value, pd.DataFrame) and is_frame(value):
        for own, column in zip(map(as_character, value.columns), frame_columns(value), strict=True):
            yield f"{name}.{own}" if name and value.shape[1] > 1 else own, column, value.index
    elif (cells := as_doubles(value)).ndim > 1:
        rows = cells.shape[0]
        names = cells.texts_along(1) if cells.ndim == 2 else [""] * math.prod(cells.shape[1:])
        if any(names):
            names = [own or f"V{at}" for at, own in enumerate(names, 1)]
        for at, own in enumerate(names):
            label = own or name or default if len(names) == 1 else ".".join(filter(None, [name, own or str(at + 1)]))
            part = cells.values[at * rows : (at + 1) * rows]
            yield label, _column_of_entries(part) if cells.is_list else Cells(part), _own_labels(cells)
    elif cells.is_list:
        names = cells.texts_along(0) if cells.names is None else name_texts(cells.names.fillna("NA")).tolist()
        entries = zip(names, cells.values, strict=True)
        found = [each for own, entry in entries if entry is not None for each in _columns(own, entry, "")]
        for own, column, labels in found:
            label = own or _as_written(Cells(column.values, labels))
            yield f"{name}.{label}" if name and len(found) > 1 else own or name or label, column, labels
    else:
        yield name or default, Cells(cells.values), _own_labels(cells)


def _own_labels(cells: Cells) -> pd.Index | None:
    """The names of a vector or of a matrix's rows are names in a frame too, even if they are 1, 2, 3…"""
    names = cells.names if cells.ndim == 1 else cells.names_along(0)
    return None if names is None else as_row_names(names)


@r_function("base::data.frame")
def data_frame(
    *columns: object,
    row_names: object = ...,
    check_names: bool = True,
    stringsAsFactors: bool = False,
    check_rows: bool = False,
    like_r: bool = False,
    **named: object,
) -> pd.DataFrame:
    """Vectors, matrices and frames side by side, paired by position. A shorter one is repeated a whole number of times.

    A column is named by its keyword, else by the variable passed. The rows are labelled by `row_names`, which may be a
    column's name or position, else by the first argument that has labels, else from 1. `check_rows` refuses arguments
    whose labels differ. `like_r` accepts the same labels in another order.

    >>> rprint(data_frame(x=c(1.5, 2), g="a"))
        x g
    1 1.5 a
    2 2.0 a
    """
    given = not_null(columns, named)
    if not like_r:
        check_same_order({name or f"argument {at}": value for at, (name, value) in enumerate(given, 1)})
    defaults = [name or _own_name(value, at) for at, (name, value) in enumerate(given, 1)]
    return side_by_side(given, defaults, row_names, check_names, stringsAsFactors, check_rows)


def _own_name(value: object, place: int) -> str:
    made_up = "X1" if getattr(value, "ndim", 1) == 2 else f"V{place}"
    return variable_name(value) or str(isinstance(value, pd.Series) and value.name or made_up)


def side_by_side(
    given: Named,
    defaults: list[str],
    row_names: object = ...,
    check_names: object = False,
    stringsAsFactors: object = False,
    check_rows: object = False,
) -> pd.DataFrame:
    """`data_frame`, with a name in `defaults` for each argument that may need one."""
    arguments = zip(given, defaults, strict=True)
    by_argument = [(value, list(_columns(name, value, default))) for (name, value), default in arguments]
    found = [column for _, columns in by_argument for column in columns]
    length = max((len(cells) for _, cells, _ in found), default=0)
    arrays = [repeated_to(cells, length, f"The column {name}") for name, cells, _ in found]
    if as_flag(stringsAsFactors, "stringsAsFactors"):
        # As in R, the columns of a frame stay as they are.
        are_kept = [is_frame(value) for value, columns in by_argument for _ in columns]
        arrays = [
            each if is_kept or each.kind != "character" else Cells(as_factor(each.values, "A column"))
            for each, is_kept in zip(arrays, are_kept, strict=True)
        ]
    names = [name for name, _, _ in found]
    offered = [each for _, _, each in found if each is not None and len(each) == length and not is_numbering(each)]
    if as_flag(check_rows, "check_rows") and not all(each.equals(offered[0]) for each in offered):
        raise StatclfError("The arguments have different row labels, which check_rows refuses.")
    labels: pd.Index = automatic_labels(length)
    if row_names is ...:
        # Rows of a frame that are drawn again keep their labels, and get a number when they are printed.
        usable = (each for each in offered if each.is_unique or each.dtype.kind == "i")
        chosen_rows = (each for _, _, each in found if each is not None and len(each) == length)
        labels = next((each for each in chosen_rows if is_numbering(each) and not are_automatic(each)), labels)
        labels = next((each for each in usable if each.dtype.kind == "i" or any(name_texts(each))), labels)
    elif row_names is not None:
        chosen = cells_of(row_names, "row_names")
        if len(chosen) == 1 and found and length != 1:
            at = select_inside(row_names, len(names), pd.Index(names), "column")[0]
            chosen = arrays.pop(at)
            del names[at]
        labels = pd.Index(repeated_to(chosen, length if found else len(chosen), "row_names").texts())
    names = valid_names(names) if as_flag(check_names, "check_names") else names
    frame = frame_of((each.values for each in arrays), labels, names)
    are_numbers = any(
        labels is value.index and not are_names(value)
        for _, value in given
        if isinstance(value, pd.DataFrame) and is_frame(value)
    )
    return frame if are_numbers or labels.dtype.kind != "i" or are_automatic(labels) else with_text_labels(frame)


@r_function("base::expand.grid", returns=plain_frame(NUMBERED_FRAME), dropped="KEEP.OUT.ATTRS")
def expand_grid(*vectors: object, stringsAsFactors: bool = True, **named: object) -> pd.DataFrame:
    """A frame of every combination, with the first vector running fastest. Text becomes a factor in the order given."""
    given = in_order(vectors, named)
    if len(given) == 1 and (only := cells_of(given[0][1])).is_list:
        given = list(zip(only.texts_along(0), only.values, strict=True))
    return _grid([(name, as_doubles(each)) for name, each in given], stringsAsFactors)


def _grid(ways: list[tuple[str, Cells]], as_factors: bool) -> pd.DataFrame:
    if any(cells.is_list for _, cells in ways):
        raise StatclfError("A column of a data frame cannot be a list. Use unlist first.")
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
        return plain_frame(Kind("frame", labels=x.labels, entries=x.entries, may_repeat_names=x.may_repeat_names))
    return plain_frame(NUMBERED_FRAME if x.shape in ("plain matrix", "table") else FRAME)


@r_function("base::as.data.frame", returns=_kind_as_frame)
def as_data_frame(
    x: object,
    row_names: object = None,
    *,
    stringsAsFactors: bool | None = None,
    responseName: str = "Freq",
    nm: str | None = None,
) -> pd.DataFrame:
    """A matrix, list or vector as a frame. A table gets a row for each cell, with its count under `responseName`.

    Only the labels of a table become factors, unless `stringsAsFactors` says otherwise. `nm` names a vector's column.
    """
    x = as_pandas(x)
    as_factors = isinstance(x, Table) if stringsAsFactors is None else as_flag(stringsAsFactors, "stringsAsFactors")
    labels = ... if row_names is None else row_names
    if x is None:
        return data_frame()
    if isinstance(x, Table):
        return side_by_side([("", table_as_frame(x, responseName, as_factors))], [""], labels)
    if is_frame(x):
        return side_by_side([("", x)], [""], labels)
    cells = cells_of(x)
    is_list = cells.is_list and cells.ndim == 1
    frame = side_by_side([("", x)], [nm or caller_name(x) or "x"], labels, is_list, as_factors)
    if cells.ndim == 2:
        frame.columns = [own or f"V{at}" for at, own in enumerate(cells.texts_along(1), 1)]
        if row_names is None and (own_labels := cells.names_along(0)) is not None and own_labels.has_duplicates:
            frame.index = valid_names(name_texts(own_labels).tolist())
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
    count = len(cells_of(x)) if is_vector else x.shape[0]
    if len(mask) != 1:
        check_lengths({"x": count, "subset": len(mask)})
    kept = np.resize(mask.numbers() == 1, count)
    return index1(x, kept) if is_vector else index1(x, kept, select, drop=drop, like_r=True)
