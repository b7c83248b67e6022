"""R's `ifelse` on vectors."""

import numpy as np
import pandas as pd

from statclf.inputs.factors import as_text
from statclf.inputs.vectors import Vector, as_numbers, as_vector, check_lengths, kind_of


def choose(test: Vector, yes: Vector, no: Vector, taken_elsewhere: tuple[int, int] = (0, 0)) -> Vector:
    """`yes` where the test holds, `no` where it fails, missing where it is. Vectors of length 1 recycle.

    The result has the widest kind among the branches taken: text, then numbers, then booleans. A factor is its labels.
    `taken_elsewhere` counts other rows that take each branch, and whose values must be of the same kind as these.
    """
    vectors = {"test": test, "yes": yes, "no": no}
    lengths = {name: len(vector) for name, vector in vectors.items() if len(vector) != 1}
    check_lengths(lengths)
    n = max(lengths.values(), default=1)
    truth = np.broadcast_to(as_numbers(test, "The test of ifelse"), n)
    branches = [(yes, np.abs(truth) > 0), (no, truth == 0)]
    taken = [
        (_without_levels(vector), where)
        for (vector, where), elsewhere in zip(branches, taken_elsewhere, strict=True)
        if elsewhere or where.any()
    ]
    # A bare missing value is read as a number, but in R it is logical and widens nothing.
    kinds = {kind_of(each) for each, _ in taken if any(taken_elsewhere) or len(each) > 1 or not pd.isna(each[0])}
    textual = any(kind_of(vector) == "character" for vector, _ in taken)
    result = np.full(n, None if textual else np.nan)
    for vector, where in taken:
        np.copyto(result, as_text(vector) if textual else as_numbers(vector, "A branch of ifelse"), where=where)
    if textual:
        return pd.array(result, dtype="string")
    return pd.arrays.BooleanArray(result == 1, np.isnan(result)) if kinds == {"logical"} else result


def _without_levels(vector: Vector) -> Vector:
    """Levels keep their type, so that the result compares equal to the factor that it came from."""
    return as_vector(vector.tolist(), "A branch of ifelse") if kind_of(vector) == "factor" else vector
