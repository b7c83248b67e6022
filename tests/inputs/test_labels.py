"""Columns and levels pair by label. Rows pair by position, unless their labels say that this is a mistake."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s
from statclf import StatclfError

IRIS = s.data("iris")
CARS = s.data("mtcars")
Z = pd.DataFrame(IRIS.iloc[:, :4].to_numpy())
MATRIX_FITS = {
    "lda": lambda x, new: s.predict(s.lda(x, IRIS.Species), new).posterior,
    "qda": lambda x, new: s.predict(s.qda(x, IRIS.Species), new).posterior,
    "naiveBayes": lambda x, new: s.predict(s.naiveBayes(x, IRIS.Species), new, type="raw"),
    "glmnet": lambda x, new: s.predict(s.glmnet(x, Z[0] - 2 * Z[2], lambda_=0.1), new),
    "knn": lambda x, new: s.knn(x, new, IRIS.Species, k=5, prob=True).prob,
    "gaussian_mixture": lambda x, new: (s.set_seed(1), s.predict(s.gaussian_mixture(x, 2, starts=1), new).posterior)[1],
    "estimator": lambda x, new: estimator(s.lm).fit(x, Z[0] - 2 * Z[2]).predict(new),
}


def estimator(model):
    pytest.importorskip("sklearn")
    from statclf.sklearn import FormulaRegressor

    return FormulaRegressor(model)


@pytest.mark.parametrize("model", MATRIX_FITS)
def test_numbered_columns_pair_by_label(model):
    predicted = MATRIX_FITS[model]
    x = Z[[0, 1, 2]]
    turned = Z[[2, 0, 1]]
    expected = predicted(x, x)
    for train, new in [(x, turned), (turned, x), (x, Z), (turned, turned.to_numpy()), (turned.to_numpy(), turned)]:
        assert_allclose(predicted(train, new), expected, atol=1e-4)
    for train, new, absent in [(x, Z[[0, 1, 3]], 2), (Z[[0, 1, 3]], x, 3)]:
        with pytest.raises(StatclfError, match=f"lacks the training column {absent}"):
            predicted(train, new)


@pytest.mark.parametrize("model", ["lda", "naiveBayes", "glmnet", "knn"])
def test_one_row_as_a_series_pairs_by_label(model):
    assert_allclose(MATRIX_FITS[model](Z, Z.iloc[70][[3, 1, 0, 2]]), MATRIX_FITS[model](Z, Z.iloc[[70]]))


def test_knn_refuses_names_that_differ_only_in_case():
    x = CARS[["wt", "hp"]]
    with pytest.raises(StatclfError, match="lacks the training column wt, hp.*'WT'"):
        s.knn(x, x[["hp", "wt"]].rename(columns=str.upper), CARS.am)
    assert list(s.knn(x, x.set_axis(["a", "b"], axis=1), CARS.am)) == list(CARS.am)


X = CARS[["wt", "hp", "qsec"]]
FIT = s.lda("Species ~ .", IRIS)
LEVELS = ["setosa", "versicolor", "virginica"]
PER_LABEL = {
    "center": (X.columns, [3, 100, 18], lambda v: s.scale(X, center=v)),
    "scale": (X.columns, [1, 50, 2], lambda v: s.scale(X, scale=v)),
    "numbered center": ([0, 1, 2], [3, 1, 2], lambda v: s.scale(Z[[0, 1, 2]], center=v)),
    "penalty_factor": (X.columns, [1, 2, 0], lambda v: s.coef(s.glmnet(X, CARS.mpg, lambda_=1, penalty_factor=v))),
    "prior": (LEVELS, [0.1, 0.2, 0.7], lambda v: s.qda("Species ~ .", IRIS, prior=v).prior),
    "numbered prior": ([4, 6, 8], [0.1, 0.2, 0.7], lambda v: s.lda("cyl ~ wt", CARS, prior=v).prior),
    "new prior": (LEVELS, [0.1, 0.2, 0.7], lambda v: s.predict(FIT, prior=v).posterior),
    "start": (
        ["(Intercept)", "wt", "hp"],
        [3, -0.1, 0],
        lambda v: s.coef(s.glm("carb ~ wt + hp", s.poisson, CARS, start=v, epsilon=0.5)),
    ),
    "force_in": (
        X.columns,
        [False, False, True],
        lambda v: s.coef(s.regsubsets(X, CARS.mpg, force_in=v), 1),
    ),
    "labels": ([4, 6, 8], ["few", "some", "many"], lambda v: s.factor(CARS.cyl, labels=v) == "few"),
}


@pytest.mark.parametrize("name", PER_LABEL)
def test_a_value_for_each_column_or_level_goes_by_its_label(name):
    labels, values, result = PER_LABEL[name]
    labelled = pd.Series(values, list(labels))
    for given in (labelled.iloc[[2, 0, 1]], labelled.iloc[::-1].to_dict(), pd.Series(values)):
        assert_allclose(result(given), result(values))
    with pytest.raises(StatclfError, match=f"lacks the .*{labels[2]}"):
        wrong = labelled.rename({labels[2]: 77})
        result(wrong.to_dict() if name == "labels" else wrong)


def test_the_rows_of_a_contrast_matrix_go_by_their_labels():
    coding = pd.DataFrame({"six": [0, 0, 1], "eight": [1, 0, 0]}, index=[8, 4, 6])
    d = CARS.assign(cyl=s.factor(CARS.cyl))
    assert_allclose(s.coef(s.lm("mpg ~ cyl", d, contrasts={"cyl": coding})), s.coef(s.lm("mpg ~ cyl", d)))
    with pytest.raises(StatclfError, match="lacks the level 6"):
        s.lm("mpg ~ cyl", d, contrasts={"cyl": coding.rename(index={6: 5})})


def test_a_selection_keeps_each_columns_penalty():
    def error(factors):
        fit = s.glmnet(X, CARS.mpg, lambda_=2, penalty_factor=factors)
        return s.cross_validate(fit, folds=np.arange(32) % 2, select=s.filter_features(X, CARS.mpg, "f", top=2)).mean

    assert error(pd.Series({"qsec": 1, "hp": 0.1, "wt": 3})) == pytest.approx(error([3, 0.1, 1]))


# Each takes a frame, and a function that gives another of its columns.
PAIRINGS = {
    "subset": lambda d, other: s.lm("mpg ~ wt", d, subset=other("am") == 1),
    "weights": lambda d, other: s.glm("mpg ~ wt", data=d, weights=other("hp")),
    "offset": lambda d, other: s.lm("mpg ~ wt", d, offset=other("qsec")),
    "update": lambda d, other: s.update(s.lm("mpg ~ wt", d), weights=other("hp")),
    "dict": lambda d, other: s.lm("y ~ x", {"x": d.wt, "y": other("mpg")}),
    "lda": lambda d, other: s.lda(d[["wt"]], other("am")),
    "naiveBayes": lambda d, other: s.naiveBayes(d[["wt"]], other("am")),
    "glmnet": lambda d, other: s.glmnet(d[["wt"]], other("mpg"), lambda_=1),
    "foldid": lambda d, other: s.cv_glmnet(d[["wt"]], d.mpg, foldid=other("gear"), nlambda=3),
    "newoffset": lambda d, other: s.predict(
        s.glmnet(d[["wt"]], d.mpg, offset=d.am, lambda_=1), d[["wt"]], newoffset=other("am")
    ),
    "new weights": lambda d, other: s.predict(s.lm("mpg ~ wt", d), d, interval="prediction", weights=other("hp")),
    "regsubsets": lambda d, other: s.regsubsets(d[["wt", "hp"]], other("mpg")),
    "filter_features": lambda d, other: s.filter_features(d[["wt", "hp"]], other("mpg"), "f"),
    "knn": lambda d, other: s.knn(d[["wt"]], d[["wt"]], other("am")),
    "knn_cv": lambda d, other: s.knn_cv(d[["wt"]], other("am")),
    "estimator": lambda d, other: estimator(s.lm).fit(d[["wt"]], other("mpg")),
    "sample_weight": lambda d, other: estimator(s.lm).fit(d[["wt"]], d.mpg, sample_weight=other("hp")),
    "score": lambda d, other: estimator(s.lm).fit(d[["wt"]], d.mpg).score(d[["wt"]], other("mpg")),
    "accuracy": lambda d, other: s.accuracy(d.vs, truth=other("am")),
    "f1": lambda d, other: s.f1(d.vs, truth=other("am")),
    "confusionMatrix": lambda d, other: s.confusionMatrix(d.vs, other("am")),
    "auc": lambda d, other: s.auc(other("am"), d.wt),
    "cross_entropy": lambda d, other: s.cross_entropy(d[["wt", "drat"]].set_axis([0, 1], axis=1), truth=other("am")),
    "folds": lambda d, other: s.cross_validate(s.lm("mpg ~ wt", d), folds=other("gear")),
    "stratify": lambda d, other: s.cross_validate(s.lm("mpg ~ wt", d), 2, stratify=other("am")),
    "strata": lambda d, other: s.boot(d, lambda e, i: 1.0, 2, strata=other("am")),
    "rows": lambda d, other: s.rows(d, other("am") == 1),
    "cbind": lambda d, other: s.cbind(d.wt, other("am")),
    "table": lambda d, other: s.table(d.vs, other("am")),
    "cor": lambda d, other: s.cor(d.wt, other("am")),
    "ifelse": lambda d, other: s.ifelse(d.wt > 3, other("am"), 0),
    "rep": lambda d, other: s.rep(d.wt, other("am")),
    "sample": lambda d, other: s.sample(d.wt, 3, prob=other("hp")),
    "rnorm": lambda d, other: s.rnorm(32, d.wt, other("hp")),
    "pairs": lambda d, other: s.pairs(d[["wt", "hp"]], by=other("am"), ax=figure_axes()),
}


def figure_axes():
    return pytest.importorskip("matplotlib.figure").Figure().subplots(2, 2)


@pytest.mark.parametrize("name", PAIRINGS)
def test_the_same_row_labels_in_another_order_are_refused(name):
    for cars in (CARS, CARS.reset_index(drop=True)):
        with pytest.raises(StatclfError, match=r"different orders.*\.loc\[.*\.to_numpy\(\)"):
            PAIRINGS[name](cars.sort_values("wt"), cars.get)
    d = CARS.sort_values("wt")
    PAIRINGS[name](d, lambda column: CARS[column].loc[d.index])


def test_repeated_row_labels_in_another_order_are_refused():
    visits = CARS.set_axis(np.arange(32) // 2)
    fit = s.lm("mpg ~ wt", visits)
    with pytest.raises(StatclfError, match="different orders.*Some labels repeat"):
        s.cross_validate(fit, K=2, groups=visits.cyl.sort_values())
    assert s.cross_validate(fit, K=2, groups=visits.cyl).folds.groupby(visits.cyl.to_numpy()).nunique().eq(1).all()


def test_other_labels_pair_by_position():
    right = CARS.am.reset_index(drop=True)
    for labels in (np.arange(32) + 1, np.arange(32) // 2, CARS.index):
        assert s.accuracy(right.set_axis(labels), truth=right) == 1


def test_what_is_computed_from_unlabelled_input_pairs_with_any_labels():
    d = pd.DataFrame({"x": np.r_[0:10, 20:30], "cl": np.repeat(["a", "b"], 10)}).sample(frac=1, random_state=1)
    x = d[["x"]].to_numpy()
    cl = d.cl.to_numpy()
    columns = {"x": x[:, 0], "cl": cl}
    fit = s.lda(x, cl)
    results = [
        s.knn(x, x, cl),
        s.knn(x.tolist(), x.tolist(), cl),
        s.knn_cv(x, cl),
        s.factor(cl),
        s.cbind(cl, x=x).iloc[:, 0],
        s.predict(fit, x).class_,
        s.predict(pickle.loads(pickle.dumps(fit))).class_,
        s.lda(x, cl, CV=True).class_,
        s.predict(s.lda("cl ~ x", columns)).class_,
        s.predict(s.lda("cl ~ x", columns, subset=np.ones(20, bool))).class_,
        s.predict(s.naiveBayes(x, cl)),
        s.predict(s.knn_model("cl ~ x", d), columns),
        s.predict(s.glmnet(x, cl, "binomial", lambda_=0.1), type="class"),
        s.predict(s.lm("I(cl == 'b') ~ x", columns)).round().map({0: "a", 1: "b"}),
        s.cross_validate(fit, K="loo").predictions,
        s.augment(fit, newdata=x)[".fitted"],
    ]
    assert [s.accuracy(each, truth=d.cl) for each in results] == [1] * len(results)
    assert s.auc(d.cl, s.predict(fit).posterior["b"]) == 1


def test_columns_of_polars_have_no_labels():
    pl = pytest.importorskip("polars")
    d = CARS.reset_index(drop=True).sort_values("wt")
    frame = pl.DataFrame({name: d[name].to_numpy() for name in ("mpg", "wt")})
    assert s.cor(frame["wt"], d.wt) == pytest.approx(1)
    assert s.cor(s.fitted(s.lm("mpg ~ wt", frame, weights=d.hp)), d.wt) == pytest.approx(-1)


@pytest.mark.parametrize("index", [["id"], ["id", "site"]])
def test_an_index_stored_in_arrow_or_parquet_is_no_predictor(index, tmp_path):
    pa = pytest.importorskip("pyarrow")
    pq = pytest.importorskip("pyarrow.parquet")
    d = CARS[["mpg", "wt"]].assign(id=np.arange(32) ** 2, site=np.arange(32) % 3).set_index(index)
    d = d[["mpg", "wt"]]
    d.to_parquet(path := tmp_path / "cars.parquet")
    expected = s.lm("mpg ~ .", d)
    for stored in (pa.Table.from_pandas(d), pa.RecordBatch.from_pandas(d), pq.read_table(path)):
        pd.testing.assert_series_equal(s.fitted(s.lm("mpg ~ .", stored)), s.fitted(expected))
        assert list(s.coef(s.lm("mpg ~ id", stored)).index) == ["(Intercept)", "id"]
    dd = pytest.importorskip("dask.dataframe")
    pd.testing.assert_series_equal(s.coef(s.lm("mpg ~ .", dd.read_parquet(path))), s.coef(expected))


@pytest.mark.parametrize("chosen", [slice(None), slice(None, None, -1), slice(20, 90, 3)])
def test_a_factor_of_an_array_becomes_a_column_by_position(chosen):
    flowers = IRIS.iloc[chosen].copy()
    is_long = flowers["Sepal.Length"] > 5
    expected = np.where(is_long, "long", "short").tolist()
    sizes = s.factor(s.ifelse(is_long, "long", "short"))
    flowers["size"] = sizes
    assert flowers["size"].tolist() == flowers.assign(again=sizes)["again"].tolist() == expected
    assert is_long.groupby(sizes, observed=True).mean().tolist() == [1, 0]


def test_the_labels_of_an_array_still_choose_values():
    letters = s.factor(["a", "b", "c"])
    assert letters.loc[[2, 0, 1]].tolist() == letters.reindex(pd.Index([2, 0, 1])).tolist() == ["c", "a", "b"]
    with pytest.raises(KeyError):
        letters.loc[pd.Index([1, 2, 3])]
