"""Calls whose argument is a block of statements, in the forms that `simplify` then goes into."""

from collections.abc import Mapping
from dataclasses import replace

from statclf.porting.pipes import with_replaced
from statclf.porting.syntax import Call, Unportable, as_block, assigned_names, call, own_parts, rebuilt, target_name
from statclf.rlang.records import RFunction, Trait
from statclf.rlang.tree import (
    EMPTY,
    NULL,
    Assignment,
    Braces,
    Chain,
    Constant,
    Definition,
    Expression,
    For,
    If,
    Invocation,
    Jump,
    Name,
    Subscript,
    While,
    children,
    names_in,
    parts,
)

TRY = RFunction(("statement::try",))  # Its arguments are the blocks "expr", "error" or "warning", and "finally".
CAUGHT = RFunction(("caught",))  # the error at hand, as R's value
HANDLE = RFunction(("handle",))  # It passes that error to a function.
INNER_BLOCK = RFunction(("inner block",))  # Statements within an expression, as a function that is called at once.
LOCAL = RFunction(("local",))  # The same, where R too keeps what they assign from the variables outside.
WITH_COLUMNS = RFunction(("with columns",), traits=Trait.IGNORES_NAMES)  # the last step of `within`
_START = Name("*start*")


def as_statements(node: Expression) -> Expression:
    """The statements that a call stands for, or else the node as it is."""
    match node:
        case Call("base::tryCatch"):
            return _try_catch(node)
        case Call("base::try", ((None | "expr", body), *others)) if all(key in (None, "silent") for key, _ in others):
            failure = call("base::invisible", call(CAUGHT, by_try=Constant(True)))
            return call(TRY, expr=as_block(body), error=as_block(failure))
        case Call("base::system.time", ((None | "expr", body),)):
            elapsed = Chain(call("base::proc.time"), (("-", _START),))
            return as_block(Assignment(_START, call("base::proc.time")), body, elapsed)
        case Call("base::local", ((None | "expr", body),)):
            return call(LOCAL, Definition((), as_block(body)))
        case Call("base::within", ((None | "data", data), (None | "expr", body))):
            return call("base::with", data, _with_columns(as_block(body)))
        case Call("base::print", ((None, first), *_)) | Subscript(first):
            # What is done with the value of a block can be done in its last statement.
            match as_statements(first):
                case Braces((*leading, last)) as block if leading and not isinstance(last.expression, Assignment):
                    used = rebuilt(node, lambda each: last.expression if each is first else each)
                    return replace(block, statements=(*leading, replace(last, expression=used)))
    return node


def attempted_parts(script: Braces, definitions: Mapping[str, list[Definition]]) -> set[int]:
    """The ids of the nodes whose errors a handler may take, also within the functions that they call."""
    tries = (dict(part.arguments) for part in parts(script) if isinstance(part, Call) and part.record is TRY)
    waiting = [blocks["expr"] for blocks in tries if "error" in blocks]
    found: set[int] = set()
    while waiting:
        for part in parts(waiting.pop()):
            if id(part) not in found and isinstance(part, Name | Invocation):
                waiting += definitions.get(part.name if isinstance(part, Name) else part.function, [])
            found.add(id(part))
    return found


def needs_function(node: Expression) -> bool:
    """Whether it cannot stand within one of Python's expressions."""
    return isinstance(node, Braces) and len(node.statements) > 1 or isinstance(node, Call) and node.record is TRY


def as_inner_block(node: Expression) -> Call:
    if _leaves(node):
        raise Unportable("statements within an expression leave their function or loop")
    return call(INNER_BLOCK, Definition((), as_block(node)))


def _leaves(node: Expression) -> bool:
    """Whether it may end the function or the loop around it."""
    if isinstance(node, For | While):
        return any(isinstance(part, Call) and part.meaning == "base::return" for part in own_parts(node))
    is_exit = isinstance(node, Jump) or isinstance(node, Call) and node.meaning == "base::return"
    return is_exit or not isinstance(node, Definition) and any(map(_leaves, children(node)))


def _try_catch(node: Call) -> Expression:
    given = {key or "expr": each for key, each in node.arguments if each != EMPTY}
    if others := given.keys() - {"expr", "error", "warning", "finally"}:
        raise Unportable(f"tryCatch is not ported with a handler for {min(others)}, since statclf's are not R's")
    if "expr" not in given or len(given) < sum(each != EMPTY for _, each in node.arguments):
        raise Unportable("tryCatch needs one expression, and a name for each handler")
    if len(given) == 1:
        return given["expr"]
    attempt = given.pop("expr")
    if "warning" in given and any(
        isinstance(each, Call) and each.function.endswith("suppressWarnings") for each in parts(attempt)
    ):
        raise Unportable("suppressWarnings is not ported within a tryCatch that handles warnings")
    ending = {"finally": as_block(given.pop("finally"))} if "finally" in given else {}
    # As in R, a later handler also takes what an earlier one raises.
    for key, handler in given.items():
        attempt = call(TRY, expr=as_block(attempt), **{key: as_block(_handling(handler))})
    blocks = dict(attempt.arguments) if given and isinstance(attempt, Call) else {"expr": as_block(attempt)}
    return replace(call(TRY), arguments=(*blocks.items(), *ending.items()))


def _handling(handler: Expression) -> Expression:
    """The handler's own statements where they mean the same outside a function, and else a call of it."""
    if isinstance(handler, Definition) and len(handler.parameters) == 1:
        body = _without_last_return(handler.body)
        parameter = handler.parameters[0][0]
        is_local = any(isinstance(part, Assignment) for part in own_parts(body)) or assigned_names(body)
        if not (is_local or _leaves(body) or parameter == "..."):
            if parameter not in names_in(body):
                return as_block(call(CAUGHT), body)
            error = Name(f"*{parameter}*")
            return as_block(
                Assignment(error, call(CAUGHT)), with_replaced(body, Name(parameter), lambda: replace(error))
            )
    return call(HANDLE, handler)


def _without_last_return(node: Expression) -> Expression:
    match node:
        case Call("base::return", arguments) if len(arguments) < 2:
            return arguments[0][1] if arguments else NULL
        case Braces((*first, last)):
            return replace(node, statements=(*first, replace(last, expression=_without_last_return(last.expression))))
        case If(condition):
            return rebuilt(node, lambda each: each if each is condition else _without_last_return(each))
    return node


def _with_columns(body: Braces) -> Braces:
    """The statements of `within`, and then its result. R adds the new columns in reverse order."""
    kept = []
    columns: dict[str, Expression] = {}
    for statement in body.statements:
        node = statement.expression
        if isinstance(node, Call) and node.meaning in ("base::rm", "base::remove"):
            if not all(key is None and isinstance(each, Name | Constant) for key, each in node.arguments):
                raise Unportable("rm is ported in within only for names that are written out")
            columns |= {target_name(each) or "": NULL for _, each in node.arguments}
            continue
        if not isinstance(node, Assignment) and not columns.keys() >= set(assigned_names(node)):
            raise Unportable("within assigns a column in a branch or a loop")
        kept.append(statement)
        columns |= {name: Name(name) for name in assigned_names(node)}
    result = replace(call(WITH_COLUMNS), arguments=tuple(reversed(columns.items())))
    return replace(body, statements=(*kept, *as_block(result).statements))
