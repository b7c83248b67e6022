"""A plot, or several on one page, and how they are shown and saved."""

import io
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import matplotlib
import pandas as pd
import plotnine
from matplotlib.figure import Figure
from plotnine.composition import Beside, Stack, plot_spacer
from plotnine.exceptions import PlotnineError
from plotnine.facets.facet_wrap import wrap_dims
from plotnine.mapping.aes import aes_to_scale

from statclf.arguments import public_methods
from statclf.base.values import is_frame
from statclf.errors import StatclfError, UnsupportedError, brief, one_of
from statclf.inputs.vectors import as_count, as_number
from statclf.plotnine import values
from statclf.plotnine.aesthetics import is_discrete, with_common_levels
from statclf.plotnine.facets import Facets
from statclf.plotnine.layers import Layer, checked_data, layer
from statclf.plotnine.scales import add_default_scales
from statclf.plots import devices

_PANEL_INCHES = (4.2, 3.4)
_MOST_INCHES = 50
_FORMATS = ("png", "pdf", "svg", "jpeg", "jpg", "tiff", "tif", "eps", "ps")


@contextmanager
def own_errors() -> Iterator[None]:
    """Whatever plotnine raises for a plot that it cannot make."""
    try:
        yield
    except StatclfError:
        raise
    except (PlotnineError, ValueError, TypeError, LookupError) as error:
        cause = f"There is no {error}" if isinstance(error, KeyError) else getattr(error, "message", error)
        raise StatclfError(f"plotnine cannot make this plot: {cause}") from error


@contextmanager
def _drawing() -> Iterator[None]:
    """Text stays text, whatever dollar signs it has."""
    settings: Any = {"text.parse_math": False, "figure.max_open_warning": 0}
    devices.library("pyplot").get_backend()  # It starts the back end, whose settings `rc_context` would undo.
    with own_errors(), matplotlib.rc_context(settings):
        yield


@public_methods
class Picture:
    """What a plot and a page of plots share. The operators are patchwork's."""

    last: ClassVar["Picture | None"] = None  # made, changed or shown, which `ggsave` saves by default

    def figure_of(self, inches: tuple[float, float] | None = None, dpi: float | None = None) -> Figure:
        raise NotImplementedError

    def show(self) -> None:
        """Draw on the screen, in the notebook, or in the file that `png` or `pdf` opened. It does not wait."""
        Picture.last = self
        devices.add_page(self.figure_of(devices.page_inches()))

    _show_as_picture = show  # `rprint` looks for this.

    def __or__(self, other: "Picture") -> "Page":
        plots = self.plots if isinstance(self, Page) and self.nrow == 1 else (self,)
        return Page((*plots, other), nrow=1)

    def __truediv__(self, other: "Picture") -> "Page":
        plots = self.plots if isinstance(self, Page) and self.ncol == 1 else (self,)
        return Page((*plots, other), ncol=1)


def _sized(inches: tuple[float, float] | None, dpi: float | None) -> plotnine.theme:
    return plotnine.theme(figure_size=inches, dpi=dpi)


@public_methods
class Plot(Picture, plotnine.ggplot):  # type: ignore[misc]
    """plotnine's plot, whose aesthetics are computed before plotnine sees them."""

    facets: Facets | None = None

    def __add__(self, other: Any) -> Any:
        Picture.last = Page((self, other)) if isinstance(other, Picture) else deepcopy(self).__iadd__(other)
        return Picture.last

    def __iadd__(self, other: Any) -> Any:
        if isinstance(other, Mapping | list | tuple) and not isinstance(other, plotnine.aes):
            for each in other.values() if isinstance(other, Mapping) else other:
                self.__iadd__(each)
        elif type(other).__module__.startswith(("plotnine.", __package__)):
            deepcopy(other).__radd__(self)
        elif other is not None:
            raise StatclfError(f"A plot takes layers, scales, themes and the like, not {brief(other)}.")
        return self

    def figure_of(self, inches: tuple[float, float] | None = None, dpi: float | None = None) -> Figure:
        return deepcopy(self).__iadd__(_sized(inches, dpi)).draw()

    def draw(self, *, show: bool = False) -> Figure:
        # Drawing uses a plot up. One that has a figure already is a page's own copy.
        plot = self if hasattr(self, "figure") else deepcopy(self)
        with _drawing():
            return plotnine.ggplot.draw(plot, show=show)

    def _build(self) -> None:
        if not self.layers:
            self.layers.append(layer("geom_blank"))
        if not all(isinstance(each, Layer) for each in self.layers):
            raise UnsupportedError("This plot takes the layers of statclf.tidyverse, and not plotnine's own.")
        for name, label in list(self.labels.iter_set_fields()):
            setattr(self.labels, name, label or None)  # A constant or a bare function has no label of its own.
        layers: list[Any] = self.layers
        frames = [each.frame(self) for each in layers]
        columns = [each.evaluate(frame, self) for each, frame in zip(layers, frames, strict=True)]
        _share_levels(columns)
        if self.facets is not None:
            self.facets.add_columns(frames, columns)
        for each, own in zip(layers, columns, strict=True):
            each._data = own
            add_default_scales(self, dict(own.items()))
        self.data = pd.DataFrame()
        self.mapping = plotnine.aes()
        super()._build()
        shown = {name for each in layers for name in (*each.mapping, *each.stat.DEFAULT_AES)}
        self.labels.add_defaults(plotnine.aes(**{name: name.replace("color", "colour") for name in shown}).labels)


def _share_levels(layers: list[pd.DataFrame]) -> None:
    by_scale = defaultdict(list)
    for columns in layers:
        for name in columns:
            if is_discrete(columns[name]) and name != "label":
                by_scale[aes_to_scale(name)].append((columns, name))
    for scale, places in by_scale.items():
        factors = with_common_levels([columns[name] for columns, name in places], shows_missing=scale in ("x", "y"))
        for (columns, name), factor in zip(places, factors, strict=True):
            columns[name] = factor


def ggplot(data: object = None, mapping: object = None) -> Plot:
    if isinstance(data, plotnine.aes) and (mapping is None or is_frame(mapping)):
        data, mapping = mapping, data
    if not isinstance(mapping, plotnine.aes | None):
        raise StatclfError(f"The second argument of ggplot must be made by aes(), not {brief(mapping)}.")
    Picture.last = plot = Plot(None if data is None else checked_data(data), deepcopy(mapping))
    return plot


@public_methods
@dataclass(frozen=True)
class Page(Picture):
    """Plots in rows and columns."""

    plots: tuple[Picture | None, ...]
    nrow: int | None = None
    ncol: int | None = None
    was_shown: bool = False  # A notebook would show it again as the value of its cell.

    def __post_init__(self) -> None:
        for each in self.plots:
            if not isinstance(each, Picture | None):
                raise StatclfError(f"A page holds plots that ggplot made, not {brief(each)}.")
        Picture.last = self

    def __add__(self, other: Any) -> "Page":
        """Another plot joins the page, `plot_layout` shapes it, and anything else goes to the last plot."""
        if isinstance(other, Page) and not other.plots:
            return replace(other, plots=self.plots)
        last: Any = self.plots[-1]
        return replace(
            self, plots=(*self.plots, other) if isinstance(other, Picture) else (*self.plots[:-1], last + other)
        )

    def __and__(self, other: Any) -> "Page":
        plots: tuple[Any, ...] = self.plots
        return replace(
            self, plots=tuple(each and (each & other if isinstance(each, Page) else each + other) for each in plots)
        )

    def _composed(self, size: plotnine.theme) -> Any:
        rows, columns = wrap_dims(len(self.plots), self.nrow, self.ncol)
        cells: list[Any] = [*self.plots, *[None] * (rows * columns - len(self.plots))]
        cells = [plot_spacer() if each is None else each for each in cells]
        cells = [each._composed(size) if isinstance(each, Page) else deepcopy(each).__iadd__(size) for each in cells]
        lines = [Beside(cells[start : start + columns]) for start in range(0, len(cells), columns)]
        return Stack(cells) if columns == 1 else lines[0] if rows == 1 else Stack([*lines])

    def figure_of(self, inches: tuple[float, float] | None = None, dpi: float | None = None) -> Figure:
        with _drawing():
            rows, columns = wrap_dims(len(self.plots), self.nrow, self.ncol)
            inches = inches or (max(_PANEL_INCHES[0] * columns, 6.4), max(_PANEL_INCHES[1] * rows, 4.8))
            return self._composed(_sized(inches, dpi)).draw()

    def _ipython_display_(self) -> None:
        if not self.was_shown:
            self.show()


def page(plots: list[Any], nrow: object = None, ncol: object = None, *, is_tall: bool = False) -> Page:
    """With no shape given, it is a little wider than high, unless it `is_tall`."""
    rows, columns = (None if each is None else as_count(each, "nrow or ncol", 1, 100) for each in (nrow, ncol))
    if rows is None and columns is None and plots:
        columns = wrap_dims(len(plots))[0] if is_tall else math.ceil(math.sqrt(len(plots)))
    return Page(tuple(plots), rows, columns)


def grid_arrange(plots: list[Any], nrow: object, ncol: object) -> Page:
    last = Picture.last
    whole = replace(page(plots, nrow, ncol, is_tall=True), was_shown=True)
    whole.show()
    Picture.last = last  # As in R, `ggsave` takes no notice of this page.
    return whole


def ggsave(filename: str, plot: object, device: str | None, size: tuple[float, float], dpi: float, bg: object) -> None:
    plot = Picture.last if plot is None else plot
    if not isinstance(plot, Picture):
        raise StatclfError(f"ggsave needs a plot that ggplot made, not {brief(plot)}.")
    path = devices.writable(filename)
    kind = one_of(device or Path(filename).suffix[1:].lower(), "The type of the file", _FORMATS)
    across, up = (as_number(each, "The width or height in inches", 0.1, _MOST_INCHES) for each in size)
    figure = plot.figure_of((across, up), as_number(dpi, "dpi", 10, 20_000 / max(size)))
    # A picture that fails leaves an earlier file as it was.
    contents = io.BytesIO()
    with _drawing():
        figure.savefig(contents, format=kind, dpi=dpi, facecolor="auto" if bg is None else values.as_colour(bg))
    try:
        path.write_bytes(contents.getvalue())
    except OSError as error:
        raise StatclfError(f"Cannot write {path}: {error.strerror}.") from None
