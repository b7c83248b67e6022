"""A place in a script: which variables can be seen from it, and what is known of them."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace

from statclf.base.datasets import names_of_columns
from statclf.porting.infer.differences import hidden_by, shown_difference, shown_layout
from statclf.porting.infer.other_draws import as_seen_in, cause_among, cause_of_draws, may_shape_differ, note_of_refit
from statclf.porting.infer.script import Attached, Script, data_set, generalised, is_data_set
from statclf.porting.needs import Need
from statclf.porting.syntax import Call, Unportable, bare, is_repeatable
from statclf.porting.typed import (
    Apply,
    Assign,
    Drawing,
    Item,
    Operation,
    Statement,
    Value,
    Variable,
    inner_nodes,
    invoke,
    literal,
    method,
)
from statclf.rlang.kinds import (
    FUNCTION,
    UNKNOWN,
    ColumnAttributes,
    Inexact,
    Kind,
    Labels,
    LostNames,
    MovesStream,
    OtherFolds,
    gravest,
)
from statclf.rlang.records import Trait
from statclf.rlang.tree import EMPTY, Chain, Definition, Expression, Name, Subscript

_PRINTERS = ("base::print", "base::cat", "base::writeLines", "utils::str", "stats::printCoefmat")
_OF_FIT = ("stats::predict", "stats::fitted")
WITH_SUMMARIES = "rows with summaries"  # the class of a group in `summarise`, whose entries may be single values
TABLE_HEADER = "of a data.table, R may show other types for whole numbers and dates, and a key or an index."

LOADED = Variable("loaded", "workspace")  # the variables of all the files that `load` has read
# Scripts pass these functions to models by name. Any other function's name may well be a variable's, as `df` is.
_PASSED_AS_VALUES = ("binomial", "gaussian", "poisson", "Gamma", "quasibinomial", "quasipoisson", "na.omit")


@functools.singledispatch
def infer_node(node: Expression, scope: "Scope") -> Value:
    """Each kind of node registers its rule, in the module of its subject."""
    raise Unportable("this construction cannot stand inside an expression")


@dataclass
class Effects:
    """What inferring an expression adds to its statement."""

    before: list[Statement] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)  # from what R does
    inherited: list[str] = field(default_factory=list)  # how the values that it has read so far may differ from R's
    draws: Drawing = ""
    unused: Expression | None = None  # the expression whose value is at most printed
    early: dict[int, Value] = field(default_factory=dict)  # values that were inferred before their turn


@dataclass(eq=False)
class Scope:
    """The top level of a script, or the body of one of its functions."""

    script: Script
    parent: "Scope | None" = None
    assigned: set[str] = field(default_factory=set)  # anywhere in this scope
    parameters: tuple[str, ...] = ()
    runs_at_once: bool = False  # as the argument of `sapply` does, so that the variables around it are as they are now
    keeps_invisible: bool = False  # Some call uses the function's value, even one that would not be printed.
    definition: Definition | None = None
    kinds: dict[str, Kind] = field(default_factory=dict)  # of the variables that have been assigned so far
    copied: set[str] = field(default_factory=set)  # variables that start from the value of the one outside
    masks: list[Attached] = field(default_factory=list)  # the frames of `with` and of `data=`, the innermost first
    effects: Effects = field(default_factory=Effects)
    stored: dict[int, Kind] = field(default_factory=dict)  # of each value that a replacement puts in, by its node
    returned: list[Value] = field(default_factory=list)
    jumps: list[list[dict[str, Kind]]] = field(default_factory=list)  # the kinds at each jump of each open loop

    @property
    def is_plain(self) -> bool:
        """Whether Python's own subscripts and operators may be chosen."""
        return not self.script.verbs_only

    def infer(self, node: Expression) -> Value:
        node = bare(node)
        read = len(self.effects.inherited)
        value = self.effects.early.pop(id(node), None) or infer_node(node, self)
        value = self._with_differences(node, self._with_draws(node, value), read)
        if isinstance(node, Subscript) and not value.kind.unit and (unit := _unit_of_whole(value)):
            value = value.of_kind(replace(value.kind, unit=unit))
        if Need.TYPED_ARGUMENT in self.need(node):
            value = with_r_type(value)
        kind = value.kind
        if (
            kind.shape != "column"
            or kind.labels < Labels.ANY
            or kind.mode == "factor"
            or Need.NAMES not in self.need(node)
        ):
            return value
        # The column's row labels would pass for names.
        if kind.mode == "number":
            return method(value, "to_numpy", kind=kind.values("array", kind.size))
        return invoke("unname", value, kind=kind.values("vector", kind.size))

    def inherit(self, difference: str) -> None:
        """The expression at hand depends on something that differs from R's in this way, if in any."""
        self.effects.inherited += filter(None, [difference])

    def _with_draws(self, node: Expression, value: Value) -> Value:
        """What is drawn after a forest differs from R's. A further forest has a note of its own."""
        differences = self.effects.differences
        differences += note_of_refit(node, value.kind)
        cause = cause_of_draws(node, self.script)
        if not cause or any(isinstance(each, MovesStream) for each in differences):
            return value
        differences.append(cause)
        return value.of_kind(replace(value.kind, values_differ=gravest(value.kind.values_differ, cause)))

    def _with_differences(self, node: Expression, value: Value, read: int) -> Value:
        """What is computed from a value that differs from R's differs too. `read` counts those from before the node."""
        inherited = self.effects.inherited
        kind = value.kind
        meaning = node.meaning if isinstance(node, Call) else ""
        if inherited[read:] or kind.values_differ:
            hidden = hidden_by(node, kind)
            if str in hidden and may_shape_differ(value):
                hidden = (Inexact, LostNames)
            inherited[read:] = filter(None, (as_seen_in(node, kind, each) for each in inherited[read:]))
            if isinstance(kind.values_differ, OtherFolds):
                kind = replace(kind, values_differ=as_seen_in(node, kind, kind.values_differ))
            kind = replace(kind, values_differ="") if isinstance(kind.values_differ, hidden) else kind
            # A result that says how far its own digits hold knows better than the fit that it comes from.
            hidden += (Inexact,) if isinstance(kind.values_differ, Inexact) and meaning in _OF_FIT else ()
            inherited[read:] = [each for each in inherited[read:] if not isinstance(each, hidden)]
        if meaning in _PRINTERS:
            self.effects.differences += inherited[read:]
        elif inherited[read:] or kind.values_differ:
            inherited.append(gravest(*inherited[read:], kind.values_differ))
            kind = replace(kind, values_differ=inherited[-1])
        if layout := shown_layout(node, value):
            kind = replace(kind, printout_differs=layout)
        # The attributes that we leave out of a printout last through R's arithmetic, but not through its subscripts.
        if isinstance(node, Subscript) and not node.is_double:
            is_whole_column = isinstance(kind.printout_differs, ColumnAttributes) and node.arguments[:1] == (
                (None, EMPTY),
            )
            kind = replace(kind, printout_differs="") if kind.printout_differs and not is_whole_column else kind
        elif not kind.printout_differs and (kept := _kept_attributes(node, value)):
            kind = replace(kind, printout_differs=kept)
        return value if kind is value.kind else value.of_kind(kind)

    def announce(self, printed: Kind) -> None:
        """Say how the printout of this value differs from R's."""
        # Distances print as R's do. Their difference is only for what is computed from them.
        layout = "" if printed.r_class == "dist" else printed.printout_differs
        self.effects.differences += filter(None, (layout, shown_difference(printed)))
        if self.script.outline.has_data_tables and printed.may_be_tibble and printed.shape in ("frame", "list", "any"):
            # Arithmetic on a data.table gives one.
            may_hold_table = printed.mode == "any" or printed.mode == "number" and printed.shape != "list"
            self.effects.differences += [TABLE_HEADER] if may_hold_table and not printed.r_class else []
        if printed.shape in ("frame", "list"):
            inner = filter(None, (entry.printout_differs for entry in printed.entries.values()))
            self.effects.differences += [
                each for each in inner if printed.shape == "list" or not isinstance(each, ColumnAttributes)
            ]
        if printed.unit or any(entry.unit for entry in printed.entries.values()):
            self.effects.differences.append("a difference of dates prints without its unit.")

    def early(self, node: Expression) -> Kind:
        """The kind of an argument that decides how to go on. The next `infer` of that node gets the same value."""
        value = self.effects.early[id(bare(node))] = self.infer(node)
        return value.kind

    def node_for(self, value: Value) -> Expression:
        """A node that stands for a value which is inferred already, for use in a call that the porter makes up."""
        node = Name("")
        self.effects.early[id(node)] = value
        return node

    def need(self, node: Expression) -> Need:
        return self.script.outline.needs[node]

    def infer_for(self, node: Expression, need: Need) -> Value:
        """Where the kind of another value tells what is needed of this one."""
        self.script.outline.needs.mark(node, need)
        return self.infer(node)

    def assign(self, name: str, kind: Kind) -> Variable:
        if self.effects.inherited:
            kind = replace(kind, values_differ=gravest(*self.effects.inherited, kind.values_differ))
        self.kinds[name] = kind.tied()
        if name in self.script.outline.assigned_outside:
            self.kinds[name] = Kind(values_differ=cause_among([kind.values_differ]))
        if self.parent is None:
            self.script.loaded.pop(name, None)
            self.script.note_global(name, self.kinds[name])
        return self.own(name, self.kinds[name])

    def own(self, name: str, kind: Kind = UNKNOWN) -> Variable:
        return Variable(f"{name}_local", name, kind=kind) if name in self.copied else Variable(name, kind=kind)

    def kept(self, node: Expression, wish: str) -> Value:
        """The value in a form that may be written several times. If need be, it first gets a name."""
        value = self.infer(node)
        if is_repeatable(node):
            return value
        variable = Variable(wish, id(node), kind=value.kind.tied())
        self.effects.before.append(Assign(variable, value))
        return variable

    @contextmanager
    def masked_by(self, frame: Value | None) -> Iterator[None]:
        outside = self.masks
        self.masks = outside if frame is None else [Attached("", frame), *outside]
        try:
            yield
        finally:
            self.masks = outside

    @contextmanager
    def unmasked(self) -> Iterator[None]:
        """For what R computes without the columns around it."""
        outside = self.masks
        self.masks = []
        try:
            with self.parent.unmasked() if self.parent else nullcontext():
                yield
        finally:
            self.masks = outside

    # Finding a name

    def owner(self, name: str) -> "Scope | None":
        """The scope whose variable the name means, if it is one."""
        if name in self.kinds:
            return self
        outer = self.parent
        runs_later = not self.runs_at_once
        while outer is not None:
            # A function that runs later than it is defined also sees what is assigned after it.
            may_be_assigned = (runs_later or outer.jumps) and name in outer.assigned
            if name in outer.kinds or (may_be_assigned and not self.is_outside_workspace(name)):
                return outer
            runs_later |= not outer.runs_at_once
            outer = outer.parent
        return None

    def is_outside_workspace(self, name: str) -> bool:
        return is_data_set(name) or any(name in each.frame.kind.entries for each in self.script.attached)

    def _sees_now(self, outer: "Scope | None") -> bool:
        """Whether the variables of that scope, or of the top level, are as they are now when this code runs."""
        if self is outer or self.parent is None:
            return True
        return self.runs_at_once and self.parent._sees_now(outer)

    def variable(self, name: str) -> Variable | None:
        outline = self.script.outline
        owner = self.owner(name)
        if owner is None:
            return Variable(name) if name in outline.assigned_outside else None
        kind = owner.kinds.get(name)
        if kind is None and name in outline.definitions and name in outline.settled:
            kind = replace(FUNCTION, value=self.script.function(outline.definitions[name][0]))
        elif kind is None or not (self._sees_now(owner) or owner.parent is None and name in outline.settled):
            ever = self.script.assumed.globals.get(name, UNKNOWN) if owner.parent is None else UNKNOWN
            kind = FUNCTION if kind and kind.shape == "function" else ever
        return owner.own(name, kind)

    def methods(self, generic: str) -> dict[str, Variable]:
        """The script's own methods of a generic function, such as `predict.regsubsets`, by class."""
        names = (name for name in self.script.outline.definitions if name.startswith(f"{generic}."))
        return {name.removeprefix(f"{generic}."): found for name in names if (found := self.variable(name)) is not None}

    def attached(self) -> list[Attached]:
        """A function may run after an `attach` that stands below it."""
        later = [] if self._sees_now(None) else list(reversed(self.script.assumed.attached.values()))
        return self.script.attached or later

    def every_mask(self, name: str) -> list[Attached]:
        """The frames that are searched before the variables."""
        if name in self.kinds or self.parent is None:
            return self.masks
        return [*self.masks, *self.parent.every_mask(name)]

    def lookup(
        self, name: str, edition: str | None = None, *, is_table: bool = False, otherwise: Value | None = None
    ) -> Value | None:
        """As R searches: the masks, the variables, the attached frames, and the data sets.

        Whether a frame of unknown columns has the name is left for the script to find out as it runs. But a
        frame that R needs to be a table can be no column.
        """
        doubtful: list[Value] = []

        def among(frames: list[Attached]) -> Value | None:
            for _, frame in frames:
                if name in frame.kind.entries and frame.kind.is_frame:
                    return self.column(frame, name)
                if not (frame.kind.is_frame and frame.kind.has_no_other_entry):
                    doubtful.append(frame)
            return None

        found = among(self.every_mask(name)) or self.variable(name) or among(self.attached()) or otherwise
        if found is None and self.script.loads_at is not None and self._may_be_loaded(name, is_table or not doubtful):
            found = self._from_file(name, edition)
        # Where it may be a column, `mpg` is far more often that than ggplot2's data set.
        is_likely_column = doubtful and not is_table and name in names_of_columns()
        if found is None and is_data_set(name) and not is_likely_column:
            found = self._loaded(name, edition)
        if found is None and doubtful and self.may_fall_back_on_file(name):
            found = Item(LOADED, (literal(name),))
        if found is None:
            return self.column(_first_with(name, doubtful), name) if doubtful else None
        for frame in [] if is_table and found.kind.is_frame else reversed(doubtful):
            if (
                self.is_plain
                and frame.kind.is_frame
                and frame.kind.labels < Labels.ANY
                and not frame.kind.may_repeat_names
            ):
                found = replace(method(frame, "get", literal(name), found), shares_memory=True)
            else:
                found = replace(invoke("column_or", frame, literal(name), found), shares_memory=True)
        return found

    def column(self, frame: Value, name: str) -> Value:
        if frame.kind.r_class == WITH_SUMMARIES:
            return Item(frame, (literal(name),), kind=frame.kind.entries.get(name, UNKNOWN))
        if self.is_plain and frame.kind.is_frame and not frame.kind.may_repeat_names:
            return Item(frame, (literal(name),), kind=frame.kind.column(name))
        return replace(invoke("column_of", frame, literal(name)), shares_memory=True)

    def may_fall_back_on_file(self, name: str) -> bool:
        """Whether a name that looks like a column may be a variable that `load` has brought."""
        script = self.script
        return script.loads_at is not None and name not in script.evident_columns and name not in _PASSED_AS_VALUES

    def _may_be_loaded(self, name: str, is_no_column: bool) -> bool:
        if name in _PASSED_AS_VALUES:
            return False
        return is_no_column or name in self.script.loaded or is_data_set(name) and name not in names_of_columns()

    def _from_file(self, name: str, edition: str | None) -> Value:
        """A name that `load` may have brought becomes a variable before the statement that first uses it."""
        script = self.script
        if name in script.loaded:
            return Variable(name)
        value: Value = Item(LOADED, (literal(name),))
        if is_data_set(name):
            value = replace(method(LOADED, "get", literal(name), data_set(name, edition)), shares_memory=True)
        if script.loads_at == script.place:
            return value
        script.loaded[name] = edition
        script.loads.append(Assign(Variable(name), value))
        script.note_global(name, UNKNOWN)
        return Variable(name)

    def _loaded(self, name: str, edition: str | None) -> Variable:
        """R finds a package's data without being asked to load it."""
        script = self.script
        load = data_set(name, edition)
        if script.loaded.get(name, "") != edition:
            script.found.reloaded.update([name] if name in script.loaded or script.outline.assignments[name] else [])
            script.loaded[name] = edition
            script.loads.append(Assign(Variable(name), load))
            script.note_global(name, load.kind)
        if script.outline.assignments[name] and not self._sees_now(None):
            return Variable(name, kind=generalised(load.kind).joined(script.assumed.globals.get(name, UNKNOWN)))
        return Variable(name, kind=load.kind)


def with_r_type(value: Value) -> Value:
    """Functions take Python's int for a typed 1, which is a double in R. So one of R's integers must be marked."""
    kind = value.kind
    is_marked = isinstance(value, Apply) and getattr(value.function, "name", "") == "r_integer"
    if (
        kind.shape != "scalar"
        or kind.mode != "number"
        or kind.storage == "float"
        or kind.stands_for_double
        or is_marked
    ):
        return value
    return invoke("r_integer", value, kind=replace(kind, value=None))


def _unit_of_whole(part: Value) -> str:
    """Some of a vector's differences of dates have its unit."""
    whole = part.positional[0] if isinstance(part, Apply) and part.positional else None
    return whole.kind.unit if whole else ""


def _kept_attributes(node: Expression, value: Value) -> str:
    is_mathematics = (
        isinstance(node, Call) and node.record.has(Trait.ELEMENTWISE) and not node.function.startswith(("as.", "is"))
    )
    if not (is_mathematics or isinstance(node, Chain) and node.rest[0][0] in "+-*/^"):
        return ""
    operands = (each for each in inner_nodes(value) if isinstance(each, Value))
    return next(filter(None, (each.kind.printout_differs for each in operands)), "")


def _first_with(column: str, frames: list[Value]) -> Value:
    """The first of the frames that has the column as the script runs, or else the last."""
    first, *others = frames
    if not others:
        return first
    other = _first_with(column, others)
    return Operation(
        "if", (first, Operation("in", (literal(column), first)), other), kind=first.kind.joined(other.kind)
    )
