"""Make the folds that the arguments of `cross_validate` ask for.

A `Split` has the folds of one repeat. Folds that are drawn here are numbered from 1. `refits` stands for the rows to be
split, and has their responses in `truth`. To *stratify* is to spread each set of like rows (a *stratum*, such as a
class) evenly over the folds, whereas the rows of a *group* all stay in one fold.
"""

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.evaluation.given_folds import are_pairs, is_splitter, splits_of_given
from statclf.evaluation.refits import Refits
from statclf.evaluation.splits import MOST_REPEATS, Split
from statclf.inputs.vectors import as_count
from statclf.internal import internal_dataclass
from statclf.numerics.folds import grouped_folds, random_folds
from statclf.rlang.state import within_fold
from statclf.rownumbers import RowNumbers


class DefaultCount(int):
    """The default of `K`, which its class tells from the same number given by the user."""


DEFAULT_FOLDS: int = DefaultCount(10)
# The key in the `attrs` of a result's `folds` which says that those labels do not tell what each fold trained on.
OWN_TRAINING = "statclf_own_training_rows"
# Where groups must stay whole, the numbers to stratify by are cut into at most this many ranges.
_MOST_RANGES = 10


class Groups(Enum):
    """As the argument `groups`, this gives a splitter the groups that the fit itself knows of."""

    OF_THE_FIT = "of the fit"


@internal_dataclass(eq=False)
class OwnSplits:
    """As the argument `folds`, this stands for the K folds that the user gave to the search which chose the fit."""

    splits: list[Split]


def make_folds(
    refits: Refits, K: float | str, stratify: Any, repeats: float, folds: Any, groups: Any = None
) -> list[Split]:
    """Return a split for each repeat. The arguments are those of `cross_validate`, and are checked here."""
    repeats = as_count(repeats, "repeats", 1, MOST_REPEATS)
    if isinstance(K, str) and K != "loo":
        raise StatclfError(f'K must be a number of folds, or "loo" to leave out one row at a time, not {K!r}.')
    if is_splitter(K) or are_pairs(K):
        raise StatclfError("K is a number of folds. Give a splitter or (train, test) pairs as folds=.")
    if len(refits) < 2:
        raise StatclfError("Cross-validation needs a fit to at least 2 rows.")
    if (folds is not None or isinstance(K, str)) and (is_stratified(stratify) or repeats > 1):
        source = 'K="loo" has' if folds is None else "folds gives"
        raise StatclfError(
            f"{source} fixed folds, so stratify and repeats do not apply. Leave them out, or give a number of folds as "
            f"K in place of {'that' if folds is None else 'folds'}."
        )
    if groups is Groups.OF_THE_FIT:
        groups = refits.groups
    # The user's own folds are taken as they are, whatever groups the fit knows of.
    group_of_row = None if groups is None and folds is not None else groups_of(refits, groups)
    if folds is None:
        splits = _drawn_splits(refits, K, stratify, repeats, group_of_row)
    else:
        splits = _given_splits(folds, refits, K, groups)
    if group_of_row is None:
        return splits
    if folds is not None:
        _refuse_parted_groups(splits, group_of_row, refits)
    return [replace(split, groups=group_of_row) for split in splits]


def is_stratified(stratify: Any) -> bool:
    return stratify is not None and not (np.isscalar(stratify) and stratify in (False, 0))


def _for_each_row(values: Any, refits: Refits, name: str) -> pd.Categorical:
    """Read the argument `name`, a vector or a column's name, as a factor with a value for each row to be split."""
    return refits.training.factor_for_rows(values, name, refits.kept).remove_unused_categories()


def given_strata(stratify: Any, refits: Refits) -> pd.Categorical:
    """Read a `stratify` that is a vector or a column's name. The rows that lack a value are a stratum too, coded -1."""
    factor = refits.training.factor_for_rows(stratify, "stratify", refits.kept, allows_gaps=True)
    return factor.remove_unused_categories()


def groups_of(refits: Refits, groups: Any) -> np.ndarray | None:
    """Number each row's group from 0: by the user's `groups`, or else as the fit knows them, if it does."""
    numbers = refits.groups if groups is None else _for_each_row(groups, refits, "groups").codes.astype(int)
    if numbers is not None and not numbers.any():
        raise StatclfError("groups must name at least 2 groups.")
    return numbers


# Folds that are drawn


def _drawn_splits(
    refits: Refits, K: float | str, stratify: Any, repeats: int, groups: np.ndarray | None
) -> list[Split]:
    n = len(refits)
    if isinstance(K, str):
        return [Split.of_labels((np.arange(n) if groups is None else groups) + 1)]
    if groups is None:
        count = as_count(K, f"K, for a fit to {n} rows,", 2, n)
        strata = _strata_of_rows(stratify, refits, count) if is_stratified(stratify) else None
        return [Split.of_labels(random_folds(n, count, strata) + 1) for _ in range(repeats)]
    group_count = int(groups.max()) + 1
    if within_fold.get():
        K = min(K, group_count)  # A search that is done again in a fold has fewer groups than its K was chosen for.
    count = as_count(K, f"K, for {group_count} groups,", 2, group_count)
    strata = _strata_of_groups(stratify, refits, group_count // count) if is_stratified(stratify) else None
    return [Split.of_labels(grouped_folds(groups, count, strata) + 1) for _ in range(repeats)]


def _is_by_response(stratify: Any) -> bool:
    if isinstance(stratify, str) or not np.isscalar(stratify):
        return False
    if stratify not in (True, 1):
        raise StatclfError(f"stratify must be True, False, a column's name or a label for each row, not {stratify!r}.")
    return True


def _strata_of_rows(stratify: Any, refits: Refits, count: int) -> np.ndarray:
    """Number each row's stratum, for `count` folds of rows that have no groups."""
    if not _is_by_response(stratify):
        return given_strata(stratify, refits).codes
    if refits.has_classes:
        return refits.truth.array.codes
    # A numeric response is sorted and cut into strata of `count` rows, each of which gives one row to every fold.
    return (refits.truth.rank(method="min").to_numpy(int) - 1) // count


def _strata_of_groups(stratify: Any, refits: Refits, groups_per_fold: int) -> np.ndarray:
    """Number each row's stratum. Numbers with too many values for every fold to get each are cut into ranges."""
    if _is_by_response(stratify):
        factor = pd.Categorical(refits.truth)
        are_numbers = not refits.has_classes
    else:
        factor = given_strata(stratify, refits)
        are_numbers = factor.categories.dtype.kind in "iuf"
    if not are_numbers or len(factor.categories) <= max(groups_per_fold, _MOST_RANGES):
        return factor.codes
    ranges = np.clip(groups_per_fold, 2, _MOST_RANGES)
    middle_ranks = pd.Series(factor.codes).rank().to_numpy() - 1
    return (middle_ranks * ranges // len(factor)).astype(int)


# Folds that the user gives


def _given_splits(folds: Any, refits: Refits, K: float | str, groups: Any) -> list[Split]:
    """Read the user's own folds, which must agree with `K` if that was given too."""
    if isinstance(folds, OwnSplits):
        if len(folds.splits[0].codes) != len(refits):
            raise StatclfError("This model has other rows than the folds on which it was chosen. Give folds= again.")
        return folds.splits
    if is_splitter(folds) or are_pairs(folds):
        vector = refits.training.column(groups, "groups") if isinstance(groups, str) else groups
        splits = splits_of_given(folds, refits, vector)
    else:
        splits = [_labelled_split(column, refits) for column in _columns_of_labels(folds)]
    for split in splits:
        if K not in (DEFAULT_FOLDS, len(split)):
            raise StatclfError(f"folds names {len(split)} folds, but K is {K!r}. Leave K out.")
    return splits


def _columns_of_labels(folds: Any) -> list[Any]:
    """The labels of each repeat."""
    if isinstance(folds, int | float):
        raise StatclfError(f"folds gives each row's fold. For a number of folds, write K={folds}.")
    if isinstance(folds, Mapping):
        raise StatclfError(
            "folds is a dict, which could hold each fold's training rows or its held-out rows. Give a list of (train, "
            "test) pairs, or the whole result of createFolds, createTimeSlices or their kin, which knows what it holds."
        )
    if isinstance(folds, RowNumbers):
        raise StatclfError(
            "folds is one set of RowNumbers, which could be for training or for testing. If it comes from "
            "createDataPartition or createResample, leave out list=False, and give folds the whole result."
        )
    if isinstance(folds, pd.Series | pd.DataFrame) and folds.attrs.get(OWN_TRAINING):
        raise StatclfError(
            "These folds came from pairs or a splitter. They say which fold held out each row, but not which rows it "
            "trained on. Give folds those pairs or that splitter again."
        )
    return [column for _, column in folds.items()] if isinstance(folds, pd.DataFrame) else [folds]


def _labelled_split(labels: Any, refits: Refits) -> Split:
    split = Split.of_labels(_for_each_row(labels, refits, "folds"))
    if len(split) < 2:
        raise StatclfError("folds must name at least 2 folds.")
    return split


def _refuse_parted_groups(splits: list[Split], groups: np.ndarray, refits: Refits) -> None:
    for split in splits:
        for label, held_out, training in split.folds():
            shared = held_out[np.isin(groups[held_out], groups[training])]
            if len(shared):
                raise StatclfError(
                    f"Fold {label} holds out row {refits.truth.index[shared[0]]} and trains on another of its group. "
                    "To keep the groups whole, give K in place of folds, or a splitter such as GroupKFold. If each "
                    "group's rows are meant to predict one another, leave groups out."
                )
