"""Where the next plot goes: R's pages of panels, on the screen or in a file."""

import atexit
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, brief, from_extra, one_of
from statclf.inputs.accepted import VectorLike
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.rlang.kinds import NAMED_NUMBERS, NO_VALUE
from statclf.rlang.records import Trait, r_function

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.gridspec import GridSpec

_MOST_PANELS_ALONG = 20
_PANEL_INCHES = (4.2, 3.4)
_LARGEST_PAGE_INCHES = (15.0, 12.0)
_MOST_PIXELS_ALONG = 20_000
_MOST_INCHES_ALONG = 200
_PAGE_NUMBER = re.compile(r"%0?\d?d")


@dataclass
class _Device:
    """The screen, or a file that `png` or `pdf` opened. As in R, each has its own layout of panels."""

    file: Path | None = None
    format: str = ""  # The screen has none.
    inches: tuple[float, float] = (0, 0)
    dpi: float = 72
    pages: list["Figure"] = field(default_factory=list)  # kept only for a file
    rows: int = 1
    columns: int = 1
    fills_columns: bool = False
    grid: "GridSpec | None" = None  # of the page that is being filled
    panels_used: int = 0
    keeps_last_page: bool = False
    is_used: bool = False


_devices = [_Device()]


def library(module: str) -> ModuleType:
    """A module of matplotlib, which is imported only when something is drawn."""
    return from_extra(f"matplotlib.{module}", "plots", "Plotting")


def page_inches() -> tuple[float, float] | None:
    """The size of a page of the file that is open. The screen takes any."""
    return _devices[-1].inches if _devices[-1].format else None


def new_figure(inches: tuple[float, float]) -> "Figure":
    """A new page, which becomes matplotlib's current figure. A file's own size overrides `inches`."""
    return _new_page(figsize=page_inches() or inches, layout="constrained")


def add_page(figure: "Figure") -> None:
    """Make a finished figure the next page. A notebook shows it now, and a script's window stays open at its end."""
    pyplot = library("pyplot")
    _new_page(FigureClass=lambda **_: figure)
    if _devices[-1].format:
        return
    if "inline" in pyplot.get_backend():
        pyplot.show()
    elif figure.canvas.required_interactive_framework and not pyplot.isinteractive():
        atexit.unregister(pyplot.show)
        atexit.register(pyplot.show)


def _new_page(**options: object) -> "Figure":
    pyplot = library("pyplot")
    device = _devices[-1]
    # A lab draws dozens of pictures before it shows any, which matplotlib would warn of. Only this one setting is put
    # back: the first figure starts the back end, and `rc_context` would undo its settings too, such as `interactive`.
    most_open = pyplot.rcParams["figure.max_open_warning"]
    pyplot.rcParams["figure.max_open_warning"] = 0
    try:
        figure = pyplot.figure(**options)
    finally:
        pyplot.rcParams["figure.max_open_warning"] = most_open
    device.is_used = True
    if device.format:
        device.pages.append(figure)
    return figure


def has_panels() -> bool:
    """Whether `par` has divided the page."""
    return _devices[-1].rows * _devices[-1].columns > 1


def next_panel(inches: tuple[float, float]) -> "Axes":
    """The next free panel of the page, or the first of a new page. `inches` is the size of an undivided page."""
    device = _devices[-1]
    is_full = device.panels_used == device.rows * device.columns
    if device.grid is None or is_full or device.grid.figure is not _current_figure():
        if has_panels():
            width = min(_PANEL_INCHES[0] * device.columns, _LARGEST_PAGE_INCHES[0])
            inches = (width, min(_PANEL_INCHES[1] * device.rows, _LARGEST_PAGE_INCHES[1]))
        device.grid = new_figure(inches).add_gridspec(device.rows, device.columns)
        device.panels_used = 0
    shape = (device.rows, device.columns)
    row, column = np.unravel_index(device.panels_used, shape, "F" if device.fills_columns else "C")
    device.panels_used += 1
    return library("pyplot").gcf().add_subplot(device.grid[int(row), int(column)])


def _current_figure() -> "Figure | None":
    pyplot = library("pyplot")
    return pyplot.gcf() if pyplot.get_fignums() else None


def blank_axes() -> "Axes | None":
    """The current Axes, if the user has made them or their figure through matplotlib and nothing is drawn there."""
    figure = _current_figure()
    if figure is None or has_panels() or _devices[-1].format:
        return None
    ax = figure.gca()
    # Our own plots fix their limits, so the empty frame of type="n" does not count as blank.
    return ax if ax.name == "rectilinear" and ax.get_autoscale_on() and not (ax.has_data() or ax.texts) else None


def current_axes(function: str) -> "Axes":
    """The Axes to which `function` adds."""
    figure = _current_figure()
    if figure is None or not figure.axes:
        raise StatclfError(
            f"{function}() adds to a plot, but none is open. Call plot() first; in a notebook, in the same cell."
        )
    return figure.gca()


@r_function("graphics::par", traits=Trait.INVISIBLE)
def par(
    saved: Mapping[str, VectorLike] | None = None, *, mfrow: VectorLike | None = None, mfcol: VectorLike | None = None
) -> dict[str, tuple[int, int]]:
    """Divide each page into `c(rows, columns)` panels, which plots fill by row (`mfrow`) or by column (`mfcol`).

    The next plot starts a new page. The result is the earlier layout, which `par(saved)` restores.

    R: `graphics::par`. Margins need no setting here, since each page makes room for its labels.

    >>> saved = par(mfrow=c(1, 2))
    >>> left, right = plot(c(1, 3, 2)), plot(c(5, 4, 6))
    >>> left.figure is right.figure
    True
    >>> par(saved)
    {'mfrow': (1, 2)}
    """
    if saved is not None and not (isinstance(saved, Mapping) and set(saved) <= {"mfrow", "mfcol"}):
        raise StatclfError(f"Name the argument, as in par(mfrow=c(2, 2)). It was {brief(saved)}.")
    device = _devices[-1]
    device.is_used = True
    earlier = {"mfcol" if device.fills_columns else "mfrow": (device.rows, device.columns)}
    named = {name: value for name, value in (("mfrow", mfrow), ("mfcol", mfcol)) if value is not None}
    for name, value in {**(saved or {}), **named}.items():
        shape = as_numbers(value, name)
        if len(shape) != 2:
            raise StatclfError(f"{name} must be two numbers, the rows and columns of panels, but has {len(shape)}.")
        device.rows, device.columns = (as_count(count, name, 1, _MOST_PANELS_ALONG) for count in shape)
        device.fills_columns = name == "mfcol"
        device.grid = None
    return earlier


@r_function(
    "grDevices::png",
    returns=NO_VALUE,
    traits=Trait.INVISIBLE,
    formals="filename width height units pointsize bg res ... type antialias family",
    dropped="pointsize bg type antialias family",
    r_defaults={"like_r": True},
)
def png(
    filename: str | os.PathLike[str] = "Rplot%03d.png",
    width: float = 640,
    height: float = 480,
    *,
    res: float = 100,
    units: str = "px",
    like_r: bool = False,
) -> None:
    """Send plots to a PNG file until `dev_off()`, or the end of the program.

    The size is in pixels, of which `res` make an inch, or in the `units` "in", "cm" or "mm". For several pages put "%d"
    or "%03d" in the name, which becomes the page's number. Without it, `like_r` keeps the last page.

    >>> png("growth.png")
    >>> ax = plot(c(1, 3, 2))
    >>> dev_off()
    """
    dpi = as_number(res, "res", 10, 1200)
    pixels = {"px": 1, "in": dpi, "cm": dpi / 2.54, "mm": dpi / 25.4}
    unit = pixels[one_of(units, "units", pixels)]
    across = as_number(width, "width", 50 / unit, _MOST_PIXELS_ALONG / unit) * unit / dpi
    up = as_number(height, "height", 50 / unit, _MOST_PIXELS_ALONG / unit) * unit / dpi
    _open(_Device(writable(filename), "png", (across, up), dpi, keeps_last_page=like_r))


@r_function(
    "grDevices::pdf", returns=NO_VALUE, traits=Trait.INVISIBLE, dropped="bg family pointsize title paper useDingbats"
)
def pdf(file: str | os.PathLike[str] | None = "Rplots.pdf", width: float = 7, height: float = 7) -> None:
    """Send plots to the pages of a PDF file until `dev_off()`, or the end of the program. The size is in inches.

    If `file` is None, the plots are discarded.

    >>> pdf("growth.pdf", width=5, height=4)
    >>> ax = plot(c(1, 3, 2))
    >>> dev_off()
    """
    inches = (as_number(width, "width", 1, _MOST_INCHES_ALONG), as_number(height, "height", 1, _MOST_INCHES_ALONG))
    _open(_Device(None if file is None else writable(file), "pdf", inches))


def _open(device: _Device) -> None:
    # The last to be registered runs first, so matplotlib is loaded now, and is still whole when the file is written.
    library("pyplot")
    atexit.unregister(graphics_off)
    atexit.register(graphics_off)
    _devices.append(device)


def writable(file: object) -> Path:
    if not isinstance(file, str | os.PathLike):
        raise StatclfError(f"The file must be a path, not {brief(file)}.")
    path = Path(file).expanduser().absolute()
    if path.is_dir():
        raise StatclfError(f"{file} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise StatclfError(f"There is no folder {path.parent} to hold {path.name}. Make it first.")
    return path


@r_function("grDevices::graphics.off", returns=NO_VALUE, traits=Trait.INVISIBLE)
def graphics_off() -> None:
    """Write every file that `png` or `pdf` opened, and undo `par`.

    >>> graphics_off()
    """
    while _devices[-1].format:
        _close(_devices.pop())
    _close(_devices.pop())


@r_function("grDevices::dev.off", returns=NAMED_NUMBERS, r_defaults={"like_r": True})
def dev_off(*, like_r: bool = False) -> pd.Series | None:
    """Write the file that `png` or `pdf` opened. With no file open, undo `par`, so that the next plot has a full page.

    With `like_r` the result is the name and number of the device that `Rscript` would draw on next.

    >>> pdf("growth.pdf")
    >>> ax = plot(c(1, 3, 2))
    >>> dev_off()
    """
    _close(_devices.pop())
    if not like_r:
        return None
    # R goes round to the first device that is open. Its stand-in for the screen is a PDF file.
    names = [each.format or "pdf" for each in _devices if each.format or each.is_used]
    return pd.Series({names[0]: 2} if names else {"null device": 1})


def _close(device: _Device) -> None:
    if not device.format:
        _devices.append(_Device())
    if device.file and device.pages:
        _write(device, device.file)
    for page in device.pages:
        library("pyplot").close(page)


def _write(device: _Device, path: Path) -> None:
    try:
        if device.format == "pdf":
            with library("backends.backend_pdf").PdfPages(path) as document:
                for page in device.pages:
                    document.savefig(page)
        else:
            has_one_page = device.keeps_last_page and not _PAGE_NUMBER.search(path.name)
            pages = device.pages[-1:] if has_one_page else device.pages
            for page, file in zip(pages, _page_files(path, len(pages)), strict=True):
                page.savefig(file, format="png", dpi=device.dpi)
    except OSError as error:
        raise StatclfError(f"Cannot write {path}: {error.strerror}.") from None


def _page_files(file: Path, count: int) -> list[Path]:
    """A file for each page. R would write every page over the one before where the name has no number."""
    if found := _PAGE_NUMBER.search(file.name):
        return [file.with_name(file.name.replace(found[0], found[0] % page)) for page in range(1, count + 1)]
    if count > 1:
        raise StatclfError(
            f"{count} pages were drawn, but {file.name} can hold one, so nothing was written. Number the pages with a "
            f'name such as "{file.stem}%d{file.suffix}", or put the plots on one page with par(mfrow=).'
        )
    return [file]
