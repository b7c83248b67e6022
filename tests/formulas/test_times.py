"""Dates, times, durations and unusual levels as variables."""

import datetime
import itertools
import json
import pickle
import zoneinfo

import dateutil.tz
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import statclf as s
from statclf.saving.files import _checksum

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
    dated = s.lm("y ~ poly(day, 2)", D)
    plain = s.lm("y ~ poly(n, 2)", D)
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


NOON = "2022-07-01 12:00"
HOURS = [0, 24, 48, 72, 96]
ZONES = {
    "a fixed zone called CET": datetime.timezone(datetime.timedelta(hours=1), "CET"),
    "a fixed zone to the west": datetime.timezone(-datetime.timedelta(hours=3, minutes=30), "Home"),
    "zoneinfo": zoneinfo.ZoneInfo("America/New_York"),
    "dateutil's offset": dateutil.tz.tzoffset("X", -7200),
    "dateutil's UTC": dateutil.tz.tzutc(),
    "dateutil's file": dateutil.tz.gettz("Europe/Paris"),
}


def hourly(zone):
    return pd.DataFrame({"t": pd.date_range(NOON, periods=5, tz=zone), "y": HOURS})


def reloaded(fit, folder):
    s.save_model(fit, folder / "fit.json")
    return s.load_model(folder / "fit.json")


@pytest.mark.parametrize("zone", ZONES.values(), ids=ZONES)
def test_a_time_with_no_zone_is_in_that_of_the_fit(zone, tmp_path):
    winter = pd.Timestamp("2022-12-01 12:00")
    try:
        expected = (winter.tz_localize(zone) - pd.Timestamp(NOON, tz=zone)) / pd.Timedelta(hours=1)
    except AttributeError:
        pytest.skip("An old pandas cannot use the zones of a new dateutil.")
    fit = s.lm("y ~ t", hourly(zone))
    for model in fit, reloaded(fit, tmp_path), pickle.loads(pickle.dumps(fit)):
        assert_allclose(s.predict(model, {"t": ["2022-07-03 12:00", str(winter)]}), [48, expected], rtol=1e-9)
    assert "zoneinfo" not in (tmp_path / "fit.json").read_text()
    levels = s.lm("y ~ factor(t)", hourly(zone))
    assert_allclose(s.predict(reloaded(levels, tmp_path), hourly(zone)), HOURS, atol=1e-9)


@pytest.mark.parametrize(
    ("stored", "hours_ahead"),
    [
        ("tzutc()", 0),
        ("tzoffset(None, 3600)", 1),
        ("tzoffset('EST', -18000)", -5),
        ("pytz.FixedOffset(-90)", -1.5),
        ("tzfile('/opt/share/zoneinfo/Europe/Paris')", 2),
        ("tzlocal()", None),
        ("Home", None),
    ],
)
def test_a_file_may_spell_its_zone_as_str_does(stored, hours_ahead, tmp_path):
    path = tmp_path / "fit.json"
    s.save_model(s.lm("y ~ t", hourly("UTC")), path)
    document = json.loads(path.read_text().replace('"UTC"', json.dumps(stored)))
    path.write_text(json.dumps(document | {"sha256": _checksum(document["model"])}))
    model = s.load_model(path)
    assert_allclose(s.predict(model, {"t": "2022-07-03 12:00Z"}), [48])
    if hours_ahead is None:
        with pytest.raises(s.StatclfError, match="zone of their own"):
            s.predict(model, {"t": "2022-07-03 12:00"})
    else:
        assert_allclose(s.predict(model, {"t": "2022-07-03 12:00"}), [48 - hours_ahead])


@pytest.mark.parametrize(
    ("fitted", "values"),
    [
        (
            hourly("Europe/Paris"),
            {
                datetime.datetime(2022, 7, 3, 12): 48,
                pd.Timestamp("2022-07-03 12:00", tz="UTC"): 50,
                pd.Timestamp("2022-07-03 12:00", tz="Asia/Tokyo"): 41,
                datetime.date(2022, 7, 3): 36,
                None: np.nan,
            },
        ),
        (
            hourly("Europe/Paris"),
            {"2022-07-03 12:00": 48, "2022-07-03T12:00:00Z": 50, "2022-07-03 12:00+09:00": 41, "3 Jul 2022": 36},
        ),
        (
            pd.DataFrame({"t": pd.date_range("2021-04-01", periods=5), "y": range(5)}),
            {"25/04/2021": 24, "04/26/2021": 25, "04/04/2021": 3, "2021-04-02 12:00": 1.5, "2021-04-03 00:00+09:00": 2},
        ),
    ],
)
def test_a_record_is_read_alike_beside_any_other(fitted, values):
    fit = s.lm("y ~ t", fitted)
    for pair in itertools.product(values, repeat=2):
        predicted = s.predict(fit, [{"t": value} for value in pair])
        assert_allclose(predicted, [values[value] for value in pair], atol=1e-6, err_msg=str(pair))


@pytest.mark.parametrize(("term", "days"), [("day", DAYS), ("as.Date(day)", DAYS.dt.strftime("%Y-%m-%d"))])
def test_other_records_do_not_settle_the_order_of_day_and_month(term, days):
    fit = s.lm(f"y ~ {term}", D.assign(day=days))
    with pytest.raises(s.StatclfError, match="'03/04/2021', in which either the day or the month"):
        s.predict(fit, {"day": ["03/04/2021", "25/04/2021"]})


def test_a_zone_is_never_made_up():
    zoned = hourly("Asia/Tokyo")
    bare = hourly(None)
    with pytest.raises(s.StatclfError, match="their zone is not known"):
        s.predict(s.lm("y ~ t", bare), zoned)
    with pytest.raises(s.StatclfError, match="Give each its zone"):
        s.lm("y ~ t", zoned.assign(t=[*zoned.t[:3], *bare.t[3:]]))
    for term in "I(t - u)", "difftime(t, u)":
        with pytest.raises(s.StatclfError, match="tz_localize"):
            s.lm(f"y ~ {term}", zoned.assign(u=bare.t))


@pytest.mark.parametrize("word", ["today", "now"])
@pytest.mark.parametrize("term", ["as.Date(day)", "as.Date(day, '%Y-%m-%d')"])
def test_a_word_is_no_date(term, word):
    with pytest.raises(s.StatclfError, match=word):
        s.lm(f"y ~ {term}", {"day": ["2021-01-01", "2021-01-21", "2021-02-20", word], "y": [0, 20, 50, 7]})
