"""The way into the lasso: scale the data as glmnet does, run the path, and put the coefficients back on their scale.

The algorithm itself is in `lasso.py`. Its coefficients `beta` are indexed by linear predictor and column, with the
intercept in column 0. A multinomial model has a linear predictor for each class, and any other model has one.
"""

import importlib
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import scipy

from statclf.compiling import interruptibly
from statclf.errors import StatclfError
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.lasso.hessians import MOST_STORED, cross_product, square_root
from statclf.numerics.lasso.path import Cases, Coefficients, Path, PathOptions
from statclf.numerics.lasso.problem import PenalisedProblem, Penalty
from statclf.numerics.lasso.standardised import DenseOrSparse, Standardised, repeated_columns, standardise
from statclf.progress import progress


class _Nonzeros(NamedTuple):
    """The nonzero coefficients of one linear predictor at one lambda. Keeping the zeros too could fill memory."""

    columns: np.ndarray
    values: np.ndarray


def fit_path(cases: Cases, options: PathOptions) -> Path:
    """Fit the path. Among the cases of positive weight the response must vary, and every class must occur."""
    _start_numba()
    from statclf.numerics.lasso.lambdas import PathRun

    row_count, column_count = cases.x.shape
    if options.lambda_min_ratio is None:
        options = replace(options, lambda_min_ratio=0.01 if row_count < column_count else 1e-4)
    if not cases.weights.all():
        cases = cases.take(np.flatnonzero(cases.weights))
    weights = cases.weights / cases.weights.sum()

    lambdas = []
    explained = []  # the share of the null deviance that each lambda's model explains
    nonzeros = []
    # An overflow in a trial step only makes the solver take a shorter one.
    with np.errstate(all="ignore"), one_blas_thread(), progress("glmnet", options.most_lambdas, "lambdas") as advance:
        columns, column_penalty = _penalised_columns(cases.x, weights, options)
        problem = PenalisedProblem(columns.x, cases.y, weights, cases.offset, options.loss)
        problem, y_centre, y_scale = _with_scaled_response(problem, options.intercept)
        run = PathRun(problem, column_penalty, options, y_scale)
        for solution in run.solutions():
            beta = _centred_over_classes(solution.beta, solution.lambda_ * column_penalty.l1, options.alpha)
            lambdas.append(solution.lambda_)
            explained.append(solution.explained)
            nonzeros.append([_nonzeros_of(row, y_scale) for row in beta])
            advance(1)
    return Path(
        lambdas=np.array(lambdas),
        coefficients=_on_original_scale(nonzeros, columns, y_centre, column_count),
        dev_ratio=np.array(explained),
        null_deviance=run.null_deviance * y_scale**2 * cases.weights.sum(),
        passes=run.sweeps,
        failed_at=run.failed_at,
    )


@cache
def _start_numba() -> None:
    """Import the solver, and with it Numba, in another thread: Ctrl-C in the middle would leave Numba broken."""
    interruptibly(lambda: importlib.import_module("statclf.numerics.lasso.lambdas"))


# From the user's scale to the solver's.


def _penalised_columns(x: DenseOrSparse, weights: np.ndarray, options: PathOptions) -> tuple[Standardised, Penalty]:
    """The solver's columns, and the factor by which each one's penalty is multiplied. The intercept's, first, is 0.

    The columns are always scaled, for the solver's sake. Without `standardize`, their penalties undo that.
    """
    # As in R, an infinite factor excludes its column, and the factors are scaled to a mean of 1.
    is_included = np.isfinite(options.penalty_factor)
    factors = np.where(is_included, options.penalty_factor, 1)
    columns = standardise(x, weights, is_included, options.intercept)
    factors = factors[columns.kept] / factors.mean()
    scale = np.ones(len(factors)) if options.standardize else columns.scale
    l1 = factors / scale
    l2 = factors / scale**2
    if options.alpha == 1:
        # The lasso may split a coefficient among equal columns in any way. The first of them gets it all.
        is_distinct = ~repeated_columns(columns, l1, options.intercept)
        columns = columns.select(is_distinct)
        l1 = l1[is_distinct]
        l2 = l2[is_distinct]
    return columns, Penalty(np.append(0, l1), np.append(0, l2))


def _with_scaled_response(problem: PenalisedProblem, has_intercept: bool) -> tuple[PenalisedProblem, float, float]:
    """The problem for the response (y − offset − centre) / scale, with that centre and scale.

    As in glmnet, the response of least squares gets unit variance. No other loss allows its response to be scaled.
    """
    if not problem.loss.is_quadratic:
        return problem, 0.0, 1.0
    y = (problem.y - problem.offset)[0]
    centre = problem.weights @ y if has_intercept else 0.0
    scale = scipy.linalg.norm(np.sqrt(problem.weights) * (y - centre), check_finite=False)
    # The standard error of a mean squared error takes fourth powers, which must stay within the range of a float.
    if not 1e-75 < scale < 1e75:
        raise StatclfError("The response is too large or too small to compute with. Change its unit.")
    y = (y - centre) / scale
    scaled = replace(problem, y=y[None], offset=np.zeros((1, len(y))))
    return _with_fewer_rows(scaled), centre, scale


def _with_fewer_rows(problem: PenalisedProblem) -> PenalisedProblem:
    """A shortcut for least squares on tall data, with a response whose weighted sum of squares is 1.

    The fit depends on the rows only through the cross-products of [X y]. So a square matrix with the same
    cross-products can stand in for them, and the rows are never visited again.
    """
    x = problem.x
    width = x.shape[1]
    if width > MOST_STORED or x.size <= 2 * width**2:
        return problem
    xx = cross_product(x, problem.weights, x)
    xy = (x.T @ (problem.weights * problem.y[0]))[:, None]
    root = square_root(np.block([[xx, xy], [xy.T, 1]]))  # root'root is this matrix, in which y'Wy is 1
    return PenalisedProblem(root[:, :-1], root[:, -1][None], np.ones(width + 1), np.zeros((1, width + 1)), problem.loss)


# From the solver's scale back to the user's.


def _centred_over_classes(beta: np.ndarray, l1: np.ndarray, alpha: float) -> np.ndarray:
    """The coefficients with R's choice among the multinomial solutions that fit equally well.

    Adding a constant to a column's coefficients in all classes changes no probability. A ridge part in the penalty
    fixes that constant. The pure lasso needs a median of zero, which for an even number of classes leaves a range, and
    an unpenalised column is given a mean of zero.
    """
    if len(beta) == 1:
        return beta
    used = np.flatnonzero(beta.any(axis=0))
    shift_if_penalised = np.median(beta[:, used], axis=0) if alpha == 1 else 0
    centred = beta.copy()
    centred[:, used] -= np.where(l1[used] > 0, shift_if_penalised, beta[:, used].mean(axis=0))
    return centred


def _nonzeros_of(beta: np.ndarray, y_scale: float) -> _Nonzeros:
    columns = beta.nonzero()[0]
    return _Nonzeros(columns, beta[columns] * y_scale)


def _on_original_scale(
    nonzeros: list[list[_Nonzeros]], columns: Standardised, y_centre: float, column_count: int
) -> Coefficients:
    """The coefficients of the user's columns, from the solver's `nonzeros` by lambda and linear predictor.

    The result has a sparse matrix for each linear predictor, with a column for each lambda and the intercept in row 0.
    """
    lambda_count = len(nonzeros)
    # For each of the solver's columns, the intercept's included: its row in the result, what it was divided by, and
    # what each unit of its slope adds to the intercept because the column was centred.
    result_rows = np.append(0, columns.kept + 1)
    scale = np.append(1, columns.scale)
    effect_on_intercept = np.append(1, -columns.shift)

    intercepts = []
    slopes = []
    for by_lambda in zip(*nonzeros, strict=True):
        used = np.concatenate([each.columns for each in by_lambda])
        values = np.concatenate([each.values for each in by_lambda]) / scale[used]
        lambda_numbers = np.repeat(np.arange(lambda_count), [len(each.columns) for each in by_lambda])
        intercepts.append(y_centre + np.bincount(lambda_numbers, values * effect_on_intercept[used], lambda_count))
        is_slope = used > 0
        slopes.append((values[is_slope], result_rows[used[is_slope]], lambda_numbers[is_slope]))
    # As in R, the intercepts of a multinomial's classes sum to zero.
    mean_intercept = np.mean(intercepts, axis=0) if len(intercepts) > 1 else 0

    matrices = []
    for own_intercepts, (values, rows, lambda_numbers) in zip(intercepts, slopes, strict=True):
        values = np.append(own_intercepts - mean_intercept, values)
        rows = np.append(np.zeros(lambda_count, dtype=int), rows)
        lambda_numbers = np.append(np.arange(lambda_count), lambda_numbers)
        matrix = scipy.sparse.csc_array((values, (rows, lambda_numbers)), (column_count + 1, lambda_count))
        matrix.eliminate_zeros()
        matrices.append(matrix)
    return matrices
