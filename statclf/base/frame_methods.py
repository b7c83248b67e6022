"""R's methods that scripts call by their full names, to be sure of getting a frame."""

import pandas as pd

from statclf.base.binding import rbind
from statclf.base.frames import data_frame
from statclf.base.values import Cells, cells_of, is_data, is_frame, matrix_cells
from statclf.errors import StatclfError, UnsupportedError
from statclf.inputs.foreign import as_pandas
from statclf.rlang.kinds import Kind
from statclf.rlang.records import r_function


@r_function("base::as.data.frame.matrix", returns=Kind("frame", may_be_tibble=False, groups=()))
def as_data_frame_matrix(x: object) -> pd.DataFrame:
    """A table of two ways, or a matrix, as a frame with the same rows and columns."""
    cells = matrix_cells(x)
    if cells.ndim != 2:
        raise StatclfError("as_data_frame_matrix takes a matrix, or a table of two ways.")
    rows = cells.names_along(0)
    columns = cells.names_along(1)
    values = pd.DataFrame(Cells(cells.values, dim=cells.dim).to_matrix()).infer_objects()
    values.index = pd.RangeIndex(1, len(values) + 1) if rows is None else pd.Index(cells.texts_along(0))
    numbered = [f"V{at}" for at in range(1, cells.shape[1] + 1)]
    return values.set_axis(numbered if columns is None else cells.texts_along(1), axis=1)


@r_function("base::cbind.data.frame", returns=Kind("frame", may_repeat_names=True))
def cbind_data_frame(*columns: object, **named: object) -> pd.DataFrame:
    """`cbind` that always gives a frame, in which each column keeps its kind and its name."""
    return data_frame(*columns, check_names=False, like_r=True, **named)  # type: ignore[arg-type]


@r_function("base::rbind.data.frame", returns=Kind("frame", may_repeat_names=True))
def rbind_data_frame(*rows: object, **named: object) -> pd.DataFrame:
    """`rbind` of frames, or of lists with names, which always gives a frame."""
    rows = tuple(map(_list_as_frame, rows))
    named = {name: _list_as_frame(each) for name, each in named.items()}
    if not is_frame(as_pandas(next(iter([*rows, *named.values()]), None))):
        raise UnsupportedError("statclf's rbind_data_frame needs a frame or a list with names first.")
    return rbind(*rows, like_r=True, **named)  # type: ignore[arg-type]


def _list_as_frame(row: object) -> object:
    if not is_data(row) or is_frame(as_pandas(row)) or not (cells := cells_of(row)).is_list or cells.names is None:
        return row
    return data_frame(row, check_names=False, like_r=True)
