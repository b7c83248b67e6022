"""The rows that a model was fitted to, and the means to fit it again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from statclf.base.surroundings import with_variables
from statclf.errors import StatclfError, holding_warnings
from statclf.formulas.formula import names_in_texts
from statclf.formulas.frame import Frame, ModelFrame, in_memory, model_frame
from statclf.formulas.terms import expand
from statclf.inputs.accepted import FrameLike, VectorLike
from statclf.inputs.factors import as_factor
from statclf.inputs.frames import as_data
from statclf.inputs.labels import check_same_order
from statclf.models.core.any_frame import FRAME_OPTIONS, with_exact_classes
from statclf.models.core.replay import Replay
from statclf.printing.printout import Printout
from statclf.rlang.deparser import quoted_name
from statclf.rlang.tree import names_in
from statclf.rownumbers import RowNumbers

if TYPE_CHECKING:
    from statclf.models.core.fit import Fit


@dataclass(frozen=True, eq=False)
class TermSearch:
    """The search that chose a fit's terms, which cross-validation must do again in each fold.

    It began from a model of this `formula` and these `contrasts`, and each of its `stages` led to another fit. It holds
    no data, so that a pickled fit gains no columns by it.
    """

    formula: str
    contrasts: Mapping[str, object] | None
    stages: tuple[Callable[["Fit"], "Fit"], ...]
    steps: pd.DataFrame | Printout | None = None  # of `step`

    def run(self, start: "Fit") -> "Fit":
        for stage in self.stages:
            start = stage(start)
        return start


@dataclass(frozen=True, eq=False, kw_only=True)
class Training:
    frame: Frame
    replay: Replay = Replay()
    search: TermSearch | None = None

    @property
    def rows(self) -> ModelFrame:
        """The frame, for what needs it in memory."""
        return in_memory(self.frame)

    @property
    def arguments(self) -> dict[str, Any]:
        return self.replay.arguments

    @property
    def given_data(self) -> FrameLike:
        """The data of a formula as it was at the fit, of any library but Dask."""
        in_memory(self.frame)
        return self.arguments["data"]

    @property
    def data(self) -> pd.DataFrame:
        """The same in pandas. Columns that the call does not use may be left out."""
        terms = self.frame.design.terms
        used = names_in_texts(*map(self.arguments.get, ("subset", "weights", "offset")))
        variables = filter(None, [terms.response, *terms.variables.values()])
        return as_data(self.given_data, "data", used.union(*map(names_in, variables)))

    @property
    def size(self) -> int:
        """The number of rows that the call was given, used or not."""
        return self.replay.size

    def factor_for_rows(self, values: VectorLike, name: str, kept: np.ndarray) -> pd.Categorical:
        """A label for each of the `kept` rows, from a vector that has one for each of those or of the whole data."""
        factor = as_factor(values, name)
        factor = factor[self.places_in(values, len(factor), name, kept, "label")]
        if factor.isna().any():
            raise StatclfError(f"{name} has a missing value in row {self.rows.labels[kept][factor.isna().argmax()]}.")
        return factor

    def places_in(self, values: VectorLike, length: int, name: str, kept: np.ndarray, noun: str) -> np.ndarray:
        """Where the `kept` rows stand in a vector that has an entry for each of those or of the whole data."""
        labels = self.rows.labels[kept]
        if length not in (len(kept), self.size):
            used = f", of which the fit uses {len(kept)}" if self.size != len(kept) else ""
            raise StatclfError(
                f"{name} has length {length}, but needs a {noun} for each row: the data has {self.size} rows{used}."
            )
        # A subset may put all the rows in another order, and a vector of that length still belongs to the data.
        is_of_data = length == self.size
        ours = self.arguments.get("data", self.arguments.get("x")) if is_of_data else pd.Series(index=labels)
        if is_of_data and len(kept) == self.size and isinstance(values, pd.Series) and values.index.equals(labels):
            is_of_data = False
        else:
            check_same_order({"The fit's data": ours, name: values})
        return self.rows.places[kept] if is_of_data else np.arange(length)

    def frame_of(self, formula: str, *, on_own_rows: bool = True) -> ModelFrame:
        """The frame that the call would make with another formula; by default, of no rows but these."""
        self.replay.check_columns(formula=formula)
        shared = (*FRAME_OPTIONS, "like_r")
        given = {name: value for name, value in self.arguments.items() if name in shared}
        given |= {"formula": formula, "data": self.given_data}
        given |= with_variables(given, sees_caller="data" not in self.replay.shown)
        if on_own_rows and self.rows.omitted:
            given["subset"] = RowNumbers(self.rows.places + 1)
        frame = model_frame(**given | self._contrasts_for(formula))
        has_classes = isinstance(self.rows.response, pd.Categorical)
        return with_exact_classes(frame, given["data"]) if has_classes else frame

    def refitted(self, formula: str, frame: ModelFrame) -> "Fit":
        """The fit of another formula to the rows of `frame`, even if more rows are complete in its variables."""
        changes = self.changes_for(formula)
        if self.rows.omitted or frame.omitted:
            with holding_warnings():  # The fit gives them.
                if len(self.frame_of(formula, on_own_rows=False)) > len(frame):
                    changes["subset"] = RowNumbers(frame.places + 1)
        return self.replay.changed(**changes).with_variables().run()

    def changes_for(self, formula: str) -> dict[str, Any]:
        """What another formula changes in the call: a start no longer suits, and some contrasts have no factor."""
        stale = {"start": None} if "start" in self.arguments else {}
        return {"formula": formula, **self._contrasts_for(formula), **stale}

    def _contrasts_for(self, formula: str) -> dict[str, Any]:
        given = self.arguments.get("contrasts") or {}
        predictors = expand(formula).predictors if given else ()
        kept = {name: how for name, how in given.items() if name in predictors or quoted_name(name) in predictors}
        return {"contrasts": kept or None} if len(kept) < len(given) else {}
