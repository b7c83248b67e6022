"""Long integers and single precision keep their values where they are compared or become levels."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s
from statclf import StatclfError

SITES = [7, 90000000000000001, 90000000000000002, 90000000000000003]
Y = [-1, 1, 9, 11, 19, 21, 4, 6]


@pytest.mark.parametrize("dtype", ["int64", "uint64", "Int64", object])
def test_long_integers_stay_apart_as_levels_and_classes(dtype):
    d = pd.DataFrame({"site": pd.Series(np.repeat(SITES, 2)).astype(dtype), "y": Y})
    fit = s.lm("y ~ factor(site)", d)
    assert list(s.coef(fit).index[1:]) == [f"factor(site){site}" for site in SITES[1:]]
    assert_allclose(s.predict(fit, {"site": SITES[::-1]}), [5, 20, 10, 0], atol=1e-12)
    assert s.deviance(s.lm("y ~ interaction(site, y > -9)", d)) == pytest.approx(8)
    assert s.accuracy(d.site.to_numpy()[::-1], truth=d.site) == 0
    assert s.accuracy(s.predict(s.lda(d[["y"]], d.site)).class_, truth=d.site) == 1
    assert list(s.predict(s.lda("factor(site) ~ y", d)).class_) == list(d.site)
    assert s.confusionMatrix(d.site, d.site).table.shape == (4, 4)
    assert s.auc(d.site, d.y, levels=SITES[1:3]) == 1


@pytest.mark.parametrize("model", [s.lda, s.multinom, s.naiveBayes])
@pytest.mark.filterwarnings("ignore::statclf.errors.SeparationWarning")
def test_a_response_of_long_integers_keeps_its_classes(model):
    d = {"site": np.repeat(SITES, 2), "y": Y}
    assert s.predict(model("site ~ y", d), d, type="class").tolist() == d["site"].tolist()
    with pytest.raises(StatclfError, match=r"16 digits.*factor\(site\)"):
        model("site ~ y", d | {"site": d["site"].astype(float)})


def test_long_integers_are_compared_only_where_rounding_cannot_decide():
    d = {"site": np.repeat(SITES, 2), "y": Y}
    for subset in ("site == 90000000000000001", "site > 90000000000000001", "site %in% c(7, 90000000000000002)"):
        with pytest.raises(StatclfError, match="'site' holds integers of 16 digits"):
            s.lm("y ~ 1", d, subset=subset)
    with pytest.raises(StatclfError, match="in quotes"):
        s.lm("y ~ 1", d, subset="factor(site) != 90000000000000001")
    assert s.nobs(s.lm("y ~ site", d)) == 8
    assert s.nobs(s.lm("y ~ 1", d, subset="site != 7")) == 6
    assert s.nobs(s.lm("y ~ 1", d, subset='factor(site) == "90000000000000001"')) == 2


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]"])
def test_single_precision_compares_as_in_pandas(dtype):
    if "pyarrow" in dtype:
        pytest.importorskip("pyarrow")
    exact = pd.DataFrame({"dose": [0.1, 0.2, 0.3, 1 / 3] * 3, "y": np.arange(12.0)})
    d = exact.astype({"dose": dtype})
    for subset in ("dose <= 0.2", "0.3 > dose", "dose == 1/3", "dose %in% c(0.1, 0.3)", "dose * 10 <= 2"):
        assert_allclose(s.coef(s.lm("y ~ 1", d, subset=subset)), s.coef(s.lm("y ~ 1", exact, subset=subset)))
    for term in ("cut(dose, c(0, 0.1, 0.2, 0.4))", "factor(dose)", "factor(dose, levels = c(0.2, 0.1, 0.3))"):
        fits = [s.lm(f"y ~ {term}", each, subset="dose < 0.31") for each in (d, exact)]
        pd.testing.assert_series_equal(*map(s.coef, fits))
        assert_allclose(s.predict(fits[0], exact[:3]), s.predict(fits[1], d[:3]))
    assert list(s.levels(s.factor(d.dose[:3]))) == ["0.1", "0.2", "0.3"]
    assert s.accuracy(d.dose[:3], truth=exact.dose[:3]) == 1


@pytest.mark.parametrize("form", [list, np.array, lambda values: pd.Series(values, dtype="Int64")])
def test_long_identifiers_stay_apart(form):
    counts = s.table(form([10**17 + 2, 10**17 + 1, 10**17 + 2]))
    assert counts.to_pandas().to_dict() == {"100000000000000001": 1, "100000000000000002": 2}
