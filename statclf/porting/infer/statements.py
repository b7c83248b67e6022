"""Statements: assignments and branches, and the printing or returning of a value."""

import functools
import re
from dataclasses import replace

from statclf.porting import typed
from statclf.porting.consequences import Consequence
from statclf.porting.infer import session
from statclf.porting.infer.operators import as_double, condition
from statclf.porting.infer.other_draws import LATER_DRAWS, cause_among
from statclf.porting.infer.scope import Effects, Scope, infer_node
from statclf.porting.infer.script import ScriptFunction
from statclf.porting.infer.skipping import follow_skipped, refusal
from statclf.porting.needs import Need
from statclf.porting.syntax import COMMENT, ECHO, Call, Known, Unportable, assigned_names, is_repeatable, own_parts
from statclf.porting.typed import DIFFERS, Assign, Block, Literal, Operation, Remark, Step, Value, invoke, literal
from statclf.rlang.kinds import FUNCTION, NO_VALUE, UNKNOWN_UNIT, FromOtherDraws, Kind, MovesStream
from statclf.rlang.tree import (
    NULL,
    Assignment,
    Braces,
    Definition,
    Expression,
    For,
    If,
    Jump,
    Name,
    Parenthesised,
    Statement,
    While,
)

Statements = list[typed.Statement]
_NOTHING = replace(literal(None), shown="no")
# R allows 5,000 nested calls, and each may take several of Python's.
_DEEPER = Step((invoke("setrecursionlimit", literal(15_000)),), "for as many nested calls as R allows")


def block(node: Braces, scope: Scope) -> Block:
    return (*(step(each, scope) for each in node.statements), *map(Remark, node.below))


def step(statement: Statement, scope: Scope, *, is_outermost: bool = False) -> Step:
    outside = scope.effects
    scope.effects = effects = Effects()
    depth = len(scope.jumps)
    try:
        body = _statement(statement, scope)
        _follow_other_draws(statement.expression, scope)
        follow_skipped(statement.expression, scope)
        notes = (*effects.notes, *(f"{DIFFERS}{each}" for each in effects.differences))
        own = Step((*effects.before, *body), statement.beside, notes, effects.draws)
    except Unportable as error:
        del scope.jumps[depth:]
        if not (statement.source or is_outermost):
            raise  # It is part of a statement of the script, which is refused whole.
        own = Step((*_commented_out(statement), refusal(statement, str(error), scope)), statement.beside)
    finally:
        scope.effects = outside
    loads = []
    if is_outermost:
        # A data set is loaded just before its first use, below that statement's comments.
        loads = scope.script.loads
        scope.script.loads = []
    return Step((*map(Remark, statement.above), *loads, own)) if statement.above or loads else own


def _follow_other_draws(node: Expression, scope: Scope) -> None:
    """A value that is not R's may also choose a branch, end a loop, or go to a function that prints or assigns."""
    script = scope.script
    if any(isinstance(each, MovesStream) for each in scope.effects.differences):
        script.miss_draws(LATER_DRAWS)
    cause = cause_among(scope.effects.inherited)
    if not cause:
        return
    script.note_other_draws(cause)
    found = script.outline.consequences.of(node)
    is_control = isinstance(node, If | For | While)
    echoes = is_control and any(isinstance(part, Call) and part.record is ECHO for part in own_parts(node))
    # A call may print as it runs, as `printcp` does.
    is_bare_call = isinstance(node, Call) and node.meaning != "base::return" and not scope.effects.draws
    is_noted = any(isinstance(each, FromOtherDraws) for each in scope.effects.differences)
    if (echoes or is_bare_call or Consequence.PRINTS in found) and not is_noted:
        scope.effects.differences.append(cause)
    changed = set(assigned_names(node) if is_control else ())
    if Consequence.CHANGES_SESSION in found:
        changed |= script.outline.assigned_outside
    for name in changed & scope.kinds.keys():
        scope.assign(name, scope.kinds[name])  # It takes on the differences of what the statement has read.


def _commented_out(statement: Statement) -> list[Remark]:
    return [Remark(f"# {line}") for line in statement.source.split("\n") if statement.source]


def _statement(statement: Statement, scope: Scope) -> Statements:
    match statement.expression:
        case Call(_, ((_, inner),)) as node if node.record is COMMENT:
            return session.effects_of(inner, scope, _commented_out(statement))
        case Braces((Statement(Call() as first, source=""), *others)) if first.record is COMMENT:
            return [*_statement(replace(statement, expression=first), scope), *block(Braces(tuple(others)), scope)]
        case Assignment(Name(name), Definition() as definition, False):
            function = scope.script.function(definition)
            function.name = name
            function.source = re.split(r"(?:<-|=)\s*", statement.source, maxsplit=1)[-1]
            # The function may call itself.
            defined = Assign(scope.assign(name, replace(FUNCTION, value=function)), scope.infer(definition))
            is_recursive = name in scope.script.outline.consequences.own_functions(definition.body)
            return [_DEEPER, defined] if is_recursive and scope.parent is None else [defined]
    return infer_statement(statement.expression, scope)


@functools.singledispatch
def infer_statement(node: Expression, scope: Scope) -> Statements:
    """Loops and replacements register their rules in their own modules."""
    match node:
        case Braces():
            return list(block(node, scope))
        case Jump(keyword):
            if not scope.jumps:
                raise Unportable(f"{keyword} stands outside a loop")
            scope.jumps[-1].append(dict(scope.kinds))
            return [typed.Keyword("break" if keyword == "break" else "continue")]
        case Call("base::return", ((_, value),)) if scope.parent is not None:
            return _return(value, scope)
        case Call(_, ((_, value),)) if node.record is ECHO:
            return _echo(value, scope)
    scope.effects.unused = node
    return _done(scope.infer(node))


def _done(value: Value) -> Statements:
    """A value that nothing uses is computed only if that may do something."""
    match value:
        case typed.Apply(typed.Imported("rprint" | "plot"), (plot,)) if plot.kind.r_class == "ggplot":
            return [typed.method(plot, "show")]
    return (
        [value] if any(isinstance(each, typed.Apply | Operation) for each in (value, *typed.every_node(value))) else []
    )


def _return(node: Expression, scope: Scope) -> Statements:
    # The script's own function may print nothing in one call and give a value in another.
    scope.effects.unused = node if isinstance(node, Call) and not scope.keeps_invisible else None
    match node:
        case Call("base::invisible", ((_, inner),)) if (
            inner == NULL or is_repeatable(inner) and not scope.keeps_invisible
        ):
            value: Value = _NOTHING
        case _:
            value = scope.infer(node)
    if value.shown != "no" or scope.keeps_invisible and value is not _NOTHING and value.kind != NO_VALUE:
        scope.returned.append(value)
        return [typed.Return(value)]
    scope.returned.append(_NOTHING)
    return [*_done(value), typed.Return(None)]


def _echo(node: Expression, scope: Scope) -> Statements:
    variable = scope.variable(node.name) if isinstance(node, Name) else None
    if variable and isinstance(function := variable.kind.value, ScriptFunction) and function.source:
        return [invoke("print", literal(function.source))]
    scope.effects.unused = node
    value = scope.infer(node)
    shown = "yes" if isinstance(node, Parenthesised) else value.shown
    if shown == "no":
        return _done(value)
    if isinstance(node, Known) and value.kind.shape == "function" and not variable:
        raise Unportable("statclf does not have the text of R's own functions")
    value = for_printing(value)
    scope.announce(value.kind)
    if value.kind.r_class == "ggplot" and shown == "yes":
        return [typed.method(value, "show")]
    # A value of one of the script's own classes is printed by the script's method for it.
    if (methods := scope.methods("print")) and (value.kind.r_class in methods or value.kind.shape in ("any", "list")):
        scope.script.found.escaped.update(f"print.{name}" for name in methods)
        return [invoke("echo", value, typed.Mapped(tuple(methods.items())))]
    return [invoke("rprint" if shown == "yes" else "echo", value)]


def for_printing(value: Value) -> Value:
    """A difference of dates gets its unit."""
    unit = value.kind.unit
    return value if unit in ("", UNKNOWN_UNIT) else invoke("with_unit", value, literal(unit))


def assignment(node: Assignment, value: Value, scope: Scope) -> tuple[typed.Variable, Value]:
    """The variable that takes a whole new value, and that value."""
    assert isinstance(node.target, Name)
    name = node.target.name
    outline = scope.script.outline
    # Python's integers have no limit, so a number that a loop computes with must start as a float.
    may_grow = name in outline.computed_in_loops or name in outline.assigned_outside
    if may_grow and isinstance(value, Literal) and Need.POSITION not in scope.need(node.value):
        value = as_double(value)
    if node.is_outer and scope.parent is not None:
        return (scope.owner(name) or scope).own(name), value
    return scope.assign(name, value.kind), value


def start_from_outside(names: set[str], scope: Scope) -> Statements:
    """A variable that is changed only in some turns or branches may start as an attached column or a data set."""
    statements: Statements = []
    for name in sorted(names - scope.kinds.keys()):
        if scope.parent is None and scope.is_outside_workspace(name) and (outside := scope.lookup(name)):
            variable = scope.assign(name, outside.kind)
            statements += [] if isinstance(outside, typed.Variable) else [Assign(variable, outside)]
    return statements


def either(first: dict[str, Kind], second: dict[str, Kind]) -> dict[str, Kind]:
    """The kinds of the variables where two ways through the script meet."""
    return {
        name: first[name].joined(second[name]) if name in first and name in second else kind.untied()
        for name, kind in (first | second).items()
    }


def tied(kinds: dict[str, Kind], names: set[str]) -> dict[str, Kind]:
    return kinds | {name: kinds[name].tied() for name in names if name in kinds}


@infer_statement.register
def _branches(node: If, scope: Scope) -> Statements:
    changed = set(assigned_names(node))
    start = start_from_outside(changed, scope)
    test = condition(node.condition, scope)
    before = dict(scope.kinds)
    missed_draws = dict(scope.script.missed_draws)
    then = block(node.then, scope)
    after = scope.kinds
    scope.kinds = before
    scope.script.missed_draws = missed_draws | scope.script.missed_draws  # A seed in one branch may not be set.
    missed_draws = dict(scope.script.missed_draws)
    otherwise = block(node.otherwise, scope) if node.otherwise else ()
    scope.script.missed_draws = missed_draws | scope.script.missed_draws
    scope.kinds = tied(either(after, scope.kinds), changed)
    return [*start, typed.Branch(test, then, otherwise)]


@infer_node.register
def _conditional(node: If, scope: Scope) -> Value:
    test = condition(node.condition, scope)
    hoisted = len(scope.effects.before)
    before = dict(scope.kinds)
    then = scope.infer(node.then)
    after = scope.kinds
    scope.kinds = before
    otherwise = scope.infer(node.otherwise or NULL)
    scope.kinds = either(after, scope.kinds)
    if len(scope.effects.before) > hoisted:
        raise Unportable("a branch inside an expression needs statements of its own")
    shown = then.shown if then.shown == otherwise.shown and node.otherwise else "unless null"
    return Operation("if", (then, test, otherwise), kind=then.kind.joined(otherwise.kind), shown=shown)


@infer_node.register
def _braces(node: Braces, scope: Scope) -> Value:
    if len(node.statements) != 1:
        raise Unportable("several statements stand inside an expression")
    return scope.infer(node.statements[0].expression)


@infer_node.register
def _inner_assignment(node: Assignment, scope: Scope) -> Value:
    if not isinstance(node.target, Name) or node.target.name == "...":
        raise Unportable("part of a variable is assigned inside an expression")
    variable, value = assignment(node, scope.infer(node.value), scope)
    return Operation(":=", (variable, value), kind=value.kind, shown="no")
