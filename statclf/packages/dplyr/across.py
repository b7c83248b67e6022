"""The same functions on several columns."""

import functools
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from statclf.base.operators import and_, or_
from statclf.base.values import Cells, RValue, cells_of, joined
from statclf.errors import StatclfError
from statclf.packages.dplyr.frames import Expression, Frame, as_column, column, new_frame
from statclf.packages.dplyr.groups import KEY_COLUMNS
from statclf.packages.dplyr.selection import everything, selected
from statclf.rlang.kinds import Kind
from statclf.rlang.records import Trait, tidyverse_function

ColumnFunction: TypeAlias = Callable[..., RValue]
Functions: TypeAlias = ColumnFunction | list[ColumnFunction] | Mapping[str, ColumnFunction] | None
ACROSS = Kind(r_class="across")  # Its `value` has the names of its columns, if they are known.
_EACH_COLUMN = {"_fns": None}
_FIELD = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Across:
    """Given a frame, it makes a frame of each function's values for each column."""

    columns: object
    functions: dict[str, ColumnFunction]
    pattern: str
    is_by_function: bool = False  # The new columns are in the order of the functions, and then of the old columns.

    def expressions(self, frame: Frame, keys: Collection[str]) -> dict[str, Expression]:
        """One for each new column. The columns that make the groups are left alone."""
        chosen = selected(frame.drop(columns=list(keys)), self.columns)
        pairs = [(new, old, *named) for new, old in chosen.items() for named in self.functions.items()]
        if self.is_by_function:
            pairs.sort(key=lambda pair: list(self.functions).index(pair[2]))
        found = {self._name(new, label): on_column(function, old) for new, old, label, function in pairs}
        if len(found) < len(pairs):
            raise StatclfError(f"_names='{self.pattern}' gives two columns the same name. Use {{.col}} and {{.fn}}.")
        return found

    def _name(self, column: str, function: str) -> str:
        fields = {".col": column, "col": column, ".fn": function, "fn": function}
        if unknown := set(_FIELD.findall(self.pattern)) - fields.keys():
            raise StatclfError(f"_names can hold {{.col}} and {{.fn}}, but not {{{min(unknown)}}}.")
        return _FIELD.sub(lambda field: fields[field[1]], self.pattern)

    def __call__(self, frame: Frame) -> Frame:
        expressions = self.expressions(frame, frame.attrs.get(KEY_COLUMNS, ()))
        values = {name: expression(frame) for name, expression in expressions.items()}
        count = max((len(cells_of(each)) for each in values.values()), default=len(frame))
        return new_frame({name: as_column(each, count, name).values for name, each in values.items()}, count)


def on_column(function: ColumnFunction, name: str) -> Expression:
    """The function gets the column as R's would: a vector with no names."""
    return lambda frame: function(cells_of(frame[name]).values.copy())


def named_functions(functions: Functions, further: Mapping[str, object], *more: object) -> dict[str, ColumnFunction]:
    """Each by its name or its number, and with the further arguments that it is to get after the column."""
    if functions is None:
        return {"1": lambda values: values}
    several = functions if isinstance(functions, list | Mapping) else [functions]
    pairs = several.items() if isinstance(several, Mapping) else ((str(at), each) for at, each in enumerate(several, 1))
    found = dict(pairs)
    if not all(map(callable, found.values())):
        raise StatclfError("Give a function, or a list or dict of functions, to apply to each column.")
    return {name: functools.partial(_called, each, more, further) for name, each in found.items()}


def _called(function: ColumnFunction, more: tuple[object, ...], named: Mapping[str, object], values: object) -> RValue:
    return function(values, *more, **named)


@tidyverse_function("dplyr::across", returns=ACROSS, calls=_EACH_COLUMN, traits=Trait.TAKES_SHORTHAND)
def across(
    _cols: object = None, _fns: Functions = None, *more: object, _names: str | None = None, **named: object
) -> Across:
    """For `mutate` or `summarise`: a function, or a list or dict of them, on each of the chosen columns.

    Further arguments go to the functions. `_names` is a pattern for the new names, such as "{.col}_{.fn}".
    """
    pattern = _names or ("{.col}_{.fn}" if isinstance(_fns, list | Mapping) else "{.col}")
    return Across(everything() if _cols is None else _cols, named_functions(_fns, named, *more), pattern)


@tidyverse_function("dplyr::pick", returns=ACROSS)
def pick(*columns: object) -> Across:
    """The chosen columns, where a verb expects expressions, as in `group_by(d, pick(starts_with("a")))`."""
    return across(list(columns))


@tidyverse_function("dplyr::c_across", returns=Kind("function", entries={"value": Kind("vector")}))
def c_across(_cols: object) -> Expression:
    """A function that gives the values of the chosen columns as one vector, for a row of a `rowwise` frame."""

    def values(frame: Frame) -> RValue:
        chosen = across(_cols)(frame)
        return joined([column(chosen, name) for name in chosen.columns]).to_vector()

    return values


def _combined(tests: Across, combine: Callable[[object, object], RValue], start: bool) -> Expression:
    def mask(frame: Frame) -> RValue:
        results = tests(frame)
        answers = [column(results, name) for name in results.columns]
        if any(each.kind != "logical" and not each.missing().all() for each in answers):
            raise StatclfError("The function must give True or False for each value of a column.")
        return functools.reduce(combine, map(Cells.to_vector, answers), np.full(len(frame), start))

    return mask


_MASK_FUNCTION = Kind("function", entries={"value": Kind("vector", "logical")})


@tidyverse_function("dplyr::if_any", returns=_MASK_FUNCTION, calls=_EACH_COLUMN, traits=Trait.TAKES_SHORTHAND)
def if_any(_cols: object = None, _fns: Functions = None) -> Expression:
    """A condition for `filter_`: the function is true of some chosen column."""
    return _combined(across(_cols, _fns), or_, False)


@tidyverse_function("dplyr::if_all", returns=_MASK_FUNCTION, calls=_EACH_COLUMN, traits=Trait.TAKES_SHORTHAND)
def if_all(_cols: object = None, _fns: Functions = None) -> Expression:
    """A condition for `filter_`: the function is true of every chosen column."""
    return _combined(across(_cols, _fns), and_, True)
