"""The script's own functions: their definitions, their calls, and their use as values."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from statclf.porting import code
from statclf.porting.blocks import BlockWriter, Return, port_definition
from statclf.porting.code import Brackets, Code, Line, Precedence
from statclf.porting.kinds import FUNCTION, UNKNOWN, Kind
from statclf.porting.library import python_name
from statclf.porting.matching import DOTS, matched
from statclf.porting.operators import VERBS
from statclf.porting.scope import Effects, Scope, translate
from statclf.porting.script import Ported, ScriptFunction, Usage
from statclf.porting.syntax import (
    Unportable,
    assigned_names,
    bare,
    own_parts,
    read_before_assigned,
    target_name,
)
from statclf.rlang.tree import (
    EMPTY,
    NULL,
    Arguments,
    Assignment,
    Constant,
    Definition,
    Expression,
    Invocation,
    Name,
    Unary,
    names_in,
)


def call_with(
    function: Code, positional: Sequence[Code | None], named: Sequence[tuple[str, Code]], scope: Scope
) -> Code:
    """A call in which None stands for R's dots."""
    if len(dict(named)) < len(named):
        raise Unportable("two arguments have the same name")
    if None not in positional:
        return code.call(function, [each for each in positional if each is not None], named)
    owner: Scope | None = scope
    while owner is not None and "..." not in owner.parameters:
        owner = owner.parent
    if owner is None:
        raise Unportable("... is used outside a function that takes it")
    return code.call(function, [each or Code("*args") for each in positional], named, last=Code("**kwargs"))


def _as_parameter(kind: Kind) -> Kind:
    """A reader may call the function with other values than the script does, so little is assumed of them."""
    return replace(kind.untied(), is_complete=kind.is_complete and kind.shape in ("scalar", "rows"), formula=None)


def _note_call(function: ScriptFunction, kinds: dict[str, Kind], scope: Scope, *, is_value_used: bool) -> None:
    usage = scope.script.usage[id(function.definition)]
    usage.is_value_used |= is_value_used
    for name, _ in function.definition.parameters:
        usage.omitted.update([] if name in kinds else [name])
        if name in kinds:
            kind = _as_parameter(kinds[name])
            usage.kinds[name] = usage.kinds.get(name, kind).joined(kind)


def own_call(
    name: str, callee: Ported, arguments: Arguments, scope: Scope, *, is_value_used: bool, first: Code | None = None
) -> Ported:
    """`first` is an argument that has been ported already, for a function that is chosen as the script runs."""
    function, names = callee.kind.function, scope.script.names
    if function is None or any(node == DOTS for _, node in arguments):
        scope.script.escaped.add(name)
        positional = [
            None if node == DOTS else scope.port(node).code for key, node in arguments if key is None and node != EMPTY
        ]
        named = [(names[key], scope.port(node).code) for key, node in arguments if key is not None]
        return Ported(
            call_with(callee.code, [first, *positional] if first else positional, named, scope),
            UNKNOWN,
            function.shown if function else "unless null",
        )
    every = [parameter for parameter, _ in function.definition.parameters]
    leading = every[: every.index("...")] if "..." in every else every
    found = matched(name, arguments, leading, leading, every)
    if "..." not in every and (unused := [each for each in found if each.parameter is None]):
        raise Unportable(f"{name} has no parameter for the argument {unused[0].given_name or 'in that place'}")
    values = [scope.port(each.node) for each in found]
    given = {each.parameter: value for each, value in zip(found, values, strict=True) if each.parameter}
    _note_call(function, {key: value.kind for key, value in given.items()}, scope, is_value_used=is_value_used)
    further = [
        value.code for each, value in zip(found, values, strict=True) if not each.parameter and not each.given_name
    ]
    by_position = {each.parameter for each in found if each.given_name is None or further}
    placed = list(itertools.takewhile(by_position.__contains__, leading))
    named = [
        (names[each.parameter] if each.parameter else (each.given_name or "").replace(".", "_"), value.code)
        for each, value in zip(found, values, strict=True)
        if each.parameter not in placed and (each.parameter or each.given_name)
    ]
    call = call_with(callee.code, [*(given[each].code for each in placed), *further], named, scope)
    return Ported(call, function.returns, function.shown)


def function_value(node: Expression, scope: Scope, kinds: list[Kind] | None = None) -> Ported:
    """An argument that must be a function. `kinds` is what its first arguments will be."""
    match bare(node):
        case Definition() as definition:
            return anonymous(definition, scope, kinds)
        case Name(name) | Constant(str() as name):
            variable = scope.variable(name)
            ours = VERBS.get(name) or python_name(name)
            if variable is not None and (ours is None or variable.kind.shape == "function"):
                if kinds is not None and (function := variable.kind.function) is not None:
                    parameters = [parameter for parameter, _ in function.definition.parameters]
                    given = dict.fromkeys(parameters, UNKNOWN) | dict(zip(parameters, kinds, strict=False))
                    _note_call(function, given, scope, is_value_used=True)
                else:
                    scope.script.escaped.add(name)
                return variable
            if ours is None:
                raise Unportable(f"statclf has no function {name}")
            return Ported(scope.script.library(ours), FUNCTION)
    return scope.port(node)


@translate.register
def _definition(node: Definition, scope: Scope, loose: bool) -> Ported:
    return anonymous(node, scope, None)


def anonymous(definition: Definition, scope: Scope, kinds: list[Kind] | None, wish: str = "function") -> Ported:
    """A lambda where one will do, and else a `def` above the statement."""
    usage = Usage(
        dict(zip((name for name, _ in definition.parameters), map(_as_parameter, kinds or ()), strict=False)),
        is_value_used=True,
    )
    function = scope.script.function(definition)
    parameters, body = _parts_of(function, scope, usage)
    match body:
        case [Line(Code(), "", None, refusal=None) as line] if line.value is not None:
            scope.effects.notes += line.notes
            head = Code("lambda", " " if parameters else "", ", ".join(each.text for each in parameters), ": ")
            return Ported(Code(head, line.value, precedence=Precedence.LAMBDA), FUNCTION)
    name = code.name(scope.script.names.extra(wish, (scope.effects.line, len(scope.effects.before))))
    scope.effects.before.append(_def(name, parameters, body))
    return Ported(name, FUNCTION)


def _def(name: Code, parameters: list[Code], body: list[Line]) -> Line:
    return Line(Code("def ", name, Brackets("(", tuple(parameters), ")"), ":"), body=body)


@port_definition.register
def _named(definition: Definition, name: str, source: str, scope: Scope) -> Line:
    function = scope.script.function(definition)
    function.source = source
    variable = scope.assign(name, replace(FUNCTION, function=function))
    usage = scope.script.earlier_usage(name, definition) or Usage(
        is_value_used=name in (scope.script.earlier or scope.script).escaped
    )
    return _def(variable, *_parts_of(function, scope, usage))


def _parts_of(function: ScriptFunction, outer: Scope, usage: Usage) -> tuple[list[Code], list[Line]]:
    """The parameters and the body. It also notes what the function returns."""
    definition, script = function.definition, outer.script
    defaults = dict(definition.parameters)
    scope = Scope(script, outer, {*assigned_names(definition.body), *defaults}, parameters=tuple(defaults))
    scope.effects.line = outer.effects.line
    opening = _declarations(definition, scope)
    for name in sorted(read_before_assigned(definition.body) - defaults.keys()):
        if (outside := scope.lookup(name)) is not None:
            # R starts from the outer value, and changes only a copy.
            scope.renamed[name] = script.names.extra(f"{name}_local", name)
            opening.append(Line(Code(scope.assign(name, outside.kind), " = ", outside.code)))
    tested = {
        name
        for part in own_parts(definition.body)
        if isinstance(part, Invocation) and part.function == "missing"
        for name in names_in(part)
    }
    for name in defaults.keys() - {"..."}:
        is_given = name not in usage.omitted and name not in tested
        scope.assign(name, usage.kinds.get(name, UNKNOWN) if is_given else UNKNOWN)
    parameters, needs_default = [], False
    for name, default in definition.parameters:
        if name == "...":
            parameters.append(Code("*args"))
            continue
        variable = scope.identifier(name)
        needs_default |= default != EMPTY or name in usage.omitted or name in tested
        value = Code("None")
        if _is_constant(default):
            value, kind, _ = scope.port(default)
            if name in usage.omitted:
                scope.assign(name, _as_parameter(kind).joined(usage.kinds.get(name, _as_parameter(kind))))
        elif default != EMPTY:
            opening.append(_late_default(variable, default, scope, defaults))
        parameters.append(Code(variable, "=", value) if needs_default else variable)
    result = Return(keeps_invisible=usage.is_value_used)
    body = BlockWriter(scope).lines(definition.body, result)
    function.returns, function.shown = result.kind().untied(), result.shown()
    return [*parameters, *([Code("**kwargs")] if "..." in defaults else [])], opening + body


def _is_constant(default: Expression) -> bool:
    return (
        isinstance(default, Constant)
        or default in (NULL, Name("T"), Name("F"))
        or (isinstance(default, Unary) and isinstance(default.operand, Constant))
    )


def _late_default(variable: Code, default: Expression, scope: Scope, parameters: dict[str, Expression]) -> Line:
    """R computes a default at each call, and Python would compute it once."""
    if (names_in(default) - parameters.keys()) & scope.assigned:
        raise Unportable("a default value depends on a variable that the function assigns later")
    scope.effects = Effects(scope.effects.line)
    value = scope.port(default).code
    return Line(Code("if ", variable, " is None:"), body=[*scope.effects.before, Line(Code(variable, " = ", value))])


def _declarations(definition: Definition, scope: Scope) -> list[Line]:
    """What `<<-` assigns must be declared."""
    lines = []
    assignments = (part for part in own_parts(definition.body) if isinstance(part, Assignment) and part.is_outer)
    for name in sorted({name for each in assignments if (name := target_name(each.target))}):
        if name in scope.assigned:
            raise Unportable(f"the function assigns both its own {name} and, by <<-, the one outside")
        owner = scope.owner(name)
        is_local = owner is not None and owner.parent is not None
        lines.append(Line(Code("nonlocal " if is_local else "global ", (owner or scope).identifier(name))))
    return lines
