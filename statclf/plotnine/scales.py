"""Scales, their limits and guides, and the labels of a plot."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
import plotnine
from matplotlib import colormaps
from matplotlib.colors import to_hex
from mizani.palettes import gradient_n_pal
from plotnine.mapping.aes import aes_to_scale
from plotnine.scales.scale_discrete import scale_discrete

from statclf.base.values import cells_of
from statclf.errors import StatclfError, brief, one_of
from statclf.plotnine import values
from statclf.plotnine.aesthetics import is_discrete

# R's own palettes, where plotnine's differ.
_PALETTES = {"shape": [16, 17, 15, 3, 7, 8], "linetype": ["solid", "22", "42", "44", "13", "1343", "73", "2262"]}
_FOR_MISSING = {"linetype": "blank", "alpha": 1}
_BLUES = ("#132B43", "#56B1F7")
_VIRIDIS = {"A": "magma", "B": "inferno", "C": "plasma", "D": "viridis", "E": "cividis", "H": "turbo"}
_TRANSFORMS = ("identity", "log", "log10", "log2", "log1p", "sqrt", "reverse", "logit", "probit", "reciprocal", "exp")
_DIVERGING = "BrBG PiYG PRGn PuOr RdBu RdGy RdYlBu RdYlGn Spectral"
_QUALITATIVE = "Accent Dark2 Paired Pastel1 Pastel2 Set1 Set2 Set3"


def _maker(aesthetic: str, kind: str, options: dict[str, Any]) -> Any:
    """plotnine's class for the scale. It takes from the options what only chooses the class or its palette."""
    if aesthetic in _PALETTES and kind in ("", "discrete"):
        is_hollow = aesthetic == "shape" and not options.pop("solid", True)
        options["values"] = [1, 2, 0, 3, 7, 8] if is_hollow else _PALETTES[aesthetic]
        kind = "manual"
    if aesthetic in ("color", "fill") and kind == "continuous":
        kind = "viridis_c" if options.pop("type", "") == "viridis" else "gradient"
    if kind.startswith("viridis"):
        name = options.pop("option", "D")
        name = one_of(_VIRIDIS.get(name, name), "option", list(_VIRIDIS.values()))
        begin, end = (options.pop("begin", 0), options.pop("end", 1))[:: int(options.pop("direction", 1))]

        def colours(count: int) -> list[str]:
            return list(map(to_hex, colormaps[name](np.linspace(begin, end, count))))

        if kind == "viridis_d" or options.pop("discrete", False):
            return _with_palette(aesthetic, colours)
        options["colors"] = colours(6)
        kind = "gradientn"
    if kind in ("brewer", "distiller"):
        palette = options.get("palette", 1)
        if isinstance(palette, str):
            options["type"] = "div" if palette in _DIVERGING.split() else "seq"
            options["type"] = "qual" if palette in _QUALITATIVE.split() else options["type"]
        else:
            options["palette"] = int(palette)
        options["direction"] = int(options.get("direction", 1 if kind == "brewer" else -1))
    return getattr(plotnine, f"scale_{aesthetic}_{kind}".rstrip("_"))


def _with_palette(aesthetic: str, palette: Callable[[int], list[str]]) -> Any:
    def make(**options: object) -> Any:
        scale = getattr(plotnine, f"scale_{aesthetic}_discrete")(**options)
        scale.palette = palette
        return scale

    return make


def _is_discrete(maker: Any) -> bool:
    return not isinstance(maker, type) or issubclass(maker, scale_discrete)


def _converted(name: str, value: Any, *, is_discrete: bool) -> Any:
    """One argument of a scale."""
    match name:
        case "name":
            return values.as_title(value)
        case "breaks" | "minor_breaks" | "labels" | "guide" if value is None or value is False:
            return None if name == "guide" else [] if name != "labels" else lambda breaks: [""] * len(breaks)
        case "breaks" | "limits" | "labels" if callable(value):
            convert = values.as_texts if is_discrete or name == "labels" else values.as_list
            return lambda given: convert(value(np.array(given, dtype=object if is_discrete else None)))
        case "labels":
            return values.by_name(value, values.as_texts(value))
        case "breaks" | "minor_breaks" | "limits" if value is not None:
            return values.as_texts(value) if is_discrete else values.as_list(value)
        case "values":
            return values.by_name(value, values.as_list(value))
        case "colors":
            return list(map(values.as_colour, values.as_list(value)))
        case "low" | "mid" | "high":
            return values.as_colour(values.plain(value))
        case "trans":
            return one_of(value, "transform", _TRANSFORMS)
        case "guide":
            return None if value == "none" else values.standard_name(value)
        case "expand" | "range":
            return tuple(values.as_list(value))
    return values.plain(value)


def scale(function: str, **given: Any) -> Any:
    """What a function such as `scale_fill_manual` gives: the scale, and its guide if it has one of its own."""
    _, aesthetic, kind = (*values.standard_name(function).replace("linewidth", "size").split("_", 2), "")[:3]
    options = {values.standard_name(name): value for name, value in given.items()}
    guide = options.pop("guide") if hasattr(options.get("guide"), "train") else None
    maker = _maker(aesthetic, kind, options)
    if aesthetic == "linetype" and "values" in options:
        names = list(map(values.line_type_name, values.as_list(options["values"])))
        options["values"] = values.by_name(options["values"], names)
    options = {name: _converted(name, value, is_discrete=_is_discrete(maker)) for name, value in options.items()}
    if _is_discrete(maker):
        options.setdefault("labels", values.as_texts)
    if kind in ("date", "datetime") and "date_labels" not in options:
        options.setdefault("labels", _date_labels)
    if aesthetic in _FOR_MISSING and kind != "identity":
        options["na_value"] = _FOR_MISSING[aesthetic] if options.get("na_value") is None else options["na_value"]
    made = maker(**options)
    if kind == "area":
        made.rescaler = lambda x, _from: np.asarray(x) / _from[1]
    if kind == "datetime" and aesthetic in ("color", "fill"):
        made.palette = gradient_n_pal(_BLUES)
    if "limits" in options and aesthetic not in ("x", "y") and not _is_discrete(maker):
        made.rescaler = _within_limits(made.rescaler)
    return made if guide is None else [made, plotnine.guides(**{aesthetic: guide})]


def _within_limits(rescaler: Callable[..., Any]) -> Callable[..., Any]:
    """A value beyond the limits is missing. plotnine would give it the look of the nearest limit."""

    def rescaled(x: Any, _from: tuple[float, float]) -> np.ndarray:
        x = np.asarray(x, dtype=float)
        return np.where((x < _from[0]) | (x > _from[1]), np.nan, rescaler(x, _from=_from))

    return rescaled


def _date_labels(breaks: Any) -> list[str]:
    """Short enough to stand side by side: they leave out what the breaks have in common."""
    times = pd.DatetimeIndex(breaks)
    year = " %Y" if times.year.nunique() > 1 else ""
    if (times != times.normalize()).any():
        pattern = "%H:%M:%S" if times.second.any() else "%b %d\n%H:%M"
    elif not times.is_month_start.all():
        pattern = "%b %d" + year.replace(" ", "\n")
    else:
        pattern = "%Y" if times.is_year_start.all() else "%b" + year
    return list(times.strftime(pattern))


def add_default_scales(plot: plotnine.ggplot, columns: Mapping[Any, pd.Series]) -> None:
    """R's scale for each of these aesthetics that has none yet, where plotnine would choose another."""
    for name, column in columns.items():
        if plot.scales.get_scales(name):
            continue
        if name in _PALETTES and is_discrete(column):
            plot.scales.append(scale(f"scale_{name}"))
        elif aes_to_scale(name) in ("x", "y", "color", "fill") and column.dtype.kind == "M":
            plot.scales.append(scale(f"scale_{aes_to_scale(name)}_datetime"))
        elif name in ("color", "fill") and column.dtype.kind in "if":
            plot.scales.append(scale(f"scale_{name}_gradient"))
        elif name in ("color", "fill") and is_discrete(column):
            is_ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered
            plot.scales.append(scale(f"scale_{name}_{'viridis_d' if is_ordered else 'discrete'}"))


def lims(**limits: object) -> list[object]:
    return [_scale_with_limits(name, ends) for name, ends in limits.items()]


def _scale_with_limits(aesthetic: str, ends: object) -> object:
    cells = cells_of(ends)
    if cells.kind in ("character", "factor"):
        return scale(f"scale_{aesthetic}_discrete", limits=ends)
    if len(cells) != 2:
        raise StatclfError(f"The limits of {aesthetic} must be two numbers, not {brief(ends)}.")
    if cells.kind == "time":
        return scale(f"scale_{aesthetic}_datetime", limits=ends)
    low, high = cells.numbers()
    return scale(f"scale_{aesthetic}_continuous", limits=ends, trans="reverse" if low > high else "identity")


def coordinates(function: str, **given: object) -> object:
    options = values.plain_options(given)
    for axis in options.keys() & {"x", "y"}:
        one_of(options[axis], axis, _TRANSFORMS)
    return getattr(plotnine, function.replace("transform", "trans"))(**options)


def _of_plotnine(holder: Any, given: dict[str, Any]) -> dict[str, Any]:
    """R ignores the label or the guide of an aesthetic that no layer has."""
    named = {values.standard_name(name).replace("linewidth", "size"): value for name, value in given.items()}
    return {each.name: named[each.name] for each in fields(holder) if each.name in named}


def labs(**labels: object) -> plotnine.labs:
    return plotnine.labs(**{name: values.as_title(text) for name, text in _of_plotnine(plotnine.labs, labels).items()})


def guides(**given: Any) -> plotnine.guides:
    chosen = _of_plotnine(plotnine.guides, given)
    chosen |= {name: values.standard_name(each) for name, each in chosen.items() if isinstance(each, str)}
    return plotnine.guides(**chosen)


def guide(function: str, **given: Any) -> object:
    options = values.plain_options(given)
    if "title" in options:
        options["title"] = values.as_title(options["title"])
    for name in options.keys() & {"nrow", "ncol", "order"}:
        options[name] = int(options[name])
    if "override_aes" in options:
        options["override_aes"] = _overridden(values.plain_options(options["override_aes"]))
    return getattr(plotnine, function)(**options)


def _overridden(looks: dict[str, Any]) -> dict[str, Any]:
    """The looks of a legend's keys, which plotnine sets after a layer has converted its own."""
    converters = {"color": values.as_colour, "fill": values.as_colour}
    for name, convert in (converters | {"shape": values.as_marker, "linetype": values.as_dashes}).items():
        if name in looks:
            each = list(map(convert, values.as_list(looks[name])))
            # pandas would take one pattern of dashes for a value for each key.
            looks[name] = each if len(each) > 1 else each[0] if isinstance(each[0], str) else "dashed"
    return {"size" if name == "linewidth" else name: value for name, value in looks.items()}
