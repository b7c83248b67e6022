"""The bootstrap's resamples, its use of memory, and its intervals."""

import tracemalloc

import numpy as np
import pytest

from statclf import boot, mean, r, rows, set_seed
from statclf.errors import StatclfError

mtcars = r.data("mtcars")


def test_the_bca_interval_leaves_the_stream_where_it_was():
    r.set_seed(1)
    found = r.boot(mtcars.mpg.to_numpy(), lambda d, i: r.rows(d, i).mean(), 99)
    np.testing.assert_allclose(found.frequencies() @ mtcars.mpg / 32, found.t[:, 0])
    r.set_seed(2)
    r.boot_ci(found, type="bca")
    after = r.runif(1)
    r.set_seed(2)
    assert r.runif(1) == after


def test_boot_ci_names_the_cause_of_a_refusal():
    with pytest.raises(StatclfError, match="more resamples"):
        r.boot_ci(r.boot(mtcars.mpg, lambda d, i: r.rows(d, i).mean(), 20))


def test_simple_resamples_are_those_of_r():
    set_seed(1)
    result = boot(mtcars.mpg, lambda d, i: mean(rows(d, i)), 3, strata=mtcars.am, simple=True)
    np.testing.assert_allclose(result.t[:, 0], [20.75937, 21.2375, 18.21562], rtol=1e-6)


def test_a_large_bootstrap_draws_one_resample_at_a_time():
    peaks = []

    def statistic(d, index):
        peaks.append(tracemalloc.get_traced_memory()[1])
        if len(peaks) == 3:
            raise InterruptedError
        return 0

    tracemalloc.start()
    try:
        with pytest.raises(InterruptedError):
            boot(np.zeros(100_000), statistic, 10_000)
    finally:
        tracemalloc.stop()
    assert peaks[-1] < 50e6
