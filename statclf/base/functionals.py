"""Functions that take a function first: `Map`, `Reduce`, `Filter` and `Negate`."""

import functools
import itertools
from collections.abc import Callable

from statclf.base.applying import lapply, mapply, simplified
from statclf.base.calling import Function, checked_function
from statclf.base.conversions import as_logical
from statclf.base.flags import as_flag
from statclf.base.indexing.extracting import index1
from statclf.base.indexing.subscripts import ALL
from statclf.base.lists import elements_of, unlist
from statclf.base.logic import which
from statclf.base.operators import not_
from statclf.base.values import RValue, cells_of, is_data, make_list
from statclf.printing.data_tables import is_data_table
from statclf.rlang.kinds import FUNCTION, LIST
from statclf.rlang.records import Trait, r_function

_NO_START = object()


@r_function("base::Map", returns=LIST, calls={"f": None})
def Map(f: Function, *vectors: object, MoreArgs: object = None, **named: object) -> RValue:
    """A list of `f` of the first entries of the vectors or lists, then of their second entries, and so on."""
    return mapply(f, *vectors, MoreArgs=MoreArgs, SIMPLIFY=False, USE_NAMES=True, like_r=True, **named)


@r_function("base::Reduce", calls={"f": None}, traits=Trait.SHARES_MEMORY)
def Reduce(f: Function, x: object, init: object = _NO_START, right: bool = False, accumulate: bool = False) -> RValue:
    """Combine the entries of a list two at a time, from the left or the `right`. `accumulate` gives every step.

    >>> rprint(Reduce(plus, c(1, 2, 3), accumulate=True))
    [1] 1 3 6
    """
    function = checked_function(f)
    direction = -1 if as_flag(right, "right") else 1
    entries = ([] if init is _NO_START else [init]) + elements_of(x, like_r=True)[::direction]

    def combined(so_far: object, entry: object) -> object:
        return function(*(so_far, entry)[::direction])

    if not as_flag(accumulate, "accumulate"):
        return functools.reduce(combined, entries) if entries else None
    steps = list(itertools.accumulate(entries, combined))[::direction]
    are_single = all(is_data(each) and len(cells_of(each)) == 1 for each in steps)
    return simplified(steps, None, like_r=True) if are_single else make_list(steps)


@r_function("base::Filter", calls={"f": None}, traits=Trait.SHARES_MEMORY)
def Filter(f: Function, x: object) -> RValue:
    """The entries of a list, the values of a vector or the columns of a frame for which `f` is true."""
    kept = which(as_logical(unlist(lapply(x, f, like_r=True), use_names=False)))
    return index1(x, ALL, kept) if is_data_table(x) else index1(x, kept)


@r_function("base::Negate", returns=FUNCTION, calls={"f": None})
def Negate(f: Function) -> Callable[..., RValue]:
    """A function that gives the opposite of `f`."""
    function = checked_function(f)
    return lambda *values, **named: not_(function(*values, **named))
