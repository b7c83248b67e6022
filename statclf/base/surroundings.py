"""Find the variables of a formula that are not columns of its data.

They come from the argument `env`, or if the call has no `data`, from the caller's own variables, as in R. They are
gathered before the fit begins. Those with a value for each row become columns of the data, so that folds, pickles and
`update` need know nothing of them. The rest are constants, and stay in `env`.
"""

from collections import ChainMap
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.indexing.extracting import dollar, element1, index1
from statclf.base.indexing.subscripts import ALL
from statclf.base.values import cells_of, is_data
from statclf.errors import StatclfError, suggestion, user_frame
from statclf.formulas.formula import DOT, sides
from statclf.formulas.terms import expand
from statclf.inputs.foreign import as_pandas, is_dask, is_foreign_column, is_foreign_frame
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.labels import Positions, check_same_order, is_made_up
from statclf.inputs.snapshots import snapshot
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import BUILT_IN_NAMES, Evaluator
from statclf.rlang.parser import parse
from statclf.rlang.state import Memory
from statclf.rlang.tree import EMPTY, Expression, Member, Name, Part, Subscript, names_in, names_in_all, parts
from statclf.rownumbers import RowNumbers

# The arguments that may be R expressions.
_EXPRESSIONS = ("formula", "subset", "weights", "offset")


def with_variables(arguments: Mapping[str, Any], *, sees_caller: bool) -> dict[str, Any]:
    """The changes to a call's `data`, `env` and `formula` after which it needs no other variable.

    `sees_caller` says whether the caller's variables may be used, which is so if the user gave no data.
    """
    data = arguments.get("data")
    env = arguments.get("env")
    if not sees_caller and env is None:
        return {}
    if not isinstance(env, Mapping | None):
        raise StatclfError('env must be a dict of values by name, such as {"degree": 2}.')
    formula = arguments["formula"]
    _, right_side = sides(formula)
    has_dot = DOT in parts(right_side)
    if has_dot and data is None:
        raise StatclfError('A formula with "." needs data to say what the dot stands for.')
    columns = [] if data is None else column_names(data, "data")
    found = _values([arguments.get(name) for name in _EXPRESSIONS], columns, env or {}, sees_caller)
    if is_dask(data):
        return {"env": found}

    lengths = {name: _length(value) for name, value in found.items()}
    row_count = _count_of_rows(formula, lengths) if data is None else len(as_data(data, "data", ()))
    per_row = {name: value for name, value in found.items() if lengths[name] == row_count and not np.isscalar(value)}
    constants = {name: value for name, value in found.items() if name not in per_row}
    changes: dict[str, Any] = {"env": constants or None}
    if data is None:
        changes["data"] = _frame_of_variables(per_row)
    elif per_row:
        changes["data"] = _with_columns(as_data(data, "data"), per_row)
        if has_dot:
            # The dot is written out, so that it does not take in the new columns.
            changes["formula"] = expand(formula, columns).formula
    return changes


def complete_call(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments with the changes of `with_variables` made, for a function that does not keep its call."""
    return {**arguments, **with_variables(arguments, sees_caller=arguments.get("data") is None)}


def _frame_of_variables(variables: dict[str, Any]) -> pd.DataFrame:
    """As in R, rows that have no labels of their own are numbered from 1."""
    frame = as_data(variables, "the formula")
    return frame.set_axis(Positions(1, len(frame) + 1)) if is_made_up(frame.index) else frame


def _with_columns(frame: pd.DataFrame, variables: dict[str, Any]) -> pd.DataFrame:
    check_same_order({"data": frame, **variables})
    return pd.concat([frame, as_data(variables, "env").set_axis(frame.index)], axis=1)


def _length(value: Any) -> int:
    return 1 if np.ndim(value) == 0 else len(value)


def _count_of_rows(formula: str, lengths: dict[str, int]) -> int:
    """The length of the longest variable in the response, or failing that on the right-hand side."""
    for side in sides(formula):
        names = set() if side is None else names_in(side)
        longest = max((lengths.get(name, 0) for name in names), default=0)
        if longest > 1:
            return longest
    return 1


def _values(texts: list[object], columns: list[str], env: Mapping[str, object], sees_caller: bool) -> dict[str, Any]:
    """A snapshot of each variable that the expressions among `texts` name, unless it is one of the `columns`."""
    scopes = [env]
    if sees_caller:
        caller, _ = user_frame()
        scopes += [caller.f_locals, caller.f_globals]
    variable = partial(_look_up, scopes, sees_caller)

    trees = [parse(text) for text in texts if isinstance(text, str)]
    # The parser reads a part of a variable, such as `Auto$mpg`, as one name.
    part_names = {part.name for tree in trees for part in parts(tree) if isinstance(part, Part)}
    found = {}
    for name in sorted(names_in_all(trees) - {*columns, DOT.name}):
        is_computed = name in part_names and name not in env
        value = _part(_as_script(name), variable) if is_computed else variable(name)
        if value is not None:
            found[name] = snapshot(_plain(value))
    return found


def _look_up(scopes: list[Mapping[str, object]], sees_caller: bool, name: str) -> object:
    """The first variable of this name in the `scopes`, of which `env` is the first.

    The result is None for a name that the evaluator may know, or else will refuse as a missing column.
    """
    # Python cannot have R's dots in a name, nor its own keywords, so `x.1` is also found as `x_1` and `in` as `in_`.
    spellings = (name, name.replace(".", "_"), f"{name}_")
    for scope in scopes:
        for spelling in spellings:
            if spelling in scope and _is_variable(scope[spelling]):
                return scope[spelling]
    if name in scopes[0]:
        raise StatclfError(f"env holds only data, but '{name}' is not. Pass a function in functions={{…}}.")
    if sees_caller and name not in BUILT_IN_NAMES:
        visible = ChainMap(*map(dict, scopes))
        hint = suggestion(name, [key for key, value in visible.items() if _is_variable(value)])
        raise StatclfError(f"There is no variable '{name}'.{hint} For a frame's column, pass the frame as data.")
    return None


def _is_variable(value: object) -> bool:
    """Whether the value is data, as opposed to a function, a module or a fit."""
    return (value is not None and is_data(value)) or is_foreign_frame(value) or is_foreign_column(value)


def _plain(value: object) -> object:
    """The value in a type of Python, NumPy or pandas, which a frame can take as a column."""
    value = as_pandas(value)
    if isinstance(value, RowNumbers):
        return value.to_numpy()
    is_plain = np.isscalar(value) or isinstance(value, pd.Series | pd.DataFrame | np.ndarray | list)
    return value if is_plain else cells_of(value).values


# Parts of variables, such as `Auto$mpg` and `y[train]`.


def _as_script(name: str) -> Expression:
    """The tree of a part's name. Unlike the parser of formulas, that of scripts takes `Auto$mpg` apart."""
    from statclf.rlang.script import parse_script

    return parse_script(name).statements[0].expression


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
    """The value of what stands in the brackets of a part, which may itself have parts."""
    if node == EMPTY:
        return ALL
    tree = parse(deparse(node))
    values = {name: _part(_as_script(name), variable) for name in names_in(tree)}
    memory = Memory.of(None, {name: _plain(value) for name, value in values.items() if value is not None})
    return Evaluator(pd.DataFrame(), memory).value(tree)
