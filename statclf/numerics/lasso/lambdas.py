"""Which lambdas the path of `lasso.py` visits: where it starts, how it falls and when it stops, by glmnet's rules.

The path starts at *lambda_max*, the least lambda at which every penalised coefficient is zero. By the optimality
conditions, that is the largest ratio of a coefficient's score to its l1 penalty in the model of the unpenalised
columns alone. The *score* is minus the gradient of half the deviance.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from statclf.errors import StatclfError
from statclf.numerics.lasso.follower import Follower, can_follow
from statclf.numerics.lasso.lasso import lasso_path, solve
from statclf.numerics.lasso.path import PathOptions
from statclf.numerics.lasso.problem import PenalisedProblem, Penalty, Point, Solver

# The factory settings of R's glmnet.control: `big`, `eps`, `mnlam` and `devmax`.
_INFINITE_LAMBDA = 9.9e35
_LEAST_MIN_RATIO = 1e-6
_LEAST_LAMBDAS = 5
_MOST_EXPLAINED = 0.999

_ROUNDING = 1e-13  # A score that is relatively smaller than this cannot be told from zero.


class Solution(NamedTuple):
    lambda_: float
    beta: np.ndarray  # by linear predictor and column, on the solver's scale
    explained: float  # the share of the null deviance


class PathRun:
    """One run of the solver down the path. Making it fits the null model, and `solutions` does the rest.

    `column_penalty` is each column's share of the penalty, before `alpha` mixes the lasso's part with the ridge's.
    The response has been divided by `y_scale`, but all lambdas here are on the user's scale.
    """

    def __init__(
        self, problem: PenalisedProblem, column_penalty: Penalty, options: PathOptions, y_scale: float
    ) -> None:
        self.options = options
        self.failed_at: float | None = None  # the lambda at which the solver did not converge
        self.penalty_per_lambda = Penalty(
            column_penalty.l1 * options.alpha / y_scale, column_penalty.l2 * (1 - options.alpha) / y_scale
        )
        self.solver = Solver(problem, _starting_coefficients(problem, options.intercept), options.maxit)

        # R's `thresh` bounds a change in the deviance, which is of the order of the squared score.
        residuals = problem.y - problem.loss.mean(self.solver.point.eta)
        residual_size = _root_mean_square(residuals, problem.weights)
        least_tolerance = _ROUNDING * _root_mean_square(problem.y, problem.weights)
        self.tolerance = max(np.sqrt(options.thresh) * residual_size, least_tolerance)

        is_intercept = np.arange(problem.x.shape[1]) == 0
        allowed = ~is_intercept | options.intercept
        null_model = self._fit_without_penalty(allowed & is_intercept)
        unpenalised_model = self._fit_without_penalty(allowed & (column_penalty.l1 == 0))
        self.solver.allowed = allowed
        self.null_deviance = null_model.deviance

        first_model = null_model if _starts_from_null_model(options) else unpenalised_model
        largest_ratio = _largest_score_ratio(first_model, column_penalty.l1, _ROUNDING * residual_size)
        # Ridge regression has no finite lambda_max, so R takes that of a small alpha.
        self.lambda_max = y_scale * largest_ratio / max(options.alpha, 1e-3)

    @property
    def sweeps(self) -> int:
        """The sweeps of coordinate descent so far."""
        return self.options.maxit - self.solver.sweeps_left

    def solutions(self) -> Iterator[Solution]:
        """Yield the solution at each lambda, until one fails to converge or the default path gains no more."""
        options = self.options
        if options.lambdas is None:
            lambdas = self._default_lambdas()
            # As in R, the first model has no penalised column even under a ridge penalty, or despite rounding.
            solved_at = np.append(_INFINITE_LAMBDA, lambdas[1:])
        else:
            lambdas = options.lambdas
            solved_at = lambdas
        shortcut = Follower(self.solver, self.tolerance).try_to_solve if can_follow(self.solver) else None
        path = lasso_path(self.solver, self.penalty_per_lambda, solved_at, self.lambda_max, self.tolerance, shortcut)

        explained: list[float] = []
        for lambda_, (point, converged) in zip(lambdas, path, strict=True):
            explained.append(max(1 - point.deviance / self.null_deviance, 0))
            # A path has at least one model, so the first is kept even if it has not converged.
            if converged or len(explained) == 1:
                yield Solution(lambda_, point.beta, explained[-1])
            if not converged:
                self.failed_at = lambda_
                return
            if options.lambdas is None and self._gains_no_more(explained):
                return

    def _default_lambdas(self) -> np.ndarray:
        """Lambdas that fall from lambda_max in equal steps on the log scale."""
        if not self.lambda_max > 0:
            raise StatclfError("No penalised column of x explains any of y, so there is no path. Give lambda_.")
        assert self.options.lambda_min_ratio is not None
        last_ratio = max(self.options.lambda_min_ratio, _LEAST_MIN_RATIO)
        return self.lambda_max * np.geomspace(1, last_ratio, self.options.nlambda)

    def _gains_no_more(self, explained: list[float]) -> bool:
        if len(explained) < _LEAST_LAMBDAS:
            return False
        return self.options.loss.has_levelled_off(explained) or explained[-1] > _MOST_EXPLAINED

    def _fit_without_penalty(self, columns: np.ndarray) -> Point:
        """Move the solver to the ordinary fit of the columns in this mask, and return that fit."""
        zeros = np.zeros(len(columns))
        self.solver.allowed = columns
        solve(self.solver, Penalty(zeros, zeros), columns, self.tolerance)
        return self.solver.point


def _starting_coefficients(problem: PenalisedProblem, has_intercept: bool) -> np.ndarray:
    beta = np.zeros((len(problem.y), problem.x.shape[1]))
    if has_intercept:
        beta[:, 0] = problem.loss.starting_intercepts(problem.y, problem.weights, problem.offset)
    return beta


def _root_mean_square(values: np.ndarray, weights: np.ndarray) -> float:
    return np.sqrt(np.mean(values**2 @ weights))


def _starts_from_null_model(options: PathOptions) -> bool:
    """Whether R finds its first lambda from the scores of the null model, without fitting the unpenalised columns.

    No lambda makes a ridge fit zero, so its path may start anywhere. R starts it in this way, except for least squares
    with fewer than 500 columns.
    """
    is_small_least_squares = options.loss.is_quadratic and len(options.penalty_factor) < 500
    return options.alpha == 0 and not is_small_least_squares


def _largest_score_ratio(model: Point, l1: np.ndarray, least_score: float) -> float:
    """The largest |score| / l1 among the penalised columns, where a score below `least_score` counts as zero."""
    is_penalised = l1 > 0
    sizes = np.abs(model.score[:, is_penalised])
    sizes[sizes < least_score] = 0
    return (sizes / l1[is_penalised]).max(initial=0)
