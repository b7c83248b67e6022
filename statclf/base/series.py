"""Smoothing and interpolating a series: linear filters, `lowess` and `approx`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.base.formula_variables import formula_variables, is_formula
from statclf.base.values import RValue, cells_of, check_size, is_frame, matrix_of
from statclf.errors import StatclfError, UnsupportedError, one_of, warn
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_count, as_number, as_numbers, check_lengths
from statclf.numerics import lowess as smooths
from statclf.rlang.kinds import LIST, NUMBERS, VECTOR, OtherLayout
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
    else:
        columns = _coordinates(x, y)
    if len(columns) != 2 or len(columns[0]) != len(columns[1]) or not len(columns[0]) or not np.isfinite(columns).all():
        raise StatclfError("lowess needs one x and one y of the same length, with no missing or infinite value.")
    step = None if delta is None else as_number(delta, "delta", 0)
    places, heights = smooths.lowess(columns[0], columns[1], as_count(iter, "iter", 0), as_number(f, "f", 0), step)
    return {"x": places, "y": heights}


def _coordinates(x: object, y: object) -> list[np.ndarray]:
    """Of two vectors, a list with x and y, the first two columns of a frame, or a series."""
    if y is None and isinstance(x, dict) and {"x", "y"} <= x.keys():
        y = x["y"]
        x = x["x"]
    if y is None:
        columns = list(matrix_of(x)[0].T[:2])
        return columns if len(columns) > 1 else [np.arange(1.0, len(columns[0]) + 1), *columns]
    check_same_order({"x": x, "y": y})
    return [cells_of(x).as_codes().numbers(), cells_of(y).as_codes().numbers("y")]


@r_function(
    "stats::approx",
    returns=replace(LIST, entries={"x": VECTOR, "y": NUMBERS}, has_no_other_entry=True),
    formals="x y xout method n yleft yright rule f ties na.rm",
)
def approx(
    x: object, y: object = None, xout: object = None, method: str = "linear", n: float = 50, *, rule: float = 1
) -> dict[str, RValue]:
    """The values `y` at the places `x`, which are `xout` or `n` even steps, by "linear" or "constant" interpolation.

    Beyond the points they are missing, or with `rule=2` those of the nearest. Points with the same x give their mean.

    >>> rprint(approx(c(1, 3), c(10, 20), c(2, 4))["y"])
    [1] 15 NA
    """
    is_linear = one_of(method, "method", ("linear", "constant")) == "linear"
    across, up = _coordinates(x, y)
    check_lengths({"x": len(across), "y": len(up)})
    groups = pd.Series(up, across).dropna().groupby(level=0)
    if groups.ngroups < 1 + is_linear:
        raise StatclfError("approx has too few complete points to interpolate between.")
    if groups.size().max() > 1:
        warn("Some points have the same x, so approx takes the mean of their y.")
    means = groups.mean()
    places = means.index.to_numpy()
    heights = means.to_numpy()
    if xout is None:
        check_size(count := as_count(n, "n"))
        xout = np.linspace(places[0], places[-1], count)
    wanted = cells_of(xout, "xout")
    at = wanted.numbers("xout")
    found = np.interp(at, places, heights) if is_linear else heights[np.searchsorted(places[1:], at, "right")]
    is_known = ~np.isnan(at) if as_count(rule, "rule", 1, 2) == 2 else (places[0] <= at) & (at <= places[-1])
    return {"x": replace(wanted, values=wanted.values.copy()).to_vector(), "y": np.where(is_known, found, np.nan)}
