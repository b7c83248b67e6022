"""Find the columns that are not worth giving to a model, because they hardly vary."""

from dataclasses import replace
from typing import Literal, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.row_labels import automatic_labels
from statclf.errors import StatclfError
from statclf.inputs.accepted import MatrixLike
from statclf.inputs.factors import as_factor
from statclf.inputs.matrices import are_names, as_matrix
from statclf.inputs.vectors import as_number
from statclf.rlang.kinds import MASK, NUMBERS, ROWS, TEXTS, UNKNOWN, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given
from statclf.rownumbers import RowNumbers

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
    has_names = are_names(frame.columns) and not isinstance(x, pd.Series)
    if as_flag(saveMetrics, "saveMetrics"):
        return metrics if has_names else metrics.set_axis(automatic_labels(len(metrics)))
    is_found = metrics["nzv"].to_numpy()
    if not as_flag(names, "names"):
        return RowNumbers(np.flatnonzero(is_found) + 1)
    if not has_names:
        raise StatclfError("The columns of x have no names. Leave out names=True, to get their numbers.")
    return frame.columns[is_found].to_numpy(dtype=object)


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
