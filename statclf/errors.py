"""The package's error and warnings."""

import difflib
import importlib
import reprlib
import sys
import warnings
from collections.abc import Collection, Iterable
from contextvars import ContextVar
from types import FrameType, ModuleType


class StatclfError(ValueError):
    """Input that statclf cannot use. The message names the cause."""


class StatclfWarning(UserWarning):
    """A result that needs a second look."""


class ConvergenceWarning(StatclfWarning):
    """An iteration stopped short of the optimum, or on the boundary of the valid range."""


class SeparationWarning(StatclfWarning):
    """Some coefficients have no finite estimate."""


class RankWarning(StatclfWarning):
    """Columns are collinear, or a prediction depends on an aliased coefficient."""


_NOT_THE_USER = ("statclf", "contextlib", "functools")  # the last two wrap our functions

# Where set, warnings are counted here instead: a Dask worker's own would never reach the user.
held_warnings: ContextVar[dict[tuple[str, type[StatclfWarning]], int] | None] = ContextVar("held", default=None)


def user_frame() -> tuple[FrameType, int]:
    """The nearest frame outside the package, and its distance from this function's caller."""
    frame, distance = sys._getframe(1), 0
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _NOT_THE_USER:
        frame, distance = frame.f_back, distance + 1
    return frame, distance


def warn(message: str, category: type[StatclfWarning] = StatclfWarning) -> None:
    """Warn at the user's line, however deep the call."""
    if (held := held_warnings.get()) is not None:
        held[message, category] = 1
    else:
        warnings.warn(message, category, stacklevel=user_frame()[1] + 1)


def from_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import a library that is installed only with that extra."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise StatclfError(
            f'{purpose} needs the {extra} extra ({error}). Install it with: pip install "statclf[{extra}]"'
        ) from None


def suggestion(name: str, known: Iterable[object]) -> str:
    """' Did you mean …?' for the nearest known name, or nothing."""
    by_folded = {str(candidate).casefold(): candidate for candidate in known}
    near = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean '{by_folded[near[0]]}'?" if near else ""


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first few items, for a message."""
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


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
