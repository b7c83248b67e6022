"""The derivative of a formula's variable with respect to one column, by the chain rule.

What a transform has learnt from the fitting rows, such as a mean or a knot, is a constant. Derivatives are taken to one
side at a time, which keeps the chain rule true at a corner such as that of `pmax(x, 0)`.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import TypeAlias

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError, holding_warnings
from statclf.inputs.vectors import kind_of
from statclf.numerics.differences import one_sided_slopes
from statclf.rlang.basis_slopes import SPLINES, poly_slopes, scaled_slopes
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import Evaluator, call_users, chosen_columns, evaluating, is_summary, match_arguments
from statclf.rlang.functions import Compute, bare_name, implementation
from statclf.rlang.operators import binary
from statclf.rlang.records import RFunction, Trait
from statclf.rlang.state import Memory
from statclf.rlang.times import SECONDS_IN, scale_of, with_times
from statclf.rlang.tree import (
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
    parts,
)
from statclf.rlang.values import Matrix, Times, Value, logicals, numbers, plain, scalar

# Rows × columns, or a shape that broadcasts to that. None stands for a value that does not move.
Slopes: TypeAlias = np.ndarray | None

_OF_ONE_ARGUMENT: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "np.log": lambda x: 1 / x,
    "log2": lambda x: 1 / (x * np.log(2)),
    "log10": lambda x: 1 / (x * np.log(10)),
    "log1p": lambda x: 1 / (1 + x),
    "exp": np.exp,
    "expm1": np.exp,
    "sqrt": lambda x: 0.5 / np.sqrt(x),
    "sin": np.cos,
    "cos": lambda x: -np.sin(x),
    "tan": lambda x: np.cos(x) ** -2,
    "sinh": np.cosh,
    "cosh": np.sinh,
    "tanh": lambda x: np.cosh(x) ** -2,
    "asin": lambda x: 1 / np.sqrt((1 - x) * (1 + x)),
    "acos": lambda x: -1 / np.sqrt((1 - x) * (1 + x)),
    "atan": lambda x: 1 / (1 + x * x),
    "asinh": lambda x: 1 / np.hypot(x, 1),
    "acosh": lambda x: 1 / (np.sqrt(x - 1) * np.sqrt(x + 1)),
    "atanh": lambda x: 1 / ((1 - x) * (1 + x)),
    "plogis": lambda x: scipy.special.expit(x) * scipy.special.expit(-x),
    "qlogis": lambda x: 1 / (x * (1 - x)),
    "gamma": lambda x: scipy.special.gamma(x) * scipy.special.digamma(x),
    "lgamma": lambda x: scipy.special.digamma(x),
    "factorial": lambda x: scipy.special.gamma(x + 1) * scipy.special.digamma(x + 1),
    "np.square": lambda x: 2 * x,
    "np.cbrt": lambda x: np.cbrt(x) ** -2 / 3,
}
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
# Two branches meet if they differ by less than this share of their size, which leaves room for rounding alone.
_MEETING = 1e-12


class _Jump(Exception):
    """The expression changes in jumps."""


def derivative(expression: Expression, name: str, data: pd.DataFrame, memory: Memory) -> np.ndarray:
    """A column for each of the expression's. At a corner it is the mean of the slopes on the two sides."""
    # The warnings are those of the values, which the fit or the prediction has given.
    with evaluating(), holding_warnings():
        try:
            upwards = _Differentiator(data, memory, name, side=1)
            slopes = upwards.whole_slopes(expression)
            if upwards.has_corners:
                slopes = (slopes - _Differentiator(data, memory, name, side=-1).whole_slopes(expression)) / 2
            for threshold in upwards.thresholds(expression):
                _check_branches_meet(expression, name, data.assign(**{name: threshold}), memory)
        except _Jump:
            raise jump_error(deparse(expression), name) from None
    is_finite = np.isfinite(slopes).all(axis=1)
    if not is_finite.all():
        raise StatclfError(
            f"{deparse(expression)} has no slope where {name} is {data[name].iloc[is_finite.argmin()]}. "
            "Use avg_comparisons."
        )
    return slopes


def jump_error(label: str, name: str) -> StatclfError:
    return StatclfError(
        f"{label} changes in jumps, so the prediction has no slope in {name}. Use avg_comparisons, or choose the "
        "other variables with variables=."
    )


def moves_with(node: Expression, name: str, memory: Memory) -> bool:
    """Whether a row's value can change with its own value in this column."""
    if isinstance(node, Name):
        return node.name == name
    if is_summary(node, memory):
        return False
    if isinstance(node, Invocation) and bare_name(node.function) == "is.na" and "is.na" not in memory.functions:
        return False
    return any(moves_with(each, name, memory) for each in children(node))


def _check_branches_meet(expression: Expression, name: str, at_threshold: pd.DataFrame, memory: Memory) -> None:
    """`ifelse(x > 3, x - 3, 0)` only turns a corner at 3, whereas `ifelse(x > 3, x, 0)` jumps."""
    value = _table(Evaluator(at_threshold, memory).value(expression))
    for side in (1, -1):
        beside = _Differentiator(at_threshold, memory, name, side)
        size = np.abs(value) + np.abs(beside.whole_slopes(expression) * at_threshold[[name]].to_numpy())
        if not np.isclose(_table(beside.value(expression)), value, 0, _MEETING * _or_zero(size), equal_nan=True).all():
            raise _Jump


class _Differentiator(Evaluator):
    """It gives the rate at which values change as the column `name` moves up (side 1) or down (side −1)."""

    def __init__(self, data: pd.DataFrame, memory: Memory, name: str, side: int) -> None:
        super().__init__(data, memory)
        self._name = name
        self._side = side
        self.has_corners = False  # whether the other side may have other slopes

    def whole_slopes(self, expression: Expression) -> np.ndarray:
        return _spread(self._slopes(expression), self._value(expression))

    def thresholds(self, expression: Expression) -> list[np.ndarray]:
        """The values of the column at which a comparison in the expression changes."""
        found = dict.fromkeys(filter(None, map(self._threshold, parts(expression))))
        return [np.broadcast_to(numbers(self._value(each)), len(self.data)) for each in found]

    def _threshold(self, node: Expression) -> Expression | None:
        """Of a comparison of the column itself with something that stays as it is, or of the column's sign."""
        column = Name(self._name)
        if scale_of(self.memory, self._name) is not None:
            return None
        match node:
            case Invocation("sign" | "np.sign" as function, ((_, argument),)) if argument == column:
                return None if function in self.memory.functions else Constant(0.0)
            case Chain(left, ((symbol, right),)) if symbol in _COMPARISONS and column in (left, right):
                other = right if left == column else left
                return None if moves_with(other, self._name, self.memory) else other
        return None

    def _value(self, node: Expression) -> Value:
        """A row that lies on a threshold counts as having just left it."""
        value = super()._value(node)
        threshold = self._threshold(node)
        if threshold is None:
            return value
        is_on = numbers(super()._value(Chain(Name(self._name), (("==", threshold),)))) == 1
        self.has_corners |= bool(is_on.any())
        if not isinstance(node, Chain):
            return np.where(is_on, self._side, value)
        difference = self._side if node.first == Name(self._name) else -self._side
        return logicals(np.where(is_on, _COMPARISONS[node.rest[0][0]](difference, 0), numbers(value)))

    def _slopes(self, node: Expression) -> Slopes:
        if not moves_with(node, self._name, self.memory) or self._threshold(node) is not None:
            return None
        match node:
            case Name():
                return np.where(np.isnan(_table(self._value(node))), 0.0, self._side)
            case Parenthesised(inner) | Unary("+", inner):
                return self._slopes(inner)
            case Unary("-", inner):
                return _times(-1.0, self._slopes(inner))
            case Chain():
                return self._of_chain(node)
            case Subscript(target, (_, (_, chosen))):
                matrix = self._value(target)
                return _table(chosen_columns(Matrix(self.whole_slopes(target), matrix.names), self._value(chosen)))
            case Invocation(function) if own := self.memory.users_function(function):
                return self._of_users_function(node, own)
            case Invocation():
                return self._of_call(node)
        return self._of_steps(children(node))

    def _of_steps(self, operands: list[Expression]) -> Slopes:
        """What changes in steps has a slope, of zero, only if its operands do not move."""
        if any(self._slopes(each) is not None for each in operands):
            raise _Jump
        return None

    def _of_chain(self, chain: Chain) -> Slopes:
        left = self._value(chain.first)
        slopes = self._slopes(chain.first)
        for symbol, operand in chain.rest:
            right = self._value(operand)
            right_slopes = self._slopes(operand)
            has_times = isinstance(left, Times) or isinstance(right, Times)
            if slopes is not None or right_slopes is not None:
                a, b = _in_one_unit(left, right)
                unit_of_a, unit_of_b = _in_one_unit(_one_unit(left), _one_unit(right))
                slopes = _of_operator(a, _times(unit_of_a, slopes), symbol, b, _times(unit_of_b, right_slopes))
            left = with_times(left, symbol, right, binary) if has_times else binary(left, symbol, right)
        return slopes

    def _of_call(self, call: Invocation) -> Slopes:
        record = self._record(call)
        if record.name == "base::cbind":
            columns = [self.whole_slopes(each) for each in children(call)]
            return np.hstack([np.broadcast_to(each, (len(self.data), each.shape[1])) for each in columns])
        if record.has(Trait.WHOLE_COLUMN):
            raise StatclfError(
                f"{deparse(call)} gives each row a value that depends on the other rows, so it has no slope in "
                f"{self._name}. Choose the other variables with variables=."
            )
        if record.has(Trait.JUMPS | Trait.GROUPS):
            return self._of_steps(children(call))
        named, extra = match_arguments(implementation(record), call.arguments)
        nodes = {key: node for key, node in named.items() if node != NULL}
        nodes |= {f"..{place}": node for place, node in enumerate(extra)}
        slopes = {key: self._slopes(node) for key, node in nodes.items()}
        if all(each is None for each in slopes.values()):
            return None
        return self._by_rule(call, record, {key: self._value(node) for key, node in nodes.items()}, slopes)

    def _by_rule(
        self, call: Invocation, record: RFunction, given: dict[str, Value], slopes: dict[str, Slopes]
    ) -> Slopes:
        """`given` has the arguments by name. Those with no name are "..0", "..1" and so on."""
        operands = [key for key in given if key == "x" or key.startswith("..")]
        function = bare_name(record.name)
        match function:
            case "I" | "offset" | "as.character" | "c" if len(given) == 1:
                return _sum(*slopes.values())
            case "impute":
                return np.where(np.isnan(_table(given["x"])), 0.0, _or_nothing(slopes["x"]))
            case "as.numeric":
                return _times(_size_of_unit(given["x"], given.get("units")), slopes["x"])
            case "difftime":
                unit = self._value(call).unit
                later = _times(_size_of_unit(given["time1"], unit), slopes["time1"])
                return _sum(later, _times(-_size_of_unit(given["time2"], unit), slopes["time2"]))
            case "ifelse" if slopes["test"] is None:
                yes, no = (_or_nothing(slopes[branch]) for branch in ("yes", "no"))
                return np.where(_table(given["test"]) != 0, yes, no)
            case "log" | "logb":
                return _of_log(_table(given["x"]), slopes["x"], given.get("base"), slopes.get("base"))
            case "np.power":
                return _of_operator(_table(given["x1"]), slopes["x1"], "^", _table(given["x2"]), slopes["x2"])
            case "atan2":
                y, x = (_table(given[key]) for key in ("y", "x"))
                return _times(np.hypot(x, y) ** -2, _sum(_times(x, slopes["y"]), _times(-y, slopes["x"])))
            case "abs":
                x = _table(given["x"])
                return self._of_extreme(np.abs(x), [(x, slopes["x"]), (-x, _times(-1.0, slopes["x"]))], np.fmax)
            case "pmin" | "pmax":
                rivals = [(_table(given[key]), slopes[key]) for key in operands]
                return self._of_extreme(_table(self._value(call)), rivals, np.fmin if function == "pmin" else np.fmax)
            case "scale" | "center" | "standardize":
                return scaled_slopes(implementation(record), given, _spread(slopes["x"], given["x"]), self._state(call))
            case "poly":
                of_operands = {key: _spread(slopes[key], given[key]) for key in operands}
                return poly_slopes(given, of_operands, self._state(call))
            case _ if function in SPLINES:
                x = numbers(given["x"])
                moves = _spread(slopes["x"], x)
                # Just beside a knot, a spline of low degree has the slope of that side.
                beside = np.nextafter(x, np.where(moves[:, 0] < 0, -np.inf, np.inf))
                basis, knots = SPLINES[function](beside, given, self._state(call))
                self.has_corners |= bool(np.isin(x, knots).any())
                return _times(basis, moves)
            case _ if function in _OF_ONE_ARGUMENT and len(given) == 1:
                return _times(_OF_ONE_ARGUMENT[function](_table(*given.values())), *slopes.values())
            case _ if record.in_formula is None and "..0" not in given:
                return self._by_differences(partial(implementation(record), state=self._state(call)), given, slopes)
        raise _Jump

    def _of_extreme(self, value: np.ndarray, rivals: list[tuple[np.ndarray, Slopes]], extreme: np.ufunc) -> np.ndarray:
        """Of operands that tie for the extreme, the one that moves furthest that way takes over."""
        self.has_corners |= bool(np.any(sum((each == value).astype(int) for each, _ in rivals) > 1))
        return reduce(extreme, (np.where(each == value, _or_nothing(slopes), np.nan) for each, slopes in rivals))

    def _of_users_function(self, call: Invocation, function: Callable[..., object]) -> Slopes:
        nodes = {f"..{place}": node for place, node in enumerate(children(call))}
        names = [name for name, _ in call.arguments]
        return self._by_differences(
            lambda **given: call_users(function, list(zip(names, given.values(), strict=True))),
            {key: self._value(node) for key, node in nodes.items()},
            {key: self._slopes(node) for key, node in nodes.items()},
        )

    def _by_differences(self, function: Compute, given: dict[str, Value], slopes: dict[str, Slopes]) -> Slopes:
        """For a function with no rule. Only it is differenced, in each column of each argument that moves."""

        def values_at(key: str, column: int, x: np.ndarray) -> np.ndarray:
            moved = _table(given[key]).copy()
            moved[:, column] = x
            value = Matrix(moved, given[key].names) if isinstance(given[key], Matrix) else moved[:, 0]
            result = function(**given | {key: value})
            if not isinstance(result, Matrix) and kind_of(plain(result)) != "numeric":
                raise _Jump
            return _table(result)

        total = None
        for key in (key for key in given if slopes[key] is not None):
            for column, moves in enumerate(_spread(slopes[key], given[key]).T):
                x = _table(given[key])[:, column]
                along = partial(values_at, key, column)
                rates = one_sided_slopes(along, x, np.sign(moves))
                # A function that is flat at every row, and yet tells the rows apart, is a staircase.
                if moves.all() and not rates.any() and (along(np.roll(x, 1)) != along(x)).any():
                    raise _Jump
                total = _sum(total, _times(rates, moves[:, None]))
                self.has_corners = True
        return total


def _of_operator(a: np.ndarray, of_a: Slopes, symbol: str, b: np.ndarray, of_b: Slopes) -> Slopes:
    match symbol:
        case "+":
            return _sum(of_a, of_b)
        case "-":
            return _sum(of_a, _times(-1.0, of_b))
        case "*":
            return _sum(_of_factor(of_a, b, of_b), _of_factor(of_b, a, of_a))
        case "/":
            return _sum(_times(1 / b, of_a), _times(-a / b / b, of_b))
        case "^":
            by_base = np.where(b == 0, 0.0, b * a ** (b - 1))
            return _sum(_times(by_base, of_a), _times(scipy.special.xlogy(a**b, a), of_b))
    raise _Jump


def _of_factor(slopes: Slopes, other: np.ndarray, of_other: Slopes) -> Slopes:
    """One factor's part in the slope of a product. At 0, that of `sqrt(x)` in `x * sqrt(x)` is none."""
    if slopes is None:
        return None
    return np.where((other == 0) & np.isfinite(_or_nothing(of_other)), 0.0, _or_nothing(_times(other, slopes)))


def _of_log(x: np.ndarray, of_x: Slopes, base: Value, of_base: Slopes) -> Slopes:
    natural = _times(1 / x, of_x)
    if base is None:
        return natural
    return _of_operator(np.log(x), natural, "/", np.log(_table(base)), _times(1 / _table(base), of_base))


def _times(factor: np.ndarray | float, slopes: Slopes) -> Slopes:
    """Where an argument stands still, so does its function, even one as steep as `sqrt` at 0."""
    return None if slopes is None else np.where(slopes == 0, 0.0, factor * slopes)


def _sum(*slopes: Slopes) -> Slopes:
    moving = [each for each in slopes if each is not None]
    return reduce(np.add, moving) if moving else None


def _or_nothing(slopes: Slopes) -> np.ndarray:
    return np.zeros((1, 1)) if slopes is None else slopes


def _or_zero(values: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(values), values, 0.0)


def _table(value: Value) -> np.ndarray:
    return value.values if isinstance(value, Matrix) else numbers(value)[:, None]


def _spread(slopes: Slopes, value: Value) -> np.ndarray:
    """With an entry for each of the value's."""
    return np.broadcast_to(_or_nothing(slopes), (len(value), len(value.names) if isinstance(value, Matrix) else 1))


def _one_unit(value: Value) -> Value:
    return value.like(np.ones(1)) if isinstance(value, Times) else np.ones(1)


def _in_one_unit(left: Value, right: Value) -> tuple[np.ndarray, np.ndarray]:
    """The numbers on which an operator works."""
    if isinstance(left, Times) or isinstance(right, Times):
        left, right = with_times(left, "*", right, lambda a, _, b: (a, b))
    return _table(left), _table(right)


def _size_of_unit(value: Value, units: Value) -> float:
    """How many of these units make one of the value's own."""
    if units is None or not isinstance(value, Times):
        return 1.0
    return SECONDS_IN[value.unit] / SECONDS_IN[scalar(units)]
