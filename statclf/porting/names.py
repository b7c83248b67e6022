"""Python's names for the names of a script."""

import builtins
import re
from collections.abc import Collection
from unicodedata import normalize

from statclf.porting.code import is_identifier
from statclf.porting.typed import RowsAtDepth, Variable

# Besides the builtins, the port's own code uses these.
RESERVED = frozenset({*dir(builtins), "plt", "args", "kwargs"})
_OF_SHORTHAND = {".": "x", ".x": "x", ".y": "y"}  # the parameters of the tidyverse's `~ .x + .y`


def short_name(variable: Variable) -> str:
    """The usual name of a lambda's parameter, if this is one that the author did not name."""
    if variable.purpose is None:
        return _OF_SHORTHAND.get(variable.name, "")
    return variable.name if isinstance(variable.purpose, RowsAtDepth) else ""


def spelt(name: str) -> str:
    name = name.strip("*") or name  # The variables that `simplify` makes up have stars, as R's own `*tmp*` has.
    name = _OF_SHORTHAND.get(name, name)
    if name.endswith("<-"):
        name = f"set_{name.removesuffix('<-')}"
    elif name.startswith("%"):
        name = f"operator_{re.sub('[^a-zA-Z]', '', name)}".rstrip("_")
    letters = re.sub(
        r"\W", "_", normalize("NFKC", name), flags=0 if name.replace(".", "_").isidentifier() else re.ASCII
    )
    # Two leading underscores would make it one of Python's own.
    letters = re.sub("^__+", "_", letters)
    return letters if letters.isidentifier() else f"x{letters}"


class Names:
    """Each of the script's names keeps its spelling if it can, and else gains an underscore."""

    def __init__(self, own: Collection[str], library: Collection[str]) -> None:
        """`library` has the names of the functions that the port calls, which no variable may hide."""
        self._taken = {*RESERVED, *library}
        self._python: dict[str, str] = {}
        self._extra: dict[object, str] = {}
        for name in sorted(own, key=lambda name: (spelt(name) != name, name)):
            self._python[name] = self._free(name)

    @property
    def given(self) -> set[str]:
        """The Python names of the script's own."""
        return set(self._python.values())

    def _free(self, name: str) -> str:
        stem = spelt(name)
        candidate = stem
        number = 0
        while candidate in self._taken or not is_identifier(candidate):
            number += 1
            candidate = f"{stem}_{number if number > 1 else ''}"
        self._taken.add(candidate)
        return candidate

    def __getitem__(self, name: str) -> str:
        if name not in self._python:
            self._python[name] = self._free(name)
        return self._python[name]

    def extra(self, wish: str, purpose: object) -> str:
        """A name for something that the script leaves unnamed. The same `purpose` gets the same name again."""
        if (wish, purpose) not in self._extra:
            self._extra[wish, purpose] = self._free(wish)
        return self._extra[wish, purpose]
