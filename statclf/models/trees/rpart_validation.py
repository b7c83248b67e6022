"""The cross-validation behind the columns `xerror` and `xstd` of an rpart tree's `cptable`.

Each row of that table is a subtree, which a range of `cp` gives. A tree is grown without each fold, and is pruned at
the geometric middle of each range to predict that fold.
"""

from dataclasses import replace

import numpy as np

from statclf.errors import StatclfError
from statclf.formulas.frame import ModelFrame
from statclf.internal import internal_dataclass
from statclf.models.trees.rpart_methods import Method, Response
from statclf.numerics.trees.growing import Grown, grow
from statclf.numerics.trees.pruning import capped_by_ancestors
from statclf.numerics.trees.routing import visits
from statclf.numerics.trees.rules import Predictors, Rules
from statclf.random import sample_positions
from statclf.rlang.state import within_fold


def folds_of(xval: int | np.ndarray, frame: ModelFrame) -> np.ndarray | None:
    """The fold of each row, drawn as R draws them unless `xval` gives them; or None for no cross-validation."""
    size = len(frame)
    if isinstance(xval, int):
        folds = sample_positions(size, size) % xval if xval else None
        return folds if xval > 1 and size > 1 else None
    if within_fold.get():
        return None  # They are the folds of other rows.
    if len(xval) == size:
        return xval
    if len(xval) == len(frame.chosen):
        return xval[frame.complete]
    raise StatclfError(f"xval has the folds of {len(xval)} rows, but the fit has {size}.")


@internal_dataclass(eq=False)
class Validation:
    """All that the cross-validation needs but the rows. It costs many trees, so a fit runs it only if it is asked."""

    folds: np.ndarray
    rules: Rules
    cps: np.ndarray  # of the table of the tree before any pruning
    root_risk: float
    like_r: bool

    def errors(self, predictors: Predictors, response: Response, method: Method) -> np.ndarray:
        """A row for each subtree: its held-out loss and the standard error, as shares of the root's risk."""
        if self.like_r and len(self.cps) == 1:
            return np.zeros((1, 2))
        with np.errstate(invalid="ignore"):  # A negative cp has no geometric mean, and prunes nothing.
            middles = np.nan_to_num(np.sqrt(self.cps[:-1] * self.cps[1:]), nan=-np.inf)
        prices = np.append(10 * self.cps[0], middles) * self.root_risk
        # Competitors are only for show, and so are surrogates if the primary splits decide every row.
        needs_surrogates = self.rules.use_surrogates and (predictors.levels.any() or np.isnan(predictors.values).any())
        rules = replace(self.rules, competitors=0, surrogates=self.rules.surrogates if needs_surrogates else 0)
        total_weight = response.weights.sum()
        sums = np.zeros((len(prices), 2))
        for fold in np.unique(self.folds):
            is_held_out = self.folds == fold
            training = response.at(~is_held_out)
            if not training.weights.any():
                return np.full(sums.shape, np.nan)
            # Risks are sums over the rows, so the price of a split shrinks with their weight.
            share = training.weights.sum() / total_weight
            grown = grow(
                Predictors(predictors.values.compress(~is_held_out, axis=1), predictors.levels),
                method.criterion(training),
                replace(rules, min_complexity=self.cps[-1] * self.root_risk * share),
            )
            held_out = predictors.values.compress(is_held_out, axis=1)
            sums += self._loss_sums(grown, held_out, response.at(is_held_out), method, prices * share)
        losses, squares = sums.T
        errors = np.sqrt(np.maximum(squares - losses**2 / total_weight, 0))
        return np.column_stack([losses, errors]) / (self.root_risk or np.nan)

    def _loss_sums(
        self, grown: Grown, values: np.ndarray, response: Response, method: Method, prices: np.ndarray
    ) -> np.ndarray:
        """The weighted sums of the rows' losses and of their squares, if the tree is pruned at each falling price."""
        nodes = grown.nodes
        predictions = method.predictions(nodes)
        losses_of = method.losses_like_r if self.like_r else method.losses
        # A node is split from the first price that is below its complexity.
        first_split = np.searchsorted(-prices, -capped_by_ancestors(nodes, grown.complexity), side="right")

        def sums_at(position: int, rows: np.ndarray) -> np.ndarray:
            losses = losses_of(response.values[rows], predictions[position])
            return np.array([losses, losses**2]) @ response.weights[rows]

        changes = np.zeros((len(prices) + 1, 2))
        majority = grown.majority if self.rules.use_majority else None
        for position, rows in visits(nodes, values, use_surrogates=self.rules.use_surrogates, majority=majority):
            parent = nodes.parent[position]
            if parent < 0:
                changes[0] += sums_at(position, rows)
            else:
                changes[first_split[parent]] += sums_at(position, rows) - sums_at(parent, rows)
        return changes.cumsum(axis=0)[:-1]
