"""Calls that R reads as they are written: some delay an argument, and some look inside a frame."""

from dataclasses import replace

from statclf.base.console import printed
from statclf.base.frames import subset
from statclf.base.logic import ifelse, match_arg
from statclf.base.names import set_colnames, setNames
from statclf.base.options import options
from statclf.plots.devices import par
from statclf.plots.graphics.scatter import curve
from statclf.porting.housekeeping import SETTINGS, refuse_lacking_settings
from statclf.porting.infer import attributes, blocks, plotmath  # noqa: F401 (They register their translations.)
from statclf.porting.infer.calls import LibraryCall, method_for, r_translation, translates
from statclf.porting.infer.data_tables import may_be_data_table
from statclf.porting.infer.functions import function_value, omitted_value, own_call
from statclf.porting.infer.matching import by_parameter, matched
from statclf.porting.infer.operators import sequence
from statclf.porting.infer.replacements import with_column
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.statements import for_printing
from statclf.porting.infer.wrapping import core_of
from statclf.porting.needs import Need
from statclf.porting.packages import SearchPath
from statclf.porting.shorthand import rewrites
from statclf.porting.simplify import as_function
from statclf.porting.syntax import (
    CASE,
    DOTS,
    Call,
    Unportable,
    bare,
    call,
    can_deparse,
    constant_values,
    may_draw,
)
from statclf.porting.typed import Apply, Imported, Operation, Value, invoke, literal
from statclf.rlang.deparser import deparse
from statclf.rlang.kinds import FLAG, NO_VALUE, Kind, Labels
from statclf.rlang.records import RECORDS, Trait, parameter_for
from statclf.rlang.sequences import seq
from statclf.rlang.tree import EMPTY, NULL, Arguments, Chain, Constant, Definition, Expression, Name, Unary, parts


def _with_arguments(node: Call, arguments: Arguments, scope: Scope) -> Value:
    return LibraryCall(replace(node, arguments=arguments), scope).value()


@r_translation("base::UseMethod")
def _use_method(node: Call, scope: Scope) -> Value:
    match node.arguments:
        case ((None, Constant(str() as generic)),) if scope.parameters:
            passed = tuple((None, Name(name)) for name in scope.parameters)
            return own_call(
                "", method_for(generic, scope.infer(passed[0][1]), scope), passed, scope, is_value_used=True
            )
    raise Unportable("UseMethod must stand in a function, with the generic's name")


@translates(printed)
def _print(node: Call, scope: Scope) -> Value:
    # A tibble prints as a data frame, with all its rows and columns.
    has_tibbles = scope.script.outline.has_tibbles
    arguments = tuple(each for each in node.arguments if not (has_tibbles and each[0] in ("n", "width")))
    given = by_parameter("print", arguments, "x digits quote row.names right signif.stars")
    match given["x"]:
        case Call("base::noquote", ((_, text),)):
            given |= {"x": text, "quote": Constant(False)}
    is_used = scope.effects.unused is not node
    value = scope.infer(given.pop("x"))
    value = value if is_used else for_printing(value)
    scope.announce(value.kind)
    if "digits" in given and "digits" not in dict(arguments) and may_be_data_table(value.kind, scope):
        scope.effects.differences.append("of a data.table, R takes this number for the rows to show at each end.")
    named = {parameter_for(name): scope.infer(each) for name, each in given.items()}
    result = invoke("printed" if is_used or named.keys() - {"digits"} else "rprint", value, kind=NO_VALUE, **named)
    return replace(result, kind=value.kind if is_used else NO_VALUE, shown="no", shares_memory=True)


@r_translation("base::noquote")
def _noquote(node: Call, scope: Scope) -> Value:
    """Where the call itself is printed, it has become `print` without quotes."""
    text = scope.infer(*by_parameter("noquote", node.arguments, "obj").values())
    return text.of_kind(replace(text.kind, values_differ="R prints this text without its quotes."))


@r_translation("base::invisible")
def _invisible(node: Call, scope: Scope) -> Value:
    return replace(scope.infer(by_parameter("invisible", node.arguments, "x", 0).get("x", NULL)), shown="no")


@r_translation("base::suppressMessages", "base::suppressWarnings", "base::suppressPackageStartupMessages")
@r_translation("base::identity", "base::force")
def _unchanged(node: Call, scope: Scope) -> Value:
    return scope.infer(*by_parameter(node.function, node.arguments, "x").values())


RECORDS["base::I"].translation = _unchanged


@r_translation("base::integer")
@r_translation("base::character")
@r_translation("base::logical")
@r_translation("base::double")
def _empty_vector(node: Call, scope: Scope) -> Value:
    mode = Constant(node.meaning.removeprefix("base::"))
    return _with_arguments(call("base::vector"), ((None, mode), *node.arguments), scope)


@r_translation("base::missing")
def _missing(node: Call, scope: Scope) -> Value:
    parameter = by_parameter("missing", node.arguments, "x")["x"]
    if not isinstance(parameter, Name) or scope.definition is None or parameter.name not in scope.parameters:
        raise Unportable("missing takes a parameter of its function")
    if dict(scope.definition.parameters)[parameter.name] != EMPTY:
        raise Unportable("missing is ported only for a parameter that has no default")
    return Operation("is", (scope.infer(parameter), omitted_value(scope.definition, parameter.name, scope)), kind=FLAG)


@translates(match_arg)
def _match_arg(node: Call, scope: Scope) -> Value:
    """The choices are by default those that the parameter's own default lists."""
    given = by_parameter("match.arg", node.arguments, "arg choices several.ok")
    if "choices" not in given:
        defaults = dict(scope.definition.parameters) if scope.definition else {}
        choices = defaults.get(given["arg"].name, EMPTY) if isinstance(given["arg"], Name) else EMPTY
        if choices == EMPTY:
            raise Unportable("match.arg needs choices, or a parameter whose default lists them")
        return _with_arguments(node, ((None, given.pop("arg")), (None, choices), *given.items()), scope)
    return LibraryCall(node, scope).value()


@r_translation("base::exists")
def _exists(node: Call, scope: Scope) -> Value:
    """A port removes no variable, so only the script itself can give the answer."""
    outline = scope.script.outline
    name = scope.early(by_parameter("exists", node.arguments, "x")["x"]).text
    is_straight = scope.parent is None and not scope.jumps and outline.called.isdisjoint(("rm", "remove", "load"))
    if name and is_straight and name in outline.settled and name in scope.kinds:
        return literal(True)
    if name and is_straight and scope.lookup(name) is None and not SearchPath().function(name).names:
        return literal(False)
    raise Unportable("exists is ported only where the script shows the answer")


@r_translation("base::regmatches")
def _regmatches(node: Call, scope: Scope) -> Value:
    given = by_parameter("regmatches", node.arguments, "x m", 2)
    match given["m"]:
        case Call("base::regexpr" | "base::gregexpr" as search, arguments):
            sought = by_parameter("regexpr", arguments, "pattern text ignore.case perl fixed", 2)
            if sought.pop("text") == given["x"] and not may_draw(given["x"]):
                named = {parameter_for(name): scope.infer(each) for name, each in sought.items()}
                named |= {"every": literal(True)} if search == "base::gregexpr" else {}
                return invoke("matched_text", named.pop("pattern"), scope.infer(given["x"]), kind=Kind(), **named)
    raise Unportable("regmatches is ported only around regexpr or gregexpr of the same text")


@rewrites("base::cbind.data.frame")
def _cbind_data_frame(node: Call) -> Expression:
    """Its columns are named by the text of their arguments, as those of `data.frame` are."""
    return replace(call("base::data.frame"), arguments=(*node.arguments, ("check.names", Constant(False))))


@core_of("base::by")
def _by(node: Call, scope: Scope) -> Value:
    """R heads the groups of a single factor by the text of that argument."""
    binding = LibraryCall(node, scope)
    groups = binding.node("INDICES")
    if groups is not None and can_deparse(groups) and scope.early(groups).shape not in ("list", "frame"):
        binding.extra["heading"] = literal(deparse(groups))
    return binding.value()


def _case(node: Call, scope: Scope) -> Value:
    """A number chooses by place, even among cases that have names."""
    chosen, label, place = (each for _, each in node.arguments)
    mode = scope.early(chosen).mode
    if mode in ("number", "text"):
        return scope.infer(Chain(chosen, (("==", place if mode == "number" else label),)))
    return invoke("is_case", *map(scope.infer, (chosen, label, place)), kind=FLAG)


CASE.translation = _case


@r_translation("base::vapply", calls={"FUN": None})
def _vapply(node: Call, scope: Scope) -> Value:
    parameters = ["X", "FUN", "FUN.VALUE"]
    found = matched("vapply", node.arguments, parameters, parameters)
    kept = tuple((each.given_name, each.node) for each in found if each.parameter != "FUN.VALUE")
    value = _with_arguments(call("base::sapply"), kept, scope)
    template = next((each.node for each in found if each.parameter == "FUN.VALUE"), NULL)
    if dict(kept).get("USE.NAMES") == Constant(False) or not _has_several_names(template, scope):
        return value
    return invoke("set_rownames", value, scope.infer(call("base::names", template)))


def _has_several_names(vector: Expression, scope: Scope) -> bool:
    match vector:
        case Call("base::c", arguments):
            return len(arguments) > 1 and any(name for name, _ in arguments)
        case Name(name) if variable := scope.variable(name):
            if variable.kind.is_vector and not variable.kind.has_no_names and variable.kind.least_size > 1:
                raise Unportable(f"vapply would name its rows by {name}, so write that vector out in the call")
    return False


@r_translation("base::structure")
def _structure(node: Call, scope: Scope) -> Value:
    match node.arguments:
        case ((None, value), ("class", r_class)):
            return scope.infer(call("base::class<-", value, r_class))
    raise Unportable("structure is ported only where it gives a list its class")


@translates(setNames)
@translates(set_colnames)
def _renaming(node: Call, scope: Scope) -> Value:
    """Names that are typed out can be seen to differ."""
    binding = LibraryCall(node, scope)
    result = binding.value()
    names = constant_values(binding.node(binding.positional[1]) or NULL)
    if result.kind.shape != "frame" or not names or len(set(names)) < len(names):
        return result
    return result.of_kind(replace(result.kind, may_repeat_names=False))


@translates(seq)
def _seq(node: Call, scope: Scope) -> Value:
    arguments = tuple(
        ("length.out", call("base::length", each)) if name and "along.with".startswith(name) else (name, each)
        for name, each in node.arguments
    )
    if not arguments or any(each == DOTS for _, each in arguments):
        return _with_arguments(node, arguments, scope)
    given = by_parameter("seq", arguments, "from to by length.out", 0)
    if "from" in given and scope.early(given["from"]).mode == "time":
        return _with_arguments(call("base::seq.Date"), arguments, scope)
    if given.keys() == {"length.out"}:
        return scope.infer(call("base::seq_len", given["length.out"]))
    if given.keys() in ({"from"}, {"from", "to"}):
        return sequence(
            tuple(scope.infer(given[name]) for name in ("from", "to") if name in given), scope.need(node), scope
        )
    return _with_arguments(node, arguments, scope)


@translates(ifelse)
def _ifelse(node: Call, scope: Scope) -> Value:
    """`ifelse` serves where that makes no difference. `if_else` has R's names, recycling, types and factor codes."""
    given = by_parameter("ifelse", node.arguments, "test yes no", 3)
    delayed = [name for name in ("yes", "no") if _has_effects(given[name])]
    if delayed:
        return _delayed_ifelse(given, delayed, scope)
    test, yes, no = (scope.early(given[name]) for name in ("test", "yes", "no"))
    result = LibraryCall(node, scope).value()
    need = scope.need(node)
    needs_names = not test.has_no_names and Need.NAMES in need
    recycles = any(each.shape != "scalar" and (each.size is None or each.size != test.size) for each in (yes, no))
    may_be_codes = any(map(_may_have_class, (yes, no)))
    if (
        scope.is_plain
        and test.is_vector
        and test.shape != "scalar"
        and not (needs_names or recycles or may_be_codes or Need.TYPE in need)
    ):
        return result
    kind = result.kind.values("scalar" if test.shape == "scalar" else "vector") if test.is_vector else result.kind
    kind = replace(kind, storage="any", labels=Labels.NONE if test.has_no_names else Labels.ANY)
    named = (*result.named, ("like_r", literal(True))) if may_be_codes else result.named
    return replace(result, function=Imported("if_else"), named=named, kind=kind)


def _may_have_class(branch: Kind) -> bool:
    """Whether it may be a factor or dates, of which R's `ifelse` keeps only the numbers."""
    return branch.mode in ("factor", "time", "any") and branch.shape != "absent"


def _has_effects(node: Expression) -> bool:
    """Whether it matters that R computes a branch only if some value takes it."""
    calls = (part for part in parts(node) if isinstance(part, Call))
    return may_draw(node) or any(each.record.has(Trait.INVISIBLE) for each in calls)


def _delayed_ifelse(given: dict[str, Expression], delayed: list[str], scope: Scope) -> Value:
    test = scope.infer(given["test"])
    yes, no = (
        function_value(as_function(given[name]), scope, [], name) if name in delayed else scope.infer(given[name])
        for name in ("yes", "no")
    )
    return invoke(
        "if_else", test, yes, no, like_r=literal(True), kind=Kind("vector") if test.kind.is_vector else Kind()
    )


@translates(options)
@translates(par)
def _settings(node: Call, scope: Scope) -> Value:
    if node.meaning == "base::options" and not node.arguments:
        raise Unportable("statclf has only a few of R's options, so it cannot list them")
    refuse_lacking_settings(node)
    return _with_arguments(node, tuple(each for each in node.arguments if each[0] in (None, *SETTINGS)), scope)


@translates(curve)
def _curve(node: Call, scope: Scope) -> Value:
    """R takes an expression in x for a function, and names the axis by it."""
    arguments: list[tuple[str | None, Expression]] = []
    has_label = any(key in ("ylab", "add") for key, _ in node.arguments)
    for parameter, name, each in matched("curve", node.arguments, ["expr"], ["expr"]):
        if parameter != "expr" or (isinstance(each, Name | Definition) and each != Name("x")):
            arguments.append((name, each))
            continue
        arguments.append((name, as_function(each, "x")))
        if can_deparse(each) and not has_label:
            arguments.append(("ylab", Constant(deparse(each))))
    return _with_arguments(node, tuple(arguments), scope)


# Calls that look inside a frame


@r_translation("base::with")
def _with(node: Call, scope: Scope) -> Value:
    given = by_parameter("with", node.arguments, "data expr", 2)
    with scope.masked_by(scope.kept(given["data"], "frame")):
        if not isinstance(given["expr"], Definition):
            return scope.infer_for(given["expr"], scope.need(node))
        function = function_value(given["expr"], scope, [], "within_frame")
        return Apply(function, shown=scope.script.function(given["expr"]).shown, shares_memory=True)


@r_translation("base::transform", traits=Trait.KEEPS_COLUMNS)
def _transform(node: Call, scope: Scope) -> Value:
    if not node.arguments or any(name is None for name, _ in node.arguments[1:]):
        raise Unportable("transform needs a frame, and a name for each column")
    frame = result = scope.kept(node.arguments[0][1], "frame")
    for name, each in node.arguments[1:]:
        with scope.masked_by(frame):
            value = scope.infer_for(each, Need.GAPS)
        result = with_column(result, name or "", value, scope)
    return result


@translates(subset)
def _subset(node: Call, scope: Scope) -> Value:
    formals = ["x", "subset", "select", "drop"]
    found = matched("subset", node.arguments, formals, formals)
    given = {each.parameter: each.node for each in found if each.parameter}
    if "x" not in given or any(each.node == DOTS for each in found):
        raise Unportable("subset needs its arguments written out")
    for each in (each for each in found if not each.parameter):
        scope.effects.notes.append(
            f"R ignores the argument {each.given_name or 'in that place'} of subset, so it is left out."
        )
    kind = scope.early(given["x"])
    if "select" in given:
        chosen = bare(given["select"])
        given["select"] = _as_columns(chosen, kind, scope)
        if isinstance(chosen, Unary) and chosen.operator == "-" and not kind.has_no_other_entry:
            frame = scope.kept(given["x"], "frame")
            given["x"] = scope.node_for(frame)
            names = scope.node_for(invoke("colnames", frame))
            given["select"] = call("base::setdiff", names, _as_columns(chosen.operand, kind, scope))
    leading = tuple((None, given[name]) for name in ("x", "subset") if name in given)
    result = _with_arguments(
        node, (*leading, *(each for each in given.items() if each[0] in ("select", "drop"))), scope
    )
    if not kind.is_frame or "drop" in given:
        return result
    kind = kind.with_other_rows() if "subset" in given else kind
    return result.of_kind(replace(kind, entries={}, has_no_other_entry=False) if "select" in given else kind)


def _as_columns(node: Expression, frame: Kind, scope: Scope, *, as_numbers: bool = False) -> Expression:
    """In `select`, a column's name stands for its position."""
    columns = list(frame.entries) if frame.has_no_other_entry else []
    match bare(node):
        case Name(name) if name in frame.entries or (not columns and scope.owner(name) is None):
            return Constant(columns.index(name) + 1.0 if as_numbers and columns else name)
        case Call("base::c", arguments):
            as_numbers = as_numbers or any(not isinstance(each, Name | Constant) for _, each in arguments)
            return call("base::c", *(_as_columns(each, frame, scope, as_numbers=as_numbers) for _, each in arguments))
        case Unary("-", operand):
            return Unary("-", _as_columns(operand, frame, scope, as_numbers=True))
        case Chain(first, ((":", last),)):
            ends = [_as_columns(each, frame, scope, as_numbers=True) for each in (first, last)]
            if any(isinstance(each, Constant) and isinstance(each.value, str) for each in ends):
                raise Unportable("select has a range of names, and the frame's columns are not known beforehand")
            return Chain(ends[0], ((":", ends[1]),))
    return node
