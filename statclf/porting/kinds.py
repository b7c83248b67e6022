"""What is certain about a value before the script runs. Plain Python is written only where this allows it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Literal, TypeAlias

from statclf.rlang.tree import Expression

if TYPE_CHECKING:
    from statclf.porting.script import ScriptFunction

# A "scalar" is a Python number, string or boolean. An "array" has one dimension and no names. A "column" is a Series
# with its frame's row labels, and "rows" are RowNumbers. A "vector" is any of those four, or a vector with names.
Shape: TypeAlias = Literal[
    "any", "scalar", "array", "column", "rows", "vector", "matrix", "table", "frame", "list", "result", "function"
]
Mode: TypeAlias = Literal["any", "number", "logical", "text", "factor"]

VECTORS = ("scalar", "array", "column", "rows", "vector")


@dataclass(frozen=True)
class Kind:
    """Each field's default says that nothing is known.

    A `size` or `value` is a number or text where that is known, and else a token that equals only itself. So `rnorm(n)`
    and `runif(n)` are known to be equally long, whatever n is. A frame and its columns share one size.
    """

    shape: Shape = "any"
    mode: Mode = "any"
    is_complete: bool = False  # no value is missing
    size: Hashable = None
    value: Hashable = None
    is_int: bool = False  # a Python int
    is_positive: bool = False
    columns: "Mapping[str, Kind] | None" = None
    has_row_numbers: bool = False  # and not labels of text, which a Series would show as names
    r_class: str = ""  # of a result: the function that made it, such as "lm" or "summary.lm"
    function: "ScriptFunction | None" = None
    formula: Expression | None = None
    # A count of cases may well be zero, where Python's division raises an error and R's gives NaN.
    is_tally: bool = False

    @property
    def is_vector(self) -> bool:
        return self.shape in VECTORS

    @property
    def is_plain_vector(self) -> bool:
        """Whether NumPy's and pandas' operators treat it as R does."""
        return self.shape in ("scalar", "array", "column")

    def column(self, name: str) -> "Kind":
        """What is known of the values of a frame's column."""
        return replace((self.columns or {}).get(name, UNKNOWN), shape="column", size=self.size)

    def joined(self, other: "Kind") -> "Kind":
        """What holds for a value that is one of the two."""
        if self == other:
            return self
        same = {
            each.name: value
            for each in fields(self)
            if (value := getattr(self, each.name)) == getattr(other, each.name)
        }
        same["is_tally"] = self.is_tally or other.is_tally
        if self.shape != other.shape:
            return Kind("vector", same.get("mode", "any")) if self.is_vector and other.is_vector else UNKNOWN
        if self.columns and other.columns and list(self.columns) == list(other.columns):
            same["columns"] = {name: kind.joined(other.columns[name]) for name, kind in self.columns.items()}
        return Kind(**same)

    def untied(self) -> "Kind":
        """Without what ties it to other values, which holds only for one turn of a loop or one call of a function."""
        return replace(self, size=None, value=None)


UNKNOWN = Kind()
NUMBER = Kind("scalar", "number")
COUNT = Kind("scalar", "number", is_complete=True, is_int=True)
FLAG = Kind("scalar", "logical", is_complete=True)
NUMBERS = Kind("array", "number")
TEXTS = Kind("array", "text")
ROWS = Kind("rows", "number", is_complete=True)
FRAME = Kind("frame")
MATRIX = Kind("matrix")
LIST = Kind("list")
FUNCTION = Kind("function")
NO_VALUE = Kind(r_class="NULL")  # of `plot` and its kin, which give NULL in R and an Axes here


def constant_kind(value: float | str | bool) -> Kind:
    if isinstance(value, str | bool):
        return Kind("scalar", "text" if isinstance(value, str) else "logical", is_complete=True, value=value)
    return Kind(
        "scalar", "number", True, value=value, is_int=isinstance(value, int), is_positive=value > 0, is_tally=value == 0
    )
