"""A call of a verb whose first argument is a frame, and whose others may speak of that frame's columns."""

import inspect
from collections.abc import Iterable
from dataclasses import replace

from statclf.packages.vectors import LOST_NAMES
from statclf.porting.code import is_identifier
from statclf.porting.infer.calls import STEP_KEYWORDS
from statclf.porting.infer.functions import applied, function_value
from statclf.porting.infer.matching import Argument, matched
from statclf.porting.infer.matrix_columns import as_stored
from statclf.porting.infer.operators import function_of
from statclf.porting.infer.scope import Scope
from statclf.porting.needs import NOTHING, Need
from statclf.porting.syntax import DOTS, Call, Unportable, bare, can_deparse
from statclf.porting.tidyverse.masks import among_columns, by_position, column_name, result_of
from statclf.porting.tidyverse.selections import known_choice, selector, tidy_call
from statclf.porting.typed import Apply, Function, Imported, Item, Listed, Literal, Mapped, Return, Value, literal
from statclf.rlang.deparser import deparse
from statclf.rlang.kinds import FRAME, UNKNOWN, Kind, Labels, LostNames
from statclf.rlang.records import TIDYVERSE, Trait, load, parameter_for
from statclf.rlang.results import Given
from statclf.rlang.tree import NULL, Arguments, Expression, Name

_LONGEST_LABEL = 60  # dplyr abridges a longer expression where it names a column by it.


class FrameCall:
    """From R's arguments to the values that the verb gets, as its record describes them.

    The record's rule gets the kind of each argument. That of a choice of columns has as its `value` the pairs of new
    and old names, if they are known. So has "...", which for expressions is the frame with the columns that they make.
    """

    def __init__(self, node: Call, scope: Scope) -> None:
        assert node.record.function is not None
        self.node = node
        self.record = node.record
        self.scope = scope
        self.name = node.record.function.__name__.rstrip("_")
        first, *others = inspect.signature(node.record.function).parameters.values()
        self.parameters = [each.name for each in others if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        self.leading = [each.name for each in others if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
        self.takes_more = any(each.kind is each.VAR_POSITIONAL for each in others)
        self.takes_keywords = any(each.kind is each.VAR_KEYWORD for each in others)
        data, rest = self._split(node.arguments, first.name)
        self.arguments = [each for each in self._matched(rest) if self._is_kept(each)]
        self.type_need = scope.need(node) & Need.TYPE  # Whether the script may go on to tell integers from doubles.
        self.data = scope.infer(data)
        self.frame = as_frame(self.data.kind, scope)
        self.given = Given({first.name: self.frame})
        self.values: dict[str, Value] = {}  # by parameter
        self.dots: list[tuple[str, Value]] = []  # each with its name, or ""

    def _split(self, arguments: Arguments, first: str) -> tuple[Expression, Arguments]:
        """The frame, and the other arguments."""
        keys = [key for key, _ in arguments]
        names = [".data", ".tbl", *([] if self.takes_keywords else [first, "data", "x", "tbl", "df"]), None, first]
        place = next((keys.index(name) for name in names if name in keys and name not in self.parameters), None)
        if place is None or any(each == DOTS for _, each in arguments):
            raise Unportable(f"{self.name} needs its frame and its other arguments written out")
        return arguments[place][1], arguments[:place] + arguments[place + 1 :]

    def _matched(self, arguments: Arguments) -> list[Argument]:
        renamed = dict(each.split("=") for each in self.record.formals.split() if "=" in each)
        spelt = tuple((name and renamed.get(name, parameter_for(name)), each) for name, each in arguments)
        found = matched(self.name, spelt, self.leading, self.leading, self.parameters)
        written = {id(each): name for name, each in arguments}
        return [each._replace(given_name=written[id(each.node)]) for each in found]

    def _is_kept(self, argument: Argument) -> bool:
        parameter, name, _ = argument
        if name in self.record.dropped.split():
            return False
        is_lacking = name in self.record.formals.split() or not (self.takes_keywords if name else self.takes_more)
        if parameter is None and is_lacking:
            raise Unportable(f"statclf's {self.name} has no argument {name or 'in that place'}")
        return True

    @property
    def is_grouped(self) -> bool:
        """Whether the verb may work on some of the rows at a time."""
        return self.frame.groups != () or any(each.parameter in ("_by", "by") for each in self.arguments)

    def rows(self, frame: Kind) -> Kind:
        """The kind of what an expression among the columns is given."""
        if not self.is_grouped:
            return frame
        return replace(frame, size=None, rows=None, labels=max(frame.labels, Labels.NUMBERS), groups=())

    def _reads(self, way: str, parameter: str) -> bool:
        return parameter in map(parameter_for, way.split())

    def _value(self, parameter: str, node: Expression, frame: Kind) -> Value:
        record = self.record
        if node == NULL:
            return literal(None)
        if self._reads(record.chooses_columns, parameter):
            return selector(node, frame, self.scope)
        if self._reads(record.bare_names, parameter) and isinstance(name := bare(node), Name):
            return literal(name.name)
        if parameter in record.calls:
            rule = record.calls[parameter]
            return functions_value(node, self.scope, rule and rule(self.given))
        is_key = self._reads(record.column_keys, parameter)
        if not (is_key or self._reads(record.among_columns, parameter)):
            return self.scope.infer(node)
        if is_key and not (parameter == "..." and self.takes_keywords):
            # Text by itself would name a column.
            return among_columns(node, self.rows(frame), self.scope, may_stand_alone=False)
        return self.expression(node, frame)

    def expression(self, node: Expression, frame: Kind) -> Value:
        need = NOTHING if self.record.has(Trait.IGNORES_GAPS) else Need.GAPS | self.type_need
        return by_position(among_columns(node, self.rows(frame), self.scope, need), frame)

    def with_column(self, frame: Kind, name: str, value: Kind) -> Kind:
        """The frame that the next expression sees."""
        if value.shape == "null":
            return replace(frame, entries={key: kind for key, kind in frame.entries.items() if key != name})
        column = as_stored(value) if value.is_matrix else value.in_frame() if value.is_vector else Kind(mode=value.mode)
        has_names = value.shape == "named vector" or isinstance(value.values_differ, LostNames)
        column = replace(column, stands_for_double=False, values_differ=LOST_NAMES if has_names else "")
        return replace(frame, entries={**frame.entries, name: column})

    def with_unnamed_columns(self, frame: Kind, value: Kind) -> Kind:
        """After `across`, or an expression that gives a frame."""
        if isinstance(value.value, tuple):
            for name in value.value:
                frame = self.with_column(frame, name, value.entries.get("value", UNKNOWN))
            return frame
        is_closed = frame.has_no_other_entry and value.r_class == "across" and value.has_no_other_entry
        return replace(frame, entries=dict.fromkeys(frame.entries, UNKNOWN), has_no_other_entry=is_closed)

    def _infer_expressions(self, dots: list[Argument]) -> None:
        """Where the verb takes names, each expression makes a column, which the later ones can use."""
        frame = self.frame
        made: list[str | None] = []
        for _, given_name, node in dots:
            value = self._value("...", node, frame)
            kind = result_of(value)
            key = None if given_name else _as_key(value, allows_desc=not self.takes_keywords)
            if key is not None and (self.takes_keywords or self._reads(self.record.column_keys, "...")):
                self.dots.append(("", key))
                made.append(key.value if isinstance(key, Literal) and isinstance(key.value, str) else None)
            elif not self.takes_keywords:
                self.dots.append(("", value))
            elif not given_name and (kind.r_class == "across" or kind.shape == "frame"):
                self.dots.append(("", value))
                frame = self.with_unnamed_columns(frame, kind)
                made += kind.value if isinstance(kind.value, tuple) else [None]
            else:
                name = given_name or _label(node)
                self.dots.append((name, value))
                frame = self.with_column(frame, name, kind)
                made.append(name)
        self.given["..."] = replace(frame, value=None if None in made else tuple(made))

    def _infer_dots(self, dots: list[Argument]) -> None:
        if self._reads(f"{self.record.among_columns} {self.record.column_keys}", "..."):
            self._infer_expressions(dots)
            return
        self.dots = [(name or "", self._value("...", node, self.frame)) for _, name, node in dots]
        self.given.update((name or f"..{at}", value.kind) for at, (name, value) in enumerate(self.dots, 1) if not name)
        if self._reads(self.record.chooses_columns, "..."):
            every = Listed(tuple(Mapped(((name, value),)) if name else value for name, value in self.dots))
            self.given["..."] = self._kind_of_choice(every)

    def _kind_of_choice(self, value: Value) -> Kind:
        chosen = known_choice(value, self.frame)
        return Kind(value=None if chosen is None else tuple(chosen.items()))

    def _infer_arguments(self) -> None:
        for parameter, _, node in self.arguments:
            if parameter is not None:
                value = self._value(parameter, node, self.frame)
                is_key = self._reads(self.record.column_keys, parameter)
                self.values[parameter] = is_key and _as_key(value, allows_desc=True) or value
                is_choice = self._reads(self.record.chooses_columns, parameter)
                self.given[parameter] = self._kind_of_choice(value) if is_choice else value.kind
        self._infer_dots([each for each in self.arguments if each.parameter is None])

    def _written_dots(self) -> tuple[list[Value], list[tuple[str, Value]]]:
        """Named ones are keywords from the point where Python allows that, and before it are dicts."""
        if self.record.calls:  # They are further arguments of the function that the verb is given.
            unnamed = [value for name, value in self.dots if not name]
            return unnamed, [(parameter_for(name), value) for name, value in self.dots if name]
        start = first_keyword([name for name, _ in self.dots], self.parameters)
        positional: list[Value] = []
        for place, (name, value) in enumerate(self.dots[:start]):
            before = positional[-1] if place and name and self.dots[place - 1][0] else None
            if isinstance(before, Mapped) and name not in dict(before.entries):
                positional[-1] = Mapped((*before.entries, (name, value)))
            else:
                positional.append(Mapped(((name, value),)) if name else value)
        return positional, self.dots[start:]

    def value(self) -> Apply:
        self._infer_arguments()
        unnamed, keywords = self._written_dots()
        by_position = {each.parameter for each in self.arguments if unnamed or each.given_name is None}
        named = dict(self.values)
        leading = []
        for parameter in self.leading:
            if parameter not in by_position:
                break
            leading.append(named.pop(parameter))
        if unnamed and len(leading) < len(self.leading):
            raise Unportable(f"{self.name} lacks its argument {self.leading[len(leading)]}")
        record = self.record
        named |= {name: literal(value) for name, value in record.defaults(self.given).items() if name not in named}
        self.scope.effects.differences += filter(
            None, [record.note(self.given) if callable(record.note) else record.note]
        )
        # The verb would refuse anything but a frame, so what it is given has pandas' `pipe`.
        data = self.data if self.name == "as_tibble" or self.data.kind.is_frame else self.data.of_kind(self.frame)
        result = applied(function_of(record), [data, *leading, *unnamed], [*keywords, *named.items()])
        is_step = self.node.is_piped and STEP_KEYWORDS.isdisjoint(named)
        shown = "no" if record.has(Trait.INVISIBLE) else "yes"
        kind = record.kind(self.given)
        if (
            kind.labels == Labels.POSITIONS
            and self.frame.labels == Labels.ANY
            and self.data.kind.shape in ("frame", "any")
        ):
            kind = replace(kind, labels=Labels.NUMBERS)  # They would count from 0 if the frame's do.
        return replace(result, kind=kind, is_step=is_step, shown=shown)  # type: ignore[arg-type]


def first_keyword(names: list[str], parameters: Iterable[str]) -> int:
    """The place from which all these arguments can be Python's keywords, beside the function's own parameters."""
    start = len(names)
    taken = {*parameters, *STEP_KEYWORDS}
    while start and is_identifier(name := names[start - 1]) and name not in taken:
        taken.add(name)
        start -= 1
    return start


def as_frame(kind: Kind, scope: Scope) -> Kind:
    """Of a verb's first argument, which is a frame unless the verb stops. So its columns have distinct names."""
    frame = kind if kind.shape == "frame" else replace(FRAME, labels=Labels.AS_READ) if kind.is_frame else FRAME
    groups = frame.groups if scope.script.outline.has_groups else ()
    return replace(frame, groups=groups, may_repeat_names=False, r_class="", value=None, has_further_attributes=False)


def functions_value(node: Expression, scope: Scope, kinds: list[Kind] | None) -> Value:
    """A function, or a list of them as `across` takes."""
    match bare(node):
        case Call("base::list" | "base::c", arguments):
            functions = [(name, function_value(each, scope, kinds)) for name, each in arguments]
            if not any(name for name, _ in functions):
                return Listed(tuple(each for _, each in functions))
            return Mapped(tuple((name or str(at), each) for at, (name, each) in enumerate(functions, 1)))
    return function_value(node, scope, kinds)


def _as_key(value: Value, *, allows_desc: bool) -> Value | None:
    """The short form of a function that only takes one column, or its `desc`."""
    match value:
        case Function(((rows, _),), (Return(Apply(Imported("desc"), (Item(target, (Literal() as name,)),))),)):
            return tidy_call("desc", name) if target is rows and allows_desc else None
    return column_name(value)


def _label(node: Expression) -> str:
    """The name of a column that is given none."""
    if isinstance(node, Name):
        return node.name
    if not can_deparse(node) or len(deparse(node)) > _LONGEST_LABEL:
        raise Unportable("a new column needs a name, where its expression is so long")
    return deparse(node)


load("statclf.packages")
for _record in TIDYVERSE.values():
    if _record.has(Trait.TAKES_FRAME):
        _record.translation = lambda node, scope: FrameCall(node, scope).value()
