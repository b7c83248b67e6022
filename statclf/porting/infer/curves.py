"""Calls of pROC, which draws and labels a curve by other calls than statclf does."""

from dataclasses import replace

from statclf.porting.infer.calls import Translation, r_translation
from statclf.porting.infer.data_names import with_data_names
from statclf.porting.infer.models import fit_of
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.syntax import Call, call
from statclf.porting.typed import Value
from statclf.rlang.records import Trait
from statclf.rlang.tree import (
    Constant,
)


@around("pROC::roc")
def _curve(node: Call, scope: Scope, usual: Translation) -> Value:
    value = usual(with_data_names(node, ("response", "predictor"), scope), scope)
    if "plot" not in dict(node.arguments):
        return value
    return value.of_kind(replace(value.kind, printout_differs="R's call also lists the arguments for the picture."))


@around("pROC::roc.test")
def _test_of_curves(node: Call, scope: Scope, usual: Translation) -> Value:
    return usual(with_data_names(node, ("roc1", "roc2"), scope), scope)


@r_translation("pROC::plot.roc", "pROC::lines.roc", traits=Trait.STARTS_PICTURE)
def _drawn_curve(node: Call, scope: Scope) -> Value:
    """These are `plot` of a curve, which they make themselves if they are given the response and the scores."""
    arguments = node.arguments
    match arguments:
        case ((None, response), (None, predictor), *others):
            arguments = ((None, call("pROC::roc", response, predictor)), *others)
    if node.function.endswith("lines.roc"):
        arguments = (*arguments, ("add", Constant(True)))
    return scope.infer(replace(call("base::plot"), arguments=arguments))


@around("graphics::lines")
def _added_curve(node: Call, scope: Scope, usual: Translation) -> Value:
    found = fit_of(node, scope)
    if found is None or found[1].r_class != "roc":
        return usual(node, scope)
    return scope.infer(replace(call("base::plot"), arguments=(*node.arguments, ("add", Constant(True)))))


@r_translation("pROC::ci")
def _interval_of_curve(node: Call, scope: Scope) -> Value:
    """By default it is that of the area."""
    arguments = tuple(each for each in node.arguments if each != ("of", Constant("auc")))
    return scope.infer(replace(call("pROC::ci.auc"), arguments=arguments))


@around("pROC::ci.auc")
def _interval_of_area(node: Call, scope: Scope, usual: Translation) -> Value:
    """pROC makes the curve itself, if it is given the response and the scores."""
    match node.arguments:
        case ((None, response), (None, predictor), *others) if not isinstance(predictor, Constant):
            node = replace(node, arguments=((None, call("pROC::roc", response, predictor)), *others))
    return usual(node, scope)
