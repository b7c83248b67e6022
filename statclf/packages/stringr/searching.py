"""Finding, replacing and splitting at a pattern, which is a regular expression unless it is in `fixed`."""

import functools
import itertools
import math
import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.logic import which
from statclf.base.regular_expressions import Match
from statclf.base.text import one_text
from statclf.base.values import (
    Cells,
    RValue,
    cells_of,
    check_size,
    entries_of,
    make_list,
    make_matrix,
    object_array,
    plain_booleans,
)
from statclf.errors import StatclfError
from statclf.inputs.vectors import as_count
from statclf.packages.stringr.patterns import Search, as_search
from statclf.packages.stringr.texts import each_row, for_each_text, kind_of_each, new_counts, new_texts
from statclf.packages.vectors import Paired, kind_of_paired
from statclf.rlang.kinds import LIST, ROWS, TEXT, UNKNOWN, Kind
from statclf.rlang.records import Facts, Trait, tidyverse_function
from statclf.rlang.results import Given
from statclf.rownumbers import RowNumbers

_IN_REPLACEMENT = re.compile(r"\\(?:(?P<group>\d)|(?P<escaped>.?))", re.DOTALL)
_TEXT_MATRIX = Kind("matrix", "text")


@tidyverse_function("stringr::str_detect", **for_each_text("logical"))
def str_detect(string: object, pattern: object, negate: bool = False) -> RValue:
    """Whether each text has a match, or with `negate` has none.

    >>> rprint(str_detect(c("home loan", "car", NA), "^home"))
    [1]  TRUE FALSE    NA
    """
    search = as_search(pattern)
    is_negated = as_flag(negate, "negate")

    def holds(text: str, pattern: str) -> bool:
        return search.compiled(pattern).occurs_in(text) != is_negated

    rows, results = each_row(holds, {"string": string, "pattern": search.pattern})
    return rows.result(plain_booleans(np.array(results, dtype=float)))


@tidyverse_function("stringr::str_starts", **for_each_text("logical"))
def str_starts(string: object, pattern: object, negate: bool = False) -> RValue:
    """Whether each text starts with a match, or with `negate` does not."""
    return str_detect(string, replace(as_search(pattern), anchor="start"), negate)


@tidyverse_function("stringr::str_ends", **for_each_text("logical"))
def str_ends(string: object, pattern: object, negate: bool = False) -> RValue:
    """Whether each text ends with a match, or with `negate` does not."""
    return str_detect(string, replace(as_search(pattern), anchor="end"), negate)


@tidyverse_function("stringr::str_which", returns=replace(ROWS, is_tally=True))
def str_which(string: object, pattern: object, negate: bool = False) -> RowNumbers:
    """The positions of the texts that have a match."""
    return which(str_detect(string, pattern, negate))


@tidyverse_function("stringr::str_subset", returns=replace(TEXT, is_complete=True))
def str_subset(string: object, pattern: object, negate: bool = False) -> RValue:
    """The texts that have a match."""
    cells = cells_of(string)
    places = str_which(string, pattern, negate).to_numpy() - 1
    return Cells(cells.texts(), cells.names).take(places % max(len(cells), 1)).to_vector()


@tidyverse_function("stringr::str_count", **for_each_text("number"))
def str_count(string: object, pattern: object = "") -> RValue:
    """The number of matches in each text, or without a pattern that of its characters."""
    search = as_search(pattern)

    def count(text: str, pattern: str) -> int:
        return sum(1 for _ in search.matches(text, pattern)) if pattern else len(_characters(text))

    return new_counts(count, {"string": string, "pattern": search.pattern})


def _characters(text: str) -> list[str]:
    """As a reader sees them, so that an accent stays with its letter."""
    import regex

    return regex.findall(r"\X", text)


def _group(found: Match, number: int) -> str | None:
    if number > found.re.groups:
        raise StatclfError(f"The pattern has no group {number}.")
    return found[number]


@tidyverse_function("stringr::str_extract", **for_each_text("text", may_add_gaps=True))
def str_extract(string: object, pattern: object, group: float | None = None) -> RValue:
    """The first match in each text, or that `group` of it. It is missing where there is none."""
    search = as_search(pattern)
    number = 0 if group is None else as_count(group, "group", 0)

    def extracted(text: str, pattern: str) -> str | None:
        return next((_group(found, number) for found in search.matches(text, pattern)), None)

    return new_texts(extracted, {"string": string, "pattern": search.pattern})


# Replacing


def _filled(replacement: str, found: Match) -> str:
    def piece(escape: re.Match[str]) -> str:
        return _group(found, int(escape["group"])) or "" if escape["group"] else escape["escaped"]

    return _IN_REPLACEMENT.sub(piece, replacement)


def _replaced(string: object, pattern: object, replacement: object, most: int | None) -> RValue:
    search = as_search(pattern)
    rows = Paired({"string": string, "pattern": search.pattern, "replacement": replacement})

    @functools.cache
    def changed(text: str | None, pattern: str | None, new: str | None) -> str | None:
        if text is None or pattern is None:
            return None
        parts = []
        end = 0
        for found in itertools.islice(search.matches(text, pattern), most):
            if new is None:
                return None
            parts += [text[end : found.start()], new if search.is_fixed else _filled(new, found)]
            end = found.end()
        return "".join(parts) + text[end:]

    return rows.result(object_array(map(changed, *(rows[name].texts() for name in rows.cells))))


# A formula for the replacement stands for a function, which is refused, and must not pass for text.
_REPLACES = for_each_text("text") | Facts(traits=Trait.ELEMENTWISE | Trait.LABELS | Trait.TAKES_SHORTHAND)


@tidyverse_function("stringr::str_replace", **_REPLACES)
def str_replace(string: object, pattern: object, replacement: object) -> RValue:
    r"""With the first match in each text replaced. In the replacement, \1 to \9 are its groups."""
    return _replaced(string, pattern, replacement, 1)


def _kind_of_all_replaced(given: Given) -> Kind:
    return kind_of_each(given, "text") if "replacement" in given else kind_of_paired([given.first], Kind(mode="text"))


@tidyverse_function("stringr::str_replace_all", **_REPLACES | Facts(returns=_kind_of_all_replaced))
def str_replace_all(string: object, pattern: object, replacement: object = None) -> RValue:
    """With every match replaced. A dict or named vector, such as `{"old": "new"}`, gives several pairs in turn."""
    if replacement is not None:
        return _replaced(string, pattern, replacement, None)
    search = as_search(pattern)
    pairs = cells_of(search.pattern)
    if pairs.names is None:
        raise StatclfError('Give a replacement, or a dict of them such as {"old": "new"}.')
    for old, new in zip(pairs.texts_along(0), entries_of(search.pattern), strict=True):
        string = _replaced(string, replace(search, pattern=old), new, None)
    return string


@tidyverse_function("stringr::str_remove", **for_each_text("text"))
def str_remove(string: object, pattern: object) -> RValue:
    """Without the first match in each text."""
    return _replaced(string, pattern, "", 1)


@tidyverse_function("stringr::str_remove_all", **for_each_text("text"))
def str_remove_all(string: object, pattern: object) -> RValue:
    """Without any of the matches."""
    return _replaced(string, pattern, "", None)


# Several parts of each text


def _edges(search: Search, text: str, pattern: str, most: int | None = None) -> list[int]:
    """Where each part between the matches starts and ends."""
    spans = (found.span() for found in itertools.islice(search.matches(text, pattern), most and most - 1))
    return [0, *itertools.chain.from_iterable(spans), len(text)]


def _parts(search: Search, text: str, pattern: str, most: int | None = None) -> list[str]:
    """What lies between the matches. The last of `most` parts has all the rest."""
    if not pattern:
        characters = _characters(text)
        is_cut = most is not None and most < len(characters)
        return [*characters[: most - 1], "".join(characters[most - 1 :])] if most and is_cut else characters
    edges = _edges(search, text, pattern, most)
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _several(
    function: Callable[[str, str], list[str]], string: object, search: Search, simplify: bool, least: int = 0
) -> RValue:
    """A list of the function's texts for each, or a matrix of at least so many columns, filled up with ""."""
    _, results = each_row(function, {"string": string, "pattern": search.pattern})
    rows = [[None] if each is None else each for each in results]
    names = cells_of(string).names if len(cells_of(string)) == len(rows) else None
    if not as_flag(simplify, "simplify"):
        return make_list(list(map(object_array, rows)), names)
    width = max([least, *map(len, rows)])
    check_size(len(rows), width)
    matrix = np.full((len(rows), width), "", dtype=object)
    for place, row in enumerate(rows):
        matrix[place, : len(row)] = row
    return make_matrix(matrix, names)


def _kind_of_several(given: Given) -> Kind:
    simplify = given["simplify"].value if "simplify" in given else False
    return _TEXT_MATRIX if simplify is True else LIST if simplify is False else UNKNOWN


@tidyverse_function("stringr::str_extract_all", returns=_kind_of_several)
def str_extract_all(string: object, pattern: object, simplify: bool = False) -> RValue:
    """A list of the matches in each text, or with `simplify` a matrix that has a row for each."""
    search = as_search(pattern)

    def extracted(text: str, pattern: str) -> list[str]:
        return [found[0] for found in search.matches(text, pattern)] if pattern else _characters(text)

    return _several(extracted, string, search, simplify)


@tidyverse_function("stringr::str_split", returns=_kind_of_several)
def str_split(string: object, pattern: object, n: float = math.inf, simplify: bool = False) -> RValue:
    """A list of each text's parts, at most `n`; or with `simplify` a matrix. An empty pattern gives its characters."""
    search = as_search(pattern)
    most = None if n == math.inf else as_count(n, "n")
    return _several(functools.partial(_parts, search, most=most), string, search, simplify, most or 0)


@tidyverse_function("stringr::str_split_fixed", returns=_TEXT_MATRIX)
def str_split_fixed(string: object, pattern: object, n: float) -> RValue:
    """A matrix with a row of `n` parts for each text."""
    return str_split(string, pattern, n, simplify=True)


@tidyverse_function("stringr::str_split_i", **for_each_text("text", may_add_gaps=True))
def str_split_i(string: object, pattern: object, i: float) -> RValue:
    """Part `i` of each text, counting from 1, or from -1 at the end."""
    search = as_search(pattern)
    if not (place := as_count(i, "i", -math.inf)):
        raise StatclfError("i counts from 1, or from -1 at the end, so it cannot be 0.")

    def part(text: str, pattern: str) -> str | None:
        parts = _parts(search, text, pattern)
        return parts[place - (place > 0)] if abs(place) <= len(parts) else None

    return new_texts(part, {"string": string, "pattern": search.pattern})


@tidyverse_function("stringr::word", **for_each_text("text", may_add_gaps=True))
def word(string: object, start: object = 1, end: object = None, sep: object = " ") -> RValue:
    """The words from `start` to `end` of each text, counting from 1, or from -1 at the end. `sep` is a pattern."""
    search = as_search(sep)
    between = one_text(search.pattern, "sep")

    def words(text: str, first: int, last: int) -> str | None:
        edges = _edges(search, text, between)
        count = len(edges) // 2
        first, last = (place + count + 1 if place < 0 else place for place in (first, last))
        return (
            text[edges[2 * max(first, 1) - 2] : edges[2 * last - 1]] if first <= count and 0 < last <= count else None
        )

    return new_texts(words, {"string": string}, {"start": start, "end": start if end is None else end})
