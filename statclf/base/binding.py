"""Putting vectors, matrices and frames side by side, or one below the other."""

import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, overload

import numpy as np
import pandas as pd

from statclf.arguments import refuse_unknown
from statclf.base.data_tables import table_of
from statclf.base.flags import as_flag
from statclf.base.frames import as_data_frame, data_frame, frame_of, is_numbering, side_by_side, variable_name
from statclf.base.indexing.extracting import with_distinct_labels
from statclf.base.row_labels import are_names, automatic_labels, with_text_labels
from statclf.base.tibbles import as_table, grouping_of, has_no_row_names, marked_like
from statclf.base.values import (
    Cells,
    RValue,
    as_doubles,
    as_names,
    check_size,
    entries_of,
    frame_columns,
    is_frame,
    joined,
    name_texts,
    repeated_to,
    undated,
)
from statclf.base.vectors import Named, recycled_to
from statclf.errors import StatclfError, UnsupportedError, listing, warn
from statclf.inputs.accepted import Array
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import Positions, check_same_order
from statclf.inputs.vectors import as_count, as_numbers, check_lengths, one_dimensional
from statclf.printing.cells import are_classes, counts_from_zero
from statclf.printing.data_tables import is_data_table
from statclf.printing.lists import RList
from statclf.printing.matrices import marked_as_matrix
from statclf.rlang.records import Trait, parameter_for, r_function
from statclf.rlang.values import bound_columns

_SYMBOL = re.compile(r"([^\W\d_]|\.(?!\d))[\w.]*")
# R's cbind and rbind take these for options only where there is a frame. Among vectors alone they are data.
FRAME_OPTIONS = ("stringsAsFactors", "row.names", "check.rows", "make.row.names", "factor.exclude")


class _Argument(NamedTuple):
    name: str  # that it was given
    value: object
    text: str  # that it was written as


def _arguments(values: tuple, named: dict[str, object], texts: Sequence[str] | None) -> tuple[list[_Argument], dict]:
    """The arguments that are not NULL, and apart from them the options for frames."""
    written = [""] * len(values) if texts is None else list(texts)
    check_lengths({"The unnamed arguments": len(values), "arg_names": len(written)})
    given = [
        _Argument(text[:-1], value, "") if text.endswith("=") else _Argument("", value, text)
        for text, value in zip(written, values, strict=True)
    ]
    given += [_Argument(name, value, "") for name, value in named.items()]
    given = [each for each in given if each.value is not None]
    if not any(is_frame(as_pandas(each.value)) for each in given):
        return given, {}
    keys = {spelt: parameter_for(name) for name in FRAME_OPTIONS for spelt in (name, parameter_for(name))}
    options = {keys[each.name]: each.value for each in given if each.name in keys}
    return [each for each in given if each.name not in keys], options


def _line_name(argument: _Argument, level: int, *, asks_caller: bool) -> str:
    if argument.name or not level:
        return argument.name
    if asks_caller:
        return variable_name(argument.value)
    text = argument.text
    return text if level == 2 or _SYMBOL.fullmatch(text) and text not in ("NA", "TRUE", "FALSE", "Inf", "NaN") else ""


def _lines(name: str, value: object, axis: int) -> tuple[Cells, list[str]]:
    """An argument's rows (axis 0) or columns (1), laid out as columns, and their names. A vector is one such line."""
    cells = as_doubles(value)
    if cells.ndim > 2:
        raise StatclfError("Only vectors, matrices and frames can be bound, and not an array of more dimensions.")
    if cells.ndim == 1:
        return Cells(cells.values, dimnames=(cells.names,), is_list=cells.is_list), [name]
    return cells if axis else cells.transposed(), cells.texts_along(axis)


def _bound_matrix(given: Named, axis: int, *, like_r: bool) -> RValue:
    """Vectors and matrices as the rows (axis 0) or columns (1) of one matrix, of the widest of their kinds."""
    verb, across = ("cbind", "rows") if axis else ("rbind", "columns")
    lines = [(at, *_lines(name, value, axis)) for at, (name, value) in enumerate(given, 1)]
    if not lines:
        return None
    extents = {cells.shape[0] for _, cells, _ in lines if cells.ndim == 2}
    if len(extents) > 1:
        raise StatclfError(f"The matrices have different numbers of {across}: {listing(sorted(extents))}.")
    extent = max(extents or [len(cells) for _, cells, _ in lines])
    blocks = [(at, cells, own) for at, cells, own in lines if cells.shape != (0,) or not extent]
    fitted = recycled_to if like_r else repeated_to
    parts = [
        fitted(undated(cells).as_codes(), extent * len(own), f"Argument {at} of {verb}") for at, cells, own in blocks
    ]
    names = [name for _, _, own in blocks for name in own]
    matrices_first = sorted((cells for _, cells, _ in blocks if cells.shape[0] == extent), key=lambda each: -each.ndim)
    labels = next((own for cells in matrices_first if (own := cells.names_along(0)) is not None), None)
    whole = joined(parts)
    check_size(len(whole))
    result = Cells(whole.values, None, (extent, len(names)), (labels, as_names(names)), is_list=whole.is_list)
    return (result if axis else result.transposed()).to_python()


@overload
def cbind(
    *columns: object,
    deparse_level: float = 1,
    arg_names: Sequence[str] | None = None,
    like_r: Literal[True],
    **named: object,
) -> pd.DataFrame | np.ndarray: ...
@overload
def cbind(
    *columns: object,
    deparse_level: float = 1,
    arg_names: Sequence[str] | None = None,
    like_r: bool = False,
    **named: object,
) -> pd.DataFrame: ...
@r_function("base::cbind", traits=Trait.ELEMENTWISE, in_formula=bound_columns, r_defaults={"like_r": True})
def cbind(
    *columns: object,
    deparse_level: float = 1,
    arg_names: Sequence[str] | None = None,
    like_r: bool = False,
    **named: object,
) -> pd.DataFrame | np.ndarray | None:
    """Vectors, matrices and frames side by side, paired by position. A single value fills its column.

    A column takes its name from its keyword, else from the variable passed unless `deparse_level` is 0, else from the
    Series. The row labels are those of the first argument that has any.

    With `like_r`, shorter vectors are repeated, and where there is no frame all columns take the widest kind.
    `arg_names` implies it, and holds R's text for each argument that has no keyword; "a=" says that R's has the name a.

    >>> mtcars = data("mtcars")
    >>> rprint(head(cbind(mtcars.mpg, tonnes=0.4536 * mtcars.wt), 2))
                  mpg   tonnes
    Mazda RX4      21 1.188432
    Mazda RX4 Wag  21 1.304100
    """
    arguments, options = _arguments(columns, named, arg_names)
    level = as_count(deparse_level, "deparse_level", 0, 2)
    has_frame = any(is_frame(as_pandas(each.value)) for each in arguments)
    if is_data_table(_first_frame([each.value for each in arguments])):
        refuse_unknown("cbind", options, ())
        written = [_line_name(each, 2, asks_caller=not like_r and arg_names is None) for each in arguments]
        return table_of([(each.name, each.value) for each in arguments], written)
    if like_r or arg_names is not None or options:
        asks_caller = not like_r and arg_names is None
        if not has_frame:
            return _bound_matrix(
                [(_line_name(each, level, asks_caller=False), each.value) for each in arguments], 1, like_r=True
            )
        refuse_unknown("cbind", options, ("stringsAsFactors", "row_names", "check_rows"))
        defaults = [_line_name(each, 2, asks_caller=asks_caller) for each in arguments]
        return _grouped_as_first(
            side_by_side([(each.name, each.value) for each in arguments], defaults, **options), arguments
        )
    if not arguments:
        raise StatclfError("cbind needs at least one vector, matrix or data frame.")
    blocks = {f"argument {at}": _columns(each, level) for at, each in enumerate(arguments, 1)}
    lengths = {argument: len(labels) for argument, (_, _, labels) in blocks.items() if len(labels) != 1}
    check_lengths(lengths)
    check_same_order({argument: each.value for argument, each in zip(blocks, arguments, strict=True)})
    length = max(lengths.values(), default=1)
    arrays = [each if len(each) == length else each.repeat(length) for own, _, _ in blocks.values() for each in own]
    names = [name for _, own, _ in blocks.values() for name in own]
    # Labels that say something come first, and then 0, 1, 2… that an argument had, before those that were made up.
    offered = [labels for _, _, labels in blocks.values() if len(labels) == length]
    labels = min(offered, key=lambda each: (counts_from_zero(each), isinstance(each, Positions)))
    if not has_frame:
        arrays = [Cells(each).as_codes().values for each in arrays]
        if not all(each.dtype.kind == "b" for each in arrays):
            arrays = [as_numbers(each, "A column") if each.dtype.kind == "b" else each for each in arrays]
    frame = frame_of(arrays, labels, None if set(names) <= {""} else names)
    return _grouped_as_first(frame, arguments) if has_frame else marked_as_matrix(frame)


def _first_frame(values: list[object]) -> object:
    """R binds by the rules of this one's class."""
    return next((each for each in values if is_frame(as_pandas(each))), None)


def _grouped_as_first(frame: pd.DataFrame, arguments: list[_Argument]) -> pd.DataFrame:
    """R's `cbind` makes a plain frame of a tibble, unless that comes first and has groups."""
    first = arguments[0].value
    return marked_like(frame, first) if isinstance(first, pd.DataFrame) and grouping_of(first) else frame


def _columns(argument: _Argument, level: int) -> tuple[list[Array], list, pd.Index]:
    """The columns of one argument, their names, and its row labels. Those of pandas keep their type."""
    name = argument.name
    value = as_pandas(argument.value)
    line_name = _line_name(argument, level, asks_caller=True)
    if isinstance(value, pd.Series):
        name = line_name or ("" if value.name is None else value.name)
        return [one_dimensional(value, "A column")], [name], value.index
    if isinstance(value, pd.DataFrame):
        arrays = [one_dimensional(column, "A column") for _, column in value.items()]
        # Among other columns classes are only names, and pandas would take a list of False and True for a mask.
        names = labels_of(value.columns) if are_classes(value.columns) else list(value.columns)
        names = [""] * len(names) if counts_from_zero(value.columns) else names
        labels = value.index
    else:
        cells, names = _lines(line_name, value, axis=1)
        if cells.is_list:
            raise StatclfError(
                "Only vectors, matrices and frames can be bound. Make a list a frame with as_data_frame."
            )
        length = cells.shape[0]
        own = cells.names_along(0)
        values = cells.numbers() if cells.kind == "integer" and cells.ndim == 1 and own is None else cells.values
        arrays = [values[at * length : (at + 1) * length] for at in range(len(names))]
        labels = Positions(length) if own is None else pd.Index(own.tolist())
    return arrays, [name] if names == [""] else names, labels


@r_function("base::rbind")
def rbind(
    *rows: object,
    deparse_level: float = 1,
    arg_names: Sequence[str] | None = None,
    like_r: bool = False,
    **named: object,
) -> RValue:
    """Vectors, matrices or frames one below the other. The columns of frames pair by name.

    A vector's row is named by its keyword, else by the variable passed unless `deparse_level` is 0. `arg_names` is as
    for `cbind`, and with `like_r` a vector that fills its row only in part is a mere warning, and the entries of
    lists pair by position whatever their names. Only a frame then adds levels to a factor.
    With frames, `make_row_names=False` numbers the rows afresh.
    """
    arguments, options = _arguments(rows, named, arg_names)
    level = as_count(deparse_level, "deparse_level", 0, 2)
    given = [(each.name, as_pandas(each.value)) for each in arguments]
    if not like_r:
        _check_entries_pair([value for _, value in given], takes_other_names=arg_names is not None)
    if not any(is_frame(value) for _, value in given):
        names = (_line_name(each, level, asks_caller=arg_names is None) for each in arguments)
        return _bound_matrix(
            [(name, value) for name, (_, value) in zip(names, given, strict=True)],
            0,
            like_r=like_r or arg_names is not None,
        )
    first = _first_frame([value for _, value in given])
    if is_data_table(first):
        _check_rows_of_table(given)
    refuse_unknown("rbind", options, ("make_row_names", "stringsAsFactors", "factor_exclude"))
    # R passes over what has no columns or no rows, even if its columns have other names.
    filled = [(name, value) for name, value in given if (value.size if is_frame(value) else len(as_doubles(value)))]
    if not filled:
        return next((value for _, value in given if is_frame(value) and value.shape[1]), data_frame()).copy()
    model = next((value for _, value in filled if is_frame(value)), None)
    model = _first_rows(filled[0][1]) if model is None else model
    frame = _stacked_frames(filled, model.columns)
    if like_r and not all(is_frame(value) for _, value in filled):
        _keep_to_levels(frame, [value for _, value in filled if is_frame(value)])
    if not as_flag(options.get("make_row_names", True), "make_row_names") or has_no_row_names(model):
        frame.index = automatic_labels(len(frame))
    if is_data_table(first):
        return as_table(frame.set_axis(automatic_labels(len(frame))))
    has_names = any(are_names(value) for _, value in filled if isinstance(value, pd.DataFrame))
    return marked_like(with_text_labels(frame) if has_names else frame, model)


def _check_rows_of_table(given: list[tuple[str, Any]]) -> None:
    """data.table's `rbind` has options of its own, and makes a factor of text that meets one."""
    for name, value in given:
        if name in ("fill", "use_names", "use.names", "idcol"):
            raise UnsupportedError(f"statclf's rbind has no {name}. dplyr's bind_rows fills columns that are lacking.")
        if value is not None and not is_frame(value):
            raise UnsupportedError("statclf binds only frames below a data.table. Make the row one with data_table.")
    kinds = {
        (name, dtype == "category") for _, each in given if each is not None for name, dtype in each.dtypes.items()
    }
    if mixed := [name for name, is_factor in kinds if is_factor and (name, False) in kinds]:
        raise UnsupportedError(f"Column '{mixed[0]}' is a factor in only some of the tables. Give it one type first.")


def _keep_to_levels(stacked: pd.DataFrame, frames: list[Any]) -> None:
    """In R only a frame can bring a factor new levels. A list's or a vector's become missing."""
    for at, (name, column) in enumerate(stacked.items() if frames and stacked.columns.is_unique else ()):
        if isinstance(frames[0][name].dtype, pd.CategoricalDtype):
            known = {level for frame in frames for level in labels_of(as_factor(frame[name], "A column").categories)}
            levels = column.cat.categories
            new = levels[[label not in known for label in labels_of(levels)]]
            if len(new):
                warn(f"'{new[0]}' is not one of the factor's levels, so it becomes missing, as in R.")
                stacked.isetitem(at, column.cat.remove_categories(new))


def _check_entries_pair(values: list[object], *, takes_other_names: bool) -> None:
    """R pairs the entries of lists by position, where their names may say otherwise."""
    lists = dict.fromkeys(tuple(value) for value in values if isinstance(value, dict))
    frame = next(
        (value for value in values if isinstance(value, pd.DataFrame) and is_frame(value) and value.size), None
    )
    first = next(iter(lists), ()) if frame is None else tuple(frame.columns)
    for names in filter(None, lists):
        has_same = set(names) == set(first)
        if has_same and frame is None and names != first or not (has_same or takes_other_names):
            raise UnsupportedError(
                f"One row has the names {listing(first)}, and another {listing(names)}. To pair them by name, make "
                "each a frame with data_frame. To pair them by position, as R does, pass like_r=True."
            )


def _first_rows(value: object) -> pd.DataFrame:
    """What is bound to a frame with no rows gives the columns their names. A vector's are made of its values."""
    cells = as_doubles(value)
    if cells.ndim == 2:
        return as_data_frame(value)
    return data_frame(value if cells.is_list else RList(entries_of(value)))


def _stacked_frames(given: Named, names: pd.Index) -> pd.DataFrame:
    blocks = [with_distinct_labels(_as_rows_of(value, names)) for _, value in given]
    labels = _row_labels(given, blocks)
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
        block = data_frame(value, check_names=False)
        # A list's entries pair with the columns by position, unless they have just their names.
        value = block if set(block.columns) == set(names) else RList(value.values())
    if isinstance(value, pd.DataFrame) and not counts_from_zero(value.columns):
        if value.columns is names or value.columns.tolist() == names.tolist():
            return value
        if differing := set(value.columns) ^ set(names):
            raise StatclfError(f"The frames must have the same columns, but differ in {listing(differing)}.")
        # By position, since pandas would take the labels False and True for a mask of rows.
        return value.take(value.columns.get_indexer_for(names), axis=1)
    cells = as_doubles(value)
    if cells.ndim == 2:
        block = as_data_frame(value)
    else:
        row = repeated_to(Cells(cells.values, is_list=cells.is_list), len(names), "A row")
        entries = row.values if row.is_list else [row.values[at : at + 1] for at in range(len(row))]
        block = side_by_side([("column", entry) for entry in entries], [""] * len(row), row_names=None)
    if block.shape[1] != len(names):
        raise StatclfError(f"A matrix has {block.shape[1]} columns, but the frame has {len(names)}.")
    return block.set_axis(names, axis=1)


def _row_labels(given: Named, blocks: list[pd.DataFrame]) -> pd.Index:
    """As in R, rows are numbered on while all are only numbered, and a repeated label gets a number after it."""
    if not any(keyword for keyword, _ in given) and all(is_numbering(block.index) for block in blocks):
        return automatic_labels(sum(map(len, blocks)))
    labels: list[object] = []
    are_numbered = True
    for (keyword, value), block in zip(given, blocks, strict=True):
        are_numbered &= not keyword and is_numbering(block.index)
        own = block.index + 1 if counts_from_zero(block.index) else block.index
        if keyword:
            labels += [keyword] if len(block) == 1 else [f"{keyword}.{label}" for label in own]
        elif are_numbered or getattr(value, "ndim", 1) == 1 and len(block) == 1:
            labels.extend(range(len(labels) + 1, len(labels) + len(block) + 1))
        else:
            labels.extend(own)
    index = pd.Index(labels)
    if index.dtype.kind == "i" and index.is_unique:
        return index
    texts = name_texts(labels).tolist()
    index = pd.Index(texts)
    taken = set(texts)
    repeats = dict.fromkeys(texts, 0)
    for place in np.flatnonzero(index.duplicated()):
        stem = texts[place]
        while texts[place] in taken:
            repeats[stem] += 1
            texts[place] = f"{stem}{repeats[stem]}"
        taken.add(texts[place])
    return pd.Index(texts)
