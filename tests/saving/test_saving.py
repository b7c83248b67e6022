"""A saved model is the fit without its rows, and files of every released format keep opening."""

import json
import random

import numpy as np
import pandas as pd
import pytest
from saving.recipes import CARS, FOLDER, FUNCTIONS, RECIPES, fitted, predictions, save

import statclf as s
from statclf.saving.files import _checksum


@pytest.mark.parametrize("name", RECIPES)
def test_a_released_file_predicts_what_it_did(name):
    model = s.load_model(FOLDER / f"{name}.json", functions=FUNCTIONS)
    expected = pd.read_csv(FOLDER / f"{name}.csv", skip_blank_lines=False).to_numpy()
    np.testing.assert_allclose(predictions(name, model).reshape(expected.shape), expected, rtol=1e-9, atol=1e-12)


def shown(verb, model):
    try:
        return repr(verb(model))
    except s.StatclfError as error:
        return str(error)


@pytest.mark.filterwarnings("ignore::statclf.errors.StatclfWarning")
@pytest.mark.parametrize("name", RECIPES)
def test_a_loaded_model_is_the_fit(name, tmp_path):
    fit = fitted(name)
    first = tmp_path / "first.json"
    second = tmp_path / "second.json"
    save(name, fit, first)
    loaded = s.load_model(first, functions=FUNCTIONS)
    np.testing.assert_array_equal(predictions(name, loaded), predictions(name, fit))
    save(name, loaded, second)
    assert first.read_text() == second.read_text()
    json.loads(first.read_text(), parse_constant=pytest.fail)
    if name != "vocabulary":
        for verb in str, s.summary, s.coef, s.vcov, s.tidy, s.glance, s.kable:
            assert shown(verb, loaded) == shown(verb, fit), verb
        with pytest.raises(s.StatclfError, match="Call train again" if name.startswith("train") else "has no data"):
            s.update(loaded)


def test_a_loaded_classifier_keeps_its_training_errors(tmp_path):
    s.save_model(s.lda("Species ~ .", s.data("iris")), tmp_path / "fit.json")
    result = s.summary(s.load_model(tmp_path / "fit.json"))
    assert result.confusion.to_numpy().tolist() == [[50, 0, 0], [0, 48, 1], [0, 2, 49]]
    assert result.error_rate == 3 / 150


def test_the_training_errors_of_a_file_have_no_excluded_class(tmp_path):
    with pytest.warns(s.StatclfWarning, match="is empty"):
        fit = s.lda("factor(cyl) ~ wt", s.data("mtcars"), subset="cyl != 6")
    s.save_model(fit, tmp_path / "fit.json")
    confusion = s.summary(s.load_model(tmp_path / "fit.json")).confusion
    assert confusion.to_numpy().sum(axis=0).tolist() == [11, 14]
    assert repr(confusion) == repr(s.summary(fit).confusion)


def test_a_file_without_training_errors_has_a_summary():
    result = s.summary(s.load_model(FOLDER / "lda.json", functions=FUNCTIONS))
    assert result.error_rate is None
    assert "no training rows to score" in repr(result)


def test_a_file_is_small_and_holds_no_row(tmp_path):
    rng = np.random.default_rng(1)
    path = tmp_path / "fit.json"
    d = pd.DataFrame({"x": rng.normal(size=5000), "y": rng.integers(2, size=5000), "secret": 1}).rename("id{}".format)
    d["g"] = pd.Categorical(rng.choice(["a", "b"], 5000), ["a", "b", "unused"])
    s.save_model(s.glm("y ~ . - secret", s.binomial, d, subset=(d.x < 3).to_numpy()), path)
    text = path.read_text()
    assert len(text) < 10_000
    assert not [each for each in ("id1", "unused", *map(repr, d.x)) if each in text]


@pytest.mark.parametrize("name", ["glm", "lda", "cv_glmnet", "vocabulary"])
def test_damage_is_refused(name, tmp_path):
    text = (FOLDER / f"{name}.json").read_bytes()
    path = tmp_path / "damaged.json"
    rng = random.Random(1)
    start = text.index(b'"model"')
    for _ in range(40):
        at = rng.randrange(start, len(text) - 2)
        path.write_bytes(rng.choice([text[:at], text[:at] + text[at + 20 :], text[:at] + b"\xff" + text[at + 1 :]]))
        with pytest.raises(s.StatclfError, match="damaged"):
            s.load_model(path)


def arrays_in(node):
    if isinstance(node, dict) and node.get("is") == "array":
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from arrays_in(child)


@pytest.mark.parametrize("name", ["glm", "multinom", "polr", "lda"])
def test_sizes_that_disagree_are_refused_even_with_a_right_checksum(name, tmp_path):
    document = json.loads((FOLDER / f"{name}.json").read_text())
    path = tmp_path / "short.json"
    for array in arrays_in(document["model"]["estimate"]):
        array["values"] = array["values"][:1]
        array["shape"] = [1] * len(array["shape"])
    path.write_text(json.dumps(document | {"sha256": _checksum(document["model"])}))
    with pytest.raises(s.StatclfError, match="damaged"):
        s.load_model(path)


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    (tmp_path / "new.json").write_text('{"format": 2}')
    with pytest.raises(s.StatclfError, match="upgrade"):
        s.load_model(tmp_path / "new.json")


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "fit.json"
    path.write_text("old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(s.StatclfError, match="No space"):
        s.save_model(fitted("glm"), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_rows_and_functions_are_asked_for(tmp_path):
    with pytest.raises(s.StatclfError, match="include_data"):
        s.save_model(s.knn_model("mpg ~ wt", CARS), tmp_path / "knn.json")
    with pytest.raises(s.StatclfError, match="functions=.*cube"):
        s.load_model(FOLDER / "lm_aliased.json")


@pytest.mark.filterwarnings("ignore::statclf.errors.StatclfWarning")
@pytest.mark.parametrize("model", [s.lm, s.glm, s.glmnet, s.cv_glmnet])
def test_like_r_lasts_through_saving_and_updating(model, tmp_path):
    """The new rows need an aliased coefficient, and glmnet's predictions are a matrix only as in R."""
    cars = s.data("mtcars").assign(twice=lambda frame: 2 * frame.wt)
    new = cars.head(3).assign(twice=1.0)
    path = tmp_path / "fit.json"
    plain = model("mpg ~ wt + twice", data=cars)
    s.save_model(plain, path)
    assert "like_r" not in path.read_text()
    fit = model("mpg ~ wt + twice", data=cars, like_r=True)
    s.save_model(fit, path)
    expected = np.asarray(s.predict(fit, new))
    np.testing.assert_array_equal(s.predict(s.load_model(path), new), expected, strict=True)
    updated = np.asarray(s.predict(s.update(fit, data=cars.tail(30)), new))
    assert updated.shape == expected.shape and np.isfinite(updated).all()
