"""The tables of tests that `anova`, `drop1`, `Anova` and their kin return, and the p-values in their columns.

A table is not a data frame, because it prints as R's does, with a heading and stars. The functions that are registered
with `in_r` say how a ported R script sees each kind of table.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike, DTypeLike

from statclf.inputs.results import DataInR, in_r
from statclf.models.core.verbs import Reported
from statclf.printing.coefficients import anova_table_text
from statclf.printing.lists import RList
from statclf.printing.matrices import frame_text
from statclf.printing.numbers import format_numbers, report_digits

# These attributes of the data frame can be read from the table itself, as its columns can.
_FRAME_ATTRIBUTES = ("index", "columns", "shape", "loc", "iloc")


@dataclass(frozen=True, repr=False, eq=False)
class AnovaTable(Reported):
    """Prints as in R. Read a column as `table["Pr(>F)"]` or `table.Df`, or convert with `to_pandas()`."""

    heading: str
    _columns: dict[str, np.ndarray]
    _labels: Sequence[Hashable]  # of the rows
    formulas: tuple[str, ...] = field(default=(), kw_only=True)  # of the fits, where each row is one

    def to_pandas(self) -> pd.DataFrame:
        return pd.DataFrame(self._columns, self._labels, dtype=float, copy=True)

    def to_numpy(self) -> np.ndarray:
        return self.to_pandas().to_numpy()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.to_numpy(), dtype)

    def __len__(self) -> int:
        return len(self._labels)

    @overload
    def __getitem__(self, key: str) -> pd.Series: ...
    @overload
    def __getitem__(self, key: list[str] | slice | pd.Series | np.ndarray) -> pd.DataFrame: ...
    def __getitem__(self, key: str | list[str] | slice | pd.Series | np.ndarray) -> pd.Series | pd.DataFrame:
        return self.to_pandas()[key]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in (*self._columns, *_FRAME_ATTRIBUTES):
            raise AttributeError(f"The table has no '{name}'. Use to_pandas() for a data frame.")
        return getattr(self.to_pandas(), name)

    def __repr__(self) -> str:
        return self._printout(None)

    def _printout(self, digits: int | None) -> str:
        return f"{self.heading}\n{anova_table_text(self.to_pandas(), digits)}"

    def _with_own_printout(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Mark a frame so that, as in R, some of its rows or columns or its rounded values print as such a table."""
        frame.attrs["printer"] = self._part_text
        return frame

    def _part_text(self, part: pd.DataFrame, digits: int | None) -> str:
        """R keeps the heading only while the part has all the columns."""
        heading = f"{self.heading}\n" if list(part.columns) == list(self._columns) else ""
        return heading + anova_table_text(part, digits)

    def _as_summary(self, omitted: str) -> "AovSummary":
        """Turn a linear model's table into the summary of an `aov`. `omitted` is its note on missing rows."""
        table = self.to_pandas()
        has_residuals = table["Df"].iloc[-1] > 0
        if not has_residuals:
            table = table.iloc[:-1, :3]  # There is then nothing to test against.
        return AovSummary("", {name: table[name].to_numpy() for name in table}, list(table.index), omitted)


@in_r.register
def _table_in_r(table: AnovaTable) -> DataInR:
    return DataInR("anova data.frame", table._with_own_printout(table.to_pandas()))


@dataclass(frozen=True, repr=False, eq=False)
class LikelihoodRatioTable(AnovaTable):
    """The comparison of several fits as MASS and nnet print it.

    Two columns of text are added in print: `Model` has each fit's terms, and `Test`, which comes before the degrees of
    freedom, says which two fits a row compares.
    """

    _models: tuple[str, ...] = ()

    def _printout(self, digits: int | None) -> str:
        cells = {name: cells_with_blanks(values, digits) for name, values in self._columns.items()}
        return f"{self.heading}\n{frame_text(pd.DataFrame(self._with_text_columns(cells), self._labels, dtype=object))}"

    def _with_text_columns(self, columns: Mapping[str, object]) -> dict[str, object]:
        result: dict[str, object] = {"Model": list(self._models)}
        for name, values in columns.items():
            if name.strip() in ("Df", "df"):
                result["Test"] = ["", *(f"{number} vs {number + 1}" for number in range(1, len(self)))]
                name = f"   {name}"  # R pads this one name.
            result[name] = values
        return result


@in_r.register
def _ratios_in_r(table: LikelihoodRatioTable) -> DataInR:
    numbers = table.to_pandas()
    return DataInR("Anova data.frame", pd.DataFrame(table._with_text_columns(dict(numbers.items())), numbers.index))


@dataclass(frozen=True, repr=False, eq=False)
class AovSummary(AnovaTable):
    """The summary of an `aov` fit, which is the table of `anova` with fewer digits and no heading."""

    _omitted: str = ""  # the note on missing rows

    def _printout(self, digits: int | None) -> str:
        return anova_table_text(self._with_padded_labels(), report_digits(digits)) + self._omitted

    def _with_padded_labels(self) -> pd.DataFrame:
        """R pads the labels of the rows to the width of the intercept's, although that row is not shown."""
        table = self.to_pandas()
        width = max(len(label) for label in ["(Intercept)", *table.index])
        return table.set_axis(table.index.str.ljust(width))

    def _part_text(self, part: pd.DataFrame, digits: int | None) -> str:
        return anova_table_text(part, digits)


@in_r.register
def _summary_in_r(summary: AovSummary) -> DataInR:
    """R has a list with a table for each response."""
    table = summary._with_padded_labels()
    return DataInR("summary.aov listof", RList([summary._with_own_printout(table)]))


def with_blank_first_row(values: ArrayLike) -> np.ndarray:
    """Put a blank above the values, for a first row whose model is the one that the others are compared with."""
    return np.append(np.nan, values)


def cells_with_blanks(values: np.ndarray, digits: int | None) -> list[str]:
    """Format a column as text, with a blank for each missing value."""
    texts = iter(format_numbers(values[~np.isnan(values)], digits))
    return ["" if np.isnan(value) else next(texts) for value in values]


def chi_square_p(statistic: np.ndarray, df: np.ndarray) -> np.ndarray:
    """Find chi-squared p-values. There is none for a negative statistic, or without degrees of freedom."""
    is_testable = (df > 0) & (statistic >= 0)
    return np.where(is_testable, scipy.special.chdtrc(df, np.where(is_testable, statistic, 0)), np.nan)


def f_test(
    change: np.ndarray, df: np.ndarray, scale: np.ndarray | float, scale_df: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """Return F = change / df / scale and its p-value, for changes in deviance and a dispersion `scale`.

    A change and its `df` are both negative where the larger model comes first. A known dispersion has infinite
    `scale_df`, and the test is then a chi-squared one.
    """
    with np.errstate(all="ignore"):
        f = change / df / scale
    f = np.where((df == 0) | (f < 0) | (scale == 0), np.nan, f)
    df = np.abs(df)
    if_known = scipy.special.chdtrc(df, f * df)
    if_estimated = scipy.special.fdtrc(df, scale_df, f)
    return f, np.where(np.isinf(scale_df), if_known, if_estimated)
