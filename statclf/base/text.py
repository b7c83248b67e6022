"""Making, searching and changing text."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from statclf.base.values import RValue, cells_of, entries_of, make_list, matrix_cells, object_array, repeats_to
from statclf.errors import StatclfError
from statclf.inputs.vectors import as_count
from statclf.printing.cells import justified
from statclf.printing.numbers import as_character, format_number, format_numbers, signif
from statclf.rlang.kinds import LIST, MASK, NUMERIC, TEXT, Kind, Labels
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given
from statclf.rownumbers import RowNumbers
from statclf.settings import settings

_BY_ROW = Trait.ELEMENTWISE | Trait.LABELS
_FIELD = re.compile(r"%(?:(\d+)\$)?([-+ 0#]*)(\d*)(?:\.(\d*))?(.?)", re.DOTALL)
_WIDEST_FIELD = 8_192  # as in R
_THOUSANDS = re.compile(r"(?<![\d.])\d{4,}")
_CHARACTER_CLASSES = {"alpha": "a-zA-Z", "upper": "A-Z", "lower": "a-z", "digit": "0-9", "alnum": "a-zA-Z0-9"}
_CHARACTER_CLASSES |= {"space": r"\s", "punct": r"!-/:-@\[-`{-~"}

Entry = TypeVar("Entry")


def texts_with_na(value: object) -> list[str]:
    if isinstance(value, str) or (isinstance(value, int | float | np.integer) and -(2**63) < value < 2**63):
        return [as_character(value)]
    return ["NA" if text is None else text for text in cells_of(value).texts().tolist()]


def _one_text(value: object, name: str) -> str:
    texts = texts_with_na(value)
    if len(texts) != 1:
        raise StatclfError(f"{name} must be one text.")
    return texts[0]


def _recycled(parts: list[list[Entry]]) -> list[list[Entry]]:
    length = max(map(len, parts))
    return [part * repeats_to(len(part), length, f"Argument {at}") for at, part in enumerate(parts, 1)]


def _as_result(texts: list[str]) -> RValue:
    return texts[0] if len(texts) == 1 else object_array(texts)


def _kind_of_pasted(given: Given) -> Kind:
    is_one = given["collapse"].mode == "text" or bool(given) and all(kind.shape == "scalar" for kind in given.values())
    return Kind("scalar" if is_one else "vector", "text", is_complete=True, labels=Labels.NONE)


@r_function("base::paste", returns=_kind_of_pasted, traits=Trait.IGNORES_NAMES | _BY_ROW)
def paste(*values: object, sep: str = " ", collapse: str | None = None) -> RValue:
    """Join the arguments' texts position by position, with `sep` between. `collapse` joins the results into one."""
    parts = list(map(texts_with_na, values))
    rows = zip(*_recycled([part or [""] for part in parts]), strict=True) if any(parts) else ()
    texts = list(map(_one_text(sep, "sep").join, rows))
    return _as_result(texts) if collapse is None else _one_text(collapse, "collapse").join(texts)


@r_function("base::paste0", returns=_kind_of_pasted, traits=Trait.IGNORES_NAMES | _BY_ROW)
def paste0(*values: object, collapse: str | None = None) -> RValue:
    """`paste` with nothing between."""
    return paste(*values, sep="", collapse=collapse)


@r_function("base::sprintf", returns=_kind_of_pasted, traits=Trait.IGNORES_NAMES)
def sprintf(fmt: object, *values: object) -> RValue:
    """Fill C's fields, such as %d, %.2f and %s, for each position of the arguments."""
    parts = [entries_of(each) for each in (fmt, *values)]
    rows = zip(*_recycled(parts), strict=True) if all(parts) else ()
    return _as_result([_filled(str(form), row) for form, *row in rows])


def _filled(form: str, values: list[object]) -> str:
    unused = iter(range(len(values) + len(form)))

    def field(found: re.Match[str]) -> str:
        number, flags, width, precision, kind = found.groups()
        if kind == "%":
            return "%"
        place = int(number) - 1 if number else next(unused)
        if not 0 <= place < len(values):
            raise StatclfError(f"The format {form!r} needs more than the {len(values)} values given.")
        if not kind or kind not in "difeEgGsxXo" or max(int(width or 0), int(precision or 0)) > _WIDEST_FIELD:
            raise StatclfError(f"{found[0]!r} is no field that sprintf can fill. A per cent sign is written %%.")
        value = values[place]
        if kind == "s" or (isinstance(value, float) and not math.isfinite(value)):
            text = as_character(value)[: int(precision) if precision and kind == "s" else None]
            return text.ljust(int(width or 0)) if "-" in flags else text.rjust(int(width or 0))
        if not isinstance(value, int | float) or (kind in "dixXo" and value % 1):
            raise StatclfError(f"{found[0]!r} cannot show {value!r}. Use %s for text, and %f or %g for fractions.")
        decimals = "" if precision is None else f".{precision}"
        return f"%{flags}{width}{decimals}{kind}" % (int(value) if kind in "dixXo" else value)

    return _FIELD.sub(field, form)


@r_function("base::format", traits=Trait.GENERIC)
def format_(
    x: object,
    *,
    digits: float | None = None,
    nsmall: float = 0,
    big_mark: str = "",
    width: float = 0,
    scientific: bool | None = None,
    trim: bool = False,
) -> RValue:
    """Text as R would print it, padded to one width. `nsmall` is the least number of decimals."""
    cells = matrix_cells(x)
    shown = None if digits is None else as_count(digits, "digits", 1, 22)
    if cells.kind in ("numeric", "integer"):
        texts = format_numbers(cells.values, shown, nsmall=as_count(nsmall, "nsmall", 0, 20))
        if scientific is not None and any("e" in text for text in texts) != scientific:
            texts = _in_other_notation(cells.numbers(), shown or settings.digits, scientific, int(nsmall))
        texts = [_THOUSANDS.sub(lambda run: f"{int(run[0]):,}".replace(",", big_mark), text.strip()) for text in texts]
    else:
        texts = ["NA" if text is None else text for text in cells.texts()]
    is_right = cells.kind not in ("character", "factor")
    if not (trim and is_right):
        texts = justified([*texts, " " * as_count(width, "width", 0, _WIDEST_FIELD)], right=is_right)[:-1]
    return replace(cells.holding(object_array(texts)), is_table=False).to_result()


def _in_other_notation(values: np.ndarray, digits: int, scientific: bool, nsmall: int) -> list[str]:
    write = np.format_float_scientific if scientific else np.format_float_positional
    shortest = (write(value, trim="-").partition("e")[0] for value in signif(values[np.isfinite(values)], digits))
    decimals = max((len(text.partition(".")[2]) for text in shortest), default=0)
    style = f".{decimals}e" if scientific else f".{max(decimals, nsmall)}f"
    return [format(value, style) if math.isfinite(value) else format_number(value) for value in values]


def _each_text(x: object, change: Callable[[str], object], dtype: type = object) -> RValue:
    cells = cells_of(x)
    changed = [None if text is None else change(text) for text in cells.texts()]
    return cells.holding(np.array(changed, dtype)).to_result()


@r_function("base::nchar", returns=NUMERIC, traits=_BY_ROW | Trait.JUMPS)
def nchar(x: object) -> RValue:
    """The number of characters in each text."""
    return _each_text(x, len, float)


@r_function("base::toupper", returns=TEXT, traits=_BY_ROW)
def toupper(x: object) -> RValue:
    """In capitals."""
    return _each_text(x, str.upper)


@r_function("base::tolower", returns=TEXT, traits=_BY_ROW)
def tolower(x: object) -> RValue:
    """In small letters."""
    return _each_text(x, str.lower)


@r_function("base::trimws", returns=TEXT, traits=_BY_ROW)
def trimws(x: object) -> RValue:
    """Without blanks at either end."""
    return _each_text(x, str.strip)


@r_function("base::substr", returns=TEXT, traits=_BY_ROW)
def substr(x: object, start: float, stop: float) -> RValue:
    """The characters from `start` to `stop`, counting from 1."""
    first, last = max(as_count(start, "start", -np.inf), 1), max(as_count(stop, "stop", -np.inf), 0)
    return _each_text(x, lambda text: text[first - 1 : last])


def _pattern(pattern: object, fixed: bool, ignore_case: bool = False) -> re.Pattern[str]:
    text = _one_text(pattern, "pattern")
    try:
        text = re.escape(text) if fixed else re.sub(r"\[:(\w+):\]", lambda found: _CHARACTER_CLASSES[found[1]], text)
        return re.compile(text, re.IGNORECASE if ignore_case else 0)
    except (re.error, KeyError) as error:
        raise StatclfError(f"The pattern cannot be used: {error}. To take it as it stands, pass fixed=True.") from None


@r_function("base::grepl", returns=MASK, traits=Trait.IGNORES_NAMES | _BY_ROW | Trait.JUMPS)
def grepl(pattern: object, x: object, ignore_case: bool = False, *, fixed: bool = False) -> np.ndarray:
    """Which texts match the regular expression."""
    compiled = _pattern(pattern, fixed, ignore_case)
    return np.array([text is not None and bool(compiled.search(text)) for text in cells_of(x).texts()], dtype=bool)


@r_function("base::grep")
def grep(pattern: object, x: object, ignore_case: bool = False, *, value: bool = False, fixed: bool = False) -> RValue:
    """The positions of the texts that match, or with `value` those texts."""
    found = grepl(pattern, x, ignore_case, fixed=fixed)
    return cells_of(x).texts()[found] if value else RowNumbers(np.flatnonzero(found) + 1)


def _replaced(pattern: re.Pattern[str], replacement: object, x: object, count: int, fixed: bool) -> RValue:
    given = _one_text(replacement, "replacement")

    def new(found: re.Match[str]) -> str:
        def escape(each: re.Match[str]) -> str:
            return (found[int(each[1])] or "") if each[1].isdecimal() and int(each[1]) <= pattern.groups else each[1]

        return given if fixed else re.sub(r"\\(.)", escape, given)

    return _each_text(cells_of(x).texts(), lambda text: pattern.sub(new, text, count))


@r_function("base::sub", returns=TEXT, traits=_BY_ROW)
def sub(pattern: object, replacement: object, x: object, ignore_case: bool = False, *, fixed: bool = False) -> RValue:
    """With the first match in each text replaced."""
    return _replaced(_pattern(pattern, fixed, ignore_case), replacement, x, 1, fixed)


@r_function("base::gsub", returns=TEXT, traits=_BY_ROW)
def gsub(pattern: object, replacement: object, x: object, ignore_case: bool = False, *, fixed: bool = False) -> RValue:
    """With every match replaced."""
    return _replaced(_pattern(pattern, fixed, ignore_case), replacement, x, 0, fixed)


@r_function("base::strsplit", returns=LIST)
def strsplit(x: object, split: object, fixed: bool = False) -> RValue:
    """A list of each text's parts. An empty `split` gives its characters."""
    pattern, cells = _pattern(split, fixed), cells_of(x)

    def parts(text: str) -> list[str]:
        found = pattern.split(text)[:: pattern.groups + 1] if pattern.pattern else list(text)
        return found[:-1] if found and not found[-1] else found

    return make_list([object_array([None] if text is None else parts(text)) for text in cells.texts()], cells.names)
