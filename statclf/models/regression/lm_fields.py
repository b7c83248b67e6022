"""The fields `model`, `contrasts`, `qr` and `effects` of R's fits.

R keeps them because its fitting makes them. Ours does not, so they are computed from the rows when they are read.

A variable's *coding* says how it becomes columns of the model matrix. A column is *aliased* if it is a linear
combination of earlier ones, and its coefficient is then NaN.
"""

import numpy as np
import pandas as pd
import scipy

from statclf.errors import UnsupportedError
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.models.core.classes import weights_of
from statclf.rlang.values import numbers


def variables_of(rows: ModelFrame) -> pd.DataFrame:
    """Return the response and the variables as a frame. A matrix, such as `poly(x, 2)`, gives all its columns."""
    columns: dict[str, object] = {rows.response_label: rows.response}
    for label, coding in rows.design.codings.items():
        values = rows.variables[label]
        if coding.kind == "logical":
            columns[label] = values == 1
        elif coding.is_factor:
            columns[label] = pd.Categorical.from_codes(values, coding.names)
        elif len(coding.names) > 1:
            columns |= {f"{label}.{name}": column for name, column in zip(coding.names, values.T, strict=True)}
        else:
            columns[label] = values.ravel()
    return pd.DataFrame(columns, rows.labels)


def contrasts_of(design: Design) -> dict[str, pd.DataFrame]:
    """Return for each factor the matrix that codes it, with a row for each level."""
    matrices = {}
    for label, coding in design.codings.items():
        contrast = coding.contrast
        if contrast is not None:
            columns = {name: contrast.column(place) for place, name in enumerate(contrast.names)}
            matrices[label] = pd.DataFrame(columns, list(coding.names))
    return matrices


def contrast_names(design: Design) -> dict[str, str] | None:
    """Name the function that codes each factor, as R's fits list them, or return None if there is no factor."""
    names = {}
    for label, coding in design.codings.items():
        contrast = coding.contrast
        if contrast is None:
            continue
        are_dummies = contrast.marked is not None
        if are_dummies and contrast.names == tuple(coding.names[1:]):
            names[label] = "contr.treatment"
        elif contrast.names[:1] == (".L",):  # Polynomial contrasts start with the linear one.
            names[label] = "contr.poly"
        else:
            raise UnsupportedError(f"statclf keeps the columns that code {label}, and not the name of their contrasts.")
    return names or None


def has_factors(design: Design) -> bool:
    return any(coding.is_factor for coding in design.codings.values())


def decomposition(rows: ModelFrame, coefficients: pd.Series) -> dict[str, object]:
    """Return the QR factors of the weighted model matrix. `pivot` counts from 1, and puts aliased columns last."""
    x, _ = _weighted(rows, coefficients)
    q, r = np.linalg.qr(x)
    pivot = np.argsort(coefficients.isna().to_numpy(), kind="stable") + 1
    return {"q": q, "r": r, "pivot": pivot, "rank": len(r)}


def effects_of(rows: ModelFrame, coefficients: pd.Series) -> pd.Series:
    """Return Q'y for the full square factor Q. The first entries bear the columns' names, and the rest have none."""
    x, y = _weighted(rows, coefficients)
    rank = x.shape[1]
    if rank:
        # LAPACK applies Q as a product of reflections, so that the square matrix is never made.
        (reflections, scales), _ = scipy.linalg.qr(x, mode="raw")
        y = scipy.linalg.lapack.dormqr("L", "T", reflections, scales, y[:, None], len(y))[0][:, 0]
    names = list(coefficients.dropna().index) + [""] * (len(y) - rank)
    return pd.Series(y, names)


def _weighted(rows: ModelFrame, coefficients: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns that are not aliased and the response less any offset, times the roots of the weights.

    Rows of weight zero are left out.
    """
    roots = np.sqrt(weights_of(rows))
    x = rows.columns().block().toarray()[:, coefficients.notna()] * roots[:, None]
    offset = 0 if rows.offset is None else rows.offset
    y = (numbers(rows.response) - offset) * roots
    return x[roots > 0], y[roots > 0]
