"""One progress bar for long work, on standard error, in a terminal or a notebook.

The work only counts. A thread draws the count, so that the bar appears on time however long one step takes.
"""

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_DELAY = 1.0  # seconds before the bar appears
_INTERVAL = 0.2

_outermost = threading.Lock()


@contextmanager
def progress(title: str, total: int | None, unit: str) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each number of units done. Work within other such work shows nothing."""
    with ExitStack() as stack:
        if _is_watched(sys.stderr) and not os.environ.get("TQDM_DISABLE") and _outermost.acquire(blocking=False):
            stack.callback(_outermost.release)
            yield stack.enter_context(_Bar(title, total, unit).running())
        else:
            yield lambda count: None


def _is_notebook(stream: Any) -> bool:
    return any(kind.__module__.startswith("ipykernel.") for kind in type(stream).__mro__)


def _is_watched(stream: Any) -> bool:
    is_open = hasattr(stream, "isatty") and not getattr(stream, "closed", False)
    return is_open and (stream.isatty() or _is_notebook(stream))


class _Bar:
    def __init__(self, title: str, total: int | None, unit: str) -> None:
        self.labels = {"desc": title, "total": total, "unit": f" {unit}"}
        self.stream, self.count = sys.stderr, 0
        self.started = self.quiet_since = time.monotonic()
        self.is_mid_line = False
        self.shown: Any = None
        self.screen, self.finished = threading.RLock(), threading.Event()

    @contextmanager
    def running(self) -> Iterator[Callable[[int], None]]:
        with ExitStack() as stack:
            for name in ("stdout", "stderr"):
                if _is_watched(getattr(sys, name)):
                    stack.enter_context(_Shared(getattr(sys, name), self).in_place_of(name))
            stack.callback(self._finish)
            threading.Thread(target=self._keep_drawing, name="statclf progress", daemon=True).start()
            yield self._advance

    def _advance(self, count: int) -> None:
        self.count += count

    def _finish(self) -> None:
        self.finished.set()
        with self.screen:
            self._clear()

    def _keep_drawing(self) -> None:
        if self.finished.wait(_DELAY):
            return
        # Plain text serves notebooks too, and needs no widgets.
        from tqdm import tqdm

        while not self.finished.is_set():
            with self.screen:
                if not (self.finished.is_set() or self.is_mid_line) and time.monotonic() >= self.quiet_since + _DELAY:
                    self._draw(tqdm)
            self.finished.wait(_INTERVAL)

    def _draw(self, tqdm: Any) -> None:
        if self.shown is None:
            # The line must not wrap, even once the terminal has added ^C to it.
            size = {"ncols": min(shutil.get_terminal_size().columns, 100) - 3, "nrows": 24}
            self.shown = tqdm(**self.labels, **size, file=self.stream, leave=False, delay=_DELAY)
            self.shown.start_t -= time.monotonic() - self.started
        self.shown.n = self.count
        self.shown.refresh()

    def _clear(self) -> None:
        shown, self.shown = self.shown, None
        if shown is not None:
            shown.close()
            self.stream.flush()

    def write_around(self, stream: Any, text: str) -> Any:
        """The bar makes way for traces and warnings, and comes back below them."""
        with self.screen:
            if text:
                self._clear()
                self.is_mid_line = not text.endswith("\n")
                if _is_notebook(stream):  # there, each return of the bar leaves an empty box
                    self.quiet_since = time.monotonic()
            return stream.write(text)


class _Shared:
    """A stream that shares the screen with the bar. tqdm's `delay` only puts a bar off, and prints would break it."""

    def __init__(self, stream: Any, bar: _Bar) -> None:
        self._stream, self._bar, self._process = stream, bar, os.getpid()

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
