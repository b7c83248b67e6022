"""Likelihood ratio tests by refitting, which serve every model that has a deviance.

The statistic is the fall in deviance from a smaller model to a larger one, and is referred to chi-squared. `lm` and
`glm` have quicker tests of their own. Firth's fit maximises a penalised likelihood, whose values can be compared only
under one penalty, that of the larger model. It registers its own version wherever that matters.
"""

import itertools
from dataclasses import replace
from functools import singledispatch

import numpy as np

from statclf.errors import StatclfError, warn
from statclf.formulas.design import Design
from statclf.formulas.formula import sides
from statclf.formulas.frame import Frame, in_memory
from statclf.formulas.terms import Term, Terms
from statclf.inference.table import AnovaTable, LikelihoodRatioTable, chi_square_p, with_blank_first_row
from statclf.inference.term_changes import changed, term_set
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, level_of, rows_of
from statclf.models.core.levels import HasDeviance, Refit
from statclf.models.regression.estimates import FirthEstimate
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.rlang.deparser import deparse


def in_sequence(fit: Fit, estimate: HasDeviance, has_tests: bool) -> AnovaTable:
    """Make the table of `anova` for one fit, which adds its terms from the first to the last."""
    frame = training_of(fit).frame
    design = design_of(fit)
    smaller = [estimate.refit(frame, np.flatnonzero(design.assign <= size)) for size in range(len(fit.terms.products))]
    deviances, ranks = _deviances_and_ranks([*smaller, estimate.as_refit()])
    df = np.diff(ranks)
    columns = {
        "Df": with_blank_first_row(df),
        "LRT": with_blank_first_row(np.maximum(-np.diff(deviances), 0) * (df != 0)),
        "Resid. Df": np.array([estimate.df_of(rank) for rank in ranks]),
    }
    if has_tests:
        columns["Pr(>Chi)"] = chi_square_p(columns["LRT"], columns["Df"])
    heading = (
        f"{estimate.objective} ratio tests\n\nResponse: {design.response_label}\n\n"
        "Terms added sequentially (first to last)\n"
    )
    return AnovaTable(heading, columns, ["NULL", *fit.terms.term_labels])


def _deviances_and_ranks(refits: list[Refit]) -> tuple[np.ndarray, np.ndarray]:
    deviances, ranks = np.array(refits, dtype=float).T
    return deviances, ranks


def of_several(fits: list[Fit], has_tests: bool, like_r: bool) -> AnovaTable:
    """Make the table of `anova` for several fits, which as in R goes from the smallest model to the largest.

    With `like_r`, even fits that are not nested get a test.
    """
    comparison = _Comparison(sorted(fits, key=lambda fit: _estimate(fit).as_refit().rank), like_r)
    return _comparison_table(comparison.estimates[0], comparison, has_tests)


def _estimate(fit: Fit) -> HasDeviance:
    return level_of(fit, HasDeviance, "anova")


class _Comparison:
    """Several fits in order of size, with the columns that every table of them needs."""

    def __init__(self, fits: list[Fit], like_r: bool) -> None:
        self.fits = fits
        self.like_r = like_r
        self.estimates = [_estimate(fit) for fit in fits]
        self.deviances, ranks = _deviances_and_ranks([each.as_refit() for each in self.estimates])
        self.df = with_blank_first_row(np.diff(ranks))
        self.df_residual = np.array([each.df_of(rank) for each, rank in zip(self.estimates, ranks, strict=True)])
        self.labels = list(range(1, len(fits) + 1))
        self.formulas = tuple(fit.formula for fit in fits)

    def p_values(self, statistics: np.ndarray) -> np.ndarray:
        """Test each row against the one before. Where the two are not nested, warn and leave the test blank."""
        p = chi_square_p(statistics, self.df)
        for row, (small, large) in enumerate(itertools.pairwise(self.fits), 1):
            if self.df[row] > 0 and not self.like_r and not _is_special_case(small, large):
                warn(
                    f"Model {row} is not nested in model {row + 1}, so row {row + 1} has no test. Compare models that "
                    "are not nested by AIC or cross_validate."
                )
                p[row] = np.nan
        return p


def _is_special_case(small: Fit, large: Fit) -> bool:
    """Say whether the larger model can give every linear predictor that the smaller one can."""
    from statclf.numerics.linalg.spans import is_nested

    def blocks(fit: Fit) -> RowBlocks:
        rows = rows_of(fit)
        return RowBlocks(rows.columns(), np.zeros(len(rows)), rows.weights, rows.offset).weighted_only().centred()

    return _estimate(small).link == _estimate(large).link and is_nested(blocks(small), blocks(large))


@singledispatch
def _comparison_table(estimate: HasDeviance, comparison: _Comparison, has_tests: bool) -> AnovaTable:
    """Lay the table out as MASS and nnet do."""
    statistics = with_blank_first_row(np.maximum(-np.diff(comparison.deviances), 0))
    p = comparison.p_values(statistics)
    extras = [each.extra_anova_columns() for each in comparison.estimates]
    columns = {name: np.array([of_fit[name] for of_fit in extras]) for name in extras[0]}
    columns["Resid. df"] = comparison.df_residual
    if estimate.estimates_family:
        # Each fit has its own scale of deviance, so the table shows the likelihoods.
        columns |= {"   2 x log-lik.": -comparison.deviances, "df": comparison.df}
    else:
        columns |= {"Resid. Dev": comparison.deviances, "Df": comparison.df}
    if has_tests:
        columns |= {"LR stat.": statistics, "Pr(Chi)": p}
    response = design_of(comparison.fits[0]).response_label
    heading = f"Likelihood ratio tests of {estimate.title}\n\nResponse: {response}"
    right_sides = tuple(deparse(sides(formula)[1]) for formula in comparison.formulas)
    return LikelihoodRatioTable(heading, columns, comparison.labels, right_sides, formulas=comparison.formulas)


@_comparison_table.register
def _penalised_table(estimate: FirthEstimate, comparison: _Comparison, has_tests: bool) -> AnovaTable:
    statistics = with_blank_first_row(
        [_penalised_fall(small, large) for small, large in itertools.pairwise(comparison.fits)]
    )
    p = comparison.p_values(statistics)
    columns = {"Resid. Df": comparison.df_residual, "Df": comparison.df, "LRT": statistics}
    if has_tests:
        columns["Pr(>Chi)"] = p
    models = [f"Model {number}: {formula!r}" for number, formula in enumerate(comparison.formulas, 1)]
    heading = "\n".join(["Penalised likelihood ratio tests\n", *models])
    return AnovaTable(heading, columns, comparison.labels, formulas=comparison.formulas)


def _penalised_fall(small: Fit, large: Fit) -> float:
    """Return the fall in penalised deviance, with the smaller model refitted under the larger one's penalty."""
    estimate = _estimate(large)
    columns = _columns_of_terms(design_of(large), design_of(small))
    if columns is None:
        raise StatclfError(
            f"A penalised test keeps the larger model's penalty, so {small.formula} must be some of the terms of "
            f"{large.formula}."
        )
    return max(estimate.refit(training_of(large).frame, columns).deviance - estimate.as_refit().deviance, 0)


def single_changes(
    estimate: HasDeviance, frame: Frame, terms: Terms, source: Terms, changes: list[Term]
) -> list[Refit]:
    """Fit the model of `terms`, and then that model with each term of `changes` dropped, or added from `source`.

    The frame must have the variables of all these models.
    """
    model = term_set(terms)

    def neighbour(term: Term) -> Refit:
        if term in model and any(term < other for other in model):
            # To drop a term that an interaction contains, as a "type III" test does, is to drop its columns alone.
            place = term_set(frame.design.terms).index(term) + 1
            return estimate.refit(frame, np.flatnonzero(frame.design.assign != place))
        return _refit_terms(estimate, frame, changed(terms, source, term))

    return [_refit_terms(estimate, frame, terms), *map(neighbour, changes)]


def change_columns(refits: list[Refit], k: float | None, has_tests: bool) -> dict[str, np.ndarray]:
    """Make the columns of `drop1` or `add1` from the result of `single_changes`. Without `k` there is no AIC."""
    deviances, ranks = _deviances_and_ranks(refits)
    columns = {"Df": with_blank_first_row(np.abs(ranks[1:] - ranks[0]))}
    if k is not None:
        columns["AIC"] = deviances + k * ranks
    if has_tests:
        falls = (deviances[1:] - deviances[0]) * np.sign(ranks[0] - ranks[1:])
        columns["LRT"] = with_blank_first_row(np.maximum(falls, 0))
        columns["Pr(>Chi)"] = chi_square_p(columns["LRT"], columns["Df"])
    return columns


def _refit_terms(estimate: HasDeviance, frame: Frame, terms: Terms) -> Refit:
    """Fit the model of these terms to the rows of a frame that has all their variables."""
    design = frame.design.with_terms(terms)
    columns = _columns_of_terms(frame.design, design)
    if columns is None:
        return _refit_recoded(estimate, frame, design)
    return estimate.refit(frame, columns)


def _columns_of_terms(design: Design, smaller: Design) -> np.ndarray | None:
    """Return the columns of `design` that make up the smaller model, or None if that codes some term otherwise."""
    places = {key: term for term, key in enumerate(design.term_keys, 1)}
    if smaller.terms.intercept > design.terms.intercept or not all(key in places for key in smaller.term_keys):
        return None
    terms = [places[key] for key in smaller.term_keys]
    if smaller.terms.intercept:
        terms.append(0)
    return np.flatnonzero(np.isin(design.assign, terms))


@singledispatch
def _refit_recoded(estimate: HasDeviance, frame: Frame, design: Design) -> Refit:
    """Fit a model whose columns are not among the frame's, because it codes a factor in another way."""
    return estimate.refit(replace(in_memory(frame), design=design))


@_refit_recoded.register
def _refuse_recoded(estimate: FirthEstimate, frame: Frame, design: Design) -> Refit:
    formula = design.terms.formula
    raise StatclfError(f"{formula} codes its factors otherwise than the fit, so it cannot share its penalty.")


@singledispatch
def check_can_add_terms(estimate: HasDeviance, verb: str) -> None:
    """Refuse a fit that cannot be compared with larger models. Any maximum of a likelihood can."""


@check_can_add_terms.register
def _refuse_larger_models(estimate: FirthEstimate, verb: str) -> None:
    raise StatclfError(
        f'{verb}() compares maximised likelihoods, and a method="firth" fit maximises a penalised one. '
        "Fit the larger model and use drop1() or anova(), which keep its penalty."
    )
