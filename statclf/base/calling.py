"""Calling a function as R does, where the names of its arguments are known only as the script runs."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import TypeAlias

import numpy as np

from statclf.base.binding import cbind, rbind
from statclf.base.lists import list_
from statclf.base.values import RValue, cells_of, entries_of, make_list
from statclf.errors import StatclfError, UnsupportedError, brief
from statclf.printing.lists import RList
from statclf.rlang.records import RECORDS, RFunction, Trait, parameter_for, r_function
from statclf.rlang.results import Given

Function: TypeAlias = Callable[..., object]


def record_named(name: str) -> RFunction | None:
    """Of the public function that R calls so, with or without its package."""
    records = (record for full, record in RECORDS.items() if name in (full, full.partition("::")[2]))
    return next((record for record in records if record.function), None)


def checked_function(function: object) -> Function:
    """Text is R's name for one of statclf's functions, which then behaves as R's does."""
    if isinstance(function, np.ndarray) and function.shape == (1,):
        function = function[0]
    if isinstance(function, str):
        if (record := record_named(function)) is None or record.function is None:
            raise UnsupportedError(
                f"statclf has no function {brief(function)}. Pass the function itself, not its name."
            )
        defaults = record.defaults(Given())
        return functools.partial(record.function, **defaults) if defaults else record.function
    if not callable(function):
        raise StatclfError("FUN must be a function, such as mean or lambda x: x**2, and not its result.")
    return function


class _Parameters:
    """Those of a function. One that doesn't tell them, as NumPy's don't, is taken to accept anything."""

    def __init__(self, function: Function) -> None:
        try:
            every = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError):
            every = [inspect.Parameter("named", inspect.Parameter.VAR_KEYWORD)]
        self.leading = [each.name for each in every if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
        self.names = self.leading + [each.name for each in every if each.kind is each.KEYWORD_ONLY]
        self.takes_more = any(each.kind is each.VAR_POSITIONAL for each in every)
        self.takes_keywords = any(each.kind is each.VAR_KEYWORD for each in every)

    def find(self, name: str) -> str | None:
        """The parameter that R's name, or the start of it, stands for."""
        spelt = parameter_for(name)
        whole = [each for each in (name, spelt, f"{spelt}_") if each in self.names]
        starts = [each for each in self.leading if each.startswith(spelt)]
        return whole[0] if whole else starts[0] if len(starts) == 1 else None


def matching_as_in_r(function: object, names: Collection[str]) -> Function:
    """The function, for calls with these keywords. They are matched first, and other arguments fill the rest."""
    callee = checked_function(function)
    if not names:
        return callee
    parameters = _Parameters(callee)
    keys = {name: parameters.find(name) or name for name in names}
    unused = [name for name, key in keys.items() if key not in parameters.names and not parameters.takes_keywords]
    if unused and not parameters.takes_more:
        raise StatclfError(f"The function has no argument '{unused[0]}'. It takes {', '.join(parameters.names)}.")

    def call(*values: object, **given: object) -> object:
        waiting = [*values, *(given.pop(name) for name in unused)][::-1]
        named = {keys[name]: value for name, value in given.items()}
        placed = []
        for parameter in parameters.leading:
            if waiting:
                placed.append(named.pop(parameter) if parameter in named else waiting.pop())
        return callee(*placed, *reversed(waiting), **named)

    return call


@r_function("base::do.call", traits=Trait.SHARES_MEMORY, calls={"what": None})
def do_call(what: Function | str, args: object) -> RValue:
    """Call a function with the entries of a list as its arguments."""
    options: dict[str, object] = {}
    what = checked_function(what)
    args = RList(args) if isinstance(args, list | tuple) else args
    if isinstance(what, functools.partial) and not what.args:
        options = dict(what.keywords)
        what = what.func
    parameters = _Parameters(what)
    pairs = list(zip(cells_of(args, "args").texts_along(0), entries_of(args), strict=True))
    if parameters.takes_more and not parameters.leading:
        options |= {key: value for name, value in pairs if name and (key := parameters.find(name))}
        pairs = [(name, value) for name, value in pairs if not (name and parameters.find(name))]
        return _gathered_by(what, pairs, parameters.takes_keywords, options)
    named = {name: value for name, value in pairs if name}
    return matching_as_in_r(functools.partial(what, **options), named)(
        *(value for name, value in pairs if not name), **named
    )


def _gathered_by(what: Function, pairs: list[tuple[str, object]], keeps_names: bool, options: dict) -> RValue:
    """A call in which the order of the arguments counts, though Python wants those with names last."""
    names = [name for name, _ in pairs]
    values = [value for _, value in pairs]
    if what is list_:
        return make_list(values, names)
    if what is rbind or what is cbind and options.get("like_r"):
        return what(*values, arg_names=[name and f"{name}=" for name in names], **options)
    last = max((at for at, name in enumerate(names, 1) if not name or not keeps_names), default=0)
    leading = [what(**{name: value}) if name and keeps_names else value for name, value in pairs[:last]]
    return what(*leading, **dict(pairs[last:]), **options)
