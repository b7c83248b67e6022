"""The call that made a fit: kept whole for `update` to replay, and shown as R would show it."""

import functools
import inspect
import numbers
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from statclf.arguments import matched, refuse_unknown, what_it_takes
from statclf.errors import ArgumentError
from statclf.inputs.caller import caller_name
from statclf.inputs.foreign import collected, is_dask, is_foreign_frame
from statclf.inputs.labels import check_same_order
from statclf.inputs.snapshots import Checksum, is_large, snapshot, snapshot_of_columns
from statclf.inputs.vectors import is_finite
from statclf.models.core.own_columns import OwnColumns
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.rlang.deparser import deparse
from statclf.rlang.parser import parse
from statclf.rlang.tree import Constant, Expression, Invocation, Verbatim
from statclf.rownumbers import RowNumbers

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_EXPRESSION_ARGUMENTS = {"formula", "subset", "weights", "offset", "scope"}
_SHORT = 12  # values that a call still spells out
# The arguments that have a value for each row, and so pair with one another by position.
_ROW_ARGUMENTS = ("data", "x", "y", "grouping", "response", "predictor", "subset", "weights", "offset", "foldid")


@dataclass(frozen=True, repr=False)
class Call:
    """The `function` that made a result, and its `arguments`. It prints as R's call, and `update` runs it again."""

    function: Callable[..., Any]
    arguments: dict[str, Any]  # those that the user gave, as they were then
    shown: dict[str, Expression]
    unnamed: Collection[str] = ()
    dots: Collection[str] = ()
    _checksum: Checksum | None = None  # of the columns of large data, which are shared with the user and not copied
    _pickled_columns: OwnColumns | None = None  # after unpickling, the only columns that the data still has

    def check_data(self) -> None:
        """Refuse to go on if the data has been overwritten since the call. Whatever reads a fit's rows asks this."""
        if self._checksum is not None:
            self._checksum.check()

    def check_columns(self, **changes: object) -> None:
        """Refuse changes to an unpickled call that need a column which the pickle has left out."""
        if self._pickled_columns is not None:
            self._pickled_columns.refuse_more(self.arguments | changes)

    def __getstate__(self) -> dict[str, object]:
        """A pickle may travel far, so it holds no column of the data but the model's own."""
        self.check_data()
        state = vars(self) | {"_checksum": None}
        if "data" in self.arguments and self._pickled_columns is None:
            own = OwnColumns.of(self.arguments)
            state["arguments"] = self.arguments | {"data": own.of_data(self.arguments["data"])}
            state["_pickled_columns"] = own
        return state

    def __deepcopy__(self, memo: object) -> "Call":
        """A call never changes, and a copy by way of `__getstate__` would lose columns."""
        return self

    def text(self, cutoff: float = 60) -> str:
        """The call in R's spelling. R's `print` and `deparse` break after 60 characters, its `dput` after 70."""
        order = list(_signature(self.function).parameters)
        given = [name for name in dict.fromkeys(["formula", "data"] * ("x" in order) + order) if name in self.shown]
        as_typed = (name for name in self.shown if name in self.dots)
        given = [next(as_typed) if name in self.dots else name for name in given]
        # R has cv.glm and cv.glmnet. A function that it lacks, such as logistic_gd, keeps its underscores.
        function = self.function.__name__.replace("cv_glm", "cv.glm")
        spelt = str if "_" in function else _r_name
        named = tuple((None if name in self.unnamed else spelt(name), self.shown[name]) for name in given)
        return deparse(Invocation(function, named), cutoff)

    def __repr__(self) -> str:
        return self.text()

    def changed(self, **changes: Any) -> "Call":
        """The call with other values for some arguments. None removes one."""
        known = _signature(self.function).parameters
        refuse_unknown(self.function.__name__, changes, known)
        given = {name: value for name, value in changes.items() if value is not None}
        for name in changes.keys() - given.keys():
            if known[name].default is inspect.Parameter.empty:
                takes = what_it_takes(_signature(self.function))
                raise ArgumentError(f"{self.function.__name__} needs the argument '{name}', which is None. {takes}")
        arguments = {name: value for name, value in self.arguments.items() if name not in changes}
        shown = {name: value for name, value in self.shown.items() if name not in changes}
        shown |= {name: shown_as(name, value) for name, value in given.items()}
        if "data" not in changes:
            self.check_data()
            self.check_columns(**changes)
        for name, value in given.items():
            value = collected(value)
            arguments[name] = value if name == "data" and is_large(value) else snapshot(value)
        checksum = None
        if is_large(arguments.get("data")):
            own = OwnColumns.of(arguments)
            arguments["data"], checksum = snapshot_of_columns(arguments["data"], own.used | own.removed)
        pickled = None if "data" in changes else self._pickled_columns
        return replace(self, arguments=arguments, shown=shown, _checksum=checksum, _pickled_columns=pickled)

    def changed_by_user(self, **changes: Any) -> "Call":
        """`changed`, after a check that the vectors pair up. Folds skip it: their labels could match by chance."""
        if not changes.keys().isdisjoint(_ROW_ARGUMENTS):
            arguments = self.arguments | changes
            check_same_order({name: arguments[name] for name in _ROW_ARGUMENTS if name in arguments})
        return self.changed(**changes)

    @one_blas_thread()
    def run(self) -> Any:
        result = inspect.unwrap(self.function)(**self.arguments)
        # A result is frozen for users, and gets its call here so that no fitting function has to pass it along.
        object.__setattr__(result, "call", self)
        return result


def keeps_call(
    *, unnamed: Collection[str] = (), dots: Collection[str] = ()
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """Make a function work on a snapshot of its arguments, and put its call on its result as `.call`.

    The arguments in `unnamed` are shown without their names, as R shows `lda(y ~ x, data = d)`, and those that R
    takes in its `dots` in the order typed. A function that takes `(x, y, *, formula, data)` gets a string in first
    place as `formula`, and what is in second place as `data`.
    """

    def decorate(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        @functools.wraps(function)
        def recorded(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
            given = matched(function.__name__, _signature(recorded), args, kwargs)
            given = {name: value for name, value in given.items() if name not in kwargs} | kwargs
            first, second, *others = _signature(recorded).parameters
            if isinstance(given.get(first), str) and "formula" in others:
                given = _as_formula_form(given, first, second)
            return Call(recorded, {}, {}, unnamed, dots).changed_by_user(**given).run()

        return recorded

    return decorate


def _as_formula_form(given: dict[str, Any], first: str, second: str) -> dict[str, Any]:
    renamed = {{first: "formula", second: "data"}.get(name, name): value for name, value in given.items()}
    if len(renamed) < len(given):
        raise ArgumentError(f"Give either a formula and data, or {first} and {second}.")
    return renamed


@functools.cache
def _signature(function: Callable[..., Any]) -> inspect.Signature:
    return inspect.signature(function)


def _r_name(name: str) -> str:
    return name.rstrip("_").replace("_", ".")


def _is_sparse(value: Any) -> bool:
    return hasattr(value, "tocsr")


def shown_as(argument: str, value: Any) -> Expression:
    if isinstance(value, str) and argument in _EXPRESSION_ARGUMENTS:
        return parse(str(value))
    # The package's own functions go by their R names, as in `family = inverse.gaussian`.
    ours = inspect.isfunction(value) and str(value.__module__).startswith("statclf.")
    # Equal numbers and strings are often one object, so their identity says nothing.
    name = None if ours or isinstance(value, str | numbers.Number | np.generic) else caller_name(value)
    return Verbatim(name) if name else _spelt(value)


def _spelt(value: Any) -> Expression:
    """A small value as R would write it, or a short placeholder."""
    if isinstance(value, str | bool | np.bool_):
        return Constant(value if isinstance(value, str) else bool(value))
    if isinstance(value, numbers.Real):
        return Verbatim("<number>") if isinstance(value, int) and not is_finite(value) else Constant(float(value))
    if hasattr(value, "_spelling"):
        return Verbatim(value._spelling)
    if isinstance(value, RowNumbers):
        name = None if value._opposite is None else caller_name(value._opposite)
        return Verbatim(f"-{name}" if name else "<rows>")
    if callable(value) and getattr(value, "__name__", "").isidentifier():
        return Verbatim(_r_name(value.__name__))
    if _is_sparse(value):
        return Verbatim("<matrix>")
    if isinstance(value, Mapping) and len(value) <= _SHORT and not any(map(pd.api.types.is_list_like, value.values())):
        return Invocation("list", tuple((str(key), _spelt(entry)) for key, entry in value.items()))
    is_vector = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim == 1)
    if is_vector and len(value) <= _SHORT:
        return Invocation("c", tuple((None, _spelt(entry)) for entry in value))
    if isinstance(value, pd.DataFrame | Mapping) or is_dask(value) or is_foreign_frame(value):
        return Verbatim("<data>")
    return Verbatim("<function>" if callable(value) else "<matrix>" if getattr(value, "ndim", 1) > 1 else "<vector>")
