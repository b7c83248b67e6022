"""The wrapper that every public function and method has, and the errors for calls that don't suit a signature.

The wrapper, `public_function`, is the boundary between the user's code and the package. It does four things:

- A wrong or missing argument raises an `ArgumentError` that lists what the function takes.
- A `StatclfError` leaves the package with only the user's lines in its traceback (tracebacks.py).
- `help` shows a short signature (signatures.py).
- Each call by the user gets a set in which costly checks can note that they have passed (`checked_in_this_call`).

Few modules apply it themselves. `r_function` and `keeps_call` apply it to functions, and `Printout` to results.
"""

import functools
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

from statclf.errors import ArgumentError, StatclfError, is_package_frame, suggestion, user_frame
from statclf.placeholders import Placeholder, refuse_placeholders
from statclf.signatures import BriefSignature, ConstructorSignature
from statclf.tracebacks import keep_only_users_frames

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
Class = TypeVar("Class", bound=type)

# The set of `checked_in_this_call`. It is made only on demand, as setting the variable would double a wrapper's cost.
_checked: ContextVar[set[object] | None] = ContextVar("checked", default=None)

# The special methods that users reach by Python's syntax or builtins, and that may refuse.
_SPECIAL_NAMES = "init call repr getitem setitem iter array array_ufunc eq add radd iadd truediv and or neg invert"
_SPECIAL_METHODS = {f"__{name}__" for name in _SPECIAL_NAMES.split()}


def public_function(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Give a public function or method the wrapper that this module describes, unless it has that already."""
    if _is_wrapped(function):
        return function
    needs_values = "shows_placeholders" not in vars(function)

    # Ports call small functions in loops of a million turns, so the path of a sound call is written out in place.
    @functools.wraps(function)
    def checked(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        outer_checks = _checked.get()
        try:
            if outer_checks is not None and _is_called_by_user():
                _checked.set(None)  # The package has called a function of the user's, which may have changed data.
            if needs_values:
                for value in (*args, *kwargs.values()) if kwargs else args:
                    if type(value) is Placeholder:
                        refuse_placeholders([value])
            try:
                return function(*args, **kwargs)
            except TypeError:
                # This raises a better error if the arguments were at fault.
                bound_arguments(_name_in_messages(function), inspect.signature(function), args, kwargs)
                raise
        except StatclfError as error:
            if _is_called_by_user():
                keep_only_users_frames(error)
            raise  # Unlike `raise error`, this does not put the present frame back into the traceback.
        finally:
            if _checked.get() is not outer_checks and _is_called_by_user():
                _checked.set(outer_checks)

    vars(checked)["__signature__"] = BriefSignature.of(function)
    return checked


def _is_called_by_user() -> bool:
    """Whether the wrapper that asks is the outermost one, or was called by a user's function such as a statistic."""
    return not is_package_frame(sys._getframe(2))


def _is_wrapped(function: object) -> bool:
    """Whether it is itself a wrapper made by `public_function`. A mark wouldn't do, as other decorators copy marks."""
    return getattr(function, "__globals__", None) is globals()


def _name_in_messages(function: Callable[..., object]) -> str:
    """The name that the user typed, which for a constructor is that of the class."""
    return function.__qualname__.removesuffix(".__init__").rpartition(".")[2]


def checked_in_this_call() -> set[object]:
    """A set that lasts until the user's present call returns, for a costly check to note that it has passed.

    One call may reach for a fit's rows hundreds of times, and need verify them only once. Outside any call, as on a
    worker thread, the set is a new one each time.
    """
    checked = _checked.get()
    if checked is None:
        checked = set()
        _, distance = user_frame()
        entrance = sys._getframe(max(distance - 1, 0))
        # Only a wrapper that the user called will discard the set afterwards.
        if entrance.f_code.co_qualname == "public_function.<locals>.checked":
            _checked.set(checked)
    return checked


class _CheckedCachedProperty(functools.cached_property):
    """Wrapping only the property's function would leave a frame of `functools` in tracebacks."""

    __get__ = public_function(functools.cached_property.__get__)  # type: ignore[assignment]


def public_methods(cls: Class) -> Class:
    """Apply `public_function` to the public methods and properties that a class itself defines.

    A subclass of `Printout` needs no such decorator.
    """
    for name, member in list(vars(cls).items()):
        if name.startswith("_") and name not in _SPECIAL_METHODS:
            continue
        if inspect.isfunction(member):
            setattr(cls, name, public_function(member))
        elif type(member) is property and inspect.isfunction(member.fget):
            setattr(cls, name, member.getter(public_function(member.fget)))
        elif type(member) is functools.cached_property:
            member.__class__ = _CheckedCachedProperty
    cls.__signature__ = ConstructorSignature()  # type: ignore[attr-defined]
    return cls


def bound_arguments(
    function: str, signature: inspect.Signature, args: tuple[object, ...], kwargs: Mapping[str, object]
) -> dict[str, object]:
    """The given arguments by name. If they don't suit the signature, an error says which ones `function` takes."""
    try:
        # A misspelt name also leaves an argument missing, and the spelling is the fault to report.
        signature.bind_partial(*args, **kwargs)
        return signature.bind(*args, **kwargs).arguments
    except TypeError as error:
        unknown = [name for name in kwargs if name not in signature.parameters]
        hints = "".join(suggestion(name, signature.parameters) for name in unknown)
        raise ArgumentError(f"{function}(): {error}.{hints} {what_it_takes(signature)}") from None


def what_it_takes(signature: inspect.Signature) -> str:
    """A sentence that lists the arguments. As in R, dots stand for any number of further ones."""
    names = []
    for parameter in signature.parameters.values():
        is_dots = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        name = "..." if is_dots else parameter.name
        if name != "self" and name not in names:
            names.append(name)
    if not names:
        return "It takes no further argument."
    full_stop = "" if names[-1] == "..." else "."
    return f"It takes {', '.join(names)}{full_stop}"


def refuse_unknown(subject: str, given: Iterable[str], known: Iterable[str]) -> None:
    """Refuse any `given` name that is not `known`. The signature of a function with `**options` cannot."""
    names = list(known)
    unknown = [name for name in given if name not in names]
    if unknown:
        hint = suggestion(unknown[0], names)
        raise ArgumentError(f"{subject} has no argument '{unknown[0]}'.{hint} It takes {', '.join(names)}.")
