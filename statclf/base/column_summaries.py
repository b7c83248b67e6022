"""`summary` of a column, a matrix or a data frame."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.base.values import cells_of
from statclf.errors import StatclfError, suggestion
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.matrices import are_names, as_frame
from statclf.inputs.results import DataInR, in_r
from statclf.inputs.row_number_matrix import RowNumberMatrix
from statclf.inputs.vectors import as_array, as_count, as_vector, holds_times, kind_of, one_dimensional
from statclf.numerics.quantiles import quantiles
from statclf.printing.cells import are_classes, format_cells, justified, label_text, widest, width_of
from statclf.printing.matrices import cells_text, marked_as_matrix
from statclf.printing.numbers import format_numbers, report_digits, signif, zapsmall
from statclf.printing.printout import Printout
from statclf.printing.vectors import named_cells_text

_STATISTICS = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")


def summarise(x: Any, maxsum: int | None = None, digits: int | None = None) -> "ColumnSummary | FrameSummary":
    """Quartiles and the mean of numbers, or counts of levels, for a vector or for each column of a frame or matrix.

    A factor shows at most `maxsum` counts: by default 100, or 7 in a frame. `digits` rounds the statistics of a
    vector, and formats those of a frame.
    """
    x = cells_of(x).to_matrix() if isinstance(x, RowNumberMatrix) else as_pandas(x)
    # As in R, only a factor reads `maxsum`, so a script may have passed other data in its place.
    maxsum = as_count(maxsum, "maxsum") if np.isscalar(maxsum) else maxsum
    digits = None if digits is None else as_count(digits, "digits", most=22)
    if isinstance(x, Table | FrameSummary | Mapping) or not (hasattr(x, "__len__") or np.isscalar(x)):
        raise StatclfError(f"summary takes a fit, a data frame, a matrix or a vector, not this {type(x).__name__}.")
    array = as_array(x, "x") if isinstance(x, list | tuple) else x
    if getattr(array, "ndim", 1) != 2:
        return _column_summary(x, "x", 100 if maxsum is None else maxsum, digits)
    frame = as_frame(x, "x")
    frame = frame.set_axis(labels_of(frame.columns), axis=1) if are_classes(frame.columns) else frame
    names = list(frame.columns) if are_names(frame.columns) else [f"V{j + 1}" for j in frame.columns]
    maxsum = 7 if maxsum is None else maxsum
    columns = [_column_summary(column, f"Column '{name}'", maxsum, None) for name, column in frame.items()]
    return FrameSummary(names, columns, digits)


class ColumnSummary(Table):
    """The summary of one vector, read by label: `s["Median"]`. `kind` is R's class for the vector."""

    def __init__(self, entries: list[tuple[str, Any]], kind: str) -> None:
        dtype = {"numeric": float, "factor": int}.get(kind, object)
        super().__init__(np.array([value for _, value in entries], dtype), [[label for label, _ in entries]])
        self.kind = kind

    def _with(self, counts: np.ndarray) -> Table:
        """Rounded or scaled statistics still print as a summary."""
        if self.kind != "numeric" or counts.dtype.kind != "f":
            return super()._with(counts)
        return ColumnSummary(
            [(str(label), value) for label, value in zip(self.labels[0], counts, strict=True)], self.kind
        )

    def cells(self, digits: int | None, *, in_frame: bool = False) -> list[str]:
        if self.kind in ("factor", "logical", "character"):
            return format_cells(self.counts)
        missing = [str(int(count)) for count in self.counts[6:]]
        if self.kind == "date":
            return format_cells(pd.Series(list(self.counts[:6]))) + missing
        digits = report_digits(digits)
        # In a frame R rounds first, which can tip a quartile that lies on a half.
        values = signif(self.counts, 12) if in_frame else self.counts
        # R zaps beside the count of NA's too. It is followed unless that would wipe out every statistic.
        zapped = zapsmall(values, digits + 4)[:6]
        cells = format_numbers(zapped if zapped[np.isfinite(zapped)].any() else values[:6], digits)
        if math.isnan(self.counts[3]):
            cells[3] = "NaN"
        return justified(cells, right=True) + missing

    def _printout(self, digits: int | None) -> str:
        if not len(self):
            return "integer(0)"
        cells = self.cells(digits)
        if self.kind == "date":
            cells = [cell if cell == "<NA>" else f'"{cell}"' for cell in cells]
        if self.kind == "numeric" and len(cells) == 6:
            cells = ["" if math.isnan(value) else cell for value, cell in zip(self, cells, strict=True)]
        return named_cells_text(self.labels[0], cells)


class FrameSummary(Printout):
    """The summary of each column, read by name: `s["Lag1"]["Median"]`."""

    def __init__(self, names: list[Any], columns: list[ColumnSummary], digits: int | None) -> None:
        self._names = names
        self.column_summaries = columns
        self._digits = digits

    def __getitem__(self, name: Any) -> ColumnSummary:
        if name not in self._names:
            raise StatclfError(f"The summary has no column {name!r}.{suggestion(str(name), self._names)}")
        return self.column_summaries[self._names.index(name)]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        if not self.column_summaries:
            return "< table of extent 0 x 0 >"
        headers, columns = self._headers_and_cells()
        filled = [[cell or "" for cell in column] for column in columns]
        return cells_text(filled, [""] * len(filled[0]), headers, right=False)

    def _headers_and_cells(self) -> tuple[list[str], list[list[str | None]]]:
        """The columns are equally long, with None below the last line of a short one."""
        depth = max(map(len, self.column_summaries), default=0)
        headers = []
        columns: list[list[str | None]] = []
        for name, column in zip(self._names, self.column_summaries, strict=True):
            labels = justified([label_text(label) for label in column.labels[0]], right=False)
            values = justified(column.cells(self._digits, in_frame=True), right=column.kind == "factor")
            cells = [f"{label}:{value}  " for label, value in zip(labels, values, strict=True)]
            columns.append([*cells, *[None] * (depth - len(cells))])
            # The name is centred on the colons.
            headers.append(" " * math.floor(widest(labels) - width_of(str(name)) / 2) + str(name))
        return headers, columns


@in_r.register
def _frame_summary_in_r(summary: FrameSummary) -> DataInR:
    headers, columns = summary._headers_and_cells()
    cells = pd.DataFrame(dict(enumerate(columns)), dtype=object).set_axis(headers, axis=1)
    return DataInR("table", marked_as_matrix(cells.set_axis([""] * len(cells))))


@in_r.register
def _column_summary_in_r(summary: ColumnSummary) -> DataInR:
    """Its statistics are a named vector, which is text as soon as one of them is."""
    values = summary.counts
    if summary.kind in ("logical", "character"):
        values = np.array([str(value) for value in values], dtype=object)
    classes = "integer" if summary.kind == "factor" else "summaryDefault table"
    return DataInR(classes, pd.Series(values, list(summary.labels[0]), values.dtype, copy=True))


def _column_summary(values: Any, name: str, maxsum: int, digits: int | None) -> ColumnSummary:
    array = one_dimensional(values, name)
    held = pd.api.types.infer_dtype(array)
    is_date = held in ("date", "datetime", "datetime64")
    if holds_times(array) and not is_date:
        # A column of durations or periods does not stop the summary of a frame.
        return ColumnSummary([("Length", len(array)), ("Class", held), ("Mode", "numeric")], "character")
    vector = pd.DatetimeIndex(list(array) if held == "date" else array) if is_date else as_vector(array, name)
    kind = "date" if is_date else kind_of(vector)
    if kind == "character":
        return ColumnSummary([("Length", len(vector)), ("Class", kind), ("Mode", kind)], kind)
    known = vector[~pd.isna(vector)]
    missing = [("NA's", len(vector) - len(known))] if len(known) < len(vector) else []
    entries: list[tuple[str, Any]]
    if kind == "factor":
        entries = _level_counts(known, as_count(maxsum, "maxsum") - len(missing))
    elif kind == "logical":
        counts = [("FALSE", int((~known).sum())), ("TRUE", int(known.sum()))]
        entries = [("Mode", kind), *((label, count) for label, count in counts if count)]
    else:
        statistics = _date_statistics(known) if is_date else _statistics(known)
        entries = list(
            zip(_STATISTICS, signif(statistics, digits) if digits and not is_date else statistics, strict=True)
        )
    return ColumnSummary(entries + missing, kind)


def _level_counts(factor: pd.Categorical, most: int) -> list[tuple[str, int]]:
    """Every level in order or, where there are too many, the most frequent and the rest as (Other)."""
    counts = np.bincount(factor.codes, minlength=len(factor.categories))
    if len(counts) <= most:
        return list(zip(labels_of(factor.categories), counts, strict=True))
    top = np.argsort(-counts, kind="stable")[: max(most - 1, 0)]
    return [
        *zip(labels_of(factor.categories[top]), counts[top], strict=True),
        ("(Other)", len(factor) - counts[top].sum()),
    ]


def _statistics(x: np.ndarray) -> np.ndarray:
    if len(x) == 0:
        return np.full(6, np.nan)
    quartiles = quantiles(x, [0, 0.25, 0.5, 0.75, 1])
    with np.errstate(invalid="ignore"):
        return np.insert(quartiles, 3, x.mean(dtype=np.longdouble))


def _date_statistics(dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Whole days for dates, and whole seconds for times, by the local clock."""
    dates = dates.tz_localize(None)
    seconds = _statistics(((dates - pd.Timestamp(0)) / pd.Timedelta(seconds=1)).to_numpy())
    return pd.to_datetime(seconds, unit="s").floor("D" if dates.is_normalized else "s")
