"""Make R's factors, which are pandas Categoricals, and match their levels.

A factor has *levels*, the distinct values in their order, and for each row a *code*, which is the place of its level or
-1 if it is missing. A level's *label* is its text as R writes it, and levels of different types match by their labels.
In each function, `name` is what a message calls the values.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.collation import collation_key
from statclf.inputs.labels import by_label, label_texts
from statclf.inputs.precision import LONG_INTEGER, as_written, has_long_integers, is_single_precision
from statclf.inputs.vectors import Vector, as_vector, holds_times, kind_of, one_dimensional
from statclf.printing.numbers import as_character

# With fewer rows, hashing is quicker than the checks that counting needs first.
_MANY_ROWS = 10_000


def as_factor(values: Any, name: str) -> pd.Categorical:
    """R's `as.factor`. Levels keep their type, so that `predicted == truth` works on numbers too."""
    vector = as_class_vector(values, name)
    kind = kind_of(vector)
    if kind == "factor":
        return vector
    if kind == "character":
        return _of_text(vector)
    if kind == "numeric":
        return _of_numbers(vector)
    codes, distinct = pd.factorize(vector, sort=True)
    return pd.Categorical.from_codes(codes, list(distinct))


def _of_text(vector: Vector) -> pd.Categorical:
    """The levels are sorted as R sorts text, and not by their code points."""
    codes, distinct = pd.factorize(vector)
    texts = list(distinct)
    order = sorted(range(len(texts)), key=lambda place: collation_key(texts[place]))
    return pd.Categorical.from_codes(_translated(codes, np.argsort(order)), [texts[place] for place in order])


def _of_numbers(values: np.ndarray) -> pd.Categorical:
    """Whole numbers give integer levels. Other numbers that print alike are one level, as in R."""
    counted = _of_small_integers(values)
    if counted is not None:
        return counted
    codes, distinct = pd.factorize(values, sort=True)
    if np.all((np.abs(distinct) < LONG_INTEGER) & (distinct == np.round(distinct))):
        return pd.Categorical.from_codes(codes, distinct.astype(np.int64))
    starts_level = _prints_differently(distinct)
    return pd.Categorical.from_codes(_translated(codes, np.cumsum(starts_level) - 1), distinct[starts_level])


def _translated(codes: np.ndarray, new_code_of_level: np.ndarray) -> np.ndarray:
    """The rows' new codes. A missing value's -1 picks the appended last entry, and so stays -1."""
    return np.append(new_code_of_level, -1)[codes]


def _of_small_integers(values: np.ndarray) -> pd.Categorical | None:
    """The factor of many rows of classes such as 0, 1, 2, by counting, which beats hashing. None for other values."""
    if len(values) < _MANY_ROWS or not 0 <= values.min() <= values.max() <= np.iinfo(np.int8).max:
        return None
    whole = values.astype(np.int8)
    if not (whole == values).all():
        return None
    is_used = np.bincount(whole) > 0
    codes = whole if is_used.all() else (np.cumsum(is_used) - 1).astype(np.int8)[whole]
    return pd.Categorical.from_codes(codes, np.flatnonzero(is_used), validate=False)


def as_class_vector(values: object, name: str) -> Vector:
    """`as_vector` for values that stand for classes. Long integers come back as a factor, as floats would merge."""
    array = one_dimensional(values, name)
    if holds_times(array):
        return pd.Categorical.from_codes(*pd.factorize(array, sort=True))
    if has_long_integers(array):
        codes, levels = pd.factorize(array, sort=True)
        return pd.Categorical.from_codes(codes, levels.tolist())
    vector = as_vector(array, name)
    return as_written(vector, array) if is_single_precision(array) else vector


def _prints_differently(ascending: np.ndarray) -> np.ndarray:
    """Whether each number prints unlike the one before it: 0.1 + 0.2 and 0.3 are one level."""
    differs = np.ones(len(ascending), dtype=bool)
    for i in np.flatnonzero(np.isclose(ascending[1:], ascending[:-1], rtol=1e-14, atol=0)):
        differs[i + 1] = as_character(ascending[i + 1]) != as_character(ascending[i])
    return differs


def make_factor(
    values: Any, name: str, levels: Any = None, labels: Any = None, ordered: bool | None = None
) -> pd.Categorical:
    """R's `factor`. By default the levels are those that occur; a value outside given `levels` is missing."""
    factor = as_factor(values, name)
    is_ordered = bool(factor.ordered if ordered is None else ordered)
    factor = factor.remove_unused_categories() if levels is None else _with_levels(factor, levels)
    if labels is not None:
        return _with_labels(factor, labels, name, is_ordered)
    if ordered:
        return ranked(factor)
    return factor.as_ordered() if is_ordered else factor.as_unordered()


def ranked(factor: pd.Categorical) -> pd.Categorical:
    """The factor ordered so that it gets polynomial contrasts. For that, the intervals of `pd.cut` become text."""
    are_bands = isinstance(factor.categories, pd.IntervalIndex)
    if are_bands:
        factor = factor.rename_categories(labels_of(factor.categories))
    return factor.as_ordered()


def has_polynomial_contrasts(dtype: pd.CategoricalDtype) -> bool:
    """An ordered factor has them by default, unless it is from `pd.cut`, which orders unasked where R's does not."""
    return bool(dtype.ordered) and not isinstance(dtype.categories, pd.IntervalIndex)


def _with_levels(factor: pd.Categorical, levels: Any) -> pd.Categorical:
    """The factor with the given levels. Values match them by label, so that 1 matches "1"."""
    wanted = _native(as_factor(levels, "levels").dropna())
    if wanted.has_duplicates:
        raise StatclfError(f"levels has '{labels_of(wanted[wanted.duplicated()])[0]}' more than once.")
    places = pd.Index(labels_of(wanted)).get_indexer(labels_of(factor.categories))
    return pd.Categorical.from_codes(_translated(factor.codes, places), wanted)


def _with_labels(factor: pd.Categorical, labels: Any, name: str, ordered: bool) -> pd.Categorical:
    """The factor with its levels renamed. Those given the same label merge. A single label is a prefix to 1, 2, 3…"""
    # A column's distinct values, such as d.name.drop_duplicates(), carry the labels of its rows and not of levels.
    is_by_level = isinstance(labels, pd.Series) and set(labels_of(labels.index)) == set(labels_of(factor.categories))
    if is_by_level or isinstance(labels, Mapping):
        labels = by_label(labels, labels_of(factor.categories), "labels", "level")
    given = as_factor(labels, "labels")
    n_levels = len(factor.categories)
    if given.isna().any():
        raise StatclfError("labels has a missing value. To drop a level, leave it out of levels.")
    names = _native(given)
    if len(names) == 1 and n_levels != 1:
        names = pd.Index([f"{as_character(names[0])}{i + 1}" for i in range(n_levels)])
    if len(names) != n_levels:
        raise StatclfError(f"labels has {len(names)} values, but {name} has {n_levels} levels.")
    places, merged = pd.factorize(names)
    return pd.Categorical.from_codes(_translated(factor.codes, places), merged, ordered)


def _native(factor: pd.Categorical) -> pd.Index:
    """The values of a factor that has none missing, in the type of its levels."""
    return factor.categories[factor.codes]


def as_text(vector: Vector) -> np.ndarray:
    """R's `as.character`, as an object array in which None is missing."""
    factor = as_factor(vector, "The vector")
    return np.array([*labels_of(factor.categories), None], dtype=object)[factor.codes]


def labels_of(levels: Iterable[Any]) -> list[str]:
    """Levels as R writes them: TRUE, 2, 0.5."""
    return label_texts(levels)


def recoded(vector: Vector, labels: list[str]) -> tuple[np.ndarray, list[str]]:
    """Each row's position among `labels` (-1 for none), and the levels in use that `labels` lacks."""
    position = {label: index for index, label in enumerate(labels)}
    only_value = vector[0] if len(vector) == 1 else None
    if isinstance(only_value, str) and only_value in position:
        return np.array([position[only_value]]), []  # One record is spared the making of a factor.
    factor = as_factor(vector, "A factor")
    own = labels_of(factor.categories)
    codes = np.array([position.get(label, -1) for label in own] + [-1])[factor.codes]
    return codes, [own[code] for code in np.unique(factor.codes[codes < 0]) if code >= 0]
