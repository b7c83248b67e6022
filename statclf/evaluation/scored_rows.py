"""The rows on which `permutation_importance` scores a model: their variables, true responses and predictions.

The *table* has the model's variables as the user's data has them, before any formula has turned them into columns. It
is a pandas frame, or a sparse matrix if the user gave one. The *truth* is a Series of numbers or of classes.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError, listing, quoted
from statclf.evaluation.metrics import Metric
from statclf.evaluation.refits import Predictions, predictions_for
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.formulas.new_rows import new_weights
from statclf.formulas.used_rows import take_rows_of
from statclf.inputs.factors import as_factor, recoded
from statclf.inputs.features import as_rows, new_features
from statclf.inputs.foreign import refuse_dask
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import are_names, matching_columns
from statclf.inputs.records import as_new_data
from statclf.inputs.rows import take_rows
from statclf.inputs.vectors import as_numbers, check_lengths
from statclf.internal import internal_dataclass
from statclf.models.core.classes import Classes, classes_like
from statclf.models.core.fit import Fit, new_rows_of, training_of
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import GivesMeans, Predicts
from statclf.rlang.evaluator import BUILT_IN_NAMES, NEW_DATA, Evaluator
from statclf.rlang.tree import Expression, Name, names_in, parts
from statclf.rlang.values import Matrix, Value, missing, plain

_VERB = "permutation_importance"


class _Given(NamedTuple):
    """All the rows that were given, whether or not they can be scored."""

    table: Any
    index: pd.Index
    response: Value
    offset: np.ndarray | None
    trials: np.ndarray | None  # the fit's own weights at these rows, if they are known
    weights: np.ndarray | None  # those that the user wants the rows to count by


@internal_dataclass(eq=False)
class ScoredRows:
    """The rows that have a response, a prediction and a positive weight."""

    fit: Fit
    table: Any
    offset: np.ndarray | None
    truth: pd.Series
    weights: np.ndarray | None
    trials: np.ndarray | None  # of a response that is a proportion, and 1 for another number; None if not known
    predictions: Predictions
    variables: pd.Index

    @classmethod
    def of(cls, fit: Fit, newdata: Any, y: Any, weights: Any, offset: Any) -> "ScoredRows":
        """Read the arguments of `permutation_importance`, and predict the rows as they are."""
        design = design_of(fit)
        estimate = level_of(fit, Predicts, _VERB)
        given = _own_rows(fit, y, weights, offset) if newdata is None else _new_rows(fit, newdata, y, weights, offset)
        has_response = ~missing(given.response)
        truth, trials = _truth_and_trials(estimate, design, given, has_response)
        frame = new_rows_of(fit, given.table, offset=given.offset, unseen="na")
        found = predictions_for(estimate, frame, truth)
        is_kept = has_response & truth.notna().to_numpy() & ~np.isnan(found.predicted)
        for counts in (given.weights, trials):
            if counts is not None:
                is_kept &= counts > 0
        kept = np.flatnonzero(is_kept)
        if not len(kept):
            raise StatclfError("No row of newdata has both a response and a prediction, so none can be scored.")
        return cls(
            fit,
            take_rows(given.table, kept),
            take_rows_of(given.offset, kept),
            truth.take(kept),
            take_rows_of(given.weights, kept),
            take_rows_of(trials, kept),
            Predictions(found.predicted[kept], take_rows_of(found.probabilities, kept)),
            _variables_of(design, given.table),
        )

    @property
    def has_classes(self) -> bool:
        return isinstance(self.truth.dtype, pd.CategoricalDtype)

    def predicted_with(self, place: int, donors: np.ndarray) -> Predictions:
        """The predictions if each row has its donor's value of the variable at this place among the `variables`."""
        if design_of(self.fit).has_formula:
            place = list(map(str, self.table.columns)).index(self.variables[place])
        frame = new_rows_of(self.fit, _shuffled(self.table, place, donors), offset=self.offset, unseen="na")
        return predictions_for(level_of(self.fit, Predicts, _VERB), frame, self.truth)

    def score(self, metric: Metric, found: Predictions, rows: np.ndarray) -> float:
        """The metric of these predictions, on the rows at these positions."""
        truth = self.truth.take(rows)
        predicted = found.predicted[rows]
        taken: Any
        if metric.takes == "probabilities":
            taken = take_rows_of(found.probabilities, rows)
        elif metric.takes == "deviances":
            taken = self._deviances(predicted, rows)
        elif self.has_classes:
            taken = classes_like(predicted.astype(int), truth.dtype, truth.index)
        else:
            taken = pd.Series(predicted, truth.index)
        value = metric.value(taken, truth, take_rows_of(self.weights, rows))
        if np.isnan(value):
            raise StatclfError(
                f"{metric.name} is undefined (NaN) on these rows, as when they lack a class. Use another metric, or "
                "more rows."
            )
        return value

    def _deviances(self, means: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if self.trials is None:
            raise StatclfError(
                "The deviance of a proportion needs its trials, but the fit's were a vector, which says nothing about "
                'new rows. Fit again with an expression, such as weights="n".'
            )
        estimate = level_of(self.fit, GivesMeans, _VERB)
        return estimate.unit_deviances(self.truth.to_numpy()[rows], means) * self.trials[rows]


def _shuffled(table: Any, place: int, donors: np.ndarray) -> Any:
    """Another table, in which the column at this place has its rows in the order of `donors`."""
    if isinstance(table, pd.DataFrame):
        shuffled = table.copy(deep=False)
        column = table.iloc[:, place]
        shuffled.isetitem(place, column.take(donors).set_axis(table.index))
        return shuffled
    column = table[:, [place]]
    return scipy.sparse.hstack([table[:, :place], column[donors], table[:, place + 1 :]], format="csr")


def _variables_of(design: Design, table: Any) -> pd.Index:
    """The columns that the predictors use, in the formula's order. One that is only in an offset is no predictor."""
    if design.layout is not None:
        labels = design.layout.labels
        if are_names(labels):
            return pd.Index(labels.tolist())
        return pd.Index(design.predictor_names if design.is_one_matrix else list(design.codings))
    used = (part for label in design.terms.predictors for part in parts(design.terms.variables[label]))
    columns = set(map(str, table.columns)) - design.memory.constants
    return pd.Index(list(dict.fromkeys(part.name for part in used if isinstance(part, Name) and part.name in columns)))


# Reading the rows.


def _own_rows(fit: Fit, y: object, weights: Any, offset: object) -> _Given:
    """The rows of the fit, without any of weight zero."""
    if y is not None or offset is not None:
        raise StatclfError("y and newoffset go with newdata. The fit's own rows have theirs.")
    training = training_of(fit)
    rows = training.rows
    design = rows.design
    data = training.given_data if design.has_formula else training.arguments["x"]
    table, index = _table_of(design, data)
    offset = training.arguments.get("offset") if design.offset is True else None
    counted = None if weights is None else new_weights(weights, rows, data if design.has_formula else _labels(index))
    kept = np.flatnonzero(level_of(fit, Predicts, _VERB).weights(rows))
    places = rows.places[kept]
    return _Given(
        take_rows(table, places),
        index[places],
        take_rows_of(rows.response, kept),
        None if offset is None else as_numbers(offset, "offset")[places],
        take_rows_of(rows.weights, kept),
        take_rows_of(counted, kept),
    )


def _new_rows(fit: Fit, newdata: Any, y: Any, weights: Any, offset: Any) -> _Given:
    design = design_of(fit)
    refuse_dask(newdata, "newdata")
    check_same_order({"newdata": newdata, "y": y, "weights": weights, "newoffset": offset})
    table, index = _table_of(design, newdata)
    response = _response_of(fit, newdata, y)
    if (offset is None) == (design.offset is True):
        raise StatclfError("Give newoffset if the fit's offset was a vector, and not otherwise.")
    offset = None if offset is None else as_numbers(offset, "newoffset")
    check_lengths({"newdata": len(index), "y": len(response)} | ({} if offset is None else {"newoffset": len(offset)}))

    # Only rows that have a response need a weight.
    has_response = ~missing(response)
    answered = ModelFrame(design, {}, None, None, None, index, has_response, np.flatnonzero(has_response))

    def for_every_row(given: Any) -> np.ndarray:
        values = new_weights(given, answered, newdata if design.has_formula else _labels(index))
        return answered.padded(values.astype(float), 0)[0]

    has_trials = _is_share(level_of(fit, Predicts, _VERB), design) and isinstance(design.weights, Expression)
    trials = for_every_row(design.weights) if has_trials else None
    return _Given(table, index, response, offset, trials, None if weights is None else for_every_row(weights))


def _labels(index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(index=index)


def _table_of(design: Design, data: Any) -> tuple[Any, pd.Index]:
    """The table of the model's variables, and the labels of its rows."""
    if design.layout is None:
        table, _ = as_new_data(data, design.names)
        return table.loc[:, [str(name) in design.names for name in table.columns]], table.index
    labels = design.layout.labels
    if not design.is_one_matrix:
        table = matching_columns(as_rows(data, len(labels), "newdata"), labels, "newdata")
        return table, table.index
    matrix, _, index = new_features(data, labels, "newdata")
    return (pd.DataFrame(matrix, index, labels, copy=False) if isinstance(matrix, np.ndarray) else matrix), index


def _response_of(fit: Fit, newdata: Any, y: Any) -> Value:
    design = design_of(fit)
    has_classes = level_of(fit, Predicts, _VERB).classes is not None
    if not design.has_formula:
        if y is None:
            raise StatclfError("This model was fitted to a matrix, so give the true responses of newdata as y.")
        return as_factor(y, "y") if has_classes else as_numbers(y, "y")
    if y is not None:
        raise StatclfError(f"y is for a fit to a matrix. Put the response {design.response_label} in newdata.")
    response = design.terms.response
    assert response is not None
    needed = names_in(response) - design.memory.constants
    data, every_name = as_new_data(newdata, needed | design.names)
    if absent := sorted(needed - {*every_name, *BUILT_IN_NAMES}):
        raise StatclfError(f"newdata must have the true responses to score, but has no column {listing(absent)}.")
    if has_classes and isinstance(response, Name) and response.name in data.columns:
        return as_factor(data[response.name], response.name)  # A formula would round long integers.
    return Evaluator(data, design.memory, NEW_DATA).per_row(response)


# The truth.


def _is_share(estimate: Predicts, design: Design) -> bool:
    return estimate.classes is None and estimate.outcomes(design) is not None


def _truth_and_trials(
    estimate: Predicts, design: Design, given: _Given, has_response: np.ndarray
) -> tuple[pd.Series, np.ndarray | None]:
    """The truth of every row, with a gap where it has none; and the `trials` of `ScoredRows`."""
    response = given.response
    is_counts = isinstance(response, Matrix) and len(response.names) > 1
    if is_counts and not _is_share(estimate, design):
        raise StatclfError(
            f"The response {design.response_label} is a matrix of counts, so a row has no one class to predict. Give "
            "each case a row of its own."
        )
    if estimate.classes is not None:
        return _classes(estimate.classes, plain(response), given.index), None
    trials: np.ndarray | None = np.ones(len(has_response))
    if _is_share(estimate, design) and design.weights:
        trials = given.trials
    if isinstance(response, Matrix) and is_counts:
        totals = response.values.sum(axis=1)
        shares = response.values[:, 0] / np.where(totals > 0, totals, np.nan)
        return pd.Series(shares, given.index), None if trials is None else trials * totals
    values = as_numbers(plain(response), f"The response {design.response_label}")
    if np.isinf(values).any():
        row = given.index[np.isinf(values).argmax()]
        raise StatclfError(f"The response {design.response_label} is infinite in row {row}. Remove or replace it.")
    return pd.Series(values, given.index), trials


def _classes(classes: Classes, values: Any, index: pd.Index) -> pd.Series:
    """The true classes. Their levels are those that the model can predict, and any other of its levels that occurs."""
    codes, unknown = recoded(as_factor(values, classes.name), classes.lev)
    if unknown:
        raise StatclfError(
            f"{classes.name} has the class {quoted(unknown[:1])} in the new rows, but the model knows only "
            f"{quoted(classes.lev)}. Spell it as in the fit, or leave its rows out."
        )
    truth = classes_like(codes, classes.dtype, index)
    return truth.cat.set_categories(classes.levels[np.union1d(classes.present, codes[codes >= 0])])
