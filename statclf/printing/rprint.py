"""Print a Python value as R prints its counterpart."""

import inspect
import numbers
from typing import Any

import numpy as np
import pandas as pd

from statclf.arguments import public_function
from statclf.errors import StatclfError, brief
from statclf.placeholders import Placeholder, shows_placeholders
from statclf.printing.arrays import array_text
from statclf.printing.attached import with_attached_text
from statclf.printing.cells import (
    are_classes,
    counts_from_zero,
    is_named_factor,
    is_unnamed_column,
    label_text,
    mode_of,
)
from statclf.printing.data_tables import data_table_text, is_data_table
from statclf.printing.lists import ListMatrix, is_r_list, list_text
from statclf.printing.matrices import frame_text, is_matrix, list_matrix_text, matrix_text, printer_of
from statclf.printing.vectors import factor_text, named_vector_text, vector_text
from statclf.rownumbers import RowNumbers

_SCALARS = str | numbers.Real | np.bool_ | type(pd.NA)
_VECTORS = pd.Series | pd.Index | pd.api.extensions.ExtensionArray


@public_function
@shows_placeholders
def rprint(x: object, digits: int | None = None) -> None:
    """Print a scalar, list, array, Series, data frame or table as R would, to `digits` significant digits.

    A categorical Series prints as a factor. Any other prints as a named vector if its index is text, or if it has
    no name and is not indexed 0, 1, 2… A dict prints as R's list. An object with no counterpart in R prints as its
    `repr`.

    R: `base::print`.

    >>> rprint(data("faithful").mean(), digits=3)
    eruptions   waiting
         3.49     70.90
    """
    if digits is not None and not (isinstance(digits, numbers.Real) and digits in range(1, 23)):
        raise StatclfError(
            f"digits must be a whole number from 1 to 22, not {brief(digits)}. rprint prints one value at a time."
        )
    if inspect.ismethod(x):  # R's fit$coef, typed as fit.coef
        raise StatclfError(f"{x.__name__} is a method, not a value. Call it, as in x.{x.__name__}().")
    text = r_text(x, None if digits is None else int(digits))
    if not _is_picture(x):
        print(text)


def _is_picture(x: object) -> bool:
    """R prints a ggplot by drawing it, also where it is the entry of a list."""
    return hasattr(type(x), "_show_as_picture")


def r_text(x: Any, digits: int | None = None) -> str:
    if x is None:
        return "NULL"
    if _is_picture(x):
        x._show_as_picture()
        return ""
    if type(x) is Placeholder:
        return repr(x)
    if isinstance(x, pd.DataFrame):
        if (printer := printer_of(x)) is not None:
            return printer(x, digits)
        if is_data_table(x):
            return data_table_text(x, digits)
        return matrix_text(x, digits) if is_matrix(x) else frame_text(x, digits)
    if isinstance(x, ListMatrix):
        return list_matrix_text(x, digits)
    if isinstance(x, dict | list | tuple) and is_r_list(x) and not hasattr(x, "_fields"):
        return list_text(x, lambda entry: r_text(entry, digits))
    if isinstance(x, RowNumbers):
        return repr(x)
    if isinstance(x, pd.MultiIndex):
        return vector_text(x.to_flat_index().map(label_text), digits)
    if isinstance(x, pd.Timestamp) or x is pd.NaT:
        x = pd.DatetimeIndex([x])
    if isinstance(x, _VECTORS):
        series = x if isinstance(x, pd.Series) else pd.Series(x)
        return with_attached_text(series, _series_text(series, digits), digits)
    # A subclass with a printout of its own, such as a formula or a log-likelihood, is no plain scalar.
    array = None if type(x).__module__.startswith("statclf.") and isinstance(x, str | float) else _as_array(x)
    if array is not None:
        return (vector_text if array.ndim == 1 else matrix_text if array.ndim == 2 else array_text)(array, digits)
    if digits is None:
        return repr(x)
    if hasattr(x, "_printout"):
        return x._printout(digits)
    raise StatclfError(f"rprint cannot apply digits to this {type(x).__name__}. Use options(digits=…) instead.")


def _as_array(x: Any) -> np.ndarray | None:
    """An array of at least one dimension, or None for what is no vector, matrix or array."""
    if isinstance(x, np.ndarray):
        return np.atleast_1d(np.array(x.tolist(), dtype=object) if np.ma.is_masked(x) else np.asarray(x))
    if not isinstance(x, _SCALARS | list | tuple | range):
        return None
    if not isinstance(x, _SCALARS) and len(x) == 0:
        return np.empty(0, bool)
    try:
        # As objects, since NumPy would turn [nan, "a"] into "nan".
        array = np.atleast_1d(np.array(x, dtype=object))
    except ValueError:
        return None
    return array if all(map(pd.api.types.is_scalar, array.flat)) else None


def _series_text(series: pd.Series, digits: int | None) -> str:
    if str(series.dtype).startswith("dictionary"):
        series = series.array.__arrow_array__().to_pandas()
    if isinstance(series.dtype, pd.CategoricalDtype):
        return factor_text(series.array, series.index if is_named_factor(series) else None)
    if series.empty and series.dtype.kind == "M":
        return "Date of length 0"
    has_text_index = mode_of(series.index) == "character" and not isinstance(series.index, pd.DatetimeIndex)
    has_text_index &= not is_unnamed_column(series)
    if has_text_index or are_classes(series.index) or (series.name is None and not counts_from_zero(series.index)):
        return named_vector_text(series.index, series, digits)
    return vector_text(series, digits)
