"""A model that is saved with a cutoff classes by it in every way, and a reader that knows no cutoffs refuses it."""

import json
import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.special import expit

import statclf as s
from statclf.models.core.cutoffs import with_cutoff
from statclf.saving import files
from statclf.saving.stored.records import RECORDS

RNG = np.random.default_rng(4)
D = pd.DataFrame({"x": RNG.normal(size=90), "z": RNG.normal(size=90)})
# The second class is the first in the alphabet.
D["y"] = pd.Categorical(np.where(RNG.uniform(size=90) < expit(2 * D.x), "ill", "well"), ["well", "ill"], ordered=True)
CUTOFF = 0.23
MODELS = {
    "glm": lambda: s.glm("y ~ x + z", s.binomial, D),
    "cloglog": lambda: s.glm("y ~ x + z", s.binomial("cloglog"), D),
    "lda": lambda: s.lda("y ~ x + z", D),
    "lda_like_r": lambda: s.lda("y ~ x + z", D, like_r=True),
    "qda": lambda: s.qda("y ~ x + z", D),
    "naiveBayes": lambda: s.naiveBayes("y ~ x + z", D),
    "multinom": lambda: s.multinom("y ~ x + z", D, trace=False),
    "knn_model": lambda: s.knn_model("y ~ x + z", D, k=7),
    "logistic_gd": lambda: s.logistic_gd("y ~ x + z", D),
    "glmnet": lambda: s.glmnet("y ~ x + z", data=D, family="binomial", lambda_=0.02),
    "cv_glmnet": lambda: s.cv_glmnet(
        "y ~ x + z", data=D, family="multinomial", foldid=np.arange(90) % 3 + 1, nlambda=20
    ),
    "gaussian_classes": lambda: s.gaussian_classes(D.groupby("y", observed=True).mean(), D[["x", "z"]].cov()),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def reloaded(fit, path, **options):
    s.save_model(fit, path, include_data=fit.call.name == "knn_model", **options)
    return s.load_model(path)


def is_ill(classes):
    return (np.ravel(classes) == "ill").tolist()


@pytest.mark.parametrize("name", MODELS)
def test_every_way_to_a_class_uses_the_cutoff(name, path):
    fit = MODELS[name]()
    printout = repr(fit)
    loaded = reloaded(fit, path, cutoff=CUTOFF)
    probabilities = s.predict(fit, D, type="prob")
    expected = (probabilities["ill"] > CUTOFF).tolist()
    assert is_ill(s.predict(fit, D, type="class")) != expected
    assert (fit.cutoff, repr(fit), loaded.cutoff) == (None, printout, CUTOFF)
    assert repr(loaded) == f"{printout.rstrip()}\n\nCutoff: ill is predicted where its probability is above 0.23."
    np.testing.assert_array_equal(s.predict(loaded, D, type="prob"), probabilities)
    assert is_ill(s.predict(loaded, D, type="class")) == expected
    assert is_ill(s.augment(loaded, newdata=D)[".class"]) == expected
    assert is_ill(s.predict(loaded, D, type="class", cutoff=0.7)) == (probabilities["ill"] > 0.7).tolist()
    if hasattr(default := s.predict(loaded, D), "class_"):
        assert is_ill(default.class_) == expected
    for copy in (reloaded(loaded, path), pickle.loads(pickle.dumps(loaded))):
        assert is_ill(s.predict(copy, D, type="class")) == expected


def test_partitions_and_a_whole_path_are_classed_by_the_cutoff(path):
    fit = s.glmnet("y ~ x + z", data=D, family="binomial", nlambda=5)
    expected = np.ravel(s.predict(fit, D, type="response") > CUTOFF).tolist()
    assert is_ill(s.predict(reloaded(fit, path, cutoff=CUTOFF), D, type="class")) == expected
    loaded = reloaded(MODELS["lda"](), path, cutoff=CUTOFF)
    assert is_ill(s.predict(loaded, dd.from_pandas(D, 2)).class_.compute()) == is_ill(s.predict(loaded, D).class_)


@pytest.mark.parametrize("name", ["glm", "cloglog", "lda", "multinom", "logistic_gd", "cv_glmnet", "gaussian_classes"])
def test_the_boundary_lies_at_the_cutoff(name, path):
    loaded = reloaded(MODELS[name](), path, cutoff=CUTOFF)
    plane = s.boundary(loaded).iloc[0]
    on_plane = {"x": -plane["(Intercept)"] / plane["x"], "z": 0.0}
    assert s.predict(loaded, on_plane, type="prob")["ill"].item() == pytest.approx(CUTOFF)


def test_the_plotted_boundary_lies_at_the_cutoff():
    fit = s.glm("y ~ x", s.binomial, D)
    ax = s.plot_boundary({"plain": fit, "kept": with_cutoff(fit, CUTOFF)}, ax=Figure().subplots())
    places = [line.get_xdata()[0] for line in ax.lines]
    np.testing.assert_allclose(s.predict(fit, {"x": places}, type="response"), [0.5, CUTOFF], 1e-4)
    assert "Threshold of kept = 0.23" in ax.get_title()


def test_the_summary_counts_errors_at_the_cutoff_or_not_at_all(path):
    loaded = reloaded(MODELS["lda"](), path, cutoff=CUTOFF)
    error_rate = np.mean(s.predict(loaded, D).class_ != D.y)
    assert s.summary(loaded).error_rate == s.summary(reloaded(loaded, path)).error_rate == error_rate
    assert "Cutoff: ill" in repr(s.summary(loaded))
    assert s.summary(reloaded(loaded, path, cutoff=0.6)).error_rate is None
    assert s.summary(loaded).error_rate == error_rate


def test_the_threshold_of_a_curve_is_a_cutoff(path):
    fit = MODELS["glm"]()
    best = s.coords(s.roc(D.y, s.fitted(fit)), "best", ret=["threshold", "sensitivity"])
    loaded = reloaded(fit, path, cutoff=best[["threshold"]])
    assert np.mean(is_ill(s.predict(loaded, D[D.y == "ill"], type="class"))) == best.sensitivity.item()


@pytest.mark.parametrize(
    ("make", "cutoff"),
    [
        *((MODELS["lda"], cutoff) for cutoff in (1.5, -0.1, np.nan, "0.3", True, [0.2, 0.3])),
        (lambda: s.lm("x ~ z", D), 0.3),
        (lambda: s.prcomp(D[["x", "z"]]), 0.3),
        (lambda: s.lda("cut(z, 3) ~ x", D), 0.3),
        (lambda: s.perceptron("I(x > 0) ~ x", D[D.x.abs() > 0.5]), 0.3),
        (lambda: s.bag_of_words(["a b"]), 0.3),
    ],
)
def test_a_cutoff_that_cannot_apply_writes_nothing(make, cutoff, path):
    fit = make()
    with pytest.raises(s.StatclfError, match="cutoff"):
        s.save_model(fit, path, cutoff=cutoff)
    assert not list(path.parent.iterdir())


def test_a_reader_that_knows_no_cutoffs_refuses_the_file(path, monkeypatch):
    s.save_model(MODELS["glm"](), path, cutoff=CUTOFF)
    monkeypatch.delitem(RECORDS, "model_with_cutoff")
    with pytest.raises(s.StatclfError, match="newer statclf"):
        s.load_model(path)


@pytest.mark.parametrize("change", [{"cutoff": 7}, {"cutoff": None}, {"model": None}])
def test_a_file_with_a_faulty_cutoff_is_damaged(change, path):
    s.save_model(MODELS["glm"](), path, cutoff=CUTOFF)
    document = json.loads(path.read_text())
    model = document["model"] | change
    path.write_text(json.dumps(document | {"model": model, "sha256": files._checksum(model)}))
    with pytest.raises(s.StatclfError, match="damaged"):
        s.load_model(path)
