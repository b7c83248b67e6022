"""Random forests. Their numbers cannot equal R's, so the tests hold R's rules, its layouts and the definitions."""

import pickle

import numpy as np
import pandas as pd
import pytest

import statclf.r as r
from statclf import StatclfError, StatclfWarning
from statclf.models.forests.stopping import chances_of_no_split
from statclf.r import importance, predict, randomForest

pytest.importorskip("sklearn")


@pytest.fixture(autouse=True)
def seeded():
    r.set_seed(1)


@pytest.fixture
def d():
    rng = np.random.default_rng(0)
    x, z, noise = rng.normal(size=(3, 80))
    g = rng.choice(list("abcde"), 80)
    y = 2 * x + 3 * np.isin(g, ["a", "d"]) + noise / 3
    return pd.DataFrame({"x": x, "z": z, "g": g, "y": y, "k": np.where(y > 1.5, "hi", "lo")}, range(101, 181))


def whole_trees(formula, data, ntree=1, **arguments):
    """A forest whose trees each see every row once."""
    return randomForest(formula, data, ntree=ntree, replace=False, sampsize=len(data), **arguments)


def test_defaults_count_variables_and_not_dummies():
    seats = r.data("Carseats")
    assert randomForest("Sales ~ .", seats, ntree=1).mtry == 3
    fit = randomForest("Urban ~ . - Age - Income", seats, ntree=1)
    assert (fit.mtry, fit.type, len(importance(fit))) == (2, "classification", 8)
    with pytest.warns(StatclfWarning, match="only 2 variables"):
        assert randomForest("Sales ~ ShelveLoc + Age", seats, ntree=1, mtry=4).mtry == 2


def test_bagging_finds_the_best_subset_of_levels_at_the_root(d):
    fit = whole_trees("y ~ z + g", d, ntree=4, mtry=2, maxnodes=2)
    np.testing.assert_allclose(predict(fit, d), d.groupby(d.g.isin(["a", "d"])).y.transform("mean"))
    assert r.getTree(fit, 3, labelVar=True).loc[1, ["split var", "split point"]].tolist() == ["g", 0b10110]
    between = ((predict(fit, d) - d.y.mean()) ** 2).sum()
    np.testing.assert_allclose(importance(fit).IncNodePurity, [0, between])


def test_the_levels_of_an_ordered_factor_keep_their_order(d):
    fit = whole_trees("y ~ ordered(g)", d, maxnodes=2)
    assert np.count_nonzero(predict(fit, pd.DataFrame({"g": list("abcde")})).diff().dropna()) == 1


def test_out_of_bag_figures_follow_from_the_trees_and_their_bags(d):
    fit = randomForest("y ~ x + z + g", d, ntree=5, keep_inbag=True)
    unseen = predict(fit, d, predict_all=True).individual.where(fit.inbag == 0)
    assert predict(fit).isna().any()
    pd.testing.assert_series_equal(predict(fit), unseen.mean(axis=1))
    pd.testing.assert_series_equal(r.residuals(fit), d.y.rename(None) - r.fitted(fit))
    pd.testing.assert_series_equal(r.augment(fit)[".fitted"], predict(fit), check_names=False)
    assert fit.oob_times.tolist() == unseen.count(axis=1).tolist()
    np.testing.assert_allclose(fit.mse, [((unseen.iloc[:, :k].mean(axis=1) - d.y) ** 2).mean() for k in range(1, 6)])
    np.testing.assert_allclose(fit.rsq, 1 - fit.mse / np.var(d.y))


def test_each_tree_has_one_vote_and_cutoffs_weigh_the_votes(d):
    fit = randomForest("k ~ x + z + g", d, ntree=9, nodesize=20, keep_inbag=True, norm_votes=False, cutoff=[0.8, 0.2])
    says_hi = predict(fit, d, predict_all=True).individual == "hi"
    np.testing.assert_allclose(predict(fit, d, type="prob").hi, says_hi.mean(axis=1))
    assert predict(fit, d, type="vote", norm_votes=False).hi.tolist() == says_hi.sum(axis=1).tolist()
    assert fit.votes.hi.tolist() == (says_hi & (fit.inbag == 0)).sum(axis=1).tolist()
    assert (predict(fit, d) == "hi").equals(says_hi.mean(axis=1) > 0.8)
    assert (predict(fit, d, cutoff={"lo": 0.7, "hi": 0.3}) == "hi").equals(says_hi.mean(axis=1) > 0.3)
    assert (predict(fit, d, cutoff=0.7) == "lo").equals(says_hi.mean(axis=1) < 0.3)
    counts = pd.crosstab(d.k, fit.predicted).to_numpy()
    assert fit.confusion.iloc[:, :2].to_numpy().tolist() == counts.tolist()
    errors = [1 - counts.trace() / counts.sum(), *(1 - counts.diagonal() / counts.sum(axis=1))]
    np.testing.assert_allclose(fit.err_rate.iloc[-1], errors)


def test_a_factor_of_noise_does_not_leak_into_the_out_of_bag_error(d):
    fit = randomForest("y ~ id", d.assign(id=[f"s{place // 2}" for place in range(80)]), ntree=20)
    assert fit.rsq[-1] < 0.1


def test_trees_are_as_large_as_in_r():
    """R's trees for these calls have on average 4.0 and 117.9 leaves, and scikit-learn's own about 6 and 86."""
    assert r.treesize(randomForest("len ~ .", r.data("ToothGrowth"), ntree=30)).mean() == pytest.approx(4.0, abs=0.6)
    assert r.treesize(randomForest("mpg ~ . - name", r.data("Auto"), ntree=10)).mean() == pytest.approx(117.9, rel=0.1)
    np.testing.assert_allclose(chances_of_no_split(4, 2), [0, 0, 1 / 6, 3 / 6, 1])


def test_maxnodes_fills_a_tree_a_depth_at_a_time(d):
    tree = r.getTree(whole_trees("y ~ x + z", d, maxnodes=5, mtry=2, nodesize=1))
    assert tree["left daughter"].tolist() == [2, 4, 6, 8, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(("shift", "unit"), [(1.7e9, 1), (0, 1e-12), (0, 1e60)])
def test_units_and_offsets_change_no_split(d, shift, unit):
    moved = d.assign(x=shift + unit * d.x, y=shift + unit * d.y)
    expected = predict(whole_trees("y ~ x", d), d)
    fit = whole_trees("y ~ x", moved)
    np.testing.assert_allclose((predict(fit, moved) - shift) / unit, expected, atol=1e-5)
    assert moved.x.min() < r.getTree(fit).loc[1, "split point"] < moved.x.max()


def test_bags_follow_the_arguments(d):
    def bags(**arguments):
        return randomForest("k ~ x", d, ntree=3, keep_inbag=True, **arguments).inbag

    assert bags(replace=False).agg(["sum", "max"]).to_numpy().tolist() == [[51] * 3, [1] * 3]
    assert bags(sampsize={"lo": 7, "hi": 4}).groupby(d.k).sum()[0].tolist() == [4, 7]
    assert bags(strata=d.g, sampsize=[1, 2, 3, 4, 5]).groupby(d.g).sum()[2].tolist() == [1, 2, 3, 4, 5]
    assert bags(strata=d.g).groupby(d.g).sum()[1].tolist() == d.groupby("g").size().tolist()
    drawn = bags(weights=d.g.map({"a": 0, "b": 50}).fillna(1)).groupby(d.g).sum().sum(axis=1)
    assert drawn.a == 0 and drawn.b > 0.8 * drawn.sum()


def test_class_weights_are_priors(d):
    fit = whole_trees("k ~ x", d, classwt={"lo": 3, "hi": 1})
    assert importance(fit).MeanDecreaseGini.sum() == pytest.approx(80 * (1 - 0.75**2 - 0.25**2))


def test_importance_has_the_columns_and_the_scale_of_r(d):
    fit = randomForest("k ~ x + z + g", d, ntree=15, importance=True)
    assert list(fit.importance) == ["hi", "lo", "MeanDecreaseAccuracy", "MeanDecreaseGini"]
    np.testing.assert_allclose(importance(fit).iloc[:, :3], fit.importance.iloc[:, :3] / fit.importanceSD)
    assert importance(fit, scale=False).equals(fit.importance)
    assert [*importance(fit, 1), *importance(fit, 2), *importance(fit, 1, "lo")] == [*fit.importance][2:] + ["lo"]
    assert importance(fit).iloc[:, 2].idxmin() == "z"
    with pytest.raises(StatclfError, match="needs type=1"):
        importance(fit, class_="lo")


def test_shuffling_the_only_cause_doubles_its_variance(d):
    fit = randomForest("x ~ copy + z", d.assign(copy=d.x), ntree=20, mtry=2, importance=True, nPerm=2)
    np.testing.assert_allclose(fit.importance["%IncMSE"], [2 * d.x.var(), 0], rtol=0.2, atol=0.02)


def test_proximity_is_the_share_of_trees_with_one_leaf(d):
    for oob_prox in (False, True):
        fit = randomForest("y ~ x", d, ntree=4, proximity=True, oob_prox=oob_prox, keep_inbag=True)
        leaves = predict(fit, d, predict_all=True).individual.to_numpy()
        counted = (fit.inbag == 0).to_numpy() | (not oob_prox)
        both = counted[:, None] & counted
        expected = ((leaves[:, None] == leaves) & both).sum(axis=2) / np.maximum(both.sum(axis=2), 1)
        np.testing.assert_allclose(fit.proximity, np.maximum(expected, np.eye(80)))


def test_printouts_and_traces_have_the_layout_of_r(capsys):
    x = pd.DataFrame({"x": np.repeat([0.0, 1], 20)})
    y = np.repeat(["a", "b"], 20)
    fit = randomForest(x, y, x, y, ntree=20, do_trace=20)
    assert capsys.readouterr().out.splitlines() == [
        "ntree      OOB      1      2|    Test      1      2",
        "   20:   0.00%  0.00%  0.00%|   0.00%  0.00%  0.00%",
    ]
    confusion = ["Confusion matrix:", "   a  b class.error", "a 20  0           0", "b  0 20           0"]
    assert repr(fit).splitlines()[2:] == [
        " randomForest(x = x, y = y, xtest = x, ytest = y, ntree = 20,      do.trace = 20) ",
        "               Type of random forest: classification",
        "                     Number of trees: 20",
        "No. of variables tried at each split: 1",
        "",
        "        OOB estimate of  error rate: 0%",
        *confusion,
        "                Test set error rate: 0%",
        *confusion,
    ]
    with pytest.warns(StatclfWarning, match="five or fewer unique values"):
        fit = randomForest(x, x.x, x, x.x / 2, ntree=2, do_trace=2)
    assert capsys.readouterr().out.splitlines() == [
        "     |      Out-of-bag   |       Test set    |",
        "Tree |      MSE  %Var(y) |      MSE  %Var(y) |",
        "   2 |        0     0.00 |    0.125   200.00 |",
    ]
    assert repr(fit).splitlines()[-4:] == [
        "          Mean of squared residuals: 0",
        "                    % Var explained: 100",
        "                       Test set MSE: 0.12",
        "                    % Var explained: -100",
    ]


def test_both_forms_agree_and_a_test_set_is_predicted(d):
    by_formula = randomForest("y ~ x + g", d.head(60), ntree=4)
    r.set_seed(1)
    x = d[["x", "g"]]
    fit = randomForest(x.head(60), d.y.head(60), x.tail(20), d.y.tail(20), ntree=4, keep_forest=False)
    pd.testing.assert_series_equal(fit.test.predicted, predict(by_formula, d.tail(20)))
    assert fit.test.mse[-1] == pytest.approx(((fit.test.predicted - d.y.tail(20)) ** 2).mean())
    assert pickle.loads(pickle.dumps(fit)).importance.equals(by_formula.importance)
    with pytest.raises(StatclfError, match="keep_forest=False"):
        predict(fit, x)


def test_roughfix_is_learnt_in_each_fold_and_fills_no_response(d):
    d.loc[d.index[:12], ["x", "g"]] = np.nan
    d.loc[180, "y"] = np.nan
    fit = randomForest("y ~ x + g", d, ntree=3, na_action=r.na_roughfix)
    assert r.nobs(fit) == 79
    folds = np.arange(79) % 2
    r.set_seed(2)
    held_out = r.cross_validate(fit, folds=folds).predictions[folds == 0]
    training = d.head(79)[folds == 1]
    r.set_seed(2)
    by_hand = randomForest("y ~ x + g", r.na_roughfix(training), ntree=3)
    filled = d.head(79)[folds == 0].fillna({"x": training.x.median(), "g": training.g.mode()[0]})
    np.testing.assert_allclose(held_out, predict(by_hand, filled))
    assert "x" in r.select_features(fit, 2).selected


def test_strata_follow_the_rows_into_folds(d):
    fit = randomForest("k ~ x", d, ntree=2, strata=d.g, sampsize=[3] * 5)
    assert r.cross_validate(fit, 2).predictions.notna().all()


def test_threads_change_nothing(d, monkeypatch):
    monkeypatch.setattr("statclf.models.forests.growing._ROWS_FOR_THREADS", 0)
    usual = r.options()["threads"]
    results = []
    try:
        for threads in (1, 3):
            r.options(threads=threads)
            r.set_seed(1)
            fit = randomForest("y ~ x + z + g", d, ntree=6, importance=True)
            results.append([*fit.mse, *predict(fit, d), *importance(fit).to_numpy().ravel(), r.runif(1)])
    finally:
        r.options(threads=usual)
    assert results[0] == results[1]


def test_tunerf_stops_where_the_error_no_longer_falls(d, capsys):
    x = d[["x"]].assign(**{f"u{place}": np.roll(d.z, place) for place in range(7)})
    found = r.tuneRF(x, d.x, ntreeTry=6, plot=False)
    assert found.mtry.tolist() == [1, 2, 4, 8]
    assert capsys.readouterr().out.startswith(f"mtry = 2  OOB error = {found.OOBError.iloc[1]:.7g} \nSearching left")


def test_tunerf_takes_a_step_below_one_and_ignores_no_ntree(d, capsys):
    x = d[["x", "z", "g"]]
    found = r.tuneRF(x, d.x, mtryStart=2, ntreeTry=4, stepFactor=0.4, plot=False)
    assert found.mtry.tolist() == [1, 2, 3]
    assert "Searching left ...\nmtry = 3 " in capsys.readouterr().out
    with pytest.raises(StatclfError, match="Give ntreeTry"):
        r.tuneRF(x, d.x, ntree=4)


def test_fractions_are_taken_as_in_r(d):
    with pytest.warns(StatclfWarning, match="so 1 is tried"):
        assert randomForest("y ~ x + z", d, ntree=1, mtry=2 / 3).mtry == 1
    fractional, whole = (predict(whole_trees("y ~ x", d, nodesize=size), d) for size in (9.9, 9))
    np.testing.assert_allclose(fractional, whole)


def test_a_factor_of_one_level_is_never_split_on(d):
    d = d.assign(adult="yes")
    for fit in (randomForest("y ~ x + adult", d, ntree=3), randomForest(d[["x", "adult"]], d.y, ntree=3)):
        assert importance(fit).IncNodePurity["adult"] == 0
        assert predict(fit, d.head(1)).iloc[0] == predict(fit, d).iloc[0]
    for grow in (r.tree, r.rpart):
        assert predict(grow("y ~ x + adult", d), d.head(1)).equals(predict(grow("y ~ x", d), d.head(1)))


@pytest.mark.parametrize("dtype", [float, "Int64", object])
def test_roughfix_gives_numbers_their_median_however_they_are_stored(dtype):
    assert r.na_roughfix(pd.Series([1, None, 4], dtype=dtype)).tolist() == [1, 2.5, 4]


def test_pictures_show_the_figures_of_the_fit(d):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    fit = randomForest("k ~ x + z + g", d, ntree=5, importance=True)
    np.testing.assert_allclose([line.get_ydata() for line in r.plot(fit).lines], fit.err_rate.T)
    accuracy, gini = r.varImpPlot(fit, n_var=2).axes
    assert accuracy.get_xlabel() == "MeanDecreaseAccuracy"
    assert [each.get_text() for each in gini.get_yticklabels()] == [*fit.importance.iloc[:, -1].sort_values().index[1:]]
    points, means = r.partialPlot(fit, d, "x", "lo", n_pt=3).lines[0].get_data()
    logs = np.log(predict(fit, d.assign(x=points[1]), type="prob").clip(2.0**-52))
    assert means[1] == pytest.approx((logs.lo - logs.hi).mean() / 2)
    assert r.partialPlot(fit, d, "g", plot=False)["x"].tolist() == list("abcde")
    pyplot.close("all")


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("y ~ ifelse(x > 0, x, NA)", {}, 'give na_action="na.omit"'),
        ("y ~ x + offset(z)", {}, "no use for an offset"),
        ("y ~ x", {"classwt": [1, 2]}, "classwt is for classes"),
        ("y ~ x", {"sampsize": [5, 5]}, "needs strata"),
        ("y ~ x", {"sampsize": 81, "replace": False}, "has only 80"),
        ("y ~ x", {"ytest": [1]}, "needs xtest"),
        ("y ~ x", {"localImp": True}, "localImp"),
        ("k ~ x", {"cutoff": [0.2, 0.3, 0.5]}, "a value for each class"),
        ("k ~ x", {"xtest": {"x": [0]}, "ytest": ["mid"]}, 'the class "mid"'),
    ],
)
def test_refusals(d, formula, arguments, message):
    with pytest.raises(StatclfError, match=message):
        randomForest(formula, d, ntree=1, **arguments)


def test_a_port_runs_and_says_that_it_differs(capsys):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    script = """library(randomForest)
    fit <- randomForest(Species ~ ., iris, subset = Sepal.Width > 2.5, ntree = 3, na.action = na.omit)
    length(predict(fit, type = "resp")) == sum(iris$Sepal.Width > 2.5)
    colnames(fit$err.rate)
    partialPlot(fit, iris, Petal.Width, "versicolor")
    """
    code = str(r.port(script))
    assert "Differs from R: scikit-learn grows the forest" in code
    assert "fit.err_rate" in code
    exec(code.replace("plt.show()", ""), {})
    assert capsys.readouterr().out.split() == ["[1]", "TRUE", "[1]", '"OOB"', '"setosa"', '"versicolor"', '"virginica"']
    pyplot.close("all")
