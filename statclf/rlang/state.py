"""What the transforms in a formula learn from the rows of a fit, and reuse on new rows.

`scale(x)` must centre new rows on the mean of the fit's rows, and not on their own. So a transform asks its `State` for
such a value by name, and gives a function that computes it. That runs at the fit, and `Memory` keeps its result.

One partition of a Dask frame cannot know a sum over all the rows. There the transform's request for a *total* raises
`NotPooled` with that partition's *share*. The shares are added, and the transform is evaluated again.
"""

from collections.abc import Callable, Mapping, Sized
from contextvars import ContextVar
from dataclasses import field
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.vectors import as_vector
from statclf.internal import internal_dataclass

Statistic = TypeVar("Statistic")

WRITE_THE_NUMBER = "Write the number in its place."
_NOT_EXACT = "it cannot be exact across the partitions of a Dask frame."

# The training rows of a fold may lack a level or hold a constant by chance, which is no fault of the user's data.
within_fold = ContextVar("within_fold", default=False)


@internal_dataclass()
class Memory:
    """What evaluation learns from the fitting rows, for new rows to reuse. Keys are a call's text and a name."""

    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # the user's own, by name
    learnt: dict[tuple[str, str], Any] = field(default_factory=dict)
    factors: dict[str, pd.CategoricalDtype] = field(default_factory=dict)  # the levels of each categorical column
    is_column: dict[str, bool] = field(default_factory=dict)  # False for T, F, pi and the values of `env`
    # The sums over rows from which `learnt` follows. They may hold values of the data, so they are never saved.
    totals: dict[tuple[str, str], Any] = field(default_factory=dict)

    @classmethod
    def of(cls, functions: Mapping[str, Callable[..., Any]] | None, constants: Mapping[str, object] | None) -> "Memory":
        """A memory that has learnt nothing yet, but knows the user's functions and constants."""
        values = {(name, "value"): as_vector(value, name) for name, value in (constants or {}).items()}
        return cls(dict(functions or {}), values, is_column=dict.fromkeys(constants or (), False))

    @property
    def constants(self) -> set[str]:
        """The names that stand for the same value in every row."""
        return {name for name, is_column in self.is_column.items() if not is_column}

    def users_function(self, name: str) -> Callable[..., Any] | None:
        """The user's own function of this name, if there is one. It hides any other, whatever its package."""
        return self.functions.get(name.rpartition("::")[2])

    def copy(self) -> "Memory":
        """A memory that can learn more without changing this one."""
        return Memory(self.functions, dict(self.learnt), dict(self.factors), dict(self.is_column))


class NotPooled(Exception):
    """Evaluation on a partition stops here, until its `share` has been added to those of all the others."""

    def __init__(self, key: tuple[str, str], share: Any) -> None:
        self.key = key
        self.share = share


class UnseenLevel(StatclfError):
    """New rows have a level that the fit has not seen. `rows` marks them."""

    def __init__(self, message: str, rows: np.ndarray | None = None) -> None:
        super().__init__(message)
        self.rows = rows


@internal_dataclass()
class State:
    """The part of a memory that belongs to one call in a formula."""

    memory: Memory
    call: str  # the text of the call, such as "scale(x)"
    partition: int | None  # the number of rows in the partition being evaluated, or None if all rows are at hand
    times_used: np.ndarray | None = None  # how often the fit uses each row, which is known only where `impute` needs it

    def learnt(self, name: str, learn: Callable[[], Statistic]) -> Statistic:
        """What new rows need of the fitting rows, as plain data. `learn` runs only at the fit."""
        key = (self.call, name)
        if key not in self.memory.learnt:
            self.memory.learnt[key] = learn()
        return self.memory.learnt[key]

    def total(self, name: str, share: Callable[[], Statistic]) -> Statistic:
        """A statistic of all the fitting rows, for use within `learnt`. `share` gives that of the rows at hand."""
        key = (self.call, name)
        if key not in self.memory.totals:
            if self.partition is not None:
                raise NotPooled(key, share())
            self.memory.totals[key] = share()
        return self.memory.totals[key]

    def summed(self, name: str, share: Callable[[], Statistic]) -> Statistic:
        """A `total` that is also kept for new rows."""
        return self.learnt(name, lambda: self.total(name, share))

    def whole(self, name: str, statistic: Callable[[], Statistic], remedy: str) -> Statistic:
        """A statistic that needs all the rows at once, such as a quantile. Partitions are told the `remedy`."""
        if self.partition is not None and (self.call, name) not in self.memory.learnt:
            raise StatclfError(f"{_NOT_EXACT} {remedy}")
        return self.learnt(name, statistic)

    def option(self, name: str, value: Statistic) -> Statistic:
        """The value that an argument had at the fit. That of one partition is not remembered."""
        return value if self.partition is not None else self.learnt(name, lambda: value)

    def check_is_by_row(self, values: Sized) -> None:
        """Refuse to sum values that are not one for each row, since every partition would add them again."""
        if self.partition not in (None, len(values)):
            raise StatclfError(f"{_NOT_EXACT} Give it one value a row.")

    def check_same_rows(self, digest: str) -> None:
        """Refuse any data but the fit's own, which is known by its hash. A function such as `rank` needs this."""
        # Saving drops a key that starts with neither a call nor a column, so no file can confirm a guess at the data.
        key = (f"digest of {self.call}", "")
        if (self.call, "is of a whole column") not in self.memory.learnt:
            self.whole("is of a whole column", lambda: True, "Compute it as a column first.")
            self.memory.learnt[key] = digest
        if self.memory.learnt.get(key) != digest:
            raise StatclfError(
                "a row's value depends on the other rows, so the model serves only the very data that it was fitted "
                "to, and none once it is saved. For other rows or for cross-validation, refit with a transform that "
                "remembers the fit's rows, such as scale(), ns() or cut()."
            )
