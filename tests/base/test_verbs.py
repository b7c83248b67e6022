"""The values that the verbs return, and what they refuse. Their agreement with R is in r/cases/verbs.cases."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import statclf as s
from statclf import r
from statclf.errors import StatclfError, StatclfWarning


def test_each_call_of_data_is_a_fresh_frame():
    first = s.data("iris")
    first.iloc[0, 0] = 0
    assert s.data("iris").iloc[0, 0] == 5.1
    assert {"Smarket", "digits"} <= set(s.data().index)


def test_data_keep_every_bit_and_label():
    assert s.data("Default").income[2] == 12106.134700314931
    assert s.data("Smarket").Lag3[1] == -2.624
    assert list(s.data("Auto").index[31:33]) == [32, 34]


def test_the_digits_data_are_whole():
    digits = s.data("digits")
    assert digits.shape == (1797, 65)
    assert list(digits.digit.cat.categories) == list(range(10))
    assert digits.drop(columns="digit").to_numpy().sum() == 561718


def test_what_is_assigned_later_is_not_cut_short():
    for vector, value in [(s.rep(0, 2), 0.25), (s.rep("No", 2), "Yes"), (s.ifelse([True], "a", "b"), "long")]:
        vector[0] = value
        assert vector[0] == value


def test_ifelse_keeps_the_type_of_levels_and_the_shape_of_a_matrix():
    assert_array_equal(s.ifelse([True, False], s.factor([7, 9]), 0), [7, 0])
    assert_array_equal(s.ifelse([True, False], s.factor(["b", "a"]), "c"), ["b", "c"])
    assert_array_equal(s.ifelse(np.eye(2) == 1, [[1, 2], [3, 4]], 0), [[1, 0], [0, 4]])


def test_cbind_names_and_labels():
    cars = s.data("mtcars")
    power = cars.hp
    one = 1
    bound = s.cbind(one, power, cars.wt * 2, backwards=cars.mpg.to_numpy()[::-1])
    assert list(bound) == ["", "power", "wt", "backwards"]
    assert bound.loc["Mazda RX4"].tolist() == [one, 110, 5.24, 21.4]
    assert s.names(s.cbind(0, 0)) is None


def test_results_keep_labels_and_leave_the_input_alone():
    cars = s.data("mtcars")
    species = s.data("iris").Species
    for result in (s.scale(cars), s.scale(cars.mpg), s.factor(cars.cyl), s.cbind(cars), s.na_omit(cars)):
        assert result.index.equals(cars.index)
        result.iloc[0] = result.iloc[2]
    copy = s.factor(species)
    copy.iloc[0] = "virginica"
    assert cars.equals(s.data("mtcars"))
    assert species.iloc[0] == "setosa"


def test_names_lists_public_fields_and_labels():
    @dataclass
    class Result:
        class_: int = 1
        _private: int = 2

        @property
        def computed(self):
            raise AssertionError("names must not compute a field")

    assert list(s.names(Result())) == ["class", "computed"]
    assert list(s.names(pd.Series([1, 2], [4, 9]))) == ["4", "9"]
    assert s.names(s.data("iris").Species) is s.names([1]) is s.dim([1]) is s.levels(["a"]) is None


def test_a_table_keeps_its_labels():
    counts = s.table(["b", "a", "b"])
    assert list(s.names(counts)) == ["a", "b"]
    assert s.cbind(counts).to_dict() == {"counts": {"a": 1, "b": 2}}


def test_missing_values_spread():
    assert np.isnan([s.mean([1, None]), s.mean([]), s.sd([1]), s.sd([1, np.nan]), s.cor([1, 2], [1, None])]).all()
    assert s.mean(pd.array([True, None, False]), na_rm=True) == 0.5
    assert_array_equal(s.na_omit(np.array([[1, np.nan], [2, 3]])), [[2, 3]])
    assert_array_equal(s.na_omit([1, None, 3]), [1, 3])
    assert_array_equal(s.na_omit(["a", np.nan]), ["a"])


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_cor_does_not_depend_on_units(unit):
    x = np.random.default_rng(1).normal(size=(30, 4))
    assert_allclose(s.cor(x * unit), np.corrcoef(x.T), atol=1e-14)


def test_a_constant_column_has_no_correlation():
    with pytest.warns(StatclfWarning, match="standard deviation is zero"):
        assert np.isnan(s.cor([0.1] * 3, [1, 2, 4]))


def test_options_restore_and_change_all_or_nothing():
    before = s.options()
    old = s.options(collate="C", digits=3)
    assert list(s.levels(s.factor(["a", "B"]))) == ["B", "a"]
    s.options(**old)
    with pytest.raises(StatclfError, match="width"):
        s.options(digits=4, width=1)
    assert s.options() == before


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: s.data("smarket"), "Did you mean 'Smarket'"),
        (lambda: s.options(digit=3), "Did you mean 'digits'"),
        (lambda: s.mean(["a"]), "numeric"),
        (lambda: s.mean(s.data("iris")), "Species"),
        (lambda: s.mean([1], True), "na_rm=True"),
        (lambda: s.sd([1], na_rm="FALSE"), "True or False"),
        (lambda: s.head([1], [1, 1]), "one number"),
        (lambda: s.head([1], None), "n must"),
        (lambda: s.head({1}), "set"),
        (lambda: s.rep(1, -1), "negative"),
        (lambda: s.rep([1, 2, 3], [1, 2]), "3 elements"),
        (lambda: s.rep(1, 1e12), "limit"),
        (lambda: s.rep([], length_out=2), "nothing to repeat"),
        (lambda: s.seq(1, 5, -1), "never lead"),
        (lambda: s.seq(1, 5, 0), "never lead"),
        (lambda: s.seq(0, 1, 1e-300), "limit"),
        (lambda: s.seq(1, 5, 1, 5), "at most three"),
        (lambda: s.ifelse([True] * 4, [1, 2], 0), "test has 4, yes has 2"),
        (lambda: s.ifelse(["a"], 1, 0), "test"),
        (lambda: s.cbind([1, 2], [1, 2, 3, 4]), "lengths differ"),
        (lambda: s.scale(np.eye(2), center=[1]), "2 numbers"),
        (lambda: s.cor([1, 2]), "two vectors"),
        (lambda: s.cor([1, 2], [1, 2, 3]), "lengths differ"),
        (lambda: s.cor([1, 2], [1, None], use="all.obs"), "Row 2"),
        (lambda: s.cor(s.data("iris")), "Species"),
        (lambda: s.factor([1], levels=[1, 1]), "more than once"),
        (lambda: s.factor([1, 2, 3], labels=["a", "b"]), "3 levels"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(StatclfError, match=cause):
        call()


def test_only_like_r_gives_integers_or_rs_traps():
    counts = np.array([3, 1, 2])
    for function in (r.cumsum, r.diff, r.abs_, lambda x, **more: r.pmax(x, x, **more), partial(r.plus, counts)):
        assert function(counts).dtype == float
        assert function(counts, like_r=True).dtype == np.int64
    levels = r.factor(["b", "a"])
    assert r.if_else([True, True], levels, "").tolist() == ["b", "a"]
    with pytest.raises(s.StatclfError, match="factor"):
        r.plus(levels, 1)
    assert r.as_Date("2020-03", format="%Y-%m") == pd.Timestamp("2020-03-01")


@pytest.mark.parametrize("function", [r.pmin, r.pmax])
def test_unequal_lengths_name_the_function(function):
    with pytest.raises(r.StatclfError, match=f"In {function.__name__}: it pairs vectors of unequal length, 2 and 4"):
        function([1, 2, 3, 4], [1, 2])
