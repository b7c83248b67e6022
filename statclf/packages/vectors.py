"""How the tidyverse's functions of vectors pair their arguments, and make a result that has a value for each row."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.integer_gaps import are_integers_with_gaps, as_integers
from statclf.base.values import Cells, RValue, as_doubles, is_callable, plain_booleans
from statclf.errors import StatclfError, one_of
from statclf.inputs.accepted import Array
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import check_lengths
from statclf.rlang.kinds import Kind, Labels, LostNames

_FAMILIES = {"character": "text", "factor": "text", "time": "dates"}  # All else is numbers.
LOST_NAMES = LostNames("in R these values have names, which here they lack.")


def vector_of(value: object, name: str) -> Cells:
    """The cells of a vector, without names. A matrix of one column will do."""
    if is_callable(value):
        raise StatclfError(f"{name} must be a vector, not a function.")
    cells = as_doubles(value)
    if cells.is_list or len(cells) != cells.shape[0]:
        raise StatclfError(f"{name} must be a vector, not a list, a frame or a matrix. Pass one entry or column.")
    return Cells(cells.values)


class Paired:
    """Vectors, by the names of their arguments, that pair by position. A single value serves every row."""

    def __init__(self, given: Mapping[str, object]) -> None:
        values = {name: as_pandas(value) for name, value in given.items()}
        check_same_order(values)
        self.cells = {name: vector_of(value, name) for name, value in values.items()}
        lengths = {name: len(cells) for name, cells in self.cells.items() if len(cells) != 1}
        check_lengths(lengths)
        self.size = next(iter(lengths.values()), 1)
        self._labelled = [each for each in values.values() if isinstance(each, pd.Series) and len(each) == self.size]
        self._is_single = all(map(pd.api.types.is_scalar, values.values()))

    def __getitem__(self, name: str) -> Cells:
        """That argument's value for each row."""
        cells = self.cells[name]
        return cells if len(cells) == self.size else cells.take(np.zeros(self.size, dtype=np.int64))

    def truth(self, name: str) -> np.ndarray:
        """A condition as 1, 0 or NaN for each row."""
        cells = self[name]
        if cells.kind != "logical" and not cells.missing().all():
            raise StatclfError(f"{name} must be booleans, such as x > 0, but is {cells.kind}.")
        return cells.numbers(name)

    def result(self, values: Array) -> RValue:
        """New values for the rows, with the labels of the first Series. Single values give a single value."""
        if self._labelled:
            return pd.Series(values, self._labelled[0].index, name=self._labelled[0].name, copy=True)
        return Cells(values).to_result() if self._is_single else values.copy()


def kind_of_paired(given: Iterable[Kind], values: Kind) -> Kind:
    """Of `Paired.result`, for arguments of these kinds. `values` says what is known of the new values."""
    longer = [kind for kind in given if kind.shape not in ("scalar", "null")]
    may_be_labelled = [kind for kind in longer if kind.shape not in ("array", "rows") and kind.labels != Labels.NONE]
    if not longer and values.mode in ("number", "logical", "text"):
        return values.values("scalar")
    if not may_be_labelled:
        is_array = any(kind.shape == "array" for kind in longer) and values.mode in ("number", "text")
        sizes = {kind.size for kind in longer}
        unlabelled = values.values("array" if is_array else "vector", sizes.pop() if len(sizes) == 1 else None)
        return replace(unlabelled, labels=Labels.NONE)
    first = may_be_labelled[0]
    if first.shape not in ("column", "named vector"):
        return values.values("vector")
    return replace(values.values(first.shape, first.size), rows=first.rows, labels=first.labels)


def integers(numbers: np.ndarray) -> np.ndarray:
    """Whole floats as R's integers, which stay floats only if some are missing."""
    return as_integers(numbers, np.isnan(numbers))


def booleans(truth: np.ndarray, is_missing: np.ndarray) -> Array:
    return plain_booleans(np.where(is_missing, np.nan, truth))


def type_of(cells: Cells) -> str:
    """The kind of the cells, but "integer" also where some are missing, and "" for R's bare NA, which has no type."""
    if are_integers_with_gaps(cells.values):
        return "integer"
    return "" if cells.kind in ("numeric", "logical") and len(cells) and cells.missing().all() else cells.kind


def check_types(parts: Mapping[str, Cells]) -> None:
    """Refuse vectors, given by name, that the tidyverse does not combine."""
    families = {_FAMILIES.get(cells.kind, "numbers"): name for name, cells in parts.items() if type_of(cells)}
    if len(families) > 1:
        told = ", and ".join(f"{name} is {family}" for family, name in families.items())
        raise StatclfError(f"These cannot be combined: {told}. Convert one, as with as_character or as_numeric.")


def in_type_of(x: Cells, value: object, name: str) -> Cells:
    """One value that is to stand among those of `x`, which keeps its type and its levels."""
    cells = vector_of(value, name)
    if len(cells) != 1:
        raise StatclfError(f"{name} must be one value, but has {len(cells)}.")
    check_types({"x": x, name: cells})
    if cells.missing().all():
        return Cells(integers(np.array([np.nan]))) if type_of(x) == "integer" else x.take(np.array([-1]))
    if isinstance(x.values, pd.Categorical):
        labels = labels_of(x.values.categories)
        place = labels.index(one_of(cells.texts()[0], name, labels))
        return Cells(pd.Categorical.from_codes([place], dtype=x.values.dtype))
    if type_of(x) == "integer" and cells.numbers()[0].is_integer():
        return Cells(integers(cells.numbers()))
    return cells
