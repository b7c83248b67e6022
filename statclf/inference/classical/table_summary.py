"""R's summary of a table."""

import functools
import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from statclf.base.contingency_table import Table
from statclf.inputs.results import ListInR, in_r
from statclf.printing.numbers import UNDEFINED, format_number, format_pvalues
from statclf.printing.printout import Printout
from statclf.settings import settings


@dataclass(frozen=True, repr=False, eq=False)
class TableSummary(Printout):
    """The numbers of cases and of ways, and for several ways Pearson's test that they are all independent."""

    n_vars: int
    n_cases: float
    statistic: float = math.nan
    parameter: float = math.nan
    approx_ok: bool = True
    p_value: float = math.nan

    @classmethod
    def of(cls, table: Table) -> Self:
        total = table.counts.sum().item()
        if table.ndim == 1:
            return cls(1, total)
        margins = scipy.stats.contingency.margins(table.to_numpy(float))
        with np.errstate(divide="ignore", invalid="ignore"):
            expected = total * functools.reduce(np.multiply, (each / total for each in margins))
            statistic = float(((table.counts - expected) ** 2 / expected).sum())
        df = float(math.prod(table.shape) - sum(table.shape) + table.ndim - 1)
        p_value = float(scipy.stats.chi2.sf(statistic, df))
        statistic = UNDEFINED if math.isnan(statistic) else statistic
        return cls(table.ndim, total, statistic, df, bool((expected >= 5).all()), p_value)

    def __repr__(self) -> str:
        lines = [f"Number of cases in table: {format_number(self.n_cases)} ", f"Number of factors: {self.n_vars} "]
        if self.n_vars > 1:
            digits = max(1, settings.digits - 3)
            statistic = format_number(self.statistic, digits)
            p_value = format_pvalues([self.p_value], digits, eps=0)[0]
            lines.append("Test for independence of all factors:")
            lines.append(f"\tChisq = {statistic}, df = {format_number(self.parameter)}, p-value = {p_value}")
            lines += [] if self.approx_ok else ["\tChi-squared approximation may be incorrect"]
        return "\n".join(lines)


@in_r.register
def _summary_in_r(summary: TableSummary) -> ListInR:
    test = " statistic parameter approx.ok p.value call" if summary.n_vars > 1 else ""
    return ListInR(summary, "summary.table", f"n.vars n.cases{test}", forms={"call": None})
