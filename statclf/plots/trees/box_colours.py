"""The colours of the boxes of `rpart_plot`, from its `box_palette`.

A palette is a run of colours. The nodes are ranked by fitted value, and each colour takes an equal share of them.
"""

import colorsys
import re

import numpy as np

from statclf.errors import StatclfError, brief
from statclf.plots.devices import library
from statclf.plots.graphics.colours import as_colours
from statclf.plots.graphics.values import Values

# The lightest, middle and darkest shade of each hue. Blue, green, orange and red are Cynthia Brewer's.
_HUES = {
    "Gy": ("#FFFFFF", "#CCCCCC", "#999999"),
    "Gn": ("#F7FCF5", "#C7E9C0", "#74C476"),
    "Bu": ("#F7FBFF", "#C6DBEF", "#6BAED6"),
    "Bn": ("#FFFFFF", "#ECBFA5", "#D98657"),
    "Or": ("#FFF5EB", "#FDD0A2", "#FD8D3C"),
    "Rd": ("#FFF5F0", "#FCBBA1", "#FB6A4A"),
    "Pu": ("#FFFBFF", "#FFDAFF", "#FF9AFF"),
}
_LONG_NAMES = {
    "Grays": "Gy",
    "Greys": "Gy",
    "Greens": "Gn",
    "Blues": "Bu",
    "Browns": "Bn",
    "Oranges": "Or",
    "Reds": "Rd",
    "Purples": "Pu",
}
_HUES_OF_CLASSES = {3: "Rd Gy Gn", 4: "Rd Or Gy Gn", 5: "Rd Or Gy Bu Gn", 6: "Rd Or Pu Gy Bu Gn"}
_SHADES = 9
_TOO_PALE = 2  # Where the hue has a meaning, the lightest shades are left out, since they all look white.


def colours_by_value(palette: Values, values: np.ndarray, *, are_probabilities: bool) -> np.ndarray:
    """A colour for each mean, or for each probability of the second of two classes.

    A palette of two hues parts them at the median, or at a probability of a half.
    """
    name, is_reversed = _name_of(palette)
    if name.lower() == "auto":
        name = "BuGn" if are_probabilities else "Bu"
    pair = re.fullmatch(f"({'|'.join(_HUES)})({'|'.join(_HUES)})", name)
    if pair is None:
        colours = _named_run(name)
        colours = as_colours(name or palette, "box_palette") if colours is None else colours
        return _by_rank(colours[::-1] if is_reversed else colours, values)
    low_hue, high_hue = pair.groups()[::-1] if is_reversed else pair.groups()
    is_high = values > (0.5 if are_probabilities else np.median(values))
    fills = np.empty((len(values), 4))
    fills[~is_high] = _by_rank(_shades(low_hue)[_TOO_PALE:][::-1], values[~is_high])
    fills[is_high] = _by_rank(_shades(high_hue)[_TOO_PALE:], values[is_high])
    return fills


def colours_by_class(
    palette: Values, codes: np.ndarray, chances: np.ndarray, class_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """For three or more classes: a hue for each node's class, which is darker where that class is likelier.

    The second result is the darkest colour of each class, for the legend.
    """
    runs = _runs_of_classes(palette, class_count)
    fills = np.empty((len(codes), 4))
    for code in np.unique(codes):
        fills[codes == code] = _by_rank(runs[code], chances[codes == code])
    return fills, np.array([run[-1] for run in runs])


def _runs_of_classes(palette: Values, count: int) -> list[np.ndarray]:
    name, is_reversed = _name_of(palette)
    if name.lower() == "auto" and count in _HUES_OF_CLASSES:
        runs = [_shades(hue)[_TOO_PALE:] for hue in _HUES_OF_CLASSES[count].split()]
    elif name.lower() == "auto":
        runs = [_pastels(np.full(7, hue), np.linspace(0.15, 0.55, 7)) for hue in np.arange(count) / count]
    elif name:
        runs = [_run_of_class(name, count, code) for code in range(count)]
    else:
        given = list(np.ravel(np.array(palette, dtype=object)))
        if len(given) != 1 and len(given) < count:
            raise StatclfError(f"box_palette has {len(given)} colours, but the response has {count} classes.")
        runs = [_run_of_class(given[code % len(given)], 1, 0) for code in range(count)]
    return runs[::-1] if is_reversed else runs


def _run_of_class(colour: str, count: int, code: int) -> np.ndarray:
    """One hue serves whole. A palette of several hues is shared out among `count` classes."""
    if _LONG_NAMES.get(colour, colour) in _HUES:
        return _shades(_LONG_NAMES.get(colour, colour))[_TOO_PALE:]
    run = _named_run(str(colour))
    if run is None:
        return as_colours(colour, "box_palette")
    parts = np.array_split(np.repeat(run, count, axis=0), count)
    return parts[code]


def _name_of(palette: Values) -> tuple[str, bool]:
    """The name of a palette or of one colour, and whether a minus sign reverses it. A list of colours has none."""
    if not isinstance(palette, str):
        return "", False
    if not palette.lstrip("-"):
        raise StatclfError(f'box_palette must be a name such as "Blues", or colours, not {brief(palette)}.')
    return palette.removeprefix("-"), palette.startswith("-")


def _named_run(name: str) -> np.ndarray | None:
    name = _LONG_NAMES.get(name, name)
    if name in _HUES:
        return _shades(name)
    if name[:2] in _HUES and name[2:] in _HUES:
        return np.vstack([_shades(name[:2])[_TOO_PALE:][::-1], _shades(name[2:])[_TOO_PALE:]])
    if name in ("RdYlGn", "GnYlRd"):
        run = _pastels(np.linspace(0, 0.36, 100), np.full(100, 0.55))
        return run if name == "RdYlGn" else run[::-1]
    if name in ("BlGnYl", "YlGnBl"):
        run = library("pyplot").get_cmap("viridis")(np.linspace(0.47, 1, _SHADES))
        return run if name == "BlGnYl" else run[::-1]
    return None


def _shades(hue: str) -> np.ndarray:
    ramp = library("colors").LinearSegmentedColormap.from_list(hue, _HUES[hue], _SHADES)
    return ramp(np.arange(_SHADES))


def _pastels(hues: np.ndarray, saturations: np.ndarray) -> np.ndarray:
    return np.array([(*colorsys.hsv_to_rgb(*pair, 1), 1) for pair in zip(hues, saturations, strict=True)])


def _by_rank(colours: np.ndarray, values: np.ndarray) -> np.ndarray:
    if not len(values):
        return colours[:0]
    cuts = np.quantile(values, np.arange(1, len(colours)) / len(colours))
    return colours[np.searchsorted(cuts, values, side="right")]
