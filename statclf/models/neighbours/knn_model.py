"""k nearest neighbours as a fit like the others: a class by their vote, or a number by their mean."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, one_of
from statclf.formulas.frame import model_frame
from statclf.models.core.call import keeps_call
from statclf.models.core.classes import Classes, refuse_offset
from statclf.models.core.fit import Fit
from statclf.models.core.predictors import Predictors
from statclf.models.neighbours.knn import as_neighbour_count, count_votes, elect
from statclf.numerics.neighbours.search import over_neighbours
from statclf.printing.vectors import named_vector_text
from statclf.rlang.values import Matrix, numbers


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class KnnModel(Fit):
    """A fit that keeps its rows, and predicts from the `k` nearest."""

    k: int
    _rows: Predictors

    def _text(self, task: str) -> str:
        width = len(self._rows.names)
        return (
            f"Call:\n{self.call.text()}\n\n{self.k}-nearest-neighbour {task} "
            f"on {self.nobs()} rows and {width} column{'s' * (width > 1)}"
        )


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class KnnClassifier(KnnModel):
    """A `knn_model` of classes: `k` neighbours vote among the levels `lev`."""

    lev: list[str]
    _classes: Classes

    def predict(self, newdata: Any = None, type: str = "class") -> pd.Series | pd.DataFrame:
        """The class that `knn` gives, or with `type="probs"` each level's share of the votes."""
        wants_class = one_of(type, "type", ("class", "probs")) == "class"
        self._check_data()
        rows, classes = self._rows.of_new(newdata), self._classes
        truth = pd.Categorical.from_codes(classes.present[classes.codes], classes.levels)
        votes = count_votes(self._rows.matrix(), rows.matrix(), truth, self.k)
        if not wants_class:
            return rows.labelled(votes / votes.sum(axis=1, keepdims=True), self.lev)
        winners = np.searchsorted(classes.present, elect(votes, self.k)[0])
        return classes.series(rows.padded(winners, -1), rows.labels)

    def _predicted(self, newdata: Any) -> pd.Series:
        return self.predict(newdata)

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        return self.predict(newdata, type="probs")

    def __repr__(self) -> str:
        counts = named_vector_text(self._classes.groups, self._classes.counts)
        return f"{self._text('classification')}\n\nRows in each class:\n{counts}"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class KnnRegression(KnnModel):
    """A `knn_model` of numbers: it predicts the mean response of `k` neighbours."""

    def predict(self, newdata: Any = None) -> pd.Series:
        """The mean response of each row's neighbours."""
        rows, y = self._rows.of_new(newdata), numbers(self._model_frame.response)
        means = over_neighbours(self._rows.matrix(), rows.matrix(), self.k, lambda near: y[near].mean(axis=1))
        return pd.Series(rows.padded(means), rows.labels)

    def _predicted(self, newdata: Any) -> pd.Series:
        return self.predict(newdata)

    def __repr__(self) -> str:
        return self._text("regression")


@keeps_call()
def knn_model(
    formula: str,
    data: Any,
    k: float = 5,
    *,
    subset: Any = None,
    na_action: Any = None,
    contrasts: Any = None,
    functions: Any = None,
) -> KnnClassifier | KnnRegression:
    """A fit that predicts from the `k` nearest rows: their vote for a factor response, their mean for a numeric one.

    Distances are between rows of the model matrix as it is, so write `scale(x)` to standardise a variable. Ties are
    handled as by `knn`.

    R: none; nearest are `caret::knn3` and `caret::knnreg`.

    >>> fit = knn_model("mpg ~ scale(wt) + scale(hp)", data("mtcars"), k=3)
    >>> rprint(predict(fit, {"wt": [2, 4], "hp": [70, 200]}))
    [1] 31.20000 16.93333
    """
    frame = model_frame(formula, data, subset=subset, na_action=na_action, contrasts=contrasts, functions=functions)
    refuse_offset(frame, "knn_model")
    rows, k = Predictors.of_frame(frame), as_neighbour_count(k, len(frame))
    if isinstance(frame.response, Matrix) and frame.response.values.shape[1] > 1:
        raise StatclfError(f"The response {frame.response_label} has several columns. knn_model predicts one.")
    if isinstance(frame.response, np.ndarray | Matrix):
        return KnnRegression(k=k, _rows=rows, _frame=frame)
    classes = Classes.of_response(frame)
    return KnnClassifier(k=k, lev=classes.lev, _classes=classes, _rows=rows, _frame=frame)
