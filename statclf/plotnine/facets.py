"""Panels by the values of some variables. plotnine gets their finished labels, in columns that we name."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotnine

from statclf.base.values import cells_of
from statclf.errors import StatclfError
from statclf.inputs.factors import as_factor
from statclf.plotnine import values
from statclf.plotnine.aesthetics import Mapped, as_column, as_mapped, with_common_levels
from statclf.rlang.parser import parse
from statclf.rlang.tree import Chain, Expression, Name, Unary


@dataclass
class Facets:
    panels: Any  # plotnine's facet
    variables: dict[str, Mapped]  # by the name of their column
    labeller: Any

    def __radd__(self, plot: Any) -> Any:
        plot.facets = self
        return self.panels.__radd__(plot)

    def add_columns(self, frames: list[pd.DataFrame], columns: list[pd.DataFrame]) -> None:
        """From each layer's frame to its columns. A layer that lacks a variable is drawn in every panel."""
        for key, variable in self.variables.items():
            found = [(own, _values(variable, frame)) for frame, own in zip(frames, columns, strict=True)]
            found = [(own, each) for own, each in found if each is not None]
            if not found:
                variable.cells(frames[0])  # It says what is lacking.
            every = [pd.Series(as_column(each, len(own), variable.label)) for own, each in found]
            if every[0].dtype.kind != "O":
                every = self._in_order_of_size(every)
            for (own, _), factor in zip(found, with_common_levels(every, shows_missing=True), strict=True):
                own[key] = factor.cat.rename_categories(self._labels(variable.label, list(factor.cat.categories)))

    @staticmethod
    def _in_order_of_size(columns: list[pd.Series]) -> list[pd.Series]:
        levels = values.as_texts(as_factor(pd.concat(columns), "A facet").categories)
        return [pd.Series(pd.Categorical(cells_of(each).texts(), levels)) for each in columns]

    def _labels(self, name: str, levels: list[str]) -> list[str]:
        labeller = self.labeller.get(name) if isinstance(self.labeller, dict) else self.labeller
        if labeller is None or isinstance(labeller, str) and labeller == "label_value":
            return levels
        if isinstance(labeller, str) and labeller == "label_both":
            return [f"{name}: {level}" for level in levels]
        if callable(labeller):
            return values.as_texts(labeller(cells_of(levels).values))
        lookup = values.by_name(labeller, values.as_texts(labeller))
        if not isinstance(lookup, dict):
            raise StatclfError("labeller must be 'label_both', a function, or labels that are named by the values.")
        return [lookup.get(level, level) for level in levels]


def _values(variable: Mapped, frame: pd.DataFrame) -> Any:
    if isinstance(variable.source, str):
        return variable.cells(frame) if variable.source in frame.columns else None
    try:
        return variable.cells(frame) if len(frame.columns) else None
    except KeyError:
        return None


def _names(side: Expression) -> list[str]:
    match side:
        case Name(name):
            return [] if name == "." else [name]
        case Chain(first, rest) if all(symbol == "+" for symbol, _ in rest):
            return [name for each in (first, *(term for _, term in rest)) for name in _names(each)]
    raise StatclfError("A formula of facets that is made from text can hold only the names of columns.")


def _sides(given: Any) -> list[list[object]]:
    """The variables, or those on each side of a formula. A list holds no formula, so its names may be anything."""
    if given is None or isinstance(given, Mapped) or callable(given):
        return [[] if given is None else [given]]
    if not isinstance(given, str) and not hasattr(given, "__len__"):
        given = str(given)
    match parse(given) if isinstance(given, str) and "~" in given else None:
        case Unary("~", right):
            return [[], [*_names(right)]]
        case Chain(left, (("~", right),)):
            return [[*_names(left)], [*_names(right)]]
    return [[given] if isinstance(given, str) else list(given)]


def _keyed(prefix: str, variables: list[object]) -> dict[str, Mapped]:
    return {f"{prefix}_{place}": as_mapped(each) for place, each in enumerate(variables)}


def facet_wrap(facets: object, *, labeller: object = None, **options: object) -> Facets:
    variables = _keyed("facet", [each for side in _sides(facets) for each in side])
    return Facets(plotnine.facet_wrap(list(variables), **values.plain_options(options)), variables, labeller)


def facet_grid(rows: object = None, cols: object = None, *, labeller: object = None, **options: object) -> Facets:
    sides = [*_sides(rows), *_sides(cols)]
    down = _keyed("facet_row", sides[0])
    across = _keyed("facet_column", sides[1])
    panels = plotnine.facet_grid(list(down), list(across), **values.plain_options(options))
    return Facets(panels, down | across, labeller)
