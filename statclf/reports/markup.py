"""Writing a grid of text as Markdown, HTML or LaTeX, in which no character of a cell is read as markup.

The library tabulate draws the tables. This file escapes the text for each format, and adds the caption.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from statclf.printing.cells import label_text, width_of

_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
# An underscore inside a word starts no emphasis, so that std_error can stay as it is.
_MARKDOWN = re.compile(r"[\\`*\[\]|~^$@]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "{}$#%&_"}
    # After the \\ that ends a row, a bracket or a star would be read as its argument.
    | {character: "{" + character + "}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
    }
)


class Grid(NamedTuple):
    """A table whose every cell is plain text, not yet escaped."""

    headers: list[str]
    rows: list[list[str]]
    alignments: list[str]  # "left", "center" or "right"
    caption: str | None


def _lines(text: str) -> list[str]:
    """Split text into its lines. No format can hold a control character, so any is spelt as R prints it."""
    return [re.sub(r"[\x00-\x1f\x7f]", lambda found: label_text(found[0]), line) for line in _LINE_BREAK.split(text)]


def _with_outer_spaces(text: str) -> str:
    """Write a space at either end as an entity. tabulate and Markdown would strip it, making "Yes " into "Yes"."""
    return re.sub(r"^\s|\s$", lambda found: f"&#{ord(found[0])};", text)


def _markdown_text(text: str) -> str:
    def escaped(line: str) -> str:
        # "< " opens no tag, and ">" closes none that is not open.
        return re.sub("<(?! )", "&lt;", _MARKDOWN.sub(r"\\\g<0>", line).replace("&", "&amp;"))

    return _with_outer_spaces("<br>".join(map(escaped, _lines(text))))


def _html_text(text: str) -> str:
    import html

    return _with_outer_spaces("<br>".join(html.escape(line, quote=False) for line in _lines(text)))


def _latex_text(text: str) -> str:
    # TeX would join -- into a dash, and '' or ,, into a quotation mark.
    lines = [re.sub(r"([-',])(?=\1)", r"\1{}", line.translate(_LATEX)) for line in _lines(text)]
    return lines[0] if len(lines) == 1 else r"\shortstack[l]{" + r"\\".join(lines) + "}"


def _table(grid: Grid, escaped: Callable[[str], str], style: str) -> str:
    """Draw the grid in one of tabulate's styles, with every cell passed through `escaped`."""
    from tabulate import tabulate

    rows = [list(map(escaped, row)) for row in grid.rows]
    headers = list(map(escaped, grid.headers))
    # tabulate counts the columns in the rows, so an empty table borrows one, of a character that no cell can have.
    if not rows:
        rows = [["\0"] * len(headers)]
    text = tabulate(rows, headers, style, disable_numparse=True, colalign=grid.alignments)
    return "\n".join(line for line in text.split("\n") if "\0" not in line)


def as_markdown(grid: Grid) -> str:
    table = _table(grid, _markdown_text, "pipe")
    return table if grid.caption is None else f"Table: {_markdown_text(grid.caption)}\n\n{table}"


def as_html(grid: Grid) -> str:
    caption = "" if grid.caption is None else f"\n<caption>{_html_text(grid.caption)}</caption>"
    return f"<table>{caption}" + _table(grid, _html_text, "unsafehtml").removeprefix("<table>")


def as_latex(grid: Grid) -> str:
    table = _table(grid, _latex_text, "latex_raw")
    if grid.caption is None:
        return table
    caption = _latex_text(_LINE_BREAK.sub(" ", grid.caption))
    return f"\\begin{{table}}\n\\caption{{{caption}}}\n\\centering\n{table}\n\\end{{table}}"


def as_knitr_markdown(grid: Grid) -> str:
    """Write knitr's pipe table, in which only a bar is escaped, so that a cell may hold markup."""
    columns = []
    for alignment, *texts in zip(grid.alignments, grid.headers, *grid.rows, strict=True):
        texts = [" ".join(_lines(text)).replace("|", "&#124;") for text in texts]
        # The rule under the heading shows the alignment by a colon at one end or both, each of which takes a place.
        dashes = "-" * max(*map(width_of, texts), 2)
        rule = {"left": f":{dashes}", "center": f":{dashes}:", "right": f"{dashes}:"}[alignment]
        header, *cells = (_padded(text, len(rule), alignment) for text in texts)
        columns.append([header, rule, *cells])
    table = "\n".join(f"|{'|'.join(row)}|" for row in zip(*columns, strict=True))
    caption = f"Table: {grid.caption}\n\n" if grid.caption else ""
    return f"\n\n{caption}{table}"


def _padded(text: str, width: int, alignment: str) -> str:
    gap = width - width_of(text)
    before = {"left": 0, "center": gap // 2, "right": gap}[alignment]
    return " " * before + text + " " * (gap - before)
