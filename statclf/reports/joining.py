"""Putting `augment`'s columns beside the user's. Rows go by position, since labels may repeat."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.base.text import BagOfWords
from statclf.errors import StatclfError, listing, warn
from statclf.formulas.formula import names_in_texts
from statclf.formulas.frame import model_frame
from statclf.inputs.frames import as_data
from statclf.inputs.matrices import as_matrix
from statclf.models.core.fit import Fit


def new_rows(fit: Fit, newdata: Any, labels: pd.Index) -> pd.DataFrame:
    return _matrix_rows(newdata, labels) if fit._frame is None else as_data(newdata, "newdata")


def _matrix_rows(x: Any, labels: pd.Index) -> pd.DataFrame:
    """A sparse matrix may be too wide to spell out, so it gives only its labels."""
    if scipy.sparse.issparse(x) or isinstance(x, BagOfWords):
        return pd.DataFrame(index=labels)
    frame = as_matrix(x, "x")
    return frame.T.set_axis(labels) if np.ndim(x) == 1 and len(frame) > len(labels) == 1 else frame


def own_rows(fit: Fit, data: Any, labels: pd.Index) -> pd.DataFrame:
    """The rows of the fit's data, or of the user's copy of it, that results with these labels belong to."""
    own = _matrix_rows(fit.call.arguments["x"], labels) if fit._frame is None else as_data(fit._given_data, "data")
    positions = _positions(fit, own, len(labels))
    if data is None:
        return own.take(positions)
    given = as_data(data, "data")
    if len(given) not in (len(own), len(positions)):
        raise StatclfError(
            f"data has {len(given)} rows, but the fit's data has {len(own)}. Give other rows as newdata."
        )
    rows = given.take(positions) if len(given) == len(own) else given
    used = set(own.columns) if fit._frame is None else names_in_texts(str(fit.formula))
    shared = [name for name in own.columns if name in used and name in rows.columns]
    if changed := [name for name in shared if not _same(own[name].take(positions), rows[name])]:
        raise StatclfError(
            f"data must be the fit's own, in the same order, but it differs in {listing(changed)}. "
            "Give other rows as newdata."
        )
    return rows


def _positions(fit: Fit, own: pd.DataFrame, count: int) -> np.ndarray:
    """All the rows of the subset where none is missing or `na.exclude` pads the results, and else those used."""
    if fit._frame is not None and len(fit._positions) == count:
        return fit._positions
    given = {name: value for name, value in fit.call.arguments.items() if name in ("subset", "functions")}
    chosen = model_frame("~ 1", own, needs_response=False, **given).places if "subset" in given else np.arange(len(own))
    return chosen if len(chosen) == count else fit._positions


def _same(first: pd.Series, second: pd.Series) -> bool:
    """Whether they hold equal values, whatever their types and labels."""
    if first.array.equals(second.array):
        return True
    return np.array_equal(*(column.to_numpy(object, na_value=None) for column in (first, second)))


def beside(rows: pd.DataFrame, added: dict[str, Any]) -> pd.DataFrame:
    """A new frame. Where the user has a column of one of our names, ours gets a number."""
    columns, renamed = {}, []
    for name, values in added.items():
        free = name
        if name in rows.columns:
            numbered = (f"{name}_{number}" for number in itertools.count(2))
            free = next(each for each in numbered if each not in rows.columns and each not in added)
            renamed.append(f"{name} as {free}")
        columns[free] = pd.Series(values).reset_index(drop=True)
    if renamed:
        warn(f"The data has columns with augment's names, and keeps them. The new ones are added: {listing(renamed)}.")
    return pd.concat([rows.reset_index(drop=True), pd.DataFrame(columns)], axis=1).set_axis(rows.index)
