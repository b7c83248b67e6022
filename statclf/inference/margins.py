"""Average predictions, comparisons and slopes, on the scale that people read and in the data's own variables."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.errors import StatclfError, brief, holding_warnings, listing, one_of, suggestion
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.formulas.used_rows import offsets_of, taken
from statclf.inference.margin_sums import Summer, Sums, change_of
from statclf.inference.robust import covariance_of
from statclf.inputs.accepted import NewData, Scalar, Vcov, VectorLike
from statclf.inputs.additive_counts import Levels
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.foreign import is_dask
from statclf.inputs.frames import column_names
from statclf.inputs.records import as_new_data
from statclf.inputs.vectors import as_level, as_vector, kind_of
from statclf.models.core.covariance import quantile, wald_tests
from statclf.models.core.fit import Fit, new_rows_of, training_of
from statclf.models.core.interface import design_of, has_rows, level_of
from statclf.models.core.levels import HasParameters
from statclf.models.regression.family_estimate import HasFamily
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.rlang.deparser import quoted_name
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.functions import grouped_names, has_jumps
from statclf.rlang.times import column_like, column_numbers, scale_of
from statclf.rlang.tree import names_in

Names: TypeAlias = str | Sequence[str]

_MOST_GROUPS = 10_000  # of `by`, or of combinations of the levels of `variables`
_FEW_VALUES = 100  # A number with more distinct values than this has no natural set of levels.


@checks_arguments
def avg_predictions(
    model: Fit,
    newdata: NewData | None = None,
    variables: Names | Mapping[str, VectorLike | Scalar] | None = None,
    vcov: Vcov | None = None,
    conf_level: float = 0.95,
    type: str = "response",
    by: Names | None = None,
) -> pd.DataFrame:
    """The mean prediction over the rows of the fit or of `newdata`, with its standard error by the delta method.

    `by` names columns whose groups are averaged apart. `variables` names factors at each of whose levels every row is
    set in turn, or gives values, as in `{"age": [30, 60]}`. `type` is "response" or "link". `vcov` asks for other
    standard errors, such as "HC3" or "~ id". Weights that count cases count in the average.

    R: `marginaleffects::avg_predictions`.

    >>> fit = glm("default ~ balance + student", data=data("Default"), family=binomial)
    >>> avg_predictions(fit, variables="student").iloc[:, :3].round(4)
      student  estimate  std_error
    0      No    0.0399     0.0021
    1     Yes    0.0252     0.0019
    """
    given = variables if isinstance(variables, Mapping) else dict.fromkeys(_names(variables, "variables"))
    rows = _Rows.of(model, "avg_predictions", newdata, type, [name for name in _names(by, "by") if name not in given])
    kinds = rows.kinds(list(given))
    values = [
        kinds[name].levels_or_refusal(name) if each is None else list(as_vector(each, name))
        for name, each in given.items()
    ]
    if math.prod(map(len, values)) > _MOST_GROUPS:
        raise StatclfError(f"variables has more than {_MOST_GROUPS:,} combinations of values, the limit.")
    settings = [dict(zip(given, each, strict=True)) for each in itertools.product(*values)]
    totals = rows.total(lambda group: tuple(group.predictions(setting) for setting in settings))
    lines = [
        (setting | keys, Sums(sums[place].values / weight, sums[place].gradients / weight))
        for place, setting in enumerate(settings)
        for keys, weight, sums in totals
    ]
    return rows.table(lines, vcov, conf_level)


@checks_arguments
def avg_comparisons(
    model: Fit,
    newdata: NewData | None = None,
    variables: Names | None = None,
    type: str = "response",
    vcov: Vcov | None = None,
    by: Names | None = None,
    conf_level: float = 0.95,
    comparison: str = "difference",
) -> pd.DataFrame:
    """How the mean prediction changes when a variable is changed in every row.

    Each level of a factor is compared with the first, a 0/1 number as `1 - 0`, and any other number with itself plus
    one. `comparison` is "difference", or "ratio" for the ratio of the two means, which is tested against 1. The other
    arguments are as in `avg_predictions`.

    R: `marginaleffects::avg_comparisons`.

    >>> fit = glm("default ~ balance + student", data=data("Default"), family=binomial)
    >>> avg_comparisons(fit, variables="student").iloc[:, :4].round(4)
          term  contrast  estimate  std_error
    0  student  Yes - No   -0.0146     0.0029
    """
    is_ratio = one_of(comparison, "comparison", ("difference", "ratio")) == "ratio"
    rows = _Rows.of(model, "avg_comparisons", newdata, type, _names(by, "by"))
    return rows.table(_effects(rows, variables, is_ratio=is_ratio, slopes=False), vcov, conf_level, null=is_ratio)


@checks_arguments
def avg_slopes(
    model: Fit,
    newdata: NewData | None = None,
    variables: Names | None = None,
    type: str = "response",
    by: Names | None = None,
    vcov: Vcov | None = None,
    conf_level: float = 0.95,
) -> pd.DataFrame:
    """The mean slope of the prediction in each numeric variable, through any transforms and interactions.

    Factors and 0/1 numbers are compared as by `avg_comparisons`. The other arguments are as in `avg_predictions`.

    R: `marginaleffects::avg_slopes`.

    >>> avg_slopes(lm("mpg ~ poly(horsepower, 2)", data=data("Auto"))).iloc[:, :4].round(4)
             term contrast  estimate  std_error
    0  horsepower    dY/dX   -0.2091     0.0077
    """
    rows = _Rows.of(model, "avg_slopes", newdata, type, _names(by, "by"))
    return rows.table(_effects(rows, variables, is_ratio=False, slopes=True), vcov, conf_level)


def _names(given: object, argument: str) -> list[str]:
    names = [] if given is None else [given] if isinstance(given, str) else given
    if not isinstance(names, list | tuple | pd.Index) or not all(isinstance(name, str) for name in names):
        raise StatclfError(f"{argument} must be the name of a column, or a list of names, not {brief(given)}.")
    return list(dict.fromkeys(names))


_Line: TypeAlias = tuple[dict[str, Any], Sums]


def _effects(rows: "_Rows", variables: Names | None, *, is_ratio: bool, slopes: bool) -> list[_Line]:
    names = sorted(rows.predictors) if variables is None else _names(variables, "variables")
    if not names:
        raise StatclfError("The model has no variable to change.")
    kinds = rows.kinds(names)
    smooth = [name for name in names if slopes and kinds[name].levels is None]
    for name in smooth:
        if jumping := rows.jumping_variable(name):
            raise StatclfError(
                f"{jumping} changes in jumps, so the prediction has no slope in {name}. Use avg_comparisons, or "
                "choose the other variables with variables=."
            )

    def sums(group: _Group) -> dict[str, tuple[Sums, ...]]:
        found: dict[str, tuple[Sums, ...]] = dict(zip(smooth, zip(group.slopes(smooth)), strict=True))
        for name in names:
            if (levels := kinds[name].levels) is not None:
                found[name] = tuple(group.predictions({name: level}) for level in levels)
            elif name not in found:
                found[name] = (group.predictions({}), group.moved(name, 1))
        return found

    totals, lines = rows.total(sums), []
    for name in names:
        for place, contrast in enumerate(_contrasts(kinds[name], is_ratio, slopes), 1):
            for keys, weight, found in totals:
                first, last = found[name][0], found[name][0 if name in smooth else place]
                if is_ratio:
                    ratio = last.values / first.values
                    result = Sums(ratio, (last.gradients - ratio * first.gradients) / first.values)
                elif name in smooth:
                    result = Sums(first.values / weight, first.gradients / weight)
                else:
                    result = Sums((last.values - first.values) / weight, (last.gradients - first.gradients) / weight)
                lines.append(({"term": name, "contrast": contrast} | keys, result))
    return lines


def _contrasts(kind: "_Kind", is_ratio: bool, slopes: bool) -> list[str]:
    if kind.levels is None:
        return ["dY/dX" if slopes else "+1"]
    first, *others = labels_of(kind.levels)
    return [f"mean({other}) / mean({first})" if is_ratio else f"{other} - {first}" for other in others]


class _Kind(NamedTuple):
    levels: list[Any] | None  # None for a number that varies freely

    def levels_or_refusal(self, name: str) -> list[Any]:
        if self.levels is None:
            raise StatclfError(f'{name} is a number, so give its values, as in variables={{"{name}": [1, 2]}}.')
        return self.levels


@dataclass(frozen=True, eq=False)
class _Group:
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
class _Rows:
    """The rows to average over."""

    fit: Fit
    summer: Summer
    newdata: NewData | None
    by: list[str]

    @classmethod
    def of(cls, fit: Fit, verb: str, newdata: NewData | None, type: str, by: list[str]) -> "_Rows":
        estimate = level_of(fit, HasParameters, verb)
        if not design_of(fit).has_formula:
            raise StatclfError(f"{verb}() changes the variables of a formula, and this fit was made from a matrix.")
        on_link = one_of("response" if type in ("prob", "probs") else type, "type", ("response", "link")) == "link"
        return cls(fit, Summer(estimate, estimate.parameters(design_of(fit)), on_link), newdata, by)

    @property
    def design(self) -> Design:
        return design_of(self.fit)

    @property
    def predictors(self) -> set[str]:
        """The columns of the data that the terms read."""
        constants = {name for name, is_column in self.design.memory.is_column.items() if not is_column}
        return {
            name for label in self.design.codings for name in names_in(self.design.terms.variables[label])
        } - constants

    def jumping_variable(self, name: str) -> str:
        for label, coding in self.design.codings.items():
            variable = self.design.terms.variables[label]
            if name in names_in(variable) and (coding.is_factor or has_jumps(variable, name)):
                return label
        return ""

    def _gather(self, statistic: Callable[[pd.DataFrame, ModelFrame, np.ndarray], Any]) -> Any:
        """The sum of a statistic of each partition's complete rows, as data and as a frame, and of their weights."""
        fit, estimate = self.fit, self.summer.estimate

        def of_own(rows: ModelFrame) -> Any:
            assert rows.source is not None
            weights = estimate.weights(rows)
            data = rows.source if rows.positions is None else rows.source.take(rows.positions)
            return statistic(
                data.rename(columns=str), rows, weights if estimate.weights_count_cases else np.sign(weights)
            )

        def of_new(data: pd.DataFrame) -> Any:
            rows = new_rows_of(fit, data)
            return (
                statistic(data.take(rows.places).rename(columns=str), rows, np.ones(len(rows))) if len(rows) else None
            )

        if self.newdata is None:
            training = training_of(fit)
            self._check_by(column_names(training.arguments["data"], "data"))
            total = training.frame.with_source(training.arguments["data"], self.by).gather(of_own)
        elif is_dask(self.newdata):
            from statclf.dask.frames import total_over_partitions

            self._check_by(column_names(self.newdata, "newdata"))
            total = total_over_partitions(self.newdata, {*self.design.names, *self.by}, of_new)
        else:
            data, every_name = as_new_data(self.newdata, {*self.design.names, *self.by})
            self._check_by(every_name)
            total = of_new(data)
        if total is None:
            raise StatclfError("newdata has no complete row to average over.")
        return total

    def _check_by(self, every_name: list[str]) -> None:
        if absent := [name for name in self.by if name not in every_name]:
            raise StatclfError(f"by names '{absent[0]}', which is no column.{suggestion(absent[0], every_name)}")

    def kinds(self, names: list[str]) -> dict[str, _Kind]:
        """Levels come from the rows of the fit, since new rows may have only some."""
        if unknown := [name for name in names if name not in self.predictors]:
            hint = suggestion(unknown[0], self.predictors) or f" Its variables are {listing(sorted(self.predictors))}."
            raise StatclfError(f"The model has no variable '{unknown[0]}'.{hint}")
        if not names:
            return {}
        grouped = set().union(*map(grouped_names, self.design.terms.variables.values()))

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

        source = replace(self, newdata=None, by=[]) if has_rows(self.fit) else self
        return {name: self._kind(name, found) for name, found in source._gather(levels).items()}

    def _kind(self, name: str, found: Levels | int) -> _Kind:
        if not isinstance(found, Levels):
            return _Kind(None if found else [0, 1])
        coding = self.design.codings.get(quoted_name(name))
        if coding is not None and coding.is_factor:
            return _Kind([False, True] if coding.kind == "logical" else list(coding.names))
        levels = found.in_use().dtype.categories
        return _Kind(None if levels.dtype.kind in "fiu" and len(levels) > _FEW_VALUES else levels.tolist())

    def total(self, statistic: Callable[[_Group], Any]) -> list[tuple[dict[str, Any], float, Any]]:
        """For each group of `by`: its values, its weight and the sum of the statistic."""
        fit, summer, by = self.fit, self.summer, self.by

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
            if len(members) > _MOST_GROUPS:
                raise StatclfError(f"by makes more than {_MOST_GROUPS:,} groups, the limit.")
            sums = {}
            for key, places in members.items():
                places = np.flatnonzero(weights) if places is None else places[weights[places] > 0]
                if len(places):
                    at = None if len(places) == len(rows) else places
                    frame = _part(rows, at)
                    group = _Group(
                        fit, summer, used if at is None else used.take(at), frame, weights[places], taken(offset, at)
                    )
                    sums[key if isinstance(key, tuple) else (key,)] = (group.weights.sum(), statistic(group))
            return sums, {name: Levels.of_vector(data[name].array, name) for name in by}

        with one_blas_thread():
            sums, levels = self._gather(of_rows)
        order = sorted(
            sums,
            key=lambda key: [levels[name].dtype.categories.get_loc(each) for name, each in zip(by, key, strict=True)],
        )
        return [(dict(zip(by, key, strict=True)), sums[key][0], sums[key][1]) for key in order]

    def table(self, lines: list[_Line], vcov: Vcov | None, level: float, null: float = 0) -> pd.DataFrame:
        level = as_level(level, "conf_level")
        covariance = covariance_of(self.fit, vcov)
        estimates = np.concatenate([sums.values for _, sums in lines])
        gradients = np.hstack([sums.gradients for _, sums in lines]).T
        errors = covariance.errors_along(gradients @ covariance.root)
        if (
            not isinstance(self.summer.estimate, HasFamily)
            and not (covariance.parameters.has_error | ~covariance.parameters.is_estimated).all()
        ):
            errors[:] = np.nan  # Separation leaves no standard error to carry over.
        groups = self._groups()
        records = []
        for keys, _ in lines:
            leading = {name: keys[name] for name in ("term", "contrast") if name in keys and name not in self.by}
            records += [leading | ({} if group is None else {"group": group}) | keys for group in groups]
        _, _, statistics, p = wald_tests(estimates - null, errors, np.inf).T
        half = quantile((1 + level) / 2, np.inf) * errors
        figures = {"estimate": estimates, "std_error": errors, "statistic": statistics, "p_value": p}
        figures |= {"conf_low": estimates - half, "conf_high": estimates + half}
        ours = {"term", "contrast", *figures} | (set() if groups == [None] else {"group"})
        if clashing := ours.intersection(self.by):
            raise StatclfError(f"by names {listing(clashing)}, which the result has too. Rename it in the data.")
        return pd.concat([pd.DataFrame(records, range(len(records))), pd.DataFrame(figures)], axis=1)

    def _groups(self) -> list[str | None]:
        estimate, parameters = self.summer.estimate, self.summer.parameters
        if isinstance(estimate, HasFamily) or estimate.classes is None:
            return [None]
        if not self.summer.on_link:
            return list(estimate.classes.groups)
        # A linear predictor belongs to its cut point, if it has one, and else to a class after the first.
        cuts = parameters.places[-1]
        return [parameters.names[cut] for cut in cuts] if (cuts >= 0).all() else list(estimate.classes.groups[1:])


def _part(rows: ModelFrame, places: np.ndarray | None) -> ModelFrame:
    """Only what prediction needs, of these rows."""
    variables = {label: taken(values, places) for label, values in rows.variables.items()}
    return ModelFrame(rows.design, variables, None, None, taken(rows.offset, places), taken(rows.labels, places), None)


def _offset_vector(rows: ModelFrame, data: pd.DataFrame) -> np.ndarray | None:
    """The part of the offset that was given as a vector."""
    if rows.design.offset is not True or rows.offset is None:
        return None
    return rows.offset - sum(offsets_of(rows.design.terms, None, Evaluator(data, rows.design.memory)).values())
