"""caret's `upSample` and `downSample`, which draw rows so that all classes are equally common."""

from typing import Literal, TypedDict, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.row_labels import automatic_labels
from statclf.base.shapes import is_flat
from statclf.base.values import check_size
from statclf.errors import StatclfError, quoted
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import are_names, as_matrix
from statclf.inputs.vectors import check_lengths, kind_of
from statclf.packages.caret.strata import outcome_of, refuse_missing, rows_by_stratum
from statclf.random import sample_positions
from statclf.rlang.kinds import UNKNOWN, Kind, Labels
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given


class Balanced(TypedDict):
    """The predictors and the classes apart, as `list=True` gives them."""

    x: pd.DataFrame
    y: pd.Series


def _kind_of_balanced(given: Given) -> Kind:
    if "list" in given and given["list"].value is not False:
        return UNKNOWN
    # A script often passes the whole frame as x, so that the classes are there twice, perhaps under one name.
    name = given["yname"].text if "yname" in given else "Class"
    x = given["x"]
    is_new_name = x.has_no_other_entry and name is not None and name not in x.entries
    return Kind("frame", labels=Labels.POSITIONS, may_be_tibble=False, groups=(), may_repeat_names=not is_new_name)


@overload
def downSample(x: MatrixLike, y: VectorLike, list: Literal[False] = False, yname: str = "Class") -> pd.DataFrame: ...
@overload
def downSample(x: MatrixLike, y: VectorLike, list: Literal[True], yname: str = "Class") -> Balanced: ...
@r_function("caret::downSample", returns=_kind_of_balanced, traits=Trait.DRAWS | Trait.IGNORES_NAMES)
def downSample(x: MatrixLike, y: VectorLike, list: bool = False, yname: str = "Class") -> pd.DataFrame | Balanced:
    """Draw from each class of the factor `y` as many rows of `x` as the rarest class has.

    The result is a frame whose last column, `yname`, has the classes. With `list` it is a dict of "x" and "y".

    >>> Default = data("Default")
    >>> dim(downSample(Default[["balance", "income"]], Default.default)).tolist()
    [666, 3]
    """
    frame, classes = _checked(x, y)
    if empty := labels_of(classes.categories.difference(classes.remove_unused_categories().categories)):
        raise StatclfError(f"y has no row of the class {quoted(empty)}, so no row would be left. Pass droplevels(y).")
    return _balanced(frame, classes, _thinned(classes), as_flag(list, "list"), yname)


@overload
def upSample(x: MatrixLike, y: VectorLike, list: Literal[False] = False, yname: str = "Class") -> pd.DataFrame: ...
@overload
def upSample(x: MatrixLike, y: VectorLike, list: Literal[True], yname: str = "Class") -> Balanced: ...
@r_function("caret::upSample", returns=_kind_of_balanced, traits=Trait.DRAWS | Trait.IGNORES_NAMES)
def upSample(x: MatrixLike, y: VectorLike, list: bool = False, yname: str = "Class") -> pd.DataFrame | Balanced:
    """Repeat random rows of each class of the factor `y` until it is as large as the commonest, as in `downSample`.

    Set the test rows aside first. Otherwise copies of one row stand on both sides, and the test error is too low.

    >>> Default = data("Default")
    >>> dim(upSample(Default[["balance", "income"]], Default.default)).tolist()
    [19334, 3]
    """
    frame, classes = _checked(x, y)
    return _balanced(frame, classes, _padded(classes, frame.shape[1] + 1), as_flag(list, "list"), yname)


def balanced_rows(sampling: str, classes: pd.Categorical, width: int) -> np.ndarray:
    """The positions that the `sampling` of `trainControl` draws, "down" or "up", from a table of `width` columns."""
    return _thinned(classes) if sampling == "down" else _padded(classes, width)


def _thinned(classes: pd.Categorical) -> np.ndarray:
    members = rows_by_stratum(classes)
    size = min(map(len, members))
    return np.concatenate([rows[sample_positions(len(rows), size)] for rows in members])


def _padded(classes: pd.Categorical, width: int) -> np.ndarray:
    members = rows_by_stratum(classes)
    size = max(map(len, members))
    check_size(size * len(members), width)
    drawn = [np.append(rows, rows[sample_positions(len(rows), size - len(rows), replace=True)]) for rows in members]
    return np.concatenate(drawn)


def _checked(x: MatrixLike, y: VectorLike) -> tuple[pd.DataFrame, pd.Categorical]:
    check_same_order({"x": x, "y": y})
    classes = outcome_of(y)
    if kind_of(classes) != "factor":
        raise StatclfError("y must be a factor of classes. Pass factor(y).")
    refuse_missing(classes, y)
    x = as_pandas(x)
    frame = as_matrix(x, "x")
    if not isinstance(x, dict) and is_flat(x):
        frame = frame.set_axis(["x"], axis=1)
    elif not are_names(frame.columns):
        frame = frame.set_axis([f"V{number + 1}" for number in range(frame.shape[1])], axis=1)
    check_lengths({"x": len(frame), "y": len(classes)})
    return frame, classes


def _balanced(
    frame: pd.DataFrame, classes: pd.Categorical, positions: np.ndarray, is_listed: bool, yname: str
) -> pd.DataFrame | Balanced:
    """The rows at these positions, numbered afresh. The frame is plain, whether x was a matrix or a tibble."""
    labels = automatic_labels(len(positions))
    drawn = frame.take(positions).set_axis(labels)
    drawn.attrs = {}
    if is_listed:
        return Balanced(x=drawn, y=pd.Series(classes[positions], labels))
    drawn.insert(drawn.shape[1], yname, classes[positions], allow_duplicates=True)
    return drawn
