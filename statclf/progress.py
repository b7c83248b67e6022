"""One progress bar for long work, on the standard error of a terminal or in a notebook.

The work draws the bar itself whenever it reports progress, and tqdm lays out the line.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from IPython.display import DisplayHandle

_DELAY = 1.0  # seconds before the bar appears, so that quick work shows none
_INTERVAL = 0.2  # seconds between two drawings
_WIDTH = 80


class _Bar:
    def __init__(self, title: str, total: int | None, unit: str) -> None:
        self.title = title
        self.total = total
        self.unit = unit
        self.count = 0
        self.started = time.monotonic()
        self.next_drawing = self.started + _DELAY
        self.stream = sys.stderr
        self.line = ""  # what is on the screen

    def advance(self, count: int) -> None:
        self.count += count
        now = time.monotonic()
        if now < self.next_drawing:
            return
        from tqdm import tqdm

        self.next_drawing = now + _INTERVAL
        # The line must not wrap, even once the terminal has added ^C to it.
        width = min(_WIDTH, shutil.get_terminal_size().columns - 3)
        elapsed = now - self.started
        self.show(tqdm.format_meter(self.count, self.total, elapsed, width, self.title, unit=f" {self.unit}"))

    def show(self, line: str) -> None:
        """Put this in place of the present line. An empty one erases the bar."""
        if line == self.line:
            return
        if _is_notebook(self.stream):
            # A saved notebook would keep every line that was written to a stream, so one output is replaced instead.
            cell = sys.modules["IPython"].get_ipython().execution_count
            _output_of_cell(cell).update({"text/plain": line}, raw=True)
        else:
            self.stream.write(f"\r{' ' * len(self.line)}\r{line}")
            self.stream.flush()
        self.line = line


# The bar of the outermost work. Threads share it, because they share the screen.
_bars: list[_Bar] = []


@contextmanager
def progress(title: str, total: int | None, unit: str) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each number of units done. Work within other such work shows no bar of its own."""
    if _bars or not _is_watched(sys.stderr) or os.environ.get("TQDM_DISABLE"):
        yield lambda count: None
        return
    bar = _Bar(title, total, unit)
    try:
        _bars.append(bar)
        yield bar.advance
    finally:
        _bars.clear()
        bar.show("")


def print_trace(text: str) -> None:
    """Print some lines of a trace where the bar stood. The bar comes back below them."""
    for bar in _bars:
        bar.show("")
    print(text)


def _is_notebook(stream: TextIO) -> bool:
    return any(kind.__module__.startswith("ipykernel.") for kind in type(stream).__mro__)


def _is_watched(stream: TextIO) -> bool:
    is_open = hasattr(stream, "isatty") and not getattr(stream, "closed", False)
    return is_open and (stream.isatty() or _is_notebook(stream))


@lru_cache(maxsize=1)
def _output_of_cell(cell: int) -> "DisplayHandle":
    """An output can be emptied but not removed, so all the bars of a cell share one."""
    from IPython.display import display

    return display({"text/plain": ""}, raw=True, display_id=True)
