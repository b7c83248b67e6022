"""Firth's binomial fit (Biometrika 80, 1993): maximise the log-likelihood plus half the log-determinant of X'WX."""

import numpy as np

from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.problem import LEAST_WEIGHT, Optimum, Problem
from statclf.numerics.glm.safe_iteration import ITERATIONS_PER_MAXIT, newton
from statclf.numerics.halving import halved, is_near_optimum
from statclf.numerics.linalg.least_squares import Solution, Step, Working, full_rank, weighted_step
from statclf.numerics.linalg.triangles import solve_triangle

_MEMORY = 8


def fit_firth(whole: Problem, start: np.ndarray | None = None) -> Optimum:
    def towards_start(block: Block) -> Working:
        return Working(whole.working(block, None).weights, whole.eta(block, start) - block.offset)

    basis, first = full_rank(weighted_step(whole.rows, towards_start), whole.rows)
    problem = whole.select(basis.kept)
    coefficients, history, converged = maximise_penalised(problem, first.change)
    # A row of high leverage can raise a second peak of its own. The plain estimate lies on the side of the other.
    if _greatest_leverage(problem, coefficients) > 0.25:
        plain = fit_glm(problem).solution.centred
        other, its_history, settled = maximise_penalised(problem, plain / max(1.0, _reach(problem, plain) / 100))
        if settled and its_history[-1] < history[-1] - 1e-6 * (abs(history[-1]) + 1):
            coefficients = other
            history = its_history
            converged = True
    centred = basis.spread(coefficients)
    solution = Solution(basis, centred, problem.exact_triangle(coefficients))
    return Optimum(solution, centred, history, problem.deviance(coefficients), converged, is_exact=True)


def firth_without(whole: Problem, solution: Solution, columns: np.ndarray) -> tuple[float, int]:
    """The penalised deviance and the rank when only these columns have coefficients.

    The penalty stays that of the whole model, as in Heinze and Schemper (2002).
    """
    basis = solution.basis
    is_dropped = ~np.isin(basis.kept, columns)
    holding = basis.uncentred(np.eye(len(basis.is_kept)))[np.ix_(basis.kept[is_dropped], basis.kept)]
    problem = whole.select(basis.kept)
    if is_dropped.all():
        return _penalised(problem, np.zeros(basis.rank))[0], 0
    history = maximise_penalised(problem, np.zeros(basis.rank), holding if is_dropped.any() else None)[1]
    return history[-1], int(basis.rank - is_dropped.sum())


def _leverages(block: Block, weights: np.ndarray, root: np.ndarray) -> np.ndarray:
    return weights * block.x.squared_lengths(root)


def _greatest_leverage(problem: Problem, coefficients: np.ndarray) -> float:
    root = solve_triangle(problem.exact_triangle(coefficients), np.eye(len(coefficients)))
    return problem.rows.greatest(lambda b: _leverages(b, problem.exact_weights(b, coefficients), root))


def _penalised(problem: Problem, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
    """The penalised deviance, and the triangular factor of the information."""
    triangle = problem.exact_triangle(coefficients)
    with np.errstate(all="ignore"):
        level = problem.deviance(coefficients) - 2 * np.log(np.abs(np.diag(triangle))).sum()
    return level if np.isfinite(level) else np.inf, triangle


def _step(problem: Problem, coefficients: np.ndarray, information: np.ndarray) -> Step:
    """The penalty acts like extra trials on each row, as many as its leverage."""
    root = solve_triangle(information, np.eye(len(information)))
    curve = problem.family.curve

    def working(block: Block) -> Working:
        assert curve.logs
        eta = problem.eta(block, coefficients)
        weights = problem.exact_weights(block, coefficients)
        log_mu, log_rest, log_slope = curve.logs(eta)
        # Half the slope of log(weight).
        pull = curve.bend(eta) - (np.exp(log_slope - log_mu) - np.exp(log_slope - log_rest)) / 2
        pull[weights <= LEAST_WEIGHT * block.weights] = 0  # there the weight is held constant
        leverage = _leverages(block, weights, root)
        observed, target, _ = newton(problem.family, block, eta)
        curvature = observed + leverage * weights / block.weights
        return Working(curvature, (observed * target + leverage * pull) / curvature)

    return weighted_step(problem.rows, working)


def maximise_penalised(
    problem: Problem, at: np.ndarray, holding: np.ndarray | None = None
) -> tuple[np.ndarray, tuple[float, ...], bool]:
    """The coefficients, each iteration's penalised deviance, and whether they converged. `holding @ at` stays fixed."""
    level, information = _penalised(problem, at)
    history: list[float] = []
    moves: list[np.ndarray] = []
    scores: list[np.ndarray] = []
    while len(history) < ITERATIONS_PER_MAXIT * problem.maxit:
        step = _step(problem, at, information)
        scores.append(step.triangle.T @ step.effects)
        change = _quasi_newton(step.triangle, moves[-_MEMORY:], scores[-_MEMORY - 1 :], holding)
        decrement = change @ scores[-1]
        # Steps are capped so that one cannot leap to where the probabilities have no digits left.
        change /= max(1.0, _reach(problem, change) / max(5.0, _reach(problem, at)))
        is_near = is_near_optimum(decrement, abs(level) + 1)
        found = _lowered(problem, at, change, level, is_near)
        if found is None:
            return at, (*history, level), is_near or decrement < problem.epsilon
        change, (level, information) = found
        at = at + change
        moves.append(change)
        history.append(level)
        if decrement < max(problem.epsilon**2, 1e-24) * (abs(level) + 1):
            return at, tuple(history), True
    return at, tuple(history), decrement < problem.epsilon


def _lowered(
    problem: Problem, at: np.ndarray, change: np.ndarray, level: float, is_near: bool
) -> tuple[np.ndarray, tuple[float, np.ndarray]] | None:
    most = level + 1e-10 * (abs(level) + 1)  # The determinant is no more exact than that.
    return halved(
        change,
        lambda change: _penalised(problem, at + change),
        lambda trial: trial[0] <= most,
        is_near=is_near,
        tries=30,
    )


def _reach(problem: Problem, coefficients: np.ndarray) -> float:
    return problem.rows.greatest(lambda block: np.abs(block.x @ coefficients))


def _quasi_newton(
    triangle: np.ndarray, moves: list[np.ndarray], scores: list[np.ndarray], holding: np.ndarray | None
) -> np.ndarray:
    """The step under the curvature R'R, corrected by how the score changed over the last moves (L-BFGS)."""
    pairs = [(move, turn) for move, turn in zip(moves, -np.diff(scores, axis=0), strict=True) if move @ turn > 0]
    direction = scores[-1].copy()
    shares = []
    for move, turn in reversed(pairs):
        shares.append(move @ direction / (move @ turn))
        direction -= shares[-1] * turn
    effects = solve_triangle(triangle, direction, transposed=True)
    if holding is not None:
        barred = np.linalg.qr(solve_triangle(triangle, np.atleast_2d(holding).T, transposed=True))[0]
        effects = effects - barred @ (barred.T @ effects)
    direction = solve_triangle(triangle, effects)
    for (move, turn), share in zip(pairs, reversed(shares), strict=True):
        direction = direction + move * (share - turn @ direction / (move @ turn))
    return direction
