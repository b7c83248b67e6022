"""Dates, times, durations and unusual levels as variables."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import statclf as s

CARS = s.data("mtcars").reset_index(drop=True)
DAYS = pd.Timestamp("2021-03-01") + pd.to_timedelta(CARS.hp // 3, unit="D")
D = pd.DataFrame({"y": CARS.mpg, "day": DAYS, "n": CARS.hp // 3 + 18_687.0, "wt": CARS.wt})
LEVELS = {
    "bands": pd.cut(CARS.wt, [1, 2.5, 3.5, 6]),
    "dates": (pd.Timestamp("2021-03-01") + pd.to_timedelta(CARS.cyl, unit="D")).astype("category"),
    "periods": DAYS.dt.to_period("M").astype("category"),
    "durations": pd.to_timedelta(CARS.cyl, unit="h").astype("category"),
}


@pytest.mark.parametrize("terms", ["@", "poly(@, 2)", "ns(@, 3)", "I(@ - min(@)) * wt", "I(@ > median(@))"])
def test_a_date_is_its_number_of_days(terms, tmp_path):
    dated, plain = (s.lm(f"y ~ {terms.replace('@', name)}", D) for name in ("day", "n"))
    assert_allclose(s.coef(dated), s.coef(plain))
    s.save_model(dated, tmp_path / "fit.json")
    for fit in dated, s.load_model(tmp_path / "fit.json"):
        assert_allclose(s.predict(fit, {"day": "2021-04-01", "wt": 3}), s.predict(plain, {"n": 18_718, "wt": 3}))


def test_margins_and_plots_take_dates():
    dated, plain = s.lm("y ~ poly(day, 2)", D), s.lm("y ~ poly(n, 2)", D)
    for margin in s.avg_slopes, s.avg_comparisons:
        assert_allclose(margin(dated).estimate, margin(plain).estimate, rtol=1e-5)
    ax = s.plot_effect(dated, ax=Figure().subplots())
    assert ax.xaxis.get_major_formatter()(18_718, 0) == "2021-04-01"


def test_new_data_must_be_of_the_same_kind():
    with pytest.raises(s.StatclfError, match="must hold dates"):
        s.predict(s.lm("y ~ day", D), {"day": [2021]})
    with pytest.raises(s.StatclfError, match="did not in the fit"):
        s.predict(s.lm("y ~ n", D), {"n": DAYS})


def test_new_rows_keep_the_order_of_day_and_month():
    fit = s.lm("y ~ as.Date(text)", D.assign(text=DAYS.dt.strftime("%m/%d/%Y")))
    assert_allclose(s.predict(fit, {"text": "04/01/2021"}), s.predict(s.lm("y ~ n", D), {"n": 18_718}))


def test_one_time_of_day_in_any_partition_makes_a_column_times():
    timed = D.assign(day=DAYS + pd.to_timedelta(1 * (D.index == 31), unit="h"))
    fit = s.lm("y ~ day", pytest.importorskip("dask.dataframe").from_pandas(timed, npartitions=3))
    assert_allclose(s.predict(fit, D), s.predict(s.lm("y ~ day", timed), D))


@pytest.mark.parametrize("kind", LEVELS)
@pytest.mark.parametrize("term", ["g", "factor(g)"])
def test_any_level_that_is_fitted_is_matched(kind, term, tmp_path):
    g = LEVELS[kind]
    fit = s.lm(f"y ~ {term}", D.assign(g=g))
    s.save_model(fit, tmp_path / "fit.json")
    fresh = pd.DataFrame({"g": g.tolist()})
    for model in fit, pickle.loads(pickle.dumps(fit)), s.load_model(tmp_path / "fit.json"):
        for new in fresh, fresh.astype("category"), fresh.to_dict("records"):
            assert_allclose(s.predict(model, new), D.y.groupby(g, observed=True).transform("mean"))
    predicted = s.predict(s.lda("g ~ y", D.assign(g=g)), type="class")
    assert s.accuracy(predicted, truth=fresh.g) == np.mean(predicted == g)
    assert s.confusionMatrix(predicted, fresh.g).overall["Accuracy"] == np.mean(predicted == g)
