"""`pseudo_r2`: measures like R² for models of classes and counts.

Let D be −2 log-likelihood of the fit, D₀ that of the null model, and n the number of cases. Then

    McFadden's       is 1 − D / D₀,
    Cox and Snell's  is 1 − exp(−(D₀ − D) / n),
    Nagelkerke's     is Cox and Snell's over its greatest possible value, 1 − exp(−D₀ / n), and
    Tjur's           is the mean fitted probability among the successes, less that among the failures.
"""

from functools import partial, singledispatch
from typing import NamedTuple, cast

import numpy as np
import pandas as pd
import scipy

from statclf.arguments import public_function
from statclf.errors import StatclfError
from statclf.formulas.frame import ModelFrame
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import HasDeviance
from statclf.models.core.likelihood import HasLikelihood
from statclf.models.regression.family_estimate import HasFamily
from statclf.models.regression.glm_nb import NegativeBinomialEstimate


class _BinarySums(NamedTuple):
    """Weighted sums over the rows of a model with two outcomes, where p is the fitted probability of success."""

    log_likelihood: float  # as a row for each case would give it, with no binomial coefficients
    successes: float
    p_among_successes: float
    p_among_failures: float


@public_function
def pseudo_r2(fit: Fit) -> pd.Series:
    """McFadden's, Cox and Snell's and Nagelkerke's R², and for two classes Tjur's.

    The null model has the intercept, if the fit has one, and keeps the offset. Counts of cases give the same as a row
    for each case would.

    R: none; nearest are `pscl::pR2` and `performance::r2_tjur`.

    >>> rprint(pseudo_r2(glm("am ~ wt", data=data("mtcars"), family=binomial)), digits=3)
      McFadden   CoxSnell Nagelkerke       Tjur
         0.556      0.528      0.713      0.624
    """
    estimate = level_of(fit, HasDeviance, "pseudo_r2")
    outcomes = estimate.outcomes(design_of(fit))
    is_binary = outcomes is not None and len(outcomes) == 2
    cases, binary = training_of(fit).frame.gather(partial(_sums, estimate, is_binary))
    deviance, gain = _deviance_and_gain(estimate, fit, None if binary is None else binary.log_likelihood)
    null_deviance = deviance + gain
    cox_snell = -np.expm1(-gain / cases)
    measures = {
        "McFadden": gain / null_deviance,
        "CoxSnell": cox_snell,
        "Nagelkerke": cox_snell / -np.expm1(-null_deviance / cases),
    }
    if binary is not None:
        failures = cases - binary.successes
        measures["Tjur"] = binary.p_among_successes / binary.successes - binary.p_among_failures / failures
    return pd.Series(measures)


@singledispatch
def _deviance_and_gain(estimate: HasDeviance, fit: Fit, binary_likelihood: float | None) -> tuple[float, float]:
    """Return −2 log-likelihood of the fit, and how much lower that is than for the null model.

    With two outcomes, `binary_likelihood` is the log-likelihood that a row for each case would have.
    """
    deviance = estimate.as_refit().deviance
    intercept = np.flatnonzero(design_of(fit).assign == 0)
    null = estimate.refit(training_of(fit).frame, intercept)
    return deviance, null.deviance - deviance


@_deviance_and_gain.register
def _from_null_deviance(estimate: HasFamily, fit: Fit, binary_likelihood: float | None) -> tuple[float, float]:
    """The deviance of a `glm` is not −2 log-likelihood, but its fall from the null deviance is the same gain."""
    family = estimate.family
    if family.is_quasi or not family.distribution.is_discrete:
        raise StatclfError(
            f"pseudo_r2() needs the likelihood of classes or counts, which the {family.family} family does not give. "
            "Use the R² of summary(), or 1 - deviance / null deviance."
        )
    likelihood = float(cast(HasLikelihood, fit).logLik()) if binary_likelihood is None else binary_likelihood
    return -2 * likelihood, fit["null_deviance"] - fit["deviance"]


# The null deviance of `glm_nb` keeps the fit's theta, so the null model must be refitted with its own.
_deviance_and_gain.register(NegativeBinomialEstimate, _deviance_and_gain.dispatch(HasDeviance))


def _sums(estimate: HasDeviance, is_binary: bool, rows: ModelFrame) -> tuple[float, _BinarySums | None]:
    """Count the cases in some rows, and for two outcomes make the further sums."""
    weights = estimate.weights(rows)
    if not is_binary:
        return weights.sum(), None
    # Where there is a column for each outcome, the success is the last.
    y = estimate.observed(rows).reshape(len(rows), -1)[:, -1]
    p = estimate.means(rows).reshape(len(rows), -1)[:, -1]
    log_likelihoods = scipy.special.xlogy(y, p) + scipy.special.xlog1py(1 - y, -p)
    # A row of weight zero may have terms that are not finite.
    terms = np.where(weights > 0, [log_likelihoods, y, y * p, (1 - y) * p], 0)
    return weights.sum(), _BinarySums(*(terms @ weights))
