"""filter_features against SciPy and the definitions, on hard data and on bad input."""

import itertools
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from statclf import StatclfError, bag_of_words, cross_validate, data, filter_features, lda, lm, set_seed, update
from statclf.numerics.filters import association
from statclf.numerics.filters.contingency import information_by_chance

METHODS = ["correlation", "mutual_information", "chisq", "f"]
mtcars = data("mtcars")
iris = data("iris")


def scores(x, y, method):
    return filter_features(x, y, method).scores.to_numpy()


def plain_information(a, b):
    table = pd.crosstab(np.asarray(a), np.asarray(b)).to_numpy()
    return stats.entropy(table.sum(axis=0)) + stats.entropy(table.sum(axis=1)) - stats.entropy(table.ravel())


@pytest.mark.parametrize("seed", range(6))
def test_scores_equal_scipy_s(seed):
    rng = np.random.default_rng(seed)
    classes = rng.integers(2 + seed % 3, size=90)
    x = rng.normal(size=(90, 4)) + classes[:, None] * rng.normal(size=4)
    y = rng.normal(size=90)
    labels = classes.astype(str)
    lines = [stats.linregress(column, y) for column in x.T]
    assert scores(x, y, "correlation") == pytest.approx([abs(line.rvalue) for line in lines], rel=1e-10)
    assert scores(x, y, "f") == pytest.approx([(line.slope / line.stderr) ** 2 for line in lines], rel=1e-10)
    anova = stats.f_oneway(*(x[classes == k] for k in set(classes))).statistic
    assert scores(x, labels, "f") == pytest.approx(anova, rel=1e-10)
    assert scores(pd.DataFrame({"g": labels}), x[:, 0], "f") == pytest.approx(anova[:1], rel=1e-10)

    counts = rng.poisson(0.5 + 0.3 * classes[:, None], size=(90, 4)) - seed % 2
    tables = [pd.crosstab(column, classes).to_numpy() for column in counts.T]
    factors = pd.DataFrame(counts.astype(str))
    for given, response in itertools.product([counts, factors], [labels, classes]):
        chisq = [stats.chi2_contingency(table, correction=False).statistic for table in tables]
        assert scores(given, response, "chisq") == pytest.approx(chisq, rel=1e-10)
        information = [plain_information(column, classes) for column in counts.T]
        assert scores(given, response, "mutual_information") == pytest.approx(information, rel=1e-9)
    assert scores(factors, labels, "correlation") == pytest.approx([stats.contingency.association(t) for t in tables])


@pytest.mark.parametrize("seed", range(5))
def test_information_sees_bends_and_is_not_fooled_by_many_values(seed):
    rng = np.random.default_rng(seed)
    n = 300
    bend = rng.uniform(-1, 1, n)
    switch = rng.integers(2, size=n)
    noise = {
        "smooth": rng.normal(size=n),
        "row": pd.Categorical([f"r{i}" for i in range(n)]),
        "many": [f"m{i}" for i in rng.integers(60, size=n)],
    }
    frame = pd.DataFrame(noise | {"bend": bend, "switch": switch})
    y = 4 * bend**2 + switch + rng.normal(size=n) / 3
    for response in (y, y > np.median(y)):
        result = filter_features(frame, response, "mutual_information", top=2)
        assert set(result.selected) == {"bend", "switch"}
        assert result.scores["row"] == 0


def test_chance_is_the_mean_over_all_shufflings():
    a = [0, 0, 0, 1, 1, 2]
    b = [0, 0, 0, 0, 1, 1]
    mean = np.mean([plain_information(a, shuffled) for shuffled in set(itertools.permutations(b))])
    assert information_by_chance(np.array([3.0, 2, 1, 0]), np.array([4.0, 2])).sum() == pytest.approx(mean)


@pytest.mark.parametrize("method", METHODS)
def test_sparse_dense_and_formula_agree(method, monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 12)) * (rng.random((200, 12)) < np.linspace(0, 1.1, 12))
    x[:, 3] = np.round(x[:, 3])
    x[:, 5] = 0.1
    for y in (x[:, 8] + rng.normal(size=200), rng.choice(["a", "b", "c"], 200)):
        expected = [scores(column, y, method)[0] for column in x.T]
        assert expected[0] == expected[5] == 0
        assert scores(x, y, method) == pytest.approx(expected)
        assert scores("y ~ .", pd.DataFrame(x).assign(y=y), method) == pytest.approx(expected)
        monkeypatch.setattr(association, "_CHUNK_CELLS", 500)
        assert scores(sparse.coo_matrix(x), y, method) == pytest.approx(expected)


@pytest.mark.parametrize("method", METHODS)
def test_units_and_origins_do_not_matter(method):
    x = mtcars[["wt", "disp", "hp"]]
    moved = x * [1e-200, 1e200, 1] + [0, 0, 1.7e12]
    assert scores(moved, mtcars.mpg * 1e200, method) == pytest.approx(scores(x, mtcars.mpg, method), rel=1e-10)


@pytest.mark.parametrize("method", METHODS)
def test_a_constant_scores_zero(method):
    for response in ("Species", "Sepal.Width"):
        result = filter_features(f"{response} ~ a + b + Petal.Width", iris.assign(a=0.1, b="same"), method, top=1)
        assert result.scores[["a", "b"]].tolist() == [0, 0]
        assert result.selected == ["Petal.Width"]


@pytest.mark.parametrize("method", METHODS)
def test_sparse_input_is_never_made_dense(method):
    rng = np.random.default_rng(0)
    x = sparse.csr_array((np.ones(50_000), (rng.integers(5_000, size=50_000), np.arange(50_000))))
    tracemalloc.start()
    filter_features(x, rng.choice(["a", "b", "c"], x.shape[0]), method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


def test_a_bag_is_labelled_with_its_words():
    bag = bag_of_words(["win the prize", "win now", "the meeting", "lunch now"])
    result = filter_features(bag, ["spam", "spam", "ham", "ham"], "mutual_information", top=1)
    assert (result.selected, result.formula) == (["win"], None)
    assert result.scores[["win", "the"]].tolist() == pytest.approx([np.log(2), 0])


def test_threshold_and_top_choose_features_and_keep_ties_in_order():
    cars = mtcars.assign(tons=mtcars.wt / 2.2)
    assert filter_features("mpg ~ .", cars, threshold=0.85).selected == ["wt", "tons", "cyl"]
    assert filter_features("mpg ~ .", cars, threshold=0.85, top=1).selected == ["wt"]
    assert len(filter_features("mpg ~ .", cars, top=99).selected) == 11
    assert filter_features("mpg ~ .", cars, threshold=2).formula == "mpg ~ 1"


def test_the_reduced_formula_keeps_odd_names_and_offsets():
    odd = mtcars[["mpg", "wt", "cyl", "disp", "qsec"]].set_axis(["m p g", "a + b", "`if`", "2", "x:y"], axis=1)
    result = filter_features("`m p g` ~ .", odd, top=3)
    assert result.selected == ["a + b", "`if`", "2"]
    assert lm(result.formula, odd).deviance == pytest.approx(lm("mpg ~ wt + cyl + disp", mtcars).deviance)
    result = filter_features("log(mpg) ~ wt * poly(hp, 2) + wt:qsec + offset(am) - 1", mtcars, top=2)
    assert result.formula == "log(mpg) ~ wt + poly(hp, 2) + wt:poly(hp, 2) + offset(am) - 1"


def test_incomplete_rows_are_dropped_for_every_variable():
    gappy = mtcars.assign(hp=mtcars.hp.where(mtcars.hp < 250))
    result = filter_features("mpg ~ wt + hp", gappy)
    assert result.scores.equals(filter_features("mpg ~ wt + hp", gappy.dropna()).scores)
    assert "2 deleted" in repr(result)


def test_a_fit_gives_its_formula_data_and_subset():
    fit = lm("am ~ hp + qsec + drat", mtcars, "cyl > 4")
    assert filter_features(fit).scores.equals(filter_features(fit.formula, mtcars[mtcars.cyl > 4]).scores)
    assert filter_features(fit, data=mtcars).scores.equals(filter_features(fit.formula, mtcars).scores)
    mask = np.arange(150) % 2 == 0
    of_matrix = filter_features(lda(iris.iloc[:, :4], iris.Species, subset=mask))
    assert of_matrix.scores.equals(filter_features("Species ~ .", iris[mask]).scores)


def test_a_result_pickles_and_replays():
    result = pickle.loads(pickle.dumps(filter_features("mpg ~ .", mtcars, "f", top=2)))
    assert repr(update(result, data=mtcars[:20])) == repr(filter_features("mpg ~ .", mtcars[:20], "f", top=2))
    fit = lm("mpg ~ .", mtcars)
    estimates = []
    for select in (result, filter_features(fit, method="f", top=2), lambda f: filter_features(f, method="f", top=2)):
        set_seed(1)
        estimates.append(repr(cross_validate(fit, K=4, select=select)))
    assert len(set(estimates)) == 1


X = mtcars[["wt", "hp"]]
Y = mtcars.mpg


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: filter_features(X, Y, "gini"), "method must be one of"),
        (lambda: filter_features(X, Y, top=0), "top must be at least 1"),
        (lambda: filter_features(X, Y, threshold=np.nan), "threshold must be one finite"),
        (lambda: filter_features(X), "either a formula and data, or x and y"),
        (lambda: filter_features(X, Y[:3]), "lengths differ"),
        (lambda: filter_features(X.where(X < 300), Y), "missing value in column 'hp'"),
        (lambda: filter_features(X.assign(g=["a", None] * 16), Y), "Column 'g' of x has a missing value"),
        (lambda: filter_features(sparse.csr_array(X / (X < 300)), Y), "infinite value"),
        (lambda: filter_features(X, Y.where(Y < 33)), "y has a missing value in row Toyota Corolla"),
        (lambda: filter_features(X, Y * 0), "constant"),
        (lambda: filter_features(X, ["a"] * 32), "constant"),
        (lambda: filter_features(X, pd.Categorical(X.index)), "another class in every row"),
        (lambda: filter_features("mpg ~ 1", mtcars), "no variables"),
        (lambda: filter_features(X[[]], Y), "no variables"),
        (lambda: filter_features("cbind(am, vs) ~ wt", mtcars), "2 columns"),
        (lambda: filter_features("mpg ~ poly(wt, 2)", mtcars, "chisq"), r'poly\(wt, 2\) has several.*method="f"'),
        (lambda: filter_features(lm("mpg ~ wt", mtcars), "f"), "Name the other arguments"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(StatclfError, match=message):
        call()
