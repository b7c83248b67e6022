"""From class probabilities to their logarithms, and back."""

import numpy as np
import scipy


def posterior(scores: np.ndarray) -> np.ndarray:
    """Bayes' rule: turn each row of log(prior × density) into probabilities that add to 1.

    A constant added to a whole row makes no difference. A row whose scores have overflowed gets NaN.
    """
    with np.errstate(all="ignore"):
        return scipy.special.softmax(scores, axis=1)


def log_of(probabilities: np.ndarray) -> np.ndarray:
    """The logarithm of probabilities, which gives −∞ for zero without a warning."""
    with np.errstate(divide="ignore"):
        return np.log(probabilities)
