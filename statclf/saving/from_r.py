"""Converting the tree that the library `rdata` parses from an R file into statclf's values.

A *node* of the tree is one R object. It has a type, such as "INT", "REAL", "STR" for text or "VEC" for a list, a value,
and attributes such as its names and class. The type "ALTREP" is a vector that R has saved in a compact form. `Cells`
holds a value as R does, in one flat run with a shape, on its way to NumPy or pandas.

rdata's own converter reads dates as floats, and lets any class pass with a warning. Here a value is read rightly or
refused.
"""

from typing import Any

import numpy as np
import pandas as pd

from statclf.base import tibbles
from statclf.base.files.labels import row_labels
from statclf.base.frames import frame_of
from statclf.base.integer_gaps import MISSING_INTEGER
from statclf.base.row_labels import as_row_names, automatic_labels, with_text_labels
from statclf.base.shapes import marked_as_one_way
from statclf.base.values import Cells, RValue, check_size, object_array, plain_booleans
from statclf.errors import StatclfError
from statclf.inputs.accepted import Array
from statclf.printing.numbers import UNDEFINED

Node = Any  # rdata's RObject, which can be imported only with the extra
NA_BITS = 0x7FF00000000007A2  # R tells its NA from any other NaN by the lower half of these.
# These flags of a string say that it is in that encoding, whatever the file's is.
_LATIN1_FLAG = 1 << 2
_UTF8_FLAG = 1 << 3
# A value of any other class would lose its meaning as a plain vector, and is refused.
_PLAIN_CLASSES = {"AsIs", "ordered", "factor", "Date", "POSIXct", "POSIXt", "table", "xtabs", "matrix", "array"}
_PLAIN_CLASSES |= {"numeric", "integer", "character", "logical", "list", "labelled"}
_NAMES_OF_TYPES = {"CLO": "a function", "ENV": "an environment", "LANG": "a formula or a call", "S4": "an S4 object"}


class Unreadable(StatclfError):
    """A sound value of R's that statclf has no counterpart of."""


def _resolved(node: Node) -> Node:
    """R writes a symbol once, and refers to it after that."""
    return node.referenced_object or node


def _items(pairs: Node) -> list[tuple[Node, Node]]:
    """Return the tag and the value of each entry of a linked list."""
    found = []
    while pairs is not None and pairs.info.type.name == "LIST":
        found.append((pairs.tag, pairs.value[0]))
        pairs = pairs.value[1]
    return found


class Reader:
    """Converts the nodes of one file, whose text is in this `encoding` unless it is marked otherwise."""

    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding if encoding not in (None, "ANSI_X3.4-1968", "US-ASCII") else "UTF-8"
        # A range takes a few bytes in the file however long it is, so the values of all ranges are counted and limited.
        self._expanded = 0

    def named(self, pairs: Node) -> dict[str, Node]:
        """Read a linked list of named nodes: the attributes of a value, or the variables of a workspace."""
        return {self._text(_resolved(tag).value) or "": node for tag, node in _items(pairs)}

    def value(self, node: Node) -> RValue:
        """Convert one R object, or raise `Unreadable` with words that describe it."""
        if node.info.type.name == "NILVALUE":
            return None
        attributes = self._attributes(node)
        if "data.frame" in self._texts(attributes.get("class")):
            return self._frame(node, attributes)
        cells = self._cells(node, attributes)
        value = cells.to_result()
        if cells.dim is not None and isinstance(value, pd.Series):
            return marked_as_one_way(value)
        return np.int64(value) if type(value) is int else value  # Python's int would stand for a double.

    def _attributes(self, node: Node) -> dict[str, Node]:
        return self.named(node.value[2] if node.info.type.name == "ALTREP" else node.attributes)

    def _text(self, node: Node) -> str | None:
        flags = node.info.gp
        if flags & _LATIN1_FLAG:
            encoding = "cp1252"
        elif flags & _UTF8_FLAG:
            encoding = "UTF-8"
        else:
            encoding = str(self._encoding)
        try:
            return None if node.value is None else node.value.decode(encoding)
        except (UnicodeError, LookupError):
            raise Unreadable(f"text that is not in its encoding, {encoding}; convert it with iconv") from None

    def _texts(self, node: Node | None) -> list[Any]:
        return [] if node is None else Cells(self._array(node)).texts().tolist()

    def _array(self, node: Node) -> Array:
        """Return the values of a vector without its attributes. Integers with missing values become floats."""
        values = node.value
        match node.info.type.name:
            case "STR":
                return object_array(map(self._text, values))
            case "LGL":
                return plain_booleans(np.ma.filled(values.astype(float), np.nan))
            case "INT":
                is_missing = np.ma.getmaskarray(values)
                whole = np.ma.getdata(values).astype(np.int64)
                return np.where(is_missing, MISSING_INTEGER, whole) if is_missing.any() else whole
            case "REAL":
                is_missing = values.view(np.uint64).astype(np.uint32) == NA_BITS % 2**32
                not_numbers = np.where(is_missing, np.nan, UNDEFINED)
                return np.where(np.isnan(values), not_numbers, values)
            case "ALTREP":
                description, state, _ = values
                form = self._text(_resolved(description.value[0]).value)
                return self._expansion(form or "", state)
        name = node.info.type.name
        raise Unreadable(_NAMES_OF_TYPES.get(name, f"a value of R's type {name}"))

    def _expansion(self, form: str, state: Node) -> Array:
        """Write out a compact vector: a range, numbers that R has yet to turn into text, or a wrapped vector."""
        if form in ("compact_intseq", "compact_realseq"):
            count, start, step = state.value
            self._expanded += max(int(count), 0)
            check_size(self._expanded)
            return (start + step * np.arange(int(count))).astype(np.int64 if "int" in form else float)
        if form == "deferred_string":
            return Cells(self._array(state.value[0])).texts()
        if form.startswith("wrap_"):
            return self._array(state.value[0])
        raise Unreadable(f"a vector in the form {form}")

    def _names(self, node: Node | None) -> pd.Index | None:
        return None if node is None or node.info.type.name == "NILVALUE" else pd.Index(self._texts(node), dtype=object)

    def _cells(self, node: Node, attributes: dict[str, Node]) -> Cells:
        """Read a vector, list, matrix or table with its names and shape."""
        classes = self._texts(attributes.get("class"))
        if others := [name for name in classes if name not in _PLAIN_CLASSES]:
            raise Unreadable(f"an object of class {others[0]}")
        is_list = node.info.type.name == "VEC"
        values = self._entries(node, attributes) if is_list else self._array(node)
        if "factor" in classes:
            values = self._factor(values, attributes["levels"], "ordered" in classes)
        elif "Date" in classes or "POSIXct" in classes:
            values = self._times(np.asarray(values, float), "Date" in classes, self._texts(attributes.get("tzone")))
        if "dim" not in attributes:
            return Cells(values, self._names(attributes.get("names")), is_list=is_list)
        dim = tuple(self._array(attributes["dim"]).tolist())
        is_table = "table" in classes
        if "dimnames" not in attributes:
            return Cells(values, None, dim, None, is_list, is_table, None)
        if len(dim) > 2 and not is_table:
            raise Unreadable("an array of more than two dimensions that have names")
        ways = attributes["dimnames"]
        dimnames = tuple(self._names(way) for way in ways.value)
        headings = tuple(self._texts(self._attributes(ways).get("names")))
        labels = dimnames[0] if len(dim) == 1 else None
        return Cells(values, labels, dim, dimnames, is_list, is_table, headings or None)

    def _entries(self, node: Node, attributes: dict[str, Node]) -> Array:
        names = [name for name in self._texts(attributes.get("names")) if name != ""]
        if len(set(names)) < len(names):
            raise Unreadable("a list whose names repeat")
        return object_array(map(self.value, node.value))

    def _factor(self, numbers: Array, levels_node: Node, is_ordered: bool) -> pd.Categorical:
        """R counts levels from 1. A missing number becomes 0, and so pandas' code of −1."""
        levels = pd.Index(self._texts(levels_node))
        if levels.hasnans or levels.has_duplicates:
            raise Unreadable("a factor with a missing or repeated level")
        codes = np.nan_to_num(numbers).astype(int) - 1
        return pd.Categorical.from_codes(codes, levels.astype(str), is_ordered)

    def _times(self, numbers: np.ndarray, are_days: bool, zones: list[str]) -> Array:
        """Convert days or seconds since 1970."""
        if np.abs(np.nan_to_num(numbers)).max(initial=0) > (1e6 if are_days else 1e11):
            raise Unreadable("a date that is infinite or thousands of years away")
        if are_days:
            return pd.array(np.floor(numbers).astype("datetime64[D]").astype("datetime64[us]"))
        instants = pd.DatetimeIndex(np.round(numbers * 1e6).astype("datetime64[us]"), tz="UTC")
        # With no zone of their own, R shows times in that of the machine.
        return instants.tz_convert(zones[0] if zones and zones[0] else "tzlocal()").array

    def _frame(self, node: Node, attributes: dict[str, Node]) -> pd.DataFrame:
        names = self._texts(attributes.get("names"))
        columns = []
        for name, column in zip(names, node.value, strict=True):
            if column.info.type.name == "VEC":
                raise Unreadable(f"a frame whose column '{name}' is a list")
            cells = self._cells(column, self._attributes(column))
            if len(cells) != cells.shape[0]:
                raise Unreadable(f"a frame whose column '{name}' is a matrix")
            columns.append(cells.values)
        given = self._array(attributes["row.names"])
        labels = _row_labels(given)
        frame = frame_of(columns, labels, pd.Index(names, dtype=str))
        if given.dtype == object and labels.dtype.kind == "i":  # The row names are text that looks like numbers.
            return with_text_labels(frame)
        classes = self._texts(attributes["class"])
        keys = []
        if "groups" in attributes:
            # dplyr keeps a frame with a column for each key, and a last one with the rows of each group.
            keys = self._texts(self._attributes(attributes["groups"])["names"])[:-1]
        grouping = tibbles.Grouping(tuple(keys), is_rowwise="rowwise_df" in classes)
        return tibbles.marked(frame, is_tibble="tbl_df" in classes, grouping=grouping)


def _row_labels(given: Array) -> pd.Index:
    """Read a frame's row names. R writes rows 1 to n as NA and n, or NA and −n if they are its own numbering."""
    if given.dtype == object:
        return row_labels(given, pd.RangeIndex(len(given)))
    if len(given) and not np.isnan(given[0]):
        return pd.Index(given.astype(np.int64))
    count = int(given[1]) if len(given) else 0
    check_size(abs(count))
    return automatic_labels(-count) if count <= 0 else as_row_names(pd.RangeIndex(1, count + 1))
