"""Changing a value's kind, and asking for it."""

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.base.contingency_table import Table
from statclf.base.everyday.making import data_frame, table_as_frame, unlist
from statclf.base.values import (
    Cells,
    RValue,
    as_doubles,
    cells_of,
    column_cells,
    entries_of,
    is_data,
    is_frame,
    make_list,
    matrix_cells,
    name_texts,
    plain_booleans,
    shaped_like,
)
from statclf.base.vectors import factor
from statclf.errors import StatclfError
from statclf.formulas.formula import Formula, sides, two_sided
from statclf.inputs.accepted import Array
from statclf.inputs.caller import caller_name
from statclf.inputs.factors import make_factor
from statclf.inputs.foreign import as_pandas
from statclf.printing.lists import Classed
from statclf.rlang import groupings
from statclf.rlang.functions import FUNCTIONS
from statclf.rlang.state import Memory, State
from statclf.rlang.times import as_date, as_pandas_times, as_times

_LOGICAL_WORDS = {"T": 1, "TRUE": 1, "true": 1, "True": 1, "F": 0, "FALSE": 0, "false": 0, "False": 0}


R_CLASSES = {"cv_glmnet": "cv.glmnet", "glm_nb": "negbin", "pcr": "mvr", "plsr": "mvr"}


def _fresh(name: str) -> State:
    """At the prompt, a function of formulas has no new rows to remember anything for."""
    return State(Memory(), name, None)


def _flat(x: object) -> Cells:
    cells = cells_of(x)
    if cells.is_list and any(len(cells_of(entry)) != 1 for entry in cells.values):
        raise StatclfError("x is a list or a data frame, whose entries are not single values. Use unlist first.")
    return cells_of(unlist(x)) if cells.is_list else cells


def _one_or_many(x: object, values: Array) -> RValue:
    return Cells(values).to_result() if pd.api.types.is_scalar(x) else Cells(values).to_vector()


@checks_arguments
def as_numeric(x: object) -> RValue:
    """Plain numbers, with no names. A factor gives its levels' positions, and text that is no number is an error.

    R: `base::as.numeric`.
    """
    return _one_or_many(x, FUNCTIONS["as.numeric"].compute(as_times(_flat(x).values), state=_fresh("x")))


@checks_arguments
def as_integer(x: object) -> RValue:
    """Whole numbers, cut towards zero. With a missing value they stay floats.

    R: `base::as.integer`.
    """
    values = np.trunc(np.atleast_1d(as_numeric(x)))
    return _one_or_many(x, values.astype(np.int64) if (np.abs(values) < 2**63).all() else values)


@checks_arguments
def as_logical(x: object) -> RValue:
    """Whether numbers differ from zero. Of text, TRUE, true, T and their opposites count, and the rest is missing.

    R: `base::as.logical`.
    """
    cells = _flat(x)
    is_text = cells.kind in ("character", "factor")
    numbers = (
        np.array([_LOGICAL_WORDS.get(text, np.nan) for text in cells.texts()], float) if is_text else cells.numbers()
    )
    return _one_or_many(x, plain_booleans(numbers))


@checks_arguments
def as_character(x: object) -> RValue:
    """Text, in which numbers have up to 15 digits.

    R: `base::as.character`.
    """
    return _one_or_many(x, cells_of(x).texts())


@checks_arguments
def as_factor(x: object) -> pd.Series:
    """A factor as it is, with any unused levels, and else `factor(x)`.

    R: `base::as.factor`.
    """
    x = as_pandas(x)
    is_given = isinstance(getattr(x, "dtype", None), pd.CategoricalDtype)
    return pd.Series(x, copy=True) if is_given else factor(x if isinstance(x, pd.Series) else _flat(x).values)


@checks_arguments
def as_Date(x: object, format: str | None = None, *, origin: object = None) -> RValue:
    """Dates from text, from times, or from days since `origin`.

    R: `base::as.Date`.
    """
    dates = as_date(as_times(_flat(x).values), format, origin=origin, state=_fresh("as_Date"))
    return shaped_like(x, as_pandas_times(dates))


@checks_arguments
def as_vector(x: object) -> RValue:
    """The cells with no names or dimensions. A factor gives its labels.

    R: `base::as.vector`.
    """
    cells = cells_of(x)
    return x if cells.is_list else Cells(cells.texts() if cells.kind == "factor" else cells.values).to_result()


@checks_arguments
def as_list(x: object) -> RValue:
    """A list of the values of a vector, or of the columns of a frame.

    R: `base::as.list`.
    """
    return make_list(entries_of(x), cells_of(x).names)


@checks_arguments
def as_matrix(x: object) -> RValue:
    """A frame or vector as a matrix. If some column is text, all become text.

    R: `base::as.matrix`.
    """
    cells = matrix_cells(x)
    if cells.dim is None or len(cells.dim) == 1:
        return Cells(cells.values, None, (len(cells), 1), (cells.names, None)).to_matrix()
    return cells.to_python()


@checks_arguments
def data_matrix(frame: object) -> RValue:
    """A frame as a matrix of numbers, in which factors and text are their levels' positions.

    R: `base::data.matrix`.
    """
    frame = as_pandas(frame)
    if not isinstance(frame, pd.DataFrame):
        return as_matrix(frame)
    columns = (column_cells(frame, at) for at in range(frame.shape[1]))
    numbers = [as_numeric(as_factor(each.values) if each.kind == "character" else each.values) for each in columns]
    return as_matrix(pd.DataFrame(dict(enumerate(numbers)), frame.index).set_axis(frame.columns, axis=1))


@checks_arguments
def as_data_frame(x: object, *, stringsAsFactors: bool = False) -> pd.DataFrame:
    """A matrix, list or vector as a frame. A table gets a row for each cell.

    R: `base::as.data.frame`.
    """
    x = as_pandas(x)
    if isinstance(x, Table):
        return table_as_frame(x)
    cells = cells_of(x)
    if not cells.is_list and len(cells.dim or ()) < 2:
        return data_frame({caller_name(x) or "x": x}, check_names=False, stringsAsFactors=stringsAsFactors)
    frame = data_frame(x, check_names=False, stringsAsFactors=stringsAsFactors)
    if cells.is_list:
        return frame
    names = cells.names_along(1)
    own = [""] * frame.shape[1] if names is None else name_texts(names)
    return frame.set_axis([own[at] or f"V{at + 1}" for at in range(frame.shape[1])], axis=1)


@checks_arguments
def as_formula(object: object) -> Formula:
    """A formula from its text, which prints as in R.

    R: `stats::as.formula`.
    """
    return two_sided(*sides(cells_of(object).to_result()))


@checks_arguments
def cut(
    x: object,
    breaks: object,
    labels: object = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: float = 3,
    ordered_result: bool = False,
) -> RValue:
    """A factor of the interval in which each value lies. `breaks` gives their ends, or their number.

    R: `base::cut`.
    """
    options = labels, include_lowest, right, dig_lab, ordered_result
    bands = groupings.cut(cells_of(x).numbers(), cells_of(breaks).numbers("breaks"), *options, state=_fresh("cut"))
    return _like_column(x, bands) if isinstance(bands, pd.Categorical) else bands


def _like_column(x: object, values: pd.Categorical) -> pd.Series:
    return shaped_like(x, values) if isinstance(x, pd.Series) else factor(values, values.categories)


@checks_arguments
def relevel(x: object, ref: object) -> pd.Series:
    """The factor with the level `ref` first, which makes it the baseline of a model.

    R: `stats::relevel`.
    """
    return _like_column(x, groupings.relevel(cells_of(x).values, ref, state=_fresh("relevel")))


@checks_arguments
def droplevels(x: object) -> RValue:
    """A factor, or each factor of a frame, without the levels that do not occur.

    R: `base::droplevels`.
    """
    x = as_pandas(x)
    if not isinstance(x, pd.DataFrame):
        return factor(x)
    frame = x.copy()
    for at in np.flatnonzero([isinstance(dtype, pd.CategoricalDtype) for dtype in x.dtypes]):
        frame.isetitem(at, factor(x.iloc[:, at]))
    return frame


@checks_arguments
def set_levels(x: object, value: object) -> pd.Series:
    """The factor with its levels renamed in order. Those of one name merge, and further names add levels.

    R: `levels(x) <- value`.
    """
    given, names = as_factor(x), cells_of(value).texts()
    count = len(given.cat.categories)
    if len(names) < count:
        raise StatclfError(f"The factor has {count} levels, but there are only {len(names)} names.")
    return shaped_like(
        given, make_factor(given.cat.codes, "x", np.arange(len(names)), names, given.cat.ordered or None)
    )


@checks_arguments
def nlevels(x: object) -> int:
    """The number of levels of a factor, and 0 for anything else.

    R: `base::nlevels`.
    """
    return len(as_factor(x).cat.categories) if is_factor(x) else 0


@checks_arguments
def class_(x: object) -> RValue:
    """R's name for the kind of a value. A fit gives the name of its function.

    R: `base::class`.
    """
    if x is None or callable(x) and not is_data(x):
        return "NULL" if x is None else "function"
    if isinstance(x, Classed):
        return Cells(np.array(x.classes, dtype=object)).to_result()
    if not is_data(x):
        name = getattr(getattr(x, "call", None), "name", type(x).__name__)
        return np.array(["glm", "lm"], dtype=object) if name == "glm" else R_CLASSES.get(name, name)
    if isinstance(x, Formula) or is_frame(as_pandas(x)):
        return "formula" if isinstance(x, Formula) else "data.frame"
    cells = as_doubles(x)
    if cells.dim is not None:
        return "table" if cells.is_table else np.array(["matrix", "array"], object) if len(cells.dim) == 2 else "array"
    if cells.is_ordered:
        return np.array(["ordered", "factor"], dtype=object)
    return "Date" if cells.kind == "time" else cells.kind


def _is_kind(x: object, *kinds: str) -> bool:
    return x is not None and is_data(x) and cells_of(x).kind in kinds


@checks_arguments
def is_numeric(x: object) -> bool:
    """Whether it holds numbers.

    R: `base::is.numeric`.
    """
    return _is_kind(x, "numeric", "integer")


@checks_arguments
def is_character(x: object) -> bool:
    """Whether it holds text.

    R: `base::is.character`.
    """
    return _is_kind(x, "character")


@checks_arguments
def is_logical(x: object) -> bool:
    """Whether it holds booleans.

    R: `base::is.logical`.
    """
    return _is_kind(x, "logical")


@checks_arguments
def is_factor(x: object) -> bool:
    """Whether it is categorical.

    R: `base::is.factor`.
    """
    return _is_kind(x, "factor")


@checks_arguments
def is_list(x: object) -> bool:
    """Whether R would hold it as a list, as it does a frame and a fit.

    R: `base::is.list`.
    """
    return _is_kind(x, "list") or not (x is None or is_data(x) or callable(x))


@checks_arguments
def is_data_frame(x: object) -> bool:
    """Whether it is a frame that does not stand for a matrix.

    R: `base::is.data.frame`.
    """
    return is_frame(as_pandas(x))


@checks_arguments
def is_matrix(x: object) -> bool:
    """Whether it has two dimensions, and is no data frame.

    R: `base::is.matrix`.
    """
    return is_data(x) and len(cells_of(x).dim or ()) == 2


@checks_arguments
def is_null(x: object) -> bool:
    """Whether it is None, which stands for R's NULL.

    R: `base::is.null`.
    """
    return x is None
