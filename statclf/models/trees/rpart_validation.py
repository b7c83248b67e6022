"""The cross-validation behind the columns `xerror` and `xstd` of an rpart tree's `cptable`.

Each row of that table is a subtree, which a range of `cp` gives. A tree is grown without each fold, and is pruned at
the geometric middle of each range to predict that fold. A *price* is such a `cp` on the scale of the risk.
"""

from dataclasses import replace

import numpy as np

from statclf.errors import StatclfError
from statclf.formulas.frame import ModelFrame
from statclf.internal import internal_dataclass
from statclf.models.trees.rpart_methods import Method, Response
from statclf.numerics.trees.growing import Grown, grow
from statclf.numerics.trees.nodes import LEFT, RIGHT
from statclf.numerics.trees.pruning import capped_by_ancestors
from statclf.numerics.trees.routing import visits
from statclf.numerics.trees.rules import Predictors, Rules
from statclf.random import sample_positions
from statclf.rlang.state import within_fold

# If every row has the same loss, rounding leaves their spread within this share of their sum of squares.
_ROUNDING = 1e-13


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
        last_losses = np.zeros(len(prices))
        for fold in np.unique(self.folds):
            is_held_out = self.folds == fold
            training = response.at(~is_held_out)
            if not training.weights.any():
                return np.full(sums.shape, np.nan)
            # Risks are sums over the rows, so the price of a split shrinks with their weight.
            share = training.weights.sum() / total_weight
            grown = grow(
                Predictors(predictors.values.compress(~is_held_out, axis=1), predictors.levels),
                method.criterion(training, self.like_r),
                replace(rules, min_complexity=self.cps[-1] * self.root_risk * share),
            )
            values = predictors.values.compress(is_held_out, axis=1)
            held_out = _HeldOut(grown, prices * share, values, response.at(is_held_out), method, self)
            sums += held_out.loss_sums()
            if self.like_r:
                change, last_losses = held_out.slips_of_r(last_losses)
                sums += change
        losses, squares = sums.T
        spread = squares - losses**2 / total_weight
        errors = np.sqrt(np.where(spread <= _ROUNDING * squares, 0, spread))
        return np.column_stack([losses, errors]) / (self.root_risk or np.nan)


class _HeldOut:
    """The rows of one fold, and their losses when the other rows' tree is pruned at each of the falling prices."""

    def __init__(
        self,
        grown: Grown,
        prices: np.ndarray,
        values: np.ndarray,
        response: Response,
        method: Method,
        validation: Validation,
    ) -> None:
        rules = validation.rules
        # Here R sends a row right if neither side is the majority.
        majority = np.where(grown.majority == LEFT, LEFT, RIGHT).astype(np.int8) if rules.use_majority else None
        self.nodes = grown.nodes
        self.visits = list(visits(self.nodes, values, use_surrogates=rules.use_surrogates, majority=majority))
        self.response = response
        self.predictions = method.predictions(self.nodes)
        self.losses = method.losses_like_r if validation.like_r else method.losses
        self.price_count = len(prices)
        # For each node, the place of the first price that is below its complexity, and so leaves it split.
        self.split_from = np.searchsorted(-prices, -capped_by_ancestors(self.nodes, grown.complexity), side="right")

    def loss_sums(self) -> np.ndarray:
        """For each price, the weighted sums of the losses and of their squares."""
        changes = np.zeros((self.price_count + 1, 2))
        for position, rows in self.visits:
            parent = self.nodes.parent[position]
            if parent < 0:
                changes[0] += self._sums_at(position, rows)
            else:
                changes[self.split_from[parent]] += self._sums_at(position, rows) - self._sums_at(parent, rows)
        return changes.cumsum(axis=0)[:-1]

    def _sums_at(self, position: int, rows: np.ndarray) -> np.ndarray:
        losses = self.losses(self.response.values[rows], self.predictions[position])
        return np.array([losses, losses**2]) @ self.response.weights[rows]

    def slips_of_r(self, last_losses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What R's sums have beyond the right ones, and the losses that R gives the last row.

        Once a row stops at a node that is split, R gives it the losses of the row before. For the first row those are
        the `last_losses` of the fold before.
        """
        ends = np.zeros(len(self.response.values), np.intp)
        for position, rows in self.visits:
            ends[rows] = position
        change = np.zeros((self.price_count, 2))
        slipped = {-1: last_losses}

        def losses_in_r(row: int) -> np.ndarray:
            return slipped[row] if row in slipped else self._losses_of(row, ends[row])

        for row in np.flatnonzero(~self.nodes.is_leaf[ends]).tolist():
            right = losses_in_r(row)
            start = self.split_from[ends[row]]
            wrong = np.append(right[:start], losses_in_r(row - 1)[start:])
            change += self.response.weights[row] * np.column_stack([wrong - right, wrong**2 - right**2])
            slipped = {row: wrong}
        return change, losses_in_r(len(ends) - 1)

    def _losses_of(self, row: int, end: int) -> np.ndarray:
        """One row's loss at each price. In the whole tree it ends at the node `end`."""
        stops = np.full(self.price_count, end)
        position = self.nodes.parent[end]
        while position >= 0:
            stops[: self.split_from[position]] = position
            position = self.nodes.parent[position]
        return self.losses(self.response.values[row], self.predictions[stops])
