"""Newton's step from an information matrix that may be singular, as it nearly is when classes are separated.

Softmax and ordinal regression both take their steps with it.
"""

from typing import NamedTuple

import numpy as np
import scipy

# With a smaller relative pivot the step is mostly rounding error, so its being short proves nothing.
_LEAST_RELIABLE_PIVOT = 1e-11


class NewtonStep(NamedTuple):
    change: np.ndarray
    # The least squared pivot of the Cholesky factor over the largest diagonal entry, or 0 if a ridge was needed.
    least_pivot: float

    @property
    def is_reliable(self) -> bool:
        return self.least_pivot > _LEAST_RELIABLE_PIVOT


def newton_step(information: np.ndarray, score: np.ndarray) -> NewtonStep:
    """Solve information × change = score. A matrix that is not positive definite gets a ridge until it is."""
    largest = np.diag(information).max()
    ridge = 0.0
    while True:
        factor, failed = scipy.linalg.lapack.dpotrf(information + ridge * np.eye(len(information)))
        if not failed:
            break
        ridge = max(100 * ridge, 1e-15 * largest, 1e-300)
    change = scipy.linalg.lapack.dpotrs(factor, score)[0]
    least_pivot = 0.0 if ridge else np.diag(factor).min() ** 2 / largest
    return NewtonStep(change, least_pivot)
