"""Read a call of `tune` that starts with a fitting function, such as `tune(svm, "y ~ .", data=d, kernel="linear")`."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.calling import record_named
from statclf.errors import ArgumentError, StatclfError, UnsupportedError, brief
from statclf.evaluation.grid import Setting, setting_text
from statclf.evaluation.paths import paths_of
from statclf.formulas.formula import formula_text
from statclf.internal import internal_dataclass
from statclf.models.core.call import r_name, shown_as
from statclf.models.core.fit import Fit
from statclf.models.core.interface import kind_of_result
from statclf.models.core.verbs import function_named
from statclf.rlang.records import PUBLIC, load_base_records
from statclf.rlang.results import Given
from statclf.rlang.tree import Expression, Invocation, Verbatim
from statclf.selection.tune_control import TuneControl
from statclf.selection.tuning_grid import MAX_CANDIDATES

# A grid may have these, although they are arguments of `predict` and not of the fitting function.
_OF_PREDICTIONS = ("cutoff", "s", "id")


@internal_dataclass(eq=False, kw_only=True)
class FunctionCall:
    """A fitting function, and the arguments that all the candidates give it."""

    function: Callable[..., Any]
    x: object  # a formula, or the predictors
    y: object  # the response, if `x` is no formula
    arguments: dict[str, Any]  # with `data`, if there is any
    like_r: bool
    name: str  # of the function, in printouts
    wrapper: str = ""  # such as "svm", if the user called `tune_svm` and not `tune`

    @classmethod
    def of(cls, method: object, positional: tuple[object, ...], given: Mapping[str, Any]) -> "FunctionCall":
        """Read the first argument of `tune`, the others that have no name, and the keywords that it does not know."""
        function, arguments = _function_and_arguments(method)
        arguments |= given
        like_r = bool(arguments.pop("like_r", False))
        _refuse_validation_set(arguments)
        x, y = _rows_of(positional, arguments, function.__name__)
        name = r_name(function.__name__) if function.__name__ in PUBLIC else function.__name__
        return cls(function=function, x=x, y=y, arguments=arguments, like_r=like_r, name=name)

    def takes(self, name: str) -> bool:
        return name in inspect.signature(self.function).parameters

    def first_fit(self, setting: Setting) -> Fit:
        """A fit to all the rows, of which `update` can make every candidate. It has the values of one of them."""
        if twice := setting.keys() & self.arguments.keys():
            raise ArgumentError(f"{min(twice)} is given both among the values to try and beside them. Give it once.")
        own = {name: value for name, value in setting.items() if self.takes(name) or name not in _OF_PREDICTIONS}
        positional, named = self._rows_as_arguments()
        if "formula" in own and isinstance(self.x, str):
            del own["formula"]  # It may have dots, which only `update` can read.
        try:
            fit = self.function(*positional, **named | self._defaults_of_r() | self.arguments | own)
        except StatclfError as error:
            candidate = f"For {setting_text(setting)}: " if setting else ""
            raise type(error)(f"{candidate}{error}{self._advice_on_lists(str(error))}") from None
        if not isinstance(fit, Fit):
            raise StatclfError(f"tune() needs a function that fits a model, but it got {kind_of_result(fit)} from it.")
        if unknown := setting.keys() - own.keys() - {"cutoff", "formula", *paths_of(fit)}:
            raise ArgumentError(f"{self.function.__name__} has no argument {min(unknown)}.")
        return fit

    def _advice_on_lists(self, refusal: str) -> str:
        """Of a fit, `tune` takes `cost=[1, 10]` for values to try. A function gets that list as it is."""
        for name, value in self.arguments.items():
            if isinstance(value, list | range) and refusal.startswith(f"{name} must be one"):
                return f' To try several values, give ranges={{"{name}": {value}}}.'
        return ""

    def _rows_as_arguments(self) -> tuple[tuple[object, ...], dict[str, Any]]:
        """The formula, or else x and y. They come first, except for a function such as `sklearn_model`."""
        first, *_ = inspect.signature(self.function).parameters
        comes_first = first in ("formula", "x") or not self.takes("formula")
        if isinstance(self.x, str):
            return ((self.x,), {}) if comes_first else ((), {"formula": self.x})
        return ((self.x, self.y), {}) if comes_first else ((), {"x": self.x, "y": self.y})

    def _defaults_of_r(self) -> dict[str, Any]:
        """What a port would pass to the function itself."""
        record = PUBLIC.get(self.function.__name__)
        return dict(record.defaults(Given())) if self.like_r and record else {}

    def shown_with(self, ranges: Mapping[str, Any], control: TuneControl | None, predict_func: object) -> Invocation:
        """The call that R shows for the chosen model, which is that of the tuning."""
        to_try = {name: _shown_values(values) for name, values in ranges.items()}
        further = {r_name(name): shown_as(name, value) for name, value in self.arguments.items() if name != "env"}
        if self.wrapper and self.arguments.get("na_action") == "omit":
            del further["na.action"]  # It is the default of `tune_rpart`.
        x = shown_as("formula", self.x)
        y = None if self.y is None else shown_as("y", self.y)
        data = further.pop("data", None)
        leading: dict[str, Expression | None]
        if self.wrapper:
            first = "x" if self.takes("x") else "formula"
            leading = {first: x, "y": y, "data": data, **to_try}
        else:
            leading = {"METHOD": Verbatim(self.name), "train.x": x, "train.y": y, "data": data}
            leading["ranges"] = Invocation("list", tuple(to_try.items())) if to_try else None
        leading["predict.func"] = None if predict_func is None else shown_as("predict_func", predict_func)
        leading["tunecontrol"] = None if control is None else _shown_control(control)
        arguments = tuple((name, each) for name, each in (leading | further).items() if each is not None)
        return Invocation(f"best.{self.wrapper or 'tune'}", arguments)


def _shown_values(values: Any) -> Expression:
    are_integers = isinstance(values, range) or (isinstance(values, np.ndarray) and values.dtype.kind == "i")
    if are_integers and 1 < len(values) <= MAX_CANDIDATES and np.ndim(values) == 1 and (np.diff(values) == 1).all():
        return Verbatim(f"{values[0]}:{values[-1]}")
    return shown_as("ranges", values)


def _shown_control(control: TuneControl) -> Expression:
    """A call of `tune.control` with those of its arguments that are not at their defaults."""
    changed = {name: value for name, value in vars(control).items() if value != getattr(TuneControl, name)}
    return Invocation("tune.control", tuple((r_name(name), shown_as(name, value)) for name, value in changed.items()))


def _function_and_arguments(method: object) -> tuple[Callable[..., Any], dict[str, Any]]:
    """The function that a name or a `partial` stands for, and any keywords that come with it."""
    if isinstance(method, str):
        method = _function_named(method)
    arguments = {}
    if isinstance(method, functools.partial) and not method.args:
        arguments = dict(method.keywords)
        method = method.func
    if not (inspect.isfunction(method) and str(method.__module__).startswith("statclf.")) and not _keeps_call(method):
        raise StatclfError(
            "tune() takes one of statclf's fitting functions, such as svm or lda, whose arguments it can change. Give "
            "the values that never change as further keywords. For an estimator of scikit-learn, tune its "
            "sklearn_model()."
        )
    return method, arguments  # type: ignore[return-value]


def _function_named(name: str) -> Callable[..., Any]:
    load_base_records()
    record = record_named(name) or PUBLIC.get(name)
    function = function_named(name) if record is None else record.function
    if function is None:
        raise StatclfError(
            f"statclf has no function {brief(name)}. Give tune() a fitted model, or a function that fits one and then "
            'its formula, as in tune(svm, "y ~ x", data=d, ranges={"cost": [1, 10]}).'
        )
    return function


def _keeps_call(method: object) -> bool:
    """Whether it is a user's own model, made as docs/adding-a-model.md shows."""
    wrapped = getattr(method, "__wrapped__", None)
    return inspect.isfunction(wrapped) and wrapped.__code__.co_qualname.startswith("keeps_call.")


def _refuse_validation_set(arguments: Mapping[str, object]) -> None:
    if "validation_x" in arguments or "validation_y" in arguments:
        raise UnsupportedError(
            "tune() takes no validation_x or validation_y. Put all the rows in one frame, and give their positions as "
            "folds=[(train, validation)]. The chosen model is then fitted to both, so test it on other rows."
        )


def _rows_of(positional: tuple[object, ...], arguments: dict[str, Any], name: str) -> tuple[object, object]:
    """The formula and None, or x and y. They are taken out of `arguments`, which gains any data that has no name."""
    x_names = [each for each in ("train_x", "formula", "x") if each in arguments]
    y_names = [each for each in ("train_y", "y") if each in arguments]
    given = [*positional, *(arguments.pop(each) for each in x_names + y_names)]
    if not 1 <= len(given) <= 2:
        raise ArgumentError(
            f"tune() needs a fitted model, or after a fitting function a formula and data, or x and y, as in "
            f'tune({name}, "y ~ x", data=d, ranges=…). Name any other argument.'
        )
    x = formula_text(given[0])
    y = given[1] if len(given) == 2 else None
    if not isinstance(x, str):
        if y is None:
            raise ArgumentError("tune() needs the response y after the predictors x.")
        return x, y
    if y is not None:
        if "data" in arguments or isinstance(y, pd.Series):
            raise ArgumentError("Give tune() either a formula and data, or x and y.")
        arguments["data"] = y
    return x, None
