"""The error for a call such as `roc(scores, truth)`, which has its first two arguments the wrong way round.

The order is easily forgotten, and the plain error ("response has more than two levels") doesn't point to it. The test
here is a guess from the values, so it only rewords a call that has already failed, and never refuses a sound one.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from statclf.errors import ArgumentError, StatclfError
from statclf.inputs.vectors import as_numbers, as_vector, kind_of

# Up to this many distinct whole numbers may well be the codes of classes, which are then not called scores.
_MOST_CLASS_CODES = 10


@contextmanager
def naming_a_swap(truth: object, scores: object, correction: str) -> Iterator[None]:
    """If the block fails, and `truth` looks like scores and `scores` like classes, say so and show the `correction`."""
    try:
        yield
    except StatclfError as error:
        if isinstance(error, ArgumentError) or not _look_swapped(truth, scores):
            raise
        raise StatclfError(f"The classes and the scores seem to be swapped. Write {correction}.") from None


def _look_swapped(first: object, second: object) -> bool:
    if isinstance(first, pd.DataFrame):  # the probabilities of `predict(type="prob")`
        first = first.to_numpy().ravel()
    try:
        first_vector = as_vector(first, "first")
        second_vector = as_vector(second, "second")
    except StatclfError:
        return False
    if kind_of(first_vector) != "numeric":
        return False
    values = as_numbers(first_vector, "first")
    values = np.unique(values[np.isfinite(values)])
    are_scores = len(values) > _MOST_CLASS_CODES or (len(values) > 2 and bool((values % 1).any()))
    classes = pd.Series(second_vector).nunique()
    if kind_of(second_vector) in ("factor", "character"):
        # Text with more values than the first argument has is more likely to be scores that were read as text.
        return classes < len(values)
    return are_scores and classes == 2
