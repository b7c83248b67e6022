"""caret's splits in typed Python. The script porting/scripts/caret_preparing.R compares their rows with R's."""

import pickle

import numpy as np
import pandas as pd
import pytest

from statclf import r
from statclf.errors import StatclfError, StatclfWarning
from statclf.porting.port import Port


@pytest.mark.parametrize("seed", range(5))
def test_a_partition_takes_its_share_of_each_class_and_its_negative_the_rest(seed):
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame({"y": generator.choice(list("abc"), 60)}, generator.permutation(60))
    chosen = r.createDataPartition(frame[["y"]], p=0.7, list=False)
    training = r.rows(frame, chosen)
    assert training.y.value_counts().to_dict() == np.ceil(0.7 * frame.y.value_counts()).to_dict()
    assert sorted([*training.index, *r.rows(frame, -chosen).index]) == list(range(60))
    assert r.rows(frame, (-chosen)[:, 0]).equals(r.rows(frame, -chosen[:, 0]))


def test_row_numbers_in_a_matrix_cannot_be_taken_for_positions():
    cars = r.data("mtcars")
    chosen = pickle.loads(pickle.dumps(r.createDataPartition(cars.mpg, list=False)))
    for slip in (lambda: cars.iloc[chosen], lambda: cars.iloc[chosen[:, 0], :], lambda: ~chosen, lambda: chosen[:, 1]):
        with pytest.raises(StatclfError, match="RowNumbers"):
            slip()
    assert r.nobs(r.lm("mpg ~ wt", cars, subset=-chosen)) == 32 - len(chosen)


@pytest.mark.parametrize("seed", range(5))
def test_folds_hold_each_row_out_once_and_spread_each_class(seed):
    y = np.random.default_rng(seed).choice(list("abc"), 47)
    r.set_seed(seed)
    held_out = r.createFolds(y, 4)
    r.set_seed(seed)
    training = r.createFolds(y, 4, returnTrain=True)
    r.set_seed(seed)
    fold_of_row = r.createFolds(y, 4, list=False)
    for number, name in enumerate(held_out, 1):
        assert held_out[name].to_numpy().tolist() == (np.flatnonzero(fold_of_row == number) + 1).tolist()
        assert training[name].to_numpy().tolist() == (np.flatnonzero(fold_of_row != number) + 1).tolist()
    assert np.ptp(pd.crosstab(y, fold_of_row).to_numpy(), axis=1).max() <= 1


def test_cross_validation_takes_the_fold_of_each_row():
    cars = r.data("mtcars")
    fit = r.lm("mpg ~ wt", cars)
    fold_of_row = r.createFolds(cars.mpg, 2, list=False)
    squares = [
        (cars.mpg - r.predict(r.lm("mpg ~ wt", cars, subset=fold_of_row != fold), cars))[fold_of_row == fold] ** 2
        for fold in (1, 2)
    ]
    assert r.cross_validate(fit, folds=fold_of_row).mean == pytest.approx(np.mean([each.mean() for each in squares]))


def test_a_constant_outcome_is_one_stratum():
    assert len(r.createDataPartition([1] * 10, p=0.7)["Resample1"]) == 7
    assert np.bincount(r.createFolds([0] * 10, 2, list=False)).tolist() == [0, 5, 5]


def test_a_class_of_one_row_is_named_and_always_drawn():
    with pytest.warns(StatclfWarning, match='single row.*"b"'):
        assert 2 in r.createDataPartition(["a", "b", "a", "a"], p=0.1)["Resample1"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: r.createDataPartition([1, np.nan, 3]), "y is missing in row 1"),
        (lambda: r.createDataPartition([1, 2, 3], 0.8), "times, the number of samples"),
        (lambda: r.createDataPartition([1, 2, 3], p=80), "p must be at most 1"),
        (lambda: r.createDataPartition([1, 2, 3], p=0), "above 0"),
        (lambda: r.createFolds(["a", None, "b"], 2), "y is missing in row 1"),
        (lambda: r.createFolds(r.data("iris"), 2), "not a data frame"),
        (lambda: r.createResample([1, 2], times=1e9), "too large"),
        (lambda: r.groupKFold([1, 1, 2], 3), "for 2 groups"),
        (lambda: r.createTimeSlices([1, 2, 3], 3), "need 4 rows"),
        (lambda: r.upSample([1, 2], ["a", "b"]), r"factor\(y\)"),
        (lambda: r.downSample([1, 2], pd.Categorical(["a", "b"], list("abc"))), 'no row of the class "c"'),
    ],
)
def test_what_cannot_be_split_is_refused(call, message):
    with pytest.raises(StatclfError, match=message):
        call()


@pytest.mark.parametrize(
    ("code", "python"),
    [
        ("i <- createDataPartition(iris$Species, list = FALSE); a <- iris[-i, ]", "a = rows(iris, -i)"),
        ("i <- createDataPartition(iris$Species, 2, list = FALSE); a <- iris[i[, 2], ]", "a = rows(iris, i[:, 1])"),
        ("f <- createFolds(iris$Species, 2); a <- iris[f$Fold1, ]", 'a = rows(iris, f["Fold1"])'),
        ("for (f in createFolds(iris$Species)) a <- iris[-f, ]", "a = rows(iris, -f)"),
        ("p <- preProcess(iris, 'center'); a <- p$mean", "a = p.mean"),
        ("a <- dummyVars(~ ., iris)", 'a = dummyVars("~.", iris)'),
    ],
)
def test_ports_are_plain(code, python):
    assert python in map(str.strip, Port.of(f"library(caret); {code}").script().splitlines())


CARS = r.data("mtcars").assign(wt=lambda d: d.wt.mask(d.carb == 3))


@pytest.mark.parametrize(
    ("draw", "as_pairs"),
    [
        (lambda: r.createFolds(CARS.mpg, 3), lambda made: [(-each, each) for each in made.values()]),
        (lambda: r.createFolds(CARS.mpg, 3, returnTrain=True), None),
        (lambda: r.createMultiFolds(CARS.mpg, 2, 2), None),
        (lambda: r.createDataPartition(CARS.mpg, 2, 0.7), None),
        (lambda: r.createResample(CARS.mpg, 2), None),
        (lambda: r.groupKFold(CARS.hp, 3), None),
        (
            lambda: r.createTimeSlices(CARS.mpg, 12, 4, skip=3),
            lambda made: zip(made["train"].values(), made["test"].values(), strict=True),
        ),
    ],
)
def test_cross_validation_trains_and_tests_on_the_rows_that_caret_means(draw, as_pairs):
    r.set_seed(1)
    made = pickle.loads(pickle.dumps(draw()))
    pairs = as_pairs(made) if as_pairs else [(each, -each) for each in made.values()]
    errors = []
    for training, test in pairs:
        held_out = r.rows(CARS, test).dropna()
        slope, intercept = np.polyfit(*r.rows(CARS, training).dropna()[["wt", "mpg"]].to_numpy().T, 1)
        errors.append(np.mean((held_out.mpg - intercept - slope * held_out.wt) ** 2))
    assert r.cross_validate(r.lm("mpg ~ wt", CARS), folds=made).mean == pytest.approx(np.mean(errors))


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        (lambda: r.createFolds(CARS.dropna().mpg, 3), "splits 29 rows, but the model's data has 32"),
        (lambda: dict(r.createFolds(CARS.mpg, 3)), "is a dict"),
        (lambda: r.createTimeSlices(CARS.mpg, 20)["test"], "is a dict"),
        (lambda: list(r.createFolds(CARS.mpg, 3).values()), "whole result"),
        (lambda: r.createDataPartition(CARS.mpg, list=False), "leave out list=False"),
        (lambda: r.createFolds(32, 3), "not its name or its length"),
    ],
)
def test_rows_whose_part_is_unknown_are_refused_as_folds(folds, message):
    with pytest.raises(StatclfError, match=message):
        r.cross_validate(r.lm("mpg ~ wt", CARS), folds=folds())
