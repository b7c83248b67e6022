"""Errors as values, for the ports of `tryCatch` and `try`."""

import sys
from contextlib import AbstractContextManager

from statclf.base.console import Stopped
from statclf.errors import ArgumentError, StatclfError, StatclfWarning, UnsupportedError, warnings_as_errors
from statclf.inputs.results import ListInR, in_r
from statclf.printing.printout import Printout
from statclf.rlang.kinds import Kind
from statclf.rlang.records import r_function


class Condition(Printout, str):
    """An error that was caught. As in R, it can be pasted as text, and has a `message`."""

    message: str
    classes = "simpleError error condition"

    def __repr__(self) -> str:
        return f"<{self.classes.split()[0]}: {self.message}>"


class CaughtWarning(Condition):
    classes = "simpleWarning warning condition"


class TryError(Condition):
    classes = "try-error"

    def __repr__(self) -> str:
        return f"<simpleError: {self.message}>"


@in_r.register
def _condition_in_r(condition: Condition) -> ListInR:
    return ListInR(condition, condition.classes, "message call", forms={"call": lambda: None})


def _is_refusal(error: BaseException | None) -> bool:
    """Whether it is a refusal, or one that was raised again with the name of a fold or a variable."""
    while isinstance(error, StatclfError) and not isinstance(error, Stopped):
        if isinstance(error, ArgumentError | UnsupportedError):
            return True
        error = error.__context__
    return False


@r_function()
def caught(error: StatclfError | StatclfWarning, *, by_try: bool = False) -> Condition:
    """The error or warning as R's condition, or as the value of a failed `try`. statclf's refusals are raised again.

    Unless the script itself called `stop`, standard error shows the message, since R might not have stopped there.

    R: the argument of the handler in `tryCatch`.
    """
    if _is_refusal(error):
        raise error
    if isinstance(error, StatclfWarning):
        print(f"A warning is caught: {error}", file=sys.stderr)
        condition: Condition = CaughtWarning(f"simpleWarning: {error}\n")
    else:
        if not isinstance(error, Stopped) or by_try:
            print(f"An error is caught: {error}", file=sys.stderr)
        condition = (TryError if by_try else Condition)(f"Error: {error}\n")
    condition.message = str(error)
    return condition


@r_function()
def raising_warnings() -> AbstractContextManager[object]:
    """For a `with` whose block is to end at the first `StatclfWarning`, which is raised.

    R: `tryCatch` with a handler for warnings.
    """
    return warnings_as_errors()


@r_function("base::conditionMessage", returns=Kind("scalar", "text", True))
def conditionMessage(c: Condition) -> str:
    """The message of an error that was caught."""
    if not isinstance(c, Condition):
        raise StatclfError("conditionMessage takes an error that was caught.")
    return c.message
