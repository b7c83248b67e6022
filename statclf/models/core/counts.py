"""Recognising weights that count cases, which cross-validation cannot split between its folds.

Data may come as a table, with one row for each class at each value of the predictors, and a weight that says how many
cases the row stands for. A fold would hold out all the cases of such a row, and predict them from the rows of the other
classes alone, so the score would be far too bad. Sampling weights, where each row is one unit, have no such fault.

The checks here only decide whether to stop and ask which kind the weights are. They never change a score, which always
counts each row once.
"""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, one_of

if TYPE_CHECKING:
    from scipy.sparse import sparray

Predictors: TypeAlias = "np.ndarray | pd.DataFrame | sparray"

MEANINGS = ("cases", "sampling")  # what the user may say that the weights are
REPEAT_ROWS = "Give each case a row, as in d.iloc[np.repeat(range(len(d)), counts)], and fit without weights."
# Rows are taken for plain data if more than this share of them have distinct predictors. In a table of counts most
# values have a row for each class, so the share is about a half or less. Plain data has only a few ties.
_MOST_DISTINCT = 0.9


def may_be_counts(weights: np.ndarray | None, x: Predictors, classes: np.ndarray, fitted_as_cases: bool) -> bool:
    """Whether the weights may count cases.

    They may if the rows are laid out as a full table. Whole weights also may if many rows have equal predictors, or if
    the model itself treats its weights as numbers of cases (`fitted_as_cases`).
    """
    if weights is None or _depend_only_on_class(weights, classes):
        return False
    are_whole = not (weights % 1).any()
    if are_whole and fitted_as_cases:
        return True
    keys = _row_keys(x)
    if len(np.unique(keys)) > len(keys) * _MOST_DISTINCT:
        return False
    if are_whole:
        return True
    # A table gives each class and value of the predictors the same number of rows, or fewer if it omits its zeros.
    _, rows_in_cell = np.unique(np.column_stack([keys, classes]), axis=0, return_counts=True)
    return bool(np.median(rows_in_cell) == rows_in_cell.max())


def _depend_only_on_class(weights: np.ndarray, classes: np.ndarray) -> bool:
    """Whether all rows of a class have one weight, which then only says how much that class matters."""
    is_used = weights > 0
    distinct_in_class = pd.Series(weights[is_used]).groupby(classes[is_used]).nunique()
    return distinct_in_class.max() == 1


def _row_keys(x: Predictors) -> np.ndarray:
    """A number for each row that is equal only for equal rows: a random combination of its columns.

    Unlike sorting the rows, this also works for a sparse matrix.
    """
    multipliers = np.random.default_rng(0).normal(size=x.shape[1])
    if hasattr(x, "tocsr"):
        return x.dot(multipliers)
    # A matrix product could round equal rows differently.
    return (np.asarray(x) * multipliers).sum(axis=1)


def refusal_of_counts(verb: str, way_out: str) -> StatclfError:
    """The error for weights that may count cases. `way_out` tells the user how to say that they don't."""
    return StatclfError(
        f"{verb} holds out whole rows. If this fit's weights count cases, the score would not be that of the cases. "
        f"{REPEAT_ROWS} If each row is one unit of a sample, {way_out}."
    )


def refuse_table_of_counts(weights: np.ndarray | None, x: Predictors, classes: np.ndarray, verb: str) -> None:
    """The milder check for R's own functions, which accept whole weights as R does unless the rows have many ties."""
    if may_be_counts(weights, x, classes, fitted_as_cases=False):
        raise refusal_of_counts(verb, 'give weights_are="sampling"')


def check_meaning(meaning: str | None, verb: str, argument: str = "weights") -> None:
    """Check what the user says that the weights are, and refuse if they count cases."""
    if meaning is not None and one_of(meaning, argument, MEANINGS) == "cases":
        raise StatclfError(f"{verb} holds out whole rows, so it cannot split their cases between folds. {REPEAT_ROWS}")
