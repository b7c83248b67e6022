"""The tables of `anova` for `lm` and `glm`, as R lays them out.

A test takes the fall in deviance from a smaller model to a larger one, and divides it by the dispersion. Where the
dispersion is known, that is referred to chi-squared. Where it is estimated, which is always from the largest model, the
test is F. The deviance of a linear model is its residual sum of squares.
"""

import itertools
from typing import NamedTuple

import numpy as np

from statclf.errors import StatclfError, one_of, warn
from statclf.inference.table import AnovaTable, chi_square_p, f_test, with_blank_first_row
from statclf.inputs.vectors import as_number
from statclf.models.core.interface import rows_of
from statclf.models.regression.family_estimate import Regression
from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.glm.problem import Optimum, Problem
from statclf.numerics.linalg.least_squares import Working, full_rank, weighted_step
from statclf.numerics.linalg.spans import is_nested


class Layout(NamedTuple):
    """R's names in a table of several fits, and the tests that it offers."""

    title: str
    df_residual: str
    deviance: str
    fall: str
    tests: tuple[str, ...]


GLM_LAYOUT = Layout("Deviance", "Resid. Df", "Resid. Dev", "Deviance", ("Chisq", "LRT", "F", "Cp", "Rao"))
LM_LAYOUT = Layout("Variance", "Res.Df", "RSS", "Sum of Sq", ("Chisq", "LRT", "F", "Cp"))


class DevianceTest(NamedTuple):
    """The test that a table is to show, with the dispersion by which it scales the deviances."""

    name: str  # empty for no test
    dispersion: float
    is_dispersion_known: bool
    largest: Regression

    @classmethod
    def of(
        cls, fits: list[Regression], test: str | bool | None, dispersion: float | None, layout: Layout
    ) -> "DevianceTest":
        """Check the arguments `test` and `dispersion` of `anova`, and supply their defaults."""
        for number, fit in enumerate(fits, 1):
            if fit.family.distribution != fits[0].family.distribution:
                raise StatclfError(
                    f"Models 1 and {number} have different families, so their deviances cannot be compared."
                )
        largest = min(fits, key=lambda fit: fit.estimate.df_residual)
        is_known = dispersion is not None or not largest.family.has_free_dispersion
        scale = largest.estimate.dispersion if dispersion is None else as_number(dispersion, "dispersion", least=0)
        default = "Chisq" if is_known else "F"
        name = "" if test is False else one_of(test or default, "test", layout.tests)
        return cls(name, scale, is_known, largest)

    def columns(self, table: dict[str, np.ndarray], layout: Layout) -> dict[str, np.ndarray]:
        """Return the test's own columns, given the columns of deviances and degrees of freedom."""
        df = table["Df"]
        fall = table["Rao" if self.name == "Rao" else layout.fall]
        if not self.name:
            return {}
        if self.name == "Cp":
            ranks = self.largest.estimate.count - table[layout.df_residual]
            return {"Cp": table[layout.deviance] + 2 * self.dispersion * ranks}
        if self.name == "F":
            df_dispersion: float = self.largest.estimate.df_residual
            if self.is_dispersion_known:
                warn("An F test does not suit a model whose dispersion is known. Use test='Chisq', or a quasi family.")
                df_dispersion = np.inf
            f, p = f_test(fall, df, self.dispersion, df_dispersion)
            return {"F": f, "Pr(>F)": p}
        # The fall and its degrees of freedom are both negative where the larger model is listed first.
        with np.errstate(all="ignore"):
            statistic = fall / (self.dispersion or np.nan) * np.sign(df)
            return {"Pr(>Chi)": chi_square_p(statistic, np.abs(df))}


def variance_table(fit: Regression) -> AnovaTable:
    """Test the terms of a linear model in sequence, which needs no refit.

    With X = QR, the square of each entry of Rβ is what its column explains beyond the earlier columns.
    """
    estimate = fit.estimate
    kept = fit.solution.basis.kept
    effects = fit.solution.triangle @ fit.solution.centred[kept]
    term_of_column = fit.design.assign[kept]
    count = len(fit.design.terms.products) + 1
    df = np.bincount(term_of_column, minlength=count)[1:]
    squares = np.bincount(term_of_column, effects**2, minlength=count)[1:]
    # A term whose columns are all aliased has no row.
    is_shown = df > 0
    labels = list(itertools.compress(fit.design.terms.term_labels, is_shown))
    df = df[is_shown]
    squares = squares[is_shown]
    f, p = f_test(squares, df, estimate.dispersion, estimate.df_residual)
    if estimate.dispersion == 0:
        warn("The fit is essentially perfect, so there is no error left to test its terms against.")
    columns = {
        "Df": np.append(df, estimate.df_residual),
        "Sum Sq": np.append(squares, estimate.optimum.deviance),
        "Mean Sq": np.append(squares / df, estimate.dispersion),
        "F value": np.append(f, np.nan),
        "Pr(>F)": np.append(p, np.nan),
    }
    heading = f"Analysis of Variance Table\n\nResponse: {fit.design.response_label}"
    return AnovaTable(heading, columns, [*labels, "Residuals"])


def deviances_in_sequence(fit: Regression, test: DevianceTest) -> AnovaTable:
    """Test the terms of a `glm` in sequence, by fitting none of them, the first, the first two, and so on."""
    from statclf.numerics.glm.irls import fit_glm

    design = fit.design
    sizes = range(len(design.terms.products) + 1)
    problems = [fit.problem.select(np.flatnonzero(design.assign <= size)) for size in sizes]
    optima = [*map(fit_glm, problems[:-1]), fit.estimate.optimum]
    df_residual = np.array([fit.estimate.count - optimum.solution.basis.rank for optimum in optima], dtype=float)
    deviances = np.array([fit.fit["null_deviance"], *(optimum.deviance for optimum in optima[1:])])
    df = -np.diff(df_residual)
    columns = {
        "Df": with_blank_first_row(df),
        "Deviance": with_blank_first_row(np.maximum(-np.diff(deviances), 0) * (df != 0)),
        "Resid. Df": df_residual,
        "Resid. Dev": deviances,
    }
    if test.name == "Rao":
        rows_of(fit.fit)  # This refuses a fit whose rows are not in memory.
        steps = zip(problems, optima, problems[1:], strict=False)
        columns["Rao"] = with_blank_first_row(
            [score_statistic(small, optimum, large.rows) for small, optimum, large in steps]
        )
    columns |= test.columns(columns, GLM_LAYOUT)
    heading = (
        f"Analysis of Deviance Table\n\nModel: {fit.family.family}, link: {fit.family.link}\n\n"
        f"Response: {design.response_label}\n\nTerms added sequentially (first to last)\n\n"
    )
    return AnovaTable(heading, columns, ["NULL", *design.terms.term_labels])


def deviances_of_several(fits: list[Regression], test: DevianceTest, layout: Layout, like_r: bool) -> AnovaTable:
    """Test each fit against the one before. With `like_r`, even fits that are not nested get a test."""
    df_residual = np.array([fit.estimate.df_residual for fit in fits], dtype=float)
    deviances = np.array([fit.estimate.optimum.deviance for fit in fits], dtype=float)
    columns = {
        layout.df_residual: df_residual,
        layout.deviance: deviances,
        # Adding zero turns a difference of −0 into 0.
        "Df": with_blank_first_row(-np.diff(df_residual) + 0.0),
        layout.fall: with_blank_first_row(-np.diff(deviances)),
    }
    if test.name == "Rao":
        columns["Rao"] = with_blank_first_row(
            [_signed_score(before, after) for before, after in itertools.pairwise(fits)]
        )
    columns |= test.columns(columns, layout)
    if test.name not in ("", "Cp") and not like_r:
        _blank_invalid_tests(columns, fits, test)
    width = len(str(len(fits)))
    formulas = tuple(fit.fit.formula for fit in fits)
    models = [f"Model {number:{width}}: {formula!r}" for number, formula in enumerate(formulas, 1)]
    heading = "\n".join([f"Analysis of {layout.title} Table\n", *models])
    return AnovaTable(heading, columns, list(range(1, len(fits) + 1)), formulas=formulas)


def _blank_invalid_tests(columns: dict[str, np.ndarray], fits: list[Regression], test: DevianceTest) -> None:
    """Take out, with a warning, each test between models that are not nested.

    If the largest model gave the dispersion, it must also contain the two that are tested.
    """
    for row in range(1, len(fits)):
        small, large = sorted([row - 1, row], key=lambda place: fits[place].estimate.rank)
        if fits[small].estimate.rank == fits[large].estimate.rank:
            continue  # With no difference in degrees of freedom there is no test.
        if not _is_special_case(fits[small], fits[large]):
            fault = f"Model {small + 1} is not nested in model {large + 1}"
        elif not test.is_dispersion_known and not _is_special_case(fits[large], test.largest):
            largest = fits.index(test.largest)
            fault = f"Model {large + 1} is not nested in model {largest + 1}, which gives the dispersion"
        else:
            continue
        warn(f"{fault}, so row {row + 1} has no test. Compare models that are not nested by AIC or cross_validate.")
        for name in columns.keys() & {"Rao", "F", "Pr(>F)", "Pr(>Chi)"}:
            columns[name][row] = np.nan


def _is_special_case(small: Regression, large: Regression) -> bool:
    if small is large:
        return True
    # One mean for all rows is the same model under any link.
    is_constant = small.estimate.rank == small.design.terms.intercept == 1 and small.blocks.offset is None
    has_same_link = small.family.link == large.family.link
    return (has_same_link or is_constant) and is_nested(small.blocks, large.blocks)


def score_statistic(smaller: Problem, optimum: Optimum, larger: Blocks) -> float:
    """Return Rao's statistic: what the larger model's columns explain of the smaller model's working residuals."""
    assert isinstance(larger, RowBlocks)  # Both models visit the same rows in memory.
    weights = np.zeros(larger.columns.length)
    residuals = np.zeros(larger.columns.length)

    def store(block: Block) -> int:
        weights[block.rows] = optimum.weights(smaller.family, block)
        residuals[block.rows] = smaller.working(block, optimum.solution.centred).target
        return 0

    smaller.rows.total(store)  # This visits every block, and the total itself is of no use.
    regression = weighted_step(larger, lambda block: Working(weights[block.rows], residuals[block.rows]))
    _, step = full_rank(regression, larger)
    return float(np.sum(step.effects[larger.columns.has_intercept :] ** 2))


def _signed_score(before: Regression, after: Regression) -> float:
    """Return Rao's statistic for two neighbouring rows of a table. It is negative if the larger model is first."""
    if before.problem.rows.columns.length != after.problem.rows.columns.length:
        raise StatclfError("Rao's test needs fits of the same data, rows of weight zero included.")
    if after.estimate.rank > before.estimate.rank:
        return score_statistic(before.problem, before.estimate.optimum, after.problem.rows)
    return -score_statistic(after.problem, after.estimate.optimum, before.problem.rows)
