"""R's palettes, and changes to a colour."""

import colorsys
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.values import RValue, cells_of, make_matrix
from statclf.errors import from_extra, one_of, warn
from statclf.inputs.vectors import as_count, as_number
from statclf.plots.graphics.colours import MOST_COLOURS, PALETTE, as_colours, gray, named_colours, rgb
from statclf.plots.graphics.values import Values
from statclf.rlang.kinds import FUNCTION, TEXTS, Kind
from statclf.rlang.records import r_function
from statclf.rlang.results import bare_vector

_CODES = bare_vector("text")
_BREWER_TYPES = {
    **dict.fromkeys(["BrBG", "PiYG", "PRGn", "PuOr", "RdBu", "RdGy", "RdYlBu", "RdYlGn", "Spectral"], ("div", 11)),
    **dict.fromkeys(["Accent", "Dark2", "Pastel2", "Set2"], ("qual", 8)),
    **dict.fromkeys(["Pastel1", "Set1"], ("qual", 9)),
    **dict.fromkeys(["Paired", "Set3"], ("qual", 12)),
    **dict.fromkeys(
        ["Blues", "BuGn", "BuPu", "GnBu", "Greens", "Greys", "Oranges", "OrRd", "PuBu", "PuBuGn", "PuRd", "Purples"],
        ("seq", 9),
    ),
    **dict.fromkeys(["RdPu", "Reds", "YlGn", "YlGnBu", "YlOrBr", "YlOrRd"], ("seq", 9)),
}


@r_function("grDevices::colors", "grDevices::colours", returns=TEXTS)
def colors() -> np.ndarray:
    """The names of R's 657 colours."""
    return np.array(list(named_colours()), dtype=object)


@r_function("grDevices::palette", returns=TEXTS)
def palette() -> np.ndarray:
    """The colours that the numbers 1 to 8 stand for. They cannot be changed."""
    return np.array(["black", *PALETTE[1:-1], "gray62"], dtype=object)


@r_function("grDevices::col2rgb", returns=Kind("named matrix", "number"))
def col2rgb(col: Values, alpha: bool = False) -> RValue:
    """The red, green and blue of each colour, from 0 to 255, and with `alpha` its opacity."""
    parts = pd.Index(["red", "green", "blue", "alpha"][: 3 + as_flag(alpha, "alpha")])
    return make_matrix(np.rint(255 * as_colours(col).T[: len(parts)]).astype(np.int64), parts, cells_of(col).names)


@r_function("grDevices::adjustcolor", returns=_CODES)
def adjustcolor(col: Values, alpha_f: float = 1) -> np.ndarray:
    """The colours with their opacity multiplied by `alpha_f`."""
    red, green, blue, alpha = as_colours(col).T
    return rgb(red, green, blue, np.clip(alpha * as_number(alpha_f, "alpha_f"), 0, 1))


@r_function("grDevices::colorRampPalette", returns=replace(FUNCTION, entries={"value": _CODES}))
def colorRampPalette(colors: Values) -> Callable[[float], np.ndarray]:
    """A function that gives any number of colours, evenly spaced along the way through these.

    >>> rprint(colorRampPalette(c("red", "blue"))(3))
    [1] "#FF0000" "#7F007F" "#0000FF"
    """
    stops = as_colours(colors, "colors")[:, :3]

    def ramp(n: float) -> np.ndarray:
        places = np.linspace(0, 1, as_count(n, "n", 0, MOST_COLOURS))
        red, green, blue = (255 * np.interp(places, np.linspace(0, 1, len(stops)), light) for light in stops.T)
        return rgb(red, green, blue, maxColorValue=255)

    return ramp


def _along(count: int, first: tuple[float, ...], last: tuple[float, ...]) -> np.ndarray:
    """Rows of hue, saturation and value, in even steps."""
    return np.linspace(first, last, count)


def _of_hsv(parts: list[np.ndarray], alpha: Values, rev: bool) -> np.ndarray:
    red, green, blue = np.transpose([colorsys.hsv_to_rgb(*each) for each in np.concatenate(parts)])
    return rgb(red, green, blue, alpha)[:: -1 if as_flag(rev, "rev") else 1]


@r_function("grDevices::heat.colors", returns=_CODES)
def heat_colors(n: float, alpha: Values = None, rev: bool = False) -> np.ndarray:
    """`n` colours from red through yellow to nearly white."""
    count = as_count(n, "n", 1, MOST_COLOURS)
    pale = count // 4
    edge = 1 / (2 * pale or 1)
    parts = [_along(count - pale, (0, 1, 1), (1 / 6, 1, 1)), _along(pale, (1 / 6, 1 - edge, 1), (1 / 6, edge, 1))]
    return _of_hsv(parts, alpha, rev)


@r_function("grDevices::terrain.colors", returns=_CODES)
def terrain_colors(n: float, alpha: Values = None, rev: bool = False) -> np.ndarray:
    """`n` colours from green through yellow and brown to nearly white."""
    count = as_count(n, "n", 1, MOST_COLOURS)
    low = count // 2
    yellow = (2 / 12, 1, 0.9)
    return _of_hsv(
        [_along(low, (4 / 12, 1, 0.65), yellow), _along(count - low + 1, yellow, (0, 0, 0.95))[1:]], alpha, rev
    )


@r_function("grDevices::topo.colors", returns=_CODES)
def topo_colors(n: float, alpha: Values = None, rev: bool = False) -> np.ndarray:
    """`n` colours from blue through green to yellow."""
    count = as_count(n, "n", 1, MOST_COLOURS)
    third = count // 3
    blues = _along(count - 2 * third, (43 / 60, 1, 1), (31 / 60, 1, 1))
    greens = _along(third, (23 / 60, 1, 1), (11 / 60, 1, 1))
    return _of_hsv([blues, greens, _along(third, (10 / 60, 1, 1), (6 / 60, 0.3, 1))], alpha, rev)


@r_function("grDevices::gray.colors", "grDevices::grey.colors", returns=_CODES)
def gray_colors(
    n: float, start: float = 0.3, end: float = 0.9, gamma: float = 2.2, alpha: Values = None, rev: bool = False
) -> np.ndarray:
    """`n` greys from `start` to `end`, in even steps of their power `gamma`."""
    power = as_number(gamma, "gamma", np.finfo(float).tiny)
    first = as_number(start, "start", 0, 1)
    last = as_number(end, "end", 0, 1)
    levels = np.linspace(first**power, last**power, as_count(n, "n", 1, MOST_COLOURS)) ** (1 / power)
    return gray(levels, alpha)[:: -1 if as_flag(rev, "rev") else 1]


@r_function("RColorBrewer::brewer.pal", returns=_CODES)
def brewer_pal(n: float, name: str) -> np.ndarray:
    """`n` colours of one of Brewer's palettes, such as "Blues", "RdBu" or "Set1". It needs the extra `ggplot`."""
    name = one_of(name, "name", _BREWER_TYPES)
    type, most = _BREWER_TYPES[name]
    count = min(max(as_count(n, "n", 0), 3), most)
    if count != n:
        warn(f"The palette {name} has from 3 to {most} colours, so this gives {count}.")
    codes = from_extra("mizani.palettes", "ggplot", "brewer_pal").brewer_pal(type, name)(count)
    return np.array([code.upper() for code in codes], dtype=object)
