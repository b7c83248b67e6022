"""How a saved file holds a classifier's own cutoff: as a record around the whole model.

A reader ignores a field that it doesn't know, but refuses a record that it doesn't know. So a version of statclf that
has no cutoffs refuses such a file, where a new field would let it class the rows at 0.5 without a word.
"""

from dataclasses import dataclass, replace

from statclf.errors import StatclfError
from statclf.models.core.cutoffs import with_saved_cutoff
from statclf.models.core.fit import Fit
from statclf.saving.stored.record import StoredRecord, stored


@dataclass(frozen=True, eq=False)
class ModelWithCutoff:
    model: Fit
    cutoff: float


def _restored(model: Fit, cutoff: float | None) -> Fit:
    if cutoff is None:
        raise ValueError("its cutoff is missing")
    try:
        return with_saved_cutoff(model, cutoff)
    except StatclfError:
        raise ValueError("its cutoff does not suit its model") from None


RECORDS: dict[str, StoredRecord] = {
    "model_with_cutoff": replace(stored(ModelWithCutoff, "model cutoff"), make=_restored),
}
