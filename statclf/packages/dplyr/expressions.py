"""The values of an expression for each group of a frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.values import Cells, is_callable, is_frame
from statclf.errors import StatclfError, brief
from statclf.inputs.labels import check_same_order
from statclf.packages.dplyr.across import Across
from statclf.packages.dplyr.frames import Expression, Frame, column, position_of
from statclf.packages.dplyr.groups import Groups


def values_by_column(
    name: str, expression: object, parts: Sequence[Any], whole: Frame, keys: Sequence[str]
) -> dict[str, list[object]]:
    """The columns that one argument of `mutate` or `summarise` makes, each as its values for the parts.

    An argument with no name is a column's name, or gives a frame of several columns.
    """
    if not name and isinstance(expression, str):
        position = position_of(whole, expression)
        return {expression: [part[whole.columns[position]] for part in parts]}
    if not name and isinstance(expression, Across):
        return {new: _values(each, parts) for new, each in expression.expressions(whole, keys).items()}
    check_same_order({"the frame": whole, f"'{name}'": expression})
    values = _values(expression, parts)
    if name:
        return {name: values}
    frames: list[Any] = values
    if not all(is_frame(each) and each.columns.equals(frames[0].columns) for each in frames):
        raise StatclfError(f"A new column needs a name, as in total=lambda d: …. This has none: {brief(values[0])}.")
    return {str(new): [each[new] for each in frames] for new in frames[0].columns}


def _values(expression: object, parts: Sequence[Any]) -> list[object]:
    if not is_callable(expression):
        return [expression] * len(parts)
    return [computed_for(part, expression) for part in parts]


def computed_for(rows: Any, expression: Expression) -> object:
    """A typed 1 is a double, as in R, but a whole number that is computed, such as a count, is an integer."""
    value = expression(rows)
    if isinstance(value, pd.Series) and len(value) == len(rows) > 1:
        check_same_order({"the frame": rows, "the function's result": value})
    return np.int64(value) if type(value) is int else value


def row_values(expression: object, frame: Frame, groups: Groups, name: str) -> Cells:
    """One value for each row of the frame, from a column's name, a function of a group, or a vector."""
    if isinstance(expression, str):
        return column(frame, expression)
    check_same_order({"the frame": frame, name: expression})
    return groups.for_each_row(_values(expression, list(groups.parts(frame))), name)
