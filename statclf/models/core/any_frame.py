"""Where data in memory and a Dask frame part ways. Dask is optional, so its layer is imported only when it is met."""

from collections.abc import Callable
from typing import TypeVar

from statclf.formulas.frame import Frame, ModelFrame, model_frame
from statclf.inputs.accepted import FrameLike
from statclf.inputs.foreign import is_dask

Result = TypeVar("Result")


def any_frame(formula: object, data: FrameLike | None, **options: object) -> Frame:
    """The model frame of a model that also takes a Dask frame. The `options` are those of `model_frame`."""
    make_frame: Callable[..., Frame] = model_frame
    if is_dask(data):
        from statclf.dask.frames import partitioned_frame

        make_frame = partitioned_frame
    return make_frame(formula, data, **options)


def over_new_rows(
    newdata: FrameLike, read: Callable[[FrameLike], ModelFrame], result: Callable[[ModelFrame], Result]
) -> Result:
    """The `result` for the frame that `read` makes of new rows. It is lazy where they are a Dask frame."""
    if not is_dask(newdata):
        return result(read(newdata))
    from statclf.dask.frames import over_new_partitions

    return over_new_partitions(newdata, read, result)
