"""Cross-validation of a tuned model tunes again in each fold, and so leaks nothing into a held-out score."""

import pickle

import numpy as np
import pandas as pd
import pytest

from statclf import (
    StatclfError,
    cross_validate,
    data,
    knn_model,
    lm,
    predict,
    select_features,
    set_seed,
    step,
    tune,
    update,
)
from statclf.evaluation.refits import Refits

CARS = data("mtcars")
OUTER = np.arange(32) % 2
INNER = np.arange(32) % 3


def by_hand(make, frame, folds, response="mpg"):
    """Each fold's mean squared error, where `make` gets the mask of the training rows and returns a model."""
    errors = [predict(make(folds != fold), frame[folds == fold]) - frame[response][folds == fold] for fold in (0, 1)]
    return [np.mean(each**2) for each in errors]


class Expanding:
    """Trains on the first half and then on three quarters, and notes the times that it was shown."""

    def __init__(self):
        self.seen = []

    def split(self, x, y=None, groups=None):
        self.seen.append(x["time"].tolist())
        rows = np.arange(len(x))
        for start, end in (len(x) // 2, 3 * len(x) // 4), (3 * len(x) // 4, len(x)):
            yield rows[:start], rows[start:end]


def test_given_labels_and_weights_are_those_of_the_folds_rows():
    weights = [np.linspace(1, 9, 32), np.linspace(9, 1, 32)]

    def tuned_on(mask):
        grid = {"weights": [each[mask] for each in weights], "formula": [". ~ .", ". ~ . + qsec"]}
        return tune(lm("mpg ~ wt", CARS[mask]), grid=grid, folds=INNER[mask])

    tuned = tuned_on(np.ones(32, dtype=bool))
    expected = by_hand(tuned_on, CARS, OUTER)
    compared = cross_validate({"result": tuned, "fit": tuned.fit}, folds=OUTER)
    np.testing.assert_allclose(compared.scores.T, [expected] * 2)
    assert Refits.of(update(tuned.fit), "cross_validate").search is None


def test_a_search_is_done_again_within_the_inner_and_the_outer_folds():
    grid = [". ~ .", ". ~ . + I(wt^2)"]

    def stepped(mask):
        return step(lm("mpg ~ wt + drat + qsec", CARS[mask]), trace=0)

    every = np.ones(32, dtype=bool)
    tuned = tune(stepped(every), formula=grid, folds=OUTER)
    expected = [np.mean(by_hand(lambda mask, new=new: update(stepped(mask), new), CARS, OUTER)) for new in grid]
    np.testing.assert_allclose(tuned.results["mean"], expected)
    outer = np.arange(32) // 16
    nested = by_hand(lambda mask: tune(stepped(mask), formula=grid, folds=OUTER[mask]), CARS, outer)
    np.testing.assert_allclose(cross_validate(tuned, folds=outer).scores, nested)


def twins(rng, subjects=24):
    """Each subject has two rows that are nearly the same, and a response that is noise."""
    frame = pd.DataFrame({"id": range(subjects), "x": rng.normal(size=subjects), "y": rng.normal(size=subjects)})
    frame = frame.loc[frame.index.repeat(2)].reset_index(drop=True)
    return frame.assign(x=frame.x + rng.normal(size=len(frame)) / 1e4)


def test_groups_stay_whole_in_the_outer_and_the_inner_folds():
    frame = twins(np.random.default_rng(1))
    set_seed(1)
    fit = knn_model("y ~ x", frame)
    assert tune(fit, k=[1, 15], K="loo").best == {"k": 1}
    tuned = tune(fit, k=[1, 15], K=24, groups="id")
    assert tuned.best == {"k": 15}
    compared = cross_validate({"plain": update(fit, k=15), "tuned": tuned}, K=2)
    assert (compared.folds.groupby(frame.id).nunique() == 1).all()
    assert compared.mean["tuned"] == compared.mean["plain"]


@pytest.mark.parametrize("form", ["name", "pairs"])
def test_given_folds_are_the_outer_folds_too_since_they_may_be_sites(form):
    frame = twins(np.random.default_rng(1)).assign(site=np.repeat(["Leeds", "Oslo", "Pune"], 16))
    pairs = [(np.flatnonzero(frame.site != site), np.flatnonzero(frame.site == site)) for site in frame.site.unique()]
    folds = "site" if form == "name" else pairs
    fit = knn_model("y ~ x", frame, k=1)
    expected = cross_validate(fit, folds="site").predictions
    tuned = tune(fit, k=[1], folds=folds)
    assert b"Leeds" not in pickle.dumps(tuned.fit)
    for chosen in tuned, pickle.loads(pickle.dumps(tuned)):
        np.testing.assert_allclose(cross_validate(chosen).predictions, expected)
    selected = select_features(lm("y ~ x", frame), folds=folds).fit
    assert cross_validate(selected).folds.tolist() == np.repeat([1, 2, 3], 16).tolist()


def test_a_given_number_of_folds_is_obeyed_even_if_it_is_the_default():
    tuned = tune(lm("mpg ~ wt", CARS), formula=["mpg ~ wt"], folds=INNER)
    assert len(cross_validate(tuned).scores) == 3
    assert len(cross_validate(tuned, K=10).scores) == 10


def test_select_features_takes_a_tuned_result_for_its_fit():
    tuned = tune(knn_model("mpg ~ wt + drat", CARS), k=[2, 5], folds=OUTER)
    assert select_features(tuned).path.equals(select_features(tuned.fit, folds=OUTER).path)


@pytest.mark.parametrize("options", [{"K": 4}, {"K": "loo", "metric": "rmse"}, {"folds": np.arange(24) % 4}])
def test_the_copies_of_a_row_in_a_bootstrap_sample_share_a_fold(options):
    frame = twins(np.random.default_rng(1))[::2]
    set_seed(1)
    refits = Refits.of(tune(knn_model("y ~ x", frame), k=[1, 24 // 2], **options), "optimism")
    assert refits.fitted_to(np.tile(np.arange(24), 2)).k == 12


def test_time_keeps_its_order():
    frame = CARS.assign(time=range(32))
    splitter = Expanding()
    tuned = tune(lm("mpg ~ wt", frame), formula=["mpg ~ wt", "mpg ~ hp"], folds=splitter)
    assert cross_validate(tuned).predictions.isna().tolist() == [True] * 16 + [False] * 16
    Refits.of(tuned, "optimism").fitted_to(np.array([9, 3, 3, 20, 1, 7, 30, 12, 9, 15]))
    assert splitter.seen[-1] == [1, 3, 7, 9, 12, 15, 20, 30]
    assert all(times == sorted(times) for times in splitter.seen)

    paired = tune(lm("mpg ~ wt", frame), formula=["mpg ~ wt", "mpg ~ hp"], folds=list(splitter.split(frame)))
    with pytest.raises(StatclfError, match="pairs"):
        cross_validate(paired)
    last = [(np.arange(28), np.arange(28, 32))]
    inner = [(np.arange(16), np.arange(16, 24)), (np.arange(24), np.arange(24, 28))]
    model = tune(lm("mpg ~ wt", frame[:28]), formula=["mpg ~ wt", "mpg ~ hp"], folds=inner)
    np.testing.assert_allclose(cross_validate(paired, folds=last).predictions[28:], predict(model, frame[28:]))


@pytest.mark.parametrize("selects", [False, True])
def test_the_held_out_responses_have_no_say_in_their_own_predictions(selects):
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.normal(size=(32, 4)), columns=["y", "a", "b", "c"])
    other = frame.assign(y=np.where(OUTER == 0, 50 * frame.c + frame.y, frame.y))
    found = []
    for each in frame, other:
        fit = step(lm("y ~ .", each), trace=0) if selects else lm("y ~ a", each)
        tuned = tune(fit, formula=[". ~ .", ". ~ . + I(b^2)", ". ~ . + c"], K=2)
        set_seed(1)
        found.append(cross_validate(tuned, folds=OUTER).predictions[OUTER == 0])
    np.testing.assert_allclose(*found)


def test_on_noise_the_best_score_is_optimistic_and_the_nested_one_is_chance():
    rng = np.random.default_rng(1)
    set_seed(1)
    seeming = []
    honest = []
    for _ in range(8):
        frame = pd.DataFrame({"x": rng.normal(size=40), "z": rng.normal(size=40), "y": ["a", "b"] * 20})
        tuned = tune(knn_model("y ~ .", frame), k=range(1, 10), K=2, stratify=True)
        seeming.append(tuned.results["mean"].min())
        honest.append(cross_validate(tuned, K=2, stratify=True).mean)
    assert np.mean(seeming) < 0.44 < np.mean(honest) < 0.56
