"""The part of a fit that holds the rows it was fitted to, and the means to fit it again.

Residuals, tests that compare models and cross-validation all need this part. A model that was loaded from a file has
none. `training_of` in `fit.py` is the way to it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.surroundings import with_variables
from statclf.errors import StatclfError, holding_warnings
from statclf.formulas.formula import names_in_texts
from statclf.formulas.frame import Frame, ModelFrame, in_memory, model_frame
from statclf.formulas.request import keeps_gaps
from statclf.formulas.terms import expand
from statclf.inputs.accepted import FrameLike, VectorLike
from statclf.inputs.factors import as_factor
from statclf.inputs.frames import as_data
from statclf.inputs.groups import vector_or_column
from statclf.inputs.labels import check_same_order
from statclf.internal import frozen_dataclass
from statclf.models.core.any_frame import FRAME_OPTIONS, with_exact_classes
from statclf.models.core.replay import Replay
from statclf.models.core.search import Search
from statclf.rlang.deparser import quoted_name
from statclf.rlang.tree import names_in, names_in_all
from statclf.rownumbers import RowNumbers


@frozen_dataclass
class Training:
    """A fit's model frame, the call that made it, and any search that chose its terms or arguments."""

    frame: Frame
    replay: Replay = Replay()
    search: Search | None = None

    @property
    def rows(self) -> ModelFrame:
        """The frame, for work that needs it in memory. That of a Dask frame is refused."""
        return in_memory(self.frame)

    @property
    def arguments(self) -> dict[str, Any]:
        """The arguments that the user gave, by name."""
        return self.replay.arguments

    @property
    def given_data(self) -> FrameLike:
        """The `data` of a formula as it was at the fit, in its own library's type. A Dask frame is refused."""
        in_memory(self.frame)
        return self.arguments["data"]

    @property
    def data(self) -> pd.DataFrame:
        """The `given_data` as a pandas frame. Columns that the call does not use may be left out."""
        terms = self.frame.design.terms
        used = names_in_texts(*map(self.arguments.get, ("subset", "weights", "offset")))
        used |= names_in_all(terms.variables.values())
        if terms.response is not None:
            used |= names_in(terms.response)
        return as_data(self.given_data, "data", used)

    @property
    def size(self) -> int:
        """The number of rows that the call was given, used or not."""
        return self.replay.size

    # Vectors that the user gives later, such as folds or clusters. `kept` has places among the rows that the fit used.

    def column(self, column: str, name: str) -> pd.Series:
        """All the rows of a column of the data, which the model need not use. It was given as the argument `name`."""
        pickled = self.replay.pickled_columns
        if pickled is not None and column not in pickled.used:
            raise StatclfError(
                f"{name} is {column!r}, but this fit was unpickled, and a pickle keeps only the columns of its model. "
                "Give a vector, or give the data again, as in update(fit, data=…)."
            )
        return vector_or_column(column, self.arguments.get("data", self.arguments.get("x")), name)

    def factor_for_rows(
        self, values: VectorLike | str, name: str, kept: np.ndarray, *, allows_gaps: bool = False
    ) -> pd.Categorical:
        """A label for each of the `kept` rows, from a column's name or a vector for those rows or the whole data."""
        if isinstance(values, str):
            factor = as_factor(self.column(values, name), name)[self.rows.places[kept]]
        else:
            factor = as_factor(values, name)
            factor = factor[self.places_in(values, len(factor), name, kept, "label")]
        is_missing = factor.isna()
        if is_missing.any() and not allows_gaps:
            raise StatclfError(f"{name} has a missing value in row {self.rows.labels[kept][is_missing.argmax()]}.")
        return factor

    def places_in(self, values: VectorLike, length: int, name: str, kept: np.ndarray, noun: str) -> np.ndarray:
        """Where the `kept` rows stand in a vector that has an entry for each of those or for the whole data.

        `length` is that of the vector. A message calls the vector `name`, and each of its entries a `noun`.
        """
        labels = self.rows.labels[kept]
        if length not in (len(kept), self.size):
            used = f", of which the fit uses {len(kept)}" if self.size != len(kept) else ""
            raise StatclfError(
                f"{name} has length {length}, but needs a {noun} for each row: the data has {self.size} rows{used}."
            )
        if length != self.size:
            check_same_order({"The fit's data": pd.Series(index=labels), name: values})
            return np.arange(length)
        # A subset may put all the rows in another order. A vector has the fit's order only if its labels say so.
        if len(kept) == self.size and isinstance(values, pd.Series) and values.index.equals(labels):
            return np.arange(length)
        check_same_order({"The fit's data": self.arguments.get("data", self.arguments.get("x")), name: values})
        return self.rows.places[kept]

    # The same call with another formula.

    def frame_of(self, formula: str, *, on_own_rows: bool = True) -> ModelFrame:
        """The frame that the call would make with another formula.

        Models can be compared only on the same rows. So unless `on_own_rows` is false, a row that this fit dropped for
        a missing value stays out, even if the other formula could use it.
        """
        self.replay.check_columns(formula=formula)
        given = {name: value for name, value in self.arguments.items() if name in (*FRAME_OPTIONS, "like_r")}
        given |= {"formula": formula, "data": self.given_data}
        given |= with_variables(given, sees_caller="data" not in self.replay.shown)
        if on_own_rows and self.rows.omitted:
            given["subset"] = RowNumbers(self.rows.places + 1)
        given |= self._contrasts_for(formula)
        if keeps_gaps(given.get("na_action")):
            given |= {"na_action": None, "keeps_missing_predictors": True}
        frame = model_frame(**given)
        has_classes = isinstance(self.rows.response, pd.Categorical)
        return with_exact_classes(frame, given["data"]) if has_classes else frame

    def refitted(self, formula: str, frame: ModelFrame) -> Any:
        """The fit of another formula to the rows of `frame`, even if more rows are complete in its variables."""
        changes = self.changes_for(formula)
        if self.rows.omitted or frame.omitted:
            with holding_warnings():  # The fit gives them.
                complete_count = len(self.frame_of(formula, on_own_rows=False))
            if complete_count > len(frame):
                changes["subset"] = RowNumbers(frame.places + 1)
        return self.replay.changed(**changes).with_variables().run()

    def changes_for(self, formula: str) -> dict[str, Any]:
        """The changes to the call's arguments that another formula needs, in which None removes an argument."""
        changes: dict[str, Any] = {"formula": formula, **self._contrasts_for(formula)}
        if "start" in self.arguments:
            changes["start"] = None  # It has a value for each of this fit's coefficients.
        return changes

    def _contrasts_for(self, formula: str) -> dict[str, Mapping[str, object] | None]:
        """The change to `contrasts`, if any, that drops the factors which another formula lacks."""
        given = self.arguments.get("contrasts")
        if not given:
            return {}
        predictors = expand(formula).predictors
        kept = {name: how for name, how in given.items() if name in predictors or quoted_name(name) in predictors}
        if len(kept) == len(given):
            return {}
        return {"contrasts": kept or None}
