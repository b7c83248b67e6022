"""Values that depend on a row's place among the others: ranks, neighbours and running summaries."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from statclf.base.values import NA, Cells, RValue, is_frame
from statclf.inputs.vectors import as_count
from statclf.packages.dplyr.combining import taken
from statclf.packages.dplyr.conditions import chosen
from statclf.packages.dplyr.order import dense_ranks, sorted_positions
from statclf.packages.dplyr.summaries import Group
from statclf.packages.vectors import Paired, booleans, in_type_of, integers, kind_of_paired
from statclf.rlang.kinds import COUNT, Kind, Mode
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given, Rule

_RANK = replace(COUNT, low=1)


def _ranks(x: Cells, method: Literal["first", "min", "max", "dense"]) -> np.ndarray:
    return pd.Series(dense_ranks(x)).rank(method=method).to_numpy()


def _kind_of_ranks(given: Given) -> Kind:
    x = given["x"]
    if x.shape == "frame":
        return replace(_RANK.values("column", x.size), rows=x.rows, labels=x.labels)
    return kind_of_paired([x], _RANK if x.is_complete else Kind(mode="number"))


def _each(mode: Mode) -> Rule:
    return lambda given: kind_of_paired([given["x"]], Kind(mode=mode, storage="float" if mode == "number" else "any"))


@tidyverse_function("dplyr::row_number", returns=_kind_of_ranks, traits=Trait.IGNORES_NAMES)
def row_number(x: RValue) -> RValue:
    """Each value's rank from 1, with ties in their order; or given the rows of a frame or group, their positions.

    As in all of dplyr's ranks, a missing value has none, and text is in the order of its code points.

    >>> rprint(row_number(c(20, 10, NA, 20)))
    [1]  2  1 NA  3
    """
    if is_frame(x) or isinstance(x, Group):
        return pd.Series(np.arange(1, len(x) + 1), x.index, name="row_number")
    rows = Paired({"x": x})
    return rows.result(integers(_ranks(rows["x"], "first")))


@tidyverse_function("dplyr::min_rank", returns=_kind_of_ranks, traits=Trait.IGNORES_NAMES)
def min_rank(x: object) -> RValue:
    """Each value's rank from 1, where ties share the least of theirs."""
    rows = Paired({"x": x})
    return rows.result(integers(_ranks(rows["x"], "min")))


@tidyverse_function("dplyr::dense_rank", returns=_kind_of_ranks, traits=Trait.IGNORES_NAMES)
def dense_rank(x: object) -> RValue:
    """Each value's rank from 1 among the distinct values."""
    rows = Paired({"x": x})
    return rows.result(integers(_ranks(rows["x"], "dense")))


@tidyverse_function("dplyr::percent_rank", returns=_each("number"), traits=Trait.IGNORES_NAMES)
def percent_rank(x: object) -> RValue:
    """The share of the other values that are less than each."""
    rows = Paired({"x": x})
    with np.errstate(invalid="ignore"):
        return rows.result((_ranks(rows["x"], "min") - 1) / (np.sum(~rows["x"].missing()) - 1))


@tidyverse_function("dplyr::cume_dist", returns=_each("number"), traits=Trait.IGNORES_NAMES)
def cume_dist(x: object) -> RValue:
    """The share of the values that are no greater than each."""
    rows = Paired({"x": x})
    return rows.result(_ranks(rows["x"], "max") / np.sum(~rows["x"].missing()))


@tidyverse_function("dplyr::ntile", returns=_kind_of_ranks, traits=Trait.IGNORES_NAMES)
def ntile(x: object, n: float) -> RValue:
    """Which of `n` groups of nearly equal size each value falls in, from the least. The larger groups come first."""
    rows = Paired({"x": x})
    before = _ranks(rows["x"], "first") - 1
    size, larger = divmod(int(np.sum(~rows["x"].missing())), as_count(n, "n"))
    is_in_larger = before < larger * (size + 1)
    return rows.result(integers(1 + np.where(is_in_larger, before // (size + 1), (before - larger) // max(size, 1))))


def _shifted(x: object, step: int, default: object, order_by: object) -> RValue:
    rows = Paired({"x": x} if order_by is None else {"x": x, "order_by": order_by})
    order = np.arange(rows.size) if order_by is None else sorted_positions([rows["order_by"]])
    places = np.argsort(order) + max(-rows.size, min(step, rows.size))
    is_outside = (places < 0) | (places >= rows.size)
    shifted = taken(rows["x"], order[np.where(is_outside, 0, places)])
    filler = in_type_of(rows["x"], NA if default is None else default, "default")
    return rows.result(chosen([shifted, filler], is_outside.astype(np.int64)))


def _kind_shifted(given: Given) -> Kind:
    x = given["x"]
    paired = [given[name] for name in ("x", "order_by") if name in given]
    return kind_of_paired(paired, Kind(mode=x.mode, is_complete=x.is_complete and given["default"].is_complete))


@tidyverse_function("dplyr::lag", returns=_kind_shifted, traits=Trait.IGNORES_NAMES)
def lag(x: object, n: float = 1, default: object = None, order_by: object = None) -> RValue:
    """The value `n` rows before each, in the order of `order_by` if that is given, or else `default`.

    >>> rprint(lag(c(3, 5, 8)))
    [1] NA  3  5
    """
    return _shifted(x, -as_count(n, "n", 0), default, order_by)


@tidyverse_function("dplyr::lead", returns=_kind_shifted, traits=Trait.IGNORES_NAMES)
def lead(x: object, n: float = 1, default: object = None, order_by: object = None) -> RValue:
    """The value `n` rows after each, in the order of `order_by` if that is given, or else `default`."""
    return _shifted(x, as_count(n, "n", 0), default, order_by)


@tidyverse_function("dplyr::cummean", returns=_each("number"), traits=Trait.IGNORES_NAMES)
def cummean(x: object) -> RValue:
    """The mean of the values so far."""
    rows = Paired({"x": x})
    with np.errstate(invalid="ignore"):
        return rows.result(rows["x"].numbers().cumsum() / np.arange(1, rows.size + 1))


def _so_far(x: object, decider: bool) -> RValue:
    """One value that is `decider` settles the result. Until then, a missing one leaves it open."""
    rows = Paired({"x": x})
    truth = rows.truth("x")
    is_settled = np.logical_or.accumulate(truth == decider)
    return rows.result(booleans(is_settled == decider, np.logical_or.accumulate(np.isnan(truth)) & ~is_settled))


@tidyverse_function("dplyr::cumall", returns=_each("logical"), traits=Trait.IGNORES_NAMES)
def cumall(x: object) -> RValue:
    """Whether all the values so far are true."""
    return _so_far(x, False)


@tidyverse_function("dplyr::cumany", returns=_each("logical"), traits=Trait.IGNORES_NAMES)
def cumany(x: object) -> RValue:
    """Whether any value so far is true."""
    return _so_far(x, True)
