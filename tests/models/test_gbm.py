"""What `gbm` does with random bags, gaps and bad input. tests/r/cases/boosting.cases has R's numbers without bags."""

import pickle

import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf import r
from statclf.models.boosting import fitting


@pytest.fixture
def d():
    rng = np.random.default_rng(1)
    x, z, noise = rng.normal(size=(3, 120))
    g = rng.choice(list("abcdef"), 120)
    y = 2 * x + 3 * np.isin(g, list("ace")) + noise / 2
    return pd.DataFrame({"x": x, "z": z, "g": g, "y": y, "high": (y > 1.5) * 1, "kind": np.where(y > 1.5, "b", "a")})


def boosted(data, formula="y ~ x + z + g", distribution="gaussian", **arguments):
    s.set_seed(1)
    return r.gbm(formula, distribution, data, **{"n_trees": 5, "n_minobsinnode": 5} | arguments)


def test_the_depth_counts_splits(d):
    assert boosted(d, n_trees=1, interaction_depth=3).fit.nunique() == 4


def test_a_glance_counts_a_factor_once(d):
    assert s.glance(boosted(d))[["n_trees", "n_predictors"]].iloc[0].tolist() == [5, 3]


def test_a_seed_repeats_the_fit_with_any_folds_and_threads(d):
    alone = boosted(d)
    with_folds = boosted(d, cv_folds=2)
    in_threads = boosted(d, cv_folds=2, n_cores=2)
    assert alone.fit.equals(with_folds.fit)
    assert with_folds.cv_error.tolist() == in_threads.cv_error.tolist()
    assert not alone.fit.equals(s.update(alone).fit)


def test_the_errors_are_weighted_means_of_the_predictions(d):
    weights = 1.0 + np.arange(120) % 3
    fit = boosted(d, weights=weights, train_fraction=0.75, cv_folds=2, interaction_depth=2)
    squares = s.predict(fit, d, range(1, 6)).rsub(d.y, axis=0).to_numpy() ** 2
    np.testing.assert_allclose(fit.train_error, np.average(squares[:90], 0, weights[:90]))
    np.testing.assert_allclose(fit.valid_error, np.average(squares[90:], 0, weights[90:]))
    assert fit.cv_error.min() == pytest.approx(np.average((fit.cv_fitted - d.y[:90]) ** 2, weights=weights[:90]))
    assert fit.cv_error[-1] > fit.train_error[-1]


def test_the_out_of_bag_rows_have_no_say_in_their_tree(d):
    fit = boosted(d.assign(g=pd.Categorical(np.arange(120) % 40)), "z ~ g", n_trees=10, shrinkage=0.5)
    assert fit.oobag_improve.sum() < 0
    assert fit.train_error[-1] < fit.train_error[0]


def test_a_row_of_weight_zero_is_no_part_of_the_fit(d):
    is_kept = (d.z < 1).to_numpy()
    np.testing.assert_allclose(boosted(d, weights=is_kept * 7.0).fit[is_kept], boosted(d[is_kept]).fit)


@pytest.mark.parametrize("name", ["x", "g"])
def test_gaps_are_kept_and_learnt_from(d, name):
    is_gap = np.arange(120) % 4 == 0
    gappy = d.assign(y=10.0 * is_gap, **{name: d[name].mask(is_gap)})
    fit = boosted(gappy, n_trees=1, shrinkage=1)
    assert s.nobs(fit) == 120
    np.testing.assert_allclose(s.predict(fit, gappy, 1), gappy.y, atol=1e-12)


@pytest.mark.parametrize("gap_value", [0.0, 10.0])
def test_gaps_join_the_side_that_they_are_like(d, gap_value):
    x = pd.Series(np.resize([1, 2, np.nan], 120))
    y = (10 * (x - 1)).fillna(gap_value)
    np.testing.assert_allclose(boosted(d.assign(x=x, y=y), n_trees=1, shrinkage=1).fit, y, atol=1e-12)


def test_a_level_that_no_training_row_has_takes_neither_side(d):
    d["g"] = pd.Categorical(d.g)
    training = d[d.g != "a"]
    fit = boosted(training, "y ~ g", bag_fraction=1)
    np.testing.assert_allclose(s.predict(fit, d[d.g == "a"], 5), training.y.mean())
    assert s.plot(fit, "g", return_grid=True).y[1] == pytest.approx(training.y.mean())


def test_held_out_rows_have_no_say_in_the_trees_or_the_folds(d):
    changed = d.copy()
    changed.loc[90:, ["x", "g", "y"]] = [np.nan, "a", 99.0]
    fit, other = (boosted(each, train_fraction=0.75, cv_folds=2) for each in (d, changed))
    assert s.predict(fit, d, 5).equals(s.predict(other, d, 5))
    assert fit.cv_error.tolist() == other.cv_error.tolist()


def test_a_grid_of_shrinkages_may_start_at_zero(d):
    np.testing.assert_allclose(boosted(d, shrinkage=0).fit, d.y.mean())


@pytest.mark.parametrize(("x_scale", "x_shift", "y_scale"), [(1, 1.7e9, 1), (1e-12, 0, 1e-12), (1e60, 0, 1e12)])
def test_the_units_of_the_variables_make_no_difference(d, x_scale, x_shift, y_scale):
    changed = d.assign(x=d.x * x_scale + x_shift, y=d.y * y_scale)
    np.testing.assert_allclose(boosted(changed).fit / y_scale, boosted(d).fit)


def test_a_split_lies_halfway_between_the_values_of_its_bag(d):
    # Halfway between their ranks would be among the low values, or among the high ones, if the bag lacks some.
    x = np.arange(120.0) + 1000 * (np.arange(120) >= 60)
    fit = boosted(d.assign(x=x, y=(x > 500) * 1.0), "y ~ x", n_trees=8)
    low, near_low, near_high, high = s.predict(fit, {"x": [0, 500, 620, 2000]}, 8)
    assert low == near_low < near_high == high


def test_neighbouring_floats_are_parted(d):
    low = np.nextafter(1.0, 2)
    fit = boosted(d.assign(x=np.where(d.high, np.nextafter(low, 2), low)), "high ~ x", n_trees=1, shrinkage=1)
    np.testing.assert_allclose(fit.fit, d.high, atol=1e-12)


def test_a_factor_response_is_coded_by_its_second_level(d):
    of_numbers = boosted(d, "high ~ x + g", "bernoulli")
    of_text = boosted(d, "kind ~ x + g", "bernoulli")
    assert of_text.fit.equals(of_numbers.fit)
    chances = s.predict(of_text, d, 3, "response")
    np.testing.assert_allclose(s.predict(of_text, d, 3, "prob").b, chances)
    assert (s.predict(of_text, d, 3, "class") == "b").equals(chances > 0.5)
    np.testing.assert_allclose(s.residuals(of_text), d.high - s.fitted(of_text).b)
    assert s.cross_validate(of_numbers, 2).metric == "error"


@pytest.mark.parametrize("distribution", ["bernoulli", "multinomial"])
def test_a_rare_class_leaves_the_scores_moderate(d, distribution):
    fit = boosted(d.assign(high=(d.index < 2) * 1), "high ~ x + z", distribution, n_trees=15, shrinkage=1)
    assert np.abs(fit.fit.to_numpy()).max() < 50


def test_the_distribution_is_assumed_once_and_said(d, capsys):
    for response, name in {"y": "gaussian", "high": "bernoulli", "kind": "bernoulli", "g": "multinomial"}.items():
        fit = boosted(d, f"{response} ~ x", None, n_trees=1)
        s.cross_validate(fit, 2)
        assert capsys.readouterr().out == f"Distribution not specified, assuming {name} ...\n"
        assert fit.distribution == {"name": name}


def test_the_trace_has_rs_lines(d, capsys):
    fit = boosted(d, n_trees=22, train_fraction=0.8, verbose=True)
    heading, *lines, blank = capsys.readouterr().out.splitlines()
    assert (heading, blank) == ("Iter   TrainDeviance   ValidDeviance   StepSize   Improve", "")
    assert [int(line[:6]) for line in lines] == [*range(1, 11), 20, 22]
    expected = [22, fit.train_error[-1], fit.valid_error[-1], 0.1, fit.oobag_improve[-1]]
    np.testing.assert_allclose(np.array(lines[-1].split(), float), expected, atol=5e-5)


def test_predict_says_which_trees_it_uses(d, capsys):
    fit = boosted(d, "z ~ x + g", cv_folds=2, shrinkage=1)
    best = fit.cv_error.argmin() + 1
    assert best < 5
    assert s.predict(fit, d).equals(s.predict(fit, d, best))
    assert capsys.readouterr().err == f"Using {best} trees...\n\n"
    with pytest.warns(s.StatclfWarning, match="only 5 trees"):
        assert s.predict(fit, d, 9).equals(fit.fit)
    with pytest.raises(s.StatclfError, match='Write type="response"'):
        s.predict(fit, d, "response")


def test_several_numbers_of_trees_for_several_classes(d):
    fit = boosted(d, "g ~ y", "multinomial", n_trees=2)
    chances = s.predict(fit, d, [2, 1], "response")
    np.testing.assert_allclose(chances["1"], s.predict(fit, d, 1, "prob"))
    array = s.predict(fit, d, [2, 1], "response", like_r=True).to_numpy()
    np.testing.assert_allclose(array[:, :, 0], chances["2"])


def test_tuning_the_number_of_trees_shares_a_fit(d, monkeypatch):
    fit = boosted(d, bag_fraction=1, shrinkage=0.5, formula="y ~ x")
    folds = np.arange(120) % 2
    expected = [s.cross_validate(s.update(fit, n_trees=count), folds=folds).mean for count in (1, 2, 3)]
    seeds = []
    monkeypatch.setattr(fitting, "drawn_seed", lambda: seeds.append(1) or 1)
    result = s.tune(fit, folds=folds, n_trees=[1, 2, 3])
    np.testing.assert_allclose(result.results["mean"], expected)
    assert result.fit.n_trees == 3
    assert len(seeds) < 2 * 3  # A fit for each fold and candidate would draw a seed each.


def test_folds_keep_groups_whole(d):
    fit = boosted(d, cv_folds=3, groups="g", n_trees=1)
    assert sum(d.g[fold.held_out].nunique() for fold in fit._folds) == 6


def test_without_its_data_a_fit_still_predicts(d):
    fit = pickle.loads(pickle.dumps(boosted(d, keep_data=False)))
    assert fit.fit.equals(s.predict(fit, d, 5))
    with pytest.raises(s.StatclfError, match="told to keep none"):
        s.cross_validate(fit)


def test_the_matrix_form_takes_factors_and_gaps(d):
    d["x"] = d.x.mask(d.z > 1)
    s.set_seed(1)
    options = {"n_trees": 5, "n_minobsinnode": 5, "shrinkage": 0.1, "verbose": False}
    fit = r.gbm_fit(d[["x", "z", "g"]], d.y, distribution="gaussian", nTrain=90, **options)
    assert s.predict(fit, d[["g", "z", "x"]], 5).equals(boosted(d, train_fraction=0.75).fit)


def test_training_rows_of_one_class_are_refused(d):
    with pytest.raises(s.StatclfError, match="all of one class"):
        boosted(d.sort_values("high"), "high ~ x", "bernoulli", train_fraction=0.3)


def test_a_class_that_is_wholly_held_out_is_named(d):
    with pytest.warns(s.StatclfWarning, match='class "f", so'):
        boosted(d.sort_values("g"), "g ~ x", "multinomial", n_trees=1, train_fraction=(d.g != "f").mean())


def test_a_constant_predictor_is_named(d):
    with pytest.warns(s.StatclfWarning, match="g has no variation"):
        assert r.relative_influence(boosted(d.assign(g="a")), 5).g == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"distribution": "poisson"}, "lacks the distribution 'poisson'"),
        ({"distribution": "quantile"}, "which quantile"),
        ({"distribution": {"name": "gaussian", "df": 4}}, "no use for df"),
        ({"distribution": "bernoulli"}, "needs 0s and 1s"),
        ({"formula": "g ~ x", "distribution": "adaboost"}, "has 6"),
        ({"formula": "kind ~ x"}, "needs numbers"),
        ({"formula": "y ~ x * z"}, "interactions"),
        ({"formula": "y ~ x + offset(z)"}, "offset"),
        ({"n_minobsinnode": 30}, "Lower n_minobsinnode"),
        ({"n_minobsinnode": 20, "cv_folds": 2}, "fold 1 of cv_folds are too few"),
        ({"var_monotone": [0, 1, 0]}, "only zeros"),
        ({"bag_fraction": 0}, "above 0"),
        ({"n_trees": 1e9}, "at most"),
        ({"groups": "g"}, "no use without"),
        ({"cv_folds": 2, "class_stratify_cv": True}, "needs classes"),
    ],
)
def test_refusals(d, arguments, message):
    with pytest.raises(s.StatclfError, match=message):
        boosted(d, **arguments)
