"""The area under the ROC curve for more than two classes, as in pROC: the mean over all the pairs of classes."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, UnsupportedError, one_of, quoted, warn
from statclf.evaluation.metrics import hand_till_area
from statclf.evaluation.roc import Auc, HasArea, roc
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.results import DataInR, ListInR, in_r
from statclf.inputs.vectors import check_lengths
from statclf.internal import frozen_dataclass
from statclf.models.core.replay import keeps_call
from statclf.rlang.deparser import deparse
from statclf.rlang.kinds import Kind, result
from statclf.rlang.records import r_function
from statclf.rlang.tree import Invocation, Verbatim


class MulticlassAuc(Auc):
    """A mean of areas under curves: a number that prints as in R."""

    is_multivariate = False
    _title = "Multi-class area under the curve"


@in_r.register
def _area_in_r(area: MulticlassAuc) -> DataInR:
    return DataInR(f"{'mv.' * area.is_multivariate}multiclass.auc numeric", float(area))


@frozen_dataclass
class MulticlassRoc(HasArea):
    """The mean `auc` over the pairs of the classes in `levels`."""

    auc: MulticlassAuc
    levels: list[str]
    percent: bool

    def __repr__(self) -> str:
        given = self._replay.arguments
        shown = dict(self._replay.shown)
        if given.get("direction") == "median":
            del shown["direction"]  # It is pROC's default, so R's call doesn't have it.
        if shown.pop("data_names", None) is not None:
            shown |= dict(zip(("response", "predictor"), map(Verbatim, given["data_names"]), strict=False))
        call = deparse(Invocation("multiclass.roc.default", tuple(shown.items())), 60).replace("\n", "")
        predictor = "multivariate predictor " * self.auc.is_multivariate + deparse(shown["predictor"])
        classes = f"{len(self.levels)} levels of {deparse(shown['response'])}: {', '.join(self.levels)}"
        return f"\nCall:\n{call}\n\nData: {predictor} with {classes}.\n{self.auc!r}"


@in_r.register
def _curves_in_r(found: MulticlassRoc) -> ListInR:
    classes = f"{'mv.' * found.auc.is_multivariate}multiclass.roc"
    return ListInR(found, classes, "response predictor percent levels rocs auc call", {"call": None})


@r_function("pROC::multiclass.roc", returns=result("multiclass.roc", auc=Kind()), r_defaults={"direction": "median"})
@keeps_call()
def multiclass_roc(
    response: VectorLike,
    predictor: MatrixLike,
    *,
    percent: bool = False,
    direction: str = "auto",
    quiet: bool = True,
    data_names: Sequence[str] | None = None,
) -> MulticlassRoc:
    """The area under the ROC curve, averaged over the pairs of classes. It is the result's `auc`.

    If `predictor` has a column of probabilities for each class, named for it, this is the area of Hand and Till. If it
    is a single score, each pair has the curve that `roc` makes with these arguments. Missing values are left out.

    >>> iris = data("iris")
    >>> multiclass_roc(iris.Species, predict(lda("Species ~ Sepal.Width", data=iris)).posterior).auc
    Multi-class area under the curve: 0.7709
    """
    classes = as_factor(response, "response").remove_unused_categories()
    if len(classes.categories) < 2:
        raise StatclfError("response must have two classes or more.")
    is_percent = as_flag(percent, "percent")
    is_multivariate = _has_several_columns(predictor)
    if is_multivariate:
        if one_of(direction, "direction", ("auto", "median", "<", ">")) in ("<", ">"):
            raise UnsupportedError("direction applies to a single score. A high probability always means its class.")
        levels, area = _of_probabilities(classes, predictor)
    else:
        levels = labels_of(classes.categories)
        pairs = itertools.combinations(levels, 2)
        areas = [roc(classes, predictor, levels=list(pair), direction=direction, quiet=quiet).auc for pair in pairs]
        area = float(np.mean(areas))
    auc = MulticlassAuc(100 * area if is_percent else area, is_percent)
    auc.is_multivariate = is_multivariate
    return MulticlassRoc(auc=auc, levels=levels, percent=is_percent)


def _has_several_columns(predictor: Any) -> bool:
    return np.ndim(predictor) == 2 and np.shape(predictor)[1] > 1


def _of_probabilities(classes: pd.Categorical, predictor: Any) -> tuple[list[str], float]:
    """The classes that have both rows and a column, in the order of the columns, and their area."""
    frame = numeric_frame(predictor, "predictor", finite=False)
    check_lengths({"response": len(classes), "predictor": len(frame)})
    columns = labels_of(frame.columns)
    labels = labels_of(classes.categories)
    # Columns that have no names are numbered from 0, and must not be taken for the classes 0, 1, 2…
    if not isinstance(predictor, pd.DataFrame) or len(set(columns)) < len(columns) or not set(labels) <= set(columns):
        raise StatclfError(f"predictor must be a frame with one column named for each class: {quoted(labels)}.")
    codes = np.append(pd.Index(columns).get_indexer(labels), -1)[classes.codes]
    levels = [column for column in columns if column in labels]
    is_known = frame.notna().to_numpy()[:, np.isin(columns, labels)]
    if not all(is_known[classes.codes == code].any(axis=0).all() for code in range(len(labels))):
        raise StatclfError("In the rows of some class, every value of a column of predictor is missing.")
    if len(levels) < len(columns):
        absent = [column for column in columns if column not in labels]
        warn(f"No row has the class {quoted(absent)}, so it is left out of the area.")
    return levels, hand_till_area(frame.to_numpy()[codes >= 0], codes[codes >= 0])
