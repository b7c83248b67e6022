"""A place in a script: which variables can be seen from it, and what is known of them."""

import functools
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from statclf.porting import code
from statclf.porting.code import Code, Line
from statclf.porting.kinds import FUNCTION, UNKNOWN, Kind, Shape
from statclf.porting.script import Attached, Ported, Script
from statclf.porting.syntax import Unportable, assigned_names, bare, is_repeatable
from statclf.rlang.tree import Expression, parts

_LONGEST_STUDIED = 12  # nodes


@functools.singledispatch
def translate(node: Expression, scope: "Scope", loose: bool) -> Ported:
    """Each kind of node registers its translation, in the module of its subject."""
    raise Unportable("this construction cannot stand inside an expression")


@dataclass
class Effects:
    """What porting an expression adds to its statement."""

    line: int = 0
    before: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    draws: Literal["", "starts", "adds"] = ""

    @property
    def is_in_picture(self) -> bool:
        return bool(self.draws)


@dataclass(eq=False)
class Scope:
    """The top level of a script, or the body of one of its functions."""

    script: Script
    parent: "Scope | None" = None
    assigned: set[str] = field(default_factory=set)  # anywhere in this scope
    kinds: dict[str, Kind] = field(default_factory=dict)  # of the variables that have been assigned so far
    renamed: dict[str, str] = field(default_factory=dict)
    masks: list[Attached] = field(default_factory=list)  # the frames of `with` and of `data=`, the innermost first
    effects: Effects = field(default_factory=Effects)
    loop_depth: int = 0
    seen: list[list[tuple[str, Kind]]] = field(default_factory=list)  # the assignments of each loop that is open
    parameters: tuple[str, ...] = ()

    def port(self, node: Expression, *, loose: bool = False) -> Ported:
        """With `loose`, whatever uses the value pays no heed to its names, so it may carry a frame's row labels."""
        return translate(bare(node), self, loose)

    def kind_of(self, node: Expression) -> Kind:
        """A look ahead. Only a short expression is studied, since each level of calls would double the work."""
        if sum(1 for _ in itertools.islice(parts(node), _LONGEST_STUDIED + 1)) > _LONGEST_STUDIED or assigned_names(
            node
        ):
            return UNKNOWN
        outside, self.effects = self.effects, Effects(self.effects.line, draws=self.effects.draws)
        try:
            return self.port(node).kind
        finally:
            self.effects = outside

    def call(self, function: str, /, *positional: Code, **named: Code) -> Code:
        return code.call(self.script.library(function), positional, named.items())

    def note(self, text: str) -> None:
        self.effects.notes.append(text)

    def identifier(self, name: str) -> Code:
        return code.name(self.renamed.get(name) or self.script.names[name])

    def assign(self, name: str, kind: Kind) -> Code:
        if kind.shape == "scalar" and kind.value is None:
            kind = replace(kind, value=object())
        self.kinds[name] = UNKNOWN if name in self.script.outline.assigned_outside else kind
        for assignments in self.seen:
            assignments.append((name, self.kinds[name]))
        if self.parent is None:
            self.script.loaded.pop(name, None)
        return self.identifier(name)

    def kept(self, node: Expression, wish: str) -> Ported:
        """The value in a form that may be written several times. If need be, it first gets a name."""
        value = self.port(node)
        if is_repeatable(node):
            return value
        variable = code.name(self.script.names.extra(wish, id(node)))
        self.effects.before.append(Line(Code(variable, " = ", value.code)))
        return value._replace(code=variable)

    @contextmanager
    def masked_by(self, frame: Ported | None) -> Iterator[None]:
        outside = self.masks
        self.masks = outside if frame is None else [Attached("", frame), *outside]
        try:
            yield
        finally:
            self.masks = outside

    # Finding a name

    def owner(self, name: str) -> "Scope | None":
        """The scope whose variable the name means, if it is one."""
        if name in self.kinds:
            return self
        outer = self.parent
        while outer is not None:
            # A function runs later than it is defined, so it also sees what is assigned after it.
            if name in outer.kinds or (name in outer.assigned and not self.is_outside_workspace(name)):
                return outer
            outer = outer.parent
        return None

    def is_outside_workspace(self, name: str) -> bool:
        return self.script.has_data_set(name) or any(
            name in (each.frame.kind.columns or ()) for each in self.script.attached
        )

    def variable(self, name: str) -> Ported | None:
        outline = self.script.outline
        owner = self.owner(name)
        if owner is None:
            return Ported(self.identifier(name)) if name in outline.assigned_outside else None
        kind = owner.kinds.get(name, UNKNOWN)
        if owner is not self and not (owner.parent is None and name in outline.settled):
            kind = FUNCTION if kind.shape == "function" else UNKNOWN
        elif name not in owner.kinds and name in outline.definitions:
            kind = replace(FUNCTION, function=self.script.function(outline.definitions[name][0]))
        return Ported(owner.identifier(name), kind)

    def has_function(self, name: str) -> bool:
        """Whether a call of this name is surely one of the script's own function. R passes over other variables."""
        variable = self.variable(name)
        return variable is not None and (
            variable.kind.shape == "function"
            or variable.kind.shape == "any"
            and name in self.script.outline.definitions
        )

    def methods(self, generic: str) -> dict[str, Ported]:
        """The script's own methods of a generic function, such as `predict.regsubsets`, by class."""
        names = (name for name in self.script.outline.definitions if name.startswith(f"{generic}."))
        return {name.removeprefix(f"{generic}."): found for name in names if (found := self.variable(name)) is not None}

    def attached(self) -> list[Attached]:
        script = self.script
        return script.attached or (script.earlier.ever_attached if script.earlier and self.parent else [])

    def every_mask(self, name: str) -> list[Attached]:
        """The frames that are searched before the variables."""
        if name in self.kinds or self.parent is None:
            return self.masks
        return [*self.masks, *self.parent.every_mask(name)]

    def lookup(self, name: str, *, loose: bool = False, last: Ported | None = None) -> Ported | None:
        """As R searches: the masks, the variables, the attached frames, the data sets, and `last`.

        Whether a frame of unknown columns has the name is left for the script to find out as it runs.
        """
        doubtful: list[Ported] = []

        def among(frames: list[Attached]) -> Ported | None:
            for _, frame in frames:
                if frame.kind.columns is None:
                    doubtful.append(frame)
                elif name in frame.kind.columns:
                    return self.column(frame, name, loose)
            return None

        found = among(self.every_mask(name)) or self.variable(name) or among(self.attached())
        if found is None:
            found = self.script.loaded_data_set(name) if self.script.has_data_set(name) else last
        for frame in reversed(doubtful):
            otherwise = [] if found is None else [found.code]
            found = Ported(self.call("column_or" if found else "column_of", frame.code, code.string(name), *otherwise))
        return found

    def column(self, frame: Ported, name: str, loose: bool) -> Ported:
        """A column that the frame is known to have."""
        kind = frame.kind.column(name)
        if not (loose or frame.kind.has_row_numbers):
            shape: Shape = "array" if kind.mode == "number" else "vector"
            return Ported(self.call("dollar", frame.code, code.string(name)), replace(kind, shape=shape))
        if code.is_identifier(name) and not hasattr(pd.DataFrame, name) and not name.startswith("_"):
            return Ported(code.attribute(frame.code, name), kind)
        return Ported(code.subscript(frame.code, code.string(name)), kind)
