"""What the porter, which translates R scripts, knows of a `gbm` and of R's methods for one.

A `Kind` is what is certain about a value before the script runs.
"""

from dataclasses import replace

from statclf.rlang.kinds import (
    COUNT,
    NO_VALUE,
    NUMBER,
    NUMBERS,
    TEXTS,
    UNKNOWN,
    FromOtherDraws,
    Kind,
    MovesStream,
    OtherLayout,
    constant_kind,
    result,
)
from statclf.rlang.records import Defaults, Trait, r_method
from statclf.rlang.results import Given

# The predictions of a multinomial fit by one number of trees, which R holds in an array whose third extent is 1.
ARRAY_OF_ONE_COUNT = Kind(mode="number", r_class="predict.gbm")
NOTE = MovesStream(
    "scikit-learn grows these trees from other random rows, so the fit's numbers and all later draws are not R's."
)
_OTHER_TREES = FromOtherDraws("the boosted trees are not R's, so these numbers are only near R's.")
_NO_NAMES = OtherLayout("R's predictions have no names.")


def kind_of_fit(given: Given) -> Kind:
    """What the porter knows of the result."""
    fields = dict.fromkeys(("train_error", "valid_error", "oobag_improve"), NUMBERS)
    fields |= dict.fromkeys(("n_trees", "interaction_depth", "n_minobsinnode", "nTrain", "cv_folds"), COUNT)
    fields |= dict.fromkeys(("initF", "shrinkage", "bag_fraction", "train_fraction"), NUMBER)
    if given["cv_folds"].low > 1:
        fields["cv_error"] = NUMBERS
    distribution = given["distribution"].text
    if distribution == "multinomial":
        fields["classes"] = TEXTS
    elif distribution is not None:
        fields["num_classes"] = constant_kind(1)
    return replace(result("gbm", var_names=TEXTS, **fields), values_differ=_OTHER_TREES)


def _has_one_score(fit: Kind) -> bool:
    """Whether a script's fit is surely not multinomial."""
    return "num_classes" in fit.entries


def _like_r_if_multinomial(given: Given) -> Defaults:
    return {} if _has_one_score(given.first) else {"like_r": True}


def _kind_of_predictions(given: Given) -> Kind:
    if "n_trees" in given and given["n_trees"].shape != "scalar":
        return UNKNOWN
    if _has_one_score(given.first):
        return Kind("vector", "number", storage="float", printout_differs=_NO_NAMES)
    return ARRAY_OF_ONE_COUNT if "classes" in given.first.entries else UNKNOWN


r_method(
    "predict",
    "gbm",
    returns=_kind_of_predictions,
    traits=Trait.SWALLOWS,
    formals="object newdata n.trees type single.tree",
    r_defaults=_like_r_if_multinomial,
)
r_method("summary", "gbm", returns=Kind("frame", entries={"var": Kind(mode="text"), "rel.inf": Kind(mode="number")}))
r_method(
    "plot",
    "gbm",
    returns=NO_VALUE,
    formals="x i.var n.trees continuous.resolution return.grid type level.plot contour number overlap col.regions",
    dropped="level.plot number overlap col.regions",
)
