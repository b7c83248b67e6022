"""Whether a row's value depends on its neighbours. Of the user's own function, only a trial can tell."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, holding_warnings
from statclf.formulas.used_rows import taken
from statclf.inputs.factors import as_text
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.state import Memory
from statclf.rlang.tree import Chain, Expression, Invocation, Name, names_in, parts
from statclf.rlang.values import Matrix, Value, is_wordy, numbers, plain

_MOST_SAMPLED = 200


@dataclass(frozen=True)
class Sample:
    """A few rows from all over the partitions. A function can pass its trial within each, and fail across them."""

    rows: pd.DataFrame

    @classmethod
    def of(cls, rows: pd.DataFrame, places: np.ndarray) -> "Sample":
        return cls(rows.take(places[:: len(places) // _MOST_SAMPLED + 1]))

    def __add__(self, other: "Sample") -> "Sample":
        both = pd.concat([each.rows for each in (self, other) if len(each.rows)] or [self.rows])
        return self.of(both, np.arange(len(both)))


def depends_on_other_rows(expression: Expression, rows: pd.DataFrame, memory: Memory) -> bool:
    """For rows in memory. The package's own functions remember what they learnt, so only the user's need a trial."""
    if _looks_up_column(expression, memory):
        return True
    called = {part.function.rpartition("::")[2] for part in parts(expression) if isinstance(part, Invocation)}
    if called.isdisjoint(memory.functions):
        return False
    with holding_warnings():
        return not _passes_trial(expression, rows, memory, sees_all_rows=True)


def refuse_unless_by_row(expression: Expression, rows: pd.DataFrame, memory: Memory) -> None:
    """For a partition, where even the fit needs each row's value to follow from that row alone."""
    if not len(rows):
        return
    if isinstance(expression, Name):
        if expression.name in rows and rows[expression.name].dtype.kind in "MO":
            # Whether a column holds dates or times is a total, which the caller pools.
            Evaluator(rows, memory, sees_all_rows=False).value(expression)
        return
    if not _passes_trial(expression, rows, memory, sees_all_rows=False) or _looks_up_column(expression, memory):
        raise StatclfError(
            f"{deparse(expression)} cannot be exact across the partitions of a Dask frame, since it does not give each "
            "row a value that follows from that row alone. Compute it as a column first."
        )


def _looks_up_column(expression: Expression, memory: Memory) -> bool:
    tables = (
        table
        for part in parts(expression)
        if isinstance(part, Chain)
        for symbol, table in part.rest
        if symbol == "%in%"
    )
    return any(names_in(table) - memory.constants for table in tables)


def _passes_trial(expression: Expression, rows: pd.DataFrame, memory: Memory, *, sees_all_rows: bool) -> bool:
    whole = Evaluator(rows, memory, sees_all_rows=sees_all_rows).value(expression)
    count = len(rows)

    def agrees(some: slice) -> bool:
        try:
            piece = Evaluator(rows.iloc[some], memory, sees_all_rows=sees_all_rows).per_row(expression)
        except Exception:  # It took all the rows, so it needs more than these.
            return False
        return _are_equal(piece, taken(whole, some))

    # The halves try every row, since only a few may be affected, as when missing values are given the mean.
    halves = [slice(0, count // 2), slice(count // 2, count)] if memory.functions and count > 2 else []
    return len(whole) == count and all(map(agrees, [*halves, slice(0, 1), slice(count - 1, count)]))


def _are_equal(left: Value, right: Value) -> bool:
    if not isinstance(left, Matrix) and (is_wordy(plain(left)) or is_wordy(plain(right))):
        return np.array_equal(as_text(plain(left)), as_text(plain(right)))
    a, b = (each.values if isinstance(each, Matrix) else numbers(each) for each in (left, right))
    return a.shape == b.shape and np.allclose(
        a, b, 1e-9, 1e-12 * np.abs(np.nan_to_num(b, posinf=0, neginf=0)).max(), True
    )
