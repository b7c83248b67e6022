"""When a port must ask a function to recycle as R does, which by default it refuses."""

from statclf.rlang.records import Defaults
from statclf.rlang.results import Given

LIKE_R: Defaults = {"like_r": True}


def known_lengths(given: Given) -> set[int]:
    """The lengths above 1 that the script shows for these vectors. Others are checked when the port runs."""
    return {kind.size for kind in given.values() if kind.is_vector and isinstance(kind.size, int) and kind.size > 1}


def like_r_if_uneven(given: Given) -> Defaults:
    """For a function that recycles only a whole number of times."""
    lengths = known_lengths(given)
    return LIKE_R if any(max(lengths) % length for length in lengths) else {}


def like_r_if_unequal(given: Given) -> Defaults:
    """For a function that recycles only single values."""
    return LIKE_R if len(known_lengths(given)) > 1 else {}
