"""A function with the arguments that it was given, kept whole so that `update` and each fold can run it again."""

import functools
import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any, ParamSpec, TypeVar

from statclf.arguments import checks_arguments, matched, refuse_unknown, what_it_takes
from statclf.base.surroundings import with_variables
from statclf.base.values import is_frame
from statclf.errors import ArgumentError, StatclfError, listing
from statclf.formulas.formula import formula_text
from statclf.inputs.foreign import collected
from statclf.inputs.frames import as_data
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import as_matrix
from statclf.inputs.rows import count_rows
from statclf.inputs.snapshots import Checksum, is_large, snapshot, snapshot_of_columns
from statclf.inputs.vectors import single_value
from statclf.models.core.call import Call, r_name, shown_as
from statclf.models.core.own_columns import OwnColumns
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.rlang.deparser import quoted_name
from statclf.rlang.tree import NULL, Expression, Invocation

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# The arguments that have a value for each row, and so pair with one another by position.
_ROW_ARGUMENTS = ("data", "x", "y", "grouping", "response", "predictor", "subset", "weights", "offset", "foldid")
# An argument of one of these types may be given a result that holds just one number, such as a row of `coords`.
_ONE_NUMBER = (int, int | None, float, float | None, float | str, float | str | None)


@dataclass(frozen=True)
class CallStyle:
    """How R's function shows its call."""

    name: str = ""  # in R, if that is not the name here
    unnamed: Collection[str] = ()  # arguments without their names, as in `lda(y ~ x, data = d)`
    dots: Collection[str] = ()  # those that R takes in its dots, and so lists in the order typed
    first: tuple[str, ...] = ()  # those that R lists first, if it has another order
    cutoff: int = 60
    # leaps shows the call just as it was typed, and takes NULL for no limit where None would mean the default.
    is_as_typed: bool = False
    unlimited: Collection[str] = ()


@dataclass(frozen=True, repr=False)
class Replay:
    """Until a fitting function has returned, its result has one of these with no arguments."""

    function: Callable[..., Any] = NotImplementedError
    arguments: dict[str, Any] = field(default_factory=dict)  # those that the user gave, as they were then
    shown: dict[str, Expression] = field(default_factory=dict)
    style: CallStyle = CallStyle()
    checksum: Checksum | None = None  # of the columns of large data, which are shared with the user and not copied
    pickled_columns: OwnColumns | None = None  # after unpickling, the only columns that the data still has

    def check_data(self) -> None:
        """Refuse to go on if the data has been overwritten since the call. Whatever reads a fit's rows asks this."""
        if self.checksum is not None:
            self.checksum.check()

    def check_columns(self, **changes: object) -> None:
        """Refuse changes to an unpickled call that need a column which the pickle has left out."""
        if self.pickled_columns is not None:
            self.pickled_columns.refuse_more(self._with_those_of_a_fit(self.arguments | changes))

    def own_columns(self) -> OwnColumns:
        return OwnColumns.of(self._with_those_of_a_fit(self.arguments))

    @staticmethod
    def _with_those_of_a_fit(arguments: dict[str, Any]) -> dict[str, Any]:
        """A function that takes a fit in place of a formula, as `cv_glm` does, uses the fit's columns."""
        for value in arguments.values():
            if hasattr(type(value), "_replayed"):
                arguments = value._replayed().arguments | arguments
        return arguments

    def __getstate__(self) -> dict[str, object]:
        """A pickle may travel far, so it holds no column of the data but the model's own."""
        self.check_data()
        state = vars(self) | {"checksum": None}
        if "data" in self.arguments and self.pickled_columns is None:
            own = self.own_columns()
            state["arguments"] = self.arguments | {"data": own.of_data(self.arguments["data"])}
            state["pickled_columns"] = own
        return state

    def __deepcopy__(self, memo: object) -> "Replay":
        """It never changes, and a copy by way of `__getstate__` would lose columns."""
        return self

    @property
    def parameters(self) -> list[str]:
        return list(_signature(self.function).parameters)

    @property
    def size(self) -> int:
        """The number of rows that it was given, used or not."""
        given = self.arguments
        if "data" in given:
            return len(as_data(given["data"], "data", ()))
        return len(as_matrix(given["x"], "x")) if isinstance(given["x"], dict) else count_rows(given["x"])

    def call(self) -> Call:
        style = self.style
        name = style.name or self.function.__name__
        if style.is_as_typed:
            given = [each for each in dict.fromkeys([*style.unnamed, *self.shown]) if each in self.shown]
            name += ".formula" if "formula" in self.shown else ""
        else:
            first = ["formula", "data"] if "x" in self.parameters else list(style.first)
            given = [each for each in dict.fromkeys(first + self.parameters) if each in self.shown]
            as_typed = (each for each in self.shown if each in style.dots)
            given = [next(as_typed) if each in style.dots else each for each in given]
        given = [each for each in given if each != "like_r"]
        # A function that R lacks, such as logistic_gd, keeps its underscores.
        spelt = str if "_" in name else r_name
        arguments = tuple((None if each in style.unnamed else spelt(each), self.shown[each]) for each in given)
        return Call(self.function.__name__, Invocation(name, arguments), style.cutoff)

    def changed(self, **changes: Any) -> "Replay":
        """With other values for some arguments. None removes one."""
        known = _signature(self.function).parameters
        refuse_unknown(self.function.__name__, changes, known)
        given = {name: value for name, value in changes.items() if value is not None or name in self.style.unlimited}
        given |= {name: single_value(value) for name, value in given.items() if known[name].annotation in _ONE_NUMBER}
        for name in changes.keys() - given.keys():
            if known[name].default is inspect.Parameter.empty:
                takes = what_it_takes(_signature(self.function))
                raise ArgumentError(f"{self.function.__name__} needs the argument '{name}', which is None. {takes}")
        arguments = {name: value for name, value in self.arguments.items() if name not in changes}
        shown = {name: value for name, value in self.shown.items() if name not in changes}
        shown |= {name: NULL if value is None else shown_as(name, value) for name, value in given.items()}
        if "data" not in changes:
            self.check_data()
            self.check_columns(**changes)
        for name, value in given.items():
            value = collected(value)
            arguments[name] = value if name == "data" and is_large(value) else snapshot(value)
        checksum = None
        if is_large(arguments.get("data")):
            own = OwnColumns.of(self._with_those_of_a_fit(arguments))
            arguments["data"], checksum = snapshot_of_columns(arguments["data"], own.used | own.removed)
        pickled = None if "data" in changes else self.pickled_columns
        return replace(self, arguments=arguments, shown=shown, checksum=checksum, pickled_columns=pickled)

    def changed_by_user(self, **changes: Any) -> "Replay":
        """`changed`, after a check that the vectors pair up. Folds skip it: their labels could match by chance."""
        if not changes.keys().isdisjoint(_ROW_ARGUMENTS):
            arguments = self.arguments | changes
            check_same_order({name: arguments[name] for name in _ROW_ARGUMENTS if name in arguments})
        return self.changed(**changes).with_variables()

    def with_variables(self) -> "Replay":
        """With what the formula needs of `env`, or of the caller's variables if no data was given. It shows no more."""
        if not isinstance(self.arguments.get("formula"), str):
            return self
        changes = with_variables(self.arguments, sees_caller="data" not in self.shown)
        changes = {name: value for name, value in changes.items() if value is not None or name in self.arguments}
        if changes.get("env") and "env" not in self.parameters:
            raise StatclfError(
                f"{listing(changes['env'])} must have a value for each row. Write a number in its place."
            )
        shown = {name: value for name, value in self.shown.items() if name != "env"}
        return replace(self.changed(**changes), shown=shown) if changes else self

    @one_blas_thread()
    def run(self) -> Any:
        return inspect.unwrap(self.function)(**self.arguments)._made_by(self)


def keeps_call(**style: Any) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """Make a function work on a snapshot of its arguments, and give its result their `Replay` and its `call`.

    The options are the fields of `CallStyle`. A function that takes `(x, y, *, formula, data)` gets a string in first
    place as `formula`, and what is in second place as `data`. One that takes `(formula, data, *, x, y)` gets a matrix
    in first place as `x`, and what is in second place as `y`.
    """
    usual = CallStyle(**style)

    def decorate(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        @checks_arguments
        @functools.wraps(function)
        def recorded(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
            given = matched(function.__name__, _signature(recorded), args, kwargs)
            given = {name: value for name, value in given.items() if name not in kwargs} | kwargs
            given = {name: formula_text(value) for name, value in given.items()}
            given = _in_its_form(given, list(_signature(recorded).parameters))
            own = replace(usual, unnamed=list(given)[: len(args)]) if usual.is_as_typed else usual
            return Replay(recorded, style=own).changed_by_user(**given).run()

        return recorded

    return decorate


def _in_its_form(given: dict[str, Any], parameters: list[str]) -> dict[str, Any]:
    first, second, *others = parameters
    if "formula" in others and isinstance(given.get(first), str):
        names = {first: "formula", second: "data"}
    elif first == "formula" and "x" not in others and "data" not in given and is_frame(given.get(first)):
        # As in R, a frame stands for the model of its first column on all the others.
        frame = given[first]
        return given | {first: f"{quoted_name(str(next(iter(frame), '')))} ~ .", "data": frame}
    elif first == "formula" and "x" in others and not isinstance(given.get(first), str | None):
        names = {first: "x", second: "y"}
    else:
        return given
    renamed = {names.get(name, name): value for name, value in given.items()}
    if len(renamed) < len(given):
        matrix_form = "x and y" if first == "formula" else f"{first} and {second}"
        raise ArgumentError(f"Give either a formula and data, or {matrix_form}.")
    return renamed


@functools.cache
def _signature(function: Callable[..., Any]) -> inspect.Signature:
    return inspect.signature(function)
