"""Calls of packages' functions, as their records describe them."""

import functools
import inspect
import typing
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias, Unpack

from statclf.base.classes import R_CLASSES
from statclf.plots.graphics.panel import PANEL_ARGUMENTS, PEN_ARGUMENTS
from statclf.porting.infer.formulas import formula_call, written_formula
from statclf.porting.infer.functions import applied, argument, function_value, own_call
from statclf.porting.infer.matching import Argument, matched
from statclf.porting.infer.operators import formula_text, function_of
from statclf.porting.infer.scope import Scope, infer_node
from statclf.porting.needs import Need
from statclf.porting.syntax import DOTS, Call, Unportable, bare, call, can_deparse, is_formula
from statclf.porting.typed import Apply, Imported, Mapped, Value, Variable, invoke, literal
from statclf.rlang.deparser import deparse
from statclf.rlang.kinds import UNKNOWN
from statclf.rlang.parser import parse
from statclf.rlang.records import METHODS, PUBLIC, Facts, RFunction, Trait, parameter_for, register
from statclf.rlang.results import Given
from statclf.rlang.tree import EMPTY, NULL, Arguments, Constant, Expression, Name, Unary

Translation: TypeAlias = Callable[[Call, Scope], Value]
_PICTURE = Trait.STARTS_PICTURE | Trait.ADDS_TO_PICTURE
_NO_CHANGE = parse("~ .")


def r_translation(*names: str, **facts: Unpack[Facts]) -> Callable[[Translation], Translation]:
    """Record a function of R's that has no counterpart here, and whose calls the porter writes in another way."""

    def record(translation: Translation) -> Translation:
        register(RFunction(names, translation=translation, **facts))
        return translation

    return record


def translates(function: Callable[..., object]) -> Callable[[Translation], Translation]:
    """Give a function's record a way of writing its calls, where R reads the arguments as they are written."""

    def record(translation: Translation) -> Translation:
        PUBLIC[function.__name__].translation = translation
        return translation

    return record


@infer_node.register
def _call(node: Call, scope: Scope) -> Value:
    record = node.record
    variable = scope.variable(node.function)
    # R passes over a variable that holds no function. One of unknown kind is called only if nothing else is meant.
    if variable is not None:
        is_only_meaning = not record.names or bool(record.gap) and node.function in scope.parameters
        if variable.kind.shape == "function" or variable.kind.shape in ("any", "absent") and is_only_meaning:
            return own_call(
                node.function, variable, node.arguments, scope, is_value_used=scope.effects.unused is not node
            )
    if not (record.function or record.translation):
        raise Unportable(record.gap or f"{node.function} is ported only in a formula")
    if record.has(Trait.GENERIC) and (method := _own_method(node, scope)) is not None:
        return method
    return record.translation(node, scope) if record.translation else LibraryCall(node, scope).value()


def _own_method(node: Call, scope: Scope) -> Value | None:
    """A call of a generic function for which the script has methods of its own."""
    generic = node.function
    methods = scope.methods(generic)
    if not methods or not node.arguments or node.arguments[0][1] == DOTS:
        return None
    (_, first), *others = node.arguments
    kind = scope.early(first)
    r_class = R_CLASSES.get(kind.r_class, kind.r_class)
    if r_class in methods:
        is_used = scope.effects.unused is not node
        return own_call(f"{generic}.{r_class}", methods[r_class], node.arguments, scope, is_value_used=is_used)
    if kind.shape not in ("any", "list", "absent") and not (r_class == "glm" and "lm" in methods):
        return None
    value = scope.effects.early[id(bare(first))] = scope.kept(first, "value")
    chosen = method_for(generic, value, scope, function_of(node.record))
    result = own_call("", chosen, ((None, first), *others), scope, is_value_used=True)
    return replace(result, shown="no" if node.record.has(Trait.INVISIBLE | _PICTURE) else "unless null")


def method_for(generic: str, value: Value, scope: Scope, *default: Value) -> Value:
    methods = scope.methods(generic)
    scope.script.found.escaped.update(f"{generic}.{name}" for name in methods)
    return invoke("method_for", value, Mapped(tuple(methods.items())), *default)


@functools.cache
def _parameters(function: Callable[..., object], r_class: str) -> list[inspect.Parameter]:
    """Those of the function; or for a generic one, of its method for the result of this model, if that is known."""
    if r_class in PUBLIC and (model := PUBLIC[r_class].function) is not None:
        result = inspect.signature(inspect.unwrap(model), eval_str=True).return_annotation
        method = getattr(next(iter(typing.get_args(result)), result), function.__name__, None)
        if inspect.isfunction(method):
            first, *others = inspect.signature(method).parameters.values()
            return [first.replace(name="object"), *others]
    return list(inspect.signature(function).parameters.values())


class LibraryCall:
    """One call, from its arguments as R matches them to the arguments of the Python function."""

    def __init__(self, node: Call, scope: Scope) -> None:
        assert node.record.function is not None
        self.record = node.record
        self.name = node.record.function.__name__
        self.scope = scope
        self.values: dict[int, Value] = {}
        self.extra: dict[str, Value] = {}
        first = next((each for name, each in node.arguments if name in ("formula", "object")), None)
        first = first or next((each for name, each in node.arguments if name in (None, "x")), NULL)
        has_first = first not in (NULL, EMPTY, DOTS)
        has_methods = any(generic == self.name for generic, _ in METHODS)
        r_class = scope.early(first).r_class if has_methods and has_first else ""
        self.method = METHODS.get((self.name, r_class))
        self.parameters = _parameters(node.record.function, r_class)
        self.names = [each.name for each in self.parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        self.positional = [each.name for each in self.parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
        self.takes_more = any(each.kind is each.VAR_POSITIONAL for each in self.parameters)
        self.takes_keywords = any(each.kind is each.VAR_KEYWORD for each in self.parameters)
        self.formula = first if has_first and self._is_formula(first, node.arguments) else None
        self.facts = self.method if self.method and self.method.formals else self.record
        self.arguments = [each for each in self._matched(node.arguments) if self._is_kept(each)]

    def _is_formula(self, first: Expression, arguments: Arguments) -> bool:
        if self.names[:1] == ["formula"]:
            return True
        has_data = (
            any(name == "data" for name, _ in arguments)
            or "env" in self.names[2:]
            and self.names[0] == "object"
            and len(arguments) > 1
        )
        return bool(self.record.formula_formals) and (has_data or written_formula(first, self.scope) is not None)

    def _matched(self, arguments: Arguments) -> list[Argument]:
        pairs = [each.partition("=") for each in self.facts.formals.split()]
        renamed = {parameter_for(formal): parameter for formal, _, parameter in pairs if parameter}
        self.formals = [parameter or parameter_for(formal) for formal, _, parameter in pairs]
        by_position = self.formals[: self.formals.index("...")] if "..." in self.formals else self.formals
        if self.formula is not None and self.record.formula_formals:
            by_position = list(map(parameter_for, self.record.formula_formals.split()))
        self.order = by_position = by_position or self.positional
        by_start = [*self.names, *by_position, *self.formals]
        by_name: list[str] = []
        if self.record.has(_PICTURE) and self.takes_keywords:
            by_start = [*self.names, *by_position]
            by_name = [*PANEL_ARGUMENTS, *PEN_ARGUMENTS, *self.formals]
        elif self.record.has(Trait.GENERIC) and self.takes_keywords:
            methods = (each for (generic, _), each in METHODS.items() if generic == self.name)
            by_start += [parameter_for(formal) for each in methods for formal in each.formals.split()]
        elif self.takes_more:
            # R does not complete the names of arguments that follow its dots.
            by_start, by_name = by_position, self.names
        renamed |= {"formula": by_position[0]} if self.formula is not None else {}
        spelt = tuple(
            (name and renamed.get(parameter_for(name), parameter_for(name)), each) for name, each in arguments
        )
        found = matched(self.name, spelt, by_position, list(dict.fromkeys(by_start)), by_name)
        written = [name for name, each in arguments if each != EMPTY]
        return [each._replace(given_name=name) for each, name in zip(found, written, strict=True)]

    def _is_kept(self, given: Argument) -> bool:
        """False for an argument that R ignores, or that is only decoration. One that statclf lacks is refused."""
        parameter, name, node = given
        shown = name or parameter
        dropped = {each for record in (self.record, self.facts) for each in record.dropped.split()}
        if shown in dropped or isinstance(node, Constant) and f"{shown}={node.value}" in dropped:
            return False
        # A method's formals are all listed, so R ignores any other name, even one that statclf has.
        is_known = parameter in self.formals or parameter is not None and self.facts is self.record
        if name is not None and not is_known and self.facts.has(Trait.SWALLOWS):
            self.scope.effects.notes.append(f"R ignores the argument {name} of {self.name} here, so it is left out.")
            return False
        is_data = parameter == "data" and self.formula is not None
        if (
            node == DOTS
            or is_data
            or parameter in self.names
            or parameter
            and self.takes_keywords
            or not name
            and self.takes_more
        ):
            return True
        if self.record.has(_PICTURE) and name is not None:
            self.scope.effects.notes.append(f"statclf's {self.name} has no {name}, so the picture is drawn without it.")
            return False
        if name is not None and self.takes_keywords:
            return True
        raise Unportable(f"statclf's {self.name.rstrip('_')} has no argument {shown or 'in that place'}")

    def node(self, parameter: str) -> Expression | None:
        return next((each.node for each in self.arguments if parameter in (each.parameter, each.given_name)), None)

    def _value(self, node: Expression) -> Value:
        """Each argument is inferred once, since that may add statements."""
        if id(node) not in self.values:
            self.values[id(node)] = argument(node, self.scope)
        return self.values[id(node)]

    def _among_columns(self) -> None:
        """The formula, and the other arguments that R evaluates among the columns of the data."""
        scope = self.scope
        inner = {name: node for name in self.record.among_columns.split() if (node := self.node(name)) is not None}
        if self.formula is None and self.record.formula_formals:
            inner = {name: node for name, node in inner.items() if name == "subset"}
        changes_fit = self.formula is None and self.names[:2] == ["object", "formula"]  # as `update` does
        formula = self.node("formula") or _NO_CHANGE if changes_fit else self.formula
        given = (
            self.node("data" if formula is not None or "data" in self.names else self.order[0])
            if inner or formula
            else None
        )
        has_env = "env" in self.names or changes_fit
        data = None
        is_read_again = not all(_is_own(node, scope) for node in inner.values()) or formula is not None and not has_env
        if given is not None:
            data = self.values[id(given)] = scope.kept(given, "frame") if is_read_again else scope.infer(given)
        if formula is not None:
            found = formula_call(
                formula, data, scope, has_env=has_env, takes_data=not changes_fit, offset=inner.get("offset")
            )
            self.values[id(formula)] = found.formula
            if found.data is not None and given is not None:
                self.values[id(given)] = found.data
            elif found.data is not None:
                self.extra["data"] = found.data
            self.extra |= {name: Mapped(tuple(each.items())) for name, each in found.surroundings.items() if each}
        is_visible = data is not None and is_read_again and not (data.kind.is_vector or data.kind.is_matrix)
        for name, node in inner.items():
            with scope.masked_by(data if is_visible else None):
                if name == "offset" and formula is not None:
                    value = formula_text(node)  # As text, it is computed for new rows too.
                else:
                    value = scope.infer_for(node, Need(0) if name == "subset" else Need.GAPS)
            is_selector = value.kind.shape in ("rows", "absent") or value.kind.mode == "logical"
            takes_numbers = name == "subset" and self.name != name
            self.values[id(node)] = invoke("row_selector", value) if takes_numbers and not is_selector else value

    def _given(self) -> Given:
        """The kinds of the arguments that have been inferred."""
        ranks = {name: rank for rank, name in enumerate(self.order)}
        arguments = sorted(
            self.arguments, key=lambda each: ranks.get(each.parameter or "", len(ranks) + bool(each.parameter))
        )
        return Given(
            (each.parameter or each.given_name or f"..{place}", self.values[id(each.node)].kind)
            for place, each in enumerate(arguments, 1)
            if id(each.node) in self.values
        )

    def value(self) -> Value:
        scope, record = self.scope, self.record
        if record.has(_PICTURE):
            is_added = record.has(Trait.ADDS_TO_PICTURE) or self.node("add") is not None
            scope.effects.draws = scope.effects.draws or ("adds" if is_added else "starts")
        self._among_columns()
        for parameter, _, node in self.arguments:
            if parameter == "newdata" and isinstance(node, Call) and node.meaning == "base::list":
                # R numbers the rows of new data that is a list, as a frame does.
                is_flat = all(scope.early(each).is_vector for _, each in node.arguments if each not in (DOTS, EMPTY))
                self.values[id(node)] = scope.infer(
                    replace(call("base::data.frame"), arguments=node.arguments) if is_flat else node
                )
            elif is_formula(bare(node)) and id(node) not in self.values:
                self.values[id(node)] = formula_text(bare(node))
            elif parameter not in record.calls:
                self._value(node)
        for parameter, rule in record.calls.items():
            if (function := self.node(parameter)) is not None:
                wish = "function" if parameter != "expr" else f"{self.name}_expression"
                self.values[id(function)] = function_value(function, scope, rule and rule(self._given()), wish)
        self._add_what_r_assumes()
        given = self._given()
        note = (self.method or record).note or record.note
        scope.effects.notes += filter(None, [note if isinstance(note, str) else note(given)])
        kind = (
            UNKNOWN
            if any(each.node == DOTS for each in self.arguments) and callable(record.returns)
            else (self.method or record).kind(given)
        )
        if kind == UNKNOWN and given.first.shape == "absent":
            kind = given.first
        result: Value = replace(
            self._applied(),
            kind=kind,
            shares_memory=record.has(Trait.SHARES_MEMORY) or bool(record.calls) and kind.shape != "frame",
        )
        if kind.r_class == "sparse":
            result = invoke("as_sparse", result, kind=kind)
        elif kind.r_class == "unnamed rows":
            result = invoke("set_rownames", result, literal(None))
        return replace(result, shown="no" if record.has(Trait.INVISIBLE | _PICTURE) else "yes")

    def _add_what_r_assumes(self) -> None:
        may_be_given = [
            parameter_for(each.given_name or "") if each.node != DOTS else ""
            for each in self.arguments
            if each.given_name or each.node == DOTS
        ]
        for parameter, value in self.record.r_defaults.items():
            if not any(map(parameter.startswith, may_be_given)):
                self.extra[parameter] = literal(value)
        # R's printout of a test shows the arguments as they were written.
        nodes = [node for name in ("x", "y") if (node := self.node(name)) is not None]
        if "data_name" in self.names and self.formula is None and all(map(can_deparse, nodes)):
            self.extra["data_name"] = literal(" and ".join(map(deparse, nodes)))

    def _applied(self) -> Apply:
        """An argument stays positional as long as it is in its place."""
        by_parameter = {each.parameter: each for each in self.arguments if each.parameter}
        unnamed = [each for each in self.arguments if each.parameter is None and each.given_name is None]
        order = self.order if self.takes_more and self.record.has(_PICTURE) and self.record.formals else self.positional
        if self.formula is not None:
            by_parameter[order[0]] = next(each for each in self.arguments if each.node is self.formula)._replace(
                given_name=None
            )
            order = [
                order[0],
                *("data" if name in ("y", "grouping", "predictor", "by") else name for name in order[1:]),
            ]
        leading: list[Argument] = []
        for name in order:
            each = by_parameter.get(name)
            is_required = (
                not leading
                or any(other.node != DOTS for other in unnamed)
                or self.takes_more
                and name in self.record.calls
            )
            if each is None or (each.given_name is not None and not is_required):
                break
            leading.append(each)
        placed = {id(each.node) for each in leading + unnamed}
        named = [
            (each.parameter or self._passed_on(each.given_name or ""), self._value(each.node))
            for each in self.arguments
            if id(each.node) not in placed
        ]
        positional = [self._value(each.node) for each in leading + unnamed]
        return applied(function_of(self.record), positional, [*named, *self.extra.items()])

    def _passed_on(self, name: str) -> str | Variable:
        """The keyword of an argument that goes on to another function, as in `sapply(x, mean, na.rm = TRUE)`."""
        receivers = (self.values[id(node)] for each in self.record.calls if (node := self.node(each)) is not None)
        is_own = any(not isinstance(each, Imported) for each in receivers)
        return Variable(name) if is_own else parameter_for(name)


def _is_own(node: Expression, scope: Scope) -> bool:
    """Whether an argument is a variable that holds row numbers, and so is surely no column of the data."""
    node = bare(node.operand if isinstance(node, Unary) else node)
    variable = scope.variable(node.name) if isinstance(node, Name) else None
    return variable is not None and variable.kind.shape == "rows"
