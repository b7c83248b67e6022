"""Calls of marginaleffects, whose results in R can be wrong for a model that has a spline, a polynomial or a scale.

Such a transform learns its knots or its centre from the rows of the fit. marginaleffects can learn them again from the
rows that it has changed, and then disagrees with R's own `predict`. A port gives the right numbers, and says so.
"""

from statclf.porting.infer.calls import LibraryCall, Translation
from statclf.porting.infer.models import differing
from statclf.porting.infer.origins import Origin
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.syntax import Call
from statclf.porting.typed import Value
from statclf.rlang.functions import bare_name, has_trait
from statclf.rlang.records import Trait
from statclf.rlang.tree import Expression, Invocation, parts

_LEARNING_TRANSFORMS = ("ns", "bs", "poly", "scale")
_LEARNT_AGAIN = "R may compute the formula's splines, scales and the like from other rows, and statclf keeps the fit's."


@around("marginaleffects::avg_predictions", "marginaleffects::avg_comparisons", "marginaleffects::avg_slopes")
def _margins(node: Call, scope: Scope, usual: Translation) -> Value:
    model = LibraryCall(node, scope).node("model")
    origin = None if model is None else scope.early(model).value
    formula = origin.argument("formula") if isinstance(origin, Origin) else None
    value = usual(node, scope)
    if formula is not None and any(map(_learns_from_rows, parts(formula))):
        return differing(value, _LEARNT_AGAIN)
    return value


def _learns_from_rows(part: Expression) -> bool:
    """Whether it is a call whose value in one row depends on the others, as that of `ns(x, 3)` or `mean(x)` does."""
    if not isinstance(part, Invocation):
        return False
    return bare_name(part.function) in _LEARNING_TRANSFORMS or has_trait(part.function, Trait.SUMMARY)
