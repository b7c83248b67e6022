"""The model frame: the rows that a fit or a prediction uses, with their variables, weights and offset."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.formulas.design import Design, learn_codings
from statclf.formulas.evaluator import Evaluator, Memory
from statclf.formulas.syntax import parse
from statclf.formulas.terms import Terms, expand
from statclf.formulas.used_rows import (
    as_na_action,
    chosen_rows,
    complete_rows,
    gaps_of_removed_variables,
    taken,
    warn_of_undefined,
)
from statclf.formulas.values import Matrix, Value, missing, plain
from statclf.inputs.frames import as_data
from statclf.inputs.vectors import as_numbers, check_lengths
from statclf.numerics.columns import Columns
from statclf.printing.expressions import Expression, deparse


@dataclass(frozen=True)
class ModelFrame:
    design: Design
    variables: dict[str, np.ndarray]  # by label, as `Design.encode` gives them
    response: Value | None  # a vector or a Matrix; a factor keeps its unused levels
    weights: np.ndarray | None
    offset: np.ndarray | None
    chosen: pd.Index  # the labels of the rows in the subset, complete or not
    complete: np.ndarray | None  # which of those are used; None for all
    positions: np.ndarray | None = None  # where the used rows stand in the data; None for all, in order
    pads: bool = True  # whether results get NaN for incomplete rows, as under na.exclude
    with_gaps: tuple[str, ...] = ()  # the variables that made rows incomplete

    def __len__(self) -> int:
        return len(self.chosen) if self.complete is None else int(self.complete.sum())

    @property
    def labels(self) -> pd.Index:
        return self.chosen if self.complete is None else self.chosen[self.complete]

    @property
    def places(self) -> np.ndarray:
        return np.arange(len(self)) if self.positions is None else self.positions

    @property
    def omitted(self) -> int:
        return len(self.chosen) - len(self)

    @property
    def response_label(self) -> str:
        assert self.design.terms.response is not None
        return deparse(self.design.terms.response)

    def columns(self) -> Columns:
        return self.design.columns(self.variables, len(self))

    def matrix(self, *, intercept: bool = True) -> pd.DataFrame:
        """The dense model matrix, with or without any intercept column that it has."""
        skipped = int(self.design.terms.intercept and not intercept)
        values = self.columns().block().toarray()[:, skipped:]
        return pd.DataFrame(values, self.labels, self.design.column_names[skipped:], copy=False)

    def padded(self, values: np.ndarray, fill: float = np.nan) -> tuple[np.ndarray, pd.Index]:
        """Results for the used rows and their labels, with `fill` for the others where they are kept."""
        if self.complete is None or not self.pads:
            return values, self.labels
        every = np.full((len(self.chosen), *values.shape[1:]), fill, dtype=values.dtype)
        every[self.complete] = values
        return every, self.chosen

    def labelled(self, values: np.ndarray, columns: Any = None) -> Any:
        """Numbers for the used rows as a Series, or as a frame with these columns."""
        values, labels = self.padded(values)
        return pd.Series(values, labels) if columns is None else pd.DataFrame(values, labels, columns)


def model_frame(
    formula: object,
    data: Any,
    *,
    subset: Any = None,
    weights: Any = None,
    offset: Any = None,
    na_action: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    functions: Mapping[str, Callable[..., Any]] | None = None,
    needs_response: bool = True,
    keeps_missing_predictors: bool = False,
    keeps_unused_levels: bool = False,
) -> ModelFrame:
    """Evaluate on all rows, take the subset, drop incomplete rows, and learn the levels of what is left."""
    data, action = as_data(data, "data"), as_na_action(na_action)
    terms = expand(formula, map(str, data.columns))
    if needs_response and terms.response is None:
        raise StatclfError(f"The formula {terms.formula} has no response. Write one before the ~.")
    if not isinstance(functions, Mapping | None) or not all(map(callable, (functions or {}).values())):
        raise StatclfError('functions must be a dict of functions by name, such as {"cube": lambda x: x**3}.')
    if not len(data):
        raise StatclfError("The data has no rows.")
    evaluator = Evaluator(data, Memory(dict(functions or {})))
    predictors = {label: evaluator.per_row(terms.variables[label]) for label in terms.predictors}
    response = evaluator.per_row(terms.response) if terms.response else None
    weights = _argument(weights, "weights", evaluator)
    offset_source = parse(offset) if isinstance(offset, str) else offset is not None
    offsets = _offsets(terms, offset, evaluator)
    others = {deparse(terms.response): response} if terms.response else {}
    others |= offsets | ({} if weights is None else {"weights": weights})

    gaps = {label: missing(value) for label, value in others.items()}
    if not keeps_missing_predictors or action == "fail":
        gaps |= {label: gap for label, value in predictors.items() if (gap := missing(value)).any()}
        gaps |= gaps_of_removed_variables(terms, evaluator)
    chosen = chosen_rows(subset, evaluator)
    complete = complete_rows(gaps, chosen, data.index, action)
    used = chosen if complete is None else np.flatnonzero(complete) if chosen is None else chosen[complete]
    if complete is not None:
        warn_of_undefined(terms, gaps, chosen, evaluator)

    predictors = {label: taken(value, used) for label, value in predictors.items()}
    design = Design(terms, learn_codings(predictors, contrasts, keeps_unused_levels), evaluator.memory, offset_source)
    frame = ModelFrame(
        design,
        {label: design.encode(label, value) for label, value in predictors.items()},
        taken(response, used),
        taken(weights, used),
        taken(sum(offsets.values()) if offsets else None, used),
        data.index if chosen is None else data.index[chosen],
        complete,
        used,
        pads=action == "exclude",
        with_gaps=tuple(label for label, gap in gaps.items() if taken(gap, chosen).any()),
    )
    _refuse_infinite(predictors | {label: taken(value, used) for label, value in others.items()}, frame)
    if frame.weights is not None:
        check_weights(frame.weights, frame.labels)
    return frame


def new_frame(design: Design, newdata: Any, *, keeps_missing_predictors: bool = False) -> ModelFrame:
    """New rows, coded as the fit's were. Results for the incomplete ones are NaN."""
    data = as_data(newdata, "newdata")
    if design.offset is True:
        raise StatclfError(
            "The fit's offset was given as an array, which says nothing about new rows. "
            'Refit with an expression, such as offset="log(exposure)".'
        )
    evaluator = Evaluator(data, design.memory, "the new data")
    values = {label: evaluator.per_row(design.terms.variables[label]) for label in design.codings}
    offsets = _offsets(design.terms, design.offset or None, evaluator)
    variables = {label: design.encode(label, value) for label, value in values.items()}
    complete = np.ones(len(data), dtype=bool)
    for value in (offsets if keeps_missing_predictors else values | offsets).values():
        complete &= ~missing(value)
    used = None if complete.all() else np.flatnonzero(complete)
    variables = {label: taken(variable, used) for label, variable in variables.items()}
    offset = taken(sum(offsets.values()) if offsets else None, used)
    frame = ModelFrame(design, variables, None, None, offset, data.index, None if used is None else complete, used)
    _refuse_infinite({label: taken(value, used) for label, value in (values | offsets).items()}, frame)
    return frame


def new_weights(weights: Any, frame: ModelFrame, data: Any) -> np.ndarray:
    """Weights for the used rows of a frame: one number, a vector, or an expression in the frame's `data`."""
    data = as_data(data, "newdata")
    given = np.full(len(data), weights) if np.ndim(weights) == 0 and not isinstance(weights, str) else weights
    values = taken(_argument(given, "weights", Evaluator(data, Memory(frame.design.memory.functions))), frame.positions)
    check_weights(values, frame.labels)
    return values


def check_weights(weights: np.ndarray, labels: pd.Index) -> None:
    if (weights < 0).any():
        row = np.argmax(weights < 0)
        raise StatclfError(f"weights must not be negative, but row {labels[row]} has the weight {weights[row]:g}.")
    if not weights.any():
        raise StatclfError("No rows are left: all the weights are zero.")


def _argument(given: Any, name: str, evaluator: Evaluator) -> np.ndarray | None:
    """`weights` or `offset`: a vector, an expression, or an expression's text."""
    if given is None:
        return None
    given = parse(given) if isinstance(given, str) else given
    values = as_numbers(plain(evaluator.per_row(given)) if isinstance(given, Expression) else given, name)
    check_lengths({name: len(values), "the data": len(evaluator.data)})
    return values


def _offsets(terms: Terms, argument: Any, evaluator: Evaluator) -> dict[str, Any]:
    offsets = {label: evaluator.per_row(terms.variables[label]) for label in terms.offsets}
    return offsets if argument is None else offsets | {"offset": _argument(argument, "offset", evaluator)}


def _refuse_infinite(values: dict[str, Value], frame: ModelFrame) -> None:
    for label, value in values.items():
        array = value.values if isinstance(value, Matrix) else value
        if isinstance(array, np.ndarray) and np.isinf(array).any():
            place = np.argwhere(np.isinf(array))[0]
            raise StatclfError(
                f"{label} is infinite ({array[tuple(place)]:g}) in row {frame.labels[place[0]]}. "
                "Change the value or the transform, or leave the row out."
            )
