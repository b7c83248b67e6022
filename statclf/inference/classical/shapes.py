"""Tests of the distribution that a sample comes from."""

import numpy as np
import pandas as pd
import scipy

from statclf.base.values import numbers_of
from statclf.errors import StatclfError
from statclf.inference.classical.samples import names_of
from statclf.inference.test_result import TEST_WITHOUT_INTERVAL, TestResult
from statclf.inputs.accepted import VectorLike
from statclf.rlang.records import Trait, r_function

_MOST_FOR_SHAPIRO = 5_000  # Royston's (1995) approximation of the p-value holds up to here.


@r_function("stats::shapiro.test", returns=TEST_WITHOUT_INTERVAL, traits=Trait.IGNORES_NAMES)
def shapiro_test(x: VectorLike, *, data_name: str | None = None) -> TestResult:
    """Shapiro and Wilk's test that a sample of 3 to 5,000 values is normal.

    >>> rprint(shapiro_test(data("mtcars").mpg).p_value, digits=4)
    [1] 0.1229
    """
    values = numbers_of(x)
    values = values[~np.isnan(values)]
    if not 3 <= len(values) <= _MOST_FOR_SHAPIRO:
        raise StatclfError(f"The test takes from 3 to {_MOST_FOR_SHAPIRO:,} values, and x has {len(values):,}.")
    if not 0 < np.ptp(values) < np.inf:
        raise StatclfError("The values of x must be finite, and not all the same.")
    statistic, p_value = scipy.stats.shapiro(values / np.ptp(values))
    return TestResult(
        method="Shapiro-Wilk normality test",
        data_name=data_name or names_of(x),
        statistic=pd.Series({"W": statistic}),
        p_value=float(p_value),
        _entries="statistic p.value method data.name",
    )
