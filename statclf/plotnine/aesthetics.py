"""What an aesthetic or a facet shows. plotnine would run a string as Python, so it gets only the finished columns."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import plotnine

from statclf.base.values import Cells, cells_of, column_cells, matrix_cells
from statclf.errors import StatclfError, suggestion
from statclf.inputs.factors import as_factor, labels_of
from statclf.plotnine.values import plain, standard_name


@dataclass(frozen=True, eq=False)
class Mapped:
    """`source` is a column's name, a function of the layer's frame, or the values themselves."""

    label: str
    source: Any
    is_after_stat: bool = False

    def __str__(self) -> str:
        return self.label

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def cells(self, frame: pd.DataFrame) -> Cells:
        if isinstance(self.source, str):
            if self.source not in frame.columns:
                hint = suggestion(self.source, frame.columns)
                raise StatclfError(f"The plot's data has no column '{self.source}'.{hint}")
            return column_cells(frame, list(frame.columns).index(self.source))
        values = self.source(frame) if callable(self.source) else self.source
        cells = matrix_cells(values, self.label or "An aesthetic")
        if cells.is_list:
            raise StatclfError(f"{self.label or 'An aesthetic'} is a list, but a plot needs a vector. Use unlist.")
        return cells


def as_mapped(value: Any) -> Mapped:
    """Only a list holds text as a value. A vector of one text is a single string in R, and so a name."""
    value = value if isinstance(value, list) or np.ndim(value) != 1 or len(cells_of(value)) != 1 else plain(value)
    if isinstance(value, Mapped):
        return value
    if isinstance(value, str):
        return Mapped(value, value)
    return computed("", value)


def computed(label: str, values: object) -> Mapped:
    return Mapped(label, values if callable(values) else matrix_cells(values, "An aesthetic").values.copy())


def after_stat(x: object) -> Mapped:
    return replace(as_mapped(x), is_after_stat=True)


def aes(**aesthetics: object) -> plotnine.aes:
    """An aesthetic that is None is not inherited from the plot."""
    mapping = plotnine.aes()
    for name, value in aesthetics.items():
        mapping[standard_name(name)] = None if value is None else as_mapped(value)
    return mapping


def as_column(cells: Cells, count: int, name: str) -> Any:
    """One value for each row. Whatever is discrete has text for its values, as R's scales take it."""
    if len(cells) not in (1, count):
        raise StatclfError(
            f"The aesthetic {name} has {len(cells)} values, but must have 1 or {count}, as the data has."
        )
    cells = cells if len(cells) == count else cells.take(np.zeros(count, dtype=np.int64))
    if cells.kind == "factor":
        factor = pd.Categorical(cells.values)
        return factor.rename_categories(labels_of(factor.categories))
    return pd.Series(cells.texts(), dtype=object) if cells.kind in ("character", "logical") else cells.values.copy()


def is_discrete(column: pd.Series) -> bool:
    return column.dtype.kind == "O"


def with_common_levels(columns: list[pd.Series], *, shows_missing: bool) -> list[pd.Series]:
    """The discrete columns of one scale, as factors whose levels are in R's order: a factor's own, and text sorted."""
    factors = [each.dtype for each in columns if isinstance(each.dtype, pd.CategoricalDtype)]
    texts = [each.dropna() for each in columns if not isinstance(each.dtype, pd.CategoricalDtype)]
    levels = [level for dtype in factors for level in dtype.categories]
    if any(map(len, texts)):
        levels += list(as_factor(pd.concat(texts), "text").categories)
    if shows_missing and any(each.isna().any() for each in columns):
        levels.append("NA")
        columns = [each.astype(object).fillna("NA") for each in columns]
    dtype = pd.CategoricalDtype(list(dict.fromkeys(levels)), ordered=any(each.ordered for each in factors))
    return [each.astype(object).astype(dtype) for each in columns]
