"""Weights that count cases, which cross-validation cannot split between its folds.

A score always counts each row once, whatever the weights are. What is looked for here only decides whether to stop and
ask first, since a fold would hold out all the cases of a row and predict them from the other classes' rows alone.
"""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, one_of

if TYPE_CHECKING:
    from scipy.sparse import sparray

Predictors: TypeAlias = "np.ndarray | pd.DataFrame | sparray"

MEANINGS = ("cases", "sampling")  # of weights
REPEAT_ROWS = "Give each case a row, as in d.iloc[np.repeat(range(len(d)), counts)], and fit without weights."
# In a table of counts most values of the predictors have a row for each class. Plain data has only a few ties.
_MOST_DISTINCT = 0.9


def may_be_counts(weights: np.ndarray | None, x: Predictors, classes: np.ndarray, fitted_as_cases: bool) -> bool:
    """Whether the rows are laid out as a table, or have whole weights and either many ties or a fit of cases."""
    if weights is None or pd.Series(weights[weights > 0]).groupby(classes[weights > 0]).nunique().max() == 1:
        return False  # Such weights only say how much each class matters.
    are_whole = not (weights % 1).any()
    if are_whole and fitted_as_cases:
        return True
    # Rows are equal if a random combination of their columns is, and this works for a sparse matrix too.
    mixture = np.random.default_rng(0).normal(size=x.shape[1])
    combined = x.dot(mixture) if hasattr(x, "tocsr") else (np.asarray(x) * mixture).sum(axis=1)
    if len(np.unique(combined)) > len(combined) * _MOST_DISTINCT:
        return False
    # A table gives each class and value of the predictors the same number of rows, or fewer if it omits its zeros.
    sizes = np.unique(np.column_stack([combined, classes]), axis=0, return_counts=True)[1]
    return are_whole or bool(np.median(sizes) == sizes.max())


def refusal_of_counts(verb: str, way_out: str) -> StatclfError:
    return StatclfError(
        f"{verb} holds out whole rows. If this fit's weights count cases, the score would not be that of the cases. "
        f"{REPEAT_ROWS} If each row is one unit of a sample, {way_out}."
    )


def refuse_table_of_counts(weights: np.ndarray | None, x: Predictors, classes: np.ndarray, verb: str) -> None:
    """For R's own functions, which run on whole weights as they do in R unless the rows have many ties too."""
    if may_be_counts(weights, x, classes, fitted_as_cases=False):
        raise refusal_of_counts(verb, 'give weights_are="sampling"')


def check_meaning(meaning: str | None, verb: str, argument: str = "weights") -> None:
    if meaning is not None and one_of(meaning, argument, MEANINGS) == "cases":
        raise StatclfError(f"{verb} holds out whole rows, so it cannot split their cases between folds. {REPEAT_ROWS}")
