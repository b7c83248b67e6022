"""Which columns of its data a call uses.

A fit keeps its data so that it can be fitted again, but a pickle of it may be sent to others. The pickle therefore
holds only the model's own columns. The same columns are the ones that a checksum guards in a large frame.
"""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing
from statclf.formulas.formula import names_in_texts
from statclf.formulas.terms import expand
from statclf.inputs.accepted import Env, FrameLike
from statclf.inputs.foreign import is_dask
from statclf.inputs.frames import as_data, column_names
from statclf.rlang.tree import Name, names_in, names_in_all

# Names that a formula may have although no column does.
_NOT_COLUMNS = {"T", "F", "pi", "."}


class Withheld(Enum):
    """Stands for each value of a column such as `id` in `y ~ . - id`, of which a fit asks only what is missing."""

    VALUE = "<not kept>"

    def __str__(self) -> str:
        return self.value


class OwnColumns(NamedTuple):
    """The names of the columns that a call needs."""

    used: set[str]  # those whose values it reads
    removed: set[str]  # those that its formula names only to leave them out

    @classmethod
    def of(cls, arguments: Mapping[str, object]) -> "OwnColumns":
        """The columns that a call with these arguments needs. One with no formula may need them all."""
        every_name = column_names(arguments["data"], "data")
        formula = arguments.get("formula")
        if not isinstance(formula, str):
            return cls(set(every_name), set())
        terms = expand(formula, every_name)
        in_model = {*terms.predictors, *terms.offsets}
        evaluated = []
        removed = set()
        for label, variable in terms.variables.items():
            if label not in in_model and isinstance(variable, Name):
                removed.add(variable.name)
            else:
                evaluated.append(variable)
        used = names_in_all(evaluated)
        used |= names_in_texts(arguments.get("subset"), arguments.get("weights"), arguments.get("offset"))
        if terms.response is not None:
            used |= names_in(terms.response)
        if isinstance(groups := arguments.get("groups"), str):
            used.add(groups)
        constants = cast(Env, arguments.get("env") or {})
        return cls(used - set(constants), removed - used)

    def of_data(self, data: FrameLike) -> FrameLike:
        """The data with only these columns. Of a removed column, it keeps only which values are missing."""
        names = self.used | self.removed
        if is_dask(data):
            dask_frame = cast(pd.DataFrame, data)
            return dask_frame[[name for name in dask_frame.columns if str(name) in names]]
        whole = as_data(data, "data", names)
        places = [place for place, name in enumerate(whole.columns) if str(name) in names]
        frame = whole.iloc[:, places].copy(deep=False)
        for place, name in enumerate(frame.columns):
            if str(name) in self.removed:
                is_missing = frame.iloc[:, place].isna()
                withheld = np.where(is_missing, np.array(None), np.array(Withheld.VALUE))
                frame.isetitem(place, pd.Series(withheld, frame.index))
        frame.attrs = {}  # They may hold anything.
        return frame

    def refuse_more(self, arguments: Mapping[str, object]) -> None:
        """Refuse the arguments of a changed call if they need a column that `of_data` has left out."""
        wanted = OwnColumns.of(arguments)
        absent = (wanted.used - self.used) | (wanted.removed - self.used - self.removed)
        absent -= _NOT_COLUMNS
        if absent:
            raise StatclfError(
                "This fit was unpickled, and a pickle keeps only the columns of its model, not "
                f"{listing(sorted(absent))}. Give the data again, as in update(fit, data=…)."
            )
