"""Sums over lazy Dask columns that pair by row, such as a prediction and the truth, in one pass.

Two Dask columns need not give their rows in the same order, even if they come from one frame, since a shuffle may run
anew for each. So their graphs are read first. A graph is made of *steps*, each of which makes a frame or a column from
others. The columns pair if each follows row by row from one step, whose own rows come in the same order every time.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from dask.base import tokenize

from statclf.dask.partitions import Partitions, is_by_row
from statclf.errors import StatclfError
from statclf.inputs.additive_counts import Levels
from statclf.inputs.factors import as_class_vector, as_factor
from statclf.inputs.foreign import are_lazy
from statclf.inputs.vectors import Vector

Result = TypeVar("Result")

# A node of Dask's graph. Its classes are not public, so they are known only by their names.
_Step: TypeAlias = Any
# For each combination of labels, in which None is a missing value, the number of rows that have it.
_Counts: TypeAlias = dict[tuple[str | None, ...], int]

# The classes of the steps that give their rows in the same order each time. A shuffle, a sort or a join does not.
_REPEATABLE = {"Blockwise", "IO", "Repartition", "Concat", "Partitions", "Head"}
_CURE = "Compute each row by row from one Dask frame, as predict(fit, data) and data.y are."


def total_beside(columns: Mapping[str, Any], statistic: Callable[..., Result]) -> Result:
    """The sum over partitions of a statistic, which gets one part of each column. Messages use the columns' keys."""
    _check_rows_pair(columns)
    names = list(columns)  # The workers need the names, and must not be sent the columns.

    def of_parts(parts: tuple[pd.Series | pd.DataFrame, ...]) -> Result | None:
        if not all(part.index.equals(parts[0].index) for part in parts):
            _refuse(names, f"they have different row labels. {_CURE}")
        return statistic(*parts) if len(parts[0]) else None

    total = Partitions.beside(*columns.values()).gather(of_parts)
    if total is None:
        raise StatclfError("The data has no rows.")
    return total


def distinct_rows(columns: Mapping[str, Any]) -> tuple[list[Vector], np.ndarray]:
    """Each combination of the columns' values that occurs, as a vector for each column, and how many rows have it."""
    names = list(columns)

    def count(*parts: pd.Series) -> tuple[tuple[Levels, ...], _Counts]:
        return _levels_and_counts(dict(zip(names, parts, strict=True)))

    levels_by_column, counts = total_beside(columns, count)
    labels_by_column = zip(*counts, strict=True)
    vectors = []
    for levels, labels in zip(levels_by_column, labels_by_column, strict=True):
        codes = pd.Index(levels.labels, dtype=object).get_indexer(list(labels))
        factor = pd.Categorical.from_codes(codes, dtype=levels.dtype)
        # A column that was not a factor gets its own type back.
        vectors.append(factor if levels.is_given else as_class_vector(list(factor), levels.name))
    return vectors, np.array(list(counts.values()))


def _levels_and_counts(parts: Mapping[str, pd.Series]) -> tuple[tuple[Levels, ...], _Counts]:
    """The counts go by labels, since a level may have another code in the next partition."""
    levels_by_column = tuple(Levels.of_vector(as_class_vector(part, name), name) for name, part in parts.items())
    # A missing value has the code -1, which finds the None.
    labels_by_column = [[*levels.labels, None] for levels in levels_by_column]
    codes = pd.DataFrame({name: as_factor(part, name).codes for name, part in parts.items()})
    counts = {}
    for combination, count in codes.value_counts(sort=False).items():
        key = tuple(labels[code] for labels, code in zip(labels_by_column, combination, strict=True))
        counts[key] = count
    return levels_by_column, counts


# Whether the rows of the columns pair.


def _check_rows_pair(columns: Mapping[str, Any]) -> None:
    if not all(map(are_lazy, columns.values())):
        _refuse(columns, f"only some are in Dask. {_CURE}")
    if len(columns) < 2:
        return
    sources = {tokenize(step): step for column in columns.values() for step in _walk_back(column.expr, _keeps_rows)}
    if len(sources) > 1:
        _refuse(columns, f"they come from different frames, or one has been filtered or reordered. {_CURE}")
    [source] = sources.values()
    if _walk_back(source, _is_repeatable):
        _refuse(columns, "their frame is shuffled, sorted or joined anew for each. First write data = data.persist().")


def _walk_back(start: _Step, passes_through: Callable[[_Step], bool]) -> list[_Step]:
    """The steps at which a walk from `start` towards its inputs stops, because it cannot pass through them."""
    seen = {tokenize(start)}
    waiting = [start]
    ends = []
    while waiting:
        step = waiting.pop()
        if not passes_through(step):
            ends.append(step)
            continue
        for earlier in step.dependencies():
            has_rows = getattr(earlier, "ndim", 0) > 0  # A single number, such as a mean, has no order.
            if has_rows and tokenize(earlier) not in seen:
                seen.add(tokenize(earlier))
                waiting.append(earlier)
    return ends


def _keeps_rows(step: _Step) -> bool:
    """Whether the step gives a row for each row of its input, in the same order."""
    classes = _class_names(step)
    return "Elemwise" in classes or ("MapPartitions" in classes and is_by_row(getattr(step, "func", None)))


def _is_repeatable(step: _Step) -> bool:
    return not _REPEATABLE.isdisjoint(_class_names(step))


def _class_names(step: _Step) -> set[str]:
    return {kind.__name__ for kind in type(step).__mro__}


def _refuse(names: Iterable[str], cause: str) -> NoReturn:
    raise StatclfError(f"The rows of {' and '.join(names)} cannot be shown to pair: {cause}")
