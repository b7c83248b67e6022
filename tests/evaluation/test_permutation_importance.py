"""`permutation_importance` beside shuffles that are made by hand, with the same draws."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn import metrics

import statclf as s
from statclf import StatclfError, permutation_importance


@pytest.fixture
def d():
    rng = np.random.default_rng(0)
    x, z, noise = rng.normal(size=(3, 80))
    return pd.DataFrame({"x": x, "z": z, "y": 2 * x + z + noise}, np.arange(80) // 2).assign(
        g=np.resize(["u", "v", "w"], 80),
        n=np.resize([1.0, 2, 5, 3], 80),
        two=pd.Categorical(np.where(x + noise > 0, "Yes", "No"), ["Yes", "No"]),
        three=pd.cut(x + noise, [-9, -0.5, 0.5, 9], labels=["low", "mid", "high"]),
        hits=lambda d: rng.binomial(d.n.astype(int), s.sigmoid(x)),
    )


def by_hand(loss, rows, variables, prob=None, repeats=2):
    s.set_seed(1)
    changes = {name: [] for name in variables}
    for name in variables:
        for _ in range(repeats):
            donors = s.sample(len(rows), replace=prob is not None, prob=prob).to_numpy() - 1
            changes[name].append(loss(rows.assign(**{name: rows[name].to_numpy()[donors]})) - loss(rows))
    return pd.DataFrame(changes).mean()


def found(*args, **options):
    s.set_seed(1)
    return permutation_importance(*args, repeats=2, **options)


def assert_same(left, right):
    pd.testing.assert_series_equal(left, right, rtol=1e-9)


def test_all_the_terms_of_a_variable_move_together(d):
    fit = s.lm("log(y + 9) ~ g + poly(x, k) + x:z + offset(n / 99)", d.head(50), env={"k": 2})
    new = d.tail(30)
    kept = new.copy(deep=True)
    expected = by_hand(lambda rows: np.mean((np.log(rows.y + 9) - s.predict(fit, rows)) ** 2), new, ["g", "x", "z"])
    assert_same(found(fit, new), expected)
    pd.testing.assert_frame_equal(new, kept)


LOSSES = {
    "error": lambda y, said, p, w: 1 - metrics.accuracy_score(y, said, sample_weight=w),
    "accuracy": lambda y, said, p, w: -metrics.accuracy_score(y, said, sample_weight=w),
    "balanced_accuracy": lambda y, said, p, w: -metrics.balanced_accuracy_score(y, said, sample_weight=w),
    "kappa": lambda y, said, p, w: -metrics.cohen_kappa_score(y, said, sample_weight=w),
    "precision": lambda y, said, p, w: -metrics.precision_score(y, said, sample_weight=w),
    "recall": lambda y, said, p, w: -metrics.recall_score(y, said, sample_weight=w),
    "specificity": lambda y, said, p, w: -metrics.recall_score(~y, ~said, sample_weight=w),
    "f1": lambda y, said, p, w: -metrics.f1_score(y, said, sample_weight=w),
    "auc": lambda y, said, p, w: -metrics.roc_auc_score(y, p, sample_weight=w),
    "log_loss": lambda y, said, p, w: metrics.log_loss(y, p, sample_weight=w),
    "deviance": lambda y, said, p, w: 2 * metrics.log_loss(y, p, sample_weight=w),
    "brier": lambda y, said, p, w: metrics.brier_score_loss(y, p, sample_weight=w),
}


@pytest.mark.parametrize("metric", LOSSES)
def test_each_metric_of_classes_is_weighted_and_worsens_upwards(d, metric):
    fit = s.glm("two ~ x", s.binomial, d)

    def loss(rows):
        chance = s.predict(fit, rows, type="response")
        return LOSSES[metric](rows.two == "No", chance > 0.4, chance, rows.n)

    importance = found(fit, d, metric, weights="n", cutoff=0.4)
    assert_same(importance, by_hand(loss, d, ["x"], prob=d.n))
    assert importance["x"] > 0


def test_weights_act_as_repeated_rows(d):
    fit = s.lda("three ~ x", d)
    weights = np.where(d.x > 0, 9, 1)
    s.set_seed(1)
    weighted = permutation_importance(fit, d, "auc", weights=weights, repeats=20)
    repeated = permutation_importance(fit, d.iloc[np.repeat(np.arange(80), weights)], "auc", repeats=20)
    assert weighted["x"] == pytest.approx(repeated["x"], abs=0.04)


def test_a_metric_of_the_users_gets_its_sign(d):
    fit = s.lm("y ~ x", d)
    assert_same(found(fit, d, lambda predicted, truth: -np.mean(abs(predicted - truth))), found(fit, d, "mae"))


def test_rows_that_cannot_be_scored_are_left_out(d):
    fit = s.lm("y ~ x + g", d)
    new = d.copy()
    new.iloc[0, 0] = new.iloc[1, 2] = np.nan
    new.iloc[2, 3] = "new"
    with pytest.warns(s.StatclfWarning, match="no prediction"):
        assert_same(found(fit, new, weights=np.arange(80.0) != 3), found(fit, d.iloc[4:]))


def test_a_shuffle_that_loses_rows_says_so(d):
    d["top"] = d.x + d.n / 4
    with pytest.warns(s.StatclfWarning, match="Shuffling top, x makes rows"):
        assert np.isfinite(found(s.lm("y ~ log(top - x)", d), d)).all()


def test_the_default_rows_are_those_of_the_fit(d):
    d.iloc[5, 0] = np.nan
    fit = s.lm("y ~ x + z", d, subset="g != 'u'", weights="n - 1", offset=d.n)
    used = d[(d.g != "u") & (d.n > 1)].dropna()
    assert_same(found(fit), found(fit, used, newoffset=used.n))


def test_the_deviance_of_a_proportion_counts_its_trials(d):
    counts = s.glm("cbind(hits, n - hits) ~ x", s.binomial, d)
    shares = s.glm("hits / n ~ x", s.binomial, d, weights="n")

    def loss(rows):
        chance = s.predict(counts, rows, type="response")
        return -2 * np.mean(rows.hits * np.log(chance) + (rows.n - rows.hits) * np.log(1 - chance))

    for fit in (counts, shares):
        for rows in (d, None):
            assert_same(found(fit, rows, "deviance"), by_hand(loss, d, ["x"]))


def test_a_fit_to_a_matrix_has_a_variable_for_each_column(d):
    x = d[["x", "z"]]
    expected = found(s.glmnet("y ~ x + z", d, nlambda=5), d, s=0.1)
    assert_same(found(s.glmnet(x, d.y, nlambda=5), d[["z", "x"]], y=d.y, s=0.1), expected)
    sparse = scipy.sparse.csr_array(x.to_numpy())
    np.testing.assert_allclose(found(s.glmnet(sparse, d.y, nlambda=5), s=0.1), expected, rtol=1e-5)
    assert_same(found(s.naiveBayes(d[["x", "g"]], d.two), d, y=d.two), found(s.naiveBayes("two ~ x + g", d)))


def test_tuned_and_loaded_models_are_scored_as_their_fits(d, tmp_path):
    tuned = s.tune(s.lda("two ~ x", d), K=2, formula=["two ~ scale(x) + g"], cutoff=[0.3])
    s.save_model(tuned, tmp_path / "fit.json")
    expected = found(s.lda("two ~ x + g", d), d, cutoff=0.3)
    assert_same(found(tuned, d), expected)
    assert_same(found(s.load_model(tmp_path / "fit.json"), d), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: found(s.prcomp(d[["x", "z"]]), d), "needs a fit that predicts"),
        (lambda d: found(s.lm("y ~ x", d), d[["x"]]), "has no column y"),
        (lambda d: found(s.lm("y ~ x", d), d[["y"]]), "no column 'x'"),
        (lambda d: found(s.lm("y ~ x", d), d, "auc"), "does not apply"),
        (lambda d: found(s.lm("y ~ x", d), d, ["mse", "mae"]), "one metric at a time"),
        (lambda d: found(s.lm("y ~ x", d), d.assign(y=np.nan)), "No row"),
        (lambda d: found(s.lda(d[["x"]], d.two), d), "as y"),
        (lambda d: found(s.lda("two ~ x", d), d.assign(two="yes")), 'has the class "yes"'),
        (lambda d: found(s.lda("two ~ x", d), d[d.two == "No"], "auc"), "undefined"),
        (lambda d: permutation_importance(s.lm("y ~ x", d), d, repeats=0), "repeats"),
    ],
)
def test_refusals_name_the_cause(d, call, message):
    with pytest.raises(StatclfError, match=message):
        call(d)
