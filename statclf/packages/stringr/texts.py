"""Cutting, joining and tidying text. A missing text stays missing, and a result keeps its input's labels."""

import functools
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.text import one_text
from statclf.base.values import NA, RValue, check_size, object_array
from statclf.errors import StatclfError, one_of
from statclf.packages.vectors import Paired, integers, kind_of_paired, vector_of
from statclf.printing.cells import width_of
from statclf.rlang.kinds import Kind, Mode
from statclf.rlang.records import Facts, Trait, tidyverse_function
from statclf.rlang.results import Given

# Python's own blanks also include the separators \x1c to \x1f.
_BLANKS = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_RUN_OF_BLANKS = re.compile(f"[{_BLANKS}]+")
# By Unicode's rules, some marks stay within a word if they are between two letters, and others between two digits.
_WORD = re.compile(r"[^\W_](?:[\w\u0300-\u036f]|(?<=[^\W\d_])[.:'’·](?=[^\W\d_])|(?<=\d)[.,;'’](?=\d))*")
_PAIRED = ("string", "pattern", "replacement", "start", "end", "width", "pad")  # the arguments that may be vectors


def each_row(
    function: Callable[..., Any], texts: Mapping[str, object], numbers: Mapping[str, object] | None = None
) -> tuple[Paired, list[Any]]:
    """The function of each row's texts and then its whole numbers, or None where one is missing."""
    rows = Paired({**texts, **(numbers or {})})
    columns = [rows[name].texts().tolist() for name in texts]
    for name in numbers or ():
        bounded = rows[name].numbers(name).clip(-(2**31), 2**31).tolist()
        columns.append([int(each) if each == each else None for each in bounded])
    remembered = functools.cache(lambda *row: None if None in row else function(*row))
    return rows, list(map(remembered, *columns))


def new_texts(
    function: Callable[..., str | None], texts: Mapping[str, object], numbers: Mapping[str, object] | None = None
) -> RValue:
    rows, results = each_row(function, texts, numbers)
    return rows.result(object_array(results))


def new_counts(function: Callable[..., int], texts: Mapping[str, object]) -> RValue:
    rows, results = each_row(function, texts)
    return rows.result(integers(np.array(results, dtype=float)))


def kind_of_each(given: Given, mode: Mode, may_add_gaps: bool = False) -> Kind:
    paired = [given[name].entries.get("pattern", given[name]) for name in _PAIRED if name in given]
    is_complete = not may_add_gaps and all(kind.is_complete for kind in paired)
    return kind_of_paired(paired, Kind(mode=mode, is_complete=is_complete))


def for_each_text(mode: Mode, *, may_add_gaps: bool = False) -> Facts:
    """The record of a function that gives one value for each text."""
    return Facts(returns=lambda given: kind_of_each(given, mode, may_add_gaps), traits=Trait.ELEMENTWISE | Trait.LABELS)


@tidyverse_function("stringr::str_length", **for_each_text("number"))
def str_length(string: object) -> RValue:
    """The number of characters in each text."""
    return new_counts(len, {"string": string})


@tidyverse_function("stringr::str_to_lower", **for_each_text("text"))
def str_to_lower(string: object) -> RValue:
    """In small letters."""
    return new_texts(str.lower, {"string": string})


@tidyverse_function("stringr::str_to_upper", **for_each_text("text"))
def str_to_upper(string: object) -> RValue:
    """In capitals."""
    return new_texts(str.upper, {"string": string})


@tidyverse_function("stringr::str_to_title", **for_each_text("text"))
def str_to_title(string: object) -> RValue:
    """With a capital at the start of each word, and small letters elsewhere."""
    return new_texts(lambda text: _WORD.sub(lambda found: found[0].capitalize(), text), {"string": string})


@tidyverse_function("stringr::str_trim", **for_each_text("text"))
def str_trim(string: object, side: str = "both") -> RValue:
    """Without blanks at either end, or at the "left" or "right"."""
    strips = {"both": str.strip, "left": str.lstrip, "right": str.rstrip}
    strip = strips[one_of(side, "side", strips)]
    return new_texts(lambda text: strip(text, _BLANKS), {"string": string})


@tidyverse_function("stringr::str_squish", **for_each_text("text"))
def str_squish(string: object) -> RValue:
    """Without blanks at either end, and with one space for each run of them within."""
    return new_texts(lambda text: _RUN_OF_BLANKS.sub(" ", text).strip(" "), {"string": string})


@tidyverse_function("stringr::str_pad", **for_each_text("text"))
def str_pad(string: object, width: object, side: str = "left", pad: object = " ", use_width: bool = True) -> RValue:
    """Padded to `width` columns, or without `use_width` characters, on the "left", the "right" or "both" sides."""
    shares = {"left": 1.0, "right": 0.0, "both": 0.5}
    on_left = shares[one_of(side, "side", shares)]
    size_of = width_of if as_flag(use_width, "use_width") else len
    check_size(len(vector_of(string, "string")), np.nanmax(vector_of(width, "width").numbers("width"), initial=0))

    def padded(text: str, filler: str, width: int) -> str:
        if size_of(filler) != 1:
            raise StatclfError("pad must be one character.")
        lacking = max(width - size_of(text), 0)
        before = int(lacking * on_left)
        return filler * before + text + filler * (lacking - before)

    return new_texts(padded, {"string": string, "pad": pad}, {"width": width})


def _part(text: str, start: int, end: int) -> str:
    return text[start - (start > 0) : (end + 1 or None) if end < 0 else end]


@tidyverse_function("stringr::str_sub", **for_each_text("text"))
def str_sub(string: object, start: object = 1, end: object = -1) -> RValue:
    """The characters from `start` to `end`, both included, which count from 1, or from -1 at the end.

    >>> str_sub("L0042", 2, -2)
    '004'
    """
    return new_texts(_part, {"string": string}, {"start": start, "end": end})


def _kind_of_joined(given: Given) -> Kind:
    parts = [kind for name, kind in given.items() if name.startswith("..")]
    values = Kind(mode="text", is_complete=all(kind.is_complete for kind in parts))
    if "collapse" not in given:
        return kind_of_paired(parts, values)
    return values.values("scalar" if given["collapse"].mode == "text" else "vector")


@tidyverse_function("stringr::str_c", returns=_kind_of_joined, traits=Trait.IGNORES_NAMES)
def str_c(*strings: object, sep: str = "", collapse: str | None = None) -> RValue:
    """Join texts row by row with `sep` between, and with `collapse` join the results. One missing gives missing."""
    parts = {f"argument {at}": each for at, each in enumerate(strings, 1) if each is not None}
    between = one_text(sep, "sep")
    joined = new_texts(lambda *row: between.join(row), parts or {"nothing": None})
    return joined if collapse is None else str_flatten(joined, collapse)


@tidyverse_function("stringr::str_flatten", returns=Kind("scalar", "text"), traits=Trait.IGNORES_NAMES)
def str_flatten(string: object, collapse: str = "", *, na_rm: bool = False) -> RValue:
    """All the texts as one, with `collapse` between. It is missing if any is, unless `na_rm`."""
    texts = vector_of(string, "string").texts().tolist()
    present = [text for text in texts if text is not None]
    return one_text(collapse, "collapse").join(present) if as_flag(na_rm, "na_rm") or present == texts else NA


@tidyverse_function("stringr::str_replace_na", **for_each_text("text"))
def str_replace_na(string: object, replacement: str = "NA") -> RValue:
    """With this text for each missing one."""
    rows = Paired({"string": string})
    new = one_text(replacement, "replacement")
    return rows.result(object_array(new if text is None else text for text in rows["string"].texts()))
