"""What a variable holds in the rows of a fit, in a form that adds over partitions."""

from dataclasses import dataclass, replace

import numpy as np

from statclf.inputs.additive_counts import Levels
from statclf.inputs.factors import as_factor
from statclf.inputs.vectors import as_vector, kind_of
from statclf.rlang.values import Contrasted, Matrix, Value, plain

_MOST_CLASSES = 1_000


@dataclass(frozen=True, eq=False)
class VariableContents:
    name: str  # for messages
    kind: str  # numeric, logical, character or factor
    names: tuple[str, ...] = ("",)  # of a matrix's columns
    levels: Levels | None = None  # of all but numbers
    contrast: tuple[str, int] | None = None  # what C() gave it, with the base level
    example: object = None  # a value that is not missing, if there is one

    @classmethod
    def of(cls, label: str, name: str, value: Value, kind: str) -> "VariableContents":
        if isinstance(value, Matrix):
            return cls(name, kind, value.names if len(value.names) > 1 else ("",), example=0.0)
        if kind == "numeric":
            is_blank = not len(value) or (np.isnan(value[0]) and np.isnan(value).all())
            return cls(name, kind, example=None if is_blank else 0 if value[0].is_integer() else 0.0)
        levels = Levels.of(as_factor(plain(value), label), label, is_given=kind == "factor")
        contrast = (value.contrast, value.base) if isinstance(value, Contrasted) else None
        return cls(name, kind, levels=levels, contrast=contrast, example=next(iter(levels.dtype.categories), None))

    def __add__(self, other: "VariableContents") -> "VariableContents":
        if self.kind == other.kind:
            levels = self.levels and other.levels and self.levels + other.levels
            return replace(other if self.example is None else self, levels=levels)
        # A column of objects has the kind of its values, so has none in a partition where all are missing.
        if self.example is not None and other.example is not None:
            as_vector([self.example, other.example], self.name)  # Refuses mixed types, as it does in memory.
        return other if self.example is None else self


def kind_of_value(value: Value) -> str:
    return "numeric" if isinstance(value, Matrix) else kind_of(plain(value))


@dataclass(frozen=True)
class ResponseNumbers:
    """What the first pass over partitions notes of a numeric response, which spares most models a pass of checks."""

    low: float
    high: float
    are_whole: bool
    levels: Levels | None  # None if there are many

    @classmethod
    def of(cls, values: np.ndarray, name: str) -> "ResponseNumbers":
        are_whole = bool((values == np.round(values)).all())
        are_few = are_whole and np.ptp(values) < _MOST_CLASSES
        return cls(values.min(), values.max(), are_whole, Levels.of_vector(values, name) if are_few else None)

    def __add__(self, other: "ResponseNumbers") -> "ResponseNumbers":
        low = min(self.low, other.low)
        high = max(self.high, other.high)
        levels = self.levels + other.levels if self.levels and other.levels and high - low < _MOST_CLASSES else None
        return ResponseNumbers(low, high, self.are_whole and other.are_whole, levels)
