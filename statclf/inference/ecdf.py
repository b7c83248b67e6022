"""The empirical distribution function."""

import numpy as np

from statclf.base.values import Cells, RValue, numbers_of
from statclf.errors import StatclfError
from statclf.inputs.accepted import VectorLike
from statclf.inputs.caller import argument_name
from statclf.printing.printout import Printout
from statclf.rlang.kinds import FUNCTION
from statclf.rlang.records import Trait, r_function


class Ecdf(Printout):
    """A function that gives the share of the sample at or below each value. It steps up at its `knots`."""

    def __init__(self, values: np.ndarray, data_name: str) -> None:
        self.knots, counts = np.unique(values, return_counts=True)
        self.data_name = data_name
        self._shares = np.append(0, np.cumsum(counts) / len(values))

    def __call__(self, v: object) -> RValue:
        values = numbers_of(v, "v")
        shares = self._shares[np.searchsorted(self.knots, values, "right")]
        return Cells(np.where(np.isnan(values), np.nan, shares)).to_result()

    def __repr__(self) -> str:
        cells = [f"{knot:6.5g}" for knot in (self.knots if len(self.knots) <= 5 else self.knots[[0, 1, 2, -2, -1]])]
        shown = cells if len(self.knots) <= 5 else [*cells[:3], " ...", *cells[3:]]
        return f"Empirical CDF \nCall: ecdf({self.data_name})\n x[1:{len(self.knots)}] = {', '.join(shown)}"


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
