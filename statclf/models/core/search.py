"""The record of how a fit was chosen, by `step`, `select_features` or `tune`.

A score of the chosen model on the rows that chose it is too good. So cross-validation and the bootstrap do the whole
search again on each set of training rows, and this record tells them how.
"""

import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Self, TypeVar

import pandas as pd

from statclf.printing.printout import Printout

# The class of the fit. That is defined in terms of this file, so cannot be named here.
Model = TypeVar("Model")


@dataclass(frozen=True, eq=False, kw_only=True)
class Search(Generic[Model]):
    """A search began from a *first* model, and each of its `stages` led to another fit."""

    stages: tuple[Callable[[Model], Model], ...] = ()
    # The first model's formula and contrasts, if a stage may have changed them.
    formula: str | None = None
    contrasts: Mapping[str, object] | None = None
    # Its other arguments that a stage has changed, with None for one that was not given.
    arguments: Mapping[str, object] = field(default_factory=dict)
    steps: pd.DataFrame | Printout | None = None  # the table of the steps that `step` took
    # What is kept of any folds that the user gave. Random folds in their place might part subjects, or ignore time.
    own_folds: object = None
    is_lost: bool = False  # whether pickling has dropped what the search needs

    def run(self, start: Model) -> Model:
        """The fit that the search ends at, if it begins from `start`."""
        fit = start
        for stage in self.stages:
            fit = stage(fit)
        return fit

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds only the chosen model's columns, so it cannot repeat a search among others."""
        chooses_columns = self.formula is not None or "x" in self.arguments
        if chooses_columns or not _can_pickle((self.stages, self.own_folds)):
            return vars(Search(steps=self.steps, is_lost=True))
        return vars(self)

    def __deepcopy__(self, memo: object) -> Self:
        """A search never changes, so it needs no copy; and one made through `__getstate__` might be lost."""
        return self


def _can_pickle(value: object) -> bool:
    """A metric that is a lambda cannot be pickled, and that should not keep the user from pickling the model."""
    try:
        pickle.dumps(value)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False
    return True
