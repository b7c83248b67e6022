"""A formula's variables that are not columns of its data: those of `env`, or with no data the caller's own."""

from collections import ChainMap
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.indexing.extracting import dollar, element1, index1
from statclf.base.indexing.subscripts import ALL
from statclf.base.values import cells_of, is_data
from statclf.errors import StatclfError, suggestion, user_frame
from statclf.formulas.formula import DOT, names_in_texts, sides
from statclf.formulas.terms import expand
from statclf.inputs.foreign import as_pandas, is_dask, is_foreign_column, is_foreign_frame
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.labels import Positions, check_same_order, is_made_up
from statclf.inputs.snapshots import snapshot
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import BUILT_IN_NAMES, Evaluator
from statclf.rlang.parser import parse
from statclf.rlang.script import parse_script
from statclf.rlang.state import Memory
from statclf.rlang.tree import EMPTY, Expression, Member, Name, Part, Subscript, names_in, parts
from statclf.rownumbers import RowNumbers

_EXPRESSIONS = ("formula", "subset", "weights", "offset")


def with_variables(arguments: Mapping[str, Any], *, sees_caller: bool) -> dict[str, Any]:
    """The changes to a call's `data`, `env` and `formula` after which it needs nothing else.

    What has a value for each row joins the data, so that folds and subsets take its rows too. The rest stays in `env`.
    """
    data = arguments.get("data")
    env = arguments.get("env")
    if not sees_caller and env is None:
        return {}
    if not isinstance(env, Mapping | None):
        raise StatclfError('env must be a dict of values by name, such as {"degree": 2}.')
    formula = arguments["formula"]
    has_dot = DOT in parts(sides(formula)[1])
    if has_dot and data is None:
        raise StatclfError('A formula with "." needs data to say what the dot stands for.')
    columns = [] if data is None else column_names(data, "data")
    found = _values([arguments.get(name) for name in _EXPRESSIONS], columns, env or {}, sees_caller)
    if is_dask(data):
        return {"env": found}
    lengths = {name: _length(value) for name, value in found.items()}
    count = _count_of_rows(formula, lengths) if data is None else len(as_data(data, "data", ()))
    per_row = {name: value for name, value in found.items() if lengths[name] == count and not np.isscalar(value)}
    changes: dict[str, Any] = {"env": {name: value for name, value in found.items() if name not in per_row} or None}
    if data is None:
        frame = as_data(per_row, "the formula")
        changes["data"] = frame.set_axis(Positions(1, len(frame) + 1)) if is_made_up(frame.index) else frame
    elif per_row:
        frame = as_data(data, "data")
        check_same_order({"data": frame, **per_row})
        changes["data"] = pd.concat([frame, as_data(per_row, "env").set_axis(frame.index)], axis=1)
        if has_dot:
            changes["formula"] = expand(formula, columns).formula
    return changes


def complete_call(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """For a function that keeps no call: its arguments, with all the variables of its formula."""
    return {**arguments, **with_variables(arguments, sees_caller=arguments.get("data") is None)}


def _length(value: Any) -> int:
    return 1 if np.ndim(value) == 0 else len(value)


def _count_of_rows(formula: str, lengths: dict[str, int]) -> int:
    """The length of the longest variable. Those of the response come first, since a subset may be longer."""
    for side in filter(None, sides(formula)):
        if (longest := max((lengths.get(name, 0) for name in names_in(side)), default=0)) > 1:
            return longest
    return 1


def _values(texts: list[object], columns: list[str], env: Mapping[str, object], sees_caller: bool) -> dict[str, Any]:
    frame, _ = user_frame()
    scope = ChainMap(dict(env), *([frame.f_locals, frame.f_globals] if sees_caller else []))

    def variable(name: str) -> object:
        """Python cannot have R's dots in a name, so `x.1` is also found as `x_1`."""
        spellings = name, name.replace(".", "_"), f"{name}_"
        found = (each[key] for each in scope.maps for key in spellings if key in each)
        value = next(filter(_is_variable, found), None)
        if value is None and name in env:
            raise StatclfError(f"env holds only data, but '{name}' is not. Pass a function in functions={{…}}.")
        if value is None and sees_caller and name not in BUILT_IN_NAMES:
            hint = suggestion(name, [key for key, each in scope.items() if _is_variable(each)])
            raise StatclfError(f"There is no variable '{name}'.{hint} For a frame's column, pass the frame as data.")
        return value

    trees = [parse(text) for text in texts if isinstance(text, str)]
    compound = {part.name for tree in trees for part in parts(tree) if isinstance(part, Part)}
    found = {}
    for name in sorted(names_in_texts(*texts) - {*columns, "."}):
        is_computed = name in compound and name not in env
        value = _part(parse_script(name).statements[0].expression, variable) if is_computed else variable(name)
        if value is not None:
            found[name] = snapshot(_plain(value))
    return found


def _is_variable(value: object) -> bool:
    return is_data(value) and value is not None or is_foreign_frame(value) or is_foreign_column(value)


def _plain(value: object) -> object:
    """A matrix stays one, and a matrix of one column is a vector."""
    value = as_pandas(value)
    if isinstance(value, RowNumbers):
        return value.to_numpy()
    is_plain = np.isscalar(value) or isinstance(value, pd.Series | pd.DataFrame | np.ndarray | list)
    return value if is_plain else cells_of(value).values


def _part(node: Expression, variable: Callable[[str], object]) -> object:
    """The value of `Auto$mpg` or `y[train]`, or None if its variable is not to be seen."""
    match node:
        case Name(name):
            return variable(name)
        case Member(target, name):
            return dollar(_part(target, variable), name)
        case Subscript(target, arguments, is_double) if all(key is None for key, _ in arguments):
            whole = _part(target, variable)
            subscripts = [] if whole is None else [_subscript(each, variable) for _, each in arguments]
            return element1(whole, *subscripts) if is_double else index1(whole, *subscripts)
    raise StatclfError(f"A formula cannot take the part {deparse(node)}. Give it a name of its own first.")


def _subscript(node: Expression, variable: Callable[[str], object]) -> object:
    if node == EMPTY:
        return ALL
    tree = parse(deparse(node))
    values = {name: _part(parse_script(name).statements[0].expression, variable) for name in names_in(tree)}
    memory = Memory.of(None, {name: _plain(value) for name, value in values.items() if value is not None})
    return Evaluator(pd.DataFrame(), memory).value(tree)
