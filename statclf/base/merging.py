"""Joining two data frames by the values of some columns."""

import numpy as np
import pandas as pd

from statclf.base.data_tables import in_byte_order
from statclf.base.flags import as_flag
from statclf.base.frames import as_data_frame, frame_of
from statclf.base.indexing.extracting import frame_rows
from statclf.base.indexing.subscripts import select_inside
from statclf.base.names import rownames
from statclf.base.ordering import order
from statclf.base.recycling import LIKE_R
from statclf.base.row_labels import automatic_labels
from statclf.base.tibbles import as_table, marked, may_have_key, plain_frame
from statclf.base.values import Cells, cells_of, check_size, column_cells, is_frame, joined, object_array
from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.inputs.frames import as_data
from statclf.inputs.vectors import check_lengths
from statclf.numerics.sorting import shell_order
from statclf.printing.data_tables import is_data_table
from statclf.rlang.kinds import NUMBERED_FRAME
from statclf.rlang.records import Trait, r_function


@r_function("base::merge", returns=plain_frame(NUMBERED_FRAME), traits=Trait.NEEDS_ROWS, r_defaults=LIKE_R)
def merge(
    x: object,
    y: object,
    by: object = ...,
    by_x: object = None,
    by_y: object = None,
    all: bool = False,
    all_x: bool | None = None,
    all_y: bool | None = None,
    sort: bool = True,
    suffixes: object = (".x", ".y"),
    *,
    like_r: bool = False,
) -> pd.DataFrame:
    """Join two frames by the columns `by`, by default those that they share. `all` keeps rows that have no partner.

    Among the columns, 0 and "row.names" stand for the row labels. With `like_r`, the rows come in R's order: several
    keys sort as text, and among equal keys the order is not that of either frame. If `x` is a data.table, so is the
    result, in data.table's order.
    """
    left = as_data(x, "x") if is_frame(as_pandas(x)) else as_data_frame(x)
    right = as_data(y, "y") if is_frame(as_pandas(y)) else as_data_frame(y)
    is_table = is_data_table(x)
    if is_table and by is ... and by_x is None and may_have_key(left):
        raise StatclfError("R would join this data.table by the key that an earlier merge gave it. Pass by.")
    by = [name for name in left.columns if name in right.columns] if by is ... else by
    left, keys_x = _with_keys(left, by if by_x is None else by_x)
    right, keys_y = _with_keys(right, by if by_y is None else by_y)
    check_lengths({"by_x": len(keys_x), "by_y": len(keys_y)})
    both = [_key(column_cells(left, a), column_cells(right, b)) for a, b in zip(keys_x, keys_y, strict=True)]
    codes = np.zeros(len(left) + len(right), dtype=np.int64)
    for key in both:
        codes = pd.factorize(codes * len(codes) + pd.factorize(key.values, use_na_sentinel=False)[0])[0]
    ours = codes[: len(left)]
    theirs = codes[len(left) :]
    check_size(float(np.bincount(theirs, minlength=len(codes))[ours].sum()), left.shape[1] + right.shape[1])
    keeps_x = as_flag(all if all_x is None else all_x, "all_x")
    keeps_y = as_flag(all if all_y is None else all_y, "all_y")
    if is_table:
        in_x, in_y = _pairs_of_table(ours, theirs, keeps_x, keeps_y)
    elif both:
        in_x, in_y = (_pairs if like_r else _pairs_in_order)(ours, theirs, keeps_x, keeps_y)
    else:
        in_y, in_x = np.divmod(np.arange(len(left) * len(right)), max(len(left), 1))
    shared = [key.take(np.where(in_x < 0, len(left) + in_y, in_x)) for key in both]
    places = np.arange(len(in_x))
    if as_flag(sort, "sort") and shared:
        places = _places_in_table(shared) if is_table else _sorted_places(shared, like_r)
    rest = [each.iloc[:, np.delete(np.arange(each.shape[1]), own)] for each, own in ((left, keys_x), (right, keys_y))]
    parts = [frame_of((key.values[places] for key in shared), pd.RangeIndex(len(places)), left.columns[keys_x])]
    taken = [rest[1].columns, left.columns]
    for frame, other, chosen, suffix in zip(rest, taken, (in_x, in_y), cells_of(suffixes).texts(), strict=True):
        names = [f"{name}{suffix}" if name in other else name for name in frame.columns]
        parts.append(frame_rows(frame, chosen[places]).set_axis(names, axis=1).reset_index(drop=True))
    merged = pd.concat(parts, axis=1).set_axis(automatic_labels(len(places)))
    return as_table(merged, may_have_key=True) if is_table else marked(merged, is_tibble=False)


def _with_keys(frame: pd.DataFrame, by: object) -> tuple[pd.DataFrame, np.ndarray]:
    """The positions of the columns to join by, in a frame with a column of its row labels if they are asked for."""
    wanted = cells_of(by, "by")
    is_text = wanted.kind == "character"
    are_labels = np.asarray(wanted.values == ("row.names" if is_text else 0))
    if wanted.kind == "logical" or not are_labels.any() or "row.names" in frame.columns:
        return frame, select_inside(by, frame.shape[1], frame.columns, "column")
    labelled = frame.copy()
    labelled.insert(0, "Row.names", rownames(frame), allow_duplicates=True)
    keys = np.where(are_labels, "Row.names", wanted.values) if is_text else wanted.numbers() + 1
    return labelled, select_inside(keys, labelled.shape[1], labelled.columns, "column")


def _key(ours: Cells, theirs: Cells) -> Cells:
    """The values of both sides. A factor on the left stays one, and is so sorted by its levels."""
    if ours.kind == "factor" and theirs.kind == "character":
        theirs = Cells(pd.Categorical.from_codes(*pd.factorize(theirs.values)))
    return joined([ours, theirs])


def _pairs(ours: np.ndarray, theirs: np.ndarray, keeps_x: bool, keeps_y: bool) -> tuple[np.ndarray, np.ndarray]:
    """The rows of each side that make the rows of the result, with -1 for none."""
    keys_x = np.where(np.isin(ours, theirs), ours, -1)
    keys_y = np.where(np.isin(theirs, ours), theirs, -1)
    order_x = shell_order(keys_x)
    order_y = shell_order(keys_y)
    lone_x, paired_x = np.split(order_x, [np.count_nonzero(keys_x < 0)])
    lone_y, paired_y = np.split(order_y, [np.count_nonzero(keys_y < 0)])
    lone_x = lone_x if keeps_x else lone_x[:0]
    lone_y = lone_y if keeps_y else lone_y[:0]
    starts = np.searchsorted(keys_y[paired_y], keys_x[paired_x])
    counts = np.searchsorted(keys_y[paired_y], keys_x[paired_x], side="right") - starts
    partners = paired_y[np.arange(counts.sum()) + np.repeat(starts + counts - counts.cumsum(), counts)]
    in_x = np.concatenate([np.repeat(paired_x, counts), lone_x, np.full(len(lone_y), -1)])
    return in_x, np.concatenate([partners, np.full(len(lone_x), -1), lone_y])


def _pairs_in_order(
    ours: np.ndarray, theirs: np.ndarray, keeps_x: bool, keeps_y: bool
) -> tuple[np.ndarray, np.ndarray]:
    """`_pairs`, in the order of the right side's rows, and for each of those in the order of the left's."""
    in_x, in_y = _pairs(ours, theirs, keeps_x, keeps_y)
    places = np.lexsort((in_x, in_y, in_y < 0, in_x < 0))
    return in_x[places], in_y[places]


def _pairs_of_table(
    ours: np.ndarray, theirs: np.ndarray, keeps_x: bool, keeps_y: bool
) -> tuple[np.ndarray, np.ndarray]:
    """`_pairs`, in the order of the left side's rows. Those that only the right side has come last."""
    in_x, in_y = _pairs(ours, theirs, keeps_x, keeps_y)
    places = np.lexsort((in_y, in_x, in_x < 0))
    return in_x[places], in_y[places]


def _places_in_table(keys: list[Cells]) -> np.ndarray:
    """A data.table sorts text by bytes, and puts missing values first."""
    return order(*(in_byte_order(key).values for key in keys), na_last=False).to_numpy() - 1


def _sorted_places(keys: list[Cells], like_r: bool) -> np.ndarray:
    """R sorts several keys as one text, so that 10 comes before 2."""
    if len(keys) == 1 or not like_r:
        return order(*(key.values for key in keys)).to_numpy() - 1
    texts = (object_array("NA" if text is None else text for text in key.texts()) for key in keys)
    return order(*texts).to_numpy() - 1
