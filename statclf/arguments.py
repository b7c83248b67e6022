"""A wrong or missing argument to a public function is an error that lists what the function takes."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import ParamSpec, TypeVar

from statclf.errors import ArgumentError, suggestion
from statclf.placeholders import refuse_placeholders

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
Class = TypeVar("Class", bound=type)


def checks_arguments(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Decorate a public function, so that a call which doesn't suit its signature raises `ArgumentError`."""
    name = function.__qualname__.removesuffix(".__init__").rpartition(".")[2]
    needs_values = "shows_placeholders" not in vars(function)

    @functools.wraps(function)
    def checked(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        if needs_values:
            refuse_placeholders((*args, *kwargs.values()) if kwargs else args)
        try:
            return function(*args, **kwargs)
        except TypeError:
            # The signature is read only after a failure, so that a sound call costs next to nothing.
            matched(name, inspect.signature(function), args, kwargs)
            raise

    return checked


def checks_methods(cls: Class) -> Class:
    """Apply `checks_arguments` to a class's own constructor and public methods. A `Printout` has this already."""
    for name, member in list(vars(cls).items()):
        if inspect.isfunction(member) and (name == "__init__" or not name.startswith("_")):
            setattr(cls, name, checks_arguments(member))
    return cls


def matched(
    function: str, signature: inspect.Signature, args: tuple[object, ...], kwargs: Mapping[str, object]
) -> dict[str, object]:
    """The given arguments by name, or an error that says which ones the function takes."""
    refuse_placeholders((*args, *kwargs.values()))
    try:
        # A misspelt name also leaves an argument missing, and the spelling is the fault to report.
        signature.bind_partial(*args, **kwargs)
        return signature.bind(*args, **kwargs).arguments
    except TypeError as error:
        hints = "".join(suggestion(name, signature.parameters) for name in kwargs if name not in signature.parameters)
        raise ArgumentError(f"{function}(): {error}.{hints} {what_it_takes(signature)}") from None


def what_it_takes(signature: inspect.Signature) -> str:
    """A sentence that lists the arguments. As in R, dots stand for any number of further ones."""
    names = [
        "..." if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) else name
        for name, each in signature.parameters.items()
        if name != "self"
    ]
    listed = ", ".join(dict.fromkeys(names)) or "no further argument"
    return f"It takes {listed.removesuffix('.') if listed.endswith('...') else listed}."


def refuse_unknown(subject: str, given: Iterable[str], known: Iterable[str]) -> None:
    """For a function with `**options`, whose signature cannot say which names it takes."""
    names = list(known)
    unknown = [name for name in given if name not in names]
    if unknown:
        hint = suggestion(unknown[0], names)
        raise ArgumentError(f"{subject} has no argument '{unknown[0]}'.{hint} It takes {', '.join(names)}.")
