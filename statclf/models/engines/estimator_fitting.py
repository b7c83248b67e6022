"""The work of `sklearn_model`: read the rows, fit a clone of the user's estimator to them, and make a fit of it.

The *engine* is that clone. A *form* is one way of giving it the data (estimator_inputs.py).
"""

import re
from collections.abc import Mapping
from typing import Any, Unpack

import pandas as pd

from statclf.errors import StatclfError, listing
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.formulas.options import FormulaOptions
from statclf.formulas.request import na_action_name
from statclf.inputs.class_labels import as_classes
from statclf.inputs.vectors import as_vector, kind_of
from statclf.models.core.any_frame import frame_of_call, rows_that_count
from statclf.models.core.classes import Classes, has_counts, refuse_no_predictors, refuse_offset
from statclf.models.engines.engine import engine_errors
from statclf.models.engines.estimator_call import values_of
from statclf.models.engines.estimator_fit import (
    EngineOfClasses,
    EngineOfNumbers,
    EngineOfProbabilities,
    SklearnClassifier,
    SklearnRegression,
)
from statclf.models.engines.estimator_inputs import Form, chooses_columns, forms_for
from statclf.models.engines.estimators import (
    copy_of,
    final_step,
    is_classifier,
    is_estimator,
    keyword_for_weights,
    name_of,
    parameter_names,
    parts_of,
    seed_parts,
    with_parameters,
)
from statclf.rlang.values import Value

_NUMBERS = ("numeric", "logical")
_MOST_NAMED = 20  # columns, in a message
_FLOAT_FOR_INT = re.compile(r"must be .*an int .* Got (np\.float64\()?\d+\.0\b")  # in scikit-learn's words


def fit_estimator(
    estimator: Any, parameters: Mapping[str, object], call: tuple[Any, Any, Any, Any], **options: Unpack[FormulaOptions]
) -> SklearnClassifier | SklearnRegression:
    """`call` has the formula, the data, `x` and `y`, of which two are None."""
    unseeded = with_parameters(estimator, values_of(parameters))
    engine = copy_of(unseeded)
    has_classes = is_classifier(engine)
    passes_gaps = na_action_name(options.get("na_action")) == "pass"
    if passes_gaps:
        options |= {"na_action": None, "keeps_missing_predictors": True}
    frame = _frame_for(engine, call, has_classes, options)
    classes = Classes.of_response(frame) if has_classes else None
    if classes is not None:
        classes.check_groups()

    seed_parts(engine)
    engine, form = _fitted_in_some_form(engine, rows_that_count(frame), classes)
    shared: dict[str, Any] = {"engine": engine, "form": form, "unseeded": unseeded, "passes_gaps": passes_gaps}
    if classes is None:
        return SklearnRegression._of(frame, EngineOfNumbers(count=len(frame), classes=None, **shared))
    kind = EngineOfProbabilities if hasattr(engine, "predict_proba") else EngineOfClasses
    estimate = kind(count=len(frame), classes=classes, has_decisions=_has_decisions(engine, classes), **shared)
    return SklearnClassifier._of(frame, estimate, lev=classes.lev)


def _frame_for(engine: Any, call: tuple[Any, Any, Any, Any], has_classes: bool, options: Any) -> ModelFrame:
    """The model frame, after refusing whatever the estimator would have to ignore."""
    formula, _, _, _ = call
    if options.get("keeps_missing_predictors") and formula is None:
        raise StatclfError('na_action="na.pass" needs a formula. Put x and y in one frame, and fit "y ~ .".')
    try:
        if options.get("weights") is not None:
            keyword_for_weights(engine)
        read_y = as_classes if has_classes else _as_numbers_or_factor
        frame = frame_of_call("sklearn_model", *call, read_y=read_y, keeps_sparse=True, **options)
    except StatclfError as error:
        if "weights" not in str(error) or "weights" not in parameter_names(engine):
            raise
        raise type(error)(f"{error} To set the estimator's own parameter, write estimator__weights.") from None
    refuse_offset(frame, "sklearn_model")
    refuse_no_predictors(frame)
    _refuse_unwanted_intercept(engine, frame.design)
    if has_counts(frame):
        raise StatclfError(f"The response {frame.response_label} has several columns. sklearn_model predicts one.")
    if not has_classes and frame.response_contents is not None and frame.response_contents.kind not in _NUMBERS:
        raise StatclfError(
            f"The response {frame.response_label} is text or a factor, but {name_of(engine)} is a regressor, which "
            "needs numbers. To predict classes, use a classifier."
        )
    return frame


def _refuse_unwanted_intercept(engine: Any, design: Design) -> None:
    """Refuse `y ~ 0 + x` if the model would add an intercept. In `y ~ 0 + g`, the dummies amount to one anyway."""
    if not design.has_formula or design.terms.intercept:
        return
    has_factor = any(coding.is_factor and (label,) in design.terms.products for label, coding in design.codings.items())
    model = final_step(engine)
    if getattr(model, "fit_intercept", False) and not has_factor:
        raise StatclfError(
            f"The formula has no intercept, but this {name_of(model)} would add its own. Make it with "
            "fit_intercept=False, or take the 0 or - 1 out of the formula."
        )


def _as_numbers_or_factor(y: object, name: str) -> Value:
    """A regressor's `y`. Text is read too, so that it gets the same refusal as in a formula."""
    vector = as_vector(y, name)
    return vector if kind_of(vector) in _NUMBERS else pd.Categorical(vector)


def _fitted_in_some_form(unfitted: Any, rows: ModelFrame, classes: Classes | None) -> tuple[Any, Form]:
    """The engine, fitted to the first form of the data that it takes. If none, the error has all its reasons."""
    forms = list(forms_for(unfitted, rows.design, classes))
    errors = []
    for form in forms:
        engine = unfitted if form is forms[-1] else copy_of(unfitted)
        try:
            _fit(engine, form, rows, classes)
        except StatclfError as error:
            errors.append(error)
        else:
            return engine, form
    reasons = "\n".join(dict.fromkeys(map(str, errors)))
    if _FLOAT_FOR_INT.search(reasons):
        reasons += " If that is a count, give ints, as [1, 2, 3] or range(1, 4) does. c and seq give floats."
    if any(map(chooses_columns, parts_of(unfitted))):
        columns = getattr(forms[0].x(rows), "columns", None)
        reasons += "" if columns is None else f"\nThe formula gave it the columns {listing(columns, _MOST_NAMED)}."
    raise StatclfError(reasons) from errors[0].__cause__


def _fit(engine: Any, form: Form, rows: ModelFrame, classes: Classes | None) -> None:
    x = form.x(rows)
    y = form.y(rows, classes)
    keywords = {} if rows.weights is None else {keyword_for_weights(engine): rows.weights.copy()}
    with engine_errors(f"{name_of(engine)} could not be fitted"):
        engine.fit(x, y, **keywords)
    if not hasattr(engine, "predict"):
        raise StatclfError(f"This {name_of(engine)} has no method predict, so it cannot be a model.")
    if classes is not None and not _knows_classes(engine, form):
        raise StatclfError(
            f"Once it is fitted, {name_of(engine)} must have classes_, with only classes of the response "
            f"{classes.name}. Without that, its predictions cannot be told apart."
        )


def _knows_classes(engine: Any, form: Form) -> bool:
    """One that gives only classes needs no `classes_`, since that says what the columns of its scores are."""
    if hasattr(engine, "classes_"):
        return bool((form.codes(engine.classes_) >= 0).all())
    return not (hasattr(engine, "predict_proba") or hasattr(engine, "decision_function"))


def _has_decisions(engine: Any, classes: Classes) -> bool:
    """A support vector machine may score each pair of classes, and of three classes there are also three pairs."""
    if not hasattr(engine, "decision_function"):
        return False
    if len(classes.groups) == 2:
        return True
    models = filter(is_estimator, parts_of(getattr(engine, "best_estimator_", engine)))
    return all(getattr(model, "decision_function_shape", None) != "ovo" for model in models)
