"""The way from a call's arguments to a model frame, of data in memory, of a Dask frame or of `x` and `y`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

import statclf
from statclf.arguments import what_it_takes
from statclf.errors import ArgumentError, holding_warnings
from statclf.formulas.frame import Frame, ModelFrame, model_frame
from statclf.formulas.matrix_frame import matrix_frame, numbered_name
from statclf.inputs.accepted import Contrasts, Env, FrameLike, Functions, MatrixLike, NewData
from statclf.inputs.class_labels import as_classes
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.foreign import is_dask, refuse_dask
from statclf.inputs.frames import as_data
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.precision import LONG_INTEGER, has_long_integers
from statclf.rlang.tree import Name
from statclf.rlang.values import Matrix, Value

Result = TypeVar("Result")

# The arguments by which any fitting function chooses its rows and codes its variables.
FRAME_OPTIONS = ("subset", "weights", "offset", "na_action", "contrasts", "functions", "env")


def frame_options(arguments: Mapping[str, object]) -> dict[str, Any]:
    """Those of a call's arguments that shape its model frame, so that no fitting function can forget to pass one on.

    A fitting function gives its `locals()`, much as one in R gives its own call to `model.frame`.
    """
    return {name: arguments[name] for name in FRAME_OPTIONS if name in arguments}


def any_frame(formula: object, data: FrameLike | None, **options: object) -> Frame:
    """The model frame of a model that also takes a Dask frame. The `options` are those of `model_frame`."""
    make_frame: Callable[..., Frame] = model_frame
    if is_dask(data):
        # Dask is optional, so its layer is imported only when it is met.
        from statclf.dask.frames import partitioned_frame

        make_frame = partitioned_frame
    return make_frame(formula, data, **options)


def frame_of_classes(formula: object, data: FrameLike | None, **options: object) -> Frame:
    """`any_frame` for a classifier, whose classes may be integers that are too long for a float to tell apart."""
    frame = any_frame(formula, data, **options)
    if isinstance(frame, ModelFrame):
        return with_exact_classes(frame, data)
    response = frame.design.terms.response
    known = frame.response_numbers
    if not isinstance(response, Name) or known is None or max(known.high, -known.low) < LONG_INTEGER:
        return frame
    lazy = cast(pd.DataFrame, data)
    if response.name not in lazy.columns or lazy[response.name].dtype.kind not in "iu":
        return frame
    with holding_warnings():  # The first frame has given them.
        return any_frame(formula, lazy.astype({response.name: "category"}), **options)


def with_exact_classes(frame: ModelFrame, data: FrameLike | None) -> ModelFrame:
    """A formula reads numbers as floats, so a response that is a column of long integers is read again as classes."""
    response = frame.design.terms.response
    values = frame.response
    if not (isinstance(response, Name) and isinstance(values, np.ndarray)):
        return frame
    if max(values.max(initial=0), -values.min(initial=0)) < LONG_INTEGER:
        return frame
    table = as_data(data, "data", {response.name})
    for label, column in table.items():
        if str(label) == response.name and has_long_integers(column):
            return replace(frame, response=as_factor(column.iloc[frame.places], response.name))
    return frame


def over_new_rows(
    newdata: NewData, read: Callable[[NewData], ModelFrame], result: Callable[[ModelFrame], Result]
) -> Result:
    """The `result` for the frame that `read` makes of new rows. It is lazy where they are a Dask frame."""
    if not is_dask(newdata):
        return result(read(newdata))
    from statclf.dask.frames import over_new_partitions

    return over_new_partitions(newdata, read, result)


def is_formula_form(model: str, second: str, x: object, y: object, formula: object, **formula_only: object) -> bool:
    """Which of its two forms a call has. A mixture of them is refused."""
    if (formula is None) == (x is None) or (x is None) != (y is None):
        takes = what_it_takes(inspect.signature(getattr(statclf, model)))
        raise ArgumentError(f"{model} needs either a formula and data, or x and {second}. {takes}")
    for name, value in formula_only.items():
        if formula is None and value is not None:
            raise ArgumentError(f"{name} goes with a formula, and has no use with x and {second}.")
    return formula is not None


def as_classes_or_counts(y: Any, name: str) -> Value:
    """The `y` of a classifier that also takes a column of counts for each class."""
    if np.shape(np.array(y, dtype=object) if isinstance(y, list | tuple) else y)[1:] <= (1,):
        return as_classes(y, name)
    table = numeric_frame(y, name)
    return Matrix(table.to_numpy(), tuple(labels_of(table.columns)))


def frame_of_call(
    model: str,
    formula: object,
    data: object,
    x: MatrixLike | None,
    y: object,
    *,
    read_y: Callable[[object, str], Value] = as_classes,
    y_name: str = "y",
    keeps_sparse: bool = False,
    made_up_name: Callable[[int, int], str] = numbered_name,
    takes_dask: bool = False,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    **shared: Any,
) -> Any:
    """The model frame of either form of a call. `shared` has any of `subset`, `weights`, `offset` and `na_action`."""
    formula_only = {"data": data, "contrasts": contrasts, "functions": functions, "env": env}
    if is_formula_form(model, y_name, x, y, formula, **formula_only):
        if not takes_dask:
            refuse_dask(data, "data")
        make_frame = frame_of_classes if read_y in (as_classes, as_classes_or_counts) else any_frame
        return make_frame(formula, **formula_only, **shared)
    assert x is not None
    return matrix_frame(x, read_y(y, y_name), y_name, keeps_sparse=keeps_sparse, made_up_name=made_up_name, **shared)
