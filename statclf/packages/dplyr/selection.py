"""Ways of choosing columns, as in `select`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.text import grepl
from statclf.base.values import cells_of, column_cells, is_callable
from statclf.errors import StatclfError, brief
from statclf.packages.dplyr.frames import Frame, position_of
from statclf.rlang.kinds import Kind
from statclf.rlang.records import Trait, tidyverse_function

# A column's position from 0, and its new name, which is "" if it keeps its own.
Chosen: TypeAlias = list[tuple[int, str]]
SELECTION = Kind(r_class="selection")
_EXPORTERS = ("dplyr", "tidyr", "tidyselect")


@dataclass(frozen=True)
class Selection:
    """Some of the columns of whichever frame it is used on. `~`, `&` and `|` combine selections as sets."""

    find: Callable[[Frame], Chosen]
    removes: bool = False  # It takes its columns away from those chosen so far.

    def __invert__(self) -> "Selection":
        return Selection(lambda frame: _found(frame, [everything(), without(self)]))

    def __or__(self, other: object) -> "Selection":
        return Selection(lambda frame: _found(frame, [[self], [other]]))

    def __and__(self, other: object) -> "Selection":
        return Selection(lambda frame: _found(frame, [[self], without(~all_of(other))]))


def selected(frame: Frame, selectors: object) -> dict[str, str]:
    """The chosen columns in order, as a dict from the new name of each to the name that it has now.

    A selector is a name, a position from 1 or a vector of either, a `Selection`, a dict from new names to selectors,
    or a list of selectors.
    """
    chosen: dict[str, str] = {}
    for position, new_name in _found(frame, [selectors]):
        name = frame.columns[position]
        if chosen.setdefault(new_name or name, name) != name:
            raise StatclfError(f"Two of the chosen columns would be named '{new_name or name}'. Rename one.")
    return chosen


def selected_names(frame: Frame, selectors: object) -> list[str]:
    """`selected`, for a verb that cannot rename."""
    chosen = selected(frame, selectors)
    if renamed := [new for new, old in chosen.items() if new != old]:
        raise StatclfError(f"Columns cannot be renamed here, as to '{renamed[0]}'. Use rename first.")
    return list(chosen)


def _found(frame: Frame, selectors: Iterable[object]) -> Chosen:
    """Each selector adds its columns, or takes them away. One that takes away at the start starts from all."""
    chosen: dict[int, list[str]] = {}
    order: dict[tuple[int, int], None] = {}  # A column may be chosen several times, under different names.
    for place, selection in enumerate(map(_as_selection, selectors)):
        if selection.removes and place == 0:
            chosen = {position: [""] for position in range(frame.shape[1])}
            order = dict.fromkeys((position, 0) for position in chosen)
        for position, name in selection.find(frame):
            names = chosen.setdefault(position, [])
            if selection.removes:
                for copy in range(len(chosen.pop(position))):
                    del order[position, copy]
            elif names == [""]:
                names[0] = name
            elif not names or name and name not in names:
                order[position, len(names)] = None
                names.append(name)
    return [(position, chosen[position][copy]) for position, copy in order]


def _as_selection(selector: object) -> Selection:
    if isinstance(selector, Selection):
        return selector
    if isinstance(selector, str):
        return Selection(lambda frame: [(position_of(frame, selector), "")])
    if isinstance(selector, Mapping):
        return Selection(lambda frame: [each for pair in selector.items() for each in _renamed(frame, *pair)])
    if isinstance(selector, list | tuple):
        return Selection(lambda frame: _found(frame, selector))
    if is_callable(selector):
        raise StatclfError("A function chooses columns only within where, as in where(is_numeric).")
    cells = cells_of(selector, "A choice of columns")
    if cells.missing().any() or len(cells) and cells.kind in ("logical", "time", "list"):
        raise StatclfError(f"Columns are chosen by name or by position, not by {brief(selector)}.")
    names = cells.texts_along(0) if cells.kind == "character" else [""] * len(cells)
    if cells.kind in ("character", "factor"):
        pairs = list(zip(cells.texts(), names, strict=True))
        return Selection(lambda frame: [(position_of(frame, old), new) for old, new in pairs])
    numbers = cells.numbers()
    removes = bool((numbers < 0).any())
    if removes and (numbers > 0).any():
        raise StatclfError("The positions of columns cannot be both positive and negative.")
    return Selection(lambda frame: _at_positions(frame, np.abs(numbers[numbers != 0])), removes)


def _at_positions(frame: Frame, numbers: np.ndarray) -> Chosen:
    if len(wrong := numbers[(numbers > frame.shape[1]) | (numbers != np.floor(numbers))]):
        raise StatclfError(f"There is no column {wrong[0]:g}: the frame has {frame.shape[1]}, counted from 1.")
    return [(int(number) - 1, "") for number in numbers]


def _renamed(frame: Frame, name: str, selector: object) -> Chosen:
    """Several columns that are given one name are numbered."""
    found = _found(frame, [selector])
    return [(position, name if len(found) == 1 else f"{name}{at}") for at, (position, _) in enumerate(found, 1)]


def _helper(name: str) -> tuple[str, ...]:
    return tuple(f"{package}::{name}" for package in _EXPORTERS)


@tidyverse_function(returns=SELECTION)
def without(*selectors: object) -> Selection:
    """Take these columns away from those chosen so far, or from all.

    R: `-x` in a choice of columns.
    """
    return Selection(lambda frame: _found(frame, selectors), removes=True)


@tidyverse_function(returns=SELECTION)
def span(first: object, last: object) -> Selection:
    """The columns from one to another, both included.

    R: `first:last` in a choice of columns.
    """

    def find(frame: Frame) -> Chosen:
        ends = [_found(frame, [each]) for each in (first, last)]
        if any(len(each) != 1 for each in ends):
            raise StatclfError("Each end of a span must be one column.")
        start, end = (each[0][0] for each in ends)
        step = 1 if start <= end else -1
        return [(position, "") for position in range(start, end + step, step)]

    return Selection(find)


@tidyverse_function(returns=SELECTION)
def named_or(name: str, otherwise: object) -> Selection:
    """The column of this name if there is one, and else the other choice.

    R: a name in a choice of columns, where a variable has that name too.
    """
    return Selection(lambda frame: _found(frame, [name if name in frame.columns else otherwise]))


@tidyverse_function(*_helper("everything"), returns=SELECTION)
def everything() -> Selection:
    """All the columns."""
    return Selection(lambda frame: [(position, "") for position in range(frame.shape[1])])


@tidyverse_function(*_helper("last_col"), returns=SELECTION)
def last_col(offset: int = 0) -> Selection:
    """The last column, or the one so many before it."""

    def find(frame: Frame) -> Chosen:
        if not 0 <= offset < frame.shape[1]:
            raise StatclfError(f"offset must be less than the {frame.shape[1]} columns, and not negative.")
        return _at_positions(frame, np.array([frame.shape[1] - offset]))

    return Selection(find)


@tidyverse_function(*_helper("all_of"), returns=SELECTION)
def all_of(x: object) -> Selection:
    """The columns with these names or positions, which must all be there."""
    return Selection(lambda frame: _found(frame, [x]))


@tidyverse_function(*_helper("any_of"), returns=SELECTION)
def any_of(x: object) -> Selection:
    """Those of the columns with these names or positions that are there."""
    cells = cells_of(x)

    def find(frame: Frame) -> Chosen:
        if cells.kind in ("character", "factor"):
            is_there = np.isin(cells.texts(), frame.columns)
        else:
            is_there = np.abs(cells.numbers()) <= frame.shape[1]
        return _found(frame, [cells.take(np.flatnonzero(is_there)).to_python()])

    return Selection(find)


@tidyverse_function(*_helper("one_of"), returns=SELECTION)
def one_of(*names: object) -> Selection:
    """Those of the columns with these names that are there."""
    return all_of([any_of(each) for each in names])


def _by_name(match: object, test: Callable[[str, str], bool], ignore_case: bool = False) -> Selection:
    """Those that pass the test with the first text, then those that pass with the next."""
    cells = cells_of(match, "match")
    if cells.kind != "character" or not all(cells.texts()):
        raise StatclfError("match must be text, and none of it empty or missing.")
    spelt = str.lower if as_flag(ignore_case, "ignore_case") else str

    def find(frame: Frame) -> Chosen:
        names = list(enumerate(map(spelt, frame.columns)))
        return [(position, "") for text in cells.texts() for position, name in names if test(name, spelt(text))]

    return Selection(find)


@tidyverse_function(*_helper("starts_with"), returns=SELECTION)
def starts_with(match: object, ignore_case: bool = True) -> Selection:
    """The columns whose names start with this text."""
    return _by_name(match, str.startswith, ignore_case)


@tidyverse_function(*_helper("ends_with"), returns=SELECTION)
def ends_with(match: object, ignore_case: bool = True) -> Selection:
    """The columns whose names end with this text."""
    return _by_name(match, str.endswith, ignore_case)


@tidyverse_function(*_helper("contains"), returns=SELECTION)
def contains(match: object, ignore_case: bool = True) -> Selection:
    """The columns whose names hold this text."""
    return _by_name(match, str.__contains__, ignore_case)


@tidyverse_function(*_helper("matches"), returns=SELECTION)
def matches(match: object, ignore_case: bool = True, perl: bool = False) -> Selection:
    """The columns whose names match this regular expression."""
    return _by_name(match, lambda name, pattern: bool(grepl(pattern, name, ignore_case=ignore_case, perl=perl)))


@tidyverse_function(*_helper("num_range"), returns=SELECTION, formals="prefix range=numbers suffix width")
def num_range(prefix: str, numbers: object, suffix: str = "", width: int | None = None) -> Selection:
    """Those of the columns x1, x2… that are there. `width` pads the numbers with zeros."""
    return any_of([f"{prefix}{number:0{int(width or 1)}.0f}{suffix}" for number in cells_of(numbers).numbers()])


@tidyverse_function(
    "dplyr::where",
    "tidyselect::where",
    returns=SELECTION,
    calls={"fn": lambda given: [Kind("vector")]},
    traits=Trait.TAKES_SHORTHAND,
)
def where(fn: Callable[[object], object]) -> Selection:
    """The columns for which a function, such as `is_numeric`, is true."""

    def holds(frame: Frame, position: int) -> bool:
        answer = cells_of(fn(column_cells(frame, position).to_vector()))
        if answer.kind != "logical" or len(answer) != 1 or answer.missing().any():
            raise StatclfError(f"The function of where gives no single True or False for '{frame.columns[position]}'.")
        return bool(answer.values[0])

    return Selection(lambda frame: [(position, "") for position in range(frame.shape[1]) if holds(frame, position)])
