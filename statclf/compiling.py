"""Loops that Numba compiles, and waiting for compiled code."""

import importlib
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache
from typing import Any, TypeVar

from statclf.errors import from_extra

Result = TypeVar("Result")
Loop = TypeVar("Loop", bound=Callable[..., object])

# Numba takes about half a second to start, in which Python makes this many turns of a simple loop.
_WORTH_COMPILING = 200_000
_WORTH_CALLING = 2_000  # turns that cost as much as the thread in which a compiled loop runs


def compiled(loop: Loop, *, reorders_sums: bool = False) -> Loop:
    """Sums that may be reordered can use vector instructions."""
    numba = from_extra("numba", "glmnet", "The lasso")
    options = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"} if reorders_sums else False}
    try:
        dispatcher = numba.njit(loop, cache=True, **options)
    except RuntimeError:  # Numba found no folder that it may write to, so each process compiles for itself.
        dispatcher = numba.njit(loop, **options)
    if not numba.config.DISABLE_JIT:
        # Numba compiles at the first call. Ctrl-C in the middle of that is lost, or comes out as another error.
        compile_for = dispatcher.compile
        dispatcher.compile = lambda signature: interruptibly(lambda: compile_for(signature))
    return dispatcher


_started: dict[Callable[..., object], Callable[..., Any]] = {}


@cache
def _has_numba() -> bool:
    """An installed Numba may still fail to load, in many ways, as it does beside a NumPy that is too new for it."""
    try:
        interruptibly(lambda: importlib.import_module("numba"))
    except Exception:
        return False
    return True


def is_compiled(turns: int, loop: Callable[..., object]) -> bool:
    """Whether `run_loop` will compile: where the loop is long, and Numba can be imported."""
    return turns >= (_WORTH_CALLING if loop in _started else _WORTH_COMPILING) and _has_numba()


def run_loop(turns: int, loop: Callable[..., Result], *arguments: object) -> Result:
    """Run a loop over arrays, compiled or as Python, to the same result."""
    if not is_compiled(turns, loop):
        return loop(*arguments)

    def run() -> Result:
        if loop not in _started:
            _started[loop] = compiled(loop)
        return _started[loop](*arguments)

    # Ctrl-C in the middle of Numba's start would leave it broken for good.
    return interruptibly(run)


def interruptibly(function: Callable[[], Result]) -> Result:
    """Compiled code hears no signal, so wait for it from another thread. After Ctrl-C its result is dropped."""
    if threading.current_thread() is not threading.main_thread():
        return function()  # Signals reach the main thread alone.
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([outcome], timeout=0.1).done:  # on Windows, only a wait that ends lets a signal in
        pass
    return outcome.result()
