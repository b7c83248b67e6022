"""A fit's own rows, the same model fitted to some of them, and its predictions for others."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing
from statclf.evaluation.counts import refuse_counts, refuse_table_of_counts
from statclf.evaluation.cv_glmnet import CvGlmnetFit
from statclf.evaluation.dependence import Dependence
from statclf.formulas.formula import names_in_texts, sides, two_sided
from statclf.formulas.frame import ModelFrame
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.frames import as_data
from statclf.inputs.matrices import as_frame
from statclf.inputs.rows import count_rows, take_rows
from statclf.inputs.vectors import as_numbers, row_labels
from statclf.models.core.call import Call
from statclf.models.core.classes import classes_like
from statclf.models.core.fit import Fit
from statclf.models.core.search import TermSearch
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.regression.glm import GlmFit
from statclf.models.regression.regression import Regression
from statclf.rlang.deparser import deparse, quoted_name
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.parser import parse
from statclf.rlang.tree import Name
from statclf.rlang.values import Contrasted, Matrix, plain

_PER_ROW = ("data", "x", "y", "grouping", "weights", "offset", "foldid")
_OFFSET = "(offset)"


def is_supervised(fit: Any) -> bool:
    return isinstance(fit, Fit) and type(fit)._predicted is not Fit._predicted


def follows_the_rows(argument: Any) -> bool:
    """Whether `weights` or `offset` is an expression in columns, which serves any rows."""
    return bool(names_in_texts(argument))


def data_rows(call: Call) -> int:
    """The number of rows that a call was given, used or not."""
    given = call.arguments
    return len(as_data(given["data"], "data", ())) if "data" in given else count_rows(given["x"])


def narrowed(call: Call, positions: np.ndarray) -> Call:
    """The call on these rows of its data, and no others."""
    given = {name: value for name, value in call.arguments.items() if name in _PER_ROW}
    given = {name: value for name, value in given.items() if not isinstance(value, str | Fit)}
    given |= {"data": as_data(given["data"], "data")} if "data" in given else {}
    changes = {name: take_rows(value, positions) for name, value in given.items()}
    return call.changed(**changes, **({"subset": None} if "subset" in call.arguments else {}))


@dataclass(frozen=True, eq=False)
class Refits:
    """Rows are counted among those that can be scored, which `kept` picks from the rows of `fit`."""

    fit: Fit
    kept: np.ndarray
    truth: pd.Series  # numbers, or classes with every level of the fit
    call: Call  # on all the data, with the extra columns that `_portable` adds
    formula: str | None = None  # in place of the fit's
    search: TermSearch | None = None  # that chose the fit's terms, and must choose them again from other rows

    @classmethod
    def of(cls, fit: Any, verb: str, *, every_column: bool = False) -> "Refits":
        """Without the rows of weight zero, which are no part of the fit."""
        if not is_supervised(fit):
            kind = f"this {fit.call.function.__name__} result" if isinstance(fit, Fit) else f"a {type(fit).__name__}"
            raise StatclfError(f"{verb} needs a fit that predicts a response for new rows, not {kind}.")
        _refuse_unpickled_search(fit)
        weights = weights_of(fit)
        kept = np.arange(len(fit._positions)) if weights is None else np.flatnonzero(weights)
        call = _portable(fit, fixes_response=True, every_column=every_column or fit._search is not None)
        refits = cls(fit, kept, _truth(fit, call).iloc[kept], call, search=fit._search)
        if refits.has_classes and isinstance(fit, GlmFit) and fit.family.is_quasi:
            refuse_table_of_counts(weights, fit.model_matrix(), verb)
        elif refits.has_classes:
            refuse_counts(weights, verb)
        return refits

    @classmethod
    def of_means(cls, fit: Regression) -> "Refits":
        """As R's `cv.glm` sees a fit: every row counts, and the response is a number."""
        _refuse_unpickled_search(fit)
        y = pd.Series(fit._row_blocks.y, fit._model_frame.labels)
        call = _portable(fit, fixes_response=False, every_column=fit._search is not None)
        return cls(fit, np.arange(len(y)), y, call, search=fit._search)

    def __len__(self) -> int:
        return len(self.kept)

    @cached_property
    def positions(self) -> np.ndarray:
        """Where the rows stand in the data."""
        return self.fit._positions[self.kept]

    @property
    def has_classes(self) -> bool:
        return isinstance(self.truth.dtype, pd.CategoricalDtype)

    def with_formula(self, formula: str) -> "Refits":
        """The same rows and response, with the right-hand side of this formula."""
        if "penalty_factor" in self.call.arguments:
            raise StatclfError("penalty_factor is for the present formula's columns, so other terms cannot be chosen.")
        response = sides(self.call.arguments["formula"])[0]
        changes = self.fit._changes_for(two_sided(response, sides(formula)[1]))
        # Wide data is slow to copy for every fold.
        data, given = self.call.arguments["data"], [self.call.arguments.get(name) for name in ("weights", "offset")]
        used = names_in_texts(changes["formula"], *given)
        narrow = data.iloc[:, [place for place, name in enumerate(data.columns.tolist()) if str(name) in used]]
        return replace(self, call=self.call.changed(data=narrow, **changes), formula=formula, search=None)

    def fitted_to(self, rows: np.ndarray) -> Fit:
        if self.has_classes:
            classes, frame = self.truth.array, self.fit._frame
            for label in labels_of(classes.categories[np.setdiff1d(classes.codes, classes.codes[rows])]):
                raise StatclfError(
                    f"The training rows lack the class '{label}' of {frame.response_label if frame else 'y'}. "
                    "Spread its rows over the folds with stratify=True, or merge or drop so rare a class."
                )
        call = narrowed(self.call, self.positions[rows])
        if self.search is None:
            return call.run()
        start = two_sided(sides(call.arguments["formula"])[0], sides(self.search.formula)[1])
        changes = self.fit._changes_for(start)
        if self.search.contrasts is not None:
            changes["contrasts"] = self.search.contrasts
        return self.search.run(call.changed(**changes).run())

    def predicted(self, model: Fit, rows: np.ndarray) -> np.ndarray:
        """Numbers, or positions among the levels of `truth`."""
        if isinstance(model, GlmFit) and not self.has_classes:
            return self._checked(model.predict(self._newdata(rows), type="response").to_numpy(), rows)
        if model._frame is None and "offset" in self.call.arguments:
            means = self._means_with_offset(model, rows)
            return np.unique(self.truth.array.codes)[(means > 0.5).astype(int)] if self.has_classes else means
        predicted = model._predicted(self._newdata(rows))
        if not self.has_classes:
            return self._checked(predicted.to_numpy(float), rows)
        # A fold's fit has only the levels that its rows suggest, so classes are matched by label.
        places = pd.Index(labels_of(self.truth.array.categories)).get_indexer(labels_of(predicted.array.categories))
        return self._checked(np.append(places, np.nan)[predicted.array.codes], rows).astype(int)

    def probabilities(self, model: Fit, rows: np.ndarray) -> np.ndarray:
        """A column for each class that has rows."""
        if model._frame is None and "offset" in self.call.arguments:
            means = self._means_with_offset(model, rows)
            return np.column_stack([1 - means, means])
        labels = labels_of(self.truth.array.categories[np.unique(self.truth.array.codes)])
        return model._probabilities(self._newdata(rows))[labels].to_numpy()

    def labelled(self, predicted: np.ndarray) -> pd.Series:
        if self.has_classes:
            return classes_like(predicted.astype(int), self.truth.dtype, self.truth.index)
        return pd.Series(predicted, self.truth.index)

    def _newdata(self, rows: np.ndarray) -> Any:
        given = self.call.arguments
        return take_rows(given["data"] if "data" in given else given["x"], self.positions[rows])

    def _means_with_offset(self, model: Any, rows: np.ndarray) -> np.ndarray:
        """Only glmnet takes an offset beside a matrix."""
        offset = take_rows(self.call.arguments["offset"], self.positions[rows])
        s = model.lambda_1se if isinstance(model, CvGlmnetFit) else model._only_lambda()
        return model.predict(self._newdata(rows), s, "response", newoffset=offset).to_numpy()

    def _checked(self, predicted: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if np.isnan(predicted).any():
            raise StatclfError(
                f"There is no prediction for row {listing(self.truth.index[rows][np.isnan(predicted)])}, where a "
                "variable of the fold's model is missing or undefined. Leave such rows out of the fit."
            )
        return predicted


def _refuse_unpickled_search(fit: Fit) -> None:
    if fit._search is not None and fit.call._pickled_columns is not None:
        raise StatclfError(
            "This fit's terms were chosen by a search, which each fold must repeat, but a pickle keeps only the chosen "
            "columns. Run the search again with data= of all the candidates, and cross-validate its result."
        )


def _portable(fit: Fit, fixes_response: bool, every_column: bool = False) -> Call:
    """The fit's call in a form that serves any of its rows: what new data could not supply becomes a column."""
    if fit._frame is None:
        x = fit.call.arguments["x"]
        return fit.call.changed(x=as_frame(x, "x")) if isinstance(x, dict) else fit.call
    given, frame, size = fit.call.arguments, fit._model_frame, data_rows(fit.call)

    def spread(values: Any) -> Any:
        places = np.zeros(size, dtype=int)
        places[fit._positions] = np.arange(len(frame))
        return take_rows(values, places)

    changes: dict[str, Any] = {}
    columns = {}
    if isinstance(given.get("weights"), str) and not follows_the_rows(given["weights"]):
        changes["weights"] = spread(frame.weights)
    if "foldid" in given and count_rows(given["foldid"]) != size:
        changes["foldid"] = spread(given["foldid"])
    response, predictors = sides(fit.formula)
    if "offset" in given and not follows_the_rows(given["offset"]):
        offset = given["offset"]
        if isinstance(offset, str):
            offset = plain(Evaluator(fit._data, frame.design.memory).per_row(parse(offset)))
        columns[_OFFSET] = as_numbers(offset, "offset")
        changes["offset"] = quoted_name(_OFFSET)
    assert response is not None
    if fixes_response and _would_change(frame):
        # A response such as scale(y) must mean the same in every fold.
        columns[deparse(response)], response = spread(plain(frame.response)), Name(deparse(response))
    if columns:
        changes["formula"] = two_sided(response, predictors)
    data = as_data(fit._given_data, "data") if every_column else fit._data
    return fit.call.changed(data=data.assign(**columns), **changes)


def _would_change(frame: ModelFrame) -> bool:
    """Whether the response of some of the rows could have other values or levels than they have here."""
    response, expression = frame.response, frame.design.terms.response
    if expression is None or _has_columns(response):
        return False
    has_spare_levels = isinstance(response, pd.Categorical) and not response.value_counts().all()
    return not Dependence(frame.design).is_rowwise(expression, outermost=not has_spare_levels)


def _has_columns(response: Any) -> bool:
    return not isinstance(response, Contrasted) and np.shape(
        response.values if isinstance(response, Matrix) else response
    )[1:] > (1,)


def weights_of(fit: Fit) -> np.ndarray | None:
    if isinstance(fit, Regression):
        return fit._row_blocks.weights
    if fit._frame is not None:
        return fit._model_frame.weights
    return as_numbers(fit.call.arguments["weights"], "weights") if "weights" in fit.call.arguments else None


def _truth(fit: Any, call: Call) -> pd.Series:
    """The response as the fit predicts it."""
    given, frame = call.arguments, fit._frame
    if isinstance(fit, Regression):
        y, classes = np.asarray(fit._row_blocks.y), getattr(fit, "_classes", None)
        if classes is None:
            return pd.Series(y, frame.labels)
        return classes_like(classes.codes[y.astype(int)], classes.dtype, frame.labels)
    response = given.get("y", given.get("grouping")) if frame is None else frame.response
    if _has_columns(response):
        raise StatclfError(
            f"The response of this {fit.call.function.__name__} fit is a matrix of counts, so a row has no one "
            "class to predict. Give each case a row of its own."
        )
    if frame is None:
        rows = given["x"].index if hasattr(type(given["x"]), "_take_rows") else row_labels(given["x"])
        response, labels = take_rows(response, fit._positions), rows[fit._positions]
    else:
        response, labels = plain(response), frame.labels
    path = fit.glmnet_fit if isinstance(fit, CvGlmnetFit) else fit
    has_classes = path.classnames is not None if isinstance(path, GlmnetFit) else hasattr(fit, "_classes")
    if not has_classes:
        return pd.Series(as_numbers(response, "The response"), labels)
    factor = as_factor(response, "The response")
    return classes_like(factor.codes, factor.dtype, labels)
