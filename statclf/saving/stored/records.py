"""Every record that a saved file may hold, by its name there. Loading makes nothing that is not listed."""

from statclf.saving.stored import classifiers, cutoffs, designs, machines, paths, prepared, regression, trees
from statclf.saving.stored.record import StoredRecord

RECORDS: dict[str, StoredRecord] = {
    **regression.RECORDS,
    **classifiers.RECORDS,
    **machines.RECORDS,
    **trees.RECORDS,
    **paths.RECORDS,
    **prepared.RECORDS,
    **designs.RECORDS,
    **cutoffs.RECORDS,
}
