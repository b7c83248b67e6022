"""Making, searching and changing text."""

import itertools
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.recycling import LIKE_R, like_r_if_uneven
from statclf.base.regular_expressions import Dialect, Match, Pattern, compiled, has_backslash_in_brackets
from statclf.base.values import Cells, RValue, cells_of, make_list, numbers_of, object_array, repeats_to
from statclf.errors import StatclfError, one_of, warn
from statclf.printing.cells import width_of
from statclf.printing.numbers import as_character
from statclf.rlang.kinds import ANY_NUMBERS, COUNT, LIST, MASK, NUMERIC, TEXT, Kind, Labels
from statclf.rlang.records import Defaults, Trait, r_function
from statclf.rlang.results import Given
from statclf.rownumbers import RowNumbers

_BY_ROW = Trait.ELEMENTWISE | Trait.LABELS
_IN_REPLACEMENT = re.compile(r"\\(.?)|[^\\]+", re.DOTALL)

Entry = TypeVar("Entry")


def texts_with_na(value: object) -> list[str]:
    if isinstance(value, str) or (isinstance(value, int | float | np.integer) and -(2**63) < value < 2**63):
        return [as_character(value)]
    return ["NA" if text is None else text for text in cells_of(value).texts().tolist()]


def one_text(value: object, name: str) -> str:
    texts = texts_with_na(value)
    if len(texts) != 1:
        raise StatclfError(f"{name} must be one text.")
    return texts[0]


def recycled_lists(parts: list[list[Entry]], *, may_cut: bool = False) -> list[list[Entry]]:
    """Each as long as the longest. Unless `may_cut`, that must take a whole number of repeats."""
    length = max(map(len, parts))
    if may_cut:
        return [list(itertools.islice(itertools.cycle(part), length)) for part in parts]
    return [part * repeats_to(len(part), length, f"Argument {at}") for at, part in enumerate(parts, 1)]


def text_result(texts: list[str]) -> RValue:
    return texts[0] if len(texts) == 1 else object_array(texts)


def kind_of_pasted(given: Given) -> Kind:
    is_one = given["collapse"].mode == "text" or bool(given) and all(kind.shape == "scalar" for kind in given.values())
    return Kind("scalar" if is_one else "vector", "text", is_complete=True, labels=Labels.NONE)


@r_function("base::paste", returns=kind_of_pasted, traits=Trait.IGNORES_NAMES | _BY_ROW, r_defaults=like_r_if_uneven)
def paste(
    *values: object, sep: str = " ", collapse: str | None = None, recycle0: bool = False, like_r: bool = False
) -> RValue:
    """Join the arguments' texts position by position, with `sep` between. `collapse` joins the results into one.

    An empty argument counts as "", or with `recycle0` makes the result empty.
    With `like_r`, a shorter argument is recycled even if its last repeat is cut short.
    """
    parts = list(map(texts_with_na, values))
    is_empty = not any(parts) or as_flag(recycle0, "recycle0") and not all(parts)
    rows = () if is_empty else zip(*recycled_lists([part or [""] for part in parts], may_cut=like_r), strict=True)
    texts = list(map(one_text(sep, "sep").join, rows))
    return text_result(texts) if collapse is None else one_text(collapse, "collapse").join(texts)


@r_function("base::paste0", returns=kind_of_pasted, traits=Trait.IGNORES_NAMES | _BY_ROW, r_defaults=like_r_if_uneven)
def paste0(*values: object, collapse: str | None = None, recycle0: bool = False, like_r: bool = False) -> RValue:
    """`paste` with nothing between."""
    return paste(*values, sep="", collapse=collapse, recycle0=recycle0, like_r=like_r)


def _text_cells(x: object) -> Cells:
    """As in R, only what is text already keeps its names and dimensions."""
    cells = cells_of(x)
    return replace(cells, is_table=False) if cells.kind == "character" else Cells(cells.texts())


def _each_text(x: object, change: Callable[[str], str | None]) -> RValue:
    cells = _text_cells(x)
    texts = cells.values.tolist()
    changed = {text: change(text) for text in set(texts) if text is not None}
    return cells.holding(object_array(map(changed.get, texts))).to_result()


def _kind_of_changed(given: Given) -> Kind:
    return TEXT if given["x"].is_vector else Kind(mode="text")


def _kind_of_sizes(given: Given) -> Kind:
    x = given["x"]
    if x.is_one("text"):
        return replace(COUNT, storage="float")
    return NUMERIC if x.is_vector else ANY_NUMBERS


@r_function(
    "base::nchar",
    returns=_kind_of_sizes,
    traits=_BY_ROW | Trait.JUMPS | Trait.GIVES_INTEGERS,
    note=lambda given: "R counts the digits of a date's number, and not its text." * (given["x"].mode == "time"),
)
def nchar(x: object, type: str = "chars", *, like_r: bool = False) -> RValue:
    """The number of characters in each text. `type` may also be "bytes", or "width" for the columns of a terminal.

    The counts are floats, or with `like_r` R's integers.
    """
    sizes: dict[str, Callable[[str], int]] = {
        "chars": len,
        "bytes": lambda text: len(text.encode(errors="replace")),
        "width": width_of,
    }
    type = one_of(type, "type", sizes)
    cells = cells_of(x)
    of_missing = 2 if type == "width" else np.nan
    counts = np.array([of_missing if text is None else sizes[type](text) for text in cells.texts()])
    if not len(counts):
        return cells.holding(counts.astype(int)).to_result()
    return cells.holding(counts if like_r else counts.astype(float)).to_result()


def _upper(text: str) -> str:
    """R changes each character into one other, so "ß" stays."""
    return text.upper() if text.isascii() else "".join(each if len(each.upper()) > 1 else each.upper() for each in text)


def _lower(text: str) -> str:
    return text.lower() if text.isascii() else "".join(each.lower()[0] for each in text)


@r_function("base::toupper", returns=_kind_of_changed, traits=_BY_ROW)
def toupper(x: object) -> RValue:
    """In capitals."""
    return _each_text(x, _upper)


@r_function("base::tolower", returns=_kind_of_changed, traits=_BY_ROW)
def tolower(x: object) -> RValue:
    """In small letters."""
    return _each_text(x, _lower)


@r_function("base::trimws", returns=_kind_of_changed, traits=_BY_ROW)
def trimws(x: object, which: str = "both", whitespace: str = "[ \t\r\n]") -> RValue:
    """Without blanks at either end, or at the "left" or "right". `whitespace` is Perl's pattern for one blank."""
    blank = one_text(whitespace, "whitespace")
    ends = {"left": f"^{blank}+", "right": f"{blank}+$", "both": f"^{blank}+|{blank}+$"}
    return gsub(ends[one_of(which, "which", ends)], "", x, perl=True)


@r_function("base::substr", returns=_kind_of_changed, traits=_BY_ROW)
def substr(x: object, start: object, stop: object) -> RValue:
    """The characters from `start` to `stop`, counting from 1. Each may be one number for each text."""
    cells = _text_cells(x)
    ends = [np.trunc(numbers_of(start, "start")), np.trunc(numbers_of(stop, "stop"))]
    if len(cells) and not all(map(len, ends)):
        raise StatclfError("start and stop must not be empty.")

    def part(text: str | None, first: float, last: float) -> str | None:
        if text is None or not abs(first) + abs(last) < np.inf:
            return None
        return text[max(int(first), 1) - 1 : max(int(last), 0)]

    parts = map(part, cells.values, *(itertools.cycle(each.tolist()) for each in ends))
    return cells.holding(object_array(parts)).to_result()


def _dialect(perl: bool, fixed: bool, like_r: bool, ignore_case: bool = False) -> Dialect:
    if as_flag(ignore_case, "ignore_case") & as_flag(fixed, "fixed"):
        warn("ignore_case has no effect where fixed is True.")
    return "fixed" if fixed else "perl" if as_flag(perl, "perl") else "posix" if like_r else "escaping"


def _as_r_reads(given: Given) -> Defaults:
    """A pattern that is written out shows whether R would read it in another way."""
    pattern = given["split"] if "split" in given else given["pattern"]
    if "replacement" in given and given["replacement"].shape != "scalar":
        return LIKE_R
    if pattern.text is None:
        return {} if pattern.shape == "scalar" and given["fixed"].value is True else LIKE_R
    is_posix = given["perl"].value is not True and given["fixed"].value is not True
    return LIKE_R if is_posix and has_backslash_in_brackets(pattern.text) else {}


def _first_text(value: object, name: str, like_r: bool) -> str | None:
    texts = [value] if isinstance(value, str) else cells_of(value, name).texts()
    if not len(texts):
        raise StatclfError(f"{name} must be one text, but is empty.")
    if len(texts) > 1 and not like_r:
        raise StatclfError(f"{name} must be one text, but has {len(texts)}.")
    if len(texts) > 1:
        warn(f"{name} has {len(texts)} texts, and only the first is used.")
    return texts[0]


@r_function("base::grepl", returns=MASK, traits=Trait.IGNORES_NAMES | _BY_ROW | Trait.JUMPS, r_defaults=_as_r_reads)
def grepl(
    pattern: object,
    x: object,
    ignore_case: bool = False,
    perl: bool = False,
    fixed: bool = False,
    *,
    like_r: bool = False,
) -> np.ndarray:
    """Which texts match the regular expression. That is POSIX's, as in R, unless `perl` or `fixed` is set.

    A backslash within brackets escapes, as in Python. With `like_r` it is an ordinary character there, as in R, and
    the first of several patterns is taken.
    """
    if (written := _first_text(pattern, "pattern", like_r)) is None:
        raise StatclfError("pattern is missing.")
    sought = compiled(written, _dialect(perl, fixed, like_r, ignore_case), bool(ignore_case))
    texts = cells_of(x).texts().tolist()
    matching = {text for text in set(texts) if text is not None and sought.occurs_in(text)}
    return np.array([text in matching for text in texts], dtype=bool)


@r_function("base::grep", r_defaults=_as_r_reads)
def grep(
    pattern: object,
    x: object,
    ignore_case: bool = False,
    perl: bool = False,
    value: bool = False,
    fixed: bool = False,
    *,
    invert: bool = False,
    like_r: bool = False,
) -> RValue:
    """The positions of the texts that match, or with `value` those texts. `invert` gives those that do not.

    The pattern and `like_r` are as for `grepl`.
    """
    found = np.flatnonzero(grepl(pattern, x, ignore_case, perl, fixed, like_r=like_r) != as_flag(invert, "invert"))
    if not as_flag(value, "value"):
        return RowNumbers(found + 1)
    cells = cells_of(x)
    return Cells(cells.texts(), cells.names).take(found).to_python()


def matches_in(pattern: object, x: object, *, ignore_case: bool, perl: bool, fixed: bool) -> list[Iterable[Match]]:
    """The matches in each text, of a pattern that is read as R reads it."""
    if (written := _first_text(pattern, "pattern", like_r=False)) is None:
        raise StatclfError("pattern is missing.")
    sought = compiled(written, _dialect(perl, fixed, True, ignore_case), bool(ignore_case))
    return [() if text is None else sought.matches(text) for text in cells_of(x).texts()]


def _filler(replacement: str, sought: Pattern, dialect: Dialect) -> Callable[[Match], str]:
    """What takes the place of a match. \\1 to \\9 are its groups, whose case Perl's \\U and \\L change until \\E."""
    if dialect == "fixed" or "\\" not in replacement:
        return lambda found: replacement
    cases: dict[str, Callable[[str], str]] = {"U": _upper, "L": _lower, "E": str} if dialect == "perl" else {}
    pieces = [(each[0], each[1]) for each in _IN_REPLACEMENT.finditer(replacement)]
    has_groups = any(escaped and escaped.isdigit() for _, escaped in pieces)

    def filled(found: Match) -> str:
        groups = sought.groups(found) if has_groups else {}
        texts = []
        in_case: Callable[[str], str] = str
        for plain, escaped in pieces:
            if escaped in cases:
                in_case = cases[escaped]
            elif escaped and escaped in "123456789":
                texts.append(in_case(groups.get(int(escaped), "")))
            else:
                texts.append(plain if escaped is None else escaped)
        return "".join(texts)

    return filled


def _replaced(
    pattern: object, replacement: object, x: object, ignore_case: bool, dialect: Dialect, most: int | None, like_r: bool
) -> RValue:
    new = _first_text(replacement, "replacement", like_r)
    if (written := _first_text(pattern, "pattern", like_r)) is None:
        return _each_text(cells_of(x).texts(), lambda text: None)
    if dialect == "fixed" and not written:
        raise StatclfError("A fixed pattern must not be empty.")
    sought = compiled(written, dialect, bool(ignore_case))
    if new is None:
        return _each_text(x, lambda text: None if sought.occurs_in(text) else text)
    filled = _filler(new, sought, dialect)

    def changed(text: str) -> str:
        parts = []
        end = 0
        for found in itertools.islice(sought.matches(text), most):
            parts += [text[end : found.start()], filled(found)]
            end = found.end()
        return "".join(parts) + text[end:]

    return _each_text(x, changed)


@r_function("base::sub", returns=_kind_of_changed, traits=_BY_ROW, r_defaults=_as_r_reads)
def sub(
    pattern: object,
    replacement: object,
    x: object,
    ignore_case: bool = False,
    perl: bool = False,
    fixed: bool = False,
    *,
    like_r: bool = False,
) -> RValue:
    """With the first match in each text replaced. The pattern and `like_r` are as for `grepl`."""
    return _replaced(pattern, replacement, x, ignore_case, _dialect(perl, fixed, like_r, ignore_case), 1, like_r)


@r_function("base::gsub", returns=_kind_of_changed, traits=_BY_ROW, r_defaults=_as_r_reads)
def gsub(
    pattern: object,
    replacement: object,
    x: object,
    ignore_case: bool = False,
    perl: bool = False,
    fixed: bool = False,
    *,
    like_r: bool = False,
) -> RValue:
    """With every match replaced. The pattern and `like_r` are as for `grepl`."""
    return _replaced(pattern, replacement, x, ignore_case, _dialect(perl, fixed, like_r, ignore_case), None, like_r)


@r_function("base::strsplit", returns=LIST, r_defaults=_as_r_reads)
def strsplit(x: object, split: object, fixed: bool = False, perl: bool = False, *, like_r: bool = False) -> RValue:
    """A list of each text's parts. An empty `split` gives its characters, and several are used in turn.

    The pattern and `like_r` are as for `grepl`.
    """
    cells = cells_of(x)
    dialect = _dialect(perl, fixed, like_r)

    def parts(text: str | None, pattern: str | None) -> np.ndarray:
        if text is None or pattern is None:
            return object_array([text])
        return object_array(compiled(pattern, dialect, splits=True).split(text) if pattern else text)

    patterns = cells_of(split, "split").texts().tolist() or [""]
    return make_list(list(map(parts, cells.texts(), itertools.cycle(patterns))), cells.names)
