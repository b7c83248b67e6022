"""Lengths, the room around a scale, and the labels of numbers. None of these needs plotnine."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from statclf.base.values import RValue, cells_of, numbers_of, object_array
from statclf.errors import one_of
from statclf.inputs.vectors import as_count
from statclf.plots.graphics.colours import as_colours, rgb
from statclf.plots.graphics.pretty import pretty
from statclf.rlang.kinds import FUNCTION, NUMBERS, TEXT
from statclf.rlang.records import tidyverse_function

Labeller: TypeAlias = Callable[[RValue], np.ndarray]

# A line is one of the default text, and "npc" the width of the default figure.
_POINTS = {"pt": 1, "points": 1, "in": 72, "inch": 72, "inches": 72, "cm": 72 / 2.54, "mm": 72 / 25.4}
_POINTS |= {"line": 14.4, "lines": 14.4, "char": 12, "npc": 460.8, "null": 0}
_CENTS_UP_TO = 100_000


@tidyverse_function("ggplot2::unit", "grid::unit", returns=NUMBERS)
def unit(x: RValue, units: str) -> np.ndarray:
    """Lengths for a theme, as points."""
    return numbers_of(x) * _POINTS[one_of(units, "units", _POINTS)]


@tidyverse_function("ggplot2::margin", returns=NUMBERS)
def margin(t: float = 0, r: float = 0, b: float = 0, l: float = 0, unit: str = "pt") -> np.ndarray:  # noqa: E741
    """The room at the top, right, bottom and left of an element of a theme, as points."""
    return numbers_of([t, r, b, l]) * _POINTS[one_of(unit, "unit", _POINTS)]


@tidyverse_function("ggplot2::expansion", "ggplot2::expand_scale", returns=NUMBERS)
def expansion(mult: RValue = 0, add: RValue = 0) -> np.ndarray:
    """The room at the ends of a scale, as a share of its range and in its units. Each may differ for the two ends."""
    return np.column_stack([np.resize(numbers_of(each), 2) for each in (mult, add)]).ravel()


@tidyverse_function("ggplot2::alpha", "scales::alpha", returns=TEXT)
def alpha(colour: RValue, alpha: RValue) -> np.ndarray:
    """The codes of these colours with this opacity."""
    red, green, blue, _ = as_colours(colour, "colour").T
    return rgb(red, green, blue, alpha)


@tidyverse_function("scales::breaks_pretty", "scales::pretty_breaks", returns=FUNCTION)
def breaks_pretty(n: int = 5) -> Callable[[RValue], np.ndarray]:
    """A function that gives about `n` round breaks for the range of a scale."""
    count = as_count(n, "n", 1, 1000)
    return lambda ends: pretty(numbers_of(ends).min(), numbers_of(ends).max(), count, count // 3)


def _needed_accuracy(numbers: np.ndarray) -> float:
    """Enough to tell the nearest two apart."""
    gaps = np.diff(np.unique(numbers[np.isfinite(numbers)]))
    if not len(gaps) or gaps.min() < math.sqrt(np.finfo(float).eps):
        return 1
    step = 10.0 ** (math.floor(math.log10(gaps.min())) - 1)
    return min(step * 10 if round(gaps.min() / step) % 10 == 0 else step, 1)


@tidyverse_function("scales::label_number", "scales::number_format", returns=FUNCTION)
def label_number(
    accuracy: float | None = None, scale: float = 1, prefix: str = "", suffix: str = "", big_mark: str = ""
) -> Labeller:
    """A function that labels numbers, multiplied by `scale` and rounded to `accuracy`."""

    def labels(x: RValue) -> np.ndarray:
        numbers = cells_of(x).numbers() * scale
        step = accuracy or _needed_accuracy(numbers)
        decimals = int(np.clip(-math.floor(math.log10(step)), 0, 20))

        def label(number: float) -> str | None:
            digits = format(abs(number), f",.{decimals}f").replace(",", big_mark)
            return None if math.isnan(number) else f"{'-' * bool(number < 0)}{prefix}{digits}{suffix}"

        return object_array(map(label, np.round(numbers / step) * step))

    return labels


@tidyverse_function("scales::label_comma", "scales::comma_format", returns=FUNCTION)
def label_comma(
    accuracy: float | None = None, scale: float = 1, prefix: str = "", suffix: str = "", big_mark: str = ","
) -> Labeller:
    """A function that labels numbers as 1,000,000."""
    return label_number(accuracy, scale, prefix, suffix, big_mark)


@tidyverse_function("scales::label_percent", "scales::percent_format", returns=FUNCTION)
def label_percent(
    accuracy: float | None = None, scale: float = 100, prefix: str = "", suffix: str = "%", big_mark: str = " "
) -> Labeller:
    """A function that labels shares as percentages."""
    return label_number(accuracy, scale, prefix, suffix, big_mark)


@tidyverse_function("scales::label_dollar", "scales::dollar_format", "scales::label_currency", returns=FUNCTION)
def label_dollar(
    accuracy: float | None = None, scale: float = 1, prefix: str = "$", suffix: str = "", big_mark: str = ","
) -> Labeller:
    """A function that labels amounts of money, with cents if any has some and all are below 100,000."""

    def labels(x: RValue) -> np.ndarray:
        amounts = cells_of(x).numbers() * scale
        amounts = amounts[np.isfinite(amounts)]
        has_cents = (amounts % 1 != 0).any() and amounts.max() <= _CENTS_UP_TO
        return label_number(accuracy or (0.01 if has_cents else 1), scale, prefix, suffix, big_mark)(x)

    return labels
