"""The candidates that share one fit in each fold predict as separate fits do."""

import numpy as np
import pandas as pd
import pytest

from statclf import data, glmnet, knn_model, pcr, plsr, regsubsets, set_seed
from statclf.evaluation.folds import make_folds
from statclf.evaluation.grid import Grid, candidate_fit
from statclf.evaluation.held_out import held_out
from statclf.evaluation.refits import Refits
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.numerics.neighbours import shortlist_sizes
from statclf.numerics.neighbours.search import summarise_neighbours
from statclf.numerics.neighbours.several_counts import sums_over_neighbours

CARS = data("mtcars")


def predictors(kind, rng, n=50, p=3):
    if kind == "smooth":
        return rng.normal(size=(n, p))
    whole = rng.integers(0, 3, (n, p)).astype(float)
    # Tenths are rounded, so that distances tie only nearly.
    return whole if kind == "tied" else whole / 10 + 0.3


def shared_and_separate(fit, settings, K):
    grid = Grid(fit, settings)
    splits = make_folds(grid.refits, K, False, 1, None)
    set_seed(2)
    shared = grid.held_out(splits, RepeatedWarnings(), lambda _: None)
    set_seed(2)
    for setting, [found] in zip(settings, shared, strict=True):
        refits = Refits.of(candidate_fit(fit, setting), "cross_validate")
        yield found, held_out(refits, splits, RepeatedWarnings(), lambda _: None)[0]


@pytest.mark.parametrize("kind", ["smooth", "tied", "nearly tied"])
@pytest.mark.parametrize("p", [1, 3, 10])
def test_one_search_finds_the_neighbours_for_every_k(kind, p):
    rng = np.random.default_rng(p)
    x = predictors(kind, rng, p=p)
    values = rng.integers(0, 1000, (40, 2)).astype(float)
    ks = [7, 1, 2, 39]
    for test in (x[40:], None):
        for k, sums in zip(ks, sums_over_neighbours(x[:40], test, ks, values), strict=True):
            alone = summarise_neighbours(x[:40], test, k, lambda rows: values[rows].sum(axis=1))
            np.testing.assert_array_equal(sums, alone)


@pytest.mark.parametrize("seed", range(4))
def test_far_rows_that_tie_early_make_room_for_near_ties_as_in_the_plain_scan(seed, monkeypatch):
    if seed >= 2:  # These follow the scan with trees, as for large data.
        monkeypatch.setattr(shortlist_sizes, "_MOST_WITHOUT_TREES", 0)
        monkeypatch.setattr(shortlist_sizes, "_FIRST_ROWS", 1)
    rng = np.random.default_rng(seed)
    x = rng.normal(5, 0.3, (150, 1 + seed % 2)).round(1) * (1 + rng.integers(0, 2, (150, 1)) / 1e7)
    values = rng.integers(0, 1000, (120, 1)).astype(float)
    ks = [1, 9, 2, 4]
    for test in (x[120:], None):
        for k, sums in zip(ks, sums_over_neighbours(x[:120], test, ks, values), strict=True):
            alone = summarise_neighbours(x[:120], test, k, lambda rows: values[rows].sum(axis=1))
            np.testing.assert_array_equal(sums, alone)


@pytest.mark.parametrize("K", [3, "loo"])
@pytest.mark.parametrize("kind", ["smooth", "nearly tied"])
@pytest.mark.parametrize("response", ["label", "number"])
def test_neighbours_equal_separate_fits_and_draw_alike(K, kind, response):
    rng = np.random.default_rng(1)
    y = rng.choice(list("abc"), 50) if response == "label" else rng.normal(size=50)
    fit = knn_model(pd.DataFrame(predictors(kind, rng)), y)
    for shared, separate in shared_and_separate(fit, [{"k": k} for k in (8, 20, 6)], K):
        for ours, theirs in zip(shared, separate, strict=True):
            if theirs is not None:  # The neighbours' responses are added in another order.
                np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-13)


@pytest.mark.parametrize(
    ("make", "name", "values"),
    [
        (lambda: glmnet("mpg ~ wt + hp + drat", data=CARS), "lambda_", [0.1, 2, 0]),
        (lambda: glmnet("vs ~ wt + hp", data=CARS, family="binomial", alpha=0.5), "s", [0.2, 0.02]),
        (lambda: pcr("mpg ~ wt + hp + drat", CARS, scale=True), "ncomp", [1, 3]),
        (lambda: plsr("mpg ~ wt + hp + drat", CARS), "ncomp", [2, 1]),
    ],
)
def test_a_path_equals_separate_fits(make, name, values):
    for shared, separate in shared_and_separate(make(), [{name: value} for value in values], 3):
        for ours, theirs in zip(shared, separate, strict=True):
            if theirs is not None:
                np.testing.assert_allclose(ours, theirs, rtol=1e-6)


@pytest.mark.parametrize("name", ["id", "nvmax"])
def test_each_fold_searches_the_subsets_again(name):
    fit = regsubsets("mpg ~ wt + hp + drat + qsec", data=CARS)
    grid = Grid(fit, [{name: size} for size in (1, 3)])
    folds = np.arange(32) % 2
    found = grid.held_out(make_folds(grid.refits, 10, False, 1, folds), RepeatedWarnings(), lambda _: None)
    half = fit.update(data=CARS[folds == 1])
    for size, [each] in zip((1, 3), found, strict=True):
        np.testing.assert_allclose(each.predicted[folds == 0], half.predict(CARS[folds == 0], size))
