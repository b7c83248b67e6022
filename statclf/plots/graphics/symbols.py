"""R's plotting symbols, `pch`, as matplotlib markers."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from statclf.errors import StatclfError
from statclf.plots.devices import library

if TYPE_CHECKING:
    from matplotlib.path import Path

_SIZE = 5.5  # the width of the open circle, in points
_LETTER_SIZE = 10.0
_PRINTABLE_CODES = range(32, 127)

# The outlines that make each of the symbols 0 to 25, in matplotlib's letters for them.
_OUTLINES = "s o ^ + x D v sx +x D+ o+ ^v s+ ox s^ s o ^ D o o o s D ^ v".split()  # noqa: SIM905
_FIRST_SOLID = 15
_FIRST_WITH_BACKGROUND = 21
_SMALL = {18: 0.8, 20: 0.62}


class Symbol(NamedTuple):
    marker: "Path | str"
    size: float
    filled_with: str = ""  # the argument that colours its inside, "col" or "bg"; empty if it is open
    has_edge: bool = True


BLANK = Symbol("none", 0)


@cache
def symbol_of(pch: str | float) -> Symbol:
    """A number from 0 to 25, the code of a character, or text whose first character is drawn."""
    if isinstance(pch, str):
        return _character(pch[:1])
    number = int(pch) if np.isfinite(pch) else -1
    if number in _PRINTABLE_CODES:
        return _character(chr(number))
    if len(_OUTLINES) <= number < _PRINTABLE_CODES.start:
        return BLANK  # R leaves these unused.
    if not 0 <= number < len(_OUTLINES):
        raise StatclfError(f"pch must be a number from 0 to 25 or a character, not {pch:g}.")
    styles = [library("markers").MarkerStyle(letter) for letter in _OUTLINES[number]]
    path = library("path").Path.make_compound_path(
        *(each.get_path().transformed(each.get_transform()) for each in styles)
    )
    filled_with = "bg" if number >= _FIRST_WITH_BACKGROUND else "col" if number >= _FIRST_SOLID else ""
    is_slight = _OUTLINES[number] in ("^", "v", "+", "D", "D+", "^v")  # These look smaller than a circle as wide.
    return Symbol(path, _SIZE * _SMALL.get(number, 1) * (1.25 if is_slight else 1), filled_with)


def _character(letter: str) -> Symbol:
    if not letter.strip():
        return BLANK
    if letter == ".":
        return Symbol("s", 1, "col", has_edge=False)
    outline = library("textpath").TextPath((0, 0), letter, size=_LETTER_SIZE)
    box = outline.get_extents()
    centred = library("path").Path(outline.vertices - (box.min + box.max) / 2, outline.codes)
    # matplotlib scales a marker by its farthest vertex, and this size undoes that.
    return Symbol(centred, 2 * np.abs(centred.vertices).max(), "col", has_edge=False)
