"""Lists, and their change to and from vectors."""

from dataclasses import replace

from statclf.base.flags import as_flag
from statclf.base.recycling import LIKE_R
from statclf.base.values import Cells, RValue, as_doubles, cells_of, entries_of, is_data, make_list, undated
from statclf.base.vectors import as_part, combined, flattened, in_order, may_be_factor
from statclf.rlang.kinds import Kind
from statclf.rlang.records import Defaults, Trait, r_function
from statclf.rlang.results import Given


def _kind_of_list(given: Given) -> Kind:
    entries = {name: kind for name, kind in given.items() if not name.startswith("..")}
    return Kind(
        "list", size=None if entries else len(given), entries=entries, has_no_other_entry=len(entries) == len(given)
    )


@r_function("base::list", returns=_kind_of_list, traits=Trait.SHARES_MEMORY)
def list_(*values: object, **named: object) -> RValue:
    """R's list: a dict if any entry has a name, and else a Python list."""
    given = in_order(values, named)
    return make_list([value for _, value in given], [name for name, _ in given])


def _unlists_like_r(given: Given) -> Defaults:
    x = given.first
    if x.each_entry is not None and x.each_entry.is_numeric:
        return {}
    is_known = x.is_vector or x.is_matrix or x.has_no_other_entry
    return {} if is_known and all(each.mode not in ("any", "factor", "time") for each in x.entries.values()) else LIKE_R


@r_function("base::unlist", traits=Trait.SHARES_MEMORY, r_defaults=_unlists_like_r)
def unlist(x: object, recursive: bool = True, use_names: bool = True, *, like_r: bool = False) -> RValue:
    """All the values in a list, and unless `recursive` is false in the lists within it, as one vector.

    `like_r` is as for `c`.
    """
    cells = cells_of(x)
    if not cells.is_list:
        return x
    if as_flag(recursive, "recursive"):
        cells = flattened(cells, like_r=like_r)
    else:
        names = Cells(cells.values, cells.names).texts_along(0)
        cells = combined(list(zip(names, map(as_part, cells.values), strict=True)), like_r=like_r)
    if not len(cells) and cells.kind == "logical":
        return None
    cells = undated(cells) if like_r else cells
    return (cells if as_flag(use_names, "use_names") else replace(cells, names=None)).to_python()


def elements_of(x: object, name: str = "x", *, like_r: bool) -> list[object]:
    """Copies of what `lapply` visits. With `like_r`, each value of a factor is a factor with all its levels."""
    cells = None if isinstance(x, range) or not like_r else cells_of(x, name)
    if cells is None or cells.kind != "factor":
        return entries_of(x, name, copy=True)
    return [cells.values[at : at + 1].copy() for at in range(len(cells))]


@r_function(traits=Trait.SHARES_MEMORY)
def unclassed(x: object) -> RValue:
    """A frame or list as a list in which factors are their codes, and dates the days since 1970. All else as it is.

    R: none; R reads a list so wherever it needs text, as in `paste(d[1, ])`.

    >>> rprint(paste(unclassed(head(data("iris"), 1))))
    [1] "5.1" "3.5" "1.4" "0.2" "1"
    """
    if not is_data(x) or not (cells := cells_of(x)).is_list:
        return x
    entries = [undated(as_doubles(each).as_codes()).to_python() if is_data(each) else each for each in cells.values]
    return make_list(entries, None if cells.names is None or cells.names.has_duplicates else cells.names)


def visits_like_r(given: Given) -> Defaults:
    return LIKE_R if may_be_factor(given.first) else {}


@r_function("base::as.list", r_defaults=visits_like_r)
def as_list(x: object, *, like_r: bool = False) -> RValue:
    """A list of the values of a vector, or of the columns of a frame. `like_r` is as for `lapply`."""
    return make_list(elements_of(x, like_r=like_r), cells_of(x).names)
