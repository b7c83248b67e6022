"""`augment` of a cross-validation: the fit's rows beside the predictions that were made without them."""

from typing import Any

import pandas as pd

from statclf.errors import StatclfError
from statclf.evaluation.pooled import KnowsTruth, Pooled
from statclf.evaluation.validation_results import CrossValidation
from statclf.inputs.frames import as_data
from statclf.models.core.fit import Fit
from statclf.reports.joining import beside, own_rows
from statclf.reports.row_values import Added, prefixed


def augment_held_out(result: KnowsTruth, data: Any, others: dict[str, object]) -> pd.DataFrame:
    """`others` has the further arguments of `augment`, none of which applies."""
    pooled = result._pooled("augment")
    assert isinstance(result, CrossValidation)
    given = [name for name, value in others.items() if value is not None]
    if given:
        raise StatclfError(
            f"augment() of a cross-validation has only its held-out predictions, so {given[0]} does not apply. For "
            "that, augment the fit."
        )
    rows = _rows(result._source.fit, data, pooled)
    added: Added = {} if pooled.truth.name in rows.columns else {".truth": pooled.truth}
    if isinstance(result.folds, pd.Series):
        added[".fold"] = result.folds
    added[".fitted"] = pooled.predicted
    if not isinstance(pooled.truth.dtype, pd.CategoricalDtype):
        added[".resid"] = pooled.truth.to_numpy() - pooled.predicted.to_numpy()
    else:
        added[".class"] = pooled.predicted
    if pooled.probabilities is not None:
        added |= prefixed(".prob_", pooled.probabilities)
    return beside(rows, added)


def _rows(fit: Fit | None, data: Any, pooled: Pooled) -> pd.DataFrame:
    """The rows of the data that the result is about. An unpickled result has no fit, and so no data of its own."""
    labels = pooled.truth.index
    if fit is not None:
        return own_rows(fit, data, labels, pooled.positions)
    if data is None:
        return pd.DataFrame(index=labels)
    rows = as_data(data, "data")
    if len(rows) == pooled.size:
        rows = rows.take(pooled.positions)
    has_other_labels = isinstance(data, pd.DataFrame) and not rows.index.equals(labels)
    if len(rows) != len(labels) or has_other_labels:
        raise StatclfError(f"data must be the fit's own {pooled.size} rows, in the same order and with their labels.")
    return rows
