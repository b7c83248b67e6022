"""Tests by refitting, for every model that has a deviance. `lm` and `glm` have quicker ones of their own."""

import itertools
from dataclasses import replace

import numpy as np

from statclf.errors import StatclfError, warn
from statclf.formulas.design import Design
from statclf.formulas.formula import sides
from statclf.formulas.frame import Frame, in_memory
from statclf.formulas.terms import Term, Terms
from statclf.inference.table import AnovaTable, LikelihoodRatioTable, below_blank, chi_square_p
from statclf.inference.term_changes import changed, term_set
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, level_of, rows_of
from statclf.models.core.levels import Estimate, HasDeviance, Refit
from statclf.models.regression.family_estimate import HasFamily
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.linalg.spans import is_nested
from statclf.rlang.deparser import deparse


def is_firth(estimate: Estimate) -> bool:
    return isinstance(estimate, HasFamily) and estimate.method == "firth"


def refuse_firth(estimate: Estimate, verb: str) -> None:
    if is_firth(estimate):
        raise StatclfError(
            f'{verb}() compares maximised likelihoods, and a method="firth" fit maximises a penalised one. '
            "Fit the larger model and use drop1() or anova(), which keep its penalty."
        )


def columns_of_terms(design: Design, smaller: Design) -> np.ndarray | None:
    """The columns of `design` that make up the smaller model, or None if that codes some term otherwise."""
    places = {key: term for term, key in enumerate(design.term_keys, 1)}
    if smaller.terms.intercept > design.terms.intercept or not all(key in places for key in smaller.term_keys):
        return None
    terms = [places[key] for key in smaller.term_keys]
    return np.flatnonzero(np.isin(design.assign, [0, *terms] if smaller.terms.intercept else terms))


def refit_terms(estimate: HasDeviance, frame: Frame, terms: Terms) -> Refit:
    """The model of these terms on the rows of a frame that has all their variables."""
    design = frame.design.with_terms(terms)
    columns = columns_of_terms(frame.design, design)
    if columns is not None:
        return estimate.refit(frame, columns)
    if is_firth(estimate):
        raise StatclfError(f"{terms.formula} codes its factors otherwise than the fit, so it cannot share its penalty.")
    return estimate.refit(replace(in_memory(frame), design=design))


def single_changes(
    estimate: HasDeviance, frame: Frame, terms: Terms, source: Terms, changes: list[Term]
) -> list[Refit]:
    """The model of `terms`, and then that model with each term of `changes` dropped, or added from `source`."""
    model = term_set(terms)

    def neighbour(term: Term) -> Refit:
        if term in model and any(term < other for other in model):
            # To drop a term that an interaction contains, as a "type III" test does, is to drop its columns alone.
            place = term_set(frame.design.terms).index(term) + 1
            return estimate.refit(frame, np.flatnonzero(frame.design.assign != place))
        return refit_terms(estimate, frame, changed(terms, source, term))

    return [refit_terms(estimate, frame, terms), *map(neighbour, changes)]


def change_columns(refits: list[Refit], k: float | None, tests: bool) -> dict[str, np.ndarray]:
    """The table of a model and its neighbours. Without `k` it has no AIC."""
    deviances, ranks = np.array(refits, dtype=float).T
    columns = {"Df": below_blank(np.abs(ranks[1:] - ranks[0]))}
    if k is not None:
        columns["AIC"] = deviances + k * ranks
    if tests:
        columns["LRT"] = below_blank(np.maximum((deviances[1:] - deviances[0]) * np.sign(ranks[0] - ranks[1:]), 0))
        columns["Pr(>Chi)"] = chi_square_p(columns["LRT"], columns["Df"])
    return columns


def in_sequence(fit: Fit, estimate: HasDeviance, tests: bool) -> AnovaTable:
    frame = training_of(fit).frame
    design = design_of(fit)
    count = len(fit.terms.products)
    refits = [estimate.refit(frame, np.flatnonzero(design.assign <= term)) for term in range(count)]
    deviances, ranks = np.array([*refits, estimate.as_refit()], dtype=float).T
    columns = {
        "Df": below_blank(np.diff(ranks)),
        "LRT": below_blank(np.maximum(-np.diff(deviances), 0) * (np.diff(ranks) != 0)),
        "Resid. Df": np.array([estimate.df_of(rank) for rank in ranks]),
    }
    if tests:
        columns["Pr(>Chi)"] = chi_square_p(columns["LRT"], columns["Df"])
    kind = "Penalised likelihood" if is_firth(estimate) else "Likelihood"
    heading = f"{kind} ratio tests\n\nResponse: {design.response_label}\n\nTerms added sequentially (first to last)\n"
    return AnovaTable(heading, columns, ["NULL", *fit.terms.term_labels])


def of_several(fits: list[Fit], tests: bool, tests_any: bool = False) -> AnovaTable:
    """As in R, from the smallest model to the largest. `tests_any` also tests models that are not nested."""
    fits = sorted(fits, key=lambda fit: level_of(fit, HasDeviance, "anova").as_refit().rank)
    estimates = [level_of(fit, HasDeviance, "anova") for fit in fits]
    deviances, ranks = np.array([each.as_refit() for each in estimates], dtype=float).T
    are_nested = [tests_any or _is_special_case(small, large) for small, large in itertools.pairwise(fits)]
    falls = np.maximum(-np.diff(deviances), 0)
    df_residual = np.array([each.df_of(rank) for each, rank in zip(estimates, ranks, strict=True)])
    if is_firth(estimates[0]):
        falls = np.array([_penalised_fall(small, large) for small, large in itertools.pairwise(fits)])
    df = below_blank(np.diff(ranks))
    p = chi_square_p(below_blank(falls), df)
    for row in np.flatnonzero(~np.array(are_nested) & (np.diff(ranks) > 0)) + 1:
        warn(
            f"Model {row} is not nested in model {row + 1}, so row {row + 1} has no test. Compare models that are not "
            "nested by AIC or cross_validate."
        )
        p[row] = np.nan
    labels = list(range(1, len(fits) + 1))
    formulas = tuple(fit.formula for fit in fits)
    if is_firth(estimates[0]):
        models = [f"Model {number}: {formula!r}" for number, formula in enumerate(formulas, 1)]
        columns = {"Resid. Df": df_residual, "Df": df, "LRT": below_blank(falls)} | ({"Pr(>Chi)": p} if tests else {})
        return AnovaTable(
            "\n".join(["Penalised likelihood ratio tests\n", *models]), columns, labels, formulas=formulas
        )
    extra = {
        name: np.array([each.extra_figures()[name] for each in estimates]) for name in estimates[0].extra_figures()
    }
    # MASS heads the columns of a negative binomial's table otherwise, since its deviances cannot be compared.
    likelihoods = {"   2 x log-lik.": -deviances, "df": df} if extra else {"Resid. Dev": deviances, "Df": df}
    columns = extra | {"Resid. df": df_residual} | likelihoods
    if tests:
        columns |= {"LR stat.": below_blank(falls), "Pr(Chi)": p}
    heading = f"Likelihood ratio tests of {estimates[0].title}\n\nResponse: {design_of(fits[0]).response_label}"
    sides_of = tuple(deparse(sides(formula)[1]) for formula in formulas)
    return LikelihoodRatioTable(heading, columns, labels, sides_of, formulas=formulas)


def _penalised_fall(small: Fit, large: Fit) -> float:
    estimate = level_of(large, HasDeviance, "anova")
    design = design_of(large)
    columns = columns_of_terms(design, design_of(small))
    if columns is None:
        raise StatclfError(
            f"A penalised test keeps the larger model's penalty, so {small.formula} must be some of the terms of "
            f"{large.formula}."
        )
    return max(estimate.refit(training_of(large).frame, columns).deviance - estimate.as_refit().deviance, 0)


def _is_special_case(small: Fit, large: Fit) -> bool:
    def blocks(fit: Fit) -> RowBlocks:
        rows = rows_of(fit)
        return RowBlocks(rows.columns(), np.zeros(len(rows)), rows.weights, rows.offset).weighted_only().centred()

    has_same_link = level_of(small, HasDeviance, "anova").link == level_of(large, HasDeviance, "anova").link
    return has_same_link and is_nested(blocks(small), blocks(large))
