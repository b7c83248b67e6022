"""Choosing rows by their place in each group: the first, the greatest, or some at random."""

import math
from collections.abc import Callable

import numpy as np
import scipy

from statclf.base.draws.univariate import sample
from statclf.base.flags import as_flag
from statclf.base.values import cells_of, is_callable
from statclf.errors import StatclfError
from statclf.inputs.vectors import as_number
from statclf.packages.dplyr.expressions import row_values
from statclf.packages.dplyr.frames import Frame, checked_frame, rows_of
from statclf.packages.dplyr.groups import Groups, groups_of
from statclf.packages.dplyr.kinds import reordered_rows, some_rows
from statclf.packages.dplyr.order import dense_ranks
from statclf.rlang.records import Trait, tidyverse_function


def _sliced(frame: Frame, groups: Groups, choose: Callable[[np.ndarray], np.ndarray]) -> Frame:
    """`choose` gets the positions of a group's rows in the frame, and gives those to keep."""
    return rows_of(frame, np.concatenate([np.empty(0, dtype=np.int64), *map(choose, groups.rows)]))


def _numbers_for(part: Frame, value: object, name: str) -> np.ndarray:
    cells = cells_of(value(part) if is_callable(value) else value, name)
    if cells.kind not in ("numeric", "integer") and len(cells):
        raise StatclfError(f"{name} must be numbers, not {cells.kind}. For a mask, use filter_.")
    return cells.numbers()


@tidyverse_function(
    "dplyr::slice", returns=some_rows, traits=Trait.TAKES_FRAME, among_columns="...", chooses_columns=".by"
)
def slice_(data: Frame, /, *positions: object, _by: object = None) -> Frame:
    """The rows of each group at positions that count from 1, or all but those at negative ones.

    A position past the end is passed over.
    """
    frame = checked_frame(data, "slice")
    groups = groups_of(frame, _by)
    parts = groups.parts(frame)

    def choose(rows: np.ndarray) -> np.ndarray:
        part = next(parts)
        numbers = np.concatenate([np.empty(0), *(_numbers_for(part, each, "The positions") for each in positions)])
        numbers = numbers[~np.isnan(numbers)]
        if (numbers % 1).any() or (numbers < 0).any() and (numbers > 0).any():
            raise StatclfError("The positions must be whole numbers, either all positive or all negative.")
        places = np.abs(numbers[(numbers != 0) & (np.abs(numbers) <= len(rows))]).astype(np.int64) - 1
        return np.delete(rows, places) if (numbers < 0).any() else rows[places]

    return _sliced(frame, groups, choose)


def _sizes(n: float | None, prop: float | None, *, may_repeat: bool = False) -> Callable[[int], int]:
    """How many rows to take of a group of some size. A negative number or share says how many to leave."""
    if n is not None and prop is not None:
        raise StatclfError("Give n or prop, not both.")
    given = as_number(1 if n is None else n, "n") if prop is None else as_number(prop, "prop")
    if prop is None and math.isfinite(given) and given % 1:
        raise StatclfError(f"n must be a whole number, not {given:g}. For a share of the rows, use prop.")

    def size(count: int) -> int:
        wanted = given if prop is None else given * count
        if given < 0:
            return math.ceil(max(count + wanted, 0))
        return math.floor(wanted if may_repeat and count else min(wanted, count))

    return size


@tidyverse_function("dplyr::slice_head", returns=some_rows, traits=Trait.TAKES_FRAME, chooses_columns="by")
def slice_head(data: Frame, /, *, n: float | None = None, prop: float | None = None, by: object = None) -> Frame:
    """The first `n` rows of each group, or that share of them."""
    frame = checked_frame(data, "slice_head")
    size = _sizes(n, prop)
    return _sliced(frame, groups_of(frame, by), lambda rows: rows[: size(len(rows))])


@tidyverse_function("dplyr::slice_tail", returns=some_rows, traits=Trait.TAKES_FRAME, chooses_columns="by")
def slice_tail(data: Frame, /, *, n: float | None = None, prop: float | None = None, by: object = None) -> Frame:
    """The last `n` rows of each group, or that share of them."""
    frame = checked_frame(data, "slice_tail")
    size = _sizes(n, prop)
    return _sliced(frame, groups_of(frame, by), lambda rows: rows[len(rows) - size(len(rows)) :])


def _extremes(
    frame: Frame, key: object, sign: int, size: Callable[[int], int], by: object, with_ties: bool, na_rm: bool
) -> Frame:
    groups = groups_of(frame, by)
    values = np.nan_to_num(sign * dense_ranks(row_values(key, frame, groups, "order_by")), nan=np.inf)
    method = "min" if as_flag(with_ties, "with_ties") else "ordinal"
    is_allowed = np.isfinite(values) | (not as_flag(na_rm, "na_rm"))

    def choose(rows: np.ndarray) -> np.ndarray:
        kept = rows[(scipy.stats.rankdata(values[rows], method) <= size(len(rows))) & is_allowed[rows]]
        return kept[np.argsort(values[kept], kind="stable")]

    return _sliced(frame, groups, choose)


@tidyverse_function(
    "dplyr::slice_min", returns=some_rows, traits=Trait.TAKES_FRAME, column_keys="order_by", chooses_columns="by"
)
def slice_min(
    data: Frame,
    /,
    order_by: object,
    *,
    n: float | None = None,
    prop: float | None = None,
    by: object = None,
    with_ties: bool = True,
    na_rm: bool = False,
) -> Frame:
    """The rows of each group with the `n` least values, in order, and any that tie with the last."""
    return _extremes(checked_frame(data, "slice_min"), order_by, 1, _sizes(n, prop), by, with_ties, na_rm)


@tidyverse_function(
    "dplyr::slice_max", returns=some_rows, traits=Trait.TAKES_FRAME, column_keys="order_by", chooses_columns="by"
)
def slice_max(
    data: Frame,
    /,
    order_by: object,
    *,
    n: float | None = None,
    prop: float | None = None,
    by: object = None,
    with_ties: bool = True,
    na_rm: bool = False,
) -> Frame:
    """The rows of each group with the `n` greatest values, in order, and any that tie with the last."""
    return _extremes(checked_frame(data, "slice_max"), order_by, -1, _sizes(n, prop), by, with_ties, na_rm)


@tidyverse_function("dplyr::top_n", returns=some_rows, traits=Trait.TAKES_FRAME, column_keys="wt")
def top_n(data: Frame, /, n: float, wt: object = None) -> Frame:
    """The rows of each group with the `n` greatest values of `wt`, or of the last column, in the order that they have.

    A negative `n` takes the least.
    """
    frame = checked_frame(data, "top_n")
    count = as_number(n, "n")
    groups = groups_of(frame)
    values = dense_ranks(row_values(frame.columns[-1] if wt is None else wt, frame, groups, "wt")) * -np.sign(count)
    is_kept = np.zeros(len(frame), dtype=bool)
    for rows in groups.rows:
        is_kept[rows] = scipy.stats.rankdata(values[rows], "min", nan_policy="omit") <= abs(count)
    return rows_of(frame, np.flatnonzero(is_kept))


def _drawn(frame: Frame, by: object, size: Callable[[int], float], replace: bool, weight: object) -> Frame:
    groups = groups_of(frame, by)
    weights = None if weight is None else row_values(weight, frame, groups, "The weights").numbers("The weights")

    def choose(rows: np.ndarray) -> np.ndarray:
        drawn = sample(len(rows), size(len(rows)), replace, None if weights is None else weights[rows])
        return rows[drawn.to_numpy() - 1]

    return _sliced(frame, groups, choose)


_DRAWS_ROWS = Trait.TAKES_FRAME | Trait.DRAWS


@tidyverse_function(
    "dplyr::slice_sample", returns=reordered_rows, traits=_DRAWS_ROWS, column_keys="weight_by", chooses_columns="by"
)
def slice_sample(
    data: Frame,
    /,
    *,
    n: float | None = None,
    prop: float | None = None,
    by: object = None,
    weight_by: object = None,
    replace: bool = False,
) -> Frame:
    """`n` rows of each group at random, or that share of them, rounded down. After `set_seed` they are R's."""
    size = _sizes(n, prop, may_repeat=as_flag(replace, "replace"))
    return _drawn(checked_frame(data, "slice_sample"), by, size, replace, weight_by)


@tidyverse_function("dplyr::sample_n", returns=reordered_rows, traits=_DRAWS_ROWS, column_keys="weight")
def sample_n(data: Frame, /, size: float, replace: bool = False, weight: object = None) -> Frame:
    """So many rows of each group at random."""
    return _drawn(checked_frame(data, "sample_n"), None, lambda count: size, replace, weight)


@tidyverse_function("dplyr::sample_frac", returns=reordered_rows, traits=_DRAWS_ROWS, column_keys="weight")
def sample_frac(data: Frame, /, size: float = 1, replace: bool = False, weight: object = None) -> Frame:
    """A share of the rows of each group at random, rounded to the nearest number."""
    share = as_number(size, "size", 0)
    return _drawn(checked_frame(data, "sample_frac"), None, lambda count: round(count * share), replace, weight)
