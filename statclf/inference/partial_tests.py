"""`Anova`: tests of each term given the others, which do not depend on the order of the terms.

Each test compares a larger model with the same model less one term. For a type 3 test the larger model is the whole
fit. For a type 2 test it is the fit without the interactions that contain the term.

Terms are numbered from 1, with 0 for the intercept, and `design.assign` has that number for each column of the model
matrix. A column is *aliased* if it is a linear combination of earlier ones, and so has no coefficient.

A *tabulator* is a function that computes one kind of statistic for all the terms. Each kind of model registers which
tabulators it offers, by the values of `test_statistic`.
"""

from collections.abc import Callable
from functools import cache, partial, singledispatch
from typing import TypeAlias

import numpy as np

from statclf.errors import StatclfError, brief, listing, one_of, warn
from statclf.formulas.design import INTERCEPT, Design
from statclf.formulas.frame import ModelFrame
from statclf.inference.table import AnovaTable, chi_square_p, f_test
from statclf.inference.term_changes import term_set
from statclf.inputs.accepted import Vcov
from statclf.internal import internal_dataclass
from statclf.models.core.covariance import Covariance
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import HasDeviance, Parameters, Refit
from statclf.models.regression.estimates import GlmEstimate, LmEstimate
from statclf.models.regression.family_estimate import HasFamily
from statclf.models.regression.sandwich import covariance_of
from statclf.rlang.kinds import Kind
from statclf.rlang.records import r_function

_TYPES = {2: "II", 3: "III", "2": "II", "3": "III", "II": "II", "III": "III"}


@r_function("car::Anova", returns=Kind(r_class="anova"))
def Anova(mod: Fit, type: int | str = 2, *, test_statistic: str | None = None, vcov: Vcov | None = None) -> AnovaTable:
    """Test each term after all those that don't contain it (`type=2`), or after all the others (`type=3`).

    An `lm` has F tests, and other models the likelihood ratio. `test_statistic="Wald"`, or a `vcov` such as "HC3" or
    "~ id", gives Wald's tests. A `glm` also takes `test_statistic="F"`.

    >>> rprint(Anova(lm("mpg ~ wt + hp", data=data("mtcars")))["F value"], digits=4)
           wt        hp Residuals
        37.56     12.38        NA
    """
    estimate = level_of(mod, HasDeviance, "Anova")
    if not isinstance(type, int | float | str) or type not in _TYPES:
        raise StatclfError(f"type must be 2 or 3, not {brief(type)}. For terms in sequence, use anova().")
    tabulators = _tabulators(estimate, vcov is not None)
    default = next(iter(tabulators))
    tabulate = tabulators[one_of(test_statistic or default, "test_statistic", tabulators)]
    return tabulate(_Tests(mod, estimate, _TYPES[type], vcov))


@internal_dataclass()
class _Tests:
    """The fit and the arguments of one call of `Anova`."""

    fit: Fit
    estimate: HasDeviance
    type: str  # "II" or "III"
    vcov: Vcov | None

    @property
    def design(self) -> Design:
        return design_of(self.fit)

    @property
    def df_residual(self) -> float:
        return self.estimate.df_of(self.estimate.as_refit().rank)

    def terms(self, with_intercept: bool) -> list[int]:
        """List the terms to test. Only a type 3 table can have the intercept, since every other term contains it."""
        has_intercept = with_intercept and self.type == "III" and self.fit.terms.intercept
        return list(range(0 if has_intercept else 1, len(self.fit.terms.products) + 1))

    def larger_model(self, term: int) -> frozenset[int]:
        """Return the terms of the larger of the two models in the test of one term."""
        model = term_set(self.fit.terms)
        if self.type == "III":
            return frozenset(range(len(model) + 1))
        # Each term is a set of variables, so `a < b` says that the interaction b contains a.
        tested = model[term - 1]
        not_containing = [place for place, other in enumerate(model, 1) if not tested < other]
        return frozenset([0, *not_containing])

    def labels(self, terms: list[int]) -> list[str]:
        every_label = [INTERCEPT, *self.fit.terms.term_labels]
        return [every_label[term] for term in terms]

    def heading(self, title: str = "Analysis of Deviance") -> str:
        return f"{title} Table (Type {self.type} tests)\n\nResponse: {self.design.response_label}"


_Tabulator: TypeAlias = Callable[[_Tests], AnovaTable]


@singledispatch
def _tabulators(estimate: HasDeviance, has_vcov: bool) -> dict[str, _Tabulator]:
    """Return the model's tabulator for each value of `test_statistic`, with the default first, as in R's car."""
    if has_vcov:
        return {"Wald": _wald_chi_square}
    return {"LR": _likelihood_ratios, "Wald": _wald_chi_square}


@_tabulators.register
def _tabulators_of_family(estimate: HasFamily, has_vcov: bool) -> dict[str, _Tabulator]:
    """With one linear predictor, the intercept is one coefficient, which gets a Wald test too."""
    wald = partial(_wald_chi_square, with_intercept=True)
    if has_vcov:
        return {"Wald": wald}
    return {"LR": partial(_likelihood_ratios, dispersion=estimate.dispersion_to_divide_by), "Wald": wald}


@_tabulators.register
def _tabulators_of_glm(estimate: GlmEstimate, has_vcov: bool) -> dict[str, _Tabulator]:
    tabulators = _tabulators_of_family(estimate, has_vcov)
    if not has_vcov:
        tabulators["F"] = _pearson_f
    return tabulators


@_tabulators.register
def _tabulators_of_lm(estimate: LmEstimate, has_vcov: bool) -> dict[str, _Tabulator]:
    return {"F": _wald_f if has_vcov else _least_squares_f, "Wald": partial(_wald_chi_square, with_intercept=True)}


# Tests by refitting


def _likelihood_ratios(tests: _Tests, dispersion: float = 1.0) -> AnovaTable:
    terms = tests.terms(with_intercept=False)
    falls, df = _falls_in_deviance(tests, terms)
    statistics = falls / dispersion
    columns = {"LR Chisq": statistics, "Df": df, "Pr(>Chisq)": chi_square_p(statistics, df)}
    return AnovaTable(tests.heading(), columns, tests.labels(terms))


def _least_squares_f(tests: _Tests) -> AnovaTable:
    estimate = level_of(tests.fit, HasFamily, "Anova")
    terms = tests.terms(with_intercept=True)
    return _f_table(tests, terms, estimate.optimum.deviance, estimate.dispersion, tests.heading("Anova"))


def _pearson_f(tests: _Tests) -> AnovaTable:
    """Test by F, with a dispersion that is estimated from the Pearson residuals whatever the family is."""
    estimate = level_of(tests.fit, HasFamily, "Anova")

    def pearson_squares(rows: ModelFrame) -> float:
        return float(np.square(estimate.residuals(rows, "pearson")).sum())

    squares = training_of(tests.fit).frame.gather(pearson_squares)
    dispersion = squares / tests.df_residual if tests.df_residual else np.nan
    heading = f"{tests.heading()}\nError estimate based on Pearson residuals \n"
    return _f_table(tests, tests.terms(with_intercept=False), squares, dispersion, heading)


def _f_table(tests: _Tests, terms: list[int], residual_squares: float, dispersion: float, heading: str) -> AnovaTable:
    falls, df = _falls_in_deviance(tests, terms)
    f, p = f_test(falls, df, dispersion, tests.df_residual)
    columns = {
        "Sum Sq": np.append(falls, residual_squares),
        "Df": np.append(df, tests.df_residual),
        "F value": np.append(f, np.nan),
        "Pr(>F)": np.append(p, np.nan),
    }
    return AnovaTable(heading, columns, [*tests.labels(terms), "Residuals"])


def _falls_in_deviance(tests: _Tests, terms: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Return how much each term lowers the deviance of its larger model, and how many parameters it adds."""
    estimate = tests.estimate
    if tests.type == "III":
        # Without a term, an aliased column of another could take its place, and the test would not be of the term.
        if aliased := _aliased_names(estimate.parameters(tests.design)):
            raise StatclfError(
                f"{aliased} is aliased, as when a combination of levels has no rows, so the terms have no type 3 "
                "tests. Use type=2, or leave out the term that has the empty cell or repeats others."
            )
        _warn_of_reference_levels(tests.design)
    frame = training_of(tests.fit).frame

    @cache
    def refit(model: frozenset[int]) -> Refit:
        is_in = np.isin(tests.design.assign, list(model))
        return estimate.as_refit() if is_in.all() else estimate.refit(frame, np.flatnonzero(is_in))

    falls = np.full(len(terms), np.nan)
    df = np.zeros(len(terms))
    for row, term in enumerate(terms):
        model = tests.larger_model(term)
        small = refit(model - {term})
        large = refit(model)
        df[row] = large.rank - small.rank
        if df[row] > 0:
            falls[row] = max(small.deviance - large.deviance, 0)
    return falls, df


# Wald's tests


def _wald_chi_square(tests: _Tests, with_intercept: bool = False) -> AnovaTable:
    terms = tests.terms(with_intercept)
    statistics, df, heading = _wald_tests(tests, terms)
    columns = {"Df": df, "Chisq": statistics, "Pr(>Chisq)": chi_square_p(statistics, df)}
    return AnovaTable(heading, columns, tests.labels(terms))


def _wald_f(tests: _Tests) -> AnovaTable:
    terms = tests.terms(with_intercept=True)
    statistics, df, heading = _wald_tests(tests, terms)
    f, p = f_test(statistics, df, 1.0, tests.df_residual)
    columns = {"Df": np.append(df, tests.df_residual), "F": np.append(f, np.nan), "Pr(>F)": np.append(p, np.nan)}
    return AnovaTable(heading, columns, [*tests.labels(terms), "Residuals"])


def _wald_tests(tests: _Tests, terms: list[int]) -> tuple[np.ndarray, np.ndarray, str]:
    """Return each term's chi-squared and degrees of freedom, and a heading that names the covariance.

    Let W(S) be Wald's statistic that all the terms in S are zero, and L the terms that the larger model lacks. A term's
    statistic is W(L and the term) − W(L). For type 3, L is empty.
    """
    covariance = covariance_of(tests.fit, tests.vcov)
    parameters = covariance.parameters
    if terms and (aliased := _aliased_names(parameters)):
        raise StatclfError(
            f"{aliased} is aliased, so the terms have no Wald tests. Leave out the terms that repeat others."
        )
    if tests.type == "III":
        _warn_of_reference_levels(tests.design)
    statistics = np.zeros(len(terms))
    df = np.zeros(len(terms))
    for row, term in enumerate(terms):
        is_own = tests.design.assign == term
        is_lacking = ~np.isin(tests.design.assign, list(tests.larger_model(term)))
        statistics[row] = _joint_statistic(covariance, is_lacking | is_own) - _joint_statistic(covariance, is_lacking)
        df[row] = len(parameters.of_columns(np.flatnonzero(is_own)))
    note = f"\nStandard errors: {covariance.label}" if covariance.label else ""
    return statistics, df, tests.heading() + note


def _joint_statistic(covariance: Covariance, is_tested: np.ndarray) -> float:
    """Return Wald's statistic for the hypothesis that the coefficients of all the marked columns are zero."""
    parameters = covariance.parameters
    places = parameters.of_columns(np.flatnonzero(is_tested))
    if not len(places):
        return 0.0
    if not parameters.has_error[places].all():
        return np.nan
    return covariance.wald_statistic(np.eye(len(parameters.names))[places])


def _aliased_names(parameters: Parameters) -> str:
    """List the aliased parameters for a message. The text is empty if there are none."""
    return listing(np.array(parameters.names)[~parameters.is_estimated])


def _warn_of_reference_levels(design: Design) -> None:
    """Warn if a factor in an interaction has treatment contrasts, which compare each level with a reference level."""
    interacting = {label for product in design.terms.products if len(product) > 1 for label in product}
    # Only contrasts that are dummies have `marked`, which is the level at which each dummy is 1.
    treated = [
        label
        for label, coding in design.codings.items()
        if label in interacting and coding.contrast and coding.contrast.marked is not None
    ]
    if treated:
        warn(
            f"Under treatment contrasts, type 3 tests each main effect at the reference level of {listing(treated)}, "
            'so the result depends on that choice. Use type=2, or fit with contrasts={"name": "contr.sum"}.'
        )
