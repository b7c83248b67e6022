"""Wald tests of linear hypotheses about the coefficients."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, one_of
from statclf.inference.equations import read_equation
from statclf.inference.table import AnovaTable, below_blank, chi_square_p, f_test
from statclf.inputs.accepted import MatrixLike, Vcov, VectorLike
from statclf.inputs.matrices import matching_columns, numeric_frame
from statclf.inputs.vectors import as_numbers, check_lengths
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import HasDeviance
from statclf.models.regression.family_estimate import HasFamily
from statclf.models.regression.sandwich import covariance_of
from statclf.printing.numbers import format_number
from statclf.rlang.kinds import Kind
from statclf.rlang.records import r_function
from statclf.rlang.results import Given


def _note_on_products(given: Given) -> str:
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
    is_lm = isinstance(estimate, HasFamily) and estimate.is_lm
    test = one_of(test or ("F" if is_lm else "Chisq"), "test", ("F", "Chisq"))
    covariance = covariance_of(model, vcov)
    parameters = covariance.parameters
    matrix, sides = _equations(hypothesis_matrix, rhs, parameters.names)
    if (lacking := matrix.any(axis=0) & ~parameters.has_error).any():
        raise StatclfError(
            f"{listing(np.array(parameters.names)[lacking])} is aliased or has no standard error, so it has no Wald "
            "test. Compare fits with and without it by anova()."
        )
    if np.linalg.matrix_rank(matrix / np.maximum(np.abs(matrix).max(axis=0), 1e-300)) < len(matrix):
        raise StatclfError("Some hypotheses are empty, or follow from the others. Leave those out.")
    statistic = covariance.wald_statistic(matrix, sides)
    count = len(matrix)
    df = estimate.df_of(estimate.as_refit().rank)
    columns = {"Res.Df": np.array([df + count, df]), "Df": below_blank([count])}
    if isinstance(estimate, HasFamily) and is_lm and vcov is None:
        squares = statistic * estimate.dispersion
        rss = estimate.optimum.deviance
        columns = {"Res.Df": columns["Res.Df"], "RSS": np.array([rss + squares, rss]), "Df": columns["Df"]}
        columns["Sum of Sq"] = below_blank([squares])
    if test == "F":
        columns["F"], columns["Pr(>F)"] = f_test(below_blank([statistic]), columns["Df"], 1.0, df)
    else:
        columns["Chisq"] = below_blank([statistic])
        columns["Pr(>Chisq)"] = chi_square_p(columns["Chisq"], columns["Df"])
    written = [_written(row, side, parameters.names) for row, side in zip(matrix, sides, strict=True)]
    formula = repr(model.formula) if design_of(model).has_formula else model.call.text()
    note = "" if vcov is None else f"\nNote: Coefficient covariance matrix supplied: {covariance.label}.\n"
    heading = "\n".join(
        ["\nLinear hypothesis test:", *written, f"\nModel 1: restricted model\nModel 2: {formula}\n{note}"]
    )
    return AnovaTable(heading, columns, [1, 2])


def _equations(given: Any, rhs: VectorLike | float | None, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    texts = [given] if isinstance(given, str) else given
    if isinstance(texts, list | tuple | pd.Index) and len(texts) and all(isinstance(each, str) for each in texts):
        equations = [read_equation(text, names) for text in texts]
        if rhs is not None and any(each.has_equals_sign for each in equations):
            raise StatclfError("Give the right-hand sides either in the equations or as rhs, but not both.")
        matrix = np.array([each.multiples for each in equations])
        sides = np.array([each.constant for each in equations])
    else:
        frame = numeric_frame(given, "hypothesis_matrix")
        frame = frame.T if np.ndim(given) == 1 else frame
        matrix = matching_columns(frame, pd.Index(names), "hypothesis_matrix").to_numpy()
        sides = np.zeros(len(matrix))
    if rhs is not None:
        values = as_numbers(rhs, "rhs")
        check_lengths({"hypothesis_matrix": len(matrix), "rhs": len(values)})
        if not np.isfinite(values).all():
            raise StatclfError("rhs has a missing or infinite value.")
        sides = sides + values
    return matrix, sides


def _written(row: np.ndarray, side: float, names: list[str]) -> str:
    """With car's spacing, in which a multiple of +1 after the first term has two blanks before it."""
    parts = []
    for place in np.flatnonzero(row):
        sign = " - " if row[place] < 0 else "  + " if row[place] == 1 else " + "
        multiple = "" if abs(row[place]) == 1 else f"{format_number(abs(row[place]), 15)} "
        parts.append(f"{sign}{multiple}{names[place]}")
    right = f"{'- ' if side < 0 else ''}{format_number(abs(side), 15)}"
    return f"{''.join(parts).strip().removeprefix('+ ')} = {right}"
