"""One progress bar for long work, on the standard error of a terminal or in a notebook.

The work only counts. A thread draws the count, so that the bar appears on time however long one step takes.
"""

import os
import shutil
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from IPython.display import DisplayHandle

_DELAY = 1.0  # seconds before the bar appears
_INTERVAL = 0.2

_outermost = threading.Lock()


@contextmanager
def progress(title: str, total: int | None, unit: str) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each number of units done. Work within other such work shows nothing."""
    with ExitStack() as stack:
        if _is_watched(sys.stderr) and not os.environ.get("TQDM_DISABLE") and _outermost.acquire(blocking=False):
            stack.callback(_outermost.release)
            bar = _NotebookBar if _is_notebook(sys.stderr) else _TerminalBar
            yield stack.enter_context(bar(title, total, unit).running())
        else:
            yield lambda count: None


def _is_notebook(stream: Any) -> bool:
    return any(kind.__module__.startswith("ipykernel.") for kind in type(stream).__mro__)


def _is_watched(stream: Any) -> bool:
    is_open = hasattr(stream, "isatty") and not getattr(stream, "closed", False)
    return is_open and (stream.isatty() or _is_notebook(stream))


class _Bar(ABC):
    def __init__(self, title: str, total: int | None, unit: str) -> None:
        self.title = title
        self.total = total
        self.unit = f" {unit}"
        self.count = 0
        self.started = time.monotonic()
        self.screen = threading.RLock()
        self.finished = threading.Event()

    @contextmanager
    def running(self) -> Iterator[Callable[[int], None]]:
        try:
            threading.Thread(target=self._keep_drawing, name="statclf progress", daemon=True).start()
            yield self._advance
        finally:
            self.finished.set()
            with self.screen:
                self._clear()

    def _advance(self, count: int) -> None:
        self.count += count

    def _keep_drawing(self) -> None:
        if self.finished.wait(_DELAY):
            return
        from tqdm import tqdm

        while not self.finished.is_set():
            with self.screen:
                if not self.finished.is_set():
                    self._draw(tqdm)
            self.finished.wait(_INTERVAL)

    @abstractmethod
    def _draw(self, tqdm: Any) -> None: ...

    @abstractmethod
    def _clear(self) -> None: ...


class _NotebookBar(_Bar):
    """Plain text in an output that is replaced whole. A saved notebook would keep every line written to a stream."""

    output: "DisplayHandle | None" = None

    def _draw(self, tqdm: Any) -> None:
        self.output = _output_of_cell(sys.modules["IPython"].get_ipython().execution_count)
        elapsed = time.monotonic() - self.started
        line = tqdm.format_meter(self.count, self.total, elapsed, ncols=80, prefix=self.title, unit=self.unit)
        self.output.update({"text/plain": line}, raw=True)

    def _clear(self) -> None:
        if self.output is not None:
            self.output.update({"text/plain": ""}, raw=True)


@lru_cache(maxsize=1)
def _output_of_cell(cell: int) -> "DisplayHandle":
    """An output can be emptied but not removed, so all the bars of a cell share one."""
    from IPython.display import display

    return display({"text/plain": ""}, raw=True, display_id=True)


class _TerminalBar(_Bar):
    def __init__(self, title: str, total: int | None, unit: str) -> None:
        super().__init__(title, total, unit)
        self.stream = sys.stderr
        self.is_mid_line = False
        self.shown: Any = None

    @contextmanager
    def running(self) -> Iterator[Callable[[int], None]]:
        with ExitStack() as stack:
            for name in ("stdout", "stderr"):
                if _is_watched(getattr(sys, name)):
                    stack.enter_context(_Shared(getattr(sys, name), self).in_place_of(name))
            yield stack.enter_context(super().running())

    def _draw(self, tqdm: Any) -> None:
        if self.is_mid_line:
            return
        if self.shown is None:
            labels = {"desc": self.title, "total": self.total, "unit": self.unit}
            # The line must not wrap, even once the terminal has added ^C to it.
            size = {"ncols": min(shutil.get_terminal_size().columns, 100) - 3, "nrows": 24}
            self.shown = tqdm(**labels, **size, file=self.stream, leave=False, delay=_DELAY)
            self.shown.start_t -= time.monotonic() - self.started
        self.shown.n = self.count
        self.shown.refresh()

    def _clear(self) -> None:
        shown = self.shown
        self.shown = None
        if shown is not None:
            shown.close()
            self.stream.flush()

    def write_around(self, stream: Any, text: str) -> Any:
        """The bar makes way for traces and warnings, and comes back below them."""
        with self.screen:
            if text:
                self._clear()
                self.is_mid_line = not text.endswith("\n")
            return stream.write(text)


class _Shared:
    """A stream that shares the screen with the bar. tqdm's `delay` only puts a bar off, and prints would break it."""

    def __init__(self, stream: Any, bar: _TerminalBar) -> None:
        self._stream = stream
        self._bar = bar
        self._process = os.getpid()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> Any:
        # A forked child has no bar, and may have a lock that nothing will release.
        return self._bar.write_around(self._stream, text) if os.getpid() == self._process else self._stream.write(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    @contextmanager
    def in_place_of(self, name: str) -> Iterator[None]:
        try:
            setattr(sys, name, self)
            yield
        finally:
            if getattr(sys, name) is self:
                setattr(sys, name, self._stream)
