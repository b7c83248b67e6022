"""R's `col`, `pch`, `cex`, `lty` and `lwd`, and the points and lines that they draw."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias, TypedDict

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, brief, listing, one_of
from statclf.inputs.vectors import as_numbers, as_vector, kind_of
from statclf.internal import internal_dataclass
from statclf.plots.graphics.symbols import BLANK, Symbol, symbol_of
from statclf.plots.graphics.tolerance import is_like_r
from statclf.plots.graphics.values import Values, as_places, cycled

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import PathCollection

Dashes: TypeAlias = str | tuple[int, tuple[int, ...]]

PLOT_TYPES = ("p", "l", "b", "o", "c", "h", "s", "S", "n")
_LINE_TYPES: dict[str, Dashes] = {
    "blank": "None",
    "solid": "-",
    "dashed": (0, (4, 4)),
    "dotted": (0, (1, 3)),
    "dotdash": (0, (1, 3, 4, 3)),
    "longdash": (0, (7, 3)),
    "twodash": (0, (2, 2, 6, 2)),
}
_POINTS_PER_LWD = 0.9
MOST_VECTOR_POINTS = 5_000  # beyond which they are an image in a PDF or SVG, which would otherwise be huge


class PenOptions(TypedDict, total=False):
    """The arguments that say how points and lines look."""

    col: Values
    pch: Values
    cex: Values
    lty: Values
    lwd: Values
    bg: Values


class LineLook(TypedDict):
    color: tuple[float, float, float, float]
    linestyle: Dashes
    linewidth: float


@internal_dataclass()
class Pen:
    """Checked styles. Each field has one value or more, and is used round and round, as in R."""

    colours: np.ndarray
    fills: np.ndarray
    symbols: tuple[Symbol, ...]
    symbol_codes: np.ndarray
    sizes: np.ndarray
    dashes: tuple[Dashes, ...]
    widths: np.ndarray

    @classmethod
    def of(
        cls,
        count: int | None = None,
        *,
        col: Values = None,
        pch: Values = None,
        cex: Values = None,
        lty: Values = None,
        lwd: Values = None,
        bg: Values = None,
    ) -> "Pen":
        """With `count`, the styles are those of so many points. Without it they are a palette for bars or lines."""
        from statclf.plots.graphics.colours import as_colours

        if count is not None and not is_like_r():
            for name, values in (("col", col), ("pch", pch), ("cex", cex), ("bg", bg)):
                _check_one_each(values, name, count)
        codes, distinct = pd.factorize(_numbers_or_text(1 if pch is None else pch, "pch"))
        return cls(
            colours=as_colours(col),
            fills=as_colours(np.nan if bg is None else bg, "bg"),
            symbols=(*map(symbol_of, distinct), BLANK),
            symbol_codes=codes,
            sizes=magnitudes(cex, "cex"),
            dashes=tuple(map(_dashes, _numbers_or_text(1 if lty is None else lty, "lty"))),
            widths=_POINTS_PER_LWD * magnitudes(_as_typed_numbers(lwd), "lwd"),
        )

    @classmethod
    def solid(cls, colour: str, marker: str, size: float, opacity: float) -> "Pen":
        """A pen that fills one of matplotlib's markers with one colour. `size` is its width in points."""
        pen = cls.of(col=colour)
        symbol = Symbol(marker, size, "col", has_edge=False)
        return replace(pen, colours=pen.colours * [1, 1, 1, opacity], symbols=(symbol, BLANK))

    def for_rows(self, rows: np.ndarray) -> "Pen":
        """The styles of the points at these positions."""
        return replace(
            self,
            colours=cycled(self.colours, rows),
            fills=cycled(self.fills, rows),
            symbol_codes=cycled(self.symbol_codes, rows),
            sizes=cycled(self.sizes, rows),
        )

    def for_line(self, index: int) -> "Pen":
        """The styles of one line among several, and of its points."""
        own = self.for_rows(np.array([index]))
        return replace(own, dashes=(self.line(index)["linestyle"],), widths=cycled(self.widths, np.array([index])))

    def line(self, index: int = 0) -> LineLook:
        """matplotlib's arguments for one line among several."""
        return {
            "color": tuple(self.colours[index % len(self.colours)]),
            "linestyle": self.dashes[index % len(self.dashes)],
            "linewidth": self.widths[index % len(self.widths)],
        }

    def draw(self, ax: "Axes", x: np.ndarray, y: np.ndarray, type: str) -> None:
        """Draw in one of `PLOT_TYPES`. A missing value breaks a line."""
        if type in ("l", "b", "o", "c", "s", "S"):
            ax.plot(x, y, drawstyle={"s": "steps-post", "S": "steps-pre"}.get(type, "default"), **self.line())
        if type == "h":
            colours = cycled(self.colours, np.arange(len(x)))
            ax.vlines(x, 0, y, colors=colours, linewidths=self.widths, linestyles=[self.dashes[0]])  # type: ignore[arg-type]
        if type in ("p", "b", "o"):
            self.points(ax, x, y, hides_line=type == "b")

    def points(self, ax: "Axes", x: np.ndarray, y: np.ndarray, *, hides_line: bool = False) -> "list[PathCollection]":
        """Draw the points, and return matplotlib's collection for each symbol among them.

        With `hides_line`, an open symbol is filled with the background, so that a line stops at its edge.
        """
        drawn = []
        known = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
        codes = cycled(self.symbol_codes, known)
        for code in np.unique(codes):
            rows = known[codes == code]
            symbol = self.symbols[code]
            if symbol is BLANK:
                continue
            colours = self.colours if len(self.colours) == 1 else cycled(self.colours, rows)
            empty = [ax.get_facecolor()] if hides_line else "none"
            inside = {"col": colours, "bg": cycled(self.fills, rows)}.get(symbol.filled_with, empty)
            dots = ax.scatter(
                x[rows],
                y[rows],
                s=(symbol.size * (self.sizes if len(self.sizes) == 1 else cycled(self.sizes, rows))) ** 2,
                marker=symbol.marker,
                facecolors=inside,
                edgecolors=colours,  # type: ignore[arg-type]
                linewidths=self.widths[0] if symbol.has_edge else 0,
                rasterized=len(known) > MOST_VECTOR_POINTS,
                snap=False,  # Moving corners to whole pixels can leave the strokes of a letter no width.
                zorder=2,  # That of lines, so that whatever is drawn later lies on top.
            )
            drawn.append(dots)
        return drawn


def as_plot_type(type: object) -> str:
    """R reads only the first letter, so scripts also say "line" or "both"."""
    return one_of(type[:1] if isinstance(type, str) and type[:1] in PLOT_TYPES else type, "type", PLOT_TYPES)


def magnitudes(values: Values, name: str) -> np.ndarray:
    """Multiples of the usual size. A missing one draws nothing."""
    numbers = as_numbers(1 if values is None else values, name)
    if not len(numbers) or (numbers < 0).any() or np.isinf(numbers).any():
        raise StatclfError(f"{name} must be one or more finite numbers that are not negative, not {brief(values)}.")
    return np.nan_to_num(numbers)


def _as_typed_numbers(values: Values) -> Values:
    """R reads the text of a number as that number, and other text as missing, which only `like_r` allows."""
    if values is None or kind_of(vector := as_vector(values, "lwd")) != "character":
        return values
    numbers = pd.to_numeric(pd.Series(vector), errors="coerce").to_numpy(float, na_value=np.nan)
    return numbers if is_like_r() or not np.isnan(numbers).any() else values


def _check_one_each(values: Values, name: str, count: int) -> None:
    """R would use the styles round and round, which looks like groups of points but shows only the order of rows."""
    length = 1 if values is None else len(as_vector(values, name))
    if length not in (1, count):
        raise StatclfError(
            f"{name} has {length} values, but there are {count} points. Give one value, or one for each point; "
            f"{name}=factor(groups) gives each group its own."
        )


def _numbers_or_text(values: Values, name: str) -> np.ndarray:
    """A factor stands for the numbers of its levels."""
    vector = as_vector(values, name)
    if not len(vector):
        raise StatclfError(f"{name} is empty. It needs at least one value.")
    return vector.to_numpy(object, na_value=None) if kind_of(vector) == "character" else as_places(vector, name)


def _dashes(lty: str | float | None) -> Dashes:
    kinds = list(_LINE_TYPES.values())
    if lty is None or pd.isna(lty):
        return _LINE_TYPES["blank"]
    if not isinstance(lty, str) and 0 <= lty < np.inf:
        return kinds[(int(lty) - 1) % (len(kinds) - 1) + 1] if lty >= 1 else _LINE_TYPES["blank"]
    if lty in _LINE_TYPES:
        return _LINE_TYPES[str(lty)]
    if isinstance(lty, str) and re.fullmatch("([1-9A-Fa-f]{2}){1,4}", lty):
        return 0, tuple(int(length, 16) for length in lty)
    raise StatclfError(f"lty must be a number from 0 to 6 or one of {listing(_LINE_TYPES)}, not {brief(lty)}.")
