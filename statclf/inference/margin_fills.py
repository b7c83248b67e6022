"""The value that a margin gives to a row which lacks an imputed column.

A slope or a step starts from each row's own value, and `by` groups the rows by theirs. A row that has none is taken to
hold the *fill*, which is the value that `impute` gives it. Otherwise it would not move with the column, and would draw
the average effect towards zero.
"""

import numpy as np
import pandas as pd

from statclf.errors import UnsupportedError
from statclf.inputs.accepted import Array
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, has_rows
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.times import column_like, column_numbers
from statclf.rlang.tree import Name
from statclf.rlang.values import numbers


def lacks_imputed(fit: Fit, data: pd.DataFrame, name: str) -> bool:
    """Whether the formula imputes this column, and some of these rows lack it."""
    return name in design_of(fit).imputed_names and bool(data[name].isna().any())


def with_filled_groups(fit: Fit, data: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The rows with the gaps filled in those columns of `by` that have a fill of their own."""
    names = [name for name in by if lacks_imputed(fit, data, name) and design_of(fit).call_that_fills(name)]
    return data.assign(**{name: filled_column(fit, data, name) for name in names}) if names else data


def filled_column(fit: Fit, data: pd.DataFrame, name: str) -> Array:
    """A column of these rows, with its gaps filled."""
    design = design_of(fit)
    call = design.call_that_fills(name)
    if call is None:
        values = column_numbers(design.memory, data[name], name)
        return column_like(design.memory, np.where(np.isnan(values), _median_in_fit(fit, name), values), name)
    filled = Evaluator(data, design.memory).per_row(call, keeps_dates=True)
    # `impute(factor(x))` gives levels, but x itself must stay numbers.
    is_made_a_factor = isinstance(filled, pd.Categorical) and name not in design.memory.factors
    return np.asarray(filled) if is_made_a_factor else filled


def _median_in_fit(fit: Fit, name: str) -> float:
    """In `impute(log(x))` the column has no fill of its own, so its median in the rows of the fit stands in."""
    if not has_rows(fit):
        raise UnsupportedError(
            f"Some rows lack {name}, and the saved model knows only the fill of an expression of it. Give newdata "
            f"without those rows, or refit with impute({name}) inside the expression."
        )
    training = training_of(fit)
    rows = training.rows
    values = numbers(Evaluator(training.data, rows.design.memory).per_row(Name(name)))[rows.places]
    return float(np.nanmedian(values if rows.weights is None else values[rows.weights > 0]))
