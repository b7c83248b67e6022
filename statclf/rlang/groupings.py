"""Factors in a formula: the levels that a fit remembers, and the contrasts that `C` gives them."""

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, quoted
from statclf.inputs.additive_counts import Levels
from statclf.inputs.factors import as_factor, has_polynomial_contrasts, labels_of, recoded
from statclf.inputs.vectors import Vector, as_count, kind_of
from statclf.rlang.state import State, UnseenLevel
from statclf.rlang.values import Contrasted, Value, missing, plain, scalar, texts

CONTRASTS = ("contr.treatment", "contr.poly", "contr.sum", "contr.helmert", "contr.SAS", "contr.diff")
_PYTHON_CONTRASTS = ("Treatment", "Poly", "Sum", "Helmert", "Diff")


def contrast_name(given: object) -> str:
    """R's full name for contrasts that are given as "sum", "contr.sum", "contr_sum" or, as in patsy, "Sum"."""
    if given in _PYTHON_CONTRASTS:
        given = str(given).lower()
    name = "contr." + str(given).removeprefix("contr.").removeprefix("contr_")
    if name not in CONTRASTS:
        raise StatclfError(f"The contrasts must be a matrix or one of {', '.join(CONTRASTS)}, not {given!r}.")
    return name


def remembered_factor(x: Value, state: State, key: str = "levels", *, drops_unused: bool = False) -> pd.Categorical:
    """`as.factor`, with the levels of the fitting rows even where new rows hold only some."""
    factor = as_factor(plain(x), "its argument")
    is_given = kind_of(plain(x)) == "factor"

    def learn() -> pd.CategoricalDtype:
        levels = state.total(key, lambda: Levels.of(factor, state.call, is_given))
        return (levels.in_use() if drops_unused else levels).dtype

    dtype = state.learnt(key, learn)
    if dtype is factor.dtype:
        return factor
    codes = seen_codes(factor, labels_of(dtype.categories), state.call)
    return pd.Categorical.from_codes(codes, dtype=dtype)


def seen_codes(factor: Vector, labels: list[str], variable: str) -> np.ndarray:
    """Each row's place among the `labels` of the fit's levels, or -1 if it is missing. A new level is refused."""
    codes, unseen = recoded(factor, labels)
    if unseen:
        raise UnseenLevel(
            f"{variable} has the new level {quoted(unseen)}, which the fit has not seen. "
            f"Its levels are {quoted(labels)}.",
            (codes < 0) & ~missing(factor),
        )
    return codes


def with_contrasts(
    object: Value, contr: Value = None, *, base: Value = 1, reference: Value = None, state: State
) -> Contrasted:
    """R's `C`, which gives a factor its contrasts. `base` is the baseline's number, or `reference` its label."""
    grouping = remembered_factor(object, state)
    default = "contr.poly" if has_polynomial_contrasts(grouping.dtype) else "contr.treatment"
    contrast = default if contr is None else contrast_name(scalar(contr))
    base = as_count(scalar(base), "base")
    if reference is not None:
        labels = labels_of(grouping.categories)
        wanted = texts(reference)[0]
        if wanted not in labels:
            raise StatclfError(f"'{wanted}' is not one of its levels, {listing(labels)}.")
        base = labels.index(wanted) + 1
    if base != 1 and contrast != "contr.treatment":
        raise StatclfError("base belongs to contr.treatment alone.")
    return Contrasted(grouping, contrast, base)
