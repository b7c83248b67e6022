"""The warning that a fit drops more than a fifth of its rows. Any warning that a test doesn't expect fails it."""

import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf import StatclfWarning
from statclf.r import raising_warnings

RNG = np.random.default_rng(5)
WHOLE = pd.DataFrame(RNG.uniform(1, 2, (100, 4)), columns=["y", "a", "b c", "d"]).assign(side=["up", "down"] * 50)


def gappy(**counts: int) -> pd.DataFrame:
    """The data without the first few values of some columns."""
    return WHOLE.assign(**{name: WHOLE[name].mask(WHOLE.index < count) for name, count in counts.items()})


def warned(call) -> str:
    with pytest.warns(StatclfWarning, match="This fit drops") as caught:
        call()
    [warning] = caught
    assert warning.filename == __file__
    return str(warning.message)


def test_it_names_the_columns_that_cost_most_and_the_cure():
    data = gappy(**{"a": 12, "b c": 40, "d": 2})
    assert warned(lambda: s.lm("y ~ log(a) + I(a * `b c`) + d", data)) == (
        "This fit drops 40 of its 100 rows (40%) for missing values. Most are in `b c` (40), a (12). "
        "To keep the rows that lack `b c`, write impute(`b c`) in its place in the formula."
    )


def test_a_fifth_of_the_subset_is_the_limit():
    s.lm("y ~ a", gappy(a=20))
    s.lm("y ~ a", gappy(a=50), subset="!is.na(a)")
    assert "21 of its 100" in warned(lambda: s.lm("y ~ a", gappy(a=21)))
    assert "10 of its 40" in warned(lambda: s.lm("y ~ a", gappy(a=10), subset="1:40"))


def test_a_column_that_costs_no_row_is_not_named():
    assert "Most are in d (30). " in warned(lambda: s.lm("y ~ I(impute(a) * d) + is.na(a)", gappy(a=60, d=30)))
    s.naiveBayes("side ~ a", gappy(a=60))


def test_rows_that_a_transform_loses_get_one_warning():
    with pytest.warns(StatclfWarning, match="undefined"):
        s.lm("y ~ log(a - 1.5)", WHOLE)
    assert "Most are in ifelse(a > 1.5, a, NA) (" in warned(lambda: s.lm("y ~ ifelse(a > 1.5, a, NA)", WHOLE))


def test_the_response_is_never_to_be_imputed():
    assert "impute" not in warned(lambda: s.lm("log(y) ~ a", gappy(y=30)))
    assert "y (30), a (25). To keep the rows that lack a," in warned(lambda: s.lm("y ~ a", gappy(y=30, a=25)))


def test_a_matrix_and_a_dask_frame_warn_too():
    data = gappy(a=30)
    assert "Most are in a (30)." in warned(lambda: s.lda(data[["a", "d"]], data.side, na_action="na.omit"))
    partitions = pytest.importorskip("dask.dataframe").from_pandas(data, 5)
    message = warned(lambda: s.lm("y ~ a", partitions))
    assert message.endswith("Most are in a (30). To keep the rows that lack a, fill that column first with fillna.")
    assert s.nobs(s.lm("y ~ a", partitions.fillna({"a": 1.5}))) == 100


def test_a_column_that_is_imputed_in_only_one_place_has_its_own_cure():
    assert warned(lambda: s.lm("y ~ . + impute(a)", gappy(a=30))).endswith("write . - a + impute(a).")
    assert s.nobs(s.lm("y ~ . - a + impute(a)", gappy(a=30))) == 100


def test_it_is_given_once_and_no_refit_repeats_it():
    data = gappy(a=30)
    warned(lambda: s.cv_glmnet("y ~ a + d", data=data, nfolds=3, nlambda=3))
    with pytest.warns(StatclfWarning, match="This fit drops"):
        fit = s.lm("y ~ a + d", data)
    s.cross_validate(fit, K=3)
    s.drop1(fit)
    with pytest.warns(StatclfWarning, match="step compares"):
        s.step(fit, trace=0)
    warned(lambda: s.update(fit, ". ~ . - d"))


def test_it_does_not_change_the_course_of_a_port():
    s.lda("side ~ a", gappy(a=30), like_r=True)
    with raising_warnings():
        assert s.nobs(s.lm("y ~ a", gappy(a=30))) == 70
