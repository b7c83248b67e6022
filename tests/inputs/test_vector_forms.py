"""Masked arrays, ranges, dicts and single columns serve as vectors."""

import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf.inputs.vectors import as_vector

CARS = s.data("mtcars")
FIT = s.glm("am ~ wt", s.binomial, CARS)


def test_a_masked_value_is_missing(capsys):
    x = np.ma.array([1.0, 2, 100], mask=[False, False, True])
    assert np.isnan(s.mean(x))
    assert s.mean(x, na_rm=True) == 1.5
    assert s.na_omit(x).tolist() == [1, 2]
    assert s.sd(np.ma.column_stack([x, x]), na_rm=True) == pytest.approx(3**-0.5)
    assert s.scale(np.ma.column_stack([x, x]))[0, 0] == pytest.approx(-(0.5**0.5))
    s.rprint(x)
    assert capsys.readouterr().out == "[1]  1  2 NA\n"


def test_a_dict_takes_every_form_of_vector():
    expected = s.predict(FIT, {"wt": [2, 3]}).to_numpy()
    for wt in s.RowNumbers([2, 3]), range(2, 4), np.array([[2], [3]]), {"a": 2, "b": 3}, pd.DataFrame({"w": [2, 3]}):
        np.testing.assert_array_equal(s.predict(FIT, {"wt": wt}), expected)


@pytest.mark.parametrize("values", [[2], [1, 2.5], [1.0, np.nan], [np.inf], [True, False], [True, None], [2**70], []])
def test_a_few_values_are_read_as_many_are(values):
    few = as_vector(values, "x")
    many = as_vector(values * 30, "x")
    assert few.dtype == many.dtype
    pd.testing.assert_series_equal(pd.Series(few), pd.Series(many[: len(values)]))
