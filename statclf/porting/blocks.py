"""Statements: assignments, branches and loops, and what becomes of each one's value."""

import re
from dataclasses import dataclass, field, replace
from functools import reduce, singledispatch
from typing import TypeAlias

from statclf.porting import code, session
from statclf.porting.code import Code, Line
from statclf.porting.kinds import COUNT, NO_VALUE, UNKNOWN, Kind
from statclf.porting.operators import condition
from statclf.porting.results import element_kind
from statclf.porting.scope import Effects, Scope, translate
from statclf.porting.script import Ported, Shown
from statclf.porting.subscripts import replaced
from statclf.porting.syntax import Unportable, assigned_names, bare, read_before_assigned, target_name, unpiped
from statclf.rlang.tree import (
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
    Member,
    Name,
    Parenthesised,
    Statement,
    While,
)

# A loop is ported again until the kinds of its variables settle. Deeper ones assume nothing, to bound that work.
_DEEPEST_STUDIED = 2
_MOST_TURNS = 3
_DEEPEST_LOOP = 18  # Python refuses more than 20 blocks within one another.


class Discard:
    """The value of a statement that is not the last of its block."""


class Echo:
    """The value of a statement at the top level, which R prints."""


@dataclass
class Return:
    """The values that a function may give."""

    keeps_invisible: bool  # whether some call uses the value, even one that would not be printed
    values: list[Ported] = field(default_factory=list)

    def kind(self) -> Kind:
        return reduce(Kind.joined, [each.kind for each in self.values] or [UNKNOWN])

    def shown(self) -> Shown:
        ways = {each.shown for each in self.values}
        return ways.pop() if len(ways) == 1 else "unless null"


@dataclass
class Store:
    """The value of a branch or of braces on the right of an assignment."""

    assignment: Assignment


Fate: TypeAlias = Discard | Echo | Return | Store
DISCARD, ECHO = Discard(), Echo()
_NOTHING = Ported(Code("None"), shown="no")


@singledispatch
def port_call(node: Expression, scope: Scope, is_value_used: bool) -> Ported:
    """Calls and functions hold statements in their turn, so their modules come after this one and register here."""
    raise NotImplementedError


@singledispatch
def port_definition(node: Expression, name: str, source: str, scope: Scope) -> Line:
    raise NotImplementedError


def remarks(texts: tuple[str, ...]) -> list[Line]:
    return [Line(comment=code.comment(text) if text else "") for text in texts]


class BlockWriter:
    """Ports the statements of one scope."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.result: Return | None = None

    def lines(self, block: Braces, fate: Fate) -> list[Line]:
        """`fate` is that of the last statement's value."""
        if isinstance(fate, Return):
            self.result = fate
        lines = []
        for statement in block.statements:
            lines += self.statement(statement, fate if statement is block.statements[-1] else DISCARD)
        return [*(lines or self._disposed(_NOTHING, fate)), *remarks(block.below)]

    def statement(self, statement: Statement, fate: Fate) -> list[Line]:
        scope, outer = self.scope, self.scope.effects
        scope.effects = effects = Effects(statement.line)
        depth = scope.loop_depth
        try:
            lines = self._ported(unpiped(statement.expression), statement.source, fate)
            lines = effects.before + lines
            if lines:
                first = lines[len(effects.before) if len(lines) > len(effects.before) else 0]
                first.notes, first.draws = effects.notes + first.notes, effects.draws or first.draws
        except (Unportable, RecursionError) as error:
            scope.loop_depth = depth
            del scope.seen[depth:]
            reason = str(error) if isinstance(error, Unportable) else "it is nested too deeply"
            if not statement.source:
                raise Unportable(reason) from None  # It is part of a statement of the script, which is refused whole.
            lines = self._refusal(statement, reason, fate)
        finally:
            scope.effects = outer
        if (
            statement.beside
            and lines
            and lines[-1].code is not None
            and lines[-1].body is None
            and not lines[-1].comment
        ):
            lines[-1].comment = code.comment(statement.beside)
        elif statement.beside:
            lines += remarks((statement.beside,))
        return remarks(statement.above) + lines

    def _refusal(self, statement: Statement, reason: str, fate: Fate) -> list[Line]:
        """The variables that it would assign stay defined, so that the rest of the script is sound Python."""
        scope = self.scope
        names = assigned_names(statement.expression)
        names += [name] if isinstance(fate, Store) and (name := target_name(fate.assignment.target)) else []
        targets = [Code(scope.assign(name, UNKNOWN), " = ") for name in dict.fromkeys(names)]
        if isinstance(fate, Return):
            fate.values.append(Ported(Code("None"), shown="unless null"))
        return [*code.commented_out(statement.source), self.not_ported(statement.line, reason, *targets)]

    def not_ported(self, line: int, reason: str, *targets: Code) -> Line:
        """The call that stops the port at this line of the script."""
        call = self.scope.call("not_ported", code.literal(line), code.string(reason))
        return Line(Code(*targets, call), refusal=(line, reason))

    def _ported(self, node: Expression, source: str, fate: Fate) -> list[Line]:
        scope = self.scope
        if (lines := session.housekeeping(node, source, scope)) is not None:
            return lines + self._disposed(_NOTHING, fate)
        match node:
            case Assignment(target) if not isinstance(fate, Store):
                lines = self._assignment(node, source)
                return (
                    lines + self._disposed(scope.port(target)._replace(shown="no"), fate, is_done=True)
                    if isinstance(fate, Return)
                    else lines
                )
            case Parenthesised(Assignment(target) as assignment):
                return self._assignment(assignment, source) + self._ported(target, "", fate)
            case Parenthesised():
                return self._disposed(scope.port(node)._replace(shown="yes"), fate)
            case Braces():
                return self.lines(node, fate)
            case If():
                return self._branches(node, fate)
            case For() | While():
                return self._loop(node) + self._disposed(_NOTHING, fate)
            case Jump(keyword):
                if not scope.loop_depth:
                    raise Unportable(f"{keyword} stands outside a loop")
                return [Line(Code("break" if keyword == "break" else "continue"))]
            case Invocation("return", arguments):
                if self.result is None or len(arguments) > 1:
                    raise Unportable("return must stand in a function, with one value")
                lines = self._ported(unpiped(arguments[0][1]) if arguments else NULL, "", self.result)
                has_returned = bool(lines) and lines[-1].code is not None and lines[-1].code.text.startswith("return ")
                return lines if has_returned or fate is self.result else [*lines, Line(Code("return"))]
            case Name(name) if (
                fate is ECHO and (own := scope.variable(name)) and own.kind.function and own.kind.function.source
            ):
                return [Line(code.call(Code("print"), [code.string(own.kind.function.source)]))]
        if isinstance(node, Invocation) and not isinstance(fate, Store):
            is_used = isinstance(fate, Return) and (fate.keeps_invisible or scope.owner(node.function) is not None)
            return self._disposed(port_call(node, scope, is_used), fate)
        return self._disposed(scope.port(node), fate)

    def _disposed(self, value: Ported, fate: Fate, *, is_done: bool = False) -> list[Line]:
        """With `is_done`, the value needs no computing: it is that of an assignment."""
        if isinstance(fate, Store):
            return [self._stored(fate.assignment, value)]
        if isinstance(fate, Return):
            is_returned = value.shown != "no" or (
                fate.keeps_invisible and value is not _NOTHING and value.kind != NO_VALUE
            )
            fate.values.append(value if is_returned else _NOTHING)
            if is_returned:
                return [Line(Code("return ", value.code), value=value.code)]
        if is_done or value is _NOTHING or value.code.text == "None" and value.shown == "no":
            return []
        if fate is ECHO and value.shown != "no":
            return [Line(_printing(value, self.scope))]
        return [Line(value.code)]

    # Assignments

    def _assignment(self, node: Assignment, source: str) -> list[Line]:
        name, value = target_name(node.target), bare(node.value)
        if name is None or name == "...":
            raise Unportable("this cannot be assigned to")
        if isinstance(value, Definition) and isinstance(node.target, Name | Constant):
            start = re.search(r"(<-|=)\s*", source)
            return [port_definition(value, name, source[start.end() :] if start else "", self.scope)]
        if isinstance(value, Assignment):
            return self._assignment(value, "") + [self._stored(node, self.scope.port(value.target))]
        if isinstance(value, Braces) or (isinstance(value, If) and not _is_expression(value)):
            return self._ported(value, "", Store(node))
        return [
            self._stored(
                node,
                self.scope.port(value, loose=isinstance(node.target, Member) and self._is_frame(node.target.target)),
            )
        ]

    def _is_frame(self, node: Expression) -> bool:
        variable = self.scope.lookup(node.name) if isinstance(node, Name) else None
        return variable is not None and variable.kind.shape == "frame"

    def _stored(self, node: Assignment, value: Ported) -> Line:
        return Line(Code(*_changed(node, value, self.scope, " = ")))

    # Branches and loops

    def _start_from_outside(self, node: Expression) -> list[Line]:
        """A variable that is changed only in some turns or branches may start as an attached column or a data set."""
        scope, lines = self.scope, []
        candidates = read_before_assigned(node) if not isinstance(node, If) else set(assigned_names(node))
        for name in sorted(candidates - scope.kinds.keys()):
            if scope.parent is None and scope.is_outside_workspace(name) and (outside := scope.lookup(name)):
                variable = scope.assign(name, outside.kind)
                lines += [] if variable.text == outside.code.text else [Line(Code(variable, " = ", outside.code))]
        return lines

    def _branches(self, node: If, fate: Fate) -> list[Line]:
        scope = self.scope
        lines = self._start_from_outside(node)
        test, before = condition(node.condition, scope), dict(scope.kinds)
        lines.append(Line(Code("if ", test, ":"), body=self.lines(node.then, fate)))
        after, scope.kinds = scope.kinds, before
        otherwise = self.lines(node.otherwise, fate) if node.otherwise else self._disposed(_NOTHING, fate)
        scope.kinds = _either(after, scope.kinds)
        if (
            otherwise
            and (first := otherwise[0].code)
            and first.text.startswith("if ")
            and all(_continues_if(line) for line in otherwise[1:])
        ):
            otherwise[0].code = Code("el", first)
            return lines + otherwise
        return [*lines, Line(Code("else:"), body=otherwise)] if otherwise else lines

    def _loop(self, node: For | While) -> list[Line]:
        scope = self.scope
        if scope.loop_depth >= _DEEPEST_LOOP:
            raise Unportable(f"it has more than {_DEEPEST_LOOP} loops within one another")
        lines = self._start_from_outside(node)
        values = self._sequence(node.values) if isinstance(node, For) else None
        carried = read_before_assigned(node)  # from one turn to the next
        for turn in range(_MOST_TURNS):
            is_last = turn == _MOST_TURNS - 1 or scope.script.open_loops >= _DEEPEST_STUDIED
            scope.kinds |= dict.fromkeys(carried if is_last else (), UNKNOWN)
            start = dict(scope.kinds)
            if isinstance(node, For) and values is not None:
                head = Code("for ", scope.assign(node.variable, values.kind), " in ", values.code, ":")
            else:
                assert isinstance(node, While)
                hoisted = len(scope.effects.before)
                head = Code("while ", condition(node.condition, scope), ":")
                if len(scope.effects.before) > hoisted:
                    raise Unportable("the condition of this loop needs statements of its own")
            scope.loop_depth += 1
            scope.seen.append([])
            scope.script.open_loops += 1
            try:
                body = self.lines(node.body, DISCARD)
            finally:
                scope.script.open_loops -= 1
            scope.loop_depth -= 1
            # The loop may be left or begun again after any statement, so each kind that a variable takes counts.
            scope.kinds = _either(start, scope.kinds)
            for name, kind in scope.seen.pop():
                scope.kinds[name] = scope.kinds.get(name, kind).joined(kind)
            if is_last or all(scope.kinds.get(name) == start.get(name) for name in carried):
                break
        return [*lines, Line(head, body=body)]

    def _sequence(self, node: Expression) -> Ported:
        """What to loop over, and the kind of each value."""
        scope, counter = self.scope, replace(COUNT, is_positive=True)
        match bare(node):
            case Chain(first, ((":", last),)):
                start, end = scope.port(first), scope.port(last)
                low, high = start.kind.value, end.kind.value
                # R counts down where the end is below the start, and Python's range would be empty.
                is_rising = (isinstance(low, int) and isinstance(high, int) and low <= high) or (
                    low in (0, 1) and end.kind.is_positive
                )
                if start.kind.is_int and end.kind.is_int and is_rising:
                    return Ported(_range(start.code, end), replace(counter, is_positive=start.kind.is_positive))
                is_positive = start.kind.is_positive and end.kind.is_positive
                return Ported(
                    scope.call("seq", start.code, end.code), Kind("scalar", "number", True, is_positive=is_positive)
                )
            case Invocation("seq_along", ((None, _),) as given):
                return Ported(_range(code.literal(1), scope.port(Invocation("length", given))), counter)
            case Invocation("seq_len", ((None, count),)) if (end := scope.port(count)).kind.is_int:
                return Ported(_range(code.literal(1), end), counter)
        values = scope.port(node, loose=True)
        is_plain = values.kind.shape == "array" and values.kind.is_complete and values.kind.mode in ("number", "text")
        return Ported(values.code if is_plain else scope.call("values_of", values.code), element_kind(values.kind))


def _printing(value: Ported, scope: Scope) -> Code:
    """A value of one of the script's own classes is printed by the script's method for it."""
    if (methods := scope.methods("print")) and (value.kind.r_class in methods or value.kind.shape in ("any", "list")):
        scope.script.escaped.update(f"print.{name}" for name in methods)
        return scope.call("echo", value.code, code.dictionary((name, each.code) for name, each in methods.items()))
    return scope.call("rprint" if value.shown == "yes" else "echo", value.code)


def _range(start: Code, end: Ported) -> Code:
    is_literal = end.code.text.isdigit()
    stop = code.literal(int(end.code.text) + 1) if is_literal else code.infix(end.code, "+", code.literal(1))
    return code.call(Code("range"), [start, stop])


def _continues_if(line: Line) -> bool:
    return line.code is not None and line.code.text.startswith(("elif ", "else:"))


def _either(first: dict[str, Kind], second: dict[str, Kind]) -> dict[str, Kind]:
    return {
        name: first[name].joined(second[name]) if name in first and name in second else kind.untied()
        for name, kind in (first | second).items()
    }


def _changed(node: Assignment, value: Ported, scope: Scope, sign: str) -> tuple[Code, str, Code]:
    name, new = target_name(node.target) or "", replaced(node.target, value, scope)
    is_outer = node.is_outer and scope.parent is not None
    return (scope.owner(name) or scope).identifier(name) if is_outer else scope.assign(name, new.kind), sign, new.code


def _is_expression(node: If) -> bool:
    """Whether each branch is one expression with no comments, so that Python's conditional can say it."""
    for branch in (node.then, node.otherwise):
        if branch is None or len(branch.statements) != 1 or branch.below:
            return False
        only = branch.statements[0]
        if any(only.above) or only.beside or isinstance(only.expression, If | Assignment | Braces | For | While | Jump):
            return False
        if isinstance(only.expression, Invocation) and only.expression.function == "return":
            return False
    return True


@translate.register
def _conditional(node: If, scope: Scope, loose: bool) -> Ported:
    test, hoisted = condition(node.condition, scope), len(scope.effects.before)
    then, otherwise = scope.port(node.then), scope.port(node.otherwise or NULL)
    if len(scope.effects.before) > hoisted:
        raise Unportable("a branch inside an expression needs statements of its own")
    shown: Shown = then.shown if then.shown == otherwise.shown and node.otherwise else "unless null"
    return Ported(code.conditional(then.code, test, otherwise.code), then.kind.joined(otherwise.kind), shown)


@translate.register
def _braces(node: Braces, scope: Scope, loose: bool) -> Ported:
    if len(node.statements) != 1:
        raise Unportable("several statements stand inside an expression")
    return scope.port(node.statements[0].expression, loose=loose)


@translate.register
def _inner_assignment(node: Assignment, scope: Scope, loose: bool) -> Ported:
    if not isinstance(node.target, Name) or node.target == Name("..."):
        raise Unportable("part of a variable is assigned inside an expression")
    value = scope.port(node.value)
    return Ported(code.parenthesised(Code(*_changed(node, value, scope, " := "))), value.kind, "no")
