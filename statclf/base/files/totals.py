"""A last row that holds the sums of the others."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from statclf.base.files.cells import is_numeric
from statclf.errors import StatclfError, warn

_TOTAL = re.compile(
    r"\s*(?:grand |overall |column )?(?:totals?|sums?|all|totaa?l[et]?|gesamt(?:summe|ergebnis)?|insgesamt|summ[ea]|"
    r"somme|合計|合计|总计|итого)[\s:]*",
    re.IGNORECASE,
)
_LAST_ROWS = 6  # a total, and the notes that may stand below it
_EXACT = 1e-9  # Adding floats in another order changes no more than this share of their sum.
_ROUNDED = 0.02  # of a total, by which it may differ from the sum of the rounded values that a spreadsheet shows


def ends_in_total(cells: pd.DataFrame, typed: Callable[[pd.DataFrame], pd.DataFrame]) -> bool:
    """Whether the last row is called a total and holds nothing but sums. It stops at a row that is nearly such."""
    end = cells.iloc[max(len(cells) - _LAST_ROWS, 2) :].to_numpy(object)
    is_filled = pd.notna(end) & (end != "")
    # Rows with only a first cell could be notes, and so could stand below a total.
    for last in np.flatnonzero(is_filled[:, 1:].any(axis=1))[-1:].tolist():
        if labels := [at for at, text in enumerate(end[last]) if isinstance(text, str) and _TOTAL.fullmatch(text)]:
            count = len(cells) - len(end) + last
            table = typed(cells.iloc[: count + 1].drop(columns=labels))
            line = cells.index[count]
            if count + 1 == len(cells) and 0 < _count_sums(table, _EXACT) == table.iloc[-1].count():
                warn(f"Line {line} is a row of totals, and is left out. To keep it, pass nrows={len(cells)}.")
                return True
            if _count_sums(table, _ROUNDED):
                raise StatclfError(
                    f"Line {line} is called a total, but it or the rows below it could be data. If the table ends "
                    f"above it, pass nrows={count}. To keep every row, pass nrows={len(cells)}."
                )
    return False


def warn_of_sums(table: pd.DataFrame, argument: str = "nrows") -> None:
    if len(table) > 3 and _count_sums(table, _EXACT) > is_numeric(table).sum() / 2:
        cure = f"If it is a total, pass {argument}={len(table) - 1}."
        warn(f"Line {table.index[-1]} holds the sums of the rows above. {cure}")


def _count_sums(table: pd.DataFrame, tolerance: float) -> int:
    """The columns whose last number is the sum of the others. A sum of zeros counts only beside a real one."""
    values = table.iloc[:, np.flatnonzero(is_numeric(table))].to_numpy(float, na_value=np.nan)
    above = values[:-1]
    with np.errstate(all="ignore"):
        gaps = np.abs(above.sum(axis=0, where=~np.isnan(above)) - values[-1])
        is_sum = np.isfinite(gaps) & (gaps <= tolerance * np.abs(values[-1]))
    is_real = np.count_nonzero(np.nan_to_num(above[:, is_sum]), axis=0) > 1
    return int(is_sum.sum()) if is_real.any() else 0
