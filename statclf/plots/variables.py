"""The columns of the data that a fit reads, and new rows in which some vary while the rest are held."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, brief, listing, suggestion
from statclf.evaluation.cv_glmnet import CvGlmnetFit
from statclf.inputs.features import as_features
from statclf.inputs.matrices import are_names, as_matrix
from statclf.inputs.vectors import as_numbers
from statclf.models.discriminant.gaussian_mixture import GaussianMixture
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.regression.glm import GlmFit
from statclf.plots.columns import Column
from statclf.rlang.deparser import deparse
from statclf.rlang.tree import Invocation, Name, parts

OFFSET = "(offset)"  # the column for an offset that was given as an array
_MAKE_LEVELS = {"factor", "as.factor", "ordered", "as.ordered", "as.character", "interaction", "C"}
_DEFINED_EVERYWHERE = {"I", "poly", "scale"}
_MOST_CELLS, _MOST_LEVELS = 50_000_000, 30


def positions(fit: Any) -> np.ndarray:
    """Where the rows of the fit stand in its data. A mixture uses them all."""
    return np.arange(fit.nobs()) if isinstance(fit, GaussianMixture) else fit._positions


def prior_weights(fit: Any) -> np.ndarray:
    """A weight for each row of the fit."""
    count = len(positions(fit))
    if isinstance(fit, GlmFit):
        return fit.prior_weights.to_numpy()
    weights = fit.call.arguments.get("weights") if fit._frame is None else fit._frame.weights
    return np.ones(count) if weights is None else as_numbers(weights, "weights")


def plain_name(variable: Any) -> str:
    """A column's name without backticks, or an expression as R writes it."""
    return variable.name if isinstance(variable, Name) else deparse(variable)


def matrix_names(columns: pd.Index) -> list[str]:
    return [str(label) if are_names(columns) else f"V{label + 1}" for label in columns]


@dataclass(frozen=True, eq=False)
class Variables:
    """Of the rows that have a weight, which are `used` among the fit's."""

    fit: Any  # one that predicts for `new_rows`
    columns: dict[str, Column]
    predictors: list[str]  # all but those that only an offset reads
    bounded: set[str]  # those under a function, such as log, that may be undefined beyond their range
    used: np.ndarray
    matrix_labels: pd.Index | None = None

    @classmethod
    def of(cls, fit: Any) -> "Variables":
        return _of_matrix(fit) if fit._frame is None else _of_formula(fit)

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
        return f"At {listing(values, 5)}" if values else ""

    def new_rows(self, places: dict[str, Any]) -> pd.DataFrame:
        """From the places of every variable: one for all rows, or one for each."""
        count = max(map(np.size, places.values()))
        columns = self.columns.items()
        return pd.DataFrame({name: each.values_at(np.broadcast_to(places[name], count)) for name, each in columns})

    def as_given(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, Any]:
        """New rows as `predict` takes them, and apart from them the offset of a fit to a matrix."""
        if self.matrix_labels is None:
            return rows, None
        return rows[self.predictors].set_axis(self.matrix_labels, axis=1), rows.get(OFFSET)


def _of_matrix(fit: Any) -> Variables:
    given, used = fit.call.arguments, prior_weights(fit) > 0
    x = _dense(given["x"]) if isinstance(fit, GlmnetFit | CvGlmnetFit) else as_matrix(given["x"], "x")
    names, rows = matrix_names(x.columns), positions(fit)[used]
    if len(set(names)) < len(names):
        raise StatclfError("Two columns of x have the same name, so a plot cannot tell them apart. Rename them.")
    columns = {name: Column.of(x.iloc[rows, at], name) for at, name in enumerate(names)}
    if given.get("offset") is not None:
        columns[OFFSET] = Column.of(as_numbers(given["offset"], "offset")[rows], OFFSET)
    return Variables(fit, columns, names, set(), used, x.columns)


def _dense(x: Any) -> pd.DataFrame:
    matrix, columns, _ = as_features(x, "x")
    if isinstance(matrix, np.ndarray):
        return pd.DataFrame(matrix, columns=columns, copy=False)
    if matrix.shape[0] * matrix.shape[1] > _MOST_CELLS:
        raise StatclfError(f"The sparse x has more than {_MOST_CELLS:,} cells, the limit for this plot. Use plot(fit).")
    return pd.DataFrame(matrix.toarray(), columns=columns, copy=False)


def _of_formula(fit: Any) -> Variables:
    used, data, design = prior_weights(fit) > 0, fit._data, fit._model_frame.design
    rows, terms = fit._positions[used], design.terms
    place = {str(label): at for at, label in enumerate(data.columns)}
    predictors = [terms.variables[label] for label in terms.predictors]
    offsets = [terms.variables[label] for label in terms.offsets]
    offsets += [] if isinstance(design.offset, bool) else [design.offset]
    calls = [part for each in predictors + offsets for part in parts(each) if isinstance(part, Invocation)]
    grouping = [argument for call in calls if call.function in _MAKE_LEVELS for _, argument in call.arguments]
    discrete = {argument.name for argument in grouping if isinstance(argument, Name)}
    # Between its values, factor(x + 1) has no level. But factor(round(x)) has, and its x is no set of levels.
    discrete |= {n for n in _names(grouping) if n in place and data.iloc[rows, place[n]].nunique() <= _MOST_LEVELS}
    columns = {
        name: Column.of(data.iloc[rows, place[name]], name, as_levels=name in discrete)
        for name in _names(predictors + offsets)
        if name in place
    }
    if design.offset is True:
        columns[OFFSET] = Column.of(as_numbers(fit.call.arguments["offset"], "offset")[rows], OFFSET)
        fit = _reading_offset(fit)
    bounded = set(_names([call for call in calls if call.function not in _DEFINED_EVERYWHERE]))
    return Variables(fit, columns, [name for name in _names(predictors) if name in place], bounded, used)


def _names(expressions: list[Any]) -> list[str]:
    return list(dict.fromkeys(part.name for each in expressions for part in parts(each) if isinstance(part, Name)))


def _reading_offset(fit: Any) -> Any:
    """A copy that finds the offset of new rows in their column OFFSET."""
    fit = copy.copy(fit)
    design = replace(fit._frame.design, offset=Name(OFFSET))
    object.__setattr__(fit, "_frame", replace(fit._frame, design=design))
    return fit
