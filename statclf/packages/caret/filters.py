"""Find the columns that are not worth giving to a model, because they hardly vary or repeat other columns."""

from dataclasses import replace
from typing import Literal, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.row_labels import automatic_labels
from statclf.errors import StatclfError
from statclf.inputs.accepted import MatrixLike
from statclf.inputs.factors import as_factor
from statclf.inputs.matrices import are_names, as_matrix, numeric_frame
from statclf.inputs.vectors import as_number
from statclf.rlang.kinds import MASK, NUMBERS, ROWS, TEXTS, UNKNOWN, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given
from statclf.rownumbers import RowNumbers

# From this many columns, caret by default judges all correlated pairs at once, which is quicker.
_MOST_FOR_EXACT = 100
_METRICS = Kind(
    "frame",
    entries={
        "freqRatio": NUMBERS.values(),
        "percentUnique": NUMBERS.values(),
        "zeroVar": MASK.values(),
        "nzv": MASK.values(),
    },
    has_no_other_entry=True,
    may_be_tibble=False,
    groups=(),
)


class _ColumnNumbers(RowNumbers):
    """The usual advice for `RowNumbers` would have the user select rows with them."""

    _how_to_select = "These are numbers of columns. Ask for names=True instead, and write x.drop(columns=names)."


def _kind_of_found(given: Given) -> Kind:
    for flag, kind in (("saveMetrics", _METRICS), ("names", TEXTS)):
        if flag in given and given[flag].value is not False:
            return kind if given[flag].value is True else UNKNOWN
    return replace(ROWS, is_tally=True)


@overload
def nearZeroVar(
    x: MatrixLike,
    freqCut: float = 19,
    uniqueCut: float = 10,
    saveMetrics: Literal[False] = False,
    names: Literal[False] = False,
) -> RowNumbers: ...
@overload
def nearZeroVar(
    x: MatrixLike, freqCut: float = 19, uniqueCut: float = 10, *, saveMetrics: Literal[True], names: bool = False
) -> pd.DataFrame: ...
@overload
def nearZeroVar(
    x: MatrixLike,
    freqCut: float = 19,
    uniqueCut: float = 10,
    saveMetrics: Literal[False] = False,
    *,
    names: Literal[True],
) -> np.ndarray: ...
@overload
def nearZeroVar(
    x: MatrixLike, freqCut: float = 19, uniqueCut: float = 10, saveMetrics: bool = False, names: bool = False
) -> RowNumbers | np.ndarray | pd.DataFrame: ...
@r_function(
    "caret::nearZeroVar",
    "caret::nzv",
    returns=_kind_of_found,
    traits=Trait.IGNORES_NAMES,
    dropped="foreach allowParallel",
)
def nearZeroVar(
    x: MatrixLike, freqCut: float = 19, uniqueCut: float = 10, saveMetrics: bool = False, names: bool = False
) -> RowNumbers | np.ndarray | pd.DataFrame:
    """The numbers, from 1, of the columns that are constant or nearly so. With `names`, their names.

    A column is nearly constant if its commonest value is over `freqCut` times as common as the next, and its distinct
    values are at most `uniqueCut` percent of the rows. `saveMetrics` gives a frame of these figures for every column.

    >>> rprint(nearZeroVar(data("Caravan").iloc[:, :50], names=True))
    [1] "PWABEDR" "PWALAND" "PBESAUT" "PMOTSCO" "PVRAAUT"
    """
    frame = as_matrix(x, "x")
    metrics = variation_metrics(frame, freqCut, uniqueCut)
    if as_flag(saveMetrics, "saveMetrics"):
        has_names = are_names(frame.columns) and not isinstance(x, pd.Series)
        return metrics if has_names else metrics.set_axis(automatic_labels(len(metrics)))
    found = np.flatnonzero(metrics["nzv"])
    return _column_names(frame, found) if as_flag(names, "names") else _ColumnNumbers(found + 1)


def variation_metrics(frame: pd.DataFrame, freqCut: float, uniqueCut: float) -> pd.DataFrame:
    """A row for each column, as `nearZeroVar` gives with `saveMetrics`. Missing values are no value, but are rows."""
    if not len(frame):
        raise StatclfError("x has no rows.")
    counts = [_counts_of_values(column, f"Column '{name}'") for name, column in frame.items()]
    distinct = np.array([len(each) for each in counts], dtype=int)
    ratios = np.array([each[-1] / each[-2] if len(each) > 1 else 0.0 for each in counts], dtype=float)
    percentages = 100 * distinct / len(frame)
    is_constant = distinct < 2
    is_lopsided = (ratios > as_number(freqCut, "freqCut")) & (percentages <= as_number(uniqueCut, "uniqueCut"))
    return pd.DataFrame(
        {"freqRatio": ratios, "percentUnique": percentages, "zeroVar": is_constant, "nzv": is_constant | is_lopsided},
        frame.columns,
    )


def _counts_of_values(column: pd.Series, name: str) -> np.ndarray:
    """How often each of the column's values occurs, from the rarest to the commonest."""
    codes = as_factor(column, name).codes
    counts = np.bincount(codes[codes >= 0])
    return np.sort(counts[counts > 0])


@overload
def findCorrelation(
    x: MatrixLike, cutoff: float = 0.9, *, names: Literal[False] = False, exact: bool | None = None
) -> RowNumbers: ...
@overload
def findCorrelation(
    x: MatrixLike, cutoff: float = 0.9, *, names: Literal[True], exact: bool | None = None
) -> np.ndarray: ...
@r_function(
    "caret::findCorrelation",
    returns=_kind_of_found,
    traits=Trait.NEEDS_ROWS,
    formals="x cutoff verbose names exact",
    dropped="verbose=False",
)
def findCorrelation(
    x: MatrixLike, cutoff: float = 0.9, *, names: bool = False, exact: bool | None = None
) -> RowNumbers | np.ndarray:
    """The numbers, from 1, of columns to drop so that no others correlate above `cutoff`. With `names`, their names.

    `x` is a matrix of correlations. Of each such pair, the column goes that is more correlated with the rest. With
    `exact`, the default below 100 columns, that is judged again after each drop, so that fewer go.

    >>> rprint(findCorrelation(cor(data("mtcars")), cutoff=0.85, names=True))
    [1] "cyl"  "disp" "mpg"
    """
    frame = numeric_frame(x, "x", finite=False)
    sizes = np.abs(frame.to_numpy())
    if np.isnan(sizes).any():
        raise StatclfError("x has missing correlations. Drop the constant columns and the incomplete rows first.")
    if sizes.shape[0] != sizes.shape[1] or not np.allclose(sizes, sizes.T):
        raise StatclfError("x must be a symmetric matrix of correlations, such as cor(d).")
    is_exact = len(sizes) < _MOST_FOR_EXACT if exact is None else as_flag(exact, "exact")
    search = _dropped_in_turn if is_exact else _dropped_at_once
    dropped = search(sizes, as_number(cutoff, "cutoff"))
    return _column_names(frame, dropped) if as_flag(names, "names") else _ColumnNumbers(dropped + 1)


def _dropped_at_once(sizes: np.ndarray, cutoff: float) -> np.ndarray:
    """Of each pair above the cutoff, the one with the greater mean correlation, or on a tie the earlier."""
    means = sizes.mean(axis=0, dtype=np.longdouble).astype(float)
    later, earlier = np.nonzero(np.tril(sizes > cutoff, -1))
    drops_later = means[later] > means[earlier]
    return pd.unique(np.concatenate([later[drops_later], earlier[~drops_later]]))


def _dropped_in_turn(sizes: np.ndarray, cutoff: float) -> np.ndarray:
    """Go through the pairs, starting from the columns with the greatest mean correlation.

    As caret does, this drops the first of a pair if its mean correlation with the remaining columns is above the mean
    of all that remain outside the second's row.
    """
    remaining = np.where(np.eye(len(sizes), dtype=bool), np.nan, sizes)
    # Extended precision keeps the tie between two copies of a column, whose sums run in different orders.
    means = np.nansum(remaining, axis=0, dtype=np.longdouble) / max(len(sizes) - 1, 1)
    order = np.argsort(-means.astype(float), kind="stable")
    remaining = remaining[np.ix_(order, order)]
    is_dropped = np.zeros(len(sizes), dtype=bool)
    for first, second in zip(*np.nonzero(np.triu(remaining > cutoff)), strict=True):
        if is_dropped[first] or is_dropped[second]:
            continue
        own_mean = np.nanmean(remaining[first], dtype=np.longdouble)
        others_mean = np.nanmean(np.delete(remaining, second, axis=0), dtype=np.longdouble)
        dropped = first if float(own_mean) > float(others_mean) else second
        is_dropped[dropped] = True
        remaining[dropped] = np.nan
        remaining[:, dropped] = np.nan
    return order[is_dropped]


def _column_names(frame: pd.DataFrame, positions: np.ndarray) -> np.ndarray:
    if not are_names(frame.columns):
        raise StatclfError("The columns of x have no names. Leave out names=True, to get their numbers.")
    return frame.columns[positions].to_numpy(dtype=object)
