"""The fit that `randomForest` returns, with R's fields and printout.

Growing the trees is all that fitting does. The out-of-bag errors, the importances and the proximities are computed when
they are first read, so a refit in cross-validation pays for none of them.
"""

from dataclasses import replace
from types import SimpleNamespace
from typing import Literal, Self, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import MaybeNone, NewData, PerLabel
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass, internal_dataclass
from statclf.models.core.fit import Fit, lazy_figure, over_rows
from statclf.models.forests.arguments import with_cutoffs
from statclf.models.forests.estimate import ForestEstimate
from statclf.models.forests.measures import impurity_decreases, loss_increases, proximities
from statclf.models.forests.predictions import TreePredictions, forest_predictions
from statclf.models.forests.printouts import heading_text
from statclf.models.forests.results import ForestResults
from statclf.models.forests.tallies import ScoredRows, Tally
from statclf.printing.matrices import marked_as_matrix

_TYPES = ("response", "class", "prob", "vote", "votes")


@internal_dataclass(kw_only=True)
class Wanted:
    """The arguments of `randomForest` that say what the fit reports."""

    importance: bool
    shuffles: int  # R's nPerm
    proximity: bool
    oob_prox: bool
    norm_votes: bool
    inbag: bool


@frozen_dataclass
class RandomForest(Fit):
    """A random forest of `ntree` trees, which try `mtry` variables at each split.

    `predicted` has each row's prediction by the `oob_times` trees that were grown without it. The errors of those,
    after each further tree, are `mse` and `rsq` for a regression, and `err_rate` for classes, which also have `votes`
    and `confusion`. `test` has the same for `xtest`. A field that doesn't apply, or was not asked for, is None.
    """

    ntree: int
    mtry: int
    _estimate: ForestEstimate
    _bagged_rows: ScoredRows
    _test_rows: ScoredRows | None
    _wanted: Wanted
    _seed: int

    @property
    def type(self) -> str:
        return "regression" if self._estimate.classes is None else "classification"

    @property
    def classes(self) -> list[str] | MaybeNone:
        return None if self._estimate.classes is None else list(self._estimate.classes.lev)

    @property
    def y(self) -> pd.Series:
        rows = self._bagged_rows
        classes = self._estimate.classes
        return rows.frame.labelled(rows.y.copy()) if classes is None else classes.labelled(rows.y, rows.frame)

    # The out-of-bag predictions, and those of a test set.

    @property
    def predicted(self) -> pd.Series:
        return self._out_of_bag.predicted

    @property
    def mse(self) -> np.ndarray | MaybeNone:
        return self._out_of_bag.mse

    @property
    def rsq(self) -> np.ndarray | MaybeNone:
        return self._out_of_bag.rsq

    @property
    def err_rate(self) -> pd.DataFrame | MaybeNone:
        return self._out_of_bag.err_rate

    @property
    def confusion(self) -> pd.DataFrame | MaybeNone:
        return self._out_of_bag.confusion

    @property
    def votes(self) -> pd.DataFrame | MaybeNone:
        return self._out_of_bag.votes

    @property
    def oob_times(self) -> np.ndarray:
        return self._out_of_bag._tally.times.copy()

    @property
    def test(self) -> ForestResults | MaybeNone:
        return None if self._test_rows is None else self._results("test", self._test_rows)

    @property
    def _out_of_bag(self) -> ForestResults:
        return self._results("out of bag", self._bagged_rows)

    def _results(self, name: str, rows: ScoredRows) -> ForestResults:
        # Tuning gives a copy of the fit another cutoff, at which the errors differ.
        key = f"{name} at {self.cutoff}"
        if key not in self._figures:
            self._figures[key] = Tally.of(self._estimate, rows)
        return ForestResults(_estimate=self._estimate, _tally=self._figures[key], _norm_votes=self._wanted.norm_votes)

    @property
    def _scored_results(self) -> list[ForestResults]:
        """The out-of-bag results, and those of a test set that has its true responses."""
        return [each for each in (self._out_of_bag, self.test) if each is not None and each._is_scored]

    # Importance and proximity.

    @property
    def importance(self) -> pd.DataFrame:
        """The measures of importance, not divided by their standard errors. See the function `importance`."""
        name = "IncNodePurity" if self._estimate.classes is None else "MeanDecreaseGini"
        table = pd.DataFrame({name: self._impurity_decreases}, self._estimate.columns.names)
        if self._wanted.importance:
            table = pd.concat([self._by_variable(self._loss_increases[0]), table], axis=1)
        return marked_as_matrix(table)

    @property
    def importanceSD(self) -> pd.DataFrame | pd.Series | MaybeNone:
        """The standard errors of the measures that come from shuffling."""
        if not self._wanted.importance:
            return None
        errors = self._by_variable(self._loss_increases[1])
        return errors.iloc[:, 0].rename(None) if self._estimate.classes is None else marked_as_matrix(errors)

    def _by_variable(self, losses: np.ndarray) -> pd.DataFrame:
        """Label a result of `loss_increases`. R has the column for all the classes last."""
        classes = self._estimate.classes
        columns = ["%IncMSE"] if classes is None else [*classes.groups, "MeanDecreaseAccuracy"]
        return pd.DataFrame(np.roll(losses, -1, axis=1), self._estimate.columns.names, columns)

    @lazy_figure
    def _impurity_decreases(self) -> np.ndarray:
        return impurity_decreases(self._estimate)

    @lazy_figure
    def _loss_increases(self) -> tuple[np.ndarray, np.ndarray]:
        return loss_increases(self._estimate, self._bagged_rows, self._seed, self._wanted.shuffles)

    @property
    def proximity(self) -> pd.DataFrame | MaybeNone:
        """For each pair of rows, the share of the trees in which they reach the same leaf."""
        if not self._wanted.proximity:
            return None
        labels = self._bagged_rows.frame.labels
        return marked_as_matrix(pd.DataFrame(self._proximities, labels, labels, copy=True))

    @lazy_figure
    def _proximities(self) -> np.ndarray:
        return proximities(self._estimate, self._bagged_rows, is_out_of_bag=self._wanted.oob_prox)

    @property
    def inbag(self) -> pd.DataFrame | MaybeNone:
        """The number of times that each row was drawn, with a column for each tree."""
        if not self._wanted.inbag:
            return None
        return marked_as_matrix(
            pd.DataFrame(np.array(self._bagged_rows.bags, dtype=int).T, self._bagged_rows.frame.labels)
        )

    def _without_trees(self) -> Self:
        """The fit for `keep_forest=False`. All that needs the trees is computed before they go."""
        for field in ("predicted", "test", "importance", "proximity"):
            getattr(self, field)
        return replace(self, _estimate=replace(self._estimate, trees=[]))

    # The verbs.

    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        type: Literal["response", "class"] = "response",
        *,
        cutoff: float | PerLabel | None = None,
        unseen: str = "error",
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        type: Literal["prob", "vote", "votes"] = ...,
        norm_votes: bool = True,
        *,
        unseen: str = "error",
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        type: str = "response",
        norm_votes: bool = True,
        predict_all: bool = False,
        *,
        cutoff: float | PerLabel | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame | TreePredictions: ...
    def predict(
        self,
        newdata: NewData | None = None,
        type: str = "response",
        norm_votes: bool = True,
        predict_all: bool = False,
        *,
        cutoff: float | PerLabel | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame | TreePredictions:
        """Predict numbers or classes. Without `newdata`, each row of the fit is predicted out of bag.

        `type="prob"` gives each class's share of the votes, and `type="vote"` with `norm_votes=False` their number.
        `cutoff` is as in `randomForest`. With `predict_all`, the result has those predictions as `aggregate`, and each
        tree's as `individual`. With `unseen="na"`, a row that has a new level of a factor gets a missing value.
        """
        if self._is_like_r:  # R takes the start of a type, in either case.
            type = next((each for each in _TYPES if each.startswith(str(type).lower())), type)
        type = one_of(type, "type", _TYPES)
        gives_votes = type not in ("response", "class")
        as_shares = as_flag(norm_votes, "norm_votes") or type == "prob"
        # R takes "class" for "response", even in a regression.
        if self._estimate.classes is None and (gives_votes or (type == "class" and not self._is_like_r)):
            raise StatclfError(f'type="{type}" needs a classifier, but the response of this forest is a number.')
        if gives_votes and cutoff is not None:
            raise StatclfError('cutoff turns votes into classes, so it needs type="class".')
        estimate = with_cutoffs(self._estimate, cutoff)
        gives_trees = as_flag(predict_all, "predict_all")
        if newdata is None:
            if gives_trees:
                raise StatclfError("predict_all needs newdata.")
            results = replace(self._out_of_bag, _estimate=estimate)
            return results._votes(as_shares) if gives_votes else results.predicted

        def result(rows: ModelFrame) -> pd.Series | pd.DataFrame | TreePredictions:
            aggregate = forest_predictions(estimate, rows, gives_votes=gives_votes, as_shares=as_shares)
            return TreePredictions.of(estimate, rows, aggregate) if gives_trees else aggregate

        return over_rows(self, newdata, result, unseen=unseen)

    def fitted(self) -> pd.Series | pd.DataFrame:
        """The out-of-bag predictions of a regression, or each class's share of the out-of-bag votes."""
        return self.predicted if self._estimate.classes is None else self._out_of_bag._votes(as_shares=True)

    def residuals(self) -> pd.Series:
        """The response of a regression less its out-of-bag predictions."""
        if self._estimate.classes is not None:
            raise StatclfError("A forest of classes has no residuals. Compare predict(fit) with the response.")
        return self._bagged_rows.frame.labelled(self._bagged_rows.y - self._out_of_bag._tally.means)

    def __repr__(self) -> str:
        heading = heading_text(self.call, self.type, self.ntree, self.mtry)
        return "\n".join([heading, *(results._errors_text() for results in self._scored_results)])


@in_r.register
def _forest_in_r(fit: RandomForest) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    shared = "importance importanceSD localImportance proximity ntree mtry forest"
    if fit.type == "regression":
        entries = f"call type predicted mse rsq oob.times {shared} coefs y test inbag terms"
    else:
        entries = f"call type predicted err.rate confusion votes oob.times classes {shared} y test inbag terms"

    def forest() -> ListInR | None:
        """R's arrays of nodes are not kept, and reading one is refused. `getTree` gives a tree."""
        known = SimpleNamespace(ntree=fit.ntree)
        names = "ndbigtree nodestatus nodepred xbestsplit bestvar ncat nrnodes ntree xlevels"
        return ListInR(known, "list", names) if fit._estimate.trees else None

    has_formula = fit._design.has_formula
    classes = "randomForest.formula randomForest" if has_formula else "randomForest"
    forms = {"localImportance": lambda: None, "coefs": lambda: None, "forest": forest}
    return ListInR(fit, classes, entries, forms, has={"terms": has_formula})
