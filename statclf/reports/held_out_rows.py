"""`augment` of a cross-validation: the fit's rows beside the predictions that were made without them."""

from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.evaluation.pooled import KnowsTruth
from statclf.evaluation.validation_results import CrossValidation, Source
from statclf.inputs.frames import as_data
from statclf.reports.joining import beside, own_rows
from statclf.reports.row_values import Added, prefixed


def augment_held_out(result: KnowsTruth, data: Any, others: dict[str, object]) -> pd.DataFrame:
    """With repeats, a row comes once for each that scored it. `others` has the arguments that do not apply."""
    pooled = result._pooled("augment")
    assert isinstance(result, CrossValidation)
    given = [name for name, value in others.items() if value is not None]
    if given:
        raise StatclfError(
            f"augment() of a cross-validation has only its held-out predictions, so {given[0]} does not apply. For "
            "that, augment the fit."
        )
    size = len(result.truth)
    rows = _rows(result._source, data, result.truth.index).take(np.tile(np.arange(size), pooled.repeats))
    added: Added = {} if pooled.truth.name in rows.columns else {".truth": pooled.truth}
    if pooled.repeats > 1:
        added[".repeat"] = np.repeat(np.arange(1, pooled.repeats + 1), size)
    added[".fold"] = result.folds.to_numpy().ravel("F")
    added[".fitted"] = pooled.predicted
    if not isinstance(pooled.truth.dtype, pd.CategoricalDtype):
        added[".resid"] = pooled.truth.to_numpy() - pooled.predicted.to_numpy()
    else:
        added[".class"] = pooled.predicted
    if pooled.probabilities is not None:
        added |= prefixed(".prob_", pooled.probabilities)
    joined = beside(rows, added)
    return joined if pooled.repeats == 1 else joined[pooled.is_scored]


def _rows(source: Source, data: Any, labels: pd.Index) -> pd.DataFrame:
    """The rows of the data that the result is about. An unpickled result has no fit, and so no data of its own."""
    if source.fit is not None:
        return own_rows(source.fit, data, labels, source.positions)
    if data is None:
        return pd.DataFrame(index=labels)
    rows = as_data(data, "data")
    if len(rows) == source.size:
        rows = rows.take(source.positions)
    has_other_labels = isinstance(data, pd.DataFrame) and not rows.index.equals(labels)
    if len(rows) != len(labels) or has_other_labels:
        raise StatclfError(f"data must be the fit's own {source.size} rows, in the same order and with their labels.")
    return rows
