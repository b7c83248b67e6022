"""The stage that adds copies. A port changes values in place, so it must copy wherever R's change would not be seen."""

import bisect
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

from statclf.porting.typed import (
    Apply,
    Assign,
    Attribute,
    Block,
    Branch,
    Function,
    Imported,
    Item,
    Keyword,
    Loop,
    Operation,
    Statement,
    Step,
    Try,
    Value,
    Variable,
    every_node,
    inner_nodes,
    invoke,
    method,
)
from statclf.rlang.kinds import UNKNOWN

Keys: TypeAlias = set[tuple[str, Hashable]]
Node = TypeVar("Node", bound=Statement)


def with_copies(script: Block) -> Block:
    return _Scope(script, _may_keep_arguments(script)).block(script)


def _may_keep_arguments(script: Block) -> bool:
    """Whether `<<-` stores anything but numbers or text that are newly computed."""
    nodes = list(every_node(script))
    outer = {each.variable.key for each in nodes if isinstance(each, Keyword) and each.variable}
    assignments = (each for each in nodes if isinstance(each, Assign))
    stored = [each.value for each in assignments if (variable := _root(each.target)) and variable.key in outer]
    is_inside_expression = any(isinstance(each, Operation) and each.symbol == ":=" for each in nodes)
    return bool(outer) and (
        is_inside_expression or any(each.kind.mode == "any" or not _is_new(each) for each in stored)
    )


def _copy(value: Value) -> Value:
    """A list's own method would forget its class."""
    is_data = value.kind.shape in ("array", "column", "named vector", "frame") or value.kind.is_matrix
    return method(value, "copy", kind=value.kind) if is_data else invoke("copy", value, kind=value.kind)


def _root(value: Value) -> Variable | None:
    while isinstance(value, Item | Attribute):
        value = value.target
    return value if isinstance(value, Variable) else None


def _changed(statement: Statement) -> Variable | None:
    """The variable whose value the statement changes in place."""
    if not isinstance(statement, Assign):
        return None
    if statement.changes and isinstance(statement.value, Apply):
        return _root(statement.value.positional[0])
    return _root(statement.target) if isinstance(statement.target, Item) else None


def _on_a_copy(change: Assign, variable: Variable) -> list[Statement]:
    """The change, made so that it can still read the old value."""
    copy = Variable(f"{variable.name}_changed", variable.key, kind=variable.kind)
    match change:
        case Assign(Item(Attribute(_, name), keys), value):
            change = Assign(Item(Attribute(copy, name), keys), value)
        case Assign(Item(_, keys), value):
            change = Assign(Item(copy, keys), value)
        case Assign(_, Apply(_, (_, *subscripts)) as verb):
            change = Assign(copy, replace(verb, positional=(copy, *subscripts)))
    return [Assign(copy, _copy(variable)), change, Assign(variable, copy)]


def _own_statements(block: Block) -> list[Statement]:
    """In the order of the text, and without those of the functions within."""
    found: list[Statement] = []
    for each in block:
        found.append(each)
        if not isinstance(each, Value):
            found += _own_statements(tuple(node for node in inner_nodes(each) if not isinstance(node, Value)))
    return found


class _Scope:
    """Follows which variables of one function, or of the top level, may share their value with something else."""

    def __init__(self, body: Block, may_keep_arguments: bool) -> None:
        self.may_keep_arguments = may_keep_arguments
        self.shared: Keys = set()
        statements = _own_statements(body)
        self.place = {id(each): place for place, each in enumerate(statements)}
        # The places at which each variable is changed, and, marked False, those at which it gets a new value.
        self.events: dict[tuple[str, Hashable], list[tuple[int, bool]]] = defaultdict(list)
        self.changed_cells: Keys = set()  # A new column leaves the old one as it was, but a new cell does not.
        self.loop_start: int | None = None
        for place, each in enumerate(statements):
            if isinstance(each, Assign) and (variable := _changed(each)):
                self.events[variable.key].append((place, True))
                if not (isinstance(each.target, Item) and each.target.target.kind.shape in ("frame", "absent", "list")):
                    self.changed_cells.add(variable.key)
            elif isinstance(each, Assign) and isinstance(each.target, Variable):
                self.events[each.target.key].append((place, False))
        functions = [node for node in every_node(body) if isinstance(node, Function)]
        self.seen_by_functions = {
            node.key for each in functions for node in every_node(each) if isinstance(node, Variable)
        }

    def block(self, block: Block) -> Block:
        return tuple(new for each in block for new in self._statement(each))

    def _statement(self, node: Statement) -> list[Statement]:
        match node:
            case Step(body):
                return [replace(node, body=self.block(body))]
            case Branch(test, then, otherwise):
                test = self._evaluated(test)
                before = set(self.shared)
                then = self.block(then)
                after = self.shared
                self.shared = before
                otherwise = self.block(otherwise)
                self.shared |= after
                return [Branch(test, then, otherwise)]
            case Loop():
                return self._loop(node)
            case Try():
                return [self._attempt(node)]
            case Assign():
                return self._assignment(node)
        return [self._evaluated(node)]

    def _attempt(self, node: Try) -> Try:
        """An error may come at any statement, so whatever was shared at some time may still be so."""

        def interrupted(block: Block) -> Block:
            shared = self.shared.union(*(self._shared_by(x) for x in _own_statements(block) if isinstance(x, Assign)))
            block = self.block(block)
            self.shared |= shared
            return block

        body = interrupted(node.body)
        handler = node.handler and interrupted(node.handler)
        return replace(node, body=body, handler=handler, ending=self.block(node.ending))

    def _loop(self, node: Loop) -> list[Statement]:
        inside = _own_statements(node.body)
        changed = {variable.key: variable for each in inside if (variable := _changed(each))}
        values = self._evaluated(node.values)
        if node.variable and self._sources(values) & changed.keys():
            values = _copy(values)
        # A copy before the loop serves all its turns, unless a turn shares the value again.
        assignments = [each for each in inside if isinstance(each, Assign)]
        rebound = {each.target.key for each in assignments if isinstance(each.target, Variable) and not each.changes}
        rebound |= {each.variable.key for each in (node, *inside) if isinstance(each, Loop) and each.variable}
        copies = [self._own_copy(changed[key]) for key in changed if key in self.shared and key not in rebound]
        outside = self.loop_start
        self.loop_start = self.place[id(node)] if outside is None else outside
        self.shared.update(*map(self._shared_by, assignments))
        for each in inside:
            self._note_calls(each)
        self.shared |= {node.variable.key} if node.variable else set()
        at_start = set(self.shared)
        body = self.block(node.body)
        self.shared |= at_start
        self.loop_start = outside
        return [*copies, Loop(node.variable, values, body)]

    def _own_copy(self, variable: Variable) -> Statement:
        self.shared.discard(variable.key)
        return Assign(variable, _copy(variable))

    def _assignment(self, node: Assign) -> list[Statement]:
        changed = _changed(node)
        copies = [self._own_copy(changed)] if changed and changed.key in self.shared else []
        new = self._evaluated(node)
        if self._copies_at_once(node):
            new = replace(new, value=_copy(new.value))
        # The statement itself may share the value, before it changes it.
        statements = _on_a_copy(new, changed) if changed and changed.key in self.shared else [*copies, new]
        if assigned := changed or _root(node.target):
            self.shared.discard(assigned.key)
        self.shared |= self._shared_by(node)
        return statements

    def _copies_at_once(self, node: Assign) -> bool:
        """`b = a.copy()` reads better than a copy just before the change. It would not reach the entries of a list."""
        if not isinstance(node.target, Variable) or node.changes or _is_new(node.value):
            return False
        if node.value.kind.shape in ("any", "list", "result", "function") and not isinstance(node.value, Variable):
            return False
        return any(
            self._is_changed_next(key, self.place[id(node)]) for key in {node.target.key, *self._sources(node.value)}
        )

    def _is_changed_next(self, key: tuple[str, Hashable], place: int) -> bool:
        events = self.events[key]
        following = bisect.bisect(events, (place, True))
        if following == len(events) and self.loop_start is not None:
            following = bisect.bisect(events, (self.loop_start, True))
        return following < len(events) and events[following][1]

    def _shared_by(self, node: Assign) -> Keys:
        if isinstance(node.target, Item):
            return self._sources(node.value) if node.target.target.kind.shape == "list" else set()
        if node.changes and isinstance(node.value, Apply):
            return self._held_by(node.value)
        if not isinstance(node.target, Variable) or self._copies_at_once(node):
            return set()
        return self._sources(node.value) | (set() if _is_new(node.value) else {node.target.key})

    def _held_by(self, replacement: Apply) -> Keys:
        """Only a list holds what it is given. If `replace1` makes one, it leaves the old value as it was."""
        if replacement.kind.is_frame:
            return set()
        held = {key for _, each in replacement.named for key in self._sources(each)}
        match replacement:
            case Apply(Imported("replace1"), (Variable() as whole, *_)):
                held.discard(whole.key)
        return held

    def _sources(self, value: Value) -> Keys:
        """The variables whose later change in place could show in this value."""
        if value.kind.shape in ("scalar", "null"):
            return set()
        match value:
            case Variable():
                return {value.key}
            case Item(target) | Attribute(target) | Apply(Attribute(target, "to_numpy" | "rename")):
                return self._sources(target) & self.changed_cells
            case Operation("if" | ":="):
                return {key for each in value.operands for key in self._sources(each)}
            case Apply() if value.shares_memory or value.kind.shape in ("any", "result", "list"):
                # A fit takes a snapshot of a frame.
                given = (each for each in inner_nodes(value) if isinstance(each, Value))
                kept = (each for each in given if value.shares_memory or each.kind.shape not in ("frame", "absent"))
                found = {key for each in kept for key in self._sources(each)}
                return found | self.seen_by_functions if _calls_script(value) else found
        return set()

    def _note_calls(self, node: Statement) -> None:
        """What an expression shares as it is computed, whatever becomes of its value."""
        for each in inner_nodes(node):
            if isinstance(each, Value) and not isinstance(each, Function):
                self._note_calls(each)
        match node:
            case Operation(":=", (Variable() as variable, _)):
                self.shared |= {variable.key, *self._sources(node)}
            case Apply() if self.may_keep_arguments and _calls_script(node):
                self.shared |= self._sources(replace(node, shares_memory=True, kind=UNKNOWN))

    def _evaluated(self, node: Node) -> Node:
        self._note_calls(node)
        return self._with_functions(node)

    def _with_functions(self, node: Any) -> Any:
        """The node, with copies in the functions that it holds."""
        if type(node) is tuple:
            return tuple(map(self._with_functions, node))
        if isinstance(node, Function):
            scope = _Scope(node.body, self.may_keep_arguments)
            scope.shared = {each.key for each, _ in node.parameters if isinstance(each, Variable)}
            return replace(node, body=scope.block(node.body))
        if not isinstance(node, Statement):
            return node
        return replace(node, **{name: self._with_functions(part) for name, part in vars(node).items()})


def _calls_script(call: Apply) -> bool:
    """Whether it may run one of the script's own functions, which can return any variable that it sees."""
    functions = (
        each
        for each in inner_nodes(call)
        if isinstance(each, Value) and (each is call.function or each.kind.shape == "function")
    )
    return any(not isinstance(each, Imported | Attribute) for each in functions)


def _is_new(value: Value) -> bool:
    """Whether nothing else refers to the value itself."""
    if value.kind.shape in ("scalar", "null", "function"):
        return True
    match value:
        case Apply(Imported("list_" | "replace1" | "replace_element1")):
            return True
        case (
            Apply(Attribute(_, "to_numpy" | "rename"))
            | Variable()
            | Imported()
            | Item()
            | Attribute()
            | Operation("if" | ":=")
        ):
            return False
        case Apply(_, positional):
            return not value.shares_memory and not any(each.kind.shape == "result" for each in positional)
    return True
