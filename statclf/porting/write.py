"""The stage that writes Python: it gives variables their names, and functions a `def` where a lambda won't do."""

from collections.abc import Hashable
from dataclasses import replace

from statclf.porting import code, typed
from statclf.porting.code import Brackets, Code, Line, Precedence
from statclf.porting.imports import Imports
from statclf.porting.names import Names, short_name
from statclf.porting.typed import Block, Function, Statement, Value, Variable


def write(script: Block) -> tuple[list[list[Line]], Imports]:
    """The lines of each top-level statement, and the imports that they need."""
    nodes = list(typed.every_node(script))
    imports = Imports(node for node in nodes if isinstance(node, typed.Imported))
    own = {node.name for node in nodes if isinstance(node, Variable) and node.purpose is None and not short_name(node)}
    writer = _Writer(Names(own, imports.names), imports)
    return [writer.block((statement,)) for statement in script], imports


class _Writer:
    def __init__(self, names: Names, imports: Imports) -> None:
        self.names = names
        self.imports = imports
        self.short_names: dict[Hashable, str] = {}  # of the parameters of the lambdas around the code at hand
        self.definitions: list[Line] = []  # to go before the statement at hand

    def block(self, block: Block, *, ends_function: bool = False) -> list[Line]:
        outside = self.definitions
        last = next((each for each in reversed(block) if not isinstance(each, typed.Remark)), None)
        lines: list[Line] = []
        for statement in block:
            self.definitions = []
            written = self._statement(statement, ends_function and statement is last)
            lines += self.definitions + written
        self.definitions = outside
        return lines

    def _statement(self, node: Statement, ends_function: bool) -> list[Line]:
        match node:
            case typed.Step(body):
                return _annotated(self.block(body, ends_function=ends_function), node)
            case typed.Remark(text):
                return [Line(comment=code.comment(text) if text else "")]
            case typed.Assign(Variable() as name, Function() as function):
                return [self._definition(self.value(name), function, self.block(function.body, ends_function=True))]
            case typed.Assign(target, value):
                return [Line(Code(self.value(target), " = ", self.value(value)))]
            case typed.Return(None):
                return [] if ends_function else [Line(Code("return"))]
            case typed.Return(Value() as value):
                returned = self.value(value)
                return [Line(Code("return ", returned), value=returned)]
            case typed.Branch():
                return self._branches(node, "if ", ends_function)
            case typed.Loop(variable, values, body):
                head = Code("for ", self.value(variable), " in ") if variable else Code("while ")
                return [Line(Code(head, self.value(values), ":"), body=self.block(body))]
            case typed.Try(body, errors, error, handler, cleanup, context):
                attempt = self.block(body, ends_function=ends_function)
                if context is not None:
                    attempt = [Line(Code("with ", self.value(context), ":"), body=attempt)]
                lines = [Line(Code("try:"), body=attempt)]
                if handler is not None:
                    head = Code("except ", self.value(errors), " as ", self.value(error), ":")
                    lines.append(Line(head, body=self.block(handler, ends_function=ends_function)))
                if cleanup or handler is None:
                    lines.append(Line(Code("finally:"), body=self.block(cleanup)))
                return lines
            case typed.Keyword(word, variable):
                return [Line(Code(word, " ", self.value(variable)) if variable else Code(word))]
            case typed.Refusal(line, reason, targets, stops, is_result):
                call = code.call(Code("not_ported" if stops else "skipped"), [code.literal(line), code.string(reason)])
                start = (
                    ["return "] if is_result and not targets else [Code(self.value(each), " = ") for each in targets]
                )
                ending = [Line(Code("return ", self.value(targets[0])))] if is_result and targets else []
                return [Line(Code(*start, call), refusal=(line, reason)), *ending]
        assert isinstance(node, Value)
        return [Line(self.value(node))]

    def _branches(self, node: typed.Branch, word: str, ends_function: bool) -> list[Line]:
        head = Line(Code(word, self.value(node.test), ":"), body=self.block(node.then, ends_function=ends_function))
        otherwise = node.otherwise
        while (
            len(otherwise) == 1
            and isinstance(step := otherwise[0], typed.Step)
            and step.body
            and not (step.beside or step.notes or step.draws)
        ):
            otherwise = step.body
        if len(otherwise) == 1 and isinstance(otherwise[0], typed.Branch):
            return [head, *self._branches(otherwise[0], "elif ", ends_function)]
        lines = self.block(otherwise, ends_function=ends_function)
        return [head, Line(Code("else:"), body=lines)] if lines else [head]

    def _parameters(self, function: Function) -> list[Code]:
        written = []
        for parameter, default in function.parameters:
            written.append(Code(self.value(parameter), "=", self.value(default)) if default else self.value(parameter))
        has_dots = any(isinstance(parameter, typed.Dots) for parameter, _ in function.parameters)
        return [*written, Code("**kwargs")] if has_dots else written

    def _definition(self, name: Code, function: Function, body: list[Line]) -> Line:
        head = Code("def ", name, Brackets("(", tuple(self._parameters(function)), ")"), ":")
        return Line(head, body=body, is_definition=True)

    def _function(self, function: Function) -> Code:
        """A lambda where one will do, and else a `def` above the statement."""
        outside = self.short_names
        self.short_names = outside | self._short_names_of(function)
        try:
            return self._lambda_or_name(function)
        finally:
            self.short_names = outside

    def _short_names_of(self, function: Function) -> dict[Hashable, str]:
        """A parameter that the author did not name is d or x, if that hides no variable which the function uses."""
        unnamed = _unnamed_parameters(function)
        taken = set(map(self._name, _other_variables(function))) if unnamed else set()
        inside = typed.every_node(function) if unnamed else ()
        if any(isinstance(each, typed.Literal) and each.kind.r_class == "formula" for each in inside):
            taken |= self.names.given  # A formula finds its variables by name.
        is_distinct = len(set(unnamed.values())) == len(unnamed)
        return {key: name for key, name in unnamed.items() if is_distinct and name not in taken}

    def _lambda_or_name(self, function: Function) -> Code:
        body = self.block(function.body, ends_function=True)
        match body:
            case [Line(comment="", notes=[], draws="", value=Code() as value)]:
                head = [Code(", " if place else " ", each) for place, each in enumerate(self._parameters(function))]
                return Code("lambda", *head, ": ", value, precedence=Precedence.LAMBDA)
        name = code.name(self.names.extra(function.wish, id(function)))
        self.definitions.append(self._definition(name, function, body))
        return name

    def _name(self, variable: Variable) -> str:
        if variable.key in self.short_names:
            return self.short_names[variable.key]
        return self.names[variable.name] if variable.purpose is None else self.names.extra(*variable.key)

    def _call(self, function: Code, positional: tuple[Value, ...], node: typed.Apply) -> Code:
        keywords = [(key if isinstance(key, str) else self._name(key), self.value(each)) for key, each in node.named]
        last = Code("**kwargs") if any(isinstance(each, typed.Dots) for each in positional) else None
        return code.call(function, list(map(self.value, positional)), keywords, last)

    def _chain(self, node: Value) -> Code:
        """A value as the start of a method chain. By itself, a function that is a step is called in the usual way."""
        match node:
            case typed.Item(typed.Attribute(target, name), keys, is_step=True):
                return code.chained(
                    self._chain(target), code.subscript(Code(".", code.name(name)), *map(self.value, keys))
                )
            case typed.Apply(typed.Attribute(target, name), positional, is_step=True):
                return code.chained(self._chain(target), self._call(Code(".", code.name(name)), positional, node))
            case typed.Apply(function, (first, *others), is_step=True) if first.kind.is_frame or _is_step(first):
                return code.chained(self._chain(first), self._call(Code(".pipe"), (function, *others), node))
        return self.value(node)

    def value(self, node: Value) -> Code:
        match node:
            case typed.Literal(value, spelling):
                return code.literal(value, spelling)
            case Variable():
                return code.name(self._name(node))
            case typed.Imported():
                return self.imports.spelling(node)
            case typed.Dots():
                return Code("*args")
            case typed.Apply(typed.Attribute() | Function(), is_step=True) | typed.Item(is_step=True):
                return self._chain(node)
            case typed.Apply(_, (first, *_), is_step=True) if _is_step(first):
                return self._chain(node)
            case typed.Apply(function, positional):
                return self._call(self.value(function), positional, node)
            case typed.Layers(terms):
                return code.layered(list(map(self.value, terms)))
            case typed.Operation(symbol, operands):
                return code.operation(symbol, list(map(self.value, operands)))
            case typed.Attribute(target, name):
                return code.attribute(self.value(target), name)
            case typed.Item(target, keys):
                return code.subscript(self.value(target), *map(self.value, keys))
            case typed.Slice(start, stop):
                return Code(f"{start or ''}:{'' if stop is None else stop}")
            case typed.Listed(items):
                return code.listed(map(self.value, items))
            case typed.Mapped(entries):
                return code.dictionary((key, self.value(each)) for key, each in entries)
        assert isinstance(node, Function)
        return self._function(node)


def _is_step(value: Value) -> bool:
    """Whether it is a link of a chain that gives something of pandas', and so can be followed by `pipe`."""
    is_pandas = value.kind.is_frame or value.kind.shape == "named matrix"
    return isinstance(value, typed.Apply | typed.Item) and value.is_step and is_pandas


def _unnamed_parameters(function: Function) -> dict[Hashable, str]:
    parameters = (each for each, _ in function.parameters if isinstance(each, Variable))
    return {each.key: name for each in parameters if (name := short_name(each))}


def _other_variables(node: Statement) -> list[Variable]:
    """All within it but the unnamed parameters of its functions."""
    if isinstance(node, Variable):
        return [node]
    own = _unnamed_parameters(node) if isinstance(node, Function) else {}
    return [each for inner in typed.inner_nodes(node) for each in _other_variables(inner) if each.key not in own]


def _annotated(lines: list[Line], step: typed.Step) -> list[Line]:
    """The notes go above the statement's own line, and the author's comment beside it if there is room."""
    place = next((at for at, line in enumerate(lines) if line.code is not None and not line.is_definition), None)
    if place is not None:
        line = lines[place]
        lines[place] = replace(line, notes=[*step.notes, *line.notes], draws=step.draws or line.draws)
    if step.beside and lines and lines[-1].code is not None and lines[-1].body is None and not lines[-1].comment:
        lines[-1].comment = code.comment(step.beside)
    elif step.beside:
        lines.append(Line(comment=code.comment(step.beside)))
    return lines
