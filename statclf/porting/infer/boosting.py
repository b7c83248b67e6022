"""Calls of the package gbm that both draw and give a value, and its methods that scripts call by their full names."""

from dataclasses import replace
from functools import partial

from statclf.models.boosting.port_rules import ARRAY_OF_ONE_COUNT
from statclf.porting.chunk_options import truth_of
from statclf.porting.infer import collecting  # noqa: F401  Its data.frame must be there to be wrapped.
from statclf.porting.infer.calls import Translation, r_translation
from statclf.porting.infer.models import fit_of
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.syntax import DOTS, Call, call
from statclf.porting.typed import Apply, Value
from statclf.rlang.kinds import NUMBERED_FRAME
from statclf.rlang.tree import EMPTY, Constant, Subscript


def _as_generic(name: str, node: Call, scope: Scope) -> Value:
    generic = replace(call(name), arguments=node.arguments)
    if scope.effects.unused is node:
        scope.effects.unused = generic
    return scope.infer(generic)


r_translation("gbm::predict.gbm")(partial(_as_generic, "stats::predict"))
r_translation("gbm::summary.gbm")(partial(_as_generic, "base::summary"))
r_translation("gbm::plot.gbm")(partial(_as_generic, "base::plot"))


def _is_of_boosted(node: Call, scope: Scope) -> bool:
    found = fit_of(node, scope)
    return found is not None and found[1].r_class == "gbm"


def _may_be_true(node: Call, formal: str, default: bool) -> bool:
    """Whether a flag, of whose name the script may give only the start, is not spelt out as false."""
    given = (each for name, each in node.arguments if name and formal.startswith(name))
    return truth_of(next(given, Constant(default))) is not False


@around("base::summary")
def _summary(node: Call, scope: Scope, usual: Translation) -> Value:
    value = usual(node, scope)
    if _is_of_boosted(node, scope) and _may_be_true(node, "plotit", True):
        scope.effects.draws = "starts"
    return value


@around("gbm::gbm.perf")
def _performance(node: Call, scope: Scope, usual: Translation) -> Value:
    value = usual(node, scope)
    if _may_be_true(node, "plot.it", True):
        scope.effects.draws = "starts"
    return value


@around("base::plot")
def _partial_plot(node: Call, scope: Scope, usual: Translation) -> Value:
    """With `return.grid`, R draws nothing and gives a frame."""
    if not _may_be_true(node, "return.grid", False):
        return usual(node, scope)
    draws = scope.effects.draws
    value = usual(node, scope)
    if not isinstance(value, Apply) or "return_grid" not in dict(value.named):
        return value
    scope.effects.draws = draws
    named = tuple((name, each) for name, each in value.named if name != "like_r")
    return replace(value, named=named, kind=NUMBERED_FRAME, shown="yes")


@around("base::print")
def _printed_plot(node: Call, scope: Scope, usual: Translation) -> Value:
    """R draws a partial plot by printing it, which a loop must do by name."""
    inner = node.arguments[0][1] if len(node.arguments) == 1 else None
    if not isinstance(inner, Call) or inner.meaning not in ("base::plot", "gbm::plot.gbm"):
        return usual(node, scope)
    gives_grid = _may_be_true(inner, "return.grid", False)
    if scope.effects.unused is not node or gives_grid or not _is_of_boosted(inner, scope):
        return usual(node, scope)
    scope.effects.unused = inner
    return scope.infer(inner)


@around("base::as.data.frame", "base::data.frame")
def _frame_of_predictions(node: Call, scope: Scope, usual: Translation) -> Value:
    """R makes a column of each class of multinomial predictions, and our frames take no array of three ways."""
    if scope.script.outline.called.isdisjoint(("gbm", "gbm.fit")):
        return usual(node, scope)
    arguments = []
    for name, each in node.arguments:
        if each not in (DOTS, EMPTY) and scope.early(each).r_class == ARRAY_OF_ONE_COUNT.r_class:
            scope.effects.differences.append("R ends the name of each class's column with the number of trees.")
            each = Subscript(each, ((None, EMPTY), (None, EMPTY), (None, Constant(1.0))), False)
        arguments.append((name, each))
    is_same = all(new is old for (_, new), (_, old) in zip(arguments, node.arguments, strict=True))
    return usual(node if is_same else replace(node, arguments=tuple(arguments)), scope)
