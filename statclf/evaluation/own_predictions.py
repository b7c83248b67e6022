"""Held-out predictions that the user's own function makes, as the `predict_func` of `tune` does."""

from collections.abc import Callable
from dataclasses import fields

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, quoted
from statclf.evaluation.refits import Predictions, Refits
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.rows import take_rows
from statclf.inputs.vectors import as_numbers
from statclf.internal import internal_dataclass
from statclf.models.core.fit import Fit


@internal_dataclass(eq=False, kw_only=True)
class RefitsWithFunction(Refits):
    """Refits whose held-out rows are predicted by `function(fit, newdata)`, which gives classes or numbers."""

    function: Callable[..., object]

    @classmethod
    def like(cls, refits: Refits, function: Callable[..., object]) -> "RefitsWithFunction":
        return cls(**{each.name: getattr(refits, each.name) for each in fields(Refits)}, function=function)

    @property
    def has_probabilities(self) -> bool:
        return False

    def predictions(self, fit: Fit, rows: np.ndarray) -> Predictions:
        given = self.replay.arguments
        newdata = take_rows(given["data"] if "data" in given else given["x"], self.positions[rows])
        found = self.function(fit, newdata)
        if isinstance(found, pd.DataFrame | np.ndarray) and found.shape[1:] == (1,):
            found = np.asarray(found)[:, 0]
        if np.shape(found) != (len(rows),):  # type: ignore[call-overload]
            raise StatclfError(f"predict_func must return a vector with a value for each of the {len(rows)} new rows.")
        return Predictions(self._codes(found) if self.has_classes else as_numbers(found, "The result of predict_func"))

    def _codes(self, found: object) -> np.ndarray:
        """The position of each predicted class among the levels of the truth, or NaN where it is missing."""
        factor = as_factor(found, "The result of predict_func").remove_unused_categories()
        levels = labels_of(self.truth.array.categories)
        places = pd.Index(levels).get_indexer(labels_of(factor.categories))
        if (places < 0).any():
            raise StatclfError(
                f"predict_func must return the classes {quoted(levels)}. To score probabilities, leave it out and give "
                'a metric such as "brier" or "auc".'
            )
        return np.append(places, np.nan)[factor.codes]
