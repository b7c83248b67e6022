"""The ways in which caret's models turn probabilities into classes. They differ only where classes are tied.

Each rule takes a column of probabilities for each class, and gives each row's class as a code, or −1 for none.
"""

from collections.abc import Callable

import numpy as np

from statclf.errors import warn
from statclf.models.core.classes import above_cutoff, drawn_most_probable, most_probable
from statclf.models.neighbours.knn3 import knn3_classes

_ROUNDING = 1e-12


def _second_if_tied(probabilities: np.ndarray) -> np.ndarray:
    """A probability that is 0.5 but for rounding counts as a tie, so that no class depends on the last bit."""
    return above_cutoff(probabilities, 0.5 - _ROUNDING)


def _second_with_warning(probabilities: np.ndarray) -> np.ndarray:
    if (np.abs(probabilities[:, 1] - 0.5) < _ROUNDING).any():
        warn(
            "Some rows have a probability of 0.5, and are given the second class. R's rounding errors may give them "
            "the first, so classes and scores may differ from R's."
        )
    return _second_if_tied(probabilities)


def _drawn_beyond_two(probabilities: np.ndarray) -> np.ndarray:
    """nnet draws among tied classes only if there are more than two."""
    return drawn_most_probable(probabilities) if probabilities.shape[1] > 2 else most_probable(probabilities)


# In place of a rule: the model itself decides, as by a tree's losses or the votes of a support vector machine.
MODELS_OWN = "own"
# A saved file holds one of these names, so they must never change.
TIE_RULES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "first": most_probable,
    "second": _second_if_tied,
    "second_with_warning": _second_with_warning,
    "drawn": drawn_most_probable,
    "drawn_beyond_two": _drawn_beyond_two,
    "vote": knn3_classes,
}
# With these rules R decides the classes, and so draws random numbers, even if it is asked only for probabilities.
ALWAYS_APPLIED = ("drawn", "vote")
