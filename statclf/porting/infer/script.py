"""What the porter knows of a script as a whole: its names, data sets and functions."""

import functools
import math
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pandas as pd

from statclf.base.datasets import data, has_attributes, is_tibble_set, packages_of_data_sets
from statclf.base.tibbles import is_tibble
from statclf.base.values import is_frame
from statclf.porting.blocks import attempted_parts
from statclf.porting.consequences import Consequences
from statclf.porting.needs import Needs
from statclf.porting.packages import split_name
from statclf.porting.syntax import Call, Known, assigned_names, read_before_assigned, target_name
from statclf.porting.typed import Apply, Shown, Statement, Value, invoke, literal
from statclf.rlang.kinds import COMPLETE_NUMBERS, NAMED_MATRIX, TABLE, UNKNOWN, FromOtherDraws, Kind, Labels, gravest
from statclf.rlang.tree import (
    Assignment,
    Braces,
    Chain,
    Constant,
    Definition,
    Expression,
    For,
    Invocation,
    Name,
    While,
    names_in,
    parts,
)

# The starts of the functions' names. A file of R's may hold any kind of frame.
_GROUP_MAKERS = ("dplyr::group_by", "dplyr::rowwise", "base::readRDS", "base::load", "readr::read_rds")
_TABLE_MAKERS = ("data.table::fread", "data.table::data.table", "data.table::as.data.table")
_TIBBLE_MAKERS = (
    *_GROUP_MAKERS,
    "dplyr::",
    "tibble::",
    "tidyr::",
    "readr::",
    "readxl::",
    "purrr::",
    "broom::",
    "forcats::",
)


@dataclass(eq=False)
class ScriptFunction:
    """One of the script's own, which is the value of its kind."""

    definition: Definition
    name: str = ""
    source: str = ""
    returns: Kind = UNKNOWN
    shown: Shown = "unless null"
    other_draws: str = ""  # why it may differ from R's, if its body reads what comes from other random numbers
    is_open: bool = False  # Its body is being inferred.


class Attached(NamedTuple):
    """A frame or list whose columns stand as variables."""

    name: str  # as `detach` knows it
    frame: Value


def generalised(kind: Kind) -> Kind:
    """A reader may call a function with other values than the script does, so little is assumed of them."""
    is_complete = kind.is_complete and kind.shape in ("scalar", "rows")
    entries = {name: generalised(entry) for name, entry in kind.entries.items()}
    low = next(least for least in (1, 0, -math.inf) if kind.low >= least)
    return replace(
        kind.untied(), is_complete=is_complete, low=low, high=math.inf, value=None, size=None, entries=entries
    )


@dataclass
class Findings:
    """What one pass over a script finds, and the next assumes. A function is known by the id of its definition."""

    parameters: dict[tuple[int, str], Kind] = field(default_factory=dict)
    globals: dict[str, Kind] = field(default_factory=dict)  # all that each ever holds
    omitted: set[tuple[int, str]] = field(default_factory=set)  # parameters
    nulled: set[tuple[int, str]] = field(default_factory=set)  # parameters that some call may set to NULL
    valued: set[int] = field(default_factory=set)  # functions whose value some call uses
    escaped: set[str] = field(default_factory=set)  # functions that may be called in ways that are not seen
    reloaded: set[str] = field(default_factory=set)  # data sets
    attached: dict[int, Attached] = field(default_factory=dict, compare=False)  # by the place of the statement
    attached_at: set[int] = field(default_factory=set)

    def joined(self, other: "Findings") -> "Findings":
        both = Findings(**{name: value | getattr(other, name) for name, value in vars(self).items()})
        for key, kind in self.parameters.items():
            both.parameters[key] = kind.joined(both.parameters[key])
        for name, kind in self.globals.items():
            both.globals[name] = kind.joined(both.globals[name])
        return both

    def without_kinds(self) -> "Findings":
        return replace(self, parameters={}, globals={})


def _overflows_exp(node: Expression) -> bool:
    return isinstance(node, Constant) and isinstance(node.value, float) and node.value > math.log(sys.float_info.max)


def _makes_data_table(node: Expression) -> bool:
    if not (isinstance(node, Call | Known) and node.record and node.record.name in _TABLE_MAKERS):
        return False
    return not isinstance(node, Call) or dict(node.arguments).get("data.table") not in (Constant(False), Name("F"))


class Outline:
    """What can be read off the tree at once."""

    def __init__(self, whole: Braces) -> None:
        self.statements = whole.statements
        self.names: set[str] = set()
        self.called = {part.function.rpartition("::")[2] for part in parts(whole) if isinstance(part, Invocation)}
        self.assigned_outside: set[str] = set()  # by <<-, so that any call may change them
        self.computed_in_loops: set[str] = set()
        self.definitions: dict[str, list[Definition]] = defaultdict(list)
        self.read_in_functions: set[str] = set()  # without being their own
        self.expects_nan = (
            False  # The script has an infinite number, or asks for NaN, which Python's operators make as NA.
        )
        self.has_dates = False
        self.has_groups = False
        self.has_data_tables = any(map(_makes_data_table, parts(whole)))
        self.has_tibbles = self.has_data_tables  # These too keep a single column a frame, and have no row names.
        self.quantities: set[str] = set()  # names that are computed with, as no one does with T for TRUE
        for part in parts(whole):
            function = part.record.name if isinstance(part, Call | Known) and part.record else ""
            self.expects_nan |= function == "base::is.nan" or part == Constant(math.inf)
            self.expects_nan |= function == "base::exp" and any(map(_overflows_exp, parts(part)))
            self.has_dates |= function == "base::as.Date" or part == Constant("Date")
            self.has_tibbles |= function.startswith(_TIBBLE_MAKERS)
            self.has_tibbles |= isinstance(part, Name) and is_tibble_set(split_name(part.name)[1])
            self.has_groups |= function.startswith(_GROUP_MAKERS)
            match part:
                case Chain(first, rest) if rest[0][0] not in ("==", "!=", "&", "|", "&&", "||"):
                    self.quantities.update(each.name for each in (first, rest[0][1]) if isinstance(each, Name))
                case Invocation(function, ((None, Name(name)), *_)) if function not in ("c", "rep"):
                    self.quantities.add(name)
                case Definition(parameters, body):
                    own = {*dict(parameters), *assigned_names(body)} - read_before_assigned(body)
                    self.read_in_functions |= names_in(body) - own
                case Name(name):
                    self.names.add(name)
                case For(_, _, body) | While(_, body):
                    assignments = (each for each in parts(body) if isinstance(each, Assignment))
                    computed = (each.target for each in assignments if not isinstance(each.value, Constant))
                    self.computed_in_loops.update(filter(None, map(target_name, computed)))
                case Assignment(Name(name), value, is_outer):
                    self.assigned_outside.update([name] if is_outer else [])
                    if isinstance(value, Definition):
                        self.definitions[name].append(value)
        self.attempted = attempted_parts(whole, self.definitions)
        self.needs = Needs(whole, self.definitions)
        self.consequences = Consequences(whole, dict(self.definitions))
        self.assignments = Counter(assigned_names(whole))
        self.last_assigned = {
            name: place for place, each in enumerate(whole.statements) for name in assigned_names(each.expression)
        }
        # A function may be called at any time, so it can rely wholly only on what is assigned once, outside any loop.
        self.settled = {
            name
            for each in whole.statements
            if isinstance(each.expression, Assignment | Invocation)
            for name in assigned_names(each.expression)
            # `load` may replace any variable that holds data.
            if self.assignments[name] == 1 and ("load" not in self.called or name in self.definitions)
        } - self.assigned_outside


class Script:
    """The state of one pass over a script."""

    def __init__(self, outline: Outline, assumed: Findings, verbs_only: bool) -> None:
        self.outline = outline
        self.assumed = assumed
        self.verbs_only = verbs_only
        self.found = Findings()
        self.place = 0  # of the top-level statement at hand
        self.open_loops = 0
        self.attached: list[Attached] = []
        self.loaded: dict[str, str | None] = {}  # the edition of each data set that a variable now holds
        self.loads: list[Statement] = []  # to go before the top-level statement at hand
        self.loads_at: int | None = None  # the place of the latest statement that calls `load`
        self.evident_columns: set[str] = set()  # Among columns, these are not sought in what `load` has read.
        self._functions: dict[int, ScriptFunction] = {}
        self.missed_picture: int | None = None  # the line of a skipped statement that began the picture at hand
        # Why the random stream may no longer be R's: by the function that moves it, or under "" if that has happened
        # since the last `set.seed`.
        self.missed_draws: dict[str, str] = {}
        self.asks_other_generator = False  # An earlier call of `RNGkind` chose one that statclf lacks.

    @property
    def _open_function(self) -> str:
        """The name of the outermost function whose body is at hand, or nothing."""
        return next((each.name for each in self._functions.values() if each.is_open and each.name), "")

    def miss_draws(self, cause: str) -> None:
        self.missed_draws[self._open_function] = gravest(cause, self.missed_draws.get(self._open_function, ""))

    @property
    def has_other_stream(self) -> bool:
        """Whether a forest or a boosted fit has been grown since the seed was set, or earlier in this function."""
        return isinstance(self.missed_draws.get(self._open_function), FromOtherDraws)

    def note_other_draws(self, cause: str) -> None:
        """The code at hand reads a value that comes from other random numbers than R's."""
        for function in self._functions.values():
            if function.is_open:
                function.other_draws = cause

    def function(self, definition: Definition) -> ScriptFunction:
        return self._functions.setdefault(id(definition), ScriptFunction(definition))

    def note_global(self, name: str, kind: Kind) -> None:
        if name in self.outline.read_in_functions:
            kind = generalised(kind)
            self.found.globals[name] = self.found.globals.get(name, kind).joined(kind)


@functools.cache
def is_data_set(name: str) -> bool:
    return name in packages_of_data_sets()


def data_set(name: str, edition: str | None) -> Apply:
    named = {"package": literal(edition)} if edition else {}
    return invoke("data", literal(name), kind=_kind_of_data_set(name, edition), **named)


@functools.cache
def _kind_of_data_set(name: str, edition: str | None) -> Kind:
    frame = data(name, edition)
    if isinstance(frame, dict):
        parts = {part: NAMED_MATRIX if values.ndim == 2 else COMPLETE_NUMBERS for part, values in frame.items()}
        return Kind("list", entries=parts, has_no_other_entry=True)
    if not is_frame(frame):
        return NAMED_MATRIX if isinstance(frame, pd.DataFrame) else TABLE
    entries = {str(label): _kind_of_column(column) for label, column in frame.items()}
    labels = Labels.NUMBERS if frame.index.dtype.kind == "i" else Labels.ANY
    if frame.index.equals(pd.RangeIndex(1, len(frame) + 1)):
        labels = Labels.POSITIONS
    kind = Kind(
        "frame", size=len(frame), rows=(name, edition), labels=labels, may_be_tibble=is_tibble(frame), groups=()
    )
    return replace(kind, entries=entries, has_no_other_entry=True, has_further_attributes=has_attributes(name, edition))


def _kind_of_column(column: pd.Series) -> Kind:
    kind = Kind(is_complete=bool(column.notna().all()))
    if column.dtype.kind not in "if":
        return replace(kind, mode="factor" if isinstance(column.dtype, pd.CategoricalDtype) else "any")
    kind = replace(kind, mode="number", low=float(column.min()), high=float(column.max()))
    return replace(kind, storage="int", is_whole=True) if column.dtype.kind == "i" else replace(kind, storage="float")
