"""caret's splits for rows that are not independent, because they come in groups or follow each other in time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.values import check_size
from statclf.errors import StatclfError
from statclf.inputs.accepted import VectorLike
from statclf.inputs.samples import TimeSlices, TrainingRows
from statclf.inputs.vectors import as_count
from statclf.packages.caret.partitions import SAMPLES, Samples, named_samples, numbered, training_rows
from statclf.packages.caret.strata import outcome_of, refuse_missing
from statclf.random import sample_positions
from statclf.rlang.kinds import LIST
from statclf.rlang.records import Trait, r_function


@r_function("caret::groupKFold", returns=SAMPLES, traits=Trait.DRAWS | Trait.IGNORES_NAMES)
def groupKFold(group: VectorLike, k: float | None = None) -> Samples:
    """The TRAINING rows of folds that keep each group whole, as a dict of `RowNumbers`.

    Each group draws one of `k` folds, by default as many as there are groups. So the folds are uneven, and those that
    no group draws are left out. `cross_validate(fit, groups=)` makes even folds.

    >>> set_seed(3)
    >>> groupKFold(["b", "b", "a", "c", "c", "d", "e", "e"], k=3)["Fold3"]
    [1] 1 2 3 6
    """
    groups = outcome_of(group, "group")
    refuse_missing(groups, group, "group")
    codes, distinct = pd.factorize(groups)
    count = len(distinct) if k is None else as_count(k, f"k, for {len(distinct)} groups,", 1, len(distinct))
    fold_of_group = sample_positions(count, len(distinct), replace=True)
    folds = training_rows(fold_of_group[codes])
    return TrainingRows(named_samples(numbered("Fold", len(folds)), folds), len(groups))


@r_function(
    "caret::createTimeSlices",
    returns=replace(LIST, entries={"train": SAMPLES, "test": SAMPLES}, has_no_other_entry=True),
    traits=Trait.IGNORES_NAMES,
)
def createTimeSlices(
    y: VectorLike, initialWindow: float, horizon: float = 1, fixedWindow: bool = True, skip: float = 0
) -> dict[str, Samples]:
    """Training rows, and the `horizon` test rows that follow them, for each step through a series.

    The first training set has `initialWindow` rows. Later ones have as many or, without `fixedWindow`, all the earlier
    rows. `skip` steps are left out after each. The result has a dict of `RowNumbers` under "train" and under "test".

    >>> slices = createTimeSlices(seq(1, 9), initialWindow=5, horizon=2)
    >>> slices["train"]["Training6"], slices["test"]["Testing6"]
    ([1] 2 3 4 5 6, [1] 7 8)
    """
    n = len(outcome_of(y))
    window = as_count(initialWindow, "initialWindow")
    ahead = as_count(horizon, "horizon")
    if window + ahead > n:
        raise StatclfError(f"initialWindow and horizon need {window + ahead} rows together, but y has only {n}.")
    ends = range(window, n - ahead + 1, as_count(skip, "skip", 0) + 1)
    is_fixed = as_flag(fixedWindow, "fixedWindow")
    check_size(len(ends), ahead + (window if is_fixed else ends[-1]))
    labels = [str(end).zfill(len(str(ends[-1]))) for end in ends]
    training = (np.arange(end - window if is_fixed else 0, end) for end in ends)
    testing = (np.arange(end, end + ahead) for end in ends)
    slices = {
        "train": named_samples([f"Training{label}" for label in labels], training),
        "test": named_samples([f"Testing{label}" for label in labels], testing),
    }
    return TimeSlices(slices, n)
