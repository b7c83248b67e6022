"""Keeping the call of a fitting function, so that it can be shown and run again.

`keeps_call` decorates a function such as `glm`. It copies the arguments into a `Replay`, runs the function on the
copies, and attaches the `Replay` to the result. `update`, cross-validation and stepwise selection then work for any
model in one way: they change some arguments of the `Replay`, and run it.
"""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from statclf.arguments import bound_arguments, public_function, refuse_unknown, what_it_takes
from statclf.base.surroundings import with_variables
from statclf.base.values import is_frame
from statclf.errors import ArgumentError, IncompleteCall, StatclfError, listing
from statclf.formulas.formula import formula_text
from statclf.inputs.foreign import collected, is_dask, is_foreign_frame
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
_ROW_ARGUMENTS = (
    "data", "x", "y", "grouping", "response", "predictor", "subset", "weights", "offset", "foldid", "groups",
)  # fmt: skip
# An argument of one of these types may be given a result that holds just one number, such as a row of `coords`.
_ONE_NUMBER = (int, int | None, float, float | None, float | str, float | str | None)


@dataclass(frozen=True)
class CallStyle:
    """How R's version of a function shows its call. By default each argument is named, in the signature's order."""

    name: str = ""  # the function's name in R, if that is not its name here
    unnamed: Collection[str] = ()  # arguments shown without their names, as in `lda(y ~ x, data = d)`
    dots: Collection[str] = ()  # arguments that R takes in its `...`, and so lists in the order typed
    first: tuple[str, ...] = ()  # arguments that R lists first, if its order differs from the signature's
    cutoff: int = 60  # the length after which R breaks a line
    is_as_typed: bool = False  # Package leaps shows the arguments in the order typed, and adds no names.
    unlimited: Collection[str] = ()  # arguments for which None means R's NULL, "no limit", instead of the default


def keeps_call(**style: Any) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """Make a function work on a snapshot of its arguments, and give its result their `Replay` and its `call`.

    The options are the fields of `CallStyle`. The function also gains these ways of being called:

    - One that takes `(x, y, *, formula, data)` gets a string in first place as `formula`, and the next as `data`.
    - One that takes `(formula, data, *, x, y)` gets a matrix in first place as `x`, and the next as `y`.
    - One whose `data` comes later, as that of `glm` does, gets a frame in second place as `data`.
    """
    usual_style = CallStyle(**style)

    def decorate(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        @public_function
        @functools.wraps(function)
        def recorded(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
            given = _arguments_by_name(recorded, args, kwargs)
            own_style = usual_style
            if usual_style.is_as_typed:
                own_style = replace(usual_style, unnamed=list(given)[: len(args)])
            return Replay(recorded, style=own_style).changed_by_user(**given).run_for_user()

        return recorded

    return decorate


@dataclass(frozen=True, repr=False)
class Replay:
    """A function and the arguments of one call of it.

    Until a fitting function has returned, its result holds an empty one.
    """

    function: Callable[..., Any] = NotImplementedError
    arguments: dict[str, Any] = field(default_factory=dict)  # those that the user gave, as they were then
    shown: dict[str, Expression] = field(default_factory=dict)  # how the "Call:" line writes each of them
    style: CallStyle = CallStyle()
    checksum: Checksum | None = None  # of the columns of large data, which are shared with the user and not copied
    pickled_columns: OwnColumns | None = None  # after unpickling, the only columns that the data still has
    # A number for each row of the data, which is shared by rows that no fold may part: those of one subject, or the
    # copies of one row in a bootstrap. It is -1 where the group is unknown. Every fit to the same data inherits it.
    groups: np.ndarray | None = None
    # In a refit to some of the rows, the position that each row of the data had in the user's own data.
    origins: np.ndarray | None = None

    @one_blas_thread()
    def run(self) -> Any:
        """Call the undecorated function with the arguments, and attach this replay to its result."""
        try:
            result = inspect.unwrap(self.function)(**self.arguments)
        except IncompleteCall as error:
            raise ArgumentError(f"{error} {what_it_takes(_signature(self.function))}") from None
        return result._made_by(self)

    def run_for_user(self) -> Any:
        """As `run`, for a call that the user has typed. It gives the warning that no refit should repeat."""
        result = self.run()
        if not self.arguments.get("like_r"):
            result._warn_of_dropped_rows()
        return result

    @property
    def parameters(self) -> list[str]:
        """The names of all the function's parameters, given or not."""
        return list(_signature(self.function).parameters)

    @property
    def size(self) -> int:
        """The number of rows that the call was given, used or not."""
        if "data" in self.arguments:
            return len(as_data(self.arguments["data"], "data", ()))
        x = self.arguments["x"]
        return len(as_matrix(x, "x")) if isinstance(x, dict) else count_rows(x)

    @property
    def origins_of_rows(self) -> np.ndarray:
        """The `origins`, which for the user's own data are 0, 1, 2…"""
        return np.arange(self.size) if self.origins is None else self.origins

    # Changing the arguments

    def changed_by_user(self, **changes: Any) -> "Replay":
        """As `changed`, but it checks that vectors have their rows in the same order, and gathers outside variables.

        Folds use `changed` itself, since the row labels of two parts of the data could match by chance.
        """
        if not changes.keys().isdisjoint(_ROW_ARGUMENTS):
            arguments = self.arguments | changes
            check_same_order({name: arguments[name] for name in _ROW_ARGUMENTS if name in arguments})
        changed = self.changed(**changes)
        has_other_rows = "data" in changes or "x" in changes
        return (replace(changed, groups=None, origins=None) if has_other_rows else changed).with_variables()

    def changed(self, **changes: Any) -> "Replay":
        """The same call with other values for some arguments, of which it keeps snapshots. None removes one."""
        new_values = self._checked_values(changes)
        shown = {name: text for name, text in self.shown.items() if name not in changes}
        for name, value in new_values.items():
            shown[name] = NULL if value is None else shown_as(name, value)
        if "data" not in changes:
            self.check_data()
            self.check_columns(**changes)

        arguments = {name: value for name, value in self.arguments.items() if name not in changes}
        for name, value in new_values.items():
            value = collected(value)
            arguments[name] = value if name == "data" and is_large(value) else snapshot(value)
        checksum = None
        if is_large(arguments.get("data")):
            # A copy would cost as much as the fit, so the columns that the model names get a checksum instead.
            own = OwnColumns.of(_with_arguments_of_fits(arguments))
            arguments["data"], checksum = snapshot_of_columns(arguments["data"], own.used | own.removed)
        pickled_columns = None if "data" in changes else self.pickled_columns
        return replace(self, arguments=arguments, shown=shown, checksum=checksum, pickled_columns=pickled_columns)

    def _checked_values(self, changes: dict[str, Any]) -> dict[str, Any]:
        """The changes that give an argument a value. It refuses an unknown name, and the removal of a needed one."""
        signature = _signature(self.function)
        *_, last = signature.parameters.values()
        if last.kind is not last.VAR_KEYWORD:
            refuse_unknown(self.function.__name__, changes, signature.parameters)
        values = {}
        for name, value in changes.items():
            parameter = signature.parameters.get(name, last)
            if value is not None or name in self.style.unlimited:
                values[name] = single_value(value) if parameter.annotation in _ONE_NUMBER else value
            elif parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD:
                takes = what_it_takes(signature)
                raise ArgumentError(f"{self.function.__name__} needs the argument '{name}', which is None. {takes}")
        return values

    def with_variables(self) -> "Replay":
        """The same call with the variables that its formula takes from outside the data.

        They come from `env`, or from the user's own variables if no data was given. The "Call:" line doesn't show them.
        """
        if not isinstance(self.arguments.get("formula"), str):
            return self
        found = with_variables(self.arguments, sees_caller="data" not in self.shown)
        changes = {name: value for name, value in found.items() if value is not None or name in self.arguments}
        if not changes:
            return self
        if changes.get("env") and "env" not in self.parameters:
            raise StatclfError(
                f"{listing(changes['env'])} must have a value for each row. Write a number in its place."
            )
        shown = {name: text for name, text in self.shown.items() if name != "env"}
        return replace(self.changed(**changes), shown=shown)

    # Showing the call

    def call(self) -> Call:
        """The call as R would show it."""
        style = self.style
        function_name = style.name or self.function.__name__
        if style.is_as_typed and "formula" in self.shown:
            function_name += ".formula"
        # A function that R lacks, such as logistic_gd, keeps the underscores in its arguments' names too.
        spell = str if "_" in function_name else r_name
        arguments = []
        for name in self._order_shown():
            if name != "like_r":
                label = None if name in style.unnamed else spell(name)
                arguments.append((label, self.shown[name]))
        return Call(self.function.__name__, Invocation(function_name, tuple(arguments)), style.cutoff)

    def _order_shown(self) -> list[str]:
        """The names of the given arguments, in the order in which R lists them."""
        style = self.style
        if style.is_as_typed:
            order = [*style.unnamed, *self.shown]
            return [name for name in dict.fromkeys(order) if name in self.shown]
        first = ["formula", "data"] if "x" in self.parameters else style.first
        names = [name for name in dict.fromkeys([*first, *self.parameters]) if name in self.shown]
        # The arguments of R's dots fill the same places, but in the order in which they were typed.
        dots_as_typed = (name for name in self.shown if name in style.dots)
        return [next(dots_as_typed) if name in style.dots else name for name in names]

    # Guarding and pickling the data

    def check_data(self) -> None:
        """Refuse to go on if the data has been overwritten since the call. Whatever reads a fit's rows asks this."""
        if self.checksum is not None:
            self.checksum.check()

    def check_columns(self, **changes: object) -> None:
        """Refuse changes to an unpickled call that need a column which the pickle has left out."""
        if self.pickled_columns is not None:
            self.pickled_columns.refuse_more(_with_arguments_of_fits(self.arguments | changes))

    def own_columns(self) -> OwnColumns:
        """The columns of the data that the call names."""
        return OwnColumns.of(_with_arguments_of_fits(self.arguments))

    def __getstate__(self) -> dict[str, object]:
        """A pickle may be shared with others, so it holds no column of the data but those that the model names."""
        self.check_data()
        state = vars(self) | {"checksum": None}
        if "data" in self.arguments and self.pickled_columns is None:
            own = self.own_columns()
            state["arguments"] = self.arguments | {"data": own.of_data(self.arguments["data"])}
            state["pickled_columns"] = own
        return state

    def __deepcopy__(self, memo: object) -> "Replay":
        """A replay never changes, so it needs no copy; and one made through `__getstate__` would lose columns."""
        return self


def _with_arguments_of_fits(arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments, and those of any fit among them. A function such as `cv_glm` uses the columns of its fit."""
    for value in arguments.values():
        if hasattr(type(value), "_replayed"):
            arguments = value._replayed().arguments | arguments
    return arguments


def _arguments_by_name(
    function: Callable[..., Any], args: tuple[object, ...], kwargs: dict[str, object]
) -> dict[str, Any]:
    """The arguments of a call in the order in which they were typed, each under the parameter that it is meant for."""
    signature = _signature(function)
    if _has_data_early(list(signature.parameters), args):
        signature = _with_data_second(signature)
    bound = bound_arguments(function.__name__, signature, args, kwargs)
    positional = {name: bound[name] for name in list(signature.parameters)[: len(args)]}
    given = {name: formula_text(value) for name, value in (positional | kwargs).items()}
    return _as_formula_or_matrix(given, list(signature.parameters))


def _has_data_early(parameters: list[str], args: tuple[object, ...]) -> bool:
    """Whether a frame follows the formula although `data` comes later, as in `glm("y ~ x", d)`."""
    if len(args) < 2 or parameters[0] != "formula" or "data" not in parameters[2:]:
        return False
    second = args[1]
    if isinstance(second, Mapping):
        return parameters[1] != "distribution"  # That of `gbm` may itself be a dict.
    return isinstance(second, pd.DataFrame) or is_foreign_frame(second) or is_dask(second)


def _with_data_second(signature: inspect.Signature) -> inspect.Signature:
    """The signature with `data` moved up, so that `glm("y ~ x", d, binomial)` has the family in third place."""
    formula, *others = signature.parameters.values()
    data = signature.parameters["data"].replace(kind=inspect.Parameter.POSITIONAL_OR_KEYWORD)
    return signature.replace(parameters=[formula, data, *(each for each in others if each.name != "data")])


def _as_formula_or_matrix(given: dict[str, Any], parameters: list[str]) -> dict[str, Any]:
    """The arguments, with the first two renamed if the call has the other form than the signature starts with."""
    first, second, *others = parameters
    leading = given.get(first)
    if first == "formula" and "x" not in others and "data" not in given and is_frame(leading):
        # As in R, a frame by itself stands for the model of its first column on all the others.
        response = str(next(iter(given[first]), ""))
        return given | {"formula": f"{quoted_name(response)} ~ .", "data": leading}
    if "formula" in others and isinstance(leading, str):
        new_names = {first: "formula", second: "data"}
        matrix_form = f"{first} and {second}"
    elif first == "formula" and "x" in others and not isinstance(leading, str | None):
        new_names = {first: "x", second: "y"}
        matrix_form = "x and y"
    else:
        return given
    renamed = {new_names.get(name, name): value for name, value in given.items()}
    if len(renamed) < len(given):
        raise ArgumentError(f"Give either a formula and data, or {matrix_form}.")
    return renamed


@functools.cache
def _signature(function: Callable[..., Any]) -> inspect.Signature:
    return inspect.signature(function)
