"""The functions of one sample leave it as it was."""

import pandas as pd

from statclf import r

mtcars = r.data("mtcars")


def test_the_inputs_are_left_as_they_were():
    values = pd.Series([0.04, 0.01, 0.03, 0.2])
    for function in (r.p_adjust, r.jitter, r.fivenum, r.density, r.lowess, r.shapiro_test, r.ecdf):
        function(values)
    assert values.tolist() == [0.04, 0.01, 0.03, 0.2]
