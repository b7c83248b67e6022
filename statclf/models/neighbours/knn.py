"""Classification by the vote of the k nearest training rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, UnsupportedError
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.class_labels import as_classes, refuse_missing_class
from statclf.inputs.features import as_rows
from statclf.inputs.labels import check_same_order, label_texts
from statclf.inputs.matrices import as_matrix, matching_columns, numeric_frame
from statclf.inputs.results import DataInR, in_r
from statclf.inputs.vectors import as_count, check_lengths
from statclf.models.core.classes import classes_like
from statclf.models.core.record import HoldsClasses, PrintsAsList, Record
from statclf.numerics.neighbours.search import over_neighbours
from statclf.random import uniforms
from statclf.rlang.kinds import FACTOR, Kind, result
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Vote(HoldsClasses, PrintsAsList, Record):
    """Each row's class, and in `prob` the winner's share of the votes."""

    class_: pd.Series
    prob: pd.Series


@in_r.register
def _vote_in_r(vote: Vote) -> DataInR:
    """The shares are an attribute of the factor there."""
    return DataInR("factor", vote.class_)


def _kind_of_votes(given: Given) -> Kind:
    shares = replace(result("vote"), printout_differs="R prints the shares as an attribute of the classes.")
    return shares if "prob" in given and given["prob"].value is not False else FACTOR


@r_function("class::knn", returns=_kind_of_votes, traits=Trait.NEEDS_ROWS | Trait.DRAWS)
def knn(
    train: MatrixLike,
    test: MatrixLike,
    cl: VectorLike,
    k: float = 1,
    l: float = 0,  # noqa: E741
    prob: bool = False,
    use_all: bool = True,
) -> pd.Series | Vote:
    """The class that most of each test row's `k` nearest training rows have, by Euclidean distance.

    All rows tied with the k-th vote, and a tied vote is drawn at random. A winner with more than k − `l` votes against
    it gives a missing class. With `prob=True` the result has `class_` and `prob`, the winner's share of the votes.

    `train` and `test` are frames or matrices of numbers, and `cl` has the class of each training row. `use_all=False`
    is refused.

    >>> iris = data("iris")
    >>> x = iris[["Petal.Length", "Petal.Width"]]
    >>> rprint(knn(x, [[1.5, 0.2], [6, 2]], iris.Species, k=3))
    [1] setosa    virginica
    Levels: setosa versicolor virginica
    """
    train = _training_matrix(train)
    test = as_rows(test, train.shape[1], "test")
    # Matrices such as cbind(x1, x2) and cbind(new1, new2) share no name, and pair by position.
    if test.shape[1] != train.shape[1] or not _folded(test.columns).isdisjoint(_folded(train.columns)):
        test = matching_columns(test, train.columns, "test")
    return _classify(train, numeric_frame(test, "test"), cl, k, l, prob, use_all)


@r_function("class::knn.cv", returns=_kind_of_votes, traits=Trait.NEEDS_ROWS | Trait.DRAWS)
def knn_cv(
    train: MatrixLike,
    cl: VectorLike,
    k: float = 1,
    l: float = 0,  # noqa: E741
    prob: bool = False,
    use_all: bool = True,
) -> pd.Series | Vote:
    """Leave-one-out `knn`: each training row's class by the vote of the `k` nearest other rows.

    The other arguments and the result are as for `knn`.

    >>> iris = data("iris")
    >>> rprint(mean(knn_cv(iris.drop(columns="Species"), iris.Species, k=3) == iris.Species))
    [1] 0.96
    """
    return _classify(_training_matrix(train), None, cl, k, l, prob, use_all)


def _folded(columns: pd.Index) -> set[str]:
    """Names that differ only in case or outer spaces are surely meant for the same column."""
    return {text.strip().casefold() for text in label_texts(columns)}


def _training_matrix(train: MatrixLike) -> pd.DataFrame:
    train = numeric_frame(as_matrix(train, "train"), "train")
    if train.empty:
        raise StatclfError(f"train has no {'columns' if len(train) else 'rows'}.")
    return train


def _classify(
    train: pd.DataFrame, test: pd.DataFrame | None, cl: VectorLike, k: float, least: float, prob: bool, use_all: bool
) -> pd.Series | Vote:
    classes = as_classes(cl, "cl")
    with_shares = as_flag(prob, "prob")
    check_same_order({"train": train, "cl": cl})
    check_lengths({"train": len(train), "cl": len(classes)})
    refuse_missing_class(classes, train.index, "cl")
    k = as_neighbour_count(k, len(train) - (test is None))
    least = as_count(least, "l", 0, k)
    if not as_flag(use_all, "use_all"):
        raise UnsupportedError("use_all=False is not available: all rows tied with the k-th neighbour vote.")
    votes = count_votes(
        train.to_numpy(), None if test is None else test.to_numpy(), classes.codes, len(classes.categories), k
    )
    winners, leading = elect(votes, k, least)
    index = (train if test is None else test).index
    predicted = classes_like(winners, classes.dtype, index)
    return Vote(class_=predicted, prob=pd.Series(leading / votes.sum(axis=1), index)) if with_shares else predicted


def as_neighbour_count(k: float, available: int) -> int:
    k = as_count(k, "k")
    if k > available:
        raise StatclfError(f"k = {k} is too large: only {available} training rows can be neighbours.")
    return k


def count_votes(train: np.ndarray, test: np.ndarray | None, codes: np.ndarray, levels: int, k: int) -> np.ndarray:
    """For each test row, its neighbours in each level."""

    def votes(neighbours: np.ndarray) -> np.ndarray:
        cells = codes[neighbours] + levels * np.arange(len(neighbours))[:, None]
        return np.bincount(cells.ravel(), minlength=levels * len(neighbours)).reshape(-1, levels)

    return over_neighbours(train, test, k, votes)


def elect(votes: np.ndarray, k: int, least: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Each row's winner (−1 for doubt) and leading count, with R's draws from the stream.

    Classes are scanned in level order. A higher count takes the lead. The m-th equal count, even of zero, draws a
    uniform u and takes the lead if m·u < 1.
    """
    to_beat = least - 1 + votes.sum(axis=1) - k if least else np.zeros(len(votes), dtype=int)
    leading = np.maximum.accumulate(np.column_stack([to_beat, votes]), axis=1)
    ahead = votes > leading[:, :-1]
    level = (votes == leading[:, :-1]) & (votes >= least)
    draws = np.full(votes.shape, np.inf)
    draws[level] = uniforms(int(level.sum()))
    winners = np.full(len(votes), -1)
    equals = np.ones(len(votes))
    for code in range(votes.shape[1]):
        equals = np.where(ahead[:, code], 1, equals + level[:, code])
        winners[ahead[:, code] | (equals * draws[:, code] < 1)] = code
    return winners, leading[:, -1]
