"""Blocks of statements that a call holds: those of `tryCatch`, of `within`, and any within an expression."""

from dataclasses import replace

from statclf.porting import typed
from statclf.porting.blocks import CAUGHT, HANDLE, INNER_BLOCK, LOCAL, TRY, WITH_COLUMNS
from statclf.porting.consequences import Consequence
from statclf.porting.infer.replacements import with_column
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.statements import Statements, block, either, infer_statement, start_from_outside, tied
from statclf.porting.syntax import ECHO, Call, Unportable, as_block, assigned_names, call, own_parts
from statclf.porting.typed import Apply, Attribute, Imported, Value, Variable, invoke, literal
from statclf.rlang.kinds import UNKNOWN, Kind
from statclf.rlang.records import r_gap
from statclf.rlang.tree import NULL, Application, Braces, Constant, Definition, Expression

r_gap(
    "base::tryCatch",
    "base::try",
    "base::system.time",
    "base::local",
    "base::within",
    reason="is not ported with these arguments",
)

_ERROR = Variable("error", "caught")
_CONDITION = Kind(values_differ="the text of an error or a warning is statclf's own.")
_other_statement = infer_statement.dispatch(Call)


@infer_statement.register
def _call_as_statement(node: Call, scope: Scope) -> Statements:
    return _attempt(node, scope) if node.record is TRY else _other_statement(node, scope)


def _attempt(node: Call, scope: Scope) -> Statements:
    given = {key: as_block(each) for key, each in node.arguments}
    changed = set(assigned_names(node))
    start = start_from_outside(changed, scope)
    before = dict(scope.kinds)
    body = block(given["expr"], scope)
    after = dict(scope.kinds)
    # An error may come between any two assignments.
    assigned = assigned_names(given["expr"])
    unsure = either(before, after) | {name: UNKNOWN for name in assigned if assigned.count(name) > 1}
    handler = None
    handled = "warning" if "warning" in given else "error"
    if handled in given:
        if not _only_stops(given["expr"]):
            difference = f"statclf raises some {handled}s that R does not, and the other way round."
            scope.effects.differences.append(difference)
        scope.kinds = tied(unsure, changed)
        handler = block(given[handled], scope)
        after = either(after, scope.kinds)
    scope.kinds = tied(either(after, unsure) if "finally" in given else after, changed)
    ending = block(given["finally"], scope) if "finally" in given else ()
    if ending and _shows_value(node) and Consequence.PRINTS in scope.script.outline.consequences.of(given["finally"]):
        scope.effects.differences.append("R prints the value only after the statements of finally.")
    if handled == "warning":
        return [
            *start,
            typed.Try(body, Imported("StatclfWarning"), _ERROR, handler, ending, invoke("raising_warnings")),
        ]
    return [*start, typed.Try(body, Imported("StatclfError"), _ERROR, handler, ending)]


def _only_stops(node: Expression) -> bool:
    """Whether it does nothing but call `stop` with constants, which raises in both languages."""
    steps = [part for part in own_parts(node) if not isinstance(part, Braces | Constant)]
    return all(isinstance(each, Call) and (each.record is ECHO or each.meaning == "base::stop") for each in steps)


def _shows_value(node: Expression) -> bool:
    shown = (part.arguments[0][1] for part in own_parts(node) if isinstance(part, Call) and part.record is ECHO)
    return any(not isinstance(each, Call) or each.function not in ("cat", "print", "message") for each in shown)


def _caught(node: Call, scope: Scope) -> Value:
    if node.arguments:
        return invoke("caught", _ERROR, by_try=literal(True))
    return invoke("caught", _ERROR, kind=_CONDITION)


def _called(function: Expression, wish: str, scope: Scope, *arguments: Expression) -> Value:
    match result := scope.infer(Application(function, tuple((None, each) for each in arguments))):
        case Apply(typed.Function() as defined):
            return replace(result, function=replace(defined, wish=wish))
    return result


def _handle(node: Call, scope: Scope) -> Value:
    return _called(node.arguments[0][1], "handle_error", scope, call(CAUGHT))


def _local(node: Call, scope: Scope) -> Value:
    return _called(node.arguments[0][1], "compute", scope)


def _inner_block(node: Call, scope: Scope) -> Value:
    """What the block assigns is lost with its function, so that must hide no variable outside."""
    function = node.arguments[0][1]
    assert isinstance(function, Definition)
    for name in assigned_names(function.body):
        if not name.startswith("*") and (scope.owner(name) or scope.is_outside_workspace(name)):
            raise Unportable(f"statements within an expression assign {name}")
    return _local(node, scope)


def _with_columns(node: Call, scope: Scope) -> Value:
    assert scope.parent is not None
    result = scope.parent.masks[0].frame
    for name, each in node.arguments:
        if each == NULL and result.kind.has_no_other_entry and name not in result.kind.entries:
            continue
        result = _in_one_call(with_column(result, name or "", scope.infer(each), scope))
    return result


def _in_one_call(value: Value) -> Value:
    match value:
        case Apply(Attribute(Apply(Attribute(_, "assign")) as first, "assign"), _, named):
            return replace(first, named=(*first.named, *named), kind=value.kind)
    return value


CAUGHT.translation = _caught
HANDLE.translation = _handle
LOCAL.translation = _local
INNER_BLOCK.translation = _inner_block
WITH_COLUMNS.translation = _with_columns
