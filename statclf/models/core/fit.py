"""What all fits share: they are immutable, print as in R, and keep their call."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, holding_warnings, suggestion
from statclf.formulas.design import Design
from statclf.formulas.formula import Formula, names_in_texts
from statclf.formulas.frame import Frame, ModelFrame, in_memory, model_frame, new_frame
from statclf.formulas.terms import Terms, expand, updated
from statclf.inputs.frames import as_data
from statclf.models.core.any_frame import over_new_rows
from statclf.models.core.call import Call
from statclf.models.core.search import TermSearch
from statclf.models.core.verbs import Reported, Verb
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.printing.rprint import r_text
from statclf.rlang.deparser import quoted_name
from statclf.rlang.tree import names_in
from statclf.rownumbers import RowNumbers

Result = TypeVar("Result")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Record(Reported):
    """A result with R's fields, which are also reached by their R names: `result["class"]`, `result["r.squared"]`.

    As after R's `$`, the start of a name is enough where only one field has it: `result["coef"]`.
    """

    def __getitem__(self, name: str) -> Any:
        spelt = str(name).replace(".", "_")
        public = [each for each in dir(self) if not each.startswith("_")]
        known = [each for each in public if not isinstance(inspect.getattr_static(self, each), FunctionType | Verb)]
        whole = [each for each in known if each in (spelt, spelt + "_")]
        found = whole or [each for each in known if each.startswith(spelt)]
        if len(found) == 1:
            return getattr(self, found[0])
        hint = f" Call .{spelt}() instead." if spelt in public else suggestion(spelt, known)
        raise StatclfError(f"There is no field {name!r}.{hint} The fields are {', '.join(known)}.")

    # Without this, Python would iterate by asking for [0].
    __iter__ = None


def field_text(value: Any, as_in_r: Callable[[Any], str] = r_text) -> str:
    """Printing a record computes none of its lazy fields."""
    return repr(value) if hasattr(value, "__dask_graph__") else as_in_r(value)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Fit(Record):
    """The result of a function decorated with `keeps_call`. `_frame` is None for a fit to a plain matrix."""

    call: Call = field(init=False)
    _frame: Frame | None = None
    _search: TermSearch | None = field(init=False, default=None)

    @property
    def _any_frame(self) -> Frame:
        if self._frame is None:
            raise StatclfError(f"This {self.call.function.__name__} fit was made from a matrix, and has no formula.")
        return self._frame

    @property
    def _model_frame(self) -> ModelFrame:
        self._check_data()
        return in_memory(self._any_frame)

    def _check_data(self) -> None:
        """Whatever reads the fit's own rows calls this first, since a large frame shares its memory with the user's."""
        # A fit has no call until its function returns, and the user cannot change anything before then.
        if "call" in vars(self):
            self.call.check_data()

    @property
    def _design(self) -> Design:
        return self._any_frame.design

    @property
    def terms(self) -> Terms:
        return self._design.terms

    @property
    def formula(self) -> Formula:
        """The formula, with any dot written out."""
        return self.terms.formula

    def model_matrix(self, data: Any = None) -> pd.DataFrame:
        """The columns that the formula makes, for the rows of the fit or the complete rows of `data`."""
        return self._over_rows(data, lambda frame: frame.matrix())

    def update(self, formula: str | None = None, **changes: Any) -> Self:
        """Fit again with other arguments. In `formula`, a dot stands for that side of the present one."""
        if formula is not None:
            changes = self._changes_for(updated(self.terms, formula)) | changes
        return self.call.changed_by_user(**changes).run()

    def _refitted(self, formula: str, frame: ModelFrame) -> Self:
        """The fit of another formula to the rows of `frame`, even if more rows are complete in its variables."""
        changes = self._changes_for(formula)
        if self._model_frame.omitted or frame.omitted:
            with holding_warnings():  # The fit gives them.
                if len(self._frame_of(formula, on_own_rows=False)) > len(frame):
                    changes["subset"] = RowNumbers(frame.places + 1)
        return self.call.changed(**changes).run()

    def _changes_for(self, formula: str) -> dict[str, Any]:
        """What another formula changes in the call: a start no longer suits, and some contrasts have no factor."""
        stale = {"start": None} if "start" in self.call.arguments else {}
        return {"formula": formula, **self._contrasts_for(formula), **stale}

    def _contrasts_for(self, formula: str) -> dict[str, Any]:
        given = self.call.arguments.get("contrasts") or {}
        predictors = expand(formula).predictors if given else ()
        kept = {name: how for name, how in given.items() if name in predictors or quoted_name(name) in predictors}
        return {"contrasts": kept or None} if len(kept) < len(given) else {}

    def nobs(self) -> int:
        """The number of rows that the fit used."""
        return len(self._any_frame)

    def _predicted(self, newdata: Any) -> pd.Series:
        """What evaluation scores: a class for each row from a classifier, and else a number."""
        raise StatclfError(f"A {self.call.function.__name__} fit predicts no response, so it cannot be scored.")

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        """Each class's probability, a column a level, for scores such as the area under the ROC curve."""
        raise StatclfError(f"This {self.call.function.__name__} fit gives no class probabilities.")

    def _rows_to_predict(self, newdata: Any) -> ModelFrame:
        return self._model_frame if newdata is None else self._new_frame(newdata)

    @one_blas_thread()
    def _over_rows(self, newdata: Any, result: Callable[[ModelFrame], Result]) -> Result:
        """A result for each new row, or each of the fit's own. It is lazy where they are a Dask frame."""
        frame = self._any_frame
        if newdata is not None:
            return over_new_rows(newdata, self._new_frame, result)
        self._check_data()
        return frame.per_row(result)

    def _new_frame(self, newdata: Any) -> ModelFrame:
        return new_frame(self._design, newdata)

    def _frame_of(self, formula: str, *, on_own_rows: bool = True) -> ModelFrame:
        """The frame that this fit's call would make with another formula; by default, of no rows but the fit's."""
        self.call.check_columns(formula=formula)
        shared = ("subset", "weights", "offset", "na_action", "contrasts", "functions")
        given = {name: value for name, value in self.call.arguments.items() if name in shared}
        if on_own_rows and self._model_frame.omitted:
            given["subset"] = RowNumbers(self._positions + 1)
        return model_frame(formula, self._given_data, **given | self._contrasts_for(formula))

    @property
    def _given_data(self) -> Any:
        """The data as it was at the fit, of any library."""
        self._check_data()
        if self._frame is not None:
            in_memory(self._frame)
        return self.call.arguments.get("data")

    @property
    def _data(self) -> pd.DataFrame:
        """The same in pandas. Columns that the call does not use may be left out."""
        used = names_in_texts(*map(self.call.arguments.get, ("subset", "weights", "offset")))
        variables = filter(None, [self.terms.response, *self.terms.variables.values()])
        return as_data(self._given_data, "data", used.union(*map(names_in, variables)))

    @property
    def _positions(self) -> np.ndarray:
        """Where the rows of the fit stand in its data."""
        return self._model_frame.places
