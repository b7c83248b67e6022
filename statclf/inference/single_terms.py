"""`drop1` and `add1`: tables of what happens to a fit when one term at a time goes or comes.

The first row of a table is the model itself, and each further row is one of its *neighbours*, which differ from it by
one term. Any model with a deviance has its neighbours refitted. `lm` and `glm` register a quicker way with more tests.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from collections.abc import Sequence
from functools import singledispatch
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from statclf.errors import StatclfError, listing, one_of, warn
from statclf.formulas.frame import Frame, in_memory
from statclf.formulas.terms import Term
from statclf.inference.likelihood_ratios import change_columns, check_can_add_terms, single_changes
from statclf.inference.table import AnovaTable, chi_square_p, f_test, with_blank_first_row
from statclf.inference.term_changes import addable, droppable, extended, scope_terms, term_set
from statclf.inputs.vectors import as_number
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import kind_of_result, level_of, rows_of
from statclf.models.core.levels import HasDeviance, Refit
from statclf.models.regression.estimates import FirthEstimate, GlmEstimate, LmEstimate
from statclf.models.regression.family_estimate import Regression
from statclf.printing.numbers import format_number
from statclf.rlang.kinds import Kind
from statclf.rlang.records import Trait, r_function

if TYPE_CHECKING:
    from statclf.inference.single_changes import SingleChanges

_LIKELIHOOD_TESTS = ("none", "Chisq", "LRT")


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
    changes = droppable(model, kept=[]) if scope is None else term_set(scope_terms(fit.terms, scope))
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
    check_can_add_terms(level_of(fit, HasDeviance, "add1"), "add1")
    wider = scope_terms(fit.terms, scope)
    changes = addable(term_set(fit.terms), term_set(wider))
    if not changes:
        raise StatclfError("scope has no term that the model lacks.")
    frame = training_of(fit).frame_of(extended(fit.terms, wider, changes))
    if len(frame) < len(rows_of(fit)):
        warn(
            f"{listing(frame.with_missing_values)} has missing values, so all models are compared on {len(frame)} "
            f"of the fit's {len(rows_of(fit))} rows."
        )
    return _table("additions", fit, frame, changes, scale, test, k)


class _Request(NamedTuple):
    """The checked arguments of `drop1` or `add1`. The frame has the variables of every model in the table."""

    fit: Fit
    frame: Frame
    changes: list[Term]
    scale: float
    test: str
    k: float


def _table(title: str, fit: Fit, frame: Frame, changes: list[Term], scale: float, test: str, k: float) -> AnovaTable:
    scale = as_number(scale, "scale", least=0)
    request = _Request(fit, frame, changes, scale, test, as_number(k, "k", least=0))
    columns = _columns(level_of(fit, HasDeviance, title), request)
    terms = frame.design.terms
    labels = dict(zip(term_set(terms), terms.term_labels, strict=True))
    heading = f"Single term {title}\n\nModel:\n{fit.formula!r}"
    if scale:
        heading += f"\n\nscale:  {format_number(scale)} \n"
    return AnovaTable(heading, columns, ["<none>", *(labels[term] for term in changes)])


@singledispatch
def _columns(estimate: HasDeviance, request: _Request) -> dict[str, np.ndarray]:
    """Compute the columns of the table."""
    has_tests = one_of(request.test, "test", _LIKELIHOOD_TESTS) != "none"
    return change_columns(_refits(estimate, request), request.k, has_tests)


@_columns.register
def _penalised_columns(estimate: FirthEstimate, request: _Request) -> dict[str, np.ndarray]:
    """A penalised likelihood has no AIC, so the tests are all that its table can show."""
    one_of(request.test, "test", _LIKELIHOOD_TESTS)
    return change_columns(_refits(estimate, request), k=None, has_tests=True)


def _refits(estimate: HasDeviance, request: _Request) -> list[Refit]:
    if request.scale:
        raise StatclfError(f"scale is a known dispersion, which does not apply to {kind_of_result(request.fit)}.")
    return single_changes(estimate, request.frame, request.fit.terms, request.frame.design.terms, request.changes)


@_columns.register
def _columns_of_lm(estimate: LmEstimate, request: _Request) -> dict[str, np.ndarray]:
    test = one_of(request.test, "test", (*_LIKELIHOOD_TESTS, "F"))
    changes = _pooled_changes(estimate, request)
    columns = changes.columns()
    if test == "F":
        columns |= _f_columns(changes)
    elif test != "none":
        columns["Pr(>Chi)"] = chi_square_p(changes.falls(changes.scaled_deviances), changes.df)
    return columns


@_columns.register
def _columns_of_glm(estimate: GlmEstimate, request: _Request) -> dict[str, np.ndarray]:
    test = one_of(request.test, "test", (*_LIKELIHOOD_TESTS, "F", "Rao"))
    changes = _pooled_changes(estimate, request)
    columns = changes.columns()
    if test == "none":
        return columns
    if test == "F":
        if not estimate.family.has_free_dispersion:
            warn(f"An F test takes the family to be quasi{estimate.family.family}.")
        return columns | _f_columns(changes)
    if test == "Rao":
        name = "Rao score" if changes.dispersion == 1 else "scaled Rao sc."
        statistics = _score_statistics(changes) / (changes.dispersion or np.nan)
    else:
        name = "LRT" if changes.dispersion == 1 else "scaled dev."
        statistics = changes.falls(changes.scaled_deviances)
    return columns | {name: statistics, "Pr(>Chi)": chi_square_p(statistics, changes.df)}


def _pooled_changes(estimate: GlmEstimate, request: _Request) -> "SingleChanges":
    """Fit the model and its neighbours as subsets of the columns of one model matrix."""
    from statclf.inference.pooled_models import Neighbourhood
    from statclf.inference.single_changes import compared

    fit = Regression.of(request.fit)
    frame = in_memory(request.frame)
    models = Neighbourhood(fit, frame).models(fit.design.terms, frame.design.terms, request.changes)
    fits = [model.fit() for model in models]
    if request.scale:
        dispersion = request.scale
    elif len(frame) < len(fit.rows):
        # The added terms have missing values, so the dispersion must come from the rows that are left.
        _, dispersion = models[0].pool.submodels.fit_with_dispersion(models[0].columns)
    else:
        dispersion = estimate.dispersion
    return compared(estimate, models, fits, request.scale, dispersion, request.k)


def _f_columns(changes: "SingleChanges") -> dict[str, np.ndarray]:
    """Test each change against the mean deviance of the larger of its two models."""
    ranks = changes.ranks
    larger = np.where(ranks > ranks[0], np.arange(len(ranks)), 0)
    df_residual = len(changes.problem.rows) - ranks[larger]
    with np.errstate(all="ignore"):
        variances = changes.deviances[larger] / df_residual
    f, p = f_test(changes.falls(changes.deviances), changes.df, variances, df_residual)
    return {"F value": f, "Pr(>F)": p}


def _score_statistics(changes: "SingleChanges") -> np.ndarray:
    from statclf.inference.deviance_tables import score_statistic
    from statclf.numerics.glm.irls import fit_glm

    own = changes.models[0]
    statistics = []
    for neighbour, rank in zip(changes.models[1:], changes.ranks[1:], strict=True):
        is_smaller = rank < changes.ranks[0]
        smaller = (neighbour if is_smaller else own).problem
        larger = (own if is_smaller else neighbour).problem
        statistics.append(score_statistic(smaller, fit_glm(smaller), larger.rows))
    return with_blank_first_row(statistics)
