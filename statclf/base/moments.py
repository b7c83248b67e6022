"""Means, standard deviations and standardised columns."""

from typing import Any

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.base.flags import as_flag
from statclf.base.frames import dim
from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import by_label
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.vectors import as_number, as_numbers
from statclf.numerics.scaling import mean_of, present_sums, spread_of, squares_about
from statclf.printing.matrices import marked_as_matrix


@checks_arguments
def mean(x: Any, trim: float = 0, na_rm: bool = False) -> float:
    """The mean of all values in `x`, less the fraction `trim` at each end. NaN if one is missing, unless `na_rm`.

    R: `base::mean`.

    >>> rprint(mean(data("Smarket").Direction == "Up"))
    [1] 0.5184
    """
    if isinstance(trim, bool):
        raise StatclfError("The second argument of mean is trim. To leave out missing values, write na_rm=True.")
    values, trim = _values(x, na_rm), as_number(trim, "trim", 0)
    if trim and len(values) and not np.isnan(values).any():
        cut = min(int(len(values) * min(trim, 0.5)), (len(values) - 1) // 2)
        values = np.sort(values)[cut : len(values) - cut]
    return _mean(values)


@checks_arguments
def sd(x: Any, na_rm: bool = False) -> float:
    """The standard deviation of all values in `x`, with divisor n - 1. NaN if one is missing, unless `na_rm`.

    R: `stats::sd`.

    >>> rprint(sd(data("Hitters").Salary, na_rm=True))
    [1] 451.1187
    """
    values = _values(x, na_rm)
    centre = _mean(values)
    return float(np.sqrt(mean_of(max(len(values) - 1, 0), squares_about(values.astype(np.longdouble), centre))))


def _values(x: Any, na_rm: bool) -> np.ndarray:
    x = as_pandas(x)
    if isinstance(x, pd.DataFrame):
        x = numeric_frame(x, "x", finite=False)
    values = as_numbers(x if dim(x) is None else np.ravel(x), "x")
    return values[~np.isnan(values)] if as_flag(na_rm, "na_rm") else values


@checks_arguments
def scale(x: Any, center: Any = True, scale: Any = True) -> Any:
    """Subtract each column's mean, then divide by its root mean square, leaving missing values out of both.

    `center` and `scale` may be False, or one number a column. A frame or Series keeps its labels.
    A constant column becomes NaN, as in R.

    R: `base::scale`.

    >>> rprint(head(scale(data("faithful")), 2))
        eruptions    waiting
    1  0.09831763  0.5960248
    2 -1.47873278 -1.2428901
    """
    x = as_pandas(x)
    is_vector = dim(x) is None
    frame = numeric_frame(as_numbers(x, "x") if is_vector else x, "x", finite=False)
    centre, spread = centre_and_spread(frame, center, scale)
    with np.errstate(all="ignore"):
        columns = ((frame.to_numpy() - centre) / spread).T
    if isinstance(x, pd.Series):
        return pd.Series(columns[0], x.index, name=x.name, copy=False)
    if isinstance(x, pd.DataFrame):
        return marked_as_matrix(pd.DataFrame(columns.T, x.index, x.columns, copy=False))
    return columns[0] if is_vector else columns.T


def centre_and_spread(frame: pd.DataFrame, center: object, scale: object) -> tuple[np.ndarray, np.ndarray]:
    """What `scale` takes from each column, and what it then divides it by."""
    values = frame.to_numpy()
    present, sums = present_sums(values)
    centre = _per_column(by_label(center, frame.columns, "center", "column"), "center", mean_of(present, sums), 0)
    spread = spread_of(present, squares_about(values, centre))
    return centre, _per_column(by_label(scale, frame.columns, "scale", "column"), "scale", spread, 1)


def _per_column(given: object, name: str, learnt: np.ndarray, neutral: float) -> np.ndarray:
    if isinstance(given, bool | np.bool_):
        return learnt if given else np.full(len(learnt), neutral)
    values = as_numbers(given, name)
    if len(values) != len(learnt):
        raise StatclfError(f"{name} must be True, False or {len(learnt)} numbers, one a column, not {len(values)}.")
    return values


def _mean(values: np.ndarray) -> float:
    present, total = present_sums(values)
    return float(mean_of(present, total)) if present == len(values) else np.nan
