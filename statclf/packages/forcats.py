"""forcats: the order and the names of a factor's levels. Each function also takes text, whose levels are sorted."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.base import factors
from statclf.base.calling import Function, matching_as_in_r
from statclf.base.flags import as_flag
from statclf.base.summaries import median
from statclf.base.tibbles import marked
from statclf.base.values import cells_of, object_array, undated
from statclf.errors import StatclfError, one_of, quoted, warn
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.vectors import as_count, as_number
from statclf.packages.dplyr.frames import Frame, new_frame
from statclf.packages.vectors import LOST_NAMES, Paired, vector_of
from statclf.rlang.kinds import COUNT, FACTOR, TEXTS, TIBBLE, Kind
from statclf.rlang.records import Facts, Trait, tidyverse_function
from statclf.rlang.results import Given, bare_vector, in_shape_of


def _kind_of_factor(given: Given) -> Kind:
    f = given.first
    if f.shape == "column":
        return in_shape_of(f, "factor")
    loses_names = f.shape == "named vector" and f.mode != "factor"
    return replace(FACTOR, size=f.size if f.is_vector else None, values_differ=LOST_NAMES if loses_names else "")


_OF_FACTOR = Facts(returns=_kind_of_factor, traits=Trait.IGNORES_NAMES)
_WITH_FUNCTION = _OF_FACTOR | Facts(traits=Trait.IGNORES_NAMES | Trait.TAKES_SHORTHAND)


def _factor(f: Any) -> pd.Series:
    """A copy of a factor, or a factor of text."""
    if (kind := vector_of(f, "f").kind) not in ("factor", "character"):
        raise StatclfError(f"f must be a factor or text, but is {kind}. Convert it with factor(f).")
    return factors.as_factor(f)


def _labels(f: pd.Series) -> list[str]:
    return labels_of(f.cat.categories)


def _texts(value: object) -> list[str]:
    return vector_of(value, "A level").texts().tolist()


def _known(f: pd.Series, levels: Sequence[str]) -> list[str]:
    """Those of these levels that the factor has. Any other is most likely misspelt."""
    labels = set(_labels(f))
    if unknown := [level for level in levels if level not in labels]:
        warn(f"The factor has no level {quoted(unknown)}.")
    return [level for level in levels if level in labels]


def _counts(f: pd.Series, w: object = None) -> np.ndarray:
    """The number of values at each level, or the sum of their weights; and last, that of the missing ones."""
    weights = None if w is None else Paired({"f": f, "w": w})["w"].numbers("w")
    if weights is not None and not (weights >= 0).all():
        raise StatclfError("The weights w must not be negative or missing.")
    slots = len(f.cat.categories) + 1
    return np.bincount(f.cat.codes.to_numpy(np.int64) % slots, weights, slots)


# The order of the levels


def _reordered(f: pd.Series, order: Sequence[int] | np.ndarray, ordered: bool | None = None) -> pd.Series:
    is_ordered = f.cat.ordered if ordered is None or pd.isna(ordered) else as_flag(ordered, "ordered")
    reordered = f.cat.reorder_categories(f.cat.categories.take(order), is_ordered)
    reordered.attrs = f.attrs
    return reordered


def _with_moved(f: pd.Series, moved: Sequence[str], after: float) -> pd.Series:
    places = {label: at for at, label in enumerate(_labels(f))}
    chosen = [places.pop(label) for label in dict.fromkeys(moved)]
    others = list(places.values())
    start = len(others) if after == math.inf else as_count(after, "after", 0)
    return _reordered(f, others[:start] + chosen + others[start:])


@tidyverse_function("forcats::fct_relevel", **_WITH_FUNCTION | Facts(formals=".f=f ..."))
def fct_relevel(f: Any, *levels: object, after: float = 0) -> pd.Series:
    """The factor with these levels first, or `after` so many others. One function may give them from the old ones.

    >>> rprint(levels(fct_relevel(data("iris").Species, "virginica")))
    [1] "virginica"  "setosa"     "versicolor"
    """
    f = _factor(f)
    if len(levels) == 1 and callable(levels[0]):
        levels = (levels[0](factors.levels(f)),)
    return _with_moved(f, _known(f, [text for each in levels for text in _texts(each)]), after)


@tidyverse_function("forcats::fct_rev", **_OF_FACTOR)
def fct_rev(f: Any) -> pd.Series:
    """The factor with its levels in reverse order."""
    f = _factor(f)
    return _reordered(f, np.arange(len(f.cat.categories))[::-1])


@tidyverse_function("forcats::fct_infreq", **_OF_FACTOR)
def fct_infreq(f: Any, w: object = None, ordered: bool | None = None) -> pd.Series:
    """The factor with its commonest level first, counting the weights `w` if they are given."""
    f = _factor(f)
    return _reordered(f, np.argsort(-_counts(f, w)[:-1], kind="stable"), ordered)


@tidyverse_function("forcats::fct_inorder", **_OF_FACTOR)
def fct_inorder(f: Any, ordered: bool | None = None) -> pd.Series:
    """The factor with its levels in the order in which they first appear."""
    f = _factor(f)
    order = pd.unique(np.append(f.cat.codes.to_numpy(), np.arange(len(f.cat.categories))))
    return _reordered(f, order[order >= 0], ordered)


@tidyverse_function(
    "forcats::fct_reorder", **_WITH_FUNCTION | Facts(calls={"_fun": lambda given: [bare_vector("any")]})
)
def fct_reorder(
    _f: object,
    _x: object,
    _fun: Function = median,
    *args: object,
    _na_rm: bool | None = None,
    _default: float = math.inf,
    _desc: bool = False,
    **kwargs: object,
) -> pd.Series:
    """The factor with its levels sorted by `_fun` of their numbers in `_x`. One that has none counts as `_default`.

    Missing numbers are left out with a warning, unless `_na_rm` decides.

    >>> iris = data("iris")
    >>> rprint(levels(fct_reorder(iris.Species, iris["Sepal.Width"])))
    [1] "versicolor" "virginica"  "setosa"
    """
    f = _factor(_f)
    x = undated(Paired({"_f": _f, "_x": _x}).cells["_x"])
    if len(x) != len(f):
        raise StatclfError(f"_x has {len(x)} values, but the factor has {len(f)}.")
    if _na_rm is None and x.missing().any():
        warn("fct_reorder leaves out the missing values of _x. Pass _na_rm=True to say so.")
    is_left_out = x.missing() & (_na_rm is None or as_flag(_na_rm, "_na_rm"))
    codes = np.where(is_left_out, -1, f.cat.codes.to_numpy())
    summary = matching_as_in_r(_fun, kwargs)
    keys = np.full(len(f.cat.categories), _default, dtype=float)
    for code, rows in pd.Series(codes).groupby(codes).indices.items():
        if code >= 0:
            key = cells_of(summary(x.take(rows).values, *args, **kwargs)).numbers("The result of _fun")
            if len(key) != 1:
                raise StatclfError(f"_fun must give one number for each level, but gave {len(key)}.")
            keys[code] = key[0]
    return _reordered(f, np.argsort(-keys if as_flag(_desc, "_desc") else keys, kind="stable"))


@tidyverse_function("forcats::as_factor", **_OF_FACTOR)
def as_factor(x: object) -> pd.Series:
    """A factor, whose levels for text are in the order in which they first appear, and for numbers sorted."""
    x = as_pandas(x)
    cells = vector_of(x, "x")
    if cells.kind == "character":
        return fct_inorder(x)
    if cells.kind == "factor":
        return _factor(x)
    made = factors.factor(cells.values, [False, True] if cells.kind == "logical" else None, like_r=True)
    return made.set_axis(x.index).rename(x.name) if isinstance(x, pd.Series) else made


# The names of the levels


def _renamed(f: pd.Series, new: Mapping[str, str | None]) -> pd.Series:
    """Levels that get one name merge, and the values of one that gets None become missing."""
    return factors.set_levels(f, object_array(new.get(label, label) for label in _labels(f)))


def _new_by_old(f: pd.Series, levels: Mapping[str, object]) -> dict[str, str]:
    if not isinstance(levels, Mapping):
        raise StatclfError('Give the levels as a dict, such as {"new": "old"}.')
    new = {text: name for name, old in levels.items() for text in _texts(old)}
    return {old: new[old] for old in _known(f, list(new))}


def _new_level(value: object, name: str) -> str:
    if len(texts := _texts(value)) != 1 or texts[0] is None:
        raise StatclfError(f"{name} must be one text. A level cannot be NA here.")
    return texts[0]


def _with_others(f: pd.Series, is_kept: Sequence[bool] | np.ndarray, other_level: object) -> pd.Series:
    """The levels that are not kept become one, which goes last."""
    other = _new_level(other_level, "other_level")
    lumped = {label: other for label, keeps in zip(_labels(f), is_kept, strict=True) if not keeps}
    return _with_moved(_renamed(f, lumped), [other], math.inf) if lumped else f


@tidyverse_function("forcats::fct_recode", **_OF_FACTOR)
def fct_recode(f: Any, levels: Mapping[str, object]) -> pd.Series:
    """The factor with new names for some levels, as in `{"new": "old"}`. Those named "NULL" become missing."""
    f = _factor(f)
    return _renamed(f, {old: None if new == "NULL" else new for old, new in _new_by_old(f, levels).items()})


@tidyverse_function("forcats::fct_collapse", **_OF_FACTOR)
def fct_collapse(f: Any, levels: Mapping[str, object], *, other_level: str | None = None) -> pd.Series:
    """The factor with groups of levels merged, as in `{"new": ["a", "b"]}`, and the rest too if `other_level`."""
    f = _factor(f)
    merged = _renamed(f, _new_by_old(f, levels))
    return merged if other_level is None else fct_other(merged, keep=list(levels), other_level=other_level)


@tidyverse_function("forcats::fct_relabel", **_WITH_FUNCTION | Facts(calls={"_fun": lambda given: [TEXTS]}))
def fct_relabel(_f: object, _fun: Function, *args: object, **kwargs: object) -> pd.Series:
    """The factor with the names that a function makes of all its levels. Those of one name merge."""
    f = _factor(_f)
    new = _texts(matching_as_in_r(_fun, kwargs)(factors.levels(f), *args, **kwargs))
    if len(new) != len(f.cat.categories) or None in new:
        raise StatclfError(f"_fun must give a text for each of the {len(f.cat.categories)} levels, and no NA.")
    return factors.set_levels(f, object_array(new))


@tidyverse_function("forcats::fct_other", **_OF_FACTOR)
def fct_other(f: Any, keep: object = None, drop: object = None, other_level: str = "Other") -> pd.Series:
    """The factor with one last level for all but those to `keep`, or for those to `drop`."""
    if (keep is None) == (drop is None):
        raise StatclfError("Give either keep or drop.")
    f = _factor(f)
    listed = set(_texts(drop if keep is None else keep))
    return _with_others(f, [(label in listed) == (drop is None) for label in _labels(f)], other_level)


@tidyverse_function("forcats::fct_lump_n", **_OF_FACTOR)
def fct_lump_n(f: Any, n: float, w: object = None, other_level: str = "Other", ties_method: str = "min") -> pd.Series:
    """The factor with one last level for all but the `n` commonest, or the `-n` rarest. By default ties are kept.

    >>> rprint(fct_lump_n(c("a", "b", "b", "c"), 1))
    [1] Other b     b     Other
    Levels: b Other
    """
    f = _factor(f)
    n = as_number(n, "n")
    counts = pd.Series(_counts(f, w)[:-1])
    method = one_of(ties_method, "ties_method", ("min", "average", "first", "max"))
    return _with_others(f, counts.rank(method=method, ascending=n < 0).to_numpy() <= abs(n), other_level)


@tidyverse_function("forcats::fct_lump_prop", **_OF_FACTOR)
def fct_lump_prop(f: Any, prop: float, w: object = None, other_level: str = "Other") -> pd.Series:
    """The factor with one last level for those with at most the share `prop`, or with more than `-prop`."""
    f = _factor(f)
    counts = _counts(f, w)
    shares = counts[:-1] / (counts.sum() or 1)
    prop = as_number(prop, "prop")
    return _with_others(f, shares <= -prop if prop < 0 else shares > prop, other_level)


@tidyverse_function("forcats::fct_lump_min", **_OF_FACTOR)
def fct_lump_min(f: Any, min: float, w: object = None, other_level: str = "Other") -> pd.Series:
    """The factor with one last level for those that occur fewer than `min` times."""
    f = _factor(f)
    return _with_others(f, _counts(f, w)[:-1] >= as_number(min, "min", 0), other_level)


@tidyverse_function("forcats::fct_lump_lowfreq", **_OF_FACTOR)
def fct_lump_lowfreq(f: Any, w: object = None, other_level: str = "Other") -> pd.Series:
    """The factor with one last level for as many rare ones as leave that the rarest."""
    f = _factor(f)
    counts = _counts(f, w)[:-1]
    rising = np.sort(counts)
    least_kept = rising[rising > rising.cumsum() - rising].max(initial=0)
    return _with_others(f, counts >= least_kept, other_level)


@tidyverse_function("forcats::fct_lump", **_OF_FACTOR)
def fct_lump(
    f: Any,
    n: float | None = None,
    prop: float | None = None,
    w: object = None,
    other_level: str = "Other",
    ties_method: str = "min",
) -> pd.Series:
    """`fct_lump_n` if `n` is given, `fct_lump_prop` if `prop` is, and else `fct_lump_lowfreq`."""
    if n is not None and prop is not None:
        raise StatclfError("Give n or prop, not both.")
    if n is not None:
        return fct_lump_n(f, n, w, other_level, ties_method)
    return fct_lump_lowfreq(f, w, other_level) if prop is None else fct_lump_prop(f, prop, w, other_level)


@tidyverse_function("forcats::fct_drop", **_OF_FACTOR)
def fct_drop(f: Any, only: object = None) -> pd.Series:
    """The factor without the levels that do not occur, or `only` without those of them that are listed."""
    f = _factor(f)
    is_dropped = _counts(f)[:-1] == 0
    if only is not None:
        is_dropped &= pd.Index(_labels(f)).isin(_texts(only))
    return f.cat.set_categories(f.cat.categories[~is_dropped])


@tidyverse_function("forcats::fct_na_value_to_level", **_OF_FACTOR)
def fct_na_value_to_level(f: Any, level: str | None = None) -> pd.Series:
    """The factor with this level for its missing values. Unlike R's, the level must have a name."""
    new = _new_level(level, "level")
    f = _renamed(_factor(f), {})  # Its levels are now text, as the new one is.
    return (f if new in f.cat.categories else f.cat.add_categories(new)).fillna(new)


@tidyverse_function("forcats::fct_explicit_na", **_OF_FACTOR)
def fct_explicit_na(f: Any, na_level: str = "(Missing)") -> pd.Series:
    """`fct_na_value_to_level`, but the level is added only if a value is missing."""
    f = _factor(f)
    return fct_na_value_to_level(f, na_level) if f.hasnans else f


@tidyverse_function(
    "forcats::fct_count",
    returns=replace(TIBBLE, entries={"f": FACTOR.values(), "n": COUNT.values()}),
    traits=Trait.IGNORES_NAMES,
)
def fct_count(f: Any, sort: bool = False, prop: bool = False) -> Frame:
    """A tibble with each level `f`, its count `n`, and with `prop` its share `p`. `sort` puts the commonest first."""
    f = _factor(f)
    counts = _counts(f) if f.hasnans else _counts(f)[:-1]
    order = np.argsort(-counts, kind="stable") if as_flag(sort, "sort") else np.arange(len(counts))
    levels = pd.Categorical.from_codes(np.where(order < len(f.cat.categories), order, -1), dtype=f.dtype)
    table = new_frame({"f": levels, "n": counts[order]}, len(order))
    return marked(table.assign(p=table["n"] / len(f)) if as_flag(prop, "prop") else table)
