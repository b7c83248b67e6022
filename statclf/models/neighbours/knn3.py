"""The nearest neighbours as caret has them: the printouts of its `knn3` and `knnreg`, and its way with tied votes."""

import numpy as np

from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit
from statclf.models.neighbours.knn import elect
from statclf.models.neighbours.knn_model import KnnClassifier, KnnRegression
from statclf.printing.vectors import named_vector_text
from statclf.random import sample_positions


@frozen_dataclass
class Knn3(KnnClassifier):
    """A `knn_model` of classes that prints as caret's `knn3`."""

    def __repr__(self) -> str:
        assert self._estimate.classes is not None
        counts = named_vector_text(self._estimate.classes.groups, self._estimate.classes.counts)
        return f"{self.k}-nearest neighbor model\nTraining set outcome distribution:\n\n{counts}\n"


@frozen_dataclass
class Knnreg(KnnRegression):
    """A `knn_model` of numbers that prints as caret's `knnreg`."""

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
