"""The rows that a margin averages over, with their weights and groups, and the changes that are made to them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnsupportedError, holding_warnings, listing, one_of, suggestion
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.formulas.used_rows import offsets_of, taken
from statclf.inference.margin_sums import Summer, Sums, change_of
from statclf.inference.margin_weights import Weighting, data_of
from statclf.inputs.accepted import NewData, PerRow
from statclf.inputs.additive_counts import Levels
from statclf.inputs.factors import as_factor
from statclf.inputs.foreign import is_dask
from statclf.inputs.frames import column_names
from statclf.inputs.records import as_new_data
from statclf.inputs.vectors import as_vector, kind_of
from statclf.models.core.fit import Fit, new_rows_of, training_of
from statclf.models.core.interface import design_of, has_rows, level_of
from statclf.models.core.levels import HasParameters
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.rlang.deparser import quoted_name
from statclf.rlang.derivatives import jump_error, moves_with
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.functions import grouped_names
from statclf.rlang.times import column_like, column_numbers, scale_of
from statclf.rlang.tree import names_in

MOST_GROUPS = 10_000  # of `by`, or of combinations of the levels of `variables`
_FEW_VALUES = 100  # A number with more distinct values than this has no natural set of levels.


class Kind(NamedTuple):
    levels: list[Any] | None  # None for a number that varies freely

    def levels_or_refusal(self, name: str) -> list[Any]:
        if self.levels is None:
            raise StatclfError(f'{name} is a number, so give its values, as in variables={{"{name}": [1, 2]}}.')
        return self.levels


@dataclass(frozen=True, eq=False)
class Group:
    """Some complete rows of one partition that are averaged together."""

    fit: Fit
    summer: Summer
    data: pd.DataFrame
    frame: ModelFrame
    weights: np.ndarray
    offset: np.ndarray | None  # one that was given as a vector, and stays with its row

    def predictions(self, setting: Mapping[str, Any]) -> Sums:
        rows = self.frame
        if setting:
            with holding_warnings():
                rows = new_rows_of(self.fit, self.data.assign(**setting), offset=self.offset)
            if len(rows) < len(self.frame):
                raise StatclfError(
                    f"Some rows have no prediction once {listing(setting)} is changed: a transform is undefined there, "
                    "or the fit's rows don't determine it, as when a combination of levels never occurs. Choose other "
                    "variables, or give newdata."
                )
        return self.summer.predictions(rows, self.weights)

    def moved(self, name: str, change: float) -> Sums:
        memory = self.frame.design.memory
        return self.predictions(
            {name: column_like(memory, column_numbers(memory, self.data[name], name) + change, name)}
        )

    def slopes(self, names: list[str]) -> list[Sums]:
        if not names:
            return []
        parameters = self.summer.parameters
        changes = [change_of(self.frame, self.data, name) for name in names]
        # Beside aliased columns, a slope is determined only if a row that has moved still is.
        for name in () if parameters.is_estimated.all() else names:
            self.moved(name, 0.01 * (np.std(column_numbers(self.frame.design.memory, self.data[name], name)) or 1.0))
        return self.summer.slopes(self.frame, self.weights, changes)


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows to average over."""

    fit: Fit
    summer: Summer
    newdata: NewData | None
    by: list[str]
    wts: PerRow | bool | None

    @classmethod
    def of(
        cls, fit: Fit, verb: str, newdata: NewData | None, type: str, by: list[str], wts: PerRow | bool | None
    ) -> "Rows":
        estimate = level_of(fit, HasParameters, verb)
        if not design_of(fit).has_formula:
            raise StatclfError(f"{verb}() changes the variables of a formula, and this fit was made from a matrix.")
        on_link = one_of("response" if type in ("prob", "probs") else type, "type", ("response", "link")) == "link"
        return cls(fit, Summer(estimate, estimate.parameters(design_of(fit)), on_link), newdata, by, wts)

    @property
    def design(self) -> Design:
        return design_of(self.fit)

    @property
    def predictors(self) -> set[str]:
        """The columns of the data that the terms read."""
        terms = self.design.terms
        return self.variables & {name for label in self.design.codings for name in names_in(terms.variables[label])}

    @property
    def variables(self) -> set[str]:
        """The same, and those that the offsets read."""
        return set(self.design.names) - self.design.memory.constants

    def refuse_levels_of(self, name: str) -> None:
        """A number has no slope if the model makes levels of it."""
        for label, coding in self.design.codings.items():
            if coding.is_factor and moves_with(self.design.terms.variables[label], name, self.design.memory):
                raise jump_error(label, name)

    def _gather(self, statistic: Callable[[pd.DataFrame, ModelFrame, np.ndarray], Any]) -> Any:
        """The sum of a statistic of each partition's complete rows, as data and as a frame, and of their weights."""
        fit = self.fit
        given = data_of(fit, self.newdata)
        weighting = Weighting.of(self.wts, fit, self.newdata)
        wanted = {*self.design.names, *self.by, *weighting.columns}

        def of_own(rows: ModelFrame) -> Any:
            assert rows.source is not None
            data = rows.source if rows.positions is None else rows.source.take(rows.positions)
            data = data.rename(columns=str)
            return statistic(data, rows, weighting.of_own(fit, rows, data))

        def of_new(data: pd.DataFrame) -> Any:
            rows = new_rows_of(fit, data)
            if not len(rows):
                return None
            data = data.take(rows.places).rename(columns=str)
            return statistic(data, rows, weighting.of_new(rows, data))

        if self.newdata is None:
            self._check_by(column_names(given, "data"))
            total = training_of(fit).frame.with_source(given, wanted).gather(of_own)
        elif is_dask(given):
            from statclf.dask.frames import total_over_partitions

            self._check_by(column_names(given, "newdata"))
            total = total_over_partitions(given, wanted, of_new)
        else:
            data, every_name = as_new_data(given, wanted)
            self._check_by(every_name)
            total = of_new(data)
        if total is None:
            raise StatclfError("newdata has no complete row to average over.")
        return total

    def _check_by(self, every_name: list[str]) -> None:
        if absent := [name for name in self.by if name not in every_name]:
            raise StatclfError(f"by names '{absent[0]}', which is no column.{suggestion(absent[0], every_name)}")

    def kinds(self, names: list[str]) -> dict[str, Kind]:
        """Levels come from the rows of the fit, since new rows may have only some."""
        if unknown := [name for name in names if name not in self.variables]:
            hint = suggestion(unknown[0], self.variables) or f" Its variables are {listing(sorted(self.variables))}."
            raise StatclfError(f"The model has no variable '{unknown[0]}'.{hint}")
        if not names:
            return {}
        grouped = set().union(*map(grouped_names, self.design.expressions))

        def levels(data: pd.DataFrame, rows: ModelFrame, weights: np.ndarray) -> dict[str, Any]:
            found: dict[str, Any] = {}
            for name in names:
                if scale_of(self.design.memory, name) is not None and name not in grouped:
                    found[name] = 1
                elif name in grouped or kind_of(vector := as_vector(data[name], name)) != "numeric":
                    found[name] = Levels.of_vector(data[name].array, name, weights)
                else:
                    found[name] = int(vector[0] not in (0, 1) or ((vector != 0) & (vector != 1)).any())
            return found

        source = replace(self, newdata=None if has_rows(self.fit) else self.newdata, by=[], wts=None)
        return {name: self._kind(name, found) for name, found in source._gather(levels).items()}

    def _kind(self, name: str, found: Levels | int) -> Kind:
        if not isinstance(found, Levels):
            return Kind(None if found else [0, 1])
        coding = self.design.codings.get(quoted_name(name))
        if coding is not None and coding.is_factor:
            return Kind([False, True] if coding.kind == "logical" else list(coding.names))
        levels = found.in_use().dtype.categories
        return Kind(None if levels.dtype.kind in "fiu" and len(levels) > _FEW_VALUES else levels.tolist())

    def total(self, statistic: Callable[[Group], Any]) -> list[tuple[dict[str, Any], float, Any]]:
        """For each group of `by`: its values, its weight and the sum of the statistic."""
        fit = self.fit
        summer = self.summer
        by = self.by

        def of_rows(
            data: pd.DataFrame, rows: ModelFrame, weights: np.ndarray
        ) -> tuple[dict[Any, Any], dict[str, Levels]]:
            used = data[[name for name in data.columns.unique() if name in rows.design.names]]
            offset = _offset_vector(rows, used)
            factors = [as_factor(data[name], f"Column '{name}'") for name in by]
            for name, factor in zip(by, factors, strict=True):
                if factor.isna().any():
                    raise StatclfError(f"by has a missing value of {name} in row {data.index[factor.isna().argmax()]}.")
            members = pd.Series(weights).groupby(factors, observed=True).indices if by else {(): None}
            if len(members) > MOST_GROUPS:
                raise UnsupportedError(f"by makes more than {MOST_GROUPS:,} groups, the limit.")
            sums = {}
            for key, places in members.items():
                places = np.flatnonzero(weights) if places is None else places[weights[places] > 0]
                if len(places):
                    at = None if len(places) == len(rows) else places
                    frame = _part(rows, at)
                    group = Group(
                        fit, summer, used if at is None else used.take(at), frame, weights[places], taken(offset, at)
                    )
                    sums[key if isinstance(key, tuple) else (key,)] = (group.weights.sum(), statistic(group))
            return sums, {name: Levels.of_vector(data[name].array, name) for name in by}

        with one_blas_thread():
            sums, levels = self._gather(of_rows)
        if not sums:
            raise StatclfError("wts is zero in every complete row, so there is nothing to average.")
        order = sorted(
            sums,
            key=lambda key: [levels[name].dtype.categories.get_loc(each) for name, each in zip(by, key, strict=True)],
        )
        return [(dict(zip(by, key, strict=True)), sums[key][0], sums[key][1]) for key in order]


def _part(rows: ModelFrame, places: np.ndarray | None) -> ModelFrame:
    """Only what prediction needs, of these rows."""
    variables = {label: taken(values, places) for label, values in rows.variables.items()}
    return ModelFrame(rows.design, variables, None, None, taken(rows.offset, places), taken(rows.labels, places), None)


def _offset_vector(rows: ModelFrame, data: pd.DataFrame) -> np.ndarray | None:
    """The part of the offset that was given as a vector."""
    if rows.design.offset is not True or rows.offset is None:
        return None
    return rows.offset - sum(offsets_of(rows.design.terms, None, Evaluator(data, rows.design.memory)).values())
