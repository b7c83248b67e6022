"""What the text of a script hides shows when it is run. This watches the port's process, as guard.R watches R's."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from traceback import walk_stack

_NEVER_BY_REASON = {
    "reaches the shell": "subprocess.Popen os.system os.exec os.spawn os.posix_spawn os.startfile",
    "reaches the network": "socket.connect socket.sendto socket.getaddrinfo socket.gethostbyname urllib.Request",
    "makes a link, which may lead out of the folder": "os.symlink os.link",
}
_NEVER = {event: reason for reason, events in _NEVER_BY_REASON.items() for event in events.split()}
# Python's audit events that change files, each with the number of its first arguments that are their paths.
_PATH_COUNTS = dict.fromkeys(("os.chdir", "os.mkdir", "os.remove", "os.rmdir", "os.truncate", "os.chmod"), 1)
_PATH_COUNTS |= {"shutil.rmtree": 1, "os.rename": 2}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# These keep caches of their own, or ask the system about itself.
_EXCUSED = ("importlib._bootstrap", "_frozen_importlib", "matplotlib.font_manager", "numba", "ctypes", "platform")


class ReachesOut(BaseException):
    """It is no `Exception`, so that nothing in a port or a library takes it for a failure and goes on."""


def confine_to(folders: Sequence[Path]) -> None:
    """From now on, raise `ReachesOut` before this process runs a command, connects, or changes a file elsewhere."""
    allowed = [Path(os.path.realpath(folder)) for folder in (*folders, Path(os.devnull))]

    def watch(event: str, arguments: tuple) -> None:
        if (reason := _reason(event, arguments, allowed)) and not _is_excused():
            raise ReachesOut(f"the port {reason}")

    sys.addaudithook(watch)


def _reason(event: str, arguments: tuple, allowed: list[Path]) -> str:
    count = bool(arguments[2] & _WRITING) if event == "open" else _PATH_COUNTS.get(event, 0)
    # A number stands for a file that is open already.
    for path in (os.fsdecode(each) for each in arguments[:count] if not isinstance(each, int)):
        if not any(map(Path(os.path.realpath(path)).is_relative_to, allowed)):
            return f"is given {path!r}, which is outside the folder"
    return _NEVER.get(event, "")


def _is_excused() -> bool:
    return any(frame.f_globals.get("__name__", "").startswith(_EXCUSED) for frame, _ in walk_stack(None))
