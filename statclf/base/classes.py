"""Asking what kind of value something is."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.integer_gaps import are_integers_with_gaps
from statclf.base.shapes import is_one_way
from statclf.base.slots import CLASSES_WITH_SLOTS, HasSlots
from statclf.base.tibbles import classes_of
from statclf.base.values import Cells, RValue, as_doubles, cells_of, is_data, is_frame
from statclf.errors import StatclfError
from statclf.formulas.formula import Formula
from statclf.inputs.foreign import as_pandas
from statclf.inputs.results import as_plain, in_r
from statclf.printing.lists import Classed
from statclf.rlang.kinds import FLAG, LIST, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given

R_CLASSES = {"cv_glmnet": "cv.glmnet", "glm_nb": "negbin", "pcr": "mvr", "plsr": "mvr"}


def _as_r_lists_classes(given: Given) -> dict[str, bool]:
    x = given.first
    may_have_several = x.shape == "result" and x.r_class not in ("lm", "glm") or x.shape == x.mode == "any"
    return {"like_r": True} if may_have_several else {}


def _kind_of_class(given: Given) -> Kind:
    has_slots = given.first.r_class in CLASSES_WITH_SLOTS
    return Kind(printout_differs="R also shows the package of this class." if has_slots else "")


@r_function("base::class", returns=_kind_of_class, traits=Trait.IGNORES_NAMES, r_defaults=_as_r_lists_classes)
def class_(x: object, *, like_r: bool = False) -> RValue:
    """R's name for the kind of a value. A result that R has no counterpart of gives the name of its function.

    A fit other than a glm gives one name, or with `like_r` all of R's classes.
    """
    if (held := in_r(x)) is not None:
        classes = held.classes.split()
        name = getattr(getattr(x, "call", None), "name", "")
        if len(classes) > 1 and name not in ("", "glm") and not like_r:
            return R_CLASSES.get(name, name)
        return Cells(np.array(classes, dtype=object)).to_result()
    if isinstance(x, HasSlots):
        return x._r_class
    if x is None or callable(x) and not is_data(x):
        return "NULL" if x is None else "function"
    if isinstance(x, Classed):
        return Cells(np.array(x.classes, dtype=object)).to_result()
    if not is_data(x):
        return getattr(getattr(x, "call", None), "name", type(x).__name__)
    if isinstance(x, Formula):
        return "formula"
    if is_frame(frame := as_pandas(x)):
        return Cells(np.array(classes_of(frame), dtype=object)).to_result()
    if is_one_way(x):
        return "array"
    cells = as_doubles(x)
    if cells.dim is not None:
        return "table" if cells.is_table else np.array(["matrix", "array"], object) if len(cells.dim) == 2 else "array"
    if cells.is_ordered:
        return np.array(["ordered", "factor"], dtype=object)
    if isinstance(cells.values.dtype, pd.DatetimeTZDtype):
        return np.array(["POSIXct", "POSIXt"], dtype=object)
    if cells.kind == "time":
        return "difftime" if cells.values.dtype.kind == "m" else "Date"
    return "integer" if are_integers_with_gaps(cells.values) else cells.kind


def _is_kind(x: object, *kinds: str) -> bool:
    x = as_plain(x)
    return x is not None and is_data(x) and cells_of(x).kind in kinds


@r_function("base::is.numeric", returns=FLAG, traits=Trait.IGNORES_NAMES)
def is_numeric(x: object) -> bool:
    """Whether it holds numbers."""
    return _is_kind(x, "numeric", "integer")


@r_function("base::is.character", returns=FLAG, traits=Trait.IGNORES_NAMES)
def is_character(x: object) -> bool:
    """Whether it holds text."""
    return _is_kind(x, "character")


@r_function("base::is.logical", returns=FLAG)
def is_logical(x: object) -> bool:
    """Whether it holds booleans."""
    return _is_kind(x, "logical")


@r_function("base::is.factor", returns=FLAG, traits=Trait.IGNORES_NAMES)
def is_factor(x: object) -> bool:
    """Whether it is categorical."""
    return _is_kind(x, "factor")


@r_function("base::is.list", returns=FLAG)
def is_list(x: object) -> bool:
    """Whether R would hold it as a list, as it does a frame and a fit."""
    x = as_plain(x)
    return _is_kind(x, "list") or not (x is None or is_data(x) or callable(x) or isinstance(x, HasSlots))


@r_function("base::is.data.frame", returns=FLAG)
def is_data_frame(x: object) -> bool:
    """Whether it is a frame that does not stand for a matrix."""
    return is_frame(as_pandas(x))


@r_function("base::is.matrix", returns=FLAG)
def is_matrix(x: object) -> bool:
    """Whether it has two dimensions, and is no data frame."""
    x = as_plain(x)
    return is_data(x) and len(cells_of(x).dim or ()) == 2


@r_function("base::is.null", returns=FLAG, traits=Trait.EXPECTS_NULL)
def is_null(x: object) -> bool:
    """Whether it is None, which stands for R's NULL."""
    return x is None


@r_function(
    "base::class<-",
    returns=lambda given: (
        replace(given.first, r_class=str(given["value"].value)) if given.first.shape == "list" else LIST
    ),
    traits=Trait.SHARES_MEMORY,
)
def set_class(x: object, value: object) -> Classed:
    """A list with names, marked as being of the classes in `value`.

    R: `class(x) <- value`.
    """
    if not isinstance(x, Mapping):
        raise StatclfError("Only a list with names can be given a class.")
    return Classed(x, tuple(cells_of(value).texts()))


@r_function("base::inherits", returns=FLAG)
def inherits(x: object, what: object) -> bool:
    """Whether `x` is of any of these classes."""
    return not set(cells_of(class_(x, like_r=True)).texts()).isdisjoint(cells_of(what).texts())
