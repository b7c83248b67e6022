"""The BCa interval draws no random number, and too few resamples are refused."""

import numpy as np
import pytest

from statclf import r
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
