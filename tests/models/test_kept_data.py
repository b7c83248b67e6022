"""A fit never reports from data that has changed since, and its pickle holds only its own columns."""

import copy
import pickle
from functools import cached_property
from operator import attrgetter

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s
from statclf import StatclfError
from statclf.inputs import snapshots
from statclf.models.core.interface import replay_of

needs_copy_on_write = pytest.mark.skipif(int(pd.__version__.partition(".")[0]) < 3, reason="pandas 2 copies it all")
MODELS = {
    "lm": lambda d: s.lm("x ~ z + w", d),
    "glm": lambda d: s.glm("y ~ x + z", s.binomial, d),
    "quasi": lambda d: s.glm("y ~ x + z", s.quasibinomial, d),
    "multinom": lambda d: s.multinom("y ~ x + z", d),
    "lda": lambda d: s.lda("y ~ x + z", d),
    "qda": lambda d: s.qda("y ~ x + z", d),
    "naiveBayes": lambda d: s.naiveBayes("y ~ x + z", d),
    "knn_model": lambda d: s.knn_model("x ~ z + w", d),
    "logistic_gd": lambda d: s.logistic_gd("y ~ x + z", d),
    "glmnet": lambda d: s.glmnet("x ~ z + w", d, lambda_=0.01),
    "knn of classes": lambda d: s.knn_model("y ~ x + z", d, k=3),
    "perceptron": lambda d: s.perceptron("y ~ x + z", d),
    "cv_glmnet": lambda d: s.cv_glmnet("x ~ z + w", d, foldid=np.arange(60) % 3, nlambda=3),
    "regsubsets": lambda d: s.regsubsets("x ~ z + w", d),
}
NEW = {"x": [0.3], "z": [-0.2], "w": [1.0]}
VERBS = {
    **{
        name: getattr(s, name)
        for name in ["summary", "predict", "fitted", "residuals", "vcov", "confint", "anova", "drop1", "AIC"]
    },
    **{name: getattr(s, name) for name in ["tidy", "glance", "augment", "hatvalues", "model_matrix", "update"]},
    "repr": lambda fit: fit,
    "off the path": lambda fit: s.coef(fit, s=0.3),
    "score test": lambda fit: s.anova(fit, test="Rao"),
    "new rows": lambda fit: s.predict(fit, NEW),
    "new rows with errors": lambda fit: s.predict(fit, NEW, se_fit=True),
    "terms": lambda fit: s.predict(fit, NEW, type="terms"),
    "cross_validate": lambda fit: s.cross_validate(fit, folds=np.arange(60) % 2).mean,
    "pickle": lambda fit: s.predict(pickle.loads(pickle.dumps(fit))),
}


def arrays():
    rng = np.random.default_rng(1)
    x, z, w = rng.normal(size=(3, 60))
    return {"x": x.copy(), "z": z.copy(), "w": w.copy(), "y": (x + rng.normal(size=60) > 0) * 1.0}


def shuffle(columns):
    """A change that keeps every column's sum."""
    for place, column in enumerate(columns.values()):
        np.random.default_rng(place).shuffle(column)


def shown(verb, fit):
    try:
        return repr(verb(fit))
    except StatclfError as error:
        return str(error)


def polars(columns):
    return pytest.importorskip("polars").DataFrame(columns)


def arrow(columns):
    return pytest.importorskip("pyarrow").table(columns)


FRAMES = {
    "pandas": lambda columns: pd.DataFrame(columns, copy=False),
    "pandas on Arrow": lambda columns: arrow(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "nullable": lambda columns: pd.DataFrame(
        {name: pd.arrays.FloatingArray(values, np.zeros(60, bool)) for name, values in columns.items()}, copy=False
    ),
    "dict of Series": lambda columns: {name: pd.Series(values, copy=False) for name, values in columns.items()},
    "polars": polars,
    "lazy": lambda columns: polars(columns).lazy(),
    "arrow": arrow,
    "batch": lambda columns: arrow(columns).to_batches()[0],
}


@pytest.mark.parametrize(("kind", "cells"), [(kind, 10**6) for kind in FRAMES] + [(k, 0) for k in list(FRAMES)[1:]])
def test_a_fit_has_its_own_copy(kind, cells, monkeypatch):
    monkeypatch.setattr(snapshots, "MOST_CELLS_COPIED", cells)
    columns = arrays()
    fit = s.lm("x ~ z + w", FRAMES[kind](columns))
    shuffle(columns)
    expected = s.residuals(s.lm("x ~ z + w", arrays()))
    assert_allclose(s.residuals(fit), expected)
    assert_allclose(s.residuals(s.update(fit)), expected)


def test_matrices_and_vectors_are_copied():
    columns = arrays()
    x = pd.DataFrame({name: columns[name] for name in "xz"}, copy=False)
    fit = s.lda(x, pd.Series(columns["y"], copy=False))
    expected = s.predict(fit).posterior
    shuffle(columns)
    assert_allclose(s.predict(s.update(fit)).posterior, expected)


@needs_copy_on_write
@pytest.mark.filterwarnings("ignore::statclf.StatclfWarning")
@pytest.mark.parametrize("model", MODELS)
def test_a_change_to_a_large_frame_is_refused_by_whatever_would_read_it(model, monkeypatch):
    monkeypatch.setattr(snapshots, "MOST_CELLS_COPIED", 0)
    columns = arrays()
    fit = MODELS[model](FRAMES["pandas"](columns))
    untouched = MODELS[model](FRAMES["pandas"](arrays()))
    shuffle(columns)
    fields = [name for name in dir(fit) if isinstance(getattr(type(fit), name, None), property | cached_property)]
    verbs = {name: attrgetter(name) for name in fields if not name.startswith("_")} | VERBS
    results = {name: shown(verb, fit) for name, verb in verbs.items()}
    refused = {name for name, result in results.items() if "changed in place" in result}
    assert {"update", "pickle"} <= refused
    assert [name for name in verbs if name not in refused and results[name] != shown(verbs[name], untouched)] == []


@needs_copy_on_write
def test_a_large_frame_is_not_copied_and_may_be_assigned_to():
    matrix = np.random.default_rng(1).normal(size=(60_000, 20))
    d = pd.DataFrame(matrix, columns=[f"x{j}" for j in range(20)], copy=False)
    fit = s.lm("x0 ~ .", d)
    assert np.shares_memory(replay_of(fit).arguments["data"]["x1"].to_numpy(), matrix)
    expected = s.residuals(fit)
    d.loc[0, "x1"] = 99
    assert_allclose(s.residuals(fit), expected)
    matrix[5, 3] += 1e-9
    with pytest.raises(StatclfError, match="changed in place"):
        s.residuals(fit)


@pytest.mark.filterwarnings("ignore::statclf.StatclfWarning")
@pytest.mark.parametrize("model", MODELS)
def test_a_pickle_has_no_other_column(model):
    fit = MODELS[model](pd.DataFrame(arrays()).assign(owner="PRIVATE"))
    assert b"PRIVATE" not in pickle.dumps(fit)
    back = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(fit))))
    assert repr(s.update(back)) == repr(fit)


@pytest.mark.parametrize("convert", [pd.DataFrame, dict, polars, arrow])
def test_results_that_hold_a_fit_or_data_pickle_without_other_columns(convert):
    d = convert(arrays() | {"owner": [f"PRIVATE{i}" for i in range(60)]})
    fit = s.lm("x ~ . - owner", d)
    results = [fit, s.summary(fit), s.step(fit, trace=0), s.roc("y ~ x", data=d), s.select_features(fit, K=2)]
    results += [s.filter_features("x ~ z + w", d, "f"), s.cross_validate(fit, K=2), s.cv_glm(d, fit, K=2)]
    assert [type(each).__name__ for each in results if b"PRIVATE" in pickle.dumps(each)] == []


def test_an_unpickled_fit_asks_for_data_only_where_it_needs_another_column():
    d = pd.DataFrame(arrays()).assign(owner=[None, *map(str, range(59))], keep=np.arange(60) < 50, other=np.arange(60))
    with pytest.warns(s.StatclfWarning, match="R's would use 49"):
        fit = s.lm("x ~ z + w - owner", d, subset="keep")
    back = pickle.loads(pickle.dumps(fit))
    with pytest.warns(s.StatclfWarning, match="R's would use 49"):
        assert s.nobs(s.update(back)) == s.nobs(fit) == 50
    assert_allclose(s.coef(s.update(back, ". ~ z")), s.coef(s.update(fit, ". ~ z")))
    for needs_more in (
        lambda f: s.update(f, ". ~ . + other"),
        lambda f: s.update(f, ". ~ . + is.na(owner)"),
        lambda f: s.update(f, weights="other"),
        lambda f: s.add1(f, "~ . + other"),
    ):
        with pytest.raises(StatclfError, match="unpickled.*data="):
            needs_more(back)
    with pytest.warns(s.StatclfWarning, match="R's would use 49"):
        again = s.update(back, data=d)
    for whole in (again, copy.deepcopy(fit)):
        assert len(s.coef(s.update(whole, ". ~ . + other"))) == 4


@needs_copy_on_write
@pytest.mark.parametrize("verb", ["summary", "drop1", "confint", "augment", "cross_validate", "repr"])
def test_one_call_reads_a_large_frame_for_changes_only_once(verb, monkeypatch):
    monkeypatch.setattr(snapshots, "MOST_CELLS_COPIED", 0)
    fit = MODELS["glm"](FRAMES["pandas"](arrays()))
    own_arrays = replay_of(fit).checksum.arrays
    hashed = []
    hashes = snapshots._hashes
    monkeypatch.setattr(snapshots, "_hashes", lambda arrays: hashed.append(arrays) or hashes(arrays))
    shown(VERBS[verb], fit)
    assert sum(each is own_arrays for each in hashed) <= 1
    hashed.clear()
    s.residuals(fit)
    assert sum(each is own_arrays for each in hashed) == 1


@needs_copy_on_write
def test_a_change_by_the_users_own_function_within_a_call_is_found(monkeypatch):
    monkeypatch.setattr(snapshots, "MOST_CELLS_COPIED", 0)
    columns = arrays()
    fit = MODELS["lm"](FRAMES["pandas"](columns))

    def statistic(data, rows):
        s.residuals(fit)
        shuffle(columns)
        return s.residuals(fit).sum()

    with pytest.raises(StatclfError, match="changed in place"):
        s.boot(pd.DataFrame({"v": [1.0, 2.0]}), statistic, R=2)
