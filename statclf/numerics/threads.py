"""Our own threads, as many as `options(threads=)` allows, and the limit on BLAS's threads that they need."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from statclf.settings import settings

Item = TypeVar("Item")

# The limit is global, so the first to need it sets it and the last restores it.
_limit, _holders, _guard = ExitStack(), 0, threading.Lock()


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which is found only once it is loaded.

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For our own threads, and for loops of small products: NumPy's and SciPy's BLAS threads starve each other."""
    global _holders
    with _guard:
        if not _holders:
            _limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _guard:
            _holders -= 1
            if not _holders:
                _limit.close()


def in_threads(function: Callable[[Item], Any], items: Sequence[Item], merge: Callable[[Iterator[Any]], Any]) -> Any:
    """Merge the function's results in the items' order, so that they don't depend on the number of threads."""

    # Callers test their results for overflow themselves. The error state is per thread.
    def quietly(item: Item) -> Any:
        with np.errstate(all="ignore"):
            return function(item)

    with np.errstate(all="ignore"):
        if len(items) == 1:
            return merge(map(function, items))
        with one_blas_thread():
            pool = ThreadPoolExecutor(min(settings.threads, len(items)))
            try:
                return merge(pool.map(quietly, items))
            finally:
                pool.shutdown(cancel_futures=True)
