"""A model that knows what it would predict without each row agrees with one refit for each row."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s
from statclf.evaluation import held_out
from statclf.evaluation.leave_one_out.shortcut import Shortcut
from statclf.evaluation.refits import Refits


def sample():
    rng = np.random.default_rng(1)
    y = np.arange(60) % 3
    data = pd.DataFrame(rng.normal(size=(60, 3)) + y[:, None] / 2, columns=["a", "b", "c"])
    return data.assign(y=np.array(["u", "v", "w"])[y], g=rng.choice(["p", "q"], 60), coarse=data.a.round())


@pytest.mark.parametrize(
    "fit",
    [
        lambda d: s.lda("y ~ a + b + g", d),
        lambda d: s.lda("y ~ poly(a, 2) + scale(b)", d, method="mle"),
        lambda d: s.lda("y ~ a + c", d, prior=[0.5, 0.3, 0.2]),
        lambda d: s.qda("y ~ a + b", d),
        lambda d: s.qda("y ~ a + b", d, method="mle"),
        lambda d: s.knn_model("c ~ a + b", d, k=3),
        lambda d: s.knn_model("c ~ coarse", d, k=3),
        lambda d: s.knn_model("y ~ coarse", d, k=4),
    ],
)
def test_leaving_one_out_in_closed_form(fit, monkeypatch):
    model = fit(sample())
    with monkeypatch.context() as patch:
        patch.setattr(Refits, "fitted_to", lambda refits, rows: pytest.fail("a fold was refitted"))
        quick = s.cross_validate(model, "loo")
    monkeypatch.setattr(held_out, "shortcut_for", lambda refits, split: Shortcut(len(refits)))
    plain = s.cross_validate(model, "loo")
    if plain.predictions.dtype == float:
        assert_allclose(quick.predictions, plain.predictions, rtol=1e-10)
    else:
        assert_allclose(quick.probabilities, plain.probabilities, rtol=1e-8, atol=1e-12)


def test_a_huge_response_does_not_swamp_its_equals():
    data = pd.DataFrame({"x": [0.0] * 4 + [1.0] * 4, "y": [1e17, 1, 2, 3, 4, 5, 6, 7]})
    assert s.cross_validate(s.knn_model("y ~ x", data, k=3), "loo").predictions.iloc[0] == 2
