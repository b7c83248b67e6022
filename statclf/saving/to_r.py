"""Converting statclf's values into the tree that the library `rdata` writes as an R file.

A *node* of the tree is one R object. It has a type, such as "INT", "REAL", "STR" for text or "VEC" for a list, a value,
and attributes such as its names and class. `Cells` holds any of our values as R does, in one flat run with a shape.

rdata's own converter gives a factor's missing value the code 0, numbers rows from 0 and knows no dates.
"""

import zoneinfo
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.factors import NA_LEVEL
from statclf.base.files.converting import LARGEST_INTEGER
from statclf.base.integer_gaps import are_integers_with_gaps
from statclf.base.row_labels import are_automatic, are_names
from statclf.base.shapes import is_one_way
from statclf.base.tibbles import grouping_of, is_tibble
from statclf.base.values import Cells, as_doubles, frame_columns, is_data, is_frame, name_texts
from statclf.errors import StatclfError, brief, from_extra
from statclf.inputs.foreign import as_pandas
from statclf.inputs.precision import LONG_INTEGER
from statclf.printing.data_tables import is_data_table
from statclf.printing.lists import Classed
from statclf.printing.numbers import is_undefined
from statclf.saving.from_r import NA_BITS, Node

_NA_INTEGER = -(2**31)  # R's missing integer


class Writer:
    """Makes the nodes. It is a class because it holds rdata, which is an extra and is imported on first use."""

    def __init__(self) -> None:
        self._build = from_extra("rdata.conversion.to_r", "rdata", "Writing R's files")

    def _node(self, type: str, value: object = None, attributes: Mapping[str, Node] | None = None) -> Node:
        """Make a node of one of R's types. An attribute that is None is left out."""
        given = {name: node for name, node in (attributes or {}).items() if node is not None}
        pairs = self.named(given) if given else None
        return self._build.build_r_object(
            self._build.RObjectType[type], value=value, attributes=pairs, is_object="class" in given
        )

    def named(self, nodes: Mapping[str, Node]) -> Node:
        """Make a linked list of named nodes: the attributes of a value, or the variables of a workspace."""
        return self._build.build_r_list([(self._node("SYM", self._text(name)), node) for name, node in nodes.items()])

    def _text(self, text: str | None) -> Node:
        if text and "\0" in text:
            raise StatclfError("R's text cannot hold a zero byte. Take it out first.")
        try:
            return self._build.build_r_char(text, encoding="utf-8")
        except UnicodeEncodeError:
            raise StatclfError(f"{brief(text)} is not valid Unicode. Read it again with its own encoding.") from None

    def _texts(self, texts: Iterable[object] | None, attributes: Mapping[str, Node] | None = None) -> Node | None:
        if texts is None:
            return None
        return self._node("STR", [self._text(text) for text in name_texts(texts)], attributes)

    def _integers(self, values: Iterable[int]) -> Node:
        return self._node("INT", np.array(values, dtype=np.int32))

    def value(self, x: object) -> Node:
        """Convert a vector, factor, matrix, table, list or frame, and refuse anything else."""
        x = as_pandas(x)
        if x is None:
            return self._node("NILVALUE")
        if not is_data(x) or isinstance(x, Classed):
            raise StatclfError(
                f"Only data can be written for R, not this {type(x).__name__}. Give saveRDS a model by itself."
            )
        if is_frame(x):
            return self._frame(x)
        cells = as_doubles(x)
        if is_one_way(x):  # In R it is an array of one dimension, whose names are those of that dimension.
            cells = replace(cells, dim=cells.shape, dimnames=(cells.names,))
        return self._cells(cells)

    def _frame(self, frame: Any) -> Node:
        if grouping_of(frame):
            raise StatclfError("A frame's groups cannot be written for R. Call ungroup first.")
        if is_data_table(frame):
            raise StatclfError("A data.table cannot be written for R. Call as_data_frame first.")
        row_names = self._row_names(frame)
        classes = ["tbl_df", "tbl", "data.frame"] if is_tibble(frame) else ["data.frame"]
        attributes = {"names": self._texts(frame.columns), "class": self._texts(classes), "row.names": row_names}
        return self._node("VEC", [self._cells(column) for column in frame_columns(frame)], attributes)

    def _row_names(self, frame: pd.DataFrame) -> Node:
        labels = frame.index
        if labels.has_duplicates or labels.nlevels > 1 or labels.hasnans:
            raise StatclfError("R's row names must all be present and differ. Number the rows with reset_index first.")
        if are_automatic(labels) or (is_tibble(frame) and labels.dtype.kind == "i"):
            # R writes its own numbering of n rows as NA and −n.
            return self._integers([_NA_INTEGER, -len(frame)] if len(frame) else [])
        if are_names(frame) or np.abs(labels).max() > LARGEST_INTEGER:
            return self._texts(labels)
        return self._integers(labels)

    def _cells(self, cells: Cells) -> Node:
        attributes = self._shape(cells)
        values: Any = cells.values
        match cells.kind:
            case "list":
                return self._node("VEC", [self.value(entry) for entry in values], attributes)
            case "character":
                return self._texts(values, attributes)
            case "factor":
                return self._factor(cells, attributes)
            case "time":
                return self._times(values, attributes)
        return self._numbers(cells, attributes)

    def _factor(self, cells: Cells, attributes: dict[str, Node]) -> Node:
        factor: pd.Categorical = cells.values
        if NA_LEVEL in factor.categories:
            raise StatclfError(f"R would read the level {NA_LEVEL} as text, and not as NA. Rename it first.")
        attributes["levels"] = self._texts(Cells(factor.categories.array).texts())
        attributes["class"] = self._texts(["ordered", "factor"] if cells.is_ordered else ["factor"])
        codes = np.where(cells.missing(), _NA_INTEGER, factor.codes.astype(int) + 1)
        return self._node("INT", codes, attributes)

    def _numbers(self, cells: Cells, attributes: dict[str, Node]) -> Node:
        """Make logicals, integers or doubles. Integers beyond R's 32 bits become doubles, if those can hold them."""
        if cells.kind == "integer" and np.abs(cells.values).max(initial=0) > LONG_INTEGER:
            raise StatclfError("R's numbers cannot hold all the digits of such large integers. Save them as text.")
        numbers = cells.numbers()
        is_integer = cells.kind == "integer" and np.abs(numbers).max(initial=0) <= LARGEST_INTEGER
        if cells.kind == "logical" or is_integer or are_integers_with_gaps(cells.values):
            whole = np.where(cells.missing(), _NA_INTEGER, numbers).astype(np.int32)
            return self._node("LGL" if cells.kind == "logical" else "INT", whole, attributes)
        return self._doubles(numbers, attributes)

    def _shape(self, cells: Cells) -> dict[str, Node]:
        """Return the attributes that give a value its names and dimensions."""
        if cells.dim is None:
            return {"names": self._texts(cells.names)}
        attributes = {"dim": self._integers(cells.dim), "class": self._texts(["table"] if cells.is_table else None)}
        if any(names is not None for names in cells.dimnames or ()):
            ways = [self._texts(names) or self.value(None) for names in cells.dimnames or ()]
            attributes["dimnames"] = self._node("VEC", ways, {"names": self._texts(cells.headings)})
        return attributes

    def _doubles(self, numbers: np.ndarray, attributes: Mapping[str, Node]) -> Node:
        """Make a node of doubles, in which a NaN that stands for a missing value gets the bits of R's NA."""
        is_na = np.isnan(numbers) & ~is_undefined(numbers)
        bits = np.where(is_na, np.uint64(NA_BITS), np.ascontiguousarray(numbers).view(np.uint64))
        return self._node("REAL", bits.view(float), attributes)

    def _times(self, values: Any, attributes: dict[str, Node]) -> Node:
        """Make R's `Date` if all the times are midnights with no zone, and else `POSIXct`. Both count from 1970."""
        if values.dtype.kind != "M":
            raise StatclfError("Durations and periods cannot be written for R. Convert them to numbers or dates first.")
        times = pd.DatetimeIndex(values)
        in_utc = times.tz_convert(None) if times.tz else times
        since = in_utc.to_numpy() - np.datetime64(0, "s")
        if times.tz is None and times.dropna().is_normalized:
            return self._doubles(since / np.timedelta64(1, "D"), attributes | {"class": self._texts(["Date"])})
        zone = str(times.tz or "UTC")
        # An offset from UTC is no name that R knows, so it would show other times of day.
        if zone != "tzlocal()" and zone not in zoneinfo.available_timezones():
            raise StatclfError(f'R knows no time zone {zone}. Convert the times first, as with .dt.tz_convert("UTC").')
        attributes["class"] = self._texts(["POSIXct", "POSIXt"])
        attributes["tzone"] = self._texts([zone.removeprefix("tzlocal()")])
        return self._doubles(since / np.timedelta64(1, "s"), attributes)
