"""Which parameter of statclf's function each argument of R's call goes to, and which arguments are left out."""

import functools
import inspect
import typing
from collections.abc import Callable, Collection

from statclf.plots.graphics.panel import PANEL_ARGUMENTS, PEN_ARGUMENTS
from statclf.porting.infer.formulas import written_formula
from statclf.porting.infer.matching import Argument, matched
from statclf.porting.infer.scope import Scope
from statclf.porting.syntax import DOTS, Call, Unportable, can_deparse
from statclf.rlang.deparser import deparse
from statclf.rlang.records import METHODS, PUBLIC, Trait, parameter_for
from statclf.rlang.tree import EMPTY, NULL, Arguments, Constant, Expression, Member, Name, Subscript

PICTURE = Trait.STARTS_PICTURE | Trait.ADDS_TO_PICTURE
# R's methods of these take any further argument, and use only those that are listed or that statclf has.
_ONLY_USED = {
    "base::unique": "incomparables fromLast nmax MARGIN",
    "base::duplicated": "incomparables fromLast nmax MARGIN",
    "base::as.numeric": "units",
    "base::as.integer": "",
    "base::as.logical": "",
    "base::as.character": "format digits",
    "stats::quantile": "probs na.rm names type digits fuzz",
    "utils::head": "n keepnums addrownums",
    "utils::tail": "n keepnums addrownums",
}
# These have too many methods to list. None of them uses the arguments that scripts give by habit.
_NEVER_USED = {
    "e1071::svm": "weights",
    "base::summary": "data na.rm",
    "stats::coef": "data digits",
    "stats::residuals": "data",
    "stats::fitted": "data",
}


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


def _options_of(keywords: inspect.Parameter) -> Collection[str] | None:
    """The names that a `**options` takes, if its annotation lists them."""
    listed = typing.get_args(keywords.annotation)
    return listed[0].__annotations__ if listed and typing.is_typeddict(listed[0]) else None


class Binding:
    """One call's arguments, as R matches them. All names of parameters here are in Python's spelling."""

    def __init__(self, node: Call, scope: Scope) -> None:
        assert node.record.function is not None
        self.record = node.record
        self.name = node.record.function.__name__
        self.scope = scope
        first = next((each for name, each in node.arguments if name in ("formula", "object")), None)
        first = first or next((each for name, each in node.arguments if name in (None, "x")), NULL)
        self.first = first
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
        self.options = _options_of(parameters[-1]) if self.takes_keywords else None
        self.arguments = [each for each in self._matched(node.arguments) if self._is_kept(each)]
        has_dots = any(each.node == DOTS for each in self.arguments)  # They may hold any of R's styles.
        if self.record.has(PICTURE) and "like_r" in self.names and (has_dots or self._is_value_used()):
            self._ask_for_value(first)

    def _is_value_used(self) -> bool:
        unused = self.scope.effects.unused
        while isinstance(unused, Call) and unused.meaning in (
            "base::invisible",
            "base::suppressMessages",
            "base::with",
        ):
            unused = unused.arguments[-1][1] if unused.arguments else None
        # A translation may have made this call from the script's own.
        return not (isinstance(unused, Call) and unused.record is self.record)

    def _ask_for_value(self, first: Expression) -> None:
        """With `like_r` a picture gives R's value, which for a histogram has the text of its argument."""
        if "xname" in self.names and can_deparse(first):
            self.arguments.append(Argument("xname", "xname", Constant(deparse(first))))
        self.arguments.append(Argument("like_r", "like_r", Constant(True)))

    def node(self, parameter: str) -> Expression | None:
        return next((each.node for each in self.arguments if parameter in (each.parameter, each.given_name)), None)

    def _is_formula(self, first: Expression, arguments: Arguments) -> bool:
        if self.names[:1] == ["formula"]:
            return True
        if self._ignores_data() and isinstance(first, Member | Subscript) and self.scope.early(first).is_vector:
            return False
        is_data_second = self.names[1:2] == ["data"] and len(arguments) > 1 and "env" in self.names
        has_data = is_data_second or any(name == "data" for name, _ in arguments)
        return bool(self.record.formula_formals) and (has_data or written_formula(first, self.scope) is not None)

    def _ignores_data(self) -> bool:
        """Whether R lets `data` pass where there is no formula, as in `plot(d$x, d$y, data = d)`."""
        return self.record.has(PICTURE) or self.record.name.endswith(".test")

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
            by_name = [*PANEL_ARGUMENTS, *PEN_ARGUMENTS, *self.formals, *(self.options or ())]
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

    def _is_ignored(self, given: Argument) -> bool:
        """Whether R's dots take it, and nothing reads it there."""
        parameter, name, node = given
        meaning = self.record.name
        if name in _NEVER_USED.get(meaning, "").split():
            return True
        if meaning in _ONLY_USED and name and not parameter:
            return not any(each.startswith(name) for each in _ONLY_USED[meaning].split())
        if name == "data" and self._ignores_data() and self.formula is None and self.first != DOTS:
            return True
        if meaning == "base::mean" and parameter == "na_rm":
            return isinstance(node, Constant) and isinstance(node.value, float)  # Only TRUE counts.
        if name is None and meaning == "base::summary" and node is not self.first and self.formula is None:
            # It takes the place of `maxsum` or `digits`, which only a number can fill.
            kinds = self.scope.early(self.first), self.scope.early(node)
            return (kinds[0].is_vector or kinds[0].is_frame) and kinds[1].shape in ("frame", "column", "array")
        return name is None and parameter is None and self.signed.has(Trait.SWALLOWS) and not self.takes_more

    def _value_of(self, node: Expression) -> object:
        """The value of a constant, or of T or F. It is None for anything else."""
        if isinstance(node, Name) and node.name in ("T", "F"):
            return self.scope.early(node).value
        return node.value if isinstance(node, Constant) else None

    def _is_kept(self, given: Argument) -> bool:
        """False for an argument that R ignores, or that is only decoration. One that statclf lacks is refused."""
        parameter, name, node = given
        shown = name or parameter
        dropped = f"{self.record.dropped} {self.signed.dropped}".split()
        is_dropped_at_times = any(each.startswith(f"{shown}=") for each in dropped)
        if shown in dropped or (is_dropped_at_times and f"{shown}={self._value_of(node)}" in dropped):
            return False
        # A method's formals are all listed, so R ignores any other name, even one that statclf has.
        is_formal = parameter in self.formals or (parameter is not None and self.signed is self.record)
        if name and not (is_formal or is_dropped_at_times) and self.signed.has(Trait.SWALLOWS):
            self.scope.effects.notes.append(f"R ignores the argument {name} of {self.name} here, so it is left out.")
            return False
        if node != DOTS and self._is_ignored(given):
            which = f"the argument {name}" if name else "an argument"
            self.scope.effects.notes.append(f"R ignores {which} of {self.name} here, so it is left out.")
            return False
        if node == DOTS or parameter in self.names or (parameter == "data" and self.formula is not None):
            return True
        is_lacking = (
            not parameter or not self.takes_keywords or (self.options is not None and parameter not in self.options)
        )
        if name and is_lacking and self.record.has(PICTURE):
            if name in ("trace", "verbose"):
                self.scope.effects.differences.append(f"statclf's {self.name} prints no trace of its layout.")
            self.scope.effects.notes.append(f"statclf's {self.name} has no {name}, so the picture is drawn without it.")
            return False
        if self.takes_keywords if name or parameter else self.takes_more:
            return True
        raise Unportable(f"statclf's {self.name.rstrip('_')} has no argument {shown or 'in that place'}")
