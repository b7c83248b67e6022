"""The running script's surroundings: its folder, the paths in it, its end, and what a document shows of it."""

import io
import os
import posixpath
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from pathlib import Path
from typing import NoReturn

import numpy as np

from statclf.base.text import paste
from statclf.base.values import RValue, cells_of
from statclf.errors import ArgumentError, StatclfError, brief, listing, one_of, warn
from statclf.inputs.vectors import as_count
from statclf.rlang.kinds import Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given, bare_vector

_PATH = Kind("scalar", "text", True)


def one_path(path: object, name: str) -> Path:
    paths = _paths(path, name)
    if len(paths) != 1 or not paths[0]:
        raise StatclfError(f"{name} must be one path, not {brief(path)}.")
    return Path(os.path.expanduser(paths[0]))


def _paths(paths: object, name: str) -> list[str | None]:
    if isinstance(paths, os.PathLike):
        return [os.fspath(paths)]
    cells = cells_of(paths)
    if cells.kind != "character":
        raise StatclfError(f"{name} must be text, not {brief(paths)}.")
    return [each if isinstance(each, str) else None for each in cells.texts()]


def for_each_path(paths: object, name: str, answer: Callable[[str], object], missing: object, dtype: type) -> RValue:
    answers = [missing if each is None else answer(os.path.expanduser(each)) for each in _paths(paths, name)]
    return answers[0] if isinstance(paths, str | os.PathLike) else np.array(answers, dtype=dtype)


def _truths(given: Given) -> Kind:
    return Kind("scalar" if given.first.is_one("text") else "vector", "logical", True)


@r_function("base::getwd", returns=_PATH)
def getwd() -> str:
    """The folder that files are read from and written to.

    >>> getwd() == setwd(".")
    True
    """
    return Path.cwd().as_posix()


@r_function("base::setwd", returns=_PATH, traits=Trait.INVISIBLE)
def setwd(dir: str | os.PathLike[str]) -> str:
    """Make this the folder that files are read from and written to. The result is the earlier one.

    >>> earlier = setwd("..")
    >>> parent = setwd(earlier)
    """
    earlier = getwd()
    try:
        os.chdir(one_path(dir, "dir"))
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise StatclfError(f"Cannot change to the folder {dir}: {cause}. The script runs in {earlier}.") from None
    return earlier


@r_function("base::file.path", returns=bare_vector("text"))
def file_path(*parts: object, fsep: str = "/") -> RValue:
    """Join the parts of a path, or of several.

    >>> file_path("data", "Auto.csv")
    'data/Auto.csv'
    """
    if not all(len(cells_of(part).texts()) for part in parts):
        return np.array([], dtype=object)
    return paste(*parts, sep=fsep)


@r_function("base::file.exists", returns=_truths)
def file_exists(path: object) -> RValue:
    """Whether there is a file or folder at each path.

    >>> file_exists("no such file")
    False
    """
    return for_each_path(path, "path", os.path.exists, False, bool)


@r_function("base::dir.exists", returns=_truths)
def dir_exists(paths: object) -> RValue:
    """Whether there is a folder at each path.

    >>> dir_exists(".")
    True
    """
    return for_each_path(paths, "paths", os.path.isdir, False, bool)


@r_function("base::dir.create", returns=Kind("scalar", "logical", True), traits=Trait.INVISIBLE)
def dir_create(path: str | os.PathLike[str], showWarnings: bool = True, recursive: bool = False) -> bool:
    """Make a folder, and if `recursive`, those that lead to it. The result says whether it was made.

    >>> dir_create(".", showWarnings=False)
    False
    """
    try:
        one_path(path, "path").mkdir(parents=recursive)
    except (OSError, ValueError) as error:
        if showWarnings:
            warn(f"The folder {path} was not made: {getattr(error, 'strerror', error)}.")
        return False
    return True


@r_function("base::basename", returns=bare_vector("text"))
def basename(path: object) -> RValue:
    """The last part of each path.

    >>> basename("data/Auto.csv")
    'Auto.csv'
    """
    return for_each_path(path, "path", lambda each: posixpath.basename(each.rstrip("/")), None, object)


@r_function("base::dirname", returns=bare_vector("text"))
def dirname(path: object) -> RValue:
    """The folder of each path.

    >>> dirname("data/Auto.csv")
    'data'
    """
    return for_each_path(
        path, "path", lambda each: each and (posixpath.dirname(each.rstrip("/") or "/") or "."), None, object
    )


@r_function("base::Sys.getenv", returns=lambda given: Kind("scalar") if "unset" in given else _PATH)
def Sys_getenv(x: str, unset: object = "") -> RValue:
    """The value of one variable of the environment, or `unset`."""
    if not isinstance(x, str):
        raise StatclfError(f"Sys_getenv takes the name of one variable, not {brief(x)}.")
    return os.environ.get(x, unset)


@r_function("base::quit", "base::q", traits=Trait.INVISIBLE, formals="save status runLast", dropped="runLast")
def quit_(save: str = "default", status: int = 0) -> NoReturn:
    """End the script with this status. There is no workspace to save, so `save` may not be "yes".

    >>> quit_(status=3)
    Traceback (most recent call last):
    SystemExit: 3
    """
    one_of(save, "save", ("default", "no", "ask"))
    raise SystemExit(as_count(status, "status", -(2**31), 2**31))


@r_function()
def hidden_output() -> AbstractContextManager[object]:
    """Run a `with` block, and show nothing that it prints.

    R: knitr's options `include=FALSE` and `results="hide"`.
    """
    return redirect_stdout(io.StringIO())


@r_function()
def errors_allowed(*replaced: str) -> AbstractContextManager[object]:
    """Run a `with` block. If it fails, say why on standard error and go on, unless it needs what is not ported.

    `replaced` names the variables to which the block gives new values. After a failure they are said to be stale, and
    the script stops if the error is of a sort that R is unlikely to share.

    R: knitr's option `error=TRUE`.
    """
    return _going_on(replaced)


@contextmanager
def _going_on(replaced: tuple[str, ...]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        is_ours = isinstance(error, StatclfError)
        # R would have had no such error, so going on would leave a stale value in use.
        if is_ours and "not ported" in str(error):
            raise
        # A port's subscripts may be Python's own, and those fail where R's do.
        may_be_shared = isinstance(error, StatclfError | LookupError) and not isinstance(error, ArgumentError)
        cause = str(error) if is_ours else f"{type(error).__name__}: {error}"
        if replaced and not may_be_shared:
            raise StatclfError(
                f"{listing(replaced)} would keep an earlier value after an error that R may not have: {cause}"
            ) from error
        print(f"Error: {cause}", file=sys.stderr)
        if replaced:
            print(f"The script goes on with a stale {listing(replaced)}, unless R fails here too.", file=sys.stderr)
