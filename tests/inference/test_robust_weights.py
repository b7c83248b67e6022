"""The caller says what a fit's weights mean, and their values never do."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s

RNG = np.random.default_rng(3)
TABLE = pd.DataFrame(
    {
        "x": RNG.normal(size=90),
        "grade": pd.Categorical(RNG.choice(list("abc"), 90), ordered=True),
        "k": RNG.negative_binomial(2, 0.4, 90),
        "n": RNG.integers(0, 6, 90),
        "id": np.arange(90) // 3,
        "site": np.arange(90) % 25,
    }
)
CASES = TABLE.loc[TABLE.index.repeat(TABLE.n)].reset_index()
MODELS = {
    "polr": lambda data, **more: s.polr("grade ~ x", data, **more),
    "multinom": lambda data, **more: s.multinom("grade ~ x", data, **more),
    "lm": lambda data, **more: s.lm("k ~ x", data, **more),
    "poisson": lambda data, **more: s.glm("k ~ x", s.poisson, data, epsilon=1e-14, **more),
    "binomial": lambda data, **more: s.glm("I(k > 2) ~ x", s.binomial, data, epsilon=1e-14, **more),
}
OF_CLASSES = [MODELS["polr"], MODELS["multinom"]]


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_cases_are_the_rows_repeated(model):
    weighted = model(TABLE, weights="n")
    repeated = model(CASES)
    for type in ("const", "HC0", "HC1", "HC2", "HC3"):
        assert_allclose(s.vcovHC(weighted, type, weights="cases"), s.vcovHC(repeated, type), 1e-5)
    for cluster in (None, "~ id", "~ id + site"):
        for type in ("HC0", "HC1"):
            assert_allclose(s.vcovCL(weighted, cluster, type, weights="cases"), s.vcovCL(repeated, cluster, type), 1e-5)


@pytest.mark.parametrize("model", OF_CLASSES)
@pytest.mark.parametrize("scale", [0.01, 1.5, 1000])
def test_the_scale_of_the_weights_matters_only_for_cases(model, scale):
    whole = model(TABLE, weights="n")
    scaled = model(TABLE, weights=TABLE.n * scale)
    assert_allclose(s.vcovHC(scaled, weights="sampling"), s.vcovHC(whole, weights="sampling"), 1e-5)
    assert_allclose(s.vcovHC(scaled, "HC0", weights="cases") * scale, s.vcovHC(whole, "HC0", weights="cases"), 1e-5)


@pytest.mark.parametrize("model", OF_CLASSES)
@pytest.mark.parametrize("weights", ["n", "n + 0.5", "0 * n + 1"])
def test_weighted_classes_are_asked_about(model, weights):
    fit = model(TABLE, weights=weights)
    for call in (lambda: s.vcovHC(fit), lambda: s.vcovCL(fit, "~ id")):
        with pytest.raises(s.StatclfError, match='weights="cases".*weights="sampling"'):
            call()
    for vcov in ("HC0", s.vcovHC, "~ id"):
        with pytest.raises(s.StatclfError, match="pass the result of vcov(HC|CL)"):
            s.coeftest(fit, vcov)
    given = s.vcovHC(fit, weights="sampling")
    assert_allclose(s.tidy(fit, vcov=given).std_error, np.sqrt(np.diag(given)))


def test_a_row_of_a_regression_is_one_unit_by_default():
    fit = MODELS["poisson"](TABLE, weights="n")
    assert_allclose(s.vcovHC(fit), s.vcovHC(fit, weights="sampling"))


def test_meanings_that_do_not_apply_are_refused():
    trials = TABLE.assign(n=TABLE.n + 12, k=TABLE.k.clip(0, 12))
    for fit in (
        s.glm("I(k / n) ~ x", s.binomial, trials, weights="n"),
        s.glm("cbind(k, n - k) ~ x", s.binomial, trials),
    ):
        with pytest.raises(s.StatclfError, match="several trials"):
            s.vcovHC(fit, weights="cases")
    shares = MODELS["polr"](TABLE, weights="n / sum(n)")
    with pytest.raises(s.StatclfError, match="more cases than coefficients"):
        s.vcovHC(shares, "HC1", weights="cases")
    with pytest.raises(s.StatclfError, match="no sampling"):
        s.vcovHC(shares, "const", weights="sampling")
    with pytest.raises(s.StatclfError, match="cases"):
        s.vcovHC(shares, weights="n")


def test_the_observations_of_polr_are_the_sum_of_any_weights():
    assert s.nobs(MODELS["polr"](TABLE, weights="n + 0.01")) == pytest.approx(TABLE.n.sum() + 0.9)


@pytest.mark.parametrize("weights", ["n", "n / 100", "n / sum(n)"])
def test_the_scale_of_sampling_weights_changes_no_test(weights):
    def tests(weights):
        fit = MODELS["polr"](TABLE, weights=weights)
        matrix = s.vcovHC(fit, "HC0", weights="sampling")
        return np.append(s.coeftest(fit, matrix).to_pandas(), s.coefci(fit, vcov=matrix))

    assert_allclose(tests(weights), tests("n * 7"), rtol=1e-6, equal_nan=False)


def test_weights_that_leave_no_degrees_of_freedom_give_a_z_test():
    assert "z value" in s.coeftest(MODELS["polr"](TABLE, weights="n / sum(n)")).to_pandas()
