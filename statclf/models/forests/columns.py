"""The matrix on which a forest's trees are grown, which has one column for each variable.

A factor is not spread over dummies, because `mtry` and the measures of importance count variables. Its column has the
codes of its levels, which each tree puts in an order of its own (see growing.py).

scikit-learn's trees work in single precision, and take values within 1e-7 for equal. That would merge the seconds of a
timestamp, or all the values of a variable in tiny units. Such a variable is replaced by its ranks, which allow the same
splits.
"""

import numpy as np

from statclf.errors import StatclfError
from statclf.formulas.frame import ModelFrame
from statclf.internal import frozen_dataclass
from statclf.models.core.predictors import predictors_of
from statclf.models.trees.variables import values_of

# Neighbouring values that are closer than this, in single precision, might not be told apart by the engine.
_SMALLEST_GAP = 1e-6


@frozen_dataclass
class ForestColumns:
    """How the rows of a fit, or new rows, become the trees' matrix. Each dict is keyed by the place of a column."""

    names: list[str]
    level_counts: dict[int, int]  # of each factor whose levels have no order
    ranked: dict[int, np.ndarray]  # the sorted, distinct values of each variable that is replaced by its ranks
    tied_count: int  # the number of columns in which some value occurs twice
    fills: np.ndarray | None  # what stands in for a missing value in each column, if anything does

    @classmethod
    def of(cls, frame: ModelFrame, *, fills_gaps: bool) -> "ForestColumns":
        """Learn from the rows of a fit. With `fills_gaps`, a missing value becomes a median or the commonest level."""
        predictors = predictors_of(frame)
        values = values_of(frame).T
        fills = _fills(frame, values) if fills_gaps else None
        ranked = {}
        tied_count = 0
        for place, column in enumerate(_filled(values, fills).T):
            distinct = np.unique(column)
            if _would_merge(distinct):
                ranked[place] = distinct
            tied_count += len(distinct) < len(column)
        return cls(
            names=[predictor.name for predictor in predictors],
            level_counts={
                place: len(predictor.levels)
                for place, predictor in enumerate(predictors)
                if predictor.levels is not None and not predictor.is_ordered
            },
            ranked=ranked,
            tied_count=tied_count,
            fills=fills,
        )

    def matrix(self, rows: ModelFrame) -> np.ndarray:
        """The matrix of these rows, in single precision."""
        values = _filled(values_of(rows).T, self.fills)
        for place, distinct in self.ranked.items():
            values[:, place] = np.interp(values[:, place], distinct, np.arange(len(distinct)))
        with np.errstate(over="ignore"):  # A new value that becomes infinite still takes the right branches.
            return values.astype(np.float32, order="C")

    def in_own_units(self, place: int, threshold: float) -> float:
        """The value of a numeric variable that a threshold in its column stands for."""
        if place not in self.ranked:
            return threshold
        distinct = self.ranked[place]
        return float(np.interp(threshold, np.arange(len(distinct)), distinct))


def _fills(frame: ModelFrame, values: np.ndarray) -> np.ndarray:
    """The median of each numeric column and the commonest code of each factor, in the rows that have a weight."""
    counted = values if frame.weights is None else values[frame.weights > 0]
    fills = []
    for predictor, column in zip(predictors_of(frame), counted.T, strict=True):
        present = column[~np.isnan(column)]
        if not len(present):
            raise StatclfError(
                f"{predictor.name} is missing in every row of the fit, so there is no value to fill with. Leave it out."
            )
        fills.append(np.median(present) if predictor.levels is None else np.bincount(present.astype(int)).argmax())
    return np.array(fills, dtype=float)


def _filled(values: np.ndarray, fills: np.ndarray | None) -> np.ndarray:
    return values if fills is None else np.where(np.isnan(values), fills, values)


def _would_merge(distinct: np.ndarray) -> bool:
    """Whether the engine might take two of these sorted values for the same."""
    with np.errstate(over="ignore"):
        rounded = distinct.astype(np.float32).astype(float)
    return not np.isfinite(rounded).all() or bool((np.diff(rounded) < _SMALLEST_GAP).any())
