"""Sums over lazy columns that pair by row, such as a prediction and the truth, in one pass."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn, TypeVar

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

# The classes of Dask's steps that give their rows in the same order each time. A shuffle, a sort or a join does not.
_ORDERLY = {"Blockwise", "IO", "Repartition", "Concat", "Partitions", "Head"}


def _kinds(step: Any) -> set[str]:
    return {kind.__name__ for kind in type(step).__mro__}


def _inputs(step: Any) -> list[Any]:
    """Those with rows. A single number, such as a mean, has no order."""
    return [each for each in step.dependencies() if getattr(each, "ndim", 0)]


def _ancestors(step: Any, passes_through: Callable[[Any], bool]) -> list[Any]:
    """The steps at which a walk back from this one stops."""
    seen = {tokenize(step)}
    waiting = [step]
    ends = []
    while waiting:
        step = waiting.pop()
        if not passes_through(step):
            ends.append(step)
            continue
        waiting += [each for each in _inputs(step) if tokenize(each) not in seen]
        seen.update(tokenize(each) for each in waiting)
    return ends


def _keeps_rows(step: Any) -> bool:
    return "Elemwise" in _kinds(step) or is_by_row(
        getattr(step, "func", None) if "MapPartitions" in _kinds(step) else None
    )


def _refuse(names: Mapping[str, object], cause: str) -> NoReturn:
    raise StatclfError(f"The rows of {' and '.join(names)} cannot be shown to pair: {cause}")


def total_beside(columns: Mapping[str, Any], statistic: Callable[..., Result]) -> Result:
    """The sum of a statistic of the columns' parts in each partition."""
    cure = "Compute each row by row from one Dask frame, as predict(fit, data) and data.y are."
    if not all(map(are_lazy, columns.values())):
        _refuse(columns, f"only some are in Dask. {cure}")
    sources = {tokenize(each): each for column in columns.values() for each in _ancestors(column.expr, _keeps_rows)}
    if len(columns) > 1 and len(sources) > 1:
        _refuse(columns, f"they come from different frames, or one has been filtered or reordered. {cure}")
    if len(columns) > 1 and _ancestors(sources.popitem()[1], lambda step: bool(_kinds(step) & _ORDERLY)):
        _refuse(columns, "their frame is shuffled, sorted or joined anew for each. First write data = data.persist().")
    names = dict.fromkeys(columns)

    def of_parts(parts: tuple[pd.Series | pd.DataFrame, ...]) -> Result | None:
        if not all(part.index.equals(parts[0].index) for part in parts):
            _refuse(names, f"they have different row labels. {cure}")
        return statistic(*parts) if len(parts[0]) else None

    total = Partitions.beside(*columns.values()).gather(of_parts)
    if total is None:
        raise StatclfError("The data has no rows.")
    return total


def distinct_rows(columns: Mapping[str, Any]) -> tuple[list[Vector], np.ndarray]:
    """Each combination of values that occurs, and how many rows have it."""
    names = list(columns)

    def counted(*parts: pd.Series) -> tuple[tuple[Levels, ...], dict[tuple[str | None, ...], int]]:
        levels = tuple(
            Levels.of_vector(as_class_vector(part, name), name) for part, name in zip(parts, names, strict=True)
        )
        codes = pd.DataFrame({name: as_factor(part, name).codes for part, name in zip(parts, names, strict=True)})
        labels = [[*each.labels, None] for each in levels]
        counts = codes.value_counts(sort=False).items()
        return levels, {tuple(own[code] for own, code in zip(labels, row, strict=True)): count for row, count in counts}

    levels, counts = total_beside(columns, counted)
    vectors = []
    for each, labels in zip(levels, zip(*counts, strict=True), strict=True):
        factor = pd.Categorical.from_codes(
            pd.Index(each.labels, dtype=object).get_indexer(list(labels)), dtype=each.dtype
        )
        vectors.append(factor if each.is_given else as_class_vector(list(factor), each.name))
    return vectors, np.array(list(counts.values()))
