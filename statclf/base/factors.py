"""Making factors, and changing their levels."""

from typing import Any

import numpy as np
import pandas as pd

from statclf.base.classes import is_factor
from statclf.base.conversions import flat_cells, fresh_state
from statclf.base.flags import as_flag
from statclf.base.values import RValue, cells_of, shaped_like
from statclf.errors import StatclfError
from statclf.inputs.accepted import VectorLike
from statclf.inputs.factors import labels_of, make_factor
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import Positions
from statclf.inputs.matrices import MOST_DENSE_CELLS
from statclf.inputs.vectors import as_count, as_vector
from statclf.rlang import groupings
from statclf.rlang.kinds import COUNT, FACTOR, TEXTS, VECTOR, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given, in_shape_of


def _kind_of_factor(given: Given) -> Kind:
    x = given.first
    return in_shape_of(x, "factor", is_complete=x.is_complete and len(given) == 1) if x.shape == "column" else FACTOR


@r_function("base::factor", returns=_kind_of_factor, traits=Trait.IGNORES_NAMES)
def factor(x: Any, levels: Any = None, labels: Any = None, *, ordered: bool | None = None) -> pd.Series:
    """A categorical Series with the row labels of `x`.

    The levels are by default the sorted values that occur. A value outside given `levels` becomes missing.
    `labels` renames the levels, merging those that get the same name.

    >>> rprint(factor(head(data("mtcars").am), labels=["automatic", "manual"]))
    [1] manual    manual    manual    automatic automatic automatic
    Levels: automatic manual
    """
    x = as_pandas(x)
    values = make_factor(x, "x", levels, labels, None if ordered is None else as_flag(ordered, "ordered"))
    index = x.index if isinstance(x, pd.Series | pd.DataFrame) else Positions(len(values))
    return pd.Series(values, index, name=x.name if isinstance(x, pd.Series) else None, copy=True)


@r_function("base::levels", returns=TEXTS, traits=Trait.IGNORES_NAMES)
def levels(x: Any) -> np.ndarray | None:
    """The levels of a factor as text, or None for anything else.

    >>> rprint(levels(data("iris").Species))
    [1] "setosa"     "versicolor" "virginica"
    """
    x = as_pandas(x)
    dtype = getattr(x, "dtype", None)
    if not (isinstance(dtype, pd.CategoricalDtype) or str(dtype).startswith("dictionary")):
        return None
    return np.array(labels_of(as_vector(x, "x").categories), dtype=object)


@r_function("base::gl", returns=FACTOR)
def gl(
    n: float, k: float, length: float | None = None, labels: VectorLike | None = None, ordered: bool = False
) -> pd.Series:
    """A factor of `n` levels, each repeated `k` times, and then all over again up to `length`.

    >>> rprint(gl(2, 2, labels=["low", "high"]))
    [1] low  low  high high
    Levels: low high
    """
    n, k = as_count(n, "n", 1, MOST_DENSE_CELLS), as_count(k, "k")
    length = as_count(n * k if length is None else length, "length", 0, MOST_DENSE_CELLS)
    return factor(np.arange(length) // k % n + 1, np.arange(n) + 1, labels, ordered=ordered)


@r_function("base::as.factor", returns=_kind_of_factor, traits=Trait.IGNORES_NAMES)
def as_factor(x: object) -> pd.Series:
    """A factor as it is, with any unused levels, and else `factor(x)`."""
    x = as_pandas(x)
    is_given = isinstance(getattr(x, "dtype", None), pd.CategoricalDtype)
    return pd.Series(x, copy=True) if is_given else factor(x if isinstance(x, pd.Series) else flat_cells(x).values)


@r_function(
    "base::cut",
    returns=lambda given: VECTOR if "labels" in given and given["labels"].mode != "text" else _kind_of_factor(given),
    traits=Trait.IGNORES_NAMES,
)
def cut(
    x: object,
    breaks: object,
    labels: object = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: float = 3,
    ordered_result: bool = False,
) -> RValue:
    """A factor of the interval in which each value lies. `breaks` gives their ends, or their number."""
    options = labels, include_lowest, right, dig_lab, ordered_result
    bands = groupings.cut(cells_of(x).numbers(), cells_of(breaks).numbers("breaks"), *options, state=fresh_state("cut"))
    return _like_column(x, bands) if isinstance(bands, pd.Categorical) else bands


def _like_column(x: object, values: pd.Categorical) -> pd.Series:
    return shaped_like(x, values) if isinstance(x, pd.Series) else factor(values, values.categories)


@r_function("stats::relevel", returns=_kind_of_factor, traits=Trait.IGNORES_NAMES)
def relevel(x: object, ref: object) -> pd.Series:
    """The factor with the level `ref` first, which makes it the baseline of a model."""
    return _like_column(x, groupings.relevel(cells_of(x).values, ref, state=fresh_state("relevel")))


@r_function("base::droplevels")
def droplevels(x: object) -> RValue:
    """A factor, or each factor of a frame, without the levels that do not occur."""
    x = as_pandas(x)
    if not isinstance(x, pd.DataFrame):
        return factor(x)
    frame = x.copy()
    for at in np.flatnonzero([isinstance(dtype, pd.CategoricalDtype) for dtype in x.dtypes]):
        frame.isetitem(at, factor(x.iloc[:, at]))
    return frame


@r_function("base::levels<-", returns=_kind_of_factor)
def set_levels(x: object, value: object) -> pd.Series:
    """The factor with its levels renamed in order. Those of one name merge, and further names add levels.

    R: `levels(x) <- value`.
    """
    given, names = as_factor(x), cells_of(value).texts()
    count = len(given.cat.categories)
    if len(names) < count:
        raise StatclfError(f"The factor has {count} levels, but there are only {len(names)} names.")
    return shaped_like(
        given, make_factor(given.cat.codes, "x", np.arange(len(names)), names, given.cat.ordered or None)
    )


@r_function("base::nlevels", returns=COUNT, traits=Trait.IGNORES_NAMES)
def nlevels(x: object) -> int:
    """The number of levels of a factor, and 0 for anything else."""
    return len(as_factor(x).cat.categories) if is_factor(x) else 0
