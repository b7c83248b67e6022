"""The derivatives of scaled columns, polynomials and splines, with what they learnt at the fit held fixed.

Each function gets the arguments of the transform by name, and its state.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from statclf.rlang import bases
from statclf.rlang.state import State
from statclf.rlang.values import Matrix, Value, numbers, recycled, scalar

Arguments = Mapping[str, Value]


def scaled_slopes(transform: Callable[..., Matrix], given: Arguments, moves: np.ndarray, state: State) -> np.ndarray:
    """With a centre of zero the transform is linear, so it turns its argument's slopes into its own."""
    memory = state.memory.copy()
    centre, spread = memory.learnt[state.call, bases.CENTRE_AND_SPREAD]
    memory.learnt[state.call, bases.CENTRE_AND_SPREAD] = (np.zeros_like(centre), spread)
    return transform(**{**given, "x": Matrix.numbered(moves)}, state=replace(state, memory=memory)).values


def poly_slopes(given: Arguments, moves: Mapping[str, np.ndarray], state: State) -> np.ndarray:
    """`moves` has the slopes of `x` and of the arguments with no name, of which one may be the degree."""
    x, *more = (given[key] for key in moves)
    columns, degree = bases.poly_arguments(x, tuple(more), given.get("degree"), state)
    is_raw = "raw" in given and scalar(given["raw"])
    powers = np.arange(1, degree + 1)
    values = []
    slopes = []
    for index, column in enumerate(columns):
        if is_raw:
            values.append(column[:, None] ** powers)
            slopes.append(powers * column[:, None] ** (powers - 1))
        else:
            values.append(bases.orthogonal(column, degree, state, index))
            slopes.append(_orthogonal_slopes(column, values[-1], state, index))

    def products_with(index: int, basis: np.ndarray) -> np.ndarray:
        return bases.products([*values[:index], basis, *values[index + 1 :]], degree).values

    by_column = recycled(*(column for each in moves.values() for column in each.T))[: len(columns)]
    # The second product takes off the columns in which the variable has no part.
    parts = (
        products_with(index, slopes[index] * move[:, None]) - products_with(index, np.zeros_like(slopes[index]))
        for index, move in enumerate(by_column)
        if move.any()
    )
    return sum(parts, start=np.zeros((1, 1)))


def _orthogonal_slopes(x: np.ndarray, basis: np.ndarray, state: State, index: int) -> np.ndarray:
    """The derivative of Forsythe's recurrence."""
    origin, unit = state.memory.learnt[state.call, f"origin and unit of {index}"]
    sums = [state.memory.learnt[state.call, f"degree {k} of {index}"] for k in range(basis.shape[1] + 1)]
    x = (x - origin) / unit
    slopes = np.empty(basis.shape)
    previous = current = np.zeros(len(x))
    for k, (norm, moment) in enumerate(sums[:-1]):
        polynomial = basis[:, k - 1] * np.sqrt(norm) if k else 1.0
        following = polynomial + (x - moment / norm) * current - norm / sums[k - 1][0] * previous
        previous = current
        current = following
        slopes[:, k] = current / (np.sqrt(sums[k + 1][0]) * unit)
    return slopes


def _b_spline(x: np.ndarray, given: Arguments, state: State) -> tuple[np.ndarray, np.ndarray]:
    degree = int(scalar(given["degree"])) if "degree" in given else 3
    intercept = "intercept" in given and bool(scalar(given["intercept"]))
    inner, boundary = _knots(x, given, degree + intercept, state)
    return bases.b_splines(inner, boundary, degree, intercept)(x, nu=1), inner


def _natural_spline(x: np.ndarray, given: Arguments, state: State) -> tuple[np.ndarray, np.ndarray]:
    intercept = "intercept" in given and bool(scalar(given["intercept"]))
    inner, boundary = _knots(x, given, 1 + intercept, state)
    cubics = bases.b_splines(inner, boundary, 3, intercept)
    return cubics(np.clip(x, *boundary), nu=1) @ bases.natural_combinations(cubics, boundary), inner


def _knots(x: np.ndarray, given: Arguments, least_df: int, state: State) -> list[np.ndarray]:
    return bases.spline_knots(x, given.get("df"), least_df, given.get("knots"), given.get("Boundary_knots"), state)


def _cubic_spline(x: np.ndarray, given: Arguments, state: State, *, is_cyclic: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each column is the natural or periodic spline through its own values at the knots."""
    from scipy.interpolate import CubicSpline

    knots = numbers(state.memory.learnt[state.call, "its knots"][0])
    values = bases.cubic_spline(is_cyclic, **{**given, "x": knots}, state=state).values
    if is_cyclic:
        return CubicSpline(knots, np.vstack([values[:-1], values[:1]]), bc_type="periodic")(x, nu=1), np.empty(0)
    return CubicSpline(knots, values, bc_type="natural")(np.clip(x, knots[0], knots[-1]), nu=1), np.empty(0)


# Each gives the slopes of its columns at x, and the knots at which they may turn a corner.
SPLINES: dict[str, Callable[[np.ndarray, Arguments, State], tuple[np.ndarray, np.ndarray]]] = {
    "bs": _b_spline,
    "ns": _natural_spline,
    "cr": partial(_cubic_spline, is_cyclic=False),
    "cc": partial(_cubic_spline, is_cyclic=True),
}
