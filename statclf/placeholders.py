"""What a variable of a port holds if the statement that assigns it was skipped."""

from collections.abc import Callable, Iterable
from typing import NoReturn, TypeVar

from statclf.errors import UnsupportedError

Function = TypeVar("Function", bound=Callable[..., object])

_ARITHMETIC = "add sub mul truediv floordiv mod pow matmul and or xor"
_OTHER_USES = (
    "neg pos abs invert round eq ne lt le gt ge bool int float index len iter contains getitem setitem delitem call "
    "hash fspath array array_ufunc array_function"
)


class Placeholder:
    """It can be printed. Any other use raises an error that names the line of the R script.

    One with no line stands for a variable that a file of R's could not give.
    """

    def __init__(self, line: int | None, reason: str) -> None:
        self._line = line
        self._reason = reason

    def __repr__(self) -> str:
        if self._line is None:
            return f"<no value: {self._reason}>"
        return f"<no value: line {self._line} of the R script is not ported>"

    def _refuse(self, *values: object, **named: object) -> NoReturn:
        if self._line is None:
            raise UnsupportedError(f"{self._reason}.")
        raise UnsupportedError(
            f"This needs a value from line {self._line} of the R script, not ported: {self._reason}."
        )

    def __getattr__(self, name: str) -> NoReturn:
        # Notebooks and `copy` ask for private names to learn what an object can do.
        if name.startswith("_"):
            raise AttributeError(name)
        self._refuse()

    # pandas leaves an operator to the operand with the higher priority.
    __pandas_priority__ = 10_000


for _use in [*_OTHER_USES.split(), *(side + name for name in _ARITHMETIC.split() for side in ("", "r"))]:
    setattr(Placeholder, f"__{_use}__", Placeholder._refuse)


def refuse_placeholders(values: Iterable[object]) -> None:
    for value in values:
        if type(value) is Placeholder:
            value._refuse()


def shows_placeholders(function: Function) -> Function:
    """Mark a function that only prints or returns its argument, so that `public_function` lets placeholders in."""
    vars(function)["shows_placeholders"] = True
    return function
