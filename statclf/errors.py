"""The package's error and warnings."""

import difflib
import importlib
import reprlib
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType, ModuleType
from typing import NamedTuple, Self


class StatclfError(ValueError):
    """Input that statclf cannot use. The message names the cause."""


class ArgumentError(StatclfError, TypeError):
    """A call with an unknown, missing or surplus argument. Python's own error for that is a TypeError."""


class UnsupportedError(StatclfError):
    """What R may well do, but statclf lacks, holds to a limit or has not ported. No `tryCatch` of a port handles it."""


class StatclfWarning(UserWarning):
    """A result that needs a second look.

    Its fields let repeated work give each kind of warning once, although the messages differ in rows and numbers.
    """

    def __init__(self, message: str = "", *, check: str = "", about: str = "", new_rows: str = "") -> None:
        super().__init__(message)
        self.check = check  # the place in the package that found the fault
        self.about = about  # the variable or column at fault, where one check serves several
        self.new_rows = new_rows  # the words of the message that name rows of new data, if it has any

    @property
    def kind(self) -> tuple[str, str]:
        return self.check, self.about

    def reworded(self, message: str) -> Self:
        return type(self)(message, check=self.check, about=self.about, new_rows=self.new_rows)


class ConvergenceWarning(StatclfWarning):
    """An iteration stopped short of the optimum, or on the boundary of the valid range."""


class SeparationWarning(StatclfWarning):
    """Some coefficients have no finite estimate."""


class RankWarning(StatclfWarning):
    """Columns are collinear, or a prediction depends on an aliased coefficient."""


class UnpredictedWarning(RankWarning):
    """Some new rows have no prediction. Cross-validation counts such rows instead of warning of them."""


_NOT_THE_USER = ("statclf", "contextlib", "functools")  # the last two wrap our functions


class _Hold(NamedTuple):
    """The warnings held back so far, and the user's frame and Python's warning filters when the hold began."""

    warnings: list[StatclfWarning]
    frame: FrameType
    filters: object


# A context variable belongs to one thread, whereas Python's own means of catching warnings change the whole process.
_hold: ContextVar[_Hold | None] = ContextVar("hold", default=None)
_are_errors = ContextVar("are_errors", default=False)


def user_frame() -> tuple[FrameType, int]:
    """The nearest frame outside the package, and its distance from this function's caller."""
    frame = sys._getframe(1)
    distance = 0
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _NOT_THE_USER:
        frame = frame.f_back
        distance = distance + 1
    return frame, distance


def warn(message: str, category: type[StatclfWarning] = StatclfWarning, *, about: str = "", new_rows: str = "") -> None:
    """Warn at the user's line, however deep the call. `StatclfWarning` explains the fields."""
    caller = sys._getframe(1)
    check = f"{caller.f_globals['__name__']}:{caller.f_lineno}"
    give_warnings([category(message, check=check, about=about, new_rows=new_rows)])


def give_warnings(found: Iterable[StatclfWarning]) -> None:
    """Pass each distinct warning on to the user, or to the work around this that is holding warnings back."""
    frame, distance = user_frame()
    hold = _hold.get()
    # A function of the user's within the hold, such as boot's statistic, may set filters to catch warnings itself.
    if hold is not None and (frame is hold.frame or warnings.filters is hold.filters):
        hold.warnings.extend(found)
        return
    for warning in {str(each): each for each in found}.values():
        if _are_errors.get():
            raise warning
        warnings.warn(warning, stacklevel=distance + 1)


@contextmanager
def warnings_as_errors() -> Iterator[None]:
    """Raise the first of the package's warnings instead of giving it. Other threads are not affected."""
    token = _are_errors.set(True)
    try:
        yield
    finally:
        _are_errors.reset(token)


@contextmanager
def holding_warnings() -> Iterator[list[StatclfWarning]]:
    """Collect the package's warnings in a list instead of giving them. Other threads are not affected."""
    held: list[StatclfWarning] = []
    token = _hold.set(_Hold(held, user_frame()[0], warnings.filters))
    try:
        yield held
    finally:
        _hold.reset(token)


def from_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import a library that is installed only with that extra."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UnsupportedError(
            f'{purpose} needs the {extra} extra ({error}). Install it with: pip install "statclf[{extra}]"'
        ) from None


def suggestion(name: str, known: Iterable[object], closeness: float = 0.6) -> str:
    """' Did you mean …?' for the nearest known name, or nothing. `closeness` is the least share of equal letters."""
    by_folded = {str(candidate).casefold(): candidate for candidate in known}
    near = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=closeness)
    return f" Did you mean '{by_folded[near[0]]}'?" if near else ""


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first few items, for a message."""
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def quoted(labels: Iterable[object], most: int = 8) -> str:
    """The first few levels for a message, in quotes and with escapes, so that a blank or a tab in one can be seen."""
    texts = map(str, labels)
    return listing((repr(text) if '"' in text else f'"{repr(text)[1:-1]}"' for text in texts), most)


def brief(value: object) -> str:
    """A wrong argument for a message, which a whole column or fit would swamp."""
    return f"this {type(value).__name__}" if getattr(value, "ndim", 0) else reprlib.repr(value)


def one_of(value: object, argument: str, choices: Collection[str]) -> str:
    """The choice that `value` spells out or, as in R, is the unique start of."""
    if isinstance(value, str) and value:
        matches = [value] if value in choices else [choice for choice in choices if choice.startswith(value)]
        if len(matches) == 1:
            return matches[0]
    raise StatclfError(f"{argument} must be one of {', '.join(map(repr, choices))}, not {brief(value)}.")
