"""The four losses that a penalised fit can minimise, each the deviance of a family with its canonical link.

The response `y`, the linear predictors `eta` and the means are indexed by linear predictor and case. Only the
multinomial loss has more than one linear predictor: it has one for each class, and `y` holds the classes' proportions.
"""

from typing import ClassVar, NamedTuple

import numpy as np
import scipy

from statclf.internal import internal_dataclass

# Compiled code cannot call a method, so the loop in `dense_pass.py` knows a loss by one of these numbers.
GAUSSIAN_CODE = 0
BINOMIAL_CODE = 1
POISSON_CODE = 2

_LEAST_GAIN = 1e-5  # `fdev` of R's glmnet.control


class WorkingWeights(NamedTuple):
    """The second derivatives of half the deviance with respect to the linear predictors.

    For one case they are the matrix diag(w) − w p', with w from `weights` and p from `probabilities`. Only the classes
    of a multinomial are coupled in this way. For the other losses p is zero, and w is the working weight of IRLS.
    """

    weights: np.ndarray
    probabilities: np.ndarray


@internal_dataclass()
class Loss:
    """What the solver needs to know of a family."""

    is_quadratic: ClassVar[bool] = False  # If so, the quadratic approximation is exact and its Hessian constant.
    compiled_code: ClassVar[int | None] = None  # None if `dense_pass.py` has no version of this loss

    def mean(self, eta: np.ndarray) -> np.ndarray:
        """The inverse link."""
        raise NotImplementedError

    def deviance(self, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
        """The deviance of each case."""
        raise NotImplementedError

    def variance(self, mean: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def working_weights(self, eta: np.ndarray, weights: np.ndarray) -> WorkingWeights:
        """`weights` are the cases' prior weights."""
        mean = self.mean(eta)
        return WorkingWeights(weights * self.variance(mean), np.zeros_like(mean))

    def starting_intercepts(self, y: np.ndarray, weights: np.ndarray, offset: np.ndarray) -> np.ndarray:
        """The intercepts of the null model, or a guess where an offset leaves no closed form. The weights sum to 1."""
        raise NotImplementedError

    def has_levelled_off(self, explained: list[float]) -> bool:
        """Whether R would end a path that has explained these shares of the deviance, of which there are 5 or more."""
        return explained[-1] - explained[-2] < _LEAST_GAIN


class GaussianLoss(Loss):
    is_quadratic = True
    compiled_code = GAUSSIAN_CODE

    def mean(self, eta: np.ndarray) -> np.ndarray:
        return eta

    def deviance(self, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return (y - eta)[0] ** 2

    def variance(self, mean: np.ndarray) -> np.ndarray:
        return np.ones_like(mean)

    def starting_intercepts(self, y: np.ndarray, weights: np.ndarray, offset: np.ndarray) -> np.ndarray:
        # The response of least squares has been centred before it reaches the solver.
        return np.zeros(1)

    def has_levelled_off(self, explained: list[float]) -> bool:
        return explained[-1] - explained[-2] < _LEAST_GAIN * explained[-1]


class BinomialLoss(Loss):
    compiled_code = BINOMIAL_CODE

    def mean(self, eta: np.ndarray) -> np.ndarray:
        return scipy.special.expit(eta)

    def deviance(self, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
        softplus = np.maximum(eta, 0) + np.log1p(np.exp(-np.abs(eta)))  # log(1 + exp(η)), without overflow
        return 2 * (softplus - y * eta - scipy.special.entr(y) - scipy.special.entr(1 - y))[0]

    def variance(self, mean: np.ndarray) -> np.ndarray:
        return mean * (1 - mean)

    def starting_intercepts(self, y: np.ndarray, weights: np.ndarray, offset: np.ndarray) -> np.ndarray:
        return scipy.special.logit(y @ weights) - offset[0] @ weights


class PoissonLoss(Loss):
    compiled_code = POISSON_CODE

    def mean(self, eta: np.ndarray) -> np.ndarray:
        return np.exp(eta)

    def deviance(self, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return 2 * scipy.special.kl_div(y, np.exp(eta))[0]

    def variance(self, mean: np.ndarray) -> np.ndarray:
        return mean

    def starting_intercepts(self, y: np.ndarray, weights: np.ndarray, offset: np.ndarray) -> np.ndarray:
        return np.log(y @ weights) - scipy.special.logsumexp(offset[0], b=weights)

    def has_levelled_off(self, explained: list[float]) -> bool:
        return explained[-1] - explained[-5] < 10 * _LEAST_GAIN * explained[-1]


class MultinomialLoss(Loss):
    def mean(self, eta: np.ndarray) -> np.ndarray:
        # SciPy's softmax spends longer on its checks than on the few cases of a fold.
        powers = np.exp(eta - eta.max(axis=0))
        return powers / powers.sum(axis=0)

    def deviance(self, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
        lowered = eta - eta.max(axis=0)
        log_means = lowered - np.log(np.exp(lowered).sum(axis=0))
        return -2 * (y * log_means + scipy.special.entr(y)).sum(axis=0)

    def working_weights(self, eta: np.ndarray, weights: np.ndarray) -> WorkingWeights:
        probabilities = self.mean(eta)
        return WorkingWeights(weights * probabilities, probabilities)

    def starting_intercepts(self, y: np.ndarray, weights: np.ndarray, offset: np.ndarray) -> np.ndarray:
        return np.log(y @ weights) - scipy.special.logsumexp(offset[0], b=weights)
