"""Kernel estimates of a density, and the rules for their bandwidth."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy

from statclf.base.column_summaries import summarise
from statclf.base.flags import as_flag
from statclf.base.values import check_size, numbers_of
from statclf.errors import StatclfError, one_of, warn
from statclf.inputs.accepted import VectorLike
from statclf.inputs.caller import argument_name
from statclf.inputs.labels import check_same_order
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count, as_number, as_numbers, check_lengths
from statclf.models.core.call import Call, r_name, shown_as
from statclf.models.core.record import Record
from statclf.rlang.kinds import COMPLETE_NUMBERS, COUNT, NUMBER, Inexact, result
from statclf.rlang.records import Trait, r_function
from statclf.rlang.tree import Invocation, Verbatim

_LEAST_POINTS = 512
_EXTENSION = 4  # bandwidths by which the grid reaches beyond the estimate, so that values there still count
_DISTANCE_BINS = 1_000
_ROUGH_ROOT = Inexact("R and statclf both solve for this bandwidth to about two digits, and may stop at other points.")
_DENSITY = result("density", x=COMPLETE_NUMBERS, y=COMPLETE_NUMBERS, bw=NUMBER, n=COUNT)

# For each kernel, its shape on (-1, 1) and the standard deviation of that.
_KERNELS: dict[str, tuple[Callable[[np.ndarray], np.ndarray | float], float]] = {
    "epanechnikov": (lambda u: 3 / 4 * (1 - u**2), 5**-0.5),
    "rectangular": (lambda u: 1 / 2, 3**-0.5),
    "triangular": (lambda u: 1 - np.abs(u), 6**-0.5),
    "biweight": (lambda u: 15 / 16 * (1 - u**2) ** 2, 7**-0.5),
    "cosine": (lambda u: (1 + np.cos(np.pi * u)) / 2, (1 / 3 - 2 / np.pi**2) ** 0.5),
    "optcosine": (lambda u: np.pi / 4 * np.cos(np.pi * u / 2), (1 - 8 / np.pi**2) ** 0.5),
}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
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
    flags = {"old.coords": lambda: False, "has.na": lambda: False}
    return ListInR(found, "density", "x y bw n old.coords call data.name has.na", flags, is_data=True)


def _sample(x: VectorLike) -> np.ndarray:
    values = numbers_of(x)
    if len(values) < 2 or not np.isfinite(values).all():
        raise StatclfError("A rule for the bandwidth needs at least two values, and none that is missing or infinite.")
    return values


def _spread(values: np.ndarray, quartiles_apart: float = 1.34) -> float:
    """The standard deviation, or the one that the quartiles suggest if that is less."""
    return float(min(values.std(ddof=1), scipy.stats.iqr(values) / quartiles_apart))


@r_function("stats::bw.nrd0", returns=NUMBER, traits=Trait.IGNORES_NAMES)
def bw_nrd0(x: VectorLike) -> float:
    """Silverman's (1986) rule of thumb for the bandwidth of `density`. It is positive even if `x` is constant."""
    values = _sample(x)
    return float(0.9 * (_spread(values) or values.std(ddof=1) or abs(values[0]) or 1) * len(values) ** -0.2)


@r_function("stats::bw.nrd", returns=NUMBER, traits=Trait.IGNORES_NAMES)
def bw_nrd(x: VectorLike) -> float:
    """Scott's (1992) rule of thumb for the bandwidth of `density`."""
    values = _sample(x)
    return 1.06 * _spread(values) * len(values) ** -0.2


@r_function("stats::bw.SJ", returns=replace(NUMBER, values_differ=_ROUGH_ROOT), traits=Trait.IGNORES_NAMES)
def bw_SJ(x: VectorLike) -> float:
    """Sheather and Jones's (1991) bandwidth for `density`. As in R, their equation is solved to about two digits."""
    values = _sample(x)
    n = len(values)
    spread = _spread(values, 1.349)
    if not spread:
        raise StatclfError('Too many values of x are the same for this rule. Use bw="nrd0".')
    step = 1.01 * np.ptp(values) / _DISTANCE_BINS
    bins = np.trunc(values / step)
    counts = np.bincount((bins - bins.min()).astype(int))
    pairs = np.correlate(counts, counts, "full")
    distances = step * np.arange(1 - len(counts), len(counts))

    def roughness(order: int, bw: float) -> float:
        """The integral of the square of the density's derivative of this order."""
        u = distances / bw
        total = pairs @ (scipy.special.eval_hermitenorm(2 * order, u) * scipy.stats.norm.pdf(u))
        return (-1) ** order * total / (n * (n - 1) * bw ** (2 * order + 1))

    pilot = 1.357 * (roughness(2, 1.24 * spread * n ** (-1 / 7)) / roughness(3, 1.23 * spread * n ** (-1 / 9))) ** (
        1 / 7
    )

    def excess(bw: float) -> float:
        return (2 * np.sqrt(np.pi) * n * roughness(2, pilot * bw ** (5 / 7))) ** -0.2 - bw

    high = 1.144 * spread * n**-0.2
    low = high / 10
    tolerance = low / 10
    for turn in range(100):
        if excess(low) * excess(high) <= 0:
            return scipy.optimize.brentq(excess, low, high, xtol=tolerance)
        low, high = (low / 1.2, high) if turn % 2 else (low, high * 1.2)
    raise StatclfError('The equation of this rule has no solution for x. Use bw="nrd0".')


_RULES = {"nrd0": bw_nrd0, "nrd": bw_nrd, "sj": bw_SJ}


def _kernel_heights(kernel: str, distances: np.ndarray, bw: float) -> np.ndarray:
    if kernel == "gaussian":
        return scipy.stats.norm.pdf(distances, scale=bw)
    shape, spread = _KERNELS[kernel]
    reach = bw / spread
    return np.where(np.abs(distances) < reach, shape(distances / reach) / reach, 0)


def _binned(values: np.ndarray, masses: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Each value shares its mass between the two nearest points of an even grid."""
    places = (values - grid[0]) / (grid[1] - grid[0]) + 1
    is_near = (places >= 0) & (places < len(grid) + 1)
    shares, below = np.modf(places[is_near])
    points = np.append(below, below + 1).astype(int)
    return np.bincount(points, np.append(1 - shares, shares) * np.tile(masses[is_near], 2), len(grid) + 2)[1:-1]


def _masses(weights: VectorLike | None, is_known: np.ndarray) -> np.ndarray:
    if weights is None:
        return np.full(is_known.sum(), 1 / is_known.sum())
    masses = as_numbers(weights, "weights")
    check_lengths({"x": len(is_known), "weights": len(masses)})
    if not (np.isfinite(masses) & (masses >= 0)).all():
        raise StatclfError("weights must be finite, and not negative.")
    if np.isclose(masses.sum(), 1, rtol=1.5e-8, atol=0):
        return masses[is_known] / masses[is_known].sum()
    warn("The weights do not sum to 1, so the estimate is no density. Divide them by their sum.")
    return masses[is_known]


@r_function(
    "stats::density",
    "stats::density.default",
    returns=lambda given: replace(_DENSITY, values_differ=_ROUGH_ROOT if given["bw"].text in ("SJ", "sj") else ""),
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
    kernel = one_of(kernel, "kernel", ("gaussian", *_KERNELS))
    check_same_order({"x": x, "weights": weights})
    values = numbers_of(x)
    is_known = ~np.isnan(values)
    if not is_known.all() and not as_flag(na_rm, "na_rm"):
        raise StatclfError("x has missing values. To leave them out, pass na_rm=True.")
    values = values[is_known]
    finite = values[np.isfinite(values)]
    if not len(finite):
        raise StatclfError("x has no finite value.")
    width = _RULES[one_of(bw.lower(), "bw", _RULES)](finite) if isinstance(bw, str) else as_number(bw, "bw")
    width *= as_number(adjust, "adjust")
    if width <= 0:
        raise StatclfError(f"The bandwidth must be positive, not {width:g}. Give bw as a number.")
    margin = as_number(cut, "cut") * width
    first = finite.min() - margin if from_ is None else as_number(from_, "from_")
    last = finite.max() + margin if to is None else as_number(to, "to", first)
    count = as_count(n, "n")
    check_size(count, 10)
    size = max(_LEAST_POINTS, 2 ** (count - 1).bit_length())
    grid = np.linspace(first - _EXTENSION * width, last + _EXTENSION * width, size)
    heights = _kernel_heights(kernel, np.arange(1 - size, size) * (grid[1] - grid[0]), width)
    smooth = scipy.signal.fftconvolve(_binned(values, _masses(weights, is_known), grid), heights, "valid")
    points = np.linspace(first, last, count)
    name = data_name or argument_name(x) or "x"
    shown = [(r_name(key), shown_as(key, value)) for key, value in options.items() if _is_given(key, value)]
    return Density(
        x=points,
        y=np.interp(points, grid, np.maximum(smooth, 0)),
        bw=width,
        n=len(values),
        data_name=name,
        call=Call("density", Invocation("density.default", (("x", Verbatim(name)), *shown)), cutoff=500),
    )


def _is_given(parameter: str, value: object) -> bool:
    is_single = value is None or np.isscalar(value)
    return not is_single or value != inspect.signature(density).parameters[parameter].default
