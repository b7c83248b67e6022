"""The records in which a saved file holds a result of caret's `train`. record.py explains them."""

from statclf.models.prepared.preparation import Preparation
from statclf.models.prepared.prepared_fit import PreparedEstimate, PreparedFit
from statclf.saving.stored.record import StoredRecord, stored, stored_fit

RECORDS: dict[str, StoredRecord] = {
    "train": stored_fit(PreparedFit, printout="_text"),
    "train_estimate": stored(PreparedEstimate, "count classes model preparation ties numbers_rows"),
    "preparation": stored(Preparation, "columns centre spread shift fill"),
}
