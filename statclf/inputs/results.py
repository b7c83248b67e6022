"""What R holds where statclf has a fit, a summary, a test or another result.

Each kind of result says so once, in a function that it registers with `in_r`. R's verbs read nothing else of it.
"""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from statclf.errors import UnsupportedError
from statclf.printing.lists import Classed
from statclf.printing.matrices import marked_as_matrix
from statclf.printing.rprint import r_text


@dataclass(frozen=True)
class DataInR:
    """A result that is a frame, a matrix or a vector in R. `classes` are separated by blanks."""

    classes: str
    value: object


@dataclass(frozen=True, repr=False)
class ListInR:
    """A result that is a list in R. Its `classes` and the `entries` are separated by blanks, and in R's order.

    An entry is the result's field of that name, and a frame there is R's matrix. Entries are computed only when they
    are read, since some cost a pass over the rows, and some of R's are not kept at all.
    """

    result: object
    classes: str
    entries: str
    # Those that are not simply the field. None is for one that statclf lacks, although it has a field of that name.
    forms: Mapping[str, Callable[[], object] | None] = field(default_factory=dict)
    has: Mapping[str, object] = field(default_factory=dict)  # whether it has each entry that is there only at times
    is_data: bool = False  # Every entry is at hand, so that any verb can take it as an ordinary list.
    attributes: Mapping[str, object] = field(default_factory=dict)  # besides its names and class; None if it lacks one

    def __repr__(self) -> str:
        """One of these may itself be the entry of another."""
        return r_text(self.value)

    @property
    def names(self) -> list[str]:
        return [name for name in self.entries.split() if self.has.get(name, True)]

    def entry(self, name: str) -> object:
        form = self.forms.get(name)
        if form is not None:
            return form()
        attribute = None if name in self.forms else attribute_for(self.result, name)
        if attribute is None:
            raise UnsupportedError(f"statclf does not keep the entry '{name}' of R's {self.classes.split()[0]}.")
        return field_value(self.result, attribute)

    def after(self, first: "ListInR") -> "ListInR":
        """With the entries of another list before these, as a summary may start with those of its fit."""
        inherited = {name: functools.partial(first.entry, name) for name in first.names if name not in self.names}
        names = dict.fromkeys([*first.names, *self.names])
        return replace(self, entries=" ".join(names), forms={**inherited, **self.forms})

    @property
    def value(self) -> dict[str, object]:
        entries = {name: self.entry(name) for name in self.names}
        return entries if self.classes == "list" else Classed(entries, tuple(self.classes.split()))


class GivesDataFrames:
    """A mixin for a record whose verbs give R's data frames. A frame from any other record stands for R's matrix."""


@functools.singledispatch
def in_r(result: object) -> DataInR | ListInR | None:
    """None for data, and for the results that R has no counterpart of."""
    return result if isinstance(result, ListInR) else None


def as_plain(result: object) -> object:
    """The frame, matrix, vector or ordinary list that a result is in R. Anything else is returned as it is."""
    held = in_r(result)
    return result if held is None or isinstance(held, ListInR) and not held.is_data else held.value


def attribute_for(result: object, name: str) -> str | None:
    """Python's spelling of R's name, if the result has such a field. A keyword, such as class, gains an underscore."""
    spelt = name.replace(".", "_")
    return next((each for each in (spelt, f"{spelt}_") if each in dir(result)), None)


def field_value(result: object, attribute: str) -> object:
    value = getattr(result, attribute)
    value = value() if inspect.ismethod(value) else value
    if not isinstance(value, pd.DataFrame):
        return value
    return value.copy() if isinstance(result, GivesDataFrames) else marked_as_matrix(value.copy())
