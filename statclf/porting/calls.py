"""Calls of R's functions as calls of statclf's."""

import inspect
import keyword

from statclf.plots.graphics.panel import PANEL_ARGUMENTS, PEN_ARGUMENTS
from statclf.porting import code, library
from statclf.porting.code import Code
from statclf.porting.formulas import formula_call, written_formula
from statclf.porting.functions import call_with, function_value
from statclf.porting.kinds import ROWS, UNKNOWN, Kind
from statclf.porting.matching import DOTS, Argument, matched
from statclf.porting.operators import formula_text
from statclf.porting.results import element_kind, result_kind
from statclf.porting.scope import Scope
from statclf.porting.script import Ported
from statclf.porting.syntax import Unportable, bare, can_deparse, is_formula
from statclf.rlang.deparser import deparse
from statclf.rlang.parser import parse
from statclf.rlang.tree import EMPTY, NULL, Arguments, Constant, Expression, Invocation, Name, Unary

_GENERICS = ("predict", "coef", "summary", "residuals", "fitted")
# What the methods of the generics take, for a fit of unknown kind.
_ANY_METHOD = "newdata type se_fit interval level newx s exact id ncomp"
_PLOT_METHODS = "data subset which id_n add_smooth scale xvar label sign_lambda dimen legacy_axes varwidth horizontal"
_OF_EACH_ROW = ("subset", "weights", "offset")


def _as_parameter(name: str) -> str:
    spelt = library.R_SPELLINGS.get(name, name).replace(".", "_")
    return f"{spelt}_" if keyword.iskeyword(spelt) else spelt


class LibraryCall:
    """One call, from its arguments as R matches them to the Python that is written."""

    def __init__(self, function: str, arguments: Arguments, scope: Scope, loose: bool) -> None:
        self.function, self.scope = function, scope
        self.loose = function in library.IGNORES_NAMES or (loose and function in library.KEEPS_SHAPE)
        self.is_picture = function in library.STARTS_PICTURE | library.ADDS_TO_PICTURE
        self.values: dict[int, Ported] = {}
        self.extra: dict[str, Code] = {}
        self.parameters = library.parameters_of(function)
        self.method = function
        first = next((node for name, node in arguments if name in ("formula", "object")), None)
        first = first or next((node for name, node in arguments if name in (None, "x")), NULL)
        if function in (*_GENERICS, "confint") and first != DOTS:
            model = self.value(first).kind.r_class
            self.parameters = library.parameters_of_method(function, model) or self.parameters
            self.method = (
                f"{function}.{model}" if f"{function}.{model}" in (*library.SWALLOWS, *library.NOTES) else function
            )
        self.names = [each.name for each in self.parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        self.positional = [each.name for each in self.parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
        self.formula = first if first not in (NULL, EMPTY, DOTS) and self._is_formula(first, arguments) else None
        self.arguments = [each for each in self._matched(arguments) if self._is_kept(each)]

    def _takes(self, kind: object) -> bool:
        return any(each.kind is kind for each in self.parameters)

    def _is_formula(self, first: Expression, arguments: Arguments) -> bool:
        if self.names[:1] == ["formula"] or (self.function == "model_matrix" and len(arguments) > 1):
            return True
        has_data = any(name == "data" for name, _ in arguments)
        return self.function in library.FORMULA_ORDER and (has_data or written_formula(first, self.scope) is not None)

    def _matched(self, arguments: Arguments) -> list[Argument]:
        function = self.function
        order = (library.FORMULA_ORDER.get(function) if self.formula else None) or library.R_ORDER.get(function)
        by_position = order.split() if order else self.positional
        by_start = [*dict.fromkeys([*self.names, *by_position])]
        by_name: list[str] = []
        if self.is_picture and self._takes(inspect.Parameter.VAR_KEYWORD):
            by_name = [*PANEL_ARGUMENTS, *PEN_ARGUMENTS, *(_PLOT_METHODS.split() if function == "plot" else ())]
            by_position = by_position + (["y", "type"] if function == "plot" and not self.formula else [])
            by_name += [*by_position, *(["type"] if function in ("plot", "validationplot") else [])]
        elif function in _GENERICS and self._takes(inspect.Parameter.VAR_KEYWORD):
            by_start += _ANY_METHOD.split()
        elif self._takes(inspect.Parameter.VAR_POSITIONAL):
            # R does not complete the names of arguments that follow its dots.
            by_start, by_name = by_position, self.names
        spelt = []
        for name, node in arguments:
            is_formula_name = name == "formula" and self.formula is not None
            spelt.append((by_position[0] if is_formula_name else name and _as_parameter(name), node))
        found = matched(function, tuple(spelt), by_position, by_start, by_name)
        written = [name for name, node in arguments if node != EMPTY]
        return [each._replace(given_name=name) for each, name in zip(found, written, strict=True)]

    def _is_kept(self, argument: Argument) -> bool:
        """False for an argument that R ignores, or that is only decoration. One that statclf lacks is refused."""
        parameter, name, node = argument
        shown = name or parameter
        is_ignored = parameter in ("type", "cutoff") and self.method in ("predict.lda", "predict.qda")
        if name == "type" and node == Constant("response") and self.method in ("predict.pcr", "predict.plsr"):
            return False  # It is all that statclf's method gives.
        if not is_ignored and (node == DOTS or (parameter is not None and parameter != "retx")):
            return True
        if name is None and self._takes(inspect.Parameter.VAR_POSITIONAL):
            return True
        if name in library.WITHOUT_EFFECT and self.function not in ("sapply", "lapply", "apply"):
            return False
        if self.is_picture and name is not None:
            self.scope.note(f"statclf's {self.function} has no {shown}, so the picture is drawn without it.")
            return False
        lacking = library.SWALLOWS.get(self.method)
        if is_ignored or (lacking is not None and name and not any(each.startswith(name) for each in lacking.split())):
            self.scope.note(f"R ignores the argument {shown} of {self.function} here, so it is left out.")
            return False
        if name is not None and self._takes(inspect.Parameter.VAR_KEYWORD):
            return True
        raise Unportable(f"statclf's {self.function.rstrip('_')} has no argument {shown or 'in that place'}")

    def node(self, parameter: str) -> Expression | None:
        return next((each.node for each in self.arguments if each.parameter == parameter), None)

    def value(self, node: Expression) -> Ported:
        """Each argument is ported once, since porting it may add lines."""
        if id(node) not in self.values:
            self.values[id(node)] = self.scope.port(node, loose=self.loose)
        return self.values[id(node)]

    def _give_formula(self, formula: Expression, *, takes_data: bool) -> None:
        scope, given = self.scope, self.node("data")
        is_fit = not takes_data
        has_env = "env" in self.names or is_fit
        per_row = {name: node for name in _OF_EACH_ROW if (node := self.node(name) or self._named(name)) is not None}
        data = None
        if given is not None:
            is_read_again = bool(per_row) and not all(_is_own(node, scope) for node in per_row.values()) or not has_env
            data = scope.kept(given, "frame") if is_read_again else scope.port(given)
            self.values[id(given)] = data
        offset = per_row.get("offset")
        call = formula_call(formula, data, scope, has_env=has_env, takes_data=takes_data, offset=offset)
        self.values[id(formula)] = Ported(call.formula)
        if given is not None and call.data is not None:
            self.values[id(given)] = Ported(call.data)
        elif call.data is not None:
            self.extra["data"] = call.data
        for name, entries in (("env", call.env), ("functions", call.functions)):
            if entries:
                self.extra[name] = code.dictionary(entries.items())
        for name, node in per_row.items():
            # As text, an offset is computed for new rows too.
            is_visible = data is not None and (given is None or is_read_again)
            with scope.masked_by(data if is_visible else None):
                value = formula_text(node) if name == "offset" else scope.port(node, loose=True)
            is_selector = name != "subset" or value.kind.shape == "rows" or value.kind.mode == "logical"
            self.values[id(node)] = value if is_selector else Ported(scope.call("row_selector", value.code))
        if self.is_picture:
            with scope.masked_by(data):
                for each in self.arguments:
                    if each.parameter in PEN_ARGUMENTS:
                        self.value(each.node)

    def _named(self, name: str) -> Expression | None:
        return next((each.node for each in self.arguments if each.given_name == name), None)

    def _is_function(self, argument: Argument) -> bool:
        return argument.parameter in ("FUN", library.FUNCTION_ARGUMENTS.get(self.function, "FUN"))

    def _give_function(self, node: Expression) -> None:
        """What a function of the script will be called with tells how to port it."""
        first = self.value(self.arguments[0].node).kind if self.arguments[0].node not in (node, DOTS) else UNKNOWN
        kinds: list[Kind] | None = None
        if self.function == "boot" and self.node("stype") is None:
            kinds = [first if first.shape == "frame" else UNKNOWN, ROWS]
        elif self.function in ("sapply", "lapply"):
            kinds = [element_kind(first)]
        self.values[id(node)] = function_value(node, self.scope, kinds)

    def ported(self) -> Ported:
        scope, function = self.scope, self.function
        if self.is_picture:
            is_added = function in library.ADDS_TO_PICTURE or self.node("add") is not None
            scope.effects.draws = scope.effects.draws or ("adds" if is_added else "starts")
        if self.formula is not None:
            self._give_formula(self.formula, takes_data=True)
        elif function == "update":
            self._give_formula(self.node("formula") or _NO_CHANGE, takes_data=False)
        elif (subset := self.node("subset")) is not None and function != "subset":
            self.values[id(subset)] = Ported(scope.call("row_selector", self.value(subset).code))
        for each in self.arguments:
            if self._is_function(each):
                self._give_function(each.node)
            elif each.parameter == "newdata" and (frame := _as_frame(each.node, scope)) is not None:
                self.values[id(each.node)] = scope.port(frame)
            elif is_formula(bare(each.node)) and id(each.node) not in self.values:
                self.values[id(each.node)] = formula_text(bare(each.node))
        if function in library.HAS_DATA_NAME and self.formula is None:
            self._name_data()
        if function in ("pcr", "plsr") and self.node("subset") is not None:
            scope.note("R's summary of such a fit calls the rows outside the subset missing. statclf's does not.")
        if function in library.READERS:
            self._keep_blanks()
        if note := library.NOTES.get(self.method):
            scope.note(note)
        call = self._code()
        given = {
            each.parameter or str(at): self.value(each.node).kind
            for at, each in enumerate(self.arguments)
            if each.node != DOTS
        }
        kind = result_kind(function, given)
        if kind.r_class == "sparse":
            call = scope.call("as_sparse", call)
        if self.method == "predict.naiveBayes" and given.get("type", UNKNOWN).value == "raw":
            call = scope.call("set_rownames", call, Code("None"))  # e1071 gives the rows no names.
        return Ported(call, kind, "no" if function in library.INVISIBLE else "yes")

    def _keep_blanks(self) -> None:
        """R keeps a blank among text, and scripts go on to look for it. statclf does so once it is told what is NA."""
        may_be_told = any(each.node == DOTS or (each.given_name or "").startswith("na") for each in self.arguments)
        if not may_be_told:
            self.extra["na_strings"] = code.string("NA")

    def _name_data(self) -> None:
        """R's printout of a test shows the arguments as they were written."""
        nodes = [node for name in ("x", "y") if (node := self.node(name)) is not None]
        if all(map(can_deparse, nodes)):
            self.extra["data_name"] = code.string(" and ".join(map(deparse, nodes)))

    def _code(self) -> Code:
        """An argument stays positional as long as it is in its place."""
        by_parameter = {each.parameter: each for each in self.arguments if each.parameter}
        unnamed = [each for each in self.arguments if each.parameter is None and each.given_name is None]
        order = self.positional + (["y", "type"] if self.function == "plot" else [])
        if self.formula is not None:
            by_parameter[order[0]] = next(each for each in self.arguments if each.node is self.formula)._replace(
                given_name=None
            )
            order = [order[0], *("data" if name in ("y", "grouping", "predictor") else name for name in order[1:])]
        leading: list[Argument] = []
        for name in order:
            each = by_parameter.get(name)
            is_required = (
                not leading
                or any(other.node != DOTS for other in unnamed)
                or self._takes(inspect.Parameter.VAR_POSITIONAL)
                and name == "FUN"
            )
            if each is None or (each.given_name is not None and not is_required):
                break
            leading.append(each)
        placed = {id(each.node) for each in leading + unnamed}
        named = [
            (each.parameter or self._passed_on(each.given_name or ""), self.value(each.node).code)
            for each in self.arguments
            if id(each.node) not in placed
        ]
        positional = [None if each.node == DOTS else self.value(each.node).code for each in leading + unnamed]
        return call_with(
            self.scope.script.library(self.function), positional, [*named, *self.extra.items()], self.scope
        )

    def _passed_on(self, name: str) -> str:
        """The keyword of an argument that goes on to another function, as in `sapply(x, mean, na.rm = TRUE)`."""
        receiver = next((bare(each.node) for each in self.arguments if self._is_function(each)), None)
        is_own = receiver is not None and not (
            isinstance(receiver, Name | Constant) and self.scope.owner(str(getattr(receiver, "name", ""))) is None
        )
        return self.scope.script.names[name] if is_own else _as_parameter(name)


_NO_CHANGE = parse("~ .")


def _as_frame(node: Expression, scope: Scope) -> Expression | None:
    """R numbers the rows of new data that is a list, as a frame does."""
    if isinstance(node, Invocation) and node.function == "list":
        is_flat = all(scope.kind_of(each).is_vector for _, each in node.arguments)
        return Invocation("data.frame", node.arguments) if is_flat else None
    return None


def _is_own(node: Expression, scope: Scope) -> bool:
    """Whether an argument is a variable that holds row numbers or a mask, and so is surely no column of the data."""
    node = bare(node.operand if isinstance(node, Unary) else node)
    variable = scope.variable(node.name) if isinstance(node, Name) else None
    return variable is not None and variable.kind.shape == "rows"
