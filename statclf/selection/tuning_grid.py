"""Read the values that the user gives to `tune`, and list the *settings*: a dict of arguments for each candidate."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.evaluation.grid import has_entries

# More candidates than this are far likelier a slip, such as a column of the data given as values, than a plan.
MAX_CANDIDATES = 10_000
# These arguments decide which rows there are, or what new data must look like.
_DATA_ARGUMENTS = ("data", "x", "y", "grouping", "subset")


def settings_of(grid: object, arguments: Mapping[str, object]) -> list[dict[str, Any]]:
    """Every combination of the values, with the last argument changing fastest. The arguments of `grid` come first."""
    axes = _axes_of_grid(grid) + [_axis(name, values) for name, values in arguments.items()]
    names = [name for axis in axes for name in axis[0]]
    _check_names(names)
    count = math.prod(map(len, axes))
    if count > MAX_CANDIDATES:
        raise StatclfError(
            f"The grid has {count:,} candidates, and the limit is {MAX_CANDIDATES:,}. Try a coarse grid, and then a "
            "finer one around its best."
        )
    return [{name: value for part in parts for name, value in part.items()} for parts in itertools.product(*axes)]


def has_several_values(given: object) -> bool:
    """Whether this is a list of values to try. A text, a dict or a function is one value."""
    return has_entries(given) and not isinstance(given, Mapping)


def _axes_of_grid(grid: object) -> list[list[dict[str, Any]]]:
    """The axes of the argument `grid`. An axis is a list of partial settings, of which each candidate takes one."""
    if grid is None:
        return []
    if isinstance(grid, Mapping):
        return [_axis(str(name), values) for name, values in grid.items()]
    if not isinstance(grid, pd.DataFrame) or grid.empty or not grid.columns.is_unique:
        raise StatclfError(
            'grid must be a dict of values, such as {"k": [1, 5, 25]}, or a frame with a row for each candidate and '
            "one column for each argument."
        )
    columns = {str(name): _values(str(name), column) for name, column in grid.items()}
    return [[dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]]


def _axis(name: str, given: object) -> list[dict[str, Any]]:
    return [{name: value} for value in _values(name, given)]


def _values(name: str, given: Any) -> list[Any]:
    """The values to try for one argument, as plain Python values. Those of a matrix are its rows."""
    if not has_several_values(given):
        return [_plain(given)]
    if isinstance(given, Set):
        raise StatclfError(f"{name} is a set, which has no order. Give a list, with the simplest model first.")
    if isinstance(given, pd.DataFrame):
        given = (row for _, row in given.iterrows())
    # An iterator may have no end.
    values = [_plain(value) for value in itertools.islice(_entries(given), MAX_CANDIDATES + 1)]
    if not values:
        raise StatclfError(f"{name} has no values to try.")
    if len(values) > MAX_CANDIDATES:
        raise StatclfError(f"{name} has more than {MAX_CANDIDATES:,} values, which is the limit for a whole grid.")
    return values


def _entries(given: Iterable[Any]) -> Iterator[Any]:
    if isinstance(given, np.ndarray) and given.ndim > 1:
        return (row.tolist() for row in given)
    return iter(given)


def _plain(value: Any) -> Any:
    """A NumPy number as Python's own, and a copy of a container, which the user may later change."""
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
        return value.item()
    return value.copy() if isinstance(value, list | dict | np.ndarray | pd.Series | pd.DataFrame) else value


def _check_names(names: list[str]) -> None:
    if not names:
        raise StatclfError(
            "There is nothing to tune. Give an argument of the model with the values to try, as in "
            "tune(fit, k=[1, 5, 25])."
        )
    for name in names:
        if names.count(name) > 1:
            raise StatclfError(f"{name} is given both in grid and beside it. Give it once.")
        if name in _DATA_ARGUMENTS:
            raise StatclfError(
                f"{name} cannot be tuned, since every candidate must be scored on the same rows of the same data. To "
                "try other columns, put them all in one frame and tune formula=."
            )
