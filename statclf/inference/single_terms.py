"""`drop1` and `add1`: the effect of each single term's going or coming."""

from typing import Any

import numpy as np

from statclf.arguments import checks_arguments
from statclf.errors import StatclfError, listing, one_of, warn
from statclf.formulas.frame import ModelFrame
from statclf.formulas.terms import Term
from statclf.inference.anova import score_statistic
from statclf.inference.table import AnovaTable, below_blank, by_likelihood, chi_square_p, f_test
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
from statclf.models.regression.glm import GlmFit
from statclf.models.regression.regression import Regression
from statclf.numerics.glm.irls import fit_glm
from statclf.printing.numbers import format_number


@checks_arguments
def drop1(object: Any, scope: Any = None, scale: float = 0, test: str = "none", k: float = 2) -> AnovaTable:
    """Refit an `lm` or `glm` without each term that no interaction contains, or without each term of `scope`.

    `test` is "none", "Chisq" (or "LRT"), "F" or "Rao". `k` is the AIC's penalty, and `scale` a known dispersion.

    R: `stats::drop1`.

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
    fit = by_likelihood(object, "drop1")
    model = term_set(fit.terms)
    changes = droppable(model, []) if scope is None else term_set(scope_terms(fit.terms, scope))
    if unknown := [":".join(sorted(term)) for term in changes if term not in model]:
        raise StatclfError(f"scope has {listing(unknown)}, but the terms are {listing(fit.terms.term_labels)}.")
    return _table("deletions", fit, fit._model_frame, changes, scale, test, k)


@checks_arguments
def add1(object: Any, scope: Any, scale: float = 0, test: str = "none", k: float = 2) -> AnovaTable:
    """Refit an `lm` or `glm` with each further term of `scope`, such as `"~ . + x + a:b"`, whose margins it has.

    `test` is "none", "Chisq" (or "LRT"), "F" or "Rao". `k` is the AIC's penalty, and `scale` a known dispersion.

    R: `stats::add1`.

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
    fit = by_likelihood(object, "add1")
    wider = scope_terms(fit.terms, scope)
    changes = addable(term_set(fit.terms), term_set(wider))
    if not changes:
        raise StatclfError("scope has no term that the model lacks.")
    frame = fit._frame_of(extended(fit.terms, wider, changes))
    if len(frame) < len(fit._model_frame):
        warn(
            f"{listing(frame.with_gaps)} has missing values, so all models are compared on {len(frame)} of the "
            f"fit's {len(fit._model_frame)} rows."
        )
    return _table("additions", fit, frame, changes, scale, test, k)


def _table(
    title: str, fit: Regression, frame: ModelFrame, changes: list[Term], scale: float, test: str, k: float
) -> AnovaTable:
    is_glm = isinstance(fit, GlmFit)
    source = frame.design.terms
    tests = ("none", "Chisq", "LRT", "F")
    test = one_of(test, "test", (*tests, "Rao") if is_glm else tests)
    scale = as_number(scale, "scale", least=0)
    k = as_number(k, "k", least=0)
    models = Neighbourhood(fit, frame).models(fit.terms, source, changes)
    fits = [model.fit() for model in models]
    dispersion = scale or fit._dispersion
    if not scale and len(frame) < len(fit._model_frame):
        _, dispersion = models[0].pool.submodels.fit_with_dispersion(models[0].columns)
    comparison = SingleChanges(models, fits, scale, dispersion, k)
    columns = comparison.columns()
    df = comparison.df
    if test == "F":
        if not fit._problem.family.has_free_dispersion:
            warn(f"An F test takes the family to be quasi{fit._problem.family.family}.")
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
    labels = dict(zip(term_set(source), source.term_labels, strict=True))
    known = f"\n\nscale:  {format_number(scale)} \n" if scale else ""
    heading = f"Single term {title}\n\nModel:\n{fit.formula!r}{known}"
    return AnovaTable(heading, columns, ["<none>", *(labels[term] for term in changes)])


def _scores(models: list[PooledModel], ranks: np.ndarray) -> np.ndarray:
    scores = []
    for other, rank in zip(models[1:], ranks[1:], strict=True):
        smaller, larger = (other.problem, models[0].problem) if rank < ranks[0] else (models[0].problem, other.problem)
        scores.append(score_statistic(smaller, fit_glm(smaller), larger.rows))
    return below_blank(scores)
