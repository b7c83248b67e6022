"""`anova`: tests of a fit's terms in sequence, or of several fits against one another.

This file checks the arguments and chooses the table. Any model with a deviance gets likelihood ratio tests from refits
(likelihood_ratios.py). `lm` and `glm` register R's own tables, which allow for a dispersion (deviance_tables.py).
"""

from functools import singledispatch

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.inference.likelihood_ratios import in_sequence, of_several
from statclf.inference.table import AnovaTable
from statclf.models.core.fit import Fit
from statclf.models.core.interface import kind_of_result, level_of, rows_of
from statclf.models.core.levels import HasDeviance
from statclf.models.regression.estimates import GlmEstimate, LmEstimate
from statclf.models.regression.family_estimate import Regression
from statclf.rlang.kinds import Kind
from statclf.rlang.records import r_function
from statclf.rlang.results import Given


def _as_r_compares(given: Given) -> dict[str, bool]:
    """A port that compares several fits needs `like_r`, since R tests even fits that are not nested."""
    has_one_fit = len(given.keys() - {"test", "dispersion"}) == 1
    return {} if has_one_fit else {"like_r": True}


@r_function(
    "stats::anova", "stats::anova.lm", "stats::anova.glm", returns=Kind(r_class="anova"), r_defaults=_as_r_compares
)
def anova(
    object: Fit, *others: Fit, test: str | bool | None = None, dispersion: float | None = None, like_r: bool = False
) -> AnovaTable:
    """Test the terms of a fit in sequence, or compare several fits of the same rows.

    `test` is "Chisq" (or "LRT"), "F", "Rao", "Cp" or False. By default it is Chisq where the dispersion is known,
    and else F. A test between two fits holds only if one is a special case of the other, and is else left blank,
    unless `like_r` asks for R's p-value.

    Fits of `multinom`, `glm_nb` and `polr` have the likelihood ratio test alone, and Firth's fits the penalised one.

    The table prints as in R. Read a column as `table["Pr(>F)"]` or `table.Df`, or convert it with `to_pandas()`.

    >>> mtcars = data("mtcars")
    >>> rprint(anova(lm("mpg ~ wt", data=mtcars), lm("mpg ~ wt + hp", data=mtcars))["Pr(>F)"])
    [1]          NA 0.001451229
    """
    fits = [object, *others]
    estimates = [level_of(fit, HasDeviance, "anova") for fit in fits]
    if others:
        _check_comparable(fits, estimates)
    return _table(estimates[0], fits, test, dispersion, as_flag(like_r, "like_r"))


def _check_comparable(fits: list[Fit], estimates: list[HasDeviance]) -> None:
    """Refuse fits whose deviances do not measure the same thing."""
    from statclf.inference.comparable import why_not_comparable

    first_kind = type(estimates[0])
    for number, (fit, estimate) in enumerate(zip(fits, estimates, strict=True), 1):
        rows_of(fit)  # This refuses a fit whose rows are not in memory.
        # One kind may be a special case of the other, as `lm` is of `glm`.
        kind = type(estimate)
        if not (issubclass(kind, first_kind) or issubclass(first_kind, kind)):
            raise StatclfError(
                f"Models 1 and {number} are of different kinds, or only one has Firth's penalty, so anova() has no "
                "test between them. Compare ordinary fits by AIC or cross_validate."
            )
    if fault := why_not_comparable(fits, as_deviances=True):
        raise StatclfError(fault)


@singledispatch
def _table(
    estimate: HasDeviance, fits: list[Fit], test: str | bool | None, dispersion: float | None, like_r: bool
) -> AnovaTable:
    """Make the table that suits `estimate`, which is that of the first fit."""
    if dispersion is not None:
        raise StatclfError(f"dispersion does not apply to {kind_of_result(fits[0])}. Leave it out.")
    has_tests = test is not False and one_of(test or "Chisq", "test", ("Chisq", "LRT", "none")) != "none"
    if len(fits) == 1:
        return in_sequence(fits[0], estimate, has_tests)
    return of_several(fits, has_tests, like_r)


@_table.register
def _table_of_glm(
    estimate: GlmEstimate, fits: list[Fit], test: str | bool | None, dispersion: float | None, like_r: bool
) -> AnovaTable:
    from statclf.inference.deviance_tables import GLM_LAYOUT, DevianceTest, deviances_in_sequence, deviances_of_several

    models = [Regression.of(fit) for fit in fits]
    chosen = DevianceTest.of(models, test, dispersion, GLM_LAYOUT)
    if len(models) == 1:
        return deviances_in_sequence(models[0], chosen)
    return deviances_of_several(models, chosen, GLM_LAYOUT, like_r)


@_table.register
def _table_of_lm(
    estimate: LmEstimate, fits: list[Fit], test: str | bool | None, dispersion: float | None, like_r: bool
) -> AnovaTable:
    from statclf.inference.deviance_tables import LM_LAYOUT, DevianceTest, deviances_of_several, variance_table

    models = [Regression.of(fit) for fit in fits]
    chosen = DevianceTest.of(models, test, dispersion, LM_LAYOUT)
    if len(models) > 1:
        return deviances_of_several(models, chosen, LM_LAYOUT, like_r)
    if chosen.name != "F" or dispersion is not None:
        raise StatclfError("The anova of one linear model has F tests only. Use drop1(), or compare two fits.")
    return variance_table(models[0])
