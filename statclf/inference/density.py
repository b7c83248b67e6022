"""`density`: the kernel estimate of a density, f(t) = Σ mass × K((t − x) / bw) / bw over the values x.

As in R, that sum is not computed at each point. The masses are spread on an even grid, the grid is convolved with the
kernel K by the fast Fourier transform, and the result is interpolated. `bandwidths.py` has the rules for `bw`.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from statclf.base.column_summaries import summarise
from statclf.base.flags import as_flag
from statclf.base.values import check_size, numbers_of
from statclf.errors import StatclfError, one_of, warn
from statclf.inference.bandwidths import SOLVED_ROUGHLY, bw_nrd, bw_nrd0, bw_SJ
from statclf.inputs.accepted import VectorLike
from statclf.inputs.caller import argument_name
from statclf.inputs.labels import check_same_order
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count, as_number, as_numbers, check_lengths
from statclf.internal import frozen_dataclass
from statclf.models.core.call import Call, r_name, shown_as
from statclf.models.core.record import Record
from statclf.rlang.kinds import COMPLETE_NUMBERS, COUNT, NUMBER, result
from statclf.rlang.records import Trait, r_function
from statclf.rlang.tree import Invocation, Verbatim

# The grid has at least this many points, however few the user asks for.
_LEAST_POINTS = 512
# The grid reaches this many bandwidths beyond the estimate, so that values there still count.
_GRID_MARGIN = 4
_BANDWIDTH_RULES = {"nrd0": bw_nrd0, "nrd": bw_nrd, "sj": bw_SJ}
_DENSITY = result("density", x=COMPLETE_NUMBERS, y=COMPLETE_NUMBERS, bw=NUMBER, n=COUNT)


class _BoundedKernel(NamedTuple):
    shape: Callable[[np.ndarray], np.ndarray | float]  # a density on (−1, 1)
    sd: float  # of that density


_BOUNDED_KERNELS = {
    "epanechnikov": _BoundedKernel(lambda u: 3 / 4 * (1 - u**2), 5**-0.5),
    "rectangular": _BoundedKernel(lambda u: 1 / 2, 3**-0.5),
    "triangular": _BoundedKernel(lambda u: 1 - np.abs(u), 6**-0.5),
    "biweight": _BoundedKernel(lambda u: 15 / 16 * (1 - u**2) ** 2, 7**-0.5),
    "cosine": _BoundedKernel(lambda u: (1 + np.cos(np.pi * u)) / 2, (1 / 3 - 2 / np.pi**2) ** 0.5),
    "optcosine": _BoundedKernel(lambda u: np.pi / 4 * np.cos(np.pi * u / 2), (1 - 8 / np.pi**2) ** 0.5),
}


@frozen_dataclass
class Density(Record):
    """The heights `y` at the points `x`, estimated from `n` values with the bandwidth `bw`."""

    x: np.ndarray
    y: np.ndarray
    bw: float
    n: int
    data_name: str
    call: Call

    def __repr__(self) -> str:
        points = summarise(pd.DataFrame({"x": self.x, "y": self.y}))
        data = f"Data: {self.data_name} ({self.n} obs.);\tBandwidth 'bw' = {self.bw:.4g}"
        return f"\nCall:\n\t{self.call}\n\n{data}\n\n{points!r}"


@in_r.register
def _density_in_r(found: Density) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    flags = {"old.coords": lambda: False, "has.na": lambda: False}
    return ListInR(found, "density", "x y bw n old.coords call data.name has.na", flags, is_data=True)


@r_function(
    "stats::density",
    "stats::density.default",
    returns=lambda given: replace(_DENSITY, values_differ=SOLVED_ROUGHLY if given["bw"].text in ("SJ", "sj") else ""),
    traits=Trait.IGNORES_NAMES,
)
def density(
    x: VectorLike,
    bw: float | str = "nrd0",
    adjust: float = 1,
    kernel: str = "gaussian",
    weights: VectorLike | None = None,
    *,
    n: int = _LEAST_POINTS,
    from_: float | None = None,
    to: float | None = None,
    cut: float = 3,
    na_rm: bool = False,
    data_name: str | None = None,
) -> Density:
    """A kernel estimate of the density of `x`, at `n` points from `from_` to `to`, for `plot`, `lines` or `polygon`.

    The kernel's standard deviation is `adjust` times `bw`, which is a number or the rule "nrd0", "nrd" or "SJ". By
    default the points reach `cut` bandwidths beyond the data.

    >>> rprint(density(data("faithful").waiting).bw)
    [1] 3.987559
    """
    options = {"bw": bw, "adjust": adjust, "kernel": kernel, "weights": weights}
    options |= {"n": n, "from_": from_, "to": to, "cut": cut, "na_rm": na_rm}
    kernel = one_of(kernel, "kernel", ("gaussian", *_BOUNDED_KERNELS))
    values, masses = _read_values_and_masses(x, weights, na_rm)
    finite = values[np.isfinite(values)]
    bandwidth = _read_bandwidth(bw, adjust, finite)
    margin = as_number(cut, "cut") * bandwidth
    first = finite.min() - margin if from_ is None else as_number(from_, "from_")
    last = finite.max() + margin if to is None else as_number(to, "to", first)
    count = as_count(n, "n")
    check_size(count, 10)
    points = np.linspace(first, last, count)
    grid_size = max(_LEAST_POINTS, 2 ** (count - 1).bit_length())  # a power of two
    grid = np.linspace(first - _GRID_MARGIN * bandwidth, last + _GRID_MARGIN * bandwidth, grid_size)
    heights = np.interp(points, grid, _estimate_on_grid(values, masses, grid, kernel, bandwidth))
    name = data_name or argument_name(x) or "x"
    return Density(x=points, y=heights, bw=bandwidth, n=len(values), data_name=name, call=_shown_call(name, options))


def _estimate_on_grid(
    values: np.ndarray, masses: np.ndarray, grid: np.ndarray, kernel: str, bandwidth: float
) -> np.ndarray:
    distances = np.arange(1 - len(grid), len(grid)) * (grid[1] - grid[0])
    kernel_heights = _kernel_heights(kernel, distances, bandwidth)
    estimate = scipy.signal.fftconvolve(_spread_on_grid(values, masses, grid), kernel_heights, "valid")
    # Rounding in the transform can leave a height just below zero.
    return np.maximum(estimate, 0)


def _kernel_heights(kernel: str, distances: np.ndarray, bandwidth: float) -> np.ndarray:
    """Evaluate the kernel, stretched so that its standard deviation is the bandwidth."""
    if kernel == "gaussian":
        return scipy.stats.norm.pdf(distances, scale=bandwidth)
    shape, sd = _BOUNDED_KERNELS[kernel]
    radius = bandwidth / sd
    return np.where(np.abs(distances) < radius, shape(distances / radius) / radius, 0)


def _spread_on_grid(values: np.ndarray, masses: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Share each value's mass between the two nearest points of an even grid, with more for the nearer."""
    # Positions count from one point before the grid. That point and one after it take shares that are then dropped.
    positions = (values - grid[0]) / (grid[1] - grid[0]) + 1
    is_near = (positions >= 0) & (positions < len(grid) + 1)
    upper_shares, lower_points = np.modf(positions[is_near])
    points = np.append(lower_points, lower_points + 1).astype(int)
    shared_masses = np.append(1 - upper_shares, upper_shares) * np.tile(masses[is_near], 2)
    return np.bincount(points, shared_masses, len(grid) + 2)[1:-1]


def _read_values_and_masses(x: VectorLike, weights: VectorLike | None, na_rm: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the values that are not missing, and each one's share of the probability."""
    check_same_order({"x": x, "weights": weights})
    values = numbers_of(x)
    is_known = ~np.isnan(values)
    if not is_known.all() and not as_flag(na_rm, "na_rm"):
        raise StatclfError("x has missing values. To leave them out, pass na_rm=True.")
    if not np.isfinite(values).any():
        raise StatclfError("x has no finite value.")
    known = values[is_known]
    if weights is None:
        return known, np.full(len(known), 1 / len(known))
    masses = as_numbers(weights, "weights")
    check_lengths({"x": len(values), "weights": len(masses)})
    if not (np.isfinite(masses) & (masses >= 0)).all():
        raise StatclfError("weights must be finite, and not negative.")
    if not np.isclose(masses.sum(), 1, rtol=1.5e-8, atol=0):
        warn("The weights do not sum to 1, so the estimate is no density. Divide them by their sum.")
        return known, masses[is_known]
    return known, masses[is_known] / masses[is_known].sum()


def _read_bandwidth(bw: float | str, adjust: float, values: np.ndarray) -> float:
    if isinstance(bw, str):
        rule = _BANDWIDTH_RULES[one_of(bw.lower(), "bw", _BANDWIDTH_RULES)]
        bandwidth = rule(values)
    else:
        bandwidth = as_number(bw, "bw")
    bandwidth *= as_number(adjust, "adjust")
    if bandwidth <= 0:
        raise StatclfError(f"The bandwidth must be positive, not {bandwidth:g}. Give bw as a number.")
    return bandwidth


def _shown_call(data_name: str, options: Mapping[str, object]) -> Call:
    """Write the call for the printout, with only the options that differ from their defaults."""
    parameters = inspect.signature(density).parameters
    shown = []
    for name, value in options.items():
        is_single = value is None or np.isscalar(value)
        if not is_single or value != parameters[name].default:
            shown.append((r_name(name), shown_as(name, value)))
    return Call("density", Invocation("density.default", (("x", Verbatim(data_name)), *shown)), cutoff=500)
