"""statclf's values as the tree that `rdata` writes for R.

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
from statclf.printing.lists import Classed
from statclf.printing.numbers import is_undefined
from statclf.saving.from_r import NA_BITS, Node

_NA_INTEGER = -(2**31)


class Writer:
    def __init__(self) -> None:
        self._build = from_extra("rdata.conversion.to_r", "rdata", "Writing R's files")

    def _node(self, type: str, value: object = None, attributes: Mapping[str, Node] | None = None) -> Node:
        given = {name: node for name, node in (attributes or {}).items() if node is not None}
        pairs = self.named(given) if given else None
        return self._build.build_r_object(
            self._build.RObjectType[type], value=value, attributes=pairs, is_object="class" in given
        )

    def named(self, nodes: Mapping[str, Node]) -> Node:
        """The attributes of a value, or the variables of a workspace."""
        return self._build.build_r_list([(self._node("SYM", self._text(name)), node) for name, node in nodes.items()])

    def _text(self, text: str | None) -> Node:
        if text and "\0" in text:
            raise StatclfError("R's text cannot hold a zero byte. Take it out first.")
        try:
            return self._build.build_r_char(text, encoding="utf-8")
        except UnicodeEncodeError:
            raise StatclfError(f"{brief(text)} is not valid Unicode. Read it again with its own encoding.") from None

    def _texts(self, texts: Iterable[object] | None, attributes: Mapping[str, Node] | None = None) -> Node | None:
        return None if texts is None else self._node("STR", list(map(self._text, name_texts(texts))), attributes)

    def _integers(self, values: Iterable[int]) -> Node:
        return self._node("INT", np.array(values, dtype=np.int32))

    def value(self, x: object) -> Node:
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
        return self._cells(replace(cells, dim=cells.shape, dimnames=(cells.names,)) if is_one_way(x) else cells)

    def _frame(self, frame: Any) -> Node:
        if grouping_of(frame):
            raise StatclfError("A frame's groups cannot be written for R. Call ungroup first.")
        if frame.index.has_duplicates or frame.index.nlevels > 1 or frame.index.hasnans:
            raise StatclfError("R's row names must all be present and differ. Number the rows with reset_index first.")
        if are_automatic(frame.index) or is_tibble(frame) and frame.index.dtype.kind == "i":
            labels = self._integers([_NA_INTEGER, -len(frame)] if len(frame) else [])
        elif are_names(frame) or np.abs(frame.index).max() > LARGEST_INTEGER:
            labels = self._texts(frame.index)
        else:
            labels = self._integers(frame.index)
        classes = ["tbl_df", "tbl", "data.frame"] if is_tibble(frame) else ["data.frame"]
        attributes = {"names": self._texts(frame.columns), "class": self._texts(classes), "row.names": labels}
        return self._node("VEC", list(map(self._cells, frame_columns(frame))), attributes)

    def _cells(self, cells: Cells) -> Node:
        attributes = self._shape(cells)
        values: Any = cells.values
        is_missing = np.zeros(0) if cells.is_list else cells.missing()
        match cells.kind:
            case "list":
                return self._node("VEC", list(map(self.value, values)), attributes)
            case "character":
                return self._texts(values, attributes)
            case "factor":
                if NA_LEVEL in values.categories:
                    raise StatclfError(f"R would read the level {NA_LEVEL} as text, and not as NA. Rename it first.")
                attributes["levels"] = self._texts(Cells(values.categories.array).texts())
                attributes["class"] = self._texts(["ordered", "factor"] if cells.is_ordered else ["factor"])
                return self._node("INT", np.where(is_missing, _NA_INTEGER, values.codes.astype(int) + 1), attributes)
            case "time":
                return self._times(values, attributes)
        if cells.kind == "integer" and np.abs(values).max(initial=0) > LONG_INTEGER:
            raise StatclfError("R's numbers cannot hold all the digits of such large integers. Save them as text.")
        numbers = cells.numbers()
        is_integer = cells.kind == "integer" and np.abs(numbers).max(initial=0) <= LARGEST_INTEGER
        if cells.kind == "logical" or is_integer or are_integers_with_gaps(values):
            whole = np.where(is_missing, _NA_INTEGER, numbers).astype(np.int32)
            return self._node("LGL" if cells.kind == "logical" else "INT", whole, attributes)
        return self._doubles(numbers, attributes)

    def _shape(self, cells: Cells) -> dict[str, Node]:
        if cells.dim is None:
            return {"names": self._texts(cells.names)}
        attributes = {"dim": self._integers(cells.dim), "class": self._texts(["table"] if cells.is_table else None)}
        if any(names is not None for names in cells.dimnames or ()):
            ways = [self._texts(names) or self.value(None) for names in cells.dimnames or ()]
            attributes["dimnames"] = self._node("VEC", ways, {"names": self._texts(cells.headings)})
        return attributes

    def _doubles(self, numbers: np.ndarray, attributes: Mapping[str, Node]) -> Node:
        is_na = np.isnan(numbers) & ~is_undefined(numbers)
        bits = np.where(is_na, np.uint64(NA_BITS), np.ascontiguousarray(numbers).view(np.uint64))
        return self._node("REAL", bits.view(float), attributes)

    def _times(self, values: Any, attributes: dict[str, Node]) -> Node:
        if values.dtype.kind != "M":
            raise StatclfError("Durations and periods cannot be written for R. Convert them to numbers or dates first.")
        times = pd.DatetimeIndex(values)
        since = (times.tz_convert(None) if times.tz else times).to_numpy() - np.datetime64(0, "s")
        if times.tz is None and times.dropna().is_normalized:
            return self._doubles(since / np.timedelta64(1, "D"), attributes | {"class": self._texts(["Date"])})
        zone = str(times.tz or "UTC")
        # An offset from UTC is no name that R knows, so it would show other times of day.
        if zone != "tzlocal()" and zone not in zoneinfo.available_timezones():
            raise StatclfError(f'R knows no time zone {zone}. Convert the times first, as with .dt.tz_convert("UTC").')
        attributes["class"] = self._texts(["POSIXct", "POSIXt"])
        attributes["tzone"] = self._texts([zone.removeprefix("tzlocal()")])
        return self._doubles(since / np.timedelta64(1, "s"), attributes)
