"""Values as text of a chosen form: `format`, `formatC` and `sprintf`."""

import functools
import itertools
import math
import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.dates import formatted_dates
from statclf.base.flags import as_flag
from statclf.base.recycling import LIKE_R
from statclf.base.text import kind_of_pasted, one_text, recycled_lists, text_result, texts_with_na
from statclf.base.values import Cells, RValue, cells_of, entries_of, frame_columns, is_frame, object_array
from statclf.errors import StatclfError, brief, one_of, warn
from statclf.inputs.foreign import as_pandas
from statclf.inputs.vectors import as_count, as_number
from statclf.numerics.glm.links import EPSILON
from statclf.printing.cells import label_text, pad, widest, width_of
from statclf.printing.data_tables import is_data_table
from statclf.printing.numbers import format_number, format_numbers, format_pvalues, signif
from statclf.random import LARGEST_INTEGER
from statclf.rlang.kinds import TEXT, UNKNOWN, Kind
from statclf.rlang.records import Defaults, Trait, r_function
from statclf.rlang.results import Given
from statclf.settings import settings

_FIELD = re.compile(r"%(?:(\d+)\$)?([-+ 0#]*)(\d+|\*(?:\d+\$)?)?(?:\.(\*(?:\d+\$)?|\d*))?(.?)", re.DOTALL)
_WIDEST_FIELD = 8_192  # as in R
_THOUSANDS = re.compile(r"(?<![\d.])\d{4,}")
_TRAILING_ZEROS = re.compile(r"(\.\d*[1-9])0+$|\.0+$|(\.\d+)e\+00$")
_SIDES = ("left", "right", "centre", "none")


def _as_r_fills(given: Given) -> Defaults:
    has_numbers = given.first.text is None or any(each[5] not in "s%" for each in _FIELD.finditer(given.first.text))
    return LIKE_R if any(each.mode == "factor" for each in given.values()) and has_numbers else {}


@r_function("base::sprintf", returns=kind_of_pasted, traits=Trait.IGNORES_NAMES, r_defaults=_as_r_fills)
def sprintf(fmt: object, *values: object, like_r: bool = False) -> RValue:
    """Fill C's fields, such as %d, %.2f and %s, for each position of the arguments.

    With `like_r`, a number's field takes a factor, and shows its codes.
    """
    forms: list[object] = list(texts_with_na(fmt))
    parts = [_field_values(each, like_r) for each in values]
    if not (forms and all(parts)):
        return text_result([])
    rows = zip(*recycled_lists([forms, *parts]), strict=True)
    return text_result([_filled(str(form), row) for form, *row in rows])


class _Level(str):
    """A factor's value, which is its label for %s and its code for a number's field."""

    code: float


def _field_values(x: object, has_codes: bool) -> list[object]:
    if type(x) in (str, float, int, bool):
        return [x]
    cells = cells_of(x)
    if cells.kind == "list":
        # Each entry, such as a column of one row, is read as its field asks.
        return [_one_field_value(entry) for entry in cells.values]
    if cells.kind == "time" or cells.kind == "factor" and not has_codes:
        return list(texts_with_na(x))
    if cells.kind == "numeric":
        return cells.values.tolist()
    if cells.kind != "factor":
        return entries_of(x)
    levels = list(map(_Level, texts_with_na(x)))
    for level, code in zip(levels, cells.as_codes().values.tolist(), strict=True):
        level.code = code
    return list(levels)


def _one_field_value(entry: object) -> object:
    values = _field_values(entry, has_codes=True)
    if len(values) != 1:
        raise StatclfError(
            f"An entry of the list has {len(values)} values, so it fills no one field. Use unlist first."
        )
    # Within a list a factor has lost its labels.
    return values[0].code if isinstance(values[0], _Level) else values[0]


def _filled(form: str, values: list[object]) -> str:
    places = itertools.count(1)

    def argument(number: str | None) -> object:
        place = int(number) if number else next(places)
        if not 1 <= place <= len(values):
            raise StatclfError(f"The format {form!r} needs more than the {len(values)} values given.")
        return values[place - 1]

    def extent(written: str) -> int:
        given = argument(written[1:-1]) if written.startswith("*") else int(written or 0)
        return int(as_number(given, "A field's width or precision", -_WIDEST_FIELD, _WIDEST_FIELD))

    def field(found: re.Match[str]) -> str:
        if found[0] == "%%":
            return "%"
        number, flags, written_width, written_precision, kind = found.groups()
        if not kind or kind not in "difeEgGsxXo":
            raise StatclfError(f"{found[0]!r} is no field that sprintf can fill. A per cent sign is written %%.")
        width = extent(written_width or "")
        precision = -1 if written_precision is None else extent(written_precision)
        value = argument(number)
        flags += "-" * (width < 0)
        if kind != "s":
            return _field_text(value, flags, abs(width), precision, kind)
        # R measures this field in bytes.
        encoded = one_text(value, "A value").encode(errors="replace")[: precision if precision >= 0 else None]
        text = encoded.decode(errors="ignore")
        blanks = " " * (abs(width) - len(encoded))
        return text + blanks if "-" in flags else blanks + text

    return _FIELD.sub(field, form)


def _field_text(value: object, flags: str, width: int, precision: int, kind: str) -> str:
    """One of C's fields for a number. A negative precision is none."""
    number = value.code if isinstance(value, _Level) else value
    if isinstance(number, float) and not math.isfinite(number):
        text = format_number(number)
        sign = "+" if "+" in flags and number > 0 else " " if " " in flags and not number < 0 else ""
        return pad(text if kind in "dixXo" else sign + text, width, right="-" not in flags)
    if not isinstance(number, int | float) or (kind in "dixXo" and number % 1):
        raise StatclfError(f"'%{kind}' cannot show {brief(value)}. Use %s for text, and %f or %g for fractions.")
    decimals = "" if precision < 0 else f".{precision}"
    if kind in "feEgG":
        return f"%{flags}{width or ''}{decimals}{kind}" % number
    if kind in "xXo":
        # C takes these as unsigned, and marks an octal number with a bare 0.
        number = int(number) % 2**32 if number < 0 else number
        if kind == "o" and "#" in flags and number:
            decimals = f".{max(precision, len(f'{int(number):o}') + 1)}"
        flags = re.sub("[+ #]" if kind == "o" or not number else "[+ ]", "", flags)
    return f"%{flags.replace('0', '') if precision >= 0 else flags}{width or ''}{decimals}{kind}" % int(number)


def _kind_of_formatted(given: Given) -> Kind:
    x = given["x"]
    if x.shape == "frame":
        return Kind("frame", size=x.size, rows=x.rows, labels=x.labels)
    return Kind("scalar" if x.shape == "scalar" else "vector", "text", True) if x.is_vector else UNKNOWN


@r_function("base::format", returns=_kind_of_formatted, traits=Trait.GENERIC)
def format_(
    x: object,
    trim: bool | str = False,
    digits: float | None = None,
    nsmall: float = 0,
    justify: str = "left",
    width: float | None = 0,
    *,
    format: str | None = None,
    scientific: bool | None = None,
    big_mark: str = "",
    decimal_mark: str = ".",
    drop0trailing: bool = False,
) -> RValue:
    """Text as R would print it, padded to one width. `nsmall` is the least number of decimals.

    A frame is formatted by column, and each entry of a list on its own. `justify` applies to text.
    For dates, the second argument or `format` has directives such as "%d/%m/%Y".
    """
    x = as_pandas(x)
    if is_data_table(x):
        raise StatclfError("statclf does not format a data.table. Make it a frame with as_data_frame first.")
    if not is_frame(x) and cells_of(x).values.dtype.kind == "M":
        return formatted_dates(x, trim if isinstance(trim, str) else format)
    if format is not None:
        raise StatclfError("format= is for dates, but x holds none. Convert it with as_Date.")
    least_width = as_count(width or 0, "width", 0, _WIDEST_FIELD)
    side = one_of(justify, "justify", _SIDES)
    shown = None if digits is None else as_count(digits, "digits", 1, 22)
    decimals = as_count(nsmall, "nsmall", 0, 20)
    is_scientific = None if scientific is None else as_flag(scientific, "scientific")
    marked = functools.partial(_with_marks, big_mark=big_mark, decimal_mark=decimal_mark, drops_zeros=drop0trailing)

    def texts_of(cells: Cells, is_trimmed: bool) -> list[str]:
        if cells.is_list:
            entries = (texts_of(typed_cells(entry).as_codes(), True) for entry in cells.values)
            return [", ".join(texts) for texts in entries]
        is_numeric = cells.kind in ("numeric", "integer")
        texts = _number_texts(cells, shown, decimals, is_scientific) if is_numeric else texts_with_na(cells.values)
        if not is_numeric and cells.kind != "logical":
            return _justified(texts, side, least_width)
        texts = [text.strip().rjust(least_width) for text in texts] if is_trimmed else _flush_right(texts, least_width)
        return marked(texts, is_trimmed=is_trimmed)

    def typed_cells(value: object) -> Cells:
        # A port writes R's double 5 as Python's integer, which is meant as a double if it is to have decimals.
        is_double = type(value) is int and (decimals or is_scientific)
        return cells_of("NULL" if value is None else float(str(value)) if is_double else value)

    is_trimmed = as_flag(trim, "trim")
    if isinstance(x, pd.DataFrame) and is_frame(x):
        columns = [pd.Series(texts_of(each, is_trimmed), x.index, object) for each in frame_columns(x)]
        return pd.DataFrame(dict(enumerate(columns)), x.index).set_axis(x.columns, axis=1)
    cells = typed_cells(x)
    return _holding_texts(cells, texts_of(cells, is_trimmed))


def _holding_texts(cells: Cells, texts: list[str]) -> RValue:
    dim = cells.dim if cells.ndim > 1 else None
    return replace(cells.holding(object_array(texts)), dim=dim, is_table=False).to_result()


def _flush_right(texts: list[str], least_width: int = 0) -> list[str]:
    width = max([least_width, *map(len, texts)])
    return [text.rjust(width) for text in texts]


def _justified(texts: list[str], side: str, least_width: int) -> list[str]:
    """A character that prints as an escape, such as a line break, takes the room of that escape."""
    if side == "none":
        return texts
    widths = [width_of(label_text(text)) for text in texts]
    width = max([least_width, *widths])
    share_before = {"left": 0, "centre": 0.5, "right": 1}[side]
    gaps = [width - each for each in widths]
    return [
        " " * int(gap * share_before) + text + " " * (gap - int(gap * share_before))
        for text, gap in zip(texts, gaps, strict=True)
    ]


def _number_texts(cells: Cells, digits: int | None, nsmall: int, scientific: bool | None) -> list[str]:
    texts = format_numbers(cells.values, digits, nsmall=nsmall)
    if cells.kind == "integer" or scientific is None or any("e" in text for text in texts) == scientific:
        return texts
    values = cells.numbers()
    write = np.format_float_scientific if scientific else np.format_float_positional
    rounded = (float(f"{value:.{(digits or settings.digits) - 1}e}") for value in values[np.isfinite(values)])
    decimals = max((len(write(value, trim="-").partition("e")[0].partition(".")[2]) for value in rounded), default=0)
    style = f".{decimals}e" if scientific else f".{max(decimals, nsmall)}f"
    return [format(value + 0.0, style) if math.isfinite(value) else format_number(value) for value in values]


def _with_marks(texts: list[str], big_mark: str, decimal_mark: str, drops_zeros: bool, is_trimmed: bool) -> list[str]:
    """Numbers with their marks between thousands and before decimals, and perhaps without trailing zeros."""
    between = one_text(big_mark, "big_mark")
    point = one_text(decimal_mark, "decimal_mark")
    if not as_flag(drops_zeros, "drop0trailing") and not between and point == ".":
        return texts

    def grouped(run: re.Match[str]) -> str:
        return between.join(re.findall(r"\d{1,3}(?=(?:\d{3})*$)", run[0]))

    def marked(text: str) -> str:
        whole, dot, fraction = (_TRAILING_ZEROS.sub(r"\1\2", text) if drops_zeros else text).partition(".")
        spaced = _THOUSANDS.sub(grouped, whole)
        # The marks of a number that stands alone take the place of blanks before it.
        return (spaced.lstrip().rjust(len(whole)) if is_trimmed else spaced) + (dot and point) + fraction

    changed = list(map(marked, texts))
    return changed if is_trimmed or not between else _flush_right(changed)


@r_function(
    "base::formatC",
    returns=lambda given: _kind_of_formatted(given) if given["x"].is_vector else UNKNOWN,
    formals="x digits width format flag",
    dropped="mode=double",
)
def formatC(
    x: object,
    width: float = 0,
    digits: float | None = None,
    format: str | None = None,
    flag: str = "",
    *,
    big_mark: str = "",
    decimal_mark: str = ".",
    drop0trailing: bool = False,
) -> RValue:
    """Each value in one of C's formats: "d", "f", "e", "E", "g", "G" or "s". "fg" is fixed, with `digits` in all.

    `flag` may hold "0" to pad with zeros, "-" to set the text at the left, and "+" or " " for a sign.
    """
    cells = cells_of(x)
    if cells.kind in ("list", "time"):
        raise StatclfError("formatC takes numbers or text. For a list, a frame or dates, use format_.")
    flags = one_text(flag, "flag")
    if set(flags) - set("0-+ #"):
        raise StatclfError(f'flag may hold only "0", "-", "+", " " and "#", not {brief(flag)}.')
    signed_width = as_count(width, "width", -_WIDEST_FIELD, _WIDEST_FIELD)
    precision = 4 if digits is None else as_count(digits, "digits", -_WIDEST_FIELD, _WIDEST_FIELD)
    is_text = cells.kind in ("character", "factor")
    if is_text:
        signed_width = signed_width or widest(texts_with_na(x))
    elif digits is not None:
        signed_width = signed_width or precision + 1
    keeps_zeros = "#" in flags
    flags = (flags.replace("#", "") if format in ("d", "fg") else flags) + "-" * (signed_width < 0)
    field = functools.partial(_field_text, flags=flags, width=abs(signed_width))
    if is_text or (cells.kind == "logical" and format is None):
        return _holding_texts(
            cells, [pad(text, abs(signed_width), right="-" not in flags) for text in texts_with_na(x)]
        )
    # A number that is typed as 5 is a double in R.
    default = "d" if cells.kind == "integer" and type(x) is not int else "g"
    kind = one_of(format or default, "format", ("d", "f", "e", "E", "g", "G", "fg"))
    write: Callable[[float], str] = functools.partial(field, precision=precision, kind=kind)
    values = cells.numbers()
    if kind == "d":
        if (np.abs(values) > LARGEST_INTEGER).any():
            warn('format="d" gives NA beyond the range of R\'s integers. Use format="f" with digits=0.')
        values = np.where(np.abs(values) <= LARGEST_INTEGER, np.trunc(values) + 0.0, np.nan)
        write = functools.partial(field, precision=0, kind="f")
    elif kind == "fg":
        write = functools.partial(_fixed_significant, field=field, digits=precision, keeps_zeros=keeps_zeros)
    texts = object_array(map(write, values.tolist()))
    texts[~np.isfinite(values)] = _flush_right(texts[~np.isfinite(values)].tolist())
    return _holding_texts(cells, _with_marks(texts.tolist(), big_mark, decimal_mark, drop0trailing, is_trimmed=True))


def _fixed_significant(value: float, field: Callable[..., str], digits: int, keeps_zeros: bool) -> str:
    """Fixed notation with so many significant digits, or with all those before the point if they are more."""
    if not math.isfinite(value) or not value:
        return field(value, precision=0, kind="f")
    count = 6 if digits < 0 else max(digits, 1)
    rounded = float(signif(value, count))
    decimals = max(count - 1 - math.floor(math.log10(abs(rounded))), 0)
    if not keeps_zeros:
        decimals = len(f"{rounded:.{decimals}f}".partition(".")[2].rstrip("0"))
    return field(value, precision=decimals, kind="f")


@r_function("base::prettyNum", returns=lambda given: _kind_of_formatted(given) if given["x"].is_vector else UNKNOWN)
def prettyNum(x: object, big_mark: str = "", *, digits: float | None = None, scientific: bool | None = None) -> RValue:
    """Each number formatted on its own, with a mark between its thousands.

    >>> rprint(prettyNum(c(1234567, 12.5), big_mark=","))
    [1] "1,234,567" "12.5"
    """
    cells = cells_of(x)
    texts = [format_(each, digits=digits, scientific=scientific) for each in entries_of(x)]
    return _holding_texts(cells, _with_marks(texts, big_mark, ".", drops_zeros=False, is_trimmed=True))


@r_function("base::format.pval", returns=TEXT, traits=Trait.IGNORES_NAMES)
def format_pval(pv: object, digits: float | None = None, eps: float = EPSILON) -> RValue:
    """P-values as text, in which any below `eps` is shown as less than that."""
    shown = max(1, settings.digits - 2) if digits is None else as_count(digits, "digits", 1, 22)
    return text_result(format_pvalues(cells_of(pv, "pv").numbers("pv"), shown, as_number(eps, "eps", 0)))
