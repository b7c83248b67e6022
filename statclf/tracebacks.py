"""Shortening the traceback of a `StatclfError` to the user's own lines.

Such an error is about the user's input, and its message says what to change. The frames of the package would bury both.
The wrapper of public functions (arguments.py) calls `keep_only_users_frames` as the error leaves the package, so no
hook is installed, and a script, the prompt and IPython all show the same lines.

To see every frame and every cause, set the environment variable STATCLF_TRACEBACK to "full".
"""

import contextlib
import os
import sys
from collections.abc import Iterator
from types import FrameType, TracebackType

from statclf.errors import is_package_frame

# Code that may stand between two frames of the package, as a thread pool or `DataFrame.apply` does. The frames of a
# library that is missing here are merely shown, whereas a rule by folder could hide code that the user has installed.
_LIBRARIES = {"numpy", "pandas", "scipy", "dask", "distributed", "sklearn", "joblib", "matplotlib", "plotnine", "rdata"}
# How the file names of the standard library's code begin.
_STANDARD_FILES = (os.path.dirname(contextlib.__file__) + os.sep, "<frozen ")


def keep_only_users_frames(error: BaseException) -> None:
    """Remove the package's frames from the error's traceback, and hide the errors that the package caught on the way.

    The user's frames that remain are those of functions that the package called, such as the statistic of `boot`.
    """
    if os.environ.get("STATCLF_TRACEBACK") == "full":
        return
    entries = list(_users_entries(error))
    # The package often catches an error and raises a new one that names the fold or the variable. The user's line at
    # fault is then in the traceback of the first. It is moved, not copied, since an outer call will come here again.
    for earlier in list(_errors_caught_by_package(error)):
        entries.extend(_users_entries(earlier))
        earlier.__traceback__ = None
        # This also stops Python from printing `__context__`, which stays for the ports of `tryCatch` to read.
        error.__cause__ = None
    error.__traceback__ = _linked(entries)


def _errors_caught_by_package(error: BaseException) -> Iterator[BaseException]:
    """The errors that led to this one, latest first, as far back as it was the package that caught them."""
    earlier = error.__context__
    # A traceback starts at the frame that caught its error.
    while earlier is not None and earlier.__traceback__ and is_package_frame(earlier.__traceback__.tb_frame):
        yield earlier
        earlier = earlier.__context__


def _users_entries(error: BaseException) -> Iterator[TracebackType]:
    """The entries of the error's traceback that lie in the user's code, outermost first."""
    entry = error.__traceback__
    while entry is not None:
        if not _is_library_frame(entry.tb_frame) and not is_package_frame(entry.tb_frame):
            yield entry
        entry = entry.tb_next


def _is_library_frame(frame: FrameType) -> bool:
    """Whether this stack frame runs the code of the standard library or of one of `_LIBRARIES`."""
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    if package in sys.stdlib_module_names:
        # The name alone is not enough, because a user may well call a file statistics.py or code.py.
        return frame.f_code.co_filename.startswith(_STANDARD_FILES)
    return package in _LIBRARIES


def _linked(entries: list[TracebackType]) -> TracebackType | None:
    """A new traceback of just these entries."""
    traceback = None
    for entry in reversed(entries):
        traceback = TracebackType(traceback, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return traceback
