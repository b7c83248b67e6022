"""The groups that a vector's values make, labelled as R labels them."""

import numpy as np
import pandas as pd

from statclf.base.integer_gaps import are_integers_with_gaps
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.vectors import one_dimensional

# R writes a smaller whole number in full, whatever its type.
LEAST_IN_SCIENTIFIC_NOTATION = 100_000


def as_groups(values: object, name: str) -> pd.Categorical:
    """`as_factor`, in which a round double such as 100000.0 has the label 1e+05."""
    array = one_dimensional(values, name)
    groups = as_factor(array, name)
    return with_double_levels(groups) if are_doubles(array) else groups


def are_doubles(values: object) -> bool:
    """Whether R would hold these values as doubles. Integers among which one is missing are floats only here."""
    return isinstance(values, np.ndarray) and values.dtype.kind == "f" and not are_integers_with_gaps(values)


def with_double_levels(factor: pd.Categorical) -> pd.Categorical:
    """Whole levels become floats, but only if that changes a label."""
    levels = factor.categories
    if levels.dtype.kind != "i":
        return factor
    large = levels[np.abs(levels) >= LEAST_IN_SCIENTIFIC_NOTATION]
    is_alike = labels_of(large) == labels_of(large.astype(float))
    return factor if is_alike else factor.rename_categories(levels.astype(float))
