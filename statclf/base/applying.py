"""Calling a function on each entry, row, column or group."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.calling import Function, matching_as_in_r
from statclf.base.flags import as_flag
from statclf.base.formula_variables import formula_variables, is_formula
from statclf.base.frames import as_data_frame, data_frame, frame_of
from statclf.base.grouping import as_groups
from statclf.base.indexing.extracting import frame_rows, with_distinct_labels
from statclf.base.lists import elements_of, visits_like_r
from statclf.base.matrices import array_of, frame_as_matrix
from statclf.base.matrix_columns import with_matrix_columns
from statclf.base.recycling import LIKE_R
from statclf.base.shapes import marked_as_one_way
from statclf.base.values import (
    Cells,
    RValue,
    as_doubles,
    cells_of,
    check_size,
    entries_of,
    gathered,
    is_data,
    is_frame,
    joined,
    make_list,
    object_array,
    undated,
)
from statclf.base.vectors import as_part, combined, may_be_factor
from statclf.errors import StatclfError, one_of
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.frames import as_data
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_count, check_lengths
from statclf.printing.lists import is_r_list
from statclf.rlang.kinds import LIST, NUMBERED_FRAME, UNKNOWN, VECTOR, Kind, Labels
from statclf.rlang.parser import parse
from statclf.rlang.records import PUBLIC, Defaults, Trait, r_function
from statclf.rlang.results import Given, entry_kind, simplified_results
from statclf.rlang.tree import names_in

_PLAIN_VECTOR = Kind("vector", labels=Labels.NONE)


def _each(FUN: object, entries: Iterable[object], args: tuple, kwargs: dict[str, object]) -> list[object]:
    function = matching_as_in_r(FUN, kwargs)
    return [function(entry, *args, **kwargs) for entry in entries]


def _pieces(cells: Cells, groups: Iterable[np.ndarray]) -> Iterator[object]:
    """The values at each array of positions. They are copies, so a function cannot change the data through them."""
    if cells.names is None and not cells.is_list and isinstance(cells.values, np.ndarray):
        return map(cells.values.__getitem__, groups)
    return (cells.take(positions).to_python() for positions in groups)


def _entry_kinds(given: Given) -> list[Kind]:
    return [_PLAIN_VECTOR if given["X"].shape == "frame" else entry_kind(given["X"])]


@r_function("base::lapply", returns=LIST, calls={"FUN": _entry_kinds}, r_defaults=visits_like_r)
def lapply(X: object, FUN: Function, *args: object, like_r: bool = False, **kwargs: object) -> RValue:
    """A list of `FUN` of each entry of a list, column of a frame or value of a vector.

    A factor gives its labels, or with `like_r` each value as a factor with all its levels.
    """
    return make_list(_each(FUN, elements_of(X, "X", like_r=like_r), args, kwargs), cells_of(X).names)


def simplified(
    results: list[object],
    names: pd.Index | None,
    keeps_inner_names: bool = True,
    *,
    as_array: bool = False,
    like_r: bool = False,
) -> RValue:
    """Single values as a vector, and vectors of one length as the columns of a matrix. All else stays a list.

    With `as_array`, matrices of one shape become the layers of an array. With `like_r`, lists count as vectors, and
    dates become numbers.
    """
    # The names of the results serve as prefixes to those of their values.
    prefixes = Cells(np.empty(len(results)), names).texts_along(0) if keeps_inner_names else None
    if (singles := gathered(results)) is not None:
        return Cells(singles.values, names if prefixes is None or any(prefixes) else None).to_python()
    parts = [as_doubles(each) for each in (map(as_pandas, results) if like_r else results) if is_data(each)]
    lengths = set(map(len, parts))
    has_list = any(part.is_list for part in parts)
    if (
        len(parts) < len(results)
        or len(lengths) != 1
        or 0 in lengths
        or has_list
        and not (like_r and keeps_inner_names)
    ):
        return make_list(results, names)
    parts = list(map(undated, parts)) if like_r or lengths != {1} else parts
    if lengths == {1} and prefixes is not None:
        return combined(list(zip(prefixes, parts, strict=True)), like_r=like_r).to_python()
    whole = combined([("", replace(part, names=None)) for part in parts], like_r=like_r)
    if lengths == {1}:
        return Cells(whole.values, names).to_python()
    first = parts[0]
    if as_array and first.ndim > 1 and all(part.dim == first.dim for part in parts):
        dimnames = (*map(first.names_along, range(first.ndim)), names)
        headings = first.headings and (*first.headings, "")
        return array_of(Cells(whole.values, None, (*first.shape, len(parts)), dimnames, headings=headings))
    inner = first.names
    if inner is not None and not keeps_inner_names and not all(inner.equals(part.names) for part in parts):
        inner = None
    return replace(whole, dim=(lengths.pop(), len(parts)), dimnames=(inner, names)).to_python()


def _as_asked(results: list[object], names: pd.Index | None, simplify: object, like_r: bool) -> RValue:
    """`simplify` is true, false or "array"."""
    if names is not None and not results:
        return {}
    if isinstance(simplify, str):
        return simplified(results, names, as_array=bool(one_of(simplify, "simplify", ["array"])), like_r=like_r)
    return simplified(results, names, like_r=like_r) if as_flag(simplify, "simplify") else make_list(results, names)


def _result_names(x: object, uses_names: object) -> pd.Index | None:
    cells = cells_of(x, "X")
    is_named_by_itself = as_flag(uses_names, "USE_NAMES") and cells.names is None and cells.kind == "character"
    return pd.Index(cells.values) if is_named_by_itself else cells.names


def _gives_plain_values(function: Kind) -> bool:
    """Whether its results are surely no lists, factors or dates."""
    value = function.entries.get("value", UNKNOWN)
    return value.mode in ("number", "missing", "logical", "text") and (value.is_vector or value.is_matrix)


def _simplifies_like_r(given: Given) -> Defaults:
    return visits_like_r(given) if _gives_plain_values(given["FUN"]) else LIKE_R


@r_function(
    "base::sapply", returns=simplified_results("FUN"), calls={"FUN": _entry_kinds}, r_defaults=_simplifies_like_r
)
def sapply(
    X: object,
    FUN: Function,
    *args: object,
    simplify: bool | str = True,
    USE_NAMES: bool = True,
    like_r: bool = False,
    **kwargs: object,
) -> RValue:
    """`lapply`, with single results as a vector, and results of one length as the columns of a matrix.

    `like_r` is as for `lapply`. It also takes lists, frames and tests apart as if they were vectors, and makes numbers
    of dates.

    >>> rprint(sapply(data("faithful"), max_))
    eruptions   waiting
          5.1      96.0
    """
    return _as_asked(
        _each(FUN, elements_of(X, "X", like_r=like_r), args, kwargs), _result_names(X, USE_NAMES), simplify, like_r
    )


def _recycles(given: Given) -> Defaults:
    sizes = {kind.size for kind in given.values() if isinstance(kind.size, int) and kind.size > 1 and kind.is_vector}
    is_alike = len(sizes) < 2 and _gives_plain_values(given["FUN"]) and not any(map(may_be_factor, given.values()))
    return {} if is_alike else LIKE_R


@r_function("base::mapply", calls={"FUN": None}, r_defaults=_recycles)
def mapply(
    FUN: Function,
    *vectors: object,
    MoreArgs: object = None,
    SIMPLIFY: bool | str = True,
    USE_NAMES: bool = True,
    like_r: bool = False,
    **named: object,
) -> RValue:
    """`sapply` over several vectors at once, position by position. Each call also gets the list `MoreArgs`.

    `like_r` is as for `sapply`, and also repeats a shorter vector.
    """
    given = [*vectors, *named.values()]
    columns = [elements_of(each, like_r=like_r) for each in given]
    count = max(map(len, columns)) if columns and all(columns) else 0
    if count and not like_r:
        check_lengths({f"argument {at}": len(each) for at, each in enumerate(columns, 2) if len(each) != 1})
    more = list(zip(cells_of(MoreArgs, "MoreArgs").texts_along(0), entries_of(MoreArgs), strict=True))
    further = [value for name, value in more if not name]
    fixed = {name: value for name, value in more if name}
    function = matching_as_in_r(FUN, [*named, *fixed])
    results = []
    for row in itertools.islice(zip(*map(itertools.cycle, columns), strict=False), count):
        keywords = dict(zip(named, row[len(vectors) :], strict=True))
        results.append(function(*row[: len(vectors)], *further, **keywords, **fixed))
    names = _result_names(given[0], True) if given and as_flag(USE_NAMES, "USE_NAMES") else None
    if names is not None and len(names) < count:
        names = pd.Index([*names, *[None] * (count - len(names))], dtype=object)
    return _as_asked(results, names, SIMPLIFY, like_r)


def _replicates_like_r(given: Given) -> Defaults:
    is_vector = given["expr"].entries.get("value", UNKNOWN).is_vector
    layers = {} if is_vector else {"simplify": "array"}
    return layers if _gives_plain_values(given["expr"]) else {**layers, **LIKE_R}


@r_function("base::replicate", returns=simplified_results("expr"), calls={"expr": None}, r_defaults=_replicates_like_r)
def replicate(n: float, expr: Callable[[], object], simplify: bool | str = True, *, like_r: bool = False) -> RValue:
    """The results of `n` calls of a function of no arguments, as in `replicate(100, lambda: mean(rnorm(9)))`.

    `simplify="array"` makes matrices the layers of an array. `like_r` is as for `sapply`.
    """
    if not callable(expr):
        raise StatclfError("replicate takes a function of no arguments. Write lambda: before the expression.")
    check_size(count := as_count(n, "n", 0))
    return _as_asked([expr() for _ in range(count)], None, simplify, like_r)


def _line_kinds(given: Given) -> list[Kind]:
    x = given["X"]
    if not (x.is_matrix and x.mode == "number" and given["MARGIN"].shape == "scalar"):
        return [VECTOR if x.shape == "frame" and given["MARGIN"].shape == "scalar" else UNKNOWN]
    return [x.values("array" if x.shape == "plain matrix" else "vector")]


@r_function(
    "base::apply",
    returns=lambda given: simplified_results("FUN")(given) if given["MARGIN"].shape == "scalar" else UNKNOWN,
    traits=Trait.NEEDS_ROWS,
    calls={"FUN": _line_kinds},
)
def apply(
    X: object,
    MARGIN: object,
    FUN: Function,
    *args: object,
    simplify: bool = True,
    **kwargs: object,
) -> RValue:
    """`FUN` of each row (`MARGIN=1`) or column (2), or of each cell (`c(1, 2)`). Longer results become columns.

    An array or table may have further margins.
    """
    cells = frame_as_matrix(X)
    if cells.dim is None:
        raise StatclfError("apply takes a matrix or a frame. For a vector or a list, use sapply.")
    axes = _margins(cells, MARGIN)
    others = [axis for axis in range(cells.ndim) if axis not in axes]
    extents = tuple(cells.shape[axis] for axis in axes)
    places = np.arange(len(cells)).reshape(cells.shape, order="F").transpose([*axes, *others])
    places = places.reshape((math.prod(extents), math.prod(places.shape[len(axes) :])), order="F")
    results = _each(FUN, _parts(cells, others, places, uses_names=not _ignores_names(FUN)), args, kwargs)
    names = cells.names_along(axes[0]) if len(axes) == 1 else None
    if not as_flag(simplify, "simplify"):
        return make_list(results, names)
    if not results:
        return np.empty(0)
    result = simplified(results, names, keeps_inner_names=False, like_r=True)
    found = cells_of(result)
    if found.kind == "factor":
        result = Cells(found.texts(), names).to_python()
    if found.is_list and all(each is None for each in results):
        return None
    if found.is_list and len(axes) == 2:
        return replace(found, dim=extents, dimnames=tuple(map(cells.names_along, axes))).to_python()
    if found.is_list or len(axes) == 1 and (found.ndim == 1 or not cells.headings):
        return result
    inner = cells_of(results[0])
    ways = [
        (cells.shape[axis], cells.names_along(axis), cells.headings[axis] if cells.headings else "") for axis in axes
    ]
    if found.ndim == 2:
        is_same_way = len(axes) == len(others) == 1 and cells.headings and inner.names is not None
        is_same_way = is_same_way and len(inner) == cells.shape[others[0]]
        heading = cells.headings[others[0]] if is_same_way and cells.headings else ""
        ways.insert(0, (found.shape[0], found.names_along(0), heading))
    dim, dimnames, headings = zip(*ways, strict=True)
    return array_of(Cells(cells_of(result).values, None, dim, dimnames, headings=cells.headings and headings))


def _margins(cells: Cells, margin: object) -> list[int]:
    chosen = cells_of(margin, "MARGIN")
    if chosen.kind == "character":
        headings = list(cells.headings or ())
        axes = [headings.index(one_of(each, "MARGIN", headings)) for each in chosen.values]
    else:
        axes = [as_count(each, "MARGIN", 1, cells.ndim) - 1 for each in chosen.numbers("MARGIN")]
    if not axes or len(set(axes)) < len(axes):
        raise StatclfError("MARGIN must name each margin once, as 1, 2 or c(1, 2) do.")
    return axes


def _parts(cells: Cells, axes: list[int], places: np.ndarray, *, uses_names: bool) -> Iterable[object]:
    """The cells at each row of `places`, as a value that has these axes."""
    plain = Cells(cells.values, is_list=cells.is_list)
    if not axes and not cells.is_list:
        return entries_of(cells.values[places.ravel()])
    dimnames = tuple(map(cells.names_along, axes))
    if len(axes) > 1:
        dim = tuple(cells.shape[axis] for axis in axes)
        return (array_of(replace(plain.take(each), dim=dim, dimnames=dimnames)) for each in places)
    # A Series takes far longer to make than most functions take to run, so names go only where they may matter.
    names = dimnames[0] if axes and uses_names else None
    if cells.is_list:
        return (make_list(cells.values[each].tolist(), names) for each in places)
    lines = _pieces(plain, places)
    return lines if names is None else (pd.Series(line, names, copy=False) for line in lines)


def _ignores_names(function: Function) -> bool:
    function = function.func if isinstance(function, functools.partial) else function
    record = PUBLIC.get(getattr(function, "__name__", ""))
    return record is not None and record.function is function and record.has(Trait.IGNORES_NAMES)


def _flat(groups: object) -> object:
    return cells_of(groups).values if getattr(groups, "ndim", 1) > 1 else groups


def rows_by_group(by: object, count: int) -> tuple[list[pd.Index], dict[int, np.ndarray]]:
    """The levels of each factor, and the rows of each combination that occurs, by its place among all of them."""
    is_list = is_r_list(by) or is_frame(as_pandas(by))
    factors = [as_groups(_flat(each), "The groups") for each in (entries_of(by) if is_list else [by])]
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


def _tabulates_like_r(given: Given) -> Defaults:
    index = given["INDEX"]
    has_no_headings = index.is_vector or index.shape == "list" and index.size is not None
    return {} if has_no_headings and _gives_plain_values(given["FUN"]) else LIKE_R


@r_function(
    "base::tapply",
    r_defaults=_tabulates_like_r,
    traits=Trait.IGNORES_NAMES,
    calls={"FUN": lambda given: [VECTOR if given["X"].is_vector else UNKNOWN]},
)
def tapply(
    X: object,
    INDEX: object,
    FUN: Function,
    *args: object,
    default: object = math.nan,
    simplify: bool = True,
    like_r: bool = False,
    **kwargs: object,
) -> RValue:
    """`FUN` of the values in each group: a named vector, or for a list of two factors a matrix.

    A group with no values gets `default`. Where the list has names the result is a table, but with `like_r` it is a
    matrix, and results that are factors or dates become numbers.
    """
    check_same_order({"X": X, "INDEX": INDEX})
    values = cells_of(X, "X")
    if is_frame(as_pandas(X)):
        raise StatclfError("tapply takes a vector. For the rows of a frame, use sapply(split(X, INDEX), FUN).")
    ways, groups = rows_by_group(INDEX, len(values))
    extents = tuple(map(len, ways))
    by_cell = dict(zip(groups, _each(FUN, _pieces(values, groups.values()), args, kwargs), strict=True))
    results = [by_cell.get(cell, default) for cell in range(math.prod(extents))]
    found = gathered(results)
    if found is None and all(is_data(each) and len(cells_of(each)) == 1 for each in results):
        parts = list(map(as_doubles, results))
        found = joined([undated(part.as_codes()) for part in parts] if like_r else parts)
    if found is None or found.is_list or not as_flag(simplify, "simplify"):
        if len(ways) > 2:
            raise StatclfError("With three factors or more, FUN must give one value. For more, use aggregate.")
        entries = object_array(map(by_cell.get, range(len(results))))
        return Cells(entries, ways[0] if len(ways) == 1 else None, extents, tuple(ways), is_list=True).to_python()
    index = cells_of(INDEX)
    headings = tuple(index.texts_along(0)) if index.is_list and index.names is not None else None
    if len(ways) == 1 and (headings is None or not like_r):
        return marked_as_one_way(pd.Series(found.values, ways[0], copy=True))
    is_table = len(ways) == 1 or headings is not None and not like_r
    return array_of(Cells(found.values, None, extents, tuple(ways), is_table=is_table, headings=headings))


def _repeats_groups(given: Given) -> dict[str, bool]:
    if "f" not in given:
        return {"like_r": True}
    groups = given["f"]
    is_shorter = groups.shape == "scalar" or isinstance(groups.size, int) and groups.size != given["x"].size
    is_shorter |= given["x"].is_matrix
    return {"like_r": True} if groups.is_vector and groups.shape != "column" and is_shorter else {}


@r_function("base::split", returns=LIST, r_defaults=_repeats_groups)
def split(x: object, f: object, drop: bool = False, sep: str = ".", *, like_r: bool = False) -> RValue:
    """A list of the values, or of the rows of a frame, in each level of `f`; with `drop`, in each that occurs.

    With `like_r`, a shorter `f` is repeated.
    """
    check_same_order({"x": x, "f": f})
    x = as_pandas(x)
    rows = with_distinct_labels(x) if is_frame(x) else cells_of(x)
    if is_formula(f):
        f = formula_variables(str(f), x).right
    elif like_r and not (groups := cells_of(f)).is_list and 0 < len(groups) < len(rows):
        f = groups.take(np.arange(len(rows)) % len(groups)).values
    ways, places = rows_by_group(f, len(rows))
    labels = [sep.join(reversed(levels)) for levels in itertools.product(*reversed(ways))]
    kept = list(places) if as_flag(drop, "drop") else range(len(labels))
    parts = (places.get(cell, np.arange(0)) for cell in kept)
    entries = [rows.take(part).to_python() if isinstance(rows, Cells) else frame_rows(rows, part) for part in parts]
    return make_list(entries, [labels[cell] for cell in kept])


@r_function(
    "stats::aggregate",
    returns=NUMBERED_FRAME,
    traits=Trait.IGNORES_NAMES,
    calls={"FUN": lambda given: [_PLAIN_VECTOR]},
    formula_formals="x data FUN",
    among_columns="subset",
)
def aggregate(
    x: object,
    by: object = None,
    FUN: Function | None = None,
    *args: object,
    data: object = None,
    subset: object = None,
    na_action: str | None = "na.omit",
    **kwargs: object,
) -> pd.DataFrame:
    """A frame with `FUN` of each column in each group: `aggregate("y ~ g", d, mean)`, or with a list of factors `by`.

    With a formula, rows that have a missing value are left out, unless `na_action` is "na.pass" or None.
    """
    if is_formula(x):
        keeps_gaps = one_of(na_action or "na.pass", "na_action", ("na.omit", "na.exclude", "na.pass")) == "na.pass"
        values, groups = _aggregated_variables(str(x), by if data is None else data, subset, keeps_gaps)
    else:
        given = cells_of(by)
        if not given.is_list:
            raise StatclfError("by must be a list of factors, as in by=list_(kind=iris.Species).")
        x = as_pandas(x)
        values = as_data_frame(x) if getattr(x, "ndim", 1) == 2 else data_frame(x=x)
        names = [name or f"Group.{at}" for at, name in enumerate(given.texts_along(0), 1)]
        groups = data_frame(dict(zip(names, given.values, strict=True)), check_names=False, like_r=True)
    parts = list(rows_by_group(groups, len(values))[1].values()) if groups.shape[1] else [np.arange(len(values))]
    if not len(values) or not parts:
        raise StatclfError("There is no complete row to aggregate.")
    columns = {}
    for name, column in values.items():
        result = _aggregated(_each(FUN, _pieces(Cells(cells_of(column).values), parts), args, kwargs))
        if cells_of(result).is_list:
            raise StatclfError("FUN must give the same number of values for each group.")
        columns[str(name)] = result.T if getattr(result, "ndim", 1) == 2 else result
    frame = data_frame(groups.take([rows[0] for rows in parts]), columns, check_names=False, row_names=None)
    matrices = {name: each for name, each in columns.items() if getattr(each, "ndim", 1) == 2}
    return with_matrix_columns(
        frame, {name: list(data_frame({name: each}, check_names=False)) for name, each in matrices.items()}
    )


def _aggregated(results: list[object]) -> RValue:
    """Unlike `sapply`, `aggregate` keeps dates where each group has one."""
    first = as_part(results[0])
    if first.kind == "time" and all(len(as_part(each)) == 1 for each in results):
        return joined(list(map(as_part, results))).values
    return simplified(results, None, False, like_r=True)


def _aggregated_variables(
    formula: str, data: object, subset: object, keeps_gaps: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The variables of each side. A dot on the left stands for the other columns."""
    response, _, groups = formula.partition("~")
    if response.strip() == ".":
        found = formula_variables(f"~{groups}", data, subset, keeps_dates=True)
        table = as_data(data, "data")
        table = table if found.rows is None else table.take(found.rows)
        used = names_in(parse(groups))
        left = {str(name): cells_of(column).values for name, column in table.items() if name not in used}
    else:
        found = formula_variables(formula, data, subset, keeps_dates=True)
        left = found.left
    frame = frame_of([*left.values(), *found.right.values()], None, [*left, *found.right])
    frame = frame if keeps_gaps else frame.dropna()
    return frame.iloc[:, : len(left)], frame.iloc[:, len(left) :]


@r_function("utils::combn", calls={"FUN": lambda given: [VECTOR if given["x"].is_vector else UNKNOWN]})
def combn(x: object, m: float, FUN: Function | None = None, simplify: bool = True, **kwargs: object) -> RValue:
    """Every choice of `m` values of `x`, or of 1 to `x`, as the columns of a matrix; or `FUN` of each."""
    cells = cells_of(x)
    if len(cells) == 1 and cells.kind in ("numeric", "integer"):
        cells = Cells(np.arange(1.0, as_count(x, "x") + 1))
    size = as_count(m, "m", 1, len(cells))
    check_size(math.comb(len(cells), size), size)
    choices = [cells.take(np.array(each)).to_python() for each in itertools.combinations(range(len(cells)), size)]
    results = choices if FUN is None else _each(FUN, choices, (), kwargs)
    return simplified(results, None, False, like_r=True) if as_flag(simplify, "simplify") else make_list(results)
