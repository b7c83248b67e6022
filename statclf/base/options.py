"""R's `options`."""

import dis
from collections.abc import Mapping
from dataclasses import asdict
from types import FrameType
from typing import Any, TypedDict, Unpack, overload

from statclf.base.flags import as_flag
from statclf.errors import ArgumentError, UnsupportedError, brief, one_of, suggestion, user_frame
from statclf.inputs.vectors import as_count, as_number
from statclf.rlang.records import Trait, r_function
from statclf.settings import settings

_CHECKS = {
    "digits": lambda value: as_count(value, "digits", 1, 22),
    "width": lambda value: as_count(value, "width", 10, 10_000),
    "scipen": lambda value: int(as_number(value, "scipen")),
    "show_signif_stars": lambda value: as_flag(value, "show_signif_stars"),
    "collate": lambda value: one_of(value, "collate", ("en", "C")),
    "threads": lambda value: as_count(value, "threads", 1, 1_024),
}


class Options(TypedDict, total=False):
    """Some of the settings, by name."""

    digits: int
    width: int
    scipen: int
    show_signif_stars: bool
    collate: str
    threads: int


@overload
def options(**changes: Unpack[Options]) -> Options: ...
@overload
def options(old: Options | None, **changes: Unpack[Options]) -> Options: ...
@r_function("base::options", traits=Trait.INVISIBLE)
def options(old: Mapping[str, object] | None = None, **changes: object) -> Mapping[str, object] | None:
    """Set `digits` and `width` of printouts, or `collate`, the order of text: "en", or "C" for code points.

    Returns the old values, so that `options(**old)` restores them; as in R, the prompt does not echo them.
    `options()` returns all current values.

    `scipen` is how many characters wider than scientific notation a number may be, and still be written in full.
    `show_signif_stars` is whether tables of tests have stars.
    `threads` is the most threads that statclf's own work may use, by default one for each available core.

    >>> old = options(digits=3)
    >>> rprint(mean(data("mtcars").mpg))
    [1] 20.1
    >>> options(**old)
    """
    current = asdict(settings)
    if not isinstance(old, Mapping | None):
        raise ArgumentError("options takes keywords, or the dict that an earlier call returned.")
    changes = {**(old or {}), **changes}
    if not changes:
        return current
    for name in changes.keys() - _CHECKS:
        raise ArgumentError(
            f"There is no option '{name}'.{suggestion(name, _CHECKS)} The options are {', '.join(_CHECKS)}."
        )
    vars(settings).update({name: _CHECKS[name](value) for name, value in changes.items()})
    return None if _would_echo(user_frame()[0]) else {name: current[name] for name in changes}


@r_function("base::getOption", formals="x default")
def getOption(x: str) -> Any:
    """The value of one of `options`."""
    name = x.replace(".", "_") if isinstance(x, str) else None
    if name not in _CHECKS:
        raise UnsupportedError(f"statclf has no option {brief(x)}. The options are {', '.join(_CHECKS)}.")
    return getattr(settings, name)


def _would_echo(caller: FrameType) -> bool:
    """Whether the caller's next step is the prompt's echo. Python has nothing like R's `invisible`."""
    following = next((step for step in dis.get_instructions(caller.f_code) if step.offset > caller.f_lasti), None)
    return following is not None and (following.opname == "PRINT_EXPR" or following.argrepr == "INTRINSIC_PRINT")
