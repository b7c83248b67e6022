"""How much each row counts in a margin, which is the meaning of the argument `wts`.

| `wts`                 | For the fit's rows                            | For `newdata`                                |
|-----------------------|-----------------------------------------------|----------------------------------------------|
| None                  | The fit's weights, if they count cases        | Equal weights                                |
| True                  | The fit's weights                             | The fit's expression for them, computed anew |
| False                 | Equal weights                                 | Equal weights                                |
| A name, an expression | Computed from the data                        | Computed from the new data                   |
| A vector              | A value for each row of the data or the fit   | A value for each row                         |
"""

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, suggestion
from statclf.formulas.frame import ModelFrame
from statclf.formulas.used_rows import numeric_argument
from statclf.inputs.accepted import NewData, PerRow, VectorLike
from statclf.inputs.foreign import is_dask
from statclf.inputs.frames import column_names
from statclf.inputs.labels import check_same_order
from statclf.inputs.records import as_new_data
from statclf.inputs.vectors import as_numbers, check_lengths
from statclf.internal import internal_dataclass
from statclf.models.core.classes import has_counts
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, has_rows, level_of
from statclf.models.core.levels import Predicts
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import NEW_DATA, Evaluator
from statclf.rlang.parser import parse
from statclf.rlang.tree import Expression, Name, names_in


@internal_dataclass(eq=False)
class Weighting:
    """What `wts` asks for, in a form that each partition of the rows can apply. At most one field is set."""

    uses_fit_weights: bool | None = None  # None leaves that to the kind of model
    column: str | None = None  # of a Dask frame, whose partitions each read their own part
    values: np.ndarray | None = None  # for each of the fit's rows, or for each new row, complete or not

    @classmethod
    def of(cls, wts: PerRow | bool | None, fit: Fit, newdata: NewData | None) -> "Weighting":
        if wts is None:
            return cls()
        if isinstance(wts, bool | np.bool_):
            if wts and newdata is not None:
                return cls._of_expression(_expression_of_fit_weights(fit), fit, newdata)
            return cls(uses_fit_weights=bool(wts))
        if isinstance(wts, str):
            # A column's name need not be a valid R expression.
            expression = Name(wts) if wts in _column_names(fit, newdata) else parse(wts)
            return cls._of_expression(expression, fit, newdata)
        return cls(values=_values_of_vector(wts, fit, newdata))

    @classmethod
    def _of_expression(cls, expression: Expression, fit: Fit, newdata: NewData | None) -> "Weighting":
        names = _column_names(fit, newdata)
        if not is_dask(data_of(fit, newdata)):
            return cls(values=_values_of_expression(expression, fit, newdata, names))
        if isinstance(expression, Name) and expression.name in names:
            return cls(column=expression.name)
        text = deparse(expression)
        raise StatclfError(
            f"With a Dask frame, wts must be the name of one of its columns, and {text} is none."
            + suggestion(text, names)
        )

    @property
    def columns(self) -> list[str]:
        """The columns that must be read from the data for the weights' sake."""
        return [] if self.column is None else [self.column]

    def of_fitted_rows(self, fit: Fit, rows: ModelFrame, data: pd.DataFrame) -> np.ndarray:
        """Weigh some of the fit's rows. A row of weight zero in the fit is no part of it, whatever `wts` says."""
        estimate = level_of(fit, Predicts, "avg_predictions")
        in_fit = estimate.weights(rows)
        given = self.values if self.column is None else as_numbers(data[self.column], "wts")
        if given is not None:
            return _checked(np.where(in_fit > 0, given, 0.0), data.index)
        uses_fit_weights = estimate.weights_count_cases if self.uses_fit_weights is None else self.uses_fit_weights
        return in_fit if uses_fit_weights else np.sign(in_fit)

    def of_new_rows(self, rows: ModelFrame, data: pd.DataFrame) -> np.ndarray:
        """Weigh the complete rows of some new data."""
        if self.column is not None:
            return _checked(as_numbers(data[self.column], "wts"), data.index)
        if self.values is not None:
            return _checked(self.values[rows.places], data.index)
        return np.ones(len(rows))


def data_of(fit: Fit, newdata: NewData | None) -> NewData:
    """Return the data that a margin averages over, as the user gave it."""
    return training_of(fit).arguments["data"] if newdata is None else newdata


def _column_names(fit: Fit, newdata: NewData | None) -> list[str]:
    data = data_of(fit, newdata)
    if newdata is None or is_dask(data):
        return column_names(data, "data")
    _, names = as_new_data(data, design_of(fit).names)
    return names


def _values_of_vector(wts: VectorLike, fit: Fit, newdata: NewData | None) -> np.ndarray:
    if is_dask(wts) or is_dask(data_of(fit, newdata)):
        raise StatclfError("With a Dask frame, wts must be the name of one of its columns.")
    values = as_numbers(wts, "wts")
    if newdata is None:
        training = training_of(fit)
        return values[training.places_in(wts, len(values), "wts", np.arange(len(training.rows)), "weight")]
    data, _ = as_new_data(newdata, design_of(fit).names)
    check_lengths({"wts": len(values), "newdata": len(data)})
    check_same_order({"newdata": data, "wts": wts})
    return values


def _values_of_expression(expression: Expression, fit: Fit, newdata: NewData | None, names: list[str]) -> np.ndarray:
    if newdata is None:
        training_of(fit).replay.check_columns(weights=deparse(expression))
    design = design_of(fit)
    data, _ = as_new_data(data_of(fit, newdata), {*design.names, *names_in(expression)})
    source = "the data" if newdata is None else NEW_DATA
    values = numeric_argument(expression, "wts", Evaluator(data, design.memory.copy(), source, every_name=names))
    assert values is not None
    return values[training_of(fit).rows.places] if newdata is None else values


def _expression_of_fit_weights(fit: Fit) -> Expression:
    weights = design_of(fit).weights
    # A design that has no expression says only whether the fit had a vector of weights.
    if isinstance(weights, bool):
        raise StatclfError(
            "wts=True needs a fit whose weights were an expression in its columns, since only that says anything "
            "about new rows. Give their weights as wts, or leave it out."
        )
    if has_rows(fit) and has_counts(training_of(fit).frame.template):
        raise StatclfError(
            "wts=True says nothing about new rows, since this fit's rows also count by their numbers of trials. Give "
            "their weights as wts, or leave it out."
        )
    return weights


def _checked(weights: np.ndarray, labels: pd.Index) -> np.ndarray:
    is_wrong = ~(np.isfinite(weights) & (weights >= 0))
    if is_wrong.any():
        place = is_wrong.argmax()
        value = "missing" if np.isnan(weights[place]) else f"{weights[place]:g}"
        raise StatclfError(f"wts must be finite and not negative, but is {value} in row {labels[place]}.")
    return weights
