"""The numeric predictors of a classifier, from a formula or from a matrix, alike for fitting and for new rows."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import statclf
from statclf.arguments import what_it_takes
from statclf.errors import ArgumentError, StatclfError
from statclf.formulas.frame import ModelFrame, new_frame
from statclf.formulas.used_rows import as_na_action
from statclf.inputs.class_labels import as_classes
from statclf.inputs.labels import Positions
from statclf.inputs.matrices import are_names, as_matrix, matching_columns, numeric_frame
from statclf.inputs.rows import row_positions
from statclf.inputs.vectors import as_numbers, check_lengths
from statclf.models.core.classes import Classes
from statclf.numerics.blocks.columns import Columns, Source
from statclf.numerics.blocks.row_blocks import RowBlocks


@dataclass(frozen=True, eq=False)
class Predictors:
    """Complete rows, with no intercept column."""

    columns: Columns
    names: pd.Index
    labels: pd.Index  # of the rows that results have
    complete: np.ndarray | None = None  # which of those are in `columns`; None for all
    frame: ModelFrame | None = None  # None for a matrix
    positions: np.ndarray | None = None  # where the rows stand in the data; None for all, in order

    @classmethod
    def of_frame(cls, frame: ModelFrame) -> "Predictors":
        names = pd.Index(frame.design.column_names)
        kept = np.flatnonzero(frame.design.assign > 0)
        if not len(kept):
            raise StatclfError(f"The formula {frame.design.terms.formula} has no predictors. Write one after the ~.")
        labels, complete = (frame.chosen, frame.complete) if frame.pads else (frame.labels, None)
        return cls(frame.columns().select(kept), names[kept], labels, complete, frame, frame.positions)

    @classmethod
    def of_matrix(cls, x: pd.DataFrame, name: str, *, skips_missing: bool = False) -> "Predictors":
        """The columns share the matrix's memory."""
        if not x.shape[1]:
            raise StatclfError(f"{name} has no columns.")
        values = [as_numbers(column, f"Column '{label}' of {name}") for label, column in x.items()]
        complete = None
        if not _all_finite(x, values):
            complete = x.notna().all(axis=1).to_numpy()
            numeric_frame(x[complete] if skips_missing else x, name)  # Refuses the first bad value by its place.
            values = [column[complete] for column in values]
        products: dict[int, tuple[Source, ...]] = {at: (Source(column),) for at, column in enumerate(values)}
        return cls(Columns(len(values[0]), len(values), products), x.columns, x.index, complete)

    def of_new(self, newdata: Any) -> "Predictors":
        """New rows in the same columns, or these rows for None."""
        if newdata is None:
            return self
        if self.frame is not None:
            return self.of_frame(new_frame(self.frame.design, newdata))
        rows = matching_columns(as_rows(newdata, len(self.names), "newdata"), self.names, "newdata")
        return self.of_matrix(rows, "newdata", skips_missing=True)

    @property
    def titles(self) -> list[str]:
        """The columns' names as text. R numbers unnamed ones from 1."""
        named = are_names(self.names)
        return [str(name if named else name + 1) for name in self.names]

    def matrix(self) -> np.ndarray:
        return self.columns.block().toarray()

    def per_row(self, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """A function of the matrix, computed a block of rows at a time."""
        return RowBlocks(self.columns).narrowed().per_row(lambda block: function(block.x.toarray()))

    def padded(self, values: np.ndarray, fill: float = np.nan) -> np.ndarray:
        if self.complete is None:
            return values
        every = np.full((len(self.labels), *values.shape[1:]), fill)
        every[self.complete] = values
        return every

    def labelled(self, values: np.ndarray, columns: Any) -> pd.DataFrame:
        return pd.DataFrame(self.padded(values), self.labels, columns, copy=False)


def _all_finite(x: pd.DataFrame, columns: list[np.ndarray]) -> bool:
    # The columns of a row-major matrix are slow to read one by one.
    whole = (x.dtypes == np.float64).all() and not any(column.flags.contiguous for column in columns)
    return all(np.isfinite(array).all() for array in ([x.to_numpy()] if whole else columns))


def as_rows(values: Any, width: int, name: str) -> pd.DataFrame:
    """As in R, a vector is one row, unless the training data has only one column."""
    frame = as_matrix(values, name)
    if isinstance(values, pd.DataFrame) or frame.shape[1] != 1 or np.ndim(values) != 1:
        return frame
    if width == 1:
        return frame.set_axis(Positions(1), axis=1)
    return frame.T


def matrix_and_classes(x: Any, y: Any, name: str, subset: Any, na_action: Any) -> tuple[Predictors, Classes]:
    """The rows of a fit to a matrix. As in R, a missing value is refused unless `na_action` says otherwise."""
    x, classes = as_matrix(x, "x"), as_classes(y, name)
    check_lengths({"x": len(x), name: len(classes)})
    action = "fail" if na_action is None else as_na_action(na_action)
    positions = None if subset is None else row_positions(subset, len(x), "subset", missing_is_false=True)
    if positions is not None:
        x, classes = x.take(positions), classes[positions]
    labels, complete = x.index, None
    if action != "fail":
        complete = x.notna().all(axis=1).to_numpy() & ~classes.isna()
        positions = np.flatnonzero(complete) if positions is None else positions[complete]
        x, classes = x[complete], classes[complete]
    if not len(x):
        raise StatclfError("No rows are left to fit.")
    refuse_missing_class(classes, x.index, name)
    rows = Predictors.of_matrix(x, "x")
    labels, complete = (labels, complete) if action == "exclude" else (x.index, None)
    return Predictors(rows.columns, rows.names, labels, complete, None, positions), Classes.of(classes, name)


def refuse_missing_class(classes: pd.Categorical, labels: pd.Index, name: str) -> None:
    if classes.isna().any():
        raise StatclfError(
            f"{name} has a missing value in row {labels[classes.isna().argmax()]}. Remove or replace it."
        )


def neither_form(model: str, second: str) -> ArgumentError:
    takes = what_it_takes(inspect.signature(getattr(statclf, model)))
    return ArgumentError(f"{model} needs either a formula and data, or x and {second}. {takes}")


def is_formula_form(model: str, second: str, x: Any, y: Any, formula: Any, **formula_only: Any) -> bool:
    """Which of its two forms a call has. A mixture of them is refused."""
    if (formula is None) == (x is None) or (x is None) != (y is None):
        raise neither_form(model, second)
    for name, value in formula_only.items():
        if formula is None and value is not None:
            raise ArgumentError(f"{name} goes with a formula, and has no use with x and {second}.")
    return formula is not None
