"""Smoothing a series: linear filters, and `lowess`."""

from dataclasses import replace

import numpy as np
import scipy

from statclf.base.flags import as_flag
from statclf.base.formula_variables import formula_variables, is_formula
from statclf.base.values import cells_of, is_frame, matrix_of
from statclf.errors import StatclfError, UnsupportedError, one_of
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.numerics import lowess as smooths
from statclf.rlang.kinds import LIST, NUMBERS, OtherLayout
from statclf.rlang.records import Trait, r_function

_TIME_SERIES = replace(NUMBERS, printout_differs=OtherLayout("R has a time series here, and statclf plain numbers."))


@r_function("stats::filter", returns=_TIME_SERIES, traits=Trait.IGNORES_NAMES)
def filter_(
    x: object, filter: object, method: str = "convolution", sides: float = 2, circular: bool = False
) -> np.ndarray:
    """The moving sums of a vector, with the weights `filter` from the latest value back.

    They are centred, or with `sides=1` use past values only. With `circular` they wrap round, and else the ends are
    missing. `method="recursive"` adds to each value the earlier results, with those weights.

    >>> rprint(filter_(c(2, 4, 6, 10), c(0.5, 0.5), sides=1))
    [1] NA  3  5  8
    """
    if is_frame(x) or cells_of(x).ndim > 1:
        raise UnsupportedError("This filter is that of R's stats, for one series. dplyr's is in statclf.tidyverse.")
    values = cells_of(x).numbers()
    weights = as_numbers(filter, "filter")
    if not len(weights) or np.isnan(weights).any():
        raise StatclfError("filter must have at least one weight, and none that is missing.")
    if one_of(method, "method", ("convolution", "recursive")) == "recursive":
        return scipy.signal.lfilter([1], np.append(1, -weights), values)
    if len(weights) > len(values):
        raise StatclfError(f"filter has {len(weights)} weights, but x has only {len(values)} values.")
    ahead = len(weights) // 2 if as_count(sides, "sides", 1, 2) == 2 else 0
    ends = len(weights) - 1 - ahead, ahead
    wraps = as_flag(circular, "circular")
    padded = np.pad(values, ends, "wrap") if wraps else np.pad(values, ends, constant_values=np.nan)
    return np.convolve(padded, weights, "valid")


@r_function(
    "stats::lowess",
    returns=replace(LIST, entries={"x": NUMBERS, "y": NUMBERS}, has_no_other_entry=True),
    traits=Trait.IGNORES_NAMES,
    formula_formals="x",
)
def lowess(
    x: object, y: object = None, f: float = 2 / 3, iter: float = 3, delta: float | None = None, *, data: object = None
) -> dict[str, np.ndarray]:
    """Cleveland's robust smooth `y` at the sorted `x`, for `lines`. Each local line has the share `f` of the points.

    `x` may also be a formula, a frame of two columns, or a series. `iter` is the number of robust refits, and points
    within `delta` of a fitted one are interpolated.
    """
    if is_formula(x):
        found = formula_variables(str(x), data)
        columns = [as_numbers(each, name) for name, each in (found.right | found.left).items()]
    elif y is None:
        columns = list(matrix_of(x)[0].T[:2])
        columns = columns if len(columns) > 1 else [np.arange(1.0, len(columns[0]) + 1), *columns]
    else:
        check_same_order({"x": x, "y": y})
        columns = [cells_of(x).as_codes().numbers(), cells_of(y).as_codes().numbers("y")]
    if len(columns) != 2 or len(columns[0]) != len(columns[1]) or not len(columns[0]) or not np.isfinite(columns).all():
        raise StatclfError("lowess needs one x and one y of the same length, with no missing or infinite value.")
    step = None if delta is None else as_number(delta, "delta", 0)
    places, heights = smooths.lowess(columns[0], columns[1], as_count(iter, "iter", 0), as_number(f, "f", 0), step)
    return {"x": places, "y": heights}
