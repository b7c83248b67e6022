"""Calls of packages' functions, as their records describe them."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias, Unpack

from statclf.base.classes import R_CLASSES
from statclf.porting.infer.binding import PICTURE, Binding
from statclf.porting.infer.formulas import formula_call
from statclf.porting.infer.functions import applied, argument, function_value, own_call
from statclf.porting.infer.listed_fits import may_get_listed_fit
from statclf.porting.infer.matching import Argument
from statclf.porting.infer.operators import formula_text, function_of
from statclf.porting.infer.scope import LOADED, Scope, infer_node
from statclf.porting.needs import NOTHING, Need
from statclf.porting.syntax import DOTS, Call, Unportable, bare, call, can_deparse, is_formula, may_draw
from statclf.porting.typed import Apply, Imported, Mapped, Operation, Value, Variable, invoke, literal
from statclf.rlang.deparser import deparse
from statclf.rlang.kinds import UNKNOWN, Kind, Labels, Shuffled
from statclf.rlang.parser import parse
from statclf.rlang.records import PUBLIC, TIDYVERSE, Facts, RFunction, Trait, parameter_for, register
from statclf.rlang.results import Given
from statclf.rlang.tree import EMPTY, Expression, Name, Unary

Translation: TypeAlias = Callable[[Call, Scope], Value]
STEP_KEYWORDS = frozenset({"self", "func"})  # pandas' `pipe` would take these for its own.
_NO_CHANGE = parse("~ .")
_KEEP_UNIT = "c mean median min max range sum abs round floor ceiling sort rev head tail rep diff quantile"
_NO_UNIT = "a difference of dates is plain numbers here, with no unit."
_SHOW_UNIT = "class inherits is_numeric str summary format lapply sapply"
# R computes the second argument of these before the first, which matters if both draw random numbers.
_SECOND_FIRST = ("stats::cor", "stats::cov", "base::tapply", "stats::setNames")
_SECOND_VECTORS = ("y", "grouping", "predictor", "by")  # After a formula, the data stands in their place.


def r_translation(*names: str, **facts: Unpack[Facts]) -> Callable[[Translation], Translation]:
    """Record a function of R's that has no counterpart here, and whose calls the porter writes in another way."""

    def record(translation: Translation) -> Translation:
        register(RFunction(names, translation=translation, **facts))
        return translation

    return record


def translates(function: Callable[..., object]) -> Callable[[Translation], Translation]:
    """Give a function's record a way of writing its calls, where R reads the arguments as they are written."""

    def record(translation: Translation) -> Translation:
        records = (each.get(function.__name__) for each in (PUBLIC, TIDYVERSE))
        next(each for each in records if each and each.function is function).translation = translation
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
    value = record.translation(node, scope) if record.translation else LibraryCall(node, scope).value()
    match value:
        case Apply(Imported(), (first, *_), named) if node.is_piped and STEP_KEYWORDS.isdisjoint(dict(named)):
            # Only a chain that has begun goes on through the functions of base R.
            is_linked = isinstance(first, Apply) and first.is_step and first.kind.shape in ("frame", "named matrix")
            return replace(value, is_step=True) if is_linked else value
    return value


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
    value = scope.kept(first, "value")
    chosen = method_for(generic, value, scope, function_of(node.record))
    result = own_call("", chosen, ((None, scope.node_for(value)), *others), scope, is_value_used=True)
    return replace(result, shown="no" if node.record.has(Trait.INVISIBLE | PICTURE) else "unless null")


def method_for(generic: str, value: Value, scope: Scope, *default: Value) -> Value:
    methods = scope.methods(generic)
    scope.script.found.escaped.update(f"{generic}.{name}" for name in methods)
    return invoke("method_for", value, Mapped(tuple(methods.items())), *default)


class LibraryCall(Binding):
    """One call, from R's arguments to the values that the Python function gets."""

    def __init__(self, node: Call, scope: Scope) -> None:
        super().__init__(node, scope)
        self.call = node
        self.values: dict[int, Value] = {}
        self.extra: dict[str, Value] = {}  # arguments that the script does not give

    def _value(self, node: Expression) -> Value:
        """Each argument is inferred once, since that may add statements."""
        if id(node) not in self.values:
            self.values[id(node)] = argument(node, self.scope)
        return self.values[id(node)]

    def _among_columns(self) -> None:
        """The formula, and the other arguments that R evaluates among the columns of the data."""
        names = self.record.among_columns.split() if self.formula or not self.record.formula_formals else ["subset"]
        inner = {name: node for name in names if (node := self.node(name)) is not None}
        changes_fit = self.names[:2] == ["object", "formula"]  # as `update` does
        formula = (self.node("formula") or _NO_CHANGE) if changes_fit else self.formula
        if not (inner or formula):
            return
        scope = self.scope
        has_env = "env" in self.names or changes_fit
        is_read_again = not all(_is_own(node, scope) for node in inner.values()) or not has_env
        data = None
        if (given := self.node("data" if formula or "data" in self.names else self.order[0])) is not None:
            data = self.values[id(given)] = scope.kept(given, "frame") if is_read_again else scope.infer(given)
        if formula is not None:
            found = formula_call(formula, data, scope, has_env, not changes_fit, inner.get("offset"))
            self.values[id(formula)] = found.formula
            if found.data is not None and given is not None:
                self.values[id(given)] = found.data
            elif found.data is not None:
                self.extra["data"] = found.data
            self.extra |= {name: Mapped(tuple(each.items())) for name, each in found.surroundings.items() if each}
            if found.needs_loaded:
                self.extra["env"] = Operation("|", (LOADED, self.extra["env"])) if "env" in self.extra else LOADED
        is_visible = data is not None and is_read_again and not (data.kind.is_vector or data.kind.is_matrix)
        with scope.masked_by(data if is_visible else None):
            for name, node in inner.items():
                # As text, an offset is computed for new rows too.
                is_text = name == "offset" and formula is not None
                self.values[id(node)] = formula_text(node) if is_text else self._of_each_row(name, node)

    def _of_each_row(self, name: str, node: Expression) -> Value:
        value = self.scope.infer_for(node, NOTHING if name == "subset" else Need.GAPS)
        is_selector = value.kind.shape in ("rows", "absent") or value.kind.mode == "logical"
        # A fit's `subset` may also be plain numbers.
        return invoke("row_selector", value) if name == "subset" != self.name and not is_selector else value

    def _given(self) -> Given:
        """The kinds of the arguments that have been inferred."""
        order = [*self.order, None, *self.names]
        inferred = [each for each in self.arguments if id(each.node) in self.values]
        inferred.sort(key=lambda each: order.index(each.parameter) if each.parameter in order else len(order))
        keys = [each.parameter or each.given_name or f"..{place}" for place, each in enumerate(inferred, 1)]
        return Given(zip(keys, (self.values[id(each.node)].kind for each in inferred), strict=True))

    def _infer_arguments(self) -> None:
        """Functions come last, since the other arguments tell what they will be called with."""
        scope = self.scope
        self._among_columns()
        for parameter, _, node in self.arguments:
            if parameter == "newdata" and isinstance(node, Call) and node.meaning == "base::list":
                # R numbers the rows of new data that is a list, as a frame does.
                is_flat = all(scope.early(each).is_vector for _, each in node.arguments if each not in (DOTS, EMPTY))
                as_frame = replace(call("base::data.frame"), arguments=node.arguments)
                self.values[id(node)] = scope.infer(as_frame if is_flat else node)
            elif is_formula(bare(node)) and id(node) not in self.values:
                self.values[id(node)] = formula_text(bare(node))
            elif parameter not in self.record.calls:
                self._value(node)
        for parameter, rule in self.record.calls.items():
            if (function := self.node(parameter)) is not None:
                wish = f"{self.name}_expression" if parameter == "expr" else "function"
                self.values[id(function)] = function_value(function, scope, rule and rule(self._given()), wish)

    def value(self) -> Apply:
        record = self.record
        effects = self.scope.effects
        if record.has(PICTURE):
            is_added = record.has(Trait.ADDS_TO_PICTURE) or self.node("add") is not None
            effects.draws = effects.draws or ("adds" if is_added else "starts")
        self._infer_arguments()
        self._add_what_r_assumes()
        given = self._given()
        note = (self.method or record).note or record.note
        effects.differences += filter(None, [note if isinstance(note, str) else note(given)])
        returns = (self.method or record).returns
        has_dots = any(each.node == DOTS for each in self.arguments)
        kind = returns if isinstance(returns, Kind) else UNKNOWN if has_dots else returns(given)
        if kind == UNKNOWN and given.first.shape == "absent":
            kind = given.first
        if self.name == "round_" and given.first.stands_for_double:
            kind = replace(kind, stands_for_double=True)  # It gives a Python int back as it is.
        if record.has(Trait.GIVES_INTEGERS) and Need.TYPE in self.scope.need(self.call):
            self.extra["like_r"] = literal(True)
            kind = replace(kind, storage="any")
        if self.name.rstrip("_") in _SHOW_UNIT.split() and any(map(_holds_unit, given.values())):
            kind = replace(kind, values_differ=_NO_UNIT, printout_differs=_NO_UNIT)
            effects.differences += [_NO_UNIT] if record.has(Trait.INVISIBLE) else []
        elif given.first.unit:
            kind = replace(kind, unit=given.first.unit if self.name.rstrip("_") in _KEEP_UNIT.split() else "")
        shares_memory = record.has(Trait.SHARES_MEMORY) or (bool(record.calls) and kind.shape != "frame")
        result = replace(self._applied(), kind=kind, shares_memory=shares_memory)
        if kind.r_class == "sparse":
            result = invoke("as_sparse", result, kind=kind)
        elif kind.r_class == "unnamed rows":
            result = invoke("set_rownames", result, literal(None))
        return replace(result, shown="no" if record.has(Trait.INVISIBLE | PICTURE) else "yes")

    def _add_what_r_assumes(self) -> None:
        starts = tuple(parameter_for(each.given_name) for each in self.arguments if each.given_name)
        has_dots = any(each.node == DOTS for each in self.arguments)
        given = Given() if has_dots else self._given()
        for record in filter(None, (self.record, self.method)):
            for name, value in record.defaults(given).items():
                # The dots may hold any argument that R has.
                is_given = has_dots or name.startswith(starts) or self.node(name) is not None
                if name == "like_r" or not is_given:
                    self.extra[name] = literal(value)
        if may_get_listed_fit(self.record, given.first, self.scope):
            self.extra["like_r"] = literal(True)
        # R's printout of a test shows the arguments as they were written.
        nodes = [node for name in ("x", "y") if (node := self.node(name)) is not None]
        if "data_name" in self.names and self.formula is None and all(map(can_deparse, nodes)):
            self.extra["data_name"] = literal(" and ".join(map(deparse, nodes)))

    def _applied(self) -> Apply:
        """An argument stays positional as long as it is in its place."""
        by_parameter = {each.parameter: each for each in self.arguments if each.parameter}
        first_two = [by_parameter[name] for name in self.order[:2] if name in by_parameter]
        if self.record.name in _SECOND_FIRST and len(first_two) == 2 and all(may_draw(each.node) for each in first_two):
            return self._with_second_first(first_two)
        unnamed = [each for each in self.arguments if each.parameter is None and each.given_name is None]
        order = self.order if self.takes_more and self.record.has(PICTURE) else self.positional
        if self.formula is not None:
            formula = next(each for each in self.arguments if each.node is self.formula)
            by_parameter[order[0]] = formula._replace(given_name=None)
            order = [order[0], *("data" if name in _SECOND_VECTORS else name for name in order[1:])]
        has_more = any(each.node != DOTS for each in unnamed)
        leading: list[Argument] = []
        for name in order:
            each = by_parameter.get(name)
            is_required = not leading or has_more or (self.takes_more and name in self.record.calls)
            if each is None or (each.given_name is not None and not is_required):
                break
            leading.append(each)
        placed = {id(each.node) for each in leading + unnamed}
        others = [each for each in self.arguments if id(each.node) not in placed]
        named = [(each.parameter or self._passed_on(each.given_name or ""), self._value(each.node)) for each in others]
        positional = [self._value(each.node) for each in leading + unnamed]
        every = [*positional, *(value for _, value in named)]
        positional = [paired_by_position(value, every) for value in positional]
        named = [(name, paired_by_position(value, every)) for name, value in named]
        return applied(function_of(self.record), positional, [*named, *self.extra.items()])

    def _with_second_first(self, first_two: list[Argument]) -> Apply:
        """Python computes keywords in the order in which they are written."""
        ordered = [*reversed(first_two), *(each for each in self.arguments if each not in first_two)]
        if not all(each.parameter or each.given_name for each in ordered):
            raise Unportable(f"R computes the second argument of {self.name} first, so name the others")
        named = [(each.parameter or self._passed_on(each.given_name or ""), self._value(each.node)) for each in ordered]
        return applied(function_of(self.record), [], [*named, *self.extra.items()])

    def _passed_on(self, name: str) -> str | Variable:
        """The keyword of an argument that goes on to another function, as in `sapply(x, mean, na.rm = TRUE)`."""
        receivers = (self.values[id(node)] for each in self.record.calls if (node := self.node(each)) is not None)
        is_own = any(not isinstance(_without_options(each), Imported) for each in receivers)
        return Variable(name) if is_own else parameter_for(name)


def _without_options(function: Value) -> Value:
    match function:
        case Apply(Imported("partial"), (inner,)):
            return inner
    return function


def paired_by_position(value: Value, arguments: list[Value]) -> Value:
    """A vector loses its row labels where another argument may have the same ones in another order."""
    kind = value.kind
    labelled = [each.kind for each in arguments if each.kind.shape in ("column", "named vector", "frame")]
    clashes = any(
        each.rows != kind.rows and (isinstance(each.rows, Shuffled) or isinstance(kind.rows, Shuffled))
        for each in labelled
    )
    if kind.shape != "column" or not clashes:
        return value
    return invoke("unname", value, kind=replace(kind.values("vector", kind.size), labels=Labels.NONE))


def _holds_unit(kind: Kind) -> bool:
    return bool(kind.unit) or any(entry.unit for entry in kind.entries.values())


def _is_own(node: Expression, scope: Scope) -> bool:
    """Whether an argument is a variable that holds row numbers, and so is surely no column of the data."""
    node = bare(node.operand if isinstance(node, Unary) else node)
    variable = scope.variable(node.name) if isinstance(node, Name) else None
    return variable is not None and variable.kind.shape == "rows"
