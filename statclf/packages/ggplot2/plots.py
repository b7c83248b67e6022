"""Making a plot, mapping its aesthetics, putting several on a page, and saving them."""

import os
from functools import singledispatch
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from statclf.base.values import entries_of
from statclf.errors import from_extra, one_of
from statclf.inputs.vectors import as_number
from statclf.models.regression.glm_fit import GlmFit
from statclf.models.regression.lm_fit import LmFit
from statclf.packages.broom import augment
from statclf.rlang.kinds import TEXT, result
from statclf.rlang.records import Trait, tidyverse_function

# These are plotnine's objects, or ours that stand on them, which cannot be named without the extra.
Plot: TypeAlias = Any
Part: TypeAlias = Any

PLOT = result("ggplot")
PART = result("ggplot part")  # what is added to a plot
_DEFAULT_INCHES = 7


def backend(module: str) -> ModuleType:
    from_extra("plotnine", "ggplot", "ggplot2")
    return from_extra(f"statclf.plotnine.{module}", "ggplot", "ggplot2")


@tidyverse_function("ggplot2::ggplot", returns=PLOT, traits=Trait.STARTS_PICTURE)
def ggplot(data: object = None, mapping: Part = None) -> Plot:
    """Start a plot of a frame, to which `+` adds layers, scales, facets, labels and themes.

    It is a plotnine plot with ggplot2's defaults. `show()` draws it. A fit of `lm` or `glm` stands for the frame that
    `augment` gives, with `.stdresid` for `.std.resid`.

    >>> plot = ggplot(data("mtcars"), aes("wt", "mpg")) + geom_point() + geom_smooth(method="lm")
    >>> plot.show()
    """
    return backend("plot").ggplot(fortified(data), mapping)


@singledispatch
def fortified(data: object) -> object:
    """What a plot takes for its data."""
    return data


@fortified.register
def _diagnostics(data: LmFit | GlmFit) -> object:
    return augment(data).rename(columns={".std.resid": ".stdresid"})


@tidyverse_function("ggplot2::aes", "ggplot2::aes_string", returns=PART, among_columns="...")
def aes(x: object = ..., y: object = ..., **aesthetics: object) -> Part:
    """Say what each aesthetic shows: a column by its name, a function of the frame, or a list or vector of values.

    A string is never run as Python, as plotnine's own would be.
    """
    places = {name: value for name, value in (("x", x), ("y", y)) if value is not ...}
    return backend("aesthetics").aes(**places, **aesthetics)


@tidyverse_function(returns=PART)
def computed(label: str, values: object) -> Part:
    """An aesthetic or a facet that is no column, with the label for its axis or legend.

    R: none. It stands for an expression within `aes`.

    >>> mapping = aes(computed("log(wt)", lambda d: log(d["wt"])), "mpg")
    """
    return backend("aesthetics").computed(label, values)


@tidyverse_function("ggplot2::after_stat", returns=PART)
def after_stat(x: object) -> Part:
    """An aesthetic from the frame that a layer's statistic gives, such as its column "density"."""
    return backend("aesthetics").after_stat(x)


@tidyverse_function("ggplot2::last_plot", returns=PLOT)
def last_plot() -> Plot:
    """The plot that was last made, changed or shown."""
    return backend("plot").Picture.last


@tidyverse_function("ggplot2::ggsave", returns=TEXT, traits=Trait.INVISIBLE)
def ggsave(
    filename: str | os.PathLike[str],
    plot: Plot = None,
    *,
    device: str | None = None,
    path: str | os.PathLike[str] | None = None,
    scale: float = 1,
    width: float | None = None,
    height: float | None = None,
    units: str = "in",
    dpi: float | str = 300,
    bg: str | None = None,
) -> str:
    """Write a plot, by default the latest, to a file whose name gives its type.

    The size is 7 by 7 inches unless it is given, in "in", "cm", "mm" or "px".
    """
    named = {"retina": 320, "print": 300, "screen": 72}
    dots = named[one_of(dpi, "dpi", named)] if isinstance(dpi, str) else as_number(dpi, "dpi", 10, 2400)
    per_inch = {"in": 1, "cm": 2.54, "mm": 25.4, "px": dots}
    unit = per_inch[one_of(units, "units", per_inch)]
    inches = (_DEFAULT_INCHES if each is None else as_number(each, "A size") / unit for each in (width, height))
    file = str(Path(path or "", filename))
    backend("plot").ggsave(file, plot, device, tuple(each * scale for each in inches), dots, bg)
    return file


@tidyverse_function("gridExtra::grid.arrange", returns=PLOT, traits=Trait.INVISIBLE | Trait.STARTS_PICTURE)
def grid_arrange(*plots: Plot, grobs: object = None, nrow: int | None = None, ncol: int | None = None) -> Plot:
    """Show several plots on one page, row by row. `grobs` is a list of them."""
    return backend("plot").grid_arrange(_every_plot(plots, grobs), nrow, ncol)


@tidyverse_function(
    "cowplot::plot_grid", "ggpubr::ggarrange", "patchwork::wrap_plots", returns=PLOT, traits=Trait.STARTS_PICTURE
)
def plot_grid(*plots: Plot, plotlist: object = None, nrow: int | None = None, ncol: int | None = None) -> Plot:
    """A page of several plots, row by row, to show or save. `plotlist` is a list of them."""
    return backend("plot").page(_every_plot(plots, plotlist), nrow, ncol)


def _every_plot(plots: tuple[Plot, ...], more: object) -> list[Plot]:
    groups = (each if isinstance(each, list | dict) else [each] for each in (*plots, [] if more is None else more))
    return [plot for group in groups for plot in (entries_of(group) if isinstance(group, dict) else group)]


@tidyverse_function("patchwork::plot_layout", returns=PART)
def plot_layout(ncol: int | None = None, nrow: int | None = None) -> Part:
    """The rows and columns of a sum of plots, as in `first + second + plot_layout(ncol=1)`."""
    return backend("plot").page([], nrow, ncol)
