"""A fit with all that came from its rows either computed or taken out."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.base.bag_of_words import BagOfWords
from statclf.errors import StatclfError
from statclf.formulas.design import Design
from statclf.inputs.labels import Positions
from statclf.models.boosting.gbm_fit import Gbm
from statclf.models.core.call import Call
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, every_figure, has_rows, rows_of, stripped
from statclf.models.engines.estimator_fit import SklearnFit
from statclf.models.forests.forest_fit import RandomForest
from statclf.models.prepared.prepared_fit import PreparedFit, for_saving
from statclf.models.trees.rpart_fit import Rpart, without_folds
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import column_named_by, is_imputing
from statclf.rlang.state import Memory
from statclf.rlang.tree import Constant, Expression, Invocation, Verbatim, names_in, parts
from statclf.saving.env_values import with_stored_values
from statclf.saving.excluded_rows import only_levels, without_excluded_levels


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What is saved of a bag of words."""

    words: pd.Index
    binary: bool

    def as_bag(self) -> BagOfWords:
        no_texts = scipy.sparse.csr_array((0, len(self.words)), dtype=np.int64)
        return BagOfWords(no_texts, self.words, Positions(0), self.binary)


@singledispatch
def storable(fit: Fit | BagOfWords) -> Fit | BagOfWords:
    """The part of a result that a file has records for. Of most it is the whole."""
    return fit


@storable.register
def _storable_of_prepared(fit: PreparedFit) -> Fit:
    if has_rows(fit):
        _refuse_unused_levels(fit)
    storable(fit.finalModel)  # It refuses a model that has no records.
    return for_saving(fit, without_data)


@storable.register
def _storable_of_rpart(fit: Rpart) -> Fit:
    return without_folds(fit)


@storable.register
def _storable_of_estimator(fit: SklearnFit) -> Fit:
    raise StatclfError(
        f"save_model() writes only plain data and never pickles, so it cannot store the {type(fit.estimator).__name__} "
        "of this sklearn_model. Keep the code that fits it, with its set_seed. Python's pickle can store the fit, but "
        "that file holds the training rows, and runs code when it is loaded."
    )


@storable.register
def _storable_of_ensemble(fit: RandomForest | Gbm) -> Fit:
    raise StatclfError(
        f"save_model() cannot store the trees of {fit.call.name}. Keep the code that fits them, with its set_seed. "
        "Python's pickle can store the fit, but that file holds the training rows, and runs code when it is loaded."
    )


def _refuse_unused_levels(fit: Fit) -> None:
    """As in caret, such a level has a dummy, whose name could reveal a row that the fit did not use."""
    variables = rows_of(fit).variables
    for label, levels in fit.xlevels.items():
        if len(np.setdiff1d(np.arange(len(levels)), variables[label])):
            raise StatclfError(
                f"{label} has levels that no row of the fit has, and the file would reveal them. Train again on only "
                "the rows that are used, after droplevels."
            )


def without_data(fit: Fit) -> Fit:
    figures = every_figure(fit)
    if isinstance(residuals := figures.get("shown_residuals"), pd.Series) and "Median" not in residuals.index:
        # A fit of very few rows shows each residual, and their labels may say who is who.
        figures["shown_residuals"] = residuals.set_axis(pd.RangeIndex(1, len(residuals) + 1))
    fit = without_excluded_levels(fit, _expressions(design_of(fit)))
    return stripped(fit, _call_as_text(fit.call), _pruned(design_of(fit)), figures)


def _call_as_text(call: Call) -> Call:
    """`subset` may spell out who was excluded, and so may a value of `env` that only `subset` uses."""
    if isinstance(shown := call.shown, Invocation):
        private = {name: Verbatim(f"<{name}>") for name in ("subset", "env")}
        arguments = tuple((name, private.get(name or "", value)) for name, value in shown.arguments)
        call = replace(call, shown=replace(shown, arguments=arguments))
    return replace(call, shown=Verbatim(call.text()))


def called_functions(design: Design) -> set[str]:
    return {
        part.function.rpartition("::")[2]
        for each in _expressions(design)
        for part in parts(each)
        if isinstance(part, Invocation)
    }


def _expressions(design: Design) -> list[Expression]:
    """All that may be evaluated on new rows. The response is, for residuals, and the weights, for intervals."""
    others = [design.terms.response, design.weights]
    return [*design.expressions, *(each for each in others if not isinstance(each, bool | None))]


def _pruned(design: Design) -> Design:
    """Without what was learnt for the subset alone, the levels that no row of the fit had, and the user's functions."""
    memory = design.memory
    terms = design.terms
    calls = {deparse(part) for each in _expressions(design) for part in parts(each) if isinstance(part, Invocation)}
    names = {name for each in _expressions(design) for name in names_in(each)}
    learnt = {key: value for key, value in memory.learnt.items() if key[0] in calls | names}
    factors = {name: dtype for name, dtype in memory.factors.items() if name in design.names}
    uses = Counter(name for each in design.expressions for name in names_in(each))
    for label, coding in design.codings.items():
        name = _grouped_column(terms.variables[label], coding.names, memory)
        if coding.kind == "factor" and name is not None and uses[name] == 1:
            if name in factors:
                factors[name] = only_levels(factors[name], coding.names)
            if (label, "levels") in learnt:
                learnt[label, "levels"] = only_levels(learnt[label, "levels"], coding.names)
    # Only their names are saved, for `load_model` to ask for.
    functions: dict[str, Any] = dict.fromkeys(sorted(called_functions(design) & memory.functions.keys()))
    variables = {label: each for label, each in terms.variables.items() if label in (*design.codings, *terms.offsets)}
    memory = with_stored_values(Memory(functions, learnt, factors, memory.is_column))
    return replace(design, terms=replace(terms, variables=variables), memory=memory)


def _grouped_column(variable: Expression, levels: tuple[str, ...], memory: Memory) -> str | None:
    """The column whose own labels are the variable's levels, whichever others it has."""
    match variable:
        case Invocation("factor" | "as.factor" | "ordered" | "as.ordered", ((_, argument),)):
            return column_named_by(argument, memory)
        case Invocation("relevel", ((_, argument), (_, Constant(str() as first)))) if first in levels:
            return column_named_by(argument, memory)
        case Invocation(_, ((_, argument),)) if is_imputing(variable, memory):
            return _grouped_column(argument, levels, memory)
    return column_named_by(variable, memory)
