"""`trainControl`, which says how `train` resamples, scores and chooses, and the resamples that it stands for.

A *resample* is a pair of training rows and held-out rows, such as a fold or a bootstrap sample.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.values import check_size
from statclf.errors import StatclfError, one_of, warn
from statclf.inputs.accepted import VectorLike
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.rows import row_positions
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.internal import frozen_dataclass, internal_dataclass
from statclf.models.core.record import Record
from statclf.packages.caret.partitions import (
    Samples,
    createDataPartition,
    createFolds,
    createMultiFolds,
    createResample,
    numbered,
)
from statclf.packages.caret.scores import defaultSummary
from statclf.printing.numbers import as_character, r_round
from statclf.rlang.kinds import result
from statclf.rlang.records import r_function
from statclf.rlang.results import Given
from statclf.rownumbers import RowNumbers

# From a frame of held-out predictions, the classes and the method's name, to named scores.
SummaryFunction: TypeAlias = Callable[..., pd.Series | Mapping[str, float]]
RowLists: TypeAlias = Mapping[str, RowNumbers | VectorLike] | Sequence[RowNumbers | VectorLike]

# The ways to resample, each with its name on the axis of a plot.
SCHEMES = {
    "boot": "Bootstrap",
    "cv": "Cross-Validation",
    "repeatedcv": "Repeated Cross-Validation",
    "LOOCV": "Leave-One-Out Cross-Validation",
    "LGOCV": "Repeated Train/Test Splits",
    "oob": "Out of Bag Resampling",
    "none": "",
}
SELECTION_RULES = ("best", "oneSE")
SAMPLINGS = ("down", "up")
_HOW_MUCH = ("all", "final", "none")


@frozen_dataclass
class TrainControl(Record):
    """The arguments of `trainControl`, as fields."""

    method: str
    number: int
    repeats: float  # NaN unless the method is repeatedcv
    p: float
    verboseIter: bool
    returnResamp: str
    savePredictions: str
    classProbs: bool
    summaryFunction: SummaryFunction
    selectionFunction: str
    sampling: str | None
    index: Samples | None
    indexOut: Samples | None

    def __repr__(self) -> str:
        count = self.number if self.index is None else len(self.index)
        return f"Resampling: {scheme_text(self, count)}"


@in_r.register
def _control_in_r(control: TrainControl) -> ListInR:
    entries = (
        "method number repeats search p initialWindow horizon fixedWindow skip verboseIter returnData returnResamp "
        "savePredictions classProbs summaryFunction selectionFunction preProcOptions sampling index indexOut "
        "indexFinal timingSamps predictionBounds seeds adaptive trim allowParallel"
    )
    return ListInR(control, "list", entries, {"search": lambda: "grid"})


CONTROL = replace(result("trainControl"), printout_differs="R prints every setting, and the code of a function.")


def _like_r_if_indexed(given: Given) -> dict[str, bool]:
    return {"like_r": True} if "index" in given else {}


@r_function(
    "caret::trainControl",
    returns=CONTROL,
    formals="method number repeats p search initialWindow horizon fixedWindow skip verboseIter returnData "
    "returnResamp savePredictions classProbs summaryFunction selectionFunction preProcOptions sampling index indexOut "
    "indexFinal timingSamps predictionBounds seeds adaptive trim allowParallel",
    dropped="search=grid returnData=True trim",
    calls={"summaryFunction": None},
    r_defaults=_like_r_if_indexed,
)
def trainControl(
    method: str = "boot",
    number: float | None = None,
    repeats: float | None = None,
    p: float = 0.75,
    *,
    verboseIter: bool = False,
    returnResamp: str = "final",
    savePredictions: bool | str = False,
    classProbs: bool = False,
    summaryFunction: SummaryFunction = defaultSummary,
    selectionFunction: str = "best",
    sampling: str | None = None,
    index: RowLists | None = None,
    indexOut: RowLists | None = None,
    allowParallel: bool = True,
    like_r: bool = False,
) -> TrainControl:
    """How `train` resamples the rows, scores its candidates and chooses among them.

    `method` is "boot", "cv", "repeatedcv", "LOOCV", "LGOCV" (random splits that train on the share `p`), "oob" (the
    out-of-bag predictions of a forest) or "none". `number` is that of the folds, by default 10, or of the resamples, by
    default 25. `index` gives each resample's training rows instead, as `RowNumbers`, and `indexOut` its held-out rows
    if they are not all the others.

    `summaryFunction(data, lev, model)` gives named scores for a frame with `pred` and `obs`, which with `classProbs`
    also has a column for each class. `selectionFunction="oneSE"` takes the simplest candidate within one standard error
    of the best. `savePredictions` and `returnResamp` keep the predictions and scores of "all" candidates, of the
    "final" one, or "none". `verboseIter` prints each fit. The resamples run in one process, whatever `allowParallel`.

    `sampling` is "down" or "up", to balance the classes of each fit's training rows as `downSample` or `upSample` does.

    With `like_r`, plain numbers in `index` and `indexOut` are rows counted from 1.

    >>> trainControl(method="repeatedcv", number=5, repeats=3)
    Resampling: Cross-Validated (5 fold, repeated 3 times)
    """
    method = one_of(method, "method", SCHEMES)
    if repeats is not None and method != "repeatedcv":
        warn(f'repeats has no meaning for method="{method}". To repeat the folds, use "repeatedcv".')
    if number is None:
        number = 10 if method.endswith("cv") else 25
    if not callable(summaryFunction):
        raise StatclfError("summaryFunction must be a function, such as twoClassSummary.")
    if not isinstance(savePredictions, str):
        savePredictions = "all" if as_flag(savePredictions, "savePredictions") else "none"
    if indexOut is not None and (index is None or len(index) != len(indexOut)):
        raise StatclfError("indexOut needs an index with as many resamples.")
    if method == "oob" and (index is not None or sampling is not None):
        # With "up", a row would be predicted by trees that were grown on its copies.
        raise StatclfError('method="oob" scores one forest of all the rows. With index or sampling, use method="cv".')
    as_flag(allowParallel, "allowParallel")
    like_r = as_flag(like_r, "like_r")
    repeats = 1 if repeats is None else repeats
    return TrainControl(
        method=method,
        number=as_count(number, "number", 2 if method.endswith("cv") and index is None else 1),
        repeats=as_count(repeats, "repeats") if method == "repeatedcv" else np.nan,
        p=as_number(p, "p", 0, 1),
        verboseIter=as_flag(verboseIter, "verboseIter"),
        returnResamp=one_of(returnResamp, "returnResamp", _HOW_MUCH),
        savePredictions=one_of(savePredictions, "savePredictions", _HOW_MUCH),
        classProbs=as_flag(classProbs, "classProbs"),
        summaryFunction=summaryFunction,
        selectionFunction=one_of(selectionFunction, "selectionFunction", SELECTION_RULES),
        sampling=None if sampling is None else one_of(sampling, "sampling", SAMPLINGS),
        index=None if index is None else _named_samples(index, "index", like_r),
        indexOut=None if indexOut is None else _named_samples(indexOut, "indexOut", like_r),
    )


def _named_samples(given: RowLists, name: str, like_r: bool) -> Samples:
    if not isinstance(given, Mapping | list | tuple) or not len(given):
        raise StatclfError(f"{name} must be a list or dict with the rows of each resample, as createFolds gives.")
    if not isinstance(given, Mapping):
        given = dict(zip(numbered("Resample", len(given)), given, strict=True))
    return {str(label): _row_numbers(rows, name, like_r) for label, rows in given.items()}


def _row_numbers(rows: RowNumbers | VectorLike, name: str, like_r: bool) -> RowNumbers:
    if isinstance(rows, RowNumbers):
        return rows
    if like_r:
        return RowNumbers(as_numbers(np.ravel(np.asarray(rows)), name))
    raise StatclfError(
        f"{name} must hold RowNumbers, since plain numbers could count from 1 or from 0. Write RowNumbers(i) if they "
        "count from 1, as in R, RowNumbers(i + 1) if from 0, or which(i) for a mask."
    )


def scheme_text(control: TrainControl, count: int) -> str:
    """The way of resampling as caret's printouts name it, where there are `count` resamples."""
    percent = as_character(float(r_round(100 * control.p, 1)))
    return {
        "boot": f"Bootstrapped ({count} reps)",
        "cv": f"Cross-Validated ({control.number} fold)",
        "repeatedcv": f"Cross-Validated ({control.number} fold, repeated {control.repeats} times)",
        "LOOCV": SCHEMES["LOOCV"],
        "LGOCV": f"Repeated Train/Test Splits Estimated ({count} reps, {percent}%)",
        "oob": SCHEMES["oob"],
        "none": "None",
    }[control.method]


@internal_dataclass(eq=False)
class Resample:
    """Positions among `size` rows. Leave-one-out keeps no training rows, which would be n² positions in all."""

    name: str
    size: int
    held_out: np.ndarray  # in rising order
    own_training: np.ndarray | None = None  # None for all the other rows

    @property
    def training(self) -> np.ndarray:
        return np.delete(np.arange(self.size), self.held_out) if self.own_training is None else self.own_training


def resamples_of(control: TrainControl, y: pd.Series) -> list[Resample]:
    """The resamples of the rows of the response `y`. Unless the control has an `index`, they are drawn as by caret."""
    n = len(y)
    if control.method == "none":
        return []
    if control.method == "oob":
        return [Resample("", n, np.arange(n), np.arange(n))]
    if control.method == "LOOCV" and control.index is None:
        return [Resample(name, n, np.array([row])) for row, name in enumerate(numbered("Fold", n))]
    index = control.index or _drawn_index(control, y)
    held_out = list(control.indexOut.values()) if control.indexOut else [None] * len(index)
    return [_resample(name, n, rows, others) for (name, rows), others in zip(index.items(), held_out, strict=True)]


def _drawn_index(control: TrainControl, y: pd.Series) -> Samples:
    if control.method == "cv":
        return createFolds(y, control.number, returnTrain=True)
    if control.method == "repeatedcv":
        return createMultiFolds(y, control.number, control.repeats)
    if control.method == "LGOCV":
        return createDataPartition(y, control.number, control.p)
    return createResample(y, control.number)


def _resample(name: str, n: int, training_rows: RowNumbers, held_out_rows: RowNumbers | None) -> Resample:
    training = row_positions(training_rows, n, f"The index of {name}")
    if held_out_rows is None:
        held_out = np.setdiff1d(np.arange(n), training)
    else:
        held_out = np.sort(row_positions(held_out_rows, n, f"The indexOut of {name}"))
    if not len(training) or not len(held_out):
        raise StatclfError(f"{name} has no {'held-out' if len(training) else 'training'} rows, among {n} in all.")
    if (np.diff(held_out) == 0).any():
        raise StatclfError(f"The indexOut of {name} has a row more than once.")
    return Resample(name, n, held_out, training)


def with_resamples(control: TrainControl, resamples: list[Resample], n: int) -> TrainControl:
    """The control as a result of `train` shows it, with the rows that were used."""
    if control.method == "oob":
        return control
    if not resamples:
        return replace(control, index={"Resample1": RowNumbers(np.arange(n) + 1)})
    check_size(n, len(resamples))
    index = {each.name: RowNumbers(each.training + 1) for each in resamples}
    held_out = (RowNumbers(each.held_out + 1) for each in resamples)
    names = control.indexOut or numbered("Resample", len(resamples))
    return replace(control, index=index, indexOut=dict(zip(names, held_out, strict=True)))
