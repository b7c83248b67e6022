"""Where a formula finds its variables, and Python's spellings of transforms."""

import pickle

import formulaic
import numpy as np
import pytest
from numpy.testing import assert_allclose

import statclf as s

CARS = s.data("mtcars")
weight = CARS.wt.to_numpy()


def test_locals_come_before_globals_and_are_copied():
    mpg = CARS.mpg.to_numpy(copy=True)
    weight = CARS.hp.to_numpy(copy=True)
    fit = s.lm("mpg ~ weight")
    mpg[:] = 0
    weight[:] = 1
    assert_allclose(s.coef(s.update(fit)), s.coef(s.lm("mpg ~ hp", CARS)))
    assert repr(fit.call) == "lm(formula = mpg ~ weight)"


def test_new_rows_never_fall_back_to_the_variables():
    fit = s.lm("CARS$mpg ~ weight")
    with pytest.raises(s.StatclfError, match="no column 'weight' in the new data"):
        s.predict(fit, CARS)


def test_a_function_is_never_looked_up():
    with pytest.raises(s.StatclfError, match="no variable 'assert_allclose'"):
        s.lm("weight ~ assert_allclose")


@pytest.mark.parametrize("response", ["CARS$mpg", 'CARS[, "mpg"]', 'CARS[["mpg"]]'])
def test_a_dot_leaves_out_a_response_that_is_named_with_its_frame(response):
    assert_allclose(s.coef(s.lm(f"{response} ~ .", CARS, env={"CARS": CARS})), s.coef(s.lm("mpg ~ .", CARS)))


def test_a_column_wins_over_env_and_the_dot_has_only_columns():
    few = CARS[["mpg", "wt"]]
    env = {"wt": 1, "w": CARS.cyl}
    assert_allclose(s.coef(s.lm("mpg ~ .", few, weights="w", env=env)), s.coef(s.lm("mpg ~ wt", CARS, weights="cyl")))


@pytest.mark.parametrize("model", [s.lda, s.qda, s.multinom, s.knn_model, s.logistic_gd, s.naiveBayes])
def test_env_follows_a_fit_through_folds_pickles_and_files(model, tmp_path):
    fit = model("factor(vs) ~ I(wt^k) + extra", CARS, env={"k": 2, "extra": CARS.drat})
    plain = model("factor(vs) ~ I(wt^2) + drat", CARS)
    new = CARS.assign(extra=CARS.drat, k=9)
    s.save_model(fit, tmp_path / "fit", include_data=model is s.knn_model)
    for each in fit, pickle.loads(pickle.dumps(fit)), s.load_model(tmp_path / "fit"):
        assert_allclose(s.predict(each, new, type="prob"), s.predict(plain, CARS, type="prob"))
    folds = np.arange(32) % 4
    assert s.cross_validate(fit, folds=folds).mean == s.cross_validate(plain, folds=folds).mean


def test_a_matrix_is_one_variable_whose_columns_pair_by_label():
    x = CARS[["wt", "hp"]]
    y = CARS.mpg
    fit = s.lm("y ~ x")
    assert list(s.coef(fit).index) == ["(Intercept)", "xwt", "xhp"]
    assert_allclose(s.predict(fit, {"x": x[["hp", "wt"]]}), s.fitted(s.lm("mpg ~ wt + hp", CARS)))
    assert_allclose(
        s.cv_glm(CARS.assign(y=y), s.glm("y ~ wt + hp", data=CARS.assign(y=y))).delta[0],
        s.cross_validate(fit, K="loo").mean,
    )


def test_constants_serve_a_dask_frame():
    frame = pytest.importorskip("dask.dataframe").from_pandas(CARS.reset_index(drop=True), npartitions=3)
    assert_allclose(s.coef(s.lm("mpg ~ poly(wt, k)", frame, env={"k": 2})), s.coef(s.lm("mpg ~ poly(wt, 2)", CARS)))


@pytest.mark.parametrize(
    "term",
    [
        "np.log(wt)",
        "np.power(wt, 3)",
        "center(wt)",
        "standardize(wt)",
        "cr(wt, df=4)",
        "cc(wt, df=4)",
        "cr(wt, df=3, constraints='center')",
        "C(gear)",
        "C(gear, Treatment(4))",
        "C(gear, contr.SAS)",
        "C(gear, Diff)",
        "Q('wt')",
    ],
)
def test_pythons_spellings_have_formulaics_values(term):
    theirs = formulaic.model_matrix(term, CARS, context={"np": np})
    new = CARS.head(7).assign(wt=lambda d: d.wt + 1)
    fit = s.lm(formulaic.Formula(f"mpg ~ {term}"), CARS)
    assert_allclose(s.model_matrix(fit), theirs, atol=1e-12)
    assert_allclose(s.model_matrix(fit, new), theirs.model_spec.get_model_matrix(new), atol=1e-12)


def test_a_variable_inside_a_formula_is_explained():
    degree = 2
    train = CARS.wt > 3
    with pytest.raises(s.StatclfError, match='pass env={"degree": degree}'):
        s.lm("mpg ~ poly(wt, degree)", CARS)
    with pytest.raises(s.StatclfError, match="does not see your variable train"):
        s.lm("mpg ~ wt", CARS, subset="train")
    assert s.lm(f"mpg ~ poly(wt, {degree})", CARS, subset=train).rank == 3
