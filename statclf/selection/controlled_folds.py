"""The samples that a `tune_control` asks for, drawn as e1071 draws them.

The rows are always shuffled first. Cross-validation cuts the shuffled rows into runs of equal length, and fixed
sampling trains on the first of them. The bootstrap makes no use of the shuffle. A model gets its training rows in the
order drawn, which decides the last digits of a support vector machine.

What is drawn are *units*. A unit is a row, or else a group of rows that no fold may part, such as the copies of one row
when `optimism` tunes again on a bootstrap sample.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.factors import cut
from statclf.base.values import check_size
from statclf.errors import StatclfError
from statclf.evaluation.refits import Refits
from statclf.evaluation.splits import Fold, Split
from statclf.internal import internal_dataclass
from statclf.random import sample_positions
from statclf.selection.tune_control import TuneControl
from statclf.selection.tuning_folds import FoldScheme


@internal_dataclass(eq=False, kw_only=True)
class _ShuffledSplit(Split):
    """K folds, each of which trains on the other rows in the `order` of the shuffle."""

    order: np.ndarray

    @property
    def is_leave_one_out(self) -> bool:
        """It takes no shortcut, which would decide tied classes by other draws than R's."""
        return False

    def folds(self, among: np.ndarray | None = None) -> Iterator[Fold]:
        shuffled_codes = self.codes[self.order]
        for label, held_out in self.held_out_rows(among):
            yield Fold(label, held_out, self.order[shuffled_codes != self.codes[held_out[0]]])


def drawn_splits(control: TuneControl, units: np.ndarray, count: int) -> list[Split]:
    """Draw the samples. `units` has each row's unit among `count` of them, of which some may have no rows."""
    order = _rows_of(sample_positions(count, count), units)
    if control.sampling == "cross":
        return [_cut_into_folds(order, units, control.cross)]
    if control.sampling == "fix":
        shuffled = pd.unique(units[order])
        training = _rows_of(shuffled[: int(len(shuffled) * control.fix)], units)
        return [_trained_on(training, len(units), f"fix = {control.fix:g}")]
    size = int(count * control.boot_size)
    check_size(control.nboot, max(size, count))
    samples = [_rows_of(sample_positions(count, size, replace=True), units) for _ in range(control.nboot)]
    return [_trained_on(sample, len(units), f"A sample with boot_size = {control.boot_size:g}") for sample in samples]


def _rows_of(drawn: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The rows of the units that were drawn, in that order and as often."""
    by_unit = np.argsort(units, kind="stable")
    starts = np.searchsorted(units[by_unit], drawn, side="left")
    sizes = np.searchsorted(units[by_unit], drawn, side="right") - starts
    place_in_unit = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return by_unit[np.repeat(starts, sizes) + place_in_unit]


def runs_of(count: int, fold_count: int) -> pd.Categorical:
    """The fold of each place in the shuffle, as `cut(1:count, fold_count)`. R names the folds by its levels."""
    return pd.Categorical(cut(np.arange(1, count + 1), fold_count))


def _cut_into_folds(order: np.ndarray, units: np.ndarray, fold_count: int) -> Split:
    place_in_shuffle, shuffled = pd.factorize(units[order])
    if fold_count > len(shuffled):
        raise StatclfError(
            f"{fold_count} folds need as many rows, but the model has {len(shuffled)}. Ask for fewer, as with "
            f"tunecontrol=tune_control(cross={len(shuffled)})."
        )
    codes = np.empty(len(units), dtype=int)
    codes[order] = runs_of(len(shuffled), fold_count).codes[place_in_shuffle]
    return _ShuffledSplit(codes, pd.RangeIndex(1, fold_count + 1), {}, order=order)


def _trained_on(training: np.ndarray, row_count: int, cause: str) -> Split:
    """One fold, which holds out every row that it does not train on."""
    codes = np.zeros(row_count, dtype=int)
    codes[training] = -1
    if not len(training) or (codes < 0).all():
        purpose = "score" if len(training) else "train on"
        raise StatclfError(f"{cause} leaves none of the {row_count} rows to {purpose}. Give a share nearer to a half.")
    return Split(codes, pd.Index([1]), {0: training})


@internal_dataclass(eq=False, kw_only=True)
class ControlledScheme(FoldScheme):
    """It draws the samples of a later tuning, such as one within a fold, as those of the first were drawn."""

    control: TuneControl

    @classmethod
    def of_control(cls, control: TuneControl) -> "ControlledScheme":
        return cls(control.cross, False, 1, None, None, None, control=control)

    def splits_for(self, refits: Refits, places: np.ndarray) -> list[Split]:
        units = np.arange(len(refits)) if refits.groups is None else refits.groups
        count = int(units.max()) + 1
        return drawn_splits(replace(self.control, cross=min(self.control.cross, count)), units, count)
