"""The held-out predictions of each candidate in each resample of `train`.

The fitting is done by `Grid` (evaluation/grid.py). What is added here is caret's: the steps of `preProcess`, and a seed
for each fit. A *batch* is the candidates that one fit answers for, such as the lambdas of one alpha. *Means* are
predicted numbers, or a column of probabilities for each class.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeAlias, cast

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, holding_warnings, listing, warn
from statclf.evaluation.grid import Grid
from statclf.evaluation.refits import Predictions, Refits
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.evaluation.splits import Split
from statclf.internal import internal_dataclass
from statclf.models.core.classes import most_probable
from statclf.models.prepared.ties import MODELS_OWN, TIE_RULES
from statclf.packages.caret.balancing import balanced_rows
from statclf.packages.caret.control import Resample, TrainControl
from statclf.packages.caret.method import Arguments, Method
from statclf.packages.caret.methods import METHODS
from statclf.packages.caret.scoring import HeldOut
from statclf.packages.caret.train_data import TrainData
from statclf.printing.cells import format_cells, justified
from statclf.progress import print_trace, progress
from statclf.random import reseed

Advance: TypeAlias = Callable[[int], None]  # moves the progress bar

# Classes whose probabilities are within this share of the largest may be decided by a draw.
_NEAR_TIE = 1e-4
_DIGITS_IN_TRACE = 4
_TRACES = ("verbose", "do_trace")  # Only the final model prints its progress.


def in_order_of_fitting(method: Method, grid: pd.DataFrame) -> pd.DataFrame:
    """caret sorts the grid of a tree or of boosted trees before it fits them, and leaves any other as it is."""
    if not method.columns:
        return grid
    return grid.sort_values(list(method.columns), ignore_index=True)


def batches_of(method: Method, grid: pd.DataFrame, control: TrainControl) -> list[list[int]]:
    """The positions in the grid of each batch's candidates, in the order in which caret predicts by them."""
    # With `sampling`, each fit that caret makes draws its own rows.
    shares_fits = method.path and (method.shares_fits_in_r or control.sampling is None)
    others = grid.drop(columns=method.path) if shares_fits else grid
    batches: dict[tuple[object, ...], list[int]] = {}
    for place in range(len(grid)):
        batches.setdefault(tuple(others.iloc[place]), []).append(place)
    if method.shares_fits_in_r:
        # It predicts first by the value that it has fitted, and then by the others.
        fitted_value = max if method.own_path is None else method.own_path.furthest
        for batch in batches.values():
            values = grid[method.path].iloc[batch].tolist()
            batch.insert(0, batch.pop(values.index(fitted_value(values))))
    return list(batches.values())


def seed_numbers(method: Method, batches: list[list[int]]) -> np.ndarray:
    """For each candidate, which of a resample's seeds it gets. caret has one for each fit that it makes."""
    numbers = np.arange(sum(map(len, batches)))
    if method.shares_fits_in_r:
        for number, batch in enumerate(batches):
            numbers[batch] = number
    return numbers


@internal_dataclass(eq=False, kw_only=True)
class _GridOfRefits(Grid):
    """A grid of one batch whose refits are given, so that each resample can have its own preparation of the data."""

    given: Refits

    @property
    def refits(self) -> Refits:
        return self.given


@internal_dataclass(eq=False, kw_only=True)
class Resampling:
    """The work of one call of `train`, up to the choice of a candidate."""

    method_name: str
    data: TrainData
    x: pd.DataFrame  # the predictors as they are prepared from all the rows
    grid: pd.DataFrame
    options: Arguments
    control: TrainControl
    resamples: list[Resample]
    seeds: np.ndarray  # by resample and candidate

    @property
    def method(self) -> Method:
        return METHODS[self.method_name]

    @cached_property
    def batches(self) -> list[list[int]]:
        return batches_of(self.method, self.grid, self.control)

    def held_out(self) -> list[HeldOut]:
        """The predictions, by resample and then by candidate."""
        grids = [self._grid_or_error(batch) for batch in self.batches]
        fittable = [grid for grid in grids if not isinstance(grid, StatclfError)]
        if not fittable:
            raise cast("StatclfError", grids[0])
        repeated = RepeatedWarnings()
        with progress("train", len(grids) * len(self.resamples), "fits") as advance:
            if self._takes_shortcut and len(fittable) == len(grids):
                found = self._leaving_one_out(fittable, repeated, advance)
            else:
                found = list(self._by_resample(grids, repeated, advance))
        repeated.report()
        return _pooled(found) if self.control.method == "LOOCV" else found

    def _grid_or_error(self, batch: list[int]) -> _GridOfRefits | StatclfError:
        try:
            return self._grid_of(batch)
        except StatclfError as error:
            if not self.method.may_fail:
                raise
            return error

    def _grid_of(self, batch: list[int]) -> _GridOfRefits:
        """Fit a batch's model to all the rows, which checks the arguments and gives a call that can be repeated."""
        method = self.method
        candidates = self.grid.iloc[batch].to_dict("records")
        settings = [{method.path: each[method.path]} if method.path else {} for each in candidates]
        # As in R, a regression predicts even the rows that have a level which its training rows lack.
        like_r = self.data.like_r or not method.path
        options = {name: value for name, value in self.options.items() if name not in _TRACES}
        if method.path_option and not like_r:  # The resamples fit only the values of the grid, so one is enough here.
            options = options | {method.path_option: max(each[method.path] for each in candidates)}
        with holding_warnings():  # The resamples give the same ones, and so does the final model.
            fit = method.fit(self._x_of_every_row, self.data.y, candidates[0], options, like_r)
            if method.own_path is None:
                fit = method.finished(fit, candidates[0])
            paths = {method.path: method.path_of(fit)} if method.path else {}
            refits = Grid(fit, settings, "train", "sampling", paths=paths).refits
        return _GridOfRefits(fit, settings, "train", paths=paths, given=refits)

    @cached_property
    def _x_of_every_row(self) -> pd.DataFrame:
        """Predictors with which a fit drops no row, and so has rows that pair with those of the resamples.

        A tree drops a row that lacks every predictor. Here it has another's, and each resample gets the true ones.
        """
        is_empty = self.x.isna().all(axis=1).to_numpy()
        if not is_empty.any():
            return self.x
        places = np.where(is_empty, is_empty.argmin(), np.arange(len(self.x)))
        return self.x.iloc[places].set_axis(self.x.index)

    def _leaving_one_out(
        self, grids: list[_GridOfRefits], repeated: RepeatedWarnings, advance: Advance
    ) -> list[HeldOut]:
        """All the rows in one split, for which most models have a shortcut."""
        rows = np.arange(len(self.x))
        split = Split(rows, pd.RangeIndex(1, len(rows) + 1), {})
        found = []
        for batch, grid in zip(self.batches, grids, strict=True):
            for place, [predictions] in zip(batch, grid.held_out([split], repeated, advance), strict=True):
                means = self._means(predictions)
                predicted = means if means.ndim == 1 else most_probable(means)
                for row in _nearly_tied(means):
                    predicted[row] = self._predicted(means[[row]], partial(reseed, self.seeds[row, place]))[0]
                found.append(HeldOut("", place, rows, predicted, means))
        return found

    def _by_resample(
        self, grids: list[_GridOfRefits | StatclfError], repeated: RepeatedWarnings, advance: Advance
    ) -> Iterator[HeldOut]:
        failures = []
        for resample, seeds in zip(self.resamples, self.seeds, strict=True):
            rows = resample.held_out
            x = None
            for batch, grid in zip(self.batches, grids, strict=True):
                self._trace(resample, batch)
                drawn = self._start_fit(resample, seeds[batch[0]])
                if x is None or drawn is not resample:
                    with repeated.within(resample.name):
                        x = self.data.as_learnt_from(drawn.training) if self.data.learns_from_rows else self.x
                try:
                    if isinstance(grid, StatclfError):
                        raise grid
                    self._fail_as_r_would(x, drawn)
                    found = self._on_predictors(grid, x).held_out([_split_of(drawn)], repeated, advance)
                except StatclfError as error:
                    if not self.method.may_fail:
                        raise
                    failures.append(error)
                    found = [[self._no_predictions]] * len(batch)
                for place, [predictions] in zip(batch, found, strict=True):
                    means = self._means(predictions)[rows]
                    if self._tie_rule == MODELS_OWN and self.data.classes is not None:
                        predicted = np.nan_to_num(predictions.predicted[rows], nan=-1).astype(int)
                    else:
                        predicted = self._predicted(means, partial(self._start_fit, resample, seeds[place]))
                    yield HeldOut(resample.name, place, rows, predicted, means)
        _report_failures(failures, len(grids) * len(self.resamples))

    @property
    def _no_predictions(self) -> Predictions:
        """What a fit that has failed gives."""
        unknown = np.full(len(self.x), np.nan)
        if self.data.classes is None:
            return Predictions(unknown)
        return Predictions(unknown, np.full((len(self.x), len(self.data.classes.groups)), np.nan))

    def _start_fit(self, resample: Resample, seed: int) -> Resample:
        """Set a fit's seed, and give the resample with the training rows that `sampling` then draws, if any."""
        reseed(seed)
        if self.control.sampling is None:
            return resample
        training = resample.training
        drawn = balanced_rows(self.control.sampling, self.data.y.array[training], self.x.shape[1])
        return replace(resample, own_training=training[drawn])

    def _on_predictors(self, grid: _GridOfRefits, x: pd.DataFrame) -> _GridOfRefits:
        """The same candidates, with the predictors as one resample has prepared them."""
        if x is self._x_of_every_row:
            return grid
        arguments = self.method.rows(x, self.data.y)
        changes = {name: value for name, value in arguments.items() if name in ("x", "data")}
        return replace(grid, given=replace(grid.given, replay=grid.given.replay.changed(**changes)))

    @property
    def _refuses_constants(self) -> bool:
        return self.data.like_r and self.method.refuses_constants_in_r

    def _fail_as_r_would(self, x: pd.DataFrame, resample: Resample) -> None:
        """statclf's discriminants leave a constant column out, such as the dummy of a rare level. R's stop."""
        if self._refuses_constants:
            constant = x.columns[np.ptp(x.to_numpy(float)[resample.training], axis=0) == 0]
            if len(constant):
                raise StatclfError(f"In {resample.name}, {listing(constant)} does not vary.")

    @property
    def _takes_shortcut(self) -> bool:
        """Whether it is leave-one-out, and no fold needs anything but an ordinary refit."""
        if self.control.method != "LOOCV" or self.control.index is not None or self.method.ties == MODELS_OWN:
            return False
        if self._refuses_constants and any(np.sum(values != np.median(values)) < 2 for values in self.x.to_numpy().T):
            return False
        return not (self.data.learns_from_rows or self.control.verboseIter or self.control.sampling)

    def _means(self, found: Predictions) -> np.ndarray:
        if found.probabilities is None and self.data.classes is not None:
            # A model that only votes is certain of the class that it predicts.
            return (found.predicted[:, None] == np.arange(len(self.data.classes.groups))).astype(float)
        if found.probabilities is None:
            return found.predicted
        # A binomial model takes 0 and 1 for classes, but to caret they are numbers.
        return found.probabilities[:, -1] if self.data.classes is None else found.probabilities

    def _predicted(self, means: np.ndarray, rewind: Callable[[], object]) -> np.ndarray:
        """Numbers, or the codes of classes.

        `rewind` puts the random stream where caret's fit leaves it. That is slow, so it is done only if there are ties.
        """
        if means.ndim == 1:
            return means
        if not len(_nearly_tied(means)):
            return most_probable(means)
        rewind()
        return TIE_RULES[self._tie_rule](means)

    @property
    def _tie_rule(self) -> str:
        return self.method.tie_rule(self.data.like_r, self.control.classProbs)

    @cached_property
    def _traced(self) -> dict[int, str]:
        """The text of each candidate for which caret would make a fit."""
        places = [batch[0] for batch in self.batches] if self.method.shares_fits_in_r else list(range(len(self.grid)))
        columns = [
            [f"{name}={cell}" for cell in justified(format_cells(values, _DIGITS_IN_TRACE), right=True)]
            for name, values in self.grid.iloc[places][self.method.columns_of(self.grid)].items()
        ]
        return dict(zip(places, map(", ".join, zip(*columns, strict=True)), strict=True))

    def _trace(self, resample: Resample, batch: list[int]) -> None:
        if self.control.verboseIter:
            for text in filter(None, map(self._traced.get, batch)):
                print_trace(f"+ {resample.name}: {text} \n- {resample.name}: {text} ")


def _split_of(resample: Resample) -> Split:
    codes = np.full(resample.size, -1)
    codes[resample.held_out] = 0
    return Split(codes, pd.Index([resample.name.removeprefix("Fold")]), {0: resample.training})


def _nearly_tied(means: np.ndarray) -> np.ndarray:
    """The rows in which another class is about as probable as the leading one."""
    if means.ndim == 1:
        return np.array([], dtype=int)
    is_leading = means >= means.max(axis=1, keepdims=True) * (1 - _NEAR_TIE)
    return np.flatnonzero(is_leading.sum(axis=1) > 1)


def _report_failures(failures: list[StatclfError], fit_count: int) -> None:
    if len(failures) == fit_count:
        raise failures[0]
    if failures:
        warn(f"{len(failures)} of {fit_count} fits failed, and the scores are those of the others. {failures[0]}")


def _pooled(found: list[HeldOut]) -> list[HeldOut]:
    """Join each candidate's predictions. A single row has no score, so caret scores leave-one-out as a whole."""
    by_candidate: dict[int, list[HeldOut]] = {}
    for each in found:
        by_candidate.setdefault(each.candidate, []).append(each)
    return [
        HeldOut(
            "",
            place,
            np.concatenate([each.rows for each in parts]),
            np.concatenate([each.predicted for each in parts]),
            np.concatenate([each.means for each in parts]),
        )
        for place, parts in by_candidate.items()
    ]
