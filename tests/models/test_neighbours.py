"""The searches against brute force, and knn's answers to bad input."""

import pickle

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, data, knn, knn_cv, knn_model, predict, runif, set_seed, update
from statclf.numerics.neighbours import products
from statclf.numerics.neighbours import search as neighbours


@pytest.fixture(params=["tree", "products"])
def search(request, monkeypatch):
    monkeypatch.setattr(neighbours, "_TREE_PAIRS", 0 if request.param == "tree" else np.inf)
    monkeypatch.setattr(neighbours, "_BATCH_CELLS", 500)
    monkeypatch.setattr(products, "_TILE_ROWS", 1)
    monkeypatch.setattr(products, "_BUNDLE_ROWS", 2)


def shares_by_brute_force(train, test, y, k):
    distances = ((train[None] - (train if test is None else test)[:, None]) ** 2).sum(axis=2)
    if test is None:
        np.fill_diagonal(distances, np.inf)
    near = distances <= np.sort(distances)[:, [k - 1]]
    return np.maximum((near & y).sum(axis=1), (near & ~y).sum(axis=1)) / near.sum(axis=1)


@pytest.mark.parametrize("width", [1, 3, 30])
@pytest.mark.parametrize("k", [1, 4, 25])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1, 2.0**50), (2.0**-600, 0), (2.0**600, 0)])
def test_all_tied_rows_vote_at_any_scale(search, width, k, scale, shift):
    rng = np.random.default_rng(width)
    x = rng.integers(0, 7, (340, width)).astype(float)
    y = rng.random(300) < 0.5
    moved = x * scale + shift
    np.testing.assert_array_equal(
        knn(moved[:300], moved[300:], y, k, prob=True).prob, shares_by_brute_force(x[:300], x[300:], y, k)
    )
    np.testing.assert_array_equal(knn_cv(moved[:300], y, k, prob=True).prob, shares_by_brute_force(x[:300], None, y, k))


def test_close_rows_in_clusters_far_apart(search):
    rng = np.random.default_rng(1)
    x = rng.integers(0, 20, (400, 5)) + 1e12 * rng.integers(0, 3, (400, 1))
    y = rng.random(400) < 0.5
    np.testing.assert_array_equal(knn_cv(x, y, 3, prob=True).prob, shares_by_brute_force(x, None, y, 3))


@pytest.mark.parametrize("order", [1, -1])
def test_sorted_rows_and_many_equal_ones(search, order):
    rng = np.random.default_rng(2)
    x = rng.integers(-9, 9, (601, 6)) * (rng.random((601, 1)) < 0.6)
    y = rng.random(601) < 0.5
    x = x[np.argsort(order * x[:, 0])].astype(float)
    np.testing.assert_array_equal(knn_cv(x, y, 2, prob=True).prob, shares_by_brute_force(x, None, y, 2))


def test_every_row_may_be_a_neighbour(search):
    assert knn([1, 2, 4], [0, 9], list("abb"), 3).tolist() == ["b", "b"]
    assert knn_cv([1, 2, 4, 8], list("abbb"), 3).tolist() == ["b"] * 4
    assert knn(np.zeros((5000, 2)), [0, 0], np.arange(5000) < 2501).tolist() == [True]


def test_a_near_tie_depends_on_the_order_of_rows(search):
    assert knn([1, 1, 1.00001], [0], list("aab"), 2, prob=True).prob[0] == 2 / 3
    assert knn([1, 1.00001], [0], list("ab"), 1, prob=True).prob[0] == 1


def test_columns_pair_by_name_unless_no_name_is_shared():
    train = pd.DataFrame({"u": [0, 9], "v": [9, 0]})
    assert knn(train, pd.DataFrame({"v": [9], "u": [0]}, ["r"]), ["a", "b"]).to_dict() == {"r": "a"}
    assert knn(train, pd.DataFrame({"s": [9], "t": [0]}), ["a", "b"]).tolist() == ["b"]
    assert knn(train, pd.Series({"v": 0, "u": 9}), ["a", "b"]).tolist() == ["b"]
    assert len(knn(train, train.iloc[:0], ["a", "b"])) == 0


def test_the_model_votes_and_draws_as_knn_does():
    iris = data("iris").iloc[50:]
    train = iris.iloc[::2]
    test = iris.iloc[1::2]
    columns = ["Sepal.Length", "Sepal.Width"]
    fit = pickle.loads(pickle.dumps(update(knn_model("Species ~ Sepal.Length + Sepal.Width", train), k=4)))
    set_seed(1)
    expected = knn(train[columns], test[columns], train.Species, 4, prob=True)
    next_draw = runif(1)
    set_seed(1)
    pd.testing.assert_series_equal(predict(fit, test), expected.class_)
    shares = predict(fit, test, type="probs")
    assert runif(1) == next_draw
    assert list(shares) == ["setosa", "versicolor", "virginica"]
    np.testing.assert_array_equal(shares.max(axis=1), expected.prob)


def test_the_model_averages_a_numeric_response_on_the_training_scale():
    cars = data("mtcars")
    train = cars.iloc[:24]
    test = cars.iloc[24:]
    z = (cars[["wt", "hp"]] - train[["wt", "hp"]].mean()) / train[["wt", "hp"]].std()
    expected = [
        train.mpg[((z.iloc[:24] - z.loc[car]) ** 2).sum(axis=1).nsmallest(3, "all").index].mean() for car in test.index
    ]
    fit = knn_model("mpg ~ scale(wt) + scale(hp)", train, k=3)
    pd.testing.assert_series_equal(predict(fit, test), pd.Series(expected, test.index))


@pytest.mark.parametrize("response", ["mpg", "factor(am)"])
def test_the_model_predicts_nothing_for_an_incomplete_row(response):
    fit = knn_model(f"{response} ~ wt", data("mtcars"))
    assert fit.predict({"wt": [np.nan, 3]}).isna().tolist() == [True, False]
    assert fit.predict({"wt": [np.nan]}).isna().all()


TRAIN = pd.DataFrame({"u": [1.0, 2, 3], "v": [0.0, 1, 0]})
CLASSES = ["a", "b", "a"]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: knn(TRAIN, TRAIN, CLASSES, 4), "k = 4 is too large: only 3"),
        (lambda: knn_cv(TRAIN, CLASSES, 3), "k = 3 is too large: only 2"),
        (lambda: knn_model("u ~ v", TRAIN), "k = 5 is too large"),
        (lambda: knn_model("u ~ v + offset(v)", TRAIN, 1), "offset"),
        (lambda: knn_model("cbind(u, v) ~ v", TRAIN, 1), "several columns"),
        (lambda: knn(TRAIN, TRAIN, CLASSES, 0), "k must be at least 1"),
        (lambda: knn(TRAIN, TRAIN, CLASSES, 1.5), "whole number"),
        (lambda: knn(TRAIN, TRAIN, CLASSES, 1, l=2), "l must be at most 1"),
        (lambda: knn(TRAIN, TRAIN, CLASSES, use_all=False), "use_all"),
        (lambda: knn(TRAIN, TRAIN, CLASSES[1:]), "train has 3, cl has 2"),
        (lambda: knn(TRAIN, TRAIN, ["a", None, "b"]), "cl has a missing value in row 1"),
        (lambda: knn(TRAIN.replace(2, np.nan), TRAIN, CLASSES), "train has a missing value in column 'u', row 1"),
        (lambda: knn(TRAIN, [[0, np.inf]], CLASSES), "test has an infinite value"),
        (lambda: knn(TRAIN, TRAIN[["u"]], CLASSES), "lacks the training column v"),
        (lambda: knn(TRAIN, [[1, 2, 3]], CLASSES), "3 columns"),
        (lambda: knn(TRAIN.assign(v=CLASSES), TRAIN, CLASSES), "Column 'v' of train must be numeric"),
        (lambda: knn(TRAIN.iloc[:0], TRAIN, []), "train has no rows"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(StatclfError, match=message):
        attempt()
