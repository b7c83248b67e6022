"""Predictors taken one at a time, for a model that keeps a factor as a factor and so has no use for a model matrix."""

from dataclasses import replace
from typing import NamedTuple, Unpack

import numpy as np

from statclf.formulas.contrasts import dummies
from statclf.formulas.design import MatrixLayout
from statclf.formulas.frame import ModelFrame, model_frame
from statclf.formulas.matrix_frame import with_text_names
from statclf.formulas.options import FormulaOptions
from statclf.inputs.accepted import MatrixLike
from statclf.inputs.matrices import as_matrix
from statclf.inputs.vectors import Vector, check_lengths
from statclf.rlang.tree import Name


class Predictor(NamedTuple):
    """One predictor of some rows."""

    name: str
    values: np.ndarray  # numbers with NaN for a missing one, or the codes of levels with −1 for a missing one
    levels: tuple[str, ...] | None  # None for a numeric predictor
    is_ordered: bool = False


def predictors_of(rows: ModelFrame) -> list[Predictor]:
    """The predictors in the order of the formula. A variable such as `poly(x, 2)` gives one for each of its columns."""
    predictors = []
    for label, coding in rows.design.codings.items():
        variable = rows.design.terms.variables[label]
        name = variable.name if isinstance(variable, Name) else label  # The label of a name may be in backticks.
        values = rows.variables[label]
        if coding.is_factor:
            predictors.append(Predictor(name, values, coding.names, coding.is_ordered))
        else:
            for suffix, column in zip(coding.names, values.T, strict=True):
                predictors.append(Predictor(name + suffix, column, None))
    return predictors


def with_lone_levels_coded(frame: ModelFrame) -> ModelFrame:
    """Give each factor of one level a dummy. A design refuses one that has no contrasts, but it does a tree no harm."""
    codings = {
        label: replace(coding, contrast=dummies(list(coding.names)))
        for label, coding in frame.design.codings.items()
        if coding.is_factor and coding.contrast is None
    }
    return replace(frame, design=replace(frame.design, codings=frame.design.codings | codings))


def frame_of_columns(x: MatrixLike | None, y: Vector, **options: Unpack[FormulaOptions]) -> ModelFrame:
    """Read `x` and `y` by the formula `y ~ .`, so that each column may be a factor or have missing values."""
    columns = as_matrix(x, "x")
    check_lengths({"x": len(columns), "y": len(y)})
    response = "(class)" if "y" in columns.columns else "y"
    data = with_text_names(columns).assign(**{response: y})
    frame = model_frame(f"`{response}` ~ .", data, **options)
    # The layout makes `predict` read new rows as it does for any fit to a matrix.
    return replace(frame, design=replace(frame.design, layout=MatrixLayout(columns.columns)))
