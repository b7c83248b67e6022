"""R's lists: how they are held in Python, and their printout."""

import re
from collections.abc import Callable, Iterable, Mapping

import pandas as pd

from statclf.placeholders import refuse_placeholders

_PLAIN_NAME = re.compile(r"([^\W\d_]|\.(?!\d))[\w.]*")


class RList(list):
    """A Python list that stands for an R list without names. A plain list of numbers or text is read as a vector."""


class ListMatrix(RList):
    """A list with rows and columns, as `sapply` makes of lists of one length. Its entries run column by column."""

    def __init__(self, entries: Iterable, dim: tuple[int, ...], dimnames: tuple[pd.Index | None, ...] | None) -> None:
        super().__init__(entries)
        self.shape = dim
        self.dimnames = dimnames or (None, None)


class Classed(dict):
    """A list with names to which a script has given classes of its own."""

    def __init__(self, entries: Mapping, classes: tuple[str, ...]) -> None:
        super().__init__(entries)
        self.classes = classes


def is_r_list(x: object) -> bool:
    """Whether R would call it a list: a dict, an RList, or a list that holds something other than single values."""
    if isinstance(x, Mapping | RList):
        return True
    return isinstance(x, list | tuple) and not _is_nested_numbers(x)


def _is_nested_numbers(x: list | tuple) -> bool:
    """Whether it is a vector, or a matrix written row by row as NumPy would read it."""
    if all(map(pd.api.types.is_scalar, x)):
        return True
    are_rows = all(type(row) in (list, tuple) and _is_nested_numbers(row) for row in x)
    return are_rows and len({len(row) for row in x}) == 1


def list_text(x: Mapping | list | tuple, text_of: Callable[[object], str], path: str = "") -> str:
    """Each entry under its `$name` or `[[position]]`. `path` is that of the list itself, if it is inside another."""
    if not x:
        return "named list()" if isinstance(x, Mapping) else "list()"
    entries = x.items() if isinstance(x, Mapping) else enumerate(x, 1)
    blocks = []
    for position, (key, value) in enumerate(entries, 1):
        refuse_placeholders([value])
        tag = path + _tag(key, position)
        is_nested = isinstance(value, Mapping | list | tuple) and is_r_list(value)
        blocks.append(f"{tag}\n{list_text(value, text_of, tag) if is_nested else text_of(value)}\n")
    if isinstance(x, Classed):
        blocks.append(f'attr(,"class")\n{text_of(list(x.classes))}')
    return "\n".join(blocks)


def _tag(key: object, position: int) -> str:
    if isinstance(key, int) and key == position:
        return f"[[{position}]]"
    return f"${key}" if _PLAIN_NAME.fullmatch(str(key)) or key == "<NA>" else f"$`{key}`"
