"""No row is lost, and no gap becomes a level, without a word."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s

CARS = s.data("mtcars")[["mpg", "wt", "am"]]
GAPPY = CARS.assign(note=np.where(np.arange(32) % 4 == 0, "seen", None), age=np.where(np.arange(32) < 4, np.nan, 1.0))


@pytest.mark.parametrize(
    "fit",
    [
        lambda d, terms: s.lm(f"mpg ~ {terms}", d),
        lambda d, terms: s.lm(f"mpg ~ {terms}", d, na_action="na.fail"),
        lambda d, terms: s.glm(f"am ~ {terms} - mpg", s.binomial, d),
        lambda d, terms: s.lda(f"am ~ {terms}", d),
    ],
)
def test_only_the_variables_of_the_model_drop_rows(fit):
    with pytest.warns(s.StatclfWarning, match="uses 32 rows, and R's would use 7: .* lack note, age"):
        found = fit(GAPPY, ". - note - age")
    assert s.nobs(found) == 32
    assert_allclose(s.coef(found), s.coef(fit(CARS, ".")))


def test_the_advice_gives_the_rows_of_r_and_the_folds_do_not_repeat_it():
    with pytest.warns(s.StatclfWarning) as said:
        fit = s.lm("mpg ~ . - note - age", GAPPY)
    subset = str(said[0].message).partition("put '")[2].partition("'")[0]
    assert s.nobs(s.lm("mpg ~ . - note - age", GAPPY, subset=subset)) == 7
    folds = np.arange(32) % 4
    assert s.cross_validate(fit, folds=folds).mean == pytest.approx(
        s.cross_validate(s.lm("mpg ~ .", CARS), folds=folds).mean
    )


def test_partitions_keep_the_same_rows():
    parts = pytest.importorskip("dask.dataframe").from_pandas(GAPPY.reset_index(drop=True), npartitions=3)
    with pytest.warns(s.StatclfWarning, match="R's would use 7"):
        assert s.nobs(s.lm("mpg ~ . - note - age", parts)) == 32


@pytest.mark.parametrize("blank", ["", " "])
def test_a_blank_is_a_level_only_in_factor(blank):
    d = CARS.assign(port=np.resize(["S", "C", "C", blank], 32))
    for fit in lambda: s.lm("mpg ~ port", d), lambda: s.lda("port ~ wt", d), lambda: s.lda(d[["wt"]], d.port):
        with pytest.raises(s.StatclfError, match="blank .* in 8 of 32 rows"):
            fit()
    assert len(s.coef(s.lm("mpg ~ factor(port)", d))) == 3
    with pytest.warns(s.StatclfWarning, match="drops 8 of its 32 rows"):
        assert s.nobs(s.lm("mpg ~ port", d.assign(port=d.port.mask(d.port.str.strip() == "")))) == 24


@pytest.mark.parametrize(
    ("terms", "options", "value"),
    [
        ("log(wt)", {}, -1),
        ("ns(log(wt), 2)", {}, 0),
        ("poly(sqrt(wt), 2)", {}, -1),
        ("I(log(wt) > 1)", {}, -1),
        ("offset(log(wt))", {}, -1),
        ("1", {"offset": "log(wt)"}, -1),
    ],
)
def test_a_transform_that_fails_on_a_new_row_says_so(terms, options, value):
    fit = s.lm(f"mpg ~ {terms}", CARS, **options)
    for new in pd.DataFrame({"wt": [np.nan, value, 3]}, ["a", "b", "c"]), pd.Series({"wt": value}, name="b"):
        with pytest.warns(s.StatclfWarning, match="wt.* is undefined .* row b of the new data"):
            assert np.isnan(s.predict(fit, new)["b"])
    assert s.predict(fit, {"wt": [np.nan, 3]}).isna().tolist() == [True, False]


@pytest.mark.parametrize("argument", ["weights", "offset"])
def test_a_transform_that_fails_in_an_argument_of_the_fit_says_so(argument):
    with pytest.warns(s.StatclfWarning, match=f"{argument} is undefined"):
        assert s.nobs(s.lm("mpg ~ am", CARS, **{argument: "sqrt(wt - 2)"})) == (CARS.wt >= 2).sum()


def test_an_na_in_one_branch_hides_no_failure_in_the_other():
    fit = s.lm("mpg ~ ifelse(wt > 5, NA, log(wt))", CARS)
    assert s.predict(fit, {"wt": [6, 3]}).isna().tolist() == [True, False]
    with pytest.warns(s.StatclfWarning, match="undefined .* row 1 of the new data"):
        s.predict(fit, pd.DataFrame({"wt": [6, -1, 3]}))


def test_a_mean_or_a_weight_that_is_undefined_says_so():
    new = pd.DataFrame({"wt": [-1, 3], "am": 1})
    with pytest.warns(s.StatclfWarning, match="mean is undefined .* row 0"):
        s.predict(s.glm("mpg ~ wt", s.inverse_gaussian, CARS), new, type="response")
    with pytest.warns(s.StatclfWarning, match=r"sqrt\(wt\) is undefined .* row 0"):
        s.predict(s.lm("mpg ~ am", CARS, weights="1 / sqrt(wt)"), new, interval="prediction")
