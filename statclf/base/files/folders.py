"""The files in a folder, and paths that are made as a script runs."""

import atexit
import os
import secrets
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.ordering import sort
from statclf.base.session import file_path, for_each_path, one_path
from statclf.base.text import grepl
from statclf.base.values import RValue, object_array
from statclf.errors import StatclfError, warn
from statclf.rlang.kinds import TEXTS, Kind
from statclf.rlang.records import r_function
from statclf.rlang.results import bare_vector

_TEMPORARY_PATH = Kind("scalar", "text", True, printout_differs="each run has a temporary folder of its own.")
# The files that mark the top of a project.
_PROJECT_MARKS = (".here", "*.Rproj", "_quarto.yml", "renv.lock", "DESCRIPTION", ".git", ".svn")


@r_function("base::list.files", "base::dir", returns=TEXTS)
def list_files(
    path: str | os.PathLike[str] = ".",
    pattern: str | None = None,
    all_files: bool = False,
    full_names: bool = False,
    recursive: bool = False,
    ignore_case: bool = False,
) -> np.ndarray:
    """The names in a folder that match a regular expression, in order. Those that start with a dot need `all_files`."""
    folder = one_path(path, "path")
    is_recursive = as_flag(recursive, "recursive")
    found = [each for each in folder.rglob("*") if not each.is_dir()] if is_recursive else folder.glob("*")
    names = [each.relative_to(folder).as_posix() for each in found]
    if not as_flag(all_files, "all_files"):
        names = [name for name in names if not name.startswith(".") and "/." not in name]
    elif not is_recursive and folder.is_dir():
        names += [".", ".."]
    if pattern is not None and names:
        # Scripts write "*.csv", where R ignores the star.
        last_parts = object_array(name.rpartition("/")[2] for name in names)
        names = list(object_array(names)[grepl(str(pattern).removeprefix("*"), last_parts, ignore_case=ignore_case)])
    start = f"{os.path.expanduser(path)}/" if as_flag(full_names, "full_names") else ""
    return sort(object_array(start + name for name in names))


@r_function("base::normalizePath", returns=bare_vector("text"), formals="path winslash mustWork", dropped="winslash")
def normalizePath(path: object, *, mustWork: bool | None = None) -> RValue:
    """Each path from the root, with its links followed. One that leads nowhere stays as it is."""

    def normalised(each: str) -> str:
        if os.path.exists(each):
            return Path(each).resolve().as_posix()
        if mustWork is True:
            raise StatclfError(f"There is no file or folder {each}.")
        if mustWork is not False:
            warn(f"There is no file or folder {each}.")
        return each

    return for_each_path(path, "path", normalised, None, object)


@cache
def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory(prefix="statclf")
    atexit.register(folder.cleanup)
    return folder


@r_function("base::tempdir", returns=_TEMPORARY_PATH)
def tempdir() -> str:
    """A folder that only this process uses, and that is removed when it ends."""
    return Path(_temporary_folder().name).as_posix()


@r_function("base::tempfile", returns=_TEMPORARY_PATH)
def tempfile_(pattern: str = "file", tmpdir: str | None = None, fileext: str = "") -> str:
    """A new path in `tempdir()`, at which there is no file yet. Its name leaves Python's module unhidden."""
    return f"{tmpdir or tempdir()}/{pattern}{secrets.token_hex(6)}{fileext}"


@r_function("here::here", returns=bare_vector("text"))
def here(*parts: object) -> RValue:
    """A path from the top of the project: the nearest folder upwards with an .Rproj file, a .git folder or the like."""
    folders = (Path.cwd(), *Path.cwd().parents)
    top = next((each for each in folders if any(any(each.glob(mark)) for mark in _PROJECT_MARKS)), Path.cwd())
    return file_path(top.as_posix(), *parts)
