"""The "Call:" line of a printout, such as `glm(formula = y ~ x, family = binomial, data = train)`.

R keeps the text that was typed. Python passes only values, so each argument is shown by the name of the user's variable
that holds it; or else spelt out, if it is small; or else by a placeholder such as `<data>`. This is for display alone.
"""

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

# A string given for one of these is R code, and is shown without quotes.
_EXPRESSION_ARGUMENTS = {"formula", "subset", "weights", "offset", "scope"}
_MOST_SPELT_OUT = 12  # A list or dict of more values would swamp the call, and gets a placeholder.


@dataclass(frozen=True, repr=False)
class Call:
    """The call that made a result, which prints as in R. `name` is the function's name. It holds no data."""

    name: str = ""
    shown: Expression = Verbatim("")
    cutoff: int = 60  # R's `print` breaks lines after this many characters, and its `dput` after 70

    def text(self) -> str:
        """The call, broken into lines as R breaks it."""
        return deparse(self.shown, self.cutoff)

    def __repr__(self) -> str:
        return self.text()


def r_name(name: str) -> str:
    """R's spelling of a Python name: `na.action` for na_action, and `lambda` for lambda_."""
    return name.rstrip("_").replace("_", ".")


def shown_as(argument: str, value: object) -> Expression:
    """The expression by which a call shows the value of this argument."""
    if isinstance(value, str) and argument in _EXPRESSION_ARGUMENTS:
        return parse(str(value))
    # The package's own functions go by their R names, as in `family = inverse.gaussian`.
    is_our_function = inspect.isfunction(value) and str(value.__module__).startswith("statclf.")
    # Equal numbers and strings are often one object, so a variable that holds one may have nothing to do with the call.
    if is_our_function or isinstance(value, str | numbers.Number | np.generic):
        return _spelt(value)
    name = caller_name(value)
    if name:
        return Verbatim(name)
    # A dict of vectors is elsewhere taken for data, but these are the settings of a method.
    return _spelt_entries(value) if argument == "parms" and isinstance(value, Mapping) else _spelt(value)


def _spelt(value: Any) -> Expression:
    """A small value as R would write it, and any other as a placeholder."""
    if isinstance(value, str):
        return Constant(value)
    if isinstance(value, bool | np.bool_):
        return Constant(bool(value))
    if isinstance(value, numbers.Real):
        is_beyond_floats = isinstance(value, int) and not is_finite(value)
        return Verbatim("<number>") if is_beyond_floats else Constant(float(value))
    if hasattr(value, "_spelling"):  # A family knows its own text, such as binomial(link = "probit").
        return Verbatim(value._spelling)
    if hasattr(value, "_shown_call"):  # Settings know the call that made them, such as rpart.control(cp = 0.1).
        return value._shown_call
    if isinstance(value, RowNumbers):
        # Row numbers that were made as `-train` remember `train`.
        name = None if value._opposite is None else caller_name(value._opposite)
        return Verbatim(f"-{name}" if name else "<rows>")
    if callable(value) and getattr(value, "__name__", "").isidentifier():
        return Verbatim(r_name(value.__name__))
    if hasattr(value, "tocsr"):  # This comes before the test for a dict, since one kind of sparse matrix is a dict.
        return Verbatim("<matrix>")
    if _is_short_dict(value):
        return _spelt_entries(value)
    if _is_short_vector(value):
        return Invocation("c", tuple((None, _spelt(entry)) for entry in value))
    return Verbatim(_placeholder(value))


def _spelt_entries(value: Mapping[object, object]) -> Expression:
    return Invocation("list", tuple((str(key), _spelt(entry)) for key, entry in value.items()))


def _is_short_dict(value: object) -> bool:
    """Whether it is a dict of a few single values, as opposed to a dict of columns."""
    if not isinstance(value, Mapping) or len(value) > _MOST_SPELT_OUT:
        return False
    return not any(map(pd.api.types.is_list_like, value.values()))


def _is_short_vector(value: Any) -> bool:
    is_vector = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim == 1)
    return is_vector and len(value) <= _MOST_SPELT_OUT


def _placeholder(value: object) -> str:
    if isinstance(value, pd.DataFrame | Mapping) or is_dask(value) or is_foreign_frame(value):
        return "<data>"
    if callable(value):
        return "<function>"
    return "<matrix>" if getattr(value, "ndim", 1) > 1 else "<vector>"
