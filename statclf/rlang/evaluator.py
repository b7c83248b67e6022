"""Evaluate an expression tree on a data frame. Columns and functions have separate namespaces."""

import hashlib
import inspect
import re
from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, quoted, suggestion, user_frame
from statclf.inputs.accepted import Array
from statclf.inputs.additive_counts import First
from statclf.inputs.factors import as_factor, labels_of, recoded
from statclf.inputs.matrices import are_names, matching_columns, numeric_frame
from statclf.inputs.matrix_rows import holds_matrix_rows, stacked
from statclf.inputs.precision import has_long_integers
from statclf.inputs.records import NamedColumns
from statclf.inputs.vectors import Vector, as_array, as_vector, holds_times, kind_of, one_dimensional
from statclf.rlang.deparser import deparse
from statclf.rlang.functions import Compute, bare_name, formula_function, formula_names, has_trait, implementation
from statclf.rlang.groupings import CONTRASTS
from statclf.rlang.operators import binary, unary
from statclf.rlang.records import PUBLIC, RFunction, Trait
from statclf.rlang.state import Memory, State, UnseenLevel
from statclf.rlang.stored_precision import COMPARING, as_compared, as_labelled
from statclf.rlang.times import as_pandas_times, as_stamps, learn_scale, on_scale, scale_of, with_times
from statclf.rlang.tokens import NAME_PATTERN
from statclf.rlang.tree import (
    EMPTY,
    NULL,
    Chain,
    Constant,
    Expression,
    Invocation,
    Name,
    Parenthesised,
    Subscript,
    Unary,
    children,
    names_in,
)
from statclf.rlang.values import Matrix, Times, Value, bound_columns, is_wordy, logicals, plain

BUILT_IN_NAMES = {"T": True, "F": False, "pi": np.pi, "np.pi": np.pi}
_CLOSE_NAME = 0.8  # Function names are short, so at the usual 0.6 "s" would pass for a slip of "sd".
_OTHER_MODELS = {
    **dict.fromkeys(("s", "te", "lo"), "an additive model, which is not supported. For a smooth curve, use ns(x, 4)."),
    **dict.fromkeys(("strata", "Surv", "cluster"), "a survival or conditional model, which is not supported."),
    "Error": "an analysis of variance with error strata, which is not supported.",
}
NEW_DATA = "the new data"
_NONE = np.arange(0)  # unlike an empty slice, it takes no view of all the rows


class _Located(StatclfError):
    """An error that already names its column or expression."""


class Evaluator:
    def __init__(
        self,
        data: pd.DataFrame | NamedColumns,
        memory: Memory,
        source: str = "the data",
        *,
        every_name: Collection[str] = (),  # to suggest from, where `data` has only the columns in use
        sees_all_rows: bool = True,
    ) -> None:
        self.data = data
        self.memory = memory
        self.source = source
        self._every_name = every_name
        self._sees_all_rows = sees_all_rows
        self.positions: dict[str, list[int]] = {}
        self._labels = list(data.arrays) if isinstance(data, NamedColumns) else data.columns.tolist()
        for position, name in enumerate(self._labels):
            self.positions.setdefault(str(name), []).append(position)

    def value(self, expression: Expression, *, keeps_dates: bool = False) -> Value:
        if isinstance(expression, Name):
            result = self._named(expression.name)
        else:
            try:
                with np.errstate(all="ignore"):
                    result = self._value(expression)
            except _Located as error:
                raise StatclfError(str(error)) from None
        if isinstance(result, Times):
            return as_pandas_times(result) if keeps_dates else result.values
        return result

    def per_row(self, expression: Expression, *, keeps_dates: bool = False) -> Value:
        """The expression's value, which must have an entry for each row."""
        value = self.value(expression, keeps_dates=keeps_dates)
        if len(value) != len(self.data):
            raise StatclfError(
                f"{deparse(expression)} has length {len(value)}, but {self.source} has {len(self.data)} rows."
            )
        return value

    def _value(self, node: Expression) -> Value:
        try:
            match node:
                case Name(name):
                    return self._named(name)
                case Constant(value):
                    return logicals(np.nan) if value is None else as_vector([value], "A constant")
                case Parenthesised(inner):
                    return self._value(inner)
                case Unary(symbol, operand):
                    return unary(symbol, self._value(operand))
                case Chain(first, rest):
                    result = self._value(first)
                    for symbol, operand in rest:
                        right = self._value(operand)
                        if isinstance(result, Times) or isinstance(right, Times):
                            result = with_times(result, symbol, right, binary)
                            continue
                        if symbol in COMPARING:
                            result, right = as_compared(result, right, self.columns_named(names_in(node)))
                        result = binary(result, symbol, right)
                    return result
                case Subscript(target, ((None, rows), (None, columns)), False) if rows == EMPTY != columns:
                    return chosen_columns(self._value(target), self._value(columns))
                case Subscript():
                    raise StatclfError(
                        "a formula can only take columns of a matrix, as in poly(x, 3)[, 2]. "
                        "Choose rows with subset, or make the value a column of the data."
                    )
            if not isinstance(node, Invocation):
                raise _Located("NULL can only stand for an option that is left out, as in labels = NULL.")
            return self._call(node)
        except (_Located, UnseenLevel):
            raise
        except StatclfError as error:
            raise _Located(str(error) if isinstance(node, Name) else f"In {deparse(node)}: {error}") from None

    def columns_named(self, names: set[str]) -> list[pd.Series | Array]:
        """The data's own columns, as they were given. Other names are passed over."""
        places = [self.positions[name][0] for name in sorted(names) if len(self.positions.get(name, [])) == 1]
        return [self.data[self._labels[place]] for place in places]

    def _argument(self, node: Expression, function: RFunction) -> Value:
        """An argument's value. One that becomes levels or is cut keeps the digits that its column has."""
        makes_labels = function.has(Trait.LABELS)
        value = self._named(node.name, as_levels=True) if makes_labels and isinstance(node, Name) else self._value(node)
        if makes_labels and isinstance(value, Times):
            return as_factor(as_pandas_times(value), "its argument")
        if not makes_labels and function.name != "base::cut":
            return value
        columns = self.columns_named(names_in(node))
        if makes_labels and any(map(has_long_integers, columns)) and isinstance(node, Name):
            return as_factor(columns[0], node.name)
        return as_labelled(value, columns)

    def _is_constant(self, name: str) -> bool:
        if name in BUILT_IN_NAMES:
            self.memory.is_column.setdefault(name, name in self.positions)
        return not self.memory.is_column.get(name, True)

    def _named(self, name: str, *, as_levels: bool = False) -> Value:
        if self._is_constant(name):
            given = self.memory.learnt.get((name, "value"))
            return as_vector(BUILT_IN_NAMES[name], name) if given is None else given
        found = self.positions.get(name, [])
        if not found:
            raise StatclfError(f"There is no column '{name}' in {self.source}.{self._hint(name)}")
        if len(found) > 1:
            raise StatclfError(f"There are {len(found)} columns named '{name}' in {self.source}. Rename them.")
        subject = f"Column '{name}'"
        array = one_dimensional(self.data[self._labels[found[0]]], subject)
        if holds_matrix_rows(array):
            return self._matrix(name, stacked(array))
        fitted = self.memory.factors.get(name)
        if fitted is None and (times := self._times(name, array)) is not None:
            return times
        is_level = (as_levels or fitted is not None) and holds_times(array)
        column = as_factor(array, subject) if is_level else as_vector(array, subject)
        if kind_of(column) == "factor":
            self.memory.factors.setdefault(name, column.dtype)
        return _like_fitted(column, self.memory.factors[name]) if name in self.memory.factors else column

    def _matrix(self, name: str, frame: pd.DataFrame) -> Matrix:
        columns = State(self.memory, name, None).learnt("columns", lambda: frame.columns)
        values = numeric_frame(matching_columns(frame, columns, name), name, finite=False).to_numpy()
        return Matrix(values, tuple(map(str, columns))) if are_names(columns) else Matrix.numbered(values)

    def _times(self, name: str, array: Array) -> Times | None:
        scale = scale_of(self.memory, name)
        if scale is None and array.dtype.kind in "MmO" and (stamps := as_stamps(array)) is not None:
            if self.source == NEW_DATA:
                raise StatclfError(f"Column '{name}' holds dates or times in the new data, but did not in the fit.")
            learn_scale(stamps, State(self.memory, name, None if self._sees_all_rows else len(array)))
            scale = scale_of(self.memory, name)
        return None if scale is None else on_scale(array, scale, f"Column '{name}'")

    def _hint(self, name: str) -> str:
        if name in ("True", "False"):
            return f" R writes {name.upper()}."
        if re.match(rf"{NAME_PATTERN}[$\[]", name):
            return " Name the column alone, and pass its frame as data. To choose rows, use subset."
        known = dict.fromkeys(self._every_name or self.positions)
        hint = suggestion(name, known) or f" Its columns are {listing(known)}."
        frame, _ = user_frame()
        bound = frame.f_locals.get(name, frame.f_globals.get(name))
        if bound is None or callable(bound):
            return hint
        if self.source == NEW_DATA:
            return f"{hint} Your variable {name} is not used for new rows: put its values in newdata."
        return f'{hint} With data, a formula does not see your variable {name}: pass env={{"{name}": {name}}}.'

    def _call(self, call: Invocation) -> Value:
        if (own := self.memory.users_function(call.function)) is not None:
            arguments = [(key, self._value(a)) for key, a in call.arguments]
            # The user's function is spared an empty partition.
            result: Value = call_users(own, arguments) if len(self.data) else None
            outline = self._state(call).total(
                "outline", lambda: First(np.empty(0) if result is None else result[_NONE])
            )
            return outline.value if result is None else result
        record = self._record(call)
        if record.name == "base::cbind":
            names = [key or (a.name if isinstance(a, Name) else "") for key, a in call.arguments]
            return bound_columns([(key, self._value(a)) for key, (_, a) in zip(names, call.arguments, strict=True)])
        function = implementation(record)
        named, extra = match_arguments(function, call.arguments)
        if record.name == "stats::C" and "contr" in named:
            named |= _contrast_arguments(named["contr"])
        optional = {key for key, each in _parameters(function).items() if each.default is None}
        values = {key: self._argument(a, record) for key, a in named.items() if not (a == NULL and key in optional)}
        more = [self._argument(a, record) for a in extra]
        looks_in_column = record.has(Trait.LOOKS_UP) and self._varies_by_row(named["table"])
        if looks_in_column or record.has(Trait.WHOLE_COLUMN) and self._varies_by_row(call):
            self._state(call).check_same_rows(_digest([*values.values(), *more]))
        if "state" in _parameters(function):
            values["state"] = self._state(call)
        leading = [values.pop(key) for key in _positional_names(function)] if extra else []
        return function(*leading, *more, **values)

    def _record(self, call: Invocation) -> RFunction:
        if (record := formula_function(call.function)) is not None:
            return record
        name = bare_name(call.function)
        if name in CONTRASTS:
            raise _Located(f"Contrasts belong in C(), as in C(g, {name}), and {deparse(call)} cannot stand alone.")
        if name in _OTHER_MODELS:
            raise _Located(f"{deparse(call)} is a term of {_OTHER_MODELS[name]}")
        if any(call.function in (known, bare_name(known)) for each in PUBLIC.values() for known in each.names):
            raise _Located(f"A formula cannot call {name}. Compute {deparse(call)} as a column first.")
        hint = suggestion(call.function, [*formula_names(), *self.memory.functions], _CLOSE_NAME)
        raise _Located(
            f"Unknown function '{call.function}' in {deparse(call)}.{hint} Pass your own in functions={{…}}."
        )

    def _varies_by_row(self, node: Expression) -> bool:
        if isinstance(node, Name):
            return not self._is_constant(node.name)
        return not is_summary(node, self.memory) and any(map(self._varies_by_row, children(node)))

    def _state(self, call: Invocation) -> State:
        return State(self.memory, deparse(call), None if self._sees_all_rows or not names_in(call) else len(self.data))


def is_summary(node: Expression, memory: Memory) -> bool:
    """Whether it is a call such as `mean(x)`, whose value the fit remembers."""
    if not isinstance(node, Invocation) or memory.users_function(node.function):
        return False
    return has_trait(node.function, Trait.SUMMARY)


def _digest(values: list[Value]) -> str:
    vectors = (each.values.ravel() if isinstance(each, Matrix) else plain(each) for each in values)
    return hashlib.sha256(np.concatenate([pd.util.hash_array(each) for each in vectors]).tobytes()).hexdigest()


def _contrast_arguments(given: Expression) -> dict[str, Expression]:
    """`C` takes contrasts by a bare name as in R, or by a call such as `Treatment("b")` as in formulaic and patsy."""
    match given:
        case Name(name) | Invocation(name, ()):
            return {"contr": Constant(name)}
        case Invocation("Treatment" | "contr.treatment" as name, ((key, level),)):
            is_r = name == "contr.treatment" and not (isinstance(level, Constant) and isinstance(level.value, str))
            if key in (None, "reference", "base") and not is_r:
                return {"contr": Constant(name), "reference": level}
    if isinstance(given, Invocation):
        raise StatclfError(f"name the contrasts without calling them: {given.function} in place of {deparse(given)}.")
    return {}


def chosen_columns(matrix: Value, chosen: Value) -> Value:
    """`matrix[, chosen]`, by names or by numbers from 1. Negative numbers leave columns out."""
    if not isinstance(matrix, Matrix):
        raise StatclfError("only a matrix, such as that of poly(), has columns to choose from.")
    count = len(matrix.names)
    if kind_of(plain(chosen)) == "character":
        wanted = [matrix.names.index(name) + 1 if name in matrix.names else 0 for name in plain(chosen)]
    else:
        wanted = plain(chosen).tolist() if kind_of(plain(chosen)) == "numeric" else []
    if wanted and all(-number in range(1, count + 1) for number in wanted):
        wanted = [number for number in range(1, count + 1) if -number not in wanted]
    if not wanted or not all(number in range(1, count + 1) for number in wanted):
        raise StatclfError(f"choose its columns by numbers from 1 to {count}, or by the names {quoted(matrix.names)}.")
    places = [int(number) - 1 for number in wanted]
    if len(places) == 1:
        return matrix.values[:, places[0]]
    return Matrix(matrix.values[:, places], tuple(matrix.names[place] for place in places))


def _like_fitted(column: Vector, fitted: pd.CategoricalDtype) -> Vector:
    """A new column with the levels that it had at the fit, and then any new ones."""
    if column.dtype is fitted:
        return column
    kinds = {"numeric": ("integer", "floating", "mixed-integer-float", "decimal"), "logical": ("boolean",)}
    if not is_wordy(column) and fitted.categories.inferred_type not in kinds[kind_of(column)]:
        return column
    labels = labels_of(fitted.categories)
    codes, unseen = recoded(column, labels)
    if not unseen:
        return pd.Categorical.from_codes(codes, dtype=fitted, validate=False)
    # A new level has no place in the order, so it cannot be compared by size.
    labels = list(dict.fromkeys(labels + unseen))
    return pd.Categorical.from_codes(recoded(column, labels)[0], labels)


@cache
def _parameters(function: Compute) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function).parameters


def _positional_names(function: Compute) -> list[str]:
    return [
        key for key, parameter in _parameters(function).items() if parameter.kind is parameter.POSITIONAL_OR_KEYWORD
    ]


def match_arguments(
    function: Compute, arguments: tuple[tuple[str | None, Expression], ...]
) -> tuple[dict[str, Expression], list[Expression]]:
    """Match as R does: names first, whole or by a unique start, then the rest in order."""
    parameters = _parameters(function)
    known = [key for key, each in parameters.items() if key != "state" and each.kind is not each.VAR_POSITIONAL]
    named: dict[str, Expression] = {}
    for given, argument in arguments:
        if given is not None:
            key = given.replace(".", "_")
            matches = [key] if key in known else [name for name in known if name.startswith(key)]
            if len(matches) != 1 or matches[0] in named:
                takes = ", ".join(name.rstrip("_").replace("_", ".") for name in known)
                raise StatclfError(f"the argument '{given}' is unknown or repeated. It takes {takes}.")
            named[matches[0]] = argument
    unnamed = [argument for given, argument in arguments if given is None]
    free = [key for key in _positional_names(function) if key not in named]
    named |= dict(zip(free, unnamed, strict=False))
    extra = unnamed[len(free) :]
    if extra and not any(each.kind is each.VAR_POSITIONAL for each in parameters.values()):
        raise StatclfError("it has too many arguments.")
    for key in known:
        if key not in named and parameters[key].default is inspect.Parameter.empty:
            raise StatclfError(f"the argument '{key}' is missing.")
    return named, extra


def call_users(function: Callable[..., Any], arguments: list[tuple[str | None, Value]]) -> Value:
    """The caller's own function gets copies, so that it cannot change the data."""
    copies = [(key, (value.values if isinstance(value, Matrix) else plain(value)).copy()) for key, value in arguments]
    result = function(*(value for key, value in copies if not key), **{key: value for key, value in copies if key})
    if (result.ndim if hasattr(result, "ndim") else as_array(result, "its result").ndim) < 2:
        return as_vector(result, "its result")
    frame = numeric_frame(result, "its result", finite=False)
    values = frame.to_numpy()
    return Matrix(values, tuple(map(str, frame.columns))) if are_names(frame.columns) else Matrix.numbered(values)
