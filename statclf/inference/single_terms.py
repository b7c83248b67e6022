"""`drop1` and `add1`: the effect of each single term's going or coming."""

from collections.abc import Sequence

import numpy as np

from statclf.errors import StatclfError, listing, one_of, warn
from statclf.formulas.frame import Frame, ModelFrame, in_memory
from statclf.formulas.terms import Term
from statclf.inference.anova import score_statistic
from statclf.inference.likelihood_ratios import change_columns, is_firth, refuse_firth, single_changes
from statclf.inference.table import AnovaTable, below_blank, chi_square_p, f_test
from statclf.inference.term_changes import (
    Neighbourhood,
    PooledModel,
    SingleChanges,
    addable,
    droppable,
    extended,
    scope_terms,
    term_set,
)
from statclf.inputs.vectors import as_number
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import kind_of_result, level_of, rows_of
from statclf.models.core.levels import HasDeviance
from statclf.models.regression.family_estimate import Regression, has_fixed_family
from statclf.numerics.glm.irls import fit_glm
from statclf.printing.numbers import format_number
from statclf.rlang.kinds import Kind
from statclf.rlang.records import Trait, r_function


@r_function(
    "stats::drop1",
    returns=Kind(r_class="anova"),
    traits=Trait.SWALLOWS,
    formals="... all.cols trace sorted",
    dropped="trace=False trace=0.0",
)
def drop1(
    object: Fit, scope: str | Sequence[str] | None = None, scale: float = 0, test: str = "none", k: float = 2
) -> AnovaTable:
    """Refit a model without each term that no interaction contains, or without each term of `scope`.

    `test` is "none", "Chisq" (or "LRT"), "F" or "Rao". `k` is the AIC's penalty, and `scale` a known dispersion.
    Models other than `lm` and `glm` have the likelihood ratio test alone, and `glm_nb` estimates theta afresh.

    >>> drop1(lm("mpg ~ wt + hp", data=data("mtcars")))
    Single term deletions
    <BLANKLINE>
    Model:
    mpg ~ wt + hp
           Df Sum of Sq    RSS    AIC
    <none>              195.05 63.840
    wt      1   252.627 447.67 88.427
    hp      1    83.274 278.32 73.217
    """
    fit = object
    level_of(fit, HasDeviance, "drop1")
    model = term_set(fit.terms)
    changes = droppable(model, []) if scope is None else term_set(scope_terms(fit.terms, scope))
    if unknown := [":".join(sorted(term)) for term in changes if term not in model]:
        raise StatclfError(f"scope has {listing(unknown)}, but the terms are {listing(fit.terms.term_labels)}.")
    return _table("deletions", fit, training_of(fit).frame, changes, scale, test, k)


@r_function(
    "stats::add1",
    returns=Kind(r_class="anova"),
    traits=Trait.SWALLOWS,
    formals="... x trace",
    dropped="trace=False trace=0.0",
)
def add1(object: Fit, scope: str | Sequence[str], scale: float = 0, test: str = "none", k: float = 2) -> AnovaTable:
    """Refit a model with each further term of `scope`, such as `"~ . + x + a:b"`, whose margins it has.

    `test` is "none", "Chisq" (or "LRT"), "F" or "Rao". `k` is the AIC's penalty, and `scale` a known dispersion.
    Models other than `lm` and `glm` have the likelihood ratio test alone, and `glm_nb` estimates theta afresh.

    >>> add1(lm("mpg ~ wt", data=data("mtcars")), "~ . + hp + drat")
    Single term additions
    <BLANKLINE>
    Model:
    mpg ~ wt
           Df Sum of Sq    RSS    AIC
    <none>              278.32 73.217
    hp      1    83.274 195.05 63.840
    drat    1     9.081 269.24 74.156
    """
    fit = object
    refuse_firth(level_of(fit, HasDeviance, "add1"), "add1")
    wider = scope_terms(fit.terms, scope)
    changes = addable(term_set(fit.terms), term_set(wider))
    if not changes:
        raise StatclfError("scope has no term that the model lacks.")
    frame = training_of(fit).frame_of(extended(fit.terms, wider, changes))
    if len(frame) < len(rows_of(fit)):
        warn(
            f"{listing(frame.with_gaps)} has missing values, so all models are compared on {len(frame)} of the "
            f"fit's {len(rows_of(fit))} rows."
        )
    return _table("additions", fit, frame, changes, scale, test, k)


def _table(title: str, fit: Fit, frame: Frame, changes: list[Term], scale: float, test: str, k: float) -> AnovaTable:
    source = frame.design.terms
    scale = as_number(scale, "scale", least=0)
    k = as_number(k, "k", least=0)
    if has_fixed_family(fit):
        columns = _of_regression(Regression.of(fit), in_memory(frame), changes, scale, test, k)
    elif scale:
        raise StatclfError(f"scale is a known dispersion, which does not apply to {kind_of_result(fit)}.")
    else:
        estimate = level_of(fit, HasDeviance, title)
        has_tests = one_of(test, "test", ("none", "Chisq", "LRT")) != "none"
        refits = single_changes(estimate, frame, fit.terms, source, changes)
        # A penalised likelihood has no AIC, so the tests are all that its table can show.
        columns = change_columns(refits, None, True) if is_firth(estimate) else change_columns(refits, k, has_tests)
    labels = dict(zip(term_set(source), source.term_labels, strict=True))
    known = f"\n\nscale:  {format_number(scale)} \n" if scale else ""
    heading = f"Single term {title}\n\nModel:\n{fit.formula!r}{known}"
    return AnovaTable(heading, columns, ["<none>", *(labels[term] for term in changes)])


def _of_regression(
    fit: Regression, frame: ModelFrame, changes: list[Term], scale: float, test: str, k: float
) -> dict[str, np.ndarray]:
    is_glm = not fit.estimate.is_lm
    tests = ("none", "Chisq", "LRT", "F")
    test = one_of(test, "test", (*tests, "Rao") if is_glm else tests)
    models = Neighbourhood(fit, frame).models(fit.design.terms, frame.design.terms, changes)
    fits = [model.fit() for model in models]
    dispersion = scale or fit.estimate.dispersion
    if not scale and len(frame) < len(fit.rows):
        _, dispersion = models[0].pool.submodels.fit_with_dispersion(models[0].columns)
    comparison = SingleChanges(models, fits, scale, dispersion, k)
    columns = comparison.columns()
    df = comparison.df
    if test == "F":
        if not fit.family.has_free_dispersion:
            warn(f"An F test takes the family to be quasi{fit.family.family}.")
        larger = np.where(comparison.ranks > comparison.ranks[0], np.arange(len(df)), 0)
        residual_df = len(comparison.problem.rows) - comparison.ranks[larger]
        with np.errstate(all="ignore"):
            variance = comparison.deviances[larger] / residual_df
        columns["F value"], columns["Pr(>F)"] = f_test(
            comparison.change(comparison.deviances), df, variance, residual_df
        )
    elif test != "none":
        if test == "Rao":
            names = ("Rao score", "scaled Rao sc.")
            statistic = _scores(models, comparison.ranks) / (dispersion or np.nan)
        else:
            names = ("LRT", "scaled dev.")
            statistic = comparison.change(comparison.misfit)
        if is_glm:
            columns[names[comparison.dispersion != 1]] = statistic
        columns["Pr(>Chi)"] = chi_square_p(statistic, df)
    return columns


def _scores(models: list[PooledModel], ranks: np.ndarray) -> np.ndarray:
    scores = []
    for other, rank in zip(models[1:], ranks[1:], strict=True):
        smaller, larger = (other.problem, models[0].problem) if rank < ranks[0] else (models[0].problem, other.problem)
        scores.append(score_statistic(smaller, fit_glm(smaller), larger.rows))
    return below_blank(scores)
