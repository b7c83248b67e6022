"""From the scores of each candidate in each resample to caret's tables, and to the choice of one candidate."""

import itertools
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.merging import merge
from statclf.base.row_labels import automatic_labels
from statclf.errors import StatclfError, warn
from statclf.numerics.choice import first_best, first_within_one_error
from statclf.packages.caret.control import TrainControl
from statclf.packages.caret.method import Method
from statclf.packages.caret.resampling import Resampling
from statclf.packages.caret.scoring import HeldOut, prediction_frame, scores_of
from statclf.packages.caret.train_data import TrainData
from statclf.printing.cells import label_texts
from statclf.printing.numbers import UNDEFINED
from statclf.progress import print_trace
from statclf.random import sample_positions, uniforms

_LOSSES = ("RMSE", "MAE", "logLoss")  # caret maximises any other metric, unless it is told otherwise.
_POOLED = ("LOOCV", "oob")  # These score all of a candidate's predictions together, and not each resample's.
_TRIAL_ROWS = 10


def fields_of_choice(work: Resampling, metric: str | None, maximize: bool | None) -> dict[str, Any]:
    """Resample, score and choose. It gives the fields of the result that tell of this."""
    data = work.data
    grid = work.grid
    control = work.control
    found = work.held_out()
    if control.verboseIter:
        print_trace("Aggregating results" + "\nSelecting tuning parameters" * (len(grid) > 1))
    is_pooled = control.method in _POOLED
    scores = pd.DataFrame(
        [scores_of(each, data, control, work.method_name) for each in found], [each.candidate for each in found]
    )
    names = list(scores.columns)
    metric, maximize = _metric_and_direction(metric or _default_metric(data), maximize, names)
    parameters = list(work.method.parameters)
    # R's table of pooled scores does not follow the order of the user's columns.
    columns = work.method.columns_of(grid[parameters] if is_pooled else grid)
    results = _results_table(grid[columns], scores, has_spread=not is_pooled)
    results = results.sort_values(parameters)
    if control.method == "oob":
        results = results[[*names, *parameters]]  # as R has them
    row = _chosen_row(results, work.method, metric, maximize, control.selectionFunction, len(work.resamples))
    best = results.loc[[row], parameters]
    [place] = np.flatnonzero((grid[parameters] == best.iloc[0]).all(axis=1))
    return {
        "results": results,
        "bestTune": best,
        "resample": None if is_pooled else _resample_table(work, found, scores, best),
        "pred": _saved_predictions(work, found, best),
        "metric": metric,
        "maximize": maximize,
        "perfNames": np.array(names, dtype=object),
        "confusions": None if is_pooled else _confusions([each for each in found if each.candidate == place], data),
    }


def _resample_table(
    work: Resampling, found: list[HeldOut], scores: pd.DataFrame, best: pd.DataFrame
) -> pd.DataFrame | None:
    if work.control.returnResamp == "none":
        return None
    method = work.method
    candidates = work.grid.iloc[scores.index][method.columns_of(work.grid)]
    is_shared = method.shares_fits_in_r and not (method.columns and len(work.grid) == 1)
    parts = [candidates, scores] if is_shared else [scores, candidates]
    table = pd.concat(map(numbered_rows, parts), axis=1).assign(Resample=[each.resample for each in found])
    if work.control.returnResamp == "all":
        return table
    return of_chosen(table, best, work.data.like_r).drop(columns=best.columns)


def _saved_predictions(work: Resampling, found: list[HeldOut], best: pd.DataFrame) -> pd.DataFrame | None:
    """caret keeps those of leave-one-out even if it is not asked to."""
    control = work.control
    is_pooled = control.method in _POOLED
    if control.savePredictions == "none" and control.method != "LOOCV":
        return None
    sizes = [len(each.rows) for each in found]
    predictions = pd.concat([prediction_frame(each, work.data, control.classProbs) for each in found])
    if work.data.like_r and work.method.shares_fits_in_r and len(work.grid) > 1 and not is_pooled:
        # Where candidates share a fit, R has the probabilities last.
        leading = predictions.columns.intersection(["pred", "obs", "rowIndex"], sort=False)
        predictions = predictions[[*leading, *predictions.columns.drop(leading)]]
    candidates = work.grid.iloc[np.repeat([each.candidate for each in found], sizes)]
    table = pd.concat(map(numbered_rows, (predictions, candidates[work.method.columns_of(work.grid)])), axis=1)
    if is_pooled:
        table = numbered_rows(table.sort_values("rowIndex", kind="stable"))
        if work.data.like_r and not work.method.shares_fits_in_r and len(table) == len(work.x) * len(work.grid):
            table = table.set_axis(_r_row_names(work.x.index, len(work.grid)))
    else:
        table["Resample"] = np.repeat([each.resample for each in found], sizes)
    return of_chosen(table, best, work.data.like_r) if control.savePredictions == "final" else table


def _r_row_names(labels: pd.Index, count: int) -> pd.Index:
    """R's names for `count` predictions of each left-out row. It tells repeated names apart by appending 1, 2…"""
    if count == 1:
        return labels
    names = [f"{label}{number or ''}" for label in label_texts(labels) for number in range(count)]
    taken = set(names)
    for place in np.flatnonzero(pd.Index(names).duplicated()):
        names[place] = next(name for number in itertools.count(1) if (name := f"{names[place]}{number}") not in taken)
        taken.add(names[place])
    return pd.Index(names)


def _confusions(found: list[HeldOut], data: TrainData) -> np.ndarray | None:
    if data.classes is None:
        return None
    count = len(data.classes.groups)
    tables = np.zeros((len(found), count + 1, count))  # The last row takes the rows that have no prediction.
    for table, each in zip(tables, found, strict=True):
        np.add.at(table, (each.predicted, data.y.array.codes[each.rows]), 1)
    return tables[:, :count]


def fields_without_choice(
    data: TrainData,
    grid: pd.DataFrame,
    control: TrainControl,
    method_name: str,
    metric: str | None,
    maximize: bool | None,
) -> dict[str, Any]:
    """The same fields where nothing is resampled."""
    if len(grid) > 1:
        raise StatclfError('With method="none" there is no way to choose among candidates. Give tuneGrid one row.')
    names = list(scores_of(_trial_predictions(data, control.classProbs), data, control, method_name))
    metric, maximize = _metric_and_direction(metric or _default_metric(data), maximize, names)
    return {
        "results": pd.DataFrame(columns=[*names, *grid.columns]),
        "bestTune": numbered_rows(grid),
        "resample": None,
        "pred": None,
        "metric": metric,
        "maximize": maximize,
        "perfNames": np.array(names, dtype=object),
        "confusions": None,
    }


def _trial_predictions(data: TrainData, has_probabilities: bool) -> HeldOut:
    """Random predictions, whose scores show the names of the metrics. They take the draws that caret's do."""
    n = len(data.y)
    size = min(n, _TRIAL_ROWS)
    for _ in ("pred", "obs"):
        sample_positions(n if data.classes is None else size, size)
    width = 0 if data.classes is None else len(data.classes.groups)
    shares = uniforms(size * width).reshape(size, width) if has_probabilities else np.ones((size, width))
    if data.frame.weights is not None:
        sample_positions(n, size)
    rows = sample_positions(n, size)
    if data.classes is None:
        return HeldOut("", 0, rows, data.y.to_numpy()[rows[::-1]], shares)
    return HeldOut("", 0, rows, shares.argmax(axis=1), shares / shares.sum(axis=1, keepdims=True))


def _default_metric(data: TrainData) -> str:
    return "RMSE" if data.classes is None else "Accuracy"


def _metric_and_direction(metric: str, maximize: bool | None, names: list[str]) -> tuple[str, bool]:
    """The score to choose by, among the `names` that the summary function gives, and whether larger is better."""
    used = metric if metric in names else names[0]
    is_maximised = used not in _LOSSES if maximize is None else maximize
    if used != metric:
        direction = "largest" if is_maximised else "smallest"
        warn(f'The metric "{metric}" was not in the result set. The {direction} {used} will be used instead.')
    return used, is_maximised


def _results_table(grid: pd.DataFrame, scores: pd.DataFrame, *, has_spread: bool) -> pd.DataFrame:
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


def _chosen_row(
    results: pd.DataFrame, method: Method, metric: str, maximize: bool, rule: str, resample_count: int
) -> int:
    """The label of the simplest candidate that is the best, or for "oneSE" within one standard error of it."""
    ordered = method.simplest_first(results)
    losses = (-ordered[metric] if maximize else ordered[metric]).to_numpy()
    if np.isnan(losses).all():
        raise StatclfError(f"No resample gives a value of {metric}. Use fewer folds, or another metric.")
    best = first_best(losses, slack=0)  # caret allows nothing for rounding.
    if rule == "best" or len(results) == 1:
        return ordered.index[best]
    if f"{metric}SD" not in ordered or np.isnan(ordered[f"{metric}SD"].iloc[best]):
        raise StatclfError('selectionFunction="oneSE" needs the scores of several resamples. Use method="cv".')
    errors = ordered[f"{metric}SD"].to_numpy() / np.sqrt(resample_count)
    return ordered.index[first_within_one_error(losses, errors, best, slack=0)]


def of_chosen(table: pd.DataFrame, best: pd.DataFrame, like_r: bool) -> pd.DataFrame:
    """The rows of the candidate `best`, with its parameters first. R's merge leaves them in no useful order."""
    if like_r:
        return merge(best, table, like_r=True)
    is_chosen = (table[best.columns] == best.iloc[0]).all(axis=1)
    return numbered_rows(table.loc[is_chosen, [*best.columns, *table.columns.drop(best.columns)]])


def numbered_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis(automatic_labels(len(table)))
