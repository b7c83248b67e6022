"""Making and joining vectors."""

import functools
from dataclasses import replace
from typing import Literal, overload

import numpy as np
import pandas as pd

from statclf.base import shapes
from statclf.base.flags import as_flag
from statclf.base.indexing.extracting import index1, row_numbers
from statclf.base.values import (
    Cells,
    RValue,
    as_doubles,
    as_names,
    cells_of,
    check_size,
    gathered,
    is_data,
    joined,
    repeated_to,
    undated,
)
from statclf.errors import StatclfError, one_of, warn
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.printing.data_tables import is_data_table
from statclf.printing.lists import RList
from statclf.rlang.kinds import (
    COMPLETE_NUMBERS,
    COUNT,
    LIST,
    MASK,
    NULL,
    NUMERIC,
    ROWS,
    TEXTS,
    UNKNOWN,
    Kind,
    Labels,
    Symbol,
)
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given, as_many_as
from statclf.rlang.sequences import checked_length
from statclf.rlang.values import Value, plain
from statclf.rownumbers import RowNumbers

Named = list[tuple[str, object]]

_PLAIN_NUMBERS = frozenset({int, float, np.float64})
_POSITIONS = replace(COUNT, shape="array", low=1, storage="float")


def _kind_of_joined(given: Given) -> Kind:
    kinds = [kind for kind in given.values() if kind.shape != "null"]
    if not kinds or not all(kind.is_vector for kind in kinds):
        return UNKNOWN if kinds else NULL
    if all(kind.shape == "rows" for kind in kinds):
        rows = replace(ROWS, is_tally=all(kind.is_tally for kind in kinds))
        return rows if all(kind.low >= 1 for kind in kinds) else NUMERIC
    either = functools.reduce(Kind.joined, (kind.values("array") for kind in kinds))
    modes = {kind.mode for kind in kinds} - {"missing"}
    if either.mode == "any" and modes in ({"logical"}, {"text"}):
        either = Kind("array", modes.pop())
    sizes = [1 if kind.shape == "scalar" else kind.size for kind in kinds]
    size = sum(kind.least_size for kind in kinds) if all(isinstance(each, int) for each in sizes) else None
    has_names = any(not name.startswith("..") for name in given)
    is_array = either.is_numeric or either.is_complete and either.mode in ("text", "logical")
    if has_names or not is_array or not all(kind.shape in ("scalar", "array") for kind in kinds):
        is_bare = not has_names and all(kind.shape in ("scalar", "array") for kind in kinds)
        return Kind("vector", either.mode, size=size, labels=Labels.NONE if is_bare else Labels.ANY)
    is_float = either.is_numeric and any(kind.storage == "float" or kind.stands_for_double for kind in kinds)
    return replace(either, size=size, storage="float" if is_float else "any")


def _c_in_formula(x: Value, *more: Value) -> Value:
    return plain(c(*map(plain, (x, *more))))


def may_be_factor(kind: Kind) -> bool:
    return kind.mode == "factor" or kind.mode == "any" and kind.shape in ("any", "vector", "column", "named vector")


def joins_like_r(given: Given) -> dict[str, bool]:
    """Where a factor may come to stand beside text or after NULL, or a date after what is no date."""
    if given.first.mode != "time" and any(kind.mode == "time" for kind in given.values()):
        return {"like_r": True}
    # As a function that is passed on, it may get anything.
    kinds = list(given.values()) if len(given) > 1 else [UNKNOWN, UNKNOWN]
    factors = [at for at, kind in enumerate(kinds) if may_be_factor(kind)]
    others = [at for at, kind in enumerate(kinds) if kind.mode in ("text", "any")]
    return {"like_r": True} if any(factor != other for factor in factors for other in others) else {}


@r_function("base::c", returns=_kind_of_joined, in_formula=_c_in_formula, r_defaults=joins_like_r)
def c(
    *values: object, recursive: bool = False, use_names: bool = True, like_r: bool = False, **named: object
) -> RValue:
    """Join values into one vector, of the widest of their kinds. Keywords become names.

    A factor gives its labels beside text, and its codes beside numbers. With `like_r` it gives its codes beside text
    too, and after None; and dates that follow numbers or None become numbers. With `recursive`, a list gives the
    values within it.

    >>> rprint(c(1, c(2, NA), last=4))
                   last
       1    2   NA    4
    """
    if values and not named and _PLAIN_NUMBERS.issuperset(map(type, values)):
        # This is the commonest call in a loop, where even `gathered` would take most of a turn's time.
        try:
            return np.array(values, float)
        except OverflowError:
            pass  # `gathered` says what is wrong.
    keeps_names = as_flag(use_names, "use_names")
    if (singles := gathered([*values, *named.values()])) is not None:
        return Cells(singles.values, as_names([""] * len(values) + list(named)) if keeps_names else None).to_vector()
    given = not_null(values, named)
    parts = [(name, as_part(each)) for name, each in given]
    if not parts:
        return None
    if as_flag(recursive, "recursive"):
        parts = [(name, flattened(cells, like_r=like_r)) for name, cells in parts]
    if like_r and values and values[0] is None:
        # R chooses the method by the first argument, so that a factor which is added to NULL gives its codes.
        parts = [(name, cells.as_codes()) for name, cells in parts]
    if like_r and (values and values[0] is None or parts[0][1].kind in ("numeric", "integer", "logical")):
        parts = [(name, undated(cells)) for name, cells in parts]
    whole = combined(parts, like_r=like_r)
    whole = whole if keeps_names else replace(whole, names=None)
    if all(isinstance(each, RowNumbers) for _, each in given) and len(set(np.sign(whole.values))) < 2:
        return row_numbers(np.asarray(whole.values), whole.names)
    return whole.to_python()


@r_function("base::append", r_defaults=joins_like_r)
def append(x: object, values: object, after: float | None = None, *, like_r: bool = False) -> RValue:
    """`x` with `values` put in after that many of its own, by default at the end. `like_r` is as for `c`."""
    size = len(cells_of(x))
    at = size if after is None else min(as_count(after, "after", 0), size)
    if not at:
        # The values then come first, so a factor that is appended to nothing stays one.
        is_first_factor = like_r and isinstance(x, RList) and not size and as_part(values).kind == "factor"
        return c(values) if is_first_factor else c(values, x, like_r=like_r)
    if at == size:
        return c(x, values, like_r=like_r)
    x = c(x) if is_data_table(x) else x  # Its subscripts would choose rows.
    return c(index1(x, np.arange(1, at + 1)), values, index1(x, np.arange(at, size) + 1), like_r=like_r)


def _size_of_repeats(given: Given) -> int | Symbol | None:
    if "length_out" in given:
        return given["length_out"].count
    size = 1 if given.first.shape == "scalar" else given.first.size
    for count in (given[name].count for name in ("times", "each") if name in given):
        if isinstance(size, int) and isinstance(count, int):
            size *= count
        else:
            size = count if size == 1 else None
    return size


def _kind_of_repeats(given: Given) -> Kind:
    x = given.first
    size = _size_of_repeats(given) if x.is_vector else None
    if not x.is_vector:
        return Kind("vector", x.mode) if x.is_matrix or x.shape == "table" else UNKNOWN
    if not (x.has_no_names and (x.is_numeric or x.mode in ("text", "logical") and x.is_complete)):
        return Kind("vector", x.mode, size=size)
    storage = "float" if not _repeats_like_r(given) else "any" if x.shape == "scalar" else x.storage
    return replace(x.values("array", size), storage=storage if x.is_numeric else "any")


def _repeats_like_r(given: Given) -> dict[str, bool]:
    x = given.first
    is_double = x.storage == "float" or x.shape == "scalar" and (x.stands_for_double or x.storage == "any")
    keeps_type = is_double or x.mode in ("text", "logical", "missing", "time")
    return {} if x.mode == "factor" or x.has_no_names and keeps_type else {"like_r": True}


@overload
def rep(
    x: object, times: object = 1, length_out: float | None = None, each: float = 1, *, like_r: Literal[False] = False
) -> np.ndarray: ...
@overload
def rep(
    x: object, times: object = 1, length_out: float | None = None, each: float = 1, *, like_r: bool = False
) -> np.ndarray | pd.Series | RList | None: ...
@r_function("base::rep", "base::rep.int", returns=_kind_of_repeats, r_defaults=_repeats_like_r)
def rep(
    x: object, times: object = 1, length_out: float | None = None, each: float = 1, *, like_r: bool = False
) -> np.ndarray | pd.Series | RList | None:
    """Repeat each element `each` times, and then the whole `times` times or until it is `length_out` long.

    `times` may instead give a count for each element. Numbers come back as floats, and text with object dtype,
    so that nothing assigned later is cut short. With `like_r`, integers and names are kept, and `x` may be a list.

    >>> rprint(rep(["Down", "Up"], each=2))
    [1] "Down" "Down" "Up"   "Up"
    """
    check_same_order({"x": x, "times": times})
    if x is None:
        return None
    cells = as_doubles(x)
    if cells.is_list and not like_r:
        raise StatclfError("x must be a vector, not a list or a data frame. Use unlist first, or pass one column.")
    each = checked_length(as_number(each, "each", 0), "each")
    length = checked_length(len(cells) * each)
    if length_out is None:
        places = _repeated(length, np.trunc(as_numbers(times, "times")))
    else:
        places = np.arange(checked_length(as_number(length_out, "length_out", 0))) % max(length, 1)
        if len(places) and not length:
            raise StatclfError(f"There is nothing to repeat {len(places)} times: x is empty, or each is 0.")
    places //= max(each, 1)
    if like_r:
        return cells.take(places).to_python()
    return Cells(cells.numbers() if cells.kind == "integer" else cells.values).take(places).values


@r_function("base::rep_len", traits=Trait.IGNORES_NAMES)
def rep_len(x: object, length_out: float) -> RValue:
    """The values repeated, or cut short, to this length."""
    return replace(cells_of(rep(x, length_out=length_out, like_r=True)), names=None).to_python()


def _kind_of_blanks(given: Given) -> Kind:
    kinds = {"logical": MASK, "numeric": COMPLETE_NUMBERS, "double": COMPLETE_NUMBERS, "character": TEXTS, "list": LIST}
    kind = kinds.get(str(given["mode"].value) if "mode" in given else "logical")
    return UNKNOWN if kind is None else replace(kind, size=given["length"].count if "length" in given else 0)


@r_function("base::vector", returns=_kind_of_blanks)
def vector(mode: str = "logical", length: float = 0) -> RValue:
    """`length` zeros, FALSE values or empty texts; or for "list", a list of NULL."""
    check_size(count := as_count(length, "length", 0))
    fillers = {"logical": False, "numeric": 0.0, "double": 0.0, "integer": 0, "character": "", "list": None}
    filler = fillers[one_of(mode, "mode", fillers)]
    return RList([None] * count) if mode == "list" else np.full(count, filler, object if mode == "character" else None)


@r_function("base::numeric", returns=as_many_as("length", COMPLETE_NUMBERS), traits=Trait.IGNORES_NAMES)
def numeric(length: float = 0) -> np.ndarray:
    """A vector of zeros."""
    return vector("numeric", length)


def _if_passed_on(given: Given) -> dict[str, bool]:
    """Nothing is known of the argument of a function that is passed on, nor of what is done with its results."""
    return {"like_r": True} if given.first is UNKNOWN else {}


@r_function(
    "base::seq_len", returns=as_many_as("length_out", _POSITIONS), traits=Trait.GIVES_INTEGERS, r_defaults=_if_passed_on
)
def seq_len(length_out: float, *, like_r: bool = False) -> np.ndarray:
    """1, 2… up to `length_out`, and nothing for 0. They are floats, or with `like_r` integers."""
    check_size(count := as_count(length_out, "length_out", 0))
    return np.arange(1, count + 1, dtype=np.int64 if like_r or not count else float)


@r_function(
    "base::seq_along",
    returns=lambda given: replace(_POSITIONS, size=given.first.size if given.first.is_vector else None),
    traits=Trait.GIVES_INTEGERS,
    r_defaults=_if_passed_on,
)
def seq_along(along_with: object, *, like_r: bool = False) -> np.ndarray:
    """1, 2… up to the length of the argument. `like_r` is as for `seq_len`."""
    return seq_len(shapes.length(along_with), like_r=like_r)


def combined(parts: list[tuple[str, Cells]], *, like_r: bool) -> Cells:
    """The parts end to end, with R's names for their values. `like_r` is as for `c`."""
    are_factors = all(cells.kind == "factor" for _, cells in parts)
    keeps_labels = are_factors or not like_r and any(cells.kind == "character" for _, cells in parts)
    whole = joined([cells if keeps_labels else cells.as_codes() for _, cells in parts])
    if not any(prefix or cells.names is not None for prefix, cells in parts):
        return whole
    return replace(whole, names=as_names([name for prefix, cells in parts for name in prefixed_names(prefix, cells)]))


def as_part(value: object) -> Cells:
    """What a value adds to `c`. A fit or a function is one entry of a list."""
    value = as_pandas(value)
    return as_doubles(value) if value is None or is_data(value) else cells_of(RList([value]))


def flattened(cells: Cells, *, like_r: bool) -> Cells:
    """All the values in a list, and in the lists within it."""
    if not cells.is_list:
        return cells
    if cells.names is None and (singles := gathered(cells.values.tolist())) is not None:
        return singles
    entries = list(map(as_pandas, cells.values))
    if not all(each is None or is_data(each) for each in entries):
        raise StatclfError("The list holds a fit or a function, which cannot be among the values of a vector.")
    names = Cells(cells.values, cells.names).texts_along(0)
    parts = (flattened(as_doubles(each), like_r=like_r) for each in entries)
    return combined(list(zip(names, parts, strict=True)), like_r=like_r)


def recycled_to(cells: Cells, length: int, name: str) -> Cells:
    """R's recycling, which only warns where the values do not go into the length a whole number of times."""
    if not len(cells) or not length % len(cells):
        return repeated_to(cells, length, name)
    warn(f"{name} has {len(cells)} values for {length} places, so some are left over or repeated, as in R.")
    return cells.take(np.arange(length) % len(cells))


def in_order(values: tuple[object, ...], named: dict[str, object]) -> Named:
    return [("", value) for value in values] + list(named.items())


def not_null(values: tuple[object, ...], named: dict[str, object]) -> Named:
    return [(name, value) for name, value in in_order(values, named) if value is not None]


def prefixed_names(prefix: str, cells: Cells) -> list[str]:
    """R's names for the values of one argument: a, or a1 and a2, or a.x and a.y."""
    own = Cells(cells.values, cells.names).texts_along(0)
    if not prefix or own == [""]:
        return [prefix + name for name in own]
    return [f"{prefix}.{name}" if name else f"{prefix}{at}" for at, name in enumerate(own, 1)]


def _repeated(length: int, times: np.ndarray) -> np.ndarray:
    if not np.all(np.isfinite(times) & (times >= 0)):
        raise StatclfError("times has a missing, infinite or negative value.")
    if len(times) == 1:
        return np.arange(checked_length(length * times[0])) % max(length, 1)
    if len(times) != length:
        raise StatclfError(f"times must be one number, or one for each of the {length} elements, not {len(times)}.")
    checked_length(times.sum())
    return np.repeat(np.arange(length), times.astype(np.int64))
