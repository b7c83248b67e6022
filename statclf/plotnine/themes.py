"""Themes and their elements. Every length arrives in points."""

from typing import Any

import plotnine

from statclf.plotnine import values

_FIGURE_POINTS = 6.4 * 72  # plotnine measures some spaces as shares of the figure's width.
_SIDES = ("top", "right", "bottom", "left")


def complete_theme(function: str, **given: object) -> plotnine.theme:
    return getattr(plotnine, function)(**values.plain_options(given))


def element(function: str, **given: object) -> object:
    """What `element_text`, `element_line`, `element_rect` or `element_blank` gives."""
    options = {name: value for name, value in values.plain_options(given).items() if value is not None}
    options |= {name: values.as_colour(options[name]) for name in ("color", "fill") if name in options}
    if "linewidth" in options:
        options["size"] = options.pop("linewidth")
    if "size" in options and function != "element_text":
        options["size"] *= 2  # plotnine's own themes draw R's width of 0.5 as 1.
    if "linetype" in options:
        options["linetype"] = values.as_dashes(options["linetype"])
    if "face" in options:
        options["weight"], options["style"] = values.font_of(options.pop("face"))
    if "margin" in options:
        options["margin"] = dict(zip("trbl", options["margin"], strict=True)) | {"unit": "pt"}
    if "lineheight" in options:
        options["linespacing"] = options.pop("lineheight")
    across = options.pop("hjust", None)
    options.pop("vjust", None)  # plotnine's layout leaves a text no room to move up or down.
    angle = options.pop("angle", None)
    if angle is not None:
        options["rotation"] = angle
    # R justifies along the text, and matplotlib along the page.
    if across is not None and (angle or 0) % 180 != 90:
        options["ha"] = values.alignment(across, values.ACROSS)
    return getattr(plotnine, function)(**options)


def theme(**given: Any) -> plotnine.theme:
    options = {name: value for name, value in values.plain_options(given).items() if value is not None}
    if isinstance(margins := options.pop("plot_margin", None), list):
        options |= {f"plot_margin_{side}": each / _FIGURE_POINTS for side, each in zip(_SIDES, margins, strict=True)}
    for name, value in options.items():
        if name.startswith("panel_spacing"):
            options[name] = value / _FIGURE_POINTS
        elif isinstance(value, list):
            options[name] = tuple(value)
    return plotnine.theme(**options)


def theme_set(new: plotnine.theme) -> plotnine.theme:
    old = plotnine.theme_get()
    plotnine.theme_set(new)
    return old


def theme_update(**given: object) -> plotnine.theme:
    return theme_set(plotnine.theme_get() + theme(**given))


def arrow(**given: Any) -> plotnine.arrow:
    options = values.plain_options(given)
    return plotnine.arrow(**options | {"length": options.get("length", 18) / 72})
