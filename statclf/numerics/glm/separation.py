"""Separation: a direction of the coefficients that fits some rows ever better and none worse.

By Stiemke's lemma there is none among rows whose signed columns, with positive multipliers, sum to zero. The residuals
of a weighted regression supply such multipliers for nearly all rows at little cost. A separating direction must
leave those rows unchanged, and a linear programme decides among the few directions that do.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np

from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.blocks.totals import Middles
from statclf.numerics.glm.linear_programming import maximise
from statclf.numerics.glm.problem import Problem
from statclf.numerics.linalg.aliasing import Basis, shifted
from statclf.numerics.linalg.least_squares import Step, Working, full_rank, weighted_step_later
from statclf.numerics.linalg.triangles import solve_triangle

_WELL_PREDICTED = 1e-6  # below this a row's multiplier is too small to trust
_LIGHTEST = 1e-9  # of the heaviest row's weight: a lighter row's share in the rank could be lost to rounding
_CANCELLED = 1e-7
_ROUNDS = 20
_ZERO = 1e-9

Test: TypeAlias = Callable[[Block], np.ndarray]


class Signs(NamedTuple):
    """The columns of the response that the search is given. All but `sides` affect only the time taken."""

    sides: np.ndarray  # the sign that Xb may take in each row
    weights: np.ndarray  # of a regression…
    target: np.ndarray  # …whose target has that sign
    error: np.ndarray  # of the row's prediction, in units of a typical one


@dataclass(frozen=True)
class Gains:
    """What some rows gain by each direction that leaves all the other rows unchanged."""

    rows: Blocks
    basis: Basis  # of the other rows

    @classmethod
    def beyond(cls, rows: Blocks, fixed: Test) -> Callable[[], "Gains"]:
        regression = _regression_later(rows.where(fixed), _unweighted)

        def gains() -> Gains:
            free = rows.where(lambda block: ~fixed(block))
            basis = regression()[0]
            return cls(free.narrowed(len(rows.columns.products) + 3 * basis.null.shape[1]), basis)

        return gains

    def raw(self, block: Block) -> np.ndarray:
        return self.basis.departures(block.x, _ZERO) * Signs(*block.y.T).sides[:, None]

    @cached_property
    def typical(self) -> np.ndarray:
        def middles(block: Block) -> Middles:
            sizes = np.abs(self.raw(block))
            return Middles.of(np.where(sizes > 0, sizes, np.nan))

        return np.nan_to_num(self.rows.total(middles).value, nan=1.0)

    def scaled(self) -> Callable[[Block], np.ndarray]:
        """With columns of a typical size, and rows whose largest entry is 1 if they have any."""
        typical = self.typical
        return lambda block: _levelled(self.raw(block) / typical)

    def best(self, objective: np.ndarray, among: Blocks, guess: np.ndarray) -> np.ndarray:
        """The scaled direction that gains most, while none of these rows loses."""
        return maximise(objective, among, self.scaled(), [(-1, 1)] * len(guess), guess * self.typical, _ZERO)


def _levelled(gains: np.ndarray) -> np.ndarray:
    largest = np.abs(gains).max(axis=-1, keepdims=True)
    return gains / np.where(largest > 0, largest, 1.0)


class Cone(NamedTuple):
    """The separating directions: `directions @ c` for any c by which no row loses."""

    directions: np.ndarray
    gains: Gains

    @property
    def moved(self) -> np.ndarray:
        return np.count_nonzero(self.directions, axis=1) > 0

    def reaches(self, column: int, side: float) -> bool:
        """Whether some direction takes this coefficient to the infinity of that sign."""
        if not self.moved[column]:
            return False
        wanted = _levelled(side * self.directions[column] / self.gains.typical)
        return bool(wanted @ self.gains.best(wanted, self.gains.rows, np.zeros(len(wanted))) > 10 * _ZERO)


def escape_directions(
    problem: Problem, basis: Basis, coefficients: np.ndarray, following: Step | None = None
) -> np.ndarray | None:
    """A column for each direction in which separation lets the coefficients run off, or None without separation.

    The step `following` these coefficients can spare the search.
    """
    if not problem.family.has_escapes or not basis.rank:
        return None
    # On partitions the search's first sums ride on the pass that may spare it.
    scales = _Scales(
        weighted_step_later(problem.rows.select(basis.kept), _unweighted),
        problem.rows.greatest_later(lambda block: problem.working(block, coefficients).weights),
    )
    if following is not None and not _count_doubtful(problem, basis, coefficients, following):
        return None
    cone = _search(_signed_rows(problem, basis, coefficients), coefficients[basis.kept], scales)
    return None if cone is None else basis.spread(cone.directions)


def infinite_coefficients(problem: Problem, basis: Basis, coefficients: np.ndarray) -> tuple[int, ...]:
    """The columns that have no finite estimate."""
    directions = escape_directions(problem, basis, coefficients)
    return () if directions is None else tuple(np.flatnonzero(directions.any(axis=1)).tolist())


def _count_doubtful(problem: Problem, basis: Basis, coefficients: np.ndarray, following: Step) -> int:
    """Under separation, some row that may escape has x'(X'WX)⁻¹x times the decrement above its squared residual.

    A row that is merely well predicted does not, since the other rows hold its η in place.
    """
    root = basis.spread(solve_triangle(following.triangle, np.eye(basis.rank)))
    decrement = following.decrement

    def is_loose(block: Block) -> np.ndarray:
        rows = np.flatnonzero(may_escape(problem, block, coefficients, decrement))
        y = block.y[rows]
        weights = block.weights[rows]
        eta = problem.eta(block, coefficients)[rows]
        squared_reach = block.x[rows].squared_lengths(root) * np.maximum(4 * decrement, _WELL_PREDICTED * weights)
        return ~(squared_reach < problem.family.working(y, weights, eta).target ** 2)

    return problem.rows.count(is_loose)


def may_escape(problem: Problem, block: Block, coefficients: np.ndarray, decrement: float) -> np.ndarray:
    """Rows whose η may be on its way to infinity. The next step moves no row by more than √(decrement / weight)."""
    weights, residuals, _ = problem.working(block, coefficients)
    is_small = weights * residuals**2 < np.maximum(4 * decrement, 1e-10 * block.weights)
    return is_small & (problem.family.escapes(block.y) != 0)


def separating_cone(problem: Problem, basis: Basis, coefficients: np.ndarray) -> Cone | None:
    """Among the columns that are not aliased."""
    return cone_of(_signed_rows(problem, basis, coefficients), coefficients[basis.kept])


def _signed_rows(problem: Problem, basis: Basis, coefficients: np.ndarray) -> Blocks:
    family = problem.family
    unit = 1.0 if family.curve.logs else min(1.0, abs(problem.mean)) or 1.0

    def signs(block: Block) -> np.ndarray:
        weights, residuals, _ = problem.working(block, coefficients)
        error = np.abs(block.y - family.curve.mean(problem.eta(block, coefficients))) / unit
        return np.column_stack(Signs(family.escapes(block.y), weights, residuals, error))

    return problem.rows.map(lambda rows: rows.with_y(signs), same_rows=True).select(basis.kept)


def cone_of(rows: Blocks, guess: np.ndarray) -> Cone | None:
    """The directions b of a full-rank matrix with sides × Xb ≥ 0 and not all 0, and with Xb = 0 where the side is 0.

    Each row's response is its `Signs`. The `guess` at a direction affects only the time taken.
    """
    heaviest = rows.greatest_later(lambda block: Signs(*block.y.T).weights)
    return _search(rows, guess, _Scales(weighted_step_later(rows, _unweighted), heaviest))


class _Scales(NamedTuple):
    """Sums that the search starts from, as announced."""

    unweighted: Callable[[], Step]
    heaviest: Callable[[], float]


class _Round:
    """The rows that have stayed so far, and the regressions on them, as announced."""

    def __init__(self, rows: Blocks, changes: list[np.ndarray], least: float) -> None:
        self.changes = changes
        self.overlap = _staying(changes, least)
        self.rows, self.beyond = rows.where(self.overlap), Gains.beyond(rows, self.overlap)
        self.regression = _regression_later(self.rows, partial(_pulled, least))


def _search(rows: Blocks, guess: np.ndarray, scales: _Scales) -> Cone | None:
    centre = rows.columns.centre
    rows, mixing = _untangled(rows, scales.unweighted().triangle)
    least = _LIGHTEST * scales.heaviest()
    guess = solve_triangle(mixing, guess)
    following = _Round(rows, [], least)
    while True:
        # On partitions a round takes one pass, since what follows from it is announced before it is confirmed.
        last = following
        basis, change = last.regression()
        gains = None if basis.is_full else last.beyond()
        separable = None if gains is None else _strictly_separable(gains, guess[~gains.basis.is_kept])
        following = _Round(rows, [*last.changes, change], least)
        if len(following.rows) == len(last.rows):
            break
    if gains is None or separable is None or gains.basis.is_full:
        return None
    separated, count = separable()
    if not count:
        return None
    if count < len(gains.rows):
        gains = Gains.beyond(rows, lambda block: last.overlap(block) | ~separated(block))()
    as_given = shifted(mixing, None if centre is None else -centre)
    null = gains.basis.null
    directions = as_given @ null
    return Cone(directions * (np.abs(directions) > _CANCELLED * (np.abs(as_given) @ np.abs(null))), gains)


def _unweighted(block: Block) -> Working:
    return Working(np.ones(len(block.y)), np.zeros(len(block.y)))


def _regression_later(rows: Blocks, working: Callable[[Block], Working]) -> Callable[[], tuple[Basis, np.ndarray]]:
    found = weighted_step_later(rows, working, is_frail=True)

    def regression() -> tuple[Basis, np.ndarray]:
        basis, step = full_rank(found(), rows)
        return basis, basis.spread(step.change)

    return regression


def _pulled(least: float, block: Block) -> Working:
    _, weights, target, _ = block.y.T
    floored = np.maximum(weights, least)
    return Working(floored, target * (weights / floored))


def _staying(changes: list[np.ndarray], least: float) -> Test:
    """The rows whose residuals keep their signs in each of the regressions so far.

    Once a regression on them alone leaves them all, no separating direction can change them.
    """

    def test(block: Block) -> np.ndarray:
        sides, weights, _, error = block.y.T
        stays = (error > _WELL_PREDICTED) & (weights > least) & (len(changes) < _ROUNDS)
        for change in changes:
            stays &= sides * (block.x @ change) < np.abs(_pulled(least, block).target) / 2
        return stays | (sides == 0)

    return test


def _untangled(rows: Blocks, triangle: np.ndarray) -> tuple[Blocks, np.ndarray]:
    """Columns with the same span, and the triangle that mixes them from the old ones.

    A timestamp in an interaction, or with no intercept, is a huge multiple of earlier columns, beside which ties and
    margins look like rounding. Taking off a multiple that has few digits is exact.
    """
    norms = np.hypot.reduce(triangle, axis=0)
    mixing = np.eye(len(triangle))
    is_tangled = np.abs(np.diag(triangle)) < 1e-4 * norms
    if not is_tangled.any():
        return rows, mixing
    for column in np.flatnonzero(is_tangled):
        earlier = np.flatnonzero(~is_tangled[:column])
        shares = np.linalg.lstsq(triangle[:, earlier] / norms[earlier], triangle[:, column], rcond=None)[0]
        digits, power = np.frexp(shares / norms[earlier] * (np.abs(shares) > 1e-3 * norms[column]))
        mixing[earlier, column] = -np.ldexp(np.round(digits * 2**40), power - 40)

    # Dummies that stay as they are stay as codes.
    dense = np.union1d(list(rows.columns.products), np.flatnonzero(is_tangled)).astype(int)

    def mixed(part: RowBlocks) -> RowBlocks:
        values = replace(part, visited=None).per_row(lambda block: block.x @ mixing[:, dense])
        return replace(part, columns=part.columns.with_dense(dense, values))

    return rows.map(mixed, same_rows=True), mixing


def _strictly_separable(gains: Gains, guess: np.ndarray) -> Callable[[], tuple[Test, int]]:
    """The largest set of rows that some direction makes gain while it makes none lose, and its size."""

    def moves(block: Block) -> np.ndarray:
        return np.count_nonzero(gains.raw(block), axis=1) > 0

    def fails_by_guess(block: Block) -> np.ndarray:
        raw = gains.raw(block)
        return raw.any(axis=1) & ~(raw @ guess > _ZERO * (np.abs(raw) @ np.abs(guess)))

    failing = gains.rows.count_later(fails_by_guess)
    moving = gains.rows.count_later(moves)
    return lambda: _separable_by_search(gains, guess, moves) if failing() else (moves, moving())


def _separable_by_search(gains: Gains, guess: np.ndarray, moves: Test) -> tuple[Test, int]:
    scaled = gains.scaled()

    def gains_by(directions: np.ndarray, answer: bool = True) -> Test:
        return lambda block: (scaled(block) @ directions.T > 10 * _ZERO).any(axis=1) == answer

    # Rows once separated drop out: a large enough multiple of their direction outweighs any later one.
    found = np.empty((0, len(guess)))
    left = gains.rows.where(moves)
    while len(left):
        direction = gains.best(left.total(lambda block: scaled(block).sum(axis=0)), left, guess)[None]
        if not left.count(gains_by(direction)):
            break
        found = np.vstack([found, direction])
        left = left.where(gains_by(direction, False))
    return gains_by(found), gains.rows.count(gains_by(found))
