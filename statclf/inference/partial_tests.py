"""Tests of each term given the others, which do not depend on the order of the terms."""

from functools import cache

import numpy as np

from statclf.errors import StatclfError, brief, listing, one_of, warn
from statclf.formulas.design import INTERCEPT, Design
from statclf.inference.table import AnovaTable, chi_square_p, f_test
from statclf.inference.term_changes import term_set
from statclf.inputs.accepted import Vcov
from statclf.models.core.covariance import Covariance
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import HasDeviance, Parameters, Refit
from statclf.models.regression.family_estimate import HasFamily, has_fixed_family
from statclf.models.regression.sandwich import covariance_of
from statclf.rlang.kinds import Kind
from statclf.rlang.records import r_function

_KINDS = {2: "II", 3: "III", "2": "II", "3": "III", "II": "II", "III": "III"}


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
    design = design_of(mod)
    if not isinstance(type, int | float | str) or type not in _KINDS:
        raise StatclfError(f"type must be 2 or 3, not {brief(type)}. For terms in sequence, use anova().")
    kind = _KINDS[type]
    is_lm = isinstance(estimate, HasFamily) and estimate.is_lm
    choices: tuple[str, ...] = ("F", "Wald")
    if not is_lm:
        choices = ("Wald",) if vcov is not None else ("LR", "Wald", "F") if has_fixed_family(mod) else ("LR", "Wald")
    is_wald = one_of(test_statistic or choices[0], "test_statistic", choices) == "Wald" or vcov is not None
    if kind == "III":
        parameters = estimate.parameters(design)
        if parameters.is_estimated.all():
            _warn_of_reference_levels(design)
        elif not is_wald:  # Wald's tests have their own refusal, since type 2 is no cure there.
            raise _refusal_of_aliased(parameters)
    # For each term, the terms of the larger model of its test, counted from 1 with 0 for the intercept.
    model = term_set(mod.terms)
    larger = {
        place: [0, *(at for at, other in enumerate(model, 1) if kind == "III" or not term < other)]
        for place, term in enumerate(model, 1)
    }
    if kind == "III" and design.terms.intercept and (is_lm or is_wald) and isinstance(estimate, HasFamily):
        larger = {0: list(range(len(model) + 1))} | larger
    labels = [[INTERCEPT, *mod.terms.term_labels][place] for place in larger]
    heading = f"Analysis of Deviance Table (Type {kind} tests)\n\nResponse: {design.response_label}"
    df_residual = estimate.df_of(estimate.as_refit().rank)
    if is_wald:
        covariance = covariance_of(mod, vcov)
        statistics, df = np.reshape([_wald(covariance, design, *each) for each in larger.items()], (-1, 2)).T
        heading += f"\nStandard errors: {covariance.label}" if covariance.label else ""
        if not is_lm or test_statistic == "Wald":
            return AnovaTable(
                heading, {"Df": df, "Chisq": statistics, "Pr(>Chisq)": chi_square_p(statistics, df)}, labels
            )
        f, p = f_test(statistics, df, 1.0, df_residual)
        columns = {"Df": np.append(df, df_residual), "F": np.append(f, np.nan), "Pr(>F)": np.append(p, np.nan)}
        return AnovaTable(heading, columns, [*labels, "Residuals"])
    falls, df = _falls(mod, estimate, larger)
    dispersion = estimate.dispersion if isinstance(estimate, HasFamily) else 1.0
    residual = estimate.as_refit().deviance
    if not is_lm and test_statistic == "F":
        residual = _pearson_squares(mod)
        dispersion = residual / df_residual
        heading += "\nError estimate based on Pearson residuals \n"
    elif not is_lm:
        statistics = falls / (dispersion or np.nan)
        return AnovaTable(
            heading, {"LR Chisq": statistics, "Df": df, "Pr(>Chisq)": chi_square_p(statistics, df)}, labels
        )
    f, p = f_test(falls, df, dispersion, df_residual)
    columns = {
        "Sum Sq": np.append(falls, residual),
        "Df": np.append(df, df_residual),
        "F value": np.append(f, np.nan),
        "Pr(>F)": np.append(p, np.nan),
    }
    heading = heading.replace("Analysis of Deviance", "Anova", 1) if is_lm else heading
    return AnovaTable(heading, columns, [*labels, "Residuals"])


def _refusal_of_aliased(parameters: Parameters) -> StatclfError:
    """Without a term, an aliased column of another can take its place, and the test is then not that of the term."""
    return StatclfError(
        f"{listing(np.array(parameters.names)[~parameters.is_estimated])} is aliased, as when a combination of "
        "levels has no rows, so the terms have no type 3 tests. Use type=2, or leave out the term that has the "
        "empty cell or repeats others."
    )


def _pearson_squares(fit: Fit) -> float:
    estimate = level_of(fit, HasFamily, "Anova")
    return training_of(fit).frame.gather(lambda rows: float(np.square(estimate.residuals(rows, "pearson")).sum()))


def _falls(fit: Fit, estimate: HasDeviance, larger: dict[int, list[int]]) -> tuple[np.ndarray, np.ndarray]:
    """By how much each term lowers the deviance, and with how many parameters."""
    frame = training_of(fit).frame
    assign = design_of(fit).assign

    @cache
    def refit(terms: frozenset[int]) -> Refit:
        is_in = np.isin(assign, list(terms))
        return estimate.as_refit() if is_in.all() else estimate.refit(frame, np.flatnonzero(is_in))

    pairs = [(refit(frozenset(terms) - {term}), refit(frozenset(terms))) for term, terms in larger.items()]
    df = np.array([large.rank - small.rank for small, large in pairs], dtype=float)
    falls = np.array([max(small.deviance - large.deviance, 0) for small, large in pairs])
    return np.where(df > 0, falls, np.nan), df


def _wald(covariance: Covariance, design: Design, term: int, larger: list[int]) -> tuple[float, int]:
    """What the term adds to the joint statistic of the terms that the larger model lacks, and its parameters."""
    parameters = covariance.parameters
    if not parameters.is_estimated.all():
        raise StatclfError(
            f"{listing(np.array(parameters.names)[~parameters.is_estimated])} is aliased, so the terms have no Wald "
            "tests. Leave out the terms that repeat others."
        )

    def statistic(is_zero: np.ndarray) -> float:
        places = parameters.of_columns(np.flatnonzero(is_zero))
        if not parameters.has_error[places].all():
            return np.nan
        return covariance.wald_statistic(np.eye(len(parameters.names))[places]) if len(places) else 0.0

    is_beyond = ~np.isin(design.assign, larger)
    is_own = design.assign == term
    return statistic(is_beyond | is_own) - statistic(is_beyond), len(parameters.of_columns(np.flatnonzero(is_own)))


def _warn_of_reference_levels(design: Design) -> None:
    interacting = {label for product in design.terms.products if len(product) > 1 for label in product}
    contrasts = {label: coding.contrast for label, coding in design.codings.items() if label in interacting}
    if treated := [label for label, contrast in contrasts.items() if contrast and contrast.marked is not None]:
        warn(
            f"Under treatment contrasts, type 3 tests each main effect at the reference level of {listing(treated)}, "
            'so the result depends on that choice. Use type=2, or fit with contrasts={"name": "contr.sum"}.'
        )
