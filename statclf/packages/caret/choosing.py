"""From the scores of each candidate in each resample to caret's tables, and to the choice of one candidate."""

import numpy as np
import pandas as pd

from statclf.base.merging import merge
from statclf.base.row_labels import automatic_labels
from statclf.errors import StatclfError, warn
from statclf.packages.caret.methods import Method
from statclf.printing.numbers import UNDEFINED

_LOSSES = ("RMSE", "MAE", "logLoss")  # caret maximises any other metric, unless it is told otherwise.


def metric_and_direction(metric: str, maximize: bool | None, names: list[str]) -> tuple[str, bool]:
    """The score to choose by, among the `names` that the summary function gives, and whether larger is better."""
    used = metric if metric in names else names[0]
    is_maximised = used not in _LOSSES if maximize is None else maximize
    if used != metric:
        direction = "largest" if is_maximised else "smallest"
        warn(f'The metric "{metric}" was not in the result set. The {direction} {used} will be used instead.')
    return used, is_maximised


def results_table(grid: pd.DataFrame, scores: pd.DataFrame, *, has_spread: bool) -> pd.DataFrame:
    """Each candidate's mean scores and their standard deviations, in the order of the parameters.

    The index of `scores` has each row's position in the grid. A resample that has no score is left out of the mean.
    """
    if scores.isna().any(axis=None):
        warn("There were missing values in the resampled scores, which their means leave out.")
    by_candidate = scores.groupby(level=0)
    # R adds in extended precision. Candidates that tie there must tie here, for the simplest of them is chosen.
    sums = np.zeros((len(grid), scores.shape[1]), dtype=np.longdouble)
    np.add.at(sums, scores.index.to_numpy(), np.nan_to_num(scores.to_numpy(), posinf=np.inf, neginf=-np.inf))
    counts = by_candidate.count().to_numpy()
    means = np.where(counts > 0, (sums / np.maximum(counts, 1)).astype(float), UNDEFINED)
    parts = [grid, pd.DataFrame(means, columns=scores.columns)]
    if has_spread:
        parts.append(by_candidate.std().add_suffix("SD"))
    return numbered_rows(pd.concat(parts, axis=1).sort_values(list(grid.columns)))


def chosen_row(
    results: pd.DataFrame, method: Method, metric: str, maximize: bool, rule: str, resample_count: int
) -> int:
    """The label of the simplest candidate that is the best, or for "oneSE" within one standard error of it."""
    ordered = method.simplest_first(results)
    gains = ordered[metric] if maximize else -ordered[metric]
    if gains.isna().all():
        raise StatclfError(f"No resample gives a value of {metric}. Use fewer folds, or another metric.")
    best = gains.idxmax()
    if rule == "best" or len(results) == 1:
        return best
    if f"{metric}SD" not in results or np.isnan(results.at[best, f"{metric}SD"]):
        raise StatclfError('selectionFunction="oneSE" needs the scores of several resamples. Use method="cv".')
    error = results.at[best, f"{metric}SD"] / np.sqrt(resample_count)
    return (gains >= gains[best] - error).idxmax()


def of_chosen(table: pd.DataFrame, best: pd.DataFrame, like_r: bool) -> pd.DataFrame:
    """The rows of the candidate `best`, with its parameters first. R's merge leaves them in no useful order."""
    if like_r:
        return merge(best, table, like_r=True)
    is_chosen = (table[best.columns] == best.iloc[0]).all(axis=1)
    return numbered_rows(table.loc[is_chosen, [*best.columns, *table.columns.drop(best.columns)]])


def numbered_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis(automatic_labels(len(table)))
