"""Finding the rows of the user's data that `augment`'s columns belong to, and putting the two side by side.

Rows are paired by position, since their labels may repeat. `labels` is always the row labels of the new columns.
"""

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
    """Return `newdata` as a frame with all its columns, whether it came as a frame, a matrix or records."""
    if not design_of(fit).has_formula:
        return _matrix_rows(newdata, labels)
    if hasattr(newdata, "columns"):
        return as_data(newdata, "newdata")
    _, every_name = as_new_data(newdata, design_of(fit).names)
    return as_new_data(newdata, every_name)[0]


def _matrix_rows(x: Any, labels: pd.Index) -> pd.DataFrame:
    """Return a matrix as a frame. A sparse one may be too wide to spell out, so it gives only its row labels."""
    if scipy.sparse.issparse(x) or isinstance(x, BagOfWords):
        return pd.DataFrame(index=labels)
    frame = as_matrix(x, "x")
    is_one_row = np.ndim(x) == 1 and len(labels) == 1 and len(frame) > 1
    return frame.T.set_axis(labels) if is_one_row else frame


def own_rows(fit: Fit, data: Any, labels: pd.Index, positions: np.ndarray | None = None) -> pd.DataFrame:
    """Return the rows that the fit's own results belong to: from its data, or from the user's copy of it, `data`.

    If the results are for only some of the fit's rows, `positions` says where those are in its data.
    """
    training = training_of(fit)
    has_formula = design_of(fit).has_formula
    own = as_data(training.given_data, "data") if has_formula else _matrix_rows(training.arguments["x"], labels)
    if not len(own.columns) and not has_formula:  # The fit was given a sparse matrix.
        if data is None:
            return own
        given = as_data(data, "data")
        is_whole = positions is not None and len(given) == training.size
        return given.take(positions) if is_whole else _of_length(given, len(labels))
    if positions is None:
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
    """Return the positions in the fit's data of the rows of `count` results.

    They are the rows that the fit used or, where `na.exclude` has padded the results, all the rows of its subset.
    """
    places = rows_of(fit).places
    if len(places) == count:
        return places
    given = {name: value for name, value in replay_of(fit).arguments.items() if name in ("subset", "functions")}
    chosen = model_frame("~ 1", own, needs_response=False, **given).places if "subset" in given else np.arange(len(own))
    return chosen if len(chosen) == count else places


def _same(first: pd.Series, second: pd.Series) -> bool:
    """Say whether two columns hold equal values, whatever their types and labels."""
    if first.array.equals(second.array):
        return True
    return np.array_equal(first.to_numpy(object, na_value=None), second.to_numpy(object, na_value=None))


def beside(rows: pd.DataFrame, added: dict[str, Any]) -> pd.DataFrame:
    """Return a new frame of `rows` and the `added` columns. One whose name the user has taken gets a number."""
    columns = {}
    renamed = []
    for name, values in added.items():
        unused_name = name
        if name in rows.columns:
            numbered = (f"{name}_{number}" for number in itertools.count(2))
            unused_name = next(each for each in numbered if each not in rows.columns and each not in added)
            renamed.append(f"{name} as {unused_name}")
        columns[unused_name] = pd.Series(values).reset_index(drop=True)
    if renamed:
        warn(f"The data has columns with augment's names, and keeps them. The new ones are added: {listing(renamed)}.")
    return pd.concat([rows.reset_index(drop=True), pd.DataFrame(columns)], axis=1).set_axis(rows.index)
