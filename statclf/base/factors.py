"""Making factors, and changing their levels."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.classes import is_factor
from statclf.base.contingency_table import Table
from statclf.base.conversions import flat_cells, r_transform
from statclf.base.flags import as_flag
from statclf.base.grouping import LEAST_IN_SCIENTIFIC_NOTATION, are_doubles, with_double_levels
from statclf.base.values import Cells, RValue, as_doubles, cells_of, is_frame, shaped_like
from statclf.errors import StatclfError, UnsupportedError, quoted, warn
from statclf.inputs.accepted import DataLike, Scalar, VectorLike
from statclf.inputs.additive_counts import Extent
from statclf.inputs.factors import labels_of, make_factor, ranked
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import Positions
from statclf.inputs.vectors import as_count, as_vector, kind_of
from statclf.printing.cells import marked_as_named
from statclf.printing.lists import RList
from statclf.rlang.groupings import remembered_factor
from statclf.rlang.kinds import COUNT, FACTOR, TEXTS, VECTOR, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given, in_shape_of
from statclf.rlang.sequences import checked_length
from statclf.rlang.state import State
from statclf.rlang.values import MAX_COLUMNS, Value, numbers, plain, recycled, scalar, texts

_GROUPING = Trait.GROUPS | Trait.LABELS | Trait.IGNORES_NAMES
_MAX_LEVELS = 1_000_000
NA_LEVEL = "<NA>"  # pandas has no missing category, and R prints that level so.
_NA_AS_TEXT = f'the level NA is the text "{NA_LEVEL}" here.'


def _kind_of_factor(given: Given) -> Kind:
    x = given.first
    if x.shape == "column":
        return in_shape_of(x, "factor", is_complete=x.is_complete and len(given) == 1)
    return replace(FACTOR, size=x.size if x.is_vector else None)


def _factor_in_formula(
    x: Value, levels: Value = None, labels: Value = None, *, ordered: Value = None, state: State
) -> pd.Categorical:
    x = plain(x)
    if levels is None:
        x = remembered_factor(x, state, drops_unused=True)
        levels = x.categories
    return make_factor(x, "its argument", levels, labels, None if ordered is None else bool(scalar(ordered)))


def _if_large_doubles(given: Given) -> dict[str, bool]:
    """Where the script shows numbers that R may write as 1e+05."""
    values = given.get("levels", given.first)
    is_large = LEAST_IN_SCIENTIFIC_NOTATION <= max(values.high, -values.low) < math.inf
    is_double = values.storage == "float" or values.stands_for_double
    return {"like_r": True} if is_large and is_double and "labels" not in given else {}


def _kind_with_exclusions(given: Given) -> Kind:
    kind = _kind_of_factor(given)
    may_keep_missing = "exclude" in given and given["exclude"].mode != "missing" and not given.first.is_complete
    return replace(kind, values_differ=_NA_AS_TEXT) if may_keep_missing else kind


@r_function(
    "base::factor",
    returns=_kind_with_exclusions,
    formals="x levels labels exclude ordered",
    traits=_GROUPING,
    in_formula=_factor_in_formula,
    r_defaults=_if_large_doubles,
)
def factor(
    x: DataLike = None,
    levels: VectorLike | Scalar = None,
    labels: VectorLike | Scalar = None,
    *,
    exclude: object = math.nan,
    ordered: bool | None = None,
    like_r: bool = False,
) -> pd.Series:
    """A categorical Series with the row labels of `x`.

    The levels are by default the sorted values that occur. A value outside given `levels` becomes missing.
    `labels` renames the levels, merging those that get the same name. With `like_r`, the names of `x` are printed too,
    and a round float such as 100000.0 has the label 1e+05.

    `exclude` lists values that are to be no levels. Unless a missing value is among them, as it is by default, the
    missing values get a last level, "<NA>".

    >>> rprint(factor(head(data("mtcars").am), labels=["automatic", "manual"]))
    [1] manual    manual    manual    automatic automatic automatic
    Levels: automatic manual
    """
    x = as_pandas(x)
    if exclude is not math.nan:
        return _excluding(factor(x, levels, ordered=ordered, like_r=like_r), cells_of(exclude), labels, levels)
    if like_r and (cells := cells_of(x)).names is not None and not cells.is_list:
        return marked_as_named(factor(cells.values, levels, labels, ordered=ordered, like_r=True).set_axis(cells.names))
    is_wide_matrix = getattr(x, "ndim", 1) > 1 and not is_frame(x) and x.shape[1] > 1
    if x is None or is_wide_matrix or isinstance(x, Table | RList | dict):
        x = flat_cells(x).values
    values = make_factor(x, "x", levels, labels, None if ordered is None else as_flag(ordered, "ordered"))
    if like_r and labels is None and are_doubles(as_doubles(x if levels is None else levels).values):
        values = with_double_levels(values)
    index = x.index if isinstance(x, pd.Series | pd.DataFrame) else Positions(len(values))
    return pd.Series(values, index, name=x.name if isinstance(x, pd.Series) else None, copy=True)


def _excluding(whole: pd.Series, excluded: Cells, labels: object, levels: object) -> pd.Series:
    is_excluded = np.isin(labels_of(whole.cat.categories), excluded.texts())
    has_missing_level = whole.hasnans if levels is None else cells_of(levels).missing().any()
    kept = addNA(whole) if has_missing_level and not excluded.missing().any() else whole
    kept = kept.cat.remove_categories(kept.cat.categories[np.flatnonzero(is_excluded)])
    return kept if labels is None else factor(kept, kept.cat.categories, labels)


@r_function("base::addNA", returns=lambda given: replace(_kind_of_factor(given), values_differ=_NA_AS_TEXT))
def addNA(x: object, ifany: bool = False) -> pd.Series:
    """A factor whose missing values have a last level of their own, the text "<NA>". `ifany` adds it only if needed."""
    given = as_factor(x)
    labels = labels_of(given.cat.categories)
    if NA_LEVEL in labels or as_flag(ifany, "ifany") and not given.hasnans:
        return given
    return given.cat.rename_categories(labels).cat.add_categories(NA_LEVEL).fillna(NA_LEVEL)


@r_function("base::levels", returns=TEXTS, traits=Trait.IGNORES_NAMES)
def levels(x: DataLike) -> np.ndarray | None:
    """The levels of a factor as text, or None for anything else.

    >>> rprint(levels(data("iris").Species))
    [1] "setosa"     "versicolor" "virginica"
    """
    x = as_pandas(x)
    dtype = getattr(x, "dtype", None)
    if not (isinstance(dtype, pd.CategoricalDtype) or str(dtype).startswith("dictionary")):
        return None
    return np.array(labels_of(as_vector(x, "x").categories), dtype=object)


def _kind_of_pattern(given: Given) -> Kind:
    match given["n"].count, given["k"].count:
        case int() as n, int() as k if "length" not in given:
            return replace(FACTOR, size=n * k)
    return replace(FACTOR, size=given["length"].count)


@r_function("base::gl", returns=_kind_of_pattern)
def gl(
    n: float, k: float, length: float | None = None, labels: VectorLike | None = None, ordered: bool = False
) -> pd.Series:
    """A factor of `n` levels, each repeated `k` times, and then all over again up to `length`.

    >>> rprint(gl(2, 2, labels=["low", "high"]))
    [1] low  low  high high
    Levels: low high
    """
    n = checked_length(as_count(n, "n"), "n")
    k = as_count(k, "k")
    length = checked_length(as_count(n * k if length is None else length, "length", 0))
    return factor(np.arange(length) // k % n + 1, np.arange(n) + 1, labels, ordered=ordered)


@r_function(
    "base::as.factor",
    returns=_kind_of_factor,
    traits=_GROUPING,
    in_formula=lambda x, *, state: remembered_factor(x, state),
    r_defaults=_if_large_doubles,
)
def as_factor(x: object, *, like_r: bool = False) -> pd.Series:
    """A factor as it is, with any unused levels, and else `factor(x, like_r=like_r)`."""
    x = as_pandas(x)
    is_given = isinstance(getattr(x, "dtype", None), pd.CategoricalDtype)
    if like_r and not is_given:
        return factor(x, like_r=True)
    return pd.Series(x, copy=True) if is_given else factor(x if isinstance(x, pd.Series) else flat_cells(x).values)


@r_transform("base::ordered", returns=_kind_of_factor, traits=_GROUPING)
def ordered(x: Value, levels: Value = None, labels: Value = None, *, state: State) -> pd.Categorical:
    """`factor`, with levels that run from least to greatest."""
    return _factor_in_formula(x, levels, labels, ordered=True, state=state)


@r_transform("base::as.ordered", returns=_kind_of_factor, traits=_GROUPING)
def as_ordered(x: Value, *, state: State) -> pd.Categorical:
    """An ordered factor as it is, with any unused levels, and else `ordered(x)`."""
    return ranked(remembered_factor(x, state, drops_unused=not getattr(plain(x), "ordered", False)))


@r_transform("stats::relevel", returns=_kind_of_factor, traits=_GROUPING)
def relevel(x: Value, ref: Value, *, state: State) -> pd.Categorical:
    """The factor with the level `ref` first, which makes it the baseline of a model."""
    grouping = remembered_factor(x, state)
    labels = labels_of(grouping.categories)
    if grouping.ordered:
        raise StatclfError("only a factor that is not ordered can be relevelled.")
    if kind_of(plain(ref)) == "numeric":
        first = as_count(scalar(ref), "ref, a level's position,", most=len(labels)) - 1
    elif scalar(texts(ref)) in labels:
        first = labels.index(scalar(texts(ref)))
    else:
        raise StatclfError(f"{quoted([scalar(ref)])} is not one of the levels, {quoted(labels)}.")
    return grouping.reorder_categories(grouping.categories[[first, *np.delete(np.arange(len(labels)), first)]])


@r_transform("base::interaction", returns=FACTOR, traits=_GROUPING)
def interaction(*factors: Value, drop: Value = False, sep: Value = ".", state: State) -> pd.Categorical:
    """A factor of the combinations of levels, the first varying fastest. `drop` leaves out those that do not occur."""
    if not factors:
        raise StatclfError("it needs at least one factor.")
    groupings = [remembered_factor(x, state, f"factor {i}") for i, x in enumerate(factors)]
    if math.prod(len(grouping.categories) for grouping in groupings) > _MAX_LEVELS:
        raise UnsupportedError(f"it would have more than {_MAX_LEVELS:,} levels, the limit.")
    first, *others = recycled(*groupings)
    codes = first.codes.astype(int)
    labels = labels_of(first.categories)
    for other in others:
        codes = np.where((codes < 0) | (other.codes < 0), -1, codes + len(labels) * other.codes.astype(int))
        labels = [f"{left}{scalar(sep)}{right}" for right in labels_of(other.categories) for left in labels]
    if len(set(labels)) < len(labels):
        raise StatclfError("two combinations get the same label. Give another sep.")
    crossed = pd.Categorical.from_codes(codes, labels)
    return _factor_in_formula(crossed, state=state) if scalar(drop) else crossed


@r_transform(
    "base::cut",
    returns=lambda given: VECTOR if "labels" in given and given["labels"].mode != "text" else _kind_of_factor(given),
    traits=Trait.IGNORES_NAMES | Trait.JUMPS,
)
def cut(
    x: Value,
    breaks: Value,
    labels: Value = None,
    include_lowest: Value = False,
    right: Value = True,
    dig_lab: Value = 3,
    ordered_result: Value = False,
    *,
    state: State,
) -> Value:
    """A factor of the interval in which each value lies. `breaks` gives their ends, or their number."""
    x = numbers(x)
    breaks = state.option("breaks", numbers(breaks))
    right = bool(scalar(right))
    closed = bool(scalar(include_lowest))
    if len(breaks) == 1:
        edges = state.learnt("edges", lambda: _even_edges(state.total("extent", lambda: Extent.of(x)), breaks[0]))
    else:
        edges = np.sort(breaks[~np.isnan(breaks)])
    if len(edges) < 2 or not (edges[1:] > edges[:-1]).all():
        raise StatclfError("its breaks must all differ.")
    last = len(edges) - 2
    codes = np.asarray(np.searchsorted(edges, x, side="left" if right else "right")) - 1
    if closed:
        codes[x == edges[0 if right else -1]] = 0 if right else last
    outside = (codes < 0) | (codes > last)
    if len(breaks) == 1 and (outside & ~np.isnan(x)).any():
        warn("Some values lie beyond the range that cut() divided. They join the nearest interval.")
        codes = np.clip(codes, 0, last)
        outside = np.isnan(x)
    elif len(beyond := x[outside & ~np.isnan(x)]):
        lowest = " or include.lowest = TRUE" if (beyond == edges[0 if right else -1]).any() else ""
        warn(
            f"{state.call} is missing for values beyond its breaks, such as {beyond[0]:g}. "
            f"To keep them, make the outer breaks -Inf and Inf{lowest}."
        )
    codes[outside] = -1
    if labels is None:
        labels = interval_labels(edges, right, closed, as_count(scalar(dig_lab), "dig.lab", most=17))
    elif kind_of(plain(labels)) == "logical" and not scalar(labels):
        return np.where(outside, np.nan, codes + 1.0)
    return make_factor(codes, "its argument", np.arange(last + 1), labels, bool(scalar(ordered_result)))


def _even_edges(extent: Extent, intervals: float) -> np.ndarray:
    """Equal intervals, with the outer edges moved out by a thousandth of the range."""
    count = as_count(intervals, "the number of intervals", 2, MAX_COLUMNS)
    low = extent.low
    high = extent.high
    if not 0 < high - low < np.inf:
        raise StatclfError("its argument must be finite, and not constant.")
    edges = np.linspace(low, high, count + 1)
    edges[[0, -1]] = low - (high - low) / 1000, high + (high - low) / 1000
    return edges


def interval_labels(edges: np.ndarray, right: bool, closed: bool, least_digits: int) -> list[str]:
    """Labels such as (2,5], with as many digits as it takes to tell the edges apart."""
    infinity = " Inf" if edges[0] == -np.inf else "Inf"
    for digits in range(least_digits, 18):
        ends = [f"{edge + 0.0:.{digits}g}".replace("-inf", "-Inf").replace("inf", infinity) for edge in edges]
        if len(set(ends)) == len(ends):
            break
    labels = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in zip(ends, ends[1:], strict=False)]
    if closed and right:
        labels[0] = "[" + labels[0][1:]
    elif closed:
        labels[-1] = labels[-1][:-1] + "]"
    return labels


@r_function(
    "base::droplevels",
    traits=Trait.KEEPS_COLUMNS | Trait.GROUPS | Trait.LABELS,
    in_formula=lambda x, *, state: _factor_in_formula(x, state=state),
)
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

    A list gives the old levels for each new one. The values of a level that gets no name become missing.

    R: `levels(x) <- value`.
    """
    if not is_factor(x):
        raise StatclfError("Only a factor has levels to set. Make x one first, with factor(x).")
    given = as_factor(x)
    old = labels_of(given.cat.categories)
    cells = cells_of(value)
    if cells.is_list:
        names = cells.texts_along(0)
        renamed = {
            level: name for name, entry in zip(names, cells.values, strict=True) for level in cells_of(entry).texts()
        }
        new = [renamed.get(level) for level in old]
    else:
        names = new = cells.texts().tolist()
    if len(new) < len(old):
        raise StatclfError(f"The factor has {len(old)} levels, but there are only {len(new)} names.")
    merged = pd.Index(list(dict.fromkeys(name for name in names if name is not None)))
    codes = np.append(merged.get_indexer(pd.Index(new, dtype=object)), -1)[given.cat.codes.to_numpy()]
    renamed_factor = shaped_like(given, pd.Categorical.from_codes(codes, merged, given.cat.ordered))
    return marked_as_named(renamed_factor) if cells_of(x).names is not None else renamed_factor


@r_function("base::nlevels", returns=COUNT, traits=Trait.IGNORES_NAMES)
def nlevels(x: object) -> int:
    """The number of levels of a factor, and 0 for anything else."""
    return len(as_factor(x).cat.categories) if is_factor(x) else 0
