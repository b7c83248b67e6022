"""Rules that several functions share for the kind of their result, given the kinds of their arguments."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from statclf.rlang.kinds import UNKNOWN, Kind, Labels, Mode


class Given(dict[str, Kind]):
    """The kinds of a call's arguments by parameter, in the function's order. Those of its dots are "..1", "..2"…"""

    def __missing__(self, parameter: str) -> Kind:
        return UNKNOWN

    @property
    def first(self) -> Kind:
        return next(iter(self.values()), UNKNOWN)


Rule: TypeAlias = Callable[[Given], Kind]


def in_shape_of(x: Kind, mode: Mode, *, is_complete: bool = False) -> Kind:
    """A new value for each of those of `x`, with its shape and labels."""
    if x.is_vector or x.is_matrix:
        shape = "vector" if x.shape == "rows" else x.shape
        return Kind(shape, mode, is_complete, size=x.size, rows=x.rows, labels=x.labels, is_tally=x.is_tally)
    return Kind("table" if x.shape == "table" else "any", mode)


def has_no_gaps(x: Kind) -> bool:
    """Whether no value is missing, in any column if it is a frame."""
    has_whole_columns = x.has_no_other_entry and all(column.is_complete for column in x.entries.values())
    return x.is_complete or x.shape == "frame" and has_whole_columns


def each_number(given: Given) -> Kind:
    """Of a mathematical function. It has the shape of its one argument that is no scalar."""
    longer = [kind for kind in given.values() if kind.shape != "scalar"]
    if len(longer) > 1:
        return Kind("vector" if all(kind.is_vector for kind in longer) else "any", "number")
    return replace(in_shape_of(longer[0] if longer else given.first, "number"), storage="float")


def each_defined_number(given: Given) -> Kind:
    """Of a mathematical function that has a value everywhere."""
    return replace(each_number(given), is_complete=all(kind.is_complete for kind in given.values()))


def some_values(given: Given) -> Kind:
    """Of a function that chooses or reorders the values of a vector, or the rows of a frame."""
    x = given.first
    if x.shape == "frame":
        return x.with_other_rows()
    if x.is_vector:
        part = x.values(x.shape if x.shape in ("array", "rows") else "vector")
        return replace(part, is_tally=x.is_tally and x.shape == "rows")  # There may well be no row numbers.
    return UNKNOWN


def as_many_as(parameter: str, kind: Kind) -> Rule:
    """Of a function that makes the number of values that this parameter gives."""
    return lambda given: replace(kind, size=given[parameter].count)


def entry_kind(values: Kind) -> Kind:
    """Of each value that `sapply` takes from a vector, or each entry that it takes from a list."""
    if values.each_entry is not None:
        return values.each_entry
    if values.is_vector and values.mode == "factor":
        return Kind("vector", "factor", size=1)
    is_plain = values.is_vector and values.mode in ("number", "logical", "text")
    return values.values("scalar") if is_plain else UNKNOWN


def bare_vector(mode: Mode) -> Kind:
    """Of a function that drops names."""
    return Kind("vector", mode, labels=Labels.NONE)


def simplified_results(parameter: str) -> Rule:
    """Of `sapply` and its kin, which make a vector of the results of this function if each is one value."""

    def rule(given: Given) -> Kind:
        value = given[parameter].entries.get("value", UNKNOWN)
        is_vector = value.shape == "scalar" and "simplify" not in given
        return replace(value.values("vector"), storage="any") if is_vector else UNKNOWN

    return rule
