"""No held-out row helps to fill the gaps of the rows that a fold is trained on."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s
from statclf import StatclfError
from statclf.evaluation.leave_one_out.shortcut import has_fixed_columns
from statclf.models.regression.family_estimate import Regression

N = 24
FOLDS = np.arange(N) % 3 + 1


def simulated(seed: int) -> pd.DataFrame:
    """The levels of g are nearly tied, so that one row can decide which is the commonest."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {"x": rng.lognormal(size=N), "g": rng.permutation(["a", "b"] * (N // 2)), "z": rng.normal(size=N)}
    )
    data["y"] = data.x + rng.normal(size=N)
    data["side"] = np.where(data.y > data.y.median(), "up", "down")
    return data.assign(x=data.x.mask(np.arange(N) % 4 == 0), g=data.g.mask(np.arange(N) % 7 == 1))


def filled(data: pd.DataFrame, source: pd.DataFrame) -> pd.DataFrame:
    return data.fillna({"x": source.x.median(), "g": source.g.mode()[0]})


def by_hand(data, folds, predict) -> np.ndarray:
    """Each row's prediction, from a function of the training and the held-out rows, both filled from the former."""
    parts = []
    for fold in np.unique(folds):
        train = data[folds != fold]
        parts.append(np.asarray(predict(filled(train, train), filled(data[folds == fold], train)), float))
    return np.concatenate(parts)[np.argsort(np.argsort(folds, kind="stable"))]


def by_lm(train, test):
    return s.predict(s.lm("y ~ x + g", train), test)


@pytest.mark.parametrize("folds", [FOLDS, np.arange(N) + 1], ids=["three", "one row each"])
def test_each_fold_has_its_own_fills(folds):
    data = simulated(1)
    fit = s.lm("y ~ impute(x) + impute(g)", data)
    expected = by_hand(data, folds, by_lm)
    assert_allclose(s.cross_validate(fit, folds=folds).predictions, expected)
    if len(set(folds)) == N:
        assert_allclose(
            s.cv_glm(data, s.glm("y ~ impute(x) + impute(g)", data=data)).delta[0], np.mean((data.y - expected) ** 2)
        )


@pytest.mark.parametrize("seed", range(3))
def test_held_out_values_do_not_reach_the_model_of_their_fold(seed):
    data = simulated(seed)
    is_changed = (FOLDS == 1) & data.x.notna() & data.g.notna()
    changed = data.assign(x=data.x.mask(is_changed, 1e3), g=data.g.mask(is_changed, "b"))
    others = (FOLDS == 1) & ~is_changed
    formula = "y ~ impute(x) + impute(g) + z"
    validations = [
        lambda d: s.cross_validate(s.lm("y ~ ns(impute(x), 2) + impute(g)", d), folds=FOLDS).predictions,
        lambda d: s.cross_validate(s.knn_model(formula, d, k=3), folds=FOLDS).predictions,
        lambda d: s.cv_glmnet(formula, data=d, foldid=FOLDS, lambda_=[0.1, 0.01], keep=True).fit_preval,
    ]
    for validated in validations:
        assert_allclose(validated(changed)[others], validated(data)[others], 1e-7)


def test_cv_glmnet_fills_its_offset_too():
    data = simulated(2)
    lambdas = [0.1, 0.01]

    def by_glmnet(train, test):
        return s.predict(s.glmnet("y ~ x + g + offset(log(x))", data=train, lambda_=lambdas), test)

    formula = "y ~ impute(x) + impute(g) + offset(log(impute(x)))"
    fit = s.cv_glmnet(formula, data=data, foldid=FOLDS, lambda_=lambdas, keep=True)
    assert_allclose(fit.fit_preval, by_hand(data, FOLDS, by_glmnet), 1e-7)


@pytest.mark.parametrize("model", [s.pcr, s.plsr])
def test_components_validate_with_the_fills_of_each_segment(model):
    data = simulated(3)
    predicted = by_hand(data, np.arange(N), lambda train, test: s.predict(model("y ~ x + z", train, ncomp=1), test))
    fit = model("y ~ impute(x) + z", data, ncomp=1, validation="LOO")
    assert_allclose(
        s.MSEP(fit, "CV", intercept=False).val.to_numpy().item(), np.mean((predicted.ravel() - data.y) ** 2)
    )


@pytest.mark.parametrize(("model", "rows"), [(s.lda, N), (s.qda, N - 1)])
def test_discriminants_leave_each_row_out_of_the_fills(model, rows):
    data = simulated(4).iloc[:rows]
    prior = [0.5, 0.5]
    expected = by_hand(
        data, np.arange(rows), lambda train, test: s.predict(model("side ~ x + g", train, prior=prior), test).posterior
    )
    formula = "side ~ impute(x) + impute(g)"
    assert_allclose(model(formula, data, prior=prior, CV=True).posterior, expected)
    validated = s.cross_validate(model(formula, data, prior=prior), folds=np.arange(rows) + 1)
    assert_allclose(validated.probabilities, expected)


def test_a_shortcut_stays_only_where_there_is_nothing_to_fill():
    data = simulated(1)
    assert has_fixed_columns(Regression.of(s.lm("y ~ log(impute(z + 9))", data)))
    assert not has_fixed_columns(Regression.of(s.lm("y ~ scale(impute(x))", data)))


def test_a_fold_with_no_value_to_learn_from_is_named():
    data = simulated(1).assign(x=lambda d: d.z.where(FOLDS == 2))
    with pytest.raises(StatclfError, match=r"fold 2: In impute\(x\): .* missing in every row"):
        s.cross_validate(s.lm("y ~ impute(x)", data), folds=FOLDS)
    with pytest.raises(StatclfError, match=r"fold 2: In impute\(x\): .* missing in every row"):
        s.cv_glmnet("y ~ impute(x) + z", data=data, foldid=FOLDS)
