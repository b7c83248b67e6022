"""A result of `train` is saved with its preprocessing and without its rows."""

import numpy as np
import pandas as pd
import pytest

from statclf import r
from statclf.errors import StatclfError

TWO_FOLDS = r.trainControl("cv", 2, savePredictions=True)
STEPS = {"preProcess": ["center", "scale", "medianImpute"], "na_action": "pass", "trControl": TWO_FOLDS}


@pytest.fixture
def patients():
    generator = np.random.default_rng(2)
    frame = pd.DataFrame(generator.normal(size=(40, 2)), [f"patient{i}" for i in range(40)], ["a", "b"])
    frame["y"] = np.where(frame.a + generator.normal(size=40) > 0, "ill", "well")
    frame["g"] = list("uv") * 20
    frame.iloc[::7, 0] = np.nan
    r.set_seed(1)
    return frame


@pytest.mark.parametrize("method", ["glm", "lda", "qda", "multinom", "glmnet", "knn"])
def test_a_loaded_model_prepares_predicts_and_prints_as_the_fit(patients, method, tmp_path):
    fit = r.train("y ~ a + b + g", patients, method=method, tuneLength=1, **STEPS)
    r.save_model(fit, tmp_path / "fit.json", include_data=method == "knn")
    loaded = r.load_model(tmp_path / "fit.json")
    assert loaded.predict(patients, type="prob").equals(fit.predict(patients, type="prob"))
    assert loaded.predict(patients).notna().all()
    assert repr(loaded) == repr(fit)
    assert "patient1" not in (tmp_path / "fit.json").read_text()


def test_a_loaded_model_classes_by_its_cutoff(patients, tmp_path):
    fit = r.train("y ~ a + b", patients, method="glm", **STEPS)
    r.save_model(fit, tmp_path / "fit.json", cutoff=0.8)
    loaded = r.load_model(tmp_path / "fit.json")
    assert loaded.predict(patients).equals(fit.predict(patients, cutoff=0.8))
    assert not loaded.predict(patients).equals(fit.predict(patients))
    assert repr(loaded).endswith("above 0.8.")


def test_what_would_reveal_rows_is_refused(patients, tmp_path):
    with pytest.raises(StatclfError, match="include_data=True"):
        r.save_model(r.train("y ~ b", patients, method="knn", trControl=TWO_FOLDS), tmp_path / "fit.json")
    patients.loc["patient3", "g"] = "excluded"
    options = {"method": "knn", "subset": "g != 'excluded'", "trControl": TWO_FOLDS}
    r.save_model(r.train("y ~ b + g", patients, **options), tmp_path / "fit.json", include_data=True)
    assert "excluded" not in (tmp_path / "fit.json").read_text()
    fit = r.train("y ~ b + g", patients.astype({"g": "category"}), **options)
    with pytest.raises(StatclfError, match="g has levels that no row of the fit has"):
        r.save_model(fit, tmp_path / "fit.json", include_data=True)
