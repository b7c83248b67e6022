"""Average predictions, comparisons and slopes, on the scale that people read and in the data's own variables."""

import itertools
import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnsupportedError, brief, listing, one_of
from statclf.inference.margin_rows import MOST_GROUPS, Group, Kind, Rows
from statclf.inference.margin_sums import Sums
from statclf.inputs.accepted import NewData, PerRow, Scalar, Vcov, VectorLike
from statclf.inputs.factors import labels_of
from statclf.inputs.vectors import as_level, as_vector
from statclf.models.core.covariance import quantile, wald_tests
from statclf.models.core.fit import Fit
from statclf.models.regression.sandwich import covariance_of
from statclf.rlang import kinds
from statclf.rlang.records import r_function

Names: TypeAlias = str | Sequence[str]

_MARGINS = kinds.Kind(printout_differs="R prints these in a table of its own, with other headings and an s-value.")


@r_function("marginaleffects::avg_predictions", returns=_MARGINS)
def avg_predictions(
    model: Fit,
    newdata: NewData | None = None,
    variables: Names | Mapping[str, VectorLike | Scalar] | None = None,
    vcov: Vcov | None = None,
    conf_level: float = 0.95,
    type: str = "response",
    by: Names | None = None,
    *,
    wts: PerRow | bool | None = None,
) -> pd.DataFrame:
    """The mean prediction over the rows of the fit or of `newdata`, with its standard error by the delta method.

    `by` names columns whose groups are averaged apart. `variables` names factors at each of whose levels every row is
    set in turn, or gives values, as in `{"age": [30, 60]}`. `type` is "response" or "link". `vcov` asks for other
    standard errors, such as "HC3" or "~ id".

    The fit's rows are averaged with its weights where its dispersion is fixed, as for counts and classes. Other rows
    count equally. `wts` gives other weights: a column's name, an expression or a vector; True for the fit's; False
    for none.

    >>> fit = glm("default ~ balance + student", data=data("Default"), family=binomial)
    >>> avg_predictions(fit, variables="student").iloc[:, :3].round(4)
      student  estimate  std_error
    0      No    0.0399     0.0021
    1     Yes    0.0252     0.0019
    """
    given = variables if isinstance(variables, Mapping) else dict.fromkeys(_names(variables, "variables"))
    groups = [name for name in _names(by, "by") if name not in given]
    rows = Rows.of(model, "avg_predictions", newdata, type, groups, wts)
    kinds = rows.kinds(list(given))
    values = [
        kinds[name].levels_or_refusal(name) if each is None else list(as_vector(each, name))
        for name, each in given.items()
    ]
    if math.prod(map(len, values)) > MOST_GROUPS:
        raise UnsupportedError(f"variables has more than {MOST_GROUPS:,} combinations of values, the limit.")
    settings = [dict(zip(given, each, strict=True)) for each in itertools.product(*values)]
    totals = rows.total(lambda group: tuple(group.predictions(setting) for setting in settings))
    lines = [
        (setting | keys, Sums(sums[place].values / weight, sums[place].gradients / weight))
        for place, setting in enumerate(settings)
        for keys, weight, sums in totals
    ]
    return _table(rows, lines, vcov, conf_level)


@r_function("marginaleffects::avg_comparisons", returns=_MARGINS)
def avg_comparisons(
    model: Fit,
    newdata: NewData | None = None,
    variables: Names | None = None,
    type: str = "response",
    vcov: Vcov | None = None,
    by: Names | None = None,
    conf_level: float = 0.95,
    comparison: str = "difference",
    *,
    wts: PerRow | bool | None = None,
) -> pd.DataFrame:
    """How the mean prediction changes when a variable is changed in every row.

    Each level of a factor is compared with the first, a 0/1 number as `1 - 0`, and any other number with itself plus
    one. `comparison` is "difference", or "ratio" for the ratio of the two means, which is tested against 1. The other
    arguments are as in `avg_predictions`.

    >>> fit = glm("default ~ balance + student", data=data("Default"), family=binomial)
    >>> avg_comparisons(fit, variables="student").iloc[:, :4].round(4)
          term  contrast  estimate  std_error
    0  student  Yes - No   -0.0146     0.0029
    """
    is_ratio = one_of(comparison, "comparison", ("difference", "ratio")) == "ratio"
    rows = Rows.of(model, "avg_comparisons", newdata, type, _names(by, "by"), wts)
    return _table(rows, _effects(rows, variables, is_ratio=is_ratio, slopes=False), vcov, conf_level, null=is_ratio)


@r_function("marginaleffects::avg_slopes", returns=_MARGINS)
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
) -> pd.DataFrame:
    """The mean slope of the prediction in each numeric variable, through any transforms and interactions.

    Factors and 0/1 numbers are compared as by `avg_comparisons`. The other arguments are as in `avg_predictions`.

    >>> avg_slopes(lm("mpg ~ poly(horsepower, 2)", data=data("Auto"))).iloc[:, :4].round(4)
             term contrast  estimate  std_error
    0  horsepower    dY/dX   -0.2091     0.0077
    """
    rows = Rows.of(model, "avg_slopes", newdata, type, _names(by, "by"), wts)
    return _table(rows, _effects(rows, variables, is_ratio=False, slopes=True), vcov, conf_level)


def _names(given: object, argument: str) -> list[str]:
    names = [] if given is None else [given] if isinstance(given, str) else given
    if not isinstance(names, list | tuple | pd.Index) or not all(isinstance(name, str) for name in names):
        raise StatclfError(f"{argument} must be the name of a column, or a list of names, not {brief(given)}.")
    return list(dict.fromkeys(names))


_Line: TypeAlias = tuple[dict[str, Any], Sums]


def _effects(rows: Rows, variables: Names | None, *, is_ratio: bool, slopes: bool) -> list[_Line]:
    names = sorted(rows.predictors) if variables is None else _names(variables, "variables")
    if not names:
        raise StatclfError(
            "The model's terms have no variable to change. To change one of an offset, name it in variables=."
        )
    kinds = rows.kinds(names)
    smooth = [name for name in names if slopes and kinds[name].levels is None]
    for name in smooth:
        rows.refuse_levels_of(name)

    def sums(group: Group) -> dict[str, tuple[Sums, ...]]:
        found: dict[str, tuple[Sums, ...]] = dict(zip(smooth, zip(group.slopes(smooth)), strict=True))
        for name in names:
            if (levels := kinds[name].levels) is not None:
                found[name] = tuple(group.predictions({name: level}) for level in levels)
            elif name not in found:
                found[name] = (group.predictions({}), group.moved(name, 1))
        return found

    totals = rows.total(sums)
    lines = []
    for name in names:
        for place, contrast in enumerate(_contrasts(kinds[name], is_ratio, slopes), 1):
            for keys, weight, found in totals:
                first = found[name][0]
                last = found[name][0 if name in smooth else place]
                if is_ratio:
                    ratio = last.values / first.values
                    result = Sums(ratio, (last.gradients - ratio * first.gradients) / first.values)
                elif name in smooth:
                    result = Sums(first.values / weight, first.gradients / weight)
                else:
                    result = Sums((last.values - first.values) / weight, (last.gradients - first.gradients) / weight)
                lines.append(({"term": name, "contrast": contrast} | keys, result))
    return lines


def _contrasts(kind: Kind, is_ratio: bool, slopes: bool) -> list[str]:
    if kind.levels is None:
        return ["dY/dX" if slopes else "+1"]
    first, *others = labels_of(kind.levels)
    return [f"mean({other}) / mean({first})" if is_ratio else f"{other} - {first}" for other in others]


def _table(rows: Rows, lines: list[_Line], vcov: Vcov | None, level: float, null: float = 0) -> pd.DataFrame:
    level = as_level(level, "conf_level")
    covariance = covariance_of(rows.fit, vcov)
    estimates = np.concatenate([sums.values for _, sums in lines])
    gradients = np.hstack([sums.gradients for _, sums in lines]).T
    errors = covariance.errors_along(gradients @ covariance.root, "some of these margins")
    groups = _groups(rows)
    records = []
    for keys, _ in lines:
        leading = {name: keys[name] for name in ("term", "contrast") if name in keys and name not in rows.by}
        records += [leading | ({} if group is None else {"group": group}) | keys for group in groups]
    _, _, statistics, p = wald_tests(estimates - null, errors, np.inf).T
    half = quantile((1 + level) / 2, np.inf) * errors
    figures = {"estimate": estimates, "std_error": errors, "statistic": statistics, "p_value": p}
    figures |= {"conf_low": estimates - half, "conf_high": estimates + half}
    ours = {"term", "contrast", *figures} | (set() if groups == [None] else {"group"})
    if clashing := ours.intersection(rows.by):
        raise StatclfError(f"by names {listing(clashing)}, which the result has too. Rename it in the data.")
    return pd.concat([pd.DataFrame(records, range(len(records))), pd.DataFrame(figures)], axis=1)


def _groups(rows: Rows) -> list[Hashable]:
    estimate = rows.summer.estimate
    parameters = rows.summer.parameters
    classes = estimate.reported_means
    if classes == [None] or not rows.summer.on_link:
        return classes
    # A linear predictor belongs to its cut point, if it has one, and else to a class after the first.
    cuts = parameters.places[-1]
    return [parameters.names[cut] for cut in cuts] if (cuts >= 0).all() else classes[1:]
