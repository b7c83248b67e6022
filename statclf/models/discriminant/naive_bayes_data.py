"""How `naiveBayes` reads its data.

Other models turn their predictors into a numeric model matrix, and drop incomplete rows. Naive Bayes treats each
predictor by itself, so a factor stays a factor, and by default a row that lacks one predictor counts for the others.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from statclf.base.bag_of_words import BagOfWords
from statclf.errors import StatclfError, listing
from statclf.formulas.design import MatrixLayout
from statclf.formulas.frame import Frame, ModelFrame, model_frame
from statclf.formulas.matrix_frame import matrix_frame, with_text_names
from statclf.inputs.accepted import Env, FrameLike, Functions, MatrixLike, NaAction, Subset, VectorLike
from statclf.inputs.class_labels import as_classes
from statclf.inputs.matrices import as_matrix
from statclf.inputs.vectors import check_lengths
from statclf.models.core.any_frame import frame_of_classes, is_formula_form
from statclf.models.core.classes import refuse_offset
from statclf.rlang.tree import Name


class Predictor(NamedTuple):
    """One predictor of some rows."""

    name: str
    values: np.ndarray  # numbers with NaN for a missing one, or the codes of levels with −1 for a missing one
    levels: tuple[str, ...] | None  # None for a numeric predictor


def predictors_of(rows: ModelFrame) -> list[Predictor]:
    """The predictors in the order of the formula. A variable such as `poly(x, 2)` gives one for each of its columns."""
    predictors = []
    for label, coding in rows.design.codings.items():
        variable = rows.design.terms.variables[label]
        name = variable.name if isinstance(variable, Name) else label  # The label of a name may be in backticks.
        values = rows.variables[label]
        if coding.is_factor:
            predictors.append(Predictor(name, values, coding.names))
        else:
            for suffix, column in zip(coding.names, values.T, strict=True):
                predictors.append(Predictor(name + suffix, column, None))
    return predictors


def naive_bayes_frame(
    x: MatrixLike | None,
    y: VectorLike | None,
    formula: str | None,
    data: FrameLike | None,
    *,
    subset: Subset | None,
    na_action: NaAction | None,
    functions: Functions | None,
    env: Env | None,
) -> Frame:
    """The model frame of a call of `naiveBayes`: with a formula, with a bag of words, or with any other `x`."""
    keeps_incomplete = na_action in (None, "na.pass", "na_pass", "pass")
    if keeps_incomplete:
        na_action = None
    options: dict[str, Any] = {
        "subset": subset,
        "na_action": na_action,
        "keeps_missing_predictors": keeps_incomplete,
        "keeps_unused_levels": True,
    }
    frame: Frame
    if is_formula_form("naiveBayes", "y", x, y, formula, data=data, functions=functions, env=env):
        frame = frame_of_classes(formula, data, functions=functions, env=env, **options)
    elif isinstance(x, BagOfWords) or hasattr(x, "tocsr"):
        frame = matrix_frame(x, as_classes(y, "y"), subset=subset, na_action=na_action, keeps_sparse=True)
    else:
        frame = _frame_of_columns(x, y, options)
    _check_terms(frame)
    return frame


def _frame_of_columns(x: MatrixLike | None, y: VectorLike | None, options: dict[str, Any]) -> ModelFrame:
    """Read `x` and `y` by the formula `y ~ .`, because each column may be a factor or have missing values."""
    columns = as_matrix(x, "x")
    classes = as_classes(y, "y")
    check_lengths({"x": len(columns), "y": len(classes)})
    response = "(class)" if "y" in columns.columns else "y"
    data = with_text_names(columns).assign(**{response: classes})
    frame = model_frame(f"`{response}` ~ .", data, **options)
    # The layout makes `predict` read new rows as it does for any fit to a matrix.
    return replace(frame, design=replace(frame.design, layout=MatrixLayout(columns.columns)))


def _check_terms(frame: Frame) -> None:
    refuse_offset(frame, "naiveBayes")
    products = frame.design.terms.products
    if not products:
        raise StatclfError("naiveBayes was given no predictors.")
    interactions = [":".join(product) for product in products if len(product) > 1]
    if interactions:
        raise StatclfError(
            f"naiveBayes treats predictors as independent, so takes no interaction: {listing(interactions)}."
        )
