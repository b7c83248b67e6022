"""Using logical vectors: where they hold, whether they do, and choosing by them."""

from typing import Any

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.indexing.extracting import row_numbers
from statclf.base.shapes import dim
from statclf.base.values import Cells, RValue, cells_of, is_data, make_matrix, matrix_cells
from statclf.base.vectors import plain_vector
from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import Vector, as_vector
from statclf.rlang.choices import choose
from statclf.rlang.kinds import FLAG, NO_VALUE, ROWS, UNKNOWN, VECTOR, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given
from statclf.rownumbers import RowNumbers


@r_function("base::which", returns=ROWS, traits=Trait.IGNORES_GAPS)
def which(x: object, arr_ind: bool = False) -> RValue:
    """The positions of the true values, as `RowNumbers`. With `arr_ind`, a matrix of their rows and columns.

    >>> which(c(3, NA, 8, 9) > 5)
    [1] 3 4
    """
    cells = matrix_cells(x)
    if cells.kind != "logical" and not cells.missing().all():
        raise StatclfError(f"which takes booleans, such as x > 0, but x is {cells.kind}.")
    places = np.flatnonzero(cells.numbers() == 1)
    if not as_flag(arr_ind, "arr_ind") or len(cells.dim or ()) != 2:
        return _positions(cells, places)
    rows, columns = np.unravel_index(places, cells.dim or (), order="F")
    own = cells.names_along(0)
    return make_matrix(
        np.column_stack([rows, columns]) + 1, None if own is None else own[rows], pd.Index(["row", "col"])
    )


@r_function("base::which.min", returns=ROWS)
def which_min(x: object) -> RowNumbers:
    """The position of the first least value, counting from 1 and passing over missing ones."""
    return _first_least(x, 1)


@r_function("base::which.max", returns=ROWS)
def which_max(x: object) -> RowNumbers:
    """The position of the first greatest value, counting from 1 and passing over missing ones."""
    return _first_least(x, -1)


def _positions(cells: Cells, places: np.ndarray) -> RowNumbers:
    return row_numbers(places + 1, None if cells.names is None else cells.names[places])


def _first_least(x: object, sign: float) -> RowNumbers:
    cells = matrix_cells(x)
    values = sign * cells.numbers()
    known = np.flatnonzero(~np.isnan(values))
    return _positions(cells, known[[values[known].argmin()]] if len(known) else known)


@r_function("base::any", returns=Kind("scalar", "logical"), traits=Trait.IGNORES_NAMES)
def any_(*values: object, na_rm: bool = False) -> bool | float:
    """Whether any value is true. It is NaN if only a missing one could be."""
    numbers = _truths(values, na_rm)
    return True if np.nan_to_num(numbers).any() else np.nan if np.isnan(numbers).any() else False


@r_function("base::all", returns=Kind("scalar", "logical"), traits=Trait.IGNORES_NAMES)
def all_(*values: object, na_rm: bool = False) -> bool | float:
    """Whether every value is true. It is NaN if only a missing one could be false."""
    numbers = _truths(values, na_rm)
    return False if (numbers == 0).any() else np.nan if np.isnan(numbers).any() else True


def _truths(values: tuple[object, ...], na_rm: bool) -> np.ndarray:
    numbers = np.concatenate([np.empty(0), *(matrix_cells(each).numbers() for each in values)])
    return numbers[~np.isnan(numbers)] if as_flag(na_rm, "na_rm") else numbers


@r_function("base::isTRUE", returns=FLAG, traits=Trait.IGNORES_GAPS)
def isTRUE(x: object) -> bool:
    """Whether it is the single value TRUE."""
    return is_data(x) and (cells := cells_of(x)).kind == "logical" and len(cells) == 1 and bool(cells.numbers()[0] == 1)


def _kind_of_choices(given: Given) -> Kind:
    test, either = given["test"], given["yes"].values().joined(given["no"].values())
    if not test.is_vector:
        return UNKNOWN
    if either.mode not in ("number", "text"):
        return VECTOR
    is_complete = test.is_complete and either.is_complete
    return Kind("array", either.mode, is_complete, "float" if either.mode == "number" else "any", size=test.size)


@r_function("base::ifelse", returns=_kind_of_choices)
def ifelse(test: Any, yes: Any, no: Any) -> Any:
    """An array of `yes` where `test` holds, `no` where it fails, and a missing value where it is missing.

    The three pair by position, and a single value serves every row. A factor gives its labels.

    >>> rprint(ifelse(head(data("mtcars").mpg, 4) > 21, "high", "low"))
    [1] "low"  "low"  "high" "high"
    """
    given = {"test": as_pandas(test), "yes": as_pandas(yes), "no": as_pandas(no)}
    check_same_order(given)
    shape = dim(given["test"])
    if shape is None:
        return plain_vector(choose(*(as_vector(value, name) for name, value in given.items())))
    cells = (_cells(value, name, tuple(shape.tolist())) for name, value in given.items())
    return np.asarray(plain_vector(choose(*cells))).reshape(shape)


def _cells(value: Any, name: str, shape: tuple[int, ...]) -> Vector:
    if value is None or np.isscalar(value):
        return as_vector(value, name)
    if np.shape(value) != shape:
        raise StatclfError(f"{name} must be one value or have the shape of test, {shape}, not {np.shape(value)}.")
    return as_vector(np.ravel(value), name)


@r_function("base::stopifnot", returns=NO_VALUE, traits=Trait.INVISIBLE)
def stopifnot(*conditions: object, **named: object) -> None:
    """Stop unless every value of each condition is true. A keyword is the message for its condition."""
    numbered = {f"Condition {place} of stopifnot does not hold.": each for place, each in enumerate(conditions, 1)}
    for message, condition in (numbered | named).items():
        if all_(condition) is not True:
            raise StatclfError(message)
