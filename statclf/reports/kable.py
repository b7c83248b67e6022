"""`kable`: tables for documents.

There are three stages. kable_contents.py turns a result into a frame, this file turns its values into a `Grid` of text,
and markup.py writes the grid as Markdown, HTML or LaTeX.
"""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, brief, one_of
from statclf.inputs.accepted import Vcov
from statclf.inputs.vectors import as_count
from statclf.models.core.record import Record
from statclf.printing.cells import mode_of
from statclf.printing.numbers import as_character, format_numbers, format_pvalues, r_round
from statclf.reports.markup import Grid, as_html, as_knitr_markdown, as_latex, as_markdown
from statclf.rlang.kinds import Kind
from statclf.rlang.records import r_function
from statclf.rlang.results import Given
from statclf.settings import settings

if TYPE_CHECKING:
    from statclf.reports.kable_contents import Contents

_WRITERS = {"markdown": as_markdown, "pipe": as_markdown, "html": as_html, "latex": as_latex}
_ALIGNMENTS = {"l": "left", "c": "center", "r": "right"}
# Names such as Pr(>|t|), p_value and adj.p.val. A plain p or P(default) is as likely to be a probability.
_P_VALUES = re.compile(r"pr?\(([<>]|chi|f\))|(.*[._ ])?p[._ -]?val(ue)?s?(?![a-z])", re.IGNORECASE)


class Kable(str):
    """A table's text, which a prompt shows as it is. A notebook draws it, unless it is LaTeX."""

    _grid: Grid
    _format: str

    @classmethod
    def of(cls, grid: Grid, format: str, like_r: bool = False) -> Self:
        write = _WRITERS[format]
        if like_r and write is as_markdown:
            write = as_knitr_markdown
        self = cls(write(grid))
        self._grid = grid
        self._format = format
        return self

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str | None:
        return str(self) if _WRITERS[self._format] is as_markdown else None

    def _repr_html_(self) -> str | None:
        # These classes keep MathJax from reading what lies between two dollar signs as mathematics.
        drawn = f'<div class="tex2jax_ignore mathjax_ignore">\n{as_html(self._grid)}\n</div>'
        return None if self._format == "latex" else drawn


def _kind_of_table(given: Given) -> Kind:
    """For the porter: only a Markdown table prints just as in R."""
    is_markdown = "format" not in given or given["format"].value in ("markdown", "pipe")
    return Kind(printout_differs="" if is_markdown else "knitr writes other markup for this table.")


@r_function(
    "knitr::kable",
    returns=_kind_of_table,
    r_defaults={"like_r": True},
    dropped="booktabs longtable linesep label escape",
)
def kable(
    x: object,
    format: str = "markdown",
    digits: int | Sequence[int | None] | None = None,
    row_names: bool | None = None,
    col_names: Sequence[str] | None = None,
    align: str | Sequence[str] | None = None,
    caption: str | None = None,
    *,
    exponentiate: bool = False,
    conf_int: bool = False,
    conf_level: float = 0.95,
    vcov: Vcov | None = None,
    like_r: bool = False,
) -> str:
    """A frame, table, summary or fit, or a list or dict of fits side by side, as "markdown", "html" or "latex".

    `digits` is a number of decimals, and `align` is "l", "c" or "r"; each is one value, or one for each column. Row
    names are shown unless they just count the rows. Text is never read as markup, and a column of p-values has no 0.

    For fits, `exponentiate`, `conf_int`, `conf_level` and `vcov` are as in `tidy`.
    With `like_r`, Markdown has knitr's layout, and every number is rounded as in knitr, even to 0.

    >>> fit = lm("mpg ~ wt", data=data("mtcars"))
    >>> kable(tidy(fit), digits=3)
    | term        |   estimate |   std_error |   statistic |   p_value |
    |:------------|-----------:|------------:|------------:|----------:|
    | (Intercept) |     37.285 |       1.878 |      19.858 |   < 0.001 |
    | wt          |     -5.344 |       0.559 |      -9.559 |   < 0.001 |
    """
    from statclf.reports.kable_contents import Inference, contents_of, named_fits, side_by_side

    if isinstance(format, Record):
        raise StatclfError("To set fits side by side, give them in a list or a dict: kable([fit1, fit2]).")
    format = one_of(format, "format", _WRITERS)
    if not isinstance(caption, str | None):
        raise StatclfError(f"caption must be a string, not {brief(caption)}.")
    inference = Inference(as_flag(exponentiate, "exponentiate"), as_flag(conf_int, "conf_int"), conf_level, vcov)
    fits = named_fits(x)
    contents = side_by_side(fits, _decimals(digits, len(fits)), inference) if fits else contents_of(x, inference)
    if not contents.frame.shape[1]:
        raise StatclfError("x has no columns, so there is no table to write.")
    has_row_names = contents.row_names if row_names is None else as_flag(row_names, "row_names")
    grid = _grid(contents, digits, has_row_names, col_names, align, caption, like_r)
    return Kable.of(grid, format, like_r)


def _grid(
    contents: "Contents",
    digits: Any,
    has_row_names: bool,
    col_names: Any,
    align: Any,
    caption: str | None,
    like_r: bool,
) -> Grid:
    """Write every heading and cell as text. The row names become the first columns, one for each of their levels."""
    frame = contents.frame
    width = frame.shape[1]
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)] if has_row_names else []
    headers = ["" if level.name is None else _text(level.name) for level in levels]
    headers += map(_text, frame.columns)
    if col_names is not None:
        names = list(col_names) if pd.api.types.is_list_like(col_names) else [col_names]
        if len(names) not in (width, len(headers)):
            raise StatclfError(f"col_names has {len(names)} names, but the table has {width} columns.")
        headers[-len(names) :] = map(_text, names)
    cells = [_texts(pd.Series(level), "NA") for level in levels]
    for (_, column), decimals in zip(frame.items(), _decimals(digits, width), strict=True):
        cells.append(_cells(column, decimals, contents, like_r))
    rows = [list(row) for row in zip(*cells, strict=True)]
    return Grid(headers, rows, ["left"] * len(levels) + _alignments(contents, align), caption)


def _alignments(contents: "Contents", align: Any) -> list[str]:
    """Align the columns as `align` says or else as the contents do. By default only numbers go to the right."""
    width = contents.frame.shape[1]
    if align is not None:
        letters = _per_column(list(align) if isinstance(align, str) else align, width, "align")
        return [_ALIGNMENTS[one_of(letter, "Each entry of align", _ALIGNMENTS)] for letter in letters]
    if contents.alignment:
        return [contents.alignment] * width
    return ["right" if mode_of(column) in ("numeric", "integer") else "left" for _, column in contents.frame.items()]


def _per_column(given: Any, width: int, name: str) -> list[Any]:
    """Read an argument that is one value for all the columns, or a list with one for each."""
    if isinstance(given, dict | set):
        raise StatclfError(f"{name} must be one value, or a list with one for each column.")
    values = list(given) if pd.api.types.is_list_like(given) else [given]
    if len(values) not in (1, width):
        raise StatclfError(f"{name} has {len(values)} values, but the table has {width} columns. Give 1 or {width}.")
    return values * (width // len(values))


def _decimals(digits: Any, width: int) -> list[int | None]:
    return [
        each if each is None else as_count(each, "digits", -15, 22) for each in _per_column(digits, width, "digits")
    ]


def _text(value: Any, missing: str = "NA") -> str:
    """Write one value or label. The parts of a MultiIndex label are joined by spaces."""
    if isinstance(value, tuple):
        return " ".join(filter(None, map(_text, value)))
    return missing if pd.isna(value) is True else as_character(value)


def _texts(column: pd.Series, missing: str) -> list[str]:
    if pd.api.types.is_datetime64_any_dtype(column):
        column = column.astype(str).where(column.notna())
    return [_text(value, missing) for value in column]


def _cells(column: pd.Series, decimals: int | None, contents: "Contents", like_r: bool) -> list[str]:
    """Write one column of the table."""
    mode = mode_of(column)
    # Negative decimals round even integers, to tens or hundreds.
    if mode == "numeric" or (mode == "integer" and decimals is not None and decimals < 0):
        return _number_cells(column, decimals, contents, like_r)
    if column.dtype != object:
        return _texts(column, contents.missing)
    # Numbers among text, as in a row of a frame, are each rounded alone.
    cells = []
    for value in column:
        if isinstance(value, float | np.floating):
            cells += _number_cells(pd.Series([value], name=column.name), decimals, contents, like_r)
        else:
            cells.append(_text(value, contents.missing))
    return cells


def _number_cells(column: pd.Series, decimals: int | None, contents: "Contents", like_r: bool) -> list[str]:
    values = column.to_numpy(float, na_value=np.nan)
    are_p_values = _P_VALUES.match(_text(column.name)) and not ((values < 0) | (values > 1)).any()
    # By default knitr rounds to `settings.digits` decimals, which would leave these fewer than three digits.
    has_tiny_values = ((values != 0) & (np.abs(values) < 10.0 ** (2 - settings.digits))).any()
    if like_r:
        cells = format_numbers(r_round(values, settings.digits if decimals is None else decimals))
    elif are_p_values:
        cells = [_p_value(p, decimals) for p in values]
    elif decimals is not None:
        cells = format_numbers(r_round(values, decimals), 15)
    elif contents.significant or has_tiny_values:
        cells = format_numbers(values, contents.significant)
    else:
        cells = format_numbers(r_round(values, settings.digits))
    return [contents.missing if np.isnan(value) else cell.strip() for value, cell in zip(values, cells, strict=True)]


def _p_value(p: float, decimals: int | None) -> str:
    """Write a p-value, as a bound such as "< 0.001" if it is too small for the decimals."""
    if decimals is None:
        return format_pvalues([p], 4)[0]
    places = max(decimals, 1)
    smallest = 10.0**-places
    return f"< {smallest:.{places}f}" if p < smallest else f"{r_round(p, places):.{places}f}"
