"""The labelled array that `table` returns."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, quoted, suggestion
from statclf.inputs.vectors import check_lengths, one_dimensional
from statclf.printing.arrays import table_text
from statclf.printing.numbers import as_character, r_round
from statclf.printing.printout import Printout


class Table(Printout, np.lib.mixins.NDArrayOperatorsMixin):
    """An array with labels on every way, which prints as R's table.

    It is indexed by label, as in `t["Up", "Down"]` or `t["Up", :]`. Arithmetic gives a table, and a comparison an
    array. As in R, `len`, `sum` and a loop see every cell, column by column.

    `labels` has a sequence for each way, where None labels the missing values. `headings` names the ways: an empty
    heading still takes its line of the printout, and None takes none.
    """

    # pandas then leaves `series * table` to this class.
    __pandas_priority__ = 5000

    def __init__(self, counts: Any, labels: Iterable[Iterable[Any]], headings: Iterable[str] | None = None) -> None:
        self.counts = np.array(counts)
        self.counts.flags.writeable = False
        self.labels = tuple(tuple(map(_label, way)) for way in labels)
        self.headings = None if headings is None else tuple(headings)
        if tuple(map(len, self.labels)) != self.shape or len(self.headings or self.labels) != self.ndim:
            raise StatclfError(f"The labels and headings do not fit a table of shape {self.shape}.")

    @property
    def shape(self) -> tuple[int, ...]:
        return self.counts.shape

    @property
    def ndim(self) -> int:
        return self.counts.ndim

    @property
    def T(self) -> "Table":
        return Table(self.counts.T, self.labels[::-1], self.headings and self.headings[::-1])

    def to_numpy(self, dtype: Any = None) -> np.ndarray:
        """The cells, in a new array."""
        return np.array(self.counts, dtype=dtype)

    def to_pandas(self) -> pd.Series | pd.DataFrame:
        """A frame for two ways; otherwise a Series, with a MultiIndex for three ways or more."""
        headings = self.headings or [""] * self.ndim
        axes = [pd.Index(way, name=heading or None) for way, heading in zip(self.labels, headings, strict=True)]
        if self.ndim == 2:
            return pd.DataFrame(self.to_numpy(), *axes)
        return pd.Series(self.to_numpy().ravel(), axes[0] if self.ndim == 1 else pd.MultiIndex.from_product(axes))

    def sum(self, *args: Any, **kwargs: Any) -> Any:
        """NumPy's `sum` of the cells."""
        return self.counts.sum(*args, **kwargs)

    def __round__(self, digits: int = 0) -> "Table":
        return self._with(r_round(self.counts, digits).astype(self.counts.dtype))

    def round(self, decimals: int = 0, out: None = None) -> "Table":
        """The table with rounded cells. `np.round` calls this."""
        if out is not None:
            raise StatclfError("A table cannot be rounded into out=. Use the result.")
        return self.__round__(decimals)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return self.to_numpy(dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        if any(isinstance(target, Table) for target in kwargs.get("out", ())):
            # A table never changes, so `t /= 2` binds a new one.
            del kwargs["out"]
        if ufunc is not np.matmul and method == "__call__" and not all(map(self._pairs_with, inputs)):
            shapes = " and ".join(str(np.shape(value)) for value in inputs)
            raise StatclfError(
                f"Cannot pair the cells of shapes {shapes}. To divide by a margin, use prop_table, or "
                "t.sum(axis, keepdims=True)."
            )
        with np.errstate(divide="ignore", invalid="ignore"):
            result = getattr(ufunc, method)(*map(np.asarray, inputs), **kwargs)
        cellwise = method == "__call__" and ufunc is not np.matmul and getattr(result, "shape", None) == self.shape
        return self._with(result) if cellwise and result.dtype != bool else result

    def _pairs_with(self, other: Any) -> bool:
        """Not a vector with a matrix, since R would run it down the columns and NumPy along the rows."""
        shape = np.shape(other)
        if isinstance(other, Table):
            return shape == self.shape
        if len(shape) != self.ndim:
            return math.prod(shape) == 1
        return all(own == extent or 1 in (own, extent) for own, extent in zip(self.shape, shape, strict=True))

    def __len__(self) -> int:
        return self.counts.size

    def __iter__(self) -> Iterator[Any]:
        return iter(self.counts.ravel(order="F").tolist())

    def __getitem__(self, key: Any) -> Any:
        keys = key if isinstance(key, tuple) else (key,)
        if len(keys) != self.ndim:
            raise StatclfError(f"This table takes {self.ndim} labels, not {len(keys)}. Write : for all of a way.")
        places = [_places(part, way) for part, way in zip(keys, self.labels, strict=True)]
        counts = self.counts[np.ix_(*map(np.atleast_1d, places))]
        kept = [axis for axis, place in enumerate(places) if np.ndim(place)]
        if not kept:
            return counts.item()
        # One row or column is a named vector in R, which has no heading.
        headings = [self.headings[axis] for axis in kept] if self.headings and len(kept) >= min(2, self.ndim) else None
        labels = [[self.labels[axis][i] for i in places[axis]] for axis in kept]
        return Table(counts.reshape([len(way) for way in labels]), labels, headings)

    def __repr__(self) -> str:
        return self._printout(None)

    def _printout(self, digits: int | None) -> str:
        return table_text(self.counts, self.labels, self.headings, digits)

    def _take_rows(self, positions: np.ndarray) -> "Table":
        first, *others = self.labels
        return Table(self.counts[positions], [[first[i] for i in positions], *others], self.headings)

    def _with(self, counts: np.ndarray) -> "Table":
        return Table(counts, self.labels, self.headings)


def spellings(level: Any) -> list[Any]:
    """A level as it is given, and a whole number in both types, since 100000 and 1e+05 are one number."""
    is_number = isinstance(level, int | float | np.integer) and not isinstance(level, bool)
    is_whole = is_number and abs(level) < 2**53 and level % 1 == 0
    return [level, int(level), float(level)] if is_whole else [level]


def _label(level: Any) -> str | None:
    return None if pd.isna(level) is True else as_character(level)


def _places(key: Any, labels: Sequence[str | None]) -> Any:
    """The position of one label, or the positions that `:`, a mask or a list of labels selects."""
    if isinstance(key, slice):
        if key != slice(None):
            raise StatclfError("A table is indexed by label. For positions, use t.to_numpy().")
        return np.arange(len(labels))
    if not pd.api.types.is_scalar(key):
        key = one_dimensional(key, "A table's index")
        if not all(map(pd.api.types.is_scalar, key)):
            raise StatclfError("A table is indexed by a label, a list of labels, a mask or :.")
        if pd.api.types.infer_dtype(key, skipna=False) == "boolean" and not pd.isna(key).any():
            check_lengths({"the mask": len(key), "the table's way": len(labels)})
            return np.flatnonzero(key)
        return np.array([_places(part, labels) for part in key], dtype=int)
    key = next((each for each in spellings(key) if _label(each) in labels), key)
    if _label(key) not in labels:
        hint = suggestion(key, labels) if isinstance(key, str) else " For positions, use t.to_numpy()."
        raise StatclfError(f"The table has no label {key!r} among {quoted(labels)}.{hint}")
    return labels.index(_label(key))


class LabelledArray(Table):
    """An array with labels that is no table in R, so that a slice of two ways is an ordinary matrix."""
