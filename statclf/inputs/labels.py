"""What labels mean for pairing: columns and levels pair by label, and rows pair by position."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, suggestion
from statclf.inputs.precision import as_written, is_single_precision
from statclf.printing.cells import CLASS_AXIS, counts_from_zero
from statclf.printing.numbers import as_character

Given = TypeVar("Given")


class Positions(pd.RangeIndex):
    """The labels 0, 1, 2… that statclf gives to input that has none, such as an array.

    pandas carries their type through arithmetic and copies. The type records that the labels say nothing about which
    row or column is which, as those of a user's own frame do.
    """

    def __getitem__(self, key: Any) -> Any:
        # Before version 3, pandas loses the type wherever an array selects, even if it selects every label in order.
        selected = super().__getitem__(key)
        return self.copy() if isinstance(key, np.ndarray) and self.equals(selected) else selected

    def reindex(
        self, target: Any, method: Any = None, level: Any = None, limit: Any = None, tolerance: Any = None
    ) -> tuple[pd.Index, np.ndarray | None]:
        """Pair by position with as many labels of another kind, as when `d["y"] = factor(values)` makes a column.

        pandas would pair by label. Beside rows that count from 1, that would move each value to the row before its own.
        """
        is_exact = method is None and level is None
        is_as_long = isinstance(target, pd.Index) and len(target) == len(self)
        if is_exact and is_as_long and is_made_up(self) and (self.get_indexer(target) < 0).any():
            return target, None
        return super().reindex(target, method, level, limit, tolerance)


def is_made_up(labels: pd.Index) -> bool:
    """Whether these labels only stand in for those that the input lacked."""
    return isinstance(labels, Positions) and labels.start in (0, 1) and labels.step == 1


def class_axis(classes: pd.Index) -> pd.Index:
    """Classes as the labels of columns or rows, in their own type, so that a predicted class finds its column.

    Unless they are text the axis gets a name, without which the classes 0 and 1 would look like no labels at all.
    """
    if classes.inferred_type == "string":
        return pd.Index(classes.tolist())
    return pd.Index(classes.tolist(), name=CLASS_AXIS, tupleize_cols=False)


def check_same_order(vectors: Mapping[str, object]) -> None:
    """Refuse vectors or frames, given by name, of which two have the same row labels in different orders.

    They would be paired by position, although their labels say that this joins different rows.
    """
    # Comparing each with all the others would be slow for the thousands of columns that a dict may have.
    distinct: dict[str, pd.Index] = {}
    for name, value in vectors.items():
        labels = _own_row_labels(value)
        if labels is not None and not any(labels.equals(seen) for seen in distinct.values()):
            distinct[name] = labels
    for (first, ours), (second, theirs) in combinations(distinct.items(), 2):
        if _are_reordered(ours, theirs):
            if ours.is_unique:
                cure = "To pair them by label, put one in the order of the other, as in b.loc[a.index]."
            else:
                cure = "Some labels repeat, so they cannot say which rows belong together: take both from one frame."
            raise StatclfError(
                f"{first} and {second} have the same row labels in different orders, and rows pair by position. "
                f"{cure} To pair them as they stand, drop the labels of one, as in b.to_numpy()."
            )


def _own_row_labels(value: object) -> pd.Index | None:
    """The row labels that the user gave the value, or None if it has none or they are made up."""
    if isinstance(value, dict):
        # A dict of columns takes the labels of its first Series.
        value = next((column for column in value.values() if isinstance(column, pd.Series)), None)
    # A bag of words has an index too.
    labels = getattr(value, "index", None)
    return labels if isinstance(labels, pd.Index) and not is_made_up(labels) else None


def _are_reordered(ours: pd.Index, theirs: pd.Index) -> bool:
    """Whether both have the same labels, each as many times, but not in the same places."""
    if len(ours) != len(theirs) or ours.nlevels != theirs.nlevels:
        return False
    distinct = ours.unique()
    our_codes = distinct.get_indexer_for(ours)
    their_codes = distinct.get_indexer_for(theirs)
    if len(their_codes) != len(ours) or np.array_equal(our_codes, their_codes):
        return False
    return np.array_equal(np.sort(our_codes), np.sort(their_codes))


def label_places(own: pd.Index, wanted: pd.Index, name: str, what: str) -> np.ndarray | None:
    """Where each of the `wanted` labels stands among the `own` labels of the argument `name`.

    The result is None where the two pair by position: their labels are the same, or one side has none. The 0, 1, 2…
    that pandas gives by default are labels beside other numbers, but beside names they are only positions.
    `what` is the kind of thing that is labelled, such as "column", for the message about an absent one.
    """
    if is_made_up(own) or is_made_up(wanted) or own.equals(wanted):
        return None
    own_texts = label_texts(own)
    wanted_texts = label_texts(wanted)
    if own_texts == wanted_texts:
        return None
    place_of = {text: place for place, text in enumerate(own_texts)}
    absent = [text for text in wanted_texts if text not in place_of]
    if absent:
        if _is_default_beside_names(own, wanted) or _is_default_beside_names(wanted, own):
            return None
        spare = set(own_texts).difference(wanted_texts)
        raise StatclfError(
            f"{name} lacks the {what} {listing(absent)}: its {len(own)} labels are {listing(own_texts)}."
            f"{suggestion(absent[0], sorted(spare))}"
        )
    for texts in (own_texts, wanted_texts):
        every = pd.Index(texts)
        repeated = every[every.duplicated() & every.isin(wanted_texts)]
        if len(repeated):
            raise StatclfError(f"{name} cannot be matched by label, since more than one {what} is '{repeated[0]}'.")
    return np.array([place_of[text] for text in wanted_texts], dtype=int)


def _is_default_beside_names(labels: pd.Index, others: pd.Index) -> bool:
    return counts_from_zero(labels) and others.inferred_type != "integer"


def label_texts(labels: Iterable[object]) -> list[str]:
    """Labels as R writes them: TRUE, 2, 0.5. A single-precision 0.2 is "0.2", whatever further digits it has."""
    if isinstance(labels, pd.Index) and isinstance(labels.dtype, pd.StringDtype) and not labels.hasnans:
        return labels.tolist()
    if is_single_precision(labels):
        labels = as_written(np.asarray(labels, dtype=float), labels)
    return [as_character(label) for label in labels]


def by_label(given: Given, wanted: Iterable[object], name: str, what: str) -> Given | pd.Series | pd.DataFrame:
    """A value for each `wanted` column or level: a Series, dict or frame put in their order, and all else as it is."""
    labelled = pd.Series(dict(given)) if isinstance(given, Mapping) else given
    if not isinstance(labelled, pd.Series | pd.DataFrame):
        return given
    labels = wanted if isinstance(wanted, pd.Index) else pd.Index(list(wanted))
    places = label_places(labelled.index, labels, name, what)
    return labelled if places is None else labelled.take(places)
