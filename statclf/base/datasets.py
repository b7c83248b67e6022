"""The data sets that ship with the package."""

import functools
import json
from importlib.resources import files
from typing import Any

import pandas as pd

from statclf.base.row_labels import as_row_names, automatic_labels
from statclf.errors import StatclfError, brief, suggestion
from statclf.rlang.records import r_function

# In R, the row numbers of the other sets are names.
_AUTOMATICALLY_NUMBERED = ("Default", "Portfolio", "digits", "iris")


@r_function("utils::data")
def data(name: str | None = None, package: str | None = None) -> pd.DataFrame:
    """A fresh copy of a data set, with R's column names, types, levels and row labels. `data()` lists the sets.

    `package` is the R package that has the set. It matters for two sets that changed between the book's editions:
    the first edition has `data("Boston", package="MASS")` and `data("Credit", package="ISLR")`.
    In `data("Auto", package="ISLR2")`, five columns are integers.

    R: `utils::data`, which binds a variable where this returns the frame.

    >>> Smarket = data("Smarket")
    >>> rprint(dim(Smarket))
    [1] 1250    9
    >>> rprint(dim(data("Boston", package="MASS")))
    [1] 506  14
    """
    folder = files("statclf._data")
    catalogue = _catalogue()
    packages = {each: [*usual, *others] for each, (usual, others) in packages_of_data_sets().items()}
    known_packages = sorted({each for names in packages.values() for each in names})
    if package is not None and not (isinstance(package, str) and package in known_packages):
        raise StatclfError(f"package must be one of {', '.join(known_packages)}, not {brief(package)}.")
    if name is None:
        listed = [each for each in catalogue if package is None or package in packages[each]]
        return pd.DataFrame({"Title": [catalogue[each]["title"] for each in listed]}, index=listed)
    if not isinstance(name, str):
        raise StatclfError(f'data takes a name in quotes, as in data("iris"), not this {type(name).__name__}.')
    if name not in catalogue:
        raise StatclfError(
            f"There is no data set '{name}'.{suggestion(name, catalogue)} The sets are {', '.join(catalogue)}. "
            'For another, save it in R with write.csv, and read it with read_csv("file.csv", row_names=1).'
        )
    if package is not None and package not in packages[name]:
        raise StatclfError(f"The package {package} has no data set '{name}'. Leave out package.")
    entry = catalogue[name].get("editions", {}).get(package, catalogue[name])
    types = entry["columns"]
    with folder.joinpath(entry["file"]).open("rb") as file:
        text = pd.read_csv(file, index_col=0, dtype=dict.fromkeys(types, object), keep_default_na=False, na_values="NA")
    frame = pd.DataFrame({column: _typed(text[column], kind) for column, kind in types.items()})
    is_automatic = name in _AUTOMATICALLY_NUMBERED or (name, package) == ("Credit", "ISLR")
    frame.index = automatic_labels(len(frame)) if is_automatic else as_row_names(frame.index)
    return frame


def _typed(text: pd.Series, kind: str | list) -> pd.Series:
    """`kind` is a dtype, or a factor's levels. Unlike the CSV reader of pandas 2, `astype` reads every bit."""
    if isinstance(kind, str):
        return text.astype(kind)
    return text.astype(type(kind[0])).astype(pd.CategoricalDtype(kind))


@functools.cache
def _catalogue() -> dict[str, dict[str, Any]]:
    return json.loads(files("statclf._data").joinpath("catalogue.json").read_text(encoding="utf-8"))


def packages_of_data_sets() -> dict[str, tuple[list[str], list[str]]]:
    """For each data set, the R packages that have its default edition, and those that have another."""
    return {name: (entry.get("packages", []), list(entry.get("editions", {}))) for name, entry in _catalogue().items()}
