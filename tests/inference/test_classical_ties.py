"""A classical test gives one result in every unit of measurement, and keeps apart the values that truly differ."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s

pytestmark = pytest.mark.filterwarnings("ignore:There are ties", "ignore:So few values")

# Each is a unit and an origin. Whole numbers have no rounding, so they give the right result.
SCALES = [(0.1, 0), (0.01, 100), (2.54, 0), (1 / 3, 0), (0.18, 32), (0.1, -273.15), (0.1, 1e9), (1e-30, 0), (1.1e25, 0)]


def whole_samples(count=25):
    draw = np.random.default_rng(4)
    for _ in range(count):
        x, y = draw.integers(-10, 25, (2, draw.integers(6, 30)))
        yield x, y, int(draw.integers(-3, 4))


def assert_same_test(found, expected):
    assert found.method == expected.method
    assert found.statistic.iloc[0] == pytest.approx(expected.statistic.iloc[0], rel=1e-12)
    assert found.p_value == pytest.approx(expected.p_value, rel=1e-12)


@pytest.mark.parametrize(("unit", "origin"), SCALES)
@pytest.mark.parametrize("kind", ["one", "paired", "two"])
def test_wilcoxon_does_not_depend_on_the_unit_or_origin(kind, unit, origin):
    for x, y, mu in whole_samples():
        options = {"paired": kind == "paired", "conf_int": True}
        shift = origin if kind == "one" else 0
        expected = s.wilcox_test(x, None if kind == "one" else y, mu=mu, **options)
        other = None if kind == "one" else y * unit + origin
        found = s.wilcox_test(x * unit + origin, other, mu=mu * unit + shift, **options)
        assert_same_test(found, expected)
        ends = np.append(found.conf_int, found.estimate)
        assert_allclose((ends - shift) / unit, np.append(expected.conf_int, expected.estimate), atol=1e-4)


@pytest.mark.parametrize("origin", [0, 1000, 100_000])
def test_differences_that_the_user_computed_tie(origin):
    for x, y, mu in whole_samples():
        change = (x + origin) / 10 - (y + origin) / 10
        assert_same_test(s.wilcox_test(change, mu=mu / 10), s.wilcox_test(x - y, mu=mu))
        assert_same_test(s.wilcox_test(change[:3], change[3:]), s.wilcox_test((x - y)[:3], (x - y)[3:]))
        for method in ("spearman", "kendall"):
            assert_same_test(s.cor_test(change, y, method=method), s.cor_test(x - y, y, method=method))


def test_single_precision_ties_as_double_does():
    for x, y, mu in whole_samples():
        found = s.wilcox_test(np.float32(x / 10), np.float32(y / 10), mu=mu / 10, paired=True)
        assert_same_test(found, s.wilcox_test(x, y, mu=mu, paired=True))


def test_tenths_give_what_r_gives_for_whole_numbers():
    after = [0.7, 1.2, 3.1, 0.9, 2.3, 1.6, 0.3]
    before = [0.5, 1.0, 2.2, 0.4, 2.4, 0.8, 0.1]
    with pytest.warns(s.StatclfWarning, match="ties or zeros"):
        found = s.wilcox_test(after, before, mu=0.2, paired=True)
    assert (found.statistic["V"], found.p_value) == (8.5, pytest.approx(0.2692941367))


@pytest.mark.parametrize(
    "written",
    [
        lambda k: k + 9 * 10**15,
        lambda k: k + 9e15,
        lambda k: k + 1_700_000_000_000_000_000,
        lambda k: (k + 1.7e15) / 1e6,
        lambda k: (k + 1e13) / 1e13,
        lambda k: k * 1e-300,
        lambda k: k * np.pi / 1e3 + 1e9,
    ],
)
def test_close_values_that_truly_differ_stay_distinct(written):
    for x, y, _ in whole_samples():
        assert_same_test(s.wilcox_test(written(x), written(y)), s.wilcox_test(x, y))
        assert_same_test(s.wilcox_test(written(x), written(y), paired=True), s.wilcox_test(x, y, paired=True))
        assert_same_test(s.wilcox_test(written(x), mu=written(3)), s.wilcox_test(x, mu=3))
        assert_same_test(s.cor_test(written(x), y, method="kendall"), s.cor_test(x, y, method="kendall"))


def test_tiny_values_stay_distinct_beside_large_and_infinite_ones():
    x = [1e-300, -1e-200, 3e-40, 1 / 3, -7e12, np.inf]
    assert_same_test(s.wilcox_test(x), s.wilcox_test([1, -2, 3, 4, -5, 6]))
    assert_same_test(s.wilcox_test(x, [2e-300, 0, -np.inf]), s.wilcox_test([5, 3, 7, 8, 2, 9], [6, 4, 1]))


def test_long_integers_keep_their_digits_in_t_tests():
    origin = 1_700_000_000_000_000_000
    near = pd.DataFrame({"time": [1, 5, 2, 9, 14, 7, 12]})
    far = near.assign(time=near.time + origin)
    assert_same_test(s.t_test(far.time[:3], far.time[3:]), s.t_test(near.time[:3], near.time[3:]))
    found = s.t_test(far.time, mu=origin + 3)
    assert found.p_value == pytest.approx(s.t_test(near.time, mu=3).p_value)
    assert_allclose([*found.conf_int, *found.estimate], float(origin))


def test_paired_differences_that_are_constant_but_for_rounding_have_no_t_test():
    with pytest.raises(s.StatclfError, match="constant"):
        s.t_test([100.4, 250.8, 71.5, 902.9], [100.1, 250.5, 71.2, 902.6], paired=True)


def test_a_pair_of_infinite_values_is_refused():
    with pytest.raises(s.StatclfError, match="both infinite"):
        s.wilcox_test([1, 2, np.inf], [3, 1, np.inf], paired=True)


def test_expected_counts_of_exactly_five_give_no_warning():
    for other in range(5, 60):
        assert s.chisq_test(np.array([[5, 5, 5], [other] * 3])).p_value == pytest.approx(1)


@pytest.mark.parametrize("origin", [0, 5_000, 20_000])
def test_single_precision_is_known_at_any_size(origin):
    for x, y, _ in whole_samples():
        found = s.wilcox_test((x / 10 + origin).astype("f4"), (y / 10 + origin).astype("f4"), paired=True)
        assert_same_test(found, s.wilcox_test(x, y, paired=True))


@pytest.mark.parametrize("method", ["spearman", "kendall"])
def test_cor_ranks_no_noise(method):
    for x, y, _ in whole_samples():
        assert s.cor(x / 10 - y / 10, x, method=method) == pytest.approx(s.cor(x - y, x, method=method), rel=1e-12)


@pytest.mark.parametrize(
    "squash", [lambda x: 1 / (1 + np.exp(-x)), lambda x: 100 / (1 + np.exp(-x * 0.8)), lambda x: np.tanh(x / 3) - 2]
)
def test_values_that_approach_a_limit_stay_apart(squash):
    x = np.linspace(-1, 33, 60)
    assert s.cor(x, squash(x), method="kendall") == pytest.approx(1)
    assert s.cor_test(x, squash(x), method="spearman").estimate.iloc[0] == pytest.approx(1)
    assert_same_test(s.wilcox_test(squash(x)[::2], squash(x)[1::2]), s.wilcox_test(x[::2], x[1::2]))
