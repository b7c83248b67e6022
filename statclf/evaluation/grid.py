"""The held-out predictions of every candidate of a grid, on the same folds. Scoring and choosing are left to callers.

A *setting* gives values to some arguments of a model, such as `{"k": 5}`, and a *candidate* is the model with one
setting, as `update` makes it. Candidates that differ only in their place on a `Path` (paths.py), or in their `cutoff`,
form a *batch*, and share one fit in each fold. No fit is kept once it has predicted its fold.
"""

import numbers
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, holding_warnings
from statclf.evaluation.fold_selection import Selector, selector
from statclf.evaluation.held_out import checked_cutoff, cut_at, held_out, place_of, predictions_of_means
from statclf.evaluation.own_predictions import RefitsWithFunction
from statclf.evaluation.paths import Path, paths_of
from statclf.evaluation.refits import Predictions, Refits, arguments_on_rows, places_among
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.evaluation.splits import Split
from statclf.formulas.formula import sides, two_sided
from statclf.inference.comparable import advice_for_gaps
from statclf.inputs.factors import labels_of
from statclf.internal import internal_dataclass
from statclf.limits import MAX_CELLS
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import as_found_by, level_of
from statclf.models.core.levels import GivesMeans
from statclf.random import stream_from, stream_state

Setting: TypeAlias = Mapping[str, Any]

_MOST_SHOWN = 6  # The text of a longer vector is only its length.


def has_entries(value: object) -> bool:
    """Whether this is a collection. A forest of scikit-learn is one value, although its trees can be listed."""
    return pd.api.types.is_list_like(value) and not hasattr(type(value), "get_params")


def value_text(value: Any) -> str:
    """A value of a grid, as tables, plots and messages show it."""
    if isinstance(value, float | np.floating):
        return f"{value:.7g}"
    if isinstance(value, str | numbers.Number | np.generic | None):
        return str(value)
    if has_entries(value) and len(value) > _MOST_SHOWN:
        return f"<{len(value)} values>"
    if isinstance(value, Mapping | pd.Series):
        return "{" + ", ".join(f"{key}: {value_text(entry)}" for key, entry in value.items()) + "}"
    if has_entries(value):
        return f"[{', '.join(map(value_text, value))}]"
    # A family knows its own text, such as binomial(link = "probit").
    return getattr(value, "_spelling", None) or getattr(value, "__name__", None) or " ".join(repr(value).split())


def setting_text(setting: Setting) -> str:
    return ", ".join(f"{name} = {value_text(value)}" for name, value in setting.items())


def setting_for_rows(setting: Setting, positions: np.ndarray) -> Setting:
    """The setting for a refit to these rows of the data, whose vectors such as `weights` have only those rows."""
    changes = arguments_on_rows(setting, positions)
    if setting.get("formula") is not None:
        # All candidates share their response. In a refit, one such as scale(y) has become a column of the data.
        changes["formula"] = two_sided(None, sides(setting["formula"])[1])
    return {**setting, **changes}


def changed_arguments(fit: Fit, setting: Setting) -> list[str]:
    """The names of the model's arguments to which the setting gives values."""
    [batch] = _batches_of(fit, [setting], shares_paths=False)
    return list(batch.changes)


@internal_dataclass(eq=False)
class _Batch:
    """Candidates that share one fit in each fold."""

    shared: Setting  # the arguments that they have in common
    path: Path | None
    path_name: str  # what the settings call the path's argument
    values: list[Any]  # their different values on the path
    members: dict[int, int]  # for each one's place in the grid, the place of its value among `values`

    @property
    def name(self) -> str:
        on_path = {self.path_name: self.path.furthest(self.values)} if self.path else {}
        return setting_text({**self.shared, **on_path})

    @property
    def changes(self) -> dict[str, Any]:
        """The arguments of `update` that make the shared fit."""
        return {**self.shared, **(self.path.changes(self.values) if self.path else {})}

    def fitted(self, fit: Fit) -> Fit:
        """The shared fit to the rows of `fit`."""
        changes = self.changes
        shared = fit.update(**changes) if changes else fit
        return self.path.chosen(shared, self.path.furthest(self.values)) if self.path else shared

    def fitted_in_fold(self, origins: np.ndarray, fit: Fit) -> Fit:
        """The same for a fit to some of the rows, of which all have these `origins`."""
        rows = places_among(origins, training_of(fit).replay.origins_of_rows)
        return replace(self, shared=setting_for_rows(self.shared, rows)).fitted(fit)


def _batches_of(
    fit: Fit, settings: Sequence[Setting], *, shares_paths: bool, paths: dict[str, Path] | None = None
) -> list[_Batch]:
    """Gather the candidates into batches, in the order of their first members. By default the fit's paths serve."""
    paths = paths_of(fit) if paths is None else paths
    batches: dict[object, _Batch] = {}
    for place, setting in enumerate(settings):
        name = next((name for name in paths if name in setting and paths[name].serves(setting[name])), "")
        shared = {key: value for key, value in setting.items() if key not in (name, "cutoff")}
        value = setting.get(name)
        key = (name, None if shares_paths else _identity(value), *((key, _identity(shared[key])) for key in shared))
        batch = batches.setdefault(key, _Batch(shared, paths.get(name), name, [], {}))
        if value not in batch.values:
            batch.values.append(value)
        batch.members[place] = batch.values.index(value)
    return list(batches.values())


def _identity(value: object) -> object:
    """A key that two values share only if a model cannot tell them apart. A list or an array equals only itself."""
    return (type(value), value) if isinstance(value, str | numbers.Number) else id(value)


def candidate_fit(fit: Fit, setting: Setting) -> Fit:
    """The candidate with this setting, fitted to all the rows. It ignores any `cutoff`."""
    [batch] = _batches_of(fit, [setting], shares_paths=False)
    return batch.fitted(fit)


@internal_dataclass(eq=False)
class Grid:
    """The candidates that some settings make of a fit. All must have the same rows and the same response."""

    fit: Fit
    settings: Sequence[Setting]
    verb: str = "tune"  # the user's function, for messages
    meaning: str | None = None  # of the weights, as `Refits.of` takes it
    select: object = None  # as `cross_validate` takes it
    predict_by: Callable[..., object] | None = None  # the user's function of a fit and new data, in place of `predict`
    paths: dict[str, Path] | None = None  # those to use in place of the model's own
    draws_only_in_folds: bool = False  # whether the fits that only check the arguments give their random numbers back

    @cached_property
    def _batches(self) -> list[_Batch]:
        # A function may choose other variables for each value on a path.
        return _batches_of(self.fit, self.settings, shares_paths=not callable(self.select), paths=self.paths)

    @cached_property
    def refits(self) -> Refits:
        """The rows and the truth that all the candidates share. Splits and predictions are of these rows."""
        return self._refits_of(self._batches[0])

    def fit_count(self, splits: list[Split]) -> int:
        """The total that `held_out` reports to `advance`."""
        return len(self._batches) * sum(map(len, splits))

    def held_out(
        self,
        splits: list[Split],
        repeated: RepeatedWarnings,
        advance: Callable[[int], None],
        check: Callable[[Refits], None] | None = None,
    ) -> list[list[Predictions]]:
        """For each setting, the held-out predictions of all the rows in each split.

        `repeated` collects the warnings of the folds, and `advance` is told of each fit that is done. `check` may
        refuse a candidate before its folds are fitted.
        """
        self._check_size(len(splits))
        cutoffs = [setting.get("cutoff") for setting in self.settings]
        cutoffs = [None if cutoff is None else checked_cutoff(cutoff, self.refits) for cutoff in cutoffs]
        found: list[list[Predictions]] = [[] for _ in self.settings]
        for batch in self._batches:
            refits = self.refits if batch is self._batches[0] else self._refits_of(batch)
            _check_comparable(self.refits, self._batches[0].name, refits, batch.name)
            if check:
                check(refits)
            select = selector(self.select, refits)
            if batch.path and not callable(self.select):
                by_value = _along_path(batch, refits, splits, repeated, advance, select)
            else:
                by_value = [held_out(refits, splits, repeated, advance, select, batch.name)]
            for place, value_place in batch.members.items():
                cutoff = cutoffs[place]
                own = by_value[value_place]
                found[place] = own if cutoff is None else [cut_at(each, cutoff, refits.present) for each in own]
        return found

    def _refits_of(self, batch: _Batch) -> Refits:
        """Fit a batch's model to all the rows, which checks its arguments and shows which rows it uses."""
        # The folds give the same warnings, and so does the chosen candidate.
        with holding_warnings(), stream_from(stream_state()) if self.draws_only_in_folds else nullcontext():
            try:
                shared = batch.fitted(self.fit)
            except StatclfError as error:
                raise type(error)(f"For {batch.name}: {error}") from None
        training = training_of(self.fit)
        if training.search is not None:
            # Each fold first repeats the search that found the fit, and then makes the batch's changes to its result.
            stage = partial(batch.fitted_in_fold, training.replay.origins_of_rows)
            shared = as_found_by(shared, self.fit, stage, changed=list(batch.changes))
        every_column = self.select is not None or self.predict_by is not None
        refits = Refits.of(shared, self.verb, every_column=every_column, meaning=self.meaning)
        return refits if self.predict_by is None else RefitsWithFunction.like(refits, self.predict_by)

    def _check_size(self, repeats: int) -> None:
        truth = self.refits.truth
        width = 1 + (len(truth.array.categories) if self.refits.has_classes else 1)
        cells = len(self.settings) * repeats * len(truth) * width
        if cells > MAX_CELLS:
            raise StatclfError(
                f"The held-out predictions of {len(self.settings):,} candidates would be {cells:,} numbers, and the "
                f"limit is {MAX_CELLS:,}. Use a coarser grid, or fewer repeats."
            )


def _check_comparable(first: Refits, first_name: str, other: Refits, name: str) -> None:
    """Refuse a candidate whose score would be of other rows, or of another response, than the first's."""
    if not np.array_equal(first.positions, other.positions):
        raise StatclfError(
            f"The candidates with {first_name} ({len(first)} rows) and with {name} ({len(other)} rows) are fitted to "
            f"different rows, so their scores cannot be compared. {advice_for_gaps([first.fit, other.fit])}"
        )
    if not np.array_equal(first.coded_truth, other.coded_truth) or _levels(first) != _levels(other):
        raise StatclfError(
            f"The candidates with {first_name} and with {name} do not predict the same response, so their scores "
            "cannot be compared. Give all the same response."
        )


def _levels(refits: Refits) -> list[str] | None:
    return labels_of(refits.truth.array.categories) if refits.has_classes else None


def _along_path(
    batch: _Batch,
    refits: Refits,
    splits: list[Split],
    repeated: RepeatedWarnings,
    advance: Callable[[int], None],
    select: Selector | None,
) -> list[list[Predictions]]:
    """For each of the batch's values, the held-out predictions in each split, from one fit in each fold."""
    by_split = [
        _means_in_split(batch, refits, split, repeated, advance, select, place_of(repeat, splits, batch.name))
        for repeat, split in enumerate(splits, 1)
    ]
    # The classes are decided value by value, so that ties get the draws that they would get from separate fits.
    return [
        [predictions_of_means(refits, means[place], order) for means, order in by_split]
        for place in range(len(batch.values))
    ]


def _means_in_split(
    batch: _Batch,
    refits: Refits,
    split: Split,
    repeated: RepeatedWarnings,
    advance: Callable[[int], None],
    select: Selector | None,
    place: str,
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's held-out means for each value, or NaN; and the rows in the order in which they were predicted."""
    assert batch.path is not None
    groups = _groups_of(refits.fit)
    means = None
    if split.is_leave_one_out and refits.search is None and select is None:
        means = batch.path.left_out_means(refits, batch.values)
    if means is None:
        by_group = () if groups is None else (len(groups),)
        means = np.full((len(batch.values), len(refits), *by_group), np.nan)
    needs_fit = np.isnan(means[0].reshape(len(refits), -1)).any(axis=1)
    order = [np.flatnonzero(~needs_fit)]
    advance(len(order[0]))
    for fold, rows, training in split.folds(needs_fit):
        with repeated.within(f"fold {fold}{place}"):
            chosen, model = select(training) if select else (refits, refits.fitted_to(training))
            frame = chosen.new_rows(model, rows)
            own = batch.path.means(model, frame, batch.values)
        padded, _ = frame.padded(_for_all_groups(own, _groups_of(model), groups).swapaxes(0, 1))
        means[:, rows] = padded.swapaxes(0, 1)
        order.append(rows)
        advance(1)
    return means, np.concatenate(order)


def _groups_of(fit: Fit) -> list[str] | None:
    classes = level_of(fit, GivesMeans, "tune").classes
    return None if classes is None else classes.groups


def _for_all_groups(means: np.ndarray, own_groups: list[str] | None, groups: list[str] | None) -> np.ndarray:
    """A fold's means by value and row, with a probability of zero for any class that its training rows lack."""
    if groups is None or own_groups is None:
        # If there is a column for each of two outcomes, the last is the probability of success.
        return means if means.ndim == 2 else means[..., -1]
    if own_groups == groups:
        return means
    probabilities = np.zeros((*means.shape[:2], len(groups)))
    probabilities[..., pd.Index(groups).get_indexer(own_groups)] = means
    return probabilities
