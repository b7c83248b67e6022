"""Weights that count cases, which cross-validation cannot split between its folds."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from statclf.errors import StatclfError

if TYPE_CHECKING:
    from scipy.sparse import sparray

# In a table of counts most values of the predictors have a row for each class. Plain data has only a few ties.
_MOST_DISTINCT = 0.9


def may_be_counts(weights: np.ndarray | None) -> bool:
    return weights is not None and not (weights % 1).any() and len(np.unique(weights[weights > 0])) > 1


def refuse_counts(weights: np.ndarray | None, verb: str) -> None:
    """A fold would hold out all the cases of a row at once, and predict them from the other classes' rows alone."""
    if may_be_counts(weights):
        raise StatclfError(
            f"{verb} holds out whole rows, but this fit's weights count cases, so the score would not be that of the "
            "cases. Give each case a row, as in d.iloc[np.repeat(range(len(d)), counts)], and fit without weights. "
            "If the weights only say how much each row matters, divide them by their mean."
        )


def refuse_table_of_counts(weights: np.ndarray | None, x: "np.ndarray | pd.DataFrame | sparray", verb: str) -> None:
    """For fits whose whole weights need not be counts. A table of counts shows itself by rows of equal predictors."""
    if not may_be_counts(weights):
        return
    # Rows are equal if a random combination of their columns is, and this works for a sparse matrix too.
    mixture = np.random.default_rng(0).normal(size=x.shape[1])
    combined = x.dot(mixture) if hasattr(x, "tocsr") else (np.asarray(x) * mixture).sum(axis=1)
    if len(np.unique(combined)) <= len(combined) * _MOST_DISTINCT:
        refuse_counts(weights, verb)
