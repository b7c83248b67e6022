"""Find the rows from which `impute` learns, which are exactly those that the fit uses.

Other transforms learn from all the rows of the data, as in R. But `impute(x)` decides what a row holds, so a row that
is outside the subset, is dropped for another missing value or has the weight zero must have no say in it. The value
that it learns is its *fill* (see `rlang/fills.py`).
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, give_warnings, holding_warnings, listing, warn
from statclf.formulas.request import Request
from statclf.formulas.used_rows import UsedRows, chosen_rows, take_rows_of, undefined_rows
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import Evaluator, imputing_calls
from statclf.rlang.state import Memory
from statclf.rlang.tree import Expression, Invocation, Name, children
from statclf.rlang.values import missing

# Two attempts are enough unless a fill itself decides whether rows are complete, as it can in log(impute(x) - z).
_MOST_ATTEMPTS = 10


def evaluated_rows(request: Request, table: pd.DataFrame, memory: Memory, every_name: Collection[str]) -> UsedRows:
    """The variables of a fit in its rows. What they have learnt is in the `memory` of the result's evaluator.

    Which rows are complete is known only once the variables have been evaluated, for which the fills are needed. So
    these are learnt from the whole subset at first, and then again from the rows that prove to be used.
    """
    calls = imputing_calls(request.expressions, memory)
    if not calls:
        return UsedRows(request, Evaluator(table, memory, every_name=every_name))
    _check_calls(calls, request, memory)
    with holding_warnings():  # The attempts below give them.
        chosen = chosen_rows(request.subset, Evaluator(table, memory.copy(), every_name=every_name))
    if chosen is not None and not len(chosen):
        raise StatclfError("No rows are left: subset selects none.")
    assumed = count_uses(chosen, None, len(table))
    for _ in range(_MOST_ATTEMPTS):
        with holding_warnings() as held:
            rows = UsedRows(request, Evaluator(table, memory.copy(), every_name=every_name, times_used=assumed))
        found = count_uses(rows.used, rows.weights, len(table))
        # A fit that is left with no rows is refused later, by a message that says why.
        if np.array_equal(found, assumed) or not found.any():
            give_warnings(held)
            _warn_of_undefined(calls, rows)
            return rows
        assumed = found
    raise StatclfError(
        f"The fill of {listing(map(deparse, calls))} changes which rows are complete, and those rows change the fill. "
        "Put impute around the whole term, as in impute(log(x - z))."
    )


def count_uses(places: np.ndarray | None, weights: np.ndarray | None, row_count: int) -> np.ndarray:
    """How often each row of the data is among those at `places` that have a weight. None stands for all, once each."""
    if places is None:
        places = np.arange(row_count)
    if weights is not None:
        places = places[weights != 0]
    return np.bincount(places, minlength=row_count)


def _check_calls(calls: list[Invocation], request: Request, memory: Memory) -> None:
    for call in calls:
        if len(call.arguments) > 1:
            raise StatclfError(
                f"In {deparse(call)}: impute takes one variable, and fills it with its median or commonest level. "
                "For a value of your own, write ifelse(is.na(x), 0, x)."
            )
    response = request.terms.response
    if response is not None and imputing_calls([response], memory):
        raise StatclfError(
            f"The response {deparse(response)} cannot be imputed, since the model would be fitted to outcomes that "
            "nobody observed. Write it without impute, and the rows that lack it are dropped."
        )
    for name, argument in (("subset", request.subset), ("weights", request.weights)):
        if isinstance(argument, Expression) and imputing_calls([argument], memory):
            raise StatclfError(
                f"impute cannot be used in {name}, which decides the rows that it learns from. "
                "Say there what a missing value means, with is.na(x)."
            )


def _warn_of_undefined(calls: list[Invocation], rows: UsedRows) -> None:
    """In `impute(log(x))` the log of a negative number is filled like a missing value, which may hide a slip."""
    for call in calls:
        [argument] = children(call)
        if isinstance(argument, Name):
            continue
        with holding_warnings():  # The first evaluation has given them.
            gaps = take_rows_of(missing(rows.evaluator.per_row(argument)), rows.used)
        is_undefined = undefined_rows(argument, gaps, rows.evaluator, rows.used)
        if is_undefined.any():
            label = deparse(argument)
            where = listing(rows.labels[is_undefined])
            warn(f"{label} is undefined (NaN) in row {where}. Those rows are filled as missing.", about=label)
