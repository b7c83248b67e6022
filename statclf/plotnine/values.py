"""R's vectors, colours, shapes and line types, as plotnine takes them."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex

from statclf.base.values import cells_of, entries_of, object_array
from statclf.errors import StatclfError, brief
from statclf.plots.graphics.colours import as_colours

POINTS_PER_MM = 72.27 / 25.4
_SYNONYMS = {"colour": "color", "col": "color", "fg": "color", "bg": "fill", "pch": "shape", "lty": "linetype"}
_SYNONYMS |= {"cex": "size", "lwd": "linewidth", "srt": "angle", "adj": "hjust", "transform": "trans"}

# R's shapes up to 14 are outlines, those up to 20 are solid, and the rest have a fill of their own.
_MARKERS = "so^+xDvX*DPhHXs" + "so^Doo" + "osD^v"
_FIRST_SOLID = 15
_FIRST_FILLED = 21
_SHAPES_BY_NAME = {"square open": 0, "circle open": 1, "triangle open": 2, "plus": 3, "+": 3, "cross": 4}
_SHAPES_BY_NAME |= {"diamond open": 5, "asterisk": 8, "*": 8, "square": 15, "triangle": 17, "diamond": 18}
_SHAPES_BY_NAME |= {"circle": 19, "bullet": 20, ".": 20, "circle filled": 21, "square filled": 22}
_SHAPES_BY_NAME |= {"diamond filled": 23, "triangle filled": 24}
_SHAPES_BY_NAME |= {"o": 1, "O": 1, "x": 4, "X": 4}
_STROKES = {"|": "|", "I": "|", "-": "_", "_": "_"}
_LINE_TYPES = {"blank": "none", "solid": "solid", "dashed": "44", "dotted": "13", "dotdash": "1343"}
_LINE_TYPES |= {"longdash": "73", "twodash": "2262"}


def standard_name(name: str) -> str:
    """The one spelling of an aesthetic or an argument that has several."""
    return _SYNONYMS.get(name, name).replace("colour", "color")


def as_list(value: object) -> list[Any]:
    """A vector's values, with None for a missing one."""
    cells = cells_of(value)
    values = list(cells.values) if cells.kind == "time" else entries_of(value)
    return [None if pd.isna(each) is True else each for each in values]


def plain(value: Any) -> Any:
    """A vector as a list, or as its only value. Anything else stays as it is."""
    if not isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index | pd.Categorical | range):
        return value
    values = as_list(value)
    return values[0] if len(values) == 1 else values


def plain_options(options: Mapping[str, object]) -> dict[str, Any]:
    return {standard_name(name): plain(value) for name, value in options.items()}


def as_texts(value: object) -> list[str]:
    return ["NA" if text is None else text for text in cells_of(value).texts()]


def as_title(value: object) -> str:
    """NULL and `element_blank()` leave no title. plotnine would put its default in the place of an empty one."""
    is_blank = value is None or type(value).__name__ == "element_blank"
    return ("" if is_blank else "".join(as_texts(value)[:1])) or " "


def by_name(value: object, values: list[Any]) -> Any:
    """The values, as a dict if R's vector has names."""
    cells = cells_of(value)
    return values if cells.names is None else dict(zip(cells.texts_along(0), values, strict=True))


def each_distinct(convert: Callable[[Any], object], values: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return object_array(map(convert, distinct))[codes]


def as_colour(value: Any) -> str:
    if pd.isna(value) or value == "none":
        return "none"
    (rgba,) = as_colours(value, "colour")
    return to_hex(rgba, keep_alpha=rgba[3] < 1) if rgba[3] else "none"


def _shape_number(value: Any) -> Any:
    return _SHAPES_BY_NAME.get(value, value) if isinstance(value, str) else value


def as_marker(shape: Any) -> str:
    shape = _shape_number(shape)
    if pd.isna(shape):
        return ""
    if not isinstance(shape, str) and 0 <= shape < len(_MARKERS):
        return _MARKERS[int(shape)]
    if shape in _STROKES:
        return _STROKES[shape]
    raise StatclfError(f"A shape must be a number from 0 to 25, or a name such as 'square', not {brief(shape)}.")


def inside_of(shape: Any) -> str:
    """What a point of this shape is painted with: "none", its "color" or its "fill"."""
    shape = _shape_number(shape)
    if isinstance(shape, str) or shape in (3, 4) or _FIRST_SOLID <= shape < _FIRST_FILLED:
        return "color"
    return "fill" if shape >= _FIRST_FILLED else "none"


def line_type_name(line_type: Any) -> str:
    if isinstance(line_type, str):
        return line_type
    return "blank" if pd.isna(line_type) or line_type < 1 else list(_LINE_TYPES)[(int(line_type) - 1) % 6 + 1]


def as_dashes(line_type: Any) -> object:
    """From a name, a number, or the lengths of dashes and gaps as hexadecimal digits."""
    name = line_type_name(line_type)
    digits = _LINE_TYPES.get(name, name)
    if digits in ("none", "solid"):
        return digits
    if not re.fullmatch("([1-9A-Fa-f]{2}){1,4}", digits):
        raise StatclfError(f"A line type must be a number, or a name such as 'dashed', not {brief(line_type)}.")
    return 0, tuple(int(digit, 16) for digit in digits)


def alignment(justification: Any, words: tuple[str, str, str]) -> str:
    """The nearest of matplotlib's three words, from 0 to 1."""
    if isinstance(justification, str):
        return justification if justification in words else "center"
    return words[int(np.clip(np.round(justification * 2), 0, 2))]


ACROSS = ("left", "center", "right")
UPWARDS = ("bottom", "center", "top")


def font_of(face: Any) -> tuple[str, str]:
    """The weight and the style."""
    name = face if isinstance(face, str) else {2: "bold", 3: "italic", 4: "bold.italic"}.get(face, "plain")
    return "bold" if "bold" in name else "normal", "italic" if "italic" in name else "normal"
