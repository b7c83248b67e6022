"""`ecdf`: the empirical distribution function of a sample.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

import numpy as np

from statclf.base.values import Cells, RValue, numbers_of
from statclf.errors import StatclfError
from statclf.inputs.accepted import VectorLike
from statclf.inputs.caller import argument_name
from statclf.printing.printout import Printout
from statclf.rlang.kinds import FUNCTION
from statclf.rlang.records import Trait, r_function

# A printout with more knots than this shows only the first three and the last two, as R's does.
_MOST_KNOTS_SHOWN = 5


class Ecdf(Printout):
    """A function that gives the share of the sample at or below each value. It steps up at its `knots`."""

    def __init__(self, values: np.ndarray, data_name: str) -> None:
        self.knots, counts = np.unique(values, return_counts=True)
        self.data_name = data_name
        self._heights = np.append(0, np.cumsum(counts) / len(values))

    def __call__(self, v: VectorLike | float) -> RValue:
        values = numbers_of(v, "v")
        heights = self._heights[np.searchsorted(self.knots, values, "right")]
        return Cells(np.where(np.isnan(values), np.nan, heights)).to_result()

    def __repr__(self) -> str:
        if len(self.knots) <= _MOST_KNOTS_SHOWN:
            knots = _knots_text(self.knots)
        else:
            knots = f"{_knots_text(self.knots[:3])},  ..., {_knots_text(self.knots[-2:])}"
        return f"Empirical CDF \nCall: ecdf({self.data_name})\n x[1:{len(self.knots)}] = {knots}"


def _knots_text(knots: np.ndarray) -> str:
    return ", ".join(f"{knot:6.5g}" for knot in knots)


@r_function("stats::ecdf", returns=FUNCTION, traits=Trait.IGNORES_NAMES)
def ecdf(x: VectorLike, *, data_name: str | None = None) -> Ecdf:
    """The distribution function of a sample, to call or to `plot`.

    >>> ecdf(c(1, 2, 2, 5))(2)
    0.75
    """
    values = numbers_of(x)
    if np.isnan(values).all():
        raise StatclfError("x has no value that is known.")
    return Ecdf(values[~np.isnan(values)], data_name or argument_name(x) or "x")
