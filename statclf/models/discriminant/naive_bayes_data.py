"""How `naiveBayes` reads its data.

Other models turn their predictors into a numeric model matrix, and drop incomplete rows. Naive Bayes treats each
predictor by itself, so a factor stays a factor, and by default a row that lacks one predictor counts for the others.
"""

from typing import Any

from statclf.base.bag_of_words import BagOfWords
from statclf.errors import StatclfError, listing
from statclf.formulas.frame import Frame
from statclf.formulas.matrix_frame import matrix_frame
from statclf.formulas.request import na_action_name
from statclf.inputs.accepted import Env, FrameLike, Functions, MatrixLike, NaAction, Subset, VectorLike
from statclf.inputs.class_labels import as_classes
from statclf.models.core.any_frame import frame_of_classes, is_formula_form
from statclf.models.core.classes import refuse_offset
from statclf.models.core.predictors import frame_of_columns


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
    keeps_incomplete = na_action_name(na_action) in (None, "pass")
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
        frame = frame_of_columns(x, as_classes(y, "y"), **options)
    _check_terms(frame)
    return frame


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
