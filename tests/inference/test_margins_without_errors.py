"""Average predictions and comparisons of models that have no coefficients."""

import numpy as np
import pandas as pd
import pytest

import statclf as s


@pytest.fixture
def d():
    x, noise = np.random.default_rng(0).normal(size=(2, 60))
    columns = {"x": x, "y": x + noise, "g": np.resize(["u", "v", "w"], 60), "w": np.arange(1.0, 61)}
    return pd.DataFrame(columns).assign(two=np.where(x + noise > 0, "yes", "no"), side=np.sign(x))


@pytest.mark.parametrize("model", [s.lda, s.naiveBayes])
def test_each_class_has_its_mean_probability(d, model):
    d.loc[3, "g"] = None
    fit = model("two ~ x + g", d)
    used = d.loc[s.fitted(fit).index]
    means = {g: used.w @ s.predict(fit, used.assign(g=g), type="prob") / used.w.sum() for g in "uvw"}
    table = s.avg_predictions(fit, variables="g", wts="w")
    assert table.group.tolist() == ["no", "yes"] * 3
    np.testing.assert_allclose(table.estimate, np.concatenate(list(means.values())))
    assert table[["std_error", "p_value", "conf_low"]].isna().all(axis=None)
    odds = s.avg_comparisons(fit, variables={"g": ["u", "v"]}, comparison="lnor", transform="exp", wts="w")
    np.testing.assert_allclose(odds.estimate, means["v"] / (1 - means["v"]) * (1 - means["u"]) / means["u"])


def test_a_number_is_averaged_by_group(d):
    fit = s.knn_model("y ~ x", d)
    np.testing.assert_allclose(s.avg_predictions(fit, by="g").estimate, s.fitted(fit).groupby(d.g).mean())
    for options in ({"vcov": "HC3"}, {"type": "link"}):
        with pytest.raises(s.StatclfError, match="knn_model fit"):
            s.avg_predictions(fit, **options)


def test_a_classifier_without_probabilities_has_its_shares_of_classes(d):
    fit = s.perceptron("side ~ x", d.assign(x=d.x + d.side))
    shares = s.predict(fit, d.head(9)).value_counts(normalize=True, sort=False)
    np.testing.assert_allclose(s.avg_predictions(fit, d.head(9)).estimate, shares)
    with pytest.raises(s.StatclfError, match="class probabilities"):
        s.avg_predictions(fit, type="prob")
