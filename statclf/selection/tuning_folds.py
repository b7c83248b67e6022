"""The folds of a tuning that is done again on some of its rows, as in nested cross-validation.

The *first* tuning is the one that the user asked for. A later one has some of its rows, in any order and perhaps with
copies. `places` says for each of those where it stood among the rows of the first.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.evaluation.folds import DEFAULT_FOLDS, given_strata, make_folds
from statclf.evaluation.given_folds import is_splitter
from statclf.evaluation.refits import Refits
from statclf.evaluation.splits import Split
from statclf.inputs.groups import renumbered
from statclf.internal import internal_dataclass


@internal_dataclass(eq=False)
class FoldScheme:
    """How the first tuning made its folds. Its vectors have an entry for each of that tuning's rows."""

    K: float | str
    stratify: bool | pd.Categorical
    repeats: int
    groups: np.ndarray | None
    splitter: object | None
    fixed: list[Split] | None  # the splits, if the user gave labels or pairs

    @classmethod
    def of(cls, refits: Refits, splits: list[Split], K: float | str, stratify: Any, folds: Any) -> "FoldScheme":
        """The scheme of the `splits` that `make_folds` has made from these arguments."""
        if isinstance(stratify, str) or np.ndim(stratify):
            stratify = _anonymous(given_strata(stratify, refits))
        else:
            stratify = bool(stratify)
        # scikit-learn's `PredefinedSplit` holds a label for each row, and so can split no other data.
        splitter = folds if is_splitter(folds) and not hasattr(folds, "test_fold") else None
        fixed = list(map(_numbered, splits)) if folds is not None and splitter is None else None
        return cls(K, stratify, len(splits), splits[0].groups, splitter, fixed)

    def splits_for(self, refits: Refits, places: np.ndarray) -> list[Split]:
        """Like splits of the rows of a later tuning."""
        groups = None if self.groups is None else renumbered(self.groups[places])
        if self.fixed is not None:
            return self._fixed_splits(self.fixed, refits, places, groups)
        if self.splitter is not None:
            return make_folds(refits, DEFAULT_FOLDS, False, 1, self.splitter, groups)
        stratify = self.stratify if isinstance(self.stratify, bool) else self.stratify[places]
        return make_folds(refits, _at_most(self.K, refits, groups), stratify, self.repeats, None, groups)

    def _fixed_splits(
        self, fixed: list[Split], refits: Refits, places: np.ndarray, groups: np.ndarray | None
    ) -> list[Split]:
        """Each row keeps its part in each fold, and a fold that has lost its training or its held-out rows goes."""
        splits = [each for split in fixed if len(each := _on_rows(split, places))]
        if splits:
            return splits
        if not all(split.is_k_fold for split in fixed):
            raise StatclfError(
                "None of the (train, test) pairs of the tuning has rows on both sides among these training rows, so "
                "the tuning cannot be done again. Tune with a splitter as folds, such as TimeSeriesSplit."
            )
        # All the rows are of one fold, as when two given folds serve for the outer loop too.
        return make_folds(refits, _at_most(len(fixed[0]), refits, groups), False, len(fixed), None, groups)


def _anonymous(factor: pd.Categorical) -> pd.Categorical:
    """The factor with only the order of its levels, since a pickle must not hold a column that the model lacks."""
    ranks = range(len(factor.categories))
    are_numbers = factor.categories.dtype.kind in "iuf"
    return factor.rename_categories(list(ranks) if are_numbers else [f"{rank:09}" for rank in ranks])


def _numbered(split: Split) -> Split:
    """The split with numbers for its labels, which may be the values of such a column."""
    return replace(split, labels=pd.RangeIndex(1, len(split) + 1))


def _at_most(K: float | str, refits: Refits, groups: np.ndarray | None) -> float | str:
    """The number of folds, or that of the rows or groups if there are fewer."""
    if isinstance(K, str):
        return K
    return min(K, len(refits) if groups is None else int(groups.max()) + 1)


def _on_rows(split: Split, places: np.ndarray) -> Split:
    """The same folds of the rows at these places, without any fold that then has nothing to train on or to hold out."""
    codes = split.codes[places]
    kept: list[int] = []
    own_training = {}
    for code in np.unique(codes[codes >= 0]).tolist():
        if code in split.own_training:
            times = np.bincount(split.own_training[code], minlength=len(split.codes))
            training = np.repeat(np.arange(len(places)), times[places])
            if not len(training):
                continue
            own_training[len(kept)] = training
        elif (codes == code).all():
            continue
        kept.append(code)
    return Split(pd.Index(kept).get_indexer(codes), split.labels[kept], own_training)
