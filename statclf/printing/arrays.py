"""R's printout of a contingency table, and of an array with more than two dimensions."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from statclf.printing.cells import MAX_PRINT, format_cells, join_lines, justified, omission
from statclf.printing.matrices import cells_text, matrix_text
from statclf.printing.vectors import named_cells_text


def table_text(
    values: np.ndarray,
    labels: Sequence[Sequence[str | None]],
    headings: Sequence[str] | None,
    digits: int | None = None,
) -> str:
    """Unlike a matrix, a table has one format for all its cells, and leaves NaN blank."""
    if values.size == 0:
        return f"< table of extent {' x '.join(map(str, values.shape))} >"
    shown = _leading_part(values)
    cells = np.array(format_cells(shown.ravel(), digits), dtype=object)
    missing = pd.isna(shown.ravel())
    # NaN counts towards the common width before it is blanked.
    cells[missing] = "NaN"
    cells = np.where(missing, "", justified(cells.tolist(), right=True)).reshape(shown.shape)
    if values.ndim == 1:
        heading = f"{headings[0]}\n" if headings else ""
        text = heading + named_cells_text(labels[0][: len(cells)], cells.tolist())
        return text + omission(len(values) - len(shown), "entries")
    # A blank heading still takes its line.
    row_title, column_title = (headings[0], headings[1] or " ") if headings else ("", "")
    blocks = []
    for place, layer in _layers(cells):
        rows = labels[0][: len(layer)]
        grid = cells_text(layer.T.tolist(), rows, labels[1], row_title=row_title, column_title=column_title)
        names = [_layer_name(labels, headings, axis, i) for axis, i in enumerate(place, start=2)]
        blocks.append(_under(names, grid) if place else grid)
    return "\n".join(blocks) + _omitted(values, shown)


def flat_table_text(values: np.ndarray, labels: Sequence[Sequence[str | None]], headings: Sequence[str] | None) -> str:
    """The last way across the page, and the others down it. A label stands only on the first of its rows."""
    *down, across = [["NA" if label is None else label for label in way] for way in labels]
    *titles, last_title = headings or [""] * values.ndim
    places = list(np.ndindex(values.shape[:-1]))
    columns = [
        justified(["", title, *("" if any(place[axis + 1 :]) else way[place[axis]] for place in places)], right=False)
        for axis, (title, way) in enumerate(zip(titles, down, strict=True))
    ]
    columns.append(justified([last_title, *[""] * (len(places) + 1)], right=False))
    cells = np.array(justified(format_cells(values.ravel()), right=True), dtype=object).reshape(
        len(places), len(across)
    )
    columns += [justified([label, "", *each], right=True) for label, each in zip(across, cells.T, strict=True)]
    return join_lines(" ".join(line) for line in zip(*columns, strict=True))


def array_text(values: np.ndarray, digits: int | None = None) -> str:
    """One matrix for each value of the later subscripts."""
    if 0 in values.shape[2:]:
        return f"<{' x '.join(map(str, values.shape))} array>"
    shown = _leading_part(values)
    blocks = [_under([str(i + 1) for i in place], matrix_text(layer, digits)) for place, layer in _layers(shown)]
    return "\n".join(blocks) + _omitted(values, shown)


def _layers(values: np.ndarray) -> Iterator[tuple[tuple[int, ...], np.ndarray]]:
    """The two-way slices in R's order, where the third subscript runs fastest."""
    for backwards in np.ndindex(values.shape[:1:-1]):
        yield backwards[::-1], values[:, :, *backwards[::-1]]


def _layer_name(labels: Sequence[Sequence[str | None]], headings: Sequence[str] | None, axis: int, i: int) -> str:
    label = "NA" if labels[axis][i] is None else str(labels[axis][i])
    return f"{headings[axis]} = {label}" if headings else label


def _under(names: list[str], grid: str) -> str:
    return f", , {', '.join(names)}\n\n{grid}\n"


def _leading_part(values: np.ndarray) -> np.ndarray:
    """As many entries, rows or slices as MAX_PRINT allows."""
    if values.size <= MAX_PRINT:
        return values
    if values.ndim <= 2:
        return values[: max(1, MAX_PRINT // values[0].size)]
    kept = [slice(max(1, MAX_PRINT // math.prod(values.shape[:axis]))) for axis in range(2, values.ndim)]
    return values[: max(1, MAX_PRINT // values.shape[1]), :, *kept]


def _omitted(values: np.ndarray, shown: np.ndarray) -> str:
    slices = math.prod(values.shape[2:]) - math.prod(shown.shape[2:])
    return omission(slices, "slice" if slices == 1 else "slices") + omission(len(values) - len(shown), "rows")
