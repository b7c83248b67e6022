"""Choose among candidates by their cross-validated losses, for `tune`, `cv_glmnet` and caret's `train`.

The candidates are listed simplest first, so the first that is good enough is chosen. Equal losses may differ by
rounding, so `slack` is the relative amount by which a loss may exceed a limit. A NaN is never chosen.
"""

import numpy as np


def first_best(losses: np.ndarray, slack: float) -> int:
    """The position of the first candidate with the least loss."""
    return _first_at_most(losses, np.nanmin(losses), slack)


def first_within_one_error(losses: np.ndarray, errors: np.ndarray, best: int, slack: float) -> int:
    """The position of the first candidate whose loss is within one standard error of that of the `best`."""
    return _first_at_most(losses, losses[best] + errors[best], slack)


def _first_at_most(losses: np.ndarray, limit: float, slack: float) -> int:
    is_within = (losses <= limit) | np.isclose(losses, limit, rtol=slack, atol=0)
    return int(is_within.argmax())
