"""Classification by the k nearest neighbours, as in R's `class::knn`.

Nothing is fitted. For each test row, the k training rows that are nearest by Euclidean distance each vote for their own
class, and the class with the most votes wins. Every row that ties with the k-th votes too, and a tied vote is drawn at
random.

`count_votes` and `elect` are the method. The search for the neighbours is in numerics/neighbours/search.py.
"""

# ruff: noqa: E741  (R calls one argument `l`.)

from dataclasses import replace
from typing import Literal, overload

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
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import classes_like
from statclf.models.core.record import HoldsClasses, PrintsAsList, Record
from statclf.random import uniforms
from statclf.rlang.kinds import FACTOR, Kind, result
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given


def count_votes(train: np.ndarray, test: np.ndarray | None, codes: np.ndarray, n_classes: int, k: int) -> np.ndarray:
    """How many of each test row's neighbours are in each class, as test rows × classes.

    `codes` has the class of each training row, counting from 0. With no `test`, each training row gets the votes of
    its neighbours among the others.
    """
    from statclf.numerics.neighbours.search import summarise_neighbours

    def votes_of(neighbours: np.ndarray) -> np.ndarray:
        # Each vote falls in one cell of the flattened table of queries × classes.
        n_queries = len(neighbours)
        cells = n_classes * np.arange(n_queries)[:, None] + codes[neighbours]
        return np.bincount(cells.ravel(), minlength=n_queries * n_classes).reshape(n_queries, n_classes)

    return summarise_neighbours(train, test, k, votes_of)


def elect(votes: np.ndarray, k: int, least_votes: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The code of each row's winning class, and the leading count of votes. Ties use the same random draws as in R.

    The classes are scanned in order, and a higher count takes the lead. The m-th class with the leading count, even a
    count of zero, draws a uniform u and takes the lead if m·u < 1. So the tied classes are equally likely to win.

    A winner needs `least_votes`, plus one for each voter beyond k. A row that has no such winner gets the code −1.
    """
    n, n_classes = votes.shape
    if least_votes:
        extra_voters = votes.sum(axis=1) - k
        count_to_beat = least_votes + extra_voters - 1
    else:
        count_to_beat = np.zeros(n, dtype=int)
    leading_counts = np.maximum.accumulate(np.column_stack([count_to_beat, votes]), axis=1)
    lead_so_far = leading_counts[:, :-1]
    is_ahead = votes > lead_so_far
    is_tied = (votes == lead_so_far) & (votes >= least_votes)
    # All the draws are made at once, in the order in which R makes them: by row, and then by class.
    draws = np.full(votes.shape, np.inf)
    draws[is_tied] = uniforms(int(is_tied.sum()))
    winners = np.full(n, -1)
    n_tied = np.ones(n)
    for code in range(n_classes):
        n_tied = np.where(is_ahead[:, code], 1, n_tied + is_tied[:, code])
        winners[is_ahead[:, code] | (n_tied * draws[:, code] < 1)] = code
    return winners, leading_counts[:, -1]


@frozen_dataclass
class Vote(HoldsClasses, PrintsAsList, Record):
    """Each row's class, and in `prob` the winner's share of the votes."""

    class_: pd.Series
    prob: pd.Series


@in_r.register
def _vote_in_r(vote: Vote) -> DataInR:
    """In R the result is the factor of classes, and the shares are only an attribute of it."""
    return DataInR("factor", vote.class_)


def _kind_of_votes(given: Given) -> Kind:
    """Tell the porter of R scripts what a call returns: a factor, or a `Vote` unless `prob` is known to be false."""
    if "prob" not in given or given["prob"].value is False:
        return FACTOR
    return replace(result("vote"), printout_differs="R prints the shares as an attribute of the classes.")


@overload
def knn(
    train: MatrixLike,
    test: MatrixLike,
    cl: VectorLike,
    k: float = 1,
    l: float = 0,
    prob: Literal[False] = False,
    use_all: bool = True,
) -> pd.Series: ...
@overload
def knn(
    train: MatrixLike,
    test: MatrixLike,
    cl: VectorLike,
    k: float = 1,
    l: float = 0,
    prob: Literal[True] = True,
    use_all: bool = True,
) -> Vote: ...
@r_function("class::knn", returns=_kind_of_votes, traits=Trait.NEEDS_ROWS | Trait.DRAWS)
def knn(
    train: MatrixLike,
    test: MatrixLike,
    cl: VectorLike,
    k: float = 1,
    l: float = 0,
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
    test = _with_columns_of(train, as_rows(test, train.shape[1], "test"))
    return _classify(train, numeric_frame(test, "test"), cl, k, l, prob, use_all)


@overload
def knn_cv(
    train: MatrixLike, cl: VectorLike, k: float = 1, l: float = 0, prob: Literal[False] = False, use_all: bool = True
) -> pd.Series: ...
@overload
def knn_cv(
    train: MatrixLike, cl: VectorLike, k: float = 1, l: float = 0, prob: Literal[True] = True, use_all: bool = True
) -> Vote: ...
@r_function("class::knn.cv", returns=_kind_of_votes, traits=Trait.NEEDS_ROWS | Trait.DRAWS)
def knn_cv(
    train: MatrixLike, cl: VectorLike, k: float = 1, l: float = 0, prob: bool = False, use_all: bool = True
) -> pd.Series | Vote:
    """Leave-one-out `knn`: each training row's class by the vote of the `k` nearest other rows.

    The other arguments and the result are as for `knn`.

    >>> iris = data("iris")
    >>> rprint(mean(knn_cv(iris.drop(columns="Species"), iris.Species, k=3) == iris.Species))
    [1] 0.96
    """
    return _classify(_training_matrix(train), None, cl, k, l, prob, use_all)


def _classify(
    train: pd.DataFrame, test: pd.DataFrame | None, cl: VectorLike, k: float, l: float, prob: bool, use_all: bool
) -> pd.Series | Vote:
    """Check the arguments that `knn` and `knn_cv` share, hold the vote, and label its result."""
    classes = as_classes(cl, "cl")
    wants_shares = as_flag(prob, "prob")
    check_same_order({"train": train, "cl": cl})
    check_lengths({"train": len(train), "cl": len(classes)})
    refuse_missing_class(classes, train.index, "cl")
    k = as_neighbour_count(k, available=len(train) - 1 if test is None else len(train))
    least_votes = as_count(l, "l", 0, k)
    if not as_flag(use_all, "use_all"):
        raise UnsupportedError("use_all=False is not available: all rows tied with the k-th neighbour vote.")

    test_rows = None if test is None else test.to_numpy()
    votes = count_votes(train.to_numpy(), test_rows, classes.codes, len(classes.categories), k)
    winners, leading_counts = elect(votes, k, least_votes)

    row_labels = train.index if test is None else test.index
    predicted = classes_like(winners, classes.dtype, row_labels)
    if not wants_shares:
        return predicted
    return Vote(class_=predicted, prob=pd.Series(leading_counts / votes.sum(axis=1), row_labels))


def as_neighbour_count(k: float, available: int) -> int:
    """Check that `k` is a whole number, and no more than the rows that are available as neighbours."""
    k = as_count(k, "k")
    if k > available:
        raise StatclfError(f"k = {k} is too large: only {available} training rows can be neighbours.")
    return k


def _training_matrix(train: MatrixLike) -> pd.DataFrame:
    train = numeric_frame(as_matrix(train, "train"), "train")
    if train.empty:
        raise StatclfError(f"train has no {'columns' if len(train) else 'rows'}.")
    return train


def _with_columns_of(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """Pair the columns of `test` with those of `train`: by name, unless the two have no name in common.

    Matrices such as `cbind(x1, x2)` and `cbind(new1, new2)` share no name, and pair by position as they do in R.
    """
    shares_no_name = _normalised_names(test).isdisjoint(_normalised_names(train))
    if shares_no_name and test.shape[1] == train.shape[1]:
        return test
    return matching_columns(test, train.columns, "test")


def _normalised_names(frame: pd.DataFrame) -> set[str]:
    """The column names without case or outer spaces. Names that differ only in those surely mean the same column."""
    return {name.strip().casefold() for name in label_texts(frame.columns)}
