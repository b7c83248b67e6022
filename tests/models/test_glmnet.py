"""glmnet and cv_glmnet against the mathematics, and their answers to bad input."""

import pickle
import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special

from statclf import (
    RowNumbers,
    bag_of_words,
    binomial,
    coef,
    cross_validate,
    cv_glmnet,
    data,
    fitted,
    glmnet,
    model_matrix,
    nobs,
    plot,
    predict,
    rows,
    set_seed,
    update,
)
from statclf.errors import ConvergenceWarning, SeparationWarning, StatclfError, StatclfWarning
from statclf.numerics.lasso import lambdas, lasso, screening
from statclf.numerics.lasso.hessians import ImplicitHessian
from statclf.numerics.lasso.losses import WorkingWeights

MEANS = {
    "gaussian": lambda eta: eta,
    "binomial": special.expit,
    "poisson": np.exp,
    "multinomial": lambda eta: special.softmax(eta, axis=1),
}


def simulate(family="gaussian", n=60, p=4, density=1.0):
    rng = np.random.default_rng(n + p)
    x = (rng.normal(size=(n, p)) + rng.normal(size=(n, 1))) * (rng.random((n, p)) < density)
    signal = x[:, 0] - x[:, 1] + rng.normal(size=n)
    responses = {
        "gaussian": 3 * signal,
        "binomial": 1 * (signal > 0),
        "poisson": rng.poisson(np.exp(signal / 2)),
        "multinomial": np.digitize(signal, [-0.5, 0.5]),
    }
    return x * rng.uniform(0.1, 10, p), responses[family]


X, Y = simulate()


@pytest.mark.parametrize("family", MEANS)
@pytest.mark.parametrize("alpha", [1, 0.3, 0])
@pytest.mark.parametrize(("n", "p", "density"), [(200, 12, 1), (200, 12, 0.6), (50, 400, 1), (300, 900, 0.03)])
def test_optimality_conditions_hold_along_the_path(family, alpha, n, p, density):
    x, y = simulate(family, n, p, density)
    rng = np.random.default_rng(1)
    weights = rng.uniform(0.2, 2, n)
    factors = np.append(rng.uniform(0.5, 2, p - 1), 1)
    given = x if density == 1 else sparse.csr_array(x)
    fit = glmnet(given, y, family, weights, alpha=alpha, nlambda=6, penalty_factor=factors)

    weights = weights / weights.sum()
    factors = (factors / factors.mean())[:, None]
    scale = np.sqrt(weights @ (x - weights @ x) ** 2)[:, None]
    target = np.eye(3)[y] if family == "multinomial" else y[:, None]
    unit = np.sqrt(weights @ (y - weights @ y) ** 2) if family == "gaussian" else 1
    for lambda_ in fit.lambda_[1:]:
        beta = coef(fit, s=lambda_).to_numpy().reshape(p + 1, -1)
        residuals = weights[:, None] * (target - MEANS[family](beta[0] + x @ beta[1:]))
        slope = (x - weights @ x).T @ residuals / np.where(scale > 0, scale, 1)
        slope -= lambda_ * (1 - alpha) * factors * beta[1:] * scale / unit
        bound = lambda_ * alpha * factors
        assert np.abs(residuals.sum(axis=0)).max() < 1e-8
        assert (np.abs(slope - bound * np.sign(beta[1:])) - bound * (beta[1:] == 0)).max() < 1e-7


def test_conjugate_gradients_make_progress_when_a_slope_is_just_above_the_tolerance():
    x = sparse.csc_array([[1, 1], [1, 1.001]])
    hessian = ImplicitHessian([x], WorkingWeights(np.ones((1, 2)), np.zeros((1, 2))))
    slope = np.array([2e-9, -2e-9])
    step = hessian.solve(np.ones(2, dtype=bool), slope, np.zeros(2), tolerance=1e-9)
    assert np.abs(slope - hessian.times(step)).max() < 1e-9


@pytest.mark.parametrize(("z", "expected"), [(3.0, 2.0), (-3.0, -2.0), (0.5, 0.0), (-1.0, 0.0)])
def test_the_soft_threshold_shrinks_towards_zero_and_stops_there(z, expected):
    assert lasso.soft_threshold(z, 1.0) == expected


@pytest.mark.parametrize("family", MEANS)
@pytest.mark.parametrize(("n", "p"), [(200, 6), (30, 50)])
def test_the_plain_algorithm_reaches_the_same_path_without_its_shortcuts(family, n, p, monkeypatch):
    x, y = simulate(family, n, p)
    options = {"alpha": 0.7, "lambda_": [0.3, 0.25, 0.2, 0.05]}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The class .* has fewer than 8")
        quick = glmnet(x, y, family, **options)
        monkeypatch.setattr(lambdas, "can_follow", lambda solver: False)
        monkeypatch.setattr(screening.Screening, "stages_down_to", lambda self, lambda_: [])
        monkeypatch.setattr(screening.Screening, "prepare_for", lambda self, lambda_: np.zeros(p + 1, dtype=bool))
        monkeypatch.setattr(lasso, "solve_with_fixed_signs", lambda *arguments: None)
        monkeypatch.setattr(lasso, "update_hessian", lambda *arguments: None)
        monkeypatch.setattr(lasso, "keep_or_drop_hessian", lambda solver, *progress: setattr(solver, "hessian", None))
        plain = glmnet(x, y, family, **options)
    assert plain.npasses != quick.npasses
    np.testing.assert_allclose(coef(plain), coef(quick), atol=1e-6)


@pytest.mark.parametrize("family", MEANS)
def test_fitted_values_are_the_means_of_the_training_rows(family):
    x, y = simulate(family, n=90)
    cv = cv_glmnet(x, y, family=family, foldid=np.arange(90) % 3, nlambda=10)
    beta = coef(cv).to_numpy()
    np.testing.assert_allclose(fitted(cv), MEANS[family](beta[0] + x @ beta[1:]))
    np.testing.assert_allclose(fitted(cv.glmnet_fit, s=cv.lambda_1se), fitted(cv))
    np.testing.assert_allclose(fitted(cv.glmnet_fit)[f"s{cv.index.to_numpy()[1] - 1}"], fitted(cv))


def test_classes_whose_shortened_names_are_alike_each_get_a_panel():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    x, _ = simulate(n=90)
    names = np.array([f"customers of region {letter} who renewed in time" for letter in "ABC"])
    figure = plot(glmnet(x, np.tile(names, 30), "multinomial", nlambda=5))
    assert len(figure.axes) == 3
    pyplot.close(figure)


def test_a_vector_is_one_new_row():
    frame = pd.DataFrame(X, columns=list("abcd"))
    fit = glmnet(frame, Y, lambda_=0.1)
    for row in X[3], X[3].tolist(), frame.iloc[3, ::-1]:
        assert predict(fit, row).tolist() == pytest.approx([predict(fit)[3]])


def test_a_poisson_mean_may_overflow_at_a_far_row():
    x, y = simulate("poisson")
    x[-1, 0] = 1e6
    cv = cv_glmnet(x, y, family="poisson", foldid=np.arange(60) % 3, lambda_=[100, 0.01])
    assert np.isfinite(cv.cvm[0]) and cv.cvm[1] == np.inf
    assert cv.lambda_min == cv.lambda_1se == 100
    assert predict(glmnet(x[:-1], y[:-1], "poisson", lambda_=0.01), x[-1:], type="response")[0] == np.inf


def test_a_poisson_offset_of_wide_range_does_not_overflow():
    x, y = simulate("poisson")
    offset = np.where(y > 0, 0, -5_000)
    fit = glmnet(x, y, "poisson", offset=offset, lambda_=100)
    assert coef(fit).iloc[0] == pytest.approx(np.log(y[y > 0].mean()))


def test_no_penalty_gives_least_squares_on_nearly_collinear_columns():
    t = np.linspace(1, 2, 50)
    x = np.column_stack([t, t**2, t**3, t**4])
    y = np.sin(5 * t)
    expected = np.linalg.lstsq(np.column_stack([np.ones(50), x]), y, rcond=None)[0]
    assert coef(glmnet(x, y, lambda_=0)).to_numpy() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_sparse_equals_dense_with_a_constant_and_a_large_column(kind, intercept):
    x, y = simulate(density=0.3)
    x = np.column_stack([x, np.full(60, 2.0), 1e3 + y + np.cos(np.arange(60))])
    dense, fit = (glmnet(given, y, nlambda=8, intercept=intercept) for given in (x, kind(x)))
    assert np.allclose(coef(fit), coef(dense), rtol=1e-6)
    assert np.allclose(predict(fit, kind(x)), predict(dense, x))
    assert not coef(fit).loc["V5"].any()


def test_sparse_input_is_never_made_dense():
    rng = np.random.default_rng(0)
    cells = rng.integers(2_000, size=40_000), rng.integers(50_000, size=40_000)
    x = sparse.coo_array((np.ones(40_000), cells), (2_000, 50_000))
    glmnet(X, Y, lambda_=1)
    tracemalloc.start()
    cv = cv_glmnet(x, np.arange(2_000) % 3, family="multinomial", nfolds=3, nlambda=3, lambda_min_ratio=0.8)
    assert len(predict(cv, x, type="class")) == 2_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 2_000 * 50_000 / 10


def test_the_first_of_equal_columns_gets_the_lasso_coefficient():
    x = np.column_stack([X, 5 - 2 * X[:, 0]])
    assert coef(glmnet(x, Y, lambda_=0.1)).to_numpy() == pytest.approx([*coef(glmnet(X, Y, lambda_=0.1)), 0])
    ridge = coef(glmnet(x, Y, alpha=0, lambda_=0.1))
    assert ridge["V1"] == pytest.approx(-2 * ridge.V5)
    assert coef(glmnet(x, Y, lambda_=0.1, penalty_factor=[2, 1, 1, 1, 1])).V1 == 0


def test_whole_weights_repeat_rows():
    weights = np.arange(60) % 3
    repeated = glmnet(X.repeat(weights, axis=0), Y.repeat(weights))
    assert np.allclose(coef(glmnet(X, Y, weights=weights)), coef(repeated))


def test_a_short_path_starts_at_the_largest_lambda():
    largest = glmnet(X, Y).lambda_[0]
    assert glmnet(X, Y, nlambda=2).lambda_ == pytest.approx([largest, largest / 1e4])
    assert glmnet(X, Y, lambda_=largest).df == [0]


def test_a_formula_equals_its_matrix():
    hitters = data("Hitters")
    fit = glmnet("Salary ~ .", hitters, subset="Years > 2", weights="Years", nlambda=5)
    used = hitters[hitters.Years > 2].dropna()
    x = model_matrix("Salary ~ .", used).iloc[:, 1:]
    plain = glmnet(x, used.Salary, weights=used.Years, nlambda=5)
    pd.testing.assert_frame_equal(coef(fit), coef(plain))
    pd.testing.assert_series_equal(predict(fit, used, s=9), predict(plain, x[x.columns[::-1]], s=9))
    pd.testing.assert_series_equal(predict(fit, s=9), predict(plain, s=9))
    assert nobs(fit) == nobs(plain) == len(used)
    assert "Hits" not in coef(update(fit, ". ~ . - Hits")).index
    assert np.isnan(predict(fit, used.head(2).assign(Hits=[np.nan, 1]), s=9)).tolist() == [True, False]


def test_a_formula_with_many_dummies_an_offset_or_no_intercept():
    frame = pd.DataFrame({"y": Y, "x": X[:, 0], "z": X[:, 1], "g": [f"g{i % 20}" for i in range(60)]})
    fit = glmnet("y ~ x + g + offset(z) - 1", frame, lambda_=0.1)
    x = model_matrix("y ~ x + g - 1", frame)
    plain = glmnet(x, Y, offset=frame.z, lambda_=0.1, intercept=False)
    pd.testing.assert_series_equal(predict(fit, frame), predict(plain, x, newoffset=frame.z))


def test_foldid_follows_the_rows_that_a_formula_uses():
    hitters = data("Hitters")
    folds = np.arange(len(hitters)) % 3
    known = hitters.Salary.notna()
    whole = cv_glmnet("Salary ~ Hits + Years", hitters, foldid=folds, nlambda=5)
    assert whole.cvm == pytest.approx(update(whole, foldid=folds[known]).cvm)
    assert rows(whole.lambda_, whole.index).tolist() == [whole.lambda_min, whole.lambda_1se]


def test_shapes_and_labels_of_results():
    iris = data("iris")
    x = iris.iloc[:, :4]
    species = iris.Species
    fit = glmnet(x, species, "multinomial", lambda_=[0.1, 0.02])
    assert coef(fit, s=0.1).columns.tolist() == fit.classnames == ["setosa", "versicolor", "virginica"]
    assert coef(fit)["setosa"].columns.tolist() == ["s0", "s1"]
    assert fit.beta.index.equals(x.columns)
    assert predict(fit, x, s=[0.1, 0.05], type="response")["s=0.05"].sum(axis=1).to_numpy() == pytest.approx(1)
    assert (predict(fit, x, s=0.02, type="class") == species).mean() > 0.95
    assert predict(fit, x, type="class").s1.dtype == species.dtype
    setosa = coef(fit, s=0.1).setosa.iloc[1:]
    assert predict(fit, s=0.1, type="nonzero")["setosa"].equals(setosa.index[setosa != 0])
    assert predict(fit, x.iloc[:0], s=0.1).shape == (0, 3)


def test_classes_keep_their_type_and_their_empty_levels():
    y = pd.Series(pd.Categorical(np.where(Y > 0, 7, 3), [3, 5, 7]))
    with pytest.warns(StatclfWarning, match='Group "5" of y is empty'):
        fit = glmnet(X, y, binomial, lambda_=0.01)
    assert (predict(fit, X, type="class") == y).mean() > 0.7
    chances = predict(fit, X, type="prob")
    assert chances.columns.tolist() == [3, 5, 7]
    assert chances[7].tolist() == predict(fit, X, type="response").tolist()


def test_only_one_model_can_be_scored():
    with pytest.raises(StatclfError, match="path of .* models"):
        cross_validate(glmnet(X, Y))
    cv = cv_glmnet(X, Y, nfolds=3, nlambda=9)
    assert predict(cv, X).equals(predict(cv.glmnet_fit, X, s=cv.lambda_1se))
    assert coef(cv, s="lambda_min").equals(coef(update(cv.glmnet_fit), s=cv.lambda_min))


def test_fits_pickle_and_leave_the_data_alone():
    x = np.asfortranarray(X)
    y = Y.copy()
    set_seed(1)
    for fit in glmnet(x, y, nlambda=5), cv_glmnet(x, y, nfolds=3, nlambda=5):
        copy = pickle.loads(pickle.dumps(fit))
        assert repr(copy) == repr(fit)
        assert predict(copy, x).equals(predict(fit, x))
    assert np.array_equal(x, X) and np.array_equal(y, Y)


def test_a_bag_labels_its_coefficients():
    bag = bag_of_words(["win cash", "see you", "cash now", "you now"] * 5)
    fit = glmnet(bag, ["spam", "ham"] * 10, "binomial", lambda_=0.1)
    assert coef(fit).drop("(Intercept)").idxmax() == "cash"
    assert predict(fit, bag.transform(["CASH prize"]), type="class").tolist() == ["spam"]
    with pytest.raises(StatclfError, match=r"another vocabulary.*transform"):
        predict(fit, bag_of_words(["a b c d e"]))


def spoilt(values, value):
    copy = np.array(values, dtype=float)
    copy.flat[9] = value
    return copy


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"x": spoilt(X, np.nan)}, "missing value in column '1', row 2"),
        ({"x": sparse.csc_array(spoilt(X, np.inf))}, "infinite value in column '1', row 2"),
        ({"x": X * 0}, "Every column of x is constant"),
        ({"x": X * 1e200}, "too large"),
        ({"y": Y * 1e200}, "response is too large or too small"),
        ({"y": Y * 1e-200}, "response is too large or too small"),
        ({"x": ["win cash"] * 60}, "bag_of_words"),
        ({"y": [[1, 2], [1]], "family": "binomial"}, "y holds list"),
        ({"family": len}, "family must be one of"),
        ({"x": X[:, :0]}, "no columns"),
        ({"x": pd.DataFrame({"a": ["u", "v"] * 30})}, "Column 'a' of x must be numeric"),
        ({"y": None}, "formula and data, or x and y"),
        ({"y": Y[1:]}, "lengths differ"),
        ({"y": spoilt(Y, np.nan)}, "missing value in row 9"),
        ({"y": np.full(60, 0.1)}, "constant response"),
        ({"y": np.zeros(60), "family": "poisson"}, "constant response"),
        ({"y": ["a"] * 60, "family": "binomial"}, "constant"),
        ({"y": ["a", None] * 30, "family": "binomial"}, "missing value in row 1"),
        ({"y": ["a", "b"] * 30}, "gaussian or poisson fit must be numeric"),
        ({"y": [0, 1] * 30, "weights": [0, 1] * 30, "family": "binomial"}, "one class with a positive weight"),
        ({"y": [1, 2, 3] * 20, "family": "binomial"}, "two classes, but y has 3"),
        ({"family": "multinomial"}, "60 different numbers"),
        ({"family": "poisson"}, "must not be negative"),
        ({"family": "cox"}, "family must be one of"),
        ({"family": binomial("probit")}, "logit link only"),
        ({"weights": spoilt(np.ones(60), -1)}, "must not be negative"),
        ({"alpha": 2}, "at most 1"),
        ({"lambda_": [1, -1]}, "not negative"),
        ({"lambda_min_ratio": 1}, "less than 1"),
        ({"penalty_factor": [1, 1]}, "2 values for 4 columns"),
        ({"penalty_factor": [0] * 4}, "above zero"),
        ({"subset": RowNumbers([1, 2])}, "goes with a formula"),
        ({"relax": True}, "relax"),
    ],
)
def test_bad_input_is_refused(changes, message):
    for function in glmnet, cv_glmnet:
        with pytest.raises(StatclfError, match=message):
            function(**{"x": X, "y": Y} | changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"y": [1, 2, 3] * 20, "family": "multinomial", "foldid": [4, 5, 6] * 20},
            "fold 4 has no row of the class '1'",
        ),
        ({"y": np.arange(60) == 1, "foldid": [1, 2, 3] * 20}, "fold 2 has a constant response"),
        ({"x": np.arange(60) == 1, "foldid": [1, 2, 3] * 20}, "fold 2: Every column"),
        ({"y": [0, 1, 1] * 20, "family": "binomial", "type_measure": "auc", "foldid": [1, 2, 3] * 20}, "Fold 1 holds"),
        ({"type_measure": "auc"}, "gaussian family, type_measure"),
        ({"nfolds": 2}, "at least 3"),
        ({"nfolds": 61}, "at most 60"),
        ({"foldid": [1, 2] * 30}, "at least 3 folds"),
        ({"foldid": [1, 2, 3]}, "lengths differ"),
        ({"lambda_": 1}, "more than one lambda"),
    ],
)
def test_bad_folds_are_refused(changes, message):
    with pytest.raises(StatclfError, match=message):
        cv_glmnet(**{"x": X, "y": Y} | changes)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"newx": X[:, :3]}, "3 columns, but the training data has 4"),
        ({"newx": sparse.csr_array(X[:, :3])}, "3 columns, but the training data has 4"),
        ({"newx": spoilt(X, np.inf)}, "infinite"),
        ({"newx": X[0, :3]}, "training data has 4"),
        ({"newx": ["win cash"]}, "bag.transform"),
        ({"newx": "win cash"}, "bag.transform"),
        ({"s": -1}, "not negative"),
        ({"s": "lambda.min"}, "cv_glmnet"),
        ({"type": "class"}, "binomial or multinomial"),
        ({"newoffset": Y}, "has no offset"),
        ({"x": X}, "newx"),
    ],
)
def test_bad_predictions_are_refused(arguments, message):
    with pytest.raises(StatclfError, match=message):
        predict(glmnet(X, Y, lambda_=0.1), **arguments)


def test_a_path_that_does_not_converge_names_the_lambda_and_ends_before_it():
    whole = glmnet(X, Y)
    with pytest.warns(ConvergenceWarning) as caught:
        short = glmnet(X, Y, maxit=40)
    assert f"lambda = {whole.lambda_[len(short.lambda_)]:.6g}" in str(caught[0].message)
    assert np.allclose(coef(short), coef(whole).iloc[:, : len(short.lambda_)])


@pytest.mark.parametrize("options", [{"lambda_": 0}, {"lambda_": 0.1, "penalty_factor": [0, 1, 1, 1]}])
def test_separation_without_a_penalty_warns(options):
    with pytest.warns(SeparationWarning, match="at lambda = 0"):
        glmnet(X, X[:, 0] > 0, "binomial", **options)


def test_numba_is_imported_on_first_use_and_its_absence_is_explained():
    code = "import statclf, sys; assert 'numba' not in sys.modules; sys.modules['numba'] = None; "
    run = subprocess.run([sys.executable, "-c", code + "statclf.glmnet([1, 2, 4], [1, 3, 2])"], capture_output=True)
    assert b"UnsupportedError: The lasso needs the glmnet extra" in run.stderr
    assert b'pip install "statclf[glmnet]"' in run.stderr
