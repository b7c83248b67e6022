"""Read folds that the user gives as (train, test) pairs, or as a *splitter*, such as scikit-learn's, that makes them.

A pair has positions among all the rows of the data, from 0. A splitter is given all those rows too, so it makes the
pairs that the user would get from it. The fit may have used fewer rows, and `refits` stands for those. Any other row
is passed over. The dicts that caret's `createFolds` and its kin give are read as pairs.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypeGuard

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.evaluation.refits import Refits
from statclf.evaluation.splits import Split, splits_of_pairs
from statclf.inputs.accepted import VectorLike
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.groups import Members, extended_to_the_data
from statclf.inputs.rows import count_rows, indexable, take_rows
from statclf.inputs.samples import KnowsItsPairs
from statclf.models.core.interface import design_of
from statclf.rlang.tree import Invocation, Name
from statclf.rownumbers import RowNumbers


class Splitter(Protocol):
    """An object such as scikit-learn's `TimeSeriesSplit`, whose `split(X, y, groups)` yields (train, test) pairs."""

    def split(self, *args: Any, **kwargs: Any) -> Iterable[Sequence[VectorLike]]: ...


# `folds`: a label for each row, with a column for each repeat; the name of a column of them; pairs; a splitter; or one
# of caret's dicts.
GivenFolds: TypeAlias = (
    VectorLike | pd.DataFrame | str | Iterable[Sequence[VectorLike]] | Splitter | Mapping[str, object]
)

# A stratifying splitter refuses a class with fewer rows than it has folds, and few have more folds than this.
_ENOUGH_FOR_A_CLASS = 20


def is_splitter(folds: object) -> TypeGuard[Splitter]:
    return not isinstance(folds, str | bytes) and callable(getattr(folds, "split", None))


def are_pairs(folds: object) -> bool:
    """Whether `folds` holds pairs, and not a label for each row."""
    if isinstance(folds, list | tuple):
        return len(folds) > 0 and not pd.api.types.is_scalar(folds[0])
    return isinstance(folds, Iterator | KnowsItsPairs)


def splits_of_given(folds: Any, refits: Refits, groups: Any) -> list[Split]:
    """The splits of a splitter or of pairs. `groups` is the user's vector, which a splitter is given, or None."""
    if isinstance(folds, KnowsItsPairs):
        folds = _pairs_of_caret(folds, refits.replay.size)
    if not is_splitter(folds):
        return splits_of_pairs(_among_used_rows(folds, refits, refits.positions, refits.replay.size), len(refits))
    # A refit may have the user's rows in any order, and with copies. A splitter must see each once, so that it cannot
    # part the copies, and in the user's order, which may be that of time.
    _, shown, places = np.unique(refits.replay.origins_of_rows, return_index=True, return_inverse=True)
    pairs = _pairs_of_splitter(folds, refits, groups, shown)
    return splits_of_pairs(_among_used_rows(pairs, refits, places[refits.positions], len(shown)), len(refits))


def _pairs_of_caret(folds: KnowsItsPairs[Any], size: int) -> Iterator[object]:
    if folds._size != size:
        raise StatclfError(
            f"folds splits {folds._size} rows, but the model's data has {size}. Make the folds from a column of the "
            "data that the model was given, with all its rows."
        )
    return folds._pairs()


def _among_used_rows(
    pairs: Iterable[object], refits: Refits, places: np.ndarray, size: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Check each pair, and turn its positions among `size` rows into positions among the rows that the fit used.

    `places` says where each row that the fit used stands among those `size` rows.
    """
    data = refits.replay.arguments.get("data", refits.replay.arguments.get("x"))
    has_other_labels = isinstance(data, pd.DataFrame | pd.Series) and not data.index.equals(pd.RangeIndex(size))
    # A row of the data may be used once, or not at all, or several times if `subset` repeats its number.
    uses = Members.of(places, size)
    for number, pair in enumerate(pairs, 1):
        training, held_out = map(uses.rows_of, _checked_pair(pair, f"pair {number} of folds", size, has_other_labels))
        if len(held_out) and not len(training):
            raise StatclfError(
                f"The fit uses none of the training rows of pair {number} of folds: they have missing values or are "
                "outside its subset. Fit the model to data that has only the rows to use, and split that."
            )
        yield training, held_out


def _checked_pair(pair: object, name: str, size: int, has_other_labels: bool) -> tuple[np.ndarray, np.ndarray]:
    """The positions of one fold's training rows and of its test rows."""
    sides = list(pair) if isinstance(pair, list | tuple | np.ndarray) and np.ndim(pair[:0]) else []
    if isinstance(pair, RowNumbers):
        raise StatclfError(
            f"{name.capitalize()} is one set of RowNumbers, which could be for training or for testing. If it comes "
            "from createFolds or its kin, give folds their whole result."
        )
    if len(sides) != 2 or any(map(pd.api.types.is_scalar, sides)):
        raise StatclfError(
            f"{name.capitalize()} is not a (train, test) pair of two vectors of positions. Even a single pair goes in "
            "a list, as in folds=[(train, test)]."
        )
    training = _positions(sides[0], f"The training rows of {name}", size, has_other_labels)
    held_out = _positions(sides[1], f"The test rows of {name}", size, has_other_labels)
    times_tested = np.bincount(held_out, minlength=size)
    if times_tested.max() > 1:
        raise StatclfError(f"The test rows of {name} have position {times_tested.argmax()} twice. Give each once.")
    shared = training[times_tested[training] > 0]
    if len(shared):
        raise StatclfError(
            f"Position {shared[0]} is among both the training and the test rows of {name}, so the model would be "
            "scored on a row that it has seen. Keep it in only one of the two."
        )
    return training, held_out


def _positions(given: Any, name: str, size: int, has_other_labels: bool) -> np.ndarray:
    """Read one side of a pair. `has_other_labels` says that the data's row labels are not its positions."""
    if isinstance(given, RowNumbers):
        raise StatclfError(
            f"{name} are RowNumbers, which count from 1, but a pair has positions from 0. For RowNumbers i of n rows, "
            "give rows(np.arange(n), i)."
        )
    if isinstance(given, pd.Index) and has_other_labels:
        raise StatclfError(
            f"{name} are a pandas Index, which could hold row labels or positions. For labels, give "
            "data.index.get_indexer(labels), and for positions, np.asarray(positions)."
        )
    if isinstance(given, slice):
        raise StatclfError(f"{name} are a slice, but a pair has positions. Give range(start, stop).")
    values = np.asarray(indexable(given))
    if not values.size:
        raise StatclfError(f"{name} are empty. Each pair needs rows to train on and rows to test on.")
    if values.dtype.kind == "b":
        raise StatclfError(f"{name} are a mask, but a pair has positions. Give np.flatnonzero(mask).")
    if values.ndim != 1 or values.dtype.kind not in "iuf" or (values != np.floor(values)).any():
        raise StatclfError(f"{name} must be a vector of whole numbers: positions in the data, from 0.")
    if values.min() < 0 or values.max() >= size:
        outside = values.min() if values.min() < 0 else values.max()
        cure = " If yours count from 1, as in R, subtract 1 from them all." if outside == size else ""
        raise StatclfError(f"{name} have position {outside}, but those of the data run from 0 to {size - 1}.{cure}")
    return values.astype(np.intp)


def _pairs_of_splitter(splitter: Splitter, refits: Refits, groups: Any, shown: np.ndarray) -> Iterator[object]:
    """The pairs that the splitter makes of the rows of the data at the positions `shown`."""
    if isinstance(splitter, type):
        raise StatclfError(f"folds is the class {splitter.__name__}. Make one of it, as in {splitter.__name__}(5).")
    given = refits.training.arguments
    # The splitter may be the user's own, so it gets a copy, by which it cannot change the fit's data.
    x = as_data(given["data"], "data") if "data" in given else indexable(refits.replay.arguments["x"])
    arguments = [take_rows(x, shown), _response_of_the_data(refits)[shown]]
    options = {} if groups is None else {"groups": _groups_of_the_data(groups, refits)[shown]}
    try:
        yield from splitter.split(*arguments, **options)
    except (ValueError, TypeError) as error:
        lacks_groups = groups is None and "groups" in str(error)
        cure = " Give groups=, a vector or the name of a column." if lacks_groups else ""
        raise StatclfError(f"The {type(splitter).__name__} in folds cannot split the data: {error}{cure}") from error


def _response_of_the_data(refits: Refits) -> np.ndarray:
    """A response for every row of the data, by which a splitter may stratify, although the fit lacks some rows."""
    response = _response_as_given(refits)
    if response is None:
        response = refits.truth.set_axis(refits.positions)
        response = response[~response.index.duplicated()].reindex(range(refits.replay.size))
    if not response.isna().any():
        return np.array(response.infer_objects())
    # No splitter takes a gap. Rows of unknown class are a class of their own, which leaves the others evenly spread.
    is_missing = response.isna().to_numpy()
    codes, values = pd.factorize(response, sort=True)
    if not refits.has_classes or is_missing.sum() < _ENOUGH_FOR_A_CLASS:
        commonest = np.bincount(codes[~is_missing]).argmax()
        return np.asarray(values.infer_objects())[np.where(is_missing, commonest, codes)]
    return np.where(is_missing, len(values), codes)


def _response_as_given(refits: Refits) -> pd.Series | None:
    """The column that is the response, as `y` is of both `y ~ x` and `factor(y) ~ x`, if there is such a column."""
    design = design_of(refits.fit)
    response = design.terms.response
    if isinstance(response, Invocation) and response.function in ("factor", "as.factor") and response.arguments:
        response = response.arguments[0][1]
    if not design.has_formula or not isinstance(response, Name):
        return None
    training = refits.training
    is_column = response.name in column_names(training.given_data, "data")
    return training.column(response.name, "The response") if is_column else None


def _groups_of_the_data(groups: Any, refits: Refits) -> np.ndarray:
    """A group for every row of the data, although the user may have given none for rows that the fit lacks."""
    size = refits.replay.size
    if count_rows(groups) == size != len(refits) and not pd.isna(np.asarray(indexable(groups))).any():
        return np.array(indexable(groups))
    factor = refits.training.factor_for_rows(groups, "groups", refits.kept)
    return np.asarray(extended_to_the_data(factor, refits.positions, size))
