"""plyr's two ways to replace values, which scripts still use beside dplyr."""

from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.factors import levels, set_levels
from statclf.base.sets import match
from statclf.base.values import Cells, RValue, as_doubles, cells_of, joined, name_texts, shaped_like
from statclf.errors import StatclfError, quoted, warn
from statclf.inputs.vectors import check_lengths
from statclf.packages.vectors import vector_of
from statclf.rlang.kinds import Kind
from statclf.rlang.records import tidyverse_function
from statclf.rlang.results import Given, in_shape_of


def _kind_of_replaced(given: Given) -> Kind:
    x = given.first
    return replace(in_shape_of(x, "any"), is_tally=False) if x.shape == "column" else Kind("vector")


@tidyverse_function("plyr::mapvalues", returns=_kind_of_replaced)
def mapvalues(x: object, from_: object, to: object, warn_missing: bool = True) -> RValue:
    """A vector, or a factor's levels, with each of the values `from_` replaced by the one in its place in `to`."""
    cells = vector_of(x, "x")
    old = vector_of(from_, "from_")
    new = vector_of(to, "to")
    check_lengths({"from_": len(old), "to": len(new)})
    if cells.kind == "factor":
        renamed = set_levels(pd.Series(cells.values), mapvalues(levels(x), from_, to, warn_missing))
        return shaped_like(x, cells_of(renamed).values)
    places = cells_of(match(cells.values, old.values)).numbers()
    is_used = np.isin(np.arange(1, len(old) + 1), places)
    if warn_missing and not is_used.all():
        warn(f"These values to replace are not in x: {quoted(old.texts()[~is_used])}.")
    positions = np.where(np.isnan(places), np.arange(len(cells)), len(cells) + places - 1).astype(np.int64)
    return shaped_like(x, joined([cells, new.as_codes()]).take(positions).values)


@tidyverse_function("plyr::revalue", returns=_kind_of_replaced)
def revalue(x: object, replace: object, warn_missing: bool = True) -> RValue:
    """Text or a factor with new values for old ones, given as `{"old": "new"}` or as a vector with names."""
    if vector_of(x, "x").kind not in ("character", "factor"):
        raise StatclfError("revalue takes text or a factor. For numbers, use mapvalues.")
    pairs = as_doubles(pd.Series(replace) if isinstance(replace, dict) else replace)
    if pairs.names is None:
        raise StatclfError('Each new value needs the old one as its name, as in {"old": "new"}.')
    return mapvalues(x, name_texts(pairs.names), Cells(pairs.values).to_vector(), warn_missing)
