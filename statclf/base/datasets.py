"""The data sets that ship with the package."""

import json
from importlib.resources import files

import pandas as pd

from statclf.errors import StatclfError, suggestion


def data(name: str | None = None) -> pd.DataFrame:
    """A fresh copy of a data set, with R's column names, types, levels and row labels. `data()` lists the sets.

    R: `utils::data`, which binds a variable where this returns the frame.

    >>> Smarket = data("Smarket")
    >>> rprint(dim(Smarket))
    [1] 1250    9
    """
    folder = files("statclf._data")
    catalogue = json.loads(folder.joinpath("catalogue.json").read_text(encoding="utf-8"))
    if name is None:
        return pd.DataFrame({"Title": [entry["title"] for entry in catalogue.values()]}, index=list(catalogue))
    if not isinstance(name, str):
        raise StatclfError(f'data takes a name in quotes, as in data("iris"), not this {type(name).__name__}.')
    if name not in catalogue:
        raise StatclfError(
            f"There is no data set '{name}'.{suggestion(name, catalogue)} The sets are {', '.join(catalogue)}. "
            'For another, save it in R with write.csv, and read it with read_csv("file.csv", row_names=1).'
        )
    types = catalogue[name]["columns"]
    with folder.joinpath(catalogue[name]["file"]).open("rb") as file:
        text = pd.read_csv(file, index_col=0, dtype=dict.fromkeys(types, object), keep_default_na=False, na_values="NA")
    return pd.DataFrame({column: _typed(text[column], kind) for column, kind in types.items()})


def _typed(text: pd.Series, kind: str | list) -> pd.Series:
    """`kind` is a dtype, or a factor's levels. Unlike the CSV reader of pandas 2, `astype` reads every bit."""
    if isinstance(kind, str):
        return text.astype(kind)
    return text.astype(type(kind[0])).astype(pd.CategoricalDtype(kind))
