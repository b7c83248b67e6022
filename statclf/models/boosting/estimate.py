"""A boosted model as an estimate: its trees, how many of them it predicts by, and the predictors that they split."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from statclf.errors import warn
from statclf.formulas.frame import ModelFrame
from statclf.inputs.vectors import as_count
from statclf.internal import frozen_dataclass
from statclf.models.boosting.growing import Boosted
from statclf.models.boosting.losses import Loss
from statclf.models.core.levels import GivesMeans
from statclf.models.trees.variables import values_of, variables_of


class Variable(NamedTuple):
    """What a fit remembers of one predictor."""

    name: str
    levels: tuple[str, ...] | None  # None for a number
    is_ordered: bool
    deciles: np.ndarray  # of its numbers or codes, from the least to the greatest; NaN if all are missing

    @property
    def level_count(self) -> int:
        """The number of levels of an unordered factor, and 0 for a predictor that is split by its order."""
        return 0 if self.levels is None or self.is_ordered else len(self.levels)


def learn_variables(frame: ModelFrame) -> list[Variable]:
    """The predictors of a fit's rows."""
    variables = []
    for (name, levels, is_ordered), values in zip(variables_of(frame.design), values_of(frame), strict=True):
        known = values[~np.isnan(values)]
        deciles = np.quantile(known, np.linspace(0, 1, 11)) if len(known) else np.full(11, np.nan)
        variables.append(Variable(name, levels, is_ordered, deciles))
    return variables


def columns_of(rows: ModelFrame, variables: list[Variable]) -> list[np.ndarray]:
    """The predictors of some rows, in the form that trees.py describes."""
    return [
        np.nan_to_num(values, nan=-1).astype(np.intp) if variable.level_count else values
        for variable, values in zip(variables, values_of(rows), strict=True)
    ]


@frozen_dataclass
class GbmEstimate(GivesMeans):
    """The primitives predict by the `best_count` of trees. losses.py says what the scores of the trees are."""

    loss: Loss
    variables: list[Variable]
    boosted: Boosted
    cv_error: np.ndarray | None  # after each iteration
    fixed_count: int | None = None  # a number of iterations that the user has asked to predict by

    keeps_missing_predictors = True

    @property
    def best_by_test(self) -> int | None:
        """The number of iterations with the least error on the rows that `train_fraction` held out, if it did."""
        errors = self.boosted.held_out_error
        return None if np.isnan(errors).all() else int(np.nanargmin(errors)) + 1

    @property
    def best_by_cv(self) -> int | None:
        return None if self.cv_error is None else int(self.cv_error.argmin()) + 1

    @property
    def best_count(self) -> int:
        """As in R, the best by the held-out rows, or else by cross-validation, or else all."""
        if self.fixed_count is not None:
            return self.fixed_count
        return self.best_by_test or self.best_by_cv or len(self.boosted.trees)

    def count_within(self, n_trees: object, least: int = 1) -> int:
        """A number of iterations that the user has asked for. As in R, one that is too large means all of them."""
        count = as_count(n_trees, "n_trees", least)
        most = len(self.boosted.trees)
        if count > most:
            warn(f"n_trees is {count}, but the fit has only {most} trees, so all of them are used.")
        return min(count, most)

    def first(self, count: int) -> Self:
        """The estimate that a fit of only `count` iterations would have from the same random draws."""
        cv_error = None if self.cv_error is None else self.cv_error[:count]
        return replace(self, boosted=self.boosted.first(count), cv_error=cv_error)

    def link_scores(self, rows: ModelFrame, counts: Sequence[int]) -> np.ndarray:
        """The trees' scores by number of iterations, score and row."""
        return self.boosted.scores(columns_of(rows, self.variables), counts)

    def means(self, rows: ModelFrame) -> np.ndarray:
        return self.means_by_count(rows, [self.best_count])[0]

    def means_by_count(self, rows: ModelFrame, counts: Sequence[int]) -> np.ndarray:
        """The `means` after each of several numbers of iterations, in the first axis, from one pass over the trees."""
        means = np.array([self.loss.means(scores).T for scores in self.link_scores(rows, counts)])
        if self.classes is None:
            return means[..., 0]
        return np.concatenate([1 - means, means], axis=2) if means.shape[2] == 1 else means

    def unit_deviances(self, y: np.ndarray, means: np.ndarray) -> np.ndarray:
        return self.loss.errors(y[None], means[None])

    def influences(self, count: int) -> np.ndarray:
        """For each predictor, the total improvement by its splits in the first `count` iterations."""
        totals = np.zeros(len(self.variables))
        for trees in self.boosted.trees[:count]:
            for tree in trees:
                for split in tree.splits:
                    totals[split.predictor] += split.improvement
        return totals

    def partial_scores(self, points: dict[int, np.ndarray], count: int) -> np.ndarray:
        """The scores on a grid of some predictors, averaged over the others, with a column for each place in the grid.

        `points` has the values of each by its place among the predictors. The first changes fastest, as in R.
        """
        axes = np.meshgrid(*points.values(), indexing="ij", sparse=True)
        known = dict(zip(points, axes, strict=True))
        shape = tuple(map(len, points.values()))
        scores = np.full((len(self.boosted.trees[0]), *shape), self.boosted.start)
        for trees in self.boosted.trees[:count]:
            for own, tree in zip(scores, trees, strict=True):
                own += tree.partial_scores(known)
        return np.array([own.ravel(order="F") for own in scores])
