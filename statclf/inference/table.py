"""The table that `anova`, `drop1` and `add1` return, and the p-values in it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.inputs.results import DataInR, in_r
from statclf.models.core.verbs import Reported
from statclf.printing.coefficients import anova_table_text
from statclf.printing.lists import RList
from statclf.printing.matrices import frame_text
from statclf.printing.numbers import format_numbers, report_digits


@dataclass(frozen=True, repr=False, eq=False)
class AnovaTable(Reported):
    """Prints as in R. Read a column as `table["Pr(>F)"]` or `table.Df`, or convert with `to_pandas()`."""

    heading: str
    _columns: dict[str, np.ndarray]
    _labels: list[Any]
    formulas: tuple[str, ...] = field(default=(), kw_only=True)  # of the fits, where each row is one

    def __repr__(self) -> str:
        return self._printout(None)

    def _printout(self, digits: int | None) -> str:
        return f"{self.heading}\n{anova_table_text(self.to_pandas(), digits)}"

    def to_pandas(self) -> pd.DataFrame:
        return pd.DataFrame(self._columns, self._labels, dtype=float, copy=True)

    def _with_own_printout(self, frame: pd.DataFrame) -> pd.DataFrame:
        """As in R, some of its rows or columns, or its rounded values, still print as such a table."""
        frame.attrs["printer"] = self._part_text
        return frame

    def _part_text(self, part: pd.DataFrame, digits: int | None) -> str:
        heading = f"{self.heading}\n" if list(part.columns) == list(self._columns) else ""
        return heading + anova_table_text(part, digits)

    def _as_summary(self, omitted: str) -> "AovSummary":
        """As `aov` shows a linear model's table. Without residuals it has no tests."""
        table = self.to_pandas()
        table = table if table["Df"].iloc[-1] else table.iloc[:-1, :3]
        return AovSummary("", {name: table[name].to_numpy() for name in table}, list(table.index), omitted)

    def to_numpy(self) -> np.ndarray:
        return self.to_pandas().to_numpy()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.to_numpy(), dtype)

    def __len__(self) -> int:
        return len(self._labels)

    def __getitem__(self, column: Any) -> Any:
        return self.to_pandas()[column]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in (*self._columns, "index", "columns", "shape", "loc", "iloc"):
            raise AttributeError(f"The table has no '{name}'. Use to_pandas() for a data frame.")
        return getattr(self.to_pandas(), name)


@in_r.register
def _table_in_r(table: AnovaTable) -> DataInR:
    return DataInR("anova data.frame", table._with_own_printout(table.to_pandas()))


def below_blank(values: Any) -> np.ndarray:
    """A column whose first row, the model that the others are compared with, has no entry."""
    return np.append(np.nan, values)


def known_cells(values: np.ndarray, digits: int | None) -> list[str]:
    """A column as text, with a blank for a missing value."""
    texts = iter(format_numbers(values[~np.isnan(values)], digits))
    return ["" if np.isnan(value) else next(texts) for value in values]


def chi_square_p(statistic: np.ndarray, df: np.ndarray) -> np.ndarray:
    return np.where(df > 0, scipy.special.chdtrc(df, np.where(statistic < 0, np.nan, statistic)), np.nan)


def f_test(change: np.ndarray, df: np.ndarray, scale: Any, scale_df: Any) -> tuple[np.ndarray, np.ndarray]:
    """F and its p-value, for changes in deviance on `df` degrees of freedom; both may be negative."""
    with np.errstate(all="ignore"):
        f = change / df / scale
    f = np.where((df == 0) | (f < 0) | (scale == 0), np.nan, f)
    df = np.abs(df)
    return f, np.where(np.isinf(scale_df), scipy.special.chdtrc(df, f * df), scipy.special.fdtrc(df, scale_df, f))


@dataclass(frozen=True, repr=False, eq=False)
class LikelihoodRatioTable(AnovaTable):
    """The comparison of several fits as MASS and nnet print it, with each one's terms in the column `Model`."""

    _models: tuple[str, ...] = ()

    def _printout(self, digits: int | None) -> str:
        cells: dict[str, list[str]] = {"Model": list(self._models)}
        for name, values in self._columns.items():
            if name.strip() in ("Df", "df"):
                cells["Test"] = ["", *(f"{number} vs {number + 1}" for number in range(1, len(values)))]
                name = f"   {name}"
            cells[name] = known_cells(values, digits)
        return f"{self.heading}\n{frame_text(pd.DataFrame(cells, self._labels, dtype=object))}"


@in_r.register
def _ratios_in_r(table: LikelihoodRatioTable) -> DataInR:
    frame = table.to_pandas()
    frame.insert(0, "Model", list(table._models))
    for place, name in enumerate(frame.columns):
        if name.strip() in ("Df", "df"):
            frame = frame.rename(columns={name: f"   {name.strip()}"})
            frame.insert(place, "Test", ["", *(f"{number} vs {number + 1}" for number in range(1, len(frame)))])
    return DataInR("Anova data.frame", frame)


@dataclass(frozen=True, repr=False, eq=False)
class AovSummary(AnovaTable):
    """The table of `anova`, with fewer digits and no heading."""

    _omitted: str = ""

    def _printout(self, digits: int | None) -> str:
        return anova_table_text(self.to_pandas(), report_digits(digits)) + self._omitted

    def _part_text(self, part: pd.DataFrame, digits: int | None) -> str:
        return anova_table_text(part, digits)


@in_r.register
def _summary_in_r(summary: AovSummary) -> DataInR:
    """R has a list with a table for each response, and pads the names of its rows."""
    table = summary.to_pandas()
    table.index = table.index.str.ljust(max(len("(Intercept)"), *map(len, table.index)))
    return DataInR("summary.aov listof", RList([summary._with_own_printout(table)]))
