"""purrr: calling a function on each entry of a list, column of a frame or value of a vector.

Where a function is expected, a name or a position from 1 takes that entry, as `pluck` does. Further arguments go to
the function.
"""

import functools
import inspect
import itertools
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Unpack

import numpy as np

from statclf.base.calling import Function, matching_as_in_r
from statclf.base.fields import field_of
from statclf.base.indexing.extracting import element1, index1
from statclf.base.indexing.subscripts import ALL
from statclf.base.lists import elements_of
from statclf.base.names import names, setNames
from statclf.base.values import (
    Cells,
    RValue,
    cells_of,
    entries_of,
    gathered,
    is_callable,
    is_data,
    is_frame,
    make_list,
    name_texts,
    object_array,
    plain_booleans,
    undated,
)
from statclf.errors import StatclfError, brief, one_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_count, check_lengths
from statclf.packages.dplyr.binding import bind_cols, bind_rows
from statclf.packages.dplyr.frames import Frame, as_column
from statclf.packages.dplyr.kinds import with_unknown_columns
from statclf.packages.vectors import integers, type_of, vector_of
from statclf.printing.data_tables import is_data_table
from statclf.rlang.kinds import FRAME, LIST, UNKNOWN, Kind, Labels, Shape
from statclf.rlang.records import Facts, Trait, named, tidyverse_function
from statclf.rlang.results import Given, entry_kind

_NOT_GIVEN = object()  # the default of an argument that may also be given as None


@tidyverse_function("purrr::pluck", traits=Trait.SHARES_MEMORY)
def pluck(_x: object, *path: object, _default: object = None) -> RValue:
    """The entry that these names, or positions from 1 or from -1 at the end, lead to; or else `_default`.

    >>> pluck(list_(a=list_(2.5, 4.0)), "a", -1)
    4.0
    """
    entry = functools.reduce(_entry, path, _x)
    return _default if entry is None else entry


def _entry(x: object, key: object) -> object:
    if x is None:
        return None
    if is_callable(key):
        return key(x)
    if len(keys := entries_of(key)) != 1:
        raise StatclfError(f"Each step of pluck must be one name or position, not {brief(key)}.")
    if not is_data(x := as_pandas(x)):
        return field_of(x, keys[0], is_exact=True, like_r=True)
    cells = cells_of(x)
    if isinstance(keys[0], str):
        return element1(x, keys[0]) if keys[0] in Cells(cells.values, cells.names).texts_along(0) else None
    place = as_count(keys[0], "A position", -np.inf)
    return element1(x, place if place > 0 else len(cells) + 1 + place) if 0 < abs(place) <= len(cells) else None


def _mapper(f: object, keywords: Mapping[str, object] | list[str]) -> Function:
    if is_callable(f):
        return matching_as_in_r(f, keywords)
    path = entries_of(f, "The function")
    return lambda x, *_, **default: pluck(x, *path, **default)


def _mapped(inputs: list[tuple[str, object]], f: object, args: tuple[object, ...], kwargs: dict[str, object]) -> Cells:
    """The list of `f` at each position, with the names of the first input. An input that has a name is a keyword."""
    check_same_order({f"input {at}": each for at, (_, each) in enumerate(inputs, 1)})
    columns = [elements_of(each, "What is mapped", like_r=True) for _, each in inputs]
    lengths = {f"input {at}": len(each) for at, each in enumerate(columns, 1) if len(each) != 1}
    check_lengths(lengths)
    count = next(iter(lengths.values()), 1) if inputs else 0
    keys = [name for name, _ in inputs]
    function = _mapper(f, [*filter(None, keys), *kwargs])
    results = []
    for row in itertools.islice(zip(*map(itertools.cycle, columns), strict=False), count):
        positional = [value for key, value in zip(keys, row, strict=True) if not key]
        keywords = {key: value for key, value in zip(keys, row, strict=True) if key}
        results.append(function(*positional, *args, **keywords, **kwargs))
    own = cells_of(inputs[0][1]).names if inputs else None
    return Cells(object_array(results), own if own is None or len(own) == count else own.repeat(count), is_list=True)


def _keys(x: object) -> np.ndarray:
    """The names of the entries, or else their positions from 1."""
    cells = cells_of(x)
    return np.arange(len(cells)) + 1 if cells.names is None else name_texts(cells.names)


# The four ways to go through the inputs. Each is public once for each form of the result.


def _map(_x: object, _f: object, *args: object, **kwargs: object) -> Cells:
    """`_f` of each entry of `_x`"""
    return _mapped([("", _x)], _f, args, kwargs)


def _map2(_x: object, _y: object, _f: object, *args: object, **kwargs: object) -> Cells:
    """`_f` of each pair of entries of `_x` and `_y`"""
    return _mapped([("", _x), ("", _y)], _f, args, kwargs)


def _imap(_x: object, _f: object, *args: object, **kwargs: object) -> Cells:
    """`_f` of each entry of `_x` and its name, or its position from 1"""
    return _map2(_x, _keys(_x), _f, *args, **kwargs)


def _pmap(_l: object, _f: object, *args: object, **kwargs: object) -> Cells:
    """`_f` of each row of the frame or list of vectors `_l`, whose names are its keywords"""
    return _mapped(list(zip(cells_of(_l).texts_along(0), entries_of(_l), strict=True)), _f, args, kwargs)


def _single_values(results: Cells, *, are_text: bool) -> Cells:
    found = gathered(results.values.tolist())
    are_alike = len({isinstance(each, str) for each in results.values}) == 1
    if found is not None and are_alike and (found.kind == "character") == are_text:
        return found
    values = []
    for place, result in enumerate(results.values, 1):
        cells = undated(vector_of(result, f"Result {place}").as_codes())
        if len(cells) != 1 or type_of(cells) and (cells.kind == "character") != are_text:
            wanted = "text" if are_text else "number or boolean"
            raise StatclfError(f"Result {place} must be one {wanted}, but is {brief(result)}. For a list, use map_.")
        values.append(cells.texts()[0] if are_text else cells.numbers()[0])
    return Cells(np.array(values, dtype=object if are_text else float))


def _as_doubles(results: Cells) -> RValue:
    return results.holding(_single_values(results, are_text=False).numbers()).to_vector()


def _as_integers(results: Cells) -> RValue:
    numbers = _single_values(results, are_text=False).numbers()
    if len(wrong := numbers[(numbers > np.floor(numbers)) | (np.abs(numbers) >= 2**31)]):
        raise StatclfError(f"Each result must be an integer, but one is {wrong[0]:g}. Use the form that ends in _dbl.")
    return results.holding(integers(numbers)).to_vector()


def _as_booleans(results: Cells) -> RValue:
    numbers = _single_values(results, are_text=False).numbers()
    if len(wrong := numbers[~np.isin(numbers, (0, 1)) & ~np.isnan(numbers)]):
        raise StatclfError(f"Each result must be true or false, but one is {wrong[0]:g}.")
    return results.holding(plain_booleans(numbers)).to_vector()


def _as_texts(results: Cells) -> RValue:
    return results.holding(_single_values(results, are_text=True).values).to_vector()


def _entry_kinds(*parameters: str) -> Callable[[Given], list[Kind]]:
    def of_each(x: Kind) -> Kind:
        return Kind("vector", labels=Labels.NONE) if x.shape == "frame" else entry_kind(x)

    return lambda given: [of_each(given[name]) for name in parameters]


def _vector_kind(values: Kind) -> Callable[[Given], Kind]:
    def rule(given: Given) -> Kind:
        x = given["_x"]
        if not x.has_no_names or x.shape == "column":
            return values.values("vector")
        shape: Shape = "vector" if values.mode == "logical" else "array"
        return replace(values.values(shape, None if "_y" in given else x.size), labels=Labels.NONE)

    return rule


_ENTRIES: dict[Callable[..., Cells], tuple[str, ...]] = {_map: ("_x",), _map2: ("_x", "_y"), _imap: ("_x",), _pmap: ()}
_VECTORS = {
    "dbl": ("numbers", _as_doubles, Kind(mode="number", storage="float")),
    "int": ("integers", _as_integers, Kind(mode="number")),
    "lgl": ("booleans", _as_booleans, Kind(mode="logical")),
    "chr": ("texts", _as_texts, Kind(mode="text")),
}


def _publish(mapper: Callable[..., Cells], name: str, form: str, function: Function, **facts: Unpack[Facts]) -> None:
    """`function` has the mapper's parameters, and any of its own that are only keywords."""
    own = [each for each in inspect.signature(function).parameters.values() if each.kind is each.KEYWORD_ONLY]
    *leading, keywords = inspect.signature(mapper).parameters.values()
    vars(function)["__signature__"] = inspect.Signature([*leading, *own, keywords], return_annotation=RValue)
    public = named(function, "map_" if name == "map" else name, f"{mapper.__doc__}, {form}.")
    calls = {"_f": _entry_kinds(*_ENTRIES[mapper])}
    older = [name.removesuffix("r")] if name.endswith("_dfr") and name != "imap_dfr" else []
    tidyverse_function(
        *(f"purrr::{each}" for each in (name, *older)), **facts | Facts(calls=calls, dropped=".progress")
    )(public)


def _publish_forms(mapper: Callable[..., Cells]) -> None:
    stem = mapper.__name__.lstrip("_")

    def giving(form: Callable[[Cells], RValue]) -> Function:
        return lambda *args, **kwargs: form(mapper(*args, **kwargs))

    def rows(*args: object, _id: str | None = None, **kwargs: object) -> Frame:
        return bind_rows(mapper(*args, **kwargs).to_python(), _id=_id)

    def walk(*args: object, **kwargs: object) -> RValue:
        mapper(*args, **kwargs)
        return args[0] if args else kwargs.get("_x", kwargs.get("_l"))

    _publish(mapper, stem, "as a list", giving(Cells.to_python), returns=LIST)
    for ending, (words, form, values) in _VECTORS.items():
        _publish(mapper, f"{stem}_{ending}", f"as {words}", giving(form), returns=_vector_kind(values))
    _publish(mapper, f"{stem}_dfr", "joined by `bind_rows`", rows, returns=FRAME)
    columns = giving(lambda results: bind_cols(results.to_python()))
    _publish(mapper, f"{stem}_dfc", "joined by `bind_cols`", columns, returns=FRAME)
    _publish(mapper, stem.replace("map", "walk"), "for its effects; it returns its input", walk, traits=Trait.INVISIBLE)


for _each in _ENTRIES:
    _publish_forms(_each)


def _frames(x: object, name: str) -> list[Frame]:
    entries = [as_pandas(each) for each in entries_of(x)]
    if not all(each is None or is_frame(each) for each in entries):
        raise StatclfError(f"{name} takes a list of data frames.")
    return entries


@tidyverse_function("purrr::list_rbind", returns=FRAME)
def list_rbind(x: object, *, names_to: str | None = None) -> Frame:
    """A list's frames one below another. `names_to` names a first column with the name or position of each."""
    frames = _frames(x, "list_rbind")
    result = bind_rows(make_list(frames))
    if names_to is not None:
        keys = _keys(x)
        result = result.drop(columns=names_to, errors="ignore")
        result.insert(0, names_to, np.repeat(keys, [0 if each is None else len(each) for each in frames]))
    return result


# Choosing entries


def _holds(x: object, p: object, args: tuple[object, ...], kwargs: dict[str, object]) -> np.ndarray:
    """Whether the predicate holds for each entry. It may also be those booleans themselves."""
    is_given = is_data(p) and cells_of(p).kind == "logical"
    answers = cells_of(p if is_given else _as_booleans(_map(x, p, *args, **kwargs)))
    if answers.missing().any() or len(answers) != len(cells_of(x)):
        raise StatclfError("The predicate must be true or false for each entry, and never missing.")
    return np.asarray(answers.values)


def _entries_at(x: object, is_kept: np.ndarray) -> RValue:
    if x is None or is_frame(as_pandas(x)):
        return index1(x, ALL, is_kept) if is_data_table(x) else index1(x, is_kept)
    return cells_of(x).take(np.flatnonzero(is_kept)).to_python()


def _kind_of_some(given: Given) -> Kind:
    x = given["_x"]
    if x.shape == "frame":
        return with_unknown_columns(x)
    return x.values("vector") if x.is_vector else LIST if x.shape == "list" else UNKNOWN


@tidyverse_function("purrr::keep", returns=_kind_of_some, calls={"_p": _entry_kinds("_x")})
def keep(_x: object, _p: object, *args: object, **kwargs: object) -> RValue:
    """The entries, columns or values for which `_p` holds."""
    return _entries_at(_x, _holds(_x, _p, args, kwargs))


@tidyverse_function("purrr::discard", returns=_kind_of_some, calls={"_p": _entry_kinds("_x")})
def discard(_x: object, _p: object, *args: object, **kwargs: object) -> RValue:
    """The entries, columns or values for which `_p` fails."""
    return _entries_at(_x, ~_holds(_x, _p, args, kwargs))


@tidyverse_function("purrr::compact", returns=_kind_of_some, traits=Trait.SHARES_MEMORY)
def compact(_x: object) -> RValue:
    """The list without its entries that are None or empty."""
    return discard(_x, lambda entry: entry is None or is_data(entry) and not len(cells_of(entry)))


_CHANGES = dict.fromkeys(("_p", "_f", "_else"), _entry_kinds("_x"))


@tidyverse_function("purrr::map_if", returns=LIST, calls=_CHANGES)
def map_if(_x: object, _p: object, _f: object, *args: object, _else: object = None, **kwargs: object) -> RValue:
    """A list with `_f` of each entry for which `_p` holds. The others stay, or go to `_else`."""
    holds = iter(_holds(_x, _p, (), {}))
    change = _mapper(_f, kwargs)
    otherwise = (lambda entry, *_, **__: entry) if _else is None else _mapper(_else, kwargs)
    return _map(_x, lambda entry: (change if next(holds) else otherwise)(entry, *args, **kwargs)).to_python()


@tidyverse_function("purrr::modify_if", returns=_kind_of_some, calls=_CHANGES)
def modify_if(_x: object, _p: object, _f: object, *args: object, _else: object = None, **kwargs: object) -> RValue:
    """`map_if` for a list or a frame, which stays a frame."""
    x = as_pandas(_x)
    if not cells_of(x).is_list:
        raise StatclfError("modify_if takes a list or a frame. For a vector, use if_else.")
    changed = map_if(x, _p, _f, *args, _else=_else, **kwargs)
    if not is_frame(x):
        return changed
    result = x.copy()
    for place, entry in enumerate(entries_of(changed)):
        result.isetitem(place, as_column(entry, len(x), f"The column '{x.columns[place]}'").values.copy())
    return result


@tidyverse_function("purrr::reduce", calls={"_f": None})
def reduce(
    _x: object, _f: Function, *args: object, _init: object = _NOT_GIVEN, _dir: str = "forward", **kwargs: object
) -> RValue:
    """The entries combined two at a time by `_f`, starting from `_init` if that is given; or from the "backward" end.

    >>> reduce(c(1, 2, 3), lambda total, x: 10 * total + x)
    123.0
    """
    step = -1 if one_of(_dir, "_dir", ("forward", "backward")) == "backward" else 1
    entries = ([] if _init is _NOT_GIVEN else [_init]) + elements_of(_x, like_r=True)[::step]
    if not entries:
        raise StatclfError("There is nothing to reduce. Give _init.")
    function = matching_as_in_r(_f, kwargs)
    return functools.reduce(lambda *pair: function(*pair[::step], *args, **kwargs), entries)


@tidyverse_function("purrr::set_names", "rlang::set_names", traits=Trait.TAKES_SHORTHAND)
def set_names(x: object, nm: object = _NOT_GIVEN) -> RValue:
    """A copy with the names `nm`: by default its own values, or what a function makes of its present names."""
    if nm is _NOT_GIVEN or is_callable(nm):
        own = cells_of(x).texts() if nm is _NOT_GIVEN or names(x) is None else names(x)
        nm = nm(own) if is_callable(nm) else own
    if nm is not None and len(texts := cells_of(nm, "nm").texts()) != (count := len(cells_of(x))):
        raise StatclfError(f"There are {count} entries, but {len(texts)} names.")
    return setNames(x, nm)
