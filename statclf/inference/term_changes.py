"""Which terms may leave or join a model, and the formulas that result.

A `Term` is the set of its variables' labels, so `a < b` says that the interaction b contains a. Such an a is a *margin*
of b. The rule of marginality is that a model with an interaction also has its margins.
"""

from collections.abc import Collection
from dataclasses import replace

from statclf.errors import StatclfError
from statclf.formulas.formula import Formula
from statclf.formulas.terms import Term, Terms, expand, updated


def term_set(terms: Terms) -> list[Term]:
    """Return the model's terms in their order, each as a set of variables."""
    return [frozenset(product) for product in terms.products]


def droppable(terms: list[Term], kept: list[Term]) -> list[Term]:
    """Return the terms that may go: those that are not `kept`, and that no interaction contains."""
    interactions = [term for term in terms if len(term) > 1]
    return [term for term in terms if term not in kept and not any(term < other for other in interactions)]


def addable(terms: list[Term], allowed: list[Term]) -> list[Term]:
    """Return the `allowed` terms that may come. An interaction waits for those of its margins that are allowed."""
    present = set(terms)
    absent = [term for term in allowed if term not in present]
    return [term for term in absent if len(term) == 1 or not any(other < term for other in absent)]


def scope_terms(terms: Terms, scope: object) -> Terms:
    """Read a `scope` argument, which is a list of term labels, or a formula in which a dot stands for `terms`."""
    if isinstance(scope, str):
        return expand(updated(terms, scope if "~" in scope else f"~ {scope}"))
    if not isinstance(scope, Collection) or any("~" in str(label) for label in scope):
        raise StatclfError(
            f"scope must be a formula or a list of term labels, not {scope!r}. "
            'Give step its two bounds as {"lower": …, "upper": …}.'
        )
    right_side = " + ".join(map(str, scope)) or "1"
    return expand(updated(terms, f"~ {right_side}"))


def extended(terms: Terms, source: Terms, added: list[Term]) -> Formula:
    """Return the formula of `terms` with the terms `added`, whose variables are those of `source`."""
    variables = terms.variables | source.variables
    place = {label: index for index, label in enumerate(variables)}
    new = [sorted(term, key=place.__getitem__) for term in term_set(source) if term in added]
    return replace(terms, variables=variables).formula_of([*terms.products, *new])


def changed(terms: Terms, source: Terms, term: Term) -> Terms:
    """Return the model without `term` if it has that, and else with the term added from `source`."""
    rest = [product for product in terms.products if frozenset(product) != term]
    if len(rest) < len(terms.products):
        return expand(terms.formula_of(rest))
    return expand(extended(terms, source, [term]))
