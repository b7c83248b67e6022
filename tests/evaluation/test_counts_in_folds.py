"""Cross-validation counts each row once whatever its weight, and asks first where the weights may be counts."""

import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf import (
    StatclfError,
    binomial,
    cross_validate,
    cv_glm,
    cv_glmnet,
    filter_features,
    glm,
    multinom,
    select_features,
    set_seed,
)

TABLE = pd.DataFrame({"x": np.repeat(np.arange(10), 2), "cl": ["no", "yes"] * 10, "n": [95, 5] * 5 + [5, 95] * 5})
RNG = np.random.default_rng(2)
SURVEY = pd.DataFrame({name: RNG.integers(1, 4, 150) for name in "xzn"} | {"cl": RNG.choice(["no", "yes"], 150)})
WEIGHTS = pytest.mark.parametrize("weights", ["n", "n + 0.5", "n / 100"])


@WEIGHTS
def test_a_table_is_refused_whatever_its_counts(weights):
    fit = s.multinom("cl ~ x", TABLE, weights=weights)
    for call in (
        lambda: s.cross_validate(fit),
        lambda: s.select_features(fit),
        lambda: s.filter_features(fit),
        lambda: s.cv_glm(TABLE, s.glm("cl ~ x", s.quasibinomial, TABLE, weights=weights)),
        lambda: s.cv_glmnet("cl ~ x", data=TABLE, family=s.binomial, weights=weights, nfolds=5),
    ):
        with pytest.raises(s.StatclfError, match="weights count cases"):
            call()


def test_a_sample_with_whole_weights_is_scored_once_it_is_called_one():
    fit = s.glm("cl ~ x + z", s.quasibinomial, SURVEY, weights="n")
    folds = np.arange(150) % 3
    with pytest.raises(s.StatclfError, match='weights="sampling"'):
        s.cross_validate(fit, folds=folds)
    with pytest.raises(s.StatclfError, match="cannot split"):
        s.cross_validate(fit, weights="cases")
    found = s.cross_validate(fit, folds=folds, weights="sampling").predictions
    assert found[folds == 0].equals(s.predict(s.update(fit, data=SURVEY[folds > 0]), SURVEY[folds == 0], type="class"))
    chosen = s.select_features(fit, K=3, weights="sampling").fit
    assert 0 < s.cross_validate(chosen, folds=folds, weights="sampling").mean < 1


def test_fractions_in_a_sample_and_weights_of_classes_need_no_word():
    folds = np.arange(150) % 3
    for weights in "n + 0.5", 'ifelse(cl == "yes", 3, 1)':
        fit = s.glm("cl ~ x + z", s.quasibinomial, SURVEY, weights=weights)
        assert s.cross_validate(fit, folds=folds).mean == s.cross_validate(fit, folds=folds, weights="sampling").mean
        assert 0 < s.cv_glm(SURVEY, fit, K=3).delta[0] < 1
        assert s.cv_glmnet("cl ~ x + z", data=SURVEY, family=s.binomial, weights=weights, foldid=folds).lambda_min > 0


def test_r_s_own_functions_run_once_the_rows_are_called_a_sample():
    fit = s.glm("cl ~ x + z", s.quasibinomial, SURVEY, weights="n")
    for call in (
        lambda **more: s.cv_glm(SURVEY, fit, K=3, **more).delta[0],
        lambda **more: s.cv_glmnet("cl ~ x + z", data=SURVEY, family=s.binomial, weights="n", **more).lambda_min,
    ):
        with pytest.raises(s.StatclfError, match='weights_are="sampling"'):
            call()
        with pytest.raises(s.StatclfError, match="cannot split"):
            call(weights_are="cases")
        assert 0 < call(weights_are="sampling") < 1


def test_a_table_of_counts_is_refused_and_the_advice_works():
    d = pd.DataFrame({"x": np.repeat(np.arange(10), 2), "cl": ["no", "yes"] * 10})
    d["n"] = np.where((d.x > 4) == (d.cl == "yes"), 95, 5)
    logistic = glm("cl ~ x", binomial, d, weights="n")
    for call in (
        lambda: cross_validate(multinom("cl ~ x", d, weights="n")),
        lambda: cross_validate(logistic),
        lambda: select_features(logistic),
        lambda: cv_glm(d, logistic),
    ):
        with pytest.raises(StatclfError, match="weights count cases"):
            call()
    set_seed(1)
    cases = d.iloc[np.repeat(range(len(d)), d.n)]
    assert cross_validate(glm("cl ~ x", binomial, cases)).mean == pytest.approx(0.05)


@pytest.mark.parametrize(
    "call",
    [
        lambda: cross_validate(glm("cl ~ x", "quasibinomial", TABLE, weights="n")),
        lambda: cv_glmnet("cl ~ x", data=TABLE, family=binomial, weights="n", nfolds=5),
        lambda: filter_features(multinom("cl ~ x", TABLE, weights="n")),
    ],
)
def test_nothing_scores_the_rows_of_a_table_of_counts_as_cases(call):
    with pytest.raises(StatclfError, match="weights count cases"):
        call()
