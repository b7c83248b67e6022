"""reshape2's `melt`, the forerunner of tidyr's `gather`."""

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.row_labels import automatic_labels
from statclf.base.tibbles import marked
from statclf.base.values import Cells, cells_of, is_frame, name_texts
from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.packages.dplyr.frames import Frame, checked_frame, column
from statclf.packages.dplyr.selection import selected_names
from statclf.packages.tibble.making import Columns, new_tibble
from statclf.packages.tidyr.frames import converted
from statclf.packages.tidyr.longer import loosely_combined, stacked_frame
from statclf.rlang.kinds import Kind, Labels
from statclf.rlang.records import tidyverse_function


@tidyverse_function("reshape2::melt", returns=Kind("frame", labels=Labels.NUMBERS, may_be_tibble=False, groups=()))
def melt(
    data: object,
    id_vars: object = None,
    measure_vars: object = None,
    variable_name: str = "variable",
    *,
    na_rm: bool = False,
    value_name: str = "value",
    varnames: object = None,
) -> Frame:
    """A frame with a row for each value of a frame's `measure_vars`, or for each cell of a matrix or table.

    Columns are given by name or position. By default, text and factors are the `id_vars`, and the others are measured.
    `varnames` names the columns that get the labels of a matrix.
    """
    data = as_pandas(data)
    if is_frame(data):
        columns = _of_frame(checked_frame(data, "melt"), id_vars, measure_vars, variable_name, value_name)
    else:
        columns = _of_matrix(cells_of(data, "data"), id_vars if varnames is None else varnames, value_name)
    result = marked(new_tibble(columns), is_tibble=False)
    return result[result[value_name].notna()] if as_flag(na_rm, "na_rm") else result


def _of_frame(frame: Frame, id_vars: object, measure_vars: object, variable_name: str, value_name: str) -> Columns:
    if id_vars is not None:
        ids = selected_names(frame, id_vars)
    elif measure_vars is not None:
        ids = list(frame.columns.drop(selected_names(frame, measure_vars)))
    else:
        ids = [name for name in frame.columns if column(frame, name).kind in ("character", "factor", "logical")]
    names = list(frame.columns.drop(ids)) if measure_vars is None else selected_names(frame, measure_vars)
    if not names:
        raise StatclfError("No column is left to be measured. Name some in measure_vars.")
    keys = {variable_name: Cells(pd.Categorical(names, names))}
    return stacked_frame(frame, ids, keys, {value_name: loosely_combined(frame, names)}, by_row=False, drops_na=False)


def _of_matrix(cells: Cells, varnames: object, value_name: str) -> Columns:
    if cells.is_list or cells.dim is None:
        raise StatclfError("melt needs a data frame, a matrix or a table.")
    names = (cells.headings or [""] * cells.ndim) if varnames is None else cells_of(varnames, "varnames").texts()
    if len(names) != cells.ndim:
        raise StatclfError(f"varnames must have {cells.ndim} names, one for each dimension.")
    columns: Columns = []
    for axis, places in enumerate(np.indices(cells.dim)):
        own = cells.names_along(axis)
        labels = converted(Cells(name_texts(automatic_labels(cells.dim[axis]) if own is None else own)), "A label")
        values = (
            pd.Categorical.from_codes(*pd.factorize(labels.values)) if labels.kind == "character" else labels.values
        )
        columns.append((names[axis] or f"Var{axis + 1}", values[places.ravel(order="F")]))
    return [*columns, (value_name, cells.values)]
