"""The way from the arguments of a fitting function to its model frame.

A call gives either a formula and data, which may be in memory or a Dask frame, or a matrix `x` and a response `y`.
`frame_of_call` serves a model that takes both forms, and `any_frame` one that takes only a formula.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Literal, TypeAlias, TypeVar, Unpack, cast, overload

import numpy as np
import pandas as pd

from statclf.errors import ArgumentError, IncompleteCall, holding_warnings
from statclf.formulas.frame import Frame, ModelFrame, model_frame
from statclf.formulas.matrix_frame import matrix_frame, numbered_name
from statclf.formulas.options import FormulaOptions, FrameOptions
from statclf.formulas.used_rows import take_rows_of, take_rows_of_each
from statclf.inputs.accepted import FrameLike, MatrixLike, NewData
from statclf.inputs.class_labels import as_classes
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.foreign import is_dask, refuse_dask
from statclf.inputs.frames import as_data
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.precision import LONG_INTEGER, has_long_integers
from statclf.rlang.tree import Name
from statclf.rlang.values import Matrix, Value

Result = TypeVar("Result")

# From what the user gave as `y` and that argument's name, to the response as the model wants it.
ResponseReader: TypeAlias = Callable[[object, str], Value]
# From a column's place and the number of columns, to a name for a column of `x` that has none.
ColumnNamer: TypeAlias = Callable[[int, int], str]

FRAME_OPTIONS = tuple(FrameOptions.__annotations__)


def frame_options(arguments: Mapping[str, object]) -> FrameOptions:
    """Those of a call's arguments that shape its model frame, so that no fitting function can forget to pass one on.

    A fitting function gives its `locals()`, much as one in R gives its own call to `model.frame`.
    """
    return cast(FrameOptions, {name: arguments[name] for name in FRAME_OPTIONS if name in arguments})


def any_frame(formula: object, data: FrameLike | None, **options: Unpack[FormulaOptions]) -> Frame:
    """The model frame of a formula, for a model that can fit data in memory or a Dask frame."""
    if not is_dask(data):
        return model_frame(formula, data, **options)
    # Dask is optional, so its layer is imported only when it is met.
    from statclf.dask.frames import partitioned_frame

    return partitioned_frame(formula, data, **options)


def over_new_rows(
    newdata: NewData, read: Callable[[NewData], ModelFrame], result: Callable[[ModelFrame], Result]
) -> Result:
    """The `result` for the frame that `read` makes of new rows. It is lazy where they are a Dask frame."""
    if not is_dask(newdata):
        return result(read(newdata))
    from statclf.dask.frames import over_new_partitions

    return over_new_partitions(newdata, read, result)


def rows_that_count(frame: ModelFrame) -> ModelFrame:
    """The rows without those of weight zero, which as in R are no part of the fit, not even of a scaler's means."""
    if frame.weights is None or frame.weights.all():
        return frame
    kept = np.flatnonzero(frame.weights)
    variables = take_rows_of_each(frame.variables, kept)
    response = take_rows_of(frame.response, kept)
    return replace(
        frame,
        variables=variables,
        response=response,
        weights=frame.weights[kept],
        chosen=frame.labels[kept],
        complete=None,
    )


# Models that take either a formula or a matrix.


@overload
def frame_of_call(
    model: str,
    formula: object,
    data: FrameLike | None,
    x: MatrixLike | None,
    y: object,
    *,
    takes_dask: Literal[False] = False,
    read_y: ResponseReader = ...,
    y_name: str = ...,
    keeps_sparse: bool = ...,
    made_up_name: ColumnNamer = ...,
    **options: Unpack[FrameOptions],
) -> ModelFrame: ...


@overload
def frame_of_call(
    model: str,
    formula: object,
    data: FrameLike | None,
    x: MatrixLike | None,
    y: object,
    *,
    takes_dask: bool,
    read_y: ResponseReader = ...,
    y_name: str = ...,
    keeps_sparse: bool = ...,
    made_up_name: ColumnNamer = ...,
    **options: Unpack[FrameOptions],
) -> Frame: ...


def frame_of_call(
    model: str,
    formula: object,
    data: FrameLike | None,
    x: MatrixLike | None,
    y: object,
    *,
    takes_dask: bool = False,
    read_y: ResponseReader = as_classes,
    y_name: str = "y",
    keeps_sparse: bool = False,
    made_up_name: ColumnNamer = numbered_name,
    **options: Unpack[FrameOptions],
) -> Frame:
    """The model frame of either form of a call to the public function named `model`.

    A Dask frame is refused unless the model `takes_dask`. The next four arguments concern the matrix form: how to read
    `y`, what the function calls it, whether a sparse `x` stays sparse, and how to name the columns of an array.
    """
    formula_only = {name: options.get(name) for name in ("contrasts", "functions", "env")}
    if not is_formula_form(model, y_name, x, y, formula, data=data, **formula_only):
        assert x is not None
        response = read_y(y, y_name)
        return matrix_frame(x, response, y_name, keeps_sparse=keeps_sparse, made_up_name=made_up_name, **options)
    if not takes_dask:
        refuse_dask(data, "data")
    if read_y in (as_classes, as_classes_or_counts):
        return frame_of_classes(formula, data, **options)
    return any_frame(formula, data, **options)


def is_formula_form(model: str, y_name: str, x: object, y: object, formula: object, **formula_only: object) -> bool:
    """Whether a call to the public function named `model` has a formula, as opposed to `x` and `y`.

    A mixture of the two forms is refused. `formula_only` has the arguments that only a formula has a use for.
    """
    has_formula = formula is not None
    has_x = x is not None
    has_y = y is not None
    if has_formula == has_x or has_x != has_y:
        raise IncompleteCall(f"{model} needs either a formula and data, or x and {y_name}.")
    for name, value in formula_only.items():
        if value is not None and not has_formula:
            raise ArgumentError(f"{name} goes with a formula, and has no use with x and {y_name}.")
    return has_formula


def as_classes_or_counts(y: object, name: str) -> Value:
    """The `y` of a classifier that takes each row's class, or a matrix with a column of counts for each class."""
    array = np.array(y, dtype=object) if isinstance(y, list | tuple) else y
    shape = np.shape(cast(np.ndarray, array))
    is_one_column = shape[1:] <= (1,)
    if is_one_column:
        return as_classes(y, name)
    counts = numeric_frame(y, name)
    return Matrix(counts.to_numpy(), tuple(labels_of(counts.columns)))


# Classes that are long integers. A formula reads numbers as floats, in which neighbours of 16 digits become one class.


def frame_of_classes(formula: object, data: FrameLike | None, **options: Unpack[FormulaOptions]) -> Frame:
    """`any_frame` for a classifier, whose classes may be integers that are too long for a float to tell apart."""
    frame = any_frame(formula, data, **options)
    if isinstance(frame, ModelFrame):
        return with_exact_classes(frame, data)
    response = frame.design.terms.response
    numbers = frame.response_numbers
    if not isinstance(response, Name) or numbers is None or max(numbers.high, -numbers.low) < LONG_INTEGER:
        return frame
    dask_frame = cast(pd.DataFrame, data)
    if response.name not in dask_frame.columns or dask_frame[response.name].dtype.kind not in "iu":
        return frame
    with holding_warnings():  # The first frame has given them.
        return any_frame(formula, dask_frame.astype({response.name: "category"}), **options)


def with_exact_classes(frame: ModelFrame, data: FrameLike | None) -> ModelFrame:
    """The frame with its response read again from `data` as a factor, if that is a column of long integers."""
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
