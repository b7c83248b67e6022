"""`deparse(substitute(x))`, which becomes a further parameter if every call of the function can pass the text."""

from dataclasses import replace

from statclf.porting.infer.matching import matched
from statclf.porting.syntax import (
    DOTS,
    PIPES,
    Call,
    Unportable,
    as_block,
    assigned_names,
    can_deparse,
    own_parts,
    rebuilt,
)
from statclf.rlang.deparser import deparse
from statclf.rlang.tree import (
    EMPTY,
    Assignment,
    Braces,
    Chain,
    Constant,
    Definition,
    Expression,
    Invocation,
    Name,
    parts,
)

_LONGEST_TEXT = 60  # R would break a longer one into several.


def with_argument_texts(script: Braces) -> Braces:
    """Any other `deparse` is left as it is, and so is refused."""
    changes: dict[int, Expression] = {}
    further: dict[int, list[tuple[str, Expression]]] = {}
    for statement in script.statements:
        match statement.expression:
            case Assignment(Name(name), Definition() as function):
                for parameter, uses in _uses(function).items():
                    label = f"{parameter}_text"
                    if (texts := _texts(script, name, function, parameter, label)) is None:
                        continue
                    changes |= {id(use): Name(label) for use in uses}
                    for place, text in {id(function): EMPTY, **texts}.items():
                        further.setdefault(place, []).append((label, text))

    def changed(node: Expression) -> Expression:
        new = changes.get(id(node)) or rebuilt(node, changed)
        if isinstance(new, Definition):
            return replace(new, parameters=(*new.parameters, *further.get(id(node), ())))
        return (
            replace(new, arguments=(*new.arguments, *further.get(id(node), ()))) if isinstance(new, Invocation) else new
        )

    return as_block(changed(script)) if changes else script


def _uses(function: Definition) -> dict[str, list[Expression]]:
    """By parameter. One that the function assigns would give the text of its value."""
    found: dict[str, list[Expression]] = {}
    for statement in function.body.statements:
        for part in own_parts(statement.expression):
            match part:
                case Call("base::deparse", ((None, Call("base::substitute", ((None, Name(name)),))),)):
                    if name in dict(function.parameters) and name not in assigned_names(function.body):
                        found.setdefault(name, []).append(part)
    return found


def _texts(script: Braces, name: str, function: Definition, parameter: str, label: str) -> dict[int, Expression] | None:
    """The argument as it is written, by the id of each call, or None if some call may not be seen or understood."""
    every = [each for each, _ in function.parameters]
    names = [part.name for part in parts(script) if isinstance(part, Name)]
    is_passed_on = names.count(name) > 1 or Constant(name) in parts(script) or "." in name
    if is_passed_on or "..." in every or label in (*names, *every):
        return None
    pipelines = (
        part for part in parts(script) if isinstance(part, Chain) and any(symbol in PIPES for symbol, _ in part.rest)
    )
    piped = {id(step) for each in pipelines for _, step in each.rest}
    texts: dict[int, Expression] = {}
    for call in (part for part in parts(script) if isinstance(part, Invocation) and part.function == name):
        if isinstance(call, Call) or id(call) in piped or any(each == DOTS for _, each in call.arguments):
            return None
        try:
            given = {each.parameter: each.node for each in matched(name, call.arguments, every, every)}
        except Unportable:
            return None
        if (
            parameter not in given
            or not can_deparse(given[parameter])
            or len(text := deparse(given[parameter])) > _LONGEST_TEXT
        ):
            return None
        texts[id(call)] = Constant(text)
    return texts
