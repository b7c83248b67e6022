"""Putting values from several columns into one, by the tidyverse's rules for their types."""

from collections.abc import Sequence

import numpy as np

from statclf.base.integer_gaps import without_integer_mark
from statclf.base.values import Cells, joined
from statclf.packages.vectors import check_types, integers, type_of


def combined(parts: Sequence[Cells], name: str) -> Cells:
    """The parts end to end. Unlike `c`, it refuses to make text of numbers."""
    types = list(map(type_of, parts))
    typed = {kind: part for kind, part in zip(types, parts, strict=True) if kind}
    check_types({f"{name} in part {types.index(kind) + 1}": part for kind, part in typed.items()})
    if typed:
        first = next(iter(typed.values()))
        parts = [part if kind else first.take(np.full(len(part), -1)) for kind, part in zip(types, parts, strict=True)]
    whole = joined(parts)
    if typed.keys() - {"logical"} == {"integer"}:
        return whole if whole.kind == "integer" else Cells(integers(whole.numbers()))
    return Cells(without_integer_mark(whole.numbers())) if whole.kind == "numeric" else whole


def taken(cells: Cells, positions: np.ndarray) -> Cells:
    """`Cells.take`, after which integers are still integers, although position -1 gives a missing one."""
    chosen = cells.take(positions)
    return Cells(integers(chosen.numbers())) if chosen.kind == "numeric" and type_of(cells) == "integer" else chosen
