"""Loops that Numba compiles, and waiting for compiled code."""

import importlib.util
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache
from typing import TypeVar

from statclf.errors import from_extra

Result = TypeVar("Result")
Loop = TypeVar("Loop", bound=Callable[..., object])

# Numba takes about half a second to start, in which Python makes this many turns of a simple loop.
_WORTH_COMPILING = 200_000


def compiled(loop: Loop, *, reorders_sums: bool = False) -> Loop:
    """Sums that may be reordered can use vector instructions."""
    numba = from_extra("numba", "glmnet", "The lasso")
    options = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"} if reorders_sums else False}
    try:
        return numba.njit(loop, cache=True, **options)
    except RuntimeError:  # Numba found no folder that it may write to, so each process compiles for itself.
        return numba.njit(loop, **options)


@cache
def _compiled_if_possible(loop: Callable[..., Result]) -> Callable[..., Result]:
    return compiled(loop) if importlib.util.find_spec("numba") else loop


def is_worth_compiling(turns: int) -> bool:
    return turns >= _WORTH_COMPILING


def run_loop(turns: int, loop: Callable[..., Result], *arguments: object) -> Result:
    """Run a loop over arrays: compiled if it is long and Numba is installed, and else as Python, to the same result."""
    if not is_worth_compiling(turns):
        return loop(*arguments)
    # Ctrl-C in the middle of Numba's start would leave it broken for good.
    return interruptibly(lambda: _compiled_if_possible(loop)(*arguments))


def interruptibly(function: Callable[[], Result]) -> Result:
    """Compiled code hears no signal, so wait for it from another thread. After Ctrl-C its result is dropped."""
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
