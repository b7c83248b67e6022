"""Assign the rows of a fit to the folds of cross-validation.

A `Split` has the folds of one repeat. Folds that are drawn here are numbered from 1. `refits` stands for the rows to be
split, and has their responses in `truth`. To *stratify* is to spread each set of like rows (a *stratum*, such as a
class) evenly over the folds, whereas the rows of a *group* all stay in one fold.
"""

from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.evaluation.refits import Refits
from statclf.evaluation.splits import Split
from statclf.inputs.accepted import VectorLike
from statclf.inputs.vectors import as_count
from statclf.numerics.folds import grouped_folds, random_folds

DEFAULT_FOLDS = 10


def make_folds(
    refits: Refits, K: float | str, stratify: Any, repeats: float, folds: Any, groups: VectorLike | None = None
) -> list[Split]:
    """Return a split for each repeat. The arguments are those of `cross_validate`, and are checked here."""
    n = len(refits)
    repeats = as_count(repeats, "repeats", 1, 10_000)
    if isinstance(K, str) and K != "loo":
        raise StatclfError(f'K must be a number of folds, or "loo" to leave out one row at a time, not {K!r}.')
    if n < 2:
        raise StatclfError("Cross-validation needs a fit to at least 2 rows.")
    is_stratified = stratify is not None and not (np.isscalar(stratify) and stratify in (False, 0))
    if (folds is not None or isinstance(K, str)) and (is_stratified or repeats > 1):
        source = 'K="loo" has' if folds is None else "folds gives"
        raise StatclfError(f"{source} fixed folds, so stratify and repeats do not apply. Leave them out.")
    if groups is not None:
        if folds is not None or is_stratified:
            raise StatclfError("groups decides which rows share a fold, so folds and stratify do not apply.")
        return _by_groups(_for_each_row(groups, refits, "groups").remove_unused_categories(), K, repeats)
    if folds is not None:
        columns = [column for _, column in folds.items()] if isinstance(folds, pd.DataFrame) else [folds]
        return [_given_split(column, refits, K) for column in columns]
    if isinstance(K, str):
        return [Split.of_labels(np.arange(n) + 1)]
    count = as_count(K, f"K, for a fit to {n} rows,", 2, n)
    strata = _strata(stratify, refits, count) if is_stratified else None
    return [Split.of_labels(random_folds(n, count, strata) + 1) for _ in range(repeats)]


def _by_groups(groups: pd.Categorical, K: float | str, repeats: int) -> list[Split]:
    """Make splits that keep each group in one fold, by giving each group in turn to the fold with the fewest rows."""
    sizes = np.bincount(groups.codes)
    if len(sizes) < 2:
        raise StatclfError("groups must name at least 2 groups.")
    if isinstance(K, str):
        return [Split.of_labels(groups.codes.astype(int) + 1)]
    count = as_count(K, f"K, for {len(sizes)} groups,", 2, len(sizes))
    return [Split.of_labels(grouped_folds(groups.codes, count) + 1) for _ in range(repeats)]


def _strata(stratify: Any, refits: Refits, count: int) -> np.ndarray:
    """Number each row's stratum, from the user's vector or, for `stratify=True`, from the response."""
    if not np.isscalar(stratify):
        return _for_each_row(stratify, refits, "stratify").codes
    if stratify not in (True, 1):
        raise StatclfError(f"stratify must be True, False or a group for each row, not {stratify!r}.")
    if refits.has_classes:
        return refits.truth.array.codes
    # A numeric response is sorted and cut into strata of `count` rows, each of which gives one row to every fold.
    return (refits.truth.rank(method="min").to_numpy(int) - 1) // count


def _given_split(folds: Any, refits: Refits, K: Any) -> Split:
    """Read the user's own folds, which must agree with `K` if that was given too."""
    factor = _for_each_row(folds, refits, "folds").remove_unused_categories()
    count = len(factor.categories)
    if count < 2:
        raise StatclfError("folds must name at least 2 folds.")
    if K not in (DEFAULT_FOLDS, count):
        raise StatclfError(f"folds names {count} folds, but K is {K!r}. Leave K out.")
    return Split.of_labels(factor)


def _for_each_row(values: Any, refits: Refits, name: str) -> pd.Categorical:
    """Read the argument `name` as a factor with a value for each row that is to be split."""
    return refits.training.factor_for_rows(values, name, refits.kept)
