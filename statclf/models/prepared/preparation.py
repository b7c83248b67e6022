"""From rows to the numbers that a prepared model takes: a formula's columns, rescaled and with their gaps filled."""

import numpy as np
import pandas as pd

from statclf.formulas.frame import ModelFrame
from statclf.internal import frozen_dataclass
from statclf.rlang.tree import Name


@frozen_dataclass
class Preparation:
    """Each value x of the `columns` becomes (x − centre) / spread + shift, and each gap the column's `fill`, if any."""

    columns: pd.Index
    centre: np.ndarray
    spread: np.ndarray
    shift: np.ndarray
    fill: np.ndarray | None

    def applied_to(self, numbers: pd.DataFrame) -> pd.DataFrame:
        """These columns of the frame, prepared. Its other columns are left out."""
        values = (numbers[self.columns].to_numpy(dtype=float) - self.centre) / self.spread + self.shift
        if self.fill is not None:
            values = np.where(np.isnan(values), self.fill, values)
        return pd.DataFrame(values, numbers.index, self.columns, copy=False)


def predictors_of(rows: ModelFrame) -> pd.DataFrame:
    """The model matrix without its intercept. A row that lacks a factor has a gap in each of that factor's columns."""
    design = rows.design
    x = rows.matrix(intercept=False)
    term_of_column = design.assign[design.terms.intercept :] - 1
    for label, coding in design.codings.items():
        if coding.is_factor and (is_missing := rows.variables[label] < 0).any():
            terms = [place for place, product in enumerate(design.terms.products) if label in product]
            x = x.mask(np.outer(is_missing, np.isin(term_of_column, terms)))
    if design.has_formula:
        return x
    # The columns of a matrix keep their own names, which a formula may put in backticks.
    return x.rename(
        columns={label: each.name for label, each in design.terms.variables.items() if isinstance(each, Name)}
    )
