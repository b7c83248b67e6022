"""Dealing rows into folds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.evaluation.refits import Refits, data_rows
from statclf.inputs.factors import as_factor
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_count
from statclf.random import sample_positions

DEFAULT_FOLDS = 10


def make_folds(refits: Refits, K: Any, stratify: Any, repeats: Any, folds: Any) -> list[pd.Categorical]:
    """Each row's fold, for each repeat."""
    n, repeats = len(refits), as_count(repeats, "repeats", 1, 10_000)
    if isinstance(K, str) and K != "loo":
        raise StatclfError(f'K must be a number of folds, or "loo" to leave out one row at a time, not {K!r}.')
    if n < 2:
        raise StatclfError("Cross-validation needs a fit to at least 2 rows.")
    is_stratified = stratify is not None and not (np.isscalar(stratify) and stratify in (False, 0))
    if (folds is not None or isinstance(K, str)) and (is_stratified or repeats > 1):
        source = 'K="loo" has' if folds is None else "folds gives"
        raise StatclfError(f"{source} fixed folds, so stratify and repeats do not apply. Leave them out.")
    if folds is not None:
        columns = [column for _, column in folds.items()] if isinstance(folds, pd.DataFrame) else [folds]
        return [_given(column, refits, K) for column in columns]
    if isinstance(K, str):
        return [pd.Categorical(np.arange(n) + 1)]
    count = as_count(K, f"K, for a fit to {n} rows,", 2, n)
    strata = _strata(stratify, refits, count) if is_stratified else None
    return [pd.Categorical(_dealt(n, count, strata) + 1) for _ in range(repeats)]


def _dealt(n: int, count: int, strata: np.ndarray | None) -> np.ndarray:
    """R's `sample(rep(1:K, length = n))`; or the shuffled rows dealt round, one stratum after another."""
    shuffled = sample_positions(n, n)
    turns = shuffled if strata is None else np.argsort(np.lexsort((shuffled, strata)))
    return turns % count


def _strata(stratify: Any, refits: Refits, count: int) -> np.ndarray:
    if not np.isscalar(stratify):
        return _for_each_row(stratify, refits, "stratify").codes
    if stratify not in (True, 1):
        raise StatclfError(f"stratify must be True, False or a group for each row, not {stratify!r}.")
    if refits.has_classes:
        return refits.truth.array.codes
    # Each run of neighbouring responses gives one row to every fold.
    return (refits.truth.rank(method="min").to_numpy(int) - 1) // count


def _given(folds: Any, refits: Refits, K: Any) -> pd.Categorical:
    factor = _for_each_row(folds, refits, "folds").remove_unused_categories()
    count = len(factor.categories)
    if count < 2:
        raise StatclfError("folds must name at least 2 folds.")
    if K not in (DEFAULT_FOLDS, count):
        raise StatclfError(f"folds names {count} folds, but K is {K!r}. Leave K out.")
    return factor


def _for_each_row(values: Any, refits: Refits, name: str) -> pd.Categorical:
    factor, size = as_factor(values, name), data_rows(refits.call)
    if len(factor) not in (len(refits), size):
        rows = f"{size} rows" + f", of which the fit uses {len(refits)}" * (size != len(refits))
        raise StatclfError(f"{name} has length {len(factor)}, but needs a label for each row: the data has {rows}.")
    given = refits.call.arguments
    labelled = refits.truth if len(factor) == len(refits) else given.get("data", given.get("x"))
    check_same_order({"The fit's data": labelled, name: values})
    factor = factor if len(factor) == len(refits) else factor[refits.positions]
    if factor.isna().any():
        raise StatclfError(f"{name} has a missing value in row {refits.truth.index[factor.isna().argmax()]}.")
    return factor


def held_out_rows(folds: Any, among: np.ndarray | None = None) -> Iterator[tuple[Any, np.ndarray]]:
    """Each fold's label and rows; with a mask, only of those rows."""
    factor = pd.Categorical(folds)
    rows = np.arange(len(factor)) if among is None else np.flatnonzero(among)
    rows = rows[np.argsort(factor.codes[rows], kind="stable")]
    codes, starts = np.unique(factor.codes[rows], return_index=True)
    return zip(factor.categories[codes], np.split(rows, starts[1:]), strict=False)


def other_rows(rows: np.ndarray, n: int) -> np.ndarray:
    return np.delete(np.arange(n), rows)
