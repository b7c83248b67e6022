"""Cross-validation gives no score that flatters, or that belongs to other cases than the user's."""

import pickle

import numpy as np
import pandas as pd
import pytest

from statclf import (
    StatclfError,
    binomial,
    cross_validate,
    cv_glm,
    cv_glmnet,
    data,
    filter_features,
    glm,
    lda,
    lm,
    multinom,
    select_features,
    set_seed,
    step,
    update,
)

MT = data("mtcars")
FOLDS = np.arange(32) % 4


def by_hand(search, start, folds):
    """The mean of the folds' squared errors, with the search made in a plain loop."""
    errors = []
    for fold in np.unique(folds):
        held = MT[folds == fold]
        errors.append(((search(lm(start, MT[folds != fold])).predict(held) - held.mpg) ** 2).mean())
    return np.mean(errors)


@pytest.mark.parametrize(
    ("start", "search"),
    [
        ("mpg ~ .", lambda fit: step(fit, trace=0)),
        ("mpg ~ 1", lambda fit: step(fit, "~ wt * hp + qsec + drat", direction="forward", trace=0, k=3)),
        ("mpg ~ wt + drat", lambda fit: step(fit, {"lower": "~ drat", "upper": "~ . + hp + am"}, trace=0)),
        ("mpg ~ drat + vs", lambda fit: step(step(fit, trace=0), "~ . + wt + carb", trace=0)),
        ("mpg ~ wt + hp + drat + qsec", lambda fit: select_features(fit, K="loo").fit),
    ],
)
def test_a_search_is_done_again_in_each_fold(start, search):
    assert cross_validate(search(lm(start, MT)), folds=FOLDS).mean == pytest.approx(by_hand(search, start, FOLDS))


def test_leave_one_out_takes_no_shortcut_past_a_search():
    start = "mpg ~ wt + hp + drat + qsec"
    chosen = step(lm(start, MT), trace=0)
    expected = by_hand(lambda fit: step(fit, trace=0), start, np.arange(32))
    assert cross_validate(chosen, K="loo").mean == pytest.approx(expected)
    assert cv_glm(MT, chosen).delta[0] == pytest.approx(expected)
    assert cross_validate(update(chosen), K="loo").mean < expected
    assert pickle.loads(pickle.dumps(chosen)).formula == chosen.formula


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


@pytest.mark.parametrize("scheme", [{"K": "loo"}, {"K": 32}, {"folds": np.arange(32)}])
@pytest.mark.parametrize("verb", [cross_validate, select_features])
def test_single_rows_have_no_area(verb, scheme):
    with pytest.raises(StatclfError, match="no AUC"):
        verb(glm("am ~ drat", binomial, MT), metric="auc", **scheme)


@pytest.mark.parametrize(("rare", "expected"), [(["b"] * 15 + ["c"] * 15, 0.3), (["b"] * 30, 0)])
def test_a_class_never_predicted_has_no_precision(rare, expected):
    d = pd.DataFrame({"x": np.random.default_rng(1).normal(size=300), "y": ["a"] * 270 + rare})
    result = cross_validate(lda("y ~ x", d), metric="precision", folds=np.arange(300) % 5)
    assert result.mean == pytest.approx(expected)


def test_advice_on_a_foreign_metric_says_what_it_gets():
    with pytest.raises(StatclfError, match="predicted holds classes"):
        cross_validate(lda("am ~ wt", MT), metric=lambda y_true, y_prob: 0)


COUNTS = pd.DataFrame({"x": np.repeat(np.arange(10), 2), "cl": ["no", "yes"] * 10, "n": [95, 5] * 5 + [5, 95] * 5})


@pytest.mark.parametrize(
    "call",
    [
        lambda: cross_validate(glm("cl ~ x", "quasibinomial", COUNTS, weights="n")),
        lambda: cv_glmnet("cl ~ x", data=COUNTS, family=binomial, weights="n", nfolds=5),
        lambda: filter_features(multinom("cl ~ x", COUNTS, weights="n")),
    ],
)
def test_nothing_scores_the_rows_of_a_table_of_counts_as_cases(call):
    with pytest.raises(StatclfError, match="weights count cases"):
        call()


def test_an_unpickled_search_asks_for_its_candidates():
    back = pickle.loads(pickle.dumps(step(lm("mpg ~ .", MT), trace=0)))
    with pytest.raises(StatclfError, match="search again with data="):
        cross_validate(back)
