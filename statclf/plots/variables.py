"""The columns of the data that a fit reads, and new rows in which some vary while the rest are held."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnsupportedError, brief, listing, suggestion
from statclf.formulas.design import Design
from statclf.formulas.matrix_frame import with_text_names
from statclf.inputs.matrices import as_matrix
from statclf.inputs.vectors import as_numbers
from statclf.internal import internal_dataclass
from statclf.limits import MAX_CELLS
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, has_rows, level_of
from statclf.models.core.levels import Predicts
from statclf.models.core.training import Training
from statclf.numerics.mixture import Mixture
from statclf.plots.canvas import shortened
from statclf.plots.columns import Column
from statclf.printing.numbers import as_character
from statclf.rlang.evaluator import column_named_by, is_imputing
from statclf.rlang.functions import has_trait
from statclf.rlang.records import Trait
from statclf.rlang.times import scale_of
from statclf.rlang.tree import Expression, Invocation, Name, parts

OFFSET = "(offset)"  # the column for an offset that was given as an array
_LOGARITHMS = {"log", "log2", "log10", "logb"}
_LONGEST_HELD = 64  # letters
_MOST_LEVELS = 30
_SPREADS_SHOWN = 3  # standard deviations on each side of a known class's mean


@internal_dataclass(eq=False)
class PlotVariables:
    """Of the rows that have a weight, which are `used` among the fit's. A fit with no rows has `used` None."""

    design: Design
    columns: dict[str, Column]
    predictors: list[str]  # all but those that only an offset reads
    used: np.ndarray | None
    bounded: set[str] = field(default_factory=set)  # those under a function that may be undefined beyond their range
    logged: set[str] = field(default_factory=set)  # those that enter only by their logarithm

    @classmethod
    def of(cls, fit: Fit) -> "PlotVariables":
        estimate = level_of(fit, Predicts, "plot")
        design = design_of(fit)
        if not has_rows(fit) and not estimate.count and (normals := estimate.normals()) is not None:
            return _of_normals(design, normals)
        training = training_of(fit)
        used = estimate.weights(training.rows) > 0
        return _of_formula(training, used) if design.has_formula else _of_matrix(training, used)

    def named(self, name: Any, argument: str) -> Column:
        if not isinstance(name, str):
            raise StatclfError(f"{argument} must be the name of one variable, not {brief(name)}. {self.choices}")
        if name not in self.columns:
            raise StatclfError(f"The fit has no variable '{name}'.{suggestion(name, self.columns)} {self.choices}")
        return self.columns[name]

    @property
    def choices(self) -> str:
        return f"Its variables are {listing(self.predictors)}." if self.predictors else "It has no predictors."

    def held(self, varying: list[Column], at: Any) -> dict[str, float]:
        """The places of the other variables: as given in `at`, or typical."""
        if not isinstance(at, Mapping | None):
            raise StatclfError(f'at must be a dict of values by variable, such as {{"x": 1}}, not {brief(at)}.')
        at = at or {}
        given = {name: self.named(name, "A key of at") for name in at}
        for column in varying:
            if column.name in given:
                raise StatclfError(f"{column.name} varies in the plot, so at cannot hold it.")
        others = {name: column for name, column in self.columns.items() if column not in varying}
        return {name: each.place_of(at[name]) if name in given else each.typical for name, each in others.items()}

    def held_text(self, held: dict[str, float]) -> str:
        values = [f"{name} = {self.columns[name].text_at(place)}" for name, place in held.items()]
        # However many there are, the title must stay within two lines.
        shown = int(np.searchsorted(np.cumsum([len(value) + 2 for value in values]), _LONGEST_HELD, "right"))
        return (
            f"At {listing([shortened(value, _LONGEST_HELD) for value in values], min(max(shown, 1), 5))}"
            if values
            else ""
        )

    def new_rows(self, places: dict[str, Any]) -> pd.DataFrame:
        """From the places of every variable: one for all rows, or one for each."""
        count = max(map(np.size, places.values()))
        columns = self.columns.items()
        return pd.DataFrame({name: each.values_at(np.broadcast_to(places[name], count)) for name, each in columns})

    def as_given(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series | None]:
        """New rows as `predict` takes them, and apart from them an offset that was given as a vector."""
        layout = self.design.layout
        return rows if layout is None else rows[self.predictors].set_axis(layout.labels, axis=1), rows.get(OFFSET)


def _matrix_names(design: Design) -> list[str]:
    assert design.layout is not None
    names = list(with_text_names(pd.DataFrame(columns=design.layout.labels)).columns)
    if len(set(names)) < len(names):
        raise StatclfError("Two columns of x have the same name, so a plot cannot tell them apart. Rename them.")
    return names


def _of_normals(design: Design, normals: Mixture) -> PlotVariables:
    """With no rows, a variable ranges over what the classes are likely to give."""
    reach = _SPREADS_SHOWN * np.sqrt(normals.covariances.diagonal(axis1=1, axis2=2))
    low = (normals.means - reach).min(axis=0)
    high = (normals.means + reach).max(axis=0)
    places = np.column_stack([low, normals.prior @ normals.means, high])
    names = _matrix_names(design)
    return PlotVariables(
        design, {name: Column(name, each) for name, each in zip(names, places, strict=True)}, names, None
    )


def _offset_column(training: Training, used: np.ndarray) -> dict[str, Column]:
    if training.frame.design.offset is not True:
        return {}
    return {OFFSET: Column.of(as_numbers(training.arguments["offset"], "offset")[training.rows.places[used]], OFFSET)}


def _of_matrix(training: Training, used: np.ndarray) -> PlotVariables:
    design = training.frame.design
    given = training.arguments["x"]
    if not isinstance(given, np.ndarray | pd.DataFrame) and math.prod(getattr(given, "shape", [0])) > MAX_CELLS:
        raise UnsupportedError(
            f"The sparse x has more than {MAX_CELLS:,} cells, the limit for this plot. Use plot(fit)."
        )
    x = as_matrix(given, "x")
    names = _matrix_names(design)
    rows = training.rows.places[used]
    columns = {name: Column.of(x.iloc[rows, at], name) for at, name in enumerate(names)}
    return PlotVariables(design, columns | _offset_column(training, used), names, used)


def _of_formula(training: Training, used: np.ndarray) -> PlotVariables:
    data = training.data
    design = training.frame.design
    rows = training.rows.places[used]
    terms = design.terms
    place = {str(label): at for at, label in enumerate(data.columns)}
    predictors = [terms.variables[label] for label in terms.predictors]
    calls = [part for each in design.expressions for part in parts(each) if isinstance(part, Invocation)]
    grouping = [argument for call in calls if has_trait(call.function, Trait.LABELS) for _, argument in call.arguments]
    discrete = {argument.name for argument in grouping if isinstance(argument, Name)}
    # Between its values, factor(x + 1) has no level. But factor(round(x)) has, and its x is no set of levels.
    discrete |= {n for n in _names(grouping) if n in place and data.iloc[rows, place[n]].nunique() <= _MOST_LEVELS}
    columns = {
        name: Column.of(
            data.iloc[rows, place[name]], name, as_levels=name in discrete, scale=scale_of(design.memory, name)
        )
        for name in _names(design.expressions)
        if name in place
    }
    columns |= {name: _with_fill(columns[name], design) for name in design.imputed_names & columns.keys()}
    calls = [call for call in calls if not is_imputing(call, design.memory)]
    bounded = set(_names([call for call in calls if not has_trait(call.function, Trait.LINEAR)]))
    uses = Counter(part.name for each in design.expressions for part in parts(each) if isinstance(part, Name))
    first_arguments = (call.arguments[0][1] for call in calls if call.function in _LOGARITHMS and call.arguments)
    in_logs = Counter(filter(None, (column_named_by(argument, design.memory) for argument in first_arguments)))
    logged = {name for name in in_logs.keys() & columns if in_logs[name] == uses[name] and name not in discrete}
    named = [name for name in _names(predictors) if name in place]
    return PlotVariables(design, columns | _offset_column(training, used), named, used, bounded, logged)


def _with_fill(column: Column, design: Design) -> Column:
    """A row that lacks an imputed column is drawn where the model puts it.

    In `impute(log(x))` the column has no fill of its own, so its median or commonest level stands in.
    """
    call = design.call_that_fills(column.name)
    fill = None if call is None else design.fill_of(call)
    if fill is None:
        place = column.typical
    elif not column.is_factor:
        place = float(fill)
    elif as_character(fill) in column.labels:
        place = column.place_of(fill)
    else:
        return column  # The median of numbers that the formula makes levels of may lie between two of them.
    return replace(column, places=np.where(np.isnan(column.places), place, column.places))


def _names(expressions: Sequence[Expression]) -> list[str]:
    return list(dict.fromkeys(part.name for each in expressions for part in parts(each) if isinstance(part, Name)))
