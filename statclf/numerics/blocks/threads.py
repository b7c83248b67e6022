"""Work in our own threads, as many as `options(threads=)` allows, while BLAS is held to one thread.

BLAS, the library behind NumPy's matrix products, splits a sum by its number of threads, and so rounds it differently
on different machines. Our pieces of work don't depend on the number of threads, and their results are merged in order.

Most BLAS libraries have one setting for the whole process. So the first of our callers to need the limit sets it, and
the last to finish restores what was there.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from statclf.settings import settings

if TYPE_CHECKING:
    from threadpoolctl import LibController, ThreadpoolController

Item = TypeVar("Item")

_lock = threading.Lock()  # It guards the next two.
_limiting_threads: set[int] = set()  # the threads that are within `one_blas_thread`
_process_counts: dict["LibController", int] = {}  # the settings to restore once there are none
_this_thread = threading.local()


def in_threads(function: Callable[[Item], Any], items: Sequence[Item], merge: Callable[[Iterator[Any]], Any]) -> Any:
    """Apply the function to the items in several threads, and return `merge` of the results, in the items' order.

    NumPy's warnings are off meanwhile, because callers test their results for overflow themselves.
    """

    def in_pool(item: Item) -> Any:
        _this_thread.is_in_pool = True
        # NumPy's error state belongs to a thread, and so does the limit of some BLAS libraries.
        with np.errstate(all="ignore"), one_blas_thread():
            return function(item)

    # A thread of a pool starts no pool of its own, since the cores are in use already.
    count = 1 if getattr(_this_thread, "is_in_pool", False) else min(settings.threads, len(items))
    with np.errstate(all="ignore"), one_blas_thread():
        if count <= 1:
            return merge(map(function, items))
        pool = ThreadPoolExecutor(count)
        try:
            return merge(pool.map(in_pool, items))
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread, and then leave it as it was found. Any number of threads may do so at once."""
    if has_one_blas_thread():
        yield
        return
    libraries = _blas_libraries()
    thread_counts: dict[LibController, int] = {}
    try:
        with _lock:
            _limiting_threads.add(threading.get_ident())
            for library in libraries:
                count = library.num_threads or 1
                if count > 1:
                    to_restore = thread_counts if _has_setting_per_thread(library) else _process_counts
                    to_restore[library] = count
                    _set_counts({library: 1})
        yield
    finally:
        with _lock:
            _limiting_threads.discard(threading.get_ident())
            _set_counts(thread_counts)
            _restore_unless_needed()


def has_one_blas_thread() -> bool:
    """Whether this thread is within `one_blas_thread` already."""
    return threading.get_ident() in _limiting_threads


@cache
def _controller() -> "ThreadpoolController":
    import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which is found only once it is loaded.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@cache
def _blas_libraries() -> list["LibController"]:
    return _controller().select(user_api="blas").lib_controllers


@cache
def _controller_of_nothing() -> "ThreadpoolController":
    return _controller().select(user_api=[])


def _has_setting_per_thread(library: "LibController") -> bool:
    return library.internal_api == "mkl" or getattr(library, "threading_layer", None) == "openmp"


def _set_counts(counts: dict["LibController", int]) -> None:
    if not counts:
        return
    # threadpoolctl may reserve a setting for the thread that changed it, until that thread leaves a `limit` block.
    # This block limits no library, and serves only to end that reservation.
    with _controller_of_nothing().limit():
        for library, count in counts.items():
            library.set_num_threads(count)


def _restore_unless_needed() -> None:
    if not _limiting_threads:
        _set_counts(_process_counts)
        _process_counts.clear()


def _forget_other_threads() -> None:
    """A forked child has only the thread that forked, so the others would never lift their limits there."""
    _limiting_threads.intersection_update({threading.get_ident()})
    _restore_unless_needed()
    _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_forget_other_threads)
