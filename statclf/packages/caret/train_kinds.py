"""What the porter of R scripts knows of the results of `train`.

A *kind* describes a value of an R script before the script is run, and `Given` has the kinds of a call's arguments.
"""

from dataclasses import replace

from statclf.packages.caret.control import CONTROL
from statclf.packages.caret.methods import METHODS, Outcome
from statclf.rlang.kinds import (
    FACTOR,
    FLAG,
    FRAME,
    NUMBERED_FRAME,
    UNKNOWN,
    Kind,
    Labels,
    constant_kind,
    result,
)
from statclf.rlang.records import PUBLIC, Trait, r_method
from statclf.rlang.results import Given

_TEXT = Kind("scalar", "text", True)
# The difference is not in the digits alone: if another candidate is chosen, even the predicted classes may change.
_SHORT_OF_OPTIMUM = {
    name: f"R's {name} stops short of the optimum, so late digits differ, and so may a close choice."
    for name in ("glmnet", "multinom")
}


def kind_of_train(given: Given) -> Kind:
    name = given["method"].text or ""
    model = PUBLIC.get(METHODS[name].model.__name__) if name in METHODS else None  # None for knn_model too
    plain_name = "knn3" if name == "knn" else ""
    final = model.kind(Given()) if model else result(plain_name)
    difference = _SHORT_OF_OPTIMUM.get(name, "")
    if name == "glmnet":
        final = replace(final, printout_differs="R prints the code of glmnet in the place of its call.")
    scores = replace(NUMBERED_FRAME, may_be_tibble=False, values_differ=difference)
    only_classifies = name in METHODS and Outcome.NUMBER not in METHODS[name].outcomes
    kind = result(
        "train",
        results=scores,
        bestTune=replace(FRAME, labels=Labels.NUMBERS, may_be_tibble=False, values_differ=difference),
        finalModel=final,
        resample=Kind(values_differ=difference),
        pred=Kind(values_differ=difference),
        levels=Kind(printout_differs="R also prints the attribute ordered."),
        control=CONTROL,
        maximize=FLAG,
        method=_TEXT,
        metric=_TEXT,
        modelType=constant_kind("Classification") if only_classifies else _TEXT,
    )
    return replace(kind, printout_differs=difference)


def difference_of(fit: Kind) -> str:
    """How the numbers that come from a result of `train` may differ from R's."""
    return fit.entries.get("results", UNKNOWN).values_differ


def note_on_train(given: Given) -> str:
    prints_progress = given["method"].text == "multinom" and given["trace"].value not in (False, 0)
    return "R prints the progress of its optimiser." if prints_progress else ""


def _kind_of_predictions(given: Given) -> Kind:
    """Classes or numbers, as the response has them, unless it is asked for probabilities."""
    difference = difference_of(given.first)
    if "type" not in given or given["type"].value == "raw":
        has_classes = given.first.entries.get("modelType", UNKNOWN).value == "Classification"
        return replace(FACTOR if has_classes else Kind("vector"), values_differ=difference)
    return replace(FRAME if given["type"].value == "prob" else UNKNOWN, values_differ=difference)


def _kind_of_final_model(given: Given) -> Kind:
    return Kind(values_differ=difference_of(given.first))


r_method(
    "predict", "train", returns=_kind_of_predictions, traits=Trait.SWALLOWS, formals="object newdata type na.action"
)
r_method("summary", "train", returns=_kind_of_final_model)
r_method("fitted", "train", returns=_kind_of_final_model)
r_method("residuals", "train", returns=_kind_of_final_model)
