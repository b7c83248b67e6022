"""A formula's variables as plain vectors, for the plots and tests that take a formula but build no model matrix."""

import numpy as np
import pandas as pd

from statclf.base.surroundings import complete_call
from statclf.errors import StatclfError
from statclf.formulas.formula import sides
from statclf.formulas.request import read_request
from statclf.formulas.terms import Terms
from statclf.formulas.used_rows import chosen_rows, take_rows_of
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.vectors import Vector
from statclf.internal import internal_dataclass
from statclf.rlang.deparser import deparse, plain_name
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.kinds import TEXTS
from statclf.rlang.records import r_function
from statclf.rlang.tree import Expression
from statclf.rlang.values import Matrix, plain


@internal_dataclass()
class FormulaVariables:
    """The vectors on each side by name, with their missing values. A matrix gives a vector for each column."""

    left: dict[str, Vector]
    right: dict[str, Vector]
    rows: np.ndarray | None  # where the rows of the subset stand in the data; None for all
    data_length: int


def is_formula(value: object) -> bool:
    return isinstance(value, str) and "~" in value


def formula_variables(
    formula: str, data: object, subset: object = None, *, keeps_dates: bool = False
) -> FormulaVariables:
    given = complete_call({"formula": formula, "data": data, "subset": subset})
    data = given["data"]
    request, memory = read_request(**given, needs_response=False)
    table = as_data(data, "data", request.names)
    if not len(table):
        raise StatclfError("The data has no rows.")
    evaluator = Evaluator(table, memory, every_name=column_names(data, "data"))
    rows = chosen_rows(request.subset, evaluator)
    terms = request.terms
    left = _vectors([terms.response] if terms.response else [], evaluator, rows, keeps_dates)
    right = _vectors([terms.variables[label] for label in terms.predictors], evaluator, rows, keeps_dates)
    return FormulaVariables(left, right, rows, len(table))


def _vectors(
    variables: list[Expression], evaluator: Evaluator, rows: np.ndarray | None, keeps_dates: bool
) -> dict[str, Vector]:
    vectors = {}
    for variable in variables:
        name = plain_name(variable)
        value = take_rows_of(evaluator.per_row(variable, keeps_dates=keeps_dates), rows)
        if isinstance(value, Matrix) and len(value.names) > 1:
            stem = "" if name.startswith("cbind(") and all(value.names) else name
            vectors.update({stem + part: column for part, column in zip(value.names, value.values.T, strict=True)})
        else:
            vectors[name] = (
                value if isinstance(value, pd.arrays.DatetimeArray | pd.arrays.TimedeltaArray) else plain(value)
            )
    return vectors


@r_function(returns=TEXTS)
def formula_parts(formula: str | Terms) -> np.ndarray:
    """The tilde, any response and the right-hand side, each as text.

    R: `as.character` of a formula.

    >>> rprint(formula_parts("y ~ a + b"))
    [1] "~"     "y"     "a + b"
    """
    written = sides(formula.formula if isinstance(formula, Terms) else formula)
    return np.array(["~", *(deparse(side) for side in written if side is not None)], dtype=object)
