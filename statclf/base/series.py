"""Linear filters of a series."""

from dataclasses import replace

import numpy as np
import scipy

from statclf.base.flags import as_flag
from statclf.base.values import cells_of, is_frame
from statclf.errors import StatclfError, one_of
from statclf.inputs.vectors import as_count, as_numbers
from statclf.rlang.kinds import NUMBERS, OtherLayout
from statclf.rlang.records import Trait, r_function

_TIME_SERIES = replace(NUMBERS, printout_differs=OtherLayout("R has a time series here, and statclf plain numbers."))


@r_function("stats::filter", returns=_TIME_SERIES, traits=Trait.IGNORES_NAMES)
def filter_(
    x: object, filter: object, method: str = "convolution", sides: float = 2, circular: bool = False
) -> np.ndarray:
    """The moving sums of a vector, with the weights `filter` from the latest value back.

    They are centred, or with `sides=1` use past values only. With `circular` they wrap round, and else the ends are
    missing. `method="recursive"` adds to each value the earlier results, with those weights.

    >>> rprint(filter_(c(2, 4, 6, 10), c(0.5, 0.5), sides=1))
    [1] NA  3  5  8
    """
    if is_frame(x) or cells_of(x).ndim > 1:
        raise StatclfError("This filter is that of R's stats, for one series. dplyr's is in statclf.tidyverse.")
    values = cells_of(x).numbers()
    weights = as_numbers(filter, "filter")
    if not len(weights) or np.isnan(weights).any():
        raise StatclfError("filter must have at least one weight, and none that is missing.")
    if one_of(method, "method", ("convolution", "recursive")) == "recursive":
        return scipy.signal.lfilter([1], np.append(1, -weights), values)
    if len(weights) > len(values):
        raise StatclfError(f"filter has {len(weights)} weights, but x has only {len(values)} values.")
    ahead = len(weights) // 2 if as_count(sides, "sides", 1, 2) == 2 else 0
    ends = len(weights) - 1 - ahead, ahead
    wraps = as_flag(circular, "circular")
    padded = np.pad(values, ends, "wrap") if wraps else np.pad(values, ends, constant_values=np.nan)
    return np.convolve(padded, weights, "valid")
