"""Writing to the console, and warning or stopping."""

import sys
from typing import TypeVar

import pandas as pd

from statclf.base.files.target import Target, write_text
from statclf.base.flags import as_flag
from statclf.base.text import one_text, texts_with_na
from statclf.base.values import Cells, cells_of, is_data, is_frame, matrix_of, undated
from statclf.errors import StatclfError, UnsupportedError, warn
from statclf.inputs.vectors import as_count
from statclf.placeholders import shows_placeholders
from statclf.printing.coefficients import coefficient_table_text
from statclf.printing.data_tables import data_table_text, is_data_table
from statclf.printing.matrices import frame_text, matrix_text
from statclf.printing.numbers import format_number
from statclf.printing.rprint import rprint
from statclf.printing.vectors import named_cells_text, numbered_cells_text
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Trait, r_function
from statclf.settings import settings

Value = TypeVar("Value")


class Stopped(StatclfError):
    """An error that a script raises itself."""


def _words(value: object, like_r: bool) -> list[str]:
    cells = cells_of(value).as_codes()
    if cells.is_list:
        return [word for entry in cells.values for word in _words(entry, like_r)]
    cells = undated(cells) if like_r else cells
    return list(map(format_number, cells.values)) if cells.kind in ("numeric", "integer") else texts_with_na(value)


@r_function(
    "base::cat",
    returns=NO_VALUE,
    traits=Trait.INVISIBLE | Trait.IGNORES_NAMES,
    r_defaults=lambda given: {"like_r": True} if any(kind.mode == "time" for kind in given.values()) else {},
)
def cat(
    *values: object,
    file: Target = "",
    sep: object = " ",
    fill: bool = False,
    append: bool = False,
    like_r: bool = False,
) -> None:
    """Print the values with `sep` between, and no line break unless one is given. Numbers have seven digits.

    `file` takes the text instead. With `like_r`, a date is written as its number of days since 1970.
    """
    words = [word for value in values for word in _words(value, like_r)]
    seps = texts_with_na(sep) or [""]
    text = "".join(seps[(at - 1) % len(seps)] + word if at else word for at, word in enumerate(words))
    is_line_open = bool(words) and any("\n" in each for each in seps) and not text.endswith("\n")
    write_text(file, text + ("\n" if as_flag(fill, "fill") or is_line_open else ""), append=append)


@r_function(
    "base::writeLines",
    returns=NO_VALUE,
    traits=Trait.INVISIBLE | Trait.IGNORES_NAMES,
)
def writeLines(text: object, con: Target = "", sep: str = "\n") -> None:
    """Print each text on a line of its own, with no quotes, or write them so to the file `con`."""
    if cells_of(text, "text").kind != "character":
        raise StatclfError("writeLines takes text. Convert other values with as_character.")
    ending = one_text(sep, "sep")
    write_text(con, "".join(line + ending for line in texts_with_na(text)))


@r_function("base::message", returns=NO_VALUE, traits=Trait.INVISIBLE)
def message(*values: object, appendLF: bool = True) -> None:
    """Write a line to standard error."""
    line = "".join(text for value in values for text in texts_with_na(value))
    print(line, end="\n" if as_flag(appendLF, "appendLF") else "", file=sys.stderr)


@r_function("base::stop", returns=NO_VALUE, traits=Trait.INVISIBLE, dropped="call.")
def stop(*values: object) -> None:
    """Raise a `StatclfError` with this message."""
    raise Stopped("".join(text for value in values for text in texts_with_na(value)))


@r_function("base::warning", returns=NO_VALUE, traits=Trait.INVISIBLE, dropped="call. immediate.")
def warning(*values: object) -> None:
    """Give a `StatclfWarning` with this message."""
    warn("".join(text for value in values for text in texts_with_na(value)))


@r_function("stats::printCoefmat", returns=NO_VALUE, traits=Trait.INVISIBLE)
def printCoefmat(x: object, digits: float | None = None, signif_stars: bool = True) -> None:
    """Print estimates, standard errors, statistics and p-values as the summary of a model does."""
    values, rows, columns = matrix_of(x)
    if values.shape[1] not in (3, 4) or columns is None:
        raise StatclfError("x must have named columns of estimates, standard errors, statistics and perhaps p-values.")
    shown = max(3, settings.digits - 2) if digits is None else as_count(digits, "digits", 1, 22)
    if rows is None:
        rows = pd.Index([f"[{row},]".rjust(len(f"[{len(values)},]")) for row in range(1, len(values) + 1)])
    table = pd.DataFrame(values, rows, columns)
    print(coefficient_table_text(table, shown, has_stars=as_flag(signif_stars, "signif_stars")))


@r_function("base::print", traits=Trait.INVISIBLE | Trait.GENERIC | Trait.SHARES_MEMORY)
@shows_placeholders
def printed(
    x: Value,
    digits: int | None = None,
    *,
    quote: bool = True,
    row_names: bool = True,
    right: bool | None = None,
    signif_stars: bool | None = None,
) -> Value:
    """Print a value as `rprint` does, and return it.

    Text may go without quotes. A frame may go without its row names, or with its text to the left of its columns.
    `signif_stars` is for a table of tests.
    """
    if signif_stars is not None:
        usual = settings.show_signif_stars
        settings.show_signif_stars = as_flag(signif_stars, "signif_stars")
        try:
            return printed(x, digits, quote=quote, row_names=row_names, right=right)
        finally:
            settings.show_signif_stars = usual
    if right is not None and not is_frame(x):
        raise UnsupportedError("statclf's print takes right only for a frame.")
    if isinstance(x, pd.DataFrame) and is_data_table(x):
        print(data_table_text(x, digits, has_row_names=row_names))
    elif isinstance(x, pd.DataFrame) and is_frame(x) and (not row_names or right is not None):
        print(frame_text(x, digits, has_row_names=row_names, right=right is None or as_flag(right, "right")))
    elif not quote and is_data(x) and not is_frame(x) and (cells := cells_of(x)).kind == "character":
        print(_unquoted(cells, x))
    else:
        rprint(x, digits)
    return x


def _unquoted(cells: Cells, x: object) -> str:
    if cells.is_table or cells.ndim > 2:
        raise StatclfError("quote=False is for a vector or a matrix.")
    if cells.dim is not None:
        return matrix_text(x, quote=False)
    texts = ["<NA>" if text is None else text for text in cells.values]
    return numbered_cells_text(texts, right=False) if cells.names is None else named_cells_text(cells.names, texts)
