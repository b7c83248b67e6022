"""Fits of many subsets of one model matrix's columns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.problem import Problem
from statclf.numerics.linalg.aliasing import find_basis
from statclf.numerics.linalg.least_squares import Step, full_rank, least_squares, linear_step
from statclf.numerics.linalg.triangles import safe_cholesky

_BATCH = 32
_CHORD_STEPS = 12
_CACHED_CELLS = 8_000


class Submodel(NamedTuple):
    deviance: float
    rank: int
    coefficients: np.ndarray  # for all the centred columns, with 0 for those left out


class _Curvature:
    """X'WX, to solve with on subsets of the columns. Only subsets of well-conditioned columns qualify."""

    def __init__(self, step: Step, centre: np.ndarray | None) -> None:
        self.gram = step.triangle.T @ step.triangle
        kept = find_basis(step.triangle, centre).is_kept
        self.is_safe = kept & (safe_cholesky(self.gram[np.ix_(kept, kept)]) is not None)

    def factor(self, columns: np.ndarray) -> np.ndarray | None:
        if not (len(columns) and self.is_safe[columns].all()):
            return None
        return scipy.linalg.lapack.dpotrf(self.gram.take(columns, 0).take(columns, 1))[0]


class LinearSubmodels:
    """After one fit of all the columns, any subset needs only their triangular factor, and not the rows."""

    def __init__(self, problem: Problem) -> None:
        self.rows = problem.rows
        solution, self.least = least_squares(self.rows)
        triangle = solution.triangle if solution.basis.is_full else linear_step(self.rows, solution.centred).triangle
        self.whole = Step(triangle, triangle @ solution.centred, self.least)
        self.moment = triangle.T @ self.whole.effects
        self.curvature = _Curvature(self.whole, self.rows.columns.centre)

    def fit(self, columns: np.ndarray) -> Submodel:
        coefficients = np.zeros(len(self.moment))
        factor = self.curvature.factor(columns)
        if factor is not None:
            coefficients[columns] = scipy.linalg.lapack.dpotrs(factor, self.moment[columns])[0]
        else:
            basis, step = full_rank(self.whole.within(columns), self.rows.select(columns))
            columns = columns[basis.kept]
            coefficients[columns] = step.change
        unexplained = self.whole.effects - self.whole.triangle @ coefficients
        return Submodel(self.least + unexplained @ unexplained, len(columns), coefficients)

    def fit_with_dispersion(self, columns: np.ndarray) -> tuple[Submodel, float]:
        fit = self.fit(columns)
        return fit, fit.deviance / (len(self.rows) - fit.rank or np.nan)

    def fit_near(self, subsets: list[np.ndarray], near: np.ndarray) -> list[Submodel]:
        return [self.fit(columns) for columns in subsets]


@dataclass(frozen=True)
class GlmSubmodels:
    problem: Problem

    def fit(self, columns: np.ndarray) -> Submodel:
        return self.fit_with_dispersion(columns)[0]

    def fit_with_dispersion(self, columns: np.ndarray) -> tuple[Submodel, float]:
        """From R's start, and so with R's digits."""
        problem = self.problem.select(columns)
        estimate = fit_glm(problem)
        coefficients = np.zeros(self.problem.rows.columns.width)
        coefficients[columns] = estimate.solution.centred
        return Submodel(estimate.deviance, estimate.solution.basis.rank, coefficients), problem.dispersion(estimate)

    def fit_near(self, subsets: list[np.ndarray], near: np.ndarray) -> list[Submodel]:
        """Models that differ little from one with the coefficients `near`.

        All keep its curvature, so that a pass is two matrix products for a batch. Any that stall get a full fit.
        """
        step = self.problem.step(near)
        found: dict[int, Submodel] = {}
        if step.is_valid and not self.problem.family.edges:
            curvature = _Curvature(step, self.problem.rows.columns.centre)
            target = step.triangle.T @ step.effects + curvature.gram @ near
            for first in range(0, len(subsets), _BATCH):
                batch = {i: (c, curvature.factor(c)) for i, c in enumerate(subsets[first : first + _BATCH], first)}
                found |= self._chord({i: (c, f) for i, (c, f) in batch.items() if f is not None}, target)
        return [found.get(index) or self.fit(columns) for index, columns in enumerate(subsets)]

    def _chord(self, open_: dict[int, tuple[np.ndarray, np.ndarray]], target: np.ndarray) -> dict[int, Submodel]:
        found = {}
        at = {}
        promised = dict.fromkeys(open_, np.inf)
        for index, (columns, factor) in open_.items():
            at[index] = np.zeros(len(target))
            at[index][columns] = scipy.linalg.lapack.dpotrs(factor, target[columns])[0]
        for _ in range(_CHORD_STEPS):
            if not at:
                break
            scores, deviances = self._scores(np.array(list(at.values())).T)
            for index, score, deviance in zip(list(at), scores.T, deviances, strict=True):
                columns, factor = open_[index]
                change = scipy.linalg.lapack.dpotrs(factor, score[columns])[0]
                decrement = change @ score[columns]
                at[index][columns] += change
                if not (decrement < promised[index] / 2 and np.isfinite(deviance)):
                    del at[index]
                elif decrement < self.problem.epsilon * self.problem.yardstick(deviance):
                    found[index] = Submodel(deviance - decrement, len(columns), at.pop(index))
                promised[index] = decrement
        return found

    def _scores(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The score and the deviance for each column of coefficients."""

        family = self.problem.family

        def share(block: Block) -> tuple[np.ndarray, np.ndarray]:
            etas = np.ascontiguousarray((block.x @ coefficients).T) + block.offset
            scores = np.empty_like(etas)
            deviances = np.empty(len(etas))
            count = _CACHED_CELLS // len(block.y) + 1
            for models in (slice(first, first + count) for first in range(0, len(etas), count)):
                mu = family.curve.mean(etas[models])
                valid = mu.min(axis=1) > family.distribution.mean_range[0]
                deviances[models] = np.where(valid, family.distribution.deviance(block.y, mu) @ block.weights, np.nan)
                np.multiply(block.y - mu, block.weights, out=scores[models])
                if not family.is_canonical:
                    scores[models] *= family.curve.slope(etas[models]) / family.distribution.variance(mu)
            return block.x.transposed_times(scores.T), deviances

        return self.problem.rows.total(share)
