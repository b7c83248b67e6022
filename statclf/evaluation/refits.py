"""A fit's own rows, the same model fitted to some of them, and its predictions for others."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeGuard

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnpredictedWarning, give_warnings, holding_warnings
from statclf.evaluation.dependence import Dependence
from statclf.formulas.formula import names_in_texts, sides, two_sided
from statclf.formulas.frame import ModelFrame
from statclf.inputs.factors import labels_of
from statclf.inputs.frames import as_data
from statclf.inputs.matrices import as_frame
from statclf.inputs.rows import count_rows, take_rows
from statclf.models.core.classes import classes_like, has_counts
from statclf.models.core.counts import check_meaning, may_be_counts, refusal_of_counts
from statclf.models.core.fit import Fit, new_rows_of, training_of
from statclf.models.core.interface import design_of, has_level, kind_of_result, level_of, one_model
from statclf.models.core.levels import GivesMeans, Predicts
from statclf.models.core.replay import Replay
from statclf.models.core.training import TermSearch, Training
from statclf.models.regression.family_estimate import Regression
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.parser import parse
from statclf.rlang.state import within_fold
from statclf.rlang.tree import Name
from statclf.rlang.values import plain

_PER_ROW = ("data", "x", "y", "grouping", "weights", "offset", "foldid", "groups")


def is_supervised(fit: object) -> TypeGuard[Fit]:
    return isinstance(fit, Fit) and has_level(fit, Predicts) and design_of(fit).terms.response is not None


def follows_the_rows(argument: object) -> bool:
    """Whether `weights` or `offset` is an expression in columns, which serves any rows."""
    return bool(names_in_texts(argument))


def narrowed(replay: Replay, positions: np.ndarray) -> Replay:
    """The call on these rows of its data, and no others."""
    given = {name: value for name, value in replay.arguments.items() if name in _PER_ROW}
    given = {name: value for name, value in given.items() if not isinstance(value, str | Fit)}
    given |= {"data": as_data(given["data"], "data")} if "data" in given else {}
    changes = {name: take_rows(value, positions) for name, value in given.items()}
    return replay.changed(**changes, **({"subset": None} if "subset" in replay.arguments else {}))


@contextmanager
def in_a_fold() -> Iterator[None]:
    token = within_fold.set(True)
    try:
        yield
    finally:
        within_fold.reset(token)


class Predictions(NamedTuple):
    """A model's answers for some rows, with NaN for a row that it cannot predict."""

    predicted: np.ndarray  # numbers, or positions among the levels of the truth
    probabilities: np.ndarray | None = None  # a column for each of those levels
    deviances: np.ndarray | None = None  # of a numeric response


@dataclass(frozen=True, eq=False)
class Refits:
    """Rows are counted among those that can be scored, which `kept` picks from the rows of `fit`."""

    fit: Fit
    kept: np.ndarray
    truth: pd.Series  # numbers, or classes with every level of the fit
    replay: Replay  # on all the data, with the extra columns that `_portable` adds
    formula: str | None = None  # in place of the fit's
    search: TermSearch | None = None  # that chose the fit's terms, and must choose them again from other rows

    @classmethod
    def of(cls, fit: object, verb: str, *, every_column: bool = False, meaning: str | None = None) -> "Refits":
        """Without the rows of weight zero, which are no part of the fit. `meaning` is that of its weights."""
        check_meaning(meaning, verb)
        if not is_supervised(fit):
            raise StatclfError(f"{verb} needs a fit that predicts a response for new rows, not {kind_of_result(fit)}.")
        estimate = level_of(one_model(fit), Predicts, verb)
        training = training_of(fit)
        _refuse_unpickled_search(training)
        rows = training.rows
        observed = estimate.observed(rows)
        weights = estimate.weights(rows)
        if observed.ndim > 1:
            raise StatclfError(
                f"The response of this {fit.call.name} fit is a matrix of counts, so a row has no one class to "
                "predict. Give each case a row of its own."
            )
        kept = np.flatnonzero(weights)
        if estimate.classes is None:
            truth = pd.Series(observed[kept], rows.labels[kept])
        else:
            truth = estimate.classes.series(observed[kept], rows.labels[kept])
            must_ask = rows.weights is not None and meaning is None
            if must_ask and may_be_counts(weights, rows.features(), observed, estimate.weights_count_cases):
                raise refusal_of_counts(verb, 'give weights="sampling"')
        replay = _portable(training, fixes_response=True, every_column=every_column or training.search is not None)
        return cls(fit, kept, truth, replay, search=training.search)

    @classmethod
    def of_means(cls, model: Regression, *, repeats_search: bool) -> "Refits":
        """As R's `cv.glm` sees a fit: every row counts, and the response is a number."""
        training = model.training
        search = training.search if repeats_search else None
        if repeats_search:
            _refuse_unpickled_search(training)
        y = pd.Series(model.blocks.y, model.rows.labels)
        replay = _portable(training, fixes_response=False, every_column=search is not None)
        return cls(model.fit, np.arange(len(y)), y, replay, search=search)

    def __len__(self) -> int:
        return len(self.kept)

    @cached_property
    def training(self) -> Training:
        return training_of(self.fit)

    @cached_property
    def positions(self) -> np.ndarray:
        """Where the rows stand in the data."""
        return self.training.rows.places[self.kept]

    @property
    def has_classes(self) -> bool:
        return isinstance(self.truth.dtype, pd.CategoricalDtype)

    @property
    def has_probabilities(self) -> bool:
        return self.has_classes and has_level(self.fit, GivesMeans)

    @cached_property
    def present(self) -> np.ndarray:
        """The positions of the levels that have rows; for a binomial `glm`, of its two."""
        classes = level_of(self.fit, Predicts, "cross_validate").classes
        assert classes is not None
        return classes.present

    def with_formula(self, formula: str) -> "Refits":
        """The same rows and response, with the right-hand side of this formula."""
        given = self.replay.arguments
        if "penalty_factor" in given:
            raise StatclfError("penalty_factor is for the present formula's columns, so other terms cannot be chosen.")
        changes = self.training.changes_for(two_sided(sides(given["formula"])[0], sides(formula)[1]))
        # Wide data is slow to copy for every fold.
        used = names_in_texts(changes["formula"], given.get("weights"), given.get("offset"))
        data = given["data"]
        narrow = data.iloc[:, [place for place, name in enumerate(data.columns.tolist()) if str(name) in used]]
        return replace(self, replay=self.replay.changed(data=narrow, **changes), formula=formula, search=None)

    @in_a_fold()
    def fitted_to(self, rows: np.ndarray) -> Fit:
        if self.has_classes and np.ptp((codes := self.truth.array.codes)[rows]) == 0 < np.ptp(codes):
            absent = labels_of(self.truth.array.categories[np.setdiff1d(codes, codes[rows])])
            raise StatclfError(
                f"The training rows lack the class '{absent[0]}' of {design_of(self.fit).response_label}, and have "
                "only one other. Spread its rows over the folds with stratify=True, or use fewer folds."
            )
        replay = narrowed(self.replay, self.positions[rows])
        if self.search is None:
            return replay.run()
        start = two_sided(sides(replay.arguments["formula"])[0], sides(self.search.formula)[1])
        changes = self.training.changes_for(start)
        if self.search.contrasts is not None:
            changes["contrasts"] = self.search.contrasts
        return self.search.run(replay.changed(**changes).run())

    def predictions(self, fit: Fit, rows: np.ndarray) -> Predictions:
        model = one_model(fit)
        estimate = level_of(model, Predicts, "cross_validate")
        frame = self._new_rows(model, rows)

        def padded(values: np.ndarray) -> np.ndarray:
            return frame.padded(values.astype(float))[0]

        if not self.has_classes:
            assert isinstance(estimate, GivesMeans)
            means = estimate.means(frame)
            means = padded(means if means.ndim == 1 else means[:, -1])
            return Predictions(means, None, self.deviances(estimate, means, rows))
        assert estimate.classes is not None
        # A fold's fit has only the levels that its rows suggest, so classes are matched by label.
        levels = self.truth.array.categories
        places = pd.Index(labels_of(levels)).get_indexer(estimate.classes.groups)
        if not isinstance(estimate, GivesMeans):
            return Predictions(padded(np.append(places, np.nan)[estimate.predicted(frame)]))
        own = estimate.means(frame)
        probabilities = np.zeros((len(own), len(levels)))
        probabilities[:, places] = own
        return Predictions(padded(np.append(places, np.nan)[estimate.decided(own)]), padded(probabilities))

    def deviances(self, estimate: GivesMeans, means: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """A proportion's deviance is that of all its trials."""
        deviances = estimate.unit_deviances(self.truth.to_numpy()[rows], means)
        return deviances if self._trials is None else deviances * self._trials[rows]

    @cached_property
    def _trials(self) -> np.ndarray | None:
        estimate = level_of(self.fit, Predicts, "cross_validate")
        is_share = estimate.outcomes(design_of(self.fit)) is not None
        return estimate.weights(self.training.rows)[self.kept] if is_share else None

    def _new_rows(self, model: Fit, rows: np.ndarray) -> ModelFrame:
        given = self.replay.arguments
        positions = self.positions[rows]
        newdata = take_rows(given["data"] if "data" in given else given["x"], positions)
        offset = (
            take_rows(given["offset"], positions) if design_of(model).offset is True and "offset" in given else None
        )
        with holding_warnings() as held:
            frame = new_rows_of(model, newdata, offset=offset, unseen="na")
        give_warnings(each for each in held if not isinstance(each, UnpredictedWarning))
        return frame

    def labelled(self, predicted: np.ndarray) -> pd.Series:
        if self.has_classes:
            return classes_like(np.nan_to_num(predicted, nan=-1).astype(int), self.truth.dtype, self.truth.index)
        return pd.Series(predicted, self.truth.index)


def _refuse_unpickled_search(training: Training) -> None:
    if training.search is not None and training.replay.pickled_columns is not None:
        raise StatclfError(
            "This fit's terms were chosen by a search, which each fold must repeat, but a pickle keeps only the chosen "
            "columns. Run the search again with data= of all the candidates, and cross-validate its result."
        )


def _portable(training: Training, fixes_response: bool, every_column: bool = False) -> Replay:
    """The fit's call in a form that serves any of its rows: what new data could not supply becomes a vector."""
    given = training.arguments
    frame = training.rows
    size = training.size
    if not frame.design.has_formula:
        return training.replay.changed(x=as_frame(given["x"], "x")) if isinstance(given["x"], dict) else training.replay

    def spread(values: Any) -> Any:
        places = np.zeros(size, dtype=int)
        places[frame.places] = np.arange(len(frame))
        return take_rows(values, places)

    changes: dict[str, Any] = {}
    columns = {}
    if isinstance(given.get("weights"), str) and not follows_the_rows(given["weights"]):
        changes["weights"] = spread(frame.weights)
    if "foldid" in given and count_rows(given["foldid"]) != size:
        changes["foldid"] = spread(given["foldid"])
    if isinstance(given.get("offset"), str) and not follows_the_rows(given["offset"]):
        changes["offset"] = plain(Evaluator(training.data, frame.design.memory).per_row(parse(given["offset"])))
    response, predictors = sides(frame.design.terms.formula)
    if response is not None and fixes_response and _would_change(frame):
        # A response such as scale(y) must mean the same in every fold.
        columns[deparse(response)] = spread(plain(frame.response))
        changes["formula"] = two_sided(Name(deparse(response)), predictors)
    data = as_data(training.given_data, "data") if every_column else training.data
    return training.replay.changed(data=data.assign(**columns), **changes)


def _would_change(frame: ModelFrame) -> bool:
    """Whether the response of some of the rows could have other values or levels than they have here."""
    response = frame.response
    expression = frame.design.terms.response
    if expression is None or has_counts(frame):
        return False
    has_spare_levels = isinstance(response, pd.Categorical) and not response.value_counts().all()
    return not Dependence(frame.design).is_rowwise(expression, outermost=not has_spare_levels)
