"""Checks and small operations on the columns of a model matrix, which all the regressions share.

A column is *aliased* if it is a combination of earlier ones. It then gets no coefficient, and the fit is
rank-deficient. A `Basis` records which columns were kept.
"""

from dataclasses import replace

import numpy as np

from statclf.errors import StatclfError, UnpredictedWarning, UnsupportedError, listing, warn
from statclf.formulas.frame import Frame, ModelFrame
from statclf.inputs.accepted import PerLabel
from statclf.inputs.labels import by_label
from statclf.inputs.vectors import as_numbers
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.linalg.aliasing import Basis

# The fit factors a square matrix with a row for each column, which beyond this size takes too much time and memory.
_MAX_COLUMNS_BEYOND_ROWS = 6_000


def refuse_too_many_columns(frame: Frame) -> None:
    width = len(frame.design.column_names)
    if width > max(len(frame), _MAX_COLUMNS_BEYOND_ROWS):
        raise UnsupportedError(
            f"The model has {width:,} columns for {len(frame):,} rows. With more columns than rows, the limit "
            f"is {_MAX_COLUMNS_BEYOND_ROWS:,}, since most would be aliased. Use glmnet, or filter_features first."
        )


def refuse_lost_columns(basis: Basis, names: list[str]) -> None:
    """Refuse a column that differs from a combination of earlier ones, but by too little to survive rounding.

    To treat it as aliased would be to fit another model than the one that was asked for.
    """
    if len(basis.lost):
        raise StatclfError(
            f"What {listing(np.array(names)[basis.lost])} adds to the earlier columns is lost to "
            "rounding, as happens to powers of timestamps. Use poly(x, 2) for x + I(x^2), or try centring the "
            "variable, as in I(x - mean(x)). If the column only repeats earlier ones, leave it out."
        )


def estimable_rows(basis: Basis, frame: ModelFrame) -> ModelFrame:
    """Return new rows with any whose prediction depends on which aliased column was dropped marked as incomplete.

    Such a row breaks a dependence that held among the columns in every row of the fit, and all its results are NaN.
    """
    if basis.is_full:
        return frame
    rows = RowBlocks(frame.columns().centred(basis.centre))
    # The blocks are made small enough for the arrays that `departures` builds.
    rows = rows.in_short_blocks(len(rows.columns.products) + 3 * basis.null.shape[1])
    is_arbitrary = rows.per_row(lambda block: np.count_nonzero(basis.departures(block.x), axis=1) > 0)
    if not is_arbitrary.any():
        return frame
    named = f"row {listing(frame.labels[is_arbitrary])} of the new data"
    aliased = listing(np.array(frame.design.column_names)[~basis.is_kept])
    warn(
        f"The fit is rank-deficient, and {named} is not estimable: its prediction is NaN, since it needs a "
        f"coefficient for {aliased}, which the rows of the fit don't determine.",
        UnpredictedWarning,
        new_rows=named,
    )
    return frame.with_only_rows(np.flatnonzero(~is_arbitrary))


def with_fixed_coefficient(rows: RowBlocks, fixed: tuple[int, float] | None) -> RowBlocks:
    """Fix a coefficient at a value, by adding its column times that value to the offset.

    `fixed` is the column's place and the value. The caller then leaves that column out of the fit.
    """
    if fixed is None:
        return rows
    column, value = fixed
    values = rows.columns.select(np.array([column])).block().toarray()[:, 0]
    offset = 0.0 if rows.offset is None else rows.offset
    return replace(rows, offset=value * values + offset)


def as_start(start: PerLabel, names: list[str]) -> np.ndarray:
    """Read the argument `start`, which has a first value for each coefficient, by name or by position."""
    values = as_numbers(by_label(start, names, "start", "coefficient"), "start")
    if len(values) != len(names) or not np.isfinite(values).all():
        fault = f"has {len(values)}" if len(values) != len(names) else "has a missing or infinite one"
        raise StatclfError(f"start must have {len(names)} finite numbers, for {listing(names)}. It {fault}.")
    return values
