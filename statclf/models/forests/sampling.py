"""How the rows for each tree of a forest are drawn.

A tree's *bag* is the sample of rows that it is grown on, held as the number of times that each row was drawn. A
*stratum* is a set of rows from which each bag takes a fixed number. Without stratified sampling there is just one.
"""

import math
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, quoted
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import PerLabel
from statclf.inputs.factors import labels_of
from statclf.inputs.labels import by_label
from statclf.inputs.vectors import as_number, as_numbers
from statclf.internal import internal_dataclass
from statclf.limits import MAX_CELLS
from statclf.models.core.classes import weights_of

# Without replacement, a bag has as many different rows as a bootstrap sample has on average.
_SHARE_IN_BAG = 0.632


@internal_dataclass(eq=False)
class Stratum:
    rows: np.ndarray  # positions among the rows of the fit
    size: int  # the number of draws
    chances: np.ndarray | None  # each row's probability of being drawn, or None if all have the same


@internal_dataclass(eq=False)
class Sampling:
    """The rule by which bags are drawn from `count` rows."""

    count: int
    strata: list[Stratum]
    replaces: bool

    @classmethod
    def of(
        cls, frame: ModelFrame, sampsize: float | PerLabel | None, strata: pd.Categorical | None, replaces: bool
    ) -> "Sampling":
        """The rule for the arguments of `randomForest`. `strata` has a label for each row of the frame."""
        weights = weights_of(frame)
        drawable = np.flatnonzero(weights)
        if strata is None:
            members = {"": drawable}
        else:
            labels = labels_of(strata.categories)
            codes = strata.codes[drawable]
            members = {labels[code]: drawable[codes == code] for code in np.unique(codes)}
        if value_count(sampsize) > 1:
            sizes = _sizes_by_stratum(sampsize, members, strata)
        else:
            sizes = _proportional_sizes(sampsize, members, replaces)

        parts = []
        for (label, rows), size in zip(members.items(), sizes, strict=True):
            if size > len(rows) and not replaces:
                owner = "the fit" if strata is None else f"the stratum '{label}'"
                raise StatclfError(
                    f"sampsize asks for {size} rows, but {owner} has only {len(rows)}. Lower it, or give replace=True."
                )
            chances = None if frame.weights is None else weights[rows] / weights[rows].sum()
            parts.append(Stratum(rows, size, chances))
        return cls(len(frame), parts, replaces)

    def bag(self, generator: np.random.Generator) -> np.ndarray:
        """Draw one bag. A forest keeps them all, so the counts have the smallest type that holds them."""
        drawn = [generator.choice(each.rows, each.size, self.replaces, each.chances) for each in self.strata]
        counts = np.bincount(np.concatenate(drawn), minlength=self.count)
        return counts.astype(np.min_scalar_type(counts.max()))


def value_count(argument: Any) -> int:
    """The number of values in an argument that may be one number, a vector or a dict."""
    return len(argument) if pd.api.types.is_list_like(argument) and hasattr(argument, "__len__") else 1


def _sizes_by_stratum(sampsize: object, members: dict[str, np.ndarray], strata: pd.Categorical | None) -> list[int]:
    if strata is None:
        raise StatclfError("sampsize has several sizes, so a regression needs strata, with a label for each row.")
    levels = labels_of(strata.categories)
    given = by_label(sampsize, levels if value_count(sampsize) >= len(levels) else members, "sampsize", "stratum")
    sizes = [int(as_number(size, "sampsize", 1, MAX_CELLS)) for size in as_numbers(given, "sampsize")]
    if len(sizes) == len(levels):
        return [size for level, size in zip(levels, sizes, strict=True) if level in members]
    if len(sizes) != len(members):
        raise StatclfError(f"sampsize has {len(sizes)} sizes, but there are {len(members)} strata: {quoted(members)}.")
    return sizes


def _proportional_sizes(sampsize: object, members: dict[str, np.ndarray], replaces: bool) -> list[int]:
    """Share the bag out among the strata, in proportion to their numbers of rows."""
    counts = np.array([len(rows) for rows in members.values()])
    if sampsize is not None:
        # Scripts give shares such as 0.7 * nrow(d), and R drops the fraction.
        total = int(as_number(sampsize, "sampsize", 1, MAX_CELLS))
    elif replaces:
        total = counts.sum()
    else:
        total = math.ceil(_SHARE_IN_BAG * counts.sum())
    return np.maximum(np.round(total * counts / counts.sum()), 1).astype(int).tolist()
