"""R's ways of giving a colour: a name, "#RRGGBB", a number in the palette, or a factor."""

import colorsys
import json
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, brief, suggestion
from statclf.inputs.vectors import as_count, as_number, as_numbers, as_vector, kind_of
from statclf.plots.devices import library
from statclf.plots.graphics.values import Values, as_places
from statclf.rlang.records import r_function
from statclf.rlang.results import bare_vector

PALETTE = ("#000000", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")
MOST_COLOURS = 1_000_000
_TRANSPARENT = (1.0, 1.0, 1.0, 0.0)


@cache
def named_colours() -> dict[str, str]:
    """The X11 colours, as R has them. matplotlib has the web's, which lack "red3" and give "green" another value."""
    return json.loads(files(__package__).joinpath("colour_names.json").read_text(encoding="utf-8"))


def foreground() -> str:
    """Black, unless the user's matplotlib style is dark."""
    return library("colors").to_hex(library("pyplot").rcParams["text.color"])


def as_colours(values: Values, name: str = "col") -> np.ndarray:
    """A row of red, green, blue and opacity for each value. None is the foreground; a missing value is transparent."""
    vector = as_vector(foreground() if values is None else values, name)
    if not len(vector):
        raise StatclfError(f"{name} is empty. It needs at least one colour.")
    codes, distinct = pd.factorize(vector if kind_of(vector) == "character" else as_places(vector, name))
    return np.array([*(_colour(each, name) for each in distinct), _TRANSPARENT])[codes]


def _colour(value: str | float, name: str) -> tuple[float, ...]:
    colors = library("colors")
    if not isinstance(value, str) or value.isdecimal():
        number = float(value)
        if not 0 <= number < np.inf:
            raise StatclfError(f"A number in {name} must be 0 or more, not {number:g}.")
        return colors.to_rgba(PALETTE[(int(number) - 1) % len(PALETTE)]) if number >= 1 else _TRANSPARENT
    key = value.replace(" ", "").lower()
    if key in ("transparent", "na"):
        return _TRANSPARENT
    try:
        return colors.to_rgba(named_colours().get(key, value))
    except ValueError:
        hint = suggestion(key, named_colours())
        raise StatclfError(
            f"{name} has {brief(value)}, which is not a colour.{hint} To colour by group, pass factor(groups)."
        ) from None


@r_function("grDevices::rgb", returns=bare_vector("text"), formals="red green blue alpha names maxColorValue")
def rgb(red: Values, green: Values, blue: Values, alpha: Values = None, *, maxColorValue: float = 1) -> np.ndarray:
    """The codes of colours with these amounts of each light, and this opacity, from 0 to `maxColorValue`.

    >>> rprint(rgb(0, 0, 1, 0.3))
    [1] "#0000FF4D"
    """
    most = as_number(maxColorValue, "maxColorValue", 1e-300)
    given = {"red": red, "green": green, "blue": blue} | ({} if alpha is None else {"alpha": alpha})
    amounts = [as_numbers(values, name) for name, values in given.items()]
    count = max(map(len, amounts)) if all(map(len, amounts)) else 0
    table = np.column_stack([np.resize(each, count) for each in amounts])
    table = np.trunc(table) if most == 255 else table  # R takes these for whole numbers.
    if not ((table >= 0) & (table <= most)).all():
        raise StatclfError(f"The amounts in a colour must lie between 0 and {most:g}.")
    codes = (255 * (table / most) + 0.5).astype(np.uint8)
    return np.array([f"#{row.tobytes().hex().upper()}" for row in codes], dtype=object)


@r_function("grDevices::gray", "grDevices::grey", returns=bare_vector("text"))
def gray(level: Values, alpha: Values = None) -> np.ndarray:
    """The codes of greys, from black at 0 to white at 1.

    >>> rprint(gray(0.5))
    [1] "#808080"
    """
    return rgb(level, level, level, alpha)


@r_function("grDevices::rainbow", returns=bare_vector("text"), formals="n s v start end alpha rev")
def rainbow(n: int, *, alpha: Values = None) -> np.ndarray:
    """The codes of `n` hues, evenly spaced from red.

    >>> rprint(rainbow(3))
    [1] "#FF0000" "#00FF00" "#0000FF"
    """
    count = as_count(n, "n", 1, MOST_COLOURS)
    hues = np.linspace(0, max(1, count - 1) / count, count)
    red, green, blue = np.transpose([colorsys.hsv_to_rgb(hue, 1, 1) for hue in hues])
    return rgb(red, green, blue, alpha)
