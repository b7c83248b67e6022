"""The figures by which `drop1`, `add1` and `step` compare an `lm` or a `glm` with the models one term away from it.

Every array here has an entry for the model itself, and then one for each of those neighbours.
"""

from functools import cached_property, singledispatch

import numpy as np

from statclf.inference.pooled_models import PooledModel
from statclf.inference.table import with_blank_first_row
from statclf.internal import internal_dataclass
from statclf.models.regression.estimates import GlmEstimate, LmEstimate
from statclf.numerics.glm.problem import Problem
from statclf.numerics.glm.submodels import Submodel


@internal_dataclass()
class SingleChanges:
    """A `glm` and its neighbours, all fitted."""

    models: list[PooledModel]
    fits: list[Submodel]
    scale: float  # an error variance or dispersion that the user gave, or 0
    dispersion: float
    k: float  # what each coefficient costs in the AIC

    def columns(self) -> dict[str, np.ndarray]:
        """Return the columns of R's table that come before any test."""
        columns = {"Df": self.df, "Deviance": self.deviances}
        if not self.problem.family.is_quasi:
            columns["AIC"] = self._aic()
        return columns

    @property
    def problem(self) -> Problem:
        """A problem with the rows, the response and the family, which all the models share."""
        return self.models[0].pool.problem

    @cached_property
    def deviances(self) -> np.ndarray:
        """The deviances. That of a perfect fit is zero, so that rounding errors rank no models."""
        return np.array([0.0 if self.problem.is_perfect(fit.deviance, fit.rank) else fit.deviance for fit in self.fits])

    @property
    def ranks(self) -> np.ndarray:
        return np.array([fit.rank for fit in self.fits])

    @property
    def df(self) -> np.ndarray:
        """The number of coefficients by which each neighbour differs from the model."""
        ranks = self.ranks
        return with_blank_first_row(np.abs(ranks[1:] - ranks[0]))

    def falls(self, values: np.ndarray) -> np.ndarray:
        """Return how much lower `values` is in the larger of the model and each neighbour."""
        ranks = self.ranks
        with np.errstate(invalid="ignore"):
            return with_blank_first_row(np.maximum((values[1:] - values[0]) * np.sign(ranks[0] - ranks[1:]), 0))

    @property
    def scaled_deviances(self) -> np.ndarray:
        """−2 log-likelihood, up to a constant.

        As in R, all models share one dispersion, except that each Gaussian model has its own unless `scale` gives it.
        """
        if not self.problem.family.distribution.has_constant_variance:
            return self.deviances / (self.dispersion or np.nan)
        count = len(self.problem.rows)
        if self.scale:
            return self.deviances / self.scale - count
        with np.errstate(divide="ignore"):
            return count * np.log(self.deviances / count)

    def _aic(self) -> np.ndarray:
        """Return the AICs. Only the model's own likelihood is computed, and the others follow from the deviances."""
        own = self.fits[0]
        unpenalised = -2 * self.problem.log_likelihood(own.coefficients, own.deviance, own.rank)
        if self.problem.family.dispersion_is_parameter:
            unpenalised += 2  # As in R, a dispersion costs 2 whatever `k` is.
        scaled = self.scaled_deviances
        return scaled - scaled[0] + unpenalised + self.k * self.ranks


class _LinearChanges(SingleChanges):
    """An `lm` and its neighbours. As in R's `extractAIC`, the criterion leaves out a constant that `AIC` has."""

    def columns(self) -> dict[str, np.ndarray]:
        return {
            "Df": self.df,
            "Sum of Sq": self.falls(self.deviances),
            "RSS": self.deviances,
            "Cp" if self.scale else "AIC": self.scaled_deviances + self.k * self.ranks,
        }


@singledispatch
def compared(
    estimate: GlmEstimate, models: list[PooledModel], fits: list[Submodel], scale: float, dispersion: float, k: float
) -> SingleChanges:
    """Gather the fits in the class whose table suits this kind of estimate."""
    return SingleChanges(models, fits, scale, dispersion, k)


@compared.register
def _compared_by_squares(
    estimate: LmEstimate, models: list[PooledModel], fits: list[Submodel], scale: float, dispersion: float, k: float
) -> SingleChanges:
    return _LinearChanges(models, fits, scale, dispersion, k)
