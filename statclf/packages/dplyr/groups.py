"""The groups of a frame's rows, and the values of an expression in each."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from statclf.base.tibbles import grouping_of, is_tibble, marked
from statclf.base.values import Cells, check_size, joined
from statclf.errors import StatclfError
from statclf.inputs.groups import positions_by_code
from statclf.inputs.snapshots import COPIES_ON_WRITE
from statclf.packages.dplyr.frames import Frame, as_column, column, new_frame
from statclf.packages.dplyr.order import combination_codes
from statclf.packages.dplyr.selection import selected_names

# The rows that an expression is given name here the columns that made them a group, which `across` leaves alone.
KEY_COLUMNS = "key columns"


@dataclass(frozen=True)
class Groups:
    """`keys` has a row for each group, and `rows` its positions from 0. A frame with no groups is one group."""

    keys: Frame
    rows: list[np.ndarray]

    @property
    def columns(self) -> list[str]:
        return list(self.keys.columns)

    @property
    def order(self) -> np.ndarray:
        """The positions of the rows, group after group."""
        return np.concatenate([np.empty(0, dtype=np.int64), *self.rows])

    def parts(self, frame: Frame) -> Iterator[Frame]:
        """Each group's rows. If there is no group, one with no rows lets an expression show its type."""
        in_order = frame.take(self.order) if len(self.rows) > 1 else frame.copy(deep=not COPIES_ON_WRITE)
        marked(in_order, is_tibble=is_tibble(frame)).attrs[KEY_COLUMNS] = self.columns
        if len(self.rows) <= 1:
            return iter([in_order])
        ends = itertools.pairwise(itertools.accumulate(map(len, self.rows), initial=0))
        return (in_order.iloc[start:end] for start, end in ends)

    def for_each_row(self, values: Sequence[object], name: str) -> Cells:
        """The values of each of the `parts`, in the order of the frame's rows."""
        counts = list(map(len, self.rows)) or [0]
        cells = joined([as_column(value, count, name) for value, count in zip(values, counts, strict=True)])
        return cells.take(np.argsort(self.order)) if len(self.rows) > 1 else cells


def groups_of(frame: Frame, by: object = None) -> Groups:
    """The frame's own groups, sorted; or those of the columns `by`, in the order in which they first appear."""
    grouping = grouping_of(frame)
    if by is not None and grouping:
        raise StatclfError("The frame has groups already, so it cannot be given others here. Use ungroup first.")
    names = list(grouping.columns) if by is None else selected_names(frame, by)
    keys = {name: column(frame, name) for name in names}
    if not names and not grouping:
        return Groups(new_frame({}, 1), [np.arange(len(frame))])
    if grouping.keeps_empty and any(key.kind == "factor" for key in keys.values()):
        return _with_empty_groups(keys)
    codes = np.arange(len(frame)) if grouping.is_rowwise else combination_codes(list(keys.values()), len(frame))
    rows = positions_by_code(codes if by is None else pd.factorize(codes)[0])
    firsts = np.array([each[0] for each in rows], dtype=np.int64)
    return Groups(new_frame({name: key.take(firsts).values for name, key in keys.items()}, len(rows)), rows)


def _with_empty_groups(keys: dict[str, Cells]) -> Groups:
    """Each group is split by every level of a factor. An empty one has a missing value for any other kind of key."""
    groups: list[tuple[tuple[int, ...], np.ndarray]] = [((), np.arange(len(next(iter(keys.values())))))]
    sources: dict[str, Cells] = {}
    for name, key in keys.items():
        finer = []
        if isinstance(key.values, pd.Categorical):
            count = len(key.values.categories)
            check_size(len(groups), count)
            sources[name] = Cells(pd.Categorical.from_codes(np.arange(count), dtype=key.values.dtype))
            codes = np.where(key.missing(), count, key.values.codes)
            for places, rows in groups:
                levels = enumerate(positions_by_code(codes[rows], count))
                finer += [((*places, level if level < count else -1), rows[part]) for level, part in levels]
        else:
            sources[name] = key
            for places, rows in groups:
                parts = [rows[part] for part in positions_by_code(combination_codes([key.take(rows)], len(rows)))]
                finer += [((*places, part[0]), part) for part in parts] or [((*places, -1), rows)]
        groups = finer
    positions = np.array([places for places, _ in groups], dtype=np.int64).reshape(len(groups), len(keys))
    columns = {name: source.take(positions[:, at]).values for at, (name, source) in enumerate(sources.items())}
    return Groups(new_frame(columns, len(groups)), [rows for _, rows in groups])
