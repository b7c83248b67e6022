"""Cross-validation of a model that a search chose repeats the search in each fold."""

import pickle

import numpy as np
import pytest

from statclf import (
    StatclfError,
    cross_validate,
    cv_glm,
    data,
    lm,
    load_model,
    optimism,
    save_model,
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


def test_an_unpickled_search_asks_for_its_candidates():
    back = pickle.loads(pickle.dumps(step(lm("mpg ~ .", MT), trace=0)))
    with pytest.raises(StatclfError, match="search again with data="):
        cross_validate(back)


def test_a_selection_stands_for_its_fit(tmp_path):
    selection = select_features(lm("mpg ~ wt + drat", MT), K="loo")

    def scores(model):
        set_seed(1)
        return cross_validate(model, folds=FOLDS).mean, optimism(model, R=2).corrected

    assert scores(selection) == scores(selection.fit)
    save_model(selection, tmp_path / "chosen.json")
    np.testing.assert_allclose(load_model(tmp_path / "chosen.json").predict(MT), selection.fit.predict(MT))
