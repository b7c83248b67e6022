"""Folds by groups and strata, by the names of columns, and by (train, test) pairs and splitters."""

import itertools
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import model_selection as splitters

from statclf import RowNumbers, cross_validate, fitted, lda, lm, predict, select_features, set_seed, tune
from statclf.errors import StatclfError
from statclf.evaluation.splits import splits_of_pairs
from statclf.inputs import snapshots
from statclf.numerics.folds import grouped_folds


def visits():
    """Twenty patients with three visits each, of whom five are ill."""
    rng = np.random.default_rng(3)
    patient = rng.permutation(np.repeat(np.arange(20), 3))
    x = rng.normal(size=60)
    columns = {"patient": patient, "x": x, "z": rng.normal(size=60), "y": x + rng.normal(size=60)}
    return pd.DataFrame(columns).assign(ill=np.where(patient % 4 == 0, "yes", "no"), clinic=patient % 2)


VISITS = visits()
LINE = lm("y ~ x", VISITS)
CLASSIFIER = lda("ill ~ x", VISITS)
FIRST, LAST = np.arange(40), np.arange(40, 60)


def drawn(fit, **options):
    set_seed(1)
    return cross_validate(fit, K=5, **options).folds.to_numpy()


def are_whole(folds, groups):
    return (pd.Series(folds).groupby(np.asarray(groups)).nunique() == 1).all()


def by_hand(data, pairs):
    """The mean squared error of a straight line on each pair, without the rows that have a gap."""
    scores = []
    for train, test in pairs:
        known, new = data.iloc[train].dropna(), data.iloc[test].dropna()
        if len(new):
            scores.append(np.mean((np.polyval(np.polyfit(known.x, known.y, 1), new.x) - new.y) ** 2))
    return scores


def test_groups_and_strata_work_together():
    folds = drawn(CLASSIFIER, groups="patient", stratify=True)
    assert are_whole(folds, VISITS.patient)
    assert pd.crosstab(folds, VISITS.ill).to_numpy().tolist() == [[9, 3]] * 5
    assert np.array_equal(folds, drawn(CLASSIFIER, groups=VISITS.patient, stratify="ill"))
    repeats = drawn(CLASSIFIER, groups="patient", stratify=True, repeats=2)
    assert len(set(map(tuple, repeats))) > 5


def test_a_numeric_response_is_spread_over_grouped_folds():
    folds = drawn(lm("I(patient) ~ x", VISITS), groups="patient", stratify=True)
    assert (pd.crosstab(folds, VISITS.patient // 5) == 3).all(axis=None)


def test_groups_of_mixed_classes_are_as_evenly_spread_as_by_scikit_learn():
    rng = np.random.default_rng(0)
    set_seed(0)
    ours = theirs = 0
    for _ in range(15):
        groups = np.repeat(np.arange(25), rng.geometric(0.2, 25))
        classes = rng.binomial(2, rng.beta(1, 2, 25)[groups])
        folds = grouped_folds(groups, 4, classes)
        assert set(folds) == {0, 1, 2, 3} and len(set(zip(groups, folds, strict=True))) == 25
        other = np.empty_like(folds)
        for fold, (_, test) in enumerate(splitters.StratifiedGroupKFold(4).split(classes, classes, groups)):
            other[test] = fold
        ours += np.std([np.bincount(folds[classes == each], minlength=4) for each in range(3)], axis=1).sum()
        theirs += np.std([np.bincount(other[classes == each], minlength=4) for each in range(3)], axis=1).sum()
    assert ours < theirs


def test_no_fold_is_empty_beside_a_huge_group():
    groups = np.repeat(np.arange(4), [1000, 1, 1, 1])
    assert set(grouped_folds(groups, 4, groups)) == {0, 1, 2, 3}


def test_a_name_is_a_column_of_any_data(monkeypatch):
    expected = drawn(LINE, groups=VISITS.patient)
    assert np.array_equal(drawn(lm("y ~ x", pl.from_pandas(VISITS)), groups="patient"), expected)
    assert cross_validate(LINE, folds="clinic").scores.equals(cross_validate(LINE, folds=VISITS.clinic).scores)
    backwards = lm("y ~ x", VISITS.set_axis(["a"] * 60), subset=RowNumbers(np.arange(60, 0, -1)))
    assert are_whole(drawn(backwards, groups="patient"), VISITS.patient[::-1])
    monkeypatch.setattr(snapshots, "MOST_CELLS_COPIED", 10)
    data = VISITS.copy()
    large = lm("y ~ x", data)
    data.loc[:, "patient"] = 0
    assert np.array_equal(drawn(large, groups="patient"), expected)


@pytest.mark.parametrize(
    "splitter",
    [
        splitters.TimeSeriesSplit(3, gap=2, max_train_size=20),
        splitters.ShuffleSplit(3, random_state=0),
        splitters.RepeatedKFold(n_splits=2, n_repeats=2, random_state=0),
        splitters.TimeSeriesSplit(4, test_size=1),
        splitters.LeaveOneOut(),
    ],
)
def test_pairs_and_splitters_count_the_rows_of_the_data(splitter):
    data = VISITS.assign(x=VISITS.x.mask(VISITS.index % 7 == 1))
    fit = lm("y ~ x", data, subset="z < 1")
    expected = by_hand(data.assign(z=data.z.where(data.z < 1)), splitter.split(data))
    for folds in (splitter, splitter.split(data)):
        result = cross_validate(fit, folds=folds)
        np.testing.assert_allclose(result.scores, expected)
        assert result.left_out == 0


def test_single_rows_that_train_on_the_past_take_no_shortcut():
    pairs = [(np.arange(row - 10, row) % 60, [row]) for row in range(60)]
    np.testing.assert_allclose(cross_validate(LINE, folds=pairs).scores, by_hand(VISITS, pairs))


def test_a_subset_that_repeats_a_row_keeps_its_copies_together():
    fit = lm("y ~ x", VISITS, subset=RowNumbers([60, 1, *range(1, 61)]))
    expected = by_hand(VISITS, [([0, *FIRST], [59, *LAST])])
    np.testing.assert_allclose(cross_validate(fit, folds=[(FIRST, LAST)]).scores, expected)


def test_the_heading_and_the_error_allow_for_the_rows_that_are_held_out():
    ahead = cross_validate(LINE, folds=splitters.TimeSeriesSplit(3))
    assert ahead.heading == "Cross-validation on 3 given folds, which hold out 45 of 60 rows"
    assert ahead.predictions.isna().tolist() == ahead.folds.isna().tolist() == [True] * 15 + [False] * 45
    assert ahead.se == pytest.approx(ahead.scores.std() / np.sqrt(3))
    repeated = cross_validate(LINE, folds=splitters.RepeatedKFold(n_splits=3, n_repeats=2, random_state=0))
    assert repeated.heading == "3-fold cross-validation on 60 rows, repeated 2 times"
    assert cross_validate(LINE, folds=repeated.folds).scores.equals(repeated.scores)
    windows = cross_validate(LINE, folds=[(np.arange(start), np.arange(start, start + 20)) for start in (20, 30, 40)])
    assert windows.heading.endswith("40 of 60 rows, 1.5 times on average")
    assert windows.se == pytest.approx(windows.scores.std() / np.sqrt(2))


def test_leave_one_out_keeps_no_training_rows():
    [split] = splits_of_pairs(splitters.LeaveOneOut().split(FIRST), 40)
    assert split.is_leave_one_out and not split.own_training


def test_a_splitter_gets_the_response_and_the_groups():
    data = VISITS.assign(x=VISITS.x.mask(VISITS.index % 9 == 0))
    fit = lda("ill ~ x", data)
    splitter = splitters.StratifiedGroupKFold(3)
    own = cross_validate(fit, folds=splitter.split(data, data.ill, data.patient))
    assert cross_validate(fit, folds=splitter, groups="patient").folds.equals(own.folds)
    for gaps in (2, 24):
        gappy = VISITS.assign(ill=VISITS.ill.mask(VISITS.index < gaps))
        result = cross_validate(lda("ill ~ x", gappy, subset="!is.na(ill)"), folds=splitters.StratifiedKFold(3))
        assert np.ptp(pd.crosstab(result.folds, result.truth)["yes"]) <= 1


def test_a_selection_sees_only_the_training_rows():
    seen = []

    def select(fit):
        seen.append(fitted(fit).index.tolist())
        return fit

    cross_validate(LINE, folds=[(FIRST[:10], LAST)], select=select)
    assert seen == [list(range(10))]


def test_a_search_is_repeated_on_like_folds():
    fit = lm("y ~ x + z", VISITS)
    outer = [(FIRST, LAST)]
    for options in ({"folds": splitters.TimeSeriesSplit(2)}, {"folds": splitters.GroupKFold(2), "groups": "patient"}):
        chosen = select_features(fit, **options)
        inner = select_features(lm("y ~ x + z", VISITS.iloc[FIRST]), **options).fit
        for result in (cross_validate(chosen.fit, folds=outer), cross_validate(fit, folds=outer, select=chosen)):
            np.testing.assert_allclose(result.predictions[LAST], predict(inner, VISITS.iloc[LAST]))
    on_pairs = pickle.loads(pickle.dumps(select_features(fit, folds=(pair for pair in outer))))
    assert on_pairs.heading.startswith("Forward selection by cross-validation on 1 given fold, which holds out 20")
    with pytest.raises(StatclfError, match="choose it with a splitter"):
        cross_validate(select_features(fit, folds=outer).fit)


def test_a_fit_that_was_chosen_by_groups_is_validated_by_them():
    chosen = select_features(lm("y ~ x", VISITS), K=2, groups="patient", stratify="clinic").fit
    assert are_whole(cross_validate({"plain": LINE, "chosen": chosen}, K=2).folds.to_numpy(), VISITS.patient)


def purged():
    """Folds that hold out every row, and do not train on the rows beside those."""
    return cross_validate(LINE, folds=[(np.arange(35, 60), np.arange(30)), (np.arange(25), np.arange(30, 60))]).folds


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        (lambda: [(FIRST, np.arange(39, 60))], "Position 39 is among both"),
        (lambda: [(FIRST + 1, LAST + 1)], "subtract 1"),
        (lambda: [(FIRST, [-1])], "position -1"),
        (lambda: [(FIRST, [50, 50])], "position 50 twice"),
        (lambda: [(FIRST, [50.5])], "whole numbers"),
        (lambda: [(FIRST, [])], "are empty"),
        (lambda: [(VISITS.x > 0, VISITS.x < 0)], "flatnonzero"),
        (lambda: [(RowNumbers(FIRST + 1), LAST)], "count from 1"),
        (lambda: (FIRST, LAST), "goes in a list"),
        (lambda: {"a": FIRST, "b": LAST}, "is a dict"),
        (lambda: iter([]), "used up"),
        (lambda: 5, "write K=5"),
        (lambda: itertools.repeat(([0, 1, 2], [3])), "limit"),
        (lambda: splitters.KFold, "is the class KFold"),
        (lambda: splitters.GroupKFold(3), "Give groups="),
        (lambda: cross_validate(LINE, folds=splitters.TimeSeriesSplit(2)).folds, "not which rows it trained on"),
        (purged, "not which rows it trained on"),
    ],
)
def test_unsound_folds_are_refused(folds, message, monkeypatch):
    monkeypatch.setattr("statclf.evaluation.splits.MOST_REPEATS", 20)
    given = folds()
    with pytest.raises(StatclfError, match=message):
        cross_validate(LINE, folds=given)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cross_validate(LINE, groups="patent"), "'patent', which is not a column"),
        (lambda: cross_validate(pickle.loads(pickle.dumps(LINE)), groups="patient"), "unpickled"),
        (
            lambda: cross_validate(pickle.loads(pickle.dumps(lm("y ~ . - z", VISITS[list("xyz")]))), stratify="z"),
            "unpi",
        ),
        (lambda: cross_validate(lda(VISITS[["x"]].to_numpy(), VISITS.ill), groups="patient"), "Give a vector"),
        (lambda: cross_validate(LINE, folds=[(FIRST, LAST)], groups="patient"), "another of its group"),
        (lambda: cross_validate(LINE, "loo", groups="patient", stratify=True), "give a number of folds"),
        (lambda: cross_validate(LINE, splitters.KFold(3)), "as folds="),
        (lambda: cross_validate(LINE, 4, folds=splitters.KFold(3)), "Leave K out"),
        (
            lambda: cross_validate(lm("y ~ x", VISITS.assign(t=range(60)), subset="t > 39"), folds=[(FIRST, LAST)]),
            "none",
        ),
        (lambda: cross_validate(lm("y ~ x", VISITS.set_axis(range(1, 61))), folds=[(pd.Index(FIRST), LAST)]), "Index"),
    ],
)
def test_arguments_that_do_not_suit_the_fit_are_refused(call, message):
    with pytest.raises(StatclfError, match=message):
        call()


@pytest.mark.parametrize("index", [["patient"], ["clinic", "patient"]])
def test_the_name_of_the_index_serves_as_that_of_a_column(index):
    indexed = lda("ill ~ x", VISITS.set_index(index))
    np.testing.assert_array_equal(drawn(indexed, groups="patient"), drawn(CLASSIFIER, groups="patient"))


def test_a_column_comes_before_an_index_of_its_name():
    fit = lm("y ~ x", VISITS.rename_axis("patient"))
    assert are_whole(drawn(fit, groups="patient"), VISITS.patient)


def test_folds_that_follow_a_factor_of_the_model_are_refused_with_the_cure():
    with pytest.raises(StatclfError, match="leave that factor out"):
        cross_validate(lm("y ~ x + factor(patient)", VISITS), K=2, groups="patient")


@pytest.mark.parametrize("groups", [None, "patient"])
def test_rows_that_lack_a_stratum_are_spread_like_the_others(groups):
    has_gap = VISITS.patient < 5
    fit = lm("y ~ x", VISITS.assign(ward=pd.Series("north", VISITS.index).mask(has_gap)))
    folds = drawn(fit, groups=groups, stratify="ward")
    assert np.bincount(folds[has_gap])[1:].tolist() == [3] * 5
    tuned = tune(fit, formula=["y ~ 1", "y ~ x"], K=2, groups=groups, stratify="ward")
    assert cross_validate(tuned, folds="clinic").mean == pytest.approx(cross_validate(fit, folds="clinic").mean)
