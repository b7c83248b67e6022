"""Iteratively reweighted least squares: R's iteration wherever that reaches the optimum, and a safe one elsewhere."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from statclf.numerics.blocks.row_blocks import Block, RowBlocks
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.blocks.totals import Greatest
from statclf.numerics.glm.problem import DEFAULT_MAXIT, Optimum, Problem
from statclf.numerics.glm.safe_iteration import descend, least_slack
from statclf.numerics.glm.separation import escape_directions, may_escape
from statclf.numerics.halving import halved
from statclf.numerics.linalg.aliasing import find_basis
from statclf.numerics.linalg.least_squares import Solution, Step, Working, full_rank, polished, weighted_step
from statclf.numerics.linalg.triangles import is_well_conditioned, solve_triangle

# A well-fitted row this many typical distances out makes the deviance look flat, so R's test would stop too soon.
_FAR_OUTLIER = 1e3
# From here its square outweighs the least weight that R gives a row, and R's standard errors are wrong too.
_OVERWHELMING_OUTLIER = 1e7
_STRICT_EPSILON = 1e-12  # carries the iteration across such a flat stretch
# Relative changes in deviance: a rise below the first is rounding, and fits within the second are the same fit.
_NO_RISE = 1e-6
_SAME_OPTIMUM = 1e-7
# The fall in deviance that Newton's method still expects, in tolerances. Fisher scoring converges only linearly for
# links that are not canonical, so R's sound stops leave some. Smaller values would cost R's iteration counts.
_SETTLED_DECREMENT = 1_000
_FIRST_STOP_DECREMENT = 30
_SMALL_MOVE = 0.5  # in η. After a larger step, the last information says too little about the next.
_UNHELD_ETA = 23  # safely below 30, where the logit's probabilities are held off 0 and 1
_TYPICAL_ROWS = 200  # enough for a column's rough median, at no cost beside a pass
_WIDE = 64  # columns, from which their cross-products take most of the time
_EARLY_DECREMENT = 1e-2  # of the deviance. After a smaller step, the next may be the one behind the standard errors.
_SLOW_ITERATIONS = 10  # ordinary fits take four to eight
_NEAR_EDGE = 1e-2  # of the range of η. Closer than this, step halving may be all that stopped the iteration.
_PLATEAU_RATIO = 100  # of a mean to its response, beyond which an inverse Gaussian deviance hardly changes
_HELD_ROW_DEVIANCE = 50  # one mispredicted row that is held off 0 or 1 has 55, so a smaller total has none


class _Outlook(NamedTuple):
    """What the last pass saw."""

    step: Step  # that would follow; or one that understates the information, and so overstates the decrement
    is_clear: bool = False  # whether every row is known to be far from escaping, and from being held


@one_blas_thread()
def fit_glm(problem: Problem, start: np.ndarray | None = None, *, finds_separation: bool = False) -> Optimum:
    """The maximum-likelihood fit. `start` is for the centred columns."""

    def separated(estimate: Optimum, following: Step | None = None) -> np.ndarray | None:
        solution = estimate.solution
        return escape_directions(problem, solution.basis, solution.centred, following) if finds_separation else None

    if not problem.rows.columns.width:
        nothing = np.empty(0)
        empty = np.empty((0, 0))
        return Optimum(Solution(find_basis(empty, None), nothing, empty), nothing, (), problem.deviance(nothing), True)
    plain, outlook = _iterate(problem, start)
    if plain is None or outlook is None:
        safe = descend(problem, start)
        return replace(safe, escapes=separated(safe))
    if finds_separation:
        problem.announce_summary(plain)
    if outlook.is_clear and plain.deviance <= min(plain.history):
        return plain
    following = outlook.step
    fitted_outlier = _fitted_outlier(problem, plain, following.decrement)
    may_mislead = _may_mislead(problem, plain)
    escapes = separated(plain, following)
    infinite = escapes is not None
    at_best = plain.deviance <= min(plain.history, default=np.inf) + _NO_RISE * problem.yardstick(plain.deviance)
    # Without an optimum, or told to stop early, R's last iterate is the answer.
    finished = (at_best and (plain.converged or infinite)) or (not plain.converged and problem.maxit < DEFAULT_MAXIT)
    outlier = fitted_outlier()
    if finished and not (plain.converged and (outlier > _FAR_OUTLIER or may_mislead())):
        return replace(plain, escapes=escapes)
    guesses = [start, plain.solution.centred]
    if outlier > _OVERWHELMING_OUTLIER:
        guesses.append(_without_escaping_rows(problem, plain, following.decrement))
    safe = descend(replace(problem, epsilon=_STRICT_EPSILON) if outlier > _FAR_OUTLIER else problem, *guesses)
    exact = problem.deviance(plain.solution.centred)
    # Even the weight at which R holds a perfectly fitted row spoils the standard errors, if the row is far enough out.
    is_as_good = exact <= safe.deviance + _SAME_OPTIMUM * problem.yardstick(exact)
    if finished and (outlier < _OVERWHELMING_OUTLIER or infinite) and is_as_good:
        return replace(plain, deviance=exact, boundary=safe.boundary, escapes=escapes)
    return replace(safe, escapes=escapes)


def _iterate(whole: Problem, start: np.ndarray | None) -> tuple[Optimum | None, _Outlook | None]:
    """R's iteration, and the outlook from its end. None where R would stop with an error."""

    def first_working(block: Block) -> Working:
        eta = whole.eta(block, start)
        weights, residuals, deviance = whole.family.working(block.y, block.weights, eta)
        return Working(weights, eta - block.offset + residuals, deviance)

    step = weighted_step(whole.rows, first_working)
    if not step.is_valid:
        return None, None
    basis, step = full_rank(step, whole.rows)
    problem = whole if basis.is_full else whole.select(basis.kept)
    previous = start if basis.is_full else None
    proposal = step.change
    weighted_at = start
    converged = False
    too_early = False
    history: list[float] = []
    while True:
        following, is_clear = _looked_ahead(problem, proposal, step, history)
        if not following.is_valid and previous is not None:
            proposal, following = _back_inside(problem, previous, proposal) or (proposal, following)
        if not following.is_valid:
            return None, None
        history.append(following.deviance)
        change = abs(following.deviance - step.deviance)
        if change < problem.epsilon * (abs(following.deviance) + 0.1):
            # R stops here. It is wrong to if the deviance is small only in its units, or flat far from the optimum.
            tolerance = problem.epsilon * whole.yardstick(following.deviance)
            settled = change < tolerance and following.decrement < _SETTLED_DECREMENT * tolerance
            converged = settled or (not too_early and following.decrement < _FIRST_STOP_DECREMENT * tolerance)
            too_early = True
        if converged or len(history) >= problem.maxit:
            if step.is_rough and previous is not None:
                step = problem.step(previous)
            # In a linear problem the next step is only the last solve's rounding error, so take it out.
            if whole.family.is_linear:
                proposal = polished(problem.rows, proposal + following.change, step.triangle)
            solution = Solution(basis, basis.spread(proposal), step.triangle)
            estimate = Optimum(solution, weighted_at, tuple(history), following.deviance, converged)
            return estimate, _Outlook(following, is_clear)
        previous = proposal
        weighted_at = basis.spread(proposal)
        proposal = proposal + following.change
        step = following


def _back_inside(problem: Problem, valid: np.ndarray, invalid: np.ndarray) -> tuple[np.ndarray, Step] | None:
    """As in R, a step that leaves the range of the means is halved until it doesn't."""
    found = halved(
        (invalid - valid) / 2,
        lambda change: problem.step(valid + change),
        lambda step: step.is_valid,
        tries=DEFAULT_MAXIT,
    )
    return None if found is None else (valid + found[0], found[1])


def _looked_ahead(problem: Problem, coefficients: np.ndarray, last: Step, history: list[float]) -> _Outlook:
    """On partitions the whole step shares the pass of a glance, in case that settles nothing."""
    step = problem.step_later(coefficients, is_frail=last.is_frail, is_rough=_may_be_rough(problem, last, history))
    may_be_last = history and problem.family.is_steady and last.decrement < problem.epsilon * last.deviance
    return (_glance(problem, coefficients, last) if may_be_last else None) or _Outlook(step())


def _may_be_rough(problem: Problem, last: Step, history: list[float]) -> bool:
    """Whether single precision pays: for an early step, which later ones correct, among many plain columns."""
    rows = problem.rows
    is_wide = isinstance(rows, RowBlocks) and rows.columns.width >= _WIDE and len(rows) >= 100 * _WIDE
    is_early = not history or last.decrement > _EARLY_DECREMENT * last.deviance
    is_plain = not (rows.columns.dummies or problem.family.is_linear)
    return is_wide and is_early and is_plain and is_well_conditioned(last.triangle)


def _glance(problem: Problem, coefficients: np.ndarray, last: Step) -> _Outlook | None:
    """Confirm that the last step ended the iteration, with no new cross-products. None if that is in any doubt.

    The step moved no η by more than some small δ, so the information is at least exp(−δ) times what it was.
    """
    change = last.change

    def score_and_extremes(block: Block) -> tuple[np.ndarray, float, Greatest]:
        eta = problem.eta(block, coefficients)
        weights, residuals, deviance = problem.family.working(block.y, block.weights, eta)
        extremes = [each.max(initial=-np.inf) for each in (np.abs(block.x @ change), np.abs(eta), -block.weights)]
        return block.x.transposed_times(weights * residuals), deviance, Greatest(np.array(extremes))

    score, deviance, extremes = problem.rows.total(score_and_extremes)
    moved, reach, minus_lightest = extremes.value
    if not moved < _SMALL_MOVE:
        return None
    triangle = last.triangle * np.exp(-moved / 2)
    step = Step(triangle, solve_triangle(triangle, score, transposed=True), float(deviance))
    tolerance = problem.epsilon * problem.yardstick(step.deviance)
    if not 10 * step.decrement < abs(last.deviance - step.deviance) < tolerance:
        return None
    # A row that could escape has a squared Pearson residual of at least its weight times exp(−|η|).
    return _Outlook(step, bool(reach < _UNHELD_ETA and -minus_lightest * np.exp(-reach) > 4 * step.decrement))


def _fitted_outlier(problem: Problem, plain: Optimum, decrement: float) -> Callable[[], float]:
    """How many typical distances out a row lies that is fitted almost perfectly.

    Such a row dominates the curvature, so the deviance looks flat long before the other rows have had their say.
    """

    def farthest(block: Block) -> np.ndarray:
        if not len(block.y):
            return block.y
        far = np.abs(block.x.dense[may_escape(problem, block, plain.solution.centred, decrement)])
        sizes = np.sort(np.abs(block.x.dense[:_TYPICAL_ROWS]), axis=0)
        middle = ((sizes == 0).sum(axis=0) + len(sizes) - 1) // 2  # of those that are not zero
        typical = sizes[middle, np.arange(len(middle))]
        return (far.max(axis=0, initial=0.0) / typical)[typical > 0]

    # It slows the iteration, so a quick one is spared the pass.
    is_slow = len(plain.history) >= _SLOW_ITERATIONS or 10 * decrement > np.ptp(plain.history[-2:])
    return problem.rows.greatest_later(farthest) if is_slow and problem.family.has_escapes else lambda: 0.0


def _without_escaping_rows(problem: Problem, plain: Optimum, decrement: float) -> np.ndarray | None:
    """The fit of the other rows. It is the optimum if it puts the far rows on their own side, however far they are."""
    near = problem.rows.where(lambda block: ~may_escape(problem, block, plain.solution.centred, decrement))
    return fit_glm(replace(problem, rows=near)).solution.centred if 0 < len(near) < len(problem.rows) else None


def _may_mislead(problem: Problem, plain: Optimum) -> Callable[[], object]:
    """Whether R's iteration may have stalled: at an edge, on a plateau, or on a probability held off 0 or 1."""
    family = problem.family
    coefficients = plain.solution.centred
    if family.edges:
        return lambda: least_slack(problem, coefficients) < _NEAR_EDGE
    if family.has_plateau:
        return problem.rows.count_later(
            lambda block: problem.eta(block, coefficients) > np.log(_PLATEAU_RATIO * block.y)
        )

    def held(block: Block) -> np.ndarray:
        return family.is_held(block.y, family.curve.mean(problem.eta(block, coefficients)))

    has_weights = problem.rows.outline.weights is not None
    could_be = family.curve.logs is not None and (plain.deviance > _HELD_ROW_DEVIANCE or has_weights)
    return problem.rows.count_later(held) if could_be else lambda: False
