"""R's printout of a vector: plain, named or a factor."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from statclf.printing.cells import (
    MAX_PRINT,
    format_cells,
    join_lines,
    label_texts,
    mode_of,
    omission,
    pad,
    widest,
    width_of,
)
from statclf.settings import settings


def vector_text(values: Any, digits: int | None = None) -> str:
    """Lines that each start with the position of their first value, as in `[1] 0.5 1.0`."""
    if len(values) == 0:
        return f"{mode_of(values)}(0)"
    shown = _shown(values)
    cells = format_cells(shown, digits, quote=True)
    return numbered_cells_text(cells, right=mode_of(shown) != "character") + omission(
        len(values) - len(cells), "entries"
    )


def named_vector_text(names: Iterable[Any], values: Any, digits: int | None = None, gap: int = 1) -> str:
    """Lines of names above lines of values."""
    if len(values) == 0:
        return f"named {mode_of(values)}(0)"
    cells = format_cells(_shown(values), digits, quote=True)
    return named_cells_text(list(names)[: len(cells)], cells, gap) + omission(len(values) - len(cells), "entries")


def named_cells_text(names: Iterable[Any], cells: list[str], gap: int = 1) -> str:
    """A named vector whose values are already formatted."""
    labels = label_texts(names)
    width = widest([*labels, *cells])
    per_line = max(1, settings.width // (width + gap))
    return join_lines(
        (" " * gap).join(pad(text, width) for text in texts[start : start + per_line])
        for start in range(0, len(cells), per_line)
        for texts in (labels, cells)
    )


def factor_text(factor: pd.Categorical, names: pd.Index | None = None) -> str:
    """The values without quotes, then the levels."""
    if len(factor) == 0:
        values = "ordered()" if factor.ordered else "factor()"
    else:
        cells = label_texts(_shown(factor))
        values = numbered_cells_text(cells, right=False) if names is None else named_cells_text(names, cells)
        values += omission(len(factor) - len(cells), "entries")
    return f"{values}\n{_levels_line(label_texts(factor.categories), ' < ' if factor.ordered else ' ')}"


def _levels_line(levels: list[str], separator: str) -> str:
    """All the levels where they fit on a line, else their number, the first few and the last."""
    room = settings.width - 15
    used = 0
    fitting = 0
    for level in levels:
        used += width_of(level) + len(separator)
        fitting += used <= room
    fitting = max(fitting, 1)
    if fitting >= len(levels):
        return f"Levels: {separator.join(levels)}".rstrip(" ")
    kept = [*levels[: max(1, fitting - 1)], "...", *(levels[-1:] if fitting > 1 else [])]
    return f"{len(levels)} Levels: {separator.join(kept)}"


def numbered_cells_text(cells: list[str], *, right: bool, gap: int = 1) -> str:
    width = widest(cells)
    margin = len(f"[{len(cells)}]")
    per_line = max(1, (settings.width - margin) // (width + gap))
    padded = [pad(cell, width, right=right) for cell in cells]
    return join_lines(
        (" " * gap).join([f"[{start + 1}]".rjust(margin), *padded[start : start + per_line]])
        for start in range(0, len(cells), per_line)
    )


def _shown(values: Any) -> Any:
    values = values.array if isinstance(values, pd.Series) else values
    # R shows one more sooner than say that it left out one.
    return values if len(values) <= MAX_PRINT + 1 else values[:MAX_PRINT]
