"""caret's ways to split rows: into training and test rows, into folds, and into bootstrap samples.

Each takes the same numbers from the random stream as caret does, so a seed gives R's rows, and later draws agree too.
Inside this module a sample holds positions from 0. Users get `RowNumbers`, which count from 1.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, TypeAlias, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.values import check_size
from statclf.errors import StatclfError, quoted, warn
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.row_number_matrix import RowNumberMatrix
from statclf.inputs.samples import HeldOutRows, TrainingRows
from statclf.inputs.vectors import Vector, as_count, as_number, kind_of
from statclf.packages.caret.strata import outcome_of, refuse_missing, rows_by_stratum, sorted_by_label, strata_of
from statclf.random import sample_positions
from statclf.rlang.kinds import LIST, ROWS, UNKNOWN, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given, Rule
from statclf.rownumbers import RowNumbers

# Several samples of rows, each under a name such as "Fold1".
Samples: TypeAlias = dict[str, RowNumbers]

_DRAWS = Trait.DRAWS | Trait.IGNORES_NAMES
SAMPLES = replace(LIST, each_entry=ROWS)
_FOLD_OF_EACH_ROW = Kind("array", "number", True, "int", True, low=1)
# Folds of a numeric outcome are balanced over at most its four quartiles, which have five ends.
_MOST_BREAKS = 5


def _samples_or(unlisted: Kind) -> Rule:
    """The rule for a function that gives samples in a list, unless its argument `list` is false."""

    def rule(given: Given) -> Kind:
        if "list" not in given or given["list"].value is True:
            return SAMPLES
        return unlisted if given["list"].value is False else UNKNOWN

    return rule


@overload
def createDataPartition(
    y: MatrixLike, times: float = 1, p: float = 0.5, list: Literal[True] = True, groups: float | None = None
) -> Samples: ...
@overload
def createDataPartition(
    y: MatrixLike, times: float = 1, p: float = 0.5, *, list: Literal[False], groups: float | None = None
) -> RowNumberMatrix: ...
@overload
def createDataPartition(
    y: MatrixLike, times: float = 1, p: float = 0.5, list: bool = True, groups: float | None = None
) -> Samples | RowNumberMatrix: ...
@r_function("caret::createDataPartition", returns=_samples_or(ROWS), traits=_DRAWS)
def createDataPartition(
    y: MatrixLike, times: float = 1, p: float = 0.5, list: bool = True, groups: float | None = None
) -> Samples | RowNumberMatrix:
    """Draw the share `p` of each class of `y`, rounded up, as training rows. `times` is the number of such samples.

    Numbers are first cut at `groups` quantiles, by default 5, which makes quartiles. Classes that are coded 0 and 1
    are numbers too, so make them a factor to keep them in proportion. The result is a dict of `RowNumbers`, or with
    `list=False` RowNumbers with a column for each sample.

    >>> iris = data("iris")
    >>> set_seed(1)
    >>> chosen = createDataPartition(iris.Species, p=0.8, list=False)
    >>> nrow(rows(iris, chosen)), nrow(rows(iris, -chosen))
    (120, 30)
    """
    y = as_pandas(y)
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    outcome = outcome_of(y)
    _refuse_single_value(outcome)
    times = _checked_times(times, len(outcome))
    share = as_number(p, "p", 0, 1)
    if share == 0:
        raise StatclfError("p, the share of the rows to draw, must be above 0.")
    is_listed = as_flag(list, "list")
    breaks = min(_MOST_BREAKS, len(outcome)) if groups is None else as_count(groups, "groups", 0, 1e6)
    if kind_of(outcome) == "numeric":
        refuse_missing(outcome, y)
        strata = strata_of(outcome, max(breaks, 2))
    else:
        strata = _classes_in_use(as_factor(outcome, "y"))
    members = rows_by_stratum(strata)
    samples = [np.sort(np.concatenate([_share_of(rows, share) for rows in members])) for _ in range(times)]
    return _resamples(samples, len(outcome), is_listed)


def _refuse_single_value(outcome: Vector) -> None:
    if len(outcome) < 2:
        raise StatclfError("y must have at least 2 values: the outcome of each row, and not its name or its length.")


def _checked_times(times: float, n: int) -> int:
    count = as_count(times, "times, the number of samples,")
    check_size(n, count)
    return count


def _classes_in_use(classes: pd.Categorical) -> pd.Categorical:
    """Warn of classes that are too small to split. Where some are empty, caret sorts the others by their labels."""
    sizes = np.bincount(classes.codes[classes.codes >= 0], minlength=len(classes.categories))
    if empty := labels_of(classes.categories[sizes == 0]):
        warn(f"Some classes have no rows, and are ignored: {quoted(empty)}.")
    if single := labels_of(classes.categories[sizes == 1]):
        warn(f"Some classes have a single row, which is in every sample: {quoted(single)}.")
    return sorted_by_label(classes) if empty else classes


def _share_of(rows: np.ndarray, share: float) -> np.ndarray:
    if len(rows) == 1:
        return rows
    return rows[sample_positions(len(rows), math.ceil(len(rows) * share))]


@overload
def createResample(y: VectorLike, times: float = 10, list: Literal[True] = True) -> Samples: ...
@overload
def createResample(y: VectorLike, times: float = 10, *, list: Literal[False]) -> RowNumberMatrix: ...
@overload
def createResample(y: VectorLike, times: float = 10, list: bool = True) -> Samples | RowNumberMatrix: ...
@r_function("caret::createResample", returns=_samples_or(ROWS), traits=_DRAWS)
def createResample(y: VectorLike, times: float = 10, list: bool = True) -> Samples | RowNumberMatrix:
    """Draw `times` bootstrap samples of the rows of `y`, as a dict of `RowNumbers` or with `list=False` as columns.

    >>> set_seed(1)
    >>> createResample(seq(1, 6), times=2)["Resample1"]
    [1] 1 1 2 3 4 5
    """
    n = len(outcome_of(y))
    is_listed = as_flag(list, "list")
    samples = [np.sort(sample_positions(n, n, replace=True)) for _ in range(_checked_times(times, n))]
    return _resamples(samples, n, is_listed)


def _resamples(samples: Sequence[np.ndarray], n: int, is_listed: bool) -> Samples | RowNumberMatrix:
    names = numbered("Resample", len(samples))
    if is_listed:
        return TrainingRows(named_samples(names, samples), n)
    return RowNumberMatrix(np.column_stack(samples) + 1, names)


@overload
def createFolds(y: VectorLike, k: float = 10, list: Literal[True] = True, returnTrain: bool = False) -> Samples: ...
@overload
def createFolds(y: VectorLike, k: float = 10, *, list: Literal[False], returnTrain: bool = False) -> np.ndarray: ...
@overload
def createFolds(y: VectorLike, k: float = 10, list: bool = True, returnTrain: bool = False) -> Samples | np.ndarray: ...
@r_function("caret::createFolds", returns=_samples_or(_FOLD_OF_EACH_ROW), traits=_DRAWS)
def createFolds(y: VectorLike, k: float = 10, list: bool = True, returnTrain: bool = False) -> Samples | np.ndarray:
    """Split the rows into `k` folds, over which each class of `y`, or each band of its numbers, is spread evenly.

    The result is a dict with each fold's `RowNumbers`, or with `returnTrain` those of all the other rows. With
    `list=False` it is each row's fold. `cross_validate` takes any of these as `folds`. A fold that gets no row is left
    out, so very small classes can give fewer than `k`.

    >>> set_seed(1)
    >>> createFolds(data("mtcars").mpg, k=4)["Fold1"]
    [1]  3  4  7  8 10 12 16 20 22
    """
    outcome = outcome_of(y)
    _refuse_single_value(outcome)
    refuse_missing(outcome, y)
    is_listed = as_flag(list, "list")
    gives_training = as_flag(returnTrain, "returnTrain")
    fold_of_row = _drawn_folds(outcome, as_count(k, "k"))
    if not is_listed:
        return fold_of_row + 1
    folds = training_rows(fold_of_row) if gives_training else rows_by_stratum(pd.Categorical(fold_of_row))
    samples = named_samples(numbered("Fold", len(folds)), folds)
    return TrainingRows(samples, len(outcome)) if gives_training else HeldOutRows(samples, len(outcome))


@r_function("caret::createMultiFolds", returns=SAMPLES, traits=_DRAWS)
def createMultiFolds(y: VectorLike, k: float = 10, times: float = 5) -> Samples:
    """The training rows of each fold of `times` runs of `createFolds`, as a dict of `RowNumbers`.

    >>> list(createMultiFolds(data("iris").Species, k=2, times=2))
    ['Fold1.Rep1', 'Fold2.Rep1', 'Fold1.Rep2', 'Fold2.Rep2']
    """
    n = len(outcome_of(y))
    samples: Samples = {}
    for repeat in numbered("Rep", _checked_times(times, n * min(as_count(k, "k"), n))):
        folds = createFolds(y, k, returnTrain=True)
        samples |= {f"{fold}.{repeat}": rows for fold, rows in folds.items()}
    return TrainingRows(samples, n)


def _drawn_folds(outcome: Vector, k: int) -> np.ndarray:
    """Each row's fold, from 0. With no more rows than folds, each row is a fold and nothing is drawn."""
    n = len(outcome)
    if k >= n:
        return np.arange(n)
    strata = strata_of(outcome, min(max(n // k, 2), _MOST_BREAKS))
    fold_of_row = np.empty(n, dtype=np.int64)
    for rows in rows_by_stratum(sorted_by_label(strata)):
        fold_of_row[rows] = _even_folds(len(rows), k)
    return fold_of_row


def _even_folds(n: int, k: int) -> np.ndarray:
    """Folds for n rows in random order. All k are used equally often, but for a random few that get one row more."""
    runs, remainder = divmod(n, k)
    extra = sample_positions(k, remainder)
    if not runs:
        return extra
    return np.concatenate([np.tile(np.arange(k), runs), extra])[sample_positions(n, n)]


def training_rows(fold_of_row: np.ndarray) -> Sequence[np.ndarray]:
    """For each fold that has rows, the positions of all the other rows."""
    folds = np.unique(fold_of_row)
    check_size(len(fold_of_row), len(folds))
    return [np.flatnonzero(fold_of_row != fold) for fold in folds]


def numbered(prefix: str, count: int) -> list[str]:
    """Names such as Fold01 to Fold10, whose numbers are equally wide."""
    return [f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1)]


def named_samples(names: Iterable[str], samples: Iterable[np.ndarray]) -> Samples:
    """The form in which users get samples of positions."""
    return {name: RowNumbers(positions + 1) for name, positions in zip(names, samples, strict=True)}
