"""`linearHypothesis`: a joint Wald test of linear equations among the coefficients, as in R's car.

The equations are Lβ = r, where the hypothesis matrix L has a row for each. With V the covariance of the estimates b,
the statistic is (Lb − r)' (LVL')⁻¹ (Lb − r).
"""

import re
from collections.abc import Sequence
from functools import singledispatch

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, one_of
from statclf.inference.table import AnovaTable, chi_square_p, f_test, with_blank_first_row
from statclf.inputs.accepted import MatrixLike, Vcov, VectorLike
from statclf.inputs.matrices import matching_columns, numeric_frame
from statclf.inputs.vectors import as_numbers, check_lengths
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import HasDeviance, Parameters
from statclf.models.regression.estimates import LmEstimate
from statclf.models.regression.sandwich import covariance_of
from statclf.printing.numbers import format_number
from statclf.rlang.kinds import Kind
from statclf.rlang.records import r_function
from statclf.rlang.results import Given


def _note_on_products(given: Given) -> str:
    """Return the comment that a port gets if an equation multiplies two numbers, as "2 * 3 * x" does."""
    has_product = re.search(r"(?<![\w.])[\d.]+\s*\*\s*[\d.]", given["hypothesis_matrix"].text or "")
    return "R runs the digits of two numbers together, and statclf multiplies them." if has_product else ""


@r_function("car::linearHypothesis", returns=Kind(r_class="anova"), note=_note_on_products)
def linearHypothesis(
    model: Fit,
    hypothesis_matrix: str | Sequence[str] | MatrixLike,
    rhs: VectorLike | float | None = None,
    test: str | None = None,
    *,
    vcov: Vcov | None = None,
) -> AnovaTable:
    """Test equations among the coefficients jointly, such as `["a = b", "2 * c + d = 1"]`.

    A hypothesis may also be a matrix with a column for each coefficient, and `rhs`. `test` is "F" (the default for
    `lm`) or "Chisq". `vcov` asks for another covariance, such as "HC3" or "~ id".

    >>> fit = lm("mpg ~ wt + qsec", data=data("mtcars"))
    >>> rprint(linearHypothesis(fit, "wt + 5 * qsec = 0")["Pr(>F)"], digits=3)
    [1]    NA 0.789
    """
    estimate = level_of(model, HasDeviance, "linearHypothesis")
    test = one_of(test or _default_test(estimate), "test", ("F", "Chisq"))
    covariance = covariance_of(model, vcov)
    parameters = covariance.parameters
    matrix, sides = _equations(hypothesis_matrix, rhs, parameters.names)
    _check_testable(matrix, parameters)
    statistic = covariance.wald_statistic(matrix, sides)
    if vcov is None:
        columns = _model_columns(estimate, len(matrix), statistic)
    else:
        columns = _df_columns(estimate, len(matrix), statistic)
    statistics = with_blank_first_row([statistic])
    if test == "F":
        df_residual = columns["Res.Df"][-1]
        columns["F"], columns["Pr(>F)"] = f_test(statistics, columns["Df"], 1.0, df_residual)
    else:
        columns["Chisq"] = statistics
        columns["Pr(>Chisq)"] = chi_square_p(statistics, columns["Df"])
    written = [_written(row, side, parameters.names) for row, side in zip(matrix, sides, strict=True)]
    formula = repr(model.formula) if design_of(model).has_formula else model.call.text()
    note = "" if vcov is None else f"\nNote: Coefficient covariance matrix supplied: {covariance.label}.\n"
    models = f"\nModel 1: restricted model\nModel 2: {formula}\n{note}"
    heading = "\n".join(["\nLinear hypothesis test:", *written, models])
    return AnovaTable(heading, columns, [1, 2])


@singledispatch
def _default_test(estimate: HasDeviance) -> str:
    return "Chisq"


@_default_test.register
def _default_test_of_lm(estimate: LmEstimate) -> str:
    return "F"


def _df_columns(estimate: HasDeviance, count: int, statistic: float) -> dict[str, np.ndarray]:
    """Return the degrees of freedom of the model that `count` equations restrict, and of the fit."""
    df_residual = estimate.df_of(estimate.as_refit().rank)
    return {"Res.Df": np.array([df_residual + count, df_residual]), "Df": with_blank_first_row([count])}


# The columns that describe the two models where the test uses the fit's own covariance.
_model_columns = singledispatch(_df_columns)


@_model_columns.register
def _sums_of_squares(estimate: LmEstimate, count: int, statistic: float) -> dict[str, np.ndarray]:
    """For least squares, the statistic times the error variance is exactly the rise in the residual sum of squares."""
    df = _df_columns(estimate, count, statistic)
    rise = statistic * estimate.dispersion
    rss = estimate.optimum.deviance
    return {
        "Res.Df": df["Res.Df"],
        "RSS": np.array([rss + rise, rss]),
        "Df": df["Df"],
        "Sum of Sq": with_blank_first_row([rise]),
    }


def _check_testable(matrix: np.ndarray, parameters: Parameters) -> None:
    lacks_error = matrix.any(axis=0) & ~parameters.has_error
    if lacks_error.any():
        raise StatclfError(
            f"{listing(np.array(parameters.names)[lacks_error])} is aliased or has no standard error, so it has no "
            "Wald test. Compare fits with and without it by anova()."
        )
    # The columns are scaled so that the units of the coefficients play no part in the rank.
    scaled = matrix / np.maximum(np.abs(matrix).max(axis=0), 1e-300)
    if np.linalg.matrix_rank(scaled) < len(matrix):
        raise StatclfError("Some hypotheses are empty, or follow from the others. Leave those out.")


def _equations(
    given: str | Sequence[str] | MatrixLike, rhs: VectorLike | float | None, names: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Read the hypothesis, as text or as numbers, into the matrix L and the right-hand sides r."""
    from statclf.inference.equations import read_equation

    if texts := _equation_texts(given):
        equations = [read_equation(text, names) for text in texts]
        if rhs is not None and any(each.has_equals_sign for each in equations):
            raise StatclfError("Give the right-hand sides either in the equations or as rhs, but not both.")
        matrix = np.array([each.multiples for each in equations])
        sides = np.array([each.constant for each in equations])
    else:
        frame = numeric_frame(given, "hypothesis_matrix")
        if np.ndim(np.asarray(given)) == 1:
            frame = frame.T  # A vector is one equation.
        matrix = matching_columns(frame, pd.Index(names), "hypothesis_matrix").to_numpy()
        sides = np.zeros(len(matrix))
    if rhs is not None:
        values = as_numbers(rhs, "rhs")
        check_lengths({"hypothesis_matrix": len(matrix), "rhs": len(values)})
        if not np.isfinite(values).all():
            raise StatclfError("rhs has a missing or infinite value.")
        sides = sides + values
    return matrix, sides


def _equation_texts(given: object) -> list[str]:
    """Return the equations in a string or a vector of strings, and none for a hypothesis that is given as numbers."""
    if isinstance(given, str):
        return [given]
    if not isinstance(given, list | tuple | np.ndarray | pd.Index | pd.Series | pd.api.extensions.ExtensionArray):
        return []
    entries = np.asarray(given, dtype=object).ravel().tolist()
    return entries if all(isinstance(entry, str) for entry in entries) else []


def _written(row: np.ndarray, side: float, names: list[str]) -> str:
    """Write an equation with car's spacing, in which a multiple of +1 after the first term has two blanks before it."""
    left = ""
    for place in np.flatnonzero(row):
        multiple = row[place]
        if multiple == 1:
            left += f"  + {names[place]}"
        elif multiple == -1:
            left += f" - {names[place]}"
        else:
            sign = "-" if multiple < 0 else "+"
            left += f" {sign} {format_number(abs(multiple), 15)} {names[place]}"
    sign = "- " if side < 0 else ""
    return f"{left.strip().removeprefix('+ ')} = {sign}{format_number(abs(side), 15)}"
