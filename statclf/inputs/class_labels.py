"""What a classifier is given as its classes: text, a factor, booleans, or numbers that stand for groups."""

import math

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.doubtful_levels import refuse_doubtful_text
from statclf.inputs.factors import as_factor
from statclf.inputs.matrices import refuse_not_finite
from statclf.inputs.precision import LONG_INTEGER
from statclf.inputs.vectors import one_dimensional

_FEW_CLASSES = 10  # as the digits have; so few whole numbers are never doubted
_MANY_CLASSES = 50  # more whole numbers than this are classes only where the rows are many too


def as_classes(values: object, name: str) -> pd.Categorical:
    """The classes as a factor. Unless it was given as one, a vector that does not look like classes is refused."""
    array = one_dimensional(values, name)
    classes = as_factor(array, name)
    if not (isinstance(array, pd.Categorical) or str(array.dtype).startswith("dictionary")):
        counts = classes.value_counts().to_numpy()
        refuse_doubtful_text(name, name, classes.categories, counts)
        refuse_continuous(name, classes.categories, counts)
    return classes


def refuse_continuous(name: str, levels: pd.Index, counts: np.ndarray) -> None:
    """Refuse measurements, such as prices, of which each value would be a class. `counts` has each level's cases."""
    if levels.dtype.kind not in "fiu":
        return
    values = levels.to_numpy(float)[counts > 0]
    if levels.dtype.kind == "f" and (np.abs(values) >= LONG_INTEGER).any() and np.isfinite(values).all():
        raise StatclfError(
            f"{name} holds numbers of 16 digits or more, and as floats different ones may have become one class. "
            f"If they are classes, keep them as integers or as text, and write factor({name})."
        )
    cases = max(counts.sum(), len(values))
    seldom_repeat = len(values) > cases / 2
    if (values == np.round(values)).all():
        is_continuous = len(values) > (_FEW_CLASSES if seldom_repeat else max(_MANY_CLASSES, math.sqrt(cases)))
    else:
        is_continuous = len(values) > (2 if seldom_repeat else _FEW_CLASSES)
    if is_continuous:
        raise StatclfError(
            f"{name} looks continuous: its {len(values):,} different numbers would each be a class. To predict a "
            f"number, use lm or knn_model. To make classes of it, use cut(). "
            f"If these are classes, write factor({name})."
        )


def refuse_missing_class(classes: pd.Categorical, labels: pd.Index, name: str) -> None:
    if classes.isna().any():
        refuse_not_finite(np.nan, name, f"row {labels[classes.isna().argmax()]}")
