"""What is added to a plot. One rule makes the functions of each family, and plotnine has each under the same name."""

from collections.abc import Callable
from typing import Any

from statclf.base.values import RValue
from statclf.base.vectors import c
from statclf.packages.ggplot2.plots import PART, Part, backend, fortified
from statclf.rlang.records import Trait, named, tidyverse_function

_GEOMS = (
    "abline area bar bin2d bin_2d blank boxplot col contour count crossbar density density2d density_2d dotplot "
    "errorbar errorbarh freqpoly function histogram hline jitter label line linerange path point pointrange polygon qq "
    "qq_line raster rect ribbon rug segment smooth step text tile violin vline"
)
_STATS = (
    "bin bin2d bin_2d boxplot contour count density density2d density_2d ecdf ellipse function identity qq qq_line "
    "smooth sum summary"
)
_OF_AXES = "continuous discrete log10 reverse sqrt date datetime"
_OF_COLOURS = (
    "brewer continuous discrete distiller gradient gradient2 gradientn grey hue identity manual viridis_c viridis_d"
)
_SCALES = {
    **dict.fromkeys(("x", "y"), _OF_AXES),
    **dict.fromkeys(("colour", "fill"), _OF_COLOURS),
    **dict.fromkeys(("shape", "linetype"), " discrete identity manual"),
    **dict.fromkeys(("alpha", "linewidth"), " continuous discrete identity manual"),
    "size": " area continuous discrete identity manual",
}
_THEMES = "bw classic dark gray grey light linedraw minimal void"


def _handed_over(module: str, function: str, /, *values: object, **options: object) -> Any:
    with backend("plot").own_errors():
        return getattr(backend(module), function)(*values, **options)


def _record(function: Callable[..., Part], name: str, purpose: str) -> None:
    """A plot that lacks a part is another plot, so each counts as the start of one."""
    public = named(function, name, purpose)
    tidyverse_function(f"ggplot2::{name}", returns=PART, traits=Trait.STARTS_PICTURE)(public)


def _record_layer(name: str) -> None:
    def layer(mapping: Part = None, data: object = None, **options: object) -> Part:
        return _handed_over("layers", "layer", name, mapping, fortified(data), **options)

    _record(layer, name, "A layer of a plot, with ggplot2's arguments and defaults.")


def _record_family(module: str, function: str, names: list[str], purpose: str) -> None:
    """`function` takes the name, and then the options."""

    def made_by(name: str) -> Callable[..., Part]:
        def part(**options: object) -> Part:
            return _handed_over(module, function, name, **options)

        return part

    for name in names:
        _record(made_by(name), name, f"{purpose}, with ggplot2's arguments.")


def _with_prefix(prefix: str, names: str) -> list[str]:
    return [f"{prefix}_{name}".rstrip("_") for name in names.split(" ")]


for _name in _with_prefix("geom", _GEOMS) + _with_prefix("stat", _STATS):
    _record_layer(_name)
for _aesthetic, _kinds in (_SCALES | {"color": _OF_COLOURS}).items():
    _record_family("scales", "scale", _with_prefix(f"scale_{_aesthetic}", _kinds), "A scale")
_record_family("scales", "coordinates", _with_prefix("coord", "cartesian equal fixed flip trans"), "Coordinates")
_record_family("scales", "guide", _with_prefix("guide", "legend colorbar colourbar"), "The look of a legend")
_record_family("themes", "complete_theme", _with_prefix("theme", _THEMES), "A complete theme")
_record_family("themes", "element", _with_prefix("element", "blank line rect text"), "An element of a theme")
_record_family(
    "layers",
    "position",
    _with_prefix("position", "dodge dodge2 fill identity jitter jitterdodge nudge stack"),
    "A way to move marks that overlap",
)


def _part(name: str, *, among_columns: str = "") -> Any:
    return tidyverse_function(f"ggplot2::{name}", returns=PART, among_columns=among_columns)


@_part("annotate")
def annotate(geom: str, **aesthetics: object) -> Part:
    """A layer of marks that are given by their values, and not by a frame."""
    return _handed_over("layers", "annotate", geom, **aesthetics)


@_part("expand_limits")
def expand_limits(**values: object) -> Part:
    """Make the scales include these values."""
    return _handed_over("layers", "expand_limits", **values)


@_part("facet_wrap", among_columns="facets")
def facet_wrap(facets: object, **options: object) -> Part:
    """A panel for each value of a column, or of a list of columns.

    `labeller` is "label_both", labels that are named by the values, or a dict of those by column.
    """
    return _handed_over("facets", "facet_wrap", facets, **options)


@_part("facet_grid", among_columns="rows cols")
def facet_grid(rows: object = None, cols: object = None, **options: object) -> Part:
    """A table of panels, by the values of the columns in `rows` and in `cols`."""
    return _handed_over("facets", "facet_grid", rows, cols, **options)


@_part("labs")
def labs(**labels: object) -> Part:
    """The titles of a plot, and of its axes and legends. None leaves one out."""
    return _handed_over("scales", "labs", **labels)


@_part("xlab")
def xlab(label: object) -> Part:
    """The title of the x axis."""
    return labs(x=label)


@_part("ylab")
def ylab(label: object) -> Part:
    """The title of the y axis."""
    return labs(y=label)


@_part("ggtitle")
def ggtitle(label: object, **labels: object) -> Part:
    """The title of a plot, and perhaps its `subtitle`."""
    return labs(title=label, **labels)


@_part("lims")
def lims(**limits: object) -> Part:
    """The limits of scales. The rows beyond them are left out, even of a smooth."""
    return _handed_over("scales", "lims", **limits)


@_part("xlim")
def xlim(*limits: RValue) -> Part:
    """The limits of the x scale, as `lims` sets them."""
    return lims(x=c(*limits))


@_part("ylim")
def ylim(*limits: RValue) -> Part:
    """The limits of the y scale, as `lims` sets them."""
    return lims(y=c(*limits))


@_part("guides")
def guides(**guides: object) -> Part:
    """The legend of each aesthetic, or "none"."""
    return _handed_over("scales", "guides", **guides)


@_part("arrow")
def arrow(**options: object) -> Part:
    """The heads of arrows, for a layer of lines."""
    return _handed_over("themes", "arrow", **options)


@_part("theme")
def theme(**elements: object) -> Part:
    """Change some elements of a plot's theme."""
    return _handed_over("themes", "theme", **elements)


@tidyverse_function("ggplot2::theme_set", returns=PART, traits=Trait.INVISIBLE)
def theme_set(new: Part) -> Part:
    """Set the theme of the plots that are made from now on, and give the earlier one."""
    return _handed_over("themes", "theme_set", new)


@tidyverse_function("ggplot2::theme_update", returns=PART, traits=Trait.INVISIBLE)
def theme_update(**elements: object) -> Part:
    """Change some elements of the theme that `theme_set` has set, and give the earlier theme."""
    return _handed_over("themes", "theme_update", **elements)
