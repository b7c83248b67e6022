"""Which parameter of statclf's function each argument of R's call goes to, and which arguments are left out."""

import functools
import inspect
import typing
from collections.abc import Callable

from statclf.plots.graphics.panel import PANEL_ARGUMENTS, PEN_ARGUMENTS
from statclf.porting.infer.formulas import written_formula
from statclf.porting.infer.matching import Argument, matched
from statclf.porting.infer.scope import Scope
from statclf.porting.syntax import DOTS, Call, Unportable
from statclf.rlang.records import METHODS, PUBLIC, Trait, parameter_for
from statclf.rlang.tree import EMPTY, NULL, Arguments, Constant, Expression

PICTURE = Trait.STARTS_PICTURE | Trait.ADDS_TO_PICTURE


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


class Binding:
    """One call's arguments, as R matches them. All names of parameters here are in Python's spelling."""

    def __init__(self, node: Call, scope: Scope) -> None:
        assert node.record.function is not None
        self.record = node.record
        self.name = node.record.function.__name__
        self.scope = scope
        first = next((each for name, each in node.arguments if name in ("formula", "object")), None)
        first = first or next((each for name, each in node.arguments if name in (None, "x")), NULL)
        has_first = first not in (NULL, EMPTY, DOTS)
        has_methods = any(generic == self.name for generic, _ in METHODS)
        r_class = scope.early(first).r_class if has_methods and has_first else ""
        self.method = METHODS.get((self.name, r_class))
        self.signed = self.method if self.method and self.method.formals else self.record  # the one with the formals
        parameters = _parameters(node.record.function, r_class)
        self.names = [each.name for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        self.positional = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
        self.takes_more = any(each.kind is each.VAR_POSITIONAL for each in parameters)
        self.takes_keywords = any(each.kind is each.VAR_KEYWORD for each in parameters)
        self.formula = first if has_first and self._is_formula(first, node.arguments) else None
        self.formals = [parameter_for(each.rpartition("=")[2]) for each in self.signed.formals.split()]
        self.order = self._order()
        self.arguments = [each for each in self._matched(node.arguments) if self._is_kept(each)]

    def node(self, parameter: str) -> Expression | None:
        return next((each.node for each in self.arguments if parameter in (each.parameter, each.given_name)), None)

    def _is_formula(self, first: Expression, arguments: Arguments) -> bool:
        if self.names[:1] == ["formula"]:
            return True
        is_data_second = self.names[1:2] == ["data"] and len(arguments) > 1 and "env" in self.names
        has_data = is_data_second or any(name == "data" for name, _ in arguments)
        return bool(self.record.formula_formals) and (has_data or written_formula(first, self.scope) is not None)

    def _order(self) -> list[str]:
        """The parameters that R fills with the arguments that have no name."""
        if self.formula is not None and self.record.formula_formals:
            return list(map(parameter_for, self.record.formula_formals.split()))
        return (self.formals[: self.formals.index("...")] if "..." in self.formals else self.formals) or self.positional

    def _matched(self, arguments: Arguments) -> list[Argument]:
        by_start = [*self.names, *self.order, *self.formals]
        by_name: list[str] = []
        if self.record.has(PICTURE) and self.takes_keywords:
            by_start = [*self.names, *self.order]
            by_name = [*PANEL_ARGUMENTS, *PEN_ARGUMENTS, *self.formals]
        elif self.record.has(Trait.GENERIC) and self.takes_keywords:
            methods = (each for (generic, _), each in METHODS.items() if generic == self.name)
            by_start += [parameter_for(formal) for each in methods for formal in each.formals.split()]
        elif self.takes_more:
            # R does not complete the names of arguments that follow its dots.
            by_start = self.order
            by_name = self.names
        renamed = dict(each.split("=") for each in self.signed.formals.split() if "=" in each)
        renamed |= {"formula": self.order[0]} if self.formula is not None else {}
        spelt = tuple((name and renamed.get(name, parameter_for(name)), each) for name, each in arguments)
        found = matched(self.name, spelt, self.order, list(dict.fromkeys(by_start)), by_name)
        written = [name for name, each in arguments if each != EMPTY]
        return [each._replace(given_name=name) for each, name in zip(found, written, strict=True)]

    def _is_kept(self, given: Argument) -> bool:
        """False for an argument that R ignores, or that is only decoration. One that statclf lacks is refused."""
        parameter, name, node = given
        shown = name or parameter
        dropped = f"{self.record.dropped} {self.signed.dropped}".split()
        if shown in dropped or (isinstance(node, Constant) and f"{shown}={node.value}" in dropped):
            return False
        # A method's formals are all listed, so R ignores any other name, even one that statclf has.
        is_formal = parameter in self.formals or (parameter is not None and self.signed is self.record)
        if name and not is_formal and self.signed.has(Trait.SWALLOWS):
            self.scope.effects.notes.append(f"R ignores the argument {name} of {self.name} here, so it is left out.")
            return False
        if node == DOTS or parameter in self.names or (parameter == "data" and self.formula is not None):
            return True
        if name and not parameter and self.record.has(PICTURE):
            self.scope.effects.notes.append(f"statclf's {self.name} has no {name}, so the picture is drawn without it.")
            return False
        if self.takes_keywords if name or parameter else self.takes_more:
            return True
        raise Unportable(f"statclf's {self.name.rstrip('_')} has no argument {shown or 'in that place'}")
