"""Our own threads, as many as `options(threads=)` allows, while BLAS is held to one.

BLAS would split a sum by its number of threads, and so round it differently. Our pieces of work don't depend on that.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import LibController, ThreadpoolController

from statclf.settings import settings

Item = TypeVar("Item")

_guard = threading.Lock()
_holders: set[int] = set()  # the threads that need the limit
# Most libraries have one setting for the process, so the first holder changes it and the last restores it.
_found: dict[LibController, int] = {}
_this_thread = threading.local()


@cache
def _controllers() -> tuple[ThreadpoolController, ThreadpoolController]:
    """Of the BLAS libraries, and of none."""
    import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which is found only once it is loaded.

    every = ThreadpoolController()
    return every.select(user_api="blas"), every.select(user_api=[])


def _is_per_thread(library: LibController) -> bool:
    return library.internal_api == "mkl" or getattr(library, "threading_layer", None) == "openmp"


def _set(counts: dict[LibController, int]) -> None:
    # threadpoolctl may reserve a setting for the thread that changed it, until that thread leaves a `limit` block.
    if counts:
        with _controllers()[1].limit():
            for library, count in counts.items():
                library.set_num_threads(count)


def _restore_if_unheld() -> None:
    if not _holders:
        _set(_found)
        _found.clear()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread, and then leave it as it was found. Any number of threads may do so at once."""
    if (thread := threading.get_ident()) in _holders:
        yield
        return
    libraries = _controllers()[0].lib_controllers
    own: dict[LibController, int] = {}
    try:
        with _guard:
            _holders.add(thread)
            counts = {library: count for library in libraries if (count := library.num_threads or 1) > 1}
            for library, count in counts.items():
                (own if _is_per_thread(library) else _found)[library] = count
            _set(dict.fromkeys(counts, 1))
        yield
    finally:
        with _guard:
            _holders.discard(thread)
            _set(own)
            _restore_if_unheld()


def _forget_other_threads() -> None:
    """A forked child has only the thread that forked."""
    _holders.intersection_update({threading.get_ident()})
    _restore_if_unheld()
    _guard.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_guard.acquire, after_in_parent=_guard.release, after_in_child=_forget_other_threads)


def in_threads(function: Callable[[Item], Any], items: Sequence[Item], merge: Callable[[Iterator[Any]], Any]) -> Any:
    """Merge the function's results in the items' order, so that they don't depend on the number of threads."""

    # Callers test their results for overflow themselves. The error state is per thread.
    def in_pool(item: Item) -> Any:
        _this_thread.is_in_pool = True
        with np.errstate(all="ignore"), one_blas_thread():
            return function(item)

    count = 1 if getattr(_this_thread, "is_in_pool", False) else min(settings.threads, len(items))
    with np.errstate(all="ignore"), one_blas_thread():
        if count <= 1:
            return merge(map(function, items))
        pool = ThreadPoolExecutor(count)
        try:
            return merge(pool.map(in_pool, items))
        finally:
            pool.shutdown(cancel_futures=True)
