"""Putting vectors, matrices and frames side by side, or one below the other."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from statclf.base.frames import data_frame, frame_of, is_numbering, variable_name
from statclf.base.values import Cells, RValue, as_doubles, frame_columns, is_frame, joined, name_texts, repeated_to
from statclf.base.vectors import Named, not_null
from statclf.errors import StatclfError, listing
from statclf.inputs.accepted import Array
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import Positions, check_same_order
from statclf.inputs.vectors import as_numbers, check_lengths, one_dimensional
from statclf.printing.cells import are_classes, counts_from_zero
from statclf.printing.matrices import marked_as_matrix
from statclf.rlang.records import Trait, r_function
from statclf.rlang.values import bound_columns


def _lines(name: str, value: object, axis: int) -> tuple[Cells, list[str]]:
    """An argument's rows (axis 0) or columns (1), laid out as columns, and their names. A vector is one such line."""
    cells = as_doubles(value)
    if cells.is_list or cells.ndim > 2:
        raise StatclfError("Only vectors, matrices and frames can be bound. Make a list a frame with as_data_frame.")
    if cells.ndim == 1:
        return Cells(cells.values, dimnames=(cells.names,)), [name or variable_name(value)]
    return cells if axis else cells.transposed(), cells.texts_along(axis)


@r_function("base::cbind", traits=Trait.ELEMENTWISE, in_formula=bound_columns)
def cbind(*columns: object, **named: object) -> pd.DataFrame:
    """Vectors, matrices and frames side by side, paired by position. A single value fills its column.

    A column takes its name from its keyword, else from the variable passed, else from the Series.
    The row labels are those of the first argument that has any.

    >>> mtcars = data("mtcars")
    >>> rprint(head(cbind(mtcars.mpg, tonnes=0.4536 * mtcars.wt), 2))
                  mpg   tonnes
    Mazda RX4      21 1.188432
    Mazda RX4 Wag  21 1.304100
    """
    given = not_null(columns, named)
    if not given:
        raise StatclfError("cbind needs at least one vector, matrix or data frame.")
    blocks = {f"argument {at}": _columns(name, value) for at, (name, value) in enumerate(given, 1)}
    lengths = {argument: len(labels) for argument, (_, _, labels) in blocks.items() if len(labels) != 1}
    check_lengths(lengths)
    check_same_order({argument: value for argument, (_, value) in zip(blocks, given, strict=True)})
    length = max(lengths.values(), default=1)
    arrays = [each if len(each) == length else each.repeat(length) for own, _, _ in blocks.values() for each in own]
    names = [name for _, own, _ in blocks.values() for name in own]
    # Labels that say something come first, and then 0, 1, 2… that an argument had, before those that were made up.
    offered = [labels for _, _, labels in blocks.values() if len(labels) == length]
    labels = min(offered, key=lambda each: (counts_from_zero(each), isinstance(each, Positions)))
    has_frame = any(is_frame(as_pandas(value)) for _, value in given)
    if not has_frame:
        arrays = [Cells(each).as_codes().values for each in arrays]
        if not all(each.dtype.kind == "b" for each in arrays):
            arrays = [as_numbers(each, "A column") if each.dtype.kind == "b" else each for each in arrays]
    frame = frame_of(arrays, labels, None if set(names) <= {""} else names)
    return frame if has_frame else marked_as_matrix(frame)


def _columns(name: str, given: object) -> tuple[list[Array], list, pd.Index]:
    """The columns of one argument, their names, and its row labels. Those of pandas keep their type."""
    value = as_pandas(given)
    if isinstance(value, pd.Series):
        name = name or variable_name(given) or ("" if value.name is None else value.name)
        return [one_dimensional(value, "A column")], [name], value.index
    if isinstance(value, pd.DataFrame):
        arrays = [one_dimensional(column, "A column") for _, column in value.items()]
        # Among other columns classes are only names, and pandas would take a list of False and True for a mask.
        names = labels_of(value.columns) if are_classes(value.columns) else list(value.columns)
        names = [""] * len(names) if counts_from_zero(value.columns) else names
        labels = value.index
    else:
        cells, names = _lines(name, value, axis=1)
        length = cells.shape[0]
        own = cells.names_along(0)
        values = cells.numbers() if cells.kind == "integer" and cells.ndim == 1 and own is None else cells.values
        arrays = [values[at * length : (at + 1) * length] for at in range(len(names))]
        labels = Positions(length) if own is None else pd.Index(own.tolist())
    return arrays, [name] if names == [""] else names, labels


@r_function("base::rbind")
def rbind(*rows: object, **named: object) -> RValue:
    """Vectors, matrices or frames one below the other. The columns of frames pair by name.

    A vector's row is named by its keyword, else by the variable passed.
    """
    given = [(name, as_pandas(value)) for name, value in not_null(rows, named)]
    given = [(name, value) for name, value in given if not (is_frame(value) and value.shape == (0, 0))]
    if frames := [value for _, value in given if is_frame(value)]:
        return _stacked_frames(given, frames[0].columns)
    lines = (_lines(name, value, axis=0) for name, value in given)
    blocks = [(at, cells, own) for at, (cells, own) in enumerate(lines, 1) if cells.shape != (0,)]
    if not blocks:
        return None
    widths = {cells.shape[0] for _, cells, _ in blocks if cells.ndim == 2}
    if len(widths) > 1:
        raise StatclfError(f"The matrices have different numbers of columns: {listing(sorted(widths))}.")
    width = max(widths or [len(cells) for _, cells, _ in blocks])
    parts = [repeated_to(cells.as_codes(), width * len(own), f"Argument {at} of rbind") for at, cells, own in blocks]
    names = [name for _, _, own in blocks for name in own]
    offered = (cells.names_along(0) for _, cells, _ in blocks if cells.shape[0] == width)
    dimnames = (next((each for each in offered if each is not None), None), pd.Index(names) if any(names) else None)
    return Cells(joined(parts).values, None, (width, len(names)), dimnames).transposed().to_matrix()


def _stacked_frames(given: Named, names: pd.Index) -> pd.DataFrame:
    blocks = [_as_rows_of(value, names) for _, value in given]
    labels = _row_labels([name for name, _ in given], blocks)
    dtypes = [block.dtypes.tolist() for block in blocks]
    # pandas joins like columns all at once. It would leave text in pieces, of which a loop would add one in each turn.
    if len(blocks) > 1 and dtypes.count(dtypes[0]) == len(blocks) and all(each.kind != "O" for each in dtypes[0]):
        frame = pd.concat(blocks, ignore_index=True)
        frame.index = labels
        return frame
    return frame_of(map(_stacked_column, zip(*map(frame_columns, blocks), strict=True)), labels, names)


def _stacked_column(every: Sequence[Cells]) -> Array:
    parts = [part for part in every if len(part)] or every
    if parts[0].kind == "factor":
        parts = [part if part.missing().all() else Cells(as_factor(part.values, "A column")) for part in parts]
    return joined(parts).values


def _as_rows_of(value: object, names: pd.Index) -> pd.DataFrame:
    if isinstance(value, dict):
        value = data_frame(value, check_names=False)
    if isinstance(value, pd.DataFrame) and not counts_from_zero(value.columns):
        if value.columns is names or value.columns.tolist() == names.tolist():
            return value
        if differing := set(value.columns) ^ set(names):
            raise StatclfError(f"The frames must have the same columns, but differ in {listing(differing)}.")
        # By position, since pandas would take the labels False and True for a mask of rows.
        return value.take(value.columns.get_indexer_for(names), axis=1)
    cells = as_doubles(value)
    if cells.ndim == 2:
        block = data_frame(value)
    else:
        row = repeated_to(Cells(cells.values, is_list=cells.is_list), len(names), "A row")
        block = data_frame(*(row.values if row.is_list else (row.values[at : at + 1] for at in range(len(row)))))
    if block.shape[1] != len(names):
        raise StatclfError(f"A matrix has {block.shape[1]} columns, but the frame has {len(names)}.")
    return block.set_axis(names, axis=1)


def _row_labels(keywords: list[str], blocks: list[pd.DataFrame]) -> pd.Index:
    """As in R, rows that were only numbered are numbered on, and a label that comes again gets a number after it."""
    if not any(keywords) and all(is_numbering(block.index) for block in blocks):
        return pd.RangeIndex(1, sum(map(len, blocks)) + 1)
    labels: list[object] = []
    for keyword, block in zip(keywords, blocks, strict=True):
        if keyword:
            labels += [keyword] if len(block) == 1 else [f"{keyword}.{label}" for label in block.index]
        else:
            labels.extend(np.arange(len(block)) + len(labels) + 1 if is_numbering(block.index) else block.index)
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
