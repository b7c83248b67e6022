"""Evaluate an R expression, such as a variable of a formula, on the columns of a data frame.

The evaluator walks the expression's tree, and never runs text as Python. A name is a column or a constant. A call is of
one of the user's `functions=`, or of a function whose record (see `records.py`) lets formulas use it. As in R, columns
and functions have separate namespaces, so a column may be named `log`.
"""

import hashlib
import inspect
import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property
from typing import TypeGuard

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnsupportedError, listing, quoted, suggestion, user_frame
from statclf.inputs.accepted import Array
from statclf.inputs.additive_counts import First
from statclf.inputs.column_arrays import is_numeric_dtype, numeric_arrays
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
    parts,
)
from statclf.rlang.values import Matrix, Times, Value, bound_columns, is_text_or_factor, logicals, missing, plain

BUILT_IN_NAMES = {"T": True, "F": False, "pi": np.pi, "np.pi": np.pi}
_CLOSE_NAME = 0.8  # Function names are short, so at the usual 0.6 "s" would pass for a slip of "sd".
_OTHER_MODELS = {
    **dict.fromkeys(("s", "te", "lo"), "an additive model, which is not supported. For a smooth curve, use ns(x, 4)."),
    **dict.fromkeys(("strata", "Surv", "cluster"), "a survival or conditional model, which is not supported."),
    "Error": "an analysis of variance with error strata, which is not supported.",
}
_MANY_COLUMNS = 100  # With fewer, pandas finds a column sooner by its label than by its place.
NEW_DATA = "the new data"
_IMPUTE = ("impute", "statclf::impute", "statclf:::impute")
_NO_ROWS = np.arange(0)  # An empty slice would be a view, and keep all the rows alive.


class _Located(StatclfError):
    """An error that already names its column or expression, so that outer expressions add nothing to it."""

    public_class = StatclfError  # the class that the user sees


class _LocatedUnsupported(_Located):
    """A located error for a limit or a missing feature, which the port of a `tryCatch` must not handle."""

    public_class = UnsupportedError


@contextmanager
def evaluating() -> Iterator[None]:
    """The context for a walk over an expression. As in R, 1/0 raises no warning. Errors leave as plain ones."""
    try:
        with np.errstate(all="ignore"):
            yield
    except _Located as error:
        raise error.public_class(str(error)) from None


class Evaluator:
    """Gives the values of expressions on the rows of `data`.

    `memory` holds what transforms such as `scale` have learnt from the rows of the fit, and gains what they learn here.
    `source` is what messages call the data. `every_name` has the names to suggest in place of a misspelt one, if `data`
    holds only the columns in use. `sees_all_rows` is false for one partition of a Dask frame. `times_used` says how
    often the fit uses each row, and is needed only for `impute` to learn.
    """

    def __init__(
        self,
        data: pd.DataFrame | NamedColumns,
        memory: Memory,
        source: str = "the data",
        *,
        every_name: Collection[str] = (),
        sees_all_rows: bool = True,
        times_used: np.ndarray | None = None,
    ) -> None:
        self.data = data
        self.memory = memory
        self.source = source
        self._every_name = every_name
        self.sees_all_rows = sees_all_rows
        self._times_used = times_used
        self._labels = list(data.arrays) if isinstance(data, NamedColumns) else data.columns.tolist()
        # Where each column stands. A name that several columns share is left out, since it cannot be used.
        self._places = dict(zip(map(str, self._labels), itertools.count()))
        if len(self._places) < len(self._labels):
            self._places = {name: places[0] for name, places in self.positions.items() if len(places) == 1}

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """For each name, the places of all the columns that have it."""
        positions: dict[str, list[int]] = {}
        for place, label in enumerate(self._labels):
            positions.setdefault(str(label), []).append(place)
        return positions

    def value(self, expression: Expression, *, keeps_dates: bool = False) -> Value:
        """The expression's value. Dates and times become numbers, unless `keeps_dates` asks for those of pandas."""
        if isinstance(expression, Name):
            result = self._named(expression.name)
        else:
            with evaluating():
                result = self._value(expression)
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

    def numeric_columns(self, variables: Mapping[str, Expression]) -> dict[str, np.ndarray]:
        """The values of those variables that are just the name of a numeric column, by their labels.

        Each is what `per_row` would give. They are read together, since a wide formula has thousands of them.
        """
        memory = self.memory
        # These names may be constants, or may have been factors, dates or matrices in the fit.
        doubtful = {*BUILT_IN_NAMES, *memory.is_column, *memory.factors, *(name for name, _ in memory.learnt)}
        known = self._places
        places = {
            label: known[variable.name]
            for label, variable in variables.items()
            if isinstance(variable, Name) and variable.name in known and variable.name not in doubtful
        }
        arrays = self._numeric_arrays(list(places.values()))
        return {
            label: array.astype(float, copy=False)
            for label, array in zip(places, arrays, strict=True)
            if array is not None
        }

    def columns_named(self, names: set[str]) -> list[pd.Series | Array]:
        """The data's own columns of these names, as they were given. Other names are passed over."""
        return [self._as_given(self._places[name]) for name in sorted(names) if name in self._places]

    # Operators and constants.

    def _value(self, node: Expression) -> Value:
        """A node's value. An error gains the text of the innermost expression in which it arose."""
        try:
            return self._by_kind_of_node(node)
        except (_Located, UnseenLevel):
            raise
        except StatclfError as error:
            located = _LocatedUnsupported if isinstance(error, UnsupportedError) else _Located
            raise located(str(error) if isinstance(node, Name) else f"In {deparse(node)}: {error}") from None

    def _by_kind_of_node(self, node: Expression) -> Value:
        match node:
            case Name(name):
                return self._named(name)
            case Constant(value):
                return logicals(np.nan) if value is None else as_vector([value], "A constant")
            case Parenthesised(inner):
                return self._value(inner)
            case Unary(symbol, operand):
                return unary(symbol, self._value(operand))
            case Chain():
                return self._chain(node)
            case Invocation():
                return self._call(node)
            case Subscript(target, ((None, rows), (None, columns)), False) if rows == EMPTY and columns != EMPTY:
                return chosen_columns(self._value(target), self._value(columns))
            case Subscript():
                raise StatclfError(
                    "a formula can only take columns of a matrix, as in poly(x, 3)[, 2]. "
                    "Choose rows with subset, or make the value a column of the data."
                )
        raise _Located("NULL can only stand for an option that is left out, as in labels = NULL.")

    def _chain(self, chain: Chain) -> Value:
        result = self._value(chain.first)
        for symbol, operand in chain.rest:
            right = self._value(operand)
            if isinstance(result, Times) or isinstance(right, Times):
                result = with_times(result, symbol, right, binary)
                continue
            if symbol in COMPARING:
                result, right = as_compared(result, right, self.columns_named(names_in(chain)))
            result = binary(result, symbol, right)
        return result

    # Names.

    def _named(self, name: str, *, as_levels: bool = False) -> Value:
        """The constant or the column of this name, read as it was in the fit. `as_levels` makes dates a factor."""
        if self._is_constant(name):
            given = self.memory.learnt.get((name, "value"))
            return as_vector(BUILT_IN_NAMES[name], name) if given is None else given
        subject = f"Column '{name}'"
        array = self._column(name, subject)
        if holds_matrix_rows(array):
            return self._matrix(name, stacked(array))
        was_factor = name in self.memory.factors
        if not was_factor:
            times = self._times(name, array)
            if times is not None:
                return times
        if (as_levels or was_factor) and holds_times(array):
            column = as_factor(array, subject)
        else:
            column = as_vector(array, subject)
        if kind_of(column) == "factor" and self.source != NEW_DATA:  # A prediction must not change the fit.
            self.memory.factors.setdefault(name, column.dtype)
        return _like_fitted(column, self.memory.factors[name]) if name in self.memory.factors else column

    def _is_constant(self, name: str) -> bool:
        """`T`, `F` and `pi` are constants unless the fit's data has such a column, whatever new data has."""
        if name in BUILT_IN_NAMES:
            self.memory.is_column.setdefault(name, name in self.positions)
        return not self.memory.is_column.get(name, True)

    def _column(self, name: str, subject: str) -> Array:
        """The one column of this name, in the type that it has."""
        if name not in self._places:
            if name not in self.positions:
                raise StatclfError(f"There is no column '{name}' in {self.source}.{self._hint(name)}")
            count = len(self.positions[name])
            raise StatclfError(f"There are {count} columns named '{name}' in {self.source}. Rename them.")
        place = self._places[name]
        [array] = self._numeric_arrays([place])
        return one_dimensional(self._as_given(place), subject) if array is None else array

    def _as_given(self, place: int) -> pd.Series | Array:
        if isinstance(self.data, NamedColumns):
            return self.data[self._labels[place]]
        # To find a column by its label, pandas would first hash all the labels of a wide frame.
        return self.data.iloc[:, place] if len(self._labels) > _MANY_COLUMNS else self.data[self._labels[place]]

    def _numeric_arrays(self, places: list[int]) -> list[np.ndarray | None]:
        if isinstance(self.data, NamedColumns):
            arrays = (self.data.arrays[self._labels[place]] for place in places)
            return [array if is_numeric_dtype(array.dtype) else None for array in arrays]
        return numeric_arrays(self.data, places)

    def _matrix(self, name: str, frame: pd.DataFrame) -> Matrix:
        """A matrix that is one column of the data, with its own columns in the order that they had in the fit."""
        columns = State(self.memory, name, None).learnt("columns", lambda: frame.columns)
        values = numeric_frame(matching_columns(frame, columns, name), name, finite=False).to_numpy()
        return Matrix(values, tuple(map(str, columns))) if are_names(columns) else Matrix.numbered(values)

    def _times(self, name: str, array: Array) -> Times | None:
        """A column of dates, times or durations, in the unit that it had in the fit. None for any other column."""
        scale = scale_of(self.memory, name)
        if scale is None and array.dtype.kind in "MmO":
            stamps = as_stamps(array)
            if stamps is None:
                return None
            if self.source == NEW_DATA:
                raise StatclfError(f"Column '{name}' holds dates or times in the new data, but did not in the fit.")
            learn_scale(stamps, State(self.memory, name, None if self.sees_all_rows else len(array)))
            scale = scale_of(self.memory, name)
        return None if scale is None else on_scale(array, scale, f"Column '{name}'")

    def _hint(self, name: str) -> str:
        """What to tell a user who has named a column that the data lacks."""
        if name in ("True", "False"):
            return f" R writes {name.upper()}."
        if re.match(rf"{NAME_PATTERN}[$\[]", name):
            return " Name the column alone, and pass its frame as data. To choose rows, use subset."
        known = dict.fromkeys(self._every_name or self.positions)
        hint = suggestion(name, known) or f" Its columns are {listing(known)}."
        frame, _ = user_frame()
        users_variable = frame.f_locals.get(name, frame.f_globals.get(name))
        if users_variable is None or callable(users_variable):
            return hint
        if self.source == NEW_DATA:
            return f"{hint} Your variable {name} is not used for new rows: put its values in newdata."
        return f'{hint} With data, a formula does not see your variable {name}: pass env={{"{name}": {name}}}.'

    # Calls.

    def _call(self, call: Invocation) -> Value:
        users_function = self.memory.users_function(call.function)
        if users_function is not None:
            return self._call_users(users_function, call)
        record = self._record(call)
        if record.name == "base::cbind":
            return bound_columns([(_cbind_name(key, each), self._value(each)) for key, each in call.arguments])

        function = implementation(record)
        parameters = _parameters(function)
        named, extra = match_arguments(function, call.arguments)
        if record.name == "stats::C" and "contr" in named:
            named |= _contrast_arguments(named["contr"])
        optional = {key for key, parameter in parameters.items() if parameter.default is None}
        given = {key: each for key, each in named.items() if not (each == NULL and key in optional)}
        values = {key: self._argument(each, record) for key, each in given.items()}
        extra_values = [self._argument(each, record) for each in extra]

        looks_in_column = record.has(Trait.LOOKS_UP) and self._varies_by_row(named["table"])
        if looks_in_column or (record.has(Trait.WHOLE_COLUMN) and self._varies_by_row(call)):
            self._state(call).check_same_rows(_digest([*values.values(), *extra_values]))
        if "state" in parameters:
            values["state"] = self._state(call)
        # Python can pass the extra arguments only after all those that come before them.
        leading = [values.pop(key) for key in _positional_names(function)] if extra else []
        return function(*leading, *extra_values, **values)

    def _call_users(self, function: Callable[..., object], call: Invocation) -> Value:
        """The user's function is never called on no rows. An empty partition gets no rows of another's result."""
        arguments = [(key, self._value(argument)) for key, argument in call.arguments]
        result: Value = call_users(function, arguments) if len(self.data) else None
        empty = self._state(call).total("no rows", lambda: First(np.empty(0) if result is None else result[_NO_ROWS]))
        return empty.value if result is None else result

    def _argument(self, node: Expression, function: RFunction) -> Value:
        """An argument's value. One that becomes levels or is cut keeps the digits that its column has."""
        if not function.has(Trait.LABELS):
            value = self._value(node)
            return as_labelled(value, self.columns_named(names_in(node))) if function.name == "base::cut" else value
        value = self._named(node.name, as_levels=True) if isinstance(node, Name) else self._value(node)
        if isinstance(value, Times):
            return as_factor(as_pandas_times(value), "its argument")
        columns = self.columns_named(names_in(node))
        if isinstance(node, Name) and any(map(has_long_integers, columns)):
            return as_factor(columns[0], node.name)
        return as_labelled(value, columns)

    def _record(self, call: Invocation) -> RFunction:
        """The record of the function that is called, or an error that says why a formula cannot call it."""
        record = formula_function(call.function)
        if record is not None:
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
        """The call's part of the memory. A call that names no variable is the same in every partition."""
        has_all_it_needs = self.sees_all_rows or not names_in(call)
        return State(self.memory, deparse(call), None if has_all_it_needs else len(self.data), self._times_used)


def _cbind_name(key: str | None, argument: Expression) -> str:
    """The name that `cbind` gives a column: that of its argument, or else that of its variable."""
    if key:
        return key
    return argument.name if isinstance(argument, Name) else ""


def is_summary(node: Expression, memory: Memory) -> bool:
    """Whether it is a call such as `mean(x)`, whose value the fit remembers."""
    if not isinstance(node, Invocation) or memory.users_function(node.function):
        return False
    return has_trait(node.function, Trait.SUMMARY)


def is_imputing(node: Expression, memory: Memory) -> TypeGuard[Invocation]:
    """Whether it is a call of `impute`, and the user has no function of that name."""
    return isinstance(node, Invocation) and node.function in _IMPUTE and not memory.users_function(node.function)


def imputing_calls(expressions: Iterable[Expression], memory: Memory) -> list[Invocation]:
    """The distinct calls of `impute` within the expressions."""
    computed = (expression for expression in expressions if not isinstance(expression, Name))
    found = (part for expression in computed for part in parts(expression) if is_imputing(part, memory))
    return list(dict.fromkeys(found))


def column_named_by(expression: Expression, memory: Memory) -> str | None:
    """The name x if the expression is `x` or `impute(x)`, and else None."""
    if is_imputing(expression, memory):
        [expression] = children(expression)
    return expression.name if isinstance(expression, Name) else None


def _digest(values: list[Value]) -> str:
    """A hash of the values, by which to know them again."""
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
    if not is_text_or_factor(column) and fitted.categories.inferred_type not in kinds[kind_of(column)]:
        # A column that is all missing has no kind of its own. Any other is refused later, by name.
        is_empty = missing(column).all()
        return pd.Categorical.from_codes(np.full(len(column), -1), dtype=fitted) if is_empty else column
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
    """The parameters that may be given by position."""
    return [
        key for key, parameter in _parameters(function).items() if parameter.kind is parameter.POSITIONAL_OR_KEYWORD
    ]


def match_arguments(
    function: Compute, arguments: tuple[tuple[str | None, Expression], ...]
) -> tuple[dict[str, Expression], list[Expression]]:
    """The arguments by the names of the function's parameters, and those left over for its `*args`.

    They are matched as R does: named ones first, by the whole name or a unique start, and then the rest in order.
    """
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


def call_users(function: Callable[..., object], arguments: list[tuple[str | None, Value]]) -> Value:
    """The result of the user's own function, as a vector or a matrix. It gets copies, so cannot change the data."""
    positional = []
    named = {}
    for key, value in arguments:
        array = value.values if isinstance(value, Matrix) else plain(value)
        if key:
            named[key] = array.copy()
        else:
            positional.append(array.copy())
    result = function(*positional, **named)
    dimensions = result.ndim if hasattr(result, "ndim") else as_array(result, "its result").ndim
    if dimensions < 2:
        return as_vector(result, "its result")
    frame = numeric_frame(result, "its result", finite=False)
    values = frame.to_numpy()
    return Matrix(values, tuple(map(str, frame.columns))) if are_names(frame.columns) else Matrix.numbered(values)
