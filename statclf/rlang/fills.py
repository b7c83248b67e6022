"""`impute(x)` in a formula, which puts a typical value in the place of each missing one.

That value is the *fill*: the median of numbers or dates, and the commonest level of a factor, text or logical values.
It is learnt from the rows that the fit uses, which `formulas/imputation.py` finds, and is remembered for new rows. The
*gaps* of a vector are a mask of its missing values.
"""

from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.additive_counts import Levels
from statclf.inputs.factors import labels_of
from statclf.inputs.vectors import Vector, as_vector, kind_of
from statclf.rlang.state import State
from statclf.rlang.values import Contrasted, Matrix, Times, Value, is_text_or_factor, missing, plain

# A median, the commoner truth value, or the label of the commonest level.
Fill: TypeAlias = float | bool | str

# The names under which a call of `impute` remembers its fill, and whether the fit's data had anything to fill.
FILL = "fill"
HAD_GAPS = "had gaps"

_FOR_DASK = (
    'Give the value yourself, as in ifelse(is.na(x), 3, x) for numbers or ifelse(is.na(g), "a", g) for levels, '
    "or fill the column first with fillna."
)


def impute(x: Value, *, state: State) -> Value:
    """`x` with its gaps filled. Dates stay dates, and a factor keeps its levels and contrasts."""
    if isinstance(x, Matrix) and len(x.names) > 1:
        raise StatclfError("it fills one column. Put it around the variable, as in poly(impute(x), 2).")
    vector = plain(x)
    fill = state.whole(FILL, lambda: _learn_fill(vector, state), _FOR_DASK)
    filled = _filled(vector, fill)
    if isinstance(x, Times):
        return x.like(filled)
    if isinstance(x, Contrasted):
        return replace(x, factor=filled)
    return filled


def _learn_fill(vector: Vector, state: State) -> Fill:
    times_used = state.times_used
    if times_used is None:
        raise StatclfError("it learns from the rows of a fit, so it belongs among the predictors of a model.")
    if len(vector) != len(times_used):
        raise StatclfError("its argument must have a value for each row.")
    gaps = missing(vector)
    counts = np.where(gaps, 0, times_used)
    if not counts.any():
        raise StatclfError(
            "its argument is missing in every row of the fit, so there is no value to fill with. Leave it out."
        )
    state.total(HAD_GAPS, lambda: bool(gaps.any()))
    kind = kind_of(vector)
    if kind == "numeric":
        return float(np.median(np.repeat(vector, counts)))
    levels = Levels.of_vector(vector, "its argument", counts)
    commonest = levels.labels[levels.counts.argmax()]  # Of levels that tie, this is the first.
    return commonest == "TRUE" if kind == "logical" else commonest


def _filled(vector: Vector, fill: Fill) -> Vector:
    gaps = missing(vector)
    if not gaps.any():
        return vector
    if isinstance(vector, pd.Categorical) and isinstance(fill, str):
        return _filled_factor(vector, fill)
    only_fill = as_vector([fill], "its fill")
    if gaps.all():
        # Values that are all missing have no kind of their own, as when a record says None.
        return only_fill[np.zeros(len(vector), dtype=int)]
    if kind_of(vector) != kind_of(only_fill):
        raise StatclfError(f"its argument was {_kind_in_words(only_fill)} in the fit, but is {_kind_in_words(vector)}.")
    filled = vector.copy()
    filled[gaps] = fill
    return filled


def _filled_factor(factor: pd.Categorical, label: str) -> pd.Categorical:
    """A factor of new rows need not have the fill among its levels."""
    labels = labels_of(factor.categories)
    if label not in labels:
        labels = [*labels, label]
        factor = pd.Categorical.from_codes(factor.codes, labels)
    codes = np.where(factor.codes < 0, labels.index(label), factor.codes)
    return pd.Categorical.from_codes(codes, dtype=factor.dtype)


def _kind_in_words(vector: Vector) -> str:
    return "text or a factor" if is_text_or_factor(vector) else kind_of(vector)
