"""A forest's predictions for new rows, with their labels."""

import numpy as np
import pandas as pd

from statclf.formulas.frame import ModelFrame
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes
from statclf.models.core.record import Record
from statclf.models.forests.estimate import ForestEstimate
from statclf.printing.cells import counts_from_zero, marked_as_named
from statclf.printing.matrices import marked_as_matrix
from statclf.printing.rprint import r_text


def forest_predictions(
    estimate: ForestEstimate, rows: ModelFrame, *, gives_votes: bool, as_shares: bool
) -> pd.Series | pd.DataFrame:
    """Each row's number or class, or else its votes for each class."""
    classes = estimate.classes
    if classes is None:
        return rows.labelled(estimate.means(rows))
    if not gives_votes:
        return named_classes(classes, estimate.predicted(rows), rows)
    votes = estimate.means(rows) if as_shares else estimate.totals(estimate.columns.matrix(rows))
    return classes.for_every_level(votes, rows)


def named_classes(classes: Classes, codes: np.ndarray, rows: ModelFrame) -> pd.Series:
    """Predicted classes that print under their rows' names, as R's do, unless the rows have none."""
    predicted = classes.labelled(codes, rows)
    return predicted if counts_from_zero(predicted.index) else marked_as_named(predicted)


@frozen_dataclass
class TreePredictions(Record):
    """`aggregate` has the forest's predictions, and `individual` a column of them for each tree."""

    aggregate: pd.Series | pd.DataFrame
    individual: pd.DataFrame

    @classmethod
    def of(cls, estimate: ForestEstimate, rows: ModelFrame, aggregate: pd.Series | pd.DataFrame) -> "TreePredictions":
        x = estimate.columns.matrix(rows)
        values = np.column_stack([tree.predictions(x) for tree in estimate.trees])
        if estimate.classes is not None:
            values = np.array(estimate.classes.groups, dtype=object)[values]
        return cls(aggregate=aggregate, individual=marked_as_matrix(pd.DataFrame(*rows.padded(values))))

    def __repr__(self) -> str:
        return r_text(_predictions_in_r(self).value)


@in_r.register
def _predictions_in_r(predictions: TreePredictions) -> ListInR:
    return ListInR(predictions, "list", "aggregate individual", is_data=True)
