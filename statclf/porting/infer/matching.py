"""R's way of matching arguments to parameters: by whole name, then by the start of one, and then by position."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from statclf.porting.syntax import DOTS, Unportable
from statclf.rlang.tree import EMPTY, Arguments, Expression


class Argument(NamedTuple):
    parameter: str | None  # None if only the dots take it
    given_name: str | None
    node: Expression


def matched(
    function: str,
    arguments: Arguments,
    by_position: Sequence[str],
    by_start: Collection[str],
    by_name: Collection[str] = (),
) -> list[Argument]:
    """The arguments in the order written. Those of `by_start` may be abbreviated, and those of `by_name` may not."""
    names = [name for name, _ in arguments]
    found: dict[int, str] = {
        at: name for at, name in enumerate(names) if name and (name in by_start or name in by_name)
    }
    for at, name in enumerate(names):
        if name and at not in found:
            starts = [each for each in by_start if each.startswith(name) and each not in found.values()]
            if len(starts) > 1:
                raise Unportable(f"the argument {name} of {function} could be any of {', '.join(starts)}")
            found |= {at: starts[0]} if starts else {}
    if len(set(found.values())) < len(found):
        raise Unportable(f"{function} is given an argument twice")
    free = (each for each in by_position if each not in found.values())
    for at, (name, node) in enumerate(arguments):
        if node == DOTS:
            break  # Nobody knows how many arguments these stand for.
        if name is None and (parameter := next(free, None)) is not None:
            found[at] = parameter
    return [Argument(found.get(at), name, node) for at, (name, node) in enumerate(arguments) if node != EMPTY]


def by_parameter(function: str, arguments: Arguments, parameters: str, required: int = 1) -> dict[str, Expression]:
    """For a function with these parameters, in R's order and separated by blanks, and no others."""
    names = parameters.split()
    found = matched(function, arguments, names, names)
    for each in found:
        if each.parameter is None:
            raise Unportable(f"statclf's {function} has no argument {each.given_name or 'in that place'}")
    given = {each.parameter or "": each.node for each in found}
    if absent := [name for name in names[:required] if name not in given]:
        raise Unportable(f"{function} lacks its argument {absent[0]}")
    return given
