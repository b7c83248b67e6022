"""What the porter knows of a script as a whole: its names, packages, data sets and functions."""

import functools
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import pandas as pd

from statclf.base.datasets import data, packages_of_data_sets
from statclf.porting import code
from statclf.porting.code import Code, Line
from statclf.porting.kinds import UNKNOWN, Kind, Mode
from statclf.porting.names import Names
from statclf.porting.syntax import assigned_names, target_name
from statclf.rlang.tree import Assignment, Braces, Definition, For, Invocation, Name, parts

# Whether R would print a value that stands by itself. A function of the script may decide only as it runs.
Shown: TypeAlias = Literal["yes", "no", "unless null"]


class Ported(NamedTuple):
    code: Code
    kind: Kind = UNKNOWN
    shown: Shown = "yes"


@dataclass
class Usage:
    """How a script calls one of its functions. The next pass over the script ports the function for those calls."""

    kinds: dict[str, Kind] = field(default_factory=dict)
    omitted: set[str] = field(default_factory=set)
    is_value_used: bool = False


@dataclass(eq=False)
class ScriptFunction:
    """One of the script's own."""

    definition: Definition
    source: str = ""
    returns: Kind = UNKNOWN
    shown: Shown = "unless null"


class Attached(NamedTuple):
    """A frame or list whose columns stand as variables."""

    name: str  # as `detach` knows it
    frame: Ported


class Outline:
    """What can be read off the tree at once."""

    def __init__(self, whole: Braces) -> None:
        self.names: set[str] = set()
        self.assigned_outside: set[str] = set()  # by <<-, so that any call may change them
        self.definitions: dict[str, list[Definition]] = defaultdict(list)
        for part in parts(whole):
            match part:
                case Name(name) | For(name):
                    self.names.add(name)
                case Definition(parameters):
                    self.names.update(name for name, _ in parameters)
                case Assignment(target, value, is_outer) if (name := target_name(target) or "") != "":
                    self.names.add(name)
                    self.assigned_outside.update([name] if is_outer else [])
                    if isinstance(value, Definition):
                        self.definitions[name].append(value)
        self.assignments = Counter(assigned_names(whole))
        self.last_assigned = {
            name: place for place, each in enumerate(whole.statements) for name in assigned_names(each.expression)
        }
        # A function may be called at any time, so it can rely only on what is assigned once, and outside any loop.
        self.settled = {
            name
            for each in whole.statements
            if isinstance(each.expression, Assignment | Invocation)
            for name in assigned_names(each.expression)
            if self.assignments[name] == 1
        } - self.assigned_outside


class Script:
    """The state of one pass over a script."""

    def __init__(self, outline: Outline, earlier: "Script | None") -> None:
        self.outline, self.earlier = outline, earlier
        self.avoided: set[str] = earlier.avoided | earlier.called if earlier else set()
        self.names = Names(outline.names, self.avoided)
        self.called: set[str] = set()  # of statclf.r
        self.place = 0  # of the top-level statement at hand
        self.open_loops = 0
        self.packages = ["datasets"]  # the latest first
        self.attached: list[Attached] = []
        self.ever_attached: list[Attached] = []
        self.loaded: dict[str, str | None] = {}  # the edition of each data set that a variable now holds
        self.reloaded: set[str] = set()
        self.loads: list[Line] = []  # to go before the top-level statement at hand
        self.usage: dict[int, Usage] = defaultdict(Usage)
        self.escaped: set[str] = set()  # functions that may be called in ways that `usage` does not show
        self._functions: dict[int, ScriptFunction] = {}

    def function(self, definition: Definition) -> ScriptFunction:
        return self._functions.setdefault(id(definition), ScriptFunction(definition))

    def earlier_usage(self, name: str | None, definition: Definition) -> Usage | None:
        """None unless all the function's calls are known."""
        if self.earlier is None or name in self.earlier.escaped:
            return None
        return self.earlier.usage.get(id(definition))

    def library(self, name: str) -> Code:
        """A name of `statclf.r`."""
        self.called.add(name)
        return code.name(name)

    def has_data_set(self, name: str) -> bool:
        return name in packages_of_data_sets()

    def edition(self, name: str, package: str | None = None) -> str | None:
        """The package to name, where the one that R would find has not the default edition."""
        usual, others = packages_of_data_sets()[name]
        found = package or next((each for each in self.packages if each in (*usual, *others)), None)
        return found if found in others else None

    def data_set(self, name: str, edition: str | None) -> Ported:
        named = [("package", code.string(edition))] if edition else []
        return Ported(code.call(self.library("data"), [code.string(name)], named), _kind_of_data_set(name, edition))

    def loaded_data_set(self, name: str) -> Ported:
        """R finds a package's data without being asked to load it."""
        edition, variable = self.edition(name), code.name(self.names[name])
        load = self.data_set(name, edition)
        if self.loaded.get(name, "") != edition:
            self.reloaded.update([name] if name in self.loaded or self.outline.assignments[name] else [])
            self.loaded[name] = edition
            self.loads.append(Line(Code(variable, " = ", load.code)))
        return load._replace(code=variable)


@functools.cache
def _kind_of_data_set(name: str, edition: str | None) -> Kind:
    frame = data(name, edition)
    columns = {}
    for label, column in frame.items():
        mode: Mode = "number"
        if isinstance(column.dtype, pd.CategoricalDtype):
            # pandas would not find "1" among levels that are numbers.
            mode = "factor" if column.cat.categories.inferred_type == "string" else "any"
        columns[str(label)] = Kind(mode=mode, is_complete=bool(column.notna().all()))
    has_numbers = frame.index.dtype.kind == "i"
    return Kind("frame", size=(name, edition), is_positive=True, columns=columns, has_row_numbers=has_numbers)
