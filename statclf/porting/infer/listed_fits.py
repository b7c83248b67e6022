"""`summary` and `fitted` of the fits for which R has no such method, such as those of `lda` and `glmnet`.

R treats such a fit as a plain list: its summary lists the entries, and its fitted values are NULL. statclf gives
something more useful unless it is asked for R's result with `like_r`, which a port must therefore pass.
"""

from statclf.porting.infer.scope import Scope
from statclf.rlang.kinds import Kind
from statclf.rlang.records import RFunction

_WITHOUT_SUMMARY = ("lda", "qda", "naiveBayes", "glmnet", "cv.glmnet", "randomForest")
_MODELS_WITHOUT = {"base::summary": _WITHOUT_SUMMARY, "stats::fitted": (*_WITHOUT_SUMMARY, "regsubsets", "prcomp")}
# These may bring in a fit that the script itself never makes.
_READERS = ("readRDS", "read_rds", "load", "source")


def may_get_listed_fit(record: RFunction, first: Kind, scope: Scope) -> bool:
    """Whether this function needs `like_r` for a first argument of this kind."""
    models = _MODELS_WITHOUT.get(record.name)
    if models is None:
        return False
    if first.r_class:
        return first.r_class.replace("_", ".") in models
    if first.shape not in ("any", "result") or first.mode != "any":
        return False
    outline = scope.script.outline
    named = {name.rpartition("::")[2] for name in outline.names}
    return not (outline.called | named).isdisjoint((*models, *_READERS))
