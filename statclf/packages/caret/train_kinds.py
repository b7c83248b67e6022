"""What the porter of R scripts knows of the results of `train`.

A *kind* describes a value of an R script before the script is run, and `Given` has the kinds of a call's arguments.
"""

from dataclasses import replace

from statclf.packages.caret.control import CONTROL
from statclf.packages.caret.method import Outcome
from statclf.packages.caret.methods import METHODS
from statclf.rlang.kinds import (
    FACTOR,
    FLAG,
    FRAME,
    NUMBERED_FRAME,
    UNKNOWN,
    FromOtherDraws,
    Kind,
    Labels,
    MovesStream,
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
_OTHER_TREES = FromOtherDraws("scikit-learn grows other trees than R's, so the numbers and the choice may differ.")
_OTHER_SOLVER = "R's kernlab has another solver, so late digits differ, and so may a close class or choice."
_DIFFERENCES = _SHORT_OF_OPTIMUM | {"rf": _OTHER_TREES, "gbm": _OTHER_TREES}
_DIFFERENCES |= {"svmLinear": _OTHER_SOLVER, "svmRadial": _OTHER_SOLVER}
_NOTES = {
    "rf": MovesStream(
        "scikit-learn grows the forests, so their numbers differ from R's, and so do later random draws."
    ),
    "gbm": MovesStream("scikit-learn grows the trees, so their numbers differ from R's, and so do later random draws."),
    **dict.fromkeys(
        ("svmLinear", "svmRadial"),
        "the machines are e1071's and not kernlab's. With classProbs, probabilities and later random draws differ.",
    ),
}


def _method_of(given: Given) -> str:
    """Its name, or nothing if that is not known."""
    return (given["method"].text or "") if "method" in given else "rf"


def kind_of_train(given: Given) -> Kind:
    name = _method_of(given)
    model = PUBLIC.get(METHODS[name].model.__name__) if name in METHODS else None  # None for knn_model too
    plain_name = "knn3" if name == "knn" else ""
    final = model.kind(Given()) if model else result(plain_name)
    difference = _DIFFERENCES.get(name, "")
    if name == "glmnet":
        final = replace(final, printout_differs="R prints the code of glmnet in the place of its call.")
    elif name == "gbm":
        final = replace(
            final, values_differ=FromOtherDraws(f"{final.values_differ} Of two classes, R's predicts the first.")
        )
    elif name in ("svmLinear", "svmRadial"):
        final = replace(final, values_differ="this model is an svm of e1071, and R's is a ksvm of kernlab.")
    labels = Labels.NUMBERS if name == "gbm" else Labels.POSITIONS
    scores = replace(NUMBERED_FRAME, labels=labels, may_be_tibble=False, values_differ=difference)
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
    name = _method_of(given)
    if name == "multinom" and given["trace"].value not in (False, 0):
        return "R prints the progress of its optimiser."
    if name == "gbm" and given["verbose"].value not in (False, 0):
        return MovesStream(f"{_NOTES[name]} R also prints the progress of each fit.")
    return _NOTES.get(name, "")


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
