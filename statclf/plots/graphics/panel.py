"""The frame round a picture: its titles, limits and axes, from R's arguments of those names."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, TypedDict, cast

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import ArgumentError, StatclfError, brief, one_of, suggestion
from statclf.inputs.factors import as_text
from statclf.inputs.vectors import as_count, as_number, as_numbers, as_vector
from statclf.internal import internal_dataclass
from statclf.plots.canvas import LITERAL, one_axes, space_ticks
from statclf.plots.devices import blank_axes, current_axes, library
from statclf.plots.graphics.pens import PenOptions
from statclf.plots.graphics.tolerance import is_like_r
from statclf.plots.graphics.values import Values

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

_MARGIN = 0.04  # R leaves this share of the range free at each end of an axis.
_BOX_SIDES = {
    "o": "top right",
    "l": "",
    "n": "",
    "u": "right",
    "c": "top",
    "[": "top",
    "7": "top right",
    "]": "top right",
}


class PanelOptions(TypedDict, total=False):
    """The arguments of every function that starts a picture."""

    main: Values
    sub: Values
    xlab: Values
    ylab: Values
    xlim: Values
    ylim: Values
    log: str
    asp: float | None
    axes: bool
    xaxt: str
    yaxt: str
    bty: str
    las: int | None
    cex_main: float
    cex_lab: float
    cex_axis: float
    ax: "Axes | None"


class PlotOptions(PanelOptions, PenOptions, total=False):
    """The arguments for both the frame and what is drawn in it."""


PANEL_ARGUMENTS = tuple(PanelOptions.__annotations__)
# Those that can change a picture after it is drawn.
RESTYLING_ARGUMENTS = tuple(name for name in PANEL_ARGUMENTS if name not in ("log", "ax"))
PEN_ARGUMENTS = tuple(PenOptions.__annotations__)


def check_options(function: str, options: Mapping[str, object], known: Collection[str]) -> None:
    if not is_like_r() and (unknown := [name for name in options if name not in known]):
        raise ArgumentError(
            f"{function}() has no argument '{unknown[0]}' here.{suggestion(unknown[0], known)} "
            f"Its graphical arguments are {', '.join(known)}."
        )


def _aspect(asp: object) -> float | Literal["auto"]:
    """As in R, a missing ratio lets the picture fill its space, even one that is otherwise square."""
    return "auto" if pd.api.types.is_scalar(asp) and pd.isna(asp) else as_number(asp, "asp", 1e-300)


def _axis_type(value: object, name: str) -> str:
    """R reads only the first letter, so scripts also say "none"."""
    return one_of(value[:1] if isinstance(value, str) else value, name, ("s", "n", "l", "t"))


def pen_options(options: Mapping[str, object]) -> PenOptions:
    return cast(PenOptions, {name: value for name, value in options.items() if name in PEN_ARGUMENTS})


def title_text(value: object, name: str) -> str:
    """As in R, each of several values has its own line, and a missing one shows nothing."""
    return "\n".join(filter(None, as_text(as_vector(value, name))))


def as_limits(value: object, name: str) -> np.ndarray:
    limits = as_numbers(value, name)
    if len(limits) != 2 or not np.isfinite(limits).all():
        raise StatclfError(f"{name} must be two finite numbers, as in c(0, 10), not {brief(limits.tolist())}.")
    return limits


def axes_to_add_to(function: str, ax: "Axes | None") -> "Axes":
    """The given or the current Axes. As in R, what is added to a plot leaves its limits as they are."""
    ax = current_axes(function) if ax is None else one_axes(ax)
    if ax.has_data():
        ax.set_xlim(ax.get_xlim())
        ax.set_ylim(ax.get_ylim())
    return ax


@internal_dataclass()
class Panel:
    """Checked `PanelOptions`. They are read before anything is drawn, so that bad input leaves no empty figure."""

    texts: dict[str, str]  # those of main, sub, xlab and ylab that were given
    limits: dict[str, np.ndarray]  # by "x" or "y", where given
    log: str
    aspect: float | Literal["auto"] | None
    hidden_axes: str
    box: str | None
    las: int | None
    text_sizes: dict[str, float]
    ax: "Axes | None"

    @classmethod
    def of(cls, function: str, options: Mapping[str, object], others: Collection[str] = ()) -> "Panel":
        """`others` are the names of further options, which the caller reads."""
        check_options(function, options, [*others, *PANEL_ARGUMENTS])
        given = {name: value for name, value in options.items() if value is not None}
        log = given.get("log", "")
        if not isinstance(log, str) or set(log) - set("xy"):
            raise StatclfError(f'log must be "x", "y" or "xy", not {brief(log)}.')
        has_axes = as_flag(given.get("axes", True), "axes")
        hidden = [way for way in "xy" if _axis_type(given.get(f"{way}axt", "s"), f"{way}axt") == "n"]
        box = given.get("bty", None if has_axes else "n")
        return cls(
            texts={name: title_text(given[name], name) for name in ("main", "sub", "xlab", "ylab") if name in given},
            limits={way: as_limits(given[f"{way}lim"], f"{way}lim") for way in "xy" if f"{way}lim" in given},
            log=log,
            aspect=_aspect(given["asp"]) if "asp" in given else None,
            hidden_axes="".join(hidden) if has_axes else "xy",
            box=None if box is None else one_of(box.lower() if isinstance(box, str) else box, "bty", _BOX_SIDES),
            las=as_count(given["las"], "las", 0, 3) if "las" in given else None,
            text_sizes={
                name: as_number(given[name], name, 0.1, 10)
                for name in ("cex_main", "cex_lab", "cex_axis")
                if name in given
            },
            ax=one_axes(given["ax"]) if "ax" in given else None,
        )

    def start(
        self,
        x: Values,
        y: Values,
        *,
        xlab: str = "",
        ylab: str = "",
        main: str = "",
        tight: str = "",
        box: str = "o",
    ) -> "Axes":
        """A new panel that has room for `x` and `y`, with these titles unless the user gave others.

        The axes named in `tight` have no margin beyond the data.
        """
        limits = [self._range(way, values, way in tight) for way, values in (("x", x), ("y", y))]
        ax = self.ax or blank_axes() or one_axes(None)
        ax.set(**{f"{way}scale": "log" for way in self.log})
        ax.set(xlim=limits[0], ylim=limits[1])
        for way in self.log:
            _plain_log_ticks(getattr(ax, f"{way}axis"))
        self._write(ax, {"main": main, "xlab": xlab, "ylab": ylab} | self.texts)
        space_ticks(ax)
        _draw_box(ax, self.box or box)
        return ax

    def finish(self, ax: "Axes") -> "Axes":
        """Style the axes. This comes last, since a picture may put ticks of its own on them."""
        if self.aspect is not None:
            ax.set_aspect(self.aspect)
        for axis, side in ((ax.xaxis, "bottom"), (ax.yaxis, "left")):
            if axis.axis_name in self.hidden_axes:
                axis.set_ticks([])
                axis.set_ticks([], minor=True)
            if self.box == "n" and axis.axis_name in self.hidden_axes:
                ax.spines[side].set_visible(False)
        if "cex_axis" in self.text_sizes:
            ax.tick_params(labelsize=self._font_size("cex_axis"))
        if self.las is not None:
            is_upright = self.las >= 2
            for label in ax.get_xticklabels():
                label.set(rotation=90 if is_upright else 0, ha="center", rotation_mode="default")
            for label in ax.get_yticklabels():
                label.set(rotation=90 if self.las in (0, 3) else 0, va="center")
        return ax

    def restyle(self, ax: "Axes") -> None:
        """Apply what the user gave to a picture that is already drawn. Its own title stays, under the user's."""
        texts = dict(self.texts)
        if main := texts.pop("main", None):
            ax.set_title(f"{main}\n{ax.get_title()}".strip(), fontsize=self._font_size("cex_main"), **LITERAL)
        self._write(ax, texts)
        self.set_limits(ax)
        if self.box is not None:
            _draw_box(ax, self.box)
        self.finish(ax)

    def title_page(self, figure: "Figure") -> None:
        """Write `main` over all the panels."""
        if main := self.texts.get("main"):
            figure.suptitle(main, fontweight="bold", fontsize=self._font_size("cex_main", 1.1), **LITERAL)

    def untitled(self) -> "Panel":
        return replace(self, texts={name: text for name, text in self.texts.items() if name != "main"})

    def set_limits(self, ax: "Axes") -> None:
        ax.set(**{f"{way}lim": self._range(way, (), False) for way in self.limits})

    def _font_size(self, name: str, usual: float = 1) -> float:
        return library("pyplot").rcParams["font.size"] * self.text_sizes.get(name, usual)

    def _write(self, ax: "Axes", texts: Mapping[str, str]) -> None:
        if "main" in texts:
            ax.set_title(texts["main"], fontweight="bold", fontsize=self._font_size("cex_main", 1.1), **LITERAL)
        if "xlab" in texts or "sub" in texts:
            below = "\n".join(filter(None, (texts.get("xlab", ax.get_xlabel()), texts.get("sub"))))
            ax.set_xlabel(below, fontsize=self._font_size("cex_lab"), **LITERAL)
        if "ylab" in texts:
            ax.set_ylabel(texts["ylab"], fontsize=self._font_size("cex_lab"), **LITERAL)

    def _range(self, way: str, values: Values, is_tight: bool) -> tuple[float, float]:
        is_log = way in self.log
        given = self.limits.get(way)
        with np.errstate(all="ignore"):
            places = np.asarray(values if given is None else given, dtype=float)
            places = np.log10(places) if is_log else places
        known = places[np.isfinite(places)]
        if given is not None and len(known) < 2:
            raise StatclfError(f"{way}lim must be positive on a logarithmic axis.")
        if not len(known):
            kind = "positive" if is_log else "finite"
            raise StatclfError(f"There is no {kind} value to draw along the {way} axis.")
        low, high = (known.min(), known.max()) if given is None else known
        room = 0 if is_tight else _MARGIN * (high - low)
        if abs(high - low) <= 1e-14 * abs(low):
            room = 0.4 * abs(low) or 1
        return (10 ** (low - room), 10 ** (high + room)) if is_log else (low - room, high + room)


def _plain_log_ticks(axis: "Axis") -> None:
    """Ticks such as 2, 5, 10 and 20, as in R, where matplotlib would write each as a multiple of a power of ten."""
    ticker = library("ticker")
    decades = np.ptp(np.log10(axis.get_view_interval()))
    if decades < 1:
        axis.set_major_locator(ticker.AutoLocator())
    elif decades < 3:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(ticker.NullFormatter())


def _draw_box(ax: "Axes", shape: str) -> None:
    for side in ("top", "right"):
        ax.spines[side].set_visible(side in _BOX_SIDES[shape])
