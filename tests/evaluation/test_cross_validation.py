"""Cross-validation against refitting by hand, and selection by it."""

import itertools
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import statclf as s
from statclf import StatclfError, StatclfWarning, cross_validate, cv_glm, glm, lda, lm, select_features, set_seed
from statclf.evaluation.refits import Refits

CARS = s.data("mtcars")
IRIS = s.data("iris")
FOUR = np.arange(32) % 4


@pytest.fixture(autouse=True)
def seed():
    set_seed(1)


@pytest.fixture
def refit_count(monkeypatch):
    calls = []
    fitted_to = Refits.fitted_to
    monkeypatch.setattr(Refits, "fitted_to", lambda self, rows: calls.append(1) or fitted_to(self, rows))
    return calls


def by_hand(folds, predict):
    """`predict(training mask, held-out mask)` for each fold, in row order."""
    result = np.empty(len(folds), dtype=object)
    for fold in np.unique(folds):
        result[folds == fold] = np.ravel(predict(folds != fold, folds == fold))
    return result


def test_transforms_are_learnt_inside_each_fold():
    formula = "mpg ~ ns(hp, 3) + I((wt - mean(wt))^2)"
    result = cross_validate(lm(formula, CARS), folds=FOUR)
    expected = by_hand(FOUR, lambda train, test: lm(formula, CARS[train]).predict(CARS[test])).astype(float)
    scores = ((CARS.mpg - expected) ** 2).groupby(FOUR).mean()
    pd.testing.assert_series_equal(result.predictions, pd.Series(expected, CARS.index))
    np.testing.assert_allclose(result.scores, scores)
    assert (result.mean, result.se) == pytest.approx((scores.mean(), scores.std() / 2))


def test_vectors_follow_their_rows_whatever_the_labels():
    cars = CARS[["mpg", "wt", "hp"]].set_axis(["car"] * 32)
    cars.iloc[4, 1] = np.nan
    weights = np.arange(32.0)
    offset = np.sqrt(np.arange(32.0))
    subset = np.arange(32) != 9
    used = subset & (weights > 0) & cars.wt.notna().to_numpy()
    rest = cars.assign(w=weights, o=offset)[used]
    expected = by_hand(
        FOUR[used], lambda a, b: lm("mpg ~ wt + hp", rest[a], weights="w", offset="o").predict(rest[b])
    ).astype(float)
    fit = lm("mpg ~ .", cars, subset, weights, "na.exclude", offset=offset)
    for folds in (FOUR, FOUR[used]):
        np.testing.assert_allclose(cross_validate(fit, folds=folds).predictions, expected)
    spelt = lm("mpg ~ .", cars, subset, "0:31", offset="sqrt(0:31)")
    np.testing.assert_allclose(cross_validate(spelt, folds=FOUR).predictions, expected)
    np.testing.assert_allclose(cross_validate(fit, folds=FOUR, select=lambda f: f.formula).predictions, expected)


def test_the_response_is_the_same_in_every_fold():
    scaled = cross_validate(lm("scale(mpg) ~ wt", CARS), folds=FOUR)
    assert scaled.mean * CARS.mpg.var() == pytest.approx(cross_validate(lm("mpg ~ wt", CARS), folds=FOUR).mean)
    with pytest.warns(StatclfWarning, match="empty"):
        fit = lda("factor(cyl) ~ wt", data=CARS, subset="cyl > 4", prior=[0.2, 0.4, 0.4])
        assert list(cross_validate(fit, 3, "auc", True).predictions.cat.categories) == [4, 6, 8]


def test_proportions_are_scored_as_numbers():
    cars = CARS.assign(hits=np.where(np.arange(32) == 0, 1, 2 * CARS.vs))
    fit = glm("cbind(hits, 2 - hits) ~ wt", "binomial", cars)
    expected = by_hand(FOUR, lambda a, b: fit.update(data=cars[a]).predict(cars[b], "response")).astype(float)
    result = cross_validate(fit, folds=FOUR)
    assert result.metric == "mse"
    assert result.mean == pytest.approx(np.mean((cars.hits / 2 - expected) ** 2))


def test_fits_to_a_matrix():
    x = IRIS.iloc[:, :2]
    y = IRIS.Species
    folds = np.arange(150) % 3
    for model in (lda, s.qda, s.naiveBayes):
        by_formula = cross_validate(
            model("Species ~ Sepal.Length + Sepal.Width", data=IRIS, subset="11:150"), folds=folds
        )
        by_matrix = cross_validate(model(x, y, subset=np.arange(150) >= 10), folds=folds)
        pd.testing.assert_series_equal(by_matrix.predictions, by_formula.predictions)
    x = sparse.csr_array(CARS[["wt", "hp"]].to_numpy())
    y = CARS.carb.to_numpy()
    offset = np.log(CARS.cyl.to_numpy())
    lasso = partial(s.glmnet, family="poisson", lambda_=0.01)
    expected = by_hand(
        FOUR, lambda a, b: lasso(x[a], y[a], offset=offset[a]).predict(x[b], 0.01, "response", newoffset=offset[b])
    )
    np.testing.assert_allclose(
        cross_validate(lasso(x, y, offset=offset), folds=FOUR).predictions, expected.astype(float)
    )


def test_a_bag_of_words_with_selection():
    generator = np.random.default_rng(0)
    y = pd.Series(np.tile(["ham", "spam"], 30), np.arange(60) + 100)
    texts = [" ".join([label, *generator.choice(list("abcdefgh"), 4)]) for label in y]
    bag = s.bag_of_words(pd.Series(texts, y.index))
    fit = s.glmnet(bag, y, "binomial", lambda_=0.05)
    for select in (None, s.filter_features(bag, y, top=1), lambda f: s.filter_features(f, top=1)):
        result = cross_validate(fit, 3, stratify=True, select=select)
        assert result.mean == 0
        assert result.predictions.index.equals(y.index)


def test_named_metrics_equal_their_definitions():
    fit = glm("vs ~ wt", "binomial", CARS)
    folds = np.arange(32) % 2
    p = by_hand(folds, lambda a, b: fit.update(data=CARS[a]).predict(CARS[b], "response")).astype(float)
    y = CARS.vs.to_numpy()
    said = (p > 0.5).astype(int)
    expected = {
        "error": lambda at: np.mean(said[at] != y[at]),
        s.accuracy: lambda at: np.mean(said[at] == y[at]),
        "f1": lambda at: s.f1(said[at], truth=y[at]),
        partial(s.recall, positive=0): lambda at: s.recall(said[at], truth=y[at], positive=0),
        "auc": lambda at: s.auc(y[at], p[at], direction="<"),
        "log_loss": lambda at: -np.mean(np.log(np.where(y == 1, p, 1 - p))[at]),
    }
    for metric, score in expected.items():
        scores = cross_validate(fit, metric=metric, folds=folds).scores
        np.testing.assert_allclose(scores, [score(folds == 0), score(folds == 1)])


def test_leave_one_out_pools_a_metric_that_one_row_lacks():
    fit = lm("mpg ~ wt", CARS)
    pooled = cross_validate(fit, "loo", "rmse")
    assert pooled.mean == pytest.approx(cross_validate(fit, "loo").mean ** 0.5)
    assert np.isnan(pooled.se)


def test_stratified_and_repeated_folds():
    fit = lda("Species ~ .", data=IRIS.iloc[:113])
    result = cross_validate(fit, 5, stratify=True, repeats=2)
    assert result.scores.shape == (10,)
    assert result.predictions.shape == (113, 2)
    assert (result.folds[1] != result.folds[2]).any()
    counts = pd.crosstab(result.folds[1], IRIS.Species[:113]).to_numpy()
    assert np.ptp(counts, axis=0).max() == np.ptp(counts.sum(axis=1)) == 1
    assert result.se == pytest.approx(result.scores.std() / np.sqrt(5))
    assert cross_validate(fit, folds=result.folds).mean == result.mean
    folds = cross_validate(lm("qsec ~ wt", CARS), 4, stratify=True).folds
    assert set(folds[CARS.qsec.nsmallest(4).index]) == {1, 2, 3, 4}


def test_several_fits_share_their_folds():
    fits = {"logit": glm("vs ~ wt", "binomial", CARS), "lda": lda("factor(vs) ~ wt", data=CARS)}
    results = cross_validate(fits, 4)
    for name, fit in fits.items():
        assert results[name].mean == results.mean[name] == cross_validate(fit, folds=results.folds).mean
    assert [line.split()[0] for line in repr(results).splitlines()[2:]] == ["error", "logit", "lda"]


ONE_FIT = [
    "mpg ~ .",
    "log(mpg) ~ poly(hp, 3) * wt + offset(cyl / 9)",
    "mpg ~ factor(am) / scale(hp)",
    "mpg ~ I((hp - mean(hp)) / sd(hp)) * poly(wt, 2)",
    "mpg ~ 0 + poly(hp, 2, raw = TRUE) + I(cyl %in% c(4, 6))",
    "mpg ~ wt + I(2 * wt)",
]
REFITS = [
    "mpg ~ ns(hp, 3)",
    "mpg ~ cut(wt, c(0, median(wt), 9))",
    "mpg ~ I(hp > median(hp))",
    "mpg ~ I((hp - mean(hp))^2)",
    "mpg ~ I(1 / (hp + mean(hp)))",
    "mpg ~ I(wt + hp / sd(hp))",
    "mpg ~ 0 + poly(hp, 2)",
    "mpg ~ scale(hp):wt",
    "mpg ~ log(scale(hp) + 9)",
    "mpg ~ wt + offset(hp / mean(hp))",
    "mpg ~ exp(wt)",
]


@pytest.mark.parametrize("formula", ONE_FIT + REFITS)
def test_leave_one_out_equals_refitting(formula, refit_count):
    fit = lm(formula, CARS, weights="carb", functions={"exp": np.square})
    y = fit.fitted() + fit.residuals()
    means = np.array([fit.update(data=CARS.drop(label)).predict(CARS) for label in CARS.index])
    for power, cost in ((2, None), (1, lambda y, p: s.mean(abs(y - p)))):
        losses = np.abs(y.to_numpy() - means) ** power
        raw = losses.diagonal().mean()
        apparent = np.mean(np.abs(fit.residuals()) ** power)
        np.testing.assert_allclose(cv_glm(CARS, fit, cost).delta, [raw, raw + apparent - losses.mean()])
    np.testing.assert_allclose(cross_validate(fit, "loo").predictions, means.diagonal())
    assert len(refit_count) == (0 if formula in ONE_FIT else 3 * 32)


def test_only_a_row_of_leverage_one_is_refitted(refit_count):
    result = cross_validate(lm("mpg ~ wt + I(carb == 8)", CARS), "loo")
    assert result.predictions.index[result.predictions.isna()].tolist() == ["Maserati Bora"]
    assert "1 of 32 rows left out" in repr(result)
    assert len(refit_count) == 1


def test_cv_glm_takes_the_data_or_the_rows_that_were_used():
    fit = glm("mpg ~ wt", data=CARS, subset=CARS.cyl > 4)
    part = CARS[CARS.cyl > 4]
    expected = cv_glm(part, glm("mpg ~ wt", data=part)).delta
    for given in (CARS, part):
        np.testing.assert_allclose(cv_glm(given, fit).delta, expected)


def test_a_warning_comes_once():
    with pytest.warns(StatclfWarning):
        fit = glm("I(wt > 3) ~ wt", "binomial", CARS)
    with pytest.warns(StatclfWarning) as caught:
        cross_validate(fit, 4)
    [message] = [str(warning.message) for warning in caught if warning.category is s.SeparationWarning]
    assert message.startswith("In fold 1 and 3 more: Separation")


def test_selecting_first_flatters_noise_and_selecting_inside_does_not():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 1000))).add_prefix("x").assign(y=["a", "b"] * 30)
    best = s.filter_features("y ~ .", noise, top=10)
    fit = lda(best.formula, data=noise)
    folds = np.arange(60) % 5
    inside = cross_validate(fit, folds=folds, select=best)
    assert cross_validate(fit, folds=folds).mean < 0.2
    assert inside.mean > 0.35

    def predict(train, test):
        return (
            lda(s.filter_features("y ~ .", noise[train], top=10).formula, data=noise[train]).predict(noise[test]).class_
        )

    assert list(inside.predictions) == list(by_hand(folds, predict))


def test_every_form_of_select_sees_only_the_training_rows():
    fit = lm("mpg ~ wt + disp + cyl + hp", CARS)
    expected = by_hand(
        FOUR, lambda a, b: lm(s.filter_features(fit.formula, CARS[a], top=1).formula, CARS[a]).predict(CARS[b])
    ).astype(float)
    assert not np.allclose(expected, cross_validate(lm("mpg ~ wt", CARS), folds=FOUR).predictions)
    for select in (
        s.filter_features(fit, top=1),
        s.filter_features(fit, top=1, data=CARS),
        lambda f: s.filter_features(f, top=1),
        lambda f: "~ " + s.filter_features(f, top=1).selected[0],
        lambda f: f.update(s.filter_features(f, top=1).formula),
    ):
        np.testing.assert_allclose(cross_validate(fit, folds=FOUR, select=select).predictions, expected)
    searched = cross_validate(fit, folds=FOUR, select=lambda f: select_features(f, "loo"))
    assert searched.mean == cross_validate(fit, folds=FOUR, select=select_features(fit, "loo")).mean


def test_an_exhaustive_search_finds_the_best_model_with_its_margins():
    result = select_features(lm("mpg ~ wt * hp + drat", CARS), direction="exhaustive", folds=FOUR)
    labels = ["wt", "hp", "drat", "wt:hp"]
    models = [model for size in range(5) for model in itertools.combinations(labels, size)]
    scores = {
        model: cross_validate(lm(f"mpg ~ {' + '.join(['1', *model])}", CARS), folds=FOUR).mean
        for model in models
        if "wt:hp" not in model or {"wt", "hp"} <= set(model)
    }
    assert result.selected == list(min(scores, key=scores.get)) == result.fit.terms.term_labels
    best = [min(score for model, score in scores.items() if len(model) == size) for size in range(5)]
    np.testing.assert_allclose(result.path.score, best)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_steps_improve_and_respect_margins(direction):
    generator = np.random.default_rng(3)
    d = pd.DataFrame(generator.normal(size=(120, 4)), columns=list("abcd"))
    d["y"] = 2 * d.a + 2 * d.b + 2 * d.a * d.b + generator.normal(size=120) / 2
    result = select_features(lm("y ~ a * b + c + d", d), 4, direction)
    assert {"a", "b", "a:b"} <= set(result.selected)
    assert result.path.score.is_monotonic_decreasing
    assert all({"a", "b"} <= set(terms) for terms in result.path.terms.str.split() if "a:b" in terms)
    assert cross_validate(result.fit.update(), folds=result.folds).mean == pytest.approx(result.path.score.iloc[-1])


def test_the_search_knows_which_way_is_better():
    fit = lda("Species ~ .", data=IRIS)
    folds = np.arange(150) % 3
    metrics = ["error", s.accuracy, lambda p, *, truth: np.mean(p == truth), lambda p, *, truth: np.mean(p != truth)]
    paths = [select_features(fit, metric=metric, folds=folds).path for metric in metrics]
    assert all(path.index.equals(paths[0].index) for path in paths)
    assert paths[0].index[0].startswith("+ Petal")
    assert select_features(fit, metric="error", maximize=True, folds=folds).selected[0] == "Sepal.Width"


def test_the_search_keeps_its_rows():
    cars = CARS.assign(gappy=np.where(np.arange(32) < 5, np.nan, np.arange(32) % 2))
    result = select_features(lm("mpg ~ wt + gappy", cars), "loo")
    assert (result.selected, result.fit.nobs()) == (["wt"], 27)
    assert result.path.score.iloc[-1] == pytest.approx(cross_validate(result.fit.update(), "loo").mean)


def test_a_row_that_one_model_cannot_predict_is_left_out_for_all():
    fits = {"line": lm("mpg ~ wt", CARS), "levels": lm("mpg ~ factor(carb)", CARS)}
    result = cross_validate(fits, "loo")
    is_common = CARS.carb < 6
    assert [each.left_out for each in result.values()] == [2, 2]
    for name, each in result.items():
        assert result.mean[name] == pytest.approx(((each.predictions - CARS.mpg)[is_common] ** 2).mean())
    assert select_features(lm("mpg ~ wt + factor(carb)", CARS), folds=np.arange(32) % 2 + 1).selected == ["wt"]


def test_a_class_that_a_fold_lacks_is_an_error_of_prediction():
    result = cross_validate(lda("carb ~ wt", data=CARS), folds=np.arange(32) % 4)
    assert result.left_out == 0
    assert result.probabilities.loc["Ferrari Dino", 6] == 0


LINE = lm("mpg ~ wt", CARS)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: cross_validate({"q": s.qda("gear ~ wt + hp + drat", data=CARS)}, folds=FOUR),
            "fold 2 for q: .*group .5.",
        ),
        (lambda: cross_validate(lda("vs ~ wt", data=CARS), 30, "auc"), r"fold \d+: auc is undefined"),
        (lambda: cross_validate(lda("cyl ~ wt", data=CARS), metric="auc", positive=4), "positive does not apply"),
        (lambda: cross_validate(lda("vs ~ wt", data=CARS, CV=True)), "predicts a response"),
        (lambda: cross_validate(s.multinom("cbind(carb, gear) ~ wt", CARS)), "matrix of counts"),
        (lambda: cross_validate(s.glmnet("mpg ~ wt + hp", data=CARS)), "single lambda_"),
        (lambda: cross_validate("mpg ~ wt"), "needs a fit"),
        (lambda: cross_validate({}), "empty"),
        (lambda: cross_validate({"a": LINE, "b": LINE.update(subset="cyl > 4")}), "different rows"),
        (lambda: cross_validate({"a": LINE, "b": LINE.update("log(.) ~ .")}), "same response"),
        (lambda: cross_validate(LINE, 1), "at least 2"),
        (lambda: cross_validate(LINE, 33), "at most 32"),
        (lambda: cross_validate(LINE, "all"), "loo"),
        (lambda: cross_validate(LINE, "loo", repeats=2), "do not apply"),
        (lambda: cross_validate(LINE, 5, folds=FOUR), "Leave K out"),
        (lambda: cross_validate(LINE, folds=[1, 2]), "32 rows"),
        (lambda: cross_validate(LINE, folds=[1] * 32), "at least 2 folds"),
        (lambda: cross_validate(LINE, folds=[None, *FOUR[1:]]), "missing value in row Mazda RX4"),
        (lambda: cross_validate(LINE, stratify=2), "a label for each row"),
        (lambda: cross_validate(LINE, metric=s.accuracy), "predicts numbers"),
        (lambda: cross_validate(LINE, metric=lambda a, b: 0), "truth="),
        (lambda: cross_validate(LINE, metric=lambda p, truth: p - truth), "one number"),
        (lambda: cross_validate(LINE, select=LINE), "do again"),
        (lambda: cross_validate(LINE, select=lambda f: LINE), "more than the fold's training rows"),
        (lambda: cross_validate(LINE, select=lambda f: "hp ~ wt"), "model of hp"),
        (lambda: cross_validate(LINE, select=lambda f: None), "must give a fit"),
        (lambda: cross_validate(LINE, select=s.filter_features("mpg ~ .", CARS[1:])), "same data"),
        (lambda: cv_glm(CARS[::-1], LINE), "not the data"),
        (lambda: cv_glm(CARS, lda("vs ~ wt", data=CARS)), "use cross_validate"),
        (lambda: cv_glm(CARS, LINE, 10), "write K="),
        (lambda: cv_glm(CARS, LINE, K=1), "at least 2"),
        (lambda: select_features(lm("mpg ~ .^2", CARS), direction="exhaustive"), "55 terms.*forward"),
        (lambda: select_features(lm("mpg ~ 1", CARS)), "no terms"),
        (lambda: select_features(lda(CARS[["wt"]], CARS.vs)), "no formula"),
        (lambda: select_features(LINE, metric=lambda p, truth: 1), "maximize"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(StatclfError, match=message):
        call()


def simulated(seed, n=60, classes=3):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % classes
    data = pd.DataFrame(rng.normal(size=(n, 3)) + y[:, None] / 2, columns=["a", "b", "c"])
    return data.assign(y=np.array(["u", "v", "w"])[y], g=rng.choice(["p", "q"], n), coarse=data.a.round())


@pytest.mark.parametrize("K", [5, "loo"])
@pytest.mark.parametrize("model", [s.lda, s.naiveBayes, s.multinom])
def test_every_fold_of_three_classes_is_predicted(model, K):
    s.set_seed(1)  # Some other folds of these few rows are separated.
    result = s.cross_validate(model("y ~ a + b", simulated(2, 30)), K)
    assert_allclose(result.probabilities.sum(axis=1), 1)
    assert result.predictions.tolist() == result.probabilities.idxmax(axis=1).tolist()
