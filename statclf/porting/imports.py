"""The imports at the top of a port, and how the port spells each name that they bring."""

import textwrap
from collections.abc import Iterable

from statclf.porting import code
from statclf.porting.code import Code
from statclf.porting.typed import Imported
from statclf.rlang.records import BASE_MODULE, TIDYVERSE, TIDYVERSE_MODULE

_FROM_PYTHON = {"copy": "copy", "partial": "functools", "setrecursionlimit": "sys"}  # each name's module
_OF_STATEMENTS = ("not_ported", "skipped", "hidden_output", "errors_allowed")  # These are in no value of the tree.


class Imports:
    """All of `statclf.r`, and by name whatever the port uses of the tidyverse, unless that is a long list.

    Where a port uses one name from both, as it may `read_csv`, the tidyverse's is written `tidyverse.read_csv`.
    """

    def __init__(self, used: Iterable[Imported]) -> None:
        self._base = set(_OF_STATEMENTS)
        self._tidyverse: set[str] = set()
        for each in used:
            (self._tidyverse if each.module == TIDYVERSE_MODULE else self._base).add(each.name)
        self._shared = self._base & self._tidyverse

    @property
    def names(self) -> set[str]:
        """Those that no variable of the port may hide."""
        return self._base | self._tidyverse | ({"tidyverse"} if self._shared else set())

    def spelling(self, value: Imported) -> Code:
        if value.module == TIDYVERSE_MODULE and value.name in self._shared:
            return code.attribute(code.name("tidyverse"), value.name)
        return code.name(value.name)

    def lines(self, *, draws: bool) -> list[str]:
        """Python's own modules, pyplot and statclf, with a blank line between them."""
        standard = [f"from {module} import {name}" for name, module in _FROM_PYTHON.items() if name in self._base]
        libraries = ["import matplotlib.pyplot as plt"] if draws else []
        own = [f"from {BASE_MODULE} import *"]
        own += ["from statclf import tidyverse"] if self._shared else []
        own += self._from_tidyverse()
        return [line for section in (standard, libraries, own) if section for line in ("", *section)][1:]

    def _from_tidyverse(self) -> list[str]:
        start = f"from {TIDYVERSE_MODULE} import"
        listed = ", ".join(code.name(name).text for name in sorted(self._tidyverse - self._shared))
        if len(f"{start} {listed}") <= code.LINE_LENGTH:
            return [f"{start} {listed}"] if listed else []
        if TIDYVERSE.keys().isdisjoint(self._base):  # Importing all of it then hides nothing that the port needs.
            return [f"{start} *"]
        wrapped = textwrap.wrap(f"{listed},", code.LINE_LENGTH - len(code.INDENT))
        return [f"{start} (", *(code.INDENT + line for line in wrapped), ")"]
