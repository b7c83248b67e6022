"""The data sets that ship with the package."""

import functools
import json
from importlib.resources import as_file, files
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.base.integer_gaps import MISSING_INTEGER
from statclf.base.row_labels import as_row_names, automatic_labels, with_text_labels
from statclf.base.tibbles import marked
from statclf.base.values import RValue
from statclf.errors import StatclfError, brief, suggestion
from statclf.printing.matrices import marked_as_matrix
from statclf.rlang.records import r_function


@overload
def data(name: Literal["HairEyeColor", "Titanic", "UCBAdmissions"], package: str | None = None) -> Table: ...
@overload
def data(name: Literal["Khan"], package: str | None = None) -> dict[str, pd.DataFrame | np.ndarray]: ...
@overload
def data(name: str | None = None, package: str | None = None) -> pd.DataFrame: ...
@r_function("utils::data")
def data(
    name: str | None = None, package: str | None = None
) -> pd.DataFrame | Table | dict[str, pd.DataFrame | np.ndarray]:
    """A fresh copy of a data set, with R's column names, types, levels and row labels. `data()` lists the sets.

    `package` is the R package that has the set. It matters for two sets that changed between the book's editions:
    the first edition has `data("Boston", package="MASS")` and `data("Credit", package="ISLR")`.
    In `data("Auto", package="ISLR2")`, five columns are integers.
    A set is a frame, but for the few that are tables in R, such as `Titanic`, and for `Khan`, which is a dict.

    R: `utils::data`, which binds a variable where this returns the frame.

    >>> Smarket = data("Smarket")
    >>> rprint(dim(Smarket))
    [1] 1250    9
    >>> rprint(dim(data("Boston", package="MASS")))
    [1] 506  14
    """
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
            f"There is no data set '{name}'.{suggestion(name, catalogue)} data() lists the sets. "
            'For another, save it in R with write.csv, and read it with read_csv("file.csv", row_names=1).'
        )
    if package is not None and package not in packages[name]:
        raise StatclfError(f"The package {package} has no data set '{name}'. Leave out package.")
    return _read(_entry(name, package))


def _read(entry: dict[str, Any]) -> RValue:
    if entry.get("class") == "list":
        return {name: _read_numbers(file) for name, file in entry["entries"].items()}
    types = entry["columns"]
    with as_file(files("statclf._data").joinpath(entry["file"])) as path:
        text = pd.read_csv(path, index_col=0, dtype=dict.fromkeys(types, object), keep_default_na=False, na_values="NA")
    frame = pd.DataFrame({column: _typed(text[column], kind) for column, kind in types.items()})
    labels = entry.get("row_labels")
    frame.index = automatic_labels(len(frame)) if labels == "automatic" else as_row_names(frame.index)
    match entry.get("class"):
        case "table":
            *ways, counts = types
            shape = [len(types[way]) for way in ways]
            return Table(frame[counts].to_numpy().reshape(shape, order="F"), [types[way] for way in ways], ways)
        case "matrix":
            return marked_as_matrix(frame)
        case "tibble":
            return marked(frame)
    return with_text_labels(frame) if labels == "text" else frame


def _read_numbers(file: str) -> pd.DataFrame | np.ndarray:
    """One column is a vector. Several are a matrix, with names for its rows and none for its columns."""
    with as_file(files("statclf._data").joinpath(file)) as path:
        frame = pd.read_csv(path, index_col=0, dtype=object)
    numbers = frame.to_numpy().astype(float)  # As in `_typed`, this reads every bit.
    if numbers.shape[1] == 1:
        return numbers[:, 0]
    return marked_as_matrix(pd.DataFrame(numbers, index=as_row_names(frame.index)))


def _typed(text: pd.Series, kind: str | list | dict) -> pd.Series:
    """`kind` is a dtype, or a factor's levels. Unlike the CSV reader of pandas 2, `astype` reads every bit."""
    if isinstance(kind, dict):
        return _typed(text, kind["ordered"]).cat.as_ordered()
    if isinstance(kind, list):
        return text.astype(object if isinstance(kind[0], str) else int).astype(pd.CategoricalDtype(kind))
    if kind == "int64" and text.hasnans:
        return pd.Series(np.where(text.isna(), MISSING_INTEGER, text.astype(float)), text.index)
    return text.astype(kind)


def _entry(name: str, package: str | None) -> dict[str, Any]:
    usual = _catalogue()[name]
    return usual.get("editions", {}).get(package, usual)


def is_tibble_set(name: str) -> bool:
    return _catalogue().get(name, {}).get("class") == "tibble"


def has_attributes(name: str, package: str | None) -> bool:
    """Whether R's copy of a set has more than its columns and row labels, which `str` shows."""
    return "has_attributes" in _entry(name, package)


@functools.cache
def _catalogue() -> dict[str, dict[str, Any]]:
    return json.loads(files("statclf._data").joinpath("catalogue.json").read_text(encoding="utf-8"))


def packages_of_data_sets() -> dict[str, tuple[list[str], list[str]]]:
    """For each data set, the R packages that have its default edition, and those that have another."""
    return {name: (entry.get("packages", []), list(entry.get("editions", {}))) for name, entry in _catalogue().items()}


@functools.cache
def names_of_columns() -> frozenset[str]:
    """Those of all the sets."""
    return frozenset(column for entry in _catalogue().values() for column in entry.get("columns", ()))
