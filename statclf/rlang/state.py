"""What a transform learns from the fitting rows, and reuses on new ones."""

from collections.abc import Callable, Sized
from dataclasses import dataclass
from typing import Any, TypeVar

from statclf.errors import StatclfError

Statistic = TypeVar("Statistic")


class NotPooled(Exception):
    """Evaluation on a partition stops here, until its `share` has been added to those of all the others."""

    def __init__(self, key: tuple[str, str], share: Any) -> None:
        self.key, self.share = key, share


@dataclass(frozen=True)
class State:
    known: dict[tuple[str, str], Any]  # by the text of a call and a name
    call: str
    partition: int | None  # its number of rows, or None where all rows are at hand

    def total(self, name: str, share: Callable[[], Statistic]) -> Statistic:
        """A statistic of all the fitting rows. `share` gives that of the rows at hand, and must add."""
        key = (self.call, name)
        if key not in self.known:
            if self.partition is not None:
                raise NotPooled(key, share())
            self.known[key] = share()
        return self.known[key]

    def whole(self, name: str, statistic: Callable[[], Statistic], remedy: str) -> Statistic:
        """A statistic that does not add, such as a quantile."""
        if self.partition is not None:
            raise StatclfError(f"{name} cannot be exact across the partitions of a Dask frame. {remedy}")
        return self.total(name, statistic)

    def option(self, name: str, value: Statistic) -> Statistic:
        """An argument as it was at the fit."""
        return value if self.partition is not None else self.total(name, lambda: value)

    def check_is_by_row(self, values: Sized) -> None:
        """Each partition would add again any number that is not of one of its rows."""
        if self.partition not in (None, len(values)):
            raise StatclfError("it cannot be exact across the partitions of a Dask frame. Give it one value a row.")
