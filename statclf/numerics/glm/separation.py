"""Separation: a direction of the coefficients that fits some rows ever better, and none worse.

Along such a direction the likelihood rises for ever, so the coefficients that it moves have no finite estimate. Each
row has a side: +1 if it is fitted best by a linear predictor η of +∞, −1 for −∞, and 0 if by a finite η. A direction b
gives each row the gain side × x'b. It separates if no gain is negative, some gain is positive, and x'b = 0 in every
row whose side is 0.

One linear programme over all the rows would decide this, but slowly. So the search has three stages:

1. Find rows that overlap, which means that no separating direction can change their η. By Stiemke's lemma, rows overlap
   if their signed x's sum to zero under positive multipliers. A weighted regression supplies such multipliers: its
   weighted residuals, so long as each has the sign of its row's side. Usually nearly all rows pass.
2. Find the directions that leave all those rows unchanged. Usually there are none, and then there is no separation.
3. Decide among those few directions, on the remaining rows, by linear programming.

The first part of this file prepares a generalised linear model for the search. `multinom` and `polr` prepare their own
rows, and call `cone_of`. A function whose name ends in `_later` returns a function that gives its result, so that on
Dask partitions several sums share one pass.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.blocks.totals import ApproximateMedians
from statclf.numerics.glm.linear_programming import maximise
from statclf.numerics.glm.problem import Problem
from statclf.numerics.linalg.aliasing import Basis, shifted
from statclf.numerics.linalg.least_squares import Step, Working, full_rank, weighted_step_later
from statclf.numerics.linalg.triangles import solve_triangle

# A row whose error of prediction is below this has a multiplier too small to trust.
_WELL_PREDICTED = 1e-6
# A row with less than this share of the heaviest weight could lose its part in the rank to rounding.
_LIGHTEST = 1e-9
# An entry of a direction that is below this share of the terms that it sums is rounding error.
_CANCELLED = 1e-7
# After this many regressions, stage 1 gives up and leaves every row that has a side to the linear programme.
_MOST_ROUNDS = 20
# A gain below this, on a scale where a row's largest is 1, counts as none.
_ZERO = 1e-9
# A column is nearly collinear with earlier ones if they leave less than this share of its length.
_NEARLY_COLLINEAR = 1e-4

RowTest: TypeAlias = Callable[[Block], np.ndarray]  # It marks some of a block's rows.


class Signs(NamedTuple):
    """What the search must know of each row. These four columns take the place of the rows' response.

    Only `sides` affects the answer. The others come from the fit, and make the search quick.
    """

    sides: np.ndarray
    weights: np.ndarray  # the working weights
    target: np.ndarray  # the working residuals, which have the signs of the sides
    error: np.ndarray  # the size of the row's error of prediction, in units of a typical one


class Cone(NamedTuple):
    """All the separating directions. They are `directions @ c`, for each c under which no row's gain is negative."""

    directions: np.ndarray
    gains: "_Gains"

    @property
    def moved(self) -> np.ndarray:
        """A mask of the coefficients that some separating direction changes."""
        return np.count_nonzero(self.directions, axis=1) > 0

    def reaches(self, column: int, side: float) -> bool:
        """Whether some separating direction takes this coefficient to the infinity of that sign."""
        if not self.moved[column]:
            return False
        objective = _with_largest_entry_1(side * self.directions[column] / self.gains.typical_sizes)
        best = self.gains.best_direction(objective, self.gains.rows, np.zeros(len(objective)))
        return bool(objective @ best > 10 * _ZERO)


# Generalised linear models


def separating_directions(
    problem: Problem, basis: Basis, coefficients: np.ndarray, next_step: Step | None = None
) -> np.ndarray | None:
    """Return a column for each direction in which separation lets the coefficients run off, or None if there is none.

    `next_step` is the step of IRLS from these coefficients. It often shows that no search is needed.
    """
    if not problem.family.can_be_separated or not basis.rank:
        return None
    # These are scheduled first so that, on partitions, they share the pass that may spare the search.
    unweighted = weighted_step_later(problem.rows.select(basis.kept), _unweighted)
    heaviest = problem.rows.greatest_later(lambda block: problem.working(block, coefficients).weights)
    if next_step is not None and not _could_move_far(problem, basis, coefficients, next_step):
        return None
    cone = _search(_signed_rows(problem, basis, coefficients), coefficients[basis.kept], unweighted, heaviest)
    return None if cone is None else basis.with_aliased_zeros(cone.directions)


def infinite_coefficients(problem: Problem, basis: Basis, coefficients: np.ndarray) -> tuple[int, ...]:
    """Return the columns that have no finite estimate."""
    directions = separating_directions(problem, basis, coefficients)
    if directions is None:
        return ()
    return tuple(np.flatnonzero(directions.any(axis=1)).tolist())


def separating_cone(problem: Problem, basis: Basis, coefficients: np.ndarray) -> Cone | None:
    """Return the separating directions among the columns that are not aliased, or None if there are none."""
    return cone_of(_signed_rows(problem, basis, coefficients), coefficients[basis.kept])


def may_be_separated(problem: Problem, block: Block, coefficients: np.ndarray, decrement: float) -> np.ndarray:
    """Mark the rows whose η may be on its way to infinity. `decrement` is the fall that the next step promises.

    That step moves no η by more than √(decrement / weight). Under separation it moves some η by a good part of its
    working residual, so that row's weighted squared residual is at most a few times the decrement.
    """
    weights, residuals, _ = problem.working(block, coefficients)
    is_small = weights * residuals**2 < np.maximum(4 * decrement, 1e-10 * block.weights)
    return is_small & (problem.family.separable_sides(block.y) != 0)


def _could_move_far(problem: Problem, basis: Basis, coefficients: np.ndarray, next_step: Step) -> bool:
    """Whether the next step could move some row that may be separated by half its working residual, or more.

    Under separation it can. A row that is merely well predicted fails this test, because the other rows hold its η in
    place: the step moves it by at most √(decrement × x'(X'WX)⁻¹x).
    """
    covariance_root = basis.with_aliased_zeros(solve_triangle(next_step.triangle, np.eye(basis.rank)))
    decrement = next_step.decrement

    def could_move_far(block: Block) -> np.ndarray:
        rows = np.flatnonzero(may_be_separated(problem, block, coefficients, decrement))
        weights = block.weights[rows]
        eta = problem.eta(block, coefficients)[rows]
        residuals = problem.family.working(block.y[rows], weights, eta).target
        variances = block.x[rows].squared_lengths(covariance_root)
        squared_reach = variances * np.maximum(4 * decrement, _WELL_PREDICTED * weights)
        return ~(squared_reach < residuals**2)  # Written so, a NaN counts as a far move.

    return problem.rows.count(could_move_far) > 0


def _signed_rows(problem: Problem, basis: Basis, coefficients: np.ndarray) -> Blocks:
    """Return the rows with their `Signs` for a response, and without the aliased columns."""
    family = problem.family
    # Errors in probabilities have no units. Others are measured against the mean response, if that is small.
    has_small_units = not family.has_probability_link and 0 < abs(problem.mean) < 1
    typical_error = abs(problem.mean) if has_small_units else 1.0

    def signs(block: Block) -> np.ndarray:
        weights, residuals, _ = problem.working(block, coefficients)
        error = np.abs(block.y - family.link_function.mean(problem.eta(block, coefficients))) / typical_error
        return np.column_stack(Signs(family.separable_sides(block.y), weights, residuals, error))

    return problem.rows.map(lambda rows: rows.with_y(signs), same_rows=True).select(basis.kept)


# The search


def cone_of(rows: Blocks, guess: np.ndarray) -> Cone | None:
    """Return the separating directions of rows whose response is their `Signs`, or None if there are none.

    The columns must have full rank. The `guess` at a direction affects only the time taken.
    """
    heaviest = rows.greatest_later(lambda block: _signs_of(block).weights)
    return _search(rows, guess, weighted_step_later(rows, _unweighted), heaviest)


def _search(
    rows: Blocks, guess: np.ndarray, unweighted: Callable[[], Step], heaviest: Callable[[], float]
) -> Cone | None:
    """Run the three stages. `unweighted` gives the factor of X'X, and `heaviest` the largest working weight."""
    centre = rows.columns.centre
    rows, mixing = _without_near_collinearity(rows, unweighted().triangle)
    least_weight = _LIGHTEST * heaviest()
    guess = solve_triangle(mixing, guess)

    # Stage 1 repeats until a round loses no row. The later stages are scheduled before that is known, so that on
    # partitions a round takes only one pass.
    next_round = _Round(rows, [], least_weight)
    while True:
        this_round = next_round
        basis, solution = this_round.regression()
        gains = None if basis.is_full else this_round.gains()
        find_separated = None if gains is None else _separated_rows_later(gains, guess[~gains.basis.is_kept])
        next_round = _Round(rows, [*this_round.earlier_solutions, solution], least_weight)
        if len(next_round.rows) == len(this_round.rows):
            break
    if gains is None or find_separated is None or gains.basis.is_full:
        return None  # The overlapping rows fix every coefficient.
    is_separated, count = find_separated()
    if not count:
        return None
    if count < len(gains.rows):
        # The rows that no direction makes gain overlap too, and so rule out further directions.
        gains = _gains_later(rows, lambda block: this_round.overlaps(block) | ~is_separated(block))()

    to_given_columns = shifted(mixing, None if centre is None else -centre)
    directions = to_given_columns @ gains.basis.null
    rounding = _CANCELLED * (np.abs(to_given_columns) @ np.abs(gains.basis.null))
    return Cone(directions * (np.abs(directions) > rounding), gains)


def _signs_of(block: Block) -> Signs:
    return Signs(*block.y.T)


def _unweighted(block: Block) -> Working:
    return Working(np.ones(len(block.y)), np.zeros(len(block.y)))


def _regression_later(rows: Blocks, working: Callable[[Block], Working]) -> Callable[[], tuple[Basis, np.ndarray]]:
    """Schedule a regression on rows that may lack full rank. It gives their basis and the solution."""
    solve = weighted_step_later(rows, working, expects_qr=True)

    def regression() -> tuple[Basis, np.ndarray]:
        basis, step = full_rank(solve(), rows)
        return basis, basis.with_aliased_zeros(step.change)

    return regression


def _without_near_collinearity(rows: Blocks, triangle: np.ndarray) -> tuple[Blocks, np.ndarray]:
    """Return rows whose columns are X times a triangular matrix, and that matrix. `triangle` is the factor of X'X.

    A timestamp in an interaction, or with no intercept, is nearly a huge multiple of earlier columns, beside which
    ties and margins look like rounding. So that multiple is taken off. Cut to 40 bits, it comes off exactly.
    """
    lengths = np.hypot.reduce(triangle, axis=0)
    mixing = np.eye(len(triangle))
    is_collinear = np.abs(np.diag(triangle)) < _NEARLY_COLLINEAR * lengths
    if not is_collinear.any():
        return rows, mixing
    for column in np.flatnonzero(is_collinear):
        earlier = np.flatnonzero(~is_collinear[:column])
        shares = np.linalg.lstsq(triangle[:, earlier] / lengths[earlier], triangle[:, column], rcond=None)[0]
        is_large = np.abs(shares) > 1e-3 * lengths[column]
        mantissas, exponents = np.frexp(shares / lengths[earlier] * is_large)
        mixing[earlier, column] = -np.ldexp(np.round(mantissas * 2**40), exponents - 40)

    # Dummies that don't change stay as codes.
    dense = np.union1d(list(rows.columns.products), np.flatnonzero(is_collinear)).astype(int)

    def mixed(part: RowBlocks) -> RowBlocks:
        values = replace(part, visited=None).per_row(lambda block: block.x @ mixing[:, dense])
        return replace(part, columns=part.columns.with_dense(dense, values))

    return rows.map(mixed, same_rows=True), mixing


# Stage 1: the rows that overlap


class _Round:
    """The rows whose residuals have kept their signs in every regression so far, and the sums scheduled on them.

    If they all keep their signs in a regression on themselves alone, they overlap.
    """

    def __init__(self, rows: Blocks, earlier_solutions: list[np.ndarray], least_weight: float) -> None:
        self.earlier_solutions = earlier_solutions
        self.overlaps: RowTest = partial(_keeps_its_sign, earlier_solutions, least_weight)
        self.rows = rows.where(self.overlaps)
        self.gains = _gains_later(rows, self.overlaps)
        self.regression = _regression_later(self.rows, partial(_with_least_weight, least_weight))


def _keeps_its_sign(solutions: list[np.ndarray], least_weight: float, block: Block) -> np.ndarray:
    """Mark the rows of which no solution fits even half the target, and those that have no side."""
    signs = _signs_of(block)
    keeps_sign = (signs.error > _WELL_PREDICTED) & (signs.weights > least_weight) & (len(solutions) < _MOST_ROUNDS)
    for solution in solutions:
        target = _with_least_weight(least_weight, block).target
        keeps_sign &= signs.sides * (block.x @ solution) < np.abs(target) / 2
    return keeps_sign | (signs.sides == 0)


def _with_least_weight(least_weight: float, block: Block) -> Working:
    """Raise the weights to a floor, and shrink the targets so that each weight times its target stays the same."""
    signs = _signs_of(block)
    weights = np.maximum(signs.weights, least_weight)
    return Working(weights, signs.target * (signs.weights / weights))


# Stage 2: the directions that leave those rows unchanged


@internal_dataclass()
class _Gains:
    """What the remaining rows gain by each direction that leaves all the overlapping rows unchanged."""

    rows: Blocks  # the remaining rows
    basis: Basis  # of the overlapping rows; its `null` holds the directions

    def of_block(self, block: Block) -> np.ndarray:
        """Return a gain for each row and direction."""
        return self.basis.departures(block.x, _ZERO) * _signs_of(block).sides[:, None]

    @cached_property
    def typical_sizes(self) -> np.ndarray:
        """For each direction, about the median size of the gains that are not zero."""

        def medians(block: Block) -> ApproximateMedians:
            sizes = np.abs(self.of_block(block))
            return ApproximateMedians.of(np.where(sizes > 0, sizes, np.nan))

        return np.nan_to_num(self.rows.total(medians).value, nan=1.0)

    def scaled(self) -> Callable[[Block], np.ndarray]:
        """Return a function like `of_block`, with each direction and row scaled to suit a linear programme."""
        typical_sizes = self.typical_sizes  # This takes a pass, so it must be known before the next one starts.
        return lambda block: _with_largest_entry_1(self.of_block(block) / typical_sizes)

    def best_direction(self, objective: np.ndarray, among: Blocks, guess: np.ndarray) -> np.ndarray:
        """Return the scaled direction that maximises the objective while none of the rows `among` loses."""
        return maximise(objective, among, self.scaled(), [(-1, 1)] * len(guess), guess * self.typical_sizes, _ZERO)


def _gains_later(rows: Blocks, overlaps: RowTest) -> Callable[[], _Gains]:
    regression = _regression_later(rows.where(overlaps), _unweighted)

    def gains() -> _Gains:
        remaining = rows.where(lambda block: ~overlaps(block))
        basis, _ = regression()
        numbers_per_row = len(rows.columns.products) + 3 * basis.null.shape[1]
        return _Gains(remaining.in_short_blocks(numbers_per_row), basis)

    return gains


def _with_largest_entry_1(gains: np.ndarray) -> np.ndarray:
    """Scale each row so that its largest entry has size 1. A row of zeros stays as it is."""
    largest = np.abs(gains).max(axis=-1, keepdims=True)
    return gains / np.where(largest > 0, largest, 1.0)


# Stage 3: the rows that those directions separate


def _separated_rows_later(gains: _Gains, guess: np.ndarray) -> Callable[[], tuple[RowTest, int]]:
    """Find the largest set of rows that some direction makes gain while it makes none lose, and count them."""

    def can_move(block: Block) -> np.ndarray:
        return np.count_nonzero(gains.of_block(block), axis=1) > 0

    def is_missed_by_guess(block: Block) -> np.ndarray:
        each = gains.of_block(block)
        is_gaining = each @ guess > _ZERO * (np.abs(each) @ np.abs(guess))
        return each.any(axis=1) & ~is_gaining

    count_missed = gains.rows.count_later(is_missed_by_guess)
    count_movable = gains.rows.count_later(can_move)

    def separated_rows() -> tuple[RowTest, int]:
        # The fit's own coefficients often separate every row that can move, and then no programme is needed.
        if not count_missed():
            return can_move, count_movable()
        return _separated_rows_by_programme(gains, guess, can_move)

    return separated_rows


def _separated_rows_by_programme(gains: _Gains, guess: np.ndarray, can_move: RowTest) -> tuple[RowTest, int]:
    """Maximise the total gain of the rows that are not yet separated, again and again, until no more rows gain."""
    scaled = gains.scaled()

    def gains_by(directions: np.ndarray, block: Block) -> np.ndarray:
        return (scaled(block) @ directions.T > 10 * _ZERO).any(axis=1)

    def does_not_gain_by(directions: np.ndarray, block: Block) -> np.ndarray:
        return ~gains_by(directions, block)

    found = np.empty((0, len(guess)))
    remaining = gains.rows.where(can_move)
    while len(remaining):
        total_gains = remaining.total(lambda block: scaled(block).sum(axis=0))
        direction = gains.best_direction(total_gains, remaining, guess)[None]
        if not remaining.count(partial(gains_by, direction)):
            break
        found = np.vstack([found, direction])
        # Separated rows drop out, because a large enough multiple of their direction outweighs any later one.
        remaining = remaining.where(partial(does_not_gain_by, direction))
    is_separated = partial(gains_by, found)
    return is_separated, gains.rows.count(is_separated)
