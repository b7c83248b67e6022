"""Measures like R² for models of classes and counts."""

from functools import partial, singledispatch
from typing import cast

import numpy as np
import pandas as pd
import scipy

from statclf.arguments import checks_arguments
from statclf.errors import StatclfError
from statclf.formulas.frame import ModelFrame
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import HasDeviance
from statclf.models.core.likelihood import HasLikelihood
from statclf.models.regression.family_estimate import HasFamily
from statclf.models.regression.glm_nb import NegativeBinomialEstimate


@checks_arguments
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
    frame = training_of(fit).frame
    outcomes = estimate.outcomes(design_of(fit))
    cases, totals = frame.gather(partial(_sums, estimate, outcomes is not None and len(outcomes) == 2))
    own, gain = _deviance_and_gain(estimate, fit, None if totals is None else totals[0])
    cox_snell = -np.expm1(-gain / cases)
    values = {
        "McFadden": gain / (own + gain),
        "CoxSnell": cox_snell,
        "Nagelkerke": cox_snell / -np.expm1(-(own + gain) / cases),
    }
    if totals is not None:
        _, successes, among_successes, among_failures = totals
        values["Tjur"] = among_successes / successes - among_failures / (cases - successes)
    return pd.Series(values)


@singledispatch
def _deviance_and_gain(estimate: HasDeviance, fit: Fit, binary_likelihood: float | None) -> tuple[float, float]:
    """Return −2 log-likelihood of the fit, and how much lower that is than for the null model.

    With two outcomes, `binary_likelihood` is the log-likelihood that a row for each case would have.
    """
    own = estimate.as_refit().deviance
    null = estimate.refit(training_of(fit).frame, np.flatnonzero(design_of(fit).assign == 0))
    return own, null.deviance - own


@_deviance_and_gain.register
def _from_null_deviance(estimate: HasFamily, fit: Fit, binary_likelihood: float | None) -> tuple[float, float]:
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


def _sums(estimate: HasDeviance, is_binary: bool, rows: ModelFrame) -> tuple[float, np.ndarray | None]:
    """The cases. Of two outcomes also their log-likelihood, the successes, and the probabilities of each outcome."""
    weights = estimate.weights(rows)
    if not is_binary:
        return weights.sum(), None
    y, p = (each.reshape(len(rows), -1)[:, -1] for each in (estimate.observed(rows), estimate.means(rows)))
    likelihoods = scipy.special.xlogy(y, p) + scipy.special.xlog1py(1 - y, -p)
    return weights.sum(), np.where(weights > 0, [likelihoods, y, y * p, (1 - y) * p], 0) @ weights
