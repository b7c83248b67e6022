"""The nearest neighbours as caret has them: the results of its `knn3` and `knnreg`, and its way with tied votes."""

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import one_of
from statclf.inputs.accepted import NewData
from statclf.inputs.factors import labels_of
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit, classified
from statclf.models.neighbours.knn import elect
from statclf.models.neighbours.knn_model import KnnClassifier, KnnEstimate, KnnRegression
from statclf.printing.matrices import marked_as_matrix
from statclf.printing.vectors import named_vector_text
from statclf.random import sample_positions


@frozen_dataclass
class _CaretVotes(KnnEstimate):
    """The same neighbours, with caret's draws for tied votes."""

    def decided(self, probabilities: np.ndarray) -> np.ndarray:
        assert self.classes is not None
        if self.classes.cutoff is not None:
            return KnnEstimate.decided(self, probabilities)
        return knn3_classes(probabilities)


@frozen_dataclass
class Knn3(KnnClassifier):
    """A `knn_model` of classes that prints and predicts as caret's `knn3`."""

    def predict(  # type: ignore[override]
        self,
        newdata: NewData | None = None,
        type: str = "prob",
        *,
        cutoff: float | None = None,
        unseen: str = "error",
        like_r: bool = False,
    ) -> pd.Series | pd.DataFrame:
        """Each class's share of the votes, or with `type="class"` the winner. Ties are drawn as by caret.

        With `like_r` the rows have no labels, and the random stream moves even if only the shares are asked for.
        """
        wants_shares = one_of(type, "type", ("prob", "class")) == "prob"
        predicted = classified(self, newdata, type, cutoff, unseen, estimate=_CaretVotes(**vars(self._estimate)))
        if not as_flag(like_r, "like_r"):
            return predicted
        predicted = predicted.reset_index(drop=True)
        if not wants_shares:
            return predicted
        knn3_classes(predicted.dropna().to_numpy())
        return marked_as_matrix(predicted.set_axis(labels_of(predicted.columns), axis=1))

    def __repr__(self) -> str:
        assert self._estimate.classes is not None
        counts = named_vector_text(self._estimate.classes.groups, self._estimate.classes.counts)
        return f"{self.k}-nearest neighbor model\nTraining set outcome distribution:\n\n{counts}\n"


@frozen_dataclass
class Knnreg(KnnRegression):
    """A `knn_model` of numbers that prints as caret's `knnreg`."""

    def predict(self, newdata: NewData | None = None, *, unseen: str = "error", like_r: bool = False) -> pd.Series:
        """The mean response of each row's neighbours. With `like_r` the rows have no labels."""
        predicted = KnnRegression.predict(self, newdata, unseen=unseen)
        return predicted.reset_index(drop=True) if as_flag(like_r, "like_r") else predicted

    def __repr__(self) -> str:
        return f"{self.k}-nearest neighbor regression model"


@in_r.register
def _neighbours_in_r(fit: Knn3 | Knnreg) -> ListInR:
    forms = {"learn": lambda: {"y": fit._estimate.y, "X": fit._estimate.x}, "theDots": lambda: {}}
    return ListInR(fit, type(fit).__name__.lower(), "learn k theDots", forms)


def as_caret_knn(fit: Fit) -> Fit:
    kind = Knn3 if isinstance(fit, KnnClassifier) else Knnreg
    return kind(**vars(fit))


def knn3_classes(shares: np.ndarray) -> np.ndarray:
    """The class that has the largest share of each row's votes, with the same random draws as caret makes.

    caret first holds the vote of `knn`, and discards its result. It then draws one of the leading classes of each row
    that has several.
    """
    elect(shares, k=0)
    is_leading = shares == shares.max(axis=1, keepdims=True)
    winners = np.where(is_leading.any(axis=1), shares.argmax(axis=1), -1)
    for row in np.flatnonzero(is_leading.sum(axis=1) > 1):
        leading = np.flatnonzero(is_leading[row])
        winners[row] = leading[sample_positions(len(leading), 1)[0]]
    return winners
