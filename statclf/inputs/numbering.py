"""Whether a verb numbers the rows of its result from 1, as R does, or from 0, as pandas does."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import pandas as pd

from statclf.printing.cells import counts_from_zero

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def keeps_first_label(verb: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Where the verb's frame is numbered from 0, so is its result.

    pandas pairs by label, so a column that is numbered from 1 would move down a row if it were put back in that frame.
    """

    @functools.wraps(verb)
    def numbered(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        result = verb(*args, **kwargs)
        given = args[0] if args else None
        is_from_zero = isinstance(given, pd.DataFrame) and len(given) > 0 and counts_from_zero(given.index)
        if is_from_zero and isinstance(result, pd.DataFrame) and result.index.equals(pd.RangeIndex(1, len(result) + 1)):
            result.index = pd.RangeIndex(len(result))
        return result

    return numbered
