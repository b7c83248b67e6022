"""Solving for a support vector machine with the LIBSVM that scikit-learn ships, which is also the solver of R's e1071.

The solver stops at a tolerance, so its result depends on which class it takes first. R takes the classes in the order
in which they first appear in the rows, and so must we to get the same support vectors.
"""

from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, from_extra, warn
from statclf.internal import frozen_dataclass
from statclf.models.engines.engine import engine_errors, sklearn_module
from statclf.numerics.svm.machine import Kernel, Machine

TYPES = ("C-classification", "nu-classification", "one-classification", "eps-regression", "nu-regression")
CLASSIFICATIONS = TYPES[:2]
REGRESSIONS = TYPES[3:]

_ENGINE_KERNELS = {"linear": "linear", "polynomial": "poly", "radial": "rbf", "sigmoid": "sigmoid"}
# R's solver gives up here too. Without a limit, unscaled columns and a high cost can keep it going for hours.
_MOST_ITERATIONS = 10_000_000


@frozen_dataclass
class Settings:
    """The checked arguments of `svm` that the solver needs. `type` is one of `TYPES`."""

    type: str
    kernel: Kernel
    cost: float
    nu: float
    epsilon: float
    tolerance: float
    shrinking: bool
    cachesize: float


def solve_for_classes(
    settings: Settings, x: np.ndarray, codes: np.ndarray, class_weights: np.ndarray, weights: np.ndarray | None = None
) -> tuple[Machine, np.ndarray]:
    """The machine for rows whose classes have these codes, and the code of each of its classes in its own order."""
    numbers, order = pd.factorize(codes)
    return solve(settings, x, numbers, class_weights[order], weights), order


def solve(
    settings: Settings,
    x: np.ndarray,
    y: np.ndarray | None,
    class_weights: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> Machine:
    """The machine for a response of numbers, of classes that are numbered from 0, or None for one class.

    The rows' `weights` must be above zero. scikit-learn would drop the others, and then misnumber the support vectors.
    """
    engine = _engine(settings, class_weights)
    # The settings have been checked already. On small data, checking them again takes a good part of the fit's time.
    unchecked = from_extra("sklearn", "sklearn", "svm").config_context(skip_parameter_validation=True)
    with engine_errors("svm could not be fitted"), unchecked:
        try:
            engine.fit(x, y, sample_weight=None if weights is None else weights.copy())
        except ValueError as error:
            _explain(error, settings)
            raise
    if engine.fit_status_:
        warn(
            f"svm stopped after {engine.max_iter:,} iterations, short of its tolerance. Scale the columns, or lower "
            "the cost.",
            about="svm's iterations",
        )
    has_classes = settings.type in CLASSIFICATIONS
    # With two classes scikit-learn turns the signs round, so that a positive value stands for the second.
    sign = -1 if has_classes and len(engine.classes_) == 2 else 1
    return Machine(
        kernel=settings.kernel,
        vectors=x[engine.support_],
        positions=engine.support_.astype(int),
        coefs=sign * engine.dual_coef_.T,
        rho=-sign * engine.intercept_,
        class_sizes=np.array(engine.n_support_ if has_classes else (), dtype=int),
    )


def _engine(settings: Settings, class_weights: np.ndarray | None) -> Any:
    """The estimator of scikit-learn that solves this type of machine."""
    engines = sklearn_module("svm", "svm")
    kernel = settings.kernel
    common = {
        "kernel": _ENGINE_KERNELS[kernel.name],
        "gamma": kernel.gamma,
        "degree": kernel.degree,
        "coef0": kernel.coef0,
        "tol": settings.tolerance,
        "shrinking": settings.shrinking,
        "cache_size": settings.cachesize,
        "max_iter": _MOST_ITERATIONS,
    }
    # The classifiers use no random number here, but without a seed they would take one from NumPy's global stream.
    match settings.type:
        case "C-classification":
            weights = None
            if class_weights is not None and (class_weights != 1).any():
                weights = dict(enumerate(class_weights.tolist()))
            return engines.SVC(C=settings.cost, class_weight=weights, random_state=0, **common)
        case "nu-classification":
            return engines.NuSVC(nu=settings.nu, random_state=0, **common)
        case "one-classification":
            return engines.OneClassSVM(nu=settings.nu, **common)
        case "eps-regression":
            return engines.SVR(C=settings.cost, epsilon=settings.epsilon, **common)
        case _:
            return engines.NuSVR(C=settings.cost, nu=settings.nu, **common)


def _explain(error: ValueError, settings: Settings) -> None:
    """Raise our own message for the two failures that a user's choice of arguments can cause."""
    if "infeasible" in str(error):
        raise StatclfError(
            f"nu = {settings.nu:g} is too large for classes of these sizes. For each pair of classes, it can be at "
            "most twice the smaller one's share of their rows."
        ) from error
    if "not finite" in str(error):
        cure = "Raise nu" if settings.type == "nu-classification" else "Scale the columns, or lower gamma or degree"
        raise StatclfError(f"svm found no finite solution. {cure}.") from error
