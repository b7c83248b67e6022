"""`boundary`: the decision boundaries of a linear classifier.

Each class has a score that is linear in the columns, and the largest wins. The boundary between two classes is the
plane on which the difference of their scores is zero.
"""

import itertools

import numpy as np
import pandas as pd

from statclf.arguments import public_function
from statclf.errors import StatclfError
from statclf.formulas.design import INTERCEPT
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, kind_of_result, level_of, one_model
from statclf.models.core.levels import GivesMeans, Predicts


@public_function
def boundary(fit: Fit, *, s: float | str | None = None) -> pd.DataFrame:
    """For each pair of classes of a linear classifier, the plane between them.

    A row has the `first` and `second` class, the intercept and a coefficient for each column. The plane is where that
    sum is zero, and the second class is preferred where it is positive. `s` is the lambda of a `glmnet` fit. A model
    that has a `cutoff` of its own has its plane at that probability.

    R: none; nearest is `stats::coef`.

    >>> boundary(lda("Species ~ Petal.Length", data=data("iris"))).round(2)
            first      second  (Intercept)  Petal.Length
    0      setosa  versicolor       -43.23         15.11
    1      setosa   virginica       -77.45         22.09
    2  versicolor   virginica       -34.23          6.98
    """
    level_of(fit, Predicts, "boundary")  # This refuses what is not a fit, which `one_model` could not read.
    estimate = level_of(one_model(fit, s), Predicts, "boundary")
    design = design_of(fit)
    groups = estimate.outcomes(design)
    planes = estimate.planes(design)
    if groups is None or planes is None:
        raise StatclfError(
            f"boundary() needs a classifier whose boundaries are planes in its columns, not {kind_of_result(fit)}. "
            "To see those of any classifier, use plot_boundary()."
        )
    first, second = np.transpose(list(itertools.combinations(range(len(groups)), 2)))
    pairs = pd.DataFrame({"first": np.array(groups)[first], "second": np.array(groups)[second]})
    differences = planes[:, second] - planes[:, first]
    if isinstance(estimate, GivesMeans) and fit.cutoff is not None:
        differences[0] -= estimate.plane_height(fit.cutoff)
    coefficients = pd.DataFrame(differences.T, columns=[INTERCEPT, *design.predictor_names])
    return pd.concat([pairs, coefficients], axis=1)
