"""How caret divides the rows before it draws from them.

A *stratum* is a set of like rows, from which a sample takes its fair share: a class of the outcome or, if the outcome
is numeric, the rows between two of its quantiles. The strata draw from the random stream in turn, so their order
decides which rows a seed gives.
"""

import numpy as np
import pandas as pd

from statclf.base.factors import interval_labels
from statclf.base.values import is_frame
from statclf.errors import StatclfError
from statclf.inputs.collation import collation_key
from statclf.inputs.factors import as_class_vector, as_factor, labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.groups import positions_by_code
from statclf.inputs.vectors import Vector, kind_of, row_labels

# `cut` writes the ends of its intervals with at least this many digits.
_LABEL_DIGITS = 3


def outcome_of(y: object, name: str = "y") -> Vector:
    """Read the vector whose rows are to be split. A frame is refused, since R would split its columns."""
    if is_frame(as_pandas(y)):
        raise StatclfError(f'{name} must be one column, such as d["y"], and not a data frame.')
    outcome = as_class_vector([] if y is None else y, name)
    if not len(outcome):
        raise StatclfError(f"{name} has no values.")
    return outcome


def refuse_missing(outcome: Vector, given: object, name: str = "y") -> None:
    """`given` is what the user passed, whose labels name the row."""
    missing = np.asarray(pd.isna(outcome))
    if missing.any():
        row = row_labels(given if pd.api.types.is_list_like(given) else outcome)[missing.argmax()]
        raise StatclfError(f"{name} is missing in row {row}. Drop the rows that lack it from the data, and then split.")


def strata_of(outcome: Vector, breaks: int) -> pd.Categorical:
    """Each row's stratum. Numbers are cut at this many evenly spaced quantiles, the least and greatest included."""
    if kind_of(outcome) != "numeric":
        return as_factor(outcome, "y")
    edges = np.unique(_even_quantiles(outcome, breaks))
    if len(edges) < 2:
        return pd.Categorical.from_codes(np.zeros(len(outcome), dtype=int), ["all"])
    codes = np.maximum(np.searchsorted(edges, outcome) - 1, 0)
    return pd.Categorical.from_codes(codes, interval_labels(edges, True, True, _LABEL_DIGITS))


def _even_quantiles(values: np.ndarray, count: int) -> np.ndarray:
    """R's default quantiles, to the last bit.

    A quantile such as the one at 1/3 often falls on a value, and rounding then decides that row's stratum. So unlike
    `numerics.quantiles`, this does not round a position that is nearly whole.
    """
    ascending = np.sort(values)
    position = 1 + (len(values) - 1) * np.linspace(0, 1, count)
    below = ascending[np.floor(position).astype(int) - 1]
    above = ascending[np.ceil(position).astype(int) - 1]
    weight = position - np.floor(position)
    with np.errstate(invalid="ignore"):
        return np.where(below == above, below, (1 - weight) * below + weight * above)


def sorted_by_label(strata: pd.Categorical) -> pd.Categorical:
    """The strata in the order of their labels as text, in which "10" comes before "9", and "(2,5]" before "[0,2]"."""
    labels = labels_of(strata.categories)
    return strata.rename_categories(labels).reorder_categories(sorted(labels, key=collation_key))


def rows_by_stratum(strata: pd.Categorical) -> list[np.ndarray]:
    """The positions of each stratum's rows, in the order of the levels. Rows with no stratum come last, together."""
    count = len(strata.categories)
    codes = np.where(strata.codes < 0, count, strata.codes.astype(np.int64))
    return [rows for rows in positions_by_code(codes) if len(rows)]
