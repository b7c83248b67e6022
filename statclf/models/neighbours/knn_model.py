"""`knn_model`: the k nearest neighbours as a fit, which works with formulas, `predict` and `cross_validate`.

Fitting only stores the training rows. A new row is predicted from the k of them that are nearest by Euclidean distance:
a class by their vote, as in knn.py, and a number by their mean response.
"""

from collections.abc import Mapping
from typing import Literal, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import (
    Contrasts,
    Env,
    FrameLike,
    Functions,
    MatrixLike,
    NaAction,
    NewData,
    Subset,
    VectorLike,
)
from statclf.inputs.class_labels import as_classes
from statclf.inputs.matrices import dense
from statclf.inputs.vectors import as_vector, kind_of
from statclf.internal import frozen_dataclass
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.classes import Classes, has_counts, refuse_no_predictors, refuse_offset
from statclf.models.core.fit import CLASSIFIER_TYPES, Fit, classified, over_rows
from statclf.models.core.levels import GivesMeans
from statclf.models.core.replay import keeps_call
from statclf.models.neighbours.knn import as_neighbour_count, count_votes, elect
from statclf.numerics.blocks.moments import is_constant
from statclf.numerics.scaling import centres_and_spreads
from statclf.printing.vectors import named_vector_text
from statclf.rlang.values import Matrix, Value, numbers


@frozen_dataclass
class KnnEstimate(GivesMeans):
    """The training rows, and how they predict. `classes` is None if the response is a number."""

    k: int
    x: np.ndarray  # the predictors, after subtracting `centre` and dividing by `spread`
    y: np.ndarray  # the numeric response, or the code of each row's class
    centre: np.ndarray
    spread: np.ndarray

    holds_rows = True

    def means(self, rows: ModelFrame) -> np.ndarray:
        return self.means_by_k(rows, [self.k])[0]

    def means_by_k(self, rows: ModelFrame, ks: list[int]) -> np.ndarray:
        """The `means` that each of several values of k would give, in the first axis, from one search."""
        x = dense(rows.features(), "the new data")
        return self._averages_of_neighbours((x - self.centre) / self.spread, ks)

    def _averages_of_neighbours(self, x: np.ndarray | None, ks: list[int]) -> np.ndarray:
        """For each k, the neighbours' mean response or each class's share of their votes.

        With None for `x`, each training row is predicted from the others.
        """
        from statclf.numerics.neighbours.search import summarise_neighbours
        from statclf.numerics.neighbours.several_counts import sums_over_neighbours

        # For a single k the neighbours need no sorting by distance, so it has a quicker way.
        if self.classes is not None:
            n_classes = len(self.classes.groups)
            if len(ks) == 1:
                votes = count_votes(self.x, x, self.y, n_classes, ks[0])[None]
            else:
                votes = sums_over_neighbours(self.x, x, ks, self.y[:, None] == np.arange(n_classes))
            return votes / votes.sum(axis=2, keepdims=True)
        # Ties can give a row more than k neighbours, so a column of ones counts them.
        y_and_ones = np.column_stack([self.y, np.ones(len(self.y))])
        if len(ks) == 1:
            sums = summarise_neighbours(self.x, x, ks[0], lambda neighbours: y_and_ones[neighbours].sum(axis=1))[None]
        else:
            sums = sums_over_neighbours(self.x, x, ks, y_and_ones)
        return sums[..., 0] / sums[..., 1]

    def left_out_means(self, rows: ModelFrame, arguments: Mapping[str, object]) -> np.ndarray | None:
        """Predict each training row from the others in one search, which spares `cross_validate` its refits."""
        means = self.left_out_means_by_k(arguments, [self.k])
        return None if means is None else means[0]

    def left_out_means_by_k(self, arguments: Mapping[str, object], ks: list[int]) -> np.ndarray | None:
        """The `left_out_means` that each of several values of k would give, in the first axis."""
        # With `scale`, each refit would scale the columns differently. With too large a k, the refits give the error.
        if arguments.get("scale") or max(ks) >= len(self.y):
            return None
        return self._averages_of_neighbours(None, ks)

    def decided(self, probabilities: np.ndarray) -> np.ndarray:
        """The winning classes, with ties drawn as by `knn`. There, even a level that has no rows can use up a draw."""
        assert self.classes is not None
        if self.classes.cutoff is not None:
            return super().decided(probabilities)
        shares_by_level = np.zeros((len(probabilities), len(self.classes.levels)))
        shares_by_level[:, self.classes.present] = probabilities
        winning_levels, _ = elect(shares_by_level, self.k)
        return np.searchsorted(self.classes.present, winning_levels)


@frozen_dataclass
class KnnModel(Fit):
    """A fit that keeps its rows, and predicts from the `k` nearest."""

    _estimate: KnnEstimate

    @property
    def k(self) -> int:
        return self._estimate.k

    def _printout_start(self, task: str) -> str:
        """The start of the printout, for the `task` "classification" or "regression"."""
        width = self._estimate.x.shape[1]
        columns = "columns" if width > 1 else "column"
        size = f"{self.nobs()} rows and {width} {columns}"
        return f"Call:\n{self.call.text()}\n\n{self.k}-nearest-neighbour {task} on {size}"


@frozen_dataclass
class KnnClassifier(KnnModel):
    """A `knn_model` of classes: `k` neighbours vote among the levels `lev`."""

    lev: list[str]

    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        type: Literal["class"] = "class",
        *,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series: ...
    @overload
    def predict(
        self, newdata: NewData | None = None, type: Literal["prob", "probs"] = ..., *, unseen: str = "error"
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self, newdata: NewData | None = None, type: str = "class", *, cutoff: float | None = None, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame: ...
    def predict(
        self, newdata: NewData | None = None, type: str = "class", *, cutoff: float | None = None, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame:
        """Predict the class that `knn` gives, or with `type="prob"` each level's share of the votes.

        Of two classes, the second is predicted where its share is above `cutoff`.
        """
        type = "prob" if type == "probs" else one_of(type, "type", CLASSIFIER_TYPES)
        return classified(self, newdata, type, cutoff, unseen)

    def __repr__(self) -> str:
        assert self._estimate.classes is not None
        counts = named_vector_text(self._estimate.classes.groups, self._estimate.classes.counts)
        return f"{self._printout_start('classification')}\n\nRows in each class:\n{counts}"


@frozen_dataclass
class KnnRegression(KnnModel):
    """A `knn_model` of numbers: it predicts the mean response of `k` neighbours."""

    def predict(self, newdata: NewData | None = None, *, unseen: str = "error") -> pd.Series:
        """Predict the mean response of each row's neighbours."""
        estimate = self._estimate
        return over_rows(self, newdata, lambda rows: rows.labelled(estimate.means(rows)), unseen=unseen)

    def __repr__(self) -> str:
        return self._printout_start("regression")


@keeps_call()
def knn_model(
    formula: str | MatrixLike | None = None,
    data: FrameLike | VectorLike | None = None,
    k: float = 5,
    *,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    x: MatrixLike | None = None,
    y: VectorLike | None = None,
    scale: bool = False,
) -> KnnClassifier | KnnRegression:
    """A fit that predicts from the `k` nearest rows: their vote for a factor response, their mean for a numeric one.

    It takes a formula and data, or a matrix and a response as `knn_model(x, y)`. Distances are between rows of the
    model matrix as it is, or with `scale=True` after each column is standardised by the training rows. Ties are handled
    as by `knn`.

    R: none; `knn3` and `knnreg` are caret's forms of it.

    >>> fit = knn_model("mpg ~ scale(wt) + scale(hp)", data("mtcars"), k=3)
    >>> rprint(predict(fit, {"wt": [2, 4], "hp": [70, 200]}))
    [1] 31.20000 16.93333
    """
    frame = frame_of_call("knn_model", formula, data, x, y, read_y=_numbers_or_classes, **frame_options(locals()))
    refuse_offset(frame, "knn_model")
    refuse_no_predictors(frame)
    k = as_neighbour_count(k, len(frame))
    if has_counts(frame):
        raise StatclfError(f"The response {frame.response_label} has several columns. knn_model predicts one.")
    columns = dense(frame.features(), "the model matrix")
    centre, spread = _column_scaling(columns, scales=as_flag(scale, "scale"))
    is_regression = isinstance(frame.response, np.ndarray | Matrix)
    classes = None if is_regression else Classes.of_response(frame)
    response = numbers(frame.response) if classes is None else classes.codes_in(frame)
    estimate = KnnEstimate(
        count=len(frame),
        classes=classes,
        k=k,
        x=(columns - centre) / spread,
        y=response.copy(),  # The frame may share its memory with the user's data.
        centre=centre,
        spread=spread,
    )
    if classes is None:
        return KnnRegression._of(frame, estimate)
    return KnnClassifier._of(frame, estimate, lev=classes.lev)


def _column_scaling(columns: np.ndarray, *, scales: bool) -> tuple[np.ndarray, np.ndarray]:
    """What to subtract from each column and then divide it by: its mean and standard deviation, or else 0 and 1."""
    if not scales:
        return np.zeros(columns.shape[1]), np.ones(columns.shape[1])
    centres, spreads = centres_and_spreads(columns)
    # The spread of a constant column is only rounding, which dividing by it would blow up.
    return centres, np.where(is_constant(spreads, centres), 1.0, spreads)


def _numbers_or_classes(y: object, name: str) -> Value:
    """Read the `y` of `knn_model(x, y)`: numbers ask for a regression, and anything else is classes."""
    vector = as_vector(y, name)
    return vector if kind_of(vector) == "numeric" else as_classes(y, name)
