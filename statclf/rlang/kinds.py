"""What is certain about a value before a script runs. A port has plain Python only where this shows it to be right."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import field, fields, replace
from enum import IntEnum
from typing import Any, Literal, NamedTuple, TypeAlias

from statclf.internal import internal_dataclass

# A shape says how Python holds the value. A "scalar" is a number, a string or a boolean, and an "array" is NumPy's, of
# one dimension. A "column" is a Series with its frame's row labels, and a "named vector" is a Series whose labels are
# R's names. "rows" are RowNumbers, and a "vector" is any of those five. A "plain matrix" is NumPy's, a "named matrix"
# pandas', and a "matrix" either. What a statement that is not ported would have assigned is "absent".
VectorShape: TypeAlias = Literal["scalar", "array", "column", "named vector", "rows", "vector"]
MatrixShape: TypeAlias = Literal["plain matrix", "named matrix", "matrix"]
OtherShape: TypeAlias = Literal["any", "absent", "null", "table", "frame", "list", "result", "function"]
Shape: TypeAlias = VectorShape | MatrixShape | OtherShape
# R's bare NA is "missing": Python holds it as a float, but it takes the mode of whatever joins it.
Mode: TypeAlias = Literal["any", "number", "missing", "logical", "text", "factor", "time"]


class Labels(IntEnum):
    """What the row labels of a frame or column are, from the most that can be known to the least."""

    NONE = 0  # of a vector that is no Series
    POSITIONS = 1  # 1, 2, 3…
    AS_READ = 2  # those of a file, which are positions unless the file itself has row names
    NUMBERS = 3
    ANY = 4  # They may be text, which a column would show as names.


class Symbol(NamedTuple):
    """A number that is not known, plus one that is. So `rnorm(n)` and `1:n` are equally long, whatever n is."""

    unknown: Hashable
    offset: float = 0
    least: int = 0


class Shuffled:
    """The `rows` of a value that has all the row labels of another in a new order, which statclf's guards refuse."""


class Inexact(str):
    """A `values_differ` that lies in the digits alone, so that comparisons, classes and counts agree with R's."""


class LateDigits(Inexact):
    """One that three digits don't show, nor does a likelihood at its optimum."""


class LostNames(str):
    """A `values_differ` of a column whose values have names in R. They show only while it stays a vector."""


class FromOtherDraws(str):
    """A `values_differ` that comes from other random numbers than R's. It may show in sizes and in choices too."""


class OtherFolds(FromOtherDraws):
    """One of a tree that is R's, but whose own cross-validation is not."""


class MovesStream(str):
    """The note of a call that takes other random numbers than R's does, so that later draws differ too."""


class OtherLayout(str):
    """A `printout_differs` of values that R holds in other dimensions, which show in whatever is laid out from them."""


class ColumnAttributes(str):
    """A `printout_differs` of attributes that a frame keeps with its column, and prints only with the column alone."""


def gravest(*differences: str) -> str:
    """The last of those that the fewest operations hide."""
    given = reversed([each for each in differences if each])
    ranks: dict[type, int] = {FromOtherDraws: -1, Inexact: 1, LateDigits: 2, LostNames: 3, OtherFolds: 4}
    return min(given, key=lambda each: ranks.get(type(each), 0), default="")


def new_symbol() -> Symbol:
    return Symbol(object())


@internal_dataclass()
class Kind:
    """Each field's default says that nothing is known."""

    shape: Shape = "any"
    mode: Mode = "any"
    is_complete: bool = False  # No value is missing.
    storage: Literal["any", "float", "int"] = "any"
    is_whole: bool = False
    low: float = -math.inf  # Numbers lie within these two bounds.
    high: float = math.inf
    at_most: Symbol | None = None
    value: Hashable = None  # of a scalar, a constant or a symbol; of a function or a formula, its tree
    size: int | Symbol | None = None  # a length, or a number of rows
    rows: Hashable = None  # Values with the same token have the same row labels, so pandas pairs them by position.
    labels: Labels = Labels.ANY
    entries: Mapping[str, "Kind"] = field(default_factory=dict)  # columns, entries or fields that are surely there
    has_no_other_entry: bool = False
    each_entry: "Kind | None" = None  # what holds for every entry of a list
    may_repeat_names: bool = False
    may_be_tibble: bool = True  # or a data.table. In a script that makes none, nothing is one, whatever this says.
    groups: tuple[str, ...] | None = None  # the columns that a frame is grouped by, if that is known
    r_class: str = ""  # of a result, the function that made it, such as "lm" or "summary.lm"
    is_tally: bool = False  # Like a count of cases, it may well be zero, where Python's division is not R's.
    is_filtered: bool = False  # Its rows were chosen from others, so there may be none.
    has_further_attributes: bool = False  # R keeps more with this frame, such as the rows that `na.omit` left out.
    stands_for_double: bool = False  # Python holds it as an int, as it does a typed 1, but it is no integer in R.
    unit: str = ""  # of a difference of dates, which is plain numbers here
    printout_differs: str = ""  # how the printout of this very value differs from R's, as when it is abridged
    values_differ: str = ""  # how its values may differ from R's, which is then true of all that is computed from it

    @property
    def is_vector(self) -> bool:
        return self.shape in ("scalar", "array", "column", "named vector", "rows", "vector")

    @property
    def is_matrix(self) -> bool:
        return self.shape in ("plain matrix", "named matrix", "matrix")

    @property
    def is_frame(self) -> bool:
        """An absent value is never used, so any form is right for it. Most would have been frames."""
        return self.shape in ("frame", "absent")

    @property
    def is_numeric(self) -> bool:
        return self.mode in ("number", "missing")

    @property
    def has_no_names(self) -> bool:
        """Whether it is a vector in which Python's functions would find none."""
        return (
            self.shape in ("scalar", "array")
            or self.is_vector
            and self.shape != "named vector"
            and self.labels < Labels.ANY
        )

    def has_all(self, mode: Mode) -> bool:
        """Whether its values are of this mode, and none is missing."""
        return self.mode == mode and self.is_complete

    def is_one(self, mode: Mode) -> bool:
        return self.shape == "scalar" and self.has_all(mode)

    @property
    def text(self) -> str | None:
        """Its value, if that is known and is text."""
        return self.value if isinstance(self.value, str) else None

    @property
    def is_position(self) -> bool:
        """Whether it is one number from 1 up, so that as a subscript it chooses one value."""
        return self.is_one("number") and self.low >= 1

    @property
    def count(self) -> int | Symbol | None:
        """The size of a vector that is made with this many values."""
        if self.shape != "scalar" or not isinstance(self.value, int | float | Symbol):
            return None
        return self.value if isinstance(self.value, Symbol) else int(self.value)

    @property
    def least_size(self) -> int:
        if isinstance(self.size, int):
            return self.size
        return 1 if self.shape == "scalar" else self.size.least if self.size else 0

    def column(self, name: str) -> "Kind":
        """Of a frame's column."""
        values = self.entries.get(name, UNKNOWN)
        return replace(values, shape="column", size=self.size, rows=self.rows, labels=self.labels)

    def values(self, shape: Shape = "any", size: int | Symbol | None = None) -> "Kind":
        """Some of these values, held in another way."""
        kind = Kind(shape, self.mode, self.is_complete, self.storage, self.is_whole, self.low, self.high, size=size)
        return replace(kind, stands_for_double=self.stands_for_double, unit=self.unit)

    def in_frame(self) -> "Kind":
        """Of a vector, as a frame's entry."""
        is_kept = isinstance(self.printout_differs, ColumnAttributes)
        return replace(self.values(), printout_differs=self.printout_differs if is_kept else "")

    def with_other_rows(self, *, may_have_gaps: bool = False) -> "Kind":
        """After some rows are chosen. A subscript that is missing or past the end gives a row of NA, labelled NA."""
        chosen = replace(
            self, is_filtered=True, size=None, rows=None, labels=self.labels and max(self.labels, Labels.NUMBERS)
        )
        if not may_have_gaps:
            return chosen
        entries = {name: Kind(mode=kind.mode) for name, kind in self.entries.items()}
        return replace(chosen, is_complete=False, storage="any", entries=entries, labels=Labels.ANY)

    def joined(self, other: "Kind") -> "Kind":
        """What holds for a value that is one of the two."""
        if self is other or "absent" in (self.shape, other.shape):
            return other if self.shape == "absent" else self
        same = {each.name: getattr(self, each.name) for each in fields(self)}
        same = {name: value for name, value in same.items() if value == getattr(other, name)}
        differences: dict[str, Any] = {
            name: gravest(getattr(other, name), getattr(self, name)) for name in _DIFFERENCES
        }
        same |= differences
        if self.shape != other.shape:
            if not (self.is_vector and other.is_vector or self.is_matrix and other.is_matrix):
                return Kind(**differences)
            same["shape"] = "vector" if self.is_vector else "matrix"
        if {self.mode, other.mode} == {"number", "missing"}:
            same["mode"] = "number"
        entries = {
            name: kind.joined(other.entries[name]) for name, kind in self.entries.items() if name in other.entries
        }
        return replace(
            Kind(**same),
            low=min(self.low, other.low),
            high=max(self.high, other.high),
            labels=max(self.labels, other.labels),
            entries=entries,
            has_no_other_entry=same.get("has_no_other_entry", False) and list(self.entries) == list(other.entries),
            may_repeat_names=self.may_repeat_names or other.may_repeat_names,
            is_tally=self.is_tally or other.is_tally,
            stands_for_double=self.stands_for_double or other.stands_for_double,
        )

    def tied(self) -> "Kind":
        """With a symbol for each thing that is not known, so that what is made from the value is known to match it."""
        if self.shape == "list":
            return self  # Its length is known only if it has no names.
        if self.shape == "scalar":
            return self if self.value is not None else replace(self, value=new_symbol())
        return replace(self, size=new_symbol() if self.size is None else self.size, rows=self.rows or object())

    def untied(self) -> "Kind":
        """Without its symbols, which hold for only one turn of a loop or one call of a function."""
        return replace(
            self,
            at_most=None,
            value=None if isinstance(self.value, Symbol) else self.value,
            size=None if isinstance(self.size, Symbol) else self.size,
            rows=None,
            entries={name: kind.untied() for name, kind in self.entries.items()},
        )


_DIFFERENCES = ("printout_differs", "values_differ")
UNKNOWN_UNIT = "?"
LARGEST_COUNT = 2**31

UNKNOWN = Kind()
ABSENT = Kind("absent", labels=Labels.AS_READ)
NULL = Kind("null", size=0)
NUMBER = Kind("scalar", "number", storage="float")
COUNT = Kind("scalar", "number", True, "int", True, 0, LARGEST_COUNT)
FLAG = Kind("scalar", "logical", True)
VECTOR = Kind("vector")
NUMERIC = Kind("vector", "number")
ANY_NUMBERS = Kind(mode="number")
NUMBERS = Kind("array", "number", storage="float")
COMPLETE_NUMBERS = replace(NUMBERS, is_complete=True)
NAMED_NUMBERS = Kind("named vector", "number", storage="float")
MASK = Kind("array", "logical", True)
TEXT = Kind("vector", "text")
TEXTS = Kind("array", "text", True)
FACTOR = Kind("vector", "factor")
ROWS = Kind("rows", "number", True, "int", True, low=1)
MATRIX = Kind("matrix")
NUMERIC_MATRIX = Kind("matrix", "number", storage="float")
NAMED_MATRIX = replace(NUMERIC_MATRIX, shape="named matrix")
TABLE = Kind("table", "number")
FRAME = Kind("frame")
NUMBERED_FRAME = Kind("frame", labels=Labels.POSITIONS)
TIBBLE = Kind("frame", labels=Labels.POSITIONS, groups=())
LIST = Kind("list")
FUNCTION = Kind("function")  # Its entry "value", if it has one, is what it returns.
NO_VALUE = Kind(r_class="NULL")  # of `plot` and its kin, which give NULL in R and an Axes here


def constant_kind(value: float | str | bool) -> Kind:
    if isinstance(value, str | bool):
        return Kind("scalar", "text" if isinstance(value, str) else "logical", True, value=value)
    storage: Literal["int", "float"] = "int" if isinstance(value, int) else "float"
    return Kind("scalar", "number", True, storage, value % 1 == 0, value, value, value=value, is_tally=value == 0)


def list_of(each: Kind) -> Kind:
    return Kind("list", each_entry=each)


def result(r_class: str, **fields: Kind) -> Kind:
    """Of a fit or another result. `fields` are those that Python holds as plain attributes, under Python's names."""
    return Kind("result", r_class=r_class, entries=fields)
