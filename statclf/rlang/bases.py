"""The transforms of a formula that learn from the rows of the fit: scaling, polynomials and splines.

Each takes a `State` (see `state.py`), which remembers what it has learnt, such as a mean or knots, so that new rows get
the same transform. An error starts in lower case, since the evaluator puts the call at fault before it.
"""

import itertools
import math
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from statclf.errors import StatclfError, UnsupportedError, warn
from statclf.inputs.additive_counts import Distinct, Extent
from statclf.inputs.vectors import as_count, as_numbers, kind_of
from statclf.numerics.blocks.totals import Greatest
from statclf.numerics.scaling import counts_and_sums, mean_of, spread_of, squares_about
from statclf.rlang.state import State, within_fold
from statclf.rlang.values import MAX_COLUMNS, Matrix, Times, Value, numbers, plain, recycled, scalar

if TYPE_CHECKING:
    from scipy.interpolate import BSpline

MAX_DEGREE = 100
MAX_SPLINE_COLUMNS = 1_000
CENTRE_AND_SPREAD = "centre and spread"  # the name under which `scale` remembers them


def scale(x: Value, center: Value = True, scale: Value = True, *, state: State) -> Matrix:
    """R's `scale`: each column less its mean, over its standard deviation. Either may be turned off, or given."""
    matrix = x if isinstance(x, Matrix) else Matrix.numbered(numbers(x)[:, None])

    def learn() -> tuple[np.ndarray, np.ndarray]:
        centre, spread = centre_and_spread(matrix.values, center, scale, state)
        if (spread == 0).any() and not within_fold.get():
            raise StatclfError("a constant cannot be scaled. Leave it out.")
        return centre, np.where(spread == 0, 1.0, spread)

    centre, spread = state.learnt(CENTRE_AND_SPREAD, learn)
    return Matrix((matrix.values - centre) / spread, matrix.names)


def standardize(x: Value, center: Value = True, rescale: Value = True, ddof: Value = 0, *, state: State) -> Matrix:
    """As in formulaic, the variance is divided by n − `ddof`, where `scale` divides by n − 1."""
    scaled = scale(x, center, rescale, state=state)
    present = state.learnt("count", lambda: state.total("sums", lambda: counts_and_sums(scaled.values))[0])
    factor = np.sqrt((present - numbers(ddof)) / (present - 1)) if scalar(rescale) else 1
    return Matrix(scaled.values * factor, scaled.names)


def centre_and_spread(values: np.ndarray, center: Value, scale: Value, state: State) -> tuple[np.ndarray, np.ndarray]:
    """What `scale` takes from each column, and what it then divides it by."""
    present, sums = state.total("sums", lambda: counts_and_sums(values))
    centre = _chosen(center, "center", mean_of(present, sums), 0.0)
    squares = state.total("squares", lambda: squares_about(values, centre))
    return centre, _chosen(scale, "scale", spread_of(present, squares), 1.0)


def _chosen(option: Value, name: str, learnt: np.ndarray, neutral: float) -> np.ndarray:
    """For each column, what an option asks for: `learnt` if TRUE, `neutral` if FALSE, or its own numbers."""
    values = as_numbers(option.values if isinstance(option, Matrix | Times) else option, name)
    if kind_of(plain(option)) == "logical" and len(values) == 1:
        return learnt if scalar(option) else np.full(len(learnt), neutral)
    if len(values) != len(learnt):
        raise StatclfError(
            f"{name} must be true, false or {len(learnt)} numbers, one for each column, not {len(values)}."
        )
    return values


def poly(x: Value, *more: Value, degree: Value = None, raw: Value = False, state: State) -> Matrix:
    """R's `poly`: orthogonal polynomials, or with `raw` plain powers, in one variable or several."""
    columns, order = poly_arguments(x, more, degree, state)
    if scalar(raw):
        bases = [column[:, None] ** np.arange(1, order + 1) for column in columns]
    else:
        bases = [orthogonal(column, order, state, index) for index, column in enumerate(columns)]
    return Matrix.numbered(bases[0]) if len(bases) == 1 else products(bases, order)


def poly_arguments(x: Value, more: tuple[Value, ...], degree: Value, state: State) -> tuple[list[np.ndarray], int]:
    """The variables of a polynomial, and its degree."""
    # A lone number after x is the degree. Decided once, since new data may have one row.
    if len(more) == 1 and state.learnt("has degree", lambda: _is_single(more[0], state)):
        degree = more[0]
        more = ()
    order = 1 if degree is None else as_count(scalar(degree), "degree", most=MAX_DEGREE)
    columns = list(x.values.T) if isinstance(x, Matrix) else [numbers(x)]
    columns = recycled(*columns, *map(numbers, more))
    if math.comb(order + len(columns), order) > MAX_COLUMNS:
        raise UnsupportedError(f"it would have more than {MAX_COLUMNS:,} columns, the limit.")
    return columns, order


def _is_single(value: Value, state: State) -> bool:
    """Whether the value is one number in every partition, and not a column in a partition of one row."""
    return bool(state.total("longest", lambda: Greatest(len(value))).value == 1)


def orthogonal(x: np.ndarray, degree: int, state: State, index: int) -> np.ndarray:
    """The polynomials in x of degrees 1 to `degree` that are orthonormal over the rows of the fit.

    They follow from the three-term recurrence of Forsythe (1957), whose coefficients are sums over those rows:
    p[k+1] = (x - a) p[k] - b p[k-1], where a = Σ x p[k]² / Σ p[k]² and b = Σ p[k]² / Σ p[k-1]².
    `index` tells this variable from the others of the same call.
    """

    def learn() -> tuple[float, float]:
        extent, distinct = state.total(f"extent of {index}", lambda: (Extent.of(x), Distinct.of(x, degree + 1)))
        _check_finite(extent)
        if degree >= len(distinct.values):
            raise StatclfError(f"the degree must be less than the number of distinct values, {len(distinct.values)}.")
        # The unit is a power of two, so that dividing by it rounds nothing.
        unit = math.ldexp(1, math.frexp(extent.high - extent.low)[1] - 2)
        return float(np.clip(extent.mean, extent.low, extent.high)), unit

    # The basis does not depend on origin or unit, and its recurrence overflows far from them.
    origin, unit = state.learnt(f"origin and unit of {index}", learn)
    x = (x - origin) / unit
    basis = np.empty((len(x), degree), order="F")
    previous = np.zeros(len(x))
    current = np.where(np.isnan(x), x, 1.0)
    previous_norm = 1.0
    for k in range(degree + 1):
        norm, moment = state.summed(f"degree {k} of {index}", partial(_moments, x, current))
        if k:
            basis[:, k - 1] = current / np.sqrt(norm)
        following = (x - moment / norm) * current - norm / previous_norm * previous
        previous = current
        current = following
        previous_norm = norm
    return basis


def _moments(x: np.ndarray, polynomial: np.ndarray) -> tuple[float, float]:
    return np.nansum(polynomial**2), np.nansum(x * polynomial**2)


def products(bases: list[np.ndarray], degree: int) -> Matrix:
    """Every product of the variables' polynomials up to a total degree, the first variable varying fastest."""
    # Each of the `degree` factors of a product is one of the variables, or the constant, which is choice 0.
    choices = itertools.combinations_with_replacement(range(len(bases) + 1), degree)
    powers = [np.bincount(choice, minlength=len(bases) + 1)[1:].tolist() for choice in choices]
    powers = sorted(powers, key=lambda power: power[::-1])[1:]  # The first is the constant.
    columns = [math.prod(basis[:, k - 1] for basis, k in zip(bases, power, strict=True) if k) for power in powers]
    return Matrix(np.column_stack(columns), tuple(".".join(map(str, power)) for power in powers))


def b_spline_values(x: np.ndarray, inner: np.ndarray, boundary: np.ndarray, degree: int, intercept: bool) -> np.ndarray:
    """The B-splines at x, by formulaic. SciPy's differ from R's at the upper boundary if an inner knot lies there."""
    from formulaic.transforms import basis_spline

    basis = basis_spline(x, None, list(inner), degree, intercept, boundary[0], boundary[1], "extend", _state={})
    return np.column_stack(list(basis.values()))


def b_splines(inner: np.ndarray, boundary: np.ndarray, degree: int, intercept: bool) -> "BSpline":
    """The B-splines on these knots, as one function with a column for each. The first needs `intercept`."""
    from scipy.interpolate import BSpline

    every_knot = np.concatenate([[boundary[0]] * (degree + 1), inner, [boundary[1]] * (degree + 1)])
    return BSpline(every_knot, np.eye(len(inner) + degree + 1)[:, 1 - intercept :], degree)


def natural_combinations(cubics: "BSpline", boundary: np.ndarray) -> np.ndarray:
    """A basis of the combinations of cubic B-splines that are natural: they have no curvature at the boundary."""
    return np.linalg.qr(cubics(boundary, nu=2).T, mode="complete")[0][:, 2:]


def cubic_spline(
    is_cyclic: bool,
    x: Value,
    df: Value = None,
    knots: Value = None,
    lower_bound: Value = None,
    upper_bound: Value = None,
    constraints: Value = None,
    *,
    state: State,
) -> Matrix:
    """formulaic's `cr` or `cc`, whose coefficients are the curve's values at the knots."""
    from formulaic.transforms import cyclic_cubic_spline, natural_cubic_spline

    spline = cyclic_cubic_spline if is_cyclic else natural_cubic_spline
    x = numbers(x)
    is_known = np.isfinite(x)

    def learn() -> tuple[np.ndarray, np.ndarray | None]:
        size = None if df is None else as_count(scalar(df), "df", most=MAX_SPLINE_COLUMNS)
        options = [None if each is None else scalar(each) for each in (lower_bound, upper_bound, constraints)]
        found: dict[str, Any] = {}
        try:
            spline(x[is_known], size, None if knots is None else numbers(knots), *options, _state=found)
        except ValueError as error:
            raise StatclfError(str(error)) from None
        return np.array(found["knots"]), found["constraints"]

    every_knot, rule = state.whole("its knots", learn, "Use ns() with knots.")
    known = {"knots": every_knot, "constraints": rule, "lower_bound": every_knot[0], "upper_bound": every_knot[-1]}
    values = np.column_stack(list(spline(np.where(is_known, x, every_knot[0]), _state=known).values()))
    return Matrix.numbered(np.where(is_known[:, None], values, x[:, None]))


def spline_knots(x: np.ndarray, df: Value, least_df: int, knots: Value, ends: Value, state: State) -> list[np.ndarray]:
    """The inner and the boundary knots of a spline.

    The boundary is `ends`, or else the range of the fit's rows. The inner knots are `knots`, or else lie at quantiles
    of those rows, one for each degree of freedom in `df` beyond the `least_df` that the spline has with none.
    """

    def learn() -> np.ndarray:
        extent = _check_finite(state.total("extent", lambda: Extent.of(x)))
        return np.array([extent.low, extent.high]) if ends is None else np.sort(numbers(ends))

    boundary = state.learnt("boundary knots", learn)
    if len(boundary) != 2 or not boundary[0] < boundary[1]:
        raise StatclfError("a spline needs two different boundary knots.")
    low, high = boundary
    if knots is not None:
        inner = state.option("knots", np.sort(numbers(knots)))
        if len(inner) > MAX_SPLINE_COLUMNS or not ((inner >= low) & (inner <= high)).all():
            raise StatclfError(f"its knots, {MAX_SPLINE_COLUMNS:,} at most, must lie from {low:g} to {high:g}.")
        return [inner, boundary]
    count = 0 if df is None else as_count(scalar(df), "df", least_df, MAX_SPLINE_COLUMNS) - least_df

    if not count:
        return [np.empty(0), boundary]

    def at_quantiles() -> np.ndarray:
        inside = x[(x >= low) & (x <= high)]
        probabilities = np.linspace(0, 1, count + 2)[1:-1]
        return _off_the_boundary(np.quantile(inside, probabilities), low, high)

    return [state.whole("knots at quantiles", at_quantiles, "Give knots instead of df."), boundary]


def _off_the_boundary(knots: np.ndarray, low: float, high: float) -> np.ndarray:
    """Heavy ties put quantiles on the boundary. Like R, move those an eighth of the way to the next knot."""
    inside = knots[(knots > low) & (knots < high)]
    if len(inside) == len(knots):
        return knots
    warn("Some knots of a spline fell on its boundary, because of ties, and were moved inside.")
    above = min(knots[knots > low], default=high)
    knots = np.where(knots == low, low + (above - low) / 8, knots)
    below = max(knots[knots < high], default=low)
    return np.where(knots == high, high - (high - below) / 8, knots)


def _check_finite(extent: Extent) -> Extent:
    if not np.isfinite([extent.low, extent.high]).all():
        raise StatclfError("its argument has infinite values, or only missing ones.")
    return extent
