"""Rules that several verbs share for the kind of frame that they give."""

from dataclasses import replace

from statclf.rlang.kinds import FRAME, TIBBLE, UNKNOWN, Kind, Labels, Shuffled
from statclf.rlang.results import Given


def some_rows(given: Given) -> Kind:
    """Of a verb that chooses or reorders rows."""
    return given.first.with_other_rows()


def reordered_rows(given: Given) -> Kind:
    """Of a verb that may give all the rows in another order, with their labels if those are text."""
    return replace(some_rows(given), rows=Shuffled())


def with_unknown_columns(frame: Kind) -> Kind:
    """The same rows. The groups may have other names."""
    return replace(frame, entries={}, has_no_other_entry=False, groups=None if frame.groups else frame.groups)


def chosen_columns(frame: Kind, choice: Kind) -> dict[str, Kind] | None:
    """The kinds of the columns of a choice, by their new names, if it is known."""
    if not isinstance(choice.value, tuple):
        return None
    return {new: frame.entries.get(old, UNKNOWN) for new, old in choice.value}


def new_rows(frame: Kind, entries: dict[str, Kind], *, has_no_other_entry: bool, groups: tuple | None) -> Kind:
    """Of a frame that is made afresh from another, as a summary is."""
    start = TIBBLE if frame.may_be_tibble else replace(FRAME, labels=Labels.POSITIONS, may_be_tibble=False)
    return replace(start, entries=entries, has_no_other_entry=has_no_other_entry, groups=groups)
