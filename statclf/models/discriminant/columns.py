"""The names of numeric predictors in messages and printouts, and a check that their values can be squared."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from statclf.errors import StatclfError, listing
from statclf.numerics.blocks.moments import Moments

_SMALLEST_SAFE_VALUE = 1e-140  # The squared differences of smaller values come close to underflow.


def numbered_from_one(position: int, count: int) -> str:
    """The name that MASS gives to the column at `position` among `count` unnamed ones: "1", "2" and so on."""
    return str(position + 1)


def names_where(names: Sequence[str], is_chosen: np.ndarray) -> str:
    """The chosen names, as a list within a sentence."""
    return listing(compress(names, is_chosen.tolist()))


def names_with_verb(names: Sequence[str], is_chosen: np.ndarray) -> str:
    """The chosen names followed by "is" or "are", to begin a sentence about them."""
    verb = "is" if is_chosen.sum() == 1 else "are"
    return f"{names_where(names, is_chosen)} {verb}"


def refuse_extreme_values(moments: Moments, names: Sequence[str]) -> None:
    """Raise an error if a column's sum of squares has overflowed, or may have underflowed."""
    is_too_large = ~np.isfinite(moments.sums_of_squares).all(axis=0)
    if is_too_large.any():
        raise StatclfError(f"The values of {names_where(names, is_too_large)} are too large to square. Rescale them.")
    sizes = np.abs(np.vstack([moments.anchors, moments.shifts])).max(axis=0)
    is_too_small = (sizes > 0) & (sizes < _SMALLEST_SAFE_VALUE)
    if is_too_small.any():
        raise StatclfError(f"The values of {names_where(names, is_too_small)} are too small to square. Rescale them.")
