"""What ported scripts call where R's language has a rule of its own, or where only the running script can decide."""

from collections.abc import Callable, Mapping
from typing import NoReturn, TypeVar

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.base.everyday.asking import all_
from statclf.base.everyday.conversions import class_
from statclf.base.everyday.making import data_frame
from statclf.base.frames import names
from statclf.base.indexing.extracting import element1
from statclf.base.values import Cells, RValue, cells_of, is_data, is_frame
from statclf.errors import StatclfError, suggestion
from statclf.printing.lists import Classed
from statclf.printing.matrices import frame_text, heading_of, marked_as_sparse
from statclf.printing.rprint import rprint
from statclf.printing.vectors import named_cells_text, numbered_cells_text
from statclf.rownumbers import RowNumbers

Value = TypeVar("Value")
Methods = Mapping[str, Callable[..., object]]


@checks_arguments
def not_ported(line: int, reason: str) -> NoReturn:
    """Stop, in the place of a statement that could not be ported.

    R: none.
    """
    raise StatclfError(f"Line {line} of the R script is not ported: {reason}.")


@checks_arguments
def printed(x: Value, digits: int | None = None, *, quote: bool = True, row_names: bool = True) -> Value:
    """Print a value as `rprint` does, and return it. Text may go without quotes, and a frame without its row names.

    R: `base::print`.
    """
    if not row_names and is_frame(x):
        print(frame_text(x, digits, has_row_names=False))  # type: ignore[arg-type]
    elif not quote and is_data(x) and not is_frame(x) and (cells := cells_of(x)).kind == "character":
        print(_unquoted(cells))
    else:
        rprint(x, digits)
    return x


def _unquoted(cells: Cells) -> str:
    texts = ["<NA>" if text is None else text for text in cells.values]
    if cells.dim is not None:
        raise StatclfError("quote=False is for a vector. To print a matrix so, use as_data_frame.")
    return numbered_cells_text(texts, right=False) if cells.names is None else named_cells_text(cells.names, texts)


@checks_arguments
def echo(x: object, methods: Methods | None = None) -> None:
    """Print a value unless it is None, by one of these `methods` if it has their class.

    R: none. It is what the prompt does with the result of a function that may return nothing.
    """
    if x is not None:
        method_for(x, methods or {}, rprint)(x)


@checks_arguments
def stopifnot(*conditions: object, **named: object) -> None:
    """Stop unless every value of each condition is true. A keyword is the message for its condition.

    R: `base::stopifnot`.
    """
    numbered = {f"Condition {place} of stopifnot does not hold.": each for place, each in enumerate(conditions, 1)}
    for message, condition in (numbered | named).items():
        if all_(condition) is not True:
            raise StatclfError(message)


@checks_arguments
def column_of(frame: object, name: str) -> RValue:
    """The column or entry of just this name.

    R: a variable of `attach` or `with`.
    """
    if (column := column_or(frame, name, None)) is None:
        known = names(frame)
        raise StatclfError(
            f"There is no variable or column '{name}'.{suggestion(name, () if known is None else known)}"
        )
    return column


@checks_arguments
def column_or(frame: object, name: str, otherwise: object) -> RValue:
    """The column or entry of this name if there is one, and else the other value.

    R: a variable of `attach` or `with`, where a column may hide another variable.
    """
    known = names(frame) if isinstance(frame, pd.DataFrame | Mapping) else None
    return element1(frame, name) if known is not None and name in known else otherwise


@checks_arguments
def as_columns(x: object, name: str) -> pd.DataFrame:
    """A frame of a matrix, list or frame; or of a vector, whose column takes this name.

    R: an argument of `data.frame` that has no name.
    """
    cells = cells_of(x)
    is_vector = (
        not cells.is_list
        and not cells.is_table
        and (cells.dim is None or cells.dim[1:] == (1,) and cells.names_along(1) is None)
    )
    return data_frame({name: x} if is_vector else x, check_names=False)


@checks_arguments
def row_selector(x: object) -> RValue:
    """A mask as it is, and numbers as `RowNumbers` that count from 1.

    R: a value of `subset`.
    """
    if x is None or isinstance(x, RowNumbers) or (cells := cells_of(x)).kind == "logical":
        return x
    numbers = np.trunc(cells.numbers("subset"))
    return RowNumbers(numbers[numbers != 0])


@checks_arguments
def as_sparse(x: pd.Series | pd.DataFrame) -> RValue:
    """The coefficients of `glmnet` as a matrix that prints a dot for each zero. For several classes, a list of those.

    R: the class `dgCMatrix`.
    """
    frame = x.to_frame(heading_of(x)) if isinstance(x, pd.Series) else x.copy()
    if isinstance(frame.columns, pd.MultiIndex):
        return {group: as_sparse(frame[group]) for group in frame.columns.unique(0)}
    return marked_as_sparse(frame)


@checks_arguments
def set_class(x: object, value: object) -> Classed:
    """A list with names, marked as being of the classes in `value`.

    R: `class(x) <- value`.
    """
    if not isinstance(x, Mapping):
        raise StatclfError("Only a list with names can be given a class.")
    return Classed(x, tuple(cells_of(value).texts()))


@checks_arguments
def inherits(x: object, what: object) -> bool:
    """Whether `x` is of any of these classes.

    R: `base::inherits`.
    """
    return not set(cells_of(class_(x)).texts()).isdisjoint(cells_of(what).texts())


@checks_arguments
def method_for(x: object, methods: Methods, default: Callable[..., object] | None = None) -> Callable[..., object]:
    """The function in `methods` for the class of `x`. Failing that, the one called "default", or else `default`.

    R: `base::UseMethod`.
    """
    classes = cells_of(class_(x)).texts().tolist() if methods else []
    candidates = [*classes, *(["numeric"] if "integer" in classes else []), "default"]
    found = next((methods[name] for name in candidates if name in methods), default)
    if found is None:
        raise StatclfError(f"There is no method for a value of class {classes[0] if classes else type(x).__name__}.")
    return found
