"""Calling a function on each entry, row, column or group."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.formula_variables import formula_variables, is_formula
from statclf.base.frames import data_frame
from statclf.base.values import (
    Cells,
    RValue,
    as_doubles,
    as_names,
    cells_of,
    check_size,
    entries_of,
    gathered,
    is_data,
    is_frame,
    joined,
    make_list,
    matrix_cells,
)
from statclf.base.vectors import combined
from statclf.errors import StatclfError
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_count, check_lengths
from statclf.printing.lists import is_r_list
from statclf.rlang.kinds import LIST, NUMBERED_FRAME, UNKNOWN, Kind
from statclf.rlang.records import PUBLIC, Trait, r_function
from statclf.rlang.results import Given, entry_kind, simplified_results

Function: TypeAlias = Callable[..., object]


def _checked(function: object) -> Function:
    if not callable(function):
        raise StatclfError("FUN must be a function, such as mean or lambda x: x**2, and not its name or its result.")
    return function


def _each(FUN: object, entries: Iterable[object], args: tuple, kwargs: dict[str, object]) -> list[object]:
    function = _checked(FUN)
    return [function(entry, *args, **kwargs) for entry in entries]


def _pieces(cells: Cells, groups: Iterable[np.ndarray]) -> Iterator[object]:
    """The values at each array of positions. They are copies, so a function cannot change the data through them."""
    if cells.names is None and isinstance(cells.values, np.ndarray):
        return map(cells.values.__getitem__, groups)
    return (cells.take(positions).to_vector() for positions in groups)


def _entry_kinds(given: Given) -> list[Kind]:
    return [entry_kind(given["X"])]


@r_function("base::lapply", returns=LIST, calls={"FUN": _entry_kinds})
def lapply(X: object, FUN: Function, *args: object, **kwargs: object) -> RValue:
    """A list of `FUN` of each entry of a list, column of a frame or value of a vector."""
    return make_list(_each(FUN, entries_of(X, "X", copy=True), args, kwargs), cells_of(X).names)


def simplified(results: list[object], names: pd.Index | None, keeps_inner_names: bool = True) -> RValue:
    """Single values as a vector, and vectors of one length as the columns of a matrix. All else stays a list."""
    # The names of the results serve as prefixes to those of their values.
    prefixes = Cells(np.empty(len(results)), names).texts_along(0) if keeps_inner_names else None
    if (singles := gathered(results)) is not None:
        return Cells(singles.values, names if prefixes is None else as_names(prefixes)).to_python()
    parts = [as_doubles(each) for each in results if is_data(each)]
    lengths = set(map(len, parts))
    if len(parts) < len(results) or len(lengths) != 1 or 0 in lengths or any(part.is_list for part in parts):
        return make_list(results, names if names is not None and names.is_unique else None)
    if lengths == {1} and prefixes is not None:
        return combined(list(zip(prefixes, parts, strict=True))).to_python()
    if lengths == {1}:
        return Cells(joined(parts).values, names).to_python()
    inner = parts[0].names
    if inner is not None and not keeps_inner_names and not all(inner.equals(part.names) for part in parts):
        inner = None
    return Cells(joined(parts).values, None, (lengths.pop(), len(parts)), (inner, names)).to_matrix()


@r_function("base::sapply", returns=simplified_results("FUN"), calls={"FUN": _entry_kinds})
def sapply(
    X: object, FUN: Function, *args: object, simplify: bool = True, USE_NAMES: bool = True, **kwargs: object
) -> RValue:
    """`lapply`, with single results as a vector, and results of one length as the columns of a matrix.

    >>> rprint(sapply(data("faithful"), max_))
    eruptions   waiting
          5.1      96.0
    """
    cells = cells_of(X, "X")
    is_named_by_itself = as_flag(USE_NAMES, "USE_NAMES") and cells.names is None and cells.kind == "character"
    names = pd.Index(cells.values) if is_named_by_itself else cells.names
    results = _each(FUN, entries_of(X, "X", copy=True), args, kwargs)
    return simplified(results, names) if as_flag(simplify, "simplify") else make_list(results, names)


@r_function("base::mapply", calls={"FUN": None})
def mapply(FUN: Function, *vectors: object, **named: object) -> RValue:
    """`sapply` over several vectors at once, position by position."""
    given = [*vectors, *named.values()]
    columns = [entries_of(each, copy=True) for each in given]
    check_lengths({f"argument {at}": len(each) for at, each in enumerate(columns, 2) if len(each) != 1})
    function, count = _checked(FUN), max(map(len, columns), default=0)
    rows = zip(*(each * count if len(each) == 1 else each for each in columns), strict=True)
    results = [function(*row[: len(vectors)], **dict(zip(named, row[len(vectors) :], strict=True))) for row in rows]
    first = cells_of(given[0] if given else None)
    return simplified(results, pd.Index(first.values) if first.kind == "character" else first.names)


@r_function("base::replicate", returns=simplified_results("expr"), calls={"expr": None})
def replicate(n: float, expr: Callable[[], object], simplify: bool = True) -> RValue:
    """The results of `n` calls of a function of no arguments, as in `replicate(100, lambda: mean(rnorm(9)))`."""
    if not callable(expr):
        raise StatclfError("replicate takes a function of no arguments. Write lambda: before the expression.")
    check_size(count := as_count(n, "n", 0))
    results = [expr() for _ in range(count)]
    return simplified(results, None) if as_flag(simplify, "simplify") else make_list(results)


@r_function("base::do.call", traits=Trait.SHARES_MEMORY, calls={"what": None})
def do_call(what: Function, args: object) -> RValue:
    """Call a function with the entries of a list as its arguments."""
    cells = cells_of(args, "args")
    pairs = list(zip([""] * len(cells) if cells.names is None else cells.names, entries_of(args), strict=True))
    named = {name: value for name, value in pairs if name}
    return _checked(what)(*(value for name, value in pairs if not name), **named)


def _line_kinds(given: Given) -> list[Kind]:
    x = given["X"]
    if not (x.is_matrix and x.mode == "number" and given["MARGIN"].shape == "scalar"):
        return [UNKNOWN]
    return [x.values("array" if x.shape == "plain matrix" else "vector")]


@r_function(
    "base::apply",
    returns=lambda given: simplified_results("FUN")(given) if given["MARGIN"].shape == "scalar" else UNKNOWN,
    traits=Trait.NEEDS_ROWS,
    calls={"FUN": _line_kinds},
)
def apply(X: object, MARGIN: object, FUN: Function, *args: object, **kwargs: object) -> RValue:
    """`FUN` of each row (`MARGIN=1`) or column (2), or of each cell (`c(1, 2)`). Longer results become columns."""
    cells = matrix_cells(X, "X")
    if cells.ndim != 2:
        raise StatclfError("apply takes a matrix or a frame. For a vector or a list, use sapply.")
    axes = [as_count(each, "MARGIN", 1, 2) - 1 for each in cells_of(MARGIN, "MARGIN").numbers("MARGIN")]
    if axes == [0, 1]:
        results = _each(FUN, entries_of(cells.values), args, kwargs)
        return cells.holding(cells_of(simplified(results, None)).values).to_python()
    if len(axes) != 1:
        raise StatclfError("MARGIN must be 1, 2 or c(1, 2).")
    axis = axes[0]
    places = np.arange(len(cells)).reshape(cells.shape, order="F")
    lines = _pieces(Cells(cells.values), places.T if axis else places)
    # A Series takes far longer to make than most functions take to run, so names go only where they may matter.
    if (names := cells.names_along(1 - axis)) is not None and not _ignores_names(FUN):
        lines = (pd.Series(line, names, copy=False) for line in lines)
    return simplified(_each(FUN, lines, args, kwargs), cells.names_along(axis), keeps_inner_names=False)


def _ignores_names(function: Function) -> bool:
    record = PUBLIC.get(getattr(function, "__name__", ""))
    return record is not None and record.function is function and record.has(Trait.IGNORES_NAMES)


def _groups(by: object, count: int) -> tuple[list[pd.Index], dict[int, np.ndarray]]:
    """The levels of each factor, and the rows of each combination that occurs, by its place among all of them."""
    is_list = is_r_list(by) or is_frame(as_pandas(by))
    factors = [as_factor(each, "The groups") for each in (entries_of(by) if is_list else [by])]
    check_lengths({"the values": count} | {f"grouping {at}": len(each) for at, each in enumerate(factors, 1)})
    extents = [len(each.categories) for each in factors]
    check_size(*extents)
    codes = np.array([each.codes for each in factors], dtype=np.int64)
    cells = np.ravel_multi_index(tuple(codes.clip(0)), extents, order="F") if math.prod(extents) else codes[0]
    rows = np.flatnonzero((codes >= 0).all(axis=0))
    # NumPy sorts the narrowest integers in linear time.
    rows = rows[cells[rows].astype(np.min_scalar_type(math.prod(extents))).argsort(kind="stable")]
    starts = np.flatnonzero(np.diff(cells[rows], prepend=-1))
    levels = [pd.Index(labels_of(each.categories)) for each in factors]
    return levels, dict(zip(cells[rows[starts]].tolist(), np.split(rows, starts)[1:], strict=True))


@r_function("base::tapply", traits=Trait.IGNORES_NAMES, calls={"FUN": None})
def tapply(X: object, INDEX: object, FUN: Function, *args: object, **kwargs: object) -> RValue:
    """`FUN` of the values in each group: a named vector, or for a list of two factors a matrix."""
    check_same_order({"X": X, "INDEX": INDEX})
    values = cells_of(X, "X")
    ways, groups = _groups(INDEX, len(values))
    extents = tuple(map(len, ways))
    by_cell = dict(zip(groups, _each(FUN, _pieces(values, groups.values()), args, kwargs), strict=True))
    results = [by_cell.get(cell, np.nan) for cell in range(math.prod(extents))]
    found = gathered(results)
    if found is None and all(is_data(each) and len(cells_of(each)) == 1 for each in results):
        found = joined(list(map(as_doubles, results)))
    if len(ways) == 1:
        return make_list(results, ways[0]) if found is None else Cells(found.values, ways[0]).to_python()
    if found is None:
        raise StatclfError("With several factors, FUN must give one value. For more, use aggregate.")
    names = cells_of(INDEX).names
    headings = None if names is None else tuple(names)
    is_table = len(ways) > 2 or headings is not None
    return Cells(found.values, None, extents, tuple(ways), is_table=is_table, headings=headings).to_python()


@r_function("base::split", returns=LIST)
def split(x: object, f: object) -> RValue:
    """A list of the values, or of the rows of a frame, in each level of `f`."""
    check_same_order({"x": x, "f": f})
    x = as_pandas(x)
    rows = x if is_frame(x) else cells_of(x)
    ways, places = _groups(f, len(rows))
    labels = [".".join(reversed(levels)) for levels in itertools.product(*reversed(ways))]
    parts = (rows.take(places.get(cell, np.arange(0))) for cell in range(len(labels)))
    return make_list([part.to_python() if isinstance(part, Cells) else part for part in parts], labels)


@r_function(
    "stats::aggregate",
    returns=NUMBERED_FRAME,
    traits=Trait.IGNORES_NAMES,
    calls={"FUN": None},
    formula_formals="x data FUN",
)
def aggregate(
    x: object, by: object = None, FUN: Function | None = None, *args: object, data: object = None, **kwargs: object
) -> pd.DataFrame:
    """A frame with `FUN` of each column in each group: `aggregate("y ~ g", d, mean)`, or with a list of factors `by`.

    With a formula, rows that have a missing value are left out.
    """
    if is_formula(x):
        found = formula_variables(str(x), by if data is None else data)
        frame = pd.DataFrame(found.left | found.right).dropna()
        values, groups = frame[list(found.left)], frame[list(found.right)]
    else:
        given = cells_of(by)
        if not given.is_list:
            raise StatclfError("by must be a list of factors, as in by=list_(kind=iris.Species).")
        x = as_pandas(x)
        values = data_frame(x, check_names=False) if getattr(x, "ndim", 1) == 2 else data_frame(x=x)
        names = [name or f"Group.{at}" for at, name in enumerate(given.texts_along(0), 1)]
        groups = data_frame(dict(zip(names, given.values, strict=True)))
    parts = _groups(groups, len(values))[1].values()
    if not parts:
        raise StatclfError("There is no complete row to aggregate.")
    columns = {}
    for name, column in values.items():
        result = simplified(_each(FUN, _pieces(Cells(cells_of(column).values), parts), args, kwargs), None, False)
        if cells_of(result).is_list:
            raise StatclfError("FUN must give the same number of values for each group.")
        columns[str(name)] = result.T if getattr(result, "ndim", 1) == 2 else result
    return data_frame(groups.take([rows[0] for rows in parts]), columns, check_names=False, row_names=None)


@r_function("utils::combn", calls={"FUN": None})
def combn(x: object, m: float, FUN: Function | None = None, simplify: bool = True, **kwargs: object) -> RValue:
    """Every choice of `m` values of `x`, or of 1 to `x`, as the columns of a matrix; or `FUN` of each."""
    cells = cells_of(x)
    if len(cells) == 1 and cells.kind in ("numeric", "integer"):
        cells = Cells(np.arange(1.0, as_count(x, "x") + 1))
    size = as_count(m, "m", 1, len(cells))
    check_size(math.comb(len(cells), size), size)
    choices = [cells.take(np.array(each)).to_python() for each in itertools.combinations(range(len(cells)), size)]
    results = choices if FUN is None else _each(FUN, choices, (), kwargs)
    return simplified(results, None, False) if as_flag(simplify, "simplify") else make_list(results)
