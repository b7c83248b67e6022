"""Take out of a fit the levels that could name rows which it did not use.

A formula is evaluated on all the rows of the data, so a call such as `factor(id)` also learns the levels of those that
`subset` or a missing value then excludes. A saved file must not reveal those. Levels are kept in four places: in what
the formula's calls have learnt, in the types of the data's own factors, in the codings of models that keep every level
(naive Bayes, `svm` and trees), and in the classes of the response. The *source* of a set of levels is the expression
whose values they are.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial, singledispatch

import numpy as np
import pandas as pd

from statclf.errors import holding_warnings
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.formulas.used_rows import take_rows_of
from statclf.inputs.factors import labels_of
from statclf.models.core.classes import Classes
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, estimate_of, has_rows, with_parts
from statclf.models.core.levels import Estimate, Predicts
from statclf.models.discriminant.densities import LevelShares
from statclf.models.discriminant.naive_bayes import NaiveBayesEstimate
from statclf.models.neighbours.knn_model import KnnClassifier
from statclf.models.svm.estimates import SvmEstimate
from statclf.models.trees.tree_fit import TreeEstimate
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.tree import Constant, Expression, Invocation, Name, names_in, parts
from statclf.rlang.values import texts


def without_excluded_levels(fit: Fit, expressions: list[Expression]) -> Fit:
    """Return the fit with no level that its own rows lack, except those that its `expressions` spell out.

    Where a level's position counts, as in `as.numeric(factor(id))`, a placeholder keeps its place.
    """
    if not _excludes_rows(fit):
        return fit
    design = design_of(fit)
    memory = design.memory
    sources = dict(_sources_of_levels(design, expressions))
    columns = sorted(memory.factors.keys() & design.names)
    tabulated = _tabulated_factors(estimate_of(fit), fit)
    kept = _labels_to_keep(fit, [*sources.values(), *map(Name, columns), *tabulated.values()], expressions)

    learnt = {key: _levels_with_placeholders(memory.learnt[key], kept[source]) for key, source in sources.items()}
    factors = {name: only_levels(memory.factors[name], kept[Name(name)]) for name in columns}
    memory = replace(memory, learnt=memory.learnt | learnt, factors=factors)
    fit = with_parts(fit, replace(design, memory=memory), estimate_of(fit))
    for label, variable in tabulated.items():
        fit = _with_placeholders_in_table(fit, label, kept[variable])
    if (design.response_label, "levels") in sources:
        fit = _without_empty_classes(estimate_of(fit), fit)
    return fit


def only_levels(dtype: pd.CategoricalDtype, labels: Collection[str]) -> pd.CategoricalDtype:
    """Return the type of a factor with only those of its levels that have these labels."""
    is_kept = pd.Index(labels_of(dtype.categories)).isin(labels)
    return pd.CategoricalDtype(dtype.categories[is_kept], dtype.ordered)


@singledispatch
def _tabulated_factors(estimate: Estimate, fit: Fit) -> dict[str, Expression]:
    """Return the factors of which the estimate lists every level. Most have columns only for the levels in use."""
    return {}


@_tabulated_factors.register
def _all_factors(estimate: NaiveBayesEstimate | SvmEstimate | TreeEstimate, fit: Fit) -> dict[str, Expression]:
    variables = design_of(fit).terms.variables
    return {label: variables[label] for label in fit.xlevels if not _is_banded(variables[label])}


def _excludes_rows(fit: Fit) -> bool:
    if not has_rows(fit):
        return False
    training = training_of(fit)
    return "formula" in training.arguments and ("subset" in training.arguments or training.frame.omitted > 0)


def _sources_of_levels(design: Design, expressions: list[Expression]) -> Iterator[tuple[tuple[str, str], Expression]]:
    """Yield the key in the design's memory of each set of levels that a call has learnt, with its source."""
    memory = design.memory
    constants = memory.constants
    for call in _calls_in(*expressions):
        if call.function.rpartition("::")[2] == "interaction":
            unnamed = [argument for name, argument in call.arguments if name is None]
            found = {f"factor {place}": argument for place, argument in enumerate(unnamed)} | {"levels": call}
        else:
            # The source is the first argument that reads the data.
            with_columns = (argument for _, argument in call.arguments if names_in(argument) - constants)
            found = {"levels": next(with_columns, call)}
        for name, source in found.items():
            if (deparse(call), name) in memory.learnt and not _is_banded(source):
                yield (deparse(call), name), source


def _calls_in(*expressions: Expression) -> Iterator[Invocation]:
    return (part for each in expressions for part in parts(each) if isinstance(part, Invocation))


def _is_banded(source: Expression) -> bool:
    """Say whether all the levels are bands of `cut`, which are kept.

    A band names no row, and a new row may fall into one that the fit's rows left empty.
    """
    if not isinstance(source, Invocation):
        return False
    with_columns = [argument for _, argument in source.arguments if names_in(argument)]
    is_cut = source.function.rpartition("::")[2] == "cut"
    return is_cut or (bool(with_columns) and all(map(_is_banded, with_columns)))


def _labels_to_keep(fit: Fit, sources: list[Expression], expressions: list[Expression]) -> dict[Expression, set[str]]:
    """Return for each source its labels in the fit's rows, with any that the saved formula spells out anyway."""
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
        # A source that is a constant does not have a value for each row.
        used = take_rows_of(factor, rows.positions) if len(factor) == len(rows.source) else factor
        labels[source] = labels_of(used.remove_unused_categories().categories)
    return labels


def _with_placeholders(labels: Sequence[str], kept: set[str]) -> tuple[str, ...]:
    return tuple(label if label in kept else f"<level {number}>" for number, label in enumerate(labels, 1))


def _levels_with_placeholders(dtype: pd.CategoricalDtype, kept: set[str]) -> pd.CategoricalDtype:
    labels = labels_of(dtype.categories)
    if kept.issuperset(labels):
        return dtype
    return pd.CategoricalDtype(_with_placeholders(labels, kept), dtype.ordered)


def _with_placeholders_in_table(fit: Fit, label: str, kept: set[str]) -> Fit:
    """Hide a factor's other levels in its coding, which has a column for each, and in the estimate."""
    design = design_of(fit)
    coding = design.codings[label]
    levels = _with_placeholders(coding.names, kept)
    renamed = dict(zip(coding.names, levels, strict=True))
    contrast = coding.contrast
    if contrast is not None:
        contrast = replace(contrast, names=tuple(renamed.get(name, name) for name in contrast.names))
    codings = design.codings | {label: replace(coding, names=levels, contrast=contrast)}
    variable = design.terms.variables[label]
    name = variable.name if isinstance(variable, Name) else label
    return with_parts(fit, replace(design, codings=codings), _with_levels(estimate_of(fit), name, levels))


@singledispatch
def _with_levels(estimate: Estimate, name: str, levels: tuple[str, ...]) -> Estimate:
    """Rename the levels of a factor in an estimate that names them. Most leave that to the design."""
    return estimate


@_with_levels.register
def _with_levels_in_table(estimate: NaiveBayesEstimate, name: str, levels: tuple[str, ...]) -> Estimate:
    table = estimate.densities[name]
    assert isinstance(table, LevelShares)
    return replace(estimate, densities=estimate.densities | {name: replace(table, levels=levels)})


@singledispatch
def _without_empty_classes(estimate: Estimate, fit: Fit) -> Fit:
    """Take out the levels of the response that no row of the fit has. A model with no response has none."""
    return fit


@_without_empty_classes.register
def _without_empty_classes_of_response(estimate: Predicts, fit: Fit) -> Fit:
    if estimate.classes is None:
        return fit
    present = estimate.classes.present
    classes = replace(estimate.classes, levels=estimate.classes.levels[present], present=np.arange(len(present)))
    return _with_own_classes(with_parts(fit, design_of(fit), estimate.with_classes(classes)), classes)


@singledispatch
def _with_own_classes(fit: Fit, classes: Classes) -> Fit:
    """Update any copy of the classes that the fit itself holds. Most fits read them from their estimate."""
    return fit


@_with_own_classes.register
def _with_levels_of_knn(fit: KnnClassifier, classes: Classes) -> Fit:
    return replace(fit, lev=classes.lev)
