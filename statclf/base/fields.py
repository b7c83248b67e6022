"""The fields of a fit or another result, which R holds as the entries of a list."""

import inspect
from collections.abc import Iterable

import pandas as pd

from statclf.base.names import names as field_names
from statclf.errors import StatclfError, listing, suggestion
from statclf.printing.matrices import marked_as_matrix
from statclf.printing.printout import Printout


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


def field_of(x: object, name: object) -> object:
    fields = field_names(x)
    known = [] if fields is None else fields.tolist()
    if not isinstance(name, str):
        raise StatclfError(f"This {type(x).__name__} is read by the names of its fields: {listing(known)}.")
    found = completed(name, known)
    if found is None and isinstance(x, Printout) and hasattr(x, "__getitem__"):
        return x[name]  # A result may know further names, or else says which it has.
    if found is None:
        hint = suggestion(name, known) or f" Its fields are {listing(known, most=30) or 'none'}."
        raise StatclfError(f"This {type(x).__name__} has no field '{name}'.{hint}")
    if hasattr(x, f"_{found}_in_r"):
        return getattr(x, f"_{found}_in_r")()  # for a field that statclf holds in a handier form than R
    # A field named by a Python keyword, such as class, has a trailing underscore.
    value = getattr(x, found) if hasattr(x, found) else getattr(x, f"{found}_")
    value = x[found] if inspect.ismethod(value) else value  # type: ignore[index]
    return marked_as_matrix(value.copy()) if isinstance(value, pd.DataFrame) else value
