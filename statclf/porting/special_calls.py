"""Calls that R reads as they are written: those that name their results, delay an argument, or look inside a frame."""

from collections.abc import Callable
from typing import TypeAlias

from statclf.base.classes import R_CLASSES
from statclf.porting import code, library
from statclf.porting.blocks import port_call
from statclf.porting.calls import LibraryCall
from statclf.porting.code import Code, Line
from statclf.porting.functions import anonymous, own_call
from statclf.porting.kinds import FLAG, FRAME, NO_VALUE, UNKNOWN, Kind
from statclf.porting.matching import DOTS, by_parameter, matched
from statclf.porting.scope import Scope, translate
from statclf.porting.script import Ported
from statclf.porting.subscripts import with_entry, with_other_rows
from statclf.porting.syntax import (
    Unportable,
    as_block,
    assigned_names,
    bare,
    can_deparse,
    is_repeatable,
)
from statclf.rlang.deparser import deparse
from statclf.rlang.tree import (
    EMPTY,
    NULL,
    Application,
    Arguments,
    Braces,
    Chain,
    Constant,
    Definition,
    Expression,
    If,
    Invocation,
    Name,
    Unary,
)

Special: TypeAlias = Callable[[Invocation, Scope], Ported]
SPECIAL: dict[str, Special] = {}
_ROC_DRAWING = ("plot", "print.auc", "legacy.axes", "col", "lwd", "main")


def special(*names: str) -> Callable[[Special], Special]:
    def register(function: Special) -> Special:
        SPECIAL.update(dict.fromkeys(names, function))
        return function

    return register


@translate.register
def _invocation(node: Invocation, scope: Scope, loose: bool) -> Ported:
    return _call(node, scope, True, loose)


@port_call.register
def _call(node: Invocation, scope: Scope, is_value_used: bool, loose: bool = False) -> Ported:
    name, arguments = node.function, node.arguments
    plain = name.replace(":::", "::").rpartition("::")[2]
    ours, variable = library.python_name(name), scope.variable(name)
    is_known = ours is not None or plain in SPECIAL
    if variable is not None and (scope.has_function(name) or not is_known):
        return own_call(name, variable, arguments, scope, is_value_used=is_value_used)
    if plain in library.NEVER:
        raise Unportable(f"{plain} is never ported, since it runs code or removes files")
    if plain in library.REDIRECTING:
        raise Unportable(library.REDIRECTING[plain])
    if (method := _own_method(node, ours, scope, is_value_used)) is not None:
        return method
    if plain == "print":
        return _print(arguments, scope, is_value_used)
    if plain in SPECIAL:
        return SPECIAL[plain](Invocation(plain, arguments), scope)
    if ours is None:
        raise Unportable(f"statclf has no function {name}")
    return LibraryCall(ours, arguments, scope, loose).ported()


@translate.register
def _application(node: Application, scope: Scope, loose: bool) -> Ported:
    return own_call("", Ported(scope.port(node.function).code), node.arguments, scope, is_value_used=True)


def _own_method(node: Invocation, ours: str | None, scope: Scope, is_value_used: bool) -> Ported | None:
    """A call of a generic function for which the script has methods of its own."""
    generic = node.function
    methods = scope.methods(generic) if generic in library.GENERIC else {}
    if not methods or not node.arguments or node.arguments[0][1] == DOTS:
        return None
    first = node.arguments[0][1]
    kind = scope.kind_of(first)
    r_class = R_CLASSES.get(kind.r_class, kind.r_class)
    if r_class in methods:
        return own_call(f"{generic}.{r_class}", methods[r_class], node.arguments, scope, is_value_used=is_value_used)
    if kind.shape not in ("any", "list") and not (r_class == "glm" and "lm" in methods):
        return None
    value = scope.kept(first, "value")
    chosen = _method_for(generic, value.code, scope.script.library(ours or ""), scope)
    rest = own_call("", Ported(chosen), node.arguments[1:], scope, is_value_used=True, first=value.code)
    return rest._replace(shown="no" if generic in ("print", "plot") else "unless null")


def _method_for(generic: str, value: Code, default: Code | None, scope: Scope) -> Code:
    methods = scope.methods(generic)
    scope.script.escaped.update(f"{generic}.{name}" for name in methods)
    table = code.dictionary((name, each.code) for name, each in methods.items())
    return scope.call("method_for", value, table, *([default] if default else []))


@special("UseMethod")
def _use_method(node: Invocation, scope: Scope) -> Ported:
    match node.arguments:
        case ((None, Constant(str() as generic)),) if scope.parameters:
            passed = tuple((None, Name(name)) for name in scope.parameters)
            chosen = _method_for(generic, scope.port(passed[0][1]).code, None, scope)
            return own_call("", Ported(chosen), passed, scope, is_value_used=True)
    raise Unportable("UseMethod must stand in a function, with the generic's name")


def _print(arguments: Arguments, scope: Scope, is_value_used: bool) -> Ported:
    given = by_parameter("print", arguments, "x digits quote row.names")
    value = scope.port(given.pop("x"))
    options = {name.replace(".", "_"): scope.port(each).code for name, each in given.items()}
    verb = "printed" if is_value_used or options.keys() - {"digits"} else "rprint"
    return Ported(scope.call(verb, value.code, **options), value.kind if is_value_used else NO_VALUE, "no")


@special("invisible")
def _invisible(node: Invocation, scope: Scope) -> Ported:
    return scope.port(by_parameter("invisible", node.arguments, "x", 0).get("x", NULL))._replace(shown="no")


@special("I", "identity", "suppressWarnings", "suppressMessages", "force")
def _unchanged(node: Invocation, scope: Scope) -> Ported:
    return scope.port(*by_parameter(node.function, node.arguments, "x").values())


@special("integer", "character", "logical", "double")
def _empty_vector(node: Invocation, scope: Scope) -> Ported:
    return scope.port(Invocation("base::vector", ((None, Constant(node.function)), *node.arguments)))


@special("missing")
def _missing(node: Invocation, scope: Scope) -> Ported:
    parameter = by_parameter("missing", node.arguments, "x")["x"]
    if not isinstance(parameter, Name) or parameter.name not in scope.parameters:
        raise Unportable("missing takes a parameter of its function")
    return Ported(code.infix(scope.port(parameter).code, "is", Code("None")), FLAG)


@special("vapply")
def _vapply(node: Invocation, scope: Scope) -> Ported:
    parameters = ["X", "FUN", "FUN.VALUE"]
    found = matched("vapply", node.arguments, parameters, parameters)
    return scope.port(
        Invocation(
            "base::sapply", tuple((each.given_name, each.node) for each in found if each.parameter != "FUN.VALUE")
        )
    )


@special("sample")
def _sample(node: Invocation, scope: Scope) -> Ported:
    """`sample(1:n)` draws as `sample(n)` does, which gives row numbers."""
    arguments = list(node.arguments)
    for place, (name, each) in enumerate(arguments[:1]):
        match bare(each):
            case Chain(Constant(1.0), ((":", count),)) | Invocation("seq_len", ((None, count),)) if name in (None, "x"):
                arguments[place] = name, count
    return LibraryCall("sample", tuple(arguments), scope, False).ported()


@special("seq")
def _seq(node: Invocation, scope: Scope) -> Ported:
    arguments = tuple(
        ("length.out", Invocation("base::length", ((None, each),)))
        if name and "along.with".startswith(name)
        else (name, each)
        for name, each in node.arguments
    )
    return LibraryCall("seq", arguments, scope, False).ported()


@special("ifelse")
def _ifelse(node: Invocation, scope: Scope) -> Ported:
    """statclf's own `ifelse` keeps no names and recycles only single values, which often makes no difference."""
    given = by_parameter("ifelse", node.arguments, "test yes no", 3)
    test, yes, no = (scope.kind_of(given[name]) for name in ("test", "yes", "no"))
    is_plain = test.shape in ("array", "column") and yes.shape == no.shape == "scalar" and yes.mode == no.mode
    return LibraryCall("ifelse" if is_plain else "if_else", node.arguments, scope, False).ported()


@special("roc")
def _roc(node: Invocation, scope: Scope) -> Ported:
    """pROC draws the curve on request, which is a statement of its own here."""
    drawing = [(name, each) for name, each in node.arguments if name in _ROC_DRAWING]
    curve = LibraryCall(
        "roc", tuple(each for each in node.arguments if each[0] not in _ROC_DRAWING), scope, False
    ).ported()
    if dict(drawing).get("plot") not in (Constant(True), Name("T")):
        return curve
    variable = code.name(scope.script.names.extra("roc_curve", None))
    scope.effects.before += [
        Line(Code(variable, " = ", curve.code)),
        Line(scope.call("plot", variable), draws="starts"),
    ]
    return curve._replace(code=variable)


@special("attr")
def _attribute(node: Invocation, scope: Scope) -> Ported:
    match node.arguments:
        case ((_, Name(name)), (_, Constant("prob"))) if (vote := scope.variable(name)) and vote.kind.r_class == "vote":
            return Ported(code.attribute(vote.code, "prob"))
    raise Unportable("values have no attributes here, but for the prob of knn")


@special("options", "par")
def _settings(node: Invocation, scope: Scope) -> Ported:
    kept = tuple(each for each in node.arguments if each[0] in (None, "digits", "width", "mfrow", "mfcol"))
    return LibraryCall(node.function, kept, scope, False).ported()


@special("expression", "bquote", "quote")
def _label(node: Invocation, scope: Scope) -> Ported:
    """A plot shows the mathematics as R's text."""
    if not scope.effects.is_in_picture or not all(can_deparse(each) for _, each in node.arguments):
        raise Unportable(f"{node.function} is ported only as the label of a picture")
    labels = [Constant(each.value if isinstance(each, Constant) else deparse(each)) for _, each in node.arguments]
    return scope.port(labels[0] if len(labels) == 1 else Invocation("base::c", tuple((None, each) for each in labels)))


@special("switch")
def _switch(node: Invocation, scope: Scope) -> Ported:
    if not node.arguments or not is_repeatable(node.arguments[0][1]):
        raise Unportable("switch is ported only on a variable")
    (_, chosen), *cases = node.arguments
    is_by_name = any(name for name, _ in cases)
    result: Expression = cases.pop()[1] if is_by_name and cases[-1][0] is None else Invocation("invisible", ())
    value = result
    for place, (name, each) in reversed(list(enumerate(cases, 1))):
        value = value if each == EMPTY else each  # An empty case falls through to the next.
        test = Chain(chosen, (("==", Constant(name if is_by_name else float(place))),))
        result = If(test, as_block(value, 0), as_block(result, 0))
    return scope.port(result)


# Arguments that R computes later, or several times


@special("replicate")
def _replicate(node: Invocation, scope: Scope) -> Ported:
    given = by_parameter("replicate", node.arguments, "n expr simplify", 2)
    count = scope.port(given["n"]).code
    function = anonymous(Definition((), as_block(given["expr"], scope.effects.line)), scope, [], "replication")
    options = {"simplify": scope.port(given["simplify"]).code} if "simplify" in given else {}
    return Ported(scope.call("replicate", count, function.code, **options))


@special("curve")
def _curve(node: Invocation, scope: Scope) -> Ported:
    """R takes an expression in x for a function, and names the axis by it."""
    arguments: list[tuple[str | None, Expression]] = []
    has_label = any(key in ("ylab", "add") for key, _ in node.arguments)
    for parameter, name, each in matched("curve", node.arguments, ["expr"], ["expr"]):
        if parameter != "expr" or (isinstance(each, Name | Definition) and each != Name("x")):
            arguments.append((name, each))
            continue
        arguments.append((name, Definition((("x", EMPTY),), as_block(each, scope.effects.line))))
        if can_deparse(each) and not has_label:
            arguments.append(("ylab", Constant(deparse(each))))
    return LibraryCall("curve", tuple(arguments), scope, False).ported()


# Calls that look inside a frame


@special("with")
def _with(node: Invocation, scope: Scope) -> Ported:
    given = by_parameter("with", node.arguments, "data expr", 2)
    frame, body = scope.kept(given["data"], "frame"), given["expr"]
    with scope.masked_by(frame):
        if not assigned_names(body) and not (isinstance(body, Braces) and len(body.statements) > 1):
            return scope.port(body)
        function = anonymous(Definition((), as_block(body, scope.effects.line)), scope, [], "within_frame")
    return Ported(code.call(function.code), shown="unless null")


@special("transform")
def _transform(node: Invocation, scope: Scope) -> Ported:
    if not node.arguments or any(name is None for name, _ in node.arguments[1:]):
        raise Unportable("transform needs a frame, and a name for each column")
    frame = result = scope.kept(node.arguments[0][1], "frame")
    for name, each in node.arguments[1:]:
        with scope.masked_by(frame):
            value = scope.port(each, loose=True)
        result = with_entry(result, name or "", value, scope)
    return result


@special("subset")
def _subset(node: Invocation, scope: Scope) -> Ported:
    given = by_parameter("subset", node.arguments, "x subset select drop")
    frame = scope.kept(given.pop("x"), "frame")
    kind, options = frame.kind, {}
    with scope.masked_by(None if kind.is_vector or kind.shape == "matrix" else frame):
        rows = [scope.port(given["subset"], loose=True).code] if "subset" in given else []
    if "select" in given:
        options["select"] = scope.port(_as_columns(given["select"], kind, scope)).code
        if isinstance(negated := bare(given["select"]), Unary) and kind.columns is None and negated.operator == "-":
            options["select"] = scope.call(
                "setdiff",
                scope.call("colnames", frame.code),
                scope.port(_as_columns(negated.operand, kind, scope)).code,
            )
    if "drop" in given:
        options["drop"] = scope.port(given["drop"]).code
    known = (
        with_other_rows(kind, may_have_gaps=False)
        if kind.shape == "frame" and not options
        else FRAME
        if kind.shape == "frame" and "drop" not in given
        else UNKNOWN
    )
    return Ported(scope.call("subset", frame.code, *rows, **options), known)


def _as_columns(node: Expression, frame: Kind, scope: Scope, *, as_numbers: bool = False) -> Expression:
    """In `select`, a column's name stands for its position."""
    columns = list(frame.columns or ())
    match bare(node):
        case Name(name) if name in columns or (not columns and scope.owner(name) is None):
            return Constant(columns.index(name) + 1.0 if as_numbers and columns else name)
        case Invocation("c", arguments):
            as_numbers = as_numbers or any(not isinstance(each, Name | Constant) for _, each in arguments)
            return Invocation(
                "c", tuple((None, _as_columns(each, frame, scope, as_numbers=as_numbers)) for _, each in arguments)
            )
        case Unary("-", operand):
            return Unary("-", _as_columns(operand, frame, scope, as_numbers=True))
        case Chain(first, ((":", last),)):
            ends = [_as_columns(each, frame, scope, as_numbers=True) for each in (first, last)]
            if any(isinstance(each, Constant) and isinstance(each.value, str) for each in ends):
                raise Unportable("select has a range of names, and the frame's columns are not known beforehand")
            return Chain(ends[0], ((":", ends[1]),))
    return node
