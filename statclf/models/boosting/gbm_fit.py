"""The result of `gbm`, with the fields, printout, predictions and summary of R's.

An *iteration* adds one tree, or for the multinomial loss one for each class. As in R, `n_trees` counts iterations.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, NamedTuple, Self, overload

import numpy as np
import pandas as pd

from statclf.base.console import message
from statclf.base.contingency_table import LabelledArray, Table
from statclf.base.flags import as_flag
from statclf.errors import ArgumentError, StatclfError, one_of
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import NewData, VectorLike
from statclf.inputs.results import GivesDataFrames, ListInR, in_r
from statclf.inputs.vectors import as_count, as_numbers
from statclf.internal import frozen_dataclass
from statclf.models.boosting.estimate import GbmEstimate, columns_of
from statclf.models.boosting.growing import Boosted
from statclf.models.boosting.losses import Multinomial
from statclf.models.core.fit import CLASSIFIER_TYPES, Fit, classified, lazy_figure, over_rows, training_of
from statclf.models.core.record import Record
from statclf.printing.matrices import marked_as_matrix
from statclf.rlang.state import within_fold

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# With more bars there is no room to name each.
_USUAL_BARS = 40


class Fold(NamedTuple):
    """One fold of the fit's own cross-validation."""

    held_out: np.ndarray  # the places of its rows among those of the fit
    boosted: Boosted  # the model of the other training rows


@frozen_dataclass
class Influences(Record):
    """What `summary` draws: the influence of each predictor, by its name, from the top bar down."""

    bars: pd.Series


@frozen_dataclass
class Gbm(Fit, GivesDataFrames):
    """A boosted model. It has R's fields, such as `initF`, `fit`, `train_error`, `cv_error` and `oobag_improve`."""

    distribution: dict[str, str | float]  # its name, and the alpha of a quantile
    interaction_depth: int
    n_minobsinnode: int
    shrinkage: float
    bag_fraction: float
    train_fraction: float
    nTrain: int  # the number of rows, from the first, that the trees were grown from
    cv_folds: int
    verbose: bool
    response_name: str
    _estimate: GbmEstimate
    _folds: list[Fold]

    @property
    def n_trees(self) -> int:
        return len(self._estimate.boosted.trees)

    @property
    def initF(self) -> float:
        """The prediction of every row before the first tree, on the scale of the link."""
        return self._estimate.boosted.start

    @property
    def train_error(self) -> np.ndarray:
        """The mean loss of the training rows after each iteration."""
        return self._estimate.boosted.train_error.copy()

    @property
    def valid_error(self) -> np.ndarray:
        """The mean loss of the rows that `train_fraction` held out, after each iteration. It is NaN without any."""
        return self._estimate.boosted.held_out_error.copy()

    @property
    def cv_error(self) -> np.ndarray | None:
        """The cross-validated loss after each iteration, or None without `cv_folds`."""
        errors = self._estimate.cv_error
        return None if errors is None else errors.copy()

    @property
    def oobag_improve(self) -> np.ndarray:
        """How much each iteration lowered the loss of the training rows that it was not grown from."""
        return self._estimate.boosted.out_of_bag_improvement.copy()

    @property
    def var_names(self) -> np.ndarray:
        return np.array([variable.name for variable in self._estimate.variables], dtype=object)

    @property
    def var_type(self) -> np.ndarray:
        """For each predictor its number of levels if it is an unordered factor, and else 0."""
        return np.array([variable.level_count for variable in self._estimate.variables])

    @property
    def var_levels(self) -> list[np.ndarray | pd.Series]:
        """For each predictor its levels, or if it is a number its deciles."""
        percentages = [f"{percent}%" for percent in range(0, 101, 10)]
        return [
            pd.Series(deciles, percentages, copy=True) if levels is None else np.array(levels, dtype=object)
            for _, levels, _, deciles in self._estimate.variables
        ]

    @property
    def num_classes(self) -> int:
        """The number of trees in an iteration, which is 1 unless the loss is multinomial."""
        return len(self._estimate.boosted.trees[0])

    @property
    def classes(self) -> np.ndarray | None:
        """The classes as text, or None if the response is a number. Of two, the second is the one that is coded 1."""
        classes = self._estimate.classes
        return None if classes is None else np.array(classes.groups, dtype=object)

    @property
    def fit(self) -> pd.Series | pd.DataFrame:
        """The predictions of all the trees for the rows of the fit, on the scale of the link."""
        return self._fit.copy()

    @lazy_figure
    def _fit(self) -> pd.Series | pd.DataFrame:
        rows = training_of(self).rows
        return self._labelled(self._estimate.link_scores(rows, [self.n_trees])[0], rows)

    @property
    def cv_fitted(self) -> pd.Series | pd.DataFrame | None:
        """Each training row's prediction by the other folds at the best number of trees, on the scale of the link."""
        return None if self._cv_fitted is None else self._cv_fitted.copy()

    @lazy_figure
    def _cv_fitted(self) -> pd.Series | pd.DataFrame | None:
        count = self._estimate.best_by_cv
        if count is None:
            return None
        rows = training_of(self).rows
        columns = columns_of(rows, self._estimate.variables)
        scores = np.full((self.num_classes, len(rows)), np.nan)
        for held_out, boosted in self._folds:
            scores[:, held_out] = boosted.scores([column[held_out] for column in columns], [count])[0]
        return self._labelled(scores, replace(rows, pads=False)).iloc[: self.nTrain]

    def _labelled(self, scores: np.ndarray, rows: ModelFrame) -> pd.Series | pd.DataFrame:
        """Scores or their means as a Series, or for the multinomial loss as a frame with a column for each class."""
        classes = self._estimate.classes
        if classes is None or len(scores) == 1:
            return rows.labelled(scores[0])
        return marked_as_matrix(rows.labelled(scores.T, classes.group_axis))

    def _without_rows(self) -> Self:
        """The fit that `keep_data=False` asks for."""
        return replace(self, _training=None, _folds=[], _figures={"fit": self._fit, "cv_fitted": self._cv_fitted})

    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        n_trees: float | None = None,
        *,
        type: Literal["class"],
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series: ...
    @overload
    def predict(
        self, newdata: NewData | None = None, n_trees: float | None = None, *, type: Literal["prob"], unseen: str = ...
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        n_trees: VectorLike | float | None = None,
        type: str = "link",
        single_tree: bool = False,
        *,
        cutoff: float | None = None,
        unseen: str = "error",
        like_r: Literal[False] = False,
    ) -> pd.Series | pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        n_trees: VectorLike | float | None = None,
        type: str = "link",
        single_tree: bool = False,
        *,
        unseen: str = "error",
        like_r: bool,
    ) -> pd.Series | pd.DataFrame | Table: ...
    def predict(
        self,
        newdata: NewData | None = None,
        n_trees: VectorLike | float | None = None,
        type: str = "link",
        single_tree: bool = False,
        *,
        cutoff: float | None = None,
        unseen: str = "error",
        like_r: bool = False,
    ) -> pd.Series | pd.DataFrame | Table:
        """Predict by the first `n_trees` trees. For several numbers there is a column each.

        By default that is the number that did best on the rows that `train_fraction` held out, or else in `cv_folds`,
        or else all. `type` is "link", "response", or for classes "prob" or "class" with its `cutoff`. `single_tree`
        gives only what the tree of that number adds to the link. A multinomial fit gives a column for each class, or
        with `like_r` R's array of rows, classes and numbers of trees.
        """
        type = one_of(type, "type", ("link", "response", *CLASSIFIER_TYPES))
        counts = self._counts_to_predict_by(n_trees)
        is_single = as_flag(single_tree, "single_tree")
        if is_single and (type != "link" or min(counts) < 1):
            raise ArgumentError('single_tree needs type="link", and in n_trees the number of a tree, from 1.')
        if type in CLASSIFIER_TYPES:
            if len(counts) > 1:
                raise ArgumentError(f'type="{type}" takes one number as n_trees. For several, give type="response".')
            estimate = replace(self._estimate, fixed_count=counts[0])
            return classified(self, newdata, type, cutoff, unseen, estimate=estimate)
        if cutoff is not None:
            raise StatclfError('cutoff turns probabilities into classes, so it needs type="class".')
        wants_array = as_flag(like_r, "like_r") and isinstance(self._estimate.loss, Multinomial)

        def predictions(rows: ModelFrame) -> pd.Series | pd.DataFrame | Table:
            values = self._estimate.link_scores(rows, counts)
            if is_single:
                values -= self._estimate.link_scores(rows, [count - 1 for count in counts])
            if type == "response":
                values = np.array([self._estimate.loss.means(scores) for scores in values])
            return self._as_array(values, counts, rows) if wants_array else self._by_count(values, counts, rows)

        return over_rows(self, newdata, predictions, unseen=unseen)

    def _counts_to_predict_by(self, n_trees: VectorLike | float | None) -> list[int]:
        if n_trees is None:
            if not within_fold.get():
                message(f"Using {self._estimate.best_count} trees...\n")
            return [self._estimate.best_count]
        if isinstance(n_trees, str):
            raise ArgumentError(f'As in R, n_trees comes before type. Write type="{n_trees}".')
        counts = [as_count(each, "n_trees", 0) for each in as_numbers(n_trees, "n_trees")]
        if not counts:
            raise StatclfError("n_trees is empty. Give a number of trees, or several.")
        largest = self._estimate.count_within(max(counts), 0)
        return [min(count, largest) for count in counts]

    def _by_count(self, values: np.ndarray, counts: list[int], rows: ModelFrame) -> pd.Series | pd.DataFrame:
        """Predictions side by side. A multinomial fit's columns are then labelled by both the count and the class."""
        if len(counts) == 1:
            return self._labelled(values[0], rows)
        if self.num_classes == 1:
            return marked_as_matrix(rows.labelled(values[:, 0].T, map(str, counts)))
        return pd.concat([self._labelled(each, rows) for each in values], axis=1, keys=list(map(str, counts)))

    def _as_array(self, values: np.ndarray, counts: list[int], rows: ModelFrame) -> Table:
        assert self.classes is not None
        cells, _ = rows.padded(values.T)
        return LabelledArray(cells, [range(1, len(cells) + 1), self.classes, counts])

    def residuals(self) -> pd.Series | pd.DataFrame:
        """The response less its fitted mean. For classes, that is 1 or 0 less the fitted probability."""
        rows = training_of(self).rows
        estimate = self._estimate
        if estimate.classes is None:
            return rows.labelled(estimate.observed(rows) - estimate.means(rows))
        differences = estimate.classes.shares_in(rows)[0] - estimate.means(rows)
        return self._labelled(differences.T[-self.num_classes :], rows)

    def summary(  # type: ignore[override]
        self,
        cBars: float | None = None,
        n_trees: float | None = None,
        plotit: bool = True,
        order: bool = True,
        method: Callable[..., VectorLike] | None = None,
        normalize: bool = True,
        *,
        ax: "Axes | None" = None,
        **options: object,
    ) -> pd.DataFrame:
        """The relative influence of each predictor, as a frame with the columns "var" and "rel.inf", and as bars.

        A predictor's influence is the fall in squared error by its splits in the first `n_trees`, by default all. It is
        a percentage of the total if `normalize`. `method` may be another function of the fit and the number of trees.
        The largest come first if `order`. With `plotit` the first `cBars` are drawn, by default up to 40, and
        `options` go to `barplot`.
        """
        count = self.n_trees if n_trees is None else self._estimate.count_within(n_trees)
        if method is not None and not callable(method):
            raise ArgumentError("method must be a function of the fit and a number of trees, as relative_influence is.")
        values = self._estimate.influences(count) if method is None else as_numbers(method(self, count), "method")
        influences = pd.Series(values, self.var_names.tolist()).clip(lower=0)
        if as_flag(normalize, "normalize") and influences.any():
            influences = 100 * influences / influences.sum()
        if as_flag(order, "order"):
            influences = influences.sort_values(ascending=False, kind="stable")
        bar_count = _USUAL_BARS if cBars is None else as_count(cBars, "cBars")
        if as_flag(plotit, "plotit"):
            Influences(bars=influences.head(bar_count)).plot(ax=ax, **options)
        elif options:
            raise ArgumentError(f"summary has no argument '{next(iter(options))}' unless it draws, with plotit=True.")
        return pd.DataFrame({"var": influences.index, "rel.inf": influences})

    def __repr__(self) -> str:
        estimate = self._estimate
        # R's gbm.fit keeps no call.
        lines = [self.call.text()] if self._design.has_formula else []
        lines.append(f"A gradient boosted model with {estimate.loss.name} loss function.")
        lines.append(f"{self.n_trees} iterations were performed.")
        if estimate.best_by_cv:
            lines.append(f"The best cross-validation iteration was {estimate.best_by_cv}.")
        if estimate.best_by_test:
            lines.append(f"The best test-set iteration was {estimate.best_by_test}.")
        influences = estimate.influences(estimate.best_count)
        used = np.count_nonzero(influences)
        lines.append(f"There were {len(influences)} predictors of which {used} had non-zero influence.")
        return "\n".join(lines)


def first_iterations(fit: Fit, count: int) -> Fit:
    """A boosted fit as it was after `count` iterations."""
    assert isinstance(fit, Gbm)
    return replace(fit, _estimate=fit._estimate.first(count), _figures={})


@in_r.register
def _gbm_in_r(fit: Gbm) -> ListInR:
    """The fit as the list that it is in R, for ported scripts."""
    entries = (
        "initF fit train.error valid.error oobag.improve trees c.splits bag.fraction distribution interaction.depth "
        "n.minobsinnode num.classes n.trees nTrain train.fraction response.name shrinkage var.levels var.monotone "
        "var.names var.type verbose classes estimator data Terms cv.error cv.folds call m cv.fitted"
    )
    forms = {"var.monotone": lambda: np.zeros(len(fit.var_names)), "Terms": lambda: fit.terms}
    has_entry = dict.fromkeys(("classes", "estimator"), fit.num_classes > 1)
    has_entry |= dict.fromkeys(("cv.error", "cv.fitted"), fit.cv_error is not None)
    has_entry |= dict.fromkeys(("Terms", "cv.folds", "call", "m"), fit._design.has_formula)
    has_entry["data"] = fit._training is not None
    return ListInR(fit, "gbm", entries, forms, has_entry)
