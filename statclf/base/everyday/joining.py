"""Choosing from a frame, and joining two."""

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.base.everyday.asking import order
from statclf.base.indexing.extracting import frame_rows, index1
from statclf.base.indexing.subscripts import ALL, select_inside
from statclf.base.values import RValue, cells_of, check_size, column_cells, joined
from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.inputs.frames import as_data
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import check_lengths
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.parser import parse
from statclf.rlang.state import Memory


@checks_arguments
def subset(x: object, subset: object = True, select: object = ALL, drop: bool = False) -> RValue:
    """The rows where `subset` is true, and the columns in `select`. `subset` is a mask, or an R expression in a string.

    R: `base::subset`.
    """
    x = as_pandas(x)
    check_same_order({"x": x, "subset": subset})
    if isinstance(subset, str):
        subset = Evaluator(as_data(x, "x"), Memory()).per_row(parse(subset))
    mask = cells_of(subset, "subset")
    if mask.kind != "logical":
        raise StatclfError(f"subset must hold booleans, such as x > 0, but is {mask.kind}.")
    is_vector = getattr(x, "ndim", 1) == 1
    count = len(cells_of(x)) if is_vector else len(x)
    if len(mask) != 1:
        check_lengths({"x": count, "subset": len(mask)})
    kept = np.resize(mask.numbers() == 1, count)
    return index1(x, kept) if is_vector else index1(x, kept, select, drop=drop)


@checks_arguments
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
) -> pd.DataFrame:
    """Join two frames by the columns `by`, by default those that they share. `all` keeps rows that have no partner.

    R: `base::merge`.
    """
    left, right = as_data(x, "x"), as_data(y, "y")
    by = [name for name in left.columns if name in right.columns] if by is ... else by
    keys = [
        select_inside(by if own is None else own, frame.shape[1], frame.columns, "column")
        for frame, own in ((left, by_x), (right, by_y))
    ]
    check_lengths({"by_x": len(keys[0]), "by_y": len(keys[1])})
    both = [joined([column_cells(left, a), column_cells(right, b)]) for a, b in zip(*keys, strict=True)]
    codes = np.zeros(len(left) + len(right), dtype=np.int64)
    for key in both:
        codes = pd.factorize(codes * len(codes) + pd.factorize(key.values, use_na_sentinel=False)[0])[0]
    ours, theirs = codes[: len(left)], codes[len(left) :]
    check_size(float(np.bincount(theirs, minlength=len(codes))[ours].sum()), left.shape[1] + right.shape[1])
    rows = [pd.DataFrame({"key": each, side: np.arange(len(each))}) for side, each in (("x", ours), ("y", theirs))]
    pairs = rows[1].merge(rows[0], on="key")
    lone_x = np.flatnonzero(~np.isin(ours, theirs) & (all if all_x is None else all_x))
    lone_y = np.flatnonzero(~np.isin(theirs, ours) & (all if all_y is None else all_y))
    in_x = np.concatenate([pairs.x, lone_x, np.full(len(lone_y), -1)]).astype(np.int64)
    in_y = np.concatenate([pairs.y, np.full(len(lone_x), -1), lone_y]).astype(np.int64)
    shared = [key.take(np.where(in_x < 0, len(left) + in_y, in_x)).values for key in both]
    places = order(*shared).to_numpy() - 1 if sort and shared else np.arange(len(in_x))
    rest = [
        frame.take(np.delete(np.arange(frame.shape[1]), own), axis=1)
        for frame, own in zip((left, right), keys, strict=True)
    ]
    parts = [pd.DataFrame({left.columns[at]: values[places] for at, values in zip(keys[0], shared, strict=True)})]
    for frame, other, chosen, suffix in zip(rest, rest[::-1], (in_x, in_y), cells_of(suffixes).texts(), strict=True):
        names = [f"{name}{suffix}" if name in other.columns else name for name in frame.columns]
        parts.append(frame_rows(frame, chosen[places]).set_axis(names, axis=1).reset_index(drop=True))
    return pd.concat(parts, axis=1).set_axis(pd.RangeIndex(1, len(places) + 1))
