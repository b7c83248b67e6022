"""The curves of pROC and ROCR. One function of pROC may both make a curve and draw it, which in a port is two calls."""

import inspect
from dataclasses import replace

from statclf.evaluation.roc import roc
from statclf.packages.rocr.plots import PerformanceOptions
from statclf.plots.graphics.panel import PlotOptions
from statclf.plots.roc import RocOptions
from statclf.porting.chunk_options import truth_of
from statclf.porting.infer.calls import LibraryCall, Translation, r_translation
from statclf.porting.infer.data_names import with_data_names
from statclf.porting.infer.formulas import written_formula
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around, core_of
from statclf.porting.syntax import DOTS, Call, Unportable, call
from statclf.porting.typed import Apply, Assign, Drawing, Step, Value, Variable, literal
from statclf.rlang.deparser import deparse
from statclf.rlang.kinds import UNKNOWN, Kind, constant_kind
from statclf.rlang.records import Trait, parameter_for
from statclf.rlang.tree import EMPTY, Arguments, Constant, Expression, Name

_OF_PICTURE = ("plot", "mar", "mgp", "print.", "identity", "grid", "auc.polygon", "max.auc.", "cex.", "font", "col.")
_OTHER_CALL = "R's call also lists the arguments for the picture."
_NEVER_PAIRED = "R does not pair a curve from a formula with one from vectors, even if they are of the same rows."
_HAS_FORMULA = "_has_formula"  # In the kind of a curve, this entry says whether the script made it from a formula.


def _first_kind(node: Call, scope: Scope) -> Kind:
    """The kind of what a call of `plot` or `lines` draws."""
    first = dict(node.arguments).get("x") or next((each for name, each in node.arguments if name is None), DOTS)
    return UNKNOWN if first in (DOTS, EMPTY) or written_formula(first, scope) else scope.early(first)


def _split(arguments: Arguments) -> tuple[Arguments, Arguments]:
    """The arguments that make the curve, and those that draw it."""

    def draws(name: str | None) -> bool:
        return name is not None and (name.startswith(_OF_PICTURE) or parameter_for(name) in RocOptions.__annotations__)

    making = tuple(each for each in arguments if not draws(each[0]))
    return making, tuple(each for each in arguments if draws(each[0]) and each[0] != "plot")


def _picture(curve: Value, drawing: Arguments, scope: Scope) -> Value:
    """The call of `plot_roc`, whose own value is never used."""
    node = replace(call("pROC::plot.roc"), arguments=((None, scope.node_for(curve)), *drawing))
    outer = scope.effects.unused
    scope.effects.unused = node
    picture = LibraryCall(node, scope).value()
    scope.effects.unused = outer
    return picture


def _drawn_beforehand(curve: Value, drawing: Arguments, scope: Scope) -> Value:
    """The curve, once a statement of its own has drawn it."""
    if not isinstance(curve, Variable):
        variable = Variable("roc_curve", id(curve), kind=curve.kind)
        scope.effects.before.append(Assign(variable, curve))
        curve = variable
    earlier = scope.effects.draws
    picture = _picture(curve, drawing, scope)
    draws: Drawing = "adds" if "add" in dict(drawing) else "starts"
    scope.effects.draws = earlier
    scope.effects.before.append(Step((picture,), draws=draws))
    return curve


def _columns_as_formula(node: Call, scope: Scope) -> Call:
    """`roc(d, y, score)`, with or without quotes, is the curve of the formula `y ~ score` in the frame."""
    match node.arguments:
        case ((None | "data", data), (None | "response", y), (None | "predictor", x), *others):
            columns = [deparse(name) for name in map(_column_name, (y, x)) if name is not None]
            if len(columns) == 2 and data != DOTS and scope.early(data).is_frame:
                return replace(node, arguments=((None, Constant(" ~ ".join(columns))), ("data", data), *others))
    return node


def _column_name(node: Expression) -> Name | None:
    if isinstance(node, Constant) and isinstance(node.value, str):
        return Name(node.value)
    return node if isinstance(node, Name) else None


def _refuse_unknown_arguments(curve: Value) -> None:
    """`roc` takes any keyword, to pass to its picture. But those that are left here are not for a picture."""
    named = curve.named if isinstance(curve, Apply) else ()
    for name, _ in named:
        if isinstance(name, str) and name and name not in inspect.signature(roc).parameters:
            raise Unportable(f"statclf's roc has no argument {name.replace('_', '.')}")


@around("pROC::roc")
def _curve(node: Call, scope: Scope, usual: Translation) -> Value:
    as_written = node
    node = _columns_as_formula(node, scope)
    has_formula = node is as_written and LibraryCall(node, scope).formula is not None
    making, drawing = _split(node.arguments)
    curve = usual(with_data_names(replace(node, arguments=making), ("response", "predictor"), scope), scope)
    _refuse_unknown_arguments(curve)
    curve = curve.of_kind(replace(curve.kind, entries={**curve.kind.entries, _HAS_FORMULA: constant_kind(has_formula)}))
    if making == node.arguments:
        return curve
    is_drawn = truth_of(dict(node.arguments).get("plot", Constant(False)))
    if is_drawn is None:
        raise Unportable("whether R draws the curve depends on the argument plot, which is computed")
    if is_drawn and isinstance(curve, Apply):
        return _drawing_itself(curve, drawing, scope)
    curve = curve.of_kind(replace(curve.kind, printout_differs=_OTHER_CALL))
    return _drawn_beforehand(curve, drawing, scope) if is_drawn else curve


def _drawing_itself(curve: Apply, drawing: Arguments, scope: Scope) -> Value:
    """One call that makes the curve and draws it. Its printout has values, where R's has their code."""
    picture = _picture(curve, drawing, scope)
    assert isinstance(picture, Apply)
    is_as_typed = len(picture.named) == len(drawing) and all(isinstance(each, Constant) for _, each in drawing)
    kind = curve.kind if is_as_typed else replace(curve.kind, printout_differs=_OTHER_CALL)
    return replace(curve, named=(*curve.named, ("plot", literal(True)), *picture.named), kind=kind)


@around("pROC::auc")
def _area(node: Call, scope: Scope, usual: Translation) -> Value:
    """Given the response and the scores, it passes the arguments for a picture on to `roc`."""
    if "plot" in dict(node.arguments):
        node = replace(node, arguments=((None, replace(call("pROC::roc"), arguments=node.arguments)),))
    return usual(node, scope)


@around("pROC::multiclass.roc")
def _curves_of_pairs(node: Call, scope: Scope, usual: Translation) -> Value:
    return usual(with_data_names(node, ("response", "predictor"), scope), scope)


@around("pROC::roc.test")
def _test_of_curves(node: Call, scope: Scope, usual: Translation) -> Value:
    test = usual(with_data_names(node, ("roc1", "roc2"), scope), scope)
    given = [*test.positional, *dict(test.named).values()] if isinstance(test, Apply) else []
    forms = {each.kind.entries.get(_HAS_FORMULA, UNKNOWN).value for each in given}
    if forms >= {True, False} and "paired" not in dict(node.arguments):
        scope.effects.differences.append(_NEVER_PAIRED)
    return test


@core_of("pROC::plot.roc")
def _drawn_curve(node: Call, scope: Scope) -> Value:
    """It makes the curve itself if it is given the response and the scores, and its value is the curve."""
    unnamed = [each for name, each in node.arguments if name in (None, "x", "predictor", "data") and each != DOTS]
    if not unnamed:
        raise Unportable("plot.roc needs a curve, or the response and the scores, before its dots")
    making, drawing = _split(node.arguments)
    if len(unnamed) == 1 and not written_formula(unnamed[0], scope):
        curve = scope.infer(unnamed[0])
        others = tuple(each for each in making if each[1] is not unnamed[0])
        drawing += tuple(each for each in others if each[0] not in ("percent", "levels", "direction"))
    else:
        if any(each == DOTS for _, each in making):
            making = tuple(each for each in making if each[1] != DOTS)
            drawing += ((None, DOTS),)
        arguments = tuple((None if name == "x" else name, each) for name, each in making)
        curve = scope.infer(replace(call("pROC::roc"), arguments=arguments))
        curve = curve.of_kind(replace(curve.kind, printout_differs="R's call is that of plot.roc."))
    if scope.effects.unused is node:
        return _picture(curve, drawing, scope)
    return replace(_drawn_beforehand(curve, drawing, scope), shown="no")


@r_translation("pROC::lines.roc", traits=Trait.ADDS_TO_PICTURE)
def _added_curve(node: Call, scope: Scope) -> Value:
    added = replace(node, arguments=(*(each for each in node.arguments if each[0] != "add"), ("add", Constant(True))))
    if scope.effects.unused is node:
        scope.effects.unused = added
    return _drawn_curve(added, scope)


@around("graphics::lines")
def _lines(node: Call, scope: Scope, usual: Translation) -> Value:
    return _added_curve(node, scope) if _first_kind(node, scope).r_class == "roc" else usual(node, scope)


@around("base::plot")
def _plot(node: Call, scope: Scope, usual: Translation) -> Value:
    """The pictures of pROC and of ROCR take further arguments than `plot`'s record lists."""
    called = scope.script.outline.called | scope.script.outline.names
    if called.isdisjoint(("roc", "plot.roc", "performance")):
        return usual(node, scope)
    kind = _first_kind(node, scope)
    if kind.r_class == "roc":
        return _drawn_curve(node, scope)
    is_performance = kind.r_class == "performance"
    if not is_performance and kind.shape != "any":
        return usual(node, scope)
    options = {*PerformanceOptions.__annotations__, *(() if is_performance else RocOptions.__annotations__)}
    options -= {*PlotOptions.__annotations__, "add", "type"}
    own = {parameter_for(name): each for name, each in node.arguments if name and parameter_for(name) in options}
    others = tuple(each for each in node.arguments if parameter_for(each[0] or "") not in own)
    picture = usual(replace(node, arguments=others), scope)
    if not isinstance(picture, Apply):
        return picture
    named = {name: value for name, value in picture.named if name != "like_r"}
    named |= {name: scope.infer(each) for name, each in own.items()}
    # What is not known may be a curve, whose legend in the script supposes pROC's look. Dots may hold any style.
    if not is_performance or scope.effects.unused is not node or (None, DOTS) in node.arguments:
        named["like_r"] = literal(True)
    return replace(picture, named=tuple(named.items()))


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
