"""The package's errors and warnings, the way in which warnings reach the user, and helpers for wording messages.

A warning is always reported at the user's own line. Repeated work, such as cross-validation, collects the warnings of
its fits with `holding_warnings`, so that it can give each kind once.
"""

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


class IncompleteCall(ArgumentError):
    """A call of a fitting function that suits none of its forms. `Replay.run` adds what the function takes."""


class UnsupportedError(StatclfError):
    """Something that R may well do, but that statclf lacks, limits or has not ported.

    The port of a `tryCatch` does not handle it, because R would not have raised an error there.
    """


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
        """What two warnings share if they report the same fault, perhaps of different rows."""
        return self.check, self.about

    def reworded(self, message: str) -> Self:
        """A warning of the same class and kind with another message."""
        return type(self)(message, check=self.check, about=self.about, new_rows=self.new_rows)


class ConvergenceWarning(StatclfWarning):
    """An iteration stopped short of the optimum, or on the boundary of the valid range."""


class SeparationWarning(StatclfWarning):
    """Some coefficients have no finite estimate."""


class RankWarning(StatclfWarning):
    """Columns are collinear, or a prediction depends on an aliased coefficient."""


class UnpredictedWarning(RankWarning):
    """Some new rows have no prediction. Cross-validation counts such rows instead of warning of them."""


# The starts of the names of modules whose frames are not the user's. The last two wrap the package's functions.
_PACKAGE_MODULES = ("statclf.", "contextlib.", "functools.")


def is_package_frame(frame: FrameType) -> bool:
    """Whether this stack frame runs the package's code, as opposed to the user's or another library's."""
    return f"{frame.f_globals.get('__name__')}.".startswith(_PACKAGE_MODULES)


def user_frame() -> tuple[FrameType, int]:
    """The nearest stack frame outside the package, and how many frames it lies above this function's caller."""
    frame = sys._getframe(1)
    distance = 0
    while frame.f_back and is_package_frame(frame):
        frame = frame.f_back
        distance += 1
    return frame, distance


class _HeldWarnings(NamedTuple):
    """The state of one `holding_warnings` block."""

    warnings: list[StatclfWarning]  # those collected so far
    frame: FrameType  # the user's frame when the block began
    filters: object  # Python's list of warning filters at that time


# A context variable belongs to one thread, whereas Python's own means of catching warnings change the whole process.
_held: ContextVar[_HeldWarnings | None] = ContextVar("held", default=None)
_are_errors = ContextVar("are_errors", default=False)


def warn(message: str, category: type[StatclfWarning] = StatclfWarning, *, about: str = "", new_rows: str = "") -> None:
    """Warn at the user's line, however deep the call. `StatclfWarning` explains the fields."""
    caller = sys._getframe(1)
    check = f"{caller.f_globals['__name__']}:{caller.f_lineno}"
    give_warnings([category(message, check=check, about=about, new_rows=new_rows)])


def give_warnings(found: Iterable[StatclfWarning]) -> None:
    """Show each distinct warning to the user, unless an enclosing `holding_warnings` block is collecting them."""
    frame, distance = user_frame()
    held = _held.get()
    # A user's function within the block, such as the statistic of `boot`, may catch warnings itself. It does so by
    # replacing Python's filters, and must then get the warnings.
    if held is not None and (frame is held.frame or warnings.filters is held.filters):
        held.warnings.extend(found)
        return
    by_message = {str(warning): warning for warning in found}
    for warning in by_message.values():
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


def are_warnings_errors() -> bool:
    """Whether a warning would be raised here, by an enclosing `warnings_as_errors` block."""
    return _are_errors.get()


@contextmanager
def holding_warnings() -> Iterator[list[StatclfWarning]]:
    """Collect the package's warnings in a list instead of giving them. Other threads are not affected."""
    collected: list[StatclfWarning] = []
    frame, _ = user_frame()
    token = _held.set(_HeldWarnings(collected, frame, warnings.filters))
    try:
        yield collected
    finally:
        _held.reset(token)


def from_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional library. If it is missing, the error says which extra of statclf installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UnsupportedError(
            f'{purpose} needs the {extra} extra ({error}). Install it with: pip install "statclf[{extra}]"'
        ) from None


def suggestion(name: str, known: Iterable[object], closeness: float = 0.6) -> str:
    """The sentence " Did you mean …?" for the known name that is most like `name`, or "" if none is close.

    `closeness` is the least share of letters that must match. Case is ignored.
    """
    import difflib

    by_lower_case = {str(candidate).casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), by_lower_case, n=1, cutoff=closeness)
    if not nearest:
        return ""
    return f" Did you mean '{by_lower_case[nearest[0]]}'?"


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first few items, separated by commas, and the number of any others."""
    texts = [str(item) for item in items]
    shown = ", ".join(texts[:most])
    if len(texts) > most:
        return f"{shown} and {len(texts) - most} more"
    return shown


def quoted(labels: Iterable[object], most: int = 8) -> str:
    """A `listing` of labels in quotes and with escapes, so that a blank or a tab in one can be seen."""
    return listing((_in_quotes(str(label)) for label in labels), most)


def _in_quotes(text: str) -> str:
    """Python's repr of the text, but in double quotes, as R would show it, unless it contains one."""
    if '"' in text:
        return repr(text)
    escaped = repr(text)[1:-1]
    return f'"{escaped}"'


def brief(value: object) -> str:
    """A short description of a wrong argument, for a message that the repr of a whole column or fit would swamp."""
    if getattr(value, "ndim", 0):
        return f"this {type(value).__name__}"
    return reprlib.repr(value)


def one_of(value: object, argument: str, choices: Collection[str]) -> str:
    """The choice that `value` names. As in R, the start of a choice is enough if no other choice starts so."""
    if isinstance(value, str) and value:
        if value in choices:
            return value
        matches = [choice for choice in choices if choice.startswith(value)]
        if len(matches) == 1:
            return matches[0]
    raise StatclfError(f"{argument} must be one of {', '.join(map(repr, choices))}, not {brief(value)}.")
