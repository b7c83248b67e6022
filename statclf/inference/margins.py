"""Average predictions, comparisons and slopes, on the scale that people read and in the data's own variables.

A *margin* is a weighted mean over rows of something that the model predicts (Arel-Bundock, Greifer and Heiss 2024).
Its standard error is by the delta method: √(g'Vg), for its gradient g in the parameters and their covariance V.

This file says which margins each function wants, and makes the table. `margin_rows.py` visits the rows,
`margin_levels.py` finds the levels of the variables, and `margin_sums.py` has the calculus, for which
`margin_means.py` stands in if the model has no parameters. For comparisons, `margin_changes.py` reads what is to be
changed, and `margin_measures.py` compares the means before and after.
"""

import itertools
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnsupportedError, brief, listing, one_of
from statclf.inputs.accepted import NewData, PerRow, Scalar, Vcov, VectorLike
from statclf.inputs.vectors import as_level, as_numbers, as_vector
from statclf.models.core.covariance import quantile, wald_tests
from statclf.models.core.fit import Fit
from statclf.models.core.interface import has_level, level_of
from statclf.models.core.levels import HasParameters
from statclf.models.regression.sandwich import covariance_of
from statclf.rlang import kinds
from statclf.rlang.records import r_function

if TYPE_CHECKING:
    from statclf.inference.margin_changes import Change
    from statclf.inference.margin_measures import Measure
    from statclf.inference.margin_rows import AveragedRows, Group
    from statclf.inference.margin_sums import Sums

# The name of one column, or of several.
Names: TypeAlias = str | Sequence[str] | np.ndarray | pd.Index
# Names alone, or with values for each.
Variables: TypeAlias = Names | Mapping[str, VectorLike | Scalar]
# A function of an array, or the name of one.
Transform: TypeAlias = Callable[[np.ndarray], object] | str

_TRANSFORMS: dict[str, Callable[[np.ndarray], object]] = {"exp": np.exp, "ln": np.log}
_SLOPE = "dY/dX"
_MARGINS = kinds.Kind(printout_differs="R prints these in a table of its own, with other headings and an s-value.")


class _Margin(NamedTuple):
    """One mean for each outcome of the model, with the columns of the table that say what it is."""

    labels: dict[str, object]
    means: "Sums"


@r_function("marginaleffects::avg_predictions", returns=_MARGINS, r_defaults={"like_r": True})
def avg_predictions(
    model: Fit,
    newdata: NewData | None = None,
    variables: Variables | None = None,
    vcov: Vcov | None = None,
    conf_level: float = 0.95,
    type: str = "response",
    by: Names | None = None,
    *,
    wts: PerRow | bool | None = None,
    like_r: bool = False,
) -> pd.DataFrame:
    """The mean prediction over the rows of the fit or of `newdata`, with its standard error by the delta method.

    `by` names columns whose groups are averaged apart. `variables` names factors at each of whose levels every row is
    set in turn, or gives values, as in `{"age": [30, 60]}`. `type` is "response" or "link". `vcov` asks for other
    standard errors, such as "HC3" or "~ id".

    The fit's rows are averaged with its weights where its dispersion is fixed, as for counts and classes. Other rows
    count equally. `wts` gives other weights: a column's name, an expression or a vector; True for the fit's; False
    for none, which is the default with `like_r`.

    A model with no coefficients, such as a tree, gets estimates and no standard errors. For a classifier that gives no
    probabilities, they are the shares of the rows that it puts in each class.

    >>> fit = glm("default ~ balance + student", data=data("Default"), family=binomial)
    >>> avg_predictions(fit, variables="student").iloc[:, :3].round(4)
      student  estimate  std_error
    0      No    0.0399     0.0021
    1     Yes    0.0252     0.0019
    """
    from statclf.inference.margin_rows import AveragedRows

    given = _as_variables(variables)
    grouping = [name for name in _as_names(by, "by") if name not in given]
    rows = AveragedRows.of(model, "avg_predictions", newdata, type, grouping, _weighting(wts, like_r))
    settings = _settings(rows, given)
    totals = rows.total_by_group(lambda group: tuple(group.predictions(setting) for setting in settings))
    margins = [
        _Margin(setting | total.by, total.sums[place].over(total.weight))
        for place, setting in enumerate(settings)
        for total in totals
    ]
    return _table(rows, margins, vcov, conf_level)


@r_function("marginaleffects::avg_comparisons", returns=_MARGINS, r_defaults={"like_r": True})
def avg_comparisons(
    model: Fit,
    newdata: NewData | None = None,
    variables: Variables | None = None,
    type: str = "response",
    vcov: Vcov | None = None,
    by: Names | None = None,
    conf_level: float = 0.95,
    comparison: str = "difference",
    transform: Transform | None = None,
    *,
    wts: PerRow | bool | None = None,
    like_r: bool = False,
) -> pd.DataFrame:
    """How the mean prediction changes when a variable is changed in every row.

    Each level of a factor is compared with the first, a 0/1 number as `1 - 0`, and any other number with itself plus
    one. A dict of `variables` chooses other changes: between two values or levels, as in `{"age": [40, 60]}`; by a
    step, as in `{"age": 10}`; across the "iqr", "sd", "2sd" or "minmax" of a number; or between the "pairwise" or
    "sequential" levels of a factor.

    `comparison` is the "difference" of the two means, their "ratio", which is tested against 1, its log, "lnratio", or
    the log of their odds ratio, "lnor". `transform` is a function for the estimates and limits, so "lnor" with
    `transform="exp"` gives odds ratios. With `like_r`, the rows are sorted as in R and a ratio is tested against 0. The
    other arguments are as in `avg_predictions`.

    >>> fit = glm("default ~ balance + student", data=data("Default"), family=binomial)
    >>> avg_comparisons(fit, variables="student").iloc[:, :4].round(4)
          term  contrast  estimate  std_error
    0  student  Yes - No   -0.0146     0.0029
    >>> odds = avg_comparisons(fit, variables={"balance": [1000, 1500]}, comparison="lnor", transform="exp")
    >>> odds[["estimate", "conf_low", "conf_high"]].round(1)
       estimate  conf_low  conf_high
    0      17.5      14.0       21.9
    """
    from statclf.inference.margin_measures import calculus_for, measure_named
    from statclf.inference.margin_rows import AveragedRows

    measure = measure_named(comparison, like_r=like_r)
    rows = AveragedRows.of(model, "avg_comparisons", newdata, type, _as_names(by, "by"), _weighting(wts, like_r))
    rows = replace(rows, calculus=calculus_for(measure, rows.calculus, rows.design))
    table = _table(rows, _effects(rows, variables, measure), vcov, conf_level, null=measure.no_effect)
    if like_r or isinstance(variables, Mapping):
        table = _in_r_order(table, rows.by, measure)
    return table if transform is None else _transformed(table, transform)


@r_function("marginaleffects::avg_slopes", returns=_MARGINS, r_defaults={"like_r": True})
def avg_slopes(
    model: Fit,
    newdata: NewData | None = None,
    variables: Names | None = None,
    type: str = "response",
    by: Names | None = None,
    vcov: Vcov | None = None,
    conf_level: float = 0.95,
    *,
    wts: PerRow | bool | None = None,
    like_r: bool = False,
) -> pd.DataFrame:
    """The mean slope of the prediction in each numeric variable, through any transforms and interactions.

    Factors and 0/1 numbers are compared as by `avg_comparisons`. The other arguments are as in `avg_predictions`.

    >>> avg_slopes(lm("mpg ~ poly(horsepower, 2)", data=data("Auto"))).iloc[:, :4].round(4)
             term contrast  estimate  std_error
    0  horsepower    dY/dX   -0.2091     0.0077
    """
    from statclf.inference.margin_measures import DIFFERENCE
    from statclf.inference.margin_rows import AveragedRows

    level_of(model, HasParameters, "avg_slopes")
    rows = AveragedRows.of(model, "avg_slopes", newdata, type, _as_names(by, "by"), _weighting(wts, like_r))
    names = None if variables is None else _as_names(variables, "variables")
    table = _table(rows, _effects(rows, names, DIFFERENCE, takes_slopes=True), vcov, conf_level)
    return _in_r_order(table, rows.by, DIFFERENCE) if like_r else table


def _weighting(wts: PerRow | bool | None, like_r: bool) -> PerRow | bool | None:
    """R never uses the fit's weights unless it is asked to."""
    return False if like_r and wts is None else wts


def _as_names(given: object, argument: str) -> list[str]:
    """Read one name or several, as a list with no repeats."""
    if given is None:
        return []
    names = given.tolist() if isinstance(given, np.ndarray | pd.Index) else given
    if isinstance(names, str):
        return [names]
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise StatclfError(f"{argument} must be the name of a column, or a list of names, not {brief(given)}.")
    return list(dict.fromkeys(names))


def _as_variables(variables: Variables | None) -> Mapping[str, VectorLike | Scalar]:
    if isinstance(variables, Mapping):
        _as_names(list(variables), "Each key of variables")
        return variables
    return dict.fromkeys(_as_names(variables, "variables"))


def _settings(rows: "AveragedRows", given: Mapping[str, VectorLike | Scalar]) -> list[dict[str, object]]:
    """List every combination of the variables' values. A variable that was given none takes all its levels."""
    from statclf.inference.margin_levels import levels_of_variables
    from statclf.inference.margin_rows import MOST_GROUPS

    levels = levels_of_variables(rows, list(given))
    choices = []
    for name, values in given.items():
        own = levels[name] if values is None else list(as_vector(values, name))
        if own is None:
            raise StatclfError(f'{name} is a number, so give its values, as in variables={{"{name}": [1, 2]}}.')
        choices.append(own)
    if math.prod(map(len, choices)) > MOST_GROUPS:
        raise UnsupportedError(f"variables has more than {MOST_GROUPS:,} combinations of values, the limit.")
    return [dict(zip(given, combination, strict=True)) for combination in itertools.product(*choices)]


def _effects(
    rows: "AveragedRows", variables: Variables | None, measure: "Measure", *, takes_slopes: bool = False
) -> list[_Margin]:
    """Find the effects of each variable in each group. A variable with levels has no slope, and is always compared."""
    from statclf.inference.margin_changes import changes_of
    from statclf.inference.margin_levels import levels_of_variables, refuse_if_made_a_factor

    given = _as_changed_variables(variables, rows)
    levels = levels_of_variables(rows, list(given))
    differentiated = [name for name in given if takes_slopes and levels[name] is None]
    for name in differentiated:
        refuse_if_made_a_factor(rows.design, name)
    changes = {name: changes_of(rows, name, levels[name], given[name]) for name in given if name not in differentiated}
    totals = rows.total_by_group(partial(_sums_for_effects, changes, differentiated))
    margins = []
    for name in given:
        if name in differentiated:
            for total in totals:
                slope = total.sums[name, _SLOPE].over(total.weight)
                margins.append(_Margin({"term": name, "contrast": _SLOPE} | total.by, slope))
            continue
        for change, total in itertools.product(changes[name], totals):
            before, after = (total.sums[name, position.label].over(total.weight) for position in change)
            labels = {"term": name, "contrast": measure.label(change)} | total.by
            margins.append(_Margin(labels, measure.compare(before, after)))
    return margins


def _as_changed_variables(variables: Variables | None, rows: "AveragedRows") -> Mapping[str, VectorLike | Scalar]:
    """Read `variables` as what is given for each name, which is None where there is only the name."""
    if variables is None and not rows.predictors:
        raise StatclfError(
            "The model's terms have no variable to change. To change one of an offset, name it in variables=."
        )
    given = _as_variables(sorted(rows.predictors) if variables is None else variables)
    if not given:
        raise StatclfError("variables names no variable to change. Leave it out to change each in turn.")
    return given


def _sums_for_effects(
    changes: Mapping[str, list["Change"]], differentiated: list[str], group: "Group"
) -> "dict[tuple[str, str], Sums]":
    """Sum the slopes in some variables, and the predictions at each position of the others, by name and label."""
    sums = {(name, _SLOPE): slope for name, slope in zip(differentiated, group.slopes(differentiated), strict=True)}
    for name, own_changes in changes.items():
        for position in itertools.chain.from_iterable(own_changes):
            if (name, position.label) not in sums:
                sums[name, position.label] = position.predictions(group, name)
    return sums


def _in_r_order(table: pd.DataFrame, by: list[str], measure: "Measure") -> pd.DataFrame:
    """Sort as R does for this measure: terms and contrasts as text, and outcomes and groups of `by` in their order."""
    keys = table[["term", "contrast"]].assign(
        by=table.groupby(by, sort=False, observed=True).ngroup() if by else 0,
        outcome=pd.factorize(table["group"])[0] if "group" in table and "group" not in by else 0,
    )
    return table.loc[keys.sort_values(measure.r_order(table["contrast"])).index].reset_index(drop=True)


def _transformed(table: pd.DataFrame, transform: Transform) -> pd.DataFrame:
    """Transform the estimates and limits. The errors and statistics hold only on the first scale, and are dropped."""
    function = transform if callable(transform) else _TRANSFORMS[one_of(transform, "transform", _TRANSFORMS)]
    figures = {}
    for column in ("estimate", "conf_low", "conf_high"):
        try:
            transformed = function(table[column].to_numpy(copy=True))
        except TypeError as error:
            raise StatclfError(f"transform must take an array, as np.exp does and math.exp does not: {error}") from None
        figures[column] = as_numbers(transformed, "The result of transform")
        if len(figures[column]) != len(table):
            raise StatclfError("transform must give one number for each that it is given, as np.exp does.")
    # A decreasing function swaps the limits.
    is_swapped = figures["conf_low"] > figures["conf_high"]
    low = np.where(is_swapped, figures["conf_high"], figures["conf_low"])
    high = np.where(is_swapped, figures["conf_low"], figures["conf_high"])
    kept = table.drop(columns=["std_error", "statistic"])
    return kept.assign(estimate=figures["estimate"], conf_low=low, conf_high=high)


def _table(
    rows: "AveragedRows", margins: list[_Margin], vcov: Vcov | None, level: float, null: float = 0
) -> pd.DataFrame:
    """Make a row for each margin and outcome, with its z test against `null` and its interval."""
    level = as_level(level, "conf_level")
    estimates = np.concatenate([margin.means.values for margin in margins])
    errors = _standard_errors(rows.fit, np.hstack([margin.means.gradients for margin in margins]).T, vcov)
    _, _, statistics, p_values = wald_tests(estimates - null, errors, np.inf).T
    half_widths = quantile((1 + level) / 2, np.inf) * errors
    figures = {
        "estimate": estimates,
        "std_error": errors,
        "statistic": statistics,
        "p_value": p_values,
        "conf_low": estimates - half_widths,
        "conf_high": estimates + half_widths,
    }
    outcomes = rows.calculus.outcome_labels()
    own_columns = {"term", "contrast", *figures}
    if outcomes != [None]:
        own_columns.add("group")
    clashing = own_columns.intersection(rows.by)
    if clashing:
        raise StatclfError(f"by names {listing(clashing)}, which the result has too. Rename it in the data.")
    labels = [_row_labels(margin, outcome) for margin in margins for outcome in outcomes]
    return pd.concat([pd.DataFrame(labels, range(len(labels))), pd.DataFrame(figures)], axis=1)


def _standard_errors(fit: Fit, gradients: np.ndarray, vcov: Vcov | None) -> np.ndarray:
    """The error that goes with each row of gradients. It is missing if the model has no parameters."""
    if not has_level(fit, HasParameters):
        if vcov is not None:
            raise StatclfError(f"vcov does not apply, since this {fit.call.name} fit has no standard errors.")
        return np.full(len(gradients), np.nan)
    covariance = covariance_of(fit, vcov)
    return covariance.errors_along(gradients @ covariance.root, "some of these margins")


def _row_labels(margin: _Margin, outcome: Hashable) -> dict[str, object]:
    """Order a row's labels: its term and contrast, then its outcome, which R calls its "group", and then the rest."""
    leading = {name: value for name, value in margin.labels.items() if name in ("term", "contrast")}
    if outcome is not None:
        leading["group"] = outcome
    return leading | margin.labels
