"""Results with R's fields."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from types import FunctionType
from typing import Any, Self

import pandas as pd

from statclf.errors import StatclfError, suggestion
from statclf.models.core.call import Call
from statclf.models.core.replay import Replay
from statclf.models.core.verbs import Reported, Verb
from statclf.printing.matrices import matrix_text
from statclf.printing.rprint import r_text
from statclf.printing.vectors import factor_text, vector_text
from statclf.rlang.kinds import Kind

TERMS = Kind("result", r_class="terms", printout_differs="R prints the attributes of the terms in full.")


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
class Replayable(Record):
    """The result of a function with `keeps_call` that is not a fit."""

    call: Call = Call()
    _replay: Replay = Replay()

    def _made_by(self, replay: Replay) -> Self:
        return replace(self, call=replay.call(), _replay=replay)

    def _replayed(self) -> Replay:
        return self._replay


class PrintsAsList:
    """For a result that R holds in a list: each public field under its name."""

    def __repr__(self: Any) -> str:
        names = [field.name for field in fields(self) if field.name != "call" and not field.name.startswith("_")]
        return "\n".join(f"${name.rstrip('_')}\n{field_text(getattr(self, name), _entry_text)}\n" for name in names)


def _entry_text(value: pd.Series | pd.DataFrame) -> str:
    if isinstance(value, pd.DataFrame):
        return matrix_text(value)
    return factor_text(value.array) if isinstance(value.dtype, pd.CategoricalDtype) else vector_text(value)


class HoldsClasses:
    """A record that is easily mistaken for its `class_`. Compared with a vector, it would differ in every row."""

    # These make pandas and NumPy leave the comparison to us.
    __pandas_priority__ = 5_000
    __array_ufunc__ = None
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        if getattr(other, "ndim", 0):
            raise StatclfError("This result holds more than the predicted classes. Compare its .class_ instead.")
        return NotImplemented
