"""Python's values as R sees them.

In R a vector, a matrix, a table and a list are all one flat run of cells, which may have names or dimensions. The verbs
read their arguments with `cells_of`, work on that one form, and hand back plain NumPy and pandas with `to_python`.
"""

import itertools
import math
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias, TypeGuard

import numpy as np
import pandas as pd

from statclf.base.contingency_table import LabelledArray, Table
from statclf.base.integer_gaps import MISSING_INTEGER, are_integers_with_gaps, check_exact, with_gaps
from statclf.base.row_labels import are_automatic
from statclf.base.tibbles import marked_like
from statclf.errors import StatclfError, UnsupportedError
from statclf.inputs.accepted import Array
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.row_number_matrix import RowNumberMatrix
from statclf.inputs.vectors import Vector, as_array, as_numbers, as_vector, holds_times, one_dimensional
from statclf.limits import MAX_CELLS
from statclf.placeholders import refuse_placeholders
from statclf.printing.cells import are_classes, counts_from_zero, is_named_factor, is_unnamed_column, marked_as_named
from statclf.printing.lists import ListMatrix, RList, is_r_list
from statclf.printing.matrices import PRINTER, headings_of, is_matrix, marked_as_matrix, printer_of
from statclf.printing.numbers import as_character, is_undefined
from statclf.rlang.times import as_times
from statclf.rlang.values import plain
from statclf.rownumbers import RowNumbers
from statclf.settings import settings

NA = math.nan
_MISSING_NAME = "<NA>"  # the key of a list's entry whose name is NA

Kind: TypeAlias = Literal["logical", "integer", "numeric", "character", "factor", "time", "list"]
RVector: TypeAlias = Array | pd.Series
RMatrix: TypeAlias = np.ndarray | pd.DataFrame
# What a verb gives. Its kind depends on the arguments, as in R, so a type checker cannot narrow it.
RValue: TypeAlias = Any

_BY_WIDTH: tuple[Kind, ...] = ("logical", "integer", "numeric", "character", "list")
_KIND_OF_DTYPE: dict[str, Kind] = {"b": "logical", "i": "integer", "f": "numeric", "O": "character"}
# How R holds each type of single value. A number that is typed as 1 is a float there.
_DTYPE_OF_SINGLE: dict[type, type] = {int: float, float: float, bool: bool, str: object}
_DTYPE_OF_SINGLE |= {np.int64: np.int64, np.float64: float, np.bool_: bool}
_SINGLE_NUMBER = float | np.integer | np.bool_
_CONTAINERS = np.ndarray | pd.Series | pd.DataFrame | pd.Index | pd.api.extensions.ExtensionArray
_DATA = float | int | str | _CONTAINERS | numbers.Real | Table | RowNumbers | Mapping | list | tuple | range


@dataclass(slots=True)
class Cells:
    """A value's cells in R's order, column by column. They may share memory with the user's data: never write to them.

    Text and the entries of a list are object arrays, in which None is missing text or NULL. Booleans with a missing
    value are a pandas "boolean" array, and a factor is a Categorical.
    """

    values: Array
    names: pd.Index | None = None
    dim: tuple[int, ...] | None = None
    dimnames: tuple[pd.Index | None, ...] | None = None
    is_list: bool = False
    is_table: bool = False
    headings: tuple[str, ...] | None = None  # of a table's ways

    def __len__(self) -> int:
        return len(self.values)

    @property
    def kind(self) -> Kind:
        if isinstance(self.values, pd.Categorical):
            return "factor"
        return "list" if self.is_list else _KIND_OF_DTYPE.get(self.values.dtype.kind, "time")

    @property
    def is_ordered(self) -> bool:
        return isinstance(self.values, pd.Categorical) and self.values.ordered

    @property
    def shape(self) -> tuple[int, ...]:
        """`dim`, or for a vector its length."""
        return self.dim or (len(self),)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def names_along(self, axis: int) -> pd.Index | None:
        return None if self.dimnames is None else self.dimnames[axis]

    def texts_along(self, axis: int) -> list[str]:
        """The names along one dimension, or of a vector's cells, with "" for each that has none."""
        names = self.names if self.ndim == 1 else self.names_along(axis)
        return [""] * self.shape[axis] if names is None else [name or "" for name in name_texts(names)]

    def missing(self) -> np.ndarray:
        return np.asarray(pd.isna(self.values))

    def take(self, positions: np.ndarray) -> "Cells":
        """A vector or list of the cells at positions that count from 0. Position -1 gives a missing cell."""
        names = None if self.names is None else take_names(self.names, positions)
        return Cells(_take(self.values, positions), names, is_list=self.is_list)

    def transposed(self) -> "Cells":
        """A matrix with its rows as columns. A vector becomes one row."""
        if self.ndim == 1:
            return Cells(self.values, None, (1, len(self)), (None, self.names))
        values = self.values[np.arange(len(self)).reshape(self.shape, order="F").ravel()]
        dimnames = self.dimnames and self.dimnames[::-1]
        headings = self.headings and self.headings[::-1]
        return replace(self, values=values, dim=self.shape[::-1], dimnames=dimnames, headings=headings)

    def holding(self, values: Array) -> "Cells":
        """Other values, with these names and dimensions."""
        return replace(self, values=values, is_list=False)

    def as_codes(self) -> "Cells":
        """A factor as the positions of its levels, which R takes where no factor can go. Anything else as it is."""
        if isinstance(self.values, pd.Categorical):
            codes = self.values.codes.astype(np.int64) + 1
            return self.holding(codes if codes.all() else np.where(codes, codes, np.nan))
        return self

    def numbers(self, name: str = "x") -> np.ndarray:
        """The cells as floats. Text, factors and lists are refused."""
        if self.is_list:
            raise StatclfError(f"{name} must be numeric, but is a list or a data frame. Pass one entry or column.")
        return as_numbers(self.values, name)

    def texts(self) -> np.ndarray:
        """The cells as R's `as.character` writes them, with None for a missing one."""
        if self.kind == "character":
            return np.asarray(self.values)
        if self.is_list:
            return object_array(_entry_text(entry) for entry in self.values)
        codes, distinct = pd.factorize(self.values)
        if are_integers_with_gaps(self.values):
            distinct = distinct.astype(np.int64)
        labels = map(number_text, distinct.tolist()) if self.kind in ("numeric", "integer") else labels_of(distinct)
        texts = object_array([*labels, None])[codes]
        if self.kind == "numeric" and codes.min(initial=0) < 0:
            texts[is_undefined(self.numbers())] = "NaN"
        return texts

    def to_python(self) -> RValue:
        """The plain value that users get, in memory of its own."""
        if self.is_list and self.ndim == 2:
            return ListMatrix(self.values.tolist(), self.shape, self.dimnames)
        if self.is_list:
            return make_list(self.values.tolist(), self.names)
        if self.is_table and self.dim is not None:
            ways = zip(self.dim, self.dimnames or [None] * self.ndim, strict=True)
            labels = [range(1, extent + 1) if names is None else names for extent, names in ways]
            return Table(np.reshape(self.values, self.dim, order="F"), labels, self.headings)
        return self.to_matrix() if self.ndim > 1 else self.to_vector()

    def to_vector(self) -> RVector:
        """An array, or a Series if there are names."""
        if self.names is None:
            return self.values.copy()
        named = pd.Series(self.values, self.names, copy=True)
        return marked_as_named(named) if self.kind == "factor" else named

    def to_matrix(self) -> RMatrix:
        """An array, or a frame that is marked as a matrix if its rows or columns have names."""
        flat = self.texts() if self.kind == "factor" else self.values
        if not isinstance(flat, np.ndarray):
            flat = flat.to_numpy(dtype=object, na_value=None)
        array = np.array(flat).reshape(self.dim or (len(self), 1), order="F")
        if array.ndim != 2 or all(names is None for names in self.dimnames or ()):
            return array
        frame = pd.DataFrame(array, self.names_along(0), self.names_along(1), copy=False)
        has_gaps = self.kind == "logical" and array.dtype == object
        return marked_as_matrix(frame.astype("boolean") if has_gaps else frame, self.headings)

    def to_result(self) -> RValue:
        """`to_python`, except that one cell without a name becomes a Python number, string or boolean."""
        if len(self) != 1 or self.names is not None or self.dim is not None or self.kind in ("list", "factor"):
            return self.to_python()
        value = self.values[0]
        if pd.isna(value):
            return float(value) if isinstance(value, float) else NA
        return value.item() if isinstance(value, np.number | np.bool_) else value


def cells_of(x: object, name: str = "x") -> Cells:
    """Read any value. NULL has no cells, and a data frame is the list of its columns."""
    if type(x) is np.ndarray and x.ndim == 1:
        return Cells(_tidied(x, name))
    if isinstance(x, str):
        return Cells(object_array([str(x)]))
    if isinstance(x, _SINGLE_NUMBER) or (isinstance(x, int) and abs(x) < 2**63):
        return Cells(_tidied(np.array([x]), name))
    if x is None:
        return Cells(np.empty(0, dtype=bool))
    if isinstance(x, RowNumberMatrix):
        return Cells(x.to_numpy(), None, x.shape, (None, pd.Index(x._column_names)))
    if isinstance(x, RowNumbers):
        return Cells(x.to_numpy(), None if x._names is None else pd.Index(x._names))
    if isinstance(x, Table):
        labels = tuple(pd.Index(way, dtype=object) for way in x.labels)
        names = labels[0] if x.ndim == 1 else None
        counts = _tidied(x.counts.ravel(order="F"), name)
        return Cells(counts, names, x.shape, labels, is_table=not isinstance(x, LabelledArray), headings=x.headings)
    x = as_pandas(x)
    if isinstance(x, pd.DataFrame):
        if is_matrix(x):
            return matrix_cells(x, name)
        return Cells(object_array(column.values for column in frame_columns(x)), x.columns, is_list=True)
    if isinstance(x, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return _vector_cells(x, name, x.index if isinstance(x, pd.Series) and has_names(x) else None)
    if isinstance(x, Mapping):
        # An entry with no name, in a list where others have one, is keyed by its position.
        keys = ["" if isinstance(key, int) and key == place else as_character(key) for place, key in enumerate(x, 1)]
        names = as_names(keys)
        if _MISSING_NAME in keys:
            names = pd.Index([None if key == _MISSING_NAME else key for key in keys], dtype=object)
        return Cells(object_array(x.values()), names, is_list=True)
    if isinstance(x, ListMatrix):
        return Cells(object_array(x), None, x.shape, x.dimnames, is_list=True)
    if isinstance(x, list | tuple) and is_r_list(x):
        return Cells(object_array(x), is_list=True)
    if not (is_data(x) or hasattr(x, "__array__")):
        raise StatclfError(f"{name} must be a vector, a matrix, a list or a data frame, not this {type(x).__name__}.")
    array = as_array(list(x) if isinstance(x, range) else x, name)
    is_typed = isinstance(x, np.ndarray) and not np.ma.isMaskedArray(x)
    return Cells(_tidied(array.ravel(order="F"), name, is_typed), dim=array.shape if array.ndim > 1 else None)


def is_data(x: object) -> bool:
    """Whether `cells_of` reads it, unlike a fit or a function, which can only be an entry of a list."""
    if isinstance(x, _DATA):
        return True
    refuse_placeholders([x])
    return pd.api.types.is_scalar(x)


def is_callable(x: object) -> TypeGuard[Callable[..., RValue]]:
    """Whether it is a function. RowNumbers can be called too, but only so that pandas shows their refusal."""
    return callable(x) and not isinstance(x, RowNumbers)


def is_frame(x: object) -> bool:
    """Whether it is a pandas frame that stands for R's data frame, and not for a matrix with names."""
    return isinstance(x, pd.DataFrame) and not is_matrix(x)


def has_names(x: pd.Series) -> bool:
    """Whether a Series is a named vector, and not just a column that carries its frame's row numbers."""
    if isinstance(x.dtype, pd.CategoricalDtype) or is_unnamed_column(x):
        return is_named_factor(x)
    is_worded = x.index.inferred_type == "string" or are_classes(x.index)
    return is_worded or (x.name is None and not counts_from_zero(x.index))


def column_cells(frame: pd.DataFrame, position: int) -> Cells:
    """One column of a data frame, which in R has no names."""
    return _vector_cells(frame.iloc[:, position], f"Column '{frame.columns[position]}'")


def frame_columns(frame: pd.DataFrame) -> list[Cells]:
    return [_vector_cells(column, f"Column '{name}'") for name, column in frame.items()]


def _vector_cells(x: object, name: str, names: pd.Index | None = None) -> Cells:
    return Cells(_tidied(one_dimensional(x, name), name), names)


def matrix_cells(x: object, name: str = "x") -> Cells:
    """`cells_of`, except that a data frame is read as a matrix, whose columns all take the widest kind."""
    x = as_pandas(x)
    if not isinstance(x, pd.DataFrame):
        return cells_of(x, name)
    if set(x.dtypes) == {np.dtype(float)}:
        values = x.to_numpy().ravel(order="F")
    else:
        columns = frame_columns(x)
        # Beside other kinds of value, dates are text.
        as_text = ("factor",) if all(each.kind == "time" for each in columns) else ("factor", "time")
        values = joined([Cells(each.texts()) if each.kind in as_text else each for each in columns]).values
    is_numbered = is_frame(x) and (are_automatic(x.index) or not len(x))
    row_names = None if is_numbered or counts_from_zero(x.index) else x.index
    dimnames = row_names, None if counts_from_zero(x.columns) else x.columns
    return Cells(values, None, x.shape, dimnames, headings=headings_of(x))


def _tidied(array: Array, name: str, is_typed: bool = True) -> Array:
    """One of the few types of array that `Cells` holds. `is_typed` is false where Python objects were only gathered."""
    if isinstance(array, np.ndarray) and array.dtype.kind in "fiub":
        return array.astype({"f": float, "b": bool}.get(array.dtype.kind, np.int64), copy=False)
    if array.dtype == object and pd.api.types.infer_dtype(array, skipna=False) == "string":
        return np.array(array)
    if holds_times(array):
        return pd.Series(array).infer_objects().array
    if is_typed and array.dtype == object and pd.isna(array).all():
        return np.full(len(array), None)
    vector: Vector = array if isinstance(array.dtype, pd.StringDtype) else as_vector(array, name)
    if isinstance(vector.dtype, pd.StringDtype):
        return np.array(vector.to_numpy(dtype=object, na_value=None))
    if isinstance(vector.dtype, pd.BooleanDtype):
        return plain_booleans(vector)
    if array.dtype.kind in "iu" and not pd.isna(array).any():
        return np.asarray(array, dtype=np.int64)
    if array.dtype.kind in "iu":
        return with_gaps(pd.Series(array).fillna(0).to_numpy(dtype=np.int64), np.asarray(pd.isna(array)))
    return vector


def plain_booleans(values: Array) -> Array:
    """A NumPy array of booleans if none is missing. The input may also be numbers, of which NaN is missing."""
    missing = np.asarray(pd.isna(values))
    truth = as_numbers(values, "A logical vector") != 0
    return pd.arrays.BooleanArray(truth, missing) if missing.any() else truth


def object_array(entries: Iterable[object]) -> np.ndarray:
    """One cell for each entry, even where the entries are arrays that NumPy would stack."""
    return np.fromiter(entries, dtype=object)


def _take(values: Array, positions: np.ndarray) -> Array:
    if not len(positions) or positions.min() >= 0:
        taken = values[positions]
    elif values.dtype == object:
        taken = np.append(values, np.array(None))[positions]
    elif values.dtype == np.int64:
        taken = with_gaps(np.append(values, 0)[positions], positions < 0)
    else:
        nullable = pd.array(values, dtype="boolean") if values.dtype == bool else values
        taken = pd.api.extensions.take(nullable, positions, allow_fill=True)
    return plain_booleans(taken) if isinstance(taken.dtype, pd.BooleanDtype) else taken


def take_names(names: pd.Index, positions: np.ndarray) -> pd.Index:
    are_inside = positions.min(initial=0) >= 0
    return names.take(positions) if are_inside else pd.Index(_take(name_texts(names), positions), dtype=object)


def name_texts(names: Iterable[object]) -> np.ndarray:
    """Names or row labels as text, with None for a missing one."""
    every = names.tolist() if isinstance(names, pd.Index) else names
    return object_array(x if type(x) is str else None if pd.isna(x) is True else as_character(x) for x in every)


def number_text(number: float) -> str:
    """`as_character`, sooner. Only a run of zeros can make R's choice of notation differ from Python's."""
    text = f"{number:.15g}"
    return (
        text
        if 0 < abs(number) < 1e14 and "000" not in text and "e" not in text and settings.scipen >= 0
        else as_character(number)
    )


def _entry_text(entry: object) -> str | None:
    cells = cells_of(entry, "An entry of the list")
    if len(cells) != 1:
        raise StatclfError(f"An entry of the list has {len(cells)} values, so it has no one text. Use unlist first.")
    return cells.texts()[0]


def as_names(texts: list[str]) -> pd.Index | None:
    """As in R, names that are all empty are no names."""
    return pd.Index(texts, dtype=object) if any(texts) else None


def make_list(entries: Sequence[object], names: Iterable[object] | None = None) -> RList | dict:
    """A dict if any entry has a name, and else an RList."""
    texts = [] if names is None else name_texts(names).tolist()
    if all(text == "" for text in texts):
        return RList(entries)
    keys = [_MISSING_NAME if text is None else text or place for place, text in enumerate(texts, 1)]
    if len(set(keys)) < len(keys):
        repeated = pd.Index(keys)[pd.Index(keys).duplicated()][0]
        raise StatclfError(f"A list is a Python dict, so it cannot have the name '{repeated}' twice.")
    return dict(zip(keys, entries, strict=True))


def entries_of(x: object, name: str = "x", *, copy: bool = False) -> list[object]:
    """What R's `for` and `lapply` visit: a list's entries, a frame's columns, or the single values of anything else."""
    if isinstance(x, range):
        return list(x)
    cells = cells_of(x, name)
    if cells.is_list:
        return [entry.copy() if copy and isinstance(entry, _CONTAINERS) else entry for entry in cells.values]
    values = cells.texts() if cells.kind == "factor" else cells.values
    return np.where(cells.missing(), NA, np.asarray(values, dtype=object)).tolist()


def widest_kind(parts: Sequence[Cells]) -> Kind:
    """The kind that can hold all the parts. Numbers that are all missing are R's logical NA, which widens nothing."""
    telling = [part for part in parts if part.kind != "numeric" or not len(part) or not part.missing().all()]
    kinds = {part.kind for part in telling if len(part) or part.kind != "logical"}
    if len(kinds) <= 1:
        return next(iter(kinds), "numeric" if any(map(len, parts)) else "logical")
    if "time" in kinds and "list" not in kinds:
        raise StatclfError("Dates cannot be combined with other kinds of value. Convert one to the other's kind first.")
    # Beside other kinds, a factor stands for its labels.
    return max(("character" if kind in ("factor", "time") else kind for kind in kinds), key=_BY_WIDTH.index)


def joined(parts: Sequence[Cells]) -> Cells:
    """The parts end to end, in the widest of their kinds, without names."""
    dtypes = {part.values.dtype if type(part.values) is np.ndarray and not part.is_list else None for part in parts}
    if len(dtypes) == 1 and None not in dtypes:
        return Cells(np.concatenate([part.values for part in parts]))
    kind = widest_kind(parts)
    if kind == "list":
        entries = (part.values if part.is_list else entries_of(part.values) for part in parts)
        return Cells(object_array(itertools.chain.from_iterable(entries)), is_list=True)
    if kind == "character":
        return Cells(np.concatenate([part.texts() for part in parts]))
    if kind in ("factor", "time"):
        return Cells(_joined_by_pandas(parts, kind))
    filled = [part for part in parts if len(part)]
    if kind == "integer" and not any(part.missing().any() for part in filled):
        return Cells(np.concatenate([np.empty(0, np.int64), *(part.values for part in filled)]))
    for part in filled if kind == "integer" else ():
        check_exact(part.values)
    values = np.concatenate([np.empty(0), *(part.numbers() for part in filled)])
    if kind == "integer":
        values[np.isnan(values) & ~is_undefined(values)] = MISSING_INTEGER
    return Cells(plain_booleans(values) if kind == "logical" else values)


def gathered(values: Sequence[object]) -> Cells | None:
    """Single numbers, texts and booleans as one vector, read a type at a time. None if any is something else."""
    dtypes = set(map(_DTYPE_OF_SINGLE.get, set(map(type, values))))
    if not dtypes or None in dtypes:
        return None
    try:
        if len(dtypes) == 1 or dtypes == {np.int64, float} and all(x == x for x in values):
            return Cells(np.array(values, float if float in dtypes else dtypes.pop()))
        places = {each: [at for at, x in enumerate(values) if _DTYPE_OF_SINGLE[type(x)] is each] for each in dtypes}
        parts = [Cells(np.array([values[at] for at in own], dtype)) for dtype, own in places.items()]
    except OverflowError:
        raise StatclfError("A number is too large for floating point.") from None
    return joined(parts).take(np.concatenate(list(places.values())).argsort())


def _joined_by_pandas(parts: Sequence[Cells], kind: Kind) -> Array:
    """Factors get all their levels, in order of appearance. A part of another kind holds only missing values."""
    first = next(part for part in parts if part.kind == kind)
    arrays = [part.values if part.kind == kind else first.take(np.full(len(part), -1)).values for part in parts]
    if kind == "time" or all(array.dtype == first.values.dtype for array in arrays):
        return pd.concat(map(pd.Series, arrays)).array
    factors = map(pd.Categorical, arrays)
    labelled = [pd.Categorical.from_codes(each.codes, labels_of(each.categories)) for each in factors]
    return pd.api.types.union_categoricals(labelled)


def check_size(*extents: float) -> None:
    """Refuse a huge result before any memory is asked for."""
    if math.prod(extents) > MAX_CELLS:
        shape = " x ".join(f"{extent:,.0f}" for extent in extents)
        raise UnsupportedError(f"The result would be too large: {shape} values, where the limit is {MAX_CELLS:,}.")


def repeats_to(count: int, length: int, name: str) -> int:
    """How often `count` values go into `length`. R's recycling is allowed only a whole number of times."""
    if count != length and (not count or length % count or count > length):
        raise StatclfError(f"{name} has length {count}, but {length} is needed, which is not a multiple of that.")
    return length // count if count else 1


def repeated_to(cells: Cells, length: int, name: str) -> Cells:
    return cells if repeats_to(len(cells), length, name) == 1 else cells.take(np.arange(length) % len(cells))


def shaped_like(x: object, values: Array) -> RValue:
    """One new value for each cell of `x`, with its shape, names and row labels. A single value stays one."""
    x = as_pandas(x)
    if isinstance(x, pd.Series):
        return pd.Series(values, x.index, name=x.name)
    if isinstance(x, pd.DataFrame):
        frame = pd.DataFrame(Cells(values, dim=x.shape).to_matrix(), x.index, x.columns, copy=False)
        if printer := printer_of(x):
            frame.attrs[PRINTER] = printer
        return marked_as_matrix(frame, headings_of(x)) if is_matrix(x) else marked_like(frame, x)
    cells = cells_of(x).holding(values)
    return cells.to_result() if pd.api.types.is_scalar(x) else cells.to_python()


def as_doubles(value: object) -> Cells:
    """`cells_of`, but a number that is typed as 1 is a float, as it is in R. So later arithmetic cannot overflow."""
    return (gathered([value]) if type(value) is int else None) or cells_of(value)


def undated(cells: Cells) -> Cells:
    """Dates lose their class in a matrix and in `sapply`, and become the days since 1970."""
    return cells.holding(np.asarray(plain(as_times(cells.values)), float)) if cells.kind == "time" else cells


def numbers_of(x: object, name: str = "x") -> np.ndarray:
    """All the values of a vector, a matrix or a frame, column by column."""
    return matrix_cells(x, name).numbers(name)


def matrix_of(x: object, name: str = "x") -> tuple[np.ndarray, pd.Index | None, pd.Index | None]:
    """A numeric matrix, and the names of its rows and columns. A vector is one column."""
    cells = matrix_cells(x, name)
    if cells.ndim == 1:
        return cells.numbers(name)[:, None], cells.names, None
    if cells.ndim != 2:
        raise StatclfError(f"{name} must have two dimensions, not {cells.ndim}.")
    return cells.numbers(name).reshape(cells.shape, order="F"), cells.names_along(0), cells.names_along(1)


def make_matrix(values: np.ndarray, rows: pd.Index | None = None, columns: pd.Index | None = None) -> RValue:
    return Cells(values.ravel(order="F"), None, values.shape, (rows, columns)).to_matrix()
