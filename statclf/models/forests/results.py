"""A forest's tally of some rows (tallies.py) in the form of R's fields, such as `predicted` and `confusion`."""

import numpy as np
import pandas as pd

from statclf.inputs.accepted import MaybeNone
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.record import Record
from statclf.models.forests.estimate import ForestEstimate
from statclf.models.forests.predictions import named_classes
from statclf.models.forests.printouts import error_rate_text, squared_error_text
from statclf.models.forests.tallies import Tally
from statclf.printing.matrices import marked_as_matrix
from statclf.printing.rprint import r_text


@frozen_dataclass
class ForestResults(Record):
    """A forest's `predicted` values for a test set, and for classes its `votes`.

    If the true responses were given, it has `mse` and `rsq`, or `err_rate` and `confusion`. Other fields are None.
    """

    _estimate: ForestEstimate
    _tally: Tally
    _norm_votes: bool

    @property
    def predicted(self) -> pd.Series:
        classes = self._estimate.classes
        frame = self._tally.rows.frame
        if classes is None:
            return frame.labelled(self._tally.means)
        return named_classes(classes, self._estimate.decided(self._tally.means), frame)

    @property
    def votes(self) -> pd.DataFrame | MaybeNone:
        return None if self._estimate.classes is None else self._votes(self._norm_votes)

    @property
    def mse(self) -> np.ndarray | MaybeNone:
        return self._tally.errors[:, 0].copy() if self._is_scored and self._estimate.classes is None else None

    @property
    def rsq(self) -> np.ndarray | MaybeNone:
        return None if self.mse is None else 1 - self.mse / self._tally.variance

    @property
    def err_rate(self) -> pd.DataFrame | MaybeNone:
        classes = self._estimate.classes
        if classes is None or not self._is_scored:
            return None
        columns = ["Test" if self._is_test else "OOB", *classes.groups]
        return marked_as_matrix(pd.DataFrame(self._tally.errors, columns=columns, copy=True))

    @property
    def confusion(self) -> pd.DataFrame | MaybeNone:
        classes = self._estimate.classes
        if classes is None or not self._is_scored:
            return None
        tally = self._tally
        is_counted = tally.rows.is_scored & (tally.times > 0)
        counts = np.zeros((len(classes.groups), len(classes.groups)), dtype=int)
        np.add.at(counts, (tally.rows.y[is_counted], self._estimate.decided(tally.means[is_counted])), 1)
        table = pd.DataFrame(counts, classes.groups, classes.groups)
        table.insert(len(counts), "class.error", tally.errors[-1, 1:], allow_duplicates=True)
        return marked_as_matrix(table)

    def _votes(self, as_shares: bool) -> pd.DataFrame:
        assert self._estimate.classes is not None
        votes = self._tally.means if as_shares else self._tally.totals.copy()
        return marked_as_matrix(self._estimate.classes.for_every_level(votes, self._tally.rows.frame))

    @property
    def _is_test(self) -> bool:
        return self._tally.rows.bags is None

    @property
    def _is_scored(self) -> bool:
        return bool(self._tally.rows.is_scored.any())

    def _errors_text(self) -> str:
        """The part of the forest's printout that is about these rows."""
        if self._estimate.classes is None:
            return squared_error_text(self.mse[-1], self.rsq[-1], is_test=self._is_test)
        return error_rate_text(self._tally.errors[-1, 0], self.confusion, is_test=self._is_test)

    def __repr__(self) -> str:
        return r_text(_results_in_r(self).value)


@in_r.register
def _results_in_r(results: ForestResults) -> ListInR:
    entries = "predicted mse rsq" if results._estimate.classes is None else "predicted err.rate confusion votes"
    return ListInR(results, "list", entries, is_data=True)
