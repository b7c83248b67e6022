"""The call that made a result, as R would show it."""

import inspect
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statclf.inputs.caller import caller_name
from statclf.inputs.foreign import is_dask, is_foreign_frame
from statclf.inputs.vectors import is_finite
from statclf.rlang.deparser import deparse
from statclf.rlang.parser import parse
from statclf.rlang.tree import Constant, Expression, Invocation, Verbatim
from statclf.rownumbers import RowNumbers

_EXPRESSION_ARGUMENTS = {"formula", "subset", "weights", "offset", "scope"}
_SHORT = 12  # values that a call still spells out


@dataclass(frozen=True, repr=False)
class Call:
    """It prints as R's call. `name` is that of the function. It holds no data."""

    name: str = ""
    shown: Expression = Verbatim("")
    cutoff: int = 60  # R's `print` breaks lines after this many characters, and its `dput` after 70

    def text(self) -> str:
        return deparse(self.shown, self.cutoff)

    def __repr__(self) -> str:
        return self.text()


def r_name(name: str) -> str:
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
        return Verbatim(r_name(value.__name__))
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
