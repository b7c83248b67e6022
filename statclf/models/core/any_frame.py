"""The way from a call's arguments to a model frame, of data in memory, of a Dask frame or of `x` and `y`."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import statclf
from statclf.arguments import what_it_takes
from statclf.errors import ArgumentError
from statclf.formulas.frame import Frame, ModelFrame, model_frame
from statclf.formulas.matrix_frame import matrix_frame, numbered_name
from statclf.inputs.accepted import Contrasts, Env, FrameLike, Functions, MatrixLike, NewData
from statclf.inputs.class_labels import as_classes
from statclf.inputs.foreign import is_dask
from statclf.rlang.values import Value

Result = TypeVar("Result")


def any_frame(formula: object, data: FrameLike | None, **options: object) -> Frame:
    """The model frame of a model that also takes a Dask frame. The `options` are those of `model_frame`."""
    make_frame: Callable[..., Frame] = model_frame
    if is_dask(data):
        # Dask is optional, so its layer is imported only when it is met.
        from statclf.dask.frames import partitioned_frame

        make_frame = partitioned_frame
    return make_frame(formula, data, **options)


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
        make_frame: Callable[..., Frame] = any_frame if takes_dask else model_frame
        return make_frame(formula, **formula_only, **shared)
    assert x is not None
    return matrix_frame(x, read_y(y, y_name), y_name, keeps_sparse=keeps_sparse, made_up_name=made_up_name, **shared)
