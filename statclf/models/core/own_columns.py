"""Which columns of its data a call uses, so that a pickle can leave out all the others."""

from collections.abc import Mapping
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing
from statclf.formulas.formula import names_in_texts
from statclf.formulas.terms import expand
from statclf.inputs.accepted import FrameLike
from statclf.inputs.foreign import is_dask
from statclf.inputs.frames import as_data, column_names
from statclf.rlang.tree import Name, names_in

_CONSTANTS = {"T", "F", "pi", "."}


class Withheld(Enum):
    """Stands for the values of a column such as `id` in `y ~ . - id`. The model only asks which are missing."""

    VALUE = "<not kept>"

    def __str__(self) -> str:
        return self.value


class OwnColumns(NamedTuple):
    used: set[str]
    removed: set[str]  # those that a formula names only to leave them out

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "OwnColumns":
        """From a call's arguments."""
        every_name = column_names(arguments["data"], "data")
        formula = arguments.get("formula")
        if not isinstance(formula, str):
            return cls(set(every_name), set())
        terms = expand(formula, every_name)
        in_model = {*terms.predictors, *terms.offsets}
        used = names_in_texts(*map(arguments.get, ("subset", "weights", "offset")))
        used |= names_in(terms.response) if terms.response else set()
        removed: set[str] = set()
        for label, variable in terms.variables.items():
            (removed if isinstance(variable, Name) and label not in in_model else used).update(names_in(variable))
        return cls(used - set(arguments.get("env") or ()), removed - used)

    def of_data(self, data: FrameLike) -> FrameLike:
        """The data with no other column's values."""
        names = self.used | self.removed
        if is_dask(data):
            return data[[name for name in data.columns if str(name) in names]]  # type: ignore[index, union-attr]
        frame = as_data(data, "data", names)
        frame = frame.iloc[:, [place for place, name in enumerate(frame.columns) if str(name) in names]].copy(
            deep=False
        )
        for place, name in enumerate(frame.columns):
            if str(name) in self.removed:
                gaps = frame.iloc[:, place].isna()
                frame.isetitem(place, pd.Series(np.where(gaps, np.array(None), np.array(Withheld.VALUE)), frame.index))
        frame.attrs = {}
        return frame

    def refuse_more(self, arguments: Mapping[str, object]) -> None:
        """Refuse the arguments of a changed call if they need a column that `of_data` has left out."""
        wanted = OwnColumns.of(arguments)
        absent = (wanted.used - self.used) | (wanted.removed - self.used - self.removed)
        if absent := absent - _CONSTANTS:
            raise StatclfError(
                "This fit was unpickled, and a pickle keeps only the columns of its model, not "
                f"{listing(sorted(absent))}. Give the data again, as in update(fit, data=…)."
            )
