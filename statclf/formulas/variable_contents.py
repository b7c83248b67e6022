"""Small summaries of what a variable holds in the rows of a fit: its kind, and its levels or its range.

A design is learnt from these summaries and never from the rows. They can be added with `+`, so that the summaries of
the partitions of a Dask frame give that of the whole.
"""

from dataclasses import replace

import numpy as np

from statclf.inputs.additive_counts import Levels
from statclf.inputs.factors import as_factor
from statclf.inputs.vectors import as_vector, kind_of
from statclf.internal import internal_dataclass
from statclf.rlang.values import Contrasted, Matrix, Value, plain

# Whole numbers with a wider range are hardly classes, and counting each of them would cost time and memory.
_MOST_CLASSES = 1_000


@internal_dataclass(eq=False)
class VariableContents:
    """What one variable holds in some rows."""

    name: str  # what a message calls the variable
    kind: str  # numeric, logical, character or factor
    names: tuple[str, ...] = ("",)  # of a matrix's columns; a vector is one column with no name
    levels: Levels | None = None  # None for numbers
    contrast: tuple[str, int] | None = None  # the name of the contrasts that C() gave it, and the base level
    example: object = None  # a value of the variable's type, or None if all are missing

    @classmethod
    def of(cls, label: str, name: str, value: Value, kind: str) -> "VariableContents":
        """The contents of a value. `kind` is the one that it had in the data, before any text became a factor."""
        if isinstance(value, Matrix):
            names = value.names if len(value.names) > 1 else ("",)
            return cls(name, kind, names, example=0.0)
        if kind == "numeric":
            return cls(name, kind, example=_example_of_numbers(value))
        levels = Levels.of(as_factor(plain(value), label), label, is_given=kind == "factor")
        contrast = (value.contrast, value.base) if isinstance(value, Contrasted) else None
        first_level = next(iter(levels.dtype.categories), None)
        return cls(name, kind, levels=levels, contrast=contrast, example=first_level)

    def __add__(self, other: "VariableContents") -> "VariableContents":
        # A column of objects has the kind of its values, so its kind means nothing where all are missing.
        informative = other if self.example is None else self
        if self.kind == other.kind:
            if self.levels is None or other.levels is None:
                return informative
            return replace(informative, levels=self.levels + other.levels)
        if self.example is not None and other.example is not None:
            # This refuses the mixed types in the same words as for a column in memory.
            as_vector([self.example, other.example], self.name or other.name)
        return informative


# Every complete numeric column shares this, since a wide formula has thousands. No message needs to name one.
COMPLETE_NUMBERS = VariableContents("", "numeric", example=0.0)


def _example_of_numbers(values: np.ndarray) -> int | float | None:
    """A zero of the type that the values seem to have had. It is no value of the data, since fits may be shared."""
    if not len(values) or (np.isnan(values[0]) and np.isnan(values).all()):
        return None
    return 0 if values[0].is_integer() else 0.0


def kind_of_value(value: Value) -> str:
    """R's name for the class of a vector or of a matrix's cells: numeric, logical, character or factor."""
    return "numeric" if isinstance(value, Matrix) else kind_of(plain(value))


@internal_dataclass()
class ResponseNumbers:
    """What the first pass over partitions notes of a numeric response, which spares most models a pass of checks."""

    low: float
    high: float
    are_whole: bool
    levels: Levels | None  # the count of each value, if they are whole numbers that could be classes

    @classmethod
    def of(cls, values: np.ndarray, name: str) -> "ResponseNumbers":
        are_whole = bool((values == np.round(values)).all())
        may_be_classes = are_whole and np.ptp(values) < _MOST_CLASSES
        levels = Levels.of_vector(values, name) if may_be_classes else None
        return cls(values.min(), values.max(), are_whole, levels)

    def __add__(self, other: "ResponseNumbers") -> "ResponseNumbers":
        low = min(self.low, other.low)
        high = max(self.high, other.high)
        levels = None
        if self.levels and other.levels and high - low < _MOST_CLASSES:
            levels = self.levels + other.levels
        return ResponseNumbers(low, high, self.are_whole and other.are_whole, levels)
