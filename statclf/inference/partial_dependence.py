"""The partial dependence of a model on one column of its data (Friedman 2001, section 8.2).

At each of some *points*, the column is set to that value in every row, and the model's predictions are averaged. The
other columns keep their own values, whereas `plot_effect` holds them at typical ones.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.formulas.frame import ModelFrame
from statclf.models.core.fit import Fit, new_rows_of

# A call of an ensemble costs much time for each tree, however few the rows, so several points share one. This many
# cells take 16 MB.
_CELLS_AT_ONCE = 2_000_000


def partial_dependence(
    fit: Fit,
    data: pd.DataFrame,
    column: str,
    points: np.ndarray | pd.Categorical,
    values_of: Callable[[ModelFrame], np.ndarray],
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """For each of the `points`, the mean of `values_of` the rows of `data` when `column` has that value.

    `values_of` gives a number for each complete row of a model frame, as the `means` of an estimate do. A row that the
    fit cannot predict is left out of the mean, and `weights` has an entry for each row of the data.
    """
    weights = np.ones(len(data)) if weights is None else weights
    step = max(1, _CELLS_AT_ONCE // max(1, data.size))
    means = []
    for start in range(0, len(points), step):
        places = np.arange(start, min(start + step, len(points)))
        copies = data.take(np.tile(np.arange(len(data)), len(places)))
        copies[column] = points[np.repeat(places, len(data))]
        rows = new_rows_of(fit, copies)
        point_of_row, origin = np.divmod(rows.places, max(1, len(data)))
        totals = np.bincount(point_of_row, weights[origin], len(places))
        if not totals.all():
            raise StatclfError("The data has no row that the fit can predict, so there is nothing to average over.")
        means.append(np.bincount(point_of_row, weights[origin] * values_of(rows), len(places)) / totals)
    return np.concatenate(means)
