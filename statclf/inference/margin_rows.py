"""The rows that a margin averages over: those of the fit or of `newdata`, with their weights, in the groups of `by`.

The rows may be a Dask frame, so they are only ever asked for the sum of a statistic over *partitions*. A frame in
memory is one partition. The statistic sees complete rows both as *data*, with the user's own columns, which can be
changed to ask "what if", and as a model *frame*, with the formula's variables already computed.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnsupportedError, holding_warnings, listing, one_of, suggestion
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.formulas.used_rows import offsets_of, take_rows_of
from statclf.inference.margin_fills import filled_column, lacks_imputed, with_filled_groups
from statclf.inference.margin_means import Calculus, MeansAlone
from statclf.inference.margin_sums import MarginCalculus, Sums, design_slope
from statclf.inference.margin_weights import Weighting, data_of
from statclf.inputs.accepted import NewData, PerRow
from statclf.inputs.additive_counts import Levels
from statclf.inputs.factors import as_factor
from statclf.inputs.foreign import is_dask
from statclf.inputs.frames import column_names
from statclf.inputs.records import as_new_data
from statclf.models.core.fit import Fit, new_rows_of, training_of
from statclf.models.core.interface import design_of, has_level, level_of, one_model
from statclf.models.core.levels import GivesMeans, HasParameters, IsPath, Predicts
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.times import column_like, column_numbers
from statclf.rlang.tree import names_in

# This limits the groups of `by`, and the combinations of the values of `variables`, each of which costs a prediction.
MOST_GROUPS = 10_000

Total = TypeVar("Total")
_Key = tuple[object, ...]  # a value for each column of `by`


@dataclass(frozen=True)
class GroupTotal(Generic[Total]):
    """The total weight of one group of rows, and the sums of a statistic over them."""

    by: dict[str, object]  # the group's value in each column of `by`
    weight: float
    sums: Total


@dataclass(frozen=True, eq=False)
class AveragedRows:
    """The rows to average over, as the user's arguments `newdata`, `by` and `wts` describe them."""

    fit: Fit
    calculus: Calculus
    newdata: NewData | None  # None for the rows of the fit
    by: list[str]
    wts: PerRow | bool | None

    @classmethod
    def of(
        cls, fit: Fit, verb: str, newdata: NewData | None, type: str, by: list[str], wts: PerRow | bool | None
    ) -> "AveragedRows":
        """Check the arguments that the margins share. `verb` is the user's function, for messages."""
        fit = one_model(fit) if has_level(fit, IsPath) else fit
        estimate = level_of(fit, Predicts, verb)
        if not design_of(fit).has_formula:
            raise StatclfError(f"{verb}() changes the variables of a formula, and this fit was made from a matrix.")
        if type in ("prob", "probs"):
            level_of(fit, GivesMeans, f'With type="{type}", {verb}')
            type = "response"
        if not isinstance(estimate, HasParameters):
            one_of(type, f"For this {fit.call.name} fit, type", ("response",))
            return cls(fit, MeansAlone(estimate), newdata, by, wts)
        on_link = one_of(type, "type", ("response", "link")) == "link"
        return cls(fit, MarginCalculus(estimate, estimate.parameters(design_of(fit)), on_link), newdata, by, wts)

    @property
    def design(self) -> Design:
        return design_of(self.fit)

    @property
    def variables(self) -> set[str]:
        """The columns of the data that the model's terms or offsets read."""
        return set(self.design.names) - self.design.memory.constants

    @property
    def predictors(self) -> set[str]:
        """The columns of the data that the model's terms read."""
        terms = self.design.terms
        return self.variables & {name for label in self.design.codings for name in names_in(terms.variables[label])}

    def total_by_group(self, statistic: Callable[["Group"], Total]) -> list[GroupTotal[Total]]:
        """Sum a statistic over each group of `by`, in the order of their levels. Without `by` there is one group."""
        with one_blas_thread():
            totals, levels = self.gather(partial(_sum_groups, self.fit, self.calculus, self.by, statistic))
        if not totals:
            raise StatclfError("wts is zero in every complete row, so there is nothing to average.")

        def level_numbers(key: _Key) -> list[int]:
            return [levels[name].dtype.categories.get_loc(value) for name, value in zip(self.by, key, strict=True)]

        keys = sorted(totals, key=level_numbers)
        return [GroupTotal(dict(zip(self.by, key, strict=True)), *totals[key]) for key in keys]

    def gather(self, statistic: Callable[[pd.DataFrame, ModelFrame, np.ndarray], Total]) -> Total:
        """Sum a statistic of each partition's data, frame and weights. Tuples and dicts add entry by entry."""
        fit = self.fit  # The functions below go to Dask's workers, and must not take `newdata` along in `self`.
        given = data_of(fit, self.newdata)
        weighting = Weighting.of(self.wts, fit, self.newdata)
        wanted = {*self.design.names, *self.by, *weighting.columns}

        def of_fitted_rows(frame: ModelFrame) -> Total:
            assert frame.source is not None
            data = frame.source if frame.positions is None else frame.source.take(frame.positions)
            data = data.rename(columns=str)
            return statistic(data, frame, weighting.of_fitted_rows(fit, frame, data))

        def of_new_rows(data: pd.DataFrame) -> Total | None:
            frame = new_rows_of(fit, data)
            if not len(frame):
                return None
            data = data.take(frame.places).rename(columns=str)
            return statistic(data, frame, weighting.of_new_rows(frame, data))

        total: Total | None
        if self.newdata is None:
            self._check_by(column_names(given, "data"))
            total = training_of(fit).frame.with_source(given, wanted).gather(of_fitted_rows)
        elif is_dask(given):
            from statclf.dask.frames import total_over_partitions

            self._check_by(column_names(given, "newdata"))
            total = total_over_partitions(given, wanted, of_new_rows)
        else:
            data, every_name = as_new_data(given, wanted)
            self._check_by(every_name)
            total = of_new_rows(data)
        if total is None:
            raise StatclfError("newdata has no complete row to average over.")
        return total

    def _check_by(self, every_name: list[str]) -> None:
        for name in self.by:
            if name not in every_name:
                raise StatclfError(f"by names '{name}', which is no column.{suggestion(name, every_name)}")


@dataclass(frozen=True, eq=False)
class Group:
    """The rows of one partition that belong to one group and have a positive weight."""

    fit: Fit
    calculus: Calculus
    data: pd.DataFrame
    frame: ModelFrame
    weights: np.ndarray
    offset: np.ndarray | None  # one that was given as a vector, and so stays with its row whatever is changed

    def predictions(self, setting: Mapping[str, object]) -> Sums:
        """Sum the predictions once some columns of the data are set to these values."""
        if not setting:
            return self.calculus.predictions(self.frame, self.weights)
        return self.calculus.predictions(self._frame_with(setting), self.weights)

    def as_if_observed(self, name: str) -> "Group":
        """The same rows, in which those that lack this imputed column hold its fill. `is.na` is then false for them."""
        if not lacks_imputed(self.fit, self.data, name):
            return self
        setting = {name: filled_column(self.fit, self.data, name)}
        return replace(self, data=self.data.assign(**setting), frame=self._frame_with(setting))

    def _frame_with(self, setting: Mapping[str, object]) -> ModelFrame:
        with holding_warnings():
            changed = new_rows_of(self.fit, self.data.assign(**setting), offset=self.offset)
        if len(changed) < len(self.frame):
            raise StatclfError(
                f"Some rows have no prediction once {listing(setting)} is changed: a transform is undefined there, "
                "or the fit's rows don't determine it, as when a combination of levels never occurs. Choose other "
                "variables or values, or give newdata."
            )
        return changed

    def predictions_after_adding(self, name: str, change: float) -> Sums:
        """Sum the predictions once a column of numbers or times has moved by this much."""
        moved = column_like(self.frame.design.memory, self._numbers(name) + change, name)
        return self.predictions({name: moved})

    def slopes(self, names: list[str]) -> list[Sums]:
        """Sum the slopes of the predictions in each of these columns."""
        with_gaps = [name for name in names if lacks_imputed(self.fit, self.data, name)]
        whole = [name for name in names if name not in with_gaps]
        sums = dict(zip(whole, self._slopes(whole), strict=True))
        for name in with_gaps:
            [sums[name]] = self.as_if_observed(name)._slopes([name])
        return [sums[name] for name in names]

    def _slopes(self, names: list[str]) -> list[Sums]:
        """The slopes in columns that every row has. They are found together, since they can share passes."""
        if not names:
            return []
        assert isinstance(self.calculus, MarginCalculus)
        design_slopes = [design_slope(self.frame, self.data, name) for name in names]
        if not self.calculus.parameters.is_estimated.all():
            for name in names:
                self._check_slope_is_estimable(name)
        return self.calculus.slopes(self.frame, self.weights, design_slopes)

    def _check_slope_is_estimable(self, name: str) -> None:
        """Beside aliased columns, a slope is determined only if rows that move a little can still be predicted."""
        spread = np.std(self._numbers(name))
        self.predictions_after_adding(name, 0.01 * spread if spread else 0.01)

    def _numbers(self, name: str) -> np.ndarray:
        return column_numbers(self.frame.design.memory, self.data[name], name)


def _sum_groups(
    fit: Fit,
    calculus: Calculus,
    by: list[str],
    statistic: Callable[[Group], Total],
    data: pd.DataFrame,
    frame: ModelFrame,
    weights: np.ndarray,
) -> tuple[dict[_Key, tuple[float, Total]], dict[str, Levels]]:
    """Return the weight and the statistic of each group in one partition, and the levels of `by` there."""
    used = data[[name for name in data.columns.unique() if name in frame.design.names]]
    offset = _offset_given_as_vector(frame, used)
    data = with_filled_groups(fit, data, by)
    totals = {}
    for key, places in _places_of_groups(data, by, weights).items():
        if not len(places):
            continue
        some = None if len(places) == len(frame) else places  # None takes all the rows, with no copy.
        rows = used if some is None else used.take(some)
        group = Group(fit, calculus, rows, _frame_to_predict(frame, some), weights[places], take_rows_of(offset, some))
        totals[key] = (group.weights.sum(), statistic(group))
    return totals, {name: Levels.of_vector(data[name].array, name) for name in by}


def _places_of_groups(data: pd.DataFrame, by: list[str], weights: np.ndarray) -> dict[_Key, np.ndarray]:
    """Find the rows of positive weight in each group."""
    if not by:
        return {(): np.flatnonzero(weights)}
    factors = [as_factor(data[name], f"Column '{name}'") for name in by]
    for name, factor in zip(by, factors, strict=True):
        if factor.isna().any():
            raise StatclfError(f"by has a missing value of {name} in row {data.index[factor.isna().argmax()]}.")
    members = pd.Series(weights).groupby(factors, observed=True).indices
    if len(members) > MOST_GROUPS:
        raise UnsupportedError(f"by makes more than {MOST_GROUPS:,} groups, the limit.")
    places_of_groups = {}
    for key, places in members.items():
        # pandas gives the key of a single factor without a tuple.
        places_of_groups[key if isinstance(key, tuple) else (key,)] = places[weights[places] > 0]
    return places_of_groups


def _frame_to_predict(frame: ModelFrame, places: np.ndarray | None) -> ModelFrame:
    """Take some rows of a frame, without the response and the weights, which prediction does not need."""
    variables = {label: take_rows_of(values, places) for label, values in frame.variables.items()}
    offset = take_rows_of(frame.offset, places)
    return ModelFrame(frame.design, variables, None, None, offset, take_rows_of(frame.labels, places), None)


def _offset_given_as_vector(frame: ModelFrame, data: pd.DataFrame) -> np.ndarray | None:
    """Recover the part of the offset that no column of the data determines: all of it less the formula's own."""
    was_vector = frame.design.offset is True
    if not was_vector or frame.offset is None:
        return None
    of_formula = offsets_of(frame.design.terms, None, Evaluator(data, frame.design.memory))
    return frame.offset - sum(of_formula.values())
