"""A kernel density has the bandwidth that was asked for, and refuses what it cannot estimate."""

import numpy as np
import pytest

from statclf import r
from statclf.errors import StatclfError

mtcars = r.data("mtcars")


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov", "triangular", "biweight", "cosine", "optcosine"])
def test_the_bandwidth_is_the_standard_deviation_of_the_kernel(kernel):
    found = r.density([0.0], bw=2, kernel=kernel, cut=6, n=4096)
    step = found.x[1] - found.x[0]
    assert [found.y.sum() * step, found.y @ found.x**2 * step] == pytest.approx([1, 4], rel=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: r.density([1, np.nan, 2]), "na_rm"),
        (lambda: r.density([1, 2], bw="ucv"), "nrd0"),
    ],
)
def test_refusals_name_their_cause(call, message):
    with pytest.raises(StatclfError, match=message):
        call()
