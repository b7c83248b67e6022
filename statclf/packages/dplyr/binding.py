"""Frames one below another, or side by side."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from statclf.base.row_labels import are_names
from statclf.base.tibbles import is_tibble, marked, marked_like
from statclf.base.values import Cells, cells_of, check_size, is_frame, object_array
from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.packages.dplyr.combining import combined
from statclf.packages.dplyr.frames import Frame, checked_frame, column, in_order, new_frame
from statclf.packages.tibble.making import Columns, columns_of, new_tibble
from statclf.packages.tibble.names import NameRepair, unique_names
from statclf.packages.tibble.row_names import label_texts, with_labels
from statclf.printing.data_tables import is_data_table
from statclf.rlang.kinds import FRAME
from statclf.rlang.records import tidyverse_function


def _is_list(x: object) -> bool:
    return not is_frame(x) and x is not None and cells_of(x).is_list


def _has_names(x: object) -> bool:
    return is_frame(x) or cells_of(x).names is not None


def _row_parts(given: Columns) -> Iterator[tuple[str, object]]:
    """A list with no names stands for its entries."""
    for name, each in given:
        value = as_pandas(each)
        if _is_list(value) and not isinstance(value, Mapping):
            yield from _row_parts(columns_of(value))
        elif value is not None:
            yield name, value


def _as_rows(value: object, place: int) -> Frame:
    if is_frame(value):
        return checked_frame(value, "bind_rows")
    cells = cells_of(value)
    if cells.names is None:
        raise StatclfError(f"Argument {place} of bind_rows must be a data frame, or a vector or list with names.")
    if cells.is_list:
        return new_tibble(columns_of(value))
    return new_tibble([(name, cells.values[at : at + 1]) for at, name in enumerate(cells.texts_along(0))], "unique")


@tidyverse_function("dplyr::bind_rows", returns=FRAME)
def bind_rows(*frames: object, _id: str | None = None, **named: object) -> Frame:
    """Frames, or a list of them, one below another. Columns pair by name, and one that a frame lacks gets NA there.

    A vector or list with names is a row. `_id` names a first column, which has the name or place of each row's frame.

    >>> rprint(bind_rows(old=tibble(a=1), new=tibble(a=2, b="x"), _id="source"))
      source a    b
    1    old 1 <NA>
    2    new 2    x
    """
    given: Columns = [*(("", each) for each in frames), *named.items()]
    if len(given) == 1 and _is_list(given[0][1]):
        given = columns_of(given[0][1])
    parts = list(_row_parts(given))
    if all(name for name, _ in parts) and not all(_has_names(value) for _, value in parts):
        return new_tibble(parts)  # They are the columns of one frame.
    tables = [_as_rows(value, place) for place, (_, value) in enumerate(parts, 1)]
    result = stacked(tables)
    if _id is not None:
        sources = object_array(name or str(place) for place, (name, _) in enumerate(parts, 1))
        result = result.drop(columns=_id, errors="ignore")
        result.insert(0, _id, np.repeat(sources, list(map(len, tables))))
    return result


def stacked(frames: Sequence[Frame]) -> Frame:
    """Checked frames one below another, with the marks of the first."""
    names = dict.fromkeys(name for frame in frames for name in frame.columns)
    count = sum(map(len, frames))
    check_size(count, len(names))
    columns = {}
    for name in names:
        parts = [column(each, name) if name in each.columns else Cells(np.full(len(each), np.nan)) for each in frames]
        columns[name] = combined(parts, f"'{name}'").values
    result = marked_like(new_frame(columns, count), frames[0]) if frames else new_tibble([])
    if frames and all(any(each.index.names) for each in frames):
        return result.set_axis(frames[0].index.append([each.index for each in frames[1:]]))
    if is_tibble(result) or not any(map(are_names, frames)):
        return result
    labels = [text for each in frames for text in (label_texts(each.index) if are_names(each) else [""] * len(each))]
    return result.set_axis(unique_names(labels))


def _column_parts(given: Columns) -> Iterator[tuple[str, object]]:
    for name, each in given:
        value = as_pandas(each)
        if _is_list(value):
            yield from _column_parts(columns_of(value))
        elif value is not None:
            yield name, value


@tidyverse_function("dplyr::bind_cols", returns=FRAME)
def bind_cols(*several: object, _name_repair: NameRepair = "unique", **named: object) -> Frame:
    """Frames, matrices and vectors side by side, paired by position. Only a single row is repeated.

    A name that is lacking or repeated gains its column's position, as `x...2` has.
    """
    parts = list(_column_parts(in_order(several, named)))
    check_same_order({name or f"argument {at}": value for at, (name, value) in enumerate(parts, 1)})
    columns: Columns = []
    for name, value in parts:
        is_spread = is_frame(value) or not name and cells_of(value).ndim > 1
        columns += columns_of(value) if is_spread else [(name, value)]
    frames = [value for _, value in parts if isinstance(value, pd.DataFrame) and is_frame(value)]
    count = next((len(each) for each in frames if len(each) > 1), None)
    result = new_tibble(columns, _name_repair, count)
    if frames and (frames[0] is parts[0][1] or is_data_table(frames[0])):
        marked_like(result, frames[0])
    elif frames:
        marked(result, is_tibble=any(map(is_tibble, frames)))
    labelled = (each for each in frames if any(each.index.names) or are_names(each) and not is_tibble(result))
    labels = next((each.index for each in labelled if len(each) == len(result)), None)
    return result if labels is None else with_labels(result, labels)
