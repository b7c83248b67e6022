"""Making vectors and factors."""

from typing import Any

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.base.flags import as_flag
from statclf.base.frames import dim
from statclf.errors import StatclfError
from statclf.inputs.accepted import VectorLike
from statclf.inputs.factors import labels_of, make_factor
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import Positions, check_same_order
from statclf.inputs.matrices import MOST_DENSE_CELLS
from statclf.inputs.vectors import Vector, as_count, as_number, as_numbers, as_vector, kind_of
from statclf.rlang.choices import choose
from statclf.rlang.sequences import LONGEST, checked_length
from statclf.rlang.sequences import seq as seq


@checks_arguments
def rep(x: Any, times: Any = 1, length_out: float | None = None, each: float = 1) -> Any:
    """Repeat each element `each` times, and then the whole `times` times or until it is `length_out` long.

    `times` may instead give a count for each element. Numbers come back as floats, and text with object dtype,
    so that nothing assigned later is cut short.

    R: `base::rep`.

    >>> rprint(rep(["Down", "Up"], each=2))
    [1] "Down" "Down" "Up"   "Up"
    """
    check_same_order({"x": x, "times": times})
    vector = as_vector(x, "x")
    each = int(as_number(each, "each", 0, LONGEST))
    length = checked_length(len(vector) * each)
    if length_out is None:
        places = _repeated(length, np.trunc(as_numbers(times, "times")))
    else:
        places = np.arange(checked_length(as_number(length_out, "length_out", 0))) % max(length, 1)
        if len(places) and not length:
            raise StatclfError(f"There is nothing to repeat {len(places)} times: x is empty, or each is 0.")
    return _plain(vector[places // max(each, 1)])


def _repeated(length: int, times: np.ndarray) -> np.ndarray:
    if not np.all(np.isfinite(times) & (times >= 0)):
        raise StatclfError("times has a missing, infinite or negative value.")
    if len(times) == 1:
        return np.arange(checked_length(length * times[0])) % max(length, 1)
    if len(times) != length:
        raise StatclfError(f"times must be one number, or one for each of the {length} elements, not {len(times)}.")
    checked_length(times.sum())
    return np.repeat(np.arange(length), times.astype(np.int64))


def _plain(vector: Vector) -> Any:
    """A NumPy array, where one can hold the vector: not for a factor, or for booleans with a missing value."""
    kind = kind_of(vector)
    if kind == "character":
        return np.array(vector.to_numpy(dtype=object, na_value=None))
    return vector.to_numpy(dtype=bool) if kind == "logical" and not vector.isna().any() else vector


@checks_arguments
def ifelse(test: Any, yes: Any, no: Any) -> Any:
    """An array of `yes` where `test` holds, `no` where it fails, and a missing value where it is missing.

    The three pair by position, and a single value serves every row. A factor gives its labels.

    R: `base::ifelse`.

    >>> rprint(ifelse(head(data("mtcars").mpg, 4) > 21, "high", "low"))
    [1] "low"  "low"  "high" "high"
    """
    given = {"test": as_pandas(test), "yes": as_pandas(yes), "no": as_pandas(no)}
    check_same_order(given)
    shape = dim(given["test"])
    if shape is None:
        return _plain(choose(*(as_vector(value, name) for name, value in given.items())))
    cells = (_cells(value, name, tuple(shape.tolist())) for name, value in given.items())
    return np.asarray(_plain(choose(*cells))).reshape(shape)


def _cells(value: Any, name: str, shape: tuple[int, ...]) -> Vector:
    if value is None or np.isscalar(value):
        return as_vector(value, name)
    if np.shape(value) != shape:
        raise StatclfError(f"{name} must be one value or have the shape of test, {shape}, not {np.shape(value)}.")
    return as_vector(np.ravel(value), name)


@checks_arguments
def factor(x: Any, levels: Any = None, labels: Any = None, *, ordered: bool | None = None) -> pd.Series:
    """A categorical Series with the row labels of `x`.

    The levels are by default the sorted values that occur. A value outside given `levels` becomes missing.
    `labels` renames the levels, merging those that get the same name.

    R: `base::factor`.

    >>> rprint(factor(head(data("mtcars").am), labels=["automatic", "manual"]))
    [1] manual    manual    manual    automatic automatic automatic
    Levels: automatic manual
    """
    x = as_pandas(x)
    values = make_factor(x, "x", levels, labels, None if ordered is None else as_flag(ordered, "ordered"))
    index = x.index if isinstance(x, pd.Series | pd.DataFrame) else Positions(len(values))
    return pd.Series(values, index, name=x.name if isinstance(x, pd.Series) else None, copy=True)


@checks_arguments
def levels(x: Any) -> np.ndarray | None:
    """The levels of a factor as text, or None for anything else.

    R: `base::levels`.

    >>> rprint(levels(data("iris").Species))
    [1] "setosa"     "versicolor" "virginica"
    """
    x = as_pandas(x)
    dtype = getattr(x, "dtype", None)
    if not (isinstance(dtype, pd.CategoricalDtype) or str(dtype).startswith("dictionary")):
        return None
    return np.array(labels_of(as_vector(x, "x").categories), dtype=object)


@checks_arguments
def gl(
    n: float, k: float, length: float | None = None, labels: VectorLike | None = None, ordered: bool = False
) -> pd.Series:
    """A factor of `n` levels, each repeated `k` times, and then all over again up to `length`.

    R: `base::gl`.

    >>> rprint(gl(2, 2, labels=["low", "high"]))
    [1] low  low  high high
    Levels: low high
    """
    n, k = as_count(n, "n", 1, MOST_DENSE_CELLS), as_count(k, "k")
    length = as_count(n * k if length is None else length, "length", 0, MOST_DENSE_CELLS)
    return factor(np.arange(length) // k % n + 1, np.arange(n) + 1, labels, ordered=ordered)
