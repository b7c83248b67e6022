"""The changes whose effects `avg_comparisons` measures, which is the meaning of its argument `variables`.

A *change* takes one variable, in every row, from one *position* to another. A position is a value that all rows are
given, or an amount that is added to each row's own value.

| A variable is given          | Its changes                                                               |
|------------------------------|---------------------------------------------------------------------------|
| Nothing                      | From its first level to each other level; for a number, adding 1          |
| One number                   | Adding that number                                                        |
| Two values                   | From the first level to the second; from the lesser number to the greater |
| A word, such as "iqr"        | Between two statistics of a number in the rows of the fit                 |
| A word, such as "pairwise"   | Between those pairs of its levels                                         |
"""

import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnsupportedError, brief, listing, quoted
from statclf.inference.margin_rows import MOST_GROUPS, AveragedRows, Group
from statclf.inference.margin_sums import Sums
from statclf.inference.margin_weights import data_of
from statclf.inputs.accepted import Scalar, VectorLike
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import is_dask
from statclf.inputs.vectors import as_number, as_numbers, as_vector, one_dimensional
from statclf.models.core.interface import has_rows
from statclf.rlang.times import column_like, column_numbers, scale_of

# The pairs of levels that each word asks for, by their places among so many levels. "rev" before a word reverses them.
_PAIRS_OF_LEVELS: dict[str, Callable[[int], list[tuple[int, int]]]] = {
    "reference": lambda count: [(0, place) for place in range(1, count)],
    "sequential": lambda count: list(itertools.pairwise(range(count))),
    "pairwise": lambda count: list(itertools.combinations(range(count), 2)),
    "minmax": lambda count: [(0, count - 1)],
}
_WORDS_FOR_LEVELS = [*_PAIRS_OF_LEVELS, "revreference", "revsequential", "revpairwise"]

# The two statistics that each word asks for, under R's labels.
_SPANS: dict[str, Callable[[np.ndarray], dict[str, float]]] = {
    "iqr": lambda x: {"Q1": np.quantile(x, 0.25), "Q3": np.quantile(x, 0.75)},
    "minmax": lambda x: {"Min": x.min(), "Max": x.max()},
    "sd": lambda x: {"(x - sd/2)": x.mean() - x.std(ddof=1) / 2, "(x + sd/2)": x.mean() + x.std(ddof=1) / 2},
    "2sd": lambda x: {"(x - sd)": x.mean() - x.std(ddof=1), "(x + sd)": x.mean() + x.std(ddof=1)},
}


class Position(NamedTuple):
    """Where a variable is put. Of one variable, no two different positions have the same label."""

    label: str
    value: object = None  # None if each row keeps its own value, plus `step`
    step: float = 0.0

    def predictions(self, group: Group, name: str) -> Sums:
        """Sum the predictions of some rows, with the variable of this name put here."""
        if self.value is not None:
            return group.predictions({name: self.value})
        group = group.as_if_observed(name)
        return group.predictions_after_adding(name, self.step) if self.step else group.predictions({})


class Change(NamedTuple):
    before: Position
    after: Position

    @property
    def is_step(self) -> bool:
        return self.before.value is None


def changes_of(rows: AveragedRows, name: str, levels: list[object] | None, given: VectorLike | Scalar) -> list[Change]:
    """Read what `variables` gives for one variable. `levels` is None for a number that varies freely."""
    if given is None:
        return [_step(1)] if levels is None else _between_levels(name, levels, "reference")
    argument = f'variables["{name}"]'
    if callable(given) or isinstance(given, pd.DataFrame):
        raise UnsupportedError(f"{argument} cannot be a function or a frame. Give two values for all rows, or a step.")
    values = list(one_dimensional(given, argument))
    if pd.isna(values).any():
        raise StatclfError(f"{argument} has a missing value.")
    # A number has levels too if it is only ever 0 or 1, or if the formula makes groups of it.
    is_number = levels is None or not any(isinstance(level, str | bool) for level in levels)
    match values:
        case [first, second] if levels is not None and not is_number:
            return [_between_two_levels(name, levels, [first, second])]
        case [_, _]:
            return [_between_two_numbers(rows, name, given, keeps_order=levels is not None)]
        case [str(word)] if levels is not None and word in _WORDS_FOR_LEVELS:
            return _between_levels(name, levels, word)
        case [str(word)] if is_number and word in _SPANS:
            return [_between_statistics(rows, name, word)]
        case [step] if is_number and not isinstance(step, str):
            return [_step(as_number(step, argument))]
    if is_number:
        raise StatclfError(f"{argument} must be two values, one step, or one of {quoted(_SPANS)}, not {brief(given)}.")
    raise StatclfError(f"{argument} must be two levels, or one of {quoted(_WORDS_FOR_LEVELS)}, not {brief(given)}.")


def _step(amount: float) -> Change:
    return Change(Position("x"), Position(f"+{labels_of([amount])[0]}", step=amount))


def _between_levels(name: str, levels: list[object], word: str) -> list[Change]:
    if word.endswith("pairwise") and len(levels) * (len(levels) - 1) / 2 > MOST_GROUPS:
        raise UnsupportedError(f"{name} has more than {MOST_GROUPS:,} pairs of levels, the limit.")
    positions = list(map(Position, labels_of(levels), levels))
    pairs = _PAIRS_OF_LEVELS[word.removeprefix("rev")](len(levels))
    if word.startswith("rev"):
        pairs = [(second, first) for first, second in pairs]
    return [Change(positions[first], positions[second]) for first, second in pairs]


def _between_two_levels(name: str, levels: list[object], pair: list[object]) -> Change:
    labels = labels_of(levels)
    chosen = labels_of(pair)
    if isinstance(levels[0], bool) and set(pair) == {False, True}:
        chosen = labels  # R compares TRUE with FALSE, in whichever order they are given.
    for label in chosen:
        if label not in labels:
            raise StatclfError(f"{name} has no level '{label}'. Its levels are {listing(labels)}.")
    return Change(*(Position(label, levels[labels.index(label)]) for label in chosen))


def _between_two_numbers(rows: AveragedRows, name: str, pair: VectorLike | Scalar, *, keeps_order: bool) -> Change:
    """The change between two numbers, dates or times. As in R, it goes upwards unless they are levels."""
    argument = f'variables["{name}"]'
    memory = rows.design.memory
    if scale_of(memory, name) is None:
        numbers = as_numbers(as_vector(pair, argument), argument)
        labels = labels_of(numbers)
    else:
        times = pd.Series(one_dimensional(pair, argument))
        numbers = column_numbers(memory, times, name)
        labels = times.astype(str).tolist()
    if not np.isfinite(numbers).all():
        raise StatclfError(f"{argument} must be finite, not {brief(pair)}.")
    positions = list(map(Position, labels, column_like(memory, numbers, name)))
    if numbers[1] < numbers[0] and not keeps_order:
        positions.reverse()
    return Change(*positions)


def _between_statistics(rows: AveragedRows, name: str, word: str) -> Change:
    """As in R, the statistics are those of the fit's rows, whatever `newdata`, `by` and `wts` say."""
    if not has_rows(rows.fit) or is_dask(data_of(rows.fit, None)):
        raise UnsupportedError(
            f'"{word}" needs the rows of the fit in memory. Give two values, as in variables={{"{name}": [1, 2]}}.'
        )
    memory = rows.design.memory
    fitted_rows = replace(rows, newdata=None, by=[], wts=None)
    values = fitted_rows.gather(lambda data, _, weights: column_numbers(memory, data[name], name)[weights > 0])
    ends = _SPANS[word](values[~np.isnan(values)])
    return Change(*map(Position, ends, column_like(memory, np.array(list(ends.values())), name)))
