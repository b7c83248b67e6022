"""A shortcut of IRLS for a logistic regression of very many rows: each pass as one loop that Numba compiles.

With NumPy, a pass copies each block of the design matrix X, sweeps over it several times, and asks BLAS for X'WX,
which BLAS is slow to form from only a few columns. The loops here read a chunk of a few hundred rows from the data,
and finish all the work on it while it is in the cache. That takes half the time. The arithmetic is that of `linearise`
in `irls.py` for the logit link, so the results agree but for rounding.

Numba is optional and slow to start, so the loops are used only once they would repay that (see `compiling.py`). Each
call covers one block of rows and takes a few milliseconds, so Ctrl-C is heard between calls.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from statclf.compiling import CompiledOnceRepaid, compile_with_callers, compiled
from statclf.internal import internal_dataclass
from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.blocks.totals import Greatest
from statclf.numerics.glm.links import EPSILON, LARGEST_LOGIT
from statclf.numerics.glm.problem import Problem
from statclf.numerics.glm.working_regression import ScoreSums, WorkingRegression
from statclf.numerics.linalg.least_squares import NormalEquations

# A smaller fit would gain only a few milliseconds. It always uses NumPy, so not even its last digits depend on what
# the process has run before.
_LEAST_ROWS = 100_000
# With more columns, BLAS forms X'WX nearly as fast as the loop does, and the loops would take longer to compile.
_MOST_COLUMNS = 40
# The seconds that the loops save in a whole fit on two cores. The number of threads is left out on purpose, since the
# choice of the loops, and so the rounding of the result, must not depend on it.
_SAVED_PER_CELL = 4e-9
# The rows of a chunk. More would leave the cache, and fewer make the inner loops short. With a power of two, all the
# columns would compete for the same places in the cache.
_CHUNK = 504
# A probability is at least 1e-16, so a product above this can take one more factor without underflow.
_SMALLEST_PRODUCT = 1e-280


def compiled_if_worthwhile(regression: WorkingRegression, problem: Problem) -> WorkingRegression:
    """Return the same regression with compiled passes, if it is logistic and large enough to repay them."""
    rows = regression.rows
    # On Dask partitions, reading the data sets the time, and every worker would have to start Numba.
    is_tall = isinstance(rows, RowBlocks) and len(rows) >= _LEAST_ROWS
    is_narrow = rows.columns.width <= _MOST_COLUMNS and not rows.columns.dummies
    if not (is_tall and is_narrow and problem.family.link == "logit" and problem.is_binary):
        return regression
    loops = _LOOPS.get(seconds_saved=len(rows) * rows.columns.width * _SAVED_PER_CELL)
    if loops is None:
        return regression
    return _CompiledRegression(rows, regression.linearise, problem, loops)


class _Loops(NamedTuple):
    """The compiled forms of `_normal_equations_loop` and `_score_loop`."""

    normal_equations: Callable[..., tuple[np.ndarray, float]]
    score: Callable[..., tuple[np.ndarray, float, np.ndarray]]


class _Inputs(NamedTuple):
    """A block as the loops take it. Its linear predictor is η = base + (columns − centre) × beta."""

    # Views of the data where possible. Empty arrays pad them to a fixed number, which Numba needs to compile only once.
    columns: tuple[np.ndarray, ...]
    centre: np.ndarray
    beta: np.ndarray
    base: np.ndarray  # the offset, or the starting η if there are no coefficients yet
    offset: np.ndarray
    y: np.ndarray
    prior_weights: np.ndarray


@internal_dataclass()
class _CompiledRegression(WorkingRegression):
    """A working regression whose two kinds of pass are compiled. The rare pass for QR factors stays with NumPy."""

    problem: Problem
    loops: _Loops

    def normal_equations_later(self, beta: np.ndarray | None, is_first: bool) -> Callable[[], NormalEquations]:
        width = self.rows.columns.width

        def of_block(block: Block) -> NormalEquations:
            products, deviance = self.loops.normal_equations(self._inputs(block, beta), is_first)
            return NormalEquations(products[:width, :width], products[:width, width], deviance, len(block.y))

        return self._rows_without_x().total_later(of_block)

    def score_sums(self, beta: np.ndarray, change: np.ndarray) -> ScoreSums:
        def of_block(block: Block) -> ScoreSums:
            score, deviance, extremes = self.loops.score(self._inputs(block, beta), _plain(change))
            return ScoreSums(score, deviance, Greatest(extremes))

        return self._rows_without_x().total(of_block)

    def _rows_without_x(self) -> Blocks:
        """The loops read the columns where they lie, so the blocks need no copy of them."""
        return self.rows.select(np.arange(0))

    def _inputs(self, block: Block, beta: np.ndarray | None) -> _Inputs:
        recipe = self.rows.columns
        zeros = np.zeros(recipe.width)
        columns = [_plain(column) for column in recipe.uncentred_columns(block.rows)]
        padding = [_plain(np.empty(0))] * (_MOST_COLUMNS - len(columns))
        offset = block.offset if isinstance(block.offset, np.ndarray) else np.zeros(len(block.y))
        return _Inputs(
            columns=tuple(columns + padding),
            centre=_plain(zeros if recipe.centre is None else recipe.centre),
            beta=_plain(zeros if beta is None else beta),
            base=_plain(self._starting_eta(block) if beta is None else offset),
            offset=_plain(offset),
            y=_plain(block.y),
            prior_weights=_plain(block.weights),
        )

    def _starting_eta(self, block: Block) -> np.ndarray:
        if self.rows.template.weights is not None:
            return self.problem.eta(block, None)
        # Without weights there are only two starting values, which spares a logarithm for each row.
        of_failure, of_success = self.problem.family.starting_eta(np.array([0.0, 1.0]), np.ones(2))
        return of_failure + block.y * (of_success - of_failure)


def _plain(values: np.ndarray) -> np.ndarray:
    """Return contiguous, read-only floats. Numba would compile a loop again for each other kind of array."""
    view = np.ascontiguousarray(values, dtype=float).view()
    view.setflags(write=False)
    return view


def _compile_loops() -> _Loops:
    """Compile the loops, or load them from Numba's cache. Numba does that at the first call, so each is called."""
    compile_with_callers(_read_chunk)
    compile_with_callers(_linearise_chunk)
    compile_with_callers(_add_cross_products, reorders_sums=True)
    compile_with_callers(_dot, reorders_sums=True)
    loops = _Loops(compiled(_normal_equations_loop), compiled(_score_loop))
    one = _plain(np.ones(1))
    one_row = _Inputs((one,) * _MOST_COLUMNS, one, one, one, one, one, one)
    loops.normal_equations(one_row, True)
    loops.score(one_row, one)
    return loops


_LOOPS = CompiledOnceRepaid(_compile_loops)


# What follows is compiled. A chunk is held transposed, so that chunk[j, row] is that row's value in column j.


def _normal_equations_loop(inputs: _Inputs, is_first: bool) -> tuple[np.ndarray, float]:
    """Return [X z]'W[X z] for the working response z, padded with zeros, and the deviance."""
    width = len(inputs.centre)
    padded_width = 3 * (width // 3 + 1)  # This has room for z, and is a multiple of three.
    chunk = np.zeros((padded_width, _CHUNK))
    products = np.zeros((padded_width, padded_width))
    deviance = 0.0
    for start in range(0, len(inputs.y), _CHUNK):
        eta = _read_chunk(inputs, start, chunk)
        weights, residuals, chunk_deviance = _linearise_chunk(eta, inputs.y[start:], inputs.prior_weights[start:])
        deviance += chunk_deviance
        offset = inputs.offset[start:]
        for row in range(len(eta)):
            chunk[width, row] = eta[row] - offset[row] + residuals[row] if is_first else residuals[row]
            weights[row] = np.sqrt(weights[row])
        for j in range(width + 1):
            for row in range(len(eta)):
                chunk[j, row] *= weights[row]
        _add_cross_products(chunk, len(eta), products)
    for i in range(padded_width):
        for j in range(i):
            products[i, j] = products[j, i]
    return products, deviance


def _score_loop(inputs: _Inputs, change: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
    """Return the score, the deviance and the extremes that `ScoreSums` describes."""
    width = len(inputs.centre)
    chunk = np.zeros((width, _CHUNK))
    score = np.zeros(width)
    deviance = 0.0
    largest_move = 0.0
    least_weight = np.inf
    least_share = np.inf
    for start in range(0, len(inputs.y), _CHUNK):
        prior_weights = inputs.prior_weights[start:]
        eta = _read_chunk(inputs, start, chunk)
        weights, residuals, chunk_deviance = _linearise_chunk(eta, inputs.y[start:], prior_weights)
        deviance += chunk_deviance
        for row in range(len(eta)):
            residuals[row] *= weights[row]
        moves = np.zeros(len(eta))
        for j in range(width):
            score[j] += _dot(residuals, chunk[j])
            coefficient = change[j]
            for row in range(len(eta)):
                moves[row] += chunk[j, row] * coefficient
        for row in range(len(eta)):
            largest_move = max(largest_move, abs(moves[row]))
            least_weight = min(least_weight, weights[row])
            least_share = min(least_share, weights[row] / prior_weights[row])
    return score, deviance, np.array((largest_move, -least_weight, -least_share))


def _read_chunk(inputs: _Inputs, start: int, chunk: np.ndarray) -> np.ndarray:
    """Copy the centred rows from `start` on into the chunk, and return their linear predictors."""
    eta = inputs.base[start : start + _CHUNK].copy()
    for j in range(len(inputs.centre)):
        column = inputs.columns[j][start:]
        centre = inputs.centre[j]
        coefficient = inputs.beta[j]
        for row in range(len(eta)):
            value = column[row] - centre
            chunk[j, row] = value
            eta[row] += value * coefficient
    return eta


def _linearise_chunk(eta: np.ndarray, y: np.ndarray, prior_weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the working weights, the working residuals and the deviance. Extreme odds are clamped, as in R."""
    all_odds = np.empty(len(eta))
    weights = np.empty(len(eta))
    residuals = np.empty(len(eta))
    probabilities = np.empty(len(eta))  # of the outcomes that occurred
    # exp has a loop of its own, so that the next one can use vector instructions.
    for row in range(len(eta)):
        all_odds[row] = np.exp(eta[row])
    for row in range(len(eta)):
        odds = all_odds[row]
        slope = odds / ((1 + odds) * (1 + odds))
        if abs(eta[row]) > LARGEST_LOGIT:
            odds = EPSILON if eta[row] < 0 else 1 / EPSILON
            slope = EPSILON
        mu = odds / (1 + odds)
        weights[row] = prior_weights[row] * (slope * slope) / (mu * (1 - mu))
        residuals[row] = (y[row] - mu) / slope
        probabilities[row] = abs(1 - y[row] - mu)

    # Logarithms are slow, so one serves the product of a run of probabilities of equal weight.
    log_likelihood = 0.0
    product = 1.0
    weight_of_run = 0.0
    for row in range(len(eta)):
        if prior_weights[row] != weight_of_run or product < _SMALLEST_PRODUCT:
            log_likelihood += weight_of_run * np.log(product)
            product = 1.0
            weight_of_run = prior_weights[row]
        product *= probabilities[row]
    log_likelihood += weight_of_run * np.log(product)
    return weights, residuals, -2 * log_likelihood


def _add_cross_products(chunk: np.ndarray, count: int, products: np.ndarray) -> None:
    """Add the cross-products of the chunk's first `count` rows to the upper triangle of `products`.

    Three columns meet three others at a time. The nine sums fit in registers, and each value that is read serves three.
    """
    for i in range(0, len(chunk), 3):
        for j in range(i, len(chunk), 3):
            s00 = s01 = s02 = s10 = s11 = s12 = s20 = s21 = s22 = 0.0
            for row in range(count):
                s00 += chunk[i, row] * chunk[j, row]
                s01 += chunk[i, row] * chunk[j + 1, row]
                s02 += chunk[i, row] * chunk[j + 2, row]
                s10 += chunk[i + 1, row] * chunk[j, row]
                s11 += chunk[i + 1, row] * chunk[j + 1, row]
                s12 += chunk[i + 1, row] * chunk[j + 2, row]
                s20 += chunk[i + 2, row] * chunk[j, row]
                s21 += chunk[i + 2, row] * chunk[j + 1, row]
                s22 += chunk[i + 2, row] * chunk[j + 2, row]
            for place, total in enumerate((s00, s01, s02, s10, s11, s12, s20, s21, s22)):
                products[i + place // 3, j + place % 3] += total


def _dot(left: np.ndarray, right: np.ndarray) -> float:
    """Return the sum of products over the length of `left`."""
    total = 0.0
    for row in range(len(left)):
        total += left[row] * right[row]
    return total
