"""Which rows a fit uses: those in its subset that have no missing value."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import one_of
from statclf.formulas.terms import Terms
from statclf.formulas.variable_contents import kind_of_value
from statclf.inputs.factors import as_factor
from statclf.inputs.rows import row_positions
from statclf.inputs.vectors import as_numbers, check_lengths, kind_of
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.tree import Constant, Expression, Invocation, Name, names_in, parts
from statclf.rlang.values import Contrasted, Matrix, Value, missing, plain, surely_finite
from statclf.rownumbers import RowNumbers

_NO_ROWS = np.zeros(0, dtype=bool)


def as_na_action(given: Any) -> str:
    name = getattr(given, "__name__", "omit" if given is None else given)
    short = name.removeprefix("na.").removeprefix("na_") if isinstance(name, str) else name
    return one_of(short, "na_action", ("omit", "exclude", "fail"))


@dataclass(frozen=True)
class Request:
    """What a fit asks of its data. `subset`, `weights` and `offset` are each None, a vector or an expression."""

    terms: Terms
    subset: Any
    weights: Any
    offset: Any
    action: str
    keeps_missing_predictors: bool
    like_r: bool = False  # R's rules hold, even those that hide a slip.

    @property
    def expressions(self) -> Iterator[Expression]:
        given = (self.terms.response, self.weights, self.offset, self.subset)
        yield from self.terms.variables.values()
        yield from (each for each in given if isinstance(each, Expression))

    @property
    def names(self) -> set[str]:
        return {name for expression in self.expressions for name in names_in(expression)}


class UsedRows:
    """Evaluate on all the rows at hand, take the subset, and drop incomplete rows. `RowFindings` finds the faults."""

    def __init__(self, request: Request, evaluator: Evaluator) -> None:
        terms = request.terms
        self.request = request
        self._evaluator = evaluator
        predictors = {label: evaluator.per_row(terms.variables[label]) for label in terms.predictors}
        response = {deparse(terms.response): evaluator.per_row(terms.response)} if terms.response else {}
        weights = numeric_argument(request.weights, "weights", evaluator)
        offsets = offsets_of(terms, request.offset, evaluator)
        others = response | offsets | ({} if weights is None else {"weights": weights})

        counts_predictors = not request.keeps_missing_predictors or request.action == "fail"
        checked = others | predictors if counts_predictors else others
        self.finite = surely_finite(others | predictors)
        gaps = {label: None if label in self.finite else missing(value) for label, value in checked.items()}
        removed = _gaps_of_removed_variables(terms, evaluator) if counts_predictors else {}
        if request.like_r:
            gaps |= removed
        chosen = chosen_rows(request.subset, evaluator)
        if weights is not None:
            unsure = [value for label, value in (others | predictors).items() if label not in self.finite]
            chosen = _without_weightless_infinities(chosen, weights, unsure)
        self._chosen = chosen
        self.gaps = {label: _NO_ROWS if gap is None else taken(gap, chosen) for label, gap in gaps.items()}
        found = [gap for gap in self.gaps.values() if gap.any()]
        self.complete = complete = ~np.logical_or.reduce(found) if found else None
        self.used = chosen if complete is None else np.flatnonzero(complete) if chosen is None else chosen[complete]

        self.gaps_of_removed = {label: taken(gap, self.used) for label, gap in removed.items()}

        self.chosen: pd.Index = taken(evaluator.data.index, chosen)
        self.kinds = {label: kind_of_value(value) for label, value in (predictors | response).items()}
        self.predictors = {label: self._in_use(label, value) for label, value in predictors.items()}
        self.response: Value | None = next((self._in_use(*entry) for entry in response.items()), None)
        self.others = {label: taken(value, self.used) for label, value in others.items() if label not in response}
        self.weights = taken(weights, self.used)
        self.offset = taken(sum(offsets.values()) if offsets else None, self.used)

    def _in_use(self, label: str, value: Value) -> Value:
        """Text becomes a factor here, so that it is sorted only once."""
        value = taken(value, self.used)
        return as_factor(value, label) if self.kinds[label] == "character" else value

    @cached_property
    def labels(self) -> pd.Index:
        return taken(self.chosen, self.complete)

    def undefined(self) -> dict[str, np.ndarray]:
        """Chosen rows that the data has whole, but a transform such as the log of a negative number loses."""
        terms = self.request.terms
        variables = terms.variables | ({deparse(terms.response): terms.response} if terms.response else {})
        arguments = {"weights": self.request.weights, "offset": self.request.offset}
        variables |= {name: given for name, given in arguments.items() if isinstance(given, Expression)}
        return {
            label: undefined_rows(variable, self.gaps[label], self._evaluator, self._chosen)
            for label, variable in variables.items()
            if label in self.gaps
        }


def undefined_rows(
    variable: Expression, gaps: np.ndarray, evaluator: Evaluator, rows: np.ndarray | None = None
) -> np.ndarray:
    """Of a variable's `gaps` in these rows, those that neither the data nor an NA in its expression accounts for."""
    if not gaps.any() or isinstance(variable, Name):
        return np.zeros_like(gaps)
    return gaps & ~taken(_gaps_of_columns(names_in(variable), evaluator) | _spelt_gaps(variable, evaluator), rows)


def _spelt_gaps(variable: Expression, evaluator: Evaluator) -> np.ndarray:
    """The rows that an NA in the expression may reach. Only `ifelse` shows which they are."""
    has_na = Constant(None) in parts(variable)
    match variable:
        case Invocation("ifelse", ((None, test), (None, yes), (None, no))) if has_na:
            branches = (_spelt_gaps(yes, evaluator), _spelt_gaps(no, evaluator))
            chosen = as_numbers(plain(evaluator.value(test)), "The test of ifelse")
            return np.isnan(chosen) | np.where(chosen, *branches)
    return np.full(len(evaluator.data), has_na)


def numeric_argument(given: Any, name: str, evaluator: Evaluator) -> np.ndarray | None:
    """`weights` or `offset`: a vector or an expression."""
    if given is None:
        return None
    values = as_numbers(plain(evaluator.per_row(given)) if isinstance(given, Expression) else given, name)
    check_lengths({name: len(values), "the data": len(evaluator.data)})
    return values


def offsets_of(terms: Terms, argument: Any, evaluator: Evaluator) -> dict[str, Any]:
    offsets = {label: evaluator.per_row(terms.variables[label]) for label in terms.offsets}
    return offsets if argument is None else offsets | {"offset": numeric_argument(argument, "offset", evaluator)}


def chosen_rows(subset: Any, evaluator: Evaluator) -> np.ndarray | None:
    if subset is None:
        return None
    if isinstance(subset, Expression) and names_in(subset):
        subset = evaluator.per_row(subset)
    elif isinstance(subset, Expression):
        # Numbers in an R expression, such as 1:100, count from 1 beyond doubt.
        subset = plain(evaluator.value(subset))
        subset = RowNumbers(subset) if kind_of(subset) == "numeric" else subset
    return row_positions(subset, len(evaluator.data), "subset", missing_is_false=True)


def _without_weightless_infinities(
    chosen: np.ndarray | None, weights: np.ndarray, values: list[Value]
) -> np.ndarray | None:
    """A row of weight zero counts as dropped, so it may hold an infinite value, such as the log of no exposure.

    Such a row is left out altogether, since zero times infinity would spoil any sum that it joined.
    """
    is_infinite = np.zeros(len(weights), dtype=bool)
    for value in values:
        array = value.values if isinstance(value, Matrix) else value
        if isinstance(array, np.ndarray) and array.dtype.kind == "f":
            is_infinite |= np.isinf(array) if array.ndim == 1 else np.isinf(array).any(axis=1)
    is_left_out = is_infinite & (weights == 0)
    if not is_left_out.any():
        return chosen
    return np.flatnonzero(~is_left_out) if chosen is None else chosen[~is_left_out[chosen]]


def _gaps_of_removed_variables(terms: Terms, evaluator: Evaluator) -> dict[str, np.ndarray]:
    """For `y ~ . - z`, R drops the rows that lack z, and we say so. The column may be of any type, such as dates."""
    gaps = {}
    kept = {*terms.predictors, *terms.offsets}
    for label, variable in terms.variables.items():
        if label in kept:
            continue
        is_column = isinstance(variable, Name) and variable.name in evaluator.positions
        gaps[label] = (
            _gaps_of_columns(names_in(variable), evaluator) if is_column else missing(evaluator.per_row(variable))
        )
    return gaps


def _gaps_of_columns(names: set[str], evaluator: Evaluator) -> np.ndarray:
    gaps = [pd.isna(column) for column in evaluator.columns_named(names)]
    return np.logical_or.reduce([np.zeros(len(evaluator.data), dtype=bool), *gaps])


def taken(value: Any, rows: np.ndarray | slice | None) -> Any:
    if value is None or rows is None:
        return value
    return replace(value, factor=value.factor[rows]) if isinstance(value, Contrasted) else value[rows]
