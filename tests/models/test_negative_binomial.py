"""`glm_nb` reaches the highest peak of its likelihood, and so does everything that refits it."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy
from direct_search import RECORD, sample, search
from numpy.testing import assert_allclose

import statclf as s

pytestmark = pytest.mark.filterwarnings("ignore::statclf.StatclfWarning")

BEST = json.loads(RECORD.read_text())
# The lone count has a level of its own, so Poisson's fit is a peak too.
ONE_LARGE = pd.DataFrame({"g": list("aaaaabbbbbc"), "y": [0, 7, 0, 1, 12, 25, 0, 2, 0, 9, 2000]})
ONE_LARGE["z"] = [0.3, -1, 0.8, 0.1, 1.2, -0.4, 0.9, -1.5, 0.2, 0.6, 0]
SPARSE = pd.DataFrame({"x": np.arange(16.0), "y": [0, 0, 0, 4000, 0, 0, 1, 0, 0, 0, 0, 0, 3, 0, 0, 0]})


def searched(x, y, offset=0.0):
    """Twice the best log-likelihood of the model matrix `x`."""
    y = np.asarray(y, float)
    with np.errstate(all="ignore"):
        return 2 * search(np.asarray(x, float), y, np.ones(len(y)), offset + 0 * y, "log")


def likelihood_of(fit, data):
    """From the fitted means, so that it does not rest on the fit's own figure."""
    means = fit.fitted_values.to_numpy()
    if np.isinf(fit.theta):
        return data.w @ scipy.stats.poisson.logpmf(data.y, means)
    return data.w @ scipy.stats.nbinom.logpmf(data.y, fit.theta, fit.theta / (fit.theta + means))


# Under the other links, these begin with samples whose first peak is not the best.
@pytest.mark.parametrize(
    ("link", "seeds"),
    [
        ("log", range(300)),
        ("sqrt", [63, 115, 121, 154, 176, 178, 191, *range(15)]),
        ("identity", [32, 40, 54, 72, 121, 147, 160, 161, *range(15)]),
    ],
)
def test_glm_nb_reaches_the_best_likelihood_of_a_direct_search(link, seeds):
    for seed in seeds:
        drawn = sample(seed)
        checksum, best = BEST[link][seed]
        assert drawn.checksum == checksum, "NumPy's draws have changed. Run direct_search.py."
        fit = s.glm_nb(drawn.formula, drawn.data, weights="w", link=link)
        assert fit.twologlik / 2 > best - 1e-5, seed
        assert fit.twologlik / 2 == pytest.approx(likelihood_of(fit, drawn.data), abs=1e-4), seed
        assert fit.converged or fit.separation, seed


def test_one_large_count_misleads_no_refit():
    with warnings.catch_warnings(action="error"):
        fit = s.glm_nb("y ~ g + z", ONE_LARGE)
    columns = s.model_matrix(fit).to_numpy()
    full, of_g, of_z, null = (
        searched(columns[:, kept], ONE_LARGE.y) for kept in ([0, 1, 2, 3], [0, 1, 2], [0, 3], [0])
    )
    assert fit.twologlik == pytest.approx(full)
    assert_allclose(s.drop1(fit, test="Chisq")["LRT"].iloc[1:], [full - of_z, full - of_g], atol=1e-6)
    assert_allclose(s.Anova(fit)["LR Chisq"], [full - of_z, full - of_g], atol=1e-6)
    assert_allclose(s.anova(fit)["LRT"].iloc[1:], [of_g - null, full - of_g], atol=1e-6)
    smallest = s.glm_nb("y ~ 1", ONE_LARGE)
    assert_allclose(s.add1(smallest, "~ g + z", test="Chisq")["LRT"].iloc[1:], [of_g - null, of_z - null], atol=1e-6)
    assert s.step(fit, trace=0).twologlik == pytest.approx(of_g)
    assert s.pseudo_r2(fit)["McFadden"] == pytest.approx(1 - full / null)


@pytest.mark.parametrize(("formula", "data"), [("y ~ x", SPARSE), ("y ~ g", ONE_LARGE)])
def test_profile_limits_are_where_the_best_likelihood_has_fallen_enough(formula, data):
    fit = s.glm_nb(formula, data)
    columns = s.model_matrix(fit).to_numpy()
    for place, limits in enumerate(s.confint(fit).to_numpy()):
        for limit in limits:
            held = searched(np.delete(columns, place, axis=1), data.y, limit * columns[:, place])
            assert fit.twologlik - held == pytest.approx(3.841459, abs=1e-4)


def test_a_limit_is_found_from_an_optimum_on_the_edge():
    data = pd.DataFrame({"g": list("aaaabbbb"), "y": [0, 0, 0, 0, 3, 40, 0, 11]})
    fit = s.glm_nb("y ~ g - 1", data, link="identity")
    assert fit.boundary
    upper = s.confint(fit, "ga").iloc[0, 1]

    def misfit(log_theta):
        theta = np.exp(log_theta)
        return -2 * scipy.stats.nbinom.logpmf(data.y, theta, theta / (theta + np.repeat([upper, 13.5], 4))).sum()

    assert fit.twologlik + scipy.optimize.minimize_scalar(misfit).fun == pytest.approx(3.841459, abs=1e-4)


def test_the_limit_of_a_lone_intercept_stays_where_the_means_are_valid():
    fit = s.glm_nb("y ~ 1", SPARSE, link="sqrt")
    assert_allclose(s.confint(fit) ** 2, np.exp(s.confint(s.glm_nb("y ~ 1", SPARSE))), rtol=1e-5)


def test_each_fold_has_its_own_best_fit():
    data = pd.concat([SPARSE, SPARSE.assign(y=SPARSE.y[::-1].to_numpy() // 2)], ignore_index=True)
    folds = np.repeat([1, 2], 16)
    fits = [s.glm_nb("y ~ x", data[folds != fold]) for fold in (1, 2)]
    errors = [
        np.mean((data.y[folds == fold] - s.predict(fit, data[folds == fold], type="response")) ** 2)
        for fold, fit in enumerate(fits, 1)
    ]
    assert_allclose(s.cross_validate(s.glm_nb("y ~ x", data), folds=folds).scores, errors)
    assert fits[1].twologlik == pytest.approx(searched(s.model_matrix(fits[1]), SPARSE.y))


def test_a_known_theta_gives_the_same_fit_of_sparse_counts():
    fit = s.glm_nb("y ~ x", SPARSE)
    assert_allclose(s.coef(s.glm("y ~ x", s.negative_binomial(fit.theta), SPARSE)), s.coef(fit), rtol=1e-3)


@pytest.mark.parametrize("link", ["log", "sqrt"])
def test_partitions_reach_the_same_peak(link):
    dd = pytest.importorskip("dask.dataframe")
    fit = s.glm_nb("y ~ g", dd.from_pandas(ONE_LARGE, npartitions=2), link=link)
    assert fit.twologlik == pytest.approx(s.glm_nb("y ~ g", ONE_LARGE).twologlik)
    assert fit.theta < 1
