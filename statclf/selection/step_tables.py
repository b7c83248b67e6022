"""The table at one step of `step`: the criterion of the present model, and of each model one term away from it.

Any model with a deviance has those neighbours refitted. `lm` and `glm` register a quicker way.
"""

from dataclasses import replace
from functools import singledispatch
from typing import NamedTuple, Protocol

import numpy as np

from statclf.errors import StatclfError
from statclf.formulas.frame import ModelFrame
from statclf.formulas.terms import Term, Terms
from statclf.inference.likelihood_ratios import change_columns, single_changes
from statclf.inference.pooled_models import ColumnPool, Neighbourhood
from statclf.inference.single_changes import compared
from statclf.internal import internal_dataclass
from statclf.models.core.fit import Fit
from statclf.models.core.levels import HasDeviance
from statclf.models.regression.estimates import GlmEstimate
from statclf.models.regression.family_estimate import Regression
from statclf.numerics.glm.submodels import Submodel


class StepTable(NamedTuple):
    """A row for the present model, and then one for each neighbour."""

    columns: dict[str, np.ndarray]  # as the trace shows them, with Df first and the criterion last
    deviance: float  # of the present model
    df_residual: float

    @property
    def criterion_name(self) -> str:
        return list(self.columns)[-1]

    @property
    def criterion(self) -> np.ndarray:
        return self.columns[self.criterion_name]


class Tabulator(Protocol):
    """A maker of the tables of one search, all on the same rows."""

    def table(self, terms: Terms, upper: Terms, changes: list[Term]) -> StepTable:
        """Compare the model of `terms` with those in which one of `changes` is dropped, or added from `upper`."""


@singledispatch
def tabulator(estimate: HasDeviance, fit: Fit, frame: ModelFrame, scale: float, k: float) -> Tabulator:
    """Return the maker of tables for this kind of estimate. `scale` and `k` are the arguments of `step`."""
    if scale:
        raise StatclfError(f"scale is a known error variance, which a {fit.call.name} fit does not have. Leave it out.")
    return _ByRefitting(estimate, frame, k)


@tabulator.register
def _tabulator_of_glm(estimate: GlmEstimate, fit: Fit, frame: ModelFrame, scale: float, k: float) -> Tabulator:
    if estimate.family.is_quasi:
        raise StatclfError("A quasi family has no AIC, so step cannot use it. Use select_features, or drop1.")
    return _ByColumns(estimate, Neighbourhood(Regression.of(fit), frame), scale, k)


@internal_dataclass()
class _ByRefitting:
    estimate: HasDeviance
    frame: ModelFrame
    k: float

    def table(self, terms: Terms, upper: Terms, changes: list[Term]) -> StepTable:
        refits = single_changes(self.estimate, self.frame, terms, upper, changes)
        columns = change_columns(refits, self.k, has_tests=False)
        columns["AIC"] -= self.k * self.estimate.uncounted_parameters
        # The search may have fewer rows than the fit that it began from.
        count = int(np.count_nonzero(self.estimate.weights(self.frame)))
        df_residual = replace(self.estimate, count=count).df_of(refits[0].rank)
        return StepTable(columns, refits[0].deviance, df_residual)


class _ByColumns:
    """Fits the models as subsets of the columns of one matrix, and starts each neighbour from the present model."""

    def __init__(self, estimate: GlmEstimate, neighbourhood: Neighbourhood, scale: float, k: float) -> None:
        self.estimate = estimate
        self.neighbourhood = neighbourhood
        self.scale = scale
        self.k = k
        # The fits of the last table by their columns. One of them is the present model of the next table.
        self.last_fits: dict[tuple[ColumnPool, bytes], Submodel] = {}

    def table(self, terms: Terms, upper: Terms, changes: list[Term]) -> StepTable:
        models = self.neighbourhood.models(terms, upper, changes)
        pool, columns = models[0]
        present = self.last_fits.get((pool, columns.tobytes()))
        dispersion = 1.0
        # R's estimate of a dispersion depends a little on where its iteration starts, so only R's start gives it.
        if present is None or pool.problem.family.has_free_dispersion:
            present, dispersion = pool.submodels.fit_with_dispersion(columns)
        in_pool = [model.columns for model in models[1:] if model.pool is pool]
        fits_in_pool = iter(pool.submodels.fit_near(in_pool, present.coefficients))
        fits = [present]
        for model in models[1:]:
            fits.append(next(fits_in_pool) if model.pool is pool else model.fit())
        self.last_fits = {(model.pool, model.columns.tobytes()): fit for model, fit in zip(models, fits, strict=True)}
        comparison = compared(self.estimate, models, fits, self.scale, self.scale or dispersion, self.k)
        return StepTable(comparison.columns(), comparison.deviances[0], len(pool.problem.rows) - present.rank)
