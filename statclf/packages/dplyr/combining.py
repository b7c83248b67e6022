"""Putting values from several columns into one, by the tidyverse's rules for their types."""

from collections.abc import Sequence

import numpy as np

from statclf.base.integer_gaps import MISSING_INTEGER, are_integers_with_gaps, without_integer_mark
from statclf.base.values import Cells, joined
from statclf.errors import StatclfError

_FAMILIES = {"character": "text", "factor": "text", "time": "dates"}


def _is_integer(cells: Cells) -> bool:
    return cells.kind == "integer" or are_integers_with_gaps(cells.values)


def _is_untyped(cells: Cells) -> bool:
    """R's bare NA goes with any type. Python holds it as a float or a boolean."""
    return cells.kind in ("logical", "numeric") and bool(cells.missing().all()) and not _is_integer(cells)


def _as_integers(cells: Cells) -> Cells:
    return Cells(np.where(cells.missing(), MISSING_INTEGER, cells.values)) if cells.kind == "numeric" else cells


def combined(parts: Sequence[Cells], name: str) -> Cells:
    """The parts end to end. Unlike `c`, it refuses to make text of numbers."""
    typed = [part for part in parts if not _is_untyped(part)]
    if len(families := sorted({_FAMILIES.get(part.kind, "numbers") for part in typed})) > 1:
        raise StatclfError(f"{name} would hold both {families[0]} and {families[1]}. Convert one to the other first.")
    if typed:
        parts = [taken(typed[0], np.full(len(part), -1)) if _is_untyped(part) else part for part in parts]
    whole = joined(parts)
    if all(_is_integer(part) or part.kind == "logical" for part in typed) and typed:
        return _as_integers(whole)
    return Cells(without_integer_mark(whole.values)) if isinstance(whole.values, np.ndarray) else whole


def taken(cells: Cells, positions: np.ndarray) -> Cells:
    """`Cells.take`, after which integers are still integers, although position -1 gives a missing one."""
    chosen = cells.take(positions)
    return _as_integers(chosen) if _is_integer(cells) else chosen
