"""How much each row counts in a margin: by the fit's own weights, or by those of `wts`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, suggestion
from statclf.formulas.frame import ModelFrame
from statclf.formulas.used_rows import numeric_argument
from statclf.inputs.accepted import NewData, PerRow
from statclf.inputs.foreign import is_dask
from statclf.inputs.frames import column_names
from statclf.inputs.labels import check_same_order
from statclf.inputs.records import as_new_data
from statclf.inputs.vectors import as_numbers, check_lengths
from statclf.models.core.classes import has_counts
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, has_rows, level_of
from statclf.models.core.levels import Predicts
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import NEW_DATA, Evaluator
from statclf.rlang.parser import parse
from statclf.rlang.tree import Expression, Name, names_in


@dataclass(frozen=True, eq=False)
class Weighting:
    """At most one field is set."""

    uses_own: bool | None = None  # whether the fit's weights count; None leaves that to the kind of model
    column: str | None = None  # of a Dask frame, whose partitions each read their own part
    values: np.ndarray | None = None  # for each of the fit's rows, or of all the new rows

    @classmethod
    def of(cls, wts: PerRow | bool | None, fit: Fit, newdata: NewData | None) -> "Weighting":
        if wts is None:
            return cls()
        if isinstance(wts, bool | np.bool_):
            if not wts or newdata is None:
                return cls(uses_own=bool(wts))
            return cls._of_expression(_own_expression(fit), fit, newdata)
        if isinstance(wts, str):
            return cls._of_expression(Name(wts) if wts in _every_name(fit, newdata) else parse(wts), fit, newdata)
        if is_dask(wts) or is_dask(data_of(fit, newdata)):
            raise StatclfError("With a Dask frame, wts must be the name of one of its columns.")
        values = as_numbers(wts, "wts")
        if newdata is None:
            training = training_of(fit)
            places = training.places_in(wts, len(values), "wts", np.arange(len(training.rows)), "weight")
            return cls(values=values[places])
        data, _ = as_new_data(newdata, design_of(fit).names)
        check_lengths({"wts": len(values), "newdata": len(data)})
        check_same_order({"newdata": data, "wts": wts})
        return cls(values=values)

    @classmethod
    def _of_expression(cls, expression: Expression, fit: Fit, newdata: NewData | None) -> "Weighting":
        data = data_of(fit, newdata)
        every_name = _every_name(fit, newdata)
        if is_dask(data):
            if not (isinstance(expression, Name) and expression.name in every_name):
                text = deparse(expression)
                raise StatclfError(
                    f"With a Dask frame, wts must be the name of one of its columns, and {text} is none."
                    + suggestion(text, every_name)
                )
            return cls(column=expression.name)
        if newdata is None:
            training_of(fit).replay.check_columns(weights=deparse(expression))
        table, _ = as_new_data(data, {*design_of(fit).names, *names_in(expression)})
        source = "the data" if newdata is None else NEW_DATA
        evaluator = Evaluator(table, design_of(fit).memory.copy(), source, every_name=every_name)
        values = numeric_argument(expression, "wts", evaluator)
        assert values is not None
        return cls(values=values[training_of(fit).rows.places] if newdata is None else values)

    @property
    def columns(self) -> list[str]:
        return [] if self.column is None else [self.column]

    def of_own(self, fit: Fit, rows: ModelFrame, data: pd.DataFrame) -> np.ndarray:
        """A row that has a weight of zero in the fit is no part of it, whatever `wts` says."""
        estimate = level_of(fit, Predicts, "avg_predictions")
        own = estimate.weights(rows)
        if self.column is None and self.values is None:
            uses_own = estimate.weights_count_cases if self.uses_own is None else self.uses_own
            return own if uses_own else np.sign(own)
        given = self.values if self.column is None else as_numbers(data[self.column], "wts")
        assert given is not None
        return _checked(np.where(own > 0, given, 0.0), data.index)

    def of_new(self, rows: ModelFrame, data: pd.DataFrame) -> np.ndarray:
        if self.column is not None:
            return _checked(as_numbers(data[self.column], "wts"), data.index)
        return np.ones(len(rows)) if self.values is None else _checked(self.values[rows.places], data.index)


def data_of(fit: Fit, newdata: NewData | None) -> NewData:
    return training_of(fit).arguments["data"] if newdata is None else newdata


def _every_name(fit: Fit, newdata: NewData | None) -> list[str]:
    data = data_of(fit, newdata)
    return (
        column_names(data, "data") if newdata is None or is_dask(data) else as_new_data(data, design_of(fit).names)[1]
    )


def _own_expression(fit: Fit) -> Expression:
    weights = design_of(fit).weights
    if isinstance(weights, bool):
        raise StatclfError(
            "wts=True needs a fit whose weights were an expression in its columns, since only that says anything "
            "about new rows. Give their weights as wts, or leave it out."
        )
    if has_rows(fit) and has_counts(training_of(fit).frame.outline):
        raise StatclfError(
            "wts=True says nothing about new rows, since this fit's rows also count by their numbers of trials. Give "
            "their weights as wts, or leave it out."
        )
    return weights


def _checked(weights: np.ndarray, labels: pd.Index) -> np.ndarray:
    if (is_wrong := ~(np.isfinite(weights) & (weights >= 0))).any():
        place = is_wrong.argmax()
        value = "missing" if np.isnan(weights[place]) else f"{weights[place]:g}"
        raise StatclfError(f"wts must be finite and not negative, but is {value} in row {labels[place]}.")
    return weights
