"""A ggplot as the same sum in Python. One rule writes every call, by the tables of ggplot2_arguments.py."""

import inspect
import itertools
import re
from dataclasses import replace

from statclf.packages.ggplot2.plots import PART, PLOT
from statclf.porting.infer.calls import r_translation
from statclf.porting.infer.functions import applied, argument, function_value
from statclf.porting.infer.matching import Argument, matched
from statclf.porting.infer.operators import OVERLOADS, formula_text, function_of
from statclf.porting.infer.scope import Scope
from statclf.porting.packages import split_name
from statclf.porting.shorthand import function_of_shorthand, rewrites
from statclf.porting.syntax import DOTS, Call, Known, Unportable, bare, call, is_formula
from statclf.porting.tidyverse.ggplot2_aesthetics import facets, mapping
from statclf.porting.tidyverse.ggplot2_arguments import Family, family_of, fate_of
from statclf.porting.tidyverse.ggplot2_qplot import Counts
from statclf.porting.tidyverse.selections import tidy_call
from statclf.porting.tidyverse.verbs import as_frame
from statclf.porting.typed import Apply, Layers, Literal, Mapped, Operation, Value, Variable, literal
from statclf.rlang.kinds import FRAME, NUMBERS, TEXT, UNKNOWN, Kind, Labels
from statclf.rlang.records import RECORDS, TIDYVERSE, Trait, load, parameter_for
from statclf.rlang.tree import EMPTY, NULL, Chain, Constant, Expression, Name, Unary, names_in, parts

# A plot never shows the labels of rows, so it is all one whether they would pass for names.
_ANY_FRAME = replace(FRAME, groups=(), labels=Labels.NUMBERS)
_NO_FRAME = replace(_ANY_FRAME, has_no_other_entry=True)
_TAKE_FUNCTIONS = ("fun", "fun.y", "fun.min", "fun.max", "fun.ymin", "fun.ymax")
_TAKE_SHORTHAND = (*_TAKE_FUNCTIONS, "fun.data", "data", "labels", "breaks")
_SUMMARIES = ("mean_se", "mean_sdl", "mean_cl_normal", "median_hilow")
_METHODS = ("auto", "lm", "glm", "loess", "gam")
# Functions that a port names by text.
_BY_NAME = {"method": _METHODS, "fun.data": _SUMMARIES, "labeller": ("label_both", "label_value")}
_LABELLERS = ("percent", "comma", "dollar", "number")
# Other packages' themes and palettes, and what only adorns a plot.
_DECORATION = re.compile(r"theme_.*|scale_(colou?r|fill)_(?!.*(manual|bin|step|fermenter))[a-z]+|plot_annotation")
_BASE_SIZE = 11


def part(node: Call, scope: Scope, frame: Kind = _ANY_FRAME) -> Value:
    """A call of one of ggplot2's functions. `frame` is the kind of the plot's data."""
    record = node.record
    assert record.function is not None and isinstance(record.returns, Kind)
    name = record.function.__name__
    if (family := family_of(name)) is None:
        return mapping(node, scope, frame)
    if name == "ggplot" and _is_of_train(node, scope):
        return part(replace(call("caret::ggplot.train"), arguments=node.arguments), scope)
    signature = inspect.signature(record.function).parameters.values()
    takes_more = any(each.kind is each.VAR_POSITIONAL for each in signature)
    given = [each for each in _matched(node, family) if _is_kept(each, name, family, scope, takes_more)]
    nodes = {each.parameter: each.node for each in given if each.parameter}
    data = {"data": scope.infer(nodes["data"])} if "data" in nodes else {}
    if name == "ggplot_train":
        frame = _ANY_FRAME
    elif data and data["data"].kind.r_class in ("train", "varImp"):
        raise Unportable("this ggplot of a result of caret is not ported; draw it with plot")
    elif nodes.get("data", NULL) != NULL:
        frame = replace(as_frame(data["data"].kind, scope), groups=(), labels=Labels.NUMBERS)
    elif name == "ggplot" and not any(each.node == DOTS for each in given):
        frame = _NO_FRAME
    # A layer with other data computes the plot's own aesthetics from that, so those may find any column.
    seen = replace(frame, has_no_other_entry=False) if name == "ggplot" else frame
    values = {key: data.get(key) or _argument(key, each, scope, seen) for key, each in nodes.items()}
    values |= _surroundings(nodes.get("formula", NULL), scope)
    more = [argument(each.node, scope) for each in given if each.parameter is None]
    _refuse_skipped([*more, *(value for key, value in values.items() if key != "data")])
    _check_smooth(values, scope)
    if name == "ggsave" and "plot" not in values and scope.script.missed_picture:
        raise Unportable(f"it saves the picture of line {scope.script.missed_picture}, which is not ported")
    in_order = [each.name for each in signature if each.kind is each.POSITIONAL_OR_KEYWORD]
    in_order = in_order[:1] if name.startswith(("geom_", "stat_")) else in_order
    leading = [values.pop(key) for key in itertools.takewhile(values.__contains__, in_order)]
    result = applied(function_of(record), leading + more, [(parameter_for(key), each) for key, each in values.items()])
    kind = replace(PLOT, entries={"data": frame}) if name == "ggplot" else record.returns
    return replace(result, kind=kind, shown="no" if record.has(Trait.INVISIBLE) else "yes")


def _is_of_train(node: Call, scope: Scope) -> bool:
    match node.arguments:
        case ((None | "data", data), *_) if data not in (DOTS, EMPTY):
            return scope.early(data).r_class == "train"
    return False


def _matched(node: Call, family: Family) -> list[Argument]:
    in_order = family.in_order.split()
    honoured = family.honoured.split()
    # A scale passes its arguments on to a function that takes the start of a name, such as `label`.
    by_start = [*in_order, *honoured] if family.pattern.startswith("scale") else in_order
    found = matched(node.function, node.arguments, in_order, by_start, honoured)
    found = [each._replace(parameter=each.parameter or each.given_name) for each in found]
    return [each for each in found if not (isinstance(each.node, Call) and each.node.function == "waiver")]


def _is_kept(given: Argument, function: str, family: Family, scope: Scope, takes_more: bool) -> bool:
    name = given.parameter
    if name is None and (takes_more or given.node == DOTS):
        return True
    if name is None:
        raise Unportable(f"statclf's {function} has no argument in that place")
    fate = fate_of(name, family)
    if fate == "refused":
        raise Unportable(f"statclf's {function} has no argument {name}")
    if isinstance(given.node, Call) and given.node.function == "guide_axis":
        fate = "decorations"
    if fate == "ignored":
        scope.effects.notes.append(f"R ignores the argument {name} of {function} here, so it is left out.")
    elif fate == "decorations":
        scope.effects.notes.append(f"The decoration {name} of {function} is left out.")
    return fate == "honoured"


def _spelling(node: Expression) -> str:
    """Of a name, with or without quotes."""
    text = node.name if isinstance(node, Name) else node.value if isinstance(node, Constant) else ""
    return split_name(text)[1] if isinstance(text, str) else ""


def _argument(name: str, node: Expression, scope: Scope, frame: Kind) -> Value:
    node = bare(node)
    spelling = _spelling(node)
    is_own = isinstance(node, Name) and scope.variable(node.name) is not None
    if node == NULL:
        return literal(None)
    if name in _BY_NAME and spelling and not is_own:
        if spelling not in _BY_NAME[name]:
            raise Unportable(f"statclf's plots have no {name} {spelling}")
        return literal(spelling)
    if name in ("facets", "rows", "cols"):
        return facets(node, scope, frame)
    if name in _TAKE_FUNCTIONS:
        is_text = isinstance(node, Constant) and not scope.variable(spelling)
        record = RECORDS.get(f"base::{spelling}") or RECORDS.get(f"stats::{spelling}")
        return function_value(Known(spelling, record, None) if is_text else node, scope, [NUMBERS])
    if name == "labels" and spelling in _LABELLERS and isinstance(node, Name) and not is_own:
        return tidy_call(f"label_{spelling}")
    if name == "formula" and is_formula(node):
        return formula_text(node)
    match node:
        case Call("ggplot2::aes"):
            return mapping(node, scope, frame)
        case Call("base::list", entries) if entries and all(key for key, _ in entries) and name.endswith("args"):
            return Mapped(tuple((parameter_for(key or ""), _model_argument(key, each, scope)) for key, each in entries))
        case Call("ggplot2::as_labeller", ((None, labels),)):
            return scope.infer(labels)
        case Call("ggplot2::labeller", entries) if all(key and key[0] != "." for key, _ in entries):
            return Mapped(tuple((key or "", _argument(name, each, scope, frame)) for key, each in entries))
        case Call("ggplot2::rel", ((_, share),)):
            base = _BASE_SIZE if name == "size" else 0.5
            return scope.infer(Chain(Constant(float(base)), (("*", share),)))
    return _with_labels(node, scope)


def _model_argument(name: str | None, node: Expression, scope: Scope) -> Value:
    return literal(node.name) if name == "family" and isinstance(node, Known) else scope.infer(node)


def _with_labels(node: Expression, scope: Scope) -> Value:
    """`expression` and its kin are ported only while a picture is drawn."""
    draws = scope.effects.draws
    is_label = any(isinstance(each, Call) and each.meaning == "base::expression" for each in parts(node))
    scope.effects.draws = "starts" if is_label else draws
    try:
        return scope.infer(node)
    finally:
        scope.effects.draws = draws


def _surroundings(formula: Expression, scope: Scope) -> dict[str, Value]:
    """The variables that the formula of a smooth uses besides x and y."""
    names = sorted(names_in(formula) - {"x", "y"}) if is_formula(formula) else []
    found = tuple((name, variable) for name in names if (variable := scope.variable(name)) is not None)
    return {"env": Mapped(found)} if found else {}


def _check_smooth(values: dict[str, Value], scope: Scope) -> None:
    formula = values.get("formula")
    text = formula.value if isinstance(formula, Literal) else None
    if text == "y ~ s(x)":
        scope.effects.differences.append("the smooth is a cubic spline, where R's is a thin plate spline.")
    elif text not in (None, "y ~ x", 'y ~ s(x, bs = "cs")') and values.get("method", literal("")).kind.text in (
        "",
        "gam",
        "loess",
    ):
        raise Unportable("a smooth takes a formula of its own only with the method lm or glm")


def _refuse_skipped(values: list[Value]) -> None:
    if any(each.kind.shape == "absent" and isinstance(each, Variable) for each in values):
        raise Unportable("part of this picture comes from a statement that is not ported")


def _is_part(node: Expression) -> bool:
    return isinstance(node, Call) and node.record.translation is part


def _is_of_ggplot(kind: Kind) -> bool:
    return kind.r_class in (PLOT.r_class, PART.r_class)


def _sum(left: Value, symbol: str, node: Expression, scope: Scope) -> Value | None:
    """ggplot2's `+`, and patchwork's operators. None if the operands are no plots."""
    node = bare(node)
    if symbol not in ("+", "|", "/", "&"):
        return None
    if not (_is_of_ggplot(left.kind) or left.kind.shape in ("any", "absent") and _adds_to_plot(node, scope)):
        return None
    _refuse_skipped([left])
    if isinstance(node, Call) and _is_lacking_decoration(node, scope):
        scope.effects.notes.append(f"The decoration {node.function} is left out.")
        return left
    if isinstance(node, Call) and _is_part(node) and id(node) not in scope.effects.early:
        frame = left.kind.entries.get("data", _ANY_FRAME)
        right = part(node.for_data(frame, scope) if isinstance(node, Counts) else node, scope, frame)
    else:
        right = scope.infer(node)
    _refuse_skipped([right])
    if symbol != "+":
        return Operation(symbol, (left, right), kind=PLOT)
    if _is_of_ggplot(left.kind):
        kind = PLOT if right.kind.r_class == PLOT.r_class else left.kind
    else:
        # Only a theme can be added to something else than a plot.
        kind = UNKNOWN if isinstance(node, Call) and node.function.startswith("theme") else PLOT
    return Layers((*(left.terms if isinstance(left, Layers) else [left]), right), kind=kind)


def _is_lacking_decoration(node: Call, scope: Scope) -> bool:
    says_more = any(name in ("labels", "limits", "breaks") for name, _ in node.arguments)
    is_lacking = bool(node.record.gap) and scope.variable(node.function) is None
    return is_lacking and not says_more and bool(_DECORATION.fullmatch(split_name(node.function)[1]))


def _adds_to_plot(node: Expression, scope: Scope) -> bool:
    return _is_part(node) or _is_of_ggplot(scope.early(node))


def _with_functions(node: Call) -> Expression:
    def spelt_out(name: str | None, each: Expression) -> Expression:
        is_shorthand = name in _TAKE_SHORTHAND and isinstance(each, Unary) and each.operator == "~"
        return function_of_shorthand(each.operand) if is_shorthand and isinstance(each, Unary) else each

    return replace(node, arguments=tuple((name, spelt_out(name, each)) for name, each in node.arguments))


@r_translation(*(f"scales::{name}" for name in _LABELLERS))
def _labelled(node: Call, scope: Scope) -> Value:
    """`percent(x)` is `label_percent()(x)`."""
    if not node.arguments or node.arguments[0][0] not in (None, "x"):
        raise Unportable(f"{node.function} needs the numbers as its first argument")
    maker = call(f"scales::label_{split_name(node.function)[1]}")
    numbers = scope.infer(node.arguments[0][1])
    return Apply(scope.infer(replace(maker, arguments=node.arguments[1:])), (numbers,), kind=TEXT)


@r_translation("ggrepel::geom_text_repel", "ggrepel::geom_label_repel")
def _not_repelled(node: Call, scope: Scope) -> Value:
    name = split_name(node.function)[1].removesuffix("_repel")
    scope.effects.notes.append("The labels stay at their points, where ggrepel would move them apart.")
    return part(replace(call(f"ggplot2::{name}"), arguments=node.arguments), scope)


@r_translation(*(f"viridis::scale_{name}_viridis" for name in ("fill", "color", "colour")))
def _viridis(node: Call, scope: Scope) -> Value:
    return part(replace(call(f"ggplot2::{split_name(node.function)[1]}_c"), arguments=node.arguments), scope)


load("statclf.packages")
OVERLOADS.append(_sum)
for _name, _record in TIDYVERSE.items():
    if family_of(_name) or _name == "aes":
        _record.translation = part
        if _name.startswith(("geom_", "stat_", "scale_")):
            rewrites(_record.name)(_with_functions)
