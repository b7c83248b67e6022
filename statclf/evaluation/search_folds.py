"""What becomes of the folds of a *search*, such as `select_features` or `tune`, once it has chosen a fit.

They are needed for two things. If the user gave them, they are the default for scoring the chosen fit. And whatever
scores that fit does the search again on other rows, which needs folds of the same kind. A `Split` has the folds of one
repeat, and `Refits` holds a fit's rows. `tune` makes its own inner folds, in selection/tuning_folds.py.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from statclf.errors import StatclfError
from statclf.evaluation.folds import DefaultCount, Groups, OwnSplits, is_stratified
from statclf.evaluation.given_folds import is_splitter
from statclf.evaluation.refits import Refits
from statclf.evaluation.splits import Split


def folds_by_default(
    searched: Iterable[Refits], K: float | str, stratify: Any, repeats: float, folds: Any, groups: Any
) -> tuple[Any, Any]:
    """The arguments `folds` and `groups`. If the user has asked for no kind of folds, those given to a search serve.

    The user's own folds may keep subjects whole, or follow the order of time. So a model that was chosen on them must
    not by default be scored on random folds.
    """
    asks_for_drawn = not isinstance(K, DefaultCount) or is_stratified(stratify) or repeats != 1
    if asks_for_drawn or folds is not None or groups is not None:
        return folds, groups
    for refits in searched:
        own = None if refits.search is None else refits.search.own_folds
        if is_splitter(own) or isinstance(own, OwnSplits):
            return own, refits.groups
        if own is not None:
            raise StatclfError(
                "This model was chosen on (train, test) pairs, so random folds might train on the future. Give folds= "
                "the pairs to score it on, whose training rows must hold some of those pairs; or choose it with a "
                "splitter, such as TimeSeriesSplit."
            )
    return None, None


def folds_to_remember(splits: list[Split], folds: Any) -> object:
    """What a search with these splits keeps for `folds_by_default`. Folds that were drawn need nothing."""
    if folds is None:
        return None
    if not all(split.is_k_fold for split in splits):
        return folds if is_splitter(folds) else "pairs"
    # The labels become numbers, since a pickle must not hold a column that the model lacks.
    return OwnSplits([Split.of_labels(split.codes.astype(int) + 1) for split in splits])


def folds_for_other_rows(splits: list[Split], stratify: Any, folds: Any) -> dict[str, Any]:
    """The arguments by which a search that used these splits makes like folds of other rows, such as a fold's.

    A splitter or a column's name serves any rows. A vector suits no others, so as many folds are drawn in place of
    given labels, and the response stands in for given strata. The groups must come with the fit (`with_groups_of`).
    """
    if is_splitter(folds):
        return {"folds": folds} if splits[0].groups is None else {"folds": folds, "groups": Groups.OF_THE_FIT}
    if not all(split.is_k_fold for split in splits):
        return {"folds": _PairsOfOtherRows()}
    if splits[0].is_leave_one_out:
        return {"K": "loo"}
    strata = stratify if isinstance(stratify, str) else is_stratified(stratify)
    return {"K": len(splits[0]), "stratify": strata, "repeats": len(splits)}


def with_groups_of(splits: list[Split], refits: Refits) -> Refits:
    """The same rows, knowing the groups that these splits keep whole, if there are any."""
    return refits if splits[0].groups is None else refits.with_groups(splits[0].groups)


class _PairsOfOtherRows(Iterator[object]):
    """Stands for pairs that a search cannot use again. Random folds in their place might train on the future."""

    def __next__(self) -> object:
        raise StatclfError(
            "This fit was chosen on (train, test) pairs, which are positions in the whole data, so the choice cannot "
            "be made again on part of it. Choose with a splitter as folds, such as TimeSeriesSplit."
        )
