"""The methods "svmLinear" and "svmRadial" of caret's `train`. method.py defines the terms.

R fits them by kernlab's `ksvm`, and we by `svm`, which solves the same problem. kernlab's `C` is the `cost` of `svm`,
and its `sigma` is `gamma`.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.models.prepared.ties import MODELS_OWN
from statclf.models.svm.svm import svm
from statclf.packages.caret.method import Arguments, Method, Outcome, Parameter, as_matrix
from statclf.random import sample_positions

# The arguments of `svm` that those of `ksvm` stand for.
_RENAMED = {"scaled": "scale", "tol": "tolerance", "prob_model": "probability"}


def _usual_sigma(x: np.ndarray) -> float:
    """The middle of the range that kernlab's `sigest` gives, with the same draws.

    That range has the inverses of the 0.9 and 0.1 quantiles of the squared distances within random pairs of rows, after
    the columns are standardised. A constant column adds nothing to a distance. In R it keeps all from being scaled.
    """
    varied = x[:, np.ptp(x, axis=0) > 0]
    scaled = varied / varied.std(axis=0, ddof=1)
    first = sample_positions(len(x), len(x) // 2, replace=True)
    second = sample_positions(len(x), len(x) // 2, replace=True)
    distances = np.sum((scaled[first] - scaled[second]) ** 2, axis=1)
    if not distances.any():
        raise StatclfError("Too few rows differ from one another to choose sigma. Give sigma and C in tuneGrid.")
    return float(np.mean(1 / np.quantile(distances[distances > 0], [0.9, 0.1])))


def _radial_grid(x: pd.DataFrame, y: pd.Series, length: int) -> pd.DataFrame:
    """One sigma, with costs that double from 0.25."""
    return pd.DataFrame({"sigma": _usual_sigma(x.to_numpy(float)), "C": 2.0 ** (np.arange(length) - 2)})


def _for_svm(options: Arguments) -> Arguments:
    return {_RENAMED.get(name, name): value for name, value in options.items()}


_LINEAR = Method(
    label="Support Vector Machines with Linear Kernel",
    model=svm,
    outcomes=Outcome.ANY,
    parameters={"C": Parameter("Cost")},
    grid=lambda x, y, length: pd.DataFrame({"C": [1.0]}),
    rows=as_matrix,
    arguments=lambda candidate, outcome: {"kernel": "linear", "cost": candidate["C"]},
    options=("scale", "epsilon", "class_weights", "shrinking", *_RENAMED),
    read_options=_for_svm,
    for_probabilities={"probability": True},
    may_fail=True,  # Many grids start at a cost of 0, for which there is no machine.
    ties=MODELS_OWN,
    ties_are_common=True,
    drops_row_names=Outcome.ANY,
)

SVM_METHODS = {
    "svmLinear": _LINEAR,
    "svmRadial": replace(
        _LINEAR,
        label="Support Vector Machines with Radial Basis Function Kernel",
        parameters={"sigma": Parameter("Sigma", larger_is_simpler=True), "C": Parameter("Cost")},
        grid=_radial_grid,
        keeps_order_of_grid=True,
        arguments=lambda candidate, outcome: {"gamma": candidate["sigma"], "cost": candidate["C"]},
    ),
}
