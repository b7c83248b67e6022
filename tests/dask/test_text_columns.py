"""Dask turns columns of Python objects into text, which must not give a wrong fit."""

from decimal import Decimal

import dask.dataframe as dd
import pandas as pd
import pytest

from statclf import StatclfError, StatclfWarning, coef, lm


def test_values_that_dask_has_made_text_are_refused():
    flags = pd.Series([True, False, None, True], dtype=object)
    doses = [Decimal("0.50"), Decimal("10"), None, Decimal("0.50")]
    data = dd.from_pandas(pd.DataFrame({"y": [1.0, 2, 4, 7], "b": flags, "dose": doses}), 2)
    for formula, subset in ("y ~ 1", "b != TRUE"), ("y ~ 1", "dose > 9"), ("y ~ 1", "dose != 0.5"), ("y ~ dose", None):
        with pytest.raises(StatclfError, match="text"):
            lm(formula, data, subset=subset)
    with pytest.warns(StatclfWarning, match="drops 1 of its 4 rows"):
        assert coef(lm("y ~ as.numeric(dose)", data)).iloc[1] == pytest.approx(-2 / 9.5)
