"""Properties of the distributions. Their values are compared with R's in tests/porting/scripts/numbers.R."""

import numpy as np
import pytest
import scipy

from statclf import StatclfError, StatclfWarning, r

CONTINUOUS = {"norm": (2, 3), "t": (40,), "chisq": (25,), "f": (30, 50), "logis": (1, 2), "exp": (3,)}


@pytest.mark.parametrize("lower_tail", [True, False])
@pytest.mark.parametrize("name", CONTINUOUS)
def test_a_quantile_has_its_probability_however_far_out(name, lower_tail):
    log_p = -np.geomspace(1e-30, 600 if name == "exp" else 3000, 40)
    options = {"lower_tail": lower_tail, "log_p": True}
    quantiles = getattr(r, f"q{name}")(log_p, *CONTINUOUS[name], **options)
    np.testing.assert_allclose(getattr(r, f"p{name}")(quantiles, *CONTINUOUS[name], **options), log_p, rtol=1e-9)


@pytest.mark.parametrize(("name", "parameters"), [("binom", (3000, 0.4)), ("pois", (1200,))])
def test_a_tail_of_counts_is_the_sum_of_its_terms_and_gives_its_count_back(name, parameters):
    counts = np.arange(3000.0)
    terms = getattr(r, f"d{name}")(counts, *parameters, log=True)
    tails = getattr(r, f"p{name}")(counts[:1300], *parameters, log_p=True)
    np.testing.assert_allclose(tails, np.logaddexp.accumulate(terms)[:1300], rtol=1e-8)
    np.testing.assert_array_equal(getattr(r, f"q{name}")(tails, *parameters, log_p=True), counts[:1300])


@pytest.mark.parametrize(("name", "theirs"), [("t", scipy.stats.t), ("chisq", scipy.stats.chi2), ("f", scipy.stats.f)])
def test_densities_are_scipys(name, theirs):
    x, *degrees = np.random.default_rng(0).exponential(8, (1 + theirs.numargs, 200))
    np.testing.assert_allclose(getattr(r, f"d{name}")(x, *degrees), theirs.pdf(x, *degrees), rtol=1e-10)


def test_only_like_r_lets_a_bad_parameter_or_an_uneven_length_pass():
    with pytest.raises(StatclfError, match="out of its range"):
        r.dnorm(0, sd=[1, -1])
    with pytest.raises(StatclfError, match="unequal length"):
        r.dnorm([1, 2, 3], [0, 1])
    with pytest.warns(StatclfWarning, match="undefined"):
        assert np.isnan(r.dnorm([0, 0, 0], sd=[1, -1], like_r=True)).tolist() == [False, True, False]
