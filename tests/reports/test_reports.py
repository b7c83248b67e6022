"""tidy, glance and augment: one contract for every model, the pairing of rows, and bad input."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import statclf as s
from statclf import StatclfError, StatclfWarning, augment, glance, tidy


def frame():
    rng = np.random.default_rng(1)
    d = pd.DataFrame({"x": rng.normal(size=60), "z": rng.normal(size=60), "f": rng.choice(["a", "B"], 60)})
    d["y"] = d.x + rng.normal(size=60)
    d["two"] = np.where(d.y > 0, "up", "down")
    d["three"] = pd.cut(d.y, [-9, -0.5, 0.5, 9], labels=["lo", "mid", "hi"])
    d["apart"] = d.x + 0.3 * np.sign(d.x) > 0
    d["id"] = np.arange(60)
    d.loc[[3, 10], "z"] = np.nan
    return d.set_axis(np.arange(60) % 7)


D = frame()
MODELS = {
    "lm": (s.lm, "y ~ x + z + f", {}),
    "glm": (s.glm, "two ~ x + z", {"family": "binomial"}),
    "firth": (s.glm, "apart ~ x + z", {"family": "binomial", "method": "firth"}),
    "multinom": (s.multinom, "three ~ x + z", {}),
    "multinom of two": (s.multinom, "two ~ x + z", {}),
    "lda": (s.lda, "three ~ x + z", {}),
    "qda": (s.qda, "three ~ x + z", {}),
    "naiveBayes": (s.naiveBayes, "three ~ x + z + f", {}),
    "knn": (s.knn_model, "two ~ x + z", {}),
    "knn regression": (s.knn_model, "y ~ x + z", {}),
    "logistic_gd": (s.logistic_gd, "two ~ x + z", {}),
    "perceptron": (s.perceptron, "apart ~ x + I(z / 10)", {}),
    "glmnet": (s.glmnet, "y ~ x + z", {"lambda_": 0.1}),
    "cv_glmnet": (s.cv_glmnet, "two ~ x + z", {"family": "binomial", "nlambda": 5, "nfolds": 3}),
    "regsubsets": (s.regsubsets, "y ~ x + z", {}),
}


def fit_of(name, **more):
    model, formula, arguments = MODELS[name]
    s.set_seed(1)
    return model(formula, data=D, **{"na_action": "na.omit"} | arguments | more)


@pytest.mark.parametrize("name", MODELS)
def test_every_model_gives_plain_frames(name):
    fit = fit_of(name)
    assert type(glance(fit)) is pd.DataFrame and glance(fit).nobs.tolist() == [58]
    assert fit.glance().equals(glance(fit))
    if not name.startswith("knn"):
        table = tidy(fit)
        assert type(table) is pd.DataFrame and list(table.columns[:3]) == ["term", "estimate", "std_error"]
        assert table.estimate.notna().all() and table.std_error.dtype == float
        assert fit.tidy().equals(table) and table.index.equals(pd.RangeIndex(len(table)))


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("na_action", ["na.omit", "na.exclude"])
@pytest.mark.parametrize("positions", [None, np.arange(59, 4, -1), np.r_[0:60, 3, 4]], ids=["all", "reversed", "twice"])
def test_augment_pairs_rows_by_position(name, na_action, positions):
    subset = {} if positions is None else {"subset": s.RowNumbers(positions + 1)}
    fit = fit_of(name, na_action=na_action, **subset)
    options = {"id": 2} if name == "regsubsets" else {}
    expected = D if positions is None else D.take(positions)
    expected = expected.dropna() if na_action == "na.omit" else expected
    result = fit.augment(**options)
    pd.testing.assert_frame_equal(result[D.columns], expected)
    pd.testing.assert_frame_equal(augment(fit, data=D, **options), result)
    assert result[".fitted"].isna().tolist() == expected.z.isna().tolist()
    known = result.dropna()
    again = augment(fit, newdata=expected.dropna(), **options)
    if name == "knn":  # Tied votes are drawn.
        known = known.drop(columns=".fitted")
        again = again.drop(columns=".fitted")
    pd.testing.assert_frame_equal(known[again.columns], again)


@pytest.mark.parametrize("name", ["lm", "glm", "firth", "multinom", "multinom of two"])
def test_limits_are_those_of_confint(name):
    fit = fit_of(name)
    plain = tidy(fit)
    table = tidy(fit, True, 0.8, True)
    assert_allclose(table[["conf_low", "conf_high"]], np.exp(s.confint(fit, level=0.8)))
    assert_allclose(table.estimate, np.exp(np.ravel(s.coef(fit))))
    assert_allclose(table.std_error, np.sqrt(np.diag(s.vcov(fit))))
    assert table.p_value.equals(plain.p_value)


def test_class_parameters_are_those_of_the_groups():
    groups = D.dropna().groupby("three", observed=True)
    for name in ("qda", "naiveBayes"):
        rows = tidy(fit_of(name)).query("term == 'z'")
        assert rows.y_level.tolist() == ["lo", "mid", "hi"]
        assert_allclose(rows[["estimate", "sd", "prior"]].T, [groups.z.mean(), groups.z.std(), groups.size() / 58])
    shares = tidy(fit_of("naiveBayes")).query("term == 'fB'")
    assert_allclose(shares.estimate, groups.f.agg(lambda f: (f == "B").mean()))
    fit = fit_of("lda")
    assert_allclose(tidy(fit).pivot(index="term", columns="discriminant", values="estimate"), s.coef(fit))


def test_a_mixture_has_components():
    s.set_seed(1)
    fit = s.gaussian_mixture(s.data("faithful"), 2, starts=2)
    assert tidy(fit)[["term", "component"]].to_numpy().tolist()[1:3] == [["waiting", 1], ["eruptions", 2]]
    assert_allclose(tidy(fit).estimate, fit.means.to_numpy().ravel())
    assert glance(fit).BIC[0] == s.BIC(fit)
    rows = augment(fit)
    assert rows[".class"].value_counts().tolist() == [174, 98]  # as mclust has
    assert_allclose(rows[".uncertainty"], rows[[".prob_1", ".prob_2"]].min(axis=1), atol=1e-12)


def test_a_path_is_read_at_any_lambda():
    fit = s.glmnet("three ~ x + z", data=D, family="multinomial", nlambda=8)
    table = tidy(fit, s=0.03, return_zeros=True)
    assert_allclose(table.estimate, s.coef(fit, 0.03).to_numpy().T.ravel())
    assert table["class"].unique().tolist() == ["lo", "mid", "hi"]
    assert_allclose(augment(fit, s=0.03, type_predict="response").filter(like=".prob_").sum(axis=1), 1)
    cv = fit_of("cv_glmnet")
    assert_allclose(tidy(cv, s="lambda.min", return_zeros=True).estimate, s.coef(cv, "lambda.min"))
    assert tidy(s.glmnet("y ~ x + z", data=D, lambda_=99, intercept=False)).empty


def test_subsets_have_the_estimates_of_lm():
    fit = fit_of("regsubsets")
    columns = ["estimate", "std_error"]
    assert_allclose(tidy(fit).query("id == 2")[columns], tidy(s.lm("y ~ x + z", D))[columns])
    assert glance(fit).best_BIC[0] == s.summary(fit).bic.argmin() + 1


def test_augment_pairs_the_rows_of_a_fit_to_a_matrix():
    x = D[["x", "z"]]
    whole = D.dropna()
    for action, expected in (("na.omit", whole), ("na.exclude", D)):
        fit = s.lda(x, D.three, subset=D.id > 5, na_action=action)
        pd.testing.assert_frame_equal(augment(fit, data=D)[D.columns], expected[expected.id > 5])
    assert augment(fit, newdata=[0.5, 1.0]).iloc[:, :2].to_numpy().tolist() == [[0.5, 1.0]]
    assert augment(s.naiveBayes(x, D.two)).index.equals(D.index)
    left_out = s.lda(whole[["x", "z"]], whole.two, CV=True)
    assert augment(left_out)[".fitted"].equals(left_out.class_)
    fit = s.glmnet(sparse.csr_array(whole[["x", "z"]].to_numpy()), whole.y, lambda_=0.1)
    assert list(augment(fit)) == [".fitted", ".resid"]
    assert_allclose(augment(fit).sum(axis=1), whole.y)
    assert_allclose(augment(s.regsubsets(whole[["x", "z"]], whole.y), id=2)[".resid"], s.lm("y ~ x + z", D).residuals())


@pytest.mark.parametrize("model", [s.lm, s.glm])
def test_sigma_is_that_of_the_fit_without_the_row(model):
    d = D.iloc[:12].assign(w=[0, 1, 2] * 4, alone=np.arange(12) == 4)
    fit = model("y ~ x + z + alone", data=d, weights="w", na_action="na.exclude")
    refits = [s.lm("y ~ x + z + I(1 * alone)", d[d.id != row], weights="w") for row in d.id]
    result = augment(fit)
    assert_allclose(result[".sigma"], [s.summary(refit).sigma for refit in refits])
    assert (result[".hat"][d.w == 0] == 0).all() and result[".hat"].sum() == pytest.approx(4)


def test_coefficients_may_share_a_name():
    fit = s.lm("y ~ f + fB + I(2 * fB)", D.assign(fB=D.x))
    assert tidy(fit, conf_int=True).term.tolist() == ["(Intercept)", "fB", "fB", "I(2 * fB)"]
    assert_allclose(tidy(fit).estimate, s.coef(fit))


def test_the_users_columns_stay():
    d = D.assign(**{".fitted": "mine", ".fitted_2": 0})
    before = d.copy()
    with pytest.warns(StatclfWarning, match=r"\.fitted as \.fitted_3"):
        result = augment(s.lm("y ~ x", d))
    assert (result[".fitted"] == "mine").all()
    assert_allclose(result[".fitted_3"] + result[".resid"], d.y)
    result.iloc[0, 0] = 99
    pd.testing.assert_frame_equal(d, before)


def test_data_may_have_other_columns_and_types():
    fit = fit_of("lm")
    assert augment(fit, data=D.astype({"f": "category", "z": "Float64"}).assign(more=1)).more.sum() == 58
    assert augment(fit, data=D.dropna()).equals(augment(fit))
    assert augment(fit, data={"id": range(60)}).id.tolist() == D.dropna().id.tolist()
    assert ".resid" not in augment(fit, newdata=D.drop(columns="y"))
    assert augment(fit, newdata=D.iloc[:0]).empty


def test_results_of_evaluation_have_tidy_tables():
    s.set_seed(1)
    fit = fit_of("glm")
    one = s.cross_validate(fit, 3, repeats=2)
    several = s.cross_validate({"a": fit, "b": fit}, 3)
    assert one.tidy().to_numpy().tolist() == [["error", one.mean, one.se]]
    assert glance(one).iloc[0].tolist() == ["error", one.mean, one.se, 3, 2, 58]
    assert several.tidy().model.tolist() == ["a", "b"] and glance(several).n_models[0] == 2
    search = s.select_features(fit, 3, "exhaustive")
    assert tidy(search).query("selected").estimate.tolist() == [search.path.score.min()]
    assert glance(search).estimate[0] == search.path.score.min()
    assert search.augment().equals(augment(search.fit))
    assert tidy(s.filter_features("two ~ x + z", data=D, top=1)).query("selected").term.tolist() == ["x"]
    curve = s.roc(D.two, D.x)
    points = tidy(curve)
    assert -(np.diff(points.fpr) @ points.tpr.rolling(2).mean()[1:]) == pytest.approx(glance(curve).auc[0])
    assert glance(s.confusionMatrix(D.two, D.two)).loc[0, ["accuracy", "nobs"]].tolist() == [1, 60]
    assert glance(s.anova(fit)).deviance[0] == fit.deviance
    assert glance(fit_of("logistic_gd")).deviance[0] == pytest.approx(fit.deviance)


def test_few_resamples_give_a_warning():
    s.set_seed(1)
    result = s.boot(D.x, lambda x, index: s.mean(s.rows(x, index)), 39)
    assert_allclose(tidy(result, True).iloc[0, -2:].astype(float), [result.t.min(), result.t.max()])
    assert tidy(result).estimate[0] == result.t0
    with pytest.warns(StatclfWarning, match="too few resamples"):
        tidy(result, True, 0.99)


@pytest.mark.parametrize(
    ("name", "call", "message"),
    [
        ("lm", lambda fit: tidy(fit, conf_level=95), "conf_level must lie between"),
        ("lm", lambda fit: tidy(fit, conf_int="no"), "conf_int"),
        ("lm", lambda fit: tidy(fit, confint=True), "Did you mean 'conf_int'"),
        ("lm", lambda fit: tidy(fit, s=1), "no argument 's'"),
        ("lm", lambda fit: tidy(D), "does not apply to this DataFrame"),
        ("lm", lambda fit: glance(s.drop1(fit)), "single terms"),
        ("lm", lambda fit: augment(fit, D, D), "not both"),
        ("lm", lambda fit: augment(fit, D.iloc[:5]), "5 rows.*newdata"),
        ("lm", lambda fit: augment(fit, D.iloc[::-1]), "same order"),
        ("lm", lambda fit: augment(fit, type_predict="terms"), "type_predict"),
        ("glm", lambda fit: augment(fit, interval="confidence"), "no argument 'interval'"),
        ("glm", lambda fit: augment(fit, newdata=D, type_residuals="pearson"), "type_residuals"),
        ("lda", lambda fit: tidy(fit, conf_int=True), "conf_int does not apply"),
        ("qda", lambda fit: tidy(fit, exponentiate=True), "exponentiate does not apply"),
        ("cv_glmnet", lambda fit: tidy(fit, exponentiate=True), "lambda.1se"),
        ("cv_glmnet", lambda fit: augment(fit.glmnet_fit), "single lambda"),
        ("regsubsets", augment, "Give id"),
    ],
)
def test_bad_input_is_refused(name, call, message):
    with pytest.raises(StatclfError, match=message):
        call(fit_of(name))


def test_tidy_of_a_component_regression_has_the_coefficients_of_each_size():
    cars = s.data("mtcars")
    table = s.tidy(s.plsr("mpg ~ wt + hp", cars))
    assert table.ncomp.tolist() == [1, 1, 1, 2, 2, 2]
    np.testing.assert_allclose(table.estimate[3:], s.coef(s.lm("mpg ~ wt + hp", cars)))
