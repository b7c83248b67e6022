"""Frames as sets of rows. Of vectors, these functions are those of base R."""

from statclf.base import sets
from statclf.base.values import RValue, is_frame
from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.packages.dplyr.binding import stacked
from statclf.packages.dplyr.frames import Frame, checked_frame
from statclf.packages.dplyr.joins import anti_join, semi_join
from statclf.packages.dplyr.rows import distinct
from statclf.rlang.kinds import FRAME, UNKNOWN, Kind
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given


def _alike(x: object, y: object, verb: str) -> list[Frame]:
    frames = [checked_frame(each, verb) for each in (x, y)]
    if len(lone := frames[0].columns.symmetric_difference(frames[1].columns)):
        raise StatclfError(f"{verb} needs frames with the same columns, but only one has '{lone[0]}'.")
    return frames


def _kind_of_set(given: Given) -> Kind:
    return FRAME.with_other_rows() if given.first.is_frame else UNKNOWN


@tidyverse_function("dplyr::union_all", returns=FRAME, traits=Trait.TAKES_FRAME)
def union_all(x: Frame, /, y: Frame) -> Frame:
    """The rows of two frames that have the same columns."""
    return stacked(_alike(x, y, "union_all"))


@tidyverse_function("dplyr::union", "generics::union", returns=_kind_of_set)
def union(x: object, y: object) -> RValue:
    """The distinct rows that are in either frame, or the distinct values in either vector."""
    return distinct(stacked(_alike(x, y, "union"))) if is_frame(as_pandas(x)) else sets.union(x, y)


@tidyverse_function("dplyr::intersect", "generics::intersect", returns=_kind_of_set)
def intersect(x: object, y: object) -> RValue:
    """The distinct rows or values of `x` that are in `y` too."""
    return distinct(semi_join(*_alike(x, y, "intersect"))) if is_frame(as_pandas(x)) else sets.intersect(x, y)


@tidyverse_function("dplyr::setdiff", "generics::setdiff", returns=_kind_of_set)
def setdiff(x: object, y: object) -> RValue:
    """The distinct rows or values of `x` that are not in `y`."""
    return distinct(anti_join(*_alike(x, y, "setdiff"))) if is_frame(as_pandas(x)) else sets.setdiff(x, y)
