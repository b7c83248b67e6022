"""A statement that is not ported: why, whether the port goes on without it, and what that does to later ones."""

from statclf.porting import typed
from statclf.porting.consequences import NONE, Consequence, changed_in_place, functions_in, may_be_function
from statclf.porting.infer.scope import Scope
from statclf.porting.packages import LACKING, reason_for_lacking
from statclf.porting.syntax import Call, Unportable, assigned_names, own_parts
from statclf.rlang.kinds import ABSENT, FUNCTION, gravest
from statclf.rlang.tree import Assignment, Braces, Definition, Expression, For, If, Jump, Statement, While, children

_GENERICS = ("print.", "summary.", "predict.", "plot.", "format.", "coef.")


def refusal(statement: Statement, cause: str, scope: Scope) -> typed.Refusal:
    node = statement.expression
    script = scope.script
    consequences = script.outline.consequences
    found = NONE if _only_defines(node) else consequences.of(node)
    is_result = scope.parent is not None and _always_returns(node)
    place = script.place if scope.parent is None else 0
    stops = (
        Consequence.CHANGES_SESSION in found
        or (_may_leave(node) and not is_result)
        or (not _only_defines(node) and consequences.may_change_a_file_that_is_read(node, place))
    )
    # R changes a data.table in place, and with it every other variable that holds the same table.
    stops |= script.outline.has_data_tables and not _only_defines(node) and bool(changed_in_place(node))
    if Consequence.MAY_DRAW in found:
        script.miss_draws(f"line {statement.line} is not ported, and may have drawn random numbers before these.")
    if Consequence.STARTS_PICTURE in found and scope.parent is None:
        script.missed_picture = statement.line
    is_function = isinstance(node, Assignment) and may_be_function(node.value)
    targets = {name: scope.assign(name, FUNCTION if is_function else ABSENT) for name in assigned_names(node)}
    # A method is called by no name that the script shows, so its placeholder would never be used.
    stops |= is_function and not _only_defines(node) and any(name.startswith(_GENERICS) for name in targets)
    for name in changed_in_place(node):
        is_outer = name in script.outline.assigned_outside and scope.parent is not None
        targets.setdefault(name, (scope.owner(name) or scope).own(name) if is_outer else scope.assign(name, ABSENT))
    scope.returned.append(typed.Value(kind=ABSENT))
    return typed.Refusal(statement.line, _reason(node, cause, scope), tuple(targets.values()), stops, is_result)


def _reason(node: Expression, cause: str, scope: Scope) -> str:
    """The first obstacle, and every function that is lacking."""
    own = {*scope.script.outline.definitions, *assigned_names(node)}
    own.update(name for part in own_parts(node) if isinstance(part, Definition) for name, _ in part.parameters)
    lacking = [
        record.gap
        for name, record in functions_in(node)
        if record.gap.startswith(LACKING) and name not in own and (record.names or not scope.owner(name))
    ]
    if cause.startswith(LACKING):
        return reason_for_lacking([*lacking, cause] if cause not in lacking else lacking)
    return f"{cause}; {reason_for_lacking(lacking)}" if lacking else cause


def _only_defines(node: Expression) -> bool:
    return isinstance(node, Assignment) and isinstance(node.value, Definition)


def _always_returns(node: Expression) -> bool:
    match node:
        case Braces((*_, last)):
            return _always_returns(last.expression)
        case If(_, then, Braces() as otherwise):
            return _always_returns(then) and _always_returns(otherwise)
    return isinstance(node, Call) and node.meaning == "base::return"


def _may_leave(node: Expression, *, is_in_loop: bool = False) -> bool:
    """Whether it may end the loop or the function around it, so that what follows would not run."""
    match node:
        case Definition():
            return False
        case Jump():
            return not is_in_loop
        case Call("base::return"):
            return True
    return any(_may_leave(each, is_in_loop=is_in_loop or isinstance(node, For | While)) for each in children(node))


def follow_skipped(node: Expression, scope: Scope) -> None:
    """Carry what skipped statements failed to do into one that is ported: a picture, or a move of the random stream."""
    script = scope.script
    if scope.parent is not None or isinstance(node, Braces) or _only_defines(node):
        return
    if not (script.missed_picture or script.missed_draws):
        return
    if scope.effects.draws == "adds" and script.missed_picture:
        raise Unportable(f"it adds to the picture of line {script.missed_picture}, which is not ported")
    # The statements in a branch or a loop have had their own turn.
    head = children(node)[0] if isinstance(node, If | For | While) else node
    found = script.outline.consequences.of(head)
    if Consequence.STARTS_PICTURE in found:
        script.missed_picture = None
    if script.outline.consequences.surely_seeds(head):
        script.missed_draws.pop("", None)
    for name in script.outline.consequences.own_functions(head) & script.missed_draws.keys():
        script.missed_draws[""] = gravest(script.missed_draws[name], script.missed_draws.get("", ""))
    # After a forest, each draw has been noted as it was inferred.
    if Consequence.DRAWS not in found or scope.effects.differences or script.has_other_stream:
        return
    if cause := script.missed_draws.get(""):
        scope.effects.differences.append(cause)
