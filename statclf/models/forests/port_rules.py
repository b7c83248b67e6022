"""What the porter of R scripts knows of a random forest."""

from dataclasses import replace

from statclf.rlang.kinds import COUNT, NAMED_MATRIX, UNKNOWN, FromOtherDraws, Kind, MovesStream, result
from statclf.rlang.records import Trait, r_method
from statclf.rlang.results import Given

# R's arguments after the first two, which both forms of the call share.
FORMALS = (
    "xtest ytest ntree mtry weights replace classwt cutoff strata sampsize nodesize maxnodes importance localImp nPerm "
    "proximity oob.prox norm.votes do.trace keep.forest corr.bias keep.inbag"
)
OTHER_DRAWS = MovesStream(
    "scikit-learn grows the forest, so its numbers differ from R's, and so do later random draws."
)
_OTHER_TREES = FromOtherDraws("the forest has other trees than R's.")

# These fields are None where they don't apply, so nothing is known of them but that they are attributes.
_FIELDS = ("predicted", "mse", "rsq", "err_rate", "confusion", "votes")
_TEST = result("randomForest test", **dict.fromkeys(_FIELDS, UNKNOWN))
_OWN_FIELDS = dict.fromkeys((*_FIELDS, "type", "classes", "oob_times", "importanceSD", "proximity"), UNKNOWN)
FOREST = replace(
    result("randomForest", ntree=COUNT, mtry=COUNT, importance=NAMED_MATRIX, **_OWN_FIELDS), values_differ=_OTHER_TREES
)


def kind_of_forest(given: Given) -> Kind:
    return replace(FOREST, entries={**FOREST.entries, "test": _TEST}) if "xtest" in given else FOREST


def note_on_forest(given: Given) -> str:
    """The porter has made text of every `na.action` that it knows but `na.roughfix`."""
    if "na_action" not in given or given["na_action"].text not in (None, "na.roughfix"):
        return OTHER_DRAWS
    return MovesStream(f"{OTHER_DRAWS} na.roughfix fills no response here, and does fill new rows.")


r_method(
    "predict",
    "randomForest",
    traits=Trait.SWALLOWS,
    formals="object newdata type norm.votes predict.all proximity nodes cutoff",
    dropped="proximity=False nodes=False",
)
