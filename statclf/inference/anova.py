"""Analysis of variance and of deviance: terms in sequence, or several fits."""

from typing import Any

import numpy as np

from statclf.arguments import checks_arguments
from statclf.errors import StatclfError, one_of, warn
from statclf.formulas.frame import in_memory
from statclf.inference.comparable import why_not_comparable
from statclf.inference.table import AnovaTable, below_blank, by_likelihood, chi_square_p, f_test
from statclf.inputs.vectors import as_number
from statclf.models.regression.glm import GlmFit
from statclf.models.regression.regression import Regression
from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.problem import Estimate, Problem
from statclf.numerics.linalg.least_squares import Working, full_rank, weighted_step
from statclf.numerics.linalg.spans import is_nested


@checks_arguments
def anova(object: Any, *others: Any, test: str | bool | None = None, dispersion: float | None = None) -> AnovaTable:
    """Test the terms of an `lm` or `glm` fit in sequence, or compare several fits of the same rows.

    `test` is "Chisq" (or "LRT"), "F", "Rao", "Cp" or False. By default it is Chisq where the dispersion is known,
    and else F. A test between two fits holds only if one is a special case of the other, and is else left blank.

    The table prints as in R. Read a column as `table["Pr(>F)"]` or `table.Df`, or convert it with `to_pandas()`.

    R: `stats::anova`.

    >>> mtcars = data("mtcars")
    >>> rprint(anova(lm("mpg ~ wt", data=mtcars), lm("mpg ~ wt + hp", data=mtcars))["Pr(>F)"])
    [1]          NA 0.001451229
    """
    fits = [by_likelihood(fit, "anova") for fit in (object, *others)]
    _check_comparable(fits)
    largest = min(fits, key=lambda fit: fit.df_residual)
    is_known = dispersion is not None or not largest._problem.family.has_free_dispersion
    scale = largest._dispersion if dispersion is None else as_number(dispersion, "dispersion", least=0)
    tests = ("Chisq", "LRT", "F", "Cp", "Rao") if isinstance(object, GlmFit) else ("Chisq", "LRT", "F", "Cp")
    chosen = "" if test is False else one_of(test or ("Chisq" if is_known else "F"), "test", tests)
    if not isinstance(object, GlmFit) and not others:
        if chosen != "F" or dispersion is not None:
            raise StatclfError("The anova of one linear model has F tests only. Use drop1(), or compare two fits.")
        return _of_variance(object)
    if chosen == "F" and is_known:
        warn("An F test does not suit a model whose dispersion is known. Use test='Chisq', or a quasi family.")
    table = _of_several(fits, chosen == "Rao") if others else _of_deviance(object, chosen == "Rao")
    _add_test(table._columns, chosen, scale, np.inf if is_known else largest.df_residual, largest.nobs())
    if others and chosen not in ("", "Cp"):
        _blank_unless_nested(table._columns, fits, None if is_known else largest)
    return table


def score_statistic(smaller: Problem, estimate: Estimate, larger: Blocks) -> float:
    """Rao's statistic: what the larger model's columns explain of the smaller one's working residuals."""
    assert isinstance(larger, RowBlocks)  # Both models visit the same rows in memory.
    weights, residuals = np.zeros((2, larger.columns.length))

    def store(block: Block) -> int:
        weights[block.rows] = smaller.last_weights(block, estimate)
        residuals[block.rows] = smaller.working(block, estimate.solution.centred).target
        return 0

    smaller.rows.total(store)
    _, step = full_rank(weighted_step(larger, lambda b: Working(weights[b.rows], residuals[b.rows])), larger)
    return float(np.sum(step.effects[larger.columns.has_intercept :] ** 2))


def _check_comparable(fits: list[Regression]) -> None:
    if len(fits) == 1:
        return
    for fit in fits:
        in_memory(fit._any_frame)
    if fault := why_not_comparable(fits, as_deviances=True):
        raise StatclfError(fault)
    for number, fit in enumerate(fits, 1):
        if fit._problem.family.distribution != fits[0]._problem.family.distribution:
            raise StatclfError(f"Models 1 and {number} have different families, so their deviances cannot be compared.")


def _is_special_case(small: Regression, large: Regression) -> bool:
    if small is large:
        return True
    # One mean for all rows is the same model under any link.
    is_constant = small.rank == small.terms.intercept == 1 and small._row_blocks.offset is None
    has_same_link = small._problem.family.link == large._problem.family.link
    return (has_same_link or is_constant) and is_nested(small._row_blocks, large._row_blocks)


def _blank_unless_nested(columns: dict[str, np.ndarray], fits: list[Regression], largest: Regression | None) -> None:
    """Take out the tests that don't hold. `largest` gave the dispersion, so it must contain the tested models too."""
    for row in range(1, len(fits)):
        small, large = sorted([row - 1, row], key=lambda place: fits[place].rank)
        if fits[small].rank == fits[large].rank:
            continue  # With no difference in degrees of freedom there is no test.
        if not _is_special_case(fits[small], fits[large]):
            fault = f"Model {small + 1} is not nested in model {large + 1}"
        elif largest is not None and not _is_special_case(fits[large], largest):
            fault = f"Model {large + 1} is not nested in model {fits.index(largest) + 1}, which gives the dispersion"
        else:
            continue
        warn(f"{fault}, so row {row + 1} has no test. Compare models that are not nested by AIC or cross_validate.")
        for name in columns.keys() & {"Rao", "F", "Pr(>F)", "Pr(>Chi)"}:
            columns[name][row] = np.nan


def _of_variance(fit: Regression) -> AnovaTable:
    solution = fit._solution
    assign, count = fit._design.assign[solution.basis.kept], len(fit.terms.products) + 1
    effects = solution.triangle @ solution.centred[solution.basis.kept]
    df = np.bincount(assign, minlength=count)[1:]
    squares = np.bincount(assign, effects**2, minlength=count)[1:][df > 0]
    labels = [label for label, width in zip(fit.terms.term_labels, df, strict=True) if width]
    df = df[df > 0]
    f, p = f_test(squares, df, fit._dispersion, fit.df_residual)
    if fit._dispersion == 0:
        warn("The fit is essentially perfect, so there is no error left to test its terms against.")
    columns = {
        "Df": np.append(df, fit.df_residual),
        "Sum Sq": np.append(squares, fit.deviance),
        "Mean Sq": np.append(squares / df, fit._dispersion),
        "F value": np.append(f, np.nan),
        "Pr(>F)": np.append(p, np.nan),
    }
    heading = f"Analysis of Variance Table\n\nResponse: {fit._any_frame.response_label}"
    return AnovaTable(heading, columns, [*labels, "Residuals"])


def _of_deviance(fit: GlmFit, with_scores: bool) -> AnovaTable:
    assign = fit._design.assign
    problems = [
        fit._checked_problem.select(np.flatnonzero(assign <= term)) for term in range(len(fit.terms.products) + 1)
    ]
    estimates = [*map(fit_glm, problems[:-1]), fit._estimate]
    df = np.array([fit.nobs() - estimate.solution.basis.rank for estimate in estimates])
    deviances = np.array([fit.null_deviance, *(estimate.deviance for estimate in estimates[1:])])
    columns = {
        "Df": below_blank(-np.diff(df)),
        "Deviance": below_blank(np.maximum(-np.diff(deviances), 0) * (np.diff(df) != 0)),
        "Resid. Df": df,
        "Resid. Dev": deviances,
    }
    if with_scores:
        in_memory(fit._any_frame)
        steps = zip(problems, estimates, problems[1:], strict=False)
        columns["Rao"] = below_blank([score_statistic(small, estimate, large.rows) for small, estimate, large in steps])
    heading = (
        f"Analysis of Deviance Table\n\nModel: {fit.family.family}, link: {fit.family.link}\n\n"
        f"Response: {fit._any_frame.response_label}\n\nTerms added sequentially (first to last)\n\n"
    )
    return AnovaTable(heading, columns, ["NULL", *fit.terms.term_labels])


def _of_several(fits: list[Regression], with_scores: bool) -> AnovaTable:
    df, deviances = np.array([fit.df_residual for fit in fits]), np.array([fit.deviance for fit in fits])
    is_glm = isinstance(fits[0], GlmFit)
    names = ("Resid. Df", "Resid. Dev", "Df", "Deviance") if is_glm else ("Res.Df", "RSS", "Df", "Sum of Sq")
    values = df, deviances, below_blank(-np.diff(df)), below_blank(-np.diff(deviances))
    columns = dict(zip(names, values, strict=True))
    if with_scores:
        columns["Rao"] = below_blank([_signed_score(*pair) for pair in zip(fits, fits[1:], strict=False)])
    width = len(str(len(fits)))
    models = [f"Model {number:{width}}: {fit.formula!r}" for number, fit in enumerate(fits, 1)]
    heading = "\n".join([f"Analysis of {'Deviance' if is_glm else 'Variance'} Table\n", *models])
    return AnovaTable(heading, columns, list(range(1, len(fits) + 1)))


def _signed_score(before: Regression, after: Regression) -> float:
    grows = after.df_residual < before.df_residual
    small, large = (before, after) if grows else (after, before)
    if small._problem.rows.columns.length != large._problem.rows.columns.length:
        raise StatclfError("Rao's test needs fits of the same data, rows of weight zero included.")
    return score_statistic(small._checked_problem, small._estimate, large._checked_problem.rows) * (1 if grows else -1)


def _add_test(columns: dict[str, np.ndarray], test: str, scale: float, scale_df: float, nobs: int) -> None:
    df, change = columns["Df"], columns.get("Rao", columns.get("Deviance", columns.get("Sum of Sq")))
    assert change is not None
    if test == "F":
        columns["F"], columns["Pr(>F)"] = f_test(change, df, scale, scale_df)
    elif test == "Cp":
        names = ("RSS", "Res.Df") if "RSS" in columns else ("Resid. Dev", "Resid. Df")
        columns["Cp"] = columns[names[0]] + 2 * scale * (nobs - columns[names[1]])
    elif test:
        with np.errstate(all="ignore"):
            columns["Pr(>Chi)"] = chi_square_p(change / (scale or np.nan) * np.sign(df), np.abs(df))
