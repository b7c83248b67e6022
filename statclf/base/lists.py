"""Lists, and their change to and from vectors."""

from statclf.base.flags import as_flag
from statclf.base.values import Cells, RValue, as_doubles, cells_of, entries_of, gathered, make_list
from statclf.base.vectors import combined, in_order
from statclf.rlang.kinds import Kind
from statclf.rlang.records import Trait, r_function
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


@r_function("base::unlist", traits=Trait.SHARES_MEMORY)
def unlist(x: object, *, use_names: bool = True) -> RValue:
    """All the values in a list, and in the lists within it, as one vector."""

    def flat(value: object) -> Cells:
        cells = as_doubles(value)
        if not cells.is_list:
            return cells
        if cells.names is None and (singles := gathered(cells.values.tolist())) is not None:
            return singles
        return combined(list(zip(cells.texts_along(0), map(flat, cells.values), strict=True)))

    if not cells_of(x).is_list:
        return x
    cells = flat(x)
    return None if not len(cells) else (cells if as_flag(use_names, "use_names") else Cells(cells.values)).to_python()


@r_function("base::as.list")
def as_list(x: object) -> RValue:
    """A list of the values of a vector, or of the columns of a frame."""
    return make_list(entries_of(x, copy=True), cells_of(x).names)
