"""`na_roughfix`, the quick filling of missing values that comes with R's random forests."""

from typing import TypeVar

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.factors import as_factor
from statclf.inputs.vectors import as_vector, kind_of
from statclf.rlang.kinds import UNKNOWN, Kind
from statclf.rlang.records import r_function
from statclf.rlang.results import Given

Filled = TypeVar("Filled", pd.DataFrame, pd.Series, np.ndarray)


def _kind_of_filled(given: Given) -> Kind:
    x = given.first
    return Kind("frame", size=x.size, rows=x.rows, labels=x.labels) if x.shape == "frame" else UNKNOWN


@r_function(
    "randomForest::na.roughfix",
    returns=_kind_of_filled,
    note="of levels that are equally common, R fills with one at random, and statclf with the first.",
)
def na_roughfix(object: Filled) -> Filled:
    """A copy in which each missing value is its column's median, or its commonest level.

    Filling the whole data lets test rows shape the training rows. `randomForest(…, na_action=na_roughfix)` avoids that:
    it learns the values from the rows of each fit, and also fills new rows with them.

    >>> rprint(na_roughfix(c(1, NA, 4)))
    [1] 1.0 2.5 4.0
    """
    if isinstance(object, pd.Series):
        return _filled(object)
    if isinstance(object, pd.DataFrame):
        filled = object.copy()
        for place, (_, column) in enumerate(object.items()):
            filled.isetitem(place, _filled(column))
        return filled
    if not isinstance(object, np.ndarray) or object.ndim not in (1, 2):
        raise StatclfError(f"na_roughfix takes a frame, a Series or an array, not this {type(object).__name__}.")
    columns = pd.DataFrame(object).rename(columns=lambda place: f"Column {place + 1}")
    return na_roughfix(columns).to_numpy(copy=True).reshape(object.shape)


def _filled(column: pd.Series) -> pd.Series:
    gaps = column.isna().to_numpy()
    if not gaps.any():
        return column.copy()
    name = "The vector" if column.name is None else str(column.name)
    if gaps.all():
        raise StatclfError(f"{name} is missing in every row, so there is no value to fill with. Leave it out.")
    if column.dtype.kind in "fmM":
        return column.fillna(column.median())
    vector = as_vector(column, name)
    if kind_of(vector) == "numeric":  # Whole numbers become floats, since their median need not be whole.
        return _filled(pd.Series(vector, column.index, name=column.name))
    codes = as_factor(column, name).codes
    commonest = np.bincount(codes[~gaps]).argmax()
    return column.mask(gaps, column.iloc[np.argmax(codes == commonest)])
