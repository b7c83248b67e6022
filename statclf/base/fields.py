"""The fields of a fit or another result, which R holds as the entries of a list."""

from collections.abc import Iterable

from statclf.base.indexing.subscripts import select
from statclf.base.names import names as field_names
from statclf.base.values import as_names, cells_of, make_list
from statclf.errors import StatclfError, listing, suggestion
from statclf.inputs.results import ListInR, attribute_for, field_value, in_r
from statclf.printing.printout import Printout

# Scripts ask any fit for these, and R gives NULL where its list has none, although statclf's fit may have the field.
OF_SOME_FITS = {"AIC", "assign", "coefficients", "contrasts", "converged", "deviance", "family", "fit_preval"}
OF_SOME_FITS |= {"foldid", "formula", "iter", "offset", "terms", "weights", "xlevels"}


def completed(start: str, known: Iterable[str]) -> str | None:
    """The name itself or else the only one that starts so. R's dots match the underscores that Python's names have."""
    known = list(known)
    if start in known:
        return start
    spelt = {name: name.replace(".", "_") for name in known}
    wanted = start.replace(".", "_")
    matches = [name for name in known if spelt[name] == wanted]
    matches = matches or [name for name in known if spelt[name].startswith(wanted)]
    return matches[0] if len(matches) == 1 else None


def field_of(x: object, name: object, *, is_exact: bool = False, like_r: bool = False) -> object:
    """R's `x$name`, or with `is_exact` its `x[[name]]`, which also takes a position. None stands for NULL.

    With `like_r`, so it does for any name that R's list lacks, unless it is of a field that only statclf has.
    """
    held = in_r(x)
    if not isinstance(held, ListInR):
        return _own_field(x, name)
    known = held.names
    if not isinstance(name, str):
        places = select(name, len(known), as_names(known)).within(len(known))
        if len(places) != 1 or places[0] < 0:
            raise StatclfError(f"An entry of this result is chosen by one name, or one position up to {len(known)}.")
        return held.entry(known[places[0]])
    found = completed(name, known)
    if found is not None and not (is_exact and len(found) > len(name)):
        return held.entry(found)
    if like_r and (name.replace(".", "_") in OF_SOME_FITS or name not in _own_names(x)):
        return None
    is_absent = found is not None or name in held.entries.split() and attribute_for(x, name) is None
    return None if is_absent else _own_field(x, name)


def fields_at(x: object, subscript: object) -> object:
    """R's `x[i]`: a list of some entries."""
    held = in_r(x)
    if not isinstance(held, ListInR):
        return {name: _own_field(x, name) for name in cells_of(subscript).texts()}
    known = held.names
    places = select(subscript, len(known), as_names(known)).within(len(known))
    if (places < 0).any():
        raise StatclfError(f"The subscript asks for an entry that this result lacks. It has {listing(known, most=40)}.")
    return make_list([held.entry(known[place]) for place in places], as_names([known[place] for place in places]))


def _own_names(x: object) -> list[str]:
    found = field_names(x)
    return [] if found is None else found.tolist()


def _own_field(x: object, name: object) -> object:
    """A field that only statclf has."""
    known = _own_names(x)
    if not isinstance(name, str):
        raise StatclfError(f"This {type(x).__name__} is read by the names of its fields: {listing(known)}.")
    found = completed(name, known)
    if found is None and isinstance(x, Printout) and hasattr(x, "__getitem__"):
        return x[name]  # A result may know further names, or else says which it has.
    if found is None or (attribute := attribute_for(x, found)) is None:
        hint = suggestion(name, known) or f" Its fields are {listing(known, most=30) or 'none'}."
        raise StatclfError(f"This {type(x).__name__} has no field '{name}'.{hint}")
    return field_value(x, attribute)
