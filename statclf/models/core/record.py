"""`Record`, the base class of fits, summaries, tests and other results that R holds as a list of named fields.

A field is an attribute, with underscores for the dots of R's name. The other classes here are mixins for records.
"""

import inspect
from collections.abc import Callable
from dataclasses import fields, replace
from types import FunctionType
from typing import Any, Self

import pandas as pd

from statclf.arguments import public_methods
from statclf.errors import StatclfError, suggestion
from statclf.internal import frozen_dataclass
from statclf.models.core.call import Call
from statclf.models.core.replay import Replay
from statclf.models.core.verbs import Reported, Verb
from statclf.printing.matrices import matrix_text
from statclf.printing.rprint import r_text
from statclf.printing.vectors import factor_text, vector_text
from statclf.rlang.kinds import Kind

# What the porter of R scripts knows of the `terms` of a fit.
TERMS = Kind("result", r_class="terms", printout_differs="R prints the attributes of the terms in full.")


@frozen_dataclass
class Record(Reported):
    """A result with R's fields, which are also reached by their R names: `result["class"]`, `result["r.squared"]`.

    As after R's `$`, the start of a name is enough where only one field has it: `result["coef"]`.
    """

    def __getitem__(self, name: str) -> Any:
        spelt = str(name).replace(".", "_")
        public = [attribute for attribute in dir(self) if not attribute.startswith("_")]
        known = [attribute for attribute in public if not self._is_method(attribute)]
        # A field whose name is one of Python's keywords has an underscore at its end, as `class_` has.
        found = [field for field in known if field in (spelt, spelt + "_")]
        if not found:
            found = [field for field in known if field.startswith(spelt)]
        if len(found) == 1:
            return getattr(self, found[0])
        hint = f" Call .{spelt}() instead." if spelt in public else suggestion(spelt, known)
        raise StatclfError(f"There is no field {name!r}.{hint} The fields are {', '.join(known)}.")

    def _is_method(self, name: str) -> bool:
        """It looks the name up statically, so that no costly property is computed."""
        return isinstance(inspect.getattr_static(self, name), FunctionType | Verb)

    # Without this, Python would iterate by asking for [0].
    __iter__ = None


def field_text(value: Any, as_in_r: Callable[[Any], str] = r_text) -> str:
    """A field as R would print it. A lazy Dask collection shows its own repr, so that printing doesn't compute it."""
    return repr(value) if hasattr(value, "__dask_graph__") else as_in_r(value)


@frozen_dataclass
class Replayable(Record):
    """A result that is no fit, such as a ROC curve, of a function with `keeps_call`. It can show and rerun its call."""

    call: Call = Call()
    _replay: Replay = Replay()

    def _made_by(self, replay: Replay) -> Self:
        """A copy that knows the call which made it."""
        return replace(self, call=replay.call(), _replay=replay)

    def _warn_of_dropped_rows(self) -> None:
        """Only a fit warns of them."""

    def _replayed(self) -> Replay:
        return self._replay


@public_methods
class PrintsAsList:
    """A mixin for a record that prints as R's plain list does: each public field under `$name`."""

    def __repr__(self: Any) -> str:
        names = [field.name for field in fields(self) if field.name != "call" and not field.name.startswith("_")]
        entries = []
        for name in names:
            text = field_text(getattr(self, name), _entry_text)
            entries.append(f"${name.rstrip('_')}\n{text}\n")
        return "\n".join(entries)


def _entry_text(value: pd.Series | pd.DataFrame) -> str:
    if isinstance(value, pd.DataFrame):
        return matrix_text(value)
    if isinstance(value.dtype, pd.CategoricalDtype):
        return factor_text(value.array)
    return vector_text(value)


@public_methods
class HoldsClasses:
    """A mixin for a record that is easily mistaken for its field `class_`, such as the predictions of `lda`.

    It refuses to be compared with a vector, since the two would silently differ in every row.
    """

    # These make pandas and NumPy leave the comparison to us.
    __pandas_priority__ = 5_000
    __array_ufunc__ = None
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        if getattr(other, "ndim", 0):
            raise StatclfError("This result holds more than the predicted classes. Compare its .class_ instead.")
        return NotImplemented
