"""Surrogate splits: those on other variables that best mimic a node's primary split.

They are judged on the rows that the primary split decides. A surrogate's *agreement* is the share of their weight that
it sends the same way. It is kept only if that beats sending every row with the majority.

Surrogates often tie, so fractional weights are summed in the order that experiments showed to round as R does.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from statclf.numerics.trees.criteria import remainders
from statclf.numerics.trees.node_rows import NodeRows, SortedRows, halfway
from statclf.numerics.trees.nodes import LEFT, RIGHT, Floats, Integers, Split
from statclf.numerics.trees.rules import Predictors, Rules

# Nearly any variable beats the majority by cutting off one row, so each side of a cut must have so many.
_MIN_SIDE = 2

# R's rpart takes a factor as a surrogate only if it sends at least so many rows the wrong way.
_MIN_DISSENT = 2

# A surrogate whose adjusted agreement is no more than this beats the majority only by rounding.
_MIN_ADJUSTED = 1e-10


def best_surrogates(node: NodeRows, primary: Split, votes: Floats, predictors: Predictors, rules: Rules) -> list[Split]:
    """The surrogates of a primary split, best first.

    `votes` has an entry for each row of the data: its weight, negative if the split sends it left, and 0 if undecided.
    """
    in_node = votes[node.rows]
    totals = side_weights(node, primary, votes)
    splits = []
    for block in node.blocks():
        splits += _surrogate_cuts(block, votes, totals, rules, node.has_fractions)
    for variable in predictors.levels.nonzero()[0].tolist():
        splits += _surrogate_subset(variable, node.rows, in_node, totals, predictors, rules)
    splits = [split for split in splits if split.variable != primary.variable]
    splits.sort(key=lambda split: (-split.merit, split.variable))
    return [_cut_before_next_row(split, node, predictors) for split in splits[: rules.surrogates]]


def side_weights(node: NodeRows, primary: Split, votes: Floats) -> tuple[float, float]:
    """The weights that the primary split sends left and right, summed in the order of its variable."""
    in_order = votes.take(node.by_variable(primary.variable))
    return float(np.maximum(-in_order, 0).cumsum()[-1]), float(np.maximum(in_order, 0).cumsum()[-1])


def _cut_before_next_row(split: Split, node: NodeRows, predictors: Predictors) -> Split:
    """Rows of no weight have no say in which surrogates are chosen, but R places a surrogate's cut among them too."""
    if split.sides is not None or not node.has_weightless:
        return split
    values = predictors.values[split.variable].take(node.rows)
    weighted = node.numeric.values[np.searchsorted(node.numeric.variables, split.variable)]
    low = weighted[weighted < split.cut].max()
    return replace(split, cut=float(halfway(low, values[values > low].min())))


def _surrogate_cuts(
    block: SortedRows, votes: Floats, totals: tuple[float, float], rules: Rules, has_fractions: bool
) -> list[Split]:
    votes = votes.take(block.rows)
    known = block.known
    if known is not None:
        votes *= known
    voters = np.arange(1, votes.shape[1] + 1)[None] if votes.all() else (votes != 0).cumsum(axis=1)
    allowed = block.can_cut & ((voters[:, :-1] >= _MIN_SIDE) & (voters[:, :-1] <= voters[:, -1:] - _MIN_SIDE))
    tally = _tally_of_fractions(votes) if has_fractions else _tally_of_whole_votes(votes)
    each = np.arange(len(votes))
    places = (tally.agreeing[:, :-1] * allowed).argmax(axis=1)
    agreements, adjusted = _agreements(
        tally.agreeing[each, places], *((tally.left, tally.right) if rules.surrogates_by_share else totals)
    )
    useful = (allowed[each, places] & (adjusted > _MIN_ADJUSTED)).nonzero()[0]
    # Only the best can be listed, and one of those may be of the primary split's own variable.
    useful = useful[(-agreements[useful]).argsort(kind="stable")[: rules.surrogates + 1]]
    cuts = block.cuts_after(useful, places[useful])
    return [
        Split(
            variable=int(block.variables[index]),
            cut=cut,
            below=RIGHT if tally.lead[index, places[index]] > 0 else LEFT,
            merit=float(agreements[index]),
            adjusted=float(adjusted[index]),
        )
        for index, cut in zip(useful.tolist(), cuts.tolist(), strict=True)
    ]


class _Tally(NamedTuple):
    """The votes of some variables' rows. Each array has a row for each variable."""

    agreeing: Floats
    """For a cut after each row, the weight that agrees with the primary split, if the cut faces the better way."""
    lead: Floats
    """It is positive where the better way is to send the values below the cut right."""
    left: Floats
    right: Floats
    """The weights that the primary split sends each way, of the rows that have the variable."""


def _tally_of_fractions(votes: Floats) -> _Tally:
    left = np.maximum(-votes, 0)
    right = np.maximum(votes, 0)
    all_left = left[:, ::-1].cumsum(axis=1)[:, -1:]
    all_right = right[:, ::-1].cumsum(axis=1)[:, -1:]
    if_below_left = left.cumsum(axis=1) + remainders(all_right, right.copy())
    if_below_right = right.cumsum(axis=1) + remainders(all_left, left)
    agreeing = np.maximum(if_below_left, if_below_right)
    return _Tally(agreeing, if_below_right - if_below_left, all_left[:, 0], all_right[:, 0])


def _tally_of_whole_votes(votes: Floats) -> _Tally:
    """Sums of whole numbers are exact in any order, so one running total can do the work of six."""
    lead = votes.cumsum(axis=1)
    half_balance = lead[:, -1] / 2
    half_weight = np.abs(votes).sum(axis=1) / 2
    # With the values below a cut sent right, the weight that agrees is half of all the weight, plus the lead.
    lead -= half_balance[:, None]
    return _Tally(np.abs(lead) + half_weight[:, None], lead, half_weight - half_balance, half_weight + half_balance)


def _surrogate_subset(
    variable: int, rows: Integers, votes: Floats, totals: tuple[float, float], predictors: Predictors, rules: Rules
) -> list[Split]:
    """Each level goes the way of most of its rows, or if they are evenly parted the way of most of the node's."""
    values = predictors.values[variable].take(rows)
    known = values >= 0
    codes = values[known].astype(np.intp)
    left = np.bincount(codes, np.maximum(-votes[known], 0), predictors.levels[variable])
    right = np.bincount(codes, np.maximum(votes[known], 0), predictors.levels[variable])
    sides = np.sign(right - left).astype(np.int8)
    sides[(left == right) & (left > 0)] = LEFT if left.sum() > right.sum() else RIGHT
    if np.count_nonzero(sides[codes] * votes[known] < 0) < _MIN_DISSENT:
        return []
    own_totals = (left.cumsum()[-1], right.cumsum()[-1])
    agreeing = np.maximum(left, right).cumsum()[-1]
    agreement, adjusted = _agreements(agreeing, *(own_totals if rules.surrogates_by_share else totals))
    if not adjusted > _MIN_ADJUSTED:
        return []
    return [Split(variable=variable, sides=sides, merit=float(agreement), adjusted=float(adjusted))]


def _agreements(agreeing: Floats, left: Floats | float, right: Floats | float) -> tuple[Floats, Floats]:
    """The plain and the adjusted agreement, among rows of which the primary split sends these weights each way.

    If it sends them all one way, the adjusted agreement is 0.
    """
    agreement = agreeing / (left + right)
    majority = np.maximum(left, right) / (left + right)
    return agreement, np.where(majority < 1, (agreement - majority) / (1 - majority), 0.0)
