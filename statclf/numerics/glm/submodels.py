"""Fits of many subsets of one design matrix's columns, for `drop1`, `add1` and `step`.

`LinearSubmodels` serves least squares and `GlmSubmodels` any other family, through the same three methods. A subset is
an array of the numbers of its columns.
"""

from typing import NamedTuple

import numpy as np
import scipy

from statclf.internal import internal_dataclass
from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.problem import Problem
from statclf.numerics.linalg.aliasing import find_basis
from statclf.numerics.linalg.least_squares import Step, full_rank, least_squares, linear_step
from statclf.numerics.linalg.triangles import safe_cholesky

# This many models share each pass over the rows. More would take memory, for each has a linear predictor for each row.
_BATCH = 32
# A model that needs more steps under the shared Hessian is quicker to fit by itself.
_MOST_CHORD_STEPS = 12
# The means of several models are computed together, up to this many numbers, which stay in the cache.
_CACHED_CELLS = 8_000


class Submodel(NamedTuple):
    deviance: float
    rank: int
    coefficients: np.ndarray  # for all the centred columns, with 0 for those left out


class _SubsetFactor(NamedTuple):
    """The Cholesky factor of X'WX for a subset of the columns."""

    columns: np.ndarray
    triangle: np.ndarray

    def solve(self, products: np.ndarray) -> np.ndarray:
        """Solve the subset's normal equations. `products` and the result have an entry for every column."""
        coefficients = np.zeros(len(products))
        coefficients[self.columns] = scipy.linalg.lapack.dpotrs(self.triangle, products[self.columns])[0]
        return coefficients


class _CrossProducts:
    """X'WX for all the columns, from which that of any subset can be cut."""

    def __init__(self, step: Step, centre: np.ndarray | None) -> None:
        self.gram = step.triangle.T @ step.triangle
        is_kept = find_basis(step.triangle, centre).is_kept
        is_well_conditioned = safe_cholesky(self.gram[np.ix_(is_kept, is_kept)]) is not None
        self._is_usable = is_kept & is_well_conditioned

    def factor(self, columns: np.ndarray) -> _SubsetFactor | None:
        """Factorise a subset. None if it is empty, or may be too ill-conditioned for the normal equations."""
        if not len(columns) or not self._is_usable[columns].all():
            return None
        gram = self.gram.take(columns, 0).take(columns, 1)
        return _SubsetFactor(columns, scipy.linalg.lapack.dpotrf(gram)[0])


class LinearSubmodels:
    """Least squares on subsets. After one fit of all the columns, a subset needs their QR factor and not the rows."""

    def __init__(self, problem: Problem) -> None:
        self._rows = problem.rows
        solution, self._full_rss = least_squares(self._rows)
        triangle = solution.triangle
        if not solution.basis.is_full:
            # A column that is aliased among all may not be so in a subset, and the solution's factor lacks it.
            triangle = linear_step(self._rows, solution.centred).triangle
        self._full = Step(triangle, triangle @ solution.centred, self._full_rss)
        self._response_products = triangle.T @ self._full.effects  # X'Wy
        self._cross_products = _CrossProducts(self._full, self._rows.columns.centre)

    def fit(self, columns: np.ndarray) -> Submodel:
        factor = self._cross_products.factor(columns)
        if factor is not None:
            rank = len(columns)
            coefficients = factor.solve(self._response_products)
        else:
            basis, step = full_rank(self._full.within(columns), self._rows.select(columns))
            rank = basis.rank
            coefficients = np.zeros(len(self._response_products))
            coefficients[columns[basis.kept]] = step.change
        unexplained = self._full.effects - self._full.triangle @ coefficients
        return Submodel(self._full_rss + unexplained @ unexplained, rank, coefficients)

    def fit_with_dispersion(self, columns: np.ndarray) -> tuple[Submodel, float]:
        fit = self.fit(columns)
        df_residual = len(self._rows) - fit.rank
        return fit, fit.deviance / df_residual if df_residual else np.nan

    def fit_near(self, subsets: list[np.ndarray], near: np.ndarray) -> list[Submodel]:
        """Fit each subset. Least squares needs no start, so the coefficients `near` are of no use here."""
        return [self.fit(columns) for columns in subsets]


@internal_dataclass()
class GlmSubmodels:
    """Generalised linear models on subsets."""

    problem: Problem

    def fit(self, columns: np.ndarray) -> Submodel:
        return self.fit_with_dispersion(columns)[0]

    def fit_with_dispersion(self, columns: np.ndarray) -> tuple[Submodel, float]:
        """Fit a subset by R's iteration from R's start, so that even its last digits are R's."""
        problem = self.problem.select(columns)
        optimum = fit_glm(problem)
        coefficients = np.zeros(self.problem.rows.columns.width)
        coefficients[columns] = optimum.solution.centred
        return Submodel(optimum.deviance, optimum.solution.basis.rank, coefficients), problem.dispersion(optimum)

    def fit_near(self, subsets: list[np.ndarray], near: np.ndarray) -> list[Submodel]:
        """Fit subsets that each differ little from the model with the coefficients `near`.

        The shortcut is the chord method: Newton's method with the Hessian held as it is at `near`. A pass for a whole
        batch of models is then two matrix products. A model that does not converge so gets an ordinary fit.
        """
        step = self.problem.step(near)
        # Where the link allows invalid means, an optimum may lie on their edge, which the chord method cannot follow.
        if not step.is_valid or self.problem.family.edges:
            return [self.fit(columns) for columns in subsets]
        cross_products = _CrossProducts(step, self.problem.rows.columns.centre)
        # This is X'Wz for the working response z, from which each model takes its first step.
        response_products = step.triangle.T @ step.effects + cross_products.gram @ near
        fits = []
        for first in range(0, len(subsets), _BATCH):
            batch = subsets[first : first + _BATCH]
            found = self._chord_method([cross_products.factor(columns) for columns in batch], response_products)
            fits += [found[model] if model in found else self.fit(columns) for model, columns in enumerate(batch)]
        return fits

    def _chord_method(self, factors: list[_SubsetFactor | None], response_products: np.ndarray) -> dict[int, Submodel]:
        """Iterate all the models that have a factor. Return those that converge, by their place in the list."""
        usable = {model: factor for model, factor in enumerate(factors) if factor is not None}
        active = {model: factor.solve(response_products) for model, factor in usable.items()}  # their coefficients
        last_decrements = dict.fromkeys(active, np.inf)
        converged = {}
        for _ in range(_MOST_CHORD_STEPS):
            if not active:
                break
            scores, deviances = self._scores_and_deviances(np.array(list(active.values())).T)
            for model, score, deviance in zip(list(active), scores.T, deviances, strict=True):
                factor = usable[model]
                change = factor.solve(score)
                decrement = change @ score  # the fall in deviance that the step promises
                active[model] += change
                is_progressing = decrement < last_decrements[model] / 2 and np.isfinite(deviance)
                if not is_progressing:
                    del active[model]
                elif decrement < self.problem.epsilon * self.problem.deviance_scale(deviance):
                    converged[model] = Submodel(deviance - decrement, len(factor.columns), active.pop(model))
                last_decrements[model] = decrement
        return converged

    def _scores_and_deviances(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Make one pass for all the columns of `coefficients`. A deviance is NaN if some mean is below its range."""
        family = self.problem.family
        distribution = family.distribution

        def of_block(block: Block) -> tuple[np.ndarray, np.ndarray]:
            etas = np.ascontiguousarray((block.x @ coefficients).T) + block.offset
            row_scores = np.empty_like(etas)
            deviances = np.empty(len(etas))
            together = _CACHED_CELLS // len(block.y) + 1
            for first in range(0, len(etas), together):
                models = slice(first, first + together)
                mu = family.link_function.mean(etas[models])
                is_valid = mu.min(axis=1) > distribution.mean_range[0]
                deviances[models] = np.where(is_valid, distribution.deviance(block.y, mu) @ block.weights, np.nan)
                np.multiply(block.y - mu, block.weights, out=row_scores[models])
                if not family.is_canonical:
                    row_scores[models] *= family.link_function.slope(etas[models]) / distribution.variance(mu)
            return block.x.transposed_times(row_scores.T), deviances

        return self.problem.rows.total(of_block)
