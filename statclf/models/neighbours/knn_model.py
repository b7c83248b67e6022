"""k nearest neighbours as a fit like the others: a class by their vote, or a number by their mean."""

from collections.abc import Mapping
from dataclasses import dataclass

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
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.classes import Classes, has_counts, refuse_no_predictors, refuse_offset
from statclf.models.core.fit import CLASSIFIER_TYPES, Fit, classified, over_rows
from statclf.models.core.levels import GivesMeans
from statclf.models.core.replay import keeps_call
from statclf.models.neighbours.knn import as_neighbour_count, count_votes, elect
from statclf.numerics.blocks.moments import is_constant
from statclf.numerics.neighbours.search import over_neighbours
from statclf.numerics.scaling import centres_and_spreads
from statclf.printing.vectors import named_vector_text
from statclf.rlang.values import Matrix, Value, numbers


@dataclass(frozen=True, eq=False, kw_only=True)
class Neighbours(GivesMeans):
    k: int
    x: np.ndarray  # the training rows, after `centre` and `spread`
    y: np.ndarray  # their numbers, or their groups' codes
    centre: np.ndarray
    spread: np.ndarray

    holds_rows = True

    def means(self, rows: ModelFrame) -> np.ndarray:
        return self._of_neighbours((dense(rows.features(), "the new data") - self.centre) / self.spread)

    def _of_neighbours(self, x: np.ndarray | None) -> np.ndarray:
        if self.classes is not None:
            votes = count_votes(self.x, x, self.y, len(self.classes.groups), self.k)
            return votes / votes.sum(axis=1, keepdims=True)
        values = np.column_stack([self.y, np.ones(len(self.y))])
        sums, counts = over_neighbours(self.x, x, self.k, lambda near: values[near].sum(axis=1)).T
        return sums / counts

    def left_out_means(self, rows: ModelFrame, arguments: Mapping[str, object]) -> np.ndarray | None:
        return None if arguments.get("scale") or self.k >= len(self.y) else self._of_neighbours(None)

    def decided(self, probabilities: np.ndarray) -> np.ndarray:
        """Ties are drawn as `knn` draws them, and in its scan even a level with no rows takes part."""
        assert self.classes is not None
        shares = np.zeros((len(probabilities), len(self.classes.levels)))
        shares[:, self.classes.present] = probabilities
        return np.searchsorted(self.classes.present, elect(shares, self.k)[0])


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class KnnModel(Fit):
    """A fit that keeps its rows, and predicts from the `k` nearest."""

    _estimate: Neighbours

    @property
    def k(self) -> int:
        return self._estimate.k

    def _text(self, task: str) -> str:
        width = self._estimate.x.shape[1]
        return (
            f"Call:\n{self.call.text()}\n\n{self.k}-nearest-neighbour {task} "
            f"on {self.nobs()} rows and {width} {'columns' if width > 1 else 'column'}"
        )


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class KnnClassifier(KnnModel):
    """A `knn_model` of classes: `k` neighbours vote among the levels `lev`."""

    lev: list[str]

    def predict(
        self, newdata: NewData | None = None, type: str = "class", *, cutoff: float | None = None, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame:
        """The class that `knn` gives, or with `type="prob"` each level's share of the votes.

        Of two classes, the second is predicted where its share is above `cutoff`.
        """
        type = "prob" if type == "probs" else one_of(type, "type", CLASSIFIER_TYPES)
        return classified(self, newdata, type, cutoff, unseen)

    def __repr__(self) -> str:
        assert self._estimate.classes is not None
        counts = named_vector_text(self._estimate.classes.groups, self._estimate.classes.counts)
        return f"{self._text('classification')}\n\nRows in each class:\n{counts}"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class KnnRegression(KnnModel):
    """A `knn_model` of numbers: it predicts the mean response of `k` neighbours."""

    def predict(self, newdata: NewData | None = None, *, unseen: str = "error") -> pd.Series:
        """The mean response of each row's neighbours."""
        estimate = self._estimate
        return over_rows(self, newdata, lambda rows: rows.labelled(estimate.means(rows)), unseen=unseen)

    def __repr__(self) -> str:
        return self._text("regression")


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

    R: none; nearest are `caret::knn3` and `caret::knnreg`.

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
    centre = np.zeros(columns.shape[1])
    spread = np.ones(columns.shape[1])
    if as_flag(scale, "scale"):
        centre, spread = centres_and_spreads(columns)
        # A constant column sets no row apart, and its spread is only rounding.
        spread = np.where(is_constant(spread, centre), 1.0, spread)
    classes = None if isinstance(frame.response, np.ndarray | Matrix) else Classes.of_response(frame)
    estimate = Neighbours(
        count=len(frame),
        classes=classes,
        k=k,
        x=(columns - centre) / spread,
        y=(numbers(frame.response) if classes is None else classes.codes_in(frame)).copy(),
        centre=centre,
        spread=spread,
    )
    return (
        KnnRegression._of(frame, estimate) if classes is None else KnnClassifier._of(frame, estimate, lev=classes.lev)
    )


def _numbers_or_classes(y: object, name: str) -> Value:
    vector = as_vector(y, name)
    return vector if kind_of(vector) == "numeric" else as_classes(y, name)
