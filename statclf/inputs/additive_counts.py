"""Small summaries of some rows: their levels, their range, and which of them are faulty.

Adding two summaries with `+` gives that of both sets of rows, where the left one has the earlier rows. So a check is
written once, on the summary, and serves data in memory and the partitions of a Dask frame alike.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnsupportedError, listing
from statclf.inputs.factors import as_factor, labels_of, recoded
from statclf.inputs.vectors import Vector, kind_of
from statclf.internal import internal_dataclass
from statclf.numerics.scaling import counts_and_sums, mean_of

# Every worker sends its levels, so an identifier with one for each row would send the whole column.
MAX_POOLED_LEVELS = 100_000
# How many faulty rows a message names.
_LISTED = 8


@internal_dataclass(eq=False)
class Levels:
    """A factor's levels, and how many rows each has."""

    name: str  # what a message calls the factor
    dtype: pd.CategoricalDtype
    counts: np.ndarray
    is_given: bool  # whether the data gave the order, which is else that of the values

    @classmethod
    def of(cls, factor: pd.Categorical, name: str, is_given: bool, weights: np.ndarray | None = None) -> "Levels":
        """With `weights`, each level's count is the sum of its rows' weights."""
        # Missing values have the code -1, so are counted first and then left out.
        counts = np.bincount(factor.codes + np.intp(1), weights, minlength=len(factor.categories) + 1)[1:]
        return cls(name, factor.dtype, counts, is_given)

    @classmethod
    def of_vector(cls, vector: Vector, name: str, weights: np.ndarray | None = None) -> "Levels":
        return cls.of(as_factor(vector, name), name, kind_of(vector) == "factor", weights)

    @cached_property
    def labels(self) -> list[str]:
        return labels_of(self.dtype.categories)

    def codes_of(self, vector: Vector) -> np.ndarray:
        """Each value's place among these levels."""
        factor = as_factor(vector, self.name)
        return factor.codes if factor.dtype is self.dtype else recoded(factor, self.labels)[0]

    def in_use(self) -> "Levels":
        """The levels that some row has."""
        used = self.counts > 0
        dtype = self.dtype if used.all() else pd.CategoricalDtype(self.dtype.categories[used], self.dtype.ordered)
        return replace(self, dtype=dtype, counts=self.counts[used])

    def __add__(self, other: "Levels") -> "Levels":
        ours = self.dtype.categories
        theirs = other.dtype.categories
        if not len(ours) or not len(theirs):
            return self if len(ours) else other
        if ours.equals(theirs):
            return replace(self, counts=self.counts + other.counts)
        both = ours.astype(object).append(theirs.astype(object))
        if both.nunique() > MAX_POOLED_LEVELS:
            raise UnsupportedError(f"{self.name} has over {MAX_POOLED_LEVELS:,} levels, the limit for a Dask frame.")
        merged = pd.Categorical(both, dtype=self._joined(theirs)) if self.is_given else as_factor(both, self.name)
        counts = np.bincount(merged.codes, np.append(self.counts, other.counts)).astype(self.counts.dtype)
        return replace(self, dtype=merged.dtype, counts=counts)

    def _joined(self, theirs: pd.Index) -> pd.CategoricalDtype:
        """Each partition of a categorical may list only its own levels. Sorted lists stay sorted, as in one frame."""
        ours = self.dtype.categories
        union = ours.append(theirs).unique()
        if len(union) in (len(ours), len(theirs)):
            union = ours if len(union) == len(ours) else theirs
        elif ours.is_monotonic_increasing and theirs.is_monotonic_increasing and ours.dtype == theirs.dtype:
            union = union.sort_values()
        elif self.dtype.ordered:
            raise StatclfError(
                f"{self.name} is ordered, but its partitions list different levels, so their order is not known. "
                "Give it with .cat.set_categories()."
            )
        return pd.CategoricalDtype(union, self.dtype.ordered)


class HasLabels(Protocol):
    """Some rows, whose labels may be costly to find."""

    @property
    def labels(self) -> pd.Index: ...


class Labelled(NamedTuple):
    """Rows whose labels are at hand."""

    labels: pd.Index


@internal_dataclass()
class FaultyRows:
    """Rows with some fault: how many, the labels of the first few, and the value in the first."""

    count: int
    labels: tuple[Any, ...]
    value: Any

    @classmethod
    def of(cls, is_faulty: np.ndarray, rows: HasLabels, values: np.ndarray | None = None) -> "FaultyRows | None":
        """The faulty rows, or None if there are none. For a matrix, a row is faulty if any of its entries is."""
        if not is_faulty.any():
            return None
        places = np.flatnonzero(is_faulty if is_faulty.ndim == 1 else is_faulty.any(axis=1))
        value = None if values is None else values[np.unravel_index(is_faulty.argmax(), is_faulty.shape)]
        return cls(len(places), tuple(rows.labels[place] for place in places[:_LISTED]), value)

    @property
    def row(self) -> Any:
        """The label of the first faulty row."""
        return self.labels[0]

    @property
    def rows(self) -> str:
        """The faulty rows, as a message lists them."""
        listed = listing(self.labels, _LISTED)
        return f"{listed} and {self.count - _LISTED} more" if self.count > _LISTED else listed

    def __add__(self, other: "FaultyRows") -> "FaultyRows":
        return FaultyRows(self.count + other.count, (self.labels + other.labels)[:_LISTED], self.value)


@internal_dataclass()
class Extent:
    """How many of some numbers are present and missing, and the sum, least and greatest of those present."""

    count: int
    missing: int
    total: np.ndarray
    low: float
    high: float

    @classmethod
    def of(cls, values: np.ndarray) -> "Extent":
        present = values[~np.isnan(values)]
        low = present.min(initial=np.inf)
        high = present.max(initial=-np.inf)
        return cls(len(present), len(values) - len(present), counts_and_sums(present)[1], low, high)

    @property
    def mean(self) -> float:
        return float(mean_of(self.count, self.total))

    @property
    def sum(self) -> float:
        return float(self.total)

    def __add__(self, other: "Extent") -> "Extent":
        low = min(self.low, other.low)
        high = max(self.high, other.high)
        return Extent(self.count + other.count, self.missing + other.missing, self.total + other.total, low, high)


@internal_dataclass()
class Distinct:
    """The distinct values among some numbers, in ascending order. Only the lowest `most` are kept."""

    values: np.ndarray
    most: int

    @classmethod
    def of(cls, values: np.ndarray, most: int) -> "Distinct":
        return cls(np.unique(values[~np.isnan(values)])[:most], most)

    def __add__(self, other: "Distinct") -> "Distinct":
        return self.of(np.append(self.values, other.values), self.most)


@internal_dataclass()
class First:
    """A value that is the same in every partition, so that a sum keeps the first."""

    value: Any

    def __add__(self, other: "First") -> "First":
        return self
