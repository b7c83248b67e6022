"""The search for the best splits of one node.

Each variable is judged on the rows that have it. A number is tried at every cut between neighbouring values. A
factor's levels are put in the order of their mean responses and cut likewise, which finds the best subset for a numeric
response or two classes (Breiman, Friedman, Olshen and Stone 1984). With more classes every subset is tried.
"""

from dataclasses import replace

import numpy as np

from statclf.numerics.trees.criteria import Criterion, remainders
from statclf.numerics.trees.node_rows import NodeRows, SortedRows
from statclf.numerics.trees.nodes import LEFT, RIGHT, Flags, Floats, Integers, Split
from statclf.numerics.trees.rules import Predictors, Rules

# Subsets are scored so many at a time, which bounds the memory that a factor of many levels needs.
_SUBSETS_AT_ONCE = 4096

# To save time, no record is made of a cut that gains less than this share of the last one that the node can list.
_NEARLY = 0.999


def best_splits(
    node: NodeRows, predictors: Predictors, criterion: Criterion, rules: Rules, floor: float
) -> list[Split]:
    """The primary split and its competitors, best first, of those that gain more than `floor`."""
    splits = []
    for block in node.blocks():
        splits += _best_cuts(block, criterion, rules, floor)
    for variable in predictors.levels.nonzero()[0].tolist():
        split = _best_subset(variable, node.rows, predictors, criterion, rules)
        if split is not None and split.merit > floor:
            splits.append(split)
    if rules.costs is not None:
        splits = [replace(split, merit=split.merit / rules.costs[split.variable]) for split in splits]
    return criterion.ranked(splits, node.rows)[: 1 + rules.competitors]


def _best_cuts(block: SortedRows, criterion: Criterion, rules: Rules, floor: float) -> list[Split]:
    """The best cut of each variable that has one which may be listed."""
    known = block.known
    left, right = criterion.sums_by_cut(block.rows, known)
    gains = criterion.gains(left, right, left[..., -1:])[:, :-1]

    counts = np.full(len(block.rows), block.rows.shape[1]) if known is None else known.sum(axis=1)
    if rules.sizes_are_weights:
        weights = criterion.weights.take(block.rows)
        sizes = (weights if known is None else weights * known).cumsum(axis=1)
        allowed = _are_large_enough(sizes[:, :-1], sizes[:, -1:], rules)
    else:
        allowed = _are_large_enough(np.arange(1.0, block.rows.shape[1]), counts[:, None].astype(float), rules)
    gains[~(allowed & block.can_cut)] = 0.0
    gains = criterion.revised_gains(block, gains, rules.min_leaf)

    places = gains.argmax(axis=1)
    best = gains[np.arange(len(gains)), places]
    if rules.costs is None and len(best) > 1 + rules.competitors:
        floor = max(floor, _NEARLY * np.sort(best)[-1 - rules.competitors])
    useful = (best > floor).nonzero()[0]
    places = places[useful]
    below = np.full(len(useful), LEFT)
    if rules.lower_mean_left:
        below[criterion.means(left[:, useful, places]) >= criterion.means(right[:, useful, places])] = RIGHT
    fields = (block.variables[useful], block.cuts_after(useful, places), below, best[useful], counts[useful])
    return [
        Split(variable=variable, cut=cut, below=side, merit=gain, count=count)
        for variable, cut, side, gain, count in zip(*(field.tolist() for field in fields), strict=True)
    ]


def _are_large_enough(left: Floats, total: Floats, rules: Rules) -> Flags:
    return (left >= rules.min_leaf) & (left <= total - rules.min_leaf)


def _best_subset(
    variable: int, rows: Integers, predictors: Predictors, criterion: Criterion, rules: Rules
) -> Split | None:
    """The best split of a factor's levels, or None if the node has only one of them."""
    values = predictors.values[variable].take(rows)
    known = (values >= 0) & (criterion.weights.take(rows) > 0)
    rows = rows[known]
    codes = values[known].astype(np.intp)
    sizes = np.bincount(codes, criterion.weights.take(rows) if rules.sizes_are_weights else None)
    present = sizes.nonzero()[0]
    if len(present) < 2:
        return None
    terms = criterion.terms(rows, None)
    sums = np.array([np.bincount(codes, each)[present] for each in terms], float)
    arguments = (sums, terms.cumsum(axis=1)[:, -1:], sizes[present].astype(float), criterion, rules)
    if criterion.sorts_levels:
        gain, chosen = _best_run(*arguments)
    else:
        lacks_last_level = present[-1] < predictors.levels[variable] - 1
        gain, chosen = _best_of_all_subsets(*arguments, moves_last=rules.lower_mean_left and lacks_last_level)
    if rules.lower_mean_left or (criterion.sorts_levels and len(present) > 2):
        means = criterion.means(np.column_stack([sums[:, chosen].sum(axis=1), sums[:, ~chosen].sum(axis=1)]))
        goes_left = chosen == (means[0] < means[1])
    else:
        goes_left = chosen == chosen[0]
    sides = np.zeros(predictors.levels[variable], np.int8)
    sides[present] = np.where(goes_left, LEFT, RIGHT)
    return Split(variable=variable, sides=sides, merit=gain, count=len(rows))


def _best_run(sums: Floats, total: Floats, sizes: Floats, criterion: Criterion, rules: Rules) -> tuple[float, Flags]:
    """The gain of the best cut of the levels in their order, and which levels are before it."""
    order = criterion.level_order(sums)
    moved = sums[:, order[:-1]]
    allowed = _are_large_enough(np.cumsum(sizes[order[:-1]], dtype=float), sizes.sum(), rules)
    allowed &= criterion.can_cut_levels(sums[:, order])
    gains = np.where(allowed, criterion.gains(moved.cumsum(axis=1), remainders(total, moved), total), 0.0)
    place = gains.argmax()
    return float(gains[place]), order.argsort() <= place


def _best_of_all_subsets(
    sums: Floats, total: Floats, sizes: Floats, criterion: Criterion, rules: Rules, *, moves_last: bool
) -> tuple[float, Flags]:
    """The gain of the best subset of the levels, and which levels are in it.

    The subsets are taken in the order of the Gray code, in which each step moves just one level in or out. A subset and
    its complement are one split, so the last level need not move. With `moves_last` it does, as in R's rpart if the
    node lacks the factor's last level. Each split is then tried twice, and rounding may favour either try.
    """
    best = 0.0
    members = 0  # The best subset has a bit for each level.
    inside = np.zeros_like(total)
    outside = total
    size = 0.0
    end = 2 ** (len(sizes) if moves_last else len(sizes) - 1)
    for start in range(1, end, _SUBSETS_AT_ONCE):
        steps = np.arange(start, min(start + _SUBSETS_AT_ONCE, end))
        subsets = steps ^ (steps >> 1)
        bits = steps & -steps
        levels = np.frexp(bits)[1] - 1
        signs = np.where(subsets & bits, 1.0, -1.0)
        moved = sums[:, levels] * signs
        inside = np.hstack([inside[:, -1:], moved]).cumsum(axis=1)[:, 1:]
        outside = remainders(outside[:, -1:], moved)
        sizes_inside = size + (sizes[levels] * signs).cumsum()
        size = sizes_inside[-1]
        allowed = _are_large_enough(sizes_inside, sizes.sum(), rules)
        gains = np.where(allowed, criterion.gains(inside, outside, total), 0.0)
        place = gains.argmax()
        if not gains[place] >= best:
            continue
        if not rules.lower_mean_left:
            # Such a tree names a split by the side that has the first level. Of ties it takes the least such subset.
            tied = subsets[gains == gains[place]]
            least = int(np.where(tied & 1, tied, 2 * end - 1 - tied).min())
            members = least if gains[place] > best else min(least, members)
        elif gains[place] > best:
            members = int(subsets[place])
        best = float(gains[place])
    return best, (members >> np.arange(len(sizes))) & 1 == 1
