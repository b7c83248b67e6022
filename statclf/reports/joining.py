"""Putting `augment`'s columns beside the user's. Rows go by position, since labels may repeat."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.base.bag_of_words import BagOfWords
from statclf.errors import StatclfError, listing, warn
from statclf.formulas.formula import names_in_texts
from statclf.formulas.frame import model_frame
from statclf.inputs.frames import as_data
from statclf.inputs.matrices import as_matrix
from statclf.inputs.records import as_new_data
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, replay_of, rows_of


def new_rows(fit: Fit, newdata: Any, labels: pd.Index) -> pd.DataFrame:
    if not design_of(fit).has_formula:
        return _matrix_rows(newdata, labels)
    names = as_new_data(newdata, design_of(fit).names)[1]
    return as_data(newdata, "newdata") if hasattr(newdata, "columns") else as_new_data(newdata, names)[0]


def _matrix_rows(x: Any, labels: pd.Index) -> pd.DataFrame:
    """A sparse matrix may be too wide to spell out, so it gives only its labels."""
    if scipy.sparse.issparse(x) or isinstance(x, BagOfWords):
        return pd.DataFrame(index=labels)
    frame = as_matrix(x, "x")
    return frame.T.set_axis(labels) if np.ndim(x) == 1 and len(frame) > len(labels) == 1 else frame


def own_rows(fit: Fit, data: Any, labels: pd.Index) -> pd.DataFrame:
    """The rows of the fit's data, or of the user's copy of it, that results with these labels belong to."""
    training = training_of(fit)
    has_formula = design_of(fit).has_formula
    own = as_data(training.given_data, "data") if has_formula else _matrix_rows(training.arguments["x"], labels)
    if not len(own.columns) and not has_formula:
        return own if data is None else _of_length(as_data(data, "data"), len(labels))
    positions = _positions(fit, own, len(labels))
    if data is None:
        return own.take(positions)
    given = as_data(data, "data")
    if len(given) not in (len(own), len(positions)):
        raise StatclfError(
            f"data has {len(given)} rows, but the fit's data has {len(own)}. Give other rows as newdata."
        )
    rows = given.take(positions) if len(given) == len(own) else given
    used = names_in_texts(str(fit.formula)) if has_formula else set(own.columns)
    shared = [name for name in own.columns if name in used and name in rows.columns]
    if changed := [name for name in shared if not _same(own[name].take(positions), rows[name])]:
        raise StatclfError(
            f"data must be the fit's own, in the same order, but it differs in {listing(changed)}. "
            "Give other rows as newdata."
        )
    return rows


def _of_length(data: pd.DataFrame, count: int) -> pd.DataFrame:
    if len(data) != count:
        raise StatclfError(f"data has {len(data)} rows, but the fit's data has {count}. Give other rows as newdata.")
    return data


def _positions(fit: Fit, own: pd.DataFrame, count: int) -> np.ndarray:
    """All the rows of the subset where none is missing or `na.exclude` pads the results, and else those used."""
    places = rows_of(fit).places
    if len(places) == count:
        return places
    given = {name: value for name, value in replay_of(fit).arguments.items() if name in ("subset", "functions")}
    chosen = model_frame("~ 1", own, needs_response=False, **given).places if "subset" in given else np.arange(len(own))
    return chosen if len(chosen) == count else places


def _same(first: pd.Series, second: pd.Series) -> bool:
    """Whether they hold equal values, whatever their types and labels."""
    if first.array.equals(second.array):
        return True
    return np.array_equal(*(column.to_numpy(object, na_value=None) for column in (first, second)))


def beside(rows: pd.DataFrame, added: dict[str, Any]) -> pd.DataFrame:
    """A new frame. Where the user has a column of one of our names, ours gets a number."""
    columns = {}
    renamed = []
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
