"""The imports at the top of a port, and how the port spells each name that they bring."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable

from statclf.porting import code
from statclf.porting.code import Code
from statclf.porting.typed import Imported
from statclf.rlang.records import BASE_MODULE, TIDYVERSE, TIDYVERSE_MODULE

_FROM_PYTHON = {"copy": "copy", "partial": "functools", "setrecursionlimit": "sys"}  # each name's module
_OF_STATEMENTS = ("not_ported", "skipped", "hidden_output", "errors_allowed")  # These are in no value of the tree.


class Imports:
    """All of `statclf.r`, and by name whatever the port uses of other modules, unless that is a long list.

    Where a port uses one name from two modules, as it may `read_csv`, the module's own name stands before the second.
    """

    def __init__(self, used: Iterable[Imported]) -> None:
        pairs = {(each.module, each.name) for each in used}
        self._source = dict.fromkeys(_OF_STATEMENTS, BASE_MODULE)
        self._qualified: set[str] = set()
        for module, name in sorted(pairs, key=lambda pair: (pair[0] != BASE_MODULE, pair)):
            if self._source.setdefault(name, module) != module:
                self._qualified.add(module)

    @property
    def names(self) -> set[str]:
        """Those that no variable of the port may hide."""
        return {*self._source, *(module.rpartition(".")[2] for module in self._qualified)}

    def spelling(self, value: Imported) -> Code:
        if self._source[value.name] == value.module:
            return code.name(value.name)
        return code.attribute(code.name(value.module.rpartition(".")[2]), value.name)

    def _hides_nothing(self, module: str) -> bool:
        """Whether all of the tidyverse can be imported, and each name still means what the port needs."""
        others = (name for name, source in self._source.items() if source != module)
        return module == TIDYVERSE_MODULE and TIDYVERSE.keys().isdisjoint(others)

    def lines(self, *, draws: bool) -> list[str]:
        """Python's own modules, other libraries and statclf, with a blank line between them."""
        standard = [f"from {module} import {name}" for name, module in _FROM_PYTHON.items() if name in self._source]
        libraries = ["import matplotlib.pyplot as plt"] if draws else []
        own = [f"from {BASE_MODULE} import *"]
        by_module = defaultdict(list)
        for name, module in sorted(self._source.items()):
            by_module[module].append(code.name(name).text)
        for module in sorted({*by_module, *self._qualified} - {BASE_MODULE}):
            package, _, last = module.rpartition(".")
            section = own if package == "statclf" else libraries
            if module in self._qualified:
                section.append(f"from {package} import {last}" if package else f"import {module}")
            if by_module[module]:
                section += _from_import(module, by_module[module], may_take_all=self._hides_nothing(module))
        return [line for section in (standard, libraries, own) if section for line in ("", *section)][1:]


def _from_import(module: str, names: list[str], *, may_take_all: bool) -> list[str]:
    start = f"from {module} import"
    listed = ", ".join(names)
    if len(f"{start} {listed}") <= code.LINE_LENGTH:
        return [f"{start} {listed}"]
    if may_take_all:
        return [f"{start} *"]
    return [f"{start} (", *(code.INDENT + line for line in textwrap.wrap(f"{listed},", code.LINE_LENGTH - 4)), ")"]
