"""Many `lm` or `glm` models as subsets of the columns of one model matrix, for `drop1`, `add1` and `step`.

That matrix is called a *pool*. Sharing it spares building a frame for each model, and lets a linear model's subsets be
fitted from one factorisation. The *neighbours* of a model are those that differ from it by one term.

A `Term` is a set of variables, so `a < b` says that the interaction b contains a, which is then a *margin* of b. A
`Terms` is a whole formula, and a `Design` adds how its factors are coded as columns. A `Regression` holds a fit of `lm`
or `glm` with its training data, and a `Problem` is the rows and the family that the solver takes.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.formulas.terms import Term, Terms, expand
from statclf.inference.term_changes import changed, extended, term_set
from statclf.models.core.interface import level_of
from statclf.models.regression.columns import refuse_lost_columns
from statclf.models.regression.estimates import GlmEstimate
from statclf.models.regression.family_estimate import Regression, centred_rows
from statclf.models.regression.responses import read_response
from statclf.numerics.glm.problem import Problem
from statclf.numerics.glm.submodels import Submodel
from statclf.numerics.linalg.least_squares import prior_basis


class ColumnPool:
    """One model matrix on fixed rows, of which each model to compare is a subset of the columns."""

    def __init__(self, fit: Regression, frame: ModelFrame) -> None:
        self.problem = fit.problem
        if frame is not fit.training.frame:  # The frame may have other columns than the fit had.
            response = read_response(frame, fit.problem.family)
            self.problem = replace(fit.problem, rows=centred_rows(frame, response))
        self.submodels = level_of(fit.fit, GlmEstimate, "step").submodels(self.problem)
        assign = frame.design.assign  # the number of each column's term, with 0 for the intercept
        self.intercept = np.flatnonzero(assign == 0)
        # A term's key says which variables it has, and how each factor among them is coded.
        self.by_key = {key: np.flatnonzero(assign == term) for term, key in enumerate(frame.design.term_keys, 1)}

    def holds(self, design: Design) -> bool:
        """Say whether the pool has every term of a design, coded in the same way."""
        return all(key in self.by_key for key in design.term_keys)

    def columns(self, design: Design, model: list[Term], changes: list[Term]) -> list[np.ndarray]:
        """Return the columns of `model`, and then those of its neighbour for each change. `design` codes the terms."""
        of_term = {term: self.by_key[key] for term, key in zip(term_set(design.terms), design.term_keys, strict=True)}
        own = np.concatenate([self.intercept, *(of_term[term] for term in model)])
        is_in = np.zeros((len(changes) + 1, self.problem.rows.columns.width), dtype=bool)
        is_in[:, own] = True
        for row, term in zip(is_in[1:], changes, strict=True):
            row[of_term[term]] ^= True  # The term's columns are dropped if they are in, and added if not.
        return [row.nonzero()[0] for row in is_in]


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
            # The fit has checked only its own columns for any that rounding cannot tell from the others.
            refuse_lost_columns(prior_basis(self.pool.problem.rows), frame.design.column_names)

    def models(self, terms: Terms, source: Terms, changes: list[Term]) -> list[PooledModel]:
        """Return the model of `terms`, and then its neighbour for each of the `changes`.

        A change is a term, which is dropped if the model has it and added if not. `source` is the formula that defines
        the variables of the added terms.
        """
        model = term_set(terms)
        added = [term for term in changes if term not in model]
        # The widest design has the model's terms and all those that may be added.
        widest = self.frame.design.with_terms(expand(extended(terms, source, added)) if added else terms)
        if not _codings_are_fixed(widest, model):
            return self._recoded_models(terms, source, changes, widest)
        pool = self._pool_of(widest)
        return [PooledModel(pool, columns) for columns in pool.columns(widest, model, changes)]

    def _recoded_models(self, terms: Terms, source: Terms, changes: list[Term], widest: Design) -> list[PooledModel]:
        """Do the work of `models` where a change can recode a term, so that one pool may not hold every neighbour."""
        model = term_set(terms)
        own = self.frame.design.with_terms(terms)
        pool = self._pool_of(widest if set(own.term_keys) <= set(widest.term_keys) else own)
        # To drop a term that an interaction contains, as a "type III" test does, is to drop its columns alone.
        contained = [term for term in changes if term in model and any(term < other for other in model)]
        columns, *subsets = pool.columns(own, model, contained)
        neighbours = {term: PooledModel(pool, subset) for term, subset in zip(contained, subsets, strict=True)}
        pools = [pool]
        for term in changes:
            if term not in neighbours:
                neighbours[term] = self._with_own_coding(changed(terms, source, term), pools)
        return [PooledModel(pool, columns), *(neighbours[term] for term in changes)]

    def _pool_of(self, design: Design) -> ColumnPool:
        """Return the current pool if it holds the design, and else make a new one current."""
        if not self.pool.holds(design):
            self.pool = ColumnPool(self.fit, replace(self.frame, design=design))
        return self.pool

    def _with_own_coding(self, terms: Terms, pools: list[ColumnPool]) -> PooledModel:
        """Find the columns that a model's own formula would give it. If none of `pools` has them, add one that does."""
        design = self.frame.design.with_terms(terms)
        pool = next((pool for pool in pools if pool.holds(design)), None)
        if pool is None:
            pool = ColumnPool(self.fit, replace(self.frame, design=design))
            pools.append(pool)
        return PooledModel(pool, pool.columns(design, term_set(terms), [])[0])


def _codings_are_fixed(widest: Design, model: list[Term]) -> bool:
    """Say whether no allowed change can recode a term.

    A factor in a term is coded by contrasts if the rest of the term is in the model. An empty rest is the intercept.
    If that holds for every factor, it also holds after any change that keeps the margins of each interaction.
    """
    present = set(model)
    if widest.terms.intercept:
        present.add(frozenset())
    rests = (term - {label} for term in term_set(widest.terms) for label in term if widest.codings[label].is_factor)
    return all(rest in present for rest in rests)
