"""Fit a model again to some of its own rows, and predict others with the result. Cross-validation is built on this.

A fit keeps the call that made it as a `Replay`: the function and its arguments, which can be changed and run again. A
refit runs that call on fewer rows, so it works for any model, and all that the model learns from the data is learnt
again without the held-out rows. `level_of(fit, Predicts, verb)` gives the fit's estimate if it has that ability, and
else raises an error that names the user's function, `verb`.

A call may know of *groups* of rows that no fold may part, such as the visits of one patient. Each refit is told the
groups of its rows, so that a search within it, such as the choice of a lasso's lambda, keeps them whole too.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeGuard

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnpredictedWarning, give_warnings, holding_warnings
from statclf.formulas.formula import names_in_texts, sides, two_sided
from statclf.formulas.frame import ModelFrame
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.frames import as_data
from statclf.inputs.groups import first_parted_row, renumbered, vector_or_column
from statclf.inputs.matrices import as_frame
from statclf.inputs.rows import count_rows, take_rows
from statclf.internal import internal_dataclass
from statclf.models.core.classes import classes_like, has_counts
from statclf.models.core.counts import check_meaning, may_be_counts, refusal_of_counts
from statclf.models.core.fit import Fit, new_rows_of, training_of
from statclf.models.core.interface import (
    SomeFit,
    design_of,
    fit_of,
    has_level,
    kind_of_result,
    level_of,
    one_model,
    with_groups,
)
from statclf.models.core.levels import GivesMeans, Predicts
from statclf.models.core.replay import Replay
from statclf.models.core.search import Search
from statclf.models.core.training import Training
from statclf.models.regression.family_estimate import Regression
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.parser import parse
from statclf.rlang.state import within_fold
from statclf.rlang.tree import Name
from statclf.rlang.values import plain

# The arguments of a model that have an entry for each row of the data.
_PER_ROW = ("data", "x", "y", "grouping", "weights", "offset", "foldid", "groups", "strata")


def is_supervised(fit: object) -> TypeGuard[Fit]:
    """Whether this is a fit that has a response and can predict it for new rows."""
    return isinstance(fit, Fit) and has_level(fit, Predicts) and design_of(fit).terms.response is not None


def _names_columns(argument: object) -> bool:
    """Whether `weights` or `offset` is an expression in the data's columns, and so can be evaluated on any rows."""
    return bool(names_in_texts(argument))


def call_on_rows(replay: Replay, positions: np.ndarray) -> Replay:
    """The same call on only these rows of its data. If a position repeats, the copies of its row are one group."""
    changes = arguments_on_rows(replay.arguments, positions)
    if "subset" in replay.arguments:
        changes["subset"] = None  # The positions already allow for it.
    groups = _groups_at(replay, positions)
    # A search also takes `groups`, but it inherits them from its fit, whose groups may be wider than these.
    has_own_folds = "groups" in replay.parameters and "fit" not in replay.parameters
    if groups is not None and has_own_folds and "groups" not in replay.arguments:
        changes |= _changes_to_keep_whole(groups, changes.get("foldid"))
    origins = positions if replay.origins is None else replay.origins[positions]
    return replace(replay.changed(**changes), groups=groups, origins=origins)


def arguments_on_rows(arguments: Mapping[str, Any], positions: np.ndarray) -> dict[str, Any]:
    """Those of a model's arguments that have an entry for each row, with only the entries at these positions."""
    taken = {}
    for name, value in arguments.items():
        # Text is an expression, which follows the data by itself, and a fit has no rows to take.
        if name in _PER_ROW and not isinstance(value, str | Fit | None):
            taken[name] = take_rows(as_data(value, "data") if name == "data" else value, positions)
    return taken


def places_among(known: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each of the `wanted` row numbers first stands among those that an earlier search has `known`."""
    order = np.argsort(known, kind="stable")
    places = order[np.searchsorted(known, wanted, sorter=order).clip(max=len(known) - 1)]
    if not np.array_equal(known[places], wanted):
        raise StatclfError(
            "The chosen model has rows that its tuning did not use, so the tuning cannot be done again on them. Drop "
            "or impute the rows that have missing values before you tune."
        )
    return places


def _groups_at(replay: Replay, positions: np.ndarray) -> np.ndarray | None:
    if replay.groups is not None:
        return replay.groups[positions]
    return positions if np.bincount(positions).max(initial=0) > 1 else None


def _changes_to_keep_whole(groups: np.ndarray, foldid: Any) -> dict[str, Any]:
    """The arguments by which a model that has folds of its own, such as `cv_glmnet`, keeps these groups whole."""
    if foldid is not None:
        folds = as_factor(foldid, "foldid").codes
        if first_parted_row(groups, folds) is not None:
            return {"groups": groups, "foldid": None, "nfolds": len(np.unique(folds))}
    return {"groups": groups}


@contextmanager
def in_a_fold() -> Iterator[None]:
    """Tell the fits made in this block that they have only a fold's training rows, which may lack a level by chance."""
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


def predictions_for(estimate: Predicts, frame: ModelFrame, truth: pd.Series) -> Predictions:
    """A model's answers for a frame of new rows, without deviances. `truth` shows only what levels they are to have."""

    def padded(values: np.ndarray) -> np.ndarray:
        """Put NaN in the places of the rows that the frame has left out as unpredictable."""
        return frame.padded(values.astype(float))[0]

    if not isinstance(truth.dtype, pd.CategoricalDtype):
        assert isinstance(estimate, GivesMeans)
        means = estimate.means(frame)
        # If there is a column for each of two outcomes, the last is the probability of success.
        return Predictions(padded(means if means.ndim == 1 else means[:, -1]))
    assert estimate.classes is not None
    # A fold's fit has only the levels that its rows suggest, so classes are matched by label.
    levels = truth.array.categories
    places = pd.Index(labels_of(levels)).get_indexer(estimate.classes.groups)
    place_of_code = np.append(places, np.nan)  # The code -1, for no prediction, picks the NaN.
    if not isinstance(estimate, GivesMeans):
        return Predictions(padded(place_of_code[estimate.predicted(frame)]))
    own, codes = estimate.probabilities_and_classes(frame)
    probabilities = np.zeros((len(own), len(levels)))
    probabilities[:, places] = own
    return Predictions(padded(place_of_code[codes]), padded(probabilities))


@internal_dataclass(eq=False)
class Refits:
    """A fit's rows with their true responses, and the means to fit its model to some of them.

    The methods take `rows` as positions among the rows that can be scored, which are those in `truth`.
    """

    fit: Fit
    kept: np.ndarray  # the positions, among the rows that the fit used, of those that can be scored
    truth: pd.Series  # numbers, or classes with every level of the fit
    replay: Replay  # the call on all the data, as `_call_for_any_rows` gives it
    formula: str | None = None  # a formula that is used in place of the fit's
    search: Search | None = None  # the search, such as `step` or `tune`, that chose the model; each refit repeats it

    @classmethod
    def of(cls, fit: object, verb: str, *, every_column: bool = False, meaning: str | None = None) -> "Refits":
        """Prepare a fit for refitting. Rows of weight zero are no part of the fit, and are left out.

        `every_column` keeps the data's unused columns too, for a selection that may add them. `meaning` is "sampling"
        if the user has said that each weighted row is one unit. Without that, weights that look like counts of cases
        are refused, since a fold would hold out all the cases of a row together.
        """
        check_meaning(meaning, verb)
        fit = fit_of(fit)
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
        replay = _call_for_any_rows(
            training, fixes_response=True, every_column=every_column or training.search is not None
        )
        return cls(fit, kept, truth, _knowing_its_groups(replay, training), search=training.search)

    @classmethod
    def of_means(cls, model: Regression, *, repeats_search: bool) -> "Refits":
        """Prepare a regression as R's `cv.glm` sees it: every row counts, and even a class is a number."""
        training = model.training
        search = training.search if repeats_search else None
        if repeats_search:
            _refuse_unpickled_search(training)
        y = pd.Series(model.blocks.y, model.rows.labels)
        replay = _call_for_any_rows(training, fixes_response=False, every_column=search is not None)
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
    def coded_truth(self) -> np.ndarray:
        """The truth in the form of `Predictions.predicted`: numbers, or positions among its levels."""
        return self.truth.array.codes if self.has_classes else self.truth.to_numpy()

    @property
    def has_probabilities(self) -> bool:
        return self.has_classes and has_level(self.fit, GivesMeans)

    @cached_property
    def present(self) -> np.ndarray:
        """The positions, among the levels of the truth, of those that have rows. For a binomial `glm`, of its two."""
        classes = level_of(self.fit, Predicts, "cross_validate").classes
        assert classes is not None
        return classes.present

    @cached_property
    def groups(self) -> np.ndarray | None:
        """Each row's group, numbered from 0, if the call knows of rows that no fold may part."""
        if self.replay.groups is None:
            return None
        groups = self.replay.groups[self.positions]
        if (groups < 0).any():
            raise StatclfError(
                "This model comes from a search that kept groups of rows together, but it has rows which that search "
                "did not use. Give groups= again."
            )
        return renumbered(groups)

    def with_groups(self, groups: np.ndarray) -> "Refits":
        """The same rows, each in the group of this number. The searches within a refit will keep those whole."""
        return replace(self, replay=replace(self.replay, groups=_for_the_data(groups, self.positions, self.replay)))

    def marked(self, fit: SomeFit) -> SomeFit:
        """Tell a fit to the same data the groups of these rows, so that its own cross-validation keeps them whole."""
        return with_groups(fit, self.replay.groups)

    def with_formula(self, formula: str) -> "Refits":
        """The same rows and response, with the right-hand side of this formula."""
        given = self.replay.arguments
        if "penalty_factor" in given:
            raise StatclfError("penalty_factor is for the present formula's columns, so other terms cannot be chosen.")
        changes = self.training.changes_for(_with_right_side(given["formula"], formula))
        # Wide data is slow to copy for every fold, so only the columns in use are kept.
        used = names_in_texts(changes["formula"], given.get("weights"), given.get("offset"))
        data = given["data"]
        places = [place for place, name in enumerate(data.columns.tolist()) if str(name) in used]
        replay = self.replay.changed(data=data.iloc[:, places], **changes)
        return replace(self, replay=replay, formula=formula, search=None)

    @in_a_fold()
    def fitted_to(self, rows: np.ndarray) -> Fit:
        """Fit the model to these rows. If a search chose it, the search is run again from its first model."""
        if self.has_classes:
            self._refuse_one_class(rows)
        first = call_on_rows(self._first_call, self.positions[rows]).run()
        return first if self.search is None else self.search.run(first)

    @cached_property
    def _first_call(self) -> Replay:
        """The call that each refit starts with: that of the fit, or of the model from which a search came to it."""
        if self.search is None:
            return self.replay
        changes: dict[str, Any] = {}
        if self.search.formula is not None:
            changes = self.training.changes_for(_with_right_side(self.replay.arguments["formula"], self.search.formula))
        if self.search.contrasts is not None:
            changes["contrasts"] = self.search.contrasts
        return self.replay.changed(**changes | dict(self.search.arguments))

    def _refuse_one_class(self, rows: np.ndarray) -> None:
        """Refuse training rows that are all of one class, although the data has more."""
        codes = self.truth.array.codes
        if np.ptp(codes[rows]) == 0 and np.ptp(codes) > 0:
            absent = labels_of(self.truth.array.categories[np.setdiff1d(codes, codes[rows])])
            raise StatclfError(
                f"The training rows lack the class '{absent[0]}' of {design_of(self.fit).response_label}, and have "
                "only one other. Spread its rows over the folds: give stratify=True and a number of folds as K, or "
                "change your own folds. That needs the class to have two rows, or with groups to be in two groups."
            )

    def predictions(self, fit: Fit, rows: np.ndarray) -> Predictions:
        """Predict these rows by `fit`, which is usually one that `fitted_to` has made without them."""
        model = one_model(fit)
        estimate = level_of(model, Predicts, "cross_validate")
        found = predictions_for(estimate, self.new_rows(model, rows), self.truth)
        if self.has_classes:
            return found
        assert isinstance(estimate, GivesMeans)
        return found._replace(deviances=self.deviances(estimate, found.predicted, rows))

    def deviances(self, estimate: GivesMeans, means: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The deviance of each of these rows at its predicted mean. That of a proportion counts all its trials."""
        deviances = estimate.unit_deviances(self.truth.to_numpy()[rows], means)
        return deviances if self._trials is None else deviances * self._trials[rows]

    @cached_property
    def _trials(self) -> np.ndarray | None:
        """Each row's number of trials if the response is a proportion, and else None."""
        estimate = level_of(self.fit, Predicts, "cross_validate")
        is_share = estimate.outcomes(design_of(self.fit)) is not None
        return estimate.weights(self.training.rows)[self.kept] if is_share else None

    def new_rows(self, model: Fit, rows: np.ndarray) -> ModelFrame:
        """These rows as new data for `model`. One with a level that the model has not seen is left out quietly."""
        given = self._first_call.arguments
        positions = self.positions[rows]
        newdata = take_rows(given["data"] if "data" in given else given["x"], positions)
        has_offset_vector = design_of(model).offset is True and "offset" in given
        offset = take_rows(given["offset"], positions) if has_offset_vector else None
        with holding_warnings() as held:
            frame = new_rows_of(model, newdata, offset=offset, unseen="na")
        give_warnings(each for each in held if not isinstance(each, UnpredictedWarning))
        return frame

    def labelled(self, predicted: np.ndarray) -> pd.Series:
        """Turn `Predictions.predicted` of all the rows into a Series like the truth."""
        if self.has_classes:
            return classes_like(np.nan_to_num(predicted, nan=-1).astype(int), self.truth.dtype, self.truth.index)
        return pd.Series(predicted, self.truth.index)


def _with_right_side(formula: str, other: str) -> str:
    """The formula with its own response, and the right-hand side of the other."""
    response, _ = sides(formula)
    _, right_side = sides(other)
    return two_sided(response, right_side)


def _refuse_unpickled_search(training: Training) -> None:
    search = training.search
    if search is None:
        return
    if search.is_lost or (search.formula is not None and training.replay.pickled_columns is not None):
        raise StatclfError(
            "This fit was chosen by a search, which each fold must repeat, but a pickle keeps only the chosen columns, "
            "and no lambda. Run the search again with data= of all the candidates, and cross-validate its result."
        )


def _call_for_any_rows(training: Training, fixes_response: bool, every_column: bool = False) -> Replay:
    """The fit's call, in a form from which `call_on_rows` can take any of its rows.

    An expression that names no column, such as `weights="rep(1:2, 50)"`, suits only the whole data, so it becomes a
    vector. With `fixes_response`, a response that would change with the rows becomes a column of the data.
    """
    given = training.arguments
    frame = training.rows
    size = training.size
    if not frame.design.has_formula:
        if isinstance(given["x"], dict):
            return training.replay.changed(x=as_frame(given["x"], "x"))
        return training.replay

    def for_every_row(values: Any) -> Any:
        """Extend values of the used rows to all the data. No refit takes the other rows, so they repeat the first."""
        places = np.zeros(size, dtype=int)
        places[frame.places] = np.arange(len(frame))
        return take_rows(values, places)

    changes: dict[str, Any] = {}
    columns = {}
    if isinstance(given.get("weights"), str) and not _names_columns(given["weights"]):
        changes["weights"] = for_every_row(frame.weights)
    if "foldid" in given and count_rows(given["foldid"]) != size:
        changes["foldid"] = for_every_row(given["foldid"])
    if isinstance(given.get("offset"), str) and not _names_columns(given["offset"]):
        changes["offset"] = plain(Evaluator(training.data, frame.design.memory).per_row(parse(given["offset"])))
    response, predictors = sides(frame.design.terms.formula)
    if response is not None and fixes_response and _would_change(frame):
        # A response such as scale(y) must mean the same in every fold.
        columns[deparse(response)] = for_every_row(plain(frame.response))
        changes["formula"] = two_sided(Name(deparse(response)), predictors)
    data = as_data(training.given_data, "data") if every_column else training.data
    return training.replay.changed(data=data.assign(**columns), **changes)


def _knowing_its_groups(replay: Replay, training: Training) -> Replay:
    """The call of a model that has the argument `groups`, with that as a number for each row of the data."""
    given = training.arguments
    if "groups" not in given:
        return replay
    values = vector_or_column(given["groups"], given.get("data"), "groups")
    factor = training.factor_for_rows(values, "groups", np.arange(len(training.rows)))
    groups = _for_the_data(factor.codes, training.rows.places, replay)
    return replace(replay.changed(groups=groups), groups=groups if replay.groups is None else replay.groups)


def _for_the_data(groups: np.ndarray, positions: np.ndarray, replay: Replay) -> np.ndarray:
    """Extend the groups of the rows at these positions to all the data, with -1 for the other rows."""
    extended = np.full(replay.size, -1)
    extended[positions] = groups
    return extended


def _would_change(frame: ModelFrame) -> bool:
    """Whether the response of some of the rows could have other values or levels than they have here."""
    from statclf.evaluation.dependence import Dependence

    response = frame.response
    expression = frame.design.terms.response
    if expression is None or has_counts(frame):
        return False
    has_spare_levels = isinstance(response, pd.Categorical) and not response.value_counts().all()
    return not Dependence(frame.design).is_rowwise(expression, outermost=not has_spare_levels)
