"""From rows to the numbers that a prepared model takes: a formula's columns, rescaled and with their gaps filled."""

import numpy as np
import pandas as pd

from statclf.formulas.frame import ModelFrame
from statclf.internal import frozen_dataclass
from statclf.models.trees.variables import variables_of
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
        """These columns of the frame, prepared. Its factors stay as they are, and its other columns are left out."""
        values = (numbers[self.columns].to_numpy(dtype=float) - self.centre) / self.spread + self.shift
        if self.fill is not None:
            values = np.where(np.isnan(values), self.fill, values)
        prepared = pd.DataFrame(values, numbers.index, self.columns, copy=False)
        factors = factors_among(numbers)
        if not factors:
            return prepared
        prepared = prepared.assign(**{name: numbers[name].array for name in factors})
        return prepared[numbers.columns.intersection(prepared.columns, sort=False)]


def factors_among(x: pd.DataFrame) -> list[str]:
    """The names of the columns that are factors."""
    return [str(name) for name, dtype in x.dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]


def variables_with_factors(rows: ModelFrame) -> pd.DataFrame:
    """As `predictors_of`, for the rows of a call with x and y, but with each factor as one column."""
    design = rows.design
    x = predictors_of(rows)
    term_of_column = design.assign[design.terms.intercept :] - 1
    columns: dict[str, object] = {}
    for term, ((label,), variable) in enumerate(zip(design.terms.products, variables_of(design), strict=True)):
        if design.codings[label].kind == "factor":
            levels = pd.CategoricalDtype(design.codings[label].names, variable.is_ordered)
            columns[variable.name] = pd.Categorical.from_codes(rows.variables[label], dtype=levels)
        else:
            columns |= {name: x[name].to_numpy() for name in x.columns[term_of_column == term]}
    return pd.DataFrame(columns, x.index)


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
