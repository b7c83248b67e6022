"""Support vector machines, beyond the comparisons with R in tests/r/cases/support-vectors.cases."""

import pickle
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.svm import SVC, SVR, LinearSVC

import statclf as s
from statclf.models.core.cutoffs import with_cutoff
from statclf.models.core.interface import design_of, estimate_of, with_parts
from statclf.r import attr, attributes, svm

IRIS = s.data("iris")
CARS = s.data("mtcars").assign(box=lambda d: np.where(d.am == 1, "manual", "automatic"))


@pytest.mark.parametrize("kernel", ["linear", "polynomial", "radial", "sigmoid"])
def test_the_arrays_predict_as_the_engine_does(kernel):
    rng = np.random.default_rng(len(kernel))
    x, new = rng.normal(size=(2, 80, 3))
    y = np.r_[0:4, rng.integers(4, size=76)]
    fit = svm(x, y, scale=False, type="C", kernel=kernel, coef0=0.5)
    name = {"polynomial": "poly", "radial": "rbf"}.get(kernel, kernel)
    engine = SVC(kernel=name, gamma=1 / 3, coef0=0.5, decision_function_shape="ovo").fit(x, y)
    np.testing.assert_allclose(s.predict(fit, new, type="decision"), engine.decision_function(new), atol=1e-10)
    assert s.predict(fit, new).tolist() == engine.predict(new).tolist()


def test_a_row_with_a_gap_keeps_its_place_unless_asked_otherwise():
    fit = svm("box ~ wt + hp", CARS)
    new = CARS.head(3).assign(wt=[2, np.nan, 5], box=[None, "manual", "manual"])
    predicted = s.predict(fit, new, decision_values=True)
    assert predicted.isna().tolist() == attr(predicted, "decision.values").iloc[:, 0].isna().tolist()
    assert predicted.isna().tolist() == [False, True, False]
    assert s.predict(fit, new, na_action="na.omit").index.equals(new.index[[0, 2]])
    assert s.predict(s.update(fit, like_r=True), new).index.equals(new.index[[2]])
    with pytest.raises(s.StatclfError, match="Mazda RX4 Wag"):
        s.predict(fit, new, na_action="na.fail")


def test_attached_matrices_hold_only_for_the_vector_itself():
    predicted = s.predict(svm("mpg ~ wt", CARS), CARS, decision_values=True)
    assert attr(pickle.loads(pickle.dumps(predicted)), "decision.values").shape == (32, 1)
    for other in (predicted.head(), predicted + 1, pd.concat([predicted, predicted])):
        assert "decision.values" not in attributes(other)


def test_the_index_selects_rows_only_where_they_are_the_right_ones():
    fit = svm("box ~ wt", CARS)
    assert s.rows(CARS, fit.index).index.equals(fit.SV.index)
    part = svm("box ~ wt", CARS, subset="cyl > 4")
    assert part.SV.index.equals(CARS[CARS.cyl > 4].index[part.index - 1])
    with pytest.raises(s.StatclfError):
        s.rows(CARS, part.index)


def test_votes_decide_unless_there_is_a_cutoff():
    s.set_seed(1)
    fit = svm("box ~ qsec + hp", CARS, probability=True)
    plain = s.update(fit, probability=False)
    chances = s.predict(fit, CARS, type="prob").manual
    assert s.predict(fit, CARS).equals(s.predict(plain, CARS))
    assert (s.predict(fit, CARS, probability=True) == "manual").equals(chances > 0.5)
    assert (s.predict(fit, CARS, cutoff=0.2) == "manual").equals(chances > 0.2)
    assert (s.fitted(with_cutoff(fit, 0.2)) == "manual").equals(chances > 0.2)
    folds = np.arange(32) % 2
    assert s.cross_validate(fit, folds=folds).predictions.equals(s.cross_validate(plain, folds=folds).predictions)


def test_a_class_of_one_row_still_gets_probabilities_and_folds():
    s.set_seed(1)
    fit = svm("Species ~ .", IRIS.iloc[np.r_[0:6, 50]].assign(Species=list("aaaaaab")), probability=True, cross=7)
    np.testing.assert_allclose(s.predict(fit, type="prob").sum(axis=1), 1)
    assert fit.tot_accuracy == pytest.approx(600 / 7)


def test_a_regression_with_no_support_vector_predicts_a_constant():
    fit = svm("mpg ~ wt", CARS, epsilon=10)
    assert fit.tot_nSV == 0
    assert s.fitted(fit).nunique() == 1
    np.testing.assert_allclose(s.fitted(fit) + s.residuals(fit), CARS.mpg)


def test_a_nu_that_leaves_no_margin_gets_a_warning():
    with pytest.warns(s.StatclfWarning, match="boundary may be arbitrary"):
        svm("box ~ qsec", CARS, type="nu-c", kernel="linear", nu=0.25)
    fit = svm("box ~ wt", CARS, type="nu-c", kernel="linear", nu=0.5)
    assert (s.fitted(fit) == CARS.box).mean() > 0.8


def test_a_port_refuses_to_leave_out_the_fitted_values():
    assert "fitted" not in s.port("e1071::svm(mpg ~ wt, mtcars, fitted = T)")
    with pytest.warns(s.StatclfWarning, match="svm has no argument fitted"):
        s.port("e1071::svm(mpg ~ wt, mtcars, fitted = FALSE)")


def test_fitting_takes_no_random_number():
    s.set_seed(1)
    before = np.random.get_state()[2]  # noqa: NPY002
    svm("box ~ wt", CARS)
    after = s.runif(1)
    s.set_seed(1)
    assert (after, before) == (s.runif(1), np.random.get_state()[2])  # noqa: NPY002


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("box ~ wt", {"kernel": "rbf"}, "kernel must be one of"),
        ("box ~ wt", {"cost": 0}, "cost must be above 0"),
        ("box ~ wt", {"type": "eps"}, "needs a numeric response"),
        ("mpg ~ wt", {"type": "C"}, "looks continuous"),
        ("~ wt", {"type": "C"}, "needs a response"),
        ("~ wt", {"cross": 3}, "need a response"),
        ("box ~ wt", {"cross": 33}, "from 2 to the 32 rows"),
        ("box ~ wt", {"type": "nu-c", "nu": 0.9}, "too large for classes of these sizes"),
        ("box ~ wt", {"class_weights": [1, 2]}, "must name its classes"),
        ("box ~ wt", {"class_weights": {"Manual": 2}}, "Did you mean 'manual'"),
        ("box ~ wt", {"class_weights": {"manual": -1}}, 'class "manual"'),
        ("box ~ wt", {"class_weights": "inverse", "type": "nu-c"}, "no effect on nu-classification"),
        ("box ~ wt + hp + qsec", {"scale": [True, False]}, "one for each term"),
        ("box ~ wt", {"scale": "FALSE"}, "True or False"),
        ("box ~ 1", {}, "no predictors"),
        ("box ~ wt + offset(hp)", {}, "no use for an offset"),
    ],
)
def test_a_wrong_argument_is_named(formula, arguments, message):
    with pytest.raises(s.StatclfError, match=message):
        svm(formula, CARS, **arguments)


WEIGHTED = CARS.assign(w=np.arange(32) % 4 * 0.7, hp=CARS.hp.mask(CARS.hp == 109))


@pytest.mark.parametrize("response", ["box", "mpg"])
def test_weights_are_the_sample_weights_of_the_rows_that_count(response):
    fit = svm(f"{response} ~ wt + hp", WEIGHTED, subset="carb < 8", weights="w", cost=3, tolerance=1e-9)
    used = WEIGHTED.query("carb < 8").dropna()
    kept = used.query("w > 0")
    scaled = (used[["wt", "hp", "mpg"]] - kept[["wt", "hp", "mpg"]].mean()) / kept[["wt", "hp", "mpg"]].std()
    x = scaled[["wt", "hp"]]
    engine = (SVC if response == "box" else SVR)(C=3, gamma=0.5, tol=1e-9)
    engine.fit(x.loc[kept.index], scaled.assign(box=used.box).loc[kept.index, response], sample_weight=kept.w)
    # The first row that counts is "manual", so the machine's sign is the engine's.
    expected = engine.decision_function(x) if response == "box" else engine.predict(x)
    np.testing.assert_allclose(s.predict(fit, used, type="decision").iloc[:, 0], expected, atol=1e-5)
    assert set(fit.SV.index) == set(used.index[fit.index - 1]) == set(kept.index[engine.support_])
    by_vector = s.update(fit, weights=3 * WEIGHTED.w.to_numpy(), cost=1)
    np.testing.assert_allclose(by_vector.decision_values.dropna().iloc[:, 0], expected, atol=1e-5)


def test_the_plot_leaves_out_rows_of_weight_zero():
    ax = s.plot(svm("box ~ wt + qsec", WEIGHTED, weights="w"), fill=False, ax=Figure().subplots())
    assert sum(len(each.get_offsets()) for each in ax.collections) == (WEIGHTED.w > 0).sum()


def test_weights_follow_their_rows_into_folds():
    cars = WEIGHTED.dropna().query("w > 0")
    folds = np.arange(len(cars)) % 2
    fit = svm(cars[["wt", "hp"]], cars.mpg, weights=cars.w)
    held_out = s.cross_validate(fit, folds=folds, weights="sampling").predictions
    by_hand = s.predict(svm("mpg ~ wt + hp", cars[folds == 0], weights="w"), cars[folds == 1])
    np.testing.assert_allclose(held_out[by_hand.index], by_hand)


@pytest.mark.parametrize("beside", [{"type": "nu-regression"}, {"cross": 2}, {"probability": True}, {"like_r": True}])
def test_weights_are_refused_where_they_would_not_count(beside):
    [(name, value)] = beside.items()
    with pytest.raises(s.StatclfError, match=f"weights.*{value if name == 'type' else name}"):
        svm("mpg ~ wt", CARS, weights="hp", **beside)


def test_a_port_leaves_out_the_weights_that_r_ignores():
    code = str(s.port("e1071::svm(mpg ~ wt, data = mtcars, weights = hp)"))
    assert "R ignores the argument weights" in code
    assert 'svm("mpg ~ wt", data=mtcars, like_r=True)' in code


def test_the_effect_without_probabilities_is_the_decision_value_for_the_second_class():
    machines = [svm("box ~ wt", cars, kernel="linear") for cars in (CARS, CARS.sort_values("box"))]
    axes = Figure().subplots(3)
    for fit, ax in zip([*machines, s.sklearn_model(LinearSVC(), "box ~ wt", CARS)], axes, strict=True):
        zero, curve = s.plot_effect(fit, ax=ax).lines
        new = {"wt": curve.get_xdata()}
        values = s.predict(fit, new, type="decision" if fit.call.name == "svm" else "link")
        np.testing.assert_allclose(np.abs(curve.get_ydata()), np.abs(values).squeeze())
        np.testing.assert_array_equal(curve.get_ydata() > 0, s.predict(fit, new) == "manual")
        assert list(zero.get_ydata()) == [0, 0]
        assert ax.get_ylabel() == "Decision value (higher favours box = manual)"


def test_whatever_needs_probabilities_names_the_cure():
    fit = svm("box ~ wt", CARS)
    for needs_them in (s.cross_validate, s.permutation_importance):
        with pytest.raises(s.StatclfError, match=r"This svm fit .* probability=True"):
            needs_them(fit, metric="auc")
    with pytest.raises(s.StatclfError, match=r"This svm fit .* probability=True"):
        s.plot_effect(svm("Species ~ Petal.Width", IRIS))


def test_what_a_machine_lacks_is_refused_with_the_cure():
    fit = svm("box ~ wt", CARS)
    for arguments in ({"type": "prob"}, {"probability": True}, {"cutoff": 0.3}):
        with pytest.raises(s.StatclfError, match="fit it with probability=True"):
            s.predict(fit, CARS, **arguments)
    with pytest.raises(s.StatclfError, match='kernel="linear"'):
        s.coef(fit)


def test_a_saved_machine_needs_leave_and_no_scikit_learn(tmp_path, monkeypatch):
    fit = svm("Species ~ .", IRIS)
    with pytest.raises(s.StatclfError, match="include_data=True"):
        s.save_model(fit, tmp_path / "fit.json")
    s.save_model(fit, tmp_path / "fit.json", include_data=True)
    monkeypatch.setitem(sys.modules, "sklearn.svm", None)
    assert s.predict(s.load_model(tmp_path / "fit.json"), IRIS).equals(s.fitted(fit))


def test_a_saved_machine_names_no_excluded_level(tmp_path):
    data = CARS.assign(site=pd.Categorical(np.resize(["east", "SECRET", "west"], 32)))
    kept = data[data.site != "SECRET"]
    fit = svm("box ~ wt + site", data, subset=data.site != "SECRET")
    s.save_model(fit, tmp_path / "fit.json", include_data=True)
    assert "SECRET" not in (tmp_path / "fit.json").read_text()
    assert s.predict(s.load_model(tmp_path / "fit.json"), kept).equals(s.fitted(fit))


@pytest.mark.parametrize("fault", ["order", "class_sizes", "rho", "degree"])
def test_a_file_whose_parts_disagree_is_refused(fault, tmp_path):
    fit = svm("Species ~ .", IRIS, kernel="polynomial")
    estimate = estimate_of(fit)
    machine = estimate.machine
    changes = {
        "order": {"order": np.array([0, 1, 7])},
        "class_sizes": {"machine": replace(machine, class_sizes=machine.class_sizes + 1)},
        "rho": {"machine": replace(machine, rho=machine.rho[:1])},
        "degree": {"machine": replace(machine, kernel=replace(machine.kernel, degree=-1))},
    }
    faulty = with_parts(fit, design_of(fit), replace(estimate, **changes[fault]))
    s.save_model(faulty, tmp_path / "fit.json", include_data=True)
    with pytest.raises(s.StatclfError, match="damaged"):
        s.load_model(tmp_path / "fit.json")


def test_the_plot_marks_the_support_vectors_in_any_order_of_rows():
    data = CARS.assign(wt=CARS.wt.mask(CARS.carb == 3))
    fit = svm("box ~ wt + poly(hp, 2) + qsec", data)
    expected = sorted(data.loc[fit.SV.index, ["hp", "wt"]].to_numpy().tolist())
    for given in (None, data.iloc[::-1].reset_index()):
        ax = s.plot(fit, given, "wt ~ hp", grid=10, slice={"qsec": 18}, ax=Figure().subplots())
        drawn = [sorted(each.get_offsets().tolist()) for each in ax.collections]
        assert expected in drawn
        assert (ax.get_xlabel(), ax.get_title()) == ("hp", "SVM classification plot\nAt qsec = 18")
    with pytest.raises(s.StatclfError, match="needs two variables"):
        s.plot(fit)
    with pytest.raises(s.StatclfError, match="no variable 'sec'"):
        s.plot(fit, formula="wt ~ hp", slice={"sec": 18})
