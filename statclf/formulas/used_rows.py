"""Evaluate the variables of a fit, and choose its rows.

As in R, variables are evaluated on all the rows, and rows are dropped afterwards. The *chosen* rows are those in the
subset. The *used* rows are the chosen ones that are complete, which means that they have no missing value. A
variable's *gaps* are a mask of the rows in which it is missing. `row_checks.py` finds what is wrong with the result.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from statclf.formulas.request import Request, RowArgument
from statclf.formulas.terms import Terms
from statclf.formulas.variable_contents import kind_of_value
from statclf.inputs.factors import as_factor
from statclf.inputs.rows import row_positions
from statclf.inputs.vectors import as_numbers, check_lengths, kind_of
from statclf.rlang.deparser import deparse, quoted_name
from statclf.rlang.evaluator import Evaluator, imputing_calls, is_imputing
from statclf.rlang.state import Memory
from statclf.rlang.tree import Constant, Expression, Invocation, Name, children, names_in, names_in_all, parts
from statclf.rlang.values import Matrix, Value, missing, plain, surely_finite
from statclf.rownumbers import RowNumbers


class Predictors(NamedTuple):
    """The values of a formula's predictors in all the rows, by label.

    Most are numeric columns with nothing missing or infinite, in which no check can find a fault. A wide formula has
    thousands of those, so the checks look only at the rest, which are `to_check`.
    """

    values: dict[str, Value]
    to_check: dict[str, Value]

    @classmethod
    def of(cls, terms: Terms, evaluator: Evaluator) -> "Predictors":
        variables = terms.variables
        if len(terms.predictors) < len(variables):
            variables = {label: variables[label] for label in terms.predictors}
        columns = evaluator.numeric_columns(variables)
        faultless = surely_finite(columns)
        to_check = {
            label: columns[label] if label in columns else evaluator.per_row(variable)
            for label, variable in variables.items()
            if label not in faultless
        }
        # Every value in `variables` is overwritten. It is there only to keep the keys in the order of the formula.
        return cls(variables | columns | to_check, to_check)


class UsedRows:
    """The values of a fit's variables in its used rows, for data in memory or for one partition of a Dask frame."""

    chosen: pd.Index  # the labels of the chosen rows
    complete: np.ndarray | None  # which of those are used, or None if all are
    used: np.ndarray | None  # where the used rows stand in the data, or None for all of its rows in order
    gaps: dict[str, np.ndarray | None]  # among the chosen rows, for each variable that a row must have; None for none
    gaps_of_removed: dict[str, np.ndarray]  # among the used rows, for each variable such as z in `y ~ . - z`

    predictors: dict[str, Value]
    response: Value | None
    weights: np.ndarray | None
    offset: np.ndarray | None  # the sum of all the offsets
    kinds: dict[str, str]  # the kind that the response and each predictor to check had, before text became a factor
    may_be_infinite: dict[str, Value]  # the values of any variable that is not known to be finite

    def __init__(self, request: Request, evaluator: Evaluator) -> None:
        self.request = request
        self.evaluator = evaluator
        terms = request.terms
        predictors = Predictors.of(terms, evaluator)
        response = {} if terms.response is None else {deparse(terms.response): evaluator.per_row(terms.response)}
        weights = numeric_argument(request.weights, "weights", evaluator)
        offsets = offsets_of(terms, request.offset, evaluator)
        others = response | offsets
        if weights is not None:
            others[argument_label("weights", terms)] = weights

        to_check = predictors.to_check | others
        finite = surely_finite(to_check)
        doubtful = {label: value for label, value in to_check.items() if label not in finite}
        self._choose_rows(list(others), doubtful, weights)

        self.kinds = {label: kind_of_value(value) for label, value in (predictors.to_check | response).items()}
        self.predictors = self._in_used_rows(predictors.values)
        self.response = next(iter(self._in_used_rows(response).values()), None)
        self.weights = take_rows_of(weights, self.used)
        self.offset = take_rows_of(total_offset(offsets), self.used)
        numbers = {label: value for label, value in doubtful.items() if isinstance(value, np.ndarray | Matrix)}
        self.may_be_infinite = self._in_used_rows(numbers)

    def _choose_rows(self, others: list[str], doubtful: dict[str, Value], weights: np.ndarray | None) -> None:
        """Find the chosen and the used rows.

        `others` are the labels of the response, offsets and weights, which no row may lack. Only the variables in
        `doubtful` can have missing or infinite values.
        """
        request = self.request
        evaluator = self.evaluator
        needs_predictors = not request.keeps_missing_predictors or request.na_action == "fail"
        needed = [*others, *request.terms.predictors] if needs_predictors else others
        self.gaps = dict.fromkeys(needed)
        gaps = {label: missing(value) for label, value in doubtful.items() if label in self.gaps}
        gaps_of_removed = _gaps_of_removed_variables(request.terms, evaluator) if needs_predictors else {}
        if request.like_r:
            gaps |= gaps_of_removed

        chosen = chosen_rows(request.subset, evaluator)
        if weights is not None:
            chosen = _without_weightless_infinities(chosen, weights, doubtful.values())
        gaps = {label: take_rows_of(gap, chosen) for label, gap in gaps.items()}
        found = [gap for gap in gaps.values() if gap.any()]

        self.gaps.update(gaps)
        self._chosen_places = chosen
        self.chosen = take_rows_of(evaluator.data.index, chosen)
        self.complete = ~np.logical_or.reduce(found) if found else None
        self.used = used_places(chosen, self.complete)
        self.gaps_of_removed = {label: take_rows_of(gap, self.used) for label, gap in gaps_of_removed.items()}

    def _in_used_rows(self, values: dict[str, Value]) -> dict[str, Value]:
        """The used rows of each value. Text becomes a factor here, so that its levels are sorted only once."""
        kept = take_rows_of_each(values, self.used)
        for label, kind in self.kinds.items():
            if kind == "character" and label in kept:
                kept[label] = as_factor(kept[label], label)
        return kept

    @cached_property
    def labels(self) -> pd.Index:
        """The labels of the used rows."""
        return take_rows_of(self.chosen, self.complete)

    @cached_property
    def undefined(self) -> dict[str, np.ndarray | None]:
        """For each computed variable, the chosen rows that it loses although the data has them, as log(-1) does."""
        computed = self._computed()
        lost: dict[str, np.ndarray | None] = dict.fromkeys(computed)
        for label, variable in computed.items():
            gaps = self.gaps.get(label)
            if gaps is not None:
                lost[label] = undefined_rows(variable, gaps, self.evaluator, self._chosen_places)
        return lost

    def missing_counts(self) -> dict[str, int]:
        """How many dropped rows each column of the data accounts for, by its name as a formula spells it.

        Rows that are lost to an NA in a variable's expression go by its label. The `undefined` ones are not counted.
        """
        if self.complete is None:
            return {}
        if self.evaluator.sees_all_rows and not is_large_share(int((~self.complete).sum()), len(self.complete)):
            return {}  # No warning will need them, and counting would slow a small fit by a tenth.
        computed = self._computed()
        causes: dict[str, np.ndarray] = {}
        for label, gaps in self.gaps.items():
            if gaps is None or not gaps.any():
                continue
            undefined = self.undefined.get(label)
            unexplained = gaps if undefined is None else gaps & ~undefined
            for name in _names_not_imputed(computed[label], self.evaluator.memory) if label in computed else ():
                lacks_column = gaps & take_rows_of(_gaps_of_columns({name}, self.evaluator), self._chosen_places)
                causes[quoted_name(name)] = causes.get(quoted_name(name), False) | lacks_column
                unexplained = unexplained & ~lacks_column
            causes[label] = causes.get(label, False) | unexplained
        return {cause: int(rows.sum()) for cause, rows in causes.items() if rows.any()}

    def _computed(self) -> dict[str, Expression]:
        """The response, and each variable or argument that is more than a column or a vector, by label."""
        request = self.request
        terms = request.terms
        computed: dict[str, Expression] = {
            label: variable for label, variable in terms.variables.items() if not isinstance(variable, Name)
        }
        if terms.response is not None:
            computed[deparse(terms.response)] = terms.response
        for name, given in (("weights", request.weights), ("offset", request.offset)):
            if isinstance(given, Expression):
                computed[argument_label(name, terms)] = given
        return computed


# Taking some of the rows.


def take_rows_of(value: Value, rows: np.ndarray | slice | None) -> Value:
    """Some rows of a vector, matrix or index. If `rows` is None it is all of them, and a value of None stays None."""
    if value is None or rows is None:
        return value
    return value[rows]


def take_rows_of_each(values: Mapping[str, Value], rows: np.ndarray | None) -> dict[str, Value]:
    """The same rows of each value, in a new dict."""
    if rows is None:
        return dict(values)
    return {label: value[rows] for label, value in values.items()}


def used_places(chosen: np.ndarray | None, complete: np.ndarray | None) -> np.ndarray | None:
    """The places of those `chosen` rows that are `complete`. In each of the three, None stands for all the rows."""
    if complete is None:
        return chosen
    return np.flatnonzero(complete) if chosen is None else chosen[complete]


# The arguments `subset`, `weights` and `offset`.


def chosen_rows(subset: RowArgument, evaluator: Evaluator) -> np.ndarray | None:
    """The places of the rows in the subset, or None if there is no subset."""
    if subset is None:
        return None
    if not isinstance(subset, Expression):
        chosen: Value = subset
    elif names_in(subset):
        chosen = evaluator.per_row(subset)
    else:
        chosen = plain(evaluator.value(subset))
        if kind_of(chosen) == "numeric":
            # Numbers in an R expression, such as 1:100, count from 1 beyond doubt.
            chosen = RowNumbers(chosen)
    return row_positions(chosen, len(evaluator.data), "subset", missing_is_false=True)


def numeric_argument(given: RowArgument, name: str, evaluator: Evaluator) -> np.ndarray | None:
    """A number for each row from the argument `weights` or `offset`, or None if it was not given."""
    if given is None:
        return None
    vector = plain(evaluator.per_row(given)) if isinstance(given, Expression) else given
    values = as_numbers(vector, name)
    check_lengths({name: len(values), "the data": len(evaluator.data)})
    return values


def argument_label(name: str, terms: Terms) -> str:
    """The label of the argument `weights` or `offset`. It is in parentheses if the formula has a column so named."""
    is_taken = name in terms.variables or terms.response == Name(name)
    return f"({name})" if is_taken else name


def offsets_of(terms: Terms, argument: RowArgument, evaluator: Evaluator) -> dict[str, Value]:
    """The values of each `offset()` in the formula and of the argument `offset`, by label."""
    offsets = {label: evaluator.per_row(terms.variables[label]) for label in terms.offsets}
    if argument is not None:
        offsets[argument_label("offset", terms)] = numeric_argument(argument, "offset", evaluator)
    return offsets


def total_offset(offsets: Mapping[str, Value]) -> Value:
    """The sum of the offsets, or None if there are none."""
    return sum(offsets.values()) if offsets else None


def _without_weightless_infinities(
    chosen: np.ndarray | None, weights: np.ndarray, values: Iterable[Value]
) -> np.ndarray | None:
    """The chosen rows, less those that have both a weight of zero and an infinite value.

    A row of weight zero counts as dropped, so it may hold an infinite value, such as the log of no exposure. Such a row
    is left out altogether, since zero times infinity would spoil any sum that it joined.
    """
    is_infinite = np.zeros(len(weights), dtype=bool)
    for value in values:
        if isinstance(value, Matrix):
            is_infinite |= np.isinf(value.values).any(axis=1)
        elif isinstance(value, np.ndarray):
            is_infinite |= np.isinf(value)
    is_left_out = is_infinite & (weights == 0)
    if not is_left_out.any():
        return chosen
    return used_places(chosen, take_rows_of(~is_left_out, chosen))


# Why a value is missing.


def is_large_share(dropped_count: int, chosen_count: int) -> bool:
    """Whether so many of the chosen rows are dropped that the user must be warned, which is more than a fifth."""
    return 5 * dropped_count > chosen_count


def undefined_rows(
    variable: Expression, gaps: np.ndarray, evaluator: Evaluator, rows: np.ndarray | None = None
) -> np.ndarray:
    """Those of a variable's `gaps` in these `rows` that neither the data nor an NA in its expression accounts for."""
    if isinstance(variable, Name) or not gaps.any():
        return np.zeros_like(gaps)
    explained = _gaps_of_columns(names_in(variable), evaluator) | _gaps_from_written_na(variable, evaluator)
    return gaps & ~take_rows_of(explained, rows)


def _names_not_imputed(expression: Expression, memory: Memory) -> list[str]:
    """The names in the expression that no call of `impute` encloses."""
    if isinstance(expression, Name):
        return [expression.name]
    if is_imputing(expression, memory):
        return []
    return [name for child in children(expression) for name in _names_not_imputed(child, memory)]


def _gaps_from_written_na(variable: Expression, evaluator: Evaluator) -> np.ndarray:
    """The rows that an NA in the expression may reach. Only `ifelse` shows which they are, so else it is all."""
    has_na = Constant(None) in parts(variable)
    match variable:
        case Invocation("ifelse", ((None, test), (None, yes), (None, no))) if has_na:
            gaps_if_true = _gaps_from_written_na(yes, evaluator)
            gaps_if_false = _gaps_from_written_na(no, evaluator)
            is_true = as_numbers(plain(evaluator.value(test)), "The test of ifelse")
            return np.isnan(is_true) | np.where(is_true, gaps_if_true, gaps_if_false)
    return np.full(len(evaluator.data), has_na)


def _gaps_of_removed_variables(terms: Terms, evaluator: Evaluator) -> dict[str, np.ndarray]:
    """The gaps of each variable such as z in `y ~ . - z`. R drops those rows, whereas we keep them and say so.

    A column that the formula removes only to impute it, as in `y ~ . - z + impute(z)`, is not among them.
    """
    if len(terms.variables) == len(terms.predictors) + len(terms.offsets):
        return {}
    kept = {*terms.predictors, *terms.offsets}
    imputed = names_in_all(imputing_calls(terms.variables.values(), evaluator.memory))
    gaps = {}
    for label, variable in terms.variables.items():
        if label in kept or (isinstance(variable, Name) and variable.name in imputed):
            continue
        if isinstance(variable, Name) and variable.name in evaluator.positions:
            # The column is not evaluated, since it may be of a type that no formula can use.
            gaps[label] = _gaps_of_columns({variable.name}, evaluator)
        else:
            gaps[label] = missing(evaluator.per_row(variable))
    return gaps


def _gaps_of_columns(names: set[str], evaluator: Evaluator) -> np.ndarray:
    """The rows in which any of these columns is missing."""
    gaps = np.zeros(len(evaluator.data), dtype=bool)
    for column in evaluator.columns_named(names):
        gaps |= np.asarray(pd.isna(column))
    return gaps
