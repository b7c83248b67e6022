"""R's ways of giving a colour: a name, "#RRGGBB", a number in the palette, or a factor."""

import json
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, brief, suggestion
from statclf.inputs.vectors import as_vector, kind_of
from statclf.plots.devices import library
from statclf.plots.graphics.values import Values, as_places

_PALETTE = ("#000000", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")
_TRANSPARENT = (1.0, 1.0, 1.0, 0.0)


@cache
def _named_colours() -> dict[str, str]:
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
        return colors.to_rgba(_PALETTE[(int(number) - 1) % len(_PALETTE)]) if number >= 1 else _TRANSPARENT
    key = value.replace(" ", "").lower()
    if key in ("transparent", "na"):
        return _TRANSPARENT
    try:
        return colors.to_rgba(_named_colours().get(key, value))
    except ValueError:
        hint = suggestion(key, _named_colours())
        raise StatclfError(
            f"{name} has {brief(value)}, which is not a colour.{hint} To colour by group, pass factor(groups)."
        ) from None
