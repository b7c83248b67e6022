"""`trainControl("oob")`, which scores each candidate by its out-of-bag predictions and so needs no refits.

A forest grows each tree on a sample of the rows. A row's *out-of-bag* prediction comes from the trees that were grown
without it. method.py defines the other terms.
"""

from dataclasses import replace

import numpy as np

from statclf.errors import StatclfError, quoted, warn
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.internal import internal_dataclass
from statclf.packages.caret.control import TrainControl
from statclf.packages.caret.methods import METHODS
from statclf.packages.caret.resampling import Resampling
from statclf.packages.caret.scores import defaultSummary
from statclf.packages.caret.scoring import HeldOut
from statclf.progress import progress
from statclf.random import reseed


def out_of_bag_control(control: TrainControl, method_name: str, like_r: bool) -> TrainControl:
    """Refuse a method that has no out-of-bag predictions. With `like_r`, leave out the settings that R ignores."""
    if METHODS[method_name].out_of_bag is None:
        suited = quoted(name for name, method in METHODS.items() if method.out_of_bag)
        raise StatclfError(f'trainControl("oob") is only for the method {suited}. For {method_name}, use "cv".')
    if not like_r:
        return control
    if control.summaryFunction is not defaultSummary:
        warn('R ignores the summaryFunction of trainControl("oob"), and so does like_r=True.')
    return replace(control, summaryFunction=defaultSummary, savePredictions="none")


@internal_dataclass(eq=False, kw_only=True)
class OutOfBag(Resampling):
    """It has one resample, which both trains on all the rows and scores them."""

    def held_out(self) -> list[HeldOut]:
        [resample] = self.resamples
        [seeds] = self.seeds
        repeated = RepeatedWarnings()
        found = []
        with progress("train", len(self.grid), "fits") as advance:
            for place, seed in enumerate(seeds):
                self._trace(resample, [place])
                reseed(seed)
                with repeated.within(f"candidate {place + 1}"):
                    found.append(self._of_candidate(place))
                advance(1)
        repeated.report()
        return found

    def _of_candidate(self, place: int) -> HeldOut:
        """A row that is in the sample of every tree has no prediction, and is not scored."""
        assert self.method.out_of_bag is not None
        [candidate] = self.grid.iloc[[place]].to_dict("records")
        fit = self.method.fit(self.x, self.data.y, candidate, self.options, self.data.like_r)
        predicted, votes = self.method.out_of_bag(fit)
        rows = np.flatnonzero(predicted.notna())
        if not len(rows):
            raise StatclfError('Every tree was grown on every row, so none is out of bag. Use trainControl("cv").')
        if votes is None:
            numbers = predicted.to_numpy(float)[rows]
            return HeldOut("", place, rows, numbers, numbers)
        counts = votes.to_numpy(float)[rows]
        return HeldOut("", place, rows, predicted.array.codes[rows], counts / counts.sum(axis=1, keepdims=True))
