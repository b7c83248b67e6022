"""Tables of tests: coefficients, and analyses of variance or deviance."""

import math
import textwrap

import numpy as np
import pandas as pd

from statclf.printing.matrices import cells_text
from statclf.printing.numbers import format_numbers, format_pvalues, r_round, report_digits, zapsmall
from statclf.printing.quotes import with_console_quotes
from statclf.settings import settings

_STARS = {0.001: "***", 0.01: "**", 0.05: "*", 0.1: "."}
_LEGEND = "0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"


def coefficient_table_text(table: pd.DataFrame, digits: int | None = None, *, has_stars: bool = True) -> str:
    """R's `printCoefmat` of estimates, standard errors, statistics and, if there is a fourth column, p-values.

    A row without an estimate shows NA throughout. Any other missing value could not be computed, and shows NaN.
    """
    rows = table.index.tolist()
    return coefficient_rows_text(table.to_numpy(dtype=float), rows, table.columns.tolist(), digits, has_stars=has_stars)


def coefficient_rows_text(
    values: np.ndarray, rows: list[str], headings: list[str], digits: int | None = None, *, has_stars: bool = True
) -> str:
    """As `coefficient_table_text`, for a caller that has the numbers and labels apart and need not build a frame."""
    digits = report_digits(digits)
    cells = np.empty(values.shape, dtype=object)
    cells[:, :2] = _estimates(values[:, :2], digits)
    cells[:, 2] = _statistics(values[:, 2], digits)
    has_p = values.shape[1] > 3
    if has_p:
        cells[:, 3] = format_pvalues(values[:, 3], _test_digits(digits))
    cells[np.isnan(values)] = "NaN"
    cells[np.isnan(values[:, 0])] = "NA"
    return _with_stars(cells, rows, headings, values[:, 3] if has_p and has_stars else np.empty(0))


def anova_table_text(table: pd.DataFrame, digits: int | None = None) -> str:
    """R's printout of an anova table below its heading. A column's name decides its format, and NaN is blank."""
    digits = max(3, settings.digits - 2) if digits is None else digits
    values = table.to_numpy(dtype=float, na_value=np.nan)
    cells = np.empty(values.shape, dtype=object)
    has_p = table.columns[-1].startswith(("Pr(", "P("))
    for j, name in enumerate(table.columns[: values.shape[1] - has_p]):
        if name[1:7] == " value" or name in ("F", "Cp", "Chisq"):
            cells[:, j] = _statistics(values[:, j], digits)
        else:
            cells[:, j] = format_numbers(zapsmall(values[:, j], digits), digits)
    if has_p:
        cells[:, -1] = format_pvalues(values[:, -1], _test_digits(digits))
    cells[np.isnan(values)] = ""
    p = values[:, -1] if has_p else np.empty(0)
    return _with_stars(cells, table.index.tolist(), table.columns.tolist(), p)


def _test_digits(digits: int) -> int:
    return max(1, min(5, digits - 1))


def _estimates(values: np.ndarray, digits: int) -> np.ndarray:
    """Estimates and standard errors share their decimals, enough for the smallest to show `digits` digits."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    decimals = digits - 1 - (math.floor(math.log10(sizes.min())) if sizes.size else 0)
    return np.reshape(format_numbers(r_round(values, max(1, decimals)), digits), values.shape)


def _statistics(values: np.ndarray, digits: int) -> list[str]:
    return format_numbers(r_round(values, _test_digits(digits)), digits)


def _with_stars(cells: np.ndarray, rows: list[str], headings: list[str], p: np.ndarray) -> str:
    columns = cells.T.tolist()
    if not (settings.show_signif_stars and np.any(p < 0.1)):
        return cells_text(columns, rows, headings)
    stars = [next((mark for bound, mark in _STARS.items() if value <= bound), "") for value in p]
    width = max(map(len, stars))
    text = cells_text([*columns, [mark.ljust(width) for mark in stars]], rows, [*headings, ""])
    return f"{text}\n---\n{_legend()}"


def _legend() -> str:
    codes = with_console_quotes(_LEGEND)
    line = f"Signif. codes:  {codes}"
    if len(line) <= settings.width:
        return line
    if len(codes) <= settings.width:
        return f"Signif. codes:\n{codes}"
    return "Signif. codes:\n" + textwrap.indent(textwrap.fill(codes, settings.width - 5), "  ")
