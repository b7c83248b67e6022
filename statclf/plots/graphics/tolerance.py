"""`like_r` of a picture: it draws whatever R draws, and gives R's value in the place of the Axes.

The checks that it lifts lie deep inside the pictures, so it holds for the whole call and is not passed down to each.
"""

import functools
import inspect
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, TypeVar, Unpack, cast

from statclf.plots.devices import library
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Defaults, Facts, r_function
from statclf.rlang.results import Given

Picture = TypeVar("Picture", bound=Callable[..., Any])

# The kind of a picture's value where R gives positions on its own page.
VALUE_LEFT_OUT = replace(
    NO_VALUE, values_differ="R gives places in the picture as a value here, and statclf gives none."
)

_is_like_r = ContextVar("is_like_r", default=False)
_HELP = "With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value."


def is_like_r() -> bool:
    return _is_like_r.get()


def like_r_if_recycled(given: Given) -> Defaults:
    """A port needs `like_r` unless each style is seen to be one value, or one for each point."""
    sizes = {given[name].size for name in ("x", "x0", "data")} - {None}
    styles = (given[name] for name in ("col", "pch", "cex", "bg", "labels") if name in given)
    return {} if all(each.shape == "scalar" or each.size in sizes for each in styles) else {"like_r": True}


def r_picture(*names: str, **facts: Unpack[Facts]) -> Callable[[Picture], Picture]:
    """`r_function` for a picture, which gains the keyword `like_r`."""
    if callable(rule := facts.get("r_defaults")):
        # A call whose value is used has the keyword already.
        facts["r_defaults"] = lambda given: {} if "like_r" in given else rule(given)

    def record(function: Picture) -> Picture:
        signature = inspect.signature(function)
        takes_keywords = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())

        @functools.wraps(function)
        def picture(*args: Any, like_r: bool = False, **kwargs: Any) -> Any:
            if not like_r:
                return function(*args, **kwargs)
            if not takes_keywords:
                kwargs = {name: value for name, value in kwargs.items() if name in signature.parameters}
            outside = _is_like_r.set(True)
            try:
                result = function(*args, **kwargs)
            finally:
                _is_like_r.reset(outside)
            return None if isinstance(result, library("artist").Artist) else result

        flag = inspect.Parameter("like_r", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=bool)
        parameters = sorted([*signature.parameters.values(), flag], key=lambda each: each.kind)
        vars(picture)["__signature__"] = signature.replace(parameters=parameters)
        summary, _, rest = inspect.cleandoc(function.__doc__ or "").partition("\n\n")
        prose, prompt, example = f"\n\n{rest}".rstrip().partition("\n\nR: " if "\nR: " in f"\n{rest}" else "\n\n>>>")
        picture.__doc__ = f"{summary}{prose}\n\n{_HELP}{prompt}{example}"
        return cast(Picture, r_function(*names, **facts)(picture))

    return record
