"""Analysis of variance and of deviance: terms in sequence, or several fits."""

from dataclasses import replace

import numpy as np

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of, warn
from statclf.inference.comparable import why_not_comparable
from statclf.inference.likelihood_ratios import in_sequence, is_firth, of_several
from statclf.inference.table import AnovaTable, below_blank, chi_square_p, f_test
from statclf.inputs.vectors import as_number
from statclf.models.core.fit import Fit
from statclf.models.core.interface import kind_of_result, level_of, rows_of
from statclf.models.core.levels import HasDeviance
from statclf.models.regression.family_estimate import Regression, has_fixed_family
from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.problem import Optimum, Problem
from statclf.numerics.linalg.least_squares import Working, full_rank, weighted_step
from statclf.numerics.linalg.spans import is_nested
from statclf.rlang.kinds import Kind
from statclf.rlang.records import r_function
from statclf.rlang.results import Given


def _as_r_compares(given: Given) -> dict[str, bool]:
    return {} if len(given.keys() - {"test", "dispersion"}) == 1 else {"like_r": True}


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
    estimates = [level_of(fit, HasDeviance, "anova") for fit in (object, *others)]
    _check_comparable([object, *others], estimates)
    if not has_fixed_family(object):
        if dispersion is not None:
            raise StatclfError(f"dispersion does not apply to {kind_of_result(object)}. Leave it out.")
        has_tests = test is not False and one_of(test or "Chisq", "test", ("Chisq", "LRT", "none")) != "none"
        return (
            of_several([object, *others], has_tests, like_r) if others else in_sequence(object, estimates[0], has_tests)
        )
    fits = [Regression.of(fit) for fit in (object, *others)]
    largest = min(fits, key=lambda fit: fit.estimate.df_residual)
    is_known = dispersion is not None or not largest.family.has_free_dispersion
    scale = largest.estimate.dispersion if dispersion is None else as_number(dispersion, "dispersion", least=0)
    is_glm = not fits[0].estimate.is_lm
    tests = ("Chisq", "LRT", "F", "Cp", "Rao") if is_glm else ("Chisq", "LRT", "F", "Cp")
    chosen = "" if test is False else one_of(test or ("Chisq" if is_known else "F"), "test", tests)
    if not is_glm and not others:
        if chosen != "F" or dispersion is not None:
            raise StatclfError("The anova of one linear model has F tests only. Use drop1(), or compare two fits.")
        return _of_variance(fits[0])
    if chosen == "F" and is_known:
        warn("An F test does not suit a model whose dispersion is known. Use test='Chisq', or a quasi family.")
    table = _of_several(fits, chosen == "Rao") if others else _of_deviance(fits[0], chosen == "Rao")
    columns = {name: column.to_numpy(copy=True) for name, column in table.to_pandas().items()}
    _add_test(columns, chosen, scale, np.inf if is_known else largest.estimate.df_residual, largest.estimate.count)
    if others and chosen not in ("", "Cp") and not as_flag(like_r, "like_r"):
        _blank_unless_nested(columns, fits, None if is_known else largest)
    return replace(table, _columns=columns)


def score_statistic(smaller: Problem, estimate: Optimum, larger: Blocks) -> float:
    """Rao's statistic: what the larger model's columns explain of the smaller one's working residuals."""
    assert isinstance(larger, RowBlocks)  # Both models visit the same rows in memory.
    weights, residuals = np.zeros((2, larger.columns.length))

    def store(block: Block) -> int:
        weights[block.rows] = estimate.weights(smaller.family, block)
        residuals[block.rows] = smaller.working(block, estimate.solution.centred).target
        return 0

    smaller.rows.total(store)
    _, step = full_rank(weighted_step(larger, lambda b: Working(weights[b.rows], residuals[b.rows])), larger)
    return float(np.sum(step.effects[larger.columns.has_intercept :] ** 2))


def _check_comparable(fits: list[Fit], estimates: list[HasDeviance]) -> None:
    if len(fits) == 1:
        return
    for number, (fit, estimate) in enumerate(zip(fits, estimates, strict=True), 1):
        rows_of(fit)
        if type(estimate) is not type(estimates[0]) or is_firth(estimate) != is_firth(estimates[0]):
            raise StatclfError(
                f"Models 1 and {number} are of different kinds, or only one has Firth's penalty, so anova() has no "
                "test between them. Compare ordinary fits by AIC or cross_validate."
            )
    if fault := why_not_comparable(fits, as_deviances=True):
        raise StatclfError(fault)
    families = [Regression.of(fit).family for fit in fits if has_fixed_family(fit)]
    for number, family in enumerate(families, 1):
        if family.distribution != families[0].distribution:
            raise StatclfError(f"Models 1 and {number} have different families, so their deviances cannot be compared.")


def _is_special_case(small: Regression, large: Regression) -> bool:
    if small is large:
        return True
    # One mean for all rows is the same model under any link.
    is_constant = small.estimate.rank == small.design.terms.intercept == 1 and small.blocks.offset is None
    has_same_link = small.family.link == large.family.link
    return (has_same_link or is_constant) and is_nested(small.blocks, large.blocks)


def _blank_unless_nested(columns: dict[str, np.ndarray], fits: list[Regression], largest: Regression | None) -> None:
    """Take out the tests that don't hold. `largest` gave the dispersion, so it must contain the tested models too."""
    for row in range(1, len(fits)):
        small, large = sorted([row - 1, row], key=lambda place: fits[place].estimate.rank)
        if fits[small].estimate.rank == fits[large].estimate.rank:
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
    solution = fit.solution
    assign = fit.design.assign[solution.basis.kept]
    count = len(fit.design.terms.products) + 1
    effects = solution.triangle @ solution.centred[solution.basis.kept]
    df = np.bincount(assign, minlength=count)[1:]
    squares = np.bincount(assign, effects**2, minlength=count)[1:][df > 0]
    labels = [label for label, width in zip(fit.design.terms.term_labels, df, strict=True) if width]
    df = df[df > 0]
    f, p = f_test(squares, df, fit.estimate.dispersion, fit.estimate.df_residual)
    if fit.estimate.dispersion == 0:
        warn("The fit is essentially perfect, so there is no error left to test its terms against.")
    columns = {
        "Df": np.append(df, fit.estimate.df_residual),
        "Sum Sq": np.append(squares, fit.estimate.optimum.deviance),
        "Mean Sq": np.append(squares / df, fit.estimate.dispersion),
        "F value": np.append(f, np.nan),
        "Pr(>F)": np.append(p, np.nan),
    }
    heading = f"Analysis of Variance Table\n\nResponse: {fit.design.response_label}"
    return AnovaTable(heading, columns, [*labels, "Residuals"])


def _of_deviance(fit: Regression, with_scores: bool) -> AnovaTable:
    assign = fit.design.assign
    problems = [
        fit.problem.select(np.flatnonzero(assign <= term)) for term in range(len(fit.design.terms.products) + 1)
    ]
    estimates = [*map(fit_glm, problems[:-1]), fit.estimate.optimum]
    df = np.array([fit.estimate.count - estimate.solution.basis.rank for estimate in estimates])
    deviances = np.array([fit.fit["null_deviance"], *(estimate.deviance for estimate in estimates[1:])])
    columns = {
        "Df": below_blank(-np.diff(df)),
        "Deviance": below_blank(np.maximum(-np.diff(deviances), 0) * (np.diff(df) != 0)),
        "Resid. Df": df,
        "Resid. Dev": deviances,
    }
    if with_scores:
        rows_of(fit.fit)
        steps = zip(problems, estimates, problems[1:], strict=False)
        columns["Rao"] = below_blank([score_statistic(small, estimate, large.rows) for small, estimate, large in steps])
    heading = (
        f"Analysis of Deviance Table\n\nModel: {fit.family.family}, link: {fit.family.link}\n\n"
        f"Response: {fit.design.response_label}\n\nTerms added sequentially (first to last)\n\n"
    )
    return AnovaTable(heading, columns, ["NULL", *fit.design.terms.term_labels])


def _of_several(fits: list[Regression], with_scores: bool) -> AnovaTable:
    df = np.array([fit.estimate.df_residual for fit in fits])
    deviances = np.array([fit.estimate.optimum.deviance for fit in fits])
    is_glm = not fits[0].estimate.is_lm
    names = ("Resid. Df", "Resid. Dev", "Df", "Deviance") if is_glm else ("Res.Df", "RSS", "Df", "Sum of Sq")
    values = df, deviances, below_blank(-np.diff(df)), below_blank(-np.diff(deviances))
    columns = dict(zip(names, values, strict=True))
    if with_scores:
        columns["Rao"] = below_blank([_signed_score(*pair) for pair in zip(fits, fits[1:], strict=False)])
    width = len(str(len(fits)))
    models = [f"Model {number:{width}}: {fit.fit.formula!r}" for number, fit in enumerate(fits, 1)]
    heading = "\n".join([f"Analysis of {'Deviance' if is_glm else 'Variance'} Table\n", *models])
    return AnovaTable(heading, columns, list(range(1, len(fits) + 1)), formulas=tuple(fit.fit.formula for fit in fits))


def _signed_score(before: Regression, after: Regression) -> float:
    grows = after.estimate.rank > before.estimate.rank
    small, large = (before, after) if grows else (after, before)
    if small.problem.rows.columns.length != large.problem.rows.columns.length:
        raise StatclfError("Rao's test needs fits of the same data, rows of weight zero included.")
    return score_statistic(small.problem, small.estimate.optimum, large.problem.rows) * (1 if grows else -1)


def _add_test(columns: dict[str, np.ndarray], test: str, scale: float, scale_df: float, nobs: int) -> None:
    df = columns["Df"]
    change = columns.get("Rao", columns.get("Deviance", columns.get("Sum of Sq")))
    assert change is not None
    if test == "F":
        columns["F"], columns["Pr(>F)"] = f_test(change, df, scale, scale_df)
    elif test == "Cp":
        names = ("RSS", "Res.Df") if "RSS" in columns else ("Resid. Dev", "Resid. Df")
        columns["Cp"] = columns[names[0]] + 2 * scale * (nobs - columns[names[1]])
    elif test:
        with np.errstate(all="ignore"):
            columns["Pr(>Chi)"] = chi_square_p(change / (scale or np.nan) * np.sign(df), np.abs(df))
