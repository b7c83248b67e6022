"""`tuneRF`, which searches for a random forest's `mtry` by its out-of-bag error, and draws what it found."""

import math
from dataclasses import replace
from typing import Any, Literal, overload

import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.vectors import as_number
from statclf.models.forests.forest_fit import RandomForest
from statclf.models.forests.port_rules import FOREST, OTHER_DRAWS
from statclf.models.forests.random_forest import randomForest
from statclf.plots.canvas import name_ticks
from statclf.plots.graphics.panel import Panel
from statclf.plots.graphics.scatter import lines
from statclf.printing.matrices import marked_as_matrix
from statclf.printing.numbers import format_number, r_round
from statclf.rlang.kinds import NAMED_MATRIX, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given


def _kind_of_result(given: Given) -> Kind:
    if given["doBest"].value is True:
        return FOREST
    return replace(Kind() if "doBest" in given else NAMED_MATRIX, values_differ=FOREST.values_differ)


@overload
def tuneRF(
    x: MatrixLike,
    y: VectorLike,
    mtryStart: float | None = None,
    ntreeTry: float = 50,
    stepFactor: float = 2,
    improve: float = 0.05,
    trace: bool = True,
    plot: bool = True,
    doBest: Literal[False] = False,
    **arguments: object,
) -> pd.DataFrame: ...
@overload
def tuneRF(
    x: MatrixLike,
    y: VectorLike,
    mtryStart: float | None = None,
    ntreeTry: float = 50,
    stepFactor: float = 2,
    improve: float = 0.05,
    trace: bool = True,
    plot: bool = True,
    *,
    doBest: Literal[True],
    **arguments: object,
) -> RandomForest: ...
@r_function("randomForest::tuneRF", returns=_kind_of_result, traits=Trait.NEEDS_ROWS | Trait.DRAWS, note=OTHER_DRAWS)
def tuneRF(
    x: MatrixLike,
    y: VectorLike,
    mtryStart: float | None = None,
    ntreeTry: float = 50,
    stepFactor: float = 2,
    improve: float = 0.05,
    trace: bool = True,
    plot: bool = True,
    doBest: bool = False,
    **arguments: Any,
) -> pd.DataFrame | RandomForest:
    """Search for the `mtry` at which a random forest of `ntreeTry` trees has the least out-of-bag error.

    From `mtryStart`, it divides by `stepFactor`, and then multiplies, as long as the error falls by the share
    `improve`. The result has each `mtry` with its `OOBError`, or with `doBest` is the forest at the best. Other
    arguments go to `randomForest`.

    >>> cars = data("mtcars")
    >>> tuneRF(cars[["wt", "hp"]], cars.mpg, ntreeTry=10, trace=False, plot=False)["mtry"].tolist()
    [1.0, 2.0]
    """
    step = as_number(stepFactor, "stepFactor")
    if step <= 0:
        raise StatclfError(f"stepFactor must be positive, not {step:g}.")
    least_gain = as_number(improve, "improve", 0)
    report = print if as_flag(trace, "trace") else _say_nothing
    is_drawn = as_flag(plot, "plot")
    gives_forest = as_flag(doBest, "doBest")
    if "mtry" in arguments:
        raise StatclfError("tuneRF searches for mtry. Give mtryStart for the value that it starts from.")
    if "ntree" in arguments and not gives_forest:
        raise StatclfError("ntree is for the forest that doBest=True returns. Give ntreeTry for those of the search.")

    of_trials: dict[str, Any] = arguments | {"ntree": ntreeTry}
    first = randomForest(x, y, mtry=mtryStart, **of_trials)
    errors = {first.mtry: _error_of(first)}
    report(f"mtry = {first.mtry}  {_error_text(first)} ")
    variable_count = len(first.importance)
    best = errors[first.mtry]
    for direction in ("left", "right"):
        report(f"Searching {direction} ...")
        mtry = first.mtry
        while (mtry := _next_mtry(mtry, step, direction, variable_count)) not in errors:
            forest = first.update(mtry=mtry)
            errors[mtry] = _error_of(forest)
            gain = 1 - errors[mtry] / best if best else 0.0
            report(f"mtry = {mtry} \t{_error_text(forest)} \n{format_number(gain)} {format_number(least_gain)} ")
            if not gain > least_gain:
                break
            best = errors[mtry]

    found = pd.Series(errors).sort_index()
    if is_drawn:
        _draw(found)
    if gives_forest:
        return randomForest(x, y, mtry=found.idxmin(), **arguments)
    labels = [f"{mtry}.OOB" if first.type == "classification" else str(mtry) for mtry in found.index]
    return marked_as_matrix(pd.DataFrame({"mtry": found.index, "OOBError": found.to_numpy()}, labels, dtype=float))


def _say_nothing(line: str) -> None:
    """Stand in for `print` where there is no trace."""


def _next_mtry(mtry: int, step: float, direction: str, variable_count: int) -> int:
    """The value after `mtry`, kept within range. With a step below 1, as in R, the search to the left goes upwards."""
    if direction == "left":
        return math.ceil(min(mtry / step, variable_count))
    return max(math.floor(min(mtry * step, variable_count)), 1)


def _error_of(forest: RandomForest) -> float:
    return float(forest.mse[-1] if forest.type == "regression" else forest.err_rate.iloc[-1, 0])


def _error_text(forest: RandomForest) -> str:
    error = _error_of(forest)
    shown = format_number(error) if forest.type == "regression" else f"{format_number(r_round(100 * error, 2))}%"
    return f"OOB error = {shown}"


def _draw(errors: pd.Series) -> None:
    mtry = errors.index.to_numpy()
    ax = Panel.of("tuneRF", {"log": "x"}).start(mtry, errors.to_numpy(), xlab="mtry", ylab="OOB Error")
    lines(mtry, errors.to_numpy(), type="o", ax=ax)
    name_ticks(ax.xaxis, list(map(str, mtry)), mtry)
    ax.minorticks_off()
