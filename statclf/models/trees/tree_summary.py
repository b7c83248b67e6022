"""The summary of a fit of `tree`."""

import numpy as np
import pandas as pd

from statclf.base.column_summaries import ColumnSummary
from statclf.inputs.accepted import MaybeNone
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.call import Call
from statclf.models.core.record import Record
from statclf.printing.numbers import format_number, report_digits, signif
from statclf.printing.rprint import r_text


@frozen_dataclass
class TreeSummary(Record):
    """A tree's `size` in leaves, and its deviance `dev` on `df` degrees of freedom. A field that doesn't apply is None.

    `used` has the variables of its splits, unless those are all of the formula's. A classifier has `misclass`, which
    is the weight of its errors and that of all its rows. A regression tree has `residuals`, unless it was loaded.
    """

    call: Call
    used: pd.Categorical | MaybeNone
    size: int
    df: float
    dev: float
    residuals: pd.Series | MaybeNone
    misclass: np.ndarray | MaybeNone
    _quartiles: pd.Series | None  # of the residuals, with their mean

    @property
    def type(self) -> str:
        """The heading of the printout."""
        return "\nRegression tree:\n" if self.misclass is None else "\nClassification tree:\n"

    def __repr__(self) -> str:
        lines = [self.type + self.call.text()]
        if self.used is not None:
            lines += ["Variables actually used in tree construction:", _names_text(list(self.used))]
        with np.errstate(divide="ignore", invalid="ignore"):  # Each row may have a leaf of its own.
            mean = np.float64(self.dev) / self.df
        lines.append(f"Number of terminal nodes:  {self.size} ")
        lines.append(f"Residual mean deviance:  {_rounded(mean)} = {_rounded(self.dev)} / {_rounded(self.df)} ")
        if self._quartiles is not None:
            rounded = signif(self._quartiles.to_numpy(), report_digits())
            statistics = ColumnSummary(list(zip(self._quartiles.index, rounded, strict=True)), "numeric")
            lines += ["Distribution of residuals:", repr(statistics)]
        if self.misclass is not None:
            errors, weight = self.misclass
            ratio = f"{format_number(errors)} / {format_number(weight)}"
            lines.append(f"Misclassification error rate: {_rounded(errors / weight)} = {ratio} ")
        return "\n".join(lines)


def _names_text(names: list[str]) -> str:
    return r_text(names) if names else "character(0)"


def _rounded(number: float) -> str:
    return "NaN" if np.isnan(number) else format_number(signif(number, report_digits()))


@in_r.register
def _summary_in_r(summary: TreeSummary) -> ListInR:
    has = {name: getattr(summary, name) is not None for name in ("used", "residuals", "misclass")}
    return ListInR(summary, "summary.tree", "call type used size df dev residuals misclass", has=has)
