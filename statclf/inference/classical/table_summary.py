"""What `summary` gives for a table of counts: its size, and Pearson's test that its factors are independent."""

import functools
import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from statclf.base.contingency_table import Table
from statclf.inference.classical.counts import FEW_EXPECTED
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
    parameter: float = math.nan  # the degrees of freedom
    approx_ok: bool = True  # whether every expected count is large enough for the p-value
    p_value: float = math.nan

    @classmethod
    def of(cls, table: Table) -> Self:
        total = table.counts.sum().item()
        if table.ndim == 1:
            return cls(1, total)
        # Under independence, a cell's share is the product of its shares in each margin.
        margins = scipy.stats.contingency.margins(table.to_numpy(float))
        with np.errstate(divide="ignore", invalid="ignore"):
            expected = total * functools.reduce(np.multiply, (margin / total for margin in margins))
            statistic = float(((table.counts - expected) ** 2 / expected).sum())
        df = float(math.prod(table.shape) - sum(table.shape) + table.ndim - 1)
        p_value = float(scipy.stats.chi2.sf(statistic, df))
        if math.isnan(statistic):
            statistic = UNDEFINED  # This prints as NaN, where a plain NaN would print as NA.
        return cls(table.ndim, total, statistic, df, bool((expected >= FEW_EXPECTED).all()), p_value)

    def __repr__(self) -> str:
        lines = [f"Number of cases in table: {format_number(self.n_cases)} ", f"Number of factors: {self.n_vars} "]
        if self.n_vars > 1:
            digits = max(1, settings.digits - 3)
            statistic = format_number(self.statistic, digits)
            p_value = format_pvalues([self.p_value], digits, eps=0)[0]
            lines.append("Test for independence of all factors:")
            lines.append(f"\tChisq = {statistic}, df = {format_number(self.parameter)}, p-value = {p_value}")
            if not self.approx_ok:
                lines.append("\tChi-squared approximation may be incorrect")
        return "\n".join(lines)


@in_r.register
def _summary_in_r(summary: TableSummary) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    test = " statistic parameter approx.ok p.value call" if summary.n_vars > 1 else ""
    return ListInR(summary, "summary.table", f"n.vars n.cases{test}", forms={"call": None})
