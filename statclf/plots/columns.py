"""A column of the user's data along an axis: numbers as they are, and levels at 0, 1, 2…"""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, brief, quoted
from statclf.inputs.factors import as_class_vector, as_factor, labels_of
from statclf.inputs.vectors import as_number, as_vector, kind_of
from statclf.internal import internal_dataclass
from statclf.plots.canvas import name_ticks
from statclf.plots.devices import library
from statclf.plots.marks import private_random
from statclf.printing.numbers import as_character
from statclf.rlang.times import as_pandas_times, on_scale
from statclf.rlang.values import Times


@internal_dataclass(eq=False)
class Column:
    name: str
    places: np.ndarray  # of each row on the axis; NaN if it is missing
    levels: Any = None  # the values at 0, 1, 2…, in the column's own type; None for numbers
    scale: Times | None = None  # of dates, times or durations, whose places are the numbers that the model sees

    @classmethod
    def of(cls, values: Any, name: str, *, as_levels: bool = False, scale: Times | None = None) -> "Column":
        if scale is not None and not as_levels:
            return cls(name, on_scale(values.array, scale, name).values, scale=scale)
        read = as_class_vector if as_levels else as_vector
        vector = read(values, f"Column '{name}'")
        if kind_of(vector) == "numeric" and not as_levels:
            column = cls(name, np.where(np.isfinite(vector), vector, np.nan))
        else:
            codes = as_factor(vector, name).codes
            used, first, places = np.unique(codes, return_index=True, return_inverse=True)
            column = cls(name, np.where(codes < 0, np.nan, places - (used < 0).sum()), vector[first[used >= 0]])
        if np.isnan(column.places).all():
            raise StatclfError(f"Column '{name}' has no value to draw: all are missing or infinite.")
        return column

    @property
    def is_factor(self) -> bool:
        return self.levels is not None

    @cached_property
    def labels(self) -> list[str]:
        return labels_of(self.levels)

    @property
    def codes(self) -> np.ndarray:
        """Each row's level, or -1."""
        return np.nan_to_num(self.places, nan=-1).astype(int)

    @property
    def known(self) -> np.ndarray:
        return self.places[~np.isnan(self.places)]

    @property
    def typical(self) -> float:
        """The place of the median, or of the commonest level."""
        return float(np.bincount(self.known.astype(int)).argmax() if self.is_factor else np.median(self.known))

    def limits(self, margin: float = 0.05) -> tuple[float, float]:
        if self.is_factor:
            return -0.5, len(self.levels) - 0.5
        low = self.known.min()
        high = self.known.max()
        room = margin * (high - low) if high > low else abs(low) / 20 or 0.5
        return low - room, high + room

    def jittered(self, width: float = 0.5, skip: int = 0) -> np.ndarray:
        """Rows of one level spread out, so that they can be seen. Another `skip` spreads them independently."""
        if not self.is_factor:
            return self.places
        return self.places + private_random().spawn(skip + 1)[-1].uniform(-width / 2, width / 2, len(self.places))

    def values_at(self, places: np.ndarray) -> Any:
        if self.scale is not None:
            return as_pandas_times(self.scale.like(places))
        return self.levels[np.round(places).astype(int)] if self.is_factor else places

    def place_of(self, value: Any) -> float:
        if self.scale is not None:
            return on_scale(pd.Series([value]).array, self.scale, f"The value of {self.name}").values[0]
        if not self.is_factor:
            return as_number(value, f"The value of {self.name}")
        if not pd.api.types.is_scalar(value) or as_character(value) not in self.labels:
            raise StatclfError(f"{self.name} has no level {brief(value)} in the fit. It has {quoted(self.labels)}.")
        return self.labels.index(as_character(value))

    def text_at(self, place: float) -> str:
        if self.is_factor:
            return self.labels[int(place)]
        if self.scale is not None:
            return as_character(self.values_at(np.round([place]))[0])
        # Enough digits to tell values apart, even if they are years or timestamps.
        spread = np.ptp(self.known) or abs(place) or 1
        return f"{round(place, 3 - int(np.floor(np.log10(min(spread, abs(place) or spread))))):.15g}"

    def mark(self, axis: Any, **limits: int) -> None:
        """Name the ticks of an axis of levels or dates."""
        if self.scale is not None:
            axis.set_major_locator(library("ticker").MaxNLocator(4, integer=True))
            axis.set_major_formatter(lambda place, _: self.text_at(place).replace(" ", "\n"))
        if self.is_factor:
            name_ticks(axis, self.labels, None, **limits)


def factor_column(name: str, codes: np.ndarray, labels: list[str]) -> Column:
    return Column(name, np.where(codes < 0, np.nan, codes), pd.array(labels, dtype="string"))
