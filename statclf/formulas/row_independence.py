"""Find the variables in which a row's value depends on the other rows.

The user's own function may compute `x - x.mean()`. New rows would then be centred on their own mean and not on the
fit's, and each partition of a Dask frame on its own. The package's functions avoid that by remembering what they have
learnt. Of the user's, only a trial can tell: it is evaluated on all the rows and on some, and the values must agree.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, holding_warnings
from statclf.formulas.used_rows import take_rows_of
from statclf.inputs.factors import as_text
from statclf.internal import internal_dataclass
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.state import Memory
from statclf.rlang.tree import Chain, Expression, Invocation, Name, names_in, parts
from statclf.rlang.values import Matrix, Value, is_text_or_factor, numbers, plain

# The most rows in a `Sample`. They are enough for a trial, and few enough to send from every Dask worker.
_MOST_SAMPLED = 200
# Vectorised arithmetic may round a value differently in an array of another length.
_RELATIVE_TOLERANCE = 1e-9
_TOLERANCE_AS_SHARE_OF_LARGEST = 1e-12


def row_dependent_labels(expressions: Iterable[Expression], rows: pd.DataFrame, memory: Memory) -> tuple[str, ...]:
    """The labels of those expressions whose value in one of these rows, which are in memory, depends on the others."""
    computed = [expression for expression in expressions if not isinstance(expression, Name)]
    return tuple(deparse(each) for each in computed if _depends_on_other_rows(each, rows, memory))


def _depends_on_other_rows(expression: Expression, rows: pd.DataFrame, memory: Memory) -> bool:
    if _looks_up_column(expression, memory):
        return True
    calls = (part for part in parts(expression) if isinstance(part, Invocation))
    if all(memory.users_function(call.function) is None for call in calls):
        return False
    with holding_warnings():  # The first evaluation has given them.
        return not _passes_trial(expression, rows, memory, sees_all_rows=True)


def refuse_unless_by_row(expression: Expression, rows: pd.DataFrame, memory: Memory) -> None:
    """Refuse an expression whose value in a row of this partition depends on other rows, as not even a fit can use it.

    Like any evaluation on a partition, this raises `NotPooled` if it needs a total over all the partitions.
    """
    if not len(rows):
        return
    if isinstance(expression, Name):
        if expression.name in rows and rows[expression.name].dtype.kind in "MO":
            # A plain column needs no trial. But to read one of datetimes or objects, all the partitions must agree on
            # whether it holds dates or times, so it is evaluated here to raise `NotPooled` until that is known.
            Evaluator(rows, memory, sees_all_rows=False).value(expression)
        return
    if not _passes_trial(expression, rows, memory, sees_all_rows=False) or _looks_up_column(expression, memory):
        raise StatclfError(
            f"{deparse(expression)} cannot be exact across the partitions of a Dask frame, since it does not give each "
            "row a value that follows from that row alone. Compute it as a column first."
        )


def _looks_up_column(expression: Expression, memory: Memory) -> bool:
    """Whether the expression has a part such as `a %in% b`, which searches all the rows of a column b."""
    for part in parts(expression):
        if isinstance(part, Chain):
            for operator, operand in part.rest:
                if operator == "%in%" and names_in(operand) - memory.constants:
                    return True
    return False


def _passes_trial(expression: Expression, rows: pd.DataFrame, memory: Memory, *, sees_all_rows: bool) -> bool:
    """Whether some pieces of the rows, each evaluated alone, get the values that they get among all the rows."""
    whole = Evaluator(rows, memory, sees_all_rows=sees_all_rows).value(expression)
    count = len(rows)
    if len(whole) != count:
        return False
    pieces = [slice(0, 1), slice(count - 1, count)]
    if memory.functions and count > 2:
        # The halves try every row, since only a few may be affected, as when missing values are given the mean.
        pieces = [slice(0, count // 2), slice(count // 2, count), *pieces]
    for piece in pieces:
        try:
            alone = Evaluator(rows.iloc[piece], memory, sees_all_rows=sees_all_rows).per_row(expression)
        except Exception:  # It worked on all the rows, so it needs more than these.
            return False
        if not _are_equal(alone, take_rows_of(whole, piece)):
            return False
    return True


def _are_equal(found: Value, expected: Value) -> bool:
    """Whether two values are the same, but for rounding. Text and factors are compared by their labels."""
    if not isinstance(found, Matrix) and (is_text_or_factor(plain(found)) or is_text_or_factor(plain(expected))):
        return np.array_equal(as_text(plain(found)), as_text(plain(expected)))
    found_numbers = _as_array(found)
    expected_numbers = _as_array(expected)
    if found_numbers.shape != expected_numbers.shape:
        return False
    largest = np.abs(np.nan_to_num(expected_numbers, posinf=0, neginf=0)).max()
    absolute_tolerance = _TOLERANCE_AS_SHARE_OF_LARGEST * largest
    return np.allclose(found_numbers, expected_numbers, _RELATIVE_TOLERANCE, absolute_tolerance, equal_nan=True)


def _as_array(value: Value) -> np.ndarray:
    return value.values if isinstance(value, Matrix) else numbers(value)


@internal_dataclass()
class Sample:
    """A few rows from all over the partitions. A function can pass its trial within each, and fail across them."""

    rows: pd.DataFrame

    @classmethod
    def of(cls, rows: pd.DataFrame, places: np.ndarray) -> "Sample":
        """Evenly spaced rows from among those at these places."""
        step = len(places) // _MOST_SAMPLED + 1
        return cls(rows.take(places[::step]))

    def __add__(self, other: "Sample") -> "Sample":
        if not len(self.rows) and not len(other.rows):
            return self
        both = pd.concat([each.rows for each in (self, other) if len(each.rows)])
        return self.of(both, np.arange(len(both)))
