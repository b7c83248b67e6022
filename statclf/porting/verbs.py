"""What only ports call: where R's language has a rule of its own, or where only the running script can decide."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from traceback import walk_stack
from types import CodeType
from typing import NoReturn

import numpy as np
import pandas as pd

from statclf.base.classes import class_
from statclf.base.frames import data_frame
from statclf.base.indexing.extracting import element1
from statclf.base.names import names
from statclf.base.values import RValue, cells_of, is_data
from statclf.errors import StatclfError, UnsupportedError, suggestion
from statclf.inputs.vectors import as_number
from statclf.placeholders import Placeholder, shows_placeholders
from statclf.printing.matrices import heading_of, marked_as_sparse
from statclf.printing.numbers import format_number
from statclf.printing.rprint import r_text, rprint
from statclf.rlang.records import Trait, r_function
from statclf.rownumbers import RowNumbers

Methods = Mapping[str, Callable[..., object]]

# A skipped line is announced once for each top-level line that reaches it, and not at each turn of a loop. The code
# that ran is kept, so that no other takes its id.
_announced: dict[tuple[int, int, int], CodeType | None] = {}


@dataclass(frozen=True, repr=False)
class TimeDifference:
    printout: str

    def __repr__(self) -> str:
        return self.printout


@r_function()
def not_ported(line: int, reason: str) -> NoReturn:
    """Stop, in the place of a statement that is not ported, and on which later ones may depend.

    R: none.
    """
    raise UnsupportedError(f"Line {line} of the R script is not ported: {reason}.")


@r_function()
def skipped(line: int, reason: str) -> RValue:
    """Say on standard error that a statement is not ported, and give a placeholder for its value.

    The placeholder can be printed. Any other use of it raises an error that names the line.

    R: none.
    """
    top = next((frame for frame, _ in walk_stack(sys._getframe()) if frame.f_code.co_name == "<module>"), None)
    occasion = (line, id(top.f_code), top.f_lineno) if top else (line, 0, 0)
    if occasion not in _announced:
        _announced[occasion] = top and top.f_code
        print(f"Line {line} of the R script is skipped: {reason}.", file=sys.stderr)
    return Placeholder(line, reason)


@r_function()
@shows_placeholders
def echo(x: object, methods: Methods | None = None) -> None:
    """Print a value unless it is None, by one of these `methods` if it has their class.

    R: none. It is what the prompt does with the result of a function that may return nothing.
    """
    if type(x) is Placeholder:
        rprint(x)
    elif x is not None:
        method_for(x, methods or {}, rprint)(x)


@r_function(traits=Trait.SHARES_MEMORY)
def column_of(frame: object, name: str) -> RValue:
    """The column or entry of just this name.

    R: a variable of `attach` or `with`.
    """
    if (column := column_or(frame, name, None)) is None:
        known = names(frame, like_r=True)
        raise StatclfError(
            f"There is no variable or column '{name}'.{suggestion(name, () if known is None else known)}"
        )
    return column


@r_function(traits=Trait.SHARES_MEMORY)
@shows_placeholders
def column_or(frame: object, name: str, otherwise: object) -> RValue:
    """The column or entry of this name if there is one, and else the other value.

    R: a variable of `attach` or `with`, where a column may hide another variable.
    """
    known = names(frame, like_r=True) if isinstance(frame, pd.DataFrame | Mapping) or not is_data(frame) else None
    return element1(frame, name) if known is not None and name in known else otherwise


@r_function()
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


@r_function()
def row_selector(x: object) -> RValue:
    """A mask as it is, and numbers as `RowNumbers` that count from 1.

    R: a value of `subset`.
    """
    if x is None or isinstance(x, RowNumbers) or (cells := cells_of(x)).kind == "logical":
        return x
    numbers = np.trunc(cells.numbers("subset"))
    return RowNumbers(numbers[numbers != 0])


@r_function()
def as_sparse(x: pd.Series | pd.DataFrame) -> RValue:
    """The coefficients of `glmnet` as a matrix that prints a dot for each zero. For several classes, a list of those.

    R: the class `dgCMatrix`.
    """
    frame = x.to_frame(heading_of(x)) if isinstance(x, pd.Series) else x.copy()
    if isinstance(frame.columns, pd.MultiIndex):
        return {group: as_sparse(frame[group]) for group in frame.columns.unique(0)}
    return marked_as_sparse(frame)


@r_function()
def method_for(x: object, methods: Methods, default: Callable[..., object] | None = None) -> Callable[..., object]:
    """The function in `methods` for the class of `x`. Failing that, the one called "default", or else `default`.

    R: `base::UseMethod`.
    """
    classes = cells_of(class_(x, like_r=True)).texts().tolist() if methods else []
    candidates = [*classes, *(["numeric"] if "integer" in classes else []), "default"]
    found = next((methods[name] for name in candidates if name in methods), default)
    if found is None:
        raise StatclfError(f"There is no method for a value of class {classes[0] if classes else type(x).__name__}.")
    return found


@r_function()
def counting(first: int, last: object) -> range:
    """The whole numbers from `first` up to `last`, for a loop that uses them as subscripts.

    R: `first:last`, which would count down, and reach the subscript 0, if `last` were the lower.
    """
    end = as_number(cells_of(last).numbers("The end of the loop"), "The end of the loop")
    if end < first:
        raise StatclfError(
            f"The loop from {first} to {end:g} would count down in R. "
            f"If it is to make no turn, write range({first}, n + 1)."
        )
    return range(first, int(end + 1e-10) + 1)


@r_function()
def is_case(x: object, label: object, place: int) -> bool:
    """Whether `x` chooses this case: text by its label, and a number or a factor's code by its place.

    R: a case of `switch`, where only the running script knows the kind of value.
    """
    cells = cells_of(x).as_codes()
    if len(cells) != 1:
        raise StatclfError(f"switch chooses by one value, not by {len(cells)}.")
    return bool(cells.values[0] == label if cells.kind == "character" else np.trunc(cells.numbers()[0]) == place)


@r_function()
def r_integer(x: object) -> object:
    """A Python int as NumPy's, which functions take for R's integer. They take a plain int for a typed 1, a double.

    R: the suffix in `5L`.
    """
    return np.int64(x) if type(x) is int else x


@r_function()
def with_unit(x: object, unit: str) -> TimeDifference:
    """The days or other units between dates, for printing. With "auto" they are days, or seconds if any is zero.

    R: the class `difftime`.
    """
    cells = cells_of(x)
    if unit == "auto":
        unit = "secs" if (cells.numbers() == 0).any() else "days"
    if len(cells) == 1:
        return TimeDifference(f"Time difference of {format_number(cells.numbers()[0])} {unit}")
    return TimeDifference(f"Time differences in {unit}\n{r_text(x)}")
