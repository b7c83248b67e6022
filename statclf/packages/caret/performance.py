"""What the resamples of `train` say of the chosen candidate: `getTrainPerf`, and its `confusionMatrix`."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.errors import StatclfError, one_of
from statclf.evaluation.confusion import own_confusion
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.interface import level_of
from statclf.models.core.record import Record
from statclf.packages.caret.choosing import numbered_rows
from statclf.packages.caret.control import scheme_text
from statclf.packages.caret.train_fit import Train, TrainEstimate
from statclf.packages.caret.train_kinds import difference_of
from statclf.printing.numbers import as_character, r_round
from statclf.rlang.kinds import NUMBERED_FRAME
from statclf.rlang.records import r_function

_ENTRIES = {
    "overall": "percentual average cell counts across resamples",
    "average": "average cell counts across resamples",
    "none": "un-normalized aggregated counts",
}


@r_function(
    "caret::getTrainPerf", returns=lambda given: replace(NUMBERED_FRAME, values_differ=difference_of(given.first))
)
def getTrainPerf(x: Train) -> pd.DataFrame:
    """The resampled scores of the candidate that `train` chose. Having been chosen by one, it looks a little too good.

    >>> fit = train("mpg ~ wt", data("mtcars"), method="lm", trControl=trainControl("LOOCV"))
    >>> rprint(getTrainPerf(fit))
      TrainRMSE TrainRsquared TrainMAE method
    1  3.201673     0.7104641 2.517436     lm
    """
    if not level_of(x, TrainEstimate, "getTrainPerf").resamples:
        raise StatclfError('This fit was trained with method="none", so it has no resampled scores.')
    scores = x.results.loc[x.bestTune.index, list(x.perfNames)].add_prefix("Train")
    return numbered_rows(scores.assign(method=x.method))


@frozen_dataclass
class ResampledConfusion(Record):
    """`table` has the held-out predictions of all `B` resamples against the truth, on the scale `norm`."""

    table: Table
    norm: str
    B: int
    text: str

    def __repr__(self) -> str:
        counts = self.table.to_numpy(float)
        accuracy = f" Accuracy (average) : {as_character(float(r_round(np.trace(counts) / counts.sum(), 4)))}"
        lines = [f"{self.text} ", "", f"(entries are {_ENTRIES[self.norm]})", " ", repr(round(self.table, 1))]
        return "\n".join([*lines, " " * len(accuracy), accuracy, ""])


@in_r.register
def _confusion_in_r(found: ResampledConfusion) -> ListInR:
    return ListInR(found, "confusionMatrix.train", "table norm B text")


@own_confusion.register
def resampled_confusion(fit: Train, norm: str = "overall") -> ResampledConfusion:
    """The cells are percentages, or for the `norm` "average" the mean counts of a resample, or for "none" the sums."""
    norm = one_of(norm, "norm", _ENTRIES)
    estimate = level_of(fit, TrainEstimate, "confusionMatrix")
    if fit.levels is None:
        raise StatclfError("A confusion matrix needs classes, but this fit is a regression.")
    if estimate.confusions is None:
        raise StatclfError(
            'This fit has no resamples to average over. For "LOOCV", tabulate its field pred. For "oob", see the '
            "confusion of its finalModel."
        )
    counts = estimate.confusions.sum(axis=0)
    count = len(estimate.confusions)
    means = counts / count
    # The order of these operations decides how a half is rounded in the printout.
    cells = {"overall": means / math.fsum(means.ravel()) * 100, "average": means, "none": counts}[norm]
    return ResampledConfusion(
        table=Table(cells, [fit.levels, fit.levels], ["Prediction", "Reference"]),
        norm=norm,
        B=count,
        text=f"{scheme_text(estimate.control, count)} Confusion Matrix",
    )
