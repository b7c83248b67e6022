"""R's ways of giving x and y: two vectors, one vector, a matrix, a list or a formula."""

import ast
import linecache
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from statclf.base.formula_variables import FormulaVariables, formula_variables, is_formula
from statclf.errors import StatclfError, user_frame
from statclf.inputs.caller import argument_name
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import are_names, as_matrix
from statclf.inputs.results import as_plain
from statclf.inputs.vectors import Vector, as_vector, check_lengths
from statclf.plots.canvas import shortened
from statclf.plots.graphics.values import as_places, is_matrix
from statclf.rlang.values import recycled

_LONGEST_LABEL = 60


@dataclass(frozen=True)
class Coordinates:
    x: Vector
    y: Vector
    xlab: str = ""
    ylab: str = ""
    rows: np.ndarray | None = None  # where the points stand in a formula's data
    data_length: int | None = None
    dated: str = ""  # the axes, "x" or "y", whose numbers are days since 1970

    def numbers(self) -> tuple[np.ndarray, np.ndarray]:
        """The places on the axes, where a factor's levels stand at 1, 2, 3…"""
        return as_places(self.x, "x"), as_places(self.y, "y")


def read_coordinates(function: str, x: object, y: object, data: object = None, subset: object = None) -> Coordinates:
    """The points that the first two arguments of `function` give."""
    if is_formula(x):
        first, *others = formula_coordinates(formula_variables(str(x), y if data is None else data, subset))
        if others:
            raise StatclfError(f'{function}() takes a formula with one variable on each side, as in "y ~ x".')
        return first
    if data is not None or subset is not None:
        raise StatclfError(f'data and subset go with a formula, as in {function}("y ~ x", data=d).')
    xlab = label_of(x, function, 0, "x")
    x = as_pandas(as_plain(x))
    if y is not None:
        across = _with_days(x, "x")
        up = _with_days(y, "y")
        # Only what is added to a plot may pair one value with many, as R's text(1, heights, labels) does.
        if function != "plot" and 1 in (len(across), len(up)):
            across, up = recycled(across, up)
        check_lengths({"x": len(across), "y": len(up)})
        check_same_order({"x": x, "y": y})
        dated = "x" * _is_dated(x) + "y" * _is_dated(y)
        return Coordinates(across, up, xlab, label_of(y, function, 1, "y"), dated=dated)
    if isinstance(x, Mapping):
        if not {"x", "y"} <= set(x):
            raise StatclfError(f"A list for {function}() must have the parts x and y.")
        check_lengths({name: len(as_vector(x[name], name)) for name in "xy"})
        return Coordinates(as_vector(x["x"], "x"), as_vector(x["y"], "y"), "x", "y")
    if is_matrix(x):
        frame = as_matrix(x, "x")
        names = frame.columns[:2] if are_names(frame.columns) else (f"{xlab}[,1]", f"{xlab}[,2]")
        across, up = labels_of(names)
        return Coordinates(as_vector(frame.iloc[:, 0], "x"), as_vector(frame.iloc[:, 1], "y"), across, up)
    values = as_vector(x, "x")
    return Coordinates(np.arange(1.0, len(values) + 1), values, "Index", xlab)


def _is_dated(values: object) -> bool:
    return isinstance(values, pd.Timestamp) or pd.api.types.is_datetime64_dtype(getattr(values, "dtype", None))


def _with_days(values: object, name: str) -> Vector:
    """R and matplotlib both place a date at its number of days since 1970."""
    if not _is_dated(values):
        return as_vector(values, name)
    return ((pd.Series(values) - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy(float)


def formula_coordinates(found: FormulaVariables) -> list[Coordinates]:
    """The response against each variable on the right. "~ x + y" is y against x."""
    across = dict(found.right)
    if len(found.left) == 1:
        [(ylab, y)] = found.left.items()
        across = across or {"Index": np.arange(1.0, len(y) + 1)}
    elif not found.left and len(across) == 2:
        ylab, y = across.popitem()
    else:
        raise StatclfError('Write the formula as "y ~ x", with one variable on the left.')
    return [Coordinates(x, y, xlab, ylab, found.rows, found.data_length) for xlab, x in across.items()]


def label_of(value: object, function: str, position: int, keyword: str) -> str:
    """What the user typed for an argument, which R shows on the axis. Failing that, the value's name.

    The text comes first because `log(Auto.mpg)` keeps the name "mpg", which would label the axis wrongly.
    """
    if isinstance(value, pd.DataFrame) and value.shape[1] == 1 and isinstance(value.columns[0], str):
        return value.columns[0]
    return shortened(_typed_text(function, position, keyword) or argument_name(value) or keyword, _LONGEST_LABEL)


def _typed_text(function: str, position: int, keyword: str) -> str | None:
    """An argument's source in the user's call of `function`. Scripts and notebooks have source; some prompts don't."""
    frame, _ = user_frame()
    first, last, start, end = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    if first is None or last is None:
        return None
    lines = [line.encode() for line in linecache.getlines(frame.f_code.co_filename)[first - 1 : last]]
    if not lines:
        return None
    lines[-1] = lines[-1][:end]
    try:
        call = ast.parse(b"".join(lines)[start:], mode="eval").body
    except (SyntaxError, ValueError):
        return None
    if not isinstance(call, ast.Call) or ast.unparse(call.func).rpartition(".")[2] != function:
        return None
    if any(isinstance(each, ast.Starred) for each in call.args):
        return None
    typed = [each.value for each in call.keywords if each.arg == keyword] or call.args[position : position + 1]
    return ast.unparse(typed[0]) if typed else None
