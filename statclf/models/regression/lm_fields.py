"""Fields of R's linear model that fitting here does not need. They are computed only for those who read them."""

import numpy as np
import pandas as pd
import scipy

from statclf.errors import UnsupportedError
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.models.core.classes import weights_of
from statclf.rlang.values import numbers


def variables_of(rows: ModelFrame) -> pd.DataFrame:
    """A variable of several columns, such as `poly(x, 2)`, gives a column for each."""
    columns: dict[str, object] = {rows.response_label: rows.response}
    for label, coding in rows.design.codings.items():
        values = rows.variables[label]
        if coding.is_factor:
            columns[label] = (
                values == 1 if coding.kind == "logical" else pd.Categorical.from_codes(values, coding.names)
            )
        elif len(coding.names) > 1:
            columns |= {f"{label}.{name}": column for name, column in zip(coding.names, values.T, strict=True)}
        else:
            columns[label] = values.ravel()
    return pd.DataFrame(columns, rows.labels)


def contrasts_of(design: Design) -> dict[str, pd.DataFrame]:
    return {
        label: pd.DataFrame({name: contrast.column(at) for at, name in enumerate(contrast.names)}, list(coding.names))
        for label, coding in design.codings.items()
        if (contrast := coding.contrast) is not None
    }


def contrast_names(design: Design) -> dict[str, str] | None:
    """The function that codes each factor, as R's fits list them."""
    names = {}
    for label, coding in design.codings.items():
        if (contrast := coding.contrast) is None:
            continue
        if contrast.marked is not None and contrast.names == tuple(coding.names[1:]):
            names[label] = "contr.treatment"
        elif contrast.names[:1] == (".L",):
            names[label] = "contr.poly"
        else:
            raise UnsupportedError(f"statclf keeps the columns that code {label}, and not the name of their contrasts.")
    return names or None


def has_factors(design: Design) -> bool:
    return any(coding.is_factor for coding in design.codings.values())


def _weighted(rows: ModelFrame, coefficients: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The estimated columns and the response, in the rows that have weight."""
    roots = np.sqrt(weights_of(rows))
    x = rows.columns().block().toarray()[:, coefficients.notna()] * roots[:, None]
    y = (numbers(rows.response) - (0 if rows.offset is None else rows.offset)) * roots
    return x[roots > 0], y[roots > 0]


def decomposition(rows: ModelFrame, coefficients: pd.Series) -> dict[str, object]:
    q, r = np.linalg.qr(_weighted(rows, coefficients)[0])
    return {"q": q, "r": r, "pivot": np.argsort(coefficients.isna().to_numpy(), kind="stable") + 1, "rank": len(r)}


def effects_of(rows: ModelFrame, coefficients: pd.Series) -> pd.Series:
    x, y = _weighted(rows, coefficients)
    if x.shape[1]:
        (reflections, scales), _ = scipy.linalg.qr(x, mode="raw")
        y = scipy.linalg.lapack.dormqr("L", "T", reflections, scales, y[:, None], len(y))[0][:, 0]
    return pd.Series(y, [*coefficients.dropna().index, *[""] * (len(y) - x.shape[1])])
