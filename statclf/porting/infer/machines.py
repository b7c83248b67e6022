"""`plot` of a support vector machine, whose `data` and `formula` are not those of R's `plot` of a formula."""

from dataclasses import replace

from statclf.models.svm.port_rules import SVM
from statclf.porting.infer.calls import Translation
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.syntax import DOTS, Call
from statclf.porting.typed import Value
from statclf.rlang.tree import EMPTY, NULL

_FITTING_FUNCTIONS = ("svm", "tune.svm", "best.svm")


@around("base::plot")
def _plot_of_machine(node: Call, scope: Scope, usual: Translation) -> Value:
    """The fit, the data and the formula are passed by position, so that the fit is not taken for a formula."""
    if not _draws_machine(node, scope):
        return usual(node, scope)
    named = dict(node.arguments)
    unnamed = [each for name, each in node.arguments if name is None]
    leading = ("x", "data", "formula")
    first, *others = (named.get(name) or (unnamed.pop(0) if unnamed else NULL) for name in leading)
    while others and others[-1] == NULL:
        others.pop()
    fit = scope.infer(first)
    fit = fit if fit.kind.r_class == "svm" else fit.of_kind(replace(SVM, values_differ=fit.kind.values_differ))
    by_position = [(None, each) for each in (scope.node_for(fit), *others, *unnamed)]
    by_name = [(name, each) for name, each in node.arguments if name is not None and name not in leading]
    return usual(replace(node, arguments=(*by_position, *by_name)), scope)


def _draws_machine(node: Call, scope: Scope) -> bool:
    """A value of unknown kind is taken for a machine if the script fits one and the call has a machine's arguments."""
    named = dict(node.arguments)
    unnamed = [each for name, each in node.arguments if name is None]
    if DOTS in unnamed or EMPTY in unnamed or not (unnamed or "x" in named):
        return False
    kind = scope.early(named.get("x") or unnamed.pop(0))
    if kind.r_class or kind.shape != "any":
        return kind.r_class == "svm"
    outline = scope.script.outline
    if (outline.called | outline.names).isdisjoint(_FITTING_FUNCTIONS):
        return False
    has_frame_second = bool(unnamed) and scope.early(unnamed[0]).is_frame
    return has_frame_second or "slice" in named or "formula" in named or ("data" in named and bool(unnamed))
