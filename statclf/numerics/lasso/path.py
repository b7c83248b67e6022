"""The path of an elastic net over a falling sequence of lambdas, with glmnet's scaling and stopping rules.

Friedman, Hastie and Tibshirani (2010), Journal of Statistical Software 33(1), describe the path, and Tibshirani and
others (2012), JRSS B 74(2), the strong rule that screens the columns.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import scipy

from statclf.errors import StatclfError
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.lasso.elastic_net import MOST_STORED, PenalisedProblem, Penalty, Point, Solver
from statclf.numerics.lasso.follower import Follower
from statclf.numerics.lasso.hessians import cross_product, square_root
from statclf.numerics.lasso.losses import LOSSES
from statclf.numerics.lasso.standardised import Standardised, repeats, standardise
from statclf.progress import progress

# The factory settings of R's glmnet.control: big, mnlam, fdev and devmax.
_INFINITE = 9.9e35
_LEAST_LAMBDAS = 5
_LEAST_GAIN = 1e-5
_MOST_EXPLAINED = 0.999


@dataclass(frozen=True)
class Cases:
    """`y` and `offset` have a row for each linear predictor: a class's proportions, or else one row."""

    x: Any
    y: np.ndarray
    weights: np.ndarray
    offset: np.ndarray

    def take(self, rows: np.ndarray) -> "Cases":
        return Cases(self.x[rows], self.y[:, rows], self.weights[rows], self.offset[:, rows])


@dataclass(frozen=True)
class Plan:
    family: str
    alpha: float
    nlambda: int
    lambda_min_ratio: float | None
    lambdas: np.ndarray | None  # falling
    standardize: bool
    intercept: bool
    thresh: float
    penalty_factor: np.ndarray
    maxit: int


class Path(NamedTuple):
    lambdas: np.ndarray
    coefficients: (
        "list[scipy.sparse.csc_array]"  # for each linear predictor, a column a lambda, with the intercept first
    )
    dev_ratio: np.ndarray
    null_deviance: float
    passes: int
    failed_at: float | None  # the lambda at which the path stopped without converging

    def at(self, s: np.ndarray) -> "list[scipy.sparse.csc_array]":
        """Coefficients interpolated linearly in lambda, and constant beyond the ends of the path."""
        count = len(self.lambdas)
        place = np.interp(-s, -self.lambdas, np.arange(count))
        before = np.floor(place).astype(int)
        after = np.ceil(place).astype(int)
        shares = np.r_[1 - (place - before), place - before]
        cells = (np.r_[before, after], np.tile(np.arange(len(s)), 2))
        mixture = scipy.sparse.csc_array((shares, cells), (count, len(s)))
        return [scipy.sparse.csc_array(matrix @ mixture) for matrix in self.coefficients]

    def joined(self, other: "Path") -> "Path":
        """One path with the lambdas of both, which must be of the same problem."""
        lambdas = np.concatenate([self.lambdas, other.lambdas])
        order = np.argsort(-lambdas, kind="stable")
        pairs = zip(self.coefficients, other.coefficients, strict=True)
        return self._replace(
            lambdas=lambdas[order],
            coefficients=[scipy.sparse.csc_array(scipy.sparse.hstack(pair))[:, order] for pair in pairs],
            dev_ratio=np.concatenate([self.dev_ratio, other.dev_ratio])[order],
        )

    def linear_predictors(self, x: Any, offset: Any, s: np.ndarray) -> np.ndarray:
        """Indexed by linear predictor, lambda and case."""

        def product(matrix: "scipy.sparse.csc_array") -> np.ndarray:
            if scipy.sparse.issparse(x):
                return matrix[[0]].toarray() + (x @ matrix[1:]).toarray()
            coefficients = matrix.toarray()
            return coefficients[0] + x @ coefficients[1:]

        return np.array([product(matrix).T + offset for matrix in self.at(s)])


def fit_path(cases: Cases, plan: Plan) -> Path:
    """The response must vary, and every class must occur, among the cases of positive weight."""
    if plan.lambda_min_ratio is None:
        plan = replace(plan, lambda_min_ratio=0.01 if cases.x.shape[0] < cases.x.shape[1] else 1e-4)
    cases = cases if cases.weights.all() else cases.take(np.flatnonzero(cases.weights))
    weights = cases.weights / cases.weights.sum()
    count = plan.nlambda if plan.lambdas is None else len(plan.lambdas)
    # An overflow in a trial step only makes the solver take a shorter one.
    with np.errstate(all="ignore"), one_blas_thread(), progress("glmnet", count, "lambdas") as advance:
        columns, unit_penalty = _penalised_columns(cases.x, weights, plan)
        problem = PenalisedProblem(columns.x, cases.y, weights, cases.offset, LOSSES[plan.family])
        centre = 0.0
        unit = 1.0
        if plan.family == "gaussian":
            problem, centre, unit = _least_squares(problem, plan.intercept)
        walk = _Walk(problem, unit_penalty, plan, unit)
        steps = []
        for lambda_, point, explained in walk.steps():
            beta = _symmetric(point.beta, lambda_ * unit_penalty.l1, plan.alpha)
            steps.append((lambda_, [_Entries(used := row.nonzero()[0], row[used] * unit) for row in beta], explained))
            advance(1)
    lambdas, betas, ratios = zip(*steps, strict=True)
    coefficients = _original_scale(betas, columns, centre, cases.x.shape[1])
    null_deviance = walk.null_deviance * unit**2 * cases.weights.sum()
    passes = plan.maxit - walk.solver.passes_left
    return Path(np.array(lambdas), coefficients, np.array(ratios), null_deviance, passes, walk.failed_at)


def _penalised_columns(x: Any, weights: np.ndarray, plan: Plan) -> tuple[Standardised, Penalty]:
    """Columns are always scaled for the solver's sake. Without `standardize`, their penalties undo that."""
    wanted = np.isfinite(plan.penalty_factor)
    factors = np.where(wanted, plan.penalty_factor, 1)
    columns = standardise(x, weights, wanted, plan.intercept)
    factors = factors[columns.kept] / factors.mean()
    units = np.ones(len(factors)) if plan.standardize else columns.scale
    l1 = factors / units
    l2 = factors / units**2
    # The lasso may split a coefficient among equal columns in any way. The first gets it all.
    distinct = ~repeats(columns, l1, plan.intercept) if plan.alpha == 1 else np.ones(len(l1), dtype=bool)
    return columns.select(distinct), Penalty(np.append(0, l1[distinct]), np.append(0, l2[distinct]))


def _least_squares(problem: PenalisedProblem, intercept: bool) -> tuple[PenalisedProblem, float, float]:
    """The problem for a response of unit variance, and the response's centre and unit."""
    x = problem.x
    weights = problem.weights
    y = (problem.y - problem.offset)[0]
    centre = weights @ y * intercept
    unit = scipy.linalg.norm(np.sqrt(weights) * (y - centre), check_finite=False)
    # The standard error of a mean squared error takes fourth powers.
    if not 1e-75 < unit < 1e75:
        raise StatclfError("The response is too large or too small to compute with. Change its unit.")
    y = (y - centre) / unit
    width = x.shape[1]
    if width <= MOST_STORED and x.size > 2 * width**2:
        # A square matrix with the same cross-products stands in for the rows, which are never visited again.
        mixed = (x.T @ (weights * y))[:, None]
        root = square_root(np.block([[cross_product(x, weights, x), mixed], [mixed.T, 1]]))
        x = root[:, :-1]
        y = root[:, -1]
        weights = np.ones(width + 1)
    return PenalisedProblem(x, y[None], weights, np.zeros((1, len(y))), problem.loss), centre, unit


def _symmetric(beta: np.ndarray, penalties: np.ndarray, alpha: float) -> np.ndarray:
    """A shift of a column's coefficients in all classes changes no probability. Fix it where the penalty doesn't."""
    if len(beta) == 1:
        return beta
    beta, used = beta.copy(), np.flatnonzero(beta.any(axis=0))
    middle = np.median(beta[:, used], axis=0) if alpha == 1 else 0
    beta[:, used] -= np.where(penalties[used] > 0, middle, beta[:, used].mean(axis=0))
    return beta


class _Entries(NamedTuple):
    """The solver's coefficients of one linear predictor at one lambda, without the zeros."""

    columns: np.ndarray
    values: np.ndarray


def _original_scale(
    betas: Sequence[list[_Entries]], columns: Standardised, centre: float, width: int
) -> "list[scipy.sparse.csc_array]":
    count = len(betas)
    places = np.append(0, columns.kept + 1)
    found = []
    for entries in zip(*betas, strict=True):
        used, values = (np.concatenate(each) for each in zip(*entries, strict=True))
        steps = np.repeat(np.arange(count), [len(each.columns) for each in entries])
        values = values / np.append(1, columns.scale)[used]
        intercepts = centre + np.bincount(steps, values * np.append(1, -columns.shift)[used], count)
        found.append((intercepts, values[used > 0], places[used[used > 0]], steps[used > 0]))
    common = np.mean([intercepts for intercepts, *_ in found], axis=0) if len(found) > 1 else 0
    matrices = []
    for intercepts, slopes, rows, steps in found:
        cells = np.append(np.zeros(count, dtype=int), rows), np.append(np.arange(count), steps)
        matrices.append(scipy.sparse.csc_array((np.append(intercepts - common, slopes), cells), (width + 1, count)))
        matrices[-1].eliminate_zeros()
    return matrices


class _Walk:
    """The solver on its way down the path. Lambdas are the user's, which are `unit` times the solver's."""

    def __init__(self, problem: PenalisedProblem, unit_penalty: Penalty, plan: Plan, unit: float) -> None:
        self.plan = plan
        self.failed_at = None
        self.per_lambda = Penalty(unit_penalty.l1 * plan.alpha / unit, unit_penalty.l2 * (1 - plan.alpha) / unit)
        width = problem.x.shape[1]
        self.allowed = np.append(plan.intercept, np.ones(width - 1, dtype=bool))
        self.solver = Solver(problem, _start(problem, plan), plan.maxit, quadratic=plan.family == "gaussian")
        residuals = problem.y - problem.loss.mean(self.solver.point.eta)
        spread, size = (np.sqrt(np.mean(values**2 @ problem.weights)) for values in (residuals, problem.y))
        self.tolerance = max(np.sqrt(plan.thresh) * spread, 1e-13 * size)
        penalised = unit_penalty.l1 > 0
        null = self._unpenalised(self.allowed & (np.arange(width) == 0))
        top = self._unpenalised(self.allowed & ~penalised)
        # No lambda makes a ridge fit zero, so its path may start anywhere. This is where R starts it.
        from_null = plan.alpha == 0 and (plan.family != "gaussian" or len(plan.penalty_factor) >= 500)
        pull = np.abs((null if from_null else top).slope[:, penalised])
        pull[pull < 1e-13 * spread] = 0
        self.largest = unit * (pull / unit_penalty.l1[penalised]).max(initial=0) / max(plan.alpha, 1e-3)
        self.null_deviance = null.deviance
        self.earlier = top.beta  # the solution before the solver's present one
        is_plain = isinstance(problem.x, np.ndarray) and len(problem.y) == 1 and not self.solver.screens
        self.follower = Follower(self.solver, plan.family) if is_plain else None

    def _unpenalised(self, columns: np.ndarray) -> Point:
        shape = self.solver.point.beta.shape
        none = np.zeros(shape[1])
        self.solver.solve(Penalty(none, none), np.broadcast_to(columns, shape), self.tolerance, columns)
        return self.solver.point

    def steps(self) -> Iterator[tuple[float, Point, float]]:
        """Each lambda with its solution and the share of the deviance explained."""
        plan = self.plan
        previous = self.largest
        explained: list[float] = []
        for lambda_ in self._own_lambdas() if plan.lambdas is None else plan.lambdas:
            is_top = plan.lambdas is None and not explained
            converged = self._go(_INFINITE if is_top else lambda_, previous)
            explained.append(max(1 - self.solver.point.deviance / self.null_deviance, 0))
            if converged or len(explained) == 1:
                yield lambda_, self.solver.point, explained[-1]
            if not converged:
                self.failed_at = lambda_
            if not converged or (plan.lambdas is None and _has_levelled_off(explained, plan.family)):
                return
            previous = min(previous, lambda_)

    def _own_lambdas(self) -> np.ndarray:
        if not self.largest > 0:
            raise StatclfError("No penalised column of x explains any of y, so there is no path. Give lambda_.")
        assert self.plan.lambda_min_ratio is not None
        return self.largest * np.geomspace(1, max(self.plan.lambda_min_ratio, 1e-6), self.plan.nlambda)

    def _go(self, lambda_: float, previous: float) -> bool:
        """A long way down is taken in rough stages, which keep the working set small."""
        while self.solver.screens and self.plan.alpha and previous * 0.6 > max(lambda_, self.largest * 1e-4):
            self._solve(previous * 0.7, previous, self.tolerance**0.5)
            previous *= 0.7
        return self._solve(lambda_, previous, self.tolerance)

    def _solve(self, lambda_: float, previous: float, tolerance: float) -> bool:
        l1, l2 = self.per_lambda
        if self.follower and self.follower.arrives(Penalty(l1 * lambda_, l2 * lambda_), tolerance):
            return True
        strong = np.abs(self.solver.point.slope) >= l1 * max(2 * lambda_ - previous, 0.9 * lambda_)
        penalty = Penalty(l1 * lambda_, l2 * lambda_)
        earlier = self.earlier
        self.earlier = self.solver.point.beta
        if self.solver.screens and (earlier != self.earlier).any():
            self.solver.extrapolate(earlier, penalty)
        return self.solver.solve(penalty, strong & self.allowed, tolerance, self.allowed)


def _start(problem: PenalisedProblem, plan: Plan) -> np.ndarray:
    beta = np.zeros((len(problem.y), problem.x.shape[1]))
    if plan.intercept and plan.family != "gaussian":
        mean = problem.y @ problem.weights
        offset = problem.offset[0]
        weights = problem.weights
        if plan.family == "binomial":
            beta[:, 0] = scipy.special.logit(mean) - offset @ weights
        else:
            beta[:, 0] = np.log(mean) - scipy.special.logsumexp(offset, b=weights)
    return beta


def _has_levelled_off(explained: list[float], family: str) -> bool:
    if len(explained) < _LEAST_LAMBDAS:
        return False
    if family == "poisson":
        gain = explained[-1] - explained[-_LEAST_LAMBDAS]
        enough = 10 * _LEAST_GAIN * explained[-1]
    else:
        gain = explained[-1] - explained[-2]
        enough = _LEAST_GAIN * (explained[-1] if family == "gaussian" else 1)
    return gain < enough or explained[-1] > _MOST_EXPLAINED
