"""Loops that Numba compiles: when that is worth its cost, and how Ctrl-C gets through.

Numba is optional, and this is the only file that imports it. It takes about half a second to start in each process.
The first use of a loop after installing also compiles it, which takes a second or more; later processes load it from
Numba's cache. There are three ways to use it:

    `compiled`              for code that needs Numba, such as the lasso
    `run_loop`              for a loop that can also run as plain Python, and does when it is short
    `CompiledOnceRepaid`    for loops that only replace NumPy code, and so save little in any one call
"""

import importlib
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache
from typing import Any, Generic, TypeVar

from statclf.errors import from_extra

Result = TypeVar("Result")
Loop = TypeVar("Loop", bound=Callable[..., object])

# In the time that Numba takes to start, Python makes this many turns of a simple loop.
_WORTH_COMPILING = 200_000
# This many turns cost as much as the thread in which a compiled loop runs.
_WORTH_CALLING = 2_000

# The parts of Numba's start, in seconds: importing it, setting up its compiler, and loading loops from its cache.
_IMPORT_SECONDS = 0.2
_SET_UP_SECONDS = 0.25
_LOAD_SECONDS = 0.03

_dispatchers: list[Any] = []  # Numba's object for each loop that `compiled` has been given
_compiled_loops: dict[Callable[..., object], Callable[..., Any]] = {}  # those of `run_loop`, by their Python function


def compiled(loop: Loop, *, reorders_sums: bool = False) -> Loop:
    """Return the loop as Numba compiles it. It releases the GIL, so several threads can run it at once.

    With `reorders_sums`, it may add in any order, which lets it use vector instructions.
    """
    numba = from_extra("numba", "glmnet", "The lasso")
    options = {"nogil": True, **_arithmetic_options(reorders_sums)}
    try:
        dispatcher = numba.njit(loop, cache=True, **options)
    except RuntimeError:  # Numba found no folder that it may write to, so each process compiles for itself.
        dispatcher = numba.njit(loop, **options)
    if numba.config.DISABLE_JIT:
        return dispatcher
    compile_directly = dispatcher.compile

    def compile_interruptibly(signature: object) -> object:
        return interruptibly(lambda: compile_directly(signature))

    # Numba compiles at the first call. Ctrl-C in the middle of that would be lost, or come out as another error.
    dispatcher.compile = compile_interruptibly
    _dispatchers.append(dispatcher)
    return dispatcher


def compile_with_callers(function: Callable[..., object], *, reorders_sums: bool = False) -> None:
    """Let compiled loops call this plain function, which Numba then compiles along with them."""
    importlib.import_module("numba.extending").register_jitable(**_arithmetic_options(reorders_sums))(function)


def _arithmetic_options(reorders_sums: bool) -> dict[str, object]:
    """Division by zero gives infinity, as in NumPy. NaN and infinity keep their meaning even if sums are reordered."""
    return {"error_model": "numpy", "fastmath": {"reassoc", "contract"} if reorders_sums else False}


def run_loop(turns: int, loop: Callable[..., Result], *arguments: object) -> Result:
    """Run a loop that makes about this many turns, compiled if that pays and else as Python, to the same result."""
    if not is_compiled(turns, loop):
        return loop(*arguments)

    def run() -> Result:
        if loop not in _compiled_loops:
            _compiled_loops[loop] = compiled(loop)
        return _compiled_loops[loop](*arguments)

    # Ctrl-C in the middle of Numba's start would leave it broken for good.
    return interruptibly(run)


def is_compiled(turns: int, loop: Callable[..., object]) -> bool:
    """Whether `run_loop` will compile this loop, which it does if the loop is long and Numba can be imported."""
    least_turns = _WORTH_CALLING if loop in _compiled_loops else _WORTH_COMPILING
    return turns >= least_turns and _has_numba()


class CompiledOnceRepaid(Generic[Result]):
    """Loops that are started only once the time that they would have saved is half the cost of starting them.

    One very large task starts them at once. Smaller ones add up, so a script of one or two never waits for Numba. A
    process that has got halfway is usually in a run of folds or of candidate models, which repays the rest.
    """

    def __init__(self, compile_loops: Callable[[], Result]) -> None:
        self._compile_loops = compile_loops
        self._seconds_forgone = 0.0
        self._has_tried = False
        self._loops: Result | None = None

    def get(self, seconds_saved: float) -> Result | None:
        """Return the loops for a task in which they would save this long, or None if it should do without them."""
        self._seconds_forgone += seconds_saved
        if not self._has_tried and self._seconds_forgone >= _seconds_to_start() / 2:
            self._loops = interruptibly(self._compile_if_possible)
            self._has_tried = True
        return self._loops

    def _compile_if_possible(self) -> Result | None:
        try:
            # With its compiler switched off, Numba would run the loops as Python, far slower than NumPy.
            if not _has_numba() or sys.modules["numba"].config.DISABLE_JIT:
                return None
            return self._compile_loops()
        except Exception:  # A Numba that imports may still fail to compile, or find its cache damaged.
            return None


def _seconds_to_start() -> float:
    """Estimate how long some loops would take to start, given how much of Numba this process has started.

    Compiling is not counted, because it is done once after installing, for all later processes.
    """
    if any(dispatcher.signatures for dispatcher in _dispatchers):
        return _LOAD_SECONDS
    if "numba" in sys.modules:
        return _SET_UP_SECONDS + _LOAD_SECONDS
    return _IMPORT_SECONDS + _SET_UP_SECONDS + _LOAD_SECONDS


@cache
def _has_numba() -> bool:
    """Whether Numba imports. An installed one can fail in many ways, as it does beside a NumPy that is too new."""
    try:
        interruptibly(lambda: importlib.import_module("numba"))
    except Exception:
        return False
    return True


def interruptibly(function: Callable[[], Result]) -> Result:
    """Call the function so that Ctrl-C can end the wait for it, although compiled code hears no signal.

    The function runs in another thread. After Ctrl-C it runs on to its end there, and its result is dropped.
    """
    if threading.current_thread() is not threading.main_thread():
        return function()  # Signals reach the main thread alone.
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    # On Windows a signal gets in only when a wait ends, so each wait is short.
    while not outcome.done():
        wait([outcome], timeout=0.1)
    return outcome.result()
