"""The script's own functions: their definitions, their calls, and their use as values."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from statclf.porting import typed
from statclf.porting.consequences import Consequence
from statclf.porting.infer.matching import Argument, matched
from statclf.porting.infer.operators import function_as_value
from statclf.porting.infer.other_draws import LATER_DRAWS, cause_among, cause_of_call
from statclf.porting.infer.scope import Effects, Scope, infer_node
from statclf.porting.infer.script import ScriptFunction, generalised
from statclf.porting.infer.statements import step
from statclf.porting.simplify import as_function
from statclf.porting.syntax import (
    DOTS,
    Call,
    FunctionName,
    Known,
    Unportable,
    assigned_names,
    bare,
    in_order_of_evaluation,
    may_draw,
    own_parts,
    read_before_assigned,
    target_name,
)
from statclf.porting.typed import Apply, Assign, Dots, Function, Imported, Operation, Value, Variable, literal
from statclf.rlang.kinds import FUNCTION, UNKNOWN, FromOtherDraws, Kind, MovesStream
from statclf.rlang.records import RFunction, Trait
from statclf.rlang.results import Given
from statclf.rlang.tree import (
    EMPTY,
    NULL,
    Application,
    Arguments,
    Assignment,
    Constant,
    Definition,
    Expression,
    If,
    Invocation,
    Name,
    Unary,
    children,
    names_in,
    parts,
)

_ACTS = Consequence.DRAWS | Consequence.PRINTS


def argument(node: Expression, scope: Scope) -> Value:
    """An argument's value, or R's dots."""
    if node != DOTS:
        return scope.infer(node)
    owner: Scope | None = scope
    while owner is not None and "..." not in owner.parameters:
        owner = owner.parent
    if owner is None:
        raise Unportable("... is used outside a function that takes it")
    return Dots()


def applied(function: Value, positional: Sequence[Value], named: Sequence[tuple[str | Variable, Value]]) -> Apply:
    keys = [key if isinstance(key, str) else key.name for key, _ in named]
    if len(set(keys)) < len(keys):
        raise Unportable("two arguments have the same name")
    return Apply(function, tuple(positional), tuple(named))


def _note_call(function: ScriptFunction, kinds: dict[str, Kind], scope: Scope, *, is_value_used: bool) -> None:
    found = scope.script.found
    if function.is_open and not scope.script.assumed.parameters:
        return  # A first pass knows nothing of the parameters, and so nothing of what a function passes to itself.
    found.valued.update([id(function.definition)] if is_value_used else [])
    for name, _ in function.definition.parameters:
        key = id(function.definition), name
        if name in kinds:
            kind = generalised(kinds[name])
            if cause_among([kind.values_differ]):
                kind = replace(kind, values_differ="")  # That call says so. Others may pass values that are R's.
            # Text may be the `names` of what has none.
            may_be_null = kind.shape in ("null", "any", "vector") or (kind.shape, kind.mode) == ("array", "text")
            found.nulled.update([key] if may_be_null else [])
            found.parameters[key] = found.parameters.get(key, kind).joined(kind)
        else:
            found.omitted.add(key)


@infer_node.register
def _own_function(node: Invocation, scope: Scope) -> Value:
    variable = scope.variable(node.function)
    if variable is None or variable.kind.shape not in ("function", "any", "absent"):
        raise Unportable(f"the script's function {node.function} is not defined here")
    return own_call(node.function, variable, node.arguments, scope, is_value_used=scope.effects.unused is not node)


@infer_node.register
def _application(node: Application, scope: Scope) -> Value:
    callee = scope.infer(node.function)
    if isinstance(definition := bare(node.function), Definition):
        callee = callee.of_kind(replace(FUNCTION, value=scope.script.function(definition)))
        return own_call("", callee, node.arguments, scope, is_value_used=True)
    return own_call("", callee.of_kind(UNKNOWN), node.arguments, scope, is_value_used=True)


def own_call(name: str, callee: Value, arguments: Arguments, scope: Scope, *, is_value_used: bool) -> Value:
    function = callee.kind.value
    scope.inherit(cause_of_call(name, scope.script))
    if not isinstance(function, ScriptFunction) or any(node == DOTS for _, node in arguments):
        scope.script.found.escaped.add(name)
        positional = [argument(node, scope) for key, node in arguments if key is None and node != EMPTY]
        keywords = [(Variable(key), scope.infer(node)) for key, node in arguments if key is not None]
        shown = function.shown if isinstance(function, ScriptFunction) else "unless null"
        return replace(applied(callee, positional, keywords), shown=shown, shares_memory=True)
    every = [parameter for parameter, _ in function.definition.parameters]
    leading = every[: every.index("...")] if "..." in every else every
    found = matched(name, arguments, leading, leading, every)
    if "..." not in every and (unused := [each for each in found if each.parameter is None]):
        raise Unportable(f"{name} has no parameter for the argument {unused[0].given_name or 'in that place'}")
    if not _acts_in_order(found, function.definition, scope):
        scope.effects.differences.append(f"R computes an argument only when {name or 'the function'} first uses it.")
        if any(Consequence.DRAWS in scope.script.outline.consequences.of(each.node) for each in found):
            scope.script.miss_draws("an argument drew random numbers that R draws later, or not at all.")
    values = [(each, scope.infer(each.node)) for each in found]
    given = {each.parameter: value for each, value in values if each.parameter}
    _note_call(function, {key: value.kind for key, value in given.items()}, scope, is_value_used=is_value_used)
    further = [value for each, value in values if not each.parameter and not each.given_name]
    by_position = {each.parameter for each in found if each.given_name is None or further}
    placed = list(itertools.takewhile(by_position.__contains__, leading))
    named = [
        (Variable(each.parameter) if each.parameter else (each.given_name or "").replace(".", "_"), value)
        for each, value in values
        if each.parameter not in placed and (each.parameter or each.given_name)
    ]
    call = applied(callee, [*(given[each] for each in placed), *further], named)
    return replace(call, kind=function.returns, shown=function.shown, shares_memory=True)


def _acts_in_order(arguments: list[Argument], definition: Definition, scope: Scope) -> bool:
    """Whether the function uses the arguments that draw or print at once, and in the order in which they are given."""
    consequences = scope.script.outline.consequences
    acting = {each.parameter or "...": consequences.of(each.node) & _ACTS for each in arguments}
    waiting = [name for name, acts in acting.items() if acts]
    if not waiting:
        return True
    branches = (branch for part in parts(definition.body) if isinstance(part, If) for branch in children(part)[1:])
    conditional = {id(part) for branch in branches for part in parts(branch)}
    for part in in_order_of_evaluation(definition.body):
        if isinstance(part, Name) and part.name in waiting:
            if part.name != waiting.pop(0) or id(part) in conditional:
                return False
        elif isinstance(part, Invocation):
            acts = consequences.of(replace(part, arguments=()))
            acts |= Consequence.DRAWS if Consequence.SEEDS in acts else acts
            if any(acts & acting[name] for name in waiting):
                return False
    return not waiting


def function_value(node: Expression, scope: Scope, kinds: list[Kind] | None, wish: str = "function") -> Value:
    """An argument that must be a function, and is called at once. `kinds` is what its first arguments will be."""
    match node := bare(node):
        case Definition():
            parameters = dict(zip((name for name, _ in node.parameters), map(generalised, kinds or ()), strict=False))
            value = _function(node, scope, parameters, is_argument=True)
            scope.inherit(scope.script.function(node).other_draws)
            return replace(value, wish=wish)
        case Name(name) | Constant(str() as name):
            variable = scope.variable(name)
            record = node.record if isinstance(node, Known | FunctionName) else None
            if variable is not None and (
                record is None or record.function is None or variable.kind.shape == "function"
            ):
                scope.inherit(cause_of_call(name, scope.script))
                if kinds is not None and isinstance(function := variable.kind.value, ScriptFunction):
                    names = [parameter for parameter, _ in function.definition.parameters]
                    given = dict.fromkeys(names, UNKNOWN) | dict(zip(names, kinds, strict=False))
                    _note_call(function, given, scope, is_value_used=True)
                    return variable.of_kind(replace(variable.kind, entries={"value": function.returns}))
                scope.script.found.escaped.add(name)
                return variable
            if record is None:
                raise Unportable(f"statclf has no function {name}")
            _follow_draws_of(record, scope)
            if record.translation and not record.function:
                one_call = as_function(Call(name, ((None, Name("x")),), record), "x")
                return function_value(one_call, scope, kinds, wish)
            return function_as_value(record, scope, kinds[0] if kinds and kinds[0].mode != "any" else UNKNOWN)
    return scope.infer(node)


def _follow_draws_of(record: RFunction, scope: Scope) -> None:
    """A package's function that is passed by name, as in `do.call(randomForest, ...)`, draws as a call of it does."""
    if not record.has(Trait.DRAWS):
        return
    note = record.note if isinstance(record.note, str) else record.note(Given())
    if isinstance(note, MovesStream):
        scope.effects.differences.append(note)
        scope.inherit(FromOtherDraws(note))
    elif scope.script.has_other_stream:
        scope.inherit(LATER_DRAWS)


@infer_node.register
def _definition(node: Definition, scope: Scope) -> Value:
    """A function is inferred for the kinds of arguments that the script gives it, if all its calls are seen."""
    assumed = scope.script.assumed
    name = scope.script.function(node).name
    are_calls_seen = name and name not in assumed.escaped
    kinds = {
        each: assumed.parameters[key] for each, _ in node.parameters if (key := (id(node), each)) in assumed.parameters
    }
    return _function(node, scope, kinds if are_calls_seen else {}, is_argument=False)


def _function(node: Definition, outer: Scope, kinds: dict[str, Kind], *, is_argument: bool) -> Function:
    """It also notes what the function returns."""
    script = outer.script
    function = script.function(node)
    defaults = dict(node.parameters)
    is_valued = not function.name or function.name in script.assumed.escaped or id(node) in script.assumed.valued
    scope = Scope(script, outer, {*assigned_names(node.body), *defaults}, tuple(defaults), is_argument, is_valued)
    scope.definition = node
    opening = _declarations(node, scope)
    for name in sorted(read_before_assigned(node.body) - defaults.keys()):
        if (outside := scope.lookup(name)) is not None:
            # R starts from the outer value, and changes only a copy.
            scope.copied.add(name)
            opening.append(Assign(scope.assign(name, outside.kind), outside))
    asked = (part for part in own_parts(node.body) if isinstance(part, Call) and part.meaning == "base::missing")
    omitted = {name for name in defaults if (id(node), name) in script.assumed.omitted}
    omitted.update(*map(names_in, asked))
    for name in defaults.keys() - {"..."}:
        scope.assign(name, UNKNOWN if name in omitted else kinds.get(name, UNKNOWN))
    parameters: list[tuple[Variable | Dots, Value | None]] = []
    late: dict[int, list[str]] = defaultdict(list)
    needs_default = False
    for name, default in node.parameters:
        if name == "...":
            parameters.append((Dots(), None))
            continue
        needs_default |= default != EMPTY or name in omitted
        value = omitted_value(node, name, scope)
        if _is_constant(default):
            value = scope.infer(default)
            if name in omitted and function.name not in script.assumed.escaped:
                scope.assign(name, generalised(value.kind).joined(kinds.get(name, generalised(value.kind))))
        elif default != EMPTY:
            late[_place_of_default(name, node)].append(name)
        parameters.append((scope.own(name), value if needs_default else None))
    function.is_open = True
    body: list[typed.Statement] = []
    for place, statement in enumerate(node.body.statements):
        body += [_late_default(name, node, scope) for name in late[place]]
        body.append(step(statement, scope))
    body += map(typed.Remark, node.body.below)
    function.is_open = False
    function.returns = functools.reduce(Kind.joined, [each.kind for each in scope.returned] or [UNKNOWN]).untied()
    ways = {each.shown for each in scope.returned if each.kind.shape != "absent"} or {"yes"}
    function.shown = ways.pop() if len(ways) == 1 else "unless null"
    return Function(tuple(parameters), (*opening, *body), kind=replace(FUNCTION, entries={"value": function.returns}))


def _is_constant(default: Expression) -> bool:
    is_signed = isinstance(default, Unary) and isinstance(default.operand, Constant)
    return isinstance(default, Constant) or default in (NULL, Name("T"), Name("F")) or is_signed


def _place_of_default(name: str, function: Definition) -> int:
    """R computes a default at its first use, which matters if it draws, or the function changes what it needs."""
    defaults = dict(function.parameters)
    is_in_default = any(name in names_in(each) for each in defaults.values())
    if is_in_default or not (may_draw(defaults[name]) or names_in(defaults[name]) & set(assigned_names(function.body))):
        return 0
    return next((place for place, each in enumerate(function.body.statements) if name in names_in(each.expression)), 0)


def omitted_value(definition: Definition, parameter: str, scope: Scope) -> Value:
    """What a parameter holds if its argument is left out. That is None, unless some call may pass NULL itself."""
    return Imported("MISSING") if (id(definition), parameter) in scope.script.assumed.nulled else literal(None)


def _late_default(name: str, definition: Definition, scope: Scope) -> typed.Statement:
    """R computes a default at each call, and Python would compute it once."""
    default = dict(definition.parameters)[name]
    if (names_in(default) - scope.kinds.keys()) & scope.assigned:
        raise Unportable("a default value depends on a variable that the function assigns later")
    scope.effects = Effects()
    match default:
        case Known(written, RFunction(function=function)) if function and not scope.owner(written):
            value = function_value(default, scope, None)  # and not a column of some frame that is attached later
        case _:
            value = scope.infer(default)
    variable = scope.assign(name, FUNCTION if value.kind.shape == "function" else value.kind.joined(scope.kinds[name]))
    return typed.Branch(
        Operation("is", (variable, omitted_value(definition, name, scope))),
        (*scope.effects.before, Assign(variable, value)),
        (),
    )


def _declarations(definition: Definition, scope: Scope) -> list[typed.Statement]:
    """What `<<-` assigns must be declared."""
    statements: list[typed.Statement] = []
    assignments = (part for part in own_parts(definition.body) if isinstance(part, Assignment) and part.is_outer)
    for name in sorted({name for each in assignments if (name := target_name(each.target))}):
        if name in scope.assigned:
            raise Unportable(f"the function assigns both its own {name} and, by <<-, the one outside")
        owner = scope.owner(name)
        is_local = owner is not None and owner.parent is not None
        statements.append(typed.Keyword("nonlocal" if is_local else "global", (owner or scope).own(name)))
    return statements
