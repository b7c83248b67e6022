"""The models one term away from a given one: which terms may go or come, and how those models fit."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from statclf.errors import StatclfError
from statclf.formulas.design import Design
from statclf.formulas.formula import Formula
from statclf.formulas.frame import ModelFrame
from statclf.formulas.terms import Term, Terms, expand, updated
from statclf.inference.table import below_blank
from statclf.models.regression.columns import refuse_lost_columns
from statclf.models.regression.family_estimate import Regression, centred_rows
from statclf.models.regression.responses import read_response
from statclf.numerics.glm.problem import Problem
from statclf.numerics.glm.submodels import GlmSubmodels, LinearSubmodels, Submodel
from statclf.numerics.linalg.least_squares import prior_basis


def term_set(terms: Terms) -> list[Term]:
    return [frozenset(product) for product in terms.products]


def droppable(terms: list[Term], kept: list[Term]) -> list[Term]:
    """Marginality: a term stays while an interaction contains it."""
    interactions = [term for term in terms if len(term) > 1]
    return [term for term in terms if term not in kept and not any(term < other for other in interactions)]


def addable(terms: list[Term], allowed: list[Term]) -> list[Term]:
    """Marginality: an interaction waits for those of its margins that are allowed."""
    present = set(terms)
    absent = [term for term in allowed if term not in present]
    return [term for term in absent if len(term) == 1 or not any(other < term for other in absent)]


def scope_terms(terms: Terms, scope: object) -> Terms:
    """A formula in which a dot stands for the model's terms, or a list of term labels."""
    if isinstance(scope, str):
        return expand(updated(terms, scope if "~" in scope else f"~ {scope}"))
    if not isinstance(scope, Collection) or any("~" in str(label) for label in scope):
        raise StatclfError(
            f"scope must be a formula or a list of term labels, not {scope!r}. "
            'Give step its two bounds as {"lower": …, "upper": …}.'
        )
    return expand(updated(terms, "~ " + (" + ".join(map(str, scope)) or "1")))


def extended(terms: Terms, source: Terms, added: list[Term]) -> Formula:
    """The formula of `terms` with some terms of `source` too."""
    variables = terms.variables | source.variables
    place = {label: index for index, label in enumerate(variables)}
    new = [sorted(term, key=place.__getitem__) for term in term_set(source) if term in added]
    return replace(terms, variables=variables).formula_of([*terms.products, *new])


def changed(terms: Terms, source: Terms, term: Term) -> Terms:
    """The model without the term if it has it, and else with it, as `source` has it."""
    rest = [product for product in terms.products if frozenset(product) != term]
    return expand(terms.formula_of(rest) if len(rest) < len(terms.products) else extended(terms, source, [term]))


class ColumnPool:
    """One model matrix on fixed rows, of which each model to compare is a subset of the columns."""

    def __init__(self, fit: Regression, frame: ModelFrame) -> None:
        self.problem = fit.problem
        if frame is not fit.training.frame:
            response = read_response(frame, fit.problem.family)
            self.problem = replace(fit.problem, rows=centred_rows(frame, response))
        self.submodels = LinearSubmodels(self.problem) if fit.estimate.is_lm else GlmSubmodels(self.problem)
        assign = frame.design.assign
        self.intercept = np.flatnonzero(assign == 0)
        self.by_key = {key: np.flatnonzero(assign == term) for term, key in enumerate(frame.design.term_keys, 1)}

    def holds(self, design: Design) -> bool:
        return all(key in self.by_key for key in design.term_keys)

    def columns(self, design: Design, model: list[Term], changes: list[Term]) -> list[np.ndarray]:
        """The columns of `model`, and then of it with each change of a term. `design` codes the terms."""
        of_term = dict(zip(term_set(design.terms), (self.by_key[key] for key in design.term_keys), strict=True))
        within = np.zeros((len(changes) + 1, self.problem.rows.columns.width), dtype=bool)
        within[:, np.concatenate([self.intercept, *(of_term[term] for term in model)])] = True
        for row, term in zip(within[1:], changes, strict=True):
            row[of_term[term]] ^= True
        return [row.nonzero()[0] for row in within]


class PooledModel(NamedTuple):
    """A model as some columns of a pool."""

    pool: ColumnPool
    columns: np.ndarray

    @property
    def problem(self) -> Problem:
        return self.pool.problem.select(self.columns)

    def fit(self) -> Submodel:
        return self.pool.submodels.fit(self.columns)


class Neighbourhood:
    """Finds the columns of a model and of those one term away, on the fixed rows of a frame that has every variable.

    How a term's factors are coded depends on the other terms: `g:x` has a slope for each level, but one fewer once `x`
    is there. So where a change can recode a term, each model gets the columns that its own formula would give it.
    """

    def __init__(self, fit: Regression, frame: ModelFrame) -> None:
        self.fit = fit
        self.frame = frame
        self.pool = ColumnPool(fit, frame)
        if frame is not fit.training.frame:
            refuse_lost_columns(prior_basis(self.pool.problem.rows), frame.design.column_names)

    def models(self, terms: Terms, source: Terms, changes: list[Term]) -> list[PooledModel]:
        """The model of `terms`, and then that model with each term of `changes` dropped, or added from `source`."""
        model = term_set(terms)
        adds = [term for term in changes if term not in model]
        wider = self.frame.design.with_terms(expand(extended(terms, source, adds)) if adds else terms)
        if _codings_are_fixed(wider, model):
            pool = self._pool_of(wider)
            return [PooledModel(pool, columns) for columns in pool.columns(wider, model, changes)]
        own = self.frame.design.with_terms(terms)
        # To drop a term that an interaction contains, as a "type III" test does, is to drop its columns alone.
        contained = [term for term in changes if term in model and any(term < other for other in model)]
        pool = self._pool_of(wider if set(own.term_keys) <= set(wider.term_keys) else own)
        columns, *subsets = pool.columns(own, model, contained)
        found = {term: PooledModel(pool, subset) for term, subset in zip(contained, subsets, strict=True)}
        pools = [pool]
        for term in changes:
            if term not in found:
                found[term] = self._as_refitted(changed(terms, source, term), pools)
        return [PooledModel(pool, columns), *(found[term] for term in changes)]

    def _pool_of(self, design: Design) -> ColumnPool:
        if not self.pool.holds(design):
            self.pool = ColumnPool(self.fit, replace(self.frame, design=design))
        return self.pool

    def _as_refitted(self, terms: Terms, pools: list[ColumnPool]) -> PooledModel:
        design = self.frame.design.with_terms(terms)
        pool = next((pool for pool in pools if pool.holds(design)), None)
        if pool is None:
            pool = ColumnPool(self.fit, replace(self.frame, design=design))
            pools.append(pool)
        return PooledModel(pool, pool.columns(design, term_set(terms), [])[0])


def _codings_are_fixed(wider: Design, model: list[Term]) -> bool:
    """Whether every factor is coded by contrasts in the model, and stays so after any change that keeps margins."""
    present = {*model, frozenset()} if wider.terms.intercept else set(model)
    margins = (term - {label} for term in term_set(wider.terms) for label in term if wider.codings[label].is_factor)
    return all(margin in present for margin in margins)


@dataclass(frozen=True)
class SingleChanges:
    """A model and its neighbours, as R's tables of single-term changes show them. The model is first."""

    models: list[PooledModel]
    fits: list[Submodel]
    scale: float  # a known error variance or dispersion, or 0
    dispersion: float
    k: float

    @property
    def problem(self) -> Problem:
        """For the rows, the response and the family, which all the models share."""
        return self.models[0].pool.problem

    @property
    def is_linear(self) -> bool:
        return isinstance(self.models[0].pool.submodels, LinearSubmodels)

    @cached_property
    def deviances(self) -> np.ndarray:
        """That of a perfect fit is zero, so that rounding errors rank no models."""
        return np.array([0.0 if self.problem.is_perfect(fit.deviance, fit.rank) else fit.deviance for fit in self.fits])

    @property
    def ranks(self) -> np.ndarray:
        return np.array([fit.rank for fit in self.fits])

    @property
    def df(self) -> np.ndarray:
        return below_blank(np.abs(self.ranks[1:] - self.ranks[0]))

    def change(self, values: np.ndarray) -> np.ndarray:
        """How much lower `values` is in the larger model of each pair."""
        with np.errstate(invalid="ignore"):
            return below_blank(np.maximum((values[1:] - values[0]) * np.sign(self.ranks[0] - self.ranks[1:]), 0))

    @property
    def misfit(self) -> np.ndarray:
        """−2 log-likelihood, up to a constant, as R's tests take it: all but a Gaussian's dispersion is held fixed."""
        count = len(self.problem.rows)
        if not self.problem.family.distribution.has_constant_variance:
            return self.deviances / (self.dispersion or np.nan)
        with np.errstate(divide="ignore"):
            return self.deviances / self.scale - count if self.scale else count * np.log(self.deviances / count)

    @property
    def criterion(self) -> np.ndarray:
        """R's `extractAIC` of each model, which for a linear model leaves out a constant that `AIC` has."""
        penalties = self.k * self.ranks
        if self.is_linear:
            return self.misfit + penalties
        return self.misfit - self.misfit[0] + self._unpenalised(0) + penalties

    def _unpenalised(self, place: int) -> float:
        """A model's AIC without its coefficients' penalty. As in R, a dispersion costs 2 whatever `k` is."""
        problem = self.models[place].pool.problem
        fit = self.fits[place]
        likelihood = problem.log_likelihood(fit.coefficients, fit.deviance, fit.rank)
        return -2 * likelihood + (2 if problem.family.dispersion_is_parameter else 0)

    def columns(self) -> dict[str, np.ndarray]:
        if self.is_linear:
            fit = {"Sum of Sq": self.change(self.deviances), "RSS": self.deviances}
            return {"Df": self.df, **fit, "Cp" if self.scale else "AIC": self.criterion}
        criterion = {} if self.problem.family.is_quasi else {"AIC": self.criterion}
        return {"Df": self.df, "Deviance": self.deviances, **criterion}
