"""Weights that count cases, which cross-validation cannot split between its folds.

Whether weights are whole numbers says nothing of what they mean, so it is the rows that show a table of counts.
"""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, one_of

if TYPE_CHECKING:
    from scipy.sparse import sparray

Predictors: TypeAlias = "np.ndarray | pd.DataFrame | sparray"

REPEAT_ROWS = "Give each case a row, as in d.iloc[np.repeat(range(len(d)), counts)], and fit without weights."
# In a table of counts most values of the predictors have a row for each class. Plain data has only a few ties.
_MOST_DISTINCT = 0.9


def may_be_counts(weights: np.ndarray | None, x: Predictors, classes: np.ndarray) -> bool:
    """Whether many rows have equal predictors, and the weights say more than how much each class matters."""
    return _cell_sizes(weights, x, classes) is not None


def ask_about_counts(weights: np.ndarray, x: Predictors, classes: np.ndarray, meaning: str | None, verb: str) -> None:
    """A fold would hold out all the cases of a row at once, and predict them from the other classes' rows alone."""
    if meaning is None and may_be_counts(weights, x, classes):
        raise StatclfError(
            f"{verb} holds out whole rows, and many of this fit's have equal predictors, as in a table. If its weights "
            f"count cases, the score would not be that of the cases. {REPEAT_ROWS} If each row is one unit of a "
            'sample, give weights="sampling".'
        )


def check_meaning(meaning: str | None, verb: str) -> None:
    if meaning is not None and one_of(meaning, "weights", ("cases", "sampling")) == "cases":
        raise StatclfError(f"{verb} holds out whole rows, so it cannot split their cases between folds. {REPEAT_ROWS}")


def refuse_table_of_counts(weights: np.ndarray | None, x: Predictors, classes: np.ndarray, verb: str) -> None:
    """For R's own functions, which cannot be told what weights mean, and so refuse only what is surely a table.

    A table gives each class and value of the predictors the same number of rows, or fewer if it omits counts of zero.
    """
    sizes = _cell_sizes(weights, x, classes)
    if sizes is not None and np.median(sizes) == sizes.max():
        raise StatclfError(
            f"{verb} holds out whole rows, but these are laid out as a table whose weights count cases, so the score "
            f"would not be that of the cases. {REPEAT_ROWS} If each row is one unit of a sample, use "
            'cross_validate(fit, weights="sampling").'
        )


def _cell_sizes(weights: np.ndarray | None, x: Predictors, classes: np.ndarray) -> np.ndarray | None:
    """How many rows have each class and value of the predictors, or None if they cannot be a table of counts."""
    if weights is None or pd.Series(weights[weights > 0]).groupby(classes[weights > 0]).nunique().max() == 1:
        return None
    # Rows are equal if a random combination of their columns is, and this works for a sparse matrix too.
    mixture = np.random.default_rng(0).normal(size=x.shape[1])
    combined = x.dot(mixture) if hasattr(x, "tocsr") else (np.asarray(x) * mixture).sum(axis=1)
    if len(np.unique(combined)) > len(combined) * _MOST_DISTINCT:
        return None
    return np.unique(np.column_stack([combined, classes]), axis=0, return_counts=True)[1]
