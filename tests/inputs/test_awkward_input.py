"""Honest input of an unusual form gives the right value, or an error that says what to do."""

import operator

import numpy as np
import pandas as pd
import pytest

import statclf as s

CARS = s.data("mtcars")
FIT = s.glm("am ~ wt", s.binomial, CARS)
COUNTS = s.table(CARS.am, CARS.vs)


def test_a_masked_value_is_missing(capsys):
    x = np.ma.array([1.0, 2, 100], mask=[False, False, True])
    assert np.isnan(s.mean(x))
    assert s.mean(x, na_rm=True) == 1.5
    assert s.na_omit(x).tolist() == [1, 2]
    assert s.sd(np.ma.column_stack([x, x]), na_rm=True) == pytest.approx(3**-0.5)
    assert s.scale(np.ma.column_stack([x, x]))[0, 0] == pytest.approx(-(0.5**0.5))
    s.rprint(x)
    assert capsys.readouterr().out == "[1]  1  2 NA\n"


@pytest.mark.parametrize("form", [list, np.array, lambda values: pd.Series(values, dtype="Int64")])
def test_long_identifiers_stay_apart(form):
    counts = s.table(form([10**17 + 2, 10**17 + 1, 10**17 + 2]))
    assert counts.to_pandas().to_dict() == {"100000000000000001": 1, "100000000000000002": 2}


def test_a_column_with_no_statistics_does_not_stop_a_summary():
    summary = s.summary(pd.DataFrame({"wait": pd.to_timedelta([1, 2], "D"), "x": [1, 2]}))
    assert (summary["wait"]["Length"], summary["x"]["Mean"]) == (2, 1.5)


def test_a_dict_takes_every_form_of_vector():
    expected = s.predict(FIT, {"wt": [2, 3]}).to_numpy()
    for wt in s.RowNumbers([2, 3]), range(2, 4), np.array([[2], [3]]), {"a": 2, "b": 3}, pd.DataFrame({"w": [2, 3]}):
        np.testing.assert_array_equal(s.predict(FIT, {"wt": wt}), expected)


def test_a_table_divides_by_a_margin_whose_direction_is_stated():
    np.testing.assert_allclose(COUNTS / COUNTS.sum(1, keepdims=True), s.prop_table(COUNTS, 1))


def test_a_variable_inside_a_formula_is_explained():
    degree = 2
    train = CARS.wt > 3
    with pytest.raises(s.StatclfError, match='pass env={"degree": degree}'):
        s.lm("mpg ~ poly(wt, degree)", CARS)
    with pytest.raises(s.StatclfError, match="does not see your variable train"):
        s.lm("mpg ~ wt", CARS, subset="train")
    assert s.lm(f"mpg ~ poly(wt, {degree})", CARS, subset=train).rank == 3


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: COUNTS / COUNTS.sum(1), "keepdims"),
        (lambda: COUNTS + np.ones((3, 2)), "Cannot pair"),
        (lambda: COUNTS[[[0], [0, 1]], :], "indexed by a label"),
        (lambda: s.table(CARS.am, useNa="ifany"), "Did you mean 'useNA'"),
        (lambda: s.table(CARS.am, exclude=[[0, 1]]), "list of levels"),
        (lambda: s.summary(CARS, digit=3), "Did you mean 'digits'"),
        (lambda: s.mean(CARS.mpg, CARS.wt), "not this Series.$"),
        (lambda: s.mean([10**400]), "too large"),
        (lambda: s.seq(1, 10**400), "one finite number"),
        (lambda: s.set_seed(10**400), "seed must be"),
        (lambda: s.mean(CARS.to_records()), "records"),
        (lambda: s.table([np.ones(2), np.ones((2, 2))]), "differ in shape"),
        (lambda: s.knn([[1], [1, 2]], [[1]], ["a", "b"]), "equally long"),
        (lambda: s.RowNumbers([[1], [1, 2]]), "one vector"),
        (lambda: s.RowNumbers([1, 2])[2], "counting from 0"),
        (lambda: ~s.RowNumbers([1, 2]), "write -i"),
        (lambda: FIT["devaince"], "Did you mean 'deviance'"),
        (lambda: FIT["df"], "df_null, df_residual"),
        (lambda: FIT["vcov"], r"Call \.vcov\(\)"),
        (lambda: s.predict(FIT, CARS.wt), "newdata|no column"),
        (lambda: s.predict(FIT, {"wt": {1, 2}}), "not a set"),
        (lambda: s.predict(FIT, {"wt": np.ones((3, 2))}), "wt had 1 columns in the fit"),
        (lambda: s.lm("CARS$mpg ~ wt", CARS), "Name the column alone"),
        (lambda: s.lm("mpg ~ gross weight", CARS), "backticks"),
        (lambda: s.lm("mpg ~ log(NULL)", CARS), "NULL can only"),
        (lambda: s.lm("mpg ~ wt", CARS, subset="am == 1 and vs == 1"), "R writes 'and' as '&'"),
        (lambda: s.lm("mpg ~ wt", CARS, subset="~(am == 1)"), "R negates with '!'"),
    ],
)
def test_a_refusal_names_its_cause(attempt, message):
    with pytest.raises(s.StatclfError, match=message):
        attempt()


@pytest.mark.parametrize("truth", [CARS.am, s.factor(CARS.am), CARS.am.to_numpy()])
@pytest.mark.parametrize("compare", [operator.eq, operator.ne])
def test_a_whole_prediction_is_not_compared_with_classes(truth, compare):
    x = CARS[["wt"]]
    for result in s.predict(s.lda("am ~ wt", CARS)), s.qda("am ~ wt", CARS, CV=True), s.knn(x, x, CARS.am, prob=True):
        for pair in (result, truth), (truth, result):
            with pytest.raises(s.StatclfError, match=r"Compare its \.class_"):
                compare(*pair)
        assert result in {result} and result != "text"
