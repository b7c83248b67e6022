"""The models one term away from a given one: which terms may go or come, and how those models fit."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from statclf.errors import StatclfError
from statclf.formulas.design import Design
from statclf.formulas.formula import Formula
from statclf.formulas.frame import ModelFrame
from statclf.formulas.terms import Term, Terms, expand, updated
from statclf.inference.table import below_blank
from statclf.models.regression.glm import GlmFit
from statclf.models.regression.regression import Regression, centred_rows
from statclf.models.regression.responses import read_response
from statclf.numerics.glm.submodels import GlmSubmodels, LinearSubmodels, Submodel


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


def scope_terms(terms: Terms, scope: Any) -> Terms:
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


class Universe:
    """One model matrix on fixed rows, of which each model to compare is a subset of the columns."""

    def __init__(self, fit: Regression, frame: ModelFrame) -> None:
        self.frame, self.problem = frame, fit._problem
        if frame is not fit._frame:
            response = read_response(frame, fit._problem.family)
            self.problem = replace(fit._problem, rows=centred_rows(frame, response))
        self.submodels = GlmSubmodels(self.problem) if isinstance(fit, GlmFit) else LinearSubmodels(self.problem)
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


@dataclass(frozen=True)
class Comparison:
    """A model and its neighbours, as R's tables of single-term changes show them. The model is first."""

    universe: Universe
    fits: list[Submodel]
    scale: float  # a known error variance or dispersion, or 0
    dispersion: float
    k: float

    @property
    def is_linear(self) -> bool:
        return isinstance(self.universe.submodels, LinearSubmodels)

    @property
    def deviances(self) -> np.ndarray:
        return np.array([fit.deviance for fit in self.fits])

    @property
    def ranks(self) -> np.ndarray:
        return np.array([fit.rank for fit in self.fits])

    @property
    def df(self) -> np.ndarray:
        return below_blank(np.abs(self.ranks[1:] - self.ranks[0]))

    def change(self, values: np.ndarray) -> np.ndarray:
        """How much lower `values` is in the larger model of each pair."""
        return below_blank(np.maximum((values[1:] - values[0]) * np.sign(self.ranks[0] - self.ranks[1:]), 0))

    @property
    def misfit(self) -> np.ndarray:
        """−2 log-likelihood, up to a constant."""
        count = len(self.universe.problem.rows)
        with np.errstate(divide="ignore"):
            if self.universe.problem.family.family != "gaussian":
                return self.deviances / self.dispersion
            return self.deviances / self.scale - count if self.scale else count * np.log(self.deviances / count)

    @property
    def criterion(self) -> np.ndarray:
        """R's `extractAIC`, which for a linear model leaves out a constant that `AIC` has."""
        values = self.misfit + self.k * self.ranks
        if self.is_linear:
            return values
        problem, own = self.universe.problem, self.fits[0]
        exact = -2 * problem.log_likelihood(own.coefficients, own.deviance) + 2 * (not problem.family.is_discrete)
        return values - values[0] + exact + self.k * own.rank

    def columns(self) -> dict[str, np.ndarray]:
        if self.is_linear:
            fit = {"Sum of Sq": self.change(self.deviances), "RSS": self.deviances}
            return {"Df": self.df, **fit, "Cp" if self.scale else "AIC": self.criterion}
        criterion = {} if self.universe.problem.family.is_quasi else {"AIC": self.criterion}
        return {"Df": self.df, "Deviance": self.deviances, **criterion}
