"""Putting vectors, matrices and frames side by side, or one below the other."""

from typing import Any

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.base.frames import data_frame
from statclf.base.shapes import dim
from statclf.base.values import Cells, RValue, as_doubles, column_cells, is_frame, joined, name_texts, repeated_to
from statclf.base.vectors import Named, in_order
from statclf.errors import StatclfError, listing
from statclf.inputs.caller import caller_name
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.foreign import as_pandas, is_foreign_column, is_foreign_frame
from statclf.inputs.labels import Positions, check_same_order
from statclf.inputs.matrices import are_names, as_frame
from statclf.inputs.vectors import as_numbers, as_vector, check_lengths, holds_times, one_dimensional
from statclf.printing.cells import are_classes, counts_from_zero
from statclf.printing.matrices import is_matrix, marked_as_matrix
from statclf.rlang.records import r_function


@r_function("base::cbind")
def cbind(*columns: Any, **named: Any) -> pd.DataFrame:
    """Vectors, matrices and frames side by side, paired by position. A single value fills its column.

    A column takes its name from its keyword, else from the variable passed, else from the Series.
    The row labels are those of the first argument that has any.

    >>> mtcars = data("mtcars")
    >>> rprint(head(cbind(mtcars.mpg, tonnes=0.4536 * mtcars.wt), 2))
                  mpg   tonnes
    Mazda RX4      21 1.188432
    Mazda RX4 Wag  21 1.304100
    """
    given = [(name, value) for name, value in [*((None, c) for c in columns), *named.items()] if value is not None]
    if not given:
        raise StatclfError("cbind needs at least one vector, matrix or data frame.")
    blocks = [_block(value, name, f"Argument {i} of cbind") for i, (name, value) in enumerate(given, 1)]
    lengths = {f"argument {i}": len(block) for i, block in enumerate(blocks, 1) if len(block) != 1}
    check_lengths(lengths)
    check_same_order({f"argument {i}": value for i, (_, value) in enumerate(given, 1)})
    n = max(lengths.values(), default=1)
    labelled = (block.index for block in blocks if len(block) == n and not counts_from_zero(block.index))
    index = next(labelled, _plain_labels([value for _, value in given], n))
    filled = [block if len(block) == n else block.take(np.zeros(n, dtype=int)) for block in blocks]
    frame = pd.concat([block.reset_index(drop=True) for block in filled], axis=1, ignore_index=True).set_axis(index)
    labels = [label for block in blocks for label in block.columns]
    frame = frame if all(label == "" for label in labels) else frame.set_axis(labels, axis=1)
    has_frame = any(
        is_foreign_frame(each) or (isinstance(each, pd.DataFrame) and not is_matrix(each)) for _, each in given
    )
    return frame if has_frame else marked_as_matrix(_as_matrix(frame))


def _plain_labels(values: list[object], length: int) -> pd.Index:
    """0, 1, 2…, which are true labels only if some argument had them."""
    own = (value.index for value in values if isinstance(value, pd.Series | pd.DataFrame) and len(value) == length)
    return next(own, Positions(length))


def _block(value: Any, name: str | None, what: str) -> pd.DataFrame:
    """One argument as a frame, in which a column with no name is called ""."""
    if is_foreign_frame(value) or is_foreign_column(value):
        name, value = name or caller_name(value), as_pandas(value)
    if isinstance(value, Table) and value.ndim <= 2:
        name, value = name or caller_name(value), value.to_pandas()
    if dim(value) is not None:
        frame = as_frame(value, what)
        if are_classes(frame.columns):
            # Among other columns they are only names, and pandas would take a list of False and True for a mask.
            return frame.set_axis(labels_of(frame.columns), axis=1)
        if are_names(frame.columns):
            return frame
        return frame.set_axis([name if name and frame.shape[1] == 1 else ""] * frame.shape[1], axis=1)
    array = one_dimensional(value, what)
    vector = array if holds_times(array) else as_vector(array, what)
    # Python shares small numbers and strings, so any variable with an equal value would seem to name them.
    name = name or (None if np.isscalar(value) else caller_name(value))
    if isinstance(value, pd.Series):
        return value.to_frame(name or ("" if value.name is None else value.name))
    return pd.DataFrame({name or "": vector})


def _as_matrix(frame: pd.DataFrame) -> pd.DataFrame:
    """Vectors alone make a matrix in R: a factor becomes its codes, and booleans among numbers 0 and 1."""
    all_logical = all(dtype.kind == "b" for dtype in frame.dtypes)
    for place, (_, column) in enumerate(list(frame.items())):
        if isinstance(column.dtype, pd.CategoricalDtype):
            frame.isetitem(place, np.where(column.isna(), np.nan, column.cat.codes + 1.0))
        elif column.dtype.kind == "b" and not all_logical:
            frame.isetitem(place, as_numbers(column, "A column"))
    return frame


@r_function("base::rbind")
def rbind(*rows: object, **named: object) -> RValue:
    """Vectors, matrices or frames one below the other. The columns of frames pair by name.

    A vector's row is named by its keyword, else by the variable passed.
    """
    given = [(name, as_pandas(value)) for name, value in in_order(rows, named) if value is not None]
    given = [(name, value) for name, value in given if not (is_frame(value) and value.shape == (0, 0))]
    if any(is_frame(value) for _, value in given):
        return _stacked_frames(given)
    parts = [(name, value, as_doubles(value)) for name, value in given]
    widths = {cells.dim[1] for _, _, cells in parts if cells.dim is not None and len(cells.dim) == 2}
    if len(widths) > 1:
        raise StatclfError(f"The matrices have different numbers of columns: {listing(sorted(widths))}.")
    width = widths.pop() if widths else max((len(cells) for _, _, cells in parts), default=0)
    blocks, column_names = [], None
    row_names: list[str] = []
    for at, (name, value, cells) in enumerate(parts, 1):
        if cells.dim is not None and len(cells.dim) == 2:
            blocks.append(cells.take(np.arange(len(cells)).reshape(cells.dim, order="F").ravel()))
            own_rows, own_columns = cells.names_along(0), cells.names_along(1)
            row_names += [""] * cells.dim[0] if own_rows is None else name_texts(own_rows).tolist()
        elif len(cells):
            own_columns = cells.names if len(cells) == width else None
            cells = Cells(cells.values.codes + 1.0) if isinstance(cells.values, pd.Categorical) else cells
            blocks.append(repeated_to(cells, width, f"Argument {at} of rbind"))
            row_names.append(name or ("" if np.isscalar(value) else caller_name(value) or ""))
        else:
            continue
        column_names = own_columns if column_names is None else column_names
    if not blocks:
        return None
    if any(block.is_list for block in blocks):
        raise StatclfError("rbind takes vectors, matrices and frames. Make each list a frame with as_data_frame first.")
    cells = joined(blocks).take(np.arange(len(row_names) * width).reshape(-1, width).ravel(order="F"))
    names = (pd.Index(row_names) if any(row_names) else None, column_names)
    return Cells(cells.values, None, (len(row_names), width), names).to_matrix()


def _stacked_frames(given: Named) -> pd.DataFrame:
    names = next(value.columns for _, value in given if isinstance(value, pd.DataFrame) and is_frame(value))
    blocks = []
    labels: list[object] = []
    for name, value in given:
        block = _as_rows_of(value, names)
        blocks.append(block)
        is_numbered = counts_from_zero(block.index) or block.index.equals(pd.RangeIndex(1, len(block) + 1))
        if name:
            labels += [name] if len(block) == 1 else [f"{name}.{label}" for label in block.index]
        else:
            labels += (
                list(range(len(labels) + 1, len(labels) + len(block) + 1)) if is_numbered else block.index.tolist()
            )
    columns = {}
    for at in range(len(names)):
        parts = [column_cells(block, at) for block in blocks]
        parts = [part for part in parts if len(part)] or parts
        if parts[0].kind == "factor":
            parts = [Cells(as_factor(part.values, "A column")) for part in parts]
        columns[at] = joined(parts).values
    return pd.DataFrame(columns).set_axis(_distinct(labels)).set_axis(names, axis=1)


def _as_rows_of(value: object, names: pd.Index) -> pd.DataFrame:
    if isinstance(value, dict):
        value = data_frame(value, check_names=False)
    if isinstance(value, pd.DataFrame) and not counts_from_zero(value.columns):
        if set(value.columns) != set(names):
            raise StatclfError(
                f"The frames must have the same columns, but differ in {listing(set(value.columns) ^ set(names))}."
            )
        # By position, since pandas would take the labels False and True for a mask of rows.
        return value.take(value.columns.get_indexer_for(names), axis=1)
    cells = as_doubles(value)
    if cells.dim is not None and len(cells.dim) == 2:
        block = data_frame(value)
    else:
        row = repeated_to(Cells(cells.values, is_list=cells.is_list), len(names), "A row")
        block = data_frame(*(row.values if row.is_list else (row.values[at : at + 1] for at in range(len(row)))))
    if block.shape[1] != len(names):
        raise StatclfError(f"A matrix has {block.shape[1]} columns, but the frame has {len(names)}.")
    return block


def _distinct(labels: list[object]) -> pd.Index:
    """As in R, a label that comes again gets a number after it."""
    index = pd.Index(labels)
    if index.is_unique:
        return index if index.dtype.kind == "i" else pd.Index(name_texts(labels))
    texts = name_texts(labels).tolist()
    taken, repeats = set(texts), dict.fromkeys(texts, 0)
    for place in np.flatnonzero(index.duplicated()):
        stem = texts[place]
        while texts[place] in taken:
            repeats[stem] += 1
            texts[place] = f"{stem}{repeats[stem]}"
        taken.add(texts[place])
    return pd.Index(texts)
