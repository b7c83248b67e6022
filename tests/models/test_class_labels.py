"""A class has one type, as a value and as a label, on every route from every classifier."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf import r
from statclf.printing.rprint import r_text

pytestmark = pytest.mark.filterwarnings("ignore::statclf.errors.StatclfWarning")

RNG = np.random.default_rng(15)
X = pd.DataFrame({"u": RNG.normal(size=60), "v": RNG.normal(size=60)})
LATENT = X.u + RNG.normal(size=60)
FOLDS = np.arange(60) % 3
LONG = 4_000_000_000_000_000_001

CLASSES = {
    "bits": [0, 1],
    "booleans": [False, True],
    "signs": [-1, 1],
    "halves": [0.5, 1.5],
    "long": [LONG, LONG + 1],
    "text": ["no", "yes"],
}
MODELS = {
    "glm": lambda d: s.glm("factor(y) ~ u + v", s.binomial, d),
    "multinom": lambda d: s.multinom("y ~ u + v", d),
    "lda": lambda d: s.lda("y ~ u + v", d),
    "lda of a matrix": lambda d: s.lda(d[["u", "v"]], d.y),
    "qda": lambda d: s.qda("y ~ u + v", d),
    "naiveBayes": lambda d: s.naiveBayes("y ~ u + v", d),
    "knn_model": lambda d: s.knn_model("factor(y) ~ u + v", d, k=5),
    "glmnet": lambda d: s.glmnet("y ~ u + v", data=d, family="binomial", lambda_=0.01),
    "cv_glmnet": lambda d: s.cv_glmnet("y ~ u + v", data=d, family="multinomial", nfolds=3, nlambda=5),
    "logistic_gd": lambda d: s.logistic_gd("y ~ u + v", d),
}


def with_classes(classes):
    return X.assign(y=np.array(classes)[pd.qcut(LATENT, len(classes), labels=False)])


def typed(labels):
    return [(type(each), each) for each in pd.Index(labels).tolist()]


@pytest.mark.parametrize("kind", CLASSES)
@pytest.mark.parametrize("model", MODELS)
def test_the_likeliest_column_is_the_predicted_class(model, kind, tmp_path):
    d = with_classes(CLASSES[kind])
    s.set_seed(1)
    fit = MODELS[model](d)
    s.save_model(fit, tmp_path / "fit.json", include_data=model == "knn_model")
    for each in (fit, s.load_model(tmp_path / "fit.json"), pickle.loads(pickle.dumps(fit))):
        chances = s.predict(each, X, type="prob")
        assert typed(chances.columns) == typed(CLASSES[kind])
        assert (chances.idxmax(axis=1) == s.predict(each, X, type="class")).all()
    assert typed(s.predict(fit, {"u": 1, "v": 0}, type="prob").columns) == typed(CLASSES[kind])
    assert typed(s.cross_validate(fit, folds=FOLDS).probabilities.columns) == typed(CLASSES[kind])
    second = chances[CLASSES[kind][1]]
    assert s.brier(chances, truth=d.y) == pytest.approx(np.mean((second - (d.y == CLASSES[kind][1])) ** 2))


@pytest.mark.parametrize("classes", [[0, 1, 2], [LONG, LONG + 1, LONG + 2]])
def test_whatever_has_an_axis_of_classes_aligns(classes):
    d = with_classes(classes)
    linear = s.lda("y ~ u + v", d)
    quadratic = s.qda("y ~ u + v", d)
    bayes = s.naiveBayes("y ~ u + v", d)
    softmax = s.multinom("y ~ u", d)
    lasso = s.glmnet("y ~ u + v", data=d, family="multinomial", lambda_=0.01)
    known = s.gaussian_classes(quadratic.means, quadratic.covariance, quadratic.prior)
    tables = [
        s.predict(linear).posterior,
        s.lda("y ~ u + v", d, CV=True).posterior,
        s.predict(known, X).posterior,
        s.discriminants(quadratic),
        s.fitted(softmax),
        s.residuals(softmax),
        s.fitted(s.polr("ordered(y) ~ u", d)),
        s.predict(lasso, X, type="response"),
        s.coef(lasso),
        s.cross_validate(linear, 3, repeats=2).probabilities[2],
    ]
    by_class = [linear.prior, linear.counts, linear.means, bayes.prior, bayes.tables["u"], known.prior]
    by_class.append(s.recall(s.predict(linear).class_, truth=d.y))
    for labels in [each.columns for each in tables] + [each.index for each in by_class] + [list(quadratic.covariance)]:
        assert typed(labels) == typed(classes)
    assert s.predict(linear, prior=linear.prior[::-1]).posterior.equals(tables[0])
    wider = s.multinom("y ~ u + v", d)
    assert s.add1(softmax, "~ u + v").loc["v", "AIC"] == pytest.approx(s.AIC(wider))


def test_a_metric_gets_the_probabilities_by_class():
    def own(predicted, truth):
        return predicted[2].mean()

    result = s.cross_validate(s.lda("y ~ u", with_classes([0, 1, 2])), folds=FOLDS, metric=own, type="prob")
    assert result.mean == pytest.approx(result.probabilities.iloc[:, 2].mean())


def test_a_released_file_is_labelled_by_its_classes():
    mixture = s.load_model(Path(__file__).parents[1] / "saving" / "format-1" / "gaussian_mixture.json")
    chances = s.predict(mixture, mixture.means, type="prob")
    assert typed(chances.columns) == typed(mixture.prior.index) == typed(mixture.means.index) == typed([1, 2])


@pytest.mark.parametrize("classes", [[0, 1], [False, True], [LONG, LONG + 1], [0, LONG]])
def test_partitions_have_the_same_labels(classes):
    dd = pytest.importorskip("dask.dataframe")
    d = with_classes(classes).sort_values("y", ignore_index=True)
    lazy = dd.from_pandas(d, 3)
    chances = s.predict(s.lda("y ~ u", lazy), lazy, type="prob")
    expected = s.predict(s.lda("y ~ u", d), d, type="prob")
    assert typed(chances.columns) == typed(classes)
    pd.testing.assert_frame_equal(chances.compute(), expected)
    pd.testing.assert_series_equal(chances[classes[1]].compute(), expected[classes[1]])


def test_long_integers_that_are_no_classes_are_refused():
    with pytest.raises(s.StatclfError, match="looks continuous"):
        s.lda("y ~ u", X.assign(y=LONG + np.arange(60)))
    with pytest.raises(s.StatclfError, match="as floats"):
        s.lda("y ~ u", with_classes([4e18, 5e18]))
    with pytest.raises(s.StatclfError, match=r"use factor\(y\)"):
        s.glm("y ~ u", s.binomial, with_classes(CLASSES["long"]))


@pytest.mark.parametrize(("classes", "names"), [([0, 1], ["0", "1"]), ([False, True], ["FALSE", "TRUE"])])
def test_r_sees_the_classes_as_names(classes, names):
    d = with_classes(classes)
    fit = s.lda("y ~ u", d)
    chances = s.predict(fit, d, type="prob").head(2)
    worded = chances.set_axis(names, axis=1)
    verbs = [r.colnames, r.data_frame, r.as_data_frame, s.cbind, r.t, r.colMeans, s.kable, s.summary]
    verbs += [lambda p: p, lambda p: p.iloc[0], lambda p: r.rbind(p, p), lambda p: r.index1(p, r.ALL, names[1])]
    for verb in verbs:
        assert r_text(verb(chances)) == r_text(verb(worded))
    assert list(s.augment(fit).filter(like=".prob_")) == [f".prob_{name}" for name in names]


def test_the_column_of_the_other_class_is_refused():
    d = with_classes([0, 1])
    with pytest.raises(s.StatclfError, match="positive class"):
        s.brier(s.predict(s.lda("y ~ u", d), type="prob")[[0]], truth=d.y)


@pytest.mark.parametrize("wrapped", [lambda x: pd.Series([x], [7]), lambda x: np.array([x]), np.float64])
def test_a_result_of_one_number_serves_as_that_number(wrapped):
    d = with_classes([0, 1])
    fit = s.glm("y ~ u", s.binomial, d)
    lasso = s.glmnet("y ~ u + v", data=d, family="binomial")
    calls = [
        lambda one: s.cross_validate(fit, folds=FOLDS, cutoff=one(0.3), metric="recall", positive=one(0.0)),
        lambda one: s.cross_validate({"a": fit, "b": fit}, folds=FOLDS, cutoff=one(0.3)),
        lambda one: s.glm("y ~ u", s.binomial, d, epsilon=one(1e-6)),
        lambda one: s.logistic_gd("y ~ u", d, rate=one(0.5)),
        lambda one: s.update(s.knn_model("factor(y) ~ u", d), k=one(3.0)),
        lambda one: s.predict(lasso, X, one(0.02), type="prob"),
        lambda one: s.negative_binomial(one(2.0)),
    ]
    for call in calls:
        assert repr(call(wrapped)) == repr(call(float))


def test_a_curve_from_a_formula_tells_long_integers_apart():
    d = with_classes(CLASSES["long"])
    assert s.roc("y ~ u", data=d).auc == s.roc(d.y == LONG + 1, d.u).auc
