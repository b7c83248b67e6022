"""Take out of a fit the levels that could name rows which it did not use.

A formula is evaluated on all the rows of the data, so a call such as `factor(id)` also learns the levels of those that
`subset` or a missing value then excludes.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial, singledispatch

import numpy as np
import pandas as pd

from statclf.errors import holding_warnings
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.formulas.used_rows import taken
from statclf.inputs.factors import labels_of
from statclf.models.core.classes import Classes
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, estimate_of, has_rows, with_parts
from statclf.models.core.levels import Predicts
from statclf.models.discriminant.densities import LevelShares
from statclf.models.discriminant.naive_bayes import NaiveBayesEstimate
from statclf.models.neighbours.knn_model import KnnClassifier
from statclf.models.regression.family_estimate import HasFamily
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.tree import Constant, Expression, Invocation, Name, names_in, parts
from statclf.rlang.values import texts


def without_excluded_levels(fit: Fit, expressions: list[Expression]) -> Fit:
    """The fit with no level that its own rows lack, except those that its `expressions` spell out.

    Where a level's position counts, as in `as.numeric(factor(id))`, a placeholder keeps its place.
    """
    if not _excludes_rows(fit):
        return fit
    design = design_of(fit)
    memory = design.memory
    sources = dict(_sources_of_levels(design, expressions))
    columns = sorted(memory.factors.keys() & design.names)
    # Other models have columns only for the levels that their rows have.
    is_tabulated = isinstance(estimate_of(fit), NaiveBayesEstimate)
    tabulated = {label: design.terms.variables[label] for label in fit.xlevels} if is_tabulated else {}
    tabulated = {label: variable for label, variable in tabulated.items() if not _is_banded(variable)}
    kept = _labels_to_keep(fit, [*sources.values(), *map(Name, columns), *tabulated.values()], expressions)

    learnt = {key: _levels_with_placeholders(memory.learnt[key], kept[source]) for key, source in sources.items()}
    factors = {name: only_levels(memory.factors[name], kept[Name(name)]) for name in columns}
    memory = replace(memory, learnt=memory.learnt | learnt, factors=factors)
    fit = with_parts(fit, replace(design, memory=memory), estimate_of(fit))
    for label, variable in tabulated.items():
        fit = _with_placeholders_in_table(fit, label, kept[variable])
    return _without_empty_classes(fit) if (design.response_label, "levels") in sources else fit


def only_levels(dtype: pd.CategoricalDtype, labels: Collection[str]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(dtype.categories[pd.Index(labels_of(dtype.categories)).isin(labels)], dtype.ordered)


def _excludes_rows(fit: Fit) -> bool:
    if not has_rows(fit):
        return False
    training = training_of(fit)
    return "formula" in training.arguments and ("subset" in training.arguments or training.frame.omitted > 0)


def _sources_of_levels(design: Design, expressions: list[Expression]) -> Iterator[tuple[tuple[str, str], Expression]]:
    """The key of each set of levels that a call has learnt, and the expression whose values those are."""
    memory = design.memory
    constants = memory.constants
    for call in _calls_in(*expressions):
        if call.function.rpartition("::")[2] == "interaction":
            unnamed = [argument for name, argument in call.arguments if name is None]
            found = {f"factor {place}": argument for place, argument in enumerate(unnamed)} | {"levels": call}
        else:
            found = {"levels": next((each for _, each in call.arguments if names_in(each) - constants), call)}
        for name, source in found.items():
            if (deparse(call), name) in memory.learnt and not _is_banded(source):
                yield (deparse(call), name), source


def _calls_in(*expressions: Expression) -> Iterator[Invocation]:
    return (part for each in expressions for part in parts(each) if isinstance(part, Invocation))


def _is_banded(source: Expression) -> bool:
    """The bands of `cut` name no row, and a new row may fall into one that the fit's rows left empty."""
    if not isinstance(source, Invocation):
        return False
    with_columns = [argument for _, argument in source.arguments if names_in(argument)]
    is_cut = source.function.rpartition("::")[2] == "cut"
    return is_cut or (bool(with_columns) and all(map(_is_banded, with_columns)))


def _labels_to_keep(fit: Fit, sources: list[Expression], expressions: list[Expression]) -> dict[Expression, set[str]]:
    """For each source, its labels in the fit's rows, and all that the formula holds in any case."""
    if not sources:
        return {}
    training = training_of(fit)
    names = {name for each in expressions for name in names_in(each)}
    learnt = design_of(fit).memory.learnt
    given = [learnt[name, "value"] for name in names if (name, "value") in learnt]
    given += [[part.value] for each in expressions for part in parts(each) if isinstance(part, Constant)]
    spelt = {"FALSE", "TRUE", *(text for values in given for text in texts(values).dropna())}
    with holding_warnings():  # The fit has given them.
        rows = training.frame.with_source(training.arguments["data"], names)
        found = rows.gather(partial(_labels_in_use, tuple(dict.fromkeys(sources))))
    return {source: {*labels, *spelt} for source, labels in found.items()}


def _labels_in_use(sources: Sequence[Expression], rows: ModelFrame) -> dict[Expression, list[str]]:
    assert rows.source is not None
    evaluator = Evaluator(rows.source, rows.design.memory.copy())
    labels = {}
    for source in sources:
        factor = evaluator.value(Invocation("as.factor", ((None, source),)))
        used = taken(factor, rows.positions) if len(factor) == len(rows.source) else factor
        labels[source] = labels_of(used.remove_unused_categories().categories)
    return labels


def _with_placeholders(labels: Sequence[str], kept: set[str]) -> tuple[str, ...]:
    return tuple(label if label in kept else f"<level {number}>" for number, label in enumerate(labels, 1))


def _levels_with_placeholders(dtype: pd.CategoricalDtype, kept: set[str]) -> pd.CategoricalDtype:
    labels = labels_of(dtype.categories)
    return dtype if kept.issuperset(labels) else pd.CategoricalDtype(_with_placeholders(labels, kept), dtype.ordered)


def _with_placeholders_in_table(fit: Fit, label: str, kept: set[str]) -> Fit:
    """A table of `naiveBayes` has a column for every level of its variable."""
    design = design_of(fit)
    estimate = estimate_of(fit)
    assert isinstance(estimate, NaiveBayesEstimate)
    coding = design.codings[label]
    levels = _with_placeholders(coding.names, kept)
    renamed = dict(zip(coding.names, levels, strict=True))
    contrast = coding.contrast
    if contrast is not None:
        contrast = replace(contrast, names=tuple(renamed.get(name, name) for name in contrast.names))
    codings = design.codings | {label: replace(coding, names=levels, contrast=contrast)}
    variable = design.terms.variables[label]
    name = variable.name if isinstance(variable, Name) else label
    table = estimate.densities[name]
    assert isinstance(table, LevelShares)
    estimate = replace(estimate, densities=estimate.densities | {name: replace(table, levels=levels)})
    return with_parts(fit, replace(design, codings=codings), estimate)


def _without_empty_classes(fit: Fit) -> Fit:
    estimate = estimate_of(fit)
    if not isinstance(estimate, Predicts) or estimate.classes is None:
        return fit
    present = estimate.classes.present
    classes = replace(estimate.classes, levels=estimate.classes.levels[present], present=np.arange(len(present)))
    estimate = replace(estimate, classes=classes)
    if isinstance(estimate, HasFamily):
        estimate = replace(estimate, response=replace(estimate.response, classes=classes))
    return _with_own_classes(with_parts(fit, design_of(fit), estimate), classes)


@singledispatch
def _with_own_classes(fit: Fit, classes: Classes) -> Fit:
    """Most fits read their classes from their estimate. One that has a copy registers here."""
    return fit


_with_own_classes.register(KnnClassifier, lambda fit, classes: replace(fit, lev=classes.lev))
