"""Masked arrays, ranges, dicts and single columns serve as vectors."""

import numpy as np
import pandas as pd
import pytest

import statclf as s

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
